"""Everything that cutcard knows about the files of earlier releases.

A manifest passes through `upgraded` as it is opened, so the readers know only today's format.

A new key of a run's entry needs a line in `_RUN_DEFAULTS`, and nothing else. A new condition,
stake or term of a session needs no line, since a file that lacks it gets the default of its
keyword. Nor does a new optional array of a tally, or a new column of sessions, which starts at 0.
A step is added to `_STEPS` only when the meaning of what is stored changes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

Manifest: TypeAlias = dict[str, Any]

FORMAT_VERSION = 3

_PROVENANCE_DEFAULTS: Manifest = {"penetration_assumed": False, "tactics": {}}
_RUN_DEFAULTS: Manifest = _PROVENANCE_DEFAULTS | {
    "objective": None,
    "optional": {},
    "side": None,
    "rows": (),
    "leaves": False,
    "cuts": (),
    "lesser_covers": (),
    "shallower": (),
    "plain_weight": 1 / 200,  # which every merge used, before each came to find its own
}
_SESSIONS_DEFAULTS: Manifest = _PROVENANCE_DEFAULTS | {"column_defaults": {}}

_SESSION_COLUMNS_OF_FORMAT_1 = (
    *("final_bankroll", "lowest_bankroll", "worst_drawdown"),
    *("staked", "squares", "rounds", "ending"),
)


def upgraded(manifest: Manifest) -> Manifest:
    """Bring a manifest of any format up to today's, in place, and return it."""
    for version, step in _STEPS.items():
        if manifest["version"] <= version:
            step(manifest)
    defaults = _SESSIONS_DEFAULTS if manifest["kind"] == "sessions" else _RUN_DEFAULTS
    for entry in _entries(manifest):
        entry.update(defaults | entry)
    return manifest


def _entries(manifest: Manifest) -> Iterator[Manifest]:
    """Yield each part of a manifest that says how something was played."""
    if manifest["kind"] == "sessions":
        yield manifest
    waiting = list(manifest.get("runs", ()))
    while waiting:
        yield (entry := waiting.pop())
        waiting += [*entry.get("lesser_covers", ()), *entry.get("shallower", ())]


def _from_format_1(manifest: Manifest) -> None:
    if manifest["kind"] == "batch":
        manifest["rows"] = with_baselines(manifest["rows"])
    if manifest["kind"] == "sessions":
        manifest["columns"] = _SESSION_COLUMNS_OF_FORMAT_1
        manifest["column_defaults"] = {"rounds_bet": math.nan}  # it wasn't counted


def _from_format_2(manifest: Manifest) -> None:
    if manifest["kind"] == "sessions":
        manifest.setdefault("columns", (*_SESSION_COLUMNS_OF_FORMAT_1, "rounds_bet", "delay"))
    for entry in _entries(manifest):
        if entry.get("objective"):
            entry["objective"].setdefault("wishes", None)
    if "aim" in manifest:
        manifest["aim"].setdefault("remove_luck", False)


_STEPS: dict[int, Callable[[Manifest], None]] = {1: _from_format_1, 2: _from_format_2}


def with_baselines(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Name each row's baseline, which a batch of format 1 and its results.csv leave out.

    At each table the baseline is the first row that has no difference, and no error in that.
    """
    names: dict[object, str] = {}
    for row in rows:
        if row.get("difference") == 0 and not (row.get("difference_se") or 0) > 0:
            names.setdefault(row["rules"], row["strategy"])
    return [
        row
        if isinstance(row.get("baseline"), str)
        else row | {"baseline": names.get(row["rules"], "the first strategy")}
        for row in rows
    ]
