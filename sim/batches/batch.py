"""`batch` plays a grid's jobs in order, or only forecasts their time."""

import time
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from .. import quantities
from ..bankroll.result import Sessions
from ..bankroll.sessions import SessionPlayer, SessionSpec
from ..betting.ramp_search import Bets, RampSearch, stakes_of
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
from ..study.contrasts import EXACT_DECIMALS
from ..study.rows import Row, rule_columns, with_every_column
from ..study.study import SHARE_OF_PERFECT, shares_of_perfect
from .folder import CSV_NAME, JSON_NAME, Aim, BatchTable, Work, opened, write_table
from .grid import Grid, deepest, read_grid, strategies_at
from .setup import LinedUp, exact_edges, line_up, on_this_machine, started, with_found_indices

if TYPE_CHECKING:
    import pandas as pd

_GPU_SAMPLE_SECONDS = 1.0  # its first launches are small, and so slow
_SAMPLE_SESSION_ROUNDS = 500_000  # for each worker
_NOT_IN_A_SESSIONS_ROW = "quantiles", "notes", "interrupted", "seeds"
_CHECKPOINT_SECONDS = 2.0
_PLAY_TO_SAVING = 20  # where saving is slow, checkpoints are spaced out to keep this ratio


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
            listed = list(map(Row.read, _forecast(grid, pool)))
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

        played = (_session_rows if grid.session_terms else _run_rows)(grid, pool, work, report)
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
            else:
                yield _exact_rows(tables[0], start.edges, grid)


def _exact_rows(specs: list[Spec], edges: list[float], grid: Grid) -> list[Row]:
    """Return each of one table's exact edges as a row like a played job's, with errors of 0."""
    rows = []
    for spec, house_edge in zip(specs, edges, strict=True):
        gap = round(edges[0] - house_edge, EXACT_DECIMALS)
        figures = {
            "ev": -house_edge,
            "ev_se": 0.0,
            "house_edge": house_edge,
            "house_edge_se": 0.0,
            "exact_house_edge": house_edge,
            "difference": gap,
            "difference_se": 0.0,
            "distinguishable": gap != 0,
            "baseline": specs[0].strategy.name,
        }
        row = _exact_columns(spec, grid, figures) | {"description": spec.strategy.description}
        rows.append(Row.read(row))
    return rows


def _session_rows(
    grid: Grid, pool: Workers, work: Work | None, report: Callable[[float], None]
) -> Generator[list[Row], None, None]:
    """Play a grid of sessions, and yield each job's row. A job is stored once it is whole."""
    for job in grid.session_jobs:
        with about(f"{job.spec.strategy.name}, under {job.spec.table.rules}"):
            player = SessionPlayer(job, on_this_machine(pool), pool)
            name = work and work.sessions_name(player.identity)
            played = work.stored_sessions(name) if work and name else None
            if played is None:
                played = player.play(lambda done, wanted: report(done / wanted), keeps_part=False)
                if work and name:
                    played.save(work.folder / name)
        figures = Sessions(played).to_dict()
        row = _session_columns(job, grid)
        row |= {key: figures[key] for key in figures if key not in _NOT_IN_A_SESSIONS_ROW}
        yield [
            Row.read(row | rule_columns(job.spec.table.rules) | ({"file": name} if name else {}))
        ]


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
            row |= _spread_columns(spec.approach.bets) if run.counts else {}
            swept = _swept_columns(spec, self.grid)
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


def _swept_columns(spec: Spec, grid: Grid) -> dict[str, Any]:
    """Return a job's value of each option that the batch sweeps, where the job has that option."""
    bets, counts = spec.approach.bets, bool(spec.strategy.count)
    holders = [spec.table, spec.goal, *([bets] if counts else [])]
    values = {key: vars(each)[key] for each in holders for key in grid.swept if key in vars(each)}
    return {
        name: value if isinstance(value, int | float | None) else str(value)
        for name, value in values.items()
        if name not in ("rules", "rounds")  # a row has its own of these
    }


def _spread_columns(bets: Bets) -> dict[str, Any]:
    """Return the columns that say which spread a job's ramp was chosen for."""
    if not isinstance(bets, RampSearch):
        return {}
    return {"spread": bets.spread} | ({"spread_spots": bets.spots} if bets.spots > 1 else {})


def _exact_columns(spec: Spec, grid: Grid, figures: dict[str, Any]) -> dict[str, Any]:
    """Return the columns of an exact job, with these figures among them."""
    row = {"rules": str(spec.table.rules), "strategy": spec.strategy.name} | figures
    row |= {name: value for name, value in spec.table.manner.items() if value}
    return row | _swept_columns(spec, grid) | rule_columns(spec.table.rules)


def _session_columns(job: SessionSpec, grid: Grid) -> dict[str, Any]:
    """Return what is known of a job of sessions before it is played."""
    spec, terms = job.spec, job.terms
    own = {name: value for name, value in terms.keywords().items() if name != "timed"}
    tells_conversion = spec.strategy.count or spec.table.conversion.keys() & grid.swept
    return {
        "rules": str(spec.table.rules),
        "strategy": spec.strategy.name,
        "hours": round(terms.rounds / terms.pace, 2) if terms.timed else None,
        **own,
        **dict.fromkeys(job.sought, "best"),
        "unit": terms.stakes.unit,
        "rounds_per_hour": terms.pace,
        **spec.approach.tactics.keywords(),
        "spots": spec.table.spots,
        "other_players": spec.table.other_players,
        **spec.table.manner,
        **(spec.table.conversion if tells_conversion else {}),
        "sessions": job.sessions,
        "seed": spec.seed,
    }


def _forecast(grid: Grid, workers: Workers) -> Rows:
    """List the jobs, each with its time as estimated from a sample. Stored work isn't taken off."""
    if grid.is_exact:
        return _exact_forecast(grid)
    if grid.session_terms:
        return _session_forecast(grid, workers)
    return _run_forecast(grid, workers)


def _run_forecast(grid: Grid, workers: Workers) -> Rows:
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
            row |= _spread_columns(bets) | tactics.keywords()
            row |= {} if isinstance(bets, RampSearch) or not bets.ramp else {"ramp": str(bets.ramp)}
        stakes = {name: at for name, at in stakes_of(bets).keywords().items() if name in grid.swept}
        row = row | stakes | _swept_columns(spec, grid) | row
        row |= {"seed": spec.seed} if "seed" in grid.swept else {}
        seconds = preparing + (scouting + per_round * rounds) * share_played
        rows.append(
            row | {"estimated_seconds": seconds / len(sample)} | rule_columns(spec.table.rules)
        )
    return rows


def _exact_forecast(grid: Grid) -> Rows:
    exact_edges(grid.specs[:1])  # which loads the analyser's kernels
    began = time.perf_counter()
    exact_edges(grid.tables[-1])
    seconds = (time.perf_counter() - began) / len(grid.tables[-1])
    return [_exact_columns(spec, grid, {"estimated_seconds": seconds}) for spec in grid.specs]


def _session_forecast(grid: Grid, workers: Workers) -> Rows:
    first, *_ = jobs = grid.session_jobs
    sessions = _SAMPLE_SESSION_ROUNDS * workers.count // first.terms.rounds
    sample = replace(first, sessions=min(max(sessions, 1), first.sessions))
    began = time.perf_counter()
    player = SessionPlayer(sample, on_this_machine(workers), workers)
    preparing = time.perf_counter() - began
    per_round = player.play(keeps_part=False).seconds / (sample.sessions * sample.terms.rounds)
    return [
        _session_columns(job, grid)
        | {"estimated_seconds": preparing + per_round * job.sessions * job.terms.rounds}
        for job in jobs
    ]


def _as_played(goal: Goal, plan: Plan) -> Goal:
    """Return the goal that a table is played to, which differs where a strategy is asked."""
    return goal.when_asked(ASKED_ROUNDS, plan.keeps_luck) if plan.asks else goal


def _sample_rounds(plan: Plan) -> int:
    """Return the number of rounds in one span of work."""
    return backend_for(plan).span(plan) * plan.usual_rounds(plan.programs[0])
