"""The scalar back end, in which each lane goes at its own pace. It plays any plan."""

from functools import cache, partial

import numpy as np

from ...arrays import Array
from ...compiling.kernels import lean_kernel
from ...tally import Tally
from ..ledger import Ledger
from ..plan import Plan
from .dealing import LANES
from .filing import Books, books_for, by_groups, file_leavings, file_record, start_block
from .luck import Luck, luck_for
from .round import play_round
from .seating import Seating, seating_for
from .tactics import Conduct, conduct_for, first_round, follows_moves, next_round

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
        """Finish shoes that another back end left, each given as its program, number and rounds
        filed.
        """
        for who in set(unfinished[:, 0].tolist()):
            _, numbers, filed = unfinished[unfinished[:, 0] == who].T.copy()
            seating, luck, books, conduct = self.arrays(who)
            already_measured = books._replace(shoe_luck=books.shoe_luck[:0])
            play_scalar(seating, luck, already_measured, conduct, numbers, filed)


def _arrays(ledger: Ledger, who: int) -> tuple[Seating, Luck, Books, Conduct]:
    plan, program = ledger.plan, ledger.plan.programs[who]
    seating, luck = seating_for(plan, program), luck_for(plan, program)
    return seating, luck, books_for(ledger, who), conduct_for(plan, program)


@lean_kernel
def play_scalar(
    seating: Seating,
    luck: Luck,
    books: Books,
    conduct: Conduct,
    numbers: Array,
    filed: Array,
) -> None:
    """Play the shoes with these `numbers`, and tally all but the rounds already `filed` of each."""
    for first in range(0, len(numbers), LANES):
        start_block(seating, luck, books, numbers[first:])
        for lane in range(min(LANES, len(numbers) - first)):
            books.desk[0].filed[lane] = filed[first + lane]
        first_round(seating, conduct)
        while seating.record[0].count:
            play_round(seating, luck)
            file_record(seating, books, conduct)
            next_round(seating, conduct)
        if follows_moves(conduct):
            file_leavings(books, conduct.bearing[0])
