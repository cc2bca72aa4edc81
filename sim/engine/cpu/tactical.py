"""Following an automaton's moves in a lockstep walk.

With one spot, no tactic changes a card. So a round's move is looked up once the round is over, and
if it was to leave, the round is dropped and the shoe ends.
"""

from functools import lru_cache

import numpy as np

from ...compiling import rare_subroutine, subroutine
from ..records import Array, Record
from ..table.encoding import IDLE
from ..table.program import Program
from .conduct import Conduct, look_up_moves, move_on, spots_in
from .dealing import LANE_BITS, LANE_NUMBERS, LANES
from .filing import Books, file_queued
from .lockstep import FILING, SHORT_SUMMARIES, write_filing
from .players import spot_nets
from .seating import US, Seating
from .supply import bins_before, enqueue
from .vectors import WIDTH, Vector, as_bits, first_lane, gather_listed, load, store, where
from .walk import clamp, summarised


@lru_cache(maxsize=16)
def places_by_summary(program: Program) -> Array:
    """Return the place of each short summary's net result, among the scale's."""
    (filing,) = np.zeros(1, FILING)
    write_filing(filing, program.settlement)
    return np.asarray(filing["places"] >> LANE_BITS, np.uint32)


@subroutine
def leave_early(walk: Record, seating: Seating, books: Books, conduct: Conduct) -> int:
    """Stop the lanes whose round will be dropped. Queue the others, and return how many."""
    bearing, staying = conduct.bearing[0], 0
    _look_up_at(seating, walk.next_bin, conduct)
    for lane in range(0, LANES, WIDTH):
        state = load(walk.state, lane, WIDTH)
        _leave(walk, bearing, lane, (state != IDLE) & (state != seating.players[US].start))
    for lane in range(0, LANES, WIDTH):
        staying = enqueue(books.desk[0].queue, staying, lane, load(walk.state, lane, WIDTH) != IDLE)
    return staying


@subroutine
def _look_up_at(seating: Seating, bins: Array, conduct: Conduct) -> None:
    """Look up each lane's move. The walk's `bins` serve unless a second count sizes the bet."""
    bearing = conduct.bearing[0]
    for lane in range(0, LANES, WIDTH):
        store(bearing.bin, lane, clamp(load(bins, lane, WIDTH), bearing.bins))
    for lane in range(0, LANES if seating.workings[0].betting != US else 0, WIDTH):
        at = load(bearing.began, lane, WIDTH) << LANE_BITS | load(LANE_NUMBERS, lane, WIDTH)
        store(bearing.bin, lane, bins_before(seating, at))
    look_up_moves(conduct)


@subroutine
def _leave(walk: Record, bearing: Record, lane: int, among: Vector) -> Vector:
    """Stop those lanes `among` a vector whose move is to leave, and return the rest of them."""
    spots = spots_in(load(bearing.move, lane, WIDTH))
    left = among & (spots == 0)
    store(bearing.left, lane, where(left, 1, load(bearing.left, lane, WIDTH)))
    store(walk.state, lane, where(left, IDLE, load(walk.state, lane, WIDTH)))
    return among & (spots != 0)


@subroutine
def follow_moves(
    walk: Record, seating: Seating, books: Books, conduct: Conduct, places: Array
) -> None:
    """File the rounds that have just ended by their moves, and move each automaton on."""
    desk, bearing, queued = books.desk[0], conduct.bearing[0], 0
    _find_places(walk, seating.players[US], books, bearing, places)
    _look_up_at(seating, walk.bin, conduct)
    for lane in range(0, LANES, WIDTH):
        played = _leave(walk, bearing, lane, load(walk.summary, lane, WIDTH) != 0)
        place = load(desk.place, lane, WIDTH)
        move_on(bearing, lane, played, place < bearing.push, place > bearing.push)
        queued = enqueue(desk.queue, queued, lane, played)
    file_queued(books, conduct, seating.record[0], queued)
    for lane in range(0, LANES, WIDTH):
        ended = (load(walk.summary, lane, WIDTH) != 0) & (load(bearing.left, lane, WIDTH) == 0)
        began = load(bearing.began, lane, WIDTH)
        store(bearing.began, lane, where(ended, load(walk.ended_at, lane, WIDTH), began))


@subroutine
def _find_places(
    walk: Record, player: Record, books: Books, bearing: Record, places: Array
) -> None:
    for lane in range(0, LANES, WIDTH):
        store(bearing.index, lane, load(walk.summary, lane, WIDTH) & SHORT_SUMMARIES - 1)
    for lane in range(0, LANES, WIDTH):
        store(books.desk[0].place, lane, gather_listed(places, bearing.index, lane, WIDTH))
        if as_bits(load(walk.summary, lane, WIDTH) > SHORT_SUMMARIES - 1):
            _place_long_summaries(walk, player, books.places, books.desk[0], lane)


@rare_subroutine
def _place_long_summaries(
    walk: Record, player: Record, places: Array, desk: Record, first: int
) -> None:
    for lane in range(first, first + WIDTH):
        if walk.summary[lane] >= SHORT_SUMMARIES:
            endings, insured, dealer = summarised(load(walk.summary, lane, 1))
            net = first_lane(spot_nets(player, endings, insured, dealer))
            desk.place[lane] = places[net - desk.lowest_net]
