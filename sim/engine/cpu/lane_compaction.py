"""This module keeps lockstep's lanes busy when players leave their shoes.

A block that has thinned is set aside at a *stop*, one of every so many positions. Once a stop has a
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
from .filing import TallyArrays
from .luck import Luck
from .seating import Seating
from .vectors import index_of, load, store
from .walk import WALK, start_lane

STOP_EVERY = 12  # whole strides, with a hole card or without

_SCRATCH = "index", "result", "ended_at", "summary", "tag"
_CARRIED = tuple(
    offset // 4 for name, (_, offset, *_) in (WALK.fields or {}).items() if name not in _SCRATCH
)
SAVED_LANE = np.dtype(
    [
        ("number", "u8"),  # the shoe's number in the run
        ("walk", "u4", len(_CARRIED)),  # the lane's word in each field of WALK that is carried
        ("generator", "u4", 4),  # these two are as in SHOES
        ("up_to", "u1", RANKS - 1),
        ("state", "u4"),  # these two are as in TACTIC_STATE
        ("began", "u4"),
        ("luck", "i4"),  # these three are as in LUCK_STATE
        ("guide", "i4"),
        ("owed", "i2", SPARE),
    ],
    align=True,
)


class Compaction(NamedTuple):
    walk: Array  # one WALK...
    words: Array  # ...and the same, as 32-bit words
    shoes: Array  # SAVED_LANE, by stop
    waiting: Array  # how many each stop has
    redeals: bool


def compaction_for(plan: Plan, walk: Array) -> Compaction:
    stops = plan.depth // STOP_EVERY + 1
    shoes = np.zeros((stops, 2 * LANES), SAVED_LANE)
    redeals = plan.remove_luck or plan.reads_suits or plan.has_sides
    return Compaction(walk, walk.view(np.uint32), shoes, np.zeros(stops, np.int64), redeals)


@subroutine
def fullest_stop(compaction: Compaction, last: bool) -> int:
    """Return the deepest stop that is full, or 0.

    If no more shoes will come, the first with any lanes will do.
    """
    found = 0
    for stop in range(len(compaction.waiting) - 1, 0, -1):
        if compaction.waiting[stop] >= LANES:
            return stop
        if last and compaction.waiting[stop]:
            found = stop
    return found


@lazy_subroutine
def set_aside(
    compaction: Compaction, stop: int, lanes: Array, shoes: Record, luck: Luck, tactic_state: Record
) -> None:
    luck_state, spaces = luck.state[0], compaction.shoes[stop, compaction.waiting[stop] :]
    compaction.waiting[stop] += len(lanes)
    for place in range(len(lanes)):
        saved, lane = spaces[index_of(place)], lanes[index_of(place)]
        saved.number, saved.state = shoes.number[lane], tactic_state.state[lane]
        saved.began = tactic_state.began[lane]
        for field in range(len(_CARRIED)):
            saved.walk[field] = compaction.words[index_of(_CARRIED[field] + lane)]
        for word in range(4):
            saved.generator[word] = shoes.generator[index_of(word * LANES + slot_of(lane))]
        for rank in range(RANKS - 1):
            saved.up_to[rank] = shoes.up_to[index_of(rank * LANES + lane)]
        if luck_state.measures:
            saved.luck, saved.guide = luck_state.luck[lane], luck_state.guide[lane]
            store(saved.owed, 0, load(luck_state.owed, lane * SPARE, SPARE))


@lazy_subroutine
def resume_lanes(
    compaction: Compaction,
    stop: int,
    seating: Seating,
    luck: Luck,
    tallies: TallyArrays,
    tactic_state: Record,
) -> None:
    """Resume the lanes that wait at a stop.

    Spare lanes idle with a copy of the first shoe, which keeps all their look-ups in range.
    """
    shoes, luck_state, lanes = seating.shoes[0], luck.state[0], min(compaction.waiting[stop], LANES)
    compaction.waiting[stop] -= lanes
    spaces = compaction.shoes[stop, compaction.waiting[stop] :]
    for lane in range(LANES):
        saved = spaces[index_of(lane if lane < lanes else 0)]
        shoes.number[lane], tallies.pending[0].group[lane] = saved.number, saved.number % GROUPS
        tactic_state.state[lane], tactic_state.began[lane] = saved.state, saved.began
        for field in range(len(_CARRIED)):
            compaction.words[index_of(_CARRIED[field] + lane)] = saved.walk[field]
        for word in range(4):
            shoes.generator[index_of(word * LANES + slot_of(lane))] = saved.generator[word]
        for rank in range(RANKS - 1):
            shoes.up_to[index_of(rank * LANES + lane)] = saved.up_to[rank]
        if luck_state.measures:
            luck_state.luck[lane], luck_state.guide[lane] = saved.luck, saved.guide
            store(luck_state.owed, lane * SPARE, load(saved.owed, 0, SPARE))
    for lane in range(lanes, LANES):
        start_lane(compaction.walk[0], lane, IDLE)
    shoes.dealt = stop * STOP_EVERY
    if compaction.redeals:
        start_shoes(seating, lanes)
        deal_to(shoes, stop * STOP_EVERY)
