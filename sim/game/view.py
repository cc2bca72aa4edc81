"""A view is what a player sees of the dealer's hand, and it picks a column of the chart.

A column is a whole number. An upcard that is seen alone is its own column. Where both cards are
seen, there is a column for each total that they can make, hard and soft.
"""

from functools import cache
from typing import NamedTuple

from .cards import CARDS, card_name
from .hand import hand_of
from .rules import Rules

_HARD, _SOFT = 100, 200  # these are added to the dealer's total


def hand_column(total: int, soft: bool) -> int:
    """Return the column for a dealer whose two cards make this total."""
    return total + (_SOFT if soft else _HARD)


@cache
def column_of(upcard: int, hole: int | None) -> int:
    """Return the column in which a player looks who sees these cards."""
    if hole is None:
        return upcard
    hand = hand_of([upcard, hole])
    return hand_column(hand.total, hand.soft)


# A natural ends the round before anyone plays, so no chart has its column.
_NATURAL = hand_column(21, True)
HARD_HANDS = tuple(hand_column(total, False) for total in range(4, 21))
SOFT_HANDS = tuple(hand_column(total, True) for total in range(12, 21))
DEALER_HANDS = HARD_HANDS + SOFT_HANDS


def column_name(column: int) -> str:
    """Return a column's heading, such as "T" or "soft 17"."""
    if column in CARDS:
        return card_name(column)
    return f"soft {column - _SOFT}" if column > _SOFT else f"hard {column - _HARD}"


class View(NamedTuple):
    """These are the dealer's cards that a player sees while playing a hand."""

    upcard: int
    hole: int | None = None

    @property
    def cards(self) -> tuple[int, ...]:
        return (self.upcard,) if self.hole is None else (self.upcard, self.hole)

    @property
    def column(self) -> int:
        return column_of(*self)

    @property
    def is_natural(self) -> bool:
        return self.column == _NATURAL


@cache
def views_in(column: int) -> tuple[View, ...]:
    """Return every view that belongs in a column."""
    views = (View(upcard, hole) for upcard in CARDS for hole in (None, *CARDS))
    return tuple(view for view in views if view.column == column)


def share_seen(rules: Rules, sees_hole_card: float) -> float:
    """Return the share of rounds in which a player sees both of the dealer's cards."""
    return 1.0 if rules.exposed else float(sees_hole_card)


def glimpse_text(sees_hole_card: float) -> str:
    """Return the words by which a heading says how often the hole card is seen."""
    return f"seen in {100 * sees_hole_card:g}% of rounds"


def columns_at(share: float) -> tuple[int, ...]:
    """Return the columns that a player needs who sees both cards in this share of rounds."""
    return (CARDS if share < 1 else ()) + (DEALER_HANDS if share else ())


def games_seen(rules: Rules, sees_hole_card: float) -> dict[Rules, float]:
    """Return the games that a player's rounds are played as, each with its share of them.

    A round with a glimpse of the hole card is played as under `exposed`, apart from insurance.
    """
    if rules.exposed or not sees_hole_card:
        return {rules: 1.0}
    shares = {rules: 1 - sees_hole_card, rules.replace(exposed=True): sees_hole_card}
    return {game: share for game, share in shares.items() if share}
