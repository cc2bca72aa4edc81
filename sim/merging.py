"""This module adds up independent runs of one game, or sets of sessions on the same terms."""

from dataclasses import replace

import numpy as np

from .bankroll.betting_systems import FLAT, PROGRESSIONS
from .bankroll.result import PATHS_KEPT, PlayedSessions, Sessions, played_of
from .bankroll.terms import MAX_SESSIONS
from .errors import ResultError, warn
from .results.result import Result, priced_of
from .runs.stored_fingerprints import todays_fingerprint
from .spec.conditions import Conditions
from .statistics.estimate import ENOUGH_EVENTS
from .statistics.run import Run
from .statistics.winnings import best_plain_weight
from .storage.migrations import is_outdated
from .strategy.strategy import tags_in
from .tally import BY_GROUP, NET, ROUNDS, Tally


def merge_results(*results: Result) -> Result:
    """Add up runs of one game that had different seeds, and price them at the first's stakes."""
    first, *others = map(priced_of, results)
    merged = first.run
    for other in others:
        merged = _merged(merged, other.run)
        if (other.bets != first.bets).any() or other.stakes.unit != first.stakes.unit:
            raise ResultError(
                "These runs have different bets. Match their ramps and units by Result.with_ramp."
            )
    if "plain" in merged.tally.optional:
        merged = replace(merged, plain_weight=best_plain_weight(merged, first.bets))
    return Result(merged, replace(first.stakes, objective=None))  # it was best for one run only


def check_same_game(first: Conditions, second: Conditions, what: str) -> None:
    """Refuse to merge runs, or sessions, that were played under different conditions."""
    for name, one in vars(first).items():
        if one != (other := getattr(second, name)):
            raise ResultError(
                f"These {what} are of different games: one has {name} {one}, and another {other}."
            )


def check_seeds_differ(first: tuple[int, ...], second: tuple[int, ...], what: str) -> None:
    """Refuse to merge runs, or sessions, that were dealt the same shoes."""
    if shared := set(first) & set(second):
        raise ResultError(
            f"These {what} overlap: both dealt the shoes of seed {min(shared)}. Give each a seed of"
            " its own."
        )


def _merged(first: Run, second: Run) -> Run:
    check_same_game(first.conditions, second.conditions, "runs")
    if first.tactics != second.tactics or first.scale.rows != second.scale.rows:
        raise ResultError(
            "These runs have different tactics: they don't enter, leave, spread to more spots or"
            " bet under cover alike."
        )
    if (first.fingerprint, first.scale) != (second.fingerprint, second.scale):
        raise ResultError(
            f"These runs are of different strategies: {first.strategy['name']} and"
            f" {second.strategy['name']} don't play or count alike"
            + (", or the other players don't" if first.conditions.other_strategy else "")
            + (", or their side bets don't pay alike." if first.conditions.side_bet else ".")
        )
    said = first.strategy
    if said["live"] or said["vectorized"] or (said["count"] and not tags_in(said)):
        warn(
            "These runs have a function that is asked as the cards come, and it can't be checked"
            " that it played alike in them. Its source is the same."
        )
    check_seeds_differ(first.seeds, second.seeds, "runs")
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

    Every run starts at the first group, so short ones would leave no groups to compare. Any
    grouping of independent shoes is as good.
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


def merge_sessions(*sets: Sessions) -> Sessions:
    """Return one set that has every session of these, in order."""
    merged, *others = (_with_todays_fingerprint(played_of(each)) for each in sets)
    if (total := sum(each.sessions for each in sets)) > MAX_SESSIONS:
        raise ResultError(f"These are {total:,} sessions, and the limit is {MAX_SESSIONS:,}.")
    for other in others:
        _check_alike(merged, other)
        merged = replace(
            merged,
            seeds=merged.seeds + other.seeds,
            sessions=np.concatenate([merged.sessions, other.sessions]),
            paths=np.concatenate([merged.paths, other.paths])[:PATHS_KEPT],
            seconds=merged.seconds + other.seconds,
            interrupted=merged.interrupted or other.interrupted,
        )
    return Sessions(merged)


def _with_todays_fingerprint(played: PlayedSessions) -> PlayedSessions:
    if is_outdated(played.fingerprint) and played.terms.betting not in (FLAT, *PROGRESSIONS):
        raise ResultError(
            "An earlier release saved these sessions, and the file has only the name of their"
            f" betting function, {played.terms.betting}. They can't be merged."
        )
    found = todays_fingerprint(played.fingerprint, played, played.terms.stakes, short_purse=True)
    return replace(played, fingerprint=found)


def _check_alike(first: PlayedSessions, second: PlayedSessions) -> None:
    check_same_game(first.conditions, second.conditions, "sessions")
    ours, theirs = (
        each.terms.keywords() | {"unit": each.terms.stakes.unit} | each.tactics.keywords()
        for each in (first, second)
    )
    for name in ours | theirs:
        if (one := ours.get(name)) != (other := theirs.get(name)):
            raise ResultError(
                f"These sessions have different terms: one has {name} {one}, and another {other}."
            )
    if first.fingerprint != second.fingerprint:
        raise ResultError(
            f"These sessions are of different strategies: {first.strategy['name']} and"
            f" {second.strategy['name']} don't play, count or bet alike."
        )
    check_seeds_differ(first.seeds, second.seeds, "sessions")
