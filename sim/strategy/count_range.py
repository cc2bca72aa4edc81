"""This module decides which counts a run tells apart. Any beyond them is taken as the nearest.

The usual 64 do for nearly every system. Where they would hide many rounds, or a count at which a
play changes, a run takes as many as there can be.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..arrays import Array
from ..errors import StrategyError
from ..game.rules import Rules, playing_rules
from ..game.shoe import fixed_rounds, last_card, pack_of
from .counting import COUNT_BINS, Counter, CountFunction, in_deck
from .layers import PlayFunction
from .policy import Policy
from .situation import CardsNeeded, Situation, at_count

MOST_BEYOND = 0.1  # of the rounds; KO has under 0.02 at eight decks
_MOST_BEYOND_A_FUNCTIONS, _SHOES_SAMPLED = 0.01, 1000  # the first is at each end
_LARGEST_TAG_SD = 4  # with larger tags, 31 is less than a Hi-Lo count of 7, and bets still rise
_USUAL_PENETRATION = 0.75
_SIGMAS = 6  # a count further out comes up less than once in a billion rounds
_CARDS_PER_HAND = 10  # more than a round takes for each seat and the dealer


def fitted(counter: Counter, turns: Collection[int], reach: range, name: str) -> Counter:
    """Return `counter` with a window that tells each count in `turns` from the one below it.

    A turn that is beyond `reach` needs only to stay on its side of the window.
    """
    first_at_most = min((turn - 1 for turn in turns if turn > reach[0]), default=math.inf)
    last_at_least = max((turn for turn in turns if turn <= reach[-1]), default=-math.inf)
    counts = counter.counts
    holds_turns = counts[0] <= first_at_most and counts[-1] >= last_at_least
    if holds_turns and _holds_the_bets(counter):
        return counter
    if last_at_least - first_at_most >= COUNT_BINS:
        raise StrategyError(
            f"{name} changes its play at counts of {first_at_most + 1} and {last_at_least}, but"
            f" only {COUNT_BINS} counts in a row can be told apart. Scale the tags and the indices"
            " down."
        )
    halfway = counter.start + math.floor(counter.drift / 2)
    first = int(min(max(halfway - COUNT_BINS // 2, last_at_least + 1 - COUNT_BINS), first_at_most))
    return replace(counter, window=range(first, first + COUNT_BINS))


def _holds_the_bets(counter: Counter) -> bool:
    _, tag_sd = _tag_sum(counter.betting, seen=1)
    in_scale = tag_sd <= _LARGEST_TAG_SD
    return in_scale and counter.start in counter.counts and share_beyond(counter) <= MOST_BEYOND


@lru_cache(maxsize=256)
def share_beyond(counter: Counter) -> float:
    """Estimate the share of a usual shoe's rounds that begin at a count outside the window."""
    size, counts, betting = counter.cards, counter.counts, counter.betting
    shares = []
    for seen in range(1, int(size * _USUAL_PENETRATION), counter.decks):
        mean, sd = _tag_sum(betting, seen)
        if counter.is_true:
            mean, sd = 0, sd * counter.deck_size / (size - seen)
        margins = counter.start + mean - counts[0], counts[-1] + 1 - counter.start - mean
        shares.append(sum(math.erfc(margin / sd / math.sqrt(2)) / 2 for margin in margins))
    return sum(shares) / len(shares)


def window_of(count: CountFunction, rules: Rules, name: str) -> range:
    """Return the counts to tell apart, judged by what a function makes of part-dealt shoes."""
    unseen = _part_dealt_shoes(pack_of(rules).counts, last_card(rules))
    values = np.sort(count.values(unseen.copy(), playing_rules(rules), name))
    spare = int(len(values) * _MOST_BEYOND_A_FUNCTIONS)
    low, high = int(values[spare]), int(values[-1 - spare])
    if low in count.usual_counts and high in count.usual_counts:
        return count.usual_counts
    if high - low >= COUNT_BINS:
        raise StrategyError(
            f"The count of {name} runs from about {low:,} to {high:,}, but only {COUNT_BINS} counts"
            " in a row can be told apart. Scale it down, or clip it."
        )
    first = (low + high + 1 - COUNT_BINS) // 2
    return range(first, first + COUNT_BINS)


@lru_cache(maxsize=32)
def _part_dealt_shoes(pack: tuple[int, ...], cut: int) -> Array:
    """Return the cards left in some fixed shoes, each dealt to its own depth before the cut."""
    dice = np.random.RandomState(0)  # whose numbers numpy never changes
    cards, shoes = np.repeat(range(len(pack)), pack), np.arange(_SHOES_SAMPLED)
    left = (dice.permutation(cards)[depth:] for depth in shoes * cut // _SHOES_SAMPLED)
    return np.array([np.bincount(each, minlength=len(pack)) for each in left], np.int32)


def reach_of(counter: Counter, rules: Rules, seats: int) -> range:
    """Return the counts that can come up at this table, in the middle of its last round too."""
    a_round, rounds = _CARDS_PER_HAND * (seats + 1), fixed_rounds(rules, seats)
    return _reach(counter, rounds * a_round if rounds else (rules.cut or 0) + a_round)


@lru_cache(maxsize=256)
def _reach(counter: Counter, depth: int) -> range:
    size, tags = counter.cards, counter.card_tags
    whole_shoe = counter.imbalance * counter.decks
    extremes = []
    for seen in range(min(depth, size) + 1):
        (mean, sd), unseen = _tag_sum(counter, seen), size - seen
        low = max(mean - _SIGMAS * sd, seen * min(tags), whole_shoe - unseen * max(tags))
        high = min(mean + _SIGMAS * sd, seen * max(tags), whole_shoe - unseen * min(tags))
        extremes += [counter.unbounded(low, unseen), counter.unbounded(high, unseen)]
    return range(min(extremes), max(extremes) + 1)


def _tag_sum(counter: Counter, seen: int) -> tuple[float, float]:
    """Return the mean and SD of the tags of `seen` cards, drawn without replacement."""
    size, mean = counter.cards, counter.imbalance / counter.deck_size
    squares = sum((tag - mean) ** 2 for tag in in_deck(counter.card_tags, counter.deck_size))
    return seen * mean, math.sqrt(squares / counter.deck_size * seen * (size - seen) / (size - 1))


def turns_beyond(policy: Policy, counts: range, reach: range) -> set[int]:
    """Return the counts outside `counts` at which a tabulated function changes its answer."""
    below, above = range(reach[0], counts[0] + 1), range(counts[-1], reach[-1] + 1)
    return {
        turn
        for function, situation in policy.count_readings
        for side in (below, above)
        for turn in _turns(function, situation, side)
    }


def _turns(function: PlayFunction, situation: Situation, counts: range) -> Iterator[int]:
    previous = None
    for count in counts:
        try:
            answer = function(at_count(situation, count))
        except CardsNeeded:  # it has something else in mind here
            answer = CardsNeeded
        except (Exception, SystemExit):  # it has no play so far out, so the nearest one stands
            continue
        if previous is not None and answer != previous:
            yield count
        previous = answer
