"""Dealing a block of shoes side by side, one to a lane.

Nothing is swapped. Each lane keeps how many cards of each rank are left and picks among those,
which needs only comparisons and subtractions. Cards here are ranks: 0 for a two, 9 for an ace.
"""

import numpy as np

from ..compiling import rare_subroutine, subroutine
from ..game.cards import CARDS, DECK_SIZE, PER_DECK
from ..game.rules import MAX_DECKS, Rules
from .generator import State, next_below, philox, stream_key
from .records import Array, Record, aligned_zeros
from .vectors import WIDTH, convert, fill, load, store, where

LANES = 128
RANKS = len(CARDS)
MAX_DEPTH = MAX_DECKS * DECK_SIZE
_STEP = 2 * WIDTH  # the counts of cards are half as wide as a word

SHOES = np.dtype(
    [
        ("cards", "u1", MAX_DEPTH * LANES),  # by position, then lane
        ("generator", "u4", 4 * LANES),
        ("up_to", "i2", RANKS * LANES),  # cards left of each rank or a lower one
        ("number", "u8", LANES),
        ("key", "u4", 4),
        ("full", "i8", RANKS),
        ("size", "i8"),
        ("depletes", "i8"),  # 0 for infinite decks
        ("depth", "i8"),  # positions that a shoe can deal
        ("cut", "i8"),  # a round starts only before this position
        ("dealt", "i8"),
    ]
)
NO_LIMIT = 1 << 30


def new_shoes(rules: Rules, seed: int) -> Array:
    """Two blocks of `SHOES`. The second deals the discards, should a shoe run out."""
    decks = int(min(rules.decks, MAX_DECKS))
    block = aligned_zeros(2, SHOES)
    block["key"] = stream_key(seed)
    block["full"] = [decks * PER_DECK[card] for card in CARDS]
    block["size"], block["depletes"] = decks * DECK_SIZE, not rules.infinite
    # Burnt cards are unseen, so taking them from the bottom is the same as from the top.
    burn = 0 if rules.csm else rules.burn
    block["depth"] = decks * DECK_SIZE - burn
    block["cut"] = NO_LIMIT if rules.cut is None else rules.cut - burn
    return block


@subroutine
def _save_generator(shoes: Record, lane: int, state: State) -> None:
    store(shoes.generator, lane, state[0])
    store(shoes.generator, LANES + lane, state[1])
    store(shoes.generator, 2 * LANES + lane, state[2])
    store(shoes.generator, 3 * LANES + lane, state[3])


@rare_subroutine
def shuffle(shoes: Record) -> None:
    """Start the shoes whose numbers are in `shoes.number`."""
    for lane in range(0, LANES, _STEP):
        number = load(shoes.number, lane, _STEP)
        low, high = convert(number, np.uint32), convert(number >> 32, np.uint32)
        counter = low, high, fill(low, shoes.key[2]), fill(low, shoes.key[3])
        _save_generator(shoes, lane, philox(counter, shoes.key[0], shoes.key[1]))
        up_to = fill(convert(low, np.int16), 0)
        for rank in range(RANKS):
            up_to = up_to + shoes.full[rank]
            store(shoes.up_to, rank * LANES + lane, up_to)
    shoes.dealt = 0


@rare_subroutine
def deal_to(shoes: Record, depth: int) -> None:
    """Deal every lane on to `depth` cards."""
    dealt, size, depletes = shoes.dealt, shoes.size, shoes.depletes
    if depth <= dealt:
        return
    for lane in range(0, LANES, _STEP):
        state = (
            load(shoes.generator, lane, _STEP),
            load(shoes.generator, LANES + lane, _STEP),
            load(shoes.generator, 2 * LANES + lane, _STEP),
            load(shoes.generator, 3 * LANES + lane, _STEP),
        )
        for position in range(dealt, depth):
            pick, state = next_below(state, size - depletes * position)
            card = fill(pick, RANKS - 1)
            for rank in range(RANKS - 1):
                up_to = load(shoes.up_to, rank * LANES + lane, _STEP)
                within = pick < up_to
                store(shoes.up_to, rank * LANES + lane, where(within, up_to - depletes, up_to))
                card = where(within, card - 1, card)
            store(shoes.cards, position * LANES + lane, convert(card, np.uint8))
        _save_generator(shoes, lane, state)
    shoes.dealt = depth
