"""These commands deal cards."""

import sys
from typing import TYPE_CHECKING, Any, cast

import click

from ..errors import CutcardError
from ..files import as_path
from . import options
from .options import GroupedFlags, take
from .output import Delivery, check_output, print_json, say
from .saved_commands import repriced

if TYPE_CHECKING:
    import pandas as pd

    from ..betting.ramp_search import Bets
    from ..results.result import Result
    from ..strategy.strategy import Strategy


_side_flags = options.together(
    click.option("--side-bet", metavar="NAME", help="Also place this, as 21+3 or file.py:name."),
    click.option("--side-pays", metavar="PAYS", help="Its pays to one, the best first: 25/12/6."),
    click.option(
        "--side-ramp",
        metavar="RAMP",
        help='Its stake, in units or money: 0.2, or by count "0:0,7:1". [default: 1]',
    ),
    click.option(
        "--side-count",
        metavar="COUNT",
        help='Its own count: a strategy, or tags such as "A=-2,T=1". [default: the main one]',
    ),
)


_run_flags = options.together(
    options.sit_out,
    click.option(
        "--risk",
        metavar="P",
        help="With --spread and --bankroll: the most lifetime risk of ruin. [default: 13.5%]",
    ),
    options.length,
    options.seed,
    options.workers,
    options.scheduler,
    options.device,
    options.money,
    options.tactics,
    options.minutes,
    options.table,
    _side_flags,
    options.detail,
    options.every_cut,
    options.chart_reading,
    options.outputs,
)


@click.command("run", cls=GroupedFlags)
@options.rules
@options.strategy
@options.ramp
@click.option("--spread", metavar="N", help="Instead, find the best ramp for this spread.")
@options.exact
@_run_flags
def run_command(strategy: str, **flags: Any) -> None:
    """Play a strategy, and report its edge and variance."""
    delivery = Delivery(flags)
    (result,) = _play([strategy], flags)
    delivery.deliver(result, result.interrupted)


@click.command("compare", cls=GroupedFlags)
@click.argument("strategies", nargs=-1, required=True)
@options.rules
@options.ramp
@click.option("--spread", metavar="N", help="Give each count its own best ramp for this spread.")
@options.exact
@_run_flags
def compare_command(strategies: tuple[str, ...], **flags: Any) -> None:
    """Play strategies on the same shoes, each against the first."""
    delivery = Delivery(flags)
    results = _play(list(strategies), flags, costs_cover=True)
    delivery.deliver(results, results[0].interrupted)


@click.command("ramp", cls=GroupedFlags)
@click.argument("saved", required=False)
@click.option(
    "--spread",
    required=True,
    metavar="N",
    help="Largest bet over smallest: 12, 25-300 or 25-2x200.",
)
@click.option("--kelly", metavar="F", help="Or the risk of this fraction of Kelly: 1 is 13.5%.")
@click.option("--chip", metavar="MONEY", help="The step between bets. [default: the unit, or 5]")
@options.penetration
@options.rules
@click.option("--strategy", metavar="NAME|FILE", help="One that counts. [default: hi-lo+top20]")
@_run_flags
def ramp_command(saved: str | None, strategy: str | None, **flags: Any) -> None:
    """Find the best bet ramp for a spread, from a new run or a SAVED one.

    In a new run, --enter-at best and --leave-at best find those counts too.
    """
    from ..betting.ramp_search import RampSearch
    from ..betting.stakes import Stakes
    from ..results.best_ramp import best_ramp

    delivery = Delivery(flags, starts_from=[] if saved is None else [saved])
    wishes = take(flags, "spread", "sit_out", "risk", "kelly", "chip")
    money = take(flags, "unit", "rounds_per_hour", "bankroll")
    minutes, penetration = take(flags, "minutes_between_tables"), flags.pop("penetration")
    if saved is None:
        if penetration is not None:
            raise CutcardError("--penetration is for a saved run. For a new one, it is in --rules.")
        search = RampSearch.checked(stakes=Stakes.checked(**money, **minutes), **wishes)
        (result,) = _play(["hi-lo" if strategy is None else strategy], flags, search)
        return delivery.deliver(result, result.interrupted)
    for name, value in (flags | {"strategy": strategy}).items():
        if value is not None and (value is not False or name == "remove_luck"):
            flag = name.replace("_", "-")
            raise CutcardError(f"{saved} has been played already. Drop --{flag}, or the file.")
    delivery.deliver(best_ramp(repriced(saved, minutes, penetration), **wishes, **money))


@click.command("sessions", cls=GroupedFlags)
@click.argument("saved", required=False)
@click.option("--bankroll", metavar="MONEY", help="At the start of each session. [required]")
@click.option("--rounds", metavar="N", help="The length of a session...")
@click.option("--hours", metavar="H", help="...or its hours.")
@click.option("--sessions", metavar="M", help="How many to play. [default: 10,000]")
@options.rules
@click.option("--strategy", metavar="NAME|FILE", help="As for run. [default: basic]")
@options.pace
@options.ramp
@click.option("--kelly", metavar="F", help="Bet this fraction of Kelly, resized every round.")
@options.sit_out
@click.option(
    "--betting",
    metavar="SYSTEM",
    help="flat, martingale, paroli, dalembert, fibonacci, oscars-grind, 1-3-2-6 or file.py:name.",
)
@click.option("--min-bet", metavar="MONEY", help="The table's. [default: the smallest bet]")
@click.option("--max-bet", metavar="MONEY", help="The table's. [default: none]")
@click.option("--win-goal", metavar="MONEY", help="Leave once this far ahead.")
@click.option("--stop-loss", metavar="MONEY", help="Leave once this far behind.")
@click.option(
    "--loss-rebate",
    metavar="P",
    help="The share of a loss that is paid back: 20%. The last two may then be best.",
)
@click.option("--rebate-from", metavar="MONEY", help="The least loss that gets it. [default: any]")
@options.tactics
@options.minutes
@options.seed
@options.workers
@options.scheduler
@options.table
@_side_flags
@options.chart_reading
@options.outputs
def sessions_command(saved: str | None, strategy: str | None, **flags: Any) -> None:
    """Play many sessions with a bankroll: ruin, swings and betting systems.

    A SAVED run gives its game, strategy, bets and any bankroll.
    """
    from ..bankroll.sessions import sessions
    from ..loading import read_result

    delivery = Delivery(flags)
    if saved is None:
        (flags["strategy"],) = _loaded_strategies(
            ["basic" if strategy is None else strategy], flags
        )
    elif strategy is None and flags["rules"] is None:
        _loaded_strategies([], flags)
        flags["rules"] = read_result(saved)
    else:
        raise CutcardError(f"{saved} has its own rules and strategy. Drop yours, or the file.")
    flags["sit_out"] = flags["sit_out"] or None  # a flag that is left off asks for nothing
    played = sessions(**take(flags, *flags))
    delivery.deliver(played, played.interrupted)


@click.command("replay")
@click.option(
    "--cards", required=True, metavar="CARDS", help='In the order dealt: "8 6 8 T 3 T 9 2".'
)
@options.rules
@options.strategy
@options.ramp
@options.conversion
@options.sees_hole_card
@options.chart_reading
@options.as_json
def replay_command(strategy: str, as_json: bool, **flags: Any) -> None:
    """Tell the rounds that some cards make, card by card."""
    from ..runs.replay import replay

    (loaded,) = _loaded_strategies([strategy], flags)
    told = replay(strategy=loaded, **take(flags, *flags))
    if as_json:
        return print_json(told.to_dict())
    click.echo(f"{told.strategy}, under {told.rules}\n\n{told}")
    if told.rounds > 1:
        click.echo(f"\nNet over {told.rounds} rounds: {told.net:+g}.")


def _loaded_strategies(names: list[str], flags: dict[str, Any]) -> list["Strategy"]:
    """Load our strategies, and put the other players' in their place among the flags."""
    from ..strategy.loading import loader

    with loader(**take(flags, "legend", "fill")) as load:
        if others := [*map(load, flags.get("other_strategy") or [])]:
            flags["other_strategy"] = others if others[1:] else others[0]
        return list(map(load, names))


def _play(
    names: list[str], flags: dict[str, Any], bets: "Bets | None" = None, costs_cover: bool = False
) -> list["Result"]:
    from ..runs.simulate import play
    from ..spec.spec import RunOptions, read_specs

    strategies = _loaded_strategies(names, flags)
    rules, rounds, seed = (flags.pop(name) for name in ("rules", "rounds", "seed"))
    hardware = options.take_hardware(flags)
    given = cast(RunOptions, take(flags, *flags))  # A test checks that each flag is an option.
    specs = read_specs(strategies, rules, rounds, seed, given, bets)
    return play(specs, hardware, costs_cover)


@click.command("log", cls=GroupedFlags)
@click.option("--by", metavar="ROW", help="round or decision. [default: round]")
@click.option("--rounds", metavar="N", help="As in 1e6 or 20k. [default: 10,000]")
@click.option("--suits", is_flag=True, help="Show faces and suits, as in Qh. Slower.")
@options.rules
@options.strategy
@options.ramp
@options.unit
@options.tactics
@options.seed
@options.workers
@options.scheduler
@options.table
@_side_flags
@options.chart_reading
@click.option("--out", metavar="FILE", help="Stream it to a .csv or .parquet file.")
@options.as_json
def log_command(strategy: str, out: str | None, as_json: bool, **flags: Any) -> None:
    """List every round that run would play, or every decision, as CSV.

    With --out, what is printed is only a summary.
    """
    from ..runs.log import Log, csv_writer

    if out is not None:
        check_output(out, "--out")
    (loaded,) = _loaded_strategies([strategy], flags)
    request = Log.read(strategy=loaded, **take(flags, *flags))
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
    """This prints one list of rows, a piece at a time."""

    def __init__(self) -> None:
        self._before = "["

    def write(self, frame: "pd.DataFrame") -> None:
        rows = frame.to_json(orient="records", lines=True, double_precision=12).split("\n")
        for row in filter(None, rows):
            sys.stdout.write(f"{self._before}\n{row}")
            self._before = ","

    def close(self) -> None:
        click.echo("\n]" if self._before == "," else "[]")


@click.command("trip")
@click.argument("file")
@click.option("--results", metavar="LOG", help="A CSV or xlsx with game, hours and result.")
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
    """Plan several games on one bankroll from a TOML FILE, and judge your results.

    \b
    bankroll = 20000
    risk = "5%"
    expenses = 600
    [[games]]
    name = "Downtown"
    rules = "2D H17 DAS 65%"
    spread = "25-200"
    hours = 10
    """
    from ..trips.player_log import read_log
    from ..trips.trip import make_folder, plan_trip
    from ..trips.trip_file import read_trip

    asked = read_trip(file, flags.pop("allow_code"))
    names = [game.name for game in asked.games]
    log = None if results is None else read_log(as_path(results), names, asked.currency)
    kept = None if folder is None else make_folder(folder)  # the plot may be meant to go in it
    delivery = Delivery(flags)
    delivery.deliver(plan_trip(asked, log, kept, options.take_hardware(flags)))
