"""The house rules and the two bundles: their tokens, scripted rounds, and their exact figures."""

import random
from fractions import Fraction

import pytest
from engine.test_agreement import random_rules, with_house_rules
from naive_players import HI_LO, reference

import cutcard
from cutcard import Count, CutcardError, CutcardWarning, Rules, RulesError, Strategy
from cutcard.game.shorthand import TOKENS, in_words
from cutcard.reports.report import terms_in


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Spanish 21, dealer hits soft 17", "H17 spanish21 48cards DAS DAN RSA DSA LS rescue"),
        ("spanish21", "spanish21 21wins BJwins"),
        ("free bet", "freebet DAS RSA push22"),
        ("spanish21 SP2", "spanish21 SP2 NRSA"),
        ("dealer pushes on 22, 48 cards, ties lose", "push22 48cards tieslose"),
        ("double on any number of cards, double down rescue", "DAN rescue"),
        ("7-7-7 pays 6 to 2, suited blackjack pays 2:1", "777=3:1 suitedBJ=2:1"),
        ("NDAN nopush22 no777 52cards noredouble", "6D"),
    ],
)
def test_house_rules_as_players_write_them(written, meant):
    assert Rules.parse(written) == Rules.parse(meant)


def test_a_token_takes_a_part_out_of_a_bundle_or_replaces_it():
    whole = Rules.parse("spanish21")
    assert (whole.cut, whole.surrender, whole.rescue) == (216, "late", True)
    assert Rules.parse("norescue spanish21 ES") == whole.replace(rescue=False, surrender="early")
    assert str(whole.replace(rescue=False)) == "6D S17 3:2 DOA SP4 peek spanish21 norescue cut=216"


def test_any_mix_is_written_so_that_it_parses_back_and_has_words_for_every_token():
    draw = random.Random(1)
    for _ in range(200):
        rules = with_house_rules(draw, random_rules(draw, counting=False))
        rules = rules.replace(**{draw.choice(["push_22", "rescue", "resplit_aces"]): False})
        assert Rules.parse(str(rules)) == Rules(**rules.keywords()) == rules
        assert all(map(in_words, str(rules).split()))
    assert {token for token in TOKENS if not in_words(token)} == {
        *("SD", "DD", "DA2", "DS", "SPL1", "SPL2", "SPL3"),  # never written
        *("RSP2", "RSP3", "RSP4", "SPA1", "nms", "nmse"),
    }


def test_a_classic_game_has_no_keyword_for_a_house_rule():
    assert Rules(push_22=True).keywords().keys() - Rules().keywords().keys() == {"push_22"}


def test_the_glossary_spells_out_a_bundle():
    ((_, meanings),) = terms_in("", ["6D freebet 777=3:1"])
    assert all(words in meanings for words in ("free splits", "22 pushes", "7-7-7 pays 3 to 1"))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("freebet spanish21", "freebet can't be combined with spanish21"),
        ("freebet rescue", "freebet can't be combined with rescue"),
        ("freebet redouble2", "freebet can't be combined with redouble2"),
        ("spanish21 777=1:1", "777=1:1 contradicts spanish21"),
        ("DSA SP1", "DSA contradicts SP1"),
        ("spanish21 NHSA", "spanish21 contradicts NHSA"),
        ("spanish21 SP2 RSA", "RSA contradicts SP2"),
        ("redouble1 redouble2", "redouble1 contradicts redouble2"),
        ("push22 nopush22", "push22 contradicts nopush22"),
        ("777=2:1 777=3:1", "contradicts"),
        ("1D 48cards cut=49", "from 1 to 48"),
        ("redouble3", "redouble1 or redouble2"),
        ("777=101:1", "7-7-7 can't pay 101:1"),
        ("push23", "'push23' is not a rule"),
        *((bonus, "as in suitedBJ=2:1") for bonus in ("777", "777=", "777=0:1", "5card21=-2:1")),
    ],
)
def test_what_cannot_be_combined_is_refused_by_name(text, advice):
    with pytest.raises(RulesError, match=advice):
        Rules.parse(text)


@pytest.mark.parametrize(
    "keywords",
    [{"deck_size": 50}, {"redoubles": -1}, {"rescue": "x"}, {"three_sevens_pay": float("nan")}],
)
def test_bad_keywords_are_refused(keywords):
    with pytest.raises(RulesError):
        Rules(**keywords)


# Cards come player, upcard, player, hole card. The player takes the first wish that is legal.
@pytest.mark.parametrize(
    ("rules", "wishes", "cards", "net"),
    [
        ("push22", "", "T 6 T T 6", 0),
        ("push22", "", "T 6 T T 7", 1),
        ("push22", "", "A 6 T T", 1.5),
        ("tieslose", "", "T T T T", -1),
        ("tieslose", "", "A T T A", 0),
        ("21wins", "double", "5 6 6 5 T", 2),
        ("21wins", "double", "5 A 6 T", -1),
        ("21wins ENHC", "hit", "5 A 6 T", 1),
        ("BJwins", "", "A T T A", 1.5),
        ("DAN D10", "double hit", "2 7 3 T 6 9", 2),
        ("DSA SP2", "split double", "A 7 A T 2 7 2 2", 0),
        ("redouble2", "double", "2 7 3 T 4 2 9", 8),
        ("redouble1 rescue", "double surrender", "2 7 3 T 4 2", -2),
        ("rescue ENHC", "double surrender", "5 T 6 2", -1),
        ("suitedBJ=2:1", "", "Ah 9 Kh 7", 2),
        ("suitedBJ=2:1", "", "Ah 9 Kd 7", 1.5),
        ("suitedBJ=2:1", "", "Ah T Kh A", 0),
        ("suitedBJ=2:1 ENHC", "", "Ah T Kh A", 2),
        ("2:1 suitedBJ=3:2", "", "Ah 9 Kh 7", 2),
        ("777=3:1 SP2", "split hit", "7 9 7 T 7 7 7 7", 6),
        ("777=3:1", "double", "7 9 7 T 7", 2),
        ("5card21=2:1", "hit", "2 T 2 T 2 2 3 T", 2),
        ("5card21=1:2 charlie5", "hit", "2 T 3 T 4 5 7", 1),
        ("5card21=1:2 charlie6", "hit", "2 T 3 T 4 5 7", 0.5),
        ("777=1:2 21wins", "hit", "7 T 7 T 7", 1),
        ("spanish21", "hit", "2 K 3 K 4 5 7", 1.5),
        ("spanish21", "hit", "2 K 2 K 2 2 3 K", 2),
        ("spanish21", "hit", "2 K 2 K 2 2 2 2 2 7", 3),
        ("spanish21", "hit", "6h K 8h K 7d", 1.5),
        ("spanish21", "hit", "7h K 7h K 7h", 2),
        ("spanish21", "double", "6s K 8s K 7s", 2),
        ("spanish21", "split hit", "8h K 8d K 8s 6h 7h 6s 7s 6d 7c", 2 + 3 + 1.5),
        ("spanish21 777=5:2", "hit", "7s K 7s K 7s", 3),
        ("freebet", "double", "5 T 6 T 2", -1),
        ("freebet", "double", "5 T 6 T T", 2),
        ("freebet", "double", "5 T 3 T 2", -2),
        ("freebet", "split", "8 T 8 T 8 9 9 9", -1),
        ("freebet", "split", "T A T 9 9 9", -2),
        ("freebet", "split double", "2 7 2 T 9 T 8 T", 4),
    ],
)
def test_scripted_round(rules, wishes, cards, net):
    def play(hand):
        return next(wish for wish in (*wishes.split(), "stand") if wish in hand.legal)

    told = cutcard.replay(cards, rules, play)
    assert (told.net, told.rounds, told.cards_used) == (net, 1, len(cards.split()))


def test_a_bonus_without_suits_is_paid_as_mixed_with_a_note():
    with pytest.warns(CutcardWarning, match="6 7h 8h depends on the suits"):
        assert cutcard.replay("6 K 7h K 8h", "spanish21").net == 1.5


def test_a_spanish_pack_has_no_pip_ten():
    with pytest.raises(CutcardError, match="one Th more"):
        cutcard.replay("Th K K K", "48cards")


def test_a_count_of_pip_tens_alone_is_refused_without_them():
    with pytest.raises(CutcardError, match="48 cards every card has the same tag"):
        cutcard.simulate(Rules(deck_size=48.0), Count({"red T": -1}), 100)


def test_a_counts_balance_and_decks_follow_the_pack():
    cards = "2 7 3 K 4 K"  # hit to 19, against 17
    with pytest.warns(CutcardWarning, match=r"unbalanced \(\+4 a deck\)"):
        told = cutcard.replay(f"{cards} {cards}", "48cards", "hi-lo")
    assert "Round 2: the bet is 1 at a count of 1." in told.story
    spanish = Strategy(count=Count(HI_LO | {11: -2}), overrides=["stand"])
    with pytest.warns(CutcardWarning, match="is balanced"):
        told = cutcard.replay("2 6 3 6 5 K K K K", "1D 48cards", spanish, deck_estimate="exact")
    assert f"Round 2: the bet is 1 at a count of {5 * 48 // 43}." in told.story
    started = Strategy(count=Count(HI_LO, start_per_deck=-4))
    with pytest.warns(CutcardWarning, match="from -24"):
        assert cutcard.replay("K K K K", "48cards", started).running_count == -28
    with pytest.raises(CutcardError, match="balanced in decks of 52"):
        cutcard.replay("K K K K", "6D", started)


@pytest.mark.parametrize("row", reference("variants"), ids=lambda row: row["rules"])
def test_the_edge_matches_an_independent_calculator(row):
    found = 100 * cutcard.edge(row["rules"], optimal=True)
    assert found == pytest.approx(float(row["house_edge"]), abs=float(row["tolerance"]))


def test_a_dealers_22_is_taken_from_the_busts():
    usual, pushing = (cutcard.dealer_outcomes(rules) for rules in ("6D", "6D push22"))
    assert list(pushing["22"] + pushing["bust"]) == pytest.approx(list(usual["bust"]))
    assert "22" not in usual
    lost = cutcard.hand("T,2", 6, "infinite")["stand"] - cutcard.hand("T,2", 6, "infinite push22")
    assert lost["stand"] == pytest.approx(cutcard.dealer_outcomes("infinite push22")["22"]["6"])


def test_the_values_of_doubled_and_free_hands():
    doubled = cutcard.hand("5,6,5", "T", "rescue", doubled=1)
    stood = 2 * cutcard.hand("5,6,5", "T", "6D")["stand"]
    assert doubled.to_dict() == pytest.approx({"surrender": -1, "stand": stood})
    ends = cutcard.dealer_outcomes("infinite freebet").loc["T"]
    wins = (ends["17"] + ends["bust"]) / (1 - ends["natural"])
    assert cutcard.hand("8,T", "T", "infinite freebet", free=True)["stand"] == pytest.approx(wins)
    for cards, options, advice in (
        ("5,6,5", {"doubled": 2}, "has no choice"),
        ("5,6", {"doubled": 1}, "has 3 cards"),
        ("5,6", {"doubled": -1}, "doubled"),
        ("5,6", {"free": True}, "freebet"),
    ):
        with pytest.raises(CutcardError, match=advice):
            cutcard.hand(cards, "T", "rescue", **options)


def test_a_pay_by_suits_is_valued_at_its_mean():
    spades = Fraction(2 * 1 * 0, 8 * 7 * 6)  # two decks have no three sevens of a suit
    rules, seven = "2D spanish21 SP1", 6 / 93
    gain = cutcard.hand("7,7", 9, f"{rules} 777=2:1")["hit"] - cutcard.hand("7,7", 9, rules)["hit"]
    assert gain == pytest.approx(seven * (1 - 4 * spades) / 2)
    assert cutcard.hand("A,K", 9, "1D suitedBJ=7:2")["stand"] == pytest.approx(2)


def test_rule_effects_add_house_rules_and_take_them_out():
    (added,) = cutcard.rule_effects("8D DAS", changes="freebet")["house_edge"]
    (taken,) = cutcard.rule_effects("8D freebet", changes="nopush22")["house_edge"]
    assert (added, taken) == (cutcard.edge("8D freebet"), cutcard.edge("8D freebet nopush22"))


def test_a_batch_names_a_bundle_once_and_has_columns_only_for_the_rules_in_use(tmp_path):
    from cutcard.study.factors import Factors, label_of
    from cutcard.study.rows import Row

    games = ["6D DAS", "6D spanish21", "6D spanish21 norescue"]
    factors = Factors([Row.read({"rules": game, "strategy": "basic"}) for game in games])
    labels = [label_of(levels, factors.varied) for levels in factors.levels]
    assert labels[1:] == ["spanish21", "spanish21 no rescue"]
    frame = cutcard.batch({"rules": ["6D", "6D push22"], "rounds": 1000}, tmp_path / "out")
    assert list(frame["push_22"]) == [False, True]
    assert "rescue" not in frame


def test_the_largest_bonus_leaves_the_estimate_without_luck_unbiased():
    rules = "infinite SP2 5card21=100:1"
    result = cutcard.simulate(rules, rounds="400k", seed=1, spots=7, remove_luck=True, exact=True)
    assert abs(result.house_edge - result.exact_house_edge) < 4 * result.house_edge_se


def test_a_run_says_which_count_the_pack_makes_of_it():
    with pytest.warns(CutcardWarning, match="unbalanced"):
        assert "running count" in str(cutcard.simulate("2D 48cards SP1", "hi-lo", 1000))
