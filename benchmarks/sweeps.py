"""Batches: many games, the cost of a job, and Dask against threads."""

import itertools
import json
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from measuring import Process, Rows, command, in_turns, ratio, timed

import cutcard

WORKERS = 2
GAMES = [f"{decks}D {soft_17} DAS" for decks in (4, 5, 6, 7, 8) for soft_17 in ("S17", "H17")]
STRATEGIES = ["basic", "never-split"]


def grid(jobs: int, rounds: float) -> dict[str, Any]:
    steps = jobs // (len(GAMES) * len(STRATEGIES))
    depths = [f"{85 - 25 * step / steps}%" for step in range(steps)]
    length = {"rounds": rounds, "remove_luck": False}
    return {"rules": GAMES, "strategies": STRATEGIES, "penetrations": depths} | length


def whole_batch(keys: dict[str, Any], workers: int = WORKERS) -> Process:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "grid.toml")
        file.write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()))
        return command(f"batch {file} --out {folder} --workers {workers}")


def cost_of_a_job(jobs: int, rounds: float) -> str:
    process = whole_batch(grid(jobs, rounds))
    return f"{1000 * process.seconds / jobs:.0f} ms a job, {process.megabytes:.0f} MB"


def many_games(**keys: Any) -> str:
    """32 different games by two strategies, as a whole command."""
    options = ["1D", "2D", "6D", "8D"], ["S17", "H17"], ["3:2", "6:5"], ["DAS", "DAS LS"]
    games = [" ".join(rules) for rules in itertools.product(*options)]

    def seconds(workers: int) -> float:
        return whole_batch({"rules": games, "strategies": STRATEGIES} | keys, workers).seconds

    turns = in_turns({"one": partial(seconds, 1), "two": partial(seconds, WORKERS)}, repeats=5)
    return f"{median(turns['two']):.1f} s, {ratio(turns['one'], turns['two']):.2f} times one core"


def dask_against_threads() -> str:
    from distributed import Client, LocalCluster

    def speed(**who: Any) -> float:
        return 1 / timed(
            partial(cutcard.simulate, rounds=1e9, remove_luck=False, progress=False, **who)
        )

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=WORKERS, **local) as cluster, Client(cluster) as client:
        cutcard.simulate(rounds=1, remove_luck=False, scheduler=client)
        speeds = in_turns(
            {"threads": partial(speed, workers=WORKERS), "dask": partial(speed, scheduler=client)}
        )
    return f"{ratio(speeds['dask'], speeds['threads']):.0%}"


def measure() -> Rows:
    return [
        ["two cores", ""],
        ["32 games by two strategies to ±0.01 point", many_games(precision="0.01%", seed=1)],
        ["the same with exact = true", many_games(exact=True)],
        ["100 jobs of 100 million rounds, as a whole command", cost_of_a_job(100, 1e8)],
        ["100 jobs of 10 million rounds", cost_of_a_job(100, 1e7)],
        ["1,000 such jobs", cost_of_a_job(1000, 1e7)],
        ["two Dask workers against two threads, a billion rounds", dask_against_threads()],
    ]
