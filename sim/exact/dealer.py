"""This module finds the chance of each way that the dealer's hand can end.

Every order of the same cards is equally likely. So each set of cards that the dealer can draw is
priced once, as one card more than a smaller set, and multiplied by the orders that can occur.
Nearly half of the sets are busts, so those are left out, and a bust has the chance that remains.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from ..game.cards import CARDS
from ..game.payouts import DealerResult
from ..game.round import Dealer, Drawing, Game, Round, showing
from .hands import DIGIT_BASE, DIGITS, Floats, HandTable, Integers, Shoe
from .kernels import BLOCK, NO_CARD, ORDERS, RESULTS, UPCARD_ALONE, find_dealer_chances

_CACHE_LINE = 64  # bytes

# Each hand on which the dealer draws, with what each card makes of it.
_Moves = tuple[tuple[Drawing, tuple[Dealer, ...]], ...]


@dataclass(frozen=True, eq=False)
class DealerDraws:
    """This lists the sets of cards that the dealer can draw to those in view without busting."""

    draws: Integers  # one for each set of cards, in the columns that kernels.py names
    rows: int  # of scratch
    natural_card: int  # the position in CARDS of the card that makes a natural
    result: DealerResult | None = None  # of two cards in view to which the dealer doesn't draw

    def chances(self, shoes: Integers, depletion: int, counts: Integers, hands: Integers) -> Floats:
        """Return a row of chances by `DealerResult` for each of `shoes` less each of `hands`."""
        if self.result is not None:
            return np.tile(np.eye(RESULTS)[self.result], (len(shoes) * len(hands), 1))
        chances = np.empty((len(shoes) * len(hands), RESULTS))
        spare = np.empty(self.rows * BLOCK + _CACHE_LINE // 8)
        scratch = spare[-spare.ctypes.data % _CACHE_LINE // 8 :]  # so no vector straddles two
        find_dealer_chances(self.draws, shoes, depletion, counts, hands, scratch, chances)
        return chances


@lru_cache(maxsize=8 * len(CARDS))
def chances_beside_every_hand(dealer: DealerDraws, shoe: Shoe, hands: HandTable) -> Floats:
    """Return the dealer's chances beside each hand. Games that deal alike share the array."""
    return dealer.chances(np.array([shoe.counts]), shoe.depletion, hands.counts, hands.numbers)


@lru_cache(maxsize=128)  # a game has about 60 splits
def chances_beside_split_hands(
    dealer: DealerDraws, shoes: bytes, depletion: int, hands: HandTable, held: bytes
) -> Floats:
    """Return the dealer's chances in `shoes` beside the hands `held`, given as arrays' bytes."""
    counts, numbers = (np.frombuffer(each, np.int64).copy() for each in (shoes, held))
    return dealer.chances(counts.reshape(-1, len(CARDS)), depletion, hands.counts, numbers)


def dealer_showing(game: Game, upcard: int, hole: int | None = None) -> DealerDraws:
    """Return the ways in which this game's dealer can draw to the cards that are in view."""
    start = showing(upcard)
    return _draws(_moves(game), start if hole is None else Round(game).draw(start, hole))


@lru_cache(maxsize=32)
def _moves(game: Game) -> _Moves:
    """Return all that the game says of the dealer. Games that say the same share their tables."""
    steps, hands, moves = Round(game), [*map(showing, CARDS)], []
    for hand in hands:  # it grows as hands are reached
        drawn = tuple(steps.draw(hand, card) for card in CARDS)
        hands += [made for made in drawn if isinstance(made, Drawing) and made not in hands]
        moves.append((hand, drawn))
    return tuple(moves)


@cache
def _draws(moves: _Moves, start: Dealer) -> DealerDraws:
    if isinstance(start, DealerResult):
        return DealerDraws(np.zeros((0, ORDERS + 1), np.int64), 0, NO_CARD, start)
    following, draws = dict(moves), list[list[int]]()
    ended: dict[int, list[int]] = {}
    # Sets of cards on which the dealer still draws: the hand, its row, and its number of orders.
    drawing = {0: (start, UPCARD_ALONE, 1)}
    rows, drawn = UPCARD_ALONE + 1, 0
    while drawing:
        larger: dict[int, tuple[Drawing, int, int]] = {}
        for key, (hand, source, orders) in drawing.items():
            for card, dealer in enumerate(following[hand]):
                made, alike = key + DIGITS[card], key // DIGITS[card] % DIGIT_BASE
                if made in ended:
                    ended[made][ORDERS] += orders
                elif made in larger:
                    same, row, known = larger[made]
                    larger[made] = same, row, known + orders
                elif isinstance(dealer, Drawing):
                    draws.append([source, rows, card, alike, drawn, 1])
                    larger[made] = dealer, rows, orders
                    rows += 1
                elif dealer is not DealerResult.BUST:
                    ended[made] = [source, int(dealer), card, alike, drawn, orders]
                    draws.append(ended[made])
        drawing, drawn = larger, drawn + 1
    results = following[start]
    natural = results.index(DealerResult.NATURAL) if DealerResult.NATURAL in results else NO_CARD
    return DealerDraws(np.array(draws, np.int64), rows, natural)
