"""This module finds what each factor is worth, and whether the best job can be told from the rest.

A seed gives shoe i the same random numbers at every table, so the jobs of a batch share much of
their luck, and pairing their groups of shoes takes it out. Groups are independent of each other
whatever the jobs, so pairing is sound even for jobs that share nothing.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from ..statistics.estimate import NORMAL_95, Estimate, combined
from ..statistics.measures import DIFFERENCE_COLUMNS, SCORES, Measure
from ..tally import DEPTH_GROUPS
from .factors import REPEAT
from .rows import Level, Row
from .study import Study

EXACT_DECIMALS = 13  # beyond these, two exact edges differ only by rounding


class Gap(NamedTuple):
    """A gap is a difference between figures, with its margin of error."""

    value: float
    margin: float  # half the width of the 95% interval
    is_paired: bool

    @property
    def is_clear(self) -> bool:
        return abs(self.value) > self.margin


class Worth(NamedTuple):
    """A worth is how far a factor's best level beats its worst, over the jobs that have both."""

    factor: str
    best: Level
    worst: Level
    gap: Gap
    least: float  # in any one of those sets
    most: float
    pairs: tuple[tuple[Row, Row], ...]  # at the best level and at the worst


class Contest(NamedTuple):
    """A contest holds the best job, and its lead over each of the others."""

    best: Row
    leads: dict[Row, Gap]  # over each of the others, the runner-up first


def margin_among(estimate: Estimate, chances: int) -> float:
    """Return the margin of an estimate picked from many, so that all their intervals hold.

    This is Bonferroni's bound. Student's allowance for few groups grows with z² + 1.
    """
    if chances <= 1 or not estimate.se > 0:
        return estimate.margin
    z, allowance = NormalDist().inv_cdf(1 - 0.025 / chances), estimate.margin / estimate.se
    return float(estimate.se * z * (allowance / NORMAL_95) ** ((z**2 + 1) / (NORMAL_95**2 + 1)))


def mean_gap(
    study: Study, pairs: Sequence[tuple[Row, Row]], measure: Measure, chances: int = 1
) -> Gap:
    """Return the mean of each pair's first less its second. `chances` is as in `margin_among`."""
    if all(job.is_paired for pair in pairs for job in pair):
        gaps = _paired_gaps(pairs, measure)
        value = round(fmean(gap.value for gap in gaps), EXACT_DECIMALS)
        mean = combined(value, *((gap, 1 / len(gaps)) for gap in gaps))
        return Gap(mean.value, margin_among(mean, chances), True)
    # The pairs may share their luck, so averaging them can't be trusted to narrow the interval.
    each = [_gap_by_rows(study, one, other, measure, chances) for one, other in pairs]
    paired = all(gap.is_paired for gap in each) and len(each) == 1
    return Gap(fmean(gap.value for gap in each), fmean(gap.margin for gap in each), paired)


def _paired_gaps(pairs: Sequence[tuple[Row, Row]], measure: Measure) -> list[Estimate]:
    """Return each pair's gap. If a shallower cut has fewer groups of shoes, all must have."""
    figures = [job.figure(measure) for pair in pairs for job in pair]
    if any(figure.groups == DEPTH_GROUPS for figure in figures):
        figures = [figure.coarser(DEPTH_GROUPS) for figure in figures]
    return [one - other for one, other in zip(figures[::2], figures[1::2], strict=True)]


def _gap_by_rows(study: Study, one: Row, other: Row, measure: Measure, chances: int) -> Gap:
    """Return a gap from cells alone, which pair a job only with its baseline."""
    ours, theirs = one.figure(measure), other.figure(measure)
    column = DIFFERENCE_COLUMNS[measure.key]
    for job, base in (one, other), (other, one):
        if job.get(column) is not None and study.baseline_of(job) is base:
            return Gap(ours.value - theirs.value, margin_among(job.column(column), chances), True)
    margin = math.hypot(margin_among(ours, chances), margin_among(theirs, chances))
    return Gap(ours.value - theirs.value, margin, one.is_exact or other.is_exact)


def from_baseline(study: Study, job: Row, measure: Measure) -> Gap | None:
    """Return a job less its baseline, or None for a baseline itself or one that is missing."""
    column = DIFFERENCE_COLUMNS[measure.key]
    if job.get("baseline") in (None, job.strategy):
        return None
    base = study.baseline_of(job)
    if job.get(column) is not None:
        stated, margin = job.column(column), 0.0
        if base and base.estimates and job.estimates:  # which know if it rests on few events
            margin = mean_gap(study, [(job, base)], measure).margin
        return Gap(stated.value, max(stated.margin, margin), True)
    if job.get("difference") is None:
        return None
    return mean_gap(study, [(job, base)], measure) if base else None


def contest(study: Study) -> Contest:
    """Find the best job that has errors. The true best is it, or likely one not clearly led."""
    best, *others = (job for job in study.best_first(study.judged_by) if job.has_errors)
    leads = {job: mean_gap(study, [(best, job)], study.judged_by, len(others)) for job in others}
    return Contest(best, leads)


def worths(study: Study, measure: Measure) -> list[Worth]:
    """Return each factor's worth, the largest first, from the jobs that have errors."""
    found = [_worth(study, factor, measure) for factor in study.varied if factor != REPEAT]
    return sorted(filter(None, found), key=lambda worth: -worth.gap.value)


def tangled(study: Study) -> list[str]:
    """Return the factors that change only together with others, and so can't be valued."""
    factors = [factor for factor in study.varied if factor != REPEAT]
    return [name for name in factors if max(map(len, study.alike_but_for(name))) < 2]


def _worth(study: Study, factor: str, measure: Measure) -> Worth | None:
    sets = [
        {level: job for level, job in alike.items() if job.has_errors}
        for alike in study.alike_but_for(factor)
    ]
    sets = [alike for alike in sets if len(alike) > 1]
    if measure in SCORES:  # flat players score 0 in any game, which would only water a worth down
        sets = [alike for alike in sets if any(job.counts for job in alike.values())]
    values = [
        {level: measure.better * job.figure(measure).value for level, job in each.items()}
        for each in sets
    ]
    if not values:
        return None
    above_mean = _means([(each, fmean(each.values())) for each in values])
    best = max(above_mean, key=above_mean.__getitem__)
    # Where not every mix was played, only the sets that have the best can be set against it.
    above_best = _means([(each, each[best]) for each in values if best in each])
    del above_best[best]
    worst = min(above_best, key=above_best.__getitem__)
    if above_best[worst] > 0:
        best, worst = worst, best
    pairs = [(each[best], each[worst]) for each in sets if best in each and worst in each]
    larger_first = pairs if measure.better > 0 else [(other, one) for one, other in pairs]
    gap = mean_gap(study, larger_first, measure, chances=math.comb(len(above_mean), 2))
    gaps = [one.figure(measure).value - other.figure(measure).value for one, other in larger_first]
    return Worth(factor, best, worst, gap, min(gaps), max(gaps), tuple(pairs))


def _means(sets: Sequence[tuple[dict[Level, float], float]]) -> dict[Level, float]:
    """Return each level's mean distance above the mark that comes with each set."""
    distances = defaultdict(list)
    for values, mark in sets:
        for level, value in values.items():
            distances[level].append(value - mark)
    return {level: fmean(each) for level, each in distances.items()}
