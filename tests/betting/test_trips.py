"""A short trip's chances from a saved run, against trips that are really played."""

import math

import numpy as np
import pytest

import cutcard
from cutcard.betting import ruin, trip_risk
from cutcard.results.result import priced_of

RULES = "6D S17 DAS LS 75%"
FLAT = {"rules": RULES, "unit": 25}
COUNTER = FLAT | {"strategy": "hi-lo-i18", "ramp": "0:1,1:2,2:4,3:8,4:12"}


def saved_run(folder, **game):
    cutcard.simulate(**game, rounds="8M", seed=1, remove_luck=True).save(folder / "run.cutcard")
    return cutcard.load(folder / "run.cutcard")


@pytest.fixture(scope="module")
def flat(tmp_path_factory):
    return saved_run(tmp_path_factory.mktemp("flat"), **FLAT)


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    return saved_run(tmp_path_factory.mktemp("counter"), **COUNTER)


@pytest.fixture(scope="module")
def with_jackpots():
    ladies = {"side_bet": "lucky-ladies", "side_ramp": "0:0,7:4", "bankroll": 20_000}
    return cutcard.simulate(**COUNTER, **ladies, rounds="8M", seed=1)


def assert_seen_as_often(happened, chance):
    assert abs(np.mean(happened) - chance) < 4 * math.sqrt(chance * (1 - chance) / len(happened))


def ruined(game, bankroll, rounds):
    played = cutcard.sessions(**game, bankroll=bankroll, rounds=rounds, sessions=20_000, seed=2)
    return played.by_session["ending"] == "ruin"


@pytest.mark.parametrize(("units", "rounds"), [(3, 10), (5.9, 20), (25, 100)])
def test_a_flat_bettors_ruin(flat, units, rounds):
    assert_seen_as_often(ruined(FLAT, 25 * units, rounds), flat.risk_of_ruin(25 * units, rounds))


@pytest.mark.parametrize("pays", ["3:2", "6:5"])
def test_a_flat_bettors_fall_is_the_sum_over_all_paths(pays):
    run = cutcard.simulate(f"6D H17 DAS {pays}", rounds="20k", seed=1, unit=10, remove_luck=False)
    nets, each = (10 * run.distribution["net"]).round().astype(int), run.distribution["frequency"]
    one_round = np.bincount(nets + 100, each)
    for loss in 53, 165, 169:
        playing = np.eye(1, loss + 1, loss)[0]  # by the dollars that are left to lose
        for _ in range(40):
            playing = np.convolve(playing, one_round)[100:]
            playing[0] = 0
        fell = cutcard.how_unlucky(run, -loss, rounds=40).chance_on_the_way
        assert fell == pytest.approx(1 - playing.sum())


def test_odd_money_is_no_shield_where_the_bets_are_not_whole_half_bets():
    game = {"rules": "2D H17 DAS", "strategy": "hi-lo", "ramp": "0:$25,1:$35,2:$60"}
    chance = cutcard.simulate(**game, rounds="200k", seed=1).risk_of_ruin(124, 10)
    played = cutcard.sessions(**game, bankroll=124, rounds=10, sessions=20_000, seed=2)
    assert -4 * played.ruin_se < chance - played.ruin < 0.1 * played.ruin


def test_money_short_of_half_a_bet_outlasts_nothing(flat):
    needed = flat.bankroll_for("5%", 10)
    assert flat.risk_of_ruin(needed, 10) <= 0.05 < flat.risk_of_ruin(needed - 1, 10)
    odd = cutcard.bankroll_needed(flat, flat.risk_of_ruin(262.5, 20), rounds=20)
    assert (odd.bankroll, odd.text[:9]) == (262.5, "With 263,")
    down = [cutcard.how_unlucky(flat, -net, rounds=10).chance_on_the_way for net in (100, 101, 112)]
    assert down[0] > down[1] == down[2]


@pytest.mark.parametrize(("units", "rounds"), [(15, 30), (40, 100), (100, 100)])
def test_a_counters_ruin_allows_for_streaks_of_large_bets(counter, units, rounds):
    chance = counter.risk_of_ruin(25 * units, rounds)
    assert_seen_as_often(ruined(COUNTER, 25 * units, rounds), chance)
    assert not 0.7 < ruin.trip_ruin(counter.ev, counter.sd, units, rounds) / chance < 1.4


@pytest.mark.parametrize(
    ("tactics", "units", "rounds"),
    [
        ({"leave_at": -1}, 12, 15),
        ({"enter_at": 2, "leave_at": -2}, 15, 30),
        ({"ramp": "0:1,1:2,2:2x4,3:2x6,4:2x9"}, 40, 30),
        ({"rules": "2D 70%", "ramp": "0:1,1:2,2:2x3,4:3x5", "leave_at": -2}, 40, 100),
    ],
)
def test_ruin_where_shoes_differ_in_length(tactics, units, rounds):
    run = cutcard.simulate(**COUNTER | tactics, rounds="2M", seed=1)
    chance = run.risk_of_ruin(25 * units, rounds)
    assert_seen_as_often(ruined(COUNTER | tactics, 25 * units, rounds), chance)


def test_the_bankroll_for_a_short_trip_is_lost_as_often_as_was_asked(counter):
    needed = cutcard.bankroll_needed(counter, "1%", rounds=200).bankroll
    assert_seen_as_often(ruined(COUNTER, needed, 200), 0.01)


def test_a_counters_good_and_bad_luck(counter):
    free = cutcard.sessions(**COUNTER, bankroll=10**6, rounds=100, sessions=20_000, seed=3)
    final, lowest = (free.by_session[f"{each}_bankroll"] - 10**6 for each in ("final", "lowest"))
    for net in -500, -2500:
        answer = cutcard.how_unlucky(counter, net, rounds=100)
        assert_seen_as_often(final <= net, answer.chance)
        assert_seen_as_often(lowest <= net, answer.chance_on_the_way)
    leg = trip_risk.Leg.of(priced_of(counter), 100)
    assert_seen_as_often(final >= 2500, trip_risk.ending_at_least([leg], 2500))


def test_a_near_goal(counter):
    terms = {"bankroll": 1000, "win_goal": 500}
    answer = cutcard.reach_goal(counter, **terms, hours=1)
    played = cutcard.sessions(**COUNTER, **terms, rounds=10**4, seed=4).by_session
    won, pace = played["ending"] == "win_goal", counter.rounds_per_hour
    assert_seen_as_often(won, answer.chance)
    assert_seen_as_often(won & (played["rounds"] <= pace), answer.chance_in_time)
    took = played["rounds"][won] / pace
    assert abs(took.mean() - answer.mean_hours) < 4 * took.sem()


def test_a_jackpot_that_seldom_comes_needs_no_bankroll(in_tmp):
    game = {"rules": RULES, "side_bet": "lucky-ladies"}
    run = saved_run(in_tmp, **game)
    nets = cutcard.log(**game, rounds=400_000, seed=2)["net"].to_numpy()[:400_000]
    lowest = nets.reshape(-1, 100).cumsum(axis=1).min(axis=1)
    for down in 40, 80:
        assert_seen_as_often(
            lowest <= -down, cutcard.how_unlucky(run, -down, rounds=100).chance_on_the_way
        )
    needed = run.bankroll_for("5%", 100)
    assert_seen_as_often(needed + lowest < 1, 0.05)
    assert ruin.trip_bankroll(run.ev, run.sd, 0.05, 100) > 1.3 * needed
    # Any one round may bring 1,000 to 1, so a goal that a normal curve never reaches is in reach.
    jackpots = cutcard.reach_goal(run, 900, bankroll=1000, hours=1)
    assert jackpots.chance > jackpots.chance_in_time > 1e-4


def test_a_jackpot_adds_little_to_the_risk_of_a_lifetime(with_jackpots):
    """The closed form is checked by a very long trip, which shares none of its steps."""
    run = with_jackpots
    needed = run.bankroll_for("5%")
    assert needed == pytest.approx(run.bankroll_for("5%", 10**8), rel=0.05)
    assert needed == pytest.approx(cutcard.bankroll_needed(run, "5%").bankroll)
    assert run.lifetime_ruin == pytest.approx(run.risk_of_ruin(20_000))
    assert 25 * ruin.lifetime_bankroll(run.ev, run.sd, 0.05) > 1.1 * needed
    kelly = run.bankroll_for(math.exp(-2))
    sure = cutcard.certainty_equivalent(run, bankroll=kelly / 2).per_hour
    assert sure == pytest.approx(0, abs=1e-4 * run.win_per_hour)


def test_a_ramp_beside_a_jackpot_takes_the_risk_that_was_asked(with_jackpots):
    best = cutcard.best_ramp(with_jackpots, "25-1000", bankroll=30_000, risk="5%", chip=5)
    assert 0.045 < best.lifetime_ruin < 0.05005
    assert ruin.lifetime_ruin(best.ev, best.sd, 30_000 / 25) > 0.06


def test_one_round_is_the_runs_own_distribution():
    run = cutcard.simulate(RULES, rounds="100k", seed=1, remove_luck=False)
    table = run.distribution
    for net in -2, -1, -0.5, 0, 1.2:
        as_low = table["frequency"][table["net"] <= net].sum()
        assert cutcard.how_unlucky(run, net, rounds=1).chance == pytest.approx(as_low)


@pytest.mark.parametrize("rounds", [10**5, 10**7, 10**13])
def test_a_long_trip_is_brownian_motion(flat, counter, rounds):
    for run in flat, counter:
        closed = 25 * ruin.trip_bankroll(run.ev, run.sd, 0.1, rounds)
        assert run.bankroll_for(0.1, rounds) == pytest.approx(closed, rel=0.03)


@pytest.mark.parametrize(("bankroll", "goal"), [(10**4, 10**7), (10**9, 10**4), (10**7, 10**7)])
def test_a_far_goal_is_brownian_motion(counter, bankroll, goal):
    answer = cutcard.reach_goal(counter, goal, bankroll=bankroll, hours=500)
    terms = counter.win_per_hour, counter.sd_per_hour, bankroll, goal
    closed = ruin.goal_chance(*terms), ruin.time_to_goal(*terms)
    assert (answer.chance, answer.mean_hours) == pytest.approx(closed, rel=0.05)
    assert answer.chance_in_time == pytest.approx(ruin.goal_chance_within(*terms, 500), abs=0.02)


def test_a_player_who_never_bets_is_never_ruined():
    run = cutcard.simulate(RULES, "hi-lo", 2000, 1, ramp="0:0,25:1")
    with pytest.warns(cutcard.CutcardWarning, match="Too few rounds"):
        assert run.risk_of_ruin(5, 100) == pytest.approx(0)


def test_legs_are_played_in_order_from_one_bankroll(flat, counter):
    level, spread = (trip_risk.Leg.of(priced_of(run), 100) for run in (flat, counter))
    twice = trip_risk.ruin_by_bankroll([level, level]).chance(400)
    assert twice == pytest.approx(flat.risk_of_ruin(400, 200), rel=0.005)  # which is exact
    options = {"bankroll": 10**6, "rounds": 100, "sessions": 20_000}
    first, second = (
        cutcard.sessions(**game, **options, seed=seed).by_session.filter(like="_bankroll") - 10**6
        for seed, game in enumerate((FLAT, COUNTER))
    )
    later = first["final_bankroll"] + second["lowest_bankroll"]
    lowest = np.minimum(first["lowest_bankroll"], later)
    assert_seen_as_often(lowest <= -400, trip_risk.ever_behind([level, spread], 400))
