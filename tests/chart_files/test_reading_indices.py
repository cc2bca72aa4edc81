"""Index plays kept as a table."""

import contextlib
import random
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from chart_samples import UPCARDS, as_csv, as_workbook, changed
from damage import damaged

import cutcard
from cutcard import CutcardError, CutcardWarning, StrategyError, load_strategy
from cutcard.chart_files import read_indices
from cutcard.game.cards import ACE, CARDS, card_name
from cutcard.strategy.plays import parse_index

PUBLISHED = Path(__file__).parents[1] / "data" / "indices.csv"
HEADER = "hand,upcard,play,index\n"


def read(folder, text):
    (folder / "indices.csv").write_text(text, encoding="utf-8")
    return read_indices(folder / "indices.csv")


def test_the_built_in_plays_are_the_published_list():
    assert read_indices(PUBLISHED) == load_strategy("hi-lo-i18").content()["indices"]


def test_a_split_that_needs_das_keeps_that_condition(tmp_path):
    assert read(tmp_path, HEADER + '"4,4",4,Ph,1\n"9,9",7,P,3\n') == [
        "split pair 4 v 4 at 1 under DAS",
        "split pair 9 v 7 at 3",
    ]


def test_a_list_in_a_players_own_words(tmp_path):
    text = (
        "My deviations\n\n#;Your hand;Dealer's card;True count;Action;Rules;Notes\n"
        "1;Insurance;Ace;+3;Take\n2;16;10;0;S;;most common\n3;10,10;6;4+;Split\n"
        "4;A,8;5;1;Ds;S17\n5;13;2;<=\N{MINUS SIGN}2;Hit\nSource: my notebook\n"
    )
    assert read(tmp_path, text) == [
        "insure at 3",
        "stand hard 16 v T at 0",
        "split pair T v 6 at 4 or more",
        "double soft 19 v 5 at 1 under S17",
        "hit hard 13 v 2 at -2 or less",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "hand,index,play\ninsurance,+3,insure\n12 vs 2,+3,stand\n10,10 vs 5,+5,split\n",
        "Situation;Action;Hi-Lo index\nInsurance vs A;Take;3\n12v2;S;3\nTT v. 5;P;5\n",
        "Play\tTC\nInsurance\t3\nStand on 12 against 2\t3\nT,T vs 5 (split)\t5\n",
        "# Mine\n\nIndex plays, by value\n\n| # | Play | Index | Deviation |\n|---|---|:-:|---|\n"
        "| 1 | **Insurance** | +3 | Take insurance |\n| 2 | 12 vs 2 | +3 | Stand |\n\n## Pairs\n\n"
        "| Hand | Upcard | Play | Index |\n|---|---|---|---|\n| 10,10 | 5 | split | 5 |\n",
        "My top 3\ninsure at 3\nstand on 12 v 2 at 3\nsplit T,T v 5 at 5\n",
    ],
    ids=["commas", "any name", "with the play", "two tables", "sentences"],
)
def test_a_hand_and_its_upcard_in_one_column(tmp_path, text):
    meant = ["insure at 3", "stand hard 12 v 2 at 3", "split pair T v 5 at 5"]
    assert unworded(read(tmp_path, text)) == unworded(meant)


def unworded(sentences):
    return [replace(parse_index(sentence), text="") for sentence in sentences]


def test_the_basic_play_is_the_other_side_of_an_index(tmp_path):
    text = "play,index,basic strategy,deviation\n12 v 4,TC < 0,S,H\n9 v 2,TC \u2265 +1,H,D\n"
    assert read(tmp_path, text) == [
        "hit hard 12 v 4 at -1 or less, else stand",
        "double hard 9 v 2 at 1 or more, else hit",
    ]


@pytest.mark.parametrize(
    ("row", "meant"),
    [
        ("13 vs 2,-1,Stand,Hit", "stand hard 13 v 2 at -1"),
        ("12 vs 4,0,,Hit", "stand hard 12 v 4 at 0"),
        ("9 vs 3,-1,,Hit", "double hard 9 v 3 at -1, else hit"),
        ("A8 vs 6,-1,,Stand", "double soft 19 v 6 at -1, else stand"),
        ("9s vs 2,-1,Split,Stand", "split pair 9 v 2 at -1, else stand"),
        ("15 vs T,0,Surrender,Hit", "surrender hard 15 v T at 0, else hit"),
        ("17 vs A,2,,Surrender", "surrender hard 17 v A except at 2 or more"),
    ],
)
def test_a_play_that_low_counts_favour_is_made_below_its_index(tmp_path, row, meant):
    with pytest.warns(CutcardWarning, match="made below its index"):
        assert unworded(read(tmp_path, f"Spot,Index,Basic,Deviation\n{row}")) == unworded([meant])


@pytest.mark.parametrize(
    "text",
    [
        "hand,index,play\n13 v 2,>=3,hit",
        "hand,index,play at or above\n13 v 2,3,hit",
        "hand,index,play,below\n13 v 2,3,hit,stand",
        "hand,index,play\n13 v 2,3,Hit (stand below)",
    ],
)
def test_a_list_that_says_which_way_it_runs_is_followed_however_bad(tmp_path, text):
    assert unworded(read(tmp_path, text)) == unworded(["hit hard 13 v 2 at 3 or more"])


@pytest.mark.filterwarnings("ignore:.*made below its index")
def test_indices_run_as_the_exact_analyser_says(tmp_path):
    hands = {f"hard {sum(cards)}": cards for cards in [(5, 3), (5, 4), (6, 4), (6, 5)]}
    hands |= {f"hard {10 + card}": (10, card) for card in range(2, 8)}
    hands |= {f"soft {ACE + card}": (ACE, card) for card in range(2, 10)}
    hands |= {f"pair {card_name(card)}": (card, card) for card in CARDS}
    removed = [10] * 40 + [ACE] * 10, [2, 3, 4, 5, 6] * 10  # The true counts are -7 and 7.
    changes = []
    for (hand, cards), upcard in product(hands.items(), (2, 5, 8, 10, ACE)):
        values = (cutcard.hand(cards, upcard, "8D H17 DAS LS", removed=out) for out in removed)
        low, high = (value.idxmax() for value in values)
        if low != high and (hand, upcard) != ("pair 3", 8):  # That one is refused.
            changes.append((f"{hand} v {card_name(upcard)}", low, high))
    assert len(changes) > 30
    meant = unworded(f"{high} {spot} at 1, else {low}" for spot, low, high in changes)
    for header in "basic,play", "play,basic":
        text = f"spot,{header},index\n" + as_csv([*change, 1] for change in changes)
        assert unworded(read(tmp_path, text)) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Hand,Index (true count),Play at/above index\n12 vs 2,3,Stand\n9 vs 7,3,Double",
        "Hand,TC,Action if >= index\n12 vs 2,3,Stand\n9 vs 7,3,Double",
        "Hand,Index,Play\n12 vs 2,3,Stand (hit below)\n9 vs 7,3,Double if allowed",
        "Hand,Index,Play\n12 vs 2,3,Stand if surrender is unavailable\n9 vs 7,3,D",
        "Play,Index,Action,,Play,Index,Action\n12 vs 2,3,Stand,,9 vs 7,3,Double",
        "Stands,,,,Doubles\nPlay,Index,Action,,Hand,TC,Play\n12 vs 2,3,Stand,,9 vs 7,3,Double",
        "Hand,Up,Play,TC,Hand,Up,Play,TC\n,,,,9,7,D,3\n12,2,S,3",
        "Hard,2,3,4,5,6,7,8,9,10,A\n12,S 3+,H,S,S,S,H,H,H,H,H\n9,,,,,,>=3,,,,",
        "Hard,2,3,4,5,6,7,8,9,10,A\n12,3+,,,,,,,,,\n9,,,,,,3+,,,,",
    ],
)
def test_other_layouts_and_wordings(tmp_path, text):
    assert unworded(read(tmp_path, text)) == unworded(["stand 12 v 2 at 3", "double 9 v 7 at 3"])


def test_the_russian_ace_in_a_list(tmp_path):
    with pytest.warns(CutcardWarning, match="read as the ace"):
        sentences = read(tmp_path, HEADER + "10,10,D,4\n11,\u0422,D,1")
    assert sentences == ["double hard 10 v T at 4", "double hard 11 v A at 1"]


@pytest.mark.filterwarnings("ignore::cutcard.errors.CutcardWarning")
@pytest.mark.parametrize(
    ("hand", "upcard", "cell", "meant", "at_zero"),
    [
        ("15", "T", "4+", "stand 15 v T at 4", "H"),
        ("13", "2", "-1-", "hit 13 v 2 at -1 or less", "S"),
        ("12", "4", "0-", "hit 12 v 4 at -1 or less", "S"),
        ("9", "3", "-2-", "double 9 v 3 at -1", "Dh"),
        ("9", "3", "H -2-", "double 9 v 3 at -1, else hit", "Dh"),
        ("55", "T", "4+", "double pair 5 v T at 4", "H"),
        ("A8", "5", "1+", "double soft 19 v 5 at 1", "S"),
        ("TT", "6", "4+", "split pair T v 6 at 4", None),
        ("99", "2", "-2-", "split pair 9 v 2 at -1", "P"),
        ("16", "8", "R 4+", "surrender 16 v 8 at 4", "H"),
        ("16", "T", "S 0+", "stand 16 v T at 0", "S"),
        ("16", "T", "Rs 2+", "surrender 16 v T at 2", "S"),
        ("16", "T", "Rs -2+", "surrender 16 v T at -2", "Rs"),
        ("44", "5", "Ph -1+", "split pair 4 v 5 at -1 under DAS", "Ph"),
        ("44", "4", "Ph 3+", "split pair 4 v 4 at 3 under DAS", "H"),
        ("doubled 16", "8", "R 2+", "rescue 16 v 8 at 2", "S"),
    ],
)
def test_an_index_in_a_charts_cell(tmp_path, hand, upcard, cell, meant, at_zero):
    rows = [["hand", *UPCARDS], [hand, *(cell * (up == upcard) for up in UPCARDS)]]
    (tmp_path / "chart.csv").write_text(as_csv(rows))
    strategy = load_strategy(tmp_path / "chart.csv", fill=True)
    assert unworded(play.text for play in strategy.indices) == unworded([meant])
    assert next(iter(strategy.play.cells.values()), None) == at_zero


def test_a_chart_with_indices_counts_hi_lo_unless_a_count_is_named(tmp_path):
    path = tmp_path / "chart.csv"
    path.write_text(as_csv(changed("hard 12", "2", "3+")))
    with pytest.warns(CutcardWarning, match="are played by Hi-Lo"):
        assert load_strategy(path).count == load_strategy("hi-lo").count
    assert load_strategy(f"{path}+zen").count == load_strategy("zen").count


def test_a_remark_about_a_play_gets_a_note(tmp_path):
    text = "|hand|index|play|\n|16 v T|0|stand|\n|15 v T|4|stand|\n\nAlso stand 16 v 9 at 5"
    with pytest.warns(CutcardWarning, match="'Also stand 16 v 9 at 5' is not played"):
        assert len(read(tmp_path, text)) == 2


def test_a_dash_leaves_a_play_out_of_some_rules(tmp_path):
    text = "hand,upcard,play,S17 index,H17 index\n15,A,surrender,-,-1\n"
    assert read(tmp_path, text) == ["surrender hard 15 v A at -1 under H17"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("16,T,stand,0", "has no header"),
        (HEADER, "lists no index plays"),
        ("hand,upcard,play\n16,T,stand", "no index column"),
        ("hand,upcard,play,index,direction", "row 1, column 5: 'direction' is not a known column"),
        ("hand,upcard,play,index,TC", "repeats another column"),
        ("hand,index\n16 v T,0", "row 2, column 1: the play is missing"),
        ("hand,index,play\n16 v T,0,S\n15,4,S", "row 3, column 1: '15' names no upcard"),
        ("hand,index,play\nstand 16 v T,0,R", "is not the play 'R'"),
        ("hand,index,basic,play\n16 v T,0,R,S", "high counts or for low ones. Write >=0 or <=0"),
        ("hand,index,play\n3s v 8,4,split", "high counts or for low ones"),
        ("hand,index,play\n15 v T,4,Stand (H17 only)", "the remark in .* can't be played"),
        ("hand,index,play\n15 v \u0422,4,S", "may be a ten or the Russian ace"),
        ("stand 16 v T at 0\nalways split aces", "row 2.*is no index play"),
        (HEADER + "Soft totals\n19,6,double,1", "row 3, column 1: a bare 19 .* 'Soft totals'"),
        (HEADER + "Pairs\n8,T,surrender,1", "a bare 8 is a hard total, but .* 'Pairs'"),
        ('hand,index,play,notes\n16 v T,0,S,"big\n15 v T,4,S', "row 2: .*never closed"),
        (HEADER + "Insurance,3", "the index is missing"),
        (HEADER + "16,T,stand,", "row 2, column 4: the index is missing"),
        (HEADER + "16,T", "row 2, column 4: the index is missing"),
        (HEADER + "16,T,stand,0?", "row 2, column 4: an index is a whole number"),
        (HEADER + "13,2,stand,1-", "1- may be -1 or <=1"),
        (HEADER + "16,T,stand,1.5", "whole number"),
        (HEADER + "16,Z,stand,0", "row 2, column 2: 'Z' is not an upcard"),
        (HEADER + "16,T,fold,0", "row 2, column 3: 'fold' is not a play"),
        (HEADER + '"10,6",T,stand,0', "row 2, column 1: '10,6' is not a hand"),
        (HEADER + "8,8,T,split,0", "Put quotes around"),
        (HEADER + "20,6,split,4", "row 2.*only a pair"),
        (HEADER + "16,T,stand,0\n16,10,S,1", "row 3.*contradicts row 2"),
    ],
)
def test_a_bad_list(tmp_path, text, message):
    with pytest.raises(StrategyError, match=rf"indices\.csv.*{message}"):
        read(tmp_path, text)


def test_a_damaged_list_is_read_or_refused(tmp_path):
    header, *rows = PUBLISHED.read_text().splitlines()
    shuffler, text = random.Random(1), "\n".join([header, *rows[::3]])  # every kind of play
    for _ in range(300):
        sentences = []
        with contextlib.suppress(CutcardError):
            sentences = read(tmp_path, damaged(text, shuffler))
        assert all(parse_index(sentence).index is not None for sentence in sentences)


def test_the_rules_of_a_column_hold_for_each_game_of_a_row(tmp_path):
    text = "hand,upcard,play,H17 index,rules\n11,A,double,-1,peek or OBO\n"
    assert read(tmp_path, text) == ["double hard 11 v A at -1 under H17 peek or H17 OBO"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (f"Insurance at +3\n{HEADER}16,T,stand,0", "'Insurance at .3' is not played"),
        (as_csv([*changed("hard 16", "T", "S 0+"), ["Insurance: 3+"]]), "3.' is not played"),
    ],
)
def test_what_a_list_says_outside_its_rows_gets_a_note(tmp_path, text, note):
    with pytest.warns(CutcardWarning, match=note):
        assert len(read(tmp_path, text)) == 1


@pytest.mark.parametrize("play", ["Split (else stand)", '"split, otherwise stand"'])
def test_a_split_that_names_its_other_side_needs_no_das(tmp_path, play):
    assert read(tmp_path, f"{HEADER}TT,5,{play},5") == ["split pair T v 5 at 5"]


def test_the_column_for_narrower_rules_wins(tmp_path):
    assert read(tmp_path, "hand,upcard,play,H17 2D index,H17 index,index\n11,A,D,-2,-1,1") == [
        "double hard 11 v A at 1",
        "double hard 11 v A at -1 under H17",
        "double hard 11 v A at -2 under H17 2D",
    ]


def test_a_dash_under_narrower_rules_means_that_the_play_is_not_made_there(tmp_path):
    text = "hand,upcard,play,index,index_h17,index_h17_1d\n11,A,D,1,-,-2\n13,2,H,<=-2,-,-\n"
    sentences = read(tmp_path, text)
    assert sentences == [
        "double hard 11 v A at 1 unless H17",
        "double hard 11 v A at -2 under H17 1D",
        "hit hard 13 v 2 at -2 or less unless H17 or H17 1D",
    ]
    for rules, made in ("6D S17", [0, 2]), ("6D H17", []), ("1D H17", [1]):
        holds = [parse_index(each).holds_under(cutcard.Rules(rules)) for each in sentences]
        assert [place for place, held in enumerate(holds) if held] == made
    with pytest.raises(StrategyError, match="contradicts row 2"):
        read(tmp_path, text + "11,A,D,2,0,-2")


def test_22_under_a_heading_for_pairs_is_a_pair_of_twos(tmp_path):
    assert read(tmp_path, f"Pairs\n{HEADER}22,3,P,0") == ["split pair 2 v 3 at 0"]


def test_a_split_on_the_other_side_of_an_index_may_need_das(tmp_path):
    text = "hand,upcard,play,index,basic\n44,5,H,<0,Ph"
    assert read(tmp_path, text) == ["hit pair 4 v 5 at -1 or less, else split under DAS"]


def test_a_chart_of_indices_may_start_at_hard_12(tmp_path):
    rows = [["hand", *UPCARDS], ["12", "3+", "2+", *"SSSHHHHH"], ["11", *"DDDDDDDDD", "1+"]]
    assert read(tmp_path, as_csv(rows))[0] == "stand hard 12 v 2 at 3 or more"


@pytest.mark.parametrize("reader", [read_indices, load_strategy])
def test_two_indices_for_one_cell_are_refused(tmp_path, reader):
    rows = changed("hard 16", "9", "5+") + changed("hard 16", "9", "4+")
    (tmp_path / "both.csv").write_text(as_csv(rows))
    with pytest.raises(StrategyError, match="v 9 at 4 or more' contradicts"):
        reader(tmp_path / "both.csv")


@pytest.mark.parametrize(
    "other",
    ["stand 16 with 3+ cards v T at -1", "stand 16 v T at 1 unless H17"],
)
def test_listed_sentences_for_other_hands_or_rules_do_not_contradict(tmp_path, other):
    assert read(tmp_path, f"stand 16 v T at 0\n{other}") == ["stand 16 v T at 0", other]


def test_a_sheets_name_is_the_heading_of_its_own_rows_only(tmp_path):
    def book(soft_hand):
        header = ["play", "TC"]
        sheets = {"Soft": [header, [f"double {soft_hand} v 6", 1]]}
        sheets["Others"] = [header, ["stand 16 v T", "0"]]
        as_workbook(sheets).save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    assert read_indices(book("A8")) == ["double soft 19 v 6 at 1", "stand hard 16 v T at 0"]
    with pytest.raises(
        StrategyError, match="a bare 19 is a hard total, but it stands under 'Soft'"
    ):
        read_indices(book("19"))


def test_the_basic_play_stands_in_for_an_empty_cell_under_below(tmp_path):
    text = "hand,upcard,play,index,below,basic\nA7,2,D,1,,S"
    assert read(tmp_path, text) == ["double soft 18 v 2 at 1, else stand"]
