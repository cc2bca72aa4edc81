"""This module checks a run's side bet: which bet it is, what is staked, and by what count."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

from .. import quantities
from ..errors import CutcardError, about
from ..exact.side_bets import line_chances
from ..game.round import game_of
from ..game.rules import Rules
from ..strategy.counting import Count
from ..strategy.loading import StrategyLike, loader
from ..strategy.side_bets import FINEST_PAY, PayTable, pay_table
from ..strategy.strategy import tags_of
from .ramp import Ramp

SideCountLike: TypeAlias = "Count | Mapping[Any, float] | StrategyLike"

SIDE_OPTIONS = "side_bet", "side_pays", "side_ramp", "side_count"
LARGEST_STAKE = 1000
NEVER_PLACED = "0:0"

_ANY_GAME = "8D H17"
_TAG = r"([^=,]{1,20})= ?([^=, ]+) ?,?"


@dataclass(frozen=True)
class SideBet:
    """This names a run's side bet.

    A saved run has no `table`, so opening it runs no user's code, and its fingerprint covers the
    table instead.
    """

    name: str
    rough_chances: tuple[float, ...] = field(compare=False)  # by line, in any game
    table: PayTable | None = field(default=None, compare=False)

    @classmethod
    def of(cls, table: PayTable) -> "SideBet":
        chances = line_chances(table, game_of(Rules.parse(_ANY_GAME)))
        rough = tuple(float(f"{chance:.1g}") for chance in chances)
        return cls(table.name, rough, table)

    def keywords(self) -> dict[str, Any]:
        return {"name": self.name, "rough_chances": self.rough_chances}

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class SideCount:
    name: str = field(compare=False)
    count: Count

    def keywords(self) -> dict[str, Any]:
        return {"name": self.name, "count": self.count.keywords()}

    def __str__(self) -> str:
        return self.name


def checked_side(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check the SIDE_OPTIONS among these, and return them as `Conditions` holds them."""
    bet, pays, ramp, count = (options[name] for name in SIDE_OPTIONS)
    if bet is None:
        if given := [name for name in SIDE_OPTIONS if options[name] is not None]:
            raise CutcardError(f"{given[0]} belongs to a side bet. Name one with side_bet.")
        return {}
    if not isinstance(bet, SideBet):
        table = pay_table(bet, pays)
        bet, pays = SideBet.of(table), table.written
    with about("side_ramp"):
        is_never = str(ramp) in ("0", NEVER_PLACED)
        ramp = None if ramp is None else NEVER_PLACED if is_never else str(_checked_ramp(ramp))
    with about("side_count"):
        count = None if count is None else _checked_count(count)
    return dict(zip(SIDE_OPTIONS, (bet, str(pays), ramp, count), strict=True))


def side_in_folder(options: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Load the side options that may name a file, which a batch file does from its own folder."""
    found: dict[str, Any] = {}
    if options.get("side_bet") is not None:
        with about("side_bet"):
            table = pay_table(options["side_bet"], options.get("side_pays"), folder)
        found = {"side_bet": SideBet.of(table), "side_pays": table.written}
    if options.get("side_count") is not None:
        with about("side_count"):
            found["side_count"] = _checked_count(options["side_count"], folder)
    return found


def restored_side(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Restore a side bet from a saved run's conditions, taking nothing there for a file's name."""
    restored: dict[str, Any] = {}
    if (bet := keywords.get("side_bet")) is not None:
        chances = tuple(quantities.number("A chance", each, 0, 1) for each in bet["rough_chances"])
        restored["side_bet"] = SideBet(str(bet["name"]), chances)
    if (count := keywords.get("side_count")) is not None:
        restored["side_count"] = SideCount(str(count["name"]), Count(**count["count"]))
    return restored


def side_stakes(side_ramp: str | None, counts: range) -> list[Fraction]:
    """Return the side bet's stake at each count, in units on each spot."""
    if side_ramp == NEVER_PLACED:
        return [Fraction(0)] * len(counts)
    with about("side_ramp"):
        bets = Ramp.parse(side_ramp or "0:1").bets(counts)
    return [Fraction(bet).limit_denominator(FINEST_PAY) for bet in bets.tolist()]


def moves_with_count(side_ramp: str | None) -> bool:
    return side_ramp is not None and "," in side_ramp


def _checked_ramp(written: Any) -> Ramp:
    is_flat = isinstance(written, Real) or (isinstance(written, str) and ":" not in written)
    ramp = Ramp.parse({0: written} if is_flat and written != "" else written)
    if ramp.currency:
        raise CutcardError("Give the stakes in units, not money. At $25 a unit, $5 is 0.2.")
    if ramp.spots:
        raise CutcardError("It is placed on each of our spots. Give only the stake, as in 0:0,7:1.")
    for _, stake in ramp.steps:
        if (
            stake > LARGEST_STAKE
            or abs(Fraction(stake).limit_denominator(FINEST_PAY) - stake) > 1e-9
        ):
            raise CutcardError(
                f"A stake must be in hundredths of a unit, up to {LARGEST_STAKE:,}, not {stake:g}."
            )
    return ramp


def _checked_count(source: Any, folder: Path = Path()) -> SideCount:
    if isinstance(source, SideCount):
        return source
    if isinstance(source, str) and "=" in source and not os.path.exists(folder / source):  # noqa: PTH110
        source = _written_tags(source)
    if isinstance(source, Mapping):
        source = Count(source)
    if isinstance(source, Count):
        tags = source.keywords()["tags"].items()
        return SideCount(",".join(f"{card}={tag:g}" for card, tag in tags if tag), source)
    with loader(folder=folder) as load:
        strategy = load(source)
    if strategy.count is None:
        raise CutcardError(f"{strategy.name} keeps no count. Name one that does, or give tags.")
    return SideCount(strategy.name, tags_of(strategy, "side_count"))


def _written_tags(text: str) -> dict[str, str]:
    tidy = " ".join(text.split())
    pairs = [(card.strip(), tag) for card, tag in re.findall(_TAG, tidy)]
    if re.sub(_TAG, "", tidy) or len(dict(pairs)) < len(pairs):
        raise CutcardError(f'{text!r:.80} is not a list of tags, each once, such as "A=-2,T=1".')
    return dict(pairs)
