"""A side bet made ready for any back end: its table, its stakes by count, and its own count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...errors import CutcardError
from ...strategy.pay_tables import PayTable
from ..records import Array
from ..tally import SideScale
from .count_bins import CountBins

_LARGEST_NET = 10**7  # in ticks, so that a span's squares fit in 64 bits


@dataclass(frozen=True, eq=False)
class SideProgram:
    scale: SideScale
    line_of: Array  # as in a PayTable
    on_bust: bool
    count: CountBins | None  # None where it is bet by the count that sizes the main bet

    @cached_property
    def reads_natural(self) -> bool:
        return not self.on_bust and bool((self.line_of[..., 0] != self.line_of[..., -1]).any())

    def moves_dealer(self, has_hole_card: bool) -> bool:
        """Say whether the dealer may have to draw for this bet alone."""
        return self.on_bust or (self.reads_natural and not has_hole_card)


def side_program(
    table: PayTable, stakes: Sequence[Fraction], counts: range, count: CountBins | None, spots: int
) -> SideProgram:
    """Prepare a side bet for the kernels. `stakes` are in units, for each of the `counts`."""
    steps = math.lcm(*(stake.denominator for stake in stakes))
    pays, staked = (int(pay * table.ticks) for pay in table.pays), (int(s * steps) for s in stakes)
    scale = SideScale(steps, steps * table.ticks, tuple(staked), tuple(pays), counts)
    if int(np.abs(scale.pays).max()) * max(scale.stakes) * spots > _LARGEST_NET:
        raise CutcardError(
            f"The pays and the stakes of {table.name} are too large, or too finely divided, to"
            " count exactly. Use rounder or smaller ones."
        )
    return SideProgram(scale, table.line_of, table.on_bust, count)
