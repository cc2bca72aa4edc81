"""A settlement says what each ending pays, in whole ticks, and lists every net result of a spot."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Array
from ..game.payouts import Ending, Fate, insurance_pays
from ..game.round import Game
from ..tally import Event
from .encoding import ENDING, FINISHED, ending_code, require_room

_EVENTS = {
    Fate.NATURAL: Event.NATURAL,
    Fate.BUST: Event.BUST,
    Fate.SURRENDERED: Event.SURRENDER,
    Fate.RESCUED: Event.SURRENDER,
}
_ONLY_BEFORE_A_SPLIT = Fate.NATURAL, Fate.SURRENDERED
_MAX_TICKS, _MAX_NETS = 20_000, 20_000


@dataclass(frozen=True, eq=False)
class Settlement:
    """A settlement prices endings, whose codes are their places from 1. Code 0 is no hand."""

    endings: tuple[Ending, ...]
    results: int  # how many the dealer has
    ticks: int  # money is counted in whole ticks, this many to a bet
    insurance: int
    insurance_pays: Array  # [dealer's result]
    pays: Array  # [whether it is the last hand, code, dealer's result]
    staked: Array  # [code]: the player's own money on the hand
    events: Array  # [code]
    nets: Array  # of one spot, in order
    first_by_suits: int = 0  # from this code on, if it isn't 0, there is one for each `Suiting`

    @property
    def pays_by_suits(self) -> bool:
        return self.first_by_suits > 0

    @property
    def pays_naturals_by_suits(self) -> bool:
        return any(ending.suiting and ending.fate is Fate.NATURAL for ending in self.endings)


def settlement_of(game: Game, insurance: Fraction) -> Settlement:
    require_room("endings of a hand", len(game.endings), ENDING)
    require_room("results of the dealer's", max(game.results) + 1, FINISHED)
    in_bets = np.zeros((2, len(game.endings) + 1, FINISHED), object)
    insured = np.zeros(FINISHED, object)
    for result in game.results:
        insured[result] = insurance_pays(insurance, result)
        for last in False, True:
            in_bets[int(last), 1:, result] = [game.pays(end, result, last) for end in game.endings]
    ticks = math.lcm(insurance.denominator, *{amount.denominator for amount in in_bets.flat})
    require_room("parts of a bet, to count every payout exactly", ticks, _MAX_TICKS)
    pays, insured = (in_bets * ticks).astype(np.int64), (insured * ticks).astype(np.int64)
    return Settlement(
        endings=game.endings,
        results=len(game.results),
        ticks=ticks,
        insurance=int(insurance * ticks),
        insurance_pays=insured,
        pays=pays,
        staked=np.array([0, *(ending.staked * ticks for ending in game.endings)]),
        events=np.array([0, *map(_events, game.endings)]),
        nets=_spot_nets(game, pays, insured),
        first_by_suits=next((at for at, end in enumerate(game.endings) if end.suiting), 0),
    )


def sums_of(nets: Array, times: int) -> Array:
    """Return every sum of so many of `nets`, in order."""
    sums = nets = np.unique(nets)
    for _ in range(1, times):
        require_room("sums of net results", len(sums) * len(nets), 1000 * _MAX_NETS)
        sums = np.unique(np.add.outer(sums, nets))
    require_room("different net results", len(sums), _MAX_NETS)
    return sums


def _spot_nets(game: Game, pays: Array, insured: Array) -> Array:
    """Return every net result that a spot's hands add up to, and some that can't happen."""
    split_endings = (end for end in game.endings if end.fate not in _ONLY_BEFORE_A_SPLIT)
    after_split = [ending_code(game, ending) for ending in split_endings]
    hands = np.union1d(pays[1], sums_of(pays[:, [0, *after_split]], game.rules.max_hands))
    return sums_of(np.add.outer(hands, np.union1d([0], insured)), 1)


def _events(ending: Ending) -> int:
    return int(_EVENTS.get(ending.fate, 0) | (Event.DOUBLE if ending.bets > 1 else 0))
