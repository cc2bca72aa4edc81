"""This module finds the parts of a strategy that change nothing at a table."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from ..errors import StrategyError, warn
from ..game.cards import CARDS
from ..game.hand import Action, Hand, add_card, legal_actions, offers_insurance, splits_free
from ..game.round import Outliner, Turn, outliner_for
from ..game.rules import Rules
from ..game.view import View
from .chart import Chart, fallbacks, total_row
from .layers import Layer
from .plays import Play
from .policy import Policy
from .purity import ImpureFunctionError
from .situation import (
    ON_A_FREE_BET,
    CardsNeeded,
    CountNeeded,
    Situation,
    at_count,
    outline_in,
    seeing,
    situation_at,
    situation_of,
)

Question = Callable[[Situation], object]


def warn_of_idle_parts(policy: Policy) -> None:
    for note in idle_notes(policy):
        warn(note)


def idle_notes(policy: Policy, counts: range | None = None) -> list[str]:
    """Return a sentence on each kind of part without which `policy` would choose just the same.

    `counts` are those that can come up: by default, both sides of every index.
    """
    counts = counts or _around_indices(policy)
    name, notes = policy.strategy.name, []
    if idle := _idle_plays(policy, counts):
        listed = "; ".join(dict.fromkeys(text for text, _ in idle))
        advice = "".join(dict.fromkeys(advice for _, advice in idle))
        notes.append(f"{name} has plays that change nothing under these rules: {listed}.{advice}")
    if _chart_is_hidden(policy, counts):
        notes.append(f"{name} never comes to its chart or function: later plays settle every hand.")
    if part := _idle_insurance(policy, counts):
        notes.append(f"{name} has {part} that changes nothing under these rules.")
    if isinstance(chart := policy.strategy.play, Chart):
        notes += [f"{name} {remark}" for remark in _chart_remarks(chart, policy.rules)]
        if policy.share_seen and not chart.has_dealer_hands:
            notes.append(f"{name} has no columns for the dealer's hands, so plays by the upcard.")
        if chart.has_dealer_hands and not policy.share_seen:
            notes.append(f"{name} has columns for the dealer's hands, but never sees a hole card.")
    return notes


def working_indices(policy: Policy) -> list[Play]:
    """Return the index plays that change something at the policy's table."""
    counts = _around_indices(policy)
    for place, layer in enumerate(policy.layers):
        for play in layer.indices:
            lacking = _with_layer(policy, place, _less(policy.layers[place], [play]))
            if not _matters(policy, lacking, play, counts):
                policy = lacking
    return policy.indices


def _around_indices(policy: Policy) -> range:
    turns = [0, *(turn for play in policy.indices for turn in play.turns)]
    return range(min(turns) - 1, max(turns) + 1)


def _chart_remarks(chart: Chart, rules: Rules) -> Iterator[str]:
    """Yield remarks on the special hands that only the chart, or only the game, has."""
    met = (
        total_row(rules, outline_in(situation), situation.doubled, situation.free)
        for situation in _situations(rules, CARDS[0])
    )
    called_for = {stand_in.qualifier for row in set(met) for stand_in in fallbacks(row)}
    written = dict.fromkeys(row.qualifier for row in chart.special_rows)
    if idle := [qualifier for qualifier in written if qualifier not in called_for]:
        yield f"has rows that these rules don't tell apart: those for hands{','.join(idle)}."
    if (rules.rescue or rules.redoubles) and not any(row.doubled for row in chart.special_rows):
        plays = "basic strategy plays them" if chart.fill else "it never redoubles or rescues"
        yield f"has no rows for doubled hands, so {plays}."
    if ON_A_FREE_BET in called_for and not any(row.free for row in chart.special_rows):
        yield "has no rows for hands on a free bet, so it plays them like any other."


def _idle_plays(policy: Policy, counts: range) -> list[tuple[str, str]]:
    """Return the text of each play that changes nothing, with advice.

    The latest is tried first, so only one of two that are alike is listed.
    """
    idle = []
    for place in reversed(range(len(policy.layers))):
        for text, plays in reversed(_parts(policy.layers[place])):
            lacking = _with_layer(policy, place, _less(policy.layers[place], plays))
            if not any(_matters(policy, lacking, play, counts) for play in plays):
                idle.append((text, _advice(policy.layers, place, plays[0])))
                policy = lacking
    return idle[::-1]


def _parts(layer: Layer) -> list[tuple[str, Sequence[Play]]]:
    """Return the parts that the user chose one by one.

    A built-in was chosen whole, and is written for any game.
    """
    if layer.builtin is None:
        return [(play.text, [play]) for play in layer.plays]
    playing = [play for play in layer.plays if play.action]
    return [(f"those of {layer.builtin}", playing)] if playing and layer.play is None else []


def _less(layer: Layer, plays: Sequence[Play]) -> Layer:
    return layer.keeping(lambda play: all(play is not dropped for dropped in plays))


def _advice(layers: Sequence[Layer], place: int, play: Play) -> str:
    if layers[place].builtin == "discreet":
        return " They are for a player who sees the hole card, so give sees_hole_card."
    if play.action and any(layer.play is not None for layer in layers[place + 1 :]):
        return " A chart or function hides what it is laid over, so name it first."
    own = layers[place].indices if play.index is None else ()
    if any(index.action and index.overlaps(play) for index in own):
        return " Indices win over the overrides beside them, so lay those on separately."
    return ""


def _matters(policy: Policy, lacking: Policy, play: Play, counts: range) -> bool:
    if play.action is None:
        offered = filter(play.covers, _openings(policy))
        return _differ(policy, policy.insures, lacking.insures, offered, counts)
    met = (
        situation
        for situation in _met(policy, play.columns.intersection(policy.columns))
        if play.covers(situation) and not situation.legal.isdisjoint((play.action, play.below))
    )
    try:
        return _differ(policy, policy.intention, lacking.intention, met, counts)
    except CardsNeeded:  # it tells apart more sizes of hand than the rules do
        return True


def _chart_is_hidden(policy: Policy, counts: range) -> bool:
    for place, layer in enumerate(policy.layers):
        if layer.play is not None and policy.overrides + policy.indices:
            lacking = _with_layer(policy, place, replace(layer, play=_no_play))
            met = _met(policy, policy.columns)
            return not _differ(policy, lacking.intention, lacking.intention, met, counts)
    return False


def _no_play(_: Situation) -> None:
    """Stand in for a chart, so that coming to it is an error."""


def _idle_insurance(policy: Policy, counts: range) -> str | None:
    strategy, offered = policy.strategy, _openings(policy)
    if strategy.insure is not None:
        lacking = copy.copy(policy)
        lacking.strategy = strategy.replace(insure=_no_play)
        if not _differ(policy, lacking.insures, lacking.insures, offered, counts):
            return "an insure function"
    elif strategy.insurance and not _differ(policy, policy.insures, _declines, offered, counts):
        return "an insurance amount"
    return None


def _declines(_: Situation) -> bool:
    return False


def _with_layer(policy: Policy, place: int, layer: Layer) -> Policy:
    changed = copy.copy(policy)
    changed.lay([*policy.layers[:place], layer, *policy.layers[place + 1 :]])
    return changed


def _differ(
    policy: Policy, one: Question, other: Question, met: Iterable[Situation], counts: range
) -> bool:
    """Return whether two policies may answer differently. Having no answer counts as differing."""

    def differ_on(situation: Situation) -> bool:
        try:
            return one(situation) != other(situation)
        except CountNeeded:
            turns = policy.turning_counts(situation, counts)
            telling = (count for count in counts if count == counts[0] or count in turns)
            return any(differ_on(at_count(situation, count)) for count in telling)
        except ImpureFunctionError:
            raise
        except (StrategyError, CardsNeeded):
            return True

    return any(map(differ_on, met))


def _openings(policy: Policy) -> Iterator[Situation]:
    """Yield the situations in which the policy's player is offered insurance."""
    rules, holes = policy.rules, CARDS if policy.sees_hole_card else ()
    hands = _shapes(outliner_for(rules), 2)
    for hand, upcard in itertools.product(hands, filter(offers_insurance, CARDS)):
        situation = situation_of(rules, hand, upcard, legal_actions(rules, hand, upcard))
        if policy.share_seen < 1:
            yield situation
        yield from (seeing(situation, View(upcard, hole)) for hole in holes)


def _met(policy: Policy, columns: Iterable[int]) -> Iterator[Situation]:
    """Yield each choice that the rules offer in these columns."""
    for column in columns:
        for view in policy.views_in(column):
            yield from (seeing(each, view) for each in _situations(policy.rules, view.upcard))


@lru_cache(maxsize=4 * len(CARDS))
def _situations(rules: Rules, upcard: int) -> list[Situation]:
    """Return a situation, without the cards, for each choice that the rules offer."""
    found = []
    for doubled in range(1 + rules.redoubles + rules.rescue):
        outliner = outliner_for(rules, doubled > 0)
        for size in range(3 if doubled else 2, outliner.longest + 1):
            for hand, hands in itertools.product(_shapes(outliner, size), {1, 2, rules.max_hands}):
                split_card = (hand.pair or CARDS[0]) if hands > 1 else None
                legal = legal_actions(rules, hand, upcard, split_card, hands, doubled)
                if hands <= rules.max_hands and legal != {Action.STAND}:
                    frees = {False, split_card is not None and splits_free(rules, split_card)}
                    turns = (Turn(hand, upcard, doubled, split_card, hands, free) for free in frees)
                    found += [situation_at(rules, turn, legal) for turn in turns]
    return list(dict.fromkeys(found))


@cache
def _shapes(outliner: Outliner, size: int) -> list[Hand]:
    if size == 0:
        return [outliner.empty]
    hands = (add_card(hand, card) for hand in _shapes(outliner, size - 1) for card in CARDS)
    return list(dict.fromkeys(outliner.outline(hand) for hand in hands if hand.total <= 21))
