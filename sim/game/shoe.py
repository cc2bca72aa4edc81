"""This module says what a shoe holds and how far it is dealt, and deals one card by card."""

from collections.abc import Iterable
from typing import Any, NamedTuple, cast

from .cards import CARDS, Card, deck_of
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


class DealtShoe:
    """This is one shoe as it is dealt. A *position* is a card's place in the order of dealing.

    The first `depth` cards are the shoe's own. Any more come from the discards, and then the
    players forget all but the cards on the table.
    """

    def __init__(self, pack: Pack, depth: int) -> None:
        self.pack, self.depth, self.cards = pack, depth, bytearray()
        self.dealt = self.round_start = self.seen_from = 0
        self.face_down: int | None = None  # the position of a hole card that isn't seen...
        self.hole_in_view: int | None = None  # ...or the value of one that is

    def extend(self) -> None:
        """Add the next card to `cards`, which have all been dealt."""
        raise NotImplementedError

    def card_at(self, position: int) -> Card | int:
        """Return the card at a position, with its suit where that is known."""
        return self.cards[position]

    def suits_at(self, positions: Iterable[int]) -> list[str]:
        """Return the suits at these positions.

        The shoe of a game that pays by suits must know them.
        """
        return [cast(Card, self.card_at(position)).suit for position in positions]

    def start_round(self, cards: int) -> bytearray:
        """Start a round, and return its first so many cards."""
        self.round_start = self.dealt
        return bytearray(self.draw() for _ in range(cards))

    def draw(self) -> int:
        self.extend()
        if self.dealt == self.depth:
            self.seen_from = self.round_start
        self.dealt += 1
        return self.cards[-1]

    def seen_positions(self) -> list[int]:
        return [at for at in range(self.seen_from, self.dealt) if at != self.face_down]

    @property
    def seen(self) -> int:
        """This is how many cards the players have seen."""
        return len(self.seen_positions())

    def unseen(self) -> dict[int, int]:
        """Return how many cards of each value the players haven't seen."""
        unseen = dict(zip(CARDS, self.pack.counts, strict=True))
        for position in self.seen_positions():
            unseen[self.cards[position]] -= self.pack.depletion
        return unseen
