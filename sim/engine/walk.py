"""Walking the state table in lockstep: one seat at each of a block of shoes, one look-up a card.

It knows no blackjack, and no branch in it depends on a card.
"""

import numpy as np

from ..compiling import subroutine
from . import entries
from .dealing import LANES, RANKS, deal_to
from .entries import ENDING_BITS, ENDING_SHIFT, FINISHED, IDLE
from .player import count_bin, layer_start
from .records import Array, Record
from .vectors import WIDTH, Vector, any_lane, convert, fill, load, store, where

WALK = np.dtype(
    [
        ("state", "u4", LANES),
        ("index", "u4", LANES),
        ("entry", "u4", LANES),
        ("opening", "u4", LANES),  # this round's entries, ORed: only its opening has those fields
        ("endings", "u4", LANES),
        ("result", "u4", LANES),  # the lowest row since the last closing: a result, if one was met
        ("rounds", "u4", LANES),
        ("summary", "u4", LANES),  # of the round that has just been closed, or 0
        ("running", "i4", LANES),  # the running count of every card dealt...
        ("hidden", "i4", LANES),  # ...and the hole card's part in it
        ("next_bin", "i4", LANES),  # of the count when the latest round began...
        ("bin", "i4", LANES),  # ...and when the latest to be dealt in full did
        ("tag", "i1", LANES),
    ]
)

UNROLLED = 16  # a loop this short is unrolled by LLVM
_FEWEST_CARDS_A_ROUND = 5  # on average, for the slowest of a block's lanes


@subroutine
def start_lane(walk: Record, lane: int, state: int) -> None:
    walk.state[lane], walk.result[lane] = state, IDLE
    walk.opening[lane] = walk.endings[lane] = walk.rounds[lane] = walk.running[lane] = 0


@subroutine
def walk_on(
    walk: Record, shoes: Record, player: Record, table: Array, first: int
) -> tuple[int, bool]:
    """Walk a few cards on from position `first`, and leave a summary of each round that ended.

    Returns the position reached, and whether any lane is still playing.
    """
    # A deal takes this many cards. So a lane ends at most one round in them, and the next round
    # can't get as far as an opening, which would disturb what that one left.
    stride = 3 + player.has_hole_card
    last = min(first + stride, shoes.depth)
    if last > shoes.dealt:
        certain = min(shoes.cut, player.round_limit * _FEWEST_CARDS_A_ROUND) + stride
        deal_to(shoes, min(max(last, certain), shoes.depth))
    for position in range(first, last):
        if player.bins > 1 or player.layered_rows:
            _index_counting(walk, shoes, player, position)
        else:
            _index_flat(walk, shoes, position)
        _look_up(walk, table)
        restart = player.start if position + 1 < shoes.cut else IDLE
        for lane in range(0, LANES, WIDTH):
            _follow(walk, lane, restart)
    return last, _close_rounds(walk, player.round_limit)


@subroutine
def _follow(walk: Record, lane: int, restart: int) -> None:
    """Move the lanes on by their entries. One that ends a round leaves its result behind."""
    entry = load(walk.entry, lane, WIDTH)
    opening = load(walk.opening, lane, WIDTH) | entry
    endings, ending = load(walk.endings, lane, WIDTH), entry >> ENDING_SHIFT
    remembered = opening >> entries.REMEMBERED_SHIFT & entries.REMEMBERED
    state = where((entry & entries.RESUME) != 0, remembered, entry & entries.NEXT)
    result = load(walk.result, lane, WIDTH)
    store(walk.opening, lane, opening)
    store(walk.endings, lane, where(ending != 0, endings << ENDING_BITS | ending, endings))
    store(walk.result, lane, where(state < result, state, result))
    store(walk.state, lane, where(state < FINISHED, restart, state))


@subroutine
def _look_up(walk: Record, table: Array) -> None:
    """Plain loads: gather instructions are no faster on AMD, and far slower on patched Intel."""
    for first in range(0, LANES, UNROLLED):
        for offset in range(UNROLLED):
            lane = np.uint64(first + offset)
            walk.entry[lane] = table[walk.index[lane]]


@subroutine
def _index_flat(walk: Record, shoes: Record, position: int) -> None:
    for lane in range(0, LANES, WIDTH):
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        row = load(walk.state, lane, WIDTH) & entries.ROW
        store(walk.index, lane, row * RANKS + card)


@subroutine
def _count_bin(player: Record, running: Vector, seen: int) -> Vector:
    at = np.uint64(seen)
    return count_bin(running, player.slope[at], player.shift[at], player.shift_below[at])


@subroutine
def _index_counting(walk: Record, shoes: Record, player: Record, position: int) -> None:
    cards = load(shoes.cards, position * LANES, LANES)
    tags = fill(load(walk.tag, 0, LANES), 0)
    for rank in range(RANKS):
        tags = where(cards == rank, player.tags[rank], tags)
    store(walk.tag, 0, tags)
    has_hole_card, start = player.has_hole_card, player.start
    for lane in range(0, LANES, WIDTH):
        state, before = load(walk.state, lane, WIDTH), load(walk.running, lane, WIDTH)
        starting, opening = state == start, (state & entries.OPENING) != 0
        tag = convert(load(walk.tag, lane, WIDTH), np.int32)
        store(walk.running, lane, before + tag)
        if has_hole_card:
            # A bet before this card and a play after it have seen equally many: one count serves.
            hidden = where(opening, tag, load(walk.hidden, lane, WIDTH))
            store(walk.hidden, lane, hidden)
            bet = play = _count_bin(
                player, where(starting, before, before + tag - hidden), position
            )
        else:
            bet = _count_bin(player, before, position)
            play = _count_bin(player, before + tag, position + 1)
        next_bin = where(starting, bet, load(walk.next_bin, lane, WIDTH))
        store(walk.next_bin, lane, next_bin)
        store(walk.bin, lane, where(opening, next_bin, load(walk.bin, lane, WIDTH)))
        layer = where((state & entries.LAYERED) != 0, layer_start(player, play), 0)
        row = (state & entries.ROW) + layer
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        store(walk.index, lane, row * RANKS + card)


@subroutine
def _close_rounds(walk: Record, round_limit: int) -> bool:
    busy = False
    for lane in range(0, LANES, WIDTH):
        result, opening = load(walk.result, lane, WIDTH), load(walk.opening, lane, WIDTH)
        ended, endings = result < FINISHED, load(walk.endings, lane, WIDTH)
        insured = (opening >> entries.INSURED_SHIFT & 1) << entries.SUMMARY_INSURED_SHIFT
        summary = endings << entries.SUMMARY_ENDINGS_SHIFT | insured | result
        rounds = load(walk.rounds, lane, WIDTH) + convert(ended, np.uint32)
        state = where(rounds == round_limit, IDLE, load(walk.state, lane, WIDTH))
        busy |= any_lane(state != IDLE)
        store(walk.summary, lane, where(ended, summary, 0))
        store(walk.rounds, lane, rounds)
        store(walk.state, lane, state)
        store(walk.result, lane, fill(result, IDLE))
        store(walk.opening, lane, where(ended, 0, opening))
        store(walk.endings, lane, where(ended, 0, endings))
    return busy
