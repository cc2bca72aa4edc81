"""Rounds a second on a GPU, where there is one, beside all the cores and a peer."""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import baseline
from measuring import Rows, in_turns, ratio
from throughput import COUNTING, peer_speed

import cutcard
from cutcard.gpu.backend import open_gpu

SECONDS, TURNS = 5, 5
CASES: dict[str, dict[str, Any]] = {
    "flat bet": {},
    "hi-lo-i18 with a ramp": COUNTING,
    "flat bet, luck removed": {"remove_luck": True},
    "hi-lo-i18, luck removed": COUNTING | {"remove_luck": True},
}
TARGETS = {"flat bet": "4", "hi-lo-i18 with a ramp": "2.5"}  # times the peer, on an H100


def timer(**options: Any) -> Callable[[], float]:
    """Of a run that takes some seconds, however fast the device is."""
    options = {"remove_luck": False} | options
    play, rounds = partial(cutcard.simulate, baseline.RULES, progress=False, **options), 10**8
    while (seconds := play(rounds=rounds).seconds) < SECONDS / 4:
        rounds *= 4
    rounds = int(rounds * SECONDS / seconds)
    return lambda: rounds / play(rounds=rounds).seconds


def measure(peer: str | None) -> Rows:
    try:
        name = open_gpu().name
    except cutcard.CutcardError as missing:
        return [[f"The GPU was not measured. {missing}"]]
    yardsticks = {"all cores, flat bet": timer()}
    if peer:
        yardsticks["peer"] = partial(peer_speed, peer)
    timers = {case: timer(device="gpu", **options) for case, options in CASES.items()}
    figures = in_turns(yardsticks | timers, TURNS)
    rows = [
        [name, "billion rounds/s", *(f"/ {other}" for other in yardsticks), "H100 target / peer"]
    ]
    for case, speeds in figures.items():
        ratios = [f"{ratio(speeds, figures[other]):.2f}" for other in yardsticks]
        rows.append([case, f"{median(speeds) / 1e9:.2f}", *ratios, TARGETS.get(case, "")])
    return rows
