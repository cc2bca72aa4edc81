"""These plots show the exact value of every action, from `cutcard.hand_values`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.patches import Patch

from ..errors import CutcardError
from ..exact import frames
from ..exact.charting import ACTION_COLOURS, UPCARD_NAMES
from ..exact.one_hand import hand_label
from ..game.cards import CARDS
from ..game.hand import Action
from ..game.rules import Rules, RulesLike
from .canvas import (
    ACCENT,
    DASHES,
    MARKERS,
    NARROW,
    axes_for,
    heading,
    ink,
    legend,
    name_axis,
    room,
    scale,
)
from .charts import ev_colours, fill_grid, hand_grid, whole_percent, wins_and_losses_legend
from .inputs import frame_with, refuse_repeats

_LETTERS = dict(zip(Action, "HSDPR", strict=True))
_KEY = "H hit, S stand, D double, P split, R surrender."
_EXACT = (
    "Exact, off a fresh shoe, and after any peek that comes first. A total is the mean over its"
    " cards."
)
_CLOSE, _CLEAR = 1, 25  # margins in percent, between which the colour fades


def hand_values(values: pd.DataFrame | RulesLike = None, *, ax: Axes | None = None) -> Axes:
    """Draw the chart as a heat map of what each hand is worth when it is played best.

    `values` is the frame of `cutcard.hand_values`, or the rules to work one out for.

    >>> values = cutcard.hand_values("6D H17 DAS")
    >>> axes = cutcard.plots.hand_values(values)
    """
    frame = _frame_of(values, "hand_values")
    cells = {
        cell: (_LETTERS[best], whole_percent(ev), ev)
        for cell, ((best, ev), *_) in _ranked(frame).items()
    }
    ax = _draw_cells(ax, cells, *ev_colours())
    wins_and_losses_legend(ax)
    note = "The best play, and its mean result in % of the initial bet."
    return heading(ax, "What each hand is worth", _basis_of(frame), note, _KEY, _EXACT)


def margins(values: pd.DataFrame | RulesLike = None, *, ax: Axes | None = None) -> Axes:
    """Draw by how much the best play beats the next, so that the close calls stand out.

    `values` is the frame of `cutcard.hand_values`, or the rules to work one out for.

    >>> values = cutcard.hand_values("6D H17 DAS")
    >>> axes = cutcard.plots.margins(values)
    """
    frame = _frame_of(values, "margins")
    cells = {}
    for cell, ((best, ev), *others) in _ranked(frame).items():
        for second, lesser_ev in others[:1]:
            gap, letters = ev - lesser_ev, _LETTERS[best] + _LETTERS[second].lower()
            cells[cell] = letters, f"{gap:.1f}" if gap < 9.95 else f"{gap:.0f}", gap
    if not cells:
        raise CutcardError("margins needs every action of a hand, and this frame has one for each.")
    colours = LinearSegmentedColormap.from_list("", [ACCENT, ink(0.02)])
    norm = LogNorm(_CLOSE, _CLEAR, clip=True)
    ax = _draw_cells(ax, cells, colours, norm)
    steps = {_CLOSE: f"within {_CLOSE}%", 5: "5%", _CLEAR: f"{_CLEAR}% or more"}
    patches = [Patch(fc=colours(norm(at)), ec=ink(0.3), lw=0.5) for at in steps]
    legend(ax, list(zip(patches, steps.values(), strict=True)))
    note = "The best play, the next best as a small letter, and the gap in % of the initial bet."
    return heading(
        ax, "How much the best play gains over the next", _basis_of(frame), note, _KEY, _EXACT
    )


def actions(
    values: pd.DataFrame | RulesLike = None,
    hand: str | int | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw what each action on one `hand`, such as 16 or "soft 18", is worth across the upcards.

    `values` is the frame of `cutcard.hand_values`, or the rules to work one out for. A frame that
    has only one hand needs no `hand`.

    >>> values = cutcard.hand_values("6D H17 DAS")
    >>> axes = cutcard.plots.actions(values, "hard 16")
    """
    frame = _frame_of(values, "actions")
    hands = list(dict.fromkeys(map(str, frame["hand"])))
    if hand is None and hands[1:]:
        raise CutcardError('actions draws one hand. Name it, as in hand="hard 16".')
    label = hands[0] if hand is None else hand_label(hand, hands)
    ranked = _ranked(frame[frame["hand"] == label])
    by_upcard = [ranked.get((label, upcard), []) for upcard in UPCARD_NAMES]
    ax, key = axes_for(ax), []
    ax.axhline(0, color=ink(0.5), linewidth=0.8)
    for action, marker, dashes in zip(Action, MARKERS, DASHES, strict=False):
        evs = [dict(own).get(action, np.nan) for own in by_upcard]
        if not np.isnan(evs).all():
            colour = _line_colour(action)
            (line,) = ax.plot(evs, color=colour, marker=marker, ls=dashes, markersize=4.5, lw=1.5)
            key.append((line, action.value))
    bests = [own[0][1] if own else np.nan for own in by_upcard]
    (rings,) = ax.plot(bests, "o", markersize=11, mfc="none", mec=ink(), mew=1)
    ax.set_xticks(range(len(CARDS)), UPCARD_NAMES)
    name_axis(ax.xaxis, "Dealer's upcard (T is any ten-value card)")
    scale(ax.yaxis, "Mean result (% of the initial bet)", "%", signed=True)
    legend(ax, [*key, (rings, "the best")])
    return heading(ax, f"What each action is worth on {label}", _basis_of(frame), _EXACT)


def _frame_of(values: object, plot: str) -> pd.DataFrame:
    if values is None or isinstance(values, str | Rules | dict):
        return frames.hand_values(values)  # type: ignore[arg-type,unused-ignore]
    wanted = f"{plot} takes the frame of cutcard.hand_values, or rules"
    frame = frame_with(values, ["hand", "upcard", "action", "ev"], wanted)
    refuse_repeats(frame, ["hand", "upcard", "action"], plot)
    return frame


def _basis_of(frame: pd.DataFrame) -> str:
    """Return the frame's rules, and a caution if it has lost the rows of some best plays."""
    facts = [str(frame.attrs.get("rules", ""))]
    if "best" in frame and not frame.groupby(["hand", "upcard"], observed=True)["best"].any().all():
        facts.append("among the selected actions only, since better ones were left out")
    return " · ".join(filter(None, facts))


def _ranked(frame: pd.DataFrame) -> dict[tuple[str, str], list[tuple[Action, float]]]:
    """Return each cell's actions with their values in percent, the best first."""
    cells: dict[tuple[str, str], list[tuple[Action, float]]] = {}
    for hand, upcard, action, ev in frame[["hand", "upcard", "action", "ev"]].to_numpy():
        cells.setdefault((str(hand), str(upcard)), []).append((Action(action), 100 * ev))
    return {cell: sorted(own, key=lambda each: -each[1]) for cell, own in cells.items()}


def _draw_cells(
    ax: Axes | None,
    cells: dict[tuple[str, str], tuple[str, str, float]],
    colours: Colormap,
    norm: Normalize,
) -> Axes:
    """Draw a grid from each cell's letters, its number as written, and the number itself."""
    hands = list(dict.fromkeys(hand for hand, _ in cells))
    ax = hand_grid(ax, [hand.replace(" toward", ", toward") for hand in hands])
    space = "" if room(ax) < NARROW else " "
    texts = {at: (letters + space + shown, value) for at, (letters, shown, value) in cells.items()}
    fill_grid(ax, hands, texts, colours, norm)
    return ax


def _line_colour(action: Action) -> str:
    """Return the action's colour in a chart, or a stronger one where a thin line would fade."""
    return (ACTION_COLOURS | {Action.STAND: "#C9A400", Action.SURRENDER: ink(0.55)})[action]
