"""One set of rules as arrays: what is legal on each shape of hand, and what each ending pays."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from ..game import payouts
from ..game.cards import ACE, CARDS, TEN
from ..game.dealer import DealerResult
from ..game.hand import Action, Hand, legal_actions
from ..game.payouts import ENDINGS, ending_of, hand_pays
from ..game.rules import Rules
from .hands import Flags, Floats, hand_table
from .kernels import ACTIONS, DOUBLE, RESULTS, STAND, SURRENDER


class Stage(IntEnum):
    """Where a hand stands with splitting. The rules and a strategy see no more of it than this."""

    UNSPLIT = 0
    SPLIT = 1  # from a split, and not to be split again
    SPLIT_ACE = 2  # the same, from aces
    PAIRED_AGAIN = 3  # one of two split hands, which has drawn another of the split card


def stage_after_splitting(card: int) -> Stage:
    return Stage.SPLIT_ACE if card == ACE else Stage.SPLIT


def legal_at(rules: Rules, stage: Stage, hand: Hand, upcard: int) -> frozenset[Action]:
    if stage is Stage.UNSPLIT:
        return legal_actions(rules, hand, upcard)
    if stage is Stage.PAIRED_AGAIN:
        return legal_actions(rules, hand, upcard, hand.pair, hands=2)
    split_card = ACE if stage is Stage.SPLIT_ACE else TEN
    return legal_actions(rules, hand, upcard, split_card, rules.max_hands)


class Tables:
    """A dealer's natural is one more result in these, whether or not the dealer peeks.

    A peek only ends the round sooner: it costs the original bet whatever the player would have
    done, which is what `hand_pays` says.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules, self.hands = rules, hand_table(rules.charlie)
        self.unsplit_pays, self.split_pays = self._pays(False), self._pays(True)
        # Split hands are priced as if none carried the original bet, so this is due once a split.
        self.original_bet_pays = float(
            hand_pays(rules, ENDINGS[0], DealerResult.NATURAL, last=True)
            - hand_pays(rules, ENDINGS[0], DealerResult.NATURAL, last=False)
        )
        self._legal = {upcard: self._legal_by_shape(upcard) for upcard in CARDS}

    def legal(self, upcard: int) -> Flags:
        """Whether each action is legal, by stage, hand and action."""
        return self._legal[upcard].take(self.hands.shape_of, axis=1)

    def _legal_by_shape(self, upcard: int) -> Flags:
        sets: dict[frozenset[Action], int] = {}
        numbers = [
            [
                sets.setdefault(legal_at(self.rules, stage, shape, upcard), len(sets))
                for shape in self.hands.shapes.hands
            ]
            for stage in Stage
        ]
        flags = np.array([[action in legal for action in ACTIONS] for legal in sets])
        return flags.take(numbers, axis=0)

    def _pays(self, after_split: bool) -> Floats:
        """By shape, the action that ended the hand, and the dealer's result. The last is a bust."""
        by_ending = {
            ending: [
                float(hand_pays(self.rules, ending, result, last=not after_split))
                for result in DealerResult
            ]
            for ending in ENDINGS
        }
        shapes = [*self.hands.shapes.hands, Hand(total=22, size=3)]
        pays = np.zeros((len(shapes), len(ACTIONS), RESULTS))
        for action, bets in (STAND, 1), (DOUBLE, 2):
            pays[:, action] = [
                by_ending[ending_of(self.rules, shape, after_split, bets)] for shape in shapes
            ]
        pays[:, SURRENDER] = by_ending[payouts.SURRENDER]
        return pays


@lru_cache(maxsize=32)
def tables_for(rules: Rules) -> Tables:
    return Tables(rules)
