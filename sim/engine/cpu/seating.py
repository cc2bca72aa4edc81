"""A seating is what the scalar path works on: a block of shoes, each at a table of its own.

A lane's place in its shoe is a *cursor*: the index of a card in `shoes.cards`, which is the card's
position times LANES, plus the lane. A *queue* lists the lanes that take part in a step.
"""

import weakref
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...tables.answers import answerer_for
from ...tables.counts import CountBins
from ...tables.encoding import RANKS
from ...tables.program import Program
from ...tables.questions import COUNT, QUESTION
from ..plan import MAX_SEATS, TRAY_ERRORS, Plan, coin, coin_bound, coin_key, tray_errors
from ..transcript import STEP
from .dealing import LANES, MAX_DEPTH, MAX_POSITIONS, new_shoes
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
        ("stop_lane", "i8"),  # the lane after those vectors
        ("others", "i8"),  # seats before ours...
        ("ours_stop", "i8"),  # ...and the first after them
        ("seats", "i8"),  # how many seats there are in all
    ]
)
"""A round in each lane, as deal, play and settle leave it. Tallies and sessions read only this."""

# A count, as it is kept in every lane.
COUNTING = np.dtype(
    [
        ("running", "i2", (MAX_POSITIONS + 1) * LANES),  # by cursor: the tags of the cards before
        ("uncounted", "u4", _BY_LANE),  # the part of that which the player leaves out...
        ("unseen", "u4", _BY_LANE),  # ...and how many cards that is
        # By cards seen plus `tray`: where in `bins` a running count of 0 is. If the count misjudges
        # the tray, that is MAX_DEPTH less this round's error in the cards unseen, and otherwise 0.
        ("zeros", "u4", MAX_POSITIONS + 2 * MAX_DEPTH),
        ("tray", "u4", _BY_LANE),  # that offset, for each lane's round
        ("layer_offsets", "u4", MAX_BINS),  # by bin, in entries
        *TAGS,
        ("kept", "i8"),  # whether there are tags to add up
        ("misjudges", "i8"),  # whether the count misjudges the tray
        ("miss_bound", "i8"),  # a card is missed if its coin is below this
        ("spare", "i8", 5),  # which keeps the next record on a line of the cache
    ]
)

ROUND_STATE = np.dtype(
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
        ("glimpsed", "u4", _BY_LANE),  # 1 if our round goes from the table's `glimpse_start`
        ("queue", "u1", _QUEUE),  # the lanes that wait for a card
        ("trays", "u2", TRAY_ERRORS),  # the equally likely values of a misjudged `tray`
        ("coin_key", "i8", 2),  # the seed's key for coins
        ("miscounts", "i8"),  # whether any count errs
        ("faultless", "i8"),  # which of the counts is the one for our bet, without its errors
        ("furthest", "i8"),  # no lane has taken a card beyond this position
        ("counted", "i8"),  # the running counts are known up to this position
        ("betting", "i8"),  # which of the counts sizes our bet
        ("purse", "i8"),  # what we have left to wager, in ticks. Below AMPLE, one lane plays.
    ]
)

# The cards and actions of a round, for a transcript.
STEP_LOG = np.dtype(
    [
        ("steps", STEP, (LANES, MAX_SEATS, _MOST_STEPS)),  # each seat's cards and actions, in order
        ("draws_at", "i8", (LANES, MAX_SEATS + 1)),  # of each seat's first draw, and the dealer's
        ("shows_suits", "i8"),  # whether a card is noted with its suit
    ]
)


ASKING_ALONE, RECORDING, REPLAYING = range(3)  # what is done with the tape of answers

# The seats of one block that are asked for their plays. asking.py works on it.
ASKED = np.dtype(
    [
        ("hand", "u4", _BY_LANE),  # the row of the hand in play...
        ("seat", "u4", _BY_LANE),  # ...and of its seat
        ("held", "i8", _BY_LANE),  # the hand's cards...
        ("led_by", "u4", _BY_LANE),  # ...and the cursor of the one that led to this choice
        ("splits", "u4", _BY_LANE),  # these two are as in a QUESTION
        ("earlier", "u4", _BY_LANE),
        ("answer", "i4", _BY_LANE),  # the play, the insurance or the count that was last given
        ("declared", "u1", _BY_SEAT),  # the first play, where that is asked for before the peek
        ("sees_hole", "u1", (2, LANES)),  # for US and for OTHERS, in this round
        ("left", "i4", (LANES, RANKS)),  # the cards that are left...
        ("left_of", "u8", _BY_LANE),  # ...of the shoe with this number...
        ("left_at", "u4", _BY_LANE),  # ...at this cursor, or 0 where they must be counted afresh
        ("taped", "i8", _BY_LANE),  # where the lane's next answer is on the tape
        ("asked", "u1", _QUEUE),  # the lanes that have a question...
        ("questions", "i8"),  # ...how many they are...
        ("answered", "i8"),  # ...and how many they were, once they have their answers
        ("acting", "i8"),  # how many lanes have a play to make, whether or not they are asked
        ("is_at_seat", "i8"),  # whether the block is playing the seat that is being asked
        # The rest is the same in every block.
        ("is_asked", "i8", 2),  # for US and for OTHERS
        ("is_live", "i8", 2),  # likewise
        ("has_live", "i8"),  # whether either is
        ("asks_count", "i8"),  # whether our count is a function
        ("has_hole_card", "i8"),  # whether the dealer takes one
        ("is_csm", "i8"),  # whether every round has a whole shoe
        ("counts", "i8"),  # how many a block keeps
        ("answerer", "i8"),  # the `id` of the Python function that fills in the answers
        ("mode", "i8"),  # ASKING_ALONE, RECORDING or REPLAYING
        ("tape_step", "i8"),  # how far apart a lane's answers are on the tape
    ]
)


class Asking(NamedTuple):
    lanes: Array  # an ASKED for each block, or none where every seat plays from a table
    questions: Array  # a QUESTION for each lane
    tape: Array  # the answers of a run's first shoes, which are played twice


class Seating(NamedTuple):
    shoes: Array  # one SHOES
    record: Array  # one ROUND_RECORD
    round_state: Array  # one ROUND_STATE
    players: Array  # a PLAYER for US and for OTHERS
    counts: Array  # a COUNTING for each, and then for any count that only sizes a bet
    entries: Array  # the players' state tables, end to end
    moves: Array  # the action and the wager of each entry
    bins: Array  # each count's table from a running count to a bin, end to end
    side_bet: Array  # one SIDE_BET
    step_log: Array  # one STEP_LOG for a transcript, and otherwise none
    asking: Asking


def seating_for(plan: Plan, program: Program, blocks: int = 1) -> Seating:
    """Return the seating of one block or, for a table that is asked, of several end to end."""
    programs = [program, *([plan.others_program] if plan.others_program else [])]
    players, entries = side_by_side(plan, programs)
    record, round_state = aligned_zeros(1, ROUND_RECORD), aligned_zeros(1, ROUND_STATE)
    record["others"], record["ours_stop"] = plan.our_seats.start, plan.our_seats.stop
    record["seats"], round_state["purse"] = plan.seats, AMPLE
    round_state["coin_key"] = coin_key(plan.seed)
    kept = [(each, "count") for each in programs]
    if program.bet_count:
        round_state["betting"], kept = len(kept), [*kept, (program, "bet_count")]
    side_bet = side_bet_for(program.side, program.has_hole_card)
    if program.side_count:
        side_bet["count"], kept = len(kept), [*kept, (program, "side_count")]
    ours = [US, *range(len(programs), len(kept))] if plan.miscounts else []
    round_state["faultless"] = betting = int(round_state["betting"][0])
    if ours and plan.remove_luck:  # the mean of a shoe's luck is known only by the faultless count
        round_state["faultless"], kept = len(kept), [*kept, kept[betting]]
    counts, bins = _countings(kept)
    for who in ours:
        _add_errors(plan, counts[who], round_state[0])
    for counting, each in zip(counts, programs, strict=False):
        offsets = each.table.layer_offsets(len(each.counts)) * RANKS
        counting["layer_offsets"][: len(offsets)] = offsets
    shoes = new_shoes(plan)
    shoes["reads_suits"] |= plan.pays_by_suits
    moves = np.concatenate([each.table.moves for each in programs])
    step_log = np.zeros(0, STEP_LOG)
    asking = _asking(plan, programs, counts, blocks)
    shoes, record, round_state, counts = (
        repeated(each, blocks) for each in (shoes, record, round_state, counts)
    )
    tables = entries, moves, bins
    return Seating(shoes, record, round_state, players, counts, *tables, side_bet, step_log, asking)


def repeated(records: Array, times: int) -> Array:
    """Return the records so many times over, without touching the memory of their empty fields."""
    if times == 1:
        return records
    copies = aligned_zeros(times * len(records), records.dtype)
    for name in records.dtype.names or ():
        if records[name].any():
            copies.reshape(times, -1)[name] = records[name]
    return copies


def _asking(plan: Plan, programs: list[Program], counts: Array, blocks: int) -> Asking:
    answerers = [each.asked and answerer_for(each.asked) for each in programs]
    lanes, key = aligned_zeros(blocks * any(answerers), ASKED), coin_key(plan.seed)
    questions = np.zeros(len(lanes) * LANES, QUESTION)

    def coins(asked: Any) -> Any:
        return coin(key, asked["shoe"], asked["position"].astype(np.int64))

    def answer(kind: int, who: int, asked: int) -> None:
        answerer = answerers[who]
        assert answerer
        answerer.answer(kind, questions[:asked], coins)

    for who, answerer in enumerate(answerers):
        if answerer:
            lanes["is_asked"][:, who], lanes["is_live"][:, who] = True, answerer.strategy.live
    lanes["has_live"], lanes["has_hole_card"] = plan.is_live, programs[US].has_hole_card
    lanes["is_csm"] = plan.rules.csm
    lanes["counts"], lanes["answerer"] = len(counts), id(answer)
    weakref.finalize(lanes, id, answer)  # which keeps it alive for as long as the kernels know it
    if programs[US].counts_by_function:
        lanes["asks_count"], questions["unseen"][0] = True, plan.pack.counts
        answer(COUNT, US, 1)
        counts["running"][US, :LANES] = questions["answer"][0]
    return Asking(lanes, questions, np.zeros(0, np.int8))


def _countings(kept: list[tuple[Program, str]]) -> tuple[Array, Array]:
    """Return the records of these programs' counts, and their bins end to end."""
    counts, bins = aligned_zeros(len(kept), COUNTING), np.zeros(1, np.uint8)
    for counting, (program, which) in zip(counts, kept, strict=True):
        if count := getattr(program, which):
            zeros, own = _bins(program, which)
            counting["zeros"] = np.pad(zeros, (0, 2 * MAX_DEPTH), "edge") + len(bins)
            bins = np.concatenate([bins, own])
            counting["kept"] = not count.is_given
            write_tags(counting, count)
    return counts, bins


def _add_errors(plan: Plan, counting: Record, round_state: Record) -> None:
    """Have one of our counts miss cards and misjudge the tray, as far as the plan says."""
    round_state["miscounts"], counting["miss_bound"] = True, coin_bound(plan.missed_cards)
    if plan.deck_error:
        errors = tray_errors(plan.deck_error * plan.rules.deck_size)
        round_state["trays"] = MAX_DEPTH - errors.clip(-MAX_DEPTH, MAX_DEPTH)
        counting["zeros"] = np.pad(counting["zeros"][:-MAX_DEPTH], (MAX_DEPTH, 0), "edge")
        counting["misjudges"] = True


@lru_cache(maxsize=32)
def _bins(program: Program, which: str) -> tuple[Array, Array]:
    count: CountBins = getattr(program, which)
    return count.as_table(MAX_POSITIONS, _LONGEST_ROUND)
