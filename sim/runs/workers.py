"""Who plays the shoes: threads on this machine, or the workers of a cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Generic, Protocol, TypeVar

from .. import compiling_ahead, quantities
from ..errors import CutcardError
from ..signals import Interruptible
from .cores import usable_cores
from .devices import AskedGpu, wants_gpu

Outcome = TypeVar("Outcome", covariant=True)

MAX_WORKERS = 1024


class Pending(Protocol[Outcome]):
    def result(self) -> Outcome:
        """Waits for it. Raises `WorkersLost` if it will never come."""

    def cancel(self) -> object: ...


class Workers(Protocol):
    is_cluster: bool
    span_length: int  # relative to a thread's; more where a task costs more to send
    gpu: AskedGpu | None

    @property
    def count(self) -> int:
        """Of threads. A cluster's may change at any time."""

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Pending[Outcome]: ...

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        """Run `task` once in every process, and wait for it."""


class _Threads:
    """Even one worker is a thread: Ctrl-C can't reach the main thread while it is in a kernel."""

    is_cluster, span_length = False, 1

    def __init__(self, pool: ThreadPoolExecutor, count: int, gpu: AskedGpu | None) -> None:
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
        """It was never started."""


@contextmanager
def hired(
    workers: object = None, scheduler: object = None, device: object = "cpu"
) -> Iterator[Workers]:
    on_gpu = wants_gpu(device)
    if scheduler is not None:
        if on_gpu:
            raise CutcardError("A cluster plays on its CPUs. Give device gpu or a scheduler.")
        if workers is not None:
            raise CutcardError("A cluster has its own workers. Give workers or a scheduler.")
        from .cluster import connected

        with connected(scheduler) as cluster:
            yield cluster
        return
    asked = MAX_WORKERS if workers is None else quantities.whole("workers", workers, 1, MAX_WORKERS)
    # Threads beyond the cores would only hold memory and delay Ctrl-C. Results are the same.
    count = min(asked, usable_cores() * (1 if workers is None else 2))
    gpu = AskedGpu() if on_gpu else None
    pool = ThreadPoolExecutor(count, thread_name_prefix="cutcard")
    try:
        with compiling_ahead.on_idle_among(min(count, usable_cores())):
            yield _Threads(pool, count, gpu)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
