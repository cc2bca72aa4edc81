"""Noting each card and action of a round on the scalar path, for a transcript."""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ...game.cards import CARDS
from ...game.dealer import DealerResult
from ...game.hand import Action
from ..records import Record
from ..table import encoding
from ..transcript import FIRST_CARD, NO_ACTION, SECOND_CARD, SUITED, UPCARD
from .dealing import LANE_BITS, LANES
from .seating import US, Seating

_LOWEST_CARD, _NATURAL = CARDS[0], int(DealerResult.NATURAL)
_SURRENDER = encoding.ACTIONS.index(Action.SURRENDER)


@subroutine
def card_at(seating: Seating, trail: Record, cursor: int) -> int:
    if trail.shows_suits:
        return int(seating.shoes[0].identities[cursor] + SUITED)
    return int(seating.shoes[0].cards[cursor] + _LOWEST_CARD)


@lazy_subroutine
def note_openings(seating: Seating) -> None:
    """Note the cards of the deal, once every seat has been offered insurance."""
    record, trail = seating.record[0], seating.trail[0]
    for lane in record.lanes[: record.count]:
        trail.draws_at[lane, 0], first_at = record.at[lane], record.first_at[lane]
        for seat in range(record.others, record.ours_stop):
            steps, second = trail.steps[lane, seat], record.seats + 1 + seat
            steps[FIRST_CARD].card = card_at(seating, trail, first_at + seat * LANES)
            steps[UPCARD].card = card_at(seating, trail, first_at + record.seats * LANES)
            steps[SECOND_CARD].card = card_at(seating, trail, first_at + second * LANES)
            steps[FIRST_CARD].action = NO_ACTION
            steps[UPCARD].action = record.opening[seat, lane] >> encoding.INSURED_SHIFT & 1
            _note_count(seating, lane, steps[UPCARD])


@lazy_subroutine
def note_actions(seating: Seating, seat: int) -> None:
    """Note the latest action in each lane. Noting one twice changes nothing."""
    trail = seating.trail[0]
    record, workings, us = seating.record[0], seating.workings[0], seating.players[US]
    for lane in record.lanes[: record.count]:
        at = trail.draws_at[lane, seat + 1] = record.at[lane]
        if not record.others <= seat < record.ours_stop:
            continue
        drawn = (at - trail.draws_at[lane, seat]) >> LANE_BITS
        step = trail.steps[lane, seat, SECOND_CARD + drawn]
        remembered = record.opening[seat, lane] >> encoding.REMEMBERED_SHIFT & encoding.REMEMBERED
        if drawn:
            step.card = card_at(seating, trail, at - LANES)
        if not drawn and workings.entry[lane] >> encoding.ENDING_SHIFT == us.declared_at_deal:
            step.action = _SURRENDER
        elif remembered == _NATURAL:
            step.action = NO_ACTION
        else:
            step.action = seating.moves[workings.index[lane]] & encoding.ACTION
        _note_count(seating, lane, step)


@subroutine
def _note_count(seating: Seating, lane: int, step: Record) -> None:
    counting, at = seating.counts[US], np.int64(seating.record[0].at[lane])
    if seating.players[US].bins > 1:
        step.tagged = counting.running[at] - np.int32(counting.uncounted[lane])
        zero = counting.zeros[(at >> LANE_BITS) - np.int64(counting.unseen[lane])]
        step.bin = seating.bins[np.int64(zero) + step.tagged]
