"""A batch's folder holds its results in batch.json and results.csv, and the runs to resume from."""

import hashlib
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..bankroll.result import PlayedSessions
from ..betting.ramp_search import Bets, stakes_of
from ..betting.stakes import AUTO, Stakes
from ..errors import ResultError, warn
from ..files import PathLike, as_csv, check_writable, folder_with, read_bytes, replacing
from ..game.rules import Rules
from ..results.every_cut import cut_at
from ..runs.stored_fingerprints import with_todays_fingerprint
from ..spec.spec import Goal, checked_seed
from ..statistics.breakdowns import Rows, as_frame
from ..statistics.pricing import Priced, table_pace
from ..statistics.run import Run, current_versions
from ..storage.archive import (
    Archive,
    check_format,
    format_header,
    reading,
    reporting_damage,
    unless_damaged,
)
from ..storage.migrations import upgraded
from ..storage.saved_runs import read_runs, save_runs
from ..study.rows import Row
from ..study.study import Study
from ..tables.program import fingerprint
from ..version import ENGINE_VERSION, KEY_VERSION

if TYPE_CHECKING:
    import pandas as pd


CSV_NAME, JSON_NAME = "results.csv", "batch.json"
_MAX_JSON_BYTES = 100_000_000
_WORK, _SUFFIX = "work", ".cutcard"
_TODAYS_ENDING = f"-k{KEY_VERSION}{_SUFFIX}"


def _paired_rows(folder: Path, records: Rows) -> list[Row]:
    """Return a batch's stored rows, which its stored runs pair with each other.

    A job whose run is gone, damaged or another's stays unpaired, which the output then says.
    """
    run_in, rows = lru_cache(maxsize=1)(_run_in), []  # a run's ramps are neighbours
    for cells in records:
        figures = None
        with suppress(ValueError, KeyError):
            if "ev" in cells:  # sessions aren't paired
                run = cut_at(run_in(folder / str(cells["file"])), cells["cut"])
                figures = Priced(run, _stakes_in(cells, run)).figures
        rows.append(Row.read(cells, figures))
    return rows


def _stakes_in(row: dict[str, Any], run: Run) -> Stakes:
    """Return a row's stakes. It has its pace as a number, even where that followed the seats."""
    names = Stakes().keywords()
    stakes = Stakes.checked(**{name: row[name] for name in names if name in row})
    by_seats = replace(stakes, rounds_per_hour=AUTO)
    return by_seats if table_pace(run, by_seats) == stakes.rounds_per_hour else stakes


def _run_in(path: Path) -> Run:
    with reading(path) as archive:
        ((run, _),) = read_runs(archive)
    return run


@dataclass(frozen=True)
class BatchTable:
    """The table of a finished batch has a row for each job, and needs no pandas."""

    title: str
    jobs: list[Row]

    @cached_property
    def rows(self) -> Rows:
        """Return the jobs' plain cells, as batch.json and results.csv hold them."""
        return [dict(job.cells) for job in self.jobs]

    @property
    def is_of_sessions(self) -> bool:
        """This says whether each job is a set of sessions, and not a run."""
        return "sessions" in self.rows[0]

    @cached_property
    def study(self) -> Study:
        """This sets the jobs of a batch of runs against each other."""
        if self.is_of_sessions:
            raise ResultError(
                "A batch of sessions has no report of its own. Each job's `file` has one."
            )
        return Study(self.jobs)

    def frame(self) -> "pd.DataFrame":
        """Return the DataFrame that `batch` gives."""
        # It imports pandas, which the command line goes without.
        from ..study.frames import StudyFrame, frame_of

        frame = as_frame(self.rows) if self.is_of_sessions else frame_of(StudyFrame, self.study)
        frame.attrs["title"] = self.title
        return frame


def write_table(folder: Path, table: BatchTable) -> None:
    """Write a finished batch's batch.json and results.csv."""
    header = format_header() | {"kind": "batch", "title": table.title}
    rows = [{key: _json_value(value) for key, value in row.items()} for row in table.rows]
    header |= {"versions": current_versions(), "sha256": _digest(rows)}
    with replacing(folder / JSON_NAME) as file:
        file.write(json.dumps(header | {"rows": rows}).encode())
    with replacing(folder / CSV_NAME) as file:
        file.write(as_csv([table.rows[0], *(row.values() for row in table.rows)]))


def read_table(folder: Path) -> BatchTable:
    """Read the table of the finished batch in a folder, whichever release wrote it."""
    path = folder / JSON_NAME
    if not path.is_file():
        raise ResultError(f"{folder} holds no finished batch. Run, or resume, cutcard.batch.")
    with reporting_damage(path):
        saved = json.loads(read_bytes(path, _MAX_JSON_BYTES))
        check_format(path, saved)
        if saved["sha256"] != _digest(saved["rows"]):
            raise ValueError("its rows have changed. Run the batch again, which rewrites them")
        rows = [{key: _python_value(value) for key, value in row.items()} for row in saved["rows"]]
        rows = upgraded(saved | {"rows": rows})["rows"]
        return BatchTable(str(saved["title"]), _paired_rows(folder, rows))


def _digest(value: object) -> str:
    """Hash a JSON value and not its file, so that indenting or re-encoding that does no harm."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _json_value(value: object) -> object:
    """Spell out NaN and infinity, which JSON lacks."""
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _python_value(value: Any) -> object:
    return float(value["float"]) if isinstance(value, dict) else value


class Aim(NamedTuple):
    """An aim is a goal, with the jobs whose intervals its precision applies to."""

    goal: Goal
    judged: frozenset[str]  # each job's fingerprint and bets, as JSON

    @classmethod
    def of(cls, goal: Goal, jobs: Iterable[tuple[Run, Bets]]) -> "Aim":
        """Return the aim of the jobs at one table, each of which is a run and its bets."""
        described = (
            {"fingerprint": run.fingerprint, "bets": _judged_bets(bets) if run.counts else None}
            for run, bets in jobs
        )
        return cls(goal, frozenset(map(_canonical_json, described)))

    def to_dict(self) -> dict[str, Any]:
        """Return the aim as a work file stores it."""
        judged = sorted(self.judged) if self.goal.rounds is None else []
        return {
            "rounds": self.goal.rounds,
            "precision": self.goal.precision,
            "remove_luck": self.goal.removes_luck,
            "judged": list(map(json.loads, judged)),
        }

    def passes_through(self, run: Run, stored_aim: dict[str, Any]) -> bool:
        """Say whether playing to this aim would deal every shoe of a run that had another."""
        if run.luck_removed != self.goal.removes_luck:
            return False
        if self.goal.rounds is not None:
            rounds = run.tally.rounds
            return min(rounds, stored_aim["rounds"] or rounds) <= self.goal.rounds
        theirs = set(map(_canonical_json, stored_aim["judged"]))
        if self.goal.precision is None:  # the jobs share the work, so more of them may stop sooner
            return stored_aim["precision"] is None and self.judged == theirs
        return (stored_aim["precision"] or 0) >= self.goal.precision and self.judged >= theirs


def _judged_bets(bets: Bets) -> dict[str, Any]:
    """Describe as much of the bets as bears on an edge's interval.

    The pace has no bearing, so work is good for any other. The spots are in the fingerprint.
    """
    stakes = stakes_of(bets)
    return {
        "ramp": stakes.ramp and stakes.ramp.steps,
        "currency": stakes.ramp and stakes.ramp.currency,
        "unit": stakes.given_unit,
        "bankroll": stakes.bankroll,
        **{key: getattr(bets, key, None) for key in ("spread", "sit_out", "risk", "chip")},
    }


def _canonical_json(value: object) -> str:
    """Write a value so that equal values give equal text, even where one has 8 and another 8.0."""
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


class _StoredRun(NamedTuple):
    run: Run
    stakes: Stakes
    aim: dict[str, Any]
    fault: str = ""  # why it can't be resumed, if an earlier release didn't say how it played


def _stored_runs(paths: Iterable[Path]) -> list[_StoredRun]:
    def read(archive: Archive) -> _StoredRun:
        ((run, stakes),) = read_runs(archive)
        return _StoredRun(run, stakes, archive.manifest["aim"])

    return [stored for path in paths if (stored := unless_damaged(path, read))]


def _stored_game_key(archive: Archive) -> tuple[object, ...]:
    (entry,) = archive.manifest["runs"]
    rules = Rules.parse(entry["conditions"]["rules"])
    return str(entry["versions"]["engine"]), str(rules), *map(int, entry["seeds"])


class Work:
    """The work of a batch is the runs in its folder, from which it carries on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._by_key: dict[str, list[Path]] = defaultdict(list)
        # An earlier release's file names mean nothing today, so those files are found by content.
        self._earlier_by_game: dict[tuple[object, ...], list[Path]] = defaultdict(list)
        for path in sorted((folder / _WORK).glob(f"*{_SUFFIX}")):
            if path.name.endswith(_TODAYS_ENDING):
                self._by_key[path.name.partition("-")[0]].append(path)
            elif game := unless_damaged(path, _stored_game_key):
                self._earlier_by_game[game].append(path)
        self._earlier_runs = lru_cache(maxsize=1)(self._read_earlier_runs)  # of the table in hand

    @property
    def has_runs(self) -> bool:
        """This says whether any run was stored before this batch began."""
        return bool(self._by_key or self._earlier_by_game)

    def seed(self) -> int:
        """Return the seed of a batch that names none. It is kept, so the same command resumes."""
        path = self.folder / _WORK / "seed"
        if not path.exists():
            with replacing(path) as file:
                file.write(str(checked_seed(None)).encode())
        return checked_seed(path.read_text(errors="replace"))

    def resumed(self, run: Run, aim: Aim) -> Run:
        """Return `run` with as many of its shoes as have been played before."""
        todays = _stored_runs(self._by_key.get(_work_key(run), ()))
        for stored, _, stored_aim, fault in *todays, *self._earlier_runs(_game_key(run)):
            if stored.conditions.keywords() != run.conditions.keywords():
                continue
            if fault and not todays and stored.strategy["name"] == run.strategy["name"]:
                warn(f"{fault} Its rounds will be played again.")
            same = (stored.fingerprint, stored.scale) == (run.fingerprint, run.scale)
            is_further = same and stored.tally.shoes > run.tally.shoes
            if is_further and aim.passes_through(stored, stored_aim):
                run = replace(run, tally=stored.tally, seconds=stored.seconds)
        return run

    def name(self, run: Run, aim: Aim) -> str:
        """Return the path, within the folder, of the file that holds this run."""
        purpose = aim.to_dict(), run.conditions.keywords(), run.strategy, run.tactics.keywords()
        return f"{_WORK}/{_work_key(run)}-{fingerprint(purpose)[:8]}{_TODAYS_ENDING}"

    def has(self, run: Run, aim: Aim) -> bool:
        """Say whether a file is stored under this run's name."""
        return (self.folder / self.name(run, aim)).exists()

    def sessions_name(self, identity: object) -> str:
        """Return the path, within the folder, of the file that holds a job's sessions."""
        return f"{_WORK}/sessions-{fingerprint((ENGINE_VERSION, identity))[:24]}{_TODAYS_ENDING}"

    def stored_sessions(self, name: str) -> PlayedSessions | None:
        """Return the sessions that are stored under this name, if there are any."""
        path = self.folder / name
        return unless_damaged(path, PlayedSessions.read, "sessions") if path.exists() else None

    def save(self, run: Run, stakes: Stakes, aim: Aim) -> None:
        """Store a run, with the aim that it is being played to."""
        save_runs(self.folder / self.name(run, aim), "result", [(run, stakes)], aim=aim.to_dict())

    def _read_earlier_runs(self, game: tuple[object, ...]) -> list[_StoredRun]:
        """Read an earlier release's runs of one game, with today's fingerprints throughout."""
        found, todays = [], {}
        for stored in _stored_runs(self._earlier_by_game.get(game, ())):
            try:
                run = with_todays_fingerprint(stored.run, stored.stakes)
            except ResultError as error:
                found.append(stored._replace(fault=str(error)))
                continue
            todays[stored.run.fingerprint] = run.fingerprint
            found.append(stored._replace(run=run))
        for job in (job for stored in found for job in stored.aim["judged"]):
            job["fingerprint"] = todays.get(job["fingerprint"])
        return found


def _work_key(run: Run) -> str:
    """Return the start of the name of every file that may hold some of this run's shoes."""
    return fingerprint((*_game_key(run), run.fingerprint))[:24]


def _game_key(run: Run) -> tuple[object, ...]:
    return str(ENGINE_VERSION), str(run.conditions.rules), *run.seeds


def make_folder(out: PathLike) -> Path:
    """Make a batch's folder, unless it is there already, and return its path."""
    return folder_with(_WORK, out)


@contextmanager
def opened(out: PathLike) -> Iterator[Work]:
    """Lock the folder for this batch alone. The system drops the lock if the process dies."""
    folder = make_folder(out)
    from filelock import FileLock, Timeout  # only now, since every command imports this module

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
