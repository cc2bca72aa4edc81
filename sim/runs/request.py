"""A run or a comparison as it was asked for, and playing it from start to finish."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from .. import quantities
from ..errors import CutcardError, StrategyError, WorkersLost, warn
from ..exact.basic import policy_for
from ..exact.edge import policy_edge
from ..exact.shoe import fresh_shoe
from ..indexing.adding import with_indices
from ..quantities import given_to
from ..results.bets import Bets, bets_among, needs_count, result_of, stakes_for
from ..results.factors import beside
from ..results.penetrations import at_own_cut_only
from ..results.ramp_search import RampSearch
from ..results.result import Result
from ..results.run import Conditions, Run
from ..results.stakes import Stakes
from ..strategy.files import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, with_mistakes, with_usual_indices
from ..strategy.tactics import Tactics
from .driver import Driver, Goal
from .entries import Entries
from .lineups import Approach, Lineup, check_minutes
from .live_runs import LiveDriver, live_goal
from .live_table import LiveTable, check_live_workers, is_live
from .notes import warn_of_table
from .preparing import checked_seed, plan_for
from .progress import progress_bar
from .workers import Workers, hired

MAX_STRATEGIES = 50


@dataclass(frozen=True)
class Request:
    tables: list[Conditions]  # which differ only in what the other players play
    goal: Goal
    bets: Bets
    tactics: Tactics = field(default_factory=Tactics)
    seed: int | None = None
    exact: bool = False
    workers: object = None
    scheduler: object = None
    device: object = "cpu"
    progress: bool | None = None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Request":
        """From a public function's arguments, or from the flags that a command was given."""
        tables, bets = _tables(options), bets_among(options)
        checked = {"tables": tables, "goal": given_to(Goal.checked, options), "bets": bets}
        return given_to(cls, {**options, **checked, "tactics": given_to(Tactics.checked, options)})


def _tables(options: Mapping[str, Any]) -> list[Conditions]:
    others = options.get("other_strategy")
    if not isinstance(others, list | tuple):
        return [Conditions.among(options)]
    if not 1 <= len(others) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} other strategies, not {len(others)}.")
    named = distinctly_named([load_strategy(source) for source in others])
    return [Conditions.among({**options, "other_strategy": each}) for each in named]


def play(
    request: Request, sources: Sequence[StrategyLike], costs_cover: bool = False
) -> list[Result]:
    """A result for each strategy at each table."""
    if not 1 <= (rows := len(sources) * len(request.tables)) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} strategies, not {rows}.")
    seed, bets, goal = checked_seed(request.seed), request.bets, request.goal
    strategies = distinctly_named(for_bets(map(load_strategy, sources), [bets], request.tables))
    approach = Approach(bets, request.tactics)
    check_minutes([approach])
    for table in request.tables:
        approach.check(table)
        approach.check_strategies(strategies, table)
    if any(is_live(strategy, table) for strategy in strategies for table in request.tables):
        check_live_workers(request.workers, request.scheduler)
        goal = live_goal(goal)
    with (
        hired(request.workers, request.scheduler, request.device) as pool,
        progress_bar("rounds", request.progress) as update,
    ):
        asked, strategies = strategies, _with_indices(request, strategies, request.tables[0])
        seated = [
            _Seated(table, _beside(strategy, table) if request.tables[1:] else strategy)
            for strategy in strategies
            for table in request.tables
        ]
        lineups = _lineups(request.tables, seated, seed)
        compiled = [Entries.scouted(each, approach, goal, pool, costs_cover) for each in lineups]
        drivers = _drivers(request, lineups, seated, seed, pool, update)
        for table in request.tables:
            warn_of_table(strategies, table)
        for note in dict.fromkeys(note for lineup in lineups for note in lineup.notes):
            warn(note)
        if needs_count(bets) and request.tables[0].rules.csm:
            warn("Under CSM every bet is made at the starting count, so a ramp never moves.")
        interrupted = _drive(drivers, goal)
        played = {run.strategy["name"]: (run, bets) for run in drivers[-1].runs}  # any live ones
        for entries, driver in zip(compiled, drivers, strict=False):
            played |= entries.finished(driver.runs)
        if request.tables[0].every_cut and any(each.seeks_indices for each in asked):
            at_table = partial(_seated_at, request, asked)
            try:
                if not interrupted:
                    for entries, driver in zip(compiled, drivers, strict=True):
                        played |= entries.with_shallower_cuts(driver.runs, at_table, pool)
            except (KeyboardInterrupt, WorkersLost):
                interrupted = True
            if interrupted:
                warn("The shallower cuts were not all played, so this result has only the deepest.")
                played = {name: (at_own_cut_only(run), own) for name, (run, own) in played.items()}
    return [
        result_of(replace(run, interrupted=interrupted), own)
        for run, own in (played[each.name] for _, each in seated)
        if run.tally.rounds
    ]


def _with_indices(request: Request, asked: list[Strategy], table: Conditions) -> list[Strategy]:
    return [with_indices(each, table, request.workers, request.progress) for each in asked]


def _seated_at(request: Request, asked: list[Strategy], table: Conditions) -> list[Strategy]:
    """Return the strategies with this table's indices, under the names that their rows have."""
    found = _with_indices(request, asked, table)
    return [_beside(each, table) for each in found] if request.tables[1:] else found


class _Seated(NamedTuple):
    table: Conditions
    strategy: Strategy


def _beside(strategy: Strategy, table: Conditions) -> Strategy:
    return strategy.replace(name=beside(strategy.name, table.other_strategy))


def _lineups(tables: list[Conditions], seated: list[_Seated], seed: int) -> list[Lineup]:
    """Of the strategies that aren't live, at each table that has any."""
    return [
        Lineup(table, own, plan_for(table, own, seed))
        for table in tables
        if (own := [each for at, each in seated if at is table and not is_live(each, at)])
    ]


def _drivers(
    request: Request,
    lineups: list[Lineup],
    seated: list[_Seated],
    seed: int,
    pool: Workers,
    update: Callable[[int, int], None],
) -> list[Driver | LiveDriver]:
    """One for each table's compiled strategies, and then one for all that are live."""

    def report(driver: Driver) -> None:
        update(driver.fewest_rounds, driver.expected_rounds)

    drivers: list[Driver | LiveDriver] = []
    for lineup in lineups:
        drivers.append(Driver(lineup.plan, lineup.runs, pool, lineup.judged, report))
    if live := [LiveTable(at, each, seed) for at, each in seated if is_live(each, at)]:
        if pool.gpu:
            pool.gpu.pass_over("a live strategy")
        drivers.append(LiveDriver(live, [request.bets], update))
    by_name = {strategy.name: strategy for _, strategy in seated}
    for driver in drivers:
        driver.runs = [_ready(run, by_name[run.strategy["name"]], request) for run in driver.runs]
    return drivers


def _ready(run: Run, strategy: Strategy, request: Request) -> Run:
    if isinstance(request.bets, Stakes):
        stakes_for(run, request.bets).bets(run.scale.counts)  # which refuses a ramp that can't be
    if not quantities.flag("exact", request.exact):
        return run
    if run.conditions.side_bet:
        raise CutcardError("The exact edge is of the main bet alone. Drop exact, and see side-bet.")
    if run.scale.rows:
        raise CutcardError("The exact edge knows no tactics, and no spots by count. Drop exact.")
    if strategy.count and needs_count(request.bets):
        raise CutcardError("The exact edge is for a flat bet. Drop the ramp, or drop exact.")
    rules, erring = run.conditions.rules, with_mistakes(strategy, run.conditions.mistakes)
    return replace(run, exact_house_edge=policy_edge(policy_for(erring, rules), fresh_shoe(rules)))


def _drive(drivers: Sequence[Driver | LiveDriver], goal: Goal) -> bool:
    """Returns whether it was interrupted."""
    try:
        for driver in drivers:
            driver.play(goal)
    except (KeyboardInterrupt, WorkersLost) as cause:
        rounds = {run.strategy["name"]: run.tally.rounds for each in drivers for run in each.runs}
        if not any(rounds.values()):
            raise
        if isinstance(cause, WorkersLost):
            warn(str(cause))
        fewest = min(filter(None, rounds.values()))
        unplayed = "".join(f" {name} has none." for name in rounds if not rounds[name])
        warn(f"Interrupted. These figures are of the {fewest:,} rounds played.{unplayed}")
        return True
    return False


def for_bets(
    strategies: Iterable[Strategy], all_bets: Sequence[Bets], tables: Sequence[Conditions]
) -> list[Strategy]:
    """Return the strategies as they are played: with a spread, a built-in count has indices."""
    has_spread = any(isinstance(bets, RampSearch) for bets in all_bets)
    if has_spread and not all(table.rules.csm for table in tables):
        return list(map(with_usual_indices, strategies))
    return list(strategies)


def distinctly_named(strategies: Sequence[Strategy]) -> list[Strategy]:
    named: dict[str, Strategy] = {}
    for strategy in strategies:
        name, number = strategy.name, 1
        while name in named:
            name = f"{strategy.name} ({(number := number + 1)})"
        named[name] = strategy if number == 1 else strategy.replace(name=name)
    return list(named.values())
