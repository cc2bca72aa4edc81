"""The commands that made `data/format-3/`. Run once, under cutcard 2.0.0, this file writes it."""

import contextlib
import json
import shlex
import shutil
from pathlib import Path

from format_2_samples import printed

FOLDER = Path(__file__).parent / "data" / "format-3"
SHORT = "--rounds 3000 --seed 1"
COUNTER = f"--rules '2D H17 DAS 60%' {SHORT}"
SESSIONS = (
    "sessions --strategy hi-lo --ramp 0:1,2:2x4 --leave-at=-2 --bankroll 40 --hours 1 --sessions 50"
)
FILES = {
    "grid.toml": 'rules = "2D DAS"\ncross = [["S17", "H17"]]\nstrategies = ["hi-lo"]\n'
    'ramps = ["0:1,2:4"]\nrounds = 2000\nseed = 1\n',
    "exact.toml": 'rules = ["6D S17", "6D H17"]\nexact = true\n',
    "trip.toml": 'bankroll = 9000\nexpenses = 50\n[[games]]\nname = "Pitch"\nrules = "2D DAS"\n'
    'strategy = "hi-lo-i18"\nspread = "10-80"\nhours = 2\nrounds = 20000\nseed = 1\n',
    "log.csv": "game,hours,result\nPitch,1.5,-120\n",
    "nights.toml": "sessions = 50\nrounds = 100\nbankroll = [20, 40]\n"
    'betting = "paroli"\nseed = 1\n',
}
COMMANDS = {
    "flat": f"run --rules '6D H17 DAS' {SHORT} --detail",
    "plain": "run --rules '6D H17 DAS' --rounds 3000 --seed 2 --detail --no-remove-luck",
    "merged": "merge flat.cutcard plain.cutcard",
    "tactics": f"run --strategy hi-lo-i18 --ramp 0:1,2:2x4 --enter-at 1 --leave-at=-2 {COUNTER}",
    "cover": f"compare hi-lo red-7 --ramp 0:1,2:4 --cover at-most-double --every-cut {COUNTER}"
    " --rounds 300",
    "best-ramp": f"ramp --strategy hi-opt-2-aces+top0 --spread 25-200 {COUNTER}"
    " --bankroll 30000 --rounds 10k",
    "side-bet": "run --rules '6D H17 freebet' --side-bet 21+3 --side-count hi-lo"
    f" --side-ramp 0:1,2:2 {SHORT}",
    "mistakes": f"run --rules '6D H17 spanish21' --mistakes 2% --other-players 1 --seat 1 {SHORT}",
    "layers": f"run --strategy printed+never-split+hi-lo-i18 {COUNTER}",
    "glimpse": "run --rules '2D SP2 rounds=6' --strategy hi-lo --sees-hole-card 40%"
    f" --missed-cards 5% --deck-error 0.25 {SHORT}",
    "exposed": f"run --rules '6D doubleexposure' {SHORT}",
    "perfect": f"run --strategy perfect {COUNTER}",
    "rebate": "sessions --bankroll 40 --rounds 100 --sessions 50 --loss-rebate 20% --seed 1",
    "trip": "trip trip.toml --results log.csv",
    "sessions": f"{SESSIONS} --seed 1",
    "more-sessions": f"{SESSIONS} --seed 2",
    "merged-sessions": "merge sessions.cutcard more-sessions.cutcard",
    "batch": "batch grid.toml",
    "exact": "batch exact.toml",
    "nights": "batch nights.toml",
}
# A sample of each of these merges with the same command at another seed.
MERGING = "flat", "tactics", "side-bet", "mistakes", "layers", "glimpse", "exposed", "sessions"


def saved_as(name):
    return name if COMMANDS[name].startswith(("batch", "trip")) else f"{name}.cutcard"


def played(name, folder, *more_flags):
    """Return what `show` says of a sample, once it has been made in `folder`."""
    with contextlib.chdir(FOLDER):
        printed(*shlex.split(COMMANDS[name]), *more_flags, "--out", folder / saved_as(name))
    return printed("show", folder / saved_as(name))


if __name__ == "__main__":
    FOLDER.mkdir()  # which fails if the samples are there, since they are never saved again
    try:
        for file, text in FILES.items():
            (FOLDER / file).write_text(text)
        for sample in COMMANDS:
            (FOLDER / f"{sample}.json").write_text(json.dumps(played(sample, FOLDER)) + "\n")
    except BaseException:
        shutil.rmtree(FOLDER)
        raise
    for lock in FOLDER.glob("*/work/lock"):
        lock.unlink()
