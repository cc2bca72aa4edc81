"""One run: how its estimate settled, and what single rounds win or lose."""

import math

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .. import quantities
from ..quantities import MAX_ROUNDS
from ..results.result import Result
from ..statistics.estimate import NORMAL_95
from ..statistics.measures import EV, ev_measure
from ..study.contrasts import Gap
from ..study.text import texts
from .canvas import (
    ACCENT,
    GAIN,
    LOSS,
    NARROW,
    NEUTRAL,
    SMALL_SIZE,
    axes_for,
    briefly,
    heading,
    ink,
    legend,
    name_axis,
    room,
    scale,
    true_minus,
)
from .inputs import NO_INTERVALS, axis_of, conditions_of, main_bet_alone, table_of, titled

_RAREST_BAR, _RAREST_STEM, _MOST_BARS = 5e-4, 1e-5, 13


def convergence(
    result: Result | pd.DataFrame, *, start: float | str | None = None, ax: Axes | None = None
) -> Axes:
    """The estimate of EV as the rounds add up, inside its 95% band, and with luck left in too.

    start: the rounds played where the plot begins. By default, a thousandth of them all.
    """
    history = table_of(result, "history", ["rounds", "ev", "ev_low", "ev_high"], "convergence")
    last = history.iloc[-1]
    first = (
        last["rounds"] / 1000 if start is None else quantities.whole("start", start, 1, MAX_ROUNDS)
    )
    shown = history[history["rounds"] >= min(first, last["rounds"])]
    rounds, high = shown["rounds"].to_numpy(), last["ev_high"]
    by = EV
    if isinstance(result, Result):
        high, by = result.interval()[1], ev_measure(result.average_bet, result.ramp)
    final = true_minus(texts(by, [Gap(last["ev"], high - last["ev"], False)], "+")[0])

    ax = axes_for(ax)

    def draw(name: str, colour: str) -> tuple[Artist, Artist]:
        middle, low, high = (100 * shown[name + part] for part in ("", "_low", "_high"))
        band = ax.fill_between(rounds, low, high, color=colour, alpha=0.25, linewidth=0)
        return ax.plot(rounds, middle, color=colour, marker="o", ms=4, markevery=[-1])[0], band

    plain = [(draw("plain_ev", NEUTRAL)[0], "luck left in")] if "plain_ev" in shown else []
    line, band = draw("ev", ACCENT)
    end = ax.axhline(100 * last["ev"], color=ink(), linewidth=1, linestyle="--")
    ax.axhline(0, color=ink(), linewidth=0.8)
    ax.set_xscale("log")
    short = rounds[-1] < 100 * rounds[0]
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if short else (1,)))
    ax.xaxis.set_major_formatter(FuncFormatter(briefly))
    ax.xaxis.set_minor_formatter(NullFormatter())
    name_axis(ax.xaxis, "Rounds played (log scale)")
    scale(ax.yaxis, axis_of(by).replace(" (", "\n("), by.suffix, signed=True)
    name = "luck removed" if plain else "estimate so far"
    legend(ax, [(line, name), *plain, (band, "95% interval"), (end, f"in the end {final}")])
    note = "While the band takes in 0, the run can't tell winning from losing."
    return heading(
        ax,
        titled(result, "how the estimate settles"),
        conditions_of(result),
        NO_INTERVALS if math.isnan(high) else note,
    )


def distribution(result: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """How often a round has each net result. Where there are many, on a log scale."""
    table = table_of(result, "distribution", ["net", "frequency", "frequency_se"], "distribution")
    shown, ax = (
        table[table["frequency"] >= min(_RAREST_BAR, table["frequency"].max())],
        axes_for(ax),
    )
    as_bars = len(shown) <= _MOST_BARS
    if not as_bars:
        shown = table[table["frequency"] >= _RAREST_STEM]
    nets, percent = shown["net"].to_numpy(), 100 * shown["frequency"].to_numpy()
    margins = 100 * NORMAL_95 * shown["frequency_se"].to_numpy()
    colours = np.select([nets > 0, nets < 0], [GAIN, LOSS], NEUTRAL).tolist()
    axis, size = "Net result of a round (units)", SMALL_SIZE - 1.5 * (room(ax) < NARROW)
    if as_bars:
        bars = ax.bar(range(len(nets)), percent, 0.8, color=colours, yerr=margins, ecolor=ink())
        labels = [f"{share:.1f}" if share >= 0.1 else f"{share:.2f}" for share in percent]
        suffix = "%" if size == SMALL_SIZE else ""
        ax.bar_label(bars, [label + suffix for label in labels], size=size)
        ticks = [true_minus(f"{net:+.4g}") if net else "0" for net in nets]
        ax.set_xticks(range(len(nets)), ticks, size=size + 1)
        ax.margins(x=0.02, y=0.08)
        ax.set_ylim(bottom=0)
        name_axis(ax.xaxis, axis)
        scale(ax.yaxis, "Share of rounds", "%")
    else:
        floor = percent.min() / 2
        ax.vlines(nets, floor, percent, colors=colours, linewidth=1.4)
        ax.errorbar(nets, percent, margins, fmt=".", color=ink(), markersize=2, elinewidth=0.6)
        ax.set_yscale("log")
        ax.set_ylim(bottom=floor)
        scale(ax.xaxis, axis, signed=True)
        ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{share:g}%"))
        ax.yaxis.set_minor_formatter(NullFormatter())
        name_axis(ax.yaxis, "Share of rounds (log scale)")

    notes = ["Whiskers are 95% intervals, and may be too short to see."]
    if len(shown) < len(table):
        rest = 100 * (table["frequency"].sum() - shown["frequency"].sum())
        share = np.format_float_positional(rest, 2, fractional=False, trim="-")
        reach = true_minus(f"{table['net'].min():+g} to {table['net'].max():+g}")
        notes.append(f"The rarest {share}% are left out: the full range is {reach}.")
    if isinstance(result, Result) and "sat out" in set(result.main_bet.outcomes["outcome"]):
        notes.append("Rounds sat out count as 0.")
    notes += main_bet_alone(result)
    staked = "the main bet" if main_bet_alone(result) else "one round"
    title = titled(result, f"what {staked} wins or loses")
    return heading(ax, title, conditions_of(result), " ".join(notes))
