"""This module says what a shoe holds and how far it is dealt."""

from typing import Any, NamedTuple

from .cards import deck_of
from .rules import MAX_DECKS, Rules


class Pack(NamedTuple):
    counts: tuple[int, ...]  # in the order of CARDS
    depletion: int  # what dealing a card takes from its count: nothing, with infinite decks

    @property
    def size(self) -> int:
        return sum(self.counts)


def pack_of(rules: Rules) -> Pack:
    decks, deck = int(min(rules.decks, MAX_DECKS)), deck_of(rules.deck_size)
    return Pack(tuple(decks * cards for cards in deck.values()), int(not rules.infinite))


def fixed_rounds(rules: Rules, seats: int) -> int | None:
    """Return how many rounds so many seats get from each shuffle, where the rules fix that."""
    return max(rules.rule_of - seats, 2) if rules.rule_of else rules.rounds_per_shuffle


def last_card(rules: Rules) -> int:
    """Return how many cards, with those burnt, leave no room for another round to start.

    That is the cut. A fixed number of rounds goes on while any card is left, and under CSM it is 0.
    """
    return pack_of(rules).size if rules.deals_by_rounds else rules.cut or 0


def deals_again(dealt: Any, cut: Any, rounds: Any, round_limit: Any) -> Any:
    """Return whether another round starts from a shoe. The kernels compile this very function."""
    return (rounds < round_limit) & (dealt < cut)
