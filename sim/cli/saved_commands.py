"""These commands work with batch folders and saved results, and ask questions of them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ..errors import CutcardError
from ..layout import as_text
from . import options
from .options import take
from .output import Delivery, check_output, print_json

if TYPE_CHECKING:
    from ..results.result import Result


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
@options.verbose
@options.as_json
def batch_command(file: str, folder: str | None, dry_run: bool, **flags: Any) -> None:
    """Run a grid of rules, penetrations, strategies and ramps from a TOML FILE.

    \b
    rules = "6D DAS"
    cross = [["S17", "H17"], ["3:2", "6:5"]]
    strategies = ["basic", "never-split"]
    mistakes = [0, "2%"]
    """
    from ..batches.batch import run_batch
    from ..batches.folder import make_folder
    from ..batches.grid import read_grid

    if dry_run and flags["plot"] is not None:
        raise CutcardError("A dry run has nothing to plot. Drop --plot or --dry-run.")
    if folder is None and not dry_run:
        raise CutcardError("Name a folder for the results, with --out DIR.")
    grid = read_grid(file, flags.pop("allow_code"))
    if grid.session_terms and flags["plot"] is not None:
        from ..plots.saving import NO_PLOT_OF_SESSION_JOBS

        raise CutcardError(f"{NO_PLOT_OF_SESSION_JOBS} Drop --plot.")
    if folder is not None and not dry_run:
        make_folder(folder)  # the plot may be meant to go in it
    delivery = Delivery(flags)
    delivery.deliver(run_batch(grid, folder, options.take_hardware(flags), dry_run))


@click.command("show")
@click.argument("saved")
@options.ramp
@options.money
@options.minutes
@options.penetration
@options.outputs
def show_command(saved: str, penetration: str | None, **flags: Any) -> None:
    """Print a SAVED result or batch folder, or price a run at another ramp or cut."""
    from ..loading import at_penetration, read_saved

    delivery = Delivery(flags, starts_from=[saved])
    if stakes := take(flags, *flags):
        return delivery.deliver(repriced(saved, stakes, penetration))
    delivery.deliver(at_penetration(read_saved(saved), penetration))


def repriced(saved: str, stakes: dict[str, Any], penetration: str | None = None) -> "Result":
    """Read a saved run at any shallower cut, with any of these stakes in place of its own."""
    from ..loading import read_result

    result = read_result(saved)
    result = result if penetration is None else result.at_penetration(penetration)
    return result.with_ramp(stakes.pop("ramp", result.ramp), **stakes) if stakes else result


@click.command("merge")
@click.argument("saved", nargs=-1, required=True)
@options.outputs
def merge_command(saved: tuple[str, ...], **flags: Any) -> None:
    """Add up SAVED runs, or sessions, of one game that had different seeds."""
    from ..loading import merge_saved, read_saved

    Delivery(flags, starts_from=saved).deliver(merge_saved(list(map(read_saved, saved))))


@click.command("report")
@click.argument("saved")
@click.option("--out", required=True, metavar="FILE.html", help="The file to write.")
@click.option("--title", metavar="TEXT", help="The heading of the page.")
def report_command(saved: str, out: str, title: str | None) -> None:
    """Write a SAVED result or batch folder as one HTML page to share."""
    from ..reports.report import report

    check_output(out, "--out")
    report(saved, out, title=title)
    click.echo(f"Wrote {out}.", err=True)


_hours = click.option("--hours", metavar="H", help="The length of the play...")
_length = options.together(_hours, click.option("--rounds", metavar="N", help="...or its rounds."))
_bankroll = click.option("--bankroll", metavar="MONEY", help="[default: the run's]")


def _question(name: str) -> Callable[[Any], click.Command]:
    """Make a command that asks about a saved run, which it can also price at other stakes."""
    stakes = options.ramp, options.pace, options.minutes
    shared = options.together(click.argument("saved"), *stakes, options.verbose, options.as_json)
    return lambda function: click.command(name)(shared(function))


@_question("bankroll-needed")
@click.option("--risk", required=True, metavar="P", help="The chance of ruin to allow, as in 5%.")
@_length
def bankroll_needed_command(**flags: Any) -> None:
    """Find the bankroll for a risk of ruin, for ever or for a trip."""
    _answer("bankroll_needed", flags)


@_question("reach-goal")
@click.option("--win-goal", required=True, metavar="MONEY", help="How far ahead to get.")
@_bankroll
@click.option("--hours", metavar="H", help="Also give the chance of getting there in this time.")
def reach_goal_command(**flags: Any) -> None:
    """Find the chance of reaching a goal before ruin, and how long it takes."""
    _answer("reach_goal", flags)


@_question("certainty-equivalent")
@_bankroll
@click.option("--kelly", metavar="F", help="The fraction of Kelly that you would bet. [default: 1]")
def certainty_equivalent_command(**flags: Any) -> None:
    """Find the sure hourly wage that is worth as much as the play."""
    _answer("certainty_equivalent", flags)


@_question("how-unlucky")
@click.option("--down", metavar="MONEY", help="How far behind you are...")
@click.option("--net", metavar="MONEY", help="...or your result, negative for a loss.")
@_length
def how_unlucky_command(down: str | None, **flags: Any) -> None:
    """Find how many players would do as badly as you have."""
    from ..betting.stakes import money

    if (down is None) == (flags["net"] is None):
        raise CutcardError("Give your result either with --down or with --net.")
    _answer("how_unlucky", flags if down is None else flags | {"net": -money("down", down)})


def _answer(question: str, flags: dict[str, Any]) -> None:
    from ..results import questions

    as_json, verbose = flags.pop("as_json"), flags.pop("verbose")
    stakes = take(flags, "ramp", "unit", "rounds_per_hour", "minutes_between_tables")
    result = repriced(flags.pop("saved"), stakes)
    answer = getattr(questions, question)(result, **take(flags, *flags))
    if as_json:
        return print_json(answer.to_dict())
    click.echo(as_text(questions.describe_answer(answer), verbose))
