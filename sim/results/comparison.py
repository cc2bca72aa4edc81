"""A comparison as a DataFrame."""

from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from ..errors import ResultError
from ..layout import as_html
from ..writing import PathLike
from .breakdowns import as_frame
from .cover_costs import cost_rows
from .depth_tables import ranked_rows
from .differences import comparison_jobs, comparison_pairing, comparison_rows
from .job_frame import JobFrame, job_frame
from .job_tables import describe_comparison, verdicts
from .measures import SCORES
from .result import Result, priced_of, save_results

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
