"""`load`, and what can be done with any kind of result."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from .bankroll.result import Played, Sessions, describe_sessions
from .batches.folder import CSV_NAME, JSON_NAME, BatchTable, read_table
from .batches.text import describe_batch
from .errors import ResultError
from .files import PathLike, as_path, note_input
from .layout import Block
from .results.result import Result, priced_of, save_results
from .results.text import describe_run
from .storage.archive import reading
from .storage.saved_runs import read_runs
from .study.study import comparison_rows
from .study.text import describe_comparison

if TYPE_CHECKING:
    import pandas as pd

# In this form a comparison is a list, and a batch is its rows: neither needs pandas.
Saved: TypeAlias = Result | list[Result] | Sessions | BatchTable
Returned: TypeAlias = "Result | Sessions | pd.DataFrame"


def load(path: PathLike) -> Any:
    """Open a saved `Result`, `Comparison` or `Sessions`, or a batch's folder as a DataFrame."""
    return as_returned(read_saved(path))


def read_saved(path: PathLike) -> Saved:
    source = as_path(path)
    note_input(source)
    if source.name in (CSV_NAME, JSON_NAME):
        return read_table(source.parent)
    if os.path.isdir(source):  # noqa: PTH112 (Path raises for a name that is too long)
        return read_table(source)
    with reading(path) as archive:
        kind = archive.manifest["kind"]
        if kind == "sessions":
            return Sessions(Played.read(archive))
        if kind not in ("result", "comparison"):
            raise ValueError(f"it holds a {kind!r:.40}")
        first, *others = (Result(*stored) for stored in read_runs(archive))
        return first if kind == "result" else [first, *others]


def read_result(path: PathLike) -> Result:
    if isinstance(saved := read_saved(path), Result):
        return saved
    raise ResultError(f"{path} isn't the result of one run. This takes a file from `run --out`.")


def at_penetration(saved: Saved, penetration: str | None) -> Saved:
    if penetration is None:
        return saved
    if isinstance(saved, list):
        return [result.at_penetration(penetration) for result in saved]
    if isinstance(saved, Result):
        return saved.at_penetration(penetration)
    raise ResultError("Only a run or a comparison, played with --every-cut, has other cuts.")


def as_returned(saved: Saved) -> Returned:
    """Return a saved result in the form that the Python function which made it returns."""
    if isinstance(saved, list):
        from .study.frames import comparison_of

        return comparison_of(saved)
    return saved.frame() if isinstance(saved, BatchTable) else saved


def as_json(saved: Saved) -> Any:
    if isinstance(saved, list):
        return comparison_rows(saved, tables=True)
    return saved.rows if isinstance(saved, BatchTable) else saved.to_dict()


def describe(saved: Saved) -> list[Block]:
    if isinstance(saved, Result):
        return describe_run(priced_of(saved))
    if isinstance(saved, Sessions):
        return describe_sessions(saved)
    return describe_comparison(saved) if isinstance(saved, list) else describe_batch(saved)


def save(saved: Saved, path: PathLike) -> None:
    if isinstance(saved, BatchTable):
        raise ResultError("A batch is saved in its folder. Copy that, and drop --out.")
    if isinstance(saved, list):
        return save_results(path, "comparison", saved)
    saved.save(path)
