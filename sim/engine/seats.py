"""One round at a table of one to seven seats, each walking the state table in its turn.

Like the lockstep kernel, this knows the order in which cards are dealt and no other rule.
"""

import numpy as np

from ..compiling import subroutine
from . import entries
from .dealing import RANKS
from .entries import ENDING_BITS, ENDING_SHIFT, FINISHED, FIRST_PLAYER_ROW
from .lane import LOOK_AHEAD, lay_out_more
from .player import clamp, count_bin, layer_start, settle
from .records import Array, Record
from .vectors import Vector, choose, first_lane, load, store

MAX_SEATS = 7
AMPLE = 1 << 40  # a purse that covers any round

SEATING = np.dtype(
    [
        ("others", "i8"),  # seats before ours
        ("seats", "i8"),
        ("state", "u4", MAX_SEATS),  # the row, and the card, that complete each seat's deal
        ("card", "u4", MAX_SEATS),
        ("opening", "u4", MAX_SEATS),
        ("endings", "i8", MAX_SEATS),
        ("net", "i8", MAX_SEATS),
    ]
)


@subroutine
def _count_bins(player: Record, shoe: Record, position: int, hole: int, hidden: int) -> Vector:
    """The count before each of the next few positions, less `hidden` (0 or 1) `hole` cards."""
    uncounted = shoe.running[np.uint64(shoe.counted_from)] + shoe.tags[np.uint64(hole)] * hidden
    seen = position - shoe.counted_from - hidden
    return count_bin(
        load(shoe.running, position, LOOK_AHEAD) - uncounted,
        load(player.slope, seen, LOOK_AHEAD),
        load(player.shift, seen, LOOK_AHEAD),
        load(player.shift_below, seen, LOOK_AHEAD),
    )


@subroutine
def bet_bin(player: Record, shoe: Record, position: int) -> int:
    """Between rounds, when every card has been seen."""
    if player.bins == 1:
        return 0
    return int(first_lane(clamp(_count_bins(player, shoe, position, 0, 0), player.bins)))


@subroutine
def _reach(us: Record, shoe: Record, block: Array, position: int, hole_at: int) -> int:
    """Lay out the cards before `position`, and find our layer there and a few cards on.

    Returns the last position that is ready. Off the path from one card to the next, and for many
    positions at once, the count costs little.
    """
    while position > shoe.ready:
        lay_out_more(shoe, block)
    if us.layers == 1:
        return int(shoe.ready)
    bins = _count_bins(us, shoe, position, shoe.cards[np.uint64(hole_at)], us.has_hole_card)
    store(shoe.layer_start, position, layer_start(us, bins))
    return int(min(shoe.ready, position + LOOK_AHEAD - 1))


@subroutine
def _index(player: Record, shoe: Record, state: int, card: int, position: int) -> int:
    """Of the entry for a `card` that brings the cards dealt to `position`."""
    layer = choose(state & entries.LAYERED != 0, shoe.layer_start[np.uint64(position)], 0)
    return int(np.uint64(player.offset + ((state & entries.ROW) + layer) * RANKS + card))


@subroutine
def play_round(
    seating: Record,
    shoe: Record,
    block: Array,
    players: Array,
    table: Array,
    position: int,
    purse: int,
) -> tuple[int, int]:
    """Our net result in ticks, and the position after the round.

    `players` are ours and then the other seats'. `purse` is what we have left to wager, in ticks
    of the bet; less than AMPLE needs a table with short-purse layers.
    """
    us, seats, others = players[0], seating.seats, seating.others
    shoe.round_start = first = position
    position += 2 * seats + 1 + us.has_hole_card
    hole_at = position - 1
    reached = _reach(us, shoe, block, position, hole_at)
    hole, upcard = shoe.cards[np.uint64(hole_at)], shoe.cards[np.uint64(first + seats)]
    to_short_purse = us.layers * us.layered_rows * RANKS

    for place in range(seats):
        seat = np.uint64(place)
        player = players[np.uint64(place < others)]
        one, other = (
            shoe.cards[np.uint64(first + place)],
            shoe.cards[np.uint64(first + seats + 1 + place)],
        )
        state = player.dealt_in[one, upcard, other]
        card = hole if us.has_hole_card else other
        index = _index(player, shoe, state, card, position)
        opening = table[np.uint64(index)]
        if purse < AMPLE and place >= others and opening >> entries.INSURED_SHIFT & 1:
            if purse < us.insurance:
                opening = table[index + to_short_purse]
            else:
                purse -= us.insurance
        seating.state[seat], seating.card[seat], seating.opening[seat] = state, card, opening

    dealer = 0
    for place in range(seats):
        seat = np.uint64(place)
        player, endings = players[np.uint64(place < others)], 0
        watched = entries.WAGER if purse < AMPLE and place >= others else 0
        entry = seating.opening[seat]
        remembered = entry >> entries.REMEMBERED_SHIFT & entries.REMEMBERED
        # Earlier seats' cards may have moved the count since the deal.
        index = _index(player, shoe, seating.state[seat], seating.card[seat], position)
        if place and player.layers > 1 and entry >> ENDING_SHIFT != player.declared_at_deal:
            entry = table[np.uint64(index)]
        while True:
            if entry & watched:
                if purse < us.ticks:
                    entry = table[index + to_short_purse]
                else:
                    purse -= us.ticks
            ending = entry >> ENDING_SHIFT
            endings = choose(ending != 0, endings << ENDING_BITS | ending, endings)
            state = choose(entry & entries.RESUME != 0, remembered, entry & entries.NEXT)
            if state < FIRST_PLAYER_ROW:
                break
            position += 1
            if position > reached:
                reached = _reach(us, shoe, block, position, hole_at)
            index = _index(player, shoe, state, shoe.cards[np.uint64(position - 1)], position)
            entry = table[np.uint64(index)]
        seating.endings[seat], dealer = endings, choose(state > dealer, state, dealer)

    while dealer >= FINISHED:
        if position == shoe.ready:
            lay_out_more(shoe, block)
        dealer = table[np.uint64(dealer * RANKS + shoe.cards[np.uint64(position)])]
        position += 1
    net = 0
    for place in range(others, seats):
        seat = np.uint64(place)
        insured = seating.opening[seat] >> entries.INSURED_SHIFT & 1
        seating.net[seat] = settle(us, seating.endings[seat], dealer, insured)
        net += seating.net[seat]
    return net, position
