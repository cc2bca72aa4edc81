"""What a search chose a ramp for. It goes with the ramp into every result and file."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, get_args

from .. import quantities
from ..engine.plan import MAX_SEATS
from .ramp import LARGEST_BET, SMALLEST_BET, Ramp
from .ruin import kelly_risk

Maximised = Literal["score", "win", "safety"]
USUAL_RISK = kelly_risk(1)  # which advice for a bankroll keeps to, unless another is given
SENSIBLE_RISK = kelly_risk(0.5)


class Wishes(NamedTuple):
    """What a search was asked, so that it can be made again at another cut."""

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
            Wishes.from_dict(stored["wishes"]) if stored.get("wishes") else None,
        )


def _stored_risk(risk: float) -> float:
    if not 0 < risk < 1:
        raise ValueError(f"its ramp has a risk of {risk}")
    return risk
