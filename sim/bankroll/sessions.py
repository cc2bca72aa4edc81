"""`sessions` plays many sessions, each from the same bankroll."""

import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np

from .. import quantities
from ..arrays import Array
from ..betting.ramp_search import smoothed_counts
from ..betting.stakes import AUTO, MINUTES_BETWEEN_TABLES, bets_by_row
from ..engine.cpu.seating import seating_for
from ..engine.cpu.sessions import LIMITS, SESSION, Bettor, logbook_for, play_sessions
from ..engine.cpu.tactics import conduct_for
from ..engine.plan import Plan
from ..errors import CutcardError, StrategyError
from ..game.rules import RulesLike
from ..index_search.own_indices import with_indices
from ..runs.driver import Driver
from ..runs.executor import Workers, in_order, keeping_work, open_workers, progress_bar
from ..runs.notes import warn_of_table
from ..runs.planning import lone_plan, plan_for, unplayed_runs
from ..spec.conditions import Conditions, TableOptions
from ..spec.keywords import takes_options
from ..spec.spec import (
    Goal,
    Hardware,
    PaceOptions,
    ProgressOptions,
    RampOptions,
    TacticOptions,
    read_spec,
    run_options,
)
from ..statistics.run import Run
from ..strategy.loading import StrategyLike
from ..strategy.strategy import Strategy, content_under, with_usual_indices
from .betting_systems import FLAT, STATE, BettingFunction, System, load_system
from .result import PATHS_KEPT, Played, Sessions
from .terms import DEFAULT_SESSIONS, MAX_SESSIONS, Terms

# A chunk of sessions has a stream of shoes to itself. Changing its size changes every result.
_CHUNK_ROUNDS, _MAX_CHUNK, _STREAM_BITS = 1 << 19, 4096, 32
_KELLY_ROUNDS = 30_000_000


class SessionOptions(
    RampOptions, PaceOptions, TacticOptions, TableOptions, ProgressOptions, total=False
):
    """These are the options of a run that sessions take too."""


@takes_options
def sessions(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    *,
    bankroll: float,
    sessions: float | str = DEFAULT_SESSIONS,
    hours: float | None = None,
    kelly: float | None = None,
    sit_out: bool = False,
    betting: str | BettingFunction = FLAT,
    min_bet: float | None = None,
    max_bet: float | None = None,
    win_goal: float | None = None,
    stop_loss: float | None = None,
    **options: Unpack[SessionOptions],
) -> Sessions:
    """Play many sessions of `rounds` or `hours`, each from `bankroll` and a new shoe.

    The bet is one `unit`, or is sized by one of these:
    ramp: by the count, as in `simulate`.
    kelly: this fraction of the Kelly bet for the count and the bankroll of the moment, in whole
        units. With no edge it is the minimum or, with `sit_out`, nothing.
    betting: a progression's name, or a function of a `BettingState`.

    min_bet, max_bet: the table's limits. Ruin is being unable to cover the minimum.
    win_goal, stop_loss: walk away once this far ahead, or behind.
    Any time between tables comes out of `hours`. A `side_bet` goes with every bet that leaves
    enough for it, at its own stakes in units.

    >>> weekend = cutcard.sessions(bankroll=2000, unit=25, hours=16, sessions=1000, seed=1)
    >>> 0 < weekend.ruin < 0.5
    True
    """
    run = run_options(**options)
    spec, hardware = read_spec(strategy, rules, None, seed, run), Hardware.read(workers, run)
    wanted, system = quantities.whole("sessions", sessions, 1, MAX_SESSIONS), load_system(betting)
    conditions, tactics = spec.table, spec.approach.tactics
    minutes_between_tables = options.get("minutes_between_tables")
    if tactics.leave_at is not None and minutes_between_tables is None:
        minutes_between_tables = MINUTES_BETWEEN_TABLES
    terms = Terms.checked(
        bankroll=bankroll,
        rounds=rounds,
        hours=hours,
        betting=system.name if system.compiled is None or system.name != FLAT else "custom",
        kelly=kelly,
        sit_out=sit_out,
        min_bet=min_bet,
        max_bet=max_bet,
        win_goal=win_goal,
        stop_loss=stop_loss,
        ramp=options.get("ramp"),
        unit=options.get("unit"),
        rounds_per_hour=options.get("rounds_per_hour", AUTO),
        minutes_between_tables=minutes_between_tables,
        seats=conditions.spots + conditions.other_players,
    )
    used = {
        "sit_out": terms.sit_out,
        "kelly": terms.kelly,
        "a betting system": terms.betting != FLAT,
    }
    spec.check("sessions", *(name for name, is_used in used.items() if is_used))
    player, seed = spec.strategy, spec.seed
    if terms.bankroll < terms.min_bet * conditions.spots:
        raise CutcardError(
            f"A bankroll of {terms.bankroll:g} can't cover the first bet of"
            f" {terms.min_bet * conditions.spots:g}. Raise it, or lower the bet."
        )
    if terms.kelly is not None and not conditions.rules.csm:
        player = with_usual_indices(player)
    player = with_indices(player, conditions, hardware)
    with open_workers(hardware) as pool, progress_bar("sessions", hardware.progress) as update:
        plan = lone_plan(replace(spec, strategy=player), short_purse=True)
        warn_of_table([player], conditions)
        bets = bets_by_row(plan.scale(plan.programs[0]), terms.stakes, plan.spots)
        bets = bets * terms.stakes.unit
        if terms.kelly is not None:
            by_count = _kelly_bets(_edges(conditions, player, seed, pool), terms)
            bets[: len(by_count)] = by_count
        limits = _limits(terms, plan, bets, system)
        pool.on_each(_play_chunk, plan, terms, limits, 0, 0)
        played = np.zeros(wanted, SESSION)
        paths = np.zeros((min(wanted, PATHS_KEPT), len(terms.marks)), np.float32)
        done, started = 0, time.perf_counter()
        with keeping_work(
            lambda: f"These figures are of the {done:,} sessions played." if done else None
        ):
            for chunk, chunk_paths in _chunks(plan, terms, limits, wanted, pool):
                played[done : done + len(chunk)] = chunk
                kept = paths[done : done + len(chunk)]
                kept[:] = chunk_paths[: len(kept)]
                done += len(chunk)
                update(done, wanted)
    seconds, content = time.perf_counter() - started, content_under(player, conditions.rules)
    return Sessions(
        Played(
            conditions,
            content,
            terms,
            seed,
            played[:done],
            paths[:done],
            seconds,
            done < wanted,
            tactics=tactics,
        )
    )


def _edges(conditions: Conditions, strategy: Strategy, seed: int, workers: Workers) -> Run:
    """Play a run from which to learn the edge at each count. No session is dealt its shoes."""
    plan = plan_for(conditions, [strategy], seed)
    driver = Driver(plan, unplayed_runs(conditions, [strategy], plan), workers)
    driver.play(Goal(_KELLY_ROUNDS, None, remove_luck=False))
    return driver.runs[0]


def _kelly_bets(run: Run, terms: Terms) -> Array:
    kelly = smoothed_counts(run).kelly * (terms.kelly or 0)
    if kelly.max() <= 0:
        raise CutcardError(
            f"{run.strategy['name']} has no edge in this game, so Kelly would never bet. Use a"
            " strategy that counts, or bet flat."
        )
    least = 0 if terms.sit_out else np.finfo(float).tiny  # any bet is raised to the minimum
    return np.maximum(kelly, least)


def _limits(terms: Terms, plan: Plan, bets: Array, system: System) -> Array:
    block = np.zeros(1, LIMITS)
    limits, (program,) = block[0], plan.programs
    most_on_a_hand = program.settlement.staked.max() / program.settlement.ticks
    limits["most_bets"] = plan.most_spots(program) * (plan.rules.max_hands * most_on_a_hand + 1)
    limits["bankroll"], limits["rounds"] = terms.bankroll, terms.rounds
    limits["min_bet"], limits["max_bet"] = terms.min_bet, terms.max_bet or math.inf
    limits["stop_above"] = terms.bankroll + (terms.win_goal or math.inf)
    limits["stop_below"] = terms.bankroll - (terms.stop_loss or math.inf)
    limits["unit"], limits["bets"][: len(bets)] = terms.stakes.unit, bets
    limits["resized"], limits["lowest_count"] = terms.kelly is not None, program.counts[0]
    limits["system"] = system.compiled.address if system.compiled else 0
    limits["spots"], limits["timed"] = plan.spots, terms.timed
    limits["spot_delay"] = 1 / (plan.seats + 1) if terms.stakes.rounds_per_hour == AUTO else 0
    limits["leaving_delay"] = (terms.stakes.minutes_between_tables or 0) / 60 * terms.pace
    limits["burnt"] = plan.burnt
    if program.side:
        limits["side_step"] = terms.stakes.unit / program.side.scale.steps
        limits["side_tick"] = terms.stakes.unit / program.side.scale.ticks
    return block


def _chunks(
    plan: Plan, terms: Terms, limits: Array, wanted: int, workers: Workers
) -> Iterator[tuple[Array, Array]]:
    size = min(max(_CHUNK_ROUNDS // (terms.rounds * plan.seats), 1), _MAX_CHUNK)
    lengths = (min(size, wanted - first) for first in range(0, wanted, size))
    play = partial(_play_chunk, plan, terms, limits)
    return in_order(workers, (partial(play, *chunk) for chunk in enumerate(lengths, start=1)))


def _play_chunk(
    plan: Plan, terms: Terms, limits: Array, chunk: int, length: int
) -> tuple[Array, Array]:
    if plan.rules.csm:  # a shoe's rounds depend on each other, which a session would notice
        plan = replace(plan, most_rounds=1)
    seating, state = seating_for(plan, plan.programs[0]), np.zeros(1, STATE)
    played, paths = np.zeros(length, SESSION), np.zeros((length, len(terms.marks)), np.float32)
    log, bettor = logbook_for(plan), Bettor(limits, state, terms.marks)
    conduct = conduct_for(plan, plan.programs[0])
    if not play_sessions(seating, log, conduct, bettor, chunk << _STREAM_BITS, played, paths):
        seen = ", ".join(
            f"{name}={state[name][0]:g}" for name in STATE.names or () if name != "memory"
        )
        raise StrategyError(
            f"{terms.betting} fails, or returns a bet that is negative or not finite, at {seen}."
        )
    for name in "final_bankroll", "lowest_bankroll", "worst_drawdown":
        played[name] = played[name].round(7) + 0.0
    return played, paths
