"""The built-in `perfect` is a strategy on arrays. Its arithmetic is in engine/perfect.py."""

from typing import TYPE_CHECKING

import numpy as np

from cutcard.arrays import Array
from cutcard.game.rules import Rules
from cutcard.strategy.strategy import Strategy

if TYPE_CHECKING:
    from cutcard.engine.perfect import PerfectPlay
    from cutcard.tables.answers import Situations


def _player(rules: Rules) -> "PerfectPlay":
    from cutcard.engine.perfect import perfect_play  # listing the built-ins needs no compiler

    return perfect_play(rules)


def best_action(hands: "Situations") -> Array:
    return _player(hands.rules).actions(hands)


def insurance_wins(hands: "Situations") -> Array:
    return _player(hands.rules).insures(hands.unseen)


def advantage_in_quarters(unseen: Array, rules: Rules) -> Array:
    """Return the next round's advantage, floored to quarters of a percent."""
    return np.asarray(np.floor(400 * _player(rules).advantages(unseen)), np.int64)


strategy = Strategy(
    best_action,
    insure=insurance_wins,
    count=advantage_in_quarters,
    vectorized=True,
    name="perfect",
    description="Plays, insures and bets by every unseen card. Its count is the advantage in"
    " quarters of a percent.",
)
