"""`Trip` is what `trip` returns, and these functions put it in words and tables."""

import copy
import math
import re
from typing import TYPE_CHECKING, Any

from ..betting.quitting import QuitPoints, Rebate
from ..betting.stakes import pace_text
from ..files import PathLike
from ..game.rules import game_words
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
    in_words,
    signed,
)
from ..quantities import currency_in
from ..statistics.breakdowns import as_frame
from ..statistics.estimate import NORMAL_95
from ..storage.archive import Archive, write_archive

if TYPE_CHECKING:
    import pandas as pd

PLAN_NAME = "trip.cutcard"  # within a trip's folder
_LISTS = "conditions", "bets"  # of a game, which a DataFrame leaves out
_TACTICS = "Enters", "Leaves", "Cover", "Side bet", "Side ramp"  # among a game's conditions
_UNUSUAL = 0.025  # on each side


class Trip:
    """A trip is a plan for several games on one bankroll. Every key of `to_dict()` is an attribute.

    `win` and `chance_of_loss` are after expenses, tips, comps and rebates. `trip_ruin` is the
    chance of losing the bankroll on this trip, and `lifetime_ruin` that of ever losing it on such
    trips. With a log, `results` has its `net`, what was `expected`, how many `deviations` lie
    between them, and the `chance` of that result or a worse one.
    """

    title: str
    bankroll: float
    risk: float
    hours: float
    win: float
    win_se: float
    sd: float
    chance_of_loss: float
    trip_ruin: float
    lifetime_ruin: float
    lifetime_ruin_se: float
    within_risk: bool
    bankroll_needed: float | None = None
    cash_to_bring: float
    cash_risk: float
    expenses: float
    tips: float
    comps: float
    rebates: float
    results: dict[str, Any] | None = None

    def __init__(self, figures: dict[str, Any], currency: str = "") -> None:
        self._figures, self._currency = figures, currency
        copied = self.to_dict()
        vars(self).update({name: copied.get(name) for name in Trip.__annotations__})

    @classmethod
    def read(cls, archive: Archive) -> "Trip":
        trip = cls(archive.manifest["figures"], currency_in(archive.manifest.get("currency")))
        as_text(describe_trip(trip))  # so that a figure that is missing is put down to the file
        return trip

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return copy.deepcopy(self._figures)

    @property
    def games(self) -> "pd.DataFrame":
        """This has a row for each game, in the order of the file.

        `win_per_hour` is at the table, and `net_per_hour` is after tips, comps and rebates.
        """
        rows = self._figures["games"]
        return as_frame([{key: row[key] for key in row if key not in _LISTS} for row in rows])

    def plot(self, **keywords: Any) -> Any:
        """Draw the log inside its band, or else what each game is worth, and return the axes."""
        from ..frames import natural_plot

        return natural_plot(self)(**keywords)

    def save(self, path: PathLike) -> None:
        """Write a file that `cutcard.load`, `cutcard show` and `cutcard report` take."""
        currency = {"currency": self._currency} if self._currency else {}
        write_archive(path, {"kind": "trip", "figures": self._figures, **currency}, {})

    def __repr__(self) -> str:
        return as_text(describe_trip(self))

    def _repr_html_(self) -> str:
        return as_html(describe_trip(self))


def describe_trip(trip: Trip) -> list[Block]:
    """Return the printed plan. Where there is a log, its judgement comes first."""
    judged: list[Block] = [log_finding(trip), log_table(trip)] if trip.results else []
    return [
        *judged,
        *plan_findings(trip),
        games_table(trip),
        *map(_how_to_play, ranked_games(trip)),
    ]


def trip_findings(trip: Trip) -> list[str]:
    """Return the paragraphs that head a page: the judgement of any log, and then the plan."""
    return [*([log_finding(trip)] if trip.results else []), *plan_findings(trip)]


def trip_tables(trip: Trip) -> list[Block]:
    """Return the tables of a report: each game's conditions, its bets, its worth and any log."""
    games = ranked_games(trip)
    facts = [[game["name"], ". ".join(game_facts(game)) + "."] for game in games]
    blocks: list[Block] = [Table(facts, text_columns=2, headed=False), games_table(trip)]
    for game in games:
        counts, bets = zip(*game["bets"], strict=True)
        blocks.append(f"Bets at {game['name']}. {rebate_text(game)}".strip())
        blocks.append(Table([["count", *map(signed, counts)], ["bet", *bets]]))
    if trip.results:
        blocks += ["Your log, game by game.", log_table(trip)]
    return blocks


def _how_to_play(game: dict[str, Any]) -> Block:
    """Return a game's rules in words and how to bet there. The long form has every condition."""
    bets = ", ".join(f"{signed(count)}: {bet}" for count, bet in game["bets"])
    bets = bets if game["bets"][1:] else f"{game['bets'][0][1]} flat"
    words = game_words(re.sub(r"cut=\d+ \(.*\)", "", game["rules"]))
    words += "".join(f", {dealt} dealt" for dealt in re.findall(r"\(([\d.]+%)", game["rules"]))
    rows = [[game["name"], words], ["Bets", bets], ["Strategy", game["strategy"]]]
    if quitting := rebate_text(game):
        rows.append(["Quitting", quitting])
    tactics = [row for row in game["conditions"] if row[0] in _TACTICS]
    rest = [["Rules", game["rules"]], *game["conditions"]]
    rest.append(["Pace", pace_text(game["rounds_per_hour"])])
    return Verbose([facts_table(rows + rest)], instead=[facts_table(rows + tactics)])


def game_facts(game: dict[str, Any]) -> list[str]:
    """Return the conditions under which a game's figures hold, each with its label."""
    pace = pace_text(game["rounds_per_hour"])
    facts = [["Rules", game["rules"]], ["Strategy", game["strategy"]], *game["conditions"]]
    return [f"{label}: {text}" for label, text in [*facts, ["Pace", pace]]]


def ranked_games(trip: Trip) -> list[dict[str, Any]]:
    """Return the figures of the games, starting with the one whose hour is worth most."""
    return sorted(trip.to_dict()["games"], key=lambda game: game["rank"])


def money_text(value: float, sign: str = "") -> str:
    """Write a sum in whole money, or to the cent where it is small."""
    return f"{value:{sign}z,.{2 if 0 < abs(value) < 100 else 0}f}"


def hours_text(hours: float) -> str:
    if hours < 1:
        return counted(max(round(60 * hours), 1), "minute")
    return f"{amount(round(hours, 1))} {'hour' if round(hours, 1) == 1 else 'hours'}"


def plan_findings(trip: Trip) -> list[str]:
    """Return the paragraphs that say what the trip is worth, what it risks and what to drop."""
    sign = trip._currency
    named = [name for name in ("expenses", "tips", "comps", "rebates") if getattr(trip, name)]
    error = NORMAL_95 * trip.win_se
    margin = money_text(error) if abs(trip.win) < 100 else _rounded_up(error)
    worth = (
        f"In {hours_text(trip.hours)} you can expect to"
        f" {'win' if trip.win > 0 else 'lose'} {sign}{money_text(abs(trip.win))} ±"
        f" {sign}{margin}{f' after {in_words(named)}' if named else ''},"
        f" with a swing (SD) of {sign}{money_text(trip.sd)}. The chance of coming home behind"
        f" is {chance_text(trip.chance_of_loss)}."
    )
    cash = sign + _rounded_up(trip.cash_to_bring) + (", expenses included" if trip.expenses else "")
    if trip.cash_to_bring > trip.bankroll:
        cash = f"The bankroll is short of the cash to bring, which is {cash}"
    else:
        cash = f"Bring {cash}"
    risk = (
        f"{cash}. That runs out on at most {chance_text(trip.cash_risk)} of such trips. The chance"
        f" of losing all {sign}{amount(trip.bankroll)} is {chance_text(trip.trip_ruin)} on this"
        " trip"
    )
    cautions = []
    if trip.win <= 0:
        risk += "."
        cautions = ["This trip loses money at any bets allowed, so no bankroll lasts for ever."]
    else:
        risk += f", and {chance_text(trip.lifetime_ruin)} over a lifetime of them."
    if trip.win > 0 and not trip.within_risk:
        cautions = [
            "The bankroll is too small. Even at the safest bets allowed, the risk of losing it"
            f" over a lifetime of such trips is above the limit of {chance_text(trip.risk)}."
        ]
        if trip.bankroll_needed:
            cautions[0] += f" That limit takes about {sign}{_rounded_up(trip.bankroll_needed)}."
    idle = [_why_not(game, sign) for game in ranked_games(trip) if not game["worth_its_hours"]]
    return [*cautions, worth, risk, *([" ".join(idle)] if idle else [])]


def _why_not(game: dict[str, Any], currency: str) -> str:
    cause = f"it loses {currency}{money_text(abs(game['net_per_hour']))} an hour"
    if game["net_per_hour"] > 0:
        cause = "it wins too little for the risk that it adds"
    return f"{game['name']} isn't worth its hours: {cause}."


def _rounded_up(value: float) -> str:
    """Write a sum to three digits, and never as less than it is."""
    size = 10.0 ** max(math.floor(math.log10(max(value, 1))) - 2, 0)
    return amount(math.ceil(value / size - 1e-9) * size)


def games_table(trip: Trip) -> Table:
    """Return the games in the order of what an hour is worth, after tips, comps and rebates."""
    names = "net_per_hour", "win_per_hour", "sd_per_hour", "score_per_hour"
    rows = [
        [
            game["name"],
            amount(game["hours"]),
            *(
                in_currency(f"{game[n]:z,.2f}", "" if "score" in n else trip._currency)
                for n in names
            ),
        ]
        for game in ranked_games(trip)
    ]
    heads = ["game", "hours", "net/hour", "win/hour", "SD/hour", "SCORE/hour"]
    return Table([heads, *rows])


def rebate_text(game: dict[str, Any]) -> str:
    """Say when to quit a game and what its rebate is worth, or nothing if it has neither."""
    points = QuitPoints(game["win_goal"] or math.inf, game["stop_loss"] or math.inf)
    if not game["loss_rebate"] and points == QuitPoints():
        return ""
    each = f"in each of {game['sessions']} sessions, " if game["sessions"] > 1 else ""
    text = f"{each}{points}"
    if points != QuitPoints():
        text += f", which takes {hours_text(game['mean_hours'] / game['sessions'])} on average"
    if game["loss_rebate"]:
        rebate = Rebate(game["loss_rebate"], game["rebate_from"])
        text += f". The rebate, {rebate}, brings {money_text(game['rebates'])} on average"
    return f"{text[0].upper()}{text[1:]}."


def log_finding(trip: Trip) -> str:
    """Say how the log compares with what was expected, and how long it takes to show skill."""
    assert trip.results
    log = trip.results
    net, expected = (
        in_currency(money_text(log[key], "+"), trip._currency) for key in ("net", "expected")
    )
    verdict = "That is within ordinary luck."
    if not _UNUSUAL <= log["chance"] <= 1 - _UNUSUAL:
        verdict = "Luck seldom does that, so check that the games and the bets were as planned."
    text = (
        f"In {counted(log['sessions'], 'session')} and {hours_text(log['hours'])} you"
        f" made {net}, where {expected} was"
        f" expected. That is {abs(log['deviations']):.2f} standard deviations"
        f" {'above' if log['deviations'] > 0 else 'below'}, and {chance_text(log['chance'])} of"
        f" players would do no better. {verdict}"
    )
    if log["hours_to_tell_skill"] is None:
        return f"{text} These games have no edge to show, however long you play."
    hours = _rounded_up(log["hours_to_tell_skill"])
    return f"{text} It takes about {hours} hours of this play to tell skill from luck."


def log_table(trip: Trip) -> Table:
    """Return the log game by game, and in all."""
    assert trip.results
    games: list[dict[str, Any]] = trip.results["games"]
    games = [*games, trip.results | {"name": "in all"}] if games[1:] else games
    rows = [
        [
            each["name"],
            amount(round(each["hours"], 1)),
            *(money_text(each[name], "+") for name in ("net", "expected")),
            money_text(each["sd"]),
            f"{each['deviations']:+z.2f}",
            chance_text(each["chance"]),
        ]
        for each in games
    ]
    heads = ["game", "hours", "result", "expected", "SD", "deviations", "no better"]
    return Table([heads, *rows])
