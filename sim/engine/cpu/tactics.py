"""Following an automaton's moves on the scalar path.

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

BEARING = np.dtype(
    [
        ("state", "u4", LANES),
        ("began", "u4", LANES),  # the position at which the lane's round starts...
        ("bin", "u4", LANES),  # ...the count there...
        ("move", "u4", LANES),  # ...and its move
        ("index", "u4", LANES),  # of that move
        ("spots", "u4", LANES),  # that it waits to play, or 0 once its shoe is over
        ("left", "u4", LANES),  # whether that was by leaving
        ("played", "u4", LANES),
        ("zones", "u4", MAX_POSITIONS),  # by position: where its moves are among a state's...
        ("segments", "u4", MAX_POSITIONS),  # ...and the first line of its segment
        ("state_size", "i8"),  # in moves
        ("push", "i8"),  # the place of a net result of 0
        ("most_spots", "i8"),
        ("seated_after", "i8"),
        ("census", "i8"),  # its first line, or 0
        ("leaves", "i8"),  # whether it ever does...
        ("leavings", "i8"),  # ...and the line for that
        ("bins", "i8"),
        ("cells", "i8"),  # in a line by depth
    ]
)


class Conduct(NamedTuple):
    bearing: Array  # one BEARING, or none where the plan has no moves
    moves: Array  # flat


def conduct_for(plan: Plan, program: Program) -> Conduct:
    if not plan.has_moves:
        return Conduct(np.zeros(0, BEARING), np.zeros(0, np.uint32))
    automaton = program.tactics or plain_automaton(program.counts, plan.spots)
    moves = (automaton.moves << _SHIFTS).sum(axis=-1).astype(np.uint32)
    scale, bearing = plan.scale(program), aligned_zeros(1, BEARING)
    positions, burnt = np.arange(MAX_POSITIONS), plan.burnt
    quarters = (positions + burnt) // (plan.rules.deck_size // 4)
    bearing["zones"] = np.minimum(quarters, moves.shape[1] - 1) * len(scale.counts)
    bearing["segments"] = segments_at(scale.cuts, burnt, positions) * scale.lines
    bearing["state_size"], bearing["push"] = moves[0].size, scale.nets.index(0)
    bearing["census"], bearing["leavings"] = scale.height if scale.covered else 0, scale.lines - 1
    bearing["bins"], bearing["cells"] = len(scale.counts), scale.cells
    bearing["seated_after"], bearing["leaves"] = plan.seated_after, scale.leaves
    bearing["most_spots"] = automaton.most_spots
    return Conduct(bearing, moves.ravel())


@subroutine
def follows_moves(conduct: Conduct) -> bool:
    return len(conduct.bearing) > 0


@subroutine
def look_up_moves(conduct: Conduct) -> None:
    """Look up every lane's move, by its state, where its round `began` and its bin."""
    bearing = conduct.bearing[0]
    state_size, has_zones = bearing.state_size, bearing.state_size > bearing.bins
    for lane in range(0, LANES, WIDTH):
        index = load(bearing.state, lane, WIDTH) * state_size + load(bearing.bin, lane, WIDTH)
        if has_zones:
            index = index + gather_listed(bearing.zones, bearing.began, lane, WIDTH)
        store(bearing.index, lane, index)
    for lane in range(0, LANES, WIDTH):
        store(bearing.move, lane, gather_listed(conduct.moves, bearing.index, lane, WIDTH))


@subroutine
def spots_in(move: Vector) -> Vector:
    return move >> _SPOTS_SHIFT & _SPOTS


@subroutine
def with_spots(move: int, spots: int) -> int:
    return move & ~(_SPOTS << _SPOTS_SHIFT) | spots << _SPOTS_SHIFT


@subroutine
def move_on(bearing: Record, lane: int, played: Vector, lost: Vector, won: Vector) -> None:
    """Take the lanes that have `played` their moves to their next states."""
    move = load(bearing.move, lane, WIDTH)
    step = move >> _MATTERS_SHIFT & 1
    state = (move >> _STATE_SHIFT) + where(lost, 0, where(won, step + step, step))
    store(bearing.state, lane, where(played, state, load(bearing.state, lane, WIDTH)))


@subroutine
def row_of(seating: Seating, conduct: Conduct, lane: int) -> int:
    """Return the tally's row for the round that the lane has just played."""
    if not follows_moves(conduct):
        return int(seating.record[0].bin[lane])
    return int(conduct.bearing[0].move[lane] & TALLY_ROW)


@subroutine
def first_round(seating: Seating, conduct: Conduct) -> None:
    """Choose the first round's moves, once the shoes have been started."""
    if follows_moves(conduct):
        bearing = conduct.bearing[0]
        for lane in range(LANES):
            bearing.state[lane] = bearing.spots[lane] = bearing.left[lane] = 0
            bearing.played[lane] = 0
        _choose_moves(seating, conduct)


@subroutine
def next_round(seating: Seating, conduct: Conduct) -> None:
    """Go on to the next round as `keep_playing` does, following any tactics."""
    if not follows_moves(conduct):
        keep_playing(seating)
        return
    record, bearing = seating.record[0], conduct.bearing[0]
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        playing, net = load(record.playing, lane, WIDTH), load(record.net, lane, WIDTH)
        move_on(bearing, lane, playing != 0, net < 0, net > 0)
        store(bearing.played, lane, load(bearing.played, lane, WIDTH) + playing)
    _choose_moves(seating, conduct)


@subroutine
def resume_round(seating: Seating, conduct: Conduct, move: int) -> None:
    """Seat a lane for this move, once it has been resumed alone."""
    record, bearing = seating.record[0], conduct.bearing[0]
    lane, spots = record.lanes[0], spots_in(move)
    bearing.move[lane], bearing.spots[lane], bearing.left[lane] = move, spots, 0
    bearing.played[lane] = record.played[lane]
    _seat(record, bearing, spots)


@lazy_subroutine
def _choose_moves(seating: Seating, conduct: Conduct) -> None:
    """Choose moves for the lanes that were playing, and seat all that want the commonest spots."""
    record, bearing = seating.record[0], conduct.bearing[0]
    cut, limit = seating.shoes[0].cut, seating.players[US].round_limit
    if seating.counts[US].misjudges:
        misjudge_trays(seating.counts, record, seating.workings[0])
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        at = load(record.at, lane, WIDTH)
        store(bearing.bin, lane, bins_before(seating, lane, at))
        store(bearing.began, lane, at >> LANE_BITS)
    look_up_moves(conduct)
    for lane in range(record.first_lane, record.stop_lane, WIDTH):
        playing, spots = load(record.playing, lane, WIDTH) != 0, load(bearing.spots, lane, WIDTH)
        began, played = load(bearing.began, lane, WIDTH), load(bearing.played, lane, WIDTH)
        goes_on = playing & deals_again(began, cut, played, limit)
        wanted = spots_in(load(bearing.move, lane, WIDTH))
        store(bearing.spots, lane, where(goes_on, wanted, where(playing, 0, spots)))
        store(
            bearing.left, lane, where(goes_on & (wanted == 0), 1, load(bearing.left, lane, WIDTH))
        )
    commonest, most = 1, 0
    for spots in range(1, bearing.most_spots + 1):
        waiting = 0
        for lane in range(0, LANES, WIDTH):
            waiting = enqueue(
                record.lanes, waiting, lane, load(bearing.spots, lane, WIDTH) == spots
            )
        if waiting > most:
            commonest, most = spots, waiting
    _seat(record, bearing, commonest)


@subroutine
def _seat(record: Record, bearing: Record, spots: int) -> None:
    record.ours_stop, record.count = record.others + spots, 0
    record.seats = record.ours_stop + bearing.seated_after
    for first in range(record.first_lane, record.stop_lane, WIDTH):
        playing = load(bearing.spots, first, WIDTH) == spots
        store(record.playing, first, convert(playing, np.uint32))
        store(record.played, first, load(bearing.played, first, WIDTH))
        record.count = enqueue(record.lanes, record.count, first, playing)
