"""What a run does unasked: it removes luck, stops by itself, and prices its hours honestly."""

import shutil

import pytest
from format_2_samples import FOLDER
from released_cases import SAMPLES

import cutcard
from cutcard.results import best_ramp

RAMP = "0:1,1:2,2:4,3:8,4:12"


def margin(result):
    low, high = result.interval("house_edge")
    return (high - low) / 2


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(best_ramp, "_MOST_WORK", 10**7)
    monkeypatch.setattr(best_ramp, "_FEWEST_ROUNDS", 10**5)


@pytest.mark.parametrize(
    ("question", "suitable"),
    [({}, 2e-5), ({"strategy": "hi-lo-i18", "ramp": RAMP}, 5e-5), ({"remove_luck": False}, 2e-4)],
)
def test_a_run_stops_soon_after_the_precision_that_suits_its_question(question, suitable):
    assert 0.85 * suitable < margin(cutcard.simulate(seed=1, **question)) <= suitable


def test_a_run_that_is_precise_at_once_still_plays_enough_rounds_for_its_sd():
    result = cutcard.simulate("infinite", seed=1)
    assert 10**6 <= result.rounds < 2 * 10**6
    assert result.sd_se < 0.001


@pytest.mark.parametrize(
    "question",
    [{"detail": True}, {"side_bet": "21+3"}, {"strategy": "hi-lo+top0", "spread": 8, "spots": 2}],
)
def test_a_slow_question_stops_by_its_work_and_at_the_same_shoe_on_any_workers(
    question, little_work
):
    one, three = (cutcard.simulate(seed=1, workers=count, **question) for count in (1, 3))
    assert (one.shoes, one.ev) == (three.shoes, three.ev)
    assert 10**5 < one.rounds < 2 * 10**6


def test_the_strategies_of_a_comparison_share_the_work(little_work):
    rivals = ["basic", "never-split", "never-double", "always-insure"]
    options = {"seed": 1, "remove_luck": False}
    alone, together = cutcard.simulate(**options), cutcard.compare(rivals, **options)
    assert together["rounds"].max() < alone.rounds / 2
    assert together["distinguishable"][1:].all()


def test_a_batch_stops_as_a_run_does_and_is_not_played_twice(little_work, in_tmp):
    grid = {"rules": ["6D H17"], "seed": 1}
    first, run = cutcard.batch(grid, "out"), cutcard.simulate("6D H17", seed=1)
    assert (first["rounds"][0], first["ev"][0]) == (run.rounds, run.ev)
    assert cutcard.batch(grid, "out")["seconds"].equals(first["seconds"])
    assert cutcard.batch(grid, dry_run=True)["rounds"][0] == pytest.approx(run.rounds, rel=0.3)


def test_a_number_of_rounds_has_its_luck_removed_and_deals_the_same_cards():
    games = [f"{decks}D H17 DAS 75%" for decks in (2, 6, 8)]
    frame = cutcard.batch({"rules": games, "rounds": "1M", "seed": 1})
    assert list(100 * frame["house_edge"]) == pytest.approx([0.45, 0.64, 0.67], abs=0.03)
    plain = cutcard.simulate(games[1], rounds="1M", seed=1, remove_luck=False)
    assert (frame["rounds"][1], frame["plain_ev"][1]) == (plain.rounds, plain.ev)


def test_an_old_batch_with_its_luck_left_in_is_resumed_and_not_played_again(in_tmp):
    shutil.copytree(SAMPLES / "batch", "out")
    stored, again = cutcard.load("out"), cutcard.batch(SAMPLES / "grid.toml", "out")
    assert again[["ev", "seconds"]].equals(stored[["ev", "seconds"]])


@pytest.mark.parametrize(
    ("seats", "pace"), [({}, 210), ({"spots": 2}, 140), ({"spots": 2, "other_players": 3}, 70)]
)
def test_the_pace_follows_the_seats_and_is_stated_once(seats, pace):
    result = cutcard.simulate("2D DAS 75%", "hi-lo", "200k", 1, ramp=RAMP, **seats)
    assert result.rounds_per_hour == pace
    assert result.win_per_hour == pytest.approx(pace * result.ev)
    assert result.score_per_hour == pytest.approx(result.score * pace / 100)
    played = cutcard.sessions(bankroll=1000, hours=2, sessions=2, seed=1, **seats)
    assert played.rounds == 2 * pace
    for shown in result, played, cutcard.certainty_equivalent(result, bankroll=1000):
        assert repr(shown).count("rounds an hour") == 1
        assert f"{pace} rounds an hour" in repr(shown)


def test_an_old_file_keeps_its_pace():
    old = cutcard.load(FOLDER / "best-ramp.cutcard")
    assert old.rounds_per_hour == old.with_ramp(RAMP).rounds_per_hour == 100
    assert old.score_per_hour == pytest.approx(old.score)


def test_changing_tables_takes_five_minutes(in_tmp):
    leaving = {"strategy": "hi-lo", "ramp": RAMP, "leave_at": -1, "seed": 1}
    cutcard.simulate(rounds="200k", **leaving).save("run.cutcard")
    result = cutcard.load("run.cutcard")
    hours = result.rounds_dealt_per_hour / 210 + result.leavings_per_hour * 5 / 60
    assert (result.minutes_between_tables, hours) == (5, pytest.approx(1))
    assert result.score_per_hour == pytest.approx(result.score * result.rounds_dealt_per_hour / 100)
    unasked, asked = (
        cutcard.sessions(bankroll=1000, hours=1, sessions=20, **leaving, **minutes)
        for minutes in ({}, {"minutes_between_tables": 5})
    )
    assert unasked.mean_rounds == asked.mean_rounds < 150


def test_tactics_are_ranked_by_the_hour(cli, in_tmp):
    """Leaving at -1 has much the best SCORE, but spends two thirds of the time between tables."""
    grid = {"strategies": "hi-lo-i18", "ramps": [RAMP], "leave_at": [-1, -3], "rounds": "1M"}
    frame = cutcard.batch(grid | {"seed": 1}, "out")
    assert frame["score"][0] > 1.3 * frame["score"][1]
    assert frame["score_per_hour"][1] > 1.2 * frame["score_per_hour"][0]
    shown = " ".join(cli("show", "out").stdout.split())
    assert "better worse worth in SCORE per hour" in shown
    assert "point of leaving leave at -3 leave at -1" in shown
    assert "lack the tallies" not in shown
    cli("report", "out", "--out", "report.html")
    assert "The best of the 2 is “leave at -3”" in (in_tmp / "report.html").read_text("utf-8")


@pytest.mark.parametrize(("minutes", "leaves"), [(5, True), (60, False)])
def test_the_best_count_to_leave_at_is_none_where_leaving_does_not_pay(minutes, leaves, recwarn):
    bets = {"ramp": RAMP, "leave_at": "best", "minutes_between_tables": minutes}
    result = cutcard.simulate(None, "hi-lo-i18", "2M", 1, **bets)
    assert result.leave_at in ((-2, -3) if leaves else (None,))
    assert any("gains nothing" in str(note.message) for note in recwarn) != leaves


def test_a_loser_does_not_leave_merely_to_pass_the_time(recwarn):
    """By the hour, leaving after every round would lose least."""
    result = cutcard.simulate("6D H17 6:5", "hi-lo", "400k", 1, leave_at="best")
    hurried = cutcard.simulate(
        "6D H17 6:5", "hi-lo", "400k", 1, leave_at="best", minutes_between_tables=0
    )
    assert result.leave_at == hurried.leave_at
