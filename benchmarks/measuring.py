"""Timing that bears with a noisy machine."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import NamedTuple

Rows = list[list[str]]

REPEATS = 11


class Process(NamedTuple):
    seconds: float
    megabytes: float
    printed: str


def in_turns(
    cases: Mapping[str, Callable[[], float]], repeats: int = REPEATS
) -> dict[str, list[float]]:
    """Each case's figures. The cases take turns, so that a slow minute slows them alike."""
    figures: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(repeats):
        for name, measure in cases.items():
            figures[name].append(measure())
    return figures


def ratio(figures: list[float], against: list[float]) -> float:
    """The median of the turns' own ratios."""
    return median(one / other for one, other in zip(figures, against, strict=True))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def python(*arguments: str, **environment: str) -> Process:
    """Run a whole new process."""
    launch = [sys.executable, "-c", _LAUNCHER, sys.executable, *arguments]
    process = subprocess.run(launch, env=os.environ | environment, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(process.stderr)
    seconds, peak = map(float, process.stderr.split()[-2:])
    return Process(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, process.stdout)


def command(line: str, **environment: str) -> Process:
    return python("-m", "cutcard", *line.split(), **environment)


# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak, file=sys.stderr)
"""
