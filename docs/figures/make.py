"""Draw the manual's figures, beside this file: `python docs/figures/make.py`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from PIL import Image

import cutcard
from cutcard import plots
from cutcard.plots.saving import side_by_side


def save(plot: Callable[..., Axes], name: str) -> None:
    path = Path(__file__).with_name(name)
    side_by_side([plot]).savefig(path, dpi=150)
    # A palette takes a third of the bytes, and these have few colours.
    Image.open(path).convert("RGB").quantize(128, dither=Image.Dither.NONE).save(
        path, optimize=True
    )


if __name__ == "__main__":
    habits = cutcard.compare(["basic", "always-insure", "never-split"], "6D H17 DAS", seed=1)
    save(partial(plots.ranking, habits), "strategies.png")
    counter = cutcard.simulate("6D H17 DAS", "hi-lo-i18", seed=1, ramp="0:1,1:2,2:4,3:8,4:12")
    save(partial(plots.by_count, counter), "counting.png")
    settling = cutcard.simulate("6D H17 DAS", rounds="20M", seed=1)
    save(partial(plots.convergence, settling), "luck.png")
