"""From strategies and conditions to a plan for the kernels, with every play checked."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from .. import quantities
from ..engine.plan import Plan
from ..engine.player import Player, compile_player
from ..engine.tally import Tally
from ..errors import CutcardError, warn
from ..exact.basic import policy_for
from ..game.rules import Rules, playing_rules
from ..results.run import MAX_SEED, Conditions, Run
from ..strategy.counting import Counter
from ..strategy.idle import idle_indices
from ..strategy.strategy import Strategy

_DRAWN_SEED_BITS = 40  # short enough to type, and for a spreadsheet to keep whole


def checked_seed(seed: object) -> int:
    if seed is None:
        return secrets.randbits(_DRAWN_SEED_BITS)
    return quantities.whole("seed", seed, 0, MAX_SEED)


def counter_for(strategy: Strategy, conditions: Conditions) -> Counter | None:
    if strategy.count is None:
        return None
    if conditions.rules.infinite:
        raise CutcardError(
            f"{strategy.name} counts cards, and infinite decks have no count. Use 1D to 8D."
        )
    decks = int(conditions.rules.decks)
    return Counter(strategy.count, decks, conditions.true_count, conditions.deck_estimate)


def warn_of_idle_indices(strategy: Strategy, conditions: Conditions) -> None:
    counter = counter_for(strategy, conditions)
    if counter and (idle := idle_indices(policy_for(strategy, conditions.rules), counter.counts)):
        plays = "; ".join(play.text for play in idle)
        warn(f"{strategy.name} has index plays that change nothing under these rules: {plays}.")


def plan_for(
    conditions: Conditions, strategies: Sequence[Strategy], seed: int, short_purse: bool = False
) -> Plan:
    rules, others = conditions.rules, conditions.other_players
    players = tuple(_player(strategy, conditions, short_purse) for strategy in strategies)
    other_player = _player(Strategy(), conditions, False) if others else None
    return Plan(rules, seed, players, conditions.spots, others, other_player, conditions.detail)


def unplayed_runs(conditions: Conditions, strategies: Sequence[Strategy], plan: Plan) -> list[Run]:
    runs = []
    for strategy, player in zip(strategies, plan.players, strict=True):
        scale, content = plan.scale(player), strategy.content()
        runs.append(
            Run(conditions, content, player.fingerprint, scale, (plan.seed,), Tally.empty(scale))
        )
    return runs


def _player(strategy: Strategy, conditions: Conditions, short_purse: bool) -> Player:
    """A function is asked afresh each time, since what it reads may have changed."""
    compiled = _remembered.__wrapped__ if strategy.has_function else _remembered
    content = _Content(json.dumps(strategy.content() | {"name": "", "description": ""}), strategy)
    rules, counter = playing_rules(conditions.rules), counter_for(strategy, conditions)
    return compiled(content, rules, counter, short_purse)


@dataclass(frozen=True)
class _Content:
    text: str
    strategy: Strategy = field(compare=False)


@lru_cache(maxsize=64)
def _remembered(
    content: _Content, rules: Rules, counter: Counter | None, short_purse: bool
) -> Player:
    return compile_player(policy_for(content.strategy, rules), counter, short_purse)
