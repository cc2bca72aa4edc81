"""`Result` is a finished run at given stakes."""

import copy
import math
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .. import quantities
from ..betting import ruin, trip_risk
from ..betting.ramp import RampLike, largest_in_units
from ..betting.stakes import Pace, Stakes
from ..errors import CutcardError, ResultError, did_you_mean, warn
from ..files import PathLike
from ..game.hand import in_game_order
from ..layout import as_html, as_text
from ..quantities import MAX_ROUNDS
from ..statistics import breakdowns
from ..statistics.breakdowns import as_frame
from ..statistics.pricing import Priced, side_summary, tallies_whole_rounds, without_side_bet
from ..statistics.run import Run
from ..storage.saved_runs import save_runs
from .cover_costs import cost_rows
from .every_cut import cut_at, nearest_cut, penetration_rows, stakes_at
from .heading import starting_count
from .text import describe_run

if TYPE_CHECKING:
    import pandas as pd

_OTHER_WORDS = {"edge": "house_edge", "mean": "ev", "std": "sd", "var": "variance"}
_COUNTERS_FIGURES = ("advantage", "score", "score_per_hour", "n0")


class Result:
    """`simulate` returns a result. Every key of `to_dict()` is an attribute.

    `ev`, `sd` and `variance` are per round dealt, in betting units, over all our spots. The
    `win_per_` and `sd_per_` figures are in money, at `unit` a unit. An `_se` is a standard error.
    """

    rules: str
    strategy: str
    seed: int
    rounds: int
    shoes: int
    ev: float
    ev_se: float
    sd: float
    sd_se: float
    variance: float
    variance_se: float
    average_bet: float
    average_bet_se: float
    share_played: float
    share_played_se: float
    average_bet_when_playing: float
    average_bet_when_playing_se: float
    house_edge: float
    house_edge_se: float
    advantage: float
    advantage_se: float
    score: float
    score_se: float
    score_per_hour: float
    score_per_hour_se: float
    n0: float
    n0_se: float
    win_per_100: float
    win_per_100_se: float
    sd_per_100: float
    sd_per_100_se: float
    win_per_hour: float
    win_per_hour_se: float
    sd_per_hour: float
    sd_per_hour_se: float
    luck_removed: bool
    plain_ev: float
    plain_ev_se: float
    lifetime_ruin: float | None = None
    lifetime_ruin_se: float | None = None
    exact_house_edge: float | None = None
    ramp: str | None = None
    spread_at: int | None = None
    enter_at: int | None = None
    leave_at: int | None = None
    cover: str | None = None
    maximised: str | None = None
    risk_limit: float | None = None
    unit: float
    rounds_per_hour: float
    minutes_between_tables: float | None = None
    rounds_dealt_per_hour: float | None = None
    rounds_dealt_per_hour_se: float | None = None
    leavings_per_hour: float | None = None
    leavings_per_hour_se: float | None = None
    bankroll: float | None = None
    spots: int
    other_players: int
    other_strategy: str | None = None
    seat: int | None = None
    mistakes: float | None = None
    sees_hole_card: float | None = None
    missed_cards: float | None = None
    deck_error: float | None = None
    side_bet: dict[str, Any] | None = None
    side_pays: str | None = None
    side_ramp: str | None = None
    side_count: str | None = None
    side_ev: float | None = None
    side_ev_se: float | None = None
    side_average_bet: float | None = None
    side_average_bet_se: float | None = None
    true_count: str | None = None
    deck_estimate: str | None = None
    starting_count: float | None = None
    every_cut: bool | None = None
    seconds: float
    interrupted: bool

    def __init__(self, run: Run, stakes: Stakes) -> None:
        self._priced, conditions = Priced(run, stakes), run.conditions
        self.rules, self.strategy = str(conditions.rules), run.strategy["name"]
        self.seed, self.rounds, self.shoes = run.seeds[0], run.tally.rounds, run.tally.shoes
        for name, figure in self._priced.figures.items():
            vars(self).update(figure.columns(name))
        self.luck_removed = run.luck_removed
        if not run.luck_removed:
            self.plain_ev, self.plain_ev_se = self.ev, self.ev_se
        self.exact_house_edge = run.exact_house_edge if len(set(self._priced.bets)) == 1 else None
        self.ramp, self.unit = stakes.keywords()["ramp"], stakes.unit
        if objective := stakes.objective:
            self.maximised, self.risk_limit = objective.maximised, objective.risk_limit
        self.rounds_per_hour, self.bankroll = self._priced.pace, stakes.bankroll
        vars(self).update(run.tactics.keywords(), every_cut=conditions.every_cut or None)
        self.spread_at = stakes.ramp.spread_at if stakes.ramp else None
        self.minutes_between_tables = stakes.minutes_between_tables if run.scale.leaves else None
        self.starting_count = starting_count(conditions.rules, run.strategy)
        self.spots, self.other_players = conditions.spots, conditions.other_players
        vars(self).update(conditions.manner)
        self.side_bet = side_summary(run, self._priced.figures) if conditions.side_bet else None
        if run.counts or conditions.side_count:
            vars(self).update(conditions.conversion)
        self.seconds, self.interrupted = run.seconds, run.interrupted

    def to_dict(self, tables: bool = True) -> dict[str, Any]:
        """Return what `--json` prints. Without `tables`, it has only the single values."""
        left_out = () if self._priced.run.counts else _COUNTERS_FIGURES
        values = {
            name: getattr(self, name)
            for name in Result.__annotations__
            if getattr(self, name) is not None and name.removesuffix("_se") not in left_out
        }
        if self.side_bet:  # as a single value, it is its name
            values["side_bet"] = copy.deepcopy(self.side_bet) if tables else self.side_bet["name"]
        return values | self._tables() if tables else values

    def _tables(self) -> dict[str, Any]:
        run, bets, tables = self._priced.run, self._priced.bets, dict[str, Any]()
        if alternative := self.alternative:
            tables["alternative"] = alternative.to_dict(tables=False)
        if run.counts:
            tables["by_count"] = breakdowns.by_count(run, bets)
        if run.lesser_covers:
            tables["cover_costs"] = cost_rows(self._priced)
        if self.every_cut:
            tables["by_penetration"] = penetration_rows(self._priced)
        if run.conditions.detail:
            tables["events"] = breakdowns.events(run)
            main = tables.setdefault("main_bet", {}) if self.side_bet else tables
            own, whole = tables, run
            if not tallies_whole_rounds(run):
                own, whole = main, without_side_bet(run)
            own["outcomes"] = breakdowns.outcomes(whole, bets)
            own["distribution"] = breakdowns.distribution(whole, bets)
            main["by_hand"] = breakdowns.by_hand(run)
            if breakdowns.tallies_kinds(run):
                tables["by_outcome"] = breakdowns.by_outcome(run, bets, self._priced.figures)
        return tables

    def to_frame(self) -> "pd.DataFrame":
        """Return the single values as one row, which `pd.concat` joins to other results' rows.

        >>> cutcard.simulate(rounds="100k", seed=1).to_frame()["strategy"].tolist()
        ['basic']
        """
        # A study's frame keeps the rows paired. It is built on this module, so it is found late.
        frame: pd.DataFrame = import_module("..study.frames", __package__).result_frame(self)
        return frame

    def plot(self, **keywords: Any) -> Any:
        """Draw the run's most telling chart, on `ax` if that is given, and return the axes.

        That is `plots.by_count` for a strategy that counts, and otherwise `plots.convergence`.
        """
        from ..frames import natural_plot

        if "kind" in keywords:
            raise TypeError(
                "A result's plot has no kind. Draw one of its tables, as in"
                " result.by_outcome.plot(), or call a function of cutcard.plots."
            )
        return natural_plot(self)(**keywords)

    def interval(self, figure: str = "ev") -> tuple[float, float]:
        """Return the 95% interval of a figure in `summary`."""
        if str(figure) not in self._priced.figures:
            advice = did_you_mean(str(figure), self._priced.figures)
            raise CutcardError(f"{figure!r} is not a figure of this result.{advice}")
        return self._priced.figures[figure].interval

    @property
    def summary(self) -> "pd.DataFrame":
        """This table has a row for each figure, with its value, standard error and 95% interval."""
        rows = [
            {"figure": name, "value": figure.value, "se": figure.se}
            | dict(zip(("low", "high"), self.interval(name), strict=True))
            for name, figure in self._priced.figures.items()
            if name not in (("house_edge",) if self._priced.run.counts else _COUNTERS_FIGURES)
        ]
        return as_frame(rows).set_index("figure")

    @property
    def distribution(self) -> "pd.DataFrame":
        """This table says how often a round has each net result, in units."""
        return as_frame(breakdowns.distribution(self._priced.run, self._priced.bets))

    @property
    def outcomes(self) -> "pd.DataFrame":
        """This table says how often a round is won, pushed, lost or sat out."""
        return as_frame(breakdowns.outcomes(self._priced.run, self._priced.bets))

    @property
    def history(self) -> "pd.DataFrame":
        """This table follows the estimate of `ev` as the rounds add up."""
        priced = self._priced
        return as_frame(breakdowns.history(priced.run, priced.bets, priced.figures))

    @property
    def by_count(self) -> "pd.DataFrame":
        """This table is by the count at the bet. Its `ev` and `variance` are at one unit a spot."""
        self._priced.run.require_count()
        return as_frame(breakdowns.by_count(self._priced.run, self._priced.bets))

    @property
    def by_penetration(self) -> "pd.DataFrame":
        """This table has the main figures at each cut of a run with `every_cut`."""
        return as_frame(penetration_rows(self._priced))

    @property
    def cover_costs(self) -> "pd.DataFrame":
        """This table says what each kind of cover costs, for a result of `compare`."""
        return as_frame(cost_rows(self._priced))

    @property
    def side_by_count(self) -> "pd.DataFrame":
        """This table says what one unit on the side bet would win at each count, placed or not."""
        if not self.side_bet or "by_count" not in self.side_bet:
            raise ResultError("This table needs a run with a side bet, and a count to bet it by.")
        table = as_frame(self.side_bet["by_count"])
        table.attrs["side_bet"] = self.side_bet["name"]  # for the heading of its plot
        return table

    @property
    def events(self) -> "pd.DataFrame":
        """This table says how often a spot has each event, such as a natural, bust or split."""
        return as_frame(breakdowns.events(self._priced.run))

    @property
    def by_hand(self) -> "pd.DataFrame":
        """This table has one unit's EV and variance by first hand and upcard, before the peek."""
        if self.side_bet:
            raise ResultError(
                f"`by_hand` isn't tallied with {self.side_bet['name']} in it. For the main bet"
                " alone use `main_bet.by_hand`, and for both take `net` from `cutcard.log`."
            )
        return in_game_order(as_frame(breakdowns.by_hand(self._priced.run)), "hand", "upcard")

    @property
    def by_outcome(self) -> "pd.DataFrame":
        """This table says what naturals, splits, doubles and surrenders add to `ev` and `variance`.

        It needs `detail=True`. The shares add up to the run's own figures.

        >>> result = cutcard.simulate(rounds="100k", seed=1, detail=True)
        >>> shares = result.by_outcome.set_index("outcome")["ev_share"]
        >>> round(float(shares["natural"]), 2)
        0.07
        """
        priced = self._priced
        return as_frame(breakdowns.by_outcome(priced.run, priced.bets, priced.figures))

    @property
    def main_bet(self) -> "Result":
        """This is the result of the same rounds without any side bet."""
        if not self.side_bet:
            return self
        stakes = replace(self._priced.stakes, objective=None)  # it was best with the side bet
        return Result(without_side_bet(self._priced.run), stakes)

    @property
    def alternative(self) -> "Result | None":
        """Where a best ramp leaves the bankroll idle, this other result wins most within a risk."""
        stakes = self._priced.stakes.alternative
        return None if stakes is None else Result(self._priced.run, stakes)

    @property
    def seeds(self) -> tuple[int, ...]:
        """This has the run's seed, or those of all the runs that were merged."""
        return self._priced.run.seeds

    @property
    def strategy_content(self) -> dict[str, Any]:
        """This describes the strategy as it was when it was played."""
        return copy.deepcopy(self._priced.run.strategy)

    @property
    def versions(self) -> dict[str, str]:
        """Return the versions of the software that played the rounds."""
        return dict(self._priced.run.versions)

    def with_ramp(
        self,
        ramp: RampLike | None,
        *,
        unit: float | None = None,
        rounds_per_hour: Pace | None = None,
        bankroll: float | None = None,
        minutes_between_tables: float | None = None,
    ) -> "Result":
        """Price the same rounds under another ramp, or flat with None. Nothing is played again.

        A side bet keeps its stakes beside the new ramp, and is scaled by a new `unit`.
        """
        if minutes_between_tables is not None and self.leave_at is None:
            raise ResultError("minutes_between_tables is lost on leaving, and this run never left.")
        played, minutes = self._priced.stakes, minutes_between_tables
        sets_unit = ramp is not None and not largest_in_units(ramp) and str(ramp) != self.ramp
        sets_unit = sets_unit and not has_side_stakes_in_money(self)
        stakes = Stakes.checked(
            ramp,
            played.as_typed(self.unit) if unit is None and not sets_unit else unit,
            played.rounds_per_hour if rounds_per_hour is None else rounds_per_hour,
            played.as_typed(self.bankroll) if bankroll is None else bankroll,
            self.minutes_between_tables if minutes is None else minutes,
        ).with_currency_of(played.currency)
        # A search for bets in money began at the unit, so at another unit it would find others.
        moves_spread = stakes.ramp and stakes.ramp.currency and stakes.unit != self.unit
        is_as_chosen = (stakes.ramp, stakes.bankroll) == (played.ramp, played.bankroll)
        if is_as_chosen and not moves_spread:
            stakes = replace(stakes, objective=played.objective)
        return Result(self._priced.run, stakes)

    def at_penetration(self, penetration: float | str) -> "Result":
        """Return the result had the shoes been cut at "70%" or "cut=208". It needs `every_cut`.

        It takes the nearest cut that was tallied. A best ramp is found again for that cut.
        """
        run = cut_at(self._priced.run, nearest_cut(self._priced.run, penetration))
        return self if run is self._priced.run else Result(run, stakes_at(run, self._priced.stakes))

    def risk_of_ruin(self, bankroll: float, rounds: int | None = None) -> float:
        """Return the chance of losing `bankroll`, in money, within `rounds` or ever."""
        held = self._priced.stakes.checked_sum("bankroll", bankroll)
        if rounds is not None:
            return self._trip_ruin(rounds).chance(held)
        self._warn_without_edge()
        return ruin.lifetime_ruin(self.ev, self._priced.ruinous_sd.value, held / self.unit)

    def bankroll_for(self, risk: float | str, rounds: int | None = None) -> float:
        """Return the money that keeps the chance of ruin, within `rounds` or ever, to `risk`."""
        chance = ruin.checked_risk(risk)
        if rounds is not None:
            return self._trip_ruin(rounds).amount(chance)
        self._warn_without_edge()
        return self.unit * ruin.lifetime_bankroll(self.ev, self._priced.ruinous_sd.value, chance)

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        save_results(path, "result", [self])

    def _trip_ruin(self, rounds: object) -> trip_risk.Falls:
        length = quantities.whole("rounds", rounds, 1, MAX_ROUNDS)
        if math.isnan(self.ev_se):
            warn("Too few rounds were played, or bet on, to trust this answer. Play more rounds.")
        return trip_risk.ruin_by_bankroll([trip_risk.Leg.of(self._priced, length)])

    def _warn_without_edge(self) -> None:
        if doubt := ruin.lacking_edge(self._priced.figures["ev"]):
            warn(doubt)

    if not TYPE_CHECKING:  # type checkers would take any name for an attribute

        def __getattr__(self, name: str) -> Any:
            known = [each for each in dir(self) if not each.startswith("_")]
            advice = did_you_mean(_OTHER_WORDS.get(name, name), set(known) - {name})
            if name.startswith("variance_") or "breakdown" in name:
                advice = " With detail=True, by_outcome and by_hand break the variance down."
            raise AttributeError(f"A result has no {name!r}.{advice}")

    def __repr__(self) -> str:
        return as_text(describe_run(self._priced))

    def _repr_html_(self) -> str:
        return as_html(describe_run(self._priced))


def priced_of(result: Result) -> Priced:
    """Return what lies behind a result. This keeps `Result`'s own names for users."""
    return result._priced


def has_side_stakes_in_money(result: Result) -> bool:
    """Say whether another unit would change what a side bet stakes, since that is kept in units."""
    side = priced_of(result).run.scale.side
    return side is not None and any(side.stakes) and not priced_of(result).stakes.in_units


def save_results(path: PathLike, kind: str, results: Iterable[Result]) -> None:
    save_runs(path, kind, [(each.run, each.stakes) for each in map(priced_of, results)])
