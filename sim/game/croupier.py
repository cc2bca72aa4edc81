"""The order of a round at one to seven seats, in plain Python.

Replays are dealt by this. Every rule but the order comes from `Round`.
"""

from collections.abc import Callable, Generator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from .hand import Action, offers_insurance
from .payouts import DealerResult, Ending, Fate, insurance_pays, suited_cards, suiting_of
from .round import Dealer, Drawing, Game, Playing, Resume, Round, Seat, Split, State, Turn
from .shoe import DealtShoe

Outcome = TypeVar("Outcome")

_HANDS_KEPT = 100_000
_UNDECLARED: Sequence[Any] = (None,) * 7
_NATURAL, _SURRENDER = DealerResult.NATURAL, Action.SURRENDER  # an enum is slow to look them up


class Question(NamedTuple):
    """A question is a choice among two or more actions or, with `insurance`, whether to insure."""

    seat: int
    turn: Turn
    legal: frozenset[Action]
    position: int  # of the card that led to it: for a first choice, the seat's first card
    insurance: bool = False


Answer: TypeAlias = Action | bool
Asking: TypeAlias = Generator[Question, Answer, Outcome]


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


class Witness:
    """A witness is told each step of a round as it happens. This one takes no notice."""

    def dealt(self, seats: int, upcard: int) -> None:
        """Every seat has its first two cards."""

    def offered_insurance(self, seat: int, taken: bool) -> None: ...

    def acted(
        self,
        seat: int,
        turn: Turn,
        legal: frozenset[Action],
        action: Action,
        outcome: Turn | Split | Ending,
    ) -> None:
        """Hear of an action. This is also called for a hand that can only stand."""

    def received(self, seat: int, turn: Turn) -> None:
        """A hand has just been dealt a card."""

    def peek_found_natural(self) -> None: ...

    def turned_hole_card(self, position: int) -> None: ...

    def dealer_drew(self, card: int) -> None: ...


class _Hand(dict[Action, "_Move"]):
    """This is a hand in play at a seat. What each action makes of it is found when first asked."""

    def __init__(self, croupier: "Croupier", turn: Turn, seat: Seat) -> None:
        self._croupier, self._seat = croupier, seat
        self.turn, self.legal = turn, croupier.steps.legal(turn)
        self.forced = None if len(self.legal) > 1 else Action.STAND

    def __missing__(self, action: Action) -> "_Move":
        outcome = self._croupier.steps.act(self.turn, action).outcome
        self[action] = _Move(
            self._croupier, outcome, self._croupier.steps.follow(self._seat, outcome)
        )
        return self[action]


class _Move(dict[int, _Hand]):
    """This says where an action leads and, if that is to another card, the hand that each makes."""

    def __init__(self, croupier: "Croupier", outcome: Turn | Split | Ending, state: State) -> None:
        self._croupier, self._state, self.outcome = croupier, state, outcome
        self.endings = (outcome,) if isinstance(outcome, Ending) else ()
        self.needed = None if isinstance(state, Playing) else state  # of the dealer

    def __missing__(self, card: int) -> _Hand:
        assert isinstance(self._state, Playing)
        turn = self._croupier.steps.deal(self._state.turn, card)
        self[card] = self._croupier.hand(turn, self._state.seat)
        return self[card]


class Croupier:
    """A croupier deals one game.

    It remembers its steps, since the same few come up all the time.
    """

    def __init__(self, game: Game, flashes_hole_card: bool = False) -> None:
        self.game, self.steps = game, Round(game, keep_cards=True)
        self._shows_hole_card = game.rules.exposed or flashes_hole_card
        self.hand = cache(partial(_Hand, self))
        self._first_hand = cache(self._opening)
        self._remember, self._draw = cache(self.steps.remember), cache(self.steps.draw)

    def play(self, shoe: DealtShoe, seats: int, witness: Witness) -> Asking[list[Spot]]:
        """Yield each question of one round, and take its answer from `send`."""
        hands, hole = self._deal(shoe, seats, witness)
        start, upcard = shoe.round_start, hands[0].turn.upcard
        insured, declared = [False] * seats, _UNDECLARED
        if offers_insurance(upcard) and self.game.has_insurance:
            for seat, hand in enumerate(hands):
                insured[seat] = bool(
                    (yield Question(seat, hand.turn, hand.legal, start + seat, True))
                )
                witness.offered_insurance(seat, insured[seat])
        if self.game.surrenders_before_peek:
            declared = yield from self._declarations(hands, start)
        remembered = dealer = self._remember(upcard, hole, True in insured)
        if remembered is _NATURAL:
            endings = self._cut_short(hands, declared, shoe, witness)
        else:
            endings, dealt = [], shoe.dealt
            for seat, hand in enumerate(hands):
                # A seat that didn't surrender thinks again, if it has seen more cards since.
                action = (
                    declared[seat] if shoe.dealt == dealt or declared[seat] is _SURRENDER else None
                )
                own, needed = yield from self._play_seat(hand, seat, seats, action, shoe, witness)
                needed = remembered if isinstance(needed, Resume) else needed
                dealer = max(dealer, needed, key=_reach) if seat else needed
                endings.append(own)
        return list(map(Spot, endings, insured, [self._play_dealer(dealer, shoe, witness)] * seats))

    def _deal(
        self, shoe: DealtShoe, seats: int, witness: Witness
    ) -> tuple[list[_Hand], int | None]:
        """Deal the opening cards, and return each seat's first hand and the hole card."""
        if not shoe.dealt and self.hand.cache_info().currsize > _HANDS_KEPT:
            self.hand.cache_clear()
            self._first_hand.cache_clear()
        cards, hole = shoe.start_round(2 * seats + 1 + self.game.has_hole_card), None
        if self.game.has_hole_card:
            hole = cards[-1]
            if self._shows_hole_card:
                shoe.hole_in_view = hole
            else:
                shoe.face_down = shoe.dealt - 1
        hands = [
            self._first_hand(cards[at], cards[seats + 1 + at], cards[seats]) for at in range(seats)
        ]
        witness.dealt(seats, cards[seats])
        return hands, hole

    def _opening(self, first: int, second: int, upcard: int) -> _Hand:
        return self.hand(self.steps.first_turn(first, second, upcard), Seat(upcard))

    def _declarations(self, hands: list[_Hand], start: int) -> Asking[Sequence[Any]]:
        """Ask each seat for its first choice, if that choice may be to surrender."""
        declared: list[Answer | None] = [None] * len(hands)
        for seat, hand in enumerate(hands):
            if _SURRENDER in hand.legal:
                declared[seat] = yield Question(seat, hand.turn, hand.legal, start + seat)
        return declared

    def _play_seat(
        self, hand: _Hand, seat: int, seats: int, action: Any, shoe: DealtShoe, witness: Witness
    ) -> Asking[tuple[tuple[Ending, ...], Dealer | Resume]]:
        """Play one seat from its first `action`, if known.

        Return its endings, and what they need of the dealer.
        """
        endings: tuple[Ending, ...] = ()
        position = shoe.round_start + seat
        held = _Held(position, seats) if self.game.reads_suits else None
        while True:
            action = (
                action or hand.forced or (yield Question(seat, hand.turn, hand.legal, position))
            )
            move = hand[action]
            witness.acted(seat, hand.turn, hand.legal, action, move.outcome)
            endings += held.endings(self.game, move.outcome, shoe) if held else move.endings
            if move.needed is not None:
                return endings, move.needed
            position, action = shoe.dealt, None
            hand = move[shoe.draw()]
            witness.received(seat, hand.turn)

    def _cut_short(
        self, hands: list[_Hand], declared: Sequence[Any], shoe: DealtShoe, witness: Witness
    ) -> list[tuple[Ending, ...]]:
        endings = []
        for seat, hand in enumerate(hands):
            ending = self.steps.cut_short(hand.turn, declared[seat] or Action.STAND)
            endings.append(
                _Held(shoe.round_start + seat, len(hands)).endings(self.game, ending, shoe)
            )
            if ending.fate is Fate.SURRENDERED:
                witness.acted(seat, hand.turn, hand.legal, _SURRENDER, ending)
        witness.peek_found_natural()
        return endings

    def _play_dealer(self, dealer: Dealer, shoe: DealtShoe, witness: Witness) -> DealerResult:
        hole, shoe.face_down, shoe.hole_in_view = shoe.face_down, None, None
        if hole is not None:
            witness.turned_hole_card(hole)
        while isinstance(dealer, Drawing):
            dealer = self._draw(dealer, card := shoe.draw())
            witness.dealer_drew(card)
        return dealer


class _Held:
    """This notes where a seat's cards lie, so that an ending can be given their suits."""

    def __init__(self, first: int, seats: int) -> None:
        self._hand, self._waiting = [first, first + seats + 1], list[int]()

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


def _reach(dealer: Dealer) -> tuple[bool, int]:
    """Rank what a seat needs of the dealer, who goes as far as any seat needs."""
    return (True, dealer.need) if isinstance(dealer, Drawing) else (False, dealer)


def answered(asking: Asking[Outcome], answer: Callable[[Question], Answer]) -> Outcome:
    """Put every question to `answer`."""
    try:
        question = next(asking)
        while True:
            question = asking.send(answer(question))
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome
