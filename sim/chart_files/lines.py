"""A `Line` holds one hand's plays. This module also reads the cells of a row that name the hand."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..game.cards import ACE, card_value
from .cells import Cell, Cells
from .labels import (
    Heading,
    Label,
    cards_label,
    read_heading,
    read_label,
)
from .play_codes import (
    EMPTY,
    NO,
    YES,
    is_play,
    read_code,
)

HAND_COLUMN = re.compile(r"player|hand|total|type|kind|group|categ|section|class|hard|soft|pair")
REMARK_COLUMN = re.compile(r"(?<![a-z])ev|expect|prob|rate|cost|count|reason|note|comment|remark")
_INITIALS: dict[str, Heading] = {"h": "hard", "s": "soft", "p": "pair"}
_FLAG_COLUMNS: dict[Heading, str] = {
    "hard": "hard",
    "soft": r"soft|usable|(?<![a-z])ace",
    "pair": "pair|split",
}
_TABLE_RULE = re.compile("17|after|resplit")  # as in "hit_soft_17" and "double_after_split"
_MARKS = {"0": NO} | dict.fromkeys(("1", "x", "X", "\u2713", "\u2714"), YES)


@dataclass
class Line:
    """A line holds a hand's plays. Lines that share a `section` stand under one `heading`."""

    cell: Cell  # the one with the label
    label: Label
    heading: Heading | None
    section: Cell
    cells: list[tuple[int, Cell]]  # by upcard
    qualifier: str = ""  # a heading such as "Free hand" that the line stands under
    codes: list[str] = field(default_factory=list)  # one for each of `cells`, once read
    ends_short: bool = False  # a field may have been dropped, which would move all those after it


class HandCells(NamedTuple):
    """This is what a row's cells say about its hand, and which of them say nothing."""

    heading: Heading | None
    cell: Cell | None  # the one with the label
    unread: list[int]


def read_hand(header: Cells, row: Cells, positions: Iterable[int]) -> HandCells:
    """Read the hand at these positions of a row. A flag that the row leaves empty is false."""
    flags: dict[Heading, bool] = {}
    heading, unread = None, []
    named: list[tuple[str, Cell]] = []
    for at in (positions := list(positions)):
        column = header[at].text.lower() if at in header else ""
        text = row[at].text if at in row else "false"
        kind, mark = flagged_kind(column), yes_or_no(text)
        if kind and mark in (YES, NO) and not (text.isdigit() and "rank" in column):
            flags[kind] = flags.get(kind) or mark == YES
        elif mark == EMPTY or at not in row:
            continue
        elif read_label(text):
            named.append((column, row[at]))
        elif typed := read_heading(text) or (len(positions) > 1 and _INITIALS.get(text.lower())):
            heading = typed
        else:
            unread.append(at)
    cell = _one_label(named)
    soft = flags.get("soft", not flags.get("hard", True))
    if cell and soft and flags.get("hard"):
        raise cell.fault("this hand is marked as both hard and soft.")
    if cell and soft and flags.get("pair") and cell.text in ("2", "12", "22"):
        cell = cell._replace(text="A,A")
    if flags:
        heading = "pair" if flags.get("pair") else "soft" if soft else heading or "hard"
    return HandCells(heading, cell, unread)


def flagged_kind(column: str) -> Heading | None:
    """Return the kind of hand that a true-or-false column such as "is_soft" marks."""
    kinds = [kind for kind, words in _FLAG_COLUMNS.items() if re.search(words, column.lower())]
    return kinds[0] if len(kinds) == 1 and not _TABLE_RULE.search(column.lower()) else None


def flag_positions(rows: list[Cells]) -> set[int]:
    """Find the columns where some rows say yes and none names a hand."""
    cells = [(at, cell.text) for row in rows for at, cell in row.items()]
    labels = {at for at, text in cells if text not in _MARKS and read_label(text)}
    return {at for at, text in cells if yes_or_no(text) == YES} - labels


def note_unread_columns(header: Cells, columns: dict[int, list[Cell]], notes: list[str]) -> None:
    """Note the columns that were not read, and refuse one that holds plays.

    A key beside a chart is no such column, since it names each play only once.
    """
    names = []
    for at, cells in sorted(columns.items()):
        names.append(name := header.get(at, cells[-1]).text)
        plays = [cell for cell in dict.fromkeys(cells) if is_play(cell.text)]
        repeats = len({cell.text for cell in plays}) < len(plays)
        if plays and (repeats or name.isdigit()) and not REMARK_COLUMN.search(name.lower()):
            raise plays[0].fault(
                f"{plays[0].text!r} is a play, but its column ({name!r:.40}) is for no upcard."
                " Name the column like 10 or A, call it Notes, or delete it."
            )
    if names:
        notes.append(f"These columns are left out: {', '.join(names):.200}.")


def rejoined(row: Cells, at: int) -> Cells:
    """Make a label such as 8,8 whole again, after a comma cut it in two at this position."""
    mended = {position - (position > at): cell for position, cell in row.items()}
    return mended | {at: row[at]._replace(text=f"{row[at].text},{row[at + 1].text}")}


def yes_or_no(text: str) -> str | None:
    return _MARKS.get(text) or read_code(text)


def _one_label(named: list[tuple[str, Cell]]) -> Cell | None:
    cards = [cell for column, cell in named if "card" in column and card_value(cell.text)]
    if len(cards) == 2:
        return cards[0]._replace(text=f"{cards[0].text},{cards[1].text}")
    if len(named) < 2:
        return named[0][1] if named else None
    for column, cell in named:
        if "pair" in column and (card := card_value(cell.text)):
            return cell._replace(text="A,A" if card == ACE else f"{card},{card}")
    (_, first), (_, second) = named[-2:]
    labels = read_label(first.text), read_label(second.text)
    assert labels[0]
    assert labels[1]
    label = cards_label(labels[0], labels[1])
    if label is None or len(named) > 2:
        raise second.fault(
            f"both {first.text!r} and {second.text!r} could name the hand. Keep one such column."
        )
    return first if label == labels[0] else second
