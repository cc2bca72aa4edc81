"""This module reads a listing, or long form, which has a row for each hand and upcard."""

import re
from collections.abc import Iterator
from functools import reduce

from ..game.cards import ACE, card_name
from ..strategy.chart import CODES
from .cells import Cell, Cells, Worksheet, first_in, text_of
from .labels import Heading, heads_a_grid, read_heading, read_label, read_qualifier, upcards_listed
from .lines import (
    HAND_COLUMN,
    REMARK_COLUMN,
    Line,
    flag_positions,
    flagged_kind,
    note_unread_columns,
    read_hand,
    rejoined,
    yes_or_no,
)
from .play_codes import EMPTY, NO, YES, definitions, read_code, splits

_UPCARD_COLUMN = re.compile(r"dealer|up.?card|^(?:up|vs?\.?|versus|against)$")
_PLAY_COLUMN = re.compile(r"action|play(?!er)|decision|move|strategy|code|choice|advice|recommend")
_CARD_COLUMN = re.compile("card|ace|split|sum|value|score")
_DECISION_COLUMN = re.compile(
    r"(?:(should|do|must|will)[ _-]?)?(split|double|surrender)(?:[ _]?(?:down|pair))?\??"
)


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
            and not REMARK_COLUMN.search(name)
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
    flags = flag_positions(rows)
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
    heading = reduce(_heading_after, prose, None)
    for row in rows:
        if [cell.text for cell in row.values()] == [cell.text for cell in header.values()]:
            continue
        if sheet.separator in (",", ";") and max(row) > max(header):
            row = _mended(row, hands, play_at)
        typed, cell, unread = read_hand(
            header, row, (at for at in hands if at in row or at in flags)
        )
        label = cell and read_label(cell.text)
        upcards = upcards_listed(row[upcard_at].text) if upcard_at in row else ()
        first = first_in(row)
        if not upcards and not (label and play_at in row and upcard_at in row):
            prose.append(row)
            heading, qualifier = _heading_after(heading, row), _last_qualifier([row]) or qualifier
            continue
        if not upcards:
            raise row[upcard_at].fault(
                f"{row[upcard_at].text!r:.60} is not an upcard. Write it like T, 2-6, 9/T/A or any."
            )
        if cell is None or label is None:
            raise first.fault("this row names no hand. Write it like hard 16, A,7 or 8,8.")
        inherits = typed is None and label.kind is None and heading not in (None, "hard")
        for at in unread:
            if inherits or (flagged_kind(header[at].text) and row[at].text[0].isalpha()):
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
    note_unread_columns(header, left_out, notes)
    return list(lines.values()), prose


def _heading_after(heading: Heading | None, row: Cells) -> Heading | None:
    """Return the kind of hand in force after a row of prose, which may be such as "Soft totals"."""
    found = None if any(definitions(row)) else read_heading(text_of(row))
    return None if found == "surrender" else found or heading


def _last_qualifier(rows: list[Cells]) -> str:
    texts = [cell.text for row in rows for cell in row.values()]
    return next((text for text in reversed(texts) if read_qualifier(text) is not None), "")


def _names_a_pair(text: str) -> bool:
    label = read_label(text)
    return (label.kind if label else read_heading(text)) == "pair"


def _is_marked(row: Cells, at: int) -> bool:
    return at in row and yes_or_no(row[at].text) == YES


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
        is_yes_or_no = all(yes_or_no(row[at].text) in (YES, NO, EMPTY) for row in rows if at in row)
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
