"""Time a plan of three games as a whole command: `python benchmarks/trips.py`."""

import tempfile
from pathlib import Path

from measuring import command

PLAN = """
bankroll = 20000
risk = "5%"
expenses = 600
games = [
    { name = "Downtown", rules = "2D H17 DAS 65%", spread = "25-200", hours = 10 },
    { name = "Strip", rules = "6D S17 DAS LS 80%", spread = "25-400", hours = 12 },
    { name = "Locals", rules = "6D H17 DAS 75%", spread = "10-150", hours = 6 },
]
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        Path(file := f"{folder}/trip.toml").write_text(PLAN)
        for case, out in [
            ("with any compiling and search for indices", "first"),
            ("warm", "second"),
            ("again, from the rounds that --out kept", "second"),
        ]:
            print(f"{case}: {command(f'trip {file} --out {folder}/{out}').seconds:.1f} s")
