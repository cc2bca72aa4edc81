"""Keeping the scalar path's lanes in cards, and knowing which of them still play."""

import numpy as np

from ...compiling import lazy_subroutine, rare_subroutine, subroutine
from ..records import Array, Record
from .dealing import LANE_BITS, LANES, deal_to, shuffle
from .discards import lay_out_discard
from .identities import identify, start_identities
from .players import deals_again, tosses
from .seating import US, Seating
from .tagging import tags_at, tags_by_rank
from .tossing import seed_coins
from .vectors import WIDTH, Vector, as_bits, convert, fill, gather, index_of, load, store

# For each byte of a mask: which of its eight bits are set, and how many.
_SET_BITS = np.array([sorted(range(8), key=lambda bit: ~byte >> bit & 1) for byte in range(256)])
_SET_BITS, _BIT_COUNTS = _SET_BITS.astype(np.uint8), np.array([*map(int.bit_count, range(256))])


@subroutine
def enqueue(queue: Array, queued: int, first_lane: int, chosen: Vector) -> int:
    """Add the `chosen` lanes of a vector to a queue, and return its new length."""
    bits = as_bits(chosen)
    for lane in range(0, WIDTH, 8):
        byte = index_of(bits >> lane & 255)
        store(queue, queued, load(_SET_BITS, byte * index_of(8), 8) + (first_lane + lane))
        queued += _BIT_COUNTS[byte]
    return queued


@lazy_subroutine
def start_shoes(seating: Seating, lanes: int) -> None:
    """Shuffle the shoes in `shoes.number`, and seat the first so many of them."""
    shuffle(seating.shoes[0])
    if tosses(seating.players[US]) or tosses(seating.players[-1]):
        seed_coins(seating)
    if seating.shoes[0].reads_suits:
        start_identities(seating.shoes[0])
    record = seating.record[0]
    record.count, record.first_lane, record.stop_lane = lanes, 0, LANES
    seating.workings[0].counted = 0
    for lane in range(LANES):
        record.lanes[lane], record.at[lane], record.played[lane] = lane, lane, 0
        record.playing[lane], seating.workings[0].ready[lane] = lane < lanes, seating.shoes[0].depth


@subroutine
def resume_lane(seating: Seating, lane: int, at: int, played: int) -> None:
    """Have one lane alone play on, from between two rounds of its shoe."""
    record = seating.record[0]
    record.count, record.first_lane = 1, lane - lane % WIDTH
    record.stop_lane = record.first_lane + WIDTH
    store(record.playing, record.first_lane, fill(load(record.playing, 0, WIDTH), 0))
    record.lanes[0], record.at[lane], record.played[lane] = lane, at, played
    record.playing[lane], seating.workings[0].ready[lane] = 1, seating.shoes[0].depth
    deal_and_count(seating, at >> LANE_BITS)


@subroutine
def keep_playing(seating: Seating) -> None:
    """After a round, leave playing only the lanes whose shoes go on."""
    record, count = seating.record[0], 0
    cut, round_limit = seating.shoes[0].cut, seating.players[US].round_limit
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        played, at = load(record.played, lane, WIDTH) + 1, load(record.at, lane, WIDTH)
        playing = load(record.playing, lane, WIDTH) != 0
        playing = playing & deals_again(at >> LANE_BITS, cut, played, round_limit)
        store(record.played, lane, played)
        store(record.playing, lane, convert(playing, np.uint32))
        count = enqueue(record.lanes, count, lane, playing)
    record.count = count


@subroutine
def provide(seating: Seating, queue: Array, queued: int, furthest: int, ahead: int) -> None:
    """Make sure that the queued lanes have their cards up to their cursors, and so many `ahead`.

    None of those is beyond the position `furthest`.
    """
    seating.workings[0].furthest = furthest
    if furthest >= seating.workings[0].counted:
        deal_and_count(seating, furthest)
    for place in range(queued if furthest >= seating.shoes[0].depth else 0):
        lane = queue[index_of(place)]
        while seating.workings[0].ready[lane] < (seating.record[0].at[lane] >> LANE_BITS) + ahead:
            lay_out_discard(seating, lane)


@rare_subroutine
def deal_and_count(seating: Seating, furthest: int) -> None:
    """Up to this position, or the end of the shoe, and a little way on."""
    shoes, spare = seating.shoes[0], 2 if seating.players[US].round_limit == 1 else 12
    wanted = min(furthest + spare, shoes.depth)
    if wanted > shoes.dealt:
        deal_to(shoes, wanted)
    catch_up(seating)


@lazy_subroutine
def catch_up(seating: Seating) -> None:
    """Bring the cards' identities and the running counts as far as the deal."""
    shoes = seating.shoes[0]
    if shoes.reads_suits:
        identify(shoes)
    for who in range(len(seating.counts)):
        if seating.counts[who].kept:
            _count_cards(seating.counts[who], shoes, seating.workings[0].counted)
    seating.workings[0].counted = shoes.dealt


@subroutine
def _count_cards(counting: Record, shoes: Record, first: int) -> None:
    running = load(counting.running, first * LANES, LANES)
    for position in range(first, shoes.dealt):
        running = running + convert(tags_at(counting, shoes, position), np.int16)
        store(counting.running, (position + 1) * LANES, running)


@subroutine
def tags_of(shoes: Record, position: int, by_rank: Array) -> Vector:
    """Of every lane's card at a position, in 16 bits."""
    return convert(tags_by_rank(shoes, position, by_rank), np.int16)


@subroutine
def bins_of(seating: Seating, who: int, at: Vector) -> Vector:
    """Of one of the counts, of every card before these cursors."""
    kept = seating.counts[who]
    return gather(seating.bins, gather(kept.zeros, at >> LANE_BITS) + gather(kept.running, at))


@subroutine
def bins_before(seating: Seating, at: Vector) -> Vector:
    """The same, of the count that sizes our bet."""
    return bins_of(seating, seating.workings[0].betting, at)
