"""All plots share this look. It is set on each axes, and never in matplotlib's global style."""

import math
import textwrap
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.gridspec import GridSpec, GridSpecBase
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Annotation
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ..errors import CutcardError

# Good for the player, bad for the player, and can't be told from zero. They mean nothing else.
# The first two are Okabe and Ito's, for colour-blind readers.
GAIN, LOSS, NEUTRAL = "#0072B2", "#D55E00", "#A6A6A6"
ACCENT = "#009E73"  # for a curve or a band that is neither good nor bad

# Lines that stand side by side differ in their markers and dashes too, so that one shows under
# another that covers it.
MARKERS, DASHES = "osD^vP", ("-", "--", "-.", ":", "--", "-.")
MOST_LINES = len(MARKERS)


def series() -> list[str]:
    """Return the colours of lines that stand side by side, in order."""
    return [ACCENT, "#AA4499", "#C9A400", ink(), "#8877EE", "#EE99AA"]


def colour_of(gain: float, margin: float) -> str:
    """Return the colour of a gain, a loss, or a figure that can't be told from zero."""
    return GAIN if gain > margin else LOSS if gain < -margin else NEUTRAL


def ink(strength: float = 0.87) -> str:
    """Return the colour of the current style's text."""
    return tint(mpl.rcParams["text.color"], strength)


def faint_ink() -> str:
    return ink(0.67)


def paper() -> str:
    """Return the colour of the current style's page."""
    return "black" if _lightness(mpl.rcParams["text.color"]) > 0.5 else "white"


def tint(colour: str, strength: float) -> str:
    """Return `colour` faded into the page."""
    mixed = strength * np.array(to_rgb(colour)) + (1 - strength) * np.array(to_rgb(paper()))
    return to_hex(tuple(mixed))


def on_white() -> AbstractContextManager[object]:
    """Use matplotlib's own colours with the rest of the current style, for a page of our own."""
    if paper() == "white":
        return nullcontext()
    return mpl.rc_context({key: at for key, at in mpl.rcParamsDefault.items() if "color" in key})


def loss_to_gain() -> Colormap:
    return LinearSegmentedColormap.from_list("", [LOSS, ink(0.02), GAIN])


def calm_to_wild() -> Colormap:
    """Return the colours of an SD or a variance, of which the largest is the darkest."""
    return LinearSegmentedColormap.from_list("", [ink(0.02), LOSS])


def legible_on(colour: str) -> str:
    """Return the colour of text that can be read on this one."""
    return "black" if _lightness(colour) > 0.45 else "white"


def _lightness(colour: str) -> float:
    return float(np.dot(to_rgb(colour), (0.299, 0.587, 0.114)))


WIDTH, NARROW = 7.0, 5.0  # inches
TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 12.0, 9.0, 8.0  # points
POINTS_PER_INCH, LINE_SPACING = 72, 1.3
_PADDING, _MARGIN = 0.12, 0.32  # inches
_GRID_CELL = 6.0, 4.5  # inches for each plot of a grid whose size was left unsaid
_OUR_SIZE = "cutcard_size"  # the attribute by which such a figure may grow again
_TIGHTEST, _HEADING = 0.7, 1.7  # a share of a plot's own height, and inches above and below
_NOTES = "notes"  # marks the lines under a title
IN_A_CELL: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}


class Canvas(Figure):
    """A canvas is a figure that cutcard made, and so may make as tall as its plots need."""

    def __init__(self, **keywords: Any) -> None:
        keywords["layout"] = ConstrainedLayoutEngine(w_pad=_PADDING, h_pad=_PADDING / 2)
        super().__init__(**keywords)
        self.body_height = 0.0

    def make_room(self, body: float = 0, heading: float = 0) -> None:
        self.body_height = max(self.body_height, body)
        self.set_figheight(max(self.get_figheight(), self.body_height + heading))


class _Title(Annotation):
    """This title keeps its place above the notes and legend, where `set_title` moves others."""

    def set_horizontalalignment(self, align: str) -> None:
        super().set_horizontalalignment("left")


def axes_for(ax: Axes | None, height: float = 3.7) -> Axes:
    """Return `ax`, or new axes that are `height` inches tall without their heading."""
    if ax is None:
        import matplotlib.pyplot as plt  # only here, so that saving a plot needs no display

        ax = plt.figure(figsize=(WIDTH, 1), FigureClass=Canvas).add_subplot()
    if not isinstance(ax, Axes):
        raise CutcardError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    if isinstance(canvas := ax.figure.figure, Canvas):
        canvas.make_room(body=height)
    elif place := ax.get_subplotspec():
        _lay_out(canvas, place.get_topmost_subplotspec().get_gridspec(), height)
    return tidied(ax)


def _lay_out(figure: Figure, grid: GridSpecBase, body: float) -> None:
    """Make room for headings on a caller's figure, unless the caller chose its size and layout.

    `plt.subplots(2, 2)` alone leaves none, and its plots would be printed over each other.
    """
    size, usual = tuple(figure.get_size_inches()), tuple(mpl.rcParams["figure.figsize"])
    is_ours = size in (usual, vars(figure).get(_OUR_SIZE))
    down = max(_GRID_CELL[1], _TIGHTEST * body + _HEADING)
    if is_ours and (grid.nrows * grid.ncols > 1 or down > usual[1]):
        figure.set_size_inches(*np.maximum(size, (_GRID_CELL[0] * grid.ncols, down * grid.nrows)))
        vars(figure)[_OUR_SIZE] = tuple(figure.get_size_inches())
    is_as_made = vars(figure.subplotpars) == vars(type(figure.subplotpars)()) and not (
        isinstance(grid, GridSpec) and grid.locally_modified_subplot_params()
    )
    if is_as_made and figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")  # a later `tight_layout` warns of any other


def tidied(ax: Axes) -> Axes:
    """Return the axes with the frame and ticks that all the plots share."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(NEUTRAL)
    ax.tick_params(labelsize=TEXT_SIZE, color=NEUTRAL)
    ax.set_axisbelow(True)
    return ax


def subgrid(ax: Axes, heights: Sequence[float], columns: int = 1) -> GridSpecBase:
    """Return a grid over the place that `ax` has."""
    if (place := ax.get_subplotspec()) is not None:
        return place.subgridspec(len(heights), columns, height_ratios=heights)
    left, bottom, right, top = ax.get_position().extents
    return ax.figure.add_gridspec(
        len(heights), columns, left=left, bottom=bottom, right=right, top=top, height_ratios=heights
    )


def room(ax: Axes) -> float:
    """Return the inches across that the plot has, labels included."""
    if (spec := ax.get_subplotspec()) is None:
        return float(ax.bbox.width / ax.figure.dpi)
    spec = spec.get_topmost_subplotspec()
    share = len(spec.colspan) / spec.get_gridspec().ncols
    return float(share * ax.figure.bbox.width / ax.figure.dpi - _MARGIN)


def headroom(ax: Axes) -> float:
    """Return the inches down that the plot has, with its heading and labels."""
    if (spec := ax.get_subplotspec()) is None:
        return float(ax.bbox.height / ax.figure.dpi)
    spec = spec.get_topmost_subplotspec()
    share = len(spec.rowspan) / spec.get_gridspec().nrows
    return float(share * ax.figure.bbox.height / ax.figure.dpi)


def fitted_to_rows(ax: Axes, size: float, rows: float) -> float:
    """Return a size of text, made smaller if a caller's figure is too short for so many rows."""
    if isinstance(ax.figure.figure, Canvas):
        return size
    return min(size, max(POINTS_PER_INCH * (headroom(ax) - _HEADING) / rows, 3))


def _lost_to_neighbours(ax: Axes, left: float) -> float:
    """Return how many inches another plot's longer labels may push this one to the right."""
    if isinstance(ax.figure.figure, Canvas) or (spec := ax.get_subplotspec()) is None:
        return 0
    grid = spec.get_topmost_subplotspec().get_gridspec()
    return max(_NAME_SHARE * room(ax) - left, 0) if grid.nrows * grid.ncols > 1 else 0


def inches(text: str, size: float, bold: bool = False) -> float:
    """Return how wide a line of text is at this size in points."""
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, False)[0] / POINTS_PER_INCH


def wrapped(text: str, width: float, size: float, most_lines: int = 8, bold: bool = False) -> str:
    """Wrap text to `width` inches. If still too long it loses its middle, as ends differ most."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if (needed := inches(text, size, bold)) <= width:
        return text
    letters = max(int(0.96 * len(text) * width / needed), 6)
    lines = textwrap.wrap(text.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}"), letters)
    if len(lines) > most_lines:
        lines[most_lines - 1 :] = ["…" + text[1 - letters :]]
    return "\n".join(lines)


def true_minus(text: str) -> str:
    return text.replace("-", "\N{MINUS SIGN}")


def scale(axis: Axis, label: str, suffix: str = "", signed: bool = False, ticks: int = 6) -> None:
    """Give an axis a grid and plain numbers, with no offset or exponent to overlook."""

    def tick(value: float, _: object) -> str:
        sign = "+" if signed and value > 1e-12 else ""
        decimals = max(
            len(f"{at:.10f}".rstrip("0").partition(".")[2])
            for at in [value, *axis.get_majorticklocs()]
        )
        return true_minus(f"{sign}{value:z,.{decimals}f}{suffix}")

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(tick))
    axis.grid(True, color=NEUTRAL, alpha=0.3, linewidth=0.6)
    name_axis(axis, label)


def name_axis(axis: Axis, label: str) -> None:
    """Label an axis, in as many lines as its length calls for."""
    length = 0.7 * room(axis.axes)
    if axis is axis.axes.yaxis and not isinstance(axis.axes.figure.figure, Canvas):
        length = min(length, 0.6 * headroom(axis.axes))
    lines = [wrapped(line, length, TEXT_SIZE) for line in label.split("\n")]
    axis.set_label_text("\n".join(lines), size=TEXT_SIZE, parse_math=False)


def briefly(value: float, _: object = None) -> str:
    """Write a large number with k, M or B, as a tick's label."""
    for size, suffix in (1e9, "B"), (1e6, "M"), (1e3, "k"):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def across_scale(ax: Axes, label: str, largest: float) -> None:
    """Scale an x axis of rounds or money, with as many ticks as there is room for."""
    scale(ax.xaxis, label, ticks=math.ceil(room(ax)))
    if largest >= 100_000:
        ax.xaxis.set_major_formatter(FuncFormatter(briefly))


def legend(ax: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """Put a legend above the plot, where it hides no data."""
    left = _reach_left(ax) if ax.axison else 0.7
    width = room(ax) - left - _lost_to_neighbours(ax, left)
    labels = [wrapped(label, width - 0.6, SMALL_SIZE, 2) for _, label in entries]
    widths = [max(inches(line, SMALL_SIZE) for line in text.split("\n")) + 0.45 for text in labels]
    rows = next(
        rows
        for rows in range(1, len(labels) + 1)
        if sum(max(widths[i : i + rows]) for i in range(0, len(labels), rows)) <= width
        or rows == len(labels)
    )
    handles: list[Artist] = [handle for handle, _ in entries]
    box = ax.legend(
        handles,
        ["?"] * len(labels),  # matplotlib would drop a label that starts with an underscore
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=math.ceil(len(labels) / rows),
        frameon=False,
        fontsize=SMALL_SIZE,
        borderaxespad=0.2,
        borderpad=0.1,
        handlelength=1.8,
        handletextpad=0.5,
        columnspacing=1.2,
    )
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)


def heading(ax: Axes, title: str, *notes: str, flush_with: Axes | None = None) -> Axes:
    """Write the title and the lines under it. Call it last, so that it stays clear of the rest."""
    for earlier in [text for text in ax.texts if text.get_gid() == _NOTES]:
        earlier.remove()  # one heading takes another's place, and is never printed over it
    left, above = _reach_left(flush_with or ax), _reach_up(ax)
    width = room(ax) - _lost_to_neighbours(ax, left)
    title = wrapped(title, width, TITLE_SIZE, 3, bold=True)
    # Small print grows by a few percent where it is fitted to coarse pixels.
    lines = "\n".join(wrapped(note, 0.94 * width, SMALL_SIZE) for note in notes if note)
    lift = above * POINTS_PER_INCH + 7
    ax.annotate(
        lines,
        (0, 1),
        (-left * POINTS_PER_INCH, lift),
        "axes fraction",
        "offset points",
        va="bottom",
        size=SMALL_SIZE,
        color=faint_ink(),
        linespacing=LINE_SPACING,
        gid=_NOTES,
        in_layout=flush_with in (None, ax),  # over panels, its width would narrow them for good
        parse_math=False,
    )
    lift += len(lines.splitlines()) * SMALL_SIZE * LINE_SPACING + 6
    shift = ScaledTranslation(-left, lift / POINTS_PER_INCH, ax.figure.dpi_scale_trans)
    ax.title = _Title(title, (0, 1), (0, 0), ax.transAxes + shift, "offset points")
    ax.title.set(figure=ax.figure, size=TITLE_SIZE, weight="bold", parse_math=False)
    ax.title.axes = ax
    if isinstance(canvas := ax.figure.figure, Canvas):
        lift += len(title.splitlines()) * TITLE_SIZE * LINE_SPACING
        canvas.make_room(heading=lift / POINTS_PER_INCH)
    return ax


def _reach_left(ax: Axes) -> float:
    """Return how many inches the labels take to the left of the axes."""
    labels = ax.yaxis.get_tightbbox()
    return max(ax.bbox.x0 - labels.x0, 0) / ax.figure.dpi if labels else 0


def _reach_up(ax: Axes) -> float:
    """Return how many inches a legend, or labels along the top, take above the axes."""
    key = ax.get_legend()
    box = key.get_window_extent() if key else ax.xaxis.get_tightbbox()
    return max(box.y1 - ax.bbox.y1, 0) / ax.figure.dpi if box else 0


_NAME_SHARE = 0.38  # of the width, at most
_LINE_HEIGHT, _GAP = 0.15, 0.09  # inches
MOST_BARS = 100


class Bar(NamedTuple):
    name: str
    value: float
    margin: float  # 0 if it is exact
    text: str
    colour: str
    topic: str = ""  # a line above the name


def draw_bars(
    ax: Axes | None, bars: Sequence[Bar], axis: str, suffix: str = "", signed: bool = True
) -> Axes:
    """Draw a named bar for each figure, with its whisker and its text to the right."""
    ax = axes_for(ax, 1.6)
    narrow = room(ax) < NARROW
    size = SMALL_SIZE if narrow else TEXT_SIZE
    width, most_lines = _NAME_SHARE * room(ax), 4 if narrow else 3
    names = [wrapped(bar.name, width, size, most_lines) for bar in bars]
    names = [f"{bar.topic}\n{name}".lstrip("\n") for bar, name in zip(bars, names, strict=True)]
    texts = [true_minus(bar.text).replace(" ± ", "\n± " if narrow else " ± ") for bar in bars]
    lines = max(len(text.splitlines()) for text in names + texts)
    axes_for(ax, 0.7 + len(bars) * max(lines * _LINE_HEIGHT + _GAP, min(2 / len(bars), 0.45)))

    places, values = range(len(bars)), [bar.value for bar in bars]
    ax.barh(places, values, 0.62, color=[bar.colour for bar in bars])
    if any(margins := [bar.margin for bar in bars]):
        ax.errorbar(values, places, xerr=margins, fmt="none", ecolor=ink(), elinewidth=1, capsize=3)
    ax.axvline(0, color=ink(), linewidth=0.8)
    ax.set_yticks(places, names, size=size, parse_math=False)
    ax.set_ylim(len(bars) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    for place, text in zip(places, texts, strict=True):
        beside = ax.get_yaxis_transform()
        ax.annotate(text, (1, place), (8, 0), beside, "offset points", va="center", size=size)
    scale(ax.xaxis, axis, suffix, signed, ticks=3 if narrow else 5)
    return ax
