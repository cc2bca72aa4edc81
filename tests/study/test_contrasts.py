"""Differences between any two jobs, what each factor is worth, and the best of many."""

import math
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard.plots.inputs import study_in
from cutcard.reports.report import findings
from cutcard.statistics.estimate import Estimate
from cutcard.statistics.measures import EV
from cutcard.study.contrasts import contest, margin_among, mean_gap, worths
from cutcard.study.text import UNPAIRED

SAMPLE = Path(__file__).parents[1] / "data" / "format-1" / "batch"
RESPLITS = {"rules": "6D DAS", "cross": [["", "RSA"]], "strategies": ["basic", "always-insure"]}


def worth_of(frame, factor):
    jobs = study_in(frame, "test")
    return next(worth for worth in worths(jobs, jobs.judged_by) if worth.factor == factor)


@pytest.fixture(scope="module")
def resplits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    return folder, cutcard.batch(
        RESPLITS | {"rounds": "5M", "seed": 1, "remove_luck": False}, folder
    )


@pytest.fixture(scope="module")
def payouts():
    cross = [["1D", "8D"], ["S17", "H17"], ["3:2", "6:5"]]
    strategies = ["basic", cutcard.Strategy(name="twin"), "always-insure"]
    return cutcard.batch(
        {"cross": cross, "strategies": strategies, "rounds": "2M", "seed": 1, "remove_luck": False}
    )


def test_a_worths_interval_is_as_wide_as_its_spread_over_seeds():
    grid, seeds = RESPLITS | {"penetrations": "CSM", "rounds": "200k", "remove_luck": False}, 60
    found = [
        worth_of(cutcard.batch(grid | {"seed": seed}), "resplit_aces") for seed in range(seeds)
    ]
    gaps = np.array([each.gap.value * (1 if each.best.label == "RSA" else -1) for each in found])
    se = np.sqrt(np.mean([(each.gap.margin / 1.96) ** 2 for each in found]))
    assert gaps.std(ddof=1) == pytest.approx(se, rel=3 / math.sqrt(2 * seeds))
    exact = cutcard.edge("6D DAS") - cutcard.edge("6D DAS RSA")
    assert gaps.mean() == pytest.approx(exact, abs=3 * se / math.sqrt(seeds))


@pytest.fixture(scope="module")
def tables():
    played = {"rounds": "20k", "remove_luck": False, "workers": 1}
    return [cutcard.compare(["basic", "never-split"], seed=n, **played) for n in range(40)]


@pytest.mark.parametrize("risk", ["sd", "variance"])
def test_a_difference_in_risk_is_as_wide_as_its_spread_over_seeds(risk, tables):
    gaps, errors = (
        np.array([table[f"{risk}_difference{end}"][1] for table in tables]) for end in ("", "_se")
    )
    assert gaps == pytest.approx([table[risk][1] - table[risk][0] for table in tables])
    assert gaps.std(ddof=1) == pytest.approx(errors.mean(), rel=3 / math.sqrt(2 * len(tables)))
    worth = tables[0].factors(risk).loc["strategy"]
    assert (worth["best"], worth["worth"]) == ("never-split", pytest.approx(-gaps[0]))


def test_tables_are_paired_however_the_batch_is_come_by(resplits):
    folder, frame = resplits
    gap = worth_of(frame, "resplit_aces").gap
    assert gap.is_clear
    assert 4 * gap.margin < 1.96 * math.hypot(frame.ev_se[0], frame.ev_se[2])
    halves = [pickle.loads(pickle.dumps(frame[2:])), cutcard.load(folder)[:2]]
    for same in (
        cutcard.load(folder),
        frame.sort_values("ev", ignore_index=True).replace({"basic": "mine"}),
        pd.concat(halves),
        pd.concat([frame, frame]),
    ):
        assert worth_of(same, "resplit_aces").gap == pytest.approx(gap)


def test_rows_that_cant_be_paired_say_so_and_claim_no_more_than_one_pair_can(resplits, cli):
    folder, frame = resplits
    shutil.copytree(folder, "copy")
    Path("copy", frame["file"][0]).write_bytes(b"PK")
    alone = 1.96 * math.hypot(frame.ev_se[0], frame.ev_se[2])
    for bare in cutcard.load("copy"), pd.read_csv(folder / "results.csv"):
        assert worth_of(bare, "resplit_aces").gap.margin > 0.5 * alone
        assert findings(study_in(bare, "test"))[-1] == UNPAIRED
        # Their rows still pair each strategy with the baseline.
        paired = 1.96 * frame.difference_se[1::2].mean()
        assert worth_of(bare, "strategy").gap.margin == pytest.approx(paired, rel=0.01)
    assert "lack the tallies" in cli("show", "copy").stdout
    assert "lack the tallies" not in cli("show", folder).stdout


def test_a_format_1_folder_is_paired_and_gains_its_baseline():
    frame = cutcard.load(SAMPLE)
    assert frame["baseline"].tolist() == ["printed", "printed"]
    jobs = study_in(frame, "test")
    first, second = jobs.rows
    assert (first.is_paired, second.is_paired) == (True, True)
    gap = second.figure(EV) - first.figure(EV)
    assert gap.observed_se == pytest.approx(frame["difference_se"][1])


def test_the_headline_gives_the_largest_factor_first_and_no_false_winner(payouts):
    jobs = study_in(payouts, "test")
    found = worths(jobs, jobs.judged_by)
    assert [each.factor for each in found] == ["blackjack_pays", "decks", "strategy", "hit_soft_17"]
    by_payout = payouts.groupby("blackjack_pays").ev.mean()
    assert found[0].gap.value == pytest.approx(by_payout[1.5] - by_payout[1.2])
    factors, best = findings(jobs)
    assert factors.startswith("What matters most is the blackjack payout: 6:5 costs 1.3")
    assert best.startswith("No clear winner among the 24: “basic, 1D S17 3:2” can't be told apart")


def test_a_factor_that_never_changes_alone_is_named_and_not_valued(payouts):
    tangled = payouts[(payouts.decks == 1) == payouts.hit_soft_17]
    said = findings(study_in(tangled, "test"))[0]
    assert said.endswith("differ in one alone: number of decks and soft 17 rule.")


def test_the_best_of_many_keeps_its_interval_honest():
    draw, trials, many = np.random.default_rng(1), 400, 20
    plain = allowed = 0
    for groups in draw.normal(size=(trials, many, 40)):
        best = max(groups, key=sum)
        estimate = Estimate(best.sum(), best - best.mean(), len(best))
        plain += estimate.value > estimate.margin
        allowed += estimate.value > margin_among(estimate, many)
    assert plain > 0.3 * trials
    assert allowed < 0.025 * trials + 3 * math.sqrt(0.025 * trials)


def test_each_lead_allows_for_all_the_others(payouts):
    jobs = study_in(payouts, "test")
    best, leads = contest(jobs)
    last, lead = leads.popitem()
    widening = lead.margin / mean_gap(jobs, [(best, last)], EV).margin
    assert widening == pytest.approx(3.065 / 1.96, rel=0.01)  # the normal point of 0.025 / 23


@pytest.fixture(scope="module")
def counts():
    grid = {
        "rules": "1D S17 75%",
        "strategies": ["basic", "hi-lo", "zen"],
        "rounds": "2M",
        "seed": 1,
    }
    return cutcard.batch(grid | {"ramps": ["0:1,2:4", "0:1,2:8"]})


def test_a_flat_player_stands_beside_a_counter_at_each_ramp(counts):
    worth = worth_of(counts, "strategy")
    assert worth.worst.label == "basic"
    best = counts.score[counts.strategy == worth.best.label]
    basic = 1e6 * (max(counts.ev[0], 0) / counts.sd[0]) ** 2
    assert (worth.least, worth.most) == pytest.approx((best.min() - basic, best.max() - basic))


def test_one_measure_judges_a_batch_everywhere(counts, in_tmp):
    for rows, measure, other in (counts, "SCORE", "EV"), (counts[:2], "EV", "SCORE"):
        cutcard.report(rows, "page.html")
        page = Path("page.html").read_text(encoding="utf-8")
        for words in "difference in", "Ranked by", "Against basic by":
            assert f"{words} {measure}" in page
            assert f"{words} {other}" not in page
        assert ("points of SCORE" in page) == (measure == "SCORE")


def test_a_job_with_too_few_bets_for_an_error_is_never_the_best(counts):
    lucky = counts[-1:].assign(strategy="lucky", ev=1.0, ev_se=math.nan, score=1e6)
    *said, left_out = findings(study_in(pd.concat([counts, lucky]), "test"))
    assert said == findings(study_in(counts, "test"))
    assert left_out == "That leaves out 1 job with too few bets to judge."


QUICK = {"rounds": 20_000, "seed": 1, "remove_luck": False, "workers": 1}


def test_the_jobs_of_each_seed_are_set_against_each_other_however_they_are_sorted():
    frame = cutcard.batch(cross=[["6D"], ["3:2", "6:5"]], **QUICK | {"seed": [1, 2, 3]})
    pd.testing.assert_frame_equal(frame.iloc[[0, 3, 4, 5, 2, 1]].factors(), frame.factors())


def test_a_run_that_is_priced_at_two_paces_stays_paired():
    frame = cutcard.batch(
        rules="2D 2:1", strategy="hi-lo", ramp="0:1,2:8", rounds_per_hour=[50, 100], **QUICK
    )
    pace = frame.factors().loc["rounds_per_hour"]
    assert pace["paired"]
    assert pace["margin"] < 2.5 * frame["score_per_hour_se"][0]


def test_a_comparisons_table_and_its_verdict_give_one_margin():
    """With so few large bets, the margin is more than the usual number of standard errors."""
    options = {"rules": "2D 70%", "rounds": 20_000, "seed": 1, "ramp": "0:1,5:12"}
    frame = cutcard.compare(["hi-lo", "hi-lo-i18"], **options)
    text = repr(cutcard.describe(frame))
    assert text.count(re.search(r"by [\d.]+ (± [\d.]+)", " ".join(text.split()))[1]) == 2
