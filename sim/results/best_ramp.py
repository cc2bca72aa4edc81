"""The ramp with the best SCORE for a spread, in units or in real chips."""

import math
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import quantities
from ..engine.records import Array
from ..engine.tally import NET, SQUARES
from ..errors import CutcardError, ResultError, warn
from . import ruin
from .ramp import LARGEST_BET, Ramp
from .result import Result
from .run import Run
from .smoothing import smoothed_counts
from .stakes import Stakes, bet_size

MAX_SPREAD = 1000
_USUAL_CHIP = 5.0
_STEP_IN_UNITS = 0.1
_SLOPES_TRIED = 2000


@dataclass(frozen=True)
class RampSearch:
    """What the ramp must be like. The unit, which is its smallest bet, is among the stakes."""

    spread: float
    stakes: Stakes
    sit_out: bool = False
    risk: float | None = None
    chip: float | None = None

    @classmethod
    def checked(
        cls,
        spread: object,
        stakes: Stakes,
        sit_out: object = False,
        risk: object = None,
        kelly: object = None,
        chip: object = None,
    ) -> "RampSearch":
        if stakes.ramp is not None:
            raise CutcardError("A spread asks for the best ramp. Give a spread or a ramp.")
        if isinstance(spread, str) and (ends := re.fullmatch(r"([^-:]+)[-:]([^-:]+)", spread)):
            low, high = bet_size("The smallest bet", ends[1]), bet_size("The largest bet", ends[2])
            if low > high:
                raise CutcardError(f"Put a spread's smallest bet first: {high:g}-{low:g}.")
            if low != 1 and stakes.given_unit not in (None, low):
                raise CutcardError(f"A spread of {spread} sets the unit. Drop the other unit.")
            spread, stakes = high / low, stakes if low == 1 else replace(stakes, given_unit=low)
        if risk is not None and kelly is not None:
            raise CutcardError("A risk and a Kelly fraction set the same thing. Give one.")
        if stakes.bankroll is None and (risk, kelly) != (None, None):
            raise CutcardError("A risk or a Kelly fraction needs a bankroll.")
        if chip is not None and (stakes.given_unit, stakes.bankroll) == (None, None):
            raise CutcardError("A chip needs a unit or a bankroll.")
        chance = None if risk is None else ruin.checked_risk(risk)
        search = cls(
            quantities.number("spread", spread, 1, MAX_SPREAD),
            stakes,
            quantities.flag("sit_out", sit_out),
            chance if kelly is None else ruin.kelly_risk(ruin.checked_kelly(kelly)),
            None if chip is None else bet_size("chip", chip),
        )
        bet_size("The largest bet", search.spread * (stakes.given_unit or search.chip or 1))
        return search

    def best(self, run: Run) -> Stakes:
        run.require_count()
        family, stakes = _Family(run, self.spread, self.sit_out), self.stakes
        if stakes.given_unit is None and stakes.bankroll is None:
            bets = family.ramps(_STEP_IN_UNITS).by_score()
            return replace(stakes, ramp=Ramp.of(run.scale.counts, bets.round(9)))
        if stakes.given_unit is None:
            unit, bets = self._sized(family)
        else:
            unit, step = stakes.unit, (self.chip or stakes.unit) / stakes.unit
            if self.risk is None or stakes.bankroll is None:
                bets = family.ramps(step).by_score()
            else:
                bets = family.ramps(step).by_win(stakes.bankroll / unit, self.risk)
        ramp = Ramp.of(run.scale.counts, (bets * unit).round(6), "$")
        return replace(stakes, ramp=ramp, given_unit=unit)

    def _sized(self, family: "_Family") -> tuple[float, Array]:
        """The largest unit, in whole chips, at which the ramp by SCORE keeps to the risk."""
        bankroll, chip = self.stakes.bankroll or 0, self.chip or _USUAL_CHIP
        risk = ruin.kelly_risk(1) if self.risk is None else self.risk

        def most_chips(ramps: _Ramps) -> int:
            unit = bankroll / float(ramps.bankrolls(risk)[ramps.best_score()])
            return math.floor(min(unit, LARGEST_BET / self.spread) / chip)

        chips = max(most_chips(family.ramps(_STEP_IN_UNITS)), 1)
        while chips > 1 and (allowed := most_chips(family.ramps(1 / chips))) < chips:
            chips = max(allowed, 1)
        return chips * chip, family.ramps(1 / chips).by_score()

    def warn_of_shortfall(self, result: Result) -> None:
        if result.ev <= 0:
            warn(
                f"{result.strategy} doesn't beat this game with a spread of {self.spread:g}. Widen"
                " the spread, or sit out bad counts."
            )
        elif result.lifetime_ruin is not None:
            risk = self.risk or (ruin.kelly_risk(1) if self.stakes.given_unit is None else 1)
            if result.lifetime_ruin > risk * (1 + 1e-9):
                warn(
                    f"No ramp from a smallest bet of {result.unit:g} was found that keeps the risk"
                    f" of ruin to {100 * risk:.3g}%. This one would, with a bankroll of about"
                    f" {result.unit * ruin.lifetime_bankroll(result.ev, result.sd, risk):,.0f}."
                )


class _Ramps(NamedTuple):
    bets: Array  # [ramp, count]
    ev: Array  # smoothed
    variance: Array
    played_ev: Array
    played_sd: Array

    def best_score(self) -> int:
        """Where none wins, the one that loses least."""
        return int(np.argmax(self.ev / np.sqrt(self.variance) if self.ev.max() > 0 else self.ev))

    def by_score(self) -> Array:
        return np.asarray(self.bets[self.best_score()])

    def bankrolls(self, risk: float) -> Array:
        """Enough by the smoothed figures, and by those that will be reported."""
        needed = np.vectorize(ruin.lifetime_bankroll, otypes=[float])
        smoothed = needed(self.ev, np.sqrt(self.variance), risk)
        return np.asarray(np.maximum(smoothed, needed(self.played_ev, self.played_sd, risk)))

    def by_win(self, bankroll: float, risk: float) -> Array:
        """The one that wins most within the risk or, failing that, the safest."""
        needed = self.bankrolls(risk)
        if needed.min() > bankroll:
            return np.asarray(self.bets[np.lexsort((-self.ev, needed))[0]])
        return np.asarray(self.bets[np.argmax(np.where(needed <= bankroll, self.ev, -np.inf))])


class _Family:
    """Every best ramp is the Kelly bet times some slope, held within the spread."""

    def __init__(self, run: Run, spread: float, sit_out: bool) -> None:
        self.spread, self.sit_out, self.counts = spread, sit_out, smoothed_counts(run)
        sums, ticks = run.tally.moments.sum(axis=2) / run.tally.rounds, run.scale.ticks
        self.played = sums[:, NET] / ticks, sums[:, SQUARES] / ticks**2

    def ramps(self, step: float) -> _Ramps:
        """Bets are 1 or a multiple of `step`."""
        frequency, ev, mean_square, kelly = self.counts
        slopes = np.geomspace(1, 1e4 * self.spread, _SLOPES_TRIED)
        ideal = np.outer(slopes, kelly)
        most = max(math.floor(self.spread / step + 1e-9) * step, 1)
        bets = np.clip(np.round(ideal / step) * step, 1, most)
        if self.sit_out and kelly.max() > 0:
            bets[ideal < 0.5] = 0  # nearer to no bet than to the smallest
        bets = np.unique(bets[(bets * frequency).any(axis=1)], axis=0)
        played_ev, played_variance = _moments(bets, *self.played)
        smoothed = _moments(bets, frequency * ev, frequency * mean_square)
        return _Ramps(bets, *smoothed, played_ev, np.sqrt(np.maximum(played_variance, 0)))


def _moments(bets: Array, net: Array, squares: Array) -> tuple[Array, Array]:
    """Each ramp's mean and variance, from what each count adds to a round at one unit."""
    mean = (bets * net).sum(axis=1)
    return mean, (bets**2 * squares).sum(axis=1) - mean**2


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
    rounds_per_hour: float | None = None,
) -> Result:
    """A counting run priced at the ramp with the best SCORE. Nothing is played again.

    spread: the largest bet over the smallest, or both in money, as in "25-300".
    sit_out: bet nothing at counts that aren't worth the smallest bet.
    unit, chip: the smallest bet in money, and the step between bets.
    bankroll, with a lifetime `risk` of ruin or a `kelly` fraction: without a unit, these choose
        it, at full Kelly by default. With one, they choose the ramp that wins most within the risk.
    """
    if not isinstance(result, Result):
        raise ResultError(f"best_ramp takes the result of one run, not a {type(result).__name__}.")
    pace = result.rounds_per_hour if rounds_per_hour is None else rounds_per_hour
    stakes = Stakes.checked(None, unit, pace, bankroll)
    search = RampSearch.checked(spread, stakes, sit_out, risk, kelly, chip)
    return searched(result._run, search)


def searched(run: Run, search: RampSearch) -> Result:
    best = Result(run, search.best(run))
    search.warn_of_shortfall(best)
    return best
