"""This back end plays a table at which some strategy is asked as the cards come.

A call of Python costs as much as hundreds of rounds, so it plays many blocks of shoes together.
"""

import numpy as np

from ...arrays import Array
from ...compiling.kernels import lazy_subroutine, lean_kernel, subroutine
from ...tally import Tally
from ..ledger import Ledger
from ..plan import Plan
from .asking import ask_for_bets, ask_seats, block_of, finish_block, luck_of, shoes_at_once
from .dealing import LANES, MAX_POSITIONS
from .filing import TallyArrays, file_leavings, file_record, start_block, tally_arrays_for
from .luck import Luck, luck_for
from .seating import ASKING_ALONE, RECORDING, REPLAYING, Seating, repeated, seating_for
from .tactics import TacticArrays, first_round, follows_moves, next_round, tactic_arrays_for

_BLOCKS = 32
_SPAN_HANDS = 500_000


class AskedTable:
    def supports(self, plan: Plan) -> bool:
        return plan.asks

    def span(self, plan: Plan) -> int:
        return max(plan.shoes_for(_SPAN_HANDS), _BLOCKS * LANES)

    def warm_up(self, plan: Plan) -> None:
        if not plan.is_live:  # which would be asked about these rounds twice
            self.play(plan, 0, 1)

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        """Return the tally of a plan that has one program."""
        ledger = Ledger(plan)
        return ledger.filled(_Span(ledger, first, stop).play, first, stop, stop - first)


class _Span:
    """This plays some shoes into a ledger, which takes them a stretch at a time.

    A run's first stretches are only a few shoes each. So that a strategy is still asked about
    thousands of hands at a call, those are first played together, and their answers are taped.
    """

    def __init__(self, ledger: Ledger, first: int, stop: int) -> None:
        plan, (program,) = ledger.plan, ledger.plan.programs
        blocks = 1 if plan.is_live else min(_BLOCKS, -((first - stop) // LANES))
        self._seating, luck = seating_for(plan, program, blocks), luck_for(plan, program)
        self._luck = luck._replace(state=repeated(luck.state, blocks))
        tallies, tactics = tally_arrays_for(ledger, 0), tactic_arrays_for(plan, program)
        self._tallies = tallies._replace(pending=repeated(tallies.pending, blocks))
        self._tactics = tactics._replace(state=repeated(tactics.state, blocks))
        self._width, self._stop = 1 if plan.is_live else blocks * LANES, stop
        self._taped = range(first, first)

    def play(self, first: int, stop: int) -> None:
        is_narrow = stop < self._stop and 2 * (stop - first) < self._width
        if is_narrow and first not in self._taped:
            self._taped = range(first, min(first + self._width, self._stop))
            tape = np.zeros(2 * MAX_POSITIONS * len(self._taped), np.int8)
            asking = self._seating.asking._replace(tape=tape)
            self._seating = self._seating._replace(asking=asking)
            self._play(self._taped, RECORDING)
        if first in self._taped:
            self._play(range(first, first := min(stop, self._taped.stop)), REPLAYING)
        self._play(range(first, stop), ASKING_ALONE)

    def _play(self, shoes: range, mode: int) -> None:
        if not shoes:
            return
        lanes = self._seating.asking.lanes
        lanes["mode"], lanes["tape_step"] = mode, len(self._taped) * (mode != ASKING_ALONE)
        if mode != ASKING_ALONE:
            places = np.arange(len(lanes) * LANES) + shoes.start - self._taped.start
            lanes["taped"] = places.reshape(-1, LANES)
        numbers = np.arange(shoes.start, shoes.stop)
        play_asked(self._seating, self._luck, self._tallies, self._tactics, numbers)


@subroutine
def _tallies_of(tallies: TallyArrays, block: int) -> TallyArrays:
    return TallyArrays(*((tallies.pending[block : block + 1],) + tallies[1:]))  # noqa: RUF005 (for numba)


@subroutine
def _tactics_of(tactics: TacticArrays, block: int) -> TacticArrays:
    return TacticArrays(tactics.state[block : block + 1], tactics.moves)


@lean_kernel
def play_asked(
    seating: Seating, luck: Luck, tallies: TallyArrays, tactics: TacticArrays, numbers: Array
) -> None:
    """Play the shoes with these `numbers` and, unless their answers are being taped, tally them."""
    width, files = shoes_at_once(seating), seating.asking.lanes[0].mode != RECORDING
    for first in range(0, len(numbers), width * len(seating.record)):
        playing = 0
        for block in range(len(seating.record)):
            own, start = block_of(seating, block), first + block * width
            own.record[0].count = 0
            if start < len(numbers):
                shoes = numbers[start : start + width]
                start_block(own, luck_of(luck, block), _tallies_of(tallies, block), shoes)
                first_round(own, _tactics_of(tactics, block))
                playing += 1
        while playing:
            ask_seats(seating, luck)
            for block in range(len(seating.record)):
                if seating.record[block].count:
                    finish_block(block_of(seating, block), luck_of(luck, block))
                    if files:
                        own_tallies = _tallies_of(tallies, block)
                        _file(block_of(seating, block), own_tallies, _tactics_of(tactics, block))
            ask_for_bets(seating)
            for block in range(len(seating.record)):
                if seating.record[block].count:
                    next_round(block_of(seating, block), _tactics_of(tactics, block))
                    if not seating.record[block].count:
                        playing -= 1
                        if files and follows_moves(tactics):
                            file_leavings(_tallies_of(tallies, block), tactics.state[block])


@lazy_subroutine
def _file(seating: Seating, tallies: TallyArrays, tactics: TacticArrays) -> None:
    file_record(seating, tallies, tactics)
