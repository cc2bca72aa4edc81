"""This package reads strategy charts and index lists as people keep them.

A chart passes through these modules in order:

- `sources` opens a file, a folder or a DataFrame as sheets of `cells`.
- `grids` and `listings` find the tables in a sheet, and make a line of each hand's plays.
- `labels` and `play_codes` say what one cell means, as a hand, an upcard, a heading or a play.
- `lines` settles whether each line is about a hard total, a soft total or a pair.
- `charts` checks the lines against each other and assembles them.

`index_lists` turns a table of index plays, or an index in a chart's cell, into sentences.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ..errors import StrategyError, warn
from ..game.cards import ACE, TEN
from ..strategy.chart import Chart
from ..strategy.plays import parse_index
from .cells import Worksheet, unsaved_formulas
from .charts import absurd_rows, chart_in
from .index_lists import checked_indices, has_indices_in_cells, listed_indices
from .sources import Source, is_workbook, name_of, open_sheets

Reading = TypeVar("Reading")


def read_chart(
    source: Source, *, legend: Mapping[str, str] | str | None = None, fill: bool = False
) -> Chart:
    """Read the chart in a file, a folder or a DataFrame. Its `notes` say what was assumed.

    "book.xlsx#Name" reads one sheet of a workbook. `legend` explains private codes, and `fill`
    leaves what is missing to basic strategy.
    """

    def read(sheets: list[Worksheet], notes: list[str]) -> Chart:
        return chart_in(sheets, name_of(source), legend, fill, notes)

    chart, notes = _read(source, read, absurd_rows)
    return replace(chart, notes=notes)


def read_indices(path: Path) -> list[str]:
    """Read an index list as sentences, such as "stand hard 16 v T at 0, else hit"."""

    def read(sheets: list[Worksheet], notes: list[str]) -> list[str]:
        if not has_indices_in_cells(sheets):
            return checked_indices(listed_indices(sheets, str(path), notes))
        return list(chart_in(sheets, str(path), None, True, notes, only_indices=True).indices)

    def lacks_ten_or_ace(sentences: list[str]) -> int:
        return not {TEN, ACE} <= {up for text in sentences for up in parse_index(text).upcards}

    sentences, notes = _read(path, read, lacks_ten_or_ace)
    if not sentences:
        raise StrategyError(f"{path} lists no index plays.")
    for note in notes:
        warn(f"{path.name}: {note}")
    return sentences


def _read(
    source: Source,
    read: Callable[[list[Worksheet], list[str]], Reading],
    oddities: Callable[[Reading], int],
) -> tuple[Reading, tuple[str, ...]]:
    """Open a source and `read` it. Return the reading and the notes on it.

    A Cyrillic T may be a ten or the Russian ace, so a source that has one is read both ways. The
    reading with fewer `oddities` is taken, and the source is refused if there is none to prefer.
    """
    readings: dict[str, tuple[Reading, list[str]]] = {}
    refusals: dict[str, str] = {}
    name = name_of(source)
    for card, letter in ("a ten", "T"), ("the ace", "A"):
        notes: list[str] = []
        sheets, in_doubt = open_sheets(source, notes, letter)
        advice = unsaved_formulas(sheets)
        notes += advice
        if len(sheets) > 1 and is_workbook(Path(name)):
            advice.append(f"To read only some sheets, name them, as in {name}#{sheets[0].title}")
        try:
            readings[card] = read(sheets, notes), notes
        except StrategyError as error:
            refusals.setdefault(" ".join([str(error), *advice]), card)
        if not in_doubt:
            break
    russian_t = "The Cyrillic \u0422"
    if not readings:
        raise StrategyError(f" {russian_t} may be the ace, and then: ".join(refusals))
    (card, (reading, notes)), *others = sorted(readings.items(), key=lambda r: oddities(r[1][0]))
    rivals = [other for _, (other, _) in others if other != reading]
    if rivals and oddities(rivals[0]) == oddities(reading):
        raise StrategyError(
            f"{name}: {russian_t} may be a ten or the Russian ace, and the plays don't settle"
            " which. Write 10 or A in its place."
        )
    if rivals or refusals:
        notes.append(f"{russian_t} is read as {card}, since the other reading makes no sense.")
    return reading, tuple(dict.fromkeys(notes))
