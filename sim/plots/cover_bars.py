"""What each kind of cover costs."""

from matplotlib.axes import Axes

from ..errors import ResultError
from ..results.comparison import Comparison
from ..results.cover_costs import NO_COVER, costed_figures, cover_label, score_under_cover
from ..results.job_tables import texts
from ..results.result import Result, priced_of
from .bars import Bar, draw_bars
from .canvas import heading
from .captions import axis_of
from .inputs import conditions_of
from .palette import colour_of


def cover_costs(result: Result | Comparison, *, ax: Axes | None = None) -> Axes:
    """What each kind of cover does to SCORE, from `compare` with a cover or one of its results."""
    if not isinstance(result, Result | Comparison):
        raise ResultError(
            f"cover_costs takes the result of compare, not a {type(result).__name__}."
        )
    results = [result] if isinstance(result, Result) else list(result.results)
    covered, bars = [each for each in results if each.cover] or results, []
    by = score_under_cover(*map(priced_of, covered))
    for each in covered:
        costed = costed_figures(priced_of(each))
        del costed[NO_COVER]
        changes = [figures[f"{by.key}_cost"] * -1 for figures in costed.values()]
        topic = f"{each.strategy}:" if covered[1:] else ""
        for cover, change, text in zip(costed, changes, texts(by, changes, "+"), strict=True):
            size = change.value, change.margin
            bars.append(Bar(cover_label(cover), *size, text, colour_of(*size), topic))
    ax = draw_bars(ax, bars, f"Change in {axis_of(by)}")
    notes = "Against no cover, at the same ramp and on the same shoes."
    notes += " Whiskers and ± are 95% intervals."
    if covered[1:]:
        return heading(ax, "What cover costs", covered[0].rules, notes)
    (only,) = covered
    return heading(ax, f"{only.strategy}: what cover costs", conditions_of(only), notes)
