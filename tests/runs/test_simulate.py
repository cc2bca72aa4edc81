import math
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest
from llvmlite import binding

import cutcard
from cutcard.engine.backend import play_span
from cutcard.results.result import Result, priced_of
from cutcard.runs import driver
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions


def numbers(result):
    return result.to_dict() | {"seconds": None}


def test_a_seed_gives_the_same_result_on_any_number_of_workers():
    options = {"strategy": "hi-lo", "rounds": 20_000_000, "seed": 5, "ramp": "0:1,2:4"}
    one, three = (
        cutcard.simulate(**options, workers=workers, remove_luck=False) for workers in (1, 3)
    )
    assert numbers(one) == numbers(three)
    assert one.history.equals(three.history)
    assert cutcard.simulate(**options | {"seed": 6}, remove_luck=False).ev != one.ev


@pytest.mark.parametrize("processor", ["haswell", "generic"])
def test_a_seed_gives_the_same_result_on_any_processor(processor, tmp_path):
    if processor == "haswell" and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip("needs AVX2")
    options = {"strategy": "printed+hi-lo", "rounds": 10**6, "seed": 1, "ramp": "0:1,2:9"}
    options["remove_luck"] = False
    target = {
        "NUMBA_CPU_NAME": processor,
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    code = f"import cutcard; print(cutcard.simulate(**{options}).ev)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | target)
    assert float(printed) == cutcard.simulate(**options).ev


def test_a_run_with_no_seed_reports_the_one_it_drew():
    first, second = (cutcard.simulate(rounds=10_000, remove_luck=False) for _ in range(2))
    assert first.seed != second.seed
    assert numbers(cutcard.simulate(rounds=10_000, seed=first.seed, remove_luck=False)) == numbers(
        first
    )


@pytest.mark.parametrize("rounds", [1, 44, 45_000, 123_457, 9_000_001])
def test_a_run_ends_with_the_first_shoe_that_reaches_its_rounds(rounds):
    result = cutcard.simulate(rounds=rounds, seed=2, remove_luck=False)
    plan = plan_for(Conditions.checked(), [cutcard.Strategy()], 2)
    (last_shoe,) = play_span(plan, result.shoes - 1, result.shoes)
    assert result.rounds - last_shoe.rounds < rounds <= result.rounds


def test_a_wrong_guess_at_the_end_changes_nothing(monkeypatch):
    expected = numbers(cutcard.simulate(rounds=10**6, seed=2, remove_luck=False))
    monkeypatch.setattr(driver.Driver, "_short_of_end", lambda *_: 10**6)
    assert numbers(cutcard.simulate(rounds=10**6, seed=2, remove_luck=False)) == expected


def test_each_row_of_a_comparison_is_that_strategys_own_run():
    names, options = ["basic", "never-split", "hi-lo"], {"rounds": 2 * 10**6, "seed": 3}
    frame = cutcard.compare(names, **options, remove_luck=False)
    assert isinstance(frame, pd.DataFrame)
    assert frame["strategy"].tolist() == names
    for name, result in zip(names, frame.results, strict=True):
        assert numbers(result) == numbers(
            cutcard.simulate(strategy=name, **options, remove_luck=False)
        )
    assert frame["difference"].tolist() == (frame["ev"] - frame["ev"][0]).tolist()


def test_compare_says_when_two_cant_be_told_apart():
    names = ["basic", "never-surrender", "mimic-dealer", "basic"]
    frame = cutcard.compare(names, rounds=20_000, seed=1, remove_luck=False)
    assert frame["distinguishable"].tolist() == [False, False, True, False]
    assert ["can't be told apart" in verdict for verdict in frame.verdicts] == [True, False, True]
    assert frame["strategy"].is_unique


@pytest.mark.parametrize(("precision", "removed"), [(0.001, False), (0.00001, True)])
def test_precision_runs_until_the_interval_is_that_narrow_and_little_longer(precision, removed):
    options = {"precision": precision, "seed": 4, "remove_luck": removed}
    one, two = (cutcard.simulate(**options, workers=workers) for workers in (1, 2))
    low, high = one.interval("house_edge")
    assert 0.9 * precision < (high - low) / 2 <= precision
    assert numbers(one) == numbers(two)


def test_the_frames_agree_with_the_figures():
    result = cutcard.simulate(
        "6:5", "hi-lo+always-insure", 10**6, 1, ramp="0:0,1:1,3:2.5", spots=2, remove_luck=False
    )
    net, frequency = result.distribution["net"], result.distribution["frequency"]
    assert frequency.sum() == pytest.approx(1)
    assert (net * frequency).sum() == pytest.approx(result.ev)
    assert (net**2 * frequency).sum() - result.ev**2 == pytest.approx(result.variance)
    outcomes, counts = result.outcomes.set_index("outcome")["frequency"], result.by_count
    assert outcomes["won"] == pytest.approx(frequency[net > 0].sum())
    assert outcomes["sat out"] == pytest.approx(counts["frequency"][counts["count"] < 1].sum())
    assert 2 * (counts["frequency"] * counts["bet"]).sum() == pytest.approx(result.average_bet)
    assert result.house_edge == pytest.approx(-result.ev / result.average_bet)
    assert result.summary.loc["ev", "se"] == result.ev_se


def test_history_is_what_shorter_runs_would_have_found():
    result = cutcard.simulate(rounds=10**6, seed=1, remove_luck=False)
    history = result.history
    assert history.iloc[-1][["rounds", "ev"]].tolist() == [result.rounds, pytest.approx(result.ev)]
    for rounds, ev in history.iloc[[0, 20, 45]][["rounds", "ev"]].to_numpy():
        assert cutcard.simulate(rounds=rounds, seed=1, remove_luck=False).ev == pytest.approx(ev)


def test_detail_changes_no_figure():
    plain, detailed = (
        cutcard.simulate(rounds=10**5, seed=1, detail=d, remove_luck=False) for d in (False, True)
    )
    assert (plain.ev, plain.ev_se, plain.rounds) == (detailed.ev, detailed.ev_se, detailed.rounds)
    with pytest.raises(cutcard.ResultError, match="detail=True"):
        _ = plain.by_hand


def test_tallies_count_exactly_beyond_2_to_the_32_rounds():
    result = cutcard.simulate(rounds=10**6, seed=1, remove_luck=False)
    tally = priced_of(result).run.tally
    for _ in range(20):
        tally += tally
    huge = Result(replace(priced_of(result).run, tally=tally), priced_of(result).stakes)
    assert (huge.rounds, huge.ev, huge.variance) == (
        result.rounds << 20,
        result.ev,
        result.variance,
    )
    with pytest.raises(cutcard.ResultError, match="too many rounds"):  # noqa: PT012
        while True:
            tally += tally


def test_a_function_is_asked_afresh_when_what_it_reads_has_changed():
    stands_on = [12]

    def play(seen):
        return "hit" if seen.total < stands_on[0] else "stand"

    before = cutcard.simulate("SP1", play, 10**5, seed=1, remove_luck=False).ev
    stands_on[0] = 20
    assert cutcard.simulate("SP1", play, 10**5, seed=1, remove_luck=False).ev < before - 0.1


def test_a_result_pickles_though_the_others_counted_by_a_function():
    others = cutcard.Strategy(count=lambda unseen: unseen[:, 0] % 2)
    result = cutcard.simulate("2D SP1", rounds=100, other_players=1, other_strategy=others)
    assert pickle.loads(pickle.dumps(result)).ev == result.ev


def test_calls_from_several_threads():
    def ev(seed):
        return cutcard.simulate("4D H17", rounds=10**6, seed=seed, remove_luck=False).ev

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ev, range(8))) == list(map(ev, range(8)))


def test_ctrl_c_reports_what_was_played():
    code = (
        "import cutcard; result = cutcard.simulate(rounds=1e12, seed=1, progress=True);"
        "print(result.interrupted, result.rounds, result.plain_ev)"
    )
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        shown = b""
        while b"rounds/s" not in shown:
            shown += process.stderr.read1() or pytest.fail(shown.decode())
        process.send_signal(signal.SIGINT)
        printed, warned = process.communicate(timeout=60)
    interrupted, rounds, ev = printed.split()
    assert interrupted == b"True"
    assert b"Interrupted" in warned
    assert math.isclose(
        float(ev), cutcard.simulate(rounds=int(rounds), seed=1, remove_luck=False).ev
    )
