"""A counting system has tags, and a way to turn a running count into the count that is played."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import compress
from statistics import fmean, mode
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from .. import quantities
from ..arrays import Array
from ..errors import CutcardError, StrategyError
from ..game.cards import (
    ACE,
    CARDS,
    COLOURS,
    DECK,
    DECK_SIZE,
    SPANISH_DECK_SIZE,
    SUITS,
    Card,
    card_name,
    card_value,
    copies_in,
    deck_of,
    face_of,
    suited_card,
)
from ..game.rules import Rules

MAX_TAG = 15
TAG_SCALE = 2  # tags come in halves, so twice a running count is a whole number

_BY_VALUE, _BY_COLOUR, _BY_CARD = range(3)


def in_halves(name: str, value: object, low: float = -MAX_TAG) -> float:
    tag = quantities.number(name, value, low, MAX_TAG)
    if tag * TAG_SCALE % 1:
        raise StrategyError(f"{name} must be a multiple of 0.5, not {tag:g}.")
    return tag


def read_tags(tags: Mapping[Any, float]) -> tuple[float, ...]:
    """Return a tag for each card of DECK. The narrowest name wins: 7h, then red 7, then 7."""
    if not isinstance(tags, Mapping):
        raise StrategyError(f"tags must map cards to numbers, as in 5 = 1, not {tags!r}.")
    given: dict[tuple[int, Card], float] = {}
    for name, value in tags.items():
        tag, (level, cards) = in_halves(f"The tag of {name}", value), _cards_named(name)
        if any(given.setdefault((level, card), tag) != tag for card in cards):
            advice = " All ten-value cards share one, unless they have a suit or a colour."
            raise StrategyError(f"{name} has two tags.{advice if level == _BY_VALUE else ''}")
    narrowest = {card: tag for (_, card), tag in sorted(given.items())}
    return tuple(narrowest.get(card, 0.0) for card in DECK)


def _cards_named(name: object) -> tuple[int, list[Card]]:
    if value := card_value(name):
        return _BY_VALUE, [card for card in DECK if card.value == value]
    if suited := suited_card(name):
        return _BY_CARD, [suited]
    colour, _, face = str(name).strip().lower().replace("-", " ").partition(" ")
    if cards := [card for card in DECK if (card.colour, card.face) == (colour, face_of(face))]:
        return _BY_COLOUR, cards
    raise StrategyError(
        f"{name!r} is not a card. Write 2 to 10, T, J, Q, K or A, or a face with its suit or"
        ' colour, as in Qh or "red 7".'
    )


def written_tags(card_tags: Sequence[float]) -> dict[str, float]:
    """Return the shortest way to write the tags that still has one for every value."""
    tags = dict(zip(DECK, card_tags, strict=True))
    usual = {value: mode(tags[card] for card in DECK if card.value == value) for value in CARDS}
    written = {card_name(value): tag for value, tag in usual.items()}
    for card, tag in tags.items():
        if tag != usual[card.value]:
            suits = [suit for suit, colour in COLOURS.items() if colour == card.colour]
            by_colour = all(tags[Card(card.face, suit)] == tag for suit in suits)
            written[f"{card.colour} {card.face}" if by_colour else str(card)] = tag
    return written


TrueCount = Literal["floor", "truncate", "round"]
CountKind = Literal["true", "running"]
DeckEstimate = Literal["exact", "quarter", "half", "whole"]
CONVERSION_OPTIONS = {"true_count": get_args(TrueCount), "deck_estimate": get_args(DeckEstimate)}

COUNT_BINS = 256  # the most counts that a run can tell apart
_USUAL_BINS = 64
_ESTIMATES = {  # the decks that are told apart, and how that is said
    "exact": (Fraction(0), "exactly"),
    "quarter": (Fraction(1, 4), "to a quarter"),
    "half": (Fraction(1, 2), "to a half"),
    "whole": (Fraction(1), "to a whole deck"),
}


@dataclass(frozen=True, init=False, repr=False)
class Count:
    """A counting system gives each card a tag, in halves from -15 to 15. Cards left out count 0.

    A face may have a tag of its own in one colour or suit, as in `{"red 7": 1, "Qh": -2}`.

    `conversion` says whether it is played by its "true" count or its "running" count. By default
    that is the true count for balanced tags, and the running count for others. A shuffle sets the
    running count to `start + start_per_deck * decks`. The true count of unbalanced tags first takes
    off the drift that is expected by that depth. For the bet alone, `ace_side_count` times the
    surplus of aces left is first added to the running count.

    `balanced` and `imbalance` are of 52 cards. At a table, the balance is that of its own decks.

    >>> Count({"2": 1, "3": 1, "4": 1, "5": 1, "6": 1, "T": -1, "A": -1}).balanced
    True
    """

    tags: tuple[float, ...]  # for 2 to 9, ten, ace: the mean, where a value's cards differ
    start: int
    start_per_deck: int
    ace_side_count: float
    conversion: CountKind | None
    card_tags: tuple[float, ...]  # for each card of a deck, in order of face and then suit

    def __init__(
        self,
        tags: Mapping[Any, float],
        start: int = 0,
        start_per_deck: int = 0,
        *,
        ace_side_count: float = 0,
        conversion: CountKind | None = None,
    ) -> None:
        if conversion is not None and str(conversion) not in get_args(CountKind):
            raise StrategyError(f'conversion must be "true" or "running", not {conversion!r:.80}.')
        card_tags = read_tags(tags)
        vars(self).update(
            tags=tuple(fmean(_of_value(card_tags, card)) for card in CARDS),
            start=quantities.whole("start", start, -1000, 1000),
            start_per_deck=quantities.whole("start_per_deck", start_per_deck, -100, 100),
            ace_side_count=in_halves("ace_side_count", ace_side_count, low=0),
            conversion=conversion,
            card_tags=card_tags,
        )
        if len(set(card_tags)) == 1:
            raise StrategyError("Every card has the same tag, so the count tells nothing.")
        short_deck = self.start_per_deck and not self.is_true_in(SPANISH_DECK_SIZE)
        if self.is_true_in(DECK_SIZE) and (self.start or self.start_per_deck) and not short_deck:
            raise self.needless_start()

    def needless_start(self) -> StrategyError:
        """Return the error for a start value that is given to a true count."""
        kind = "true" if self.conversion else "balanced"
        return StrategyError(
            f"A {kind} count starts at 0. Drop start and start_per_deck or, to play by the running"
            ' count, give conversion = "running".'
        )

    def tag(self, card: int) -> float:
        return self.tags[CARDS.index(card)]

    @property
    def balanced(self) -> bool:
        return self.imbalance == 0

    @cached_property
    def imbalance(self) -> float:
        """The imbalance is what counting a whole deck adds."""
        return sum(self.card_tags)

    def is_true_in(self, deck_size: int) -> bool:
        """Say whether it is played by its true count where a deck has this many cards."""
        is_balanced = sum(in_deck(self.card_tags, deck_size)) == 0
        return self.conversion == "true" if self.conversion else is_balanced

    def as_played_in(self, deck_size: int) -> "Count":
        """Return this count with its conversion spelt out, if 52 cards would give it another."""
        is_true = self.is_true_in(deck_size)
        if is_true == self.is_true_in(DECK_SIZE):
            return self
        return Count(**self.keywords(), conversion="true" if is_true else "running")

    def keywords(self) -> dict[str, Any]:
        """Return the arguments that build this count."""
        tags = written_tags(self.card_tags)
        keywords = {"tags": tags, "start": self.start, "start_per_deck": self.start_per_deck}
        # These are written out for people too, so the rarer ones are left out unless they are used.
        rarer = {"ace_side_count": self.ace_side_count, "conversion": self.conversion}
        return keywords | {name: value for name, value in rarer.items() if value}

    def __repr__(self) -> str:
        return f"Count({', '.join(f'{key}={value!r}' for key, value in self.keywords().items())})"


@dataclass(frozen=True)
class CountFunction:
    """This count is any function from an array of unseen cards to whole numbers.

    The array has a row for each shoe, and a column for each value from two to ace. If the function
    has a parameter named `rules`, it is given the table's rules too.
    """

    function: Callable[..., Any]
    usual_counts = range(-_USUAL_BINS // 2, _USUAL_BINS // 2)

    @cached_property
    def _takes_rules(self) -> bool:
        try:
            return "rules" in inspect.signature(self.function).parameters
        except (TypeError, ValueError):  # some compiled functions have no signature
            return False

    def values(self, unseen: Array, rules: Rules, name: str) -> Array:
        """Return the count of each row of `unseen`, for the strategy with this name."""
        try:
            given = self.function(unseen, **{"rules": rules} if self._takes_rules else {})
            counts = np.asarray(given)
        except CutcardError:
            raise
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"The count of {name} fails on unseen cards shaped {unseen.shape}:"
                f" {type(error).__name__}: {error}"
            ) from error
        if counts.shape != (len(unseen),) or counts.dtype.kind not in "biuf":
            raise StrategyError(
                f"The count of {name} returns {counts.dtype} shaped {counts.shape} for unseen cards"
                f" shaped {unseen.shape}. Return one whole number for each row."
            )
        with np.errstate(invalid="ignore"):
            whole = counts.astype(np.int64)
        if (wrong := whole != counts).any():
            raise StrategyError(
                f"The count of {name} is {counts[wrong][0]} when the unseen cards are"
                f" {unseen[wrong][0].tolist()}. Return whole numbers, as np.floor does."
            )
        return whole


def in_deck(by_card: Sequence[float], deck_size: int) -> list[float]:
    """Keep, of figures for each card of DECK, those of the cards that a deck of this size has."""
    return list(compress(by_card, copies_in(tuple(deck_of(deck_size).values()))))


def _of_value(card_tags: Sequence[float], value: int) -> list[float]:
    return [tag for card, tag in zip(DECK, card_tags, strict=True) if card.value == value]


class Conversion(NamedTuple):
    """A conversion gives the count as `(tagged * multiplier + shift) // divisor`.

    `tagged` is the scaled sum of the tags. When it is negative, `shift_below` is the shift.
    """

    multiplier: int
    divisor: int
    shift: int
    shift_below: int


@dataclass(frozen=True)
class Counter:
    """A counter is a count as one player keeps it, at a shoe of `decks` decks."""

    count: Count
    decks: int
    true_count: TrueCount = "floor"
    deck_estimate: DeckEstimate = "half"
    window: range | None = None  # in place of the usual counts
    adds_aces: bool = False  # whether the side count of aces is in it
    deck_size: int = DECK_SIZE

    def __post_init__(self) -> None:
        if len(set(in_deck(self.count.card_tags, self.deck_size))) == 1:
            raise StrategyError(
                f"In decks of {self.deck_size} cards every card has the same tag, so the count"
                " tells nothing. With a suit or a colour, T is the pip ten alone."
            )
        # A `Conversion` can change its rounding only where the tags add up to 0.
        if self.true_count == "truncate" and self.is_true and not self.balanced:
            raise StrategyError(
                "The true count of unbalanced tags can't be truncated. Set true_count to floor or"
                " round."
            )

    @property
    def cards(self) -> int:
        """The whole shoe has this many cards."""
        return self.decks * self.deck_size

    @cached_property
    def imbalance(self) -> float:
        """The imbalance is what counting one of the shoe's decks adds."""
        return sum(in_deck(self.count.card_tags, self.deck_size))

    @property
    def balanced(self) -> bool:
        return self.imbalance == 0

    @cached_property
    def is_true(self) -> bool:
        """This says whether the true count is acted on, and not the running count."""
        return self.count.is_true_in(self.deck_size)

    @property
    def drift(self) -> float:
        """The count that is acted on is expected to move this far over the whole shoe."""
        return 0 if self.is_true else self.imbalance * self.decks

    @property
    def _faces(self) -> int:
        return self.deck_size // len(SUITS)

    @cached_property
    def betting(self) -> "Counter":
        """This count sizes the bet. It is the same one, unless aces are counted on the side."""
        return replace(self, adds_aces=bool(self.count.ace_side_count))

    @cached_property
    def card_tags(self) -> tuple[float, ...]:
        """Return the tags in the order of DECK.

        With a side count, each card adds 1/13 to the surplus of aces (1/12 with 48 cards), and an
        ace takes 1.
        """
        each_ace = self.count.ace_side_count if self.adds_aces else 0
        return tuple(
            tag + each_ace * (1 / self._faces - (card.value == ACE))
            for card, tag in zip(DECK, self.count.card_tags, strict=True)
        )

    @property
    def scale(self) -> int:
        """This factor makes whole numbers of the tags."""
        return TAG_SCALE * (self._faces if self.adds_aces else 1)

    @property
    def reads_suits(self) -> bool:
        return any(self.tag(card) is None for card in CARDS)

    def tag(self, card: Card | int) -> float | None:
        """Return the tag of a value, or None if its cards have different tags."""
        return self._tags.get(card)

    @cached_property
    def _tags(self) -> dict[Card | int, float]:
        tags: dict[Card | int, float] = dict(zip(DECK, self.card_tags, strict=True))
        by_value = {value: set(_of_value(self.card_tags, value)) for value in CARDS}
        tags.update({value: own.pop() for value, own in by_value.items() if len(own) == 1})
        return tags

    @property
    def start(self) -> int:
        return self.count.start + self.count.start_per_deck * self.decks

    @property
    def counts(self) -> range:
        """These counts are told apart. Any count beyond them is taken as the nearest."""
        if self.window is not None:
            return self.window
        # A running count may drift from its start; its bets are decided near where it ends.
        centre = self.start + math.floor(self.drift * 0.75)
        return range(centre - _USUAL_BINS // 2, centre + _USUAL_BINS // 2)

    def conversion(self, unseen: int) -> Conversion:
        if not self.is_true:
            return Conversion(1, self.scale, self.start * self.scale, self.start * self.scale)
        decks = self._decks_left(unseen) * self.scale
        multiplier, divisor = 2 * decks.denominator, 2 * decks.numerator
        shift = divisor // 2 if self.true_count == "round" else 0
        below = divisor - 1 if self.true_count == "truncate" else shift
        offset = int(self.origin(unseen) * divisor)
        return Conversion(multiplier, divisor, shift + offset, below + offset)

    def origin(self, unseen: int) -> Fraction:
        """Return the count, before rounding, when the tags of the cards seen add up to 0.

        A true count is less the drift of the decks that the player judges to have been dealt.
        """
        if not self.is_true:
            return Fraction(self.start)
        left = self._decks_left(unseen)
        return -Fraction(self.imbalance) * (self.decks - left) / left

    def value(self, tag_sum: float, unseen: int) -> int:
        """Return the count to act on, held within the `counts` that are told apart."""
        return min(max(self.unbounded(tag_sum, unseen), self.counts[0]), self.counts[-1])

    def unbounded(self, tag_sum: float, unseen: int) -> int:
        """Return the count to act on, after seeing cards whose tags add up to `tag_sum`."""
        tagged = round(tag_sum * self.scale)
        multiplier, divisor, shift, shift_below = self.conversion(unseen)
        return (tagged * multiplier + (shift_below if tagged < 0 else shift)) // divisor

    def _decks_left(self, unseen: int) -> Fraction:
        step = int(_ESTIMATES[self.deck_estimate][0] * self.deck_size) or 1
        return Fraction(max(1, (2 * unseen + step) // (2 * step)) * step, self.deck_size)


def check_conversion(options: Mapping[str, object]) -> None:
    for name, choices in CONVERSION_OPTIONS.items():
        if not isinstance(value := options[name], str) or value not in choices:
            raise CutcardError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def conversion_text(options: Mapping[str, Any]) -> str:
    _, left = _ESTIMATES[options["deck_estimate"]]
    return f"true count ({options['true_count']}), decks left {left}"
