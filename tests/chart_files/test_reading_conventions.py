"""No play in a file is dropped, and a file with two readings is checked against the game."""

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
    play,
    read,
    side_by_side,
    table,
    transposed,
)

from cutcard import StrategyError
from cutcard.chart_files import read_chart
from cutcard.game.cards import ACE, TEN
from cutcard.game.view import HARD_HANDS
from cutcard.strategy.chart import Row

RUSSIAN_T = "\N{CYRILLIC CAPITAL LETTER TE}"
HEADER = ["hand", *UPCARDS]


def under_numbers(numbers, ace, tens=(10,)):
    """Return the chart under a header of `numbers`, with only the columns in use filled."""
    upcards = {n: n - 1 for n in range(2, 10)} | dict.fromkeys(tens, 9) | {ace: 10}
    rows = [
        [row[0], *(row[upcards[n]] if n in upcards else "" for n in numbers)] for row in table()
    ]
    return [["", *numbers], *rows[1:]]


@pytest.mark.parametrize("turn", [list, transposed])
@pytest.mark.parametrize(
    "rows",
    [
        under_numbers(range(1, 14), ace=11),
        under_numbers(range(0, 22), ace=11),
        under_numbers(range(2, 13), ace=11),
        under_numbers(range(0, 13), ace=1),
        under_numbers(range(1, 14), ace=1, tens=(10, 11, 12, 13)),
    ],
)
def test_the_plays_show_which_numbers_of_a_header_are_upcards(tmp_path, rows, turn):
    assert read(tmp_path, turn(rows), fill=True).cells == cells_of()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (under_numbers(range(1, 13), ace=1, tens=(10, 11, 12)), "column .'11'. is for no upcard"),
        ([[*HEADER, "As"], *([*row, "S"] for row in table()[1:])], "column .'As'. is for no"),
        (
            [["hand", "up", "play", "else"], [11, 5, "D", "H"], [11, 6, "D", "H"]],
            "column .'else'. is for no",
        ),
        ([["14", "S", "S"], *table(SOFT)], "'14, S, S' have no upcards"),
        (
            [["type", "hand", "up", "play"], ["hard", 16, 9, "H"], ["hard", 15, "", "S"]],
            "'hard, 15, S' have no upcards",
        ),
    ],
)
def test_fill_never_stands_in_for_a_play_that_was_not_read(tmp_path, rows, message):
    with pytest.raises(StrategyError, match=message):
        read(tmp_path, rows, fill=True)


def test_a_key_or_remarks_beside_a_chart_are_not_its_plays(tmp_path):
    key = side_by_side(table(), [["Colours"], ["Hit"], ["Stand"], ["Split"]])
    remarks = [[*HEADER, "Notes"], *([*row, "always hit"] for row in table()[1:])]
    assert read(tmp_path, key).cells == read(tmp_path, remarks).cells == cells_of()


@pytest.mark.parametrize("name", ["should_split", "Split?", "doSplit"])
@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("x", ""), (1, 0)])
def test_a_column_that_says_when_to_split(tmp_path, name, yes, no):
    rows = [["total", "soft", "dealer", "action", name], [16, no, 7, "hit", yes]]
    rows += [[14, no, 8, "hit", no], [15, no, 6, "stand", no], [12, yes, 6, "hit", yes]]
    chart = read(tmp_path, rows, fill=True)
    assert chart.cells == {
        (Row("hard", 16), 7): "H",
        (Row("pair", 8), 7): "P",
        (Row("hard", 14), 8): "H",
        (Row("pair", 7), 8): "H",
        (Row("hard", 15), 6): "S",
        (Row("soft", 12), 6): "H",
        (Row("pair", ACE), 6): "P",
    }
    with pytest.raises(StrategyError, match="'15' is marked for splitting, but no pair"):
        read(tmp_path, [*rows, [15, no, 7, "hit", yes]], fill=True)


def test_a_column_that_says_when_to_split_beside_rows_for_pairs(tmp_path):
    rows = [["total", "is_pair", "dealer", "action", "should_split"], [16, True, 6, "S", True]]
    rows += [[16, False, 6, "S", False], [20, True, 6, "S", False], [22, True, 6, "split", True]]
    chart = read(tmp_path, rows, fill=True)
    hands = "pair 8", "hard 16", "pair T", "pair A"
    assert [play(chart, hand, "6") for hand in hands] == ["P", "S", "S", "P"]


def test_columns_that_say_when_to_double_and_surrender(tmp_path):
    rows = [["hand", "dealer", "action", "double", "should_surrender"]]
    rows += [["A,7", 4, "S", "yes", "no"], [16, "T", "hit", "no", "yes"], [12, 2, "H", "no", "no"]]
    assert list(read(tmp_path, rows, fill=True).cells.values()) == ["Ds", "Rh", "H"]


def test_a_split_column_that_tells_a_pair_from_its_total(tmp_path):
    rows = [["total", "split", "dealer", "action"], [16, True, 6, "H"], [16, False, 6, "S"]]
    chart = read(tmp_path, rows, fill=True)
    assert (play(chart, "pair 8", "6"), play(chart, "hard 16", "6")) == ("H", "S")


@pytest.mark.parametrize("write", [as_csv, as_aligned, lambda rows: as_workbook({"Chart": rows})])
@pytest.mark.parametrize("in_header", [True, False])
def test_the_russian_ace(tmp_path, write, in_header):
    rows = table(label=lambda row: by_cards(row).replace("T", "10").replace("A", RUSSIAN_T))
    rows[0][-2:] = "10", RUSSIAN_T if in_header else "A"
    chart = read(tmp_path, write(rows))
    assert chart.cells == cells_of()
    assert "read as the ace" in chart.notes[-1]


@pytest.mark.parametrize(("code", "card"), [("P", ACE), ("S", TEN)])
def test_the_plays_settle_a_russian_t(tmp_path, code, card):
    chart = read(tmp_path, [HEADER, [f"{RUSSIAN_T},{RUSSIAN_T}", *code * 10]], fill=True)
    assert chart.rows == [Row("pair", card)]


def test_a_russian_t_that_nothing_settles_is_refused(tmp_path):
    with pytest.raises(StrategyError, match="may be a ten or the Russian ace"):
        read(tmp_path, [HEADER, [f"{RUSSIAN_T},8", *"S" * 10]], fill=True)


def test_a_deliberately_bad_chart_loads(tmp_path):
    chart = read(tmp_path, [HEADER, ["T,T", *"P" * 10], ["A,A", *"S" * 10]], fill=True)
    assert (play(chart, "pair T", "A"), play(chart, "pair A", "6")) == ("P", "S")


def test_a_chart_in_windows_1251(tmp_path):
    hand, stand, hit = "\u0420\u0443\u043a\u0430", "\u0425", "\u0415"
    rows = [[hand, *UPCARDS], [16, *stand * 5, *hit * 5]]
    (tmp_path / "chart.csv").write_text(as_csv(rows, ";"), "cp1251")
    chart = read_chart(tmp_path / "chart.csv", legend=f"{stand}=S,{hit}=H", fill=True)
    assert "".join(play(chart, "hard 16", up) for up in UPCARDS) == "SSSSSHHHHH"


PAID, FREE = [17, *"S" * 10], [17, *"SSSSSHHHSH"]


@pytest.mark.parametrize(
    "content",
    [
        [["Paid hand"], ["Hard", *UPCARDS], PAID, ["Free hand"], ["Hard", *UPCARDS], FREE],
        [["Free bet"], HEADER, FREE, ["Real money"], PAID],
        [["Free Bet strategy"], HEADER, PAID, ["Free hands"], HEADER, FREE],
        [["Hard totals (free bet)"], HEADER, FREE, ["Hard totals"], HEADER, PAID],
        side_by_side([["Free hard", *UPCARDS], FREE], [["Hard", *UPCARDS], PAID]),
        side_by_side([["Paid hand"], HEADER, PAID], [["Free hand"], HEADER, FREE]),
        [["Free hand"], ["hand", "up", "play"], [17, 7, "H"], ["Paid hand"], [17, 7, "S"]],
        [["bet", *HEADER], ["free", *FREE], ["paid", *PAID]],
        as_workbook({"Paid hand": [HEADER, PAID], "Free hand": [HEADER, FREE]}),
    ],
)
def test_rows_under_a_heading_for_free_hands(tmp_path, content):
    cells = read(tmp_path, content, fill=True).cells
    assert (cells[Row("hard", 17), 7], cells[Row("hard", 17, free=True), 7]) == ("S", "H")


def test_rows_under_a_heading_for_doubled_hands(tmp_path):
    chart = read(tmp_path, [*table(), ["After doubling"], HEADER, [16, *"SSSSSSRRRR"]])
    assert chart.cells == cells_of(PRINTED | {Row("hard", 16, doubled=1): [*"SSSSSS", *["Rs"] * 4]})


@pytest.mark.parametrize("title", ["Free Bet basic strategy", "Pairs (free split)"])
def test_a_title_that_names_the_game_frees_no_hand(tmp_path, title):
    rows = [[title], *table(PAIRS), *table(HARD + SOFT)]
    assert read(tmp_path, rows, "free-bet.csv").cells == cells_of()


def test_codes_for_a_number_of_cards(tmp_path):
    rows = [HEADER, [15, "S4*", "S5'", 'S6"', *"SSHHHHH"], [10, "D5", *"DDDDDDHHH"]]
    chart = read(tmp_path, [*rows, ["S4* = stand, but hit with 4 cards or more"]], fill=True)

    def by_size(total, upcard):
        return [chart.cells.get((Row("hard", total, size), upcard)) for size in (0, 3, 4, 5, 6)]

    assert by_size(15, 2) == ["S", None, "H", "H", "H"]
    assert by_size(15, 3) == ["S", None, None, "H", "H"]
    assert by_size(10, 2) == ["Dh", None, None, "H", "H"]
    assert [spot for spot in chart.cells if spot[0].bonus] == [(Row("hard", 15, bonus=True), 2)]
    assert sum("sees no suits" in note for note in chart.notes) == 2
    with pytest.raises(StrategyError, match="bonus, which '16' can't make"):
        read(tmp_path, [*rows, [16, "S4*", *"SSSSHHHHH"]], fill=True)
    with pytest.raises(StrategyError, match="may be an index or a number of cards"):
        read(tmp_path, [HEADER, [15, *"SSSSSHHH", "S4", "H"]], fill=True)
    with pytest.raises(StrategyError, match="legend says that D5 is"):
        read(tmp_path, [*rows, ["D5 = double at a count of 5"]], fill=True)


@pytest.mark.parametrize(
    "entry",
    ["Split (if you don't split, play the total)", "split; otherwise use the row for its total"],
)
def test_an_aside_in_a_legend(tmp_path, entry):
    rows = [*table(code=lambda code: {"P": "X"}.get(code, code)), [f"X = {entry}"]]
    assert read(tmp_path, rows).cells == cells_of()


@pytest.mark.parametrize("aside", ["if H17", "if you can't, hit on 12", "not against an ace"])
def test_a_condition_in_a_legend_is_no_aside(tmp_path, aside):
    with pytest.raises(StrategyError, match="no play that a chart can hold"):
        read(tmp_path, [*table(), [f"P = Split ({aside})"]])


@pytest.mark.parametrize("header", [[HEADER], []])
def test_a_sheet_of_whole_numbers_is_left_out(tmp_path, header):
    sums = [[card, *range(card + 2, card + 12)] for card in range(2, 11)]
    chart = read(tmp_path, as_workbook({"Chart": table(), "Sums": header + sums}))
    assert chart.cells == cells_of()
    assert "'Sums'" in chart.notes[0]


def test_a_sheet_of_numeric_codes_is_not_left_out(tmp_path):
    pairs = table(PAIRS, code=lambda code: str(int(code == "P")))
    with pytest.raises(StrategyError, match="is not a known play"):
        read(tmp_path, as_workbook({"Totals": table(HARD + SOFT), "Pairs": pairs}), fill=True)


@pytest.mark.parametrize("separator", ";\t|")
def test_lists_of_upcards_do_not_choose_the_separator(tmp_path, separator):
    rows = [["hand", "dealer", "play"], [14, "2 - 6", "stand"], [14, "7,8,9,10,A", "hit"]]
    chart = read(tmp_path, as_csv(rows, separator), fill=True)
    assert "".join(play(chart, "hard 14", up) for up in UPCARDS) == "SSSSSHHHHH"


@pytest.mark.parametrize("ten", ["N", ""])
def test_a_pair_with_its_own_row_in_a_surrender_table_goes_by_that_row(tmp_path, ten):
    (tmp_path / "chart.csv").write_text(
        "hand,2,3,4,5,6,7,8,9,10,A\n14,S,S,S,S,S,H,H,H,H,H\n77,Y,Y,Y,Y,Y,Y,N,N,N,N\n"
        f"Surrender\nhand,9,10,A\n77,N,{ten},Y\n14,N,Y,Y\n"
    )
    codes = read_chart(tmp_path / "chart.csv", fill=True).to_dict()
    assert [codes["pairs"]["7"][up] for up in "TA"] == ["H", "Rh"]
    assert codes["hard"]["14"]["T"] == "Rh"


def test_a_digit_before_a_few_words_is_a_hand_and_no_legend(tmp_path):
    chart = read(tmp_path, [HEADER, [9, "Double", "", "Hit"], [12, "Stand"]], fill=True)
    assert (play(chart, "hard 9", "2"), play(chart, "hard 9", "4")) == ("Dh", "H")


LONG_HEADER = ["hand", "dealer", "action"]


@pytest.mark.parametrize(
    "rows",
    [
        [LONG_HEADER, ["Hard totals"], [16, 2, "H"], ["Soft totals"], [18, 2, "H"]],
        [["Soft totals"], LONG_HEADER, [18, 2, "H"], ["Surrender"], [16, 9, "R"]],
        [["Soft hands H17 DAS"], HEADER, [18, "H"]],
        [["Soft 6 decks", *UPCARDS], [18, "H"]],
    ],
)
def test_a_heading_says_that_a_bare_number_is_soft(tmp_path, rows):
    chart = read(tmp_path, rows, fill=True)
    assert [row for row in chart.rows if row.kind == "soft"] == [Row("soft", 18)]
    assert play(chart, "soft 18", "2") == "H"


@pytest.mark.parametrize("above", [["6 decks, split to 4 hands"], ["X", "split"]])
def test_a_rule_or_a_legend_is_no_heading(tmp_path, above):
    assert read(tmp_path, [above, LONG_HEADER, [16, 2, "H"]], fill=True).rows == [Row("hard", 16)]


def test_a_split_that_needs_das_hits_no_18_where_the_chart_has_no_totals(tmp_path):
    chart = read(tmp_path, [HEADER, *([pair, *["Y/N"] * 10] for pair in ("66", "99"))], fill=True)
    assert [play(chart, "pair 6", up) for up in "347"] == ["Ph", "Ps", "Ph"]
    assert play(chart, "pair 9", "A") == "Ps"


@pytest.mark.parametrize(
    ("total", "pair", "row"),
    [
        ("free 14", "free 7,7", Row("pair", 7, free=True)),
        ("14 toward a bonus", "7,7", Row("pair", 7)),
    ],
)
def test_a_pair_that_is_not_split_takes_the_special_row_of_its_total(tmp_path, total, pair, row):
    chart = read(tmp_path, [HEADER, [14, "S"], [total, "H"], [pair, "N"]], fill=True)
    assert chart.cells[row, 2] == "H"


def test_a_grid_of_the_dealers_hands_follows_the_same_conventions(tmp_path):
    header = ["hand", *range(4, 21)]
    rows = [header, *([total, *"H" * 17] for total in (12, 13, 14)), ["8", "8", *"P" * 17]]
    chart = read(tmp_path, [*rows, ["After doubling"], header, [14, *"S" * 17]], fill=True)
    codes = {str(row): chart.cells[row, HARD_HANDS[-1]] for row in chart.rows}
    assert (codes["hard 14"], codes["pair 8"], codes["hard 14 doubled"]) == ("H", "P", "S")
    with pytest.raises(StrategyError, match="'15' has too many plays"):
        read(tmp_path, [*rows, [15, *"S" * 18]], fill=True)
