"""Conditions are the options that decide which rounds are played and tallied."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, TypedDict, Unpack

from .. import quantities
from ..betting.ramp import RampLike
from ..betting.side_bet import (
    SIDE_OPTIONS,
    SideBet,
    SideCount,
    SideCountLike,
    checked_side,
    restored_side,
)
from ..engine.plan import MAX_SEATS
from ..errors import CutcardError, StrategyError
from ..game.rules import MAX_DECKS, Rules, RulesLike, as_rules
from ..strategy.counting import CONVERSION_OPTIONS, DeckEstimate, TrueCount, check_conversion
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.side_bets import PaysLike, SideBetLike
from ..strategy.strategy import Strategy, checked_mistakes
from .conflicts import COUNTING_ERRORS, checked_glimpse
from .keywords import Keyword


class ConversionOptions(TypedDict, total=False):
    """These options say how a running count becomes a true count."""

    true_count: Annotated[
        TrueCount, Keyword("floor", 'A true count is rounded by "floor", "truncate" or "round".')
    ]
    deck_estimate: Annotated[
        DeckEstimate,
        Keyword("half", 'The decks left are judged "exact", or to a "quarter", "half" or "whole".'),
    ]


class ViewOptions(ConversionOptions, total=False):
    """These options add what our player sees of the dealer's hand."""

    sees_hole_card: Annotated[
        float | str,
        Keyword(0, 'In this share of rounds, as in "40%", we glimpse the dealer\'s hole card.'),
    ]


class TableOptions(ViewOptions, total=False):
    """These options say who sits at the table, how they play, and what is bet on the side."""

    spots: Annotated[int, Keyword(1, "We play this many seats, each with the same bet.")]
    other_players: Annotated[int, Keyword(0, "This many other people play at the table.")]
    other_strategy: Annotated[
        "StrategyLike | list[StrategyLike] | None",
        Keyword(None, "The others play this, or basic strategy. `compare` takes a list."),
    ]
    seat: Annotated[
        int | None,
        Keyword(None, "This is our first seat, from 1. By default we play after the others."),
    ]
    mistakes: Annotated[
        float | str,
        Keyword(0, 'With this chance, as in "2%", we make the play of a neighbouring cell.'),
    ]
    missed_cards: Annotated[
        float | str,
        Keyword(0, 'Each card that we see goes uncounted with this chance, as in "5%".'),
    ]
    deck_error: Annotated[
        float,
        Keyword(0, "In each round we misjudge the decks unseen, with an SD of this many decks."),
    ]
    side_bet: Annotated[
        SideBetLike | None,
        Keyword(None, 'This side bet, such as "21+3", is placed on each of our spots.'),
    ]
    side_pays: Annotated[
        PaysLike | None,
        Keyword(None, 'The side bet pays these odds, the best line first, as in "25/12/6".'),
    ]
    side_ramp: Annotated[
        RampLike | None,
        Keyword(
            None,
            "This is the side bet's stake from each count up, in units or in money. It is one unit"
            " by default, and with a spread it is chosen too.",
        ),
    ]
    side_count: Annotated[
        "SideCountLike | None",
        Keyword(None, "The side bet follows this count, in place of the strategy's."),
    ]


class ConditionOptions(TableOptions, total=False):
    """These options add what a run may tally beyond its results."""

    detail: Annotated[
        bool, Keyword(False, "This also tallies `events`, `by_hand` and `by_outcome`, more slowly.")
    ]
    every_cut: Annotated[
        bool,
        Keyword(False, "This also tallies by depth, for `at_penetration` and `by_penetration`."),
    ]


class StrategyName(str):
    """This name carries its strategy along. It compares, prints and is stored as plain text."""

    strategy: Strategy

    @classmethod
    def of(cls, strategy: Strategy) -> "StrategyName":
        name = cls(strategy.name)
        name.strategy = strategy
        return name

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's function may not pickle, and is never sent to another process."""
        has_code = self.strategy.has_function or self.strategy.is_asked
        return (str, (str(self),)) if has_code else (self.of, (self.strategy,))


@dataclass(frozen=True)
class Conditions:
    """The conditions of a table decide which rounds are played there, and what is tallied."""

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
    sees_hole_card: float = 0
    missed_cards: float = 0
    deck_error: float = 0  # in decks

    @classmethod
    def read(cls, rules: RulesLike, options: ConditionOptions) -> "Conditions":
        """Check the conditions among a function's options. Any others are passed over."""
        given: dict[str, Any] = {option.name: option.default for option in fields(cls)}
        given.update(options)
        spots = quantities.whole("spots", given["spots"], 1, MAX_SEATS)
        others = quantities.whole("other_players", given["other_players"], 0, MAX_SEATS - 1)
        check_seats(spots, others)
        other_strategy, seat = given["other_strategy"], given["seat"]
        for name, value in ("other_strategy", other_strategy), ("seat", seat):
            if value is not None and not others:
                raise CutcardError(f"{name} needs other players. Give other_players too.")
        if isinstance(other_strategy, list):
            raise StrategyError("A table takes one other_strategy, not a list.")
        seat = None if seat is None else quantities.whole("seat", seat, 1, others + 1)
        game = as_rules(rules)
        conditions = cls(
            rules=game,
            spots=spots,
            other_players=others,
            true_count=given["true_count"],
            deck_estimate=given["deck_estimate"],
            detail=quantities.flag("detail", given["detail"]),
            mistakes=checked_mistakes(given["mistakes"]),
            other_strategy=None
            if other_strategy is None
            else StrategyName.of(load_strategy(other_strategy)),
            seat=None if seat == others + 1 else seat,
            every_cut=quantities.flag("every_cut", given["every_cut"]),
            sees_hole_card=checked_glimpse(given["sees_hole_card"], game),
            missed_cards=quantities.fraction("missed_cards", given["missed_cards"], 0, 1),
            deck_error=quantities.number("deck_error", given["deck_error"], 0, MAX_DECKS),
            **checked_side({name: given[name] for name in SIDE_OPTIONS}),
        )
        check_conversion(conditions.conversion)
        return conditions

    @classmethod
    def checked(cls, rules: RulesLike = None, **options: Unpack[ConditionOptions]) -> "Conditions":
        """Check conditions that are given as keywords."""
        return cls.read(rules, options)

    @classmethod
    def stored(cls, keywords: Mapping[str, Any]) -> "Conditions":
        """Restore conditions from a saved file, in which no name is taken for a file's."""
        options = {**keywords, **restored_side(keywords)}
        name = options.pop("other_strategy", None)
        if not isinstance(name, str | None) or options.keys() - set(CONDITIONS):
            raise ValueError("its conditions are not cutcard's")
        return replace(cls.checked(**options), other_strategy=name)

    @property
    def counting_errors(self) -> list[str]:
        """Return the names of the errors that our player makes in counting."""
        return [name for name in COUNTING_ERRORS if getattr(self, name)]

    @property
    def seats(self) -> int:
        """This many seats are played, ours and the other players'."""
        return self.spots + self.other_players

    @property
    def others(self) -> Strategy:
        """This is the strategy that the other players play."""
        if self.other_strategy is None:
            return Strategy()
        assert isinstance(self.other_strategy, StrategyName)
        return self.other_strategy.strategy

    @property
    def for_others(self) -> "Conditions":
        """The other players play under these conditions, since only we have the glimpse."""
        return replace(self, sees_hole_card=0)

    @property
    def conversion(self) -> dict[str, Any]:
        """These keywords of a `Counter` say how a true count is worked out."""
        return {name: getattr(self, name) for name in CONVERSION_OPTIONS}

    @property
    def unusual_conversion(self) -> dict[str, Any]:
        """Return the keywords of the `conversion` that differ from their defaults."""
        return {name: it for name, it in self.conversion.items() if it != getattr(Conditions, name)}

    @property
    def manner(self) -> dict[str, Any]:
        """Results show the seats and any side bet by these values, with None for what is usual."""
        others = None if self.other_strategy is None else str(self.other_strategy)
        seats = {"other_strategy": others, "seat": self.seat, "mistakes": self.mistakes or None}
        seats |= {name: vars(self)[name] or None for name in ("sees_hole_card", *COUNTING_ERRORS)}
        return seats | {name: vars(self)[name] and str(vars(self)[name]) for name in SIDE_OPTIONS}

    def keywords(self) -> dict[str, Any]:
        """Return the conditions as the plain data that a file keeps, and `stored` reads."""
        return {
            name: value.keywords() if isinstance(value, SideBet | SideCount) else value
            for name, value in (vars(self) | {"rules": str(self.rules)}).items()
        }


CONDITIONS = tuple(option.name for option in fields(Conditions))


def check_seats(spots: int, other_players: int) -> None:
    """Refuse more spots and other players than a table seats."""
    if spots + other_players > MAX_SEATS:
        raise CutcardError(
            f"A table has {MAX_SEATS} seats, too few for {spots} spots and {other_players} other"
            " players."
        )
