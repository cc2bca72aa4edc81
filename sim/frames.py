"""`Frame` is the DataFrame that cutcard returns, whose bare `.plot()` draws its natural chart."""

from importlib import import_module
from typing import Any

import pandas as pd
from pandas.plotting import PlotAccessor

# With any other argument, a call of `.plot()` is pandas' own.
_NATURAL_KEYWORDS = {"ax", "measure"}


def natural_plot(source: object) -> Any:
    """Return the function that draws a result's most telling chart, or None if it has none."""
    # The plots are built on every kind of result, and matplotlib is slow to import.
    return import_module(".plots.saving", __package__).natural_plot(source)


class _Plotter(PlotAccessor):
    """Draw the natural chart if called bare or with `ax` or `measure`, and else as pandas does."""

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(frame)
        self._frame = frame

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        is_bare = not arguments and keywords.keys() <= _NATURAL_KEYWORDS
        if is_bare and (plot := natural_plot(self._frame)):
            return plot(**keywords)
        return super().__call__(*arguments, **keywords)


class Frame(pd.DataFrame):
    """This is a DataFrame whose `.plot()` draws what suits its columns, while it has them.

    `.plot(x=..., y=...)`, `.plot.bar()` and the like are pandas' own.
    """

    @property
    def _constructor(self) -> type["Frame"]:
        return type(self)

    @property
    def plot(self) -> Any:
        return _Plotter(self)
