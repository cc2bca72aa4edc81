"""A `Line` holds one hand's plays, and this module finds which hand that is.

The cells at the start of a row name the hand, but a bare 8 may be a total, a pair or A,8. The
line's heading, its plays and its neighbours then decide.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ..game.cards import ACE, card_value
from ..strategy.chart import ROWS, Kind, Row
from .cells import Cell, Cells
from .labels import Heading, Label, cards_label, heading_in_name, read_heading, read_label
from .play_codes import EMPTY, NO, YES, is_play, read_code, splits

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


@lru_cache(maxsize=4096)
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


_RELABEL = "Label the rows like hard 16, soft 18 or A,7, and pair 8 or 8,8."


def settle_hands(lines: list[Line], notes: list[str]) -> None:
    """Make every label name its kind and the values of chart rows."""
    _settle_doubled_digits(lines)
    for section in sections(lines):
        _apply_heading(section)
    _settle_s_prefix(lines, notes)
    _settle_unheaded(lines, notes)
    for section in sections(lines):
        _settle_pairs(_unsettled(section, "pair"), lines, notes)
        _settle_soft(_unsettled(section, "soft"), notes)
    for line in lines:
        if line.label.assumed:
            notes.append(f"In the row labels, {line.label.assumed}.")


def head_by_name(lines: list[Line], name: str) -> None:
    """Let the name of a file or tab be the heading of its only table, if the labels agree."""
    heading = heading_in_name(name)
    if not lines or lines[0].heading or len(sections(lines)) > 1:
        return
    others = {line.label.kind for line in lines if line.label.values != (ACE,)} - {None, "s"}
    if heading == "surrender" or others <= {heading}:
        for line in lines:
            line.heading = heading


def rows_of(label: Label) -> list[Row]:
    """Return the rows that a settled label covers. A hand such as hard 25 has none."""
    sizes, bonus, doubled, free = label.special
    if label.kind == "pair" and (bonus or doubled):
        return []
    return [
        Row(row.kind, row.value, size, bonus, doubled, free)
        for size in sizes
        for row in ROWS
        if row.kind == label.kind
        and (row.value in label.values or (row.value - label.values[0]) * label.reach > 0)
    ]


def sections(lines: Iterable[Line]) -> list[list[Line]]:
    grouped: dict[Cell, list[Line]] = {}
    for line in lines:
        grouped.setdefault(line.section, []).append(line)
    return list(grouped.values())


def _unsettled(lines: Iterable[Line], kind: str | None) -> list[Line]:
    return [line for line in lines if line.label.kind == kind and not line.label.settled]


def _values(lines: Iterable[Line]) -> list[int]:
    return [value for line in lines for value in line.label.values]


def _splits(lines: Iterable[Line]) -> bool:
    return any(splits(code) for line in lines if not line.label.surrender for code in line.codes)


def _has_kind(lines: Iterable[Line], kind: Kind) -> bool:
    return any(line.label.kind == kind and not line.label.surrender for line in lines)


def _give_kind(
    lines: Iterable[Line], kind: Kind, value: Callable[[int], int] | None = None
) -> None:
    """Give the lines a kind. With `value`, which maps the numbers written, settle them too."""
    for line in lines:
        line.label = line.label._replace(kind=kind)
        if value:
            values = tuple(map(value, line.label.values))
            line.label = line.label._replace(values=values, settled=True)


def _settle_doubled_digits(lines: list[Line]) -> None:
    """In a chart that writes 33 and 88, 22 is a pair too, and so is an 11 that is split."""
    if any(re.fullmatch(r"\D*([3-9])\1", line.cell.text) for line in lines):
        for line in _unsettled(lines, None) + _unsettled(lines, "pair"):
            if line.label.values == (22,):
                _give_kind([line], "pair", lambda _: 2)
            elif line.label.values == (ACE,) and _splits([line]):
                _give_kind([line], "pair", lambda _: ACE)


def _apply_heading(section: list[Line]) -> None:
    heading = section[0].heading
    if heading is None or heading == "surrender":
        return
    values = _values(_unsettled(section, None))
    # A title such as "Splits" over a whole chart is no heading of its hard totals.
    all_totals = {9, 13, 15} <= set(values) and not _splits(_unsettled(section, None))
    if heading == "hard" or not all_totals:
        _give_kind(_unsettled(section, None), heading)
    if heading == "soft" or (
        heading == "pair" and max(_values(_unsettled(section, "s")), default=0) <= ACE
    ):
        _give_kind(_unsettled(section, "s"), heading)
    if heading == "soft":
        pairs = [line for line in section if line.label.kind == "pair"]
        if _values(pairs) == [ACE] and not _splits(pairs):
            _give_kind(pairs, "soft", lambda _: 12)


def _settle_s_prefix(lines: list[Line], notes: list[str]) -> None:
    marked = _unsettled(lines, "s")
    low = [line for line in marked if min(line.label.values) <= ACE]
    _give_kind([line for line in marked if min(line.label.values) > ACE], "soft")
    if not low:
        return
    example = low[0].cell.text
    if _splits(low) and not _has_kind(lines, "pair"):
        _give_kind(low, "pair")
        notes.append(f"Rows such as {example!r} are read as pairs, since some of them split.")
    elif not _splits(low) and _has_kind(lines, "pair") and not _has_kind(lines, "soft"):
        _give_kind(low, "soft")
    else:
        raise low[0].cell.fault(f"{example!r} could be a soft hand or a pair to split. {_RELABEL}")


def _settle_unheaded(lines: list[Line], notes: list[str]) -> None:
    """Bare numbers are hard totals, unless their plays or their repetition say otherwise."""
    _give_kind([line for line in _unsettled(lines, None) if line.label.surrender], "hard")
    runs = [run for section in sections(_unsettled(lines, None)) for run in _runs(section)]
    for run in sorted(runs, key=lambda run: min(_values(run))):
        values, first, last = set(_values(run)), run[0].cell, run[-1].cell
        hard = {value for line in lines if line.label.kind == "hard" for value in line.label.values}
        span = f"The rows from {first.text!r} at {first.place} to {last.text!r}"
        like_soft = (
            values >= set(range(14, 19)) and min(values) >= 12 and not _has_kind(lines, "soft")
        )
        if _splits(run) and max(values) <= ACE and len(values) > 5 and not _has_kind(lines, "pair"):
            _give_kind(run, "pair")
            notes.append(f"{span} are read as pairs, since some of them split.")
        elif like_soft and 14 in hard:
            _give_kind(run, "soft")
            notes.append(f"{span} are read as soft totals, since the hard ones are elsewhere.")
        elif like_soft and any(code.startswith("D") for line in run for code in line.codes):
            raise first.fault(f"the rows from here could be hard or soft totals. {_RELABEL}")
        else:
            _give_kind(run, "hard")


def _runs(lines: list[Line]) -> list[list[Line]]:
    """Cut the lines into runs wherever their numbers stop counting up or down."""
    runs = [[lines[0]]]
    for before, line in pairwise(lines):
        old, new = before.label.values, line.label.values
        follows = min(new) == max(old) + 1 or max(new) == min(old) - 1
        follows |= {*old, *new} in ({1, 10}, {2, ACE})  # the ace goes at either end
        if follows and set(new).isdisjoint(_values(runs[-1])):
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _settle_pairs(pairs: list[Line], lines: list[Line], notes: list[str]) -> None:
    values = _values(pairs)
    if not values:
        return
    if max(values) <= ACE:
        if len(values) > 2 and not any(value % 2 for value in values):
            raise pairs[0].cell.fault(
                f"these pairs could be named by their card or by their total. {_RELABEL}"
            )
        _give_kind(pairs, "pair", lambda card: ACE if card == 1 else card)
        return
    for line in pairs:
        if any((value % 2 and value != ACE) or value > 22 for value in line.label.values):
            raise line.cell.fault(f"some pairs are named by card and some by total. {_RELABEL}")
    aces = {2, ACE, 22} & set(values) or any(
        line.label.kind == "pair" and line.label.settled and ACE in line.label.values
        for line in lines
    )
    if 12 in values and (values.count(12) > 1 or not aces):
        twelve = next(line for line in pairs if 12 in line.label.values)
        raise twelve.cell.fault(f"a pair named by its total, 12, is 6,6 or A,A. {_RELABEL}")
    _give_kind(pairs, "pair", lambda total: ACE if total in (2, ACE, 22) else total // 2)
    notes.append("Pairs are read as named by their total, so that 16 is 8,8.")


def _settle_soft(soft: list[Line], notes: list[str]) -> None:
    values = _values(soft)
    if not values or max(values) > ACE:
        return
    # Counted with the ace as one, A,2 to A,9 would run from 3 to 10, and A,10 would be 11.
    if 2 not in values or any(line.cell.text.endswith("11") for line in soft):
        raise soft[0].cell.fault(
            f"these soft hands could be named by their other card or by a total. {_RELABEL}"
        )
    _give_kind(soft, "soft", lambda card: 12 if card == ACE else ACE + card)
    notes.append("Soft hands are read as named by the card beside the ace, so that 7 is A,7.")
