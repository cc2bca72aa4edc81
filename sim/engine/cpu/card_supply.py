"""This module keeps the scalar path's lanes in cards, from the shoe and then from its discards."""

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, rare_subroutine, subroutine
from ...tables.encoding import RANKS
from .counting_errors import count_with_misses, is_noticed
from .dealing import (
    LANE_BITS,
    LANES,
    deal_to,
    gather_discards,
    identify,
    identify_discard,
    next_word,
    philox,
    shuffle,
    start_identities,
)
from .mixed_actions import seed_coins
from .programs import deals_again, tag_at, tags_at, tags_by_rank, tosses
from .seating import US, Seating
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    fill,
    first_lane,
    gather,
    index_of,
    load,
    store,
)


@lazy_subroutine
def lay_out_discard(seating: Seating, lane: int) -> None:
    shoes, round_state = seating.shoes[0], seating.round_state[0]
    position, left = round_state.ready[lane], 0
    for rank in range(RANKS):
        left += round_state.discards[lane, rank]
    if position == shoes.depth or left == 0:
        left = _shuffle_discards(seating, lane, position)
    stream, first = round_state.generator, 4 * lane
    one, two = load(stream, first, 1), load(stream, first + 1, 1)
    word, state = next_word((one, two, load(stream, first + 2, 1), load(stream, first + 3, 1)))
    for part in range(4):
        store(stream, first + part, state[part])
    pick, card = first_lane(word) * left >> 32, 0
    while pick >= round_state.discards[lane, card]:
        pick, card = pick - round_state.discards[lane, card], card + 1
    round_state.discards[lane, card] -= shoes.depletes
    at = position * LANES + lane
    shoes.cards[at], round_state.ready[lane] = card, position + 1
    if shoes.reads_suits:
        identify_discard(shoes, at, pick)
    for who in range(len(seating.counts)):
        counting = seating.counts[who]
        noticed = is_noticed(counting, np.int64(round_state.coin_seeds[lane]), position)
        counting.running[at + LANES] = counting.running[at] + noticed * tag_at(counting, shoes, at)


@subroutine
def _shuffle_discards(seating: Seating, lane: int, position: int) -> int:
    """Shuffle every card that isn't on the table, or else a new shoe, and return how many."""
    shoes, round_state = seating.shoes[0], seating.round_state[0]
    first_at = seating.record[0].first_at[lane]
    on_table = position - (first_at >> LANE_BITS)
    on_table = on_table * shoes.depletes if on_table < shoes.size else 0
    for rank in range(RANKS):
        round_state.discards[lane, rank] = shoes.full[rank]
    for place in range(on_table):
        round_state.discards[lane, shoes.cards[first_at + place * LANES]] -= 1
    if shoes.reads_suits:
        gather_discards(shoes, lane, first_at, on_table)
    # The position goes into the counter, so that this shuffle has a stream of its own.
    word, number = load(shoes.key, 2, 1), np.int64(shoes.number[lane])
    counter = (
        fill(word, number),
        fill(word, number >> 32),
        word,
        fill(word, shoes.key[3] ^ position),
    )
    state = philox(counter, shoes.key[0], shoes.key[1])
    for part in range(4):
        store(round_state.generator, 4 * lane + part, state[part])
    # The count starts again from the cards on the table.
    for who in range(len(seating.players)):
        counting = seating.counts[who]
        if counting.unseen[lane] <= 1:  # the hole card alone, so this is the round's first shuffle
            counting.unseen[lane] += first_at >> LANE_BITS
            counting.uncounted[lane] += counting.running[first_at]
    return int(shoes.size - on_table)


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
    if (
        tosses(seating.players[US])
        or tosses(seating.players[-1])
        or seating.players[US].glimpse_start
        or seating.round_state[0].miscounts
    ):
        seed_coins(seating)
    if seating.shoes[0].reads_suits:
        start_identities(seating.shoes[0])
    record = seating.record[0]
    record.count, record.first_lane, record.stop_lane = lanes, 0, lanes + -lanes % WIDTH
    seating.round_state[0].counted = 0
    for lane in range(LANES):
        record.lanes[lane], record.at[lane], record.played[lane] = lane, lane, 0
        record.playing[lane] = lane < lanes
        seating.round_state[0].ready[lane] = seating.shoes[0].depth


@subroutine
def resume_lane(seating: Seating, lane: int, at: int, played: int) -> None:
    """Have one lane alone play on, from between two rounds of its shoe."""
    record = seating.record[0]
    record.count, record.first_lane = 1, lane - lane % WIDTH
    record.stop_lane = record.first_lane + WIDTH
    store(record.playing, record.first_lane, fill(load(record.playing, 0, WIDTH), 0))
    record.lanes[0], record.at[lane], record.played[lane] = lane, at, played
    record.playing[lane], seating.round_state[0].ready[lane] = 1, seating.shoes[0].depth
    deal_and_count(seating, at >> LANE_BITS)


@subroutine
def keep_playing(seating: Seating) -> None:
    """Leave playing, after a round, only the lanes whose shoes go on."""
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
    record, round_state = seating.record[0], seating.round_state[0]
    round_state.furthest = furthest
    if furthest >= round_state.counted:
        deal_and_count(seating, furthest)
    if furthest >= seating.shoes[0].depth:
        for place in range(queued):
            lane = queue[index_of(place)]
            while round_state.ready[lane] < (record.at[lane] >> LANE_BITS) + ahead:
                lay_out_discard(seating, lane)


@rare_subroutine
def deal_and_count(seating: Seating, furthest: int) -> None:
    """Deal and count the cards up to this position and a little way on, within the shoe."""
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
        if seating.counts[who].miss_bound:
            count_with_misses(seating, who)
        elif seating.counts[who].kept:
            _count_cards(seating.counts[who], shoes, seating.round_state[0].counted)
    seating.round_state[0].counted = shoes.dealt


@subroutine
def _count_cards(counting: Record, shoes: Record, first: int) -> None:
    running = load(counting.running, first * LANES, LANES)
    for position in range(first, shoes.dealt):
        running = running + convert(tags_at(counting, shoes, position), np.int16)
        store(counting.running, (position + 1) * LANES, running)


@subroutine
def tags_of(shoes: Record, position: int, by_rank: Array) -> Vector:
    """Return the tag of every lane's card at a position, in 16 bits."""
    return convert(tags_by_rank(shoes, position, by_rank), np.int16)


@subroutine
def bins_of(seating: Seating, who: int, lane: int, at: Vector) -> Vector:
    """Return the bin of one of the counts, over every card before the cursors of these lanes."""
    kept = seating.counts[who]
    zeros = gather(kept.zeros, (at >> LANE_BITS) + load(kept.tray, lane, WIDTH))
    return gather(seating.bins, zeros + gather(kept.running, at))


@subroutine
def bins_before(seating: Seating, lane: int, at: Vector) -> Vector:
    """Return the bin of the count that sizes our bet, over every card before these cursors."""
    return bins_of(seating, seating.round_state[0].betting, lane, at)
