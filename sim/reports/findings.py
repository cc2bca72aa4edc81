"""What is best among several strategies or jobs, and whether the run can tell."""

import math
from collections.abc import Sequence

from ..plots.jobs import Jobs, Measure, Row
from ..results.describing import counted
from ..results.differences import difference
from ..results.result import Result

_UNITS = {"ev": " units per 100 rounds", "score": " points of SCORE"}


def best_of(jobs: Jobs, results: Sequence[Result] = ()) -> str:
    """With a comparison's `results`, every gap is paired."""
    by = jobs.measure(None)
    if any(math.isnan(row["ev_se"]) for row in jobs.rows):
        return "Too few rounds were played to say what wins or loses, or which is best."
    best, *others = jobs.best_first(by)
    name, standing = _quoted(jobs, best), _standing(jobs, jobs.rows[best], by)
    if not others:
        return f"{name} {standing}"

    def gap_to(other: int) -> tuple[float, float]:
        if results:
            gap = difference(results[best], results[other], by.key)
            return by.times * abs(gap.value), by.times * gap.margin
        return _gap(jobs, jobs.rows[best], jobs.rows[other], by)

    gaps = {other: gap_to(other) for other in others}
    tied = [other for other, (gap, margin) in gaps.items() if not gap > margin]
    if not tied:
        lead = by.text(*gaps[others[0]]) + _UNITS.get(by.key, "")
        return (
            f"The best of the {len(jobs.rows):,} is {name}. It {standing} It leads"
            f" {_quoted(jobs, others[0])} by {lead}, which is more than luck would explain."
        )
    more = f" or from {counted(len(tied) - 1, 'other')}" * (len(tied) > 1)
    return (
        f"No clear winner: {name} comes first of the {len(jobs.rows):,}, but can't be told apart"
        f" from {_quoted(jobs, tied[0])}{more}. It {standing}"
    )


def _quoted(jobs: Jobs, job: int) -> str:
    """A label may have commas of its own."""
    return f"“{jobs.label(job)}”"


def _standing(jobs: Jobs, row: Row, by: Measure) -> str:
    """The best of a bad lot still loses, and must be said to."""
    share = jobs.measure("advantage")
    advantage, margin = jobs.estimate(row, share)
    if math.isnan(margin):
        return "never placed a bet."
    verb = "wins" if advantage > 0 else "loses"
    text = f"{verb} {share.text(abs(advantage), margin)} of the money bet"
    if by.key == "score":
        text += f", for a SCORE of {by.text(*jobs.estimate(row, by))}"
    return text + " (too close to 0 to tell from breaking even)" * (abs(advantage) <= margin) + "."


def _gap(jobs: Jobs, one: Row, other: Row, by: Measure) -> tuple[float, float]:
    """Paired where a batch has the pair. Otherwise as if independent, which is cautious."""
    (ours, our_margin), (theirs, their_margin) = jobs.estimate(one, by), jobs.estimate(other, by)
    gap = abs(ours - theirs)
    column = "score_difference" if by.key == "score" else "difference"
    for row in (one, other) if one["rules"] == other["rules"] else ():
        times = by.times / (row["average_bet"] or math.nan) if by.suffix else by.times
        if gap and math.isclose(times * abs(row.get(column, math.nan)), gap, rel_tol=1e-6):
            return gap, times * jobs.margin(row, row[f"{column}_se"])
    return gap, math.hypot(our_margin, their_margin)
