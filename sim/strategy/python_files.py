"""`file.py:name`: the one form that runs a user's code."""

import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from ..errors import StrategyError, did_you_mean
from ..footprint import note_input
from .strategy import Strategy

_may_run = ContextVar("may_run_code", default=True)


@contextmanager
def code_allowed(allowed: bool) -> Iterator[None]:
    """Within the block, refuse every `file.py:name` unless code is allowed."""
    token = _may_run.set(allowed)
    try:
        yield
    finally:
        _may_run.reset(token)


def defined_in(file: str, name: str, folder: Path = Path(), kind: str = "strategy") -> Any:
    """Run a Python file, and return the function or `Strategy` of that name in it."""
    if not _may_run.get():
        raise StrategyError(
            f"{file}:{name} is Python code, which could do anything on this computer. If you trust"
            f" {file}, give --allow-code, or allow_code=True in Python."
        )
    path = folder / os.path.expanduser(file)  # noqa: PTH111 (Path raises for an unknown user)
    # It may import its neighbours. They come last, so that they shadow no installed module.
    neighbours = [str(path.parent.absolute()), str(folder.absolute())]
    note_input(path)
    imported = set(sys.modules)
    sys.path.extend(neighbours)
    try:
        # Under its own name, a file such as random.py would stand in for that module meanwhile.
        defined = runpy.run_path(str(path), run_name="cutcard_strategy_file")
    except (Exception, SystemExit) as error:
        raise StrategyError(f"Can't run {path}: {type(error).__name__}: {error}") from error
    finally:
        sys.path[:] = [place for place in sys.path if all(place is not n for n in neighbours)]
    for module in set(sys.modules) - imported:
        if source := getattr(sys.modules.get(module), "__dict__", {}).get("__file__"):
            note_input(source)
    usable = [key for key, value in defined.items() if callable(value) or type(value) is Strategy]
    if name not in usable:
        raise StrategyError(f"{path} has no {kind} {name!r}.{did_you_mean(name, usable)}")
    return defined[name]
