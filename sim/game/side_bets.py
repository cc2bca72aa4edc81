"""Each built-in side bet lists its lines, best first, and finds the one that the cards make."""

from collections.abc import Callable
from typing import NamedTuple

from .cards import ACE, FACES, Card
from .hand import hand_of

MOST_BUST_CARDS = 8  # a longer bust pays as this one does

_QUEEN_OF_HEARTS = Card("Q", "hearts")
_ACE_LOW_OR_HIGH = ("A", *FACES)
_STRAIGHTS = {frozenset(_ACE_LOW_OR_HIGH[low : low + 3]) for low in range(len(FACES) - 1)}


class Offer(NamedTuple):
    """This is a side bet on offer.

    `made` says which lines the cards make, and only the first of those pays. It takes our two cards
    and, as far as it needs them, the upcard and whether the dealer has a natural. For a bet on the
    dealer's bust, it takes the number of cards in that bust.
    """

    lines: tuple[str, ...]
    usual_pays: str
    made: Callable[..., tuple[bool, ...]]
    on_bust: bool = False
    sums: tuple[tuple[int, ...], ...] = ()  # where a line pays several of the pays: which


def _twenty_one_plus_three(first: Card, second: Card, upcard: Card) -> tuple[bool, ...]:
    faces, flush = {first.face, second.face, upcard.face}, first.suit == second.suit == upcard.suit
    trips, straight = len(faces) == 1, faces in _STRAIGHTS
    return trips and flush, straight and flush, trips, straight, flush


def _perfect_pairs(first: Card, second: Card) -> tuple[bool, ...]:
    pair = first.face == second.face
    return first == second, pair and first.colour == second.colour, pair


def _lucky_ladies(first: Card, second: Card, _: Card, dealer_natural: bool) -> tuple[bool, ...]:
    ladies, twenty = first == second == _QUEEN_OF_HEARTS, first.value + second.value == 20
    identical, suited = twenty and first == second, twenty and first.suit == second.suit
    return ladies and dealer_natural, ladies, identical, suited, twenty


def _royal_match(first: Card, second: Card) -> tuple[bool, ...]:
    suited = first.suit == second.suit
    return suited and {first.face, second.face} == {"K", "Q"}, suited


def _lucky_lucky(first: Card, second: Card, upcard: Card) -> tuple[bool, ...]:
    values = sorted((first.value, second.value, upcard.value))
    suited, total = first.suit == second.suit == upcard.suit, hand_of(values).total
    sevens, run = values == [7, 7, 7], values == [6, 7, 8]
    totals = suited and total == 21, total == 21, total == 20, total == 19
    return sevens and suited, run and suited, sevens, run, *totals


def _match_the_dealer(first: Card, second: Card, upcard: Card) -> tuple[bool, ...]:
    suited = (first == upcard) + (second == upcard)
    matches = (first.face == upcard.face) + (second.face == upcard.face)
    return suited == 2, suited == 1 and matches == 2, suited == 1, matches == 2, matches == 1


def _with_low_aces(*cards: Card) -> int:
    return sum(1 if card.value == ACE else card.value for card in cards)


def _buster(cards: int) -> tuple[bool, ...]:
    return tuple(cards >= least for least in range(MOST_BUST_CARDS, 2, -1))


OFFERS = {
    "21+3": Offer(
        ("suited trips", "straight flush", "trips", "straight", "flush"),
        "9/9/9/9/9",
        _twenty_one_plus_three,
    ),
    "perfect-pairs": Offer(
        ("perfect pair", "coloured pair", "mixed pair"), "25/12/6", _perfect_pairs
    ),
    "lucky-ladies": Offer(
        (
            "queens of hearts and a dealer's natural",
            "queens of hearts",
            "identical 20",
            "suited 20",
            "any 20",
        ),
        "1000/125/19/9/4",
        _lucky_ladies,
    ),
    "royal-match": Offer(("suited K-Q", "suited"), "25/2.5", _royal_match),
    "lucky-lucky": Offer(
        ("suited 777", "suited 678", "777", "678", "suited 21", "21", "20", "19"),
        "200/100/50/30/15/3/2/2",
        _lucky_lucky,
    ),
    "match-the-dealer": Offer(
        (
            "two suited matches",
            "a suited and a plain match",
            "a suited match",
            "two plain matches",
            "a plain match",
        ),
        "11/4",
        _match_the_dealer,
        sums=((0, 0), (0, 1), (0,), (1, 1), (1,)),
    ),
    "over-13": Offer(("over 13",), "1", lambda one, two: (_with_low_aces(one, two) > 13,)),
    "under-13": Offer(("under 13",), "1", lambda one, two: (_with_low_aces(one, two) < 13,)),
    "buster": Offer(
        ("bust with 8 or more cards", *(f"bust with {cards} cards" for cards in (7, 6, 5, 4, 3))),
        "250/50/12/4/2/2",
        _buster,
        on_bust=True,
    ),
}
