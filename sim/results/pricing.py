"""The figures of a run at given stakes. Each is defined here, once."""

import math

import numpy as np

from ..engine.records import Array
from ..engine.tally import GROUPS, NET, ROUNDS, SQUARES
from .estimate import Estimate
from .ruin import estimated, lifetime_ruin
from .run import Run
from .stakes import Stakes


def total(run: Run, weights: Array, moment: int) -> Estimate:
    """A moment's sum over the bins with these weights, in units."""
    moments = run.tally.moments[:, moment]
    used = np.flatnonzero(weights)
    by_group = (weights[used, None] * moments[used]).sum(axis=0) / run.scale.ticks**moment
    return Estimate.total(by_group, _groups(run))


def _groups(run: Run) -> int:
    """Merged runs each start at the first group, so they can have more shoes than groups."""
    if len(run.seeds) > 1:
        return int(np.count_nonzero(run.tally.moments[:, ROUNDS].sum(axis=0)))
    return min(run.tally.shoes, GROUPS)


def price(run: Run, stakes: Stakes) -> dict[str, Estimate]:
    bets = stakes.bets(run.scale.counts)
    rounds = total(run, np.ones_like(bets), ROUNDS)
    ev = total(run, bets, NET) / rounds
    variance = total(run, bets**2, SQUARES) / rounds - ev * ev
    average_bet = total(run, bets * run.conditions.spots, ROUNDS) / rounds
    sd, advantage = variance.sqrt(), ev / average_bet
    figures = {
        "ev": ev,
        "sd": sd,
        "variance": variance,
        "average_bet": average_bet,
        "house_edge": advantage * -1,
        "advantage": advantage,
        "score": (ev * ev / variance * 1e6).skewed(0.5) if ev.value > 0 else ev.mapped(0.0, 0),
        "n0": (variance / (ev * ev)).skewed(-0.5),
    }
    for period, length in ("100", 100), ("hour", stakes.rounds_per_hour):
        figures[f"win_per_{period}"] = ev * (length * stakes.unit)
        figures[f"sd_per_{period}"] = sd * (math.sqrt(length) * stakes.unit)
    if stakes.bankroll is not None:
        figures["lifetime_ruin"] = estimated(lifetime_ruin, ev, sd, stakes.bankroll / stakes.unit)
    return figures
