"""The session kernel: rounds from real shoes, against a bankroll."""

import math
from enum import IntEnum

import numpy as np

from ..compiling import lean_kernel, rare_subroutine, subroutine
from ..engine.dealing import LANES, shuffle
from ..engine.entries import IDLE
from ..engine.lane import start_shoe
from ..engine.player import settle_summary
from ..engine.records import Array, Record
from ..engine.seats import AMPLE, bet_bin, play_round
from ..game.rules import MAX_HANDS
from ..strategy.counting import COUNT_BINS
from .betting import call_system
from .logbook import BIN_SHIFT, SUMMARY, log_block
from .state import MEMORY


class Ending(IntEnum):
    TIME = 0
    RUIN = 1
    WIN_GOAL = 2
    STOP_LOSS = 3


LIMITS = np.dtype(
    [
        ("bankroll", "f8"),
        ("min_bet", "f8"),
        ("max_bet", "f8"),
        ("stop_above", "f8"),
        ("stop_below", "f8"),
        ("unit", "f8"),
        ("bets", "f8", COUNT_BINS),  # by count: money or, when resized, parts of the bankroll
        ("resized", "i8"),
        ("lowest_count", "i8"),
        ("rounds", "i8"),
        ("system", "i8"),  # the address of a betting function, or 0
    ]
)
SESSION = np.dtype(
    [
        ("final_bankroll", "<f8"),
        ("lowest_bankroll", "<f8"),
        ("worst_drawdown", "<f8"),
        ("staked", "<f8"),
        ("squares", "<f8"),  # of the rounds' net results
        ("rounds", "<i8"),
        ("ending", "<i8"),
    ]
)

ROUNDING = 1e-6  # of a bet; payouts such as 6:5 aren't exact in binary
_MOST_BETS_A_SPOT = 2 * MAX_HANDS + 1


@subroutine
def _wanted_bet(limits: Record, state: Record, bankroll: float, rounds: int, count: int) -> float:
    if limits.system:
        state.unit, state.bankroll, state.profit = limits.unit, bankroll, bankroll - limits.bankroll
        state.round, state.count = rounds, limits.lowest_count + count
        return float(call_system(limits.system, state))
    bet: float = limits.bets[np.uint64(count)]
    if limits.resized and bet:
        return float(max(np.rint(bet * bankroll / limits.unit), 1) * limits.unit)
    return bet


@subroutine
def _ending(limits: Record, bankroll: float, spots: int) -> int:
    slack = ROUNDING * limits.min_bet
    if bankroll < limits.min_bet * spots - slack:
        return Ending.RUIN.value
    if bankroll > limits.stop_above - slack:
        return Ending.WIN_GOAL.value
    return Ending.STOP_LOSS.value if bankroll < limits.stop_below + slack else Ending.TIME.value


@rare_subroutine
def _next_shoe(
    shoes: Record,
    shoe: Record,
    seating: Record,
    us: Record,
    table: Array,
    walk: Record,
    log: Array,
    number: int,
) -> bool:
    """Returns whether all of this shoe is in the log."""
    if number % LANES == 0:
        for lane in range(LANES):
            shoes.number[lane] = number + lane
        shuffle(shoes)
        if seating.seats == 1:
            log_block(walk, shoes, us, table, log)
    start_shoe(shoe, number % LANES)
    return bool(seating.seats == 1 and walk.state[number % LANES] == IDLE)


@lean_kernel
def play_sessions(
    block: Array,
    lane_block: Array,
    seating_block: Array,
    players: Array,
    table: Array,
    limits_block: Array,
    state_block: Array,
    walk_block: Array,
    log: Array,
    next_shoe: int,
    marks: Array,
    sessions: Array,
    paths: Array,
) -> bool:
    """Fill in `sessions`, and each one's path: its bankroll after the rounds in `marks`.

    Returns False, with the state left as it was, if the betting function gives no bet.
    """
    shoes, shoe, seating, us = block[0], lane_block[0], seating_block[0], players[0]
    limits, state, walk = limits_block[0], state_block[0], walk_block[0]
    spots, per_tick = seating.seats - seating.others, 1 / us.ticks
    for number in range(len(sessions)):
        bankroll = peak = lowest = limits.bankroll
        state.last_bet = state.last_net = drawdown = staked = squares = 0.0
        for place in range(MEMORY):
            state.memory[place] = 0
        rounds = mark = ending = position = shoe_rounds = 0
        shoe_is_over, logged = True, False
        while rounds < limits.rounds and not ending:
            if rounds == marks[mark]:
                paths[number, mark] = bankroll
                mark += 1
            if shoe_is_over:
                logged = _next_shoe(shoes, shoe, seating, us, table, walk, log, next_shoe)
                next_shoe, position, shoe_rounds = next_shoe + 1, 0, 0
            line = log[np.uint64(shoe.lane), np.uint64(shoe_rounds + 1)] if logged else 0
            count = line >> BIN_SHIFT if logged else bet_bin(us, shoe, position)
            bet, purse = _wanted_bet(limits, state, bankroll, rounds, count), AMPLE
            if not 0 <= bet < math.inf:
                return False
            if bet:
                bet = min(max(bet, limits.min_bet), limits.max_bet)
                if bankroll < bet * spots * _MOST_BETS_A_SPOT:
                    bet = min(bet, bankroll / spots)
                    purse = int((bankroll / bet - spots + ROUNDING) * us.ticks)
            shoe_rounds += 1
            if logged and purse == AMPLE:
                net = settle_summary(us, line & SUMMARY)
                shoe_is_over = shoe_rounds == walk.rounds[np.uint64(shoe.lane)]
            else:  # leaving the log, first catch up with the rounds that were read from it
                for left in range(shoe_rounds if logged else 1, 0, -1):
                    spare = purse if left == 1 else AMPLE
                    net, position = play_round(
                        seating, shoe, block, players, table, position, spare
                    )
                shoe_is_over, logged = position >= shoes.cut or shoe_rounds == us.round_limit, False
            rounds, won = rounds + 1, bet * net * per_tick
            bankroll, staked, squares = bankroll + won, staked + bet * spots, squares + won * won
            peak, lowest = max(peak, bankroll), min(lowest, bankroll)
            drawdown = max(drawdown, peak - bankroll)
            state.last_bet, state.last_net = bet if bet else state.last_bet, won
            ending = _ending(limits, bankroll, spots)
        for later in range(mark, len(marks)):
            paths[number, later] = bankroll
        session = sessions[number]
        session.final_bankroll, session.lowest_bankroll = bankroll, lowest
        session.worst_drawdown, session.staked, session.squares = drawdown, staked, squares
        session.rounds, session.ending = rounds, ending
    return True
