"""These subroutines file the rounds of a round record in a ledger.

A round is filed by its *line* of the tally and the *place* of its net result. Its line is its
move's, where the plan has moves, and otherwise the bin of its count. Cover files it again in the
census, and every cut files it again by depth.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, subroutine
from ...tables.encoding import ENDING, ENDING_BITS, INSURED_SHIFT
from ...tally import (
    CROSS,
    DEPTH_GROUPS,
    EVENTS_SHAPE,
    GROUPS,
    LUCK,
    NET,
    ROUNDS,
    SQUARES,
    SUMS,
    Event,
)
from ..ledger import CELL_SHIFT, SIDE_NET_OFFSET, Ledger
from .card_supply import bins_of, deal_and_count, enqueue, start_shoes, tags_of
from .dealing import LANE_NUMBERS, LANES
from .luck import Luck, fill_shoes
from .round import first_cards
from .seating import US, Seating
from .side_bets import SIDE_SUMS, find_lines
from .tactics import TALLY_ROW, TacticArrays, follows_moves
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    fill,
    gather,
    gather_listed,
    index_of,
    load,
    store,
    where,
)


@lazy_subroutine
def note_shoes(
    seating: Seating, luck_state: Record, pending: Record, lanes: int, sums: Array, by_depth: Array
) -> None:
    """Add the luck of each shoe's order to `sums`, by bin and group, and to any `by_depth`.

    The ledger takes off the mean. That is known for a count with no errors, so the bins are its.
    """
    shoes, counts = seating.shoes[0], seating.players[US].bins > 1
    deal_and_count(seating, luck_state.positions[luck_state.samples - 1])
    running, position = fill(convert(load(shoes.cards, 0, LANES), np.int16), 0), 0
    total = convert(running, np.int64)
    for sample in range(luck_state.samples):
        while position < luck_state.positions[sample]:
            running, position = running + tags_of(shoes, position, luck_state.tags), position + 1
        worth = convert(running, np.int32) * luck_state.slopes[sample]
        if not counts and not len(by_depth):
            total = total + convert(worth, np.int64)
            continue
        store(pending.worth, 0, worth)
        for lane in range(0, LANES, WIDTH):
            at = load(LANE_NUMBERS, lane, WIDTH) + position * LANES
            store(pending.cell, lane, bins_of(seating, seating.round_state[0].faultless, lane, at))
        for lane in range(lanes):
            own = pending.cell[index_of(lane)]
            place = index_of(own * GROUPS + pending.group[index_of(lane)])
            sums[place] += pending.worth[index_of(lane)] + luck_state.levels[own]
        first_line = luck_state.segments[sample] * seating.players[US].bins
        if len(by_depth):
            for lane in range(lanes):
                own = pending.cell[index_of(lane)]
                group = pending.group[index_of(lane)] % DEPTH_GROUPS
                place = index_of((first_line + own) * DEPTH_GROUPS + group)
                by_depth[place] += pending.worth[index_of(lane)] + luck_state.levels[own]
    store(pending.totals, 0, total)
    for lane in range(lanes):
        sums[pending.group[lane]] += pending.totals[lane]


_PARTS, _SIDE_SUM_BITS = np.arange(SIDE_SUMS), (SIDE_SUMS - 1).bit_length()


@lazy_subroutine
def note_side_count(seating: Seating) -> None:
    """Note the bin of the side bet's own count, as it stood before each lane's round."""
    bet, record = seating.side_bet[0], seating.record[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        store(bet.bin, lane, bins_of(seating, bet.count, lane, load(record.first_at, lane, WIDTH)))


@subroutine
def note_terms(bet: Record, record: Record) -> None:
    """Note where each lane's terms are, by the count that sized the side bet and the line made.

    If the bet has a count of its own, `note_side_count` must come first.
    """
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        bins = load(bet.bin if bet.count else record.bin, lane, WIDTH)
        store(bet.terms_at, lane, (bins * bet.lines + load(bet.made, lane, WIDTH)) * SIDE_SUMS)


@lazy_subroutine
def file_side_bets(
    bet: Record,
    record: Record,
    shoes: Record,
    pending: Record,
    queued: int,
    under: Array,
    sums: Array,
    lines: Array,
    pairs: Array,
) -> None:
    """File the side bets of the queued lanes, in the rows and cells of their main bets.

    `lines` has several sets of counts, and `under` says which each lane adds to. Unless `pairs` is
    empty, each round is also counted there by both of its results.
    """
    several, is_cross = record.ours_stop - record.others > 1, load(_PARTS, 0, SIDE_SUMS) == CROSS
    if several:
        store(bet.won, 0, fill(load(bet.won, 0, LANES), 0))
    for seat in range(record.others, record.ours_stop):
        # In one pass, each addition would wait to learn where the one before it went.
        find_lines(bet, record, shoes, seat, pending.queue, queued)
        note_terms(bet, record)
        for first in range(record.first_lane, record.stop_lane, WIDTH):
            cells = load(bet.terms_at, first, WIDTH) >> _SIDE_SUM_BITS
            store(bet.count_at, first, load(under, first, WIDTH) * pending.side_cells + cells)
        for place in range(queued):
            lane = pending.queue[index_of(place)]
            row, terms = pending.row[lane], load(bet.terms, bet.terms_at[lane], SIDE_SUMS)
            terms = where(is_cross, terms * record.net[lane], terms)
            lines[bet.count_at[lane]] += 1
            store(sums, row, load(sums, row, SIDE_SUMS) + terms)
        if several:  # a sum's square has each pair's product too
            for place in range(queued):
                lane = pending.queue[index_of(place)]
                net = bet.terms[index_of(bet.terms_at[lane] + NET)]
                sums[index_of(pending.row[lane] + SQUARES)] += 2 * net * bet.won[lane]
                bet.won[lane] += net
    if len(pairs):
        for place in range(queued):
            lane = pending.queue[index_of(place)]
            won = bet.won[lane] if several else bet.terms[index_of(bet.terms_at[lane] + NET)]
            key = (np.int64(pending.cell[lane]) << CELL_SHIFT) + won + SIDE_NET_OFFSET
            bet.count_at[index_of(place)] = _place_of_count(pairs, key)
        for place in range(queued):  # in a pass of their own, for the same reason
            pairs[bet.count_at[index_of(place)]] += 1


_SCATTERING, _SLOT_SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(42)  # Fibonacci hashing


@subroutine
def _place_of_count(table: Array, key: int) -> int:
    """Return where a key is counted in a hash table. The ledger sees that it never fills."""
    last = index_of(len(table) - 2)
    slot = np.uint64(key) * _SCATTERING >> _SLOT_SHIFT & last
    while table[slot] != key:
        if table[slot] == 0:
            table[slot] = key
        else:
            slot = slot + index_of(2) & last
    return int(slot + index_of(1))


@lazy_subroutine
def _address_by_depth(pending: Record, tactic_state: Record, queued: int) -> None:
    """Move the queued rounds' rows and cells to the segments of the shoe in which they began."""
    for place in range(queued):
        lane = pending.queue[index_of(place)]
        first_line = tactic_state.segments[tactic_state.began[lane]]
        line, group = first_line + pending.line[lane], pending.group[lane] % DEPTH_GROUPS
        pending.segment[lane] = first_line // pending.lines
        pending.row[lane] = (line * DEPTH_GROUPS + group) * SUMS
        pending.cell[lane] = line * pending.places + pending.place[lane]


_SPLIT, _INSURANCE, _SETS_OF_EVENTS = int(Event.SPLIT), int(Event.INSURANCE), EVENTS_SHAPE[0]

PENDING = np.dtype(
    [
        ("lane", "u4", LANES),  # each lane's own number
        ("group", "u4", LANES),  # the group of each lane's shoe
        ("filed", "u4", LANES),  # how many of the shoe's rounds another back end has filed
        ("line", "u4", LANES),  # the tally's line for the lane's round
        ("place", "u4", LANES),  # the place of its net result among the scale's
        ("row", "u4", LANES),  # where the round goes in the sums
        ("cell", "u4", LANES),  # where it goes in the histogram
        ("segment", "u4", LANES),  # the segment in which it began, for a side bet with every cut
        ("worth", "i4", LANES),  # the luck of each shoe at one position
        ("totals", "i8", LANES),  # that luck, added up over all positions
        ("queue", "u1", LANES + 64),  # the lanes whose rounds are to be filed
        ("lowest_net", "i8"),  # the first of the scale's net results, in ticks
        ("places", "i8"),  # how many cells a line of the histogram has
        ("lines", "i8"),  # how many lines the scale has
        ("side_cells", "i8"),  # the side bet's counts times its lines
        ("lists_pairs", "i8"),  # whether its lines are counted by the main bet's cell
        ("has_luck", "i8"),  # whether luck is measured
    ]
)
"""This is scratch space, in which the rounds of a record wait with their addresses in a ledger."""


class TallyArrays(NamedTuple):
    """One program's rounds are filed in these arrays, which are flat views of the ledger's."""

    pending: Array  # one PENDING
    places: Array  # the place in the histogram of each net result, from the lowest on
    terms: Array  # [place, sum]: what a round adds to its sums
    sums: Array  # [line, group, ROUNDS | NET | SQUARES | LUCK]
    histogram: Array  # [line, place]
    hands: Array  # [first card, upcard, second card, sum], and empty without detail
    events: Array  # [line, set of events, sum], and empty without detail
    shoe_luck: Array  # [bin, group], and empty unless this back end is to measure it
    side_sums: Array  # [row, group, STAKED | NET | SQUARES | CROSS], and empty without a side bet
    side_lines: Array  # [main bet's cell or lane, the side bet's count, its line]
    side_pairs: Array  # the hash table of a `SideLedger`
    depth_side_sums: Array  # as `depth_sums`, with the sums of a side bet
    depth_side_lines: Array  # [segment, the side bet's count, its line]
    depth_sums: Array  # [segment, line, group, sum], and empty without every cut
    depth_cells: Array  # [segment, line, cell]
    depth_shoe_luck: Array  # [segment, bin, group]


def tally_arrays_for(ledger: Ledger, who: int) -> TallyArrays:
    nets, pending = np.array(ledger.scales[who].nets), aligned_zeros(1, PENDING)
    pending["lowest_net"], pending["places"] = nets[0], ledger.histograms.shape[-1]
    places = np.zeros(nets[-1] - nets[0] + 1, np.uint16)
    places[nets - nets[0]] = np.arange(len(nets))
    pending["has_luck"], terms = ledger.plan.remove_luck, aligned_zeros(len(nets) * SUMS, np.int64)
    terms.reshape(-1, SUMS)[:, :LUCK] = np.power.outer(nets, range(LUCK))
    hands = ledger.hands[who].ravel()[: None if ledger.plan.detail else 0]
    tallies = ledger.sums[who].ravel(), ledger.histograms[who].ravel(), hands
    side, events = ledger.sides[who], ledger.events[who].ravel()
    pending["lines"], pending["side_cells"] = ledger.scales[who].lines, side.lines[0].size
    pending["lane"], pending["lists_pairs"] = LANE_NUMBERS, side.lists_pairs
    sides = map(np.ravel, (side.sums, side.lines, side.pairs, side.depth_sums, side.depth_lines))
    by_depth = (array.ravel() for array in ledger.depths[who].values())
    shoe_luck = ledger.shoe_luck[who].ravel()
    return TallyArrays(pending, places, terms, *tallies, events, shoe_luck, *sides, *by_depth)


def by_groups(first: int, stop: int) -> Array:
    """Order these shoes so that a lane stays long with one group, whose sums stay in cache."""
    starts = np.arange(first - first % GROUPS, stop, GROUPS) + np.arange(0, GROUPS, LANES)[:, None]
    numbers = (starts[..., None] + np.arange(LANES)).ravel()
    return numbers[(first <= numbers) & (numbers < stop)]


@lazy_subroutine
def start_block(seating: Seating, luck: Luck, tallies: TallyArrays, numbers: Array) -> None:
    """Give each lane one of these shoes, while they last."""
    pending, lanes = tallies.pending[0], min(LANES, len(numbers))
    for lane in range(lanes):
        seating.shoes[0].number[lane] = numbers[lane]
        pending.group[lane], pending.filed[lane] = numbers[lane] % GROUPS, 0
    start_shoes(seating, lanes)
    fill_shoes(luck.state[0], seating.shoes[0])
    if len(tallies.shoe_luck) and luck.state[0].samples:
        note_shoes(
            seating, luck.state[0], pending, lanes, tallies.shoe_luck, tallies.depth_shoe_luck
        )


@subroutine
def file_record(seating: Seating, tallies: TallyArrays, tactics: TacticArrays) -> None:
    """File the round of each lane that is playing, unless another back end has filed it."""
    record, pending, queued = seating.record[0], tallies.pending[0], 0
    for lane in range(0, LANES, WIDTH):
        playing, played = load(record.playing, lane, WIDTH), load(record.played, lane, WIDTH)
        new = (playing != 0) & (load(pending.filed, lane, WIDTH) < played + 1)
        net = convert(load(record.net, lane, WIDTH), np.uint32)
        store(pending.place, lane, gather(tallies.places, where(new, net - pending.lowest_net, 0)))
        queued = enqueue(pending.queue, queued, lane, new)
    file_queued(tallies, tactics, record, queued)
    if len(tallies.side_lines):
        by_depth = len(tallies.depth_sums) > 0
        pairs = tallies.side_pairs[: 0 if by_depth else len(tallies.side_pairs)]
        bet, shoes = seating.side_bet[0], seating.shoes[0]
        if bet.count:
            note_side_count(seating)
        under = pending.cell if pending.lists_pairs else pending.lane
        counts = tallies.side_sums, tallies.side_lines, pairs
        file_side_bets(bet, record, shoes, pending, queued, under, *counts)
        if by_depth:
            _address_by_depth(pending, tactics.state[0], queued)
            again = tallies.depth_side_sums, tallies.depth_side_lines, tallies.side_pairs
            file_side_bets(bet, record, shoes, pending, queued, pending.segment, *again)
    if len(tallies.hands):
        _file_detail(seating, pending, queued, tallies.hands, tallies.events)


@subroutine
def file_queued(tallies: TallyArrays, tactics: TacticArrays, record: Record, queued: int) -> None:
    """File the queued rounds, whose places are known. Their rows stay noted in `pending`."""
    pending, lines = tallies.pending[0], load(record.bin, 0, LANES)
    if follows_moves(tactics):
        tactic_state = tactics.state[0]
        if tactic_state.census:
            _file_again(
                pending,
                tactic_state,
                record,
                queued,
                False,
                tallies.terms,
                tallies.sums,
                tallies.histogram,
            )
        if len(tallies.depth_sums):
            by_depth = tallies.depth_sums, tallies.depth_cells
            _file_again(pending, tactic_state, record, queued, True, tallies.terms, *by_depth)
        lines = load(tactic_state.move, 0, LANES) & TALLY_ROW
    store(pending.line, 0, lines)
    for lane in range(0, LANES, WIDTH):
        line, place = load(pending.line, lane, WIDTH), load(pending.place, lane, WIDTH)
        _address(pending, lane, line, place, GROUPS, pending.places)
    _add_up(pending, record, queued, tallies.terms, tallies.sums, tallies.histogram)


@lazy_subroutine
def _file_again(
    pending: Record,
    tactic_state: Record,
    record: Record,
    queued: int,
    by_depth: bool,
    terms: Array,
    sums: Array,
    cells: Array,
) -> None:
    """File the queued rounds in the census, or else by depth: in their lines and in any census."""
    groups, width = (DEPTH_GROUPS, tactic_state.cells) if by_depth else (GROUPS, pending.places)
    for in_census in range(0 if by_depth else 1, 2 if tactic_state.census else 1):
        for lane in range(0, LANES, WIDTH):
            line = load(tactic_state.move, lane, WIDTH) & TALLY_ROW
            cell = load(pending.place, lane, WIDTH)
            if in_census:
                line, cell = (
                    load(tactic_state.bin, lane, WIDTH) + tactic_state.census,
                    line - tactic_state.bins,
                )
            if by_depth:
                line = line + gather_listed(tactic_state.segments, tactic_state.began, lane, WIDTH)
            _address(pending, lane, line, cell, groups, width)
        _add_up(pending, record, queued, terms, sums, cells)


@subroutine
def _address(
    pending: Record, lane: int, line: Vector, cell: Vector, groups: int, width: int
) -> None:
    """Note where these lanes' rounds go, among sums of so many groups and cells of this width."""
    store(
        pending.row, lane, (line * groups + (load(pending.group, lane, WIDTH) & groups - 1)) * SUMS
    )
    store(pending.cell, lane, line * width + cell)


@subroutine
def _add_up(
    pending: Record, record: Record, queued: int, terms: Array, sums: Array, cells: Array
) -> None:
    for turn in range(queued):
        lane = pending.queue[index_of(turn)]
        row, cell = pending.row[lane], pending.cell[lane]
        added = load(terms, index_of(pending.place[lane]) * index_of(SUMS), SUMS)
        store(sums, row, load(sums, row, SUMS) + added)
        cells[cell] += 1
    if pending.has_luck:
        for turn in range(queued):
            lane = pending.queue[index_of(turn)]
            sums[index_of(pending.row[lane] + LUCK)] += record.luck[lane]


@lazy_subroutine
def _file_detail(
    seating: Seating, pending: Record, queued: int, hands: Array, events: Array
) -> None:
    """File the round of each of our spots by its starting hand, and by what happened in it."""
    record, by_ending = seating.record[0], seating.players[US].events
    for seat in range(record.others, record.ours_stop):
        for lane in range(0, LANES, WIDTH):
            first_at, own = load(record.first_at, lane, WIDTH), seat * LANES + lane
            cards, _ = first_cards(seating.shoes[0].cards, first_at, seat, record.seats)
            endings = load(record.endings, own, WIDTH)
            happened = (load(record.opening, own, WIDTH) >> INSURED_SHIFT & 1) * _INSURANCE
            happened = where(endings > ENDING, happened | _SPLIT, happened)
            while as_bits(endings != 0):
                happened = happened | gather(by_ending, endings & ENDING)
                endings = endings >> ENDING_BITS
            store(pending.row, lane, cards * SUMS)
            cells = load(pending.line, lane, WIDTH) * _SETS_OF_EVENTS + happened
            store(pending.cell, lane, cells * SUMS)
        nets = record.spot_net[seat]
        for turn in range(queued):
            each = pending.queue[index_of(turn)]
            row, cell, net = pending.row[each], pending.cell[each], nets[each]
            hands[index_of(row + ROUNDS)] += 1
            hands[index_of(row + NET)] += net
            hands[index_of(row + SQUARES)] += net * net
            events[index_of(cell + ROUNDS)] += 1
            events[index_of(cell + NET)] += net
            events[index_of(cell + SQUARES)] += net * record.net[each]


@lazy_subroutine
def file_leavings(tallies: TallyArrays, tactic_state: Record) -> None:
    """Count the lanes that have left their shoes."""
    pending, queued = tallies.pending[0], 0
    for lane in range(0, LANES, WIDTH):
        queued = enqueue(pending.queue, queued, lane, load(tactic_state.left, lane, WIDTH) != 0)
    for place in range(queued):
        lane = pending.queue[index_of(place)]
        tallies.sums[
            index_of((tactic_state.leavings * GROUPS + pending.group[lane]) * SUMS + ROUNDS)
        ] += 1
        if len(tallies.depth_sums):
            line = tactic_state.leavings + tactic_state.segments[tactic_state.began[lane]]
            slot = line * DEPTH_GROUPS + pending.group[lane] % DEPTH_GROUPS
            tallies.depth_sums[index_of(slot * SUMS + ROUNDS)] += 1
