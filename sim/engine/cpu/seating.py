"""What the scalar path works on: a block of shoes, each at a table of its own.

A lane's place in its shoe is a *cursor*: the index of a card in `shoes.cards`, which is the card's
position times LANES, plus the lane. A *queue* lists the lanes that take part in a step.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array, aligned_zeros
from ...tables.counts import CountBins
from ...tables.encoding import RANKS
from ...tables.program import Program
from ..plan import MAX_SEATS, Plan, coin_key
from ..transcript import STEP
from .dealing import LANES, MAX_POSITIONS, new_shoes
from .programs import TAGS, side_by_side, write_tags
from .side_bets import side_bet_for

US, OTHERS = range(2)
AMPLE = 1 << 40  # a purse that covers any round
MAX_BINS = 256
_LONGEST_ROUND = 700  # in cards: seven seats of four hands, each hit to 22 from a two

_MOST_STEPS = 96  # four hands, each hit to 22 from an ace

_BY_LANE, _BY_SEAT, _QUEUE = LANES, (MAX_SEATS, LANES), LANES + 64

ROUND_RECORD = np.dtype(
    [
        ("playing", "u4", _BY_LANE),  # 0 or 1. The other fields mean nothing where it is 0.
        ("played", "u4", _BY_LANE),  # rounds of the shoe before this one
        ("bin", "u4", _BY_LANE),  # of the count at the bet
        ("first_at", "u4", _BY_LANE),  # the cursor of the round's first card...
        ("at", "u4", _BY_LANE),  # ...and of the next card to be dealt
        ("opening", "u4", _BY_SEAT),  # the entry that completed the deal, for its insurance
        ("endings", "u4", _BY_SEAT),  # of the seat's hands, the last hand lowest
        ("dealer", "u4", _BY_LANE),  # the dealer's row, and in the end the result
        ("spot_net", "i4", _BY_SEAT),  # in ticks, for our seats...
        ("net", "i4", _BY_LANE),  # ...and their sum
        ("luck", "i4", _BY_LANE),  # of the round's cards, if it is measured
        ("lanes", "u1", _QUEUE),  # those that are playing...
        ("count", "i8"),  # ...how many they are...
        ("first_lane", "i8"),  # ...and whole vectors of lanes that hold them all
        ("stop_lane", "i8"),
        ("others", "i8"),  # seats before ours...
        ("ours_stop", "i8"),  # ...and the first after them
        ("seats", "i8"),
    ]
)
"""A round in each lane, as deal, play and settle leave it. Tallies and sessions read only this."""

# A count, as it is kept in every lane.
COUNTING = np.dtype(
    [
        ("running", "i2", (MAX_POSITIONS + 1) * LANES),  # by cursor: the tags of the cards before
        ("uncounted", "u4", _BY_LANE),  # the part of that which the player leaves out...
        ("unseen", "u4", _BY_LANE),  # ...and how many cards that is
        ("zeros", "u4", MAX_POSITIONS),  # by cards seen: where in `bins` a running count of 0 is
        ("layer_offsets", "u4", MAX_BINS),  # by bin, in entries
        *TAGS,
        ("kept", "i8"),
        ("spare", "i8", 7),  # which keeps the next record on a line of the cache
    ]
)

WORKINGS = np.dtype(
    [
        ("index", "u4", _BY_LANE),  # of the latest entry of the hand in play...
        ("entry", "u4", _BY_LANE),  # ...and that entry
        ("dealt_index", "u4", _BY_SEAT),  # of the entry that completes a deal, in the first layer
        ("ready", "i4", _BY_LANE),  # beyond the shoe's depth: cards laid out from the discards...
        ("discards", "i4", (LANES, RANKS)),  # ...those that are left of them...
        ("generator", "u4", LANES * 4),  # ...and their stream
        ("split_suits", "u4", _BY_LANE),  # of each split hand's first card, the one in play lowest
        ("coin_seeds", "u4", _BY_LANE),  # of each shoe's coins, if any seat tosses them...
        ("coins", "u4", _BY_LANE),  # ...and the latest of them
        ("queue", "u1", _QUEUE),  # the lanes that wait for a card
        ("coin_key", "i8", 2),
        ("furthest", "i8"),  # no lane has taken a card beyond this position
        ("counted", "i8"),  # the running counts are known up to this position
        ("betting", "i8"),  # which of the counts sizes our bet
        ("purse", "i8"),  # what we have left to wager, in ticks. Below AMPLE, one lane plays.
    ]
)

# The cards and actions of a round, for a transcript.
TRAIL = np.dtype(
    [
        ("steps", STEP, (LANES, MAX_SEATS, _MOST_STEPS)),
        ("draws_at", "i8", (LANES, MAX_SEATS + 1)),  # of each seat's first draw, and the dealer's
        ("shows_suits", "i8"),
    ]
)


class Seating(NamedTuple):
    shoes: Array  # one SHOES
    record: Array  # one ROUND_RECORD
    workings: Array  # one WORKINGS
    players: Array  # a PLAYER for US and for OTHERS
    counts: Array  # a COUNTING for each, and then for any count that only sizes a bet
    entries: Array
    moves: Array
    bins: Array
    side_bet: Array  # one SIDE_BET
    trail: Array  # one TRAIL for a transcript, and otherwise none


def seating_for(plan: Plan, program: Program) -> Seating:
    programs = [program, *([plan.others_program] if plan.others_program else [])]
    players, entries = side_by_side(plan, programs)
    record, workings = aligned_zeros(1, ROUND_RECORD), aligned_zeros(1, WORKINGS)
    record["others"], record["ours_stop"] = plan.our_seats.start, plan.our_seats.stop
    record["seats"], workings["purse"] = plan.seats, AMPLE
    workings["coin_key"] = coin_key(plan.seed)
    kept = [(each, "count") for each in programs]
    if program.bet_count:
        workings["betting"], kept = len(kept), [*kept, (program, "bet_count")]
    side_bet = side_bet_for(program.side, program.has_hole_card)
    if program.side_count:
        side_bet["count"], kept = len(kept), [*kept, (program, "side_count")]
    counts, bins = _countings(kept)
    for counting, each in zip(counts, programs, strict=False):
        offsets = each.table.layer_offsets(len(each.counts)) * RANKS
        counting["layer_offsets"][: len(offsets)] = offsets
    shoes = new_shoes(plan)
    shoes["reads_suits"] |= plan.pays_by_suits
    moves = np.concatenate([each.table.moves for each in programs])
    trail = np.zeros(0, TRAIL)
    return Seating(shoes, record, workings, players, counts, entries, moves, bins, side_bet, trail)


def _countings(kept: list[tuple[Program, str]]) -> tuple[Array, Array]:
    """Return the records of these programs' counts, and their bins end to end."""
    counts, bins = aligned_zeros(len(kept), COUNTING), np.zeros(1, np.uint8)
    for counting, (program, which) in zip(counts, kept, strict=True):
        if count := getattr(program, which):
            zeros, own = _bins(program, which)
            counting["zeros"], bins = zeros + len(bins), np.concatenate([bins, own])
            counting["kept"] = True
            write_tags(counting, count)
    return counts, bins


@lru_cache(maxsize=32)
def _bins(program: Program, which: str) -> tuple[Array, Array]:
    count: CountBins = getattr(program, which)
    return count.as_table(MAX_POSITIONS, _LONGEST_ROUND)
