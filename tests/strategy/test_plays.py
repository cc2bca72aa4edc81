"""Overrides and index plays, written as sentences."""

import contextlib
import random

import pytest
from damage import damaged

from cutcard import Action, StrategyError
from cutcard.game.cards import CARDS
from cutcard.strategy.plays import parse_index, parse_override

OVERRIDES = {
    "always stand on 16": ("stand", "hard", {16}, CARDS),
    "Stand  on 16 vs. K.": ("stand", "hard", {16}, [10]),
    "stand on hard 12 to 16 against 2-6": ("stand", "hard", range(12, 17), range(2, 7)),
    "stand on 19 or more v 9+": ("stand", "hard", {19, 20, 21}, [9, 10, 11]),
    "hit 6 or less": ("hit", "hard", {4, 5, 6}, CARDS),
    "surrender hard 15,17 v T or A": ("surrender", "hard", {15, 17}, [10, 11]),
    "double down A,7 v 2": ("double", "soft", {18}, [2]),
    "double A7": ("double", "soft", {18}, CARDS),
    "never double soft hands": ("double", "soft", range(12, 22), CARDS),
    "surrender 8-8 v A": ("surrender", "pair", {8}, [11]),
    "split pair of 9s": ("split", "pair", {9}, CARDS),
    "always split aces and eights": ("split", "pair", {8, 11}, CARDS),
    "never split pairs 2-4": ("split", "pair", {2, 3, 4}, CARDS),
    "never split 10,10": ("split", "pair", {10}, CARDS),
    "stand 16 v T under H17, unless ENHC or ES": ("stand", "hard", {16}, [10]),
    "stand unless LS": ("stand", None, (), CARDS),
    "stand v 6": ("stand", None, (), [6]),
}
INDICES = {
    "stand on 16 v T at 0": ("stand", 0, "hit"),
    "stand 16 v T at +4 or more": ("stand", 4, "hit"),
    "stand 13 v 2 at \N{MINUS SIGN}1": ("stand", -1, "hit"),
    "hit 13 v 2 at -2 or less": ("stand", -1, "hit"),
    "hit 16 v 2 at 3+": ("hit", 3, "stand"),
    "hit 11 v A at 0 or below, else double": ("double", 1, "hit"),
    "split T,T v 6 at 4, otherwise stand": ("split", 4, "stand"),
    "surrender 14 v T at 3": ("surrender", 3, None),
    "stand 16 v T at 0 else play on under S17": ("stand", 0, None),
    "take insurance at 3": (None, 3, None),
}


@pytest.mark.parametrize("text", OVERRIDES)
def test_override(text):
    action, kind, values, upcards = OVERRIDES[text]
    play = parse_override(text)
    assert (play.action, play.kind) == (Action(action), kind)
    assert (play.hands.values, play.upcards) == (set(values), set(upcards))
    assert play.never == text.startswith("never")


@pytest.mark.parametrize("text", INDICES)
def test_index(text):
    play = parse_index(text)
    assert (play.action, play.index, play.below) == INDICES[text]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Can't read"),
        (16, "short sentence"),
        ("stnad on 16", "Did you mean stand"),
        ("stand on 25", "'25' is not a hard total"),
        ("stand on soft 9", "not a soft total"),
        ("stand on 16-12", "runs backwards"),
        ("stand on 12-16+", "not a hard total"),
        ("stand on 16 v 12", "not an upcard"),
        ("stand on 10,6", "two cards or totals"),
        ("stand on hard 10,10", "a pair or a total"),
        ("stand on 7-9", "two cards or totals"),
        ("split 16", "only a pair"),
        ("never stand on 16", "what to do instead"),
        ("always insure", "insurance amount"),
        ("stand on 16 at 0", "under indices"),
        ("stand on 16 under H18", "not a rule"),
        ("stand on 16 unless ES or H18", "not a rule"),
        ("stand on 16 under 75%", "how the shoe is dealt"),
        ("stand on 16 under nm", "how the shoe is dealt"),
    ],
)
def test_a_bad_override(text, message):
    with pytest.raises(StrategyError, match=message):
        parse_override(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stand on 16 v T", "no index play"),
        ("never split 8,8 at 3", "no index play"),
        ("stand on 16 v T at 0.5", "whole number"),
        ("stand on 16 v T at 0, else stand", "both sides"),
        ("stand on 16 v T at 0, else split", "only a pair"),
        ("hit 13 v 2 at -1", "say which counts hit"),
        ("surrender 16 v T at 0 or less", "higher counts"),
        ("insure v T at 3", "only against an ace"),
        ("insure at 3, else hit", "choice of its own"),
    ],
)
def test_a_bad_index(text, message):
    with pytest.raises(StrategyError, match=message):
        parse_index(text)


@pytest.mark.parametrize(("parse", "texts"), [(parse_override, OVERRIDES), (parse_index, INDICES)])
def test_a_damaged_sentence_is_read_or_refused(parse, texts):
    shuffler = random.Random(1)
    for _ in range(2000):
        with contextlib.suppress(StrategyError):
            play = parse(damaged(shuffler.choice(list(texts)), shuffler))
            assert play.upcards
            assert play.hands.values or play.kind is None
