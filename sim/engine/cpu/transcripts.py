"""This module plays shoes on the scalar path, and writes down every round."""

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, lean_kernel, subroutine
from ...tally import NET, STAKED
from ..plan import Plan
from ..transcript import DRAWS, END, LINE, SPOT, STEP, Transcript
from .asking import play_any_round, shoes_at_once
from .card_supply import start_shoes
from .dealing import LANE_BITS, LANES, MAX_DEPTH, MAX_POSITIONS
from .filing import note_side_count, note_terms
from .luck import Luck, unmeasured_luck
from .round import card_at
from .seating import STEP_LOG, US, Seating, seating_for
from .side_bets import find_lines
from .tactics import TacticArrays, first_round, next_round, row_of, tactic_arrays_for

_LINES, _SPOTS, _STEPS, _DEALERS = range(4)
_BLOCKS_A_CALL = 2


def transcribe(plan: Plan, first: int, stop: int, shows_suits: bool) -> Transcript:
    """Return the transcript of the shoes from `first` to `stop`, for a plan with one program."""
    seating = seating_for(plan, plan.programs[0])._replace(step_log=aligned_zeros(1, STEP_LOG))
    seating.step_log["shows_suits"] = shows_suits
    seating.shoes["reads_suits"] |= shows_suits
    luck, tactics = unmeasured_luck(), tactic_arrays_for(plan, plan.programs[0])
    shoes, pieces = LANES * _BLOCKS_A_CALL, list[list[Array]]()
    # A hand has at least two cards, and a step for no more than twice as many.
    sizes = MAX_DEPTH // 3 + 1, MAX_DEPTH // 2, 2 * MAX_POSITIONS, MAX_POSITIONS
    kinds = LINE, SPOT, STEP, np.dtype(np.uint8)
    room = Transcript(
        *(np.zeros(shoes * size, kind) for size, kind in zip(sizes, kinds, strict=True))
    )
    lines = 0
    for start in range(first, stop, shoes):
        used = np.zeros(len(room), np.int64)
        _transcribe(seating, luck, tactics, room, used, start, min(start + shoes, stop))
        room.spots["line"][: used[_SPOTS]] += lines
        pieces.append([part[:length].copy() for part, length in zip(room, used, strict=True)])
        lines += int(used[_LINES])
    return Transcript(*map(np.concatenate, zip(*pieces, strict=True)))


@lean_kernel
def _transcribe(
    seating: Seating,
    luck: Luck,
    tactics: TacticArrays,
    written: Transcript,
    used: Array,
    first: int,
    stop: int,
) -> None:
    record, width = seating.record[0], shoes_at_once(seating)
    for start in range(first, stop, width):
        for lane in range(LANES):
            seating.shoes[0].number[lane] = start + lane
        start_shoes(seating, min(width, stop - start))
        first_round(seating, tactics)
        while record.count:
            play_any_round(seating, luck)
            if seating.side_bet[0].lines:
                _write_side_bets(seating, written.spots, used[_SPOTS])
            for lane in record.lanes[: record.count]:
                _write_spots(seating, seating.step_log[0], written, used, lane)
                _write_dealer(seating, seating.step_log[0], written.dealers, used, lane)
                _write_line(seating, written.lines[used[_LINES]], lane)
                written.lines[used[_LINES]].row = row_of(seating, tactics, lane)
                used[_LINES] += 1
            next_round(seating, tactics)


@subroutine
def _write_line(seating: Seating, line: Record, lane: int) -> None:
    record = seating.record[0]
    line.shoe, line.played = seating.shoes[0].number[lane], record.played[lane]
    line.dealt, line.bin = record.first_at[lane] >> LANE_BITS, record.bin[lane]
    line.tagged = seating.counts[US].running[record.first_at[lane]]
    line.dealer = record.dealer[lane]


@subroutine
def _write_spots(
    seating: Seating, step_log: Record, written: Transcript, used: Array, lane: int
) -> None:
    record = seating.record[0]
    for seat in range(record.others, record.ours_stop):
        spot, first = written.spots[used[_SPOTS]], used[_STEPS]
        spot.line, spot.net = used[_LINES], record.spot_net[seat, lane]
        steps = DRAWS + (
            step_log.draws_at[lane, seat + 1] - step_log.draws_at[lane, seat] >> LANE_BITS
        )
        for step in range(steps):
            written.steps[first + step] = step_log.steps[lane, seat, step]
        written.steps[first + steps].card = written.steps[first + steps].action = END
        used[_SPOTS] += 1
        used[_STEPS] += steps + 1


@lazy_subroutine
def _write_side_bets(seating: Seating, spots: Array, first: int) -> None:
    """Write the side bets of the spots that are about to be written, from the `first` on."""
    record, bet = seating.record[0], seating.side_bet[0]
    ours = record.ours_stop - record.others
    if bet.count:
        note_side_count(seating)
    for own in range(ours):
        find_lines(bet, record, seating.shoes[0], record.others + own, record.lanes, record.count)
        note_terms(bet, record)
        for place in range(record.count):
            spot, terms = spots[first + place * ours + own], bet.terms_at[record.lanes[place]]
            spot.side_stake, spot.side_net = bet.terms[terms + STAKED], bet.terms[terms + NET]


@subroutine
def _write_dealer(seating: Seating, step_log: Record, cards: Array, used: Array, lane: int) -> None:
    """Write the dealer's cards in a lane's round. Any hole card is the last of the deal."""
    record, length = seating.record[0], used[_DEALERS]
    cards[length] = card_at(seating, step_log, record.first_at[lane] + record.seats * LANES)
    if seating.players[US].has_hole_card:
        length += 1
        cards[length] = card_at(seating, step_log, step_log.draws_at[lane, 0] - LANES)
    for at in range(step_log.draws_at[lane, record.seats], np.int64(record.at[lane]), LANES):
        length += 1
        cards[length] = card_at(seating, step_log, at)
    cards[length + 1], used[_DEALERS] = END, length + 2
