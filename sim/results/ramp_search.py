"""The best ramp for a spread, by SCORE or by its win within a risk, in units or in real chips."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .. import quantities
from ..engine.records import Array
from ..errors import CutcardError, ResultError
from . import ruin
from .candidates import Candidates, Ladder, Ramps
from .objective import SENSIBLE_RISK, USUAL_RISK, Objective, Wishes
from .ramp import LARGEST_BET, Ramp, is_money, on_spots
from .run import Run
from .stakes import Stakes, bet_size
from .wagers import spots_text

MAX_SPREAD = 1000
_USUAL_CHIP = 5.0
_STEP_IN_UNITS = 0.1
_IDLE = 1.05  # a bankroll is idle if it could win this many times as much


@dataclass(frozen=True)
class RampSearch:
    """What the ramp must be like. The unit, which is its smallest bet, is among the stakes."""

    spread: float
    stakes: Stakes
    sit_out: bool = False
    risk: float | None = None
    chip: float | None = None
    # Not in the repr, by which a batch knows the stakes that its stored work was judged at.
    spots: int = field(default=1, repr=False)  # to which it may spread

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
        spots = 1
        if isinstance(spread, str):
            spots, spread = _read_spots(spread)
            spread, unit = _read_spread(spread, stakes.given_unit)
            stakes = replace(stakes, given_unit=unit)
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
            spots,
        )
        bet_size("The largest bet", search.spread * (stakes.given_unit or search.chip or 1))
        return search

    @classmethod
    def behind(cls, stakes: Stakes) -> "RampSearch | None":
        """The search that chose these stakes, if it is known."""
        if stakes.objective is None or (wishes := stakes.objective.wishes) is None:
            return None
        unit = None if wishes.chooses_unit else stakes.given_unit
        asked = replace(stakes, ramp=None, given_unit=unit, objective=None)
        return cls(wishes.spread, asked, wishes.sit_out, wishes.risk, wishes.chip, wishes.spots)

    @property
    def seeks_most_win(self) -> bool:
        """With the unit fixed, a given risk is there to be used. Otherwise SCORE is the aim."""
        return self.risk is not None and self.stakes.given_unit is not None

    def best(self, run: Run, quick: bool = False) -> Stakes:
        """At the counts where the run has more spots. A `quick` search comes close."""
        run.require_count()
        stakes = self._best(run, self._spots_in(run), quick)
        chooses_unit = self.stakes.given_unit is None
        wishes = Wishes(self.spread, self.spots, self.sit_out, self.risk, self.chip, chooses_unit)
        assert stakes.objective
        return replace(stakes, objective=replace(stakes.objective, wishes=wishes))

    def _spots_in(self, run: Run) -> Array:
        """By count, as its ramp would write them."""
        if run.scale.covered:
            raise ResultError(
                "Under cover each bet followed from the last, so no other ramp can be tried on"
                " this run. Give the spread and the cover to a new one."
            )
        if not run.has_bets:
            raise ResultError("No round of this run was entered, so it can't say what to bet.")
        spots = run.spots[: len(run.scale.counts)] // run.conditions.spots
        if spots.max() != self.spots:
            played = spots_text(run.scale, run.conditions.spots)
            raise ResultError(
                f"The number of spots changes the cards, and this run {played}. Give a spread with"
                " as many spots, or give this one to a new run."
            )
        return spots

    def _best(self, run: Run, spots: Array, quick: bool) -> Stakes:
        stakes = self.stakes

        def candidates(step: float) -> Candidates:
            return Candidates(run, Ladder(step, self.spread, self.sit_out), spots, quick)

        if stakes.given_unit is None and stakes.bankroll is None:
            in_tenths = candidates(_STEP_IN_UNITS)
            best = in_tenths.proportional.best_score()
            ramp = Ramp.of(run.scale.counts, in_tenths.bets(best).round(9), spots)
            return replace(stakes, ramp=ramp, objective=_by_score(best))
        risk = self.risk or USUAL_RISK
        if stakes.given_unit is None:
            chip = self.chip or _USUAL_CHIP
            unit = self._largest_unit(candidates, chip, risk)
        else:
            unit, chip = stakes.unit, self.chip or stakes.unit
        table = _InChips(candidates(chip / unit), run.scale.counts, spots, unit, stakes.bankroll)
        if self.seeks_most_win:
            ramp, objective = table.by_win(risk)
        else:
            ramp, objective = table.by_score(risk, self.risk or SENSIBLE_RISK)
        return replace(stakes, ramp=ramp, given_unit=unit, objective=objective)

    def _largest_unit(
        self, candidates: Callable[[float], Candidates], chip: float, risk: float
    ) -> float:
        """In whole chips, at which the ramp by SCORE keeps to the risk. It is at least one."""

        def most_chips(step: float) -> int:
            needed = candidates(step).proportional.best_score().bankrolls(risk)[0]
            unit = (self.stakes.bankroll or 0) / float(needed)
            return math.floor(min(unit, LARGEST_BET / self.spread) / chip)

        chips = max(most_chips(_STEP_IN_UNITS), 1)
        while chips > 1 and (allowed := most_chips(1 / chips)) < chips:
            chips = max(allowed, 1)
        return chips * chip


class _InChips(NamedTuple):
    """A search whose unit and chip are settled."""

    candidates: Candidates
    counts: range
    spots: Array
    unit: float
    bankroll: float | None

    def by_score(self, risk: float, idle_below: float) -> tuple[Ramp, Objective]:
        """Choose the best SCORE if the bankroll bears it, and otherwise the most win that it does.

        An alternative that wins more may take the risk `idle_below`.
        """
        best = self.candidates.proportional.best_score()
        if self.bankroll is None:
            return self._ramp(best), _by_score(best)
        if self._needed(best, risk) > self.bankroll:
            return self.by_win(risk)
        objective = Objective("score", risk)
        if self._needed(best, idle_below) <= self.bankroll:
            bolder = self.candidates.most_win(self.bankroll / self.unit, idle_below)
            if bolder.ev[0] > _IDLE * best.ev[0]:
                objective = replace(objective, alternative=(self._ramp(bolder), idle_below))
        return self._ramp(best), objective

    def by_win(self, risk: float) -> tuple[Ramp, Objective]:
        assert self.bankroll is not None
        best = self.candidates.most_win(self.bankroll / self.unit, risk)
        needed = self._needed(best, risk)
        if needed <= self.bankroll:
            return self._ramp(best), Objective("win", risk)
        return self._ramp(best), Objective("safety" if needed < math.inf else "win")

    def _needed(self, chosen: Ramps, risk: float) -> float:
        return float(chosen.bankrolls(risk)[0]) * self.unit

    def _ramp(self, chosen: Ramps) -> Ramp:
        bets = (self.candidates.bets(chosen) * self.unit).round(6)
        return Ramp.of(self.counts, bets, self.spots, "$")


def _by_score(best: Ramps) -> Objective:
    return Objective("score" if best.ev[0] > 0 else "win")


def _read_spots(spread: str) -> tuple[int, str]:
    """The spots at its high end, and the spread without them."""
    low, high = re.findall(r"(?s)^(.*[-:])?(.*)", spread)[0]
    if on_spots(low) != (1, low):
        raise CutcardError(
            f"A spread starts on one spot, as in 25-2x200, and {spread:.80} doesn't. For several"
            " spots at every count, give spots."
        )
    spots, bet = on_spots(high)
    return spots, f"{low}{bet}"


def _read_spread(spread: str, unit: float | None) -> tuple[float | str, float | None]:
    """The largest bet over the smallest, and the unit. A bare 1 at the low end is one unit."""
    ends = re.fullmatch(r"([^-:]+)[-:]([^-:]+)", spread)
    if not ends and not is_money(spread):
        return spread, unit
    lowest, highest = ends.groups() if ends else ("1", spread)
    low, high = bet_size("The smallest bet", lowest), bet_size("The largest bet", highest)
    if low != 1 or is_money(lowest):
        if unit not in (None, low):
            raise CutcardError(f"A spread of {spread} sets the unit. Drop the other unit.")
        unit = low
    elif is_money(highest):
        if unit is None:
            raise CutcardError(
                f"A spread of {spread} needs a unit, or its smallest bet in money: 25-300."
            )
        low = unit
    if low > high:
        raise CutcardError(f"Put a spread's smallest bet first: {high:g}-{low:g}.")
    return high / low, unit
