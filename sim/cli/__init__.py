"""This is the command line. Commands import what they need as they run, so --help is quick."""

import atexit
import gc
import os
import sys
import threading
import time
import warnings
from functools import partial
from typing import Any

import click

from ..errors import CutcardError, CutcardWarning, WorkersLost, in_shell_terms
from ..files import one_command
from ..signals import Stop
from ..version import VERSION
from . import doctor_command, game_commands, play_commands, saved_commands, strategy_commands
from .options import GroupedCommands
from .output import accept_any_text, drop_if_broken, is_closed_pipe, say

BAD_INPUT, CLOSED_PIPE = 2, 141
_PATIENCE_SECONDS = 0.3


class _Commands(GroupedCommands):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, words = super().resolve_command(ctx, args)
        if command:
            _note_repeated_flags(command, words)
        return name, command, words

    def invoke(self, ctx: click.Context) -> Any:
        accept_any_text()
        stop = Stop()
        with stop.listening():
            try:
                with one_command(), warnings.catch_warnings():
                    warnings.simplefilter("default", CutcardWarning)
                    warnings.showwarning = partial(_show_warning, ctx)
                    return super().invoke(ctx)
            except CutcardError as error:
                say(f"Error: {_for_the_shell(error, ctx)}")
                ctx.exit(stop.exit_status if isinstance(error, WorkersLost) else BAD_INPUT)
            except KeyboardInterrupt:
                say("Interrupted.")
                _leave_behind_busy_workers(stop.exit_status)
                ctx.exit(stop.exit_status)
            except OSError as error:
                if stop.heard:  # what was to be printed to may have gone with the terminal
                    ctx.exit(stop.exit_status)
                if is_closed_pipe(error):
                    ctx.exit(CLOSED_PIPE)
                say(f"Error: {error}.")
                ctx.exit(BAD_INPUT)
            finally:
                drop_if_broken(sys.stdout)
                drop_if_broken(sys.stderr)


def _note_repeated_flags(command: click.Command, words: list[str]) -> None:
    """Point out each flag that is given several values, of which click keeps only the last."""
    given = [word.partition("=")[0] for word in words]
    for option in command.params:
        takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
        if takes_one and given.count(option.opts[0]) > 1:
            say(f"Note: {option.opts[0]} was given more than once. Only the last is used.")


def _leave_behind_busy_workers(exit_status: int) -> None:
    """Exit at once if a thread is still compiling, for which Python would wait some seconds."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for thread in threading.enumerate():
        if thread.name.startswith("cutcard"):
            thread.join(max(deadline - time.monotonic(), 0))
            if thread.is_alive():
                drop_if_broken(sys.stdout)
                os._exit(exit_status)


def _show_warning(ctx: click.Context, message: Warning | str, *_: object, **__: object) -> None:
    say(f"Note: {_for_the_shell(message, ctx)}")


def _for_the_shell(message: object, ctx: click.Context) -> str:
    flags = {
        name: {flag for option in command.params for flag in option.opts}
        for name, command in main.commands.items()
    }
    own = flags.get(ctx.invoked_subcommand or "", set())
    return in_shell_terms(str(message), flags, set().union(*flags.values()), own)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="cutcard")
def main() -> None:
    """Find what a way of playing blackjack wins or loses, and how sure that is."""
    # Collecting garbage among numba's many objects would be a third of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


for _module in play_commands, saved_commands, strategy_commands, game_commands, doctor_command:
    for _command in vars(_module).values():
        if isinstance(_command, click.Command):
            main.add_command(_command)
