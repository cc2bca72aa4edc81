"""This module finds what a run won, with the luck taken out where it was measured."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..engine.plan import usual_cards, usual_cut
from ..game.shoe import pack_of
from ..tally import CARDS_LUCK, LUCK, LUCK_UNIT, NET, ROUNDS, SHOE_LUCK, Scale
from .run import USUAL_PLAIN_WEIGHT, Run


def rounds_by_count_and_row(run: Run) -> Array:
    scale, rounds = run.scale, run.tally.histogram.sum(axis=1)
    if scale.covered:
        return np.pad(run.tally.optional["census_rows"], [(0, 0), (len(scale.counts), 0)])
    return np.asarray(_rows_of_counts(scale) * rounds)


def by_count_alone(run: Run) -> Run:
    """Return the run with a row for each count. Only its moments and cards' luck mean anything."""
    scale, arrays = run.scale, run.tally.arrays
    if scale.height == len(scale.counts):
        return run
    if scale.covered:
        luck = np.stack([arrays["census"][:, LUCK]] * 2, axis=1)
        folded = {"moments": arrays["census"][:, :LUCK], "luck": luck}
    else:
        names = {"moments", "luck", "plain"} & arrays.keys()
        folded = {name: _folded(arrays[name], scale) for name in names}
    optional = {name: array for name, array in folded.items() if name in run.tally.optional}
    tally = replace(run.tally, moments=folded["moments"], optional=optional)
    return replace(run, scale=scale._replace(rows=()), tally=tally)


def _rows_of_counts(scale: Scale) -> Array:
    """Return whether each row is of each count, by [bin, row]."""
    counts = [row.at_count for row in scale.rows] or scale.counts
    return np.asarray(np.equal.outer(scale.counts, np.array(counts)))


def _folded(by_row: Array, scale: Scale) -> Array:
    return np.array([by_row[rows].sum(axis=0) for rows in _rows_of_counts(scale)])


_TRUSTED_GROUPS = 256  # of shoes. Fewer may not have met the rare rounds that keep their luck.
_LEAST_PLAIN_WEIGHT = 1e-5
# The share of the variance that removing luck leaves, fitted to counters with index plays.
_LEFT_BY_DRIFT, _LEFT_BY_DISCARDS, _LEAST_LEFT = 0.3, 1.5, 1e-4


class Winnings(NamedTuple):
    """Winnings are at one unit a spot, by bin, and by group or by stretch of shoes."""

    rounds: Array  # how many were played
    net: Array  # in units, less the cards' luck
    shoe_luck: Array  # in how often each count came, so it is no part of the EV at a count

    def total(self) -> Array:
        return np.asarray(self.net - self.shoe_luck)


def by_group(run: Run) -> Winnings:
    return _winnings(run, run.tally.arrays, "moments", "luck", "plain")


def by_stretch(run: Run) -> Winnings:
    stretches = len(run.tally.history)
    arrays = {
        name: np.pad(array, [(0, stretches - len(array)), (0, 0), (0, 0)]).transpose(1, 2, 0)
        for name, array in run.tally.arrays.items()
        if name.endswith("history")
    }
    return _winnings(run, arrays, "history", "luck_history", "plain_history")


def _winnings(run: Run, arrays: dict[str, Array], played: str, luck: str, plain: str) -> Winnings:
    sums = arrays[played][:, [ROUNDS, NET]] - (1 - run.plain_weight) * arrays.get(plain, 0)
    lucks = arrays[luck] / LUCK_UNIT if luck in arrays else np.zeros_like(sums)
    net = sums[:, NET] / run.scale.ticks - lucks[:, CARDS_LUCK]
    return Winnings(sums[:, ROUNDS], net, _by_row(run, lucks[:, SHOE_LUCK]))


def best_plain_weight(run: Run, bets: Array) -> float:
    """Return the weight of a merge's plain rounds that leaves the least variance at these bets.

    It is the share of a round's variance that removing luck leaves, which the shoes that were
    measured both ways show.
    """
    sharp = by_group(replace(run, plain_weight=0))
    rounds = sharp.rounds.sum(axis=0)
    with_luck = (run.tally.moments[:, NET] - run.tally.optional["plain"][:, NET]) / run.scale.ticks
    left, whole = (
        ((nets - rounds * nets.sum() / rounds.sum()) ** 2).sum()
        for nets in (bets @ sharp.total(), bets @ with_luck)
    )
    groups = np.count_nonzero(rounds)
    share = left / whole if groups > 1 and whole else 0
    least = _LEAST_PLAIN_WEIGHT if groups >= _TRUSTED_GROUPS else USUAL_PLAIN_WEIGHT
    return float(np.clip(share, least, 1))


def _by_row(run: Run, shoe_luck: Array) -> Array:
    """Share out the shoe's luck, which is measured by count, among each count's rows."""
    if not run.scale.rows or not run.luck_removed:
        return shoe_luck
    rounds, usual = rounds_by_count_and_row(run), run.conditions.spots
    rounds = np.where(rounds.any(axis=1, keepdims=True), rounds, np.eye(*rounds.shape))
    # More spots have more luck in a round, and make fewer rounds from the same cards.
    others = run.conditions.other_players + 1
    fewer = (usual + others) / (rounds @ (run.spots + others))
    shares = rounds * (run.spots / usual) * fewer[:, None]
    if run.scale.leaves:  # it is of whole shoes, and by measurement about this much still counts
        shares *= math.sqrt(
            min(_cards_dealt(run) / (usual_cut(run.conditions.rules, run.conditions.seats) or 1), 1)
        )
    return np.asarray(np.einsum("cr,cg->rg", shares, shoe_luck[: len(rounds)]))


def _cards_a_round(run: Run) -> float:
    return usual_cards(run.mean_spots + run.conditions.other_players)


def _cards_dealt(run: Run) -> float:
    """Return roughly how many cards are dealt from a shoe."""
    return _cards_a_round(run) * run.tally.rounds / run.tally.shoes


def variance_left(run: Run) -> float:
    """Estimate what share of the variance of a counter's EV would be left with the luck removed.

    It grows with how far the cards left drift from a fresh shoe's, and with any discards dealt.
    """
    rules, pack = run.conditions.rules, pack_of(run.conditions.rules)
    a_round, dealt = _cards_a_round(run), _cards_dealt(run)
    seen = np.arange(min(math.ceil(dealt), pack.size - 1))
    drift = float((seen / (pack.size - 1) / (pack.size - seen)).mean()) * pack.depletion
    discards = max(usual_cut(rules, run.conditions.seats) + a_round - pack.size, 0) / 2 / dealt
    return min(max(_LEFT_BY_DRIFT * drift + _LEFT_BY_DISCARDS * discards, _LEAST_LEFT), 1)
