"""The lockstep kernel: one seat at each of a block of shoes, one table look-up a card.

It knows no blackjack, and no branch in its walk depends on a card.
"""

import numpy as np

from ..compiling import lean_kernel, rare_subroutine, subroutine
from . import entries
from .dealing import LANES, RANKS, deal_to, shuffle
from .entries import ENDING_BITS, ENDING_SHIFT, FINISHED, IDLE, SHORT_SUMMARIES, SUMMARY_BITS
from .player import settle
from .records import Array, Record
from .tally import GROUPS, NET, ROUNDS, SQUARES
from .vectors import WIDTH, Vector, convert, fill, load, store, where

WALK = np.dtype(
    [
        ("state", "u4", LANES),
        ("index", "u4", LANES),
        ("entry", "u4", LANES),
        ("opening", "u4", LANES),  # the entry that completed this round's deal
        ("endings", "u4", LANES),
        ("summary", "u4", LANES),  # of a round not yet tallied, with its bin above it; or 0
        ("rounds", "u4", LANES),
        ("running", "i4", LANES),  # the running count of every card dealt...
        ("hidden", "i4", LANES),  # ...and the hole card's part in it
        ("bin", "u4", LANES),  # of the count at which this round's bet was made
        ("tag", "i1", LANES),
    ]
)

MAX_NETS = 64
# What the kernel needs to file a round: a player's possible net results, and which of them each
# short summary comes to. The place after the last net takes the lanes that finished no round.
FILING = np.dtype([("count", "i8"), ("nets", "i8", MAX_NETS), ("places", "u1", SHORT_SUMMARIES)])

_FIRST_DEAL_MARGIN = 8
_SUMMARY = (1 << SUMMARY_BITS) - 1


@rare_subroutine
def _place_of(player: Record, filing: Record, summary: int) -> int:
    endings = (summary & _SUMMARY) >> entries.SUMMARY_ENDINGS_SHIFT
    insured = summary >> entries.SUMMARY_INSURED_SHIFT & 1
    net = settle(player, endings, summary & entries.RESULT, insured)
    place = 0
    while place < filing.count and filing.nets[place] != net:
        place += 1
    return place


@subroutine
def _count_bin(player: Record, running: Vector, unseen: int) -> Vector:
    scaled = convert(running, np.float32) * player.slope[unseen]
    shift = where(running < 0, fill(scaled, player.shift_below[unseen]), player.shift[unseen])
    return convert(scaled + shift, np.int32)


@subroutine
def _clamp(value: Vector, limit: int) -> Vector:
    value = where(value < 0, 0, value)
    return convert(where(value < limit, value, limit - 1), np.uint32)


@subroutine
def _index_flat(walk: Record, shoes: Record, position: int) -> None:
    for lane in range(0, LANES, WIDTH):
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        store(walk.index, lane, (load(walk.state, lane, WIDTH) & entries.ROW) * RANKS + card)


@subroutine
def _index_counting(walk: Record, shoes: Record, player: Record, position: int) -> None:
    cards = load(shoes.cards, position * LANES, LANES)
    tags = fill(load(walk.tag, 0, LANES), 0)
    for rank in range(RANKS):
        tags = where(cards == rank, player.tags[rank], tags)
    store(walk.tag, 0, tags)
    unseen, has_hole_card = shoes.size - position, player.has_hole_card
    lowest, layers, bins, start = player.lowest, player.layers, player.bins, player.start
    plain_rows, layered_rows = player.plain_rows, player.layered_rows
    for lane in range(0, LANES, WIDTH):
        state, running = load(walk.state, lane, WIDTH), load(walk.running, lane, WIDTH)
        bet = _clamp(_count_bin(player, running, unseen), bins) << SUMMARY_BITS
        store(walk.bin, lane, where(state == start, bet, load(walk.bin, lane, WIDTH)))
        tag = convert(load(walk.tag, lane, WIDTH), np.int32)
        running = running + tag
        is_hole_card = (state & (entries.OPENING * has_hole_card)) != 0
        hidden = where(is_hole_card, tag, load(walk.hidden, lane, WIDTH))
        store(walk.running, lane, running)
        store(walk.hidden, lane, hidden)
        count = _count_bin(player, running - hidden, unseen - 1 + has_hole_card)
        layer_start = _clamp(count - lowest, layers) * layered_rows + plain_rows
        row = (state & entries.ROW) + where((state & entries.LAYERED) != 0, layer_start, 0)
        card = convert(load(shoes.cards, position * LANES + lane, WIDTH), np.uint32)
        store(walk.index, lane, row * RANKS + card)


@subroutine
def _follow(walk: Record, start: int, round_limit: int) -> None:
    """Move each lane on by its entry. One that ends a round leaves a summary, and starts anew."""
    for lane in range(0, LANES, WIDTH):
        entry, state = load(walk.entry, lane, WIDTH), load(walk.state, lane, WIDTH)
        opening = where((state & entries.OPENING) != 0, entry, load(walk.opening, lane, WIDTH))
        endings, ending = load(walk.endings, lane, WIDTH), entry >> ENDING_SHIFT
        endings = where(ending != 0, endings << ENDING_BITS | ending, endings)
        remembered = opening >> entries.REMEMBERED_SHIFT & entries.REMEMBERED
        state = where((entry & entries.RESUME) != 0, remembered, entry & entries.NEXT)
        ended = state < FINISHED
        insured = (opening >> entries.INSURED_SHIFT & 1) << entries.SUMMARY_INSURED_SHIFT
        summary = endings << entries.SUMMARY_ENDINGS_SHIFT | insured | state
        summary = summary | load(walk.bin, lane, WIDTH)
        rounds = load(walk.rounds, lane, WIDTH) + convert(ended, np.uint32)
        restart = where(rounds < round_limit, start, fill(state, IDLE))
        store(walk.summary, lane, where(ended, summary, load(walk.summary, lane, WIDTH)))
        store(walk.state, lane, where(ended, restart, state))
        store(walk.endings, lane, where(ended, 0, endings))
        store(walk.opening, lane, opening)
        store(walk.rounds, lane, rounds)


@subroutine
def _file_rounds(walk: Record, player: Record, filing: Record, cells: Array) -> None:
    """Count each lane's summary in its own cell, so that no two lanes wait for each other."""
    places = np.uint32(filing.count + 1)
    for lane in range(LANES):
        summary = walk.summary[lane]
        place = np.uint64(filing.places[summary & (SHORT_SUMMARIES - 1)])
        if summary & (_SUMMARY - SHORT_SUMMARIES + 1):
            place = np.uint64(_place_of(player, filing, summary))
        cells[np.uint64(((summary >> SUMMARY_BITS) * places + place) * LANES + lane)] += 1
    store(walk.summary, 0, fill(load(walk.summary, 0, LANES), 0))


@subroutine
def _is_busy(walk: Record) -> bool:
    busy = 0
    for lane in range(LANES):
        busy |= walk.state[lane] ^ IDLE
    return busy != 0


@rare_subroutine
def _play_block(
    walk: Record, shoes: Record, player: Record, table: Array, filing: Record, cells: Array
) -> None:
    """Play until every lane is idle, or the shoes are empty."""
    # A round takes at least this many cards, so a lane ends at most one between two filings.
    stride = 3 + player.has_hole_card
    certain = min(shoes.cut, player.round_limit * 5, shoes.depth)
    deal_to(shoes, min(certain + _FIRST_DEAL_MARGIN, shoes.depth))
    for first in range(0, shoes.depth, stride):
        last = min(first + stride, shoes.depth)
        if last > shoes.dealt:
            deal_to(shoes, last)
        for position in range(first, last):
            if player.bins > 1:
                _index_counting(walk, shoes, player, position)
            else:
                _index_flat(walk, shoes, position)
            for lane in range(LANES):
                walk.entry[lane] = table[walk.index[lane]]
            _follow(walk, player.start, player.round_limit if position + 1 < shoes.cut else 0)
        _file_rounds(walk, player, filing, cells)
        if last >= certain and not _is_busy(walk):
            return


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
                shoes.number[lane] = block + lane
            shuffle(shoes)
            for who in range(len(players)):
                player = players[who]
                for lane in range(LANES):
                    walk.state[lane] = player.start if first <= block + lane < stop else IDLE
                    walk.endings[lane] = walk.rounds[lane] = walk.bin[lane] = 0
                    walk.running[lane] = walk.hidden[lane] = 0
                _play_block(walk, shoes, player, table[player.offset :], filings[who], cells[who])
                for lane in range(LANES if _is_busy(walk) else 0):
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
    block[0]["places"] = np.where(endings, np.searchsorted(nets, net), len(nets))
    return block
