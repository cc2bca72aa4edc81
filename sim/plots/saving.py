"""This module says which plots suit each kind of result, and saves them without a display."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..bankroll.result import Sessions
from ..errors import CutcardError, ResultError
from ..files import PathLike, as_path, check_writable, replacing
from ..game.view import DEALER_HANDS, column_name
from ..index_search.found_indices import IndexSet
from ..index_search.frame import Indices, index_set_of
from ..index_search.index_list import IndexLine
from ..index_search.strategy_card import StrategyCard, card_of
from ..results.result import Result, priced_of
from ..spec.spec import MAX_STRATEGIES
from ..statistics.breakdowns import tallies_kinds
from ..statistics.measures import SCORES, SD
from ..statistics.pricing import tallies_whole_rounds
from ..statistics.run import Run
from ..study.contrasts import from_baseline, worths
from ..study.frames import unedited_results, with_named_index
from ..study.study import Study
from ..trips.result import Trip
from .action_values import hand_values, margins
from .bankroll import bankroll_fan, final_bankroll, ruin
from .canvas import WIDTH, Canvas
from .charts import audit, by_hand, chart, rule_effects
from .comparisons import by_penetration, cover_costs, differences, factors, ranking, risk_return
from .counting import by_count, crossing, draw_crossing, first_line
from .inputs import STUDY_COLUMNS, study_in
from .rounds import by_outcome, convergence, distribution
from .strategy_card import PAGE, draw_card
from .sweeps import has_a_heat_map, heat_map, sweep, swept_factor
from .trip import draw_trip, trip_games, trip_results

Plot: TypeAlias = Callable[..., Axes]  # it still needs `ax=`

# A frame that has these columns is drawn by these plots. The first row that fits is taken.
_PLOTS_BY_COLUMNS: list[tuple[set[str], list[Plot]]] = [
    ({"effect", "house_edge"}, [rule_effects]),
    ({"hand", "upcard", "basic", "cost"}, [audit]),
    ({*"23456789TA"}, [chart]),
    ({*map(column_name, DEALER_HANDS)}, [chart]),
    ({"hand", "upcard", "action", "ev", "best"}, [hand_values, margins]),
    ({"hand", "upcard", "ev", "ev_se"}, [by_hand]),
    ({"rounds", "ev", "ev_low", "ev_high"}, [convergence]),
    ({"net", "frequency", "frequency_se"}, [distribution]),
    ({"count", "bet", "frequency", "advantage", "advantage_se"}, [by_count]),
    ({"penetration", "cut", "rounds", "ev", "ev_se", "average_bet"}, [by_penetration]),
    ({"outcome", "frequency", "ev_share", "variance_share"}, [by_outcome]),
    ({"round", "q50"}, [bankroll_fan]),
    ({"final_bankroll", "ending"}, [final_bankroll]),
]
_MOST_DIFFERENCES = 12
NO_PLOT_OF_SESSION_JOBS = "A batch of sessions has no plot of its own. Each job's `file` has one."


def natural_plot(source: object) -> Plot | None:
    """Return what a bare `.plot()` draws, or None for a frame that has no chart of its own."""
    if isinstance(source, pd.DataFrame) and not _is_a_study(source) and not _for_table(source):
        return None
    return partial(_draw_bare, telling_plots(source)[0])


def _draw_bare(plot: partial[Axes], **keywords: Any) -> Axes:
    if "measure" in keywords and "measure" not in inspect.signature(plot).parameters:
        raise CutcardError(
            f"This draws plots.{plot.func.__name__}, which has no measure. Drop it, or call"
            " another function of cutcard.plots."
        )
    return plot(**keywords)


def _is_a_study(frame: pd.DataFrame) -> bool:
    """Tell whether a frame still has a row for each job, and not a summary of such rows."""
    if not {*STUDY_COLUMNS} <= {*frame.columns, *frame.index.names} or frame.empty:
        return False
    return isinstance(with_named_index(frame)["rules"].iloc[0], str)


def _for_table(frame: pd.DataFrame) -> list[Plot]:
    if isinstance(frame, Indices):
        return [crossing] if {*IndexLine._fields} <= {*frame.columns} else []
    has = {*frame.columns}
    # A study's rows, or means of them, have many of these columns and are no such table.
    if has & {"rules", "decks", "hit_soft_17"} and "effect" not in has:
        return []
    plots = next((plots for columns, plots in _PLOTS_BY_COLUMNS if columns <= has), [])
    # Figures by hand and upcard, as from a pivot, have a chart's columns too.
    return [] if chart in plots and frame.select_dtypes(["number", "bool"]).size else plots


def telling_plots(source: object) -> list[partial[Axes]]:
    """Return the plots that suit a result or a frame, the most telling first."""
    plots: list[Plot] = []
    if isinstance(source, Result):
        plots += _for_run(priced_of(source).run)
    elif isinstance(source, Sessions):
        plots += [bankroll_fan, final_bankroll, ruin]
    elif isinstance(source, Trip):
        plots += [trip_results, trip_games] if source.results else [trip_games]
    elif isinstance(source, pd.DataFrame):
        if "sessions" in source.columns:
            raise ResultError(NO_PLOT_OF_SESSION_JOBS)
        plots += _for_table(source) or _for_study(study_in(source, "save_plot"))
    else:
        raise ResultError(
            "save_plot takes the result of simulate, compare, sessions, batch, chart, audit,"
            f" indices, hand_values or rule_effects, not a {type(source).__name__}."
        )
    results = [source] if isinstance(source, Result) else unedited_results(source)
    if any(priced_of(each).run.lesser_covers for each in results):
        plots.insert(1, cover_costs)
        if plots[0] is ranking and not results[1:]:  # a ranking of one says nothing
            del plots[0]
    if results and results[0].every_cut:
        plots.insert(0, by_penetration)
    return [partial(plot, source) for plot in plots]


def _for_run(run: Run) -> list[Plot]:
    detailed: list[Plot] = [by_hand] if run.conditions.detail else []
    detailed += [by_outcome] if tallies_kinds(run) else []
    if run.scale.side:
        detailed[:0] = [distribution] if tallies_whole_rounds(run) else []
        return [*([by_count] if run.counts else []), convergence, ruin, *detailed]
    if run.counts:
        return [by_count, convergence, ruin, distribution, *detailed]
    return [convergence, distribution, ruin, *detailed]


def _for_study(study: Study) -> list[Plot]:
    plots: list[Plot] = []
    if len(worths(study, study.judged_by)) > 1:
        plots.append(factors)
    if swept_factor(study):
        plots.append(sweep)
    if has_a_heat_map(study):
        plots.append(heat_map)
    plots.append(ranking)
    others = sum(from_baseline(study, job, study.judged_by) is not None for job in study.rows)
    if 0 < others <= (MAX_STRATEGIES if study.varied == ["strategy"] else _MOST_DIFFERENCES):
        plots.append(differences)
    if study.judged_by in SCORES and any(job["ev"] <= 0 for job in study.rows):
        plots.append(partial(sweep if sweep in plots else ranking, measure="advantage"))
    if study.has_risks and study.distinct[1:]:
        plots.append(risk_return)
        if len(worths(study, SD)) > 1:
            plots.append(partial(factors, measure=SD.key))
    return plots


_FORMATS = ("png", "svg", "pdf")
_DOTS_PER_INCH = 150


def check_plot_path(path: PathLike) -> None:
    """Refuse a path that can't take a plot before a long run, and not after it."""
    _format_of(path)
    check_writable(path)


def save_plot(result: object, path: PathLike) -> None:
    """Write the one or two most telling plots of a result, as `--plot` does.

    `path` ends in .png, .svg or .pdf.
    """
    if isinstance(result, Trip):
        _save(draw_trip(result, Figure(figsize=PAGE)), path)
    elif isinstance(result, Indices):
        save_indices(index_set_of(result), None, path)
    else:
        save_side_by_side(telling_plots(result)[:2], path)


def save_indices(found: IndexSet, play: str | None, path: PathLike) -> None:
    """Draw one play's crossing, or else the card for the bets that were given, or the top two."""
    if play is None and not found.is_usual_ramp:
        return save_card(card_of(found), path)
    lines = [first_line(found, play), *(found.lines[1:2] if play is None else ())]
    save_side_by_side([partial(draw_crossing, found, line) for line in lines], path)


def save_side_by_side(plots: Sequence[Plot], path: PathLike) -> None:
    _save(side_by_side(plots), path)


def save_card(card: StrategyCard, path: PathLike) -> None:
    _save(draw_card(card, Figure(figsize=PAGE)), path)


def _save(figure: Figure, path: PathLike) -> None:
    file_format = _format_of(path)
    with replacing(path) as file:
        figure.savefig(file, format=file_format, dpi=_DOTS_PER_INCH)


def side_by_side(plots: Sequence[Plot], width: float = WIDTH) -> Canvas:
    """Draw plots in a row on a new figure, each `width` inches wide."""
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
