"""Reaching a win goal before ruin, in closed form. The terms are those of ruin.py.

These give the errors of the answers in trips.py, and stand in where a drift settles the matter.
"""

import math

from .ruin import trip_ruin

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
    """By the method of images: the goal, reflected again and again in both barriers."""
    width = bankroll + goal
    if time * sd**2 > _AS_GOOD_AS_EVER * width**2:
        return goal_chance(ev, sd, bankroll, goal)
    chance = 0.0
    for image in (goal + 2 * turn * width for turn in range(-_IMAGES, _IMAGES + 1)):
        weight = math.exp((ev * goal - abs(ev * image)) / sd**2)
        chance += math.copysign(weight * trip_ruin(-abs(ev), sd, abs(image), time), image)
    return min(max(chance, 0), 1)


def time_to_goal(ev: float, sd: float, bankroll: float, goal: float) -> float:
    """The mean over those who reach it, which is the same with an edge or against it."""
    width, drift = bankroll + goal, ev / sd**2
    if abs(drift * width) < _NO_DRIFT:
        return (width**2 - bankroll**2) / (3 * sd**2)
    return (width / math.tanh(drift * width) - bankroll / math.tanh(drift * bankroll)) / ev
