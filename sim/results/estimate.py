"""Figures that carry their own standard errors through arithmetic."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..engine.records import Array

NORMAL_95 = 1.959963984540054


@dataclass(frozen=True, eq=False)
class Estimate:
    """A function of totals over independent groups of shoes, with each group's pull on it.

    The pulls are first-order terms. For a ratio of totals, and whatever is made of such ratios,
    they add up to zero and their spread is the standard error. Two runs on the same shoes pull
    alike, so the error of their difference comes out paired.
    """

    value: float
    pulls: Array
    groups: int
    power: float = 1  # that power of the figure is near normal; 0 stands for its logarithm

    @classmethod
    def total(cls, by_group: Array, groups: int) -> "Estimate":
        return cls(float(by_group.sum()), by_group.astype(float), groups)

    @property
    def se(self) -> float:
        if self.groups < 2 or not math.isfinite(self.value):
            return math.nan
        return math.sqrt((self.pulls**2).sum() * self.groups / (self.groups - 1))

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return self.se * student_95(self.groups - 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval, which is lopsided for a skewed figure such as the risk of ruin."""
        if self.power == 1 or not self.value or math.isnan(self.margin):
            return self.value - self.margin, self.value + self.margin
        reach = np.array([-1, 1]) * self.margin / self.value
        with np.errstate(divide="ignore", over="ignore"):
            if self.power:
                low, high = np.maximum(1 + self.power * reach, 0) ** (1 / self.power) * self.value
                return float(low), float(high)
            low, high = np.exp(reach) * self.value
        return float(low), min(float(high), 1.0)  # only chances are judged by their logarithm

    def skewed(self, power: float) -> "Estimate":
        return replace(self, power=power)

    def __sub__(self, other: "Estimate") -> "Estimate":
        groups = min(self.groups, other.groups)
        return Estimate(self.value - other.value, self.pulls - other.pulls, groups)

    def __mul__(self, other: "Estimate | float") -> "Estimate":
        if not isinstance(other, Estimate):
            return self.mapped(self.value * other, other)
        pulls = self.pulls * other.value + other.pulls * self.value
        return Estimate(self.value * other.value, pulls, self.groups)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        if not other.value:
            return self.mapped(math.inf if self.value > 0 else math.nan, 0)
        value = self.value / other.value
        return Estimate(value, (self.pulls - other.pulls * value) / other.value, self.groups)

    def sqrt(self) -> "Estimate":
        root = math.sqrt(max(self.value, 0))
        return self.mapped(root, 0.5 / root if root else 0)

    def mapped(self, value: float, slope: float) -> "Estimate":
        """A function of this estimate, given its value and its slope here."""
        return Estimate(value, self.pulls * slope, self.groups)


@cache
def student_95(freedom: int) -> float:
    """The two-sided 95% point of Student's t, within 0.2% (Abramowitz and Stegun, 26.7.5)."""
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
