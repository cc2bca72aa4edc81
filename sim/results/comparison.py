"""A comparison as a DataFrame."""

from collections.abc import Sequence
from typing import Any, ClassVar

import pandas as pd

from ..layout import as_html
from ..writing import PathLike
from .differences import by_score, comparison_rows, describe_comparison, verdicts
from .result import Result, save_results

_SCORE_COLUMNS = ("rank", "score", "score_difference", "score_distinguishable")
_EV_COLUMNS = ("ev", "ev_se", "difference", "difference_se", "distinguishable")


class Comparison(pd.DataFrame):
    """What `compare` returns: a row for each strategy, with its whole `Result` in `results`.

    Whatever pandas makes from it is a plain DataFrame.
    """

    _metadata: ClassVar[list[str]] = ["results"]
    results: tuple[Result, ...]

    @property
    def verdicts(self) -> list[str]:
        """A sentence on how each strategy does against the first."""
        return verdicts(self.results)

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        save_results(path, "comparison", self.results)

    def _repr_html_(self) -> Any:
        if self.equals(comparison_of(self.results)):
            return as_html(describe_comparison(self.results))
        return pd.DataFrame(self)._repr_html_()  # type: ignore[operator]


def comparison_of(results: Sequence[Result]) -> Comparison:
    frame = pd.DataFrame(comparison_rows(results))
    first = ["strategy", *(_SCORE_COLUMNS if by_score(results) else ()), *_EV_COLUMNS]
    comparison = Comparison(frame[[*first, *frame.columns.drop(first)]])
    comparison.results = tuple(results)
    return comparison
