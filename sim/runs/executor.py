"""The executor decides who does the work, in what order, and what an interruption keeps.

`open_workers` gives threads or a Dask cluster, `in_order` keeps them busy, `progress_bar` shows how
far they are, and `keeping_work` turns Ctrl-C or a lost cluster into a shorter result.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import loky
import psutil

from ..compiling import ahead
from ..engine.backend import Backend
from ..engine.plan import Plan
from ..errors import WorkersLost, warn
from ..signals import Interruptible
from ..spec.spec import Hardware


class AskedGpu:
    """This is the GPU, for one call that asked for it. A reason to pass it over is noted once."""

    def __init__(self) -> None:
        from ..gpu.backend import open_gpu

        self._gpu = open_gpu()
        self._noted: set[str] = set()

    def backend_for(self, plan: Plan) -> Backend | None:
        """Return the GPU's back end, or None to leave the plan to the CPU."""
        from ..gpu.packing import obstacle

        if (cause := obstacle(plan)) is None:
            return self._gpu
        self.pass_over(cause)
        return None

    def pass_over(self, cause: str) -> None:
        if cause not in self._noted:
            self._noted.add(cause)
            warn(f"The GPU can't play {cause}. The CPU plays those rounds.")


# A container's own limit, in versions 2 and 1 of cgroups. psutil gives only its host's memory.
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def usable_cores() -> int:
    """Count the cores that this process may run on, within any container's quota."""
    return int(loky.cpu_count())


def usable_memory() -> int:
    """Return the bytes of memory that there are, within any container's limit."""
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_bytes()))
    return min(limits)


Outcome = TypeVar("Outcome", covariant=True)
Returned = TypeVar("Returned")
Progress = Callable[[int, int], None]  # takes how many are done, and how many are expected

_AHEAD_A_WORKER = 2


class Pending(Protocol[Outcome]):
    def result(self) -> Outcome:
        """Wait for the outcome, and raise `WorkersLost` if it will never come."""

    def cancel(self) -> object: ...


class Workers(Protocol):
    is_cluster: bool
    span_length: int  # relative to a thread's; more where a task costs more to send
    gpu: AskedGpu | None

    @property
    def count(self) -> int:
        """There are this many threads. A cluster's number may change at any time."""

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Pending[Outcome]: ...

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        """Run `task` once in every process, and wait for it."""


class _Pool:
    """This is a pool of threads or processes.

    Even one worker is a thread, since Ctrl-C can't reach the main thread while it is in a kernel.
    """

    is_cluster, span_length = False, 1

    def __init__(self, pool: Executor, count: int, gpu: AskedGpu | None = None) -> None:
        self._pool, self.count, self.gpu = pool, count, gpu

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Pending[Outcome]:
        return Interruptible(self._pool.submit(task, *arguments))

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        self.submit(task, *arguments).result()


class InTurn:
    """The calling thread does each task when its result is asked for."""

    is_cluster, span_length, count = False, 1, 1
    gpu: AskedGpu | None = None

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Pending[Outcome]:
        return _PutOff(partial(task, *arguments))

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        task(*arguments)


class _PutOff(Generic[Outcome]):
    def __init__(self, work: Callable[[], Outcome]) -> None:
        self._work = work

    def result(self) -> Outcome:
        return self._work()

    def cancel(self) -> None:
        """Do nothing, since the task was never started."""


@contextmanager
def open_workers(hardware: Hardware) -> Iterator[Workers]:
    """Start the threads, or connect to the cluster, for as long as the block runs."""
    if hardware.scheduler is not None:
        from .cluster import connected

        with connected(hardware.scheduler) as cluster:
            yield cluster
        return
    # Threads beyond the cores would only hold memory and delay Ctrl-C. Results are the same.
    count = min(hardware.workers or usable_cores(), 2 * usable_cores())
    gpu = AskedGpu() if hardware.gpu else None
    pool = ThreadPoolExecutor(count, thread_name_prefix="cutcard")
    try:
        with ahead.on_idle_among(min(count, usable_cores())):
            yield _Pool(pool, count, gpu)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_order(
    workers: Workers,
    tasks: Iterable[Callable[[], Returned]],
    most_ahead: int | None = None,
    ready: Iterable[Returned] = (),
) -> Generator[Returned, None, None]:
    """Yield the outcome of each task in turn, while the workers are kept busy with the next ones.

    A task is taken from `tasks` only when there is room for it, so later tasks may depend on
    earlier outcomes. Outcomes that are `ready` come first, once the workers have been started.
    Closing the generator cancels the tasks that are under way.
    """
    waiting, ready, sent = iter(tasks), iter(ready), deque[Pending[Returned]]()
    try:
        while True:
            room = (most_ahead or _AHEAD_A_WORKER * workers.count) - len(sent)
            for task in islice(waiting, max(room, 0)):
                sent.append(workers.submit(task))
            yield from ready
            if not sent:
                return
            yield sent.popleft().result()
    finally:
        for pending in sent:
            pending.cancel()


@dataclass
class Stopped:
    """This tells, once a `keeping_work` block is over, whether it ended early."""

    interrupted: bool = False


@contextmanager
def keeping_work(kept: Callable[[], str | None]) -> Iterator[Stopped]:
    """End the block quietly on Ctrl-C or on losing the workers, if there is work to keep.

    `kept` then says in a sentence what the result holds. If it returns None, the error goes on.
    """
    stopped = Stopped()
    try:
        yield stopped
    except (KeyboardInterrupt, WorkersLost) as cause:
        if (sentence := kept()) is None:
            raise
        if isinstance(cause, WorkersLost):
            warn(str(cause))
        warn(f"Interrupted. {sentence}")
        stopped.interrupted = True


Item = TypeVar("Item")

# A process is started only for so many items. A fresh one spends a second or two on imports.
_ITEMS_A_FORKED, _ITEMS_A_FRESH = 2, 6
_AHEAD_A_PROCESS = 3  # items differ in length more than spans do
_MOST_PROCESSES = 32  # each holds some hundreds of megabytes, and more would only wait on the first
_LOOK_SECONDS = 0.1


def shared_out(
    task: Callable[[Item], Returned], items: Sequence[Item], workers: Workers
) -> Generator[Returned | None, None, None]:
    """Share work that holds Python's lock among processes, and yield each outcome in order.

    An item that is left to the caller yields None.
    The first is done here, so that nothing has to be compiled by several processes at once.
    """
    if workers.is_cluster:
        yield from in_order(workers, (partial(task, item) for item in items))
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
            rest = (partial(task, item) for item in items[1:])
            for outcome in in_order(_Pool(pool, count), rest, _AHEAD_A_PROCESS * count, [first]):
                done += 1
                yield outcome
    for _ in items[done:]:
        yield None


@contextmanager
def _processes(count: int, forks: bool) -> Iterator[Any]:
    """Start a pool of processes.

    Forking is safe only with no other thread, and loky's fresh processes don't run a user's script.
    """
    context = multiprocessing.get_context("fork") if forks else None
    pool = loky.ProcessPoolExecutor(
        count, context=context, initializer=_serve, initargs=(os.getpid(),)
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this process however the parent ends."""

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


_QUIET_SECONDS = 1.0
_MOST_IN_FULL = 10_000  # longer counts are written as in 1.25M


@contextmanager
def progress_bar(unit: str, shown: bool | None) -> Iterator[Progress]:
    """Yield a function that moves the bar. By default a log file gets no bar."""
    watched = (sys.stderr is not None and sys.stderr.isatty()) or "ipykernel" in sys.modules
    wanted = watched if shown is None else shown
    due, bars = time.monotonic() + _QUIET_SECONDS * (shown is None), list[Any]()

    def update(done: int, expected: int) -> None:
        if wanted and time.monotonic() >= due:
            if not bars:
                bars.append(_new_bar(unit, done, max(expected, done)))
            bars[0].total = max(expected, done)
            bars[0].update(max(done - bars[0].n, 0))  # a forecast may have been too hopeful

    try:
        yield update
    finally:
        for bar in bars:
            bar.close()


def _new_bar(unit: str, done: int, expected: int) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that a notebook has no widgets; it falls back to text
        from tqdm.auto import tqdm
    is_long = expected > _MOST_IN_FULL
    return tqdm(initial=done, total=expected, unit=f" {unit}", unit_scale=is_long, leave=False)
