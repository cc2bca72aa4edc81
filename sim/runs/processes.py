"""Sharing out work that is done in Python itself, which threads can't do side by side."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import loky

from ..signals import Interruptible
from .workers import Pending, Workers

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AHEAD_A_WORKER = 3
# A process is started only for so many items. A fresh one spends a second or two on imports.
_ITEMS_A_FORKED, _ITEMS_A_FRESH = 2, 6
_MOST_PROCESSES = 32  # each holds some hundreds of megabytes, and more would only wait on the first
_LOOK_SECONDS = 0.1


def shared_out(
    task: Callable[[Item], Outcome], items: Sequence[Item], workers: Workers
) -> Generator[Outcome | None, None, None]:
    """Each item's outcome in order, or None for one that is left to the caller.

    The first is done here, so that nothing has to be compiled by several processes at once.
    """
    if workers.is_cluster:
        sent: Iterator[Outcome] = _in_order(workers.submit, task, items, lambda: workers.count)
        yield from sent
        return
    forks = sys.platform == "linux" and threading.active_count() == 1
    worth = len(items) // (_ITEMS_A_FORKED if forks else _ITEMS_A_FRESH)
    count, done = min(workers.count, worth, _MOST_PROCESSES), 0
    if count > 1 and not multiprocessing.current_process().daemon:
        first = task(items[0])
        # A sandbox may allow no processes, and one may be killed for its memory.
        with (
            suppress(BrokenExecutor, OSError, NotImplementedError),
            _processes(count, forks) as pool,
        ):

            def submit(*call: Any) -> Pending[Outcome]:
                return Interruptible(pool.submit(*call))

            for outcome in _in_order(submit, task, items[1:], lambda: count, [first]):
                done += 1
                yield outcome
    for _ in items[done:]:
        yield None


def _in_order(
    submit: Callable[..., Pending[Outcome]],
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    count: Callable[[], int],
    ready: Sequence[Outcome] = (),
) -> Iterator[Outcome]:
    waiting, sent, outcomes = deque(items), deque[Pending[Outcome]](), deque(ready)
    while waiting or sent or outcomes:
        while waiting and len(sent) < _AHEAD_A_WORKER * count():
            sent.append(submit(task, waiting.popleft()))
        yield outcomes.popleft() if outcomes else sent.popleft().result()


@contextmanager
def _processes(count: int, forks: bool) -> Iterator[Any]:
    """Forking is safe only with no other thread. loky's fresh ones don't run a user's script."""
    context = multiprocessing.get_context("fork") if forks else None
    pool = loky.ProcessPoolExecutor(
        count, context=context, initializer=_serve, initargs=(os.getpid(),)
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Ctrl-C is the parent's to answer, and however the parent ends, this process ends too."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_LOOK_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in "SIGTERM", "SIGHUP":
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_DFL)
    gc.freeze()
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
