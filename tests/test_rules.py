import math
import random
from fractions import Fraction

import pytest
from damage import damaged
from test_agreement import random_rules

import cutcard
from cutcard import Rules, RulesError

BASE = "6D S17 DOA SP4 3:2 75% peek"
TOKENS = {
    "1D": {"decks": 1},
    "SD": {"decks": 1},
    "DD": {"decks": 2},
    "8D": {"decks": 8},
    "infinite": {"decks": math.inf},
    "H17": {"hit_soft_17": True},
    "6:5": {"blackjack_pays": Fraction(6, 5)},
    "7:5": {"blackjack_pays": 1.4},
    "1:1": {"blackjack_pays": 1},
    "2:1": {"blackjack_pays": "2:1"},
    "DA2": {},
    "D9": {"double_on": "9-11"},
    "D10": {"double_on": "10-11"},
    "DAS": {"double_after_split": True},
    "DS": {"double_after_split": True},
    "SP1": {"max_hands": 1},
    "SPL1": {"max_hands": 2},
    "SPL3": {},
    "RSA": {"resplit_aces": True},
    "HSA": {"hit_split_aces": True},
    "LS": {"surrender": "late"},
    "ES": {"surrender": "early"},
    "ES10": {"surrender": "early-ten"},
    "ENHC": {"hole_card": "enhc"},
    "OBO": {"hole_card": "obo"},
    "charlie6": {"charlie": 6},
    "50%": {"cut": 156},
    "4.5/6": {"cut": 234},
    "1.5/2": {"decks": 2, "cut": 78},
    "cut=260": {"penetration": 5 / 6},
    "CSM": {"csm": True},
    "burn=1": {"burn": 1},
    "NDAS noDAS NLS NRSA": {},
    BASE: {},
}


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_sets_its_keyword_and_nothing_else(token):
    assert Rules.parse(token) == Rules.parse(token.lower()) == Rules(**TOKENS[token])


def test_order_and_separators_make_no_difference():
    assert Rules.parse("das,H17_2d  ls") == Rules.parse("2D H17 DAS LS")


def test_with_no_rules_the_game_is_6d_s17_das_ls():
    assert Rules.parse(cutcard.replay("T 7 T T").rules) == Rules.parse("6D S17 DAS LS")


def test_rules_are_written_in_a_form_that_parses_back():
    draw = random.Random(1)
    for rules in (random_rules(draw, counting=False) for _ in range(300)):
        assert Rules.parse(str(rules)) == Rules(**rules.keywords()) == rules


def test_rules_are_frozen():
    with pytest.raises(AttributeError):
        Rules().decks = 2


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("H17 S17", "H17 contradicts S17"),
        ("DAS NDAS", "DAS contradicts NDAS"),
        ("LS ES", "LS contradicts ES"),
        ("CSM 75%", "CSM contradicts 75%"),
        ("2D 4.5/6", "2D contradicts 4.5/6"),
        ("infinite cut=20", "infinite contradicts cut=20"),
        ("SP2 RSA", "RSA contradicts SP2"),
        ("DSA", "'DSA' is not a rule. Did you mean"),
        ("6D 75", "75%.*4.5/6.*cut=234"),
        ("9D", "1D to 8D"),
        ("1D cut=53", "from 1 to 52"),
        ("120%", "at most 100%"),
        ("3:0", "ratio"),
        ("cut=5 burn=5", "leaves no round"),
        ("", "empty"),
    ],
)
def test_bad_rules_are_refused_by_name(text, advice):
    with pytest.raises(RulesError, match=advice):
        Rules.parse(text)


def test_damaged_rules_are_read_back_or_refused():
    draw, read = random.Random(2), 0
    for _ in range(3000):
        try:
            rules = Rules.parse(damaged("6D H17 6:5 DAS SPL2 4.5/6 burn=1 NLS charlie7", draw))
        except RulesError:
            continue
        assert Rules.parse(str(rules)) == rules
        read += 1
    assert 100 < read < 2900
