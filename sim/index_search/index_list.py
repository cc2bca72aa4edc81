"""This module holds a list of indices, and turns any part of it into index plays."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import ResultError
from ..game.hand import Action
from ..strategy.plays import INSURE

# The order in which index plays decide. A line is about the first of these that it names.
DECIDED = Action.SURRENDER, Action.SPLIT, Action.DOUBLE, Action.STAND


class IndexLine(NamedTuple):
    """This is one row of `cutcard.indices`: a count at which one play gives way to another."""

    hand: str
    upcard: str
    at_or_above: str | None  # None is to decline insurance
    below: str | None
    index: int  # type: ignore[assignment]
    crossing: float
    crossing_se: float
    pinned: bool
    gain: float  # units in 100 rounds
    gain_se: float

    @property
    def action(self) -> str:
        sides = self.at_or_above, self.below
        return str(next((action for action in (INSURE, *DECIDED) if action in sides), None))

    @property
    def subject(self) -> tuple[str, str, str]:
        """Two lines with one subject are the two ends of one play."""
        return self.action, self.hand, self.upcard


def sentence(subject: tuple[str, str, str], turns: Sequence[int], excepted: bool) -> str:
    """Write the sentence that `parse_index` reads as a play with these fields."""
    action, hand, upcard = subject
    play = INSURE if action == INSURE else f"{action} {hand} v {upcard}"
    counts = f"{turns[0]} to {turns[1] - 1}" if turns[1:] else str(turns[0])
    if not excepted:
        return f"{play} at {counts}"
    return f"{play} except at {counts}" + ("" if turns[1:] else " or more")


def by_play(lines: Iterable[IndexLine]) -> dict[str, list[IndexLine]]:
    """Return each play's sentence with its one or two lines, in the order of their first lines."""
    ends: dict[tuple[str, str, str], list[IndexLine]] = {}
    for line in lines:
        ends.setdefault(line.subject, []).append(line)
    plays = {}
    for subject, own in ends.items():
        own.sort(key=lambda line: line.index)
        takes = [line.at_or_above == line.action for line in own]
        if len(set(takes)) < len(takes):
            raise ResultError(
                f"{subject[1]} v {subject[2]} has two indices for one change of play."
            )
        plays[sentence(subject, [line.index for line in own], not takes[0])] = own
    return plays
