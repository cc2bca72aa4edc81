"""The luck of each card that the scalar path deals, taken just before the card is played."""

import numpy as np

from ...compiling import lazy_subroutine, subroutine
from ..table.encoding import FINISHED, FIRST_PLAYER_ROW, RANKS, ROW
from .card_luck import (
    NO_CARD,
    Luck,
    choose_mixes,
    guessed,
    guessed_for_earlier_hands,
    last_hand_keys,
    player_keys,
    take_cards,
)
from .dealing import LANE_BITS, LANES
from .seating import US, Seating
from .vectors import WIDTH, Vector, as_bits, convert, fill, gather, load, store, where

DEALER = -1  # in place of a seat


@subroutine
def _draw(
    seating: Seating, luck: Luck, lane: int, at: Vector, drawing: Vector
) -> tuple[Vector, ...]:
    """Show the gauge the lanes' next cards, and return them with their weights."""
    shoes, gauge, position = seating.shoes[0], luck.gauge[0], at >> LANE_BITS
    cards, cards_left = gather(shoes.cards, at), fill(at, shoes.size) - position * shoes.depletes
    store(gauge.cards, lane, convert(where(drawing, cards, NO_CARD), np.int16))
    store(gauge.cards_left, lane, convert(cards_left, np.int16))
    slope, shift, below = (
        convert(gather(gauge.guide_lines[0], position), np.int32),
        convert(gather(gauge.guide_lines[1], position), np.int32),
        convert(gather(gauge.guide_lines[2], position), np.int32),
    )
    choose_mixes(gauge, lane, slope, shift, below)
    tags = convert(where(drawing, gather(gauge.guide_tags, cards), 0), np.int16)
    store(gauge.guide, lane, load(gauge.guide, lane, WIDTH) + tags)
    return cards, convert(where(drawing, gather(gauge.weights, position), 0), np.int32)


@lazy_subroutine
def note_deal(seating: Seating, luck: Luck) -> None:
    """The upcard and the hole card matter to all our seats, and any other card to one."""
    record, gauge, us = seating.record[0], luck.gauge[0], seating.players[US]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at, playing = load(record.first_at, lane, WIDTH), load(record.playing, lane, WIDTH) != 0
        total = fill(load(record.luck, lane, WIDTH), 0)
        for seat in range(record.others, record.ours_stop):
            store(gauge.rows, seat * LANES + lane, fill(at, us.start))
        for dealt in range(2 * record.seats + 1 + us.has_hole_card):
            cards, weights = _draw(seating, luck, lane, at + dealt * LANES, playing)
            taker = dealt % (record.seats + 1)
            for seat in range(record.others, record.ours_stop):
                if taker in (seat, record.seats):
                    rows = load(gauge.rows, seat * LANES + lane, WIDTH)
                    keys = player_keys(rows, fill(rows, 0))
                    total = total + guessed(luck, lane, keys) * weights
                    following = gather(seating.entries, rows * RANKS + cards) & ROW
                    store(gauge.rows, seat * LANES + lane, following)
            take_cards(gauge, lane)
        store(record.luck, lane, total)


@lazy_subroutine
def note_draws(seating: Seating, luck: Luck, seat: int) -> None:
    """Of the cards that a seat's hands, or the DEALER's, are waiting for."""
    record = seating.record[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        if seat == DEALER:
            rows = load(record.dealer, lane, WIDTH)
        else:
            rows = load(seating.workings[0].entry, lane, WIDTH) & ROW
        drawing = rows > (FINISHED if seat == DEALER else FIRST_PLAYER_ROW) - 1
        if not as_bits(drawing):
            continue
        at, total = load(record.at, lane, WIDTH), fill(load(record.luck, lane, WIDTH), 0)
        _, weights = _draw(seating, luck, lane, at, drawing)
        for spot in range(record.others, record.ours_stop):
            if seat in (spot, DEALER):
                opening = load(record.opening, spot * LANES + lane, WIDTH)
                keys = player_keys(rows, opening)
                if seat == DEALER:
                    endings = where(drawing, load(record.endings, spot * LANES + lane, WIDTH), 0)
                    keys = last_hand_keys(rows, opening, endings)
                    total = total + guessed_for_earlier_hands(luck, lane, rows, endings)
                total = total + guessed(luck, lane, keys)
        take_cards(luck.gauge[0], lane)
        store(record.luck, lane, load(record.luck, lane, WIDTH) + total * weights)
