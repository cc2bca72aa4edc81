"""What a deeper cut is worth, from runs with every cut."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..results.comparison import Comparison
from ..results.estimate import NORMAL_95
from ..results.measures import HOUSE_EDGE, SCORE, SCORES, Measure, score_between
from ..results.result import Result
from .canvas import axes_for, heading, legend, scale
from .captions import axis_of, direction_of
from .inputs import NO_INTERVALS, conditions_of, frame_with, titled
from .palette import DASHES, MOST_LINES, ink, series

_SHALLOWEST = 0.25


def by_penetration(result: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """SCORE against the depth of the cut or, for a flat bet, the house edge.

    It takes the result of `simulate` or `compare` with `every_cut`, or its `.by_penetration`.
    """
    table = frame_with(
        result.by_penetration if isinstance(result, Result | Comparison) else result,
        ["penetration", "ev", "ev_se"],
        "by_penetration takes the result of simulate or compare, or its .by_penetration",
    )
    table = table[table["penetration"] >= min(_SHALLOWEST, table["penetration"].max())]
    by = _score_of(table) if {"score", "ramp"} <= set(table.columns) else HOUSE_EDGE
    table = table[table[by.key].notna()] if by in SCORES else _with_house_edge(table)
    lines = list(table.groupby("strategy", sort=False)) if "strategy" in table else [("", table)]
    notes = [direction_of(by), "Bands are 95% intervals. All the cuts are of the same shoes."]
    if len(lines) > MOST_LINES:
        notes.append(f"These are the best {MOST_LINES} of {len(lines)} at the deepest cut.")
        lines = sorted(lines, key=lambda line: -by.better * line[1][by.key].iloc[-1])[:MOST_LINES]

    ax, key = axes_for(ax), []
    for (name, line), colour, dashes in zip(lines, series(), DASHES, strict=False):
        across, values = 100 * line["penetration"], by.times * line[by.key]
        margins = by.times * NORMAL_95 * line[f"{by.key}_se"]
        ax.fill_between(across, values - margins, values + margins, color=colour, alpha=0.2, lw=0)
        (drawn,) = ax.plot(
            across, values, color=colour, linestyle=dashes, linewidth=1.6, marker=".", ms=4
        )
        key.append((drawn, str(name)))
    scale(ax.xaxis, "Penetration (% of the shoe dealt)", "%", ticks=8)
    scale(ax.yaxis, axis_of(by).replace(" (", "\n("), by.suffix)
    if by in SCORES:
        ax.axhline(0, color=ink(), linewidth=0.8)
        ax.set_ylim(bottom=-0.03 * ax.get_ylim()[1])
    if "strategy" in table:
        legend(ax, key)
    if np.isnan(table["ev_se"]).any():
        notes[1] = NO_INTERVALS
    own_ramps = by in SCORES and table["ramp"].nunique() > 1
    notes += ["Each cut has its own best ramp."] if own_ramps else []
    title = titled(result, f"{by.name} by penetration")
    return heading(ax, title, _conditions(result, own_ramps), " ".join(notes))


def _score_of(table: pd.DataFrame) -> Measure:
    if "score_per_hour" not in table:
        return SCORE
    return score_between((table["score_per_hour"] / table["score"]).dropna())


def _with_house_edge(table: pd.DataFrame) -> pd.DataFrame:
    """A counter's rows have its advantage instead."""
    bet = table["average_bet"]
    return table.assign(house_edge=-table["ev"] / bet, house_edge_se=table["ev_se"] / bet)


def _conditions(source: object, own_ramps: bool) -> str:
    facts = conditions_of(source.results[-1] if isinstance(source, Comparison) else source)
    return " · ".join(
        fact for fact in facts.split(" · ") if not own_ramps or not fact.startswith("ramp ")
    )
