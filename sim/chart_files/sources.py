"""This module opens text files, workbooks, folders and DataFrames as sheets of cells.

A text file has fields between commas, semicolons, tabs or bars, or is lined up with spaces. In the
last case, a cell's position is the place on its line where it starts.
"""

import csv
import io
import os
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import CutcardError, StrategyError
from ..files import read_bytes, read_text
from .cells import (
    MAX_COLUMNS,
    MAX_ROWS,
    UNSAVED,
    Cell,
    Cells,
    Worksheet,
    cells_of,
    check_size,
    tidy,
)
from .labels import Axis, axes_in, full_axes, heads_a_grid, read_heading, read_label, upcards_in
from .lines import HAND_COLUMN
from .play_codes import read_code

if TYPE_CHECKING:
    import pandas as pd

_WORKBOOKS = (".xlsx", ".xlsm")
_IN_FOLDERS = (".csv", ".tsv", ".tab", ".txt", ".md", *_WORKBOOKS)
_UNREAD = (".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".png", ".jpg", ".jpeg", ".docx", ".json")


# The Cyrillic letter that looks like T is the Russian ace, but is also typed for a Latin T.
_RUSSIAN_T = re.compile(r"(?i)(?<![^\W\d_])\u0422{1,2}(?![^\W\d_])")

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
Respell: TypeAlias = Callable[[str], str]


def open_sheets(source: Source, notes: list[str], russian_t: str) -> tuple[list[Worksheet], bool]:
    """Return the sheets of a source, and whether they hold a Cyrillic T that may be a card.

    Each such letter is replaced by `russian_t`, which is "T" or "A".
    """
    found = []

    def respell(text: str) -> str:
        text, count = _RUSSIAN_T.subn(lambda letters: russian_t * len(letters[0]), text)
        found.append(count)
        return text

    if not isinstance(source, str | os.PathLike):
        return [_frame_sheet(source, respell)], any(found)
    try:
        return _path_sheets(Path(source), notes, respell), any(found)
    except CutcardError as error:
        raise StrategyError(str(error)) from None


def table_readings(source: Source, notes: list[str]) -> Iterator[list[Worksheet]]:
    """Yield the sheets of a table that is no chart. A text file is read with each separator."""
    if not isinstance(source, str | os.PathLike):
        yield [_frame_sheet(source, str)]
        return
    path = Path(source)
    if named_sheets(path) or path.suffix.lower() in (*_WORKBOOKS, *_UNREAD):
        yield _file_sheets(path, notes, str)
        return
    text = read_text(path)
    yield from ([_separated_sheet(text, path, separator)] for separator in _SEPARATORS)


def name_of(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "The DataFrame"


def _respelled(rows: Iterable[list[object]], respell: Respell) -> Iterator[list[object]]:
    return ([respell(value) if isinstance(value, str) else value for value in row] for row in rows)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOKS


def named_sheets(path: Path) -> tuple[Path, str] | None:
    """Part a path such as book.xlsx#Hard,Soft into the workbook and the sheets' names."""
    named = re.fullmatch(r"(.+?\.xls[xm])#(.*)", str(path), re.IGNORECASE)
    if named and os.path.isfile(named[1]) and not os.path.exists(path):  # noqa: PTH110, PTH113
        return Path(named[1]), named[2]
    return None


def has_sheets(book: Path, names: str) -> bool:
    try:
        _workbook_sheets(book, [], str, names)
    except NoSuchSheetError:
        return False
    return True


def _path_sheets(path: Path, notes: list[str], respell: Respell) -> list[Worksheet]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long)
        return _file_sheets(path, notes, respell)
    try:
        # A name that starts with ~$ is the lock file of a workbook that is open.
        files = [file for file in sorted(path.iterdir()) if not file.name.startswith((".", "~$"))]
        files = [file for file in files if file.suffix.lower() in _IN_FOLDERS and file.is_file()]
    except OSError as error:
        raise StrategyError(f"Can't read {path}: {error.strerror}.") from None
    if not files:
        raise StrategyError(f"The folder {path} has no file that ends in {', '.join(_IN_FOLDERS)}.")
    check_size(str(path), sheets=len(files))
    sheets: list[Worksheet] = []
    for file in files:
        sheets += _file_sheets(file, notes, respell)
        check_size(str(path), cells=sum(len(row) for sheet in sheets for row in sheet.rows))
    return sheets


def _file_sheets(path: Path, notes: list[str], respell: Respell) -> list[Worksheet]:
    path, names = named_sheets(path) or (path, None)
    if path.suffix.lower() in _UNREAD:
        raise StrategyError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    if is_workbook(path):
        return _workbook_sheets(path, notes, respell, names)
    return [_text_sheet(respell(read_text(path)), path)]


def _frame_sheet(frame: "pd.DataFrame", respell: Respell) -> Worksheet:
    """Lay a DataFrame out as it prints, with column names on top and the index on the left."""
    name = name_of(frame)
    check_size(name, *frame.shape, cells=frame.size)
    index, columns = frame.index, frame.columns
    # An index of plain numbers holds totals or upcards, unless it only counts the rows.
    counts_rows = (
        index.dtype.kind == "i"
        and index.name is None
        and (0 in index or any(HAND_COLUMN.fullmatch(str(name).lower()) for name in columns))
    )
    levels = [] if counts_rows else list(range(index.nlevels))
    rows: list[list[object]] = [
        [*(index.names[level] for level in levels), *columns.get_level_values(depth)]
        for depth in range(columns.nlevels)
    ]
    labels = [list(index.get_level_values(level)) for level in levels]
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows += [[*(label[number] for label in labels), *row] for number, row in enumerate(values)]
    return Worksheet(name, "", cells_of(name, _respelled(rows, respell)))


MAX_WORKBOOK_BYTES, MAX_UNPACKED_BYTES, MAX_XML_BYTES = 10_000_000, 20_000_000, 5_000_000
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class NoSuchSheetError(StrategyError):
    """The user named a sheet that the workbook lacks."""


def _workbook_sheets(
    path: Path, notes: list[str], respell: Respell, names: str | None
) -> list[Worksheet]:
    """Return the sheets that `names` lists, or else all that are visible."""
    packed = read_bytes(path, MAX_WORKBOOK_BYTES)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            return list(_archive_sheets(_unpacked(packed, path), path, notes, respell, names))
    except CutcardError:
        raise
    except Exception as error:  # a damaged workbook can fail in any layer: zip, XML or openpyxl
        raise StrategyError(
            f"{path} is damaged, or is not an xlsx workbook ({error!s:.100}). Save it again as"
            " xlsx or CSV."
        ) from None


def _unpacked(packed: bytes, path: Path) -> io.BytesIO:
    """Unpack the archive, so that no part can outgrow the size that it declares."""
    unpacked = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(packed)) as source, zipfile.ZipFile(unpacked, "w") as target:
        parts = source.infolist()
        tables = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        for group, limit in (parts, MAX_UNPACKED_BYTES), (tables, MAX_XML_BYTES):
            if sum(part.file_size for part in group) > limit:
                raise StrategyError(
                    f"{path} is too large when unpacked. The limit is {MAX_UNPACKED_BYTES / 1e6:g}"
                    f" MB, and {MAX_XML_BYTES / 1e6:g} MB without pictures."
                )
        for part in parts:
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise zipfile.BadZipFile("unknown compression")
            with source.open(part) as file:
                target.writestr(part.filename, file.read(part.file_size))
    return unpacked


def _archive_sheets(
    archive: io.BytesIO, path: Path, notes: list[str], respell: Respell, names: str | None
) -> Iterator[Worksheet]:
    # A reader gives either a formula or its value.
    reader, with_formulas = _reader(archive, data_only=True), _reader(archive, data_only=False)
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    titles = [sheet.title for sheet in reader.wb.worksheets]
    chosen = titles if names is None else _chosen_titles(names, titles, path)
    check_size(str(path), sheets=len(chosen))
    for title in chosen:
        name = f"{path}, sheet {title!r}"
        if names is None and reader.wb[title].sheet_state != "visible":
            notes.append(f"The hidden sheet {title!r} is left out.")
            continue
        values = _saved_values(reader.wb[title], with_formulas.wb[title], name)
        rows = cells_of(name, _respelled(values, respell))
        _spread_merged(rows, _MERGED.findall(reader.archive.read(parts[title])), name)
        unnamed = len(parts) == 1 and re.fullmatch(r"Sheet ?\d*", title)
        yield Worksheet(name, path.stem if unnamed else title, rows)


def _reader(archive: io.BytesIO, data_only: bool) -> Any:
    from openpyxl.reader.excel import ExcelReader  # it is slow to import

    # Read-only mode never builds the empty cells of a huge range, but it skips merged ranges.
    reader: Any = ExcelReader(archive, read_only=True, data_only=data_only, keep_links=False)
    reader.read()
    for sheet in reader.wb.worksheets:
        sheet.reset_dimensions()  # some programs record them wrongly
    return reader


def _chosen_titles(names: str, titles: list[str], path: Path) -> list[str]:
    known = {tidy(title).lower(): title for title in titles}
    wanted = [names] if tidy(names).lower() in known else names.split(",")
    for name in wanted:
        if tidy(name).lower() not in known:
            raise NoSuchSheetError(
                f"{path} has no sheet {name!r:.80}. It has {', '.join(map(repr, titles)):.500}."
            )
    return list(dict.fromkeys(known[tidy(name).lower()] for name in wanted))


def _saved_values(sheet: Any, with_formulas: Any, name: str) -> Iterator[list[object]]:
    """Yield a sheet's rows, without the empty cells that formatting leaves far beyond a chart."""
    slots = 0
    for cells, written in zip(sheet.rows, with_formulas.values, strict=True):
        slots += len(cells) + 1
        if slots > 2 * MAX_ROWS * MAX_COLUMNS:
            check_size(name, rows=slots)
        width = None if any(written[MAX_COLUMNS:]) else MAX_COLUMNS
        # A formula that was worked out as "" has no value either, but it has the type of a text.
        yield [
            UNSAVED if formula and cell.value is None and cell.data_type == "n" else cell.value
            for cell, formula in zip(cells[:width], written, strict=False)
        ]


def _spread_merged(rows: list[Cells], ranges: list[bytes], name: str) -> None:
    """Put a merged cell in each position that it covers."""
    from openpyxl.utils.cell import range_boundaries

    covered = 0
    for reference in ranges:
        left, top, right, bottom = (bound or 1 for bound in range_boundaries(reference.decode()))
        cell = rows[top - 1].get(left - 1) if top <= len(rows) else None
        if cell is None:
            continue
        positions = range(left - 1, min(right, MAX_COLUMNS))
        rows += [{} for _ in range(len(rows), min(bottom, MAX_ROWS))]
        for number in range(top - 1, min(bottom, MAX_ROWS)):
            covered += len(positions)
            check_size(name, cells=covered)
            rows[number] = dict(sorted((rows[number] | dict.fromkeys(positions, cell)).items()))


_SEPARATORS = "\t;,|"
_SAMPLED_LINES, _SAMPLED_LENGTH = 1_000, 1_000
_COLUMN_NAME = re.compile(r"(?i)hand|total|situation|dealer|upcard|play|action|index|count|\btc\b")
_BOX_WALLS = str.maketrans(dict.fromkeys("\u2502\u2503\u2551", "|"))


def _text_sheet(text: str, path: Path) -> Worksheet:
    """Read a text by whichever separator, or by the spaces, that leaves most cards and plays."""
    text = text.translate(_BOX_WALLS).rstrip()
    check_size(str(path), rows=text.count("\n"))
    lines = [line[:_SAMPLED_LENGTH] for line in text.split("\n") if line.strip()][:_SAMPLED_LINES]
    scores = {
        mark: _count_cards_and_plays([line.split(mark) for line in lines]) for mark in _SEPARATORS
    }
    separator = max(scores, key=lambda mark: (scores[mark], text.count(mark)))
    # Spaces also part the words of titles and labels, so they have to win by a margin.
    spaced = _count_cards_and_plays([line.split() for line in lines]) > 3 * scores[separator]
    if mark := _separator_of_list(lines):
        separator, spaced = mark, False
    if spaced or (separator == "\t" and _is_padded_with_tabs(lines)):
        return Worksheet(str(path), path.stem, _aligned_rows(text, str(path)), " ")
    return _separated_sheet(text, path, separator)


def _separated_sheet(text: str, path: Path, separator: str) -> Worksheet:
    name = str(path)
    return Worksheet(name, path.stem, cells_of(name, _fields(text, separator, name)), separator)


def _count_cards_and_plays(rows: list[list[str]]) -> int:
    """Count the fields that are a card or a play, in the rows that have several fields."""
    fields = Counter(field for row in rows if len(row) > 2 for field in row[:50])
    return sum(times for field, times in fields.items() if _is_card_or_play(tidy(field)))


def _is_card_or_play(text: str) -> bool:
    is_upcard = len(upcards_in(text)) == 1 and "," not in text
    return is_upcard or bool(read_code(text)) or (len(text) == 1 and text.isalnum())


def _separator_of_list(lines: list[str]) -> str | None:
    """Return the separator that a list's header uses, or None if the text is a grid.

    A list's fields, such as "16 vs 10" and "7,8,9", may hold more of another separator.
    """
    splittings = (line.split(mark)[:50] for line in lines for mark in (None, *_SEPARATORS))
    if any(heads_a_grid(cells_of("", [row])[0]) for row in splittings if len(row) > 3):
        return None
    for (number, line), mark in product(enumerate(lines), _SEPARATORS):
        names = sum(bool(_COLUMN_NAME.search(field)) for field in line.split(mark))
        if names > 1 and all(mark in below for below in lines[number + 1 : number + 3]):
            return mark
    return None


def _is_padded_with_tabs(lines: list[str]) -> bool:
    """Tell whether rows have more or fewer tabs to make up for the widths of their labels."""
    rows = [line.rstrip().split("\t") for line in lines]
    full = [row for row in rows if sum(bool(field.strip()) for field in row) > 10]
    same_fields = len({sum(bool(field.strip()) for field in row) for row in full}) == 1
    gaps = any(re.search(r"\S *\t\t", "\t".join(row[:3])) for row in full)
    return same_fields and gaps and len({len(row) for row in full}) > 1


def _fields(text: str, separator: str, name: str) -> Iterator[list[str]]:
    # The prose around a Markdown table may open a quote anywhere.
    quote = "\0" if separator == "|" else '"'
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            # An unclosed quote would swallow the rows after it without a word.
            is_unpaired = "".join(lines[line - 1 : reader.line_num]).count(quote) % 2
            swallowed = "".join(field.partition("\n")[2] for field in row).count(separator)
            if swallowed >= (2 if is_unpaired else 10):
                raise csv.Error("a quote is never closed")
            yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise StrategyError(f"{name}, row {line}: can't read this row: {error}.") from None


_WORD = re.compile(r"[^\s|]+")
_PHRASE = re.compile(r"[^\s|]+(?: [^\s|]+)*")
_COMMENT = re.compile(r"(?<=\S)\s+(?:#|//)\s.*")
_MARGIN = 1  # keeps a place for the labels, under a header that starts its line


def _aligned_rows(text: str, name: str) -> list[Cells]:
    lines = [_COMMENT.sub("", line.expandtabs()) for line in text.split("\n")]
    words, count = [], 0
    for number, line in enumerate(lines, 1):
        words.append(_cells_matching(_WORD, line, name, number))
        count += len(words[-1])
        check_size(name, cells=count)
    phrases = [_cells_matching(_PHRASE, line, name, number) for number, line in enumerate(lines, 1)]
    if not any(heads_a_grid(_numbered(row)) for row in words):
        return _columns_by_order(words, phrases)
    rows: list[Cells] = []
    header: Cells = {}
    axes: list[Axis] = []
    for by_word, by_phrase in zip(words, phrases, strict=True):
        if found := _header(by_word):
            header, axes = by_word, found
            rows.append(_joined(by_word, {at for axis in axes for at in axis.columns}))
        else:
            rows.append(_under_header(header, axes, by_word, by_phrase))
    return rows


def _cells_matching(pattern: re.Pattern[str], line: str, name: str, number: int) -> Cells:
    pieces = enumerate(islice(pattern.finditer(line), MAX_COLUMNS), 1)
    return {
        piece.start() + _MARGIN: Cell(text, name, number, column)
        for column, piece in pieces
        if (text := tidy(piece[0]))
    }


def _numbered(row: Cells) -> Cells:
    return dict(enumerate(row.values()))


def _header(words: Cells) -> list[Axis]:
    """Return the full runs of upcards on a line, or the short run of a surrender table."""
    if axes := full_axes(words):
        return axes
    others = [cell.text for cell in words.values() if not upcards_in(cell.text)]
    short = [axis for axis in axes_in(words) if min(map(min, axis.columns.values())) >= 7]
    return short if not others or read_heading(" ".join(others)) else []


def _columns_by_order(words: list[Cells], phrases: list[Cells]) -> list[Cells]:
    """Make a column of the nth field of each line, for text with no header of upcards."""
    widths = [len(row) for row in words]
    width = max(widths, key=lambda size: size * widths.count(size))
    rows = []
    for by_word, by_phrase in zip(words, phrases, strict=True):
        single_spaced = len(by_phrase) < 3 and len(by_word) >= width - 1
        cells = list((by_word if single_spaced else by_phrase).values())
        # A row of hands over a column of upcards needs no corner cell.
        cornerless = len(cells) > 5 and all(read_label(cell.text) for cell in cells)
        rows.append({at: cell._replace(column=at + 1) for at, cell in enumerate(cells, cornerless)})
    return rows


def _joined(words: Cells, kept: set[int]) -> Cells:
    """Keep the words at the positions in `kept`, and join each run of other words into a cell."""
    cells: Cells = {}
    start = None
    for position, cell in words.items():
        if position in kept or start is None:
            cells[position], start = cell, None if position in kept else position
        else:
            cells[start] = cells[start]._replace(text=f"{cells[start].text} {cell.text}")
    return cells


def _under_header(header: Cells, axes: list[Axis], words: Cells, phrases: Cells) -> Cells:
    """Return a line's cells, with each play moved to the position of its upcard."""
    if len(axes) == 1:
        columns = axes[0].columns
        after = sum(position > axes[0].end for position in header)
        for pieces in words, phrases:
            for extra in {0, after}:
                if row := _plays_in_order(list(pieces.values()), list(columns), extra):
                    return row
    if sum(" " in cell.text and bool(read_code(cell.text)) for cell in phrases.values()) > 1:
        words = phrases  # plays of several words, such as "double down"
    texts = [cell.text for cell in words.values()]
    starts_with_hand = any(read_label(" ".join(texts[:size])) for size in (1, 2))
    short = sum(len(text) < 4 or bool(read_code(text)) for text in texts)
    if not axes or not starts_with_hand or short < len(texts) * 0.7 or "=" in texts:
        return phrases if len(words) < 8 or short < len(texts) * 0.9 else words
    return _plays_by_position(header, axes, words)


def _plays_in_order(cells: list[Cell], columns: list[int], extra: int) -> Cells | None:
    """Read the cells as a label, a play for each upcard and `extra` more, if they fit that."""
    size = len(cells) - len(columns) - extra
    text = " ".join(cell.text for cell in cells[: max(size, 0)])
    plays = cells[size : size + len(columns)]
    if not read_label(text) or any(len(c.text) > 4 and not read_code(c.text) for c in plays):
        return None
    row = {0: cells[0]._replace(text=text)} | dict(zip(columns, plays, strict=True))
    return row | dict(enumerate(cells[size + len(columns) :], columns[-1] + 1))


def _plays_by_position(header: Cells, axes: list[Axis], words: Cells) -> Cells:
    """Give each play to the upcard that it stands under, in a row with gaps or several grids."""
    spans = {at: range(at, at + len(header[at].text)) for axis in axes for at in axis.columns}
    row: Cells = {}
    for start, cell in words.items():
        end = start + len(cell.text)
        above = [at for at, span in spans.items() if start < span.stop and span.start < end]
        within = any(axis.start < end and start < spans[axis.end].stop for axis in axes)
        if within and (len(above) != 1 or above[0] in row):
            raise cell.fault(
                f"can't tell which upcard {cell.text!r:.40} belongs to. Give the row one play for"
                " each upcard, or line its plays up under the header."
            )
        if not within and row and read_code(cell.text) and next(reversed(row)) in spans:
            raise cell.fault(f"{cell.text!r} is under no upcard. The row has too many plays.")
        row[above[0] if within else start] = cell
    return _joined(row, set(spans))
