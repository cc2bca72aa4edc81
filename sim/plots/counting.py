"""These plots show a counter's advantage at each count, and what an index play gains there."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..arrays import Array
from ..betting.ramp import Ramp, times
from ..errors import ResultError
from ..exact.charting import hands_words, index_words
from ..game.rules import as_rules
from ..index_search.found_indices import NOT_PINNED, IndexSet
from ..index_search.frame import index_set_of
from ..index_search.index_list import IndexLine
from ..layout import amount, signed
from ..results.result import Result, priced_of
from ..results.text import RAREST_COUNT_SHOWN
from ..statistics.estimate import NORMAL_95
from ..statistics.measures import RISKS
from ..strategy.strategy import tags_in
from .canvas import (
    ACCENT,
    SMALL_SIZE,
    axes_for,
    colour_of,
    faint_ink,
    heading,
    ink,
    room,
    scale,
    subgrid,
    tidied,
    true_minus,
)
from .inputs import (
    NO_INTERVALS,
    axis_of,
    capitalised,
    conditions_of,
    in_order,
    main_bet_alone,
    measure_among,
    table_of,
    titled,
)

_COLUMNS = ("count", "bet", "frequency", "advantage", "advantage_se")
_HEIGHTS = (3, 1, 1)


def by_count(
    result: Result | pd.DataFrame, measure: str = "advantage", *, ax: Axes | None = None
) -> Axes:
    """Draw the player's advantage at each count, over two strips for the frequency and the bet.

    `measure` may also be "sd" or "variance", of one unit a spot. The strips are new axes, which
    take the lower part of the place that `ax` had.

    >>> counter = cutcard.simulate("6D H17 DAS", "hi-lo", "1M", seed=1, ramp="0:1,2:4,4:12")
    >>> axes = cutcard.plots.by_count(counter)
    """
    by = measure_among(measure, ("advantage", "sd", "variance"))
    is_risk = by in RISKS
    wanted = [*_COLUMNS, *(["variance", "variance_se"] if is_risk else [])]
    table = in_order(table_of(result, "by_count", wanted, "by_count"), "count", "by_count")
    if measure == "sd":
        sd = np.sqrt(table["variance"])
        table = table.assign(sd=sd, sd_se=table["variance_se"] / (2 * sd))
    common = table["count"][table["frequency"] >= min(RAREST_COUNT_SHOWN, table["frequency"].max())]
    shown = table[table["count"].between(common.min(), common.max())]
    counts, values = shown["count"].to_numpy(), by.times * shown[by.key].to_numpy()
    margins = by.times * NORMAL_95 * shown[f"{by.key}_se"].to_numpy()
    if isinstance(result, Result) and np.isnan(result.ev_se):
        margins = np.full(len(counts), np.nan)
    colours = [ACCENT] * len(counts) if is_risk else list(map(colour_of, values, margins))

    ax = axes_for(ax, 5.0)
    often, bets = _strips_under(ax)
    ax.bar(counts, values, color=colours, yerr=margins, ecolor=ink(), error_kw={"lw": 0.9})
    ax.axhline(0, color=ink(), linewidth=0.8)
    scale(ax.yaxis, axis_of(by, "\n"), by.suffix, signed=not is_risk)
    often.bar(counts, 100 * shown["frequency"], color=faint_ink())
    scale(often.yaxis, "Share of\nrounds", "%", ticks=3)
    spots = _spots_at(result, counts)
    side_bet = table.attrs.get("side_bet")  # only `side_by_count` names one
    _draw_ramp(bets, shown, spots, "not placed" if side_bet else "sit out")
    scale(bets.xaxis, f"{_kind_of_count(result)} when the bet is made", signed=True)
    most_ticks = max(2.7 * room(ax), 4)
    every = next(step for step in (1, 2, 5, 10, 20) if len(counts) / step <= most_ticks)
    bets.set_xticks([count for count in counts if count % every == 0])
    bets.xaxis.grid(False)
    ax.figure.align_ylabels([ax, often, bets])

    notes = [NO_INTERVALS if np.isnan(margins).any() else "Whiskers are 95% intervals."]
    if is_risk:
        notes.append("The swings are those of one unit a spot, whatever was bet.")
    elif any(abs(values) <= margins):
        notes.append("A grey advantage can't be told from 0.")
    if len(shown) < len(table):
        rest = table["frequency"].sum() - shown["frequency"].sum()
        notes.append(f"Rarer counts, {rest:.2%} of rounds, are left out.")
    if isinstance(result, Result) and result.unit != 1:
        notes.append(f"A unit is {amount(result.unit)}.")
    if spots.max() > 1:
        notes.append("A bet such as 2x8 is on two spots.")
    elif np.max(table.get("spots", result.spots if isinstance(result, Result) else 1)) > 1:
        notes.append("The bet is on each spot.")
    notes += main_bet_alone(result)
    if isinstance(result, Result) and result.cover:
        notes.append("Under cover, each bet is a mean.")
    title = f"{by.name.removeprefix('player ')}, frequency and bet by count"
    if side_bet:
        notes.append("This is the side bet alone, whether it was placed or not.")
    title = f"Side bet {side_bet}: {title}" if side_bet else titled(result, title)
    return heading(ax, title, conditions_of(result), " ".join(notes))


def _strips_under(ax: Axes) -> list[Axes]:
    grid = subgrid(ax, _HEIGHTS)
    ax.set_subplotspec(grid[0])
    strips = [tidied(ax.figure.add_subplot(grid[row], sharex=ax)) for row in (1, 2)]
    for upper in ax, strips[0]:
        upper.tick_params(axis="x", labelbottom=False, length=0)
    return strips


def _spots_at(result: Result | pd.DataFrame, counts: Array) -> Array:
    """Return the spots that a ramp names at each count. Under cover they vary."""
    if not isinstance(result, Result) or result.cover or not result.ramp:
        return np.ones(len(counts))
    every = priced_of(result).run.scale.counts
    return Ramp.parse(result.ramp).spots_at(every).take(counts - every[0])


def _draw_ramp(ax: Axes, shown: pd.DataFrame, spots: Array, no_bet: str) -> None:
    """Draw the ramp, with each bet written over the count at which it starts."""
    staked = shown["bet"] * spots
    ax.bar(shown["count"], staked, color=faint_ink())
    bets = zip(shown["count"], shown["bet"], spots, strict=True)
    steps = itertools.groupby(bets, lambda at: at[1:])
    count_width = 0.8 * room(ax) / len(shown)
    for (bet, ours), step in steps:
        counts, top = [count for count, *_ in step], bet * ours
        label = f"{times(ours)}{amount(round(bet, 2))}" if bet else no_bet
        if len(counts) * count_width >= 0.06 * len(label):
            fits_its_bar = count_width >= 0.06 * len(label)
            start, align = (counts[0], "center") if fits_its_bar else (counts[0] - 0.4, "left")
            ax.annotate(
                label, (start, top), (0, 2), "data", "offset points", ha=align, size=SMALL_SIZE
            )
    scale(ax.yaxis, "Bet\n(units)", ticks=3)
    ax.set_ylim(0, 1.35 * (staked.max() or 1))


def _kind_of_count(result: Result | pd.DataFrame) -> str:
    if not isinstance(result, Result) or not (count := tags_in(result.strategy_content)):
        return "Count"
    return "True count" if count.is_true_in(as_rules(result.rules).deck_size) else "Running count"


_RAREST_SHOWN = 0.003  # of the times that the hand is met
_BEYOND_A_CROSSING = 3  # counts that are shown, however rare


def crossing(indices: pd.DataFrame, play: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw what a play gains on its rival at each count, with the crossing and the index.

    `indices` is from `cutcard.indices`. `play` is like "16 v T", "stand 15 v T" or "insurance", and
    by default is the first.
    """
    found = index_set_of(indices)
    return draw_crossing(found, first_line(found, play), ax=ax)


def first_line(found: IndexSet, play: str | None) -> IndexLine:
    if play is None and not found.lines:
        raise ResultError("There is no index to draw.")
    return found.lines[0] if play is None else found.named(play)[0]


def draw_crossing(found: IndexSet, line: IndexLine, *, ax: Axes | None = None) -> Axes:
    ends = [other for other in found.every_line if other.subject == line.subject]
    counts, places, gains, errors, shares = np.array(found.by_count(line)).T
    shown = shares >= _RAREST_SHOWN * shares.sum()
    for end in ends:
        shown |= np.abs(counts - end.index + 0.5) < _BEYOND_A_CROSSING
    kept = slice(shown.argmax(), len(shown) - shown[::-1].argmax())
    places, gains, margins = places[kept], 100 * gains[kept], 100 * NORMAL_95 * errors[kept]

    ax = axes_for(ax)
    ax.axhline(0, color=ink(), linewidth=0.8)
    ax.errorbar(places, gains, margins, color=faint_ink(), linewidth=0.9)
    ax.scatter(places, gains, 22, list(map(colour_of, gains, margins)), zorder=3)
    for number, end in enumerate(ends):
        _mark(ax, end, at_left=end.crossing < places.mean(), row=number)
    above, below = (side or "decline" for side in (line.at_or_above, line.below))
    worth = "certainty equivalent, " if found.bankroll else ""
    scale(ax.yaxis, f"Gain of {above} over {below}\n({worth}% of the bet)", "%", signed=True)
    kind = "True count before rounding" if found.counter.is_true else "Running count"
    scale(ax.xaxis, f"{kind}, with the hand's own cards", signed=True, ticks=12)
    play = found.play_of(line)
    return heading(
        ax,
        true_minus(f"{capitalised(hands_words(play))}: {index_words(play)}"),
        f"{found.table.rules} · {found.name}, {found.counted_by}",
        "Each point is one whole count. Whiskers and the band are 95% intervals, and may be too"
        " small to see.",
    )


def _mark(ax: Axes, line: IndexLine, at_left: bool, row: int) -> None:
    margin = NORMAL_95 * line.crossing_se
    ax.axvline(line.crossing, color=ACCENT, linewidth=1.2)
    ax.axvspan(line.crossing - margin, line.crossing + margin, color=ACCENT, alpha=0.2, lw=0)
    doubt = "" if line.pinned else f", {NOT_PINNED}"
    ax.annotate(
        true_minus(
            f"crossing {line.crossing:z.2f} ± {margin:.2f}\nindex {signed(str(line.index))}{doubt}"
        ),
        (line.crossing, 0.03 + 0.12 * row),
        (5 if at_left else -5, 0),
        ax.get_xaxis_transform(),
        "offset points",
        ha="left" if at_left else "right",
        size=SMALL_SIZE,
    )
