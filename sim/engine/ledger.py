"""A plan's tallies while a back end is adding to them."""

import math
from collections.abc import Callable

import numpy as np

from ..arrays import Array, aligned_zeros
from ..tally import (
    DEPTH_GROUPS,
    EVENTS_SHAPE,
    GROUPS,
    HANDS_SHAPE,
    HAS_EVENT,
    LUCK,
    LUCK_UNIT,
    NET,
    ROUNDS,
    SUMS,
    Scale,
    Tally,
    arrays_of_lines,
    next_milestone,
    optional_shapes,
    segments_at,
    side_shapes,
    stretch_of,
)
from .cpu.dealing import LANES
from .luck import KERNEL_UNIT, luck_tables
from .plan import Plan


class SideLedger:
    """Its arrays are empty where there is no side bet.

    `sums` has the moments last. Each lane counts its own `lines`, so that none waits for another.
    """

    def __init__(self, scale: Scale) -> None:
        shapes = side_shapes(scale, 0)
        rows, moments, groups = shapes.get("side", (0, 0, 0))
        self.sums = np.zeros((rows, groups, moments), np.int64)
        self.lines = np.zeros((*shapes.get("side_lines", (0, 0)), LANES), np.int64)
        self._nets: dict[int, Array] = {}  # so far, by the end of each stretch of shoes

    def note(self, stretch: int) -> None:
        if self.lines.size:
            self._nets[stretch] = self.sums[..., NET].sum(axis=1)

    def arrays(self) -> dict[str, Array]:
        if not self.lines.size:
            return {}
        history = np.zeros((max(self._nets, default=0) + 1, len(self.sums)), np.int64)
        if self._nets:
            history[list(self._nets)] = np.diff(list(self._nets.values()), axis=0, prepend=0)
        sums = self.sums.transpose(0, 2, 1).copy()
        return {
            "side": sums,
            "side_lines": self.lines.sum(axis=2),
            "side_history": history[..., None],
        }


_FINER = LUCK_UNIT // KERNEL_UNIT
_BY_DEPTH = "depth_sums", "depth_cells", "depth_shoe_luck"


class Ledger:
    """Each array is a tally's, with the program first, and as large as any program needs.

    `sums` has the moments last, so that a round is filed in one line of the cache.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan, self.scales = plan, [plan.scale(program) for program in plan.programs]
        programs, bins = len(self.scales), max(scale.lines for scale in self.scales)
        places = max(scale.cells for scale in self.scales)
        self.sums = _in_lines((programs, bins, GROUPS, SUMS))
        self.histograms = np.zeros((programs, bins, places), np.int64)
        self.hands = np.zeros((programs, *HANDS_SHAPE[:-1], SUMS), np.int64)  # in the order dealt
        self.shoe_luck = np.zeros((programs, bins * plan.remove_luck, GROUPS), np.int64)
        self._centred = np.zeros_like(self.shoe_luck)
        self.events = np.zeros((programs, *EVENTS_SHAPE), np.int64)
        self._events_so_far: dict[int, Array] = {}  # by the end of each stretch of shoes
        self.sides = [SideLedger(scale) for scale in self.scales]
        self.depths = [  # empty without every cut
            {name: _in_lines(optional_shapes(scale, 0)[name]) for name in _BY_DEPTH}
            for scale in self.scales
        ]

    def filled(
        self, play: Callable[[int, int], None], first: int, stop: int, most: int
    ) -> list[Tally]:
        """The tallies, once `play` has added shoes `first` to `stop`, at most so many a call."""
        # Two of each kind: the rounds and the net, and the two parts of luck.
        history = np.zeros((stretch_of(stop - 1) + 1, *self.histograms.shape[:2], 4), np.int64)
        start, before = first, self._totals()
        while start < stop:
            end = min(next_milestone(start), start + most, stop)
            play(start, end)
            self._centre_shoe_luck(start, end)
            history[stretch_of(start)] += (totals := self._totals()) - before
            if self.plan.detail:
                self._events_so_far[stretch_of(start)] = self.events @ HAS_EVENT
            for side in self.sides:
                side.note(stretch_of(start))
            start, before = end, totals
        return [self._tally(who, first, stop, history[:, who]) for who in range(len(self.scales))]

    def _totals(self) -> Array:
        totals = np.zeros((*self.histograms.shape[:2], 4), np.int64)
        for own, histogram, scale in zip(totals, self.histograms, self.scales, strict=True):
            own[:, ROUNDS] = histogram.sum(axis=1)
            own[:, NET] = histogram[:, : len(scale.nets)] @ scale.nets
        if self.plan.remove_luck:
            totals[..., 2] = self.sums[..., LUCK].sum(axis=2) * _FINER
            totals[..., 3] = self._centred.sum(axis=2)
        return totals

    def _centre_shoe_luck(self, first: int, stop: int) -> None:
        """Take off the mean, once for each shoe of a group."""
        if not self.plan.remove_luck:
            return
        groups, shoes = _shoes_by_group(first, stop, GROUPS)
        for added, centred, program in zip(
            self.shoe_luck, self._centred, self.plan.programs, strict=True
        ):
            means = luck_tables(self.plan, program).shoe.means.sum(axis=0)
            own = slice(len(means))
            centred[own, groups] += added[own, groups] * _FINER - np.outer(means, shoes)
            added[own, groups] = 0

    def _tally(self, who: int, first: int, stop: int, history: Array) -> Tally:
        scale, has_luck = self.scales[who], self.plan.remove_luck
        if has_luck:
            self.sums[who, ..., LUCK] *= _FINER
        shoe_luck = self._centred[who] if has_luck else None
        arrays = arrays_of_lines(scale, self.sums[who], self.histograms[who], shoe_luck)
        arrays["history"] = history[:, : scale.height, :2]
        arrays["hands"] = self.hands[who, ..., :LUCK].transpose(0, 2, 1, 3).copy()
        arrays["events"] = self.events[who]
        if self._events_so_far:
            so_far = [events[who] for events in self._events_so_far.values()]
            by_stretch = np.zeros((len(history), HAS_EVENT.shape[1]), np.int64)
            by_stretch[list(self._events_so_far)] = np.diff(so_far, axis=0, prepend=0)
            arrays["events_by_stretch"] = by_stretch
        if has_luck:
            arrays["luck_history"] = history[:, : scale.height, 2:]
        by_depth = self._by_depth(who, first, stop) if scale.cuts else {}
        return Tally.of(stop - first, arrays | by_depth | self.sides[who].arrays())

    def _by_depth(self, who: int, first: int, stop: int) -> dict[str, Array]:
        arrays, plan = self.depths[who], self.plan
        if not plan.remove_luck:
            return {name: arrays[name] for name in _BY_DEPTH[:2]}
        arrays["depth_sums"][..., LUCK] *= _FINER
        arrays["depth_shoe_luck"] *= _FINER
        shoe = luck_tables(plan, plan.programs[who]).shoe
        segments = segments_at(self.scales[who].cuts, plan.rules.burn, shoe.positions)
        groups, shoes = _shoes_by_group(first, stop, DEPTH_GROUPS)
        for segment, means in zip(segments, shoe.means, strict=True):
            arrays["depth_shoe_luck"][segment][:, groups] -= np.outer(means, shoes)
        return arrays


def _in_lines(shape: tuple[int, ...]) -> Array:
    return aligned_zeros(math.prod(shape), np.int64).reshape(shape)


def _shoes_by_group(first: int, stop: int, among: int) -> tuple[Array, Array]:
    """The groups that have any of these shoes, and how many each has."""
    firsts = np.arange(first, min(stop, first + among))
    return firsts % among, (stop - firsts + among - 1) // among
