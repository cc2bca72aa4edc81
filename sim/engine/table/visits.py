"""How often a shoe passes through each count, exactly, and what the cards are then like."""

import math
from typing import NamedTuple

import numpy as np

from ...compiling import lean_kernel
from ...game.pack import Pack
from ...game.suits import copies_in
from ..records import Array
from .count_bins import RANK_OF, CountBins


class Visits(NamedTuple):
    """Each array is by position and bin, and is summed over the shoes with that count there."""

    chance: Array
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
