"""This module chooses the bets of all of a trip's games together, for the most win within a risk.

The risk is that of making the trip again and again, which is exp(-2 * win * bankroll / variance).
Each game offers some choices, and their wins and their variances add up over the games.

The variance is that of the rounds which are played, and not of the sums at which sessions end. A
bankroll can run out in mid-session, and quitting by itself doesn't change the chance of that.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..betting.quitting import QuitPoints, Session
from ..betting.ramp_search import Ramps, RampSearch, are_records
from ..betting.stakes import Stakes
from ..betting.trip_risk import Leg
from ..statistics.pricing import Priced, ruinous_variances
from .trip_file import Game

_MOST_KEPT = 2000  # mixes of choices, after each game is added
_CLEARLY_LESS = 1e-3  # of an SD
_RAMPS_WITH_SESSIONS = 6  # at a time, since each takes a search for its quitting points


class Choice(NamedTuple):
    """This is one way to play a game. Its sums are over all the hours, with tips and comps."""

    stakes: Stakes
    points: QuitPoints
    hoped: float  # the win by smoothed figures, which ranks ramps without chasing their noise
    win: float  # the win as it was played, by which the risk is judged
    variance: float  # less that of a side bet's jackpots, which ruin nobody


class Choices:
    """This holds the ways in which one game could be played."""

    def __init__(self, game: Game, played: Priced, bankroll: float) -> None:
        self.game, self._played, self._bankroll = game, played, bankroll
        self._ramps: dict[Stakes, Ramps] = {}
        search = None if played.run.scale.covered else RampSearch.behind(played.stakes)
        self._table = search.in_chips(played.run) if search else None
        if self._table:
            self.listed = self._for_ramps(self._table.candidates.proportional)
        else:
            ev, variance = played.figures["ev"].value, played.ruinous_sd.value**2
            self.listed = [self._choice(played.stakes, ev, ev, variance)]
        if game.has_sessions:
            self._rising, self.listed = [choice.stakes for choice in self.listed], []
            self._add_with_quitting(self._rising)

    def add_near(self, choice: Choice) -> None:
        """Add the ramps that are a few chips away from this one, which use up the risk better."""
        ramp = self._ramps.get(choice.stakes)
        if not (self._table and ramp and ramp.ev[0] > 0):
            return
        if self.game.has_sessions:
            gap = math.ceil(len(self._rising) / (_RAMPS_WITH_SESSIONS - 1))
            self._add_with_quitting(self._rising[self._rising.index(choice.stakes) :][:gap])
        else:
            self.listed += self._for_ramps(self._table.candidates.around(ramp))

    def _add_with_quitting(self, ramps: list[Stakes]) -> None:
        """Add a few of these ramps, evenly spaced, with their quitting points."""
        tried = {choice.stakes for choice in self.listed}
        for place in np.unique(np.linspace(0, len(ramps) - 1, _RAMPS_WITH_SESSIONS).round()):
            if (stakes := ramps[int(place)]) not in tried:
                self.listed += self._with_quitting(stakes)

    def _for_ramps(self, ramps: Ramps) -> list[Choice]:
        assert self._table
        choices, (evs, *squares) = [], ramps.sums[:, 1].T
        variances = ruinous_variances(ramps.run, evs, *squares)
        for place, figures in enumerate(np.column_stack([ramps.ev, evs, variances]).tolist()):
            ramp = ramps.taken([place])
            stakes = replace(self._played.stakes, ramp=self._table.ramp(ramp), objective=None)
            self._ramps[stakes] = ramp
            choices.append(self._choice(stakes, *figures))
        return choices

    def _choice(self, stakes: Stakes, hoped: float, ev: float, variance: float) -> Choice:
        """Turn the figures of a round, in units, into those of all the game's hours."""
        rounds, unit = self.game.hours * self._played.rounds_dealt_per_hour, stakes.unit
        extras = self.game.hours * self.game.extras_per_hour
        hoped, win = (each * unit * rounds + extras for each in (hoped, ev))
        return Choice(stakes, QuitPoints(), hoped, win, variance * unit**2 * rounds)

    def _with_quitting(self, stakes: Stakes) -> list[Choice]:
        """Return a choice for each stop-loss that was tried, with the best win goal for it."""
        game, priced, choices = self.game, Priced(self._played.run, stakes), dict[float, Choice]()
        session = session_of(game, priced)
        ruinous_share = (priced.ruinous_sd.value / priced.figures["sd"].value) ** 2
        tried = session.search(game.win_goal, game.stop_loss, self._bankroll)
        # With an edge at the table, quitting sooner gives up hours and saves next to no risk.
        for points in tried[:1] if priced.figures["ev"].value > 0 else tried:
            ends = session.ends(points)
            hours = game.hours * ends.mean_rounds / session.rounds
            hoped = game.sessions * ends.mean + hours * game.extras_per_hour
            choice = Choice(
                stakes, points, hoped, hoped, variance_in(hours, priced) * ruinous_share
            )
            # The first that the search gives is its best. Another is taken only to be safer.
            if best := next(iter(choices.values()), None):
                margin = _CLEARLY_LESS * math.sqrt(ends.variance) * game.sessions
                choice = choice._replace(hoped=min(hoped, best.hoped) - margin)
            choices.setdefault(points.stop_loss, choice)
        return list(choices.values())


def variance_in(hours: float, priced: Priced) -> float:
    """Return the variance of so many hours' rounds, in money."""
    return priced.figures["sd_per_hour"].value ** 2 * hours


def session_of(game: Game, priced: Priced) -> Session:
    """Return one of the equal sessions into which a game's hours are divided."""
    rounds = game.hours * priced.rounds_dealt_per_hour / game.sessions
    return Session(Leg.of(priced, rounds), game.rebate)


class Mix(NamedTuple):
    """This is a choice for each game, with the trip's win after expenses."""

    choices: list[Choice]
    win: float
    variance: float
    is_safe: bool  # whether it keeps to the risk

    def beats(self, other: "Mix") -> bool:
        """A safe trip beats one that isn't. Of two that are risky and win, the safer is better."""
        if self.is_safe != other.is_safe:
            return self.is_safe
        if self.is_safe or min(self.win, other.win) <= 0:
            return self.win > other.win
        return self.win * other.variance > other.win * self.variance


def best_mix(games: Sequence[Choices], bankroll: float, risk: float, expenses: float) -> Mix:
    """Return the most win within the risk, or else the least risk.

    If the costs eat every win, the least loss would come from the wildest bets. So the expenses are
    then left out of the choice. If the trip still loses, the bets are those of a Kelly bettor.
    """
    sums, picks = np.array([[-expenses, -expenses, 0.0]]), np.zeros((1, 0), int)
    for game in games:
        own = np.array([(each.hoped, each.win, each.variance) for each in game.listed])
        places = _unbeaten(own)
        sums = (sums[:, None] + own[places]).reshape(-1, 3)
        kept = _unbeaten(sums)
        before, added = np.divmod(kept, len(places))
        sums, picks = sums[kept], np.column_stack([picks[before], places[added]])
    hoped, win, variance = sums.T
    safe = 2 * win * bankroll >= -math.log(risk) * variance
    if safe.any():
        best = np.argmax(np.where(safe, hoped, -np.inf))
    elif win.max() > 0:
        best = np.argmax(win / variance)
    elif expenses:
        free = best_mix(games, bankroll, risk, 0)
        return free._replace(win=free.win - expenses, is_safe=False)
    else:
        best = np.argmax(hoped + math.log(risk) / (4 * bankroll) * variance)
    choices = [game.listed[pick] for game, pick in zip(games, picks[best], strict=True)]
    return Mix(choices, float(win[best]), float(variance[best]), bool(safe[best]))


def _unbeaten(sums: Array) -> Array:
    """Return the places of the rows that win more than every row with less variance."""
    order = np.lexsort((-sums[:, 0], sums[:, 2]))
    rising = order[are_records(sums[order, 0])]
    kept = np.unique(np.linspace(0, len(rising) - 1, _MOST_KEPT).round().astype(int))
    return np.asarray(rising[kept])
