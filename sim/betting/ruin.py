"""These formulas for ruin take the bankroll as Brownian motion, with a round's mean and SD.

The bets must not depend on the bankroll or on past results. All amounts are in one measure.
The forms for a trip are right only for a long one, so users get the answers of trip_risk.py. These
give the errors of those answers, and stand in where a drift settles the matter.
"""

import math
from collections.abc import Callable

from .. import quantities
from ..statistics.estimate import Estimate, combined

NO_EDGE = "With no edge, ruin is certain in the end: no bankroll lasts a lifetime."
UNSURE_EDGE = "The edge is within its error of zero, so lifetime ruin is unknown. Play more rounds."
_FAR_TAIL = -25.0


def lacking_edge(edge: Estimate) -> str | None:
    """Return why lifetime ruin means little here, if it does."""
    if edge.value > edge.margin:
        return None
    return NO_EDGE if edge.value < -edge.margin else UNSURE_EDGE


def checked_risk(risk: object) -> float:
    return quantities.fraction("risk", risk, 1e-9, 0.99)


def checked_kelly(fraction: object) -> float:
    return quantities.number("kelly", fraction, 0.01, 4)


def kelly_risk(fraction: float) -> float:
    """Return the lifetime ruin of bets that start at this Kelly fraction and never change."""
    return math.exp(-2 / fraction)


def lifetime_ruin(ev: float, sd: float, bankroll: float) -> float:
    if ev <= 0:
        return 1.0
    return math.exp(-2 * ev * bankroll / sd**2) if sd else 0.0


def trip_ruin(ev: float, sd: float, bankroll: float, rounds: float) -> float:
    """Return the chance of touching zero at any time within `rounds`."""
    if not sd:
        return float(bankroll + ev * rounds <= 0)
    spread = sd * math.sqrt(rounds)
    ends_below, mirrored = (-bankroll - ev * rounds) / spread, (ev * rounds - bankroll) / spread
    if mirrored > _FAR_TAIL:
        recovers = math.exp(-2 * ev * bankroll / sd**2) * _normal_below(mirrored)
    else:  # the same product, whose first factor could overflow
        recovers = math.exp(-(ends_below**2) / 2) / (-mirrored * math.sqrt(2 * math.pi))
    return min(_normal_below(ends_below) + recovers, 1.0)


def lifetime_bankroll(ev: float, sd: float, risk: float) -> float:
    return -math.log(risk) * sd**2 / (2 * ev) if ev > 0 else math.inf


def trip_bankroll(ev: float, sd: float, risk: float, rounds: float) -> float:
    ample = max(-ev, 0) * rounds + 10 * sd * math.sqrt(rounds)
    return bisected(lambda held: trip_ruin(ev, sd, held, rounds) <= risk, 0, ample, 60)[1]


def bisected(
    holds: Callable[[float], bool], low: float, high: float, halvings: int
) -> tuple[float, float]:
    """Narrow a range to the point from which something `holds`, and return its two ends."""
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(middle) else (middle, high)
    return low, high


def deviations(ev: float, sd: float, net: float, rounds: float) -> float:
    return (net - ev * rounds) / (sd * math.sqrt(rounds))


def ending_below(ev: float, sd: float, net: float, rounds: float) -> float:
    return _normal_below(deviations(ev, sd, net, rounds))


def certainty_equivalent(ev: float, sd: float, bankroll: float) -> float:
    """Return a Kelly bettor's sure wage.

    A fraction of Kelly acts as that much smaller a bankroll.
    """
    return ev - sd**2 / (2 * bankroll)


def estimated(formula: Callable[..., float], ev: Estimate, sd: Estimate, *terms: float) -> Estimate:
    """Estimate a chance of ruin, whose interval is lopsided."""
    chance = through(formula, ev, sd, *terms).skewed(0)
    if formula is lifetime_ruin and abs(ev.value) < ev.margin:  # it is 1 for any losing edge
        return chance.between(formula(ev.interval[1], sd.value, *terms), 1)
    return chance


def through(formula: Callable[..., float], ev: Estimate, sd: Estimate, *terms: float) -> Estimate:
    """Return a formula's value, with the error that it gets from `ev` and `sd`."""
    value, step = formula(ev.value, sd.value, *terms), 1e-9 * sd.value
    if not step:
        return ev.mapped(value, 0)
    by_ev = (formula(ev.value + step, sd.value, *terms) - value) / step
    by_sd = (formula(ev.value, sd.value + step, *terms) - value) / step
    return combined(value, (ev, by_ev), (sd, by_sd))


def _normal_below(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


_IMAGES = 40
_AS_GOOD_AS_EVER = 40  # times the mean square that it takes to cross from ruin to the goal
_NO_DRIFT = 1e-4


def goal_chance(ev: float, sd: float, bankroll: float, goal: float) -> float:
    drift = 2 * abs(ev) / sd**2
    if not drift:
        return bankroll / (bankroll + goal)
    with_edge = math.expm1(-drift * bankroll) / math.expm1(-drift * (bankroll + goal))
    return with_edge if ev > 0 else with_edge * math.exp(-drift * goal)


def goal_chance_within(ev: float, sd: float, bankroll: float, goal: float, time: float) -> float:
    """Return the chance of reaching a goal in time.

    It is by the method of images, which reflects the goal again and again in both barriers.
    """
    width = bankroll + goal
    if time * sd**2 > _AS_GOOD_AS_EVER * width**2:
        return goal_chance(ev, sd, bankroll, goal)
    chance = 0.0
    for image in (goal + 2 * turn * width for turn in range(-_IMAGES, _IMAGES + 1)):
        weight = math.exp((ev * goal - abs(ev * image)) / sd**2)
        chance += math.copysign(weight * trip_ruin(-abs(ev), sd, abs(image), time), image)
    return min(max(chance, 0), 1)


def time_to_goal(ev: float, sd: float, bankroll: float, goal: float) -> float:
    """Return the mean time of those who reach the goal, which an edge's sign doesn't change."""
    width, drift = bankroll + goal, ev / sd**2
    if abs(drift * width) < _NO_DRIFT:
        return (width**2 - bankroll**2) / (3 * sd**2)
    return (width / math.tanh(drift * width) - bankroll / math.tanh(drift * bankroll)) / ev
