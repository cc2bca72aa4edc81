"""Tactics in words, for people."""

from collections.abc import Callable
from typing import Any

from ..strategy.tactics import Tactics
from .run import Run
from .stakes import Stakes


def tactics_rows(tactics: Tactics, stakes: Stakes) -> list[list[str]]:
    spread_at, lost = stakes.ramp and stakes.ramp.spread_at, stakes.minutes_between_tables
    leaving = f"at a count of {tactics.leave_at} or less"
    leaving += f", losing {lost:g} min each time" if lost else ", losing no time"
    rows = [
        ("Spreads", spread_at, f"to more spots from a count of {spread_at}"),
        ("Enters", tactics.enter_at, f"once the count reaches {tactics.enter_at}"),
        ("Leaves", tactics.leave_at, leaving),
        ("Cover", tactics.cover, tactics.cover.name if tactics.cover else ""),
    ]
    return [[label, text] for label, used, text in rows if used is not None]


def tactics_facts(option: Callable[[str], Any]) -> list[str]:
    """`option` gives each by name."""
    forms = {"enter_at": "enters at {:g}", "leave_at": "leaves at {:g}", "cover": "cover: {}"}
    return [form.format(option(name)) for name, form in forms.items() if option(name) is not None]


def table_play_notes(run: Run, stakes: Stakes) -> list[str]:
    if run.scale.covered and stakes.objective:
        return ["The ramp was chosen without cover, and then played with it."]
    return []
