"""Sets of sessions on the same terms, played with different seeds, add up to one larger set."""

from dataclasses import replace

import numpy as np

from ..errors import ResultError
from ..results.merging import check_same_game, check_seeds_differ
from ..runs.stored_fingerprints import todays_fingerprint
from ..storage.migrations import is_outdated
from .betting_systems import FLAT, PROGRESSIONS
from .result import PATHS_KEPT, PlayedSessions, Sessions, played_of
from .terms import MAX_SESSIONS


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
