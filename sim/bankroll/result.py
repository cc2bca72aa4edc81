"""`Sessions` holds the sessions as they were played and saved, and what they add up to."""

import copy
import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import quantities
from ..arrays import Array
from ..betting import ruin
from ..betting.quitting import QuitPoints
from ..betting.ramp_search import most_spots
from ..betting.stakes import pace_text
from ..engine.cpu.sessions import SESSION, Departure
from ..files import PathLike
from ..layout import (
    Block,
    Table,
    Verbose,
    amount,
    as_html,
    as_text,
    chance_text,
    counted,
    facts_table,
    in_currency,
    plus_minus,
    rounded,
)
from ..quantities import MAX_SEED
from ..results.heading import bets_text, conditions_table, stakes_rows, tactics_rows
from ..results.text import estimates_table
from ..spec.conditions import Conditions
from ..statistics.breakdowns import Rows, as_frame
from ..statistics.estimate import NORMAL_95, Estimate
from ..statistics.run import current_versions
from ..storage.archive import Archive, write_archive
from ..storage.saved_runs import provenance_entry, read_provenance
from ..strategy.tactics import Tactics
from ..tally import GROUPS
from .betting_systems import FLAT
from .terms import MAX_SESSIONS, Terms

if TYPE_CHECKING:
    import pandas as pd

PATHS_KEPT = 20_000


class BestQuitting(NamedTuple):
    """The best quitting points make most of a rebate, and come here with what they are worth."""

    best_win_goal: float | None
    best_stop_loss: float | None
    best_mean_net: float


@dataclass(frozen=True, eq=False)
class PlayedSessions:
    """This is what was played and how each session ended, which is all that a file keeps."""

    conditions: Conditions
    strategy: dict[str, Any]  # its content
    fingerprint: str  # of how it plays and counts, and of any betting function
    terms: Terms
    seeds: tuple[int, ...]  # more than one after a merge
    sessions: Array  # of SESSION
    paths: Array  # [one of the first sessions, mark]
    seconds: float
    interrupted: bool
    versions: dict[str, str] = field(default_factory=current_versions)
    tactics: Tactics = field(default_factory=Tactics)
    best: BestQuitting | None = None

    @property
    def rebates(self) -> Array:
        """This is what each session got back of its loss."""
        return self.terms.rebate.on(self.sessions["final_bankroll"] - self.terms.bankroll)

    @property
    def final_bankrolls(self) -> Array:
        """This is the money with which each session ended, once any rebate was paid."""
        return np.asarray(self.sessions["final_bankroll"] + self.rebates)

    def save(self, path: PathLike) -> None:
        """Write the sessions to an archive, with an array for each of their columns."""
        manifest = {
            "kind": "sessions",
            **provenance_entry(self),
            "terms": self.terms.keywords(),
            "fingerprint": self.fingerprint,
            "seeds": self.seeds,
            "sessions": len(self.sessions),
            "columns": SESSION.names,
            "paths": len(self.paths),
            "best": self.best,
        }
        if currency := self.terms.stakes.given_currency:
            manifest["currency"] = currency
        columns = {name: self.sessions[name] for name in SESSION.names or ()}
        write_archive(path, manifest, columns | {"paths": self.paths})

    @classmethod
    def read(cls, archive: Archive) -> "PlayedSessions":
        """Read the sessions that `save` wrote."""
        entry = archive.manifest
        provenance = read_provenance(entry)
        seats = provenance["conditions"].seats
        terms = Terms.checked(**entry["terms"], seats=seats, currency=entry.get("currency"))
        sessions = np.zeros(
            quantities.whole("sessions", entry["sessions"], 1, MAX_SESSIONS), SESSION
        )
        for name, default in entry["column_defaults"].items():
            sessions[name] = default
        for name in entry["columns"]:
            sessions[name] = archive.array(name, sessions.shape, SESSION[name].str)
        shape = quantities.whole("paths", entry["paths"], 1, len(sessions)), len(terms.marks)
        if not np.isin(sessions["ending"], list(Departure)).all() or sessions["rounds"].min() < 1:
            raise ValueError("its sessions are impossible")
        if not entry["seeds"]:
            raise ValueError("its seed is missing")
        best = entry.get("best")
        return cls(
            best=best and BestQuitting(*(each and float(each) for each in best)),
            terms=terms,
            fingerprint=str(entry["fingerprint"]),
            seeds=tuple(quantities.whole("seed", seed, 0, MAX_SEED) for seed in entry["seeds"]),
            sessions=sessions,
            paths=archive.array("paths", shape, "<f4"),
            **provenance,
        )


QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)


class Figure(NamedTuple):
    """A figure has a value, a standard error, and the two ends of its 95% interval."""

    value: float
    se: float
    low: float
    high: float


def figures(played: PlayedSessions) -> dict[str, Figure]:
    """Work out every figure that applies to these sessions, by name."""
    sessions, terms = played.sessions, played.terms
    # What may not have come yet is a session that ends at once, a whole swing up or down.
    swing = _largest_swing(played)
    count, rounds = _total(np.ones(len(sessions)), (1, 1)), _total(sessions["rounds"])
    staked, time = _total(sessions["staked"]), _total(sessions["rounds"] + sessions["delay"])
    net = _total(sessions["final_bankroll"] - terms.bankroll, (swing, -swing))
    rebates = _total(played.rebates, (0, swing * terms.rebate.share))
    won, length = net + rebates, _figure(rounds / count)
    found = {
        "ruin": _share(sessions["ending"] == Departure.RUIN),
        "reached_goal": _share(sessions["ending"] == Departure.WIN_GOAL),
        "stopped_out": _share(sessions["ending"] == Departure.STOP_LOSS),
        "behind": _share(played.final_bankrolls < round(terms.bankroll, 7)),
        "mean_net": _figure(won / count),
        "mean_rounds": length._replace(high=min(length.high, terms.rounds)),
        "mean_staked": _figure(staked / count),
        "advantage": _figure(won / staked),
        "win_per_hour": _figure(won / time * terms.pace),
    }
    if terms.loss_rebate is not None:
        found["mean_rebate"] = _figure(rebates / count)
    if not np.isnan(sessions["rounds_bet"]).any():  # the earliest files don't have it
        found["share_played"] = _figure(_total(sessions["rounds_bet"]) / rounds)
    if terms.bets_are_fixed and not played.conditions.side_bet:
        ev = net / rounds
        sd = (_total(sessions["squares"], (swing**2, swing**2)) / rounds - ev * ev).sqrt()
        if not ruin.lacking_edge(ev) and not terms.loss_rebate:
            lifetime = ruin.estimated(ruin.lifetime_ruin, ev, sd, terms.bankroll)
            found["lifetime_ruin"] = _figure(lifetime)
    return found


def _closed_form_notes(played: PlayedSessions, found: dict[str, Figure]) -> list[str]:
    """Say why lifetime ruin is missing, if it is."""
    if not played.terms.bets_are_fixed:
        return ["The closed forms for ruin don't apply: these bets depend on past results."]
    if played.terms.loss_rebate:
        return ["The closed form for lifetime ruin doesn't apply with a loss rebate."]
    if played.conditions.side_bet:
        return ["Lifetime ruin with a side bet turns on its rare pays, so ask a run for it."]
    if "lifetime_ruin" not in found:
        return [ruin.NO_EDGE if found["advantage"].high < 0 else ruin.UNSURE_EDGE]
    return []


def quantiles(played: PlayedSessions) -> Rows:
    """Return the rows of `Sessions.quantiles`."""
    sessions = played.sessions
    samples = {
        "final_bankroll": played.final_bankrolls,
        "worst_drawdown": sessions["worst_drawdown"],
        "rounds_to_ruin": sessions["rounds"][sessions["ending"] == Departure.RUIN],
    }
    rows: Rows = [{"quantile": level} for level in QUANTILES]
    for name, sample in samples.items():
        ordered = np.sort(sample)
        for row in rows:
            value, se, low, high = _quantile(ordered, row["quantile"])
            row |= {name: value, f"{name}_se": se, f"{name}_low": low, f"{name}_high": high}
    return rows


def paths(played: PlayedSessions) -> Rows:
    """Return the rows of `Sessions.paths`."""
    sessions = played.sessions
    ruined_at = np.sort(sessions["rounds"][sessions["ending"] == Departure.RUIN])
    rows = []
    for mark, ordered in zip(played.terms.marks.tolist(), np.sort(played.paths.T), strict=True):
        ruined = wilson(int(np.searchsorted(ruined_at, mark, side="right")), len(sessions))
        row = {"round": mark, "ruin": ruined.value, "ruin_se": ruined.se}
        for level in QUANTILES:
            name, figure = f"q{round(100 * level):02}", _quantile(ordered, level)
            row |= {name: figure.value, f"{name}_se": figure.se}
        rows.append(row)
    return rows


def _total(values: Array, unseen: tuple[float, float] = (0, 0)) -> Estimate:
    """Add up a value of each session. `unseen` is what two rare sessions might each add to it."""
    by_group = np.bincount(np.arange(len(values)) % GROUPS, values)
    return Estimate.total(by_group, len(by_group), {None: np.array(unseen)})


def _largest_swing(played: PlayedSessions) -> float:
    """Return the wildest session's swing, even if it won all back, or else the largest bet."""
    terms = played.terms
    bet = min(terms.stakes.largest_bet, terms.max_bet or math.inf) * max(
        played.conditions.spots, most_spots(terms.stakes)
    )
    return max(math.sqrt(played.sessions["squares"].max()), min(bet, terms.bankroll))


def _figure(estimate: Estimate) -> Figure:
    return Figure(estimate.value, estimate.se, *estimate.interval)


def _share(happened: Array) -> Figure:
    return wilson(int(happened.sum()), len(happened))


def wilson(times: int, trials: int) -> Figure:
    """Return a share with Wilson's interval, which allows for what was never seen."""
    share, z_squared = times / trials, NORMAL_95**2
    variance = share * (1 - share) / trials
    centre = (times + z_squared / 2) / (trials + z_squared)
    margin = NORMAL_95 * math.sqrt(variance * trials**2 + z_squared / 4) / (trials + z_squared)
    low, high = centre - margin if times else 0.0, centre + margin if times < trials else 1.0
    return Figure(share, math.sqrt(variance), low, high)


def _quantile(ordered: Array, level: float) -> Figure:
    """Return a quantile. Its interval lies between two values, and is open where there are few."""
    size = len(ordered)
    if not size:
        return Figure(*[math.nan] * 4)
    reach = NORMAL_95 * math.sqrt(size * level * (1 - level))
    ranks = (
        math.ceil(size * level),
        math.floor(size * level - reach),
        math.ceil(size * level + reach) + 1,
    )
    value, low, high = (
        float(ordered[rank - 1]) if 1 <= rank <= size else math.nan for rank in ranks
    )
    return Figure(value, (high - low) / (2 * NORMAL_95), low, high)


_LABELS = {
    "ruin": "Ruin",
    "lifetime_ruin": "Lifetime ruin, closed form",
    "reached_goal": "Reached the win goal",
    "stopped_out": "Hit the stop-loss",
    "behind": "Behind at the end",
    "advantage": "Player advantage",
    "win_per_hour": "Win per hour",
    "share_played": "Share of rounds played",
    "mean_net": "Mean net result",
    "mean_rebate": "Mean rebate, included above",
    "mean_staked": "Mean money bet",
    "mean_rounds": "Mean length, in rounds",
}
_QUANTILE_LABELS = {
    "final_bankroll": "final bankroll",
    "worst_drawdown": "worst drawdown",
    "rounds_to_ruin": "rounds to ruin, if ruined",
}


class Sessions:
    """This is the result of many sessions on the same terms.

    Every key of `to_dict()` is an attribute.
    `ruin`, `reached_goal`, `stopped_out` and `behind` are fractions of the sessions.
    `trip_ruin` is `ruin` where no win goal or stop-loss ends a session early, and otherwise None.
    `lifetime_ruin` is a closed form, or None where `notes` say that it doesn't apply.
    """

    rules: str
    strategy: str
    seed: int
    seeds: tuple[int, ...]
    sessions: int
    rounds: int
    bankroll: float
    ruin: float
    ruin_se: float
    reached_goal: float
    reached_goal_se: float
    stopped_out: float
    stopped_out_se: float
    behind: float
    behind_se: float
    mean_net: float
    mean_net_se: float
    mean_rounds: float
    mean_rounds_se: float
    mean_staked: float
    mean_staked_se: float
    advantage: float
    advantage_se: float
    win_per_hour: float
    win_per_hour_se: float
    share_played: float | None = None
    share_played_se: float | None = None
    trip_ruin: float | None = None
    trip_ruin_se: float | None = None
    lifetime_ruin: float | None = None
    lifetime_ruin_se: float | None = None
    mean_rebate: float | None = None
    mean_rebate_se: float | None = None
    best_win_goal: float | None = None
    best_stop_loss: float | None = None
    best_mean_net: float | None = None
    notes: list[str]
    betting: str
    unit: float
    ramp: str | None
    kelly: float | None
    sit_out: bool
    min_bet: float
    max_bet: float | None
    win_goal: float | None
    stop_loss: float | None
    loss_rebate: float | None
    rebate_from: float | None
    rounds_per_hour: float
    minutes_between_tables: float | None = None
    enter_at: int | None = None
    leave_at: int | None = None
    cover: str | None = None
    spots: int
    other_players: int
    other_strategy: str | None = None
    seat: int | None = None
    mistakes: float | None = None
    sees_hole_card: float | None = None
    missed_cards: float | None = None
    deck_error: float | None = None
    side_bet: str | None = None
    side_pays: str | None = None
    side_ramp: str | None = None
    side_count: str | None = None
    seconds: float
    interrupted: bool

    def __init__(self, played: PlayedSessions) -> None:
        self._played, self._figures = played, figures(played)
        vars(self).update(played.terms.keywords(), unit=played.terms.stakes.unit)
        vars(self).update(played.tactics.keywords(), rounds_per_hour=played.terms.pace)
        self.rules, self.strategy = str(played.conditions.rules), played.strategy["name"]
        self.seed, self.seeds, self.sessions = played.seeds[0], played.seeds, len(played.sessions)
        for name, figure in self._figures.items():
            vars(self).update({name: figure.value, f"{name}_se": figure.se})
        if self.win_goal is None and self.stop_loss is None:
            self.trip_ruin, self.trip_ruin_se = self.ruin, self.ruin_se
        vars(self).update(played.best._asdict() if played.best else {})
        self.notes = _closed_form_notes(played, self._figures)
        self.spots, self.other_players = played.conditions.spots, played.conditions.other_players
        vars(self).update(played.conditions.manner)
        self.seconds, self.interrupted = played.seconds, played.interrupted

    def to_dict(self) -> dict[str, Any]:
        """Return every figure and term as plain data, which is what `--json` prints."""
        values = {name: getattr(self, name) for name in Sessions.__annotations__}
        return values | {"quantiles": quantiles(self._played)}

    def plot(self, **keywords: Any) -> Any:
        """Draw the range of bankrolls as the rounds go by, on any `ax`, and return the axes."""
        from ..frames import natural_plot

        return natural_plot(self)(**keywords)

    @property
    def summary(self) -> "pd.DataFrame":
        """This has a row for each figure, with its value, error and 95% interval, or NaN."""
        rows = [{"figure": name} | figure._asdict() for name, figure in self._figures.items()]
        names = [name for name in _LABELS if name != "mean_rebate" or name in self._figures]
        return as_frame(rows).set_index("figure").reindex(names)

    @property
    def quantiles(self) -> "pd.DataFrame":
        """This has quantiles of the final bankroll, the worst drawdown and the rounds to ruin."""
        return as_frame(quantiles(self._played))

    @property
    def paths(self) -> "pd.DataFrame":
        """This follows the share ruined and the bankroll's quantiles, q01 to q99, over time."""
        return as_frame(paths(self._played))

    @property
    def by_session(self) -> "pd.DataFrame":
        """This has a row for each session."""
        frame = as_frame(self._played.sessions).drop(columns=["squares", "delay", "rounds_bet"])
        if self.loss_rebate is not None:
            played = self._played
            frame = frame.assign(final_bankroll=played.final_bankrolls, rebate=played.rebates)
        names = {int(ending): ending.name.lower() for ending in Departure}
        return frame.assign(ending=frame["ending"].map(names).astype("category"))

    @property
    def strategy_content(self) -> dict[str, Any]:
        """This is the strategy as it was when it was played."""
        return copy.deepcopy(self._played.strategy)

    @property
    def versions(self) -> dict[str, str]:
        """Return the versions of the software that played the sessions."""
        return dict(self._played.versions)

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        self._played.save(path)

    def __repr__(self) -> str:
        return as_text(describe_sessions(self))

    def _repr_html_(self) -> str:
        return as_html(describe_sessions(self))


def played_of(sessions: Sessions) -> PlayedSessions:
    """Return what was played, which `Sessions` hides so that its own names are all for users."""
    return sessions._played


def describe_sessions(sessions: Sessions) -> list[Block]:
    """Return the tables and sentences that are printed for sessions."""
    played = played_of(sessions)
    shown = dict(sessions._figures)
    for name, term in ("reached_goal", sessions.win_goal), ("stopped_out", sessions.stop_loss):
        if term is None:
            del shown[name]
    if sessions.share_played == 1:
        del shown["share_played"]
    rows = [
        (label, *shown[name], not name.startswith(("mean", "win")))
        for name, label in _LABELS.items()
        if name in shown
    ]
    heading = conditions_table(played.conditions, played.strategy, *_terms_rows(sessions))
    notes = [note for note in sessions.notes if "rebate" not in note]
    return [
        Verbose([heading]),
        sessions_finding(sessions),
        *_quitting_advice(played),
        Verbose([estimates_table(rows), _quantile_table(played), *notes], [_main_table(sessions)]),
        *_time_notes(played),
        Verbose([], instead=[heading]),
    ]


def _main_table(sessions: Sessions) -> Table:
    """Return what the short form adds to its finding: how sessions end, and how far they fall."""
    played, figures = played_of(sessions), sessions._figures
    at, sign = {row["quantile"]: row for row in quantiles(played)}, played.terms.stakes.currency

    def mean(name: str) -> list[str]:
        value, _, low, high = figures[name]
        return [_LABELS[name], in_currency(plus_minus(value, (high - low) / 2), sign)]

    def quantile(name: str, level: float) -> str:
        value = at[level][name]
        return in_currency(amount(round(value, 0 if value >= 100 else 2)), sign)

    rows = [mean(name) for name in ("mean_net", "mean_rebate") if name in figures]
    for name, term in ("reached_goal", sessions.win_goal), ("stopped_out", sessions.stop_loss):
        rows += [] if term is None else [[_LABELS[name], f"{figures[name].value:.1%} of sessions"]]
    low, middle, high = (quantile("final_bankroll", level) for level in (0.05, 0.5, 0.95))
    fall = quantile("worst_drawdown", 0.95)
    rows.append(["Final bankroll", f"{low} to {high} in 9 sessions of 10 (median {middle})"])
    rows.append(["Worst fall from a peak", f"{fall} or less in 19 sessions of 20"])
    if sessions.lifetime_ruin is not None:
        rows.append(["Lifetime risk of ruin", chance_text(sessions.lifetime_ruin)])
    return facts_table(rows)


def _quitting_advice(played: PlayedSessions) -> list[str]:
    if played.best is None:
        return []
    win_goal, stop_loss, worth = played.best
    if worth <= 0:
        return ["This rebate doesn't make up for the house edge, wherever you quit."]
    points = QuitPoints(win_goal or math.inf, stop_loss or math.inf)
    return [
        f"To make the most of the rebate, {points}. That is worth about"
        f" {played.terms.stakes.currency}{amount(float(f'{worth:.3g}'))} a session."
    ]


def _time_notes(played: PlayedSessions) -> list[str]:
    if not (played.terms.timed and played.sessions["delay"].any()):
        return []
    return [
        f"A session has the time of {played.terms.rounds:,} rounds. Fewer fit, with the time"
        " between tables or that of more spots."
    ]


def sessions_finding(sessions: Sessions) -> str:
    """Say in one sentence how often the sessions end in ruin, and how often behind."""
    ruin, behind = sessions._figures["ruin"], sessions._figures["behind"]
    value, low, high = (
        rounded(x, (ruin.high - ruin.low) / 2, True) for x in (ruin.value, ruin.low, ruin.high)
    )
    ruined = f"{value} of sessions end in ruin (95% interval {low} to {high})"
    if not ruin.value:
        ruined = f"No session ended in ruin (the 95% interval reaches {high})"
    return f"{ruined}, and {behind.value:.1%} end behind."


def _terms_rows(sessions: Sessions) -> list[list[str]]:
    terms = played_of(sessions).terms
    sign = terms.stakes.currency
    rows = [["Strategy", sessions.strategy], ["Bankroll", sign + amount(terms.bankroll)]]
    if terms.kelly is not None:
        kelly = f"{terms.kelly:g} Kelly"
        rows.append(["Betting", f"{kelly}, sitting out" if terms.sit_out else kelly])
    elif terms.betting != FLAT or terms.stakes.ramp is None:
        rows.append(["Betting", terms.betting])
    rows += [["Bets", bets_text(terms.stakes)]] if terms.stakes.ramp else []
    rows += stakes_rows(terms.stakes) + tactics_rows(played_of(sessions).tactics, terms.stakes)
    most = "no maximum" if terms.max_bet is None else f"maximum {sign}{amount(terms.max_bet)}"
    rows.append(["Limits", f"minimum {sign}{amount(terms.min_bet)}, {most}"])
    for label, limit in ("Win goal", terms.win_goal), ("Stop-loss", terms.stop_loss):
        rows += [] if limit is None else [[label, sign + amount(limit)]]
    rows += [] if terms.loss_rebate is None else [["Rebate", str(terms.rebate)]]
    rows.append(["Pace", pace_text(terms.pace)])
    length = f"{counted(sessions.sessions, 'session')} of {counted(terms.rounds, 'round')}"
    seeds = f"{'seeds' if sessions.seeds[1:] else 'seed'} {', '.join(map(str, sessions.seeds))}"
    length += f" in {sessions.seconds:.2f} s, {seeds}"
    return [*rows, ["Played", f"{length}, interrupted" if sessions.interrupted else length]]


def _quantile_table(played: PlayedSessions) -> Table:
    def cell(row: dict[str, float], name: str) -> str:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        # The longer side, since far quantiles are lopsided. With one end open there is none.
        margin = max(row[name] - low, high - row[name]) if low <= high else math.nan
        return plus_minus(row[name], margin) if margin > 0 else amount(round(row[name], 2))

    found = quantiles(played)
    names, median = list(_QUANTILE_LABELS), found[len(found) // 2]
    if math.isnan(median["rounds_to_ruin_se"]):  # too few were ruined to say when
        names.remove("rounds_to_ruin")
    rows = [[f"{row['quantile']:.0%}", *(cell(row, name) for name in names)] for row in found]
    return Table([["quantile", *(_QUANTILE_LABELS[name] for name in names)], *rows])
