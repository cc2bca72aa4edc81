"""Everything that a worker needs to deal a game and play it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..game.cards import DECK_SIZE
from ..game.rules import MAX_DECKS, Rules
from .dealing import NO_LIMIT, new_shoes
from .lane import LANE
from .player import Player, side_by_side
from .records import Array
from .seats import SEATING
from .tally import Scale

_USUAL_CARDS_A_HAND, _LONG_ROUND = 2.7, 24
# Under CSM a shoe is played for a fixed number of rounds, so that each has exactly the fresh-shoe
# distribution. Allowing this many cards a hand, over twice the usual, it does not run out.
_CSM_CARDS_A_HAND = 6.5


class Seats(NamedTuple):
    """The arguments with which the scalar kernels begin."""

    block: Array
    lane: Array
    seating: Array
    players: Array
    table: Array


@dataclass(frozen=True)
class Plan:
    """Each of the `players` meets the same shoes, on `spots` seats after the other players'."""

    rules: Rules
    seed: int
    players: tuple[Player, ...]
    spots: int = 1
    other_players: int = 0
    other_player: Player | None = None
    detail: bool = False

    @property
    def seats(self) -> int:
        return self.spots + self.other_players

    @property
    def in_lockstep(self) -> bool:
        return self.seats == 1 and not self.detail

    @property
    def may_run_out(self) -> bool:
        """Whether one seat's last round is at all likely to empty the shoe."""
        cut = self.rules.cut
        return cut is not None and self.rules.decks * DECK_SIZE - cut < _LONG_ROUND

    def only(self, chosen: list[int]) -> "Plan":
        return replace(self, players=tuple(self.players[who] for who in chosen))

    def scale(self, player: Player) -> Scale:
        nets = player.nets
        for _ in range(1, self.spots):
            nets = np.unique(np.add.outer(nets, player.nets))
        return Scale(player.ticks, tuple(nets.tolist()), player.counts)

    def round_limit(self, player: Player) -> int:
        if not self.rules.csm:
            return NO_LIMIT
        if len(player.counts) > 1:  # a counter would remember the earlier rounds
            return 1
        size = min(self.rules.decks, MAX_DECKS) * DECK_SIZE
        return max(1, int(size / (_CSM_CARDS_A_HAND * (self.seats + 1))))

    def usual_rounds(self, player: Player) -> int:
        """Roughly how many rounds a shoe lasts."""
        if self.rules.cut is None:
            return self.round_limit(player)
        return math.ceil(
            (self.rules.cut - self.rules.burn) / (_USUAL_CARDS_A_HAND * (self.seats + 1))
        )

    def seat(self, player: Player) -> Seats:
        records, table = side_by_side([player, self.other_player or player])
        records["round_limit"] = self.round_limit(player)
        lane, seating = np.zeros(1, LANE), np.zeros(1, SEATING)
        lane["tags"], lane["layer_start"] = player.record["tags"], player.record["plain_rows"]
        seating["others"], seating["seats"] = self.other_players, self.seats
        return Seats(new_shoes(self.rules, self.seed), lane, seating, records, table)
