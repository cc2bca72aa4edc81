"""These plots set strategies, jobs, covers and penetrations side by side."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from .. import quantities
from ..errors import CutcardError, ResultError
from ..layout import in_words
from ..results.cover_costs import NO_COVER, costed_figures, cover_label, score_under_cover
from ..results.result import Result, priced_of
from ..spec.spec import MAX_STRATEGIES
from ..statistics.estimate import NORMAL_95, Estimate
from ..statistics.measures import HOUSE_EDGE, MEASURES, RISKS, SCORE, SCORES, Measure, score_between
from ..study.contrasts import Gap, from_baseline, worths
from ..study.factors import factor_name, label_of
from ..study.frames import Comparison
from ..study.rows import Row
from ..study.study import Study
from ..study.text import UNPAIRED, texts, worth_notes
from .canvas import (
    ACCENT,
    DASHES,
    MARKERS,
    MOST_BARS,
    MOST_LINES,
    NEUTRAL,
    POINTS_PER_INCH,
    SMALL_SIZE,
    Bar,
    axes_for,
    colour_of,
    draw_bars,
    faint_ink,
    heading,
    headroom,
    inches,
    ink,
    legend,
    paper,
    room,
    scale,
    series,
    wrapped,
)
from .inputs import (
    EXACT,
    NO_INTERVALS,
    axis_of,
    capitalised,
    conditions_of,
    direction_of,
    frame_with,
    in_order,
    is_signed,
    measure_among,
    name_without,
    shared_conditions,
    study_in,
    titled,
)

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
        key.append((Line2D([], [], **style), name or name_without(study, marked)))  # type: ignore[arg-type]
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
    scale(ax.yaxis, axis_of(ev, "\n"), ev.suffix, signed=True)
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


def ranking(
    frame: pd.DataFrame, measure: str | None = None, *, top: int = 20, ax: Axes | None = None
) -> Axes:
    """Draw the strategies of a comparison, or the jobs of a batch, the best for the player first.

    `measure` is "ev", "house_edge", "advantage", "score", "score_per_hour", "win_per_hour", "sd" or
    "variance". None picks the fairest.
    `top` says how many are shown.

    >>> table = cutcard.compare(["basic", "never-split"], rounds="100k", seed=1)
    >>> axes = cutcard.plots.ranking(table)
    """
    study = study_in(frame, "ranking")
    by = study.measure(measure)
    best = study.best_first(by)[: quantities.whole("top", top, 1, MOST_BARS)]
    signed, figures = is_signed(by), [job.figure(by) for job in best]
    bars = _bars(list(map(study.label, best)), figures, by, "+" if signed else "")
    if by in SCORES:
        bars = [bar if bar.value else bar._replace(text="0 (no edge)") for bar in bars]
    if by in RISKS:  # a swing is neither a gain nor a loss
        bars = [bar._replace(colour=ACCENT) for bar in bars]
    ax = draw_bars(ax, bars, axis_of(by), by.suffix, signed)
    first = "steadiest" if by in RISKS else "best"
    title = f"Ranked by {by.name}, {first} first" if bars[1:] else f"Ranked by {by.name}"
    if len(bars) < len(study.distinct):
        title = f"The {first} {len(bars)} of {len(study.distinct):,}, by {by.name}"
    return heading(ax, title, shared_conditions(study), _key(study, bars, "breaking even"))


def differences(frame: pd.DataFrame, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw how much better or worse each strategy does than its `baseline`, on the same shoes.

    `measure` is "ev", "score", "score_per_hour", "sd" or "variance". None picks the fairest.

    >>> table = cutcard.compare(["basic", "never-split"], rounds="100k", seed=1)
    >>> axes = cutcard.plots.differences(table)
    """
    study = study_in(frame, "differences")
    frame_with(frame, ["difference", "difference_se"], "differences takes the frame of compare")
    by = study.paired_measure(measure)
    gaps = {job: gap for job in study.rows if (gap := from_baseline(study, job, by))}
    if not gaps:
        raise ResultError("differences needs two strategies or more, and this frame has one.")
    if len(gaps) > MAX_STRATEGIES:
        raise ResultError(f"{len(gaps):,} differences are too many to read. Select some rows.")
    baselines = {job["baseline"] for job in gaps}
    names = [_name_against(study, job, len(baselines) > 1) for job in gaps]
    bars = _bars(names, list(gaps.values()), by, "+")
    bars = [bar if bar.value or bar.margin else bar._replace(text="the same") for bar in bars]
    bars.sort(key=lambda bar: math.inf if math.isnan(bar.value) else -by.better * bar.value)
    ax = draw_bars(ax, bars, f"Difference in {axis_of(by)}", by.suffix)
    baseline = baselines.pop() if len(baselines) == 1 else "its baseline"
    notes = ["Each pair played the same shoes, so much of the luck cancels."]
    if study.are_exact:
        notes = []
    elif not all(gap.is_paired for gap in gaps.values()):
        notes = [UNPAIRED]
    notes.append(_key(study, bars, baseline))
    if any(job not in gaps and job.strategy != job["baseline"] for job in study.rows):
        notes.append("A row that keeps no count is left out where its baseline is.")
    title = f"Better (+) or worse (\N{MINUS SIGN}) than {baseline}"
    if by in RISKS:
        title = f"Wilder (+) or steadier (\N{MINUS SIGN}) than {baseline}"
    return heading(ax, title, shared_conditions(study), " ".join(notes))


def _name_against(study: Study, job: Row, say_baseline: bool) -> str:
    name = label_of(job.levels, ["strategy", *study.varied])
    return f"{name}, against {job['baseline']}" if say_baseline else name


def factors(frame: pd.DataFrame, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw what each thing that a batch varies is worth, the largest first, with paired errors.

    Circles show how far that varies with the other factors. `measure` is "ev", "score",
    "score_per_hour", "sd" or "variance". None picks the fairest.

    >>> games = cutcard.batch(cross=[["2D", "6D"], ["S17", "H17"]], exact=True)
    >>> axes = cutcard.plots.factors(games)
    """
    study = study_in(frame, "factors")
    by = study.paired_measure(measure)
    if not (found := worths(study, by)):
        raise ResultError("factors needs jobs that differ in just one thing, and have error bars.")
    names = [f"{each.worst.label}, against {each.best.label}" for each in found]
    changes = [each.gap._replace(value=-by.better * each.gap.value) for each in found]
    costs = _bars(names, changes, by, "+")
    topics = [f"{capitalised(factor_name(each.factor))}:" for each in found]
    bars = [bar._replace(topic=topic) for bar, topic in zip(costs, topics, strict=True)]
    ax = draw_bars(ax, bars, f"Difference in {axis_of(by)}", by.suffix)
    notes = f"{worth_notes(study, found)} {_key(study, bars, 'no difference')}"
    if any(each.least != each.most for each in found):
        ends = -by.better * by.times * np.array([(each.least, each.most) for each in found])
        rings = ax.plot(ends, range(len(found)), "o", ms=5, mfc=paper(), mec=ink(), zorder=3)
        for ring in rings:  # one may sit on the axis
            ring.set_clip_on(False)
        notes += " Circles are the least and the most among the pairs of jobs that are averaged."
    title = f"adds to the {by.name}" if by in RISKS else "is worth"
    return heading(ax, f"What each factor {title}", shared_conditions(study), notes)


def _bars(
    names: Sequence[str], figures: Sequence[Estimate | Gap], by: Measure, sign: str
) -> list[Bar]:
    bars = []
    for name, figure, text in zip(names, figures, texts(by, figures, sign), strict=True):
        value, margin = by.times * figure.value, by.times * figure.margin
        bars.append(Bar(name, value, margin, text, colour_of(by.better * value, margin)))
    return bars


def _key(study: Study, bars: list[Bar], zero: str) -> str:
    if study.are_exact:
        return EXACT
    if any(bar.value and math.isnan(bar.margin) for bar in bars):
        return NO_INTERVALS
    key = "Whiskers and ± are 95% intervals."
    unsure = any(bar.colour == NEUTRAL and bar.value for bar in bars)
    return f"{key} Grey can't be told from {zero}." if unsure else key


def cover_costs(result: Result | Comparison, *, ax: Axes | None = None) -> Axes:
    """Draw what each kind of cover does to SCORE, from `compare` or one of its results."""
    if not isinstance(result, Result | Comparison):
        raise ResultError(
            f"cover_costs takes the result of compare, not a {type(result).__name__}."
        )
    results = [result] if isinstance(result, Result) else list(result.results)
    covered, bars = [each for each in results if each.cover] or results, list[Bar]()
    by = score_under_cover(*map(priced_of, covered))
    for each in covered:
        costed = costed_figures(priced_of(each))
        del costed[NO_COVER]
        changes = [figures[f"{by.key}_cost"] * -1 for figures in costed.values()]
        topic = f"{each.strategy}:" if covered[1:] else ""
        costs = _bars(list(map(cover_label, costed)), changes, by, "+")
        bars += [bar._replace(topic=topic) for bar in costs]
    ax = draw_bars(ax, bars, f"Change in {axis_of(by)}")
    notes = "Against no cover, at the same ramp and on the same shoes."
    notes += " Whiskers and ± are 95% intervals."
    if covered[1:]:
        return heading(ax, "What cover costs", covered[0].rules, notes)
    (only,) = covered
    return heading(ax, f"{only.strategy}: what cover costs", conditions_of(only), notes)


_SHALLOWEST = 0.25


def by_penetration(
    result: Result | pd.DataFrame, measure: str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw SCORE against the depth of the cut or, for a flat bet, the house edge.

    It takes the result of `simulate` or `compare` with `every_cut`, or its `.by_penetration`.
    `measure` names another of that table's figures to draw, such as "sd" or "variance".

    >>> run = cutcard.simulate(rounds="100k", seed=1, every_cut=True)
    >>> axes = cutcard.plots.by_penetration(run)
    """
    table = frame_with(
        result.by_penetration if isinstance(result, Result | Comparison) else result,
        ["penetration", "ev", "ev_se", "average_bet"],
        "by_penetration takes the result of simulate or compare, or its .by_penetration",
    )
    if isinstance(result, Comparison):  # its table has the baseline, even if that row was dropped
        table = table[table["strategy"].isin([each.strategy for each in result.results])]
    named_by = ["strategy"] if "strategy" in table else []
    table = in_order(table, "penetration", "by_penetration", *named_by)
    table = table[table["penetration"] >= min(_SHALLOWEST, table["penetration"].max())]
    # A selection of strategies that keep no count still has the counters' columns, though empty.
    counters = table.filter(["score", "score_per_hour", "ramp"])
    table = table.drop(columns=counters.columns[counters.isna().all()])
    by = _score_of(table) if {"score", "ramp"} <= set(table.columns) else HOUSE_EDGE
    table = _with_edge(table)
    if measure is not None:
        offered = [key for key in MEASURES if {key, f"{key}_se"} <= {*table.columns}]
        if by in SCORES:  # a counter has an advantage
            offered.remove(HOUSE_EDGE.key)
        by = measure_among(measure, offered)
    notes = [direction_of(by), "Bands are 95% intervals. All the cuts are of the same shoes."]
    if by in SCORES and named_by and (unscored := table[by.key].isna()).any():
        names = list(table["strategy"][unscored].unique())
        notes.append(f"Left out for keeping no count: {in_words(names)}.")
        table = table[~unscored]
    lines = list(table.groupby("strategy", sort=False)) if named_by else [("", table)]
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
    scale(ax.yaxis, axis_of(by, "\n"), by.suffix)
    if by in SCORES:
        ax.axhline(0, color=ink(), linewidth=0.8)
        ax.set_ylim(bottom=-0.03 * ax.get_ylim()[1])
    if named_by:
        legend(ax, key)
    if np.isnan(table["ev_se"]).any():
        notes[1] = NO_INTERVALS
    own_ramps = "ramp" in table and table["ramp"].nunique() > 1
    if own_ramps and any(line["ramp"].nunique() > 1 for _, line in lines):
        notes.append("Each cut has its own best ramp.")
    elif own_ramps:
        notes.append("Each strategy has its own ramp.")
    title = titled(result, f"{by.name} by penetration")
    return heading(ax, title, _conditions(result, own_ramps), " ".join(notes))


def _score_of(table: pd.DataFrame) -> Measure:
    if "score_per_hour" not in table:
        return SCORE
    return score_between((table["score_per_hour"] / table["score"]).dropna())


def _with_edge(table: pd.DataFrame) -> pd.DataFrame:
    """Give every row both the house edge and the advantage, and the variance beside its SD."""
    edge, error = table["ev"] / table["average_bet"], table["ev_se"] / table["average_bet"]
    table = table.assign(house_edge=-edge, house_edge_se=error, advantage=edge, advantage_se=error)
    if not {"sd", "sd_se"} <= {*table.columns}:
        return table
    return table.assign(variance=table["sd"] ** 2, variance_se=2 * table["sd"] * table["sd_se"])


def _conditions(source: object, own_ramps: bool) -> str:
    """Return the conditions that hold for the whole plot."""
    runs: Sequence[object] = [source]
    if isinstance(source, Comparison):  # a strategy that keeps no count has no ramp or tactics
        runs = [result for result in source.results if result.ramp] or source.results
    (*facts, rounds), *others = (conditions_of(run).split(" · ") for run in runs)
    facts = [fact for fact in facts if all(fact in theirs for theirs in others)]
    facts = [fact for fact in facts if not (own_ramps and fact.startswith("ramp "))]
    return " · ".join([*facts, rounds])
