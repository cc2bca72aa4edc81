"""The command that lists the built-in strategies."""

import click

from . import options
from .output import print_json, print_table


@click.command("strategies")
@options.as_json
def strategies_command(as_json: bool) -> None:
    """The built-in strategies, with a line on each."""
    from ..strategy.files import builtin_descriptions

    lines = list(builtin_descriptions().items())
    if as_json:
        print_json([{"name": name, "description": description} for name, description in lines])
    else:
        print_table(lines, text_columns=2)


COMMANDS = [strategies_command]
