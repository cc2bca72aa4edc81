"""One lane's shoe, laid out in a row for the scalar kernels, with its running count."""

import numpy as np

from ..compiling import rare_subroutine, subroutine
from .dealing import LANES, MAX_POSITIONS, RANKS, deal_to, shuffle
from .records import Array, Record

LOOK_AHEAD = 8
_DEAL_AHEAD = 8
_SHOES, _DISCARDS = range(2)

LANE = np.dtype(
    [
        ("running", "i4", MAX_POSITIONS),  # the tags of the cards before each position
        ("layer_start", "u4", MAX_POSITIONS),
        ("tags", "i4", RANKS),
        ("lane", "i8"),
        ("ready", "i8"),  # how many cards are laid out
        ("source", "i8"),  # where the next ones come from...
        ("source_start", "i8"),  # ...and the position of its first card
        ("round_start", "i8"),
        ("counted_from", "i8"),
        ("cards", "u1", MAX_POSITIONS),
    ]
)


@subroutine
def start_shoe(shoe: Record, lane: int) -> None:
    shoe.lane, shoe.source = lane, _SHOES
    shoe.ready = shoe.source_start = shoe.counted_from = 0


@rare_subroutine
def lay_out_more(shoe: Record, block: Array) -> None:
    if shoe.ready == shoe.source_start + block[shoe.source].depth:
        _shuffle_discards(shoe, block[_SHOES], block[_DISCARDS])
    source, start, lane = block[shoe.source], shoe.source_start, shoe.lane
    if source.dealt <= shoe.ready - start:
        deal_to(source, min(shoe.ready - start + _DEAL_AHEAD, source.depth))
    running = shoe.running[shoe.ready]
    for position in range(shoe.ready, start + source.dealt):
        card = source.cards[np.uint64((position - start) * LANES + lane)]
        running += shoe.tags[card]
        shoe.cards[np.uint64(position)] = card
        shoe.running[np.uint64(position + 1)] = running
    shoe.ready = start + source.dealt


@subroutine
def _shuffle_discards(shoe: Record, shoes: Record, discards: Record) -> None:
    """Go on from every card that isn't on the table or, if they all are, from a new shoe."""
    on_table = range(
        shoe.round_start, shoe.ready if shoe.ready - shoe.round_start < shoes.size else 0
    )
    for rank in range(RANKS):
        discards.full[rank] = shoes.full[rank]
    for position in on_table:
        discards.full[shoe.cards[position]] -= shoes.depletes
    discards.size = discards.depth = shoes.size - len(on_table) * shoes.depletes
    # The position goes into the counter, so that this shuffle has a stream of its own.
    discards.key[3] = shoes.key[3] ^ shoe.ready
    discards.number[shoe.lane] = shoes.number[shoe.lane]
    shuffle(discards)
    shoe.source, shoe.source_start = _DISCARDS, shoe.ready
    shoe.counted_from = shoe.round_start
