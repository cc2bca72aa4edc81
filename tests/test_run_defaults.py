"""What a run does unasked: it removes luck, stops by itself, and prices its hours honestly."""

import pytest

import cutcard
from cutcard.results import precision

RAMP = "0:1,1:2,2:4,3:8,4:12"


def margin(result):
    low, high = result.interval("house_edge")
    return (high - low) / 2


@pytest.fixture
def little_work(monkeypatch):
    monkeypatch.setattr(precision, "_MOST_WORK", 10**7)
    monkeypatch.setattr(precision, "_FEWEST_ROUNDS", 10**5)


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
    [{"detail": True}, {"side_bet": "21+3"}, {"strategy": "hi-lo", "spread": 8, "spots": 2}],
)
def test_a_slow_question_stops_by_its_work_and_at_the_same_shoe_on_any_workers(
    question, little_work
):
    one, three = (cutcard.simulate(seed=1, workers=count, **question) for count in (1, 3))
    assert (one.shoes, one.ev) == (three.shoes, three.ev)
    assert 10**5 < one.rounds < 2 * 10**6


def test_the_strategies_of_a_comparison_share_the_work(little_work):
    rivals = ["basic", "never-split", "never-double", "always-insure"]
    alone, together = cutcard.simulate(seed=1), cutcard.compare(rivals, seed=1)
    assert together["rounds"].max() < alone.rounds / 2
    assert together["distinguishable"][1:].all()
