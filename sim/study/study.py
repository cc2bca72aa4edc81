"""The rows of a comparison or a batch, as figures that can be set against each other."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ..errors import CutcardError, ResultError, did_you_mean
from ..results.result import Result, priced_of
from ..statistics import measures
from ..statistics.estimate import Estimate
from ..statistics.measures import DIFFERENCE_COLUMNS, MEASURES, Measure, difference_columns, ranks
from ..strategy.tactics import POINTS
from ..tally import GROUPS
from .factors import Factors, JobRow, Level, Levels, given, is_exact, label_of, rule_columns

# For each run, the estimates whose pulls pair it with any other. Rows hold only plain numbers.
Pairing: TypeAlias = dict[tuple[object, ...], Mapping[str, Estimate]]


def pairing_of(row: JobRow, figures: Mapping[str, Estimate]) -> Pairing:
    return {_run_key(row): {key: figures[key] for key in DIFFERENCE_COLUMNS}}


def _run_key(row: JobRow) -> tuple[object, ...]:
    """It finds a run after its row is moved or renamed, and loses it if its result is edited."""
    return tuple(given(row, key) for key in ("seed", "rounds", "ev", "ev_se"))


class Job:
    """One row. It `is_paired` if the luck of each group of its shoes is known, or it has none."""

    def __init__(self, row: JobRow, levels: Levels, pairing: Pairing) -> None:
        self.row, self.levels, self.strategy = row, levels, str(row["strategy"])
        self.counts, self.is_exact = given(row, "score") is not None, is_exact(row)
        self.pace = given(row, "rounds_dealt_per_hour") or given(row, "rounds_per_hour")
        self._estimates = pairing.get(_run_key(row), {})
        known_score = self._estimates.get("score")
        if self.counts and known_score and not math.isclose(known_score.value, row["score"]):
            self._estimates = {}
        self.is_paired = bool(self._estimates) or self.is_exact
        self.has_errors = given(row, "ev_se") is not None  # it lacks them after too few bets

    @property
    def varies_its_bet(self) -> bool:
        """Whether it has a ramp, or picks the rounds that it bets on."""
        return any(given(self.row, key) is not None for key in ("ramp", *POINTS))

    def figure(self, measure: Measure) -> Estimate:
        if measure.key in self._estimates:
            return self._estimates[measure.key]
        if measure.key == "advantage":  # only a counter's row has it
            return self.column("house_edge") * -1
        if measure == measures.SCORE_PER_HOUR and given(self.row, measure.key) is None:
            return self.figure(measures.SCORE) * ((self.pace or math.nan) / 100)
        if measure.key == "score" and not self.counts:
            return measures.score(self.column("ev"), self.alone(self._cell("sd") ** 2, 0))
        return self.column(measure.key)

    def column(self, key: str) -> Estimate:
        return self.alone(self._cell(key), self._cell(f"{key}_se"))

    def alone(self, value: float, se: float) -> Estimate:
        """An estimate with this error and no share in any other's luck."""
        groups = GROUPS if self.is_exact else min(int(self._cell("shoes")), GROUPS)
        if self._estimates:
            groups = self._estimates["ev"].groups
        pulls = np.full(groups, se * math.sqrt(max(groups - 1, 0)) / max(groups, 1))
        return Estimate(value, pulls, groups)

    def _cell(self, key: str) -> float:
        if key not in self.row:
            raise ResultError(f"These rows have no column {key}.")
        return math.nan if self.row[key] is None else float(self.row[key])


class Jobs:
    """`every` has a job for each row. `distinct` lacks the copies that joining frames can make."""

    def __init__(self, rows: Sequence[JobRow], pairing: Pairing) -> None:
        self.factors = Factors(rows)
        self.varied = self.factors.varied
        self.every = [
            Job(row, levels, pairing) for row, levels in zip(rows, self.factors.levels, strict=True)
        ]
        self.distinct = list({self._cell(job, self.varied): job for job in self.every}.values())
        self.counting = any(job.counts for job in self.every)
        self.are_exact = all(job.is_exact for job in self.every)
        scales = {
            measures.ev_measure(given(row, "average_bet"), given(row, "ramp")) for row in rows
        }
        self.ev = scales.pop() if len(scales) == 1 else measures.EV

    @cached_property
    def judged_by(self) -> Measure:
        """The measure of every verdict and every difference: EV, SCORE or SCORE per hour."""
        wins = [job.varies_its_bet and job.row["ev"] > 0 for job in self.distinct]
        return self.score if self.counting and measures.judged_by_score(wins) else self.ev

    @property
    def score(self) -> Measure:
        """SCORE, which is taken by the hour if the counters' paces differ."""
        return measures.score_between(job.pace for job in self.every if job.counts and job.pace)

    @property
    def edge(self) -> Measure:
        return measures.ADVANTAGE if self.counting else measures.HOUSE_EDGE

    @property
    def fewest_rounds(self) -> int:
        return int(min(job.row["rounds"] for job in self.every if not job.is_exact))

    def shared_value(self, key: str) -> Any:
        """The one that every job has, of those that have any. None if they differ."""
        values = {given(job.row, key) for job in self.every} - {None}
        return values.pop() if len(values) == 1 else None

    def shared_tactic(self, name: str) -> Any:
        """Having none differs from having one."""
        return None if self.factors.differ(name) else self.shared_value(name)

    def measure(self, key: object) -> Measure:
        """None is `judged_by`. Games are known by their edge, where that is the same number."""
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
        return self.ev if key == "ev" else MEASURES[key]

    def paired_measure(self, key: object) -> Measure:
        measure = self.judged_by if key is None else self.measure(key)
        if measure.key not in DIFFERENCE_COLUMNS:
            raise ResultError(
                f'Differences are paired in "ev" and the scores only, not in {key!r}.'
            )
        return measure

    def best_first(self, measure: Measure) -> list[Job]:
        def merit(job: Job) -> tuple[float, float]:
            value = measure.better * job.figure(measure).value
            return -math.inf if math.isnan(value) else value, job.row["ev"]

        return sorted(self.distinct, key=merit, reverse=True)

    def label(self, job: Job) -> str:
        """What sets a job apart from the others."""
        return label_of(job.levels, self.varied) or job.strategy

    def by_label(self, factors: Sequence[str]) -> dict[str, list[Job]]:
        """The jobs with each mix of these factors, in the order of the factors' levels."""
        places = [
            {level: place for place, level in enumerate([None, *self.factors.in_order(name)])}
            for name in factors
        ]

        def order(job: Job) -> list[int]:
            return [at[job.levels[name]] for name, at in zip(factors, places, strict=True)]

        mixes = defaultdict(list)
        for job in sorted(self.distinct, key=order):
            mixes[label_of(job.levels, factors)].append(job)
        return dict(mixes)

    def alike_but_for(self, factor: str) -> list[dict[Level, Job]]:
        """The jobs in sets that differ in nothing else, each by its level of this factor."""
        others = [name for name in self.varied if name != factor]
        sets: dict[tuple[Level | None, ...], dict[Level, Job]] = defaultdict(dict)
        for job in self.distinct:
            if level := job.levels[factor]:
                sets[self._cell(job, others)][level] = job
        # A strategy that keeps no count has no ramp, and stands beside a counter at each of them.
        partial = {name for name in others if any(not job.levels[name] for job in self.distinct)}
        found = []
        for cell, members in sets.items():
            bare = (None if name in partial else at for name, at in zip(others, cell, strict=True))
            found.append(sets.get(tuple(bare), {}) | members)
        return found

    def baseline_of(self, job: Job) -> Job | None:
        """The job that its `difference` is from, unless that row was left out."""
        return self._rivals[self._cell(job, self.varied)].get(Level(0, str(job.row["baseline"])))

    @cached_property
    def _rivals(self) -> dict[tuple[Level | None, ...], dict[Level, Job]]:
        sets = sorted(self.alike_but_for("strategy"), key=len)
        return {self._cell(job, self.varied): alike for alike in sets for job in alike.values()}

    @staticmethod
    def _cell(job: Job, factors: Iterable[str]) -> tuple[Level | None, ...]:
        return tuple(job.levels[name] for name in factors)


def compared(result: Result, baseline: Result, tables: bool = False) -> dict[str, Any]:
    priced, row = priced_of(result), result.to_dict(tables)
    row |= difference_columns(priced.figures, priced_of(baseline).figures, priced.run.counts)
    return row | {"baseline": baseline.strategy} | rule_columns(priced.run.conditions.rules)


def comparison_rows(results: Sequence[Result], tables: bool = False) -> list[dict[str, Any]]:
    """The first is the baseline."""
    rows = [compared(result, results[0], tables) for result in results]
    if any(priced_of(result).run.counts for result in results):
        for row, rank in zip(
            rows, ranks([priced_of(each).figures for each in results]), strict=True
        ):
            row["rank"] = rank
    return rows


def with_baselines(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Format 1 names no baseline. At each table it is the first row with no difference."""
    names: dict[object, str] = {}
    for row in rows:
        if row.get("difference") == 0 and not given(row, "difference_se"):
            names.setdefault(row["rules"], row["strategy"])
    return [
        row | {"baseline": given(row, "baseline") or names.get(row["rules"], "the first strategy")}
        for row in rows
    ]


def comparison_pairing(results: Sequence[Result]) -> Pairing:
    each = (pairing_of(result.to_dict(False), priced_of(result).figures) for result in results)
    return {key: estimates for pairing in each for key, estimates in pairing.items()}


def comparison_jobs(results: Sequence[Result]) -> Jobs:
    return Jobs(comparison_rows(results), comparison_pairing(results))
