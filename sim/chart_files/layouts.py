"""This module finds the tables in a sheet, and makes a `Line` of each hand's plays.

A grid has a header of upcards with labelled rows below it. A listing, or long form, has a row for
each hand and upcard under named columns.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ..game.cards import ACE, CARDS, TEN, card_name, card_value
from ..strategy.chart import CODES
from .cells import Cell, Cells, Worksheet, first_in
from .labels import (
    Axis,
    Heading,
    Label,
    axes_in,
    cards_label,
    full_axes,
    heading_in_name,
    heads_a_grid,
    read_heading,
    read_label,
    read_qualifier,
    upcards_in,
    upcards_listed,
)
from .play_codes import (
    EMPTY,
    NO,
    SURRENDERS,
    YES,
    definitions,
    fills_a_row,
    is_play,
    read_code,
    splits,
)

HAND_COLUMN = re.compile(r"player|hand|total|type|kind|group|categ|section|class|hard|soft|pair")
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


class _HandCells(NamedTuple):
    """This is what a row's cells say about its hand, and which of them say nothing."""

    heading: Heading | None
    cell: Cell | None  # the one with the label
    unread: list[int]


def _read_hand(header: Cells, row: Cells, positions: Iterable[int]) -> _HandCells:
    """Read the hand at these positions of a row. A flag that the row leaves empty is false."""
    flags: dict[Heading, bool] = {}
    heading, unread = None, []
    named: list[tuple[str, Cell]] = []
    for at in (positions := list(positions)):
        column = header[at].text.lower() if at in header else ""
        text = row[at].text if at in row else "false"
        kind, mark = _flagged_kind(column), _yes_or_no(text)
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
    return _HandCells(heading, cell, unread)


def _flagged_kind(column: str) -> Heading | None:
    """Return the kind of hand that a true-or-false column such as "is_soft" marks."""
    kinds = [kind for kind, words in _FLAG_COLUMNS.items() if re.search(words, column.lower())]
    return kinds[0] if len(kinds) == 1 and not _TABLE_RULE.search(column.lower()) else None


def _flag_positions(rows: list[Cells]) -> set[int]:
    """Find the columns where some rows say yes and none names a hand."""
    cells = [(at, cell.text) for row in rows for at, cell in row.items()]
    labels = {at for at, text in cells if text not in _MARKS and read_label(text)}
    return {at for at, text in cells if _yes_or_no(text) == YES} - labels


def _leave_out(header: Cells, columns: dict[int, list[Cell]], notes: list[str]) -> None:
    """Note the columns that were not read, and refuse one that holds plays.

    A key beside a chart is no such column, since it names each play only once.
    """
    names = []
    for at, cells in sorted(columns.items()):
        names.append(name := header.get(at, cells[-1]).text)
        plays = [cell for cell in dict.fromkeys(cells) if is_play(cell.text)]
        repeats = len({cell.text for cell in plays}) < len(plays)
        if plays and (repeats or name.isdigit()) and not _REMARK_COLUMN.search(name.lower()):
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


def _yes_or_no(text: str) -> str | None:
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


_NO_HAND = re.compile(r"bj|black ?jack|natural|bust(?:ed)?|insur\w+")
_SIDE_TITLE = re.compile(r"(?i)player|your")
_MOST_UPCARDS_MISSING = 3  # from a row that is still taken for a header


@dataclass
class _Grid:
    axis: Axis
    header: Cells
    heading: Heading | None
    section: Cell
    unread: dict[int, list[Cell]] = field(default_factory=dict)  # the columns that are left out

    def leave_out(self, cells: Cells) -> None:
        for position, cell in cells.items():
            self.unread.setdefault(position, []).append(cell)


def hands_across(sheet: Worksheet) -> int:
    """Count how many more hands are labelled when the sheet is read by columns than by rows."""
    return _count_labelled_rows(sheet.transposed()) - _count_labelled_rows(sheet)


def _count_labelled_rows(sheet: Worksheet) -> int:
    count, starts = 0, []
    for row in _without_idle_columns(sheet.rows):
        if axes := full_axes(row):
            starts = [axis.start for axis in axes]
        else:
            labels = [position for position, cell in row.items() if read_label(cell.text)]
            count += sum(start in row and min(labels, default=start) < start for start in starts)
    return count


def _holds_plays(cells: list[Cell]) -> bool:
    """Tell whether the cells look like a row of a chart, which repeats its plays."""
    texts = [cell.text for cell in set(cells) if len(cell.text) < 3 or read_code(cell.text)]
    return len(texts) >= 7 and len(set(texts)) <= len(texts) - 3


class GridReader:
    """This reads a sheet's grids from the top into `lines`, and keeps all the rest as `prose`."""

    def __init__(self, sheet: Worksheet, notes: list[str]) -> None:
        self.lines: list[Line] = []
        self.prose: list[Cells] = []
        self._sheet, self._notes = sheet, notes
        self._grids: list[_Grid] = []  # those still open, left to right
        self._headings: list[tuple[int, Heading]] = []  # since the last line, by position
        self._numbering = _row_numbers(sheet)
        self._flags = _flag_positions(sheet.rows)
        self._opened: list[_Grid] = []
        self._qualifiers: Cells = {}  # the latest headings such as "Free hand"
        self._lines_above_qualifiers = 0
        for row in filter(None, _without_idle_columns(sheet.rows)):
            count = len(self.lines)
            self._read_row(dict(row))
            if len(self.lines) == count and not any(definitions(row)):
                self._note_qualifiers(row)
        for grid in self._opened:
            if any(grid.header[at].text == "1" for at in grid.axis.columns):
                notes.append("The upcard 1 is read as the ace.")
            _leave_out(grid.header, grid.unread, notes)

    def _note_qualifiers(self, row: Cells) -> None:
        """Keep a heading such as "Free hand" in force until the next of its sort.

        One that also names a kind, as "Free hard totals" does, ends at the next table's heading.
        """
        if found := {at: c for at, c in row.items() if read_qualifier(c.text) is not None}:
            self._qualifiers, self._lines_above_qualifiers = found, len(self.lines)
        elif len(self.lines) > self._lines_above_qualifiers and any(
            read_heading(cell.text) for cell in row.values()
        ):
            self._qualifiers = {
                at: cell for at, cell in self._qualifiers.items() if not read_heading(cell.text)
            }

    def _qualifier_of(self, grid: _Grid) -> str:
        left = max((g.axis.end for g in self._grids if g.axis.end < grid.axis.start), default=-1)
        over = (
            cell.text
            for at, cell in reversed(self._qualifiers.items())
            if at <= grid.axis.end and (at > left or not read_heading(cell.text))
        )
        return next(over, "")

    def _read_row(self, row: Cells) -> None:
        opened = self._open_grids(row)
        count = len(self.lines)
        for grid in self._grids:
            if grid not in opened:
                self._read_line(grid, row)
        if len(self.lines) > count and not any(definitions(row)):
            last = self._grids[-1]
            last.leave_out({at: cell for at, cell in row.items() if at not in last.axis.columns})
        if len(self.lines) > count or opened:
            self._headings = []
        if _holds_plays(list(row.values())):
            raise first_in(row).fault(
                "these plays have no header of upcards (2 to 10 and A) or no labels. Add a header"
                " row, and label each row with its hand, such as hard 16, A,7 or 8,8."
            )
        if row:
            self.prose.append(row)
            self._note_headings(row)

    def _open_grids(self, row: Cells) -> list[_Grid]:
        """Open a grid for each header in `row`, and take the header's cells out of it."""
        header, opened, left = dict(row), [], -1
        for axis in axes_in(header):
            corner = [cell for at, cell in header.items() if left < at < axis.start]
            heading = self._heading_for(corner, left, axis)
            if axis.missing and not self._takes_partial(header, axis, heading):
                continue
            for position in axis.columns:
                del row[position]
            grid = _Grid(axis, header, heading, header[axis.start])
            if axis.start == 0 and self._sheet.separator and not _columns_after(grid):
                # The header has no corner cell, so each upcard is one field short of its plays.
                grid.axis = Axis({at + 1: cards for at, cards in axis.columns.items()})
                grid.header = {at + 1: cell for at, cell in header.items()}
            opened.append(grid)
            left = axis.end
        for grid in opened:
            for position in self._columns_before(grid, row):
                row.pop(position, None)
            self._grids = [
                other
                for other in self._grids
                if other.axis.end < grid.axis.start or other.axis.start > grid.axis.end
            ]
        self._grids = sorted(self._grids + opened, key=lambda grid: grid.axis.start)
        self._opened += opened
        return opened

    def _heading_for(self, corner: list[Cell], left: int, axis: Axis) -> Heading | None:
        above = [heading for at, heading in self._headings if left < at <= axis.end]
        named = [heading for cell in corner if (heading := read_heading(cell.text))]
        if axis.missing and heading_in_name(self._sheet.title) == "surrender":
            above.insert(0, "surrender")
        return next(reversed(above + named), None)

    def _takes_partial(self, header: Cells, axis: Axis, heading: Heading | None) -> bool:
        """A surrender table may list only some upcards. Any other header needs them all."""
        if len(set(axis.columns.values())) < len(axis.columns) - 3:
            return False  # numeric codes
        if heading == "surrender" and not _holds_plays(list(header.values())):
            return all(min(cards) >= 7 for cards in axis.columns.values())
        if len(axis.missing) <= _MOST_UPCARDS_MISSING:
            missing = ", ".join(map(card_name, axis.missing))
            raise header[axis.start].fault(f"this header lacks the upcard {missing}. Add it.")
        return False

    def _note_headings(self, row: Cells) -> None:
        if any(definitions(row)):
            return
        for position, cell in row.items():
            # "Surrender, yes" states a rule of the table.
            answered = position + 1 in row and read_code(row[position + 1].text) in (YES, NO)
            if not answered and (heading := read_heading(cell.text)):
                self._headings.append((position, heading))
                grid = next((grid for grid in self._grids if position <= grid.axis.end), None)
                if grid:
                    grid.heading, grid.section = heading, cell

    def _columns_before(self, grid: _Grid, row: Cells) -> list[int]:
        """Return the positions left of a grid, up to a gap, that may hold a label or type."""
        ends = [other.axis.end for other in self._grids if other.axis.end < grid.axis.start]
        found: list[int] = []
        for position in range(grid.axis.start - 1, max(ends, default=-1), -1):
            if position in row:
                found.insert(0, position)
            elif found and position not in grid.header:
                break
        return found

    def _read_line(self, grid: _Grid, row: Cells) -> None:
        """Read the part of `row` that lies in `grid`, and take it out of the row."""
        if self._sheet.separator in (",", ";"):
            _rejoin_label(grid, row)
        beside = self._columns_before(grid, row)
        after = _columns_after(grid, row) if grid is self._grids[-1] else []
        beside += [position for position in after if position in row]
        plays = [row[position] for position in grid.axis.columns if position in row]
        if len(plays) < 5 and _explains_codes(row, beside, grid):
            return
        flags = self._flags & {*after, *self._columns_before(grid, grid.header)}
        heading, cell, unread = _read_hand(
            grid.header, row, sorted(at for at in {*beside, *flags} if at != self._numbering)
        )
        label = cell and read_label(cell.text)
        if cell is None or label is None:
            marks = {read_code(play.text) for play in plays}
            surrenders = grid.heading == "surrender" and beside and marks & {YES, *SURRENDERS}
            if _holds_plays(plays) or surrenders:
                self._skip_unlabelled(grid, row, beside, plays[0])
            return
        if heading and heading != grid.heading:
            grid.heading, grid.section = heading, cell
        if cell in plays or not (plays or (label.kind or grid.heading) == "pair"):
            return  # a title such as "H17"
        _check_width(grid, row, cell)
        cells, qualifier = _plays(grid, row, cell), self._qualifier_of(grid)
        for at in unread:
            if read_qualifier(row[at].text) is not None:
                qualifier = row[at].text
            elif not _SIDE_TITLE.match(row[at].text):
                grid.leave_out({at: row[at]})
        self.lines.append(Line(cell, label, grid.heading, grid.section, cells, qualifier))
        for position in (*beside, *grid.axis.columns):
            row.pop(position, None)

    def _skip_unlabelled(self, grid: _Grid, row: Cells, beside: list[int], play: Cell) -> None:
        if not beside:
            raise play.fault("these plays have no label. Name their hand, such as hard 16 or A,7.")
        cell = row[beside[-1]]
        if not _NO_HAND.fullmatch(cell.text.lower()):
            raise cell.fault(
                f"{cell.text!r:.60} is not a hand. Write it like 16, 17+, 5-8, soft 18, A,7 or 8,8."
            )
        self._notes.append(f"The row {cell.text!r} is left out: it is not a hand to play.")
        for position in (*beside, *grid.axis.columns):
            row.pop(position, None)


def _plays(grid: _Grid, row: Cells, label: Cell) -> list[tuple[int, Cell]]:
    filled = [row[position] for position in grid.axis.columns if position in row]
    throughout = len(filled) == 1 and fills_a_row(filled[0].text)
    plays = []
    for position, upcards in grid.axis.columns.items():
        above = grid.header[position]
        if above.row == grid.header[grid.axis.start].row == grid.header[grid.axis.end].row:
            empty = label._replace(text="", column=above.column)
        else:  # the upcards run down the sheet
            empty = label._replace(text="", row=above.row)
        cell = filled[0] if throughout else row.get(position, empty)
        plays += [(upcard, cell) for upcard in upcards]
    return plays


def _without_idle_columns(rows: list[Cells]) -> list[Cells]:
    """Return the rows without the numbers and cards of a header that have nothing under them.

    Programs write headers such as 1 to 13 and fill only the columns that they use, so it is the
    plays that show whether the ace is 1 or 11. If 1 to 13 are all filled, they are ace to king.
    """
    rows = list(rows)
    cards = [{upcards_in(cell.text) for cell in row.values()} - {()} for row in rows]
    headers = [number for number, named in enumerate(cards) if len(named) >= len(CARDS) - 1]
    for start, stop in pairwise([*headers, len(rows)]):
        below = (row for row in rows[start + 1 : stop] if len(row) > 4)
        filled = {at for row in below for at, c in row.items() if read_code(c.text) != EMPTY}
        header = {
            at: cell
            for at, cell in rows[start].items()
            if at in filled or not (cell.text.isdigit() or upcards_in(cell.text))
        }
        numbers = [at for at, cell in header.items() if cell.text.isdigit()]
        if [header[at].text for at in numbers] == list(map(str, range(1, 14))):
            header |= {at: header[at]._replace(text=card_name(TEN)) for at in numbers[TEN:]}
        if len(full_axes(header)) >= max(len(full_axes(rows[start])), 1):
            rows[start] = header
    return rows


def _columns_after(grid: _Grid, row: Cells | None = None) -> list[int]:
    """Return the positions to the right of the upcards that hold the hand or its type."""
    found = []
    for position in (grid.axis.end + 1, grid.axis.end + 2):
        name, cell = grid.header.get(position), (row or {}).get(position)
        typed = cell and cell.text.lower() in ("hard", "soft", "pair", "pairs")
        if typed or (name and HAND_COLUMN.search(name.text.lower())):
            found.append(position)
    return found


def _explains_codes(row: Cells, beside: list[int], grid: _Grid) -> bool:
    """Tell whether a short row is a legend, such as "1, hit", and not a hand that lacks plays."""
    within = {at: cell for at, cell in row.items() if at in beside or at in grid.axis.columns}
    return any(
        (not read_label(code) or len(code) == 1) and not fills_a_row(meaning.text)
        for code, meaning in definitions(within)
    )


def _rejoin_label(grid: _Grid, row: Cells) -> None:
    """Mend a row whose label, such as 8,8, was cut in two for want of quotes."""
    start, end = grid.axis.start, grid.axis.end
    while start - 1 in row and start in row and card_value(row[start].text[:2].strip(" +-/)")):
        mended = rejoined(row, start - 1)
        # Where codes look like cards, only an extra field shows that the label was cut.
        alike = any(card_value(row[at].text) for at in range(start + 2, end + 1) if at in row)
        if not read_label(mended[start - 1].text) or (alike and max(row) <= max(end, *grid.header)):
            return
        row.clear()
        row.update(mended)


def _check_width(grid: _Grid, row: Cells, label: Cell) -> None:
    """Refuse a play under no upcard, since the others may then be under the wrong ones."""
    for position in range(grid.axis.start, grid.axis.end + 2):
        cell = row.get(position)
        if cell is None or position in grid.header or cell.text == label.text:
            continue
        after = {at: other for at, other in row.items() if at >= position}
        numeric = cell.text.isdigit() and row.get(grid.axis.start, label).text.isdigit()
        if (read_code(cell.text) or numeric) and cell.text not in dict(definitions(after)):
            raise cell.fault(
                f"{cell.text!r} is under no upcard. The row {label.text!r} has too many plays."
            )


def _row_numbers(sheet: Worksheet) -> int | None:
    """Find a first column that only numbers the rows, as that of a saved DataFrame does."""
    first = min((min(row) for row in sheet.rows if row), default=0)
    texts = [row[first].text for row in sheet.rows if first in row and len(row) > 3]
    numbers = [int(text) for text in texts if re.fullmatch(r"[0-9]{1,5}", text)]
    counts = len(numbers) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    beside = sum(bool(read_label(row[first + 1].text)) for row in sheet.rows if first + 1 in row)
    beside += sum(bool(read_label(row[first + 2].text)) for row in sheet.rows if first + 2 in row)
    return first if counts and numbers[0] <= 1 and beside >= len(numbers) else None


_UPCARD_COLUMN = re.compile(r"dealer|up.?card|^(?:up|vs?\.?|versus|against)$")
_PLAY_COLUMN = re.compile(r"action|play(?!er)|decision|move|strategy|code|choice|advice|recommend")
_CARD_COLUMN = re.compile("card|ace|split|sum|value|score")
_DECISION_COLUMN = re.compile(
    r"(?:(should|do|must|will)[ _-]?)?(split|double|surrender)(?:[ _]?(?:down|pair))?\??"
)
_REMARK_COLUMN = re.compile(r"(?<![a-z])ev|expect|prob|rate|cost|count|reason|note|comment|remark")


def read_listing(sheet: Worksheet, notes: list[str]) -> tuple[list[Line], list[Cells]] | None:
    """Return the lines and the prose of a sheet in long form, or None for any other sheet."""
    if any(map(_is_of_a_grid, sheet.rows)):
        return None  # a grid, whatever its titles say
    for number, header in enumerate(sheet.rows):
        names = {at: cell.text.lower() for at, cell in header.items() if len(cell.text) < 30}
        upcards = [at for at, name in names.items() if _UPCARD_COLUMN.search(name)]
        plays = [at for at, name in names.items() if _PLAY_COLUMN.search(name)]
        hands = [
            at
            for at, name in names.items()
            if at not in upcards + plays
            and (HAND_COLUMN.search(name) or _CARD_COLUMN.search(name))
            and not _REMARK_COLUMN.search(name)
        ]
        if not (upcards and plays and hands and upcards != plays):
            continue
        for columns, what in (upcards, "upcard"), (plays, "play"):
            if len(columns) > 1:
                raise header[columns[1]].fault(
                    f"both {names[columns[0]]!r} and {names[columns[1]]!r} could hold the {what}."
                    " Keep one such column."
                )
        lines, prose = _read_rows(sheet, number, hands, upcards[0], plays[0], notes)
        return (lines, prose) if lines else None
    return None


def _is_of_a_grid(row: Cells) -> bool:
    return heads_a_grid(row) or sum(read_code(cell.text) in CODES for cell in row.values()) > 6


def _holds_kinds(rows: list[Cells], at: int) -> bool:
    """Tell whether a column holds the type of each hand, whatever its name."""
    texts = {row[at].text.lower() for row in rows if at in row}
    return "soft" in texts and all(map(read_heading, texts))


def _read_rows(
    sheet: Worksheet, number: int, hands: list[int], upcard_at: int, play_at: int, notes: list[str]
) -> tuple[list[Line], list[Cells]]:
    header, rows = sheet.rows[number], list(filter(None, sheet.rows[number + 1 :]))
    flags = _flag_positions(rows)
    hands = [at for at in header if at in hands or _holds_kinds(rows, at)]
    decisions = _decision_columns(header, rows, [*hands, upcard_at], play_at)
    hands = [at for at in hands if at not in decisions.values()]
    has_pair_rows = any("pair" in header[at].text.lower() for at in hands) or any(
        _names_a_pair(row[at].text) for row in rows for at in hands if at in row
    )
    lines: dict[tuple[Heading | None, str, str], Line] = {}
    sections: dict[Heading | None, Cell] = {}
    prose = sheet.rows[:number]
    qualifier = _last_qualifier(prose)
    left_out: dict[int, list[Cell]] = {}
    heading: Heading | None = None
    for row in rows:
        if [cell.text for cell in row.values()] == [cell.text for cell in header.values()]:
            continue
        if sheet.separator in (",", ";") and max(row) > max(header):
            row = _mended(row, hands, play_at)
        typed, cell, unread = _read_hand(
            header, row, (at for at in hands if at in row or at in flags)
        )
        label = cell and read_label(cell.text)
        upcards = upcards_listed(row[upcard_at].text) if upcard_at in row else ()
        first = first_in(row)
        if not upcards and not (label and play_at in row and upcard_at in row):
            prose.append(row)
            qualifier = _last_qualifier([row]) or qualifier
            continue
        if not upcards:
            raise row[upcard_at].fault(
                f"{row[upcard_at].text!r:.60} is not an upcard. Write it like T, 2-6, 9/T/A or any."
            )
        if cell is None or label is None:
            raise first.fault("this row names no hand. Write it like hard 16, A,7 or 8,8.")
        inherits = typed is None and label.kind is None and heading not in (None, "hard")
        for at in unread:
            if inherits or (_flagged_kind(header[at].text) and row[at].text[0].isalpha()):
                raise row[at].fault(
                    f"can't tell from {row[at].text!r:.60} what kind of hand this is. Write hard,"
                    " soft or pair, or TRUE or FALSE under such a name."
                )
        for at in row.keys() - ({upcard_at, play_at, *hands, *decisions.values()} - set(unread)):
            left_out.setdefault(at, []).append(row[at])
        above = next((header[at].text for at in hands if row.get(at) is cell), "")
        heading = typed or read_heading(above) or heading
        play = row.get(play_at, first._replace(text="", column=play_at + 1))
        marked = {word: _is_marked(row, at) for word, at in decisions.items()}
        if has_pair_rows and not marked.get("split"):
            marked.pop("split", None)  # An unmarked total then says nothing of its pair.
        for kind, hand, decided in _decided(heading, cell, play, marked):
            section, named = sections.setdefault(kind, hand), read_label(hand.text) or label
            line = Line(hand, named, kind, section, [], qualifier)
            line = lines.setdefault((kind, hand.text, qualifier), line)
            line.cells += [(upcard, decided) for upcard in upcards]
    for word, at in decisions.items():
        notes.append(f"The column {header[at].text!r} is read as saying when to {word}.")
    _leave_out(header, left_out, notes)
    return list(lines.values()), prose


def _last_qualifier(rows: list[Cells]) -> str:
    texts = [cell.text for row in rows for cell in row.values()]
    return next((text for text in reversed(texts) if read_qualifier(text) is not None), "")


def _names_a_pair(text: str) -> bool:
    label = read_label(text)
    return (label.kind if label else read_heading(text)) == "pair"


def _is_marked(row: Cells, at: int) -> bool:
    return at in row and _yes_or_no(row[at].text) == YES


def _decision_columns(
    header: Cells, rows: list[Cells], situation: list[int], play_at: int
) -> dict[str, int]:
    """Find the yes-or-no columns, such as should_split, that say when to take an action.

    Such a column has one answer for each hand and upcard. One named only "split" or "double" may
    instead say what is allowed, which shows where the play column names that action itself.
    """
    played = "".join(read_code(row[play_at].text) or "" for row in rows if play_at in row).upper()
    found = {}
    for at, name in header.items():
        if not (named := _DECISION_COLUMN.fullmatch(name.text.lower())):
            continue
        answers: dict[tuple[str, ...], set[bool]] = {}
        for row in rows:
            key = tuple(row[i].text if i in row else "" for i in situation if i != at)
            answers.setdefault(key, set()).add(_is_marked(row, at))
        is_yes_or_no = all(
            _yes_or_no(row[at].text) in (YES, NO, EMPTY) for row in rows if at in row
        )
        is_table_rule = named[2] != "split" and {False} not in answers.values()
        decides = named[1] or not (is_table_rule or str(read_code(named[2])) in played)
        if is_yes_or_no and decides and {True, False} not in answers.values():
            found[named[2]] = at
    return found


def _decided(
    heading: Heading | None, hand: Cell, play: Cell, marked: dict[str, bool]
) -> Iterator[tuple[Heading | None, Cell, Cell]]:
    """Yield the heading, hand and play of a row, once its yes-or-no columns have had their say.

    Where a total is marked for splitting, its pair is split and the total keeps the row's play.
    """
    label, code = read_label(hand.text), read_code(play.text) or EMPTY
    assert label
    kind = label.kind or heading
    # A play that names the action already needs no mark.
    surrender = "surrender/" if marked.get("surrender") and code[:1] != "R" else ""
    double = "double/" if marked.get("double") and code[:1] != "D" else ""
    split = play._replace(text=surrender + (play.text if splits(code) else "split"))
    if marked.get("split") and (kind == "pair" or splits(code)):
        yield "pair", hand, split
        return
    yield heading, hand, play._replace(text=surrender + double + play.text)
    if "split" in marked and kind != "pair":
        pairs = {12: ACE} if kind in ("soft", "s") else {2 * card: card for card in range(2, ACE)}
        cards = [card_name(pairs[total]) for total in label.values if total in pairs]
        if marked["split"] and (label.assumed or not cards):
            raise hand.fault(f"{hand.text!r} is marked for splitting, but no pair is that hand.")
        for card in [] if label.assumed else cards:
            pair = hand._replace(text=f"{card},{card}")
            yield "pair", pair, split if marked["split"] else play._replace(text="no split")


def _mended(row: Cells, hands: list[int], play_at: int) -> Cells:
    """Mend a row that is too long for want of quotes around a hand such as 8,8."""
    for at in hands:
        if at in row and at + 1 in row and read_label(row[at].text):
            label = read_label(rejoined(row, at)[at].text)
            # Only cards make one hand: 16,9,10 is a total and two upcards, and so is 11,2,3.
            if label and label.settled and row[at].text != "11":
                return rejoined(row, at)
    if play_at in row and not row[play_at].text.isalpha() and read_code(row[max(row)].text):
        raise row[play_at].fault('this row is too long. Put quotes around a list such as "9,T,A".')
    return row
