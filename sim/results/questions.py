"""These functions answer a player's questions about a finished run."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from .. import quantities
from ..betting import ruin, trip_risk
from ..betting.stakes import LARGEST_BANKROLL, check_one_currency
from ..errors import CutcardError, ResultError
from ..layout import (
    Block,
    Verbose,
    amount,
    as_html,
    as_text,
    chance_text,
    counted,
    in_currency,
    rounded,
)
from ..quantities import MAX_ROUNDS
from ..statistics.estimate import Estimate
from .heading import bets_text, conditions_table, stakes_rows, table_play_notes, tactics_rows
from .result import Result, priced_of
from .text import estimates_table, pace_row

_MAX_HOURS = 10**9
_MONEY = "\N{CURRENCY SIGN}"  # in an answer's words, it stands for the sign of the bets' currency
_IN_UNITS = "These sums are in betting units. For money, give a unit."


class _Figure(NamedTuple):
    label: str
    estimate: Estimate
    is_chance: bool = False


class Answer:
    """An answer has figures, each an attribute with its `_se`, and a `text` that says them.

    The errors are those that come from the doubt in the run's EV and SD.
    """

    def __init__(self, result: Result, text: str, figures: dict[str, _Figure]) -> None:
        self._words, self._priced, self._figures = text, priced_of(result), figures
        self.text = text.replace(_MONEY, "")
        vars(self).update(self.to_dict())

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"This answer has no {name!r}.")

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        values: dict[str, Any] = {"text": self.text}
        for name, (_, estimate, _) in self._figures.items():
            values |= estimate.columns(name)
        return values

    def __repr__(self) -> str:
        return as_text(describe_answer(self))

    def _repr_html_(self) -> str:
        return as_html(describe_answer(self))


def describe_answer(answer: Answer) -> list[Block]:
    """Return the answer in words and then its conditions. The long form adds standard errors."""
    run, stakes = answer._priced.run, answer._priced.stakes
    bets = [["Bets", bets_text(stakes)]] if stakes.ramp else []
    bets += [row for row in stakes_rows(stakes) if row[0] != "Bankroll"]
    facts = [["Strategy", run.strategy["name"]], *bets, *tactics_rows(run.tactics, stakes)]
    rows = [
        (label, estimate.value, estimate.se, *estimate.interval, is_chance)
        for label, estimate, is_chance in answer._figures.values()
    ]
    return [
        answer._words.replace(_MONEY, stakes.currency),
        Verbose([estimates_table(rows)]),
        *([_IN_UNITS] if stakes.in_units else []),
        *table_play_notes(run, stakes),
        conditions_table(run.conditions, run.strategy, *facts, pace_row(answer._priced)),
    ]


class _Period:
    """This is some play in money: the mean and SD of an hour or a round, and how many there are."""

    def __init__(self, result: Result, hours: object = None, rounds: object = None) -> None:
        if not isinstance(result, Result):
            raise ResultError(f"This takes the result of one run, not a {type(result).__name__}.")
        if hours is not None and rounds is not None:
            raise CutcardError("Give the time either in hours or in rounds.")
        self._result, figures = result, priced_of(result).figures
        if not figures["ev"].margin > 0 or not result.sd:
            raise ResultError("Too few rounds were played, or bet on, to answer that.")
        self.ev, self.sd = figures["win_per_hour"], figures["sd_per_hour"]
        self.pace = priced_of(result).rounds_dealt_per_hour
        self.length, self.words, self.rounds = 0.0, "", 0.0
        if rounds is not None:
            self.ev, self.sd = figures["ev"] * result.unit, figures["sd"] * result.unit
            self.length = self.rounds = quantities.whole("rounds", rounds, 1, MAX_ROUNDS)
            self.words = counted(int(self.length), "round")
        elif hours is not None:
            self.length = quantities.number("hours", hours, 0.01, _MAX_HOURS)
            self.words = f"{amount(self.length)} {'hour' if self.length == 1 else 'hours'}"
            self.rounds = self.length * self.pace

    @cached_property
    def leg(self) -> trip_risk.Leg:
        return trip_risk.Leg.of(priced_of(self._result), self.rounds)

    def figure(self, formula: Callable[..., float], *terms: float) -> Estimate:
        return ruin.through(formula, self.ev, self.sd, *terms)

    def like(self, value: float, formula: Callable[..., float], *terms: float) -> Estimate:
        """Give `value` the relative error that the closed form for it has."""
        closed = self.figure(formula, *terms)
        return closed.mapped(value, value / closed.value if closed.value else 0)

    def chance(
        self, label: str, value: float, formula: Callable[..., float], *terms: float
    ) -> _Figure:
        return _Figure(label, self.like(value, formula, *terms).skewed(0), is_chance=True)

    def bankroll(self, given: object) -> float:
        if given is None and self._result.bankroll is None:
            raise CutcardError("This needs a bankroll, and the run has none. Give one.")
        held = self._result.bankroll if given is None else given
        return priced_of(self._result).stakes.checked_sum("bankroll", held)


def bankroll_needed(
    result: Result, risk: float | str, *, hours: float | None = None, rounds: int | None = None
) -> Answer:
    """Find the `bankroll` that keeps the chance of ruin down to `risk`, for a trip or for ever.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> round(cutcard.bankroll_needed(counter, "5%").bankroll, -2)
    2700.0
    """
    period, chance = _Period(result, hours, rounds), ruin.checked_risk(risk)
    if period.length:
        amount_needed = trip_risk.ruin_by_bankroll([period.leg]).amount(chance)
        needed = period.like(amount_needed, ruin.trip_bankroll, chance, period.length)
    elif doubt := ruin.lacking_edge(period.ev):
        raise CutcardError(f"{doubt} For a trip, give its hours.")
    else:
        ev, swing = priced_of(result).figures["ev"], priced_of(result).ruinous_sd
        needed = (ruin.through(ruin.lifetime_bankroll, ev, swing, chance) * result.unit).skewed(-1)
    when = f"within {period.words}" if period.length else "ever"
    # Three digits show no cents, and a sum that was rounded down might outlast one loss fewer.
    shown = needed.plus(-round(needed.value, 6) % 1) if needed.value >= 100 else needed
    text = f"With {_money(shown)}, the chance of losing it all {when} is {chance_text(chance)}."
    return Answer(result, text, {"bankroll": _Figure("Bankroll", needed)})


def reach_goal(
    result: Result, win_goal: float, *, bankroll: float | None = None, hours: float | None = None
) -> Answer:
    """Find the `chance` of getting `win_goal` ahead before ruin, and the `mean_hours` it takes.

    With `hours`, also `chance_in_time`.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> round(cutcard.reach_goal(counter, 100, bankroll=100).chance, 1)
    0.5
    """
    period = _Period(result, hours)
    sums = period.bankroll(bankroll), priced_of(result).stakes.checked_sum("win_goal", win_goal)
    goal = trip_risk.reaching_goal(period.leg, *sums)
    chance = period.chance("Reaching the goal before ruin", goal.chance, ruin.goal_chance, *sums)
    mean_hours = period.like(goal.mean_rounds / period.pace, ruin.time_to_goal, *sums)
    time = _Figure("Mean hours, for those who do", mean_hours)
    figures = {"chance": chance, "mean_hours": time}
    text = (
        f"The chance of getting {_MONEY}{amount(sums[1])} ahead before losing"
        f" {_MONEY}{amount(sums[0])} is {chance_text(goal.chance)}."
    )
    if not math.isnan(mean_hours.value):
        text += f" Those who do take {_sum(mean_hours)} hours on average."
    if period.length:
        label = f"Reaching it within {period.words}"
        figures["chance_in_time"] = period.chance(
            label, goal.chance_in_time, ruin.goal_chance_within, *sums, period.length
        )
        text += f" Within {period.words}, it is {chance_text(goal.chance_in_time)}."
    return Answer(result, text, figures)


def certainty_equivalent(
    result: Result, *, bankroll: float | None = None, kelly: float = 1
) -> Answer:
    """Find the sure wage, `per_hour`, that is worth as much as this play with its risk.

    kelly: the fraction of Kelly that the player would choose to bet. Less is more wary.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> cutcard.certainty_equivalent(counter, bankroll=2000).per_hour < counter.win_per_hour
    True
    """
    period = _Period(result)
    held, fraction = period.bankroll(bankroll), ruin.checked_kelly(kelly)
    staked = held * fraction
    hourly = period.sd * math.sqrt(priced_of(result).felt_share(1 / staked))
    sure = ruin.through(ruin.certainty_equivalent, period.ev, hourly, staked)
    text = (
        f"With {_MONEY}{amount(held)} at {fraction:g} Kelly, an hour's play is worth a sure"
        f" {_money(sure)}, against a mean win of {_money(period.ev)}."
    )
    if sure.value < 0 < period.ev.value:
        text += " These bets are too large for that bankroll."
    figures = {
        "per_hour": _Figure("Certainty equivalent per hour", sure),
        "win_per_hour": _Figure("Win per hour", period.ev),
    }
    return Answer(result, text, figures)


def how_unlucky(
    result: Result, net: float, *, hours: float | None = None, rounds: int | None = None
) -> Answer:
    """Find the `chance` of ending some play with this `net` result, in money, or a worse one.

    Also the `expected` result and how many `deviations` this is from it. For a loss,
    `chance_on_the_way` is that of being so far down at some moment.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> round(cutcard.how_unlucky(counter, -500, hours=100).chance, 1)
    0.1
    """
    period = _Period(result, hours, rounds)
    if not period.length:
        raise CutcardError("Say how long you have played, in hours or in rounds.")
    check_one_currency(priced_of(result).stakes.currency, net)
    made = quantities.number("net", net, -LARGEST_BANKROLL, LARGEST_BANKROLL)
    expected, away = period.ev * period.length, period.figure(ruin.deviations, made, period.length)
    as_low = trip_risk.ending_at_most([period.leg], made)
    chance = period.chance("Ending there or lower", as_low, ruin.ending_below, made, period.length)
    figures = {
        "chance": chance,
        "expected": _Figure("Expected result", expected),
        "deviations": _Figure("Standard deviations from it", away),
    }
    share, side = as_low, "worse"
    if away.value > 0:
        share, side = trip_risk.ending_at_least([period.leg], made), "better"
    text = (
        f"After {period.words} you would expect {_money(expected, '+')}. A result of"
        f" {in_currency(f'{made:+,.10g}', _MONEY)} or {side} comes to"
        f" {chance_text(share)} of players."
    )
    if made < 0:
        as_far = trip_risk.ever_behind([period.leg], -made)
        figures["chance_on_the_way"] = period.chance(
            "Being that far down on the way", as_far, ruin.trip_ruin, -made, period.length
        )
        text += f" {chance_text(as_far)} are that far down at some moment."
    return Answer(result, text, figures)


def _money(figure: Estimate, sign: str = "") -> str:
    return in_currency(_sum(figure, sign), _MONEY)


def _sum(figure: Estimate, sign: str = "") -> str:
    """Write a sum to about three digits, or as many as its error allows."""
    return rounded(figure.value, max(figure.margin, abs(figure.value) / 10), sign=sign)
