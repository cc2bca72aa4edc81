"""One chart, written in each dialect, reads the same."""

import datetime
import subprocess
import sys
from itertools import groupby

import pandas as pd
import pytest
from chart_samples import (
    HARD,
    PAIRS,
    PRINTED,
    PRINTED_PATH,
    SOFT,
    UPCARDS,
    as_aligned,
    as_csv,
    as_markdown,
    as_workbook,
    by_cards,
    cells_of,
    changed,
    play,
    read,
    side_by_side,
    table,
    transposed,
    without,
    yes_or_no,
)

from cutcard.chart_files import read_chart
from cutcard.strategy.chart import ROWS, Row

WORDS = {
    "H": "Hit",
    "S": "Stand",
    "Dh": "Double down if allowed, otherwise hit",
    "Ds": "double/stand",
    "P": "SPLIT",
    "Ph": "Split if double after split is allowed, otherwise hit",
    "Rh": "Surrender (else hit)",
    "Rs": "surrender or stand",
    "Rp": "surrender_split",
}
NUMBERS = {code: str(number) for number, code in enumerate(WORDS)}


def number(row):
    return str(row.value)


def blocks(label=number, code=str):
    names = {"Hard totals": HARD, "Soft totals": SOFT, "Pair splitting": PAIRS}
    return {name: table(rows, label, code, corner="") for name, rows in names.items()}


def headed():
    return [[[name], *rows] for name, rows in blocks().items()]


def ranges():
    names = {"hard 4": "8 or less", "hard 13": "13\N{EN DASH}14", "hard 18": "18+"}
    names |= {"soft 13": "A,2 / A,3", "soft 15": "A4-A5", "soft 20": "A,9+", "pair 2": "2,2-3,3"}
    covered = [f"hard {total}" for total in (5, 6, 7, 8, 14, 19, 20, 21)]
    rows = without(*covered, "soft 14", "soft 16", "soft 21", "pair 3")
    return table(rows, lambda row: names.get(str(row), by_cards(row)))


def surrender_apart():
    fallback = {"Rh": "H", "Rs": "S", "Rp": "P"}
    rows = [row for row in ROWS if "R" in "".join(PRINTED[row])]
    marks = [[by_cards(row), *("SUR" * (c[0] == "R") for c in PRINTED[row][7:])] for row in rows]
    plain = table(label=by_cards, code=lambda code: fallback.get(code, code))
    return [*plain, [], ["Late surrender", "9", "10", "A"], *marks]


def long_form(label):
    return [
        [*label(row), up, code]
        for row in ROWS
        for up, code in zip(UPCARDS, PRINTED[row], strict=True)
    ]


def flags(row):
    total = (12 if row.value == 11 else 2 * row.value) if row.kind == "pair" else row.value
    return [total, row.kind == "soft" or row == Row("pair", 11), row.kind == "pair"]


def flagged(names, marks):
    """The long form, with a column for each of `names`, and `marks` for false and true."""

    def hand(row):
        total, soft, pair = flags(row)
        truths = {"hard": not soft, "soft": soft, "pair": pair, "only hard": not (soft or pair)}
        return [total, *(marks[truths[name]] for name in names)]

    return [["total", *names, "dealer", "action"], *long_form(hand)]


def by_play(write):
    """The long form with a row for each play of a hand, whose upcards `write` lists."""
    rows = [["hand", "dealer", "action"]]
    for row in ROWS:
        for code in dict.fromkeys(PRINTED[row]):
            upcards = [up for up, other in zip(UPCARDS, PRINTED[row], strict=True) if other == code]
            rows.append([by_cards(row), write(upcards), code])
    return rows


def as_ranges(upcards):
    runs = [list(run) for kept, run in groupby(UPCARDS, upcards.__contains__) if kept]
    text = ", ".join("-".join(dict.fromkeys([run[0], run[-1]])) for run in runs)
    return {"2-A": "any", "7-A": "7+"}.get(text, text)


def with_header(*upcards):
    return [["", *upcards], *table()[1:]]


DIALECTS = {
    "semicolons": as_csv(table(label=by_cards), ";"),
    "tabs": as_csv(table(label=by_cards), "\t"),
    "tabs that pad labels": "\n".join(
        row[0] + "\t" * (1 + (len(row[0]) < 7)) + "\t".join(row[1:]) for row in table()
    ),
    "spaces after commas": "\n".join(", ".join(row) for row in table()),
    "unquoted cards": "\n".join(",".join(row) for row in table(label=by_cards)),
    "no corner cell": as_csv([UPCARDS, *table()[1:]]),
    "single spaces": "\n".join(" ".join(row) for row in [UPCARDS, *table()[1:]]),
    "aligned, with comments": as_aligned(table(corner="#")).replace("Rs", "Rs  # H17 only"),
    "aligned words": as_aligned(table(code=WORDS.get)),
    "aligned and transposed": as_aligned(transposed(table(corner=""))),
    "aligned side by side": as_aligned(side_by_side(*headed())),
    "aligned surrender table": as_aligned(surrender_apart()),
    "markdown": as_markdown(table(label=lambda row: f"**{by_cards(row)}**")),
    "box drawing": as_markdown(table()).replace("|", "\N{BOX DRAWINGS LIGHT VERTICAL}"),
    "titles and a legend": [
        ["My chart: dealer hits soft 17"],
        ["Surrender", "Y"],
        ["Split aces get one card"],
        [],
        *table(label=by_cards),
        [],
        ["H17"],
        ["Surrender", "Yes"],
        ["Hit soft 17", "Yes"],
        ["Key"],
        *([code, word] for code, word in WORDS.items()),
    ],
    "a legend beside the grid": side_by_side(
        table(label=by_cards), [*map(list, WORDS.items())], gap=0
    ),
    "offset": [[], [], *([""] * 3 + row for row in table())],
    "transposed": transposed(table(label=by_cards)),
    "ace first": [[row[0], row[-1], *row[1:-1]] for row in table()],
    "upcards backwards": [[row[0], *row[:0:-1]] for row in table()],
    "ace as 11": with_header(*range(2, 12)),
    "upcards with a prefix": with_header(*(f"vs_{card}" for card in UPCARDS)),
    "picture cards": [
        [*row[:10], *(["Jack", "Queen", "King"] if row[0] == "hand" else [row[9]] * 3), row[10]]
        for row in table()
    ],
    **{
        f"cards joined by {between!r}": table(label=lambda row, b=between: by_cards(row, b))
        for between in ("", ";", ":", "-", " ", "/", "+")
    },
    "1010 and 1111": table(label=lambda row: number(row) * 2 if row in PAIRS else by_cards(row)),
    "initials": table(label=lambda row: row.kind[0] + number(row)),
    "s for split": table(label=lambda row: f"s{row.value}" if row in PAIRS else by_cards(row)),
    "s for soft": table(
        without("soft 12"), lambda row: f"s{row.value - 11}" if row in SOFT else by_cards(row)
    ),
    "total beside cards": table(
        label=lambda row: f"{by_cards(row)} ({row.value})" if row in SOFT[1:] else str(row)
    ),
    "pairs by total": table(
        label=lambda row: f"pair {2 * row.value}" if row in PAIRS[:-1] else by_cards(row)
    ),
    "ranges": ranges(),
    "headings": [row for block in headed() for row in block],
    "headings under one header": [
        table()[0],
        *(row for name, rows in blocks().items() for row in [[name], *rows[1:]]),
    ],
    "bare numbers in three runs": table(label=number),
    "side by side": side_by_side(*headed()),
    "side by side with no gap": side_by_side(*blocks(by_cards).values(), gap=0),
    "type column first": [["type", *table()[0]], *([r.kind, r.value, *PRINTED[r]] for r in ROWS)],
    "type column last": [[*table()[0], "type"], *([r.value, *PRINTED[r], r.kind] for r in ROWS)],
    "numbered rows": [[at - 1 if at else "", *row] for at, row in enumerate(table(label=by_cards))],
    "words": table(code=WORDS.get),
    "slashes": table(code=lambda code: "/".join(code.upper())),
    "Uh, Usp and SP": table(
        code=lambda c: {"Rh": "Uh", "Rs": "Us", "Rp": "Usp", "P": "SP"}.get(c, c)
    ),
    "yes and no": table(HARD + SOFT) + table(PAIRS, code=yes_or_no),
    "only the splits marked": table(HARD + SOFT)
    + table(PAIRS, code=lambda c: c * ("p" in c.lower())),
    "5,5 as hard 10": [*table(without("pair 5")), ["5,5", "treat as hard 10"]],
    "always split": [*table(without("pair A")), ["Aces", "Always split"]],
    "a surrender table": surrender_apart(),
    "numbers with a legend": table(code=NUMBERS.get) + [[NUMBERS[c], WORDS[c]] for c in WORDS],
    "a legend that redefines S": [
        *table(code=lambda code: {"S": "K", "P": "S"}.get(code, code)),
        ["Key: K = stand (take no card), S = split"],
    ],
    "a legend with no signs": as_markdown(table(code=lambda c: {"P": "X", "Ds": "B"}.get(c, c)))
    + "\n\nLegend: **X** split; **B** double, else stand",
    "a legend that says less than its codes": [
        *table(),
        ["Ds = Double (first two cards only)"],
        ["Ph = Split if allowed, otherwise hit"],
    ],
    "a legend on doubling after": [
        *table(code=lambda code: code.replace("Ph", "Q")),
        ["Q: split if allowed to double after, otherwise hit"],
    ],
    "unquoted semicolons": "\n".join(map(";".join, table(label=lambda row: by_cards(row, ";")))),
    "titles like a long form's": [["Hand", "Dealer", "Action"], *transposed(table())],
    "long form with figures": [
        ["hand", "ev_split", "dealer", "action"],
        *long_form(lambda row: [str(row), 1]),
    ],
    "long form": [["hand", "dealer", "action"], *long_form(lambda row: [by_cards(row)])],
    "long form with unquoted cards": "hand,upcard,play\n"
    + "\n".join(map(",".join, long_form(lambda row: [by_cards(row)]))),
    "long form with types": [
        ["kind", "player_total", "dealer_up", "move"],
        *long_form(lambda row: [row.kind, row.value]),
    ],
    "long form with flags": [["total", "is_soft", "is_pair", "up", "action"], *long_form(flags)],
    "long form with a hard flag": flagged(["hard", "pair"], ["FALSE", "TRUE"]),
    "long form with a flag for each kind": flagged(["only hard", "soft", "pair"], [0, 1]),
    "long form with crosses": flagged(["hard", "pair"], ["", "x"]),
    "long form with a pair flag, pairs first": [
        ["hand", "pair", "dealer", "action"],
        *long_form(lambda row: [row.value if row not in SOFT else str(row), row in PAIRS])[::-1],
    ],
    "long form with a column for each kind": [
        ["hard", "soft", "pair", "dealer", "action"],
        *long_form(lambda row: [row.value if row in rows else "" for rows in (HARD, SOFT, PAIRS)]),
    ],
    "long form with rules of the table": [
        ["hand", "hit_soft_17", "double_after_split", "dealer", "action"],
        *long_form(lambda row: [by_cards(row), True, True]),
    ],
    "long form with ranges of upcards": by_play(as_ranges),
    "long form with lists of upcards": by_play(lambda upcards: " or ".join(upcards[::-1])),
    "aligned, with ranges of upcards": as_aligned(
        by_play(lambda ups: as_ranges(ups).replace(" ", ""))
    ),
    "long form with types under any name": [
        ["h/s/p", "total", "dealer", "move"],
        *long_form(lambda row: [row.kind, row.value]),
    ],
    "a grid with crosses": [
        ["hard", "pair", *table()[0]],
        *(["x" * (not flags(r)[1]), "x" * flags(r)[2], flags(r)[0], *PRINTED[r]] for r in ROWS),
    ],
    **{
        f"{corner} in the corner{turned}": turn(table(label=by_cards, corner=corner))
        for corner in ("x", "T", "A", "0")
        for turned, turn in (("", list), (", transposed", transposed))
    },
    "an empty 1 and a filled 11": [["", *range(1, 12)], *([r[0], "", *r[1:]] for r in table()[1:])],
    "a filled 1 and an empty 11": [
        ["", *range(1, 12)],
        *([row[0], row[-1], *row[1:-1], ""] for row in table()[1:]),
    ],
    "the ace at both ends": [[row[0], row[-1], *row[1:]] for row in table()],
    "empty picture cards": [
        [*row[:10], *("JQK" if row[0] == "hand" else [""] * 3), row[10]] for row in table()
    ],
    "look-alike letters": as_csv(table(label=by_cards)).translate(
        str.maketrans("AHPT", "\u0410\u0397\u0420\u0422")
    ),
    "a remark on fallbacks": [*table(), ["With three cards: Dh -> H; Ds -> S; Rp -> P"]],
    "a remark on fallbacks in words": [*table(), ["Without DAS:"], ["Ph = hit"], ["Rs", "stand"]],
    "a remark on a bare double": [
        *table(code=lambda code: code.replace("Dh", "D")),
        ["D = double"],
        ["If you can't, D = hit"],
    ],
    "a remark on other rules": [*table(), ["At a single deck, H -> Dh"]],
    "a legend where D draws": [*table(code=lambda c: {"H": "D"}.get(c, c)), ["D = draw"]],
    "a legend that swaps codes": [
        *table(code=lambda code: {"S": "P", "P": "S"}.get(code, code)),
        ["P = stand (pass), S = split"],
    ],
    "expected values beside the chart": side_by_side(
        table(), table(code=lambda code: {"H": "-0.25", "S": "0"}.get(code, "12.5%"))
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_dialect(tmp_path, dialect):
    assert read(tmp_path, DIALECTS[dialect]).cells == cells_of()


def test_the_exported_layout_needs_no_assumptions():
    chart = read_chart(PRINTED_PATH)
    assert (chart.cells, chart.notes, chart.fill) == (cells_of(), (), False)


def test_rows_for_a_number_of_cards(tmp_path):
    chart = read(tmp_path, [*table(), ["hard 16 with 4 cards", *"HHHHHHHHHS"]])
    assert chart.cells == cells_of(PRINTED | {Row("hard", 16, 4): list("HHHHHHHHHS")})


def test_a_folder_takes_each_kind_from_a_file_name(tmp_path):
    for name, rows in zip(
        ["6d_hard.csv", "SoftTotals.csv", "splits.csv"], blocks().values(), strict=True
    ):
        (tmp_path / name).write_text(as_csv(rows))
    (tmp_path / "README.md").write_text("Three tables.")
    (tmp_path / "._6d_hard.csv").write_bytes(b"\0\5\26\7")
    assert read_chart(tmp_path).cells == cells_of()


@pytest.mark.parametrize("name", ["soft.csv", "my-pairs.csv", "late-surrender.csv"])
@pytest.mark.parametrize("dialect", ["initials", "yes and no", "cards joined by ''"])
def test_a_file_name_does_not_relabel_a_whole_chart(tmp_path, name, dialect):
    assert read(tmp_path, DIALECTS[dialect], name).cells == cells_of()


@pytest.mark.parametrize("turn", [list, transposed])
def test_a_sheet_for_each_kind(tmp_path, turn):
    book = as_workbook(
        {name: turn(rows) for name, rows in blocks().items()} | {"Old": changed("hard 9", "2", "S")}
    )
    book["Old"].sheet_state = "hidden"
    chart = read(tmp_path, book)
    assert chart.cells == cells_of()
    assert "The hidden sheet 'Old' is left out." in chart.notes


def test_merged_cells(tmp_path):
    rows = [["Basic strategy"], ["", *table()[0]], *([r.kind, r.value, *PRINTED[r]] for r in ROWS)]
    book = as_workbook({"Chart": rows})
    for merged in "A1:L1", "A3:A20", "A21:A30", "A31:A40", "C3:L7", "C12:G16", "C40:L40":
        book["Chart"].merge_cells(merged)
    assert read(tmp_path, book).cells == cells_of()


def test_labels_that_a_spreadsheet_made_into_dates(tmp_path):
    rows = table(without("hard 5", "hard 6", "hard 7", "hard 8"), lambda row: by_cards(row, "-"))
    dates = {f"{card}-{card}": datetime.date(2024, card, card) for card in range(2, 10)}
    dates["4"] = datetime.date(2024, 8, 4)
    saved = [[dates.get(label, label), *codes] for label, *codes in rows]
    exported = [[f"{dates[a]:%d-%b}" if a in dates else a, *codes] for a, *codes in rows]
    for chart in read(tmp_path, as_workbook({"Chart": saved})), read(tmp_path, exported):
        assert chart.cells == cells_of()
        assert "8-Aug is 8-8" in chart.notes[0]


def test_data_frames():
    frame = pd.read_csv(PRINTED_PATH, index_col=0)
    levels = pd.MultiIndex.from_tuples([(row.kind, row.value) for row in ROWS])
    long = frame.reset_index().melt("hand", var_name="upcard", value_name="action")
    for form in (
        frame,
        frame.T,
        frame.reset_index(),
        frame.reset_index().iloc[::-1],
        frame.set_axis(levels).set_axis(range(2, 12), axis=1),
        pd.read_csv(PRINTED_PATH, header=None),
        long,
    ):
        assert read_chart(form).cells == cells_of()


@pytest.mark.parametrize(
    ("label", "written", "code"),
    [
        ("hard 11", "D", "Dh"),
        ("soft 17", "double", "Dh"),
        ("soft 18", "D", "Ds"),
        ("pair T", "D", "Ds"),
        ("hard 16", "SU", "Rh"),
        ("hard 17", "R", "Rs"),
        ("pair 7", "R", "Rh"),
        ("pair 8", "surrender", "Rp"),
    ],
)
def test_a_bare_double_or_surrender_gets_the_sound_fallback(tmp_path, label, written, code):
    chart = read(tmp_path, changed(label, "6", written))
    assert play(chart, label, "6") == code
    assert f"A bare {written.upper()} is" in chart.notes[0]


def test_a_printed_legend_settles_a_bare_double(tmp_path):
    chart = read(
        tmp_path, [*changed("soft 18", "6", "D"), ["D = Double if allowed", " otherwise hit"]]
    )
    assert play(chart, "soft 18", "6") == "Dh"


def test_a_legend_that_describes_a_double_names_no_fallback(tmp_path):
    legend = ["D = Double (raise the bet and draw a single card)"]
    assert play(read(tmp_path, [*changed("soft 18", "6", "D"), legend]), "soft 18", "6") == "Ds"


def test_split_with_das_falls_back_on_the_total(tmp_path):
    assert play(read(tmp_path, changed("pair 9", "A", "Y/N")), "pair 9", "A") == "Ps"


def test_rows_implied_at_the_edges_are_named(tmp_path):
    omitted = [f"hard {total}" for total in (4, 5, 6, 7, 18, 19, 20, 21)]
    chart = read(tmp_path, table(without(*omitted, "soft 12", "soft 21", "pair 5", "pair T")))
    assert chart.cells == cells_of()
    assert chart.notes == (
        "There is no row for hard 4 to hard 7, soft 12: assumed to hit.",
        "There is no row for hard 18 to hard 21, soft 21: assumed to stand.",
        "There is no row for pair 5, pair T: assumed to play as the total.",
    )


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([*table(), ["Also surrender 14 vs 10"]], "'Also surrender 14 vs 10' is not played"),
        ([*table(), ["Take insurance at +3"]], "'Take insurance at +3' is not played"),
        ([*table(), ["Insurance", *"N" * 10]], "'Insurance' is left out"),
        ([["14", "R", "R"], *table()], "'14, R, R' is not played"),
        (with_header(*range(2, 11), 1), "upcard 1 is read as the ace"),
        ([["game", *table()[0]], *(["shoe", *row] for row in table()[1:])], "left out: game"),
        ([[*table()[0], "count"], *([*row, "+3"] for row in table()[1:])], "left out: count"),
        (DIALECTS["long form with rules of the table"], "left out: hit_soft_17, double_after"),
        (DIALECTS["expected values beside the chart"], "column 13 holds figures"),
        (DIALECTS["a remark on fallbacks"], "Ds keeps its usual play"),
        ([*table(), ["H = Halten"]], "though the file says 'Halten'"),
        (changed("hard 9", "2", "h"), "h and H are read as the same play"),
        ([*table(HARD[:13] + SOFT + PAIRS), ["17+", *PRINTED[HARD[13]]]], "surrenders hard 18 too"),
    ],
)
def test_what_might_surprise_is_said(tmp_path, rows, note):
    assert note in " ".join(read(tmp_path, rows).notes)


@pytest.mark.parametrize("legend", ["d=Ds, X = surrender, else hit", {"d": "Ds", "x": "Rh"}])
def test_a_given_legend(tmp_path, legend):
    rows = table(code=lambda code: {"Ds": "d", "Rh": "X"}.get(code, code))
    assert read(tmp_path, [*rows, ["X = stand"]], legend=legend).cells == cells_of()


def test_a_legend_can_tell_letter_cases_apart(tmp_path):
    rows = table(code=lambda code: {"Ds": "d", "Dh": "D"}.get(code, code))
    assert read(tmp_path, rows, legend="D=Dh,d=Ds").cells == cells_of()


def test_a_text_chart_loads_neither_pandas_nor_openpyxl():
    script = (
        "import sys, cutcard; cutcard.load_strategy('printed-s17');"
        "print({'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(("own_row", "expected"), [([], "Rh"), (["7,7", "N", "N"], "H")])
def test_a_surrendered_total_covers_a_pair_that_is_not_split(tmp_path, own_row, expected):
    surrenders = [["Surrender", "T", "A"], ["14", "Y", "Y"], ["16", "Y", "Y"], own_row]
    chart = read(tmp_path, [*table(), [], *surrenders])
    assert (play(chart, "pair 7", "T"), play(chart, "pair 8", "T")) == (expected, "P")
