"""This module lays out paragraphs and tables of text, for a terminal or as HTML.

A result is described once, as a list of blocks. The short form leads with the answer and fits a
screen. Whatever only the long form has goes in a `Verbose` block.
"""

import html
import math
import re
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

_LINE_LENGTH = 100
SEE_THE_REST = "To see them, add --verbose, or in Python call cutcard.describe."


class Table(NamedTuple):
    """In a table, the first `text_columns` are aligned left, and the rest right."""

    rows: Sequence[Sequence[str]]
    text_columns: int = 1
    headed: bool = True


class Verbose(NamedTuple):
    """Only verbose output has these blocks. The short form has those `instead` in their place."""

    blocks: Sequence["Block"]
    instead: Sequence["Block"] = ()


Block: TypeAlias = Table | str | Verbose


def kept(blocks: Iterable[Block], verbose: bool) -> list[Table | str]:
    """Return the tables and paragraphs of the long form, or of the short one."""
    found: list[Table | str] = []
    for block in blocks:
        if isinstance(block, Verbose):
            found += kept(block.blocks if verbose else block.instead, verbose)
        else:
            found.append(block)
    return found


def facts_table(rows: Iterable[Sequence[str]]) -> Table:
    """Return a table in which each row is a label and its text. Long text runs on to more lines."""
    return Table(list(rows), text_columns=2, headed=False)


def leading_rows(table: Table, most: int, rest: str) -> Verbose:
    """Return a table of which the short form has the first rows, and says how many are left out."""
    if (more := len(table.rows) - 1 - most) < 3:  # saying so would take as many lines
        return Verbose([table], instead=[table])
    told = f"{more:,} {rest}. {SEE_THE_REST}"
    return Verbose([table], instead=[table._replace(rows=table.rows[: most + 1]), told])


def as_text(blocks: Iterable[Block], verbose: bool = False) -> str:
    return "\n\n".join(
        _aligned(block)
        if isinstance(block, Table)
        else textwrap.fill(for_terminal(block), _LINE_LENGTH, break_on_hyphens=False)
        for block in kept(blocks, verbose)
    )


def as_html(blocks: Iterable[Block], verbose: bool = False) -> str:
    return "\n".join(
        _html_table(block) if isinstance(block, Table) else f"<p>{_escaped(block)}</p>"
        for block in kept(blocks, verbose)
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


def in_currency(text: str, currency: str) -> str:
    """Put a currency's sign before each number in `text`, so that "-5 ± 2" is "-$5 ± $2"."""
    return re.sub(r"\d[\d,.]*(e[+-]\d+)?", lambda number: currency + number[0], text)


def signed(counts: str) -> str:
    """Write counts as players do, so that "-1 to 2" is "-1 to +2"."""
    return re.sub(r"(?<![-+\d.])(?=[1-9])", "+", counts)


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def in_words(items: Sequence[str]) -> str:
    """Write a list as a sentence does, as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def chance_text(chance: float) -> str:
    if chance > 0.9995:
        return "over 99.9%"
    return "under 0.0001%" if chance < 1e-6 else f"{100 * chance:.3g}%"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def for_terminal(text: str) -> str:
    """Return the text as the terminal will show it. Some legacy code pages lack these signs."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    for sign, spelt in ("±", "+/-"), ("≥", ">="):
        text = text if sign.encode(encoding, "ignore") else text.replace(sign, spelt)
    return _printable(text).encode(encoding, "replace").decode(encoding)


def _escaped(text: str) -> str:
    return html.escape(_printable(text))


def _aligned(table: Table) -> str:
    from tabulate import tabulate  # only now, which keeps --help quick

    rows = [[for_terminal(cell) for cell in row] for row in table.rows]
    if not table.headed and table.text_columns == 2:
        room = _LINE_LENGTH - 2 - max(len(label) for label, _ in rows)
        rows = [
            ["" if number else label, line]
            for label, text in rows
            for number, line in enumerate(_broken_at_commas(text, room))
        ]
    return tabulate(
        rows,
        tablefmt="plain",
        stralign="right",
        colalign=["left" for row in table.rows[:1] for _ in row[: table.text_columns]],
        disable_numparse=True,
        preserve_whitespace=True,
    )


def _broken_at_commas(text: str, room: int) -> list[str]:
    """Break a list into lines, and keep each of its items whole."""
    lines: list[str] = []
    for item in re.split("(?<=,) ", text):
        if lines and len(lines[-1]) + len(item) < room:
            lines[-1] += f" {item}"
        else:
            lines.append(item)
    return lines


def _html_table(table: Table) -> str:
    lines = []
    for number, row in enumerate(table.rows):
        cells = []
        for column, cell in enumerate(row):
            is_label = number == 0 if table.headed else column == 0 and len(row) > 1
            tag = "th" if is_label else "td"
            align = "left" if column < table.text_columns else "right"
            cells.append(f'<{tag} style="text-align:{align}">{_escaped(cell)}</{tag}>')
        lines.append(f"<tr>{''.join(cells)}</tr>")
    return "\n".join(["<table>", *lines, "</table>"])
