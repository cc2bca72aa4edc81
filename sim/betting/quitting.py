"""A session may end early at a win goal or a stop-loss, and have part of its loss refunded.

The chance of each end is carried forwards through the session's rounds, so nothing here is random.
The rounds are those of a run, taken as independent of each other. All sums are in money.
"""

import math
from typing import NamedTuple

import numpy as np

from .. import quantities
from ..arrays import Array
from ..errors import CutcardError, warn
from .stakes import LARGEST_BANKROLL, money
from .trip_risk import Leg, mean_and_sd, moves_among, one_thread, parabola

BEST = "best"  # in place of a win goal or a stop-loss that is to be found

_POINTS, _GROWTH = 120, 1.3  # of the grid of results, whose gaps grow inwards from both ends
_DEVIATIONS = 6  # beyond so many, nothing is likely enough to matter
_TRIED, _SWEEPS = 12, 2  # values of each quitting point, and turns at each
_WORTH_QUITTING = 1e-3  # of the session's SD. For a smaller gain, playing on is the simpler advice.
_SLACK = 1e-7  # payouts such as 6:5 aren't exact in binary


class Rebate(NamedTuple):
    """A session that loses at least `least_loss` gets this share of its whole loss back."""

    share: float = 0
    least_loss: float = 0

    @classmethod
    def checked(cls, loss_rebate: object, rebate_from: object) -> "Rebate":
        if loss_rebate is None:
            if rebate_from is not None:
                raise CutcardError("rebate_from belongs to a loss rebate. Give loss_rebate too.")
            return cls()
        return cls(
            quantities.fraction("loss_rebate", loss_rebate, 0, 1),
            quantities.number(
                "rebate_from", 0 if rebate_from is None else rebate_from, 0, LARGEST_BANKROLL
            ),
        )

    def check_reach(self, bankroll: float, stop_loss: float | None) -> None:
        """Refuse a least loss that no session can reach, and warn of one beyond the stop-loss."""
        if self.least_loss > bankroll:
            raise CutcardError(
                f"rebate_from is {self.least_loss:g}, and a session can lose only its bankroll of"
                f" {bankroll:g}. Lower it, or raise the bankroll."
            )
        if stop_loss is not None and stop_loss < self.least_loss:
            warn(
                f"A session stops at a loss of {stop_loss:g}, so it earns the rebate only if its"
                f" last round takes it to {self.least_loss:g}. Raise the stop_loss."
            )

    def on(self, nets: Array) -> Array:
        """Return what is paid back after each of these results."""
        return np.where(-nets >= self.least_loss - _SLACK, self.share * np.maximum(-nets, 0), 0)

    def __str__(self) -> str:
        least = f" of {self.least_loss:,.10g} or more" if self.least_loss else ""
        return f"{100 * self.share:g}% of a session's loss{least}"


class QuitPoints(NamedTuple):
    """A session ends once it is this far ahead, or behind. Infinity is never."""

    win_goal: float = math.inf
    stop_loss: float = math.inf

    def __str__(self) -> str:
        ends = [
            f"{point:,.10g} {side}"
            for point, side in zip(self, ("ahead", "behind"), strict=True)
            if point < math.inf
        ]
        return f"quit at {' or '.join(ends)}" if ends else "play to the end"


def checked_point(name: str, point: object, rebate: Rebate) -> float | None:
    """Return a quitting point, which is infinite if there is none, or None if it is to be found."""
    if not isinstance(point, str) or point.strip().lower() != BEST:
        return math.inf if point is None else money(name, point)
    if not rebate.share:
        raise CutcardError(
            f"Without a loss rebate no {name} changes the edge, so none is best. Give an amount."
        )
    return None


class Ends(NamedTuple):
    """These are the ways in which a session can end."""

    nets: Array  # at the table
    rebates: Array  # what is paid back after each of the `nets`
    chances: Array  # of each of the `nets`
    mean_rounds: float

    @property
    def mean(self) -> float:
        """This is the mean result, with the rebate."""
        return float((self.nets + self.rebates) @ self.chances)

    @property
    def variance(self) -> float:
        return float((self.nets + self.rebates - self.mean) ** 2 @ self.chances)


class Session:
    """A session lasts for a leg's rounds, unless it reaches a quitting point first."""

    def __init__(self, leg: Leg, rebate: Rebate, purse: float = math.inf) -> None:
        """The session also ends when the `purse` can't cover a bet. A rebate is of that at most."""
        self._purse, self._step, self.smallest_bet = purse, leg.step, leg.least
        self.rounds, self.rebate = leg.rounds, rebate
        self._nets, self._chances = leg.results
        mean, sd = mean_and_sd([leg])
        self.reach = abs(mean) + _DEVIATIONS * (sd + leg.most)
        self._known: dict[QuitPoints, Ends] = {}

    def ends(self, points: QuitPoints) -> Ends:
        """Return how the session ends, for a player who can pay for every double and split."""
        broke = self._purse - 0.999 * self.smallest_bet
        points = points._replace(stop_loss=min(points.stop_loss, broke))
        points = QuitPoints(*(min(point, self.reach) for point in points))
        if points not in self._known:
            with one_thread():
                self._known[points] = self._ends(points)
        return self._known[points]

    def _ends(self, points: QuitPoints) -> Ends:
        grid = _grid(points, self._step)
        size, after = len(grid), np.add.outer(grid, self._nets)
        quits = (after >= points.win_goal - _SLACK) | (after <= _SLACK - points.stop_loss)
        moves = moves_among(grid, after, ~quits, self._chances)

        start = np.zeros(size)
        places, weights = parabola(grid, np.array(0.0))
        start[places] = weights
        last = start @ np.linalg.matrix_power(moves, self.rounds)
        visits = np.linalg.solve((np.eye(size) - moves).T, start - last)
        # Where the grid is coarse, a point stands for the results on both sides of it.
        between = np.outer(np.maximum(np.gradient(grid) - self._step, 0), np.linspace(-0.4, 0.4, 5))
        nets = np.concatenate([after[quits], (grid[:, None] + between).ravel()])
        chances = np.concatenate([np.outer(visits, self._chances)[quits], np.repeat(last / 5, 5)])
        nets, which = np.unique(nets.round(7), return_inverse=True)
        chances = np.bincount(which, chances)
        rebates = self.rebate.on(np.maximum(nets, -self._purse))
        return Ends(nets, rebates, chances / chances.sum(), float(visits.sum()))

    def search(
        self, win_goal: float | None, stop_loss: float | None, bankroll: float
    ) -> list[QuitPoints]:
        """Return the quitting points that were tried, starting with those that win most.

        A point that is None is sought. No stop-loss that is found is beyond the `bankroll`.
        """
        bet, worth = self.smallest_bet, dict[QuitPoints, float]()
        limits = math.inf, bankroll if bankroll < self.reach else math.inf
        sought = [side for side, point in enumerate((win_goal, stop_loss)) if point is None]

        def judged(points: QuitPoints) -> float:
            needless = sum(points[side] < limits[side] for side in sought)
            swing = math.sqrt(self.ends(points).variance)
            worth[points] = self.ends(points).mean - needless * _WORTH_QUITTING * swing
            return worth[points]

        best = QuitPoints(win_goal or limits[0], stop_loss or limits[1])
        judged(best)
        for sweep in range(_SWEEPS + 1):
            for side in reversed(sought):
                top = min(limits[side], self.reach)
                low, high = bet, top
                if sweep == _SWEEPS and best[side] < math.inf:  # the last sweep looks closely
                    ratio = (top / bet) ** (1 / (_TRIED - 1))
                    low, high = max(best[side] / ratio, bet), min(best[side] * ratio, top)
                tried = {_round_sum(each, bet) for each in np.geomspace(low, high, _TRIED).tolist()}
                tried |= {limits[side], best[side], *([self.rebate.least_loss] if side else [])}
                trials = [
                    QuitPoints(best.win_goal, each) if side else QuitPoints(each, best.stop_loss)
                    for each in sorted(tried)
                    if 0 < each <= limits[side]
                ]
                best = max(trials, key=judged)
        return sorted(worth, key=worth.__getitem__, reverse=True)


def _grid(points: QuitPoints, step: float) -> Array:
    """Return results between the quitting points, in whole steps, and closest near both."""
    lowest = 1 - math.ceil(points.stop_loss / step - _SLACK)
    highest = math.ceil(points.win_goal / step - _SLACK) - 1
    if highest - lowest < 2:  # a parabola needs three points
        return np.arange(lowest - 1, highest + 2) * step
    widest = max((highest - lowest) / _POINTS, 1)
    gaps = np.rint(np.minimum(_GROWTH ** np.arange(-4, _POINTS), widest)).clip(1)
    inwards = np.append(0, gaps.cumsum())
    inwards = inwards[inwards < (highest - lowest) / 2 - widest / 2 + 0.25]
    middle = [round((lowest + highest) / 2)]
    return np.unique(np.concatenate([lowest + inwards, middle, highest - inwards]) * step)


def _round_sum(amount: float, bet: float) -> float:
    """Return a whole number of bets near this amount, with two digits."""
    return float(f"{max(round(amount / bet), 1):.2g}") * bet
