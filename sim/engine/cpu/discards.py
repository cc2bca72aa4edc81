"""A shoe that runs out in mid-round goes on from its discards, one card at a time."""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ..table.encoding import RANKS
from .dealing import LANE_BITS, LANES
from .generator import next_word, philox
from .identities import gather_discards, identify_discard
from .seating import Seating
from .tagging import tag_at
from .vectors import fill, first_lane, load, store


@lazy_subroutine
def lay_out_discard(seating: Seating, lane: int) -> None:
    shoes, workings = seating.shoes[0], seating.workings[0]
    position, left = workings.ready[lane], 0
    for rank in range(RANKS):
        left += workings.discards[lane, rank]
    if position == shoes.depth or left == 0:
        left = _shuffle_discards(seating, lane, position)
    stream, first = workings.generator, 4 * lane
    one, two = load(stream, first, 1), load(stream, first + 1, 1)
    word, state = next_word((one, two, load(stream, first + 2, 1), load(stream, first + 3, 1)))
    for part in range(4):
        store(stream, first + part, state[part])
    pick, card = first_lane(word) * left >> 32, 0
    while pick >= workings.discards[lane, card]:
        pick, card = pick - workings.discards[lane, card], card + 1
    workings.discards[lane, card] -= shoes.depletes
    at = position * LANES + lane
    shoes.cards[at], workings.ready[lane] = card, position + 1
    if shoes.reads_suits:
        identify_discard(shoes, at, pick)
    for who in range(len(seating.counts)):
        counting = seating.counts[who]
        counting.running[at + LANES] = counting.running[at] + tag_at(counting, shoes, at)


@subroutine
def _shuffle_discards(seating: Seating, lane: int, position: int) -> int:
    """Every card that isn't on the table or, if they all are, a new shoe. Returns how many."""
    shoes, workings = seating.shoes[0], seating.workings[0]
    first_at = seating.record[0].first_at[lane]
    on_table = position - (first_at >> LANE_BITS)
    on_table = on_table * shoes.depletes if on_table < shoes.size else 0
    for rank in range(RANKS):
        workings.discards[lane, rank] = shoes.full[rank]
    for place in range(on_table):
        workings.discards[lane, shoes.cards[first_at + place * LANES]] -= 1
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
        store(workings.generator, 4 * lane + part, state[part])
    # The count starts again from the cards on the table.
    for who in range(len(seating.players)):
        counting = seating.counts[who]
        if counting.unseen[lane] <= 1:  # the hole card alone, so this is the round's first shuffle
            counting.unseen[lane] += first_at >> LANE_BITS
            counting.uncounted[lane] += counting.running[first_at]
    return int(shoes.size - on_table)
