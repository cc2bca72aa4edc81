"""The columns of an index list, known by their names or by what they hold."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ...errors import RulesError, StrategyError, warn
from ...game import shorthand
from ...game.cards import card_name
from ..chart import CODES
from ..plays import INSURE, parse_index
from .cells import Cell, Cells, Worksheet, unsaved_formulas
from .labels import Special, read_label, upcards_listed
from .layouts import rejoined
from .play_codes import DOUBLE, EMPTY, NO, SURRENDER, YES, names_action, read_code
from .sources import path_sheets

NEEDED = "An index list has the columns hand, upcard, play and index, or hands such as 16 v T."
_ROLES = {
    "hand": r"(?:player'?s?|your)?(?: ?(?:hand|total))?",
    "upcard": r"(?:dealer'?s?)?(?: ?up)?(?: ?card)?|vs?\.?|against",
    "play": r"at or above|(?:deviation |index )?(?:action|play)|decision|deviation",
    "below": r"below|else|otherwise",
    "basic": r"(?:basic|normal|default)(?: strategy)?(?: action| play)?",
    "rules": r"rules?|under",
    "remark": r"notes?|comments?|remarks?|description|name|rank|order|group|list|source|id|#|no\.?",
}
_INDEX_WORD = re.compile(r"\b(?:index|count|[tr]c|threshold)\b")
_INDEX_FILLER = re.compile(r"\b(?:true|running|number|hi lo)\b")
_MATCHUP = re.compile(
    r"(?:(?P<before>hit|stand|double(?: down)?|split|surrender) (?:on )?)?"
    r"(?P<hand>.+?)(?: |(?<=[\dat]))(?:vs?\.?|versus|against) ?(?P<upcard>(?:dealer )?[\dtjqka].*?)"
    r"(?:[ :(]+(?P<after>hit|stand|double(?: down)?|split|surrender)\)?)?"
)


class IndexColumns(NamedTuple):
    header: Cells
    roles: dict[str, int]  # with no upcard among them, the hand's cell has it
    indices: dict[int, str]  # the rules that each column of indices is for


def read_matchup(text: str) -> dict[str, str] | None:
    """The hand, upcard and play of a cell such as "16 vs 10" or "split T,T v 5"."""
    parts = _MATCHUP.fullmatch(text.lower()) if len(text) < 60 else None
    if not parts or (parts["before"] and parts["after"]):
        return None
    play = parts["before"] or parts["after"] or ""
    return {"hand": parts["hand"], "upcard": parts["upcard"], "play": play}


def header_numbers(rows: list[Cells]) -> list[int]:
    """The rows that name a hand and an upcard, or else an index above cells such as 16 v T."""
    candidates = [number for number, row in enumerate(rows) if _names_both(row) or _has_index(row)]
    return [
        start
        for start, stop in pairwise([*candidates, len(rows)])
        if _names_both(rows[start]) or _matchup_position(rows[start + 1 : stop]) is not None
    ]


def read_header(header: Cells, rows: list[Cells]) -> IndexColumns:
    matchups = None if _names_both(header) else _matchup_position(rows)
    roles: dict[str, int] = {} if matchups is None else {"hand": matchups}
    indices: dict[int, str] = {}
    for position, cell in header.items():
        if position == matchups:
            continue  # whatever its name: hand, play, situation
        role, rules = _role(cell), _rules_of_index(cell)
        if _name(cell) == "crossing":  # in a list, its column `below` would overrule other plays
            raise cell.fault("to play the indices that cutcard found, save them as FILE.toml.")
        if role is None and rules is None:
            raise cell.fault(
                f"{cell.text!r:.60} is not a known column. {NEEDED} It may have below, rules and"
                " notes."
            )
        if (role in roles and role != "remark") or rules in indices.values():
            raise cell.fault(f"{cell.text!r} repeats another column. Keep one of them.")
        if role:
            roles[role] = position
        else:
            indices[position] = rules or ""
    if not indices or ("play" not in roles and matchups is None):
        lacking = "play" if indices else "index"
        raise next(iter(header.values())).fault(f"there is no {lacking} column. {NEEDED}")
    return IndexColumns(header, roles, indices)


def _name(cell: Cell) -> str:
    return " ".join(re.sub(r"[_()-]", " ", cell.text.lower()).split())


def _role(cell: Cell) -> str | None:
    name = _name(cell)
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, name)), None)


def _rules_of_index(cell: Cell) -> str | None:
    """The H17 of "true count (H17)". None if the column is not one of indices."""
    rules, named = _INDEX_WORD.subn("", _INDEX_FILLER.sub("", _name(cell)))
    rules = " ".join(rules.upper().split())
    try:
        return rules if named and (not rules or shorthand.read(rules)) else None
    except RulesError:
        return None


def _names_both(row: Cells) -> bool:
    return {"hand", "upcard"} <= {_role(cell) for cell in row.values()}


def _has_index(row: Cells) -> bool:
    return len(set(row.values())) > 1 and any(_rules_of_index(c) is not None for c in row.values())


def _matchup_position(rows: list[Cells]) -> int | None:
    """The leftmost column of matchups, since a comma may push the end of one into the next."""
    positions = (
        position
        for row in rows
        for position, cell in row.items()
        if len(set(row.values())) > 1
        and (parts := read_matchup(cell.text))
        and read_label(parts["hand"])
    )
    return min(positions, default=None)


_INSURANCE = re.compile(r"(?:take |buy )?insur(?:e|ance)")
_ABOUT_A_PLAY = re.compile(r"\d (?:vs?|at)\b|insur", re.IGNORECASE)
_INDEX = re.compile(
    r"(?:(?:at )?(?:tc|rc|true count|count) ?)?(?P<sign>>=|<=|<)? ?"
    r"(?P<count>[+-]? ?[0-9]{1,4})(?:[.,]0+)?"
    r"(?:(?P<up> ?\+| (?:or|and) (?:more|above|higher|up))"
    r"|(?P<down> (?:or|and) (?:less|below|lower)))?"
)
_WORDS = {code: str(actions[0]) for code, actions in CODES.items()}
_WORDS |= {DOUBLE: "double", SURRENDER: "surrender"}


def read_indices(path: Path) -> list[str]:
    """The plays of an index list, as sentences such as "stand hard 16 v T at 0, else hit"."""
    notes: list[str] = []
    sheets = path_sheets(path, notes)
    sentences: dict[object, tuple[str, Cell]] = {}
    for sentence, first in _listed(sheets, path, notes):
        try:
            play = parse_index(sentence)
        except StrategyError as error:
            raise first.fault(str(error)) from None
        subject = play.action, play.kind, play.values, play.upcards, play.under
        earlier, cell = sentences.setdefault(subject, (sentence, first))
        if earlier != sentence:
            raise first.fault(f"{sentence!r} contradicts row {cell.row}. Keep one of them.")
    if not sentences:
        raise StrategyError(f"{path} lists no index plays.")
    for note in notes + unsaved_formulas(sheets):
        warn(f"{path.name}: {note}")
    return [sentence for sentence, _ in sentences.values()]


def _listed(sheets: list[Worksheet], path: Path, notes: list[str]) -> Iterator[tuple[str, Cell]]:
    """Each sentence, and the first cell of its row."""
    rows = [row for sheet in sheets for row in sheet.rows if _has_text(row)]
    headers = header_numbers(rows)
    if not headers:
        yield from _written_out(sheets, path)
    for start, stop in pairwise([*headers, len(rows)]):
        columns = read_header(rows[start], rows[start + 1 : stop])
        for row in rows[start + 1 : stop]:
            first = next(iter(row.values()))
            if not _is_remark(row, columns):
                yield from ((sentence, first) for sentence in _sentences(row, columns))
            elif _ABOUT_A_PLAY.search(_text(row)) and not first.text.startswith("#"):
                notes.append(f"The remark {_text(row)!r:.100} is not played.")


def _written_out(sheets: list[Worksheet], path: Path) -> list[tuple[str, Cell]]:
    """A list with no header has a sentence on each line, which a separator may have cut up."""
    lines = [
        (_text(row, " " if sheet.separator == " " else ", "), next(iter(row.values())))
        for sheet in sheets
        for row in filter(None, sheet.rows)
    ]
    lines = [(text, first) for text, first in lines if not text.startswith("#")]
    if not any(" at " in text.lower() for text, _ in lines):
        raise StrategyError(" ".join([f"{path} has no header.", NEEDED, *unsaved_formulas(sheets)]))
    return [
        (text, first) for text, first in lines if names_action(text) or _ABOUT_A_PLAY.search(text)
    ]


def _text(row: Cells, between: str = " ") -> str:
    return between.join(cell.text for cell in dict.fromkeys(row.values()))


def _has_text(row: Cells) -> bool:
    return bool(_text(row).strip(" :-=+"))  # and isn't the line under a header


def _is_remark(row: Cells, columns: IndexColumns) -> bool:
    """A line of text, such as a heading or a source, that is no attempt at a play."""
    if _text(row).startswith("#") or row.keys().isdisjoint(columns.header):
        return True
    hand = row.get(columns.roles["hand"])
    looks_like_play = hand and (read_label(hand.text) or read_matchup(hand.text))
    return len(set(row.values())) <= 2 and not (looks_like_play or _ABOUT_A_PLAY.search(_text(row)))


def _cells(row: Cells, columns: IndexColumns) -> dict[str, Cell]:
    """The cell in each role, with one such as "stand 16 v T" taken apart."""
    first = next(iter(row.values()))
    cells = {
        role: row.get(position, first._replace(text="", column=position + 1))
        for role, position in columns.roles.items()
    }
    hand = cells["hand"]
    if "upcard" not in cells:
        parts = read_matchup(hand.text)
        if parts is None and not _INSURANCE.fullmatch(hand.text.lower()):
            raise hand.fault(f"{hand.text!r:.60} names no upcard. Write it like 16 v T.")
        for role, text in (parts or {"upcard": "", "play": ""}).items():
            if role != "play" or role not in cells or not cells[role].text:
                cells[role] = hand._replace(text=text)
            elif text and _action(hand._replace(text=text)) != _action(cells[role]):
                raise hand.fault(f"{hand.text!r:.60} is not the play {cells[role].text!r:.60}.")
    return cells


def _mended(row: Cells, columns: IndexColumns) -> Cells:
    """A row whose hand, as in "T,T v 5", may have been cut in two for want of quotes."""
    at = columns.roles["hand"]
    if "upcard" not in columns.roles and at in row and at + 1 in row:
        mended = rejoined(row, at)
        row = mended if read_matchup(mended[at].text) and not read_matchup(row[at].text) else row
    header = columns.header
    if stray := [cell for at, cell in row.items() if at not in header and at > min(header)]:
        raise stray[0].fault(
            f'{stray[0].text!r:.60} is under no column. Put quotes around a hand such as "8,8".'
        )
    return row


def _sentences(row: Cells, columns: IndexColumns) -> list[str]:
    row = _mended(row, columns)
    first, cells = next(iter(row.values())), _cells(row, columns)
    by_rules = {}
    for position, rules in sorted(columns.indices.items(), key=lambda item: item[1], reverse=True):
        if position not in row:
            raise first._replace(column=position + 1).fault(
                "the index is missing. Write - where the play doesn't apply."
            )
        if row[position].text != "-":
            by_rules[rules] = _index(row[position])
    if by_rules.keys() == {"S17", "H17"} and by_rules["S17"] == by_rules["H17"]:
        by_rules = {"": by_rules["S17"]}
    play, otherwise = _play(cells)
    sentences = []
    for rules, index in by_rules.items():
        if "basic" in cells and " or " not in index and _is_for_high_counts(cells["basic"]):
            raise cells["basic"].fault(
                f"say which counts leave this play, as in <={index} or >={index}."
            )
        under = f"{rules} {cells['rules'].text if 'rules' in cells else ''}".strip()
        sentences.append(f"{play} at {index}{otherwise}" + (f" under {under}" if under else ""))
    return sentences


def _is_for_high_counts(basic: Cell) -> bool:
    """Lists give these plays up at low counts, unlike what an index means elsewhere."""
    return _WORDS.get(read_code(basic.text) or "") in ("double", "split", "surrender")


def _play(cells: dict[str, Cell]) -> tuple[str, str]:
    """The parts of a sentence before and after its index."""
    hand, upcard, play = cells["hand"], cells["upcard"], cells["play"]
    upcards = ",".join(map(card_name, upcards_listed(upcard.text)))
    about_insurance = _INSURANCE.fullmatch(hand.text.lower())
    agrees = play.text.lower() in ("", "take", "buy") or read_code(play.text) == YES
    if _INSURANCE.fullmatch(play.text.lower()) or (about_insurance and agrees):
        if upcards != "A" and read_code(upcard.text) != EMPTY:
            raise upcard.fault("insurance is offered only against an ace.")
        any_hand = about_insurance or hand.text.lower() in ("", "-", "any", "all")
        return INSURE if any_hand else f"{INSURE} {_hand(hand)}", ""
    if not upcards:
        raise upcard.fault(f"{upcard.text!r:.60} is not an upcard.")
    below = cells.get("below") or cells.get("basic")
    if below is None or below.text.lower() == "play on" or read_code(below.text) in (EMPTY, NO):
        otherwise = ""
    else:
        otherwise = f", else {_action(below)}"
    return f"{_action(play)} {_hand(hand)} v {upcards}", otherwise


def _hand(cell: Cell) -> str:
    label = read_label("2,2" if cell.text == "22" else cell.text)
    # Two unlike cards would hold the index to one hand, and a play can't say that.
    by_cards = label and label.kind == "hard" and label.assumed and label.settled
    special = label and label.special != Special()
    if label is None or (label.kind == "s" and min(label.values) < 12) or by_cards or special:
        raise cell.fault(f"{cell.text!r:.60} is not a hand. Write it like hard 16, A,7 or pair T.")
    kind = "soft" if label.kind == "s" else label.kind or "hard"
    cards = kind == "pair" and all(2 <= value <= 11 for value in label.values)
    values = ",".join(map(card_name if cards else str, label.values))
    return f"{kind} {values}{('', '+', ' or less')[label.reach]}"


def _action(cell: Cell) -> str:
    word = _WORDS.get(read_code(cell.text) or "")
    if word is None:
        cause = f"{cell.text!r:.60} is not a play" if cell.text else "the play is missing"
        raise cell.fault(f"{cause}. Write hit, stand, double, split or surrender.")
    return word


def _index(cell: Cell) -> str:
    index = _INDEX.fullmatch(cell.text.lower().replace("\u2265", ">=").replace("\u2264", "<="))
    if not index or (index["sign"] and (index["up"] or index["down"])):
        raise cell.fault(
            f"an index is a whole number, such as 3, -1 or <=-2, not {cell.text!r:.60}."
        )
    count = int(index["count"].replace(" ", ""))
    if index["sign"] == "<":
        return f"{count - 1} or less"
    if index["sign"] == "<=" or index["down"]:
        return f"{count} or less"
    return f"{count} or more" if index["sign"] or index["up"] else str(count)
