"""This module makes `kill`, a shutdown and a closed terminal do what Ctrl-C does."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Generic, TypeVar

Outcome = TypeVar("Outcome")

_NAMES = "SIGTERM", "SIGHUP", "SIGBREAK"  # each system has two of them
_STOPS = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
_SECONDS_TO_SAVE, _SECONDS_A_WAIT = 10, 0.1


class Stop:
    """This turns a signal into KeyboardInterrupt, and remembers which signal it was."""

    def __init__(self) -> None:
        self.heard: int | None = None
        self._deaf_until = 0.0

    @property
    def exit_status(self) -> int:
        return 128 + (self.heard or signal.SIGINT)

    @contextmanager
    def listening(self) -> Iterator[None]:
        with _handling(_STOPS, self._interrupt):
            yield

    def _interrupt(self, number: int) -> None:
        # These signals often come twice, as from a terminal and then from its shell.
        if time.monotonic() >= self._deaf_until:
            self.heard, self._deaf_until = number, time.monotonic() + _SECONDS_TO_SAVE
            raise KeyboardInterrupt


class Interruptible(Generic[Outcome]):
    """This is a future that can be waited for while Ctrl-C is still heard.

    On Windows a wait with no timeout ignores it.
    """

    def __init__(self, future: Future[Outcome]) -> None:
        self._future = future

    def result(self) -> Outcome:
        while not self._future.done():
            wait([self._future], _SECONDS_A_WAIT)
        return self._future.result()

    def cancel(self) -> bool:
        return self._future.cancel()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back any signal to stop until the block is done."""
    held: list[int] = []
    with _handling([signal.SIGINT, *_STOPS], held.append):
        yield
    for number in held:
        signal.raise_signal(number)


@contextmanager
def _handling(numbers: Iterable[int], handle: Callable[[int], None]) -> Iterator[None]:
    """Handle these signals within the block.

    One that is ignored, as under nohup, stays so, and only the main thread gets signals.
    """
    previous = {}
    try:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    previous[number] = signal.signal(number, lambda caught, _: handle(caught))
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
