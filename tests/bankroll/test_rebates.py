"""Sessions with a loss rebate, and sessions from a saved run."""

import numpy as np
import pytest

import cutcard
from cutcard import CutcardError

HIGH_ROLLER = {"rules": "6D S17 DAS LS RSA", "unit": 100_000, "bankroll": 10**6, "rounds": 5000}
REBATE = {"loss_rebate": "20%", "rebate_from": 500_000}


def test_a_rebate_has_its_published_worth():
    """Eliot Jacobson, on Don Johnson, gives 85,800 a session of 137 rounds."""
    points = {"win_goal": 2_000_000, "stop_loss": 800_001}
    played = cutcard.sessions(sessions=50_000, seed=1, **HIGH_ROLLER, **REBATE, **points)
    assert played.mean_net == pytest.approx(85_800, abs=3 * played.mean_net_se)
    assert played.mean_rounds == pytest.approx(137, abs=4 * played.mean_rounds_se)


def test_only_a_large_enough_loss_is_refunded_and_it_is_saved(tmp_path):
    terms = {"bankroll": 300, "unit": 10, "rounds": 100, "sessions": 500, "seed": 1}
    plain = cutcard.sessions(**terms)
    played = cutcard.sessions(loss_rebate=0.25, rebate_from=100, **terms)
    loss = 300 - plain.by_session["final_bankroll"]
    assert (loss == 100).any()
    assert played.by_session["rebate"].tolist() == np.where(loss >= 100, loss / 4, 0).tolist()
    assert played.mean_net == pytest.approx(plain.mean_net + played.mean_rebate)
    assert played.mean_net == pytest.approx(played.by_session["final_bankroll"].mean() - 300)
    played.save(tmp_path / "rebate.cutcard")
    assert repr(cutcard.load(tmp_path / "rebate.cutcard")) == repr(played)


def test_the_best_points_are_worth_what_was_worked_out_and_beat_others():
    terms = {"bankroll": 100, "rounds": 300, "sessions": 20_000, "loss_rebate": "10%", "seed": 1}
    terms |= {"rules": "6D H17 6:5"}
    best = cutcard.sessions(win_goal="best", stop_loss="best", **terms)
    assert (best.win_goal, best.stop_loss) == (best.best_win_goal, best.best_stop_loss)
    assert best.mean_net == pytest.approx(best.best_mean_net, abs=4 * best.mean_net_se)
    late = cutcard.sessions(win_goal=4 * best.win_goal, stop_loss=4 * best.stop_loss, **terms)
    assert late.mean_net + 4 * late.mean_net_se < best.best_mean_net == late.best_mean_net
    assert cutcard.sessions(win_goal="best", stop_loss=7, **terms | {"sessions": 5}).stop_loss == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"loss_rebate": "120%"}, "loss_rebate must be"),
        ({"loss_rebate": ""}, "loss_rebate must be"),
        ({"rebate_from": 10}, "Give loss_rebate too"),
        ({"loss_rebate": 0.2, "rebate_from": 101}, "can lose only its bankroll"),
        ({"stop_loss": "best"}, "none is best"),
        ({"loss_rebate": 0.2, "win_goal": "best", "betting": "paroli"}, "a flat bet or a ramp"),
        ({"bankroll": None}, "need a bankroll"),
    ],
)
def test_a_bad_rebate_is_refused_by_name(options, cause):
    with pytest.raises(CutcardError, match=cause):
        cutcard.sessions(**{"bankroll": 100, "rounds": 5} | options)


def test_a_saved_run_plays_the_sessions_of_its_own_flags(cli, cli_json):
    game = "--rules=2D H17", "--strategy=hi-lo-i18+never-split", "--ramp=0:$10,2:$50", "--seed=1"
    game += "--leave-at=-2", "--other-players=1", "--bankroll=500", "--true-count=round"
    cli("run", *game, "--rounds=10k", "--no-remove-luck", "--out=run.cutcard")
    length = "--hours=1", "--sessions=200"
    saved = cli_json("sessions", "run.cutcard", "--seed=1", *length)
    assert saved | {"seconds": 0} == cli_json("sessions", *game, *length) | {"seconds": 0}
    other = cli_json("sessions", "run.cutcard", "--bankroll=900", "--ramp=0:1,1:2", *length)
    assert (other["bankroll"], other["unit"], other["ramp"]) == (900, 10, "0:1,1:2")
    assert "its own rules" in cli("sessions", "run.cutcard", "--rules=6D", status=2).output


def test_a_run_of_a_function_is_refused():
    run = cutcard.simulate(strategy=lambda hand: hand.basic, rounds=100, remove_luck=False)
    with pytest.raises(CutcardError, match="its strategy is a function"):
        cutcard.sessions(run, bankroll=100, rounds=5)
