"""Edge and variance by count, with the noise taken out of the thin counts."""

from typing import NamedTuple

import numpy as np

from ..engine.records import Array
from ..engine.tally import NET, ROUNDS, SQUARES
from .run import Run
from .winnings import by_group, variance_left

# How far a count's true figures may stray from a smooth curve, at one unit.
_STRAY_EV, _STRAY_MEAN_SQUARE = 0.0005, 0.01
_ROUNDS_FOR_A_CURVE = 10**7  # with fewer, a straight line
_RAREST_FITTED = 1e-4
# Of two spots, roughly. It only shapes the curve: a count keeps its own figures.
_CORRELATION = 0.37


class Counts(NamedTuple):
    frequency: Array
    ev: Array
    mean_square: Array
    kelly: Array  # the part of a bankroll to bet; on as many spots it never turns back


def smoothed_counts(run: Run) -> Counts:
    """Of the rounds that were entered, at one unit on each spot.

    Where the ramp adds spots, their figures are smoothed as those of the run's usual number.
    """
    bins, spots = len(run.scale.counts), run.conditions.spots
    sums, more = run.tally.moments[:bins].sum(axis=2, dtype=float), run.spots[:bins] / spots
    swing = more * (1 + _CORRELATION * (more - 1))
    rounds, ticks, squares = sums[:, ROUNDS], run.scale.ticks, sums[:, SQUARES] / swing
    typical = max(squares.sum() / rounds.sum() / ticks**2, 0.25)
    won, left = by_group(run), variance_left(run, ramped=True) if run.luck_removed else 1
    nets = won.net[:bins].sum(axis=1) if run.luck_removed else sums[:, NET] / ticks
    weights = won.rounds[:bins].sum(axis=1) / left
    ev = _shrunk(nets / more / left, weights, typical, _STRAY_EV * spots)
    # The square of a net result varies about three times as much as its mean, squared.
    squares, stray = squares / ticks**2, _STRAY_MEAN_SQUARE * typical
    least = ev**2 + typical / 2  # a few rounds that ended alike don't make a sure thing
    mean_square = np.maximum(_shrunk(squares, rounds, 3 * typical**2, stray), least)
    kelly, commonest = ev / mean_square, int(rounds.argmax())
    rising = 1 if kelly[-1] >= kelly[0] else -1  # a count may be tagged either way round
    above = np.maximum.accumulate(rising * kelly[commonest:])
    below = np.minimum.accumulate(rising * kelly[commonest::-1])[:0:-1]
    kelly = rising * np.concatenate([below, above]) * (more / swing)
    return Counts(rounds / run.tally.rounds, ev * more, mean_square * swing, kelly)


def smoothed_side_bet(run: Run) -> Counts:
    """Return the figures of one unit on the side bet, by the count that sizes it.

    Its rare, large pays make any one count's figures too rough, so they all come from a curve.
    """
    side, lines = run.scale.side, run.tally.optional["side_lines"]
    assert side
    nets, hands = np.array(side.pays) * side.steps / side.ticks, lines.sum(axis=1, dtype=float)
    typical = float(lines.sum(axis=0) @ nets**2 / hands.sum())
    ev = _shrunk(lines @ nets, hands, typical, stray=0)
    mean_square = np.maximum(_shrunk(lines @ nets**2, hands, typical, stray=0), typical)
    return Counts(hands / hands.sum(), ev, mean_square, ev / mean_square)


def _shrunk(sums: Array, rounds: Array, variance: float, stray: float) -> Array:
    """Each count's mean, drawn towards a fitted curve the more, the fewer its rounds."""
    seen, means = np.flatnonzero(rounds), sums / np.where(rounds > 0, rounds, 1)
    degree = min(2 if rounds.sum() >= _ROUNDS_FOR_A_CURVE else 1, len(seen) - 1)
    fit = np.polyfit(seen - seen.mean(), means[seen], degree, w=np.sqrt(rounds[seen]))
    # The curve isn't carried beyond the counts that shaped it.
    fitted = np.flatnonzero(rounds >= _RAREST_FITTED * rounds.sum())
    curve = np.polyval(fit, np.clip(np.arange(len(rounds)), fitted[0], fitted[-1]) - seen.mean())
    trust = rounds * stray**2 / (rounds * stray**2 + variance)
    return np.asarray(curve + trust * (means - curve))
