"""The chance of each way that the dealer's hand can end.

Every order of the same cards is equally likely. So each set of cards that the dealer can draw is
priced once, as one card more than a smaller set, and multiplied by the orders that can occur.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..game.cards import CARDS
from ..game.dealer import DealerResult, dealer_result
from ..game.hand import Hand, add_card
from ..game.rules import Rules
from .hands import DIGIT_BASE, DIGITS, Floats, Integers
from .kernels import NO_CARD, ORDERS, RESULTS, UPCARD_ALONE, find_dealer_chances
from .shoe import Shoe

_BLOCK = 128  # hands at a time: enough to vectorise, and few enough to stay in the cache

# For each card: the hand that it makes, and the result if the dealer then stops.
_Moves = tuple[tuple[Hand, DealerResult | None], ...]


class Dealer(NamedTuple):
    draws: Integers  # one for each set of cards, in the columns that kernels.py names
    rows: int  # of scratch
    natural_card: int  # the position in CARDS of the card that makes a natural

    def chances(self, shoe: Shoe, counts: Integers, hands: Integers) -> Floats:
        """A row of chances by `DealerResult` for each of `hands`, with its `counts` removed."""
        chances = np.empty((len(hands), RESULTS))
        scratch = np.empty((self.rows, _BLOCK))
        cards = np.array(shoe.counts, np.int64)
        find_dealer_chances(self.draws, cards, shoe.depletion, counts, hands, scratch, chances)
        return chances


def dealer_showing(rules: Rules, upcard: int) -> Dealer:
    return _dealer(rules.hit_soft_17, upcard)


@cache
def _dealer(hit_soft_17: bool, upcard: int) -> Dealer:
    showing = add_card(Hand(), upcard)
    draws: list[list[int]] = []
    ended: dict[int, list[int]] = {}
    # Sets of cards on which the dealer still draws: the hand, its row, and its number of orders.
    drawing = {0: (showing, UPCARD_ALONE, 1)}
    rows, drawn = UPCARD_ALONE + 1, 0
    while drawing:
        larger: dict[int, tuple[Hand, int, int]] = {}
        for key, (hand, source, orders) in drawing.items():
            for card, (following, result) in enumerate(_moves(hit_soft_17, hand)):
                made, alike = key + DIGITS[card], key // DIGITS[card] % DIGIT_BASE
                if made in ended:
                    ended[made][ORDERS] += orders
                elif made in larger:
                    _, row, known = larger[made]
                    larger[made] = following, row, known + orders
                elif result is None:
                    draws.append([source, rows, card, alike, drawn, 1])
                    larger[made] = following, rows, orders
                    rows += 1
                else:
                    ended[made] = [source, int(result), card, alike, drawn, orders]
                    draws.append(ended[made])
        drawing, drawn = larger, drawn + 1
    results = [result for _, result in _moves(hit_soft_17, showing)]
    natural = results.index(DealerResult.NATURAL) if DealerResult.NATURAL in results else NO_CARD
    return Dealer(np.array(draws, np.int64), rows, natural)


@cache
def _moves(hit_soft_17: bool, hand: Hand) -> _Moves:
    rules = _rules(hit_soft_17)
    hands = [add_card(hand, card) for card in CARDS]
    # Past its first card, a hand that still draws is only a total.
    return tuple((Hand(made.total, made.soft, 2), dealer_result(rules, made)) for made in hands)


@cache
def _rules(hit_soft_17: bool) -> Rules:
    """The dealer's drawing depends on one rule, so all games share two sets of tables."""
    return Rules(hit_soft_17=hit_soft_17)
