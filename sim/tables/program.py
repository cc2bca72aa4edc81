"""A program is a strategy made ready for any back end: its table, payouts and count, as arrays.

Stored work is known by its fingerprint, which is a hash of everything that a value holds.
A program's fingerprint is equal for strategies that play and count alike, however they are written,
since they compile to the same arrays. A change to those arrays changes the fingerprints, and must
come with a new `KEY_VERSION`. Stored runs then have theirs worked out again, from their strategies.
"""

import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from ..arrays import Array
from ..errors import CutcardError
from ..game.payouts import SURRENDER
from ..game.round import game_of
from ..game.rules import Rules
from ..strategy.chart import Chart
from ..strategy.count_range import window_of
from ..strategy.counting import Counter, CountFunction
from ..strategy.policy import Policy
from ..strategy.side_bets import PayTable
from ..strategy.strategy import content_under
from ..tally import SideScale
from .answers import Asked
from .counts import CountBins, count_bins, given_bins
from .encoding import RANKS, ROW, ending_code
from .questions import question_table
from .settlement import Settlement, settlement_of
from .tabulation import StateTable, tabulate
from .tactics import Automaton


def fingerprint(value: object) -> str:
    """Hash plain data, arrays and dataclasses of them, alike on every machine."""
    return hashlib.sha256(json.dumps(value, default=_as_json, sort_keys=True).encode()).hexdigest()


def _as_json(value: object) -> object:
    if isinstance(value, np.ndarray):
        cells = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
        return value.shape, hashlib.sha256(cells.data).hexdigest()
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.compare}
    if isinstance(value, range):
        return value.start, value.stop
    if isinstance(value, Enum | Fraction):
        return str(value)
    raise TypeError(f"A {type(value).__name__} has no fingerprint.")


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
    check_side_size(scale, table.name, spots)
    return SideProgram(scale, table.line_of, table.on_bust, count)


def check_side_size(scale: SideScale, name: str, spots: int) -> None:
    """Refuse a side bet whose results on so many spots are too large for a tally."""
    if int(np.abs(scale.pays).max()) * max(scale.stakes) * spots > _LARGEST_NET:
        raise CutcardError(
            f"The pays and the stakes of {name} are too large, or too finely divided, to count"
            " exactly. Use rounder or smaller ones."
        )


@dataclass(frozen=True, eq=False)
class Program:
    """Programs that play and count alike are equal, so a worker can keep what it made of one."""

    table: StateTable
    settlement: Settlement
    count: CountBins | None
    has_hole_card: bool
    declared_at_deal: int | None  # the code of an ending that is chosen before any seat plays
    bet_count: CountBins | None = None  # where another count than `count` sizes the bet
    side: SideProgram | None = None
    tactics: Automaton | None = None
    share_seen: float = 0.0  # of the rounds, in which its player sees the hole card
    asked: Asked | None = None  # where the table has every legal play, and the strategy chooses

    @property
    def counts_by_function(self) -> bool:
        return self.count is not None and self.count.is_given

    @property
    def without_tactics(self) -> "Program":
        return self._stripped if self.tactics else self

    @cached_property
    def _stripped(self) -> "Program":
        return replace(self, tactics=None)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def counts(self) -> range:
        """This is the count that each bin stands for. A strategy that keeps none has one bin."""
        return self.count.counts if self.count else range(1)

    @property
    def side_count(self) -> CountBins | None:
        """This is the side bet's own count, if it has one."""
        return self.side.count if self.side else None

    @property
    def reads_suits(self) -> bool:
        if self.side and not self.side.on_bust:
            return True
        return any(kept.card_tags is not None for kept in (self.count, self.side_count) if kept)

    @property
    def moves_dealer(self) -> bool:
        """This says whether the dealer may have to draw for a side bet alone."""
        return self.side is not None and self.side.moves_dealer(self.has_hole_card)

    def rows_after_deal(self) -> Array:
        """Return the row whose card completes the deal.

        It is by the table's start, the first card, the upcard and the second card.
        """
        rows = self.table.entries.reshape(-1, RANKS) & ROW
        waiting = rows[rows[self.table.starts]]
        if self.has_hole_card:
            return np.asarray(rows[waiting])
        return np.repeat(waiting[..., None], RANKS, axis=3)


_settlement = lru_cache(maxsize=32)(settlement_of)  # it is the same for every chart


def compile_program(policy: Policy, counter: Counter | None, short_purse: bool = False) -> Program:
    """Make a policy ready for the kernels, and refuse any play of it that is illegal."""
    counts = counter.counts if counter else range(1)
    return _program(policy, counter, tabulate(game_of(policy.rules), policy, counts, short_purse))


def asked_program(
    policy: Policy, counter: Counter | None, basic: Callable[..., Chart], rules: Rules
) -> Program:
    """Make ready a strategy that is asked as the cards come. `counter` is any count by tags."""
    game, strategy = game_of(policy.rules), policy.strategy
    table = question_table(game).table
    if 0 < policy.share_seen < 1:  # a round with a glimpse has the same questions as any other
        table = table._replace(glimpse_start=table.start)
    program = _program(policy, counter, table)
    content = content_under(strategy, policy.rules) | {"name": "", "description": ""}
    tags = program.count
    if isinstance(strategy.count, CountFunction):
        counts = window_of(strategy.count, rules, strategy.name)
        program = replace(program, count=given_bins(counts, game.pack))
    game_seen = policy.rules, basic, policy.sees_hole_card
    return replace(program, asked=Asked(strategy, *game_seen, tags, program.counts, content))


def _program(policy: Policy, counter: Counter | None, table: StateTable) -> Program:
    game = game_of(policy.rules)
    settlement = _settlement(game, policy.insurance)
    bets_by = counter.betting if counter and counter.betting != counter else None
    return Program(
        table=table,
        settlement=settlement,
        count=count_bins(counter, game.pack) if counter else None,
        has_hole_card=game.has_hole_card,
        declared_at_deal=ending_code(game, SURRENDER) if game.surrenders_before_peek else None,
        bet_count=count_bins(bets_by, game.pack) if bets_by else None,
        share_seen=policy.share_seen,
    )
