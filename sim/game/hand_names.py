"""Names of hands and cards that sort as a chart lists them: hard 5 before hard 10, T before A."""

import re
from typing import TYPE_CHECKING

from .cards import CARDS, card_name

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ("", "hard", "soft", "pair")
_CARDS = {card_name(card): card for card in CARDS}
_NAME = re.compile(
    r"(?:(hard|soft|pair) )?([0-9]{1,2}|T|A)(?: with ([0-9]) cards)?( toward a bonus)?"
    r"( doubled)?( twice| 3 times)?( on a free bet)?"
)


class InGameOrder(str):
    """This name sorts in the game's order.

    A categorical column would sort too, but can't be joined to other text or take a new name.
    """

    __slots__ = ()

    def __lt__(self, other: str) -> bool:
        return _place(self) < _place(other)

    def __le__(self, other: str) -> bool:
        return _place(self) <= _place(other)

    def __gt__(self, other: str) -> bool:
        return _place(self) > _place(other)

    def __ge__(self, other: str) -> bool:
        return _place(self) >= _place(other)


def in_game_order(frame: "pd.DataFrame", *columns: str) -> "pd.DataFrame":
    """Return `frame` with names in these columns that sort, group and pivot in the game's order."""
    import pandas as pd  # which the command line goes without

    for column in columns:
        # pandas 3 would keep the names in pyarrow, where that is installed, and lose their order.
        kind = frame[column].dtype
        own = (
            pd.StringDtype("python", kind.na_value) if isinstance(kind, pd.StringDtype) else object
        )
        frame[column] = pd.Series(list(map(InGameOrder, frame[column])), frame.index, own)
    return frame


def _place(name: str) -> tuple[tuple[int, ...], str]:
    """Return the key by which a name sorts. What isn't a hand, such as a natural, comes last."""
    if not (match := _NAME.fullmatch(name)):
        return (99,), str(name)
    kind, value, size, bonus, doubled, times, free = match.groups("")
    special = bool(free), len(doubled + times), int(size or 0), bool(bonus)
    return (*special, _KINDS.index(kind), _CARDS.get(value) or int(value)), ""
