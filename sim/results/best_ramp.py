"""This module settles the bets of a run, and judges whether it is precise enough to stop.

That depends on nothing but the question and the tallies, so a seed stops at the same shoe on any
machine.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..betting import ruin
from ..betting.ramp import Ramp, times
from ..betting.ramp_search import (
    Bets,
    RampSearch,
    most_spots,
    needs_count,
    smoothed_side_bet,
    stakes_of,
)
from ..betting.side_bet import LARGEST_STAKE, NEVER_PLACED
from ..betting.stakes import Pace, Stakes
from ..errors import ResultError, warn
from ..statistics.estimate import NORMAL_95
from ..statistics.pricing import price, side_sums
from ..statistics.run import Run
from ..tally import CROSS
from .result import Result, has_side_stakes_in_money, priced_of

_ROUNDING = 1.001  # a search works out the variance a little differently


def best_ramp(
    result: Result,
    spread: float | str,
    *,
    sit_out: bool = False,
    unit: float | None = None,
    bankroll: float | None = None,
    risk: float | str | None = None,
    kelly: float | None = None,
    chip: float | None = None,
    rounds_per_hour: Pace | None = None,
) -> Result:
    """Price a counting run at the ramp with the best SCORE. Nothing is played again.

    spread: the largest bet over the smallest, or both in money, as in "25-300". For a run
        whose ramp went to two spots, it is written as in "25-2x200".
    sit_out: bet nothing at counts that aren't worth the smallest bet.
    unit, chip: the smallest bet in money, and the step between bets.
    bankroll: the bets keep to a lifetime risk of ruin of 13.5%, which is full Kelly's, and are
        the safest if none can. Without a unit, the bankroll chooses it.
    risk, kelly: another limit, or the fraction of Kelly that has it. With a unit, the ramp is then
        the one that wins most within the limit.

    The result's `maximised` says which it was. Its `alternative` wins more from an idle bankroll.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> cutcard.best_ramp(counter, 12).score > counter.score
    True
    """
    if not isinstance(result, Result):
        raise ResultError(f"best_ramp takes the result of one run, not a {type(result).__name__}.")
    run, played = priced_of(result).run, priced_of(result).stakes
    pace = played.rounds_per_hour if rounds_per_hour is None else rounds_per_hour
    stakes = Stakes.checked(None, unit, pace, bankroll, played.minutes_between_tables)
    stakes = stakes.with_currency_of(spread, chip, played.currency)
    found = RampSearch.checked(spread, stakes, sit_out, risk, kelly, chip).best(run)
    moves_unit = unit is None and not found.in_units and found.unit != result.unit
    if moves_unit and has_side_stakes_in_money(result):
        raise ResultError(
            f"These bets make the unit {found.unit:g} in place of {result.unit:g}, and the side"
            f" bet's stakes are in units. To scale them too, give a unit of {found.unit:g}. To keep"
            " them as they are in money, play a new run."
        )
    return advised(run, found)


def advised(run: Run, stakes: Stakes) -> Result:
    """Price a run, with a warning if a search chose these stakes and fell short of its aim."""
    result, objective = Result(run, stakes), stakes.objective
    if objective is None or objective.wishes is None:
        return result
    if objective.risk_limit and (result.lifetime_ruin or 0) > objective.risk_limit * _ROUNDING:
        warn(
            f"The ramp of {result.strategy} kept to a {100 * objective.risk_limit:.3g}% risk of"
            " ruin under cover in a trial, but not in this run. Ask for a little less risk."
        )
        return Result(run, replace(stakes, objective=None))
    if result.ev <= 0:
        spread = f"{times(objective.wishes.spots)}{objective.wishes.spread:g}"
        advice = "Widen the spread" + (
            "" if objective.wishes.sit_out else ", or sit out bad counts"
        )
        if result.ev > (result.side_ev or 0):
            advice = "The side bet is the cause. Leave out the side ramp, to have it chosen"
        warn(f"{result.strategy} doesn't beat this game with a spread of {spread}. {advice}.")
    elif objective.maximised == "safety":
        risk, swing = objective.risk_asked, priced_of(result).ruinous_sd.value
        warn(
            f"The bankroll is too small for {result.strategy}. No ramp from a smallest bet of"
            f" {result.unit:g} was found that keeps the risk of ruin to {100 * risk:.3g}%. The"
            " safest would, with a bankroll of about"
            f" {result.unit * ruin.lifetime_bankroll(result.ev, swing, risk):,.0f}."
        )
    return result


Judged = Sequence[Sequence[Bets]]  # for each run, the bets that a precision applies to


def stakes_for(run: Run, bets: Bets, quick: bool = False) -> Stakes:
    """Return a run's stakes.

    A strategy that keeps no count bets one unit where others have a ramp.
    """
    if run.counts or not (needs_count(bets) or most_spots(bets) > 1):
        return bets.best(run, quick) if isinstance(bets, RampSearch) else bets
    stakes = stakes_of(bets)
    return replace(
        stakes, ramp=None, given_unit=stakes.unit, objective=None, minutes_between_tables=None
    )


def result_of(run: Run, bets: Bets) -> Result:
    return advised(run, stakes_for(run, bets))


def edge_margin(run: Run, bets: Bets, quick: bool) -> float:
    """Return half the width of the edge's interval, which is infinite while it is unknown."""
    if isinstance(bets, RampSearch) and not run.has_bets:
        return math.inf
    margin = price(run, stakes_for(run, bets, quick), edge_only=True)["house_edge"].margin
    return math.inf if math.isnan(margin) else margin


def widest_interval(runs: Sequence[Run], all_bets: Judged) -> float:
    """Return the widest margin of any run at any of its bets, closely enough for a forecast."""
    jobs = zip(runs, all_bets, strict=True)
    return max(edge_margin(run, bets, quick=True) for run, own in jobs for bets in own)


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
    is_slow = is_slow or 0 < table.sees_hole_card < 1 or bool(table.counting_errors)
    dealing = 2 * (seats + 1) if is_slow else 1
    luck = 4 * (seats + 1) if run.luck_removed else 0
    tactics = 1.5 if run.scale.rows or run.scale.cuts else 1
    return (dealing + luck) * (2 if run.counts and seats == 1 else 1) * tactics


def _ideal_margin(run: Run) -> float:
    """Return the margin of a flat bet on independent rounds. No ramp knows its edge sooner."""
    if run.luck_removed or run.scale.side:
        return 0
    rounds, nets = run.tally.histogram.sum(axis=0), np.array(run.scale.nets) / run.scale.ticks
    variance = float(np.cov(nets, aweights=rounds, ddof=0))
    return NORMAL_95 * math.sqrt(variance / run.tally.rounds) / int(run.spots.max())


_STEPS_IN_A_UNIT = 5  # so that beside a smallest bet of $25, the stakes go by $5
_KELLY_BANKROLLS = np.geomspace(10, 1e5, 200)  # in units


def best_side_ramp(trial: Run, bets: Bets) -> str:
    """Return the side ramp that gives the best SCORE or, where none wins, the least loss.

    The `trial` placed one unit on the side bet at every count. Each candidate is the Kelly stake
    for some bankroll, given the main bet beside it, and is never more than that bet. The side bet
    is never placed unless the trial shows that those stakes gain by more than their error.
    """
    side, spots = trial.scale.side, trial.mean_spots
    assert side
    main = replace(trial, scale=trial.scale._replace(side=None))
    stakes = stakes_for(main, bets)
    figures, by_count = price(main, stakes), smoothed_side_bet(trial)
    # By a count of its own, the side bet may come beside the smallest main bet.
    main_bets = stakes.bets(side.counts) if not trial.conditions.side_count else np.ones(1)
    covariance = side_sums(trial)[:, CROSS].sum() / trial.tally.rounds / spots
    kelly = (
        np.outer(_KELLY_BANKROLLS, by_count.ev) - covariance * main_bets
    ) / by_count.mean_square
    steps = np.minimum(
        np.round(kelly * _STEPS_IN_A_UNIT),
        np.floor(np.minimum(main_bets, LARGEST_STAKE) * _STEPS_IN_A_UNIT + 1e-9),
    )
    candidates = np.where(by_count.ev > 0, np.maximum(steps, 0), 0) / _STEPS_IN_A_UNIT
    hands = by_count.frequency * spots
    ev = figures["ev"].value + candidates @ (hands * by_count.ev)
    added = candidates**2 * by_count.mean_square + 2 * candidates * main_bets * covariance
    variance = figures["variance"].value + added @ hands
    best = candidates[np.argmax(ev / np.sqrt(variance) if ev.max() > 0 else ev)]
    if not _surely_gains(trial, best, by_count.mean_square):
        return NEVER_PLACED
    return str(Ramp.of(side.counts, best, np.ones(len(best), int)))


def _surely_gains(trial: Run, stakes: Array, mean_square: Array) -> bool:
    side, lines = trial.scale.side, trial.tally.optional["side_lines"]
    assert side
    won = stakes @ lines @ side.nets
    return bool(won > NORMAL_95 * np.sqrt(stakes**2 * mean_square @ lines.sum(axis=1)))
