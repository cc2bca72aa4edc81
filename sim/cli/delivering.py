"""What every command that has a result does with it: print, save, plot."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..errors import ResultError, warn
from ..footprint import note_output, same_file
from ..layout import as_text
from ..signals import uninterrupted
from ..writing import PathLike, as_path, check_writable, fragment_path, keep_copy
from .output import print_json

if TYPE_CHECKING:
    from ..loading import Saved


def check_output(path: str, flag: str) -> None:
    """Every command calls this for each file that it will write, before it does any work."""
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
    """Takes the output flags from a command's, and checks them before any work is done.

    --out may name one of the saved results that the command starts from. A copy of it is kept.
    """

    def __init__(self, flags: dict[str, Any], starts_from: Sequence[str] = ()) -> None:
        self.out, self.plot = flags.pop("out", None), flags.pop("plot", None)
        self.as_json = flags.pop("as_json")
        self.updates = self.out is not None and any(same_file(self.out, s) for s in starts_from)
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
        from ..batches.table import BatchTable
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
            click.echo(as_text(describe(saved)))

    def _draw(self, saved: "Saved") -> None:
        if self.plot is not None:
            from ..loading import as_returned
            from ..plots.saving import save_plot

            save_plot(as_returned(saved), self._destination(self.plot))
