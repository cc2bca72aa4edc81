"""`describe` gives all that `--verbose` prints, in Python and in notebooks."""

import os
from collections.abc import Sequence

import pandas as pd

from .. import loading, quantities
from ..bankroll.result import Sessions
from ..batches.folder import BatchTable
from ..errors import ResultError
from ..exact.side_bets import SideBetOdds, describe_odds
from ..files import PathLike
from ..index_search.frame import Indices, index_set_of
from ..layout import Block, as_html, as_text
from ..results.questions import Answer, describe_answer
from ..results.result import Result
from ..study.frames import unedited_results, with_named_index
from ..study.rows import Row
from ..trips.result import Trip


class Description(str):
    """This is text that shows itself without quotes at a prompt, and as tables in a notebook."""

    __slots__ = ("html",)
    html: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


def describe(
    result: Result | Sessions | Trip | Answer | SideBetOdds | pd.DataFrame | PathLike,
    *,
    verbose: bool = True,
) -> str:
    """Return the text that a command prints with `--verbose`: standard errors and the long tables.

    `result` comes from `simulate`, `compare`, `sessions`, `trip`, `batch`, `indices`, `side_bet` or
    a question, or is the path where one is saved. With `verbose=False` it is the short form.

    >>> "std. error" in cutcard.describe(cutcard.simulate(rounds="100k", seed=1))
    True
    """
    blocks, verbose = _blocks(result), quantities.flag("verbose", verbose)
    description = Description(as_text(blocks, verbose))
    description.html = as_html(blocks, verbose)
    return description


def _blocks(result: object) -> Sequence[Block]:
    if isinstance(result, Answer):
        return describe_answer(result)
    if isinstance(result, SideBetOdds):
        return describe_odds(result)
    if isinstance(result, Indices):
        return index_set_of(result).describe()
    return loading.describe(as_saved(result, "describe"))


def as_saved(result: object, taker: str) -> loading.Saved:
    """Return a result, or what is saved at a path, in the form in which it is described."""
    if isinstance(result, str | os.PathLike):
        return loading.read_saved(result)
    if isinstance(result, Result | Sessions | Trip):
        return result
    if results := unedited_results(result):
        return results
    if isinstance(result, pd.DataFrame) and "sessions" in result.columns and not result.empty:
        return _batch_of_sessions(result)
    if isinstance(result, pd.DataFrame):
        from ..plots.inputs import study_in  # only now, since it brings matplotlib

        study = study_in(result, taker)
        usual = "Games compared" if study.factors.vary_the_game else "Strategies compared"
        return BatchTable(result.attrs.get("title", usual), study.rows)
    raise ResultError(
        f"{taker} takes the result of simulate, compare, sessions or batch, or its path, not a"
        f" {type(result).__name__}."
    )


def _batch_of_sessions(frame: pd.DataFrame) -> BatchTable:
    jobs = [
        Row.read({str(key): None if pd.isna(cell) else cell for key, cell in line.items()})
        for line in with_named_index(frame).to_dict("records")
    ]
    return BatchTable(frame.attrs.get("title", "Batch"), jobs)
