"""A tally is what playing leaves behind: whole numbers, which add exactly in any order.

A round belongs to the *segment* of the shoe in which it starts. Each segment ends at a cut.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .errors import ResultError
from .game.cards import CARDS
from .game.rules import Rules, cut_for

# Shoe i belongs to group i % GROUPS. The groups are independent, so their spread gives the errors.
GROUPS = 1024
DEPTH_GROUPS = 64  # by depth there are fewer, to keep the arrays small
ROUNDS, NET, SQUARES = range(3)
STAKED, CROSS = 0, 3  # a side bet has these beside its NET and SQUARES
# These are the columns of `side_rounds`. Its entries are in order, and differ in the first four.
IN_SEGMENT, IN_ROW, MAIN_NET, SIDE_NET, TIMES = range(5)
LUCK, SUMS = 3, 4  # in a line's sums, after the three moments comes the cards' luck
CARDS_LUCK, SHOE_LUCK = range(2)
LUCK_UNIT = 1 << 32  # to a bet
_HISTORY_BITS = 3
# The arrays whose last axis is the group.
BY_GROUP = {"moments", "luck", "plain", "side", "census", "leavings"}
_ALWAYS = "moments", "histogram", "history", "hands", "events"


class Event(IntFlag):
    NATURAL = auto()
    BUST = auto()
    DOUBLE = auto()
    SPLIT = auto()
    SURRENDER = auto()
    INSURANCE = auto()


HANDS_SHAPE = (len(CARDS), len(CARDS), len(CARDS), 3)
EVENTS_SHAPE = (1 << len(Event),)
# By set of events: whether it has each event, and last a column that counts every set.
HAS_EVENT = np.array([[*(each & own > 0 for own in Event), True] for each in range(*EVENTS_SHAPE)])
# A spot's round is of one kind. Where it has several of these events, the first of them decides.
_KIND_EVENTS = {
    "natural": Event.NATURAL,
    "split": Event.SPLIT,
    "doubled": Event.DOUBLE,
    "surrendered": Event.SURRENDER,
}
KINDS = (*_KIND_EVENTS, "other")
# This says, by kind and by set of events, whether that set is of that kind.
IS_KIND = np.equal.outer(
    range(len(KINDS)),
    HAS_EVENT[:, [*map(list(Event).index, _KIND_EVENTS.values()), -1]].argmax(axis=1),
)


class SideScale(NamedTuple):
    """This says what a side bet's tallies stand for. A stake times a pay is a result in ticks."""

    steps: int  # stakes are counted in whole steps, this many to a unit
    ticks: int  # to a unit
    stakes: tuple[int, ...]  # by the bin of the count that sizes it
    pays: tuple[int, ...]  # by line
    counts: range  # of those bins

    @property
    def nets(self) -> Array:
        """This is what one unit wins on each line, in units."""
        return np.asarray(np.array(self.pays) * self.steps / self.ticks)


class TallyRow(NamedTuple):
    """All the rounds in one row of a tally have this count, these spots and this bet."""

    at_count: int | None  # None under cover, where a bet is met at many counts
    spots: int
    bet: float | None  # in units. None is the ramp's, which is put on afterwards.


class Scale(NamedTuple):
    """A scale says what a tally's axes stand for.

    The kernels file in *lines*: the tally's rows; under cover a *census*, which has the same rounds
    by count; and last, a line that counts leavings.
    """

    ticks: int  # money is counted in whole ticks, this many to a bet
    nets: tuple[int, ...]  # every net result that a round can have, in ticks
    counts: range  # the count of each bin; one bin for a strategy that doesn't count
    side: SideScale | None = None
    rows: tuple[TallyRow, ...] = ()  # under tactics: one for each bin, and then any others
    leaves: bool = False
    cuts: tuple[int, ...] = ()  # where it is also tallied by depth

    @property
    def height(self) -> int:
        return len(self.rows or self.counts)

    def spots(self, usual: int) -> Array:
        """Return each row's number of spots. Without tactics, it is the table's `usual` one."""
        return np.array([row.spots for row in self.rows] or [usual] * self.height)

    @property
    def covered(self) -> bool:
        return bool(self.rows) and self.rows[-1].at_count is None

    @property
    def lines(self) -> int:
        return self.height + (len(self.counts) if self.covered else 0) + self.leaves

    @property
    def cells(self) -> int:
        """A line has this many cells: for a row's net results, or for a count's rows of cover."""
        return max(len(self.nets), self.height - len(self.counts) if self.covered else 0)


@dataclass(frozen=True, eq=False)
class Tally:
    """A tally adds up rounds at one unit a spot, binned by the count at which the bet was made.

    Tactics add rows after the bins: see `Scale`.
    A run may ask for `optional` arrays too, by the names in `optional_shapes`.
    """

    shoes: int
    moments: Array  # [bin, ROUNDS | NET | SQUARES, group]
    histogram: Array  # [bin, net]
    history: Array  # [stretch of shoes, bin, ROUNDS | NET]
    hands: Array  # [first card, second card, upcard, ROUNDS | NET | SQUARES]; zero without detail
    events: Array  # spots played, by their set of Events; zero without detail
    optional: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def empty(cls, scale: Scale) -> "Tally":
        shapes = array_shapes(scale, stretches=0)
        return cls.of(0, {name: np.zeros(shape, np.int64) for name, shape in shapes.items()})

    @classmethod
    def of(cls, shoes: int, arrays: Mapping[str, Array]) -> "Tally":
        optional = {name: array for name, array in arrays.items() if name not in _ALWAYS}
        return cls(shoes, **{name: arrays[name] for name in _ALWAYS}, optional=optional)

    @property
    def arrays(self) -> dict[str, Array]:
        return {name: getattr(self, name) for name in _ALWAYS} | dict(self.optional)

    @cached_property
    def rounds(self) -> int:
        return int(self.histogram.sum())

    @cached_property
    def groups(self) -> int:
        """This many of the groups have any shoes."""
        return int(np.count_nonzero(self.moments[:, ROUNDS].any(axis=0)))

    def __add__(self, other: "Tally") -> "Tally":
        """Add two tallies. An optional array that only one has is taken as zero in the other."""
        sums = self.arrays
        for name, array in other.arrays.items():
            if name not in sums:
                sums[name] = array
            elif name == "side_rounds":
                sums[name] = gathered(np.concatenate([sums[name], array]))
            else:
                sums[name] = _sum(sums[name], array)
        squares = [sums[name][:, SQUARES].min() for name in ("moments", "side") if name in sums]
        if min(*squares, sums["hands"][..., SQUARES].min()) < 0:
            raise ResultError("These are too many rounds to count exactly at such odd payouts.")
        return Tally.of(self.shoes + other.shoes, sums)


def gathered(entries: Array) -> Array:
    """Put entries of `side_rounds` in order, and add up those that are of the same rounds."""
    entries = entries[np.lexsort(entries[:, :TIMES].T[::-1])]
    is_first = np.ones(len(entries), bool)
    is_first[1:] = (entries[1:, :TIMES] != entries[:-1, :TIMES]).any(axis=1)
    distinct = entries[is_first]
    distinct[:, TIMES] = np.add.reduceat(entries[:, TIMES], np.flatnonzero(is_first))
    return distinct


def _sum(first: Array, second: Array) -> Array:
    """Add two arrays, of which one may have fewer stretches of shoes than the other."""
    shorter, longer = sorted((first, second), key=len)
    total = longer.copy()
    total[: len(shorter)] += shorter
    return total


def arrays_of_lines(
    scale: Scale, sums: Array, cells: Array, shoe_luck: Array | None
) -> dict[str, Array]:
    """Make a tally's arrays from `sums` by line and group, `cells` by line and any `shoe_luck`."""
    rows, bins = scale.height, len(scale.counts)
    arrays = {
        "moments": sums[:rows, :, :LUCK].transpose(0, 2, 1).copy(),
        "histogram": cells[:rows, : len(scale.nets)],
    }
    if shoe_luck is not None:
        by_row = np.pad(shoe_luck[:bins], [(0, rows - bins), (0, 0)])
        arrays["luck"] = np.stack([sums[:rows, :, LUCK], by_row], axis=1)
    if scale.covered:
        arrays["census"] = sums[rows : rows + bins].transpose(0, 2, 1).copy()
        arrays["census_rows"] = cells[rows : rows + bins, : rows - bins]
    if scale.leaves:
        arrays["leavings"] = sums[scale.lines - 1 : scale.lines, :, ROUNDS].copy()
    return arrays


def array_shapes(scale: Scale, stretches: int) -> dict[str, tuple[int, ...]]:
    bins = scale.height
    return {
        "moments": (bins, 3, GROUPS),
        "histogram": (bins, len(scale.nets)),
        "history": (stretches, bins, 2),
        "hands": HANDS_SHAPE,
        "events": EVENTS_SHAPE,
    }


def optional_shapes(scale: Scale, stretches: int) -> dict[str, tuple[int, ...]]:
    """Return the shape of every optional array that a tally, and so a saved run, may have."""
    bins, counts, segments = scale.height, len(scale.counts), len(scale.cuts)
    return {
        "luck": (bins, 2, GROUPS),  # CARDS_LUCK and SHOE_LUCK
        "luck_history": (stretches, bins, 2),
        # After a merge: the ROUNDS and NET of the runs whose luck wasn't measured.
        "plain": (bins, 2, GROUPS),
        "plain_history": (stretches, bins, 2),
        "census": (counts, SUMS, GROUPS),
        "census_rows": (counts, bins - counts),  # how often each count had each row of cover
        "leavings": (1, GROUPS),
        "events_by_stretch": (stretches, len(Event) + 1),  # the spots with each, and all spots
        # The spots of each kind, their NET, and for SQUARES that times the whole round's NET.
        "kinds_by_stretch": (stretches, bins, len(KINDS), 3),
        "depth_sums": (segments, scale.lines, DEPTH_GROUPS, SUMS),
        "depth_cells": (segments, scale.lines, scale.cells),
        "depth_shoe_luck": (segments, counts, DEPTH_GROUPS),
        **side_shapes(scale, stretches),
    }


def side_shapes(scale: Scale, stretches: int) -> dict[str, tuple[int, ...]]:
    """Return the shapes of a side bet's arrays. It has its own stakes, and the main bet's rows.

    `side_rounds` lists the pairs of results that came, so `stretches` stands for its length.
    """
    if scale.side is None:
        return {}
    rows, lines = scale.height, (len(scale.side.counts), len(scale.side.pays))
    return {
        "side": (rows, 4, GROUPS),  # STAKED, NET, SQUARES, and CROSS: NET by the main NET
        "side_history": (stretches, rows, 1),  # of the NET
        "side_lines": lines,  # spots, staked or not
        "side_rounds": (stretches, TIMES + 1),
        "depth_side": (len(scale.cuts), scale.lines, DEPTH_GROUPS, 4),
        "depth_side_lines": (len(scale.cuts), *lines),
    }


def next_milestone(shoes: int, bits: int = _HISTORY_BITS) -> int:
    """Return the next number with no more than `bits` significant bits."""
    step = 1 << max(shoes.bit_length() - bits, 0)
    return shoes - shoes % step + step


def stretch_of(shoe: int) -> int:
    """Return how many milestones come before this shoe, which is its place in a tally's history."""
    dropped = max(shoe.bit_length() - _HISTORY_BITS, 0)
    return (dropped << (_HISTORY_BITS - 1)) + (shoe >> dropped)


def _round_cuts(rules: Rules, parts_of_a_deck: int) -> set[int]:
    """Return the cuts of a whole shoe at each such part of a deck, and at each multiple of 5%."""
    size = int(rules.decks) * rules.deck_size
    by_decks = range(0, size, rules.deck_size // parts_of_a_deck)
    return {*by_decks, *(cut_for(percent, size) for percent in range(25, 100, 5))}


def cuts_within(rules: Rules) -> tuple[int, ...]:
    """Return the cuts at each quarter deck and each multiple of 5%, up to the rules' own."""
    assert rules.cut
    cuts = {*_round_cuts(rules, 4), rules.cut}
    return tuple(sorted(cut for cut in cuts if rules.burn < cut <= rules.cut))


def main_cuts_within(rules: Rules) -> tuple[int, ...]:
    """Return the shallower cuts that are worth a run each: the half decks and multiples of 5%.

    They start at half the shoe, or at two thirds of the rules' own cut if that is less.
    """
    assert rules.cut
    cuts = _round_cuts(rules, 2)
    shallowest = min(rules.decks * rules.deck_size / 2, 2 * rules.cut / 3)
    return tuple(cut for cut in cuts_within(rules)[:-1] if cut in cuts and cut >= shallowest)


def segments_at(cuts: tuple[int, ...], burnt: int, positions: Array) -> Array:
    return np.minimum(np.searchsorted(cuts, positions + burnt, side="right"), max(len(cuts) - 1, 0))


def tally_to(tally: Tally, scale: Scale, cut: int) -> Tally:
    """Return the tally of the same shoes, had they been cut there, in `DEPTH_GROUPS` groups."""
    segments = scale.cuts.index(cut) + 1
    sums, cells = (
        tally.optional[name][:segments].sum(axis=0) for name in ("depth_sums", "depth_cells")
    )
    spare, shoe_luck = (0, GROUPS - DEPTH_GROUPS), tally.optional.get("depth_shoe_luck")
    if shoe_luck is not None:
        shoe_luck = np.pad(shoe_luck[:segments].sum(axis=0), [(0, 0), spare])
    arrays = arrays_of_lines(scale, np.pad(sums, [(0, 0), spare, (0, 0)]), cells, shoe_luck)
    # The order of the shoes is lost, so the groups stand in for stretches of them.
    filled = np.flatnonzero(arrays["moments"][:, ROUNDS].any(axis=0))
    arrays["history"] = arrays["moments"][:, [ROUNDS, NET]][..., filled].transpose(2, 0, 1)
    if "luck" in arrays:
        arrays["luck_history"] = arrays["luck"][..., filled].transpose(2, 0, 1)
    if scale.side:
        side = tally.optional["depth_side"][:segments, : scale.height].sum(axis=0)
        arrays["side"] = np.pad(side, [(0, 0), spare, (0, 0)]).transpose(0, 2, 1)
        arrays["side_history"] = arrays["side"][:, [NET]][..., filled].transpose(2, 0, 1)
        arrays["side_lines"] = tally.optional["depth_side_lines"][:segments].sum(axis=0)
        entries = tally.optional["side_rounds"]
        entries = entries[entries[:, IN_SEGMENT] < segments]
        entries[:, IN_SEGMENT] = 0
        arrays["side_rounds"] = gathered(entries)
    no_detail = {"hands": np.zeros_like(tally.hands), "events": np.zeros_like(tally.events)}
    return Tally.of(tally.shoes, arrays | no_detail)
