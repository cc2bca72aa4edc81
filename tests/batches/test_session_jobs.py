"""A batch of sessions gives what each call of `sessions` would, and sets of sessions merge."""

import json
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from format_2_samples import FOLDER as FORMAT_2
from released_cases import SAMPLES as FORMAT_1

import cutcard
from cutcard import CutcardError, ResultError

TERMS = {"rules": "6D H17 DAS", "sessions": 40, "rounds": 50, "bankroll": 20, "workers": 1}


def doubling(state):
    return state.unit if state.last_net >= 0 else 2 * state.last_bet


def tripling(state):
    return state.unit if state.last_net >= 0 else 3 * state.last_bet


def betting_of(amount):
    def bet(state):
        return amount

    return bet


def test_each_job_is_what_sessions_plays_and_is_not_played_twice(in_tmp, cli):
    grid = TERMS | {"strategies": ["basic", "hi-lo"], "ramps": ["0:1,2:3"], "seed": 1}
    frame = cutcard.batch(out="out", **grid | {"bankroll": [10, 20], "win_goal": ["none", 5]})
    assert len(frame) == 8
    last = cutcard.sessions(strategy="hi-lo", ramp="0:1,2:3", seed=1, win_goal=5, **TERMS)
    assert tuple(frame.iloc[-1][["ruin", "mean_net"]]) == (last.ruin, last.mean_net)
    assert frame["mean_net"][2] == cutcard.sessions(seed=1, **TERMS).mean_net
    assert cutcard.load(Path("out", frame["file"].iloc[-1])).by_session.equals(last.by_session)
    assert cutcard.load("out").equals(frame)
    assert "reached goal" in cli("show", "out").output
    again = cutcard.batch(out="out", win_goal=5, **grid)
    assert list(again["seconds"]) == list(frame["seconds"][[3, 7]])
    assert len(cutcard.batch(dry_run=True, **grid)["estimated_seconds"]) == 2


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"spreads": [8]}, "sessions with spreads"),
        ({"precision": "1%"}, "sessions with precision"),
        ({"every_cut": True}, "sessions with every_cut"),
        ({"device": "gpu"}, "sessions with device gpu"),
        ({"bankroll": None}, "start from a bankroll"),
        ({"bankroll": [20, 0.5]}, "can't cover the first bet"),
        ({"sessions": [10, 0]}, "sessions must be"),
        ({"hours": 1}, "in rounds or in hours"),
        ({"betting": ["flat", "martingal"]}, "entry 2.*martingale"),
        ({"betting": [betting_of(1.0), betting_of(2.0)]}, "two functions named bet"),
        ({"strategies": ["basic", "hi-lo"], "leave_at": [-1, "best"]}, "leave_at takes a count"),
    ],
)
def test_a_batch_of_sessions_is_checked_whole(keys, fault, in_tmp):
    with pytest.raises(CutcardError, match=fault):
        cutcard.batch(out="out", **TERMS | keys)
    assert not Path("out").exists()


def test_a_batch_file_runs_a_betting_function_only_if_allowed(in_tmp):
    Path("jobs").mkdir()
    Path("jobs/mine.py").write_text("def two(state):\n    return 2.0\n")
    Path("jobs/grid.toml").write_text(
        'sessions = 5\nrounds = 1\nbankroll = 9\nbetting = "mine.py:two"'
    )
    with pytest.raises(CutcardError, match="is Python code"):
        cutcard.batch("jobs/grid.toml")
    assert cutcard.batch("jobs/grid.toml", allow_code=True)["mean_staked"][0] == 2
    with pytest.raises(CutcardError, match="win_goal belongs to sessions"):
        cutcard.batch(win_goal=5)


def test_a_users_betting_function_plays_the_same_in_another_process():
    def own(state):
        return state.unit + (state.last_net < 0)

    options = TERMS | {"betting": own, "seed": 1, "workers": None}
    address = {"host": "127.0.0.1", "dashboard_address": None}
    own_port = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(**address, n_workers=1, processes=True, scheduler_kwargs=own_port) as cluster,
        Client(cluster) as client,
    ):
        there = cutcard.sessions(**options, scheduler=client)
    assert there.by_session.equals(cutcard.sessions(**options).by_session)


def test_merged_sessions_are_all_of_them(in_tmp, cli):
    one, two = (cutcard.sessions(seed=seed, **TERMS) for seed in (1, 2))
    one.save("one")
    two.save("two")
    assert "80 sessions of 50 rounds" in cli("merge", "one", "two", "--out", "both").output
    both = cutcard.load("both")
    assert (both.sessions, both.seeds) == (80, (1, 2))
    assert both.mean_net == pytest.approx((one.mean_net + two.mean_net) / 2)
    assert both.paths["q50"].iloc[-1] == both.quantiles["final_bankroll"][3]
    for other, fault in [
        (two, "overlap.*seed 2"),
        (cutcard.sessions(seed=3, **TERMS | {"bankroll": 30}), "different terms.*bankroll"),
        (cutcard.sessions(seed=3, **TERMS | {"rules": "6D"}), "different games"),
        (cutcard.sessions(seed=3, strategy="never-split", **TERMS), "different strategies"),
        (cutcard.load(FORMAT_2 / "flat.cutcard"), "some of each"),
    ]:
        with pytest.raises(ResultError, match=fault):
            cutcard.merge(both, other)


def test_betting_functions_of_one_name_must_bet_alike(monkeypatch):
    monkeypatch.setattr(tripling, "__name__", "doubling")
    one, two, other = (
        cutcard.sessions(betting=betting, seed=seed, **TERMS)
        for seed, betting in enumerate([doubling, doubling, tripling])
    )
    assert cutcard.merge(one, two).sessions == 80
    with pytest.raises(ResultError, match="bet alike"):
        cutcard.merge(one, other)


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2])
def test_the_sessions_of_earlier_formats_merge_with_new_ones(folder):
    old, then = (
        cutcard.load(folder / "sessions.cutcard"),
        json.loads((folder / "sessions.json").read_text()),
    )
    same = "rules strategy ramp unit betting bankroll max_bet win_goal rounds_per_hour leave_at"
    length = {"rounds": old.rounds} if folder == FORMAT_1 else {"hours": 1}
    new = cutcard.sessions(
        **{key: getattr(old, key) for key in same.split()}, **length, sessions=10
    )
    assert cutcard.merge(old, new).sessions == then["sessions"] + 10


@pytest.mark.parametrize(
    ("bets", "flat"),
    [
        ({"ramp": "0:0,2:8", "unit": 5}, 5),
        ({"ramp": "0:2,2:8", "unit": 5, "min_bet": 10}, 10),
        ({"ramp": "0:$10,2:$40"}, 10),
        ({"leave_at": -1, "min_bet": 10}, 10),
    ],
)
def test_a_strategy_without_a_count_bets_one_unit_or_the_minimum(bets, flat):
    terms = TERMS | {"bankroll": 10_000, "seed": 1}
    frame = cutcard.batch(strategies=["basic", "hi-lo"], **bets, **terms)
    assert frame["mean_staked"][0] == flat * TERMS["rounds"]


def test_a_flat_bettor_who_is_raised_to_the_minimum_keeps_the_side_bet_as_it_was():
    keys = TERMS | {"bankroll": 5000, "min_bet": 25, "side_bet": "21+3", "side_ramp": "$5"}
    frame = cutcard.batch(strategies=["basic", "hi-lo"], unit=5, ramp="0:5,2:20", seed=1, **keys)
    assert frame["mean_staked"][0] == pytest.approx(50 * (25 + 5))


@pytest.mark.parametrize(
    ("key", "values", "others"),
    [
        ("true_count", ["floor", "round"], {"side_bet": "21+3", "side_count": "hi-lo"}),
        ("win_goal", [5, "best"], {"loss_rebate": 0.2}),
    ],
)
def test_the_rows_say_what_tells_the_jobs_apart(key, values, others):
    assert cutcard.batch(dry_run=True, **TERMS | others | {key: values})[key].tolist() == values
