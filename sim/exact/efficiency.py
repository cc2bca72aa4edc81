"""Playing efficiency: a count's share of all that varying the play with the cards could gain.

The method is that of Griffin's Theory of Blackjack. A play's lead over its rival is taken as linear
in the cards that are gone, and so as normal. A count sees as much of it as it correlates with.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..game.cards import ACE, CARDS, TEN
from ..game.rules import MAX_DECKS, Rules, playing_rules
from ..game.suits import DECK
from ..strategy.counting import in_deck
from .edge import insurance_value
from .facing import facings
from .hands import Floats
from .kernels import DOUBLE, HIT, STAND
from .shoe import Shoe, fresh_shoe
from .tables import Stage

_RIVALS = [HIT, STAND, DOUBLE]


class _Choices(NamedTuple):
    """These are insurance and, for each first hand, the best two of hit, stand and double."""

    chances: Floats
    leads: Floats  # of the best, in a full shoe
    effects: Floats  # by card of one deck: what taking it out does to the lead, less the mean


def playing_efficiency(card_tags: Sequence[float], rules: Rules) -> float:
    """Return a count's playing efficiency.

    Half of a single deck is left, so that it is a figure of the count and not of the shoe.
    """
    chances, leads, effects = _choices(playing_rules(rules.replace(decks=MAX_DECKS)))
    tags = np.array(in_deck(card_tags, rules.deck_size))
    tags = (tags - tags.mean()) / tags.std()
    per_card = 1 / math.sqrt(len(tags) - 1)  # the SD of the mean of half of them, over a card's
    spreads = effects.std(axis=1), np.abs((effects * tags).mean(axis=1))
    perfect, counted = (
        sum(map(_gain, chances, leads, per_card * (len(tags) - 1) * spread)) for spread in spreads
    )
    return float(counted / perfect)


def _gain(chance: float, lead: float, spread: float) -> float:
    """Return the gain from taking the rival whenever a normally distributed lead is below 0."""
    if spread < 1e-12:
        return 0.0
    normal = NormalDist()
    return chance * (spread * normal.pdf(lead / spread) - lead * normal.cdf(-lead / spread))


@lru_cache(maxsize=32)
def _choices(rules: Rules) -> _Choices:
    full = fresh_shoe(rules)
    chances, values = _values(rules, full)
    best_two = np.argsort(-values, axis=1)[:, :2]
    has_choice = np.isfinite(values).sum(axis=1) > 1

    def leads_in(values: Floats) -> Floats:
        first, second = np.take_along_axis(values, best_two, axis=1)[has_choice].T
        return np.asarray(first - second)

    leads = leads_in(values)
    by_value = {card: leads_in(_values(rules, full.without([card]))[1]) - leads for card in CARDS}
    by_card = [by_value[int(value)] for value in in_deck([c.value for c in DECK], rules.deck_size)]
    effects = np.transpose(by_card) * (sum(full.counts) - 1) / (rules.deck_size - 1)
    return _Choices(chances[has_choice], leads, effects - effects.mean(axis=1, keepdims=True))


def _values(rules: Rules, shoe: Shoe) -> tuple[Floats, Floats]:
    """Return each choice's chance, and the values of its actions."""
    insured = insurance_value(Fraction(1, 2), shoe.without([ACE]).chance(TEN))
    chances, values = [np.array([shoe.chance(ACE)])], [np.array([[insured, 0, -np.inf]])]
    for facing in facings(rules, shoe):
        legal, dealt = facing.legal[Stage.UNSPLIT], np.flatnonzero(facing.openings)
        chances.append(facing.chance * facing.openings[dealt])
        values.append(np.where(legal, facing.values(legal).actions, -np.inf)[dealt][:, _RIVALS])
    return np.concatenate(chances), np.concatenate(values)
