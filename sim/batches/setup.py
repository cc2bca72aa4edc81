"""Setting up the jobs of each table, and playing their first rounds, in any process.

With luck removed, that is usually all of it. A run holds whole shoes from the first, so where the
head start ends changes no number.
"""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from ..betting.ramp_search import Bets, RampSearch
from ..engine.plan import Plan
from ..errors import CutcardError, about
from ..exact.edge import edge
from ..game.rules import Rules, choosing_rules, playing_rules
from ..index_search.own_indices import with_indices
from ..results.best_ramp import Judged
from ..runs.driver import SETTLED_ROUNDS, Driver
from ..runs.executor import InTurn, Workers, shared_out
from ..runs.notes import table_notes
from ..runs.planning import Lineup, check_memory, plan_for
from ..runs.tactics_search import settled
from ..spec.conditions import Conditions
from ..spec.spec import Goal, Hardware
from ..statistics.breakdowns import Rows
from ..statistics.run import Run
from ..strategy.strategy import Strategy
from ..study.contrasts import EXACT_DECIMALS
from ..study.factors import rule_columns
from .grid import Grid, JobPlace, deepest


class LinedUp(NamedTuple):
    plan: Plan
    runs: list[Run]
    judged: Judged
    jobs: dict[JobPlace, tuple[int, Bets]]  # each one's place among the runs
    notes: list[str]


def line_up(grid: Grid, goal: Goal, table: Conditions, seed: int, workers: Workers) -> LinedUp:
    lineup, jobs = Lineup(table, grid.strategies, plan_for(table, grid.strategies, seed)), {}
    for job in grid.jobs:
        approach = settled(lineup, job.strategy, grid.approaches[job.approach], goal, workers)
        jobs[job] = lineup.add(job.strategy, approach), approach.bets
    check_memory(lineup.runs, workers)
    return LinedUp(lineup.plan, lineup.runs, lineup.judged, jobs, lineup.notes)


def spread_columns(bets: Bets) -> dict[str, Any]:
    if not isinstance(bets, RampSearch):
        return {}
    return {"spread": bets.spread} | ({"spread_spots": bets.spots} if bets.spots > 1 else {})


def exact_rows(rules: Rules, strategies: Sequence[Strategy]) -> Rows:
    """They have the columns of a played job that mean something here, with errors of 0."""
    edges = [edge(rules, strategy) for strategy in strategies]
    gaps = [round(edges[0] - house_edge, EXACT_DECIMALS) for house_edge in edges]
    return [
        {
            "rules": str(rules),
            "strategy": strategy.name,
            "ev": -house_edge,
            "ev_se": 0.0,
            "house_edge": house_edge,
            "house_edge_se": 0.0,
            "exact_house_edge": house_edge,
            "difference": gap,
            "difference_se": 0.0,
            "distinguishable": gap != 0,
            "baseline": strategies[0].name,
            **rule_columns(rules),
            "description": strategy.description,
        }
        for strategy, house_edge, gap in zip(strategies, edges, gaps, strict=True)
    ]


_LARGEST_LOT, _LOTS_A_WORKER = 4, 2
_FURTHEST_AHEAD = 32  # tables, since what is played before its turn waits in memory, unsaved


class Start(NamedTuple):
    notes: list[str]
    lined_up: LinedUp | None
    exact: Rows


class _Order(NamedTuple):
    grid: Grid  # of one table
    seed: int
    with_notes: bool
    most_rounds: int = SETTLED_ROUNDS  # of a head start


class _LongJobError(Exception):
    """It is better shared among all the workers, with checkpoints."""


def started(grid: Grid, seed: int, workers: Workers, resumes: bool) -> Generator[Start, None, None]:
    """For each table in order. No rounds are played where they may be stored, or go to a GPU."""
    tables = list(map(deepest, grid.sharing_runs))
    games = [playing_rules(table.rules) for table in tables]
    grids = [
        replace(grid, tables=[table], strategies=strategies_at(grid, table, workers))
        for table in tables
    ]
    orders = [
        _Order(own, seed, with_notes=game != before)
        for own, game, before in zip(grids, games, [None, *games], strict=False)
    ]
    if _holds_users_code(grid):
        yield from (_set_up(order, workers) for order in orders)
        return
    orders[0] = orders[0]._replace(most_rounds=0)  # all wait for it, so it need only compile
    lots, ready = _lots(tables, workers.count), dict[int, Start | None]()
    task = partial(_head_starts, plays=not (resumes or workers.gpu))
    with closing(shared_out(task, [[orders[at] for at in lot] for lot in lots], workers)) as done:
        outcomes = zip(lots, done, strict=True)
        for at, order in enumerate(orders):
            if at not in ready:
                lot, starts = next(outcomes)
                ready |= zip_longest(lot, starts or [])
            yield ready.pop(at) or _set_up(order, workers)


def _lots(tables: list[Conditions], workers: int) -> list[list[int]]:
    """The tables' places, in order of each lot's first. Those of a lot can share their set-up."""
    largest = min(_LARGEST_LOT, len(tables) // (_LOTS_A_WORKER * max(workers, 1)))
    lots, latest = [[0]], dict[Rules, list[int]]()
    for at, table in enumerate(tables[1:], start=1):
        lot = latest.get(game := choosing_rules(table.rules))
        if not lot or len(lot) >= largest or at - lot[0] > _FURTHEST_AHEAD:
            lots.append(lot := [])
            latest[game] = lot
        lot.append(at)
    return lots


def strategies_at(grid: Grid, table: Conditions, workers: Workers) -> list[Strategy]:
    """Indices are found on this machine, which keeps them for the next batch."""
    threads = None if workers.is_cluster else workers.count
    return [with_indices(strategy, table, Hardware(threads)) for strategy in grid.strategies]


def _holds_users_code(grid: Grid) -> bool:
    """Another process may not have it, or what it reads."""
    others = (table.others for table in grid.tables if table.other_strategy)
    covers = (approach.tactics.cover for approach in grid.approaches)
    coded = any(strategy.has_function for strategy in (*grid.strategies, *others))
    return coded or any(cover and cover.function for cover in covers)


def _set_up(order: _Order, workers: Workers) -> Start:
    grid, (table,) = order.grid, order.grid.tables
    with about(f"Under {table.rules}"):
        notes = list(table_notes(grid.strategies, table)) if order.with_notes else []
        if grid.goal is None:
            return Start(notes, None, exact_rows(table.rules, grid.strategies))
        lined_up = line_up(grid, grid.goal, table, order.seed, workers)
    return Start([*notes, *lined_up.notes], lined_up, [])


def _head_starts(orders: list[_Order], plays: bool) -> list[Start | None]:
    return [_head_start(order, plays) for order in orders]


def _head_start(order: _Order, plays: bool) -> Start | None:
    """None after an error, which the batch then meets itself, and reports in its turn."""

    def stop_if_long(driver: Driver) -> None:
        played = max(run.tally.rounds for run in driver.runs)
        if max(driver.expected_rounds, played) > order.most_rounds:
            raise _LongJobError

    try:
        start = _set_up(order, InTurn())
        if not (plays and start.lined_up and order.grid.goal):
            return start
        lined_up = start.lined_up
        driver = Driver(lined_up.plan, lined_up.runs, InTurn(), lined_up.judged, stop_if_long)
        with suppress(_LongJobError):
            driver.play(order.grid.goal)
    except CutcardError:
        return None
    return start._replace(lined_up=lined_up._replace(runs=driver.runs))
