"""A batch folder's stored work: a saved run for each strategy at each table, named by content."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from ..engine.plan import Plan
from ..errors import ResultError, warn
from ..results.archive import reading
from ..results.run import Run
from ..results.stakes import Stakes
from ..results.stored import read_runs, save_runs
from ..runs.driver import Goal
from ..runs.preparing import checked_seed
from ..version import ENGINE_VERSION
from ..writing import PathLike, as_path, check_writable, replacing
from .table import digest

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
