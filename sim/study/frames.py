"""These DataFrames are views of a `Study`, and keep what pairs its rows."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self, TypeVar

import pandas as pd

from ..errors import ResultError, did_you_mean
from ..files import PathLike
from ..frames import Frame
from ..layout import as_html
from ..results.cover_costs import cost_rows
from ..results.every_cut import ranked_rows
from ..results.result import Result, priced_of, save_results
from ..statistics.breakdowns import as_frame
from ..statistics.measures import SCORES
from ..storage.migrations import with_baselines
from ..strategy.tactics import TACTICS
from .contrasts import worths
from .factors import REPEAT, RULES
from .rows import Row
from .study import Study
from .text import describe_comparison, verdicts

_ANSWERS = ("house_edge", "house_edge_se", "difference", "difference_se")
_COUNTERS_ANSWERS = ("advantage", "advantage_se", "score", "score_se")
_MOST_RULE_COLUMNS = 4


class StudyFrame(Frame):
    """This DataFrame keeps what pairs its rows through sorting, selecting and `pd.concat`.

    While it has all its columns, it shows only what its rows vary and their main figures.
    """

    _metadata: ClassVar[list[str]] = ["_rows"]
    _rows: Sequence[Row] = ()  # all that it was made from, though it may now show fewer

    def __finalize__(self, other: Any, method: str | None = None, **keywords: Any) -> Self:
        super().__finalize__(other, method, **keywords)  # type: ignore[misc]
        if method == "concat":  # pandas 2 calls the parts `objs`
            parts = getattr(other, "input_objs", None) or other.objs
            ours = (part for part in parts if isinstance(part, StudyFrame))
            self._rows = list(dict.fromkeys(row for part in ours for row in rows_behind(part)))
        return self

    def factors(self, measure: str | None = None) -> pd.DataFrame:
        """Return how far each factor's best level beats its worst, with a paired 95% margin.

        `measure` is "ev", "score", "score_per_hour", "sd" or "variance". None picks the fairest.

        >>> games = cutcard.batch(cross=[["6D"], ["3:2", "6:5"]], rounds="1M", seed=1)
        >>> games.factors("variance").loc["blackjack_pays", "best"]
        '6:5'
        """
        if lacking := {"rules", "strategy", "ev"} - {*self.columns, *self.index.names}:
            raise ResultError(f"factors needs the results' column {min(lacking)}.")
        if self.empty:
            raise ResultError("factors needs some rows, and this selection has none.")
        study = study_of(self)
        lines = [
            (each.factor, each.best.label, each.worst.label, *each.gap, each.least, each.most)
            for each in worths(study, study.paired_measure(measure))
        ]
        columns = ["factor", "best", "worst", "worth", "margin", "paired", "least", "most"]
        return pd.DataFrame(lines, columns=columns).set_index("factor")

    def __repr__(self) -> str:
        shown, note = self._view()
        return f"{shown!r}\n{note}" if note else repr(shown)

    def _repr_html_(self) -> Any:
        shown, note = self._view()
        table = shown._repr_html_()  # type: ignore[operator]
        return f"{table}\n{as_html([note])}" if table and note else table

    def _view(self) -> tuple[pd.DataFrame, str]:
        plain, ours = pd.DataFrame(self), {key for row in self._rows for key in row.cells}
        has_all = ours and ours <= {*plain.columns, *plain.index.names}
        if not (has_all and plain.columns.is_unique and len(plain)):
            return plain, ""
        asked = [name for name in _main_columns(Study(self._rows)) if name in ours]
        added = [name for name in plain.columns if name not in ours]
        shown = plain[[name for name in (*asked, *added) if name in plain.columns]]
        more = len(plain.columns) - len(shown.columns)
        return shown, f"Figures are fractions. `.columns` lists {more} more columns."


View = TypeVar("View", bound=StudyFrame)


def frame_of(kind: type[View], study: Study, first: Sequence[str] = ()) -> View:
    """Return a study as a DataFrame of this kind, with these columns first."""
    plain = pd.DataFrame(study.records)
    frame = kind(plain[[*first, *plain.columns.drop(list(first))]])
    frame._rows = study.rows
    return frame


def rows_behind(frame: pd.DataFrame) -> Sequence[Row]:
    """Return the rows that a frame was made from. One that isn't cutcard's has none."""
    return frame._rows if isinstance(frame, StudyFrame) else ()


def study_of(frame: pd.DataFrame) -> Study:
    """Return the study of a frame's rows as they are now, each paired unless it was edited."""
    by_run = {_run_cells(row): row.estimates for row in rows_behind(frame)}
    # Rows that price one run at several paces each have their own SCORE per hour.
    by_pace = {(_run_cells(row), row.pace): row.estimates for row in rows_behind(frame)}

    def paired(row: Row) -> Row:
        run = _run_cells(row)
        return Row.read(row.cells, by_pace.get((run, row.pace)) or by_run.get(run))

    lines = with_named_index(frame).to_dict("records")
    records = [{str(key): cell for key, cell in line.items()} for line in lines]
    rows = map(Row.read, with_baselines(records) if "difference" in frame.columns else records)
    return Study(list(map(paired, rows)))


def _run_cells(row: Row) -> tuple[Any, ...]:
    """Return the cells that find a row if it is moved or renamed, but not if it is edited."""
    return tuple(map(row.get, ("seed", "rounds", "ev", "ev_se")))


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a frame with any named levels of its index as columns, as before `set_index`."""
    named = [name for name in frame.index.names if name and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _main_columns(study: Study) -> Iterable[str]:
    """Return the columns that say what was asked, and then those of the main answers."""

    def has(name: str) -> bool:
        return any(row.get(name) is not None for row in study.rows)

    def differs(name: str) -> bool:
        return has(name) and study.shared_value(name) is None

    # A few rules get a column each. Otherwise the shorthand is easier to read.
    game = [name for name in (*RULES, "penetration") if name in study.varied]
    lacks_cut = differs("csm") or any(row.rules.deals_by_rounds for row in study.rows)
    is_few = 1 <= len(game) <= _MOST_RULE_COLUMNS and not lacks_cut
    asked = [*(game if is_few else ["rules"]), "strategy"]
    asked += [name for name in study.varied if name not in game]
    asked += [*filter(has, (*TACTICS, "spread", "spread_spots", "ramp"))]
    asked += filter(differs, ["seed", "rounds"] if REPEAT in study.varied else [])
    if has("estimated_seconds"):
        asked += ["rounds", "estimated_seconds"]
    elif study.counting:
        edge = [] if all(row.counts for row in study.rows) else _ANSWERS[:2]
        asked += [*edge, *_COUNTERS_ANSWERS[len(edge) :]]
        if differs("rounds_per_hour") or has("rounds_dealt_per_hour"):
            asked += ["score_per_hour", "score_per_hour_se"]
        asked += ["win_per_hour", "win_per_hour_se"] if study.shared_value("unit") != 1 else []
    else:
        compares = any(row.get("baseline") not in (None, row.strategy) for row in study.rows)
        answers = _ANSWERS if compares else _ANSWERS[:2]
        asked += [name for name in answers if has("rounds") or not name.endswith("_se")]
        asked += filter(differs, ["baseline"])
    return dict.fromkeys(asked)


_SCORE_COLUMNS = {
    by: ("rank", by.key, f"{by.key}_difference", f"{by.key}_distinguishable") for by in SCORES
}
_EV_COLUMNS = ("ev", "ev_se", "difference", "difference_se", "distinguishable", "baseline")


class Results(tuple[Result, ...]):
    """This tuple holds a comparison's results, which a strategy's name also looks up."""

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        named = {result.strategy: result for result in self}
        if key not in named:
            advice = did_you_mean(key, named) or f" They are {', '.join(named)}."
            raise KeyError(f"None of these strategies is {key}.{advice}")
        return named[key]


class Comparison(StudyFrame):
    """`compare` returns this DataFrame, which has a row for each strategy.

    `results["basic"]` is that strategy's whole `Result`. A copy, a selection or another index of
    the rows is still a comparison.
    """

    _metadata: ClassVar[list[str]] = [*StudyFrame._metadata, "_results"]
    _results: tuple[Result, ...] = ()  # as they were played, the baseline first

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.columns:
            for result in self._results:
                if result.strategy == key:
                    return result
        return super().__getitem__(key)

    @property
    def results(self) -> Results:
        """Return the rows' results, in the order that the rows have now."""
        for key in "strategy", "ev":  # either may have been edited
            if key in self.columns or key in self.index.names:
                cells = self[key] if key in self.columns else self.index.get_level_values(key)
                known = {getattr(result, key): result for result in self._results}
                if 0 < len(known) == len(self._results) and all(cell in known for cell in cells):
                    return Results(known[cell] for cell in cells)
        raise ResultError(
            "These rows were edited or joined, and no longer say which result each one is."
        )

    @property
    def verdicts(self) -> list[str]:
        """These sentences say how each strategy does against the baseline."""
        return verdicts(Study.comparing(self._from_baseline()))

    @property
    def cover_costs(self) -> pd.DataFrame:
        """This table has what each kind of cover costs each counter, paired with no cover."""
        covered = [result for result in self.results if result.cover] or self.results
        costs = ((each.strategy, cost_rows(priced_of(each))) for each in covered)
        return as_frame([{"strategy": name} | row for name, rows in costs for row in rows])

    @property
    def by_penetration(self) -> pd.DataFrame:
        """With `every_cut`, this table ranks the strategies at each cut, with their differences."""
        return as_frame(ranked_rows([priced_of(each) for each in self._from_baseline()]))

    def at_penetration(self, penetration: float | str) -> "Comparison":
        """With `every_cut`, return the same comparison had the shoes been cut there."""
        return comparison_of([each.at_penetration(penetration) for each in self._from_baseline()])

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        save_results(path, "comparison", self._from_baseline())

    def _from_baseline(self) -> list[Result]:
        results, baseline = self.results, self._results[0]
        return [baseline, *(result for result in results if result is not baseline)]

    def _repr_html_(self) -> Any:
        results = unedited_results(self)
        return as_html(describe_comparison(results)) if results else super()._repr_html_()


def comparison_of(results: Sequence[Result]) -> Comparison:
    """Return the DataFrame of results on the same shoes, of which the first is the baseline."""
    study = Study.comparing(results)
    first = ["strategy", *_SCORE_COLUMNS.get(study.judged_by, ()), *_EV_COLUMNS]
    comparison = frame_of(Comparison, study, first)
    comparison._results = tuple(results)
    return comparison


def unedited_results(frame: object) -> list[Result]:
    """Return the results of a comparison that is still as `compare` made it, or else none."""
    if not isinstance(frame, Comparison) or not frame._results:
        return []
    return list(frame._results) if frame.equals(comparison_of(frame._results)) else []


def result_frame(result: Result) -> StudyFrame:
    """Return one result as a frame of one row, which `pd.concat` joins to others, paired."""
    return frame_of(StudyFrame, Study([Row.of(result)]))
