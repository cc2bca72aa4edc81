"""Adding up independent runs of one game."""

from dataclasses import replace

from ..errors import ResultError
from .result import Result
from .run import Run


def merge(*results: Result) -> Result:
    """One result from runs of the same game with different seeds, at the stakes of the first."""
    if len(results) < 2 or not all(isinstance(result, Result) for result in results):
        raise ResultError("Merging takes two or more results of single runs, as in merge(a, b).")
    merged = results[0]._run
    for result in results[1:]:
        merged = _merged(merged, result._run)
        if (result._bets != results[0]._bets).any() or result.unit != results[0].unit:
            raise ResultError(
                "These runs have different bets. Give them one ramp first, with `show --ramp"
                " --out` or with_ramp()."
            )
    return Result(merged, results[0]._stakes)


def _merged(first: Run, second: Run) -> Run:
    theirs = second.conditions.keywords()
    for name, ours in first.conditions.keywords().items():
        if ours != theirs[name]:
            raise ResultError(
                f"These runs are of different games: one has {name} {ours}, and another"
                f" {theirs[name]}."
            )
    if (first.fingerprint, first.scale) != (second.fingerprint, second.scale):
        raise ResultError(
            f"These runs are of different strategies: {first.strategy['name']} and"
            f" {second.strategy['name']} don't play or count alike."
        )
    if shared := set(first.seeds) & set(second.seeds):
        raise ResultError(
            f"These runs overlap: both dealt the shoes of seed {min(shared)}. Give each run a seed"
            " of its own."
        )
    return replace(
        first,
        seeds=first.seeds + second.seeds,
        tally=first.tally + second.tally,
        seconds=first.seconds + second.seconds,
        interrupted=first.interrupted or second.interrupted,
    )
