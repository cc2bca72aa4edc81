"""Which run each job of a table is priced from, and at what bets."""

from typing import Any, NamedTuple

from ..engine.plan import Plan
from ..results.bets import Bets, Judged
from ..results.ramp_search import RampSearch
from ..results.run import Conditions, Run
from ..runs.driver import Goal
from ..runs.lineups import Lineup, check_memory
from ..runs.preparing import plan_for
from ..runs.scouting import settled
from ..runs.workers import Workers
from .grid import Grid, JobPlace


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
