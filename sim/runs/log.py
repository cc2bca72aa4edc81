"""`log` lists the rounds of a run, one by one."""

import itertools
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any, BinaryIO, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from .. import quantities
from ..betting.ramp_search import stakes_of
from ..engine.cpu.transcripts import transcribe
from ..engine.plan import Plan
from ..engine.transcript import Transcript
from ..errors import CutcardError, ResultError
from ..files import PathLike, as_path, check_writable, fragment_path, replacing
from ..game.rules import RulesLike
from ..index_search.own_indices import with_indices
from ..quantities import MAX_ROUNDS
from ..signals import uninterrupted
from ..spec.conditions import TableOptions
from ..spec.keywords import takes_options
from ..spec.spec import (
    ClusterOptions,
    Hardware,
    RampOptions,
    Spec,
    TacticOptions,
    read_spec,
    run_options,
)
from ..strategy.loading import StrategyLike
from .driver import warn_of_idle_workers
from .executor import Pending, Workers, keeping_work, open_workers, progress_bar, usable_memory
from .log_frames import LogContext, by_decision, by_round
from .notes import warn_of_table
from .planning import counter_for, lone_plan

Write = Callable[[pd.DataFrame], None]
By = Literal["round", "decision"]

LOGGED_ROUNDS = 10_000  # by default
_PIECE_SPOTS, _LIVE_PIECE_ROUNDS, _LINES_A_WRITE = 125_000, 5_000, 5_000
_BYTES_A_SPOT = 400  # in memory, while the pieces are being joined
_LEAST_BYTES_ON_DISK = {".csv": 50, ".parquet": 4}  # for a round


class LogOptions(RampOptions, TacticOptions, TableOptions, ClusterOptions, total=False):
    """These are the options of a run that choose the cards and the bets."""


@takes_options
def log(
    rules: RulesLike = None,
    strategy: StrategyLike = "basic",
    rounds: float | str = LOGGED_ROUNDS,
    seed: int | None = None,
    workers: int | None = None,
    *,
    by: By = "round",
    suits: bool = False,
    out: PathLike | None = None,
    **options: Unpack[LogOptions],
) -> pd.DataFrame:
    """Return the very rounds that `simulate` plays with these arguments, with a row for each.

    by: "round", or "decision" for a row for each choice that our spots made.
    suits: show each card with its face and suit, as in Qh. It is slower.
    out: a .csv or .parquet file to stream the rows to, in flat memory. The frame returned then has
        no rows.

    Its `attrs` have the rules, the strategy, the seed and the number of rounds.

    >>> rounds = cutcard.log(rounds=100, seed=1)
    >>> len(rounds) >= 100
    True
    """
    request = Log.read(rules, strategy, rounds, seed, workers, by=by, suits=suits, **options)
    if out is not None:
        return request.stream(out)
    request.refuse_if_too_large()
    pieces: list[pd.DataFrame] = []
    described = request.play(pieces.append)
    frame = pd.concat(pieces, ignore_index=True)
    frame.attrs = described.attrs
    return frame


@dataclass(frozen=True)
class Log:
    """A log is a spec whose rounds are written down, by round or by decision."""

    spec: Spec
    hardware: Hardware
    rounds: int
    by: By
    suits: bool

    @classmethod
    def read(
        cls,
        rules: RulesLike = None,
        strategy: StrategyLike = "basic",
        rounds: object = LOGGED_ROUNDS,
        seed: object = None,
        workers: object = None,
        *,
        by: By = "round",
        suits: object = False,
        **options: Unpack[LogOptions],
    ) -> "Log":
        """Check the arguments of `log`, or the flags of its command."""
        if not isinstance(by, str) or by not in get_args(By):
            raise CutcardError(f"by must be round or decision, not {by!r:.80}.")
        wanted = quantities.whole("rounds", rounds, 1, MAX_ROUNDS)
        run = run_options(**options)
        spec, hardware = read_spec(strategy, rules, wanted, seed, run), Hardware.read(workers, run)
        spec.check(*hardware.features)
        spec = replace(spec, strategy=with_indices(spec.strategy, spec.table, hardware))
        return cls(spec, hardware, wanted, by, quantities.flag("suits", suits))

    @cached_property
    def _plan(self) -> Plan:
        return lone_plan(self.spec)

    def refuse_if_too_large(self) -> None:
        spots = self._plan.most_spots(self._plan.programs[0])
        needed, memory = self.rounds * spots * _BYTES_A_SPOT, usable_memory()
        if needed > memory / 2:
            raise CutcardError(
                f"A log of {self.rounds:,} rounds would take about {needed / 1e9:,.1f} GB, and"
                f" there are {memory / 1e9:,.1f} GB of memory in all. Stream it to a file, with"
                ' out="log.csv".'
            )

    def stream(self, out: PathLike) -> pd.DataFrame:
        """Write the log to a file, and return a frame that has its columns and `attrs`."""
        suffix = _checked_suffix(out)
        check_writable(out)
        needed = self.rounds * _LEAST_BYTES_ON_DISK[suffix]
        if needed > (free := shutil.disk_usage(as_path(out).resolve().parent).free):
            raise CutcardError(
                f"A log of {self.rounds:,} rounds would take over {needed / 1e9:,.1f} GB, and the"
                f" disk has {free / 1e9:,.1f} GB free. Log fewer."
            )
        with (
            replacing(out, lambda: described.attrs.get("out", out)) as file,
            ExitStack() as closers,
        ):
            write = csv_writer(file) if suffix == ".csv" else _parquet_writer(file, closers)
            described = self.play(write)
            if described.attrs["interrupted"]:
                described.attrs["out"] = os.fspath(fragment_path(out))
        return described

    def play(self, write: Write) -> pd.DataFrame:
        """Pass on the log in pieces, and return a frame that has its columns and `attrs`."""
        done, empty = 0, pd.DataFrame()
        if self.spec.is_live:
            warn_of_idle_workers(self.hardware)
        with (
            open_workers(self.hardware) as pool,
            progress_bar("rounds", self.hardware.progress) as update,
            keeping_work(lambda: f"The log has the first {done:,} rounds." if done else None),
        ):
            for rounds, frame in self._pieces(pool):
                with uninterrupted():
                    write(frame)
                    done, empty = done + rounds, frame[:0].copy()
                update(done, self.rounds)
        empty.attrs = {
            "rules": str(self.spec.table.rules),
            "strategy": self.spec.strategy.name,
            "seed": self.spec.seed,
            "rounds": done,
            "interrupted": done < self.rounds,
        }
        return empty

    def _pieces(self, pool: Workers) -> Iterator[tuple[int, pd.DataFrame]]:
        conditions, strategy = self.spec.table, self.spec.strategy
        if (plan := self._plan).is_live:
            transcripts = _live_transcripts(plan, self.rounds, self.suits)
        else:
            transcripts = _transcripts(plan, self.rounds, self.suits, pool)
        warn_of_table([strategy], conditions)
        stakes = stakes_of(self.spec.approach.bets)
        context = LogContext(plan, counter_for(strategy, conditions), stakes)
        for transcript in transcripts:
            frame = (by_round if self.by == "round" else by_decision)(transcript, context)
            if stakes.given_unit or stakes.currency:
                frame["money"] = frame["net"] * stakes.unit
            yield len(transcript.lines), frame


def _live_transcripts(plan: Plan, rounds: int, suits: bool) -> Iterator[Transcript]:
    """Yield the pieces of a transcript from this thread, and play no shoe that isn't needed."""
    first = 0
    while rounds > 0:
        stop = first + plan.shoes_needed(min(rounds, _LIVE_PIECE_ROUNDS))
        yield (transcript := transcribe(plan, first, stop, suits))
        first, rounds = stop, rounds - len(transcript.lines)


def _transcripts(plan: Plan, rounds: int, suits: bool, pool: Workers) -> Iterator[Transcript]:
    """Yield the pieces of a transcript. Each is played while the one before is being read."""

    def start(first: int) -> tuple[range, Pending[Transcript]]:
        wanted = min(rounds + rounds // 8, _PIECE_SPOTS // plan.most_spots(plan.programs[0]))
        stop = first + wanted // plan.usual_rounds(plan.programs[0]) + 1
        return range(first, stop), pool.submit(transcribe, plan, first, stop, suits)

    shoes, pending = start(0)
    while rounds > 0:
        transcript = pending.result()
        reached = np.bincount(transcript.lines["shoe"] - shoes.start).cumsum()
        if (last := shoes.start + int(np.searchsorted(reached, rounds))) < shoes[-1]:
            transcript = pool.submit(transcribe, plan, shoes.start, last + 1, suits).result()
        if (rounds := rounds - len(transcript.lines)) > 0:
            shoes, pending = start(shoes.stop)
        yield transcript


def _checked_suffix(path: PathLike) -> str:
    """Return the suffix of a log's file, if a log can be written in that format."""
    if (suffix := as_path(path).suffix.lower()) not in _LEAST_BYTES_ON_DISK:
        raise ResultError(f"A log is written as .csv or .parquet, and {path} ends in neither.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise ResultError(
            "Parquet needs pyarrow. Write a .csv, or install it: pip install 'cutcard[parquet]'"
        )
    return suffix


def csv_writer(file: BinaryIO) -> Write:
    """Return a writer several times as fast as `to_csv`, as no text in a log needs quoting."""
    headed = False

    def write(frame: pd.DataFrame) -> None:
        nonlocal headed
        if not headed:
            file.write(f"{','.join(frame.columns)}\n".encode())
        lines = map(",".join, zip(*(_as_text(frame[name]) for name in frame), strict=True))
        while some := list(itertools.islice(lines, _LINES_A_WRITE)):
            file.write("\n".join([*some, ""]).encode())
        headed = True

    return write


def _as_text(column: "pd.Series[Any]") -> list[str]:
    which, distinct = pd.factorize(column)  # a gap is at -1, and so gets the last text
    texts: list[str] = np.array([*map(str, distinct.tolist()), ""], object)[which].tolist()
    return texts


def _parquet_writer(file: BinaryIO, closers: ExitStack) -> Write:
    import pyarrow.parquet

    writers: list[Any] = []

    def write(frame: pd.DataFrame) -> None:
        table = pyarrow.Table.from_pandas(frame, preserve_index=False)
        if not writers:
            writers.append(closers.enter_context(pyarrow.parquet.ParquetWriter(file, table.schema)))
        writers[0].write_table(table.cast(writers[0].schema))

    return write
