"""The games of a batch: each of its rules, with each mix of options and each penetration."""

import itertools
from collections.abc import Sequence

from ..errors import CutcardError, about
from ..game.penetration import dealt_to
from ..game.rules import DEFAULT_GAME, Rules, as_rules
from ..game.shorthand import names_only_dealing

CROSS_EXAMPLE = 'cross = [["2D", "6D"], ["S17", "H17"]]'


def checked_cross(cross: object) -> list[list[str]]:
    """Lists of options, of which a game takes one each. An empty option adds nothing."""
    if not isinstance(cross, list | tuple) or not cross:
        raise CutcardError(f"It takes lists of rules, as in {CROSS_EXAMPLE}, not {cross!r:.80}.")
    for options in cross:
        listed = isinstance(options, list | tuple) and options
        if not listed or not all(isinstance(option, str) for option in options):
            raise CutcardError(f"{options!r:.80} is not a list of rules. Write {CROSS_EXAMPLE}.")
    return [list(options) for options in cross]


def crossed(
    games: Sequence[Rules | str], cross: Sequence[Sequence[str]], penetrations: Sequence[object]
) -> list[Rules]:
    """Without repeats. An option that contradicts its game is refused, never laid over it."""
    found = []
    for game, options in itertools.product(games, itertools.product(*cross)):
        with about("cross"):
            named = _joined(game if isinstance(game, str) else as_rules(game), options, cross)
        with about("penetrations"):
            found += [_dealt_to(named, penetration) for penetration in penetrations]
    return list(dict.fromkeys(found))


def _joined(
    game: Rules | str, options: Sequence[str], cross: Sequence[Sequence[str]]
) -> Rules | str:
    if not options:
        return game
    text = " ".join(filter(None, [str(game), *options]))
    # Rules that name only the dealing are the standard game's, which must hold of all or of none.
    if game and names_only_dealing(str(game)):
        text = f"{DEFAULT_GAME} {text}"
    elif (
        text
        and names_only_dealing(text)
        and not all(map(names_only_dealing, itertools.chain(*cross)))
    ):
        text = f"DOA {text}"
    with about(text or "with no option"):
        Rules.parse(text)
    return text


def _dealt_to(game: Rules | str, penetration: object) -> Rules:
    return as_rules(game) if penetration is None else dealt_to(game, penetration)
