"""The shoe's part of luck, for a block of shoes. It doesn't depend on how they are played."""

import numpy as np

from ...compiling import lazy_subroutine
from ..records import Array, Record
from ..tally import DEPTH_GROUPS, GROUPS
from .dealing import LANE_NUMBERS, LANES
from .seating import US, Seating
from .supply import bins_before, deal_and_count, tags_of
from .vectors import WIDTH, convert, fill, index_of, load, store


@lazy_subroutine
def note_shoes(
    seating: Seating, gauge: Record, desk: Record, lanes: int, sums: Array, by_depth: Array
) -> None:
    """Add to `sums`, by bin and group, and to any `by_depth`. The ledger takes off the mean."""
    shoes, counts = seating.shoes[0], seating.players[US].bins > 1
    deal_and_count(seating, gauge.positions[gauge.samples - 1])
    running, position = fill(convert(load(shoes.cards, 0, LANES), np.int16), 0), 0
    total = convert(running, np.int64)
    for sample in range(gauge.samples):
        while position < gauge.positions[sample]:
            running, position = running + tags_of(shoes, position, gauge.tags), position + 1
        worth = convert(running, np.int32) * gauge.slopes[sample]
        if not counts and not len(by_depth):
            total = total + convert(worth, np.int64)
            continue
        store(desk.worth, 0, worth)
        for lane in range(0, LANES, WIDTH):
            bins = bins_before(seating, load(LANE_NUMBERS, lane, WIDTH) + position * LANES)
            store(desk.cell, lane, bins)
        for lane in range(lanes):
            own = desk.cell[index_of(lane)]
            place = index_of(own * GROUPS + desk.group[index_of(lane)])
            sums[place] += desk.worth[index_of(lane)] + gauge.levels[own]
        first_line = gauge.segments[sample] * seating.players[US].bins
        for lane in range(lanes if len(by_depth) else 0):
            own, group = desk.cell[index_of(lane)], desk.group[index_of(lane)] % DEPTH_GROUPS
            place = index_of((first_line + own) * DEPTH_GROUPS + group)
            by_depth[place] += desk.worth[index_of(lane)] + gauge.levels[own]
    store(desk.totals, 0, total)
    for lane in range(lanes):
        sums[desk.group[lane]] += desk.totals[lane]
