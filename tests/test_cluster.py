"""A real cluster of worker processes, on loopback."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

import cutcard
from cutcard.runs.driver import Driver

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as c,
    ):
        yield c


def numbers(frame):
    return frame.drop(columns=["seconds", "file"], errors="ignore")


def test_a_cluster_gives_the_numbers_that_threads_do(client):
    def own(seen):  # a function that no worker could import
        return "hit" if seen.total < 15 else "stand"

    options = {"rules": "SP1", "precision": "0.2%", "seed": 1, "ramp": "0:1,2:4"}
    on_cluster = cutcard.compare([own, "hi-lo"], **options, scheduler=client)
    assert numbers(on_cluster).equals(numbers(cutcard.compare([own, "hi-lo"], **options)))
    assert client.status == "running"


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
            cutcard.simulate(rounds=1000, scheduler=client)
    finally:
        client.run(set_version, ours, workers=odd_one)


def test_a_worker_killed_in_mid_run_changes_nothing(client, monkeypatch):
    options = {"rounds": 3 * 10**7, "seed": 1}
    expected = cutcard.simulate(**options).to_dict() | {"seconds": 0}
    victims, in_flight, add = list(client.run(os.getpid).values())[:1], [], Driver._add

    def killing(driver, active, tallies):
        in_flight.append(sum(map(len, client.processing().values())))
        if victims:
            os.kill(victims.pop(), signal.SIGKILL)
        add(driver, active, tallies)

    monkeypatch.setattr(Driver, "_add", killing)
    monkeypatch.setattr("cutcard.runs.cluster._Cluster.span_length", 1)
    monkeypatch.setattr("cutcard.runs.driver._LOCKSTEP_SPAN_ROUNDS", 10**6)
    assert cutcard.simulate(**options, scheduler=client).to_dict() | {"seconds": 0} == expected
    assert len(in_flight) > 20
    assert 0 < max(in_flight) <= 4
    client.wait_for_workers(2, timeout=60)
