"""The house edge off the top of a fresh shoe."""

from fractions import Fraction
from itertools import combinations_with_replacement

from .. import quantities
from ..errors import CutcardError, StrategyError
from ..game.cards import CARDS
from ..game.dealer import DealerResult
from ..game.hand import hand_of, legal_actions, offers_insurance
from ..game.payouts import insurance_pays
from ..game.rules import Rules, RulesLike, as_rules, playing_rules
from ..strategy.files import StrategyLike, load_strategy
from ..strategy.policy import Policy
from ..strategy.situation import CountNeeded, situation_of
from ..strategy.strategy import checked_mistakes, rules_for, with_mistakes
from .basic import policy_for
from .choices import counting_error, plays_by_upcard
from .facing import Facing, facings
from .optimal import best_return
from .shoe import Shoe, fresh_shoe


def edge(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    *,
    optimal: bool = False,
    mistakes: float | str = 0,
) -> float:
    """Return the exact house edge, as a fraction of the initial bet, off a fresh shoe.

    The strategy must keep no count. With `optimal`, the player instead makes the best play for
    the very cards in the hand. `mistakes` is the chance of a neighbouring cell's play.
    """
    game = playing_rules(as_rules(rules_for(rules, strategy)))
    if quantities.flag("optimal", optimal):
        if checked_mistakes(mistakes):
            raise CutcardError("Optimal play makes no mistakes. Drop one of the two.")
        if not (isinstance(strategy, str) and strategy == "basic"):
            raise CutcardError("Optimal play is a strategy of its own. Drop it or the other one.")
        return optimal_edge(game, fresh_shoe(game))
    loaded = with_mistakes(load_strategy(strategy), mistakes)
    if loaded.count:
        raise StrategyError(
            f"{loaded.name} counts cards, and the exact edge knows only a fresh shoe. Simulate it,"
            " or name a strategy that keeps no count."
        )
    return policy_edge(policy_for(loaded, game), fresh_shoe(game))


def policy_edge(policy: Policy, shoe: Shoe) -> float:
    """Return the house edge of a flat bet on the next round. Play by a count is refused."""
    value, columns = 0.0, facings(policy.rules, shoe)
    upcards = [facing.upcard for facing in columns]
    for facing, plays in zip(columns, plays_by_upcard(policy, upcards), strict=True):
        value += facing.chance * (facing.expected(plays) + insurance_return(policy, facing))
    return -value


def optimal_edge(rules: Rules, shoe: Shoe) -> float:
    return -sum(facing.chance * best_return(facing) for facing in facings(rules, shoe))


def insurance_return(policy: Policy, facing: Facing) -> float:
    """Return what the policy's insurance adds to a round against this upcard."""
    if not policy.insurance or not offers_insurance(facing.upcard):
        return 0.0
    value = 0.0
    for cards in combinations_with_replacement(CARDS, 2):
        hand, number = hand_of(cards), facing.hands.number(cards)
        legal = legal_actions(policy.rules, hand, facing.upcard)
        try:
            insures = policy.insures(situation_of(policy.rules, hand, facing.upcard, legal))
        except CountNeeded:
            raise counting_error(policy) from None
        if insures:
            natural = facing.natural_chance(number)
            value += float(facing.openings[number]) * insurance_value(policy.insurance, natural)
    return value


def insurance_value(amount: Fraction, natural: float) -> float:
    """Return the mean result of insurance, given the chance that the dealer has a natural."""
    won = float(insurance_pays(amount, DealerResult.NATURAL))
    lost = float(insurance_pays(amount, DealerResult.UNPLAYED))
    return natural * won + (1 - natural) * lost
