"""Runs with every cut, side by side: as rows, and for people."""

from collections.abc import Sequence

from ..game.penetration import is_cut_at_multiple, percentage
from ..game.rules import Rules
from ..layout import Block, Table, even_decimals, fixed
from .breakdowns import Rows
from .measures import (
    HOUSE_EDGE,
    SCORE_PER_HOUR,
    SCORES,
    WIN_PER_HOUR,
    Measure,
    difference_columns,
    ranks,
    score_between,
)
from .penetrations import at_every_cut, penetration_row
from .priced import Priced
from .ramp_search import RampSearch

_SHALLOWEST_SHOWN = 0.48


def _by_cut(runs: Sequence[Priced]) -> list[tuple[Priced, ...]]:
    return list(zip(*map(at_every_cut, runs), strict=True))


def ranked_rows(runs: Sequence[Priced]) -> Rows:
    """Each strategy at each cut, with its paired difference from the first."""
    rows = []
    for at_a_cut in _by_cut(runs):
        figures = [each.figures for each in at_a_cut]
        for each, rank in zip(at_a_cut, ranks(figures), strict=True):
            row = {"strategy": each.run.strategy["name"], **penetration_row(each), "rank": rank}
            row |= difference_columns(each.figures, figures[0], each.run.counts)
            rows.append(row | {"baseline": runs[0].run.strategy["name"]})
    return rows


def describe_depths(runs: Sequence[Priced]) -> list[Block]:
    *shallower, deepest = _by_cut(runs)
    shown = [*(each for each in shallower if _is_shown(each[0].run.conditions.rules)), deepest]
    by = HOUSE_EDGE
    if any(each.run.counts and each.stakes.ramp for each in runs):
        counters = (each for at_a_cut in shown for each in at_a_cut if each.run.counts)
        by = score_between(each.rounds_dealt_per_hour for each in counters)
    games = [at_a_cut[0].run.conditions.rules for at_a_cut in shown]
    names = [each.run.strategy["name"] for each in runs]
    columns = [["dealt", *map(percentage, games)], ["cut", *(str(game.cut) for game in games)]]
    for name, own in zip(names, zip(*shown, strict=True), strict=True):
        columns.append([name if runs[1:] else by.name, *_cells(own, by)])
    if runs[1:]:
        columns.append(["best", *(_best(at_a_cut, names, by in SCORES) for at_a_cut in shown)])
    elif by in SCORES:
        columns.append([WIN_PER_HOUR.name, *_cells([each for (each,) in shown], WIN_PER_HOUR)])
    rows = list(zip(*columns, strict=True))
    searched = any(RampSearch.behind(each.stakes) and not each.run.scale.covered for each in runs)
    ramps = ", with the best ramp for each" if searched else ""
    blocks: list[Block] = [f"The {by.name} at each cut{ramps}:", Table(rows, text_columns=0)]
    if runs[0].run.shallower:
        blocks.append("Each cut has the indices that were found for it, on the same shoes.")
    elif any(each.run.strategy["indices"] for each in runs):
        blocks.append("The same list of indices is played at every cut.")
    return blocks


def _is_shown(rules: Rules) -> bool:
    return is_cut_at_multiple(rules, 5) and (rules.penetration or 0) > _SHALLOWEST_SHOWN


def _cells(at_cuts: Sequence[Priced], by: Measure) -> list[str]:
    figures = [each.figures[by.key] * by.times for each in at_cuts]
    decimals = even_decimals([figures[-1].margin])
    return [
        " ± ".join(
            fixed(number, decimals, suffix=by.suffix) for number in (each.value, each.margin)
        )
        for each in figures
    ]


def _best(at_a_cut: Sequence[Priced], names: Sequence[str], by_score: bool) -> str:
    """The leader, and any that can't be told from it."""
    any_wins = any(each.figures["score"].value for each in at_a_cut)
    key = SCORE_PER_HOUR.key if by_score and any_wins else "ev"
    ranked = sorted(zip(names, at_a_cut, strict=True), key=lambda each: -each[1].figures[key].value)
    gaps = {name: ranked[0][1].figures[key] - each.figures[key] for name, each in ranked}
    return " or ".join(name for name, gap in gaps.items() if not gap.value > gap.margin)
