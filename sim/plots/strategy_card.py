"""This module draws one page to learn a count from, with its tags, bets, chart and indices."""

import itertools
from collections.abc import Sequence
from typing import Any, Unpack

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ..exact.charting import hands_words, index_words
from ..game.cards import CARDS, card_name
from ..game.rules import Rules, RulesLike, rules_rows
from ..index_search.strategy_card import CardOptions, StrategyCard, read_card
from ..spec.keywords import takes_options
from ..strategy.loading import StrategyLike
from ..strategy.plays import Play
from .canvas import POINTS_PER_INCH, inches, true_minus, wrapped
from .charts import (
    CODE_WORDS,
    INDEX_HEIGHT,
    ChartCell,
    code_colour,
    line_height,
    merged_lines,
    section_of,
)
from .inputs import capitalised

PAGE = 8.27, 11.0  # inches: it fits both A4 and US Letter
_MARGIN, _GAP = 0.45, 0.2
TEXT_WIDTH = PAGE[0] - 2 * _MARGIN
_LIST_WIDTH, _LIST_LINE = 2.3, 0.165
_MOST_ACROSS = 13  # figures in one line of a table
_TALLEST_LINE, _SHORTEST_LINE = 0.24, 0.125  # with less, the chart takes two columns

_Lines = Sequence[tuple[str, list[ChartCell]]]


@takes_options
def card(strategy: StrategyLike, rules: RulesLike = None, **options: Unpack[CardOptions]) -> Figure:
    """Draw a counter's card: the tags, the starting count, the bets, the chart and the indices.

    The bets are those of the `ramp`, or of the best one for a `spread`. Unlike the other plots it
    is a whole page, and so returns its figure: `card(...).savefig("card.pdf")`.
    """
    content = read_card(strategy, rules, options)
    import matplotlib.pyplot as plt  # only here, so that saving a plot needs no display

    return draw_card(content, plt.figure(figsize=PAGE))


def draw_card(content: StrategyCard, figure: Figure) -> Figure:
    page, ((_, words), _) = Page(figure), rules_rows(content.marked.rules)
    page.write(0, 0.12, wrapped(content.name, TEXT_WIDTH, 15, 1, bold=True), 15, weight="bold")
    opening = f"{capitalised(words)}. Bet and play {content.counted_by}.{_remarks(content)}"
    top = page.paragraph(0.3, opening, 9)
    tags = content.counter.count.keywords()["tags"]
    signed = (f"{tag:+g}" if tag else "0" for tag in tags.values())
    top = page.table(top + 0.08, [["card", *tags], ["tag", *signed]])
    top = page.table(top + 0.1, content.bets().rows) + _GAP
    notes = [CODE_WORDS, *content.marked.key(), *content.marked.chart.notes]
    key = wrapped(true_minus(" ".join(notes)), TEXT_WIDTH, 7.5)
    bottom = PAGE[1] - 2 * _MARGIN - 0.13 * len(key.splitlines())
    page.write(0, bottom, key, 7.5, va="top")
    _draw_body(page, content, top, bottom - 0.1)
    return figure


def _remarks(content: StrategyCard) -> str:
    counter = content.counter
    start = true_minus(f" A shuffle sets the running count to {counter.start}.")
    if not (each := counter.count.ace_side_count):
        return start
    return (
        f"{start} For the bet alone, first add {each:g} to it for each ace left"
        " beyond the usual share."
    )


def _draw_body(page: "Page", content: StrategyCard, top: float, bottom: float) -> None:
    """Draw the chart, with the list of indices beside it, or under the rest of a long one."""
    lines, plays = list(merged_lines(content.marked, {}).items()), content.marked.plays
    rules, heights = content.marked.rules, _running_heights(lines)
    line = min((bottom - top) / heights[-1], _TALLEST_LINE)
    if line >= _SHORTEST_LINE:
        width = TEXT_WIDTH - _LIST_WIDTH - _GAP if plays else TEXT_WIDTH
        _draw_chart(page, lines, rules, (0, top, width), line)
        return _draw_list(page, plays, (width + _GAP, top, _LIST_WIDTH), bottom)
    listed = _LIST_LINE * min(len(plays) + 2, 14) + _GAP
    line = min((2 * (bottom - top) - listed) / (heights[-1] + 6), _TALLEST_LINE)
    first, width = sum(height * line <= bottom - top for height in heights), (TEXT_WIDTH - _GAP) / 2
    _draw_chart(page, lines[:first], rules, (0, top, width), line)
    top = _draw_chart(page, lines[first:], rules, (width + _GAP, top, width), line)
    _draw_list(page, plays, (width + _GAP, top + _GAP, width), bottom)


def _running_heights(lines: _Lines) -> list[float]:
    """Return the lines of text down to each row's end. The upcards head each plain section."""
    heights = (
        line_height(cells) + _is_headed(lines, place) for place, (_, cells) in enumerate(lines)
    )
    return list(itertools.accumulate(heights))


def _is_headed(lines: _Lines, place: int) -> bool:
    section, before = section_of(lines[place][0]), section_of(lines[place - 1][0])
    return not place or (section != before and (not section[1] or section[1] != before[1]))


def _draw_chart(
    page: "Page", lines: _Lines, rules: Rules, place: tuple[float, float, float], line: float
) -> float:
    """Draw these lines of a chart, and return how far down the page they end."""
    left, top, width = place
    size = min(0.68 * line * POINTS_PER_INCH, 9.5)
    labelled = max((inches(label, 0.9 * size) for label, _ in lines), default=0) + 0.08
    across = (width - labelled) / len(CARDS)
    lefts = [left + labelled + column * across for column in range(len(CARDS))]
    for number, (label, cells) in enumerate(lines):
        if _is_headed(lines, number):
            for at, upcard in zip(lefts, CARDS, strict=True):
                page.cell((at, top, across, line), card_name(upcard), size, weight="bold")
            top += line
        height = line * line_height(cells)
        page.write(lefts[0] - 0.06, top + height / 2, label, 0.9 * size, ha="right")
        for at, (code, _, marks) in zip(lefts, cells, strict=True):
            below = top + height - line * INDEX_HEIGHT * len(marks)
            page.cell((at, top, across, below - top), code, size, code_colour(code, rules, label))
            for strip, mark in enumerate(marks):
                box = at, below + strip * line * INDEX_HEIGHT, across, line * INDEX_HEIGHT
                colour = code_colour(mark.code, rules, label)
                page.cell(box, true_minus(str(mark)), 0.82 * size, colour, "bold")
            page.frame((at, top, across, height))
        top += height
    return top


def _draw_list(
    page: "Page", plays: Sequence[Play], place: tuple[float, float, float], bottom: float
) -> None:
    left, top, width = place
    room = int((bottom - top) / _LIST_LINE) - 1
    shown = plays if len(plays) <= room else plays[: max(room - 1, 0)]
    rows = [("Indices", "")] if plays else []
    rows += [(hands_words(play), true_minus(index_words(play))) for play in shown]
    widest = [max((inches(row[at], 1, bold=True) for row in rows), default=1) for at in range(2)]
    size = min((width - 0.12) / sum(widest), 9)
    for number, (hands, words) in enumerate(rows):
        middle, weight = top + (number + 0.5) * _LIST_LINE, "normal" if number else "bold"
        page.cell(
            (left, middle - _LIST_LINE / 2, width, _LIST_LINE), "", 1, ("w", "0.93")[number % 2]
        )
        page.write(left + 0.02, middle, hands, size, weight=weight)
        page.write(left + widest[0] * size + 0.1, middle, words, size, weight=weight)
    if rest := len(plays) - len(shown):
        middle = top + (len(rows) + 0.5) * _LIST_LINE
        page.write(left + 0.02, middle, f"The chart has these and {rest} more.", size)


class Page:
    """A page is black on white in any style. Places are inches across and down its margins."""

    def __init__(self, figure: Figure) -> None:
        figure.set(facecolor="white", layout_engine="none")
        self._figure, self._ax = figure, figure.add_axes((0, 0, 1, 1))
        self._ax.set(xlim=(-_MARGIN, PAGE[0] - _MARGIN), ylim=(PAGE[1] - _MARGIN, -_MARGIN))
        self._ax.set_axis_off()

    def lengthen(self, bottom: float) -> None:
        """Make the page longer than a sheet, if it must be to reach so far down."""
        self._figure.set_figheight(height := max(bottom + 2 * _MARGIN, PAGE[1]))
        self._ax.set_ylim(height - _MARGIN, -_MARGIN)

    def axes(self, box: Sequence[float]) -> Axes:
        """Return axes for a plot in this box."""
        (left, top, width, height), (across, down) = box, self._figure.get_size_inches()
        corner = (left + _MARGIN) / across, 1 - (top + height + _MARGIN) / down
        return self._figure.add_axes((*corner, width / across, height / down))

    def write(self, left: float, down: float, text: str, size: float, **style: Any) -> None:
        style.setdefault("va", "center_baseline")
        self._ax.text(left, down, text, size=size, color="black", parse_math=False, **style)

    def paragraph(self, top: float, text: str, size: float) -> float:
        lines = wrapped(text, TEXT_WIDTH, size)
        self.write(0, top, lines, size, va="top")
        return top + len(lines.splitlines()) * 1.25 * size / POINTS_PER_INCH

    def cell(
        self,
        box: Sequence[float],
        text: str,
        size: float,
        colour: str = "w",
        weight: str = "normal",
    ) -> None:
        """Draw one cell, whose text shrinks to fit."""
        left, top, width, height = box
        self._ax.add_artist(Rectangle((left, top), width, height, color=colour, linewidth=0))
        if text:
            size = min(size, 0.94 * width / inches(text, 1, weight == "bold"))
            self.write(left + width / 2, top + height / 2, text, size, ha="center", weight=weight)

    def frame(self, box: Sequence[float], colour: str = "white") -> None:
        left, top, width, height = box
        outline = Rectangle((left, top), width, height, fill=False, ec=colour, lw=0.8, zorder=2)
        self._ax.add_artist(outline)

    def table(self, top: float, rows: Sequence[Sequence[str]]) -> float:
        """Draw a heading over a line of figures, wrapped if long, and return where it ends."""
        (name, *heads), (kind, *figures) = rows
        across = min((TEXT_WIDTH - 0.55) / min(len(heads), _MOST_ACROSS), 0.95)
        for first in range(0, len(heads), _MOST_ACROSS):
            columns = zip(heads[first : first + _MOST_ACROSS], figures[first:], strict=False)
            for label, down in (name, 0.09), (kind, 0.3):
                self.write(0, top + down, label, 9)
            for column, (head, figure) in enumerate(columns):
                left = 0.55 + column * across
                self.cell((left, top, across, 0.18), true_minus(head), 8.5, "0.93")
                self.cell((left, top + 0.18, across, 0.24), true_minus(figure), 11, weight="bold")
                self.frame((left, top, across, 0.42), "0.6")
            top += 0.42
        return top
