"""Filing the side bets of a round record, in the rows that its main bets are filed in."""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ..records import Array, Record
from ..tally import CROSS, NET, SQUARES
from .dealing import LANE_NUMBERS, LANES
from .seating import Seating
from .side_bets import SIDE_SUMS, find_lines
from .supply import bins_of
from .vectors import WIDTH, fill, index_of, load, store, where

_PARTS = np.arange(SIDE_SUMS)


@subroutine
def note_cells(seating: Seating) -> None:
    """A cell is a bin of the count that sized the side bet, and a line."""
    bet, record = seating.side_bet[0], seating.record[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        bins = load(record.bin, lane, WIDTH)
        if bet.count:
            bins = bins_of(seating, bet.count, load(record.first_at, lane, WIDTH))
        cells = bins * bet.lines + load(bet.made, lane, WIDTH)
        store(bet.terms_at, lane, cells * SIDE_SUMS)
        store(bet.count_at, lane, cells * LANES + load(LANE_NUMBERS, lane, WIDTH))


@lazy_subroutine
def file_side_bets(seating: Seating, desk: Record, queued: int, sums: Array, lines: Array) -> None:
    """Of the lanes in the desk's queue."""
    bet, record, shoes = seating.side_bet[0], seating.record[0], seating.shoes[0]
    several, is_cross = record.ours_stop - record.others > 1, load(_PARTS, 0, SIDE_SUMS) == CROSS
    if several:
        store(bet.won, 0, fill(load(bet.won, 0, LANES), 0))
    for seat in range(record.others, record.ours_stop):
        # In one pass, each addition would wait to learn where the one before it went.
        find_lines(bet, record, shoes, seat, desk.queue, queued)
        note_cells(seating)
        for place in range(queued):
            lane = desk.queue[index_of(place)]
            row, terms = desk.row[lane], load(bet.terms, bet.terms_at[lane], SIDE_SUMS)
            terms = where(is_cross, terms * record.net[lane], terms)
            lines[bet.count_at[lane]] += 1
            store(sums, row, load(sums, row, SIDE_SUMS) + terms)
        for place in range(queued if several else 0):  # a sum's square has each pair's product too
            lane = desk.queue[index_of(place)]
            net = bet.terms[index_of(bet.terms_at[lane] + NET)]
            sums[index_of(desk.row[lane] + SQUARES)] += 2 * net * bet.won[lane]
            bet.won[lane] += net
