"""Charts for the reader's tests, and the pieces to write them in other dialects."""

import csv
import io

import openpyxl

from cutcard.chart_files import read_chart
from cutcard.game.cards import CARDS, card_name
from cutcard.strategy.chart import ROWS, Row
from cutcard.strategy.loading import builtin_files

UPCARDS = [card_name(card) for card in CARDS]
PRINTED_PATH = builtin_files()["printed-h17"].with_suffix(".csv")
# Read without the reader, so that the two can disagree.
PRINTED = {
    row: line.split(",")[1:]
    for row, line in zip(ROWS, PRINTED_PATH.read_text().splitlines()[1:], strict=True)
}
HARD, SOFT, PAIRS = ([row for row in ROWS if row.kind == kind] for kind in ("hard", "soft", "pair"))


def cells_of(plays=PRINTED):
    return {(row, up): code for row in plays for up, code in zip(CARDS, plays[row], strict=True)}


def by_cards(row, between=","):
    """A label such as 16, A,7 or 8,8. Soft 12 has no such label."""
    if row.kind == "pair":
        return f"{card_name(row.value)}{between}{card_name(row.value)}"
    if row.kind == "soft":
        return "soft 12" if row.value == 12 else f"A{between}{row.value - 11}"
    return str(row.value)


def table(rows=ROWS, label=str, code=str, corner="hand", plays=PRINTED):
    return [[corner, *UPCARDS], *([label(row), *map(code, plays[row])] for row in rows)]


def without(*labels):
    return [row for row in ROWS if str(row) not in labels]


def changed(label, upcard, code):
    """The printed chart with one cell replaced."""
    rows = table()
    next(row for row in rows if row[0] == label)[1 + UPCARDS.index(upcard)] = code
    return rows


def yes_or_no(code):
    return {"P": "Y", "Ph": "Y/N", "Rp": "Rp"}.get(code, "N")


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def side_by_side(*tables, gap=1):
    height = max(map(len, tables))
    widths = [max(map(len, rows)) + gap for rows in tables]
    return [
        [
            cell
            for rows, width in zip(tables, widths, strict=True)
            for cell in [*(rows[at] if at < len(rows) else []), *[""] * width][:width]
        ]
        for at in range(height)
    ]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def as_aligned(rows):
    width = max(len(cell) for row in rows if len(row) > 2 for cell in row) + 2
    return "\n".join("".join(cell.ljust(width) for cell in row).rstrip() for row in rows)


def as_markdown(rows):
    lines = [f"| {' | '.join(row)} |" if len(row) > 1 else "".join(row) for row in rows]
    lines.insert(1, "|:--|--:|---|")
    return "\n".join(lines)


def as_workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([int(cell) if str(cell).isdigit() else cell or None for cell in row])
    return book


def read(folder, content, name="chart.csv", **options):
    """Read rows, text or a workbook from a file."""
    path = folder / name
    if isinstance(content, openpyxl.Workbook):
        path = path.with_suffix(".xlsx")
        content.save(path)
    else:
        path.write_text(content if isinstance(content, str) else as_csv(content), encoding="utf-8")
    return read_chart(path, **options)


def play(chart, label, upcard):
    kind, value = label.split()
    row = Row(kind, CARDS[UPCARDS.index(value)] if kind == "pair" else int(value))
    return chart.cells.get((row, CARDS[UPCARDS.index(upcard)]))
