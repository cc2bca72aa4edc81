"""A random chart in a random dialect reads back; damaged, it is read or refused, and no worse."""

import contextlib
import random

import pytest
from chart_files.test_reading import DIALECTS, WORDS
from chart_samples import (
    HARD,
    PAIRS,
    SOFT,
    UPCARDS,
    as_aligned,
    as_csv,
    as_markdown,
    as_workbook,
    by_cards,
    cells_of,
    read,
    side_by_side,
    table,
    transposed,
)
from damage import damaged

from cutcard import StrategyError
from cutcard.chart_files import read_chart
from cutcard.strategy.chart import CODES, ROWS

TOTAL_CODES = ["H", "S", "Dh", "Ds", "Rh", "Rs"]
LABELS = {
    "named": str,
    "initials": lambda row: f"{row.kind[0]}{row.value}",
    "cards": by_cards,
    "dashes": lambda row: by_cards(row, "-"),
    "joined": lambda row: by_cards(row, ""),
    "numbers": lambda row: str(row.value),
}
VOCABULARIES = {
    "codes": str,
    "capitals": str.upper,
    "slashes": "/".join,
    "words": lambda code: WORDS.get(code, code),
}
TEXTS = {
    "commas": as_csv,
    "semicolons": lambda rows: as_csv(rows, ";"),
    "tabs": lambda rows: as_csv(rows, "\t"),
    "markdown": as_markdown,
    "aligned": as_aligned,
}


def laid_out(plays, layout, labels, vocabulary, upcards, shuffler):
    def grid(rows, corner):
        lines = table(
            shuffler.sample(rows, len(rows)),
            LABELS[labels],
            VOCABULARIES[vocabulary],
            corner,
            plays,
        )
        return [[line[0], *(line[1 + UPCARDS.index(card)] for card in upcards)] for line in lines]

    kinds = {"Hard": HARD, "Soft hands": SOFT, "Pairs": PAIRS}
    if layout == "long":
        lines = [(row, *cell) for row in ROWS for cell in zip(UPCARDS, plays[row], strict=True)]
        return [["type", "hand", "upcard", "play"]] + [
            [row.kind, LABELS[labels](row), upcard, VOCABULARIES[vocabulary](code)]
            for row, upcard, code in shuffler.sample(lines, len(lines))
        ]
    if layout == "side by side":
        return side_by_side(*(grid(rows, name) for name, rows in kinds.items()))
    if layout == "stacked" or labels == "numbers":
        return [line for name, rows in kinds.items() for line in [[], [name], *grid(rows, "")]]
    return (transposed if layout == "transposed" else list)(grid(ROWS, "hand"))


@pytest.mark.parametrize("form", [*TEXTS, "xlsx"])
@pytest.mark.parametrize("layout", ["one grid", "transposed", "stacked", "side by side", "long"])
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
def test_a_random_chart_reads_back(tmp_path_factory, form, layout, vocabulary):
    shuffler = random.Random(f"{form} {layout} {vocabulary}")
    choose = shuffler.choice
    plays = {
        row: shuffler.choices(list(CODES) if row in PAIRS else TOTAL_CODES, k=10) for row in ROWS
    }
    upcards = choose([UPCARDS, UPCARDS[::-1], ["A", *UPCARDS[:-1]]])
    title = choose([[], [["6 decks, dealer hits soft 17, late surrender"], []]])
    rows = title + laid_out(plays, layout, choose(list(LABELS)), vocabulary, upcards, shuffler)
    folder = tmp_path_factory.getbasetemp()
    if form == "xlsx":
        chart = read(folder, as_workbook({"Chart": rows}))
    else:
        encoding = choose(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        line_end = choose(["\n", "\r\n", "\r"])
        (folder / "chart.txt").write_text(TEXTS[form](rows), encoding, newline=line_end)
        chart = read_chart(folder / "chart.txt")
    assert chart.cells == cells_of(plays)


def test_a_damaged_chart_is_refused_or_whole(tmp_path):
    shuffler = random.Random(1)
    texts = [text if isinstance(text, str) else as_csv(text) for text in DIALECTS.values()]
    for _ in range(300):
        with contextlib.suppress(StrategyError):
            chart = read(tmp_path, damaged(shuffler.choice(texts), shuffler))
            assert chart.cells.keys() >= cells_of().keys()
            assert set(chart.cells.values()) <= CODES.keys()


def test_a_damaged_workbook_is_refused_or_the_same(tmp_path):
    shuffler, path = random.Random(1), tmp_path / "chart.xlsx"
    as_workbook({"Chart": table()}).save(path)
    saved = path.read_bytes()
    for _ in range(40):
        at = shuffler.randrange(len(saved))
        path.write_bytes(saved[:at] + shuffler.randbytes(2) + saved[at + 2 :])
        with contextlib.suppress(StrategyError):
            assert read_chart(path).cells == cells_of()
