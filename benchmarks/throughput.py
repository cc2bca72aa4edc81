"""Rounds a second, shuffling included, beside the baseline and a peer."""

import json
import subprocess
import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import baseline
import gymnasium
from measuring import Rows, command, in_turns, ratio

import cutcard

RAMP = "0:1,1:2,2:4,3:8,4:12"
FLAT = "flat bet"
COUNTING = {"strategy": "hi-lo-i18", "ramp": RAMP}
LADIES = {"side_bet": "lucky-ladies", "side_ramp": "0:0,7:1"}
# With no list of features, numba takes those of the named processor and not this one's.
PROCESSORS = {"AVX2 alone": "haswell", "no vector unit assumed": "generic"}
LIVE = cutcard.Strategy(lambda hand: hand.basic, live=True)
VECTORIZED = cutcard.Strategy(lambda hands: hands.basic, vectorized=True)


def timid(hand: cutcard.Situation) -> object:
    stiff = hand.basic == "hit" and not hand.soft and hand.total >= 12
    return {"hit": 0.8, "stand": 0.2} if stiff else hand.basic


def speed(rounds: str = "100M", workers: int = 1, **options: Any) -> float:
    """Seat-rounds a second."""
    options = {"rules": baseline.RULES, "remove_luck": False} | options
    result = cutcard.simulate(rounds=rounds, seed=1, workers=workers, progress=False, **options)
    return result.rounds * (result.spots + result.other_players) / result.seconds


def comparing_speed() -> float:
    strategies = ["basic", "always-insure", "never-split"]
    frame = cutcard.compare(
        strategies, baseline.RULES, "50M", seed=1, workers=1, progress=False, remove_luck=False
    )
    return float(frame["rounds"].sum() / frame["seconds"].max())


def stepping_speed(tables: int = 4096, steps: int = 1000) -> float:
    envs = gymnasium.make_vec("cutcard.gym:cutcard/Blackjack-v0", tables, rules=baseline.RULES)
    seen, started = envs.reset(seed=1)[0], time.perf_counter()
    for _ in range(steps):
        seen = envs.step(seen.total < 17)[0]
    return tables * steps / (time.perf_counter() - started)


def speed_as(processor: str, flags: str = "") -> float:
    rules = baseline.RULES.replace(" ", ",")
    line = f"run --rules {rules} --rounds 100M --no-remove-luck --seed 1 --workers 1 --json {flags}"
    result = json.loads(command(line, NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="").printed)
    return float(result["rounds"] / result["seconds"])


def peer_speed(peer: str) -> float:
    return float(subprocess.check_output(peer, shell=True, text=True).split()[-1])


def measure(peer: str | None) -> Rows:
    yardsticks: dict[str, Callable[[], float]] = {"baseline": lambda: baseline.simulate(10**7)[1]}
    if peer:
        yardsticks["peer"] = partial(peer_speed, peer)
    counting_flags = f"--strategy hi-lo-i18 --ramp {RAMP}"
    figures = in_turns(
        {
            **yardsticks,
            FLAT: speed,
            "hi-lo-i18 with a ramp": partial(speed, **COUNTING),
            "flat bet, two cores": partial(speed, "200M", workers=2),
            "compare of three, all their rounds": comparing_speed,
            **{
                rules: partial(speed, rules=f"{rules} H17 DAS")
                for rules in ("6D CSM", "infinite", "1D 50%", "2D 75%")
            },
            **{game: partial(speed, rules=f"6D H17 {game}") for game in ("spanish21", "freebet")},
            "doubleexposure": partial(speed, rules="6D H17 DAS doubleexposure"),
            "a glimpse in 40% of rounds": partial(speed, "20M", sees_hole_card=0.4),
            **{name: partial(speed, "50M", side_bet=name) for name in ("21+3", "buster")},
            "hi-lo-i18, lucky-ladies by the count": partial(speed, "50M", **COUNTING, **LADIES),
            **{name: partial(speed, "50M", strategy=name) for name in ("red-7", "hi-opt-2-aces")},
            "four seats, seat-rounds": partial(speed, "5M", spots=2, other_players=2),
            "four seats, hi-lo-i18": partial(speed, "5M", spots=2, other_players=2, **COUNTING),
            "a mixed strategy": partial(speed, "20M", strategy=timid),
            "2% of plays mistaken": partial(speed, "20M", mistakes=0.02),
            "hi-lo-i18, missing cards and misjudging the tray": partial(
                speed, "20M", **COUNTING, missed_cards=0.1, deck_error=0.25
            ),
            "a live strategy": partial(speed, "300k", strategy=LIVE),
            "a vectorized strategy": partial(speed, "10M", strategy=VECTORIZED),
            "perfect": partial(speed, "3M", strategy="perfect"),
            "4,096 Gymnasium environments, steps": stepping_speed,
            "with detail": partial(speed, "10M", detail=True),
            **{name: partial(speed_as, processor) for name, processor in PROCESSORS.items()},
            "AVX2 alone, hi-lo-i18": partial(speed_as, "haswell", counting_flags),
        }
    )
    against = [*yardsticks, FLAT]
    rows = [["one core unless named", "million rounds/s", "range", *(f"/ {n}" for n in against)]]
    for name, speeds in figures.items():
        spread = f"{min(speeds) / 1e6:.3g} to {max(speeds) / 1e6:.3g}"
        ratios = [f"{ratio(speeds, figures[other]):.2f}" for other in against]
        rows.append([name, f"{median(speeds) / 1e6:.3g}", spread, *ratios])
    return rows
