"""This module sets up the jobs of each table, and plays their first rounds, in any process.

With luck removed, that is usually all of it. A run holds whole shoes from the first, so where the
head start ends changes no number.
"""

from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from ..betting.ramp_search import Bets
from ..engine.plan import Plan
from ..errors import CutcardError, about
from ..exact.edge import edge
from ..game.rules import Rules, choosing_rules, playing_rules
from ..index_search.own_indices import with_indices
from ..results.best_ramp import Judged
from ..runs.driver import SETTLED_ROUNDS, Driver
from ..runs.executor import InTurn, Workers, shared_out
from ..runs.notes import table_notes
from ..runs.planning import check_memory, empty_lineup
from ..runs.tactics_search import with_tactics_found
from ..spec.conditions import Conditions
from ..spec.spec import Hardware, Spec
from ..statistics.run import Run
from .grid import Grid, deepest, strategies_at

_LARGEST_LOT, _LOTS_A_WORKER = 4, 2
_FURTHEST_AHEAD = 32  # tables, since what is played before its turn waits in memory, unsaved


class LinedUp(NamedTuple):
    """This holds the runs that one table's jobs need, some of which may share a run."""

    plan: Plan
    runs: list[Run]
    judged: Judged
    jobs: list[tuple[int, Bets]]  # each job's place among the runs, and its bets
    notes: list[str]


def line_up(specs: list[Spec], workers: Workers) -> LinedUp:
    """Plan the runs of one table's jobs, after finding any tactics that they seek."""
    by_name = {spec.strategy.name: spec for spec in specs}
    lineup, jobs = empty_lineup(list(by_name.values())), []
    for spec in specs:
        who = list(by_name).index(spec.strategy.name)
        approach = with_tactics_found(lineup, who, spec.approach, spec.goal, workers)
        jobs.append((lineup.add(who, approach), approach.bets))
    check_memory(lineup.runs, workers)
    return LinedUp(lineup.plan, lineup.runs, lineup.judged, jobs, lineup.notes)


def exact_edges(specs: list[Spec]) -> list[float]:
    """Work out the house edge of each of one table's jobs."""
    table = specs[0].table
    return [
        edge(
            table.rules, spec.strategy, mistakes=table.mistakes, sees_hole_card=table.sees_hole_card
        )
        for spec in specs
    ]


class Start(NamedTuple):
    """A table that is set up has either its runs, perhaps partly played, or its exact edges."""

    notes: list[str]
    lined_up: LinedUp | None
    edges: list[float]


class _Order(NamedTuple):
    specs: list[Spec]  # of one table
    is_exact: bool
    with_notes: bool
    most_rounds: int = SETTLED_ROUNDS  # of a head start


class _LongJobError(Exception):
    """This ends the head start of a job that all the workers should share, with checkpoints."""


def started(grid: Grid, workers: Workers, resumes: bool) -> Generator[Start, None, None]:
    """Set up each table in order. No rounds are played if they may be stored or go to a GPU."""
    played = list(map(deepest, grid.sharing_runs))
    tables = [specs[0].table for specs in played]
    games = [replace(table, rules=playing_rules(table.rules)) for table in tables]
    orders = [
        _Order(with_found_indices(specs, workers), grid.is_exact, with_notes=game != before)
        for specs, game, before in zip(played, games, [None, *games], strict=False)
    ]
    if any(map(_holds_users_code, grid.specs)):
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
    """Group the tables' places into lots that can share a set-up, ordered by their firsts."""
    largest = min(_LARGEST_LOT, len(tables) // (_LOTS_A_WORKER * max(workers, 1)))
    lots, latest = [[0]], dict[Rules, list[int]]()
    for at, table in enumerate(tables[1:], start=1):
        lot = latest.get(game := choosing_rules(table.rules))
        if not lot or len(lot) >= largest or at - lot[0] > _FURTHEST_AHEAD:
            lots.append(lot := [])
            latest[game] = lot
        lot.append(at)
    return lots


def on_this_machine(workers: Workers) -> Hardware:
    """Return the hardware for a search for indices, which this machine makes and keeps."""
    return Hardware(None if workers.is_cluster else workers.count)


def with_found_indices(specs: list[Spec], workers: Workers) -> list[Spec]:
    """Give a table's strategies the indices that they seek."""
    found = {
        strategy.name: with_indices(strategy, specs[0].table, on_this_machine(workers))
        for strategy in strategies_at(specs)
    }
    return [replace(spec, strategy=found[spec.strategy.name]) for spec in specs]


def _holds_users_code(spec: Spec) -> bool:
    """Tell whether a job has a function, which another process may lack or be unable to run."""
    cover, table = spec.approach.tactics.cover, spec.table
    others = table.other_strategy and table.others.has_function
    return bool(spec.is_asked or spec.strategy.has_function or others or (cover and cover.function))


def _set_up(order: _Order, workers: Workers) -> Start:
    table, strategies = order.specs[0].table, strategies_at(order.specs)
    with about(f"Under {table.rules}"):
        notes = list(table_notes(strategies, table)) if order.with_notes else []
        if order.is_exact:
            return Start(notes, None, exact_edges(order.specs))
        lined_up = line_up(order.specs, workers)
    return Start([*notes, *lined_up.notes], lined_up, [])


def _head_starts(orders: list[_Order], plays: bool) -> list[Start | None]:
    return [_head_start(order, plays) for order in orders]


def _head_start(order: _Order, plays: bool) -> Start | None:
    """Set up a table and play its first rounds. After an error, None leaves it to the batch."""

    def stop_if_long(driver: Driver) -> None:
        played = max(run.tally.rounds for run in driver.runs)
        if max(driver.expected_rounds, played) > order.most_rounds:
            raise _LongJobError

    try:
        start = _set_up(order, InTurn())
        if not (plays and start.lined_up):
            return start
        lined_up = start.lined_up
        driver = Driver(lined_up.plan, lined_up.runs, InTurn(), lined_up.judged, stop_if_long)
        with suppress(_LongJobError):
            driver.play(order.specs[0].goal)
    except CutcardError:
        return None
    return start._replace(lined_up=lined_up._replace(runs=driver.runs))
