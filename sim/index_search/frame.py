"""`Indices` is a list of indices as a DataFrame. The command line goes without it, and pandas."""

from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd

from ..errors import ResultError
from ..files import PathLike
from ..frames import Frame
from ..game.hand import in_game_order
from ..strategy.strategy import Strategy
from .found_indices import BY_COUNT_COLUMNS, IndexSet
from .index_list import IndexLine


class Indices(Frame):
    """`indices` returns this DataFrame.

    Its `strategy` and `save` go by the rows as they are now, so you may first select rows and round
    their indices.
    """

    _metadata: ClassVar[list[str]] = ["_found"]
    _found: IndexSet | None = None

    @property
    def strategy(self) -> Strategy:
        """This strategy is the count with these index plays, over basic strategy."""
        return index_set_of(self).strategy

    def save(self, path: PathLike) -> None:
        """Write `strategy` as a strategy file."""
        index_set_of(self).save(path)

    def by_count(self, play: str) -> pd.DataFrame:
        """Return what the play at or above an index gains on the one below, in bets on the hand.

        `play` is like "16 v T" or "insurance". Where a cell has several indices, it is the most
        valuable, unless an action is named: "stand 15 v T".
        """
        found = index_set_of(self)
        rows = found.by_count(found.named(play)[0])
        return pd.DataFrame(rows, columns=list(BY_COUNT_COLUMNS)).set_index("count")


def index_frame(found: IndexSet) -> Indices:
    plain = pd.DataFrame(found.rows(), columns=[*IndexLine._fields, "ramp"])
    frame = Indices(in_game_order(plain, "hand", "upcard"))
    frame._found, frame.attrs["rules"] = found, str(found.table.rules)
    return frame


def index_set_of(frame: object) -> IndexSet:
    """Return what the search found, with the lines that the frame has now."""
    if not isinstance(frame, Indices) or frame._found is None:
        raise ResultError("This needs what cutcard.indices returns, or some of its rows.")
    if lacking := [name for name in IndexLine._fields if name not in frame.columns]:
        raise ResultError(f"These indices have lost the column {lacking[0]}. Keep it.")
    rows = frame[list(IndexLine._fields)].to_numpy(object).tolist()
    return replace(frame._found, lines=[IndexLine(*map(_plain, row)) for row in rows])


def _plain(cell: Any) -> Any:
    if isinstance(cell, str):
        return str(cell)
    if pd.isna(cell):
        return None
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
