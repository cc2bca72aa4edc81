"""The commands that made `data/format-2/`. Run once, under cutcard 1.1.0, this file wrote it."""

import contextlib
import json
import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from cutcard.cli import main

FOLDER = Path(__file__).parent / "data" / "format-2"
COUNTER = "--rules '2D H17 DAS 60%' --rounds 3000 --seed 1 --remove-luck"
COMMANDS = {
    "flat": "run --rules '6D H17 DAS' --rounds 3000 --seed 1 --remove-luck",
    "plain": "run --rules '6D H17 DAS' --rounds 3000 --seed 2 --no-remove-luck",
    "merged": "merge flat.cutcard plain.cutcard",
    "tactics": f"run --strategy hi-lo-i18 --ramp 0:1,2:2x4 --enter-at 1 --leave-at=-2 {COUNTER}"
    " --minutes-between-tables 5 --rounds-per-hour auto",
    "cover": f"compare hi-lo red-7 --ramp 0:1,2:4 --cover at-most-double --every-cut {COUNTER}"
    " --rounds 300",
    "best-ramp": f"ramp --strategy hi-opt-2-aces+top0 --spread 25-200 {COUNTER}"
    " --bankroll 30000 --rounds 10k",
    "side-bet": "run --rules '6D H17 freebet' --side-bet 21+3 --side-count hi-lo"
    " --side-ramp 0:1,2:2 --rounds 3000 --seed 1 --no-remove-luck",
    "mistakes": "run --rules '6D H17 spanish21' --mistakes 2% --other-players 1 --seat 1"
    " --rounds 3000 --seed 1 --remove-luck",
    "indices": f"run --strategy top-5.toml {COUNTER}",
    "sessions": "sessions --strategy hi-lo --ramp 0:1,2:2x4 --leave-at=-2 --bankroll 40 --hours 1"
    " --minutes-between-tables 5 --sessions 50 --seed 1",
    "batch": "batch grid.toml",
    "exact": "batch exact.toml",
}

WITH_LUCK_REMOVED = "flat", "tactics", "cover", "best-ramp", "indices", "batch"

# The upgrade step for the pace, in the commands that didn't name one.
COMMANDS |= {
    name: f"{command} --rounds-per-hour 100"
    for name, command in COMMANDS.items()
    if command.split()[0] not in ("merge", "batch") and "--rounds-per-hour" not in command
}


def saved_as(name):
    return name if COMMANDS[name].startswith("batch") else f"{name}.cutcard"


def printed(*arguments):
    outcome = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return json.loads(outcome.stdout)


def played(name, folder):
    """What `show` says of it, once it has been made in `folder`."""
    words = shlex.split(COMMANDS[name])
    if words[0] == "batch":  # a batch takes the upgrade steps in its file
        grid = re.sub(r'"([12]D[^"]*)"', r'"\1 75%"', (FOLDER / words[1]).read_text())
        words[1] = folder / words[1]
        words[1].write_text(grid + "rounds_per_hour = 100\n" * (name == "batch"))
    with contextlib.chdir(FOLDER):
        printed(*words, "--out", folder / saved_as(name))
    return printed("show", folder / saved_as(name))


if __name__ == "__main__":
    for sample in COMMANDS:
        (FOLDER / f"{sample}.json").write_text(json.dumps(played(sample, FOLDER)) + "\n")
