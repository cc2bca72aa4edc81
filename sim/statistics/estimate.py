"""An estimate is a figure that carries its own standard error through arithmetic."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, reduce
from typing import TypeAlias

import numpy as np

from ..arrays import Array

NORMAL_95 = 1.959963984540054
ENOUGH_EVENTS = 30  # with so many, two standard errors make a 95% interval
_FEW_EVENTS = 10  # with fewer, they make less than a 92% one
EVENTS_EASILY_MISSED = 4  # what is due this often fails to come in 2% of runs

# By their source, the pulls of events that could have happened. Only those of one source cancel.
Unseen: TypeAlias = Mapping[Hashable, Array]


@dataclass(frozen=True, eq=False)
class Estimate:
    """An estimate is a function of totals over independent groups of shoes, and each group's pull.

    The pulls are first-order terms. For a ratio of totals, and whatever is made of such ratios,
    they add up to zero and their spread is the standard error. Two runs on the same shoes pull
    alike, so the error of their difference comes out paired.

    That spread says little when few events make it, and nothing of events that haven't come yet.
    `freedom` allows for the first, and `unseen` for the second. Neither touches an ordinary run.
    """

    value: float
    pulls: Array  # by group: how far its shoes move the value
    groups: int
    power: float = 1  # that power of the figure is near normal; 0 stands for its logarithm
    unseen: Unseen = field(default_factory=dict)
    # For a figure that is flat or bends sharply here, so that its pulls say too little:
    ends: tuple[float, float] | None = None  # its 95% interval
    least_margin: float = 0  # how far that reaches, which is passed on to what is made from it

    @classmethod
    def total(cls, by_group: Array, groups: int, unseen: Unseen | None = None) -> "Estimate":
        return cls(float(by_group.sum()), by_group.astype(float), groups, unseen=unseen or {})

    @cached_property
    def observed_se(self) -> float:
        """This standard error comes from the spread of the pulls alone."""
        if self.groups < 2 or not math.isfinite(self.value):
            return math.nan
        return math.sqrt((self.pulls**2).sum() * self.groups / (self.groups - 1))

    @property
    def freedom(self) -> int:
        """The error rests on this many events: the groups, over their pulls' excess kurtosis.

        That is about k where k groups pull and the rest don't, and it falls as the tails lengthen.
        """
        if not self.observed_se > 0:
            return self.groups - 1
        shares = self.pulls**2 / (self.pulls**2).sum()
        excess = self.groups * float((shares**2).sum()) - 3
        return round(self.groups / excess) if excess > 1 else self.groups - 1

    @property
    def margin(self) -> float:
        """The margin is half the width of the 95% interval."""
        return max(self._pulled_margin, self.least_margin)

    @cached_property
    def _pulled_margin(self) -> float:
        if math.isnan(self.observed_se):
            return math.nan
        one_event = sum(float(np.abs(pulls).max()) for pulls in self.unseen.values())
        return max(self.observed_se * student_95(self.freedom), EVENTS_EASILY_MISSED * one_event)

    @property
    def se(self) -> float:
        """This is the standard error, raised to match the margin where it rests on few events.

        So whoever has only this can still make an interval. It stays 0 where nothing varied.
        """
        usual = student_95(min(self.groups - 1, _FEW_EVENTS))
        if self.observed_se and self._pulled_margin > usual * self.observed_se:
            return self._pulled_margin / student_95(self.groups - 1)
        return self.observed_se

    @property
    def interval(self) -> tuple[float, float]:
        """This is the 95% interval, which is lopsided for a skewed figure such as ruin."""
        if self.ends:
            return self.ends
        if self.power == 1 or not self.value or math.isnan(self.margin):
            return self.value - self.margin, self.value + self.margin
        reach = np.array([-1, 1]) * self.margin / self.value
        with np.errstate(divide="ignore", over="ignore"):
            if self.power:
                low, high = np.maximum(1 + self.power * reach, 0) ** (1 / self.power) * self.value
                return float(low), float(high)
            low, high = np.exp(reach) * self.value
        return float(low), min(float(high), 1.0)  # only chances are judged by their logarithm

    def columns(self, name: str) -> dict[str, float]:
        """Return the value and its error as columns of a row. Adding 0 turns -0 into 0."""
        return {name: self.value + 0.0, f"{name}_se": self.se}

    def skewed(self, power: float) -> "Estimate":
        return replace(self, power=power)

    def between(self, low: float, high: float) -> "Estimate":
        """Give this figure an interval that was worked out from the ends of another's."""
        reach = max(self.value - low, high - self.value)
        return replace(self, ends=(low, high), least_margin=reach)

    def coarser(self, groups: int) -> "Estimate":
        """Regroup shoe i into group i % `groups`, to pair with an estimate that has so many."""
        pulls = self.pulls.reshape(-1, groups).sum(axis=0)
        return replace(self, pulls=pulls, groups=min(self.groups, groups))

    def __add__(self, other: "Estimate") -> "Estimate":
        return combined(self.value + other.value, (self, 1), (other, 1))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return combined(self.value - other.value, (self, 1), (other, -1))

    def __mul__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return self.mapped(self.value * other, other)
        return combined(self.value * other.value, (self, other.value), (other, self.value))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        if not other.value:
            return self.mapped(math.inf if self.value > 0 else math.nan, 0)
        value = self.value / other.value
        return combined(value, (self, 1), (other, -value)).mapped(value, 1 / other.value)

    def plus(self, known: float) -> "Estimate":
        return self.mapped(self.value + known, 1)

    def sqrt(self) -> "Estimate":
        root = math.sqrt(max(self.value, 0))
        return self.mapped(root, 0.5 / root if root else 0)

    def mapped(self, value: float, slope: float) -> "Estimate":
        """Return a function of this estimate, given its value and its slope here."""
        return combined(value, (self, slope))


def combined(value: float, *slopes: tuple[Estimate, float]) -> Estimate:
    """Return a function of several estimates, given its value and its slope in each."""
    unseen: dict[Hashable, Array] = {}
    for estimate, slope in slopes:
        for source, pulls in estimate.unseen.items():
            unseen[source] = unseen.get(source, 0) + pulls * slope
    pulls = reduce(np.add, (estimate.pulls * slope for estimate, slope in slopes))
    groups = min(estimate.groups for estimate, _ in slopes)
    least = math.hypot(*(each.least_margin * slope for each, slope in slopes if each.least_margin))
    return Estimate(value, pulls, groups, unseen=unseen, least_margin=least)


def columns_of(figures: Mapping[str, Estimate], names: Iterable[str]) -> dict[str, float]:
    """Return the columns of each of the named figures that is among these."""
    parts = (figures[name].columns(name) for name in names if name in figures)
    return {column: value for part in parts for column, value in part.items()}


@cache
def student_95(freedom: int) -> float:
    """Return Student's two-sided 95% point, within 0.2% (Abramowitz and Stegun, 26.7.5)."""
    if freedom < 3:
        exact = {1: math.tan(0.475 * math.pi), 2: 0.95 * math.sqrt(2 / (1 - 0.95**2))}
        return exact.get(freedom, math.nan)
    terms = (
        np.polyval([1, 1], NORMAL_95**2) / 4,
        np.polyval([5, 16, 3], NORMAL_95**2) / 96,
        np.polyval([3, 19, 17, -15], NORMAL_95**2) / 384,
        np.polyval([79, 776, 1482, -1920, -945], NORMAL_95**2) / 92160,
    )
    return NORMAL_95 * (1 + float(sum(t / freedom**n for n, t in enumerate(terms, start=1))))
