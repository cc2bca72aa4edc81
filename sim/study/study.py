"""A `Study` holds the rows of a comparison or a batch, and what sets them apart."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..errors import CutcardError, ResultError, did_you_mean
from ..results.result import Result, priced_of
from ..statistics import measures
from ..statistics.estimate import Estimate
from ..statistics.measures import DIFFERENCE_COLUMNS, MEASURES, Measure, ranks
from ..strategy.loading import PERFECT
from .factors import Factors, label_of
from .rows import Level, Row

SHARE_OF_PERFECT = Measure("share_of_perfect", "share of perfect", "% of its SCORE", 100, "%")


class Study:
    """A study holds a row for each job. Its text, DataFrame, plots and report are views of it.

    `varied` names the factors that differ among the `rows`. `distinct` is the rows without the
    copies that joining frames can make.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        self.factors = Factors(rows)
        self.varied, each = self.factors.varied, zip(rows, self.factors.levels, strict=True)
        self.rows = [replace(row, levels=levels) for row, levels in each]
        self.distinct = list({_cell(job, self.varied): job for job in self.rows}.values())
        self.counting = any(job.counts for job in rows)
        self.are_exact = all(job.is_exact for job in rows)
        scales = {measures.ev_measure(job.get("average_bet"), job.get("ramp")) for job in rows}
        self.ev = scales.pop() if len(scales) == 1 else measures.EV

    @classmethod
    def comparing(cls, results: Sequence[Result]) -> "Study":
        """Return the study of results on the same shoes, of which the first is the baseline."""
        places = ranks([priced_of(result).figures for result in results])
        counting = any(priced_of(result).run.counts for result in results)
        rows = []
        for result, place, share in zip(results, places, shares_of_perfect(results), strict=True):
            row = Row.of(result, results[0], **({"rank": place} if counting else {}))
            rows.append(row.with_figure(SHARE_OF_PERFECT, share) if share else row)
        return cls(rows)

    @property
    def records(self) -> list[dict[str, Any]]:
        """Return the rows' plain cells, as JSON, a CSV file or a DataFrame holds them."""
        return [dict(job.cells) for job in self.rows]

    @cached_property
    def judged_by(self) -> Measure:
        """This is the measure of every verdict and difference: EV, SCORE or SCORE per hour."""
        wins = [job.varies_its_bet and job["ev"] > 0 for job in self.distinct]
        return self.score if self.counting and measures.judged_by_score(wins) else self.ev

    @property
    def score(self) -> Measure:
        """This is SCORE, which is taken by the hour if the counters' paces differ."""
        return measures.score_between(job.pace for job in self.rows if job.counts and job.pace)

    @property
    def edge(self) -> Measure:
        """This is the advantage if any strategy counts, and otherwise the house edge."""
        return measures.ADVANTAGE if self.counting else measures.HOUSE_EDGE

    @property
    def has_risks(self) -> bool:
        """This tells whether every job has an SD, which an exact edge lacks."""
        return all(job.get("sd") is not None for job in self.rows)

    @property
    def fewest_rounds(self) -> int:
        return int(min(job["rounds"] for job in self.rows if not job.is_exact))

    def shared_value(self, key: str) -> Any:
        """Return the value that all the jobs with this cell share, or None if they differ."""
        values = {job.get(key) for job in self.rows} - {None}
        return values.pop() if len(values) == 1 else None

    def shared_option(self, name: str) -> Any:
        """Return an option's shared value, where going without it counts as differing."""
        is_factor = name in self.factors.levels[0]
        return None if is_factor and self.factors.differ(name) else self.shared_value(name)

    def measure(self, key: object) -> Measure:
        """Return the measure that a user named. None is `judged_by`, or for games their edge."""
        if key is None:
            as_edge = self.factors.vary_the_game and self.judged_by == measures.FLAT_EV
            return self.edge if as_edge else self.judged_by
        if not isinstance(key, str) or key not in MEASURES:
            advice = did_you_mean(str(key), MEASURES)
            raise CutcardError(f"measure is one of {', '.join(MEASURES)}, not {key!r}.{advice}")
        if key == "house_edge" and self.counting:
            raise ResultError('A counter has an advantage, not a house edge. Use "advantage".')
        if MEASURES[key] in measures.SCORES and not self.counting:
            raise ResultError("SCORE is for strategies that count, and none of these does.")
        if MEASURES[key] in measures.RISKS and any(job.is_exact for job in self.rows):
            raise ResultError(f"An exact edge has no {key}. Give rounds in place of exact.")
        return self.ev if key == "ev" else MEASURES[key]

    def paired_measure(self, key: object) -> Measure:
        """Return the measure that a user named, if differences in it are paired."""
        measure = self.judged_by if key is None else self.measure(key)
        if measure.key not in DIFFERENCE_COLUMNS:
            paired = ", ".join(DIFFERENCE_COLUMNS)
            raise ResultError(f"Differences are paired in {paired} only, not in {key!r}.")
        return measure

    def best_first(self, measure: Measure) -> list[Row]:
        """Return the jobs in order of this measure, and of EV where they tie."""

        def merit(job: Row) -> tuple[float, float]:
            value = measure.better * job.figure(measure).value
            return -math.inf if math.isnan(value) else value, job["ev"]

        return sorted(self.distinct, key=merit, reverse=True)

    def label(self, job: Row) -> str:
        """Return the words that set a job apart from the others."""
        return label_of(job.levels, self.varied) or job.strategy

    def by_label(self, factors: Sequence[str]) -> dict[str, list[Row]]:
        """Return the jobs with each mix of these factors, in the order of the factors' levels."""
        places = [
            {level: place for place, level in enumerate([None, *self.factors.in_order(name)])}
            for name in factors
        ]

        def order(job: Row) -> list[int]:
            return [at[job.levels[name]] for name, at in zip(factors, places, strict=True)]

        mixes = defaultdict(list)
        for job in sorted(self.distinct, key=order):
            mixes[label_of(job.levels, factors)].append(job)
        return dict(mixes)

    def alike_but_for(self, factor: str) -> list[dict[Level, Row]]:
        """Return the jobs in sets that differ only in this factor, each under its level of it."""
        others = [name for name in self.varied if name != factor]
        sets: dict[tuple[Level | None, ...], dict[Level, Row]] = defaultdict(dict)
        for job in self.distinct:
            if level := job.levels[factor]:
                sets[_cell(job, others)][level] = job
        # A strategy that keeps no count has no ramp, and stands beside a counter at each of them.
        # Other factors may be lacking in the same way. The closest match comes last, and wins.
        lacks = sorted({tuple(at is None for at in cell) for cell in sets}, reverse=True)
        found = []
        for cell in sets:
            alike: dict[Level, Row] = {}
            for lacking in lacks:
                bare = (None if lack else at for lack, at in zip(lacking, cell, strict=True))
                alike |= sets.get(tuple(bare), {})
            found.append(alike | sets[cell])
        return found

    def baseline_of(self, job: Row) -> Row | None:
        """Return the job that this one's `difference` is from, unless that row was left out."""
        return self._rivals[_cell(job, self.varied)].get(Level(0, str(job["baseline"])))

    @cached_property
    def _rivals(self) -> dict[tuple[Level | None, ...], dict[Level, Row]]:
        sets = sorted(self.alike_but_for("strategy"), key=len)
        return {_cell(job, self.varied): alike for alike in sets for job in alike.values()}


def shares_of_perfect(results: Sequence[Result]) -> list[Estimate | None]:
    """Return each counter's SCORE over that of `perfect`, if it is there and clearly wins."""
    priced = list(map(priced_of, results))
    best = next((priced_of(each).figures for each in results if each.strategy == PERFECT), None)
    if not best or not best["ev"].value > best["ev"].margin:
        return [None] * len(results)
    return [each.figures["score"] / best["score"] if each.run.counts else None for each in priced]


def _cell(job: Row, factors: Iterable[str]) -> tuple[Level | None, ...]:
    return tuple(job.levels[name] for name in factors)


def comparison_rows(results: Sequence[Result]) -> list[dict[str, Any]]:
    """Return a comparison as `--json` prints it, with each result's tables."""
    records = zip(results, Study.comparing(results).records, strict=True)
    return [cells | result.to_dict() for result, cells in records]
