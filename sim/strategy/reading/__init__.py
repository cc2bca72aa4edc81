"""Reading charts as people keep them."""

from pathlib import Path
from typing import Any

from ...game.cards import CARDS, parse_card
from ...text import read_text
from ..chart import Chart, Row


def read_chart(source: Path, legend: Any = None, fill: bool = False) -> Chart:
    cells: dict[tuple[Row, int], str] = {}
    for line in read_text(source).splitlines()[1:]:
        label, *codes = line.split(",")
        kind: Any = label.split()[0]
        value = label.split()[1]
        row = Row(kind, parse_card(value) if kind == "pair" else int(value))
        cells |= {(row, up): code for up, code in zip(CARDS, codes, strict=True)}
    return Chart(cells)
