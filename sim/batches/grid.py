"""This module checks a batch's keys whole, and spreads them out into a spec for each job.

A batch's keys are a run's options, and any of them may list several values. So an option that is
added to `RunOptions` can be swept with no change here.
"""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any, TypeVar, cast

from .. import quantities
from ..bankroll.betting_systems import load_system
from ..bankroll.sessions import SessionSpec
from ..betting.ramp import Ramp
from ..betting.ramp_search import Bets, RampSearch, needs_count, stakes_of
from ..betting.side_bet import SIDE_OPTIONS, side_in_folder
from ..betting.stakes import Stakes, bet_size
from ..compiling.cache import fingerprint as code_hash
from ..errors import CutcardError, StrategyError, about, did_you_mean, warn
from ..files import PathLike, as_path, read_toml
from ..game.rules import DEFAULT_GAME, Rules, as_rules, dealt_to, playing_rules
from ..game.shoe import last_card
from ..game.shorthand import names_only_dealing
from ..index_search.own_indices import before_search
from ..runs.planning import check_tactics, counter_for, plan_for
from ..spec.conditions import ConditionOptions, Conditions
from ..spec.conflicts import refuse_conflicts
from ..spec.spec import (
    MAX_STRATEGIES,
    Approach,
    BetOptions,
    Goal,
    GoalOptions,
    RunOptions,
    Spec,
    check_together,
    distinctly_named,
    for_bets,
    read_bets,
    read_tactics,
    side_ramp_in_units,
)
from ..statistics.run import keeps_no_count
from ..strategy.loading import loader
from ..strategy.strategy import Strategy, code_allowed, rules_for
from ..strategy.tactics import TACTICS, Tactics
from ..tally import cuts_within

Item = TypeVar("Item")
Keys = Mapping[str, Any]

MAX_JOBS = 10_000
CROSS_EXAMPLE = 'cross = [["2D", "6D"], ["S17", "H17"]]'

_PLURALS = {
    "strategy": "strategies",
    "penetration": "penetrations",
    "ramp": "ramps",
    "spread": "spreads",
}
# A row has no room for the tables that `detail` tallies.
_TABLE_KEYS = [name for name in ConditionOptions.__annotations__ if name != "detail"]
_GOAL_KEYS = ["rounds", *GoalOptions.__annotations__]
_SPREAD_KEYS = ["sit_out", "risk"]
_COUNTERS_KEYS = [*_SPREAD_KEYS, "minutes_between_tables", *TACTICS]
_STAKES_KEYS = [
    name for name in BetOptions.__annotations__ if name not in (*_PLURALS, *_COUNTERS_KEYS)
]
_COMMON_KEYS = ["title", "rules", "cross", "strategies", "exact", "seed", "legend", "fill"]
_EXACT_KEYS = [*_COMMON_KEYS, "mistakes", "sees_hole_card"]
_KEYS = [*_COMMON_KEYS, *list(_PLURALS.values())[1:], *_GOAL_KEYS, *_TABLE_KEYS]
_KEYS += [*_STAKES_KEYS, *_COUNTERS_KEYS]
# With `sessions`, these are the terms of each session. `bankroll` is among the stakes.
_SESSION_KEYS = [
    key for key in signature(SessionSpec.checked).parameters if key not in ("spec", "bankroll")
]
_SESSION_ONLY_KEYS = [key for key in _SESSION_KEYS if key not in _KEYS]
_KEYS += _SESSION_ONLY_KEYS
_RUN_ONLY_KEYS = ["spreads", "risk", "every_cut", *GoalOptions.__annotations__]
_FILE_KEYS = ["betting", "strategies", "other_strategy", "side_bet", "side_count", "cover"]
# Where a sweep turns the first of these off in some jobs, those jobs go without the others.
_DEPENDENTS = {"other_players": ["other_strategy", "seat"], "side_bet": SIDE_OPTIONS}


@dataclass(frozen=True)
class Grid:
    """A grid holds a spec for each job of a batch, table by table.

    The specs of one table share their conditions, their goal and their seed, and so their shoes.
    """

    title: str
    tables: list[list[Spec]]
    baselines: list[int]  # for each job of a table, the place of the job that it is set against
    swept: list[str]  # the options that were given several values
    is_exact: bool  # the edges are worked out, and no card is dealt
    has_seed: bool  # otherwise the specs wait for `with_seed`
    session_terms: list[dict[str, Any]]  # in a batch of sessions, each spec is played on each

    @property
    def session_jobs(self) -> list[SessionSpec]:
        """Return the jobs of a batch of sessions, in the order of its rows."""
        return [_session_job(spec, terms) for spec in self.specs for terms in self.session_terms]

    @property
    def specs(self) -> list[Spec]:
        """Return the specs of all the jobs, in the order of the batch's rows."""
        return [spec for table in self.tables for spec in table]

    @property
    def sharing_runs(self) -> list[list[list[Spec]]]:
        """Return the tables, grouped so that each group is priced from its deepest's runs."""

        def run_of(table: list[Spec]) -> object:
            spec = table[0]
            if not spec.table.every_cut:
                return id(table)
            game = replace(spec.table, rules=spec.table.rules.replace(penetration=1))
            return game, spec.goal, spec.seed

        return [list(tables) for _, tables in itertools.groupby(self.tables, run_of)]

    def with_seed(self, seed: int) -> "Grid":
        """Return the grid with this seed in every job."""
        tables = [[replace(spec, seed=seed) for spec in table] for table in self.tables]
        return replace(self, tables=tables, has_seed=True)


def _session_job(spec: Spec, terms: Keys) -> SessionSpec:
    """Check a job of sessions. Without a count it bets one unit, or the minimum if that is more."""
    stakes = stakes_of(spec.approach.bets)
    if spec.approach.needs_count and not spec.strategy.count:
        bet = stakes.unit
        if terms.get("min_bet") is not None:
            bet = max(bet, bet_size("min_bet", terms["min_bet"]))
        flat = replace(stakes, ramp=None, given_unit=bet, minutes_between_tables=None)
        if bet > stakes.unit and stakes.ramp and spec.table.side_bet:  # which is staked in units
            flat = replace(flat, ramp=Ramp.parse({0: bet / stakes.unit}), given_unit=stakes.unit)
        spec = replace(spec, approach=Approach(flat))
    return SessionSpec.checked(spec, bankroll=stakes.bankroll, **terms)


def deepest(tables: Iterable[list[Spec]]) -> list[Spec]:
    """Return the table whose shoes are dealt the furthest."""
    return max(tables, key=lambda table: last_card(table[0].table.rules))


def strategies_at(table: Iterable[Spec]) -> list[Strategy]:
    """Return each strategy of a table's jobs once, in order."""
    return list({spec.strategy.name: spec.strategy for spec in table}.values())


def read_grid(
    source: PathLike | Keys, allow_code: object = False, keywords: Keys | None = None
) -> Grid:
    """Check a batch file, or a dict of its keys, with any `keywords` in place of its own.

    A file may run code only with `allow_code`.
    """
    allowed, given = quantities.flag("allow_code", allow_code), _checked_keys(keywords or {})
    if isinstance(source, Mapping):
        return _grid(_checked_keys(source) | given, Path(), "Batch")
    if isinstance(source, list | tuple):
        raise CutcardError('Give a list by its key, as in batch(strategies=["basic", "hi-lo"]).')
    path = as_path(source)
    if named := [key for key in _FILE_KEYS if key in given]:
        raise CutcardError(
            f"{named[0]} may name files, which a batch file looks for in its own folder. Put it in"
            " the file, or give every key as a keyword."
        )
    keys = read_toml(path)
    with about(os.fspath(source)), code_allowed(allowed):
        return _grid(_checked_keys(keys) | given, path.parent, path.stem)


def _checked_keys(keys: Keys) -> dict[str, Any]:
    """Refuse any unknown key, and return the keys with a run's singular names made plural."""
    for key in keys:
        if key in _PLURALS and _PLURALS[key] in keys:
            raise CutcardError(f"{key} and {_PLURALS[key]} are one key. Give one of them.")
        if key not in (*_KEYS, *_PLURALS):
            advice = did_you_mean(str(key), _KEYS) or f" Its keys are {', '.join(_KEYS)}."
            if key in Rules().keywords():
                advice = f" To vary a rule, list its options, as in {CROSS_EXAMPLE}."
            if key == "allow_code":
                advice = " Whoever runs it decides that, with allow_code=True."
            raise CutcardError(f"{key!r:.80} is not a key of a batch.{advice}")
    return {_PLURALS.get(key, key): value for key, value in keys.items()}


def _grid(given: Keys, folder: Path, title: str) -> Grid:
    if not isinstance(title := given.get("title", title), str):
        raise CutcardError(f"title must be text, not {title!r:.80}.")
    is_exact = _is_exact(given)
    single = "title", "exact", "legend", "fill", "cross"
    values = {key: _listed(key, value) for key, value in given.items() if key not in single}
    session_terms = _session_terms(values, folder)
    if session_terms:
        values = {key: listed for key, listed in values.items() if key not in _SESSION_KEYS}
    with loader(given.get("legend"), given.get("fill", False), folder) as load:
        if "other_strategy" in values:
            values["other_strategy"] = _other_strategies(values["other_strategy"], load)
        strategies = _strategies(given.get("strategies"), values.get("strategies", ["basic"]), load)
    with about("cross"):
        cross = checked_cross(given["cross"]) if "cross" in given else []
    jobs, baselines = _jobs(strategies, _approaches(values, folder))
    settings = _values_of(values, ["rules", "penetrations", "seed", *_GOAL_KEYS, *_TABLE_KEYS])
    _check_size(len(jobs) * max(len(session_terms), 1) * math.prod(map(len, [*cross, *settings])))
    all_bets = [approach.bets for _, approach in jobs]
    if "side_ramp" in values:
        values["side_ramp"] = [_side_ramp(written, all_bets) for written in values["side_ramp"]]
    conditions = _conditions(values, _games(values, cross, strategies), folder)
    strategies = distinctly_named(for_bets(strategies, all_bets, conditions))
    if any(strategy.seeks_indices for strategy in strategies):  # each cut has indices of its own
        for rules in (table.rules for table in conditions if table.every_cut):
            if rules.cut is None:
                refuse_conflicts({"CSM" if rules.csm else "a fixed number of rounds", "every_cut"})
        conditions = list(dict.fromkeys(replace(table, every_cut=False) for table in conditions))
    goals = dict.fromkeys(Goal.checked(**mix) for mix in _mixes(values, _GOAL_KEYS))
    has_seed = values.get("seed", [None]) != [None]
    seeds = [0]
    if has_seed:
        seeds = [quantities.whole("seed", seed, 0, quantities.MAX_SEED) for seed in values["seed"]]
    tables = [
        [Spec(table, strategies[who], approach, goal, seed) for who, approach in jobs]
        for seed, goal, table in itertools.product(dict.fromkeys(seeds), goals, conditions)
    ]
    swept = [key for key, listed in values.items() if len(listed) > 1]
    grid = Grid(title, tables, baselines, swept, is_exact, has_seed, session_terms)
    if is_exact:
        _check_exact(grid)
    _check_together(grid)
    if session_terms:
        _ = grid.session_jobs  # which checks the terms of every job, before any is played
    return grid


def _session_terms(values: Keys, folder: Path) -> list[dict[str, Any]]:
    """Return every mix of the terms of sessions, or none in a batch of runs."""
    if "sessions" not in values:
        if stray := [key for key in _SESSION_ONLY_KEYS if key in values]:
            raise CutcardError(
                f"{stray[0]} belongs to sessions. Say how many, as in sessions = 10000."
            )
        return []
    if of_runs := [key for key in _RUN_ONLY_KEYS if any(values.get(key, ()))]:
        raise CutcardError(f"You can't combine sessions with {of_runs[0]}, which belongs to a run.")
    if any(bankroll is None for bankroll in values.get("bankroll", [None])):
        raise CutcardError("Sessions start from a bankroll. Give one, as in bankroll = 5000.")
    terms = {
        key: [None if _is_none(each) else each for each in values[key]]
        for key in _SESSION_KEYS
        if key in values
    }
    if "betting" in terms:
        systems = _each("betting", terms["betting"], lambda it: load_system(it or "flat", folder))
        _check_names("betting", ((each.name, code_hash(each.function)) for each in systems))
        terms["betting"] = [*systems]
    return _mixes(terms, _SESSION_KEYS)


def _is_exact(keys: Keys) -> bool:
    is_exact = quantities.flag("exact", keys.get("exact", False))
    if is_exact and (played := [key for key in keys if key not in _EXACT_KEYS]):
        raise CutcardError(
            "exact = true gives the edge of a flat bet on a fresh shoe, and deals no cards."
            f" Drop it, or drop {', '.join(played)}."
        )
    return is_exact


def _listed(key: str, value: Any) -> list[Any]:
    """Return the values of a key, which has either one or a list, range or array of them."""
    if key in ("ramps", "side_ramp") and _is_one_ramp(value):
        return [value]
    if hasattr(value, "tolist"):  # numpy's and pandas' own
        value = value.tolist()
    elif key == "strategies" and isinstance(value, Mapping):
        value = list(value.values())
    elif isinstance(value, Iterator | Set | ValuesView):
        value = list(itertools.islice(value, MAX_JOBS + 1))
    if not isinstance(value, list | tuple | range):
        return [value]
    if not 1 <= len(value) <= MAX_JOBS:
        raise CutcardError(f"{key} has {len(value):,} entries. List from 1 to {MAX_JOBS:,}.")
    if key == "side_pays" and not any(
        isinstance(each, list | tuple) or "/" in str(each) for each in value
    ):
        return [value]  # these are the lines of one pay table
    # Stepping by 0.1 gives the likes of 0.7999999999999999, which nobody means.
    return [float(f"{each:.14g}") if isinstance(each, float) else each for each in value]


def _is_one_ramp(value: Any) -> bool:
    """Tell whether a dict or a Series has a bet for each count. A Series may list whole ramps."""
    return hasattr(value, "items") and not any(":" in str(bet) for _, bet in value.items())


def _values_of(values: Keys, names: Iterable[str]) -> list[list[Any]]:
    return [values[name] for name in names if name in values]


def _mixes(values: Keys, names: Iterable[str]) -> list[dict[str, Any]]:
    """Return every way to take one value of each of these keys, of those that were given."""
    given = [name for name in names if name in values]
    _check_size(math.prod(map(len, listed := _values_of(values, given))))
    return [dict(zip(given, mix, strict=True)) for mix in itertools.product(*listed)]


def _check_size(jobs: int) -> None:
    if jobs > MAX_JOBS:
        raise CutcardError(f"The grid has {jobs:,} jobs, and the limit is {MAX_JOBS:,}. Split it.")


def _each(key: str, values: Iterable[Any], read: Callable[[Any], Item]) -> list[Item]:
    """Read each of a key's values, so that an error says which entry it is about."""
    items = []
    for number, value in enumerate(values, start=1):
        with about(f"{key}, entry {number}"):
            items.append(read(value))
    return items


def _check_names(key: str, functions: Iterable[tuple[str, object]]) -> None:
    """Refuse two different functions of one name, since jobs are told apart only by that."""
    firsts: dict[str, object] = {}
    for name, function in functions:
        if firsts.setdefault(name, function) != function:
            raise CutcardError(f"{key} has two functions named {name}. Rename one.")


def _strategies(
    given: object, sources: list[Any], load: Callable[[Any], Strategy]
) -> list[Strategy]:
    """Load our strategies, under the names that a dict of them gives."""
    if len(sources) > MAX_STRATEGIES:
        raise CutcardError(f"strategies may have at most {MAX_STRATEGIES} entries.")
    strategies = _each("strategies", sources, load)
    if not isinstance(given, Mapping):
        return strategies
    if not all(str(name).strip() for name in given):
        raise StrategyError("strategies: A strategy's name can't be empty.")
    return [each.replace(name=name) for name, each in zip(given, strategies, strict=True)]


def _other_strategies(sources: list[Any], load: Callable[[Any], Strategy]) -> list[Strategy | None]:
    if len(sources) == 1 and sources[0] is None:
        return [None]
    with about("other_strategy"):
        return [*distinctly_named([load("basic" if each is None else each) for each in sources])]


def _games(values: Keys, cross: list[list[str]], strategies: list[Strategy]) -> list[Rules]:
    if "rules" in values:
        _each("rules", values["rules"], as_rules)
    games = values.get("rules") or ["" if cross else as_rules(rules_for(None, *strategies))]
    return crossed(games, cross, values.get("penetrations", [None]))


def checked_cross(cross: object) -> list[list[str]]:
    """Check the lists of rules from each of which a game takes one option. One may be empty."""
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
    """Return each mix of a game, its options and a penetration, once. Refuse contradictions."""
    found = []
    for game, options in itertools.product(games, itertools.product(*cross)):
        with about("cross"):
            named = _joined(game if isinstance(game, str) else as_rules(game), options, cross)
        with about("penetrations"):
            found += [as_rules(named) if at is None else dealt_to(named, at) for at in penetrations]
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


def _conditions(values: Keys, games: list[Rules], folder: Path) -> list[Conditions]:
    """Return the conditions of each table. The games change the fastest, for `sharing_runs`."""
    mixes = _mixes(values, _TABLE_KEYS)
    for mix in mixes:
        mix.update({name: None for name in SIDE_OPTIONS if _is_none(mix.get(name))})
    for name, dependents in _DEPENDENTS.items():
        off = [mix for mix in mixes if _is_none(mix.get(name)) or str(mix[name]) == "0"]
        if len(off) < len(mixes):
            for mix in off:
                mix.update(dict.fromkeys(dependents))
    seatings = [
        Conditions.read(None, cast(ConditionOptions, mix | side_in_folder(mix, folder)))
        for mix in mixes
    ]
    pay_tables = [bet.table for each in seatings if (bet := each.side_bet) and bet.table]
    _check_names(
        "side_bet",
        ((f"{each.name}, paying {each.written}", each.line_of.tobytes()) for each in pay_tables),
    )
    return [replace(each, rules=rules) for each in dict.fromkeys(seatings) for rules in games]


def _side_ramp(written: Any, all_bets: list[Bets]) -> object:
    """Return a side ramp in units. The jobs of a table share it, so they must share their unit."""
    first, *others = (side_ramp_in_units(written, bets) for bets in all_bets)
    if any(other is not first and other != first for other in others):
        raise CutcardError("side_ramp is in money, and these bets have several units. Keep one.")
    return first


def _is_none(value: object) -> bool:
    """Tell whether a value goes without its option. TOML has no None, so it may say "none"."""
    return value is None or (isinstance(value, str) and value.strip().lower() == "none")


def _approaches(values: Keys, folder: Path) -> list[list[Approach]]:
    """Return the ways to bet and play the table, in a list for each mix of the flat stakes."""
    covers = _each(
        "cover",
        values.get("cover", [None]),
        lambda cover: Tactics.checked(cover=cover, folder=folder).cover,
    )
    _check_names("cover", ((each.name, each.function) for each in covers if each))
    loaded = {**values, "cover": [each and (each.function or each.name) for each in covers]}
    tactics = [read_tactics(cast(RunOptions, mix)) for mix in _mixes(loaded, TACTICS)]
    found: list[list[Approach]] = []
    for stakes in _mixes(values, _STAKES_KEYS):
        all_bets = _bets(values, stakes)
        _check_size(len(all_bets) * len(tactics) + sum(map(len, found)))
        mixes = itertools.product(all_bets, tactics)
        found.append(list(dict.fromkeys(itertools.starmap(Approach, mixes))))
    return list({tuple(each): each for each in found}.values())


def _bets(values: Keys, stakes: Keys) -> list[Bets]:
    """Return the bets of each ramp and each spread at these stakes, or else the flat bet."""

    def read(options: Keys, key: str = "ramp", value: object = None) -> Bets:
        return read_bets(cast(BetOptions, {**stakes, **options, key: value}))

    paces = _mixes(values, ["minutes_between_tables"])
    wishes = _mixes(values, ["minutes_between_tables", *_SPREAD_KEYS])
    ramps, spreads = values.get("ramps", []), values.get("spreads", [])
    _check_size(len(paces) * len(ramps) + len(wishes) * len(spreads))
    # Without a spread, this refuses the options that belong to one.
    flat, bets = [read(each) for each in (paces if spreads else wishes)], list[Bets]()
    for pace in paces:
        bets += _each("ramps", ramps, partial(read, pace, "ramp"))
    for wish in wishes:
        bets += _each("spreads", spreads, partial(read, wish, "spread"))
    return bets or flat


def _jobs(
    strategies: list[Strategy], by_stakes: list[list[Approach]]
) -> tuple[list[tuple[int, Approach]], list[int]]:
    """Return a table's jobs, as a strategy's place and an approach, and each one's baseline.

    A strategy that keeps no count bets flat and has no tactics. So one job stands for all that go
    by the count, and for a flat bet that is also played with tactics.
    """
    when_flat: dict[Approach, Approach] = {}
    for approaches in by_stakes:
        by_count = [each for each in approaches if each.needs_count]
        flat_bets = {each.bets for each in by_count if not stakes_of(each.bets).ramp}
        for each in approaches:
            when_flat[each] = by_count[0] if each.needs_count or each.bets in flat_bets else each
    jobs = [
        (who, approach)
        for who, strategy in enumerate(strategies)
        for approach in (when_flat if strategy.count else dict.fromkeys(when_flat.values()))
    ]
    firsts = {approach: place for place, (who, approach) in enumerate(jobs) if who == 0}
    return jobs, [firsts[each if strategies[0].count else when_flat[each]] for _, each in jobs]


def _check_cuts(tables: list[Conditions]) -> None:
    cuts = cuts_within(max((table.rules for table in tables), key=lambda rules: rules.cut or 0))
    for table in tables:
        if (cut := table.rules.cut or 0) not in cuts:
            raise CutcardError(
                f"every_cut tallies quarter decks and multiples of 5%, and {table.rules} is"
                f" neither. The nearest is cut={min(cuts, key=lambda each: abs(each - cut))}."
            )


def _check_exact(grid: Grid) -> None:
    if counter := next((spec.strategy for spec in grid.tables[0] if spec.strategy.count), None):
        raise CutcardError(
            f"strategies: {counter.name} counts cards, and an exact edge knows only a fresh shoe."
            " Drop it, or give rounds in place of exact."
        )
    games = {table[0].table.rules for table in grid.tables}
    if len(set(map(playing_rules, games))) < len(games):
        raise CutcardError(
            "Some of these games differ only in how the shoe is dealt, and an exact edge knows only"
            " a fresh shoe. Give rounds in place of exact."
        )
    if grid.has_seed:
        warn("The seed changes nothing, since exact edges take no shuffle.")


def _check_together(grid: Grid) -> None:
    """Refuse what is wrong only with a certain strategy at a certain table."""
    strategies = strategies_at(grid.tables[0])
    approaches = list(dict.fromkeys(spec.approach for spec in grid.tables[0]))
    all_bets = [approach.bets for approach in approaches]
    if any(map(needs_count, all_bets)) and not any(strategy.count for strategy in strategies):
        key = "spreads" if isinstance(all_bets[-1], RampSearch) else "ramps"
        raise CutcardError(f"{key}: {keeps_no_count(strategies[0].name)}")
    games: dict[object, list[list[Spec]]] = {}
    for table in grid.tables:
        check_together(table, "batches")
        conditions = table[0].table
        game = replace(conditions, rules=playing_rules(conditions.rules))
        dealing = conditions.rules.no_mid_shoe_entry, conditions.rules.rule_of
        games.setdefault((game, dealing), []).append(table)
    for tables in grid.sharing_runs:
        if tables[0][0].table.every_cut:
            _check_cuts([table[0].table for table in tables])
    followed = set[object]()
    for conditions in (deepest(tables)[0].table for tables in games.values()):
        rules = conditions.rules
        for asked in strategies:
            with about(f"strategies, under {rules}"):
                counts = _counts_told_apart(before_search(asked, conditions), conditions)
            # Games that differ in nothing that tactics see are checked once.
            seats = conditions.spots, conditions.other_players, conditions.side_bet
            seen = counts, rules.decks, rules.cut, rules.no_mid_shoe_entry, rules.rule_of, seats
            if counts and seen not in followed:
                followed.add(seen)
                with about(f"{asked.name}, under {rules}"):
                    _check_approaches(approaches, counts, conditions)


def _counts_told_apart(strategy: Strategy, conditions: Conditions) -> range | None:
    """Return the counts that a strategy tallies, after checking any play that could be illegal."""
    counter = counter_for(strategy, conditions)
    counts = counter.counts if counter else None
    # Only a function can make an illegal play, or none.
    coded = strategy.has_function or conditions.others.has_function
    if coded or conditions.side_bet or (strategy.indices and not counter):
        (program,) = plan_for(conditions, [strategy], seed=0).programs
        return counts and program.counts  # a function may read further counts
    return counts


def _check_approaches(approaches: list[Approach], counts: range, conditions: Conditions) -> None:
    with about("ramps"):
        for approach in approaches:
            if isinstance(approach.bets, Stakes):
                approach.bets.bets(counts)
    for approach in approaches:
        if approach.named:
            check_tactics(counts, approach, conditions)
