"""This is the one table of features that can't be combined, each with the reason."""

from collections.abc import Collection
from typing import NamedTuple

from .. import quantities
from ..errors import CutcardError, RulesError, StrategyError
from ..game.payouts import surrenders_early
from ..game.rules import Rules


class Conflict(NamedTuple):
    """A feature can't be combined with any of some others.

    `Spec.features` and `Hardware.features` give the names, and a command may add its own.
    """

    feature: str
    others: tuple[str, ...]
    reason: str
    error: type[CutcardError] = CutcardError


_TACTICS = "spots by count", "enter_at", "leave_at", "cover"
COUNTING_ERRORS = "missed_cards", "deck_error"
_BOTH_CARDS = "exposed", "sees_hole_card"

CONFLICTS = (
    Conflict("CSM", (*_TACTICS, *COUNTING_ERRORS), "every round has a fresh shoe"),
    Conflict("CSM", ("every_cut",), "the shoe has no cut card"),
    Conflict("a fixed number of rounds", ("every_cut",), "the shoe has no cut card"),
    Conflict(
        "RO6 or RO7",
        ("spots by count", "a cover that changes the spots"),
        "the rounds from a shuffle depend on the seats, which must then stay the same",
    ),
    Conflict(
        "a table marked nm",
        ("enter_at", "sit_out", "a ramp that sits out", "adding a spot", "a cover that sits out"),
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
    Conflict("sees_hole_card", ("exposed",), "everyone sees that card already"),
    Conflict("sees_hole_card", ("ENHC", "OBO"), "the dealer takes no hole card"),
    Conflict(
        "sees_hole_card", ("early surrender",), "no chart has a column for a dealer's natural"
    ),
    Conflict("a replay", ("a glimpse in only some rounds",), "given cards don't say which rounds"),
    Conflict(
        "exposed",
        (
            "a search for indices",
            "hand_values",
            "correlations",
            "the explorer",
            "the Gymnasium environment",
        ),
        "that goes by the dealer's upcard",
        RulesError,
    ),
    Conflict("a strategy card", _BOTH_CARDS, "it has room only for the upcards"),
    Conflict("perfect", _BOTH_CARDS, "it reckons with the upcard alone", StrategyError),
    *(
        Conflict(asked, COUNTING_ERRORS, "it is shown every unseen card", StrategyError)
        for asked in ("a live strategy", "a vectorized strategy or count", "perfect")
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


def table_features(rules: Rules, sees_hole_card: float = 0) -> set[str]:
    """Return the names by which the table knows the rules, and what the player sees."""
    used = {
        "CSM": rules.csm,
        "a fixed number of rounds": rules.deals_by_rounds,
        "RO6 or RO7": rules.rule_of,
        "a table marked nm": rules.no_mid_shoe_entry,
        "exposed": rules.exposed,
        "sees_hole_card": sees_hole_card,
        "a glimpse in only some rounds": 0 < sees_hole_card < 1,
        rules.hole_card.upper(): rules.hole_card != "peek",
        "early surrender": surrenders_early(rules),
    }
    return {name for name, is_used in used.items() if is_used}


def refuse_at_table(feature: str, rules: Rules, sees_hole_card: float = 0) -> None:
    """Raise an error if `feature` can't be had under these rules, or with this glimpse."""
    refuse_conflicts({feature, *table_features(rules, sees_hole_card)})


def checked_glimpse(share: object, rules: Rules) -> float:
    """Return the option `sees_hole_card` as a fraction, if these rules allow a glimpse."""
    checked = quantities.fraction("sees_hole_card", share, 0, 1)
    refuse_conflicts(table_features(rules, checked))
    return checked
