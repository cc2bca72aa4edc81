"""These plots show a batch's results against what it varies, as lines or as a heat map."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_hex
from matplotlib.lines import Line2D

from ..errors import ResultError
from ..layout import even_decimals
from ..statistics.estimate import Estimate
from ..statistics.measures import RISKS, SCORES, Measure
from ..study.contrasts import worths
from ..study.factors import IN_PERCENT, factor_name, label_of
from ..study.rows import Level, Row
from ..study.study import Study
from ..study.text import number
from .canvas import (
    DASHES,
    IN_A_CELL,
    MARKERS,
    MOST_LINES,
    NARROW,
    SMALL_SIZE,
    TEXT_SIZE,
    axes_for,
    calm_to_wild,
    heading,
    inches,
    ink,
    legend,
    legible_on,
    loss_to_gain,
    name_axis,
    paper,
    room,
    scale,
    series,
    subgrid,
    tidied,
    true_minus,
    wrapped,
)
from .inputs import (
    EXACT,
    FLAT_BET,
    NO_INTERVALS,
    axis_of,
    capitalised,
    direction_of,
    is_signed,
    name_without,
    shared_conditions,
    study_in,
    varied_factor,
)

_NUMERIC = (
    *("penetration", "decks", "spread", "mistakes", "other_players", "spots", "bankroll"),
    *("missed_cards", "deck_error"),
)
_AXES = {
    "penetration": "Penetration (% of the shoe dealt)",
    "decks": "Decks in the shoe",
    "spread": "Spread (largest bet over smallest)",
    "mistakes": "Mistakes (% of decisions)",
    "missed_cards": "Missed cards (% of those seen)",
    "deck_error": "Error in the decks unseen (SD, in decks)",
}
_FEW_PANELS, _MOST_PANELS = 6, 24
_PANEL_WIDTH, _PANEL_HEIGHT = 1.75, 2.1  # inches, at least


class _Sweep(NamedTuple):
    factor: str
    by: Measure
    without: Level  # of the jobs to which the factor doesn't apply
    places: dict[Level, float]  # along the x axis
    line_factors: list[str]
    lines: list[str]  # a line has the same colour and marker in every panel


def sweep(
    frame: pd.DataFrame, x: str | None = None, measure: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw a batch's results against `x`, with a named line for each mix of its other factors.

    More than six lines are shared out among panels on one scale. Those are new axes, under `ax`.

    `x` is "penetration", "spread", "strategy", "ramp", an option such as "mistakes", or a rule's
    column such as "decks". None picks one that the batch varies.
    `measure` is "ev", "house_edge", "advantage", "score", "score_per_hour", "win_per_hour", "sd" or
    "variance". None picks the fairest.

    >>> games = cutcard.batch(cross=[["2D", "6D"], ["S17", "H17"]], exact=True)
    >>> axes = cutcard.plots.sweep(games)
    """
    study = study_in(frame, "sweep")
    by, factor = study.measure(measure), _checked_factor(study, x)
    line_factors, panel_factors = _shared_out(study, factor)
    lines = list(study.by_label(line_factors))
    without = Level(-math.inf, name_without(study, [factor]))
    plan = _Sweep(factor, by, without, _places(study, factor, without), line_factors, lines)
    panels, notes = study.by_label(panel_factors), [_intervals(study, by), direction_of(by)]
    if len(panels) > _MOST_PANELS:
        best = dict.fromkeys(label_of(job.levels, panel_factors) for job in study.best_first(by))
        panels = {name: panels[name] for name in list(best)[:_MOST_PANELS]}
        notes.append(f"These are the best {_MOST_PANELS} of {len(best):,} panels.")
    panels = {_panel_name(study, jobs[0], panel_factors): jobs for jobs in panels.values()}

    ax = axes_for(ax)
    if len(panels) == 1:
        first = ax
        _draw_panel(ax, study.distinct, plan, room(ax))
        name_axis(ax.xaxis, _AXES.get(factor, capitalised(factor_name(factor))))
        name_axis(ax.yaxis, axis_of(by, "\n"))
    else:
        first = _draw_panels(ax, panels, plan)
        notes.insert(0, f"{axis_of(by)}, on one scale.")
    if by in SCORES:
        first.set_ylim(bottom=-0.03 * first.get_ylim()[1])  # a whisker may reach where none can
    if line_factors:
        names = [name or name_without(study, line_factors) for name in lines]
        legend(ax, [(Line2D([], [], **_style(number)), name) for number, name in enumerate(names)])
    title = f"{capitalised(by.name)} by {factor_name(factor)}"
    return heading(ax, title, shared_conditions(study), " ".join(notes), flush_with=first)


def swept_factor(study: Study) -> str | None:
    """Return the quantity that the batch steps through with all else held, if there is one."""

    def points_a_line(factor: str) -> float:
        lines = study.alike_but_for(factor)
        return sum(math.isfinite(level.place) for line in lines for level in line) / len(lines)

    steps = {factor: points_a_line(factor) for factor in _NUMERIC if factor in study.varied}
    return max((name for name in steps if steps[name] >= 2), key=steps.__getitem__, default=None)


def _checked_factor(study: Study, x: object) -> str:
    if not study.varied:
        raise ResultError("sweep needs a batch that varies something, and these jobs are alike.")
    if x is not None:
        return varied_factor(study, x)
    return swept_factor(study) or min(study.varied, key=lambda name: len(study.alike_but_for(name)))


def _shared_out(study: Study, factor: str) -> tuple[list[str], list[str]]:
    """Return the other factors that tell lines apart, and those that tell panels apart."""
    panels = [name for name in study.varied if name != factor]
    if len(study.by_label(panels)) <= MOST_LINES:
        return panels, []
    lines: list[str] = []
    for name in list(panels):
        wanted = not lines or len(study.by_label(panels)) > _FEW_PANELS
        if wanted and len(study.by_label([*lines, name])) <= MOST_LINES:
            lines.append(name)
            panels.remove(name)
    return lines, panels


def _panel_name(study: Study, job: Row, factors: list[str]) -> str:
    name, bets = label_of(job.levels, factors), study.factors.bets
    if name and bets in factors and not job.levels[bets]:
        return f"{name}, {FLAT_BET}"
    return name or name_without(study, factors)


def _places(study: Study, factor: str, without: Level) -> dict[Level, float]:
    levels = study.factors.in_order(factor)
    if without not in levels and not all(job.levels[factor] for job in study.rows):
        levels.insert(0, without)
    finite = [level.place for level in levels if math.isfinite(level.place)]
    if not _is_a_scale(factor, levels):
        return {level: place for place, level in enumerate(levels)}
    aside = (finite[-1] - finite[0]) / 4 or 1
    return {at: min(max(at.place, finite[0] - aside), finite[-1] + aside) for at in levels}


def _is_a_scale(factor: str, levels: Sequence[Level]) -> bool:
    """Tell whether levels fit a numeric axis, with at most one off each end, such as CSM."""
    places = {level.place for level in levels}
    return factor in _NUMERIC and len(places) == len(levels) and any(map(math.isfinite, places))


def _draw_panels(ax: Axes, panels: dict[str, list[Row]], plan: _Sweep) -> Axes:
    """Draw the panels under `ax`, which shrinks to carry the heading, and return the first."""
    most_across = min(max(int(room(ax) / _PANEL_WIDTH), 1), 2 if len(panels) == 4 else 3)
    down = math.ceil(len(panels) / most_across)
    across = math.ceil(len(panels) / down)
    width = (room(ax) - 0.7) / across
    axes_for(ax, 0.5 + down * max(_PANEL_HEIGHT, 3 / down))
    grid = subgrid(ax, [0.001, *[1] * down], across)
    ax.set_subplotspec(grid[0, :])
    ax.set_axis_off()
    drawn: list[Axes] = []
    for place, (name, members) in enumerate(panels.items()):
        row, column = divmod(place, across)
        panel = ax.figure.add_subplot(grid[row + 1, column], sharey=drawn[0] if drawn else None)
        _draw_panel(tidied(panel), members, plan, width)
        panel.tick_params(labelleft=column == 0)
        if column == 0:
            name_axis(panel.yaxis, capitalised(plan.by.name))
        if place + across >= len(panels):  # none is under it
            name_axis(panel.xaxis, capitalised(factor_name(plan.factor)))
        name = wrapped(name, width - 0.25, TEXT_SIZE, 3, bold=True)
        panel.set_title(name, size=TEXT_SIZE, weight="bold", parse_math=False)
        drawn.append(panel)
    return drawn[0]


def _draw_panel(ax: Axes, members: Sequence[Row], plan: _Sweep, width: float) -> None:
    lines: dict[str, dict[Level, Row]] = defaultdict(dict)
    for job in members:
        level = job.levels[plan.factor] or plan.without
        lines[label_of(job.levels, plan.line_factors)][level] = job
    on_a_scale = _is_a_scale(plan.factor, list(plan.places))
    # A small step aside keeps one line's whiskers from hiding another's.
    aside = np.diff(sorted(plan.places.values())).min() * (0.02 if on_a_scale else 0.08)
    for label, line in lines.items():
        number, levels = plan.lines.index(label), sorted(line, key=plan.places.__getitem__)
        across = np.array([plan.places[level] for level in levels], float)
        across += (number - (len(plan.lines) - 1) / 2) * aside
        figures = [line[level].figure(plan.by) for level in levels]
        values, margins = plan.by.times * np.array([(at.value, at.margin) for at in figures]).T
        joined = [on_a_scale and math.isfinite(level.place) for level in levels]
        ax.plot(across[joined], values[joined], linewidth=1.6, **_style(number, marker=""))
        ax.errorbar(across, values, margins, linewidth=1, **_style(number, linestyle=""))
    if plan.by not in RISKS:  # an SD is far from 0, which would flatten its lines
        ax.axhline(0, color=ink(), linewidth=0.8)
    scale(ax.yaxis, "", plan.by.suffix, is_signed(plan.by), ticks=5)
    if on_a_scale:
        _mark_scale(ax, plan, width)
    else:
        _mark_levels(ax, plan.places, width)


def _style(number: int, **changes: str) -> dict[str, Any]:
    marker = {"marker": MARKERS[number], "markersize": 5, "fillstyle": "none"}
    return marker | {"color": series()[number], "linestyle": DASHES[number], "zorder": 3} | changes


def _mark_levels(ax: Axes, places: dict[Level, float], width: float) -> None:
    each = 0.75 * width / len(places)
    crowded = each < 0.6
    labels = [wrapped(level.label, 1.3 if crowded else each, TEXT_SIZE, 3) for level in places]
    ax.set_xticks([*places.values()], labels, parse_math=False, rotation=90 * crowded)
    ax.set_xlim(-0.5, len(places) - 0.5)


def _mark_scale(ax: Axes, plan: _Sweep, width: float) -> None:
    low, high = min(plan.places.values()), max(plan.places.values())
    ticks: dict[float, str] = {}
    reached = -math.inf  # by the last label
    for level, place in plan.places.items():
        label = _tick(plan.factor, place) if math.isfinite(level.place) else level.label
        half = (0.055 * len(label) + 0.02) * (high - low) / (0.8 * width)
        if place - half >= reached:
            ticks[place], reached = label, place + half
    ax.set_xticks(list(ticks), list(ticks.values()))
    ax.set_xlim(low - 0.07 * (high - low), high + 0.07 * (high - low))


def _tick(factor: str, value: float) -> str:
    if factor in IN_PERCENT:
        return f"{100 * value:g}%"
    return f"{value:g}%" if factor == "penetration" else f"{value:,g}"


def _intervals(study: Study, by: Measure) -> str:
    if study.are_exact:
        return EXACT
    unknown = any(math.isnan(job.figure(by).margin) for job in study.distinct)
    return NO_INTERVALS if unknown else "Whiskers are 95% intervals."


_MOST_ROWS, _MOST_COLUMNS = 100, 12
_NAME_SHARE = 0.36  # of the width, at most
_LINE_HEIGHT, _GAP = 0.14, 0.1  # inches


def heat_map(
    frame: pd.DataFrame,
    measure: str | None = None,
    *,
    columns: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a batch as a grid, with a row for each game and a column for each strategy.

    `measure` is "ev", "house_edge", "advantage", "score", "score_per_hour", "win_per_hour", "sd" or
    "variance". None picks the fairest.
    `columns` names another factor to put across, such as "decks". The rest go down.

    >>> games = cutcard.batch(cross=[["2D", "6D"], ["S17", "H17"]], exact=True)
    >>> axes = cutcard.plots.heat_map(games)
    """
    study = study_in(frame, "heat_map")
    by = study.measure(measure)
    across = _across(study) if columns is None else [varied_factor(study, columns)]
    down = _largest_first(study, [name for name in study.varied if name not in across])
    rows, heads = study.by_label(down), study.by_label(across)
    if len(rows) > _MOST_ROWS or len(heads) > _MOST_COLUMNS:
        raise ResultError(
            f"A heat map has room for {_MOST_ROWS} rows by {_MOST_COLUMNS} columns, not"
            f" {len(rows):,} by {len(heads):,}. Select some rows, or name other columns."
        )
    column_of = {job: column for column, members in enumerate(heads.values()) for job in members}
    cells = {
        (row, column_of[job]): job.figure(by)
        for row, members in enumerate(rows.values())
        for job in members
    }
    names = [name or name_without(study, down) for name in rows] if down else [""]
    tops = [name or name_without(study, across) for name in heads]
    ax = _grid(ax, names, tops if across else [study.rows[0].strategy])
    _fill(ax, cells, by)
    blocks = [job.levels[down[0]] for job, *_ in rows.values()] if down[1:] else []
    for row in range(1, len(blocks)):
        if blocks[row] != blocks[row - 1]:
            ax.axhline(row - 0.5, color=ink(), linewidth=1.2)
    notes = [f"{axis_of(by)}.", direction_of(by), _cell_intervals(study, list(cells.values()), by)]
    notes += ["A blank was not played."] if len(cells) < len(rows) * len(heads) else []
    title = f"{capitalised(by.name)} of each job"
    return heading(ax, title, shared_conditions(study), " ".join(notes))


def has_a_heat_map(study: Study) -> bool:
    """Tell whether the jobs fill most of a grid that there is room for."""
    across = _across(study)
    rows = len(study.by_label([name for name in study.varied if name not in across]))
    columns = len(study.by_label(across))
    fits = 1 < rows <= _MOST_ROWS and 1 < columns <= _MOST_COLUMNS
    return fits and len(study.distinct) > 0.6 * rows * columns


def _across(study: Study) -> list[str]:
    """Return the ways of playing and betting that vary, or else the factor with fewest blanks."""
    if ways := [name for name in ("strategy", study.factors.bets) if name in study.varied]:
        return ways

    def merit(name: str) -> tuple[bool, int, int]:
        levels, sets = len(study.factors.in_order(name)), len(study.alike_but_for(name))
        return levels <= _MOST_COLUMNS, -levels * sets, levels

    return [max(study.varied, key=merit)] if study.varied[1:] else []


def _largest_first(study: Study, factors: list[str]) -> list[str]:
    """Order the factors so that what matters most divides the grid into blocks."""
    valued = [worth.factor for worth in worths(study, study.judged_by) if worth.factor in factors]
    return list(dict.fromkeys([*valued, *factors]))


def _grid(ax: Axes | None, rows: Sequence[str], heads: Sequence[str]) -> Axes:
    ax = axes_for(ax, 1)
    size = SMALL_SIZE if room(ax) < NARROW else TEXT_SIZE
    names = [wrapped(row, _NAME_SHARE * room(ax), size, 3) for row in rows]
    names_width = max(inches(line, size) for name in names for line in name.split("\n"))
    each = (room(ax) - names_width) / len(heads) - 0.08
    upright = each < 0.55
    heads = [wrapped(head, 1.3 if upright else each, size, 2 if upright else 4) for head in heads]
    row_height = _LINE_HEIGHT * max(name.count("\n") + 1 for name in names) + _GAP
    heads_height = 1.3 if upright else _LINE_HEIGHT * max(head.count("\n") + 1 for head in heads)
    axes_for(ax, 0.3 + heads_height + len(rows) * max(row_height, min(1.5 / len(rows), 0.45)))
    ax.set_yticks(range(len(rows)), names, size=size, parse_math=False)
    ax.set_xticks(range(len(heads)), heads, size=size, parse_math=False, rotation=90 * upright)
    ax.set(xlim=(-0.5, len(heads) - 0.5), ylim=(len(rows) - 0.5, -0.5))
    ax.xaxis.tick_top()
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    return ax


def _fill(ax: Axes, cells: dict[tuple[int, int], Estimate], by: Measure) -> None:
    gains = np.full((len(ax.get_yticks()), len(ax.get_xticks())), np.nan)
    for place, figure in cells.items():
        gains[place] = by.better * figure.value
    reach = np.abs(gains[np.isfinite(gains)]).max(initial=0) or 1
    colours, norm = loss_to_gain(), Normalize(-reach, reach)
    if by in RISKS:
        gains, colours = -gains, calm_to_wild()
        norm = Normalize(np.nanmin(gains), np.nanmax(gains))
    edges = (np.arange(length + 1) - 0.5 for length in gains.shape[::-1])
    ax.pcolormesh(*edges, gains, cmap=colours, norm=norm, ec=paper(), lw=0.8)
    crowded = room(ax) / gains.shape[1] < 0.8
    decimals, sign = _decimals(list(cells.values()), by), "+" * is_signed(by)
    for (row, column), figure in cells.items():
        text = true_minus(number(by, figure.value, decimals, sign))
        text = text.removesuffix(by.suffix) if crowded else text
        text = f"({text})" if 0 < abs(figure.value) <= figure.margin else text
        size = min(TEXT_SIZE, 70 * room(ax) / gains.shape[1] / max(len(text), 5))
        colour = legible_on(to_hex(colours(norm(np.nan_to_num(gains[row, column])))))
        ax.text(column, row, text, size=size, color=colour, **IN_A_CELL)


def _decimals(figures: Sequence[Estimate], by: Measure) -> int:
    """Return the decimals up to the first digit in doubt, since a cell has no room for its ±."""
    return max(even_decimals([by.times * max(each.margin for each in figures)], exact=5) - 1, 0)


def _cell_intervals(study: Study, figures: Sequence[Estimate], by: Measure) -> str:
    if study.are_exact or any(math.isnan(figure.margin) for figure in figures):
        return _intervals(study, by)
    widest = number(by, max(figure.margin for figure in figures), _decimals(figures, by) + 1)
    note = f"Each 95% interval is within ±{widest}."
    unsure = any(0 < abs(figure.value) <= figure.margin for figure in figures)
    return f"{note} A figure in brackets can't be told from 0." if unsure else note
