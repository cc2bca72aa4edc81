"""One set of rules as arrays: what is legal on each shape of hand, and what each ending pays."""

from enum import IntEnum
from functools import cache, lru_cache

import numpy as np

from ..errors import RulesError
from ..game.cards import ACE, CARDS, TEN
from ..game.dealer import DealerResult
from ..game.game import game_of
from ..game.hand import Action, Hand
from ..game.payouts import Ending, mean_pays
from ..game.round import Round, Turn
from ..game.rules import Rules
from .hands import Flags, hand_table
from .kernels import ACTIONS, RESULTS, STAND, SURRENDER, Payoffs

# The analyser has its own order of play, so each rule must be thought about before it is let in.
KNOWN_RULES = frozenset(
    {
        *("decks", "hit_soft_17", "blackjack_pays", "surrender", "hole_card", "charlie"),
        *("double_on", "double_after_split", "max_hands", "resplit_aces", "hit_split_aces"),
        *("spanish_bonuses", "free_bets", "deck_size", "push_22", "ties_lose", "twenty_one_wins"),
        *("blackjack_wins", "double_any_number", "double_split_aces", "redoubles", "rescue"),
        *("suited_blackjack_pays", "three_sevens_pay", "five_card_21_pays"),
        *("penetration", "csm", "burn", "no_mid_shoe_entry"),  # which a fresh shoe doesn't feel
    }
)


class Stage(IntEnum):
    """Where a hand stands with splitting. The rules and a strategy see no more of it than this."""

    UNSPLIT = 0
    SPLIT = 1  # from a split, and not to be split again
    SPLIT_ACE = 2  # the same, from aces
    PAIRED_AGAIN = 3  # one of two split hands, which has drawn another of the split card
    FREE = 4  # the last three again, with the house's bet on the hand
    FREE_ACE = 5
    FREE_PAIRED_AGAIN = 6

    @property
    def free(self) -> bool:
        return self >= Stage.FREE

    @property
    def paired_again(self) -> bool:
        return self in (Stage.PAIRED_AGAIN, Stage.FREE_PAIRED_AGAIN)


def stage_after_splitting(card: int, free: bool = False) -> Stage:
    if free:
        return Stage.FREE_ACE if card == ACE else Stage.FREE
    return Stage.SPLIT_ACE if card == ACE else Stage.SPLIT


def paired_stage(free: bool) -> Stage:
    return Stage.FREE_PAIRED_AGAIN if free else Stage.PAIRED_AGAIN


def turn_at(rules: Rules, stage: Stage, hand: Hand, upcard: int, doubled: int = 0) -> Turn:
    if stage is Stage.UNSPLIT:
        return Turn(hand, upcard, doubled)
    if stage.paired_again:
        return Turn(hand, upcard, doubled, hand.pair or TEN, 2, stage.free)
    split_card = ACE if stage in (Stage.SPLIT_ACE, Stage.FREE_ACE) else TEN
    return Turn(hand, upcard, doubled, split_card, rules.max_hands, stage.free)


class Tables:
    """A dealer's natural is one more result in these, whether or not the dealer peeks.

    A peek only ends the round sooner: it costs the original bet whatever the player would have
    done, which is what `hand_pays` says. No play depends on a suit, so a pay that does is its mean.
    """

    def __init__(self, rules: Rules) -> None:
        _refuse_unknown(rules)
        self.rules, self.game, self.hands = rules, game_of(rules), hand_table(rules)
        self.steps = Round(self.game)
        self.stages = [stage for stage in Stage if rules.free_bets or not stage.free]
        self.levels = 1 + rules.redoubles + rules.rescue  # of holdings
        self.holdings = self.levels * self.hands.size
        self.payoffs, self._pays = cache(self._payoffs), cache(self._mean_pays)
        self._legal = {upcard: self._legal_by_shape(upcard) for upcard in CARDS}

    def legal(self, upcard: int) -> Flags:
        """Whether each action is legal, by stage, holding and action."""
        by_hand = self._legal[upcard].take(self.hands.shape_of, axis=2)
        return by_hand.reshape(len(self.stages), self.holdings, len(ACTIONS))

    def _legal_by_shape(self, upcard: int) -> Flags:
        sets: dict[frozenset[Action], int] = {}
        turns = (
            turn_at(self.rules, stage, shape, upcard, doubled)
            for stage in self.stages
            for doubled in range(self.levels)
            for shape in self.hands.shapes.hands
        )
        numbers = [sets.setdefault(self.steps.legal(turn), len(sets)) for turn in turns]
        flags = np.array([[action in legal for action in ACTIONS] for legal in sets])
        return flags.take(np.reshape(numbers, (len(self.stages), self.levels, -1)), axis=0)

    def _payoffs(self, stage: Stage, last: bool) -> Payoffs:
        """Of split hands, the `last` one carries the original bet."""
        stakes = [(doubled, int(stage.free)) for doubled in range(2 + self.rules.redoubles)]
        stakes += [(1, stage.free + 1)] if self.rules.free_bets else []
        shapes = [*self.hands.shapes.hands, Hand(total=22, size=3)]
        pays = np.zeros((len(stakes), len(shapes), len(ACTIONS), RESULTS))
        doubling = np.zeros((self.levels, len(shapes)), np.int64)
        for stake, (doubled, free) in enumerate(stakes):
            for number, shape in enumerate(shapes):
                turn = turn_at(self.rules, stage, shape, TEN, doubled)._replace(free=free)
                for action in STAND, SURRENDER:
                    ending = self.steps.act(turn, ACTIONS[action]).outcome
                    pays[stake, number, action] = self._pays(ending, last)
                if doubled == stake < self.levels and doubled <= self.rules.redoubles:
                    made = self.steps.act(turn, Action.DOUBLE).outcome
                    assert isinstance(made, Turn)
                    doubling[stake, number] = stakes.index((made.doubled, made.free))
        return Payoffs(pays, doubling)

    def _mean_pays(self, ending: Ending, last: bool) -> list[float]:
        return [float(mean_pays(self.rules, ending, result, last)) for result in DealerResult]


def _refuse_unknown(rules: Rules) -> None:
    usual = Rules().keywords()
    for name, value in rules.keywords().items():
        if name not in KNOWN_RULES and value != usual.get(name):
            raise RulesError(f"Exact analysis doesn't know the rule {name}.")


@lru_cache(maxsize=32)
def tables_for(rules: Rules) -> Tables:
    return Tables(rules)
