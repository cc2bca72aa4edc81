"""This module gives the figures of a run with every cut at any shallower cut."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..betting.ramp_search import RampSearch
from ..betting.stakes import Stakes
from ..errors import ResultError, warn
from ..game.rules import Rules, dealt_to, is_cut_at_multiple, percentage
from ..layout import Block, Table, even_decimals, fixed
from ..statistics.breakdowns import Rows
from ..statistics.estimate import columns_of
from ..statistics.measures import (
    HOUSE_EDGE,
    SCORE_PER_HOUR,
    SCORES,
    WIN_PER_HOUR,
    Measure,
    difference_columns,
    ranks,
    score_between,
)
from ..statistics.pricing import Priced
from ..statistics.run import Run
from ..tally import tally_to

_FIGURES = "ev", "sd", "average_bet", "share_played", "win_per_hour", "lifetime_ruin"


def require_every_cut(run: Run) -> None:
    if not run.scale.cuts:
        raise ResultError(
            "The cut changes the rounds that are played, and this run has only its own. Play it"
            " with every_cut=True."
        )


def nearest_cut(run: Run, penetration: object) -> int:
    require_every_cut(run)
    rules = run.conditions.rules
    asked = dealt_to(rules, penetration)
    if asked.cut is None or asked != rules.replace(cut=asked.cut):
        raise ResultError(f"{penetration} is not a cut of this run's shoe, {rules}.")
    if asked.cut > run.scale.cuts[-1]:
        raise ResultError(
            f"This run was dealt to {percentage(rules)}, so it holds only shallower cuts, not"
            f" {percentage(asked)}. Play a deeper one."
        )
    if run.shallower and asked.cut < run.cuts[0]:
        raise ResultError(
            f"Each cut of this run has its own indices, and the shallowest that was played is"
            f" {percentage(rules.replace(cut=run.cuts[0]))}. Play {percentage(asked)} by itself."
        )
    wanted = asked.cut
    cut = min(run.cuts, key=lambda cut: abs(cut - wanted))
    if cut != wanted:
        warn(
            f"cut={wanted} wasn't tallied. These figures are of the nearest that was, cut={cut}"
            f" ({percentage(rules.replace(cut=cut))})."
        )
    if run.conditions.detail and cut != rules.cut:
        warn("Events and starting hands aren't tallied by depth, so this result has no detail.")
    return cut


def cut_at(run: Run, cut: int | None) -> Run:
    """Return the run of the same shoes, had they been cut there."""
    rules = run.conditions.rules
    if cut is None or cut == rules.cut:
        return run
    if run.shallower:
        return run.shallower[run.cuts.index(cut)]
    return replace(
        run,
        conditions=replace(
            run.conditions, rules=rules.replace(cut=cut), every_cut=False, detail=False
        ),
        scale=run.scale._replace(cuts=()),
        tally=tally_to(run.tally, run.scale, cut),
        lesser_covers=tuple(cut_at(lesser, cut) for lesser in run.lesser_covers),
    )


def at_own_cut_only(run: Run) -> Run:
    """Return the run as if it had been played without every cut."""
    optional = {name: array for name, array in run.tally.optional.items() if "depth" not in name}
    return replace(
        run,
        conditions=replace(run.conditions, every_cut=False),
        scale=run.scale._replace(cuts=()),
        tally=replace(run.tally, optional=optional),
        lesser_covers=tuple(map(at_own_cut_only, run.lesser_covers)),
        shallower=(),
    )


def stakes_at(run: Run, stakes: Stakes) -> Stakes:
    """Return the stakes for a run at another cut. A ramp that a search chose is sought again."""
    search = RampSearch.behind(stakes)
    if search is None or run.scale.covered or not run.has_bets:
        return replace(stakes, objective=None)  # what they were chosen for holds at one cut only
    found = search.best(run)
    if stakes.ramp and not stakes.ramp.currency:  # any unit was put on after the search
        return replace(stakes, ramp=found.ramp, objective=found.objective)
    return found


def at_every_cut(priced: Priced) -> list[Priced]:
    require_every_cut(priced.run)
    runs = (cut_at(priced.run, cut) for cut in priced.run.cuts[:-1])
    return [*(Priced(run, stakes_at(run, priced.stakes)) for run in runs), priced]


def penetration_rows(priced: Priced) -> Rows:
    return [penetration_row(each) for each in at_every_cut(priced)]


def penetration_row(priced: Priced) -> dict[str, Any]:
    run, rules = priced.run, priced.run.conditions.rules
    row = {"penetration": rules.penetration, "cut": rules.cut, "rounds": run.tally.rounds}
    edges = ["score", "score_per_hour", "advantage"] if run.counts else ["house_edge"]
    row |= columns_of(priced.figures, [*edges, *_FIGURES])
    row["unit"] = priced.stakes.unit  # a bankroll may choose another at each cut
    return row | ({"ramp": str(priced.stakes.ramp)} if priced.stakes.ramp else {})


_SHALLOWEST_SHOWN = 0.48


def _by_cut(runs: Sequence[Priced]) -> list[tuple[Priced, ...]]:
    return list(zip(*map(at_every_cut, runs), strict=True))


def ranked_rows(runs: Sequence[Priced]) -> Rows:
    """Return a row for each strategy at each cut, with its paired difference from the first."""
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
    """Name the leader, and any strategy that can't be told from it."""
    any_wins = any(each.figures["score"].value for each in at_a_cut)
    key = SCORE_PER_HOUR.key if by_score and any_wins else "ev"
    ranked = sorted(zip(names, at_a_cut, strict=True), key=lambda each: -each[1].figures[key].value)
    gaps = {name: ranked[0][1].figures[key] - each.figures[key] for name, each in ranked}
    return " or ".join(name for name, gap in gaps.items() if not gap.value > gap.margin)
