"""These arrays say, for one set of rules, what is legal on each hand and what each ending pays."""

from enum import IntEnum
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..errors import RulesError
from ..game.cards import ACE, TEN
from ..game.hand import Action, Hand
from ..game.payouts import DealerResult, Ending, mean_pays
from ..game.round import Round, Turn, game_of
from ..game.rules import Rules
from ..strategy.situation import situation_at
from .hands import Flags, Integers, hand_table
from .kernels import ACTIONS, RESULTS, STAND, SURRENDER, Payoffs

# The analyser has its own order of play, so each rule must be thought about before it is let in.
KNOWN_RULES = frozenset(
    {
        *("decks", "hit_soft_17", "blackjack_pays", "surrender", "hole_card", "charlie"),
        *("double_on", "double_after_split", "max_hands", "resplit_aces", "hit_split_aces"),
        *("spanish_bonuses", "free_bets", "deck_size", "push_22", "ties_lose", "twenty_one_wins"),
        *("blackjack_wins", "double_any_number", "double_split_aces", "redoubles", "rescue"),
        *("suited_blackjack_pays", "three_sevens_pay", "five_card_21_pays", "exposed"),
        *("penetration", "csm", "burn", "no_mid_shoe_entry"),  # which a fresh shoe doesn't feel
        *("rounds_per_shuffle", "rule_of"),  # nor these
    }
)
NO_CHOICE = 0  # the place in `Tables.situations` of a hand that can only stand


class Stage(IntEnum):
    """This says where a hand stands with splitting. The rules and a strategy see no more of it."""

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
    """This holds the legal actions and the pays of one game, as arrays.

    A dealer's natural is one more result in these, whether or not the dealer peeks. A peek only
    ends the round sooner: it costs the original bet whatever the player would have done, which is
    what `hand_pays` says. No play depends on a suit, so a pay that does is its mean.
    """

    def __init__(self, rules: Rules) -> None:
        _refuse_unknown(rules)
        self.rules, self.game, self.hands = rules, game_of(rules), hand_table(rules)
        self.steps = Round(self.game)
        self.stages = [stage for stage in Stage if rules.free_bets or not stage.free]
        self.levels = 1 + rules.redoubles + rules.rescue  # of holdings
        self.holdings = self.levels * self.hands.size
        self.payoffs, self._pays = cache(self._payoffs), cache(self._mean_pays)
        self._endings = cache(self._endings_at)
        self._numbers: dict[tuple[object, ...], int] = {}
        # Each different choice that a chart can be asked, after a stand-in for having none.
        self.situations = [situation_at(rules, Turn(Hand(), TEN), frozenset([Action.STAND]))]
        self._turns = [
            turn_at(rules, stage, shape, TEN, doubled)
            for stage in self.stages
            for doubled in range(self.levels)
            for shape in self.hands.shapes.hands
        ]
        self._choices = {upcard: self._choices_against(upcard) for upcard in (TEN, ACE)}

    def choices(self, upcard: int) -> Integers:
        """Return each holding's place in `situations`, by stage and holding."""
        return self._choices[_legal_like(upcard)][0]

    def legal(self, upcard: int) -> Flags:
        """Return whether each action is legal, by stage, holding and action."""
        return self._choices[_legal_like(upcard)][1]

    def _choices_against(self, upcard: int) -> tuple[Integers, Flags]:
        places, sets = [], dict[frozenset[Action], int]()
        for turn in self._turns:
            hand, _, doubled, split_card, hands, free = turn
            legal = self.game.legal(hand, upcard, split_card, hands, doubled)
            seen = hand, legal, split_card is not None, doubled, free
            if len(legal) > 1 and hand.size >= 2 and seen not in self._numbers:
                self._numbers[seen] = len(self.situations)
                self.situations.append(situation_at(self.rules, turn, legal))
            places.append((self._numbers.get(seen, NO_CHOICE), sets.setdefault(legal, len(sets))))
        by_shape = np.array(places).T.reshape(2, len(self.stages), self.levels, -1)
        choices, kinds = by_shape.take(self.hands.shape_of, axis=3).reshape(2, len(self.stages), -1)
        flags = np.array([[action in legal for action in ACTIONS] for legal in sets])
        return choices, flags.take(kinds, axis=0)

    def _payoffs(self, stage: Stage, last: bool) -> Payoffs:
        """Return what a stage's hands pay. Of split hands, the `last` carries the original bet."""
        endings, places, doubling = self._endings(stage)
        pays = np.zeros((*places.shape[:2], len(ACTIONS), RESULTS))
        by_ending = np.array([self._pays(ending, last) for ending in endings])
        pays[:, :, [STAND, SURRENDER]] = by_ending[places]
        return Payoffs(pays, doubling)

    def _endings_at(self, stage: Stage) -> tuple[list[Ending], Integers, Integers]:
        """Return a stage's endings, their places in that list, and `Payoffs.doubling`.

        The places are by stake and shape, for standing and then for surrender.
        """
        stakes = [(doubled, int(stage.free)) for doubled in range(2 + self.rules.redoubles)]
        stakes += [(1, stage.free + 1)] if self.rules.free_bets else []
        shapes = [*self.hands.shapes.hands, Hand(total=22, size=3)]
        endings: dict[Any, int] = {}
        places, doubling = [], np.zeros((self.levels, len(shapes)), np.int64)
        for stake, (doubled, free) in enumerate(stakes):
            beside_hand = *turn_at(self.rules, stage, Hand(), TEN, doubled)[1:-1], free
            for number, shape in enumerate(shapes):
                turn = Turn._make((shape, *beside_hand))
                for action in Action.STAND, Action.SURRENDER:
                    ending = self.steps.act(turn, action).outcome
                    places.append(endings.setdefault(ending, len(endings)))
                if doubled == stake < self.levels and doubled <= self.rules.redoubles:
                    made = self.steps.act(turn, Action.DOUBLE).outcome
                    assert isinstance(made, Turn)
                    doubling[stake, number] = stakes.index((made.doubled, made.free))
        return list(endings), np.reshape(places, (len(stakes), -1, 2)), doubling

    def _mean_pays(self, ending: Ending, last: bool) -> list[float]:
        return [float(mean_pays(self.rules, ending, result, last)) for result in DealerResult]


def _legal_like(upcard: int) -> int:
    """Return a stand-in for `upcard`. Only against an ace can other actions be legal."""
    return ACE if upcard == ACE else TEN


def _refuse_unknown(rules: Rules) -> None:
    usual = Rules().keywords()
    for name, value in rules.keywords().items():
        if name not in KNOWN_RULES and value != usual.get(name):
            raise RulesError(f"Exact analysis doesn't know the rule {name}.")


@lru_cache(maxsize=32)
def tables_for(rules: Rules) -> Tables:
    return Tables(rules)
