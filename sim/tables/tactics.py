"""This module turns tactics into a table, so that the kernels know none of them.

Before each round, a lane's state, the depth and the count give a *move*: the tally's row for the
round, the spots to play, and the next state. Where the result matters, a push and a win lead to the
two states after that one. A shuffle goes back to state 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import CutcardError, StrategyError
from ..game.rules import Rules
from ..game.shoe import last_card
from ..strategy.tactics import CoverState, DepthNeeded, Tactics, Wager
from ..tally import TallyRow

FILED_IN, SPOTS, RESULT_MATTERS, NEXT_STATE = range(4)  # a move's fields. No spots is to leave.
MOVE_SIZE = 4
MAX_WAGERS, _ASKED_AGAIN, _ANSWERS_KEPT = 200, 2000, 100_000
_NO_WAGER = Wager(0, 0.0)


@dataclass(frozen=True, eq=False)
class Automaton:
    moves: Array  # [state, quarter decks dealt, bin, field]. The second axis may have one place.
    rows: tuple[TallyRow, ...]

    @cached_property
    def leaves(self) -> bool:
        return not self.moves[..., SPOTS].all()

    @cached_property
    def most_spots(self) -> int:
        return int(self.moves[..., SPOTS].max())


class _Memory(NamedTuple):
    shuffled: bool = False
    entered: bool = True
    last: Wager = _NO_WAGER
    last_result: int = 0


def plain_automaton(counts: range, spots: int) -> Automaton:
    """Return the automaton of a strategy that has no tactics, for a plan in which others have."""
    moves = np.zeros((1, 1, len(counts), MOVE_SIZE), np.uint32)
    moves[..., FILED_IN], moves[..., SPOTS] = np.arange(len(counts)), spots
    return Automaton(moves, tuple(TallyRow(count, spots, None) for count in counts))


def automaton_for(
    tactics: Tactics, counts: range, wanted: Sequence[Wager], watching: int, rules: Rules
) -> Automaton:
    """Build the tactics' automaton.

    `wanted` is the ramp's wager at each count. A watched round has `watching` spots.
    """
    for name, point, possible in (
        ("enter_at", tactics.enter_at, counts[1:]),
        ("leave_at", tactics.leave_at, counts[:-1]),
    ):
        if point is not None and point not in possible:
            raise CutcardError(
                f"{name} is {point}, but counts are told apart only from {counts[0]} to"
                f" {counts[-1]}."
            )
    try:
        return _Explorer(tactics, counts, wanted, watching, [None]).build()
    except DepthNeeded:
        quarters, cards = 4 * int(rules.decks), rules.deck_size // 4
        burnt, reached = rules.burn // cards, ((last_card(rules) or 1) - 1) // cards + 1
        # A shoe's first round is given the first of these, which must allow for the burnt cards.
        depths = [max(dealt, burnt) / quarters for dealt in range(reached)]
        return _Explorer(tactics, counts, wanted, watching, depths).build()


class _Explorer:
    """This explores every memory that the tactics can reach."""

    def __init__(
        self,
        tactics: Tactics,
        counts: range,
        wanted: Sequence[Wager],
        watching: int,
        depths: Sequence[float | None],
    ) -> None:
        self._tactics, self._depths, self._watching = tactics, depths, Wager(watching, 0.0)
        self._wanted = dict(zip(counts, wanted, strict=True))
        self._smallest = min((wager.bet for wager in wanted if wager.bet), default=0.0)
        self._entering = tactics.enter_at if isinstance(tactics.enter_at, int) else counts[0]
        self._leaving = tactics.leave_at if isinstance(tactics.leave_at, int) else counts[0] - 1
        self._states = {_Memory(shuffled=True, entered=False): 0}
        self._rows = {self._count_row(count): row for row, count in enumerate(counts)}
        self._answers: list[tuple[_Memory, int, float | None, Wager]] = []

    def build(self) -> Automaton:
        moves: list[object] = []
        while len(moves) < len(self._states):
            memory = list(self._states)[len(moves)]
            depths = [self._depths[0]] * len(self._depths) if memory.shuffled else self._depths
            state = [[self._move(memory, at, depth) for at in self._wanted] for depth in depths]
            moves.append(np.array(state, np.uint32))
            self._check_size()
            if len(self._answers) > _ANSWERS_KEPT:  # only a sample is asked again
                del self._answers[1::2]
        self._check_purity()
        return Automaton(np.array(moves, np.uint32), tuple(self._rows))

    def _count_row(self, count: int) -> TallyRow:
        """Return a count's row. Under cover it stays empty, and only says what the ramp was."""
        spots, bet = self._wanted[count]
        return TallyRow(count, spots, bet if self._tactics.cover else None)

    def _move(self, memory: _Memory, count: int, depth: float | None) -> tuple[int, ...]:
        if count <= self._leaving and not memory.shuffled:
            return (0,) * MOVE_SIZE
        entered = memory.entered or count >= self._entering
        kept = memory._replace(shuffled=False, entered=entered)
        following = [kept]
        if not self._tactics.cover:
            row = self._count_row(count) if entered else TallyRow(count, *self._watching)
        else:
            wager = self._covered(memory, count, depth) if entered else self._watching
            self._answers += [(memory, count, depth, wager)] if entered else []
            row = TallyRow(None, *wager)
            if wager.bet:
                following = [kept._replace(last=wager, last_result=won) for won in (-1, 0, 1)]
        state, *by_result = (self._states.setdefault(each, len(self._states)) for each in following)
        return self._rows.setdefault(row, len(self._rows)), row.spots, bool(by_result), state

    def _covered(self, memory: _Memory, count: int, depth: float | None) -> Wager:
        assert self._tactics.cover
        last = memory.last, memory.last_result
        state = CoverState(self._wanted[count], *last, count, memory.shuffled, depth)
        wager = self._tactics.cover.wager(state, self._smallest)
        return wager if wager.bet else self._watching

    def _check_size(self) -> None:
        wagers = sum(row.at_count is None and bool(row.bet) for row in self._rows)
        if self._tactics.cover and wagers > MAX_WAGERS:
            raise StrategyError(
                f"The cover {self._tactics.cover.name} can lead to too many different bets:"
                f" {wagers:,} or more, where the limit is {MAX_WAGERS}. Keep to whole chips, and to"
                " a largest bet."
            )

    def _check_purity(self) -> None:
        cover, step = self._tactics.cover, len(self._answers) // _ASKED_AGAIN + 1
        for memory, count, depth, wager in self._answers[::-step]:
            if cover and cover.function and self._covered(memory, count, depth) != wager:
                raise StrategyError(
                    f"{cover.name} gives different bets in the same state. Cover can't be random,"
                    " or remember anything of its own."
                )
