"""The questions on a saved run, against sessions that are really played."""

import math

import numpy as np
import pytest

import cutcard
from cutcard import CutcardError
from cutcard.betting import ruin

GAME = {"rules": "6D DAS LS", "strategy": "hi-lo-i18", "ramp": "0:$10,2:$60"}


@pytest.fixture(scope="module")
def counter():
    return cutcard.simulate(**GAME, rounds="4M", seed=1, remove_luck=True)


@pytest.mark.parametrize("ev", [-0.02, 0, 0.03])
def test_the_goal_formulas_match_a_random_walk(ev):
    """A walk of single steps never overshoots a barrier, and its chances can be added up."""
    up, bankroll, goal = (1 + ev) / 2, 40, 25
    at, arrivals = np.eye(bankroll + goal + 1)[bankroll], []
    for _ in range(20_000):
        at = np.convolve(at[1:-1], [1 - up, 0, up])
        arrivals.append(at[-1])
    terms = ev, math.sqrt(1 - ev**2), bankroll, goal
    assert ruin.goal_chance(*terms) == pytest.approx(sum(arrivals), rel=2e-3)
    for time in 300, 2000, 10**7:
        within = ruin.goal_chance_within(*terms, time)
        assert within == pytest.approx(sum(arrivals[:time]), rel=5e-3)
    mean = np.average(np.arange(1, 20_001), weights=arrivals)
    assert ruin.time_to_goal(*terms) == pytest.approx(mean, rel=2e-3)


def test_the_answers_agree_with_sessions(counter):
    options = GAME | {"hours": 15, "sessions": 4000, "seed": 2}
    free = cutcard.sessions(**options, bankroll=10**6).by_session
    answer = cutcard.how_unlucky(counter, -2000, hours=15)
    for column, chance in ("final", answer.chance), ("lowest", answer.chance_on_the_way):
        seen = (free[f"{column}_bankroll"] <= 10**6 - 2000).mean()
        assert abs(seen - chance) < 4 * math.sqrt(chance * (1 - chance) / 4000)
    played = cutcard.sessions(**options, bankroll=2000, win_goal=3000)
    in_time = cutcard.reach_goal(counter, 3000, bankroll=2000, hours=15).chance_in_time
    assert abs(played.reached_goal - in_time) < 4 * played.reached_goal_se
    needed = cutcard.bankroll_needed(counter, "10%", hours=15).bankroll
    played = cutcard.sessions(**options, bankroll=needed)
    assert abs(played.ruin - 0.1) < 4 * played.ruin_se


def test_at_full_kelly_the_certainty_equivalent_is_half_the_win(counter):
    bankroll = cutcard.bankroll_needed(counter, math.exp(-2))
    unsure = math.hypot(counter.ev_se / counter.ev, 2 * counter.sd_se / counter.sd)
    assert bankroll.bankroll_se == pytest.approx(bankroll.bankroll * unsure, rel=0.5)
    for kelly in 1, 0.5:
        sure = cutcard.certainty_equivalent(
            counter, bankroll=bankroll.bankroll / kelly, kelly=kelly
        )
        assert sure.per_hour == pytest.approx(counter.win_per_hour / 2)


def test_the_commands(counter, cli, cli_json):
    counter.save("run.cutcard")
    down = cli_json("how-unlucky", "run.cutcard", "--down", "$400", "--hours", 1)
    assert down == cutcard.how_unlucky(counter, -400, hours=1).to_dict()
    assert down == cli_json("how-unlucky", "run.cutcard", "--net=-$400", "--hours", 1)
    assert down["chance"] == pytest.approx(cutcard.how_unlucky(counter, -400, rounds=210).chance)
    assert "or better" in cli("how-unlucky", "run.cutcard", "--net=900", "--hours=1").stdout
    near = cli_json("reach-goal", "run.cutcard", "--win-goal=50", "--bankroll=90")
    assert near == cutcard.reach_goal(counter, 50, bankroll=90).to_dict()
    doubled = cli_json("bankroll-needed", "run.cutcard", "--risk=5%", "--ramp=0:$20,2:$120")
    assert doubled["bankroll"] == pytest.approx(2 * counter.bankroll_for("5%"))
    for line, fault in [
        ("certainty-equivalent", "needs a bankroll"),
        ("how-unlucky --down 5", "how long"),
        ("how-unlucky --hours 5", "--down or"),
        ("how-unlucky --net nan --hours 5", "net must be"),
        ("bankroll-needed --risk 5% --hours 1 --rounds 5", "either in hours"),
        ("bankroll-needed --risk 5% --ramp 0:1", "no bankroll lasts"),
        ("reach-goal --win-goal -5 --bankroll 9", "--win-goal must be"),
    ]:
        assert fault in cli(*line.split(), "run.cutcard", status=2).stderr


def test_a_run_too_short_to_have_an_error_answers_nothing():
    with pytest.raises(CutcardError, match="Too few rounds"):
        cutcard.how_unlucky(cutcard.simulate(rounds=1, seed=1), -5, hours=1)


def test_the_risk_of_a_trip_warns_if_too_few_rounds_were_bet_on():
    seldom = cutcard.simulate("2D DAS", "hi-lo-i18", 2000, 1, ramp="0:0,15:1")
    with pytest.warns(cutcard.CutcardWarning, match="Too few rounds"):
        seldom.risk_of_ruin(20, rounds=10_000)
    with pytest.warns(cutcard.CutcardWarning, match="Too few rounds"):
        seldom.bankroll_for("5%", rounds=10_000)


def test_an_hour_includes_the_time_between_tables():
    run = cutcard.simulate(**GAME, rounds="100k", seed=1, leave_at=-1, minutes_between_tables=10)
    assert run.rounds_dealt_per_hour < 50
    by_hours = cutcard.how_unlucky(run, -100, hours=50 / run.rounds_dealt_per_hour)
    assert by_hours.chance == pytest.approx(cutcard.how_unlucky(run, -100, rounds=50).chance)
