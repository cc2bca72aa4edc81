"""What playing leaves behind: whole numbers, which add exactly in any order."""

from dataclasses import dataclass
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import ResultError
from ..game.cards import CARDS
from .records import Array

# Shoe i belongs to group i % GROUPS. The groups are independent, so their spread gives the errors.
GROUPS = 1024
ROUNDS, NET, SQUARES = range(3)
_HISTORY_BITS = 3


class Event(IntFlag):
    NATURAL = auto()
    BUST = auto()
    DOUBLE = auto()
    SPLIT = auto()
    SURRENDER = auto()
    INSURANCE = auto()


HANDS_SHAPE = (len(CARDS), len(CARDS), len(CARDS), 3)
EVENTS_SHAPE = (1 << len(Event),)


class Scale(NamedTuple):
    """What a tally's axes stand for."""

    ticks: int  # money is counted in whole ticks, this many to a bet
    nets: tuple[int, ...]  # every net result that a round can have, in ticks
    counts: range  # the count of each bin; one bin for a strategy that doesn't count


@dataclass(frozen=True, eq=False)
class Tally:
    """Rounds at one unit a spot, binned by the count at which the bet was made."""

    shoes: int
    moments: Array  # [bin, ROUNDS | NET | SQUARES, group]
    histogram: Array  # [bin, net]
    history: Array  # [stretch of shoes, bin, ROUNDS | NET]
    hands: Array  # [first card, second card, upcard, ROUNDS | NET | SQUARES]; zero without detail
    events: Array  # spots played, by their set of Events; zero without detail

    @classmethod
    def empty(cls, scale: Scale) -> "Tally":
        shapes = array_shapes(scale, stretches=0)
        return cls(0, **{name: np.zeros(shape, np.int64) for name, shape in shapes.items()})

    @cached_property
    def rounds(self) -> int:
        return int(self.histogram.sum())

    def __add__(self, other: "Tally") -> "Tally":
        moments, hands = self.moments + other.moments, self.hands + other.hands
        if min(moments[:, SQUARES].min(), hands[..., SQUARES].min()) < 0:
            raise ResultError("These are too many rounds to count exactly at such odd payouts.")
        shorter, longer = sorted((self.history, other.history), key=len)
        history = longer.copy()
        history[: len(shorter)] += shorter
        histogram, events = self.histogram + other.histogram, self.events + other.events
        return Tally(self.shoes + other.shoes, moments, histogram, history, hands, events)


def array_shapes(scale: Scale, stretches: int) -> dict[str, tuple[int, ...]]:
    bins = len(scale.counts)
    return {
        "moments": (bins, 3, GROUPS),
        "histogram": (bins, len(scale.nets)),
        "history": (stretches, bins, 2),
        "hands": HANDS_SHAPE,
        "events": EVENTS_SHAPE,
    }


def next_milestone(shoes: int, bits: int = _HISTORY_BITS) -> int:
    """The next number with no more than `bits` significant bits."""
    step = 1 << max(shoes.bit_length() - bits, 0)
    return shoes - shoes % step + step


def stretch_of(shoe: int) -> int:
    """How many milestones come before this shoe: its place in a tally's history."""
    dropped = max(shoe.bit_length() - _HISTORY_BITS, 0)
    return (dropped << (_HISTORY_BITS - 1)) + (shoe >> dropped)
