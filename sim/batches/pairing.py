"""What pairs the jobs of a stored batch, recovered from the runs in its folder."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ..results.archive import reading
from ..results.breakdowns import Rows
from ..results.factors import JobRow
from ..results.jobs import Pairing, pairing_of
from ..results.pace import AUTO
from ..results.penetrations import cut_at
from ..results.priced import Priced
from ..results.pricing import table_pace
from ..results.run import Run
from ..results.stakes import Stakes
from ..results.stored import read_runs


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
