"""A transcript holds every card and decision of some rounds, as the kernels leave them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array

LINE = np.dtype(
    [
        ("shoe", "i8"),  # its number in the run
        ("played", "i4"),  # rounds of the shoe before this one
        ("dealt", "i4"),  # cards, likewise
        ("bin", "i4"),  # of the count at the bet
        ("tagged", "i4"),  # the scaled tags of the cards seen by then
        ("dealer", "i4"),  # the result
        ("row", "i4"),  # of the tally, which without tactics is the bin
    ]
)
# Each is in its scale's ticks, or for the side bet's stake, in its steps.
SPOT = np.dtype([("line", "i4"), ("net", "i4"), ("side_stake", "i4"), ("side_net", "i4")])
# A card, and what was done on seeing it, at which count. An action is its place in ACTIONS.
STEP = np.dtype([("card", "u1"), ("action", "u1"), ("bin", "i2"), ("tagged", "i4")])

# A spot's steps start with the upcard, whose action is 1 to insure and 0 not to. Then come its own
# cards, of which the first has no action.
UPCARD, FIRST_CARD, SECOND_CARD, DRAWS = range(4)
NO_ACTION = 99  # also for a first action that a dealer's natural forestalled
SUITED = 16  # a card is its value or, where suits are shown, this plus its place in DECK
END = 255  # in place of a card, after a spot's last and after the dealer's


class Transcript(NamedTuple):
    """A transcript has a shoe's rounds in order, though those of other shoes may come between."""

    lines: Array  # a LINE for each round
    spots: Array  # a SPOT for each of ours in each round
    steps: Array  # the STEPs of each of those
    dealers: Array  # the dealer's cards in each round, as bytes
