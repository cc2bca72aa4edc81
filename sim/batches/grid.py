"""A batch file, checked whole and spread out into jobs."""

import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .. import quantities
from ..betting.ramp_search import Bets, RampSearch, needs_count
from ..betting.side_bet import side_in_folder
from ..betting.stakes import Stakes
from ..errors import CutcardError, about, did_you_mean, warn
from ..files import PathLike, as_path, read_toml
from ..game.rules import DEFAULT_GAME, Rules, as_rules, dealt_to, playing_rules
from ..game.shorthand import names_only_dealing
from ..index_search.own_indices import before_search
from ..runs.planning import check_tactics, counter_for, plan_for
from ..spec.conditions import CONDITIONS, Conditions
from ..spec.conflicts import refuse_conflicts
from ..spec.spec import (
    MAX_STRATEGIES,
    Approach,
    Goal,
    Spec,
    check_together,
    checked_seed,
    distinctly_named,
    for_bets,
    read_bets,
)
from ..statistics.run import keeps_no_count
from ..strategy.loading import loader
from ..strategy.strategy import Strategy, code_allowed, rules_for
from ..strategy.tactics import TACTICS, Tactics
from ..tally import cuts_within

CROSS_EXAMPLE = 'cross = [["2D", "6D"], ["S17", "H17"]]'


def checked_cross(cross: object) -> list[list[str]]:
    """Lists of options, of which a game takes one each. An empty option adds nothing."""
    if not isinstance(cross, list | tuple) or not cross:
        raise CutcardError(f"It takes lists of rules, as in {CROSS_EXAMPLE}, not {cross!r:.80}.")
    for options in cross:
        listed = isinstance(options, list | tuple) and options
        if not listed or not all(isinstance(option, str) for option in options):
            raise CutcardError(f"{options!r:.80} is not a list of rules. Write {CROSS_EXAMPLE}.")
    return [list(options) for options in cross]


def crossed(
    games: Sequence[Rules | str], cross: Sequence[Sequence[str]], penetrations: Sequence[object]
) -> list[Rules]:
    """Without repeats. An option that contradicts its game is refused, never laid over it."""
    found = []
    for game, options in itertools.product(games, itertools.product(*cross)):
        with about("cross"):
            named = _joined(game if isinstance(game, str) else as_rules(game), options, cross)
        with about("penetrations"):
            found += [_dealt_to(named, penetration) for penetration in penetrations]
    return list(dict.fromkeys(found))


def _joined(
    game: Rules | str, options: Sequence[str], cross: Sequence[Sequence[str]]
) -> Rules | str:
    if not options:
        return game
    text = " ".join(filter(None, [str(game), *options]))
    # Rules that name only the dealing are the standard game's, which must hold of all or of none.
    if game and names_only_dealing(str(game)):
        text = f"{DEFAULT_GAME} {text}"
    elif (
        text
        and names_only_dealing(text)
        and not all(map(names_only_dealing, itertools.chain(*cross)))
    ):
        text = f"DOA {text}"
    with about(text or "with no option"):
        Rules.parse(text)
    return text


def _dealt_to(game: Rules | str, penetration: object) -> Rules:
    return as_rules(game) if penetration is None else dealt_to(game, penetration)


Item = TypeVar("Item")

MAX_JOBS = 10_000
_CONDITIONS = tuple(name for name in CONDITIONS if name not in ("rules", "detail"))
_STAKES = ("unit", "rounds_per_hour", "bankroll", "minutes_between_tables")
_KEYS = (
    *("title", "rules", "cross", "penetrations", "strategies", "ramps", "spreads", "sit_out"),
    *(
        "risk",
        "rounds",
        "precision",
        "remove_luck",
        "exact",
        "seed",
        "legend",
        "fill",
        *_CONDITIONS,
        *_STAKES,
        *TACTICS,
    ),
)
_EXACT_KEYS = ("title", "rules", "cross", "strategies", "exact", "seed", "legend", "fill")


class JobPlace(NamedTuple):
    strategy: int  # its place in the grid's list
    approach: int


@dataclass(frozen=True)
class Grid:
    """At each of the `tables`, the strategies share their shoes. Bets are priced afterwards."""

    title: str
    tables: list[Conditions]
    strategies: list[Strategy]
    approaches: list[Approach]
    goal: Goal | None  # None where the edges are worked out exactly
    seed: int | None

    @property
    def jobs(self) -> list[JobPlace]:
        """Those of one table. A strategy that keeps no count has only its flat bet."""
        return [
            JobPlace(who, place)
            for who, strategy in enumerate(self.strategies)
            for place in range(len(self.approaches))
            if strategy.count or place == self.own_approach(who, place)
        ]

    def own_approach(self, who: int, place: int) -> int:
        """The place of the one that stands for `place` with this strategy."""
        if self.strategies[who].count or not self.approaches[place].needs_count:
            return place
        return next(first for first, each in enumerate(self.approaches) if each.needs_count)

    @property
    def sharing_runs(self) -> list[list[Conditions]]:
        """The tables in order. With every cut, those of one game are priced from its deepest."""
        if not self.tables[0].every_cut:
            return [[table] for table in self.tables]
        games = itertools.groupby(self.tables, lambda table: table.rules.replace(penetration=1))
        return [list(tables) for _, tables in games]


def deepest(tables: list[Conditions]) -> Conditions:
    return max(tables, key=lambda table: table.rules.cut or 0)


def read_grid(source: PathLike | Mapping[str, Any], allow_code: object = False) -> Grid:
    """Check a batch file, or a dict of its keys. A file runs code only with `allow_code`."""
    allowed = quantities.flag("allow_code", allow_code)
    if isinstance(source, Mapping):
        return _grid(source, Path(), "Batch")
    path = as_path(source)
    keys = read_toml(path)
    with about(os.fspath(source)), code_allowed(allowed):
        return _grid(keys, path.parent, path.stem)


def _grid(keys: Mapping[str, Any], folder: Path, title: str) -> Grid:
    for key in keys:
        if key not in _KEYS:
            advice = did_you_mean(str(key), _KEYS) or f" Its keys are {', '.join(_KEYS)}."
            if key in Rules().keywords() and key != "penetration":
                advice = f" To vary a rule, list its options, as in {CROSS_EXAMPLE}."
            if key == "allow_code":
                advice = " Whoever runs it decides that, with --allow-code or allow_code=True."
            raise CutcardError(f"{key!r:.80} is not a key of a batch.{advice}")
    goal = _goal(keys)
    if not isinstance(title := keys.get("title", title), str):
        raise CutcardError(f"title must be text, not {title!r:.80}.")
    seed = None if keys.get("seed") is None else checked_seed(keys["seed"])
    (strategies, others), bets = _strategies(keys, folder), _bets(keys)
    conditions = {key: keys[key] for key in _CONDITIONS if key in keys}
    seating = Conditions.checked(**conditions | others | side_in_folder(conditions, folder))
    one_table = Grid(title, [seating], strategies, _approaches(keys, bets, folder), goal, seed)
    games = _games(keys, strategies, len(one_table.jobs))
    tables = [replace(seating, rules=rules) for rules in games]
    strategies = distinctly_named(for_bets(strategies, bets, tables))
    if any(strategy.seeks_indices for strategy in strategies):  # each cut has indices of its own
        if seating.every_cut and any(table.rules.csm for table in tables):
            refuse_conflicts({"CSM", "every_cut"})
        tables = [replace(table, every_cut=False) for table in tables]
    grid = replace(one_table, tables=tables, strategies=strategies)
    if goal is None:
        _check_exact(grid)
    _check_together(grid)
    return grid


def _goal(keys: Mapping[str, Any]) -> Goal | None:
    if quantities.flag("exact", keys.get("exact", False)):
        if played := [key for key in keys if key not in _EXACT_KEYS]:
            raise CutcardError(
                "exact = true gives the edge of a flat bet on a fresh shoe, and deals no cards."
                f" Drop it, or drop {', '.join(played)}."
            )
        return None
    return Goal.checked(keys.get("rounds"), keys.get("precision"), keys.get("remove_luck"))


def _games(keys: Mapping[str, Any], strategies: list[Strategy], jobs_a_table: int) -> list[Rules]:
    with about("cross"):
        cross = checked_cross(keys["cross"]) if "cross" in keys else []
    unnamed = "" if cross or "rules" in keys else as_rules(rules_for(None, *strategies))
    games = _listed(keys, "rules", unnamed)
    penetrations = _listed(keys, "penetrations", None)
    if (jobs := math.prod(map(len, [games, *cross, penetrations])) * jobs_a_table) > MAX_JOBS:
        raise CutcardError(f"The grid has {jobs:,} jobs, and the limit is {MAX_JOBS:,}. Split it.")
    if "rules" in keys:
        _each(keys, "rules", as_rules)
    return crossed(games, cross, penetrations)


def _listed(keys: Mapping[str, Any], key: str, default: object) -> list[Any]:
    value = keys.get(key, default)
    values = value if isinstance(value, list | tuple | range) else [value]
    if not 1 <= len(values) <= MAX_JOBS:
        raise CutcardError(f"{key} has {len(values):,} entries. List from 1 to {MAX_JOBS:,}.")
    return list(values)


def _each(
    keys: Mapping[str, Any], key: str, read: Callable[[Any], Item], default: object = None
) -> list[Item]:
    items = []
    for number, value in enumerate(_listed(keys, key, default), start=1):
        with about(f"{key}, entry {number}"):
            items.append(read(value))
    return items


def _strategies(keys: Mapping[str, Any], folder: Path) -> tuple[list[Strategy], dict[str, Any]]:
    """Ours, and the other players' as an option."""
    if len(_listed(keys, "strategies", "basic")) > MAX_STRATEGIES:
        raise CutcardError(f"strategies may have at most {MAX_STRATEGIES} entries.")
    with loader(keys.get("legend"), keys.get("fill", False), folder) as load:
        with about("other_strategy"):
            others = {
                key: load(keys[key]) for key in ["other_strategy"] if keys.get(key) is not None
            }
        return _each(keys, "strategies", load, "basic"), others


def _bets(keys: Mapping[str, Any]) -> list[Bets]:
    shared = {key: keys[key] for key in _STAKES if key in keys}
    flat, wishes = Stakes.checked(**shared), (keys.get("sit_out", False), keys.get("risk"))
    bets: list[Bets] = []
    if "ramps" in keys:
        bets += _each(keys, "ramps", lambda ramp: Stakes.checked(ramp, **shared))
    if "spreads" in keys:
        bets += _each(keys, "spreads", lambda spread: RampSearch.checked(spread, flat, *wishes))
    else:
        read_bets({"sit_out": wishes[0], "risk": wishes[1]})  # which refuses either
    return list(dict.fromkeys(bets)) or [flat]


def _approaches(keys: Mapping[str, Any], all_bets: list[Bets], folder: Path) -> list[Approach]:
    options = [_listed(keys, name, None) for name in TACTICS]
    if (mixes := math.prod(map(len, [all_bets, *options]))) > MAX_JOBS:
        raise CutcardError(f"The grid has over {mixes:,} jobs, and the limit is {MAX_JOBS:,}.")
    covers = _each(keys, "cover", lambda cover: Tactics.checked(cover=cover, folder=folder).cover)
    tactics = [
        replace(Tactics.checked(enter_at, leave_at), cover=cover)
        for enter_at, leave_at, cover in itertools.product(*options[:-1], covers)
    ]
    for cover in filter(None, covers):
        if cover.function and covers.count(cover) > 1:  # rows tell them apart only by name
            raise CutcardError(f"cover has two functions named {cover.name}. Rename one.")
    return [*dict.fromkeys(itertools.starmap(Approach, itertools.product(all_bets, tactics)))]


def _check_cuts(tables: list[Conditions]) -> None:
    cuts = cuts_within(deepest(tables).rules)
    for table in tables:
        if (cut := table.rules.cut or 0) not in cuts:
            raise CutcardError(
                f"every_cut tallies quarter decks and multiples of 5%, and {table.rules} is"
                f" neither. The nearest is cut={min(cuts, key=lambda each: abs(each - cut))}."
            )


def _check_exact(grid: Grid) -> None:
    if counter := next((strategy for strategy in grid.strategies if strategy.count), None):
        raise CutcardError(
            f"strategies: {counter.name} counts cards, and an exact edge knows only a fresh shoe."
            " Drop it, or give rounds in place of exact."
        )
    if len({playing_rules(table.rules) for table in grid.tables}) < len(grid.tables):
        raise CutcardError(
            "Some of these games differ only in how the shoe is dealt, and an exact edge knows only"
            " a fresh shoe. Give rounds in place of exact."
        )
    if grid.seed is not None:
        warn("The seed changes nothing, since exact edges take no shuffle.")


def _check_together(grid: Grid) -> None:
    """Refuse what is wrong only with a certain strategy at a certain table."""
    all_bets = [approach.bets for approach in grid.approaches]
    if any(map(needs_count, all_bets)) and not any(strategy.count for strategy in grid.strategies):
        key = "spreads" if isinstance(all_bets[-1], RampSearch) else "ramps"
        raise CutcardError(f"{key}: {keeps_no_count(grid.strategies[0].name)}")
    kinds = {(table.rules.csm, table.rules.no_mid_shoe_entry): table for table in grid.tables}
    for table in kinds.values():
        mixes = itertools.product(grid.strategies, grid.approaches)
        goal = grid.goal or Goal(None, None)
        check_together([Spec(table, *mix, goal, seed=0) for mix in mixes], "batches")
    for tables in grid.sharing_runs if grid.tables[0].every_cut else ():
        _check_cuts(tables)
    games: dict[object, list[Conditions]] = {}
    for table in grid.tables:
        games.setdefault((playing_rules(table.rules), table.rules.no_mid_shoe_entry), []).append(
            table
        )
    followed = set[object]()
    for table in map(deepest, games.values()):
        for asked in grid.strategies:
            with about(f"strategies, under {table.rules}"):
                strategy = before_search(asked, table)
                counter = counter_for(strategy, table)
                counts = counter.counts if counter else None
                # Only a function can make an illegal play, or none.
                coded = strategy.has_function or table.others.has_function
                if coded or table.side_bet or (strategy.indices and not counter):
                    (program,) = plan_for(table, [strategy], seed=0).programs
                    counts = counts and program.counts  # a function may read further counts
            # Games that differ in nothing that tactics see are checked once.
            seen = counts, table.rules.decks, table.rules.cut, table.rules.no_mid_shoe_entry
            if not counts or seen in followed:
                continue
            followed.add(seen)
            with about(f"{asked.name}, under {table.rules}"):
                with about("ramps"):
                    for bets in all_bets:
                        if isinstance(bets, Stakes):
                            bets.bets(counts)
                for approach in grid.approaches:
                    if approach.named:
                        check_tactics(counts, approach, table)
