"""The cards that are left to be dealt."""

from collections.abc import Iterable
from typing import NamedTuple

from ..game.cards import CARDS
from ..game.game import game_of
from ..game.rules import Rules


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
