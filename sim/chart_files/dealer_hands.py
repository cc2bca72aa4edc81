"""This module finds a chart that has a column for each of the dealer's two-card hands."""

from dataclasses import replace

from ..game.cards import ACE, card_value
from ..game.view import DEALER_HANDS, HARD_HANDS, hand_column
from .cells import Cell, Cells, Worksheet, first_in
from .labels import read_heading, read_label
from .lines import Line
from .play_codes import is_play

_FEWEST_HARD_HANDS = 12  # no header of upcards has so many


def read_dealer_hands(sheet: Worksheet) -> tuple[list[Line], list[Cells]] | None:
    """Return the lines and the prose of such a chart, or None if the sheet holds another kind.

    An ordinary chart on its side has hands across the top too, but only upcards down the side.
    """
    found: list[tuple[Line, Cells, dict[int, int]]] = []  # each with its row and header
    prose: list[Cells] = []
    columns: dict[int, int] = {}
    section, heading = None, None
    for row in filter(None, sheet.rows):
        first, header = first_in(row), _header(row)
        beside = [cell for at, cell in row.items() if at < min(header or columns, default=0)]
        if header:
            columns, section = header, first
            heading = next(filter(None, (read_heading(cell.text) for cell in beside)), heading)
        elif beside and section and (label := read_label(beside[-1].text)):
            if not row.keys().isdisjoint(columns):
                found.append((Line(beside[-1], label, heading, section, []), row, columns))
        elif len(row) == 1 and read_heading(first.text):
            section, heading = first, read_heading(first.text)
        else:
            prose.append(row)
    totals = {line.cell.text for line, _, _ in found if line.label.values[0] > ACE}
    if len(totals) < 3:
        return None
    for row in prose:
        if sum(is_play(cell.text) for cell in row.values()) >= _FEWEST_HARD_HANDS:
            raise first_in(row).fault("this row of plays has no hand to its left.")
    return [
        replace(line, cells=_plays(row, header, line.cell)) for line, row, header in found
    ], prose


def _header(row: Cells) -> dict[int, int]:
    """Return the chart's column at each position of a header, or nothing for any other row.

    Bare numbers are hard totals, unless those are named as such. Then they are upcards.
    """
    if len(row) < _FEWEST_HARD_HANDS:
        return {}
    labels = {at: label for at, cell in row.items() if (label := read_label(cell.text))}
    names_hard_totals = any(label.kind == "hard" for label in labels.values())
    columns = {}
    for at, (kind, values, *_) in labels.items():
        if kind == "pair" and values == (ACE,):
            kind, values = "soft", (12,)
        if kind == "pair" or values[1:]:
            return {}
        if kind is None and names_hard_totals:
            columns[at] = card_value(row[at].text) or 0
        elif (column := hand_column(values[0], kind in ("soft", "s"))) in DEALER_HANDS:
            columns[at] = column
    is_header = len(set(columns.values()).intersection(HARD_HANDS)) >= _FEWEST_HARD_HANDS
    return columns if is_header and all(columns.values()) else {}


def _plays(row: Cells, columns: dict[int, int], label: Cell) -> list[tuple[int, Cell]]:
    """Return a row's cell in each column, and refuse a play that stands in none."""
    for at, cell in row.items():
        if at > min(columns) and at not in columns and is_play(cell.text):
            raise cell.fault(
                f"{cell.text!r} stands under no hand of the dealer's. Those are hard 4 to hard 20,"
                " and soft 12 to soft 20."
            )
    return [
        (column, row.get(at) or label._replace(text="", column=at + 1))
        for at, column in columns.items()
    ]
