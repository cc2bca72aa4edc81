"""This module turns a set of rules into a game, and one seat's round into pure steps through it.

The dealer's hole card is kept out of the player's states, which keeps them few. The deal says what
to `remember`, and the step that ends the last hand says when to resume from that.
"""

from enum import Enum, IntEnum
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from .cards import ACE, TEN
from .hand import (
    EMPTY_HAND,
    LONG_21,
    Action,
    Hand,
    add_card,
    can_hide_natural,
    doubles_free,
    legal_actions,
    pays_long_21,
    splits_free,
)
from .payouts import (
    BONUS_CARDS,
    SURRENDER,
    DealerResult,
    Ending,
    Fate,
    bonuses_under,
    dealer_result,
    ending_of,
    endings_under,
    hand_pays,
    results_under,
    surrenders_early,
)
from .rules import Rules, playing_rules
from .shoe import pack_of

USUAL_LONGEST, MOST_LONGEST = 3, 7


class Outliner(NamedTuple):
    longest: int  # a size of this many stands for any more too
    is_charlie: bool  # such a hand is over
    kept_cards: frozenset[tuple[int, ...]]  # those that make a bonus, or are on the way to one

    @property
    def empty(self) -> Hand:
        return EMPTY_HAND if self.kept_cards else Hand()

    def outline(self, hand: Hand) -> Hand:
        if hand.size <= self.longest and (hand.cards is None or hand.cards in self.kept_cards):
            return hand
        return Hand(hand.total, hand.soft, min(hand.size, self.longest), hand.pair)

    def add_card(self, hand: Hand, card: int) -> Hand:
        return self.outline(add_card(hand, card))

    def add_keeping_cards(self, hand: Hand, card: int) -> Hand:
        """Add a card, and outline the hand only if that busts it."""
        made = add_card(hand, card)
        return self.outline(made) if made.total > 21 else made


@lru_cache(maxsize=128)
def outliner_for(rules: Rules, doubled: bool = False) -> Outliner:
    """Return what tells hands apart under these rules. A doubled hand has no bonus."""
    longest, bonuses = USUAL_LONGEST, () if doubled else bonuses_under(rules)
    if pays_long_21(rules) and not doubled:
        longest = MOST_LONGEST if rules.spanish_bonuses else LONG_21
    made = [BONUS_CARDS[bonus] for bonus in bonuses if bonus in BONUS_CARDS]
    parts = (part for cards in made for size in range(4) for part in combinations(cards, size))
    return Outliner(rules.charlie or longest, rules.charlie is not None, frozenset(parts))


class Game:
    """A game is what rules come to: the cards, actions, endings, dealer's results and pays.

    `legal`, `ending` and `dealer_result` are the functions of hand.py and payouts.py, less their
    first argument. They remember their answers, as they are asked very often.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self.pack = rules, pack_of(rules)
        self.has_hole_card = rules.hole_card == "peek"
        self.surrenders_before_peek = self.has_hole_card and surrenders_early(rules)
        self.has_insurance = not rules.exposed
        self.results = results_under(rules)
        self.endings = endings_under(rules)
        self.reads_suits = any(ending.suiting for ending in self.endings)
        self.legal = cache(partial(legal_actions, rules))
        self.ending = cache(partial(ending_of, rules))
        self.dealer_result = cache(partial(dealer_result, rules))

    def pays(self, ending: Ending, dealer: DealerResult, last: bool = True) -> Fraction:
        return hand_pays(self.rules, ending, dealer, last)


def game_of(rules: Rules) -> Game:
    """Return the game of these rules. How deep the shoe is dealt is no part of it."""
    return _game(playing_rules(rules))


_game = lru_cache(maxsize=32)(Game)


class Need(IntEnum):
    """This says how much of the dealer's hand is needed to settle the finished hands."""

    NOTHING = 0
    NATURAL = 1
    TOTAL = 2


class Turn(NamedTuple):
    """A turn is the hand in play, which is waiting for a card or for a choice."""

    hand: Hand
    upcard: int
    doubled: int = 0  # how many times
    split_card: int | None = None
    hands: int = 1
    free: int = 0  # how many of its bets the house has put up

    @property
    def bets(self) -> int:
        return 1 << self.doubled


class Split(NamedTuple):
    card: int


class Move(NamedTuple):
    """A move is what an action makes of the hand in play, and how many more bets it puts up."""

    outcome: Turn | Split | Ending
    wager: int = 0


class Seat(NamedTuple):
    """A seat holds what must be known of its other hands, apart from the one in play."""

    upcard: int
    split_card: int | None = None
    hands: int = 1
    waiting: int = 0  # split hands still to be played
    need: Need = Need.NOTHING


class Playing(NamedTuple):
    turn: Turn
    seat: Seat


class Drawing(NamedTuple):
    """This is the dealer's hand while it waits for a card."""

    hand: Hand
    need: Need


class Resume(Enum):
    REMEMBERED = "the dealer goes on from what was remembered at the deal"


Dealer = Drawing | DealerResult
State = Playing | Dealer | Resume


class Round:
    """This gives the steps of a round of one game.

    A hand holds only what the rules need of it, so that hands which play alike are equal. With
    `keep_cards` it holds its cards too, until it busts.
    """

    def __init__(self, game: Game, keep_cards: bool = False) -> None:
        self.game, self._max_hands = game, game.rules.max_hands
        plain, doubled = outliner_for(game.rules), outliner_for(game.rules, doubled=True)
        self._empty = EMPTY_HAND if keep_cards else plain.empty
        self._add = plain.add_keeping_cards if keep_cards else cache(plain.add_card)
        self._add_to_doubled = doubled.add_keeping_cards if keep_cards else cache(doubled.add_card)
        self._outline = plain.outline
        self._need = cache(self._need_of)
        self._next = cache(self._next_of)

    def first_turn(self, first: int, second: int, upcard: int) -> Turn:
        return Turn(self._add(self._add(self._empty, first), second), upcard)

    def remember(self, upcard: int, hole: int | None, insured: bool) -> Dealer:
        """Return the state of the dealer's hand that `Resume` will later stand for.

        With a hole card, that is the dealer's hand, for when a player's hand is live. Without,
        it is what the dealer does when no hand needs a card: settle the insurance, or nothing.
        """
        if hole is not None:
            return self.draw(showing(upcard), hole)
        return showing(upcard, Need.NATURAL) if insured else DealerResult.UNPLAYED

    def cut_short(self, turn: Turn, action: Action) -> Ending:
        """Return how a hand ends when the peek finds a natural, given its first choice."""
        if action is Action.SURRENDER and self.game.surrenders_before_peek:
            return SURRENDER
        return self.game.ending(turn.hand)

    def legal(self, turn: Turn) -> frozenset[Action]:
        hand, upcard, doubled, split_card, hands, _ = turn
        return self.game.legal(self._outline(hand), upcard, split_card, hands, doubled)

    def act(self, turn: Turn, action: Action) -> Move:
        """Carry out a legal action."""
        hand, upcard, doubled, split_card, hands, free = turn
        if action is Action.STAND:
            return Move(self.game.ending(hand, split_card is not None, turn.bets, free))
        if action is Action.SURRENDER:
            return Move(Ending(Fate.RESCUED, bets=turn.bets) if doubled else SURRENDER)
        if action is Action.SPLIT:
            assert hand.pair
            return Move(Split(hand.pair), wager=int(not splits_free(self.game.rules, hand.pair)))
        if split_card:  # it can be split no more, so only whether it is an ace still matters
            split_card, hands = ACE if split_card == ACE else TEN, self._max_hands
        if action is Action.HIT:
            return Move(Turn(hand, upcard, doubled, split_card, hands, free))
        given = int(doubles_free(self.game.rules, hand))
        made = Turn(hand, upcard, doubled + 1, split_card, hands, free + given)
        return Move(made, wager=turn.bets - given)

    def deal(self, turn: Turn, card: int) -> Turn:
        add = self._add_to_doubled if turn.doubled else self._add
        return Turn(add(turn.hand, card), *turn[1:])

    def follow(self, seat: Seat, outcome: Turn | Split | Ending) -> State:
        """Return the state that a move leads to. A `Playing` state waits for a card."""
        if isinstance(outcome, Turn):
            return Playing(outcome, self.drawing_on(seat))
        if isinstance(outcome, Split):
            hands, waiting = seat.hands + 1, seat.waiting + 1
            return self._split_hand(Seat(seat.upcard, outcome.card, hands, waiting, seat.need))
        return self._next(seat, self._need(outcome, not seat.waiting))

    def drawing_on(self, seat: Seat) -> Seat:
        """Return the seat while a hand draws. Once the last does, the splits no longer matter."""
        return seat if seat.waiting else Seat(seat.upcard, need=seat.need)

    def needs(self, ending: Ending) -> tuple[Need, Need]:
        """Return what a hand needs of the dealer's as an earlier split hand, and as the last.

        The round goes on alike after endings that need the same.
        """
        return self._need(ending, False), self._need(ending, True)

    def draw(self, dealer: Drawing, card: int) -> Dealer:
        hand = add_card(dealer.hand, card)
        result = self.game.dealer_result(hand)
        if dealer.need is Need.NATURAL and result is not DealerResult.NATURAL:
            return DealerResult.UNPLAYED
        # Past its first card, a hand that still draws is only a total.
        return Drawing(Hand(hand.total, hand.soft, 2), dealer.need) if result is None else result

    def _split_hand(self, seat: Seat) -> Playing:
        assert seat.split_card
        hands = seat.hands if seat.hands == self._max_hands else 2  # any with room for more
        free = int(seat.waiting > 0 and splits_free(self.game.rules, seat.split_card))
        hand = self._add(self._empty, seat.split_card)
        return Playing(Turn(hand, seat.upcard, 0, seat.split_card, hands, free), seat)

    def _next_of(self, seat: Seat, need: Need) -> State:
        """Return the state after a hand with this need has ended."""
        need, peeked = max(seat.need, need), self.game.has_hole_card
        if need is Need.NATURAL and (peeked or not can_hide_natural(seat.upcard)):
            need = Need.NOTHING
        if seat.waiting:
            return self._split_hand(seat._replace(waiting=seat.waiting - 1, need=need))
        if peeked:
            return Resume.REMEMBERED if need else DealerResult.UNPLAYED
        return showing(seat.upcard, need) if need else Resume.REMEMBERED

    def _need_of(self, ending: Ending, last: bool) -> Need:
        """Return what a hand needs of the dealer's. `follow` reads no more of an ending."""
        if ending.fate is Fate.STOOD:
            return Need.TOTAL
        with_natural = self.game.pays(ending, DealerResult.NATURAL, last)
        without = self.game.pays(ending, DealerResult.UNPLAYED, last)
        return Need.NOTHING if with_natural == without else Need.NATURAL


def showing(upcard: int, need: Need = Need.TOTAL) -> Drawing:
    return Drawing(add_card(Hand(), upcard), need)
