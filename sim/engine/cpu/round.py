"""These kernels deal, play and settle a round at one to seven seats, in every lane of a block.

What every lane does is done in vectors. What only some do, such as taking a card, is done for a
queue of them, one card at a time. So the processor has many look-ups under way at once, and hardly
a branch depends on a card. Like the lockstep kernel, this knows the order in which cards are dealt
and no other rule.
"""

import numpy as np

from ...arrays import Array, Record
from ...compiling.kernels import lazy_subroutine, rare_subroutine, subroutine
from ...game.cards import CARDS
from ...game.hand import Action
from ...game.payouts import DealerResult
from ...tables import encoding
from ...tables.encoding import ENDING_BITS, ENDING_SHIFT, FINISHED, FIRST_PLAYER_ROW, RANKS, ROW
from ..plan import GLIMPSE_COINS
from ..transcript import FIRST_CARD, NO_ACTION, SECOND_CARD, SUITED, UPCARD
from .card_supply import bins_before, enqueue, provide
from .counting_errors import misjudge_trays
from .dealing import LANE_BITS, LANES
from .luck import DEALER, Luck, note_deal, note_draws
from .mixed_actions import stirred, toss_coins, toss_for_surrender, toss_within_purse
from .programs import spot_nets, tosses
from .seating import AMPLE, OTHERS, US, Seating
from .side_bets import ask_of_dealer
from .suited_pays import follow_suits, suit_last_hands
from .vectors import WIDTH, Vector, choose, fill, gather, index_of, largest, load, store, where

_LOWEST_CARD, _NATURAL = CARDS[0], int(DealerResult.NATURAL)
_DEALS = RANKS**3  # of a seat's two cards and the upcard
_SURRENDER = encoding.ACTIONS.index(Action.SURRENDER)


@subroutine
def card_at(seating: Seating, step_log: Record, cursor: int) -> int:
    if step_log.shows_suits:
        return int(seating.shoes[0].identities[cursor] + SUITED)
    return int(seating.shoes[0].cards[cursor] + _LOWEST_CARD)


@lazy_subroutine
def note_openings(seating: Seating) -> None:
    """Note the cards of the deal, once every seat has been offered insurance."""
    record, step_log = seating.record[0], seating.step_log[0]
    for lane in record.lanes[: record.count]:
        step_log.draws_at[lane, 0], first_at = record.at[lane], record.first_at[lane]
        for seat in range(record.others, record.ours_stop):
            steps, second = step_log.steps[lane, seat], record.seats + 1 + seat
            steps[FIRST_CARD].card = card_at(seating, step_log, first_at + seat * LANES)
            steps[UPCARD].card = card_at(seating, step_log, first_at + record.seats * LANES)
            steps[SECOND_CARD].card = card_at(seating, step_log, first_at + second * LANES)
            steps[FIRST_CARD].action = NO_ACTION
            steps[UPCARD].action = record.opening[seat, lane] >> encoding.INSURED_SHIFT & 1
            _note_count(seating, lane, steps[UPCARD])


@lazy_subroutine
def note_actions(seating: Seating, seat: int) -> None:
    """Note the latest action in each lane. Noting one twice changes nothing."""
    step_log = seating.step_log[0]
    record, round_state, us = seating.record[0], seating.round_state[0], seating.players[US]
    for lane in record.lanes[: record.count]:
        at = step_log.draws_at[lane, seat + 1] = record.at[lane]
        if not record.others <= seat < record.ours_stop:
            continue
        drawn = (at - step_log.draws_at[lane, seat]) >> LANE_BITS
        step = step_log.steps[lane, seat, SECOND_CARD + drawn]
        remembered = record.opening[seat, lane] >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED
        if drawn:
            step.card = card_at(seating, step_log, at - LANES)
        if not drawn and round_state.entry[lane] >> encoding.ENDING_SHIFT == us.declared_at_deal:
            step.action = _SURRENDER
        elif remembered == _NATURAL:
            step.action = NO_ACTION
        else:
            step.action = seating.moves[round_state.index[lane]] & encoding.ACTION
        _note_count(seating, lane, step)
        if record.opening[seat, lane] >> ENDING_SHIFT == us.declared_at_deal:  # before any play
            at_deal = step_log.steps[lane, seat, UPCARD]
            step.tagged, step.bin = at_deal.tagged, at_deal.bin


@subroutine
def _note_count(seating: Seating, lane: int, step: Record) -> None:
    counting, at = seating.counts[US], np.int64(seating.record[0].at[lane])
    if seating.players[US].bins > 1:
        step.tagged = counting.running[at] - np.int32(counting.uncounted[lane])
        step.bin = seating.bins[np.int64(_zero_at(counting, lane, at)) + step.tagged]


@lazy_subroutine
def play_round(seating: Seating, luck: Luck) -> None:
    """Fill in the round record for each lane that is playing, and any log of steps."""
    record = seating.record[0]
    deal_round(seating)
    if seating.players[US].glimpse_bound:
        show_hole_card(seating)
    if luck.state[0].measures:
        note_deal(seating, luck)
    for seat in range(record.seats):
        open_seat(seating, seat)
    if len(seating.step_log):
        note_openings(seating)
    for seat in range(record.seats):
        play_seat(seating, luck, seat)
    finish_round(seating, luck)


@subroutine
def finish_round(seating: Seating, luck: Luck) -> None:
    """Once every seat has played, play the dealer's hand and settle our spots."""
    record = seating.record[0]
    if seating.side_bet[0].moves_dealer:
        ask_of_dealer(seating.side_bet[0], record, seating.shoes[0])
    _play_dealer(seating, luck)
    for seat in range(record.others, record.ours_stop):
        settle(record, seating.players[US], seat)


@subroutine
def deal_round(seating: Seating) -> None:
    """Deal a card to each seat, the upcard, another to each seat, and any hole card."""
    record, us = seating.record[0], seating.players[US]
    taken = (2 * record.seats + 1 + us.has_hole_card) * LANES
    furthest = fill(load(record.at, 0, WIDTH), 0)
    if seating.counts[US].misjudges:
        misjudge_trays(seating.counts, record, seating.round_state[0])
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at, playing = load(record.at, lane, WIDTH), load(record.playing, lane, WIDTH) != 0
        if us.bins > 1:
            store(record.bin, lane, bins_before(seating, lane, at))
        store(record.first_at, lane, at)
        store(record.at, lane, where(playing, at + taken, at))
        store(record.dealer, lane, fill(at, 0))
        furthest = where(playing & (at > furthest), at, furthest)
        for who in range(len(seating.players)):
            store(seating.counts[who].unseen, lane, fill(at, us.has_hole_card))
            store(seating.counts[who].uncounted, lane, fill(at, 0))
    provide(seating, record.lanes, record.count, (largest(furthest) + taken >> LANE_BITS) - 1, 0)
    for who in range(len(seating.players)):
        if us.has_hole_card and (len(seating.step_log) > 0 or seating.players[who].layers > 1):
            _hide_hole_card(record, seating.counts[who])


@subroutine
def _hole_tags(record: Record, counting: Record, lane: int) -> Vector:
    """Return what each hole card adds to a count of tags, which is nothing if it is missed."""
    at = load(record.first_at, lane, WIDTH) + (2 * record.seats + 1) * LANES
    added = gather(counting.running, at + LANES) - gather(counting.running, at)
    return where(load(record.playing, lane, WIDTH) != 0, added * counting.kept, 0)


@subroutine
def _hide_hole_card(record: Record, counting: Record) -> None:
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        tag = _hole_tags(record, counting, lane)
        store(counting.uncounted, lane, load(counting.uncounted, lane, WIDTH) + tag)


@lazy_subroutine
def show_hole_card(seating: Seating) -> None:
    """Put the hole card back into the count of each player who sees it in this round."""
    record, round_state = seating.record[0], seating.round_state[0]
    for who in range(len(seating.players)):
        player, counting = seating.players[who], seating.counts[who]
        was_hidden = len(seating.step_log) > 0 or player.layers > 1
        for lane in range(record.first_lane, record.stop_lane, WIDTH):
            first_at = load(record.first_at, lane, WIDTH)
            seen = fill(first_at, player.glimpse_bound > 0)
            if player.glimpse_start:
                position = (first_at >> LANE_BITS) + GLIMPSE_COINS
                coins = stirred(load(round_state.coin_seeds, lane, WIDTH), position)
                seen = where(coins > player.glimpse_bound - 1, 0, seen)
                store(round_state.glimpsed, lane, seen)
            store(counting.unseen, lane, load(counting.unseen, lane, WIDTH) - seen)
            if was_hidden:
                tag = _hole_tags(record, counting, lane)
                store(counting.uncounted, lane, load(counting.uncounted, lane, WIDTH) - seen * tag)


@subroutine
def who_sits_at(record: Record, seat: int) -> int:
    return US if record.others <= seat < record.ours_stop else OTHERS


@subroutine
def first_cards(cards: Array, first_at: Vector, seat: int, seats: int) -> tuple[Vector, Vector]:
    """Return a seat's first card, the upcard and its second card as three digits, and the last."""
    first, upcard = gather(cards, first_at + seat * LANES), gather(cards, first_at + seats * LANES)
    second = gather(cards, first_at + (seats + 1 + seat) * LANES)
    return (first * RANKS + upcard) * RANKS + second, second


@subroutine
def open_seat(seating: Seating, seat: int) -> None:
    """Look up the entry that completes a seat's deal, which says whether it insures."""
    record, round_state, cards = seating.record[0], seating.round_state[0], seating.shoes[0].cards
    who, own, seats = who_sits_at(record, seat), seat * LANES, record.seats
    player = seating.players[who]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at = load(record.first_at, lane, WIDTH)
        digits, last = first_cards(cards, at, seat, seats)
        if player.has_hole_card:
            last = gather(cards, at + (2 * seats + 1) * LANES)
        if player.glimpse_start:
            digits = digits + load(round_state.glimpsed, lane, WIDTH) * _DEALS
        store(round_state.dealt_index, own + lane, gather(player.rows_after_deal, digits) + last)
    _look_up_openings(seating, seat)
    if who == US and round_state.purse < AMPLE:
        lane = record.lanes[0]
        _pay(
            seating,
            lane,
            player.insurance * (round_state.entry[lane] >> encoding.INSURED_SHIFT & 1),
        )
    if tosses(player) and player.declared_at_deal > 0:
        toss_for_surrender(seating, who, seat)
    store(record.opening, own, load(round_state.entry, 0, LANES))


@rare_subroutine
def _look_up_openings(seating: Seating, seat: int) -> None:
    """Look up a seat's opening at the count of this moment.

    A lane that isn't playing gets an entry that does nothing.
    """
    record, round_state = seating.record[0], seating.round_state[0]
    player = seating.players[who_sits_at(record, seat)]
    counting = seating.counts[who_sits_at(record, seat)]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        index = load(round_state.dealt_index, seat * LANES + lane, WIDTH)
        playing = load(record.playing, lane, WIDTH) != 0
        if player.layers > 1:
            at = load(record.at, lane, WIDTH)
            seen = where(playing, (at >> LANE_BITS) - load(counting.unseen, lane, WIDTH), 0)
            running = gather(counting.running, at) - load(counting.uncounted, lane, WIDTH)
            zeros = gather(counting.zeros, seen + load(counting.tray, lane, WIDTH))
            bins = gather(seating.bins, zeros + running)
            layered = index + gather(counting.layer_offsets, bins)
            index = where(index < player.plain_rows * RANKS, index, layered)
        store(round_state.index, lane, index)
        store(
            round_state.entry,
            lane,
            where(playing, gather(seating.entries, index + player.offset), 0),
        )


@subroutine
def play_seat(seating: Seating, luck: Luck, seat: int) -> None:
    record, round_state, queued = seating.record[0], seating.round_state[0], 0
    who, own = who_sits_at(record, seat), seat * LANES
    player, short = seating.players[who], who == US and round_state.purse < AMPLE
    by_suits = who == US and player.first_by_suits > 0
    needs_moves = short or len(seating.step_log) > 0 or (by_suits and record.seats > 1)
    # Earlier seats' cards may have moved the count since the deal.
    thinks_again = needs_moves or (seat > 0 and player.layers > 1)
    if thinks_again:
        _look_up_openings(seating, seat)
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        entry = load(record.opening, own + lane, WIDTH)
        if thinks_again:
            declared = entry >> ENDING_SHIFT == player.declared_at_deal
            entry = where(declared, entry, load(round_state.entry, lane, WIDTH))
        store(round_state.entry, lane, entry)
        store(record.endings, own + lane, fill(entry, 0))
    if short and round_state.entry[record.lanes[0]] >> ENDING_SHIFT == 0:
        _pay_wager(seating, record.lanes[0])
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        waiting = load(round_state.entry, lane, WIDTH) & ROW > FIRST_PLAYER_ROW - 1
        queued = enqueue(round_state.queue, queued, lane, waiting)
    opening = True
    while True:
        if tosses(player) and short:
            queued = toss_within_purse(seating, seat, opening)
        elif tosses(player) and queued:
            queued = toss_coins(seating, luck, who, seat, queued, opening)
        if len(seating.step_log):
            note_actions(seating, seat)
        if not queued:
            break
        if by_suits:
            follow_suits(seating, seat, queued)
        _before_cards(seating, luck, seat, queued)
        queued, opening = _deal_to_hands(seating, seat, queued, short), False
    if by_suits:
        suit_last_hands(seating, seat)
    end_seat(record, round_state, seat)


@subroutine
def _before_cards(seating: Seating, luck: Luck, seat: int, queued: int) -> None:
    provide(seating, seating.round_state[0].queue, queued, seating.round_state[0].furthest + 1, 1)
    if luck.state[0].measures:
        note_draws(seating, luck, seat)


@subroutine
def _deal_to_hands(seating: Seating, seat: int, waiting: int, short: bool) -> int:
    """Deal a card to each hand in the queue, and return how many are queued again."""
    record, round_state, cards = seating.record[0], seating.round_state[0], seating.shoes[0].cards
    player = seating.players[who_sits_at(record, seat)]
    counting = seating.counts[who_sits_at(record, seat)]
    entries, layered, queued = seating.entries[player.offset :], player.layers > 1, 0
    for place in range(waiting):
        lane = round_state.queue[index_of(place)]
        at, entry = record.at[lane], round_state.entry[lane]
        if entry >> ENDING_SHIFT:  # a split hand has ended, and this card is the next one's
            earlier = record.endings[index_of(seat), lane]
            record.endings[index_of(seat), lane] = earlier << ENDING_BITS | entry >> ENDING_SHIFT
        row, record.at[lane] = entry & ROW, at + LANES
        index = row * RANKS + cards[at]
        if layered:
            layer = _layer_offset(counting, seating.bins, lane, at + LANES)
            index += choose(row < player.plain_rows, 0, layer)
        round_state.entry[lane], round_state.index[lane] = entries[index_of(index)], index
        if short:
            _pay_wager(seating, lane)
        round_state.queue[index_of(queued)] = lane
        queued += round_state.entry[lane] & ROW >= FIRST_PLAYER_ROW
    return queued


@subroutine
def _zero_at(counting: Record, lane: int, at: int | np.int64) -> int:
    """Return where in the bins a running count of 0 is, at a cursor within a round."""
    seen = (at >> LANE_BITS) - np.int64(counting.unseen[lane])
    return int(counting.zeros[index_of(seen + np.int64(counting.tray[lane]))])


@subroutine
def _layer_offset(counting: Record, bins: Array, lane: int, at: int) -> int:
    zero = _zero_at(counting, lane, at)
    counted = np.uint32(zero + counting.running[index_of(at)] - counting.uncounted[lane])
    return int(counting.layer_offsets[bins[counted]])


@subroutine
def _pay_wager(seating: Seating, lane: int) -> None:
    wager = seating.moves[seating.round_state[0].index[lane]] >> encoding.WAGER_SHIFT
    _pay(seating, lane, wager * seating.players[US].ticks)


@subroutine
def _pay(seating: Seating, lane: int, price: int) -> None:
    """Pay for the lane's latest entry, or else take that of a player who can put up no more."""
    us, round_state = seating.players[US], seating.round_state[0]
    if round_state.purse < price:
        short = round_state.index[lane] + us.layers * us.layered_rows * RANKS
        round_state.entry[lane], round_state.index[lane] = seating.entries[short], short
    else:
        round_state.purse -= price


@subroutine
def end_seat(record: Record, round_state: Record, seat: int) -> None:
    """Note the last hand's ending, and how much of the dealer's hand the seat needs."""
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        own, entry = seat * LANES + lane, load(round_state.entry, lane, WIDTH)
        earlier = load(record.endings, own, WIDTH)
        store(record.endings, own, earlier << ENDING_BITS | entry >> ENDING_SHIFT)
        opening, dealer = load(record.opening, own, WIDTH), load(record.dealer, lane, WIDTH)
        remembered = opening >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED
        needed = where(entry & encoding.RESUME != 0, remembered, entry & ROW)
        store(record.dealer, lane, where(needed > dealer, needed, dealer))


@subroutine
def _play_dealer(seating: Seating, luck: Luck) -> None:
    record, round_state, queued = seating.record[0], seating.round_state[0], 0
    entries, cards = seating.entries, seating.shoes[0].cards
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        drawing = load(record.dealer, lane, WIDTH) > FINISHED - 1
        queued = enqueue(round_state.queue, queued, lane, drawing)
    while queued:
        _before_cards(seating, luck, DEALER, queued)
        waiting, queued = queued, 0
        for place in range(waiting):
            lane = round_state.queue[index_of(place)]
            at = record.at[lane]
            row = entries[index_of(record.dealer[lane] * RANKS + cards[at])]
            record.dealer[lane], record.at[lane] = row, at + LANES
            round_state.queue[index_of(queued)] = lane
            queued += row >= FINISHED


@subroutine
def settle(record: Record, us: Record, seat: int) -> None:
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        own, dealer = seat * LANES + lane, load(record.dealer, lane, WIDTH)
        insured = load(record.opening, own, WIDTH) >> encoding.INSURED_SHIFT & 1
        net = spot_nets(us, load(record.endings, own, WIDTH), insured, dealer)
        store(record.spot_net, own, net)
        store(
            record.net, lane, net + load(record.net, lane, WIDTH) if seat > record.others else net
        )
