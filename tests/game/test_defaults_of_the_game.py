"""Rules and strategies mean what a player takes them to mean, or are refused."""

import numpy as np
import pytest
from naive_players import HI_LO

import cutcard
from cutcard import Count, CutcardError, Strategy, StrategyError
from cutcard.batches.grid import crossed
from cutcard.game.shoe import pack_of
from cutcard.strategy.counting import Counter
from cutcard.study.factors import Factors
from cutcard.study.rows import Row
from cutcard.tables.counts import count_bins

KO = HI_LO | {7: 1}


@pytest.mark.parametrize("rule", ["spanish21", "freebet", "48cards", "push22", "tieslose"])
def test_the_illustrious_18_are_refused_where_they_are_wrong(rule, in_tmp):
    (in_tmp / "mine.toml").write_text('chart = "hi-lo-i18"\noverrides = ["never split"]\n')
    for strategy in "hi-lo-i18", "mine.toml":
        with pytest.raises(StrategyError, match=rf"wrong under {rule}\..* hi-lo\+top20"):
            cutcard.simulate(f"6D {rule}", strategy, 100)


@pytest.mark.filterwarnings("ignore:In decks of 48 cards")
def test_indices_that_are_found_for_48_cards_are_played_and_saved(short_searches, in_tmp):
    game = "2D SP1 48cards"
    cutcard.indices("hi-lo", game, top=5, workers=1).save("found.toml")
    assert cutcard.load_strategy("found.toml").count.conversion == "running"
    played = cutcard.simulate(game, "found.toml", 100)
    assert len(played.strategy_content["indices"]) >= 4


def test_the_illustrious_18_leave_a_charlie_to_basic_strategy():
    cards = "2 T 4 9 4 6 5"  # 16 in four cards against a ten, at a count of 0
    assert cutcard.replay(cards, "6D charlie5 SP1", "hi-lo-i18").net == 1
    assert cutcard.replay(cards[:-2], "6D SP1", "hi-lo-i18").net == -1


def test_indices_for_tags_that_lose_their_balance_must_say_what_they_mean():
    def net(**conversion):
        counter = Strategy(count=Count(HI_LO, **conversion), indices=["stand 12 v 7 at 2"])
        return cutcard.replay("6 7 6 K 9", "6D SP1 48cards", counter).net

    with pytest.raises(StrategyError, match="could be true or running counts"):
        net()
    assert (net(conversion="true"), net(conversion="running")) == (1, -1)


def test_the_true_count_of_unbalanced_tags_is_less_their_drift():
    counter = Counter(Count(KO, conversion="true"), decks=6)
    # Four decks add 16, so a running count of 22 is 6 too high with two decks left.
    assert [counter.value(running, 104) for running in (15, 16, 22)] == [-1, 0, 3]
    with pytest.raises(StrategyError, match="can't be truncated"):
        Counter(counter.count, 6, "truncate")
    with pytest.raises(StrategyError, match="A true count starts at 0"):
        Count(KO, start=-20, conversion="true")
    with pytest.raises(StrategyError, match="conversion must be"):
        Count(KO, conversion="exact")


@pytest.mark.parametrize("deck_estimate", ["exact", "quarter", "whole"])
def test_single_precision_never_tips_such_a_count(deck_estimate):
    counter = Counter(Count(KO, conversion="true"), 8, "round", deck_estimate)
    bins, tagged = count_bins(counter, pack_of(cutcard.Rules("8D"))), np.arange(-400, 401)
    slope, shift, _ = bins.as_slopes(417)
    for seen in range(417):
        found = (tagged.astype(np.float32) * slope[seen] + shift[seen]).astype(int).clip(0, 63)
        assert (found == bins.bins_at(seen, tagged)).all()


def test_balanced_tags_can_be_bet_by_the_running_count(in_tmp):
    fives = "[count]\ntags = { 5 = 1, A = -1 }\nstart = 0\n"
    (in_tmp / "unsaid.toml").write_text(fives)
    (in_tmp / "said.toml").write_text(f'{fives}conversion = "running"\n')
    with pytest.raises(StrategyError, match=r'Drop start.*conversion = "running"'):
        cutcard.load_strategy("unsaid.toml")
    for strategy in "said.toml", "ace-five":
        told = cutcard.replay("5 T 5 7 9  T T T T", "6D", strategy, ramp="0:1,2:4")
        assert "Round 2: the bet is 4 at a count of 2." in told.story
    assert "running count, starting at 0" in str(cutcard.simulate("6D", "ace-five", 100))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"enter_at": 1}, "enter_at"),
        ({"ramp": "0:0,1:1"}, "a ramp that sits out"),
        ({"ramp": "0:1,2:2x4"}, "adding a spot"),
        ({"spread": 8, "sit_out": True}, "sit_out"),
    ],
)
def test_a_table_marked_nm_refuses_entering_in_mid_shoe(options, named):
    with pytest.raises(CutcardError, match=f"marked nm with {named}, since it forbids entering"):
        cutcard.simulate("6D nm", "hi-lo+top0", 100, **options)


def test_a_table_marked_nm_may_be_left():
    options = {"ramp": "0:1,2:4", "leave_at": -1, "cover": "at-most-double", "remove_luck": False}
    marked, free = (cutcard.simulate(game, "hi-lo", 2000, 1, **options) for game in ("nm", None))
    assert marked.ev == free.ev


def test_nm_holds_for_bets_that_are_chosen_later():
    result = cutcard.simulate("nm", "hi-lo", 2000, 1, remove_luck=False)
    with pytest.raises(CutcardError, match="nm with a ramp that sits out"):
        result.with_ramp("0:0,1:1")
    with pytest.raises(CutcardError, match="nm with sit_out"):
        cutcard.sessions("nm", "hi-lo", 10, bankroll=100, kelly=1, sit_out=True)


def test_an_assumed_penetration_is_part_of_the_number_of_decks():
    def varied(*games):
        return Factors([Row.read({"rules": game, "strategy": "basic"}) for game in games]).varied

    assert varied("1D", "2D", "6D") == varied("1D 75%", "6D") == ["decks"]
    assert varied("1D", "1D 75%", "6D") == ["decks", "penetration"]
    shared = Factors(
        [Row.read({"rules": game, "strategy": "basic"}) for game in ("6D", "1D")]
    ).shared_game()
    assert shared.endswith("dealt as usual (50% of 1D, 75% of 6D)")


def test_the_games_of_a_grid_are_all_standard_or_none_is():
    assert crossed(["80%"], [["", "H17"]], [None])[1] == cutcard.Rules("standard H17 80%")
    games = crossed([""], [["", "H17"], ["50%", "80%"]], [None])
    assert not any(game.double_after_split for game in games)
    assert crossed([{"decks": 2}], [], ["50%"]) == [cutcard.Rules("2D 50%")]


def test_a_heading_says_what_is_off_and_what_is_assumed(cli, in_tmp):
    result = cutcard.simulate("6D H17", rounds=100)
    result.save("run.cutcard")
    for shown in str(result), str(cutcard.load("run.cutcard")):
        assert "75% dealt (assumed)" in shown
        assert "no double after a split, no surrender" in " ".join(shown.split())
    named = str(cutcard.simulate("75%", rounds=100))
    assert "DAS SP4 LS peek cut=234\n" in named
    assert "75% dealt\n" in named
    assert " no " not in named


@pytest.mark.parametrize("loaded", [False, True])
def test_a_charts_frame_brings_its_rules(loaded):
    game = cutcard.Rules("6D H17 SP1 50%")
    chart = cutcard.chart(rules=game)
    chart = cutcard.load_strategy(chart) + Strategy() if loaded else chart
    for played in (
        cutcard.simulate(strategy=chart, rounds=100).rules,
        cutcard.compare({"mine": chart, "book": "basic"}, rounds=100).results[0].rules,
        cutcard.replay("T 7 T T", strategy=chart).rules,
        cutcard.chart(chart).attrs["rules"],
        cutcard.audit(chart).attrs["rules"],
        cutcard.batch({"strategies": [chart], "rounds": 100}).rules[0],
    ):
        assert cutcard.Rules(played) == game
    assert cutcard.edge(strategy=chart) == pytest.approx(cutcard.edge(game))
    assert cutcard.Rules(cutcard.simulate("6D SP1", chart, 100).rules) == cutcard.Rules("6D SP1")
    with pytest.raises(StrategyError, match="for different games"):
        cutcard.compare([chart, cutcard.chart(rules="6D SP1")], rounds=100)
