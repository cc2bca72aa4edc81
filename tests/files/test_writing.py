"""Writing a file never loses earlier work, and never shows it to more people."""

import errno
import os
import signal
import stat
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

import pandas as pd
import pytest

import cutcard
from cutcard.errors import ResultError, WorkersLost
from cutcard.files import check_writable, keep_copy, replacing
from cutcard.runs import log
from cutcard.runs.driver import Driver
from cutcard.runs.executor import open_workers
from cutcard.spec.spec import Hardware

pytestmark = pytest.mark.usefixtures("in_tmp")


def earlier(name, mode=0o600):
    Path(name).write_text("finished")
    Path(name).chmod(mode)
    return Path(name)


def mode_of(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_replaced_file_its_partial_and_its_copy_keep_its_permissions(mode):
    path = earlier("mine", mode)
    with replacing(path) as file:
        assert [mode_of(partial) for partial in Path().glob(".*.partial")] == [mode]
        file.write(b"new")
    assert (path.read_text(), mode_of(path), mode_of(keep_copy(path))) == ("new", mode, mode)
    assert names() == ["mine", "mine.bak"]


def test_an_interrupted_comparison_is_kept_beside_the_finished_one(cli, monkeypatch):
    def add_and_signal(*arguments, add=Driver._add):
        add(*arguments)
        signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr(Driver, "_add", add_and_signal)
    kept = [earlier(name) for name in ("old.cutcard", "old.svg", "old.interrupted.cutcard")]
    line = "compare basic never-split --rounds 1e12 --out old.cutcard --plot old.svg"
    told = cli(*line.split(), status=128 + signal.SIGTERM).stderr
    assert [path.read_text() for path in kept] == ["finished"] * 3
    assert "goes to old.interrupted.2.cutcard" in told
    assert cutcard.load("old.interrupted.2.cutcard")["interrupted"].all()
    assert mode_of("old.interrupted.2.cutcard") == mode_of("old.interrupted.svg") == 0o600


@pytest.mark.parametrize("cause", [KeyboardInterrupt(), WorkersLost("The scheduler was lost.")])
def test_an_interrupted_log_is_kept_beside_the_finished_one_with_the_cause(cause, cli, monkeypatch):
    def failing(transcript, context, by_round=log.by_round):
        if transcript.lines["shoe"][0]:
            raise cause
        return by_round(transcript, context)

    monkeypatch.setattr(log, "_PIECE_SPOTS", 500)
    monkeypatch.setattr(log, "by_round", failing)
    path = earlier("old.csv")
    outcome = cli("log", "--rounds", "1M", "--out", path, status=130)
    rounds = len(pd.read_csv("old.interrupted.csv"))
    assert (path.read_text(), names()) == ("finished", ["old.csv", "old.interrupted.csv"])
    assert outcome.stdout.startswith(f"{rounds:,} rounds")
    assert "are in old.interrupted.csv" in outcome.stdout
    assert str(cause) in outcome.stderr


def test_a_batch_leaves_alone_a_file_that_is_being_written_in_its_folder():
    with replacing("log.csv") as file:
        file.write(b"rows")
        cutcard.batch({"exact": True}, ".")
    assert Path("log.csv").read_text() == "rows"


def test_what_a_killed_writer_left_is_removed_by_the_next():
    code = "import os, cutcard.files as w\nwith w.replacing('a.csv'): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", code], check=False)
    assert list(Path().glob(".*.partial"))
    check_writable("other.csv")
    assert names() == []


def test_a_file_that_is_open_in_excel_is_refused_before_the_run(cli, monkeypatch):
    def as_on_windows(path, mode="r", *others, opened=Path.open, **options):
        if path.name == "open.csv" and mode != "r":
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *others, **options)

    earlier("open.csv")
    monkeypatch.setattr(Path, "open", as_on_windows)
    refusal = cli("log", "--rounds", "1e9", "--out", "open.csv", status=2).stderr
    assert "another program has it open" in refusal


def test_a_file_that_was_opened_meanwhile_loses_nothing(monkeypatch):
    def as_on_windows(path, target, replace=Path.replace):
        if target.name == "open.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    path = earlier("open.csv")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(ResultError, match=r"is in .*open\.new\.csv"), replacing(path) as file:
        file.write(b"new")
    assert (path.read_text(), Path("open.new.csv").read_text()) == ("finished", "new")


def test_a_closed_pipe_on_windows_is_no_error(cli, monkeypatch):
    def closed(_):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))

    monkeypatch.setattr("cutcard.cli.output.print_json", closed)
    assert "Error" not in cli("run", "--rounds", 1000, "--json", status=141).stderr


def test_a_worker_is_never_waited_for_in_a_way_that_windows_cant_interrupt(monkeypatch):
    def only_when_done(future, result=Future.result):
        assert future.done()
        return result(future)

    monkeypatch.setattr(Future, "result", only_when_done)
    with open_workers(Hardware(1)) as workers:
        assert workers.submit(threading.Event().wait, 0.2).result() is False
