"""The GPU back end. One thread owns the GPU, and the threads that play spans queue for it."""

import textwrap
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from ...errors import CutcardError, WorkersLost
from ...signals import Interruptible
from ..plan import Plan
from ..tally import Tally
from .finding import find_gpu
from .packing import Variant
from .proving import prove_kernel, proven
from .resident import FEWEST_SHOES, Launch, Launcher, Resident, tallies_of
from .scope import obstacle

Outcome = TypeVar("Outcome")

_MOST_SHARING = 8  # with more programs a span takes longer, so that launches don't get tiny
_opening = threading.Lock()


class Gpu:
    def __init__(self, name: str, new_launcher: Callable[[], Launcher]) -> None:
        self.name, self._owner = name, ThreadPoolExecutor(1, thread_name_prefix="gpu")
        self._launcher = self._as_owner(CutcardError, new_launcher)
        self._proven: set[Variant] = set()
        self._residents: dict[Plan, Resident] = {}

    def supports(self, plan: Plan) -> bool:
        return obstacle(plan) is None

    def span(self, plan: Plan) -> int:
        """It grows as the launches show how fast this GPU is."""
        residents = [self._residents.get(own) for own in _one_by_one(plan)]
        pace = min(resident.pace if resident else FEWEST_SHOES for resident in residents)
        return pace // min(len(residents), _MOST_SHARING)

    def warm_up(self, plan: Plan) -> None:
        self._as_owner(CutcardError, self._forget_all_but, plan)
        for own in _one_by_one(plan):
            self._as_owner(CutcardError, self._resident, own)

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        def launch(own: Plan, first: int, stop: int) -> Launch:
            return self._as_owner(WorkersLost, lambda: self._resident(own).launch(first, stop))

        return tallies_of(plan, first, stop, launch)

    def _forget_all_but(self, plan: Plan) -> None:
        for old in self._residents.keys() - _one_by_one(plan):
            del self._residents[old]

    def _resident(self, plan: Plan) -> Resident:
        if plan not in self._residents:
            if (variant := Variant.of(plan)) not in self._proven:
                prove_kernel(self._launcher, plan)
                self._proven.add(variant)
            self._residents[plan] = proven(self._launcher, plan)
        return self._residents[plan]

    def _as_owner(
        self, failure: type[CutcardError], task: Callable[..., Outcome], *arguments: Any
    ) -> Outcome:
        try:
            return Interruptible(self._owner.submit(_tidily, task, *arguments)).result()
        except CutcardError:
            raise
        except Exception as error:  # the driver, the bindings and the compiler each have their own
            cause = textwrap.shorten(f"{type(error).__name__}: {error}", 300, placeholder="...")
            raise failure(f"The GPU failed, with {cause}") from error


def _tidily(task: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """An error's frames hold arrays on the GPU, which no other thread should be left to free."""
    try:
        return task(*arguments)
    except Exception as error:
        traceback.clear_frames(error.__traceback__)
        raise


def _one_by_one(plan: Plan) -> list[Plan]:
    return [plan.only([who]) for who in range(len(plan.programs))]


def open_gpu() -> Gpu:
    """The process has one. The error says what is missing."""
    with _opening:
        return _the_gpu()


@cache
def _the_gpu() -> Gpu:
    return Gpu(find_gpu().name, _cuda_launcher)


def _cuda_launcher() -> Launcher:
    from .launching import CudaLauncher

    return CudaLauncher()
