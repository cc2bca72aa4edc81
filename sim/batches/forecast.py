"""A dry run: the jobs, and a guess at their time from a sample of the first table."""

import time
from dataclasses import replace

from ..engine.backend import backend_for
from ..engine.plan import Plan
from ..game.rules import playing_rules
from ..results.bets import widest_interval
from ..results.breakdowns import Rows
from ..results.factors import rule_columns
from ..results.precision import rounds_by_default
from ..results.ramp_search import RampSearch
from ..runs.driver import Driver, Goal
from ..runs.preparing import plan_for
from ..runs.workers import Workers
from .exact_jobs import exact_rows
from .grid import Grid, deepest
from .head_start import strategies_at
from .lining_up import line_up, spread_columns
from .table import with_every_column

_GPU_SAMPLE_SECONDS = 1.0  # its first launches are small, and so slow


def forecast(grid: Grid, workers: Workers) -> Rows:
    """Work that is already stored is not taken off."""
    if grid.goal is None:
        return _exact_forecast(grid)
    started, table = time.perf_counter(), deepest(grid.sharing_runs[0])
    sample = replace(grid, strategies=strategies_at(grid, table, workers))
    searching, started = time.perf_counter() - started, time.perf_counter()
    plan_for(table, sample.strategies, seed=0)
    games = len({playing_rules(table.rules) for table in grid.tables})
    preparing = (time.perf_counter() - started) * games / len(grid.tables)
    preparing = searching + preparing / min(workers.count, games)
    started, lineup = time.perf_counter(), line_up(sample, grid.goal, table, 0, workers)
    plan, scouting = lineup.plan, time.perf_counter() - started
    driver = Driver(plan, lineup.runs, workers)
    driver.play(Goal(sampled := _sample_rounds(plan), None, grid.goal.removes_luck))
    while workers.gpu and max(run.seconds for run in driver.runs) < _GPU_SAMPLE_SECONDS:
        driver.play(Goal(sampled := 2 * sampled, None, grid.goal.removes_luck))
    rounds = grid.goal.rounds or 0
    if grid.goal.precision:
        widest = min(widest_interval(driver.runs, lineup.judged), 1)
        rounds = int(sampled * (widest / grid.goal.precision) ** 2)
    elif not rounds:
        rounds = rounds_by_default(driver.runs, lineup.judged)
    playing = max(run.seconds for run in driver.runs) * rounds / sampled
    playing = (scouting + playing) * len(grid.sharing_runs) / len(grid.tables)
    rows = []
    for table in grid.tables:
        for job in grid.jobs:
            strategy, (bets, tactics, *_) = (
                grid.strategies[job.strategy],
                grid.approaches[job.approach],
            )
            row = {"rules": str(table.rules), "strategy": strategy.name, "rounds": rounds}
            row |= spread_columns(bets) | tactics.keywords() if strategy.count else {}
            if strategy.count and not isinstance(bets, RampSearch) and bets.ramp:
                row["ramp"] = str(bets.ramp)
            row["estimated_seconds"] = (preparing + playing) / len(grid.jobs)
            rows.append(row | rule_columns(table.rules))
    return with_every_column(rows)


def _exact_forecast(grid: Grid) -> Rows:
    exact_rows(grid.tables[0].rules, grid.strategies[:1])  # which loads the analyser's kernels
    started = time.perf_counter()
    exact_rows(grid.tables[-1].rules, grid.strategies)
    seconds = (time.perf_counter() - started) / len(grid.strategies)
    return [
        {"rules": str(table.rules), "strategy": strategy.name, "estimated_seconds": seconds}
        | rule_columns(table.rules)
        for table in grid.tables
        for strategy in grid.strategies
    ]


def _sample_rounds(plan: Plan) -> int:
    """A span's worth."""
    return backend_for(plan).span(plan) * plan.usual_rounds(plan.programs[0])
