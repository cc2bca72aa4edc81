"""This module says what a hand is, what its holder may do, and how a chart orders hands."""

import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from .cards import ACE, CARDS, TEN, card_name
from .lookups import Columns, check_lookup
from .rules import Rules

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ("", "hard", "soft", "pair")
_CARDS = {card_name(card): card for card in CARDS}
_NAME = re.compile(
    r"(?:(hard|soft|pair) )?([0-9]{1,2}|T|A)(?: with ([0-9]) cards)?( toward a bonus)?"
    r"( doubled)?( twice| 3 times)?( on a free bet)?"
)


class InGameOrder(str):
    """This name sorts in the game's order.

    A categorical column would sort too, but can't be joined to other text or take a new name.
    """

    __slots__ = ()

    def __lt__(self, other: str) -> bool:
        return _place(self) < _place(other)

    def __le__(self, other: str) -> bool:
        return _place(self) <= _place(other)

    def __gt__(self, other: str) -> bool:
        return _place(self) > _place(other)

    def __ge__(self, other: str) -> bool:
        return _place(self) >= _place(other)


def in_game_order(frame: "pd.DataFrame", *columns: str) -> "pd.DataFrame":
    """Return `frame` with names in these columns that sort, group and pivot in the game's order."""
    import pandas as pd  # which the command line goes without

    for column in columns:
        # pandas 3 would keep the names in pyarrow, where that is installed, and lose their order.
        kind = frame[column].dtype
        own = (
            pd.StringDtype("python", kind.na_value) if isinstance(kind, pd.StringDtype) else object
        )
        frame[column] = pd.Series(list(map(InGameOrder, frame[column])), frame.index, own)
    return frame


def _place(name: str) -> tuple[tuple[int, ...], str]:
    """Return the key by which a name sorts. What isn't a hand, such as a natural, comes last."""
    if not (match := _NAME.fullmatch(name)):
        return (99,), str(name)
    kind, value, size, bonus, doubled, times, free = match.groups("")
    special = bool(free), len(doubled + times), int(size or 0), bool(bonus)
    return (*special, _KINDS.index(kind), _CARDS.get(value) or int(value)), ""


class Action(StrEnum):
    """An action is something that a player can do with a hand.

    It equals each spelling that a strategy may return for it, such as "hit", "Hit" and "H".
    """

    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    SPLIT = "split"
    SURRENDER = "surrender"

    def __eq__(self, other: object) -> bool:
        return self is action_named(other) if isinstance(other, str) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return self is not action_named(other) if isinstance(other, str) else NotImplemented

    def __hash__(self) -> int:
        check_lookup(sys._getframe(1), _lacks_a_word, *ACTION_AMONG_LETTERS)
        return str.__hash__(self)


def _lacks_a_word(keys: Columns) -> bool:
    """Say whether the keys name some action, but not by its word in small letters."""
    for part in keys:
        named = [action_named(key) for key in part]
        if all(named) and not set(map(str, named)) <= set(map(str, part)):
            return True
    return False


ACTION_AMONG_LETTERS = "an action among letters", '("H", "D"), or words such as "hit"'
LETTERS = dict(zip(Action, "HSDPR", strict=True))
_SPELLINGS = {name: action for action in Action for name in (action.value, LETTERS[action].lower())}


def action_named(name: object) -> Action | None:
    """Return the action that a word or a chart's letter stands for, or None if there is none."""
    if type(name) is Action:
        return name
    return _SPELLINGS.get(name.lower()) if isinstance(name, str) else None


class Hand(NamedTuple):
    total: int = 0
    soft: bool = False  # an ace is counting 11
    size: int = 0
    pair: int | None = None  # the value of both cards, when there are two alike
    cards: tuple[int, ...] | None = None  # sorted; None where only the total is kept


EMPTY_HAND = Hand(cards=())
LONG_21 = 5  # the fewest cards in which a 21 may have a bonus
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


def stand_in_upcard(upcard: int) -> int:
    """Return one upcard for all those against which the player's turn follows the same rules."""
    return upcard if can_hide_natural(upcard) else CARDS[0]


def offers_insurance(upcard: int) -> bool:
    return upcard == ACE


def pays_long_21(rules: Rules) -> bool:
    return rules.spanish_bonuses or rules.five_card_21_pays is not None


def legal_actions(
    rules: Rules,
    hand: Hand,
    upcard: int,
    split_card: int | None = None,
    hands: int = 1,
    doubled: int = 0,
) -> frozenset[Action]:
    """Return what may be done with a hand of two or more cards that was `doubled` so many times.

    `split_card` is the value that was split to make it, and `hands` how many the player holds.
    A hand that is over can only stand. A redouble is a double, and a rescue is a surrender.
    """
    after_split, split_ace = split_card is not None, split_card == ACE
    if _is_over(rules, hand, after_split) or (doubled and hand.total == 21):
        return frozenset({Action.STAND})
    if doubled:
        allowed = {Action.DOUBLE: doubled <= rules.redoubles, Action.SURRENDER: rules.rescue}
    else:
        withheld = rules.surrender == "none" or (rules.surrender == "early-ten" and upcard == ACE)
        has_room = hands < rules.max_hands and (rules.resplit_aces or not split_ace)
        allowed = {
            Action.HIT: not split_ace or rules.hit_split_aces or rules.double_split_aces,
            Action.DOUBLE: _may_double(rules, hand, split_card),
            Action.SPLIT: hand.pair is not None and has_room,
            Action.SURRENDER: hand.size <= 2 and not after_split and not withheld,
        }
    return frozenset([Action.STAND, *compress(allowed, allowed.values())])


def _is_over(rules: Rules, hand: Hand, after_split: bool) -> bool:
    if hand.total > 21 or is_natural(hand, after_split) or is_charlie(rules, hand):
        return True
    if hand.total < 21:
        return False
    # Soft 21 can't bust, so it is worth a card only on the way to a Charlie or a bonus.
    if not hand.soft or rules.twenty_one_wins:
        return True
    return hand.size >= LONG_21 if pays_long_21(rules) else rules.charlie is None


def _may_double(rules: Rules, hand: Hand, split_card: int | None) -> bool:
    totals = _DOUBLING_TOTALS.get(rules.double_on)
    if totals and (hand.soft or hand.total not in totals):
        return False
    if hand.size > 2 and not rules.double_any_number:
        return False
    if split_card == ACE:
        return rules.double_split_aces
    return split_card is None or rules.double_after_split


def doubles_free(rules: Rules, hand: Hand) -> bool:
    """Return whether the house puts up the bet if the hand is doubled."""
    return rules.free_bets and hand.size == 2 and hand.total in _DOUBLING_TOTALS["9-11"]


def splits_free(rules: Rules, card: int) -> bool:
    return rules.free_bets and card != TEN
