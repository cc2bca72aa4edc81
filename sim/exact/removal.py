"""What taking one card from the shoe is worth, and how closely a count's tags follow that."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import RulesError, StrategyError
from ..game.cards import ACE, CARDS, TEN, card_name
from ..game.rules import Rules, RulesLike, as_rules, playing_rules
from ..game.suits import DECK
from ..strategy.counting import Count, Counter, in_deck
from ..strategy.files import StrategyLike, load_strategy
from .edge import insurance_value, optimal_edge
from .efficiency import playing_efficiency
from .shoe import Shoe, fresh_shoe


class Removal(NamedTuple):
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
    house_edge, insurance = optimal_edge(rules, full), _insurance_return(full)
    shoes = {card_name(card): full.without([card]) for card in CARDS}
    return tuple(
        Removal(name, house_edge - optimal_edge(rules, shoe), _insurance_return(shoe) - insurance)
        for name, shoe in shoes.items()
    )


def _insurance_return(shoe: Shoe) -> float:
    return insurance_value(Fraction(1), shoe.without([ACE]).chance(TEN))


def correlations(count: "Count | StrategyLike", rules: RulesLike = None) -> Correlations:
    """Return the correlations and playing efficiency of a `Count`, or of a counting strategy."""
    if not isinstance(count, Count):
        strategy = load_strategy(count)
        if strategy.count is None:
            raise StrategyError(f"{strategy.name} keeps no count. Name one that does, as hi-lo.")
        count = strategy.count
    game = as_rules(rules)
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
