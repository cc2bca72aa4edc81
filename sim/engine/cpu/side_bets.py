"""These subroutines find what a side bet asks of the dealer, and what it pays in a round."""

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, subroutine
from ...game.cards import CARDS, DECK
from ...game.hand import can_hide_natural
from ...game.payouts import DealerResult
from ...game.round import Need, showing
from ...game.side_bets import MOST_BUST_CARDS
from ...strategy.counting import COUNT_BINS
from ...strategy.side_bets import MAX_LINES
from ...tables.encoding import DEALER_ROWS, RANKS, REMEMBERED, REMEMBERED_SHIFT
from ...tables.program import SideProgram
from ...tally import CROSS, NET, SQUARES, STAKED
from .dealing import LANE_BITS, LANES
from .vectors import WIDTH, convert, gather, index_of, load, permute, store, where

SIDE_SUMS = 4
_NATURAL = int(DealerResult.NATURAL)
_BUST, _TWENTY_TWO = int(DealerResult.BUST), int(DealerResult.TWENTY_TWO)
_BYTES = 16  # one instruction looks up so many
_Layout = tuple[tuple[int, int, int], tuple[int, int, int]]

SIDE_BET = np.dtype(
    [
        ("bin", "u4", LANES),  # of its own count, if it has one
        ("made", "u4", LANES),  # the line of one seat...
        ("terms_at", "u4", LANES),  # ...and where its terms are
        ("count_at", "u4", LANES),  # where that line, or the round's pair of results, is counted
        ("dealer_at", "u4", LANES),  # the cursor at which the dealer began to draw
        ("won", "i8", LANES),  # by our earlier seats, in ticks
        ("terms", "i8", COUNT_BINS * MAX_LINES * SIDE_SUMS),  # by bin and line, at a main net of 1
        ("strides", "u8", 4),  # of `line_of`, and 0 for what the bet doesn't read
        ("asks", "u4", RANKS),  # by upcard: the row that a dealer with no hole card must go on from
        ("lines", "i8"),  # 0 where there is no side bet
        ("count", "i8"),  # which of the seating's counts is its own, or 0
        ("on_bust", "i8"),  # whether it is a bet that the dealer busts
        ("moves_dealer", "i8"),  # whether the dealer may have to draw for it alone
        ("has_hole_card", "i8"),  # whether the dealer takes one
        ("line_of", "u1", 2 * len(DECK) ** 3),  # by the opening cards, or by the cards of a bust
    ],
    align=True,
)


def side_bet_for(side: SideProgram | None, has_hole_card: bool) -> Array:
    """Return a one-element array of `SIDE_BET` for a side bet, or for none."""
    block = aligned_zeros(1, SIDE_BET)
    if side is None:
        return block
    bet, scale = block[0], side.scale
    terms = bet["terms"].reshape(-1, SIDE_SUMS)[: len(scale.stakes) * len(scale.pays)].T
    terms[NET] = terms[CROSS] = np.outer(scale.stakes, scale.pays).ravel()
    terms[STAKED], terms[SQUARES] = np.repeat(scale.stakes, len(scale.pays)), terms[NET] ** 2
    bet["line_of"][: side.line_of.size] = side.line_of.ravel()
    strides = np.empty(side.line_of.shape, np.uint8).strides
    bet["strides"][: len(strides)] = np.where(np.array(side.line_of.shape) > 1, strides, 0)
    need = Need.TOTAL if side.on_bust else Need.NATURAL
    for rank, card in enumerate(CARDS):
        if side.on_bust or can_hide_natural(card):
            bet["asks"][rank] = DEALER_ROWS[showing(card, need)]
    bet["lines"], bet["on_bust"] = len(scale.pays), side.on_bust
    bet["moves_dealer"], bet["has_hole_card"] = side.moves_dealer(has_hole_card), has_hole_card
    return block


@lazy_subroutine
def ask_of_dealer(bet: Record, record: Record, shoes: Record) -> None:
    """Have the dealer go as far as the side bet needs, once the seats have played."""
    if not bet.on_bust:
        _ask_for_naturals(bet, record, shoes)
        return
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        if bet.has_hole_card:
            row = load(record.opening, lane, WIDTH) >> REMEMBERED_SHIFT & REMEMBERED
        else:
            upcards = gather(shoes.cards, load(record.first_at, lane, WIDTH) + record.seats * LANES)
            row = gather(bet.asks, upcards)
        store(record.dealer, lane, where(load(record.playing, lane, WIDTH) != 0, row, 0))
        store(bet.dealer_at, lane, load(record.at, lane, WIDTH))


@subroutine
def _ask_for_naturals(bet: Record, record: Record, shoes: Record) -> None:
    for seat in range(record.others, record.ours_stop):
        layout = _layout(bet, record, seat)
        for place in range(record.count):
            lane = record.lanes[index_of(place)]
            opening = _opening(shoes, record.first_at[lane], layout)
            if bet.line_of[opening] != bet.line_of[opening + bet.strides[3]]:
                upcard = shoes.cards[record.first_at[lane] + record.seats * LANES]
                record.dealer[lane] = max(record.dealer[lane], bet.asks[upcard])


@subroutine
def _layout(bet: Record, record: Record, seat: int) -> _Layout:
    """Return how far a seat's cards and the upcard are from the first, and their strides."""
    seats = record.seats
    offsets = index_of(seat * LANES), index_of((seats + 1 + seat) * LANES), index_of(seats * LANES)
    return offsets, (bet.strides[0], bet.strides[1], bet.strides[2])


@subroutine
def _opening(shoes: Record, first_at: int, layout: _Layout) -> int:
    """Return where a seat's opening cards are in `line_of`, if the dealer has no natural."""
    (first, second, upcard), strides = layout
    opening: int = (
        shoes.identities[first_at + first] * strides[0]
        + shoes.identities[first_at + second] * strides[1]
        + shoes.identities[first_at + upcard] * strides[2]
    )
    return opening


@subroutine
def _find_bust_lines(bet: Record, record: Record) -> None:
    """Find every lane's line by the cards in the dealer's bust, which are 0 for any other hand."""
    by_cards, dealt = load(bet.line_of, 0, _BYTES), 1 + bet.has_hole_card
    for lane in range(0, LANES, _BYTES):
        drawn = load(record.at, lane, _BYTES) - load(bet.dealer_at, lane, _BYTES) >> LANE_BITS
        cards = where(drawn + dealt < MOST_BUST_CARDS, drawn + dealt, MOST_BUST_CARDS)
        result = load(record.dealer, lane, _BYTES)
        cards = convert(where((result == _BUST) | (result == _TWENTY_TWO), cards, 0), np.uint8)
        store(bet.made, lane, convert(permute(by_cards, cards), np.uint32))


@subroutine
def find_lines(
    bet: Record, record: Record, shoes: Record, seat: int, queue: Array, queued: int
) -> None:
    """Leave in `bet.made` a seat's line in the round that each queued lane has just played."""
    if bet.on_bust:
        _find_bust_lines(bet, record)
        return
    layout, reads_natural = _layout(bet, record, seat), bet.strides[3] > 0
    for place in range(queued):
        lane = queue[index_of(place)]
        opening = _opening(shoes, record.first_at[lane], layout)
        if reads_natural:
            opening += index_of(record.dealer[lane] == _NATURAL)
        bet.made[lane] = bet.line_of[opening]
