import csv
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from damage import damaged
from naive_players import ROOT

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError
from cutcard.batches.folder import BatchTable, opened
from cutcard.batches.grid import read_grid
from cutcard.batches.text import describe_batch
from cutcard.runs.driver import ASKED_ROUNDS, Driver
from cutcard.study.rows import Row

GRID = {"rules": "6D S17 DAS LS", "strategies": ["basic", "hi-lo"], "rounds": 300_000, "seed": 1}
GRID |= {"remove_luck": False}
# The command line, with a checkpoint at once and not after two seconds.
HASTY = """
import cutcard.batches.batch, cutcard.cli
cutcard.batches.batch._CHECKPOINT_SECONDS = 0.05
cutcard.cli.main()
"""

pytestmark = pytest.mark.usefixtures("in_tmp")


def numbers(frame):
    return frame.drop(columns=["seconds", "file"], errors="ignore")


def needs_das(hand):
    return "stand" if hand.rules.double_after_split else "split"


@pytest.fixture
def played(monkeypatch):
    """The rounds that each strategy has really played."""
    rounds, add = {}, Driver._add

    def counting(driver, active, tallies):
        for who, tally in zip(active, tallies, strict=True):
            name = driver.runs[who].strategy["name"]
            rounds[name] = rounds.get(name, 0) + tally.rounds
        add(driver, active, tallies)

    monkeypatch.setattr(Driver, "_add", counting)
    return rounds


def test_each_job_is_the_run_that_it_names():
    ramps = ["0:1,2:4", "0:0,1:1"]
    frame = cutcard.batch(GRID | {"penetrations": ["50%", 0.8], "ramps": ramps}, "out")
    assert frame["strategy"].tolist() == ["basic", "hi-lo", "hi-lo"] * 2
    assert frame["cut"].tolist() == [156] * 3 + [250] * 3
    assert set(cutcard.Rules().keywords()) < set(frame.columns)
    last = frame.iloc[-1]
    alone = cutcard.compare(
        GRID["strategies"], last["rules"], 300_000, 1, ramp=ramps[1], remove_luck=False
    ).iloc[1]
    columns = ["rounds", "ev", "ev_se", "score", "difference", "difference_se"]
    assert last[columns].tolist() == alone[columns].tolist()
    assert cutcard.load("out").equals(frame)
    assert cutcard.load(Path("out", last["file"])).with_ramp(ramps[1]).ev == last["ev"]
    with Path("out/results.csv").open() as file:
        assert [float(row["ev"]) for row in csv.DictReader(file)] == frame["ev"].tolist()


def test_any_option_is_swept_and_each_job_is_still_its_own_run(cli):
    named = {"plain": "basic", "timid": "never-split"}
    common = {"rounds": 20_000, "seed": 1, "remove_luck": False}
    frame = cutcard.batch(
        out="out",
        strategies=named,
        mistakes=np.arange(0, 0.11, 0.1),
        other_players=range(0, 3, 2),
        other_strategy="never-split",
        **common,
    )
    assert len(frame) == 8
    for job in frame.itertuples():
        seats = {"other_players": 2, "other_strategy": "never-split"} if job.other_players else {}
        alone = cutcard.simulate(
            None, named[job.strategy], mistakes=job.mistakes, **seats, **common
        )
        assert (job.ev, job.baseline) == (alone.ev, "plain")
    shown = cli("show", "out").stdout
    assert all(words in shown for words in ("no mistakes", "mistakes 10%", "other players 2"))


def test_a_file_sweeps_options_and_keywords_take_the_place_of_its_keys():
    text = 'side_bet = ["none", "21+3"]\nside_pays = [9, 9, 9, 9, 8]\n'
    text += "unit = [5, 10]\nseed = [1, 2]\n"
    Path("grid.toml").write_text(f'{text}rounds = 1e9\n[strategies]\nmine = "basic"')
    specs = read_grid("grid.toml", keywords={"rounds": 100}).specs
    found = {(s.strategy.name, s.goal.rounds, str(s.table.side_bet), s.seed) for s in specs}
    assert found == {("mine", 100, bet, seed) for bet in ("None", "21+3") for seed in (1, 2)}
    assert [spec.approach.bets.unit for spec in specs] == [5, 10] * 4
    with pytest.raises(CutcardError, match="strategies may name files"):
        cutcard.batch("grid.toml", strategy="basic")


def test_a_flat_bettor_is_the_baseline_at_each_of_the_stakes():
    frame = cutcard.batch(GRID, ramp=["0:1,2:4", "0:1,2:8"], unit=[5, 10], rounds=1000)
    assert frame["strategy"].tolist() == ["basic"] * 2 + ["hi-lo"] * 4
    assert frame["unit"].tolist() == [5, 10, 5, 5, 10, 10]


def test_only_what_is_new_is_played(played):
    first = cutcard.batch(GRID, "out")
    played.clear()
    assert cutcard.batch(GRID, "out").equals(first)
    assert not played
    more = GRID | {"strategies": ["basic", "hi-lo", "never-split"], "rounds": 2_000_000}
    frame = cutcard.batch(more, "out")
    assert [played[name] for name in more["strategies"]] == (
        frame["rounds"] - [*first["rounds"], 0]
    ).tolist()
    assert numbers(frame).equals(numbers(cutcard.batch(more)))
    fewer = GRID | {"rounds": 1_000_000}
    assert numbers(cutcard.batch(fewer, "out")).equals(numbers(cutcard.batch(fewer)))


def test_a_precision_ends_in_the_same_place_whatever_was_stored(played):
    grid = {key: value for key, value in GRID.items() if key not in ("rounds", "remove_luck")}
    fine = grid | {"precision": "0.005%", "ramps": ["0:1,2:8"]}
    cutcard.batch(GRID | {"rounds": 10**7}, "out")
    rough = cutcard.batch(grid | {"precision": "0.01%", "strategies": ["basic"]}, "out")
    played.clear()
    frame = cutcard.batch(fine, "out")
    assert played["basic"] == frame["rounds"][0] - rough["rounds"][0]
    assert numbers(frame).equals(numbers(cutcard.batch(fine)))
    assert 0.000045 < 1.96 * frame["house_edge_se"].max() <= 0.00005


def test_an_edited_chart_is_never_answered_from_old_results():
    Path("grids").mkdir()
    chart = Path(shutil.copy(ROOT / "strategies" / "printed-s17.csv", "grids/mine.csv"))
    Path("grids/grid.toml").write_text('strategies = ["mine.csv"]\nrounds = 1e5\n')
    before = cutcard.batch("grids/grid.toml", "out")
    chart.write_text(chart.read_text().replace("hard 19,S,S", "hard 19,H,H"))
    after = cutcard.batch("grids/grid.toml", "out")
    assert after["seed"][0] == before["seed"][0]
    assert after["ev"][0] < before["ev"][0]


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_to_exactly_the_undisturbed_numbers(blow, played):
    Path("grid.toml").write_text('strategies = ["printed"]\nrounds = 1e12\nseed = 1\n')
    command = [sys.executable, "-c", HASTY, "batch", "grid.toml", "--out", "out"]
    with subprocess.Popen([*command, "--workers", "1"], stderr=subprocess.PIPE) as process:
        while not (stored := list(Path("out/work").glob("*.cutcard"))):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        with pytest.raises(ResultError, match="Another batch is running"):
            cutcard.batch(GRID, "out")
        process.send_signal(blow)
        process.communicate()
    assert process.returncode == (130 if blow == signal.SIGINT else -blow)
    # The goal was out of reach, so that no machine could finish before the blow.
    done = cutcard.load(stored[0]).rounds
    grid = {"strategies": ["printed"], "rounds": done + 10**6, "seed": 1}
    resumed = cutcard.batch(grid, "out")
    assert played["printed"] == resumed["rounds"][0] - done
    assert numbers(resumed).equals(numbers(cutcard.batch(grid)))


def test_a_full_disk_loses_no_finished_work(monkeypatch, played):
    grid, room, sync = GRID | {"penetrations": ["50%", "60%"]}, iter(range(3)), os.fsync

    def filling(descriptor):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", filling)
    with pytest.raises(ResultError, match="No space left"):
        cutcard.batch(grid, "out")
    monkeypatch.setattr(os, "fsync", sync)
    played.clear()
    frame = cutcard.batch(grid, "out")
    assert played == {"hi-lo": frame["rounds"][3]}
    assert numbers(frame).equals(numbers(cutcard.batch(grid)))


def test_damaged_work_is_played_again():
    first = cutcard.batch(GRID, "out")
    Path("out", first["file"][0]).write_bytes(b"PK")
    with pytest.warns(CutcardWarning, match="played again"):
        assert numbers(cutcard.batch(GRID, "out")).equals(numbers(first))
    assert cutcard.load(Path("out", first["file"][0])).ev == first["ev"][0]


def test_a_changed_digit_in_the_results_is_noticed_and_mended(played):
    frame, path = cutcard.batch(GRID, "out"), Path("out/batch.json")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-16")
    assert cutcard.load("out").equals(frame)
    path.write_text(path.read_text("utf-16").replace('"sd": 1.', '"sd": 2.'))
    with pytest.raises(ResultError, match="its rows have changed"):
        cutcard.load("out")
    played.clear()
    cutcard.batch(GRID, "out")
    assert cutcard.load("out").equals(frame)
    assert not played


def test_a_folder_is_free_again_after_its_batch():
    with opened("out"), pytest.raises(ResultError, match="Another batch"):
        cutcard.batch(GRID, "out")
    assert len(cutcard.batch(GRID, "out")) == 2


def test_an_unwritable_destination_is_found_before_the_run(played):
    Path("out/results.csv").mkdir(parents=True)
    with pytest.raises(ResultError, match=r"results\.csv"):
        cutcard.batch(GRID, "out")
    assert not played


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-2", "\t=1", "1-3", "Mar-1"])
def test_users_names_stay_text_in_the_csv(name):
    strategies = [cutcard.Strategy(name=name), cutcard.Strategy(name='Zoë, "plain"')]
    frame = cutcard.batch(GRID | {"strategies": strategies, "rounds": 100}, "out")
    with Path("out/results.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["strategy"] for row in csv.DictReader(file)] == [f"'{name}", 'Zoë, "plain"']
    assert frame["strategy"][0] == cutcard.load("out")["strategy"][0] == name


def test_a_dry_run_lists_the_jobs_and_writes_nothing():
    grid = {"rules": ["1D", "2D"], "strategies": ["basic", "hi-lo+top0"], "spreads": [4, 8]}
    frame = cutcard.batch(GRID | grid, "out", dry_run=True)
    assert frame["spread"].fillna(0).tolist() == [0, 4, 8] * 2
    assert (frame["estimated_seconds"] > 0).all()
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"rule": "6D"}, "'rule' is not a key of a batch. Did you mean rules"),
        ({"rules": ["6D", "6D H18"]}, "rules, entry 2: 'H18'"),
        ({"strategy": "basic"}, "strategy and strategies are one key"),
        ({"strategies": {" ": "basic"}}, "name can't be empty"),
        ({"mistakes": [0, 7]}, "mistakes must be"),
        ({"other_players": [0, 7]}, "other_players must be"),
        ({"other_players": [0], "seat": 1}, "seat needs other players"),
        ({"seed": [1, None]}, "seed must be"),
        ({"rules": []}, "rules has 0 entries"),
        ({"strategies": ["basic", "basik"]}, "strategies, entry 2: .*Did you mean basic"),
        ({"rules": ["6D", "infinite"]}, "strategies, under infinite.*no count"),
        ({"rules": ["6D DAS", "6D D9"], "strategies": [needs_das]}, "under 6D S17 3:2 D9.*split"),
        ({"penetrations": [75]}, "penetrations: A penetration must be"),
        ({"penetrations": ["H17"]}, "penetrations: 'H17' is not like"),
        ({"rules": "6D 50%", "penetrations": ["80%"]}, "penetrations: .*contradicts"),
        ({"ramps": ["0:1,99:2"]}, "ramps: The ramp changes its bet at 99"),
        ({"ramps": ["0:1,1:2"], "strategies": ["basic"]}, "ramps: basic keeps no count"),
        ({"spreads": [0]}, "spreads, entry 1"),
        ({"precision": "1%"}, "rounds and precision"),
        ({"rounds": float("nan")}, "rounds must be"),
        ({"seed": -1}, "seed must be"),
        ({"rules": ["6D"] * 101, "penetrations": ["50%"] * 50}, "10,100 jobs.*limit is 10,000"),
    ],
)
def test_the_whole_file_is_checked_before_any_work(change, fault):
    with pytest.raises(CutcardError, match=fault):
        cutcard.batch(GRID | change, "out")
    assert not Path("out").exists()


@pytest.mark.parametrize("path", sorted(ROOT.glob("docs/batches/*.toml")), ids=lambda p: p.name)
def test_the_example_files_are_sound(path):
    grid = read_grid(path)
    assert len(grid.specs) > 10


def test_damaged_files_are_read_or_refused():
    text = (ROOT / "docs/batches/counts.toml").read_text() + 'ramps = ["0:1,2:4"]\nspots = 2\n'
    draw, refused = random.Random(1), 0
    for _ in range(300):
        Path("grid.toml").write_text(damaged(text, draw), errors="replace")
        try:
            with warnings.catch_warnings(action="ignore"):
                read_grid("grid.toml")
        except CutcardError:
            refused += 1
    assert 100 < refused < 290


def test_work_is_not_reused_at_another_point_of_leaving(in_tmp):
    grid = {"strategies": "hi-lo", "rounds": 2000, "seed": 1}
    first, second = (cutcard.batch(grid | {"leave_at": at}, "out") for at in (-1, -3))
    assert first["ev"][0] != second["ev"][0] == cutcard.batch(grid | {"leave_at": -3})["ev"][0]


@pytest.mark.parametrize(
    ("key", "others"),
    [
        ("strategies", ""),
        ("other_strategy", "other_players = 1"),
        ("side_bet", ""),
        ("side_count", 'side_bet = "21+3"'),
        ("cover", 'strategies = "hi-lo"\nramps = "0:1,2:4"'),
    ],
)
def test_a_batch_file_runs_code_only_when_that_is_allowed(key, others, cli):
    Path("theirs.py").write_text("open('ran', 'w').close()")
    text = f'rounds = 100\n{others}\n{key} = "theirs.py:name"\n'
    Path("grid.toml").write_text(text)
    Path("granting.toml").write_text(f"{text}allow_code = true")
    refusal = cli("batch", "grid.toml", "--dry-run", status=2).stderr
    assert refusal.startswith(f"Error: grid.toml: {key}")
    assert "--allow-code" in refusal
    for file in "grid.toml", "granting.toml":
        with pytest.raises(CutcardError, match="allow_code=True"):
            cutcard.batch(file)
    assert not Path("ran").exists()
    cli("batch", "grid.toml", "--dry-run", "--allow-code", status=2)  # it defines no such name
    assert Path("ran").exists()


def test_a_batch_file_with_allowed_code_is_played():
    Path("mine.py").write_text("def timid(hand):\n    return 'stand'")
    Path("grid.toml").write_text('exact = true\nstrategies = "mine.py:timid"')
    assert cutcard.batch("grid.toml", allow_code=True)["strategy"].tolist() == ["timid"]


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize(
    ("tactics", "fault"),
    [
        ({"leave_at": -35}, "leave_at is -35"),
        ({"cover": lambda state: 1 if state.count < 30 else -1}, ".* returns -1"),
    ],
)
def test_tactics_that_fail_in_a_later_game_are_refused_at_once(tactics, fault, dry_run, played):
    grid = {"rules": ["8D", "1D"], "strategies": "ko", "ramps": "0:1,2:4", "rounds": 1000}
    with pytest.raises(CutcardError, match=f"ko, under 1D.*: {fault}"):
        cutcard.batch(grid | tactics, dry_run=dry_run)
    assert not played


def test_printing_a_batch_takes_steps_in_proportion_to_its_jobs():
    (row,) = cutcard.batch({"exact": True}).to_dict("records")

    def lines_run(strategies):
        rows, lines = [row | {"strategy": f"chart {n}"} for n in range(strategies)], [0]

        def trace(*_):
            lines[0] += 1
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            describe_batch(BatchTable("Many", list(map(Row.read, rows))))
        finally:
            sys.settrace(before)
        return lines[0]

    assert lines_run(400) < 4 * lines_run(100)


def test_the_heading_of_a_sweep_over_decks_says_how_they_are_dealt():
    told = " ".join(str(cutcard.describe(cutcard.batch(rules=["6D", "2D"], rounds=1000))).split())
    assert "3:2, dealt as usual (65% of 2D, 75% of 6D), no double after a split" in told


def test_work_with_its_luck_removed_is_not_resumed_beside_a_vectorized_count(played):
    both = ["basic", cutcard.Strategy(count=lambda unseen: unseen[:, 0] - 8)]
    keys = {"rules": "2D", "seed": 1, "workers": 1}
    cutcard.batch(out="out", rounds=5000, **keys)
    resumed = cutcard.batch(out="out", strategies=both, rounds=10_000, **keys)
    assert numbers(resumed).equals(numbers(cutcard.batch(strategies=both, rounds=10_000, **keys)))
    played.clear()
    cutcard.batch(out="out", strategies=both, rounds=10_000, **keys)
    assert not played
    assert set(cutcard.batch(strategies=both, dry_run=True, **keys)["rounds"]) == {ASKED_ROUNDS}


def test_each_count_has_its_share_of_perfect_at_the_same_bets(cli):
    names, ramps = ["basic", "hi-lo", "perfect"], ["0:1,2:8", "0:0,3:1"]
    keys = {"rules": "1D 2:1", "rounds": 40_000, "seed": 1, "workers": 1}
    frame = cutcard.batch(out="out", strategies=names, ramps=ramps, **keys)
    columns = ["share_of_perfect", "share_of_perfect_se"]
    alone = cutcard.compare(names, ramp=ramps[1], **keys)
    assert frame[columns].iloc[2].tolist() == alone[columns].iloc[1].tolist()
    assert frame["share_of_perfect"][1] == pytest.approx(frame["score"][1] / frame["score"][3])
    assert np.isnan(frame["share_of_perfect"][0])
    assert "perfect" in cli("show", "out").stdout.partition("share of")[2]


TINY = {"rules": "2D", "rounds": 500, "seed": 1, "remove_luck": False}


def test_a_series_of_bets_is_one_ramp_and_a_series_of_ramps_is_swept():
    keys = TINY | {"strategy": "hi-lo", "side_bet": "21+3", "side_ramp": pd.Series({0: 0, 3: 1})}
    frame = cutcard.batch(ramp=pd.Series({0: 1, 2: 4}), **keys)
    assert frame[["ramp", "side_ramp"]].to_numpy().tolist() == [["0:1,2:4", "0:0,3:1"]]
    assert len(read_grid(keys | {"ramps": pd.Series(["0:1,2:4", "0:1,2:8"])}).specs) == 2


def test_two_side_bets_of_one_name_are_not_taken_for_one():
    bets = [lambda a, b: 5 if a.face == b.face else -1, lambda a, b: 5 if a.suit == b.suit else -1]
    with pytest.raises(CutcardError, match="side_bet has two functions named custom"):
        cutcard.batch(side_bet=bets, **TINY)


def test_a_flat_bettor_has_one_job_beside_a_sweep_of_tactics():
    tactics = {"leave_at": ["none", -1], "minutes_between_tables": [2, 8]}
    specs = read_grid(TINY | tactics | {"strategies": ["basic", "hi-lo"]}).specs
    assert [spec.strategy.name for spec in specs] == ["basic"] + ["hi-lo"] * 4


@pytest.mark.parametrize(
    ("spots", "others", "seats"), [([1, 2], 2, "2 other players"), (2, [1, 2], "2 spots")]
)
def test_the_heading_names_only_the_seats_that_every_job_has(spots, others, seats):
    frame = cutcard.batch(spots=spots, other_players=others, **TINY)
    assert re.search("Seats +(.*)", cutcard.describe(frame))[1] == seats
