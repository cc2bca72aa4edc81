"""What is bet and how fast. Only a ramp's spots change a card, so a run can be priced again."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import quantities
from ..engine.records import Array
from ..errors import CutcardError, warn
from .objective import Objective
from .pace import AUTO, MINUTES_BETWEEN_TABLES, Pace, checked_pace
from .ramp import LARGEST_BET, SMALLEST_BET, Ramp, RampLike, largest_in_units

LARGEST_BANKROLL = 1e12


@dataclass(frozen=True)
class Stakes:
    ramp: Ramp | None = None
    given_unit: float | None = None
    rounds_per_hour: Pace = AUTO
    bankroll: float | None = None
    # Not in the repr, by which a batch knows the stakes that its stored work was judged at.
    objective: Objective | None = field(default=None, repr=False)
    minutes_between_tables: float | None = field(default=None, repr=False)

    @classmethod
    def checked(
        cls,
        ramp: RampLike | None = None,
        unit: object = None,
        rounds_per_hour: object = AUTO,
        bankroll: object = None,
        minutes_between_tables: object = None,
    ) -> "Stakes":
        given_unit = None if unit is None else bet_size("unit", unit)
        return cls(
            None if ramp is None else _read_ramp(ramp, given_unit or 1),
            given_unit,
            checked_pace(rounds_per_hour),
            None if bankroll is None else money("bankroll", bankroll),
            minutes_between_tables=None
            if minutes_between_tables is None
            else _minutes(minutes_between_tables),
        )

    def keywords(self) -> dict[str, Any]:
        """The arguments of `checked` that build these stakes."""
        keywords = {
            "ramp": self.ramp and str(self.ramp),
            "unit": self.given_unit,
            "rounds_per_hour": self.rounds_per_hour,
            "bankroll": self.bankroll,
        }
        lost = self.minutes_between_tables
        return keywords if lost is None else keywords | {"minutes_between_tables": lost}

    def for_leaving(self) -> "Stakes":
        """Return these stakes for a player who leaves tables, which by default takes time."""
        if self.minutes_between_tables is not None:
            return self
        return replace(self, minutes_between_tables=MINUTES_BETWEEN_TABLES)

    @property
    def unit(self) -> float:
        """The money in one betting unit. A ramp in money takes its smallest bet."""
        if self.given_unit is not None:
            return self.given_unit
        return self.ramp.smallest if self.ramp and self.ramp.currency else 1.0

    @property
    def smallest_bet(self) -> float:
        """In money."""
        return self._in_money(self.ramp.smallest if self.ramp else 1)

    @property
    def largest_bet(self) -> float:
        """In money."""
        return self._in_money(self.ramp.largest if self.ramp else 1)

    @property
    def alternative(self) -> "Stakes | None":
        """Those that win most within a risk, where a search found the bankroll idle at these."""
        if self.objective is None or self.objective.alternative is None:
            return None
        ramp, risk = self.objective.alternative
        return replace(self, ramp=ramp, objective=Objective("win", risk))

    def _in_money(self, bet: float) -> float:
        return bet if self.ramp and self.ramp.currency else bet * self.unit

    def bets(self, counts: range) -> Array:
        """The bet on each spot at each count, in units."""
        if self.ramp is None:
            return np.ones(len(counts))
        if len(counts) == 1 and len(self.ramp.steps) > 1:
            raise CutcardError(
                "A ramp bets by the count, and this strategy keeps none. Use hi-lo-i18, say."
            )
        return self.ramp.bets(counts) / (self.unit if self.ramp.currency else 1)


def _read_ramp(written: RampLike, unit: float) -> Ramp:
    ramp = Ramp.parse(written, unit)
    if ramp.currency and largest_in_units(written) >= unit:  # it would make sense as money too
        warn(
            f"A bet with no {ramp.currency} is in units of {unit:g}, so the ramp reads as '{ramp}'."
            f" If that isn't meant, give every bet its {ramp.currency}."
        )
    return ramp


def _minutes(minutes: object) -> float:
    return quantities.number("minutes_between_tables", minutes, 0, 24 * 60)


def bet_size(name: str, value: object) -> float:
    return quantities.number(name, value, SMALLEST_BET, LARGEST_BET)


def money(name: str, value: object) -> float:
    return quantities.number(name, value, SMALLEST_BET, LARGEST_BANKROLL)
