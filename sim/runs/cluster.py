"""The workers of a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

from .. import version
from ..errors import CutcardError

Outcome = TypeVar("Outcome")

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 5, 30


class _Cluster:
    span_length = 3

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise CutcardError(
                "The cluster has no workers. Start one: dask worker ADDRESS."
            ) from None
        try:
            client.run(_at_version, _versions(), int)
        except CutcardError:
            raise
        except Exception as error:
            raise CutcardError(
                f"A worker can't run cutcard. Install version {version.VERSION} on each: {error}"
            ) from error
        self.count = sum(client.nthreads().values())

    def submit(self, task: Callable[..., Outcome], *arguments: Any) -> Future[Outcome]:
        # Bound into one object, the arguments are opaque to Dask, which would search them.
        future: Future[Outcome] = self._executor.submit(_Call(task, arguments))
        return future

    def on_each(self, task: Callable[..., object], *arguments: Any) -> None:
        """Only a head start, so a worker that is lost meanwhile is no fault."""
        self._client.run(_Call(task, arguments), on_error="ignore")


class _Call:
    """Checks the version again, since a worker may join at any time."""

    def __init__(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.versions, self.task, self.arguments = _versions(), task, arguments

    def __call__(self) -> Any:
        return _at_version(self.versions, self.task, *self.arguments)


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
    """`scheduler` is an address, or a client that stays its owner's to close."""
    try:
        from distributed import Client
    except ImportError:
        raise CutcardError(
            'A scheduler needs the dask extra. In the project\'s folder: pip install ".[dask]"'
        ) from None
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
    try:
        yield _Cluster(client)
    finally:
        if client is not scheduler:
            client.close()
