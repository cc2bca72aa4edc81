import gc
import itertools
import json
import os
import signal

import pytest
from click.testing import CliRunner

from cutcard.cli import main


def pytest_configure():
    # A shell starts background jobs with Ctrl-C ignored, which the tests' own children inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(200_000)  # as the command line does, since numba leaves many objects to search


def pytest_sessionfinish():
    gc.freeze()  # pytest would search them five more times, for seconds


def pytest_collection_modifyitems(items):
    """Bounds checks need each path once, so their pass takes every third case of a test."""
    if os.environ.get("NUMBA_BOUNDSCHECK"):
        tests = itertools.groupby(items, lambda item: (item.path, item.originalname))
        items[:] = [case for _, cases in tests for case in list(cases)[::3]]


@pytest.fixture(scope="module")
def short_searches(tmp_path_factory):
    """Indices are found from a tenth of the usual trials, and kept apart from the real ones."""
    from cutcard.index_search import own_indices, questions, search

    folder = tmp_path_factory.mktemp("indices")
    with pytest.MonkeyPatch.context() as patch:
        for name in "_GLANCE", "_SURVEY", "_FOCUS", "_PRICING":
            stage = getattr(search, name)
            patch.setattr(search, name, stage._replace(starts=stage.starts // 10))
        patch.setattr(questions, "_PILOT_ROUNDS", 400_000)
        patch.setattr(own_indices, "_in_memory", {})
        patch.setattr(own_indices, "cache_folder", lambda _: folder)
        yield


@pytest.fixture(autouse=True)
def _players_of_kernel_tests_are_trusted(request, monkeypatch):
    """Asking them again and again, to see that they aren't random, is a fifth of these tests."""
    if request.node.get_closest_marker("kernel"):
        monkeypatch.setattr("cutcard.strategy.purity.PurityCheck.confirm", lambda *_: None)


@pytest.fixture(autouse=True)
def _commands_wait_for_their_threads(monkeypatch):
    """An interrupted command would otherwise end this process, if a thread were slow to stop."""
    monkeypatch.setattr("cutcard.cli._PATIENCE_SECONDS", 60)


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(in_tmp):
    """Runs a command line in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, **options):
        words = list(map(str, arguments))
        outcome = CliRunner().invoke(main, words, catch_exceptions=False, **options)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return run


@pytest.fixture
def cli_json(cli):
    return lambda *arguments: json.loads(cli(*arguments, "--json").stdout)
