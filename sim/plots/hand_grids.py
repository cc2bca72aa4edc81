"""Grids of the player's hand against the dealer's upcard."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_hex, to_rgb
from matplotlib.patches import Patch, Rectangle

from ..exact.colours import ACTION_COLOURS
from ..exact.frames import marked_in
from ..exact.index_marks import MarkedChart, marked_chart
from ..exact.mistakes import Mistake, mistakes
from ..game.cards import CARDS, card_name
from ..game.rules import Rules, RulesLike
from ..indexing.adding import with_indices
from ..indexing.cribs import strategy_and_rules
from ..layout import counted
from ..results.estimate import NORMAL_95
from ..results.result import Result
from ..results.run import Conditions
from ..strategy.chart import WITHOUT_DAS
from ..strategy.counting import DeckEstimate, TrueCount
from ..strategy.files import StrategyLike, load_strategy
from ..strategy.strategy import Strategy
from .canvas import (
    NARROW,
    SMALL_SIZE,
    TEXT_SIZE,
    axes_for,
    heading,
    legend,
    name_axis,
    room,
    true_minus,
)
from .chart_cells import CODE_WORDS, ChartCell, code_colour, merged_lines, most_marks, section_of
from .inputs import conditions_of, main_bet_alone, table_of, titled
from .palette import (
    GAIN,
    LOSS,
    ink,
    legible_on,
    loss_to_gain,
    paper,
)

_UPCARDS = [card_name(card) for card in CARDS]
_ROW_HEIGHT = 0.215  # inches
_STRIP = 0.8  # the height of an index, in rows


def by_hand(result: Result | pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A heat map of EV by starting hand and upcard. It needs a run with `detail=True`."""
    table = table_of(result, "by_hand", ["hand", "upcard", "ev", "ev_se"], "by_hand")
    hands, cells = list(dict.fromkeys(table["hand"])), table.astype({"upcard": str})
    ev, se = (
        100
        * cells.pivot(index="hand", columns="upcard", values=name)
        .reindex(index=hands, columns=_UPCARDS)
        .to_numpy(float)
        for name in ("ev", "ev_se")
    )
    heights = [1.0] * len(hands)
    margins, ax = NORMAL_95 * se, hand_grid(ax, hands, heights)
    colours, norm = loss_to_gain(), Normalize(-80, 80)
    ax.pcolormesh(*cell_edges(heights), ev, cmap=colours, norm=norm, ec=paper(), lw=0.5)
    unsure = np.abs(ev) <= margins
    for (row, column), value in np.ndenumerate(ev):
        if not np.isnan(value):
            text = true_minus(f"{value:+.0f}") if round(value) else "0"
            text = f"({text})" if unsure[row, column] else text
            write_in_cell(ax, row, column, text, color=legible_on(to_hex(colours(norm(value)))))
    legend(ax, [(Patch(color=GAIN), "the player wins"), (Patch(color=LOSS), "the player loses")])
    typical, widest = np.nanmedian(margins), np.nanmax(margins)
    notes = [
        "Mean result in % of the initial bet, before the dealer checks for blackjack.",
        f"The 95% interval is typically ±{typical:.1f} and at most ±{widest:.1f}.",
    ]
    if unsure.any():
        notes.append("A figure in brackets can't be told from 0.")
    if np.isnan(ev).any():
        notes.append("A blank was never dealt.")
    notes += main_bet_alone(result)
    title = titled(result, "what each starting hand is worth")
    return heading(ax, title, conditions_of(result), " ".join(notes))


def chart(
    strategy: "StrategyLike | Rules" = "basic",
    rules: RulesLike = None,
    *,
    true_count: TrueCount = "floor",
    deck_estimate: DeckEstimate = "half",
    ax: Axes | None = None,
) -> Axes:
    """A strategy's chart, with any index numbers. A cell that otherwise differs from basic strategy
    is boxed, with basic's code.

    A frame from `cutcard.chart` brings its own rules.
    """
    strategy, rules = strategy_and_rules(strategy, rules)
    is_frame = isinstance(strategy, pd.DataFrame)
    table, loaded = Conditions.among(locals()), load_strategy(strategy)
    game, marked = table.rules, marked_in(strategy)
    if marked is None or marked.rules != game:
        marked = marked_chart(with_indices(loaded, table), game)
    indexed = {(str(row), card_name(upcard)) for row, upcard in marked.marks}
    found = mistakes(Strategy(marked.chart) if loaded.count else loaded, game)
    found = [mistake for mistake in found if (mistake.hand, mistake.upcard) not in indexed]
    lines = merged_lines(marked, {(each.hand, each.upcard): each.basic for each in found})

    heights = [1 + _STRIP * most_marks(line) for line in lines.values()]
    ax, (across, down) = hand_grid(ax, list(lines), heights), cell_edges(heights)
    colours = [
        [to_rgb(code_colour(cell.code, game, label)) for cell in line]
        for label, line in lines.items()
    ]
    ax.pcolormesh(across, down, np.array(colours), ec="white", lw=0.5)
    for (label, line), edges in zip(lines.items(), itertools.pairwise(down), strict=True):
        for column, cell in enumerate(line):
            strips = [code_colour(mark.code, game, label) for mark in cell.marks]
            _draw_cell(ax, cell, column, edges, strips)
    key = [(Patch(color=colour), action.value) for action, colour in ACTION_COLOURS.items()]
    legend(ax, key)
    title = "Strategy chart" if is_frame else f"{loaded.name}: strategy chart"
    return heading(ax, title, str(game), _chart_notes(marked, found))


def _draw_cell(
    ax: Axes, cell: ChartCell, column: int, edges: tuple[float, float], colours: list[str]
) -> None:
    top, bottom = edges[0], edges[1] - _STRIP * len(cell.marks)
    if cell.basic:
        box = (column - 0.47, top + 0.05), 0.94, bottom - top - 0.1
        ax.add_patch(Rectangle(*box, fill=False, edgecolor="black", linewidth=1.4, zorder=3))
        both = f"{cell.code}/{cell.basic}" if room(ax) < NARROW else f"{cell.code} ({cell.basic})"
        write_in_cell(ax, (top + bottom) / 2, column, both, color="black", weight="bold")
    else:
        write_in_cell(ax, (top + bottom) / 2, column, cell.code, color="black")
    for number, (mark, colour) in enumerate(zip(cell.marks, colours, strict=True)):
        start = bottom + number * _STRIP
        ax.add_patch(Rectangle((column - 0.47, start), 0.94, _STRIP - 0.08, color=colour, lw=0))
        text = true_minus(str(mark))
        write_in_cell(ax, start + _STRIP / 2 - 0.04, column, text, color="black", weight="bold")


def _chart_notes(marked: MarkedChart, found: list[Mistake]) -> str:
    shown, game = marked.chart, marked.rules
    codes = set(shown.cells.values())
    notes = [CODE_WORDS, *marked.key()]
    if codes & WITHOUT_DAS.keys():
        allowed = "allow" if game.double_after_split else "don't allow"
        notes.append(f"Ph, Pd and Ps split only with DAS, which these rules {allowed}.")
    if boxed := sum(mistake.hand != "insurance" for mistake in found):
        differ = f"{counted(boxed, 'play')} {'differs' if boxed == 1 else 'differ'}"
        notes.append(f"{differ} from basic strategy: these are boxed, with basic's code second.")
    if boxed < len(found):
        notes.append("It takes insurance, which basic strategy declines.")
    return " ".join([*notes, *shown.notes])


def hand_grid(ax: Axes | None, hands: Sequence[str], heights: Sequence[float]) -> Axes:
    """A row for each hand. The upcards are repeated on top, since the grid is tall."""
    ax, (_, down) = axes_for(ax, 0.5 + _ROW_HEIGHT * (sum(heights) + 1)), cell_edges(heights)
    middles = [(top + bottom) / 2 for top, bottom in itertools.pairwise(down)]
    ax.set_yticks(middles, hands, size=SMALL_SIZE if room(ax) < NARROW else TEXT_SIZE)
    ax.set_xticks(range(len(CARDS)), _UPCARDS, weight="bold")
    for column, upcard in enumerate(_UPCARDS):
        ax.text(column, -1, upcard, ha="center", va="center", size=TEXT_SIZE, weight="bold")
    for row in range(1, len(hands)):
        if section_of(hands[row]) != section_of(hands[row - 1]):
            ax.axhline(down[row], color=ink(), linewidth=1.2)
    ax.set(xlim=(-0.5, len(CARDS) - 0.5), ylim=(down[-1], -1.6))
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    name_axis(ax.xaxis, "Dealer's upcard (T is any ten-value card)")
    return ax


def cell_edges(heights: Sequence[float]) -> tuple[list[float], list[float]]:
    across = [n - 0.5 for n in range(len(CARDS) + 1)]
    return across, list(itertools.accumulate(heights, initial=-0.5))


def write_in_cell(
    ax: Axes, row: float, column: int, text: str, color: str, weight: str = "normal"
) -> None:
    size = SMALL_SIZE - (room(ax) < NARROW) * (1 + (weight == "bold") * 1.5) - (len(text) > 6)
    ax.text(
        column,
        row,
        text,
        ha="center",
        va="center_baseline",
        size=size,
        color=color,
        weight=weight,
        in_layout=False,
    )
