"""Playing a block of shoes ahead in lockstep, as a player with an ample purse would.

The cards depend on the bankroll only when it can't cover a double, split or insurance. Until
then a session can read its rounds from this log, which is several times quicker than playing.
"""

import numpy as np

from ..compiling import rare_subroutine
from ..engine.dealing import LANES, MAX_DEPTH
from ..engine.player import clamp
from ..engine.records import Array, Record
from ..engine.vectors import WIDTH, load, store
from ..engine.walk import start_lane, walk_on

BIN_SHIFT = 24  # a line of the log is a round's summary, with the bin of its bet above it
SUMMARY = (1 << BIN_SHIFT) - 1
LOG_SHAPE = (LANES, MAX_DEPTH // 3 + 3)


@rare_subroutine
def log_block(walk: Record, shoes: Record, player: Record, table: Array, log: Array) -> None:
    """`log[lane, n]` is a shoe's n-th round, from 1, and `walk.rounds` says how many it has."""
    for lane in range(LANES):
        start_lane(walk, lane, player.start)
    position, busy = 0, True
    while busy and position < shoes.depth:
        position, busy = walk_on(walk, shoes, player, table, position)
        for lane in range(0, LANES, WIDTH):
            bet = clamp(load(walk.bin, lane, WIDTH), player.bins) << BIN_SHIFT
            store(walk.index, lane, load(walk.summary, lane, WIDTH) | bet)
        for lane in range(LANES):
            # A lane that ended no round writes to line 0, which spares a branch.
            line = walk.rounds[lane] * np.uint32(walk.summary[lane] != 0)
            log[lane, line] = walk.index[lane]
