"""A batch in a table, for people."""

import math
from typing import Any

from ..layout import Block, Table, plus_minus
from ..results.breakdowns import Rows
from ..results.describing import counted, seats_rows, true_count_text
from ..results.estimate import NORMAL_95
from .table import BatchTable


def shared_and_own_rules(rules: list[str]) -> tuple[str, list[str]]:
    """The tokens that all the games have, and those that set each apart."""
    words = [game.split() for game in rules]
    shared = [word for word in words[0] if all(word in game for game in words)]
    return " ".join(shared), [" ".join(w for w in game if w not in shared) for game in words]


def describe_batch(table: BatchTable) -> list[Block]:
    rows = table.rows
    shared, own = shared_and_own_rules([row["rules"] for row in rows])
    labels = {"rules": [text or "as above" for text in own] if any(own) else []}
    if len({row.get("penetration") for row in rows}) > 1:
        labels["dealt"] = list(map(_dealt, rows))
    labels["strategy"] = [row["strategy"] for row in rows]
    if any(row.get("ramp") or row.get("spread") for row in rows):
        labels["bets"] = list(map(_bets, rows))
    labels = {name: column for name, column in labels.items() if column}
    dry = "estimated_seconds" in rows[0]
    columns = labels | (
        {"rounds": [f"{row['rounds']:,}" for row in rows]} if dry else _figures(table)
    )
    games = " and ".join(filter(None, [shared, "as below" * any(own)]))
    facts = [["Batch", table.title], ["Rules", games]]
    if dry:
        seconds = sum(row["estimated_seconds"] for row in rows)
        end = f"{counted(len(rows), 'job')}, in about {_duration(seconds)} if none is stored yet."
    else:
        facts += _conditions(rows)
        end = "Each ± is a 95% interval."
        if any(name.startswith("difference") for name in columns):
            end += " Differences are paired, from the first strategy."
    lines = [list(columns), *map(list, zip(*columns.values(), strict=True))]
    return [Table(facts, 2, headed=False), Table(lines, len(labels)), end]


def _conditions(rows: Rows) -> list[list[str]]:
    """A batch has one seating and one way of converting a count."""
    facts = seats_rows(rows[0].get("spots") or 1, rows[0].get("other_players") or 0)
    if counter := next((row for row in rows if isinstance(row.get("true_count"), str)), None):
        true = true_count_text(counter["true_count"], counter["deck_estimate"])
        facts.append(["Count", f"{true}, where the count is balanced"])
    least = counted(min(row["rounds"] for row in rows), "round")
    return [*facts, ["Played", f"at least {least} a job, seed {rows[0]['seed']}"]]


def _dealt(row: dict[str, Any]) -> str:
    part = row["penetration"]
    return "" if part is None or math.isnan(part) else f"{part:.0%}"


def _figures(table: BatchTable) -> dict[str, list[str]]:
    def cells(name: str, scale: int = 1, **style: Any) -> list[str]:
        return [
            plus_minus(scale * row[name], NORMAL_95 * row[f"{name}_se"], **style)
            if row.get(name)
            else ""
            for row in table.rows
        ]

    if any(row.get("score") is not None for row in table.rows):
        advantage = cells("house_edge", -1, percent=True)
        columns = {"advantage": advantage, "SCORE": cells("score")}
    else:
        columns = {"house edge": cells("house_edge", percent=True)}
    columns["SD"] = [f"{row['sd']:.3f}" for row in table.rows]
    if any(row.get("unit", 1) != 1 for row in table.rows):
        columns["win per hour"] = cells("win_per_hour")
    columns["lifetime ruin"] = cells("lifetime_ruin", percent=True)
    if all(row.get("spread") and row.get("score") for row in table.rows):  # each has its own ramp
        columns["difference in SCORE"] = cells("score_difference", sign="+")
    else:
        columns["difference in EV"] = cells("difference", sign="+")
    return {name: column for name, column in columns.items() if any(column)}


def _bets(row: dict[str, Any]) -> str:
    return f"best 1-{row['spread']:g}" if row.get("spread") else row.get("ramp") or "flat"


def _duration(seconds: float) -> str:
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(math.ceil(seconds), "second")
