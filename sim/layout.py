"""Paragraphs and tables of text, laid out for a terminal or as HTML."""

import html
import math
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

_LINE_LENGTH = 100


class Table(NamedTuple):
    """In a table, the first `text_columns` are aligned left, and the rest right."""

    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    headed: bool = True


Block: TypeAlias = Table | str


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        _aligned(block)
        if isinstance(block, Table)
        else textwrap.fill(_for_terminal(block), _LINE_LENGTH, break_on_hyphens=False)
        for block in blocks
    )


def as_html(blocks: Iterable[Block]) -> str:
    return "\n".join(
        _html_table(block) if isinstance(block, Table) else f"<p>{_escaped(block)}</p>"
        for block in blocks
    )


def rounded(value: float, error: float, percent: bool = False, sign: str = "") -> str:
    """Write `value` to as many decimals as show two digits of `error`."""
    times = 100 if percent else 1
    return fixed(times * value, even_decimals([times * error]), sign, "%" if percent else "")


def even_decimals(errors: Iterable[float], exact: int = 2) -> int:
    """Return decimals enough for two digits of a column's largest error, and one of its least."""
    places = [-math.floor(math.log10(error)) for error in errors if 1e-12 < error < math.inf]
    if not places:
        return exact
    return min(max(min(places) + 1, min(max(places), min(places) + 3), 0), 8)


def fixed(value: float, decimals: int, sign: str = "", suffix: str = "") -> str:
    if not math.isfinite(value):
        return "unknown" if math.isnan(value) else "infinite"
    return f"{value:{sign}z,.{decimals}f}{suffix}"


def plus_minus(value: float, error: float, percent: bool = False, sign: str = "") -> str:
    text = rounded(value, error, percent, sign)
    return f"{text} ± {rounded(error, error, percent)}" if math.isfinite(value) else text


def amount(value: float) -> str:
    return f"{value:,.10g}"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def chance_text(chance: float) -> str:
    if chance > 0.9995:
        return "over 99.9%"
    return "under 0.0001%" if chance < 1e-6 else f"{100 * chance:.3g}%"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _for_terminal(text: str) -> str:
    """Return the text as the terminal will show it. Some legacy code pages have no ±."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    text = text if "±".encode(encoding, "ignore") else text.replace("±", "+/-")
    return _printable(text).encode(encoding, "replace").decode(encoding)


def _escaped(text: str) -> str:
    return html.escape(_printable(text))


def _aligned(table: Table) -> str:
    from tabulate import tabulate  # only now, which keeps --help quick

    return tabulate(
        [[_for_terminal(cell) for cell in row] for row in table.rows],
        tablefmt="plain",
        stralign="right",
        colalign=["left" for row in table.rows[:1] for _ in row[: table.text_columns]],
        disable_numparse=True,
        preserve_whitespace=True,
    )


def _html_table(table: Table) -> str:
    lines = []
    for number, row in enumerate(table.rows):
        cells = []
        for column, cell in enumerate(row):
            tag = "th" if (number if table.headed else column) == 0 else "td"
            align = "left" if column < table.text_columns else "right"
            cells.append(f'<{tag} style="text-align:{align}">{_escaped(cell)}</{tag}>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join(["<table>", *lines, "</table>"])
