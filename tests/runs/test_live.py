"""Live strategies: the same shoes and tallies as the kernels', asked as the cards come."""

import random
import threading
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd
import pytest
from engine.test_agreement import random_player, strategy_of
from naive_players import HI_LO

import cutcard
from cutcard import CutcardError, CutcardWarning, Strategy, StrategyError
from cutcard.results.result import priced_of
from cutcard.runs import driver, planning, simulate

BY_THE_BOOK = Strategy(lambda hand: hand.basic, live=True)


@pytest.fixture
def tabulated_once(monkeypatch):
    """A function is tabulated afresh for every run and log, which is most of such a test's time."""
    monkeypatch.setattr(planning, "_function_program", cache(planning._function_program))


def mixed(player):
    """As the player does, but with a coin for some hands."""

    def play(hand):
        chosen = player.play(hand)
        if (hand.total + hand.upcard) % 3:
            return chosen
        return {action: 0.6 / len(hand.legal) + 0.4 * (action == chosen) for action in hand.legal}

    return strategy_of(player).replace(play=play)


def assert_plays_alike(rules, strategy, live, rounds=600, **table):
    """`live` has the options that make one seat or another live."""
    options = {"rules": rules, "strategy": strategy, "rounds": rounds, "seed": 7, **table}
    runs = [
        priced_of(cutcard.simulate(**each, detail=True, remove_luck=False)).run
        for each in (options, options | live)
    ]
    np.testing.assert_equal(runs[1].tally.arrays, runs[0].tally.arrays)
    assert runs[1].tally.shoes == runs[0].tally.shoes
    for by, suits in ("round", True), ("decision", False):
        logs = (cutcard.log(**each, by=by, suits=suits) for each in (options, options | live))
        pd.testing.assert_frame_equal(*logs)


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
@pytest.mark.parametrize(
    ("case", "rules"),
    list(
        enumerate(
            [
                "6D H17 SP3 RSA LS 6:5 burn=1",
                "1D SP2 ES10 cut=52",
                "infinite SP2 DAS ENHC",
                "2D SP1 OBO LS charlie5 CSM",
                "2D SP1 spanish21 redouble1",
                "1D SP2 freebet 90%",
            ]
        )
    ),
)
def test_a_live_strategy_equals_the_same_one_tabulated(case, rules, tabulated_once):
    draw, counting, rules = random.Random(f"live {case}"), case % 2 == 1, cutcard.Rules.parse(rules)
    player = random_player(draw, rules, counting)
    player.reads_cards, others = False, draw.randint(0, 3)
    strategy = mixed(player) if case % 4 > 1 else strategy_of(player)
    table = {"spots": draw.randint(1, 3), "true_count": player.true_count}
    table |= {"other_players": others, "seat": draw.randint(1, others + 1)} if others else {}
    assert_plays_alike(rules, strategy, {"strategy": strategy.replace(live=True)}, **table)


@pytest.mark.kernel
def test_a_mix_that_may_surrender_early_at_a_later_seat_of_a_shoe_that_runs_out(tabulated_once):
    def play(hand):
        if "surrender" in hand.legal and hand.upcard > 9:
            return {"surrender": 0.3, "hit": 0.7} if hand.count < 0 else {"r": 0.6, "s": 0.4}
        return "hit" if hand.total < 18 else "stand"

    strategy = Strategy(play, count=cutcard.Count(HI_LO), mistakes=0.1)
    live = {"strategy": strategy.replace(live=True)}
    assert_plays_alike("1D SP2 ES cut=52", strategy, live, spots=3, other_players=2, seat=2)


@pytest.mark.parametrize("count", ["red-7", "hi-opt-2-aces"])
def test_it_counts_by_colour_and_aces_on_the_side(count):
    live = {"strategy": BY_THE_BOOK + cutcard.load_strategy(count)}
    assert_plays_alike("1D SP2 cut=50", count, live, spots=2)


@pytest.mark.kernel
@pytest.mark.parametrize(
    "options", [{"ramp": "0:1,2:2x3", "leave_at": -2}, {"side_bet": "buster", "enter_at": 1}]
)
def test_it_follows_tactics_and_places_side_bets(options):
    assert_plays_alike("2D SP2", "hi-lo", {"strategy": BY_THE_BOOK + "hi-lo"}, **options)


def test_another_player_may_be_the_live_one():
    live = {"other_strategy": BY_THE_BOOK}
    assert_plays_alike("2D SP2", "hi-lo", live, other_players=2, seat=2, ramp="0:1,1:4")


def test_it_is_asked_each_decision_once_in_order_and_sees_the_unseen_cards():
    asked = []

    def remembers(hand):
        asked.append(hand)
        return random.Random(len(asked)).choice(sorted(hand.legal))

    live = Strategy(remembers, live=True, count=cutcard.Count(HI_LO))
    made = cutcard.log("2D burn=3", live, 500, seed=1, by="decision").query("action != 'decline'")
    assert [hand.total for hand in asked] == made.total.tolist()
    left = [sum(HI_LO.get(card, 0) * held for card, held in hand.unseen.items()) for hand in asked]
    assert left == (-made.running_count).tolist()
    first = asked[0]
    deck = Counter(2 * 4 * [*range(2, 12), 10, 10, 10])
    assert first.unseen == deck - Counter([*first.cards, first.upcard])
    asked.clear()
    result = cutcard.simulate("2D burn=3", live, 500, seed=1)
    assert (len(asked), result.rounds) == (len(made), made.attrs["rounds"])


@pytest.mark.parametrize("seat", ["strategy", "other_strategy"])
def test_a_shuffling_machine_leaves_no_earlier_round_to_be_seen_or_tracked(seat):
    unseen = set()

    def looks(hand):
        unseen.add(sum(hand.unseen.values()))
        return "stand"

    seats = {"strategy": "always-stand", "other_strategy": "always-stand", "other_players": 1}
    live = {seat: Strategy(looks, live=True)}
    result = cutcard.simulate("2D CSM", rounds=50, seed=1, **seats | live)
    assert (unseen, result.shoes) == ({99}, result.rounds)


def test_it_goes_with_compiled_strategies_and_is_an_ordinary_result(in_tmp, monkeypatch):
    monkeypatch.setattr(simulate, "LIVE_ROUNDS", 3000)
    frame = cutcard.compare({"live": BY_THE_BOOK, "compiled": "basic"}, seed=1)
    assert 3000 <= frame.rounds[0] == frame.rounds[1] < 3100
    assert not frame.difference.any()
    assert not frame.luck_removed.any()
    assert "taken out" not in str(frame.results[0])
    frame.results[0].save("saved")
    more = cutcard.simulate(strategy=BY_THE_BOOK, precision="5%", seed=2)
    assert 0.04 < (more.interval()[1] - more.interval()[0]) / 2 <= 0.05
    with pytest.warns(CutcardWarning, match="can't be checked that it played alike"):
        assert cutcard.merge(cutcard.load("saved"), more).rounds == frame.rounds[0] + more.rounds


def test_it_stays_in_the_calling_thread_where_each_cut_is_played_again(monkeypatch):
    monkeypatch.setattr("cutcard.index_search.own_indices.remembered", lambda *_: [])
    threads = set()

    def stands(hand):
        threads.add(threading.current_thread())
        return "stand"

    live = Strategy(stands, live=True, count="hi-lo") + cutcard.load_strategy("hi-lo+top1")
    result = cutcard.simulate("2D 60%", live, 200, seed=1, every_cut=True)
    assert priced_of(result).run.shallower
    assert threads == {threading.current_thread()}


def test_ctrl_c_keeps_what_was_played(monkeypatch):
    monkeypatch.setattr(driver, "_FILING_SECONDS", 0)
    calls = iter(range(500))

    def tires(hand):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return hand.basic

    with pytest.warns(CutcardWarning, match="Interrupted"):
        result = cutcard.simulate(strategy=Strategy(tires, live=True), seed=1)
    assert result.interrupted
    assert result.ev == cutcard.simulate(rounds=result.rounds, seed=1).plain_ev


@pytest.mark.parametrize(
    ("use", "fault"),
    [
        (lambda live: cutcard.simulate(strategy=live, exact=True), "is live"),
        (lambda live: cutcard.simulate(strategy=live + "hi-lo", leave_at="best"), "trial runs"),
        (lambda live: cutcard.edge(strategy=live), "is live"),
        (cutcard.chart, "is live"),
        (cutcard.audit, "is live"),
        (lambda live: live.replace(play=None), "needs a function"),
    ],
)
def test_what_needs_a_table_refuses_it_by_name(use, fault):
    with pytest.raises(CutcardError, match=fault):
        use(BY_THE_BOOK)


def test_the_refusals_of_a_compiled_function_point_here():
    dice = random.Random(1)
    with pytest.raises(StrategyError, match=r'return the chances, as in {"hit".*live=True'):
        cutcard.edge(strategy=lambda hand: dice.choice(["hit", "stand"]))
    with pytest.raises(StrategyError, match=r"unseen cards. Use Strategy\(function, live=True\)"):
        cutcard.edge(strategy=lambda hand: hand.unseen)
