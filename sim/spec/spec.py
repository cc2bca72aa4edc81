"""A `Spec` is a run as it was asked for, by a function's keywords or a command's flags."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Annotated, Any, NamedTuple, TypedDict, Unpack

from .. import quantities
from ..betting.ramp import Ramp, RampLike, is_money
from ..betting.ramp_search import Bets, RampSearch, most_spots, needs_count, stakes_of
from ..betting.stakes import AUTO, Pace, Stakes, check_one_currency
from ..errors import CutcardError, StrategyError, about
from ..game.rules import RulesLike
from ..quantities import MAX_ROUNDS, MAX_SEED
from ..statistics.run import keeps_no_count
from ..strategy.loading import StrategyLike, load_strategy, must_keep_luck
from ..strategy.strategy import Strategy, rules_for, with_usual_indices
from ..strategy.tactics import CoverLike, Point, Tactics
from .conditions import ConditionOptions, Conditions, check_seats
from .conflicts import refuse_conflicts, table_features
from .keywords import Keyword

MAX_STRATEGIES, MAX_WORKERS = 50, 1024
FINEST_PRECISION = 1e-6
_DRAWN_SEED_BITS = 40  # short enough to type, and for a spreadsheet to keep whole


class RampOptions(TypedDict, total=False):
    """These options set the bets."""

    ramp: Annotated[
        RampLike | None,
        Keyword(
            None,
            'This is the bet from each count up, as in "0:1,1:2,2:4". A bet of 0 sits the round'
            ' out, and "2:2x4" plays two spots of 4 units.',
        ),
    ]
    unit: Annotated[float | None, Keyword(None, "One betting unit is this much money.")]


class SpreadOptions(RampOptions, total=False):
    """These options set the bets, or leave them to a search."""

    spread: Annotated[
        float | str | None,
        Keyword(
            None,
            'In place of a ramp, this finds the best one for a spread such as 12, "25-300" or'
            ' "25-2x200". A built-in count that is named alone then plays its top 20 indices.',
        ),
    ]
    sit_out: Annotated[
        bool, Keyword(False, "With a spread, nothing is bet at counts that aren't worth a bet.")
    ]


class PaceOptions(TypedDict, total=False):
    """These options turn rounds into hours."""

    rounds_per_hour: Annotated[
        Pace, Keyword(AUTO, 'The table deals this many rounds an hour. "auto" follows the seats.')
    ]
    minutes_between_tables: Annotated[
        float | None, Keyword(None, "Each leaving loses this much time, or 5 minutes.")
    ]


class BetOptions(SpreadOptions, PaceOptions, total=False):
    """The betting options say what is bet, how fast, and from what bankroll."""

    bankroll: Annotated[
        float | None, Keyword(None, "The lifetime risk of ruin is that of losing this much money.")
    ]
    risk: Annotated[
        float | str | None,
        Keyword(None, "With a spread and a bankroll, the risk of ruin is kept to this, or 13.5%."),
    ]


class TacticOptions(TypedDict, total=False):
    """These options say how a counter plays the table."""

    enter_at: Annotated[
        Point,
        Keyword(None, 'Nothing is bet until a shoe\'s count reaches this. "best" finds the count.'),
    ]
    leave_at: Annotated[
        Point, Keyword(None, 'At this count or less we go to a fresh shoe. "best" finds the count.')
    ]
    cover: Annotated[
        CoverLike | None,
        Keyword(
            None,
            'This limits how the bet moves, as in "hold-after-push,at-most-double". It may be a'
            " function of a `CoverState`.",
        ),
    ]


class ProgressOptions(TypedDict, total=False):
    """This option says whether a wait is shown."""

    progress: Annotated[
        bool | None, Keyword(None, "This shows a bar or hides it. By default a long wait has one.")
    ]


class ClusterOptions(ProgressOptions, total=False):
    """These options add a cluster to play on."""

    scheduler: Annotated[
        Any, Keyword(None, "The rounds are played on the Dask cluster with this address or client.")
    ]


class DeviceOptions(ProgressOptions, total=False):
    """These options add a GPU to play on."""

    device: Annotated[
        str, Keyword("cpu", '"gpu" plays on an NVIDIA GPU, with the same result as on the "cpu".')
    ]


class HardwareOptions(ClusterOptions, DeviceOptions, total=False):
    """These options say where the work is done."""


class GoalOptions(TypedDict, total=False):
    """These options say when to stop, if not at a number of rounds."""

    precision: Annotated[
        float | str | None,
        Keyword(
            None,
            "In place of rounds, this plays until the edge's 95% interval is this narrow, as in"
            ' "0.01%". With neither, a run stops at a precision that suits the question.',
        ),
    ]
    remove_luck: Annotated[
        bool | None,
        Keyword(
            None,
            "The luck of the cards is taken out of the estimate where it can be, which narrows"
            " the interval some twenty times. `plain_ev` keeps the luck in.",
        ),
    ]


class RunOptions(
    GoalOptions, BetOptions, TacticOptions, ConditionOptions, HardwareOptions, total=False
):
    """A run takes all of these options."""

    exact: Annotated[
        bool, Keyword(False, "This also works out `exact_house_edge`, for a flat bet.")
    ]


@dataclass(frozen=True)
class Goal:
    """A run stops at a number of rounds, or at a half-width of the edge's 95% interval.

    With neither, a run stops at a precision that suits the question, as `are_precise` judges it.
    """

    rounds: int | None
    precision: float | None
    remove_luck: bool | None = None  # None removes it wherever that can be done

    @classmethod
    def checked(
        cls, rounds: object = None, precision: object = None, remove_luck: object = None
    ) -> "Goal":
        wish = None if remove_luck is None else quantities.flag("remove_luck", remove_luck)
        if rounds is not None and precision is not None:
            raise CutcardError("rounds and precision both say when to stop. Give one of them.")
        if rounds is not None:
            return cls(quantities.whole("rounds", rounds, 1, MAX_ROUNDS), None, wish)
        if precision is None:
            return cls(None, None, wish)
        return cls(None, quantities.fraction("precision", precision, FINEST_PRECISION, 0.1), wish)

    def when_asked(self, usual_rounds: int, keeps_luck: bool) -> "Goal":
        """Return the goal for a strategy that is asked, and by default plays so many rounds."""
        by_default = self.rounds is None and self.precision is None
        rounds = usual_rounds if by_default else self.rounds
        return Goal(rounds, self.precision, False if keeps_luck else self.remove_luck)

    @property
    def removes_luck(self) -> bool:
        return self.remove_luck is not False


class Approach(NamedTuple):
    """An approach is how a player bets, and how a counter plays the table."""

    bets: Bets = Stakes()
    tactics: Tactics = Tactics()
    spread_at: int | None = None  # once it is found, for a search that spreads to more spots
    side_ramp: str | None = None  # once it is found, for a search at a table that gives none

    @property
    def named(self) -> list[str]:
        """Return the names of the tactics in use, which change the cards that are dealt."""
        more_spots = ["spots by count"] if most_spots(self.bets) > 1 else []
        return [*self.tactics.keywords(), *more_spots]

    @property
    def needs_count(self) -> bool:
        return needs_count(self.bets) or bool(self.named)

    def left_to_trials(self, strategy: Strategy, table: Conditions) -> list[str]:
        """Return the names of whatever must first be found by playing other rounds."""
        is_search = isinstance(self.bets, RampSearch)
        by_count = {
            **dict.fromkeys(self.tactics.sought, True),
            "spread_at": is_search and most_spots(self.bets) > 1,
            "covered ramp": is_search and self.tactics.cover is not None,
        }
        left = [name for name, is_left in by_count.items() if is_left and strategy.count]
        lacks_side_ramp = table.side_bet is not None and table.side_ramp is None
        return [*left, "side_ramp"] if is_search and lacks_side_ramp else left


@dataclass(frozen=True)
class Hardware:
    """The hardware says where the work is done, which never changes a result."""

    workers: int | None = None  # threads. None is one for each core.
    scheduler: object = None
    gpu: bool = False
    progress: bool | None = None

    @classmethod
    def read(cls, workers: object, options: HardwareOptions) -> "Hardware":
        """Check the hardware among a function's options. As in scikit-learn, -1 is all cores."""
        device, progress = options.get("device", "cpu"), options.get("progress")
        if not isinstance(device, str) or device.strip().lower() not in ("cpu", "gpu"):
            raise CutcardError(f"device must be cpu or gpu, not {device!r:.80}.")
        all_cores = workers is None or (
            isinstance(workers, Integral | str) and workers in (-1, "-1")
        )
        hardware = cls(
            None if all_cores else quantities.whole("workers", workers, 1, MAX_WORKERS),
            options.get("scheduler"),
            device.strip().lower() == "gpu",
            None if progress is None else quantities.flag("progress", progress),
        )
        refuse_conflicts(hardware.features)
        return hardware

    @property
    def features(self) -> set[str]:
        """Return the names by which the table of conflicts knows what was asked for."""
        used = {
            "workers": self.workers,
            "scheduler": self.scheduler is not None,
            "device gpu": self.gpu,
        }
        return {name for name, is_used in used.items() if is_used}

    @property
    def local(self) -> "Hardware":
        """This is the hardware for work that only this machine's processor does."""
        return replace(self, scheduler=None, gpu=False)


ALL_CORES = Hardware()


@dataclass(frozen=True)
class Spec:
    """A spec is one strategy at one table, with its bets and when to stop.

    A run has one spec. A comparison has one for each of its rows.
    """

    table: Conditions
    strategy: Strategy
    approach: Approach
    goal: Goal
    seed: int
    exact: bool = False

    @property
    def is_live(self) -> bool:
        """A table is live if any strategy at it must be asked each question as it comes."""
        return self.strategy.live or self.table.others.live

    @property
    def is_asked(self) -> bool:
        """A table is asked if any strategy at it can't be made into a table of plays."""
        return self.strategy.is_asked or self.table.others.is_asked

    @property
    def keeps_luck(self) -> bool:
        """This says whether the luck of the cards can't be removed at this table."""
        return must_keep_luck(self.strategy) or self.table.others.is_asked

    @property
    def features(self) -> set[str]:
        """Return the names by which the table of conflicts knows what was asked for."""
        table, bets = self.table, self.approach.bets
        ramp, is_search = stakes_of(bets).ramp, isinstance(bets, RampSearch)
        used = {
            "a live strategy": self.is_live,
            "a vectorized strategy or count": self.keeps_luck and not self.is_live,
            "perfect": self.is_asked and not self.keeps_luck,
            **dict.fromkeys(table.counting_errors, True),
            "a search by trial runs": self.approach.left_to_trials(self.strategy, table),
            "remove_luck": self.goal.remove_luck,
            "exact": self.exact,
            "spots": table.spots > 1,
            "side_bet": table.side_bet,
            "every_cut": table.every_cut,
            "a ramp": self.strategy.count and needs_count(bets),
            "a flat bet": not needs_count(bets),
            "sit_out": isinstance(bets, RampSearch) and bets.sit_out,
            "adding a spot": is_search and most_spots(bets) > 1,
            **dict.fromkeys(ramp.features if ramp else (), True),
        }
        given = table_features(table.rules, table.sees_hole_card)
        return {*self.approach.named, *given, *(name for name, is_used in used.items() if is_used)}

    def check(self, *context: str) -> None:
        """Refuse what can't be played together, or with the features that `context` names."""
        refuse_conflicts({*self.features, *context})
        check_seats(most_spots(self.approach.bets), self.table.other_players)


def run_options(**options: Unpack[RunOptions]) -> RunOptions:
    """Return the options of a function that takes only some of a run's, typed as a run's."""
    return options


def read_spec(
    strategy: StrategyLike, rules: RulesLike, rounds: object, seed: object, options: RunOptions
) -> Spec:
    """Check the options of a single run, and return its spec."""
    if isinstance(options.get("other_strategy"), list | tuple):
        raise StrategyError(
            "A run takes one other_strategy. To set several side by side, use compare."
        )
    return read_specs([strategy], rules, rounds, seed, options)[0]


def read_specs(
    sources: Sequence[StrategyLike],
    rules: RulesLike,
    rounds: object,
    seed: object,
    options: RunOptions,
    bets: Bets | None = None,
) -> list[Spec]:
    """Check a run's options, and return a spec for each strategy with each `other_strategy`.

    `bets` takes the place of those among the options, for a caller that offers more ways to bet.
    """
    approach = Approach(bets or read_bets(options), read_tactics(options))
    side_ramp = side_ramp_in_units(options.get("side_ramp"), approach.bets)
    tables = _read_tables(rules_for(rules, *sources), options | {"side_ramp": side_ramp})
    goal = Goal.checked(rounds, options.get("precision"), options.get("remove_luck"))
    exact, drawn = quantities.flag("exact", options.get("exact", False)), checked_seed(seed)
    if not 1 <= (rows := len(sources) * len(tables)) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} strategies, not {rows}.")
    strategies = distinctly_named(for_bets(map(load_strategy, sources), [approach.bets], tables))
    specs = [
        Spec(table, each, approach, goal, drawn, exact) for each in strategies for table in tables
    ]
    check_together(specs)
    return specs


def check_together(specs: Sequence[Spec], *context: str) -> None:
    """Refuse a spec that conflicts with itself, and an option that none of the specs can use."""
    for spec in specs:
        spec.check(*context)
    by_count = next((spec.approach for spec in specs if spec.approach.needs_count), None)
    if by_count and not any(spec.strategy.count for spec in specs):
        what = "A ramp bets" if needs_count(by_count.bets) else f"{by_count.named[0]} goes"
        raise StrategyError(f"{what} by the count, and {keeps_no_count(specs[0].strategy.name)}")
    errors = [name for spec in specs for name in spec.table.counting_errors]
    if errors and not any(spec.strategy.count or spec.table.side_count for spec in specs):
        name = specs[0].strategy.name
        raise StrategyError(f"{errors[0]} is an error in counting, and {keeps_no_count(name)}")
    minutes = (stakes_of(spec.approach.bets).minutes_between_tables for spec in specs)
    leaves = any(spec.approach.tactics.leave_at is not None for spec in specs)
    if not leaves and any(lost is not None for lost in minutes):
        raise CutcardError("minutes_between_tables is lost on leaving. Give leave_at too.")


def read_stakes(options: BetOptions) -> Stakes:
    """Check the set stakes among a function's options."""
    return Stakes.checked(
        options.get("ramp"),
        options.get("unit"),
        options.get("rounds_per_hour", AUTO),
        options.get("bankroll"),
        options.get("minutes_between_tables"),
    )


def read_bets(options: BetOptions) -> Bets:
    """Check the bets among a function's options, which are set stakes or a search for a ramp."""
    stakes, sit_out, risk = read_stakes(options), options.get("sit_out", False), options.get("risk")
    if (spread := options.get("spread")) is not None:
        return RampSearch.checked(spread, stakes, sit_out, risk)
    if risk is not None:
        raise CutcardError("risk limits the ramp that a spread chooses. Give a spread, or drop it.")
    if quantities.flag("sit_out", sit_out):
        raise CutcardError("sit_out belongs to a spread. In a ramp, a bet of 0 sits out.")
    return stakes


def side_ramp_in_units(written: RampLike | None, bets: Bets) -> RampLike | None:
    """Return a side ramp that has money in it in the units of the main bets, and others as is."""
    if not is_money(str(written)):
        return written
    assert written is not None
    stakes = stakes_of(bets)
    with about("side_ramp"):
        if stakes.given_unit is None and not (stakes.ramp and stakes.ramp.currency):
            raise CutcardError(
                "Stakes in money need a main bet in money. Give a unit, or a ramp or a spread in"
                " money."
            )
        is_flat = isinstance(written, str) and ":" not in written
        ramp = Ramp.parse({0: str(written)} if is_flat else written, stakes.unit)
        check_one_currency(stakes.currency, ramp.currency)
    steps = tuple((count, stake / stakes.unit) for count, stake in ramp.steps)
    return str(replace(ramp, steps=steps, currency=""))


def read_tactics(options: TacticOptions) -> Tactics:
    """Check the tactics among a function's options."""
    return Tactics.checked(options.get("enter_at"), options.get("leave_at"), options.get("cover"))


def _read_tables(rules: RulesLike, options: ConditionOptions) -> list[Conditions]:
    """Return a table for each strategy that the other players may play."""
    others = options.get("other_strategy")
    if not isinstance(others, list | tuple):
        return [Conditions.read(rules, options)]
    if not 1 <= len(others) <= MAX_STRATEGIES:
        raise StrategyError(f"Give from 1 to {MAX_STRATEGIES} other strategies, not {len(others)}.")
    named = distinctly_named([load_strategy(source) for source in others])
    return [Conditions.read(rules, options | {"other_strategy": each}) for each in named]


def checked_seed(seed: object) -> int:
    """Return the seed that was given, or draw one."""
    if seed is None:
        return secrets.randbits(_DRAWN_SEED_BITS)
    return quantities.whole("seed", seed, 0, MAX_SEED)


def for_bets(
    strategies: Iterable[Strategy], all_bets: Sequence[Bets], tables: Sequence[Conditions]
) -> list[Strategy]:
    """Return the strategies as they are played: with a spread, a built-in count has indices."""
    has_spread = any(isinstance(bets, RampSearch) for bets in all_bets)
    has_indices = not all(table.rules.csm for table in tables)
    if has_spread and has_indices and not any(table.rules.exposed for table in tables):
        return list(map(with_usual_indices, strategies))
    return list(strategies)


def distinctly_named(strategies: Sequence[Strategy]) -> list[Strategy]:
    """Return the strategies, with a number after any name that is repeated."""
    named: dict[str, Strategy] = {}
    for strategy in strategies:
        name, number = strategy.name, 1
        while name in named:
            name = f"{strategy.name} ({(number := number + 1)})"
        named[name] = strategy if number == 1 else strategy.replace(name=name)
    return list(named.values())
