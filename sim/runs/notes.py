"""These notes point out whatever was asked for that changes nothing, or less than it seems to."""

from collections.abc import Iterator, Sequence

from ..betting.side_bet import moves_with_count
from ..engine.plan import usual_cards
from ..errors import warn
from ..exact.basic_strategy import policy_for
from ..game.cards import DECK_SIZE
from ..game.shoe import fixed_rounds, pack_of
from ..spec.conditions import Conditions
from ..strategy.count_range import MOST_BEYOND, share_beyond
from ..strategy.counting import Counter
from ..strategy.strategy import Strategy
from ..strategy.unused_plays import idle_notes
from .planning import counter_for, reach_at

_NEARLY_ALL = 0.9


def warn_of_table(strategies: Sequence[Strategy], conditions: Conditions) -> None:
    for note in table_notes(strategies, conditions):
        warn(note)


def table_notes(strategies: Sequence[Strategy], conditions: Conditions) -> Iterator[str]:
    yield from _fairness_notes(strategies, conditions)
    if own := conditions.side_count:
        strategies = [*strategies, Strategy(name=f"the side count {own}", count=own.count)]
    size, ours = conditions.rules.deck_size, [each.tags for each in strategies if each.tags]
    if conditions.deck_error and not any(it.is_true_in(size) or it.ace_side_count for it in ours):
        yield "deck_error changes nothing, since a running count makes no use of the tray."
    if moves_with_count(conditions.side_ramp) and conditions.rules.csm:
        yield "Under CSM every side bet is made at the starting count, so its ramp never moves."
    yield from _dealing_notes(conditions)
    for strategy in strategies:
        yield from _strategy_notes(strategy, conditions)
    if conditions.other_strategy:
        yield from _strategy_notes(conditions.others, conditions.for_others)
    if not any(count and count.is_true_in(size) for count in (*ours, conditions.others.tags)):
        for keyword, value in conditions.unusual_conversion.items():
            yield (
                f"{keyword} = {value} changes nothing. It is for a true count, and no strategy"
                " here keeps one."
            )


def _dealing_notes(conditions: Conditions) -> Iterator[str]:
    rules, rounds = conditions.rules, fixed_rounds(conditions.rules, conditions.seats) or 0
    taken = rules.burn + rounds * usual_cards(conditions.seats)
    if rounds and taken > _NEARLY_ALL * pack_of(rules).size:
        yield (
            f"At this table {rounds} rounds take about {taken:.0f} cards, and there are"
            f" {pack_of(rules).size}. When they run out, that round is finished from the discards"
            " and is the shoe's last."
        )


def _fairness_notes(strategies: Sequence[Strategy], conditions: Conditions) -> Iterator[str]:
    """A function may have indices of its own, so nothing is said of one."""
    counters = [strategy for strategy in strategies if strategy.tags and not strategy.has_function]
    counters = [each for each in counters if "+top0" not in each.name]  # it has none by choice
    indexed = [each for each in counters if policy_for(each, conditions.rules).indices]
    lacking = [each.name for each in counters if all(each.count != it.count for it in indexed)]
    if indexed and lacking:
        yield (
            f"{_have([each.name for each in indexed])} index plays and {_have(lacking)} none, so"
            " this doesn't rank the counts fairly. Add +indices or +top20 to each count, as in"
            f" {lacking[0]}+indices."
        )


def _have(names: list[str]) -> str:
    return f"{', '.join(names)} {'have' if names[1:] else 'has'}"


def _strategy_notes(strategy: Strategy, conditions: Conditions) -> Iterator[str]:
    if strategy.is_asked:  # and only about the hands that it is dealt
        strategy = Strategy(name=strategy.name, count=strategy.tags)
    policy = policy_for(strategy, conditions.rules, sees_hole_card=conditions.sees_hole_card)
    counter = counter_for(strategy, conditions)
    if counter is None:
        yield from idle_notes(policy)
        return
    yield from idle_notes(policy, reach_at(counter, conditions))
    if counter.is_true != counter.count.is_true_in(DECK_SIZE):
        yield _balance_note(strategy.name, counter)
    if (share := share_beyond(counter)) > MOST_BEYOND:
        yield (
            f"About {share:.0%} of the rounds of {strategy.name} have a count beyond"
            f" {counter.counts[0]} to {counter.counts[-1]}, and are bet and tallied as the nearest."
            " Smaller tags would tell them apart."
        )


def _balance_note(name: str, counter: Counter) -> str:
    cards = f"In decks of {counter.deck_size} cards"
    if counter.balanced:
        return f"{cards}, {name} is balanced, so it is played by its true count."
    return (
        f"{cards}, {name} is unbalanced ({counter.imbalance:+g} a deck), so it is played by its"
        f' running count, from {counter.start}. For its true count, give conversion = "true".'
    )
