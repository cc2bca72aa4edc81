"""One run prices every shallower cut."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from runs.test_tactics import EVERYTHING, RAMP, counter, same

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError
from cutcard.plots.inputs import study_in
from cutcard.results.result import Result, priced_of
from cutcard.statistics.measures import EV
from cutcard.study.contrasts import mean_gap


@pytest.mark.parametrize(
    ("game", "cut", "options"),
    [
        ("6D DAS burn=3", "70%", {}),
        ("2D DAS", "cut=65", EVERYTHING | {"minutes_between_tables": 2, "other_players": 1}),
        ("1D ENHC", "1/1", {"leave_at": -4}),
    ],
)
def test_a_shallower_cut_is_the_run_that_was_cut_there(game, cut, options):
    deep = counter(50_000, rules=f"{game} 100%", every_cut=True, **options)
    assert deep.ev == counter(50_000, rules=f"{game} 100%", **options).ev
    derived = deep.at_penetration(cut)
    played = counter(derived.rounds, rules=f"{game} {cut}", **options)
    for name in "rules", "shoes", "rounds", "ev", "sd", "average_bet", "win_per_hour":
        assert getattr(derived, name) == pytest.approx(getattr(played, name))
    columns = ["count", "bet", "rounds", "ev", "variance"]
    pd.testing.assert_frame_equal(derived.by_count[columns], played.by_count[columns])
    pd.testing.assert_series_equal(derived.distribution["rounds"], played.distribution["rounds"])
    assert derived.ev_se == pytest.approx(played.ev_se, rel=4 / math.sqrt(2 * 64))
    assert derived.history["ev"].iloc[-1] == pytest.approx(derived.ev)


@pytest.mark.parametrize(("strategy", "ramp"), [("hi-lo-i18", RAMP), ("basic", None)])
def test_luck_is_removed_at_every_cut(strategy, ramp):
    told = {"strategy": strategy, "ramp": ramp, "seed": 1, "remove_luck": True}
    deep = cutcard.simulate("6D DAS 85%", rounds=500_000, every_cut=True, **told)
    derived = deep.at_penetration(0.6)
    played = cutcard.simulate("6D DAS 60%", rounds=derived.rounds, **told)
    assert derived.plain_ev == pytest.approx(played.plain_ev)
    assert abs(derived.ev - played.ev) < 2 * played.ev_se  # their shoes are the same
    assert derived.ev_se == pytest.approx(played.ev_se, rel=4 / math.sqrt(2 * 64))


def test_four_counts_are_ranked_over_every_penetration(cli, cli_json):
    flags = "--rules", "2D DAS 80%", "--rounds", "3e5", "--remove-luck", "--seed", 1, "--every-cut"
    names = "hi-lo+top0", "ko+top0", "zen+top0", "hi-lo-i18"
    printed = cli("compare", *names, "--spread", 8, *flags, "--out", "all", "--plot", "all.png")
    assert "The SCORE at each cut, with the best ramp for each" in printed.stdout
    frame = cutcard.load("all")
    table = frame.by_penetration
    assert np.diff(table["cut"].unique(), prepend=0).max() <= 13
    deep = table[table["penetration"] > 0.6]
    assert set(deep[deep["rank"] == 1]["strategy"]) == {"hi-lo-i18"}
    at_half, shown = table[table["cut"] == 52], cli_json("show", "all", "--penetration", "50%")
    for name in "ramp", "score", "score_se", "score_difference_se", "rank", "baseline":
        assert [row[name] for row in shown] == list(at_half[name])
    zen = frame.results[2]
    assert shown[2]["ramp"] == cutcard.best_ramp(zen.at_penetration("50%"), 8).ramp != zen.ramp
    lines = cutcard.plots.by_penetration(frame).get_lines()
    assert list(lines[2].get_ydata()[-1:]) == [zen.score]


@pytest.mark.parametrize("spread", [8, "25-200"])
def test_a_best_ramp_at_another_unit_is_in_the_same_money_at_every_cut(spread):
    best = cutcard.best_ramp(counter(every_cut=True), spread)
    repriced = best.with_ramp(best.ramp, unit=50)
    shallower = repriced.at_penetration("70%")
    assert shallower.unit == 50
    assert priced_of(shallower).stakes.largest_bet == priced_of(repriced).stakes.largest_bet
    assert shallower.win_per_hour in list(repriced.by_penetration["win_per_hour"])


def test_the_main_bet_has_no_side_bet_at_a_cut_with_indices_of_its_own():
    """Such a cut is a run of its own, for which one with other plays stands in here."""
    told = {"rounds": 2000, "seed": 1, "side_bet": "21+3"}
    whole = priced_of(cutcard.simulate("2D 75%", "hi-lo-i18", **told, every_cut=True))
    half = cutcard.simulate("2D 50%", "hi-lo", **told)
    deep = Result(replace(whole.run, shallower=(priced_of(half).run,)), whole.stakes)
    assert deep.main_bet.at_penetration("50%").ev == half.main_bet.ev != half.ev


def test_a_saved_run_prices_any_cut_and_ramp_and_merges(cli, cli_json):
    one, two = (counter(seed=seed, every_cut=True, remove_luck=True) for seed in (1, 2))
    (merged := cutcard.merge(one, two)).save("deep")
    assert same(cutcard.load("deep")) == same(merged)
    shown = cli_json("show", "deep", "--penetration", "0.5", "--ramp", "0:1,2:6", "--out", "half")
    halves = [each.at_penetration("1/2").with_ramp("0:1,2:6") for each in (one, two)]
    assert shown["ev"] == pytest.approx(cutcard.merge(*halves).ev)
    assert cli_json("show", "half") == shown
    assert "cut=52" in cli_json("ramp", "deep", "--penetration", "50%", "--spread", 4)["rules"]
    assert "--every-cut" in cli("show", "half", "--penetration", "40%", status=2).stderr
    with pytest.warns(CutcardWarning, match="nearest that was, cut=65"):
        assert "cut=65" in one.at_penetration("cut=66").rules
    for cut, cause in ("80%", "only shallower"), ("CSM", "not a cut"), ("4/6", "contradicts"):
        with pytest.raises(CutcardError, match=cause):
            one.at_penetration(cut)
    with pytest.raises(ResultError, match="every_cut"):
        cutcard.merge(one, counter(100, 3))


def test_a_batch_prices_its_penetrations_from_one_run(in_tmp, cli):
    grid = {"rules": "2D DAS", "strategies": "hi-lo-i18", "ramps": RAMP, "every_cut": True}
    grid |= {"penetrations": ["50%", "75%", "60%"], "rounds": 200_000, "seed": 1}
    grid |= {"remove_luck": False}
    frame = cutcard.batch(grid, "out")
    assert frame["file"].nunique() == 1
    deep = counter(every_cut=True)
    assert list(frame["ev"]) == [deep.at_penetration(cut).ev for cut in grid["penetrations"]]
    assert "lack the tallies" not in cli("show", "out").stdout
    with pytest.raises(CutcardError, match="nearest is cut=65"):
        cutcard.batch(grid | {"penetrations": ["cut=66", "75%"]})


def test_a_batch_pairs_its_deepest_cut_with_the_others():
    """Two cuts a card apart have nearly the same rounds, and so nearly the same luck."""
    grid = {"rules": "2D DAS", "strategies": ["basic", "never-split"], "every_cut": True}
    grid |= {"penetrations": ["cut=78", "cut=79"], "rounds": 100_000, "seed": 1}
    grid |= {"remove_luck": False}
    jobs = study_in(cutcard.batch(grid), "test")
    shallow, deep = jobs.rows[:2], jobs.rows[2:]
    assert mean_gap(jobs, [(deep[0], shallow[0])], EV).margin < deep[0].figure(EV).margin / 4
    alone, averaged = (mean_gap(jobs, pairs, EV).margin for pairs in ([shallow], [shallow, deep]))
    assert averaged == pytest.approx(alone, rel=0.05)
