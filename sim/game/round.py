"""One player's round as pure steps: `deal` takes a card, and `act` takes the player's choice.

The dealer's hole card is kept out of the player's states, which keeps them few. The step that
completes the deal says what to remember, and a later step says when to resume from it.
"""

from dataclasses import dataclass
from enum import Enum, IntEnum
from functools import cache, partial
from typing import NamedTuple

from .cards import ACE, CARDS, TEN
from .dealer import DealerResult, dealer_result
from .hand import (
    EMPTY_HAND,
    Action,
    Hand,
    add_card,
    can_hide_natural,
    is_natural,
    legal_actions,
)
from .payouts import ENDINGS, SURRENDER, Ending, Fate, ending_of, hand_pays, surrenders_early
from .rules import Rules


class Need(IntEnum):
    """How much of the dealer's hand the finished hands need, to be settled."""

    NOTHING = 0
    NATURAL = 1
    TOTAL = 2


class Dealing(NamedTuple):
    """Waiting for the player's first card, the upcard, the second card or the hole card."""

    hand: Hand
    upcard: int | None = None


class Playing(NamedTuple):
    """The player's hand, waiting for a card or for a choice."""

    hand: Hand
    upcard: int
    doubled: bool = False
    split_card: int | None = None
    hands: int = 1
    waiting: int = 0  # split hands still to be played
    need: Need = Need.NOTHING


@dataclass(frozen=True)  # as a tuple it would equal a Dealing with a two showing
class Drawing:
    """The dealer's hand, waiting for a card."""

    hand: Hand
    need: Need


class Resume(Enum):
    REMEMBERED = "the dealer goes on from what was remembered at the deal"


class Opening(NamedTuple):
    """The deal is complete. Insurance is offered, and then the player has a first choice."""

    player: Playing
    dealer: Hand


Dealer = Drawing | DealerResult
State = Dealing | Playing | Dealer


class Step(NamedTuple):
    state: State | Resume
    ending: Ending | None = None


class Round:
    """The steps of a round under one set of rules.

    Unless `keep_cards` is set, a hand holds only what the rules need of it, so that hands which
    play alike are equal.
    """

    def __init__(self, rules: Rules, keep_cards: bool = False) -> None:
        self.rules = rules
        self.has_hole_card = rules.hole_card == "peek"
        self._empty = EMPTY_HAND if keep_cards else Hand()
        self.keeps_size = keep_cards or rules.charlie is not None
        self.start = Dealing(self._empty)
        # Tabulation asks these tens of thousands of times.
        self.next_hands = cache(self._next_hands)
        self._legal = cache(partial(legal_actions, rules))
        self._ending = cache(partial(ending_of, rules))
        self._finished = cache(self._finish)
        self._needs = {
            (ending, last): self._need(ending, last) for ending in ENDINGS for last in (False, True)
        }

    def deal(self, state: Dealing | Playing | Drawing, card: int) -> State | Opening:
        """Where `card` leads. A `Playing` or an `Opening` goes to `act` or `open` next."""
        if isinstance(state, Playing):
            return Playing(self.next_hands(state.hand)[card - CARDS[0]], *state[1:])
        if isinstance(state, Drawing):
            return self._dealer(add_card(state.hand, card), state.need)
        if not state.hand.size:
            return Dealing(add_card(state.hand, card))
        if state.upcard is None:
            return Dealing(state.hand, card)
        showing = add_card(Hand(), state.upcard)
        if state.hand.size == 2:
            return Opening(Playing(state.hand, state.upcard), add_card(showing, card))
        hand = add_card(state.hand, card)
        if self.has_hole_card:
            return Dealing(hand, state.upcard)
        return Opening(Playing(hand, state.upcard), showing)

    def legal(self, player: Playing) -> frozenset[Action]:
        if player.doubled:
            return frozenset({Action.STAND})
        return self._legal(player.hand, player.upcard, player.split_card, player.hands)

    def remember(self, opening: Opening, insured: bool) -> Dealer:
        """What `Resume` will stand for.

        With a hole card, that is the dealer's hand, for when a player's hand is live. Without,
        it is what the dealer does when no hand needs a card: settle the insurance, or nothing.
        """
        if self.has_hole_card:
            return self._dealer(opening.dealer, Need.TOTAL)
        return Drawing(opening.dealer, Need.NATURAL) if insured else DealerResult.UNPLAYED

    def open(self, opening: Opening, action: Action) -> Step:
        """The player's first choice, unless the dealer's peek cuts it short."""
        if not is_natural(opening.dealer):
            return self.act(opening.player, action)
        in_time = action is Action.SURRENDER and surrenders_early(self.rules)
        ending = SURRENDER if in_time else ending_of(self.rules, opening.player.hand)
        return Step(DealerResult.NATURAL, ending)

    def act(self, player: Playing, action: Action) -> Step:
        """Carry out a legal action."""
        if action is Action.HIT or action is Action.DOUBLE:
            hand, upcard, _, split_card, hands, waiting, need = player
            if split_card and not waiting:  # the last hand is split no more, so these are alike
                split_card, hands = ACE if split_card == ACE else TEN, self.rules.max_hands
            doubled = action is Action.DOUBLE
            return Step(Playing(hand, upcard, doubled, split_card, hands, waiting, need))
        if action is Action.SPLIT:
            split = player._replace(
                split_card=player.hand.pair, hands=player.hands + 1, waiting=player.waiting + 1
            )
            return Step(self._split_hand(split))
        if action is Action.SURRENDER:
            return self._finish(player, SURRENDER)
        after_split = player.split_card is not None
        ending = self._ending(player.hand, after_split, 1 + player.doubled)
        return self._finished(Playing(self._empty, player.upcard, False, *player[3:]), ending)

    def _next_hands(self, hand: Hand) -> tuple[Hand, ...]:
        """What each card would make of `hand`."""
        hands = (add_card(hand, card) for card in CARDS)
        if hand.size < 3 or self.keeps_size:
            return tuple(hands)
        return tuple(Hand(grown.total, grown.soft, 3) for grown in hands)

    def _split_hand(self, player: Playing) -> Playing:
        assert player.split_card is not None
        return player._replace(hand=add_card(self._empty, player.split_card), doubled=False)

    def _finish(self, player: Playing, ending: Ending) -> Step:
        need = max(player.need, self._needs[ending, not player.waiting])
        if need is Need.NATURAL and (self.has_hole_card or not can_hide_natural(player.upcard)):
            need = Need.NOTHING
        if player.waiting:
            following = player._replace(waiting=player.waiting - 1, need=need)
            return Step(self._split_hand(following), ending)
        if self.has_hole_card:
            return Step(Resume.REMEMBERED if need else DealerResult.UNPLAYED, ending)
        showing = add_card(Hand(), player.upcard)
        return Step(Drawing(showing, need) if need else Resume.REMEMBERED, ending)

    def _need(self, ending: Ending, last: bool) -> Need:
        if ending.fate is Fate.STOOD:
            return Need.TOTAL
        with_natural = hand_pays(self.rules, ending, DealerResult.NATURAL, last)
        without = hand_pays(self.rules, ending, DealerResult.UNPLAYED, last)
        return Need.NOTHING if with_natural == without else Need.NATURAL

    def _dealer(self, hand: Hand, need: Need) -> Dealer:
        result = dealer_result(self.rules, hand)
        if need is Need.NATURAL and result is not DealerResult.NATURAL:
            return DealerResult.UNPLAYED
        # Past its first card, a hand that still draws is only a total.
        return Drawing(Hand(hand.total, hand.soft, 2), need) if result is None else result
