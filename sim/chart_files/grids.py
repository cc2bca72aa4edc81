"""This module finds the grids in a sheet.

A grid has labelled rows under a header of upcards, or of the dealer's two-card hands.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ..game.cards import ACE, CARDS, TEN, card_name, card_value
from ..game.view import DEALER_HANDS, HARD_HANDS, hand_column
from .cells import Cell, Cells, Worksheet, first_in
from .labels import (
    Axis,
    Heading,
    axes_in,
    full_axes,
    heading_in_name,
    read_heading,
    read_label,
    read_qualifier,
    upcards_in,
)
from .lines import HAND_COLUMN, Line, flag_positions, note_unread_columns, read_hand, rejoined
from .play_codes import EMPTY, NO, SURRENDERS, YES, definitions, fills_a_row, read_code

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
    overruled_by: Cell | None = None  # in a later row that gives its columns other upcards

    def leave_out(self, cells: Cells) -> None:
        for position, cell in cells.items():
            self.unread.setdefault(position, []).append(cell)


def hands_across(sheet: Worksheet) -> int:
    """Count how many more hands are labelled when the sheet is read by columns than by rows."""
    if _has_dealer_hands(sheet):
        return -1  # such a chart is never on its side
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
        self._by_dealer_hands = _has_dealer_hands(sheet)
        self.lines: list[Line] = []
        self.prose: list[Cells] = []
        self._sheet, self._notes = sheet, notes
        self._grids: list[_Grid] = []  # those still open, left to right
        self._headings: list[tuple[int, Heading]] = []  # since the last line, by position
        self._numbering = _row_numbers(sheet)
        self._flags = flag_positions(sheet.rows)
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
            note_unread_columns(grid.header, grid.unread, notes)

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
        else:
            for grid in self._grids:
                grid.overruled_by = grid.overruled_by or _other_upcard(grid.axis, row)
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
        hands = _dealer_hands_in(header) if self._by_dealer_hands else None
        for axis in [hands] if hands else axes_in(header):
            corner = [cell for at, cell in header.items() if left < at < axis.start]
            is_partial = bool(axis.missing) and not hands
            heading = self._heading_for(corner, left, axis, is_partial)
            if is_partial and not self._takes_partial(header, axis, heading):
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

    def _heading_for(
        self, corner: list[Cell], left: int, axis: Axis, is_partial: bool
    ) -> Heading | None:
        above = [heading for at, heading in self._headings if left < at <= axis.end]
        named = [heading for cell in corner if (heading := read_heading(cell.text))]
        if is_partial and heading_in_name(self._sheet.title) == "surrender":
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
        if len(plays) < 5 and self._explains_codes(row, beside, grid):
            return
        flags = self._flags & {*after, *self._columns_before(grid, grid.header)}
        heading, cell, unread = read_hand(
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
        if grid.overruled_by:
            raise grid.overruled_by.fault(
                "this header has only some upcards. Give it all from 2 to 10 and A, and leave"
                " empty the cells that don't apply."
            )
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

    def _explains_codes(self, row: Cells, beside: list[int], grid: _Grid) -> bool:
        """Tell whether a short row is a legend, such as "1, hit", and not a hand with few plays.

        A digit before nothing but plays is a code only in a chart whose cells hold digits.
        """
        within = {at: cell for at, cell in row.items() if at in beside or at in grid.axis.columns}
        codes = [
            code
            for code, meaning in definitions(within)
            if (not read_label(code) or len(code) == 1) and not fills_a_row(meaning.text)
        ]
        plays = [row[at].text for at in grid.axis.columns if at in row]
        if codes and codes[0].isdigit() and plays and all(map(read_code, plays)):
            return any(cell.text.isdigit() for line in self.lines for _, cell in line.cells)
        return bool(codes)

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
    """Return a row's cell for each upcard. An empty one is made up, so that it has a place."""
    filled = [row[position] for position in grid.axis.columns if position in row]
    throughout = filled[0] if len(filled) == 1 and fills_a_row(filled[0].text) else None
    runs_across = grid.header[grid.axis.start].row == grid.header[grid.axis.end].row

    def empty(upcard: Cell) -> Cell:
        crossing = (label.row, upcard.column) if runs_across else (upcard.row, label.column)
        return Cell("", label.sheet, *crossing)

    return [
        (upcard, throughout or row.get(position) or empty(grid.header[position]))
        for position, upcards in grid.axis.columns.items()
        for upcard in upcards
    ]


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


def _other_upcard(axis: Axis, row: Cells) -> Cell | None:
    """Return a cell that is under another upcard than it names, if the row is a short header."""
    named = {at: upcards_in(row[at].text) for at in axis.columns if at in row}
    if not all(named.values()) or len(set(named.values())) < len(named):
        return None
    return next((row[at] for at, cards in named.items() if cards != axis.columns[at]), None)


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


_FEWEST_HARD_HANDS = 12  # no header of upcards has so many


def _has_dealer_hands(sheet: Worksheet) -> bool:
    """Tell whether a sheet has a grid with the dealer's two-card hands across the top.

    An ordinary chart on its side has hands across the top too, but only upcards down the side.
    """
    totals, start = set(), 0
    for row in sheet.rows:
        if axis := _dealer_hands_in(row):
            start = axis.start
        else:
            labels = (read_label(cell.text) for at, cell in row.items() if at < start)
            totals |= {label for label in labels if label and label.values[0] > ACE}
    return len(totals) >= 3


def _dealer_hands_in(row: Cells) -> Axis | None:
    """Return the row as a header of the dealer's hands, if it is one.

    Bare numbers are hard totals, unless those are named as such. Then they are upcards.
    """
    if len(row) < _FEWEST_HARD_HANDS:
        return None
    labels = {at: label for at, cell in row.items() if (label := read_label(cell.text))}
    names_hard_totals = any(label.kind == "hard" for label in labels.values())
    columns = {}
    for at, (kind, values, *_) in labels.items():
        if kind == "pair" and values == (ACE,):
            kind, values = "soft", (12,)
        if kind == "pair" or values[1:]:
            return None
        if kind is None and names_hard_totals:
            columns[at] = card_value(row[at].text) or 0
        elif (column := hand_column(values[0], kind in ("soft", "s"))) in DEALER_HANDS:
            columns[at] = column
    found = set(columns.values())
    if 0 in found or len(found.intersection(HARD_HANDS)) < _FEWEST_HARD_HANDS:
        return None
    return Axis({at: (column,) for at, column in columns.items()})
