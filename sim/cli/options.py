"""Options that several commands share. Values stay text: the library checks them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


rules = click.option(
    "--rules", metavar="RULES", help='Such as "6D H17 DAS 75%". [default: 6D S17 DAS LS]'
)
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
