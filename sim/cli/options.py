"""Several commands share these options. Their values stay text, since the library checks them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click
import cloup

if TYPE_CHECKING:
    from ..game.rules import Rules
    from ..spec.spec import Hardware

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def take(flags: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove these flags, and return those that were given, so the library's defaults hold."""
    taken = {name: flags.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value is not None}


def take_hardware(flags: dict[str, Any]) -> "Hardware":
    """Remove the flags that say where the work is done, and check them."""
    from ..spec.spec import Hardware, HardwareOptions

    given = cast(HardwareOptions, take(flags, "scheduler", "device"))
    return Hardware.read(flags.pop("workers"), given)


def _one_game(_: click.Context, __: click.Parameter, games: tuple[str, ...]) -> str | None:
    if len(games) > 1:
        raise click.UsageError("Give --rules once. To compare games, use batch or rule-effects.")
    return games[0] if games else None


def _parsed_game(context: click.Context, flag: click.Parameter, games: tuple[str, ...]) -> "Rules":
    from ..game.rules import as_rules

    return as_rules(_one_game(context, flag, games))


def _other_strategies(
    context: click.Context, _: click.Parameter, names: tuple[str, ...]
) -> list[str] | None:
    if len(names) > 1 and context.command.name != "compare":
        raise click.UsageError("Give --other-strategy once. To try several, use compare.")
    return list(names) or None


_RULES: dict[str, Any] = {
    "multiple": True,
    "metavar": "RULES",
    "help": 'Such as "6D H17 DAS 75%". [default: standard, which is 6D S17 DAS LS]',
}
rules = click.option("--rules", callback=_one_game, **_RULES)
game = click.option("--rules", "game", callback=_parsed_game, **_RULES)  # the same flag, as `Rules`
strategy = click.option(
    "--strategy",
    default="basic",
    show_default=True,
    metavar="NAME|FILE",
    help="A built-in, a chart, a strategy file or file.py:name. Combine them with +.",
)
chart_reading = together(
    click.option("--legend", metavar="CODES", help='A chart\'s own codes, as in "B=Ds,X=Rh".'),
    click.option("--fill", is_flag=True, help="Take a chart's missing rows from basic strategy."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
verbose = click.option(
    "--verbose", is_flag=True, help="Print everything: standard errors and the long tables."
)
seed = click.option("--seed", metavar="K", help="Repeats a run. [default: drawn, and reported]")
workers = click.option("--workers", metavar="W", help="Threads. [default: all cores]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
device = click.option("--device", metavar="WHICH", help="cpu, or gpu for NVIDIA's. [default: cpu]")
length = together(
    click.option(
        "--rounds", metavar="N", help="As in 1e9 or 250M. [default: to suit the question]"
    ),
    click.option(
        "--precision", metavar="P", help="Instead, play until the edge is within P: 0.01%."
    ),
    click.option(
        "--remove-luck/--no-remove-luck",
        default=None,
        help="Take the cards' luck out of the edge. [default: on]",
    ),
)
ramp = click.option(
    "--ramp", metavar="RAMP", help='The bet from each count up: "0:1,1:2,3:2x4". 0 sits out.'
)
sit_out = click.option("--sit-out", is_flag=True, help="Bet nothing at counts not worth a bet.")
unit = click.option("--unit", metavar="MONEY", help="The money in one betting unit.")
card_bets = together(
    ramp,
    click.option("--spread", metavar="N", help="Or the best ramp for this spread: 12, or 25-300."),
    sit_out,
    unit,
)
pace = together(
    unit,
    click.option(
        "--rounds-per-hour",
        metavar="N",
        help="For hourly figures. [default: auto, which follows the seats]",
    ),
)
money = together(
    pace, click.option("--bankroll", metavar="MONEY", help="For the lifetime risk of ruin.")
)
minutes = click.option(
    "--minutes-between-tables", metavar="M", help="Lost on each leaving. [default: 5]"
)
tactics = together(
    click.option("--enter-at", metavar="N", help="Bet nothing until a shoe's count reaches N."),
    click.option("--leave-at", metavar="N", help="At a count of N or less, go to a fresh shoe."),
    click.option(
        "--cover",
        metavar="A,B",
        help="Of hold-after-push, raise-after-win, lower-after-loss, at-most-double; or"
        " file.py:name.",
    ),
)
every_cut = click.option("--every-cut", is_flag=True, help="Also tally each shallower cut.")
penetration = click.option(
    "--penetration", metavar="P", help="For a run with --every-cut: a shallower cut, as in 70%."
)
conversion = together(
    click.option("--true-count", metavar="HOW", help="floor, truncate or round. [default: floor]"),
    click.option(
        "--deck-estimate", metavar="HOW", help="exact, quarter, half or whole. [default: half]"
    ),
)
mistakes = click.option(
    "--mistakes", metavar="P", help="The chance of making a neighbouring cell's play: 2%."
)
sees_hole_card = click.option(
    "--sees-hole-card", metavar="P", help="The share of rounds in which we glimpse it: 40%."
)
table = together(
    conversion,
    click.option("--spots", metavar="N", help="Our seats, each with the bet. [default: 1]"),
    click.option("--other-players", metavar="N", help="At the table with us. [default: 0]"),
    click.option(
        "--other-strategy",
        multiple=True,
        callback=_other_strategies,
        metavar="NAME|FILE",
        help="What they play. compare takes several. [default: basic]",
    ),
    click.option("--seat", metavar="N", help="Our first, from 1. [default: after the others]"),
    mistakes,
    sees_hole_card,
    click.option("--missed-cards", metavar="P", help="The chance that a card goes uncounted: 5%."),
    click.option("--deck-error", metavar="D", help="The SD of our error in the decks left: 0.25."),
)
detail = click.option(
    "--detail", is_flag=True, help="Break the EV and variance down by outcome and hand. Slower."
)
exact = click.option("--exact", is_flag=True, help="Also give the exact fresh-shoe house edge.")
plot = click.option("--plot", metavar="FILE", help="Draw it, as .png, .svg or .pdf.")
outputs = together(
    click.option("--out", metavar="FILE", help="Save the result."), plot, verbose, as_json
)


_COMMAND_HEADINGS = {
    "Play": "run compare batch sessions trip log replay",
    "Count cards": "ramp indices correlations removal-effects",
    "Work out exactly": "edge chart audit hand hand-values rule-effects dealer-outcomes side-bet",
    "Ask about a saved run": "bankroll-needed reach-goal certainty-equivalent how-unlucky",
    "Use saved results": "show merge report",
    "Look up": "strategies doctor warm-up",
}
# Any other flag is among the usual ones.
_FLAG_HEADINGS = {
    "Bets and money": "ramp spread sit-out unit rounds-per-hour bankroll risk",
    "Counting": "true-count deck-estimate missed-cards deck-error enter-at leave-at cover"
    " minutes-between-tables",
    "Seats and mistakes": "spots other-players other-strategy seat mistakes sees-hole-card",
    "A side bet": "side-bet side-pays side-ramp side-count",
    "Reading a chart file": "legend fill",
    "More figures": "exact detail every-cut",
    "Speed": "remove-luck workers scheduler device",
}


class GroupedCommands(cloup.Group):
    def list_sections(self, *_: object, **__: object) -> list[cloup.Section]:
        for command in self.commands.values():  # or a long summary would be cut off
            command.short_help = (command.help or "").partition("\n")[0]
        return [
            cloup.Section(heading, [self.commands[name] for name in names.split()])
            for heading, names in _COMMAND_HEADINGS.items()
        ]


class GroupedFlags(cloup.Command):
    def __init__(self, params: list[Any], **settings: Any) -> None:
        groups = {heading: cloup.OptionGroup(heading) for heading in ("Options", *_FLAG_HEADINGS)}
        headings = {name: at for at, names in _FLAG_HEADINGS.items() for name in names.split()}
        for flag in params:
            heading = None if flag.required else headings.get(flag.opts[0][2:])
            flag.group = groups[heading or "Options"]
        super().__init__(params=params, formatter_settings={"col1_max_width": 24}, **settings)
        self.option_groups.sort(key=list(groups.values()).index)
