"""A count as the kernels keep it: from the tags of the cards seen to the count's bin."""

from dataclasses import dataclass

import numpy as np

from ...game.cards import CARDS
from ...game.pack import Pack
from ...game.suits import DECK
from ...strategy.counting import TAG_SCALE, Counter
from ..records import Array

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
    stride: int = 1
    drift: int = 0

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
        reach, seen = (
            int(largest) * most_seen,
            np.arange(positions).clip(0, len(self.conversions) - 1),
        )
        by_seen = np.column_stack([self.conversions[seen], seen * self.drift])
        _, firsts, which = np.unique(by_seen, True, True, axis=0)
        tagged = np.arange(-reach, reach + 1)
        bins = [self.bins_at(seen, tagged).astype(np.uint8) for seen in firsts.tolist()]
        return which.ravel() * len(tagged) + reach, np.concatenate(bins)

    def bins_at(self, seen: int, tagged: Array) -> Array:
        multiplier, divisor, shift, shift_below = self.conversions[seen]
        tagged = tagged * self.stride + self.drift * seen
        count = (tagged * multiplier + np.where(tagged < 0, shift_below, shift)) // divisor
        return np.asarray(np.clip(count - self.counts[0], 0, len(self.counts) - 1))


def count_bins(counter: Counter, pack: Pack) -> CountBins:
    stride = counter.scale // TAG_SCALE
    drift = round(counter.count.ace_side_count * TAG_SCALE) if counter.adds_aces else 0
    card_tags = (
        np.rint(np.multiply(counter.card_tags, counter.scale)).astype(int) - drift
    ) // stride
    tags = np.rint(np.bincount(RANK_OF, card_tags) / np.bincount(RANK_OF)).astype(int)
    conversions = [counter.conversion(pack.size - seen) for seen in range(pack.size + 1)]
    by_suit = card_tags if counter.reads_suits else None
    return CountBins(counter.counts, tags, np.array(conversions), by_suit, stride, drift)
