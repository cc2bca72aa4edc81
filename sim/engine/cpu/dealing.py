"""Dealing a block of shoes side by side, one to a lane.

Nothing is swapped. Each lane keeps how many cards of each rank are left and picks among those,
which needs only comparisons and subtractions.
"""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ...game.cards import DECK_SIZE
from ...game.rules import MAX_DECKS
from ...game.suits import DECK, FACES, SUITS, copies_in
from ..plan import Plan
from ..records import Array, Record, aligned_zeros
from ..table.encoding import RANKS
from .generator import State, next_word, philox, scaled_below, stream_key
from .vectors import WIDTH, Vector, convert, fill, load, store, where

LANE_BITS = 7
LANES = 1 << LANE_BITS
LANE_NUMBERS = np.arange(LANES, dtype=np.uint32)
MAX_DEPTH = MAX_DECKS * DECK_SIZE
MAX_POSITIONS = 1536  # a whole shoe, the longest round at a full table, and the discards
IDENTITIES = len(DECK)
_STEP = 4 * WIDTH  # a vector of bytes
_PAIRS, _FIRST_ODD = _STEP // 2, LANES // 2
# Eight decks have 224 cards from two to eight, and 160 tens and aces, so bytes can count both.
_LOW_RANKS = 7

SHOES = np.dtype(
    [
        ("cards", "u1", MAX_POSITIONS * LANES),  # by position, then lane
        ("generator", "u4", 4 * LANES),  # by word, then slot: the even lanes, then the odd
        # Cards left of each low rank or a lower one, and then of each high rank or a higher one.
        ("up_to", "u1", (RANKS - 1) * LANES),
        ("slot_number", "u8", LANES),
        ("number", "u8", LANES),
        # Only for a plan that reads suits (see identities.py). The first two are by cursor.
        ("identities", "u1", MAX_POSITIONS * LANES),
        ("places", "u1", MAX_DEPTH * LANES),  # of each pick among the cards left of its value
        # For each face, and last for the tens: cards left in its first one, two and three quarters.
        ("quarters", "u1", (len(FACES) + 1) * len(SUITS) * LANES),
        ("discards", "u1", (LANES, IDENTITIES)),
        ("copies", "i8", IDENTITIES),
        ("identified", "i8"),  # positions
        ("reads_suits", "i8"),
        ("key", "u4", 4),
        ("full", "i8", RANKS),
        ("size", "i8"),
        ("depletes", "i8"),  # 0 for infinite decks
        ("depth", "i8"),  # positions that a shoe can deal
        ("cut", "i8"),  # a round starts only before this position
        ("dealt", "i8"),
    ]
)


def new_shoes(plan: Plan) -> Array:
    """A one-element array of `SHOES`."""
    block, pack = aligned_zeros(1, SHOES), plan.pack
    block["key"], block["full"] = stream_key(plan.seed), pack.counts
    block["size"], block["depletes"] = pack.size, pack.depletion
    block["depth"], block["cut"] = plan.depth, plan.cut
    block["reads_suits"], block["copies"] = plan.reads_suits, copies_in(pack.counts)
    return block


@subroutine
def slot_of(lane: int) -> int:
    """Where its generator is."""
    return int((lane >> 1) + (lane & 1) * _FIRST_ODD)


@subroutine
def _load_generator(shoes: Record, slot: int) -> State:
    return (
        load(shoes.generator, slot, _PAIRS),
        load(shoes.generator, LANES + slot, _PAIRS),
        load(shoes.generator, 2 * LANES + slot, _PAIRS),
        load(shoes.generator, 3 * LANES + slot, _PAIRS),
    )


@subroutine
def _save_generator(shoes: Record, slot: int, state: State) -> None:
    store(shoes.generator, slot, state[0])
    store(shoes.generator, LANES + slot, state[1])
    store(shoes.generator, 2 * LANES + slot, state[2])
    store(shoes.generator, 3 * LANES + slot, state[3])


@lazy_subroutine
def shuffle(shoes: Record) -> None:
    """Start the shoes whose numbers are in `shoes.number`."""
    for pair in range(LANES // 2):
        shoes.slot_number[pair] = shoes.number[2 * pair]
        shoes.slot_number[_FIRST_ODD + pair] = shoes.number[2 * pair + 1]
    for slot in range(0, LANES, _PAIRS):
        number = load(shoes.slot_number, slot, _PAIRS)
        low, high = convert(number, np.uint32), convert(number >> 32, np.uint32)
        counter = low, high, fill(low, shoes.key[2]), fill(low, shoes.key[3])
        _save_generator(shoes, slot, philox(counter, shoes.key[0], shoes.key[1]))
    low = high = 0
    for rank in range(_LOW_RANKS):
        low += shoes.full[rank]
        store(shoes.up_to, rank * LANES, fill(load(shoes.up_to, 0, LANES), low))
    for rank in range(RANKS - 1, _LOW_RANKS, -1):
        high += shoes.full[rank]
        store(shoes.up_to, (rank - 1) * LANES, fill(load(shoes.up_to, 0, LANES), high))
    shoes.dealt = 0


@subroutine
def _as_byte(pick: Vector) -> Vector:
    """Held to both ends, which is one instruction."""
    return convert(where(pick < 0, 0, where(pick < 255, pick, 255)), np.uint8)


@subroutine
def _take_if_within(up_to: Array, place: int, pick: Vector, depletes: int) -> tuple[Vector, Vector]:
    """Whether the pick is among the cards up to one rank, which are then one fewer, and those."""
    cards = load(up_to, place, _STEP)
    within = pick < cards
    store(up_to, place, where(within, cards - depletes, cards))
    return within, cards


@subroutine
def deal_to(shoes: Record, depth: int) -> None:
    """Deal every lane on to `depth` cards, which must be more than it has."""
    if shoes.reads_suits:
        _deal_for_suits(shoes, depth)
    else:
        deal_values(shoes, depth)


@lazy_subroutine
def deal_values(shoes: Record, depth: int) -> None:
    _deal(shoes, depth, False)


@lazy_subroutine
def _deal_for_suits(shoes: Record, depth: int) -> None:
    _deal(shoes, depth, True)


@subroutine
def _deal(shoes: Record, depth: int, notes_places: bool) -> None:
    dealt, size, depletes = shoes.dealt, shoes.size, shoes.depletes
    one = min(size, 1)  # LLVM makes two instructions of subtracting a literal 1 under a mask
    for lane in range(0, LANES, _STEP):
        even = _load_generator(shoes, lane // 2)
        odd = _load_generator(shoes, _FIRST_ODD + lane // 2)
        for position in range(dealt, depth):
            (even_word, even), (odd_word, odd) = next_word(even), next_word(odd)
            left = size - depletes * position
            pick = convert(scaled_below(even_word, odd_word, left), np.int16)
            from_below, from_above = _as_byte(pick), _as_byte(fill(pick, left - 1) - pick)
            card, lower = fill(from_below, _LOW_RANKS), fill(from_below, 0)
            for rank in range(_LOW_RANKS):
                at = rank * LANES + lane
                within, cards = _take_if_within(shoes.up_to, at, from_below, depletes)
                card, lower = where(within, card - one, card), where(within, lower, cards)
            place = convert(pick, np.uint8) - lower  # bytes that wrap give this exactly
            for rank in range(_LOW_RANKS, RANKS - 1):
                at = rank * LANES + lane
                within, cards = _take_if_within(shoes.up_to, at, from_above, depletes)
                card = where(within, card + one, card)
                place = where(within, cards - from_above - one, place)
            store(shoes.cards, position * LANES + lane, card)
            if notes_places:
                store(shoes.places, position * LANES + lane, place)
        _save_generator(shoes, lane // 2, even)
        _save_generator(shoes, _FIRST_ODD + lane // 2, odd)
    shoes.dealt = depth
