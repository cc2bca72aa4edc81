"""The face and suit of each card that has been dealt, worked out only where a plan reads them.

The deal picks among the cards left in order of value. Within a value they are taken to be in order
of face and suit, so the same word gives the same value and also an identity: a place in `DECK`.
Once `supply.catch_up` has passed a cursor, its card's is `shoes.identities[cursor]`.
"""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ...game.cards import CARDS, TEN
from ...game.suits import DECK, FACES, SUITS
from ..records import Record
from .dealing import IDENTITIES, LANES
from .vectors import fill, load, store, where

_FACES, _FOUR = len(FACES), len(SUITS)  # a face has four suits, and a ten has four faces
_TEN = CARDS.index(TEN)
_LAST_TEN = (_TEN + _FOUR) * _FOUR - 1
_FIRST_OF_RANK = np.searchsorted([card.value for card in DECK], CARDS)
_BEYOND = 255  # a place in no quarter
_AT_A_TIME = 32  # positions, which then stay in the cache through every pass


@lazy_subroutine
def start_identities(shoes: Record) -> None:
    """Of shoes that have just been shuffled."""
    for face in range(_FACES):
        _fill_quarters(shoes, face, face * _FOUR, 1)
    _fill_quarters(shoes, _FACES, _TEN * _FOUR, _FOUR)
    shoes.identified = 0


@subroutine
def _fill_quarters(shoes: Record, kind: int, first: int, step: int) -> None:
    lanes = load(shoes.quarters, 0, LANES)
    for quarter in range(_FOUR - 1):
        cards = 0
        for identity in range(first, first + (quarter + 1) * step):
            cards += shoes.copies[identity]
        store(shoes.quarters, (kind * _FOUR + quarter) * LANES, fill(lanes, cards))


@lazy_subroutine
def identify(shoes: Record) -> None:
    """Catch up with the deal. Each card starts as the last of its value, and is narrowed down."""
    for first in range(shoes.identified, shoes.dealt, _AT_A_TIME):
        start, stop = first * LANES, min(first + _AT_A_TIME, shoes.dealt) * LANES
        for at in range(start, stop, LANES):
            rank = load(shoes.cards, at, LANES)
            store(
                shoes.identities, at, where(rank < _TEN, rank, rank + _FOUR - 1) * _FOUR + _FOUR - 1
            )
        _narrow(shoes, start, stop, _FACES, _LAST_TEN, _FOUR)
        for face in range(_FACES):
            _narrow(shoes, start, stop, face, (face + 1) * _FOUR - 1, 1)
    shoes.identified = shoes.dealt


@subroutine
def _narrow(shoes: Record, start: int, stop: int, kind: int, last: int, step: int) -> None:
    """Move the cards that stand at `last` back, by a `step` for each quarter above their pick."""
    own, depletes = kind * _FOUR * LANES, shoes.depletes
    one = load(shoes.quarters, own, LANES)
    two = load(shoes.quarters, own + LANES, LANES)
    three = load(shoes.quarters, own + 2 * LANES, LANES)
    for at in range(start, stop, LANES):
        identity, place = load(shoes.identities, at, LANES), load(shoes.places, at, LANES)
        ours = identity == last
        pick = where(ours, place, _BEYOND)
        in_one, in_two, in_three = pick < one, pick < two, pick < three
        if step > 1:  # the place among a face's cards is needed next
            passed = where(in_one, 0, where(in_two, one, where(in_three, two, three)))
            store(shoes.places, at, where(ours, place - passed, place))
        identity = where(in_two, last - 2 * step, where(in_three, last - step, identity))
        store(shoes.identities, at, where(in_one, last - 3 * step, identity))
        one, two = where(in_one, one - depletes, one), where(in_two, two - depletes, two)
        three = where(in_three, three - depletes, three)
    store(shoes.quarters, own, one)
    store(shoes.quarters, own + LANES, two)
    store(shoes.quarters, own + 2 * LANES, three)


@subroutine
def gather_discards(shoes: Record, lane: int, first_at: int, on_table: int) -> None:
    """For a shoe that has run out: all its cards, but so many from the cursor `first_at` on."""
    for identity in range(IDENTITIES):
        shoes.discards[lane, identity] = shoes.copies[identity]
    for place in range(on_table):
        shoes.discards[lane, shoes.identities[first_at + place * LANES]] -= 1


@subroutine
def identify_discard(shoes: Record, at: int, place: int) -> None:
    """Of the card laid out at a cursor, given its place among the discards of its value."""
    lane, identity = at % LANES, _FIRST_OF_RANK[shoes.cards[at]]
    while place >= shoes.discards[lane, identity]:
        place, identity = place - shoes.discards[lane, identity], identity + 1
    shoes.discards[lane, identity] -= shoes.depletes
    shoes.identities[at] = identity
