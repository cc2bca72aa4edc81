"""`best_ramp`, and the result of a search."""

from dataclasses import replace

from ..errors import ResultError, warn
from . import ruin
from .pace import Pace
from .ramp import times
from .ramp_search import RampSearch
from .result import Result, priced_of
from .run import Run
from .stakes import Stakes

_ROUNDING = 1.001  # a search works out the variance a little differently


def best_ramp(
    result: Result,
    spread: float | str,
    *,
    sit_out: bool = False,
    unit: float | None = None,
    bankroll: float | None = None,
    risk: float | str | None = None,
    kelly: float | None = None,
    chip: float | None = None,
    rounds_per_hour: Pace | None = None,
) -> Result:
    """A counting run priced at the ramp with the best SCORE. Nothing is played again.

    spread: the largest bet over the smallest, or both in money, as in "25-300". For a run
        whose ramp went to two spots, it is written as in "25-2x200".
    sit_out: bet nothing at counts that aren't worth the smallest bet.
    unit, chip: the smallest bet in money, and the step between bets.
    bankroll: the bets keep to a lifetime risk of ruin of 13.5%, which is full Kelly's, and are
        the safest if none can. Without a unit, the bankroll chooses it.
    risk, kelly: another limit, or the fraction of Kelly that has it. With a unit, the ramp is then
        the one that wins most within the limit.

    The result's `maximised` says which it was. Its `alternative` wins more from an idle bankroll.
    """
    if not isinstance(result, Result):
        raise ResultError(f"best_ramp takes the result of one run, not a {type(result).__name__}.")
    played = priced_of(result).stakes
    pace = played.rounds_per_hour if rounds_per_hour is None else rounds_per_hour
    stakes = Stakes.checked(None, unit, pace, bankroll, played.minutes_between_tables)
    search = RampSearch.checked(spread, stakes, sit_out, risk, kelly, chip)
    run = priced_of(result).run
    return advised(run, search.best(run))


def advised(run: Run, stakes: Stakes) -> Result:
    """Price a run, with a warning if a search chose these stakes and fell short of its aim."""
    result, objective = Result(run, stakes), stakes.objective
    if objective is None or objective.wishes is None:
        return result
    if objective.risk_limit and (result.lifetime_ruin or 0) > objective.risk_limit * _ROUNDING:
        warn(
            f"The ramp of {result.strategy} kept to a {100 * objective.risk_limit:.3g}% risk of"
            " ruin under cover in a trial, but not in this run. Ask for a little less risk."
        )
        return Result(run, replace(stakes, objective=None))
    if result.ev <= 0:
        spread = f"{times(objective.wishes.spots)}{objective.wishes.spread:g}"
        advice = "Widen the spread" + (
            "" if objective.wishes.sit_out else ", or sit out bad counts"
        )
        if result.ev > (result.side_ev or 0):
            advice = "The side bet is the cause. Leave out the side ramp, to have it chosen"
        warn(f"{result.strategy} doesn't beat this game with a spread of {spread}. {advice}.")
    elif objective.maximised == "safety":
        risk = objective.risk_asked
        warn(
            f"The bankroll is too small for {result.strategy}. No ramp from a smallest bet of"
            f" {result.unit:g} was found that keeps the risk of ruin to {100 * risk:.3g}%. The"
            " safest would, with a bankroll of about"
            f" {result.unit * ruin.lifetime_bankroll(result.ev, result.sd, risk):,.0f}."
        )
    return result
