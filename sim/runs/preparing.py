"""From strategies and conditions to a plan for the kernels, with every play checked."""

import hashlib
import json
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from .. import quantities
from ..engine.plan import Plan
from ..engine.table.count_bins import CountBins, count_bins
from ..engine.table.program import Program, compile_program
from ..engine.table.settlement import settlement_of
from ..engine.table.side_program import side_program
from ..engine.tally import Tally
from ..errors import CutcardError
from ..exact.basic import policy_for
from ..game.game import game_of
from ..game.pack import pack_of
from ..game.rules import Rules, choosing_rules, playing_rules
from ..results.run import MAX_SEED, Conditions, Run
from ..results.side_terms import moves_with_count, side_stakes
from ..strategy.counting import Counter
from ..strategy.strategy import Strategy, content_under, layer_sizes, layers_of, with_mistakes
from ..strategy.window import fitted, reach_of, turns_beyond

_DRAWN_SEED_BITS = 40  # short enough to type, and for a spreadsheet to keep whole


def checked_seed(seed: object) -> int:
    if seed is None:
        return secrets.randbits(_DRAWN_SEED_BITS)
    return quantities.whole("seed", seed, 0, MAX_SEED)


def counter_for(
    strategy: Strategy, conditions: Conditions, turns: Collection[int] = ()
) -> Counter | None:
    """It tells apart the counts that the indices need, and any more `turns`."""
    if strategy.count is None:
        return None
    if conditions.rules.infinite:
        raise CutcardError(
            f"{strategy.name} counts cards, and infinite decks have no count. Use 1D to 8D."
        )
    decks, size = int(conditions.rules.decks), conditions.rules.deck_size
    counter = Counter(strategy.count, decks, **conditions.conversion, deck_size=size)
    if counter.is_true and (counter.count.start or counter.count.start_per_deck):
        raise CutcardError(
            f"{strategy.name} is balanced in decks of {size} cards, and a balanced count starts at"
            ' 0. Drop the start value, or give conversion = "running".'
        )
    indices = {at for play in policy_for(strategy, conditions.rules).indices for at in play.turns}
    return fitted(counter, indices.union(turns), reach_at(counter, conditions), strategy.name)


def reach_at(counter: Counter, conditions: Conditions) -> range:
    return reach_of(counter, conditions.rules, conditions.spots + conditions.other_players)


def plan_for(
    conditions: Conditions, strategies: Sequence[Strategy], seed: int, short_purse: bool = False
) -> Plan:
    rules, others = conditions.rules, conditions.other_players
    erring = (with_mistakes(strategy, conditions.mistakes) for strategy in strategies)
    programs = tuple(_program(strategy, conditions, short_purse) for strategy in erring)
    programs = tuple(map(partial(_with_side_bet, conditions), strategies, programs))
    others_program = _program(conditions.others, conditions, False) if others else None
    plan = Plan(rules, seed, programs, conditions.spots, others, others_program, conditions.detail)
    seated_after = others + 1 - conditions.seat if conditions.seat else 0
    return replace(plan, seated_after=seated_after, every_cut=conditions.every_cut)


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
    runs = []
    for strategy, program in zip(strategies, plan.programs, strict=True):
        scale, content = plan.scale(program), content_under(strategy, conditions.rules)
        fingerprint = program.fingerprint
        if conditions.other_strategy and plan.others_program:  # its name doesn't say how it plays
            both = fingerprint + plan.others_program.fingerprint
            fingerprint = hashlib.sha256(both.encode()).hexdigest()
        runs.append(Run(conditions, content, fingerprint, scale, (plan.seed,), Tally.empty(scale)))
    return runs


def _program(strategy: Strategy, conditions: Conditions, short_purse: bool) -> Program:
    rules, counter = playing_rules(conditions.rules), counter_for(strategy, conditions)
    if strategy.has_function:  # it is asked afresh each time, as what it reads may have changed
        return _function_program(strategy, conditions, counter, short_purse)
    unnamed = strategy.content() | {"name": "", "description": "", "layers": layer_sizes(strategy)}
    unnamed["classic"] = [layer.classic for layer in layers_of(strategy)]
    return _remembered(_Content(json.dumps(unnamed), strategy), rules, counter, short_purse)


def _function_program(
    strategy: Strategy, conditions: Conditions, counter: Counter | None, short_purse: bool
) -> Program:
    """Only tabulation finds where a function reads the count, and so which counts it needs."""
    turns: set[int] = set()
    while True:
        policy = policy_for(strategy, conditions.rules)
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
    text: str
    strategy: Strategy = field(compare=False)


@lru_cache(maxsize=64)
def _remembered(
    content: _Content, rules: Rules, counter: Counter | None, short_purse: bool
) -> Program:
    """Games that differ only in a natural's pay share a table, unless a play names that pay."""
    policy, usual = (policy_for(content.strategy, own) for own in (rules, choosing_rules(rules)))
    plays_alike = (usual.overrides, usual.indices) == (policy.overrides, policy.indices)
    if usual.rules == rules or not plays_alike:
        return compile_program(policy, counter, short_purse)
    program = _remembered(content, usual.rules, counter, short_purse)
    return replace(program, settlement=settlement_of(game_of(rules), policy.insurance))
