"""Whether runs know their edges closely enough to stop.

That depends on nothing but the question and the tallies, so a seed stops at the same shoe on any
machine.
"""

import math
from collections.abc import Sequence

import numpy as np

from .bets import Bets, Judged, edge_margin, needs_count, widest_interval
from .estimate import NORMAL_95
from .run import Run

_LEAST_OF_IDEAL = 0.8  # an error from the groups is within a few percent of that from the rounds
_QUICK_IS_WITHIN = 1.05

# Where no precision is given, these are the half-widths of the edge's 95% interval. The first
# tells apart the smallest rules of a game, and the second gives a counter's SCORE to about 1%.
_FLAT_BET, _COUNTER, _LUCK_LEFT_IN, _SIDE_BET = 2e-5, 5e-5, 2e-4, 5e-4
_FEWEST_ROUNDS = 10**6  # for the figures that keep their luck, such as the SD
_MOST_WORK = 250 * 10**6  # in plain rounds of a flat bet at one seat: a second or two on two cores


def are_precise(runs: Sequence[Run], all_bets: Judged, precision: float | None) -> bool:
    """Return whether every edge is known to `precision` or, with None, well enough by default.

    This is asked often and is seldom so, so the cheapest tests come first.
    """
    if precision is None:
        if min(run.tally.rounds for run in runs) < _FEWEST_ROUNDS:
            return False
        if _share_of_most_work(runs) >= 1:
            return True
        if any(run.conditions.detail for run in runs):  # each cell of a breakdown keeps its luck
            return False
        precision = _suitable_precision(runs, all_bets)
    jobs = [(run, bets) for run, own in zip(runs, all_bets, strict=True) for bets in own]
    return (
        all(_LEAST_OF_IDEAL * _ideal_margin(run) <= precision for run in runs)
        and all(edge_margin(*job, quick=True) <= _QUICK_IS_WITHIN * precision for job in jobs)
        and all(edge_margin(*job, quick=False) <= precision for job in jobs)
    )


def rounds_by_default(runs: Sequence[Run], all_bets: Judged) -> int:
    """Forecast from their first rounds how many these runs will play, if no precision is given."""
    growth = 1 / _share_of_most_work(runs)
    if not any(run.conditions.detail for run in runs):
        too_wide = widest_interval(runs, all_bets) / _suitable_precision(runs, all_bets)
        growth = min(growth, too_wide**2)
    return max(int(growth * runs[0].tally.rounds), _FEWEST_ROUNDS)


def _suitable_precision(runs: Sequence[Run], all_bets: Judged) -> float:
    """Return the precision for runs on the same shoes. The roughest question among them sets it."""
    return max(_suited(run, own) for run, own in zip(runs, all_bets, strict=True))


def _suited(run: Run, bets: Sequence[Bets]) -> float:
    if run.scale.side:
        return _SIDE_BET
    if not run.luck_removed:
        return _LUCK_LEFT_IN
    return _COUNTER if run.scale.rows or any(map(needs_count, bets)) else _FLAT_BET


def _share_of_most_work(runs: Sequence[Run]) -> float:
    """Return how much these runs have used of the work that is spent on a question by default."""
    # A shuffle takes about as long as a round.
    work = sum((run.tally.rounds + run.tally.shoes) * _work_of_a_round(run) for run in runs)
    return work / _MOST_WORK


def _work_of_a_round(run: Run) -> float:
    """Return a round's time over a plain one's, roughly as docs/performance.md has measured it."""
    table = run.conditions
    seats = int(run.spots.max()) + table.other_players
    is_slow = seats > 1 or table.detail or table.side_bet or table.mistakes
    dealing = 2 * (seats + 1) if is_slow else 1
    luck = 2 * (seats + 1) if run.luck_removed else 0
    tactics = 1.5 if run.scale.rows or run.scale.cuts else 1
    return (dealing + luck) * (2 if run.counts and seats == 1 else 1) * tactics


def _ideal_margin(run: Run) -> float:
    """Return the margin of a flat bet on independent rounds. No ramp knows its edge sooner."""
    if run.luck_removed or run.scale.side:
        return 0
    rounds, nets = run.tally.histogram.sum(axis=0), np.array(run.scale.nets) / run.scale.ticks
    variance = float(np.cov(nets, aweights=rounds, ddof=0))
    return NORMAL_95 * math.sqrt(variance / run.tally.rounds) / int(run.spots.max())
