"""A comparison or a batch as a DataFrame, which keeps what pairs its rows."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self, TypeVar

import pandas as pd

from ..errors import ResultError
from ..files import PathLike
from ..game.shorthand import HOUSE_RULES
from ..layout import as_html
from ..results.cover_costs import cost_rows
from ..results.every_cut import ranked_rows
from ..results.result import Result, priced_of, save_results
from ..statistics.breakdowns import Rows, as_frame
from ..statistics.measures import SCORES
from ..strategy.tactics import TACTICS
from .factors import RULES, TABLE_OPTIONS
from .study import Pairing, comparison_jobs, comparison_pairing, comparison_rows
from .text import describe_comparison, verdicts

_ANSWERS = ("house_edge", "house_edge_se", "difference", "difference_se")
_COUNTERS_ANSWERS = ("advantage", "advantage_se", "score", "score_se")
_MOST_RULE_COLUMNS = 4


class JobFrame(pd.DataFrame):
    """It keeps what pairs its rows through sorting, selecting and `pd.concat`.

    While it has all its columns, it shows only what its rows vary and their main figures.
    """

    _metadata: ClassVar[list[str]] = ["_pairing", "_first_columns", "_varied_rules"]
    _pairing: Pairing = {}  # noqa: RUF012 (never changed in place)
    _first_columns: frozenset[str] = frozenset()
    _varied_rules: frozenset[str] = frozenset()  # at first, so that a few rows still show them

    @property
    def _constructor(self) -> type["JobFrame"]:
        return JobFrame

    def __finalize__(self, other: Any, method: str | None = None, **keywords: Any) -> Self:
        super().__finalize__(other, method, **keywords)  # type: ignore[misc]
        if method == "concat":  # pandas 2 calls the parts `objs`
            for part in getattr(other, "input_objs", None) or other.objs:
                if isinstance(part, JobFrame):
                    self._pairing = {**self._pairing, **part._pairing}
                    self._first_columns |= part._first_columns
                    self._varied_rules |= part._varied_rules
        return self

    def __repr__(self) -> str:
        shown, note = self._view()
        return f"{shown!r}\n{note}" if note else repr(shown)

    def _repr_html_(self) -> Any:
        shown, note = self._view()
        table = shown._repr_html_()  # type: ignore[operator]
        return f"{table}\n{as_html([note])}" if table and note else table

    def _view(self) -> tuple[pd.DataFrame, str]:
        plain, first = pd.DataFrame(self), self._first_columns
        if not (first and first <= set(plain.columns) and plain.columns.is_unique and len(plain)):
            return plain, ""
        game = _game_columns(self._varied_rules | _varied_rules(plain))
        asked = [name for name in (*game, *_asked(plain)) if name in first]
        shown = plain[[*asked, *(name for name in plain.columns if name not in first)]]
        more = len(plain.columns) - len(shown.columns)
        return shown, f"Figures are fractions. `.columns` lists {more} more columns."


Frame = TypeVar("Frame", bound=JobFrame)


def job_frame(kind: type[Frame], rows: Rows, pairing: Pairing, first: Sequence[str] = ()) -> Frame:
    plain = pd.DataFrame(rows)
    frame = kind(plain[[*first, *plain.columns.drop(list(first))]])
    frame._pairing, frame._first_columns = pairing, frozenset(plain.columns)
    frame._varied_rules = _varied_rules(plain)
    return frame


def pairing_in(frame: pd.DataFrame) -> Pairing:
    return frame._pairing if isinstance(frame, JobFrame) else {}


def _varied_rules(frame: pd.DataFrame) -> frozenset[str]:
    if not {*RULES, "csm", "cut"} - HOUSE_RULES.keys() <= set(frame.columns):
        return frozenset()
    present = (name for name in (*RULES, "csm") if name in frame.columns)
    varied = {name for name in present if frame[name].nunique(dropna=False) > 1}
    # Shoes of different sizes round one penetration differently.
    shoe = [name for name in ("decks", "deck_size") if name in frame.columns]
    if len(frame[[*shoe, "cut"]].drop_duplicates()) > len(frame[shoe].drop_duplicates()):
        varied.add("penetration")
    return frozenset(varied)


def _game_columns(varied: frozenset[str]) -> list[str]:
    """A few rules get a column each. Otherwise the shorthand is easier to read."""
    if not 1 <= len(varied) <= _MOST_RULE_COLUMNS or "csm" in varied:
        return ["rules"]
    return [name for name in (*RULES, "penetration") if name in varied]


def _asked(frame: pd.DataFrame) -> list[str]:
    def differs(name: str) -> bool:
        return name in frame and frame[name].nunique() > 1

    def has(name: str) -> bool:
        return name in frame and bool(frame[name].notna().any())

    asked = [
        "strategy",
        *filter(differs, (*TABLE_OPTIONS, "sit_out", "risk", "bankroll")),
        *filter(has, TACTICS),
    ]
    asked += [name for name in ("spread", "spread_spots", "ramp") if has(name)]
    if has("estimated_seconds"):
        return [*asked, "rounds", "estimated_seconds"]
    if has("score"):
        in_money = ["win_per_hour", "win_per_hour_se"] if (frame["unit"] != 1).any() else []
        edge = ["house_edge", "house_edge_se"] if frame["advantage"].isna().any() else []
        paces = differs("rounds_per_hour") or has("rounds_dealt_per_hour")
        hourly = ["score_per_hour", "score_per_hour_se"] if paces else []
        return [*asked, *edge, *_COUNTERS_ANSWERS[len(edge) :], *hourly, *in_money]
    answers = _ANSWERS if (frame["baseline"] != frame["strategy"]).any() else _ANSWERS[:2]
    asked += [name for name in answers if has("rounds") or not name.endswith("_se")]
    return [*asked, "baseline"] if differs("baseline") else asked


_SCORE_COLUMNS = {
    by: ("rank", by.key, f"{by.key}_difference", f"{by.key}_distinguishable") for by in SCORES
}
_EV_COLUMNS = ("ev", "ev_se", "difference", "difference_se", "distinguishable", "baseline")


class Comparison(JobFrame):
    """What `compare` returns: a row for each strategy, with its whole `Result` in `results`.

    Whatever pandas makes from it is a DataFrame without `results`, `verdicts` or `save`.
    """

    _metadata: ClassVar[list[str]] = [*JobFrame._metadata, "_results"]
    _results: tuple[Result, ...]  # as they were played, the baseline first

    @property
    def results(self) -> tuple[Result, ...]:
        """The `Result` of each row, in the order that the rows have now."""
        for key in "strategy", "ev":  # either may have been edited
            if key in self.columns or key in self.index.names:
                cells = self[key] if key in self.columns else self.index.get_level_values(key)
                known = {getattr(result, key): result for result in self._results}
                if len(known) == len(self._results) and all(cell in known for cell in cells):
                    return tuple(known[cell] for cell in cells)
        raise ResultError("These rows were edited, and no longer say which result each one is.")

    @property
    def verdicts(self) -> list[str]:
        """A sentence on how each strategy does against the baseline."""
        return verdicts(comparison_jobs(self._from_baseline()))

    @property
    def cover_costs(self) -> pd.DataFrame:
        """For each strategy that counts: what each kind of its cover costs, paired with none."""
        covered = [result for result in self.results if result.cover] or self.results
        costs = ((each.strategy, cost_rows(priced_of(each))) for each in covered)
        return as_frame([{"strategy": name} | row for name, rows in costs for row in rows])

    @property
    def by_penetration(self) -> pd.DataFrame:
        """With `every_cut`: each strategy at each cut, ranked, and paired with the baseline."""
        return as_frame(ranked_rows([priced_of(each) for each in self._from_baseline()]))

    def at_penetration(self, penetration: float | str) -> "Comparison":
        """With `every_cut`: the same comparison, had the shoes been cut there."""
        return comparison_of([each.at_penetration(penetration) for each in self._from_baseline()])

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        save_results(path, "comparison", self._from_baseline())

    def _from_baseline(self) -> list[Result]:
        baseline = self._results[0]
        return [baseline, *(result for result in self.results if result is not baseline)]

    def _repr_html_(self) -> Any:
        results = unedited_results(self)
        return as_html(describe_comparison(results)) if results else super()._repr_html_()


def comparison_of(results: Sequence[Result]) -> Comparison:
    scored = _SCORE_COLUMNS.get(comparison_jobs(results).judged_by, ())
    first = ["strategy", *scored, *_EV_COLUMNS]
    comparison = job_frame(Comparison, comparison_rows(results), comparison_pairing(results), first)
    comparison._results = tuple(results)
    return comparison


def unedited_results(frame: object) -> list[Result]:
    """Those of a comparison that is still as `compare` made it. Otherwise there are none."""
    if isinstance(frame, Comparison) and frame.equals(comparison_of(frame._results)):
        return list(frame._results)
    return []
