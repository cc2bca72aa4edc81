"""The ends of a session with quitting points, against what must hold of any way of stopping."""

import itertools
import math

import pytest

import cutcard
from cutcard.betting.quitting import QuitPoints, Rebate, Session
from cutcard.betting.trip_risk import Leg
from cutcard.results.result import priced_of


@pytest.mark.parametrize(
    "options",
    [{"rules": "6D 6:5"}, {"strategy": "hi-lo", "ramp": "0:1,2:3.3,4:12", "leave_at": -1}],
)
@pytest.mark.parametrize("rounds", [1, 40, 100_000])
def test_the_mean_result_is_the_ev_of_the_rounds_that_were_played(options, rounds):
    """This is Wald's identity. It fails if the grid leaks, or if its weights grow."""
    run = cutcard.simulate(rounds="200k", seed=1, **options)
    session = Session(Leg.of(priced_of(run), rounds), Rebate())
    for points in itertools.product([0.001, 0.5, 1, 7.3, 200, math.inf], repeat=2):
        ends = session.ends(QuitPoints(*points))
        assert 1 - 1e-6 <= ends.mean_rounds <= rounds * (1 + 1e-6)
        assert ends.mean == pytest.approx(run.ev * ends.mean_rounds, rel=1e-3)


def test_no_more_is_refunded_than_the_purse_could_lose():
    leg = Leg.of(priced_of(cutcard.simulate(rounds="200k", seed=1)), 1000)
    ends = Session(leg, Rebate(0.5), purse=10).ends(QuitPoints())
    assert ends.rebates.max() == 5
    assert ends.mean == Session(leg, Rebate(0.5), purse=10).ends(QuitPoints(stop_loss=50)).mean


def test_a_session_ends_when_the_purse_has_less_than_a_bet():
    leg = Leg.of(priced_of(cutcard.simulate(rounds="200k", seed=1)), 1000)
    broke = Session(leg, Rebate(), purse=10).ends(QuitPoints())
    stopped = Session(leg, Rebate()).ends(QuitPoints(stop_loss=9.5))
    assert broke.mean_rounds == pytest.approx(stopped.mean_rounds, rel=0.01)


def test_the_variance_is_of_results_with_their_rebates():
    run = cutcard.simulate(rounds="200k", seed=1, remove_luck=False)
    ends = Session(Leg.of(priced_of(run), 1), Rebate(1)).ends(QuitPoints(0.1, 0.1))
    kept, chances = run.distribution["net"].clip(lower=0), run.distribution["frequency"]
    assert ends.variance == pytest.approx(kept**2 @ chances - (kept @ chances) ** 2, rel=1e-3)
