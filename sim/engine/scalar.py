"""The scalar kernel: several seats, detailed tallies, and shoes that run out in mid-round."""

import numpy as np

from ..compiling import lean_kernel, subroutine
from . import entries
from .dealing import LANES, shuffle
from .lane import start_shoe
from .records import Array, Record
from .seats import AMPLE, bet_bin, play_round
from .tally import GROUPS, NET, ROUNDS, SQUARES, Event

_SPLIT, _INSURANCE = int(Event.SPLIT), int(Event.INSURANCE)


@subroutine
def _note_detail(seating: Record, shoe: Record, us: Record, hands: Array, events: Array) -> None:
    upcard_at = shoe.round_start + seating.seats
    for seat in range(seating.others, seating.seats):
        first, second = shoe.cards[shoe.round_start + seat], shoe.cards[upcard_at + 1 + seat]
        upcard, net, endings = shoe.cards[upcard_at], seating.net[seat], seating.endings[seat]
        hands[first, second, upcard, ROUNDS] += 1
        hands[first, second, upcard, NET] += net
        hands[first, second, upcard, SQUARES] += net * net
        happened = _INSURANCE * (seating.opening[seat] >> entries.INSURED_SHIFT & 1)
        happened |= _SPLIT * (endings > entries.ENDING)
        while endings:
            happened |= us.events[endings & entries.ENDING]
            endings >>= entries.ENDING_BITS
        events[happened] += 1


@lean_kernel
def play_scalar(
    block: Array,
    lane_block: Array,
    seating_block: Array,
    players: Array,
    table: Array,
    numbers: Array,
    filed: Array,
    detail: bool,
    places: Array,
    moments: Array,
    histogram: Array,
    hands: Array,
    events: Array,
) -> None:
    """Play the shoes with these `numbers`, and tally all but the rounds already `filed` of each.

    Here `moments` has the group first, which keeps a shoe's bins together in cache.
    `places[net]` is a net result's place in the histogram. A loss indexes it from the end.
    """
    shoes, shoe, seating, us = block[0], lane_block[0], seating_block[0], players[0]
    for index in range(len(numbers)):
        if index % LANES == 0:
            for lane in range(min(LANES, len(numbers) - index)):
                shoes.number[lane] = numbers[index + lane]
            shuffle(shoes)
        start_shoe(shoe, index % LANES)
        group, position, rounds = np.uint64(numbers[index] % GROUPS), 0, 0
        while position < shoes.cut and rounds < us.round_limit:
            bet = np.uint64(bet_bin(us, shoe, position))
            net, position = play_round(seating, shoe, block, players, table, position, AMPLE)
            rounds += 1
            if rounds > filed[index]:
                moments[group, bet, ROUNDS] += 1
                moments[group, bet, NET] += net
                moments[group, bet, SQUARES] += net * net
                histogram[bet, places[net]] += 1
                if detail:
                    _note_detail(seating, shoe, us, hands, events)
