"""A card has a value from 2 to 11, and may have a face and a suit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ..errors import CutcardError

TEN, ACE = 10, 11
CARDS = tuple(range(2, 12))
DECK_SIZE, SPANISH_DECK_SIZE = 52, 48

_NAMES = dict(zip(CARDS, "23456789TA", strict=True))
_VALUES = {name: card for card, name in _NAMES.items()}
_VALUES |= dict.fromkeys(("10", "J", "Q", "K", "TEN", "JACK", "QUEEN", "KING"), TEN)
_VALUES |= dict.fromkeys(("1", "11", "ACE"), ACE)


def deck_of(size: int) -> dict[int, int]:
    """Return how many of each card a deck has. A short deck lacks the pip tens."""
    return {card: size - 4 * (len(CARDS) - 1) if card == TEN else 4 for card in CARDS}


def card_name(card: int) -> str:
    return _NAMES[card]


def card_value(name: object) -> int | None:
    """Return the card that `name` stands for, or None if it stands for none."""
    return _VALUES.get(str(name).strip().upper())


def parse_card(name: object) -> int:
    card = card_value(name)
    if card is None:
        raise CutcardError(f"{name!r} is not a card. Write 2 to 10, T, J, Q, K or A.")
    return card


def card_words(cards: str | Iterable[object]) -> list[str]:
    """Split "8 6 K", "T,6" or a list into its cards, each as it was written."""
    if isinstance(cards, str):
        return re.findall(r"[^\s,]+", cards)
    if isinstance(cards, Mapping) or not isinstance(cards, Iterable):
        raise CutcardError(f'Cards must be text such as "T 6", or a list, not {cards!r}.')
    return [str(card) for card in cards]


def parse_cards(cards: str | Iterable[object]) -> list[int]:
    return [parse_card(word) for word in card_words(cards)]


FACES = tuple("23456789TJQKA")
TEN_FACES = tuple("TJQK")
SUITS = "clubs", "diamonds", "hearts", "spades"
COLOURS = {"clubs": "black", "diamonds": "red", "hearts": "red", "spades": "black"}

_VALUE_OF_FACE = {face: parse_card(face) for face in FACES}
_SUIT_SIGNS = {
    sign: suit
    for suit, signs in zip(SUITS, ("C♣♧", "D♦♢", "H♥♡", "S♠♤"), strict=True)
    for sign in signs
}
_AS_EMOJI = "\ufe0f"  # phones put it after a suit's sign


class _FaceAndSuit(NamedTuple):
    face: str
    suit: str


class Card(_FaceAndSuit):
    """A `face` is one of 2 to 9, T, J, Q, K and A, as text. A `suit` is spelt out: "hearts"."""

    __slots__ = ()

    def __new__(cls, face: str, suit: str) -> "Card":
        # A misspelt card would equal no real one, and a side bet on it would silently never pay.
        for part, known in (face, FACES), (suit, SUITS):
            if not isinstance(part, str) or part not in known:
                raise CutcardError(f"A card has one of {known}, not {part!r:.80}.")
        return super().__new__(cls, face, suit)

    @property
    def value(self) -> int:
        """The value is 2 to 10, or 11 for an ace."""
        return _VALUE_OF_FACE[self.face]

    @property
    def colour(self) -> str:
        """The colour is either "red" or "black"."""
        return COLOURS[self.suit]

    def __repr__(self) -> str:
        return self.face + self.suit[0]


# In order of value, then face, then suit. A card's place here is its *identity*.
DECK = tuple(Card(face, suit) for face in FACES for suit in SUITS)


def copies_in(counts: Sequence[int]) -> tuple[int, ...]:
    """Return how many of each card of DECK are in a full shoe with these `counts` of each value.

    A pack that is short of ten-value cards lacks the pip tens.
    """
    of_each_face = counts[0]
    lacking = TEN_FACES[: len(TEN_FACES) - counts[CARDS.index(TEN)] // of_each_face]
    return tuple(0 if card.face in lacking else of_each_face // len(SUITS) for card in DECK)


def face_of(name: str) -> str | None:
    """Return the face that `name` stands for, or None. Both 10 and T are the pip ten."""
    value, initial = card_value(name), name.strip().upper()[:1]
    if value is None:
        return None
    if value == TEN and initial in TEN_FACES:
        return initial
    return next(card.face for card in DECK if card.value == value)


def suited_card(name: object) -> Card | None:
    """Return the card of a name such as Qh, 10s or 7♦, and None for any other name."""
    text = str(name).strip().removesuffix(_AS_EMOJI).upper()
    face, suit = face_of(text[:-1]), _SUIT_SIGNS.get(text[-1:])
    # A word with an s, such as "tens", is a plural.
    return Card(face, suit) if face and suit and len(text) <= len("10s") else None


def value_of(name: object) -> int:
    """Return the value of a card that is written with or without its suit."""
    card = suited_card(name)
    return card.value if card else parse_card(name)
