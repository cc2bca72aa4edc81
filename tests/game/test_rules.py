import math
import pickle
import random
from fractions import Fraction

import pytest
from damage import damaged
from engine.test_agreement import random_rules

import cutcard
from cutcard import CutcardWarning, Rules, RulesError
from cutcard.errors import did_you_mean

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
    text = (
        f"DOA {token}" if token in ("50%", "4.5/6", "1.5/2", "cut=260", "CSM", "burn=1") else token
    )
    assert Rules(text) == Rules.parse(text.lower()) == Rules(**TOKENS[token])


def test_order_and_separators_make_no_difference():
    assert Rules.parse("das,H17_2d  ls") == Rules.parse("2D H17 DAS LS")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("6 decks H17 no DAS", "6D H17 NDAS"),
        ("2D H17 60% pen", "2D H17 60%"),
        ("6D h17,ds,nrs", "6D H17 DAS SP2"),
        ("8d s17,rs3", "8D SP3"),
        ("6D S17 RSP4", "6D SP4"),
        ("6D RSP3 SPA1", "6D SP3"),
        ("6D RSA4", "6D RSA SP4"),
        ("6D \N{MIDDLE DOT} H17 \N{MIDDLE DOT} DAS", "6D H17 DAS"),
        ("6D, no mid-shoe entry, no DAS", "6D nmse"),
        ("standard", "6D S17 DAS LS 75%"),
        ("standard H17", "6D H17 DAS LS"),
        ("2D NDAS ES Standard", "2D S17 ES"),
        ("standard, no surrender", "6D DAS"),
        ("80%", "6D S17 DAS LS 80%"),
        ("CSM", "6D S17 DAS LS CSM"),
        ("80%, no CSM", "6D S17 DAS LS 80%"),
        ("1.5/2 burn=1 nm", "2D S17 DAS LS 75% burn=1 nm"),
        ("H17 80%", "6D H17 NDAS NLS 80%"),
        ("Double-deck; dealer hits soft 17; penetration: 65 %.", "2D H17 65%"),
        ("eight decks, stands on soft 17, blackjack pays 6 to 5", "8D 6:5"),
        ("double after split, late surrender, no resplit aces", "DAS LS"),
        ("no resplits, no surrender, double on 10-11 only", "SP2 D10"),
        ("re-split aces, hit split aces, split to 3 hands", "RSA HSA SP3"),
        ("single deck (early surrender, 6-card Charlie)", "1D ES charlie6"),
        ("European no hole card | pen 1.5/2", "2D ENHC 75%"),
        ("H17/2D/DAS/1.5/2/6:5", "2D H17 DAS 75% 6:5"),
        ("2D\N{NO-BREAK SPACE}\N{CYRILLIC CAPITAL LETTER EN}17 cut = 60", "2D H17 cut=60"),
    ],
)
def test_rules_as_players_write_them(written, meant):
    assert Rules.parse(written) == Rules.parse(meant)


def test_a_surveys_remarks_get_a_note():
    with pytest.warns(CutcardWarning, match="No rule of play is changed by pv, shoe"):
        assert Rules.parse("6D h17,ds,ls,pv,nm,shoe") == Rules.parse("6D H17 DAS LS nm")


@pytest.mark.parametrize(
    "token", ["Sr", "D8", "D3", "DDR", "DA", "RSA5", "RHSA", "LS10", "ESXA", "H18", "NSA", "BB1"]
)
def test_another_rule_is_never_suggested(token):
    with pytest.raises(RulesError, match=f"'{token}' is not a rule") as refusal:
        Rules.parse(token)
    assert "Did you mean" not in str(refusal.value)


def test_only_a_misspelling_gets_a_suggestion():
    known = ["hi-lo", "hi-opt-2", "never-split", "strategies", "DAS"]
    slips = {"HiLo": 0, "hi-low": 0, "hiopt2": 1, "never-spilt": 2, "strategy": 3}
    for word, meant in slips.items():
        assert did_you_mean(word, known) == f" Did you mean {known[meant]}?"
    for word in "hi-opt-3", "never-hit", "hi-lo-lite", "DSA", "":
        assert did_you_mean(word, known) == ""


def test_with_no_rules_the_game_is_6d_s17_das_ls():
    assert Rules.parse(cutcard.replay("T 7 T T").rules) == Rules.parse("6D S17 DAS LS")


def test_rules_are_written_in_a_form_that_parses_back():
    draw = random.Random(1)
    for rules in (random_rules(draw, counting=False) for _ in range(300)):
        assert Rules.parse(str(rules)) == Rules(**rules.keywords()) == rules


def test_rules_are_text_keywords_both_or_a_dict():
    assert Rules("6D H17 4.5/6", decks=2, cut=60) == Rules("2D H17 cut=60")
    assert Rules("6D H17 80%", csm=True) == Rules("6D H17 CSM")
    assert cutcard.edge({"decks": 2, "max_hands": 1}) == cutcard.edge("2D SP1")
    with pytest.raises(RulesError, match=r"'deck' is not a rule\. Did you mean decks"):
        cutcard.edge({"deck": 6})
    with pytest.raises(RulesError, match="Rules must be text"):
        Rules(6)


def test_the_penetration_that_is_assumed_goes_by_the_decks():
    assert [Rules(decks=decks).cut for decks in (1, 2, 4, 8)] == [26, 68, 156, 312]
    assert Rules("6D").replace(decks=1).cut == 26
    assert Rules("6D 75%").replace(decks=1).cut == 39
    assert Rules("1D").penetration_assumed
    assert not Rules("1D 50%").penetration_assumed
    assert not Rules("1D CSM").penetration_assumed
    assert pickle.loads(pickle.dumps(Rules("1D"))).penetration_assumed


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
        ("6 decks, 2D", "6 decks contradicts 2D"),
        ("DAS no double after split", "DAS contradicts no double after split"),
        ("nrs rsa", "RSA contradicts SP2"),
        ("DAS no, LS", "'no' is not a rule"),
        ("no DAS/RSA", "may deny what follows"),
        ("charts/mine.csv", "with strategy="),
        ("no H17", "'no H17' is not a rule"),
        ("no hole card", "ENHC.*OBO"),
        ("9 decks", "1D to 8D"),
        ("resplit", "SP1 to SP4"),
        ("6D 6/5", "ratio"),
        ("6D Sr", "LS .late."),
        ("6D D8", "DOA.*D9.*D10"),
        ("6D peak", "Did you mean peek"),
        ("infinte", "Did you mean infinite"),
        ("H-17", "Did you mean H17"),
        ("6D 75", "75%.*4.5/6.*cut=234"),
        ("9D", "1D to 8D"),
        ("1D cut=53", "from 1 to 52"),
        ("120%", "at most 100%"),
        ("3:0", "ratio"),
        ("3:-2", "ratio"),
        ("777=3:-1", "Write a bonus"),
        ("cut=-52", "Write the penetration"),
        ("pen=-75%", "Write the penetration"),
        ("burn=-1", "cards burned"),
        ("cut=5 burn=5", "leaves no round"),
        ("", "empty"),
    ],
)
def test_bad_rules_are_refused_by_name(text, advice):
    with pytest.raises(RulesError, match=advice):
        Rules.parse(text)


def test_damaged_rules_are_read_back_or_refused():
    draw, read = random.Random(2), 0
    games = "6D H17 6:5 DAS SPL2 4.5/6 burn=1 NLS charlie7", "spanish21 noDSA redouble2 777=3:1"
    for _ in range(3000):
        try:
            rules = Rules.parse(damaged(draw.choice(games), draw))
        except RulesError:
            continue
        assert Rules.parse(str(rules)) == rules
        read += 1
    assert 100 < read < 2900
