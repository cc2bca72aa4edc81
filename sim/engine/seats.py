"""One round at a table of one to seven seats, each walking the state table in its turn.

Like the lockstep kernel, this knows the order in which cards are dealt and no other rule.
"""

import numpy as np

from ..compiling import subroutine
from . import entries
from .dealing import RANKS
from .entries import ENDING_BITS, ENDING_SHIFT, FINISHED, FIRST_PLAYER_ROW
from .lane import lay_out_more
from .player import settle
from .records import Array, Record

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
def count_bin(player: Record, shoe: Record, size: int, position: int, hole: int) -> int:
    """The bin of the count of the cards before `position`. `hole` is a hidden one's rank, or -1."""
    running = shoe.running[np.uint64(position)] - shoe.running[np.uint64(shoe.counted_from)]
    unseen = size - position + shoe.counted_from
    if hole >= 0:
        running, unseen = running - shoe.tags[np.uint64(hole)], unseen + 1
    place = np.uint64(max(unseen, 0))
    shift = player.shift_below[place] if running < 0 else player.shift[place]
    return int(min(max(int(np.float32(running) * player.slope[place] + shift), 0), player.bins - 1))


@subroutine
def _layer(player: Record, shoe: Record, size: int, position: int, hole: int) -> int:
    if player.layers == 1:
        return 0
    layer = count_bin(player, shoe, size, position, hole) - player.lowest
    return int(min(max(layer, 0), player.layers - 1))


@subroutine
def _look_up(player: Record, table: Array, state: int, card: int, layer: int) -> int:
    layer_start = player.plain_rows + layer * player.layered_rows if state & entries.LAYERED else 0
    row = (state & entries.ROW) + layer_start
    return int(table[np.uint64(player.offset + row * RANKS + card)])


@subroutine
def _card(shoe: Record, block: Array, position: int) -> int:
    while position >= shoe.ready:
        lay_out_more(shoe, block)
    return int(shoe.cards[np.uint64(position)])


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
    us, size, seats, others = players[0], block[0].size, seating.seats, seating.others
    shoe.round_start = first = position
    position += 2 * seats + 1 + us.has_hole_card
    last_card = _card(shoe, block, position - 1)
    hole, upcard = last_card if us.has_hole_card else -1, shoe.cards[np.uint64(first + seats)]
    watched = entries.WAGER if purse < AMPLE else 0

    for seat in range(seats):
        player = players[int(seat < others)]
        state = _look_up(player, table, player.start, shoe.cards[np.uint64(first + seat)], 0)
        state = _look_up(player, table, state, upcard, 0)
        card = int(shoe.cards[np.uint64(first + seats + 1 + seat)])
        if hole >= 0:
            state, card = _look_up(player, table, state, card, 0), hole
        opening = _look_up(player, table, state, card, _layer(player, shoe, size, position, hole))
        if watched and seat >= others and opening >> entries.INSURED_SHIFT & 1:
            if purse < us.insurance:
                short = _layer(us, shoe, size, position, hole) + us.layers
                opening = _look_up(us, table, state, card, short)
            else:
                purse -= us.insurance
        seating.state[seat], seating.card[seat], seating.opening[seat] = state, card, opening

    dealer = 0
    for seat in range(seats):
        player, endings = players[int(seat < others)], 0
        state, card, entry = seating.state[seat], seating.card[seat], seating.opening[seat]
        remembered = entry >> entries.REMEMBERED_SHIFT & entries.REMEMBERED
        # Earlier seats' cards may have moved the count since the deal.
        if seat and player.layers > 1 and entry >> ENDING_SHIFT != player.declared_at_deal:
            entry = _look_up(player, table, state, card, _layer(player, shoe, size, position, hole))
        while True:
            if entry & watched and seat >= others:
                if purse < us.ticks:
                    short = _layer(us, shoe, size, position, hole) + us.layers
                    entry = _look_up(us, table, state, card, short)
                else:
                    purse -= us.ticks
            ending = entry >> ENDING_SHIFT
            endings = endings << ENDING_BITS | ending if ending else endings
            state = remembered if entry & entries.RESUME else entry & entries.NEXT
            if state < FIRST_PLAYER_ROW:
                break
            card, position = _card(shoe, block, position), position + 1
            entry = _look_up(player, table, state, card, _layer(player, shoe, size, position, hole))
        seating.endings[seat], dealer = endings, max(dealer, state)

    while dealer >= FINISHED:
        dealer = table[np.uint64(dealer * RANKS + _card(shoe, block, position))]
        position += 1
    net = 0
    for seat in range(others, seats):
        insured = seating.opening[seat] >> entries.INSURED_SHIFT & 1
        seating.net[seat] = settle(us, seating.endings[seat], dealer, insured)
        net += seating.net[seat]
    return net, position
