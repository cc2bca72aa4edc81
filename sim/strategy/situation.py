"""A situation is what a player can see when making a choice."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ..errors import StrategyError
from ..game.cards import CARDS, card_name, card_value
from ..game.hand import Action, Hand, action_named
from ..game.lookups import Columns, check_lookup
from ..game.round import USUAL_LONGEST, Turn, outliner_for
from ..game.rules import Rules
from ..game.view import DEALER_HANDS, View, column_name, column_of, views_in

# Arrays number the actions in this order. The first two are as in Gymnasium's own Blackjack.
PLAYS = Action.STAND, Action.HIT, Action.DOUBLE, Action.SPLIT, Action.SURRENDER
DOUBLED = "", " doubled", " doubled twice", " doubled 3 times"
ON_A_FREE_BET = " on a free bet"


# Most strategies never look at the cards or the count, so they are first asked without them.
# These two are not Exceptions, so that a strategy's own `except Exception` lets them through.
class CardsNeeded(BaseException):
    """The strategy looked at cards that were left out. Ask again with them."""


class CountNeeded(BaseException):
    """The strategy looked at a count that was left out. Ask again with it."""


class CardValue(int):
    """A strategy function sees a card as its value, which also equals its name, such as "A"."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return int.__eq__(self, other)
        if (card := card_value(other)) is None:
            raise StrategyError(f"{other!r:.80} is not a card. Write 2 to 10, T, J, Q, K or A.")
        return int(self) == card

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        check_lookup(sys._getframe(1), _has_only_names, *CARD_AMONG_NAMES)
        return int(self)


CARD_AMONG_NAMES = "a card among names", '("T", "A"), or the values 2 to 11'


def _has_only_names(keys: Columns) -> bool:
    names = any(all(isinstance(each, str) and card_value(each) for each in part) for part in keys)
    values = (all(isinstance(each, int) and each in CARDS for each in part) for part in keys)
    return names and not any(values)


_CARD_VALUES = {card: CardValue(card) for card in CARDS}


class _LegalActions(Set[object]):
    """A strategy function finds an action here by any of its spellings, such as "D".

    It is no frozenset, because `{"P"} & legal` would then never come to it.
    """

    def __init__(self, names: Iterable[object]) -> None:
        self._actions = frozenset(action_named(name) or name for name in names)

    def __contains__(self, name: object) -> bool:
        return (action_named(name) or name) in self._actions

    def __iter__(self) -> Iterator[object]:
        return iter(self._actions)

    def __len__(self) -> int:
        return len(self._actions)

    def __hash__(self) -> int:
        return hash(self._actions)

    def __repr__(self) -> str:
        return repr(self._actions)

    def __le__(self, names: Iterable[object]) -> bool:
        return self._actions <= _LegalActions(names)._actions

    def __sub__(self, names: Iterable[object]) -> "_LegalActions":
        return _LegalActions(self._actions - _LegalActions(names)._actions)

    def issuperset(self, names: Iterable[object]) -> bool:
        return all(name in self for name in names)

    issubset, difference = __le__, __sub__
    intersection, union, symmetric_difference = Set.__and__, Set.__or__, Set.__xor__


_legal_actions = cache(_LegalActions)


class _UnseenCards(dict[int, int]):
    """This refuses a card's name. If it took them, a sum over T, J, Q and K would be fourfold."""

    def __contains__(self, card: object) -> bool:
        if isinstance(card, str):
            raise StrategyError(
                f"The unseen cards are by value, so {card!r:.80} is never found. Write 2 to 11."
            )
        return super().__contains__(card)

    def get(self, card: Any, default: Any = None) -> Any:
        return self[card] if card in self else default  # noqa: SIM401 (this is that `get`)


@dataclass(frozen=True)
class Situation:
    """A strategy function is given a situation. Cards are values: ten is 10 and an ace is 11.

    A card also equals its name, so `upcard == "A"` and `upcard in ("T", "A")` work. An action
    equals its word in any case and its letter in a chart, so `basic == "H"` and `"D" in legal` do.

    total, soft: the hand's best total, and whether an ace counts 11 in it.
    pair: the value of both cards when they are two alike, else None.
    upcard: the dealer's.
    hole: the dealer's other card, if it is exposed or was glimpsed, and otherwise None.
    after_split: the hand came from a split.
    legal: the actions allowed now.
    rules: the table's, less the cut card.
    doubled: how many times the hand has been doubled. Then "double" is a redouble, and "surrender"
        a rescue.
    free: it is a split hand whose bet the house put up.
    """

    total: int
    soft: bool
    pair: int | None
    upcard: int
    after_split: bool
    legal: frozenset[Action]
    rules: Rules = field(compare=False, repr=False)
    _size: int | None = field(default=None, repr=False)
    _cards: tuple[int, ...] | None = field(default=None, repr=False)
    doubled: int = 0
    free: bool = False
    hole: int | None = None
    _count: int | None = field(default=None, repr=False)
    _basic: Callable[["Situation"], Action] | None = field(default=None, compare=False, repr=False)
    _unseen: dict[int, int] | None = field(default=None, compare=False, repr=False)
    _basic_action: Action | None = field(default=None, init=False, compare=False, repr=False)

    @property
    def column(self) -> int:
        """This number stands for the column of a chart in which the hand is looked up."""
        return self.upcard if self.hole is None else column_of(int(self.upcard), int(self.hole))

    @property
    def cards(self) -> tuple[int, ...]:
        """Return the hand's cards, lowest first."""
        if self._cards is None:
            raise CardsNeeded
        return self._cards

    @property
    def size(self) -> int:
        """This is how many cards the hand has."""
        if self._size is None:
            raise CardsNeeded
        return self._size

    @property
    def count(self) -> int:
        """This is the true count or the running count, whichever the system is played by."""
        if self._count is None:
            raise CountNeeded
        return self._count

    @property
    def unseen(self) -> dict[int, int]:
        """This says how many cards of each value the player hasn't seen, with the hole card."""
        if self._unseen is None:
            raise StrategyError(
                "A table can't hold the unseen cards. Use Strategy(function, live=True) or, many"
                " times faster, vectorized=True."
            )
        return self._unseen

    @property
    def basic(self) -> Action:
        """This is what basic strategy does here."""
        assert self._basic is not None
        # It is kept, because a function is asked many times over to see that it isn't random.
        action = vars(self)["_basic_action"] = self._basic_action or self._basic(self)
        return action

    def __str__(self) -> str:
        if self.pair:
            hand = f"{card_name(self.pair)},{card_name(self.pair)}"
        else:
            hand = f"{'soft' if self.soft else 'hard'} {self.total}"
            if self._cards:
                hand += f" ({','.join(map(card_name, self._cards))})"
        hand += DOUBLED[self.doubled] + (ON_A_FREE_BET if self.free else "")
        text = f"{hand} v {column_name(self.column)}"
        text += " after a split" if self.after_split else ""
        return text if self._count is None else f"{text} at a count of {self._count:+d}"


def situation_of(
    rules: Rules,
    hand: Hand,
    upcard: int,
    legal: frozenset[Action],
    after_split: bool = False,
    *,
    doubled: int = 0,
    free: bool = False,
) -> Situation:
    """Return a hand as its holder sees it. An outline doesn't tell the longest hands' size."""
    size: int | None = hand.size
    if hand.cards is None and hand.size >= USUAL_LONGEST:
        outliner = outliner_for(rules, doubled > 0)
        size = size if hand.size < outliner.longest or outliner.is_charlie else None
    seen = hand.total, hand.soft, hand.pair, upcard, after_split, legal, rules
    return Situation(*seen, size, hand.cards, doubled, free)


def situation_at(rules: Rules, turn: Turn, legal: frozenset[Action]) -> Situation:
    hand, upcard, doubled, split_card, _, free = turn
    after_split = split_card is not None
    return situation_of(rules, hand, upcard, legal, after_split, doubled=doubled, free=free > 0)


def outline_in(situation: Situation) -> Hand:
    """Return as much of the hand as the rules look at. This never raises `CardsNeeded`."""
    outliner = outliner_for(situation.rules, situation.doubled > 0)
    size = situation._size or outliner.longest
    hand = Hand(situation.total, situation.soft, size, situation.pair, situation._cards)
    return outliner.outline(hand)


def cell_of(situation: Situation) -> tuple[object, ...]:
    """Return all that decides which rows of a chart, and which plays, cover a situation."""
    hand = situation.total, situation.soft, situation.pair, situation.doubled, situation.free
    two_cards = situation._cards if situation._size == 2 else None
    return hand, situation._size, two_cards, situation.column


def as_charted(situation: Situation) -> tuple[object, ...]:
    """Return all that a strategy with no function can read of a situation."""
    return cell_of(situation), situation.upcard, situation.legal, situation._count


def without(situation: Situation, actions: Collection[Action]) -> Situation:
    """Return the same situation, had `actions` not been allowed."""
    if situation.legal.isdisjoint(actions):
        return situation
    return _changed(situation, legal=situation.legal.difference(actions))


def seeing(situation: Situation, view: View) -> Situation:
    """Return the same choice, made with these cards of the dealer's in view."""
    if view == (situation.upcard, situation.hole):
        return situation
    return _changed(situation, upcard=view.upcard, hole=view.hole)


def at_count(
    situation: Situation, count: int | None, unseen: dict[int, int] | None = None
) -> Situation:
    """Return the same choice at this count and, for a live strategy, with these cards unseen."""
    return _changed(situation, _count=count, _unseen=unseen or situation._unseen)


def with_basic(situation: Situation, basic: Callable[[Situation], Action]) -> Situation:
    return _changed(situation, _basic=basic)


def for_a_function(situation: Situation, basic: Callable[[Situation], Action]) -> Situation:
    """Return the situation as a user's function is shown it, with cards that equal their names."""
    return with_cards_as(situation, _CARD_VALUES.__getitem__, basic)


def with_cards_as(
    situation: Situation, kind: Callable[[int], int], basic: Callable[[Situation], Action]
) -> Situation:
    """Return the situation with each of its cards passed through `kind`."""
    return _changed(
        situation,
        upcard=kind(situation.upcard),
        hole=situation.hole and kind(situation.hole),
        pair=situation.pair and kind(situation.pair),
        legal=_legal_actions(situation.legal),
        _cards=situation._cards and tuple(map(kind, situation._cards)),
        _unseen=situation._unseen and _UnseenCards(situation._unseen),
        _basic=basic,
    )


def neighbouring_cells(situation: Situation) -> list[Situation]:
    """Return the same choice as it would be in each of the cells beside its own in a chart.

    Those are one column to either side, and one row up or down among the totals or the pairs.
    A pair of aces is a soft 12 and no neighbour of a pair of tens.
    """
    beside: list[dict[str, object]] = []
    for step in -1, 1:
        if situation.column + step in CARDS + DEALER_HANDS:
            beside.append(views_in(situation.column + step)[0]._asdict())
        if situation.pair and Action.SPLIT in situation.legal:
            if {situation.pair, pair := situation.pair + step} <= set(CARDS[:-1]):
                beside.append({"pair": pair, "total": 2 * pair, "_cards": (pair, pair)})
        elif (12 if situation.soft else 4) <= situation.total + step <= 21:
            beside.append({"total": situation.total + step, "pair": None, "_cards": None})
    return [_changed(situation, **cell) for cell in beside]


def _changed(situation: Situation, **fields: object) -> Situation:
    """Do as `dataclasses.replace` does, which would take a fifth of a function's tabulation."""
    made = object.__new__(Situation)
    object.__setattr__(made, "__dict__", {**situation.__dict__, **fields, "_basic_action": None})
    return made
