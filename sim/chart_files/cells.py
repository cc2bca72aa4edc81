"""A sheet is a list of rows of cells, and each cell remembers where it came from."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import StrategyError
from ..quantities import plain

MAX_ROWS, MAX_COLUMNS, MAX_CELLS, MAX_SHEETS = 5_000, 200, 50_000, 30
UNSAVED = "a formula with no saved value"  # the text of such a cell
_MAX_CELL_LENGTH = 1_000
# Markdown emphasis, quotes, and the two ways of stopping a spreadsheet from seeing a date.
_WRAPPED = re.compile(r"""=?(\*\*|__|[*_`"'])(.*)\1|'(.+)""")
_DECIMAL = re.compile(r"-?[0-9]{1,4}(?:\.[0-9]+|(?:\.[0-9]+)?[eE]\+0[01])")


class Cell(NamedTuple):
    text: str
    sheet: str
    row: int  # counted from 1, as in the source
    column: int
    written: object = None  # the text or the number that the source held, before it was tidied

    @property
    def place(self) -> str:
        return f"{self.sheet}, row {self.row}, column {self.column}"

    def fault(self, cause: str) -> StrategyError:
        return StrategyError(f"{self.place}: {cause}")


Cells = dict[int, Cell]  # the cells of a row that aren't empty, by position, left to right


def first_in(row: Cells) -> Cell:
    return next(iter(row.values()))


def text_of(row: Cells, between: str = " ") -> str:
    """Return the text of a row, in which a merged cell comes once."""
    return between.join(cell.text for cell in dict.fromkeys(row.values()))


class Worksheet(NamedTuple):
    name: str  # for messages
    title: str  # the name of the file or tab, which may say what hands it holds
    rows: list[Cells]
    separator: str | None = None  # between the fields of a text file

    def transposed(self) -> "Worksheet":
        columns: dict[int, Cells] = defaultdict(dict)
        for number, row in enumerate(self.rows):
            for position, cell in row.items():
                columns[position][number] = cell
        return Worksheet(self.name, self.title, [columns[position] for position in sorted(columns)])


def tidy(value: object) -> str:
    """Return a value as plain text, without the markup that only changes how it looks."""
    text = "" if value is None else str(value)[:_MAX_CELL_LENGTH]
    if text.isascii() and text.isalnum():
        return text
    text = plain(text)
    if wrapped := _WRAPPED.fullmatch(text):
        text = (wrapped[2] or wrapped[3] or "").strip()
    if _DECIMAL.fullmatch(text) and float(text).is_integer():
        return str(int(float(text)))
    return text


def cells_of(name: str, values: Iterable[Iterable[object]]) -> list[Cells]:
    """Turn rows of values into rows of cells, and refuse a sheet that is too large."""
    rows: list[Cells] = []
    count = 0
    for number, row in enumerate(values, 1):
        cells = {}
        for position, value in enumerate(row):
            if value is not None and value != "" and (text := tidy(value)):
                cells[position] = Cell(text, name, number, position + 1, value)
                count += 1
                check_size(name, number, position + 1, count)
        if number <= MAX_ROWS:
            rows.append(cells)
    return rows


def unsaved_formulas(sheets: list[Worksheet]) -> list[str]:
    """Return a sentence for each sheet with formulas that no spreadsheet has worked out."""
    sentences = []
    for sheet in sheets:
        if cells := [cell for row in sheet.rows for cell in row.values() if cell.text == UNSAVED]:
            others = f", as have {len(cells) - 1} more cells" if cells[1:] else ""
            sentences.append(
                f"{cells[0].place} has {UNSAVED}{others}. To have formulas read, open the workbook"
                " in a spreadsheet and save it."
            )
    return sentences


def check_size(name: str, rows: int = 0, columns: int = 0, cells: int = 0, sheets: int = 0) -> None:
    for size, limit, unit in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells, MAX_CELLS, "filled cells"),
        (sheets, MAX_SHEETS, "sheets or files"),
    ):
        if size > limit:
            raise StrategyError(f"{name} is too large. The limit is {limit:,} {unit}.")
