"""Stakes say what is bet and how fast. Only a ramp's spots change a card, so a run can be repriced.

Jim Kilby's Casino Operations Management gives 209, 139, 105, 84, 70, 60 and 52 rounds an hour for
one to seven players. That is 420 hands an hour, counting the dealer's.
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from .. import quantities
from ..arrays import Array
from ..engine.plan import MAX_SEATS
from ..errors import CutcardError, ResultError, warn
from ..tally import Scale
from .ramp import LARGEST_BET, SMALLEST_BET, Ramp, RampLike, largest_in_units
from .ruin import kelly_risk

AUTO: Literal["auto"] = "auto"  # a pace that follows the seats
Pace: TypeAlias = float | Literal["auto"]

HANDS_AN_HOUR = 420
MINUTES_BETWEEN_TABLES = 5.0


def checked_pace(pace: object) -> Pace:
    if isinstance(pace, str) and pace.strip().lower() == AUTO:
        return AUTO
    return quantities.number(f"rounds_per_hour, unless it is {AUTO},", pace, 1, 100_000)


def usual_pace(seats: float) -> float:
    """Return the rounds an hour at a table with so many seats in play."""
    return HANDS_AN_HOUR / (seats + 1)


def hours_a_round(pace: Pace, seats: Any) -> Any:
    """Return the hours that a round takes. `seats` may be an array."""
    return np.ones_like(seats) / (usual_pace(seats) if pace == AUTO else pace)


def pace_text(seated: float, dealt: float | None = None) -> str:
    """Word the rounds an hour at a table, and those `dealt` with the time between tables."""
    text = f"{round(seated, 1):,g} rounds an hour"
    if dealt is None or math.isclose(dealt, seated):
        return text
    return f"{text} at a table, and {round(dealt, 1):,g} with the time between tables"


Maximised = Literal["score", "win", "safety"]
USUAL_RISK = kelly_risk(1)  # which advice for a bankroll keeps to, unless another is given
SENSIBLE_RISK = kelly_risk(0.5)


class Wishes(NamedTuple):
    """This is what a search was asked, kept so that it can be made again at another cut."""

    spread: float
    spots: int
    sit_out: bool
    risk: float | None
    chip: float | None
    chooses_unit: bool

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Wishes":
        spread, spots, sit_out, risk, chip, chooses_unit = cls(**stored)
        return cls(
            quantities.number("spread", spread, 1, LARGEST_BET),
            quantities.whole("spots", spots, 1, MAX_SEATS),
            bool(sit_out),
            None if risk is None else _stored_risk(risk),
            None if chip is None else quantities.number("chip", chip, SMALLEST_BET, LARGEST_BET),
            bool(chooses_unit),
        )


@dataclass(frozen=True)
class Objective:
    maximised: Maximised
    risk_limit: float | None = None  # the lifetime risk of ruin that the bets were held to
    # If the bets leave the bankroll idle: the ramp that wins most within a risk, and that risk.
    alternative: tuple[Ramp, float] | None = None
    wishes: Wishes | None = None

    @property
    def risk_asked(self) -> float:
        """Return the risk of ruin that the search aimed at, whether or not a ramp kept to it."""
        return self.risk_limit or (self.wishes and self.wishes.risk) or USUAL_RISK

    def to_dict(self) -> dict[str, Any]:
        other = self.alternative and {"ramp": str(self.alternative[0]), "risk": self.alternative[1]}
        found = {"maximised": self.maximised, "risk_limit": self.risk_limit, "alternative": other}
        return found | {"wishes": self.wishes and self.wishes._asdict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Objective":
        maximised, risk, other = stored["maximised"], stored["risk_limit"], stored["alternative"]
        if maximised not in get_args(Maximised):
            raise ValueError(f"its ramp maximised {maximised!r:.40}")
        return cls(
            maximised,
            None if risk is None else _stored_risk(risk),
            None if other is None else (Ramp.parse(other["ramp"]), _stored_risk(other["risk"])),
            Wishes.from_dict(stored["wishes"]) if stored["wishes"] else None,
        )


def _stored_risk(risk: float) -> float:
    if not 0 < risk < 1:
        raise ValueError(f"its ramp has a risk of {risk}")
    return risk


LARGEST_BANKROLL = 1e12


@dataclass(frozen=True)
class Stakes:
    ramp: Ramp | None = None
    given_unit: float | None = None
    rounds_per_hour: Pace = AUTO
    bankroll: float | None = None
    objective: Objective | None = None
    minutes_between_tables: float | None = None
    # The sign that came with any sum. It changes no figure, so it doesn't set stakes apart.
    given_currency: str = field(default="", compare=False, repr=False)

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
        read = None if ramp is None else _read_ramp(ramp, given_unit or 1)
        check_one_currency(read and read.currency, unit, bankroll)
        return cls(
            read,
            given_unit,
            checked_pace(rounds_per_hour),
            None if bankroll is None else money("bankroll", bankroll),
            minutes_between_tables=_minutes(minutes_between_tables),
            given_currency=quantities.currency_in(unit, bankroll),
        )

    def with_currency_of(self, *sums: object) -> "Stakes":
        """Return these stakes with the currency sign of any of these sums, if they have none."""
        return replace(self, given_currency=quantities.currency_in(self.given_currency, *sums))

    def checked_sum(self, name: str, value: object) -> float:
        """Read a sum of money, which must not be in another currency than these stakes."""
        check_one_currency(self.currency, value)
        return money(name, value)

    def as_typed(self, amount: float | None) -> str | None:
        """Write one of these stakes' sums with their currency sign, to be checked beside others."""
        return None if amount is None else f"{self.currency}{amount}"

    def keywords(self) -> dict[str, Any]:
        """Return the arguments of `checked` that build these stakes."""
        return {
            "ramp": self.ramp and str(self.ramp),
            "unit": self.given_unit,
            "rounds_per_hour": self.rounds_per_hour,
            "bankroll": self.bankroll,
            "minutes_between_tables": self.minutes_between_tables,
        }

    def for_leaving(self) -> "Stakes":
        """Return these stakes for a player who leaves tables, which by default takes time."""
        if self.minutes_between_tables is not None:
            return self
        return replace(self, minutes_between_tables=MINUTES_BETWEEN_TABLES)

    @property
    def unit(self) -> float:
        """One betting unit is this much money. A ramp in money takes its smallest bet."""
        if self.given_unit is not None:
            return self.given_unit
        return self.ramp.smallest if self.ramp and self.ramp.currency else 1.0

    @property
    def currency(self) -> str:
        """This is the sign of the money, such as "$", if the bets or any other sum had one."""
        return (self.ramp.currency if self.ramp else "") or self.given_currency

    @property
    def in_units(self) -> bool:
        """This tells whether sums are in betting units, since no money was named."""
        return self.unit == 1 and not self.currency

    @property
    def smallest_bet(self) -> float:
        """This is the smallest bet in money."""
        return self.in_money(self.ramp.smallest if self.ramp else 1)

    @property
    def largest_bet(self) -> float:
        """This is the largest bet in money."""
        return self.in_money(self.ramp.largest if self.ramp else 1)

    @property
    def alternative(self) -> "Stakes | None":
        """If a search found the bankroll idle, this gives the stakes that win most for a risk."""
        if self.objective is None or self.objective.alternative is None:
            return None
        ramp, risk = self.objective.alternative
        return replace(self, ramp=ramp, objective=Objective("win", risk))

    def in_money(self, bet: float) -> float:
        """Return a bet in money, given as the ramp writes it."""
        return bet if self.ramp and self.ramp.currency else bet * self.unit

    def bets(self, counts: range) -> Array:
        """Return the bet on each spot at each count, in units."""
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


def check_one_currency(*sums: object) -> None:
    """Refuse sums that were typed with different currency signs, since no rate is known."""
    if len(signs := sorted({quantities.currency_in(each) for each in sums} - {""})) > 1:
        raise CutcardError(f"These sums are in {' and in '.join(signs)}. Use one currency.")


def _minutes(lost: object) -> float | None:
    return None if lost is None else quantities.number("minutes_between_tables", lost, 0, 24 * 60)


def bet_size(name: str, value: object) -> float:
    return quantities.number(name, value, SMALLEST_BET, LARGEST_BET)


def money(name: str, value: object) -> float:
    return quantities.number(name, value, SMALLEST_BET, LARGEST_BANKROLL)


def bets_by_row(scale: Scale, stakes: Stakes, usual_spots: int) -> Array:
    """Return each tally row's bet on a spot, in units.

    `usual_spots` are the table's, for a ramp that names none.
    """
    wanted, ramp = stakes.bets(scale.counts), stakes.ramp
    spots = ramp.spots_at(scale.counts) if ramp and ramp.spots else usual_spots
    if (_spots_by_count(scale, usual_spots) != spots).any():
        raise ResultError(
            f"The number of spots changes the cards, and this run {spots_text(scale, usual_spots)}."
            " Give a ramp with the same spots at every count, or play a new run."
        )
    if scale.covered and not np.allclose(
        wanted, [row.bet or 0 for row in scale.rows[: len(wanted)]]
    ):
        raise ResultError(
            "Under cover each bet followed from the last, so this run can't be priced at another"
            " ramp. Play a new one."
        )
    return np.append(wanted, [row.bet for row in scale.rows[len(wanted) :]])


def _spots_by_count(scale: Scale, usual: int) -> Array:
    return scale.spots(usual)[: len(scale.counts)]


def spots_text(scale: Scale, usual: int) -> str:
    spots = _spots_by_count(scale, usual)
    changes = np.flatnonzero(np.diff(spots)) + 1
    later = "".join(f", and {spots[at]} from a count of {scale.counts[at]}" for at in changes)
    return f"played {spots[0]}{later or ' at every count'}"
