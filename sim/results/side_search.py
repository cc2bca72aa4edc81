"""Choosing a side bet's stake at each count, to go with the best ramp of the main bet."""

from dataclasses import replace

import numpy as np

from ..engine.records import Array
from ..engine.tally import CROSS
from .bets import Bets, stakes_for
from .estimate import NORMAL_95
from .pricing import price
from .ramp import Ramp
from .run import Run
from .side_figures import side_sums
from .side_terms import LARGEST_STAKE, NEVER_PLACED
from .smoothing import smoothed_side_bet

_STEPS_IN_A_UNIT = 5  # so that beside a smallest bet of $25, the stakes go by $5
_KELLY_BANKROLLS = np.geomspace(10, 1e5, 200)  # in units


def best_side_ramp(trial: Run, bets: Bets) -> str:
    """Return the side ramp that gives the best SCORE or, where none wins, the least loss.

    The `trial` placed one unit on the side bet at every count. Each candidate is the Kelly stake
    for some bankroll, given the main bet beside it, and is never more than that bet. The side bet
    is never placed unless the trial shows that those stakes gain by more than their error.
    """
    side, spots = trial.scale.side, trial.conditions.spots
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
    won = stakes @ lines @ np.array(side.pays) * side.steps / side.ticks
    return bool(won > NORMAL_95 * np.sqrt(stakes**2 * mean_square @ lines.sum(axis=1)))
