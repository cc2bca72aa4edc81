"""The default number of threads, and the memory that the guards allow."""

import psutil
import pytest

from cutcard.runs import executor
from cutcard.runs.executor import open_workers
from cutcard.spec.spec import Hardware


def test_a_cpu_quota_limits_the_threads(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # loky takes it as it does a container's quota
    with open_workers(Hardware()) as workers:
        assert workers.count == 1


@pytest.mark.parametrize(
    ("written", "limit"), [("1000000\n", 10**6), ("max\n", None), (f"{2**63 - 4096}\n", None)]
)
def test_a_containers_limit_bounds_the_memory(written, limit, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text(written)
    monkeypatch.setattr(executor, "_CONTAINER_LIMITS", [tmp_path / "missing", tmp_path / "limit"])
    assert executor.usable_memory() == (limit or psutil.virtual_memory().total)
