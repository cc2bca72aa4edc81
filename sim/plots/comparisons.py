"""Strategies, jobs, covers and penetrations side by side."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .. import quantities
from ..errors import ResultError
from ..results.cover_costs import NO_COVER, costed_figures, cover_label, score_under_cover
from ..results.result import Result, priced_of
from ..spec.spec import MAX_STRATEGIES
from ..statistics.estimate import NORMAL_95, Estimate
from ..statistics.measures import HOUSE_EDGE, SCORE, SCORES, Measure, score_between
from ..study.contrasts import Gap, from_baseline, worths
from ..study.factors import factor_name, label_of
from ..study.frames import Comparison
from ..study.study import Job, Jobs
from ..study.text import UNPAIRED, texts, worth_notes
from .canvas import (
    DASHES,
    MOST_LINES,
    NEUTRAL,
    Bar,
    axes_for,
    colour_of,
    draw_bars,
    heading,
    ink,
    legend,
    scale,
    series,
)
from .inputs import (
    EXACT,
    NO_INTERVALS,
    axis_of,
    capitalised,
    conditions_of,
    direction_of,
    frame_with,
    jobs_in,
    shared_conditions,
    titled,
)

_MOST_BARS = 100


def ranking(
    frame: pd.DataFrame, measure: str | None = None, *, top: int = 20, ax: Axes | None = None
) -> Axes:
    """The strategies of a comparison, or the jobs of a batch, with the best for the player first.

    measure: "ev", "house_edge", "advantage", "score", "score_per_hour" or "win_per_hour".
        None picks the fairest.
    top: how many to show.
    """
    jobs = jobs_in(frame, "ranking")
    by = jobs.measure(measure)
    best = jobs.best_first(by)[: quantities.whole("top", top, 1, _MOST_BARS)]
    signed, figures = by not in (HOUSE_EDGE, *SCORES), [job.figure(by) for job in best]
    bars = _bars(list(map(jobs.label, best)), figures, by, "+" if signed else "")
    if by in SCORES:
        bars = [bar if bar.value else bar._replace(text="0 (no edge)") for bar in bars]
    ax = draw_bars(ax, bars, axis_of(by), by.suffix, signed)
    title = f"Ranked by {by.name}, best first" if bars[1:] else f"Ranked by {by.name}"
    if len(bars) < len(jobs.distinct):
        title = f"The best {len(bars)} of {len(jobs.distinct):,}, by {by.name}"
    return heading(ax, title, shared_conditions(jobs), _key(jobs, bars, "breaking even"))


def differences(frame: pd.DataFrame, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """How much better or worse each strategy does than its `baseline`, on the same shoes.

    measure: "ev", "score" or "score_per_hour". None picks the fairest.
    """
    jobs = jobs_in(frame, "differences")
    frame_with(frame, ["difference", "difference_se"], "differences takes the frame of compare")
    by = jobs.paired_measure(measure)
    gaps = {job: gap for job in jobs.every if (gap := from_baseline(jobs, job, by))}
    if not gaps:
        raise ResultError("differences needs two strategies or more, and this frame has one.")
    if len(gaps) > MAX_STRATEGIES:
        raise ResultError(f"{len(gaps):,} differences are too many to read. Select some rows.")
    baselines = {job.row["baseline"] for job in gaps}
    names = [_name_against(jobs, job, len(baselines) > 1) for job in gaps]
    bars = _bars(names, list(gaps.values()), by, "+")
    bars = [bar if bar.value or bar.margin else bar._replace(text="the same") for bar in bars]
    bars.sort(key=lambda bar: math.inf if math.isnan(bar.value) else -bar.value)
    ax = draw_bars(ax, bars, f"Difference in {axis_of(by)}", by.suffix)
    baseline = baselines.pop() if len(baselines) == 1 else "its baseline"
    notes = ["Each pair played the same shoes, so much of the luck cancels."]
    if jobs.are_exact:
        notes = []
    elif not all(gap.is_paired for gap in gaps.values()):
        notes = [UNPAIRED]
    notes.append(_key(jobs, bars, baseline))
    if any(job not in gaps and job.strategy != job.row["baseline"] for job in jobs.every):
        notes.append("A row that keeps no count is left out where its baseline is.")
    title = f"Better (+) or worse (\N{MINUS SIGN}) than {baseline}"
    return heading(ax, title, shared_conditions(jobs), " ".join(notes))


def _name_against(jobs: Jobs, job: Job, say_baseline: bool) -> str:
    name = label_of(job.levels, ["strategy", *jobs.varied])
    return f"{name}, against {job.row['baseline']}" if say_baseline else name


def factors(frame: pd.DataFrame, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """What each thing that a batch varies is worth, the largest first, with paired errors.

    measure: "ev", "score" or "score_per_hour". None picks the fairest.
    """
    jobs = jobs_in(frame, "factors")
    by = jobs.paired_measure(measure)
    if not (found := worths(jobs, by)):
        raise ResultError("factors needs jobs that differ in just one thing, and have error bars.")
    names = [f"{each.worst.label}, against {each.best.label}" for each in found]
    costs = _bars(names, [each.gap._replace(value=-each.gap.value) for each in found], by, "+")
    topics = [f"{capitalised(factor_name(each.factor))}:" for each in found]
    bars = [bar._replace(topic=topic) for bar, topic in zip(costs, topics, strict=True)]
    ax = draw_bars(ax, bars, f"Difference in {axis_of(by)}", by.suffix)
    notes = f"{worth_notes(jobs, found)} {_key(jobs, bars, 'no difference')}"
    return heading(ax, "What each factor is worth", shared_conditions(jobs), notes)


def _bars(
    names: Sequence[str], figures: Sequence[Estimate | Gap], by: Measure, sign: str
) -> list[Bar]:
    bars = []
    for name, figure, text in zip(names, figures, texts(by, figures, sign), strict=True):
        value, margin = by.times * figure.value, by.times * figure.margin
        bars.append(Bar(name, value, margin, text, colour_of(by.better * value, margin)))
    return bars


def _key(jobs: Jobs, bars: list[Bar], zero: str) -> str:
    if jobs.are_exact:
        return EXACT
    if any(bar.value and math.isnan(bar.margin) for bar in bars):
        return NO_INTERVALS
    key = "Whiskers and ± are 95% intervals."
    unsure = any(bar.colour == NEUTRAL and bar.value for bar in bars)
    return f"{key} Grey can't be told from {zero}." if unsure else key


def cover_costs(result: Result | Comparison, *, ax: Axes | None = None) -> Axes:
    """What each kind of cover does to SCORE, from `compare` with a cover or one of its results."""
    if not isinstance(result, Result | Comparison):
        raise ResultError(
            f"cover_costs takes the result of compare, not a {type(result).__name__}."
        )
    results = [result] if isinstance(result, Result) else list(result.results)
    covered, bars = [each for each in results if each.cover] or results, []
    by = score_under_cover(*map(priced_of, covered))
    for each in covered:
        costed = costed_figures(priced_of(each))
        del costed[NO_COVER]
        changes = [figures[f"{by.key}_cost"] * -1 for figures in costed.values()]
        topic = f"{each.strategy}:" if covered[1:] else ""
        for cover, change, text in zip(costed, changes, texts(by, changes, "+"), strict=True):
            size = change.value, change.margin
            bars.append(Bar(cover_label(cover), *size, text, colour_of(*size), topic))
    ax = draw_bars(ax, bars, f"Change in {axis_of(by)}")
    notes = "Against no cover, at the same ramp and on the same shoes."
    notes += " Whiskers and ± are 95% intervals."
    if covered[1:]:
        return heading(ax, "What cover costs", covered[0].rules, notes)
    (only,) = covered
    return heading(ax, f"{only.strategy}: what cover costs", conditions_of(only), notes)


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
