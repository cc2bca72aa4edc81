"""The command that lists every round."""

import sys
from typing import TYPE_CHECKING, Any

import click

from . import options
from .delivering import check_output
from .help_pages import GroupedFlags
from .options import take
from .output import print_json
from .play_commands import loaded_strategies
from .side_commands import side_flags
from .streams import say

if TYPE_CHECKING:
    import pandas as pd


@click.command("log", cls=GroupedFlags)
@click.option("--by", metavar="ROW", help="round or decision. [default: round]")
@click.option("--rounds", metavar="N", help="As in 1e6 or 20k. [default: 10,000]")
@click.option("--suits", is_flag=True, help="Show faces and suits, as in Qh. Slower.")
@options.rules
@options.strategy
@options.ramp
@click.option("--unit", metavar="MONEY", help="The money in one betting unit.")
@options.tactics
@options.seed
@options.workers
@options.scheduler
@options.table
@side_flags
@options.chart_reading
@click.option("--out", metavar="FILE", help="Stream it to a .csv or .parquet file.")
@options.as_json
def log_command(strategy: str, out: str | None, as_json: bool, **flags: Any) -> None:
    """Every round that run would play, or every decision, as CSV.

    With --out, what is printed is only a summary.
    """
    from ..results.log_files import csv_writer
    from ..runs.round_log import LogRequest

    if out is not None:
        check_output(out, "--out")
    (loaded,) = loaded_strategies([strategy], flags)
    request = LogRequest.among({"strategy": loaded, **take(flags, *flags)})
    if out is not None:
        about = request.stream(out).attrs
        out = about.get("out", out)
    elif as_json:
        rows = _JsonList()
        about = request.play(rows.write).attrs
        rows.close()
    else:
        about = request.play(csv_writer(sys.stdout.buffer)).attrs
    summary = "{rounds:,} rounds of {strategy} under {rules}, seed {seed}".format_map(about)
    if out is None:
        say(f"{summary}.")
    elif as_json:
        print_json({**about, "out": out})
    else:
        click.echo(f"{summary}, are in {out}.")
    if about["interrupted"]:
        raise KeyboardInterrupt


class _JsonList:
    """Prints one list of rows, a piece at a time."""

    def __init__(self) -> None:
        self._before = "["

    def write(self, frame: "pd.DataFrame") -> None:
        rows = frame.to_json(orient="records", lines=True, double_precision=12).split("\n")
        for row in filter(None, rows):
            sys.stdout.write(f"{self._before}\n{row}")
            self._before = ","

    def close(self) -> None:
        click.echo("\n]" if self._before == "," else "[]")


COMMANDS = [log_command]
