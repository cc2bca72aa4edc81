"""The one table of features that can't be combined, each with the reason."""

from collections.abc import Collection
from typing import NamedTuple

from ..errors import CutcardError, RulesError, StrategyError


class Conflict(NamedTuple):
    """A feature can't be combined with any of some others.

    `Spec.features` and `Hardware.features` give the names, and a command may add its own.
    """

    feature: str
    others: tuple[str, ...]
    reason: str
    error: type[CutcardError] = CutcardError


_TACTICS = "spots by count", "enter_at", "leave_at", "cover"

CONFLICTS = (
    Conflict("CSM", _TACTICS, "every round has a fresh shoe"),
    Conflict("CSM", ("every_cut",), "the shoe has no cut card"),
    Conflict(
        "a table marked nm",
        ("enter_at", "sit_out", "a ramp that sits out", "adding a spot"),
        "it forbids entering in mid-shoe",
        RulesError,
    ),
    Conflict(
        "cover",
        ("kelly", "a betting system", "a flat bet"),
        "it limits how the bets of a ramp move",
    ),
    Conflict("spots", ("spots by count",), "the bets name their own spots"),
    Conflict(
        "exact",
        ("side_bet", *_TACTICS, "a ramp"),
        "the exact edge is of a flat main bet on a fresh shoe",
    ),
    Conflict("sessions", ("device gpu",), "they are played on the CPU"),
    Conflict("exact edges", ("device gpu",), "they are worked out on the CPU"),
    Conflict(
        "a live strategy", ("remove_luck",), "its plays can't be known beforehand", StrategyError
    ),
    Conflict(
        "a vectorized strategy or count",
        ("remove_luck",),
        "its plays can't be known beforehand",
        StrategyError,
    ),
    Conflict(
        "a live strategy",
        ("sessions", "batches"),
        "those play rounds ahead, again or out of order",
        StrategyError,
    ),
    Conflict(
        "a live strategy",
        ("scheduler",),
        "it may keep state, so it plays in this process alone",
        StrategyError,
    ),
    Conflict(
        "a live strategy",
        ("a search by trial runs",),
        "it would be asked about millions of rounds that are no part of the run",
        StrategyError,
    ),
    Conflict("scheduler", ("device gpu",), "a cluster plays on its CPUs"),
    Conflict("scheduler", ("workers",), "a cluster has its own workers"),
)


def refuse_conflicts(features: Collection[str]) -> None:
    """Raise an error that names the first two of these features that can't be combined."""
    for feature, others, reason, error in CONFLICTS:
        for other in others:
            if feature in features and other in features:
                raise error(f"You can't combine {feature} with {other}, since {reason}. Drop one.")
