"""How the dealer's hand ends, off the top of a fresh shoe."""

from ..game.cards import card_name
from ..game.dealer import DealerResult, results_under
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
    DealerResult.TWENTY_TWO: "22",
    DealerResult.BUST: "bust",
}


def outcome_chances(rules: Rules) -> dict[str, dict[str, float]]:
    """Return each outcome's chance by upcard, and over "all", if the hand is always played out.

    Where a 22 pushes, it is an outcome of its own, and not among the busts.
    """
    names = {result: name for result, name in _NAMES.items() if result in results_under(rules)}
    by_upcard, overall = {}, dict.fromkeys(names.values(), 0.0)
    for facing in facings(playing_rules(rules), fresh_shoe(rules)):
        chances = {name: float(facing.dealer_chances[EMPTY, end]) for end, name in names.items()}
        by_upcard[card_name(facing.upcard)] = chances
        for name, chance in chances.items():
            overall[name] += facing.chance * chance
    return by_upcard | {"all": overall}
