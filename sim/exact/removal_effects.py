"""This module finds what removing one card is worth, and how closely a count's tags follow that.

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

from ..errors import RulesError, StrategyError
from ..game.cards import ACE, CARDS, DECK, TEN, card_name
from ..game.payouts import MAX_INSURANCE
from ..game.rules import MAX_DECKS, Rules, RulesLike, as_rules, playing_rules
from ..spec.conflicts import refuse_at_table
from ..strategy.counting import Count, Counter, in_deck
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import tags_of
from .edge import insurance_value, optimal_edge
from .hand_values import facings
from .hands import Floats, Shoe, fresh_shoe
from .kernels import DOUBLE, HIT, STAND
from .rule_tables import Stage

_RIVALS = [HIT, STAND, DOUBLE]


class _Choices(NamedTuple):
    """This holds insurance and each first hand's choice between its best two plays."""

    chances: Floats  # by choice: that a round has it
    leads: Floats  # by choice: of the best play, in a full shoe
    effects: Floats  # by choice and card of a deck: its removal's effect on the lead, less the mean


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
    insured = float(MAX_INSURANCE) * _insurance_return(rules, shoe)
    chances, values = [np.array([shoe.chance(ACE)])], [np.array([[insured, 0, -np.inf]])]
    for facing in facings(rules, shoe):
        legal, dealt = facing.legal[Stage.UNSPLIT], np.flatnonzero(facing.openings)
        chances.append(facing.chance * facing.openings[dealt])
        values.append(np.where(legal, facing.values(legal).actions, -np.inf)[dealt][:, _RIVALS])
    return np.concatenate(chances), np.concatenate(values)


class Removal(NamedTuple):
    """This is one row of `cutcard.removal_effects`."""

    card: str
    effect: float  # on the return of optimal play
    insurance_effect: float  # on the return of each unit of insurance


class _Pair(NamedTuple):
    betting: float
    insurance: float


class Correlations(_Pair):
    """These are a count's correlations with the effects of removal. 1 is the best possible.

    It unpacks as those two. `playing_efficiency` is the count's share of all that varying the play
    with the cards could gain.
    """

    playing_efficiency: float

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, playing_efficiency={self.playing_efficiency})"


def removals(rules: Rules) -> tuple[Removal, ...]:
    if rules.infinite:
        raise RulesError("Removing a card from infinite decks changes nothing. Name 1D to 8D.")
    return _removals(playing_rules(rules))


@lru_cache(maxsize=32)
def _removals(rules: Rules) -> tuple[Removal, ...]:
    full = fresh_shoe(rules)
    house_edge, insurance = optimal_edge(rules, full), _insurance_return(rules, full)
    shoes = {card_name(card): full.without([card]) for card in CARDS}
    return tuple(
        Removal(
            name, house_edge - optimal_edge(rules, shoe), _insurance_return(rules, shoe) - insurance
        )
        for name, shoe in shoes.items()
    )


def _insurance_return(rules: Rules, shoe: Shoe) -> float:
    """Return the mean result of one unit of insurance."""
    if rules.exposed:  # there is none
        return 0.0
    return insurance_value(Fraction(1), shoe.without([ACE]).chance(TEN))


def correlations(count: "Count | StrategyLike", rules: RulesLike = None) -> Correlations:
    """Return the correlations and playing efficiency of a `Count`, or of a counting strategy.

    >>> round(cutcard.correlations("hi-lo").betting, 2)
    0.96
    """
    if not isinstance(count, Count):
        strategy = load_strategy(count)
        if strategy.count is None:
            raise StrategyError(f"{strategy.name} keeps no count. Name one that does, as hi-lo.")
        count = tags_of(strategy, "A correlation")
    game = as_rules(rules)
    refuse_at_table("correlations", game)
    effects, size = removals(game), game.deck_size
    counter = Counter(count, decks=1, deck_size=size)
    found = Correlations(
        _correlation(counter.betting.card_tags, [removal.effect for removal in effects], size),
        _correlation(counter.card_tags, [removal.insurance_effect for removal in effects], size),
    )
    found.playing_efficiency = playing_efficiency(counter.card_tags, game)
    return found


def _correlation(card_tags: Sequence[float], effects: Sequence[float], deck_size: int) -> float:
    """Return Pearson's correlation over the cards of a deck."""
    by_card = [effects[CARDS.index(card.value)] for card in DECK]
    return float(np.corrcoef(in_deck(card_tags, deck_size), in_deck(by_card, deck_size))[0, 1])
