"""This module turns strategies, bets and tactics into a plan, with every play checked."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..betting.ramp_search import Bets, RampSearch
from ..betting.side_bet import moves_with_count, side_stakes
from ..engine.backend import play_span
from ..engine.plan import MAX_SEATS, Plan
from ..errors import CutcardError, StrategyError, about, warn
from ..exact.basic_strategy import basic_chart, policy_for
from ..game.round import game_of
from ..game.rules import Rules, choosing_rules, playing_rules
from ..game.shoe import pack_of
from ..spec.conditions import Conditions
from ..spec.conflicts import refuse_at_table, refuse_conflicts, table_features
from ..spec.spec import Approach, Spec
from ..statistics.run import Run
from ..strategy.count_range import fitted, reach_of, turns_beyond
from ..strategy.counting import Counter
from ..strategy.layers import PlayFunction, TwoWays
from ..strategy.loading import has_perfect_play
from ..strategy.situation import Situation
from ..strategy.strategy import Strategy, content_under, layers_of, with_mistakes
from ..strategy.tactics import Tactics, Wager
from ..tables.counts import CountBins, count_bins
from ..tables.program import (
    Program,
    asked_program,
    check_side_size,
    compile_program,
    fingerprint,
    side_program,
)
from ..tables.settlement import settlement_of
from ..tables.tactics import Automaton, automaton_for
from ..tally import DEPTH_GROUPS, GROUPS, SUMS, Scale, Tally
from .executor import InTurn, Workers, usable_memory

_SAMPLED_ROUNDS = 20_000


def counter_for(
    strategy: Strategy, conditions: Conditions, turns: Collection[int] = ()
) -> Counter | None:
    """Return a strategy's counter, which tells apart the counts of its indices and of `turns`."""
    if strategy.count and conditions.rules.infinite and not has_perfect_play(strategy):
        raise CutcardError(
            f"{strategy.name} counts cards, and infinite decks have no count. Use 1D to 8D."
        )
    if strategy.tags is None:
        return None
    decks, size = int(conditions.rules.decks), conditions.rules.deck_size
    counter = Counter(strategy.tags, decks, **conditions.conversion, deck_size=size)
    if counter.is_true and (counter.count.start or counter.count.start_per_deck):
        raise CutcardError(
            f"{strategy.name} is balanced in decks of {size} cards, and a balanced count starts at"
            ' 0. Drop the start value, or give conversion = "running".'
        )
    indices = {at for play in policy_for(strategy, conditions.rules).indices for at in play.turns}
    return fitted(counter, indices.union(turns), reach_at(counter, conditions), strategy.name)


def reach_at(counter: Counter, conditions: Conditions) -> range:
    return reach_of(counter, conditions.rules, conditions.seats)


@dataclass(frozen=True)
class NeedsConversion:
    """This function plays by a true count that must be worked out with these `options`."""

    function: PlayFunction
    options: tuple[tuple[str, str], ...]  # each has its name and its value

    def __call__(self, hand: Situation) -> object:
        return self.function(hand)


def check_seated(strategy: Strategy, conditions: Conditions) -> None:
    """Refuse a strategy at a table where it would overlook a card, or be shown another count."""
    if has_perfect_play(strategy):
        refuse_at_table("perfect", conditions.rules, conditions.sees_hole_card)
    play = strategy.play.on_one_hand if isinstance(strategy.play, TwoWays) else strategy.play
    needed = play.options if isinstance(play, NeedsConversion) else ()
    if lacking := [f'{name}="{it}"' for name, it in needed if conditions.conversion[name] != it]:
        raise StrategyError(
            f"{strategy.name} plays by the true count of its environment, and this table would"
            f" show it another. Give {' and '.join(lacking)}."
        )


def plan_for(
    conditions: Conditions, strategies: Sequence[Strategy], seed: int, short_purse: bool = False
) -> Plan:
    """Compile these strategies, and the other players', for a table. None has tactics yet."""
    for strategy in *strategies, conditions.others:
        check_seated(strategy, conditions)
    others, programs = conditions.other_players, []
    for strategy in strategies:
        program = _program(with_mistakes(strategy, conditions.mistakes), conditions, short_purse)
        programs.append(_with_side_bet(conditions, strategy, program))
    return Plan(
        conditions.rules,
        seed,
        tuple(programs),
        spots=conditions.spots,
        other_players=others,
        others_program=_program(conditions.others, conditions.for_others) if others else None,
        detail=conditions.detail,
        seated_after=others + 1 - conditions.seat if conditions.seat else 0,
        every_cut=conditions.every_cut,
        missed_cards=conditions.missed_cards,
        deck_error=conditions.deck_error,
    )


def _with_side_bet(conditions: Conditions, strategy: Strategy, program: Program) -> Program:
    if conditions.side_bet is None:
        return program
    own, count = conditions.side_count, None
    if own and (counter := counter_for(Strategy(name=own.name, count=own.count), conditions)):
        count = count_bins(counter.betting, pack_of(conditions.rules))
    elif moves_with_count(conditions.side_ramp) and not strategy.count:
        raise CutcardError(
            f"side_ramp bets by a count, and {strategy.name} keeps none. Give the side bet one of"
            " its own with side_count, or use a strategy that counts."
        )
    return with_side_stakes(program, conditions, count)


def with_side_stakes(program: Program, conditions: Conditions, count: CountBins | None) -> Program:
    """Have a program bet the conditions' side ramp, by `count` or else by its own count."""
    table = conditions.side_bet and conditions.side_bet.table
    assert table
    counts = count.counts if count else program.counts
    stakes = side_stakes(conditions.side_ramp, counts)
    return replace(program, side=side_program(table, stakes, counts, count, conditions.spots))


def unplayed_runs(conditions: Conditions, strategies: Sequence[Strategy], plan: Plan) -> list[Run]:
    """Return a run with an empty tally for each of a plan's programs."""
    runs = []
    for strategy, program in zip(strategies, plan.programs, strict=True):
        scale, content = plan.scale(program), content_under(strategy, conditions.rules)
        key = program.fingerprint
        if conditions.other_strategy and plan.others_program:  # its name doesn't say how it plays
            key = fingerprint([key, plan.others_program.fingerprint])
        runs.append(Run(conditions, content, key, scale, (plan.seed,), Tally.empty(scale)))
    return runs


def _program(strategy: Strategy, conditions: Conditions, short_purse: bool = False) -> Program:
    rules, counter = playing_rules(conditions.rules), counter_for(strategy, conditions)
    if strategy.is_asked:
        policy = policy_for(strategy, rules, False, conditions.sees_hole_card)
        program = asked_program(policy, counter, basic_chart, conditions.rules)
        return program if strategy.live else _sampled(program, conditions.rules)
    if strategy.has_function:  # it is asked afresh each time, as what it reads may have changed
        return _function_program(strategy, conditions, counter, short_purse)
    unnamed = strategy.content() | {"name": "", "description": ""}
    found = [layer.found for layer in layers_of(strategy)]  # a fixed list skips special hands
    content = _Content(json.dumps([unnamed, found]), strategy, conditions.sees_hole_card)
    return _remembered(content, rules, counter, short_purse)


def _sampled(program: Program, rules: Rules) -> Program:
    """Add how a program that is asked plays some fixed shoes to what its fingerprint is taken of.

    Its source stays the same when a model is fitted again, and stored work must not then be taken
    for its own. This also finds most illegal plays before a run starts. A live strategy isn't
    sampled, since it may be asked only about the rounds of a run.
    """
    assert program.asked
    plan = Plan(rules if rules.csm else rules.replace(burn=0, penetration=None), 0, (program,))
    (tally,) = play_span(plan, 0, _SAMPLED_ROUNDS // plan.usual_rounds(program) + 1)
    content = program.asked.content | {"sample": fingerprint(tally.moments)}
    return replace(program, asked=replace(program.asked, content=content))


def _function_program(
    strategy: Strategy, conditions: Conditions, counter: Counter | None, short_purse: bool
) -> Program:
    """Tabulate a function until it reads no count beyond those that are told apart."""
    turns: set[int] = set()
    while True:
        policy = policy_for(strategy, conditions.rules, sees_hole_card=conditions.sees_hole_card)
        program = compile_program(policy, counter, short_purse)
        if not counter:
            return program
        beyond = turns_beyond(policy, counter.counts, reach_at(counter, conditions))
        if beyond <= turns:
            return program
        turns |= beyond
        counter = counter_for(strategy, conditions, turns)


@dataclass(frozen=True)
class _Content:
    """This stands for a strategy as the key of a cache, by all that it says but its name."""

    text: str
    strategy: Strategy = field(compare=False)
    sees_hole_card: float


@lru_cache(maxsize=64)
def _remembered(
    content: _Content, rules: Rules, counter: Counter | None, short_purse: bool
) -> Program:
    """Compile a program once.

    Games that differ only in a natural's pay share a table, unless a play names that pay.
    """
    policy, usual = (
        policy_for(content.strategy, own, sees_hole_card=content.sees_hole_card)
        for own in (rules, choosing_rules(rules))
    )
    plays_alike = (usual.overrides, usual.indices) == (policy.overrides, policy.indices)
    if usual.rules == rules or not plays_alike:
        return compile_program(policy, counter, short_purse)
    program = _remembered(content, usual.rules, counter, short_purse)
    return replace(program, settlement=settlement_of(game_of(rules), policy.insurance))


def following(program: Program, approach: Approach, conditions: Conditions) -> Program:
    """Return the program with these tactics. One that keeps no count has none."""
    if not program.count or not approach.named:
        return program
    automaton = _automaton(program.counts, approach, conditions)
    if program.side:
        check_side_size(program.side.scale, str(conditions.side_bet), automaton.most_spots)
    return replace(program, tactics=automaton)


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
    used = {
        "a cover that changes the spots": any(row.spots != conditions.spots for row in covered),
        "adding a spot": len({row.spots for row in covered}) > 1,
        "a cover that sits out": any(row.bet == 0 for row in covered),
    }
    refuse_conflicts({*filter(used.get, used), *table_features(conditions.rules)})
    return automaton


def empty_lineup(specs: Sequence[Spec], short_purse: bool = False) -> "Lineup":
    """Compile the strategies of specs that share a table and a seed, and add no runs yet."""
    table, strategies = specs[0].table, [spec.strategy for spec in specs]
    return Lineup(table, strategies, plan_for(table, strategies, specs[0].seed, short_purse))


def lone_plan(spec: Spec, short_purse: bool = False) -> Plan:
    """Return the plan of one spec for sessions or a log, which make no search for tactics."""
    if sought := spec.approach.tactics.sought:
        raise CutcardError(f"Here {sought[0]} takes a count. To find the best, use run or ramp.")
    lineup = empty_lineup([spec], short_purse)
    lineup.add(0, spec.approach)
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
    """A lineup is the runs at one table. Approaches that are only priced apart share a run."""

    def __init__(self, conditions: Conditions, strategies: Sequence[Strategy], plain: Plan) -> None:
        """Start with no runs. `plain` has each strategy's program, with no tactics."""
        self.conditions, self.strategies, self.plain = conditions, strategies, plain
        self.runs: list[Run] = []
        self.judged: list[list[Bets]] = []
        self.notes: list[str] = []
        self._places: dict[tuple[int, Program, Tactics], int] = {}

    @property
    def plan(self) -> Plan:
        return replace(self.plain, programs=tuple(program for _, program, _ in self._places))

    def add(self, who: int, approach: Approach) -> int:
        """Add a strategy with an approach, and return the place of its run."""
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
        """Add runs with no cover, and with each kind alone where there are several."""
        cover = approach.tactics.cover
        if cover is None or not self.strategies[who].count:
            return []
        lesser = [None, *(cover.kinds if cover.kinds[1:] else [])]
        return [
            self.add(who, approach._replace(tactics=replace(approach.tactics, cover=each)))
            for each in lesser
        ]
