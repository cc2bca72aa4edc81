"""These functions return the analyser's tables as DataFrames. Each names its rules in `attrs`."""

import html
from collections.abc import Iterable, Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, ClassVar, TypeVar

import pandas as pd

from ..errors import CutcardError
from ..frames import Frame
from ..game.cards import card_name, card_value
from ..game.hand import InGameOrder, in_game_order
from ..game.rules import Rules, RulesLike, as_rules
from ..game.view import column_name
from ..layout import as_html
from ..spec.conflicts import checked_glimpse
from ..strategy.loading import StrategyLike, load_strategy
from ..strategy.strategy import rules_for
from .charting import CODE_COLOURS, Mark, MarkedChart, Mistake, chart_lines, mistakes
from .edge import Variation, outcome_chances, variations
from .one_hand import ActionValue, CardsLike, action_values, hand_label, two_card_values
from .removal_effects import Removal, removals

Table = TypeVar("Table", bound="pd.DataFrame | pd.Series[float]")


class ChartFrame(Frame):
    """This frame holds a chart, which a notebook shows in colour and with its index numbers."""

    _metadata: ClassVar[list[str]] = ["_marked"]
    _marked: MarkedChart | None = None

    @property
    def loc(self) -> Any:
        return _CellsByAnyName(self, super().loc)

    def _repr_html_(self) -> str:
        if not (self.index.is_unique and self.columns.is_unique):  # pandas can't style these
            return self.to_html()
        # Unlike a plain frame, a styled one takes its cells and labels to be HTML.
        shown: Any = pd.DataFrame(self).map(lambda cell: html.escape(str(cell)))
        marked = marked_in(self)
        for (row, upcard), marks in marked.marks.items() if marked else ():
            if (hand := str(row)) in shown.index and (up := column_name(upcard)) in shown.columns:
                shown.loc[hand, up] += "".join(map(_strip, marks))
        styled = shown.style.map(_cell_style).format_index(escape="html")
        table: str = styled.format_index(escape="html", axis="columns").to_html()
        return f"{table}\n{as_html([' '.join(marked.key())])}" if marked else table


class _CellsByAnyName:
    """This is a chart's `loc`, which also takes a cell as players name it: `loc[16, 10]`.

    Otherwise, to set such a cell would add a row or a column of gaps.
    """

    def __init__(self, frame: Any, loc: Any) -> None:
        self._frame, self._loc = frame, loc

    def __getitem__(self, key: object) -> Any:
        return self._loc[self._labels(key)]

    def __setitem__(self, key: object, value: object) -> None:
        self._loc[self._labels(key)] = value

    def __call__(self, axis: object = None) -> Any:
        return self._loc(axis)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loc, name)

    def _labels(self, key: object) -> object:
        if not (isinstance(key, tuple) and len(key) == 2):
            return key
        (hand, upcard), hands, upcards = key, self._frame.index, self._frame.columns
        if isinstance(hand, str | Integral) and hand not in hands:
            with suppress(CutcardError):
                hand = hand_label(hand, hands, as_rules(self._frame.attrs.get("rules")))
        if isinstance(upcard, str | Integral) and upcard not in upcards:
            card = card_value(upcard)
            upcard = card_name(card) if card and card_name(card) in upcards else upcard
        return hand, upcard


def marked_in(frame: object) -> MarkedChart | None:
    """Return the index numbers of a chart that has some, if its codes are still as they were."""
    if not isinstance(frame, ChartFrame) or not (marked := frame._marked) or not marked.plays:
        return None
    codes = {(str(row), column_name(up)): code for (row, up), code in marked.chart.cells.items()}
    cells = ((hand, up, code) for up in frame.columns for hand, code in frame[up].items())
    return marked if all(codes.get((str(hand), up)) == code for hand, up, code in cells) else None


def _strip(mark: Mark) -> str:
    style = f"{_cell_style(mark.code)}; font-size: 85%; font-weight: bold"
    return f'<div style="{style}">{html.escape(str(mark))}</div>'


def _cell_style(cell: object) -> str:
    colour = CODE_COLOURS.get(str(cell).partition("<")[0])
    return f"background-color: {colour}; color: black; text-align: center" if colour else ""


def chart_frame(marked: MarkedChart) -> pd.DataFrame:
    header, *lines = chart_lines(marked.chart)
    hands = _in_order([line[0] for line in lines], header[0])
    codes = ChartFrame([line[1:] for line in lines], hands, _in_order(header[1:]))
    codes._marked = marked
    return _under(marked.rules, codes)


def hand(
    cards: CardsLike | int,
    up: int | str,
    rules: RulesLike = None,
    *,
    hole: int | str | None = None,
    removed: CardsLike = (),
    doubled: int = 0,
    free: bool = False,
) -> "pd.Series[float]":
    """Return the value of each legal action in initial bets, the best first.

    The best play is made after it. `cards` may also be a total, such as 16 or "soft 18", for the
    mean over the two cards that make it.

    `hole` is the dealer's other card, where that is exposed or was glimpsed.

    `removed` names other cards that are out of the shoe. Where the dealer has peeked by the time
    of the choice, the values take it as known that there is no natural. On a hand that has been
    `doubled` so many times, "double" is a redouble and "surrender" a rescue. A `free` hand is a
    split one whose bet the house put up.

    >>> hand(16, 10, "6D S17 DAS LS").round(3).to_dict()
    {'surrender': -0.5, 'hit': -0.535, 'stand': -0.54, 'double': -1.07}
    """
    game = as_rules(rules)
    values = action_values(cards, up, game, removed, doubled, free, hole).values
    actions = pd.Index([action.value for action in values], name="action")
    return _under(game, pd.Series(list(values.values()), actions, name="value"))


def hand_values(rules: RulesLike = None) -> pd.DataFrame:
    """Return the exact value of every legal action on the first two cards, off a fresh shoe.

    There is a row for each `hand`, `upcard` and `action`, with its `ev` as `hand` gives it, and
    whether it is the `best`. Hands are labelled as in a chart. A total is the mean over the cards
    that make it, weighted by how often they come, and leaves out the pairs.

    >>> values = hand_values("6D S17 DAS LS")
    >>> values.query("hand == 'hard 16' and upcard == 'T' and best").action.item()
    'surrender'
    """
    game = as_rules(rules)
    return hand_values_frame(two_card_values(game), game)


def hand_values_frame(found: Sequence[ActionValue], rules: Rules) -> pd.DataFrame:
    return _under(rules, in_game_order(_frame(found, ActionValue._fields), "hand", "upcard"))


def audit(
    strategy: StrategyLike, rules: RulesLike = None, *, sees_hole_card: float | str = 0
) -> pd.DataFrame:
    """List each cell in which a strategy plays otherwise than basic strategy, the dearest first.

    `cost` is what that cell alone adds to basic strategy's house edge, as a fraction of the bet.
    `sees_hole_card` is the share of rounds in which both players glimpse the hole card.

    >>> mistakes = cutcard.audit("never-split", "6D H17 DAS")
    >>> print(*mistakes.iloc[0][["hand", "upcard"]])
    pair A T
    """
    game = as_rules(rules_for(rules, strategy))
    glimpse = checked_glimpse(sees_hole_card, game)
    return mistakes_frame(mistakes(load_strategy(strategy), game, glimpse), game, glimpse)


def mistakes_frame(found: Sequence[Mistake], rules: Rules, glimpse: float = 0) -> pd.DataFrame:
    frame = _frame(found, Mistake._fields).astype({"cost": float})
    frame = _under(rules, in_game_order(frame, "hand", "upcard"))
    if glimpse:
        frame.attrs["sees_hole_card"] = glimpse
    return frame


def dealer_outcomes(rules: RulesLike = None) -> pd.DataFrame:
    """Return the chance of each final hand of the dealer's before any peek, for each upcard.

    >>> round(float(cutcard.dealer_outcomes("6D S17").loc["6", "bust"]), 2)
    0.42
    """
    game = as_rules(rules)
    chances = pd.DataFrame.from_dict(outcome_chances(game), orient="index")
    return _under(game, chances.set_axis(_in_order(chances.index)).rename_axis("upcard"))


def removal_effects(rules: RulesLike = None) -> pd.DataFrame:
    """Return what removing one card adds to the return of optimal play and of insurance.

    >>> cutcard.removal_effects("6D H17 DAS")["effect"].idxmax()
    '5'
    """
    game = as_rules(rules)
    effects = _frame(removals(game), Removal._fields).set_index("card")
    return _under(game, effects.set_axis(_in_order(effects.index, "card")))


def rule_effects(
    rules: RulesLike = None, *, changes: str | Iterable[str] | None = None
) -> pd.DataFrame:
    """Return what changing one of `rules` adds to the return of each game's basic strategy.

    `changes` are in the shorthand of rules, as in `["H17", "2D NDAS"]`. None is the usual ones.

    >>> print(f"{cutcard.rule_effects('6D').loc['6:5', 'effect']:.1%}")
    -1.4%
    """
    game = as_rules(rules)
    return variations_frame(variations(game, changes), game)


def variations_frame(found: Sequence[Variation], rules: Rules) -> pd.DataFrame:
    return _under(rules, _frame(found, Variation._fields).set_index("change"))


def _frame(records: Sequence[tuple[Any, ...]], columns: Sequence[str]) -> pd.DataFrame:
    return Frame(list(records), columns=list(columns))


def _in_order(names: Iterable[str], title: str | None = None) -> "pd.Index[Any]":
    return pd.Index(list(map(InGameOrder, names)), dtype=object, name=title)


def _under(rules: Rules, table: Table) -> Table:
    table.attrs["rules"] = str(rules)
    return table
