"""`simulate` and `compare`, and playing what they ask for from start to finish."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from .. import quantities
from ..betting.ramp import RampLike
from ..betting.ramp_search import RampSearch
from ..betting.side_bet import SideCountLike
from ..betting.stakes import AUTO, Pace, Stakes
from ..errors import CutcardError, StrategyError, WorkersLost, about, warn
from ..exact.basic_strategy import policy_for
from ..exact.edge import policy_edge
from ..exact.hands import fresh_shoe
from ..game.rules import RulesLike
from ..index_search.own_indices import with_indices
from ..quantities import given_to
from ..results.best_ramp import Bets, bets_among, needs_count, result_of, stakes_for
from ..results.every_cut import at_own_cut_only
from ..results.result import Result
from ..statistics.run import Conditions, Run
from ..strategy.counting import DeckEstimate, TrueCount
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.side_bets import PaysLike, SideBetLike
from ..strategy.strategy import Strategy, with_mistakes, with_usual_indices
from ..strategy.tactics import CoverLike, Point, Tactics
from ..study.factors import beside
from ..tally import main_cuts_within
from .driver import Driver, Goal
from .executor import Workers, hired, progress_bar
from .live import LiveDriver, LiveTable, check_live_workers, is_live, live_goal
from .notes import warn_of_table
from .planning import Approach, Lineup, check_minutes, checked_seed, plan_for
from .tactics_search import settled

if TYPE_CHECKING:
    from ..study.frames import Comparison


class Entries:
    def __init__(self, lineup: Lineup, approaches: Sequence[Approach], costs_cover: bool) -> None:
        """Add each strategy's runs to the lineup, for its own settled approach."""
        self.lineup, self._approaches, self._costs_cover = lineup, approaches, costs_cover
        self._places: list[list[int]] = []  # of each one's own run, and then its lesser covers
        for who, approach in enumerate(approaches):
            own = lineup.add(who, approach)
            lesser = lineup.add_lesser_covers(who, approach) if costs_cover else []
            self._places.append([own, *lesser])

    @classmethod
    def scouted(
        cls, lineup: Lineup, asked: Approach, goal: Goal, workers: Workers, costs_cover: bool
    ) -> "Entries":
        everyone = range(len(lineup.strategies))
        approaches = [settled(lineup, who, asked, goal, workers) for who in everyone]
        return cls(lineup, approaches, costs_cover)

    def finished(self, runs: Sequence[Run]) -> dict[str, tuple[Run, Bets]]:
        """Return each strategy's run and bets by its name, from the runs as they were played."""
        found = {}
        for approach, (place, *lesser) in zip(self._approaches, self._places, strict=True):
            covers = tuple(runs[each] for each in lesser)
            whole = all(run.tally.rounds for run in covers)  # as they may not be, after Ctrl-C
            run = replace(runs[place], lesser_covers=covers if whole else ())
            found[run.strategy["name"]] = run, approach.bets
        return found

    def with_shallower_cuts(
        self,
        runs: Sequence[Run],
        strategies_at: Callable[[Conditions], list[Strategy]],
        workers: Workers,
    ) -> dict[str, tuple[Run, Bets]]:
        """Play the shoes of the finished runs again to each main cut, with that cut's strategies.

        Other indices make other plays, so such a cut can't be read from the deepest run.
        """
        deepest, at_cuts = self.lineup.conditions, []
        for cut in main_cuts_within(deepest.rules):
            rules = deepest.rules.replace(cut=cut)
            table = replace(deepest, rules=rules, every_cut=False, detail=False)
            strategies = strategies_at(table)
            lineup = Lineup(table, strategies, plan_for(table, strategies, self.lineup.plain.seed))
            entries = Entries(lineup, self._approaches, self._costs_cover)
            shoes = [0] * len(lineup.runs)
            for here, there in zip(entries._places, self._places, strict=True):
                for place, deep in zip(here, there, strict=True):
                    shoes[place] = runs[deep].tally.shoes
            driver = Driver(lineup.plan, lineup.runs, workers)
            driver.play_shoes(shoes, runs[0].luck_removed)
            at_cuts.append(entries.finished(driver.runs))
        return {
            name: (replace(run, shallower=tuple(each[name][0] for each in at_cuts)), bets)
            for name, (run, bets) in self.finished(runs).items()
        }


MAX_STRATEGIES = 50


@dataclass(frozen=True)
class Request:
    tables: list[Conditions]  # which differ only in what the other players play
    goal: Goal
    bets: Bets
    tactics: Tactics = field(default_factory=Tactics)
    seed: int | None = None
    exact: bool = False
    workers: object = None
    scheduler: object = None
    device: object = "cpu"
    progress: bool | None = None

    @classmethod
    def among(cls, options: Mapping[str, Any]) -> "Request":
        """From a public function's arguments, or from the flags that a command was given."""
        tables, bets = _tables(options), bets_among(options)
        checked = {"tables": tables, "goal": given_to(Goal.checked, options), "bets": bets}
        return given_to(cls, {**options, **checked, "tactics": given_to(Tactics.checked, options)})


def _tables(options: Mapping[str, Any]) -> list[Conditions]:
    others = options.get("other_strategy")
    if not isinstance(others, list | tuple):
        return [Conditions.among(options)]
    if not 1 <= len(others) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} other strategies, not {len(others)}.")
    named = distinctly_named([load_strategy(source) for source in others])
    return [Conditions.among({**options, "other_strategy": each}) for each in named]


def play(
    request: Request, sources: Sequence[StrategyLike], costs_cover: bool = False
) -> list[Result]:
    """A result for each strategy at each table."""
    if not 1 <= (rows := len(sources) * len(request.tables)) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} strategies, not {rows}.")
    seed, bets, goal = checked_seed(request.seed), request.bets, request.goal
    strategies = distinctly_named(for_bets(map(load_strategy, sources), [bets], request.tables))
    approach = Approach(bets, request.tactics)
    check_minutes([approach])
    for table in request.tables:
        approach.check(table)
        approach.check_strategies(strategies, table)
    if any(is_live(strategy, table) for strategy in strategies for table in request.tables):
        check_live_workers(request.workers, request.scheduler)
        goal = live_goal(goal)
    with (
        hired(request.workers, request.scheduler, request.device) as pool,
        progress_bar("rounds", request.progress) as update,
    ):
        asked, strategies = strategies, _with_indices(request, strategies, request.tables[0])
        seated = [
            _Seated(table, _beside(strategy, table) if request.tables[1:] else strategy)
            for strategy in strategies
            for table in request.tables
        ]
        lineups = _lineups(request.tables, seated, seed)
        compiled = [Entries.scouted(each, approach, goal, pool, costs_cover) for each in lineups]
        drivers = _drivers(request, lineups, seated, seed, pool, update)
        for table in request.tables:
            warn_of_table(strategies, table)
        for note in dict.fromkeys(note for lineup in lineups for note in lineup.notes):
            warn(note)
        if needs_count(bets) and request.tables[0].rules.csm:
            warn("Under CSM every bet is made at the starting count, so a ramp never moves.")
        interrupted = _drive(drivers, goal)
        played = {run.strategy["name"]: (run, bets) for run in drivers[-1].runs}  # any live ones
        for entries, driver in zip(compiled, drivers, strict=False):
            played |= entries.finished(driver.runs)
        if request.tables[0].every_cut and any(each.seeks_indices for each in asked):
            at_table = partial(_seated_at, request, asked)
            try:
                if not interrupted:
                    for entries, driver in zip(compiled, drivers, strict=True):
                        played |= entries.with_shallower_cuts(driver.runs, at_table, pool)
            except (KeyboardInterrupt, WorkersLost):
                interrupted = True
            if interrupted:
                warn("The shallower cuts were not all played, so this result has only the deepest.")
                played = {name: (at_own_cut_only(run), own) for name, (run, own) in played.items()}
    return [
        result_of(replace(run, interrupted=interrupted), own)
        for run, own in (played[each.name] for _, each in seated)
        if run.tally.rounds
    ]


def _with_indices(request: Request, asked: list[Strategy], table: Conditions) -> list[Strategy]:
    return [with_indices(each, table, request.workers, request.progress) for each in asked]


def _seated_at(request: Request, asked: list[Strategy], table: Conditions) -> list[Strategy]:
    """Return the strategies with this table's indices, under the names that their rows have."""
    found = _with_indices(request, asked, table)
    return [_beside(each, table) for each in found] if request.tables[1:] else found


class _Seated(NamedTuple):
    table: Conditions
    strategy: Strategy


def _beside(strategy: Strategy, table: Conditions) -> Strategy:
    return strategy.replace(name=beside(strategy.name, table.other_strategy))


def _lineups(tables: list[Conditions], seated: list[_Seated], seed: int) -> list[Lineup]:
    """Of the strategies that aren't live, at each table that has any."""
    return [
        Lineup(table, own, plan_for(table, own, seed))
        for table in tables
        if (own := [each for at, each in seated if at is table and not is_live(each, at)])
    ]


def _drivers(
    request: Request,
    lineups: list[Lineup],
    seated: list[_Seated],
    seed: int,
    pool: Workers,
    update: Callable[[int, int], None],
) -> list[Driver | LiveDriver]:
    """One for each table's compiled strategies, and then one for all that are live."""

    def report(driver: Driver) -> None:
        update(driver.fewest_rounds, driver.expected_rounds)

    drivers: list[Driver | LiveDriver] = []
    for lineup in lineups:
        drivers.append(Driver(lineup.plan, lineup.runs, pool, lineup.judged, report))
    if live := [LiveTable(at, each, seed) for at, each in seated if is_live(each, at)]:
        if pool.gpu:
            pool.gpu.pass_over("a live strategy")
        drivers.append(LiveDriver(live, [request.bets], update))
    by_name = {strategy.name: strategy for _, strategy in seated}
    for driver in drivers:
        driver.runs = [_ready(run, by_name[run.strategy["name"]], request) for run in driver.runs]
    return drivers


def _ready(run: Run, strategy: Strategy, request: Request) -> Run:
    if isinstance(request.bets, Stakes):
        stakes_for(run, request.bets).bets(run.scale.counts)  # which refuses a ramp that can't be
    if not quantities.flag("exact", request.exact):
        return run
    if run.conditions.side_bet:
        raise CutcardError("The exact edge is of the main bet alone. Drop exact, and see side-bet.")
    if run.scale.rows:
        raise CutcardError("The exact edge knows no tactics, and no spots by count. Drop exact.")
    if strategy.count and needs_count(request.bets):
        raise CutcardError("The exact edge is for a flat bet. Drop the ramp, or drop exact.")
    rules, erring = run.conditions.rules, with_mistakes(strategy, run.conditions.mistakes)
    return replace(run, exact_house_edge=policy_edge(policy_for(erring, rules), fresh_shoe(rules)))


def _drive(drivers: Sequence[Driver | LiveDriver], goal: Goal) -> bool:
    """Returns whether it was interrupted."""
    try:
        for driver in drivers:
            driver.play(goal)
    except (KeyboardInterrupt, WorkersLost) as cause:
        rounds = {run.strategy["name"]: run.tally.rounds for each in drivers for run in each.runs}
        if not any(rounds.values()):
            raise
        if isinstance(cause, WorkersLost):
            warn(str(cause))
        fewest = min(filter(None, rounds.values()))
        unplayed = "".join(f" {name} has none." for name in rounds if not rounds[name])
        warn(f"Interrupted. These figures are of the {fewest:,} rounds played.{unplayed}")
        return True
    return False


def for_bets(
    strategies: Iterable[Strategy], all_bets: Sequence[Bets], tables: Sequence[Conditions]
) -> list[Strategy]:
    """Return the strategies as they are played: with a spread, a built-in count has indices."""
    has_spread = any(isinstance(bets, RampSearch) for bets in all_bets)
    if has_spread and not all(table.rules.csm for table in tables):
        return list(map(with_usual_indices, strategies))
    return list(strategies)


def distinctly_named(strategies: Sequence[Strategy]) -> list[Strategy]:
    named: dict[str, Strategy] = {}
    for strategy in strategies:
        name, number = strategy.name, 1
        while name in named:
            name = f"{strategy.name} ({(number := number + 1)})"
        named[name] = strategy if number == 1 else strategy.replace(name=name)
    return list(named.values())


def simulate(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    *,
    precision: float | str | None = None,
    remove_luck: bool | None = None,
    ramp: RampLike | None = None,
    spread: float | str | None = None,
    sit_out: bool = False,
    unit: float | None = None,
    rounds_per_hour: Pace = AUTO,
    bankroll: float | None = None,
    risk: float | str | None = None,
    enter_at: Point = None,
    leave_at: Point = None,
    minutes_between_tables: float | None = None,
    cover: CoverLike | None = None,
    true_count: TrueCount = "floor",
    deck_estimate: DeckEstimate = "half",
    spots: int = 1,
    other_players: int = 0,
    other_strategy: "StrategyLike | None" = None,
    seat: int | None = None,
    mistakes: float | str = 0,
    side_bet: SideBetLike | None = None,
    side_pays: PaysLike | None = None,
    side_ramp: RampLike | None = None,
    side_count: "SideCountLike | None" = None,
    detail: bool = False,
    every_cut: bool = False,
    exact: bool = False,
    scheduler: Any = None,
    device: str = "cpu",
    progress: bool | None = None,
) -> Result:
    """Play one strategy. After Ctrl-C, or if a cluster fails, the result holds what was played.

    rounds: whole shoes are played until there are this many.
    precision: instead, play until the edge's 95% interval is within this much, such as "0.01%".
        With neither, it stops at a precision that suits the question, in a second or two.
    remove_luck: take the luck of the cards out of the estimate, which narrows its interval some
        twenty times. It is on unless a strategy is live. `plain_ev` keeps the luck in.
    seed: the same seed gives the same result on any workers. None draws one.
    workers, scheduler: how many threads (all cores by default), or a Dask address or client.
    device: "gpu" plays on an NVIDIA GPU, with the same result as on the "cpu".
    ramp: the bet from each count up, as in "0:1,1:2,2:4". A bet of 0 sits the round out, and
        "2:2x4" plays two spots of 4 units.
    spread, sit_out: instead, find the best ramp, as `best_ramp` does. With "25-2x200", also find
        the count at which to spread to two spots. A built-in count that is named alone then plays
        its top 20 indices, unless it is named as in "hi-lo+top0".
    risk: with a spread and a bankroll, the most lifetime risk of ruin; 13.5% by default.
    unit, rounds_per_hour, bankroll: the money in a unit, for the hourly figures and for ruin.
        A pace of "auto" follows the seats.
    enter_at: bet nothing until the count first reaches this in a shoe. "best" finds the count.
    leave_at: at this count or less, go to a fresh shoe, and lose `minutes_between_tables` (5).
    cover: limits on how the bet moves, as in "hold-after-push,at-most-double", or a function of a
        `CoverState`.
    true_count, deck_estimate: how a true count is worked out.
    spots, other_players: our seats, and how many other players there are.
    other_strategy, seat: what they play (basic), and our first seat, from 1 (after them all).
    mistakes: the chance, such as "2%", of making the play of a neighbouring cell of the chart.
    side_bet, side_pays: also place this on each spot, with the arguments of `cutcard.side_bet`.
    side_ramp, side_count: its stake in units from each count up, and that count (the main).
        The stake is one unit by default, and with a spread it is chosen too.
    detail: also tally `events` and `by_hand`. It is slower.
    every_cut: also tally by depth, for `at_penetration` and `by_penetration`.
    exact: also work out `exact_house_edge`, for a flat bet.
    progress: show a bar. By default, for a long run in a terminal or a notebook.
    """
    if isinstance(other_strategy, list | tuple):
        raise StrategyError(
            "A run takes one other_strategy. To set several side by side, use compare."
        )
    return play(Request.among(locals()), [strategy])[0]


def compare(
    strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike],
    rules: RulesLike = None,
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    *,
    precision: float | str | None = None,
    remove_luck: bool | None = None,
    ramp: RampLike | None = None,
    spread: float | str | None = None,
    sit_out: bool = False,
    unit: float | None = None,
    rounds_per_hour: Pace = AUTO,
    bankroll: float | None = None,
    risk: float | str | None = None,
    enter_at: Point = None,
    leave_at: Point = None,
    minutes_between_tables: float | None = None,
    cover: CoverLike | None = None,
    true_count: TrueCount = "floor",
    deck_estimate: DeckEstimate = "half",
    spots: int = 1,
    other_players: int = 0,
    other_strategy: "StrategyLike | list[StrategyLike] | None" = None,
    seat: int | None = None,
    mistakes: float | str = 0,
    side_bet: SideBetLike | None = None,
    side_pays: PaysLike | None = None,
    side_ramp: RampLike | None = None,
    side_count: "SideCountLike | None" = None,
    detail: bool = False,
    every_cut: bool = False,
    exact: bool = False,
    scheduler: Any = None,
    device: str = "cpu",
    progress: bool | None = None,
) -> "Comparison":
    """Play strategies on the same shoes. A DataFrame, with each one's difference from the first.

    The arguments are those of `simulate`. Strategies that count share the `ramp` or, given a
    `spread`, each take their own best ramp, as from `best_ramp`. The others bet flat, and play
    every round. With a `cover`, `cover_costs` has what each kind of it costs.

    A dict gives the strategies names. With a list for `other_strategy`, each is played beside
    every one of those.
    """
    from ..study.frames import comparison_of  # pandas, which the command line goes without

    if isinstance(strategies, str | os.PathLike) or not isinstance(strategies, Iterable):
        raise StrategyError('compare takes a list of strategies, as in ["basic", "never-split"].')
    strategies = strategies if isinstance(strategies, Mapping) else list(strategies)
    request = Request.among(locals())
    if isinstance(strategies, Mapping):
        strategies = [_named(name, source) for name, source in strategies.items()]
    return comparison_of(play(request, list(strategies), costs_cover=True))


def _named(name: object, source: StrategyLike) -> Strategy:
    if not str(name).strip():
        raise StrategyError(f"A strategy's name can't be empty, as {name!r} is.")
    with about(str(name)):
        return load_strategy(source).replace(name=name)
