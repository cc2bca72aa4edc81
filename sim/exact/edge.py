"""This module finds a strategy's house edge on a fresh shoe, and what one rule changes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from .. import quantities
from ..errors import CutcardError, RulesError, StrategyError
from ..game import shorthand
from ..game.cards import CARDS, card_name
from ..game.hand import Action, Hand, hand_of, legal_actions, offers_insurance, splits_free
from ..game.payouts import MAX_INSURANCE, DealerResult, insurance_pays, results_under
from ..game.rules import Rules, RulesLike, as_rules, playing_rules
from ..game.shorthand import HOUSE_RULES
from ..game.view import View, games_seen
from ..spec.conflicts import checked_glimpse
from ..strategy.layers import Decision, Mix, Weigh, chances_of
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.policy import Policy, charted_actions
from ..strategy.purity import ImpureFunctionError
from ..strategy.situation import (
    CardsNeeded,
    CountNeeded,
    Situation,
    seeing,
    situation_at,
    situation_of,
)
from ..strategy.strategy import checked_mistakes, rules_for, with_mistakes
from ..strategy.unused_plays import warn_of_idle_parts
from .basic_strategy import policy_for
from .hand_values import Facing, Plays, as_plays, best_return, deals, facings
from .hands import BUST, EMPTY, Graph, Shoe, fresh_shoe
from .kernels import ACTIONS, STAND
from .rule_tables import Stage, Tables, paired_stage, stage_after_splitting, tables_for, turn_at

_NUMBERS: dict[Action | None, int] = {action: number for number, action in enumerate(ACTIONS)}


class Choice(NamedTuple):
    """This is one question that was put to a strategy, with its answer."""

    stage: Stage
    number: int  # of the hand if the situation shows the cards, and otherwise of its shape
    hand: Hand
    situation: Situation
    action: Decision


class Choices(NamedTuple):
    """These are a strategy's answers against one view of the dealer's cards."""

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


def plays_by_view(policy: Policy) -> Callable[[View], Plays]:
    """Return a function for the policy's plays against a view. Play by a count is refused."""
    decide, tables = uncounted(policy), tables_for(policy.rules)
    charted = [charted_actions(policy, situation) for situation in tables.situations[1:]]

    @cache
    def plays(view: View) -> Plays:
        if view.is_natural:
            return Choices(policy.rules, True, []).plays()
        column = view.column
        numbers = np.array([STAND, *(_NUMBERS.get(each.get(column), -1) for each in charted)])
        actions = numbers.take(tables.choices(view.upcard))
        return as_plays(actions) if actions.min() >= 0 else ask(decide, policy.rules, view).plays()

    return lambda view: plays(policy.stand_in(view))


def attempt(decide: Weigh, situation: Situation) -> Decision | None:
    """Return the strategy's play, or None if it has no legal one."""
    try:
        return decide(situation)
    except ImpureFunctionError:
        raise
    except StrategyError:
        return None


def ask(decide: Weigh, rules: Rules, view: View, everywhere: bool = False) -> Choices:
    """Return the choices that `decide` leads itself to, or those that any play can lead to.

    A strategy need have no play for a hand that it never makes, so `everywhere` passes over those
    that it fails on.
    """
    tables = tables_for(rules)
    try:
        made = _explore(decide, tables, view, tables.hands.shapes, everywhere)
    except CardsNeeded:
        made = _explore(decide, tables, view, tables.hands.with_cards, everywhere)
        return Choices(rules, True, made)
    return Choices(rules, False, made)


def _explore(
    decide: Weigh, tables: Tables, view: View, graph: Graph, everywhere: bool
) -> list[Choice]:
    rules, (hands, successors) = tables.rules, graph
    singles = {hands[number].total: number for number in successors[EMPTY]}
    openings = (number for single in singles.values() for number in successors[single])
    pending = list(dict.fromkeys((Stage.UNSPLIT, 0, number) for number in openings))
    seen, made = set(pending), []
    for stage, doubled, number in pending:  # it grows as hands are reached
        hand = hands[number]
        turn = turn_at(rules, stage, hand, view.upcard, doubled)
        situation = seeing(situation_at(rules, turn, tables.steps.legal(turn)), view)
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
            reached.append((onward, 0, number))  # the pair, when no more hands may be made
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


def edge(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    *,
    optimal: bool = False,
    mistakes: float | str = 0,
    sees_hole_card: float | str = 0,
) -> float:
    """Return the exact house edge, as a fraction of the initial bet, off a fresh shoe.

    The strategy must keep no count. With `optimal`, the player instead makes the best play for
    the very cards in the hand. `mistakes` is the chance of a neighbouring cell's play.
    `sees_hole_card` is the share of rounds in which the player glimpses the hole card.

    >>> print(f"{cutcard.edge('6D H17 DAS'):.2%}")
    0.62%
    """
    game = playing_rules(as_rules(rules_for(rules, strategy)))
    glimpse = checked_glimpse(sees_hole_card, game)
    if quantities.flag("optimal", optimal):
        if checked_mistakes(mistakes):
            raise CutcardError("Optimal play makes no mistakes. Drop one of the two.")
        if not (isinstance(strategy, str) and strategy == "basic"):
            raise CutcardError("Optimal play is a strategy of its own. Drop it or the other one.")
        return optimal_edge(game, fresh_shoe(game), glimpse)
    loaded = with_mistakes(load_strategy(strategy), mistakes)
    if loaded.count:
        raise StrategyError(
            f"{loaded.name} counts cards, and the exact edge knows only a fresh shoe. Simulate it,"
            " or name a strategy that keeps no count."
        )
    return policy_edge(policy_for(loaded, game, sees_hole_card=glimpse), fresh_shoe(game))


def policy_edge(policy: Policy, shoe: Shoe) -> float:
    """Return the house edge of a flat bet on the next round. Play by a count is refused."""
    value, plays = 0.0, plays_by_view(policy)
    expected = cache(lambda facing, view: facing.expected(plays(view)))
    for chance, facing, view in deals(policy.rules, shoe, policy.sees_hole_card):
        played = expected(facing, policy.stand_in(view))
        value += chance * (played + insurance_return(policy, facing, view))
    return -value


def optimal_edge(rules: Rules, shoe: Shoe, sees_hole_card: float = 0) -> float:
    """Return the house edge of the best play, which insures only a natural that it has seen."""
    value = sum(
        share * sum(facing.chance * best_return(facing) for facing in facings(game, shoe))
        for game, share in games_seen(rules, sees_hole_card).items()
    )
    if sees_hole_card:
        for chance, _, view in deals(rules, shoe, sees_hole_card):
            if view.is_natural and offers_insurance(view.upcard):
                value += chance * insurance_value(MAX_INSURANCE, 1)
    return -value


def insurance_return(policy: Policy, facing: Facing, view: View) -> float:
    """Return what the policy's insurance adds to a round with this one of the facing's views."""
    if not policy.insurance or not offers_insurance(view.upcard):
        return 0.0
    value = 0.0
    for cards in combinations_with_replacement(CARDS, 2):
        hand, number = hand_of(cards), facing.hands.number(cards)
        legal = legal_actions(policy.rules, hand, view.upcard)
        situation = seeing(situation_of(policy.rules, hand, view.upcard, legal), view)
        try:
            insures = policy.insures(situation)
        except CountNeeded:
            raise counting_error(policy) from None
        if insures:
            natural = facing.natural_chance(number)
            value += float(facing.openings[number]) * insurance_value(policy.insurance, natural)
    return value


def insurance_value(amount: Fraction, natural: float) -> float:
    """Return the mean result of insurance, given the chance that the dealer has a natural."""
    won = float(insurance_pays(amount, DealerResult.NATURAL))
    lost = float(insurance_pays(amount, DealerResult.UNPLAYED))
    return natural * won + (1 - natural) * lost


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
    """This is one row of `cutcard.rule_effects`."""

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
    if keywords.keys() & {*shorthand.DEALING, "burn"}:
        raise RulesError(
            f"{change} changes how the shoe is dealt, and exact analysis knows only a fresh shoe."
            " Simulate both games."
        )
    return base.replace(**keywords)


_NAMES = {
    **{
        result: str(result.total)
        for result in DealerResult
        if DealerResult.SEVENTEEN <= result <= DealerResult.TWENTY_ONE
    },
    DealerResult.NATURAL: "natural",
    DealerResult.TWENTY_TWO: "22",
    DealerResult.BUST: "bust",
}


def outcome_chances(rules: Rules) -> dict[str, dict[str, float]]:
    """Return each outcome's chance by upcard, and over "all", if the hand is always played out.

    Where a 22 pushes, it is an outcome of its own, and not among the busts.
    """
    names = {result: name for result, name in _NAMES.items() if result in results_under(rules)}
    by_upcard, overall = {}, dict.fromkeys(names.values(), 0.0)
    for facing in facings(playing_rules(rules.replace(exposed=False)), fresh_shoe(rules)):
        chances = {name: float(facing.dealer_chances[EMPTY, end]) for end, name in names.items()}
        by_upcard[card_name(facing.upcard)] = chances
        for name, chance in chances.items():
            overall[name] += facing.chance * chance
    return by_upcard | {"all": overall}
