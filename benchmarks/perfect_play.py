"""Print the table of docs/reference/perfect-play.md: `python benchmarks/perfect_play.py`."""

import sys
from pathlib import Path

import click

from cutcard.layout import Table, as_text

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from perfect_grading import marks

GAMES = (
    "6D S17 DAS LS 75%",
    "2D H17 DAS 65%",
    "1D H17 D10 50%",
    "1D S17 DAS 70%",
    "6D S17 DAS ENHC ES10 RSA 75%",
    "6D H17 freebet 75%",
    "6D H17 spanish21 75%",
)


@click.command()
@click.argument("games", nargs=-1)
@click.option("--shoes", default=60, help="How many part-dealt shoes to grade in each game.")
def main(games: tuple[str, ...], shoes: int) -> None:
    """Have the exact analyser grade `perfect` in each of GAMES, or in those of the manual."""
    rows = [["game", "exact play gains", "perfect keeps", "SD of advantage", "bias", "SD of error"]]
    for game in games or GAMES:
        found = marks(game, shoes)
        rows.append(
            [
                game,
                f"{(found.optimal - found.basic).mean():.3%}",
                f"{found.share_of_gain:.2%}",
                f"{(found.optimal + found.insurance).std():.2%}",
                f"{found.errors.mean():+.3%}",
                f"{found.errors.std():.3%}",
            ]
        )
    print(as_text([Table(rows)]))


if __name__ == "__main__":
    main()
