"""What every command that has a result does with it: print, save, plot."""

from typing import TYPE_CHECKING, Any

import click

from ..errors import CutcardError
from ..layout import as_text
from ..writing import check_writable
from .output import print_json

if TYPE_CHECKING:
    from ..loading import Saved


def check_plot(path: str | None) -> None:
    if path is not None:
        from ..plots.saving import check_plot_path

        check_plot_path(path)


class Delivery:
    """Takes the output flags from a command's, and checks them before any work is done."""

    def __init__(self, flags: dict[str, Any]) -> None:
        self.out, self.plot = flags.pop("out", None), flags.pop("plot", None)
        self.as_json = flags.pop("as_json")
        if self.out is not None:
            check_writable(self.out)
            if self.plot == self.out:
                raise CutcardError("--out and --plot name the same file. Give each its own.")
        check_plot(self.plot)

    def deliver(self, saved: "Saved", interrupted: bool = False) -> None:
        """It is printed even if it can't be saved, and saved even if the pipe is closed."""
        from ..loading import as_json, as_returned, describe, save

        try:
            if self.out is not None:
                save(saved, self.out)
        finally:
            if self.as_json:
                print_json(as_json(saved))
            else:
                click.echo(as_text(describe(saved)))
        if self.plot is not None:
            from ..plots.saving import save_plot

            save_plot(as_returned(saved), self.plot)
        if interrupted:
            raise KeyboardInterrupt
