"""A ledger holds a plan's tallies while a back end is adding to them."""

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
    IS_KIND,
    LUCK,
    LUCK_UNIT,
    NET,
    ROUNDS,
    SUMS,
    TIMES,
    Scale,
    Tally,
    arrays_of_lines,
    gathered,
    next_milestone,
    optional_shapes,
    segments_at,
    side_shapes,
    stretch_of,
)
from .cpu.dealing import LANES
from .luck import KERNEL_UNIT, luck_tables
from .plan import NO_LIMIT, Plan

CELL_SHIFT, SIDE_NET_OFFSET = 32, 1 << 31  # These make one key of a round's cell and side net.
_MOST_SLOTS = 1 << 19


class SideLedger:
    """These arrays hold one program's side bet, and are empty where it has none.

    `sums` has the moments last. A tally also wants the pairs of a main and a side result. At one
    spot and one cut it `lists_pairs` for nothing if there is room, by counting the `lines` apart
    for each cell of the main bet. Otherwise each lane counts its own, so that none waits for
    another, and the few pairs that ever come are in `pairs`. That is a hash table of keys and
    rounds, whose empty slots have the key 0.
    """

    def __init__(self, plan: Plan, scale: Scale, cells: int) -> None:
        """Make room for a side bet beside a histogram that has so many `cells` in a line."""
        shapes, self._scale, self._cells = side_shapes(scale, 0), scale, cells
        rows, moments, groups = shapes.get("side", (0, 0, 0))
        self.sums = np.zeros((rows, groups, moments), np.int64)
        spots, lines = int(scale.spots(plan.spots).max()), shapes.get("side_lines", (0, 0))
        is_small = scale.lines * cells * math.prod(lines) <= _MOST_SLOTS
        self.lists_pairs = spots == 1 and is_small and not scale.cuts
        sets = scale.lines * cells if self.lists_pairs else LANES
        self.lines = np.zeros((sets, *lines), np.int64)
        self.depth_sums = np.zeros(shapes.get("depth_side", 0), np.int64)
        self.depth_lines = np.zeros(shapes.get("depth_side_lines", 0), np.int64)
        self._nets: dict[int, Array] = {}  # so far, by the end of each stretch of shoes

        wanted = 0 if self.lists_pairs else 2 * _possible_pairs(scale, spots)
        slots = min(1 << wanted.bit_length(), _MOST_SLOTS) if wanted else 0
        self.pairs, self._may_fill = np.zeros((slots, 2), np.int64), wanted > slots
        self._entries = np.zeros((0, TIMES + 1), np.int64)
        # Every round takes three cards, so this many shoes can't fill half of the table.
        self.most_shoes = slots // 2 // (plan.depth // 3 + 1) if self._may_fill else NO_LIMIT

    def note(self, stretch: int, stop: int) -> None:
        """Note the net result up to shoe `stop`, and make room in `pairs` for `most_shoes`."""
        if self.lines.size:
            self._nets[stretch] = self.sums[:, :stop, NET].sum(axis=1)
        if self._may_fill and np.count_nonzero(self.pairs[:, 0]) > len(self.pairs) // 4:
            self._empty_pairs()

    def _empty_pairs(self) -> None:
        used = np.flatnonzero(self.pairs[:, 0])
        (keys, rounds), self.pairs[used] = self.pairs[used].T, 0
        cells, side_nets = np.divmod(keys, 1 << CELL_SHIFT)
        self._enter(cells, side_nets - SIDE_NET_OFFSET, rounds)

    def _enter(self, cells: Array, side_nets: Array, rounds: Array) -> None:
        lines, places = np.divmod(cells, self._cells)
        nets = np.array(self._scale.nets)[places], side_nets
        entries = np.column_stack([*np.divmod(lines, self._scale.lines), *nets, rounds])
        self._entries = gathered(np.concatenate([self._entries, entries]))

    def arrays(self) -> dict[str, Array]:
        if not (side := self._scale.side):
            return {}
        history = np.zeros((1, len(self.sums)), np.int64)
        if self._nets:
            history = _by_stretch(self._nets, max(self._nets) + 1)
        if self.lists_pairs:
            cells, bins, lines = made = self.lines.nonzero()
            self._enter(cells, np.outer(side.stakes, side.pays)[bins, lines], self.lines[made])
        else:
            self._empty_pairs()
        by_depth = {"depth_side": self.depth_sums, "depth_side_lines": self.depth_lines}
        return {
            "side": self.sums.transpose(0, 2, 1).copy(),
            "side_lines": self.lines.sum(axis=0),
            "side_history": history[..., None],
            "side_rounds": self._entries,
            **(by_depth if self._scale.cuts else {}),
        }


def _possible_pairs(scale: Scale, spots: int) -> int:
    """Return a bound on the different keys that the rounds of a side bet can have."""
    if scale.side is None:
        return 0
    sums_of_pays = math.comb(len(set(scale.side.pays)) + spots - 1, spots)
    cells = max(len(scale.cuts), 1) * scale.height * len(scale.nets)
    return cells * len(set(scale.side.stakes)) * sums_of_pays


_FINER = LUCK_UNIT // KERNEL_UNIT
_BY_DEPTH = "depth_sums", "depth_cells", "depth_shoe_luck"


class Ledger:
    """A ledger has a tally's arrays, each with the program first and as large as any program needs.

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
        self._mean_shoe_luck = np.zeros(self.shoe_luck.shape[:2], np.int64)  # of one shoe, by bin
        for own, program in zip(self._mean_shoe_luck, plan.programs, strict=True):
            if plan.remove_luck:
                means = luck_tables(plan, program).shoe.means.sum(axis=0)
                own[: len(means)] = means
        # This is by line and set of events, with the sums of a tally's `kinds_by_stretch`.
        self.events = np.zeros((programs, bins * plan.detail, *EVENTS_SHAPE, SUMS), np.int64)
        self._events_so_far: dict[int, Array] = {}  # by the end of each stretch of shoes
        self._kinds_so_far: dict[int, Array] = {}
        self.sides = [SideLedger(plan, scale, places) for scale in self.scales]
        self.depths = [  # empty without every cut
            {name: _in_lines(optional_shapes(scale, 0)[name]) for name in _BY_DEPTH}
            for scale in self.scales
        ]

    def filled(
        self, play: Callable[[int, int], None], first: int, stop: int, most: int
    ) -> list[Tally]:
        """Have `play` add shoes `first` to `stop`, at `most` so many a call. Return the tallies."""
        most = min(most, *(side.most_shoes for side in self.sides))
        # Two of each kind: the rounds and the net, and the two parts of luck.
        history = np.zeros((stretch_of(stop - 1) + 1, *self.histograms.shape[:2], 4), np.int64)
        # A run's first stretches are too short to fill a block. But each of their shoes is alone in
        # its group, so they are played together and told apart afterwards. Events have no groups.
        together = 0 if self.plan.detail else min(GROUPS, stop)
        start, played, before = first, first, np.zeros_like(history[0])
        while start < stop:
            end = min(next_milestone(start), start + most, stop)
            if played < end:
                reach = max(end, min(together, played + most))
                play(played, reach)
                played = reach
            history[stretch_of(start)] += (totals := self._totals(first, end)) - before
            if self.plan.detail:
                self._events_so_far[stretch_of(start)] = self._spots_by_events() @ HAS_EVENT
                self._kinds_so_far[stretch_of(start)] = IS_KIND @ self.events[..., :LUCK]
            for side in self.sides:
                side.note(stretch_of(start), end)
            start, before = end, totals
        return [self._tally(who, first, stop, history[:, who]) for who in range(len(self.scales))]

    def _spots_by_events(self) -> Array:
        return np.asarray(self.events[..., ROUNDS].sum(axis=1))

    def _totals(self, first: int, stop: int) -> Array:
        """Return the sums that a history has, of the shoes from `first` to `stop`."""
        sums, totals = self.sums[:, :, :stop], np.zeros((*self.sums.shape[:2], 4), np.int64)
        for moment in ROUNDS, NET:
            totals[..., moment] = sums[..., moment].sum(axis=2)
        if self.plan.remove_luck:
            of_shoes = self.shoe_luck[..., :stop].sum(axis=2) * _FINER
            totals[..., 2] = sums[..., LUCK].sum(axis=2) * _FINER
            totals[..., 3] = of_shoes - self._mean_shoe_luck * (stop - first)
        return totals

    def _centred_shoe_luck(self, who: int, first: int, stop: int) -> Array:
        """Subtract the mean once for each shoe of a group. Any overflow of integers cancels."""
        groups, shoes = _shoes_by_group(first, stop, GROUPS)
        centred = self.shoe_luck[who] * _FINER
        centred[:, groups] -= np.outer(self._mean_shoe_luck[who], shoes)
        return np.asarray(centred)

    def _tally(self, who: int, first: int, stop: int, history: Array) -> Tally:
        scale, has_luck = self.scales[who], self.plan.remove_luck
        if has_luck:
            self.sums[who, ..., LUCK] *= _FINER
        shoe_luck = self._centred_shoe_luck(who, first, stop) if has_luck else None
        arrays = arrays_of_lines(scale, self.sums[who], self.histograms[who], shoe_luck)
        arrays["history"] = history[:, : scale.height, :2]
        arrays["hands"] = self.hands[who, ..., :LUCK].transpose(0, 2, 1, 3).copy()
        arrays["events"] = self._spots_by_events()[who]
        if self._events_so_far:
            arrays["events_by_stretch"] = _by_stretch(self._events_so_far, len(history))[:, who]
            kinds = _by_stretch(self._kinds_so_far, len(history))
            arrays["kinds_by_stretch"] = kinds[:, who, : scale.height]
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


def _by_stretch(so_far: dict[int, Array], stretches: int) -> Array:
    """Turn the totals at the ends of some stretches of shoes into what each stretch added."""
    added = np.diff(list(so_far.values()), axis=0, prepend=0)
    every = np.zeros((stretches, *added.shape[1:]), np.int64)
    every[list(so_far)] = added
    return every


def _in_lines(shape: tuple[int, ...]) -> Array:
    """Return zeros that start on a line of the processor's cache."""
    return aligned_zeros(math.prod(shape), np.int64).reshape(shape)


def _shoes_by_group(first: int, stop: int, among: int) -> tuple[Array, Array]:
    """Return the groups that have any of these shoes, and how many each has."""
    firsts = np.arange(first, min(stop, first + among))
    return firsts % among, (stop - firsts + among - 1) // among
