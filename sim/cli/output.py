"""Printing JSON for programs and aligned tables for people."""

import json
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from ..layout import Table, as_text

if TYPE_CHECKING:
    from ..game.rules import Rules

FRESH_SHOE = "Exact, with a fresh shoe for every round."


def print_json(value: Any) -> None:
    click.echo(json.dumps(_strict(value), indent=2, allow_nan=False))


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become null."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    click.echo(as_text([Table(rows, text_columns)]))


def print_facts(rules: "Rules", *facts: tuple[str, str]) -> None:
    from ..game.penetration import off_rows

    print_table([("Rules", str(rules)), *off_rows(rules), *facts], text_columns=2)
