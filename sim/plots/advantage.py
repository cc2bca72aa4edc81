"""A counter's advantage at each count, over how often it comes and what is bet on it."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..engine.records import Array
from ..game.rules import as_rules
from ..layout import amount
from ..results.count_table import RAREST_COUNT_SHOWN
from ..results.estimate import NORMAL_95
from ..results.ramp import Ramp, times
from ..results.result import Result, priced_of
from ..strategy.counting import Count
from .canvas import SMALL_SIZE, axes_for, heading, room, scale, subgrid, tidied
from .inputs import NO_INTERVALS, conditions_of, main_bet_alone, table_of, titled
from .palette import (
    colour_of,
    faint_ink,
    ink,
)

_COLUMNS = ("count", "bet", "frequency", "advantage", "advantage_se")
_HEIGHTS = (3, 1, 1)


def by_count(result: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The player's advantage at each count. Two strips under it show the frequency and the bet.

    The strips are new axes, which take the lower part of the place that `ax` had.
    """
    table = table_of(result, "by_count", _COLUMNS, "by_count")
    common = table["count"][table["frequency"] >= min(RAREST_COUNT_SHOWN, table["frequency"].max())]
    shown = table[table["count"].between(common.min(), common.max())]
    counts, advantage = shown["count"].to_numpy(), 100 * shown["advantage"].to_numpy()
    margins = 100 * NORMAL_95 * shown["advantage_se"].to_numpy()
    if isinstance(result, Result) and np.isnan(result.ev_se):
        margins = np.full(len(counts), np.nan)
    colours = list(map(colour_of, advantage, margins))

    ax = axes_for(ax, 5.0)
    often, bets = _strips_under(ax)
    ax.bar(counts, advantage, color=colours, yerr=margins, ecolor=ink(), error_kw={"lw": 0.9})
    ax.axhline(0, color=ink(), linewidth=0.8)
    scale(ax.yaxis, "Player advantage\n(% of money bet)", "%", signed=True)
    often.bar(counts, 100 * shown["frequency"], color=faint_ink())
    scale(often.yaxis, "Share of\nrounds", "%", ticks=3)
    spots = _spots_at(result, counts)
    _draw_ramp(bets, shown, spots)
    scale(bets.xaxis, f"{_kind_of_count(result)} when the bet is made", signed=True)
    most_ticks = max(2.7 * room(ax), 4)
    every = next(step for step in (1, 2, 5, 10, 20) if len(counts) / step <= most_ticks)
    bets.set_xticks([count for count in counts if count % every == 0])
    bets.xaxis.grid(False)
    ax.figure.align_ylabels([ax, often, bets])

    notes = [NO_INTERVALS if np.isnan(margins).any() else "Whiskers are 95% intervals."]
    if any(abs(advantage) <= margins):
        notes.append("A grey advantage can't be told from 0.")
    if len(shown) < len(table):
        rest = table["frequency"].sum() - shown["frequency"].sum()
        notes.append(f"Rarer counts, {rest:.2%} of rounds, are left out.")
    if isinstance(result, Result) and result.unit != 1:
        notes.append(f"A unit is {amount(result.unit)}.")
    if spots.max() > 1:
        notes.append("A bet such as 2x8 is on two spots.")
    elif isinstance(result, Result) and (result.spots > 1 or result.spread_at is not None):
        notes.append("The bet is on each spot.")
    notes += main_bet_alone(result)
    if isinstance(result, Result) and result.cover:
        notes.append("Under cover, each bet is a mean.")
    title = titled(result, "advantage, frequency and bet by count")
    return heading(ax, title, conditions_of(result), " ".join(notes))


def _strips_under(ax: Axes) -> list[Axes]:
    grid = subgrid(ax, _HEIGHTS)
    ax.set_subplotspec(grid[0])
    strips = [tidied(ax.figure.add_subplot(grid[row], sharex=ax)) for row in (1, 2)]
    for upper in ax, strips[0]:
        upper.tick_params(axis="x", labelbottom=False, length=0)
    return strips


def _spots_at(result: Result | pd.DataFrame, counts: Array) -> Array:
    """Those that a ramp names. Under cover they vary at each count."""
    if not isinstance(result, Result) or result.cover or not result.ramp:
        return np.ones(len(counts))
    every = priced_of(result).run.scale.counts
    return Ramp.parse(result.ramp).spots_at(every).take(counts - every[0])


def _draw_ramp(ax: Axes, shown: pd.DataFrame, spots: Array) -> None:
    """Each bet is written over the count at which it starts."""
    staked = shown["bet"] * spots
    ax.bar(shown["count"], staked, color=faint_ink())
    bets = zip(shown["count"], shown["bet"], spots, strict=True)
    steps = itertools.groupby(bets, lambda at: at[1:])
    count_width = 0.8 * room(ax) / len(shown)
    for (bet, ours), step in steps:
        counts, top = [count for count, *_ in step], bet * ours
        label = f"{times(ours)}{bet:.3g}" if bet else "sit out"
        if len(counts) * count_width >= 0.06 * len(label):
            fits_its_bar = count_width >= 0.06 * len(label)
            start, align = (counts[0], "center") if fits_its_bar else (counts[0] - 0.4, "left")
            ax.annotate(
                label, (start, top), (0, 2), "data", "offset points", ha=align, size=SMALL_SIZE
            )
    scale(ax.yaxis, "Bet\n(units)", ticks=3)
    ax.set_ylim(0, 1.35 * (staked.max() or 1))


def _kind_of_count(result: Result | pd.DataFrame) -> str:
    if not isinstance(result, Result):
        return "Count"
    count, game = Count(**result.strategy_content["count"]), as_rules(result.rules)
    return "True count" if count.is_true_in(game.deck_size) else "Running count"
