"""`simulate` and `compare`."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import StrategyError, about
from ..game.rules import RulesLike
from ..results.pace import AUTO, Pace
from ..results.ramp import RampLike
from ..results.result import Result
from ..results.side_terms import SideCountLike
from ..strategy.counting import DeckEstimate, TrueCount
from ..strategy.cover import CoverLike
from ..strategy.files import StrategyLike, load_strategy
from ..strategy.pay_tables import PaysLike, SideBetLike
from ..strategy.strategy import Strategy
from ..strategy.tactics import Point
from .request import Request, play

if TYPE_CHECKING:
    from ..results.comparison import Comparison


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
    from ..results.comparison import comparison_of  # pandas, which the command line goes without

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
