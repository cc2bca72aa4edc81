"""A batch's results: a row a job, kept whole in batch.json and for spreadsheets in results.csv."""

import csv
import hashlib
import io
import json
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import ResultError
from ..game.rules import Rules
from ..results.archive import FORMAT, FORMAT_VERSION, check_format, reporting_damage
from ..results.breakdowns import Rows, as_frame
from ..results.run import current_versions
from ..text import read_bytes
from ..writing import replacing

if TYPE_CHECKING:
    import pandas as pd

CSV_NAME, JSON_NAME = "results.csv", "batch.json"
_MAX_JSON_BYTES = 100_000_000
# What a spreadsheet would take for a formula, a number, a date, a time or a truth value.
_NOT_KEPT_AS_TEXT = re.compile(
    r"\s*[=+\-@'].*|[\t\r\n].*|(?=.*\d)(?:[\d\s.,/%$€£e+\-]+|[\d\s.:]+)|true|false", re.I | re.S
)


class BatchTable(NamedTuple):
    title: str
    rows: Rows

    def frame(self) -> "pd.DataFrame":
        frame = as_frame(self.rows)
        frame.attrs["title"] = self.title
        return frame


def rule_columns(rules: Rules) -> dict[str, Any]:
    numeric = {"blackjack_pays": float(rules.blackjack_pays), "cut": rules.cut}
    return rules.keywords() | numeric | {"charlie": rules.charlie or 0}


def with_every_column(rows: Rows) -> Rows:
    """The same keys in each, in the order of the fullest. What doesn't apply to a job is None."""
    columns = dict.fromkeys(key for row in sorted(rows, key=len, reverse=True) for key in row)
    return [columns | row for row in rows]


def write_table(folder: Path, table: BatchTable) -> None:
    header = {"format": FORMAT, "version": FORMAT_VERSION, "kind": "batch", "title": table.title}
    rows = [{key: _json_value(value) for key, value in row.items()} for row in table.rows]
    header |= {"versions": current_versions(), "sha256": digest(rows)}
    with replacing(folder / JSON_NAME) as file:
        file.write(json.dumps(header | {"rows": rows}).encode())
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.rows[0])
    writer.writerows([map(_cell, row.values()) for row in table.rows])
    with replacing(folder / CSV_NAME) as file:
        # Excel reads UTF-8 only after a byte-order mark, which other programs are better without.
        content = text.getvalue()
        file.write(content.encode("ascii" if content.isascii() else "utf-8-sig", "replace"))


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
        return BatchTable(str(saved["title"]), rows)


def digest(value: object) -> str:
    """Of a JSON value and not its file, so that indenting or re-encoding that does no harm."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _json_value(value: object) -> object:
    """JSON has no NaN or infinity."""
    return {"float": str(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _python_value(value: Any) -> object:
    return float(value["float"]) if isinstance(value, dict) else value


def _cell(value: object) -> object:
    if isinstance(value, str) and _NOT_KEPT_AS_TEXT.fullmatch(value):
        return f"'{value}"
    return None if isinstance(value, float) and math.isnan(value) else value
