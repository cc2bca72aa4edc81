"""Standard output and error, which may lack a character, or have gone away."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO

import click


def accept_any_text() -> None:
    """Print a question mark for any character that the terminal's code page lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports a closed pipe as an invalid argument, with no file's name."""
    invalid = error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")


def say(message: str) -> None:
    """Print to standard error. Having nobody to tell is no reason to lose a run."""
    with suppress(OSError):
        click.echo(message, err=True)


def drop_if_broken(stream: TextIO | None) -> None:
    """Send a broken stream nowhere, or Python's last flush would change the exit status."""
    if stream is not None:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
