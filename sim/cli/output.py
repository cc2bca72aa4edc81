"""This module prints a command's result as JSON or as tables, saves it and plots it."""

import errno
import io
import json
import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from ..errors import ResultError, warn
from ..files import (
    PathLike,
    as_path,
    check_writable,
    fragment_path,
    keep_copy,
    note_output,
    same_file,
)
from ..layout import Block, as_text, facts_table
from ..signals import uninterrupted

if TYPE_CHECKING:
    from ..game.rules import Rules
    from ..loading import Saved


def print_json(value: Any) -> None:
    click.echo(json.dumps(_strict(value), indent=2, allow_nan=False))


def _strict(value: Any) -> Any:
    """Turn NaN and infinity into null, since JSON has neither."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_exact(
    answer: Sequence[Block], rules: "Rules", *facts: tuple[str, str], verbose: bool = False
) -> None:
    """Print an exact answer, and then the game and the other facts that it holds for."""
    from ..game.rules import rules_rows

    click.echo(as_text([*answer, facts_table([*rules_rows(rules, exact=True), *facts])], verbose))


def check_output(path: str, flag: str) -> None:
    """Refuse a file that can't be written. Every command calls this before it does any work."""
    check_writable(path)
    note_output(path, flag)
    if _is_printed_to(path):
        raise ResultError(f"{flag} names {path}, where the printed output goes. Give each its own.")


def check_plot(path: str | None) -> None:
    if path is not None:
        from ..plots.saving import check_plot_path

        check_plot_path(path)
        check_output(path, "--plot")


def _is_printed_to(path: str) -> bool:
    with suppress(OSError, AttributeError):  # there may be no such file, or no standard output
        return os.path.samestat(as_path(path).stat(), os.fstat(sys.stdout.fileno()))
    return False


class Delivery:
    """This takes the output flags from a command's, and checks them before any work is done.

    --out may name one of the saved results that the command starts from. A copy of it is kept.
    """

    def __init__(self, flags: dict[str, Any], starts_from: Sequence[str] = ()) -> None:
        self.out, self.plot = flags.pop("out", None), flags.pop("plot", None)
        self.as_json, self.verbose = flags.pop("as_json"), flags.pop("verbose")
        self.updates = self.out is not None and any(same_file(self.out, s) for s in starts_from)
        if self.out is not None:
            from ..storage.archive import check_archive_name

            check_archive_name(self.out)
        if self.updates:
            check_writable(self.out)
        elif self.out is not None:
            check_output(self.out, "--out")
        check_plot(self.plot)
        self._destination: Callable[[str], PathLike] = str

    def deliver(self, saved: "Saved", interrupted: bool = False) -> None:
        """Save, print and draw a result. If saving or printing fails, the next is still tried.

        An interrupted result never takes the place of an earlier file.
        """
        self._destination = fragment_path if interrupted else str
        try:
            with uninterrupted():
                self._save(saved)
        finally:
            try:
                self._print(saved)
            except OSError:
                self._draw(saved)
                raise
        self._draw(saved)
        if interrupted:
            raise KeyboardInterrupt

    def _save(self, saved: "Saved") -> None:
        from ..batches.folder import BatchTable
        from ..loading import save

        if self.updates and not isinstance(saved, BatchTable):  # which `save` refuses
            warn(f"What {self.out} held before is kept as {keep_copy(self.out)}.")
        if self.out is not None:
            save(saved, self._destination(self.out))

    def _print(self, saved: "Saved") -> None:
        from ..loading import as_json, describe

        if self.as_json:
            print_json(as_json(saved))
        else:
            click.echo(as_text(describe(saved), self.verbose))

    def _draw(self, saved: "Saved") -> None:
        if self.plot is not None:
            from ..loading import as_returned
            from ..plots.saving import save_plot

            save_plot(as_returned(saved), self._destination(self.plot))


def accept_any_text() -> None:
    """Print a question mark for any character that the terminal's code page lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def is_closed_pipe(error: OSError) -> bool:
    """Return whether a pipe was closed, which Windows calls an invalid argument with no file."""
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
