"""A split, with its resplits, is an exact sum of the values of single hands.

The order in which unseen cards are handed out makes no difference, so suppose that every split
hand gets its second card before any hand draws. A hand's value then depends on the others only
through which of those second cards matched the pair, since what they draw later averages out.
"It didn't match" is "it was any card" less "it matched", which leaves only terms in which some
number of matching cards is out of the shoe.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np


class Term(NamedTuple):
    """A term weighs one hand's value, given how many more matching cards went to the others.

    Each is still to be multiplied by the chance that so many given cards all match.
    """

    unpaired: float  # for a hand whose second card is another value
    paired: float  # for a hand that pairs again, and may not be split
    kept: float  # for a hand that pairs again, and that the player chooses not to split


class Resplits(NamedTuple):
    """These are the chances that a hand which pairs again is split, where it may be."""

    earlier: float
    last: float  # with no hand waiting after it


class _Pattern(NamedTuple):
    """This is a run of second cards and of choices. Hands still `waiting` may take any card."""

    chance: float = 1  # of the choices
    waiting: int = 2
    resplit: int = 0
    missed: int = 0
    kept: int = 0
    ends_in_miss: bool = False


@lru_cache(maxsize=256)
def split_terms(max_hands: int, resplits: Resplits, last_only: bool = False) -> tuple[Term, ...]:
    """Return the terms by number of matches from 0. They count every hand, or only the last."""
    terms = np.zeros((2 * max_hands, len(Term._fields)))
    for chance, free, resplit, missed, kept, ends_in_miss in _patterns(
        max_hands, resplits, _Pattern()
    ):
        matches, missed_hands, kept_hands = resplit + kept, missed, kept
        if last_only:
            missed_hands, kept_hands = (0, 0) if free else (ends_in_miss, not ends_in_miss)
            free = min(free, 1)
        for extra in range(missed + 1):
            weight = chance * (-1) ** extra
            terms[matches + extra, :2] += weight * free * comb(missed, extra)
            # A hand that missed has one other miss fewer beside it, and a kept one a match fewer.
            if missed:
                terms[matches + extra, 0] += weight * missed_hands * comb(missed - 1, extra)
            if kept:
                terms[matches + extra - 1, 2] += weight * kept_hands * comb(missed, extra)
    most = np.flatnonzero(terms.any(axis=1))[-1]
    return tuple(Term(*row) for row in terms[: most + 1].tolist())


def _patterns(max_hands: int, resplits: Resplits, so_far: _Pattern) -> Iterator[_Pattern]:
    chance, waiting, resplit, missed, kept, _ = so_far
    if not waiting or 2 + resplit == max_hands:
        yield so_far
        return
    splits = resplits.earlier if waiting > 1 else resplits.last
    for pattern in (
        _Pattern(chance * splits, waiting + 1, resplit + 1, missed, kept),
        _Pattern(chance * (1 - splits), waiting - 1, resplit, missed, kept + 1),
        _Pattern(chance, waiting - 1, resplit, missed + 1, kept, ends_in_miss=True),
    ):
        if pattern.chance:
            yield from _patterns(max_hands, resplits, pattern)
