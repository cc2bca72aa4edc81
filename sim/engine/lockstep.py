"""The lockstep kernel: walks block after block of shoes, and files their rounds in a tally."""

import numpy as np

from ..compiling import lean_kernel, rare_subroutine, subroutine
from .dealing import LANES, shuffle
from .entries import IDLE, SHORT_SUMMARIES
from .player import clamp, settle_summary
from .records import Array, Record
from .tally import GROUPS, NET, ROUNDS, SQUARES
from .vectors import WIDTH, any_lane, load, store
from .walk import UNROLLED, start_lane, walk_on

# Rounds are first counted in cells, by bin, net result and lane, so that no two lanes wait for
# each other. A cell holds 16 bits, and a shoe has fewer than 256 rounds.
CELL, MAX_LOCKSTEP_SHOES = np.uint16, 255 * GROUPS

_MAX_NETS = 64
FILING = np.dtype(
    [
        ("bin_start", "u4", LANES),  # each lane's first cell for the bet that it has just settled
        ("places", "u2", SHORT_SUMMARIES),  # how far from there each short summary goes
        ("nets", "i8", _MAX_NETS),
        ("count", "i8"),  # of the nets. The cell after the last takes lanes that ended no round.
    ]
)


@rare_subroutine
def _file_long_summaries(
    walk: Record, player: Record, filing: Record, cells: Array, first: int
) -> None:
    """Rounds of three or four hands, too rare and too various for `filing.places`."""
    for lane in range(first, first + WIDTH):
        if walk.summary[lane] >= SHORT_SUMMARIES:
            net, place = settle_summary(player, walk.summary[lane]), 0
            while filing.nets[place] != net:
                place += 1
            walk.summary[lane] = 0
            cells[filing.bin_start[lane] + place * LANES + lane] += 1


@subroutine
def _file_rounds(walk: Record, player: Record, filing: Record, cells: Array) -> None:
    bins, bin_size = player.bins, (filing.count + 1) * LANES
    for lane in range(0, LANES, WIDTH):
        if bins > 1:
            store(filing.bin_start, lane, clamp(load(walk.bin, lane, WIDTH), bins) * bin_size)
        if any_lane(load(walk.summary, lane, WIDTH) > SHORT_SUMMARIES - 1):
            _file_long_summaries(walk, player, filing, cells, lane)
    for first in range(0, LANES, UNROLLED):
        if bins > 1:
            for offset in range(UNROLLED):
                each = np.uint64(first + offset)
                cells[each + filing.bin_start[each] + filing.places[walk.summary[each]]] += 1
        else:  # a load fewer
            for offset in range(UNROLLED):
                each = np.uint64(first + offset)
                cells[each + filing.places[walk.summary[each]]] += 1


@rare_subroutine
def _play_block(
    walk: Record, shoes: Record, player: Record, table: Array, filing: Record, cells: Array
) -> bool:
    """Play until every lane is idle, or the shoes are empty. Returns whether they ran out."""
    position, busy = 0, True
    while busy and position < shoes.depth:
        position, busy = walk_on(walk, shoes, player, table, position)
        _file_rounds(walk, player, filing, cells)
    return busy


@rare_subroutine
def _empty_cells(
    cells: Array, bins: int, filing: Record, first_group: int, moments: Array, histogram: Array
) -> None:
    for bet in range(bins):
        for place in range(filing.count):
            start, net = (bet * (filing.count + 1) + place) * LANES, filing.nets[place]
            total = 0
            for lane in range(LANES):
                total += cells[np.uint64(start + lane)]
            if total:
                histogram[bet, place] += total
                for lane in range(LANES):
                    rounds, cells[start + lane] = cells[start + lane], 0
                    moments[bet, ROUNDS, first_group + lane] += rounds
                    moments[bet, NET, first_group + lane] += rounds * net
                    moments[bet, SQUARES, first_group + lane] += rounds * net * net


@lean_kernel
def play_lockstep(
    shoe_block: Array,
    walk_block: Array,
    players: Array,
    table: Array,
    filings: Array,
    cells: Array,
    first: int,
    stop: int,
    moments: Array,
    histograms: Array,
    unfinished: Array,
) -> int:
    """Play shoes `first` to `stop` with every player, adding to their moments and histograms.

    A shoe that runs out in mid-round is left there, and noted in `unfinished` as (player, shoe,
    rounds filed). Returns how many were.
    """
    shoes, walk, noted = shoe_block[0], walk_block[0], 0
    # A lane stays with one group of shoes for as long as it can, which keeps its cells in cache.
    for first_group in range(0, GROUPS, LANES):
        played = False
        for block in range(first - first % GROUPS + first_group, stop, GROUPS):
            if block + LANES <= first:
                continue
            played = True
            for lane in range(LANES):
                shoes.number[lane] = block + lane
            shuffle(shoes)
            for who in range(len(players)):
                player = players[who]
                for lane in range(LANES):
                    start_lane(walk, lane, player.start if first <= block + lane < stop else IDLE)
                own = table[player.offset :]
                ran_out = _play_block(walk, shoes, player, own, filings[who], cells[who])
                for lane in range(LANES if ran_out else 0):
                    if walk.state[lane] != IDLE:
                        unfinished[noted, 0], unfinished[noted, 1] = who, block + lane
                        unfinished[noted, 2] = walk.rounds[lane]
                        noted += 1
        for who in range(len(players) if played else 0):
            bins, filing = players[who].bins, filings[who]
            _empty_cells(cells[who], bins, filing, first_group, moments[who], histograms[who])
    return noted


def filing_for(record: Array, nets: Array) -> Array:
    """A one-element array of `FILING`."""
    (earlier, last), insurance = record[0]["pays"], record[0]["insurance_pays"]
    # The axes are a short summary's fields, highest first: two endings, insurance and the dealer.
    net = earlier[:, None, None] + last[:, None] + np.outer([0, 1], insurance)
    block = np.zeros(1, FILING)
    block[0]["count"], block[0]["nets"][: len(nets)] = len(nets), nets
    block[0]["places"] = np.searchsorted(nets, net.ravel()) * LANES
    block[0]["places"][0] = len(nets) * LANES
    return block
