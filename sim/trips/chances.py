"""The chances of a whole trip, from the rounds that its games were dealt, with its costs.

Expenses are paid before play, and tips as it goes. Comps count toward the win, but they are no
cash to bet with. A game with a rebate or a quitting point is played before the others.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..betting import ruin, trip_risk
from ..betting.quitting import QuitPoints
from ..betting.round_chain import Wager
from ..betting.trip_risk import Falls, Leg
from ..statistics.estimate import Estimate
from ..statistics.pricing import Priced, felt_sd
from .sizing import Choice, session_of
from .trip_file import Game

_BANKROLLS = 80  # at which the ruin of a session is worked out
_PASSES = 20


class PlannedGame:
    """This is a game with its bets and its quitting points settled."""

    def __init__(self, game: Game, played: Priced, choice: Choice) -> None:
        self.game, self.points = game, choice.points
        self.priced = priced = Priced(played.run, choice.stakes)
        self.session = session_of(game, priced) if game.has_sessions else None
        self.hours, self.rebate = game.hours, 0.0  # on average, since a session may end early
        self.variance = priced.figures["sd_per_hour"].value ** 2 * game.hours
        if self.session:
            ends = self.session.ends(self.points)
            self.hours *= ends.mean_rounds / self.session.rounds
            self.rebate = game.sessions * float(ends.rebates @ ends.chances)
            self.variance = game.sessions * ends.variance
        self.tips, self.comps = game.tips_per_hour * self.hours, game.comps_per_hour * self.hours
        at_table = priced.figures["win_per_hour"] * self.hours
        self.win: Estimate = at_table.mapped(
            at_table.value + self.rebate + self.comps - self.tips, 1
        )

    @cached_property
    def _leg(self) -> Leg:
        return Leg.of(self.priced, self.game.hours * self.priced.rounds_dealt_per_hour)

    def leg_for(self, hours: float) -> Leg:
        """Return so many hours at the table, without any cost or rebate."""
        return self._leg._replace(rounds=max(round(hours * self.priced.rounds_dealt_per_hour), 1))

    @property
    def leg(self) -> Leg:
        """These are all its rounds or, where it has sessions, each of those as a single round."""
        if not self.session:
            return self._leg
        ends, chain, unit = self.session.ends(self.points), self._leg.chain, self._leg.unit
        whole = Wager(1, 1, (ends.nets + ends.rebates) / unit, np.zeros(1), ends.chances[:, None])
        one, sd = np.ones((1, 1, 1)), math.sqrt(ends.variance) / unit
        chain = replace(
            chain, wagers=[whole], placed=one, moves=one, swayed=0 * one, ev=ends.mean / unit, sd=sd
        )
        return Leg(chain, unit, self.game.sessions)

    @property
    def leg_with_tips(self) -> Leg:
        chain, unit, rounds = self._leg.chain, self._leg.unit, self._leg.rounds
        tip = self.tips / rounds / unit
        wagers = [wager._replace(side=wager.side - tip) for wager in chain.wagers]
        return self._leg._replace(chain=replace(chain, wagers=wagers, ev=chain.ev - tip))

    def felt_variance(self, wariness: float) -> float:
        """Return the variance less what a side bet's jackpots add, since they ruin nobody."""
        priced, sd = self.priced, self.priced.figures["sd"]
        felt = felt_sd(priced.run, priced.bets, sd, wariness * priced.stakes.unit)
        return self.variance * (felt.value / sd.value) ** 2


def lifetime_ruin(games: Sequence[PlannedGame], win: Estimate, bankroll: float) -> Estimate:
    """Return the chance of ever losing the bankroll, by making this trip again and again."""
    variance = sum(game.variance for game in games)
    for _ in range(_PASSES if any(game.priced.run.scale.side for game in games) else 0):
        variance = sum(game.felt_variance(2 * win.value / variance) for game in games)
    return ruin.estimated(ruin.lifetime_ruin, win, win.mapped(math.sqrt(variance), 0), bankroll)


def chance_of_loss(games: Sequence[PlannedGame], expenses: float) -> float:
    """Return the chance of coming home behind after all costs, with money to play on."""
    costs = expenses + sum(game.tips - game.comps for game in games)
    return 1 - trip_risk.ending_at_least([game.leg for game in games], costs)


def ruin_by_cash(games: Sequence[PlannedGame]) -> Falls:
    """Return the chance of running out, by the cash that is left once the expenses are paid."""
    legs = [game.leg_with_tips for game in games if not game.session]
    falls = trip_risk.ruin_by_bankroll(legs) if legs else Falls(np.zeros(1), np.zeros(1))
    for game in reversed(games):
        falls = _after_sessions(game, falls) if game.session else falls
    return falls


def _after_sessions(game: PlannedGame, later: Falls) -> Falls:
    """Return the chance of running out in a game's sessions, or in what comes `later`."""
    session, (goal, stop), sessions = game.session, game.points, game.game.sessions
    assert session
    least, whole = session.smallest_bet, session.ends(game.points)
    worst = -whole.nets[whole.chances > 1e-12].min(initial=0)
    drift = sessions * max(-whole.mean, 0) + game.tips
    top = later.amounts[-1] + drift + min(sessions * worst, worst + 8 * math.sqrt(game.variance))
    # The chance drops sharply where the cash outlasts the stop-loss, so that has points of its own.
    near_stop = min(stop, top) + least / 2 * np.arange(-1, 8)
    spaced = np.concatenate([np.geomspace(least, top + 2 * least, _BANKROLLS), near_stop])
    cash = np.unique(np.maximum(np.ceil(2 * spaced / least), 2)) * least / 2
    by_cash = [session.ends(QuitPoints(goal, min(stop, held - 0.999 * least))) for held in cash]
    for _ in range(sessions):
        chances = []
        for held, ends in zip(cash.tolist(), by_cash, strict=True):
            left = held + ends.nets + ends.rebates - game.tips / sessions
            then = np.exp(np.interp(left + 1e-9, later.amounts, later.logarithms, 0, -np.inf))
            chances.append(np.where(held + ends.nets < 0.9995 * least, 1, then) @ ends.chances)
        later = Falls(cash, np.log(np.minimum.accumulate(np.clip(chances, 1e-300, 1))))
    return later
