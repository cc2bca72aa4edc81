"""One seat at each of a block of shoes walks the state table in lockstep, at one look-up a card.

It knows no blackjack, and no branch in it depends on a card.
"""

from typing import Any

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import hot_subroutine, subroutine
from ...game.rules import MAX_HANDS
from ...tables import encoding
from ...tables.encoding import ENDING, ENDING_BITS, ENDING_SHIFT, FINISHED, IDLE, RANKS
from ...tables.settlement import Settlement
from ..plan import Plan
from .dealing import LANES, deal_to
from .programs import deals_again, tags_at
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    fill,
    gather_listed,
    index_of,
    load,
    store,
    where,
)

WALK = np.dtype(
    [
        ("state", "u4", LANES),  # the row that each lane is at, with its OPENING bit
        ("index", "u4", LANES),  # of the entry that the next card picks
        ("opening", "u4", LANES),  # this round's entries, ORed: only its opening has those fields
        ("endings", "u4", LANES),  # of the round's finished hands, the last hand lowest
        ("result", "u4", LANES),  # the lowest row since the last closing: a result, if one was met
        ("rounds", "u4", LANES),  # how many the shoe has finished
        ("ended_at", "u4", LANES),  # if it is asked for: where the latest round ended
        ("summary", "u4", LANES),  # of the round that has just been closed, or 0
        ("running", "i4", LANES),  # the running count of every card dealt...
        ("hidden", "i4", LANES),  # ...and the hole card's part in it
        ("next_bin", "i4", LANES),  # of the count when the latest round began...
        ("bin", "i4", LANES),  # ...and when the latest to be dealt in full did
        ("tag", "i1", LANES),  # of the card that is being dealt
    ]
)

# A finished round's summary, from its lowest bit up: the dealer's result, whether the player was
# insured, and the endings of up to four hands, the last hand first.
SUMMARY_INSURED_SHIFT = (FINISHED - 1).bit_length()
SUMMARY_ENDINGS_SHIFT = SUMMARY_INSURED_SHIFT + 1
# The first of four hands has fewer bits left than the others, which limits the endings of a game.
SUMMARY_CODES = 1 << (32 - SUMMARY_ENDINGS_SHIFT - (MAX_HANDS - 1) * ENDING_BITS)

_FEWEST_CARDS_A_ROUND = 5  # on average, for the slowest of a block's lanes


def can_walk(plan: Plan) -> bool:
    """Say whether a walk in lockstep can play this plan. The GPU asks this too."""
    if plan.asks or plan.miscounts:
        return False
    fit = (len(program.settlement.endings) < SUMMARY_CODES for program in plan.programs)
    mixed = (len(each.table.bounds) or each.table.glimpse_start for each in plan.programs)
    drawing = any(program.moves_dealer for program in plan.programs)
    # Nearly every shoe has a natural, and would be left to the scalar path.
    by_suits = plan.programs[0].settlement.pays_naturals_by_suits
    return plan.seats == 1 and all(fit) and not (any(mixed) or drawing or by_suits)


def places_of_nets(settlement: Settlement) -> Array:
    """Return the place among the settlement's nets of each round that has one hand or two.

    The axes are a summary's fields, highest first: two endings, insurance and the dealer's result.
    """
    earlier, last = settlement.pays
    net = earlier[:, None, None] + last[:, None] + np.outer([0, 1], settlement.insurance_pays)
    places = np.zeros((len(earlier), ENDING + 1, 2, FINISHED), np.uint16)
    places[:, : len(last)] = np.searchsorted(settlement.nets, net)
    return places


@subroutine
def start_lane(walk: Record, lane: int, state: int) -> None:
    walk.state[lane], walk.result[lane] = state, IDLE
    walk.opening[lane] = walk.endings[lane] = walk.rounds[lane] = walk.running[lane] = 0


@hot_subroutine  # which makes a flat bet 4% faster
def walk_on(
    walk: Record, shoes: Record, player: Record, table: Array, first: int
) -> tuple[int, bool]:
    """Walk a few cards on from position `first`, and leave a summary of each round that ended.

    Return the position reached, and whether any lane is still playing.
    """
    last = deal_stride(shoes, player, first)
    for position in range(first, last):
        index_entries(walk, shoes, player, position)
        restart = restart_after(shoes, player, position)
        for lane in range(0, LANES, WIDTH):
            follow(walk, table, lane, restart)
    return last, close_rounds(walk, player.round_limit)


@subroutine
def deal_stride(shoes: Record, player: Record, first: int) -> int:
    """Have the cards ready for a few steps from `first`, and return the position after them."""
    # A deal takes this many cards. So a lane ends at most one round in them, and the next round
    # can't get as far as an opening, which would disturb what that one left.
    stride = 3 + player.has_hole_card
    last = min(first + stride, shoes.depth)
    if last > shoes.dealt:
        certain = min(shoes.cut, player.round_limit * _FEWEST_CARDS_A_ROUND) + stride
        deal_to(shoes, min(max(last, certain), shoes.depth))
    return int(last)


@subroutine
def index_entries(walk: Record, shoes: Record, player: Record, position: int) -> None:
    if player.bins > 1:
        _index_counting(walk, shoes, player, position)
    else:
        _index_flat(walk, shoes, position)


@subroutine
def restart_after(shoes: Record, player: Record, position: int) -> int:
    """Return where a lane goes if this card ends its round.

    The closing checks the limit on rounds.
    """
    return int(player.start if deals_again(position + 1, shoes.cut, 0, 1) else IDLE)


@subroutine
def follow(walk: Record, table: Array, lane: int, restart: int) -> Vector:
    """Move the lanes on by their entries. Return which end a round, and note their results."""
    entry = gather_listed(table, walk.index, lane, WIDTH)
    opening = load(walk.opening, lane, WIDTH) | entry
    endings, ending = load(walk.endings, lane, WIDTH), entry >> ENDING_SHIFT
    remembered = opening >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED
    state = where((entry & encoding.RESUME) != 0, remembered, entry & encoding.NEXT)
    result = load(walk.result, lane, WIDTH)
    store(walk.opening, lane, opening)
    store(walk.endings, lane, where(ending != 0, endings << ENDING_BITS | ending, endings))
    store(walk.result, lane, where(state < result, state, result))
    store(walk.state, lane, where(state < FINISHED, restart, state))
    return state < FINISHED


@subroutine
def _index_flat(walk: Record, shoes: Record, position: int) -> None:
    for lane in range(0, LANES, WIDTH):
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        row = load(walk.state, lane, WIDTH) & encoding.ROW
        store(walk.index, lane, row * RANKS + card)


@subroutine
def _line(player: Record, seen: int) -> tuple[float, float, float]:
    at = index_of(seen)
    return player.slope[at], player.shift[at], player.shift_below[at]


@subroutine
def _count_bin(running: Vector, line: tuple[float, float, float]) -> Vector:
    """Return the bins of running counts, which are not yet held to the bins that exist."""
    scaled = convert(running, np.float32) * line[0]
    return convert(scaled + where(running < 0, line[2], fill(scaled, line[1])), np.int32)


@subroutine
def clamp(value: Vector, limit: int) -> Vector:
    value = where(value < 0, 0, value)
    return convert(where(value < limit - 1, value, limit - 1), np.uint32)


@subroutine
def _index_counting(walk: Record, shoes: Record, player: Record, position: int) -> None:
    store(walk.tag, 0, tags_at(player, shoes, position))
    # For all that the compiler knows, a store could change these, so it would read them again.
    hides_a_card = (player.has_hole_card != 0) & (player.glimpse_bound == 0)
    start, plain_rows = player.start, player.plain_rows
    lowest, layers, layered_rows = player.lowest, player.layers, player.layered_rows
    line, next_line = _line(player, position), _line(player, position + 1)
    for lane in range(0, LANES, WIDTH):
        state, before = load(walk.state, lane, WIDTH), load(walk.running, lane, WIDTH)
        starting, opening = state == start, (state & encoding.OPENING) != 0
        tag = convert(load(walk.tag, lane, WIDTH), np.int32)
        store(walk.running, lane, before + tag)
        if hides_a_card:
            # A bet before this card and a play after it have seen equally many: one count serves.
            hidden = where(opening, tag, load(walk.hidden, lane, WIDTH))
            store(walk.hidden, lane, hidden)
            bet = play = _count_bin(where(starting, before, before + tag - hidden), line)
        else:
            bet = _count_bin(before, line)
            play = _count_bin(before + tag, next_line)
        next_bin = where(starting, bet, load(walk.next_bin, lane, WIDTH))
        store(walk.next_bin, lane, next_bin)
        store(walk.bin, lane, where(opening, next_bin, load(walk.bin, lane, WIDTH)))
        row, layer = state & encoding.ROW, clamp(play - lowest, layers)
        row = where(row < plain_rows, row, row + layer * layered_rows)
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        store(walk.index, lane, row * RANKS + card)


@subroutine
def close_rounds(walk: Record, round_limit: int) -> bool:
    busy = False
    for lane in range(0, LANES, WIDTH):
        result, opening = load(walk.result, lane, WIDTH), load(walk.opening, lane, WIDTH)
        ended, endings = result < FINISHED, load(walk.endings, lane, WIDTH)
        insured = (opening >> encoding.INSURED_SHIFT & 1) << SUMMARY_INSURED_SHIFT
        summary = endings << SUMMARY_ENDINGS_SHIFT | insured | result
        rounds = load(walk.rounds, lane, WIDTH) + convert(ended, np.uint32)
        state = where(deals_again(0, 1, rounds, round_limit), load(walk.state, lane, WIDTH), IDLE)
        busy |= as_bits(state != IDLE) != 0
        store(walk.summary, lane, where(ended, summary, 0))
        store(walk.rounds, lane, rounds)
        store(walk.state, lane, state)
        store(walk.result, lane, fill(result, IDLE))
        store(walk.opening, lane, where(ended, 0, opening))
        store(walk.endings, lane, where(ended, 0, endings))
    return busy


@subroutine
def summarised(summary: Any) -> tuple[Any, Any, Any]:
    """Unpack a summary into the endings, whether the player insured, and the dealer's result."""
    dealer = summary & ((1 << SUMMARY_INSURED_SHIFT) - 1)
    return summary >> SUMMARY_ENDINGS_SHIFT, summary >> SUMMARY_INSURED_SHIFT & 1, dealer
