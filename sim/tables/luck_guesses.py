"""Guesses at what a round will be worth after each card that could come next.

A card's luck is the guess for it, less the guesses' mean over the cards that are really left.
Whatever the guesses, that has a mean of exactly zero, provided that they don't depend on the card
itself or on any later one. These are values with infinite decks, richer or poorer with the count.

They decide a seed's result, so they are worked out with nothing but exactly rounded arithmetic,
in a fixed order: no library's sums or products, which differ between processors.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.kernels import lean_kernel, subroutine
from ..game.round import Drawing
from ..strategy.layers import COIN_SIDES
from . import encoding
from .encoding import ENDING_SHIFT, FINISHED, FIRST_PLAYER_ROW, IDLE, RANKS, REMEMBERED, ROW
from .program import Program
from .settlement import Settlement

GUESS_UNIT = 1 << 8  # to a bet
# A round's luck has room for 128 bets, so a hand with a larger bonus is guessed to pay this.
_MOST_GUESSED = 12
SPARE = 16  # a guess may be read as a whole vector, whatever comes after it
# How a finished hand is guessed at while the dealer draws.
EARLIER_HAND, LAST_HAND, INSURED_HAND = range(3)
DEALER_KEYS = 3 * (encoding.ENDING + 1) * FIRST_PLAYER_ROW


def _progress(dealer: Drawing) -> int:
    """Return the dealer's total with aces as 1, which every card adds to."""
    return dealer.hand.total - 10 * dealer.hand.soft


DEALERS_IN_ORDER = np.array(
    [encoding.DEALER_ROWS[dealer] for dealer in sorted(encoding.DEALER_ROWS, key=_progress)[::-1]]
)


class Guesses(NamedTuple):
    """The ten guesses for a card start at `values[mix * size + places[key]]`.

    While the dealer draws, each finished hand has a key: its kind, its ending and the dealer's row,
    as digits. After those come the player's keys: the row, and the row that is remembered.
    """

    places: Array
    values: Array  # in GUESS_UNITs
    size: int
    round_values: Array  # by mix, in bets
    glimpse_value: float = 0  # what a glimpse adds in the middle mix, if only some rounds have one


class _Graph(NamedTuple):
    """This is a state table as the guessing kernels read it."""

    entries: Array  # [row, card]
    order: Array  # of the player's rows, each after all that it leads to
    plain_rows: int
    has_hole_card: bool
    slots: Array  # [row, the dealer's row so far]: the number of its guesses, or 0
    tossed: Array  # [toss row, entry]: its chance, which takes the place of a card's


def guesses_for(program: Program, mixes: Array, bins: Array, by_card: bool = True) -> Guesses:
    """Guess for each mix of the cards' chances, with the plays at the count's bin beside it.

    Unless `by_card` is set, only `round_values` is filled in.
    """
    table, settlement = program.table, program.settlement
    graph, count = _graph_of(program)
    codes, mixes = settlement.pays.shape[1], np.ascontiguousarray(mixes)
    worth = np.zeros((3, codes, FIRST_PLAYER_ROW, len(mixes)))
    worth[:, :, :FINISHED] = worth_of_results(settlement)[..., None]
    size = count * RANKS * by_card
    values, means = np.zeros(len(mixes) * size + SPARE, np.int16), np.zeros((count, len(mixes)))
    offsets = table.layer_offsets(len(program.counts))[bins]
    terms = np.zeros((3, RANKS), np.uint32)
    _guess(graph, mixes, offsets, codes, worth.ravel(), means.ravel(), terms, values, size)
    places = places_of(graph.slots, codes) * RANKS if by_card else np.zeros(0, np.uint32)
    by_start = means[graph.slots[table.starts].max(axis=1)]
    glimpses = by_start[-1] - by_start[0]
    rounds = by_start[0] + program.share_seen * glimpses
    return Guesses(places, values, size, rounds, glimpses[len(mixes) // 2])


def worth_of_results(settlement: Settlement) -> Array:
    """Return what a finished hand is guessed to pay, by its kind, its ending and the result."""
    pays = np.array([*settlement.pays, settlement.pays[1] + settlement.insurance_pays])
    return np.asarray(np.minimum(pays / settlement.ticks, _MOST_GUESSED))


@lru_cache(maxsize=1)  # a run asks twice
def _graph_of(program: Program) -> tuple[_Graph, int]:
    """Return the program's table with its slots numbered, and how many slots there are."""
    table = program.table
    entries = table.entries.reshape(-1, RANKS).astype(np.int64)
    slots = np.zeros((table.plain_rows + table.layered_rows, FIRST_PLAYER_ROW), np.int32)
    tossed = np.diff(table.bounds, prepend=0) / COIN_SIDES
    graph = _Graph(entries, table.order, table.plain_rows, program.has_hole_card, slots, tossed)
    dealer_slots = 3 * program.settlement.pays.shape[1] * FIRST_PLAYER_ROW
    return graph, _number_slots(graph, _faced(program, entries), table.layered_rows, dealer_slots)


def _faced(program: Program, entries: Array) -> Array:
    """For each row, return a bit for each dealer's row that is known before one is remembered."""
    faced = np.zeros(len(entries), np.int64)
    firsts = entries[program.table.starts].ravel() & ROW
    faced[[*program.table.starts, *firsts]] = 1 << IDLE
    for upcard, rows in enumerate((entries[firsts] & ROW).T):
        faced[rows] |= 1 << (IDLE if program.has_hole_card else encoding.FIRST_SHOWING_ROW + upcard)
    return faced


def places_of(slots: Array, codes: int) -> Array:
    """Return the slot of each key.

    A row that nothing is remembered for has the same guesses whatever a lane remembers.
    """
    drawing = np.zeros((3, encoding.ENDING + 1, FIRST_PLAYER_ROW), np.int32)
    drawing[:, :codes] = np.arange(3 * codes * FIRST_PLAYER_ROW).reshape(3, codes, -1)
    remembered = slots[:, : REMEMBERED + 1]
    playing = np.where(remembered > 0, remembered, slots.max(axis=1, keepdims=True))
    return np.concatenate([drawing.ravel(), playing.ravel()]).astype(np.uint32)


@subroutine
def _hole_card_row(graph: _Graph, entry: int) -> int:
    """Return the dealer's row that an entry's card makes if it is the hole card, or else 0."""
    return int(graph.has_hole_card * (entry >> encoding.REMEMBERED_SHIFT & REMEMBERED))


@lean_kernel
def _number_slots(graph: _Graph, faced: Array, layered_rows: int, count: int) -> int:
    """Number each row of the dealer's that each of the player's can meet, from `count` on."""
    for place in range(len(graph.order) - 1, -1, -1):
        row = graph.order[place]
        known = faced[row] & ~(1 << IDLE)
        step = layered_rows if row >= graph.plain_rows else len(graph.entries)
        for copy in range(row, len(graph.entries), step):
            for card in range(RANKS):
                entry = graph.entries[copy, card]
                hole = _hole_card_row(graph, entry)
                faced[entry & ROW] |= 1 << hole if hole else known
        for dealer in range(FIRST_PLAYER_ROW):
            if faced[row] >> dealer & 1 or (dealer == IDLE and not faced[row]):
                graph.slots[row, dealer] = count
                count += 1
    return count


@subroutine
def _rounded(guess: float) -> int:
    return int(np.rint(min(max(guess * GUESS_UNIT, -32767.0), 32767.0)))


@lean_kernel
def _guess(
    graph: _Graph,
    chances: Array,
    layer_offsets: Array,
    codes: int,
    worth: Array,
    means: Array,
    terms: Array,
    values: Array,
    size: int,
) -> None:
    """Fill in `size` of `values` for each mix, and `means`, which is by slot and mix.

    `worth` is by kind of hand, ending, dealer's row and mix, and comes with the results filled in.
    A guess is for this hand and the later ones: finished hands wait until the dealer draws.

    Each card's guess is a sum of three terms: the hand that ends, the insurance, and the rest of
    the round. `terms` is scratch for their places, which are found once for all mixes that play
    alike. A term that doesn't apply is read from place 0, which holds zeros. The places are
    unsigned, so that numba needn't allow for negative ones.
    """
    mixes = len(chances)
    for hand in range(0, 3 * codes * FIRST_PLAYER_ROW, FIRST_PLAYER_ROW):
        for dealer in DEALERS_IN_ORDER:
            for mix in range(mixes):
                mean = 0.0
                for card in range(RANKS):
                    guess = worth[(hand + graph.entries[dealer, card]) * mixes + mix]
                    mean += chances[mix, card] * guess
                    if size:
                        values[mix * size + (hand + dealer) * RANKS + card] = _rounded(guess)
                worth[(hand + dealer) * mixes + mix] = mean
    for row in graph.order:
        toss = row - graph.plain_rows + len(graph.tossed)
        for faced in range(FIRST_PLAYER_ROW):
            slot, copy = graph.slots[row, faced], -1
            for mix in range(mixes if slot else 0):
                own = row + layer_offsets[mix] if row >= graph.plain_rows else row
                if own != copy:
                    copy = own
                    _find_terms(graph, copy, faced, codes, mixes, terms)
                odds = graph.tossed[toss] if 0 <= toss < len(graph.tossed) else chances[mix]
                mean, lane, first = 0.0, np.uint64(mix), mix * size + slot * RANKS
                for card in range(RANKS):
                    guess = worth[terms[0, card] + lane] + worth[terms[1, card] + lane]
                    guess += means[terms[2, card] + lane]
                    mean += odds[card] * guess
                    if size:
                        values[np.uint64(first + card)] = _rounded(guess)
                means[np.uint64(slot * mixes + mix)] = mean


@subroutine
def _find_terms(graph: _Graph, row: int, faced: int, codes: int, mixes: int, terms: Array) -> None:
    """Write the places of each card's three terms, for the first mix."""
    for card in range(RANKS):
        entry = graph.entries[row, card]
        dealer, following = _hole_card_row(graph, entry) or faced, entry & ROW
        kind = LAST_HAND if following < FIRST_PLAYER_ROW else EARLIER_HAND
        hand = kind * codes + (entry >> ENDING_SHIFT)
        insured = entry >> encoding.INSURED_SHIFT & 1
        # With no hole card, the dealer's row is first known from the upcard.
        slot = graph.slots[following, dealer]
        slot = slot or graph.slots[following, encoding.FIRST_SHOWING_ROW + card]
        terms[0, card] = (hand * FIRST_PLAYER_ROW + dealer) * mixes
        terms[1, card] = (INSURED_HAND * codes * FIRST_PLAYER_ROW + dealer) * mixes * insured
        terms[2, card] = slot * mixes
