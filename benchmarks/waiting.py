"""How long whole commands and their preparation take, and in how much memory."""

import tempfile
from functools import partial
from statistics import median

import numpy as np
from measuring import REPEATS, Rows, command, timed
from numpy.typing import NDArray
from throughput import RAMP

import cutcard

SESSIONS = "sessions --bankroll 1000 --rounds 1000 --sessions 100k --workers 2 --seed 1"
# Each is new to the process, so nothing about it is remembered.
STANDARD = "6D S17 DAS LS"
NEW_RULES = ["6D H17", "6D S17 DAS", "6D H17 DAS RSA", "6D S17 D10 LS", "6D H17 DAS ENHC"]


def whole_process(line: str, name: str = "", repeats: int = REPEATS) -> list[str]:
    processes = [command(line) for _ in range(repeats)]
    seconds, megabytes = median(p.seconds for p in processes), max(p.megabytes for p in processes)
    return [name or line, f"{seconds:.2f}", f"{megabytes:.0f}"]


def in_this_process(name: str, seconds: list[float]) -> list[str]:
    return [name, f"{median(seconds):.2f}", ""]


def chart_and_edge(rules: str) -> None:
    cutcard.chart(rules=rules)
    cutcard.edge(rules)


def noisy_charts(charts: int) -> NDArray[np.str_]:
    """Return an array of charts for the standard game in which every cell is drawn at random."""
    basic, draw = cutcard.chart(STANDARD), np.random.default_rng(1)
    choices = np.where(basic.index.str.startswith("pair"), 6, 5)[:, None]
    codes = np.array(["H", "S", "Dh", "Ds", "Rh", "P"])
    return codes[draw.integers(choices, size=(charts, *basic.shape))]


def many_charts() -> Rows:
    cutcard.edges("1D", ["basic"])
    charts = noisy_charts(10_000)
    grading = [timed(partial(cutcard.edges, STANDARD, charts[:size])) for size in (100, None, None)]
    new = [cutcard.Strategy(overrides=[f"stand on {total} v 7"]) for total in range(12, 17)]
    running = [
        timed(partial(cutcard.simulate, STANDARD, each, rounds=1, workers=1)) for each in new
    ]
    valuing = [timed(partial(cutcard.hand_values, rules)) for rules in NEW_RULES]
    return [
        in_this_process("edges of the first 100 charts of noise for a game", grading[:1]),
        in_this_process("  and then of 10,000", grading[1:]),
        in_this_process("hand_values for new rules", valuing),
        in_this_process("a run of one round with a new chart", running),
    ]


def tabulation(rules: str) -> float:
    """All the preparation that is left once the chart is known."""
    return timed(partial(cutcard.simulate, rules, "hi-lo-i18", rounds=1, remove_luck=False))


def sessions_seconds(**betting: str) -> list[float]:
    terms = {"bankroll": 1000, "rounds": 1000, "sessions": 100_000, "workers": 2, "seed": 1}
    return [cutcard.sessions(**terms, **betting, progress=False).seconds for _ in range(3)]


def logging() -> Rows:
    cutcard.log(rounds=1)
    rows = [
        in_this_process(
            f"a log of a million rounds, by {by}",
            [timed(partial(cutcard.log, rounds="1M", by=by, progress=False)) for _ in range(3)],
        )
        for by in ("round", "decision")
    ]
    with tempfile.TemporaryDirectory() as folder:
        for rounds, file in ("1M", "log.csv"), ("1M", "log.parquet"), ("10M", "log.parquet"):
            line = f"log --rounds {rounds} --out"
            rows.append(whole_process(f"{line} {folder}/{file}", f"{line} {file}", repeats=1))
    return rows


def measure() -> Rows:
    chart_and_edge("1D")
    command("run --rounds 1M --no-remove-luck")
    playing = "100,000 sessions of 1,000 rounds, two cores"
    return [
        ["", "seconds", "peak MB"],
        whole_process("--help"),
        whole_process("run --rounds 1M --no-remove-luck"),
        whole_process("run --rounds 100M --no-remove-luck", repeats=1),
        whole_process("run --rounds 5e9 --no-remove-luck", repeats=1),
        whole_process("run --precision 0.001%", repeats=3),
        in_this_process(
            "chart and edge for new six-deck rules",
            [timed(partial(chart_and_edge, rules)) for rules in NEW_RULES],
        ),
        *(
            in_this_process(
                f"  for {game}",
                [timed(partial(chart_and_edge, f"{decks}D H17 {game}")) for decks in (4, 6, 8)],
            )
            for game in ("spanish21", "freebet")
        ),
        whole_process("indices hi-lo", repeats=3),
        in_this_process("tabulating hi-lo-i18", [*map(tabulation, NEW_RULES)]),
        *many_charts(),
        *logging(),
        in_this_process(f"{playing}: play alone", sessions_seconds()),
        in_this_process("  with hi-lo-i18", sessions_seconds(strategy="hi-lo-i18", ramp=RAMP)),
        in_this_process("  with martingale", sessions_seconds(betting="martingale")),
        whole_process(SESSIONS, "  the whole flat-betting command", repeats=3),
        whole_process(f"{SESSIONS} --rounds 10k", "  with 10,000 rounds each", repeats=1),
    ]
