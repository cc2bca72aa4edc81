"""These subroutines measure the luck of each card, by the method of engine/luck.py."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, subroutine
from ...tables import encoding
from ...tables.counts import SLOPE_BITS
from ...tables.encoding import (
    ENDING,
    ENDING_BITS,
    FINISHED,
    FIRST_PLAYER_ROW,
    RANKS,
    REMEMBERED,
    ROW,
)
from ...tables.luck_guesses import DEALER_KEYS, EARLIER_HAND, LAST_HAND, SPARE
from ...tables.program import Program
from ...tally import segments_at
from ..luck import EFFECT_SHIFT, glimpse_luck, luck_tables
from ..plan import MAX_SEATS, Plan
from .dealing import LANE_BITS, LANES, MAX_DEPTH, MAX_POSITIONS
from .seating import MAX_BINS, US, Seating
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    dot_rows,
    fill,
    gather,
    gather_rows,
    index_of,
    load,
    repeat,
    repeat_pair,
    store,
    where,
)
from .walk import clamp

NO_CARD = SPARE  # it is no rank, and takes nothing from the cards left
_ROWS, _PAIRS = WIDTH * SPARE, 2 * SPARE
_RANKS_BY_LANE = np.tile(np.arange(SPARE, dtype=np.int16), WIDTH)

LUCK_STATE = np.dtype(
    [
        ("owed", "i2", LANES * SPARE),  # by lane and rank: minus the cards that are left
        ("moved", "i2", LANES * SPARE),  # by lane and card: minus the effects on its guess
        ("cards", "i2", LANES),  # the next card, or NO_CARD...
        ("cards_left", "i2", LANES),  # ...and how many it is one of
        ("guide", "i2", LANES),  # the tags, of the cards before it, that choose its mix
        ("starts", "u4", LANES),  # of that mix's guesses
        ("card_weights", "i4", LANES),  # of the next card's position
        ("places", "u4", LANES),  # of the guesses for the next card
        ("effect_places", "u4", LANES),  # of the effects on them
        ("luck", "i4", LANES),  # of the round so far
        ("rows", "u4", (MAX_SEATS, LANES)),  # of each seat, while it is being dealt
        ("weights", "i4", MAX_POSITIONS),  # by position: WEIGHT_UNIT over the cards left
        ("guide_lines", "i4", (3, MAX_POSITIONS)),  # by position: the line from `guide` to a mix
        ("guide_tags", "i4", SPARE),  # by rank: what a card adds to `guide`
        ("positions", "i4", MAX_DEPTH),  # the positions at which the shoe's luck is measured
        ("slopes", "i4", MAX_DEPTH),  # at each of those positions: the shoe's worth for each tag
        ("segments", "i4", MAX_DEPTH),  # of those positions
        ("levels", "i4", MAX_BINS),  # by bin: the part of that luck which goes by the count
        ("tags", "i4", SPARE),  # by rank: the tags that the slopes multiply
        ("samples", "i8"),  # how many positions there are
        ("measures", "i8"),  # whether luck is wanted at all
        ("depletes", "i8"),  # 0 for infinite decks
        ("mixes", "i8"),  # how many mixes have guesses...
        ("mix_size", "i8"),  # ...and how many guesses each has
        ("glimpse_luck", "i4", 2),  # of a round that has no glimpse, and of one that has
    ]
)


class Luck(NamedTuple):
    state: Array  # one LUCK_STATE
    places: Array  # by key: where a card's guesses start within a mix
    guesses: Array  # what the round is worth after each card that could come
    effects: Array  # how each rank's share of the cards left moves each guess


def unmeasured_luck() -> Luck:
    empty = (np.zeros(0, kind) for kind in (np.uint32, np.int16, np.int8))
    return Luck(aligned_zeros(1, LUCK_STATE), *empty)


def luck_for(plan: Plan, program: Program) -> Luck:
    if not plan.remove_luck:
        return unmeasured_luck()
    block = aligned_zeros(1, LUCK_STATE)
    luck_state, (mixes, guesses, weights, shoe) = block[0], luck_tables(plan, program)
    parts = {name: getattr(shoe, name) for name in ("slopes", "positions", "levels", "tags")}
    parts |= {"weights": weights, "guide_lines": mixes.lines, "guide_tags": mixes.tags}
    parts["segments"] = segments_at(plan.scale(program).cuts, plan.rules.burn, shoe.positions)
    for name, part in parts.items():
        luck_state[name][..., : part.shape[-1]] = part
    luck_state["samples"], luck_state["measures"] = len(shoe.positions), True
    luck_state["mixes"], luck_state["mix_size"] = len(mixes.chances), guesses.size
    luck_state["glimpse_luck"] = glimpse_luck(program, guesses)
    luck_state["depletes"] = plan.pack.depletion
    return Luck(block, guesses.places, guesses.values, guesses.effects)


@subroutine
def fill_shoes(luck_state: Record, shoes: Record) -> None:
    for rank in range(RANKS):
        luck_state.owed[rank] = -shoes.full[rank]
    for lane in range(LANES):
        store(luck_state.owed, lane * SPARE, load(luck_state.owed, 0, SPARE))
        luck_state.luck[lane] = luck_state.guide[lane] = 0


@subroutine
def choose_mixes(
    luck_state: Record, lane: int, slope: Vector, shift: Vector, below: Vector
) -> None:
    """Note the mixes of these lanes. The last three are the guide's line, and may be numbers."""
    guide = convert(load(luck_state.guide, lane, WIDTH), np.int32)
    mix = where(guide < 0, guide * slope + below, guide * slope + shift) >> SLOPE_BITS
    store(luck_state.starts, lane, clamp(mix, luck_state.mixes) * luck_state.mix_size)


@subroutine
def note_places(luck_state: Record, lane: int, places: Vector) -> None:
    """Note where these lanes' guesses and effects are, given their places in any one mix."""
    store(luck_state.places, lane, load(luck_state.starts, lane, WIDTH) + places)
    store(luck_state.effect_places, lane, places * RANKS)


@lazy_subroutine
def move_guesses(luck_state: Record, effects: Array, first: int, stop: int) -> None:
    """Work out the effects of the cards left on the guesses of these lanes."""
    for lane in range(first, stop):
        place, row = index_of(luck_state.effect_places[index_of(lane)]), lane * SPARE
        moved = fill(convert(load(luck_state.moved, 0, SPARE), np.int32), 0)
        for rank in range(0, RANKS, 2):
            of_pair = convert(load(effects, place + index_of(rank * RANKS), _PAIRS), np.int16)
            moved = moved + dot_rows(of_pair, repeat_pair(luck_state.owed, row + rank, SPARE), 2)
        moved = moved * luck_state.card_weights[index_of(lane)] >> EFFECT_SHIFT
        store(luck_state.moved, row, convert(moved, np.int16))


@subroutine
def _came(luck_state: Record, lane: int) -> Vector:
    """Return whether the next card is of each rank, for each lane."""
    return repeat(load(luck_state.cards, lane, WIDTH), SPARE) == load(_RANKS_BY_LANE, 0, _ROWS)


@subroutine
def take_cards(luck_state: Record, lane: int) -> None:
    owed = load(luck_state.owed, lane * SPARE, _ROWS)
    store(
        luck_state.owed,
        lane * SPARE,
        where(_came(luck_state, lane), owed + luck_state.depletes, owed),
    )


@subroutine
def player_keys(rows: Vector, opening: Vector) -> Vector:
    remembered = opening >> encoding.REMEMBERED_SHIFT & REMEMBERED
    return rows * (REMEMBERED + 1) + remembered + DEALER_KEYS


@subroutine
def last_hand_keys(dealer: Vector, opening: Vector, endings: Vector) -> Vector:
    kind = (opening >> encoding.INSURED_SHIFT & 1) + LAST_HAND
    return (kind * (ENDING + 1) + (endings & ENDING)) * FIRST_PLAYER_ROW + dealer


@subroutine
def guessed_as_noted(luck: Luck, lane: int, cards_left: Vector) -> Vector:
    """Return the next cards' luck times `cards_left`, once their guesses are placed and moved."""
    luck_state = luck.state[0]
    owed = load(luck_state.owed, lane * SPARE, _ROWS)
    moved = load(luck_state.moved, lane * SPARE, _ROWS)
    surprise = where(_came(luck_state, lane), owed + cards_left, owed)
    guesses = gather_rows(luck.guesses, luck_state.places, lane, WIDTH, SPARE) - moved
    return dot_rows(guesses, surprise, SPARE)


@subroutine
def guessed(luck: Luck, lane: int, keys: Vector) -> Vector:
    """Return the next cards' luck times the cards left, given the keys of their guesses."""
    luck_state = luck.state[0]
    note_places(luck_state, lane, gather(luck.places, keys))
    move_guesses(luck_state, luck.effects, lane, lane + WIDTH)
    return guessed_as_noted(luck, lane, repeat(load(luck_state.cards_left, lane, WIDTH), SPARE))


@subroutine
def guessed_for_earlier_hands(luck: Luck, lane: int, dealer: Vector, endings: Vector) -> Vector:
    """Return the luck of the split hands before the last.

    `endings` is 0 where the dealer isn't drawing.
    """
    total = fill(convert(dealer, np.int32), 0)
    while as_bits(endings > ENDING):
        endings = endings >> ENDING_BITS
        keys = ((endings & ENDING) + EARLIER_HAND * (ENDING + 1)) * FIRST_PLAYER_ROW + dealer
        total = total + where(endings != 0, guessed(luck, lane, keys), 0)
    return total


DEALER = -1  # in place of a seat


@subroutine
def _draw(
    seating: Seating, luck: Luck, lane: int, at: Vector, drawing: Vector
) -> tuple[Vector, ...]:
    """Note the lanes' next cards for their luck, and return them with their weights."""
    shoes, luck_state, position = seating.shoes[0], luck.state[0], at >> LANE_BITS
    cards, cards_left = gather(shoes.cards, at), fill(at, shoes.size) - position * shoes.depletes
    store(luck_state.cards, lane, convert(where(drawing, cards, NO_CARD), np.int16))
    store(luck_state.cards_left, lane, convert(cards_left, np.int16))
    slope = convert(gather(luck_state.guide_lines[0], position), np.int32)
    shift = convert(gather(luck_state.guide_lines[1], position), np.int32)
    below = convert(gather(luck_state.guide_lines[2], position), np.int32)
    choose_mixes(luck_state, lane, slope, shift, below)
    weights = convert(where(drawing, gather(luck_state.weights, position), 0), np.int32)
    store(luck_state.card_weights, lane, weights)
    tags = convert(where(drawing, gather(luck_state.guide_tags, cards), 0), np.int16)
    store(luck_state.guide, lane, load(luck_state.guide, lane, WIDTH) + tags)
    return cards, weights


@lazy_subroutine
def note_deal(seating: Seating, luck: Luck) -> None:
    """Note the luck of the opening cards.

    The upcard and the hole card matter to all our seats, and any other card to one.
    """
    record, luck_state, us = seating.record[0], luck.state[0], seating.players[US]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at, playing = load(record.first_at, lane, WIDTH), load(record.playing, lane, WIDTH) != 0
        total = fill(load(record.luck, lane, WIDTH), 0)
        glimpsed = load(seating.round_state[0].glimpsed, lane, WIDTH)
        starts = where(glimpsed != 0, us.glimpse_start, fill(at, us.start))
        for seat in range(record.others, record.ours_stop):
            store(luck_state.rows, seat * LANES + lane, starts)
            total = total + convert(gather(luck_state.glimpse_luck, glimpsed), np.int32)
        for dealt in range(2 * record.seats + 1 + us.has_hole_card):
            cards, weights = _draw(seating, luck, lane, at + dealt * LANES, playing)
            taker = dealt % (record.seats + 1)
            for seat in range(record.others, record.ours_stop):
                if taker in (seat, record.seats):
                    rows = load(luck_state.rows, seat * LANES + lane, WIDTH)
                    keys = player_keys(rows, fill(rows, 0))
                    total = total + guessed(luck, lane, keys) * weights
                    following = gather(seating.entries, rows * RANKS + cards) & ROW
                    store(luck_state.rows, seat * LANES + lane, following)
            take_cards(luck_state, lane)
        store(record.luck, lane, total)


@lazy_subroutine
def note_draws(seating: Seating, luck: Luck, seat: int) -> None:
    """Note the luck of the cards that a seat's hands, or the DEALER's, are waiting for."""
    record = seating.record[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        if seat == DEALER:
            rows = load(record.dealer, lane, WIDTH)
        else:
            rows = load(seating.round_state[0].entry, lane, WIDTH) & ROW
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
        take_cards(luck.state[0], lane)
        store(record.luck, lane, load(record.luck, lane, WIDTH) + total * weights)
