"""Strategies with their tactics, as programs for the kernels. What makes no sense is refused."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..engine.plan import MAX_SEATS, Plan
from ..engine.table.automaton import Automaton, automaton_for
from ..engine.table.program import Program
from ..engine.tally import DEPTH_GROUPS, GROUPS, SUMS, Scale
from ..errors import CutcardError, StrategyError, about, warn
from ..game.rules import refuse_mid_shoe_entry
from ..results.bets import Bets, most_spots, needs_count, stakes_of
from ..results.ramp_search import RampSearch
from ..results.run import Conditions, Run, keeps_no_count
from ..results.stakes import Stakes
from ..strategy.cover import Wager
from ..strategy.strategy import Strategy
from ..strategy.tactics import Tactics
from .cores import usable_memory
from .preparing import counter_for, plan_for, unplayed_runs, with_side_stakes
from .workers import InTurn, Workers


class Approach(NamedTuple):
    """How a counter bets, and plays the table."""

    bets: Bets
    tactics: Tactics = Tactics()
    spread_at: int | None = None  # once it is found, for a search that spreads to more spots
    side_ramp: str | None = None  # once it is found, for a search at a table that gives none

    @property
    def named(self) -> list[str]:
        """Whatever of it the kernels must follow, for messages."""
        return [
            *self.tactics.keywords(),
            *(["spots by count"] if most_spots(self.bets) > 1 else []),
        ]

    @property
    def needs_count(self) -> bool:
        return needs_count(self.bets) or bool(self.named)

    def check(self, conditions: Conditions) -> None:
        spots, others = most_spots(self.bets), conditions.other_players
        if conditions.rules.csm and self.named:
            raise CutcardError(
                f"Under CSM every round has a fresh shoe, so {self.named[0]} means nothing."
            )
        if self.tactics.enter_at is not None:
            refuse_mid_shoe_entry(conditions.rules, "enter_at")
        if isinstance(self.bets, RampSearch):
            if self.bets.sit_out or spots > 1:
                refuse_mid_shoe_entry(conditions.rules, "Adding a spot" if spots > 1 else "sit_out")
        elif self.bets.ramp:
            self.bets.ramp.check_entry(conditions.rules)
        if self.tactics.cover and not needs_count(self.bets):
            raise CutcardError(
                "cover limits how a ramp's bets move, and this bet is flat. Give a ramp."
            )
        if spots > 1 and conditions.spots > 1:
            raise CutcardError(
                f"spots is {conditions.spots}, and the bets name theirs too. Drop one."
            )
        if spots + others > MAX_SEATS:
            raise CutcardError(
                f"A table has {MAX_SEATS} seats, too few for {spots} spots and {others} other"
                " players."
            )
        if spots > 1 and conditions.side_bet:
            raise CutcardError("side_bet can't be played with spots by count. Give spots instead.")

    def check_strategies(self, strategies: Sequence[Strategy], conditions: Conditions) -> None:
        if self.needs_count and not any(each.count for each in strategies):
            what = "A ramp bets" if needs_count(self.bets) else f"{self.named[0]} goes"
            raise StrategyError(f"{what} by the count, and {keeps_no_count(strategies[0].name)}")
        for asked in [*self.named, *(["every_cut"] if conditions.every_cut else [])]:
            if conditions.others.live or any(strategy.live for strategy in strategies):
                raise StrategyError(f"A live strategy can't be played with {asked}. Drop one.")

    def require_points(self) -> None:
        """For a command that makes no search."""
        if sought := self.tactics.sought:
            raise CutcardError(
                f"Here {sought[0]} takes a count. To find the best, use run or ramp."
            )


def check_minutes(approaches: Sequence[Approach]) -> None:
    lost = any(stakes_of(each.bets).minutes_between_tables is not None for each in approaches)
    if lost and all(each.tactics.leave_at is None for each in approaches):
        raise CutcardError("minutes_between_tables is lost on leaving. Give leave_at too.")


def following(program: Program, approach: Approach, conditions: Conditions) -> Program:
    """Return the program with these tactics. One that keeps no count has none."""
    if not program.count or not approach.named:
        return program
    return replace(program, tactics=_automaton(program.counts, approach, conditions))


def check_tactics(counts: range, approach: Approach, conditions: Conditions) -> None:
    """Refuse tactics that can't be followed at this table, as far as that takes no search."""
    unknown: dict[str, Any] = dict.fromkeys(approach.tactics.sought)
    if isinstance(approach.bets, RampSearch):  # cover needs the ramp
        unknown["cover"] = None
    _automaton(counts, approach._replace(tactics=replace(approach.tactics, **unknown)), conditions)


def _automaton(counts: range, approach: Approach, conditions: Conditions) -> Automaton:
    bets = approach.bets
    spots, sizes = np.full(len(counts), conditions.spots), np.ones(len(counts))
    if isinstance(bets, RampSearch):
        if approach.spread_at is not None:
            spots[approach.spread_at - counts[0] :] = bets.spots
    else:
        sizes = bets.bets(counts)
        spots = bets.ramp.spots_at(counts) if bets.ramp and bets.ramp.spots else spots
    wanted = list(map(Wager, spots.tolist(), sizes.tolist()))
    automaton = automaton_for(approach.tactics, counts, wanted, conditions.spots, conditions.rules)
    if automaton.most_spots + conditions.other_players > MAX_SEATS:
        raise StrategyError(f"That cover asks for {automaton.most_spots} spots, too many to seat.")
    covered = [row for row in automaton.rows if row.at_count is None and approach.tactics.cover]
    if len({row.spots for row in covered}) > 1 or any(row.bet == 0 for row in covered):
        refuse_mid_shoe_entry(conditions.rules, "A cover that sits out or adds a spot")
    if conditions.side_bet and {row.spots for row in automaton.rows} != {conditions.spots}:
        raise StrategyError("side_bet can't be played with a cover that changes the spots.")
    return automaton


def lone_plan(
    conditions: Conditions,
    strategy: Strategy,
    stakes: Stakes,
    tactics: Tactics,
    seed: int,
    short_purse: bool = False,
) -> Plan:
    """For sessions and logs."""
    approach = Approach(stakes, tactics)
    approach.check(conditions)
    approach.require_points()
    check_minutes([approach])
    if approach.named:
        approach.check_strategies([strategy], conditions)
    lineup = Lineup(conditions, [strategy], plan_for(conditions, [strategy], seed, short_purse))
    lineup.add(0, approach)
    for note in lineup.notes:
        warn(note)
    return lineup.plan


def _point_notes(strategy: Strategy, tactics: Tactics, conditions: Conditions) -> Iterator[str]:
    if not tactics or (counter := counter_for(strategy, conditions)) is None:
        return
    starts = f"{strategy.name} starts each shoe at {counter.start:g}"
    if isinstance(tactics.enter_at, int) and tactics.enter_at <= counter.start:
        yield f"enter_at = {tactics.enter_at} changes nothing, since {starts}."
    if isinstance(tactics.leave_at, int) and tactics.leave_at > counter.start:
        yield f"leave_at = {tactics.leave_at} leaves most shoes after one round, since {starts}."


def check_memory(runs: Sequence[Run], workers: Workers) -> None:
    """Refuse tallies that won't fit. Each thread has its own, beside the totals and their sum."""
    cells = sum(_cells(run.scale) for run in runs if run.scale.rows or run.scale.cuts)
    threads = 1 if workers.is_cluster else workers.count
    needed, memory = 8 * cells * (threads + 2), usable_memory()
    if needed > memory:
        raise CutcardError(
            f"The tallies at this table would take over {needed / 1e9:,.1f} GB of memory, and there"
            f" are {memory / 1e9:,.1f} GB in all. Play fewer strategies and tactics at a time,"
            f"{' give fewer workers,' if threads > 1 else ''} or drop every_cut."
        )


def _cells(scale: Scale) -> int:
    by_group = (GROUPS + DEPTH_GROUPS * len(scale.cuts)) * SUMS
    return scale.lines * (by_group + (1 + len(scale.cuts)) * scale.cells)


class Lineup:
    """The runs at one table. Approaches that differ only in what is priced afterwards share one."""

    def __init__(self, conditions: Conditions, strategies: Sequence[Strategy], plain: Plan) -> None:
        """`plain` has each strategy's program, with no tactics."""
        self.conditions, self.strategies, self.plain = conditions, strategies, plain
        self.runs: list[Run] = []
        self.judged: list[list[Bets]] = []
        self.notes: list[str] = []
        self._places: dict[tuple[int, Program, Tactics], int] = {}

    @property
    def plan(self) -> Plan:
        return replace(self.plain, programs=tuple(program for _, program, _ in self._places))

    def add(self, who: int, approach: Approach) -> int:
        """Returns the place of its run."""
        strategy, program = self.strategies[who], self.plain.programs[who]
        conditions = self.conditions
        if approach.side_ramp and program.side:
            conditions = replace(conditions, side_ramp=approach.side_ramp)
            program = with_side_stakes(program, conditions, program.side.count)
        with about(strategy.name) if self.strategies[1:] else nullcontext():
            program = following(program, approach, conditions)
        tactics = approach.tactics if program.tactics else Tactics()
        place = self._places.setdefault((who, program, tactics), len(self.runs))
        if place == len(self.runs):
            (run,) = unplayed_runs(conditions, [strategy], replace(self.plain, programs=(program,)))
            self.runs.append(replace(run, tactics=tactics))
            self.judged.append([])
            if run.scale.rows or run.scale.cuts:
                check_memory(self.runs, InTurn())  # now, before yet more are made
            notes = _point_notes(strategy, tactics, self.conditions)
            self.notes += [note for note in notes if note not in self.notes]
        self.judged[place].append(approach.bets)
        return place

    def add_lesser_covers(self, who: int, approach: Approach) -> list[int]:
        """No cover, and each kind alone where there are several."""
        cover = approach.tactics.cover
        if cover is None or not self.strategies[who].count:
            return []
        lesser = [None, *(cover.kinds if cover.kinds[1:] else [])]
        return [
            self.add(who, approach._replace(tactics=replace(approach.tactics, cover=each)))
            for each in lesser
        ]
