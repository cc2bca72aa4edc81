"""This module turns index plays into sentences, from a list or from the cells of a chart.

A list's columns are known by their names or by what they hold.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from ..errors import RulesError, StrategyError, about
from ..game import shorthand
from ..game.cards import ACE, TEN, card_name
from ..strategy.chart import CODES, WITHOUT_DAS, Row
from ..strategy.plays import INSURE, parse_index
from .cells import Cell, Cells, Worksheet, first_in, text_of
from .labels import Label, Special, full_axes, read_heading, read_label, upcards_listed
from .lines import rejoined, rows_of
from .play_codes import (
    DOUBLE,
    EMPTY,
    NO,
    SURRENDER,
    YES,
    is_idle_aside,
    names_action,
    read_code,
    split_aside,
    total_of,
    with_fallback,
)

_NEEDED = "An index list has the columns hand, upcard, play and index, or hands such as 16 v T."
_PLAY = "(?:action|play|decision|deviation)"
_PLAY_IF = f"(?:{_PLAY} )?(?:(?:if|when) )?"
_OF_THE_INDEX = "(?:(?: the)? (?:index|count|threshold))?"
_ROLES = {
    "hand": r"(?:player'?s?|your)?(?: ?(?:hand|total))?",
    "upcard": r"(?:dealer'?s?)?(?: ?up)?(?: ?card)?|vs?\.?|against",
    "play": rf"(?:deviation |index )?{_PLAY}(?: (?:at|if|when)(?: the)? index)?",
    "above": rf"{_PLAY_IF}(?:(?:at(?: or | and | ?/ ?))?above|>=|\u2265){_OF_THE_INDEX}",
    "below": rf"{_PLAY_IF}(?:below|<){_OF_THE_INDEX}",
    "basic": r"(?:basic|normal|default)(?: strategy)?(?: action| play)?|else|otherwise",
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


def _read_matchup(text: str) -> dict[str, str] | None:
    """Read the hand, upcard and play of a cell such as "16 vs 10" or "split T,T v 5"."""
    parts = _MATCHUP.fullmatch(text.lower()) if len(text) < 60 else None
    if not parts or (parts["before"] and parts["after"]):
        return None
    play = parts["before"] or parts["after"] or ""
    return {"hand": parts["hand"], "upcard": parts["upcard"], "play": play}


def _header_numbers(rows: list[Cells]) -> list[int]:
    """Find the rows that name a hand and an upcard, or an index above cells such as 16 v T."""
    candidates = [number for number, row in enumerate(rows) if _names_both(row) or _has_index(row)]
    return [
        start
        for start, stop in pairwise([*candidates, len(rows)])
        if _names_both(rows[start]) or _matchup_position(rows[start + 1 : stop]) is not None
    ]


def _read_header(header: Cells, rows: list[Cells]) -> IndexColumns:
    matchups = None if _names_both(header) else _matchup_position(rows)
    roles: dict[str, int] = {} if matchups is None else {"hand": matchups}
    indices: dict[int, str] = {}
    for position, cell in header.items():
        if position == matchups:
            continue  # whatever its name: hand, play, situation
        role, rules = _role(cell.text), _rules_of_index(cell.text)
        # As a list, a table of the indices that cutcard found would overrule other plays.
        if _name(cell.text) == "crossing":
            raise cell.fault("to play the indices that cutcard found, save them as FILE.toml.")
        if role is None and rules is None:
            raise cell.fault(
                f"{cell.text!r:.60} is not a known column. {_NEEDED} It may have below, rules and"
                " notes."
            )
        if (role in roles and role != "remark") or rules in indices.values():
            raise cell.fault(f"{cell.text!r} repeats another column. Keep one of them.")
        if role:
            roles[role] = position
        else:
            indices[position] = rules or ""
    if "above" in roles and "play" in roles:
        raise header[roles["above"]].fault("two columns could hold the play. Keep one of them.")
    if not indices or (roles.keys().isdisjoint(("play", "above")) and matchups is None):
        lacking = "play" if indices else "index"
        raise first_in(header).fault(f"there is no {lacking} column. {_NEEDED}")
    return IndexColumns(header, roles, indices)


def _name(text: str) -> str:
    return " ".join(re.sub(r"[_()-]", " ", text.lower()).split())


@lru_cache(maxsize=4096)
def _role(text: str) -> str | None:
    name = _name(text)
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, name)), None)


@lru_cache(maxsize=4096)
def _rules_of_index(text: str) -> str | None:
    """Return the "H17" of a column named "true count (H17)", or None if it holds no indices."""
    rules, named = _INDEX_WORD.subn("", _INDEX_FILLER.sub("", _name(text)))
    rules = " ".join(rules.upper().split())
    try:
        return rules if named and (not rules or shorthand.read(rules)) else None
    except RulesError:
        return None


def _names_both(row: Cells) -> bool:
    return {"hand", "upcard"} <= {_role(cell.text) for cell in row.values()}


def _has_index(row: Cells) -> bool:
    cells = set(row.values())
    return len(cells) > 1 and any(_rules_of_index(cell.text) is not None for cell in cells)


def _matchup_position(rows: list[Cells]) -> int | None:
    """Find the leftmost column of cells such as 16 v T. A comma may spill one into the next."""
    positions = (
        position
        for row in rows
        for position, cell in row.items()
        if len(set(row.values())) > 1
        and (parts := _read_matchup(cell.text))
        and read_label(parts["hand"])
    )
    return min(positions, default=None)


_ZERO_MINUS = re.compile(r"(?<!\d)0 ?-\)?$")
_INSURANCE = re.compile(r"(?:take |buy )?insur(?:e|ance)")
_ABOUT_A_PLAY = re.compile(r"\d (?:vs?|at)\b|insur", re.IGNORECASE)
_INDEX = re.compile(
    r"(?:(?:at )?(?:tc|rc|true count|count) ?)?(?P<sign>[<>]=?)? ?"
    r"(?P<count>[+-]? ?[0-9]{1,4})(?:[.,]0+)?"
    r"(?:(?P<up> ?\+| (?:or|and) (?:more|above|higher|up))"
    r"|(?P<down> ?-| (?:or|and) (?:less|below|lower)))?"
)
_WORDS = {code: str(actions[0]) for code, actions in CODES.items()}
_WORDS |= {DOUBLE: "double", SURRENDER: "surrender"}
_PLAY_CODES = {"hit": "H", "stand": "S", "double": DOUBLE, "split": "P", "surrender": SURRENDER}
_SECOND_CHOICES = {code: code[1:].upper() for code in CODES} | WITHOUT_DAS
_SECOND_CHOICES |= {"H": "S", "S": "H", "P": NO}
# Of two actions, a higher count favours the later one here. The tests hold this order and its
# exceptions against the exact analyser, which this package lies beneath and so can't ask.
_BY_COUNT = tuple(_PLAY_CODES)
_LOW_COUNTS_FAVOUR = {
    ("surrender", Row("hard", 17), ACE),
    ("split", Row("pair", 8), TEN),
    ("surrender", Row("pair", 8), ACE),
}
_EITHER_MAY_FAVOUR = {("split", Row("pair", 3), 8)}
_OTHER_SIDE = re.compile(
    r"(?:(?:else|otherwise) )?(?P<play>hit|stand|double|split|surrender)"
    r"(?: (?:if |when )?(?:(?P<below>below|under|lower)|(?P<above>above|higher))"
    r"(?: (?:that|it|(?:the )?index))?| otherwise)?"
)
# Surrender is settled before any other index, so saying this changes nothing.
_WITHOUT_SURRENDER = re.compile(
    r"(?:if |when )?(?:(?:no|without|you can't|you cannot) surrender"
    r"|surrender (?:is )?(?:un|not |isn't )(?:available|allowed|offered))"
)


class Index(NamedTuple):
    """An index has `side` 1 for "or more", -1 for "or less", and 0 if it says neither."""

    number: int
    side: int


def checked_indices(written: Iterable[tuple[str, Cell]]) -> list[str]:
    """Return each cell's sentence once, and refuse two that contradict each other."""
    sentences: dict[object, tuple[str, Cell]] = {}
    for sentence, cell in written:
        with about(cell.place):
            play = parse_index(sentence)
        subject = play.action, play.hands, play.columns, play.under, play.unless
        earlier, other = sentences.setdefault(subject, (sentence, cell))
        if earlier != sentence:
            where = f"row {other.row}" if other.sheet == cell.sheet else other.place
            raise cell.fault(f"{sentence!r} contradicts {where}. Keep one of them.")
    return [sentence for sentence, _ in sentences.values()]


def has_indices_in_cells(sheets: list[Worksheet]) -> bool:
    """Tell whether the sheets are laid out as a chart, with no list of index plays among them."""
    rows = [row for sheet in sheets for row in sheet.rows]
    return any(map(full_axes, rows)) and not _header_numbers(rows)


def read_index_cell(text: str) -> tuple[str | None, Index] | None:
    """Return the code, if any, and the index of a chart's cell such as "S 0+" or "-1-"."""
    parts = re.fullmatch(r"([A-Za-z]*) ?[@(]? ?(.*?)\)?", text)
    index = parts and _read_index(parts[2])
    if not parts or not index or not index.side:
        return None
    code = read_code(parts[1])
    return (code, index) if code in _WORDS or not parts[1] else None


def index_in_cell(
    cell: Cell, row: Row, upcard: int, in_surrender_table: bool, notes: list[str]
) -> tuple[str, str]:
    """Return the sentence for a chart's cell such as "4+", and the code for a count of zero.

    A cell that names no action is about the choice that such a hand is close on.
    """
    read = read_index_cell(cell.text)
    assert read
    code, index = read
    _note_zero_minus(cell, notes)
    low, high = _close_choice(total_of(row), upcard)
    if not code:
        action = "surrender" if in_surrender_table else "split" if _may_split(row, upcard) else high
        unclear = row.kind == "pair" and action == "stand"
        if unclear or not _favours_high_counts(action, None, row, upcard):
            raise cell.fault(f"say which play {cell.text!r} is for, as in S {cell.text}.")
        code = _PLAY_CODES[action]
        index = Index(index.number + 1, 1) if index.side < 0 else index
    action = _WORDS[code]
    other = _other_action(action, index.side, [(row, upcard)])
    sentence = f"{action} {row} v {card_name(upcard)} {_counts(action, other, index, False)}"
    sentence += " under DAS" if code in WITHOUT_DAS else ""
    is_made_at_zero = index.number * index.side <= 0
    if in_surrender_table:
        return sentence, YES if is_made_at_zero and action == "surrender" else EMPTY
    if is_made_at_zero:
        return sentence, with_fallback(code, row)
    if other:
        return sentence, with_fallback(_PLAY_CODES[other], row)
    if row.doubled and action != "stand":
        return sentence, "S"
    if code == DOUBLE:
        return sentence, _PLAY_CODES[low]
    return sentence, _SECOND_CHOICES[with_fallback(code, row)]


def _may_split(row: Row, upcard: int) -> bool:
    """Tell whether the row is a pair that some count would split against this upcard."""
    return row.kind == "pair" and row.value != 5 and (upcard <= 8 or row.value in (8, 9, ACE))


def _close_choice(total: Row, upcard: int) -> tuple[str, str]:
    """Return the actions that an index for this total decides between, the low count's first."""
    if total.value <= (17 if total.kind == "soft" else 11):
        return "hit", "double"
    if total.kind == "hard" or (total.value == 18 and upcard >= 9):
        return "hit", "stand"
    return "stand", "double"


def _favours_high_counts(action: str, other: str | None, row: Row, upcard: int) -> bool | None:
    """Tell whether high counts favour `action` over `other`, or return None if the game can't say.

    With no `other`, the action is weighed against playing on without it.
    """
    other = other or ("stand" if action == "hit" else "hit")
    later = max(action, other, key=_BY_COUNT.index)
    # The count favours both standing and surrendering on a stiff hand.
    both_gain = {action, other} == {"stand", "surrender"} and total_of(row).value < 17
    if both_gain or (later, row, upcard) in _EITHER_MAY_FAVOUR:
        return None
    return (action == later) != ((later, row, upcard) in _LOW_COUNTS_FAVOUR)


def _other_action(action: str, side: int, spots: list[tuple[Row, int]]) -> str | None:
    """Return what a hit or a stand gives way to, where that isn't simply the other of the two.

    Hard 9 hits at low counts, but doubles at high ones and never stands.
    """
    found = set()
    for row, upcard in spots:
        low, high = _close_choice(total_of(row), upcard)
        if _may_split(row, upcard):
            low, high = action, "split"
        fits = side == 0 or _favours_high_counts(action, high, row, upcard) in (side > 0, None)
        found.add(high if action == low and high != "stand" and fits else None)
    return found.pop() if action in ("hit", "stand") and len(found) == 1 else None


def _counts(action: str, other: str | None, index: Index, bare: bool) -> str:
    """Return the part of a sentence that says at which counts the action is taken."""
    otherwise = f", else {other}" if other else ""
    if index.side > 0:
        says_more = not bare or (action == "hit" and not other)
        return f"at {index.number}{' or more' * says_more}{otherwise}"
    if other or action in ("hit", "stand"):
        return f"at {index.number} or less{otherwise}"
    return f"except at {index.number + 1} or more"


def listed_indices(sheets: list[Worksheet], name: str, notes: list[str]) -> list[tuple[str, Cell]]:
    """Return each play of an index list as a sentence, with the first cell of its row."""
    rows = [row for sheet in sheets for row in _one_below_another(sheet.rows) if _has_text(row)]
    headers = _header_numbers(rows)
    if not headers:
        return _written_out(sheets, name)
    stops = dict(pairwise([*headers, len(rows)]))
    titles = {sheet.name: sheet.title for sheet in sheets}
    columns, heading, listed = None, "", list[tuple[str, Cell]]()
    for number, row in enumerate(rows):
        first, text = first_in(row), text_of(row)
        heading = titles.pop(first.sheet, heading)  # at the first row of each sheet
        if number in stops:
            columns = _read_header(row, rows[number + 1 : stops[number]])
        elif columns is None or _is_remark(row, columns):
            heading = text
            if _ABOUT_A_PLAY.search(text) and not text.startswith("#"):
                notes.append(f"The remark {text!r:.100} is not played.")
        else:
            listed += [(each, first) for each in _sentences(row, columns, heading, notes)]
    # Two rows contradict each other even if only one of them has a dash.
    checked_indices((sentence.partition(" unless ")[0], cell) for sentence, cell in listed)
    return listed


def _one_below_another(rows: list[Cells]) -> Iterator[Cells]:
    """Yield the rows, with tables that stand side by side moved one below another.

    A table starts after a gap in a header, or where it repeats its first name, provided that each
    table then has an index column.
    """
    for start, stop in pairwise([0, *_header_numbers(rows), len(rows)]):
        block = rows[start:stop]
        header = block[0] if block else {}
        after_gaps = [at for at in header if at - 1 not in header]
        names = {at: _name(cell.text) for at, cell in header.items()}
        repeats = [at for at, name in names.items() if name == names[min(names)]]
        edges = after_gaps if len(after_gaps) > 1 else repeats
        tables = [
            [{at: cell for at, cell in row.items() if left <= at < right} for row in block]
            for left, right in pairwise([0, *edges[1:], sys.maxsize])
        ]
        are_tables = header and all(_has_index(table[0]) for table in tables)
        yield from chain(*tables) if are_tables else block


def _written_out(sheets: list[Worksheet], name: str) -> list[tuple[str, Cell]]:
    """Read a list with no header, which has a sentence on each line."""
    lines = [
        (text_of(row, " " if sheet.separator == " " else ", "), first_in(row))
        for sheet in sheets
        for row in filter(None, sheet.rows)
    ]
    lines = [(text, first) for text, first in lines if not text.startswith("#")]
    if not any(" at " in text.lower() for text, _ in lines):
        raise StrategyError(f"{name} has no header. {_NEEDED}")
    return [
        (text, first) for text, first in lines if names_action(text) or _ABOUT_A_PLAY.search(text)
    ]


def _has_text(row: Cells) -> bool:
    return bool(text_of(row).strip(" :-=+"))  # and isn't the line under a header


def _is_remark(row: Cells, columns: IndexColumns) -> bool:
    """Tell whether a row is text, such as a heading or a source, and no attempt at a play."""
    if text_of(row).startswith("#") or row.keys().isdisjoint(columns.header):
        return True
    hand = row.get(columns.roles["hand"])
    looks_like_play = hand and (read_label(hand.text) or _read_matchup(hand.text))
    return len(set(row.values())) <= 2 and not (
        looks_like_play or _ABOUT_A_PLAY.search(text_of(row))
    )


def _cells(row: Cells, columns: IndexColumns) -> dict[str, Cell]:
    """Return the cell in each role, with one such as "stand 16 v T" taken apart."""
    first = first_in(row)
    cells = {
        role: row.get(position, first._replace(text="", column=position + 1))
        for role, position in columns.roles.items()
    }
    hand = cells["hand"]
    if "above" in cells:
        cells["play"] = cells["above"]
    if "upcard" not in cells:
        parts = _read_matchup(hand.text)
        if parts is None and not _INSURANCE.fullmatch(hand.text.lower()):
            raise hand.fault(f"{hand.text!r:.60} names no upcard. Write it like 16 v T.")
        for role, text in (parts or {"upcard": "", "play": ""}).items():
            if role != "play" or role not in cells or not cells[role].text:
                cells[role] = hand._replace(text=text)
            elif text and _action(hand._replace(text=text)) != _action(cells[role]):
                raise hand.fault(f"{hand.text!r:.60} is not the play {cells[role].text!r:.60}.")
    return cells


def _mended(row: Cells, columns: IndexColumns) -> Cells:
    """Mend a row whose hand, as in "T,T v 5", was cut in two for want of quotes."""
    at = columns.roles["hand"]
    if "upcard" not in columns.roles and at in row and at + 1 in row:
        mended = rejoined(row, at)
        row = mended if _read_matchup(mended[at].text) and not _read_matchup(row[at].text) else row
    header = columns.header
    if stray := [cell for at, cell in row.items() if at not in header and at > min(header)]:
        raise stray[0].fault(
            f'{stray[0].text!r:.60} is under no column. Put quotes around a hand such as "8,8".'
        )
    return row


def _sentences(row: Cells, columns: IndexColumns, heading: str, notes: list[str]) -> list[str]:
    """Return a row's sentence for each set of rules that it gives an index for."""
    row = _mended(row, columns)
    first, cells = first_in(row), _cells(row, columns)
    hand, label = cells["hand"], _label(cells["hand"])
    if label and label.kind is None and read_heading(heading) in ("soft", "pair"):
        raise hand.fault(
            f"a bare {hand.text} is a hard total, but it stands under {heading!r:.60}. Write it"
            " like hard 16, A,8 or 8,8."
        )
    by_rules = {}
    dashed = [rules for at, rules in columns.indices.items() if at in row and row[at].text == "-"]
    for position, rules in sorted(columns.indices.items(), key=_breadth, reverse=True):
        if (cell := row.get(position)) is None:
            raise first._replace(column=position + 1).fault(
                "the index is missing. Write - where the play doesn't apply."
            )
        if cell.text == "-":
            continue
        if (index := _read_index(cell.text)) is None:
            raise cell.fault(
                f"an index is a whole number, such as 3, -1 or <=-2, not {cell.text!r:.60}."
            )
        if re.fullmatch(r"[1-9]\d*-", cell.text):  # Some programs put a minus sign last.
            raise cell.fault(f"{cell.text} may be -{index.number} or <={index.number}. Write one.")
        _note_zero_minus(cell, notes)
        # A dash under narrower rules wins too, and says that the play isn't made under those.
        unless = " or ".join(other for other in dashed if len(other.split()) > len(rules.split()))
        by_rules[rules] = _insurance(cells, index) or _play(cells, index, notes), unless
    if by_rules.keys() == {"S17", "H17"} and by_rules["S17"] == by_rules["H17"]:
        by_rules = {"": by_rules["S17"]}
    games = re.split("(?i) or ", cells["rules"].text if "rules" in cells else "")
    if any(_needs_das(cells[role].text) for role in ("play", "below", "basic") if role in cells):
        games = [f"{game} DAS".strip() for game in games]
    under = {rules: " or ".join(f"{rules} {game}".strip() for game in games) for rules in by_rules}
    return [
        sentence + (under[rules] and f" under {under[rules]}") + (unless and f" unless {unless}")
        for rules, (sentence, unless) in by_rules.items()
    ]


def _breadth(column: tuple[int, str]) -> tuple[int, str]:
    """Rank a column of indices. A later sentence wins, so the narrowest rules must come last."""
    _, rules = column
    return -len(rules.split()), rules


def _needs_das(play: str) -> bool:
    """Tell whether a play is one such as Ph. "Split, else stand" only names the other side."""
    return read_code(play) in WITHOUT_DAS and not _OTHER_SIDE.fullmatch(split_aside(play)[1])


def _insurance(cells: dict[str, Cell], index: Index) -> str | None:
    """Return the sentence of a row that is about insurance, and None for any other row."""
    hand, upcard, play = cells["hand"], cells["upcard"], cells["play"]
    about_insurance = _INSURANCE.fullmatch(hand.text.lower())
    agrees = play.text.lower() in ("", "take", "buy") or read_code(play.text) == YES
    if not (_INSURANCE.fullmatch(play.text.lower()) or (about_insurance and agrees)):
        return None
    if upcards_listed(upcard.text) != (ACE,) and read_code(upcard.text) != EMPTY:
        raise upcard.fault("insurance is offered only against an ace.")
    any_hand = about_insurance or hand.text.lower() in ("", "-", "any", "all")
    counts = _counts(INSURE, None, index._replace(side=index.side or 1), not index.side)
    return f"{INSURE} {counts}" if any_hand else f"{INSURE} {_hand(hand)[0]} {counts}"


def _play(cells: dict[str, Cell], index: Index, notes: list[str]) -> str:
    """Return the sentence of a row. Where the row doesn't say which way it runs, the game does."""
    if not (upcards := upcards_listed(cells["upcard"].text)):
        raise cells["upcard"].fault(f"{cells['upcard'].text!r:.60} is not an upcard.")
    action, other, side = _action_and_aside(cells["play"])
    hand, rows = _hand(cells["hand"])
    spots = [(row, upcard) for row in rows for upcard in upcards]
    named = [cells[role] for role in ("below", "basic") if role in cells and cells[role].text]
    if named and named[0].text.lower() != "play on" and read_code(named[0].text) not in (EMPTY, NO):
        other = _action(named[0])
    if "above" in cells or ("below" in cells and cells["below"].text):
        side = 1
    side = index.side or side
    other = other or _other_action(action, side, spots)
    play = f"{action} {hand} v {','.join(map(card_name, upcards))}"
    ways = {_favours_high_counts(action, other, *spot) for spot in spots}
    if not side and ways == {False}:
        # An index is the count from which the high count's play is made, whichever is named.
        sentence = f"{play} {_counts(action, other, Index(index.number - 1, -1), False)}"
        notes.append(f"Low counts favour this play, so it is made below its index: {sentence}.")
        return sentence
    if not side and ways - {True}:
        raise cells["play"].fault(
            f"{play} may be meant for high counts or for low ones. Write >={index.number} or"
            f" <={index.number}."
        )
    return f"{play} {_counts(action, other, index._replace(side=side or 1), not index.side)}"


def _action_and_aside(cell: Cell) -> tuple[str, str | None, int]:
    """Read a cell such as "Stand (hit below)" as its action, the other action and the side."""
    play, aside = split_aside(cell.text)
    if read_code(cell.text) or not aside:
        return _action(cell), None, 0
    other = _OTHER_SIDE.fullmatch(aside)
    if not (other or _WITHOUT_SURRENDER.fullmatch(aside) or is_idle_aside(play, aside)):
        raise cell.fault(
            f"the remark in {cell.text!r:.80} can't be played. Put rules in a column named rules,"
            " and other remarks in one named notes."
        )
    action = _action(cell._replace(text=play))
    if other is None:
        return action, None, 0
    return action, other["play"], bool(other["below"]) - bool(other["above"])


def _label(cell: Cell) -> Label | None:
    return read_label("2,2" if cell.text == "22" else cell.text)


def _hand(cell: Cell) -> tuple[str, list[Row]]:
    """Return the hand as a sentence names it, and the rows of a chart that it covers."""
    label = _label(cell)
    # Two unlike cards would hold the index to one hand, and a play can't say that.
    by_cards = label and label.kind == "hard" and label.assumed and label.settled
    special = label and label.special != Special()
    if label is None or (label.kind == "s" and min(label.values) < 12) or by_cards or special:
        raise cell.fault(f"{cell.text!r:.60} is not a hand. Write it like hard 16, A,7 or pair T.")
    kind = "soft" if label.kind == "s" else label.kind or "hard"
    cards = kind == "pair" and all(2 <= value <= 11 for value in label.values)
    values = ",".join(map(card_name if cards else str, label.values))
    reach = ("", "+", " or less")[label.reach]
    return f"{kind} {values}{reach}", rows_of(label._replace(kind=kind))


def _action(cell: Cell) -> str:
    word = _WORDS.get(read_code(cell.text) or "")
    if word is None:
        cause = f"{cell.text!r:.60} is not a play" if cell.text else "the play is missing"
        raise cell.fault(f"{cause}. Write hit, stand, double, split or surrender.")
    return word


def _read_index(text: str) -> Index | None:
    index = _INDEX.fullmatch(text.lower().replace("\u2265", ">=").replace("\u2264", "<="))
    if not index or (index["sign"] and (index["up"] or index["down"])):
        return None
    number = int(index["count"].replace(" ", ""))
    if index["sign"] in ("<", ">"):
        return Index(number - 1, -1) if index["sign"] == "<" else Index(number + 1, 1)
    if index["sign"] == "<=" or index["down"]:
        return Index(-1 if _ZERO_MINUS.search(text) else number, -1)
    return Index(number, 1 if index["sign"] or index["up"] else 0)


def _note_zero_minus(cell: Cell, notes: list[str]) -> None:
    if _ZERO_MINUS.search(cell.text):
        notes.append("The index 0- is read as any count below zero.")
