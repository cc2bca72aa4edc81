"""A trip's bets, its chances against real sessions, its log and its folder."""

import itertools
import math
import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError

SESSIONS = 20_000
PITCH = {"rules": "2D H17 DAS 65%", "strategy": "hi-lo-i18"}
SHOE = {"rules": "6D S17 DAS LS 80%", "strategy": "hi-lo-i18"}
RUN = {"rounds": "2M", "seed": 1}
PLAN = {
    "bankroll": 20_000,
    "risk": "5%",
    "expenses": 20,
    "games": [
        {"name": "Shoe", "spread": "25-400", "hours": 1, "comps_per_hour": 8, **SHOE},
        {"name": "Pitch", "spread": "25-200", "hours": 2, "tips_per_hour": 5, **PITCH},
        {"name": "Fun", "unit": 10, "hours": 1},
    ],
    **RUN,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trip")


@pytest.fixture(scope="module")
def planned(folder):
    log = [["pitch", 1, -500], ["Fun", 0.5, 40], ["Pitch", 0.5, 125]]
    return cutcard.trip(PLAN, pd.DataFrame(log, columns=["game", "hours", "result"]), out=folder)


def real_sessions(seed, **options):
    """Return the net results and the lowest points of sessions with money to play on."""
    played = cutcard.sessions(bankroll=10**6, sessions=SESSIONS, seed=seed, **options).by_session
    return (played[["final_bankroll", "lowest_bankroll"]].to_numpy() - 10**6).T


def assert_as_often(happened, chance):
    assert np.mean(happened) == pytest.approx(chance, abs=4 * math.sqrt(chance / SESSIONS))


def test_the_figures_add_up_and_the_risk_is_used_but_not_passed(planned):
    games = planned.games.set_index("name")
    assert planned.win == pytest.approx(games["win_per_hour"] @ games["hours"] + 8 - 10 - 20)
    assert planned.sd**2 == pytest.approx(games["sd_per_hour"] ** 2 @ games["hours"])
    assert planned.lifetime_ruin == pytest.approx(math.exp(-40_000 * planned.win / planned.sd**2))
    assert 0.048 < planned.lifetime_ruin <= 0.05
    assert games["worth_its_hours"].to_dict() == {"Shoe": True, "Pitch": True, "Fun": False}
    assert list(games.sort_values("rank").index) == list(games["net_per_hour"].nlargest(3).index)
    assert "Fun isn't worth its hours" in repr(planned)


def test_no_pair_of_the_games_own_best_ramps_wins_more_within_the_risk(planned):
    def ramps(game):
        run = cutcard.simulate(game["rules"], game["strategy"], spread=game["spread"], **RUN)
        for bankroll in range(14_000, 30_000, 3000):
            best = cutcard.best_ramp(run, game["spread"], bankroll=bankroll, risk="10%")
            yield np.array([best.win_per_hour, best.sd_per_hour**2]) * game["hours"]

    fun = planned.games.iloc[2]
    rest = np.array([fun["win"] + 8 - 10 - 20, fun["sd"] ** 2])
    trips = [sum(pair) + rest for pair in itertools.product(*map(ramps, PLAN["games"][:2]))]
    safe = [win for win, variance in trips if math.exp(-40_000 * win / variance) <= 0.05]
    assert 0 < len(safe) < len(trips)
    assert planned.win >= max(safe)


def test_the_chances_of_a_counters_trip_are_those_of_real_sessions():
    bets = {"ramp": "0:$10,1:$20,2:$40,3:$80,4:$120", "hours": 0.5}
    games = [SHOE | bets | {"comps_per_hour": 40}, PITCH | bets]
    trip = cutcard.trip({"bankroll": 1000, "expenses": 200, "games": games, **RUN})
    (first, first_low), (second, second_low) = (
        real_sessions(seed, **game, **bets) for seed, game in enumerate([SHOE, PITCH])
    )
    assert_as_often(first + second + 20 - 200 < 0, trip.chance_of_loss)
    lowest = np.minimum(first_low, first + second_low)
    # A short purse cuts the bets, so ruin is that of sessions with the money that is really left.
    with_money = partial(cutcard.sessions, **bets, sessions=SESSIONS)
    left = with_money(**SHOE, bankroll=800, seed=2).by_session["final_bankroll"]
    sums = [10, 50, 100, 200, 350, 500, 650, 800, 1000, 1300, 1600, 2000]
    later = [with_money(**PITCH, bankroll=held, seed=held).ruin for held in sums]
    assert_as_often(np.interp(left, sums, later, left=1), trip.trip_ruin)
    assert_as_often(trip.cash_to_bring - 200 + lowest < 10, 0.05)


def test_expenses_and_tips_count_in_the_chance_of_running_out():
    def trip(**costs):
        game = {"unit": 10, "hours": 1, "tips_per_hour": costs.pop("tips", 0)}
        return cutcard.trip({"bankroll": 250, "games": [game], **RUN, **costs})

    real = cutcard.sessions(bankroll=200, unit=10, hours=1, sessions=SESSIONS, seed=1)
    assert_as_often(real.ruin, trip(expenses=50).trip_ruin)
    table = cutcard.simulate(**RUN).distribution
    draw = np.random.default_rng(1).choice
    rounds = draw(10 * table["net"], (SESSIONS, 210), p=table["frequency"])
    assert_as_often(
        (250 + (rounds - 50 / 210).cumsum(axis=1)).min(axis=1) < 10, trip(tips=50).trip_ruin
    )


def test_the_chances_of_sessions_with_a_rebate_are_those_of_real_ones():
    points = {"unit": 100, "win_goal": 900, "stop_loss": 600}
    game = {"hours": 1.5, "sessions": 3, "loss_rebate": "20%", "rebate_from": 500, **points}
    game["tips_per_hour"] = 400
    trip = cutcard.trip({"bankroll": 1500, "games": [game], **RUN})
    held, ruined = np.full(SESSIONS, 1500.0), np.zeros(SESSIONS, bool)
    for seed in range(3):
        net, lowest = real_sessions(seed, hours=0.5, **points)
        ruined |= held + lowest < 100
        held += np.where(net <= -500, 0.8 * net, net) - trip.tips / 3
    assert trip.win == pytest.approx(held.mean() - 1500, abs=4 * held.std() / math.sqrt(SESSIONS))
    assert trip.sd == pytest.approx(held.std(), rel=4 / math.sqrt(2 * SESSIONS))
    assert_as_often(held < 1500, trip.chance_of_loss)
    assert_as_often(ruined, trip.trip_ruin)

    plain = {"unit": 20, "hours": 1}
    both = cutcard.trip({"bankroll": 1500, "games": [plain, game], **RUN})
    net, lowest = real_sessions(4, **plain)
    assert_as_often(held + net < 1500, both.chance_of_loss)
    assert_as_often(ruined | (held + lowest < 20), both.trip_ruin)


def test_a_rebate_has_its_published_worth_and_better_points_are_found():
    """Eliot Jacobson gives 85,800 a session of 137 rounds."""
    game = {"rules": "6D S17 DAS LS RSA", "unit": 100_000, "hours": 100, **RUN}
    game |= {"loss_rebate": "20%", "rebate_from": 500_000}
    his, best = (
        cutcard.trip({"bankroll": 10**9, "games": [game | points]})
        for points in ({"win_goal": 2_000_000, "stop_loss": 800_001}, {})
    )
    assert his.win == pytest.approx(85_800, abs=4 * his.win_se)
    assert his.hours * 210 == pytest.approx(137, abs=1)
    assert best.win > 1.3 * his.win


def test_a_log_is_set_against_its_games_at_the_planned_bets(planned):
    games, results = planned.games.set_index("name"), planned.results
    hours = pd.Series({"Shoe": 0, "Pitch": 1.5, "Fun": 0.5})
    sd = math.sqrt(games["sd_per_hour"] ** 2 @ hours)
    assert (results["net"], results["hours"]) == (-335, 2)
    assert results["expected"] == pytest.approx(games["win_per_hour"] @ hours)
    assert results["deviations"] == pytest.approx((-335 - results["expected"]) / sd)
    stretch = results["hours_to_tell_skill"] / 2
    assert results["expected"] * stretch == pytest.approx(1.96 * sd * math.sqrt(stretch), rel=1e-3)
    assert [(game["name"], game["net"]) for game in results["games"]] == [
        ("Pitch", -375),
        ("Fun", 40),
    ]
    pitch = real_sessions(1, hours=1.5, ramp=games["ramp"]["Pitch"], **PITCH)[0]
    assert_as_often(pitch <= -375, results["games"][0]["chance"])
    assert_as_often(pitch + real_sessions(2, hours=0.5, unit=10)[0] <= -335, results["chance"])


def test_other_hours_and_money_play_nothing_again(planned, folder, monkeypatch):
    monkeypatch.setattr("cutcard.trips.trip.play", lambda *_: pytest.fail("it played again"))
    games = [game | {"hours": 0.5} for game in PLAN["games"]]
    poor = cutcard.trip(PLAN | {"bankroll": 2000, "expenses": 0, "games": games}, out=folder)
    assert not poor.within_risk
    assert repr(poor).startswith("The bankroll is too small")
    with pytest.raises(pytest.fail.Exception):
        cutcard.trip(PLAN | {"games": [games[2] | {"rules": "2D"}]}, out=folder)


@pytest.mark.parametrize(
    ("keys", "game", "cause"),
    [
        ({"bankrol": 5}, {}, "Did you mean bankroll"),
        ({"bankroll": -5}, {}, "bankroll must be"),
        ({"risk": "100%"}, {}, "risk must be"),
        ({"expenses": -1}, {}, "expenses must be"),
        ({"games": []}, {}, "from 1 to 30 games"),
        ({"games": [{"name": "a", "hours": 1}, {"name": "A", "hours": 1}]}, {}, "Two games"),
        ({}, {"bankroll": 5}, "Strip: 'bankroll' .* above the first"),
        ({}, {"hours": 1e9}, "hours must be"),
        ({}, {"tips_per_hour": ""}, "tips_per_hour must be"),
        ({}, {"spread": 12}, "spread in money"),
        ({}, {"chip": 5}, "Give a spread"),
        ({}, {"loss_rebate": 20}, "loss_rebate must be from 0% to 100%"),
        ({}, {"rebate_from": 500}, "Give loss_rebate too"),
        ({}, {"loss_rebate": 0.2, "rebate_from": 500}, "can lose only its bankroll"),
        ({}, {"spread": "10-80", "chip": 100}, "more than the largest bet"),
        ({"bankroll": "€900"}, {"unit": "$10"}, "Use one currency"),
        ({"bankroll": "€900"}, {"tips_per_hour": "$10"}, "Use one currency"),
        ({}, {"min_bet": 10}, "spread = "),
        ({}, {"win_goal": "best"}, "none is best"),
        ({}, {"sessions": 3}, "sessions matter only"),
        ({}, {"rounds": 1}, "Too few rounds"),
    ],
)
def test_a_bad_key_is_refused_by_name(keys, game, cause):
    with pytest.raises(CutcardError, match=cause):
        cutcard.trip({"bankroll": 100, "games": [{"name": "Strip", "hours": 1} | game]} | keys)


@pytest.mark.parametrize("key", ["strategy", "other_strategy", "side_bet", "cover"])
def test_a_trip_file_runs_no_code_unless_it_is_allowed(cli, key):
    Path("theirs").mkdir()
    Path("theirs/mine.py").write_text("open('ran', 'w').close()")
    Path("theirs/trip.toml").write_text(f'bankroll = 9\n[[games]]\nhours = 1\n{key} = "mine.py:f"')
    assert "--allow-code" in cli("trip", "theirs/trip.toml", status=2).output
    assert not Path("ran").exists()
    cli("trip", "theirs/trip.toml", "--allow-code", status=2)
    assert Path("ran").exists()


def test_a_trip_that_its_costs_sink_is_not_told_to_bet_wildly():
    game = PITCH | RUN | {"spread": "25-1000", "hours": 0.2}
    trip = cutcard.trip({"bankroll": 20_000, "expenses": 5000, "games": [game]})
    per_hour = trip.games.iloc[0]
    assert trip.lifetime_ruin == 1
    assert math.exp(-40_000 * per_hour["win_per_hour"] / per_hour["sd_per_hour"] ** 2) < 0.2


def test_the_command_saves_draws_and_reports_a_plan_with_its_log(cli, cli_json):
    game = 'name = "<b>$Strip$"\nunit = 10\nhours = 1\nloss_rebate = "50%"\nrounds = "100k"'
    Path("trip.toml").write_text(f"bankroll = 900\n[[games]]\n{game}")
    Path("log.csv").write_text("game,hours,result\n<B>$strip$,2,(75)")
    plan = cli_json("trip", "trip.toml", "--results=log.csv", "--out=kept", "--plot=kept/page.svg")
    assert plan["results"]["net"] == -75
    assert plan == cli_json("show", "kept") == cutcard.load("kept").to_dict()
    assert "Your results against" in Path("kept/page.svg").read_text()
    cli("report", "kept", "--out=trip.html")
    assert "Bets at &lt;b&gt;$Strip$" in Path("trip.html").read_text()


COUNTER = PITCH | {"ramp": "0:$10,2:$40", "rounds": "500k", "seed": 1}


@pytest.fixture
def one_game(folder):
    """Plans trips of one game, whose rounds are kept from one to the next."""

    def plan(bankroll, expenses=0, **keys):
        asked = {"bankroll": bankroll, "expenses": expenses, "games": [COUNTER | keys]}
        return cutcard.trip(asked, out=folder)

    return plan


@pytest.mark.parametrize("goal", [50, 2000])
def test_a_win_goal_does_not_change_the_risk_of_a_lifetime(one_game, goal):
    plain, quitting = one_game(3000, hours=100), one_game(3000, hours=100, win_goal=goal)
    assert quitting.lifetime_ruin == pytest.approx(plain.lifetime_ruin, rel=0.05)


@pytest.mark.parametrize("keys", [{"loss_rebate": 0.2}, {"expenses": 2500}, {"comps_per_hour": 30}])
def test_a_lifetime_is_riskier_than_its_first_long_trip(one_game, keys):
    trip = one_game(4000, hours=1000, **keys)
    assert trip.trip_ruin <= trip.lifetime_ruin < 1.2 * trip.trip_ruin
    assert trip.hours > 700


def test_the_bets_of_a_long_trip_keep_to_the_risk_though_its_expenses_come_first(one_game):
    trip = one_game(12_000, 4000, hours=500, ramp=None, spread="10-200")
    assert trip.within_risk
    assert 0.1 < trip.trip_ruin <= trip.lifetime_ruin < 0.136


def test_a_rebate_never_makes_a_safe_trip_win_less(one_game):
    plain, refunded = (one_game(9000, hours=1000, **keys) for keys in ({}, {"loss_rebate": 0.2}))
    assert plain.within_risk
    assert refunded.win > 0.95 * plain.win  # it stops on going broke, where the other plays on
    assert refunded.games["win_goal"].isna().all()


def test_a_stop_loss_short_of_the_rebate_is_pointed_out(one_game):
    with pytest.warns(cutcard.CutcardWarning, match="Raise the stop_loss"):
        one_game(3000, hours=1, loss_rebate=0.2, rebate_from=500, stop_loss=50)


@pytest.mark.parametrize(("bankroll", "expenses"), [(700, 600), (200, 0)])
def test_the_bankroll_that_a_risky_trip_is_told_to_have_just_keeps_to_the_risk(
    one_game, bankroll, expenses
):
    keys = {"expenses": expenses, "hours": 2, "comps_per_hour": expenses}
    poor = one_game(bankroll, **keys)
    enough = one_game(poor.bankroll_needed, **keys)
    nearly = one_game(0.999 * poor.bankroll_needed, **keys)
    assert enough.lifetime_ruin <= enough.risk < nearly.lifetime_ruin
    assert enough.bankroll_needed is None
    said = re.search(r"limit takes about \$([\d,]+)", " ".join(repr(poor).split()))[1]
    assert int(said.replace(",", "")) == pytest.approx(poor.bankroll_needed, rel=0.01)


@pytest.mark.parametrize("quitting", [{}, {"stop_loss": 5000}])
def test_tips_cut_the_bets_as_expenses_of_the_same_size_do(one_game, quitting):
    game = {"hours": 0.5, "ramp": None, "spread": "10-200", **quitting}
    free, costly = (one_game(12_000, expenses, **game) for expenses in (0, 15))
    tipping = one_game(12_000, tips_per_hour=40, comps_per_hour=10, **game)
    assert tipping.games["ramp"][0] == costly.games["ramp"][0] != free.games["ramp"][0]


def test_tips_slow_the_drift_of_a_long_trip(one_game):
    trip = one_game(4000, hours=5000, tips_per_hour=8)
    game = trip.games.iloc[0]
    for_ever = math.exp(-8000 * (game["win_per_hour"] - 8) / game["sd_per_hour"] ** 2)
    assert trip.trip_ruin == pytest.approx(for_ever, rel=0.05)


def test_tips_that_outweigh_the_win_are_part_of_the_cash_to_bring(one_game):
    trip = one_game(10**6, hours=5000, tips_per_hour=100)
    assert trip.cash_to_bring == pytest.approx(1.645 * trip.sd - trip.win, rel=0.01)


def test_the_command_refuses_a_log_in_another_currency(cli):
    Path("trip.toml").write_text('bankroll = "$900"\n[[games]]\nname = "Strip"\nhours = 1')
    Path("log.csv").write_text("game,hours,result\nStrip,2,€75", encoding="utf-8")
    assert "€" in cli("trip", "trip.toml", "--results=log.csv", status=2).output


@pytest.mark.parametrize("quitting", [{}, {"stop_loss": 40_000}])
def test_a_side_bets_jackpots_do_not_hold_the_bets_below_the_risk(folder, quitting):
    game = {"rules": "2D S17 DAS 75%", "strategy": "hi-lo-i18", "spread": "25-400", "hours": 1}
    game |= {"side_bet": "lucky-ladies", "side_ramp": "0:0,6:4", "rounds": "1M", "seed": 1}
    asked = {"bankroll": 45_000, "risk": "5%", "games": [game | quitting]}
    assert 0.048 < cutcard.trip(asked, out=folder).lifetime_ruin <= 0.05


def test_tips_add_to_the_chance_of_a_loss_and_comps_take_from_it(one_game):
    tipping = one_game(4000, hours=0.5, tips_per_hour=300, comps_per_hour=100)
    assert tipping.chance_of_loss == one_game(4000, 100, hours=0.5).chance_of_loss


def test_the_cash_for_many_sessions_with_tips_is_that_of_real_ones(one_game):
    flat = {"strategy": "basic", "unit": 10, "stop_loss": 100}
    trip = one_game(10**6, **flat, ramp=None, hours=100, sessions=200, tips_per_hour=100)
    table = cutcard.simulate(PITCH["rules"], **RUN).distribution
    draw = np.random.default_rng(1).choice
    paths = draw(10 * table["net"], (SESSIONS, 105), p=table["frequency"]).cumsum(axis=1)
    quits = np.where((paths <= -100).any(axis=1), (paths <= -100).argmax(axis=1), -1)
    nets = paths[np.arange(SESSIONS), quits]
    nets += trip.win / 200 - nets.mean()  # which pays the tips, and takes out these rounds' luck
    lowest = draw(nets, (SESSIONS, 200)).cumsum(axis=1).min(axis=1)
    assert_as_often(trip.cash_to_bring + lowest < 100, 0.05)
