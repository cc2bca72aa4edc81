"""`sessions` plays many sessions, each from the same bankroll."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from .. import quantities
from ..arrays import Array
from ..betting.quitting import QuitPoints, Rebate, Session, checked_point
from ..betting.ramp import Ramp, largest_in_units
from ..betting.ramp_search import smoothed_counts, stakes_of
from ..betting.side_bet import SIDE_OPTIONS
from ..betting.stakes import AUTO, Stakes, bet_size, bets_by_row, check_one_currency
from ..betting.trip_risk import Leg
from ..compiling.cache import fingerprint as code_hash
from ..engine.cpu.seating import seating_for
from ..engine.cpu.sessions import LIMITS, SESSION, Bettor, logbook_for, play_sessions
from ..engine.cpu.tactics import tactic_arrays_for
from ..engine.plan import Plan
from ..errors import CutcardError, ResultError, StrategyError
from ..game.rules import Rules, RulesLike
from ..index_search.own_indices import with_indices
from ..results.result import Result, priced_of
from ..runs.driver import Driver
from ..runs.executor import Workers, in_order, keeping_work, open_workers, progress_bar
from ..runs.notes import warn_of_table
from ..runs.planning import empty_lineup, lone_plan, unplayed_runs
from ..spec.conditions import TableOptions
from ..spec.keywords import takes_options
from ..spec.spec import (
    Approach,
    ClusterOptions,
    Goal,
    Hardware,
    PaceOptions,
    RampOptions,
    RunOptions,
    Spec,
    TacticOptions,
    read_spec,
    run_options,
)
from ..statistics.pricing import Priced
from ..statistics.run import Run
from ..storage.migrations import setups_of
from ..strategy.loading import StrategyLike
from ..strategy.strategy import Strategy, content_under, with_usual_indices
from ..strategy.tactics import Tactics
from ..tables.program import fingerprint
from .betting_systems import FLAT, STATE, BettingFunction, BettingSystem, load_system
from .result import PATHS_KEPT, BestQuitting, PlayedSessions, Sessions
from .terms import DEFAULT_SESSIONS, MAX_SESSIONS, Terms

# A chunk of sessions has a stream of shoes to itself. Changing its size changes every result.
_CHUNK_ROUNDS, _MAX_CHUNK, _STREAM_BITS = 1 << 19, 4096, 32
_KELLY_ROUNDS, _QUITTING_ROUNDS = 30_000_000, 3_000_000


class SessionOptions(
    RampOptions, PaceOptions, TacticOptions, TableOptions, ClusterOptions, total=False
):
    """Sessions take these of a run's options too."""


@takes_options
def sessions(
    rules: RulesLike | Result = None,
    strategy: "StrategyLike | None" = None,
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    *,
    bankroll: float | None = None,
    sessions: float | str = DEFAULT_SESSIONS,
    hours: float | None = None,
    kelly: float | None = None,
    sit_out: bool | None = None,
    betting: str | BettingFunction | None = None,
    min_bet: float | None = None,
    max_bet: float | None = None,
    win_goal: float | str | None = None,
    stop_loss: float | str | None = None,
    loss_rebate: float | str | None = None,
    rebate_from: float | None = None,
    **options: Unpack[SessionOptions],
) -> Sessions:
    """Play many sessions of `rounds` or `hours`, each from `bankroll` and a new shoe.

    The strategy is basic by default. In place of the rules, give the result of a run, to play its
    game, strategy and bets from its bankroll. Any option that you give then replaces the run's.

    The bet is one `unit`, or is sized by one of these:
    ramp: by the count, as in `simulate`.
    kelly: this fraction of the Kelly bet for the count and the bankroll of the moment, in whole
        units. With no edge it is the minimum or, with `sit_out`, nothing.
    betting: a progression's name, or a function of a `BettingState`. "flat" is no progression,
        and goes without a run's ramp.

    min_bet, max_bet: the table's limits. Ruin is being unable to cover the minimum.
    win_goal, stop_loss: walk away once this far ahead, or behind. With a rebate, "best" finds one.
    loss_rebate, rebate_from: a session that loses at least `rebate_from` gets this share of its
        whole loss back, as in "20%".
    Any time between tables comes out of `hours`. A `side_bet` goes with every bet that leaves
    enough for it, at its own stakes in units.

    >>> weekend = cutcard.sessions(bankroll=2000, unit=25, hours=16, sessions=1000, seed=1)
    >>> 0 < weekend.ruin < 0.5
    True
    """
    run = run_options(**options)
    if isinstance(rules, Result):
        if strategy is not None:
            raise CutcardError("A run has its own strategy. Drop the strategy, or the run.")
        bankroll = rules.bankroll if bankroll is None else bankroll
        keeps_ramp = kelly is None and betting is None and "ramp" not in run
        if keeps_ramp:
            _check_kept_ramp(priced_of(rules).stakes.ramp, sit_out, "spots" in run)
        rules, strategy, merged = _as_played(rules, {**run}, keeps_ramp)
        run = cast(RunOptions, merged)
    if bankroll is None:
        raise CutcardError("Sessions need a bankroll. Give the money that each starts with.")
    if min_bet is not None and run.get("unit") is None and run.get("ramp") is None:
        run["unit"] = bet_size("min_bet", min_bet)  # which a side ramp in money needs
    spec = read_spec("basic" if strategy is None else strategy, rules, None, seed, run)
    hardware = Hardware.read(workers, run)
    checked = SessionSpec.checked(
        spec,
        bankroll=bankroll,
        sessions=sessions,
        rounds=rounds,
        hours=hours,
        kelly=kelly,
        sit_out=False if sit_out is None else sit_out,
        betting=FLAT if betting is None else betting,
        min_bet=min_bet,
        max_bet=max_bet,
        win_goal=win_goal,
        stop_loss=stop_loss,
        loss_rebate=loss_rebate,
        rebate_from=rebate_from,
    )
    with open_workers(hardware) as pool:
        player = SessionPlayer(checked, hardware, pool)
        with progress_bar("sessions", hardware.progress) as update:
            return Sessions(player.play(update))


def _check_kept_ramp(ramp: Ramp | None, sit_out: object, has_spots: bool) -> None:
    """Refuse an option that a run's ramp would overrule."""
    if ramp and has_spots and ramp.spots:
        raise CutcardError(
            f"The run's ramp, {ramp}, names its own spots. Give a ramp, or drop spots."
        )
    if ramp and sit_out is not None and "a ramp that sits out" in ramp.features:
        raise CutcardError(
            f"sit_out belongs to Kelly betting, and the run's ramp, {ramp}, sits out by its bet of"
            " 0. Give a ramp, or drop sit_out."
        )


def _as_played(
    result: Result, given: dict[str, Any], keeps_ramp: bool
) -> tuple[Rules, Strategy, dict[str, Any]]:
    """Return a run's rules, its strategy and its options, with the `given` ones in their place."""
    run, stakes = priced_of(result).run, priced_of(result).stakes
    try:
        (table, strategy), *others = setups_of(
            run.fingerprint, run.conditions, run.strategy, run.tactics
        )
        if others:
            raise ResultError("it doesn't say how its indices lay among its other plays")
    except ResultError as error:
        raise ResultError(
            f"Sessions can't be played from this run, since {error}. Give its rules, strategy and"
            " bets in its place."
        ) from None
    options = {name: getattr(table, name) for name in TableOptions.__annotations__}
    options["other_strategy"] = table.other_strategy and table.others
    options["side_bet"] = table.side_bet and table.side_bet.name  # so that it can take other pays
    options |= run.tactics.keywords() | stakes.keywords()
    del options["bankroll"]
    if "side_bet" in given:
        options |= dict.fromkeys(["side_pays"] if given["side_bet"] else SIDE_OPTIONS)
    if not keeps_ramp:
        # A ramp in money brings its own unit, which would rescale the stakes of the run's side bet.
        in_money = given.get("ramp") is not None and not largest_in_units(given["ramp"])
        sets_unit = in_money and (options["side_bet"] is None or "side_ramp" in given)
        options |= {"ramp": None, "unit": None if sets_unit or stakes.in_units else stakes.unit}
    options["unit"] = stakes.as_typed(options["unit"])
    if "leave_at" in given and Tactics.checked(leave_at=given["leave_at"]).leave_at is None:
        options["minutes_between_tables"] = None
    return table.rules, strategy, options | given


@dataclass(frozen=True)
class SessionSpec:
    """This is a checked request for sessions: a run's spec, with the terms and how many to play."""

    spec: Spec
    terms: Terms
    system: BettingSystem
    sessions: int
    sought: tuple[str, ...] = ()  # of win_goal and stop_loss, which the terms don't have yet

    @classmethod
    def checked(
        cls,
        spec: Spec,
        *,
        bankroll: object,
        sessions: object,
        rounds: object = None,
        hours: object = None,
        kelly: object = None,
        sit_out: object = False,
        betting: str | BettingFunction | BettingSystem = FLAT,
        min_bet: object = None,
        max_bet: object = None,
        win_goal: object = None,
        stop_loss: object = None,
        loss_rebate: object = None,
        rebate_from: object = None,
    ) -> "SessionSpec":
        """Check the terms of sessions. Each of these keywords is also a key of a batch."""
        wanted, table = quantities.whole("sessions", sessions, 1, MAX_SESSIONS), spec.table
        system = betting if isinstance(betting, BettingSystem) else load_system(betting)
        if points_sought := spec.approach.tactics.sought:
            raise CutcardError(
                f"In sessions, {points_sought[0]} takes a count. To find the best, use run or ramp."
            )
        stakes = stakes_of(spec.approach.bets)
        stakes = stakes if spec.approach.tactics.leave_at is None else stakes.for_leaving()
        sums = bankroll, min_bet, max_bet, win_goal, stop_loss, rebate_from
        check_one_currency(stakes.currency, *sums)
        rebate, points = Rebate.checked(loss_rebate, rebate_from), (win_goal, stop_loss)
        named = zip(QuitPoints._fields, points, strict=True)
        sought = tuple(name for name, point in named if checked_point(name, point, rebate) is None)
        terms = Terms.checked(
            rounds=rounds,
            hours=hours,
            betting=system.name,
            kelly=kelly,
            sit_out=sit_out,
            min_bet=min_bet,
            max_bet=max_bet,
            win_goal=None if "win_goal" in sought else win_goal,
            stop_loss=None if "stop_loss" in sought else stop_loss,
            loss_rebate=loss_rebate,
            rebate_from=rebate_from,
            seats=table.seats,
            currency=stakes.given_currency,
            **stakes.keywords() | {"bankroll": bankroll},
        )
        rebate.check_reach(terms.bankroll, terms.stop_loss)
        used = {
            "sit_out": terms.sit_out,
            "kelly": terms.kelly,
            "a betting system": terms.betting != FLAT,
        }
        spec.check("sessions", *(name for name, is_used in used.items() if is_used))
        if terms.bankroll < terms.min_bet * table.spots:
            raise CutcardError(
                f"A bankroll of {terms.bankroll:g} can't cover the first bet of"
                f" {terms.min_bet * table.spots:g}. Raise it, or lower the bet."
            )
        if sought and not terms.bets_are_fixed:
            raise CutcardError(
                f"The best {sought[0]} is found only for a flat bet or a ramp. Give an amount."
            )
        if terms.kelly is not None and not (table.rules.csm or table.rules.exposed):
            spec = replace(spec, strategy=with_usual_indices(spec.strategy))
        return cls(spec, terms, system, wanted, sought)


class SessionPlayer:
    """This compiles the strategy of some sessions, and then plays them on any workers."""

    def __init__(self, asked: SessionSpec, hardware: Hardware, workers: Workers) -> None:
        self._asked, self._workers, table = asked, workers, asked.spec.table
        self._strategy = with_indices(asked.spec.strategy, table, hardware)
        self._plan = lone_plan(replace(asked.spec, strategy=self._strategy), short_purse=True)
        warn_of_table([self._strategy], table)
        self._content = content_under(self._strategy, table.rules)
        self._fingerprint = unplayed_runs(table, [self._strategy], self._plan)[0].fingerprint
        if asked.system.function is not None:
            self._fingerprint = fingerprint([self._fingerprint, code_hash(asked.system.function)])

    @property
    def identity(self) -> object:
        """This is all that decides what the sessions will be, and what their file will say."""
        spec, terms = self._asked.spec, self._asked.terms
        options = spec.table.keywords(), spec.approach.tactics.keywords(), terms.keywords()
        play = self._content, self._fingerprint, spec.seed, self._asked.sessions
        return *options, *self._asked.sought, *play

    def play(
        self, update: Callable[[int, int], None] = lambda *_: None, keeps_part: bool = True
    ) -> PlayedSessions:
        """Play the sessions. With `keeps_part`, an interruption returns those that were played."""
        spec, terms, wanted = self._asked.spec, self._asked.terms, self._asked.sessions
        best = self._best_quitting() if terms.loss_rebate and terms.bets_are_fixed else None
        if best and self._asked.sought:
            terms = replace(terms, win_goal=best.best_win_goal, stop_loss=best.best_stop_loss)
        limits = _limits(terms, self._plan, self._bets())
        play_chunk = partial(_play_chunk, self._plan, terms, limits, self._asked.system)
        self._workers.on_each(play_chunk, 0, 0)  # so that compiling isn't timed
        size = min(max(_CHUNK_ROUNDS // (terms.rounds * self._plan.seats), 1), _MAX_CHUNK)
        lengths = (min(size, wanted - first) for first in range(0, wanted, size))
        tasks = (partial(play_chunk, *chunk) for chunk in enumerate(lengths, start=1))
        played = np.zeros(wanted, SESSION)
        paths = np.zeros((min(wanted, PATHS_KEPT), len(terms.marks)), np.float32)
        done, started = 0, time.perf_counter()

        def kept() -> str | None:
            has_part = done and keeps_part
            return f"These figures are of the {done:,} sessions played." if has_part else None

        with keeping_work(kept):
            for chunk, chunk_paths in in_order(self._workers, tasks):
                played[done : done + len(chunk)] = chunk
                own_paths = paths[done : done + len(chunk)]
                own_paths[:] = chunk_paths[: len(own_paths)]
                done += len(chunk)
                update(done, wanted)
        return PlayedSessions(
            conditions=spec.table,
            strategy=self._content,
            fingerprint=self._fingerprint,
            terms=terms,
            seeds=(spec.seed,),
            sessions=played[:done],
            paths=paths[:done],
            seconds=time.perf_counter() - started,
            interrupted=done < wanted,
            tactics=spec.approach.tactics,
            best=best,
        )

    def _best_quitting(self) -> BestQuitting:
        """Find where to quit for the most from the rebate. Beside a "best", the other is kept."""
        spec, terms, sought = self._asked.spec, self._asked.terms, self._asked.sought
        stakes = _within_limit(terms)
        # The run's seed is always the same, so that sessions with other seeds can be merged.
        run = self._run(spec.approach._replace(bets=stakes), Goal(_QUITTING_ROUNDS, None), seed=0)
        priced = Priced(run, stakes)
        fitting = priced.rounds_dealt_per_hour / terms.pace if terms.timed else 1
        session = Session(Leg.of(priced, terms.rounds * fitting), terms.rebate, terms.bankroll)
        goal, stop = (
            None if name in sought or not sought else getattr(terms, name) or math.inf
            for name in QuitPoints._fields
        )
        best = session.search(goal, stop, terms.bankroll)[0]
        return BestQuitting(
            best.win_goal if best.win_goal < math.inf else None,
            best.stop_loss if best.stop_loss < terms.bankroll else None,
            session.ends(best).mean,
        )

    def _bets(self) -> Array:
        """Return each row's bet, in money or, with Kelly, as a share of the bankroll."""
        plan, terms = self._plan, self._asked.terms
        bets = bets_by_row(plan.scale(plan.programs[0]), terms.stakes, plan.spots)
        bets = bets * terms.stakes.unit
        if terms.kelly is not None:
            run = self._run(Approach(), Goal(_KELLY_ROUNDS, None, remove_luck=False), plan.seed)
            by_count = _kelly_bets(run, terms)
            bets[: len(by_count)] = by_count
        return bets

    def _run(self, approach: Approach, goal: Goal, seed: int) -> Run:
        """Play a run from which to learn about the game. No session is dealt its shoes."""
        lineup = empty_lineup([replace(self._asked.spec, strategy=self._strategy, seed=seed)])
        lineup.add(0, approach)
        driver = Driver(lineup.plan, lineup.runs, self._workers)
        driver.play(goal)
        return driver.runs[0]


def _within_limit(terms: Terms) -> Stakes:
    """Return the stakes, with each bet of their ramp held to the table's maximum."""
    stakes, ramp = terms.stakes, terms.stakes.ramp
    if ramp is None or terms.max_bet is None:
        return stakes
    most = terms.max_bet / (1 if ramp.currency else stakes.unit)
    steps = tuple((count, min(bet, most)) for count, bet in ramp.steps)
    return replace(stakes, ramp=replace(ramp, steps=steps))


def _kelly_bets(run: Run, terms: Terms) -> Array:
    """Return the share of the bankroll to bet at each count."""
    kelly = smoothed_counts(run).kelly * (terms.kelly or 0)
    if kelly.max() <= 0:
        raise CutcardError(
            f"{run.strategy['name']} has no edge in this game, so Kelly would never bet. Use a"
            " strategy that counts, or bet flat."
        )
    least = 0 if terms.sit_out else np.finfo(float).tiny  # any bet is raised to the minimum
    return np.maximum(kelly, least)


def _limits(terms: Terms, plan: Plan, bets: Array) -> Array:
    """Write the terms and the bets into the record that the kernel reads."""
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
    limits["spots"], limits["timed"] = plan.spots, terms.timed
    limits["spot_delay"] = 1 / (plan.seats + 1) if terms.stakes.rounds_per_hour == AUTO else 0
    limits["leaving_delay"] = (terms.stakes.minutes_between_tables or 0) / 60 * terms.pace
    limits["burnt"] = plan.burnt
    if program.side:
        limits["side_step"] = terms.stakes.unit / program.side.scale.steps
        limits["side_tick"] = terms.stakes.unit / program.side.scale.ticks
    return block


def _play_chunk(
    plan: Plan, terms: Terms, limits: Array, system: BettingSystem, chunk: int, length: int
) -> tuple[Array, Array]:
    """Play so many sessions on a chunk's own shoes, and return them with their paths."""
    limits = limits.copy()
    limits["system"] = system.address()
    if plan.rules.csm:  # a shoe's rounds depend on each other, which a session would notice
        plan = replace(plan, most_rounds=1)
    seating, state = seating_for(plan, plan.programs[0]), np.zeros(1, STATE)
    played, paths = np.zeros(length, SESSION), np.zeros((length, len(terms.marks)), np.float32)
    log, bettor = logbook_for(plan), Bettor(limits, state, terms.marks)
    tactics = tactic_arrays_for(plan, plan.programs[0])
    if not play_sessions(seating, log, tactics, bettor, chunk << _STREAM_BITS, played, paths):
        seen = ", ".join(
            f"{name}={state[name][0]:g}" for name in STATE.names or () if name != "memory"
        )
        raise StrategyError(
            f"{terms.betting} fails, or returns a bet that is negative or not finite, at {seen}."
        )
    for name in "final_bankroll", "lowest_bankroll", "worst_drawdown":
        played[name] = played[name].round(7) + 0.0
    return played, paths
