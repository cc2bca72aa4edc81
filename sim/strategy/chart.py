"""A strategy chart: a code for each hand and upcard."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..errors import StrategyError
from ..game.cards import CARDS, card_name
from ..game.hand import Action
from .situation import Situation, without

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


class Row(NamedTuple):
    """A line of a chart. One with a `size` replaces the plain row for hands of that many cards."""

    kind: Kind
    value: int  # the total, or the paired card
    size: int = 0

    def __str__(self) -> str:
        value = card_name(self.value) if self.kind == "pair" else self.value
        return f"{self.kind} {value}" + (f" with {self.size} cards" if self.size else "")


HARD_ROWS = tuple(Row("hard", total) for total in range(4, 22))
SOFT_ROWS = tuple(Row("soft", total) for total in range(12, 22))
PAIR_ROWS = tuple(Row("pair", card) for card in CARDS)
ROWS = HARD_ROWS + SOFT_ROWS + PAIR_ROWS


@dataclass(frozen=True)
class Chart:
    """`cells` maps a row and an upcard to a code. `notes` say what its reader assumed.

    With `fill`, basic strategy plays where there is no code, but splits no pair in `unsplit`.
    """

    cells: Mapping[tuple[Row, int], str]
    notes: tuple[str, ...] = field(default=(), compare=False)
    fill: bool = False
    unsplit: frozenset[tuple[Row, int]] = frozenset()

    @property
    def rows(self) -> list[Row]:
        """Hard, soft and pair rows in order, then those that depend on the number of cards."""
        order = {"hard": 0, "soft": 1, "pair": 2}
        present = {row for row, _ in self.cells}
        return sorted(present, key=lambda row: (row.size, order[row.kind], row.value))

    def __call__(self, situation: Situation) -> Action:
        """The chart's play. A pair that can't be split plays as its total."""
        spot = self.row_for(situation), situation.upcard
        code = self.cells.get(spot)
        if code is None and self.fill:
            return without(situation, [Action.SPLIT] if spot in self.unsplit else []).basic
        if code is None:
            raise StrategyError(f"The chart has no play for {situation}.")
        if not situation.rules.double_after_split:
            code = WITHOUT_DAS.get(code, code)
        # A split ace that isn't split again can only stand.
        return next((action for action in CODES[code] if action in situation.legal), Action.STAND)

    def row_for(self, situation: Situation) -> Row:
        if situation.pair and Action.SPLIT in situation.legal:
            return Row("pair", situation.pair)
        row = Row("soft" if situation.soft else "hard", situation.total)
        if situation.rules.charlie:
            sized = row._replace(size=situation.size)
            if (sized, situation.upcard) in self.cells:
                return sized
        return row

    def filling(self) -> dict[str, list[str]] | None:
        """What `to_dict` leaves out: that basic strategy fills in, and what it must not split."""
        unsplit = [f"{row} v {card_name(upcard)}" for row, upcard in sorted(self.unsplit)]
        return {"unsplit": unsplit} if self.fill else None

    def to_dict(self) -> dict[str, dict[str, dict[str, str]]]:
        """Codes by section, hand and upcard, as in `{"hard": {"16": {"T": "Rh"}}}`."""
        sections: dict[str, dict[str, dict[str, str]]] = {"hard": {}, "soft": {}, "pairs": {}}
        for row in self.rows:
            section: str = "pairs" if row.kind == "pair" else row.kind
            section += f" with {row.size} cards" if row.size else ""
            label = card_name(row.value) if row.kind == "pair" else str(row.value)
            sections.setdefault(section, {})[label] = {
                card_name(up): self.cells[row, up] for up in CARDS if (row, up) in self.cells
            }
        return sections
