"""A batch's folder: its results in batch.json and results.csv, and the runs to resume from."""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from filelock import FileLock, Timeout

from ..betting.stakes import AUTO, Stakes
from ..engine.plan import Plan
from ..errors import ResultError, warn
from ..files import PathLike, as_csv, as_path, check_writable, read_bytes, replacing
from ..results.every_cut import cut_at
from ..spec.spec import Goal, checked_seed
from ..statistics.breakdowns import Rows
from ..statistics.pricing import Priced, table_pace
from ..statistics.run import Run, current_versions
from ..storage.archive import check_format, format_header, reading, reporting_damage
from ..storage.migrations import upgraded
from ..storage.saved_runs import read_runs, save_runs
from ..study.factors import JobRow, with_house_rules
from ..study.study import Jobs, Pairing, pairing_of
from ..version import ENGINE_VERSION

if TYPE_CHECKING:
    import pandas as pd


def stored_pairing(folder: Path, rows: Rows) -> Pairing:
    """A job whose run is gone, damaged or another's stays unpaired, which the output then says."""
    run_in = lru_cache(maxsize=1)(_run_in)  # a run's ramps are neighbours
    pairing: Pairing = {}
    for row in rows:
        with suppress(ValueError, KeyError):
            run = cut_at(run_in(folder / str(row["file"])), row["cut"])
            figures = Priced(run, _stakes_in(row, run)).figures
            if math.isclose(figures["ev"].value, row["ev"]):
                pairing |= pairing_of(row, figures)
    return pairing


def _stakes_in(row: JobRow, run: Run) -> Stakes:
    """A row has its pace as a number, even where that followed the seats."""
    names = Stakes(minutes_between_tables=0).keywords()
    stakes = Stakes.checked(**{name: row[name] for name in names if name in row})
    by_seats = replace(stakes, rounds_per_hour=AUTO)
    return by_seats if table_pace(run, by_seats) == stakes.rounds_per_hour else stakes


def _run_in(path: Path) -> Run:
    with reading(path) as archive:
        ((run, _),) = read_runs(archive)
    return run


CSV_NAME, JSON_NAME = "results.csv", "batch.json"
_MAX_JSON_BYTES = 100_000_000


class BatchTable(NamedTuple):
    title: str
    rows: Rows
    pairing: Pairing

    def jobs(self) -> Jobs:
        return Jobs(self.rows, self.pairing)

    def frame(self) -> "pd.DataFrame":
        # It imports pandas, which the command line goes without.
        from ..study.frames import JobFrame, job_frame

        frame = job_frame(JobFrame, self.rows, self.pairing)
        frame.attrs["title"] = self.title
        return frame


def with_every_column(rows: Rows) -> Rows:
    """The same keys in each, in the order of the fullest. What doesn't apply to a job is None."""
    rows = with_house_rules(rows)
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [columns | row for row in rows]


def write_table(folder: Path, table: BatchTable) -> None:
    header = format_header() | {"kind": "batch", "title": table.title}
    rows = [{key: _json_value(value) for key, value in row.items()} for row in table.rows]
    header |= {"versions": current_versions(), "sha256": digest(rows)}
    with replacing(folder / JSON_NAME) as file:
        file.write(json.dumps(header | {"rows": rows}).encode())
    with replacing(folder / CSV_NAME) as file:
        file.write(as_csv([table.rows[0], *(row.values() for row in table.rows)]))


def read_table(folder: Path) -> BatchTable:
    path = folder / JSON_NAME
    if not path.is_file():
        raise ResultError(f"{folder} holds no finished batch. Run, or resume, `cutcard batch`.")
    with reporting_damage(path):
        saved = json.loads(read_bytes(path, _MAX_JSON_BYTES))
        check_format(path, saved)
        if saved["sha256"] != digest(saved["rows"]):
            raise ValueError("its rows have changed. Run the batch again, which rewrites them")
        rows = [{key: _python_value(value) for key, value in row.items()} for row in saved["rows"]]
        rows = upgraded(saved | {"rows": rows})["rows"]
        return BatchTable(str(saved["title"]), rows, stored_pairing(folder, rows))


def digest(value: object) -> str:
    """Of a JSON value and not its file, so that indenting or re-encoding that does no harm."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _json_value(value: object) -> object:
    """JSON has no NaN or infinity."""
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _python_value(value: Any) -> object:
    return float(value["float"]) if isinstance(value, dict) else value


_WORK, _SUFFIX = "work", ".cutcard"


class Aim(NamedTuple):
    """A goal, with the strategies and bets whose intervals a precision applies to."""

    goal: Goal
    judged: frozenset[str]

    def to_dict(self) -> dict[str, Any]:
        judged = sorted(self.judged) if self.goal.rounds is None else []
        aim = {"rounds": self.goal.rounds, "precision": self.goal.precision, "judged": judged}
        return aim | {"remove_luck": True} if self.goal.removes_luck else aim

    def passes_through(self, run: Run, aimed: dict[str, Any]) -> bool:
        """Whether a run with this aim would deal all the shoes of one that had another."""
        if run.luck_removed != self.goal.removes_luck:
            return False
        if self.goal.rounds is not None:
            return min(run.tally.rounds, aimed["rounds"] or run.tally.rounds) <= self.goal.rounds
        ours, theirs = _apart_from_pace(self.judged), _apart_from_pace(aimed["judged"])
        if self.goal.precision is None:  # the jobs share the work, so more of them may stop sooner
            return aimed["precision"] is None and ours == theirs
        return (aimed["precision"] or 0) >= self.goal.precision and ours >= theirs


def _apart_from_pace(judged: Iterable[str]) -> set[str]:
    """The pace has no bearing on an edge's interval, so work is good for any other."""
    return {re.sub(r"rounds_per_hour=[^,]+", "", bets) for bets in judged}


class Work:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stored: dict[str, list[Path]] = defaultdict(list)
        for path in sorted((folder / _WORK).glob(f"*{_SUFFIX}")):
            self._stored[path.name.partition("-")[0]].append(path)

    @property
    def has_runs(self) -> bool:
        """From before this batch."""
        return any(self._stored.values())

    def seed(self) -> int:
        """The one drawn for a batch that names none, so that the same command resumes."""
        path = self.folder / _WORK / "seed"
        if not path.exists():
            with replacing(path) as file:
                file.write(str(checked_seed(None)).encode())
        return checked_seed(path.read_text(errors="replace"))

    def resumed(self, plan: Plan, run: Run, aim: Aim) -> Run:
        """`run` with the most of its shoes that have been played before."""
        for path in self._stored[_shoes_key(plan, run)]:
            try:
                with reading(path) as archive:
                    ((stored, _),) = read_runs(archive)
                    same = (stored.fingerprint, stored.scale) == (run.fingerprint, run.scale)
                    usable = same and aim.passes_through(stored, archive.manifest["aim"])
            except ResultError as error:
                warn(f"{error} Its rounds will be played again.")
                continue
            if usable and stored.tally.shoes > run.tally.shoes:
                run = replace(run, tally=stored.tally, seconds=stored.seconds)
        return run

    def name(self, plan: Plan, run: Run, aim: Aim) -> str:
        """Within the folder."""
        purpose = digest((aim.to_dict(), run.strategy, *run.tactics.keywords().items()))[:8]
        return f"{_WORK}/{_shoes_key(plan, run)}-{purpose}{_SUFFIX}"

    def save(self, plan: Plan, run: Run, stakes: Stakes, aim: Aim) -> None:
        path = self.folder / self.name(plan, run, aim)
        save_runs(path, "result", [(run, stakes)], aim=aim.to_dict())


def make_folder(out: PathLike) -> Path:
    try:
        (as_path(out) / _WORK).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ResultError(f"Can't make the folder {out}: {error.strerror or error}.") from None
    return as_path(out)


@contextmanager
def opened(out: PathLike) -> Iterator[Work]:
    """The folder, for this batch alone. The system drops the lock if the process dies."""
    folder = make_folder(out)
    lock = FileLock(folder / _WORK / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise ResultError(
            f"Another batch is running in {out}. Wait, or use another folder."
        ) from None
    except OSError as error:
        raise ResultError(f"Can't write in the folder {out}: {error.strerror or error}.") from None
    try:
        check_writable(folder / _WORK / "seed")
        yield Work(folder)
    finally:
        lock.release()


def _shoes_key(plan: Plan, run: Run) -> str:
    """Equal for runs whose shoes give the same tallies."""
    others = plan.others_program and plan.others_program.fingerprint
    dealt = ENGINE_VERSION, run.conditions.keywords(), run.fingerprint, others, run.seeds
    return digest(dealt)[:24]
