"""The lockstep kernel: one seat at each of a block of shoes, one table look-up a card.

It knows no blackjack, and no branch in its walk depends on a card.
"""

import numpy as np

from ..compiling import lean_kernel, rare_subroutine, subroutine
from . import entries
from .dealing import LANES, RANKS, deal_to, shuffle
from .entries import ENDING_BITS, ENDING_SHIFT, FINISHED, IDLE, SHORT_SUMMARIES
from .player import settle
from .records import Array, Record
from .tally import GROUPS, NET, ROUNDS, SQUARES
from .vectors import WIDTH, Vector, any_lane, convert, fill, load, store, where

WALK = np.dtype(
    [
        ("state", "u4", LANES),
        ("index", "u4", LANES),
        ("entry", "u4", LANES),
        ("opening", "u4", LANES),  # this round's entries, ORed: only its opening has those fields
        ("endings", "u4", LANES),
        ("result", "u4", LANES),  # the lowest row since the last filing: a result, if one was met
        ("rounds", "u4", LANES),
        ("summary", "u4", LANES),
        ("cell", "u4", LANES),  # the first of those for this lane and bin
        ("lane", "u4", LANES),
        ("running", "i4", LANES),  # the running count of every card dealt...
        ("hidden", "i4", LANES),  # ...and the hole card's part in it
        ("next_bin", "u4", LANES),  # of the count when the latest round began...
        ("bin", "u4", LANES),  # ...and when the latest to be dealt in full did
        ("tag", "i1", LANES),
    ]
)

_MAX_NETS = 64
# What the kernel needs to file a round: a player's possible net results, and where in the cells
# each short summary goes. The place after the last net takes the lanes that finished no round.
FILING = np.dtype([("count", "i8"), ("nets", "i8", _MAX_NETS), ("places", "u2", SHORT_SUMMARIES)])

# A cell holds 16 bits, and a shoe has fewer than 256 rounds.
CELL, MAX_LOCKSTEP_SHOES = np.uint16, 255 * GROUPS
_UNROLLED = 16  # a loop this short is unrolled by LLVM
_FEWEST_CARDS_A_ROUND = 5  # on average, for the slowest of a block's lanes


@subroutine
def _follow(walk: Record, lane: int, restart: int) -> None:
    """Move the lanes on by their entries. One that ends a round leaves its result behind."""
    entry = load(walk.entry, lane, WIDTH)
    opening = load(walk.opening, lane, WIDTH) | entry
    endings, ending = load(walk.endings, lane, WIDTH), entry >> ENDING_SHIFT
    remembered = opening >> entries.REMEMBERED_SHIFT & entries.REMEMBERED
    state = where((entry & entries.RESUME) != 0, remembered, entry & entries.NEXT)
    result = load(walk.result, lane, WIDTH)
    store(walk.opening, lane, opening)
    store(walk.endings, lane, where(ending != 0, endings << ENDING_BITS | ending, endings))
    store(walk.result, lane, where(state < result, state, result))
    store(walk.state, lane, where(state < FINISHED, restart, state))


@subroutine
def _look_up(walk: Record, table: Array) -> None:
    """Plain loads: gather instructions are no faster on AMD, and far slower on patched Intel."""
    for first in range(0, LANES, _UNROLLED):
        for offset in range(_UNROLLED):
            lane = np.uint64(first + offset)
            walk.entry[lane] = table[walk.index[lane]]


@subroutine
def _index_flat(walk: Record, shoes: Record, position: int) -> None:
    for lane in range(0, LANES, WIDTH):
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        row = load(walk.state, lane, WIDTH) & entries.ROW
        store(walk.index, lane, row * RANKS + card)


@subroutine
def _count_bin(player: Record, running: Vector, unseen: int) -> Vector:
    scaled = convert(running, np.float32) * player.slope[unseen]
    shift = where(running < 0, fill(scaled, player.shift_below[unseen]), player.shift[unseen])
    return convert(scaled + shift, np.int32)


@subroutine
def _clamp(value: Vector, limit: int) -> Vector:
    value = where(value < 0, 0, value)
    return convert(where(value < limit - 1, value, limit - 1), np.uint32)


@subroutine
def _index_counting(walk: Record, shoes: Record, player: Record, position: int) -> None:
    cards = load(shoes.cards, position * LANES, LANES)
    tags = fill(load(walk.tag, 0, LANES), 0)
    for rank in range(RANKS):
        tags = where(cards == rank, player.tags[rank], tags)
    store(walk.tag, 0, tags)
    unseen, has_hole_card = np.uint64(shoes.size - position), player.has_hole_card
    lowest, layers, start = player.lowest, player.layers, player.start
    plain_rows, layered_rows = player.plain_rows, player.layered_rows
    for lane in range(0, LANES, WIDTH):
        state, before = load(walk.state, lane, WIDTH), load(walk.running, lane, WIDTH)
        starting, opening = state == start, (state & entries.OPENING) != 0
        tag = convert(load(walk.tag, lane, WIDTH), np.int32)
        store(walk.running, lane, before + tag)
        if has_hole_card:
            # A bet before this card and a play after it have equally many unseen: one count serves.
            hidden = where(opening, tag, load(walk.hidden, lane, WIDTH))
            store(walk.hidden, lane, hidden)
            bet = play = _count_bin(player, where(starting, before, before + tag - hidden), unseen)
        else:
            bet = _count_bin(player, before, unseen)
            play = _count_bin(player, before + tag, unseen - np.uint64(1))
        next_bin = where(starting, convert(bet, np.uint32), load(walk.next_bin, lane, WIDTH))
        store(walk.next_bin, lane, next_bin)
        store(walk.bin, lane, where(opening, next_bin, load(walk.bin, lane, WIDTH)))
        layer_start = _clamp(play - lowest, layers) * layered_rows + plain_rows
        row = (state & entries.ROW) + where((state & entries.LAYERED) != 0, layer_start, 0)
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        store(walk.index, lane, row * RANKS + card)


@rare_subroutine
def _file_long_summaries(
    walk: Record, player: Record, filing: Record, cells: Array, first: int
) -> None:
    """Rounds of three or four hands, too rare and too various for `filing.places`."""
    for lane in range(first, first + WIDTH):
        summary = walk.summary[lane]
        if summary >= SHORT_SUMMARIES:
            endings = summary >> entries.SUMMARY_ENDINGS_SHIFT
            insured = summary >> entries.SUMMARY_INSURED_SHIFT & 1
            net, place = settle(player, endings, summary & entries.RESULT, insured), 0
            while filing.nets[place] != net:
                place += 1
            walk.summary[lane] = 0
            cells[walk.cell[lane] + place * LANES] += 1


@subroutine
def _file_rounds(walk: Record, player: Record, filing: Record, cells: Array) -> bool:
    """Count each lane's finished round in a cell of its own. Returns whether any is still busy."""
    places, bins, round_limit, busy = filing.count + 1, player.bins, player.round_limit, False
    for lane in range(0, LANES, WIDTH):
        result, opening = load(walk.result, lane, WIDTH), load(walk.opening, lane, WIDTH)
        ended, endings = result < FINISHED, load(walk.endings, lane, WIDTH)
        insured = (opening >> entries.INSURED_SHIFT & 1) << entries.SUMMARY_INSURED_SHIFT
        summary = where(ended, endings << entries.SUMMARY_ENDINGS_SHIFT | insured | result, 0)
        store(walk.summary, lane, summary)
        if bins > 1:
            count_bin = _clamp(convert(load(walk.bin, lane, WIDTH), np.int32), bins)
            store(walk.cell, lane, count_bin * (places * LANES) + load(walk.lane, lane, WIDTH))
        if any_lane(summary > SHORT_SUMMARIES - 1):
            _file_long_summaries(walk, player, filing, cells, lane)
        rounds = load(walk.rounds, lane, WIDTH) + convert(ended, np.uint32)
        state = where(rounds == round_limit, IDLE, load(walk.state, lane, WIDTH))
        busy |= any_lane(state != IDLE)
        store(walk.rounds, lane, rounds)
        store(walk.state, lane, state)
        store(walk.result, lane, fill(result, IDLE))
        store(walk.opening, lane, where(ended, 0, opening))
        store(walk.endings, lane, where(ended, 0, endings))
    for first in range(0, LANES, _UNROLLED):
        # Two loops, since without a count a lane's cells start at its own number: one load fewer.
        if bins > 1:
            for offset in range(_UNROLLED):
                each = np.uint64(first + offset)
                cells[np.uint64(walk.cell[each]) + filing.places[walk.summary[each]]] += 1
        else:
            for offset in range(_UNROLLED):
                each = np.uint64(first + offset)
                cells[each + filing.places[walk.summary[each]]] += 1
    return busy


@rare_subroutine
def _play_block(
    walk: Record, shoes: Record, player: Record, table: Array, filing: Record, cells: Array
) -> bool:
    """Play until every lane is idle, or the shoes are empty. Returns whether they ran out."""
    # A deal takes this many cards. So between two filings a lane ends at most one round, and the
    # next can't get as far as an opening that would disturb what that one left.
    stride = 3 + player.has_hole_card
    certain = min(shoes.cut, player.round_limit * _FEWEST_CARDS_A_ROUND) + stride
    for first in range(0, shoes.depth, stride):
        last = min(first + stride, shoes.depth)
        if last > shoes.dealt:
            deal_to(shoes, min(max(last, certain), shoes.depth))
        for position in range(first, last):
            restart = player.start if position + 1 < shoes.cut else IDLE
            if player.bins > 1:
                _index_counting(walk, shoes, player, position)
            else:
                _index_flat(walk, shoes, position)
            _look_up(walk, table)
            for lane in range(0, LANES, WIDTH):
                _follow(walk, lane, restart)
        if not _file_rounds(walk, player, filing, cells):
            return False
    return True


@rare_subroutine
def _empty_cells(
    cells: Array, bins: int, filing: Record, first_group: int, moments: Array, histogram: Array
) -> None:
    for count_bin in range(bins):
        for place in range(filing.count):
            start, net = (count_bin * (filing.count + 1) + place) * LANES, filing.nets[place]
            total = 0
            for lane in range(LANES):
                total += cells[np.uint64(start + lane)]
            if total:
                histogram[count_bin, place] += total
                for lane in range(LANES):
                    rounds, cells[start + lane] = cells[start + lane], 0
                    moments[count_bin, ROUNDS, first_group + lane] += rounds
                    moments[count_bin, NET, first_group + lane] += rounds * net
                    moments[count_bin, SQUARES, first_group + lane] += rounds * net * net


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
                shoes.number[lane], walk.lane[lane] = block + lane, lane
            shuffle(shoes)
            for who in range(len(players)):
                player = players[who]
                for lane in range(LANES):
                    walk.state[lane] = player.start if first <= block + lane < stop else IDLE
                    walk.opening[lane] = walk.endings[lane] = walk.rounds[lane] = 0
                    walk.running[lane], walk.result[lane], walk.cell[lane] = 0, IDLE, lane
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
    player, summary = record[0], np.arange(SHORT_SUMMARIES)
    dealer, endings = summary & entries.RESULT, summary >> entries.SUMMARY_ENDINGS_SHIFT
    net = player["pays"][1, endings & entries.ENDING, dealer]
    net += player["pays"][0, endings >> ENDING_BITS, dealer]
    net += (summary >> entries.SUMMARY_INSURED_SHIFT & 1) * player["insurance_pays"][dealer]
    block = np.zeros(1, FILING)
    block[0]["count"], block[0]["nets"][: len(nets)] = len(nets), nets
    block[0]["places"] = np.where(endings, np.searchsorted(nets, net), len(nets)) * LANES
    return block
