"""These plots show a trip's games, a player's log inside its band, and the page to take along."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import ResultError
from ..layout import amount, chance_text, signed
from ..statistics.estimate import NORMAL_95
from ..trips.result import (
    Trip,
    game_facts,
    money_text,
    ranked_games,
    rebate_text,
    trip_findings,
)
from .canvas import (
    ACCENT,
    TEXT_SIZE,
    Bar,
    across_scale,
    axes_for,
    colour_of,
    draw_bars,
    heading,
    inches,
    ink,
    legend,
    on_white,
    scale,
    tint,
    true_minus,
    wrapped,
)
from .strategy_card import TEXT_WIDTH, Page

_BANDS = ((NORMAL_95, 95, 0.25), (0.6745, 50, 0.55))  # standard deviations, percent and shade
_CURVE_POINTS = 300
_PLOT_HEIGHT, _PLOT_HEADING, _PLOT_FOOT = 2.4, 1.0, 0.4  # inches


def trip_games(trip: Trip, *, ax: Axes | None = None) -> Axes:
    """Draw what an hour of each game of a `cutcard.trip` is worth."""
    bars = []
    for game in ranked_games(_checked(trip, "trip_games")):
        net, margin = game["net_per_hour"], NORMAL_95 * game["win_per_hour_se"]
        bars.append(Bar(game["name"], net, margin, money_text(net, "+"), colour_of(net, margin)))
    ax = draw_bars(ax, bars, "Win per hour")
    note = "This is after tips, comps and rebates. Whiskers are 95% intervals."
    return heading(ax, "What an hour of each game is worth", note)


def trip_results(trip: Trip, *, ax: Axes | None = None) -> Axes:
    """Draw the log of a `cutcard.trip`, session by session, inside the band that was expected."""
    if not (results := _checked(trip, "trip_results").results):
        raise ResultError("This trip has no log to draw. Give cutcard.trip one, as results.")
    games = {game["name"]: game for game in ranked_games(trip)}
    sessions = [(0, 0, 0, 0)]
    for row in results["log"]:
        played, game = row["hours"], games[row["game"]]
        win, sd = game["win_per_hour"], game["sd_per_hour"]
        sessions.append((played, row["result"], played * win, played * sd**2))
    hours, net, expected, variance = np.cumsum(sessions, axis=0).T
    clock = np.union1d(hours, hours[-1] * np.linspace(0, 1, _CURVE_POINTS) ** 2)
    middle, swing = np.interp(clock, hours, expected), np.sqrt(np.interp(clock, hours, variance))

    ax, key = axes_for(ax), []
    for deviations, percent, strength in _BANDS:
        low, high = middle - deviations * swing, middle + deviations * swing
        band = ax.fill_between(clock, low, high, color=tint(ACCENT, strength), linewidth=0)
        key.append((band, f"middle {percent}%"))
    ax.axhline(0, color=ink(0.5), linewidth=0.8)
    (mean,) = ax.plot(clock, middle, color=ink(), linewidth=1, linestyle="--")
    (own,) = ax.plot(hours, net, color=ink(), marker="o" if len(hours) < 80 else "", markersize=3)
    across_scale(ax, "Hours played", hours[-1])
    scale(ax.yaxis, "Result at the tables", signed=True)
    ax.set_xlim(0, 1.01 * hours[-1])
    legend(ax, [(own, "your log"), (mean, "expected"), *key[::-1]])
    note = (
        f"Of players with these hours and bets, {chance_text(results['chance'])} would do no"
        " better. The bands are those of a normal curve."
    )
    return heading(ax, "Your results against what was expected", note)


def _checked(trip: object, plot: str) -> Trip:
    if not isinstance(trip, Trip):
        raise ResultError(f"{plot} takes the result of cutcard.trip, not a {type(trip).__name__}.")
    return trip


def draw_trip(trip: Trip, figure: Figure) -> Figure:
    """Draw the page to take along. It grows longer than a sheet only if the games need that."""
    page = Page(figure)
    page.write(0, 0.12, wrapped(trip.title, TEXT_WIDTH, 15, 1, bold=True), 15, weight="bold")
    top = 0.35
    for paragraph in trip_findings(trip):
        top = page.paragraph(top, paragraph, 9) + 0.06
    for game in ranked_games(trip):
        name = wrapped(f"{game['rank']}. {game['name']}", 0.45 * TEXT_WIDTH, 11, 1, bold=True)
        page.write(0, top + 0.22, name, 11, weight="bold")
        worth = (
            f"{amount(game['hours'])} hours at {true_minus(money_text(game['net_per_hour'], '+'))}"
            f" an hour, with an SD of {money_text(game['sd_per_hour'])}"
        )
        page.write(TEXT_WIDTH, top + 0.22, worth, 9, ha="right")
        top = page.paragraph(top + 0.37, ". ".join(game_facts(game)) + ".", 8)
        counts, bets = zip(*game["bets"], strict=True)
        top = page.table(top + 0.04, [["count", *map(signed, counts)], ["bet", *bets]]) + 0.06
        if quitting := rebate_text(game):
            top = page.paragraph(top, quitting, 9)
    height = _PLOT_HEIGHT if trip.results else 0.25 * len(ranked_games(trip)) + 0.2
    top += _PLOT_HEADING
    page.lengthen(top + height + _PLOT_FOOT)
    with on_white():
        if trip.results:
            trip_results(trip, ax=page.axes((0.75, top, TEXT_WIDTH - 0.75, height)))
        elif ranked_games(trip)[1:]:
            left = min(max(inches(game["name"], TEXT_SIZE) for game in ranked_games(trip)), 1.9)
            trip_games(trip, ax=page.axes((left + 0.05, top, TEXT_WIDTH - left - 0.6, height)))
    return figure
