"""The lockstep back end walks block after block of shoes, and files their rounds in a tally.

It is kept narrow, for speed: one seat, and nothing but each round's net result by count.
"""

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lean_kernel, rare_subroutine, subroutine
from ...tables.encoding import ENDING, ENDING_BITS, FINISHED, IDLE
from ...tables.settlement import Settlement
from ...tally import GROUPS, NET, ROUNDS, SQUARES, Tally
from ..ledger import Ledger
from ..plan import Plan
from .dealing import LANES, new_shoes, shuffle
from .programs import side_by_side, spot_nets
from .scalar import ScalarSpan
from .suited_pays import is_unfinished, stopping_at_suits
from .vectors import WIDTH, as_bits, first_lane, load, store
from .walk import (
    SUMMARY_CODES,
    SUMMARY_ENDINGS_SHIFT,
    WALK,
    can_walk,
    clamp,
    places_of_nets,
    start_lane,
    summarised,
    walk_on,
)

# Rounds are first counted in cells, by bin, net result and lane, so that no two lanes wait for
# each other. A cell holds 16 bits, and a shoe has fewer than 256 rounds.
CELL, _MOST_SHOES_A_CALL = np.uint16, 255 * GROUPS
_MAX_NETS = np.iinfo(np.uint16).max // LANES  # so that a place fits in `FILING`
SHORT_SUMMARIES = SUMMARY_CODES << ENDING_BITS << SUMMARY_ENDINGS_SHIFT  # of one or two hands
_UNROLLED = 16  # a loop this short is unrolled by LLVM
_SPAN_HANDS = 20_000_000

FILING = np.dtype(
    [
        ("bin_start", "u4", LANES),  # each lane's first cell for the bet that it has just settled
        ("places", "u2", SHORT_SUMMARIES),  # how far from there each short summary goes
        ("nets", "i8", _MAX_NETS),  # every net result that a round can have, in ticks and in order
        ("count", "i8"),  # of the nets. The cell after the last takes lanes that ended no round.
    ]
)


def can_file(plan: Plan) -> bool:
    """Return whether a round's summary tells all that the plan wants of it."""
    fit = (len(program.settlement.nets) <= _MAX_NETS for program in plan.programs)
    return can_walk(plan) and all(fit) and not plan.detail


class Lockstep:
    def supports(self, plan: Plan) -> bool:
        needs_record = plan.remove_luck or plan.reads_suits or plan.has_sides
        return can_file(plan) and not needs_record and not plan.has_moves

    def span(self, plan: Plan) -> int:
        return plan.shoes_for(_SPAN_HANDS)

    def warm_up(self, plan: Plan) -> None:
        span = _LockstepSpan(Ledger(plan))
        span.play(0, LANES)
        if plan.needs_finishing:
            span.scalar.play(0, LANES)

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        ledger = Ledger(plan)
        return ledger.filled(_LockstepSpan(ledger).play, first, stop, _MOST_SHOES_A_CALL)


class _LockstepSpan:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger, self.scalar, plan = ledger, ScalarSpan(ledger), ledger.plan
        players, entries = side_by_side(plan, plan.programs)
        entries = stopping_at_suits(entries, plan.programs[0].settlement)
        filings = np.zeros(len(players), FILING)
        for filing, program in zip(filings, plan.programs, strict=True):
            write_filing(filing, program.settlement)
        _, bins, places = ledger.histograms.shape
        cells = aligned_zeros(len(players) * bins * (places + 1) * LANES, CELL)
        walking = new_shoes(plan), aligned_zeros(1, WALK), players, entries
        self._arrays = *walking, filings, cells.reshape(len(players), -1)

    def play(self, first: int, stop: int) -> None:
        ledger = self.ledger
        unfinished = np.empty((len(ledger.plan.programs) * (stop - first), 3), np.int64)
        tallies = ledger.sums, ledger.histograms
        noted = play_lockstep(*self._arrays, first, stop, *tallies, unfinished)
        self.scalar.finish(unfinished[:noted])


def write_filing(filing: Record, settlement: Settlement) -> None:
    nets, known = settlement.nets, places_of_nets(settlement)
    places = filing["places"].reshape(SUMMARY_CODES, ENDING + 1, 2, -1)
    places[: len(known), ..., :FINISHED] = known * LANES
    places[0, 0, 0, 0] = len(nets) * LANES
    filing["count"], filing["nets"][: len(nets)] = len(nets), nets


@rare_subroutine
def _file_long_summaries(
    walk: Record, player: Record, filing: Record, cells: Array, first: int
) -> None:
    """File rounds of three or four hands, which are too rare and various for `filing.places`."""
    for lane in range(first, first + WIDTH):
        if walk.summary[lane] >= SHORT_SUMMARIES:
            endings, insured, dealer = summarised(load(walk.summary, lane, 1))
            net, place = first_lane(spot_nets(player, endings, insured, dealer)), 0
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
        if as_bits(load(walk.summary, lane, WIDTH) > SHORT_SUMMARIES - 1):
            _file_long_summaries(walk, player, filing, cells, lane)
    for first in range(0, LANES, _UNROLLED):
        if bins > 1:
            for offset in range(_UNROLLED):
                each = np.uint64(first + offset)
                cells[each + filing.bin_start[each] + filing.places[walk.summary[each]]] += 1
        else:  # a load fewer
            for offset in range(_UNROLLED):
                each = np.uint64(first + offset)
                cells[each + filing.places[walk.summary[each]]] += 1


@rare_subroutine
def _play_block(
    walk: Record, shoes: Record, player: Record, table: Array, filing: Record, cells: Array
) -> bool:
    """Play until every lane is idle, or the shoes are empty. Return whether they ran out."""
    position, busy = 0, True
    while busy and position < shoes.depth:
        position, busy = walk_on(walk, shoes, player, table, position)
        _file_rounds(walk, player, filing, cells)
    return busy


@rare_subroutine
def _empty_cells(
    cells: Array, bins: int, filing: Record, first_group: int, sums: Array, histogram: Array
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
                    sums[bet, first_group + lane, ROUNDS] += rounds
                    sums[bet, first_group + lane, NET] += rounds * net
                    sums[bet, first_group + lane, SQUARES] += rounds * net * net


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
    sums: Array,
    histograms: Array,
    unfinished: Array,
) -> int:
    """Play shoes `first` to `stop` with every player, adding to their sums and histograms.

    A shoe that runs out in mid-round, or comes to a pay by suits, is left there, and noted in
    `unfinished` as (player, shoe, rounds filed). Return how many were.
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
                if ran_out or player.first_by_suits:
                    for lane in range(LANES):
                        if is_unfinished(walk, lane):
                            unfinished[noted, 0], unfinished[noted, 1] = who, block + lane
                            unfinished[noted, 2] = walk.rounds[lane]
                            noted += 1
        if played:
            for who in range(len(players)):
                bins, filing = players[who].bins, filings[who]
                _empty_cells(cells[who], bins, filing, first_group, sums[who], histograms[who])
    return noted
