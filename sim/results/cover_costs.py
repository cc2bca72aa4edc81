"""This module prices cover, from the same shoes with none, with each kind alone, and with all."""

from ..errors import ResultError
from ..layout import Block, Table, plus_minus
from ..statistics.breakdowns import Rows
from ..statistics.estimate import Estimate, columns_of
from ..statistics.measures import SCORE, SCORE_PER_HOUR, Measure, score_between
from ..statistics.pricing import Priced, table_pace

NO_COVER = "none"
_COSTED = "ev", "win_per_hour", "score", "score_per_hour"
_LARGER_BETS = (
    "Cover that keeps a bet high can win more, at more risk. SCORE allows for that, so go by it."
)


def costed_figures(priced: Priced) -> dict[str, dict[str, Estimate]]:
    """Return the figures under each cover, with its costs, which are what is lost against none."""
    if not priced.run.lesser_covers:
        raise ResultError("The cost of cover comes from compare, when it is given a cover.")
    everyone = [*(Priced(run, priced.stakes) for run in priced.run.lesser_covers), priced]
    return {
        each.run.tactics.keywords().get("cover", NO_COVER): each.figures
        | {f"{name}_cost": everyone[0].figures[name] - each.figures[name] for name in _COSTED}
        for each in everyone
    }


def score_under_cover(*covered: Priced) -> Measure:
    """Return SCORE, which is by the hour where a cover holds more spots and so slows the table."""
    for priced in covered:
        lesser = (table_pace(run, priced.stakes) for run in priced.run.lesser_covers)
        if score_between([priced.pace, *lesser]) != SCORE:
            return SCORE_PER_HOUR
    return SCORE


def cost_rows(priced: Priced) -> Rows:
    names = *_COSTED, *(f"{name}_cost" for name in _COSTED), "sd", "average_bet", "lifetime_ruin"
    costed = costed_figures(priced)
    return [{"cover": cover, **columns_of(figures, names)} for cover, figures in costed.items()]


def describe_costs(priced: Priced) -> list[Block]:
    headings = {"win_per_hour": "win per hour", "win_per_hour_cost": "its cost"}
    by = score_under_cover(priced)
    headings |= {by.key: by.name, f"{by.key}_cost": "its cost"}
    has_ruin, costed = "lifetime_ruin" in priced.figures, costed_figures(priced)
    rows = [["cover", *headings.values(), *(["lifetime ruin"] if has_ruin else [])]]
    for cover, figures in costed.items():
        cells = [
            plus_minus(figures[name].value, figures[name].margin)
            if cover != NO_COVER or not name.endswith("_cost")
            else ""
            for name in headings
        ]
        ruin = [f"{figures['lifetime_ruin'].value:.1%}"] if has_ruin else []
        rows.append([cover_label(cover), *cells, *ruin])
    name = priced.run.strategy["name"]
    title = f"What cover costs {name}, at the same ramp and on the same shoes:"
    gains = (figures["win_per_hour_cost"] for figures in costed.values())
    notes = [_LARGER_BETS] if any(-cost.value > cost.margin for cost in gains) else []
    return [title, Table(rows), *notes]


def cover_label(cover: str) -> str:
    return "all together" if "," in cover else cover


def cost_finding(priced: Priced) -> str:
    """Say in one sentence what the whole cover costs."""
    *_, figures = costed_figures(priced).values()
    by = score_under_cover(priced)
    win, score = figures["win_per_hour_cost"], figures[f"{by.key}_cost"]
    won, scored = (plus_minus(abs(cost.value), cost.margin) for cost in (win, score))
    won += " units" if priced.stakes.unit == 1 else ""
    return (
        f"With cover, “{priced.run.strategy['name']}” wins {won}"
        f" {'more' if win.value < 0 else 'less'} an hour than without, and its {by.name} is"
        f" {scored} {'higher' if score.value < 0 else 'lower'}."
    )
