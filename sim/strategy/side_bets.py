"""This module tabulates a side bet's pays over the cards, given a name or a function."""

import inspect
import itertools
import math
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import quantities
from ..errors import CutcardError, did_you_mean, warn
from ..game.cards import DECK
from ..game.hand import can_hide_natural
from ..game.side_bets import MOST_BUST_CARDS, OFFERS
from .strategy import defined_in

SideBetLike: TypeAlias = str | Callable[..., float]
PaysLike: TypeAlias = str | float | Sequence[float | str]

MAX_PAY, MAX_LINES, FINEST_PAY = 100_000, 64, 100
LOSS = Fraction(-1)
_OPENINGS = len(DECK), len(DECK), len(DECK), 2
_ASKED_AGAIN = 5000
_ARGUMENTS = "first", "second", "upcard", "dealer_natural"


@dataclass(frozen=True, eq=False)
class PayTable:
    """A pay table has a line for each way that the bet can end, and the last line is the worst.

    `line_of` is by the identities of our two cards and the upcard, and by whether the dealer has a
    natural, with one place for what the bet doesn't read. For a bet `on_bust` it is by the number
    of cards in the dealer's bust, or 0 for none.
    """

    name: str
    written: str  # the pays, as in 25/12/6
    lines: tuple[str, ...]
    pays: tuple[Fraction, ...]  # the net result of one unit, by line
    line_of: NDArray[np.uint8]
    on_bust: bool = False

    @property
    def ticks(self) -> int:
        """Return how many ticks make a unit, so that every pay is a whole number of ticks."""
        return math.lcm(*(pay.denominator for pay in self.pays))


def pay_table(bet: SideBetLike, pays: PaysLike | None = None, folder: Path = Path()) -> PayTable:
    if not callable(bet) and not isinstance(bet, str):
        raise CutcardError(f"A side bet is a name or a function, not {bet!r:.80}.")
    if isinstance(bet, str):
        file, _, function = bet.strip().rpartition(":")
        if not file.lower().endswith(".py"):
            return _built_in(bet, pays)
    if pays is not None:
        raise CutcardError("A side bet of your own returns its pays itself. Drop the pays.")
    return _users_own(bet if callable(bet) else defined_in(file, function, folder, kind="function"))


def _built_in(written: str, pays: PaysLike | None) -> PayTable:
    if (name := re.sub("[ _]", "-", written.strip().lower())) not in OFFERS:
        raise CutcardError(
            f"{written!r:.80} is not a side bet.{did_you_mean(written, OFFERS)} Choose from"
            f" {', '.join(OFFERS)}, or file.py:name."
        )
    offer = OFFERS[name]
    given, usual = _read_pays(offer.usual_pays if pays is None else pays), offer.usual_pays
    paid_for = "; ".join(("a suited match", "a plain match") if offer.sums else offer.lines)
    if len(given) != len(usual.split("/")):
        raise CutcardError(
            f"{name} takes a pay for each of these, as in {usual}: {paid_for}."
            f" {_as_written(given)} has {len(given)}."
        )
    # Real tables may swap two lines in the middle, but none pays least for the rarest hand.
    if given[0] < given[-1]:
        raise CutcardError(
            f"The pays {_as_written(given)} rise from the best line to the worst. {name} takes the"
            f" best first, as in {usual}: {paid_for}. Did you mean {_as_written(given[::-1])}?"
        )
    by_line = [sum((given[each] for each in parts), Fraction()) for parts in offer.sums] or given
    lines, paid = (*offer.lines, "loss"), (*by_line, LOSS)
    return _checked(PayTable(name, _as_written(given), lines, paid, _lines(name), offer.on_bust))


def _read_pays(pays: PaysLike) -> list[Fraction]:
    parts: list[object] = [pays]
    if isinstance(pays, str):
        parts = [*pays.split("/", MAX_LINES)]
    elif isinstance(pays, Iterable) and not isinstance(pays, Mapping | set | bytes):
        parts = [*itertools.islice(pays, MAX_LINES)]
    return [_read_pay(part) for part in parts]


def _read_pay(written: object) -> Fraction:
    name = "Each of a side bet's pays, as in 25/12/6,"
    won, colon, staked = written.partition(":") if isinstance(written, str) else (written, "", "")
    pay = quantities.number(name, won, 0, MAX_PAY)
    return _exactly(
        pay / quantities.whole("A pay's second number", staked, 1, 100) if colon else pay
    )


def _exactly(pay: float) -> Fraction:
    exact = Fraction(pay).limit_denominator(FINEST_PAY)
    if abs(exact - pay) > 1e-9:
        raise CutcardError(f"A side bet can't pay {pay!r}. Round it to hundredths.")
    return exact


def _as_written(pays: Iterable[Fraction]) -> str:
    return "/".join(map(_pay_text, pays))


def _pay_text(pay: Fraction) -> str:
    in_decimals = 100 % pay.denominator == 0
    return f"{float(pay):.10g}" if in_decimals else f"{pay.numerator}:{pay.denominator}"


def _checked(table: PayTable) -> PayTable:
    if table.ticks > FINEST_PAY:
        raise CutcardError(f"The pays of {table.name} are too finely divided. Use hundredths.")
    return table


@cache
def _lines(name: str) -> NDArray[np.uint8]:
    offer = OFFERS[name]

    def best_line(*cards: object) -> int:
        return (*offer.made(*cards), True).index(True)

    if offer.on_bust:
        return np.array([best_line(cards) for cards in range(MOST_BUST_CARDS + 1)], np.uint8)
    needs = _cards_needed(offer.made, name)
    return _by_opening([best_line(*opening) for opening in _openings(needs)], needs)


def _cards_needed(function: Callable[..., Any], name: str) -> int:
    """Count the `_ARGUMENTS` that a function takes. Any other parameter keeps its default."""
    with suppress(TypeError, ValueError):
        signature = inspect.signature(function)
        taken = [
            parameter
            for parameter in signature.parameters.values()
            if parameter.default is parameter.empty or parameter.name in _ARGUMENTS
        ]
        needs = 3 if any(each.kind is each.VAR_POSITIONAL for each in taken) else len(taken)
        given = signature.bind(*_ARGUMENTS[:needs]).arguments
        # Arguments go by position, so a dealer_natural in third place would be given the upcard.
        in_place = all(
            given.get(each) == each for each in _ARGUMENTS if each in signature.parameters
        )
        if needs >= 2 and in_place:
            return needs
    raise CutcardError(
        f"{name} can't be a side bet. It must take the first two, three or all four of"
        f" {', '.join(_ARGUMENTS)}, in that order."
    )


def _openings(needs: int) -> list[tuple[Any, ...]]:
    """List every deal that a bet can see. An upcard that hides no natural is listed twice."""
    dealt = itertools.product(DECK, repeat=min(needs, 3))
    if needs < 4:
        return list(dealt)
    hides = {card: can_hide_natural(card.value) for card in DECK}
    return [(*cards, natural) for cards in dealt for natural in (False, hides[cards[2]])]


def _by_opening(lines: Sequence[int], needs: int) -> NDArray[np.uint8]:
    shape = _OPENINGS[:needs] + (1,) * (len(_OPENINGS) - needs)
    return np.array(lines, np.uint8).reshape(shape)


def _users_own(function: Callable[..., Any]) -> PayTable:
    name = getattr(function, "__name__", "custom").replace("<lambda>", "custom")
    openings = _openings(needs := _cards_needed(function, name))
    answers = [_asked(function, name, opening) for opening in openings]
    for again in random.Random(0).choices(range(len(openings)), k=_ASKED_AGAIN):
        if (answer := _asked(function, name, openings[again])) != answers[again]:
            raise CutcardError(
                f"{name} is random or has memory: for {openings[again]} it paid {answers[again]}"
                f" and then {answer}. It is made into a table, so it must always pay the same."
            )
    exact = {answer: _exactly(float(answer)) for answer in set(answers)}
    pays = sorted(set(exact.values()), reverse=True)
    if len(pays) > MAX_LINES:
        raise CutcardError(f"{name} has {len(pays):,} different pays. The limit is {MAX_LINES}.")
    if pays[-1] >= 0:
        warn(f"{name} never loses. Return -1 for a loss: 0 is a push.")
    if pays[0] <= 0:
        warn(
            f"{name} never wins. A card's face is text such as 'Q', and its suit such as 'hearts'."
        )
    line_of = {answer: pays.index(pay) for answer, pay in exact.items()}
    lines = _by_opening([line_of[answer] for answer in answers], needs)
    names = {LOSS: "loss", Fraction(0): "push"}
    labels = tuple(names.get(pay, f"pays {_pay_text(pay)}") for pay in pays)
    written = _as_written(pay for pay in pays if pay != LOSS)
    return _checked(PayTable(name, written, labels, tuple(pays), lines))


def _asked(function: Callable[..., Any], name: str, opening: tuple[Any, ...]) -> Any:
    try:
        pay = function(*opening)
    except (Exception, SystemExit) as error:
        raise CutcardError(
            f"{name} failed on {opening}: {type(error).__name__}: {error}"
        ) from error
    is_number = type(pay) in (int, float) or (isinstance(pay, Real) and not isinstance(pay, bool))
    if not is_number or not -1 <= pay <= MAX_PAY:
        raise CutcardError(
            f"{name} returned {pay!r:.80} for {opening}. Return what one unit wins, up to"
            f" {MAX_PAY:,}, or -1 for a loss."
        )
    return pay
