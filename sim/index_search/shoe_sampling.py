"""This module samples the unseen cards at the start of a trial, by count, and averages each group.

The cards that a count tags alike are a group. The count can't tell which of them have gone, so the
next card is a fair draw from all that aren't on the table. Dealing so gives exactly the mean over
the shoes with those numbers, without the noise of picking one of them.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Record
from ..compiling.kernels import lean_kernel, subroutine
from ..engine.cpu.vectors import index_of
from ..game.cards import CARDS, DECK, copies_in
from ..game.rules import MAX_HANDS, Rules
from ..game.shoe import deals_again, fixed_rounds, last_card, pack_of
from ..strategy.counting import Counter

# A round is taken to end once its cards have so many points, with an ace as 8. Like one seat's real
# rounds, these take 5.4 cards, and more when the cards are small, which makes high counts rarer.
_ROUND_POINTS, _POINTS = 35, np.array([*CARDS[:-1], 8])
_deals_again = subroutine(deals_again)


class Tagging(NamedTuple):
    """This is a count over the *sorts* of card in a shoe, which differ in value or in a tag."""

    tags: Array  # by sort, scaled to whole numbers
    conversions: Array  # by cards unseen: the fields of a `Conversion`
    origins: Array  # by cards unseen: the count before rounding, where the tags add up to 0
    lowest: int  # the count of the first bin. Any beyond the bins is taken as the nearest.
    bins: int  # how many, with one count to each


class Sorts:
    """These are the sorts of card in a shoe, in order of value."""

    def __init__(self, rules: Rules, counter: Counter) -> None:
        assert not rules.csm
        self.cut = last_card(rules) - rules.burn
        self.round_limit = fixed_rounds(rules, 1) or self.cut
        cards = np.repeat(range(len(DECK)), copies_in(pack_of(rules).counts))
        marks = [(CARDS.index(DECK[card].value), counter.card_tags[card]) for card in cards]
        sorts, firsts, self.copies = np.unique(marks, True, return_counts=True, axis=0)
        self.ranks, self._examples = sorts[:, 0].astype(np.int64), cards[firsts].tolist()
        self.tagging = cache(self._tagging)  # each task asks for that of the bets

    def _tagging(self, counter: Counter, counts: range) -> Tagging:
        tags = [round(counter.card_tags[card] * counter.scale) for card in self._examples]
        conversions = np.array([*map(counter.conversion, range(counter.cards + 1))], np.int64)
        origins = np.array([*map(counter.origin, range(counter.cards + 1))], float)
        return Tagging(np.array(tags, np.int64), conversions, origins, counts[0], len(counts))


class Starts(NamedTuple):
    """A start is the unseen cards as a round begins."""

    unseen: Array  # by start and sort: how many cards
    shares: Array  # by start: how many of all rounds it stands for
    by_count: Array  # by bin: the share of all rounds


class _Shoe(NamedTuple):
    """This shoe is shuffled in place as it is dealt."""

    cards: Array  # by place in the shoe: the card's sort
    copies: Array  # by sort: how many a full shoe has
    points: Array  # by sort: what a card adds toward _ROUND_POINTS
    cut: int  # the cards before the cut card, less any that are burnt
    round_limit: int  # the most rounds from one shuffle
    unseen: Array  # by sort: how many are still to be dealt


class _Reservoirs(NamedTuple):
    """This is a fair sample, for each bin, of the rounds that have `met` that bin."""

    room: Array  # by bin: how many starts it may keep
    met: Array  # by bin: how many rounds have begun there so far
    unseen: Array  # by bin, start kept and sort: how many cards


def sample_starts(sorts: Sorts, tagging: Tagging, key: int, shoes: int, each: Array) -> Starts:
    """Sample up to `each` starts for each bin, from the rounds of so many shoes."""
    kept = np.zeros((tagging.bins, each.max(), len(sorts.copies)), np.int64)
    met, cards = np.zeros(tagging.bins, np.int64), np.repeat(range(len(sorts.copies)), sorts.copies)
    points, unseen = _POINTS[sorts.ranks], sorts.copies.copy()
    shoe = _Shoe(cards, sorts.copies, points, sorts.cut, sorts.round_limit, unseen)
    _deal(shoe, tagging, key, shoes, _Reservoirs(each, met, kept))
    taken, by_count = np.minimum(met, each), met / met.sum()
    shares = np.repeat(by_count / np.maximum(taken, 1), taken)
    return Starts(kept[np.arange(each.max()) < taken[:, None]], shares, by_count)


def bins_at(starts: Starts, sorts: Sorts, tagging: Tagging) -> Array:
    """Return the bin of each start by another count, such as that for betting."""
    tagged = ((sorts.copies - starts.unseen) * tagging.tags).sum(axis=1)
    bins = np.zeros(len(tagged), np.int64)
    _find_bins(tagging, tagged, starts.unseen.sum(axis=1), bins)
    return bins


@subroutine
def scrambled(key: int, step: int) -> int:
    """Return 63 random bits for each step, by SplitMix64 (Steele, Lea and Flood, 2014)."""
    word = np.uint64(key) + np.uint64(step) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((word ^ word >> np.uint64(31)) >> np.uint64(1))  # type: ignore[return-value]


@subroutine
def _below(key: int, step: int, bound: int) -> int:
    return (scrambled(key, step) >> 31) * bound >> 32


@subroutine
def bin_of(tagging: Tagging, tagged: int, unseen: int) -> int:
    """Return the count's bin, given the sum of the tags seen and the number of cards unseen."""
    conversion = tagging.conversions[unseen]
    shift = conversion[3] if tagged < 0 else conversion[2]
    count = (tagged * conversion[0] + shift) // conversion[1]
    return int(min(max(count - tagging.lowest, 0), tagging.bins - 1))


@subroutine
def unrounded(tagging: Tagging, tagged: int, unseen: int) -> float:
    conversion = tagging.conversions[unseen]
    return float(tagged * conversion[0] / conversion[1] + tagging.origins[unseen])


@lean_kernel
def _find_bins(tagging: Tagging, tagged: Array, unseen: Array, bins: Array) -> None:
    for start in range(len(bins)):
        bins[start] = bin_of(tagging, tagged[start], unseen[start])


@lean_kernel
def _deal(shoe: _Shoe, tagging: Tagging, key: int, shoes: int, reservoirs: _Reservoirs) -> None:
    cards, copies, points, cut, round_limit, unseen = shoe
    step, (room, met, kept) = 0, reservoirs
    for _ in range(shoes):
        for sort in range(len(copies)):
            unseen[sort] = copies[sort]
        dealt = tagged = played = 0
        while _deals_again(dealt, cut, played, round_limit):
            count_bin = bin_of(tagging, tagged, len(cards) - dealt)
            met[count_bin] += 1
            place = met[count_bin] - 1
            if place >= room[count_bin]:
                place = _below(key, step, met[count_bin])
            if place < room[count_bin]:
                for sort in range(len(copies)):
                    kept[count_bin, place, sort] = unseen[sort]
            step, needed, played = step + 1, _ROUND_POINTS, played + 1
            while needed > 0 and dealt < len(cards):
                pick = dealt + _below(key, step, len(cards) - dealt)
                sort = cards[pick]
                cards[pick], cards[dealt] = cards[dealt], sort
                unseen[sort] -= 1
                needed -= points[sort]
                tagged, dealt, step = tagged + tagging.tags[sort], dealt + 1, step + 1


# A round under way.
DEAL = np.dtype(
    [
        ("off_table", np.float64, len(DECK)),  # by sort: those that this round hasn't shown
        ("pool", np.float64, len(DECK)),  # by group: the sum of those
        ("left", np.float64, len(DECK)),  # by group: the cards still unseen
        ("part_left", np.float64, len(DECK)),  # by group: `left` over `pool`
        ("unseen", np.int64),  # the sum of `left`
        ("tagged", np.int64),  # the sum of the scaled tags seen since the shuffle
        ("key", np.int64),  # of the round's random words
        ("step", np.int64),  # which of the key's random words is next
        ("seat", np.int64),  # in the choice graph
        ("bets", np.int64),  # how many of `bet_nodes` are in use
        ("bet_nodes", np.int64, MAX_HANDS + 1),  # the finished hands, and any insurance
        ("luck", np.float64),  # what its cards have added to the guess at its result
    ],
    align=True,
)


class AveragedShoe(NamedTuple):
    """This holds what stays the same about a shoe, while a DEAL holds what is left of it.

    Its arrays of places are unsigned, so that numba needn't allow for negative ones.
    """

    ranks: Array  # by sort: its value's place in CARDS
    copies: Array  # by sort: how many a full shoe has
    groups: Array  # by sort: the group of those that are tagged alike
    group_count: int
    first_sorts: Array  # by rank: its first sort, and at the end the number of sorts
    tagging: Tagging  # of the count for playing


def averaged_shoe(sorts: Sorts, playing: Tagging, betting: Tagging) -> AveragedShoe:
    """Group the sorts that neither the count for playing nor that for betting tells apart."""
    alike, groups = np.unique([playing.tags, betting.tags], return_inverse=True, axis=1)
    return AveragedShoe(
        ranks=sorts.ranks.astype(np.uint8),
        copies=sorts.copies,
        groups=groups.ravel().astype(np.uint8),
        group_count=alike.shape[1],
        first_sorts=np.searchsorted(sorts.ranks, range(len(CARDS) + 1)).astype(np.uint8),
        tagging=playing,
    )


@subroutine
def begin(shoe: AveragedShoe, deal: Record, unseen: Array) -> None:
    """Begin a round with so many unseen cards of each sort."""
    deal.unseen = deal.tagged = deal.bets = 0
    for sort in range(len(shoe.ranks)):
        deal.off_table[sort], deal.pool[sort], deal.left[sort] = shoe.copies[sort], 0, 0
    for sort in range(len(shoe.ranks)):
        group = shoe.groups[sort]
        deal.pool[group] += shoe.copies[sort]
        deal.left[group] += unseen[sort]
        deal.part_left[group] = deal.left[group] / deal.pool[group]
        deal.unseen += unseen[sort]
        deal.tagged += (shoe.copies[sort] - unseen[sort]) * shoe.tagging.tags[sort]


@subroutine
def copy(shoe: AveragedShoe, deal: Record, into: Record) -> None:
    """Copy a round under way, without its luck so far."""
    for sort in range(len(shoe.ranks)):
        into.off_table[sort] = deal.off_table[sort]
    for group in range(shoe.group_count):
        into.pool[group], into.left[group] = deal.pool[group], deal.left[group]
        into.part_left[group] = deal.part_left[group]
    for bet in range(deal.bets):
        into.bet_nodes[bet] = deal.bet_nodes[bet]
    into.unseen, into.tagged, into.key, into.step = deal.unseen, deal.tagged, deal.key, deal.step
    into.seat, into.bets, into.luck = deal.seat, deal.bets, 0


@subroutine
def _expected(shoe: AveragedShoe, deal: Record, sort: int) -> float:
    """Return how many of the unseen cards are expected to be of this sort."""
    return float(deal.off_table[sort] * deal.part_left[shoe.groups[sort]])


@subroutine
def chance_of(shoe: AveragedShoe, deal: Record, rank: int) -> float:
    cards = 0.0
    for sort in range(shoe.first_sorts[rank], shoe.first_sorts[rank + 1]):
        cards += _expected(shoe, deal, sort)
    return float(cards / deal.unseen)


@subroutine
def mean_after(shoe: AveragedShoe, deal: Record, links: Array, values: Array) -> float:
    """Return the mean, over the next card, of the value of the node that the card links to."""
    total = 0.0
    for sort in range(len(shoe.ranks)):
        total += _expected(shoe, deal, sort) * values[index_of(links[shoe.ranks[sort]])]
    return float(total / deal.unseen)


@subroutine
def _uniform(deal: Record) -> float:
    deal.step += 1
    return (scrambled(deal.key, deal.step) >> 31) / (1 << 32)


@subroutine
def draw(shoe: AveragedShoe, deal: Record, links: Array, values: Array) -> tuple[int, float]:
    """Deal a card, and return its rank and what `mean_after` gave before it came.

    A search spends most of its time here, so one pass over the sorts finds both.
    """
    target, passed, total, sorts_passed = _uniform(deal) * deal.unseen, 0.0, 0.0, 0
    for sort in range(len(shoe.ranks)):
        expected = _expected(shoe, deal, sort)
        total += expected * values[index_of(links[shoe.ranks[sort]])]
        passed += expected
        sorts_passed += passed <= target
    drawn, mean = index_of(min(sorts_passed, len(shoe.ranks) - 1)), total / deal.unseen
    _take(shoe, deal, drawn)
    return int(shoe.ranks[drawn]), mean


@subroutine
def draw_rank(shoe: AveragedShoe, deal: Record, rank: int, chance: float) -> None:
    """Deal a card of this rank, whose `chance` it was to come."""
    target, passed = _uniform(deal) * chance * deal.unseen, 0.0
    sort = int(np.int64(shoe.first_sorts[rank]))
    for earlier in range(sort, shoe.first_sorts[rank + 1] - 1):
        passed += _expected(shoe, deal, earlier)
        sort += passed <= target
    _take(shoe, deal, sort)


@subroutine
def _take(shoe: AveragedShoe, deal: Record, sort: int) -> None:
    group = shoe.groups[sort]
    deal.off_table[sort] -= 1
    deal.pool[group] -= 1
    deal.left[group] -= 1
    deal.part_left[group] = deal.left[group] / max(deal.pool[group], 1)
    deal.unseen -= 1
    deal.tagged += shoe.tagging.tags[sort]
    if not deal.unseen:
        _shuffle_discards(shoe, deal)


@subroutine
def _shuffle_discards(shoe: AveragedShoe, deal: Record) -> None:
    """Shuffle the discards, and start the count again from the cards on the table."""
    deal.tagged = 0
    for sort in range(len(shoe.ranks)):
        group, off_table = shoe.groups[sort], int(deal.off_table[sort])
        deal.left[group], deal.part_left[group] = deal.pool[group], 1
        deal.unseen += off_table
        deal.tagged += (shoe.copies[sort] - off_table) * shoe.tagging.tags[sort]
