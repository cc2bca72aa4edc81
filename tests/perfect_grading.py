"""The exact analyser's marks for `perfect`, on shoes that are dealt part of the way to the cut."""

from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from cutcard import Rules, load_strategy
from cutcard.engine.perfect import perfect_play
from cutcard.exact.basic_strategy import policy_for
from cutcard.exact.edge import insurance_value, plays_by_view
from cutcard.exact.hand_values import as_plays, best_return, facings
from cutcard.exact.hands import Shoe
from cutcard.exact.kernels import ACTIONS, STAND
from cutcard.game.cards import ACE, CARDS
from cutcard.game.payouts import MAX_INSURANCE
from cutcard.game.shoe import pack_of
from cutcard.strategy.situation import PLAYS


class Marks(NamedTuple):
    """Each is by shoe. The first four are exact values of the next round."""

    basic: np.ndarray
    perfect: np.ndarray
    optimal: np.ndarray
    insurance: np.ndarray  # what it adds to any of those, if it is taken whenever it wins
    estimate: np.ndarray  # which `perfect` bets by

    @property
    def share_of_gain(self):
        return (self.perfect - self.basic).sum() / (self.optimal - self.basic).sum()

    @property
    def errors(self):
        return self.estimate - self.optimal - self.insurance


def marks(rules, shoes, seed=1):
    rules, random = Rules.parse(rules), np.random.default_rng(seed)
    pack, basic = pack_of(rules), policy_for(load_strategy("basic"), rules)
    sizes = pack.size - random.integers(0, rules.cut or 1, shoes)
    unseen = np.array([random.multivariate_hypergeometric(pack.counts, size) for size in sizes])
    charted = plays_by_view(basic)
    values = np.zeros((shoes, 4))
    for row, counts in zip(values, unseen.tolist(), strict=True):
        for facing in facings(rules, Shoe(tuple(counts), pack.depletion)):
            played = map(facing.expected, [charted(facing.view), _perfect_plays(facing)])
            row += facing.chance * np.array([*played, best_return(facing), _insurance(facing)])
    return Marks(*values.T, perfect_play(rules).advantages(unseen))


def _insurance(facing):
    hands = np.flatnonzero(facing.openings) if facing.upcard == ACE else []
    values = (insurance_value(MAX_INSURANCE, facing.natural_chance(hand)) for hand in hands)
    return sum(
        facing.openings[hand] * max(value, 0) for hand, value in zip(hands, values, strict=True)
    )


def _perfect_plays(facing):
    """Ask `perfect` about every holding that the shoe can make and that has a choice."""
    table, shoe = facing.hands, facing.shoe
    possible = (table.counts * shoe.depletion <= shoe.counts).all(axis=1)
    possible &= table.counts.sum(axis=1) >= 2
    has_choice = facing.legal.sum(axis=2) > 1
    stages, holdings = np.nonzero(has_choice & np.resize(possible, has_choice.shape))
    doubled, numbers = np.divmod(holdings, table.size)
    outlines = np.array([(hand.total, hand.soft, hand.pair or 0) for hand in table.shapes.hands])
    total, soft, pair = outlines[table.shape_of[numbers]].T
    cards, legal = table.counts[numbers], facing.legal[stages, holdings]
    paired_again = np.array([stage.paired_again for stage in facing.stages])[stages] * pair
    seen = cards + (paired_again[:, None] == CARDS)  # the other hand has a third of the kind
    hands = SimpleNamespace(
        rules=facing.rules,
        total=total,
        soft=soft > 0,
        pair=pair,
        size=cards.sum(axis=1),
        cards=cards,
        doubled=doubled,
        after_split=stages > 0,
        free=np.array([stage.free for stage in facing.stages])[stages],
        upcard=np.full(len(total), facing.upcard),
        legal=legal[:, [ACTIONS.index(action) for action in PLAYS]],
        unseen=(shoe.counts - shoe.depletion * seen).clip(0).astype(np.int32),
    )
    actions = np.full(has_choice.shape, STAND)
    chosen = perfect_play(facing.rules).actions(hands)
    actions[stages, holdings] = np.take([ACTIONS.index(action) for action in PLAYS], chosen)
    return as_plays(actions)
