"""This module deals a block of shoes side by side, one to a lane, each from its own random words.

Nothing is swapped. Each lane keeps how many cards of each rank are left and picks among those,
which needs only comparisons and subtractions.

Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011) turns a shoe's number into a state for
xoshiro128+ (Blackman and Vigna), so its cards don't depend on the lane, thread or machine.

The deal picks among the cards left in order of value. Within a value they are taken to be in order
of face and suit, so the same word gives the same value and also an identity: a place in `DECK`.
Once `card_supply.catch_up` has passed a cursor, that identity is in `shoes.identities[cursor]`.
"""

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, subroutine
from ...game.cards import CARDS, DECK, DECK_SIZE, FACES, SUITS, TEN, copies_in
from ...game.rules import MAX_DECKS
from ...tables.encoding import RANKS
from ..plan import Plan
from .vectors import WIDTH, Vector, as_halves, convert, fill, load, store, where

State = tuple[Vector, Vector, Vector, Vector]


def stream_key(seed: int) -> Array:
    """Return the four words of a seed's key, which are unrelated even for neighbouring seeds."""
    return np.random.SeedSequence(seed).generate_state(4, np.uint32)


@subroutine
def philox(counter: State, key_low: int, key_high: int) -> State:
    a, b, c, d = counter
    for step in range(10):
        first = convert(a, np.uint64) * 0xD2511F53
        second = convert(c, np.uint64) * 0xCD9E8D57
        a = convert(second >> 32, np.uint32) ^ b ^ (key_low + step * 0x9E3779B9)
        c = convert(first >> 32, np.uint32) ^ d ^ (key_high + step * 0xBB67AE85)
        b, d = convert(second, np.uint32), convert(first, np.uint32)
    return a, b, c, d


@subroutine
def next_word(state: State) -> tuple[Vector, State]:
    a, b, c, d = state
    word = a + d
    c, d = c ^ a, d ^ b
    return word, (a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21))


@subroutine
def scaled_below(even: Vector, odd: Vector, bound: int) -> Vector:
    """Return `word * bound >> 32` for the words of the even and the odd lanes, interleaved.

    It is worked in 16-bit halves: a vector holds four times as many of those as of the products.
    """
    high = as_halves(even >> 16 | odd & 0xFFFF0000)
    low = as_halves(even & 0xFFFF | odd << 16)
    factor = fill(high, bound)
    middle, whole = high * factor, _high_product(high, factor)
    carries = middle + _high_product(low, factor) < middle
    return where(carries, whole + 1, whole)


@subroutine
def _high_product(left: Vector, right: Vector) -> Vector:
    return convert(convert(left, np.uint32) * convert(right, np.uint32) >> 16, np.uint16)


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
        ("slot_number", "u8", LANES),  # each shoe's number, in the order of `generator`
        ("number", "u8", LANES),  # each lane's shoe, as it is numbered in the run
        # Only for a plan that reads suits (see `start_identities`). The first two are by cursor.
        ("identities", "u1", MAX_POSITIONS * LANES),  # each card's place in DECK
        ("places", "u1", MAX_DEPTH * LANES),  # of each pick among the cards left of its value
        # For each face, and last for the tens: cards left in its first one, two and three quarters.
        ("quarters", "u1", (len(FACES) + 1) * len(SUITS) * LANES),
        ("discards", "u1", (LANES, IDENTITIES)),  # of each card, in a shoe that ran out
        ("copies", "i8", IDENTITIES),  # how many of each card a whole shoe has
        ("identified", "i8"),  # how many positions have their identities
        ("reads_suits", "i8"),  # whether identities are worked out at all
        ("key", "u4", 4),  # the seed's key, from `stream_key`
        ("full", "i8", RANKS),  # how many of each rank a whole shoe has
        ("size", "i8"),  # how many cards that is in all
        ("depletes", "i8"),  # 0 for infinite decks
        ("depth", "i8"),  # positions that a shoe can deal
        ("cut", "i8"),  # a round starts only before this position
        ("dealt", "i8"),  # how many positions have been dealt so far
    ]
)


def new_shoes(plan: Plan) -> Array:
    """Return a one-element array of `SHOES` for a plan."""
    block, pack = aligned_zeros(1, SHOES), plan.pack
    block["key"], block["full"] = stream_key(plan.seed), pack.counts
    block["size"], block["depletes"] = pack.size, pack.depletion
    block["depth"], block["cut"] = plan.depth, plan.cut
    block["reads_suits"], block["copies"] = plan.reads_suits, copies_in(pack.counts)
    return block


@subroutine
def slot_of(lane: int) -> int:
    """Return where a lane's generator is kept."""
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
    """Convert picks to bytes, held to both ends, which is one instruction."""
    return convert(where(pick < 0, 0, where(pick < 255, pick, 255)), np.uint8)


@subroutine
def _take_if_within(up_to: Array, place: int, pick: Vector, depletes: int) -> tuple[Vector, Vector]:
    """Take the pick if it is among the cards up to one rank.

    Return whether it was, and how many those cards were.
    """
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


_FACES, _FOUR = len(FACES), len(SUITS)  # a face has four suits, and a ten has four faces
_TEN = CARDS.index(TEN)
_LAST_TEN = (_TEN + _FOUR) * _FOUR - 1
FIRST_OF_RANK = np.searchsorted([card.value for card in DECK], CARDS)
_BEYOND = 255  # a place in no quarter
_AT_A_TIME = 32  # positions, which then stay in the cache through every pass


@lazy_subroutine
def start_identities(shoes: Record) -> None:
    """Start tracking the faces and suits of shoes that have just been shuffled."""
    for face in range(_FACES):
        _fill_quarters(shoes, face, face * _FOUR, 1)
    _fill_quarters(shoes, _FACES, _TEN * _FOUR, _FOUR)
    shoes.identified = 0


@subroutine
def _fill_quarters(shoes: Record, kind: int, first: int, step: int) -> None:
    lanes = load(shoes.quarters, 0, LANES)
    for quarter in range(_FOUR - 1):
        cards = 0
        for identity in range(first, first + (quarter + 1) * step):
            cards += shoes.copies[identity]
        store(shoes.quarters, (kind * _FOUR + quarter) * LANES, fill(lanes, cards))


@lazy_subroutine
def identify(shoes: Record) -> None:
    """Catch up with the deal. Each card starts as the last of its value, and is narrowed down."""
    for first in range(shoes.identified, shoes.dealt, _AT_A_TIME):
        start, stop = first * LANES, min(first + _AT_A_TIME, shoes.dealt) * LANES
        for at in range(start, stop, LANES):
            rank = load(shoes.cards, at, LANES)
            store(
                shoes.identities, at, where(rank < _TEN, rank, rank + _FOUR - 1) * _FOUR + _FOUR - 1
            )
        _narrow(shoes, start, stop, _FACES, _LAST_TEN, _FOUR)
        for face in range(_FACES):
            _narrow(shoes, start, stop, face, (face + 1) * _FOUR - 1, 1)
    shoes.identified = shoes.dealt


@subroutine
def _narrow(shoes: Record, start: int, stop: int, kind: int, last: int, step: int) -> None:
    """Move the cards that stand at `last` back, by a `step` for each quarter above their pick."""
    own, depletes = kind * _FOUR * LANES, shoes.depletes
    one = load(shoes.quarters, own, LANES)
    two = load(shoes.quarters, own + LANES, LANES)
    three = load(shoes.quarters, own + 2 * LANES, LANES)
    for at in range(start, stop, LANES):
        identity, place = load(shoes.identities, at, LANES), load(shoes.places, at, LANES)
        ours = identity == last
        pick = where(ours, place, _BEYOND)
        in_one, in_two, in_three = pick < one, pick < two, pick < three
        if step > 1:  # the place among a face's cards is needed next
            passed = where(in_one, 0, where(in_two, one, where(in_three, two, three)))
            store(shoes.places, at, where(ours, place - passed, place))
        identity = where(in_two, last - 2 * step, where(in_three, last - step, identity))
        store(shoes.identities, at, where(in_one, last - 3 * step, identity))
        one, two = where(in_one, one - depletes, one), where(in_two, two - depletes, two)
        three = where(in_three, three - depletes, three)
    store(shoes.quarters, own, one)
    store(shoes.quarters, own + LANES, two)
    store(shoes.quarters, own + 2 * LANES, three)


@subroutine
def gather_discards(shoes: Record, lane: int, first_at: int, on_table: int) -> None:
    """Gather the cards of a shoe that has run out, but `on_table` of them from `first_at` on."""
    for identity in range(IDENTITIES):
        shoes.discards[lane, identity] = shoes.copies[identity]
    for place in range(on_table):
        shoes.discards[lane, shoes.identities[first_at + place * LANES]] -= 1


@subroutine
def identify_discard(shoes: Record, at: int, place: int) -> None:
    """Find the identity of the card at a cursor, from its place among the discards of its value."""
    lane, identity = at % LANES, FIRST_OF_RANK[shoes.cards[at]]
    while place >= shoes.discards[lane, identity]:
        place, identity = place - shoes.discards[lane, identity], identity + 1
    shoes.discards[lane, identity] -= shoes.depletes
    shoes.identities[at] = identity
