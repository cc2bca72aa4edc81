"""Writing a log piece by piece, so that memory doesn't grow with its length."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..errors import ResultError
from ..writing import PathLike, as_path, replacing

Write = Callable[[pd.DataFrame], None]

_LINES_A_WRITE = 5000


def check_log_path(path: PathLike) -> None:
    suffix = as_path(path).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise ResultError(f"A log is written as .csv or .parquet, and {path} ends in neither.")
    if suffix == ".parquet" and not find_spec("pyarrow"):
        raise ResultError(
            "Parquet needs pyarrow. Write a .csv, or install it: pip install 'cutcard[parquet]'"
        )


@contextmanager
def log_file(path: PathLike, instead: Callable[[], PathLike]) -> Iterator[Write]:
    """Yield a function that adds rows to the file. `instead` is as in `replacing`."""
    with replacing(path, instead) as file, ExitStack() as closers:
        is_csv = as_path(path).suffix.lower() == ".csv"
        yield csv_writer(file) if is_csv else _parquet_writer(file, closers)


def csv_writer(file: BinaryIO) -> Write:
    """Several times as fast as `to_csv`. No text in a log has a comma or a quotation mark."""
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
    which, distinct = pd.factorize(column)
    texts: list[str] = np.array(list(map(str, distinct.tolist())), object)[which].tolist()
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
