"""`indices` finds the counts at which a strategy should change its plays."""

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Unpack

import numpy as np

from .. import quantities
from ..betting.ramp_search import Bets, RampSearch, most_spots
from ..betting.stakes import Stakes
from ..errors import CutcardError, warn
from ..game.rules import RulesLike
from ..results.result import Result, priced_of
from ..runs.executor import AskedGpu
from ..runs.notes import warn_of_table
from ..runs.planning import counter_for
from ..runs.simulate import play
from ..spec.conditions import Conditions, ConversionOptions
from ..spec.keywords import takes_options
from ..spec.spec import (
    Approach,
    DeviceOptions,
    Goal,
    Hardware,
    Spec,
    SpreadOptions,
    checked_seed,
    distinctly_named,
    read_bets,
    run_options,
)
from ..strategy.counting import Count
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import MAX_PLAYS, Strategy, layers_of
from .found_indices import IndexSet
from .own_indices import USUAL_SEED, counter_at, sampling
from .questions import playing_found
from .search import (
    adding_up_to,
    betting_at,
    on_all_spots,
    priced,
    search,
    sentences_of,
    usual_stakes,
)

if TYPE_CHECKING:
    from .frame import Indices

_RAMP_ROUNDS = 20_000_000  # with luck removed, enough for a ramp and its Kelly bankroll
_SPOTS_ROUNDS = 8_000_000  # enough for the gain of all the indices to within a few percent


class IndexOptions(SpreadOptions, ConversionOptions, DeviceOptions, total=False):
    """These options give the bets and the count that indices are found for."""


@takes_options
def indices(
    count: "Count | StrategyLike",
    rules: RulesLike = None,
    *,
    top: int | None = None,
    risk_averse: bool = False,
    bankroll: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    **options: Unpack[IndexOptions],
) -> "Indices":
    """Find every index of a `Count` or of a strategy's count, as a DataFrame with the best first.

    top: keep only so many.
    ramp, or a `spread` for the best one: the bets at which each index is priced. Without either, it
        is a usual ramp from 1 to 12 units, by which `+top20` chooses too.
    risk_averse: make the plays that have the best certainty equivalent for a Kelly bettor, and not
        the best mean. The `bankroll` is by default the one for which the ramp is full Kelly.
    seed: without one, the indices are those that `+indices` plays.
    device: "gpu" plays any run that finds a best ramp or a Kelly bankroll. The CPU searches.

    >>> cutcard.indices("hi-lo", top=1)["at_or_above"].tolist()
    ['insure']
    """
    from .frame import index_frame  # pandas, which the command line goes without

    found = find_indices(count, rules, top, risk_averse, bankroll, seed, workers, **options)
    return index_frame(found)


def find_indices(
    count: "Count | StrategyLike",
    rules: RulesLike = None,
    top: int | None = None,
    risk_averse: bool = False,
    bankroll: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    **options: Unpack[IndexOptions],
) -> IndexSet:
    """Make the search that `indices` describes, and return all that it found."""
    given = run_options(bankroll=bankroll, **options)
    table, bets = Conditions.read(rules, given), read_bets(given)
    hardware = Hardware.read(workers, given)
    top = None if top is None else quantities.whole("top", top, 1, MAX_PLAYS)
    seed = USUAL_SEED if seed is None else checked_seed(seed)
    is_averse = quantities.flag("risk_averse", risk_averse)
    if is_averse and most_spots(bets) > 1:
        raise CutcardError(
            "Risk-averse indices are for one spot. Drop the spots from the ramp or spread."
        )
    system = _counting_system(count)
    counter = counter_at(system, table)
    check_ramp(bets, system, table)
    warn_of_table([system], table)
    _warn_of_idle_bankroll(bets, is_averse)
    if hardware.gpu:
        AskedGpu().pass_over("the trials of a search for indices")
    # Even for risk-averse indices, a run with the plain ones finds any ramp or bankroll.
    needs_plain = not is_averse or isinstance(bets, RampSearch) or not bets.bankroll
    with sampling(table, counter, seed, hardware, needs_plain + is_averse) as sampler:
        is_usual = isinstance(bets, Stakes) and bets.ramp is None
        if isinstance(bets, Stakes) and is_usual:
            bets = replace(bets, ramp=usual_stakes(sampler).ramp)
        found = search(sampler) if needs_plain else {}
        player = playing_found(system, sentences_of(sampler, found))
        run = cache(partial(run_at, player, table, bets, seed, hardware))
        stakes = priced_of(run()).stakes if isinstance(bets, RampSearch) else bets
        bankroll = np.inf
        if is_averse:
            bankroll = stakes.bankroll / stakes.unit if stakes.bankroll else _kelly_bankroll(run())
            betting = betting_at(stakes, bankroll)
            found = search(sampler, betting._replace(weights=np.ones(len(betting.counts))))
        if most_spots(stakes) == 1:
            lines = priced(sampler, found, betting_at(stakes, bankroll))
        else:
            # The trials are of one spot. Beside another it sees more cards, and so gains more.
            both = _played([player, system], table, stakes, seed, hardware, _SPOTS_ROUNDS)
            indexed, basic = map(priced_of, both)
            lines = priced(sampler, found, on_all_spots(sampler, stakes, indexed.run))
            lines = adding_up_to(lines, indexed.figures["ev"] - basic.figures["ev"])
    return IndexSet(
        name=system.name,
        table=table,
        counter=counter,
        stakes=stakes,
        is_usual_ramp=is_usual,
        bankroll=bankroll if is_averse else None,
        seed=seed,
        lines=lines[:top],
        every_line=lines,
        counts=sampler.counts,
        findings={question.subject: finding for question, finding in found.items()},
    )


def check_ramp(bets: Bets, strategy: Strategy, table: Conditions) -> None:
    """Refuse bets that a run would refuse, since they are of no use on a card."""
    Spec(table, strategy, Approach(bets), Goal(None, None), USUAL_SEED).check()
    if isinstance(bets, Stakes) and (counter := counter_for(strategy, table)):
        bets.bets(counter.counts)


def run_at(
    player: Strategy, table: Conditions, bets: Bets, seed: int, hardware: Hardware
) -> Result:
    """Play a run that is long enough to find the best ramp, or its Kelly bankroll."""
    return _played([player], table, bets, seed, hardware, _RAMP_ROUNDS)[0]


def _played(
    players: list[Strategy],
    table: Conditions,
    bets: Bets,
    seed: int,
    hardware: Hardware,
    rounds: int,
) -> list[Result]:
    goal = Goal(rounds, None, remove_luck=True)
    specs = [
        Spec(table, player, Approach(bets), goal, seed) for player in distinctly_named(players)
    ]
    results = play(specs, replace(hardware, progress=False))
    if results[0].interrupted:
        raise KeyboardInterrupt
    return results


def _counting_system(source: "Count | StrategyLike") -> Strategy:
    if isinstance(source, Count):
        return Strategy(name="custom", count=source)
    loaded = load_strategy(source)
    if loaded.count and (layers_of(loaded) or loaded.insurance or loaded.insure or loaded.mistakes):
        warn(
            f"Only the count of {loaded.name} is used. Its indices are found, and priced, over"
            " basic strategy."
        )
    return Strategy(name=loaded.name, count=loaded.count)


def _warn_of_idle_bankroll(bets: Bets, is_averse: bool) -> None:
    if isinstance(bets, Stakes) and bets.bankroll is not None and not is_averse:
        warn("The bankroll changes nothing here. It is for a spread, or for risk-averse indices.")


def _kelly_bankroll(result: Result) -> float:
    if result.ev <= 0:
        raise CutcardError(
            f"{result.strategy} doesn't beat this game at the ramp {result.ramp}, so no bankroll"
            " makes that a Kelly bet. For risk-averse indices, give a bankroll or a wider spread."
        )
    return result.sd**2 / result.ev
