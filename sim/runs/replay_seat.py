"""This module has the shoe of a replay, and the player who counts it and makes the choices."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from ..errors import CutcardError, warn
from ..exact.basic_strategy import basic_chart, policy_for
from ..game.cards import CARDS, DECK, Card, card_name, copies_in, suited_card, value_of
from ..game.hand import Action
from ..game.payouts import Ending
from ..game.round import Split, Turn, game_of
from ..game.shoe import Pack
from ..game.view import View
from ..spec.conditions import Conditions
from ..strategy.chart import Chart
from ..strategy.counting import Counter, CountFunction
from ..strategy.layers import Decision, TwoWays
from ..strategy.situation import PLAYS, Situation, at_count, seeing, situation_at
from ..strategy.strategy import Strategy
from ..tables.answers import Answerer
from ..tables.encoding import ENDING_BITS, ending_code
from ..tables.program import asked_program
from ..tables.questions import HELD_BITS, INSURE, PLAY, QUESTION, WAITING_SHIFT, as_bits, place_of
from .planning import counter_for


class OutOfCards(Exception):
    """The given cards have all been dealt."""


class GivenShoe:
    """This deals the given cards from the `first` on, and checks each against what a shoe holds.

    A *position* is a card's place in this shoe's order of dealing. Any cards beyond a whole pack
    come from the discards, and then the player forgets all but the cards on the table.
    """

    def __init__(self, pack: Pack, words: list[str], first: int, player: "Player") -> None:
        self.pack, self.first, self._words, self._player = pack, first, words, player
        self.cards, self._suited = list[int](), list[Card | None]()
        self.round_start = self._seen_from = 0
        self.face_down: int | None = None  # the position of a hole card that isn't seen...
        self.hole_in_view: int | None = None  # ...or the value of one that is

    @property
    def dealt(self) -> int:
        return len(self.cards)

    def word(self, position: int) -> str:
        return self._words[self.first + position]

    def suits_at(self, positions: Iterable[int]) -> list[str]:
        """Return the suits at these positions.

        A card that was given without one matches no other.
        """
        cards = {position: self._suited[position] for position in positions}
        if None in cards.values() and len({card.suit for card in cards.values() if card}) < 2:
            warn(
                f"The pay of {' '.join(map(self.word, cards))} depends on the suits, and is taken"
                " as for mixed ones. Give each card its suit, as in 7h."
            )
        return [card.suit if card else f"unknown {at}" for at, card in cards.items()]

    def draw(self) -> int:
        position = self.dealt
        if self.first + position == len(self._words):
            raise OutOfCards
        if position == self.pack.size:
            self._seen_from = self.round_start
        self.cards.append(value_of(self.word(position)))
        self._suited.append(suited_card(self.word(position)))
        self._check(position)
        return self.cards[position]

    def _check(self, position: int) -> None:
        card, suited, policy = self.cards[position], self._suited[position], self._player.policy
        number, counts, depletes = self.first + position + 1, self.pack.counts, self.pack.depletion
        if (counter := self._player.counter) and counter.tag(suited or card) is None:
            raise CutcardError(
                f"Card {number} needs its suit, as in {self.word(position)}h, for"
                f" {policy.strategy.name} to count it."
            )
        if position >= self.pack.size:  # it comes from the discards
            return
        if depletes and self.cards.count(card) > counts[CARDS.index(card)]:
            raise CutcardError(
                f"Card {number} is one {card_name(card)} more than a"
                f" {policy.rules.decks:g}D shoe holds. Use more decks."
            )
        held = copies_in(counts)[DECK.index(suited)] if suited else None
        if held is not None and (not held or self._suited.count(suited) * depletes > held):
            raise CutcardError(
                f"Card {number} is one {suited} more than the shoe holds, which is {held}."
            )

    def seen(self) -> list[int]:
        """Return the positions of the cards that the player has seen."""
        return [at for at in range(self._seen_from, self.dealt) if at != self.face_down]

    def unseen(self) -> dict[int, int]:
        """Return how many cards of each value the player hasn't seen."""
        unseen = dict(zip(CARDS, self.pack.counts, strict=True))
        for position in self.seen():
            unseen[self.cards[position]] -= self.pack.depletion
        return unseen

    def tagged(self, counter: Counter) -> float:
        """Return the sum of the tags of the cards seen."""
        return sum(counter.tag(self._suited[at] or self.cards[at]) or 0.0 for at in self.seen())

    def count(self, counter: Counter) -> int:
        """Return the count that is acted on."""
        return counter.unbounded(self.tagged(counter), counter.cards - len(self.seen()))


class Player:
    """A player asks a strategy, and gives arrays of one row to any function that takes arrays."""

    def __init__(self, strategy: Strategy, conditions: Conditions) -> None:
        self.counter = counter = counter_for(strategy, conditions)
        self._answerer, self.counts = None, counter.counts if counter else range(1)
        self._question = np.zeros(1, QUESTION)
        self._counts_by_function = isinstance(strategy.count, CountFunction)
        if strategy.is_asked:
            policy = policy_for(strategy, conditions.rules, False, conditions.sees_hole_card)
            program = asked_program(policy, counter, basic_chart, conditions.rules)
            assert program.asked
            self._answerer, self.counts = Answerer(program.asked), program.counts
        for kind, key in ((PLAY, "play"), (INSURE, "insure")) if strategy.vectorized else ():
            if not isinstance(function := getattr(strategy, key), Chart | None):
                strategy = strategy.replace(**{key: TwoWays(function, partial(self._ask, kind))})
        self.policy = policy_for(strategy, conditions.rules, False, conditions.sees_hole_card)

    def begin_round(self) -> None:
        self._question["splits"] = self._question["earlier"] = 0

    def follow(self, outcome: Turn | Split | Ending) -> None:
        """Keep what a question says of the other hands of a split."""
        question, one_waiting = self._question[0], 1 << WAITING_SHIFT
        if isinstance(outcome, Split):
            question["splits"] = (question["splits"] | outcome.card) + one_waiting
        elif isinstance(outcome, Ending) and question["splits"] >= one_waiting:
            code = ending_code(game_of(self.policy.rules), outcome)
            question["earlier"] = question["earlier"] << ENDING_BITS | code
            question["splits"] -= one_waiting

    def betting_count(self, shoe: GivenShoe) -> int | None:
        """Return the count that sizes the bet, if the strategy keeps one."""
        return self._count(shoe, self.counter and self.counter.betting)

    def insures(self, shoe: GivenShoe, turn: Turn, legal: frozenset[Action]) -> bool:
        return self.policy.insures(self._situation(shoe, turn, legal))

    def decision(self, shoe: GivenShoe, turn: Turn, legal: frozenset[Action]) -> Decision:
        return self.policy.decision(self._situation(shoe, turn, legal))

    def _count(self, shoe: GivenShoe, counter: Counter | None) -> int | None:
        """Return the count by the counter's tags, or by the strategy's function if it has one."""
        self._question["unseen"] = [*shoe.unseen().values()]
        if self._answerer and self._counts_by_function:
            return int(self._answerer.counts(self._question)[0])
        return shoe.count(counter) if counter else None

    def _situation(self, shoe: GivenShoe, turn: Turn, legal: frozenset[Action]) -> Situation:
        """Return what the strategy sees from its seat, and write it into the question too."""
        view = View(turn.upcard, shoe.hole_in_view)
        shown = seeing(situation_at(self.policy.rules, turn, legal), view)
        if self._answerer:
            question, game = self._question[0], game_of(self.policy.rules)
            question["turn"], question["upcard"] = place_of(game, turn), turn.upcard
            question["hole"] = shown.hole or 0
            question["held"] = sum(1 << HELD_BITS * CARDS.index(card) for card in shown.cards)
            is_early = game.surrenders_before_peek and Action.SURRENDER in legal
            question["peeked"] = game.has_hole_card and not (is_early and not turn.doubled)
            if self.counter:
                question["tagged"] = round(shoe.tagged(self.counter) * self.counter.scale)
                question["seen"] = len(shoe.seen())
        unseen = shoe.unseen() if self.policy.strategy.live else None
        return at_count(shown, self._count(shoe, self.counter), unseen)

    def _ask(self, kind: int, situation: Situation) -> object:
        assert self._answerer
        question = self._question.copy()
        question["legal"] = as_bits(situation.legal)
        question["peeked"] &= kind == PLAY
        (number,) = self._answerer.call(kind, question)
        return PLAYS[number] if kind == PLAY else bool(number)
