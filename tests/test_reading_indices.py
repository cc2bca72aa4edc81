"""Index plays kept as a table."""

import contextlib
import random
from pathlib import Path

import pytest
from damage import damaged

from cutcard import CutcardError, StrategyError, load_strategy
from cutcard.strategy.index_lists import read_indices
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
