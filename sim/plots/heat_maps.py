"""A batch as a grid of games by strategies."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_hex

from ..errors import ResultError
from ..layout import even_decimals
from ..results.contrasts import worths
from ..results.estimate import Estimate
from ..results.job_tables import number
from ..results.jobs import Jobs
from ..results.measures import HOUSE_EDGE, SCORES, Measure
from .canvas import (
    NARROW,
    SMALL_SIZE,
    TEXT_SIZE,
    axes_for,
    heading,
    inches,
    room,
    true_minus,
    wrapped,
)
from .captions import EXACT, axis_of, capitalised, direction_of, shared_conditions
from .inputs import NO_INTERVALS, jobs_in, varied_factor
from .palette import ink, legible_on, loss_to_gain, paper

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
    """A batch as a grid, with a row for each game and a column for each strategy.

    measure: "ev", "house_edge", "advantage", "score", "score_per_hour" or "win_per_hour".
        None picks the fairest.
    columns: another factor to put across, such as "decks". The rest go down.
    """
    jobs = jobs_in(frame, "heat_map")
    by = jobs.measure(measure)
    across = _across(jobs) if columns is None else [varied_factor(jobs, columns)]
    down = _largest_first(jobs, [name for name in jobs.varied if name not in across])
    rows, heads = jobs.by_label(down), jobs.by_label(across)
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
    ax = _grid(ax, list(rows), [label or jobs.every[0].strategy for label in heads])
    _fill(ax, cells, by)
    blocks = [job.levels[down[0]] for job, *_ in rows.values()] if down[1:] else []
    for row in range(1, len(blocks)):
        if blocks[row] != blocks[row - 1]:
            ax.axhline(row - 0.5, color=ink(), linewidth=1.2)
    notes = [f"{axis_of(by)}.", direction_of(by), _intervals(jobs, list(cells.values()), by)]
    notes += ["A blank was not played."] if len(cells) < len(rows) * len(heads) else []
    title = f"{capitalised(by.name)} of each job"
    return heading(ax, title, shared_conditions(jobs), " ".join(notes))


def has_a_heat_map(jobs: Jobs) -> bool:
    """Whether the jobs fill most of a grid that there is room for."""
    across = _across(jobs)
    rows = len(jobs.by_label([name for name in jobs.varied if name not in across]))
    columns = len(jobs.by_label(across))
    fits = 1 < rows <= _MOST_ROWS and 1 < columns <= _MOST_COLUMNS
    return fits and len(jobs.distinct) > 0.6 * rows * columns


def _across(jobs: Jobs) -> list[str]:
    """The ways of playing and betting or, if they don't vary, the factor with the fewest blanks."""
    if ways := [name for name in ("strategy", jobs.factors.bets) if name in jobs.varied]:
        return ways

    def merit(name: str) -> tuple[bool, int, int]:
        levels, sets = len(jobs.factors.in_order(name)), len(jobs.alike_but_for(name))
        return levels <= _MOST_COLUMNS, -levels * sets, levels

    return [max(jobs.varied, key=merit)] if jobs.varied[1:] else []


def _largest_first(jobs: Jobs, factors: list[str]) -> list[str]:
    """So that what matters most divides the grid into blocks."""
    valued = [worth.factor for worth in worths(jobs, jobs.judged_by) if worth.factor in factors]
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
    edges = (np.arange(length + 1) - 0.5 for length in gains.shape[::-1])
    ax.pcolormesh(*edges, gains, cmap=colours, norm=norm, ec=paper(), lw=0.8)
    crowded = room(ax) / gains.shape[1] < 0.8
    decimals, sign = _decimals(list(cells.values()), by), "" if by in (HOUSE_EDGE, *SCORES) else "+"
    for (row, column), figure in cells.items():
        text = true_minus(number(by, figure.value, decimals, sign))
        text = text.removesuffix(by.suffix) if crowded else text
        text = f"({text})" if 0 < abs(figure.value) <= figure.margin else text
        ax.text(
            column,
            row,
            text,
            ha="center",
            va="center_baseline",
            size=min(TEXT_SIZE, 70 * room(ax) / gains.shape[1] / max(len(text), 5)),
            color=legible_on(to_hex(colours(norm(np.nan_to_num(gains[row, column]))))),
            in_layout=False,
        )


def _decimals(figures: Sequence[Estimate], by: Measure) -> int:
    """A cell has no room for its ±, so it stops at the first digit in doubt."""
    return max(even_decimals([by.times * max(each.margin for each in figures)], exact=5) - 1, 0)


def _intervals(jobs: Jobs, figures: Sequence[Estimate], by: Measure) -> str:
    if jobs.are_exact:
        return EXACT
    if any(math.isnan(figure.margin) for figure in figures):
        return NO_INTERVALS
    widest = number(by, max(figure.margin for figure in figures), _decimals(figures, by) + 1)
    note = f"Each 95% interval is within ±{widest}."
    unsure = any(0 < abs(figure.value) <= figure.margin for figure in figures)
    return f"{note} A figure in brackets can't be told from 0." if unsure else note
