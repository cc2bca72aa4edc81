"""What a reader needs beside a figure in order to use it, in tables, plots and reports."""

import math
import re
from pathlib import Path

import pytest

import cutcard
from cutcard import ResultError, plots
from cutcard.plots.saving import side_by_side
from cutcard.runs import executor

RAMP = "0:1,1:2,2:4,3:8"
LEAVING = {"ramp": RAMP, "leave_at": -1, "rounds_per_hour": "auto", "unit": 25}


def words(outcome):
    return " ".join(outcome.stdout.split())


def drawn(plot, source):
    return side_by_side([lambda ax: plot(source, ax=ax)]).get_axes()


def test_each_count_is_told_with_its_start_and_each_hour_with_its_rounds(cli):
    counts = "hi-lo+top0", "ko+top0", "zen+top0"
    flags = "--rules", "2D 75%", "--spread", "25-200", "--rounds", "1e5", "--seed", 1
    text = words(cli("compare", *counts, *flags))
    assert "to a half, for hi-lo+top0, zen+top0 Count running count, starting at -4, for ko" in text
    assert "Pace 210 rounds an hour" in text
    assert text.count("rounds an hour") == 1
    grid = (
        'rules = "2D 75%"',
        'strategies = ["hi-lo+top0", "ko+top0"]',
        "spreads = [8]",
        "unit = 25",
    )
    Path("grid.toml").write_text("\n".join([*grid, "rounds = 1e5", "seed = 1"]))
    text = words(cli("batch", "grid.toml", "--out", "sweep", "--workers", 1))
    assert all(said in text for said in ("Unit 25", "count starts at", "$200' -4"))
    assert "Pace 210 rounds an hour" in text


def test_the_cost_of_cover_is_drawn_and_leads_the_report(in_tmp):
    cover = "lower-after-loss,at-most-double"
    frame = cutcard.compare(
        ["hi-lo"], None, "3e5", 1, ramp=RAMP, unit=25, cover=cover, remove_luck=True
    )
    (ax,), costs = drawn(plots.cover_costs, frame), frame.cover_costs[1:]
    assert [-bar.get_width() for bar in ax.patches] == pytest.approx(list(costs["score_cost"]))
    cutcard.report(frame, "cover.html")
    page = Path("cover.html").read_text(encoding="utf-8")
    said = re.search(r"“hi-lo” wins ([\d.]+)[^.]*\.\d+ more an hour than without", page)[1]
    assert float(said) == pytest.approx(-costs["win_per_hour_cost"].iloc[-1], abs=0.05)
    assert "hi-lo: what cover costs" in page
    assert costs["win_per_hour_cost"].iloc[0] < 0
    assert "can win more, at more risk" in page
    with pytest.raises(ResultError, match="when it is given a cover"):
        drawn(plots.cover_costs, cutcard.simulate(rounds=9))


def test_the_plot_by_count_shows_the_second_spot():
    result = cutcard.simulate("2D 75%", "hi-lo", "1e5", 1, ramp="0:1,1:8,3:2x8")
    *_, bets = drawn(plots.by_count, result)
    assert [text.get_text() for text in bets.texts] == ["1", "8", "2x8"]
    assert bets.patches[-1].get_height() == 16


def test_questions_go_by_the_hour_with_its_time_between_tables(cli, cli_json):
    cutcard.simulate("2D 75%", "hi-lo", "1M", 1, **LEAVING, remove_luck=True).save("run.cutcard")
    asked, brisk = ("how-unlucky", "run.cutcard", "--down", 1000), ("--minutes-between-tables", 2)
    assert "losing 5 min each time" in words(cli(*asked, "--hours", 1))
    assert "210 rounds an hour at a table, and" in words(cli(*asked, *brisk, "--hours", 1))
    answer = cli_json(*asked, *brisk, "--hours", 20)
    terms = {"bankroll": 1e6, "hours": 20, "sessions": 4000, "seed": 2}
    played = cutcard.sessions("2D 75%", "hi-lo", **LEAVING, **terms, minutes_between_tables=2)
    nets = played.by_session["final_bankroll"] - 1e6
    assert abs(nets.mean() - answer["expected"]) < 4 * math.hypot(nets.sem(), answer["expected_se"])
    deviation = (-1000 - answer["expected"]) / answer["deviations"]
    assert nets.std() == pytest.approx(deviation, rel=4 / math.sqrt(2 * 4000))
    assert "in betting units" in words(cli(*asked, "--hours", 1, "--unit", 1))


def test_a_side_bet_takes_a_plain_stake():
    for stake in 0.2, "0.2":
        result = cutcard.simulate(rounds=99, side_bet="over-13", side_ramp=stake)
        assert result.side_bet["average_bet"] == pytest.approx(0.2)


def test_a_replay_calls_no_hand_a_push_for_being_sat_out():
    told = {"cards": "T 7 9 T", "strategy": "hi-lo", "ramp": "0:0,1:4"}
    assert "The hand has no bet on it." in str(cutcard.replay(**told))
    with pytest.raises(cutcard.RulesError, match="nm with a ramp that sits out"):
        cutcard.replay(**told, rules="6D nm")


def test_a_progress_bar_counts_whole_jobs_and_never_goes_back(monkeypatch):
    bars, new_bar = [], executor._new_bar
    monkeypatch.setattr(executor, "_new_bar", lambda *size: bars.append(new_bar(*size)) or bars[0])
    with executor.progress_bar("jobs", True) as update:
        update(4, 32)
        update(1, 32)
        assert " 4/32 " in str(bars[0])


def test_our_glimpse_does_not_make_the_index_plays_of_others_idle(recwarn):
    cutcard.simulate(
        rounds=100, seed=1, sees_hole_card=1, other_players=1, other_strategy="hi-lo-i18"
    )
    assert not [note for note in recwarn if "change nothing" in str(note.message)]
