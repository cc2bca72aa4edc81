"""Which plots tell most about each kind of result."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import pandas as pd
from matplotlib.axes import Axes

from ..bankroll.sessions import Sessions
from ..errors import ResultError
from ..results.comparison import unedited_results
from ..results.contrasts import from_baseline, worths
from ..results.jobs import Jobs
from ..results.measures import SCORES
from ..results.result import Result, priced_of
from ..results.run import Run
from ..runs.request import MAX_STRATEGIES
from .action_values import hand_values, margins
from .advantage import by_count
from .comparing import differences, factors, ranking
from .cover_bars import cover_costs
from .cuts import by_penetration
from .effects import audit, rule_effects
from .hand_grids import by_hand, chart
from .heat_maps import has_a_heat_map, heat_map
from .inputs import jobs_in
from .money import bankroll_fan, final_bankroll, ruin
from .rounds import convergence, distribution
from .sweeping import sweep, swept_factor

Plot: TypeAlias = Callable[..., Axes]  # it still needs `ax=`

_PLOT_BY_COLUMN: dict[str, Plot] = {"effect": rule_effects, "cost": audit, "T": chart}
_MOST_DIFFERENCES = 12


def telling_plots(source: object) -> list[Plot]:
    """The most telling first."""
    plots: list[Plot]
    if isinstance(source, Result):
        plots = _for_run(priced_of(source).run)
    elif isinstance(source, Sessions):
        plots = [bankroll_fan, final_bankroll, ruin]
    elif isinstance(source, pd.DataFrame):
        exact = [plot for column, plot in _PLOT_BY_COLUMN.items() if column in source.columns]
        exact += [hand_values, margins] if {"action", "best"} <= set(source.columns) else []
        plots = exact or _for_jobs(jobs_in(source, "save_plot"))
    else:
        raise ResultError(
            "save_plot takes the result of simulate, compare, sessions, batch, chart, audit,"
            f" hand_values or rule_effects, not a {type(source).__name__}."
        )
    results = [source] if isinstance(source, Result) else unedited_results(source)
    if any(priced_of(each).run.lesser_covers for each in results):
        plots[1:1] = [cover_costs]
        plots = plots if results[1:] else plots[1:]  # a ranking of one says nothing
    if results and results[0].every_cut:
        plots.insert(0, by_penetration)
    return [partial(plot, source) for plot in plots]


def _for_run(run: Run) -> list[Plot]:
    detailed: list[Plot] = [by_hand] if run.conditions.detail else []
    if run.scale.side:  # its distribution would be of the main bet alone
        return [*([by_count] if run.counts else []), convergence, ruin, *detailed]
    if run.counts:
        return [by_count, convergence, ruin, distribution, *detailed]
    return [convergence, distribution, ruin, *detailed]


def _for_jobs(jobs: Jobs) -> list[Plot]:
    plots: list[Plot] = []
    if len(worths(jobs, jobs.judged_by)) > 1:
        plots.append(factors)
    if swept_factor(jobs):
        plots.append(sweep)
    if has_a_heat_map(jobs):
        plots.append(heat_map)
    plots.append(ranking)
    others = sum(from_baseline(jobs, job, jobs.judged_by) is not None for job in jobs.every)
    if 0 < others <= (MAX_STRATEGIES if jobs.varied == ["strategy"] else _MOST_DIFFERENCES):
        plots.append(differences)
    if jobs.judged_by in SCORES and any(job.row["ev"] <= 0 for job in jobs.every):
        plots.append(partial(sweep if sweep in plots else ranking, measure="advantage"))
    return plots
