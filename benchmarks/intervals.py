"""How long one core takes to know an edge to ±0.001 point, with its luck left in and taken out."""

from functools import partial
from statistics import median
from typing import Any

import baseline
from measuring import Rows, in_turns, ratio
from throughput import COUNTING, peer_speed

import cutcard
from cutcard.statistics.estimate import NORMAL_95

MARGIN = 1e-5
FLAT = "flat bet"
CASES: dict[str, dict[str, Any]] = {
    FLAT: {},
    "hi-lo-i18 with a ramp": COUNTING,
    "2D 65%": {"rules": "2D H17 DAS 65%"},
    "2D 65%, hi-lo-i18": {"rules": "2D H17 DAS 65%", **COUNTING},
    "1D 50%": {"rules": "1D H17 50%"},
    "four seats, hi-lo-i18": {"other_players": 3, **COUNTING},
}


def sample(options: dict[str, Any], remove_luck: bool) -> cutcard.Result:
    rounds = (10**7 if remove_luck else 3 * 10**7) // (1 + options.get("other_players", 0))
    options = {"rules": baseline.RULES, "seed": 1, "workers": 1, "progress": False} | options
    return cutcard.simulate(rounds=rounds, remove_luck=remove_luck, **options)


def rounds_needed(result: cutcard.Result) -> float:
    """An interval narrows as the square root of the rounds."""
    return result.rounds * (NORMAL_95 * result.house_edge_se / MARGIN) ** 2


def seconds_needed(options: dict[str, Any], remove_luck: bool) -> float:
    result = sample(options, remove_luck)
    return rounds_needed(result) * result.seconds / result.rounds


def measure(peer: str | None) -> Rows:
    rows = [["to ±0.001 point", "plain, s", "luck removed, s", "times sooner", "fewer rounds"]]
    for name, options in CASES.items():
        plain, removed = (rounds_needed(sample(options, removes)) for removes in (False, True))
        turns = {
            "plain": partial(seconds_needed, options, False),
            "removed": partial(seconds_needed, options, True),
        }
        if peer and name == FLAT:
            turns["peer"] = lambda rounds=plain: rounds / peer_speed(peer)
        seconds = in_turns(turns)
        for who, label in ("plain", name), ("peer", "  the peer"):
            if who in seconds:
                times = (f"{median(seconds[which]):,.1f}" for which in (who, "removed"))
                sooner = ratio(seconds[who], seconds["removed"])
                rows.append([label, *times, f"{sooner:,.0f}", f"{plain / removed:,.0f}"])
    return rows
