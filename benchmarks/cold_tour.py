"""How long a newcomer waits for each of six first commands, starting from an empty cache.

`python benchmarks/cold_tour.py` times whichever cutcard that Python has installed.
"""

import tempfile

from measuring import Rows, command

TOUR = {
    "the first answer: `run`, with luck removed": "run --precision 0.01% --seed 1",
    "then one deck, dealt to 75%": "run --rules 1D,75% --precision 0.01% --seed 1",
    "`indices`": "indices hi-lo",
    "`sessions`": "sessions --bankroll 100 --rounds 1000 --sessions 10k --seed 1",
    "`log`": "log --rounds 100 --seed 1",
    "`ramp`": "ramp --strategy hi-lo-i18 --spread 12 --rounds 20M --remove-luck --seed 1",
}


def measure() -> Rows:
    with tempfile.TemporaryDirectory() as cache:
        cold = [command(line, NUMBA_CACHE_DIR=cache).seconds for line in TOUR.values()]
        again = command(next(iter(TOUR.values())), NUMBA_CACHE_DIR=cache).seconds
    timings = [*zip(TOUR, cold, strict=True), ("all six", sum(cold)), ("the first, warm", again)]
    return [["from an empty cache", "seconds"], *([name, f"{took:.1f}"] for name, took in timings)]


if __name__ == "__main__":
    for name, seconds in measure():
        print(f"{name:45}{seconds:>8}")
