"""A betting system sizes each bet of a session from its past results, inside the kernel."""

import math
import re
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

import numba
import numpy as np
from numpy.typing import NDArray

from ..compiling.kernels import callback
from ..errors import StrategyError, did_you_mean
from ..strategy.strategy import defined_in


class BettingState(Protocol):
    """A betting function is given this state, and returns the next bet on each spot, in money.

    unit: the base bet.
    bankroll, profit: the money in hand, and how far that is above the session's start.
    round: how many rounds of the session have been dealt.
    last_bet, last_net: the last bet placed on a spot, and that round's net result; 0 at first.
    count: the strategy's count, or 0 if it keeps none.
    memory: eight numbers of the function's own, zero at the start of a session.
    shuffled, depth: whether this is the first round of a shoe, and the share of it that is dealt.

    With `enter_at`, it isn't asked about the rounds that are watched, and they leave `last_net` as
    it was. So its first bet is the one at which `last_bet` is 0, whatever the `round`.
    """

    unit: float
    bankroll: float
    profit: float
    round: int
    last_bet: float
    last_net: float
    count: int
    memory: NDArray[np.float64]
    depth: float
    shuffled: bool


MEMORY = 8
STATE = np.dtype(
    [
        (name, {float: "f8", int: "i8", bool: "?"}.get(kind, ("f8", MEMORY)))
        for name, kind in BettingState.__annotations__.items()
    ],
    align=True,
)


def martingale(state: BettingState) -> float:
    """Double after a loss, and start again after a win."""
    if state.last_bet == 0 or state.last_net > 0:
        return state.unit
    return 2 * state.last_bet if state.last_net < 0 else state.last_bet


def paroli(state: BettingState) -> float:
    """Double after a win, and start again after a loss or three wins."""
    wins = 0 if state.last_net < 0 else (state.memory[0] + (state.last_net > 0)) % 3
    state.memory[0] = wins
    return float(state.unit * 2**wins)


def dalembert(state: BettingState) -> float:
    """Bet a unit more after a loss, and a unit less after a win."""
    step = int(state.last_net < 0) - int(state.last_net > 0)
    return max(state.last_bet + step * state.unit, state.unit)


def fibonacci(state: BettingState) -> float:
    """Go one step along 1, 1, 2, 3, 5 after a loss, and two steps back after a win."""
    step = max(state.memory[0] + (state.last_net < 0) - 2 * (state.last_net > 0), 0)
    state.memory[0] = step
    previous, units = 0.0, 1.0
    for _ in range(min(int(step), 100)):  # by then it is beyond any bankroll
        previous, units = units, previous + units
    return state.unit * units


def oscars_grind(state: BettingState) -> float:
    """Bet a unit more after a win, but no more than would end the series one unit ahead."""
    series = state.memory[0] + state.last_net
    if state.last_bet == 0 or series >= state.unit:
        state.memory[0] = 0
        return state.unit
    state.memory[0] = series
    if state.last_net <= 0:
        return state.last_bet
    return float(max(min(state.last_bet + state.unit, state.unit - series), state.unit))


def one_three_two_six(state: BettingState) -> float:
    """Bet 1, 3, 2 and 6 units on successive wins, and start again after a loss or the fourth."""
    wins = 0 if state.last_net < 0 else (state.memory[0] + (state.last_net > 0)) % 4
    state.memory[0] = wins
    return state.unit * (1, 3, 2, 6)[int(wins)]


PROGRESSIONS = {
    "martingale": martingale,
    "paroli": paroli,
    "dalembert": dalembert,
    "fibonacci": fibonacci,
    "oscars-grind": oscars_grind,
    "1-3-2-6": one_three_two_six,
}


BettingFunction: TypeAlias = Callable[[BettingState], float]

FLAT = "flat"
_SIGNATURE = numba.float64(numba.from_dtype(STATE))
_compiling = threading.Lock()


class BettingSystem(NamedTuple):
    """A betting system is flat, a built-in progression or a user's function.

    It can be sent to a cluster, since numba pickles a function's code and compiles it again there.
    """

    name: str
    function: Any = None  # a user's, as numba has compiled it

    def address(self) -> int:
        """Return where the kernel of this process calls the system, or 0 for a flat bet."""
        if self.name == FLAT:
            return 0
        with _compiling:  # or two threads would make one each, and the first would be freed
            compiled = _built_in(self.name) if self.function is None else _guarded(self.function)
        return int(compiled.address)


def load_system(betting: str | BettingFunction, folder: Path = Path()) -> BettingSystem:
    """Return the system that a name, a `file.py:name` in `folder` or a function stands for."""
    if callable(betting):
        return _users_own(betting)
    if not isinstance(betting, str):
        raise StrategyError(f"betting must be a system's name or a function, not {betting!r:.80}.")
    names = {_without_punctuation(name): name for name in (FLAT, *PROGRESSIONS)}
    names["oscar"] = "oscars-grind"
    if name := names.get(_without_punctuation(betting)):
        return BettingSystem(name)
    file, _, function = betting.rpartition(":")
    if file.lower().endswith(".py"):
        return _users_own(defined_in(file, function, folder, kind="function"))
    raise StrategyError(
        f"{betting!r:.80} is not a betting system.{did_you_mean(betting, names.values())} Choose"
        f" from {FLAT}, {', '.join(PROGRESSIONS)}, or file.py:name."
    )


def _without_punctuation(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name.lower())


@cache
def _built_in(name: str) -> Any:
    return callback(PROGRESSIONS[name], _SIGNATURE)


def _users_own(function: Any) -> BettingSystem:
    """Compile a user's betting function, or say why it can't be compiled."""
    name = getattr(function, "__name__", "custom")
    try:
        inner = numba.njit(_SIGNATURE, boundscheck=True)(getattr(function, "py_func", function))
    except Exception as error:
        cause = re.sub(r"\x1b\[[0-9;]*m|Failed in nopython.*\n", "", str(error)).strip()
        raise StrategyError(
            f"{name} can't be compiled. A betting function takes the state, returns a number, and"
            f" uses only arithmetic that numba supports. {cause:.400}"
        ) from error
    return BettingSystem("custom" if name == FLAT else name, inner)


@cache
def _guarded(inner: Any) -> Any:
    """Return a user's function as a callback, which is kept for as long as the process lives."""

    def guarded(state: BettingState) -> float:
        try:
            return inner(state)  # type: ignore[no-any-return]
        except Exception:
            return math.nan  # an exception can't leave a callback, and would become a bet of 0

    return numba.cfunc(_SIGNATURE)(guarded)
