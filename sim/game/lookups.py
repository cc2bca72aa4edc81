"""This module catches a look-up of a card or an action that could never find it.

Each equals several spellings, but a set or a dict finds it by its one hash. Among other spellings
it would silently never be found, so each place in a user's code that hashes one is checked once.
"""

import dis
import inspect
from collections.abc import Callable, Collection, Iterator
from types import CodeType, FrameType

from ..errors import StrategyError

Columns = list[tuple[object, ...]]  # each place of the keys, which may be tuples such as (16, "T")

_checked: set[tuple[CodeType, int, str]] = set()


def check_lookup(
    caller: FrameType, never_finds: Callable[[Columns], bool], sought: str, advice: str
) -> None:
    """Refuse the look-up that `caller` is making, if `never_finds` holds for all that it names."""
    if caller.f_globals.get("__name__", "").startswith("cutcard."):
        return  # our own code spells them one way, and hashes them often
    if (place := (caller.f_code, caller.f_lasti, sought)) not in _checked:
        containers = list(_containers_in_use(caller))
        if containers and all(never_finds(_columns(keys)) for keys in containers):
            raise StrategyError(
                f"Line {caller.f_lineno} looks for {sought} in a set or a dict, where it is never"
                f" found. Use a tuple, as in {advice}."
            )
        _checked.add(place)


def _columns(keys: Collection[object]) -> Columns:
    return list(zip(*(key if isinstance(key, tuple) else (key,) for key in keys), strict=False))


def _containers_in_use(frame: FrameType) -> Iterator[Collection[object]]:
    """Yield the sets and dicts that are named or written in the expression that `frame` is in."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    lookup = steps[-1]
    if lookup.opname.startswith(("BUILD_", "STORE_", "MAP_ADD", "SET_ADD")):
        return  # the key is being put in, and not looked for
    named: object = None
    for step in _within(lookup, steps):
        if step.opname == "LOAD_CONST":
            named = step.argval
        elif step.opname == "LOAD_ATTR":
            named = inspect.getattr_static(named, step.argval, None)
        elif step.opname.startswith("LOAD_") and isinstance(step.argval, str | tuple):
            name = step.argval if isinstance(step.argval, str) else step.argval[0]
            named = frame.f_locals.get(name, frame.f_globals.get(name))
        elif step.opname == "BUILD_CONST_KEY_MAP" and isinstance(named, tuple):
            named = set(named)  # its keys are the constant that was loaded last
        elif step.opname in ("BUILD_MAP", "BUILD_SET"):  # its first key stands for them all
            first = next(_within(step, steps))
            named = {first.argval} if first.opname == "LOAD_CONST" else None
        else:
            continue
        # A call looks in what it is a method of, and not in its arguments.
        is_argument = "CALL" in lookup.opname and _span(step)[0] != _span(lookup)[0]
        if isinstance(named, set | frozenset | dict) and not is_argument:
            yield named


def _within(outer: dis.Instruction, steps: list[dis.Instruction]) -> Iterator[dis.Instruction]:
    """Yield the steps whose source lies within that of `outer`."""
    start, end = _span(outer)
    return (step for step in steps if start <= _span(step)[0] and _span(step)[1] <= end)


def _span(step: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    line, end_line, column, end_column = (at or 0 for at in step.positions or dis.Positions())
    return (line, column), (end_line, end_column)
