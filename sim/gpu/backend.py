"""The GPU back end finds a GPU, checks it against the CPU, and launches kernels from one thread.

The driver is asked directly, so that nobody installs the extra only to learn that they have no GPU.
"""

import ctypes
import os
import sys
import textwrap
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from ..engine.backend import play_span
from ..engine.cpu.scalar import ScalarSpan
from ..engine.ledger import Ledger
from ..engine.plan import Plan
from ..errors import CutcardError, WorkersLost
from ..signals import Interruptible
from ..tally import GROUPS, Tally
from .packing import (
    MOST_UNFINISHED,
    THREADS,
    WARP,
    Inputs,
    Outputs,
    Variant,
    inputs_for,
    obstacle,
    outputs_for,
)

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_NO_DEVICE, _STUB_LIBRARY = 100, 34  # among the driver's results
_LEAST_CAPABILITY = {12: (5, 0), 13: (7, 5)}  # by the version of CUDA that has an extra
_CAPABILITY_ATTRIBUTES = 75, 76  # the driver's numbers for its major and minor parts
_NEWEST_PYTHON = 3, 14  # for which numba-cuda has a wheel


class FoundGpu(NamedTuple):
    name: str
    cuda: int  # the newest major version that its driver runs
    capability: tuple[int, ...]


def find_gpu() -> FoundGpu:
    """Return the first GPU that CUDA_VISIBLE_DEVICES leaves, or say what is missing."""
    installed = _installed_cuda()
    try:
        found = _ask_driver()
    except CutcardError as error:
        also = "" if installed else " The extra cuda12 or cuda13 is not installed either."
        raise CutcardError(f"{error}{also}") from None
    able = [cuda for cuda, least in _LEAST_CAPABILITY.items() if found.capability >= least]
    has = f"The {found.name} has compute capability {'.'.join(map(str, found.capability))}"
    if not able:
        raise CutcardError(f"{has}, which is too old for CUDA {min(_LEAST_CAPABILITY)}.")
    if found.cuda < min(able):
        raise CutcardError(
            f"The driver of the {found.name} is for CUDA {found.cuda}, which is too old. Update it."
        )
    install = f'In the project\'s folder: pip install ".[cuda{min(found.cuda, max(able))}]"'
    if not installed and sys.version_info[:2] > _NEWEST_PYTHON:
        newest = ".".join(map(str, _NEWEST_PYTHON))
        raise CutcardError(f"The {found.name} needs Python {newest} or earlier, for its extra.")
    if not installed:
        raise CutcardError(f"The {found.name} needs an extra that is not installed. {install}")
    if installed in _LEAST_CAPABILITY and installed not in able:
        raise CutcardError(f"{has}, which CUDA {installed} dropped. Change the extra. {install}")
    if installed > found.cuda:
        raise CutcardError(
            f"The extra for CUDA {installed} is installed, and the driver of the {found.name} is"
            f" for CUDA {found.cuda}. Update the driver, or change the extra. {install}"
        )
    return found


def _installed_cuda() -> int | None:
    """Return the major version of CUDA that numba-cuda's packages are for."""
    try:
        metadata.version("numba-cuda")
        return int(metadata.version("cuda-bindings").partition(".")[0])
    except metadata.PackageNotFoundError:
        return None


def _ask_driver() -> FoundGpu:
    driver, version, device = _load_driver(), ctypes.c_int(), ctypes.c_int()
    status = _STUB_LIBRARY if driver is None else driver.cuInit(0)
    if status == _STUB_LIBRARY:
        raise CutcardError("No NVIDIA driver was found, and only NVIDIA's GPUs can be used.")
    if status == _NO_DEVICE:
        hidden = os.environ.get("CUDA_VISIBLE_DEVICES")
        hint = "" if hidden is None else f" CUDA_VISIBLE_DEVICES is {hidden!r:.80}."
        raise CutcardError(f"NVIDIA's driver is installed, and finds no GPU.{hint}")
    name = ctypes.create_string_buffer(256)
    status = (
        status
        or driver.cuDriverGetVersion(ctypes.pointer(version))
        or driver.cuDeviceGet(ctypes.pointer(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    capability = [ctypes.c_int() for _ in _CAPABILITY_ATTRIBUTES]
    for part, attribute in zip(capability, _CAPABILITY_ATTRIBUTES, strict=True):
        status = status or driver.cuDeviceGetAttribute(ctypes.pointer(part), attribute, device)
    if status:
        raise CutcardError(
            f"NVIDIA's driver doesn't work: CUDA error {status}. nvidia-smi may say why."
        )
    parts = tuple(part.value for part in capability)
    return FoundGpu(name.value.decode(errors="replace"), version.value // 1000, parts)


def _load_driver() -> Any:
    try:
        return ctypes.CDLL(_DRIVER)
    except OSError:
        return None


# A desktop's GPU also draws the screen, so a launch must stay under a quarter of a second.
LAUNCH_SECONDS = 0.1
FEWEST_SHOES = GROUPS * WARP  # fewer take as long. It is less than MOST_UNFINISHED.
MOST_SHOES = 1 << 30  # a block then has 2^20 shoes at most, whose rounds fit a cell's 32 bits
_GROWTH = 4


class Launcher(Protocol):
    def upload(self, inputs: Inputs) -> Inputs: ...

    def launch(
        self, variant: Variant, uploaded: Inputs, first: int, stop: int, zeros: Outputs
    ) -> Outputs:
        """Return the outputs, once shoes `first` to `stop` have been added to them."""


class Launch(NamedTuple):
    stop: int  # the shoe that a launch got to
    outputs: Outputs


class Resident:
    """This is a plan of one program, with its arrays on the GPU.

    Its next launch may have `pace` shoes.
    """

    def __init__(self, launcher: Launcher, plan: Plan, pace: int = FEWEST_SHOES) -> None:
        self._launcher, self._plan, self.pace = launcher, plan, pace
        self._uploaded = launcher.upload(inputs_for(plan))

    def launch(self, first: int, stop: int) -> Launch:
        """Play as many of these shoes as the pace allows, and set the next pace by their time."""
        while True:
            shoes, started = min(stop - first, self.pace), time.perf_counter()
            zeros, variant = outputs_for(self._plan, shoes), Variant.of(self._plan)
            outputs = self._launcher.launch(variant, self._uploaded, first, first + shoes, zeros)
            ran_out = int(outputs.unfinished[0])
            self.pace = next_pace(self.pace, shoes, time.perf_counter() - started, ran_out)
            if ran_out <= MOST_UNFINISHED:  # or some weren't noted, and fewer are played afresh
                return Launch(first + shoes, outputs)


def next_pace(pace: int, shoes: int, seconds: float, ran_out: int) -> int:
    """Return how many shoes the next launch may have.

    A small launch is slower for its size, so it can only understate how many would fit.
    """
    load = max(seconds / LAUNCH_SECONDS, ran_out / (MOST_UNFINISHED / 2), 1e-9)
    fit = int(shoes / load)
    wanted = fit if load > 1 else min(max(fit, pace), _GROWTH * pace)
    return min(max(wanted, FEWEST_SHOES), MOST_SHOES)


def tallies_of(
    plan: Plan, first: int, stop: int, launch: Callable[[Plan, int, int], Launch]
) -> list[Tally]:
    """Play a span by calling `launch` with each program alone.

    The CPU finishes shoes that run out.
    """
    ledger = Ledger(plan)
    scalar = ScalarSpan(ledger)

    def play(first: int, stop: int) -> None:
        for who in range(len(plan.programs)):
            reached = first
            while reached < stop:
                reached, outputs = launch(plan.only([who]), reached, stop)
                _enter(ledger, who, outputs)
                left = outputs.shoes_left()
                scalar.finish(np.column_stack([np.full(len(left), who), left]))

    return ledger.filled(play, first, stop, MOST_SHOES)


def _enter(ledger: Ledger, who: int, outputs: Outputs) -> None:
    bins, nets = outputs.histogram.shape
    ledger.sums[who, :bins] += outputs.sums
    ledger.histograms[who, :bins, :nets] += outputs.histogram
    if ledger.plan.remove_luck:
        ledger.shoe_luck[who, :bins] += outputs.shoe_luck


_FIRST = (1 << 32) + 777  # both words of the number count, and it is not in the first group
FEW_SHOES = 8 * GROUPS + 99
# Enough for two rows of blocks, in which some threads play a second shoe.
MANY_SHOES, _ROUNDS_OF_MANY = 2 * GROUPS * THREADS + 50_001, 4


def prove_kernel(launcher: Launcher, plan: Plan) -> None:
    """Try what a few of this plan's shoes might not: a full grid, and shoes that run out."""
    short = replace(plan, most_rounds=_ROUNDS_OF_MANY)
    _compare(Resident(launcher, short, pace=MANY_SHOES), short, MANY_SHOES)
    if not plan.rules.csm:
        deep = replace(plan, rules=plan.rules.replace(penetration=1))
        _compare(Resident(launcher, deep), deep, FEW_SHOES)


def proven(launcher: Launcher, plan: Plan) -> Resident:
    """Upload a plan of one program, and return it once those very arrays agree with the CPU."""
    resident = Resident(launcher, plan)
    _compare(resident, plan, FEW_SHOES)
    return resident


def _compare(resident: Resident, plan: Plan, shoes: int) -> None:
    span = _FIRST, _FIRST + shoes
    (ours,) = tallies_of(plan, *span, lambda _, first, stop: resident.launch(first, stop))
    (right,) = play_span(plan, *span)
    for name, array in right.arrays.items():
        if not np.array_equal(array, ours.arrays.get(name, [])):
            raise CutcardError(
                f"The GPU is refused. It played {shoes:,} shoes that the CPU played too, and their"
                f" tallies differ in the {name} ({Variant.of(plan)}; {plan.rules}). Use the CPU, or"
                " try another driver or another version of numba-cuda."
            )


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
        """Return the shoes in a span, which grow as the launches show how fast this GPU is."""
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
    """Run a task, and clear any error's frames.

    They hold arrays on the GPU, which no other thread should be left to free.
    """
    try:
        return task(*arguments)
    except Exception as error:
        traceback.clear_frames(error.__traceback__)
        raise


def _one_by_one(plan: Plan) -> list[Plan]:
    return [plan.only([who]) for who in range(len(plan.programs))]


def open_gpu() -> Gpu:
    """Return the process's one GPU, or raise an error that says what is missing."""
    with _opening:
        return _the_gpu()


@cache
def _the_gpu() -> Gpu:
    return Gpu(find_gpu().name, _cuda_launcher)


def _cuda_launcher() -> Launcher:
    from .launching import CudaLauncher

    return CudaLauncher()
