"""The mixes of cards that guesses are made for, and the count that chooses among them.

A counter's guesses follow its own count, so that they know its index plays. Anyone else's follow a
count that only the simulator keeps, which halves the variance that is left.
"""

import math
from typing import NamedTuple

import numpy as np

from ...game.pack import Pack
from ..records import Array
from .count_bins import CountBins
from .visits import Visits

SLOPE_BITS = 16
_TAGS = np.array(
    [1, 1, 1, 1, 1, 0, 0, -1, -1, 0]
)  # of those tried, they say most of a hand's worth
_MIXES_A_SIDE, _STEP_IN_DEVIATIONS = 5, 0.7
_RAREST_GUESSED, _MAX_MIXES = 2e-4, 48


class Mixes(NamedTuple):
    """A card's mix is `tags seen * slope + shift >> SLOPE_BITS`, or the nearest that there is."""

    chances: Array  # [mix, rank]
    bins: Array  # by mix: the bin of the player's count whose plays it is guessed with
    tags: Array  # by rank
    lines: Array  # by position: the slope, the shift, and the shift where the tags are negative


def fresh_mix(pack: Pack, fresh_bin: int) -> Mixes:
    chances = np.divide(pack.counts, pack.size)[None]
    return Mixes(chances, np.array([fresh_bin]), 0 * _TAGS, np.zeros((3, pack.size), np.int64))


def uncounted_mixes(pack: Pack, positions: Array) -> Mixes:
    """Return evenly spaced mixes, about as far apart as the cards left vary at `positions`."""
    usual, spread = _moments(pack, _TAGS)
    variances = spread * positions / (pack.size - 1) / (pack.size - positions)
    step = _STEP_IN_DEVIATIONS * math.sqrt(math.fsum(variances) / len(positions))
    steps = np.arange(-_MIXES_A_SIDE, _MIXES_A_SIDE + 1)
    seen = np.arange(pack.size)
    slope = 1 / (step * (pack.size - seen))
    shift = _MIXES_A_SIDE + 0.5 - usual * seen * slope
    chances = [_tilted(pack, _TAGS, usual - each * step) for each in steps.tolist()]
    return Mixes(np.array(chances), 0 * steps, _TAGS, _fixed([slope, shift, shift]))


def counted_mixes(count: CountBins, pack: Pack, positions: Array, seen: Visits) -> Mixes:
    """Return a mix for each count that isn't very rare, or for each few if there are many."""
    often = np.array([math.fsum(chances) for chances in seen.chance.T])
    first, last = np.flatnonzero(often >= _RAREST_GUESSED * len(positions))[[0, -1]].tolist()
    width, (usual, _) = (last - first) // _MAX_MIXES + 1, _moments(pack, count.tags)
    starts, chances = np.arange(first, last + 1, width), []
    for start in starts.tolist():
        chance, tagged = (part[:, start : start + width] for part in (seen.chance, seen.tagged))
        unseen = (usual * pack.size * chance - tagged) / (pack.size - positions[:, None])
        total = math.fsum(chance.flat)
        chances.append(
            _tilted(pack, count.tags, math.fsum(unseen.flat) / total if total else usual)
        )
    slope, *shifts = count.as_slopes(pack.size).astype(float)
    lines = _fixed([slope / width, *((shift - first) / width for shift in shifts)])
    return Mixes(np.array(chances), np.minimum(starts + width // 2, last), count.tags, lines)


def _moments(pack: Pack, tags: Array) -> tuple[float, float]:
    """Return the mean and the variance of a card's tag."""
    mean = int((tags * pack.counts).sum()) / pack.size
    return mean, int((tags**2 * pack.counts).sum()) / pack.size - mean * mean


def _tilted(pack: Pack, tags: Array, mean: float) -> Array:
    """Return the average chances of the cards left when their tags have this mean."""
    usual, spread = _moments(pack, tags)
    mix = np.maximum(pack.counts * (1 + (mean - usual) * (tags - usual) / spread), 0)
    return np.asarray(mix / math.fsum(mix))


def _fixed(lines: list[Array]) -> Array:
    return np.asarray(np.rint(np.multiply(lines, 1 << SLOPE_BITS)), np.int64)
