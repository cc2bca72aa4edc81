"""The commands that work with batch folders and saved results."""

from typing import Any

import click

from ..errors import CutcardError
from . import options
from .delivering import Delivery, check_output
from .options import take


@click.command("batch")
@click.argument("file")
@click.option(
    "--out",
    "folder",
    metavar="DIR",
    help="For results.csv and the work to resume from. Needed, unless it is a dry run.",
)
@click.option("--dry-run", is_flag=True, help="Only list the jobs and estimate their time.")
@click.option("--allow-code", is_flag=True, help="Let it run the Python files that it names.")
@options.workers
@options.scheduler
@options.device
@options.plot
@options.as_json
def batch_command(file: str, folder: str | None, dry_run: bool, **flags: Any) -> None:
    """Run a grid of rules, penetrations, strategies and ramps from a TOML FILE."""
    from ..batches.grid import read_grid
    from ..batches.running import run_batch
    from ..batches.work import make_folder

    if dry_run and flags["plot"] is not None:
        raise CutcardError("A dry run has nothing to plot. Drop --plot or --dry-run.")
    if folder is None and not dry_run:
        raise CutcardError("Name a folder for the results, with --out DIR.")
    grid = read_grid(file, flags.pop("allow_code"))
    if folder is not None and not dry_run:
        make_folder(folder)  # the plot may be meant to go in it
    Delivery(flags).deliver(run_batch(grid, folder, dry_run=dry_run, **take(flags, *flags)))


@click.command("show")
@click.argument("saved")
@options.ramp
@options.money
@options.minutes
@options.penetration
@options.outputs
def show_command(saved: str, penetration: str | None, **flags: Any) -> None:
    """Print a SAVED result or batch folder, or price a run at another ramp or cut."""
    from ..loading import at_penetration, read_result, read_saved

    delivery = Delivery(flags, starts_from=[saved])
    if not (stakes := take(flags, *flags)):
        return delivery.deliver(at_penetration(read_saved(saved), penetration))
    result = read_result(saved)
    result = result if penetration is None else result.at_penetration(penetration)
    delivery.deliver(result.with_ramp(stakes.pop("ramp", result.ramp), **stakes))


@click.command("merge")
@click.argument("saved", nargs=-1, required=True)
@options.outputs
def merge_command(saved: tuple[str, ...], **flags: Any) -> None:
    """Add up SAVED runs of one game that had different seeds."""
    from ..loading import read_result
    from ..results.merging import merge

    Delivery(flags, starts_from=saved).deliver(merge(*map(read_result, saved)))


@click.command("report")
@click.argument("saved")
@click.option("--out", required=True, metavar="FILE.html", help="The file to write.")
@click.option("--title", metavar="TEXT", help="The heading of the page.")
def report_command(saved: str, out: str, title: str | None) -> None:
    """Write a SAVED result or batch folder as one HTML page to share."""
    from ..reports.page import report

    check_output(out, "--out")
    report(saved, out, title=title)
    click.echo(f"Wrote {out}.", err=True)


COMMANDS = [batch_command, show_command, merge_command, report_command]
