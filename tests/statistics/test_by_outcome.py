"""The kinds of round share out a run's EV and variance."""

from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import cutcard

COUNTER = {"strategy": "hi-lo-i18", "ramp": "0:1,2:4"}


def watchful(hand):
    return hand.basic


@pytest.mark.parametrize(
    "options",
    [
        {"remove_luck": False},
        COUNTER | {"spots": 3},
        COUNTER | {"ramp": "0:0,1:1,2:2x5", "leave_at": -2},
        COUNTER | {"cover": "raise-after-win", "side_bet": "21+3"},
        {"strategy": cutcard.Strategy(watchful, live=True), "spots": 2, "rounds": 2000},
    ],
)
def test_the_shares_add_up(options, in_tmp):
    cutcard.simulate(**{"rounds": "50k"} | options, seed=1, detail=True).save("run.cutcard")
    result = cutcard.load("run.cutcard")
    sums = result.by_outcome[["frequency", "ev_share", "variance_share"]].sum()
    assert sums.tolist() == pytest.approx([1, result.ev, result.variance])
    assert [row["ev_share"] for row in result.to_dict()["by_outcome"]] == [
        *result.by_outcome["ev_share"]
    ]


def test_a_natural_and_a_surrender_are_worth_what_they_pay():
    result = cutcard.simulate("6D LS BJwins", rounds="100k", seed=1, detail=True, remove_luck=False)
    table = result.by_outcome.set_index("outcome")
    for kind, pay in ("natural", 1.5), ("surrendered", -0.5):
        often, ev, variance = table.loc[kind, ["frequency", "ev_share", "variance_share"]]
        assert (ev, variance) == pytest.approx((often * pay, often * pay * (pay - result.ev)))
    assert "Each kind of round adds" in repr(result)
    evs, variances = cutcard.plots.by_outcome(result, ax=Figure().subplots()).child_axes
    assert sum(bar.get_width() for bar in evs.patches) == pytest.approx(100 * result.ev)
    assert sum(bar.get_width() for bar in variances.patches) == pytest.approx(result.variance)


def test_the_errors_match_the_spread_between_seeds():
    seeds, names = 40, ["frequency", "ev_share", "variance_share"]
    runs = (cutcard.simulate(**COUNTER, rounds="40k", seed=s, detail=True) for s in range(seeds))
    tables = [run.by_outcome for run in runs]
    spreads = np.std([table[names] for table in tables], axis=0, ddof=1)
    errors = np.mean([table[[f"{name}_se" for name in names]] for table in tables], axis=0)
    assert np.abs(np.log(errors / spreads)).max() < 4 / np.sqrt(2 * seeds)


def test_an_old_run_says_that_it_lacks_them():
    old = cutcard.load(Path(__file__).parents[1] / "data/format-1/run.cutcard")
    with pytest.raises(cutcard.ResultError, match=r"before cutcard 2\.0"):
        _ = old.by_outcome
    assert "by_outcome" not in old.to_dict()
