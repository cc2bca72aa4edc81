"""This module lays a count out for the kernels, and finds how often a shoe visits each count.

The guesses for a strategy with index plays follow its count, so that they know those plays. Anyone
else's are for a fresh shoe.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.kernels import lean_kernel
from ..game.cards import CARDS, DECK, copies_in
from ..game.shoe import Pack
from ..strategy.counting import TAG_SCALE, Counter

RANK_OF = np.array([CARDS.index(card.value) for card in DECK])  # by identity


@dataclass(frozen=True, eq=False)
class CountBins:
    """The count is converted from `stride` times the sum of the tags, plus `drift` for each card.

    So a side count's thirteenths of an ace stay exact, and its tags stay small.
    """

    counts: range  # the count that each bin stands for
    tags: Array  # by rank, times TAG_SCALE. Where suits matter, the whole number nearest the mean.
    conversions: Array  # by cards seen, up to the whole pack: the fields of a `Conversion`
    card_tags: Array | None = None  # by identity, where suits matter
    stride: int = 1  # what the sum of the tags is multiplied by
    drift: int = 0  # what each card seen then adds, for a side count of aces

    @property
    def is_given(self) -> bool:
        """This says whether a function gives the count, which then has no tags to add up."""
        return self.card_tags is None and not self.tags.any()

    def odd_cards(self) -> Array:
        """Return the identities of the cards whose tag isn't their rank's."""
        return np.flatnonzero(self.card_tags != self.tags[RANK_OF])

    def by_seen(self, positions: int) -> Array:
        """Return the conversions for so many positions, which may go on beyond the pack."""
        return self.conversions[np.minimum(np.arange(positions), len(self.conversions) - 1)]

    def as_slopes(self, positions: int) -> Array:
        """Return a slope and two shifts by cards seen, in single precision for vectors.

        A bin is the whole part of tags * slope + shift, with the second shift for negative tags.
        """
        assert not self.drift
        multiplier, divisor, *shifts = self.by_seen(positions).T
        # The extra half keeps every value far enough from a whole number for single precision.
        shifted = [(shift + 0.5) / divisor - self.counts[0] for shift in shifts]
        return np.array([multiplier / divisor, *shifted], np.float32)

    def as_table(self, positions: int, most_seen: int) -> tuple[Array, Array]:
        """Return `zeros` and `bins`, such that a bin is `bins[zeros[cards seen] + tags]`."""
        largest = np.abs(self.tags if self.card_tags is None else self.card_tags).max()
        reach = max(int(largest), 1) * most_seen
        seen = np.arange(positions).clip(0, len(self.conversions) - 1)
        by_seen = np.column_stack([self.conversions[seen], seen * self.drift])
        _, firsts, which = np.unique(by_seen, True, True, axis=0)
        tagged = np.arange(-reach, reach + 1)
        bins = [self.bins_at(seen, tagged).astype(np.uint8) for seen in firsts.tolist()]
        return which.ravel() * len(tagged) + reach, np.concatenate(bins)

    def bins_at(self, seen: int, tagged: Array) -> Array:
        count = self.values_at(seen, tagged)
        return np.asarray(np.clip(count - self.counts[0], 0, len(self.counts) - 1))

    def values_at(self, seen: int | Array, tagged: Array) -> Array:
        """Return the count that is acted on, however far it is beyond those that have a bin."""
        multiplier, divisor, shift, shift_below = self.conversions.take(seen, 0, mode="clip").T
        tagged = tagged * self.stride + self.drift * seen
        return np.asarray(
            (tagged * multiplier + np.where(tagged < 0, shift_below, shift)) // divisor
        )


def given_bins(counts: range, pack: Pack) -> CountBins:
    """Return the bins of a count that a function gives, which is kept less the middle one."""
    conversion = [1, 1, *[counts[len(counts) // 2]] * 2]
    return CountBins(counts, np.zeros(len(CARDS), int), np.tile(conversion, (pack.size + 1, 1)))


@lru_cache(maxsize=64)
def count_bins(counter: Counter, pack: Pack) -> CountBins:
    stride = counter.scale // TAG_SCALE
    drift = round(counter.count.ace_side_count * TAG_SCALE) if counter.adds_aces else 0
    scaled = np.rint(np.multiply(counter.card_tags, counter.scale)).astype(int)
    card_tags = (scaled - drift) // stride
    tags = np.rint(np.bincount(RANK_OF, card_tags) / np.bincount(RANK_OF)).astype(int)
    conversions = [counter.conversion(pack.size - seen) for seen in range(pack.size + 1)]
    by_suit = card_tags if counter.reads_suits else None
    return CountBins(counter.counts, tags, np.array(conversions), by_suit, stride, drift)


class Visits(NamedTuple):
    """Each array is by position and bin, and is summed over the shoes with that count there."""

    chance: Array  # of that count at that position
    tagged: Array  # the count's own tags, of the cards seen, times that chance
    other: Array  # another set of tags, likewise


def visits(count: CountBins, other_tags: Array, pack: Pack, positions: Array) -> Visits:
    """Work out how often each count comes up at each of `positions`.

    `ways[cards, sum]` counts the sets of cards with that sum of tags, a tag at a time.
    """
    found = Visits(*np.zeros((3, len(positions), len(count.counts))))
    tags, counts = count.tags, np.array(pack.counts)
    if count.card_tags is not None:
        tags, counts = count.card_tags, np.array(copies_in(pack.counts))
        other_tags = other_tags[RANK_OF]
    step = math.gcd(*tags.tolist()) or 1
    tags = tags // step
    lowest, highest = (int((side(tags, 0) * counts).sum()) for side in (np.minimum, np.maximum))
    ways = np.zeros((2, positions[-1] + 1, highest - lowest + 1))
    ways[0, 0, -lowest] = 1
    low = high = -lowest
    for tag in sorted(set(tags[counts > 0].tolist()), key=lambda tag: (abs(tag), tag)):
        cards, other = int(counts[tags == tag].sum()), int((counts * other_tags)[tags == tag].sum())
        choices = np.array([float(math.comb(cards, taken)) for taken in range(cards + 1)])
        _take_cards(ways, choices, tag, other / cards, low, high + 1)
        low, high = low + min(tag, 0) * cards, high + max(tag, 0) * cards
    tagged = np.arange(lowest, highest + 1) * step
    for place, position in enumerate(positions.tolist()):
        chance, other = ways[:, position] / float(math.comb(pack.size, position))
        bins = count.bins_at(position, tagged)
        for sums, terms in zip(found, (chance, chance * tagged, other), strict=True):
            sums[place] = np.bincount(bins, terms, len(count.counts))  # it adds in order
    return found


@lean_kernel
def _take_cards(ways: Array, choices: Array, tag: int, other: float, low: int, stop: int) -> None:
    """Let in the cards of one tag. `ways[1]` weighs each set by the sum of its other tags."""
    for before in range(ways.shape[1] - 2, -1, -1):
        sets, weighed = ways[0, before, low:stop], ways[1, before, low:stop]
        for taken in range(1, min(len(choices), ways.shape[1] - before)):
            times, added, start = choices[taken], taken * other, low + taken * tag
            larger, heavier = ways[0, before + taken, start:], ways[1, before + taken, start:]
            for place in range(len(sets)):
                larger[place] += times * sets[place]
                heavier[place] += times * (weighed[place] + added * sets[place])


SLOPE_BITS = 16
_RAREST_GUESSED, _MAX_MIXES = 2e-4, 48


class Mixes(NamedTuple):
    """A card's mix is `tags seen * slope + shift >> SLOPE_BITS`, or the nearest that there is."""

    chances: Array  # [mix, rank]: that of being the next card
    bins: Array  # by mix: the bin of the player's count whose plays it is guessed with
    tags: Array  # by rank: those of the count that chooses the mix
    lines: Array  # by position: the slope, the shift, and the shift where the tags are negative


def fresh_mix(pack: Pack, fresh_bin: int) -> Mixes:
    chances = np.divide(pack.counts, pack.size)[None]
    no_tags, lines = np.zeros(len(CARDS), np.int64), np.zeros((3, pack.size), np.int64)
    return Mixes(chances, np.array([fresh_bin]), no_tags, lines)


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
