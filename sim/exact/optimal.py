"""Composition-dependent play: the best action for the very cards in the hand.

A split hand is played by its own cards and the upcard, without regard to the other hands.
"""

import numpy as np

from .facing import Facing, as_plays
from .hands import Flags
from .kernels import SPLIT
from .tables import Stage


def best_return(facing: Facing) -> float:
    """Return the value of a round against one upcard. Insurance, a losing bet, is not taken."""
    values = facing.values(facing.legal[Stage.UNSPLIT]).worth[: facing.hands.size]
    plays = best_split_plays(facing)
    for card, pair in facing.hands.pairs.items():
        if facing.legal[Stage.UNSPLIT, pair, SPLIT] and facing.openings[pair]:
            values[pair] = max(values[pair], best_split_value(facing, card, plays))
    return float((facing.openings * values).sum())


def best_split_plays(facing: Facing) -> Flags:
    """Return the best plays of split hands, for a player who doesn't resplit."""
    plays = np.zeros_like(facing.legal)
    for stage in facing.stages:
        if stage is not Stage.UNSPLIT and not stage.paired_again:
            plays[stage] = as_plays(facing.values(facing.legal[stage], stage).best)
    return facing.without_resplits(plays)


def best_split_value(facing: Facing, card: int, plays: Flags) -> float:
    """Return the better of splitting once and of resplitting as often as the rules allow."""
    once = facing.split_value(card, plays)
    if not facing.legal[Stage.PAIRED_AGAIN, facing.hands.pairs[card], SPLIT]:
        return once
    return max(once, facing.resplit_value(card, plays))
