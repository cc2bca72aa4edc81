"""`batch` plays a grid's jobs in order, or only forecasts their time."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from .. import quantities
from ..betting.ramp_search import RampSearch, stakes_of
from ..betting.stakes import Stakes
from ..engine.backend import backend_for
from ..engine.plan import Plan
from ..errors import about, warn
from ..files import PathLike, check_writable, note_output, one_command
from ..game.rules import playing_rules
from ..results.best_ramp import result_of, rounds_by_default, stakes_for, widest_interval
from ..results.every_cut import cut_at
from ..results.result import Result
from ..runs.driver import ASKED_ROUNDS, Driver
from ..runs.executor import Workers, keeping_work, open_workers, progress_bar
from ..runs.planning import check_memory, plan_for
from ..spec.conditions import Conditions
from ..spec.conflicts import refuse_conflicts
from ..spec.spec import Goal, Hardware, Spec, checked_seed
from ..statistics.breakdowns import Rows
from ..statistics.estimate import Estimate
from ..statistics.run import Run
from ..study.rows import Row, rule_columns, with_every_column
from ..study.study import SHARE_OF_PERFECT, shares_of_perfect
from .folder import CSV_NAME, JSON_NAME, Aim, BatchTable, Work, opened, write_table
from .grid import Grid, deepest, read_grid, strategies_at
from .session_jobs import session_forecast, session_rows
from .setup import (
    LinedUp,
    exact_rows,
    line_up,
    spread_columns,
    started,
    swept_columns,
    with_found_indices,
)

if TYPE_CHECKING:
    import pandas as pd

_GPU_SAMPLE_SECONDS = 1.0  # its first launches are small, and so slow
_CHECKPOINT_SECONDS = 2.0
_PLAY_TO_SAVING = 20  # where saving is slow, checkpoints are spaced out to keep this ratio


def forecast(grid: Grid, workers: Workers) -> Rows:
    """List the jobs, each with its time as estimated from a sample. Stored work isn't taken off."""
    if grid.is_exact:
        return _exact_forecast(grid)
    if grid.session_terms:
        return session_forecast(grid.session_jobs, workers)
    began = time.perf_counter()
    sample = with_found_indices(deepest(grid.sharing_runs[0]), workers)
    searching, began = time.perf_counter() - began, time.perf_counter()
    plan_for(sample[0].table, strategies_at(sample), seed=0)
    games = len({playing_rules(table[0].table.rules) for table in grid.tables})
    preparing = (time.perf_counter() - began) * games / len(grid.tables)
    preparing = searching + preparing / min(workers.count, games)
    began, lineup = time.perf_counter(), line_up(sample, workers)
    plan, scouting = lineup.plan, time.perf_counter() - began
    driver, removes_luck = Driver(plan, lineup.runs, workers), sample[0].goal.removes_luck
    driver.play(Goal(sampled := _sample_rounds(plan), None, removes_luck))
    while workers.gpu and max(run.seconds for run in driver.runs) < _GPU_SAMPLE_SECONDS:
        driver.play(Goal(sampled := 2 * sampled, None, removes_luck))

    @cache
    def rounds_for(goal: Goal) -> int:
        if goal.precision:
            widest = min(widest_interval(driver.runs, lineup.judged), 1)
            return int(sampled * (widest / goal.precision) ** 2)
        return goal.rounds or rounds_by_default(driver.runs, lineup.judged)

    per_round = max(run.seconds for run in driver.runs) / sampled
    share_played, rows = len(grid.sharing_runs) / len(grid.tables), []
    for spec in grid.specs:
        (bets, tactics, *_), rounds = spec.approach, rounds_for(_as_played(spec.goal, plan))
        row = {"rules": str(spec.table.rules), "strategy": spec.strategy.name, "rounds": rounds}
        if spec.strategy.count:
            row |= spread_columns(bets) | tactics.keywords()
            row |= {} if isinstance(bets, RampSearch) or not bets.ramp else {"ramp": str(bets.ramp)}
        stakes = {name: at for name, at in stakes_of(bets).keywords().items() if name in grid.swept}
        row = row | stakes | swept_columns(spec, grid.swept) | row
        row |= {"seed": spec.seed} if "seed" in grid.swept else {}
        seconds = preparing + (scouting + per_round * rounds) * share_played
        rows.append(
            row | {"estimated_seconds": seconds / len(sample)} | rule_columns(spec.table.rules)
        )
    return rows


def _exact_forecast(grid: Grid) -> Rows:
    first, last = grid.tables[0][0].table.rules, grid.tables[-1][0].table.rules
    strategies = strategies_at(grid.tables[0])
    exact_rows(first, strategies[:1])  # which loads the analyser's kernels
    began = time.perf_counter()
    exact_rows(last, strategies)
    seconds = (time.perf_counter() - began) / len(strategies)
    return [
        {"rules": str(spec.table.rules), "strategy": spec.strategy.name}
        | {"estimated_seconds": seconds}
        | rule_columns(spec.table.rules)
        for spec in grid.specs
    ]


def _as_played(goal: Goal, plan: Plan) -> Goal:
    """Return the goal that a table is played to, which differs where a strategy is asked."""
    return goal.when_asked(ASKED_ROUNDS, plan.keeps_luck) if plan.asks else goal


def _sample_rounds(plan: Plan) -> int:
    """Return the number of rounds in one span of work."""
    return backend_for(plan).span(plan) * plan.usual_rounds(plan.programs[0])


def batch(
    grid: PathLike | Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    *,
    workers: int | None = None,
    dry_run: bool = False,
    allow_code: bool = False,
    progress: bool | None = None,
    scheduler: Any = None,
    device: str = "cpu",
    **keys: Any,
) -> "pd.DataFrame":
    """Play every mix of some rules, strategies and options, and return a row for each job.

    The keys come as keywords, as a dict, or from the TOML file that `grid` names. They are `rules`,
    `cross`, `penetrations`, `strategies`, `ramps`, `spreads`, `title` and the options of
    `simulate`. A list, range or array sweeps its key, and a dict gives the strategies names.

    `out` is a folder for results.csv and for the work, from which the same call resumes. `dry_run`
    only lists the jobs, each with `estimated_seconds`. `allow_code` lets a batch file run the
    Python files that it names, as keywords and a dict always may.

    >>> frame = cutcard.batch(rules=["6D S17", "6D H17"], mistakes=[0, "5%"], rounds="200k", seed=1)
    >>> frame["mistakes"].tolist()
    [0.0, 0.0, 0.05, 0.05]
    """
    hardware = Hardware.read(
        workers, {"progress": progress, "scheduler": scheduler, "device": device}
    )
    with one_command():
        checked = read_grid({} if grid is None else grid, allow_code, keys)
        return run_batch(checked, out, hardware, dry_run).frame()


def run_batch(grid: Grid, out: PathLike | None, hardware: Hardware, dry_run: object) -> BatchTable:
    """Play a checked grid, or only forecast it, and write its results into any `out`."""
    kinds = {"exact edges": grid.is_exact, "sessions": grid.session_terms}
    refuse_conflicts({*hardware.features, *(kind for kind, is_it in kinds.items() if is_it)})
    if quantities.flag("dry_run", dry_run):
        with open_workers(hardware) as pool:
            listed = list(map(Row.read, forecast(grid, pool)))
        return BatchTable(grid.title, with_every_column(listed))
    rows: list[Row] = []
    with (
        open_workers(hardware) as pool,
        nullcontext() if out is None else opened(out) as work,
        progress_bar("jobs", hardware.progress) as update,
    ):
        if work:
            for name in CSV_NAME, JSON_NAME:
                check_writable(work.folder / name)
                note_output(work.folder / name, f"The batch's {name}")
        if not grid.has_seed:
            grid = grid.with_seed(work.seed() if work else checked_seed(None))
        jobs = len(grid.specs) * max(len(grid.session_terms), 1)

        def report(jobs_in_hand: float) -> None:
            update(len(rows) + int(jobs_in_hand), jobs)

        def kept() -> str | None:
            """Say what an interruption returns. With a folder that is nothing, as it resumes."""
            done = f"{len(rows):,} of {jobs:,} jobs were done."
            if rows and not work:
                return done
            warn(f"{done} Run it again to resume." if work and not grid.is_exact else done)
            return None

        played = (
            session_rows(grid.session_jobs, pool, work, report)
            if grid.session_terms
            else _run_rows(grid, pool, work, report)
        )
        with keeping_work(kept), closing(played):
            for finished_rows in played:
                rows += finished_rows
                report(0)
        finished = BatchTable(grid.title, with_every_column(rows))
        if work:
            write_table(work.folder, finished)
    return finished


def _run_rows(
    grid: Grid, pool: Workers, work: Work | None, report: Callable[[float], None]
) -> Generator[list[Row], None, None]:
    """Play a grid of runs or exact edges, and yield the rows of each table as it is finished."""
    noted = set[str]()
    with closing(started(grid, pool, resumes=bool(work and work.has_runs))) as starts:
        for tables, start in zip(grid.sharing_runs, starts, strict=True):
            _warn_once(start.notes, tables[0][0].table, noted)
            if start.lined_up:
                playing = _Table(grid, tables[0][0].goal, start.lined_up, work)
                with about(f"Under {deepest(tables)[0].table.rules}"):
                    playing.play(pool, lambda part: report(part * len(grid.tables[0])))
                yield from (playing.rows(specs) for specs in tables)
            yield list(map(Row.read, start.exact))


def _warn_once(notes: list[str], table: Conditions, noted: set[str]) -> None:
    """Give each note once, with the first of the many games that may call for it."""
    for note in notes:
        if note not in noted:
            noted.add(note)
            warn(f"{note} The first game with this note is {table.rules}.")


class _Table:
    """This plays the jobs that share one table's shoes, and keeps their work in the folder."""

    def __init__(self, grid: Grid, goal: Goal, lined_up: LinedUp, work: Work | None) -> None:
        self.grid, self.work = grid, work
        self.plan, self.runs, self.judged, self.jobs, _ = lined_up
        jobs = [(self.runs[place], bets) for place, bets in self.jobs]
        self.aim = Aim.of(_as_played(goal, self.plan), jobs)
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
            runs = [work.resumed(run, aim) for run in self.runs]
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
        work = self.work
        for run, saved, (bets, *_) in zip(runs, self.runs, self.judged, strict=True):
            if work and run.tally.shoes and not (run is saved and work.has(run, self.aim)):
                # It can be opened only at stakes that fit its tactics.
                fitted = run.scale.covered or (run.scale.rows and run.has_bets)
                stakes = stakes_for(run, bets, quick=True) if fitted else Stakes()
                work.save(run, stakes, self.aim)
        self.runs = runs

    def rows(self, specs: list[Spec]) -> list[Row]:
        """Return the rows of these jobs, at their own cut."""
        rows, runs = [], [cut_at(run, specs[0].table.rules.cut) for run in self.runs]
        results = [result_of(runs[place], bets) for place, bets in self.jobs]
        shares = _shares_of_perfect(specs, results)
        for at, (spec, result) in enumerate(zip(specs, results, strict=True)):
            first, run = results[self.grid.baselines[at]], self.runs[self.jobs[at][0]]
            played = Row.of(result, first)
            row = {key: cell for key, cell in played.cells.items() if key != "interrupted"}
            row |= share.columns(SHARE_OF_PERFECT.key) if (share := shares[at]) else {}
            row["description"] = run.strategy["description"]
            row |= spread_columns(spec.approach.bets) if run.counts else {}
            swept = swept_columns(spec, self.grid.swept)
            row |= {name: value for name, value in swept.items() if name not in row}
            row |= {"every_cut": True} if run.conditions.every_cut else {}
            if self.work:
                row["file"] = self.work.name(run, self.aim)
            rows.append(replace(played, cells=row))
        return rows


def _shares_of_perfect(specs: list[Spec], results: list[Result]) -> dict[int, Estimate | None]:
    """Return, by each job's place, its share of the SCORE of `perfect` at the same bets."""
    shares: dict[int, Estimate | None] = {}
    places_by_approach = defaultdict(list)
    for place, spec in enumerate(specs):
        places_by_approach[spec.approach].append(place)
    for places in places_by_approach.values():
        shares |= zip(places, shares_of_perfect([results[at] for at in places]), strict=True)
    return shares
