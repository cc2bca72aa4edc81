"""Index plays kept as a table."""

import contextlib
import random
from dataclasses import replace
from pathlib import Path

import pytest
from damage import damaged

from cutcard import CutcardError, CutcardWarning, StrategyError, load_strategy
from cutcard.strategy.reading.index_lists import read_indices
from cutcard.strategy.plays import parse_index

PUBLISHED = Path(__file__).parent / "data" / "indices.csv"
HEADER = "hand,upcard,play,index\n"


def read(folder, text):
    (folder / "indices.csv").write_text(text, encoding="utf-8")
    return read_indices(folder / "indices.csv")


def test_the_built_in_plays_are_the_published_list():
    assert read_indices(PUBLISHED) == load_strategy("hi-lo-i18").content()["indices"]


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


def test_a_remark_about_a_play_gets_a_note(tmp_path):
    text = "|hand|index|play|\n|16 v T|0|stand|\n|15 v T|4|stand|\n\nAlso stand 16 v 9 at 5"
    with pytest.warns(CutcardWarning, match="'Also stand 16 v 9 at 5' is not played"):
        assert len(read(tmp_path, text)) == 2


def test_a_dash_leaves_a_play_out_of_some_rules(tmp_path):
    text = "hand,upcard,play,S17 index,H17 index\n17,A,surrender,-,-1\n"
    assert read(tmp_path, text) == ["surrender hard 17 v A at -1 under H17"]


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
        ("hand,index,basic,play\n9s v 2,-1,split,stand", "say which counts leave"),
        ("stand 16 v T at 0\nalways split aces", "row 2.*is no index play"),
        (HEADER + "Insurance,3", "the index is missing"),
        (HEADER + "16,T,stand,", "row 2, column 4: the index is missing"),
        (HEADER + "16,T", "row 2, column 4: the index is missing"),
        (HEADER + "16,T,stand,0-", "row 2, column 4: an index is a whole number"),
        (HEADER + "16,T,stand,1.5", "whole number"),
        (HEADER + "16,Z,stand,0", "row 2, column 2: 'Z' is not an upcard"),
        (HEADER + "16,T,fold,0", "row 2, column 3: 'fold' is not a play"),
        (HEADER + '"10,6",T,stand,0', "row 2, column 1: '10,6' is not a hand"),
        (HEADER + "8,8,T,split,0", "Put quotes around"),
        (HEADER + "20,6,split,4", "row 2.*only a pair"),
        (HEADER + "13,2,hit,-1", "row 2.*say which counts hit"),
        (HEADER + "16,T,stand,0\n16,10,S,1", "row 3.*contradicts row 2"),
    ],
)
def test_a_bad_list(tmp_path, text, message):
    with pytest.raises(StrategyError, match=rf"indices\.csv.*{message}"):
        read(tmp_path, text)


def test_a_damaged_list_is_read_or_refused(tmp_path):
    shuffler = random.Random(1)
    for _ in range(300):
        sentences = []
        with contextlib.suppress(CutcardError):
            sentences = read(tmp_path, damaged(PUBLISHED.read_text(), shuffler))
        assert all(parse_index(sentence).index is not None for sentence in sentences)
