"""Putting to a strategy the choices that it can meet, and keeping its answers as arrays."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import StrategyError
from ..game.hand import Action, Hand, splits_free
from ..game.rules import Rules
from ..strategy.charted import charted_actions
from ..strategy.decisions import Decision, Mix, Weigh, chances_of
from ..strategy.idle import warn_of_idle_parts
from ..strategy.policy import Policy
from ..strategy.purity import ImpureFunctionError
from ..strategy.situation import CardsNeeded, CountNeeded, Situation, situation_at
from .facing import Plays, as_plays
from .hands import BUST, EMPTY, Graph
from .kernels import ACTIONS, STAND
from .tables import Stage, Tables, paired_stage, stage_after_splitting, tables_for, turn_at

_NUMBERS: dict[Action | None, int] = {action: number for number, action in enumerate(ACTIONS)}


class Choice(NamedTuple):
    """This is one question that was put to a strategy, with its answer."""

    stage: Stage
    number: int  # of the hand if the situation shows the cards, and otherwise of its shape
    hand: Hand
    situation: Situation
    action: Decision


class Choices(NamedTuple):
    """These are a strategy's answers against one upcard."""

    rules: Rules
    by_cards: bool
    made: list[Choice]

    def plays(self) -> Plays:
        """Return the answers as `Facing` takes them. A hand never asked about stands."""
        tables = tables_for(self.rules)
        standing = np.full((len(tables.stages), tables.holdings), STAND)
        return self.laid_over(as_plays(standing), self.made)

    def laid_over(self, plays: Plays, choices: Iterable[Choice]) -> Plays:
        """Return `plays`, with some of these choices in place of its own."""
        tables = tables_for(self.rules)
        actions = np.full((len(tables.stages), tables.levels, tables.hands.size), -1)
        places: dict[Decision, int] = {action: place for place, action in enumerate(ACTIONS)}
        for stage, number, _, situation, action in choices:
            actions[stage, situation.doubled, number] = places.setdefault(action, len(places))
        if not self.by_cards:
            actions = actions.take(tables.hands.shape_of, axis=2)
        chosen = actions.reshape(plays.shape[:2])
        chances = np.array([[chances_of(each).get(act, 0.0) for act in ACTIONS] for each in places])
        if not any(isinstance(decision, Mix) for decision in places):
            chances = chances > 0
        return np.where(chosen[..., None] < 0, plays, chances.take(chosen, axis=0))


def counting_error(policy: Policy) -> StrategyError:
    return StrategyError(
        f"{policy.strategy.name} plays by the count, and exact analysis knows only a fresh shoe."
        " Simulate it, or name a strategy that has no index plays and doesn't read the count."
    )


@lru_cache(maxsize=1)  # an audit asks for each upcard
def uncounted(policy: Policy) -> Weigh:
    """Return the policy's play, which must not read the count, and warn of any idle part."""
    if policy.indices:
        raise counting_error(policy)
    warn_of_idle_parts(policy)

    def decide(situation: Situation) -> Decision:
        try:
            return policy.decision(situation)
        except CountNeeded:
            raise counting_error(policy) from None

    return decide


def plays_by_upcard(policy: Policy, upcards: Iterable[int]) -> Iterator[Plays]:
    """Yield the policy's plays against each upcard. Play that depends on a count is refused."""
    decide, tables = uncounted(policy), tables_for(policy.rules)
    charted = [charted_actions(policy, situation) for situation in tables.situations[1:]]
    for upcard in upcards:
        numbers = np.array([STAND, *(_NUMBERS.get(each.get(upcard), -1) for each in charted)])
        actions = numbers.take(tables.choices(upcard))
        yield as_plays(actions) if actions.min() >= 0 else ask(decide, policy.rules, upcard).plays()


def attempt(decide: Weigh, situation: Situation) -> Decision | None:
    """Return the strategy's play, or None if it has no legal one."""
    try:
        return decide(situation)
    except ImpureFunctionError:
        raise
    except StrategyError:
        return None


def ask(decide: Weigh, rules: Rules, upcard: int, everywhere: bool = False) -> Choices:
    """Return the choices that `decide` leads itself to, or those that any play can lead to.

    A strategy need have no play for a hand that it never makes, so `everywhere` passes over those
    that it fails on.
    """
    tables = tables_for(rules)
    try:
        made = _explore(decide, tables, upcard, tables.hands.shapes, everywhere)
    except CardsNeeded:
        made = _explore(decide, tables, upcard, tables.hands.with_cards, everywhere)
        return Choices(rules, True, made)
    return Choices(rules, False, made)


def _explore(
    decide: Weigh, tables: Tables, upcard: int, graph: Graph, everywhere: bool
) -> list[Choice]:
    rules, (hands, successors) = tables.rules, graph
    singles = {hands[number].total: number for number in successors[EMPTY]}
    openings = (number for single in singles.values() for number in successors[single])
    pending = list(dict.fromkeys((Stage.UNSPLIT, 0, number) for number in openings))
    seen, made = set(pending), []
    for stage, doubled, number in pending:  # it grows as hands are reached
        hand = hands[number]
        turn = turn_at(rules, stage, hand, upcard, doubled)
        situation = situation_at(rules, turn, tables.steps.legal(turn))
        action = attempt(decide, situation) if everywhere else decide(situation)
        if action:
            made.append(Choice(stage, number, hand, situation, action))

        taken, reached = situation.legal if everywhere or not action else chances_of(action), []
        onward = stage
        if hand.pair and stage.paired_again:
            onward = stage_after_splitting(hand.pair, stage.free)
        for drawing, level in (Action.HIT, doubled), (Action.DOUBLE, doubled + 1):
            if drawing in taken and level < tables.levels:
                reached += [(onward, level, drawn) for drawn in successors[number] if drawn != BUST]
        if Action.SPLIT in taken and stage.paired_again:
            reached.append(
                (onward, 0, number)
            )  # the pair that comes when no more hands may be made
        elif Action.SPLIT in taken and hand.pair:
            for free in {False, splits_free(rules, hand.pair)}:
                paired, other = paired_stage(free), stage_after_splitting(hand.pair, free)
                seconds = successors[singles[hand.pair]]
                reached += [(paired if drawn == number else other, 0, drawn) for drawn in seconds]
        for place in reached:
            if place not in seen:
                seen.add(place)
                pending.append(place)
    return made
