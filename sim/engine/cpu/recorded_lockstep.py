"""The recorded lockstep back end walks one seat in lockstep, for plans that need more than nets.

Without moves the walk leaves round records, so whatever reads the scalar path's records can have
them at twice its speed. With moves, for tactics or every cut, it files each round by its move.

With one spot, no tactic changes a card. So a round's move is looked up once the round is over, and
if it was to leave, the round is dropped and the shoe ends.
"""

from functools import lru_cache

import numpy as np

from ...arrays import Array, Record, aligned_zeros
from ...compiling.kernels import (
    hot_subroutine,
    lazy_subroutine,
    lean_kernel,
    rare_subroutine,
    subroutine,
)
from ...tables.encoding import ENDING, FIRST_PLAYER_ROW, IDLE, INSURED_SHIFT, ROW
from ...tables.program import Program
from ...tally import Tally
from ..ledger import Ledger
from ..plan import Plan
from .card_supply import bins_before, catch_up, enqueue, tags_of
from .dealing import LANE_BITS, LANE_NUMBERS, LANES, deal_to, new_shoes
from .filing import TallyArrays, by_groups, file_leavings, file_queued, file_record, start_block
from .lane_compaction import (
    STOP_EVERY,
    Compaction,
    compaction_for,
    fullest_stop,
    resume_lanes,
    set_aside,
)
from .lockstep import FILING, SHORT_SUMMARIES, can_file, write_filing
from .luck import (
    Luck,
    choose_mixes,
    guessed_as_noted,
    guessed_for_earlier_hands,
    last_hand_keys,
    move_guesses,
    note_places,
    player_keys,
    take_cards,
)
from .programs import spot_nets
from .round import settle
from .scalar import MOST_SHOES_A_CALL, ScalarSpan
from .seating import US, Seating
from .suited_pays import is_unfinished, stopping_at_suits
from .tactics import TacticArrays, follows_moves, look_up_moves, move_on, spots_in
from .vectors import (
    WIDTH,
    Vector,
    as_bits,
    convert,
    fill,
    first_lane,
    gather_listed,
    load,
    store,
    where,
)
from .walk import (
    WALK,
    can_walk,
    clamp,
    close_rounds,
    deal_stride,
    follow,
    index_entries,
    restart_after,
    start_lane,
    summarised,
)


@lru_cache(maxsize=16)
def places_by_summary(program: Program) -> Array:
    """Return the place of each short summary's net result, among the scale's."""
    (filing,) = np.zeros(1, FILING)
    write_filing(filing, program.settlement)
    return np.asarray(filing["places"] >> LANE_BITS, np.uint32)


@subroutine
def leave_early(walk: Record, seating: Seating, tallies: TallyArrays, tactics: TacticArrays) -> int:
    """Stop the lanes whose round will be dropped. Queue the others, and return how many."""
    tactic_state, staying = tactics.state[0], 0
    _look_up_at(seating, walk.next_bin, tactics)
    for lane in range(0, LANES, WIDTH):
        state = load(walk.state, lane, WIDTH)
        _leave(walk, tactic_state, lane, (state != IDLE) & (state != seating.players[US].start))
    for lane in range(0, LANES, WIDTH):
        staying = enqueue(
            tallies.pending[0].queue, staying, lane, load(walk.state, lane, WIDTH) != IDLE
        )
    return staying


@subroutine
def _look_up_at(seating: Seating, bins: Array, tactics: TacticArrays) -> None:
    """Look up each lane's move. The walk's `bins` serve unless a second count sizes the bet."""
    tactic_state = tactics.state[0]
    for lane in range(0, LANES, WIDTH):
        store(tactic_state.bin, lane, clamp(load(bins, lane, WIDTH), tactic_state.bins))
    if seating.round_state[0].betting != US:
        for lane in range(0, LANES, WIDTH):
            began = load(tactic_state.began, lane, WIDTH)
            at = began << LANE_BITS | load(LANE_NUMBERS, lane, WIDTH)
            store(tactic_state.bin, lane, bins_before(seating, lane, at))
    look_up_moves(tactics)


@subroutine
def _leave(walk: Record, tactic_state: Record, lane: int, among: Vector) -> Vector:
    """Stop those lanes `among` a vector whose move is to leave, and return the rest of them."""
    spots = spots_in(load(tactic_state.move, lane, WIDTH))
    left = among & (spots == 0)
    store(tactic_state.left, lane, where(left, 1, load(tactic_state.left, lane, WIDTH)))
    store(walk.state, lane, where(left, IDLE, load(walk.state, lane, WIDTH)))
    return among & (spots != 0)


@hot_subroutine
def follow_moves(
    walk: Record, seating: Seating, tallies: TallyArrays, tactics: TacticArrays, places: Array
) -> None:
    """File the rounds that have just ended by their moves, and move each automaton on."""
    pending, tactic_state, queued = tallies.pending[0], tactics.state[0], 0
    _find_places(walk, seating.players[US], tallies, tactic_state, places)
    _look_up_at(seating, walk.bin, tactics)
    for lane in range(0, LANES, WIDTH):
        played = _leave(walk, tactic_state, lane, load(walk.summary, lane, WIDTH) != 0)
        place = load(pending.place, lane, WIDTH)
        move_on(tactic_state, lane, played, place < tactic_state.push, place > tactic_state.push)
        queued = enqueue(pending.queue, queued, lane, played)
    file_queued(tallies, tactics, seating.record[0], queued)
    for lane in range(0, LANES, WIDTH):
        ended = (load(walk.summary, lane, WIDTH) != 0) & (load(tactic_state.left, lane, WIDTH) == 0)
        began = load(tactic_state.began, lane, WIDTH)
        store(tactic_state.began, lane, where(ended, load(walk.ended_at, lane, WIDTH), began))


@subroutine
def _find_places(
    walk: Record, player: Record, tallies: TallyArrays, tactic_state: Record, places: Array
) -> None:
    for lane in range(0, LANES, WIDTH):
        store(tactic_state.index, lane, load(walk.summary, lane, WIDTH) & SHORT_SUMMARIES - 1)
    for lane in range(0, LANES, WIDTH):
        store(
            tallies.pending[0].place, lane, gather_listed(places, tactic_state.index, lane, WIDTH)
        )
        if as_bits(load(walk.summary, lane, WIDTH) > SHORT_SUMMARIES - 1):
            _place_long_summaries(walk, player, tallies.places, tallies.pending[0], lane)


@rare_subroutine
def _place_long_summaries(
    walk: Record, player: Record, places: Array, pending: Record, first: int
) -> None:
    for lane in range(first, first + WIDTH):
        if walk.summary[lane] >= SHORT_SUMMARIES:
            endings, insured, dealer = summarised(load(walk.summary, lane, 1))
            net = first_lane(spot_nets(player, endings, insured, dealer))
            pending.place[lane] = places[net - pending.lowest_net]


_SPAN_HANDS, _SPAN_HANDS_WITH_MOVES, _LONGER_SPAN = 12_000_000, 16_000_000, 2
_FEW_LANES = LANES * 3 // 4  # a block with so few still playing is worth setting aside
_LAST_CARDS = 30  # unless it is this near the cut


class RecordedLockstep:
    def supports(self, plan: Plan) -> bool:
        if not plan.has_moves:
            return can_walk(plan)
        plain = all(plan.most_spots(each) == 1 and not each.side for each in plan.programs)
        return plain and can_file(plan) and not plan.pays_by_suits

    def span(self, plan: Plan) -> int:
        hands = _SPAN_HANDS_WITH_MOVES if plan.has_moves else _SPAN_HANDS
        # Shoes that are left are short, and tallies by depth are slow to add up.
        leaves = any(plan.scale(program).leaves for program in plan.programs)
        return plan.shoes_for(hands * (_LONGER_SPAN if leaves or plan.every_cut else 1))

    def warm_up(self, plan: Plan) -> None:
        span = _RecordedSpan(Ledger(plan))
        span.play(0, LANES)
        if plan.needs_finishing:
            span.scalar.play(0, LANES)

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        ledger = Ledger(plan)
        return ledger.filled(_RecordedSpan(ledger).play, first, stop, MOST_SHOES_A_CALL)


class _RecordedSpan:
    def __init__(self, ledger: Ledger) -> None:
        self.scalar, self._plan = ScalarSpan(ledger), ledger.plan
        self._compaction = compaction_for(ledger.plan, aligned_zeros(1, WALK))

    def play(self, first: int, stop: int) -> None:
        numbers, plan = by_groups(first, stop), self._plan
        unfinished = np.empty((len(numbers), 3), np.int64)
        for who, program in enumerate(plan.programs):
            seating, luck, tallies, tactics = self.scalar.arrays(who)
            places = np.zeros(0, np.uint32)
            if plan.has_moves:
                places = places_by_summary(program.without_tactics)
            arrays = self._compaction, _for_walking(seating, plan), luck, tallies, tactics, places
            noted = play_recorded(*arrays, numbers, unfinished)
            unfinished[:noted, 0] = who
            self.scalar.finish(unfinished[:noted])


def _for_walking(seating: Seating, plan: Plan) -> Seating:
    """Adapt a seating to the walk, which settles no hand by suits and needs none itself."""
    if not plan.pays_by_suits:
        return seating
    entries = stopping_at_suits(seating.entries, plan.programs[0].settlement)
    return seating._replace(shoes=new_shoes(plan), entries=entries)


@lean_kernel
def play_recorded(
    compaction: Compaction,
    seating: Seating,
    luck: Luck,
    tallies: TallyArrays,
    tactics: TacticArrays,
    places: Array,
    numbers: Array,
    unfinished: Array,
) -> int:
    """Play the shoes with these `numbers`, and note those left `unfinished` as lockstep does."""
    walk, by_suits, started, noted = compaction.walk[0], seating.players[US].first_by_suits, 0, 0
    while True:
        stop = fullest_stop(compaction, started >= len(numbers))
        if stop:
            resume_lanes(compaction, stop, seating, luck, tallies, tactics.state[0])
        elif started < len(numbers):
            start_block(seating, luck, tallies, numbers[started:])
            start_walk(walk, seating)
            started += LANES
        else:
            return noted
        if follows_moves(tactics):
            position = stop * STOP_EVERY
            ran_out = _walk_by_moves(compaction, seating, luck, tallies, tactics, places, position)
        else:
            ran_out = walk_recording(walk, seating, luck, tallies, tactics)
        if ran_out or by_suits:
            for lane in range(LANES):
                # A lane that has left its shoe may still hold the endings of a dropped round.
                if is_unfinished(walk, lane) if by_suits else walk.state[lane] != IDLE:
                    unfinished[noted, 1] = seating.shoes[0].number[lane]
                    unfinished[noted, 2], noted = walk.rounds[lane], noted + 1


@lazy_subroutine
def walk_recording(
    walk: Record, seating: Seating, luck: Luck, tallies: TallyArrays, tactics: TacticArrays
) -> bool:
    """Play and file a block of shoes that have no moves. Return whether any of them ran out."""
    position, busy = 0, True
    while busy and position < seating.shoes[0].depth:
        position, busy = record_stride(walk, seating, luck, position)
        file_record(seating, tallies, tactics)
    return busy


@lazy_subroutine
def _walk_by_moves(
    compaction: Compaction,
    seating: Seating,
    luck: Luck,
    tallies: TallyArrays,
    tactics: TacticArrays,
    places: Array,
    position: int,
) -> bool:
    """Play a block on from a position until it is over or set aside. Say whether any ran out."""
    walk, shoes, tactic_state, busy = compaction.walk[0], seating.shoes[0], tactics.state[0], True
    zeros = fill(load(tactic_state.left, 0, LANES), 0)
    store(tactic_state.left, 0, zeros)
    if position == 0:
        store(tactic_state.state, 0, zeros)
        store(tactic_state.began, 0, zeros)
    compacts_until = min(shoes.cut, shoes.depth) - _LAST_CARDS if tactic_state.leaves else 0
    while busy and position < shoes.depth:
        if position < compacts_until and shoes.dealt <= position:  # it may go no further
            deal_to(shoes, position + STOP_EVERY)
        position, busy = walk_stride(walk, seating, luck, position)
        follow_moves(walk, seating, tallies, tactics, places)
        if position < compacts_until and position % STOP_EVERY == 0:
            staying = leave_early(walk, seating, tallies, tactics)
            if staying <= _FEW_LANES:
                lanes = tallies.pending[0].queue[:staying]
                set_aside(compaction, position // STOP_EVERY, lanes, shoes, luck, tactic_state)
                busy = False
    file_leavings(tallies, tactic_state)
    return busy


@subroutine
def start_walk(walk: Record, seating: Seating) -> None:
    for lane in range(LANES):
        start_lane(
            walk, lane, seating.players[US].start if seating.record[0].playing[lane] else IDLE
        )


@subroutine
def record_stride(walk: Record, seating: Seating, luck: Luck, first: int) -> tuple[int, bool]:
    """Walk a few cards as `walk_on` does.

    The lanes then playing in the record are those that ended a round.
    """
    last, busy = walk_stride(walk, seating, luck, first)
    _write_record(walk, seating.record[0], seating.players[US])
    if seating.round_state[0].betting != US:
        for lane in range(0, LANES, WIDTH):
            first_at = load(seating.record[0].first_at, lane, WIDTH)
            store(seating.record[0].bin, lane, bins_before(seating, lane, first_at))
    return last, busy


@subroutine
def walk_stride(walk: Record, seating: Seating, luck: Luck, first: int) -> tuple[int, bool]:
    """Walk a few cards as `walk_on` does, and note where each round ended, and its luck."""
    shoes, us, measures = seating.shoes[0], seating.players[US], luck.state[0].measures
    last, round_state = deal_stride(shoes, us, first), seating.round_state[0]
    if round_state.counted < shoes.dealt and (shoes.reads_suits or len(seating.counts) > 1):
        catch_up(seating)
    for position in range(first, last):
        if measures:
            note_luck(walk, shoes, luck, position, seating.record[0].stop_lane)
        index_entries(walk, shoes, us, position)
        restart = restart_after(shoes, us, position)
        for lane in range(0, LANES, WIDTH):
            ended = follow(walk, seating.entries, lane, restart)
            earlier = load(walk.ended_at, lane, WIDTH)
            store(walk.ended_at, lane, where(ended, position + 1, earlier))
            if measures:
                _close_luck(luck.state[0], seating.record[0], lane, ended)
    return last, close_rounds(walk, us.round_limit)


@lazy_subroutine
def note_luck(walk: Record, shoes: Record, luck: Luck, position: int, lanes: int) -> None:
    """Measure the luck of the first so many lanes' cards at this position, before they are used."""
    luck_state = luck.state[0]
    cards_left, weight = shoes.size - position * shoes.depletes, luck_state.weights[position]
    cards = convert(load(shoes.cards, position * LANES, LANES), np.int16)
    store(luck_state.cards, 0, cards)
    store(luck_state.cards_left, 0, fill(cards, cards_left))
    store(luck_state.card_weights, 0, fill(convert(cards, np.int32), weight))
    # In one pass, each vector would be a chain too long for the processor to overlap the next.
    for lane in range(0, lanes, WIDTH):
        rows, opening = load(walk.state, lane, WIDTH) & ROW, load(walk.opening, lane, WIDTH)
        drawing = last_hand_keys(rows, opening, load(walk.endings, lane, WIDTH))
        store(walk.index, lane, where(rows < FIRST_PLAYER_ROW, drawing, player_keys(rows, opening)))
    lines = luck_state.guide_lines
    slope, shift, below = lines[0, position], lines[1, position], lines[2, position]
    for lane in range(0, lanes, WIDTH):
        choose_mixes(luck_state, lane, slope, shift, below)
    store(
        luck_state.guide,
        0,
        load(luck_state.guide, 0, LANES) + tags_of(shoes, position, luck_state.guide_tags),
    )
    for lane in range(0, lanes, WIDTH):
        rows = load(walk.state, lane, WIDTH) & ROW
        endings = where(rows < FIRST_PLAYER_ROW, load(walk.endings, lane, WIDTH), 0)
        if as_bits(endings > ENDING):
            total = guessed_for_earlier_hands(luck, lane, rows, endings)
            store(luck_state.luck, lane, load(luck_state.luck, lane, WIDTH) + total * weight)
    for lane in range(0, lanes, WIDTH):
        note_places(luck_state, lane, gather_listed(luck.places, walk.index, lane, WIDTH))
    move_guesses(luck_state, luck.effects, 0, lanes)
    for lane in range(0, lanes, WIDTH):
        total = guessed_as_noted(luck, lane, cards_left)
        take_cards(luck_state, lane)
        store(luck_state.luck, lane, load(luck_state.luck, lane, WIDTH) + total * weight)


@subroutine
def _close_luck(luck_state: Record, record: Record, lane: int, ended: Vector) -> None:
    so_far = load(luck_state.luck, lane, WIDTH)
    store(record.luck, lane, where(ended, so_far, load(record.luck, lane, WIDTH)))
    store(luck_state.luck, lane, where(ended, 0, so_far))


@subroutine
def _write_record(walk: Record, record: Record, us: Record) -> None:
    count = 0
    for lane in range(0, LANES, WIDTH):
        summary, at = load(walk.summary, lane, WIDTH), load(record.at, lane, WIDTH)
        ended, (endings, insured, dealer) = summary != 0, summarised(summary)
        after = load(walk.ended_at, lane, WIDTH) << LANE_BITS | at & (LANES - 1)
        store(record.playing, lane, convert(ended, np.uint32))
        store(record.played, lane, load(walk.rounds, lane, WIDTH) - 1)
        store(record.bin, lane, clamp(load(walk.bin, lane, WIDTH), us.bins))
        store(record.first_at, lane, at)
        store(record.at, lane, where(ended, after, at))
        store(record.opening, lane, insured << INSURED_SHIFT)
        store(record.endings, lane, endings)
        store(record.dealer, lane, dealer)
        count = enqueue(record.lanes, count, lane, ended)
    record.count = count
    settle(record, us, 0)
