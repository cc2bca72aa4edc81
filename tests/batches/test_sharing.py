"""A batch gives the same rows, notes and errors, whoever sets its tables up."""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

import cutcard
from cutcard.batches import setup
from cutcard.exact.basic_strategy import policy_for
from cutcard.runs import executor
from cutcard.runs.driver import SETTLED_ROUNDS
from cutcard.runs.executor import open_workers
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions
from cutcard.spec.spec import Hardware
from cutcard.tables.program import compile_program

GAMES = ["6D S17 SP2", "6D H17 LS SP2", "6D H17 DAS SP2", "6D S17 SP3"]
GRID = {"rules": GAMES, "strategies": ["basic", "always-insure"], "precision": "0.02%", "seed": 1}
# The command line, with a checkpoint at once and not after two seconds.
HASTY = """
import cutcard.batches.batch, cutcard.cli
cutcard.batches.batch._CHECKPOINT_SECONDS = 0.05
cutcard.cli.main()
"""

pytestmark = pytest.mark.usefixtures("in_tmp")
forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture
def fresh_processes(monkeypatch):
    monkeypatch.setattr(executor, "_ITEMS_A_FRESH", 1)
    monkeypatch.setattr(threading, "active_count", lambda: 2)


def command(grid):
    Path("grid.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in grid.items()))
    return [sys.executable, "-c", HASTY, "batch", "grid.toml", "--out", "out", "--workers", "2"]


def numbers(frame):
    return frame.drop(columns=["seconds", "file"], errors="ignore")


@forks
def test_forked_processes_give_one_threads_numbers_and_notes():
    """They play a job whole if its luck is removed. The others are long, and get a head start."""
    grid = GRID | {"rules": GAMES[:2], "precision": "0.065%", "remove_luck": [True, False]}
    grid |= {"deck_estimate": "whole"}
    told = subprocess.run(command(grid), capture_output=True, text=True, check=True).stderr
    with pytest.warns(cutcard.CutcardWarning) as notes:
        alone = cutcard.batch(grid, workers=1)
    assert numbers(cutcard.load("out")).equals(numbers(alone))
    assert alone["rounds"].min() < SETTLED_ROUNDS < alone["rounds"].max()
    assert told.count("changes nothing") == len(notes) == 1
    assert len(list(Path("out/work").glob("*.cutcard"))) == len(alone)


def test_games_that_share_a_set_up_keep_their_order_and_their_own_numbers(fresh_processes):
    games = [
        f"6D {rule} SP1 {pay}" for pay in ("3:2", "6:5", "1:1") for rule in ("S17", "H17", "LS")
    ]
    frame = cutcard.batch(
        {"rules": games, "rounds": 20_000, "seed": 1, "remove_luck": False}, workers=2
    )
    assert frame["ev"].tolist() == [
        cutcard.simulate(g, rounds=20_000, seed=1, remove_luck=False).ev for g in games
    ]


@pytest.mark.parametrize("play", ["always stand on hard 16", "always stand on hard 16 under 6:5"])
def test_a_table_that_is_shared_between_payouts_is_the_games_own(play):
    strategy, conditions = cutcard.Strategy(overrides=[play]), Conditions.checked("2D 6:5 SP2 LS")
    (shared,) = plan_for(conditions, [strategy], 0).programs
    assert shared == compile_program(policy_for(strategy, conditions.rules), None)


def test_exact_edges_can_be_worked_out_in_another_process(monkeypatch):
    def sent(value):
        return pickle.loads(pickle.dumps(value))

    monkeypatch.setattr(
        setup, "shared_out", lambda task, items, _: (sent(task(sent(item))) for item in items)
    )
    grid = {"rules": GAMES, "exact": True}
    assert cutcard.batch(grid, workers=2)["house_edge"].tolist() == [*map(cutcard.edge, GAMES)]


def test_an_error_in_another_process_is_raised_here_in_its_turn(monkeypatch):
    def refusing(table, *rest):
        if table.rules.max_hands == 3:
            raise cutcard.RulesError("No room.")
        return plan_for(table, *rest)

    monkeypatch.setattr("cutcard.runs.planning.plan_for", refusing)
    monkeypatch.setattr(setup, "shared_out", lambda task, items, _: (task(i) for i in items))
    with pytest.raises(cutcard.RulesError, match="No room"):
        cutcard.batch(GRID, "out")
    assert len(list(Path("out/work").glob("*.cutcard"))) == 6


def test_work_goes_on_here_when_a_process_dies(fresh_processes):
    with open_workers(Hardware(2)) as workers:
        outcomes = list(executor.shared_out(eval, ["1", "__import__('os')._exit(1)"], workers))
    assert outcomes == [1, None]


def test_the_work_is_done_in_other_processes(fresh_processes):
    with open_workers(Hardware(2)) as workers:
        ids = list(executor.shared_out(eval, ["__import__('os').getpid()"] * 3, workers))
    assert ids[0] == os.getpid()
    assert not {os.getpid(), None} & set(ids[1:])
    assert not any(map(psutil.pid_exists, ids[1:]))


@forks
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_batch(blow):
    endless = {"rules": GAMES, "rounds": 1e12, "remove_luck": False}
    with subprocess.Popen(command(endless), stderr=subprocess.PIPE, process_group=0) as batch:
        while len(children := psutil.Process(batch.pid).children()) < 2 or not any(
            Path("out/work").glob("*.cutcard")
        ):
            assert batch.poll() is None, batch.stderr.read()
            time.sleep(0.02)
        (os.killpg if blow == signal.SIGINT else os.kill)(batch.pid, blow)  # as a terminal does
        told = batch.communicate()[1].decode()  # which waits for all who hold the pipe
    assert children
    assert batch.returncode == (130 if blow == signal.SIGINT else -blow)
    assert "Traceback" not in told
    assert cutcard.batch({"rules": GAMES[0], "rounds": 1000}, "out")["rounds"][0] >= 1000
