"""These subroutines follow the moves of a counter's tactics on the scalar path.

Lanes that want different numbers of spots take turns, so a round is always dealt to one table.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import lazy_subroutine, subroutine
from ...tables.program import Program
from ...tables.tactics import plain_automaton
from ...tally import segments_at
from ..plan import Plan
from .card_supply import bins_before, enqueue, keep_playing
from .counting_errors import misjudge_trays
from .dealing import LANE_BITS, LANES, MAX_POSITIONS
from .programs import deals_again
from .seating import US, Seating
from .vectors import WIDTH, Vector, convert, gather_listed, load, store, where

# A move is one word. These are where its fields start.
_SHIFTS = _, _SPOTS_SHIFT, _MATTERS_SHIFT, _STATE_SHIFT = 0, 10, 13, 14
TALLY_ROW, _SPOTS = (1 << _SPOTS_SHIFT) - 1, 7

TACTIC_STATE = np.dtype(
    [
        ("state", "u4", LANES),  # of each lane's automaton
        ("began", "u4", LANES),  # the position at which the lane's round starts...
        ("bin", "u4", LANES),  # ...the count there...
        ("move", "u4", LANES),  # ...and its move
        ("index", "u4", LANES),  # of that move
        ("spots", "u4", LANES),  # that it waits to play, or 0 once its shoe is over
        ("left", "u4", LANES),  # whether that was by leaving
        ("played", "u4", LANES),  # how many rounds its shoe has had
        ("zones", "u4", MAX_POSITIONS),  # by position: where its moves are among a state's...
        ("segments", "u4", MAX_POSITIONS),  # ...and the first line of its segment
        ("state_size", "i8"),  # in moves
        ("push", "i8"),  # the place of a net result of 0
        ("most_spots", "i8"),  # that any move asks for
        ("seated_after", "i8"),  # how many other players sit after us
        ("census", "i8"),  # its first line, or 0
        ("leaves", "i8"),  # whether it ever does...
        ("leavings", "i8"),  # ...and the line for that
        ("bins", "i8"),  # how many counts are told apart
        ("cells", "i8"),  # in a line by depth
    ]
)


class TacticArrays(NamedTuple):
    state: Array  # one TACTIC_STATE, or none where the plan has no moves
    moves: Array  # [state, zone of the shoe, bin], flattened: a move


def tactic_arrays_for(plan: Plan, program: Program) -> TacticArrays:
    if not plan.has_moves:
        return TacticArrays(np.zeros(0, TACTIC_STATE), np.zeros(0, np.uint32))
    automaton = program.tactics or plain_automaton(program.counts, plan.spots)
    moves = (automaton.moves << _SHIFTS).sum(axis=-1).astype(np.uint32)
    scale, tactic_state = plan.scale(program), aligned_zeros(1, TACTIC_STATE)
    positions, burnt = np.arange(MAX_POSITIONS), plan.burnt
    quarters = (positions + burnt) // (plan.rules.deck_size // 4)
    tactic_state["zones"] = np.minimum(quarters, moves.shape[1] - 1) * len(scale.counts)
    tactic_state["segments"] = segments_at(scale.cuts, burnt, positions) * scale.lines
    tactic_state["state_size"], tactic_state["push"] = moves[0].size, scale.nets.index(0)
    tactic_state["census"] = scale.height if scale.covered else 0
    tactic_state["leavings"] = scale.lines - 1
    tactic_state["bins"], tactic_state["cells"] = len(scale.counts), scale.cells
    tactic_state["seated_after"], tactic_state["leaves"] = plan.seated_after, scale.leaves
    tactic_state["most_spots"] = automaton.most_spots
    return TacticArrays(tactic_state, moves.ravel())


@subroutine
def follows_moves(tactics: TacticArrays) -> bool:
    return len(tactics.state) > 0


@subroutine
def look_up_moves(tactics: TacticArrays) -> None:
    """Look up every lane's move, by its state, where its round `began` and its bin."""
    tactic_state = tactics.state[0]
    state_size, has_zones = tactic_state.state_size, tactic_state.state_size > tactic_state.bins
    for lane in range(0, LANES, WIDTH):
        state = load(tactic_state.state, lane, WIDTH)
        index = state * state_size + load(tactic_state.bin, lane, WIDTH)
        if has_zones:
            index = index + gather_listed(tactic_state.zones, tactic_state.began, lane, WIDTH)
        store(tactic_state.index, lane, index)
    for lane in range(0, LANES, WIDTH):
        store(
            tactic_state.move, lane, gather_listed(tactics.moves, tactic_state.index, lane, WIDTH)
        )


@subroutine
def spots_in(move: Vector) -> Vector:
    return move >> _SPOTS_SHIFT & _SPOTS


@subroutine
def with_spots(move: int, spots: int) -> int:
    return move & ~(_SPOTS << _SPOTS_SHIFT) | spots << _SPOTS_SHIFT


@subroutine
def move_on(tactic_state: Record, lane: int, played: Vector, lost: Vector, won: Vector) -> None:
    """Take the lanes that have `played` their moves to their next states."""
    move = load(tactic_state.move, lane, WIDTH)
    step = move >> _MATTERS_SHIFT & 1
    state = (move >> _STATE_SHIFT) + where(lost, 0, where(won, step + step, step))
    store(tactic_state.state, lane, where(played, state, load(tactic_state.state, lane, WIDTH)))


@subroutine
def row_of(seating: Seating, tactics: TacticArrays, lane: int) -> int:
    """Return the tally's row for the round that the lane has just played."""
    if not follows_moves(tactics):
        return int(seating.record[0].bin[lane])
    return int(tactics.state[0].move[lane] & TALLY_ROW)


@subroutine
def first_round(seating: Seating, tactics: TacticArrays) -> None:
    """Choose the first round's moves, once the shoes have been started."""
    if follows_moves(tactics):
        tactic_state = tactics.state[0]
        for lane in range(LANES):
            tactic_state.state[lane] = tactic_state.spots[lane] = tactic_state.left[lane] = 0
            tactic_state.played[lane] = 0
        _choose_moves(seating, tactics)


@subroutine
def next_round(seating: Seating, tactics: TacticArrays) -> None:
    """Go on to the next round as `keep_playing` does, following any tactics."""
    if not follows_moves(tactics):
        keep_playing(seating)
        return
    record, tactic_state = seating.record[0], tactics.state[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        playing, net = load(record.playing, lane, WIDTH), load(record.net, lane, WIDTH)
        move_on(tactic_state, lane, playing != 0, net < 0, net > 0)
        store(tactic_state.played, lane, load(tactic_state.played, lane, WIDTH) + playing)
    _choose_moves(seating, tactics)


@subroutine
def resume_round(seating: Seating, tactics: TacticArrays, move: int) -> None:
    """Seat a lane for this move, once it has been resumed alone."""
    record, tactic_state = seating.record[0], tactics.state[0]
    lane, spots = record.lanes[0], spots_in(move)
    tactic_state.move[lane], tactic_state.spots[lane], tactic_state.left[lane] = move, spots, 0
    tactic_state.played[lane] = record.played[lane]
    _seat(record, tactic_state, spots)


@lazy_subroutine
def _choose_moves(seating: Seating, tactics: TacticArrays) -> None:
    """Choose moves for the lanes that were playing, and seat all that want the commonest spots."""
    record, tactic_state = seating.record[0], tactics.state[0]
    cut, limit = seating.shoes[0].cut, seating.players[US].round_limit
    if seating.counts[US].misjudges:
        misjudge_trays(seating.counts, record, seating.round_state[0])
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at = load(record.at, lane, WIDTH)
        store(tactic_state.bin, lane, bins_before(seating, lane, at))
        store(tactic_state.began, lane, at >> LANE_BITS)
    look_up_moves(tactics)
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        playing = load(record.playing, lane, WIDTH) != 0
        spots = load(tactic_state.spots, lane, WIDTH)
        began = load(tactic_state.began, lane, WIDTH)
        played = load(tactic_state.played, lane, WIDTH)
        goes_on = playing & deals_again(began, cut, played, limit)
        wanted = spots_in(load(tactic_state.move, lane, WIDTH))
        store(tactic_state.spots, lane, where(goes_on, wanted, where(playing, 0, spots)))
        store(
            tactic_state.left,
            lane,
            where(goes_on & (wanted == 0), 1, load(tactic_state.left, lane, WIDTH)),
        )
    commonest, most = 1, 0
    for spots in range(1, tactic_state.most_spots + 1):
        waiting = 0
        for lane in range(0, LANES, WIDTH):
            waiting = enqueue(
                record.lanes, waiting, lane, load(tactic_state.spots, lane, WIDTH) == spots
            )
        if waiting > most:
            commonest, most = spots, waiting
    _seat(record, tactic_state, commonest)


@subroutine
def _seat(record: Record, tactic_state: Record, spots: int) -> None:
    record.ours_stop, record.count = record.others + spots, 0
    record.seats = record.ours_stop + tactic_state.seated_after
    for first in range(record.first_lane, record.stop_lane, WIDTH):
        playing = load(tactic_state.spots, first, WIDTH) == spots
        store(record.playing, first, convert(playing, np.uint32))
        store(record.played, first, load(tactic_state.played, first, WIDTH))
        record.count = enqueue(record.lanes, record.count, first, playing)
