"""What a search maximises and says, and how bets in units and in money are read."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning
from cutcard.betting.ramp import Ramp
from cutcard.betting.ramp_search import Ladder, RampSearch
from cutcard.betting.stakes import Stakes
from cutcard.results.best_ramp import are_precise
from cutcard.results.result import Result, priced_of
from cutcard.runs import tactics_search
from cutcard.statistics.pricing import price

IDLE = {"spread": "25-200", "sit_out": True, "bankroll": 30_000}


@pytest.fixture(scope="module")
def counted():
    return cutcard.simulate("6D H17 DAS LS RSA 83%", "hi-lo-i18", 10**8, seed=2, remove_luck=False)


@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
@pytest.mark.parametrize(
    ("wishes", "maximised", "risk", "words"),
    [
        ({"spread": 12}, "score", None, "the best SCORE: the most win for its risk"),
        ({"spread": "25-300", "bankroll": 5e4}, "score", math.exp(-2), "is within a 13.5% risk"),
        ({"spread": "25-300", "bankroll": 5000}, "safety", None, "The bankroll is too small"),
        ({"spread": 12, "bankroll": 5e4, "risk": 0.05}, "score", 0.05, "largest unit within a 5%"),
        ({"spread": "25-300", "bankroll": 3e4, "risk": 0.05}, "win", 0.05, "most win within a 5%"),
        ({"spread": "25-300", "bankroll": 900, "risk": 0.05}, "safety", None, "the least risk"),
        ({"spread": 1}, "win", None, "the least loss"),
    ],
)
def test_a_best_ramp_says_what_it_maximised(counted, in_tmp, wishes, maximised, risk, words):
    best = cutcard.best_ramp(counted, **wishes)
    best.save("best")
    for result in best, cutcard.load("best"):
        assert (result.to_dict()["maximised"], result.risk_limit) == (maximised, risk)
        assert words in repr(result)
    assert "maximised" not in best.with_ramp("0:1,2:3").to_dict()


def test_an_idle_bankroll_is_shown_the_ramp_that_wins_most(counted, cli, cli_json):
    best = cutcard.best_ramp(counted, **IDLE)
    bolder, every_round = best.alternative, cutcard.best_ramp(counted, "25-200")
    assert best.win_per_hour < every_round.win_per_hour < bolder.win_per_hour
    assert best.lifetime_ruin < bolder.lifetime_ruin <= bolder.risk_limit == math.exp(-4)
    assert bolder.ramp == cutcard.best_ramp(counted, **IDLE, kelly=0.5).ramp
    counted.save("run")
    flags = "--spread", "25-200", "--sit-out", "--bankroll", 30_000, "--out", "best"
    for command in ("ramp", "run", *flags), ("show", "best", "--rounds-per-hour", "auto"):
        assert bolder.ramp in cli(*command).stdout
        assert cli_json(*command)["alternative"] == bolder.to_dict(tables=False)


@pytest.mark.parametrize("bankroll", [None, 5000])
def test_a_bankroll_that_isnt_idle_has_no_alternative(counted, bankroll):
    best = cutcard.best_ramp(counted, **IDLE | {"bankroll": bankroll})
    assert best.alternative is None
    assert "idle" not in repr(best)


@pytest.mark.parametrize("bankroll", [30_000, 31_000, 33_000])
def test_no_ramp_in_whole_chips_wins_more_within_the_risk(counted, bankroll):
    """Against every rising ramp from 25 to 400 that is at its top by a count of 10."""
    table = counted.by_count
    weights = {"mean": table["ev"], "square": table["variance"] + table["ev"] ** 2}
    by_step = table[["frequency"]].assign(**weights).eval("m=frequency*mean\ns=frequency*square")
    mean, square = by_step.groupby(table["count"].clip(0, 10))[["m", "s"]].sum().to_numpy().T
    steps = itertools.chain.from_iterable(itertools.combinations_with_replacement(range(1, 17), 9))
    bets = np.fromiter(steps, np.int16).reshape(-1, 9)
    ev = mean[0] + bets @ mean[1:10] + 16 * mean[10]
    variance = square[0] + bets**2 @ square[1:10] + 256 * square[10] - ev**2
    most = 2500 * ev[-2 * ev * bankroll / 25 / variance <= math.log(0.01)].max()
    best = cutcard.best_ramp(counted, "25-400", bankroll=bankroll, risk="1%")
    assert best.lifetime_ruin <= 0.01
    assert best.by_count["bet"].is_monotonic_increasing
    assert best.win_per_hour > 0.995 * most  # which also chases this run's luck at each count


def test_a_count_tagged_the_other_way_round_wins_as_much(counted):
    run = priced_of(counted).run
    flipped = {name: getattr(run.tally, name)[::-1] for name in ("moments", "histogram")}
    mirrored = Result(replace(run, tally=replace(run.tally, **flipped)), Stakes())
    ours, theirs = (
        cutcard.best_ramp(result, "25-400", bankroll=30_000, risk=0.01)
        for result in (counted, mirrored)
    )
    assert theirs.win_per_hour == pytest.approx(ours.win_per_hour)


def test_a_bet_goes_to_the_nearest_that_the_chips_allow():
    ladder = Ladder(step=25 / 15, spread=110 / 15, sit_out=True)
    wanted = np.array([7, 8, 19, 21, 37, 38, 500])
    found = 15 * ladder.bets(ladder.nearest(wanted / 15))
    assert found == pytest.approx([0, 15, 15, 25, 25, 50, 100])


def test_a_precision_with_a_spread_seldom_searches_and_stops_when_it_is_met(monkeypatch):
    searches, search = [], RampSearch.best
    monkeypatch.setattr(
        RampSearch, "best", lambda *args: searches.append(args[2:]) or search(*args)
    )
    runs = [
        cutcard.compare(
            ["hi-lo+top0"], precision="0.01%", spread=12, seed=1, workers=workers
        ).results[0]
        for workers in (1, 2)
    ]
    assert runs[0].shoes == runs[1].shoes
    assert 0.00009 < priced_of(runs[0]).figures["advantage"].margin <= 0.0001
    assert searches.count((False,)) <= 2 * 4


@pytest.mark.parametrize("ramp", [None, "0:1,2:8"])
def test_the_shortcuts_of_a_precision_check_change_no_answer(counted, ramp):
    run, stakes = priced_of(counted).run, Stakes.checked(ramp)
    margin = price(run, stakes)["house_edge"].margin
    assert are_precise([run], [[stakes]], margin)
    assert not are_precise([run], [[stakes]], 0.999 * margin)


def test_a_batch_to_a_precision_with_a_spread_resumes_to_the_same_shoe(in_tmp):
    grid = {"strategies": ["hi-lo+top0"], "spreads": ["10-80"], "seed": 1, "precision": "0.02%"}
    cutcard.batch(grid | {"precision": "0.03%"}, "out")
    assert cutcard.batch(grid, "out")["shoes"].equals(cutcard.batch(grid)["shoes"])


@pytest.fixture
def impatient(monkeypatch):
    """A run is judged hopeless after a tenth of the usual rounds."""
    monkeypatch.setattr("cutcard.runs.driver.SETTLED_ROUNDS", 10**6)
    monkeypatch.setattr("cutcard.runs.driver._HOPELESS_ROUNDS", 10**7)


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize(
    ("precision", "ramp", "fault"),
    [("0.01%", "0:0,9:1", r"about 3e\+13 rounds"), ("10%", "0:0,20:1", "Too few bets")],
)
def test_a_precision_out_of_reach_is_refused(precision, ramp, fault):
    with pytest.raises(CutcardError, match=fault):
        cutcard.simulate(
            "6D DAS 50%", "hi-lo", seed=2, precision=precision, ramp=ramp, remove_luck=False
        )


@pytest.mark.usefixtures("impatient")
def test_a_precision_that_will_take_long_says_so():
    """The suite turns the note into an error, which ends the run."""
    with pytest.raises(cutcard.CutcardWarning, match=r"will take about \de\+1\d rounds"):
        cutcard.simulate("6D DAS 50%", "hi-lo", seed=2, precision="0.002%", ramp="0:0,9:1")


@pytest.mark.parametrize("ramp", ["0:1,2:$100", "0:$25,2:4", {0: 1, 2: "100$"}])
def test_a_bet_with_no_sign_beside_money_is_in_units(counted, ramp):
    assert counted.with_ramp(ramp, unit=25).ramp == "0:$25,2:$100"
    assert counted.with_ramp(None, unit=25).with_ramp(ramp).ramp == "0:$25,2:$100"


def test_a_series_of_bets_in_money_sets_the_unit(counted):
    assert counted.with_ramp(pd.Series({0: "$25", 2: "$100"})).unit == 25


def test_every_command_reads_a_mixed_ramp_alike(cli_json):
    flags = "--strategy", "hi-lo", "--ramp", "0:1,2:$100", "--unit", 25, "--rounds", 100
    assert cli_json("run", *flags)["ramp"] == "0:$25,2:$100"
    assert cli_json("sessions", *flags, "--bankroll", 900, "--sessions", 9)["min_bet"] == 25
    grid = {"strategies": ["hi-lo"], "ramps": ["0:1,2:$100"], "unit": 25, "rounds": 100}
    assert cutcard.batch(grid)["ramp"][0] == "0:$25,2:$100"


@pytest.mark.parametrize(
    ("ramp", "unit", "read"),
    [("0:1,2:$100", None, "0:$1,2:$100"), ("0:$25,2:100", 25, "0:$25,2:$2500")],
)
def test_a_mixed_ramp_that_could_mean_otherwise_says_how_it_was_read(ramp, unit, read):
    with pytest.warns(CutcardWarning) as caught:
        assert str(Stakes.checked(ramp, unit).ramp) == read
    assert read in str(caught[0].message)


def test_sitting_out_needs_no_currency_sign():
    assert Stakes.checked("0:0,2:$100").ramp == Ramp.parse("0:$0,2:$100")


@pytest.mark.parametrize(
    ("spread", "unit", "read"),
    [
        ("1-$200", 25, (8, 25)),
        ("$200", 25, (8, 25)),
        ("1-8", 25, (8, 25)),
        ("25-$200", None, (8, 25)),
        ("$1-$8", None, (8, 1)),
    ],
)
def test_a_spread_may_mix_units_and_money(spread, unit, read):
    search = RampSearch.checked(spread, Stakes.checked(unit=unit))
    assert (search.spread, search.stakes.given_unit) == read


@pytest.mark.parametrize(
    ("spread", "unit", "fault"),
    [("1-$200", None, "needs a unit"), ("$200", None, "needs a unit"), ("$1-$8", 25, "sets the")],
)
def test_a_spread_whose_money_is_unclear_is_refused(spread, unit, fault):
    with pytest.raises(CutcardError, match=fault):
        RampSearch.checked(spread, Stakes.checked(unit=unit))


def test_a_ramp_for_cover_is_chosen_on_other_shoes_than_it_is_judged_on(monkeypatch):
    seeds, driver = [], tactics_search.Driver
    monkeypatch.setattr(
        tactics_search, "Driver", lambda plan, *rest: seeds.append(plan.seed) or driver(plan, *rest)
    )
    cutcard.simulate(
        "1D 75%", "hi-lo+top0", 1000, 5, spread=8, cover="at-most-double", remove_luck=False
    )
    assert seeds
    assert 5 not in seeds


@pytest.mark.parametrize("side_bet", ["21+3", "lucky-ladies"])
def test_sitting_out_allows_for_a_side_bet_and_does_not_chase_its_luck(side_bet):
    """A short run's ramp is judged by a longer one, against the best count to start a flat bet."""
    game = {"rules": "2D S17 DAS 70%", "strategy": "hi-lo-i18", "side_bet": side_bet}
    long, short = (cutcard.simulate(**game, rounds=size, seed=int(size)) for size in (1e6, 1e5))
    flat = max(long.with_ramp({count - 1: 0, count: 12}).score for count in range(2, 9))
    assert long.with_ramp(cutcard.best_ramp(short, 12, sit_out=True).ramp).score > 0.8 * flat
