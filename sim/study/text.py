"""This module describes several jobs in words and tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from ..betting.stakes import pace_text
from ..layout import (
    Block,
    Table,
    Verbose,
    counted,
    even_decimals,
    facts_table,
    fixed,
    in_currency,
    in_words,
)
from ..results.cover_costs import describe_costs
from ..results.every_cut import describe_depths
from ..results.heading import (
    bankroll_too_small,
    bets_text,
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
from ..statistics.measures import EV, RISKS, SCORE, SCORE_PER_HOUR, SD, WIN_PER_HOUR, Measure
from ..strategy.loading import PERFECT
from ..strategy.tactics import POINTS
from .contrasts import Gap, Worth, from_baseline, mean_gap, tangled, worths
from .factors import REPEAT, factor_name
from .rows import Row
from .study import SHARE_OF_PERFECT, Study

_PURPOSES = {"score": "best SCORE", "win": "best EV", "safety": "least risk"}
_OWN_COLUMNS = "side ramp", "points"
_WORTH_MEANS = (
    "A factor's worth is the gap between its best level and its worst, averaged over jobs that"
    " differ in nothing else."
)
UNPAIRED = (
    "These rows lack the tallies that pair them, so some intervals take the jobs as independent,"
    " and may be far too wide. A batch's own frame has them, and so has its folder with work/."
)


def texts(measure: Measure, figures: Sequence[Estimate | Gap | None], sign: str = "") -> list[str]:
    """Write each figure as "value ± margin" on the measure's scale, with the same decimals."""
    decimals = decimals_for(measure, filter(None, figures))

    def text(figure: Estimate | Gap) -> str:
        value = number(measure, figure.value, decimals, sign)
        if figure.margin == 0 or not math.isfinite(figure.value):
            return value
        return f"{value} ± {number(measure, figure.margin, decimals)}"

    return [text(figure) if figure else "" for figure in figures]


def decimals_for(measure: Measure, figures: Iterable[Estimate | Gap]) -> int:
    """Return how many decimals suit the margins of all these figures."""
    margins = [measure.times * figure.margin for figure in figures]
    return even_decimals(margins, exact=4 if measure.suffix else 0)


def number(measure: Measure, value: float, decimals: int, sign: str = "") -> str:
    """Write one value on the measure's scale."""
    return fixed(measure.times * value, decimals, sign if value else "", measure.suffix)


def sizes(measure: Measure, gaps: Sequence[Gap]) -> list[str]:
    """Write each gap without its sign, for a sentence that gives the direction in words."""
    unsigned = [gap._replace(value=abs(gap.value)) for gap in gaps]
    return [text + measure.words for text in texts(measure, unsigned)]


def figure_columns(study: Study) -> dict[str, list[str]]:
    """Return the figures that apply to these jobs, under their headings."""

    def cells(measure: Measure) -> list[str]:
        return texts(measure, [job.figure(measure) for job in study.rows])

    def plain(key: str, style: str) -> list[str]:
        values = [job.get(key) for job in study.rows]
        return [] if None in values else [format(value, style) for value in values]

    by, in_money, paces = study.judged_by, _are_in_money(study), _paces(study)
    columns = {
        study.edge.name.removeprefix("player "): cells(study.edge),
        "exact house edge": [] if study.are_exact else plain("exact_house_edge", ".4%"),
        f"EV, {EV.unit}": cells(EV) if by == EV else [],
        "SCORE": cells(SCORE) if study.counting and any(j["ev"] > 0 for j in study.rows) else [],
        SCORE_PER_HOUR.name: cells(SCORE_PER_HOUR) if study.score == SCORE_PER_HOUR else [],
        "SD": plain("sd", ".3f"),
        "win per hour": cells(WIN_PER_HOUR) if in_money else [],
        "rounds an hour": paces if len(set(paces)) > 1 else [],
        "lifetime ruin": plain("lifetime_ruin", ".1%"),
        f"difference in {by.name}": texts(
            by, [from_baseline(study, job, by) for job in study.rows], "+"
        ),
        SHARE_OF_PERFECT.name: texts(SHARE_OF_PERFECT, list(map(_share, study.rows))),
    }
    return {heading: column for heading, column in columns.items() if any(column)}


def _share(job: Row) -> Estimate | None:
    """Return a job's share of the SCORE of perfect play, if it has one."""
    return None if job.get(SHARE_OF_PERFECT.key) is None else job.figure(SHARE_OF_PERFECT)


def _are_in_money(study: Study) -> bool:
    return any(job.get("unit") not in (None, 1) for job in study.rows)


def _paces(study: Study) -> list[str]:
    """Return each job's rounds in a clock hour, unless no figure that is shown depends on them."""
    if not (_are_in_money(study) or study.counting):
        return []
    return [f"{job.pace:.0f}" if job.pace else "" for job in study.rows]


def pace_rows(study: Study) -> list[list[str]]:
    """Return the heading's row for a pace that all the jobs share. Others get a column."""
    first = study.rows[0]
    if len(set(_paces(study))) != 1 or not first.pace:
        return []
    return [["Pace", pace_text(first["rounds_per_hour"], first.pace)]]


def ramp_columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    """Return the columns that spell out each job's own ramps and points."""
    side_ramps = [row.get("side_ramp") or "" for row in rows]
    columns = {
        "chosen for": [_PURPOSES.get(row.get("maximised"), "") for row in rows],
        "ramp": [for_a_shell(row.get("ramp") or "flat") for row in rows],
        "side ramp": side_ramps if len(set(side_ramps)) > 1 else [],
        "points": [", ".join(tactics_facts(partial(_point, row))) for row in rows],
    }
    return {heading: column for heading, column in columns.items() if any(column)}


def _point(row: Row, name: str) -> object:
    return row.get(name) if name in POINTS else None


def table_of_columns(labels: dict[str, list[str]], figures: dict[str, list[str]]) -> Table:
    """Return a table of columns of text and then of figures, each under its heading."""
    columns = labels | figures
    return Table([list(columns), *zip(*columns.values(), strict=True)], len(labels))


def describe_worths(study: Study) -> list[Block]:
    """Return a table of what each factor is worth, where more than the strategy varies."""
    by, factors = study.judged_by, [name for name in study.varied if name != REPEAT]
    if factors in ([], ["strategy"]):
        return []
    found = worths(study, by)
    decimals = decimals_for(by, [worth.gap for worth in found])
    labels = {
        "factor": [factor_name(worth.factor) for worth in found],
        "better": [worth.best.label for worth in found],
        "worse": [worth.worst.label for worth in found],
    }
    figures = {f"worth in {by.name}": texts(by, [worth.gap for worth in found])}
    if any(worth.least != worth.most for worth in found):
        figures["at least"] = [number(by, worth.least, decimals) for worth in found]
        figures["at most"] = [number(by, worth.most, decimals) for worth in found]
    if found and study.has_risks:
        changes = [mean_gap(study, worth.pairs, SD) for worth in found]
        figures["change in SD"] = texts(SD, changes, "+")
    tables: list[Block] = [table_of_columns(labels, figures)] if found else []
    cautions = [] if all(worth.gap.is_paired for worth in found) else [UNPAIRED]
    notes = worth_notes(study, found)
    return [*tables, Verbose([notes] if notes else [], instead=[*cautions, *not_valued(study)])]


def describe_risks(study: Study) -> list[Block]:
    """Return tables of what each factor does to the SD and the variance, and of each job's own."""
    if not study.has_risks or not study.distinct[1:]:
        return []
    blocks: list[Block] = ["The tables below are of the swings of one round, in units."]
    if study.varied != ["strategy"] and (found := worths(study, SD)):
        labels = {
            "factor": [factor_name(worth.factor) for worth in found],
            "steadier": [worth.best.label for worth in found],
            "wilder": [worth.worst.label for worth in found],
        }
        chances = [math.comb(len(study.factors.in_order(worth.factor)), 2) for worth in found]
        added = {
            f"{by.name} added": texts(
                by,
                [
                    mean_gap(study, [(worst, best) for best, worst in worth.pairs], by, picked_from)
                    for worth, picked_from in zip(found, chances, strict=True)
                ],
            )
            for by in RISKS
        }
        blocks.append(table_of_columns(labels, added))
    jobs, figures = study.distinct, {}
    for by in RISKS:
        figures[by.name] = texts(by, [job.figure(by) for job in jobs])
        gaps = [from_baseline(study, job, by) for job in jobs]
        figures |= {f"difference in {by.name}": texts(by, gaps, "+")} if any(gaps) else {}
    return [*blocks, table_of_columns({"job": list(map(study.label, jobs))}, figures)]


def worth_notes(study: Study, found: Sequence[Worth]) -> str:
    """Return the sentences that explain a table or a plot of factors."""
    notes = [_WORTH_MEANS] if found else []
    if found and not study.are_exact:
        notes.append("Its interval allows for picking those two levels.")
    if not all(worth.gap.is_paired for worth in found):
        notes.append(UNPAIRED)
    return " ".join([*notes, *not_valued(study)])


def not_valued(study: Study) -> list[str]:
    """Return a sentence that names any factors that can't be valued."""
    if names := list(map(factor_name, tangled(study))):
        return [f"Not valued, since no two jobs differ in one alone: {in_words(names)}."]
    return []


def standings(study: Study) -> list[str]:
    """Say how each strategy does against its baseline, over all of its jobs."""
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for job in study.rows:
        if gap := from_baseline(study, job, study.judged_by):
            tallies[job.strategy, job["baseline"]][_standing(gap)] += 1
    return [
        f"Against {baseline} by {study.judged_by.name}, {name} is "
        + in_words([f"{word} in {times:,}" for word, times in tally.most_common()])
        + f" of {counted(tally.total(), 'job')}."
        for (name, baseline), tally in tallies.items()
    ]


def _standing(gap: Gap) -> str:
    if gap.is_clear:
        return "better" if gap.value > 0 else "worse"
    return "too close to call" if gap.value or gap.margin else "the same"


def verdicts(study: Study) -> list[str]:
    """Say how each strategy of a comparison does against the first."""
    baseline, *others = study.rows
    said = {}
    for by in {study.judged_by, study.ev}:
        judged = [job for job in others if _measure_between(study, job, baseline) == by]
        gaps = [mean_gap(study, [(job, baseline)], by) for job in judged]
        for job, gap, size in zip(judged, gaps, sizes(by, gaps), strict=True):
            said[job] = _verdict(job.strategy, baseline.strategy, gap, size)
    return [said[job] for job in others]


def share_findings(study: Study) -> list[str]:
    """Say how much of the SCORE of perfect play each count gets, where that is known."""
    return [
        f"{job.strategy} gets {share.value:.1%} ± {share.margin:.1%} of the SCORE of perfect play."
        for job in study.rows
        if (share := _share(job)) and job.strategy != PERFECT
    ]


def _measure_between(study: Study, one: Row, other: Row) -> Measure:
    """Return the measure that judges two jobs. If both lose, they have no SCORE."""
    return study.judged_by if max(one["ev"], other["ev"]) > 0 else study.ev


def _verdict(ours: str, theirs: str, gap: Gap, size: str) -> str:
    if math.isnan(gap.margin):
        return f"Too few rounds were played to tell {ours} from {theirs}."
    if not gap.value and not gap.margin:
        return f"{ours} and {theirs} can't be told apart: their results are the same."
    if not gap.is_clear:
        return f"{ours} and {theirs} can't be told apart in this run: they differ by {size}."
    return f"{ours} does {_standing(gap)} than {theirs}, by {size}."


def describe_comparison(results: Sequence[Result]) -> list[Block]:
    """Return a comparison's conditions, its table of figures, and a verdict on each strategy."""
    study, priced = Study.comparing(results), list(map(priced_of, results))
    lead = next((each for each in priced if each.run.counts), priced[0])
    least = counted(min(result.rounds for result in results), "round")
    played = f"at least {least} each, on the same shoes, in {lead.run.seconds:.2f} s"
    played += f", {seeds_text(lead.run)}" + (", interrupted" if lead.run.interrupted else "")
    ramps = {result.ramp for result in results if result.ramp}
    # Where each count has a ramp of its own, a table below has them and what they were chosen for.
    shared = lead.stakes
    if len(ramps) > 1:
        shared = replace(shared, ramp=None, given_unit=shared.unit, objective=None)
    # Points that were searched for may differ too.
    alike = len({each.run.tactics for each in priced if each.run.counts}) < 2
    tactics = lead.run.tactics if alike else replace(lead.run.tactics, enter_at=None, leave_at=None)
    stakes = stakes_rows(shared) + tactics_rows(tactics, shared) + pace_rows(study)
    names, figures = {"strategy": [result.strategy for result in results]}, figure_columns(study)
    if study.counting:
        figures["rank"] = [str(job["rank"]) for job in study.rows]
    conditions = replace(lead.run.conditions, other_strategy=study.shared_value("other_strategy"))
    conditions = replace(conditions, side_ramp=study.shared_value("side_ramp"))
    contents = [each.run.strategy for each in priced]
    if "win per hour" in figures:
        sign = lead.stakes.currency
        figures["win per hour"] = [in_currency(cell, sign) for cell in figures["win per hour"]]
    heading = conditions_table(
        conditions, contents[0], *stakes, ["Played", played], rivals=contents[1:]
    )
    # The verdicts give the differences in words.
    main = {name: cells for name, cells in figures.items() if not name.startswith("difference")}
    long: list[Block] = [heading, table_of_columns(names, figures)]
    sentences = [*share_findings(study), *verdicts(study)]
    said = [Table([[sentence] for sentence in sentences], headed=False)] if sentences else []
    short: list[Block] = [*said, table_of_columns(names, main)]
    if len(ramps) > 1 or not alike or conditions.side_ramp != lead.run.conditions.side_ramp:
        own = ramp_columns(study.rows)
        long.append(table_of_columns(names | own, {}))
        short.append(_own_bets(results, own))
    blocks: list[Block] = [
        *bankroll_too_small((each.run.strategy["name"], each.stakes) for each in priced),
        Verbose(long, instead=short),
    ]
    for each in priced:
        blocks += describe_costs(each) if each.run.lesser_covers else []
    if lead.run.scale.cuts:
        blocks += describe_depths(priced)
    described = {each["name"]: str(each.get("description") or "") for each in contents}
    key = "Each ± is a 95% interval. Differences are paired."
    notes = table_play_notes(lead.run, lead.stakes)
    if lead.run.tactics and not all(each.run.counts for each in priced):
        notes.append("A strategy that keeps no count plays every round, and has no cover.")
    if PERFECT in names["strategy"] and SHARE_OF_PERFECT.name not in figures:
        notes.append(
            "No share of perfect's SCORE is given, as it has no clear edge here. Give it "
            + ("more rounds, or a wider spread." if ramps else "a spread.")
        )
    ending = [*(descriptions_table(described) if study.counting else []), *verdicts(study), key]
    ending += [*notes, *luck_notes(*(each.run for each in priced))]
    return [*blocks, Verbose(ending, instead=[*notes, heading])]


def _own_bets(results: Sequence[Result], columns: dict[str, list[str]]) -> Table:
    """Return each strategy's own bets in words, with any side ramp and points of its own."""
    rows = []
    for number, result in enumerate(results):
        side, points = (columns.get(name, [""] * len(results))[number] for name in _OWN_COLUMNS)
        bets = bets_text(priced_of(result).stakes) if result.ramp else "flat"
        facts = filter(None, [bets, side and f"side ramp {side}", points])
        rows.append([f"{result.strategy} bets", ", ".join(facts)])
    return facts_table(rows)
