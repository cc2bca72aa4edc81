"""Risk against return, for the jobs of a comparison or a batch."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from ..errors import CutcardError
from ..statistics.measures import RISKS
from ..study.factors import label_of
from ..study.study import Study
from .canvas import (
    MARKERS,
    MOST_LINES,
    NEUTRAL,
    POINTS_PER_INCH,
    SMALL_SIZE,
    axes_for,
    faint_ink,
    heading,
    headroom,
    inches,
    ink,
    legend,
    room,
    scale,
    series,
    wrapped,
)
from .inputs import NO_INTERVALS, axis_of, shared_conditions, study_in

_HEIGHT = 4.0  # inches
_MOST_NAMES, _NAME_HEIGHT, _GAP = 12, 0.13, 0.08  # the sizes are in inches


def risk_return(frame: pd.DataFrame, measure: str = "sd", *, ax: Axes | None = None) -> Axes:
    """Draw each job's EV against the size of its swings, so that the best are at the upper left.

    `frame` is a comparison or a batch, and `measure` is "sd" or "variance". A dotted line joins the
    jobs that no other beats on both.

    >>> table = cutcard.compare(["basic", "never-double"], rounds="200k", seed=1)
    >>> cutcard.plots.risk_return(table).get_title()
    'Risk against return'
    """
    study = study_in(frame, "risk_return")
    if (risk := study.measure(measure)) not in RISKS:
        raise CutcardError(f'Risk is measured by "sd" or "variance", not by {measure!r}.')
    jobs, ev = study.best_first(study.ev), study.ev
    across, up = (
        by.times * np.array([(job.figure(by).value, job.figure(by).margin) for job in jobs])
        for by in (risk, ev)
    )
    marked = _marked_factors(study)
    marks = list(study.by_label(marked))
    kinds = np.array([marks.index(label_of(job.levels, marked)) for job in jobs])
    ax, key = axes_for(ax, _HEIGHT), []
    for kind, name in enumerate(marks):
        (x, x_margin), (y, y_margin) = across[kinds == kind].T, up[kinds == kind].T
        style = {"color": series()[kind], "marker": MARKERS[kind], "markersize": 6, "linestyle": ""}
        ax.errorbar(x, y, y_margin, x_margin, elinewidth=1, zorder=3, **style)  # type: ignore[arg-type]
        key.append((Line2D([], [], **style), name or "flat bet"))  # type: ignore[arg-type]
    # The jobs are in order of EV, so one is unbeaten if it is steadier than all before it.
    is_unbeaten = across[:, 0] < np.minimum.accumulate([math.inf, *across[:-1, 0]])
    key = key if marked else []
    if is_unbeaten.sum() > 1:
        (frontier,) = ax.plot(across[is_unbeaten, 0], up[is_unbeaten, 0], ":", color=NEUTRAL)
        key.append((frontier, "unbeaten on both"))
    if up[:, 0].min() < 0 < up[:, 0].max():
        ax.axhline(0, color=ink(), linewidth=0.8)
    ax.margins(0.12)
    scale(ax.xaxis, axis_of(risk), ticks=min(math.ceil(room(ax)), 6))
    scale(ax.yaxis, axis_of(ev).replace(" (", "\n("), ev.suffix, signed=True)
    if key:
        legend(ax, key)
    notes = ["Higher wins more, and further left swings less.", "Whiskers are 95% intervals."]
    if np.isnan(up[:, 1]).any():
        notes[1] = NO_INTERVALS
    if rest := [name for name in study.varied if name not in marked]:
        order = np.argsort(~is_unbeaten, kind="stable")
        # In a crowd, a name beside one point would be read as its neighbour's.
        order = order if len(jobs) <= _MOST_NAMES else order[: is_unbeaten.sum()]
        names = [label_of(jobs[at].levels, rest) for at in order]
        points = np.column_stack([across[:, 0], up[:, 0]])
        if _name_points(ax, points, dict(zip(order, names, strict=True))) < len(jobs):
            notes.append("Points are named where there is room, the unbeaten first.")
    return heading(ax, "Risk against return", shared_conditions(study), " ".join(notes))


def _marked_factors(study: Study) -> list[str]:
    """Return as many of the factors as the markers can tell apart. The rest are written out."""
    marked: list[str] = []
    for name in study.varied:
        if len(study.by_label([*marked, name])) <= MOST_LINES:
            marked.append(name)
    return marked


def _name_points(ax: Axes, points: np.ndarray, names: dict[int, str]) -> int:
    """Write each name beside its point if it covers nothing, and return how many fit.

    The layout isn't settled yet, so this goes by the least room that the axes are likely to have.
    """
    size = np.array([0.7 * room(ax), min(0.55 * headroom(ax), _HEIGHT - 0.7)])
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    places = (points - [left, bottom]) / [right - left, top - bottom] * size
    taken = [Bbox([place - 0.04, place + 0.04]) for place in places]
    whole, written = Bbox.from_bounds(0, 0, *size), 0
    for at, name in names.items():
        point, (x, y) = points[at], places[at]
        text = wrapped(name, size[0] / 2, SMALL_SIZE, 1)
        width = inches(text, SMALL_SIZE)
        for side, lift in (-1, 0), (-1, 1), (1, 0), (1, 1), (1, -1), (-1, -1):
            start = x + _GAP if side > 0 else x - _GAP - width
            box = Bbox.from_bounds(start, y + (lift - 0.5) * _NAME_HEIGHT, width, _NAME_HEIGHT)
            if all(whole.contains(*corner) for corner in box.corners()) and not any(
                map(box.overlaps, taken)
            ):
                offset = side * _GAP * POINTS_PER_INCH, lift * _NAME_HEIGHT * POINTS_PER_INCH
                ax.annotate(text, point, offset, textcoords="offset points", in_layout=False).set(
                    ha="left" if side > 0 else "right",
                    va="center",
                    size=SMALL_SIZE,
                    color=faint_ink(),
                    parse_math=False,
                )
                taken.append(box)
                written += 1
                break
    return written
