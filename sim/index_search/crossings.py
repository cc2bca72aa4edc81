"""This module finds where one play overtakes its rival, from trials of both at every count."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..statistics.estimate import NORMAL_95

# A play must beat basic strategy, and a second index the first alone, by so many standard errors.
_SURE, _VERY_SURE = 2.0, 4.0
_SLOPE_REACH = 0.1  # a slope is taken over this part of the counts, on each side


class Evidence(NamedTuple):
    """This is the evidence on whether to take an action, by group of trials and count.

    Each figure is a mean for a round dealt. The groups are independent, and so give the errors.
    """

    met: Array  # how often the question came up
    counted: Array  # that, times the count before it was rounded
    taking: Array  # what taking the action gains, on hands where basic strategy doesn't take it
    declining: Array  # what declining it gains, on the other hands

    @property
    def seen(self) -> Array:
        """Return the bins in which the question came up."""
        return np.flatnonzero(self.met.sum(axis=0) > 0)

    def places(self) -> Array:
        """Return the mean count before rounding, for each bin that was `seen`."""
        return np.asarray(self.counted.sum(axis=0)[self.seen] / self.met.sum(axis=0)[self.seen])

    def advantages(self) -> tuple[Array, Array]:
        """Return the action's lead over its rival on one hand, for each bin that was `seen`.

        Each group's part in the error of that lead comes with it.
        """
        seen = self.seen
        met, lead = self.met[:, seen], (self.taking - self.declining)[:, seen]
        advantage = lead.sum(axis=0) / met.sum(axis=0)
        return advantage, (lead - advantage * met) / met.mean(axis=0)

    def gains(self, answer: "Turning") -> Array:
        """Return what playing by this answer gains on basic strategy, by group."""
        takes = answer.takes(self.met.shape[1])
        return np.asarray(np.where(takes, self.taking, self.declining).sum(axis=1))


class Turning(NamedTuple):
    """The action is taken from the first of the `turns` up to any second. They are bins."""

    turns: tuple[int, ...]
    excepted: bool  # it is taken at all the other counts instead

    def takes(self, bins: int) -> Array:
        return np.asarray(
            np.searchsorted(self.turns, np.arange(bins), "right") % 2 != self.excepted
        )

    def takes_from(self, turn: int) -> bool:
        return (self.turns.index(turn) == 0) != self.excepted

    def only(self, turn: int) -> "Turning":
        """Return the answer that has this turn and no other."""
        return Turning((turn,), not self.takes_from(turn))


class Crossing(NamedTuple):
    """A crossing is the count, before rounding, at which two plays are worth the same."""

    at: float
    error: float

    @property
    def is_pinned(self) -> bool:
        """This says whether the crossing is known to within one count."""
        return NORMAL_95 * self.error <= 1


def standard_error(by_group: Array) -> Array:
    """Return the standard error of the mean over the first axis."""
    return np.asarray(by_group.std(axis=0, ddof=1) / math.sqrt(len(by_group)))


def best_answer(evidence: Evidence) -> Turning | None:
    """Return the one or two turns that gain most, or None if they can't be shown to beat basic."""
    seen, last = evidence.seen, evidence.met.shape[1] - 1
    inner = seen[(seen > 0) & (seen < last)]  # the end bins hold all the counts beyond
    leads = (evidence.taking - evidence.declining).mean(axis=0)[inner]
    if (leads < 0).all() or (leads > 0).all():
        return None
    best = max(Turning((), False), Turning((), True), key=lambda each: evidence.gains(each).mean())
    for turns, errors in (1, 0), (2, _VERY_SURE):
        for excepted in False, True:
            places = _best_turns(-leads if excepted else leads, turns)
            answer = Turning(tuple(inner[places].tolist()), excepted)
            if places and _is_gain(evidence.gains(answer) - evidence.gains(best), errors):
                best = answer
    return best if best.turns and _is_gain(evidence.gains(best), _SURE) else None


def _best_turns(leads: Array, turns: int) -> list[int]:
    """Return the place from which the action gains most and, with two turns, where to stop."""
    rises = np.flatnonzero((leads[:-1] < 0) & (leads[1:] >= 0)) + 1
    falls = np.flatnonzero((leads[:-1] >= 0) & (leads[1:] < 0)) + 1
    stops = falls if turns == 2 else np.array([len(leads)])
    if not len(rises) or not len(stops) or rises[0] >= stops[-1]:
        return []
    before = np.cumsum(np.append(0, leads))
    gains = np.where(rises[:, None] < stops, before[stops] - before[rises, None], -np.inf)
    rise, stop = np.unravel_index(gains.argmax(), gains.shape)
    return [int(rises[rise]), int(stops[stop])][:turns]


def _is_gain(by_group: Array, errors: float) -> bool:
    return bool(by_group.mean() > errors * standard_error(by_group))


def crossing_at(evidence: Evidence, turn: int) -> Crossing:
    """Find the crossing on the straight line between the counts on either side of a turn.

    Its error is that of the line's height there, over its slope, or over the slope through a few
    more counts if that is less.
    """
    places, (advantage, by_group) = evidence.places(), evidence.advantages()
    above = int(np.searchsorted(evidence.seen, turn))
    rise = float(advantage[above] - advantage[above - 1])
    part = min(max(-float(advantage[above - 1]) / rise, 0), 1)
    count = float(places[above - 1] + part * (places[above] - places[above - 1]))
    error = float(standard_error((1 - part) * by_group[:, above - 1] + part * by_group[:, above]))
    reach = max(round(_SLOPE_REACH * len(places)), 1)
    near = slice(max(above - reach, 0), above + reach)
    across = places[near] - places[near].mean()
    slope = float((across * advantage[near]).sum() / (across * across).sum())
    is_met = (evidence.met[:, evidence.seen[above - 1 : above + 1]] > 0).mean() > 0.5
    span = float(places[-1] - places[0])  # where the trials can't say, it may be anywhere
    flattest = min(abs(slope), abs(rise) / float(places[above] - places[above - 1]))
    return Crossing(count, min(error / flattest, span) if is_met and slope * rise > 0 else span)


def doubtful_bins(evidence: Evidence, answer: Turning | None) -> Array:
    """Return the bins beside a turn, and those where it isn't yet clear which play is better."""
    seen, (advantage, by_group) = evidence.seen, evidence.advantages()
    doubtful = np.abs(advantage) < _VERY_SURE * standard_error(by_group)
    for above in np.searchsorted(seen, answer.turns if answer else ()).tolist():
        doubtful[above - 1 : above + 1] = True
    return np.asarray(seen[doubtful])
