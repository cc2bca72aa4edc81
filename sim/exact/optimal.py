"""Composition-dependent play: the best action for the very cards in the hand.

A split hand is played by its own cards and the upcard, without regard to the other hands.
"""

import numpy as np

from .facing import Facing, as_plays
from .hands import Flags
from .kernels import SPLIT
from .tables import Stage, stage_after_splitting


def best_return(facing: Facing) -> float:
    """The value of a round against one upcard. Insurance, a losing bet, is not taken."""
    values = facing.values(facing.legal[Stage.UNSPLIT]).of(facing.hands.numbers)
    plays = best_split_plays(facing)
    for card, pair in facing.hands.pairs.items():
        if facing.legal[Stage.UNSPLIT, pair, SPLIT] and facing.openings[pair]:
            values[pair] = max(values[pair], best_split_value(facing, card, plays))
    return float((facing.openings * values).sum())


def best_split_plays(facing: Facing) -> Flags:
    """The plays of split hands, for a player who doesn't resplit."""
    plays = np.zeros_like(facing.legal)
    for stage in Stage.SPLIT, Stage.SPLIT_ACE:
        plays[stage] = as_plays(facing.values(facing.legal[stage], after_split=True).best)
    for card, pair in facing.hands.pairs.items():
        plays[Stage.PAIRED_AGAIN, pair] = plays[stage_after_splitting(card), pair]
    return plays


def best_split_value(facing: Facing, card: int, plays: Flags) -> float:
    """The better of splitting once and of resplitting as often as the rules allow."""
    once, pair = facing.split_value(card, plays), facing.hands.pairs[card]
    if not facing.legal[Stage.PAIRED_AGAIN, pair, SPLIT]:
        return once
    resplitting = plays.copy()
    resplitting[Stage.PAIRED_AGAIN, pair] = as_plays(np.array(SPLIT))
    return max(once, facing.split_value(card, resplitting))
