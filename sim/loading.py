"""These functions take any kind of result, to open, describe or save it, or to merge several."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np

from .bankroll.betting_systems import FLAT, PROGRESSIONS
from .bankroll.result import PATHS_KEPT, PlayedSessions, Sessions, describe_sessions, played_of
from .bankroll.terms import MAX_SESSIONS
from .batches.folder import CSV_NAME, JSON_NAME, BatchTable, read_table
from .batches.text import describe_batch
from .errors import ResultError, warn
from .files import PathLike, as_path, note_input
from .layout import Block
from .results.result import Result, priced_of, save_results
from .results.text import describe_run
from .runs.stored_fingerprints import todays_fingerprint, with_todays_fingerprint
from .spec.conditions import Conditions
from .statistics.estimate import ENOUGH_EVENTS
from .statistics.run import Run
from .statistics.winnings import best_plain_weight
from .storage.archive import reading
from .storage.migrations import is_outdated
from .storage.saved_runs import read_runs
from .strategy.strategy import tags_in
from .study.study import comparison_rows
from .study.text import describe_comparison
from .tally import BY_GROUP, NET, ROUNDS, Tally
from .trips.result import PLAN_NAME, Trip, describe_trip

if TYPE_CHECKING:
    import pandas as pd

# In this form a comparison is a list, and a batch is its rows: neither needs pandas.
Saved: TypeAlias = Result | list[Result] | Sessions | BatchTable | Trip
Returned: TypeAlias = "Result | Sessions | Trip | pd.DataFrame"
_PUBLIC_NAMES = {"list": "a list or a comparison", "BatchTable": "a batch"}
_MAIN_BET_ALONE = (
    "one is the main_bet of a run with a side bet. A side bet can change the cards that are dealt,"
    " so that merges only with the main_bet of a run with the same one"
)


def load(path: PathLike) -> Any:
    """Open a saved `Result`, `Comparison`, `Sessions` or `Trip`, or a batch as a DataFrame.

    >>> cutcard.simulate(rounds=1000, seed=7).save("run.cutcard")
    >>> cutcard.load("run.cutcard").seed
    7
    """
    return as_returned(read_saved(path))


def read_saved(path: PathLike) -> Saved:
    """Open a saved file or folder, in the form that needs no pandas."""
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


def read_result(path: PathLike) -> Result:
    """Open a saved run, and refuse any other kind of result."""
    if isinstance(saved := read_saved(path), Result):
        return saved
    raise ResultError(f"{path} isn't the result of one run. This takes a file from `run --out`.")


def at_penetration(saved: Saved, penetration: str | None) -> Saved:
    """Return a run or a comparison at another of its cuts, or as it is with None."""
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
    """Return what `--json` prints."""
    if isinstance(saved, list):
        return comparison_rows(saved)
    return saved.rows if isinstance(saved, BatchTable) else saved.to_dict()


def describe(saved: Saved) -> list[Block]:
    """Return the tables and sentences that are printed."""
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
    return _merge_sessions(sets) if sets else _merge_results(runs)


def _merge_results(results: Sequence[Result]) -> Result:
    """Add up runs of one game that had different seeds, and price them at the first's stakes."""
    first, *others = priced = list(map(priced_of, results))
    runs = [each.run for each in priced]
    if len({run.fingerprint for run in runs}) > 1:  # an earlier release may have saved one
        runs = [with_todays_fingerprint(each.run, each.stakes) for each in priced]
    merged = reduce(_merged, runs)
    if any(
        (each.bets != first.bets).any() or each.stakes.unit != first.stakes.unit for each in others
    ):
        raise ResultError(
            "These runs have different bets. Match their ramps and units by Result.with_ramp."
        )
    if "plain" in merged.tally.optional:
        merged = replace(merged, plain_weight=best_plain_weight(merged, first.bets))
    return Result(merged, replace(first.stakes, objective=None))  # it was best for one run only


def _check_same_game(first: Conditions, second: Conditions, what: str) -> None:
    """Refuse to merge runs, or sessions, that were played under different conditions."""
    for name, one in vars(first).items():
        if one != (other := getattr(second, name)):
            raise ResultError(
                f"These {what} are of different games: one has {name} {one}, and another {other}."
            )


def _check_seeds_differ(first: tuple[int, ...], second: tuple[int, ...], what: str) -> None:
    """Refuse to merge runs, or sessions, that were dealt the same shoes."""
    if shared := set(first) & set(second):
        raise ResultError(
            f"These {what} overlap: both dealt the shoes of seed {min(shared)}. Give each a seed of"
            " its own."
        )


def _merged(first: Run, second: Run) -> Run:
    _check_same_game(first.conditions, second.conditions, "runs")
    if first.tactics != second.tactics or first.scale.rows != second.scale.rows:
        raise ResultError(
            "These runs have different tactics: they don't enter, leave, spread to more spots or"
            " bet under cover alike."
        )
    if (first.fingerprint, first.scale) != (second.fingerprint, second.scale):
        raise ResultError(_why_unlike(first, second))
    said = first.strategy
    if said["live"] or said["vectorized"] or (said["count"] and not tags_in(said)):
        warn(
            "These runs have a function that is asked as the cards come, and it can't be checked"
            " that it played alike in them. Its source is the same."
        )
    _check_seeds_differ(first.seeds, second.seeds, "runs")
    ours, theirs = first.tally, second.tally
    if first.luck_removed != second.luck_removed:
        if first.scale.covered or first.scale.cuts:
            raise ResultError(
                "Runs with cover or every cut merge only if luck was removed from all, or none."
            )
        ours, theirs = map(_marked_if_plain, (ours, theirs))
    return replace(
        first,
        seeds=first.seeds + second.seeds,
        tally=ours + _clear_of(ours, theirs),
        seconds=first.seconds + second.seconds,
        interrupted=first.interrupted or second.interrupted,
        lesser_covers=tuple(map(_merged, first.lesser_covers, second.lesser_covers)),
        shallower=tuple(map(_merged, first.shallower, second.shallower)),
    )


def _why_unlike(first: Run, second: Run) -> str:
    """Say what may set the fingerprints of two runs apart, at one table and with like tactics."""
    ours, theirs, table = first.strategy, second.strategy, first.conditions
    differ = any(ours[key] != theirs.get(key) for key in ours.keys() - {"name", "description"})
    has_function = ours["function"] or ours["insure"] or (ours["count"] and not tags_in(ours))
    causes = {
        f"{ours['name']} and {theirs['name']} don't play or count alike": differ or has_function,
        "the other players don't play alike": table.other_strategy,
        "their bets don't move alike with the count": first.scale.rows and not differ,
        "their side bets don't pay alike": table.side_bet,
        _MAIN_BET_ALONE: not (differ or table.side_bet),
    }
    fault = "are of different strategies" if differ else "weren't played alike"
    return f"These runs {fault}: {', or '.join(filter(causes.get, causes))}."


def _marked_if_plain(tally: Tally) -> Tally:
    """Mark rounds whose luck is still in them, since they must count for less than the others."""
    if "luck" in tally.optional:
        return tally
    plain = {"plain": tally.moments[:, [ROUNDS, NET]], "plain_history": tally.history}
    return replace(tally, optional={**tally.optional, **plain})


def _clear_of(first: Tally, second: Tally) -> Tally:
    """Move a very short run to the emptiest groups.

    Every run starts at the first group, so short ones would leave no groups to compare. Any
    grouping of independent shoes is as good.
    """
    filled = np.flatnonzero(second.moments[:, ROUNDS].any(axis=0))
    if len(filled) >= ENOUGH_EVENTS:
        return second
    emptiest = np.argsort(first.moments[:, ROUNDS].sum(axis=0), kind="stable")[: len(filled)]
    arrays = second.arrays
    for name in arrays.keys() & BY_GROUP:
        moved = np.zeros_like(arrays[name])
        moved[..., emptiest] = arrays[name][..., filled]
        arrays[name] = moved
    return Tally.of(second.shoes, arrays)


def _merge_sessions(sets: Sequence[Sessions]) -> Sessions:
    """Return one set that has every session of these, in order."""
    merged, *others = (_comparable(played_of(each)) for each in sets)
    if (total := sum(each.sessions for each in sets)) > MAX_SESSIONS:
        raise ResultError(f"These are {total:,} sessions, and the limit is {MAX_SESSIONS:,}.")
    for other in others:
        _check_alike(merged, other)
        merged = replace(
            merged,
            seeds=merged.seeds + other.seeds,
            sessions=np.concatenate([merged.sessions, other.sessions]),
            paths=np.concatenate([merged.paths, other.paths])[:PATHS_KEPT],
            seconds=merged.seconds + other.seconds,
            interrupted=merged.interrupted or other.interrupted,
        )
    return Sessions(merged)


def _comparable(played: PlayedSessions) -> PlayedSessions:
    """Give sessions a fingerprint that can be compared with those of new ones."""
    if is_outdated(played.fingerprint) and played.terms.betting not in (FLAT, *PROGRESSIONS):
        raise ResultError(
            "An earlier release saved these sessions, and the file has only the name of their"
            f" betting function, {played.terms.betting}. They can't be merged."
        )
    found = todays_fingerprint(played.fingerprint, played, played.terms.stakes, short_purse=True)
    return replace(played, fingerprint=found)


def _check_alike(first: PlayedSessions, second: PlayedSessions) -> None:
    _check_same_game(first.conditions, second.conditions, "sessions")
    ours, theirs = (
        each.terms.keywords() | {"unit": each.terms.stakes.unit} | each.tactics.keywords()
        for each in (first, second)
    )
    for name in ours | theirs:
        if (one := ours.get(name)) != (other := theirs.get(name)):
            raise ResultError(
                f"These sessions have different terms: one has {name} {one}, and another {other}."
            )
    if first.fingerprint != second.fingerprint:
        raise ResultError(
            f"These sessions are of different strategies: {first.strategy['name']} and"
            f" {second.strategy['name']} don't play, count or bet alike."
        )
    _check_seeds_differ(first.seeds, second.seeds, "sessions")
