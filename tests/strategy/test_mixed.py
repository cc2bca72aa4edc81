"""Mixed strategies, mistakes, and other players who play as they like."""

import itertools
import math
import pickle
from collections import Counter

import numpy as np
import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning, Strategy, StrategyError
from cutcard.engine.plan import coin, coin_key
from cutcard.spec.conditions import Conditions

GAME = "6D S17 DAS LS cut=234"


def timid(hand):
    """Stands one time in five where basic strategy hits a hard 12 or more."""
    if hand.basic == "hit" and not hand.soft and hand.total >= 12:
        return {"hit": 0.8, "stand": 0.2}
    return hand.basic


def test_the_reference_figure():
    """From an independent scalar simulator: -0.010904, with a standard error of 0.000036."""
    result = cutcard.simulate(GAME, timid, "3M", seed=1, remove_luck=True)
    assert result.ev_se < 0.00004
    assert result.ev == pytest.approx(-0.010904, abs=4 * math.hypot(0.000036, result.ev_se))


@pytest.mark.kernel
@pytest.mark.parametrize("rules", ["1D H17 DAS RSA ES CSM", "2D freebet SP3 ENHC CSM"])
def test_a_run_with_luck_removed_comes_to_the_exact_edge(rules):
    result = cutcard.simulate(rules, timid, "1M", 2, mistakes="25%", remove_luck=True, exact=True)
    assert result.house_edge_se < result.plain_ev_se / 4
    assert result.house_edge == pytest.approx(result.exact_house_edge, abs=4 * result.house_edge_se)
    assert result.exact_house_edge == cutcard.edge(rules, timid, mistakes=0.25)


def test_coins_are_fair_and_independent():
    """Of neighbouring positions, shoes and seeds: a chi-squared on 255 degrees of freedom."""
    keys, places = [coin_key(1), coin_key(2)], list(itertools.product(range(200), range(100)))
    for key, shoes, cards in (0, 0, 1), (0, 1, 0), (0, 1 << 32, 0), (1, 0, 0):
        pairs = Counter(
            (coin(keys[0], shoe, at) >> 28, coin(keys[key], shoe + shoes, at + cards) >> 28)
            for shoe, at in places
        )
        chi_squared = np.var(list(pairs.values())) * 256 / (len(places) / 256)
        assert len(pairs) == 256
        assert chi_squared == pytest.approx(255, abs=4 * math.sqrt(2 * 255))


def test_actions_come_as_often_as_their_chances_and_the_cards_stay_the_same():
    def three_ways(hand):
        chances = {"hit": 0.5, "stand": 0.3, "surrender": 0.2, "split": 0}
        return chances if "surrender" in hand.legal else "stand"

    decisions = cutcard.log(GAME, three_ways, 20_000, seed=3, by="decision")
    shares = decisions.action[decisions.legal.str.contains("surr")].value_counts(normalize=True)
    assert shares[["hit", "stand", "surrender"]].tolist() == pytest.approx(
        [0.5, 0.3, 0.2], abs=4 * math.sqrt(0.25 / 18_000)
    )
    firsts = [
        cutcard.log(GAME, each, 2000, 3).query("round == 1") for each in (three_ways, "basic")
    ]
    assert firsts[0].hand.tolist()[:30] == firsts[1].hand.tolist()[:30]


def test_a_mistake_is_the_play_of_a_neighbouring_cell():
    made = cutcard.log("6D S17 DAS", rounds=60_000, seed=1, by="decision", mistakes=1)
    for cards, upcard, actions in [
        ("T 6", "7", {"stand"}),  # as 16 v 6 and 17 v 7 do
        ("T 2", "4", {"hit", "double"}),  # as 12 v 3 and 11 v 4 do
        ("T 4", "9", {"hit"}),  # all its neighbours agree
        ("8 8", "6", {"split"}),
        ("T T", "6", {"split"}),  # as 9,9 v 6 does
        ("T T", "T", {"stand"}),
    ]:
        own = made.query("player_cards == @cards and upcard == @upcard and not after_split")
        assert set(own.action) == actions, (cards, upcard)
    assert "hit" not in set(made.query("total >= 18 and not soft").action)


def test_the_chart_that_is_misread_is_the_strategys_own():
    assert cutcard.edge(GAME, "always-stand", mistakes=0.5) == cutcard.edge(GAME, "always-stand")
    counter = Strategy(count=cutcard.load_strategy("hi-lo").count, indices=["stand 14 v 9 at 2"])
    made = cutcard.log("2D SP1 75%", counter, 40_000, 1, by="decision", mistakes=1)
    beside = made.query("total == 13 and not soft and upcard == '9'")
    assert set(beside.query("count >= 2").action) == {"stand"}
    assert set(beside.query("count < 2").action) == {"hit"}


def test_the_other_players_make_none_of_our_mistakes():
    table = {"rounds": 2000, "seed": 1, "other_players": 2}
    ours = cutcard.simulate(strategy=Strategy(mistakes=0.3), **table)
    assert cutcard.simulate(mistakes=0.3, **table).ev == ours.ev


def test_mistakes_are_a_flag_a_key_and_part_of_a_strategy(cli_json, in_tmp):
    (in_tmp / "sloppy.toml").write_text('mistakes = "2%"\n')
    flagged = cli_json("edge", "--mistakes", "2%")
    assert flagged["house_edge"] == cutcard.edge(strategy="sloppy.toml") > cutcard.edge() + 0.001
    run = cli_json("run", "--mistakes", "0.02", "--rounds", 1000, "--seed", 1, "--out", "saved")
    assert run["ev"] == cutcard.simulate(None, "sloppy.toml", 1000, 1).ev
    assert run["ev"] == cutcard.batch({"mistakes": "2%", "rounds": 1000, "seed": 1}).ev[0]
    assert run["mistakes"] == cutcard.load("saved").mistakes == 0.02
    assert "a chance of 2%" in str(cutcard.load("saved"))
    assert "mistakes" not in cli_json("run", "--rounds", 1000)
    with pytest.raises(CutcardError, match="one has mistakes"):
        cutcard.merge(cutcard.load("saved"), cutcard.simulate(rounds=1000))
    with pytest.raises(StrategyError, match="makes mistakes of its own"):
        cutcard.edge(strategy="sloppy.toml", mistakes=0.1)


def test_a_later_play_wins_over_a_mix_or_keeps_the_rest_of_it():
    def toss_up(hand):
        return dict.fromkeys(hand.legal, 1 / len(hand.legal))

    def never_doubling(hand):
        return dict.fromkeys(legal := hand.legal - {"double"}, 1 / len(legal))

    def edge(*arguments, **options):
        return cutcard.edge("SP1", Strategy(*arguments, **options))

    assert edge(toss_up, overrides=["never double"]) == pytest.approx(edge(never_doubling))
    hits = ["hit 12-16"]
    assert edge(timid, overrides=hits) == pytest.approx(edge(overrides=hits), abs=1e-15)


def test_chart_audit_and_replay_say_that_it_is_mixed():
    with pytest.warns(CutcardWarning, match="left to chance, as on .*: hit 80%, stand 20%"):
        assert cutcard.chart(timid, "SP1").equals(cutcard.chart("basic", "SP1"))
    wrong = cutcard.audit(timid, "SP1")
    assert set(wrong.play) == {"mixed"}
    lost = cutcard.edge("SP1", timid) - cutcard.edge("SP1")
    assert wrong.cost.sum() == pytest.approx(lost, rel=0.1)
    assert "hit 80%, stand 20%. A replay takes" in str(cutcard.replay("T 9 3 T 8", strategy=timid))


@pytest.mark.kernel
def test_a_player_who_cant_pay_for_a_toss_decides_again():
    def keen(hand):
        return (
            {"double": 0.5, "stand": 0.5} if "double" in hand.legal else {"hit": 0.5, "stand": 0.5}
        )

    def short(hand):
        return {"hit": 0.25, "stand": 0.75} if "double" in hand.legal else keen(hand)

    for bankroll, plays_as in (1, short), (2, keen):
        played = cutcard.sessions("SP1", keen, 1, seed=1, bankroll=bankroll, sessions="100k")
        edge = cutcard.edge("SP1", plays_as)
        assert played.mean_net == pytest.approx(-edge, abs=4 * played.mean_net_se)
        assert played.by_session.final_bankroll.min() == 0


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ({}, "add up to 1"),
        ({"hit": 0.8, "stand": 0.1}, "add up to 1"),
        ({"hit": 1.5, "stand": -0.5}, "from 0 to 1"),
        ({"hit": math.nan, "stand": 1}, "from 0 to 1"),
        ({"hit": "half", "stand": 0.5}, "from 0 to 1"),
        ({"stand": 1, "hti": 0}, "answers 'hti'"),
        ({"stand": 0.5, "split": 0.5}, "would split .*, where the legal actions are"),
    ],
)
def test_chances_that_make_no_sense_name_the_hand(answer, fault):
    with pytest.raises(StrategyError, match=fault):
        cutcard.simulate(strategy=lambda hand: answer, rounds=10**12)


def test_a_bad_player_at_third_base_gets_a_paired_answer(cli_json):
    flags = "--rules", "6D CSM", "--other-players", 1, "--seat", 1, "--rounds", "500k", "--seed", 1
    others = "--other-strategy", "basic", "--other-strategy", "mimic-dealer"
    good, bad = cli_json("compare", "basic", *flags, *others, "--remove-luck")
    assert (bad["strategy"], bad["other_strategy"], bad["seat"]) == (
        "basic beside mimic-dealer",
        "mimic-dealer",
        1,
    )
    assert bad["baseline"] == good["strategy"]
    assert 0 < abs(bad["difference"]) < 4 * bad["difference_se"] < 0.001


def test_the_other_players_strategy_is_kept_by_name_and_checked_by_play(in_tmp):
    def run(seed, total):
        def other(hand):
            return "hit" if hand.total < total else "stand"

        return cutcard.simulate("SP1", rounds=500, seed=seed, other_players=2, other_strategy=other)

    run(1, 17).save("saved")
    saved = cutcard.load("saved")
    assert saved.other_strategy == "other"
    assert cutcard.merge(saved, pickle.loads(pickle.dumps(run(2, 17)))).rounds >= 1000
    with pytest.raises(CutcardError, match="the other players don't play alike"):
        cutcard.merge(saved, run(2, 12))
    grid = {"rules": "SP1", "rounds": 500, "seed": 1, "other_players": 2}
    assert cutcard.batch(grid | {"other_strategy": "mimic-dealer"}, "out").ev[0] == saved.ev
    sent = pickle.loads(
        pickle.dumps(Conditions.checked(other_players=1, other_strategy="mimic-dealer"))
    )
    assert sent.others.name == "mimic-dealer"  # as a batch's other processes need


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("run --other-strategy basic", "needs other players"),
        ("run --seat 1", "needs other players"),
        ("run --other-players 2 --seat 4", "from 1 to 3"),
        ("run --other-players 2 --other-strategy ''", "name is empty"),
        ("run --other-players 2 --other-strategy basic --other-strategy ko", "use compare"),
        ("run --mistakes 2", "from 0% to 100%"),
        ("sessions --bankroll 9 --rounds 9 --mistakes=-1%", "from 0% to 100%"),
        ("edge --optimal --mistakes 1%", "makes no mistakes"),
    ],
)
def test_bad_flags(cli, line, fault):
    assert fault in cli(*(word.strip("'") for word in line.split()), status=2).stderr


def test_compare_takes_a_dict_of_names():
    named = cutcard.compare({"by the book": "basic", "nervous": timid}, GAME, 1000, seed=1)
    assert named.strategy.tolist() == ["by the book", "nervous"]
    assert named.ev.equals(cutcard.compare(["basic", timid], GAME, 1000, seed=1).ev)
    with pytest.raises(StrategyError, match="mine: 'basci' is neither"):
        cutcard.compare({"mine": "basci"})
