"""Workbooks that hold more than one chart, workings, or formulas."""

import re

import pytest
from chart_files.test_reading_refusals import repacked
from chart_samples import HARD, PAIRS, SOFT, as_workbook, cells_of, changed, play, read, table

from cutcard import CutcardWarning, StrategyError, load_strategy
from cutcard.batches.grid import read_grid
from cutcard.chart_files import read_chart

CHANCES = [["final", *range(2, 32)], ["bust", *[0.25] * 15, *"0" * 5, *"1" * 10]]
VALUES = table(code=lambda code: {"H": -0.25, "S": "0"}.get(code, 0.5))


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        (CHANCES, "No chart was found in .*'Workings'"),
        ([["Stand"], *VALUES], "'Workings', row 3, column 1 holds figures"),
        ([table()[0], ["Hi-Lo", *"11111000", -1, -1]], "No chart was found in .*'Workings'"),
    ],
)
def test_workings_are_left_out_with_a_note(tmp_path, rows, note):
    as_workbook({"Workings": rows, "Chart": table()}).save(tmp_path / "book.xlsx")
    with pytest.warns(CutcardWarning, match=note):
        assert plays_of(tmp_path / "book.xlsx") == plays_of("printed-h17")


def plays_of(source):
    return load_strategy(source).content() | {"name": "", "description": ""}


def test_workings_hide_no_fault_of_a_chart_beside_them(tmp_path):
    rows = [*table(HARD), ["hrad 16", *"SSSSSHHHHH"], *VALUES]
    with pytest.raises(StrategyError, match="'hrad 16' is not a hand"):
        read(tmp_path, as_workbook({"One": rows, "Two": table(SOFT)}), fill=True)


@pytest.fixture
def book(tmp_path):
    sheets = {"Hard": table(HARD), "Soft+pairs": table(SOFT + PAIRS), "Printed": table()}
    sheets |= {"Old, S17": changed("hard 9", "2", "S"), "Indices": [["play", "TC"]]}
    sheets["Indices"].append(["stand 16 v T", "0"])
    workbook = as_workbook(sheets)
    workbook["Printed"].sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_sheets_can_be_named(book):
    with pytest.raises(StrategyError, match=r"hard 9 v 2.*name them, as in .*book\.xlsx#Hard"):
        load_strategy(book)
    for names in "printed", "Hard, Soft+pairs":
        assert plays_of(f"{book}#{names}") == plays_of("printed-h17")
    assert play(read_chart(f"{book}#Old, S17"), "hard 9", "2") == "S"
    assert load_strategy(book.with_name("book.xlsx#Printed")).name == "book#Printed"
    with pytest.raises(StrategyError, match=r"no sheet 'New'. It has 'Hard', 'Soft"):
        load_strategy(f"{book}#New+never-split")


def test_a_named_sheet_works_wherever_a_path_does(book):
    mine = book.with_name("mine.toml")
    mine.write_text('chart = "book.xlsx#Printed"\ncount = "hi-lo"\nindices = "book.xlsx#Indices"')
    assert load_strategy(mine).content()["indices"] == ["stand hard 16 v T at 0"]
    assert plays_of(f"{book}#Hard,Soft+pairs+never-split") == plays_of("printed-h17+never-split")
    batch = book.with_name("batch.toml")
    batch.write_text('rounds = 1000\nstrategies = ["book.xlsx#Printed", "book.xlsx#Old, S17"]')
    assert [job.strategy.name for job in read_grid(batch).specs] == [
        "book#Printed",
        "book#Old, S17",
    ]


@pytest.mark.parametrize("cell", ["J36", "A36", "K1"], ids=["play", "label", "upcard"])
def test_a_formula_with_no_saved_value_is_named(tmp_path, cell):
    workbook = as_workbook({"Chart": table()})
    workbook["Chart"][cell] = '="P"'
    with pytest.raises(StrategyError, match=r"has a formula with no saved value.*save it"):
        read(tmp_path, workbook, fill=True)


def test_a_formula_outside_the_chart_gets_a_note(tmp_path):
    chart = read(tmp_path, as_workbook({"Chart": [["=TODAY()"], *table()]}))
    assert chart.cells == cells_of()
    assert "row 1, column 1 has a formula with no saved value" in chart.notes[0]


def test_saved_values_of_formulas_are_read(tmp_path):
    def with_formulas(xml):
        xml = re.sub(rb'<c r="B2".*?</c>', b'<c r="B2" t="str"><f>B3</f><v>H</v></c>', xml)
        return xml.replace(b"</row>", b'<c r="L1" t="str"><f>""</f><v></v></c></row>', 1)

    path = repacked(tmp_path / "chart.xlsx", with_formulas)
    chart = read_chart(path)
    assert (chart.cells, chart.notes) == (cells_of(), ())
