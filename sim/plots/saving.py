"""Which plots suit each kind of result, and saving them as files without a display."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..bankroll.result import Sessions
from ..errors import CutcardError, ResultError
from ..files import PathLike, as_path, check_writable, replacing
from ..index_search.strategy_card import StrategyCard
from ..results.result import Result, priced_of
from ..spec.spec import MAX_STRATEGIES
from ..statistics.measures import SCORES
from ..statistics.run import Run
from ..study.contrasts import from_baseline, worths
from ..study.frames import unedited_results
from ..study.study import Jobs
from .action_values import hand_values, margins
from .bankroll import bankroll_fan, final_bankroll, ruin
from .canvas import WIDTH, Canvas
from .charts import audit, by_hand, chart, rule_effects
from .comparisons import by_penetration, cover_costs, differences, factors, ranking
from .counting import by_count
from .inputs import jobs_in
from .rounds import convergence, distribution
from .strategy_card import PAGE, draw_card
from .sweeps import has_a_heat_map, heat_map, sweep, swept_factor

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


_FORMATS = ("png", "svg", "pdf")
_DOTS_PER_INCH = 150


def check_plot_path(path: PathLike) -> None:
    """Find out before a long run, and not after it."""
    _format_of(path)
    check_writable(path)


def save_plot(result: object, path: PathLike) -> None:
    """Write the one or two most telling plots of a result, as `--plot` does.

    `path` ends in .png, .svg or .pdf.
    """
    save_side_by_side(telling_plots(result)[:2], path)


def save_side_by_side(plots: Sequence[Plot], path: PathLike) -> None:
    _save(_format_of(path), side_by_side(plots), path)


def save_card(card: StrategyCard, path: PathLike) -> None:
    _save(_format_of(path), draw_card(card, Figure(figsize=PAGE)), path)


def _save(file_format: str, figure: Figure, path: PathLike) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=file_format, dpi=_DOTS_PER_INCH)


def side_by_side(plots: Sequence[Plot], width: float = WIDTH) -> Canvas:
    """`width` is that of each plot, in inches."""
    canvas = Canvas(figsize=(width * len(plots), 1))
    # Subfigures, so that one plot's long labels take no room from the other.
    for plot, part in zip(plots, canvas.subfigures(1, len(plots), squeeze=False).flat, strict=True):
        plot(ax=part.add_subplot())
    return canvas


def _format_of(path: PathLike) -> str:
    suffix = as_path(path).suffix.lower().removeprefix(".")
    if suffix not in _FORMATS:
        raise CutcardError(f"A plot's file must end in .png, .svg or .pdf, and {path} doesn't.")
    return suffix
