"""What `sessions` returns."""

import copy
import math
from typing import TYPE_CHECKING, Any

from ..engine.cpu.session_kernel import Departure
from ..layout import Block, Table, amount, as_html, as_text, counted, plus_minus, rounded
from ..results.breakdowns import as_frame
from ..results.conditions_text import conditions_table, stakes_rows
from ..results.describing import estimates_table
from ..results.pace import pace_text
from ..results.tactics_text import tactics_rows
from ..writing import PathLike
from . import figures
from .betting import FLAT
from .played import Played

if TYPE_CHECKING:
    import pandas as pd

_LABELS = {
    "ruin": "Ruin",
    "trip_ruin": "Trip ruin, closed form",
    "lifetime_ruin": "Lifetime ruin, closed form",
    "reached_goal": "Reached the win goal",
    "stopped_out": "Hit the stop-loss",
    "behind": "Behind at the end",
    "advantage": "Player advantage",
    "win_per_hour": "Win per hour",
    "share_played": "Share of rounds played",
    "mean_net": "Mean net result",
    "mean_staked": "Mean money bet",
    "mean_rounds": "Mean length, in rounds",
}
_QUANTILE_LABELS = {
    "final_bankroll": "final bankroll",
    "worst_drawdown": "worst drawdown",
    "rounds_to_ruin": "rounds to ruin, if ruined",
}


class Sessions:
    """Many sessions on the same terms. Every key of `to_dict()` is an attribute.

    `ruin`, `reached_goal`, `stopped_out` and `behind` are fractions of the sessions. `trip_ruin`
    and `lifetime_ruin` are closed forms, or None where `notes` say that they don't apply.
    """

    rules: str
    strategy: str
    seed: int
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
    seconds: float
    interrupted: bool

    def __init__(self, played: Played) -> None:
        self._played, self._figures = played, figures.figures(played)
        vars(self).update(played.terms.keywords(), unit=played.terms.stakes.unit)
        vars(self).update(played.tactics.keywords(), rounds_per_hour=played.terms.pace)
        self.rules, self.strategy = str(played.conditions.rules), played.strategy["name"]
        self.seed, self.sessions = played.seed, len(played.sessions)
        for name, figure in self._figures.items():
            vars(self).update({name: figure.value, f"{name}_se": figure.se})
        self.notes = figures.closed_form_notes(played, self._figures)
        self.spots, self.other_players = played.conditions.spots, played.conditions.other_players
        vars(self).update(played.conditions.manner)
        self.seconds, self.interrupted = played.seconds, played.interrupted

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        values = {name: getattr(self, name) for name in Sessions.__annotations__}
        return values | {"quantiles": figures.quantiles(self._played)}

    @property
    def summary(self) -> "pd.DataFrame":
        """A row for each figure: its value, standard error and 95% interval, or NaN."""
        rows = [{"figure": name} | figure._asdict() for name, figure in self._figures.items()]
        return as_frame(rows).set_index("figure").reindex(list(_LABELS))

    @property
    def quantiles(self) -> "pd.DataFrame":
        """Of the final bankroll, the worst drawdown, and the ruined sessions' rounds to ruin."""
        return as_frame(figures.quantiles(self._played))

    @property
    def paths(self) -> "pd.DataFrame":
        """As the rounds go by: the share ruined, and quantiles of the bankroll (q01 to q99)."""
        return as_frame(figures.paths(self._played))

    @property
    def by_session(self) -> "pd.DataFrame":
        """A row for each session."""
        frame = as_frame(self._played.sessions).drop(columns=["squares", "delay", "rounds_bet"])
        names = {int(ending): ending.name.lower() for ending in Departure}
        return frame.assign(ending=frame["ending"].map(names).astype("category"))

    @property
    def strategy_content(self) -> dict[str, Any]:
        """The strategy as it was when it was played."""
        return copy.deepcopy(self._played.strategy)

    @property
    def versions(self) -> dict[str, str]:
        """Of the software that played the sessions."""
        return dict(self._played.versions)

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load` and `cutcard show` bring back whole."""
        self._played.save(path)

    def __repr__(self) -> str:
        return as_text(describe_sessions(self))

    def _repr_html_(self) -> str:
        return as_html(describe_sessions(self))


def played_of(sessions: Sessions) -> Played:
    """The way in for the rest of the package, which keeps `Sessions`' own names for users."""
    return sessions._played


def describe_sessions(sessions: Sessions) -> list[Block]:
    played = played_of(sessions)
    shown = dict(sessions._figures)
    shown.pop("trip_ruin", None)  # the ruin that was played is the better figure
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
    return [
        conditions_table(played.conditions, played.strategy, *_terms_rows(sessions)),
        sessions_finding(sessions),
        estimates_table(rows),
        _quantile_table(played),
        *(note for note in sessions.notes if "trip ruin" not in note),
        *_time_notes(played),
    ]


def _time_notes(played: Played) -> list[str]:
    if not (played.terms.timed and played.sessions["delay"].any()):
        return []
    return [
        f"A session has the time of {played.terms.rounds:,} rounds. Fewer fit, with the time"
        " between tables or that of more spots."
    ]


def sessions_finding(sessions: Sessions) -> str:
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
    rows = [["Strategy", sessions.strategy], ["Bankroll", amount(terms.bankroll)]]
    if terms.kelly is not None:
        kelly = f"{terms.kelly:g} Kelly"
        rows.append(["Betting", f"{kelly}, sitting out" if terms.sit_out else kelly])
    elif terms.betting != FLAT or terms.stakes.ramp is None:
        rows.append(["Betting", terms.betting])
    rows += stakes_rows(terms.stakes) + tactics_rows(played_of(sessions).tactics, terms.stakes)
    most = "no maximum" if terms.max_bet is None else f"maximum {amount(terms.max_bet)}"
    rows.append(["Limits", f"minimum {amount(terms.min_bet)}, {most}"])
    for label, limit in ("Win goal", terms.win_goal), ("Stop-loss", terms.stop_loss):
        rows += [] if limit is None else [[label, amount(limit)]]
    rows.append(["Pace", pace_text(terms.pace)])
    length = f"{counted(sessions.sessions, 'session')} of {counted(terms.rounds, 'round')}"
    length += f" in {sessions.seconds:.2f} s, seed {sessions.seed}"
    return [*rows, ["Played", f"{length}, interrupted" if sessions.interrupted else length]]


def _quantile_table(played: Played) -> Table:
    def cell(row: dict[str, float], name: str) -> str:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        # The longer side, since far quantiles are lopsided. With one end open there is none.
        margin = max(row[name] - low, high - row[name]) if low <= high else math.nan
        return plus_minus(row[name], margin) if margin > 0 else amount(round(row[name], 2))

    quantiles = figures.quantiles(played)
    names, median = list(_QUANTILE_LABELS), quantiles[len(quantiles) // 2]
    if math.isnan(median["rounds_to_ruin_se"]):  # too few were ruined to say when
        names.remove("rounds_to_ruin")
    rows = [[f"{row['quantile']:.0%}", *(cell(row, name) for name in names)] for row in quantiles]
    return Table([["quantile", *(_QUANTILE_LABELS[name] for name in names)], *rows])
