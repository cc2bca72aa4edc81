"""The session kernel plays rounds from real shoes against a bankroll.

The cards depend on the bankroll only when it can't cover a double, split or insurance. Until then
a session reads its rounds from a `Logbook`, which is many times quicker than playing one lane.
"""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, lean_kernel, rare_subroutine, subroutine
from ...tables import encoding
from ...tally import NET, STAKED
from ..plan import Plan
from .asking import play_any_round
from .card_supply import resume_lane, start_shoes
from .dealing import LANE_BITS, LANES, MAX_DEPTH
from .filing import note_side_count, note_terms
from .luck import Luck, unmeasured_luck
from .recorded_lockstep import record_stride, start_walk
from .seating import AMPLE, US, Seating
from .side_bets import find_lines
from .tactics import (
    TALLY_ROW,
    TacticArrays,
    first_round,
    follows_moves,
    next_round,
    resume_round,
    spots_in,
    with_spots,
)
from .vectors import WIDTH, Vector, as_bits, fill, gather, index_of, load, store
from .walk import WALK, can_walk

LINE = np.dtype(
    [
        ("bin", "u4"),  # the bin of the count at the round's bet
        ("at", "u4"),  # the cursor of its first card
        ("net", "i4"),  # its result at one unit a spot, in ticks
        ("wagered", "i4"),  # what our spots put up beyond their first bets, in ticks
    ]
)
LEFT_TABLE, END_OF_SHOE = (1 << 32) - 2, (1 << 32) - 1  # in place of a bin


class Logbook(NamedTuple):
    """A logbook holds the rounds of a block of shoes, played ahead with an ample purse."""

    lines: Array  # [lane, rounds played before]: a LINE
    moves: Array  # [lane, rounds played before]: the move, under tactics
    side_bets: Array  # [lane, rounds played before, STAKED | NET], and empty without a side bet
    walk: Array  # one WALK, or none where the lockstep walk can't play the game
    luck: Luck  # which is not measured


def logbook_for(plan: Plan) -> Logbook:
    lines = np.zeros((LANES, MAX_DEPTH // 3 + 3), LINE)
    walks = can_walk(plan) and not plan.pays_by_suits  # a shoe left to one lane is too slow
    moves = np.zeros(lines.shape, np.uint32)
    side_bets = np.zeros((*lines.shape, 2) if plan.programs[0].side else (0, 0, 2), np.int64)
    return Logbook(lines, moves, side_bets, aligned_zeros(walks, WALK), unmeasured_luck())


@subroutine
def move_of(log: Logbook, lane: int, played: int) -> int:
    return int(np.int64(log.moves[index_of(lane), index_of(played)]))


@lazy_subroutine
def log_block(seating: Seating, log: Logbook, tactics: TacticArrays, first: int) -> None:
    """Play and log the block of shoes that are numbered from `first`."""
    shoes, record = seating.shoes[0], seating.record[0]
    for lane in range(LANES):
        shoes.number[lane] = first + lane
    start_shoes(seating, LANES)
    if follows_moves(tactics) or not len(log.walk):
        first_round(seating, tactics)
        _log_on(seating, log, tactics)
        return
    walk, position, busy = log.walk[0], 0, True
    start_walk(walk, seating)
    while busy and position < shoes.depth:
        position, busy = record_stride(walk, seating, log.luck, position)
        _log_rounds(seating, log.lines, log.side_bets)
    if busy:
        for lane in range(LANES):
            if walk.state[lane] != encoding.IDLE:  # its shoe ran out
                resume_lane(seating, lane, record.at[lane], walk.rounds[lane])
                _log_on(seating, log, tactics)


@rare_subroutine
def log_again(
    seating: Seating, log: Logbook, tactics: TacticArrays, lane: int, played: int, purse: int
) -> None:
    """Play a round with a purse too short for what was logged, and the rest of its shoe."""
    seating.round_state[0].purse = purse
    resume_lane(seating, lane, log.lines[lane, played].at, played)
    if follows_moves(tactics):
        resume_round(seating, tactics, move_of(log, lane, played))
    _log_on(seating, log, tactics)


@lazy_subroutine
def _log_on(seating: Seating, log: Logbook, tactics: TacticArrays) -> None:
    record = seating.record[0]
    while record.count:
        play_any_round(seating, log.luck)
        seating.round_state[0].purse = AMPLE
        _log_rounds(seating, log.lines, log.side_bets)
        if follows_moves(tactics):
            for lane in record.lanes[: record.count]:
                log.moves[lane, record.played[lane]] = tactics.state[0].move[lane]
        next_round(seating, tactics)
    if follows_moves(tactics):
        for lane in range(LANES):
            if tactics.state[0].left[lane]:
                log.lines[lane, tactics.state[0].played[lane]].bin = LEFT_TABLE


@subroutine
def _log_rounds(seating: Seating, lines: Array, side_bets: Array) -> None:
    if len(side_bets):
        _log_side_bets(seating, side_bets)
    record, wagered = seating.record[0], seating.round_state[0].index
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        store(wagered, lane, _wagered(record, seating.players[US], lane))
    for place in range(record.count):
        lane = record.lanes[index_of(place)]
        played = record.played[lane]
        line, following = lines[lane, played], lines[lane, index_of(played + 1)]
        line.bin, line.at, line.net = record.bin[lane], record.first_at[lane], record.net[lane]
        line.wagered, following.bin = wagered[lane], END_OF_SHOE


@lazy_subroutine
def _log_side_bets(seating: Seating, side_bets: Array) -> None:
    """Log what the side bet staked and won in each lane's round, over all our spots."""
    record, bet = seating.record[0], seating.side_bet[0]
    if bet.count:
        note_side_count(seating)
    for seat in range(record.others, record.ours_stop):
        find_lines(bet, record, seating.shoes[0], seat, record.lanes, record.count)
        note_terms(bet, record)
        for place in range(record.count):
            lane = record.lanes[index_of(place)]
            for part in STAKED, NET:
                earlier = side_bets[lane, record.played[lane], part] if seat > record.others else 0
                term = bet.terms[bet.terms_at[lane] + part]
                side_bets[lane, record.played[lane], part] = earlier + term


@subroutine
def _wagered(record: Record, us: Record, lane: int) -> Vector:
    """Return what our spots put up beyond their first bets, in ticks."""
    wagered = fill(load(record.at, lane, WIDTH), 0)
    for own in range(record.others * LANES + lane, record.ours_stop * LANES, LANES):
        insured = load(record.opening, own, WIDTH) >> encoding.INSURED_SHIFT & 1
        endings = load(record.endings, own, WIDTH)
        wagered = wagered + insured * us.insurance - us.ticks
        while as_bits(endings != 0):
            wagered = wagered + gather(us.staked, endings & encoding.ENDING)
            endings = endings >> encoding.ENDING_BITS
    return wagered


class Departure(IntEnum):
    """A session ends for one of these reasons."""

    TIME = 0
    RUIN = 1
    WIN_GOAL = 2
    STOP_LOSS = 3


LIMITS = np.dtype(
    [
        ("bankroll", "f8"),  # the money with which a session starts
        ("min_bet", "f8"),  # the table's smallest bet on a spot
        ("max_bet", "f8"),  # its largest, or infinity
        ("stop_above", "f8"),  # the bankroll at which the win goal is reached
        ("stop_below", "f8"),  # the bankroll at which the stop-loss is reached
        ("most_bets", "f8"),  # the most bets that a round can call for
        ("unit", "f8"),  # the money in a betting unit
        ("side_step", "f8"),  # the money in a step of the side bet's stakes
        ("side_tick", "f8"),  # the money in a tick of its results
        ("bets", "f8", TALLY_ROW + 1),  # by row: money or, when resized, parts of the bankroll
        ("resized", "i8"),  # whether the bets follow the bankroll, as Kelly's do
        ("lowest_count", "i8"),  # the count of the first bin
        ("rounds", "i8"),  # the length of a session
        ("spots", "i8"),  # our spots, unless a move has others
        ("spot_delay", "f8"),  # the time that a further spot takes, in rounds
        ("leaving_delay", "f8"),  # the time between tables, in rounds
        ("timed", "i8"),  # whether delays count against `rounds`
        ("burnt", "i8"),  # the cards that are burnt after a shuffle
        ("system", "i8"),  # the address of a betting function, or 0
    ]
)
SESSION = np.dtype(
    [
        ("final_bankroll", "<f8"),  # the money in hand at the end
        ("lowest_bankroll", "<f8"),  # the least that was in hand after any round
        ("worst_drawdown", "<f8"),  # the largest fall from the highest bankroll so far
        ("staked", "<f8"),  # the sum of the first bets and any side bets
        ("squares", "<f8"),  # the sum of the squares of the rounds' net results
        ("rounds", "<i8"),  # the rounds dealt
        ("ending", "<i8"),  # a Departure
        ("delay", "<f8"),  # the time taken beyond its rounds' usual, in rounds
        ("rounds_bet", "<f8"),  # the rounds that weren't sat out
    ]
)
ROUNDING = 1e-6  # of a bet; payouts such as 6:5 aren't exact in binary
_NO_BET = -1


class Bettor(NamedTuple):
    limits: Array  # one LIMITS
    state: Array  # one record with the fields of a BettingState
    marks: Array  # the rounds after which a path notes the bankroll


class _Progress(NamedTuple):
    """These are a session's figures so far."""

    bankroll: float
    peak: float
    lowest: float
    drawdown: float
    staked: float
    squares: float


@intrinsic
def _call(_: Any, address: Any, state: Any) -> Any:
    """Call a function by its address, so that one cached kernel serves every betting system."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = ir.FunctionType(ir.DoubleType(), [values[1].type])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), [values[1]])

    return numba.float64(address, state), emit


_call_system: Any = _call


@subroutine
def _wanted_bet(bettor: Bettor, bankroll: float, rounds: int, count: int, row: int) -> float:
    limits, state = bettor.limits[0], bettor.state[0]
    bet: float = limits.bets[np.uint64(row)]
    if limits.system and bet:
        state.unit, state.bankroll, state.profit = limits.unit, bankroll, bankroll - limits.bankroll
        state.round, state.count = rounds, limits.lowest_count + count
        wanted = _call_system(limits.system, state)
        return float(wanted if 0 <= wanted < math.inf else _NO_BET)
    if limits.resized and bet:
        return float(max(np.rint(bet * bankroll / limits.unit), 1) * limits.unit)
    return bet


@subroutine
def _afford(
    seating: Seating,
    log: Logbook,
    tactics: TacticArrays,
    limits: Record,
    lane: int,
    played: int,
    bet: float,
    bankroll: float,
) -> tuple[float, int, bool]:
    """Return the bet and the spots that a short bankroll covers, and whether the side bet too.

    The round may have to be played again.
    """
    spots = limits.spots
    if follows_moves(tactics):
        move = move_of(log, lane, played)
        spots = min(spots_in(move), int(bankroll / limits.min_bet + ROUNDING))
        if spots < spots_in(move):
            log.moves[lane, played] = with_spots(move, spots)
            log_again(seating, log, tactics, lane, played, AMPLE)
    bet = min(bet, bankroll / spots)
    aside = _side_stake(log, limits, lane, played)
    covers_side_bet = aside <= bankroll - bet * (spots - ROUNDING)
    left = bankroll - aside if covers_side_bet else bankroll
    purse = int((left / bet - spots + ROUNDING) * seating.players[US].ticks)
    if purse < log.lines[lane, played].wagered:
        log_again(seating, log, tactics, lane, played, purse)
    return bet, spots, covers_side_bet


@subroutine
def _side_stake(log: Logbook, limits: Record, lane: int, played: int) -> float:
    """Return the money that a logged round's side bet calls for."""
    if not len(log.side_bets):
        return 0.0
    return float(log.side_bets[lane, played, STAKED] * limits.side_step)


@subroutine
def _after_round(so_far: _Progress, staked: float, won: float) -> _Progress:
    bankroll = so_far.bankroll + won
    peak, lowest = max(so_far.peak, bankroll), min(so_far.lowest, bankroll)
    drawdown = max(so_far.drawdown, peak - bankroll)
    return _Progress(
        bankroll, peak, lowest, drawdown, so_far.staked + staked, so_far.squares + won * won
    )


@subroutine
def _departure(limits: Record, bankroll: float, spots: int) -> int:
    slack = ROUNDING * limits.min_bet
    if bankroll < limits.min_bet * spots - slack:
        return Departure.RUIN.value
    if bankroll > limits.stop_above - slack:
        return Departure.WIN_GOAL.value
    if bankroll < limits.stop_below + slack:
        return Departure.STOP_LOSS.value
    return Departure.TIME.value


@subroutine
def _play_session(
    seating: Seating,
    log: Logbook,
    tactics: TacticArrays,
    bettor: Bettor,
    shoe: int,
    session: Record,
    path: Array,
) -> int:
    """Play one session from the start of this `shoe`. Return the next unused one, or _NO_BET."""
    limits, state, ticks = bettor.limits[0], bettor.state[0], seating.players[US].ticks
    per_tick, per_card, delay = 1 / ticks, 1 / seating.shoes[0].size, 0.0
    so_far = _Progress(limits.bankroll, limits.bankroll, limits.bankroll, 0.0, 0.0, 0.0)
    has_side_bet = len(log.side_bets) > 0
    rounds = rounds_bet = mark = departure = lane = played = 0
    while rounds < limits.rounds and not departure:
        if rounds == bettor.marks[np.uint64(mark)]:
            path[mark], mark = so_far.bankroll, mark + 1
        if not rounds or log.lines[np.uint64(lane), np.uint64(played)].bin >= LEFT_TABLE:
            if shoe % LANES == 0:
                log_block(seating, log, tactics, shoe)
            lane, played, shoe = shoe % LANES, 0, shoe + 1
        line = log.lines[np.uint64(lane), np.uint64(played)]
        row, spots = int(np.int64(line.bin)), limits.spots
        if follows_moves(tactics):
            move = move_of(log, lane, played)
            row, spots = move & TALLY_ROW, spots_in(move)
        if limits.system:
            state.shuffled = played == 0
            state.depth = (np.int64(line.at >> LANE_BITS) + limits.burnt) * per_card
        bet = _wanted_bet(bettor, so_far.bankroll, rounds, line.bin, row)
        if bet < 0:
            return _NO_BET
        places_side_bet = has_side_bet and bet > 0
        if bet:
            bet, rounds_bet = min(max(bet, limits.min_bet), limits.max_bet), rounds_bet + 1
            aside = _side_stake(log, limits, lane, played) if has_side_bet else 0.0
            if so_far.bankroll < bet * limits.most_bets + aside:
                bet, spots, covers_side_bet = _afford(
                    seating, log, tactics, limits, lane, played, bet, so_far.bankroll
                )
                places_side_bet &= covers_side_bet
        won = won_in_all = bet * line.net * per_tick
        staked = bet * spots
        if places_side_bet:
            staked += _side_stake(log, limits, lane, played)
            won_in_all += log.side_bets[lane, played, NET] * limits.side_tick
        so_far, rounds, played = _after_round(so_far, staked, won_in_all), rounds + 1, played + 1
        if limits.bets[np.uint64(row)]:  # a system isn't asked about a round that is only watched
            state.last_bet, state.last_net = bet if bet else state.last_bet, won
        departure = _departure(limits, so_far.bankroll, limits.spots)
        if follows_moves(tactics):
            delay += (spots - limits.spots) * limits.spot_delay
            if log.lines[np.uint64(lane), np.uint64(played)].bin == LEFT_TABLE:
                delay += limits.leaving_delay
            if limits.timed and rounds + delay >= limits.rounds:
                break
    for later in range(mark, len(path)):
        path[later] = so_far.bankroll
    session.final_bankroll, session.lowest_bankroll = so_far.bankroll, so_far.lowest
    session.worst_drawdown, session.staked = so_far.drawdown, so_far.staked
    session.squares, session.rounds, session.ending = so_far.squares, rounds, departure
    session.delay, session.rounds_bet = delay, rounds_bet
    return shoe


@lean_kernel
def play_sessions(
    seating: Seating,
    log: Logbook,
    tactics: TacticArrays,
    bettor: Bettor,
    shoe: int,
    sessions: Array,
    paths: Array,
) -> bool:
    """Fill in `sessions` and their `paths`, from consecutive shoes, each session from a new one.

    Return False, with the state left as it was, if the betting function gives no bet.
    """
    state = bettor.state[0]
    for number in range(len(sessions)):
        state.last_bet = state.last_net = 0.0
        for place in range(len(state.memory)):
            state.memory[place] = 0
        shoe = _play_session(seating, log, tactics, bettor, shoe, sessions[number], paths[number])
        if shoe == _NO_BET:
            return False
    return True
