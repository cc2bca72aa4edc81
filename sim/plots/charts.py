"""These plots are grids of hands against upcards, and bars of what rules and mistakes cost."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize, to_hex, to_rgb
from matplotlib.patches import Patch, Rectangle

from .. import quantities
from ..errors import ResultError
from ..exact.basic_strategy import code_at, possible_rows
from ..exact.charting import (
    ACTION_COLOURS,
    UPCARD_NAMES,
    Mark,
    MarkedChart,
    Mistake,
    marked_chart,
    mistakes,
)
from ..exact.frames import marked_in
from ..game.cards import CARDS
from ..game.hand import Action
from ..game.rules import Rules, RulesLike
from ..game.shorthand import in_words
from ..game.view import HARD_HANDS, SOFT_HANDS, column_name, glimpse_text
from ..index_search.own_indices import with_indices
from ..index_search.strategy_card import strategy_and_rules
from ..layout import counted
from ..results.result import Result
from ..spec.conditions import Conditions, ViewOptions
from ..spec.keywords import takes_options
from ..statistics.estimate import NORMAL_95
from ..strategy.chart import CODES, WITHOUT_DAS, Chart, Row
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import Strategy, rules_for
from .canvas import (
    GAIN,
    IN_A_CELL,
    LOSS,
    MOST_BARS,
    NARROW,
    SMALL_SIZE,
    TEXT_SIZE,
    Bar,
    Canvas,
    axes_for,
    calm_to_wild,
    draw_bars,
    fitted_to_rows,
    heading,
    ink,
    legend,
    legible_on,
    loss_to_gain,
    name_axis,
    paper,
    room,
    true_minus,
)
from .inputs import (
    EXACT,
    axis_of,
    conditions_of,
    frame_with,
    main_bet_alone,
    measure_among,
    refuse_repeats,
    table_of,
    titled,
)

CODE_WORDS = (
    "H hit, S stand, D double, P split, R surrender. A small letter is the play where that isn't"
    " allowed."
)
INDEX_HEIGHT = 0.8  # of the strip under a code, in lines of a chart


class ChartCell(NamedTuple):
    code: str
    basic: str  # basic strategy's code, if that is to be shown
    marks: Sequence[Mark]


def merged_lines(
    marked: MarkedChart, basic: Mapping[tuple[str, str], str]
) -> dict[str, list[ChartCell]]:
    """Return a chart's lines by their labels. Like totals share a line, as on a card."""
    shown, game = marked.chart, marked.rules

    def cells(row: Row) -> list[ChartCell]:
        return [
            ChartCell(
                code_at(shown.cells, row, up, game),
                basic.get((str(row), column_name(up)), ""),
                marked.marks.get((row, up), ()),
            )
            for up in shown.columns
        ]

    def run_of(numbered: tuple[int, Row]) -> tuple[object, ...]:
        number, row = numbered
        place = row.value if row.kind == "pair" else row.value - number
        return row.kind, row.qualifier, place, cells(row)

    # A special hand may be played wrongly without having a row in this chart.
    wrong = {hand for hand, _ in basic}
    rows = {*shown.rows, *(row for row in possible_rows(game) if str(row) in wrong)}
    lines = {}
    for _, alike in itertools.groupby(enumerate(sorted(rows, key=lambda row: row.place)), run_of):
        first, *others = (row for _, row in alike)
        label = str(first.plain) + (f"-{others[-1].value}" if others else "")
        special = re.sub("^ (with |on a )?", ", ", first.qualifier)
        lines[label + special] = cells(first)
    return lines


def line_height(line: Sequence[ChartCell]) -> float:
    """Return the height of a chart's line with its index numbers, where a plain line's is 1."""
    return 1 + INDEX_HEIGHT * max(len(cell.marks) for cell in line)


def section_of(label: str) -> tuple[str, str]:
    return label.split()[0], label.partition(",")[2]


def code_colour(code: str, game: Rules, label: str) -> str:
    """Return the colour of the play that a code comes to under these rules."""
    actions = CODES[code if game.double_after_split else WITHOUT_DAS.get(code, code)]
    offered = game.rescue if "doubled" in label else game.surrender != "none"
    barred = actions[0] is Action.SURRENDER and not offered
    return ACTION_COLOURS[actions[barred]]


Filling = dict[tuple[str, str], tuple[str, float]]  # by hand and upcard: the text and the value

_GROUPS = {
    CARDS: "The upcard alone",
    HARD_HANDS: "The dealer's hard total",
    SOFT_HANDS: "The dealer's soft total",
}
_ROW_HEIGHT, _COLUMN_WIDTH, _LABELS_WIDTH = 0.215, 0.44, 1.0  # inches


def by_hand(result: Result | pd.DataFrame, measure: str = "ev", *, ax: Axes | None = None) -> Axes:
    """Draw a heat map by starting hand and upcard, from a run with `detail=True`.

    `measure` is "ev", "sd" or "variance".

    >>> axes = cutcard.plots.by_hand(cutcard.simulate(rounds="100k", seed=1, detail=True))
    """
    by = measure_among(measure, ("ev", "sd", "variance"))
    wanted = ["ev", "ev_se"] if measure == "ev" else ["variance"]
    table = table_of(result, "by_hand", ["hand", "upcard", *wanted], "by_hand")
    refuse_repeats(table, ["hand", "upcard"], "by_hand")
    hands = list(dict.fromkeys(table["hand"]))
    ax, dealt = hand_grid(ax, hands), table.dropna(subset=wanted[0])
    if measure == "ev":
        title, notes = "what each starting hand is worth", _fill_with_evs(ax, hands, dealt)
    else:
        risks = np.sqrt(dealt["variance"]) if measure == "sd" else dealt["variance"]
        cells = _by_cell(dealt, [(f"{risk:.1f}", risk) for risk in risks])
        fill_grid(ax, hands, cells, calm_to_wild(), Normalize(0, risks.max()))
        title = f"the {by.name} of each starting hand"
        notes = [f"{axis_of(by)} of one unit on that hand, about its own mean. Darker swings more."]
    if len(dealt) < len(table):
        notes.append("A blank was never dealt.")
    notes += main_bet_alone(result)
    return heading(ax, titled(result, title), conditions_of(result), " ".join(notes))


def _fill_with_evs(ax: Axes, hands: list[str], dealt: pd.DataFrame) -> list[str]:
    """Fill the grid with each hand's EV, and return the notes that explain it."""
    evs, margins = 100 * dealt["ev"], 100 * NORMAL_95 * dealt["ev_se"]
    unsure = evs.abs() <= margins
    cells = [
        (f"({whole_percent(ev)})" if is_unsure else whole_percent(ev), ev)
        for ev, is_unsure in zip(evs, unsure, strict=True)
    ]
    fill_grid(ax, hands, _by_cell(dealt, cells), *ev_colours())
    wins_and_losses_legend(ax)
    notes = [
        "Mean result in % of the initial bet, before the dealer checks for blackjack.",
        f"The 95% interval is typically ±{margins.median():.1f} and at most ±{margins.max():.1f}.",
    ]
    return [*notes, "A figure in brackets can't be told from 0."] if unsure.any() else notes


def _by_cell(table: pd.DataFrame, cells: list[tuple[str, float]]) -> Filling:
    places = zip(table["hand"], map(str, table["upcard"]), strict=True)
    return dict(zip(places, cells, strict=True))


def fill_grid(
    ax: Axes, hands: list[str], cells: Filling, colours: Colormap, norm: Normalize
) -> None:
    """Colour and write the cells of a `hand_grid`. Any that aren't given stay blank."""
    values = np.full((len(hands), len(CARDS)), np.nan)
    for (hand, upcard), (text, value) in cells.items():
        row, column = hands.index(hand), UPCARD_NAMES.index(upcard)
        values[row, column] = value
        _write_in_cell(ax, row, column, text, color=legible_on(to_hex(colours(norm(value)))))
    edges = _cell_edges([1] * len(hands))
    ax.pcolormesh(*edges, values, cmap=colours, norm=norm, ec=paper(), lw=0.5)


def ev_colours() -> tuple[Colormap, Normalize]:
    """Return the colours of a hand's EV in percent, which are the same in every plot."""
    return loss_to_gain(), Normalize(-80, 80)


def whole_percent(percent: float) -> str:
    return true_minus(f"{percent:+.0f}") if round(percent) else "0"


def wins_and_losses_legend(ax: Axes) -> None:
    legend(ax, [(Patch(color=GAIN), "the player wins"), (Patch(color=LOSS), "the player loses")])


@takes_options
def chart(
    strategy: "StrategyLike | Rules" = "basic",
    rules: RulesLike = None,
    *,
    ax: Axes | None = None,
    **options: Unpack[ViewOptions],
) -> Axes:
    """Draw a strategy's chart, with any index numbers.

    A cell that otherwise differs from basic strategy is boxed, with basic's code. A frame from
    `cutcard.chart` brings its own rules.

    >>> axes = cutcard.plots.chart("hi-lo-i18")
    """
    strategy, rules = strategy_and_rules(strategy, rules)
    is_frame = isinstance(strategy, pd.DataFrame)
    table = Conditions.checked(rules_for(rules, strategy), **options)
    loaded = load_strategy(strategy)
    game, marked, glimpse = table.rules, marked_in(strategy), table.sees_hole_card
    if isinstance(loaded.play, Chart) and loaded.play.has_dealer_hands and not game.exposed:
        # It was made for a glimpse, and how often there is one changes no cell.
        glimpse = 0.5 if CARDS[0] in loaded.play.columns else glimpse or 1
    if marked is None or marked.rules != game:
        marked = marked_chart(with_indices(loaded, table), game, sees_hole_card=glimpse)
    indexed = {(str(row), column_name(column)) for row, column in marked.marks}
    found = mistakes(_as_charted(loaded, marked.chart), game, glimpse)
    found = [mistake for mistake in found if (mistake.hand, mistake.upcard) not in indexed]
    lines = merged_lines(marked, {(each.hand, each.upcard): each.basic for each in found})

    heights = list(map(line_height, lines.values()))
    ax = hand_grid(ax, list(lines), heights, marked.chart.columns)
    across, down = _cell_edges(heights, marked.chart.columns)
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
    conditions = _with_glimpse(game, table.sees_hole_card)
    return heading(ax, title, conditions, _chart_notes(marked, found))


def _with_glimpse(rules: Rules | str, glimpse: float) -> str:
    return f"{rules}, with the hole card {glimpse_text(glimpse)}" if glimpse else str(rules)


def _as_charted(strategy: Strategy, shown: Chart) -> Strategy:
    """Return the strategy that a chart shows, which makes no slips and doesn't vary by a count."""
    if strategy.count:
        return Strategy(shown, insurance=None if strategy.insures_sometimes else strategy.insurance)
    return strategy.replace(mistakes=0)


def _draw_cell(
    ax: Axes, cell: ChartCell, column: int, edges: tuple[float, float], colours: list[str]
) -> None:
    top, bottom = edges[0], edges[1] - INDEX_HEIGHT * len(cell.marks)
    if cell.basic:
        box = (column - 0.47, top + 0.05), 0.94, bottom - top - 0.1
        ax.add_patch(Rectangle(*box, fill=False, edgecolor="black", linewidth=1.4, zorder=3))
        is_tight = room(ax) < NARROW or len(ax.get_xticks()) > len(CARDS)
        both = f"{cell.code}/{cell.basic}" if is_tight else f"{cell.code} ({cell.basic})"
        _write_in_cell(ax, (top + bottom) / 2, column, both, weight="bold")
    else:
        _write_in_cell(ax, (top + bottom) / 2, column, cell.code)
    for number, (mark, colour) in enumerate(zip(cell.marks, colours, strict=True)):
        start = bottom + number * INDEX_HEIGHT
        ax.add_patch(
            Rectangle((column - 0.47, start), 0.94, INDEX_HEIGHT - 0.08, color=colour, lw=0)
        )
        text = true_minus(str(mark))
        _write_in_cell(ax, start + INDEX_HEIGHT / 2 - 0.04, column, text, weight="bold")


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
        does = "doesn't insure by the hole card, as basic strategy does"
        usual = "takes insurance, which basic strategy declines"
        notes.append(f"It {does if shown.has_dealer_hands else usual}.")
    return " ".join([*notes, *shown.notes])


def hand_grid(
    ax: Axes | None,
    hands: Sequence[str],
    heights: Sequence[float] = (),
    columns: Sequence[int] = CARDS,
) -> Axes:
    """Lay out a row for each hand. The columns are named on top too, since the grid is tall."""
    heights = heights or [1] * len(hands)
    ax, (_, down) = axes_for(ax, 0.5 + _ROW_HEIGHT * (sum(heights) + 1)), _cell_edges(heights)
    if len(columns) > len(CARDS) and isinstance(canvas := ax.figure.figure, Canvas):
        needed = _LABELS_WIDTH + _COLUMN_WIDTH * len(columns)
        canvas.set_figwidth(canvas.get_figwidth() * max(needed / room(ax), 1))
    middles = [(top + bottom) / 2 for top, bottom in itertools.pairwise(down)]
    size = SMALL_SIZE if room(ax) < NARROW else TEXT_SIZE
    ax.set_yticks(middles, hands, size=fitted_to_rows(ax, size, sum(heights) + 1))
    names = [column_name(column).split()[-1] for column in columns]
    ax.set_xticks(range(len(columns)), names, weight="bold")
    for column, name in enumerate(names):
        ax.text(column, -1, name, ha="center", va="center", size=TEXT_SIZE, weight="bold")
    for row in range(1, len(hands)):
        if section_of(hands[row]) != section_of(hands[row - 1]):
            ax.axhline(down[row], color=ink(), linewidth=1.2)
    has_hands = HARD_HANDS[0] in columns
    for group, words in _GROUPS.items() if has_hands else ():
        if group[0] in columns:
            left = columns.index(group[0]) - 0.5
            ax.text(left + len(group) / 2, -2, words, ha="center", va="center", size=TEXT_SIZE)
            ax.axvline(left, color=ink(), linewidth=1.2 * (left > 0))
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(down[-1], -1.6 - has_hands))
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    upcards = "Dealer's upcard (T is any ten-value card)"
    name_axis(ax.xaxis, "What is seen of the dealer's hand" if has_hands else upcards)
    return ax


def _cell_edges(
    heights: Sequence[float], columns: Sequence[int] = CARDS
) -> tuple[list[float], list[float]]:
    across = [n - 0.5 for n in range(len(columns) + 1)]
    return across, list(itertools.accumulate(heights, initial=-0.5))


def _write_in_cell(
    ax: Axes, row: float, column: int, text: str, color: str = "black", weight: str = "normal"
) -> None:
    size = SMALL_SIZE - (room(ax) < NARROW) * (1 + (weight == "bold") * 1.5) - (len(text) > 6)
    size = fitted_to_rows(ax, size, abs(ax.get_ylim()[0] - ax.get_ylim()[1]))
    ax.text(column, row, text, size=size, color=color, weight=weight, **IN_A_CELL)


def rule_effects(frame: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw what each change of rule is worth to the player, from `cutcard.rule_effects`.

    >>> axes = cutcard.plots.rule_effects(cutcard.rule_effects())
    """
    wanted = "rule_effects takes the frame of cutcard.rule_effects"
    effects = frame_with(frame, ["effect", "house_edge"], wanted).sort_values("effect")[::-1]
    effects = effects.set_index("change") if "change" in effects else effects
    before = (effects["house_edge"] + effects["effect"]).to_numpy()
    # A frame that still names its game is of that one alone, however its figures were rounded.
    if "rules" not in frame.attrs and not np.allclose(before, before[0]):
        raise ResultError("rule_effects takes the changes to one game. Select one game.")
    bars = [
        Bar(_in_words(str(change)), 100 * gain, 0, f"{gain:+z.3%}", GAIN if gain > 0 else LOSS)
        for change, gain in effects["effect"].items()
    ]
    ax = draw_bars(ax, bars, "Gain or loss to the player (% of money bet)", "%")
    basis = (
        f"One change at a time to {frame.attrs.get('rules', 'a game')}, where basic strategy faces"
        f" a house edge of {before[0]:.3%}."
    )
    return heading(ax, "What each rule is worth to the player", basis, EXACT)


def audit(frame: pd.DataFrame, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """Draw the `top` dearest departures from basic strategy, from `cutcard.audit`.

    >>> axes = cutcard.plots.audit(cutcard.audit("never-split"))
    """
    most = quantities.whole("top", top, 1, MOST_BARS)
    title, about = "What each departure from basic costs", getattr(frame, "attrs", {})
    rules = _with_glimpse(about.get("rules", ""), about.get("sees_hole_card", 0))
    if isinstance(frame, pd.DataFrame) and frame.empty and "cost" in frame.columns:
        ax = axes_for(ax, 0.5)
        ax.set_axis_off()
        return heading(ax, title, rules, "Nothing: no play here differs from basic strategy.")
    columns = ["hand", "upcard", "play", "basic", "cost"]
    found = frame_with(frame, columns, "audit takes the frame of cutcard.audit")
    bars = [
        Bar(
            f"{row['hand']} v {row['upcard']}: {row['play']}, not {row['basic']}",
            100 * row["cost"],
            0,
            f"{row['cost']:z.4%}",
            LOSS if row["cost"] > 0 else GAIN,
        )
        for row in found.nlargest(most, "cost").to_dict("records")
    ]
    ax = draw_bars(ax, bars, "Added to the house edge (% of money bet)", "%", signed=False)
    some = f"The dearest {most} of {counted(len(found), 'play')}. " if len(found) > most else ""
    return heading(ax, title, rules, f"{some}Each cost is of that play alone. {EXACT}", CODE_WORDS)


def _in_words(change: str) -> str:
    words = in_words(change) or change
    return words if words.replace(" ", "").lower() == change.lower() else f"{words} ({change})"
