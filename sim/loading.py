"""`load` opens any kind of result, and these functions merge, describe and save one."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from .bankroll.result import PlayedSessions, Sessions, describe_sessions
from .batches.folder import CSV_NAME, JSON_NAME, BatchTable, read_table
from .batches.text import describe_batch
from .errors import ResultError
from .files import PathLike, as_path, note_input
from .layout import Block
from .merging import merge_results, merge_sessions
from .results.result import Result, priced_of, save_results
from .results.text import describe_run
from .runs.stored_fingerprints import with_todays_fingerprint
from .storage.archive import reading
from .storage.saved_runs import read_runs
from .study.study import comparison_rows
from .study.text import describe_comparison
from .trips.result import PLAN_NAME, Trip, describe_trip

if TYPE_CHECKING:
    import pandas as pd

# In this form a comparison is a list, and a batch is its rows: neither needs pandas.
Saved: TypeAlias = Result | list[Result] | Sessions | BatchTable | Trip
Returned: TypeAlias = "Result | Sessions | Trip | pd.DataFrame"
_PUBLIC_NAMES = {"list": "a list or a comparison", "BatchTable": "a batch"}


def load(path: PathLike) -> Any:
    """Open a saved `Result`, `Comparison`, `Sessions` or `Trip`, or a batch as a DataFrame.

    >>> cutcard.simulate(rounds=1000, seed=7).save("run.cutcard")
    >>> cutcard.load("run.cutcard").seed
    7
    """
    return as_returned(read_saved(path))


def read_saved(path: PathLike) -> Saved:
    source = as_path(path)
    note_input(source)
    if source.name in (CSV_NAME, JSON_NAME):
        return read_table(source.parent)
    if os.path.isdir(source):  # noqa: PTH112 (Path raises for a name that is too long)
        is_trip = (source / PLAN_NAME).exists() and not (source / JSON_NAME).exists()
        return read_saved(source / PLAN_NAME) if is_trip else read_table(source)
    with reading(path) as archive:
        kind = archive.manifest["kind"]
        if kind == "sessions":
            return Sessions(PlayedSessions.read(archive))
        if kind == "trip":
            return Trip.read(archive)
        if kind not in ("result", "comparison"):
            raise ValueError(f"it holds a {kind!r:.40}")
        first, *others = (Result(*stored) for stored in read_runs(archive))
        return first if kind == "result" else [first, *others]


@overload
def merge(*results: Result) -> Result: ...
@overload
def merge(*results: Sessions) -> Sessions: ...
def merge(*results: Result | Sessions) -> Result | Sessions:
    """Add up runs, or sets of sessions, that differ only in their seeds.

    Runs are priced at the pace and the bankroll of the first.

    >>> monday, tuesday = (cutcard.simulate(rounds=1000, seed=seed) for seed in (1, 2))
    >>> cutcard.merge(monday, tuesday).seeds
    (1, 2)
    """
    return merge_saved(results)


def merge_saved(saved: Sequence[object]) -> Result | Sessions:
    """Merge results of any kind that can be merged, and refuse the others by name."""
    runs = [each for each in saved if isinstance(each, Result)]
    sets = [each for each in saved if isinstance(each, Sessions)]
    if len(saved) < 2 or len(saved) not in (len(runs), len(sets)):
        strays = [type(each).__name__ for each in saved if not isinstance(each, Result | Sessions)]
        stray = strays[0] if strays else "some of each" if runs and sets else None
        raise ResultError(
            "Merging takes two or more results of single runs, or of sessions, as in merge(a, b)"
            + (f", not {_PUBLIC_NAMES.get(stray, stray)}." if stray else ".")
        )
    if sets:
        return merge_sessions(*sets)
    priced = list(map(priced_of, runs))
    if len({each.run.fingerprint for each in priced}) > 1:  # an earlier release may have saved one
        runs = [Result(with_todays_fingerprint(p.run, p.stakes), p.stakes) for p in priced]
    return merge_results(*runs)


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
    if isinstance(saved, Trip):
        return describe_trip(saved)
    return describe_comparison(saved) if isinstance(saved, list) else describe_batch(saved)


def save(saved: Saved, path: PathLike) -> None:
    if isinstance(saved, BatchTable):
        raise ResultError("A batch is saved in its folder. Copy that, and drop --out.")
    if isinstance(saved, list):
        return save_results(path, "comparison", saved)
    saved.save(path)
