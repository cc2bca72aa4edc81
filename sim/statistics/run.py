"""A `Run` is what was played and what came of it, before any bet is put on it."""

import platform
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numba
import numpy as np

from ..arrays import Array
from ..errors import ResultError
from ..spec.conditions import Conditions
from ..strategy.tactics import Tactics
from ..tally import Scale, Tally
from ..version import ENGINE_VERSION, VERSION

USUAL_PLAIN_WEIGHT = 1 / 200


def current_versions() -> dict[str, str]:
    return {
        "cutcard": VERSION,
        "engine": str(ENGINE_VERSION),
        "python": platform.python_version(),
        "numpy": np.__version__,
        "numba": numba.__version__,
    }


@dataclass(frozen=True, eq=False)
class Run:
    conditions: Conditions
    strategy: dict[str, Any]  # its content
    fingerprint: str  # of how it plays and counts under these conditions
    scale: Scale
    seeds: tuple[int, ...]  # more than one after a merge
    tally: Tally
    seconds: float = 0.0
    interrupted: bool = False
    exact_house_edge: float | None = None
    versions: dict[str, str] = field(default_factory=current_versions)
    tactics: Tactics = field(default_factory=Tactics)
    # In a comparison, the same shoes with no cover, and then with each of its kinds alone.
    lesser_covers: tuple["Run", ...] = ()
    # With every cut, where indices are found for each: the same shoes, played to shallower cuts.
    shallower: tuple["Run", ...] = ()
    # After a merge, a round with its luck left in counts for this much of one without.
    plain_weight: float = USUAL_PLAIN_WEIGHT

    @property
    def cuts(self) -> tuple[int, ...]:
        """Return the cuts at which this run can be priced, ending with its own."""
        if not self.shallower:
            return self.scale.cuts
        return tuple(run.conditions.rules.cut or 0 for run in (*self.shallower, self))

    @cached_property
    def spots(self) -> Array:
        """Return our spots in each row of the tally."""
        return self.scale.spots(self.conditions.spots)

    @cached_property
    def identity(self) -> Hashable:
        """Runs that play alike at one table have equal ones. As a set, it is hashed only once."""
        return frozenset({self.fingerprint, self.conditions})

    @property
    def mean_spots(self) -> float:
        return float(self.tally.histogram.sum(axis=1) @ self.spots / max(self.tally.rounds, 1))

    @property
    def has_bets(self) -> bool:
        """This says whether any round is in a row that a ramp is put on."""
        return bool(self.tally.histogram[: len(self.scale.counts)].any())

    @property
    def counts(self) -> bool:
        """This says whether the strategy keeps a count."""
        return len(self.scale.counts) > 1

    @property
    def luck_removed(self) -> bool:
        return "luck" in self.tally.optional

    def require_count(self) -> None:
        if not self.counts:
            raise ResultError(keeps_no_count(self.strategy["name"]))


def keeps_no_count(name: str) -> str:
    return f"{name} keeps no count. Use hi-lo-i18, say, or add a count, as in {name}+hi-lo."
