"""This module settles the endings whose pay depends on the suits of their cards.

The table gives such a hand the code for mixed suits. The scalar path then moves it on to that of
its own suiting. A walk in lockstep stops at such a hand, and leaves its shoe to the scalar path.
"""

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, rare_subroutine, subroutine
from ...game.cards import SUITS
from ...game.hand import Action
from ...game.payouts import suiting_of
from ...tables import encoding
from ...tables.encoding import ENDING_SHIFT, IDLE
from ...tables.settlement import Settlement
from ...tally import Event
from .dealing import LANES
from .seating import US, Seating
from .vectors import WIDTH, as_bits, fill, index_of, load, store

# A set of suits has a bit for each.
_SET_BITS = len(SUITS)
_ANY_SET = (1 << _SET_BITS) - 1
SUITINGS = np.array(
    [
        suiting_of([suit for bit, suit in enumerate(SUITS) if suits >> bit & 1])
        for suits in range(_ANY_SET + 1)
    ]
)
_SPLIT, _NATURAL = encoding.ACTIONS.index(Action.SPLIT), int(Event.NATURAL)


def stopping_at_suits(entries: Array, settlement: Settlement) -> Array:
    """Return entries for a walk, in which a lane that ends a hand by suits idles in mid-round."""
    if not settlement.pays_by_suits:
        return entries
    endings = entries >> ENDING_SHIFT
    return np.where(endings >= settlement.first_by_suits, endings << ENDING_SHIFT | IDLE, entries)


@subroutine
def is_unfinished(walk: Record, lane: int) -> bool:
    """Return whether a lane's shoe ran out, or it stopped at an ending that needs suits."""
    return bool(walk.state[lane] != IDLE or walk.endings[lane] != 0)


@subroutine
def _signed(word: int) -> int:
    return int(np.int64(word))


@subroutine
def _suit_at(seating: Seating, cursor: int) -> int:
    return 1 << int(seating.shoes[0].identities[cursor]) % _SET_BITS


@subroutine
def _dealt_suits(seating: Seating, seat: int, lane: int) -> tuple[int, int]:
    record = seating.record[0]
    first = _signed(record.first_at[lane]) + seat * LANES
    return _suit_at(seating, first), _suit_at(seating, first + (record.seats + 1) * LANES)


@rare_subroutine
def _note_split(seating: Seating, seat: int, lane: int) -> None:
    """Note the suit of the card that is split off, which starts the next hand."""
    round_state = seating.round_state[0]
    held = _signed(round_state.split_suits[lane])
    if held:
        split_off = _suit_at(seating, _signed(seating.record[0].at[lane]) - LANES)
    else:
        held, split_off = _dealt_suits(seating, seat, lane)
    waiting = held & ~_ANY_SET | split_off
    round_state.split_suits[lane] = waiting << _SET_BITS | held & _ANY_SET


@rare_subroutine
def _put_in_suits(seating: Seating, seat: int, lane: int) -> None:
    """Put the suits into the ending of the hand that just ended, a natural or three cards."""
    round_state, latest = seating.round_state[0], _signed(seating.record[0].at[lane]) - LANES
    entry, first = _signed(round_state.entry[lane]), round_state.split_suits[lane] & _ANY_SET
    if first:
        suits = first | _suit_at(seating, latest - LANES)
    else:
        first, second = _dealt_suits(seating, seat, lane)
        suits = first | second
    if not seating.players[US].events[entry >> ENDING_SHIFT] & _NATURAL:
        suits |= _suit_at(seating, latest)
    round_state.entry[lane] = entry + (SUITINGS[suits] << ENDING_SHIFT)


@lazy_subroutine
def follow_suits(seating: Seating, seat: int, queued: int) -> None:
    """Follow the suits through the latest action at one of our seats, in the waiting lanes."""
    round_state, first_by_suits = seating.round_state[0], seating.players[US].first_by_suits
    for place in range(queued):
        lane = _signed(round_state.queue[index_of(place)])
        ending = round_state.entry[index_of(lane)] >> ENDING_SHIFT
        if ending:
            if ending >= first_by_suits:
                _put_in_suits(seating, seat, lane)
            round_state.split_suits[lane] >>= _SET_BITS
        elif seating.moves[round_state.index[index_of(lane)]] & encoding.ACTION == _SPLIT:
            _note_split(seating, seat, lane)


@lazy_subroutine
def suit_last_hands(seating: Seating, seat: int) -> None:
    """Put the suits into a seat's last hands, once it has played in every lane."""
    record, round_state = seating.record[0], seating.round_state[0]
    for first in range(record.first_lane, record.stop_lane, WIDTH):
        endings = load(round_state.entry, first, WIDTH) >> ENDING_SHIFT
        by_suits = as_bits(endings > seating.players[US].first_by_suits - 1)
        if by_suits:
            for offset in range(WIDTH):
                if by_suits >> offset & 1:
                    _put_in_suits(seating, seat, first + offset)
        store(round_state.split_suits, first, fill(endings, 0))
