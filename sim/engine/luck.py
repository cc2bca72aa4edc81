"""This module makes the tables by which the kernels measure luck, so that it can be taken out.

Luck has two parts, and each has a mean of zero whatever is guessed. The *cards'* part is how each
card changed its own round's prospects (see tables/luck_guesses.py). The *shoe's* part is how good
the cards left were at some fixed positions, less the exact mean of that over all shuffles. For a
counter it is kept by count, and so also says how often the good counts came.

It is a control variate, as in AIVAT (Burch, Schmid, Moravcik, Morrill and Bowling, 2018).
"""

import math
import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..game.round import Game, game_of
from ..game.shoe import Pack
from ..tables.counts import (
    SLOPE_BITS,
    Mixes,
    Visits,
    counted_mixes,
    fresh_mix,
    visits,
)
from ..tables.encoding import RANKS
from ..tables.luck_guesses import (
    EFFECT_BITS,
    GUESS_BITS,
    GUESS_UNIT,
    Guesses,
    asked_guesses,
    effects_for,
    guesses_for,
)
from ..tables.program import Program
from ..tally import LUCK_UNIT
from .plan import Plan, usual_cards

_WEIGHT_BITS = 16
WEIGHT_UNIT = 1 << _WEIGHT_BITS
# This makes a guess of an effect times a rank's cards left, times the position's weight.
EFFECT_SHIFT = EFFECT_BITS + _WEIGHT_BITS - GUESS_BITS
KERNEL_UNIT = GUESS_UNIT * WEIGHT_UNIT  # to a bet. A round's luck fits in 32 bits of these.
_KEPT_BYTES = 50_000_000
_LARGEST_TAG, _MOST_IN_32_BITS = 60, (1 << 31) - 1


class ShoeLuck(NamedTuple):
    """At each position, a shoe adds `slope * tags seen + levels[bin]` to the bin of its count."""

    positions: Array  # the positions at which the shoe is measured
    tags: Array  # by rank. They add up to zero over the pack.
    slopes: Array  # by position, in KERNEL_UNITs
    levels: Array  # by bin, likewise
    means: Array  # by position and bin, of what a shoe adds there, in LUCK_UNITs


class LuckTables(NamedTuple):
    mixes: Mixes
    guesses: Guesses
    weights: Array  # by position: WEIGHT_UNIT over the cards left. The discards' luck stays in.
    shoe: ShoeLuck


_kept: dict[tuple[Program, Pack, int, range, float], LuckTables] = {}  # the latest last
_one_at_a_time = threading.Lock()  # threads that start together would each make the same tables


def luck_tables(plan: Plan, program: Program) -> LuckTables:
    if program.asked:
        with _one_at_a_time:
            return _asked_tables(program.without_tactics, game_of(plan.rules), plan.depth)
    cards_a_round = usual_cards(plan.seats)
    last_start = min(plan.cut, (plan.round_limit(program) - 0.5) * cards_a_round)
    stride = 4 if last_start < 100 else 8
    positions = range(round((cards_a_round + stride) / 2), math.ceil(last_start), stride)
    spots_a_position = plan.spots * stride / cards_a_round
    key = program.without_tactics, plan.pack, plan.depth, positions, spots_a_position
    with _one_at_a_time:
        if key not in _kept:
            _make_room(key, tuple(each.without_tactics for each in plan.programs))
            _kept[key] = _tables(*key)
        return _kept[key]


def glimpse_luck(program: Program, guesses: Guesses) -> Array:
    """Return the luck of a spot's round that has no glimpse, and of one that has, in KERNEL_UNITs.

    Their mean is zero but for rounding, which is under 3e-8 of a bet.
    """
    return _whole((np.arange(2) - program.share_seen) * guesses.glimpse_value * KERNEL_UNIT)


def _make_room(key: tuple[object, ...], playing: tuple[Program, ...]) -> None:
    """Forget the oldest tables, but not those of the programs that share these shoes."""
    for old in [old for old in _kept if old[0] not in playing or old[0] == key[0]]:
        kept = (tables.guesses for tables in _kept.values())
        if sum(each.values.nbytes + each.effects.nbytes for each in kept) > _KEPT_BYTES:
            del _kept[old]


def _tables(program: Program, pack: Pack, depth: int, sampled: range, spots: float) -> LuckTables:
    positions = np.array(sampled if pack.depletion else [], np.int64)
    mixes = fresh_mix(pack, _fresh_bin(program))
    effects = effects_for(program, mixes.chances[0], mixes.bins[0])
    tags, tag_worth = _removal_tags(-effects.on_a_round, pack)
    seen = Visits(*np.zeros((3, len(positions), len(program.counts))))
    if len(positions) and program.count:
        seen = visits(program.count, tags, pack, positions)
        # Without index plays a counter is guessed at as anyone is, so their difference is zero.
        if program.table.layers > 1 and np.ptp(program.count.tags):
            mixes = counted_mixes(program.count, pack, positions, seen)
        if program.bet_count:  # the shoe's luck is kept by the count at the bet
            seen = visits(program.bet_count, tags, pack, positions)
    shares = 1 / (pack.size - (positions if len(positions) else np.zeros(1)))
    one_card = pack.depletion * math.fsum(shares) / len(shares)
    guesses = guesses_for(program, mixes.chances, mixes.bins, effects, one_card)
    levels = _whole(_levels(program, mixes, guesses, tags * tag_worth) * spots * KERNEL_UNIT)
    slopes = _whole(tag_worth / (pack.size - positions) * spots * KERNEL_UNIT)
    steepest = _MOST_IN_32_BITS // max(int((np.maximum(tags, 0) * pack.counts).sum()), 1)
    slopes, levels = np.minimum(slopes, steepest), levels.clip(-_MOST_IN_32_BITS, _MOST_IN_32_BITS)
    means = _whole(
        (slopes[:, None] * seen.other + levels * seen.chance) * (LUCK_UNIT / KERNEL_UNIT)
    )
    shoe = ShoeLuck(positions, tags, slopes, levels, means)
    return LuckTables(mixes, guesses, _weights(pack, depth), shoe)


@lru_cache(maxsize=4)
def _asked_tables(program: Program, game: Game, depth: int) -> LuckTables:
    """Return the tables of a strategy that is asked. The shoe's part of its luck stays in.

    The kernels write the upcard where the tags seen would be, and these lines make that the mix.
    """
    pack, none, no_tags = game.pack, np.zeros(0, np.int64), np.zeros(RANKS, np.int64)
    lines = np.outer([1 << SLOPE_BITS, 0, 0], np.ones(pack.size, np.int64))
    mixes = Mixes(np.tile(np.divide(pack.counts, pack.size), (RANKS, 1)), no_tags, no_tags, lines)
    levels = np.zeros(len(program.counts), np.int64)
    shoe = ShoeLuck(none, no_tags, none, levels, np.outer(none, levels))
    return LuckTables(mixes, asked_guesses(game, program.settlement), _weights(pack, depth), shoe)


def _weights(pack: Pack, depth: int) -> Array:
    return _whole(WEIGHT_UNIT / (pack.size - pack.depletion * np.arange(depth)))


def _levels(program: Program, mixes: Mixes, guesses: Guesses, effects: Array) -> Array:
    """Return what the cards' effects leave unsaid of a round's worth at each count.

    Index plays are most of it.
    """
    if not program.count:
        return np.zeros(1)
    unsaid = guesses.round_values + [math.fsum(mix * effects) for mix in mixes.chances]
    nearest = np.abs(np.subtract.outer(np.arange(len(program.counts)), mixes.bins)).argmin(axis=1)
    return np.asarray(unsaid[nearest])


def _whole(values: Array) -> Array:
    return np.asarray(np.rint(values), np.int64)


def _fresh_bin(program: Program) -> int:
    return int(program.count.bins_at(0, np.zeros(1, int))[0]) if program.count else 0


def _removal_tags(effects: Array, pack: Pack) -> tuple[Array, float]:
    """Return balanced tags that follow the `effects` on a round of removing each rank.

    With a mean tag of -1 in the cards left, a round is worth the second value more.
    """
    effects = effects - math.fsum(effects * pack.counts) / pack.size
    tag_worth = max(float(np.abs(effects).max()), 1e-9) / _LARGEST_TAG
    tags, counts = _whole(effects / tag_worth), np.array(pack.counts)
    # Every value has a multiple of the twos' cards, so the two can take up what rounding has left.
    tags[0] -= (tags * counts).sum() // counts[0]
    assert not (tags * counts).sum()
    return tags, tag_worth
