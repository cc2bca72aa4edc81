"""A measure is what strategies and games are judged by, with the one scale that it is shown on."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from .estimate import Estimate

Figures = Mapping[str, Estimate]  # of one run, by name


class Measure(NamedTuple):
    key: str  # of its column
    name: str
    unit: str
    times: float = 1  # from a frame's fraction to the number shown
    suffix: str = ""  # right after that number
    words: str = ""  # after a figure in a sentence
    better: int = 1  # the sign of a change that is good for the player


EV = Measure("ev", "EV", "units per 100 rounds", 100, words=" units per 100 rounds")
# The same numbers. At one unit a round they are also the house edge's, so they are shown as it is.
FLAT_EV = Measure("ev", "EV", "% of the bet, or units per 100 rounds", 100, "%", " of the bet")
HOUSE_EDGE = Measure("house_edge", "house edge", "% of money bet", 100, "%", better=-1)
ADVANTAGE = Measure(
    "advantage", "player advantage", "% of money bet", 100, "%", " of the money bet"
)
SCORE = Measure("score", "SCORE", "win per 100 rounds at equal risk", words=" points of SCORE")
SCORE_PER_HOUR = Measure(
    "score_per_hour",
    "SCORE per hour",
    "win per hour at equal risk",
    words=" points of SCORE per hour",
)
SCORES = SCORE, SCORE_PER_HOUR
WIN_PER_HOUR = Measure("win_per_hour", "win per hour", "money")
SD = Measure("sd", "SD", "units a round", words=" units a round", better=-1)
VARIANCE = Measure(
    "variance", "variance", "squared units a round", words=" squared units a round", better=-1
)
RISKS = SD, VARIANCE
MEASURES = {each.key: each for each in (EV, HOUSE_EDGE, ADVANTAGE, *SCORES, WIN_PER_HOUR, *RISKS)}

# The measures in which differences are paired, and the column that holds each.
DIFFERENCE_COLUMNS = {
    "ev": "difference",
    "score": "score_difference",
    "score_per_hour": "score_per_hour_difference",
    "sd": "sd_difference",
    "variance": "variance_difference",
}


def score(ev: Estimate, variance: Estimate) -> Estimate:
    """Return SCORE, the win per 100 rounds on 10,000 at full Kelly, which is 0 with no edge."""
    figure = (ev * ev / variance * 1e6).skewed(0.5) if ev.value > 0 else ev.mapped(0.0, 0)
    if abs(ev.value) < ev.margin and variance.value > 0:  # there may be an edge, or none
        return figure.between(0, ev.interval[1] ** 2 / variance.value * 1e6)
    return figure


def n0(ev: Estimate, variance: Estimate) -> Estimate:
    """Return N0, the rounds after which the expected result equals one standard deviation."""
    figure = (variance / (ev * ev)).skewed(-0.5)
    if abs(ev.value) < ev.margin:
        return replace(figure, ends=(variance.value / (abs(ev.value) + ev.margin) ** 2, math.inf))
    return figure


def score_between(paces: Iterable[float]) -> Measure:
    """Return the SCORE by which to judge rivals that are dealt these numbers of rounds an hour.

    At one pace the two put them in the same order, and the plain SCORE is the better known.
    """
    return SCORE_PER_HOUR if len({round(pace, 6) for pace in paces}) > 1 else SCORE


def ranks(rivals: Sequence[Figures]) -> list[int]:
    """Rank the rivals from 1, by SCORE per hour and then by EV."""
    merits = [(figures[SCORE_PER_HOUR.key].value, figures["ev"].value) for figures in rivals]
    return [1 + sum(other > merit for other in merits) for merit in merits]


def difference_columns(figures: Figures, baseline: Figures, counts: bool) -> dict[str, Any]:
    """Return a run's paired differences from a baseline.

    Only one that `counts` has any in SCORE.
    """
    columns: dict[str, Any] = {}
    for key, column in DIFFERENCE_COLUMNS.items():
        if counts or MEASURES[key] not in SCORES:
            gap = figures[key] - baseline[key]
            is_clear = column.replace("difference", "distinguishable")
            columns |= gap.columns(column) | {is_clear: abs(gap.value) > gap.margin}
    return columns


def ev_measure(average_bet: float | None, ramp: object) -> Measure:
    """Return the scale on which to show EV.

    An exact edge has no average bet, and is of one unit.
    """
    return FLAT_EV if average_bet in (None, 1) and not ramp else EV


def judged_by_score(wins_by_a_ramp: Sequence[bool]) -> bool:
    """Return whether to judge some runs by SCORE and not by EV, given which win by a ramp.

    Between winning ramps, more EV may only mean bigger bets, which SCORE allows for. But it says
    nothing of a job that loses, so one winner among losers is still judged by EV.
    """
    return sum(wins_by_a_ramp) >= min(2, len(wins_by_a_ramp))
