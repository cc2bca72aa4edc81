"""What an index play gains at each count, and where it crosses its rival."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..errors import ResultError
from ..indexing.index_frame import index_set_of
from ..indexing.index_lines import IndexLine
from ..indexing.index_set import NOT_PINNED, IndexSet
from ..results.estimate import NORMAL_95
from ..strategy.plays import INSURE
from .canvas import SMALL_SIZE, axes_for, heading, scale, true_minus
from .palette import ACCENT, colour_of, faint_ink, ink

_RAREST_SHOWN = 0.003  # of the times that the hand is met
_BEYOND_A_CROSSING = 3  # counts that are shown, however rare


def crossing(indices: pd.DataFrame, play: str | None = None, *, ax: Axes | None = None) -> Axes:
    """What a play gains on its rival at each count, with the crossing and the index.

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
    hand = "Insurance" if line.action == INSURE else f"{line.hand.capitalize()} v {line.upcard}"
    return heading(
        ax,
        true_minus(f"{hand}: {above} at {line.index} or more"),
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
        true_minus(f"crossing {line.crossing:z.2f} ± {margin:.2f}\nindex {line.index}{doubt}"),
        (line.crossing, 0.03 + 0.12 * row),
        (5 if at_left else -5, 0),
        ax.get_xaxis_transform(),
        "offset points",
        ha="left" if at_left else "right",
        size=SMALL_SIZE,
    )
