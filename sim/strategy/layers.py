"""A strategy is made of layers. Each overrules those below it, and may leave a play to chance."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple, TypeAlias

from ..game.hand import Action
from .plays import Play
from .situation import Situation, without

Decide = Callable[[Situation], Action]
PlayFunction = Callable[[Situation], object]


@dataclass(frozen=True)
class TwoWays:
    """This is a vectorized function that also has a form for one hand, for exact analysis."""

    on_arrays: Callable[[Any], object]
    on_one_hand: PlayFunction

    def __call__(self, hands: Any) -> object:
        return self.on_arrays(hands)


class Sought(NamedTuple):
    """This stands for index plays that are still to be found, once the table is known."""

    top: int | None  # None for all of them
    insures: bool = True


@dataclass(frozen=True)
class Layer:
    """A layer is the chart or function, overrides and indices of one file or `Strategy(...)`.

    Its own index plays refine its overrides, but never take an action that those forbid.
    """

    play: PlayFunction | None = None
    overrides: tuple[Play, ...] = ()
    indices: tuple[Play, ...] = ()
    builtin: str | None = None  # its name, if it is one
    sought: Sought | None = None
    found: bool = False  # its indices were sought, and found for the table at hand
    classic: bool = False  # its indices were made for the game without house rules

    def __bool__(self) -> bool:
        return self.play is not None or bool(self.plays) or self.sought is not None

    @property
    def plays(self) -> tuple[Play, ...]:
        return self.overrides + self.indices

    def keeping(self, wanted: Callable[[Play], bool]) -> "Layer":
        overrides, indices = filter(wanted, self.overrides), filter(wanted, self.indices)
        return replace(self, overrides=tuple(overrides), indices=tuple(indices))

    def decide(self, situation: Situation, beneath: Decide) -> Action:
        """Decide over the play `beneath`.

        The layer must have kept only plays that cover `situation`.
        """
        last_words = {play.action: play for play in self.overrides if play.action}
        situation = without(situation, [act for act, play in last_words.items() if play.never])
        if len(situation.legal) == 1:
            return Action.STAND

        def usual(seen: Situation) -> Action:
            return _by_overrides(seen, self.overrides, beneath)

        return _by_indices(situation, self.indices, usual) if self.indices else usual(situation)


def _by_overrides(situation: Situation, overrides: tuple[Play, ...], beneath: Decide) -> Action:
    plays = [play for play in overrides if not play.never and play.action in situation.legal]
    if plays and plays[-1].names_totals and Action.SPLIT in situation.legal:
        # A pair that is split is not a total.
        for_pairs = tuple(play for play in plays if not play.names_totals)
        unsurrendered = without(situation, [Action.SURRENDER])
        if _by_overrides(unsurrendered, for_pairs, beneath) is Action.SPLIT:
            plays = list(for_pairs)
    return (plays[-1].action if plays else None) or beneath(situation)


def _by_indices(situation: Situation, indices: tuple[Play, ...], usual: Decide) -> Action:
    """Decide by index plays. Surrender is settled first, then splitting, and then the rest."""
    splits = _chooses(Action.SPLIT, without(situation, [Action.SURRENDER]), indices, usual)
    own = tuple(play for play in indices if not (splits and play.names_totals))
    if _chooses(Action.SURRENDER, situation, own, usual):
        return Action.SURRENDER
    if splits:
        return Action.SPLIT
    declined = {Action.SURRENDER, Action.SPLIT}
    # A double is weighed before hit against stand, and a later play before an earlier one.
    latest_first = indices[::-1]
    for play in sorted(latest_first, key=lambda play: play.action is not Action.DOUBLE):
        if play.action not in situation.legal:
            continue
        choice = play.action if play.is_reached(situation) else play.below
        if choice is None and play.action is not Action.STAND:
            declined.add(play.action)
        elif choice in situation.legal and choice not in declined:
            return choice
    action = usual(situation)
    return usual(without(situation, declined)) if action in declined else action


def _chooses(
    action: Action, situation: Situation, indices: tuple[Play, ...], usual: Decide
) -> bool:
    if action not in situation.legal:
        return False
    for play in reversed(indices):
        if action in (play.action, play.below):
            return play.is_reached(situation) == (play.action is action)
    return usual(situation) is action


COIN_SIDES = 1 << 32  # a coin is a whole number below this

# Surrender comes first, since it may be asked about before the others, with the same coin.
_ORDER = sorted(Action, key=lambda action: action is not Action.SURRENDER)


@dataclass(frozen=True)
class Mix:
    """A mix is two or more actions, whose chances are above 0 and add up to 1."""

    actions: tuple[Action, ...]
    chances: tuple[float, ...]

    @property
    def likeliest(self) -> Action:
        return self.actions[self.chances.index(max(self.chances))]

    @property
    def bounds(self) -> tuple[int, ...]:
        """An action is taken by a coin that is below its bound, and below no earlier one."""
        parts = accumulate(self.chances[:-1])
        return *(max(round(part * COIN_SIDES), 1) for part in parts), COIN_SIDES

    def tossed(self, coin: int) -> Action:
        return self.actions[sum(coin >= bound for bound in self.bounds)]

    def __str__(self) -> str:
        ranked = sorted(chances_of(self).items(), key=lambda item: -item[1])
        return ", ".join(f"{action} {100 * chance:.3g}%" for action, chance in ranked)


Decision: TypeAlias = Action | Mix
Weigh: TypeAlias = Callable[[Situation], Decision]


def decision_of(weights: Mapping[Action, float]) -> Decision:
    actions = tuple(action for action in _ORDER if weights.get(action))
    if len(actions) == 1:
        return actions[0]
    total = math.fsum(weights.values())
    return Mix(actions, tuple(weights[action] / total for action in actions))


def chances_of(decision: Decision) -> dict[Action, float]:
    if isinstance(decision, Action):
        return {decision: 1.0}
    return dict(zip(decision.actions, decision.chances, strict=True))


def likeliest(decision: Decision) -> Action:
    return decision if isinstance(decision, Action) else decision.likeliest


def decided_over(
    decide: Callable[[Situation, Decide], Action], beneath: Weigh, situation: Situation
) -> Decision:
    """Return what a layer makes of every way in which the decision `beneath` it can fall.

    A layer may ask about one hand several times, with fewer actions legal. Each such question is
    passed on once, and one throw, from 0 to 1, settles them all.
    """
    answers: dict[frozenset[Action], Decision] = {}
    throw, alike_until = 0.0, 1.0

    def thrown(seen: Situation) -> Action:
        nonlocal alike_until
        if seen.legal not in answers:
            answers[seen.legal] = beneath(seen)
        if isinstance(answer := answers[seen.legal], Action):
            return answer
        bounds = [*accumulate(answer.chances[:-1]), 1.0]
        place = sum(throw >= bound for bound in bounds)
        alike_until = min(alike_until, bounds[place])
        return answer.actions[place]

    weights: dict[Action, float] = {}
    while throw < 1:
        action = decide(situation, thrown)
        if alike_until - throw == 1:
            return action
        weights[action] = weights.get(action, 0) + alike_until - throw
        throw, alike_until = alike_until, 1.0
    return decision_of(weights)
