"""This module deals one seat's round in plain Python, for a replay of given cards.

It knows the order of dealing, and takes every other rule from `Round`.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, Protocol, TypeAlias

from .hand import Action, offers_insurance
from .payouts import DealerResult, Ending, Fate, insurance_pays, suited_cards, suiting_of
from .round import Dealer, Drawing, Game, Playing, Resume, Round, Seat, Split, Turn
from .shoe import DealtShoe


class Question(NamedTuple):
    """A question is a choice among two or more actions or, with `insurance`, whether to insure."""

    turn: Turn
    legal: frozenset[Action]
    insurance: bool = False


Answer: TypeAlias = Action | bool


class Spot(NamedTuple):
    """A spot records how one seat's round ended."""

    endings: tuple[Ending, ...]
    insured: bool
    dealer: DealerResult

    def hands_pay(self, game: Game) -> list[Fraction]:
        last = len(self.endings) - 1
        return [game.pays(end, self.dealer, at == last) for at, end in enumerate(self.endings)]

    def net(self, game: Game, insurance: Fraction) -> Fraction:
        """Return the net result in bets, for a player who insures this part of the bet."""
        return sum(self.hands_pay(game), insurance_pays(insurance * self.insured, self.dealer))


class Witness(Protocol):
    """A witness is told each step of a round as it happens."""

    def dealt(self, upcard: int) -> None:
        """Hear that the player has two cards."""

    def offered_insurance(self, taken: bool) -> None: ...

    def acted(
        self, turn: Turn, legal: frozenset[Action], action: Action, outcome: Turn | Split | Ending
    ) -> None:
        """Hear of an action. This is also called for a hand that can only stand."""

    def received(self, turn: Turn) -> None:
        """Hear that a hand has just been dealt a card."""

    def peek_found_natural(self) -> None: ...

    def turned_hole_card(self, position: int) -> None: ...

    def dealer_drew(self, card: int) -> None: ...


class Croupier:
    """A croupier deals one game, puts each choice to `answer`, and tells a witness of each step."""

    def __init__(self, game: Game, witness: Witness, flashes_hole_card: bool = False) -> None:
        self.game, self._steps, self._witness = game, Round(game, keep_cards=True), witness
        self._shows_hole_card = game.rules.exposed or flashes_hole_card

    def play(self, shoe: DealtShoe, answer: Callable[[Question], Answer]) -> Spot:
        """Deal and play one round."""
        turn, hole = self._deal(shoe)
        legal, insured, held = self._steps.legal(turn), False, _Held(shoe.round_start)
        if offers_insurance(turn.upcard) and self.game.has_insurance:
            insured = bool(answer(Question(turn, legal, insurance=True)))
            self._witness.offered_insurance(insured)
        dealer = self._steps.remember(turn.upcard, hole, insured)
        if dealer is DealerResult.NATURAL:
            is_early = self.game.surrenders_before_peek and Action.SURRENDER in legal
            action = self._chosen(turn, answer) if is_early else Action.STAND
            ending = self._steps.cut_short(turn, action)
            endings = held.endings(self.game, ending, shoe)
            if ending.fate is Fate.SURRENDERED:
                self._witness.acted(turn, legal, action, ending)
            self._witness.peek_found_natural()
            return Spot(endings, insured, self._play_dealer(dealer, shoe))
        endings, seat = (), Seat(turn.upcard)
        while True:
            outcome = self._steps.act(turn, action := self._chosen(turn, answer)).outcome
            self._witness.acted(turn, self._steps.legal(turn), action, outcome)
            endings += held.endings(self.game, outcome, shoe)
            state = self._steps.follow(seat, outcome)
            if not isinstance(state, Playing):
                needed = dealer if isinstance(state, Resume) else state
                return Spot(endings, insured, self._play_dealer(needed, shoe))
            turn, seat = self._steps.deal(state.turn, shoe.draw()), state.seat
            self._witness.received(turn)

    def _deal(self, shoe: DealtShoe) -> tuple[Turn, int | None]:
        """Deal the opening cards, and return the first hand and the hole card."""
        first, upcard, second, *rest = shoe.start_round(3 + self.game.has_hole_card)
        hole = rest[0] if rest else None
        if self._shows_hole_card:
            shoe.hole_in_view = hole
        elif rest:
            shoe.face_down = shoe.dealt - 1
        self._witness.dealt(upcard)
        return self._steps.first_turn(first, second, upcard), hole

    def _chosen(self, turn: Turn, answer: Callable[[Question], Answer]) -> Action:
        legal = self._steps.legal(turn)
        return Action(str(answer(Question(turn, legal)))) if len(legal) > 1 else Action.STAND

    def _play_dealer(self, dealer: Dealer, shoe: DealtShoe) -> DealerResult:
        hole, shoe.face_down, shoe.hole_in_view = shoe.face_down, None, None
        if hole is not None:
            self._witness.turned_hole_card(hole)
        while isinstance(dealer, Drawing):
            dealer = self._steps.draw(dealer, card := shoe.draw())
            self._witness.dealer_drew(card)
        return dealer


class _Held:
    """This notes where a seat's cards lie, so that an ending can be given their suits."""

    def __init__(self, first: int) -> None:
        self._hand, self._waiting = [first, first + 2], list[int]()

    def endings(
        self, game: Game, outcome: Turn | Split | Ending, shoe: DealtShoe
    ) -> tuple[Ending, ...]:
        """Follow a move, which makes one ending or none."""
        endings: tuple[Ending, ...] = ()
        if isinstance(outcome, Ending):
            if suited_cards(game.rules, outcome):
                outcome = outcome._replace(suiting=suiting_of(shoe.suits_at(self._hand)))
            endings, self._hand = (outcome,), [self._waiting.pop()] if self._waiting else []
        elif isinstance(outcome, Split):
            self._waiting.append(self._hand.pop())
        self._hand.append(shoe.dealt)
        return endings
