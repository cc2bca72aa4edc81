"""How the dealer's hand ends, off the top of a fresh shoe."""

from ..game.cards import card_name
from ..game.dealer import DealerResult
from ..game.rules import Rules, playing_rules
from .facing import facings
from .hands import EMPTY
from .shoe import fresh_shoe

_NAMES = {
    **{
        result: str(result.total)
        for result in DealerResult
        if DealerResult.SEVENTEEN <= result <= DealerResult.TWENTY_ONE
    },
    DealerResult.NATURAL: "natural",
    DealerResult.BUST: "bust",
}


def outcome_chances(rules: Rules) -> dict[str, dict[str, float]]:
    """The chance of each outcome by upcard, and over "all", if the hand is always played out."""
    by_upcard, overall = {}, dict.fromkeys(_NAMES.values(), 0.0)
    for facing in facings(playing_rules(rules), fresh_shoe(rules)):
        chances = {name: float(facing.dealer_chances[EMPTY, end]) for end, name in _NAMES.items()}
        by_upcard[card_name(facing.upcard)] = chances
        for name, chance in chances.items():
            overall[name] += facing.chance * chance
    return by_upcard | {"all": overall}
