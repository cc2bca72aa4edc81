"""This module reads a player's own log of sessions, with a game, hours and a result in each row."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import NamedTuple

from ..betting.stakes import LARGEST_BANKROLL
from ..chart_files.cells import UNSAVED, Cell, Cells, Worksheet
from ..chart_files.sources import Source, name_of, table_readings
from ..errors import CutcardError, did_you_mean, warn
from ..quantities import plain
from .trip_file import MAX_HOURS, name_key

_COLUMNS = {"game": "games?", "hours": "hours?|hrs?", "result": "results?"}
_CURRENCY = re.compile(
    r"(?i)(?:\b[a-z]{1,2})?[$€£¥₹₽₩]|(?<![a-z])(?:usd|eur|gbp|cad|aud|nzd|chf|sek|nok|dkk|kr\.?)"
)
_SAME_CURRENCY = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£"}
_DOLLARS = "cad", "aud", "nzd"
_IN_BETS = re.compile(r"(?i)\b(units?|bets)\b")
_NOTES = re.compile(r"(?i)(note|comment|remark)s?")
_TOTAL = re.compile(r"\b(sub-?|grand )?(totals?|sum|average|mean)\b")
_TOTAL_LABEL = re.compile(r"(sub-?|grand )?totals?:?")  # a whole cell, which no note is taken for
_CLOCK = re.compile(r"(\d{1,5}) ?(?::|h|hrs?) ?([0-5]?\d)(?::([0-5]\d))? ?(?:m|mins?)?")
_HOURS_SIGN = re.compile(r" ?(?:h|hrs?|hours?)\.?$")
# The forms of a number, by its decimal mark. Thousands may be parted by the other mark.
_FORMS = {
    mark: re.compile(
        rf"(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d+|(?=\W\d))"
        rf"(?:[{mark}]\d*)?(?:e[-+]\d\d?)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


class LoggedSession(NamedTuple):
    game: str  # as the trip spells it
    hours: float
    result: float


class _Row(NamedTuple):
    game: str
    hours: Cell
    result: Cell


def read_log(source: Source, games: Sequence[str], currency: str = "") -> list[LoggedSession]:
    """Read a CSV file, a workbook or a DataFrame, whose rows are sessions of these games.

    `currency` is the trip's sign, if it has one, which the results must not contradict.
    """
    try:
        sheets = _sheets_with_header(source)
        # A session whose cells are all merged over several rows counts once.
        rows = list(dict.fromkeys(row for sheet in sheets for row in _rows(sheet, games)))
        if not rows:
            raise CutcardError(f"{name_of(source)} has no session under its header.")
        figures = Counter(cell for row in rows for cell in row[1:])
        if merged := [cell for cell, uses in figures.items() if uses > 1]:
            raise merged[0].fault("this merged cell would count twice. Give each row its own.")
        _check_one_currency([row.result for row in rows], currency)
        _check_units(sheets, currency)
        marks = _decimal_marks(list(figures))
        return [
            LoggedSession(row.game, _hours(row.hours, marks), _result(row.result, marks))
            for row in rows
        ]
    except CutcardError as error:  # the readers of sheets put their faults down to a strategy
        raise CutcardError(str(error)) from None


def _sheets_with_header(source: Source) -> list[Worksheet]:
    notes: list[str] = []
    for reading in table_readings(source, notes):
        if sheets := [sheet for sheet in reading if any(map(_header, sheet.rows))]:
            break
    else:
        raise CutcardError(
            f"{name_of(source)} has no row that names the columns game, hours and result. Give"
            " the columns those names, in a row above the sessions."
        )
    if len(sheets) > 1 and not re.search(r"(?i)\.xls[xm]#", name_of(source)):
        titles = ",".join(sheet.title for sheet in sheets)
        raise CutcardError(
            f"{name_of(source)} has several sheets that look like logs, and one may repeat another."
            f" Name those to read, as in {name_of(source)}#{titles}."
        )
    for note in notes:
        warn(note)
    return sheets


def _header(row: Cells) -> dict[str, list[int]] | None:
    """Return the positions of each of the three columns, if this row names them all."""
    names = {
        at: _CURRENCY.sub("", re.sub(r"\(.*\)|\[.*\]", "", cell.text)).strip(" :*#").lower()
        for at, cell in row.items()
    }
    found = {
        column: [at for at, name in names.items() if re.fullmatch(spelling, name)]
        for column, spelling in _COLUMNS.items()
    }
    return found if all(found.values()) else None


def _rows(sheet: Worksheet, games: Sequence[str]) -> Iterator[_Row]:
    known, places, names = {name_key(name): name for name in games}, list[int](), Cells()
    for row in sheet.rows:
        if header := _header(row):
            for column, (first, *others) in header.items():
                if any(row[other] is not row[first] for other in others):  # unless they are merged
                    raise row[others[-1]].fault(f"this is a second {column} column. Rename one.")
            places, names = [positions[0] for positions in header.values()], row
            continue
        if not places or not row:
            continue
        named, hours, result = map(row.get, places)
        game = (
            known.get(name_key(named.text)) or known.get(name_key(str(named.written)))
            if named
            else None
        )
        where = f"{sheet.name}, row {next(iter(row.values())).row}"
        if game is None:
            if _is_no_session(row, named, hours, result):
                continue
            if named is None:
                raise CutcardError(f"{where} names no game. Fill it in, or label the row Total.")
            advice = did_you_mean(named.text, games) or f" Its games are {', '.join(games)}."
            raise CutcardError(f"{where}: {named.text!r:.80} is not a game of the trip.{advice}")
        if any(_TOTAL_LABEL.fullmatch(cell.text.lower()) for cell in _labels(row, places)):
            continue  # it adds up that game's sessions
        if hours is None or result is None:
            if len({*row.values()}) == 1:  # it is a heading over that game's sessions
                continue
            raise CutcardError(f"{where} has no {'result' if hours else 'hours'}. Fill that in.")
        if sheet.separator == "," and _is_split_at_a_comma(row, places, names):
            raise CutcardError(
                f"{where} seems to have a number that its comma splits in two. Put it in quotes."
            )
        yield _Row(game, hours, result)


def _labels(row: Cells, places: list[int]) -> list[Cell]:
    """Return a row's cells that come before its last figure, but for its game."""
    return [cell for at, cell in row.items() if at != places[0] and at < max(places[1:])]


def _is_no_session(row: Cells, named: Cell | None, hours: Cell | None, result: Cell | None) -> bool:
    """Tell whether a row that names none of the games is a note or a total."""
    figures = [cell for cell in (hours, result) if cell and cell is not named]
    if not any(re.search(rf"\d|{UNSAVED}", cell.text) for cell in figures):
        return True
    if named:
        return bool(_TOTAL.match(named.text.lower()) or named.text.lower().endswith(" total"))
    labels = (cell.text for cell in row.values() if cell.column < max(c.column for c in figures))
    return any(_TOTAL.search(label.lower()) for label in labels)


def _is_split_at_a_comma(row: Cells, places: list[int], names: Cells) -> bool:
    """Tell whether a row of a CSV file has a number such as 1,250 or 2,5 without its quotes."""
    for place in places[1:]:
        rest = str(row[place + 1].written) if place + 1 in row else ""
        if not (digits := re.fullmatch(r"(\d{1,3})(\.\d\d?)?\)?", rest)):
            continue
        in_notes = place + 1 in names and _NOTES.fullmatch(names[place + 1].text)
        could_lead = re.fullmatch(r"\D*\d{1,3}", row[place].text)
        is_thousands = len(digits[1]) == 3 and (rest[0] == "0" or (in_notes and could_lead))
        if is_thousands or max(row) > max(names):
            return True
    return False


def _check_units(sheets: list[Worksheet], planned: str) -> None:
    """Check what the headers say of the results, as in "Result (€)" or "Result (units)"."""
    rows = (row for sheet in sheets for row in sheet.rows)
    names = [row[header["result"][0]] for row in rows if (header := _header(row))]
    _check_one_currency(names, planned)
    for name in names:
        if planned and _IN_BETS.search(name.text):
            raise name.fault(
                f"these are in betting units, and the trip in {planned}. Convert them."
            )


def _check_one_currency(cells: list[Cell], planned: str) -> None:
    first = None
    for cell in cells:
        if sign := _CURRENCY.search(cell.text):
            currency = _SAME_CURRENCY.get(sign[0].lower(), sign[0].lower())
            if currency != (first := first or currency):
                raise cell.fault(f"this is in {currency}, and others are in {first}. Convert it.")
            if planned not in ("$" if currency in _DOLLARS else currency):
                raise cell.fault(f"this is in {currency}, and the trip in {planned}. Convert it.")


def _signed_digits(cell: Cell) -> tuple[int, str]:
    """Part a cell's text into its sign and its digits, without any currency or unit."""
    text = plain(str(cell.written)).lower().removeprefix("=").strip("'\"")
    text = _HOURS_SIGN.sub("", _CURRENCY.sub("", text)).strip()
    if text == "-" and _CURRENCY.search(cell.text):  # an accountant's zero
        return 1, "0"
    if loss := re.fullmatch(r"\(-?(.*)\)|-(.*)|(.*[^,.])-", text):
        return -1, (loss[1] or loss[2] or loss[3] or "").strip()
    return 1, text.removeprefix("+").strip()


def _readings(cell: Cell) -> dict[str, float]:
    """Return the number in a cell of text, by each decimal mark under which it is one."""
    sign, digits = _signed_digits(cell)
    return {
        mark: sign * float(re.sub(rf"[^-+\de{mark}]", "", digits).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(digits)
    }


def _decimal_marks(cells: list[Cell]) -> set[str]:
    """Return the decimal marks that are shown by numbers which can be read in only one way."""
    readings = (_readings(cell) for cell in cells if isinstance(cell.written, str))
    return {mark for found in readings if len(found) == 1 for mark in found}


def _number(cell: Cell, what: str, marks: set[str]) -> float:
    if cell.text == UNSAVED:
        raise cell.fault(f"this is {UNSAVED}. Open the workbook in a spreadsheet, and save it.")
    if isinstance(cell.written, Real) and not isinstance(cell.written, bool):
        return float(cell.written)
    readings = _readings(cell)
    if not readings:
        raise cell.fault(f"can't read {cell.text!r:.40} as {what}.")
    if len({*readings.values()}) == 1:
        return next(iter(readings.values()))
    # Nobody logs money to three decimals, or a session of a thousand hours.
    likely = (max if what == "a result" else min)(readings, key=lambda mark: abs(readings[mark]))
    if marks == {likely} or (not marks and likely == "."):
        return readings[likely]
    if marks == {"."} and "." in str(cell.written):
        return readings["."]
    low, high = sorted(readings.values(), key=abs)
    raise cell.fault(
        f"{cell.written!r:.40} could be {low:g} or {high:g}. Write it without a mark for"
        " thousands, and with at most two decimals."
    )


def _result(cell: Cell, marks: set[str]) -> float:
    result = _number(cell, "a result", marks)
    if not abs(result) <= LARGEST_BANKROLL:
        raise cell.fault(f"a result must be within {LARGEST_BANKROLL:g}, not {result:g}.")
    return result


def _hours(cell: Cell, marks: set[str]) -> float:
    if isinstance(cell.written, datetime.timedelta):
        hours = cell.written.total_seconds() / 3600
    elif clock := _CLOCK.fullmatch(cell.text.lower()):
        hours = int(clock[1]) + int(clock[2]) / 60 + int(clock[3] or 0) / 3600
    else:
        hours = _number(cell, "hours", marks)
    if not 0 < hours <= MAX_HOURS:
        raise cell.fault(f"hours must be above 0 and at most {MAX_HOURS:,}, not {hours:g}.")
    return hours
