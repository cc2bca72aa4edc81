"""A mixed decision leaves its action to chance, and this module tosses the scalar path's coins.

An entry that leaves its action to chance leads to a *toss row*, whose entries are chosen among by a
coin in place of a card. engine/plan.py says where the coins come from.
"""

from typing import Any

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, subroutine
from ...strategy.layers import COIN_SIDES
from ...tables import encoding
from ...tables.encoding import ENDING_SHIFT, FIRST_PLAYER_ROW, OUTCOMES, RANKS, REMEMBERED, ROW
from ...tables.luck_guesses import DEALER_KEYS
from .. import plan
from ..luck import WEIGHT_UNIT
from .dealing import LANE_BITS
from .luck import Luck
from .seating import US, Seating
from .vectors import WIDTH, as_bits, choose, index_of, load, store

stirred = subroutine(plan.stirred)

_FINER_COIN = COIN_SIDES // WEIGHT_UNIT
_BOUNDS = OUTCOMES - 1
_BITS_SET = np.array([*map(int.bit_count, range(1 << _BOUNDS))], np.uint8)


@lazy_subroutine
def seed_coins(seating: Seating) -> None:
    """Seed the coins of the shoes in `shoes.number`."""
    round_state, numbers = seating.round_state[0], seating.shoes[0].number
    for lane in range(len(numbers)):
        shoe: Any = np.int64(numbers[lane])
        word = stirred(round_state.coin_key[0], shoe)
        round_state.coin_seeds[lane] = stirred(word, round_state.coin_key[1] ^ shoe >> 32)


@subroutine
def _is_toss(player: Record, entry: int) -> bool:
    return bool(player.first_toss_row <= entry & ROW < player.plain_rows)


@subroutine
def _tossed(entries: Array, offset: int, row: int, coin: int) -> int:
    """Return the index of the entry that a coin chooses, for the player at this `offset`."""
    passed = load(entries, index_of(offset + row * RANKS + OUTCOMES), _BOUNDS) < np.uint32(coin)
    return int(row * RANKS + _BITS_SET[index_of(as_bits(passed))])


@subroutine
def _draw_coins(record: Record, round_state: Record, seat: int, opening: bool) -> None:
    """Draw each lane's coin, for the seat's first card or else for the latest."""
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        position = (load(record.at, lane, WIDTH) >> LANE_BITS) - 1
        if opening:
            position = (load(record.first_at, lane, WIDTH) >> LANE_BITS) + seat
        store(round_state.coins, lane, stirred(load(round_state.coin_seeds, lane, WIDTH), position))


@subroutine
def toss_coins(
    seating: Seating, luck: Luck, who: int, seat: int, waiting: int, opening: bool
) -> int:
    """Settle the queued lanes' tosses, and return how many lanes then wait for a card."""
    round_state, player = seating.round_state[0], seating.players[who]
    _draw_coins(seating.record[0], round_state, seat, opening)
    # A coin that has once said "no surrender" is no longer a fair one, so its luck stays in.
    is_fair = who == US and not (opening and player.declared_at_deal > 0)
    if is_fair and luck.state[0].measures:
        _note_coins(seating, luck, seat, waiting)
    return _follow_coins(round_state, player, seating.entries[player.offset :], waiting)


@lazy_subroutine  # It is called for every card, so it is not passed the whole seating.
def _follow_coins(round_state: Record, player: Record, entries: Array, waiting: int) -> int:
    first, rows = player.first_toss_row, index_of(player.plain_rows - player.first_toss_row)
    queued = 0
    for place in range(waiting):  # tossing for all of them leaves no branch to guess wrong
        lane = round_state.queue[index_of(place)]
        entry, before = round_state.entry[lane], round_state.index[lane]
        is_toss = index_of((entry & ROW) - first) < rows
        index = _tossed(entries, 0, entry & ROW, round_state.coins[lane])
        entry = choose(is_toss, entries[index_of(index)], entry)
        round_state.entry[lane], round_state.index[lane] = entry, choose(is_toss, index, before)
    for place in range(waiting):  # in the same pass, each toss would wait for the one before
        lane = round_state.queue[index_of(queued)] = round_state.queue[index_of(place)]
        queued += round_state.entry[lane] & ROW >= FIRST_PLAYER_ROW
    return queued


@lazy_subroutine
def _note_coins(seating: Seating, luck: Luck, seat: int, waiting: int) -> None:
    record, round_state = seating.record[0], seating.round_state[0]
    for place in range(waiting):
        lane = round_state.queue[index_of(place)]
        if _is_toss(seating.players[US], round_state.entry[lane]):
            coin = round_state.coins[lane]
            index = _tossed(seating.entries, 0, round_state.entry[lane] & ROW, coin)
            record.luck[lane] += _coins_luck(seating, luck, seat, lane, index, coin)


@subroutine
def _coins_luck(seating: Seating, luck: Luck, seat: int, lane: int, index: int, coin: int) -> int:
    """Return the guess for a coin's outcome, less the guesses' mean, rounded without bias."""
    row, opening = index // RANKS, seating.record[0].opening[index_of(seat), lane]
    key = row * (REMEMBERED + 1) + (opening >> encoding.REMEMBERED_SHIFT & REMEMBERED) + DEALER_KEYS
    guesses = luck.guesses[luck.state[0].starts[lane] + luck.places[index_of(key)] :]
    mean = guesses[_BOUNDS] * COIN_SIDES
    for outcome in range(_BOUNDS):
        ways = seating.entries[row * RANKS + OUTCOMES + outcome] + 1
        mean += ways * (guesses[outcome] - guesses[outcome + 1])
    rounded = (mean + coin % _FINER_COIN) // _FINER_COIN
    return int(guesses[index_of(index % RANKS)] * WEIGHT_UNIT - rounded)


@lazy_subroutine
def toss_for_surrender(seating: Seating, who: int, seat: int) -> None:
    """Toss for a surrender that comes before the peek, and so before any seat plays."""
    record, round_state, player = seating.record[0], seating.round_state[0], seating.players[who]
    _draw_coins(record, round_state, seat, True)
    for place in range(record.count):
        lane = record.lanes[index_of(place)]
        if _is_toss(player, round_state.entry[lane]):
            entry = round_state.entry[lane]
            coin = round_state.coins[lane]
            tossed = seating.entries[
                player.offset + _tossed(seating.entries, player.offset, entry & ROW, coin)
            ]
            if tossed >> ENDING_SHIFT == player.declared_at_deal:
                round_state.entry[lane] = entry & ~ROW | tossed


@lazy_subroutine
def toss_within_purse(seating: Seating, seat: int, opening: bool) -> int:
    """Toss for the one lane with a short purse, and return whether it then waits for a card.

    A player who can't pay for what the coin chose decides again, with a new coin.
    """
    record, round_state, us = seating.record[0], seating.round_state[0], seating.players[US]
    lane = record.lanes[0]
    _draw_coins(record, round_state, seat, opening)
    coin = round_state.coins[lane]
    while _is_toss(us, round_state.entry[lane]):
        index = _tossed(seating.entries, us.offset, round_state.entry[lane] & ROW, coin)
        price = (seating.moves[index] >> encoding.WAGER_SHIFT) * us.ticks
        if round_state.purse < price:
            index = round_state.index[lane] + us.layers * us.layered_rows * RANKS
            coin = np.uint32(stirred(coin, 1))
        else:
            round_state.purse -= price
        round_state.entry[lane], round_state.index[lane] = seating.entries[index], index
    round_state.queue[0] = lane
    return int(round_state.entry[lane] & ROW >= FIRST_PLAYER_ROW)
