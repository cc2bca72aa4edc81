"""This module plays a round, in many blocks at once, where some seats are asked for their plays.

The seating here has a record for each block, and `block_of` gives one block as the scalar path
knows it. Every block takes a step, the questions of them all go to Python in one call, and then
they take the next. The deal, the other seats, the dealer and the round record are those of
round.py. A seat that is asked follows the table of tables/questions.py, and so knows no rule.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, subroutine
from ...game.cards import CARDS
from ...game.hand import Action, offers_insurance
from ...game.payouts import DealerResult
from ...strategy.situation import PLAYS
from ...tables import encoding
from ...tables.encoding import ENDING_BITS, ENDING_SHIFT, FIRST_PLAYER_ROW, RANKS, ROW
from ...tables.questions import (
    AFFORDABLE,
    COUNT,
    CUT_SHORT,
    HELD_BITS,
    IF_INSURED,
    INSURE,
    LEGAL,
    PLAY,
    SPLIT_CARD,
    SPLIT_HAND,
    SPLITS,
    TURN,
)
from .card_supply import provide
from .dealing import LANE_BITS, LANES
from .luck import Luck, note_deal, note_draws
from .programs import deals_again, tag_at
from .round import (
    deal_round,
    end_seat,
    finish_round,
    note_actions,
    note_openings,
    open_seat,
    play_round,
    play_seat,
    show_hole_card,
    who_sits_at,
)
from .seating import AMPLE, RECORDING, REPLAYING, US, Asking, Seating
from .suited_pays import follow_suits, suit_last_hands
from .vectors import choose, index_of, load, store

_STAND, _SURRENDER = PLAYS.index(Action.STAND), PLAYS.index(Action.SURRENDER)
_UNDECLARED = len(PLAYS)
_LOWEST_CARD, _NATURAL = CARDS[0], int(DealerResult.NATURAL)
_OFFERS_INSURANCE = np.array(list(map(offers_insurance, CARDS)))
_ENDING = encoding.ENDING << ENDING_SHIFT


@intrinsic
def _calling_python(_: Any, function: Any, kind: Any, who: Any, questions: Any) -> Any:
    """Call the Python function with this `id`. What it raises comes out of the kernel."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        python = context.get_python_api(builder)
        lock, numbers = python.gil_ensure(), [*map(python.long_from_longlong, values[1:])]
        returned = python.call_function_objargs(builder.inttoptr(values[0], python.pyobj), numbers)
        for each in *numbers, returned:
            python.decref(each)
        python.gil_release(lock)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(*[types.int64] * 4), emit


_call_python: Any = _calling_python


@subroutine
def play_any_round(seating: Seating, luck: Luck) -> None:
    """Fill in the round record of one block, whether or not any of its seats is asked."""
    if len(seating.asking.lanes):
        _ask_round(seating, luck)
    else:
        play_round(seating, luck)


@subroutine
def shoes_at_once(seating: Seating) -> int:
    """Return how many lanes of a block may play. A live strategy is dealt one shoe at a time."""
    if len(seating.asking.lanes) and seating.asking.lanes[0].has_live:
        return 1
    return LANES


@lazy_subroutine
def _ask_round(seating: Seating, luck: Luck) -> None:
    ask_seats(seating, luck)
    finish_block(seating, luck)
    ask_for_bets(seating)


@subroutine
def block_of(seating: Seating, block: int) -> Seating:
    """Return the seating of one block, which shares its arrays with the whole."""
    counts, asking, stop = seating.asking.lanes[0].counts, seating.asking, block + 1
    return Seating(
        seating.shoes[block:stop],
        seating.record[block:stop],
        seating.round_state[block:stop],
        seating.players,
        seating.counts[block * counts : stop * counts],
        seating.entries,
        seating.moves,
        seating.bins,
        seating.side_bet,
        seating.step_log,
        Asking(asking.lanes[block:stop], asking.questions, asking.tape),
    )


@subroutine
def luck_of(luck: Luck, block: int) -> Luck:
    """Return what measures the luck of one block."""
    return Luck(luck.state[block : block + 1], luck.places, luck.guesses, luck.effects)


@lazy_subroutine
def ask_seats(seating: Seating, luck: Luck) -> None:
    """Deal a round in every block that is playing, and play all of its seats."""
    seats = 0
    for block in range(len(seating.record)):
        if seating.record[block].count:
            _deal(block_of(seating, block), luck_of(luck, block))
            seats = max(seats, seating.record[block].seats)
    for seat in range(seats):
        for who in range(len(seating.players)):
            _open(seating, who, seat)
    if seating.players[US].declared_at_deal > 0:
        for seat in range(seats):
            for who in range(len(seating.players)):
                if seating.asking.lanes[0].is_asked[who]:
                    _declare(seating, who, seat)
    if len(seating.step_log):
        _count_for_step_log(seating)
        note_openings(seating)
    for seat in range(seats):
        for who in range(len(seating.players)):
            if seating.asking.lanes[0].is_asked[who]:
                _ask_seat(seating, luck, who, seat)
                continue
            for block in range(len(seating.record)):
                if _sits(seating.record[block], who, seat):
                    _play_from_table(block_of(seating, block), luck_of(luck, block), seat)


@lazy_subroutine
def finish_block(seating: Seating, luck: Luck) -> None:
    """Play the dealer's hand in one block, and settle."""
    finish_round(seating, luck)


@lazy_subroutine
def _open_from_table(seating: Seating, seat: int) -> None:
    open_seat(seating, seat)


@lazy_subroutine
def _play_from_table(seating: Seating, luck: Luck, seat: int) -> None:
    play_seat(seating, luck, seat)


@subroutine
def _sits(record: Record, who: int, seat: int) -> bool:
    """Say whether this player has that seat in a block. Blocks differ in our number of spots."""
    return bool(record.count > 0 and seat < record.seats and who_sits_at(record, seat) == who)


@subroutine
def _deal(seating: Seating, luck: Luck) -> None:
    deal_round(seating)
    if seating.players[US].glimpse_bound:
        show_hole_card(seating)
    record, shoes, own = seating.record[0], seating.shoes[0], seating.asking.lanes[0]
    if luck.state[0].measures:
        for lane in record.lanes[: record.count]:  # the upcard chooses among the guesses
            luck.state[0].guide[lane] = _dealt(record, shoes, lane, record.seats)
        note_deal(seating, luck)
    for who in range(len(seating.players)):
        player, counting = seating.players[who], seating.counts[who]
        # The deal leaves the hole card out of a count only for a table or a log of steps.
        hides = (
            own.has_hole_card and own.is_asked[who] and counting.kept and not len(seating.step_log)
        )
        if hides or player.glimpse_bound:
            for place in range(record.count):
                lane = record.lanes[index_of(place)]
                glimpsed = seating.round_state[0].glimpsed[lane] > 0 or not player.glimpse_start
                own.sees_hole[who, lane] = glimpsed and player.glimpse_bound > 0
                if hides and not own.sees_hole[who, lane]:
                    counting.uncounted[lane] += tag_at(counting, shoes, record.at[lane] - LANES)


@subroutine
def _dealt(record: Record, shoes: Record, lane: int, place: int) -> int:
    """Return the rank of the card at this place in a lane's round."""
    return int(np.int64(shoes.cards[index_of(record.first_at[lane] + place * LANES)]))


@subroutine
def entry_at(entries: Array, row: int, column: int) -> int:
    """Return an entry of the row that `row`, which may itself be an entry, leads to."""
    return int(np.int64(entries[index_of((np.int64(row) & ROW) * RANKS + np.int64(column))]))


@subroutine
def _take_up_hand(record: Record, shoes: Record, own: Record, seat: int, lane: int) -> None:
    """Make a seat's first two cards the lane's hand in play."""
    first = _dealt(record, shoes, lane, seat)
    second = _dealt(record, shoes, lane, record.seats + 1 + seat)
    own.hand[lane] = record.opening[index_of(seat), lane] & ROW
    own.held[lane] = (1 << HELD_BITS * first) + (1 << HELD_BITS * second)
    own.led_by[lane] = record.first_at[lane] + seat * LANES
    own.splits[lane] = own.earlier[lane] = 0


@subroutine
def _list(own: Record, lane: int, is_asked: bool) -> None:
    own.asked[index_of(own.questions)] = lane
    own.questions += is_asked


@subroutine
def _open(seating: Seating, who: int, seat: int) -> None:
    """Look up the entry that completes a seat's deal, and ask whether it insures."""
    player, entries = seating.players[who], seating.entries[seating.players[who].offset :]
    for block in range(len(seating.record)):
        record, shoes = seating.record[block], seating.shoes[block]
        own, seats = seating.asking.lanes[block], record.seats
        if not _sits(record, who, seat):
            continue
        if not own.is_asked[who]:
            _open_from_table(block_of(seating, block), seat)
            continue
        store(record.opening, seat * LANES, load(record.playing, 0, LANES) & 0)
        for place in range(record.count):
            lane = record.lanes[index_of(place)]
            upcard = _dealt(record, shoes, lane, seats)
            entry = entry_at(entries, player.start, _dealt(record, shoes, lane, seat))
            entry = entry_at(entries, entry, upcard)
            entry = entry_at(entries, entry, _dealt(record, shoes, lane, seats + 1 + seat))
            if own.has_hole_card:
                entry = entry_at(entries, entry, _dealt(record, shoes, lane, 2 * seats + 1))
            record.opening[index_of(seat), lane] = entry
            own.declared[index_of(seat), lane] = _UNDECLARED
            if player.insurance and _OFFERS_INSURANCE[index_of(upcard)]:
                _take_up_hand(record, shoes, own, seat, lane)
                _list(own, lane, True)
    if not player.insurance or not _ask(seating, INSURE, who, LEGAL, False):
        return
    for block in range(len(seating.record)):
        own, round_state = seating.asking.lanes[block], seating.round_state[block]
        for lane in own.asked[: own.answered]:
            if own.answer[lane] and (who != US or _pays(round_state, player.insurance)):
                bits = entry_at(entries, own.hand[lane], IF_INSURED)
                seating.record[block].opening[seat, lane] |= bits


@subroutine
def _pays(round_state: Record, price: int) -> bool:
    """Take a price from our purse, and say whether it could be paid."""
    if round_state.purse < price:
        return False
    if round_state.purse < AMPLE:
        round_state.purse -= price
    return True


@lazy_subroutine
def _declare(seating: Seating, who: int, seat: int) -> None:
    """Ask for a seat's first play before the peek, wherever that may be to surrender."""
    entries = seating.entries[seating.players[who].offset :]
    for block in range(len(seating.record)):
        record, own = seating.record[block], seating.asking.lanes[block]
        if _sits(record, who, seat):
            for lane in record.lanes[: record.count]:
                _take_up_hand(record, seating.shoes[block], own, seat, lane)
                _list(own, lane, entry_at(entries, own.hand[lane], LEGAL) >> _SURRENDER & 1 > 0)
    _ask(seating, PLAY, who, LEGAL, False)
    for block in range(len(seating.record)):
        own = seating.asking.lanes[block]
        for lane in own.asked[: own.answered]:
            own.declared[seat, lane] = own.answer[lane]
            if own.answer[lane] == _SURRENDER:  # as a table's opening says, for the log of steps
                ending = seating.players[who].declared_at_deal << ENDING_SHIFT
                seating.record[block].opening[seat, lane] |= ending


@subroutine
def _ask_seat(seating: Seating, luck: Luck, who: int, seat: int) -> None:
    """Play one player's seat to its end, in every block."""
    lanes, blocks = seating.asking.lanes, len(seating.record)
    for block in range(blocks):
        lanes[block].is_at_seat = _sits(seating.record[block], who, seat)
        if lanes[block].is_at_seat:
            _begin_seat(block_of(seating, block), who, seat)
    going_on = True
    while going_on:
        _ask(seating, PLAY, who, LEGAL, lanes[0].has_hole_card != 0)
        if who == US and seating.round_state[0].purse < AMPLE and lanes[0].acting:
            _keep_within_purse(seating)
        going_on = False
        for block in range(blocks):
            if lanes[block].is_at_seat:
                going_on |= _take_step(block_of(seating, block), luck_of(luck, block), who, seat)


@subroutine
def _begin_seat(seating: Seating, who: int, seat: int) -> None:
    """Queue the lanes whose first hand has a play to make, and list those that must be asked."""
    record, shoes, round_state = seating.record[0], seating.shoes[0], seating.round_state[0]
    own, player = seating.asking.lanes[0], seating.players[who]
    entries, nothing, acting = seating.entries[player.offset :], load(record.at, 0, LANES) & 0, 0
    store(round_state.entry, 0, nothing)
    store(record.endings, seat * LANES, nothing)
    dealt = (2 * record.seats + 1 + own.has_hole_card) * LANES
    for place in range(record.count):
        lane = record.lanes[index_of(place)]
        _take_up_hand(record, shoes, own, seat, lane)
        opening, declared = record.opening[index_of(seat), lane], own.declared[index_of(seat), lane]
        if opening >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED == _NATURAL:
            round_state.entry[lane] = entry_at(entries, opening, CUT_SHORT)
            if declared == _SURRENDER:
                round_state.entry[lane] = _NATURAL | player.declared_at_deal << ENDING_SHIFT
            continue
        by_first_card = entry_at(
            entries, player.start + 1, _dealt(record, shoes, lane, record.seats)
        )
        own.seat[lane] = entry_at(entries, by_first_card, _dealt(record, shoes, lane, seat))
        round_state.queue[index_of(acting)], acting = lane, acting + 1
        # A live strategy that didn't surrender thinks again only if it has seen more cards since.
        holds = own.is_live[who] and record.at[lane] == record.first_at[lane] + dealt
        if declared == _SURRENDER or (declared != _UNDECLARED and holds):
            own.answer[lane] = declared
        else:
            _offer_choice(entries, own, lane)
    own.acting = acting


@subroutine
def _offer_choice(entries: Array, own: Record, lane: int) -> None:
    own.answer[lane] = _STAND
    _list(own, lane, entry_at(entries, own.hand[lane], LEGAL) != 1 << _STAND)


@lazy_subroutine
def _keep_within_purse(seating: Seating) -> None:
    """Pay for the play of the one lane that has a short purse, or else ask it for another."""
    own, round_state = seating.asking.lanes[0], seating.round_state[0]
    lane = round_state.queue[0]
    move = seating.moves[own.hand[lane] * RANKS + own.answer[lane]]
    if not _pays(round_state, (move >> encoding.WAGER_SHIFT) * seating.players[US].ticks):
        own.answer[lane] = _STAND
        _list(own, lane, entry_at(seating.entries, own.hand[lane], AFFORDABLE) != 1 << _STAND)
        own.led_by[lane] += len(seating.shoes[0].cards)  # so that a mixed play gets a new coin
        _ask(seating, PLAY, US, AFFORDABLE, own.has_hole_card != 0)


@subroutine
def _take_step(seating: Seating, luck: Luck, who: int, seat: int) -> bool:
    """Make the queued lanes' plays and deal their next cards. Return whether the seat goes on."""
    record, round_state, own = seating.record[0], seating.round_state[0], seating.asking.lanes[0]
    player, cards = seating.players[who], seating.shoes[0].cards
    entries, queued = seating.entries[player.offset :], 0
    for place in range(own.acting):
        lane = round_state.queue[index_of(place)]
        index = np.int64(own.hand[lane]) * RANKS + own.answer[lane]
        entry = np.int64(entries[index_of(index)])
        is_over = entry & ROW < FIRST_PLAYER_ROW  # the hand has ended, or has been split
        following = entry_at(entries, own.seat[lane], choose(is_over, entry & ROW, 0))
        if is_over & (following & ROW >= FIRST_PLAYER_ROW):
            own.seat[lane] = following
            own.splits[lane] = entry_at(entries, following, SPLITS)
            own.held[lane] = 1 << HELD_BITS * ((own.splits[lane] & SPLIT_CARD) - _LOWEST_CARD)
            following = entry_at(entries, following, SPLIT_HAND)
        entry = choose(is_over, following | entry & _ENDING, entry)
        round_state.entry[lane], round_state.index[lane] = entry, index
        round_state.queue[index_of(queued)] = lane
        queued += entry & ROW >= FIRST_PLAYER_ROW
    own.acting = queued
    if len(seating.step_log):
        _count_for_step_log(seating)
        note_actions(seating, seat)
    by_suits = who == US and player.first_by_suits > 0
    if not queued:
        if by_suits:
            suit_last_hands(seating, seat)
        end_seat(record, round_state, seat)
        own.is_at_seat = False
        return False
    if by_suits:
        follow_suits(seating, seat, queued)
    provide(seating, round_state.queue, queued, round_state.furthest + 1, 1)
    if luck.state[0].measures:
        note_draws(seating, luck, seat)
    for place in range(queued):
        lane = round_state.queue[index_of(place)]
        at, entry = record.at[lane], round_state.entry[lane]
        if entry >> ENDING_SHIFT:  # a split hand has ended, and this card is the next one's
            own.earlier[lane] = own.earlier[lane] << ENDING_BITS | entry >> ENDING_SHIFT
            record.endings[index_of(seat), lane] = own.earlier[lane]
        own.hand[lane] = entry_at(entries, entry, cards[at])
        own.held[lane] += 1 << HELD_BITS * np.int64(cards[at])
        own.led_by[lane], record.at[lane] = at, at + LANES
        _offer_choice(entries, own, lane)
    return True


@lazy_subroutine
def ask_for_bets(seating: Seating) -> None:
    """After a round, have our count function count every shoe that goes on."""
    if not seating.asking.lanes[0].asks_count:
        return
    for block in range(len(seating.record)):
        record, own = seating.record[block], seating.asking.lanes[block]
        cut, limit = seating.shoes[block].cut, seating.players[US].round_limit
        for place in range(record.count):
            lane = record.lanes[index_of(place)]
            dealt, played = record.at[lane] >> LANE_BITS, record.played[lane] + 1
            _list(own, lane, deals_again(dealt, cut, played, limit))
    _ask_for_counts(seating, False)


@lazy_subroutine
def _count_for_step_log(seating: Seating) -> None:
    """Have our count function count in the middle of a round, for a log."""
    record, own = seating.record[0], seating.asking.lanes[0]
    if own.asks_count:
        for lane in record.lanes[: record.count]:
            _list(own, lane, True)
        _ask_for_counts(seating, True)


@subroutine
def _ask_for_counts(seating: Seating, in_round: bool) -> None:
    """Write each answer where a running count would be, so that it is read as any count is."""
    _ask(seating, COUNT, US, LEGAL, in_round)
    for block in range(len(seating.record)):
        own = seating.asking.lanes[block]
        counting = seating.counts[block * own.counts + US]
        for lane in own.asked[: own.answered]:
            left_out = counting.uncounted[lane] if in_round else 0
            counting.running[seating.record[block].at[lane]] = own.answer[lane] + left_out


@lazy_subroutine
def _ask(seating: Seating, kind: int, who: int, slot: int, flag: bool) -> int:
    """Put a question to each lane that is listed, and return how many those are.

    `slot` says which of a hand's sets of actions are legal. For a count, `flag` says that the round
    is under way, and otherwise that the dealer has peeked.
    """
    lanes, questions, tape = seating.asking
    entries, asked = seating.entries[seating.players[who].offset :], 0
    mode, has_hole = lanes[0].mode, lanes[0].has_hole_card and (flag or kind != COUNT)
    for block in range(len(lanes) if mode != REPLAYING else 0):
        record, shoes, own = seating.record[block], seating.shoes[block], lanes[block]
        counting = seating.counts[block * own.counts + who]
        for place in range(own.questions):
            lane, question = own.asked[index_of(place)], questions[index_of(asked + place)]
            sees_hole = own.sees_hole[who, lane] > 0
            _write_unseen(record, shoes, own, lane, has_hole and not sees_hole, question.unseen)
            if kind == COUNT:
                continue
            question.turn = entry_at(entries, own.hand[lane], TURN)
            question.legal = entry_at(entries, own.hand[lane], slot)
            question.upcard = _LOWEST_CARD + _dealt(record, shoes, lane, record.seats)
            question.hole = 0
            if sees_hole:
                question.hole = _LOWEST_CARD + _dealt(record, shoes, lane, 2 * record.seats + 1)
            question.splits, question.earlier = own.splits[lane], own.earlier[lane]
            question.held, question.peeked = own.held[lane], flag
            question.shoe, question.position = shoes.number[lane], own.led_by[lane] >> LANE_BITS
            if counting.kept:
                at = record.at[lane]
                question.tagged = counting.running[at] - counting.uncounted[lane]
                question.seen = (at >> LANE_BITS) - counting.unseen[lane]
        asked += own.questions
    if asked:
        _call_python(lanes[0].answerer, kind, who, asked)
    asked = 0
    for block in range(len(lanes)):
        own = lanes[block]
        for place in range(own.questions):
            lane = own.asked[index_of(place)]
            if mode == REPLAYING:
                own.answer[lane] = tape[own.taped[lane]]
            else:
                own.answer[lane] = questions[index_of(asked + place)].answer
            if mode == RECORDING:
                tape[own.taped[lane]] = own.answer[lane]
            own.taped[lane] += own.tape_step
        asked, own.answered, own.questions = asked + own.questions, own.questions, 0
    return asked


@subroutine
def _write_unseen(
    record: Record, shoes: Record, own: Record, lane: int, hides_hole: bool, unseen: Array
) -> None:
    """Bring a lane's cards left up to its cursor, and write down those that are unseen."""
    at, start, left = np.int64(record.at[lane]), np.int64(own.left_at[lane]), own.left[lane]
    # Once the discards have been shuffled in, only the cards on the table have been seen.
    forgets = own.is_csm > 0 or at >> LANE_BITS > shoes.depth
    if own.left_of[lane] != shoes.number[lane] or not 0 < start <= at or forgets:
        start = np.int64(record.first_at[lane]) if forgets else np.int64(lane)
        if at - start > shoes.size * LANES:  # a round that takes every card gets a new pack
            start += shoes.size * LANES
        for rank in range(RANKS):
            left[rank] = shoes.full[rank]
    if shoes.depletes:
        for cursor in range(start, at, LANES):
            left[shoes.cards[index_of(cursor)]] -= 1
    own.left_of[lane], own.left_at[lane] = shoes.number[lane], 0 if forgets else at
    for rank in range(RANKS):
        unseen[rank] = left[rank]
    if hides_hole:
        unseen[index_of(_dealt(record, shoes, lane, 2 * record.seats + 1))] += shoes.depletes
