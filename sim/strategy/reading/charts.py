"""Reading charts as people keep them.

A source becomes sheets of cells. Grids and listings in them become lines. The legend gives the
lines their plays, their neighbours settle their hands, and the lines are assembled into a chart.
"""

import os
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import CutcardError, StrategyError
from ...game.cards import ACE, CARDS, TEN, card_name
from ...game.hand import hand_of
from ..chart import PAIR_ROWS, ROWS, WITHOUT_DAS, Chart, Row
from .cells import UNSAVED, Cell, Cells, Worksheet, unsaved_formulas
from .hand_kinds import head_by_name, rows_of, sections, settle_hands
from .labels import full_axes, read_label
from .layouts import GridReader, Line, hands_across, read_listing
from .play_codes import (
    DOUBLE,
    EMPTY,
    NO,
    SURRENDER,
    SURRENDERS,
    YES,
    YES_WITH_DAS,
    Legend,
    names_action,
    read_code,
    splits,
)
from .sources import frame_sheet, is_workbook, path_sheets

if TYPE_CHECKING:
    import pandas as pd

_ABOUT_A_CELL = re.compile(r"\w (?:vs?\.?|versus|against) (?:an? |dealer )?(?:\d|t\b|ten|a\b|ace)")


def read_chart(
    source: "str | os.PathLike[str] | pd.DataFrame",
    *,
    legend: Mapping[str, str] | str | None = None,
    fill: bool = False,
) -> Chart:
    """The chart in a file, a folder or a DataFrame. Its `notes` say what was assumed.

    "book.xlsx#Name" reads one sheet of a workbook. `legend` explains private codes, and `fill`
    leaves what is missing to basic strategy.
    """
    notes: list[str] = []
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        try:
            sheets = path_sheets(Path(source), notes)
        except CutcardError as error:
            raise StrategyError(str(error)) from None
    else:
        name = "The DataFrame"
        sheets = [frame_sheet(source, name)]
    formulas = unsaved_formulas(sheets)
    try:
        return _chart_in(sheets, name, legend, fill, notes + formulas)
    except StrategyError as error:
        advice = formulas
        if len(sheets) > 1 and is_workbook(Path(name)):
            advice.append(f"To read only some sheets, name them, as in {name}#{sheets[0].title}")
        raise StrategyError(" ".join([str(error), *advice])) from None


def _chart_in(
    sheets: list[Worksheet],
    name: str,
    legend: Mapping[str, str] | str | None,
    fill: bool,
    notes: list[str],
) -> Chart:
    lines, prose = _find_lines(sheets, notes)
    if not lines:
        raise StrategyError(
            f"{name} has no chart. A chart needs a header of upcards (2 to 10 and A) and a label on"
            " each row, or else columns named hand, upcard and action."
        )
    _note_unread_plays(prose, notes)
    codes = Legend(legend, prose)
    lines = without_figures(lines, codes, notes)
    read_plays(lines, codes, notes)
    mark_surrender_tables(lines)
    settle_hands(lines, notes)
    check_s_means_stand(lines, codes)
    return assemble(lines, name, fill, notes)


def _find_lines(sheets: list[Worksheet], notes: list[str]) -> tuple[list[Line], list[Cells]]:
    all_lines: list[Line] = []
    all_prose: list[Cells] = []
    leanings = [hands_across(sheet) for sheet in sheets]
    for sheet, leaning in zip(sheets, leanings, strict=True):
        try:
            lines, prose = read_listing(sheet, notes) or _grids(sheet, leaning, leanings, notes)
        except StrategyError:
            if len(sheets) == 1 or not is_workings(sheet):
                raise
            lines, prose = [], []
        if not lines and any(sheet.rows):
            notes.append(f"No chart was found in {sheet.name}.")
        _mark_short_rows(lines, sheet)
        head_by_name(lines, sheet.title)
        all_lines += lines
        all_prose += prose
    return all_lines, all_prose


def _grids(
    sheet: Worksheet, leaning: int, leanings: list[int], notes: list[str]
) -> tuple[list[Line], list[Cells]]:
    # Pairs named 2 to A look just like upcards, so such a table follows the other sheets.
    if not leaning and all(any(map(full_axes, side.rows)) for side in (sheet, sheet.transposed())):
        leaning = sum(leanings)
        side = "across" if leaning <= 0 else "down"
        notes.append(f"In {sheet.name}, the upcards are taken to run {side}.")
    reader = GridReader(sheet.transposed() if leaning > 0 else sheet, notes)
    return reader.lines, _upright(reader.prose) if leaning > 0 else reader.prose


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
    """Text reads along the rows, even where the grid doesn't."""
    return Worksheet("", "", columns).transposed().rows


def _note_unread_plays(prose: list[Cells], notes: list[str]) -> None:
    for row in filter(None, prose):
        text = ", ".join(cell.text for cell in dict.fromkeys(row.values()))
        first, *others = (cell.text for cell in row.values())
        # A single digit beside a play is a legend's.
        stray = len(first) > 1 and read_label(first) and any(map(read_code, others))
        if stray or (names_action(text) and _ABOUT_A_CELL.search(text.lower())):
            notes.append(f"The remark {text!r:.100} is not played. Add it as an override.")


_MOST_NAMED = 8


def read_plays(lines: list[Line], legend: Legend, notes: list[str]) -> None:
    """Give each line its `codes`, or refuse with every code that is unknown."""
    first_use: dict[str, tuple[Cell, str]] = {}
    for line in lines:
        for upcard, cell in line.cells:
            first_use.setdefault(cell.text, (cell, f"{line.cell.text} v {card_name(upcard)}"))
    if UNSAVED in first_use:
        raise StrategyError(f"The play for {first_use[UNSAVED][1]} can't be read.")
    meanings = {text: legend.read(text, first_use, notes) for text in first_use}
    if unknown := [first_use[text] for text, meaning in meanings.items() if meaning is None]:
        (cell, hand), *others = unknown[:_MOST_NAMED]
        also = "".join(
            f" Nor is {other.text!r:.40} at row {other.row}, column {other.column} ({its_hand})."
            for other, its_hand in others
        )
        template = ",".join(f"{cell.text:.20}=..." for cell, _ in unknown[:_MOST_NAMED])
        raise cell.fault(
            f"{cell.text!r:.40} ({hand}) is not a known play.{also} Give a legend, as in"
            f' --legend "{template}", with plays such as H, S, Dh, Ds, P, Ph, Rh, Rs and Rp.'
        )
    for text in meanings:
        if len(text) == 1 and text.islower() and meanings.get(text.upper()) == meanings[text]:
            notes.append(f"{text} and {text.upper()} are read as the same play.")
    for line in lines:
        line.codes = [meanings[cell.text] or "" for _, cell in line.cells]


def check_s_means_stand(lines: list[Line], legend: Legend) -> None:
    """Some charts write S for split. It shows in aces that "stand" where A,2 would not."""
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
                        ' or give --legend "S=stand".'
                    )


# A small whole number is no figure, since it may be a card, a total or a code.
_FIGURE = re.compile(r"(?![0-9]{1,2}$)[-+$]*[0-9.,]*[0-9](?:[eE][-+]?[0-9]+| ?%)?")
_FIGURES_TO_A_PLAY = 10  # workings have a few words such as "stand" for headings


def is_workings(sheet: Worksheet) -> bool:
    texts = [cell.text for row in sheet.rows for cell in row.values()]
    figures = sum(bool(_FIGURE.fullmatch(text)) for text in texts)
    return figures > _FIGURES_TO_A_PLAY * sum(bool(read_code(text)) for text in texts)


def without_figures(lines: list[Line], legend: Legend, notes: list[str]) -> list[Line]:
    """The lines, less the tables that are laid out like a chart but hold figures and no play."""
    left_out = set()
    for section in sections(lines):
        texts = {cell.text for line in section for _, cell in line.cells}
        if any(map(_FIGURE.fullmatch, texts)) and not any(
            read_code(text) or legend.defines(text) for text in texts
        ):
            left_out.add(section[0].section)
            notes.append(f"The table at {section[0].cell.place} holds figures, and is left out.")
    # With nothing else to read, they may be codes that lack a legend.
    return [line for line in lines if line.section not in left_out] or lines


Spot = tuple[Row, int]  # a hand and an upcard

_FILL = "or use --fill (fill=True) to take what is missing from basic strategy."
_HIGHEST_BUST = 31  # charts made by programs may have a row for every total
_HITS, _STANDS = {"H", "Dh", "Rh"}, {"S", "Ds", "Rs"}
_WITH_SURRENDER = {"H": "Rh", "S": "Rs", "P": "Rp", "Rh": "Rh", "Rs": "Rs", "Rp": "Rp"}
_SPLIT_WITH_DAS = {otherwise: code for code, otherwise in WITHOUT_DAS.items()}


def mark_surrender_tables(lines: list[Line]) -> None:
    """A table that says only whether to surrender is laid over the other rows."""
    for section in sections(lines):
        codes = {code for line in section for code in line.codes}
        if section[0].heading == "surrender" and codes <= {YES, NO, EMPTY, *SURRENDERS}:
            for line in section:
                line.label = line.label._replace(surrender=True)


def assemble(lines: list[Line], name: str, fill: bool, notes: list[str]) -> Chart:
    plays = _Plays(notes)
    own = [line for line in lines if not line.label.surrender]
    pair_codes = {code for line in own if line.label.kind == "pair" for code in line.codes}
    # A table that marks only the pairs to split leaves the others empty.
    marks_only = all(splits(code) for code in pair_codes - {EMPTY})
    for line in own:
        plays.add(line, marks_only and line.label.kind == "pair", fill)
    plays.imply_edges()
    for line in lines:
        if line.label.surrender:
            plays.overlay(line)
    plays.resolve_unsplit()
    missing = [row for row in ROWS if any((row, up) not in plays.codes for up in CARDS)]
    if missing and not fill:
        raise StrategyError(f"{name} has no plays for {plays.gaps(missing)}. Add them, {_FILL}")
    if missing:
        notes.append(f"Basic strategy fills in {plays.gaps(missing)}.")
    cells = {spot: code for spot, code in plays.codes.items() if code != NO}
    unsplit = frozenset(plays.codes.keys() - cells.keys())
    return Chart(cells, tuple(dict.fromkeys(notes)), bool(missing), unsplit)


class _Plays:
    """The chart so far, with the cell that each play came from."""

    def __init__(self, notes: list[str]) -> None:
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
                        f"the row ends short, with no play for {_spot((row, upcard))}."
                    )
                elif not (fill or row.qualifier):
                    raise cell.fault(
                        f"there is no play for {_spot((row, upcard))}. Add it, {_FILL}"
                    )

    def _for_row(self, code: str, spot: Spot, cell: Cell) -> str:
        row = spot[0]
        if row.kind != "pair" and (splits(code) or code == NO):
            raise cell.fault(
                f"{cell.text!r} is about splitting, but this cell is read as {_spot(spot)}. If"
                " the row is a pair, label it like 8,8. If it is about surrender, put it under"
                f" the heading Surrender. If the code means something else, give a --legend."
            )
        if row.doubled:
            return self._for_doubled_row(code, spot, cell)
        total = _total_of(row)
        stands = total.value >= (18 if total.kind == "soft" else 17)
        if code == DOUBLE:
            self._notes.append(
                f"A bare {cell.text.upper()} is a double. Where that isn't allowed, it is assumed"
                " to stand on soft 18 and up and on hard 17 and up, and otherwise to hit."
            )
            return "Ds" if stands else "Dh"
        if code == SURRENDER:
            self._notes.append(
                f"A bare {cell.text.upper()} is a surrender. Where that isn't allowed, it is"
                " assumed to split eights, to stand on hard 17 and up and on soft 18 and up, and"
                " otherwise to hit."
            )
            return "Rp" if row == Row("pair", 8) else "Rs" if stands else "Rh"
        return "P" if code == YES else code

    @staticmethod
    def _for_doubled_row(code: str, spot: Spot, cell: Cell) -> str:
        if code == "H":
            raise cell.fault(
                f"{_spot(spot)} can't be hit. Write S, D to redouble, or R to rescue it."
            )
        return {DOUBLE: "Ds", "Dh": "Ds", SURRENDER: "Rs", "Rh": "Rs"}.get(code, code)

    def _put(self, spot: Spot, code: str, cell: Cell) -> None:
        earlier = self._cells.setdefault(spot, cell)
        if self.codes.setdefault(spot, code) != code:
            raise cell.fault(
                f"{_spot(spot)} is {cell.text!r} here, but {earlier.text!r} at {earlier.place}."
                " Keep one chart in the file, with one play for each total and upcard, and label"
                " soft hands and pairs like A,7 and 8,8."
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
            self.codes |= {(row, upcard): code for row in rows for upcard in CARDS}
            if rows:
                self._notes.append(f"There is no row for {_listed(rows)}: assumed to {play}.")

    def _only(self, row: Row, codes: set[str]) -> bool:
        return all(self.codes.get((row, upcard)) in codes for upcard in CARDS)

    def overlay(self, line: Line) -> None:
        self._notes.append(
            "The surrender table is laid over the other rows. Its totals leave a pair that is"
            " split alone."
        )
        if not rows_of(line.label):
            raise line.cell.fault(f"there is no such hand as {line.cell.text!r}.")
        for row in rows_of(line.label):
            for (upcard, cell), code in zip(line.cells, line.codes, strict=True):
                spot = row, upcard
                under = self.codes.get(spot)
                if under == NO:
                    under = self.codes.get((_total_of(row), upcard))
                if code == EMPTY or (code == NO and under and under not in SURRENDERS):
                    continue
                over = _WITH_SURRENDER.get(under or "")
                if over is None or code not in (YES, SURRENDER, over):
                    raise cell.fault(
                        f"{cell.text!r} in the surrender table doesn't fit {_spot(spot)}, where the"
                        f" chart has {under or 'no play'}. Write Rh, Rs or Rp in the row itself."
                    )
                self.codes[spot] = over

    def resolve_unsplit(self) -> None:
        """A pair that is not split takes the play of its total, where the chart has one."""
        for spot, code in self.codes.items():
            total = self.codes.get((_total_of(spot[0]), spot[1]))
            if code == NO:
                self.codes[spot] = total or NO
            elif code == YES_WITH_DAS:
                cell = self._cells[spot]
                if (total or "H") not in _SPLIT_WITH_DAS:
                    raise cell.fault(f"write Ph, Pd or Ps for {_spot(spot)}, not {cell.text!r}.")
                self.codes[spot] = _SPLIT_WITH_DAS[total or "H"]
                self._notes.append(
                    f"{cell.text} splits only where doubling after a split is allowed."
                )

    def gaps(self, rows: list[Row]) -> str:
        absent = [row for row in rows if all((row, up) not in self.codes for up in CARDS)]
        spots = [(row, up) for row in rows if row not in absent for up in CARDS]
        cells = [_spot(spot) for spot in spots if spot not in self.codes]
        more = [f"{len(cells) - 5} more cells"] if len(cells) > 5 else []
        return ", ".join(filter(None, [_listed(absent), *cells[:5], *more]))


def _total_of(row: Row) -> Row:
    if row.kind != "pair":
        return row
    return Row("soft" if row.value == ACE else "hard", hand_of([row.value] * 2).total)


def _spot(spot: Spot) -> str:
    return f"{spot[0]} v {card_name(spot[1])}"


def _listed(rows: Iterable[Row]) -> str:
    """Rows with each run shortened, as in "hard 4 to hard 7, soft 12"."""
    runs = groupby(enumerate(rows), lambda item: (item[1].kind, item[1].value - item[0]))
    ends = [[row for _, row in run] for _, run in runs]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in ends)
