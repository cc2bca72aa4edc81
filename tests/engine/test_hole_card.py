"""Both of the dealer's cards in view: the kernels against the naive dealer and the analyser."""

import random
from fractions import Fraction

import naive_dealer
import numpy as np
import pytest
from engine.test_agreement import (
    check_agreement,
    game_of,
    random_player,
    random_rules,
    strategy_of,
    with_house_rules,
)
from naive_players import HI_LO, ByChart, Whimsical

import cutcard
from cutcard import Rules, Strategy
from cutcard.engine.plan import coin, coin_key, glimpses
from cutcard.exact.basic_strategy import basic_chart
from cutcard.gpu.packing import obstacle
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions

pytestmark = [pytest.mark.kernel, pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")]

EXPOSED = None  # in place of a share of glimpses
TENS = str.maketrans("JQK", "TTT")


def random_game(draw, counting, share, most_hands):
    rules = random_rules(draw, counting)
    hands, surrender = min(rules.max_hands, most_hands), draw.choice(["none", "late"])
    resplit = rules.resplit_aces and hands > 2
    rules = rules.replace(
        hole_card="peek", surrender=surrender, max_hands=hands, resplit_aces=resplit
    )
    return with_house_rules(draw, rules).replace(exposed=share is EXPOSED)


@pytest.mark.parametrize(
    ("rules", "share", "spots", "others"),
    [
        ("2D SP2 DAS LS doubleexposure BJwins", EXPOSED, 1, 0),
        ("1D SP1 H17 exposed cut=52", EXPOSED, 2, 2),
        ("1D SP1 LS cut=52", 1, 1, 0),
        ("1D SP1 LS cut=50 burn=1", 0.4, 2, 2),
    ],
)
def test_every_back_end_plays_a_counters_rounds_as_the_naive_dealer(rules, share, spots, others):
    game, player = Rules(rules), Whimsical(1, likes=("split",))
    player.tags, player.decks, player.insurance = HI_LO, game.decks, Fraction(1, 2)
    player.deck_estimate = "exact"  # so that one card more or less that is seen shows
    _, _, tables = check_agreement(game, player, spots, others, sees_hole_card=share or 0)
    assert game.decks > 1 or any(table.shoe.ran_out for table in tables)
    assert any(seat.insured for table in tables for seat in table.seats) != game.exposed


@pytest.mark.parametrize(("case", "share"), [(0, EXPOSED), (1, EXPOSED), (2, 1), (3, 0.5)])
def test_basic_strategy_plays_its_chart_under_random_house_rules(case, share):
    draw = random.Random(f"hole card chart {case}")
    rules = random_game(draw, True, share, 3).replace(decks=2, penetration=0.75)
    game, shoes = game_of(rules), {}
    player = ByChart(basic_chart(rules, share or 0).to_dict(), rules)
    player.insurance, player.insures = Fraction(1, 2), lambda view: view.hole == 10
    log = cutcard.log(rules, rounds=1500, seed=5, sees_hole_card=share or 0, workers=1)
    for line in log.itertuples():
        if line.shoe not in shoes:
            shoes[line.shoe] = naive_dealer.Shoe(game, 5, line.shoe - 1)
        glimpse = share and isinstance(line.hole, str)
        table = naive_dealer.Table(game, shoes[line.shoe], [(player, True)], glimpse=glimpse)
        assert float(table.play()[0]) == pytest.approx(line.net)
        if glimpse:
            assert line.hole == line.dealer_cards.split()[1][0].translate(TENS)
    assert abs(log["hole"].notna().mean() - (share or 1)) < 4 * 0.5 / 1500**0.5


@pytest.mark.parametrize(("case", "share"), [*enumerate([EXPOSED] * 3 + [1, 0.3, 0.6])])
def test_exact_and_simulated_edges_agree(case, share):
    draw = random.Random(f"hole card exact {case}")
    rules = random_game(draw, False, share, 1 if case == 2 else 3).replace(csm=True)
    strategy = ["basic", "discreet"][case % 2]
    if case == 2:
        strategy = strategy_of(random_player(draw, rules.replace(max_hands=2), counting=False))
    options = {"sees_hole_card": share or 0, "exact": True, "workers": 1}
    result = cutcard.simulate(rules, strategy, "500k", seed=case, **options)
    assert abs(result.house_edge - result.exact_house_edge) < 4 * result.house_edge_se
    assert result.house_edge_se < result.plain_ev_se / 2


@pytest.mark.parametrize(("rules", "share"), [("2D SP1 doubleexposure", 0), ("2D SP1", 0.5)])
def test_a_log_adds_up_to_the_run_under_tactics_with_a_side_bet(rules, share):
    options = {"ramp": "0:1,1:3", "leave_at": -2, "side_bet": "21+3", "sees_hole_card": share}
    run = cutcard.simulate(rules, "hi-lo", 3000, seed=1, workers=1, remove_luck=False, **options)
    log = cutcard.log(rules, "hi-lo", 3000, seed=1, workers=1, **options)
    assert (len(log), log["net"].mean()) == (run.rounds, pytest.approx(run.ev))


def test_mistakes_and_glimpses_are_independent():
    options = {"sees_hole_card": "50%", "mistakes": "50%", "exact": True, "workers": 1}
    result = cutcard.simulate("2D SP1 CSM", "basic", "1M", seed=1, **options)
    assert abs(result.house_edge - result.exact_house_edge) < 4 * result.house_edge_se
    shoes, key = np.arange(40_000, dtype=np.uint64), coin_key(1)
    both = glimpses(key, shoes, 8, 0.5) & (coin(key, shoes, 8) < 2**31)
    assert abs(both.mean() - 0.25) < 4 * (0.25 * 0.75 / len(shoes)) ** 0.5


@pytest.mark.parametrize(("rules", "share"), [("2D SP2 doubleexposure", 0), ("2D SP2", 0.5)])
def test_a_counters_luck_has_a_mean_of_zero(rules, share):
    options = {"ramp": "0:1,1:2,2:4", "sees_hole_card": share, "workers": 1}
    result = cutcard.simulate(rules, "hi-lo", "4M", seed=2, **options)
    assert abs(result.ev - result.plain_ev) < 4 * result.plain_ev_se
    assert result.ev_se < result.plain_ev_se / 3


@pytest.mark.parametrize("exposed", [True, False])
def test_replay_counts_the_hole_card_and_tells_the_naive_dealers_rounds(exposed):
    rules, player = Rules("2D DAS LS", exposed=exposed), Whimsical(2)
    player.tags, player.decks, player.insurance = HI_LO, 2, Fraction(1, 2)
    game, told = game_of(rules), []
    for number in range(12):
        shoe, cards, net = naive_dealer.Shoe(game, 1, number), [], 0
        while not naive_dealer.shoe_is_over(game, shoe):
            net += naive_dealer.Table(game, shoe, [(player, True)], glimpse=not exposed).play()[0]
            cards += shoe.on_table
        replay = cutcard.replay(cards, rules, strategy_of(player), sees_hole_card=int(not exposed))
        assert (replay.net, replay.cards_used) == (float(net), len(cards))
        told += replay.story
    assert any("insurance" in line for line in told) != exposed


def test_a_log_of_decisions_counts_a_hole_card_that_is_seen():
    options = {"rounds": 400, "seed": 1, "by": "decision", "workers": 1}
    log = cutcard.log("6D CSM", "hi-lo", sees_hole_card="50%", **options)
    first = log[~log["after_split"]]
    tags = {"A": -1, "T": -1} | dict.fromkeys("23456", 1)
    for line in first.itertuples():
        seen = [*line.player_cards.split(), line.upcard, line.hole]
        assert line.running_count == sum(tags.get(card, 0) for card in seen)
    offers = log[log["legal"] == "insure decline"]
    assert list(offers["action"] == "insure") == list(offers["hole"] == "T")
    assert "insure decline" not in set(cutcard.log("6D exposed", **options)["legal"])


def test_sessions_with_a_short_purse_keep_each_rounds_glimpse():
    rules = Rules("2D DAS SP2")
    player = ByChart(basic_chart(rules, 0.5).to_dict(), rules)
    player.insurance, player.insures = Fraction(1, 2), lambda view: view.hole == 10
    played = cutcard.sessions(
        rules, "basic", 20, seed=3, bankroll=3, sessions=100, sees_hole_card=0.5
    )
    numbers, expected, game = iter(range(2**32, 2**33)), [], game_of(rules)
    for _ in range(100):
        money, rounds, shoe = 3, 0, None
        while rounds < 20 and money >= 1:
            if shoe is None or naive_dealer.shoe_is_over(game, shoe):
                shoe = naive_dealer.Shoe(game, 3, next(numbers))
            glimpse = glimpses(coin_key(3), shoe.number, shoe.dealt, 0.5)
            money += naive_dealer.Table(game, shoe, [(player, True)], money - 1, glimpse).play()[0]
            rounds += 1
        expected.append(money)
    assert list(played.by_session["final_bankroll"]) == expected


def test_a_glimpse_is_saved_and_keeps_runs_apart(tmp_path):
    some, none = (
        cutcard.simulate("2D SP1", "basic", 1000, seed=seed, sees_hole_card=share, workers=1)
        for seed, share in ((1, "40%"), (2, 0))
    )
    some.save(tmp_path / "some.cutcard")
    loaded = cutcard.load(tmp_path / "some.cutcard")
    assert (loaded.sees_hole_card, loaded.ev) == (0.4, some.ev)
    assert "seen in 40% of rounds" in str(loaded)
    with pytest.raises(cutcard.ResultError, match="sees_hole_card"):
        cutcard.merge(some, none)


@pytest.mark.parametrize(("rules", "share"), [("2D SP1 exposed", 0), ("2D SP1", 1)])
def test_a_gpu_leaves_it_to_the_cpu(rules, share):
    plan = plan_for(Conditions(Rules(rules), sees_hole_card=share), [Strategy()], 1)
    assert obstacle(plan) == "a hole card that is seen"
