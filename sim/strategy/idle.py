"""Finding index plays that change nothing."""

import copy
import itertools
from collections.abc import Iterator
from functools import cache

from ..errors import StrategyError
from ..game.cards import CARDS
from ..game.hand import Hand, hand_of, legal_actions, offers_insurance
from .plays import Play
from .policy import Policy
from .situation import Situation, at_count, situation_of


def idle_indices(policy: Policy, counts: range) -> list[Play]:
    """Those without which the policy would make every choice the same."""
    idle = []
    for place, play in enumerate(policy.indices):
        lacking = copy.copy(policy)
        lacking.indices = policy.indices[:place] + policy.indices[place + 1 :]
        # A play most likely shows next to its own index.
        nearest = sorted(counts, key=lambda count: abs(count - (play.index or 0)))
        met = itertools.product(nearest, _situations(policy, play))
        if not any(_differ(policy, lacking, play, at_count(seen, count)) for count, seen in met):
            idle.append(play)
    return idle


def _differ(policy: Policy, lacking: Policy, play: Play, situation: Situation) -> bool:
    try:
        if play.action is None:
            return policy.insures(situation) != lacking.insures(situation)
        return policy.action(situation) != lacking.action(situation)
    except StrategyError:  # a function may leave out a hand that the index settles
        return True


def _situations(policy: Policy, play: Play) -> Iterator[Situation]:
    for hand, upcard, after_split in itertools.product(_hands(), play.upcards, (False, True)):
        assert hand.cards
        if play.action is None and not offers_insurance(upcard):
            continue
        split_card, hands = (hand.cards[0], 2) if after_split else (None, 1)
        legal = legal_actions(policy.rules, hand, upcard, split_card, hands)
        situation = situation_of(policy.rules, hand, upcard, legal, after_split)
        if play.covers(situation):
            yield situation


@cache
def _hands() -> list[Hand]:
    """One of each shape, with two cards and with three."""
    dealt = (itertools.combinations_with_replacement(CARDS, size) for size in (2, 3))
    hands = map(hand_of, itertools.chain(*dealt))
    return list({hand._replace(cards=None): hand for hand in hands if hand.total <= 21}.values())
