"""How fast a table goes.

Jim Kilby's Casino Operations Management gives 209, 139, 105, 84, 70, 60 and 52 rounds an hour for
one to seven players. That is 420 hands an hour, counting the dealer's.
"""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from .. import quantities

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
