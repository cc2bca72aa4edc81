"""Measuring luck in the CPU's kernels. engine/luck.py says what it is."""

from typing import NamedTuple

import numpy as np

from ...compiling import subroutine
from ..depths import segments_at
from ..luck import luck_tables
from ..plan import MAX_SEATS, Plan
from ..records import Array, Record, aligned_zeros
from ..table import encoding
from ..table.encoding import ENDING, ENDING_BITS, FIRST_PLAYER_ROW, RANKS, REMEMBERED
from ..table.guesses import DEALER_KEYS, EARLIER_HAND, LAST_HAND, SPARE
from ..table.mixes import SLOPE_BITS
from ..table.program import Program
from .dealing import LANES, MAX_DEPTH, MAX_POSITIONS
from .seating import MAX_BINS
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    dot_rows,
    fill,
    gather,
    gather_rows,
    load,
    repeat,
    store,
    where,
)
from .walk import clamp

NO_CARD = SPARE  # it is no rank, and takes nothing from the cards left
_ROWS = WIDTH * SPARE
_RANKS_BY_LANE = np.tile(np.arange(SPARE, dtype=np.int16), WIDTH)

GAUGE = np.dtype(
    [
        ("owed", "i2", LANES * SPARE),  # by lane and rank: minus the cards that are left
        ("cards", "i2", LANES),  # the next card, or NO_CARD...
        ("cards_left", "i2", LANES),  # ...and how many it is one of
        ("guide", "i2", LANES),  # the tags, of the cards before it, that choose its mix
        ("starts", "u4", LANES),  # of that mix's guesses
        ("places", "u4", LANES),
        ("luck", "i4", LANES),  # of the round so far
        ("rows", "u4", (MAX_SEATS, LANES)),  # of each seat, while it is being dealt
        ("weights", "i4", MAX_POSITIONS),
        ("guide_lines", "i4", (3, MAX_POSITIONS)),
        ("guide_tags", "i4", SPARE),
        ("slopes", "i4", MAX_DEPTH),  # the fields of a ShoeLuck
        ("positions", "i4", MAX_DEPTH),
        ("segments", "i4", MAX_DEPTH),  # of those positions
        ("levels", "i4", MAX_BINS),
        ("tags", "i4", SPARE),
        ("samples", "i8"),
        ("measures", "i8"),  # whether luck is wanted at all
        ("depletes", "i8"),
        ("mixes", "i8"),
        ("mix_size", "i8"),
    ]
)


class Luck(NamedTuple):
    gauge: Array  # one GAUGE
    places: Array
    guesses: Array


def unmeasured_luck() -> Luck:
    return Luck(aligned_zeros(1, GAUGE), np.zeros(0, np.uint32), np.zeros(0, np.int16))


def luck_for(plan: Plan, program: Program) -> Luck:
    if not plan.remove_luck:
        return unmeasured_luck()
    block = aligned_zeros(1, GAUGE)
    gauge, (mixes, guesses, weights, shoe) = block[0], luck_tables(plan, program)
    parts = {name: getattr(shoe, name) for name in ("slopes", "positions", "levels", "tags")}
    parts |= {"weights": weights, "guide_lines": mixes.lines, "guide_tags": mixes.tags}
    parts["segments"] = segments_at(plan.scale(program).cuts, plan.rules.burn, shoe.positions)
    for name, part in parts.items():
        gauge[name][..., : part.shape[-1]] = part
    gauge["samples"], gauge["measures"] = len(shoe.positions), True
    gauge["mixes"], gauge["mix_size"] = len(mixes.chances), guesses.size
    gauge["depletes"] = plan.pack.depletion
    return Luck(block, guesses.places, guesses.values)


@subroutine
def fill_shoes(gauge: Record, shoes: Record) -> None:
    for rank in range(RANKS):
        gauge.owed[rank] = -shoes.full[rank]
    for lane in range(LANES):
        store(gauge.owed, lane * SPARE, load(gauge.owed, 0, SPARE))
        gauge.luck[lane] = gauge.guide[lane] = 0


@subroutine
def choose_mixes(gauge: Record, lane: int, slope: Vector, shift: Vector, below: Vector) -> Vector:
    """Note where their guesses start. The last three are the guide's line, and may be numbers."""
    guide = convert(load(gauge.guide, lane, WIDTH), np.int32)
    mix = where(guide < 0, guide * slope + below, guide * slope + shift) >> SLOPE_BITS
    starts = clamp(mix, gauge.mixes) * gauge.mix_size
    store(gauge.starts, lane, starts)
    return starts


@subroutine
def _came(gauge: Record, lane: int) -> Vector:
    """For each lane and rank, whether that is the next card."""
    return repeat(load(gauge.cards, lane, WIDTH), SPARE) == load(_RANKS_BY_LANE, 0, _ROWS)


@subroutine
def take_cards(gauge: Record, lane: int) -> None:
    owed = load(gauge.owed, lane * SPARE, _ROWS)
    store(gauge.owed, lane * SPARE, where(_came(gauge, lane), owed + gauge.depletes, owed))


@subroutine
def player_keys(rows: Vector, opening: Vector) -> Vector:
    remembered = opening >> encoding.REMEMBERED_SHIFT & REMEMBERED
    return rows * (REMEMBERED + 1) + remembered + DEALER_KEYS


@subroutine
def last_hand_keys(dealer: Vector, opening: Vector, endings: Vector) -> Vector:
    kind = (opening >> encoding.INSURED_SHIFT & 1) + LAST_HAND
    return (kind * (ENDING + 1) + (endings & ENDING)) * FIRST_PLAYER_ROW + dealer


@subroutine
def guessed_at(luck: Luck, places: Array, lane: int, cards_left: Vector) -> Vector:
    """The next cards' luck times `cards_left`, given the places of their guesses."""
    owed = load(luck.gauge[0].owed, lane * SPARE, _ROWS)
    surprise = where(_came(luck.gauge[0], lane), owed + cards_left, owed)
    return dot_rows(gather_rows(luck.guesses, places, lane, WIDTH, SPARE), surprise, SPARE)


@subroutine
def guessed(luck: Luck, lane: int, keys: Vector) -> Vector:
    """The same, given their keys."""
    gauge = luck.gauge[0]
    store(gauge.places, lane, load(gauge.starts, lane, WIDTH) + gather(luck.places, keys))
    return guessed_at(luck, gauge.places, lane, repeat(load(gauge.cards_left, lane, WIDTH), SPARE))


@subroutine
def guessed_for_earlier_hands(luck: Luck, lane: int, dealer: Vector, endings: Vector) -> Vector:
    """For the split hands before the last. `endings` is 0 where the dealer isn't drawing."""
    total = fill(convert(dealer, np.int32), 0)
    while as_bits(endings > ENDING):
        endings = endings >> ENDING_BITS
        keys = ((endings & ENDING) + EARLIER_HAND * (ENDING + 1)) * FIRST_PLAYER_ROW + dealer
        total = total + where(endings != 0, guessed(luck, lane, keys), 0)
    return total
