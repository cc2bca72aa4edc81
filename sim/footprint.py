"""The files that one command reads and writes, so that it writes over none of them.

Outputs are noted before any work, and inputs as they are read. Whichever comes second is refused.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from .errors import ResultError
from .writing import PathLike, as_path


@dataclass
class _Footprint:
    inputs: set[str] = field(default_factory=set)
    outputs: dict[str, PathLike] = field(default_factory=dict)  # by role, such as "--out"


_current: ContextVar[_Footprint | None] = ContextVar("footprint", default=None)


@contextmanager
def one_command() -> Iterator[None]:
    """Note the files that are read and written within the block. Outside one, nothing is noted."""
    token = _current.set(_Footprint())
    try:
        yield
    finally:
        _current.reset(token)


def note_input(path: PathLike) -> None:
    if footprint := _current.get():
        for role, output in footprint.outputs.items():
            if same_file(path, output):
                raise over_an_input(output, role)
        footprint.inputs.add(os.fspath(path))


def note_output(path: PathLike, role: str) -> None:
    if footprint := _current.get():
        if any(same_file(path, read) for read in footprint.inputs):
            raise over_an_input(path, role)
        for other_role, output in footprint.outputs.items():
            if same_file(path, output):
                raise ResultError(f"{other_role} and {role} name the same file. Give each its own.")
        footprint.outputs[role] = path


def same_file(first: PathLike, second: PathLike) -> bool:
    """Tell whether two paths lead to one file, however they are spelt, even if it is yet to be."""
    with suppress(OSError):
        return as_path(first).samefile(as_path(second))
    one, other = (os.path.realpath(as_path(path)) for path in (first, second))
    ignores_case = sys.platform in ("darwin", "win32")
    return one.casefold() == other.casefold() if ignores_case else one == other


def over_an_input(output: PathLike, role: str) -> ResultError:
    return ResultError(
        f"{role} would write over {output}, which this command reads. Write somewhere else."
    )
