"""Strategies, or the jobs of a batch, side by side."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from .. import quantities
from ..errors import ResultError
from ..results.contrasts import Gap, from_baseline, worths
from ..results.estimate import Estimate
from ..results.factors import factor_name, label_of
from ..results.job_tables import UNPAIRED, texts, worth_notes
from ..results.jobs import Job, Jobs
from ..results.measures import HOUSE_EDGE, SCORES, Measure
from ..runs.request import MAX_STRATEGIES
from .bars import Bar, draw_bars
from .canvas import heading
from .captions import EXACT, axis_of, capitalised, shared_conditions
from .inputs import NO_INTERVALS, frame_with, jobs_in
from .palette import NEUTRAL, colour_of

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
