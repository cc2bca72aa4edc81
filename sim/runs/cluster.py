"""This module lends work to the workers of a Dask cluster."""

import logging
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

import cloudpickle

from .. import version
from ..errors import CutcardError, StrategyError, WorkersLost
from .executor import AskedGpu

Outcome = TypeVar("Outcome")

_CONNECT_SECONDS, _PATIENCE_SECONDS = 5, 30
_LOOK_SECONDS, _QUIET_SECONDS = 0.25, 3
_PATIENCE_SETTING = "distributed.scheduler.no-workers-timeout"
_PROTOCOL = 4  # numpy 1 can read numpy 2's arrays in this one, and not in the next


class _Cluster:
    """These are a cluster's workers.

    Dask waits for ever for a worker, so whoever waits for a task also watches the cluster.
    """

    is_cluster, span_length = True, 3
    gpu: AskedGpu | None = None

    def __init__(self, client: Any, patience: float) -> None:
        self._client, self._patience = client, patience
        self._address, self._executor = client.scheduler.address, client.get_executor(pure=False)
        self._threads: dict[str, int] = {}  # of each worker
        self._next_look = self._last_staffed = time.monotonic()
        self._unfinished: set[Future[bytes]] = set()
        self._said_waiting = self._has_delivered = False
        self._answers = True

    @property
    def count(self) -> int:
        """This is at least 1, since an adaptive cluster starts its workers only for tasks."""
        self._look()
        return max(sum(self._threads.values()), 1)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> "_Sent":
        return self._send(self._executor, _packed(task, arguments))

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        """Run a task on every worker. Another may stand in for one that is lost meanwhile."""
        self._look()
        executors = [
            self._client.get_executor(pure=False, workers=[worker], allow_other_workers=True)
            for worker in self._threads
        ]
        packed = _packed(task, arguments)
        for sent in [self._send(executor, packed) for executor in executors or [self._executor]]:
            sent.result()

    def outcome(self, future: Future[bytes]) -> Any:
        while not wait([future], _LOOK_SECONDS).done:
            self._look()
        self._unfinished.discard(future)
        if future.cancelled():
            raise self._no_scheduler()
        try:
            outcome = pickle.loads(future.result())
        except StrategyError as error:  # the strategy's own fault, so no result is worth keeping
            raise error from None
        except CutcardError as error:
            raise self._fault(str(error)) from None
        except Exception as error:
            raise self._fault(
                f"A worker can't run cutcard: {type(error).__name__}: {error!s:.300}. Install"
                f" version {version.VERSION}, and the same numpy and numba, on each."
            ) from error
        self._has_delivered = True
        return outcome

    def withdraw(self, future: Future[bytes]) -> None:
        self._unfinished.discard(future)
        if self._answers and self._client.status == "running":
            future.cancel()

    def withdraw_all(self) -> None:
        """Cancel the tasks left, which would otherwise wait until the client closes."""
        for future in list(self._unfinished):
            self.withdraw(future)

    def _send(self, executor: Any, packed: bytes) -> "_Sent":
        try:
            future = executor.submit(pickle.loads, packed)
        except Exception as error:  # what a client raises as it closes varies with its version
            raise self._no_scheduler() from error
        self._unfinished.add(future)
        return _Sent(self, future)

    def _look(self) -> None:
        if time.monotonic() < self._next_look:
            return
        if self._client.status != "running":
            raise self._no_scheduler()
        try:
            timeout = max(self._patience, _PATIENCE_SECONDS)
            self._threads = self._client.nthreads(callback_timeout=timeout)
        except Exception as error:
            raise self._no_scheduler() from error
        now = time.monotonic()
        self._next_look = now + _LOOK_SECONDS
        if self._threads:
            self._last_staffed, self._said_waiting = now, False
        else:
            self._wait_for_a_worker(now - self._last_staffed)

    def _wait_for_a_worker(self, waited: float) -> None:
        # A job queue can take hours to start the workers that a cluster has asked it for.
        requested = getattr(self._client.cluster, "requested", None)
        if waited > self._patience and not requested:
            raise self._fault(
                f"The cluster has had no workers for {waited:.0f} seconds. Start one: dask worker"
                f" {self._address}."
            )
        if waited > _QUIET_SECONDS and not self._said_waiting:
            self._said_waiting = True
            with suppress(OSError):
                print("The cluster has no workers. Waiting for one.", file=sys.stderr)

    def _no_scheduler(self) -> CutcardError:
        self._answers = False
        return self._fault(f"The scheduler at {self._address} was lost, or cancelled the work.")

    def _fault(self, message: str) -> CutcardError:
        return WorkersLost(message) if self._has_delivered else CutcardError(message)


class _Sent(NamedTuple):
    cluster: _Cluster
    future: Future[bytes]

    def result(self) -> Any:
        return self.cluster.outcome(self.future)

    def cancel(self) -> None:
        self.cluster.withdraw(self.future)


class _Call:
    """This unpickles as the result of the call."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._function, self._arguments = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._function, self._arguments


def _packed(task: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    """Return bytes that `pickle.loads` turns into the task's pickled outcome.

    What Dask itself can't unpickle kills a worker. This way it sees only bytes, and a missing
    package is an ordinary error. Each task checks the version, since a worker may join late.
    A user's function that no worker could import, such as a lambda, is sent by value.
    """
    try:
        work = cloudpickle.dumps(_Call(pickle.dumps, _Call(task, *arguments), _PROTOCOL), _PROTOCOL)
    except (pickle.PicklingError, TypeError) as error:
        raise StrategyError(
            f"A strategy holds something that can't be sent to a cluster: {error!s:.200}. Move its"
            " functions to a module that each worker can import, or drop scheduler."
        ) from None
    return pickle.dumps(_Call(_at_version, _versions(), pickle.loads, work), _PROTOCOL)


def _versions() -> str:
    return f"engine version {version.ENGINE_VERSION} (cutcard {version.VERSION})"


def _at_version(wanted: str, task: Callable[..., Outcome], *arguments: Any) -> Outcome:
    if _versions() != wanted:
        raise CutcardError(
            f"A worker has {_versions()}, and this program {wanted}. Install the same on each."
        )
    return task(*arguments)


@contextmanager
def connected(scheduler: object) -> Iterator[_Cluster]:
    """Connect to `scheduler`, which is an address, or a client that stays its owner's to close."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise CutcardError(
            'A scheduler needs the dask extra. In the project\'s folder: pip install ".[dask]"'
        ) from None
    setting = dask.config.get(_PATIENCE_SETTING, None)
    patience = dask.utils.parse_timedelta(setting or _PATIENCE_SECONDS)
    if isinstance(scheduler, Client):
        client = scheduler
        if client.status != "running":
            raise CutcardError(f"The Dask client is {client.status}. Connect a new one.")
    elif isinstance(scheduler, str) and scheduler.strip() and "inproc" not in scheduler:
        try:
            client = Client(scheduler.strip(), timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise CutcardError(f"Can't reach a scheduler at {scheduler}: {error}") from None
    else:
        raise CutcardError(
            "scheduler must be an address such as tcp://127.0.0.1:8786, or a Dask Client, not"
            f" {scheduler!r:.80}."
        )
    cluster = _Cluster(client, patience)
    try:
        cluster.on_each(int)  # a worker that can't run cutcard is found before any other work
        yield cluster
    finally:
        cluster.withdraw_all()
        if client is not scheduler:
            _close(client)


def _close(client: Any) -> None:
    """Close a client quietly. With its scheduler gone, it would log a traceback or time out."""
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        with suppress(OSError):
            client.close(timeout=_CONNECT_SECONDS)
    finally:
        log.setLevel(level)
