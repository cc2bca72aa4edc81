"""A run with every cut, at a shallower one."""

from dataclasses import replace
from typing import Any

from ..engine.depths import tally_to
from ..errors import ResultError, warn
from ..game.penetration import dealt_to, percentage
from .breakdowns import Rows
from .priced import Priced
from .ramp_search import RampSearch
from .run import Run
from .stakes import Stakes

_FIGURES = "ev", "sd", "average_bet", "share_played", "win_per_hour", "lifetime_ruin"


def require_every_cut(run: Run) -> None:
    if not run.scale.cuts:
        raise ResultError(
            "The cut changes the rounds that are played, and this run has only its own. Play it"
            " with --every-cut (every_cut=True)."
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
    """The same shoes, had they been cut there."""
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
    """For a run at another cut. A ramp that a search chose is searched for again."""
    search = RampSearch.behind(stakes)
    if search is None or run.scale.covered or not run.has_bets:
        return replace(stakes, objective=None)  # what they were chosen for holds at one cut only
    return search.best(run)


def at_every_cut(priced: Priced) -> list[Priced]:
    require_every_cut(priced.run)
    runs = (cut_at(priced.run, cut) for cut in priced.run.cuts[:-1])
    return [*(Priced(run, stakes_at(run, priced.stakes)) for run in runs), priced]


def penetration_rows(priced: Priced) -> Rows:
    return [penetration_row(each) for each in at_every_cut(priced)]


def penetration_row(priced: Priced) -> dict[str, Any]:
    run, rules = priced.run, priced.run.conditions.rules
    row = {"penetration": rules.penetration, "cut": rules.cut, "rounds": run.tally.rounds}
    for name in (
        *(("score", "score_per_hour", "advantage") if run.counts else ("house_edge",)),
        *_FIGURES,
    ):
        if figure := priced.figures.get(name):
            row |= figure.columns(name)
    return row | ({"ramp": str(priced.stakes.ramp)} if priced.stakes.ramp else {})
