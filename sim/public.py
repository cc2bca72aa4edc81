"""Every public function is wrapped by this module, for the sake of a caller in Python.

It takes `legend` and `fill` if it takes a strategy, gives advice on a misplaced argument, and
leaves cutcard's own frames out of the traceback of a refusal.
"""

import inspect
import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import wraps
from types import TracebackType
from typing import Any, TypeVar, cast

import attrs

from .errors import (
    CutcardError,
    RulesError,
    StrategyError,
    collecting_notes,
    did_you_mean,
    is_users,
)
from .game.rules import Rules
from .strategy.loading import builtin_files, loader
from .strategy.strategy import Strategy

Function = TypeVar("Function", bound=Callable[..., Any])

_STRATEGY_ARGUMENTS = "strategy", "strategies", "count", "other_strategy"
_READING = {"legend": None, "fill": False}
# Other libraries, and players, have these words for an argument.
_OTHER_WORDS = {
    "rounds": "n hands num_hands n_hands num_rounds n_rounds trials iterations games",
    "workers": "n_jobs jobs threads processes cores",
    "seed": "random_state rng random_seed",
    "unit": "bet bet_size min_bet stake",
    "ramp": "bets betting bet_ramp",
    "spread": "bet_spread",
    "strategy": "count system policy chart strategies",
    "strategies": "strategy",
    "rules": "game table",
    "other_players": "players",
    "up": "upcard dealer dealer_card",
    "cards": "hand total player",
}


def as_public(function: Function, module: str) -> Function:
    """Return the function as the public `module` offers it."""
    own = inspect.signature(function)
    parameters = list(own.parameters.values())
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    reads = not takes_any and not own.parameters.keys().isdisjoint(_STRATEGY_ARGUMENTS)
    reading = {name: off for name, off in _READING.items() if reads and name not in own.parameters}
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters += [inspect.Parameter(name, keyword, default=off) for name, off in reading.items()]
    names = [parameter.name for parameter in parameters]

    @wraps(function)
    def public(*arguments: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True  # IPython and pytest leave this frame out
        for name in () if takes_any else keywords.keys() - names:
            raise TypeError(
                f"{function.__name__}() has no argument {name!r}.{_advice(name, names)}"
            )
        options = {name: keywords.pop(name, off) for name, off in reading.items()}
        try:
            given = own.bind(*arguments, **keywords)
        except TypeError as error:
            usage = ", ".join(names[:3] + ["..."] * (len(names) > 3))
            raise TypeError(f"{function.__name__}({usage}): {error}.") from None
        try:
            if all(options[name] is off for name, off in reading.items()):
                return function(*arguments, **keywords)
            _read_strategies(given, options)
            return function(*given.args, **given.kwargs)
        except CutcardError as error:
            refusal = _misplaced(error, given) or error
            cause = _first_cause(error)
        raise refusal.with_traceback(None) from cause

    vars(public)["__signature__"] = own.replace(parameters=parameters)
    public.__module__ = module  # where pickle looks for it
    if reading:
        summary = inspect.cleandoc(function.__doc__ or "")
        public.__doc__ = f"{summary}\n\n`legend` and `fill` read a chart as in `load_strategy`."
    return cast(Function, public)


def _read_strategies(given: inspect.BoundArguments, options: dict[str, Any]) -> None:
    """Load each chart among the arguments with a legend or `fill`, in its place."""
    with loader(**options) as load:

        def read_one(value: Any) -> Any:
            is_read = isinstance(value, str | os.PathLike) or hasattr(value, "columns")
            return load(value) if is_read else value

        def read(value: Any) -> Any:
            is_several = isinstance(value, Iterable) and getattr(value, "ndim", 1) == 1
            if isinstance(value, str) or not is_several:
                return read_one(value)
            if isinstance(value, Mapping):
                return {name: read_one(each) for name, each in value.items()}
            is_series = hasattr(value, "iloc")  # whose labels must be kept
            return value.map(read_one) if is_series else list(map(read_one, value))

        for name in given.arguments.keys() & _STRATEGY_ARGUMENTS:
            given.arguments[name] = read(given.arguments[name])


def _advice(name: str, known: Iterable[str]) -> str:
    """Return a sentence on what to write in place of an argument that doesn't exist."""
    names = list(known)
    meant = [own for own in names if name in _OTHER_WORDS.get(own, "").split()]
    if advice := f" Did you mean {meant[0]}?" if meant else did_you_mean(name, names):
        return advice
    if "rules" in names and name in attrs.fields_dict(Rules):
        return f" It is one of the rules: rules=cutcard.Rules('standard', {name}=...)."
    return f" It takes {', '.join(names)}." if len(names) < 10 else " help() lists them all."


def _misplaced(error: CutcardError, given: inspect.BoundArguments) -> CutcardError | None:
    """Return a better error if rules were given for a strategy, or a strategy for the rules."""
    rules: Any = given.arguments.get("rules")
    known = given.signature.parameters
    name = next((each for each in _STRATEGY_ARGUMENTS if each in known), "")
    if not name or "rules" not in known or not isinstance(error, RulesError | StrategyError):
        return None
    own = given.arguments.get(name)
    several = isinstance(rules, list | tuple) and bool(rules)
    if name == "strategies" and _is_strategy(own) and _is_strategy(rules):
        return None  # the error says to put them in a list
    if several and all(map(_is_rules, rules)):
        return RulesError("This takes one game. For several, use cutcard.batch.")
    if _is_strategy(rules) or (several and all(map(_is_strategy, rules))):
        order = ", then ".join(each for each in known if each in ("rules", name))
        shown = repr(rules) if isinstance(rules, str) else "yours"
        return RulesError(
            f"A strategy was given for the rules. The order is {order}, or write {name}={shown}."
        )
    listed = own if isinstance(own, list | tuple) else [own]
    if listed and all(map(_is_rules, listed)):
        advice = (
            "To compare games, use cutcard.batch." if listed[1:] else f"Write rules={listed[0]!r}."
        )
        return StrategyError(f"Rules were given for the {name}. {advice}")
    if name == "strategy" and listed is own and all(map(_is_strategy, listed)):
        return StrategyError("This takes one strategy. For several, use cutcard.compare.")
    return None


def _is_strategy(value: object) -> bool:
    """Say whether it is plainly a strategy, without reading any file."""
    if isinstance(value, str):
        return value.lower().partition("+")[0] in builtin_files()
    return isinstance(value, Strategy) or callable(value) or hasattr(value, "columns")


def _is_rules(value: object) -> bool:
    if isinstance(value, str) and value.strip() and not os.path.exists(value):  # noqa: PTH110
        with suppress(CutcardError), collecting_notes():
            return bool(Rules(value))
    return isinstance(value, Rules)


def _first_cause(error: BaseException) -> BaseException | None:
    """Return what went wrong in code other than cutcard's, with only that code's frames."""
    cause = error
    while isinstance(cause, CutcardError) and cause.__cause__:
        cause = cause.__cause__
    if cause is error:
        return None
    kept = None
    for frame, line in reversed(list(traceback.walk_tb(cause.__traceback__))):
        if is_users(frame):
            kept = TracebackType(kept, frame, frame.f_lasti, line)
    return cause.with_traceback(kept) if kept or not isinstance(cause, CutcardError) else None
