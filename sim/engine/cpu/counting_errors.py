"""These subroutines make a counter miss some cards, and misjudge the discard tray.

Each is decided by a coin of engine/plan.py, so the cards are those that a faultless counter gets.
"""

from typing import Any

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, subroutine
from ..plan import MISS_COINS, TRAY_COINS, TRAY_ERROR_SHIFT
from .dealing import LANE_BITS, LANES
from .mixed_actions import stirred
from .programs import tags_at
from .seating import Seating
from .vectors import WIDTH, convert, gather, load, store, where


@subroutine
def is_noticed(counting: Record, coin_seeds: Any, position: int) -> Any:
    """Say whether the card at a position is counted, in one shoe or in a vector of them."""
    return stirred(coin_seeds, position + MISS_COINS) > counting.miss_bound - 1


@lazy_subroutine
def count_with_misses(seating: Seating, who: int) -> None:
    """Bring one of the running counts as far as the deal, without the cards that are missed."""
    counting, shoes, round_state = seating.counts[who], seating.shoes[0], seating.round_state[0]
    running = load(counting.running, round_state.counted * LANES, LANES)
    for position in range(round_state.counted, shoes.dealt):
        noticed = is_noticed(counting, load(round_state.coin_seeds, 0, LANES), position)
        tags = convert(tags_at(counting, shoes, position), np.int16)
        running = where(noticed, running + tags, running)
        store(counting.running, (position + 1) * LANES, running)


@lazy_subroutine
def misjudge_trays(counts: Array, record: Record, round_state: Record) -> None:
    """Set the `tray` of each count that errs, for the rounds that are about to be dealt."""
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        position = (load(record.at, lane, WIDTH) >> LANE_BITS) + TRAY_COINS
        coins = stirred(load(round_state.coin_seeds, lane, WIDTH), position)
        tray = gather(round_state.trays, coins >> TRAY_ERROR_SHIFT)
        for who in range(len(counts)):
            if counts[who].misjudges:
                store(counts[who].tray, lane, tray)
