"""The terms of a session are its money, its length, the table's limits and when to walk away."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import quantities
from ..arrays import Array
from ..betting.quitting import Rebate
from ..betting.ruin import checked_kelly
from ..betting.stakes import AUTO, Stakes, bet_size, money, usual_pace
from ..errors import CutcardError
from .betting_systems import FLAT

MAX_SESSIONS, MAX_SESSION_ROUNDS = 2_000_000, 10_000_000
DEFAULT_SESSIONS = 10_000
_PATH_STEPS = 100


@dataclass(frozen=True)
class Terms:
    """These terms hold for every one of a set of sessions."""

    bankroll: float
    rounds: int
    stakes: Stakes
    betting: str
    kelly: float | None
    sit_out: bool
    min_bet: float
    max_bet: float | None
    win_goal: float | None
    stop_loss: float | None
    pace: float  # rounds an hour, on the usual spots
    timed: bool  # whether its length is hours, into which delays let fewer rounds fit
    loss_rebate: float | None = None
    rebate_from: float | None = None

    @classmethod
    def checked(
        cls,
        *,
        bankroll: object,
        rounds: object,
        betting: str,
        kelly: object,
        sit_out: object,
        min_bet: object,
        max_bet: object,
        win_goal: object,
        stop_loss: object,
        seats: int,
        hours: object = None,
        timed: object = False,
        loss_rebate: object = None,
        rebate_from: object = None,
        currency: object = None,
        **stakes_keywords: Any,
    ) -> "Terms":
        """Check terms that are given as keywords, with those of `Stakes.checked` among them."""
        if stakes_keywords["unit"] is None and min_bet is not None:
            ramp = Stakes.checked(stakes_keywords["ramp"]).ramp
            stakes_keywords["unit"] = None if ramp else bet_size("min_bet", min_bet)
        sums = currency, bankroll, min_bet, max_bet, win_goal, stop_loss
        stakes = Stakes.checked(**stakes_keywords).with_currency_of(*sums)
        if sum([stakes.ramp is not None, kelly is not None, betting != FLAT]) > 1:
            raise CutcardError(
                "A ramp, a Kelly fraction and a betting system each size the bet. Give one."
            )
        if quantities.flag("sit_out", sit_out) and kelly is None:
            raise CutcardError("sit_out belongs to Kelly betting. In a ramp, a bet of 0 sits out.")
        pace = usual_pace(seats) if stakes.rounds_per_hour == AUTO else stakes.rounds_per_hour
        rebate = Rebate.checked(loss_rebate, rebate_from)
        terms = cls(
            money("bankroll", bankroll),
            _length_in_rounds(rounds, hours, pace),
            stakes,
            str(betting),
            None if kelly is None else checked_kelly(kelly),
            bool(sit_out),
            stakes.smallest_bet if min_bet is None else bet_size("min_bet", min_bet),
            None if max_bet is None else bet_size("max_bet", max_bet),
            None if win_goal is None else money("win_goal", win_goal),
            None if stop_loss is None else money("stop_loss", stop_loss),
            pace,
            hours is not None or bool(timed),
            None if loss_rebate is None else rebate.share,
            None if rebate_from is None else rebate.least_loss,
        )
        if terms.max_bet is not None and terms.max_bet < max(terms.min_bet, stakes.smallest_bet):
            raise CutcardError(f"max_bet is {terms.max_bet:g}, below the smallest bet. Raise it.")
        if stakes.smallest_bet < terms.min_bet and kelly is None:
            raise CutcardError(
                f"The smallest bet, {stakes.smallest_bet:g}, is below the table's minimum of"
                f" {terms.min_bet:g}. Raise the unit."
            )
        return terms

    def keywords(self) -> dict[str, Any]:
        """Return the arguments of `checked` that build these terms, but for the seats."""
        own = {name: value for name, value in vars(self).items() if name not in ("stakes", "pace")}
        return self.stakes.keywords() | own

    @property
    def rebate(self) -> Rebate:
        return Rebate(self.loss_rebate or 0, self.rebate_from or 0)

    @property
    def bets_are_fixed(self) -> bool:
        """The bets are fixed if they follow nothing but the count."""
        return self.kelly is None and self.betting == FLAT

    @property
    def marks(self) -> Array:
        """Return the rounds after which a path notes the bankroll."""
        return np.unique(np.arange(_PATH_STEPS + 1) * self.rounds // _PATH_STEPS)


def _length_in_rounds(rounds: object, hours: object, rounds_per_hour: float) -> int:
    if (rounds is None) == (hours is None):
        raise CutcardError("Give a session's length either in rounds or in hours.")
    if hours is not None:
        longest = MAX_SESSION_ROUNDS / rounds_per_hour
        rounds = round(
            quantities.number("hours", hours, 1 / rounds_per_hour, longest) * rounds_per_hour
        )
    return quantities.whole("A session's rounds", rounds, 1, MAX_SESSION_ROUNDS)
