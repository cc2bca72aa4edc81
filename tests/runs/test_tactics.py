"""Spots by count, entering, leaving, cover and pace, as a player uses them."""

import math
import random
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from naive_players import reference
from product.test_references import close

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError
from cutcard.plots.inputs import study_in
from cutcard.strategy.tactics import Tactics, Wager
from cutcard.tables.tactics import automaton_for

RAMP, SPREADING = "0:1,1:2,2:4,3:8,4:12", "0:1,1:2,2:2x3,3:2x6,4:2x9"
COVER = "hold-after-push,raise-after-win,at-most-double"
EVERYTHING = {"ramp": SPREADING, "enter_at": 1, "leave_at": -3, "cover": COVER}


def counter(rounds=200_000, seed=1, rules="2D DAS 75%", **options):
    return cutcard.simulate(
        rules, "hi-lo-i18", rounds, seed, **{"ramp": RAMP, "remove_luck": False} | options
    )


def same(result):
    return pd.json_normalize(result.to_dict()).to_json()


@pytest.mark.parametrize("row", reference("table_play"), ids=lambda row: row["flags"][-24:])
def test_independent_simulator(row, cli_json):
    found = cli_json(
        *("run", "--rules", row["rules"], "--strategy", f"printed+{row['strategy']}"),
        *("--rounds", "2M", "--remove-luck", "--seed", 2, *shlex.split(row["flags"])),
    )
    assert close(found["ev"], row["ev"], found["ev_se"], row["ev_se"])
    assert close(found["plain_ev"], row["ev"], found["plain_ev_se"], row["ev_se"])
    assert found["ev_se"] < found["plain_ev_se"] / 9
    # The file gives no error for these two. Its run is the longer, so ours bounds it.
    assert close(found["sd"], row["sd"], found["sd_se"], found["sd_se"])
    assert close(found["average_bet"], row["average_bet"], *[found["average_bet_se"]] * 2)


@pytest.mark.parametrize(
    "tactics", [{"enter_at": 2, "leave_at": -2}, {"ramp": SPREADING}, EVERYTHING]
)
def test_figures_and_the_table_by_count_are_those_of_the_log(tactics):
    told = {"ramp": RAMP} | tactics
    result, log = counter(20_000, **told), cutcard.log("2D DAS 75%", "hi-lo-i18", 20_000, 1, **told)
    log["spots"], played = log.get("spots", 1), log[log["bet"] > 0]
    assert (result.rounds, result.shoes) == (len(log), log["shoe"].max())
    assert [result.ev, result.sd, result.average_bet] == pytest.approx(
        [log["net"].mean(), log["net"].std(ddof=0), log["bet"].mean()]
    )
    assert result.share_played == pytest.approx(len(played) / len(log))
    assert result.average_bet_when_playing == pytest.approx(played["bet"].mean())
    table, by_count = result.by_count.set_index("count"), log.groupby("count")
    assert (table["rounds"] == by_count.size()).all()
    assert table["spots"].to_numpy() == pytest.approx(by_count["spots"].mean())
    assert table["share_played"].to_numpy() == pytest.approx(
        by_count["bet"].agg(lambda bets: (bets > 0).mean())
    )
    sums = log[log["bet"] > 0].groupby("count")[["bet", "spots"]].sum()
    assert table["bet"][sums.index].to_numpy() == pytest.approx(sums["bet"] / sums["spots"])


def test_with_one_spot_entering_and_cover_change_no_card():
    columns = ["count", "rounds", "ev", "ev_se", "variance", "advantage"]
    plain, *others = (
        counter(remove_luck=True, **tactics).by_count[columns]
        for tactics in ({}, {"enter_at": 2}, {"cover": COVER})
    )
    for other in others:
        pd.testing.assert_frame_equal(other, plain)


def test_error_bars_hold_with_luck_removed_under_every_tactic():
    runs = [counter(30_000, seed, remove_luck=True, **EVERYTHING) for seed in range(30)]
    errors = np.array([(run.ev - np.mean([each.ev for each in runs])) / run.ev_se for run in runs])
    assert abs(errors.std(ddof=1) - 1) < 3 / math.sqrt(2 * len(runs))
    merged = cutcard.merge(*runs)
    assert close(merged.ev, merged.plain_ev, merged.plain_ev_se)


def test_time_between_tables_and_the_pace_change_only_the_hourly_figures():
    quick = counter(
        ramp=SPREADING, leave_at=-2, unit=25, rounds_per_hour=100, minutes_between_tables=0
    )
    slow = quick.with_ramp(SPREADING, minutes_between_tables=6, rounds_per_hour="auto")
    assert (slow.ev, slow.score, slow.win_per_100) == (quick.ev, quick.score, quick.win_per_100)
    assert quick.rounds_dealt_per_hour == pytest.approx(100)
    spots = quick.by_count.eval("spots * frequency").sum()
    assert slow.rounds_per_hour == pytest.approx(420 / (spots + 1))
    hours_a_round = 1 / slow.rounds_per_hour + quick.leavings_per_hour / 100 * 6 / 60
    assert slow.win_per_hour == pytest.approx(25 * slow.ev / hours_a_round)
    assert slow.sd_per_hour == pytest.approx(25 * slow.sd / math.sqrt(hours_a_round))
    assert slow.with_ramp(SPREADING, unit=50).win_per_hour == pytest.approx(2 * slow.win_per_hour)
    assert "losing no time" in repr(quick)
    assert "losing 6 min each time" in repr(slow)


@pytest.mark.parametrize(("others", "published"), [(0, 209), (1, 139), (3, 84), (6, 52)])
def test_the_pace_follows_the_seats(others, published):
    table = {"other_players": others}
    assert abs(cutcard.simulate(rounds=100, **table).rounds_per_hour - published) <= 1
    assert abs(cutcard.sessions(hours=1, sessions=1, bankroll=1e4, **table).rounds - published) <= 1


def test_what_is_printed(cli):
    def printed(*flags):
        return " ".join(
            cli("run", "--rounds", "1e5", "--seed", 1, "--verbose", *flags).stdout.split()
        )

    text = printed("--strategy", "ko", "--ramp", "0:$25,1:2x$100", "--enter-at", -10)
    for said in (
        *("75% dealt", "running count, starting at -20", "2x$100", "Share of rounds played"),
        *("Average bet when playing, in $", "from a count of 1", "SCORE per hour"),
    ):
        assert said in text
    assert "Pace 60 rounds an hour" in printed("--unit", 25, "--other-players", 5)
    assert "Pace 90 rounds an hour" in printed("--spots", 2, "--rounds-per-hour", 90)
    assert "hour" not in printed()


def test_only_what_changed_no_card_is_priced_again():
    for tactics, ramp in (
        ({"enter_at": 1, "leave_at": -2}, "0:0,1:5"),
        ({"ramp": SPREADING}, "0:0,1:1,2:2x7"),
    ):
        assert counter(**tactics).with_ramp(ramp).ev == counter(**tactics | {"ramp": ramp}).ev
    covered, spreading = counter(cover=COVER), counter(ramp=SPREADING)
    assert covered.with_ramp(RAMP, unit=25).win_per_hour == pytest.approx(25 * covered.win_per_hour)
    for cause, asked in [
        ("Under cover", lambda: covered.with_ramp("0:1,2:4")),
        ("Under cover", lambda: cutcard.best_ramp(covered, 12)),
        ("and 2 from a count of 2", lambda: spreading.with_ramp(RAMP)),
        ("and 2 from a count of 2", lambda: spreading.with_ramp("0:1,3:2x4")),
        ("and 2 from a count of 2", lambda: cutcard.best_ramp(spreading, 12)),
        ("played 2 at every count", lambda: counter(ramp="0:2x1,1:2x4").with_ramp(RAMP)),
        ("played 1 at every count", lambda: counter().with_ramp(SPREADING)),
        ("played 1 at every count", lambda: cutcard.best_ramp(counter(), "1-2x8")),
        ("never left", lambda: counter().with_ramp(RAMP, minutes_between_tables=5)),
        ("No round", lambda: cutcard.best_ramp(counter(100, enter_at=31), 8)),
    ]:
        with pytest.raises(ResultError, match=cause):
            asked()


def test_the_best_ramp_sizes_two_spots_by_their_covariance():
    run = counter(3_000_000, ramp="0:1,3:2x1", remove_luck=True)
    best = cutcard.best_ramp(run, "1-2x200").by_count.set_index("count").loc[2:4]
    alone = best["bet"] / best["advantage"]
    assert list(alone[[3, 4]] / alone[2]) == pytest.approx([0.73, 0.73], abs=0.05)


def test_a_search_says_where_to_spread_enter_and_leave(cli_json):
    flags = "--rules", "2D DAS 70%", "--rounds", "1M", "--remove-luck", "--seed", 1
    flags += "--strategy", "hi-lo-i18"
    two = cli_json("ramp", "--spread", "25-2x200", *flags)
    assert two["spread_at"] in (1, 2, 3)
    assert two["ramp"].endswith("2x$200")
    assert two["score"] > 1.2 * cli_json("ramp", "--spread", "25-200", *flags)["score"]

    def hourly_score(enter_at, leave_at, minutes):
        points = "--enter-at", enter_at, "--leave-at", leave_at, "--minutes-between-tables", minutes
        found = cli_json("ramp", "--spread", 2, *points, *flags)
        return found, (found["win_per_hour"] / found["sd_per_hour"]) ** 2

    found, score = hourly_score("best", "best", 0.1)
    assert score > max(hourly_score(*points, 0.1)[1] for points in [(1, -6), (8, -1)])
    assert found["leave_at"] < found["enter_at"]
    assert "leave_at" not in hourly_score("none", "best", 120)[0]


@pytest.mark.filterwarnings("ignore:.*(leaves most shoes|changes nothing)")
def test_a_search_for_one_point_starts_on_the_right_side_of_the_other():
    assert counter(1000, enter_at="best", leave_at=3).enter_at > 3
    assert counter(1000, enter_at=-6, leave_at="best", minutes_between_tables=0).leave_at == -7


def test_each_kind_of_cover_has_its_paired_cost(cli, cli_json):
    told = {"rules": "2D DAS 75%", "rounds": 200_000, "seed": 1, "ramp": RAMP, "unit": 25}
    frame = cutcard.compare(["basic", "hi-lo-i18"], cover=COVER, remove_luck=False, **told)
    assert frame["cover"].isna().tolist() == [True, False]
    costs, none = frame.cover_costs.set_index("cover"), counter(unit=25)
    assert list(costs.index) == ["none", *COVER.split(","), COVER]
    for cover, row in costs.iterrows():
        alone = counter(unit=25, cover=cover)
        assert row["win_per_hour_cost"] == pytest.approx(none.win_per_hour - alone.win_per_hour)
        assert row["score_cost"] == pytest.approx(none.score - alone.score)
    assert costs["win_per_hour_cost_se"]["hold-after-push"] < none.win_per_hour_se / 2
    frame.save("covers.cutcard")
    pd.testing.assert_frame_equal(cutcard.load("covers.cutcard").cover_costs, frame.cover_costs)
    assert "What cover costs hi-lo-i18" in cli("show", "covers.cutcard").stdout
    assert len(cli_json("show", "covers.cutcard")[1]["cover_costs"]) == 5


def test_cover_with_a_spread_plays_the_ramp_that_is_best_without_it():
    frame = cutcard.compare(
        ["hi-lo-i18"], "2D DAS 75%", 1e5, 1, spread="25-2x200", cover="at-most-double"
    )
    (result,) = frame.results
    assert result.plain_ev == counter(1e5, ramp=result.ramp, cover="at-most-double").ev
    assert "chosen without cover" in repr(result)


def test_a_cover_function_from_a_file_is_not_run_again_when_the_result_is_opened(cli, cli_json):
    Path("mine.py").write_text(
        "def double(state):\n    return min(state.wanted, 2 * state.last_bet or 99)"
    )
    flags = "--rules", "2D DAS 75%", "--strategy", "hi-lo-i18", "--ramp", RAMP, "--seed", 1
    cli("run", *flags, "--rounds", "2e5", "--cover", "mine.py:double", "--out", "mine.cutcard")
    Path("mine.py").unlink()
    shown = cli_json("show", "mine.cutcard")
    assert (shown["cover"], shown["plain_ev"]) == ("double()", counter(cover="at-most-double").ev)


def test_saving_and_merging(in_tmp):
    options = EVERYTHING | {"remove_luck": True, "detail": True, "minutes_between_tables": 3}
    one, two = (counter(20_000, seed, rounds_per_hour="auto", **options) for seed in (1, 2))
    merged = cutcard.merge(one, two)
    assert merged.by_count["rounds"].sum() == merged.rounds == one.rounds + two.rounds
    assert min(one.leavings_per_hour, two.leavings_per_hour) < merged.leavings_per_hour
    merged.save("run.cutcard")
    assert same(cutcard.load("run.cutcard")) == same(merged)
    for cause, change in ("different tactics", {"leave_at": -2}), ("luck", {"remove_luck": False}):
        with pytest.raises(ResultError, match=cause):
            cutcard.merge(one, counter(100, 3, **options | change))
    played = cutcard.sessions(
        strategy="hi-lo", hours=2, bankroll=100, sessions=20, minutes_between_tables=9, **EVERYTHING
    )
    played.save("sessions.cutcard")
    assert repr(cutcard.load("sessions.cutcard")) == repr(played)
    assert played.share_played < 1 < played.mean_rounds < played.rounds


def test_a_betting_system_learns_of_the_shuffle_and_the_depth_and_is_not_asked_while_watching():
    def by_depth(state):
        return 100 if state.shuffled else 1 + round(state.depth * 104)

    told = {"rules": "2D DAS burn=2 cut=4", "strategy": "hi-lo", "bankroll": 1e6, "sessions": 3}
    assert cutcard.sessions(rounds=7, betting=by_depth, **told).mean_staked == 700
    assert cutcard.sessions(rounds=7, betting="martingale", enter_at=9, **told).mean_staked == 0
    told["rules"] = "2D DAS burn=2 75%"  # a round takes four cards or more
    second = cutcard.sessions(rounds=2, betting=by_depth, **told | {"sessions": 200})
    assert second.by_session["staked"].min() == 100 + 1 + 2 + 4


def test_a_progression_goes_on_across_the_rounds_that_are_watched():
    def checking_its_last_result(state):
        agrees = state.profit - state.memory[0] == state.last_net
        state.memory[0] = state.profit
        return 1 if agrees else 0

    told = {"strategy": "hi-lo", "enter_at": 2, "bankroll": 1e9, "rounds": 300, "sessions": 20}
    flat = cutcard.sessions(seed=1, **told).share_played
    for system in "martingale", "oscars-grind", checking_its_last_result:
        assert cutcard.sessions(seed=1, betting=system, **told).share_played == flat > 0


def test_a_batch_varies_the_tactics_and_resumes(in_tmp, cli):
    grid = {"rules": "2D DAS 75%", "strategies": ["basic", "hi-lo-i18"], "ramps": [RAMP, SPREADING]}
    grid |= {"leave_at": ["none", -2], "cover": ["none", COVER], "rounds": 20_000, "seed": 1}
    frame = cutcard.batch(grid, "out")
    assert len(frame) == 1 + 8
    last = frame.iloc[-1]
    assert last["plain_ev"] == counter(20_000, ramp=SPREADING, leave_at=-2, cover=COVER).ev
    assert cutcard.load(Path("out", last["file"])).ev == last["ev"]
    pd.testing.assert_frame_equal(cutcard.batch(grid, "out"), frame)
    shown = cli("show", "out").stdout
    assert all(said in shown for said in ("point of leaving", "never leaving", "no cover"))
    assert "lack the tallies" not in shown


def test_joined_batches_may_differ_only_in_the_time_between_tables():
    grid = {"strategies": "hi-lo", "leave_at": -1, "rounds": 1000, "seed": 1}
    joined = pd.concat([cutcard.batch(grid | {"minutes_between_tables": each}) for each in (1, 9)])
    assert study_in(joined, "test").varied == ["minutes_between_tables"]


def test_a_side_bet_is_placed_only_in_rounds_that_are_played():
    told = {"side_bet": "21+3", "enter_at": 1, "cover": "at-most-double"}
    result = counter(20_000, **told)
    assert result.side_bet["average_bet"] == pytest.approx(result.share_played)


def test_a_card_shows_the_spots(cli):
    assert "2x$100" in cli("chart", "hi-lo", "--ramp", "0:$25,2:2x$100").stdout


def random_bets(state):
    return random.choice([1, 2])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ramp": "0:1,2:8x4"}, "spots in 8x4"),
        ({"ramp": "0:1,2:x4"}, "spots in x4"),
        ({"ramp": "0:1,2:2x0"}, "plain 0"),
        ({"ramp": "0:5,2:2x00"}, "single quotes"),
        ({"ramp": SPREADING, "other_players": 6}, "7 seats"),
        ({"ramp": None, "spread": "2x25-2x200"}, "starts on one spot"),
        ({"enter_at": 1, "leave_at": 1}, "Leave at a lower count"),
        ({"enter_at": 40}, "told apart only"),
        ({"leave_at": "soon"}, "leave_at, unless it is best"),
        ({"enter_at": 1, "ramp": None, "exact": True}, "exact with enter_at"),
        ({"minutes_between_tables": 5}, "Give leave_at"),
        ({"minutes_between_tables": -1, "leave_at": -1}, "minutes_between_tables must be"),
        ({"rounds_per_hour": "quick"}, "unless it is auto"),
        ({"cover": ""}, "is not cover"),
        ({"cover": "at-most-doubel"}, "Did you mean at-most-double"),
        ({"cover": COVER, "ramp": None}, "cover with a flat bet"),
        ({"cover": lambda state: state.bankroll}, "can't see bankroll"),
        ({"cover": lambda state: -1}, "returns -1"),
        ({"cover": lambda state: 1e308}, "returns 1e"),
        ({"cover": lambda state: (9, 1)}, "too many to seat"),
        ({"cover": lambda state: (10**30, 1)}, "returns .1000"),
        ({"cover": lambda state: state.last_bet + 1}, "too many different bets"),
        ({"cover": random_bets}, "can't be random"),
    ],
)
def test_what_makes_no_sense_is_refused_by_name(options, cause):
    with pytest.raises(CutcardError, match=cause):
        counter(100, **options)


def test_a_cover_that_reads_the_depth_may_have_all_the_bets_of_the_limit():
    def bets_of(most):
        def cover(state):
            return min(33 + state.count + 64 * int(16 * state.depth), most) * (state.depth < 0.7)

        counts = range(-32, 32)
        tactics, wanted = Tactics.checked(cover=cover), [Wager(1, 1.0)] * len(counts)
        rows = automaton_for(tactics, counts, wanted, 1, cutcard.Rules.parse("4D 80%")).rows
        return {row.bet for row in rows[len(counts) :]} - {0}

    assert len(bets_of(200)) == 200
    with pytest.raises(CutcardError, match="201 or more, where the limit is 200"):
        bets_of(201)


def test_tactics_need_a_counter_and_settled_points():
    money = {"bankroll": 100, "rounds": 5}
    for cause, asked in [
        ("leave_at goes by the count", lambda: cutcard.simulate(leave_at=-1)),
        ("takes a count", lambda: cutcard.sessions(strategy="hi-lo", enter_at="best", **money)),
        (
            "You can't combine cover with",
            lambda: cutcard.sessions(strategy="hi-lo", kelly=1, cover=COVER, **money),
        ),
        ("one spot", lambda: cutcard.indices("hi-lo", ramp=SPREADING, risk_averse=True)),
        ("one spot", lambda: cutcard.replay("T 7 T T", strategy="hi-lo", ramp=SPREADING)),
    ]:
        with pytest.raises(CutcardError, match=cause):
            asked()
    with pytest.warns(CutcardWarning, match="after one round, since ko starts each shoe at -20"):
        cutcard.simulate(strategy="ko", rounds=100, leave_at=-2)
