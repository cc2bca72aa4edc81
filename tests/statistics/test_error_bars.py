"""The intervals cover a known value as often as they claim."""

import math
from dataclasses import replace

import numpy as np
import pytest

import cutcard
from cutcard.bankroll import result as figures
from cutcard.bankroll.result import played_of
from cutcard.betting.stakes import Stakes
from cutcard.engine.backend import play_span
from cutcard.results.result import Result, priced_of
from cutcard.runs.planning import plan_for, unplayed_runs
from cutcard.spec.conditions import Conditions
from cutcard.statistics import breakdowns
from cutcard.statistics.estimate import Estimate, student_95
from cutcard.tally import Tally

SEEDS = 500


def difference(result, baseline):
    return priced_of(result).figures["ev"] - priced_of(baseline).figures["ev"]


def many_runs(rules, names, shoes, ramp=None, detail=False, seeds=SEEDS, spots=1):
    """For each seed, each strategy's result. It is `compare` without its set-up each time."""
    conditions = Conditions.checked(rules, detail=detail, spots=spots)
    strategies = list(map(cutcard.load_strategy, names))
    plan, stakes = plan_for(conditions, strategies, 0), Stakes.checked(ramp)
    runs = unplayed_runs(conditions, strategies, plan)
    for seed in range(seeds):
        tallies = play_span(replace(plan, seed=seed), 0, shoes)
        yield [Result(replace(r, tally=t), stakes) for r, t in zip(runs, tallies, strict=True)]


def assert_covers(intervals, truth):
    covered = np.mean([low <= truth <= high for low, high in intervals])
    assert abs(covered - 0.95) < 3.5 * math.sqrt(0.95 * 0.05 / SEEDS)


def assert_covers_at_least(intervals, truth):
    """With few events an interval can't be exact, so it errs on the wide side."""
    covered = [low <= truth <= high for low, high in intervals]
    assert np.mean(covered) > 0.95 - 3.5 * math.sqrt(0.95 * 0.05 / len(covered))


def assert_errors_match_the_spread(values, errors):
    ratio = np.std(values, ddof=1) / np.sqrt(np.mean(np.square(errors)))
    assert abs(ratio - 1) < 4 / math.sqrt(2 * SEEDS)


def assert_rows_have_true_errors(tables, label, *names):
    """Of each table, the row that has the values in `label`."""
    rows = [row for table in tables for row in table if label.items() <= row.items()]
    assert len(rows) == SEEDS
    for name in names:
        values, errors = ([row[key] for row in rows] for key in (name, f"{name}_se"))
        assert_errors_match_the_spread(values, errors)


@pytest.mark.parametrize("shoes", [5, 1200])
def test_intervals_cover_the_exact_edge(shoes):
    results = [result for (result,) in many_runs("6D DAS CSM", ["basic"], shoes)]
    assert_covers([result.interval("house_edge") for result in results], cutcard.edge("6D DAS"))


def test_paired_intervals_cover_the_exact_difference():
    names = ["basic", "never-double"]
    gaps = [difference(b, a) for a, b in many_runs("2D CSM", names, 200)]
    truth = cutcard.edge("2D", names[0]) - cutcard.edge("2D", names[1])
    assert_covers([(gap.value - gap.margin, gap.value + gap.margin) for gap in gaps], truth)


def test_errors_respect_the_dependence_between_rounds_of_a_shoe():
    results = [result for (result,) in many_runs("6D 90%", ["hi-lo"], 200, "0:1,2:10")]
    for name in "ev", "sd", "variance", "average_bet", "advantage":
        values, errors = ([getattr(r, key) for r in results] for key in (name, f"{name}_se"))
        assert_errors_match_the_spread(values, errors)
    nets = [breakdowns.distribution(each.run, each.bets) for each in map(priced_of, results)]
    assert_rows_have_true_errors(nets, {"net": 10}, "frequency")
    counts = [breakdowns.by_count(each.run, each.bets) for each in map(priced_of, results)]
    assert_rows_have_true_errors(counts, {"count": 2}, "frequency", "ev", "variance")
    priced = map(priced_of, results)
    early = [breakdowns.history(each.run, each.bets, each.figures)[2:3] for each in priced]
    assert_rows_have_true_errors(early, {}, "ev")
    # High counts come in runs, so treating rounds as independent would be far too sure.
    bets = results[0].by_count
    spread = np.sqrt((bets["frequency"] * (bets["bet"] - results[0].average_bet) ** 2).sum())
    assert results[0].average_bet_se > 2 * spread / math.sqrt(results[0].rounds)


def test_errors_of_the_detailed_tables():
    runs = [priced_of(result).run for (result,) in many_runs("6D DAS", ["basic"], 400, detail=True)]
    assert_rows_have_true_errors(map(breakdowns.events, runs), {"event": "double"}, "frequency")
    hands = map(breakdowns.by_hand, runs)
    assert_rows_have_true_errors(hands, {"hand": "hard 11", "upcard": "T"}, "ev")


def test_errors_of_events_hold_for_a_hundred_billion_hands():
    """Every sum is multiplied alike, so the stretches of shoes differ just as much as before."""
    run = priced_of(cutcard.simulate(rounds="1M", seed=1, detail=True, remove_luck=False)).run
    arrays = {name: array * 10**5 for name, array in run.tally.arrays.items()}
    long_run = replace(run, tally=Tally.of(run.tally.shoes, arrays))
    for short, long in zip(breakdowns.events(run), breakdowns.events(long_run), strict=True):
        assert long["frequency_se"] == pytest.approx(short["frequency_se"], rel=0.25)


def test_intervals_of_events_allow_for_streaks_and_a_shared_upcard():
    runs = many_runs("6D DAS LS 75%", ["hi-lo-i18"], 300, detail=True, seeds=200, spots=3)
    tables = [breakdowns.events(priced_of(result).run) for (result,) in runs]
    for rows in zip(*tables, strict=True):
        shares, errors = np.transpose([(row["frequency"], row["frequency_se"]) for row in rows])
        assert_covers_at_least(
            zip(shares - 1.96 * errors, shares + 1.96 * errors, strict=True), shares.mean()
        )
        assert np.median(errors) < 1.5 * shares.std()


def test_intervals_near_break_even_allow_for_an_edge_and_for_none():
    game = "6D DAS LS 75%", "hi-lo"
    truth = cutcard.simulate(*game, "3M", SEEDS, ramp="0:1,2:4", bankroll=2000, remove_luck=True)
    runs = many_runs(game[0], game[1:], 500, "0:1,2:4", seeds=120)
    results = [result.with_ramp(result.ramp, bankroll=2000) for (result,) in runs]
    assert truth.score > 0
    assert np.mean([result.score == 0 for result in results]) > 0.2
    for name in "score", "n0", "lifetime_ruin":
        assert_covers_at_least([result.interval(name) for result in results], getattr(truth, name))


def test_errors_of_sessions():
    """Sessions are independent, so parts of one run stand for runs with other seeds."""
    size = 400
    whole = played_of(cutcard.sessions(rounds=60, seed=1, bankroll=12, sessions=size * SEEDS))
    parts = [replace(whole, sessions=part) for part in np.split(whole.sessions, SEEDS)]
    found, truth = list(map(figures.figures, parts)), figures.figures(whole)
    for name in "ruin", "behind", "mean_net", "advantage", "win_per_hour":
        values, errors, lows, highs = zip(*(each[name] for each in found), strict=True)
        assert_errors_match_the_spread(values, errors)
        assert_covers(zip(lows, highs, strict=True), truth[name].value)


@pytest.mark.parametrize("level", [0.05, 0.5])
def test_a_quantiles_interval_covers_it(level):
    samples = np.sort(np.random.default_rng(1).random((SEEDS, 4000)))
    values, errors, lows, highs = zip(*(figures._quantile(s, level) for s in samples), strict=True)
    assert_errors_match_the_spread(values, errors)
    assert_covers(zip(lows, highs, strict=True), level)


def test_pairing_shrinks_the_error_of_insurance_more_than_five_times():
    frame = cutcard.compare(["basic", "always-insure"], rounds=10**6, seed=1, remove_luck=False)
    assert 5 * frame.loc[1, "difference_se"] < math.hypot(*frame["ev_se"])


def test_errors_of_derived_figures_follow_from_that_of_ev():
    result = cutcard.simulate(
        None, "hi-lo", 2 * 10**7, 1, ramp="0:1,2:12", unit=5, bankroll=5000, remove_luck=False
    )
    relative = result.ev_se / result.ev
    assert result.score_se / result.score == pytest.approx(2 * relative, rel=0.02)
    assert result.n0_se / result.n0 == pytest.approx(2 * relative, rel=0.02)
    assert result.win_per_hour_se == pytest.approx(5 * result.rounds_per_hour * result.ev_se)
    ruin = result.lifetime_ruin
    assert result.lifetime_ruin_se == pytest.approx(-ruin * math.log(ruin) * relative, rel=0.02)
    at_the_ends = np.array(result.interval("ev")) / result.ev
    assert result.interval("score") == pytest.approx(result.score * at_the_ends**2, rel=0.01)
    assert result.interval("lifetime_ruin") == pytest.approx(ruin ** at_the_ends[::-1], rel=0.01)


def test_hourly_figures_are_those_of_so_many_independent_rounds():
    result = cutcard.simulate(rounds=10**5, seed=1, unit=5, rounds_per_hour=64, remove_luck=False)
    assert (result.win_per_hour, result.sd_per_hour, result.sd_per_100) == pytest.approx(
        (320 * result.ev, 40 * result.sd, 50 * result.sd)
    )
    played = cutcard.sessions(hours=2, rounds_per_hour=64, bankroll=1000, seed=1, sessions=100)
    assert played.win_per_hour == pytest.approx(played.mean_net / 2)


@pytest.mark.parametrize(
    ("freedom", "tabulated"), [(1, 12.706), (2, 4.303), (3, 3.182), (10, 2.228), (1000, 1.962)]
)
def test_students_t(freedom, tabulated):
    assert student_95(freedom) == pytest.approx(tabulated, rel=0.002)


def test_one_shoe_has_no_error_bar():
    result = cutcard.simulate(rounds=1, seed=1, remove_luck=False)
    assert math.isnan(result.ev_se)
    assert "Too few rounds" in repr(result)


def mean_of(sample):
    return Estimate.total(sample, len(sample)) / Estimate.total(np.ones(len(sample)), len(sample))


def test_ordinary_intervals_are_the_textbook_ones():
    result = cutcard.simulate(
        None, "hi-lo", 10**6, 1, ramp="0:1,1:2,2:4,3:8,4:12", remove_luck=False
    )
    figures = priced_of(result).figures
    assert all(figure.se == figure.observed_se for figure in figures.values())
    assert figures["advantage"].margin == result.advantage_se * student_95(1023)


@pytest.mark.parametrize("events", [1, 3, 6])
def test_an_error_made_by_a_few_groups_has_that_few_degrees_of_freedom(events):
    mean = mean_of(np.arange(1024) < events)
    assert mean.margin == mean.observed_se * student_95(events)


def test_intervals_of_a_long_tailed_mean_cover_it():
    samples = np.random.default_rng(1).gamma(0.01, 100, (4 * SEEDS, 1024))
    means = list(map(mean_of, samples))
    assert np.mean([abs(mean.value - 1) < 1.96 * mean.observed_se for mean in means]) < 0.92
    assert_covers_at_least([mean.interval for mean in means], 1)


def test_one_bet_has_no_error_bar_and_meets_no_precision():
    options = {"rules": "6D DAS 50%", "strategy": "hi-lo", "ramp": "0:0,9:1", "seed": 2}
    result = cutcard.simulate(**options, rounds=192_461, remove_luck=False)
    assert (round(result.average_bet * result.rounds), result.advantage) == (1, 1)
    assert result.summary[["se", "low", "high"]].isna().all(axis=None)
    assert "Too few rounds" in repr(result)
    precise = cutcard.simulate(**options, precision="10%", remove_luck=False)
    assert precise.average_bet * precise.rounds > 0.8 * (1.96 * 1.1 / 0.1) ** 2


def test_intervals_cover_when_a_rare_count_carries_a_huge_bet():
    """A run of 100 shoes sees that count about once, and usually never."""
    rules, ramp = "6D DAS 50%", "0:1,7:1000"
    truth = cutcard.simulate(rules, "hi-lo", 10**7, SEEDS, ramp=ramp, remove_luck=False)
    results = [result for (result,) in many_runs(rules, ["hi-lo"], 100, ramp, seeds=150)]
    for name in "advantage", "sd", "average_bet":
        assert_covers_at_least([result.interval(name) for result in results], getattr(truth, name))


@pytest.mark.parametrize("shoes", [20, 150])
def test_paired_intervals_cover_when_two_strategies_seldom_differ(shoes):
    rare = cutcard.Strategy(overrides=["stand pair A v 6"])
    gaps = [difference(b, a) for a, b in many_runs("infinite", ["basic", rare], shoes, seeds=200)]
    assert sum(gap.value == 0 for gap in gaps) > 20
    truth = cutcard.edge("infinite") - cutcard.edge("infinite", rare)
    assert_covers_at_least([gap.interval for gap in gaps], truth)


def test_a_strategy_differs_from_itself_by_exactly_nothing():
    twins = cutcard.compare(["hi-lo", "hi-lo"], rounds=10**4, seed=1, remove_luck=False)
    assert difference(*twins.results).interval == (0, 0)
    assert not twins[["difference", "difference_se", "distinguishable"]].any(axis=None)


def test_a_count_seen_in_a_few_shoes_takes_the_variance_of_the_whole_run():
    result = cutcard.simulate("8D 90%", "hi-lo", 700, 1, remove_luck=False)
    busiest = result.by_count.sort_values("rounds").iloc[-1]
    assert (result.shoes < 30, busiest["rounds"] > 100) == (True, True)
    assert busiest["ev_se"] == pytest.approx(result.sd / math.sqrt(busiest["rounds"]), rel=0.01)


def test_an_event_that_never_came_is_not_given_an_interval_of_nothing():
    shown = repr(cutcard.simulate("6D", rounds=200, seed=1, detail=True, remove_luck=False))
    assert ["surrender", "none"] in map(str.split, shown.splitlines())


def test_intervals_of_a_martingale_allow_for_the_ruin_that_hasnt_come():
    """Nearly every session wins, yet each bet has the edge of a flat one."""
    options = {"rounds": 100, "bankroll": 10**9, "betting": "martingale", "seed": 1}
    whole = played_of(cutcard.sessions("infinite", **options, sessions=200 * 300))
    parts = [replace(whole, sessions=part) for part in np.split(whole.sessions, 300)]
    found = list(map(figures.figures, parts))
    assert np.median([each["advantage"].value for each in found]) > 0.03
    assert_covers_at_least([each["advantage"][2:] for each in found], -cutcard.edge("infinite"))


@pytest.fixture(scope="module")
def one_shoe_runs():
    return [cutcard.simulate(rounds=1, seed=seed, remove_luck=False) for seed in range(40)]


def test_merged_runs_of_one_shoe_have_the_error_of_that_many_shoes(one_shoe_runs):
    merged = cutcard.merge(*one_shoe_runs)
    pulls = [(run.ev - merged.ev) * run.rounds / merged.rounds for run in one_shoe_runs]
    assert merged.ev_se == pytest.approx(np.std(pulls, ddof=1) * math.sqrt(40))
    halves = cutcard.merge(*one_shoe_runs[:20]), cutcard.merge(*one_shoe_runs[20:])
    assert cutcard.merge(*halves).ev_se == pytest.approx(merged.ev_se)


@pytest.mark.parametrize("last_rounds", [1, 60])
def test_short_runs_that_the_first_release_merged_say_why_they_have_no_error(
    one_shoe_runs, last_rounds, in_tmp
):
    """It added them group to group. A second group of one shoe made the error far too small."""
    first = priced_of(cutcard.simulate(rounds=last_rounds, seed=40, remove_luck=False))
    tally = sum((priced_of(run).run.tally for run in one_shoe_runs), first.run.tally)
    Result(replace(first.run, tally=tally, seeds=tuple(range(41))), first.stakes).save("old")
    old = cutcard.load("old")
    assert math.isnan(old.ev_se)
    assert "Merge the original runs again" in " ".join(repr(old).split())
