"""A chart has a code for each hand, against each upcard or each hand of the dealer's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal, NamedTuple, get_args

from ..errors import StrategyError
from ..game.cards import CARDS, card_name
from ..game.hand import Action, Hand
from ..game.round import outliner_for
from ..game.rules import Rules
from ..game.view import DEALER_HANDS, column_name
from .situation import DOUBLED, ON_A_FREE_BET, Situation, outline_in, without

Kind = Literal["hard", "soft", "pair"]

# Each code's actions in order of preference. Ph, Pd and Ps split only where DAS is allowed.
CODES: dict[str, tuple[Action, ...]] = {
    "H": (Action.HIT,),
    "S": (Action.STAND,),
    "Dh": (Action.DOUBLE, Action.HIT),
    "Ds": (Action.DOUBLE, Action.STAND),
    "P": (Action.SPLIT,),
    "Ph": (Action.SPLIT, Action.HIT),
    "Pd": (Action.SPLIT, Action.DOUBLE, Action.HIT),
    "Ps": (Action.SPLIT, Action.STAND),
    "Rh": (Action.SURRENDER, Action.HIT),
    "Rs": (Action.SURRENDER, Action.STAND),
    "Rp": (Action.SURRENDER, Action.SPLIT),
}
WITHOUT_DAS = {"Ph": "H", "Pd": "Dh", "Ps": "S"}
TOWARD_A_BONUS = " toward a bonus"


class Row(NamedTuple):
    """A row is one hand of a chart. It is special if it says more than a kind and a value."""

    kind: Kind
    value: int  # the total, or the paired card
    size: int = 0  # so many cards
    bonus: bool = False  # two cards of 6-7-8 or 7-7-7, where that has a bonus
    doubled: int = 0  # so many times
    free: bool = False  # a split hand whose bet the house put up

    @property
    def plain(self) -> "Row":
        return Row(self.kind, self.value)

    @property
    def qualifier(self) -> str:
        """Return the words that follow the total in the row's name. A plain row has none."""
        size = f" with {self.size} cards" if self.size else ""
        bonus, free = TOWARD_A_BONUS if self.bonus else "", ON_A_FREE_BET if self.free else ""
        return size + bonus + DOUBLED[self.doubled] + free

    @property
    def place(self) -> tuple[int, ...]:
        """This is the row's place in a chart. Every row comes after those that it falls back on."""
        kind = get_args(Kind).index(self.kind)
        return self.free, self.doubled, self.size, self.bonus, kind, self.value

    def __str__(self) -> str:
        value = card_name(self.value) if self.kind == "pair" else self.value
        return f"{self.kind} {value}{self.qualifier}"


def total_row(rules: Rules, hand: Hand, doubled: int = 0, free: bool = False) -> Row:
    """Return the most special row for a hand that isn't to be split.

    Its size counts only where a Charlie or a bonus does. Hands that are one card short of the
    longest that the rules tell apart play like all longer ones.
    """
    outliner = outliner_for(rules, doubled > 0)
    size, bonus = min(hand.size, outliner.longest - 1), hand.cards in outliner.kept_cards
    kind: Kind = "soft" if hand.soft else "hard"
    return Row(kind, hand.total, size if size > 2 else 0, bonus and hand.size == 2, doubled, free)


@cache
def fallbacks(row: Row) -> tuple[Row, ...]:
    """Return `row` and then those that stand in for it. A doubled row has only doubled ones."""
    rows = (
        Row(row.kind, row.value, size, bonus, doubled, free)
        for free in (row.free, False)
        for doubled in range(row.doubled, 0, -1) or [0]
        for size, bonus in ((row.size, row.bonus), (0, False))
    )
    return tuple(dict.fromkeys(rows))


def play_of(code: str, situation: Situation) -> Action:
    if not situation.rules.double_after_split:
        code = WITHOUT_DAS.get(code, code)
    # A split ace that isn't split again can only stand.
    return next((action for action in CODES[code] if action in situation.legal), Action.STAND)


HARD_ROWS = tuple(Row("hard", total) for total in range(4, 22))
SOFT_ROWS = tuple(Row("soft", total) for total in range(12, 22))
PAIR_ROWS = tuple(Row("pair", card) for card in CARDS)
ROWS = HARD_ROWS + SOFT_ROWS + PAIR_ROWS


@dataclass(frozen=True)
class Chart:
    """A chart's `cells` map a row and a column to a code. Its `notes` say what its reader assumed.

    With `fill`, basic strategy plays where there is no code, but splits no pair in `unsplit`.
    A chart that has no columns for the dealer's hands goes by the upcard, whatever else is seen.
    """

    cells: Mapping[tuple[Row, int], str]
    notes: tuple[str, ...] = field(default=(), compare=False)
    fill: bool = False
    unsplit: frozenset[tuple[Row, int]] = frozenset()
    # The index plays that a file had in its cells. Those cells hold the play for a count of 0.
    indices: tuple[str, ...] = ()
    rules: str | None = field(default=None, compare=False)  # of the frame that it was read from

    @property
    def rows(self) -> list[Row]:
        """The hard, soft and pair rows come in order, and then those for special hands."""
        return sorted({row for row, _ in self.cells}, key=lambda row: row.place)

    @cached_property
    def columns(self) -> tuple[int, ...]:
        """Return the upcards, the dealer's hands, or the one and then the other."""
        used = {column for _, column in self.cells}
        hands = () if used.isdisjoint(DEALER_HANDS) else DEALER_HANDS
        return (() if hands and used.isdisjoint(CARDS) else CARDS) + hands

    @cached_property
    def has_dealer_hands(self) -> bool:
        return self.columns != CARDS

    @cached_property
    def special_rows(self) -> list[Row]:
        return [row for row in self.rows if row.qualifier]

    def __call__(self, situation: Situation) -> Action:
        """Return the chart's play.

        A pair that can't be split plays as its total, and a doubled hand with no row stands.
        """
        spot = self.row_for(situation), self._column_for(situation)
        code = self.cells.get(spot)
        if code is None and self.fill:
            return without(situation, [Action.SPLIT] if spot in self.unsplit else []).basic
        if code is None and not situation.doubled:
            raise StrategyError(f"The chart has no play for {situation}.")
        return play_of(code or "S", situation)

    def actions_by_column(self, situation: Situation) -> dict[int, Action]:
        """Return the action on this hand in each column for which the chart has a code."""
        codes = dict.fromkeys(self.columns if situation.doubled and not self.fill else (), "S")
        for row in reversed(self._rows_for(situation)):
            codes |= self._codes_by_row.get(row, {})
        actions = {code: play_of(code, situation) for code in set(codes.values())}
        return {column: actions[code] for column, code in codes.items()}

    def row_for(self, situation: Situation) -> Row:
        """Return the row in which the situation is looked up."""
        *special, plainest = self._rows_for(situation)
        column = self._column_for(situation)
        return next((row for row in special if (row, column) in self.cells), plainest)

    def _column_for(self, situation: Situation) -> int:
        return situation.column if self.has_dealer_hands else situation.upcard

    def _rows_for(self, situation: Situation) -> tuple[Row, ...]:
        """Return the rows that could hold the situation's code, the most special first."""
        if situation.pair and Action.SPLIT in situation.legal:
            return fallbacks(Row("pair", situation.pair, free=situation.free))
        if self.special_rows or situation.doubled:
            hand = outline_in(situation)
            return fallbacks(total_row(situation.rules, hand, situation.doubled, situation.free))
        return (Row("soft" if situation.soft else "hard", situation.total),)

    @cached_property
    def _codes_by_row(self) -> dict[Row, dict[int, str]]:
        by_row: dict[Row, dict[int, str]] = {}
        for (row, column), code in self.cells.items():
            by_row.setdefault(row, {})[column] = code
        return by_row

    def filling(self) -> dict[str, list[str]] | None:
        """Return the pairs that basic strategy must not split, or None if it fills no gaps."""
        unsplit = [f"{row} v {column_name(column)}" for row, column in sorted(self.unsplit)]
        return {"unsplit": unsplit} if self.fill else None

    def to_dict(self) -> dict[str, dict[str, dict[str, str]]]:
        """Return the codes by section, hand and upcard, as in `{"hard": {"16": {"T": "Rh"}}}`."""
        sections: dict[str, dict[str, dict[str, str]]] = {"hard": {}, "soft": {}, "pairs": {}}
        for row in self.rows:
            section: str = "pairs" if row.kind == "pair" else row.kind
            section += row.qualifier
            label = card_name(row.value) if row.kind == "pair" else str(row.value)
            sections.setdefault(section, {})[label] = {
                column_name(column): self.cells[row, column]
                for column in self.columns
                if (row, column) in self.cells
            }
        return sections
