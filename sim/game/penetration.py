"""A game dealt to another depth, as people write one: 75%, 0.75, 4.5/6, cut=234 or CSM."""

import re

from .. import quantities
from ..errors import CutcardError, about
from .rules import Rules
from .tokens import in_words


def dealt_to(game: Rules | str, penetration: object) -> Rules:
    """A game in shorthand must not name a depth of its own."""
    if not isinstance(penetration, str) or re.fullmatch(r"[01]?\.\d+", penetration):
        penetration = f"{100 * quantities.fraction('A penetration', penetration, 0, 1):.6f}%"
    if len(penetration.split()) != 1 or (
        not re.search(r"[%/=]\W*\d|\d\W*%", penetration) and penetration.upper() != "CSM"
    ):
        raise CutcardError(f"{penetration!r:.80} is not like 75%, 4.5/6, cut=234 or CSM.")
    named = " ".join(
        w for w in str(game).split() if isinstance(game, str) or not w.startswith(("cut=", "CSM"))
    )
    with about(f"{penetration} with {named}"):
        return Rules.parse(f"{named} {penetration}")


def percentage(rules: Rules) -> str:
    """A whole one, if that gives this very cut."""
    percent = 100 * (rules.penetration or 0)
    return f"{percent:.0f}%" if is_cut_at_multiple(rules, 1) else f"{percent:.1f}%"


def is_cut_at_multiple(rules: Rules, of: int) -> bool:
    """Whether some multiple of so many percent gives its cut."""
    if rules.cut is None:
        return False
    size = int(rules.decks) * rules.deck_size
    return cut_for(of * round(100 * rules.cut / size / of), size) == rules.cut


def cut_for(percent: int, cards: int) -> int:
    return (percent * cards + 50) // 100


def with_percentage(rules: Rules) -> str:
    """Return the shorthand with the cut as a percentage too, and marked if it was assumed."""
    assumed = ", assumed" if rules.penetration_assumed else ""
    return re.sub(r"cut=\d+", rf"\g<0> ({percentage(rules)}{assumed})", str(rules))


def has_usual_cut(rules: Rules) -> bool:
    """Say whether it is dealt as deep as is assumed for its number of decks."""
    return not rules.csm and rules == rules.replace(penetration=None)


def off_rows(*games: Rules) -> list[list[str]]:
    """Return a heading's row for those of the standard game's options that the games all lack."""
    lacks = {
        "NDAS": all(not game.double_after_split and game.max_hands > 1 for game in games),
        "NLS": all(game.surrender == "none" for game in games),
    }
    words = [str(in_words(token)) for token, lacking in lacks.items() if lacking]
    return [["Rules off", ", ".join(words)]] if words else []
