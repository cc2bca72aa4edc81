"""This module finds the chances of a whole trip, from its games' rounds and its costs.

Expenses are paid before play, and tips as it goes. Comps count toward the win, but they are no
cash to bet with. A game with a rebate or a quitting point is played before the others.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..betting import ruin, trip_risk
from ..betting.quitting import QuitPoints
from ..betting.round_chain import ShoeWalk, Wager
from ..betting.trip_risk import Falls, Leg
from ..statistics.estimate import Estimate
from ..statistics.pricing import Priced
from .sizing import Choice, session_of, variance_in
from .trip_file import Game

_SHORT_SUMS, _AMPLE_SUMS = 60, 800  # of cash, from which the ruin of a session is worked out
_PAST_THE_STOP = 100  # half bets, by which a session's last round may well overshoot its stop-loss
_PASSES, _HALVINGS = 20, 20
_TOTALS, _LUMPS = 2**18, 2**11  # the results of all sessions that are told apart, and kept
_SLACK = 1e-6


class PlannedGame:
    """This is a game with its bets and its quitting points settled."""

    def __init__(self, game: Game, played: Priced, choice: Choice) -> None:
        self.game, self.points = game, choice.points
        self.priced = priced = Priced(played.run, choice.stakes)
        self.session = session_of(game, priced) if game.has_sessions else None
        self.hours, self.rebate = game.hours, 0.0  # on average, since a session may end early
        self.variance = variance_in(game.hours, priced)
        if self.session:
            ends = self.session.ends(self.points)
            self.hours *= ends.mean_rounds / self.session.rounds
            self.rebate = game.sessions * float(ends.rebates @ ends.chances)
            self.variance = game.sessions * ends.variance
        self.tips, self.comps = game.tips_per_hour * self.hours, game.comps_per_hour * self.hours
        at_table = priced.figures["win_per_hour"] * self.hours
        self.win = at_table.plus(self.rebate + self.comps - self.tips)

    @cached_property
    def leg(self) -> Leg:
        """Return the rounds of all the game's hours, without any cost or rebate."""
        return Leg.of(self.priced, self.game.hours * self.priced.rounds_dealt_per_hour)

    def leg_for(self, hours: float) -> Leg:
        """Return so many hours at the table, without any cost or rebate."""
        return self.leg._replace(rounds=max(round(hours * self.priced.rounds_dealt_per_hour), 1))

    @property
    def leg_with_tips(self) -> Leg:
        chain, unit, rounds = self.leg.chain, self.leg.unit, self.leg.rounds
        tip = self.tips / rounds / unit
        wagers = [wager._replace(side=wager.side - tip) for wager in chain.wagers]
        return self.leg._replace(chain=replace(chain, wagers=wagers, ev=chain.ev - tip))

    def felt_variance(self, wariness: float) -> float:
        """Return the variance of its rounds, less that of any jackpots, which ruin nobody."""
        return variance_in(self.hours, self.priced) * self.priced.felt_share(wariness)


class Risks:
    """This gives the chances of losing any bankroll on a trip, whose `win` is after its costs."""

    def __init__(self, games: Sequence[PlannedGame], win: Estimate, expenses: float) -> None:
        self._win, self._expenses, self._falls = win, expenses, _ruin_by_cash(games)
        variance = sum(variance_in(game.hours, game.priced) for game in games)
        if any(game.priced.run.scale.side for game in games):
            for _ in range(_PASSES):
                variance = sum(game.felt_variance(2 * win.value / variance) for game in games)
        self._sd = win.mapped(math.sqrt(variance), 0)

    def trip_ruin(self, bankroll: float) -> float:
        """Return the chance of losing the bankroll on this one trip."""
        return self._falls.chance(bankroll - self._expenses)

    def cash_for(self, risk: float) -> float:
        """Return the money, with the expenses, that runs out on this share of such trips."""
        return self._expenses + self._falls.amount(risk)

    def lifetime_ruin(self, bankroll: float) -> Estimate:
        """Return the chance of ever losing the bankroll, by making this trip again and again."""
        win, trip_ruin = self._win, self.trip_ruin(bankroll)
        evenly = ruin.estimated(ruin.lifetime_ruin, win, self._sd, bankroll)
        # That formula spreads costs and rebates evenly over the rounds. But expenses come first,
        # and comps and rebates last, so one long trip can be riskier than it says a lifetime is.
        survivors_hold = (bankroll + win.value) / max(1 - trip_ruin, _SLACK)
        later = ruin.lifetime_ruin(win.value, self._sd.value, survivors_hold)
        by_trips = trip_ruin + (1 - trip_ruin) * later
        return evenly if evenly.value >= by_trips else evenly.mapped(by_trips, 1).skewed(0)

    def bankroll_for(self, risk: float) -> float | None:
        """Return the bankroll that has this lifetime risk, or None if the trip doesn't win."""
        if self._win.value <= 0:
            return None

        def is_enough(bankroll: float) -> bool:
            return self.lifetime_ruin(bankroll).value <= risk

        low, high = 0.0, ruin.lifetime_bankroll(self._win.value, self._sd.value, risk)
        while not is_enough(high):
            low, high = high, 2 * high
        return ruin.bisected(is_enough, low, high, _HALVINGS)[1]


def chance_of_loss(games: Sequence[PlannedGame], expenses: float) -> float:
    """Return the chance of coming home behind after all costs, with money to play on."""
    costs = expenses + sum(game.tips - game.comps for game in games)
    legs = [game.leg for game in games if not game.session]
    if quitting := [game for game in games if game.session]:
        totals, chances = _all_sessions(quitting)
        if not legs:
            return min(float(chances[totals < costs - _SLACK].sum()), 1)
        legs.insert(0, _as_one_round(totals, chances, legs[0]))
    return 1 - trip_risk.ending_at_least(legs, costs)


def _all_sessions(games: Sequence[PlannedGame]) -> tuple[Array, Array]:
    """Return the totals of these games' sessions with their rebates, and the chance of each.

    Sessions end near their quitting points, so the totals come in lumps, and need a fine scale.
    """
    all_ends = [(game.session.ends(game.points), game) for game in games if game.session]
    mean = sum(ends.mean * game.game.sessions for ends, game in all_ends)
    reach = 10 * math.sqrt(sum(game.variance for game in games))
    reach += sum(np.ptp(ends.nets) for ends, _ in all_ends)
    step = min(game.priced.stakes.smallest_bet for game in games) / 200
    step *= math.ceil(2 * reach / step / _TOTALS)
    spectrum = np.ones(_TOTALS // 2 + 1, complex)
    for ends, game in all_ends:
        places = np.rint((ends.nets + ends.rebates) / step).astype(np.int64) % _TOTALS
        spectrum *= np.fft.rfft(np.bincount(places, ends.chances, _TOTALS)) ** game.game.sessions
    places = np.arange(_TOTALS) + round(mean / step) - _TOTALS // 2
    return places * step, np.maximum(np.fft.irfft(spectrum)[places % _TOTALS], 0)


def _as_one_round(totals: Array, chances: Array, model: Leg) -> Leg:
    """Return a leg of a single round with these results, gathered into fewer."""
    shares, sums = (each.reshape(_LUMPS, -1).sum(axis=1) for each in (chances, chances * totals))
    possible = shares > 1e-12
    nets, shares = sums[possible] / shares[possible] / model.unit, shares[possible]
    mean = float(nets @ shares)
    chain = replace(
        model.chain,
        wagers=[Wager(1, 1, nets, np.zeros(1), shares[:, None])],
        shares=np.ones(1),
        walk=ShoeWalk.of_one_wager(),
        ev=mean,
        sd=math.sqrt((nets - mean) ** 2 @ shares),
    )
    return Leg(chain, model.unit, 1)


def _ruin_by_cash(games: Sequence[PlannedGame]) -> Falls:
    """Return the chance of running out, by the cash that is left once the expenses are paid."""
    legs = [game.leg_with_tips for game in games if not game.session]
    falls = trip_risk.ruin_by_bankroll(legs) if legs else Falls(np.zeros(1), np.zeros(1))
    for game in reversed(games):
        if game.session:
            falls = _after_sessions(game, falls)
    return falls


def _after_sessions(game: PlannedGame, later: Falls) -> Falls:
    """Return the chance of running out in a game's sessions, or in what comes `later`."""
    session, (goal, stop), sessions = game.session, game.points, game.game.sessions
    assert session
    least, whole = session.smallest_bet, session.ends(game.points)
    worst = -whole.nets[whole.chances > 1e-12].min(initial=0)
    drift = sessions * max(-whole.mean, 0) + game.tips
    top = later.amounts[-1] + drift + min(sessions * worst, worst + 8 * math.sqrt(game.variance))
    cash = _sums_of_cash(least, min(stop, worst), worst + 2 * least, top + 2 * least)
    # By the cash before a session: running out in it, having each sum after it, and running out
    # later if it is the last.
    lost, moves, chances = np.zeros(len(cash)), np.zeros((len(cash),) * 2), np.zeros(len(cash))
    for place, held in enumerate(cash.tolist()):
        ends = whole
        if held < worst + least:
            purse = math.floor(2 * held / least + _SLACK) * least / 2
            ends = session.ends(QuitPoints(goal, min(stop, purse - 0.999 * least)))
        left = held + ends.nets + ends.rebates - game.tips / sessions
        survives = ends.chances * (held + ends.nets >= 0.9995 * least)
        plays_on = survives * (left >= 0.9995 * least)
        lost[place], moves[place] = (ends.chances - plays_on).sum(), _shared(cash, left, plays_on)
        chances[place] = (ends.chances - survives).sum() + later.chances(left) @ survives
    with trip_risk.one_thread():
        for _ in range(sessions - 1):
            chances = lost + moves @ chances
    return Falls.of(cash, chances)


def _sums_of_cash(least: float, stop_loss: float, ample: float, top: float) -> Array:
    """Return the sums from which ruin is worked out. No one session can lose an `ample` sum.

    Above that they are close together, since an error between two is made again in every session.
    """
    # The chance drops sharply where the cash outlasts the stop-loss, so that has points of its own.
    near_stop = stop_loss + least / 2 * np.arange(-1, _PAST_THE_STOP)
    spaced = np.geomspace(least, ample, _SHORT_SUMS), np.linspace(ample, top, _AMPLE_SUMS)
    halves = np.unique(np.maximum(np.ceil(2 * np.concatenate([*spaced, near_stop]) / least), 2))
    # Results come in half bets, so odd money from tips and rebates outlasts no more of them.
    just_short = halves[:-1][np.diff(halves) == 1] + 0.998
    return np.asarray(np.union1d(halves, just_short) * least / 2)


def _shared(points: Array, amounts: Array, chances: Array) -> Array:
    """Share the chance of each amount between the points on either side of it, by nearness."""
    places = np.interp(amounts, points, np.arange(len(points)))
    below = np.minimum(places.astype(int), len(points) - 2)
    upper = chances * (places - below)
    return np.bincount(np.append(below, below + 1), np.append(chances - upper, upper), len(points))
