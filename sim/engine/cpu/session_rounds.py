"""A session's rounds, one after another. A block of shoes is played ahead with an ample purse.

The cards depend on the bankroll only when it can't cover a double, split or insurance. Until then
a session reads its rounds from this log, which is many times quicker than playing one lane alone.
"""

from typing import NamedTuple

import numpy as np

from ...compiling import lazy_subroutine, rare_subroutine, subroutine
from ..plan import Plan
from ..records import Array, Record, aligned_zeros
from ..table import encoding
from .card_luck import Luck, unmeasured_luck
from .conduct import Conduct, first_round, follows_moves, next_round, resume_round
from .dealing import LANES, MAX_DEPTH
from .recorded import record_stride, start_walk
from .seating import AMPLE, US, Seating
from .seats import play_round
from .supply import resume_lane, start_shoes
from .vectors import WIDTH, Vector, as_bits, fill, gather, index_of, load, store
from .walk import WALK, can_walk

LINE = np.dtype([("bin", "u4"), ("at", "u4"), ("net", "i4"), ("wagered", "i4")])
LEFT_TABLE, END_OF_SHOE = (1 << 32) - 2, (1 << 32) - 1  # in place of a bin


class Logbook(NamedTuple):
    lines: Array  # [lane, rounds played before]
    moves: Array  # likewise, under tactics
    walk: Array  # one WALK, or none where the lockstep walk can't play the game
    luck: Luck  # which is not measured


def logbook_for(plan: Plan) -> Logbook:
    lines = np.zeros((LANES, MAX_DEPTH // 3 + 3), LINE)
    walks = can_walk(plan) and not plan.pays_by_suits  # a shoe left to one lane is too slow
    moves = np.zeros(lines.shape, np.uint32)
    return Logbook(lines, moves, aligned_zeros(walks, WALK), unmeasured_luck())


@subroutine
def move_of(log: Logbook, lane: int, played: int) -> int:
    return int(np.int64(log.moves[index_of(lane), index_of(played)]))


@lazy_subroutine
def log_block(seating: Seating, log: Logbook, conduct: Conduct, first: int) -> None:
    """Of the shoes numbered from `first`."""
    shoes, record = seating.shoes[0], seating.record[0]
    for lane in range(LANES):
        shoes.number[lane] = first + lane
    start_shoes(seating, LANES)
    if follows_moves(conduct) or not len(log.walk):
        first_round(seating, conduct)
        _log_on(seating, log, conduct)
        return
    walk, position, busy = log.walk[0], 0, True
    start_walk(walk, seating)
    while busy and position < shoes.depth:
        position, busy = record_stride(walk, seating, log.luck, position)
        _log_rounds(seating, log.lines)
    for lane in range(LANES if busy else 0):
        if walk.state[lane] != encoding.IDLE:  # its shoe ran out
            resume_lane(seating, lane, record.at[lane], walk.rounds[lane])
            _log_on(seating, log, conduct)


@rare_subroutine
def log_again(
    seating: Seating, log: Logbook, conduct: Conduct, lane: int, played: int, purse: int
) -> None:
    """Play a round with a purse too short for what was logged, and the rest of its shoe."""
    seating.workings[0].purse = purse
    resume_lane(seating, lane, log.lines[lane, played].at, played)
    if follows_moves(conduct):
        resume_round(seating, conduct, move_of(log, lane, played))
    _log_on(seating, log, conduct)


@lazy_subroutine
def _log_on(seating: Seating, log: Logbook, conduct: Conduct) -> None:
    record = seating.record[0]
    while record.count:
        play_round(seating, log.luck)
        seating.workings[0].purse = AMPLE
        _log_rounds(seating, log.lines)
        if follows_moves(conduct):
            for lane in record.lanes[: record.count]:
                log.moves[lane, record.played[lane]] = conduct.bearing[0].move[lane]
        next_round(seating, conduct)
    if follows_moves(conduct):
        for lane in range(LANES):
            if conduct.bearing[0].left[lane]:
                log.lines[lane, conduct.bearing[0].played[lane]].bin = LEFT_TABLE


@subroutine
def _log_rounds(seating: Seating, lines: Array) -> None:
    record, wagered = seating.record[0], seating.workings[0].index
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        store(wagered, lane, _wagered(record, seating.players[US], lane))
    for place in range(record.count):
        lane = record.lanes[index_of(place)]
        played = record.played[lane]
        line, following = lines[lane, played], lines[lane, index_of(played + 1)]
        line.bin, line.at, line.net = record.bin[lane], record.first_at[lane], record.net[lane]
        line.wagered, following.bin = wagered[lane], END_OF_SHOE


@subroutine
def _wagered(record: Record, us: Record, lane: int) -> Vector:
    """What our spots put up beyond their first bets, in ticks."""
    wagered = fill(load(record.at, lane, WIDTH), 0)
    for own in range(record.others * LANES + lane, record.ours_stop * LANES, LANES):
        insured = load(record.opening, own, WIDTH) >> encoding.INSURED_SHIFT & 1
        endings = load(record.endings, own, WIDTH)
        wagered = wagered + insured * us.insurance - us.ticks
        while as_bits(endings != 0):
            wagered = wagered + gather(us.staked, endings & encoding.ENDING)
            endings = endings >> encoding.ENDING_BITS
    return wagered
