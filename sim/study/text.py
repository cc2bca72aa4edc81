"""Several jobs in words and tables, for people."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..betting.stakes import pace_text
from ..layout import Block, Table, counted, even_decimals, fixed
from ..results.cover_costs import describe_costs
from ..results.every_cut import describe_depths
from ..results.heading import (
    bankroll_too_small,
    conditions_table,
    for_a_shell,
    stakes_rows,
    table_play_notes,
    tactics_facts,
    tactics_rows,
)
from ..results.result import Result, priced_of
from ..results.text import descriptions_table, luck_notes, seeds_text
from ..statistics.estimate import Estimate
from ..statistics.measures import EV, SCORE, SCORE_PER_HOUR, WIN_PER_HOUR, Measure
from ..strategy.tactics import POINTS
from .contrasts import Gap, Worth, from_baseline, mean_gap, tangled, worths
from .factors import REPEAT, JobRow, factor_name, given
from .study import Job, Jobs, comparison_jobs

_PURPOSES = {"score": "best SCORE", "win": "best EV", "safety": "least risk"}
_WORTH_MEANS = (
    "A factor's worth is its best level less its worst, averaged over jobs that differ in nothing"
    " else."
)
UNPAIRED = (
    "These rows lack the tallies that pair them, so some intervals take the jobs as independent,"
    " and may be far too wide. A batch's own frame has them, and so has its folder with work/."
)


def texts(measure: Measure, figures: Sequence[Estimate | Gap | None], sign: str = "") -> list[str]:
    """Each as "value ± margin" on the measure's scale, all with the same decimals."""
    decimals = decimals_for(measure, filter(None, figures))

    def text(figure: Estimate | Gap) -> str:
        value = number(measure, figure.value, decimals, sign)
        if figure.margin == 0 or not math.isfinite(figure.value):
            return value
        return f"{value} ± {number(measure, figure.margin, decimals)}"

    return [text(figure) if figure else "" for figure in figures]


def decimals_for(measure: Measure, figures: Iterable[Estimate | Gap]) -> int:
    margins = [measure.times * figure.margin for figure in figures]
    return even_decimals(margins, exact=4 if measure.suffix else 0)


def number(measure: Measure, value: float, decimals: int, sign: str = "") -> str:
    return fixed(measure.times * value, decimals, sign if value else "", measure.suffix)


def sizes(measure: Measure, gaps: Sequence[Gap]) -> list[str]:
    """For sentences, which give the direction in words."""
    unsigned = [gap._replace(value=abs(gap.value)) for gap in gaps]
    return [text + measure.words for text in texts(measure, unsigned)]


def figure_columns(jobs: Jobs) -> dict[str, list[str]]:
    """The figures that apply to these jobs, under their headings."""

    def cells(measure: Measure) -> list[str]:
        return texts(measure, [job.figure(measure) for job in jobs.every])

    def plain(key: str, style: str) -> list[str]:
        values = [given(job.row, key) for job in jobs.every]
        return [] if None in values else [format(value, style) for value in values]

    by, in_money, paces = jobs.judged_by, _are_in_money(jobs), _paces(jobs)
    columns = {
        jobs.edge.name.removeprefix("player "): cells(jobs.edge),
        "exact house edge": [] if jobs.are_exact else plain("exact_house_edge", ".4%"),
        f"EV, {EV.unit}": cells(EV) if by == EV else [],
        "SCORE": cells(SCORE) if jobs.counting else [],
        SCORE_PER_HOUR.name: cells(SCORE_PER_HOUR) if jobs.score == SCORE_PER_HOUR else [],
        "SD": plain("sd", ".3f"),
        "win per hour": cells(WIN_PER_HOUR) if in_money else [],
        "rounds an hour": paces if len(set(paces)) > 1 else [],
        "lifetime ruin": plain("lifetime_ruin", ".1%"),
        f"difference in {by.name}": texts(
            by, [from_baseline(jobs, job, by) for job in jobs.every], "+"
        ),
    }
    return {heading: column for heading, column in columns.items() if any(column)}


def _are_in_money(jobs: Jobs) -> bool:
    return any(given(job.row, "unit") not in (None, 1) for job in jobs.every)


def _paces(jobs: Jobs) -> list[str]:
    """Return each job's rounds in a clock hour, unless no figure that is shown depends on them."""
    if not (_are_in_money(jobs) or jobs.counting):
        return []
    return [f"{job.pace:.0f}" if job.pace else "" for job in jobs.every]


def pace_rows(jobs: Jobs) -> list[list[str]]:
    """Return the heading's row for a pace that all the jobs share. Others get a column."""
    first = jobs.every[0]
    if len(set(_paces(jobs))) != 1 or not first.pace:
        return []
    return [["Pace", pace_text(first.row["rounds_per_hour"], first.pace)]]


def ramp_columns(rows: Sequence[JobRow]) -> dict[str, list[str]]:
    side_ramps = [given(row, "side_ramp") or "" for row in rows]
    columns = {
        "chosen for": [_PURPOSES.get(given(row, "maximised"), "") for row in rows],
        "ramp": [for_a_shell(given(row, "ramp") or "flat") for row in rows],
        "side ramp": side_ramps if len(set(side_ramps)) > 1 else [],
        "points": [", ".join(tactics_facts(partial(_point, row))) for row in rows],
    }
    return {heading: column for heading, column in columns.items() if any(column)}


def _point(row: JobRow, name: str) -> object:
    return given(row, name) if name in POINTS else None


def table_of_columns(labels: dict[str, list[str]], figures: dict[str, list[str]]) -> Table:
    columns = labels | figures
    return Table([list(columns), *zip(*columns.values(), strict=True)], len(labels))


def describe_worths(jobs: Jobs) -> list[Block]:
    """What each factor is worth, where more than the strategy varies."""
    by, factors = jobs.judged_by, [name for name in jobs.varied if name != REPEAT]
    if factors in ([], ["strategy"]):
        return []
    found = worths(jobs, by)
    decimals = decimals_for(by, [worth.gap for worth in found])
    labels = {
        "factor": [factor_name(worth.factor) for worth in found],
        "better": [worth.best.label for worth in found],
        "worse": [worth.worst.label for worth in found],
    }
    figures = {f"worth in {by.name}": texts(by, [worth.gap for worth in found])}
    if any(worth.least != worth.most for worth in found):
        figures["least"] = [number(by, worth.least, decimals) for worth in found]
        figures["most"] = [number(by, worth.most, decimals) for worth in found]
    tables: list[Block] = [table_of_columns(labels, figures)] if found else []
    return [*tables, *filter(None, [worth_notes(jobs, found)])]


def worth_notes(jobs: Jobs, found: Sequence[Worth]) -> str:
    notes = [_WORTH_MEANS] if found else []
    if found and not jobs.are_exact:
        notes.append("Its interval allows for picking those two levels.")
    if not all(worth.gap.is_paired for worth in found):
        notes.append(UNPAIRED)
    return " ".join([*notes, *not_valued(jobs)])


def not_valued(jobs: Jobs) -> list[str]:
    """A sentence, if there is need of one."""
    if names := list(map(factor_name, tangled(jobs))):
        return [f"Not valued, since no two jobs differ in one alone: {_listed(names)}."]
    return []


def standings(jobs: Jobs) -> list[str]:
    """How each strategy does against its baseline, over all of its jobs."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for job in jobs.every:
        if gap := from_baseline(jobs, job, jobs.judged_by):
            tallies[job.strategy, job.row["baseline"]][_standing(gap)] += 1
    return [
        f"Against {baseline} by {jobs.judged_by.name}, {name} is "
        + _listed([f"{word} in {times:,}" for word, times in tally.most_common()])
        + f" of {counted(tally.total(), 'job')}."
        for (name, baseline), tally in tallies.items()
    ]


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _standing(gap: Gap) -> str:
    if gap.is_clear:
        return "better" if gap.value > 0 else "worse"
    return "too close to call" if gap.value or gap.margin else "the same"


def verdicts(jobs: Jobs) -> list[str]:
    """Of a comparison, whose first job is the baseline."""
    baseline, *others = jobs.every
    said = {}
    for by in {jobs.judged_by, jobs.ev}:
        judged = [job for job in others if _measure_between(jobs, job, baseline) == by]
        gaps = [mean_gap(jobs, [(job, baseline)], by) for job in judged]
        for job, gap, size in zip(judged, gaps, sizes(by, gaps), strict=True):
            said[job] = _verdict(job.strategy, baseline.strategy, gap, size)
    return [said[job] for job in others]


def _measure_between(jobs: Jobs, one: Job, other: Job) -> Measure:
    """Two that lose have no SCORE to be judged by."""
    return jobs.judged_by if max(one.row["ev"], other.row["ev"]) > 0 else jobs.ev


def _verdict(ours: str, theirs: str, gap: Gap, size: str) -> str:
    if math.isnan(gap.margin):
        return f"Too few rounds were played to tell {ours} from {theirs}."
    if not gap.value and not gap.margin:
        return f"{ours} and {theirs} can't be told apart: their results are the same."
    if not gap.is_clear:
        return f"{ours} and {theirs} can't be told apart in this run: they differ by {size}."
    return f"{ours} does {_standing(gap)} than {theirs}, by {size}."


def describe_comparison(results: Sequence[Result]) -> list[Block]:
    jobs, priced = comparison_jobs(results), list(map(priced_of, results))
    lead = next((each for each in priced if each.run.counts), priced[0])
    least = counted(min(result.rounds for result in results), "round")
    played = f"at least {least} each, on the same shoes, in {lead.run.seconds:.2f} s"
    played += f", {seeds_text(lead.run)}" + (", interrupted" if lead.run.interrupted else "")
    ramps = {result.ramp for result in results if result.ramp}
    # Where each count has a ramp of its own, a table below has them and what they were chosen for.
    shared = replace(lead.stakes, ramp=None, given_unit=lead.stakes.unit, objective=None)
    stakes = stakes_rows(shared if len(ramps) > 1 else lead.stakes)
    # Points that were searched for may differ too.
    alike = len({each.run.tactics for each in priced if each.run.counts}) < 2
    tactics = lead.run.tactics if alike else replace(lead.run.tactics, enter_at=None, leave_at=None)
    stakes += tactics_rows(tactics, shared if len(ramps) > 1 else lead.stakes)
    stakes += pace_rows(jobs)
    names, figures = {"strategy": [result.strategy for result in results]}, figure_columns(jobs)
    if jobs.counting:
        figures["rank"] = [str(job.row["rank"]) for job in jobs.every]
    conditions = replace(lead.run.conditions, other_strategy=jobs.shared_value("other_strategy"))
    conditions = replace(conditions, side_ramp=jobs.shared_value("side_ramp"))
    contents = [each.run.strategy for each in priced]
    blocks: list[Block] = [
        *bankroll_too_small((each.run.strategy["name"], each.stakes) for each in priced),
        conditions_table(conditions, contents[0], *stakes, ["Played", played], rivals=contents[1:]),
        table_of_columns(names, figures),
    ]
    if len(ramps) > 1 or not alike or conditions.side_ramp != lead.run.conditions.side_ramp:
        blocks.append(table_of_columns(names | ramp_columns([job.row for job in jobs.every]), {}))
    for each in priced:
        blocks += describe_costs(each) if each.run.lesser_covers else []
    if lead.run.scale.cuts:
        blocks += describe_depths(priced)
    if jobs.counting:
        blocks += descriptions_table({c["name"]: str(c.get("description") or "") for c in contents})
    key = "Each ± is a 95% interval. Differences are paired."
    notes = table_play_notes(lead.run, lead.stakes)
    if lead.run.tactics and not all(each.run.counts for each in priced):
        notes.append("A strategy that keeps no count plays every round, and has no cover.")
    notes += luck_notes(*(each.run for each in priced))
    return [*blocks, *verdicts(jobs), key, *notes]
