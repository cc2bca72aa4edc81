"""This module shares the first compiling among processes, and says what the wait is for.

When a run that may use several cores finds something missing from the cache, it starts processes
on the idle ones. They run `cutcard.warming_up`, and pass on what they compile through the cache
alone. So if they fail, the run compiles what it needs by itself. They end when all is compiled,
or when this process ends.
"""

import atexit
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from .cache import cache_folder

_MOST_COMPILERS = 4  # each holds some hundreds of megabytes, and more would wait for each other
_PATIENCE_SECONDS = 20  # for another process, which may have been suspended
_SAME_WAIT_SECONDS, _SAMPLE_SECONDS = 1.0, 0.05
# Collecting garbage as often as usual, among numba's many objects, would delay the start.
_PROGRAM = (
    "import gc, runpy; gc.set_threshold(200_000);"
    "runpy.run_module('cutcard.warming_up', run_name='__main__')"
)
# What a kernel is for, by a word in the name of its module. Any other is the simulator's.
_PURPOSES = {
    "exact": "the exact analyser",
    "index_search": "the search for indices",
    "session": "the sessions",
    "transcripts": "the log",
}


class BeingCompiled(Exception):
    """A process that compiles ahead raises this on meeting what another process is compiling."""


@dataclass
class _State:
    waits: bool = True  # for other processes, in place of raising BeingCompiled
    cores: int = 0  # that the current run may use...
    cores_ordered: int = 0  # ...and those that a warm-up is to use
    compilers: list["subprocess.Popen[bytes]"] = field(default_factory=list)
    told: set[str] = field(default_factory=set)  # the purposes of the latest wait...
    ended: float = 0.0  # ...and when it ended


_state = _State()


@contextmanager
def on_idle_among(cores: int) -> Iterator[None]:
    """Let the first kernel that must be compiled within the block start compilers on idle cores."""
    # One that failed stays in the list, so that no more are started.
    _state.compilers[:] = [each for each in _state.compilers if each.poll() != 0]
    before, _state.cores = _state.cores, cores
    try:
        yield
    finally:
        _state.cores = before


@contextmanager
def on_all_of(cores: int) -> Iterator[None]:
    """Let it start them on so many cores, idle or not, and stop them at the end of the block."""
    _state.cores_ordered = cores
    try:
        yield
    finally:
        _state.cores_ordered = 0
        _stop_compilers()


def never_wait() -> None:
    """Make this process raise `BeingCompiled` where it would wait for another."""
    _state.waits = False


@contextmanager
def taking_turn(function: Callable[..., Any]) -> Iterator[None]:
    """Say that a kernel must be compiled, and keep other processes from compiling it too."""
    import filelock

    folder = cache_folder(function)
    _tell(function.__module__, is_kept=folder is not None)
    with ExitStack() as stack:
        if folder:
            _start_compilers()
            lock = filelock.FileLock(folder / f"{function.__module__}.{function.__name__}.lock")
            try:
                stack.enter_context(lock.acquire(_PATIENCE_SECONDS if _state.waits else 0))
            except filelock.Timeout:
                if not _state.waits:
                    raise BeingCompiled from None
            except (OSError, NotImplementedError):  # the disk has no locks, or no room
                pass
        try:
            yield
        finally:
            _state.ended = time.monotonic()


def _tell(module: str, is_kept: bool) -> None:
    """Name each purpose once in a wait."""
    purpose = next((name for word, name in _PURPOSES.items() if word in module), "the simulator")
    if time.monotonic() > _state.ended + _SAME_WAIT_SECONDS:
        _state.told.clear()
    if purpose not in _state.told:
        advice = "This is done only once." if is_kept else "To do it once, set NUMBA_CACHE_DIR."
        with suppress(OSError):
            ending = "" if _state.told else f" {advice}"
            print(f"Compiling {purpose} for this processor.{ending}", file=sys.stderr, flush=True)
    _state.told.add(purpose)
    _state.ended = time.monotonic()


def _start_compilers() -> None:
    cores, _state.cores = _state.cores, 0
    is_worker = multiprocessing.parent_process() is not None
    if _state.compilers or is_worker or hasattr(sys, "frozen") or not sys.executable:
        return
    cores = _state.cores_ordered or (min(cores, _idle_cores()) if cores > 1 else 0)
    # -P keeps the working folder, whose files may be anyone's, out of the way of imports.
    command = [sys.executable, "-P", "-c", _PROGRAM, str(os.getpid())]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))}
    nothing = subprocess.DEVNULL
    with suppress(OSError):
        for _ in range(min(cores - 1, _MOST_COMPILERS)):
            _state.compilers.append(
                subprocess.Popen(
                    command, stdin=nothing, stdout=nothing, stderr=nothing, env=environment
                )
            )


def _idle_cores() -> int:
    """Count the cores that are idle while this thread sleeps, which includes its own."""
    import psutil

    return round(sum(1 - busy / 100 for busy in psutil.cpu_percent(_SAMPLE_SECONDS, percpu=True)))


@atexit.register
def _stop_compilers() -> None:
    while _state.compilers:
        compiler = _state.compilers.pop()
        compiler.kill()
        compiler.wait()
