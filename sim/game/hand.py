"""A hand of cards, and what its holder may do with it."""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from .cards import ACE, TEN
from .rules import Rules


class Action(StrEnum):
    """What a player can do with a hand."""

    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    SPLIT = "split"
    SURRENDER = "surrender"


class Hand(NamedTuple):
    total: int = 0
    soft: bool = False  # an ace is counting 11
    size: int = 0
    pair: int | None = None  # the value of both cards, when there are two alike
    cards: tuple[int, ...] | None = None  # sorted; None where only the total is kept


EMPTY_HAND = Hand(cards=())
_DOUBLING_TOTALS = {"9-11": (9, 10, 11), "10-11": (10, 11)}


@lru_cache(maxsize=1 << 16)
def add_card(hand: Hand, card: int) -> Hand:
    total, elevens = hand.total + card, hand.soft + (card == ACE)
    while total > 21 and elevens:
        total, elevens = total - 10, elevens - 1
    pair = card if hand.size == 1 and hand.total == card else None
    cards = None if hand.cards is None else tuple(sorted((*hand.cards, card)))
    return Hand(total, elevens > 0, hand.size + 1, pair, cards)


def hand_of(cards: Iterable[int]) -> Hand:
    hand = EMPTY_HAND
    for card in cards:
        hand = add_card(hand, card)
    return hand


def is_natural(hand: Hand, after_split: bool = False) -> bool:
    return hand.total == 21 and hand.size == 2 and not after_split


def is_charlie(rules: Rules, hand: Hand) -> bool:
    return hand.size == rules.charlie and hand.total <= 21


def can_hide_natural(upcard: int) -> bool:
    return upcard in (TEN, ACE)


def offers_insurance(upcard: int) -> bool:
    return upcard == ACE


def legal_actions(
    rules: Rules, hand: Hand, upcard: int, split_card: int | None = None, hands: int = 1
) -> frozenset[Action]:
    """What may be done with an undoubled hand of two or more cards.

    `split_card` is the value that was split to make it, and `hands` how many the player holds.
    A hand that is over can only stand.
    """
    after_split, split_ace = split_card is not None, split_card == ACE
    legal = {Action.STAND}
    # Soft 21 can't bust, so it is worth a card only on the way to a Charlie.
    drawing = hand.total < 21 or (hand.soft and rules.charlie is not None)
    if not drawing or is_natural(hand, after_split) or is_charlie(rules, hand):
        return frozenset(legal)
    if not split_ace or rules.hit_split_aces:
        legal.add(Action.HIT)
    if hand.size > 2:
        return frozenset(legal)
    totals = _DOUBLING_TOTALS.get(rules.double_on)
    may_double = totals is None or (hand.total in totals and not hand.soft)
    if may_double and not split_ace and (rules.double_after_split or not after_split):
        legal.add(Action.DOUBLE)
    if hand.pair and hands < rules.max_hands and (rules.resplit_aces or not split_ace):
        legal.add(Action.SPLIT)
    withheld = rules.surrender == "none" or (rules.surrender == "early-ten" and upcard == ACE)
    if not after_split and not withheld:
        legal.add(Action.SURRENDER)
    return frozenset(legal)
