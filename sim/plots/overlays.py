"""This module overlays several runs in one plot, whether they come together or call by call."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from ..errors import CutcardError
from ..results.result import Result
from ..study.frames import Comparison
from .canvas import MOST_LINES, axes_for, series
from .inputs import conditions_of, table_of

_DRAWN = "cutcard_overlay"  # the attribute by which axes remember what is on them


class Layer(NamedTuple):
    """A layer is one run in a plot, with the table that is drawn and any label and colour."""

    source: object
    table: pd.DataFrame
    label: str | None
    colour: Any


class _Drawn(NamedTuple):
    plot: str
    layers: list[Layer]
    artists: list[Artist]
    containers: list[Any]


def layers_of(
    source: object, table: str, columns: Collection[str], plot: str, label: object, colour: object
) -> list[Layer]:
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
    return [Layer(each, table_of(each, table, columns, plot), label, colour) for each in sources]


def overlaid(
    ax: Axes | None, plot: str, layers: list[Layer], draw: Callable[[Axes, list[Layer]], object]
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


def colours_of(layers: Sequence[Layer]) -> list[Any]:
    """Return each layer's own colour, or else the next of the usual ones."""
    usual = zip(layers, series(), strict=False)
    return [colour if layer.colour is None else layer.colour for layer, colour in usual]


def names_and_conditions(layers: Sequence[Layer]) -> tuple[list[str], str]:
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
