"""What tactics and every cut cost, beside the plain counter."""

from functools import partial
from statistics import median
from typing import Any

import baseline
from measuring import Rows, command, in_turns, ratio
from throughput import COUNTING, RAMP, speed

PLAIN = "the plain counter"
CASES: dict[str, dict[str, Any]] = {
    PLAIN: {},
    "entering at 1": {"enter_at": 1},
    "leaving at -2": {"leave_at": -2},
    "entering at 1, leaving at -1": {"enter_at": 1, "leave_at": -1},
    "three kinds of cover": {"cover": "hold-after-push,raise-after-win,at-most-double"},
    "every cut": {"every_cut": True},
    "two spots from a count of 2": {"ramp": "0:1,1:2,2:2x3,3:2x6,4:2x9"},
}


def measure() -> Rows:
    columns = [["one core, hi-lo-i18", *CASES]]
    for heading, rounds, luck in ("luck left in", "50M", False), ("luck removed", "10M", True):
        figures = in_turns(
            {
                name: partial(speed, rounds, remove_luck=luck, **COUNTING | options)
                for name, options in CASES.items()
            },
            repeats=5,
        )
        rates = (f"{median(speeds) / 1e6:.3g}" for speeds in figures.values())
        columns.append([f"{heading}, million rounds/s", *rates])
        columns.append(
            ["/ plain", *(f"{ratio(each, figures[PLAIN]):.2f}" for each in figures.values())]
        )
    rules = baseline.RULES.replace(" ", ",")
    flags = f"--rules {rules} --every-cut --rounds 50M --remove-luck"
    peaks = {
        "every cut, on all cores": f"run --strategy hi-lo-i18 --ramp {RAMP} {flags}",
        "the same, comparing four counts": "compare hi-lo+top0 ko+top0 zen+top0 halves+top0"
        f" --spread 12 {flags}",
    }
    rows = [list(row) for row in zip(*columns, strict=True)]
    return rows + [
        [name, f"{command(line).megabytes:.0f} MB at most", "", "", ""]
        for name, line in peaks.items()
    ]
