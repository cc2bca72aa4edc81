import math
from types import SimpleNamespace

import numpy as np
import pytest

import cutcard
from cutcard import CutcardWarning, StrategyError
from cutcard.bankroll.betting_systems import PROGRESSIONS
from cutcard.betting import ruin

WINNING_GAME = "6D DAS LS 2:1 CSM"


@pytest.mark.parametrize(("bankroll", "published"), [(60, 0.10), (71, 0.05)])
def test_published_ruin_of_a_flat_bettor(bankroll, published):
    # Wizard of Odds, blackjack appendix 12.
    played = cutcard.sessions("6D S17 DAS SP3", rounds=900, seed=1, bankroll=bankroll)
    assert abs(played.ruin - published) < published / 5 + 4 * played.ruin_se


def test_simulated_ruin_agrees_with_the_closed_forms():
    played = cutcard.sessions("6D DAS LS 2:1", rounds=20_000, seed=2, bankroll=60, sessions=2500)
    result = cutcard.simulate(
        "6D DAS LS 2:1", rounds=4 * 10**7, seed=3, bankroll=60, remove_luck=False
    )
    for closed_form in played.lifetime_ruin, result.risk_of_ruin(60):
        assert abs(played.ruin - closed_form) < 4 * math.hypot(
            played.ruin_se, result.lifetime_ruin_se
        )
    early = played.paths.set_index("round").loc[2000]
    assert abs(early["ruin"] - result.risk_of_ruin(60, rounds=2000)) < 4 * early["ruin_se"]


def test_lifetime_ruin_at_full_kelly_is_13_5_percent():
    ev, sd = 0.02, 4.0
    assert ruin.lifetime_ruin(ev, sd, sd**2 / ev) == pytest.approx(0.135, abs=0.0005)


@pytest.mark.parametrize("rounds", [None, 1000])
def test_the_bankroll_for_a_risk_has_that_risk(rounds):
    result = cutcard.simulate(WINNING_GAME, rounds=10**6, seed=1, unit=25, remove_luck=False)
    needed = result.bankroll_for("5%", rounds)
    assert result.risk_of_ruin(needed, rounds) < 0.050001
    assert result.risk_of_ruin(needed - 1, rounds) > 0.05


def test_trip_ruin_holds_for_a_heavy_loser_on_a_long_trip():
    assert ruin.trip_ruin(-0.16, 1.0, 16_000, 100_000) == pytest.approx(0.5, abs=0.01)


def test_closed_forms_say_when_they_dont_apply():
    losing = cutcard.simulate(strategy="mimic-dealer", rounds=10**5, seed=1, remove_luck=False)
    with pytest.warns(CutcardWarning, match="ruin is certain"):
        assert (losing.risk_of_ruin(1000), losing.bankroll_for(0.05)) == (1, math.inf)
    options = {"rounds": 100, "seed": 1, "bankroll": 100, "sessions": 100}
    played = cutcard.sessions(**options, betting="paroli")
    assert played.lifetime_ruin is None
    assert "apply" in played.notes[0]


@pytest.mark.parametrize("system", PROGRESSIONS)
def test_no_progression_changes_the_loss_per_unit_staked(system):
    played = cutcard.sessions(
        "6D 1:1 CSM", rounds=200, seed=4, bankroll=10**6, max_bet=50, betting=system
    )
    assert played.mean_staked > 1.2 * played.mean_rounds
    assert abs(played.advantage + cutcard.edge("6D 1:1")) < 4 * played.advantage_se


@pytest.mark.parametrize(
    ("system", "results", "bets"),
    [
        ("martingale", "LLPLWL", [1, 2, 4, 4, 8, 1, 2]),
        ("paroli", "WWPWWL", [1, 2, 4, 4, 1, 2, 1]),
        ("dalembert", "LLPWWW", [1, 2, 3, 3, 2, 1, 1]),
        ("fibonacci", "LLLLPWW", [1, 1, 2, 3, 5, 5, 2, 1]),
        ("oscars-grind", "LLLLWLWWW", [1, 1, 1, 1, 1, 2, 2, 3, 1, 1]),
        ("1-3-2-6", "WWPWWWL", [1, 3, 2, 2, 6, 1, 3, 1]),
    ],
)
def test_each_progression_bets_as_it_is_known_to(system, results, bets):
    state = SimpleNamespace(unit=5, round=0, last_bet=0, last_net=0, memory=np.zeros(8))
    for result, units in zip(results + "P", bets, strict=True):
        state.last_bet = PROGRESSIONS[system](state)
        assert state.last_bet == 5 * units
        state.last_net, state.round = ("LPW".index(result) - 1) * state.last_bet, state.round + 1


def test_a_users_own_system_plays_as_the_built_in_does(in_tmp):
    (in_tmp / "mine.py").write_text(
        "def chase(state):\n"
        "    if state.round == 0 or state.last_net > 0:\n"
        "        return state.unit\n"
        "    return state.last_bet * (2 if state.last_net < 0 else 1)\n"
    )
    options = {"rounds": 100, "seed": 1, "bankroll": 500, "sessions": 500, "unit": 5}
    mine, built_in = (
        cutcard.sessions(**options, betting=b) for b in ("mine.py:chase", "Martingale")
    )
    assert mine.by_session.equals(built_in.by_session)


@pytest.mark.parametrize(
    ("system", "fault"),
    [
        (lambda state: state.memory[state.round], "fails.*round=8"),
        (lambda state: 3.0 - state.round, "negative.*round=4"),
        (lambda state: state.stake, "can't be compiled"),
    ],
)
def test_a_broken_system_is_an_error_and_not_a_bet_of_nothing(system, fault):
    with pytest.raises(StrategyError, match=fault):
        cutcard.sessions(rounds=20, bankroll=1000, betting=system)


def test_a_seed_gives_the_same_sessions_on_any_number_of_workers():
    options = {"rounds": 1000, "seed": 5, "bankroll": 40, "sessions": 3000}
    one, three = (cutcard.sessions(**options, workers=workers) for workers in (1, 3))
    assert one.by_session.equals(three.by_session)
    assert one.paths.equals(three.paths)


def test_a_session_ends_at_its_goal_or_its_stop_loss():
    played = cutcard.sessions(hours=2, seed=1, bankroll=1000, unit=10, win_goal=100, stop_loss=150)
    sessions = played.by_session
    final = sessions.groupby("ending", observed=True)["final_bankroll"]
    assert (final.min()["win_goal"], final.max()["stop_loss"]) == (1100, 850)
    assert 850 < final.min()["time"] < final.max()["time"] < 1100
    assert (sessions["rounds"][sessions["ending"] == "time"] == 2 * 210).all()
    assert played.reached_goal == (sessions["final_bankroll"] >= 1100).mean()
    assert played.behind == (sessions["final_bankroll"] < 1000).mean()
    median = played.quantiles.set_index("quantile").loc[0.5]
    assert median["worst_drawdown"] == sessions["worst_drawdown"].quantile(0.5, "lower")
    assert played.paths["q50"].iloc[[0, -1]].tolist() == [1000, median["final_bankroll"]]


def test_table_limits_bound_the_bet():
    played = cutcard.sessions(
        None, "hi-lo", 100, 1, bankroll=10**5, sessions=300, ramp="-31:50,-30:500", max_bet=75
    )
    assert played.mean_staked == 7500


def test_kelly_resizes_the_bet_as_the_bankroll_moves():
    """At a fraction f of Kelly, the chance of ever halving is 0.5 ** (2 / f - 1)."""
    played = cutcard.sessions(
        "6D DAS LS 2:1", rounds=40_000, seed=6, bankroll=10**4, sessions=600, kelly=1, unit=0.01
    )
    halved = (played.by_session["lowest_bankroll"] < 5000).mean()
    assert abs(halved - 0.5) < 4 * math.sqrt(0.25 / 600)


def test_ruin_that_was_never_seen_still_has_an_interval():
    summary = cutcard.sessions(rounds=10, seed=1, bankroll=1000, sessions=1000).summary
    assert summary.loc["ruin", ["value", "low", "high"]].tolist() == pytest.approx(
        [0, 0, 0.0038], abs=1e-4
    )


def test_sessions_play_a_run_of_perfect_again_and_refuse_one_whose_count_is_a_function():
    terms = {"bankroll": 50, "rounds": 10, "sessions": 20, "seed": 1}
    again = cutcard.sessions(cutcard.simulate("2D", "perfect", 100, 1), **terms)
    assert again.by_session.equals(cutcard.sessions("2D", "perfect", **terms).by_session)
    counter = cutcard.Strategy(count=lambda unseen: unseen[:, 0] - 8)
    with pytest.raises(cutcard.ResultError, match="strategy is a function"):
        cutcard.sessions(cutcard.simulate("2D", counter, 100, 1), **terms)


def test_trip_ruin_is_that_of_sessions_that_nothing_else_ends():
    terms = {"bankroll": 10, "rounds": 100, "sessions": 200, "seed": 1}
    whole, quitting = cutcard.sessions(**terms), cutcard.sessions(**terms, win_goal=5)
    assert (whole.trip_ruin, quitting.trip_ruin) == (whole.ruin, None)


@pytest.mark.parametrize(
    "without",
    [{"leave_at": None}, {"leave_at": "none"}, {"ramp": None}, {"side_bet": None}],
    ids=str,
)
def test_sessions_from_a_run_go_without_an_option_that_is_turned_off(without):
    options = {"ramp": "0:1,2:4", "leave_at": -1, "side_bet": "21+3", "side_ramp": "0:2"}
    run = cutcard.simulate("2D", "hi-lo", 2000, 1, workers=1, remove_luck=False, **options)
    terms = {"bankroll": 200, "rounds": 20, "sessions": 20, "seed": 1, "workers": 1}
    rest = options | without | ({"side_ramp": None} if "side_bet" in without else {})
    alone = cutcard.sessions("2D", "hi-lo", **terms, **rest)
    assert cutcard.sessions(run, **terms, **without).by_session.equals(alone.by_session)


def test_a_runs_ramp_overrules_nothing_that_sessions_are_given(in_tmp, cli):
    run = cutcard.simulate("2D", "hi-lo", 100, 1, 1, remove_luck=False, ramp="-9:0,0:1,2:2x4")
    terms = {"bankroll": 200, "rounds": 20, "sessions": 20, "seed": 1, "workers": 1}
    flat = cutcard.sessions("2D", "hi-lo", **terms)
    assert cutcard.sessions(run, betting="flat", **terms).by_session.equals(flat.by_session)
    for name, value in ("spots", 1), ("sit_out", False):
        with pytest.raises(cutcard.CutcardError, match=f"drop {name}"):
            cutcard.sessions(run, **terms, **{name: value})
    run.save("run.cutcard")
    command = "sessions", "run.cutcard", *(f"--{name}={value}" for name, value in terms.items())
    assert "2x4" in cli(*command).output
    assert "2x4" not in cli(*command, "--betting=flat").output


def test_sessions_from_a_run_keep_its_money_under_other_bets():
    terms = {"bankroll": 5000, "rounds": 20, "sessions": 20, "seed": 1, "workers": 1}
    side = {"side_bet": "21+3", "side_ramp": "$5"}
    run = cutcard.simulate("2D", "hi-lo", 2000, 1, workers=1, ramp="0:$25,2:$100", **side)
    alone = cutcard.sessions("2D", "hi-lo", ramp="0:$50,2:$100", **side, **terms)
    again = cutcard.sessions(run, ramp="0:$50,2:$100", **terms)
    assert again.mean_staked == pytest.approx(alone.mean_staked)
    assert "$5,000" in repr(cutcard.sessions(run, betting="paroli", **terms))
    in_units = cutcard.simulate("2D", "hi-lo", 2000, 1, workers=1, ramp="0:1,2:4")
    assert cutcard.sessions(in_units, betting="paroli", min_bet=10, **terms).unit == 10


def test_a_kelly_bettor_seeks_no_indices_where_both_cards_are_exposed(monkeypatch):
    monkeypatch.setattr("cutcard.bankroll.sessions._KELLY_ROUNDS", 20_000)
    terms = {"bankroll": 500, "rounds": 10, "sessions": 10, "seed": 1, "workers": 1}
    assert cutcard.sessions("6D exposed", "hi-lo", kelly=0.5, **terms).strategy == "hi-lo"


def test_sessions_from_a_run_take_other_pays_for_its_side_bet():
    run = cutcard.simulate("2D", "hi-lo", 100, 1, 1, remove_luck=False, side_bet="21+3")
    terms = {"bankroll": 200, "rounds": 20, "sessions": 20, "seed": 1, "side_pays": "50/40/30/10/5"}
    alone = cutcard.sessions("2D", "hi-lo", side_bet="21+3", **terms)
    assert cutcard.sessions(run, **terms).by_session.equals(alone.by_session)


@pytest.mark.parametrize("name", ["bankroll", "max_bet", "win_goal"])
def test_the_sums_of_sessions_are_in_one_currency(name):
    with pytest.raises(cutcard.CutcardError, match="Use one currency"):
        cutcard.sessions(**{"bankroll": 500, "unit": "$5", "rounds": 5, name: "€500"})
