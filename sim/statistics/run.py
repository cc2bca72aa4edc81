"""What was played and what came of it, before any bet is put on it."""

import platform
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numba
import numpy as np

from .. import quantities
from ..arrays import Array
from ..betting.side_bet import SIDE_OPTIONS, SideBet, SideCount, checked_side
from ..engine.plan import MAX_SEATS
from ..errors import CutcardError, ResultError
from ..game.rules import Rules, RulesLike, as_rules
from ..strategy.counting import CONVERSION_OPTIONS, DeckEstimate, TrueCount, check_conversion
from ..strategy.loading import load_strategy
from ..strategy.strategy import Strategy, checked_mistakes, rules_for
from ..strategy.tactics import Tactics
from ..tally import Scale, Tally
from ..version import ENGINE_VERSION, VERSION

MAX_SEED = 2**63 - 1
MAX_ROUNDS = 10**13
USUAL_PLAIN_WEIGHT = 1 / 200


class StrategyName(str):
    """A name that carries its strategy along. It compares, prints and is stored as plain text."""

    strategy: Strategy

    @classmethod
    def of(cls, strategy: Strategy) -> "StrategyName":
        name = cls(strategy.name)
        name.strategy = strategy
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's function may not pickle, and is never sent to another process."""
        return (str, (str(self),)) if self.strategy.has_function else (self.of, (self.strategy,))


@dataclass(frozen=True)
class Conditions:
    """The options that decide which rounds are played and tallied, each declared here alone.

    Public functions, commands and batch files offer them by these names.
    """

    rules: Rules
    spots: int = 1
    other_players: int = 0
    true_count: TrueCount = "floor"
    deck_estimate: DeckEstimate = "half"
    detail: bool = False
    mistakes: float = 0
    other_strategy: str | None = None  # a `StrategyName`, unless the run is over
    seat: int | None = None  # our first, from 1. None is after all the other players.
    side_bet: SideBet | None = None
    side_pays: str | None = None
    side_ramp: str | None = None  # None is one unit
    side_count: SideCount | None = None  # None is the count that sizes the main bet
    every_cut: bool = False

    @classmethod
    def checked(cls, rules: RulesLike = None, **options: Any) -> "Conditions":
        given = cls(as_rules(rules), **options)
        check_conversion(vars(given))
        ours = quantities.whole("spots", given.spots, 1, MAX_SEATS)
        others = quantities.whole("other_players", given.other_players, 0, MAX_SEATS - 1)
        if ours + others > MAX_SEATS:
            raise CutcardError(
                f"A table has {MAX_SEATS} seats, too few for {ours} spots and {others} other"
                " players."
            )
        detail = quantities.flag("detail", given.detail)
        for name in "other_strategy", "seat":
            if getattr(given, name) is not None and not others:
                raise CutcardError(f"{name} needs other players. Give other_players too.")
        if not isinstance(given.other_strategy, str | None):
            raise CutcardError(f"other_strategy must be a name, not {given.other_strategy!r:.80}.")
        seat = None if given.seat is None else quantities.whole("seat", given.seat, 1, others + 1)
        given = replace(given, mistakes=checked_mistakes(given.mistakes))
        given = replace(given, seat=None if seat == others + 1 else seat)
        given = replace(given, **checked_side(vars(given)))
        given = replace(given, every_cut=quantities.flag("every_cut", given.every_cut))
        given.check_every_cut()
        return replace(given, spots=ours, other_players=others, detail=detail)

    def check_every_cut(self) -> None:
        if self.every_cut and self.rules.csm:
            raise CutcardError(f"every_cut needs a cut card, and {self.rules} has none. Drop one.")
        if self.every_cut and self.side_bet:
            raise CutcardError("A side bet isn't tallied by depth. Drop every_cut, or side_bet.")

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Conditions":
        given = {name: options[name] for name in CONDITIONS if name in options}
        several = options.get("strategies")
        several = several.values() if isinstance(several, Mapping) else several
        sources = several if isinstance(several, Collection) else [options.get("strategy")]
        given["rules"] = rules_for(options.get("rules"), *sources)
        if given.get("other_strategy") is not None:
            given["other_strategy"] = StrategyName.of(load_strategy(given["other_strategy"]))
        return cls.checked(**given)

    @property
    def others(self) -> Strategy:
        """What the other players play."""
        if self.other_strategy is None:
            return Strategy()
        assert isinstance(self.other_strategy, StrategyName)
        return self.other_strategy.strategy

    @property
    def conversion(self) -> dict[str, Any]:
        """How a true count is worked out, as the keywords of a `Counter`."""
        return {name: getattr(self, name) for name in CONVERSION_OPTIONS}

    @property
    def manner(self) -> dict[str, Any]:
        """How the seats play and any side bet, as results show them: None for what is usual."""
        others = None if self.other_strategy is None else str(self.other_strategy)
        seats = {"other_strategy": others, "seat": self.seat, "mistakes": self.mistakes or None}
        return seats | {name: vars(self)[name] and str(vars(self)[name]) for name in SIDE_OPTIONS}

    def keywords(self) -> dict[str, Any]:
        """Stored work is known by these. So a newer option is left out until it is used."""
        usual = Conditions(self.rules)
        return {
            name: value.keywords() if isinstance(value, SideBet | SideCount) else value
            for name, value in (vars(self) | {"rules": str(self.rules)}).items()
            if name in _OF_FORMAT_1 or value != getattr(usual, name)
        }


CONDITIONS = tuple(option.name for option in fields(Conditions))
_OF_FORMAT_1 = CONDITIONS[:6]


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

    @property
    def cuts(self) -> tuple[int, ...]:
        """Return the cuts at which this run can be priced, ending with its own."""
        if not self.shallower:
            return self.scale.cuts
        return tuple(run.conditions.rules.cut or 0 for run in (*self.shallower, self))

    # After a merge, a round with its luck left in counts for this much of one without.
    plain_weight: float = USUAL_PLAIN_WEIGHT

    @cached_property
    def spots(self) -> Array:
        """By row."""
        return self.scale.spots(self.conditions.spots)

    @property
    def mean_spots(self) -> float:
        return float(self.tally.histogram.sum(axis=1) @ self.spots / max(self.tally.rounds, 1))

    @property
    def has_bets(self) -> bool:
        """Whether any round is in a row that a ramp is put on."""
        return bool(self.tally.histogram[: len(self.scale.counts)].any())

    @property
    def counts(self) -> bool:
        return len(self.scale.counts) > 1

    @property
    def luck_removed(self) -> bool:
        return "luck" in self.tally.optional

    def require_count(self) -> None:
        if not self.counts:
            raise ResultError(keeps_no_count(self.strategy["name"]))


def keeps_no_count(name: str) -> str:
    return f"{name} keeps no count. Use hi-lo-i18, say, or add a count, as in {name}+hi-lo."
