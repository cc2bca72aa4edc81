"""A batch file, checked whole and spread out into jobs."""

import itertools
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .. import quantities
from ..errors import CutcardError, did_you_mean
from ..game.rules import DEFAULT_GAME, Rules, as_rules, playing_rules
from ..results.best_ramp import RampSearch
from ..results.bets import Bets, checked_bets, needs_count
from ..results.run import Conditions, keeps_no_count
from ..results.stakes import Stakes
from ..runs.driver import Goal
from ..runs.preparing import checked_seed, counter_for, plan_for
from ..runs.simulating import MAX_STRATEGIES, distinctly_named
from ..strategy.files import load_from
from ..strategy.strategy import Strategy
from ..text import read_toml
from ..writing import PathLike, as_path

Item = TypeVar("Item")

MAX_JOBS = 10_000
_CONDITIONS = ("spots", "other_players", "true_count", "deck_estimate")
_STAKES = ("unit", "rounds_per_hour", "bankroll")
_KEYS = (
    *("title", "rules", "penetrations", "strategies", "ramps", "spreads", "sit_out"),
    *("rounds", "precision", "seed", "legend", "fill", *_CONDITIONS, *_STAKES),
)


class Job(NamedTuple):
    strategy: int  # its place in the grid's list
    bets: int


@dataclass(frozen=True)
class Grid:
    """At each of the `tables`, the strategies share their shoes. Bets are priced afterwards."""

    title: str
    tables: list[Conditions]
    strategies: list[Strategy]
    bets: list[Bets]
    goal: Goal
    seed: int | None

    @property
    def jobs(self) -> list[Job]:
        """Those of one table. A strategy that keeps no count has only its flat bet."""
        return [
            Job(who, place)
            for who, strategy in enumerate(self.strategies)
            for place in range(len(self.bets))
            if strategy.count or place == self.own_bets(who, place)
        ]

    def own_bets(self, who: int, place: int) -> int:
        """The place of the bets that stand for `place` with this strategy."""
        if self.strategies[who].count or not needs_count(self.bets[place]):
            return place
        return next(first for first, bets in enumerate(self.bets) if needs_count(bets))


def read_grid(source: PathLike | Mapping[str, Any]) -> Grid:
    if isinstance(source, Mapping):
        return _grid(source, Path(), "Batch")
    path = as_path(source)
    keys = read_toml(path)
    with _about(os.fspath(source)):
        return _grid(keys, path.parent, path.stem)


@contextmanager
def _about(key: str) -> Iterator[None]:
    try:
        yield
    except CutcardError as error:
        raise type(error)(f"{key}: {error}") from error


def _grid(keys: Mapping[str, Any], folder: Path, title: str) -> Grid:
    for key in keys:
        if key not in _KEYS:
            advice = did_you_mean(str(key), _KEYS) or f" Its keys are {', '.join(_KEYS)}."
            raise CutcardError(f"{key!r:.80} is not a key of a batch.{advice}")
    if not {"rounds", "precision"} & set(keys):
        raise CutcardError('Say when to stop, with rounds = 1e8 or precision = "0.01%".')
    if not isinstance(title := keys.get("title", title), str):
        raise CutcardError(f"title must be text, not {title!r:.80}.")
    goal = Goal.checked(keys.get("rounds"), keys.get("precision"))
    seed = None if keys.get("seed") is None else checked_seed(keys["seed"])
    seating = Conditions.checked(**{key: keys[key] for key in _CONDITIONS if key in keys})
    strategies, bets = _strategies(keys, folder), _bets(keys)
    one_table = Grid(title, [seating], strategies, bets, goal, seed)
    games = _listed(keys, "rules", DEFAULT_GAME)
    penetrations = _listed(keys, "penetrations", None)
    if (jobs := len(games) * len(penetrations) * len(one_table.jobs)) > MAX_JOBS:
        raise CutcardError(f"The grid has {jobs:,} jobs, and the limit is {MAX_JOBS:,}. Split it.")
    _each(keys, "rules", as_rules, DEFAULT_GAME)
    with _about("penetrations"):
        dealt = itertools.starmap(_dealt_to, itertools.product(games, penetrations))
        tables = [replace(seating, rules=rules) for rules in dict.fromkeys(dealt)]
    grid = replace(one_table, tables=tables)
    _check_together(grid)
    return grid


def _listed(keys: Mapping[str, Any], key: str, default: object) -> list[Any]:
    value = keys.get(key, default)
    values = list(value) if isinstance(value, list | tuple | range) else [value]
    if not 1 <= len(values) <= MAX_JOBS:
        raise CutcardError(f"{key} has {len(values):,} entries. List from 1 to {MAX_JOBS:,}.")
    return values


def _each(
    keys: Mapping[str, Any], key: str, read: Callable[[Any], Item], default: object = None
) -> list[Item]:
    items = []
    for number, value in enumerate(_listed(keys, key, default), start=1):
        with _about(f"{key}, entry {number}"):
            items.append(read(value))
    return items


def _strategies(keys: Mapping[str, Any], folder: Path) -> list[Strategy]:
    if len(_listed(keys, "strategies", "basic")) > MAX_STRATEGIES:
        raise CutcardError(f"strategies may have at most {MAX_STRATEGIES} entries.")
    legend, fill = keys.get("legend"), quantities.flag("fill", keys.get("fill", False))
    loaded = _each(keys, "strategies", lambda s: load_from(folder, s, legend, fill), "basic")
    return distinctly_named(loaded)


def _bets(keys: Mapping[str, Any]) -> list[Bets]:
    shared = {key: keys[key] for key in _STAKES if key in keys}
    flat, sit_out = Stakes.checked(**shared), keys.get("sit_out", False)
    bets: list[Bets] = []
    if "ramps" in keys:
        bets += _each(keys, "ramps", lambda ramp: Stakes.checked(ramp, **shared))
    if "spreads" in keys:
        bets += _each(keys, "spreads", lambda spread: RampSearch.checked(spread, flat, sit_out))
    else:
        checked_bets(flat, None, sit_out)
    return list(dict.fromkeys(bets)) or [flat]


def _dealt_to(game: Rules | str, penetration: object) -> Rules:
    if penetration is None:
        return as_rules(game)
    if not isinstance(penetration, str):
        penetration = f"{100 * quantities.fraction('A penetration', penetration, 0, 1):.6f}%"
    if len(penetration.split()) != 1 or (
        not {*"%/="} & {*penetration} and penetration.upper() != "CSM"
    ):
        raise CutcardError(f"{penetration!r:.80} is not like 75%, 4.5/6, cut=234 or CSM.")
    named = " ".join(
        w for w in str(game).split() if isinstance(game, str) or not w.startswith(("cut=", "CSM"))
    )
    with _about(f"{penetration} with {named}"):
        return Rules.parse(f"{named} {penetration}")


def _check_together(grid: Grid) -> None:
    """What is wrong only with a certain strategy at a certain table."""
    if any(map(needs_count, grid.bets)) and not any(strategy.count for strategy in grid.strategies):
        key = "spreads" if isinstance(grid.bets[-1], RampSearch) else "ramps"
        raise CutcardError(f"{key}: {keeps_no_count(grid.strategies[0].name)}")
    for table in {playing_rules(table.rules): table for table in grid.tables}.values():
        for strategy in grid.strategies:
            with _about(f"strategies, under {table.rules}"):
                counter = counter_for(strategy, table)
                # Only a function can make an illegal play, or none.
                if strategy.has_function or (strategy.indices and not counter):
                    plan_for(table, [strategy], seed=0)
            with _about("ramps"):
                for bets in grid.bets:
                    if counter and isinstance(bets, Stakes):
                        bets.bets(counter.counts)
