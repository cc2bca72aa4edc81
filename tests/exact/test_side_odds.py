"""The exact figures of side bets, and how bets and pays are read."""

import itertools
import math
import random
from collections import Counter
from functools import partial
from pathlib import Path

import naive_shoe
import numpy as np
import pytest
from naive_dealer import value
from naive_players import reference
from naive_sides import BETS

import cutcard
from cutcard import CutcardError, CutcardWarning
from cutcard.strategy.side_bets import pay_table


@pytest.mark.parametrize("row", reference("side_bets"), ids=lambda row: " ".join(row.values()))
def test_published_edges_to_every_digit(row):
    odds = cutcard.side_bet(row["side_bet"], row["rules"], pays=row["pays"])
    assert 100 * odds.house_edge == pytest.approx(float(row["house_edge"]), abs=6e-7)


@pytest.mark.parametrize("name", sorted(BETS.keys() - {"buster"}))
def test_each_opening_pays_as_the_placard_says(name):
    (naive, pays), deck, draw = BETS[name], naive_shoe.DECK, random.Random(name)
    table = pay_table(name, pays)
    rare = itertools.product([16, 20, 21, 24, 42, 46, 50], repeat=3)  # sevens, queens of hearts...
    for cards in [*rare, *(draw.choices(range(52), k=3) for _ in range(3000))]:
        first, second, upcard = (deck[each] for each in cards)
        hole = 21 - upcard if upcard >= 10 else 5
        paid = table.pays[
            np.broadcast_to(table.line_of, (52, 52, 52, 2))[(*cards, int(upcard >= 10))]
        ]
        assert float(paid) == naive(pays, [first, second], [upcard, hole])


def test_every_figure_against_dealing_every_pair():
    naive, pays = BETS["perfect-pairs"]

    def nets(pack):
        return np.array([naive(pays, ours, None) for ours in itertools.permutations(pack, 2)])

    pack, odds = naive_shoe.new_pack(2), cutcard.side_bet("perfect-pairs", "2D")
    dealt = nets(pack)
    assert (odds.sd, odds.hit_rate) == pytest.approx((dealt.std(), (dealt > 0).mean()))
    assert odds.lines["chance"].tolist() == pytest.approx(
        [(dealt == n).mean() for n in [*pays, -1]]
    )
    assert odds.lines["return"].sum() == pytest.approx(-odds.house_edge)
    naive, pays = BETS["royal-match"]
    effects = cutcard.side_bet("royal-match", "2D").effects["effect"]
    for face in "2K":
        less = naive_shoe.without(pack, [naive_shoe.Card(face, "h")])
        assert effects[face] == pytest.approx(nets(less).mean() - nets(pack).mean())


def test_the_effects_on_a_bust_against_dealing_every_hand():
    naive, pays = BETS["buster"]

    def worth(left, hand=()):
        if value(hand)[0] >= 17:
            return naive(pays, None, hand)
        shares = {card: held / left.total() for card, held in left.items()}
        return sum(p * worth(left - Counter([card]), (*hand, card)) for card, p in shares.items())

    odds = cutcard.side_bet("buster", "1D S17", pays=pays)
    less_a_two = worth(Counter(map(int, naive_shoe.new_pack(1)[1:])))
    assert odds.effects["effect"]["2"] == pytest.approx(less_a_two + odds.house_edge)


def test_effects_name_a_suit_only_where_it_matters_and_add_up_to_nothing():
    effects = cutcard.side_bet("lucky-ladies").effects["effect"]
    assert list(effects.index) == [*"23456789TJ", "Qc", "Qd", "Qh", "Qs", *"KA"]
    assert effects.idxmin() == "Qh"
    over_a_deck = sum(effect * 4 ** (2 - len(card)) for card, effect in effects.items())
    assert over_a_deck == pytest.approx(0, abs=1e-9)


def test_infinite_decks_have_the_plain_chances_and_no_effects():
    odds = cutcard.side_bet("perfect-pairs", "infinite")
    assert odds.lines["chance"].tolist()[:3] == pytest.approx([1 / 52, 1 / 52, 2 / 52])
    assert odds.effects.empty
    bust = cutcard.dealer_outcomes("infinite H17").loc["all", "bust"]
    assert cutcard.side_bet("buster", "infinite H17").hit_rate == pytest.approx(bust)


def test_a_function_is_a_side_bet(cli_json):
    Path("mine.py").write_text(
        "def royal(first, second, top=25):\n"
        "    if first.suit != second.suit:\n"
        "        return -1\n"
        "    return top if {first.face, second.face} == {'K', 'Q'} else 2.5\n"
    )
    ours, built_in = cli_json("side-bet", "mine.py:royal"), cli_json("side-bet", "Royal Match")
    for key in "pays", "house_edge", "sd", "hit_rate":
        assert ours[key] == pytest.approx(built_in[key])


def test_insurance_as_a_side_bet_costs_what_arithmetic_says():
    def insurance(first, second, upcard, dealer_natural):
        return 0 if upcard.face != "A" else 2 if dealer_natural else -1

    assert 13 * cutcard.side_bet(insurance, "6D").house_edge == pytest.approx(1 - 3 * 96 / 311)


@pytest.mark.parametrize("pays", ["25/2.5", " 25:1 / 5:2 ", [25, 2.5], (25, "5:2")])
def test_pays_are_read_as_people_write_them(pays):
    assert pay_table("royal-match", pays).written == "25/2.5"


def test_pays_may_rise_in_the_middle():
    assert pay_table("21+3", "100/25/33/10/5").written == "100/25/33/10/5"


@pytest.mark.parametrize(
    ("bet", "pays", "cause"),
    [
        ("perfect-pair", None, "Did you mean perfect-pairs"),
        ("", None, "is not a side bet"),
        ("perfect-pairs", "25/12", "takes a pay for each of these.*25/12 has 2"),
        ("match-the-dealer", "1/2/3/4/5", "a suited match; a plain match"),
        *(("over-13", pays, "must be a number") for pays in ("", "-1", "1e9", "nan", "x", "1/")),
        ("match-the-dealer", "4:1/9:1", "rise from the best line.*suited match.*mean 9/4"),
        ("21+3", "5/10/33/25/100", "rise from the best line"),
        ("over-13", "3:0", "second number"),
        ("over-13", 1.0001, "Round it"),
        ("royal-match", "1:89/1:97", "too finely divided"),
        (lambda first, second: 1, "5", "Drop the pays"),
        (lambda cards: 1, None, "must take the first two"),
        (lambda a, b, c, d, e: 1, None, "must take the first two"),
        (lambda first, second, dealer_natural: 1, None, "in that order"),
        (lambda upcard, first, second: 1, None, "in that order"),
        (lambda first, second, pays=5, upcard=None: 1, None, "in that order"),
        (lambda first, second: first.rank, None, r"failed on \(2c, 2c\): AttributeError"),
        (lambda first, second: None, None, "returned None"),
        (lambda first, second: first == second, None, "returned True"),
        (lambda first, second: math.nan, None, "returned nan"),
        (lambda first, second: -2, None, "returned -2"),
        (lambda first, second: first.value * 100 + second.value, None, "100 different pays"),
        (partial(lambda draw, a, b: draw.choice([1, -1]), random.Random(1)), None, "is random"),
    ],
)
def test_a_bad_bet_is_refused(bet, pays, cause):
    with pytest.raises(CutcardError, match=cause):
        pay_table(bet, pays)


def test_a_function_that_cannot_lose_or_cannot_win_gets_a_note():
    with pytest.warns(CutcardWarning, match="never loses. Return -1"):
        pay_table(lambda first, second: 10 if first.face == second.face else 0)
    with pytest.warns(CutcardWarning, match="never wins"):
        pay_table(lambda first, second: 10 if first.suit == "h" else -1)
