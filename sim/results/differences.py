"""Results on the same shoes, each set against the first."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from ..layout import Block, Table, plus_minus
from .describing import conditions_table, counted, seeds_text, stakes_rows
from .estimate import Estimate
from .result import Result


def difference(result: Result, first: Result, figure: str = "ev") -> Estimate:
    return result._figures[figure] - first._figures[figure]


def comparison_rows(results: Sequence[Result], tables: bool = False) -> list[dict[str, Any]]:
    rows = [compared(result, results[0], tables) for result in results]
    if any(result._run.counts for result in results):
        for row, result in zip(rows, results, strict=True):
            row["rank"] = 1 + sum(_merit(other) > _merit(result) for other in results)
    return rows


def compared(result: Result, first: Result, tables: bool = False) -> dict[str, Any]:
    gap = difference(result, first)
    row = result.to_dict(tables) | {
        "difference": gap.value,
        "difference_se": gap.se,
        "distinguishable": abs(gap.value) > gap.margin,
    }
    if result._run.counts:
        score_gap = difference(result, first, "score")
        row |= {"score_difference": score_gap.value, "score_difference_se": score_gap.se}
    return row


def _merit(result: Result) -> tuple[float, float]:
    return result.score, result.ev


def judged_by_score(ramps: Iterable[str | None], scores: Iterable[float | None]) -> bool:
    """Ramps of different sizes are fairly compared by SCORE, which allows for their risk."""
    return len(set(ramps)) > 1 and all(scores)


def verdict(result: Result, first: Result, by_score: bool = False) -> str:
    ours, theirs = result.strategy, first.strategy
    gap = difference(result, first, "score" if by_score else "ev")
    if math.isnan(gap.margin):
        return f"Too few rounds were played to tell {ours} from {theirs}."
    if not gap.value and not gap.margin:
        return f"{ours} and {theirs} can't be told apart: their results are the same."
    size = f"{plus_minus(abs(gap.value), gap.margin)} points of SCORE"
    if not by_score:
        size = f"{plus_minus(100 * abs(gap.value), 100 * gap.margin)} units per 100 rounds"
    if abs(gap.value) <= gap.margin:
        return f"{ours} and {theirs} can't be told apart in this run: they differ by {size}."
    return f"{ours} does {'better' if gap.value > 0 else 'worse'} than {theirs}, by {size}."


def verdicts(results: Sequence[Result]) -> list[str]:
    by_score = judged_by_score([each.ramp for each in results], [each.score for each in results])
    return [verdict(result, results[0], by_score) for result in results[1:]]


def describe_comparison(results: Sequence[Result]) -> list[Block]:
    lead = next((result for result in results if result._run.counts), results[0])
    played = f"{counted(min(result.rounds for result in results), 'round')} each, on the same shoes"
    played += f", in {lead.seconds:.2f} s, {seeds_text(lead._run)}"
    played += ", interrupted" * lead.interrupted
    ramps = {result.ramp for result in results if result.ramp}
    stakes = [row for row in stakes_rows(lead._stakes) if row[0] != "Ramp" or len(ramps) == 1]
    blocks: list[Block] = [
        conditions_table(lead._run.conditions, lead._run.strategy, *stakes, ["Played", played]),
        figures_table(results, results[0]),
    ]
    if len(ramps) > 1:
        rows = [[result.strategy, result.ramp or "flat"] for result in results]
        blocks.append(Table([["strategy", "ramp"], *rows], text_columns=2))
    return [*blocks, *verdicts(results), "Each ± is a 95% interval. Differences are paired."]


def figures_table(results: Sequence[Result], first: Result) -> Table:
    counting = any(result._run.counts for result in results)
    edge = "advantage" if counting else "house_edge"
    header = ["strategy", edge.replace("_", " "), "EV per round", "SD", "difference in EV"]
    rows = [header + ["SCORE", "rank"] * counting]
    for result, values in zip(results, comparison_rows(results), strict=True):
        figures, gap = result._figures, difference(result, first)
        row = [
            result.strategy,
            plus_minus(figures[edge].value, figures[edge].margin, percent=True),
            plus_minus(result.ev, figures["ev"].margin),
            f"{result.sd:.3f}",
            "" if result is first else plus_minus(gap.value, gap.margin, sign="+"),
        ]
        if counting:
            score = plus_minus(result.score, figures["score"].margin) if result.score else "0"
            row += [score, str(values["rank"])]
        rows.append(row)
    return Table(rows)
