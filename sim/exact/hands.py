"""This module numbers every hand that a player can hold, and the cards left to deal."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..game.cards import CARDS
from ..game.hand import Hand
from ..game.round import Outliner, game_of, outliner_for
from ..game.rules import Rules

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

EMPTY, BUST = 0, -1
# A set of cards is one integer with a digit for each value, so that adding a card is a sum.
DIGIT_BASE = 32
DIGITS = tuple(DIGIT_BASE**position for position in range(len(CARDS)))


class Graph(NamedTuple):
    """This lists hands, the empty one first, and the number of what each card makes of each."""

    hands: list[Hand]
    successors: list[list[int]]


class HandTable:
    """This numbers the sets of cards that haven't bust, by size: some 3,000 without a Charlie.

    Hands of one *shape* are alike to the rules. A shape is a hand's outline.
    """

    def __init__(self, outliner: Outliner) -> None:
        self.shapes, self.bonus_cards = _shapes(outliner), outliner.kept_cards
        digits, moves = np.array(DIGITS, np.int64), np.array(self.shapes.successors, np.int64)
        keys, shapes, successors = [np.zeros(1, np.int64)], [np.full(1, EMPTY, np.int64)], []
        self.size = 0
        while len(keys[-1]):  # each pass finds the hands of one card more
            self.size += len(keys[-1])
            following = moves[shapes[-1]]
            live = following != BUST
            made = (keys[-1][:, None] + digits)[live]
            larger, first, places = np.unique(made, return_index=True, return_inverse=True)
            keys.append(larger)
            shapes.append(following[live][first])
            following[live] = self.size + places
            successors.append(following)
        self.numbers: Integers = np.arange(self.size, dtype=np.int64)
        self.shape_of: Integers = np.concatenate(shapes)  # by hand
        self.successors: Integers = np.concatenate(successors)  # by hand and card: a hand, or BUST
        # By hand and card, this is how many of that card the hand has.
        self.counts: Integers = np.concatenate(keys)[:, None] // digits % DIGIT_BASE
        self.first_of_three_cards = sum(map(len, keys[:3]))
        self.example_of: Integers = np.unique(self.shape_of, return_index=True)[1]  # by shape
        self.two_cards: Integers = self.successors[self.successors[EMPTY]]  # by first and second
        self.pairs = {card: self.number((card, card)) for card in CARDS}

    def number(self, cards: tuple[int, ...]) -> int:
        """Return the number of a hand that is in the table."""
        number = EMPTY
        for card in cards:
            number = int(self.successors[number, CARDS.index(card)])
        return number

    def second_cards(self, card: int) -> Integers:
        """Return the hand that each second card makes of a split `card`."""
        return np.asarray(self.two_cards[CARDS.index(card)])

    def containing(self, card: int) -> Integers:
        """Return the numbers of the hands that have a `card` in them."""
        return np.flatnonzero(self.counts[:, CARDS.index(card)])

    @cached_property
    def with_cards(self) -> Graph:
        """This graph has the hands in full, for strategies that look at the cards."""
        hands = []
        for shape, counts in zip(self.shape_of.tolist(), self.counts.tolist(), strict=True):
            cards = tuple(
                card for card, count in zip(CARDS, counts, strict=True) for _ in range(count)
            )
            hands.append(self.shapes.hands[shape]._replace(size=len(cards), cards=cards))
        return Graph(hands, self.successors.tolist())


_table = cache(HandTable)


def hand_table(rules: Rules) -> HandTable:
    return _table(outliner_for(rules))


def _shapes(outliner: Outliner) -> Graph:
    graph, numbers = Graph([outliner.empty], []), {outliner.empty: EMPTY}
    for hand in graph.hands:
        row = []
        for card in CARDS:
            following = outliner.add_card(hand, card)
            if following.total > 21 or (outliner.is_charlie and hand.size == outliner.longest):
                row.append(BUST)  # a Charlie never draws
                continue
            row.append(numbers.setdefault(following, len(graph.hands)))
            if row[-1] == len(graph.hands):
                graph.hands.append(following)
        graph.successors.append(row)
    return graph


class Shoe(NamedTuple):
    counts: tuple[int, ...]  # in the order of CARDS
    depletion: int = 1  # what dealing a card takes from its count: nothing, with infinite decks

    def held(self, card: int) -> int:
        return self.counts[CARDS.index(card)]

    def chance(self, card: int) -> float:
        """Return the chance that the next card is `card`."""
        return self.held(card) / sum(self.counts)

    def without(self, cards: Iterable[int]) -> "Shoe":
        """Return the shoe less `cards`, which it must hold."""
        counts = list(self.counts)
        for card in cards:
            counts[CARDS.index(card)] -= self.depletion
        assert min(counts) >= 0
        return Shoe(tuple(counts), self.depletion)


def fresh_shoe(rules: Rules) -> Shoe:
    return Shoe(*game_of(rules).pack)
