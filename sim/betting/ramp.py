"""A ramp gives the bet from each count up, and the number of spots that it is on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from .. import quantities
from ..arrays import Array
from ..engine.plan import MAX_SEATS
from ..errors import CutcardError

RampLike: TypeAlias = str | Mapping[int, float | str]

SMALLEST_BET, LARGEST_BET = 1e-3, 1e9
_MAX_LENGTH = 10_000  # room for a long bet at each of 256 counts, since a ramp is saved as text
_FORM = 'Write each count with the bet from that count up, as in "0:1,1:2,2:4".'
_TIMES = re.compile("^(.*?)[xX\N{MULTIPLICATION SIGN}](.*)")
_QUOTES = "In a shell, put a ramp with $ in single quotes."


@dataclass(frozen=True)
class Ramp:
    """A ramp gives the bet from each count up.

    The first bet also holds below its count. With a `currency`, bets are money and not units.
    """

    steps: tuple[tuple[int, float], ...]
    currency: str = ""
    spots: tuple[int, ...] = ()  # at each step, unless they are all 1

    @classmethod
    def parse(cls, ramp: RampLike, unit: float = 1) -> "Ramp":
        """Read a ramp. Beside bets in money, one with no currency sign is in units worth `unit`."""
        pairs = _pairs(ramp)
        currencies = {
            sign for _, bet in pairs for sign in quantities.CURRENCIES if sign in str(bet)
        }
        steps: dict[int, float] = {}
        spots: dict[int, int] = {}
        for count, written in pairs:
            at = quantities.whole("A ramp's count", count, -10_000, 10_000)
            if at in steps:
                raise CutcardError(f"The ramp has two bets at a count of {at}. Keep one.")
            spots[at], bet = on_spots(written)
            steps[at] = _bet(at, bet)
            if spots[at] > 1 and not steps[at]:
                raise CutcardError(f"The ramp has {written} at {at}. To sit out, write a plain 0.")
            if currencies and not is_money(bet):
                steps[at] = _bet(at, steps[at] * unit)
        if not any(steps.values()):
            raise CutcardError(f"The ramp never bets. {_FORM} {_QUOTES}")
        if len(currencies) > 1:
            raise CutcardError("The ramp mixes currencies. Keep one.")
        several = tuple(spots[at] for at in sorted(spots)) if max(spots.values()) > 1 else ()
        return cls(tuple(sorted(steps.items())), "".join(currencies), several)

    @classmethod
    def of(cls, counts: range, bets: Array, spots: Array, currency: str = "") -> "Ramp":
        """Return the shortest ramp that makes these bets."""
        changes = (np.flatnonzero((np.diff(bets) != 0) | (np.diff(spots) != 0)) + 1).tolist()
        places = [changes[0] - 1, *changes] if changes else [0]
        steps = tuple((counts[place] if changes else 0, float(bets[place])) for place in places)
        return cls(steps, currency, tuple(spots[places].tolist()) if spots.max() > 1 else ())

    @property
    def smallest(self) -> float:
        return min(bet for _, bet in self.steps if bet)

    @property
    def largest(self) -> float:
        return max(bet for _, bet in self.steps)

    @property
    def spots_by_step(self) -> tuple[int, ...]:
        return self.spots or (1,) * len(self.steps)

    @property
    def most_spots(self) -> int:
        return max(self.spots, default=1)

    @property
    def spread_at(self) -> int | None:
        """From this count the ramp plays more spots than at first."""
        steps = zip(self.steps, self.spots, strict=False)
        return next((count for (count, _), spots in steps if spots > self.spots[0]), None)

    @property
    def features(self) -> set[str]:
        """Return the names by which the table of conflicts knows what this ramp does."""
        used = {
            "a ramp that sits out": not all(bet for _, bet in self.steps),
            "adding a spot": len(set(self.spots)) > 1,
        }
        return {name for name, is_used in used.items() if is_used}

    def bets(self, counts: range) -> Array:
        """Return the bet on each spot at each count."""
        return np.array([bet for _, bet in self.steps])[self._steps_at(counts)]

    def spots_at(self, counts: range) -> Array:
        return np.array(self.spots_by_step)[self._steps_at(counts)]

    def _steps_at(self, counts: range) -> Array:
        starts = [start for start, _ in self.steps[1:]]
        for start in starts:
            if start not in counts[1:]:
                raise CutcardError(
                    f"The ramp changes its bet at {start}, but counts are told apart only from"
                    f" {counts[0]} to {counts[-1]}."
                )
        return np.searchsorted(starts, counts, side="right")

    def __str__(self) -> str:
        return ",".join(
            f"{count}:{times(spots)}{self.currency}{bet:.15g}"
            for (count, bet), spots in zip(self.steps, self.spots_by_step, strict=True)
        )


def times(spots: float) -> str:
    """Return what is written before a bet on so many spots, such as "2x"."""
    return f"{spots:g}x" if spots > 1 else ""


def on_spots(written: object) -> tuple[int, object]:
    """Split a bet such as 2x$100 into its spots and the bet on each."""
    if isinstance(written, str) and (parts := _TIMES.fullmatch(written)):
        name = f"The number of spots in {written:.40}"
        return quantities.whole(name, parts[1], 1, MAX_SEATS), parts[2]
    return 1, written


def is_money(bet: object) -> bool:
    return isinstance(bet, str) and any(sign in bet for sign in quantities.CURRENCIES)


def largest_in_units(ramp: RampLike) -> float:
    """Return the largest bet that is written without a currency sign, or 0."""
    in_units = (_bet(at, on_spots(bet)[1]) for at, bet in _pairs(ramp) if not is_money(bet))
    return max(in_units, default=0)


def _bet(count: object, bet: object) -> float:
    plain = bet.rstrip(quantities.CURRENCIES) if isinstance(bet, str) else bet
    size = quantities.number(f"The ramp's bet at {count}", plain, 0, LARGEST_BET)
    if 0 < size < SMALLEST_BET:
        raise CutcardError(f"A ramp's bet must be 0 or at least {SMALLEST_BET}, not {plain}.")
    return size


def _pairs(ramp: RampLike) -> list[tuple[object, object]]:
    if hasattr(ramp, "items"):  # a dict or a Series
        return list(ramp.items())
    if not isinstance(ramp, str) or len(ramp) > _MAX_LENGTH:
        raise CutcardError(f"{ramp!r:.80} is not a ramp. {_FORM}")
    plain = ramp.strip("'").replace("\N{MINUS SIGN}", "-")  # tables may quote it so
    tidy = ":".join(part.strip() for part in plain.split(":"))
    pairs: list[tuple[object, object]] = []
    for step in re.findall(r"[^\s,;]+", tidy):
        count, _, bet = step.partition(":")
        each = _TIMES.sub(r"\2", bet)
        if not each or re.match("0[0-9]", each):  # what a shell leaves of $5 and of $300
            shell = f" {_QUOTES}" if count != step else ""
            raise CutcardError(f"{step!r:.80} is not a step of a ramp. {_FORM}{shell}")
        pairs.append((count, bet))
    return pairs
