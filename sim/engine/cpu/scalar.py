"""In the scalar back end each lane goes at its own pace, so it can play any plan."""

from functools import cache, partial

import numpy as np

from ...arrays import Array
from ...compiling.kernels import lean_kernel
from ...tally import Tally
from ..ledger import Ledger
from ..plan import Plan
from .dealing import LANES
from .filing import (
    TallyArrays,
    by_groups,
    file_leavings,
    file_record,
    start_block,
    tally_arrays_for,
)
from .luck import Luck, luck_for
from .round import play_round
from .seating import Seating, seating_for
from .tactics import TacticArrays, first_round, follows_moves, next_round, tactic_arrays_for

MOST_SHOES_A_CALL = 1 << 18
_SPAN_HANDS = 8_000_000


class Scalar:
    def supports(self, plan: Plan) -> bool:
        return True

    def span(self, plan: Plan) -> int:
        return plan.shoes_for(_SPAN_HANDS)

    def warm_up(self, plan: Plan) -> None:
        ScalarSpan(Ledger(plan)).play(0, LANES)

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        ledger = Ledger(plan)
        return ledger.filled(ScalarSpan(ledger).play, first, stop, MOST_SHOES_A_CALL)


class ScalarSpan:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self.arrays = ledger, cache(partial(_arrays, ledger))

    def play(self, first: int, stop: int) -> None:
        numbers = by_groups(first, stop)
        for who in range(len(self._ledger.scales)):
            play_scalar(*self.arrays(who), numbers, np.zeros_like(numbers))

    def finish(self, unfinished: Array) -> None:
        """Finish another back end's shoes. A row has the program, the shoe and the rounds filed."""
        for who in set(unfinished[:, 0].tolist()):
            _, numbers, filed = unfinished[unfinished[:, 0] == who].T.copy()
            seating, luck, tallies, tactics = self.arrays(who)
            already_measured = tallies._replace(shoe_luck=tallies.shoe_luck[:0])
            play_scalar(seating, luck, already_measured, tactics, numbers, filed)


def _arrays(ledger: Ledger, who: int) -> tuple[Seating, Luck, TallyArrays, TacticArrays]:
    plan, program = ledger.plan, ledger.plan.programs[who]
    seating, luck = seating_for(plan, program), luck_for(plan, program)
    return seating, luck, tally_arrays_for(ledger, who), tactic_arrays_for(plan, program)


@lean_kernel
def play_scalar(
    seating: Seating,
    luck: Luck,
    tallies: TallyArrays,
    tactics: TacticArrays,
    numbers: Array,
    filed: Array,
) -> None:
    """Play the shoes with these `numbers`, and tally all but the rounds already `filed` of each."""
    for first in range(0, len(numbers), LANES):
        start_block(seating, luck, tallies, numbers[first:])
        for lane in range(min(LANES, len(numbers) - first)):
            tallies.pending[0].filed[lane] = filed[first + lane]
        first_round(seating, tactics)
        while seating.record[0].count:
            play_round(seating, luck)
            file_record(seating, tallies, tactics)
            next_round(seating, tactics)
        if follows_moves(tactics):
            file_leavings(tallies, tactics.state[0])
