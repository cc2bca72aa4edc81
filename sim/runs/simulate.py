"""`simulate` and `compare` play their specs from start to finish here."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from ..betting.ramp_search import needs_count
from ..betting.stakes import Stakes
from ..errors import StrategyError, about, warn
from ..exact.basic_strategy import policy_for
from ..exact.edge import policy_edge
from ..exact.hands import fresh_shoe
from ..game.rules import RulesLike
from ..index_search.own_indices import with_indices
from ..results.best_ramp import result_of, stakes_for
from ..results.every_cut import at_own_cut_only
from ..results.result import Result
from ..spec.keywords import takes_options
from ..spec.spec import Hardware, RunOptions, Spec, read_spec, read_specs
from ..statistics.run import Run
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, with_mistakes
from ..study.factors import beside
from ..tally import main_cuts_within
from .driver import ASKED_ROUNDS, LIVE_ROUNDS, Driver, LiveDriver, warn_of_idle_workers
from .executor import InTurn, Progress, Workers, keeping_work, open_workers, progress_bar
from .notes import warn_of_table
from .planning import Lineup, check_memory, empty_lineup
from .tactics_search import with_tactics_found

if TYPE_CHECKING:
    from ..study.frames import Comparison


@takes_options
def simulate(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Play one strategy, and return what it wins or loses, with error bars.

    Whole shoes are played until there are at least `rounds` rounds. A `seed` gives the same result
    on any number of `workers`, which are threads. By default a seed is drawn, and all cores play.
    After Ctrl-C, or if a cluster fails, the result holds what was played.

    >>> result = cutcard.simulate("6D H17 DAS", "basic", rounds="1M", seed=1)
    >>> print(f"{result.house_edge:.1%}")
    0.6%
    """
    spec = read_spec(strategy, rules, rounds, seed, options)
    return play([spec], Hardware.read(workers, options))[0]


@takes_options
def compare(
    strategies: Iterable[StrategyLike] | Mapping[str, StrategyLike],
    rules: RulesLike = None,
    rounds: float | str | None = None,
    seed: int | None = None,
    workers: int | None = None,
    **options: Unpack[RunOptions],
) -> "Comparison":
    """Play strategies on the same shoes, and return a DataFrame of how each differs from the first.

    The arguments are those of `simulate`, and a dict gives the strategies names. Strategies that
    count share the `ramp` or, given a `spread`, each take their own best ramp. The others bet flat,
    and play every round. With a `cover`, `cover_costs` has what each kind of it costs.

    >>> table = cutcard.compare(["basic", "never-split"], rounds="1M", seed=1)
    >>> print(f"{table['difference'].iloc[1]:.1%}")
    -0.6%
    """
    from ..study.frames import comparison_of  # pandas, which the command line goes without

    if isinstance(strategies, str | os.PathLike) or not isinstance(strategies, Iterable):
        raise StrategyError('compare takes a list of strategies, as in ["basic", "never-split"].')
    if isinstance(strategies, Mapping):
        strategies = [_named(name, source) for name, source in strategies.items()]
    specs = read_specs(list(strategies), rules, rounds, seed, options)
    return comparison_of(play(specs, Hardware.read(workers, options), costs_cover=True))


def _named(name: object, source: StrategyLike) -> Strategy:
    if not str(name).strip():
        raise StrategyError(f"A strategy's name can't be empty, as {name!r} is.")
    with about(str(name)):
        return load_strategy(source).replace(name=name)


def play(asked: Sequence[Spec], hardware: Hardware, costs_cover: bool = False) -> list[Result]:
    """Play specs that share their seed and their goal, and return a result for each, in order.

    With `costs_cover`, a counter who has cover is also played with less of it, to price it.
    """
    for spec in asked:
        spec.check(*hardware.features)
    asked, goal = _named_by_table(asked), asked[0].goal
    is_live = any(spec.is_live for spec in asked)
    if is_live:
        warn_of_idle_workers(hardware)
    if any(spec.is_asked for spec in asked):
        keeps_luck = any(spec.keeps_luck for spec in asked)
        goal = goal.when_asked(LIVE_ROUNDS if is_live else ASKED_ROUNDS, keeps_luck)
    with open_workers(hardware) as workers, progress_bar("rounds", hardware.progress) as progress:
        specs = [replace(_with_indices(spec, hardware), goal=goal) for spec in asked]
        tables = [_Table(own, workers, progress, costs_cover) for own in _by_driver(specs)]
        exact_edges = {
            spec.strategy.name: _exact_edge(spec) if spec.exact else None for spec in specs
        }
        _warn(specs, [note for table in tables for note in table.notes])

        with keeping_work(lambda: _rounds_kept(tables)) as stop:
            for table in tables:
                table.driver.play(goal)
        if specs[0].table.every_cut and any(spec.strategy.seeks_indices for spec in asked):
            stop.interrupted = _play_shallower_cuts(asked, tables, hardware, stop.interrupted)
    played = {spec.strategy.name: (run, spec) for table in tables for run, spec in table.played()}
    results = []
    for name, exact in exact_edges.items():
        run, spec = played[name]
        if run.tally.rounds:
            run = replace(run, interrupted=stop.interrupted, exact_house_edge=exact)
            results.append(result_of(run, spec.approach.bets))
    return results


class _Table:
    """This holds the specs that are played together at one table, with the runs of each."""

    def __init__(
        self, specs: Sequence[Spec], workers: Workers, progress: Progress, costs_cover: bool
    ) -> None:
        lineup, goal = empty_lineup(specs), specs[0].goal
        self.specs = [
            replace(spec, approach=with_tactics_found(lineup, who, spec.approach, goal, workers))
            for who, spec in enumerate(specs)
        ]
        self._workers, self._costs_cover = workers, costs_cover
        self._places = self._add_runs(lineup)
        check_memory(lineup.runs, workers)
        self.notes, self.shallower = lineup.notes, list[list[Run]]()
        self.driver = (LiveDriver if specs[0].is_live else Driver)(
            lineup.plan,
            lineup.runs,
            workers,
            lineup.judged,
            lambda driver: progress(driver.fewest_rounds, driver.expected_rounds),
        )
        for run, spec in self.played():  # a ramp that doesn't fit the counts is refused now
            if isinstance(spec.approach.bets, Stakes):
                stakes_for(run, spec.approach.bets).bets(run.scale.counts)

    def played(self) -> list[tuple[Run, Spec]]:
        """Return each spec with its run so far. Any tactics that it sought have been found."""
        runs = _with_lesser_covers(self.driver.runs, self._places)
        if self.shallower:
            by_spec = zip(runs, *self.shallower, strict=True)
            runs = [replace(run, shallower=tuple(cuts)) for run, *cuts in by_spec]
        return list(zip(runs, self.specs, strict=True))

    def play_to_cut(self, specs: Sequence[Spec]) -> None:
        """Play the finished shoes again, with the table and the strategies of a shallower cut."""
        lineup = empty_lineup(specs)
        places, deep_runs = self._add_runs(lineup), self.driver.runs
        shoes = [0] * len(lineup.runs)
        for here, there in zip(places, self._places, strict=True):
            for place, deep in zip(here, there, strict=True):
                shoes[place] = deep_runs[deep].tally.shoes
        driver = Driver(lineup.plan, lineup.runs, InTurn() if specs[0].is_live else self._workers)
        driver.play_shoes(shoes, deep_runs[0].luck_removed)
        self.shallower.append(_with_lesser_covers(driver.runs, places))

    def _add_runs(self, lineup: Lineup) -> list[list[int]]:
        """Return the place of each spec's own run in the lineup, and those of its lesser covers."""
        return [
            [
                lineup.add(who, spec.approach),
                *(lineup.add_lesser_covers(who, spec.approach) if self._costs_cover else []),
            ]
            for who, spec in enumerate(self.specs)
        ]


def _with_lesser_covers(runs: Sequence[Run], places: list[list[int]]) -> list[Run]:
    found = []
    for own, *lesser in places:
        covers = tuple(runs[place] for place in lesser)
        whole = all(run.tally.rounds for run in covers)  # as they may not be, after Ctrl-C
        found.append(replace(runs[own], lesser_covers=covers if whole else ()))
    return found


def _play_shallower_cuts(
    asked: Sequence[Spec], tables: Sequence[_Table], hardware: Hardware, interrupted: bool
) -> bool:
    """Play each main cut with its own indices, and return whether anything was interrupted.

    Other indices make other plays, so such a cut can't be read from the deepest run.
    """
    if not interrupted:
        with keeping_work(lambda: "The deepest cut was played in full.") as stop:
            for table, specs in zip(tables, _by_driver(asked), strict=True):
                deepest = specs[0].table
                for cut in main_cuts_within(deepest.rules):
                    rules = deepest.rules.replace(cut=cut)
                    at_cut = replace(deepest, rules=rules, every_cut=False, detail=False)
                    there = (replace(spec, table=at_cut) for spec in specs)
                    table.play_to_cut([_with_indices(spec, hardware) for spec in there])
        interrupted = stop.interrupted
    if interrupted:
        warn("The shallower cuts were not all played, so this result has only the deepest.")
        for table in tables:
            table.shallower, table.driver.runs = [], list(map(at_own_cut_only, table.driver.runs))
    return interrupted


def _by_table(specs: Iterable[Spec]) -> list[list[Spec]]:
    tables: dict[object, list[Spec]] = {}
    for spec in specs:
        tables.setdefault(spec.table.other_strategy, []).append(spec)
    return list(tables.values())


def _by_driver(specs: Sequence[Spec]) -> list[list[Spec]]:
    """Group the specs by table, and there set apart those that have a live strategy."""
    parts = (
        [spec for spec in own if spec.is_live == is_live]
        for own in _by_table(specs)
        for is_live in (False, True)
    )
    return list(filter(None, parts))


def _named_by_table(specs: Sequence[Spec]) -> Sequence[Spec]:
    """Add the other players' strategy to each name, if that is all that tells some rows apart."""
    if len(_by_table(specs)) == 1:
        return specs
    names = (beside(spec.strategy.name, spec.table.other_strategy) for spec in specs)
    return [
        replace(spec, strategy=spec.strategy.replace(name=name))
        for spec, name in zip(specs, names, strict=True)
    ]


def _with_indices(spec: Spec, hardware: Hardware) -> Spec:
    return replace(spec, strategy=with_indices(spec.strategy, spec.table, hardware))


def _exact_edge(spec: Spec) -> float:
    rules, erring = spec.table.rules, with_mistakes(spec.strategy, spec.table.mistakes)
    policy = policy_for(erring, rules, sees_hole_card=spec.table.sees_hole_card)
    return policy_edge(policy, fresh_shoe(rules))


def _warn(specs: Sequence[Spec], notes: list[str]) -> None:
    for own in _by_table(specs):
        warn_of_table([spec.strategy for spec in own], own[0].table)
    for note in dict.fromkeys(notes):
        warn(note)
    if needs_count(specs[0].approach.bets) and specs[0].table.rules.csm:
        warn("Under CSM every bet is made at the starting count, so a ramp never moves.")


def _rounds_kept(tables: Sequence[_Table]) -> str | None:
    rounds = {
        spec.strategy.name: run.tally.rounds for each in tables for run, spec in each.played()
    }
    if not any(rounds.values()):
        return None
    fewest = min(filter(None, rounds.values()))
    unplayed = "".join(f" {name} has none." for name in rounds if not rounds[name])
    return f"These figures are of the {fewest:,} rounds played.{unplayed}"
