"""What is ambiguous, incomplete or too large is refused, with its place and cause."""

import io
import zipfile

import pandas as pd
import pytest
from chart_samples import (
    HARD,
    PAIRS,
    PRINTED,
    SOFT,
    UPCARDS,
    as_aligned,
    as_csv,
    as_workbook,
    by_cards,
    cells_of,
    changed,
    read,
    table,
    transposed,
    without,
)

from cutcard import StrategyError
from cutcard.chart_files import read_chart


def with_row(row):
    """The chart with another row in place of hard 16, which is its 14th."""
    return [row if line[0] == "hard 16" else line for line in table()]


def unsplit(code):
    return "H" if "p" in code.lower() else code


REFUSED = {
    "private code": (
        changed("soft 18", "3", "B"),
        r"row 26, column 3: 'B' \(soft 18 v 3\).*legend=",
    ),
    "private code, transposed": (transposed(changed("soft 18", "3", "B")), "row 3, column 26: 'B'"),
    "numeric codes": (table(code=len), "row 2, column 2: '1'.*legend"),
    "a footnote mark": (changed("hard 16", "T", "S*"), r"row 14, column 10: 'S\*'"),
    "stand or split": (changed("pair 9", "7", "S/P"), "'S/P'.*not a known play"),
    "a conditional play": (changed("hard 16", "T", "stand if 3 cards"), "not a known play"),
    "a conditional legend": (
        [*table(), ["Ds = double if H17, else stand"]],
        "row 40.*no play that",
    ),
    "two legends": (
        [*table(), ["Q = split"], ["Q = stand"], ["5,5", *"Q" * 10]],
        "row 41.*and as 'split'",
    ),
    "a second code for standing": ([*table(), ["P = stand"]], "row 40.*but so is S.*legend="),
    "aces that differ": (
        [["hand", 1, *range(2, 12)], [16, *"SSSSSSHHHHH"]],
        "hard 16 v A is 'H' here",
    ),
    "a flag in another language": (
        [["total", "soft", "up", "play"], [18, "WAHR", 9, "H"]],
        "row 2, column 2: .*'WAHR'.*TRUE or FALSE",
    ),
    "a misspelt type": (
        [["type", "total", "up", "play"], ["soft", 18, 9, "H"], ["hrad", 17, 9, "S"]],
        "row 3, column 1: .*'hrad' what kind of hand",
    ),
    "flags that clash": (
        [["total", "hard", "soft", "up", "play"], [18, "yes", "yes", 9, "H"]],
        "both hard and soft",
    ),
    "unquoted upcards": ("hand,up,play\n16,9,10,R\n", "row 2.*Put quotes around"),
    "upcards that overlap": (
        [["hand", "up", "play"], [12, "any", "H"], [12, "4-6", "S"]],
        "hard 12 v 4 is 'S' here",
    ),
    "no header or labels": ([row[1:] for row in table()[1:]], "row 1, column 1: .*no header"),
    "no header": (table()[1:], "row 1, column 1: .*no header"),
    "no labels": ([row[1:] for row in table()], "row 2, column 1: .*(label|not a hand)"),
    "rows above the header": (table()[3:5] + table(), "row 1, column 1: .*no header"),
    "no ace": ([row[:-1] for row in table()], "row 1, column 2: .*lacks the upcard A"),
    "a repeated upcard": ([["", 2, 3, 3, *UPCARDS[3:]], *table()[1:]], "lacks the upcard 4"),
    "an empty cell": (changed("hard 16", "9", ""), "row 14, column 9: .*hard 16 v 9.*fill=True"),
    "an empty cell, transposed": (transposed(changed("hard 16", "9", "")), "row 9, column 14: "),
    "an empty pair cell": (changed("pair 8", "9", ""), "no play for pair 8 v 9"),
    "a play too few": (with_row(["hard 16", *"SSSSSHHHH"]), "row 14, column 11: .*hard 16 v A"),
    "a play too many": (with_row(["hard 16", *"SSSSSSHHHHH"]), "row 14, column 12: .*too many"),
    "aligned, a play too few": (
        as_aligned(with_row(["hard 16", *"SSSSSHHHH"])),
        "row 14.*hard 16 v A",
    ),
    "aligned, a play too many": (as_aligned(with_row(["16", *"SSSSSSHHHHH"])), "row 14.*too many"),
    "unaligned, a play too few": (
        as_aligned(with_row(["16 S S S S S H H H H"])),
        "row 14.*which upcard",
    ),
    "a bad label": (
        with_row(["hrad 16", *"SSSSSHHHHH"]),
        "row 14, column 1: 'hrad 16' is not a hand",
    ),
    "an unlabelled row": (with_row(["", *"SSSSSHHHHH"]), "row 14, column 2: .*no label"),
    "a split total": (changed("hard 16", "2", "P"), "row 14, column 2: .*read as hard 16 v 2"),
    "a missing row": (
        table(without("hard 13", "pair 4")),
        "no plays for hard 13, pair 4.*fill=True",
    ),
    "no pairs": (table(HARD + SOFT), "no plays for pair 2 to pair A"),
    "cut off at 16": (table(HARD[:13] + SOFT + PAIRS), "no plays for hard 17 to hard 21"),
    "a top row that hits": (
        [*table(HARD[:13] + SOFT + PAIRS), ["17", *"SSSSSSSSSH"]],
        "no plays for hard 18 to",
    ),
    "two charts": (table() + changed("hard 9", "2", "Dh"), "row 46, column 2: .*row 7, column 2"),
    "tens that differ": (
        [[*row, "K" if row[0] == "hand" else "S"] for row in table()],
        "hard 4 v T is 'S' here",
    ),
    "play by composition": ([*table(), ["10,2", *"HHHSSHHHHH"]], "hard 12 v 4 is 'H' here"),
    "s8 with nothing to settle it": (
        table(
            HARD + PAIRS[:8],
            lambda row: f"s{row.value}" if row in PAIRS else by_cards(row),
            unsplit,
        ),
        "'s2' could be a soft hand or a pair",
    ),
    "pair totals with two twelves": (
        table(
            label=lambda row: (
                f"p{12 if row.value == 11 else 2 * row.value}" if row in PAIRS else str(row)
            )
        ),
        "12, is 6,6 or A,A",
    ),
    "even pairs only": (table(HARD + SOFT + PAIRS[::2]), "by their card or by their total"),
    "soft or hard": (table(SOFT, lambda row: row.value), "could be hard or soft"),
    "S for split": (
        table(code=lambda code: "S" if "p" in code.lower() else code),
        "S could mean split",
    ),
    "surrender over a double": (
        [*table(), ["surrender 11", *"YNNNNNNNNN"]],
        "doesn't fit hard 11 v 2",
    ),
    "surrender tables that differ": (
        [*table(), *(row for mark in "NY" for row in (["Surrender", 10, "A"], [14, mark, "N"]))],
        "row 41, column 2: 'N' .* doesn't fit hard 14 v T",
    ),
    "a second header with a few upcards": (
        [*table(), ["After doubling"], ["hand", 8, 9, 10, "A"], [16, *"RRRR"]],
        "row 41, column 2: this header has only some upcards",
    ),
    "a second header with one upcard": (
        [*table(), ["Surrender"], ["hand", 10], [14, "Y"]],
        "row 41, column 2: this header has only some upcards",
    ),
    "a bad label in a surrender table": (
        [*table(), ["Surrender", 9, 10, "A"], ["l6", "", "Y"]],
        "row 41, column 1: 'l6' is not a hand",
    ),
    "a play too few, transposed": (
        [row[:-1] if row[0] == "9" else row for row in transposed(table())],
        "row 9, column 39: .*ends short",
    ),
    "two labels": ([[at + 3, *row] for at, row in enumerate(table())], "could name the hand"),
    "an unclosed quote": (as_csv(table()).replace("soft 20", '"soft 20'), "row 28: .*never closed"),
    "long form, a bad upcard": ([["hand", "up", "play"], [16, "Z", "H"]], "row 2, column 2: 'Z'"),
    "long form, two plays": ([["hand", "up", "play_s17", "play_h17"]], "could hold the play"),
    "empty": ("", "has no chart"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_refusal(tmp_path, fault):
    content, message = REFUSED[fault]
    with pytest.raises(StrategyError, match=rf"chart\.csv.*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("legend", ["", "B", "B=", "B=fold", "B=H,B=S", {"B": None}, {"": "H"}, 7])
def test_a_bad_legend(tmp_path, legend):
    with pytest.raises(StrategyError, match="legend"):
        read(tmp_path, table(), legend=legend)


def test_a_legend_for_one_letter_case_does_not_change_the_other_unasked(tmp_path):
    rows = table(code=lambda code: {"Ds": "d", "Dh": "D"}.get(code, code))
    with pytest.raises(StrategyError, match='Give both, as in legend="d=Ds,D=D"'):
        read(tmp_path, rows, legend="d=Ds")


def test_fill_leaves_out_only_what_is_missing(tmp_path):
    rows = [row for row in changed("hard 16", "9", "") if row[0] != "hard 13"]
    chart = read(tmp_path, rows, fill=True)
    kept = cells_of({row: PRINTED[row] for row in without("hard 13")})
    del kept[HARD[12], 9]
    assert (chart.cells, chart.fill) == (kept, True)
    assert chart.notes == ("Basic strategy fills in hard 13, hard 16 v 9.",)


@pytest.mark.parametrize(
    "fault",
    [
        "private code",
        "a bad label",
        "no ace",
        "a play too many",
        "a play too few",
        "a play too few, transposed",
    ],
)
def test_fill_hides_no_fault(tmp_path, fault):
    content, message = REFUSED[fault]
    with pytest.raises(StrategyError, match=message):
        read(tmp_path, content, fill=True)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("x" * 2_000_001, "2 MB"),
        ("x\n" * 5_002, "5,000 rows"),
        ("H," * 201, "200 columns"),
        (("x," * 100 + "\n") * 501, "50,000 filled"),
    ],
    ids=["bytes", "rows", "columns", "cells"],
)
def test_text_limits(tmp_path, content, limit):
    with pytest.raises(StrategyError, match=f"too large. The limit is {limit}"):
        read(tmp_path, content)


def test_frame_limit():
    with pytest.raises(StrategyError, match="5,000 rows"):
        read_chart(pd.DataFrame({"hand": range(10**6)}))


def repacked(path, change):
    """Save the printed chart as a workbook, with `change` applied to its sheet's XML."""
    saved = io.BytesIO()
    as_workbook({"Chart": table()}).save(saved)
    with (
        zipfile.ZipFile(saved) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target,
    ):
        for name in source.namelist():
            target.writestr(
                name, change(source.read(name)) if "sheet1" in name else source.read(name)
            )
    return path


END = b"</sheetData>"


@pytest.mark.parametrize(
    ("old", "new", "times", "message"),
    [
        (END, b" ", 30_000_000, "too large when unpacked"),
        (END, b'<row r="20000"><c r="A20000"><v>1</v></c></row>' + END, 1, "5,000 rows"),
        (END, b'<row r="50"><c r="XFD50"><v>1</v></c></row>' + END, 1, "200 columns"),
        (END, END + b'<mergeCells><mergeCell ref="A1:XFD1048576"/></mergeCells>', 1, "50,000"),
        (END, b"<", 1, "damaged"),
    ],
    ids=["unpacked", "rows", "columns", "merged", "damaged"],
)
def test_workbook_limits(tmp_path, old, new, times, message):
    with pytest.raises(StrategyError, match=message):
        read_chart(repacked(tmp_path / "chart.xlsx", lambda xml: xml.replace(old, new * times)))


def test_formatting_far_from_the_chart_is_no_fault(tmp_path):
    styled = b'<row r="90000"><c r="XFD90000" s="0"/></row>'
    path = repacked(tmp_path / "chart.xlsx", lambda xml: xml.replace(END, styled + END))
    assert read_chart(path).cells == cells_of()


@pytest.mark.parametrize(
    ("name", "message"), [("chart.xls", "Save it as xlsx or CSV"), ("chart.xlsx", "not an xlsx")]
)
def test_other_formats(tmp_path, name, message):
    with pytest.raises(StrategyError, match=message):
        read(tmp_path, table(), name)


def test_an_empty_folder(tmp_path):
    with pytest.raises(StrategyError, match=r"no file that ends in \.csv"):
        read_chart(tmp_path)
