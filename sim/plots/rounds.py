"""These plots show how the estimate of a run settled, and what its single rounds win or lose.

Several runs are overlaid in one plot, whether they come together or call by call.
"""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from .. import quantities
from ..arrays import Array
from ..errors import CutcardError, ResultError
from ..quantities import MAX_ROUNDS
from ..results.result import Result
from ..statistics.estimate import NORMAL_95
from ..statistics.measures import EV, Measure, ev_measure
from ..study.contrasts import Gap
from ..study.frames import Comparison
from ..study.text import texts
from .canvas import (
    ACCENT,
    DASHES,
    GAIN,
    LOSS,
    MARKERS,
    MOST_LINES,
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
    series,
    tidied,
    true_minus,
)
from .inputs import NO_INTERVALS, axis_of, conditions_of, in_order, refuse_repeats, table_of, titled

_DRAWN = "cutcard_overlay"  # the attribute by which axes remember what is on them


class _Layer(NamedTuple):
    """A layer is one run in a plot, with the table that is drawn and any label and colour."""

    source: object
    table: pd.DataFrame
    label: str | None
    colour: Any


class _Drawn(NamedTuple):
    """This records what one plot has put on some axes, so that it can be drawn afresh."""

    plot: str
    layers: list[_Layer]
    artists: list[Artist]
    containers: list[Any]


def _layers_of(
    source: object, table: str, columns: Collection[str], plot: str, label: object, colour: object
) -> list[_Layer]:
    """Return a layer for a run or its table, or one for each strategy of a comparison."""
    if label is not None and not isinstance(label, str):
        raise CutcardError(f"label must be text, not {label!r:.80}.")
    if colour is not None and not is_color_like(colour):
        raise CutcardError(f'color must be one such as "purple" or "C1", not {colour!r:.80}.')
    sources = list(source.results) if isinstance(source, Comparison) else [source]
    if sources[1:] and (label is not None or colour is not None):
        raise CutcardError(
            "label and color are for one run, and a comparison has several. Draw each of its"
            " .results in turn, on one ax."
        )
    return [_Layer(each, table_of(each, table, columns, plot), label, colour) for each in sources]


def _overlaid(
    ax: Axes | None, plot: str, layers: list[_Layer], draw: Callable[[Axes, list[_Layer]], object]
) -> Axes:
    """Draw these layers together with any that the same plot has already put on `ax`.

    The earlier ones are drawn afresh, since the legend, the heading and the bars depend on all.
    Whatever else the user has put on the axes stays.
    """
    ax = axes_for(ax)
    before: _Drawn | None = vars(ax).get(_DRAWN)
    if before and (before.plot != plot or before.artists[0] not in ax.get_children()):
        before = None
    layers = [*(before.layers if before else []), *layers]
    if len(layers) > MOST_LINES:
        raise CutcardError(
            f"{plot} has room for {MOST_LINES} runs, not {len(layers)}. Select some of them."
        )
    if before:
        for artist in set(before.artists) & set(ax.get_children()):
            artist.remove()
        ax.containers[:] = [each for each in ax.containers if each not in before.containers]
        ax.set_yscale("linear")
        ax.relim()
        ax.autoscale()
    others, containers = set(_drawings(ax)), len(ax.containers)
    draw(ax, layers)
    ours = [artist for artist in _drawings(ax) if artist not in others]
    vars(ax)[_DRAWN] = _Drawn(plot, layers, ours, ax.containers[containers:])
    return ax


def _drawings(ax: Axes) -> list[Artist]:
    return [*ax.lines, *ax.collections, *ax.patches, *ax.texts]


def _colours_of(layers: Sequence[_Layer]) -> list[Any]:
    """Return each layer's own colour, or else the next of the usual ones."""
    usual = zip(layers, series(), strict=False)
    return [colour if layer.colour is None else layer.colour for layer, colour in usual]


def _names_and_conditions(layers: Sequence[_Layer]) -> tuple[list[str], str]:
    """Return a name for each layer, which says what sets it apart, and what they all share."""
    facts = [_facts(layer.source) for layer in layers]
    shared = [fact for fact in facts[0] if all(fact in others for others in facts)]
    names = []
    for layer, own in zip(layers, facts, strict=True):
        # Runs of the same length still end a few rounds apart, which tells nobody anything.
        apart = ", ".join(fact for fact in own[:-1] if fact not in shared)
        names.append(apart if layer.label is None else layer.label)
    names = [
        name if name and names.count(name) == 1 else f"{name} run {number}".strip()
        for number, name in enumerate(names, start=1)
    ]
    return names, " · ".join(shared)


def _facts(source: object) -> list[str]:
    if not isinstance(source, Result):
        return []
    return [source.strategy, *conditions_of(source).split(" · ")]


_RAREST_BAR, _RAREST_STEM, _MOST_BARS = 5e-4, 1e-5, 13
_NET_AXIS = "Net result of a round (units)"
_WHISKERS = "Whiskers are 95% intervals, and may be too short to see."


def convergence(
    result: Result | pd.DataFrame,
    *,
    start: float | str | None = None,
    label: str | None = None,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the estimate of EV as the rounds add up, inside its 95% band.

    `result` is a run, its `.history`, or a comparison. Runs that are drawn on one `ax` are
    overlaid, each with its `label` and `color`. A lone run is also shown with its luck left in.
    `start` is the number of rounds at which the plot begins, by default a thousandth of them all.

    >>> axes = cutcard.plots.convergence(cutcard.simulate(rounds="100k", seed=1))
    """
    first = None if start is None else quantities.whole("start", start, 1, MAX_ROUNDS)
    columns = ["rounds", "ev", "ev_low", "ev_high"]
    layers = _layers_of(result, "history", columns, "convergence", label, color)
    layers = [layer._replace(table=_from_round(layer.table, first)) for layer in layers]
    return _overlaid(ax, "convergence", layers, _draw_convergence)


def _from_round(history: pd.DataFrame, first: float | None) -> pd.DataFrame:
    # Two runs are seldom noted at the same rounds, so it is their numbering that tells them apart.
    steps = np.diff(history["rounds"].sort_index())
    if history.index.has_duplicates or not ((steps >= 0).all() or (steps <= 0).all()):
        raise ResultError("convergence takes one run's history. Draw each in turn, on one ax.")
    last = history["rounds"].max()
    shown = history[history["rounds"] >= min(first or last / 1000, last)]
    return shown.sort_values("rounds", kind="stable")


def _draw_convergence(ax: Axes, layers: list[_Layer]) -> None:
    scales, ends = set[Measure](), []
    for source, history, *_ in layers:
        last = history.iloc[-1]
        by, high = EV, last["ev_high"]
        if isinstance(source, Result):
            by, high = ev_measure(source.average_bet, source.ramp), source.interval()[1]
        scales.add(by)
        ends.append(Gap(last["ev"], high - last["ev"], False))
    by = scales.pop() if len(scales) == 1 else EV
    finals = list(map(true_minus, texts(by, ends, "+")))

    def draw(history: pd.DataFrame, name: str, colour: Any, dashes: str = "-") -> list[Artist]:
        rounds = history["rounds"].to_numpy()
        middle, low, high = (100 * history[name + part] for part in ("", "_low", "_high"))
        strength = 0.15 if layers[1:] else 0.25
        band = ax.fill_between(rounds, low, high, color=colour, alpha=strength, linewidth=0)
        (line,) = ax.plot(rounds, middle, dashes, color=colour, marker="o", ms=4, markevery=[-1])
        return [line, band]

    (source, history, label, _), colours = layers[0], _colours_of(layers)
    if layers[1:]:
        names, conditions = _names_and_conditions(layers)
        key = [
            (draw(layer.table, "ev", colour, dashes)[0], f"{name}: {final}")
            for layer, colour, dashes, name, final in zip(
                layers, colours, DASHES, names, finals, strict=False
            )
        ]
        title, note = "How the estimates settle", "Bands and ± are 95% intervals."
    else:
        has_both = "plain_ev" in history
        plain = draw(history, "plain_ev", NEUTRAL) if has_both else None
        line, band = draw(history, "ev", colours[0])
        key, band = ([(plain[0], "luck left in")], plain[1]) if plain else ([], band)
        end = ax.axhline(100 * ends[0].value, color=ink(), linewidth=1, linestyle="--")
        name = label or ("luck removed" if has_both else "estimate so far")
        key = [(line, name), *key, (band, "95% interval"), (end, f"in the end {finals[0]}")]
        title, conditions = titled(source, "how the estimate settles"), conditions_of(source)
        note = "While the band takes in 0, the run can't tell winning from losing."
    ax.axhline(0, color=ink(), linewidth=0.8)
    ax.set_xscale("log")
    rounds = pd.concat([layer.table["rounds"] for layer in layers])
    short = rounds.max() < 100 * rounds.min()
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if short else (1,)))
    ax.xaxis.set_major_formatter(FuncFormatter(briefly))
    ax.xaxis.set_minor_formatter(NullFormatter())
    name_axis(ax.xaxis, "Rounds played (log scale)")
    scale(ax.yaxis, axis_of(by, "\n"), by.suffix, signed=True)
    legend(ax, key)
    has_errors = not any(math.isnan(end.margin) for end in ends)
    heading(ax, title, conditions, note if has_errors else NO_INTERVALS)


def distribution(
    result: Result | pd.DataFrame,
    *,
    label: str | None = None,
    color: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw how often a round has each net result, on a log scale where there are many.

    `result` is a run, its `.distribution`, or a comparison. Runs that are drawn on one `ax` are
    set side by side, each with its `label` and `color`.

    >>> table = cutcard.compare(["basic", "never-split"], rounds="100k", seed=1)
    >>> axes = cutcard.plots.distribution(table)
    """
    columns = ["net", "frequency", "frequency_se"]
    layers = _layers_of(result, "distribution", columns, "distribution", label, color)
    layers = [each._replace(table=in_order(each.table, "net", "distribution")) for each in layers]
    return _overlaid(ax, "distribution", layers, _draw_distributions)


def _draw_distributions(ax: Axes, layers: list[_Layer]) -> None:
    if not layers[1:]:
        return _draw_distribution(ax, layers[0])
    every = pd.concat([layer.table for layer in layers])
    nets = np.unique(every["net"][every["frequency"] >= min(_RAREST_BAR, every["frequency"].max())])
    as_bars, width = len(nets) <= _MOST_BARS, 0.84 / len(layers)
    drawn: Any
    (names, conditions), key = _names_and_conditions(layers), []
    for place, (layer, colour) in enumerate(zip(layers, _colours_of(layers), strict=True)):
        table = layer.table
        shown = table[table["net"].isin(nets) if as_bars else table["frequency"] >= _RAREST_STEM]
        percent, margins = 100 * shown["frequency"], 100 * NORMAL_95 * shown["frequency_se"]
        if as_bars:
            across = np.searchsorted(nets, shown["net"]) + width * (place - (len(layers) - 1) / 2)
            drawn = ax.bar(across, percent, width, color=colour, yerr=margins, ecolor=ink())
        else:
            style: dict[str, Any] = {"color": colour, "ms": 4, "fillstyle": "none", "lw": 0.6}
            drawn = ax.errorbar(shown["net"], percent, margins, fmt=MARKERS[place], **style)[0]
        mean = table["net"] @ table["frequency"]
        sd = math.sqrt((table["net"] - mean) ** 2 @ table["frequency"])
        is_whole = math.isclose(table["frequency"].sum(), 1)  # a selection of rows has no SD
        key.append((drawn, f"{names[place]}: SD {sd:.3f}" if is_whole else names[place]))
    if as_bars:
        _mark_bars(ax, nets)
    else:
        _mark_log_scale(ax, 100 * _RAREST_STEM / 2)
    legend(ax, key)
    rarest = 100 * (_RAREST_BAR if as_bars else _RAREST_STEM)
    notes = [_WHISKERS, f"Results rarer than {rarest:g}% are left out."]
    notes += dict.fromkeys(note for layer in layers for note in _cautions(layer.source))
    heading(ax, "What one round wins or loses", conditions, " ".join(notes))


def _draw_distribution(ax: Axes, layer: _Layer) -> None:
    result, table, label, colour = layer
    shown = table[table["frequency"] >= min(_RAREST_BAR, table["frequency"].max())]
    as_bars = len(shown) <= _MOST_BARS
    if not as_bars:
        shown = table[table["frequency"] >= _RAREST_STEM]
    nets, percent = shown["net"].to_numpy(), 100 * shown["frequency"].to_numpy()
    margins = 100 * NORMAL_95 * shown["frequency_se"].to_numpy()
    colours = np.select([nets > 0, nets < 0], [GAIN, LOSS], NEUTRAL).tolist()
    colours = colours if colour is None else [colour] * len(nets)
    if as_bars:
        bars = ax.bar(range(len(nets)), percent, 0.8, color=colours, yerr=margins, ecolor=ink())
        labels = [f"{share:.1f}" if share >= 0.1 else f"{share:.2f}" for share in percent]
        size = _mark_bars(ax, nets)
        suffix = "%" if size == SMALL_SIZE else ""
        ax.bar_label(bars, [text + suffix for text in labels], size=size)
    else:
        floor = percent.min() / 2
        ax.vlines(nets, floor, percent, colors=colours, linewidth=1.4)
        ax.errorbar(nets, percent, margins, fmt=".", color=ink(), markersize=2, elinewidth=0.6)
        _mark_log_scale(ax, floor)

    notes = [_WHISKERS]
    if len(shown) < len(table):
        rest = 100 * (table["frequency"].sum() - shown["frequency"].sum())
        share = np.format_float_positional(rest, 2, fractional=False, trim="-")
        reach = true_minus(f"{table['net'].min():+g} to {table['net'].max():+g}")
        notes.append(f"The rarest {share}% are left out: the full range is {reach}.")
    title = "what one round wins or loses"
    title = f"{label}: {title}" if label else titled(result, title)
    heading(ax, title, conditions_of(result), " ".join([*notes, *_cautions(result)]))


def _cautions(source: object) -> list[str]:
    sits_out = isinstance(source, Result) and "sat out" in set(source.main_bet.outcomes["outcome"])
    return ["Rounds sat out count as 0."] if sits_out else []


def _mark_bars(ax: Axes, nets: Array) -> float:
    """Label the axes for a bar at each net result, and return the size of text that fits."""
    size = SMALL_SIZE - 1.5 * (room(ax) < NARROW)
    ticks = [true_minus(f"{net:+.4g}") if net else "0" for net in nets]
    ax.set_xticks(range(len(nets)), ticks, size=size + 1)
    ax.margins(x=0.02, y=0.08)
    ax.set_ylim(bottom=0)
    name_axis(ax.xaxis, _NET_AXIS)
    scale(ax.yaxis, "Share of rounds", "%")
    return size


def _mark_log_scale(ax: Axes, floor: float) -> None:
    ax.set_yscale("log")
    ax.set_ylim(bottom=floor)
    scale(ax.xaxis, _NET_AXIS, signed=True)
    ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{share:g}%"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    name_axis(ax.yaxis, "Share of rounds (log scale)")


def by_outcome(result: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw what each kind of round adds to the EV and to the variance of a run with `detail`.

    >>> result = cutcard.simulate(rounds="100k", seed=1, detail=True)
    >>> cutcard.plots.by_outcome(result).get_title()
    'basic: where the EV and the variance come from'
    """
    columns = ["outcome", "frequency", "ev_share", "variance_share"]
    table = table_of(result, "by_outcome", columns, "by_outcome")
    refuse_repeats(table, ["outcome"], "by_outcome")
    table = table[(table["frequency"] != 0) & (table["outcome"] != "sat out")]
    if table.empty:
        raise ResultError("No round of this run had a bet, so there is nothing to share out.")
    ax = axes_for(ax, height=0.9 + 0.48 * len(table))
    # The two figures have different units, so each has its own half of the axes.
    halves = [tidied(ax.inset_axes((left, 0, 0.47, 1))) for left in (0, 0.53)]
    ax.set_axis_off()
    evs, variances = 100 * table["ev_share"], table["variance_share"]
    percents = [f"{share:.3g} ({share / (variances.sum() or 1):.0%})" for share in variances]
    for half, name, times, colours, labels in (
        (halves[0], "ev", 100, np.where(evs > 0, GAIN, LOSS), [f"{ev:+.1f}" for ev in evs]),
        (halves[1], "variance", 1, ACCENT, percents),
    ):
        shares, errors = times * table[f"{name}_share"], table.get(f"{name}_share_se")
        margins = None if errors is None else times * NORMAL_95 * errors.fillna(0)
        bars = half.barh(range(len(table)), shares, 0.65, color=colours, xerr=margins, ecolor=ink())
        half.bar_label(bars, list(map(true_minus, labels)), size=SMALL_SIZE, padding=3)
        half.axvline(0, color=ink(), linewidth=0.8)
        half.margins(x=(0.65 if room(ax) < NARROW else 0.25) * (1 if name == "ev" else 2))
        half.set(ylim=(len(table) - 0.5, -0.5), yticks=[])
    scale(halves[0].xaxis, "EV of a round\n(% of a unit)", signed=True, ticks=3)
    scale(halves[1].xaxis, "Variance\n(units squared)", ticks=3)
    names = [
        str(kind) if math.isnan(often) else f"{kind}\n{often:.1%}"
        for kind, often in zip(table["outcome"], table["frequency"], strict=True)
    ]
    halves[0].set_yticks(range(len(table)), names, size=SMALL_SIZE)
    note = (
        f"The bars add up to an EV of {true_minus(f'{evs.sum():+.2f}')}% and a variance of"
        f" {variances.sum():.3f}. Under each kind is its share of the hands dealt. {_WHISKERS}"
    )
    title = titled(result, "where the EV and the variance come from")
    return heading(ax, title, conditions_of(result), note, flush_with=halves[0])
