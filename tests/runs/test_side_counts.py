"""Counts that read colours or suits, or keep a side count of aces."""

import itertools
import re

import naive_shoe
import numpy as np
import pytest
from naive_players import HI_LO, PARTS_OF_A_DECK, Player

import cutcard
from cutcard import Count, CutcardError, Strategy
from cutcard.game.cards import suited_card
from cutcard.results.result import priced_of
from cutcard.strategy.counting import Counter
from cutcard.tally import SHOE_LUCK

HI_OPT_2 = {2: 1, 3: 1, 4: 2, 5: 2, 6: 1, 7: 1, 10: -2}
RED_7 = Count(HI_LO | {"red 7": 1}, start_per_deck=-2)


def test_the_narrowest_name_gives_a_card_its_tag():
    count = Count({"Qh": -5, "red Q": -3, "T": -1, "black-2": 1, "10s": 2})
    tag = {name: Counter(count, 1).tag(suited_card(name)) for name in ("Qh", "Qd", "Qs", "Ts")}
    assert tag == {"Qh": -5, "Qd": -3, "Qs": -1, "Ts": 2}
    assert (count.imbalance, count.tag(2)) == (-5 - 3 - 13 + 2 + 2, 0.5)
    assert Count(**count.keywords()) == count
    assert Count(HI_LO | {"7h": 1, "7d": 1}, start_per_deck=-2).keywords() == RED_7.keywords()
    assert Count({"red 5": 1, "black 5": 1, "A": -1}) == Count({5: 1, "A": -1})


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"tags": {"green 7": 1}}, "'green 7' is not a card"),
        ({"tags": {"red": 1}}, "'red' is not a card"),
        ({"tags": {"7h": 1, "7♥": 2}}, "has two tags"),
        ({"ace_side_count": -1}, "ace_side_count must be a number from 0 to 15"),
        ({"ace_side_count": float("nan")}, "ace_side_count must be a number"),
        ({"ace_side_count": True}, "ace_side_count must be a number"),
        ({"ace_side_count": 0.3}, "ace_side_count must be a multiple of 0.5"),
    ],
)
def test_a_bad_count_is_refused(keywords, cause):
    with pytest.raises(CutcardError, match=cause):
        Count(**{"tags": HI_LO} | keywords)


@pytest.mark.parametrize("tags", [HI_OPT_2, HI_LO | {7: 1}])
def test_the_surplus_of_aces_is_exact_under_every_convention(tags):
    naive, cards = Player(), list(naive_shoe.shuffled(naive_shoe.new_pack(2), 1, 0))
    naive.tags, naive.decks, naive.side_aces = tags, 2, 1.5
    for how in itertools.product(["floor", "truncate", "round"], PARTS_OF_A_DECK):
        naive.true_count, naive.deck_estimate = how
        counter = Counter(Count(tags, ace_side_count=1.5), 2, *how).betting
        tagged = itertools.accumulate(map(counter.tag, cards), initial=0)
        found = [counter.value(total, 104 - seen) for seen, total in enumerate(tagged)]
        assert found == [naive.count(cards[:seen], 104 - seen, True) for seen in range(105)]


def test_replay_bets_by_the_aces_and_plays_without_them():
    """The running count stays 0, and for the bet gains 2 * (4 / 13 - 1) a round."""
    indices = ["stand hard 16 v 9 at 0"]
    strategy = Strategy(count=Count(HI_OPT_2, ace_side_count=2), indices=indices)
    told = cutcard.replay("A 9 9 9  A 9 8 8  9 9 7 8", "2D", strategy, ramp="-9:1,0:5")
    assert re.findall(r"bet is (\d) at a count of (-?\d)", str(told)) == [
        ("5", "0"),
        ("1", "-1"),
        ("1", "-2"),
    ]
    assert "stands on 16" in str(told)


def test_replay_counts_the_red_sevens_alone():
    assert cutcard.replay("7h 9 7s 8 7d", "1D", Strategy(count=RED_7)).running_count == -2 + 2
    with pytest.raises(CutcardError, match="Card 3 needs its suit, as in 7h"):
        cutcard.replay("7h 9 7 8 7d", "1D", Strategy(count=RED_7))


def test_correlations_allow_for_colours_and_for_the_aces():
    plain, aces = (cutcard.correlations(Count(HI_OPT_2, ace_side_count=k)) for k in (0, 2))
    assert aces.insurance == plain.insurance
    assert aces.betting == pytest.approx(cutcard.correlations(Count(HI_OPT_2 | {11: -2})).betting)
    # Half a point for every seven follows the effects more closely than a colour can.
    halves, colours = (cutcard.correlations(each) for each in (Count(HI_LO | {7: 0.5}), RED_7))
    spreads = [squares - 2**2 / 52 for squares in (41, 42)]
    assert colours.betting == pytest.approx(halves.betting * (spreads[0] / spreads[1]) ** 0.5)


def test_the_built_ins():
    assert cutcard.load_strategy("red-7").count == RED_7
    for name, each_ace in ("hi-opt-1", 1), ("hi-opt-2", 2), ("omega-2", 2):
        plain = cutcard.load_strategy(name).count.keywords()
        assert cutcard.load_strategy(f"{name}-aces").count == Count(
            **plain, ace_side_count=each_ace
        )


def test_the_aces_add_to_the_score_and_change_no_card():
    frame = cutcard.compare(
        ["hi-opt-2+top0", "hi-opt-2-aces+top0"], "2D 75%", "5M", 1, spread=8, remove_luck=True
    )
    assert frame["score_difference"][1] > 4 * frame["score_difference_se"][1]
    plain, aces = (result.with_ramp(None) for result in frame.results)
    assert plain.plain_ev == pytest.approx(aces.plain_ev)
    with pytest.raises(CutcardError, match="don't play or count alike"):
        cutcard.merge(
            *(
                cutcard.simulate("2D 75%", n, 99, len(n), remove_luck=False)
                for n in frame["strategy"]
            )
        )


@pytest.mark.parametrize(
    "count", [RED_7, Count(HI_LO | {"red 7": 1, "Qs": -3}, ace_side_count=1), Count({"Qh": -1})]
)
def test_the_luck_of_a_count_by_suit_has_no_bias_at_any_count(count):
    result = cutcard.simulate("1D 75%", Strategy(count=count), "4M", 1, remove_luck=True)
    tally = priced_of(result).run.tally
    common = tally.histogram.sum(axis=1) > 20_000
    luck = tally.optional["luck"][common].astype(float)
    assert luck[:, SHOE_LUCK].std(axis=1).all()
    assert (np.abs(luck.mean(axis=2)) < 4 * luck.std(axis=2) / np.sqrt(luck.shape[2])).all()


@pytest.mark.parametrize("name", ["red-7", "hi-opt-2-aces"])
def test_a_live_table_a_log_and_a_session_bet_as_a_run_does(name):
    options = {"rules": "1D cut=50 SP1", "seed": 3, "ramp": "0:1,1:3"}
    run = cutcard.simulate(strategy=name, rounds=3000, **options, remove_luck=False)
    count = cutcard.load_strategy(name).count
    live = Strategy(lambda hand: hand.basic, count=count, live=True)
    assert cutcard.simulate(
        strategy=live, rounds=3000, **options, remove_luck=False
    ).by_count.equals(run.by_count)
    assert cutcard.log(strategy=name, rounds=3000, **options)["net"].mean() == pytest.approx(run.ev)
    walked = cutcard.sessions(strategy=name, rounds=300, sessions=999, bankroll=1e6, **options)
    expected = cutcard.simulate(
        strategy=name, rounds=10**6, **options, remove_luck=False
    ).average_bet
    error = walked.by_session["staked"].sem() / 300 * 1.2  # with the run's own
    assert walked.by_session["staked"].mean() / 300 == pytest.approx(expected, abs=4 * error)
