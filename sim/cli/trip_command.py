"""The command that plans a trip, and judges a player's log."""

from typing import Any, cast

import click

from ..files import as_path
from . import options
from .options import take
from .output import Delivery


@click.command("trip")
@click.argument("file")
@click.option("--results", metavar="LOG", help="Judge your own log, in CSV or xlsx.")
@click.option(
    "--out", "folder", metavar="DIR", help="Keep the plan, and the rounds for another plan."
)
@click.option("--allow-code", is_flag=True, help="Let it run the Python files that it names.")
@options.workers
@options.scheduler
@options.device
@click.option("--plot", metavar="FILE", help="Draw a page to take along, as .png, .svg or .pdf.")
@options.verbose
@options.as_json
def trip_command(file: str, results: str | None, folder: str | None, **flags: Any) -> None:
    """Plan several games on one bankroll from a TOML FILE, and judge your results."""
    from ..spec.spec import Hardware, HardwareOptions
    from ..trips.player_log import read_log
    from ..trips.trip import make_folder, plan_trip
    from ..trips.trip_file import read_trip

    asked = read_trip(file, flags.pop("allow_code"))
    log = None if results is None else read_log(as_path(results), [g.name for g in asked.games])
    kept = None if folder is None else make_folder(folder)  # the plot may be meant to go in it
    delivery, workers = Delivery(flags), flags.pop("workers")
    hardware = Hardware.read(workers, cast(HardwareOptions, take(flags, *flags)))
    delivery.deliver(plan_trip(asked, log, kept, hardware))


COMMANDS = [trip_command]
