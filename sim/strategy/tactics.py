"""Tactics are how a counter plays the table: when to enter and leave, and with what cover."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from .. import quantities
from ..errors import CutcardError, StrategyError, did_you_mean
from .strategy import defined_in

HOLD, RAISE, LOWER, DOUBLE = LIMITS = (
    "hold-after-push",
    "raise-after-win",
    "lower-after-loss",
    "at-most-double",
)
_DECIMALS = 9  # of a unit: bets that differ only by rounding are one bet
_LARGEST = 10**9


class Wager(NamedTuple):
    spots: int
    bet: float  # on each, in units. With 0 the round is watched, and its cards are still played.

    @property
    def total(self) -> float:
        return round(self.spots * self.bet, _DECIMALS)


class DepthNeeded(BaseException):
    """A function read the depth, which it is told only once it has. It can't catch this."""


class CoverState:
    """A cover function is given this state, and returns the bet on each spot, or (spots, bet).

    Bets are in units, and 0 sits the round out.

    wanted, spots: the ramp's bet at this count, and on how many spots.
    last_bet, last_spots: the last bet placed in this shoe, or 0.
    last_result: 1 if that bet won, -1 if it lost, and otherwise 0.
    count: the strategy's count.
    shuffled: whether this is the first round of a shoe.
    depth: the share of the shoe that has been dealt, to the quarter deck below.
    """

    def __init__(
        self,
        wanted: Wager,
        last: Wager,
        last_result: int,
        count: int,
        shuffled: bool,
        depth: float | None,
    ) -> None:
        self.spots, self.wanted = wanted
        self.last_spots, self.last_bet = last
        self.last_result, self.count, self.shuffled = last_result, count, shuffled
        self._depth = depth

    @property
    def depth(self) -> float:
        if self._depth is None:
            raise DepthNeeded
        return self._depth

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(
                f"cover can't see {name}. It has wanted, spots, last_bet, last_spots, last_result,"
                " count, shuffled and depth. A bet that follows the money is a betting system, for"
                " sessions"
            )

    def __repr__(self) -> str:
        known = ((name.lstrip("_"), value) for name, value in vars(self).items())
        return ", ".join(f"{name}={value:g}" for name, value in known if value is not None)


CoverFunction: TypeAlias = Callable[[CoverState], float | tuple[int, float]]
CoverLike: TypeAlias = str | CoverFunction


@dataclass(frozen=True)
class Cover:
    """Cover limits how a bet may follow the last.

    A saved run keeps only its name, since the tallies say which bets were placed.
    """

    name: str
    function: CoverFunction | None = field(default=None, compare=False)

    @classmethod
    def checked(cls, cover: object, folder: Path = Path()) -> "Cover":
        if isinstance(cover, str) and cover.rpartition(":")[0].lower().endswith(".py"):
            file, _, name = cover.rpartition(":")
            cover = defined_in(file, name, folder, kind="function")
        if callable(cover):
            return cls(f"{getattr(cover, '__name__', 'custom')}()", cover)
        forms = f"Choose from {', '.join(LIMITS)}, with commas between, or give file.py:name."
        if not isinstance(cover, str) or not (named := cover.lower().replace(",", " ").split()):
            raise StrategyError(f"{cover!r:.80} is not cover. {forms}")
        for name in named:
            if name not in LIMITS:
                raise StrategyError(
                    f"{name!r:.80} is not a kind of cover.{did_you_mean(name, LIMITS)} {forms}"
                )
        return cls(",".join(name for name in LIMITS if name in named))

    @property
    def kinds(self) -> list["Cover"]:
        """Return its limits, each as a cover of its own."""
        return [self] if self.function else [Cover(name) for name in self.name.split(",")]

    def wager(self, state: CoverState, smallest: float) -> Wager:
        """Return the spots and the bet that this cover allows.

        `smallest` is the ramp's smallest bet.
        """
        spots, bet = self._asked(state) if self.function else self._limited(state, smallest)
        return Wager(spots, round(bet, _DECIMALS))

    def _limited(self, state: CoverState, smallest: float) -> Wager:
        """Apply the built-in limits to the money on all spots. Sitting out is always allowed."""
        wanted, last = Wager(state.spots, state.wanted), Wager(state.last_spots, state.last_bet)
        if not wanted.bet or not last.bet:
            return wanted
        forbidden = {
            HOLD: state.last_result == 0,
            RAISE: wanted.total > last.total and state.last_result <= 0,
            LOWER: wanted.total < last.total and state.last_result >= 0,
        }
        if any(forbidden.get(limit) for limit in self.name.split(",")):
            return last
        if DOUBLE in self.name and wanted.total > 2 * last.total:
            spread = Wager(wanted.spots, 2 * last.total / wanted.spots)
            return spread if spread.bet >= smallest else Wager(last.spots, 2 * last.bet)
        return wanted

    def _asked(self, state: CoverState) -> Wager:
        assert self.function
        spots = state.spots
        try:
            answer = self.function(state)
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{self.name} fails at {state}. {type(error).__name__}: {error}"
            ) from error
        spots, bet = answer if isinstance(answer, tuple) and len(answer) == 2 else (spots, answer)
        is_bet = isinstance(bet, Real) and not isinstance(bet, bool)
        is_bet = is_bet and 0 <= bet <= _LARGEST
        if not is_bet or not isinstance(spots, Integral) or not 1 <= int(spots) <= _LARGEST:
            raise StrategyError(
                f"{self.name} returns {answer!r:.80} at {state}. Return a bet of 0 to"
                f" {_LARGEST:,} units, or the spots and the bet on each."
            )
        return Wager(int(spots), float(bet))


BEST: Literal["best"] = "best"  # a point that a search is to find
POINTS = "enter_at", "leave_at"
Point: TypeAlias = int | Literal["best"] | None

_FURTHEST = 10_000


@dataclass(frozen=True)
class Tactics:
    """Tactics say when a counter enters and leaves, and with what cover.

    Each strategy has its own, where `Conditions` are a table's. Spots come with the ramp.
    """

    enter_at: Point = None
    leave_at: Point = None
    cover: Cover | None = None

    @classmethod
    def checked(
        cls,
        enter_at: object = None,
        leave_at: object = None,
        cover: object = None,
        folder: Path = Path(),
    ) -> "Tactics":
        """Check tactics as they were given. A cover function's file is looked for in `folder`."""
        tactics = cls(
            _point("enter_at", enter_at),
            _point("leave_at", leave_at),
            None if cover is None or _is_word(cover, "none") else Cover.checked(cover, folder),
        )
        if not tactics.are_in_order:
            raise CutcardError(
                f"leave_at is {leave_at}, so the player would leave at the count at which enter_at"
                f" comes in, {enter_at}. Leave at a lower count."
            )
        return tactics

    @classmethod
    def stored(cls, keywords: dict[str, Any]) -> "Tactics":
        """Restore tactics from a saved file, which must never run code."""
        cover, points = keywords.get("cover"), [keywords.get(name) for name in POINTS]
        enter_at, leave_at = (
            None if at is None else quantities.whole("A point", at, -_FURTHEST, _FURTHEST)
            for at in points
        )
        return cls(enter_at, leave_at, None if cover is None else Cover(str(cover)))

    @property
    def are_in_order(self) -> bool:
        if isinstance(self.enter_at, int) and isinstance(self.leave_at, int):
            return self.leave_at < self.enter_at
        return True

    @property
    def sought(self) -> list[str]:
        """These points were given as "best", and are still to be found."""
        return [name for name in POINTS if getattr(self, name) == BEST]

    def keywords(self) -> dict[str, Any]:
        """Return the tactics that are used, by name."""
        named = vars(self) | {"cover": self.cover and self.cover.name}
        return {name: value for name, value in named.items() if value is not None}

    def __bool__(self) -> bool:
        return bool(self.keywords())


TACTICS = tuple(option.name for option in fields(Tactics))


def _is_word(value: object, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def _point(name: str, value: object) -> Point:
    if value is None or _is_word(value, "none"):
        return None
    if _is_word(value, BEST):
        return BEST
    plain = value.replace("\N{MINUS SIGN}", "-") if isinstance(value, str) else value
    return quantities.whole(f"{name}, unless it is {BEST},", plain, -_FURTHEST, _FURTHEST)
