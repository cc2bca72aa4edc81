"""This module plots the paths of a bankroll, where it ends, and the risk of ruin."""

import itertools
import math
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from .. import quantities
from ..arrays import Array
from ..bankroll.result import Sessions, sessions_finding, wilson
from ..betting import ruin as closed_form
from ..betting.trip_risk import Leg, ruin_by_bankroll
from ..engine.cpu.sessions import ROUNDING
from ..errors import CutcardError, ResultError
from ..layout import amount, counted, plus_minus
from ..quantities import MAX_ROUNDS
from ..results.result import Result, priced_of
from .canvas import (
    ACCENT,
    DASHES,
    GAIN,
    LOSS,
    NEUTRAL,
    across_scale,
    axes_for,
    faint_ink,
    heading,
    ink,
    legend,
    scale,
    series,
    tint,
    true_minus,
)
from .inputs import NO_INTERVALS, conditions_of, frame_with, in_order, titled

_BANDS = (("q01", "q99", 98, 0.22), ("q05", "q95", 90, 0.42), ("q25", "q75", 50, 0.68))
_USUAL_TRIPS, _MOST_TRIPS = (1_000, 10_000), 7
_BINS, _CURVE_POINTS = 40, 200
# Moving a trip's mean by so many of its SDs moves no chance by over 0.3%, which its line covers.
_LEAST_VISIBLE_DOUBT = 0.0075


def bankroll_fan(sessions: Sessions | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw the range of bankrolls as the rounds go by, from sessions or their `.paths`.

    >>> players = cutcard.sessions(bankroll=20, rounds=100, sessions=1000, seed=1)
    >>> axes = cutcard.plots.bankroll_fan(players)
    """
    paths = frame_with(
        sessions.paths if isinstance(sessions, Sessions) else sessions,
        ["round", "q50", *(name for band in _BANDS for name in band[:2])],
        "bankroll_fan takes the result of cutcard.sessions, or its .paths",
    )
    paths = in_order(paths, "round", "bankroll_fan")
    ax, rounds = axes_for(ax), paths["round"]
    key: list[tuple[object, str]] = []
    for low, high, share, strength in _BANDS:
        band = ax.fill_between(rounds, paths[low], paths[high], color=tint(ACCENT, strength), lw=0)
        key.append((band, f"middle {share}%"))
    (median,) = ax.plot(rounds, paths["q50"], color=ink(), linewidth=1.6)
    key.append((median, "median session"))
    if rounds.iloc[0] == 0:
        start = ax.axhline(paths["q50"].iloc[0], color=ink(), linewidth=1, linestyle="--")
        key.insert(0, (start, "start"))
    across_scale(ax, "Rounds played", rounds.max())
    scale(ax.yaxis, f"Bankroll ({_money(sessions)})")
    ax.margins(x=0)
    ax.set_ylim(bottom=max(ax.get_ylim()[0], 0))
    legend(ax, key[::-1])
    note = "A session that has ended stays at its last bankroll."
    if isinstance(sessions, Sessions) and sessions.loss_rebate:
        note += " The rebate is in the mean result, but not in the bands."
    return heading(
        ax,
        titled(sessions, "where the bankroll goes"),
        conditions_of(sessions),
        f"{_outcome(sessions)} {note}".strip(),
    )


def final_bankroll(sessions: Sessions | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw how the sessions end, from `cutcard.sessions` or its `.by_session`.

    >>> players = cutcard.sessions(bankroll=20, rounds=100, sessions=1000, seed=1)
    >>> axes = cutcard.plots.final_bankroll(players)
    """
    ended = frame_with(
        sessions.by_session if isinstance(sessions, Sessions) else sessions,
        ["final_bankroll", "ending"],
        "final_bankroll takes the result of cutcard.sessions, or its .by_session",
    )
    final, ruined = ended["final_bankroll"].to_numpy(), (ended["ending"] == "ruin").to_numpy()
    start, bet = (sessions.bankroll, sessions.min_bet) if isinstance(sessions, Sessions) else (0, 0)
    top = max(np.quantile(final, 0.998, method="higher"), start)
    width = _bin_width(top - final.min(), bet or np.diff(np.unique(final)).min(initial=1), start)
    bins = np.floor((np.append(final, top) - start) / width + 1e-9)
    places = np.arange(bins.min(), bins[-1] + 1)
    in_bin = [bins[:-1] == place for place in places]
    share, low, high = _shares([int(inside.sum()) for inside in in_bin], len(final))
    broke = np.array([100 * (inside & ruined).mean() for inside in in_bin])
    middles = start + (places + 0.5) * width

    ax = axes_for(ax)
    colours = np.where(places < 0, LOSS, GAIN).tolist() if start else NEUTRAL
    ax.bar(middles, share, 0.92 * width, color=colours)
    ax.bar(middles, broke, 0.92 * width, color=faint_ink())
    ax.vlines(middles, low, high, color=ink(), linewidth=0.7)
    across_scale(ax, f"Bankroll at the end ({_money(sessions)})", top)
    scale(ax.yaxis, "Share of sessions", "%")
    ax.set_ylim(bottom=0)
    key: list[tuple[object, str]] = [(Patch(color=faint_ink()), "ruined")] if ruined.any() else []
    if start:
        key += [(Patch(color=LOSS), "behind"), (Patch(color=GAIN), "even or ahead")]
        key.append((ax.axvline(start, color=ink(), linewidth=1, linestyle="--"), "start"))
    if key:
        legend(ax, key)
    notes = [_outcome(sessions), "Whiskers are 95% intervals."]
    if beyond := int((bins[:-1] > places[-1]).sum()):
        notes.append(f"Off to the right: {counted(beyond, 'session')}, up to {final.max():,.0f}.")
    title = titled(sessions, "how sessions end")
    return heading(ax, title, conditions_of(sessions), " ".join(notes).strip())


def _bin_width(span: float, bet: float, start: float) -> float:
    """Return a width of whole bets, so that bins hold alike, with an edge at 0 if it can."""
    least = max(math.ceil(span / _BINS / bet), 1)
    widths = [bet * bets for bets in range(least, least + min(least, 1000))]
    return next((width for width in widths if start % width == 0), widths[0])


def _shares(counts: list[int], sessions: int) -> Array:
    """Return three rows of percentages: the shares, and the ends of their 95% intervals."""
    figures = [wilson(count, sessions) for count in counts]
    return np.transpose([(100 * it.value, 100 * it.low, 100 * it.high) for it in figures])


def ruin(
    result: Result | Sessions,
    rounds: float | str | Iterable[float | str] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw the risk of ruin against the size of the bankroll.

    For a run, it is the risk within each number of `rounds` (1,000 and 10,000 by default), and for
    a lifetime if there is a clear edge. For sessions, it is how many of them were ever behind by
    each amount.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> axes = cutcard.plots.ruin(counter)
    """
    if isinstance(result, Sessions):
        if rounds is not None:
            raise CutcardError("Sessions were played for a set number of rounds. Drop rounds.")
        return _deepest_falls(result, ax)
    if not isinstance(result, Result):
        raise ResultError(
            f"ruin takes the result of simulate or of sessions, not a {type(result).__name__}. A"
            " trip's risk turns on the results of single rounds, which no summary has."
        )
    unit, trips = result.unit, _trips(rounds)
    means = [unit * each for each in (result.ev, *result.interval())]
    (ev, low, high), sd = means, unit * result.sd
    curves = {f"within {counted(trip, 'round')}": _trip_curves(result, trip) for trip in trips}
    reach = closed_form.trip_bankroll(ev, sd, 0.005, max(trips))
    if low > 0:
        swing = unit * priced_of(result).ruinous_sd.value
        curves["ever"] = [partial(closed_form.lifetime_ruin, mean, swing) for mean in means]
        reach = max(reach, closed_form.lifetime_bankroll(ev, swing, 0.01))

    ax, key = axes_for(ax), []
    bankrolls = np.linspace(0, reach or unit, _CURVE_POINTS)
    for (label, chances), colour, dashes in zip(
        reversed(curves.items()), itertools.cycle(series()), itertools.cycle(DASHES[:4])
    ):
        middle, worst, best = ([100 * at(held) for held in bankrolls.tolist()] for at in chances)
        ax.fill_between(bankrolls, best, worst, color=colour, alpha=0.22, linewidth=0)
        key.append((ax.plot(bankrolls, middle, color=colour, linestyle=dashes)[0], label))
    _chance_axes(ax, f"Starting bankroll ({_money(result)})", "Chance of losing it all", bankrolls)
    legend(ax, key[::-1])
    notes = ["The bets are never resized. Any bands are from the EV's 95% interval."]
    if math.isnan(low):
        notes = [NO_INTERVALS]
    elif low <= 0:
        notes.append(closed_form.NO_EDGE if high < 0 else closed_form.UNSURE_EDGE)
    return heading(ax, titled(result, "risk of ruin"), conditions_of(result), " ".join(notes))


@lru_cache(maxsize=2)  # each may take seconds, and a report draws its two twice
def _trip_curves(result: Result, rounds: int) -> list[Callable[[float], float]]:
    """Return ruin as a function of the bankroll, at the EV and at each end of its interval."""

    def curve(ev: float) -> Callable[[float], float]:
        return ruin_by_bankroll([Leg.of(priced_of(result), rounds, ev)]).chance

    low, high = result.interval()
    if (high - low) / 2 * math.sqrt(rounds) > _LEAST_VISIBLE_DOUBT * result.sd:
        return [curve(result.ev), curve(low), curve(high)]
    return [curve(result.ev)] * 3


def _trips(rounds: float | str | Iterable[float | str] | None) -> list[int]:
    if rounds is None:
        return list(_USUAL_TRIPS)
    given = (
        list(rounds) if isinstance(rounds, Iterable) and not isinstance(rounds, str) else [rounds]
    )
    if not 1 <= len(given) <= _MOST_TRIPS:
        raise CutcardError(f"rounds takes from 1 to {_MOST_TRIPS} lengths, not {len(given)}.")
    return sorted({quantities.whole("rounds", trip, 1, MAX_ROUNDS) for trip in given})


def _deepest_falls(sessions: Sessions, ax: Axes | None) -> Axes:
    falls = np.sort(sessions.bankroll - sessions.by_session["lowest_bankroll"].to_numpy())
    # Play stops within a bet of nothing, or at the stop-loss, so the curve means nothing beyond.
    limit = min(
        sessions.bankroll - sessions.min_bet * sessions.spots, sessions.stop_loss or math.inf
    )
    depths = np.linspace(0, min(limit, falls[-1]) or sessions.min_bet, _CURVE_POINTS)
    as_deep = len(falls) - np.searchsorted(falls, depths - ROUNDING)
    share, low, high = _shares(as_deep.tolist(), len(falls))
    ax = axes_for(ax)
    ax.fill_between(depths, low, high, color=ACCENT, alpha=0.2, linewidth=0)
    ax.plot(depths, share, color=ACCENT)
    _chance_axes(ax, f"Amount behind ({_money(sessions)})", "Sessions ever this far behind", depths)
    notes = [f"Each starts with {amount(sessions.bankroll)}. The band is a 95% interval."]
    if sessions.betting == "flat" and sessions.kelly is None:
        notes.append("A bankroll of each amount would be lost about this often.")
    title = titled(sessions, "how far behind sessions fall")
    return heading(ax, title, conditions_of(sessions), " ".join(notes))


def _chance_axes(ax: Axes, across: str, up: str, amounts: Array) -> None:
    across_scale(ax, across, amounts[-1])
    scale(ax.yaxis, up, "%")
    ax.set(xlim=(0, amounts[-1]), ylim=(0, 101))


def _money(source: object) -> str:
    if not isinstance(source, Result | Sessions):
        return "money"
    return "units" if source.unit == 1 else f"money, at {amount(source.unit)} a unit"


def _outcome(sessions: Sessions | pd.DataFrame) -> str:
    """Say how sessions end, with the mean, since a progression's median wins as it loses."""
    if not isinstance(sessions, Sessions):
        return ""
    mean = sessions.summary.to_dict("index")["mean_net"]
    net = true_minus(plus_minus(mean["value"], mean["high"] - mean["value"], sign="+"))
    return f"{sessions_finding(sessions)} The mean result is {net}."
