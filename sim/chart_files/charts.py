"""This module makes a chart of the lines in some sheets.

It reads their plays, checks them against each other, and adds fallbacks and implied rows.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby

from ..errors import StrategyError
from ..game.cards import ACE, CARDS, TEN
from ..game.round import MOST_LONGEST
from ..game.view import column_name
from ..strategy.chart import PAIR_ROWS, ROWS, WITHOUT_DAS, Chart, Row, fallbacks
from .cells import UNSAVED, Cell, Cells, Worksheet, text_of
from .grids import GridReader, hands_across
from .index_lists import checked_indices, index_in_cell, read_index_cell
from .labels import Special, full_axes, read_heading, read_label, read_qualifier
from .lines import Line, head_by_name, rows_of, sections, settle_hands
from .listings import read_listing
from .play_codes import (
    DOUBLE,
    EMPTY,
    NO,
    SURRENDER,
    SURRENDERS,
    YES,
    YES_WITH_DAS,
    Legend,
    is_play,
    names_action,
    read_card_count_code,
    read_code,
    splits,
    total_of,
    with_fallback,
)

_ABOUT_A_CELL = re.compile(r"\w (?:vs?\.?|versus|against) (?:an? |dealer )?(?:\d|t\b|ten|a\b|ace)")
_INSURANCE_INDEX = re.compile(r"(?i)\binsur.*(?:(?:\b(?:at|tc|count)|[+>\u2265])[ ,:=]*\d|\d\+)")


def chart_in(
    sheets: list[Worksheet],
    name: str,
    given_legend: Mapping[str, str] | str | None,
    fill: bool,
    notes: list[str],
    only_indices: bool = False,
) -> Chart:
    """Read the sheets as one chart, adding to `notes` whatever had to be assumed.

    With `only_indices`, the chart that is returned has the indices in its cells and no plays.
    """
    lines, prose = _find_lines(sheets, notes)
    if not lines:
        raise StrategyError(
            f"{name} has no chart. A chart needs a header of upcards (2 to 10 and A) and a label on"
            " each row, or else columns named hand, upcard and action."
        )
    legend = Legend(given_legend, prose)
    lines = _without_figures(lines, legend, notes)
    _apply_qualifiers(lines, notes)
    conditional = _read_plays(lines, legend, notes)
    _mark_surrender_tables(lines)
    settle_hands(lines, notes)
    indices = _take_indices(lines, conditional, notes)
    if only_indices:
        _note_unread_plays(prose, False, notes)
        return Chart({}, indices=indices)
    lines += _card_count_lines(lines, conditional, notes)
    _check_s_means_stand(lines, legend)
    chart = _assemble(lines, name, fill, notes)
    _note_unread_plays(prose, chart.fill, notes)
    return replace(chart, indices=indices)


def absurd_rows(chart: Chart) -> int:
    """Count the rows that are mostly played as nobody plays them, such as tens that are split."""

    def is_absurd(row: Row, code: str) -> bool:
        if row.kind == "pair":
            return row.value == (TEN if splits(code) else ACE)
        if row.kind == "soft":
            return code == "S" and row.value < 17
        return (code == "H" and row.value >= 17) or (code[0] == "D" and row.value >= 13)

    cells = {**chart.cells, **dict.fromkeys(chart.unsplit, NO)}
    absurd = Counter(row for (row, _), code in cells.items() if is_absurd(row, code))
    return sum(count > len(CARDS) / 2 for count in absurd.values())


def _find_lines(sheets: list[Worksheet], notes: list[str]) -> tuple[list[Line], list[Cells]]:
    all_lines: list[Line] = []
    all_prose: list[Cells] = []
    across_by_sheet = [hands_across(sheet) for sheet in sheets]
    overall = sum(across_by_sheet)
    for sheet, across in zip(sheets, across_by_sheet, strict=True):
        try:
            lines, prose = read_listing(sheet, notes) or _grids(sheet, across, overall, notes)
        except StrategyError:
            if len(sheets) == 1 or not _is_workings(sheet):
                raise
            lines, prose = [], []
        if not lines and any(sheet.rows):
            notes.append(f"No chart was found in {sheet.name}.")
        _mark_short_rows(lines, sheet)
        head_by_name(lines, sheet.title)
        for line in lines:
            line.qualifier = line.qualifier or sheet.title
        all_lines += lines
        all_prose += prose
    return all_lines, all_prose


def _grids(
    sheet: Worksheet, across: int, overall: int, notes: list[str]
) -> tuple[list[Line], list[Cells]]:
    """Read a sheet's grids, turning it first if `across` is positive."""
    # Pairs named 2 to A look just like upcards, so such a table follows the other sheets.
    if not across and all(any(map(full_axes, side.rows)) for side in (sheet, sheet.transposed())):
        across = overall
        side = "across" if across <= 0 else "down"
        notes.append(f"In {sheet.name}, the upcards are taken to run {side}.")
    reader = GridReader(sheet.transposed() if across > 0 else sheet, notes)
    return reader.lines, _upright(reader.prose) if across > 0 else reader.prose


def _mark_short_rows(lines: list[Line], sheet: Worksheet) -> None:
    """Find the lines that lack a play just past the end of an unbroken row of a text file."""
    ends = set()
    for row in sheet.rows:
        if sheet.separator and len(row) >= 8 and len(row) == max(row) - min(row) + 1:
            ends.add((row[max(row)].row, row[max(row)].column + 1))
    for line in lines:
        line.ends_short = any(
            not cell.text and (cell.row, cell.column) in ends for _, cell in line.cells
        )


def _upright(columns: list[Cells]) -> list[Cells]:
    """Turn the prose of a transposed sheet back, since text always reads along the rows."""
    return Worksheet("", "", columns).transposed().rows


def _note_unread_plays(prose: list[Cells], has_gaps: bool, notes: list[str]) -> None:
    """Note each play outside the tables. A stray row is refused if it may belong in a gap."""
    for row in filter(None, prose):
        text = text_of(row, ", ")
        first, *others = row.values()
        if others and read_heading(first.text):  # a column of types
            first, *others = others
        # A single digit beside a play is a legend's.
        labelled = len(first.text) > 1 and read_label(first.text)
        if labelled and has_gaps and any(is_play(cell.text) for cell in others):
            raise first.fault(f"the plays in {text!r:.100} have no upcards. Put them in a table.")
        stray = labelled and any(read_code(cell.text) for cell in others)
        if stray or (names_action(text) and _ABOUT_A_CELL.search(text.lower())):
            notes.append(f"The remark {text!r:.100} is not played. Add it as an override.")
        elif _INSURANCE_INDEX.search(text):
            notes.append(f"The remark {text!r:.100} is not played. Add it as an index play.")


def _apply_qualifiers(lines: list[Line], notes: list[str]) -> None:
    """Let a heading such as "Free hand" speak for the labels under it."""
    specials = [read_qualifier(line.qualifier) or Special() for line in lines]
    for line, special in zip(lines, specials, strict=True):
        # With no ordinary rows anywhere, "Free Bet strategy" only names the game.
        is_title = Special() not in specials and re.search("(?i)free.?bet", line.qualifier)
        if special != Special() and not is_title:
            own = line.label.special
            both = own._replace(
                free=own.free or special.free, doubled=own.doubled or special.doubled
            )
            line.label = line.label._replace(special=both)
            hands = "doubled hands" if special.doubled else "hands on a free bet"
            notes.append(f"The rows under {line.qualifier!r} are read as {hands}.")


_MOST_NAMED = 8
_TOWARD_A_BONUS = {Row("hard", 13), Row("hard", 14), Row("hard", 15), Row("pair", 7)}


def _read_plays(lines: list[Line], legend: Legend, notes: list[str]) -> set[str]:
    """Give each line its `codes`, and return the texts that depend on the count or the cards."""
    first_use: dict[str, tuple[Cell, str]] = {}
    for line in lines:
        for upcard, cell in line.cells:
            first_use.setdefault(cell.text, (cell, f"{line.cell.text} v {column_name(upcard)}"))
    if UNSAVED in first_use:
        raise StrategyError(f"The play for {first_use[UNSAVED][1]} can't be read.")
    conditional = _conditional_codes(first_use, legend)
    plain = (text for text in first_use if text not in conditional)
    meanings = conditional | {text: legend.read(text, first_use, notes) for text in plain}
    if unknown := [first_use[text] for text, meaning in meanings.items() if meaning is None]:
        (cell, hand), *others = unknown[:_MOST_NAMED]
        also = "".join(
            f" Nor is {other.text!r:.40} at row {other.row}, column {other.column} ({its_hand})."
            for other, its_hand in others
        )
        template = ",".join(f"{cell.text:.20}=..." for cell, _ in unknown[:_MOST_NAMED])
        raise cell.fault(
            f"{cell.text!r:.40} ({hand}) is not a known play.{also} Give a legend, as in"
            f' legend="{template}", with plays such as H, S, Dh, Ds, P, Ph, Rh, Rs and Rp.'
        )
    for text in meanings:
        if len(text) == 1 and text.islower() and meanings.get(text.upper()) == meanings[text]:
            notes.append(f"{text} and {text.upper()} are read as the same play.")
    for line in lines:
        line.codes = [meanings[cell.text] or "" for _, cell in line.cells]
    return set(conditional)


def _conditional_codes(texts: Iterable[str], legend: Legend) -> dict[str, str]:
    """Return a first reading of the texts whose play depends on the count or on the cards held."""
    by_cards = {
        text: code
        for text in texts
        if (code := read_card_count_code(text))
        and not legend.overrules(text, "card|bonus|possible|suit")
    }
    if not any(code.cards for code in by_cards.values()):
        by_cards = {}  # Without codes such as S4 beside it, S* has a footnote that nobody can read.
    by_count = [t for t in texts if read_index_cell(t) and not legend.overrules(t, r"count|\btc\b")]
    return {text: code.play for text, code in by_cards.items()} | dict.fromkeys(by_count, EMPTY)


def _take_indices(lines: list[Line], conditional: set[str], notes: list[str]) -> tuple[str, ...]:
    """Return the index plays in the cells, and give each such cell its play at a count of zero."""
    written = []
    for line in lines:
        for at, (upcard, cell) in enumerate(line.cells):
            if cell.text in conditional and read_index_cell(cell.text):
                if upcard not in CARDS:
                    raise cell.fault(
                        "an index against a hand of the dealer's can't be read from a cell. Write"
                        ' it as a sentence, such as "stand on 16 v hard 10 at 1".'
                    )
                for row in rows_of(line.label):
                    surrender = line.label.surrender
                    sentence, line.codes[at] = index_in_cell(cell, row, upcard, surrender, notes)
                    written.append((sentence, cell))
    return tuple(checked_indices(written))


def _card_count_lines(lines: list[Line], conditional: set[str], notes: list[str]) -> list[Line]:
    """Return the lines for special hands that codes such as S4* imply. All of them hit."""
    implied = []
    for line in lines:
        for upcard, cell in line.cells:
            if cell.text not in conditional or not (code := read_card_count_code(cell.text)):
                continue
            stiff = line.label.kind == "hard" and max(line.label.values) <= 16
            # No chart by cards ever stands here.
            if code.cards and code.play == "S" and stiff and 7 <= upcard <= ACE:
                raise cell.fault(
                    f"the number in {cell.text!r} may be an index or a number of cards. Write"
                    ' "S 4+" for an index, or a row such as "16 with 4+ cards".'
                )
            own, specials = line.label.special, []
            if code.cards and line.label.kind != "pair":  # A pair has two cards.
                sizes = range(code.cards, max(code.cards + 1, MOST_LONGEST))
                specials.append(own._replace(sizes=tuple(sizes)))
                notes.append(
                    "A number in a code, as in S4, means a hit with so many cards or more."
                )
            if code.mark and not _TOWARD_A_BONUS.issuperset(
                rows_of(line.label._replace(special=Special()))
            ):
                raise cell.fault(
                    f"the mark in {cell.text!r} means a hit toward a 6-7-8 or 7-7-7 bonus, which"
                    f" {line.cell.text!r} can't make. Delete the mark, or give a legend."
                )
            if code.mark == "*" and line.label.kind == "pair":
                raise cell.fault("7,7 is always toward a bonus. Write its play with no mark.")
            if code.mark == "*":
                specials.append(own._replace(bonus=True))
            elif code.mark:
                notes.append(
                    f"The mark in {cell.text} is for hands of one suit. A strategy sees no suits,"
                    " so it plays them like all the others, as if there were no mark."
                )
            labels = (line.label._replace(special=special) for special in specials)
            implied += [
                replace(line, label=label, cells=[(upcard, cell)], codes=["H"]) for label in labels
            ]
    return implied


def _check_s_means_stand(lines: list[Line], legend: Legend) -> None:
    """Refuse a chart whose S may mean split, which shows in aces that stand where A,2 draws."""
    if legend.defines("S") or any(splits(code) for line in lines for code in line.codes):
        return
    draws = any(
        line.label.kind == "soft" and 13 in line.label.values and "S" not in line.codes
        for line in lines
    )
    for line in lines:
        if draws and line.label.kind == "pair" and ACE in line.label.values:
            for _, cell in line.cells:
                if cell.text.upper() == "S":
                    raise cell.fault(
                        "S could mean split here, since nothing else splits. Write P for a split,"
                        ' or give legend="S=stand".'
                    )


_NUMBER = re.compile(r"[-+$]*[0-9.,]*[0-9](?:[eE][-+]?[0-9]+| ?%)?")
_SMALL = re.compile("[0-9]{1,2}")
_MOST_CODES_IN_A_ROW = 6
_FIGURES_TO_A_PLAY = 10  # workings have a few words such as "stand" for headings


def _are_figures(texts: Iterable[str]) -> bool:
    """Tell whether a row holds figures: large ones, fractions, or more than there are codes."""
    numbers = {text for text in texts if _NUMBER.fullmatch(text)}
    return len(numbers) > _MOST_CODES_IN_A_ROW or not all(map(_SMALL.fullmatch, numbers))


def _is_workings(sheet: Worksheet) -> bool:
    """Tell whether a sheet is given over to figures, such as chances or expected values."""
    rows = [[cell.text for cell in row.values()] for row in sheet.rows if not full_axes(row)]
    figures = sum(len(row) for row in rows if _are_figures(row))
    plays = sum(bool(read_code(text)) for row in rows for text in row)
    return figures > max(_FIGURES_TO_A_PLAY * plays, sum(map(len, rows)) / 2)


def _without_figures(lines: list[Line], legend: Legend, notes: list[str]) -> list[Line]:
    """Leave out the tables that are laid out like a chart, but hold figures and no play."""
    left_out = set()
    for section in sections(lines):
        texts = {cell.text for line in section for _, cell in line.cells}
        if any(_are_figures(cell.text for _, cell in line.cells) for line in section) and not any(
            read_code(text) or read_index_cell(text) or legend.defines(text) for text in texts
        ):
            left_out.add(section[0].section)
            notes.append(f"The table at {section[0].cell.place} holds figures, and is left out.")
    # With nothing else to read, they may be codes that lack a legend.
    return [line for line in lines if line.section not in left_out] or lines


Spot = tuple[Row, int]  # a hand and an upcard

_FILL = "or use fill=True to take what is missing from basic strategy."
_HIGHEST_BUST = 31  # charts made by programs may have a row for every total
_HITS, _STANDS = {"H", "Dh", "Rh"}, {"S", "Ds", "Rs"}
_WITH_SURRENDER = {"H": "Rh", "S": "Rs", "P": "Rp", "Rh": "Rh", "Rs": "Rs", "Rp": "Rp"}
_BARE_CODES = {
    DOUBLE: ("a double", "stand on soft 18 and up and on hard 17 and up"),
    SURRENDER: ("a surrender", "split eights, to stand on hard 17 and up and on soft 18 and up"),
}
_SPLIT_WITH_DAS = {otherwise: code for code, otherwise in WITHOUT_DAS.items()}


def _mark_surrender_tables(lines: list[Line]) -> None:
    """Mark the tables that say only whether to surrender, to be laid over the other rows."""
    for section in sections(lines):
        codes = {code for line in section for code in line.codes}
        if section[0].heading == "surrender" and codes <= {YES, NO, EMPTY, *SURRENDERS}:
            for line in section:
                line.label = line.label._replace(surrender=True)


def _assemble(lines: list[Line], name: str, fill: bool, notes: list[str]) -> Chart:
    columns = Chart({(ROWS[0], at): "" for line in lines for at, _ in line.cells}).columns
    plays = _Plays(columns, notes)
    own = [line for line in lines if not line.label.surrender]
    pair_codes = {code for line in own if line.label.kind == "pair" for code in line.codes}
    # A table that marks only the pairs to split leaves the others empty.
    marks_only = all(splits(code) for code in pair_codes - {EMPTY})
    for line in own:
        plays.add(line, marks_only and line.label.kind == "pair", fill)
    plays.imply_edges()
    plays.resolve_unsplit()
    plays.overlay([line for line in lines if line.label.surrender])
    missing = [row for row in ROWS if any((row, up) not in plays.codes for up in columns)]
    if missing and not fill:
        raise StrategyError(f"{name} has no plays for {plays.gaps(missing)}. Add them, {_FILL}")
    if missing:
        notes.append(f"Basic strategy fills in {plays.gaps(missing)}.")
    cells = {spot: code for spot, code in plays.codes.items() if code != NO}
    unsplit = frozenset(plays.codes.keys() - cells.keys())
    return Chart(cells, fill=bool(missing), unsplit=unsplit)


class _Plays:
    """This holds the chart so far, with the cell that each play came from."""

    def __init__(self, columns: tuple[int, ...], notes: list[str]) -> None:
        self._columns = columns
        self.codes: dict[Spot, str] = {}
        self._cells: dict[Spot, Cell] = {}
        self._notes = notes

    def add(self, line: Line, empty_means_no: bool, fill: bool) -> None:
        rows = rows_of(line.label)
        if not rows:
            if line.label.kind == "pair" or line.label.values[0] > _HIGHEST_BUST:
                raise line.cell.fault(f"there is no such hand as {line.cell.text!r}.")
            self._notes.append("Rows for totals that no hand in play can have are left out.")
        if Row("hard", 18) in rows and len(rows) > 1 and not set(line.codes).isdisjoint(SURRENDERS):
            self._notes.append(f"The row {line.cell.text!r} surrenders hard 18 too, as written.")
        for row in rows:
            for (upcard, cell), code in zip(line.cells, line.codes, strict=True):
                if code == EMPTY and empty_means_no:
                    self._notes.append("A pair whose cell is empty is not split.")
                    code = NO
                if code != EMPTY:
                    self._put((row, upcard), self._for_row(code, (row, upcard), cell), cell)
                elif line.ends_short:
                    raise cell.fault(
                        f"the row ends short, with no play for {_spot_name((row, upcard))}."
                    )
                elif not (fill or row.qualifier):
                    raise cell.fault(
                        f"there is no play for {_spot_name((row, upcard))}. Add it, {_FILL}"
                    )

    def _for_row(self, code: str, spot: Spot, cell: Cell) -> str:
        row = spot[0]
        if row.kind != "pair" and (splits(code) or code == NO):
            raise cell.fault(
                f"{cell.text!r} is about splitting, but this cell is read as {_spot_name(spot)}. If"
                " the row is a pair, label it like 8,8. If it is about surrender, put it under"
                " the heading Surrender. If the code means something else, give a legend."
            )
        if row.doubled:
            return self._for_doubled_row(code, spot, cell)
        if code in _BARE_CODES:
            written = code if read_card_count_code(cell.text) else cell.text.upper()
            play, assumed = _BARE_CODES[code]
            self._notes.append(
                f"A bare {written} is {play}. Where that isn't allowed, it is assumed to {assumed},"
                " and otherwise to hit."
            )
        return "P" if code == YES else with_fallback(code, row)

    @staticmethod
    def _for_doubled_row(code: str, spot: Spot, cell: Cell) -> str:
        if code == "H":
            raise cell.fault(
                f"{_spot_name(spot)} can't be hit. Write S, D to redouble, or R to rescue it."
            )
        return {DOUBLE: "Ds", "Dh": "Ds", SURRENDER: "Rs", "Rh": "Rs"}.get(code, code)

    def _put(self, spot: Spot, code: str, cell: Cell) -> None:
        earlier = self._cells.setdefault(spot, cell)
        if self.codes.setdefault(spot, code) != code:
            raise cell.fault(
                f"{_spot_name(spot)} is {cell.text!r} here, but {earlier.text!r} at"
                f" {earlier.place}. Keep one chart in the file, with one play for each total and"
                " upcard, and label soft hands and pairs like A,7 and 8,8."
            )

    def imply_edges(self) -> None:
        """Add the rows that charts leave out because nobody has to be told."""
        present = {row for row, _ in self.codes if not row.qualifier}
        hard = sorted(row.value for row in present if row.kind == "hard")
        soft = sorted(row.value for row in present if row.kind == "soft")
        hit, stood = [], []
        if hard and (hard[0] == 5 or (hard[0] <= 9 and self._only(Row("hard", hard[0]), _HITS))):
            hit += [Row("hard", total) for total in range(4, hard[0])]
        if soft and soft[0] == 13:
            hit.append(Row("soft", 12))
        tops = {Row("hard", max(hard, default=0)): 17, Row("soft", max(soft, default=0)): 19}
        for edge, lowest in tops.items():
            if edge.value == 20 or (edge.value >= lowest and self._only(edge, _STANDS)):
                stood += [edge._replace(value=total) for total in range(edge.value + 1, 22)]
        unsplit = [Row("pair", card) for card in (5, TEN) if not present.isdisjoint(PAIR_ROWS)]
        unsplit = [row for row in unsplit if row not in present]
        for rows, code, play in (
            (hit, "H", "hit"),
            (stood, "S", "stand"),
            (unsplit, NO, "play as the total"),
        ):
            self.codes |= {(row, upcard): code for row in rows for upcard in self._columns}
            if rows:
                self._notes.append(f"There is no row for {_row_names(rows)}: assumed to {play}.")

    def _only(self, row: Row, codes: set[str]) -> bool:
        return all(self.codes.get((row, upcard)) in codes for upcard in self._columns)

    def overlay(self, lines: list[Line]) -> None:
        """Lay on the lines of surrender tables. A total covers its pair if that hits or stands."""
        marks: list[tuple[Spot, Cell, str]] = []
        for line in lines:
            self._notes.append(
                "The surrender table is laid over the other rows. Its totals leave a pair that is"
                " split alone."
            )
            if not (rows := rows_of(line.label)):
                raise line.cell.fault(f"there is no such hand as {line.cell.text!r}.")
            for (upcard, cell), code in zip(line.cells, line.codes, strict=True):
                marks += [((row, upcard), cell, code) for row in rows]
        listed = {row for (row, _), _, _ in marks}
        unlisted_pairs = {total_of(pair): pair for pair in PAIR_ROWS if pair not in listed}
        # Each no comes last, so that it meets any yes for the same hand in another table.
        for spot, cell, code in sorted(marks, key=lambda mark: mark[2] == NO):
            under = self.codes.get(spot)
            if code == EMPTY or (code == NO and under and under not in SURRENDERS):
                continue
            over = _WITH_SURRENDER.get(under or "")
            if over is None or code not in (YES, SURRENDER, over):
                raise cell.fault(
                    f"{cell.text!r} in the surrender table doesn't fit {_spot_name(spot)}, where"
                    f" the chart has {under or 'no play'}. Write Rh, Rs or Rp in the row itself."
                )
            self.codes[spot] = over
            row, upcard = spot
            if (pair := unlisted_pairs.get(row)) and self.codes.get((pair, upcard)) in ("H", "S"):
                self.codes[pair, upcard] = _WITH_SURRENDER[self.codes[pair, upcard]]

    def resolve_unsplit(self) -> None:
        """A pair that is not split takes the play of its total, where the chart has one."""
        for spot, code in self.codes.items():
            if code == NO:
                self.codes[spot] = self._play_as_total(*spot) or NO
            elif code == YES_WITH_DAS:
                cell = self._cells[spot]
                otherwise = self._play_as_total(*spot) or _hit_or_stand(*spot)
                if otherwise not in _SPLIT_WITH_DAS:
                    raise cell.fault(
                        f"write Ph, Pd or Ps for {_spot_name(spot)}, not {cell.text!r}."
                    )
                self.codes[spot] = _SPLIT_WITH_DAS[otherwise]
                self._notes.append(
                    f"{cell.text} splits only where doubling after a split is allowed."
                )

    def _play_as_total(self, pair: Row, upcard: int) -> str | None:
        total = total_of(pair)._replace(free=pair.free, bonus=pair.plain in _TOWARD_A_BONUS)
        return next(filter(None, (self.codes.get((row, upcard)) for row in fallbacks(total))), None)

    def gaps(self, rows: list[Row]) -> str:
        absent = [row for row in rows if all((row, up) not in self.codes for up in self._columns)]
        spots = [(row, up) for row in rows if row not in absent for up in self._columns]
        cells = [_spot_name(spot) for spot in spots if spot not in self.codes]
        more = [f"{len(cells) - 5} more cells"] if len(cells) > 5 else []
        return ", ".join(filter(None, [_row_names(absent), *cells[:5], *more]))


def _hit_or_stand(pair: Row, upcard: int) -> str | None:
    """Return the classic play for a pair's total, or None against a hand of the dealer's."""
    kind, total, *_ = total_of(pair)
    stands_from = 17 if kind == "soft" or upcard > 6 else 12 if upcard > 3 else 13
    return None if upcard not in CARDS else "S" if total >= stands_from else "H"


def _spot_name(spot: Spot) -> str:
    return f"{spot[0]} v {column_name(spot[1])}"


def _row_names(rows: Iterable[Row]) -> str:
    """Name the rows with each run shortened, as in "hard 4 to hard 7, soft 12"."""
    runs = groupby(enumerate(rows), lambda item: (item[1].kind, item[1].value - item[0]))
    ends = [[row for _, row in run] for _, run in runs]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in ends)
