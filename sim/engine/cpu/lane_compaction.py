"""Keeping lockstep's lanes busy when players leave their shoes.

A block that has thinned is *parked* at a stop, one of every so many positions. Once a stop has a
block's worth of shoes, they go on from there together. Where anything looks back or ahead at
their cards, those are dealt again.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, subroutine
from ...tables.encoding import IDLE, RANKS
from ...tables.luck_guesses import SPARE
from ...tally import GROUPS
from ..plan import Plan
from .card_supply import start_shoes
from .dealing import LANES, deal_to, slot_of
from .filing import Books
from .luck import Luck
from .seating import Seating
from .vectors import index_of, load, store
from .walk import WALK, start_lane

STOP_EVERY = 12  # whole strides, with a hole card or without

_SCRATCH = "index", "guesses", "result", "ended_at", "summary", "tag"
_CARRIED = tuple(
    offset // 4 for name, (_, offset, *_) in (WALK.fields or {}).items() if name not in _SCRATCH
)
PARKED = np.dtype(
    [
        ("number", "u8"),
        ("walk", "u4", len(_CARRIED)),
        ("generator", "u4", 4),
        ("up_to", "u1", RANKS - 1),
        ("state", "u4"),
        ("began", "u4"),
        ("luck", "i4"),
        ("guide", "i4"),
        ("owed", "i2", SPARE),
    ],
    align=True,
)


class Parking(NamedTuple):
    walk: Array  # one WALK...
    words: Array  # ...and the same, as 32-bit words
    shoes: Array  # PARKED, by stop
    waiting: Array  # how many each stop has
    redeals: bool


def parking_for(plan: Plan, walk: Array) -> Parking:
    stops = plan.depth // STOP_EVERY + 1
    shoes = np.zeros((stops, 2 * LANES), PARKED)
    redeals = plan.remove_luck or plan.reads_suits or plan.has_sides
    return Parking(walk, walk.view(np.uint32), shoes, np.zeros(stops, np.int64), redeals)


@subroutine
def fullest_stop(parking: Parking, last: bool) -> int:
    """Return the deepest stop that is full, or 0.

    If no more shoes will come, the first with any lanes will do.
    """
    found = 0
    for stop in range(len(parking.waiting) - 1, 0, -1):
        if parking.waiting[stop] >= LANES:
            return stop
        if last and parking.waiting[stop]:
            found = stop
    return found


@lazy_subroutine
def park(
    parking: Parking, stop: int, lanes: Array, shoes: Record, luck: Luck, bearing: Record
) -> None:
    gauge, spaces = luck.gauge[0], parking.shoes[stop, parking.waiting[stop] :]
    parking.waiting[stop] += len(lanes)
    for place in range(len(lanes)):
        parked, lane = spaces[index_of(place)], lanes[index_of(place)]
        parked.number, parked.state = shoes.number[lane], bearing.state[lane]
        parked.began = bearing.began[lane]
        for field in range(len(_CARRIED)):
            parked.walk[field] = parking.words[index_of(_CARRIED[field] + lane)]
        for word in range(4):
            parked.generator[word] = shoes.generator[index_of(word * LANES + slot_of(lane))]
        for rank in range(RANKS - 1):
            parked.up_to[rank] = shoes.up_to[index_of(rank * LANES + lane)]
        if gauge.measures:
            parked.luck, parked.guide = gauge.luck[lane], gauge.guide[lane]
            store(parked.owed, 0, load(gauge.owed, lane * SPARE, SPARE))


@lazy_subroutine
def unpark(
    parking: Parking, stop: int, seating: Seating, luck: Luck, books: Books, bearing: Record
) -> None:
    """Resume the lanes that wait at a stop.

    Spare lanes idle with a copy of the first shoe, which keeps all their look-ups in range.
    """
    shoes, gauge, lanes = seating.shoes[0], luck.gauge[0], min(parking.waiting[stop], LANES)
    parking.waiting[stop] -= lanes
    spaces = parking.shoes[stop, parking.waiting[stop] :]
    for lane in range(LANES):
        parked = spaces[index_of(lane if lane < lanes else 0)]
        shoes.number[lane], books.desk[0].group[lane] = parked.number, parked.number % GROUPS
        bearing.state[lane], bearing.began[lane] = parked.state, parked.began
        for field in range(len(_CARRIED)):
            parking.words[index_of(_CARRIED[field] + lane)] = parked.walk[field]
        for word in range(4):
            shoes.generator[index_of(word * LANES + slot_of(lane))] = parked.generator[word]
        for rank in range(RANKS - 1):
            shoes.up_to[index_of(rank * LANES + lane)] = parked.up_to[rank]
        if gauge.measures:
            gauge.luck[lane], gauge.guide[lane] = parked.luck, parked.guide
            store(gauge.owed, lane * SPARE, load(parked.owed, 0, SPARE))
    for lane in range(lanes, LANES):
        start_lane(parking.walk[0], lane, IDLE)
    shoes.dealt = stop * STOP_EVERY
    if parking.redeals:
        start_shoes(seating, lanes)
        deal_to(shoes, stop * STOP_EVERY)
