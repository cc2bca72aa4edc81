"""A real cluster, on loopback."""

import os
import signal
import threading
from pathlib import Path

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster

import cutcard
from cutcard.runs.cluster import _Cluster
from cutcard.runs.driver import Driver
from cutcard.runs.executor import open_workers
from cutcard.spec.spec import Hardware

pytestmark = pytest.mark.xdist_group("cluster")


def local_cluster(workers, processes=False):
    """A thread starts at once and a process in seconds. Either gets its tasks pickled, by TCP."""
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    options["processes"] = processes
    own_port = {"dashboard_address": "127.0.0.1:0"}  # the scheduler serves HTTP all the same
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, scheduler_kwargs=own_port, **options
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2, processes=True) as cluster, Client(cluster) as c:
        yield c


def waiting_for_workers(time):
    return dask.config.set({"distributed.scheduler.no-workers-timeout": time})


@pytest.fixture
def in_mid_run(monkeypatch):
    """Does something once, after the first span. Spans are short, so that there are many."""
    pending, add = [], Driver._add

    def adding(driver, active, tallies):
        add(driver, active, tallies)
        while pending:
            pending.pop()()

    monkeypatch.setattr(Driver, "_add", adding)
    monkeypatch.setattr("cutcard.engine.cpu.lockstep._SPAN_HANDS", 10**6)
    return pending.append


def is_the_start_of_its_seed(result):
    return (
        result.ev
        == cutcard.simulate(
            rounds=result.rounds, seed=result.seed, remove_luck=result.luck_removed
        ).ev
    )


def numbers(frame):
    return frame.drop(columns=["seconds", "file"], errors="ignore")


def test_a_cluster_gives_the_numbers_that_threads_do(client):
    def own(seen):  # a function that no worker could import
        return "hit" if seen.total < 15 else "stand"

    options = {"rules": "SP1", "precision": "0.2%", "seed": 1, "ramp": "0:1,2:4"}
    on_cluster = cutcard.compare([own, "hi-lo"], **options, scheduler=client)
    assert numbers(on_cluster).equals(numbers(cutcard.compare([own, "hi-lo"], **options)))
    assert client.status == "running"


def test_a_vectorized_function_is_sent_by_value_and_its_faults_are_its_own(client):
    def play(function):
        strategy = cutcard.Strategy(function, vectorized=True)
        cutcard.simulate("2D SP1 85%", strategy, 10**6, seed=1, scheduler=client)

    def errs_rarely(hands):  # too rarely for the sample that is played here first
        return np.where(hands.unseen[:, :4].any(axis=1), hands.basic, 4)

    with pytest.raises(cutcard.StrategyError, match="would surrender"):
        play(errs_rarely)
    lock = threading.Lock()
    with pytest.raises(cutcard.StrategyError, match="can't be sent to a cluster"):
        play(lambda hands: lock and hands.basic)


def test_a_batch_runs_on_a_schedulers_address(client, cli, in_tmp):
    (in_tmp / "grid.toml").write_text('penetrations = ["50%", "80%"]\nrounds = 1e6\nseed = 1\n')
    cli("batch", "grid.toml", "--out", "out", "--scheduler", client.scheduler.address)
    assert numbers(cutcard.load("out")).equals(numbers(cutcard.batch("grid.toml")))


def test_a_worker_of_another_engine_version_is_refused(client):
    def set_version(number):
        import cutcard.version

        cutcard.version.ENGINE_VERSION = number

    ours, odd_one = cutcard.version.ENGINE_VERSION, list(client.nthreads())[:1]
    client.run(set_version, ours + 1, workers=odd_one)
    try:
        with pytest.raises(cutcard.CutcardError, match=f"A worker has engine version {ours + 1}"):
            cutcard.simulate(rounds=1000, scheduler=client, remove_luck=False)
    finally:
        client.run(set_version, ours, workers=odd_one)


def test_a_worker_killed_in_mid_run_changes_nothing(client, monkeypatch):
    options = {"rounds": 3 * 10**7, "seed": 1}
    expected = cutcard.simulate(**options, remove_luck=False).to_dict() | {"seconds": 0}
    victims, in_flight, add = list(client.run(os.getpid).values())[:1], [], Driver._add

    def killing(driver, active, tallies):
        in_flight.append(sum(map(len, client.processing().values())))
        if victims:
            os.kill(victims.pop(), signal.SIGKILL)
        add(driver, active, tallies)

    monkeypatch.setattr(Driver, "_add", killing)
    monkeypatch.setattr("cutcard.runs.cluster._Cluster.span_length", 1)
    monkeypatch.setattr("cutcard.engine.cpu.lockstep._SPAN_HANDS", 10**6)
    assert (
        cutcard.simulate(**options, scheduler=client, remove_luck=False).to_dict() | {"seconds": 0}
        == expected
    )
    assert len(in_flight) > 20
    assert 0 < max(in_flight) <= 4
    client.wait_for_workers(2, timeout=60)


class NeedsAnotherNumpy:
    def __reduce__(self):
        return __import__, ("numpy._core_of_another_release",)


def test_a_task_that_a_worker_cannot_unpickle_is_an_error_that_it_survives(client):
    processes = client.run(os.getpid)
    with open_workers(Hardware(scheduler=client)) as workers:
        sent = workers.submit(str, NeedsAnotherNumpy())
        with pytest.raises(cutcard.CutcardError, match=r"No module named 'numpy.*same numpy"):
            sent.result()
    assert client.run(os.getpid) == processes


def test_an_adaptive_cluster_starts_from_no_workers():
    with local_cluster(0) as cluster, Client(cluster, set_as_default=False) as client:
        with waiting_for_workers("0.3s"), pytest.raises(cutcard.CutcardError, match="no workers"):
            cutcard.simulate(rounds=1000, scheduler=client, remove_luck=False)
        cluster.adapt(minimum=0, maximum=1, interval="50ms", wait_count=1000)
        assert is_the_start_of_its_seed(
            cutcard.simulate(rounds=10**6, scheduler=client, remove_luck=False)
        )


def test_a_worker_that_joins_later_is_given_work(in_mid_run, monkeypatch):
    with local_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        unfinished, most, submit, outcome = set(), [], _Cluster.submit, _Cluster.outcome

        def submitting(*arguments):
            unfinished.add((sent := submit(*arguments)).future)
            most.append(len(unfinished))
            return sent

        def waiting(self, future):
            unfinished.discard(future)
            return outcome(self, future)

        monkeypatch.setattr(_Cluster, "submit", submitting)
        monkeypatch.setattr(_Cluster, "outcome", waiting)
        in_mid_run(lambda: (cluster.scale(2), client.wait_for_workers(2, timeout=60)))
        result = cutcard.simulate(rounds=4 * 10**7, scheduler=client, remove_luck=False)
    assert max(most) == 4  # two tasks a thread
    assert is_the_start_of_its_seed(result)


def test_losing_every_worker_returns_what_was_played(in_mid_run):
    with local_cluster(1) as cluster, Client(cluster, set_as_default=False) as client:
        in_mid_run(lambda: cluster.scale(0))
        with (
            waiting_for_workers("0.3s"),
            pytest.warns(cutcard.CutcardWarning) as notes,
        ):
            result = cutcard.simulate(rounds=1e12, scheduler=client, remove_luck=False)
    assert "no workers" in str(notes[0].message)
    assert result.interrupted
    assert is_the_start_of_its_seed(result)


@pytest.mark.parametrize("line", ["run --rounds 1e12 --out kept", "batch grid.toml --out ."])
def test_losing_the_scheduler_saves_what_was_played(line, in_mid_run, cli):
    Path("grid.toml").write_text("rounds = 1e12")
    soon_closed = dask.config.set({"distributed.comm.timeouts.connect": "2s"})
    with soon_closed, local_cluster(1) as cluster:
        in_mid_run(lambda: cluster.sync(cluster.scheduler.close))
        outcome = cli(*line.split(), "--scheduler", cluster.scheduler_address, status=130)
    assert "was lost" in outcome.stderr
    (saved,) = [*Path().glob("kept"), *Path().glob("work/*.cutcard")]
    assert is_the_start_of_its_seed(cutcard.load(saved))
