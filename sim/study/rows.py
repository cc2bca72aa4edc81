"""A `Row` is one job of a comparison or a batch, with what was asked and what came of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..errors import ResultError
from ..game.rules import Rules
from ..game.shorthand import HOUSE_RULES
from ..results.result import Result, priced_of
from ..statistics import measures
from ..statistics.estimate import Estimate
from ..statistics.measures import DIFFERENCE_COLUMNS, Figures, Measure, difference_columns
from ..strategy.tactics import POINTS
from ..tally import GROUPS


class Level(NamedTuple):
    """A level is one value of a factor. An infinite `place` is off the end of a numeric scale."""

    place: float
    label: str
    is_off: bool = False  # a rule that the shorthand leaves unsaid


Levels: TypeAlias = dict[str, Level | None]  # None where a factor doesn't apply, as a ramp to basic

_parsed_rules = lru_cache(maxsize=1024)(Rules.parse)


@dataclass(frozen=True, eq=False)
class Row:
    """A row holds a job's rules and its cells, as a DataFrame or a CSV file shows them.

    `estimates` has its main figures with the luck of each group of shoes, which pairs it with any
    other row. A row that was read from plain cells has none. A `Study` fills in the `levels`.
    """

    rules: Rules
    cells: Mapping[str, Any]
    estimates: Figures = field(default_factory=dict)
    levels: Levels = field(default_factory=dict)

    @classmethod
    def of(cls, result: Result, baseline: Result | None = None, **more: Any) -> "Row":
        """Return a result's row, with its differences from any `baseline`, and any `more` cells."""
        priced, cells = priced_of(result), result.to_dict(tables=False)
        if baseline:
            theirs = priced_of(baseline).figures
            cells |= difference_columns(priced.figures, theirs, priced.run.counts)
            cells["baseline"] = baseline.strategy
        rules = priced.run.conditions.rules
        return cls(rules, cells | rule_columns(rules) | more, _paired(priced.figures))

    @classmethod
    def read(cls, cells: Mapping[str, Any], figures: Figures | None = None) -> "Row":
        """Return the row of plain cells. It is paired by `figures` if those match its cells."""
        row = cls(_parsed_rules(cells["rules"]), cells, _paired(figures or {}))
        stated = ((row.get(key), figure.value) for key, figure in row.estimates.items())
        if all(cell is None or math.isclose(cell, value) for cell, value in stated):
            return row
        return cls(row.rules, cells)

    def with_figure(self, measure: Measure, figure: Estimate) -> "Row":
        """Return the row with one more figure, among both its cells and its estimates."""
        cells = {**self.cells, **figure.columns(measure.key)}
        return replace(self, cells=cells, estimates={**self.estimates, measure.key: figure})

    def __getitem__(self, key: str) -> Any:
        return self.cells[key]

    def get(self, key: str) -> Any:
        """Return a cell, or None if it doesn't apply, which a DataFrame would show as NaN."""
        value = self.cells.get(key)
        return None if isinstance(value, float) and math.isnan(value) else value

    @property
    def strategy(self) -> str:
        return str(self.cells["strategy"])

    @property
    def counts(self) -> bool:
        """This tells whether the strategy keeps a count."""
        return self.get("score") is not None

    @property
    def is_exact(self) -> bool:
        """This tells whether the edge was worked out for a fresh shoe, and not played."""
        return self.get("rounds") is None and self.get("exact_house_edge") is not None

    @property
    def is_paired(self) -> bool:
        """This tells whether the luck of each group of shoes is known, or there is no luck."""
        return bool(self.estimates) or self.is_exact

    @property
    def has_errors(self) -> bool:
        """This tells whether the job had enough bets for standard errors."""
        return self.get("ev_se") is not None

    @property
    def pace(self) -> Any:
        """This is the number of rounds dealt in a clock hour, or None for an exact edge."""
        return self.get("rounds_dealt_per_hour") or self.get("rounds_per_hour")

    @property
    def varies_its_bet(self) -> bool:
        """This tells whether the player has a ramp, or picks the rounds to bet on."""
        return any(self.get(key) is not None for key in ("ramp", *POINTS))

    def figure(self, measure: Measure) -> Estimate:
        """Return the row's estimate of a measure, which is paired where it can be."""
        if measure.key in self.estimates:
            return self.estimates[measure.key]
        if measure.key == "advantage":  # only a counter's row has it
            return self.column("house_edge") * -1
        if measure == measures.SCORE_PER_HOUR and self.get(measure.key) is None:
            return self.figure(measures.SCORE) * ((self.pace or math.nan) / 100)
        if measure.key == "score" and not self.counts:
            return measures.score(self.column("ev"), self._alone(self._number("sd") ** 2, 0))
        return self.column(measure.key)

    def column(self, key: str) -> Estimate:
        """Return a cell and its standard error, as an estimate that shares no other's luck."""
        return self._alone(self._number(key), self._number(f"{key}_se"))

    def _alone(self, value: float, se: float) -> Estimate:
        groups = GROUPS if self.is_exact else min(int(self._number("shoes")), GROUPS)
        if self.estimates:
            groups = self.estimates["ev"].groups
        pulls = np.full(groups, se * math.sqrt(max(groups - 1, 0)) / max(groups, 1))
        return Estimate(value, pulls, groups)

    def _number(self, key: str) -> float:
        if key not in self.cells:
            raise ResultError(f"These rows have no column {key}.")
        return math.nan if self.cells[key] is None else float(self.cells[key])


def _paired(figures: Figures) -> Figures:
    return {key: figures[key] for key in DIFFERENCE_COLUMNS if key in figures}


def rule_columns(rules: Rules) -> dict[str, Any]:
    """Return a cell for each rule of a game, in plain numbers."""
    plain = {
        name: float(value) if isinstance(value, Fraction) else value
        for name, value in rules.keywords().items()
    }
    return plain | {"charlie": rules.charlie or 0, "cut": rules.cut}


def with_every_column(rows: Sequence[Row]) -> list[Row]:
    """Give each row the same cells, in the order of the fullest.

    What doesn't apply to a job is None. A house rule that any row has is off in the others.
    """
    fullest_first = sorted((row.cells for row in rows), key=len, reverse=True)
    blanks = {key: HOUSE_RULES.get(key) for cells in fullest_first for key in cells}
    return [Row(row.rules, {**blanks, **row.cells}, row.estimates) for row in rows]
