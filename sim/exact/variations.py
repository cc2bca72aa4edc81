"""What changing one rule is worth to a player of basic strategy."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..errors import RulesError
from ..game import shorthand
from ..game.rules import Rules, playing_rules
from ..game.tokens import HOUSE_RULES
from .edge import edge

USUAL_CHANGES = (
    *("1D", "2D", "4D", "6D", "8D", "infinite"),
    *("S17", "H17"),
    *("2:1", "3:2", "6:5", "1:1"),
    *("DOA", "D9", "D10", "DAS", "NDAS"),
    *("SP1", "SP2", "SP3", "SP4", "RSA", "NRSA", "HSA", "NHSA"),
    *("LS", "ES", "ES10", "noSurrender"),
    *("peek", "ENHC", "OBO"),
    *("charlie5", "charlie6", "charlie7", "noCharlie"),
)


class Variation(NamedTuple):
    change: str
    rules: str
    house_edge: float
    effect: float  # on the player's return


def variations(base: Rules, changes: str | Iterable[str] | None = None) -> list[Variation]:
    """Make each change alone, and work out basic strategy again. None means the usual changes."""
    if changes is None:
        games = dict(_usual_games(base))
    else:
        texts = [changes] if isinstance(changes, str) else changes
        if not isinstance(texts, Iterable):
            raise RulesError(f'changes must be a list such as ["H17", "6:5"], not {changes!r}.')
        games = {change: _changed(base, change) for change in texts}
    before, edges = edge(base), {change: edge(game) for change, game in games.items()}
    return [
        Variation(change, str(games[change]), after, before - after)
        for change, after in edges.items()
    ]


def _usual_games(base: Rules) -> Iterator[tuple[str, Rules]]:
    """List the usual changes to the game, and the game without each of its house rules."""
    house = (shorthand.write({name: getattr(base, name)}) for name in HOUSE_RULES)
    without = [f"no{token.partition('=')[0]}" for token in house if token]
    implied = ["HSA"] if base.double_split_aces else []
    for change in (change for change in (*USUAL_CHANGES, *without) if change not in implied):
        with suppress(RulesError):  # such as RSA where there are no resplits
            game = _changed(base, change)
            if playing_rules(game) != playing_rules(base):
                yield change, game


def _changed(base: Rules, change: str) -> Rules:
    keywords = shorthand.read(change)
    if keywords.keys() & {"cut", "penetration", "csm", "burn"}:
        raise RulesError(
            f"{change} changes how the shoe is dealt, and exact analysis knows only a fresh shoe."
            " Simulate both games."
        )
    return base.replace(**keywords)
