"""`batch`: playing a grid's jobs in order, or only forecasting their time."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from .. import quantities
from ..betting.ramp_search import RampSearch
from ..betting.stakes import Stakes
from ..engine.backend import backend_for
from ..engine.plan import Plan
from ..errors import about, warn
from ..files import PathLike, check_writable, note_output, one_command
from ..game.rules import playing_rules
from ..results.best_ramp import result_of, rounds_by_default, stakes_for, widest_interval
from ..results.every_cut import cut_at
from ..results.result import priced_of
from ..runs.driver import Driver
from ..runs.executor import Workers, keeping_work, open_workers, progress_bar
from ..runs.planning import check_memory, plan_for
from ..spec.conditions import Conditions
from ..spec.conflicts import refuse_conflicts
from ..spec.keywords import takes_options
from ..spec.spec import Goal, Hardware, HardwareOptions, checked_seed
from ..statistics.breakdowns import Rows
from ..statistics.run import Run
from ..study.factors import rule_columns
from ..study.study import Pairing, compared, pairing_of
from .folder import (
    CSV_NAME,
    JSON_NAME,
    Aim,
    BatchTable,
    Work,
    opened,
    with_every_column,
    write_table,
)
from .grid import Grid, deepest, read_grid
from .setup import LinedUp, exact_rows, line_up, spread_columns, started, strategies_at

if TYPE_CHECKING:
    import pandas as pd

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


_CHECKPOINT_SECONDS = 2.0
_PLAY_TO_SAVING = 20  # where saving is slow, checkpoints are spaced out to keep this ratio


@takes_options
def batch(
    grid: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    dry_run: bool = False,
    allow_code: bool = False,
    **options: Unpack[HardwareOptions],
) -> "pd.DataFrame":
    """Run a batch file, or a dict of its keys, and return a DataFrame with a row for each job.

    out: a folder for results.csv and for the work, from which the same call resumes.
    dry_run: only list the jobs, each with `estimated_seconds`.
    allow_code: let a batch file run the Python files that it names. A dict always may.
    """
    with one_command():
        checked = read_grid(grid, allow_code)
        return run_batch(checked, out, Hardware.read(workers, options), dry_run).frame()


def run_batch(grid: Grid, out: PathLike | None, hardware: Hardware, dry_run: object) -> BatchTable:
    refuse_conflicts({*hardware.features, *([] if grid.goal else ["exact edges"])})
    if quantities.flag("dry_run", dry_run):
        with open_workers(hardware) as pool:
            return BatchTable(grid.title, forecast(grid, pool), {})
    rows: Rows = []
    pairing: Pairing = {}
    with (
        open_workers(hardware) as pool,
        nullcontext() if out is None else opened(out) as work,
        progress_bar("jobs", hardware.progress) as update,
    ):
        for name in (CSV_NAME, JSON_NAME) if work else ():
            path = work.folder / name  # type: ignore[union-attr]
            check_writable(path)
            note_output(path, f"The batch's {name}")
        seed = work.seed() if work and grid.seed is None else checked_seed(grid.seed)
        jobs, noted = len(grid.tables) * len(grid.jobs), set[str]()

        def report(part: float) -> None:
            update(len(rows) + int(part * len(grid.jobs)), jobs)

        def kept() -> str | None:
            """A folder's work is kept in the folder, and no table is written until it is whole."""
            done = f"{len(rows):,} of {jobs:,} jobs were done."
            if rows and not work:
                return done
            warn(f"{done} Run it again to resume." if work and grid.goal else done)
            return None

        starts = started(grid, seed, pool, resumes=bool(work and work.has_runs))
        with keeping_work(kept), closing(starts):
            for tables, start in zip(grid.sharing_runs, starts, strict=True):
                _warn_once(start.notes, tables[0], noted)
                if start.lined_up and grid.goal:
                    playing = _Table(grid, grid.goal, start.lined_up, work)
                    with about(f"Under {deepest(tables).rules}"):
                        playing.play(pool, report)
                    for table in tables:
                        rows += playing.rows(table.rules.cut, pairing)
                rows += start.exact
                report(0)
        finished = BatchTable(grid.title, with_every_column(rows), pairing)
        if work:
            write_table(work.folder, finished)
    return finished


def _warn_once(notes: list[str], table: Conditions, noted: set[str]) -> None:
    """Many games can call for the same note, so it names the first."""
    for note in notes:
        if note not in noted:
            noted.add(note)
            warn(f"{note} The first game with this note is {table.rules}.")


class _Table:
    """The jobs that share one table's shoes."""

    def __init__(self, grid: Grid, goal: Goal, lined_up: LinedUp, work: Work | None) -> None:
        self.grid, self.work = grid, work
        self.plan, self.runs, self.judged, self.jobs, _ = lined_up
        jobs = [(self.runs[place], bets) for place, bets in self.jobs.values()]
        judged = (f"{run.fingerprint} {bets if run.counts else 'flat'}" for run, bets in jobs)
        self.aim = Aim(goal, frozenset(judged))
        if work:
            self._resume(work)

    def _resume(self, work: Work) -> None:
        """Carry on from the stored work.

        Where all of that has its luck left in, it goes on so, unless the batch says otherwise.
        """
        aims = [self.aim]
        if self.aim.goal.remove_luck is None:
            aims.append(self.aim._replace(goal=replace(self.aim.goal, remove_luck=False)))
        for aim in aims:
            runs = [work.resumed(self.plan, run, aim) for run in self.runs]
            if any(run.tally.shoes for run in runs):
                self.aim, self.runs = aim, runs
                return

    def play(self, workers: Workers, report: Callable[[float], None]) -> None:
        due = time.monotonic() + _CHECKPOINT_SECONDS

        def after_span(driver: Driver) -> None:
            nonlocal due
            report(min(driver.fewest_rounds / max(driver.expected_rounds, 1), 1))
            if (saving := time.monotonic()) >= due:
                self._save(driver.runs)
                took = time.monotonic() - saving
                due = saving + max(_CHECKPOINT_SECONDS, _PLAY_TO_SAVING * took)

        check_memory(self.runs, workers)  # the table may have been set up by a lone worker
        driver = Driver(self.plan, self.runs, workers, self.judged, after_span)
        try:
            driver.play(self.aim.goal)
        finally:
            self._save(driver.runs)

    def _save(self, runs: list[Run]) -> None:
        for run, saved, (bets, *_) in zip(runs, self.runs, self.judged, strict=True):
            if self.work and run.tally.shoes and (run is not saved or not self._is_stored(run)):
                # It can be opened only at stakes that fit its tactics.
                fitted = run.scale.covered or (run.scale.rows and run.has_bets)
                stakes = stakes_for(run, bets, quick=True) if fitted else Stakes()
                self.work.save(self.plan, run, stakes, self.aim)
        self.runs = runs

    def _is_stored(self, run: Run) -> bool:
        return bool(
            self.work and (self.work.folder / self.work.name(self.plan, run, self.aim)).exists()
        )

    def rows(self, cut: int | None, pairing: Pairing) -> Rows:
        """The jobs' rows at this cut. What pairs them is added to `pairing`."""
        grid, rows, runs = self.grid, [], [cut_at(run, cut) for run in self.runs]
        results = {job: result_of(runs[place], bets) for job, (place, bets) in self.jobs.items()}
        for job, result in results.items():
            first = results[job._replace(strategy=0, approach=grid.own_approach(0, job.approach))]
            run = self.runs[self.jobs[job][0]]
            row = compared(result, first)
            pairing |= pairing_of(row, priced_of(result).figures)
            del row["interrupted"]
            row["description"] = run.strategy["description"]
            row |= spread_columns(grid.approaches[job.approach].bets) if run.counts else {}
            row |= {"every_cut": True} if run.conditions.every_cut else {}
            if self.work:
                row["file"] = self.work.name(self.plan, run, self.aim)
            rows.append(row)
        return rows
