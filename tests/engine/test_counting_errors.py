"""A counter who misses cards, or misjudges the tray."""

import math
import random
from dataclasses import replace
from fractions import Fraction

import naive_dealer
import numpy as np
import pytest
from engine import test_side_agreement, test_tactics_agreement
from engine.test_agreement import check_agreement, game_of, random_player, random_rules, strategy_of
from naive_players import HI_LO, Greedy, Whimsical

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError, Rules, Strategy
from cutcard.engine.backend import play_span
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.tally import CARDS_LUCK, SHOE_LUCK

pytestmark = [
    pytest.mark.kernel,
    pytest.mark.filterwarnings("ignore:(true_count|deck_estimate|deck_error) .*changes nothing"),
]

RAMP = "0:1,1:2,2:4,3:8,4:12"
COUNTER = {"rules": "6D S17 DAS LS cut=234", "strategy": "hi-lo-i18", "ramp": RAMP, "seed": 1}
ERRORS = [(0.2, 0), (0, 0.5), (0.1, 3)]


def erring(player, case):
    player.missed_cards, player.deck_error = ERRORS[case % len(ERRORS)]
    return player


@pytest.mark.parametrize("case", range(6))
def test_the_naive_dealer_agrees(case):
    draw = random.Random(f"errors {case}")
    rules = random_rules(draw, counting=True).replace(decks=draw.choice([1, 2]), penetration=0.9)
    player = erring(random_player(draw, rules, counting=True), case)
    check_agreement(rules, player, *((2, 1) if case > 2 else (1, 0)), hands=900)


def test_cards_are_missed_among_the_discards_too():
    player = erring(Whimsical(1, likes=("split", "hit") * 5), 2)
    player.tags, player.decks = HI_LO, 1
    _, _, tables = check_agreement(Rules("1D RSA HSA cut=52"), player, spots=5, hands=900)
    assert any(table.shoe.ran_out for table in tables)


def test_a_glimpsed_hole_card_may_be_missed():
    player = erring(Whimsical(2), 0)
    player.tags, player.decks, player.insurance = HI_LO, 1, Fraction(1, 2)
    check_agreement(Rules("1D SP1 75%"), player, hands=900, sees_hole_card=0.5)


@pytest.mark.parametrize("case", [0, 1])
def test_tactics_and_logs_follow_the_count_that_errs(case):
    rules, player, habits = test_tactics_agreement.random_case(f"errors {case}", spreads=case)
    player.missed_cards, player.deck_error = 0.2, 0.5
    test_tactics_agreement.check_agreement(rules, player, habits, hands=700)


def test_side_counts_err_with_the_main_one():
    player = erring(Greedy(), 2)
    (player.tags, player.side_aces), player.decks = test_side_agreement.BET_COUNTS[0], 2
    ladies = test_side_agreement.LADIES
    test_side_agreement.check_agreement(Rules("2D SP1"), player, "lucky-ladies", ladies, hands=500)


def test_a_session_bets_by_the_count_that_errs():
    rules, player = Rules("2D SP2"), erring(Whimsical(3), 2)
    player.tags, player.decks, game, money = HI_LO, 2, game_of(rules), 0
    shoes = (naive_dealer.Shoe(game, 3, 2**32 + number) for number in range(300))
    shoe = next(shoes)
    for _ in range(300):
        shoe = next(shoes) if naive_dealer.shoe_is_over(game, shoe) else shoe
        bet = 7 if shoe.count_for(player) > 0 else 1
        money += bet * naive_dealer.Table(game, shoe, [(player, True)]).play()[0]
    played = cutcard.sessions(
        rules, strategy_of(player), 300, seed=3, bankroll=10_000, sessions=2, ramp="0:1,1:7",
        missed_cards=player.missed_cards, deck_error=player.deck_error,
    )  # fmt: skip
    assert played.by_session["final_bankroll"].iloc[0] == 10_000 + money
    assert (played.missed_cards, played.deck_error) == ERRORS[2]


def test_missed_cards_give_the_independent_figures():
    """They are from a scalar simulator that was written apart from cutcard."""
    result = cutcard.simulate(**COUNTER, rounds="6M", missed_cards="10%")
    assert result.ev == pytest.approx(0.018032, abs=4 * math.hypot(result.ev_se, 0.000164))
    assert result.ev_se < 0.0003
    assert result.average_bet == pytest.approx(2.1700, abs=4 * result.average_bet_se + 0.002)
    assert result.sd == pytest.approx(4.0210, abs=4 * result.sd_se + 0.004)


def test_the_cards_stay_the_same():
    plain, slipping = (
        cutcard.log("2D", "hi-lo", 2000, 1, **errors)
        for errors in ({}, {"missed_cards": 0.3, "deck_error": 0.5})
    )
    assert plain[["player_cards", "net"]].equals(slipping[["player_cards", "net"]])
    assert (plain["count"] != slipping["count"]).mean() > 0.3


def test_the_tray_is_misjudged_by_the_sd_that_is_given():
    errors = {"deck_error": 0.5, "deck_estimate": "exact", "true_count": "round"}
    tenfold = Strategy(count=cutcard.Count({card: 10 * tag for card, tag in HI_LO.items()}))
    log = cutcard.log("8D", tenfold, 60_000, 1, **errors)
    log = log[log["cards_dealt"].between(120, 250) & log["count"].abs().between(35, 100)]
    misjudged = log["running_count"] / log["count"] - (416 - log["cards_dealt"]) / 52
    assert len(log) > 1000
    assert misjudged.std() == pytest.approx(0.5, rel=0.1)


def test_luck_has_a_mean_of_zero_at_every_count():
    table = Conditions.checked("2D", missed_cards=0.4, deck_error=0.5)
    plan = replace(plan_for(table, [cutcard.load_strategy("hi-lo-i18")], 1), remove_luck=True)
    (tally,) = play_span(plan, 0, 100_000)
    common = tally.histogram.sum(axis=1) > 20_000
    for part in CARDS_LUCK, SHOE_LUCK:
        by_group = tally.optional["luck"][common, part].astype(float)
        errors = by_group.std(axis=1) / math.sqrt(by_group.shape[1])
        assert common.sum() > 8
        assert (np.abs(by_group.mean(axis=1)) < 4 * errors).all()


def test_they_are_in_the_heading_and_are_saved(tmp_path):
    result = cutcard.simulate(**COUNTER, rounds=5000, missed_cards="5%", deck_error=0.25)
    result.save(tmp_path / "run.cutcard")
    loaded = cutcard.load(tmp_path / "run.cutcard")
    assert (loaded.missed_cards, loaded.deck_error, loaded.ev) == (0.05, 0.25, result.ev)
    assert "5% of those seen go uncounted" in str(loaded)
    assert "an SD of 0.25 decks" in str(loaded)
    with pytest.raises(ResultError, match="different"):
        cutcard.merge(loaded, cutcard.simulate(**COUNTER | {"seed": 2}, rounds=5000))


@pytest.mark.parametrize(
    ("key", "values", "label"),
    [("missed_cards", [0, "30%"], "missed cards 30%"), ("deck_error", [0, 2], "deck error 2")],
)
def test_a_batch_has_each_as_a_factor(key, values, label):
    frame = cutcard.batch(
        strategies=["hi-lo"], ramps=[RAMP], rounds="300k", seed=1, **{key: values}
    )
    assert frame[key].fillna(0).tolist() == [0, 0.3 if key == "missed_cards" else 2]
    assert frame["plain_ev"].nunique() == 2
    assert label in frame.factors().to_string()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        *(({"missed_cards": bad}, "missed_cards must be from 0% to 100%") for bad in ("", -1, 5)),
        *(({"deck_error": bad}, "deck_error must be a number from 0") for bad in ("5%", -1, 1e9)),
        ({"strategy": "basic", "missed_cards": 0.1}, "missed_cards is an error in counting"),
        ({"strategy": "perfect", "deck_error": 0.5}, "perfect with deck_error"),
    ],
)
def test_bad_input_is_refused(options, said):
    with pytest.raises(CutcardError, match=said):
        cutcard.simulate(**{"strategy": "hi-lo", "rounds": 1000} | options)


def test_a_running_count_has_no_use_for_the_tray():
    with pytest.warns(CutcardWarning, match="deck_error changes nothing"):
        cutcard.simulate(strategy="ko", rounds=1000, deck_error=0.5)
