"""Adding up independent runs of one game."""

from dataclasses import replace

import numpy as np

from ..errors import ResultError, warn
from ..statistics.estimate import ENOUGH_EVENTS
from ..statistics.run import Run
from ..statistics.winnings import best_plain_weight
from ..tally import BY_GROUP, NET, ROUNDS, Tally
from .result import Result, priced_of


def merge(*results: Result) -> Result:
    """Add up runs of the same game with different seeds, at the stakes of the first."""
    strays = [type(each).__name__ for each in results if not isinstance(each, Result)]
    if len(results) < 2 or strays:
        given = f", not {strays[0]}" if strays else ""
        raise ResultError(
            f"Merging takes two or more results of single runs, as in merge(a, b){given}."
        )
    first, *others = map(priced_of, results)
    merged = first.run
    for other in others:
        merged = _merged(merged, other.run)
        if (other.bets != first.bets).any() or other.stakes.unit != first.stakes.unit:
            raise ResultError(
                "These runs have different bets. Give them one ramp first, with `show --ramp"
                " --out` or with_ramp()."
            )
    if "plain" in merged.tally.optional:
        merged = replace(merged, plain_weight=best_plain_weight(merged, first.bets))
    return Result(merged, replace(first.stakes, objective=None))  # it was best for one run only


def _merged(first: Run, second: Run) -> Run:
    for name, one in vars(first.conditions).items():
        if one != (other := getattr(second.conditions, name)):
            raise ResultError(
                f"These runs are of different games: one has {name} {one}, and another {other}."
            )
    if first.tactics != second.tactics or first.scale.rows != second.scale.rows:
        raise ResultError(
            "These runs have different tactics: they don't enter, leave, spread to more spots or"
            " bet under cover alike."
        )
    if (first.fingerprint, first.scale) != (second.fingerprint, second.scale):
        raise ResultError(
            f"These runs are of different strategies: {first.strategy['name']} and"
            f" {second.strategy['name']} don't play or count alike"
            + (" (mistakes were of another kind before 2.0)" if first.conditions.mistakes else "")
            + (", or the other players don't" if first.conditions.other_strategy else "")
            + (", or their side bets don't pay alike." if first.conditions.side_bet else ".")
        )
    if first.strategy.get("live"):
        warn(
            "These runs have a live strategy, and it can't be checked that it played alike in them."
            " Its source is the same."
        )
    if shared := set(first.seeds) & set(second.seeds):
        raise ResultError(
            f"These runs overlap: both dealt the shoes of seed {min(shared)}. Give each run a seed"
            " of its own."
        )
    ours, theirs = first.tally, second.tally
    if first.luck_removed != second.luck_removed:
        if first.scale.covered or first.scale.cuts:
            raise ResultError(
                "Runs with cover or every cut merge only if luck was removed from all, or none."
            )
        ours, theirs = map(_marked_if_plain, (ours, theirs))
    return replace(
        first,
        seeds=first.seeds + second.seeds,
        tally=ours + _clear_of(ours, theirs),
        seconds=first.seconds + second.seconds,
        interrupted=first.interrupted or second.interrupted,
        lesser_covers=tuple(map(_merged, first.lesser_covers, second.lesser_covers)),
        shallower=tuple(map(_merged, first.shallower, second.shallower)),
    )


def _marked_if_plain(tally: Tally) -> Tally:
    """Mark rounds whose luck is still in them, since they must count for less than the others."""
    if "luck" in tally.optional:
        return tally
    plain = {"plain": tally.moments[:, [ROUNDS, NET]], "plain_history": tally.history}
    return replace(tally, optional={**tally.optional, **plain})


def _clear_of(first: Tally, second: Tally) -> Tally:
    """Move a very short run to the emptiest groups.

    Every run starts at the first group, so short ones would leave no groups to compare.

    Such a run moves to the emptiest groups. Any grouping of independent shoes is as good.
    """
    filled = np.flatnonzero(second.moments[:, ROUNDS].any(axis=0))
    if len(filled) >= ENOUGH_EVENTS:
        return second
    emptiest = np.argsort(first.moments[:, ROUNDS].sum(axis=0), kind="stable")[: len(filled)]
    arrays = second.arrays
    for name in arrays.keys() & BY_GROUP:
        moved = np.zeros_like(arrays[name])
        moved[..., emptiest] = arrays[name][..., filled]
        arrays[name] = moved
    return Tally.of(second.shoes, arrays)
