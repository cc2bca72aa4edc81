"""This module guesses what a round will be worth after each card that could come next.

A card's luck is the guess for it, less the guesses' mean over the cards that are really left.
Whatever the guesses, that has a mean of exactly zero, provided that they don't depend on the card
itself or on any later one.

A guess starts as a value with infinite decks of some *mix* of cards: a fresh shoe's, or for a
counter the usual one at that count. The cards that are really left drift away from the mix. So a
guess also has an *effect* for each rank, which is how fast it changes with that rank's share. The
effects of the mix's shares are taken off here, and the kernels add those of the real shares.

They decide a seed's result, so they are worked out with nothing but exactly rounded arithmetic,
in a fixed order: no library's sums or products, which differ between processors.

The plays of a strategy that is asked as the cards come aren't known beforehand, so its guesses are
for the best play with infinite decks. The nearer it is to that, the more of its luck they remove.
A question table has one row for a hand against several upcards, so there the upcard takes the place
of the mix. No guess for a card that is dealt before the upcard, or for the upcard, depends on it.
"""

import math
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.kernels import lean_kernel, subroutine
from ..game.cards import CARDS
from ..game.hand import stand_in_upcard
from ..game.payouts import Ending
from ..game.round import Drawing, Game, Playing, Round, Seat, Split, Turn, showing
from ..strategy.layers import COIN_SIDES
from ..strategy.situation import PLAYS
from . import encoding
from .encoding import (
    DEALER_ROWS,
    ENDING_SHIFT,
    FINISHED,
    FIRST_PLAYER_ROW,
    IDLE,
    RANKS,
    REMEMBERED,
    ROW,
    dealer_row,
    ending_code,
)
from .program import Program
from .questions import AFTER_SPLIT, SPLIT_HAND, TURN, QuestionTable, question_table
from .settlement import Settlement

GUESS_BITS = 8
GUESS_UNIT = 1 << GUESS_BITS  # to a bet
# A round's luck has room for 128 bets, so a hand with a larger bonus is guessed to pay this.
_MOST_GUESSED = 12
EFFECT_BITS = 5  # after the point, in an effect
_LARGEST_GUESS, _LARGEST_EFFECT = 30_000.0, 127.0  # so a guess with its effects fits 16 bits
_NUDGE = 1 / 1024  # of a rank's share, to find its effects
SPARE = 16  # a guess may be read as a whole vector, whatever comes after it
# How a finished hand is guessed at while the dealer draws.
EARLIER_HAND, LAST_HAND, INSURED_HAND = range(3)
DEALER_KEYS = 3 * (encoding.ENDING + 1) * FIRST_PLAYER_ROW


def _progress(dealer: Drawing) -> int:
    """Return the dealer's total with aces as 1, which every card adds to."""
    return dealer.hand.total - 10 * dealer.hand.soft


DEALERS_IN_ORDER = np.array(
    [encoding.DEALER_ROWS[dealer] for dealer in sorted(encoding.DEALER_ROWS, key=_progress)[::-1]]
)


class Effects(NamedTuple):
    """An effect is how fast a value changes with a rank's share of the cards left, in bets."""

    on_guesses: Array  # [slot, rank // 2, card, rank % 2], as the kernels take two ranks at a time
    on_a_round: Array  # by rank: the effect on a whole round's value


class Guesses(NamedTuple):
    """The ten guesses for a card start at `values[mix * size + places[key]]`.

    While the dealer draws, each finished hand has a key: its kind, its ending and the dealer's row,
    as digits. After those come the player's keys: the row, and the row that is remembered.
    """

    places: Array  # by key: where its guesses start among those of one mix
    values: Array  # in GUESS_UNITs, and without the effects
    effects: Array  # `Effects.on_guesses`, which start at `places[key] * RANKS` for every mix
    size: int  # how many values each mix has
    round_values: Array  # by mix: what a round is worth before its first card, in bets
    glimpse_value: float = 0  # what a glimpse adds in the middle mix, if only some rounds have one


class _Graph(NamedTuple):
    """This is a state table as the guessing kernels read it."""

    entries: Array  # [row, card]: where the card leads
    order: Array  # of the player's rows, each after all that it leads to
    plain_rows: int  # the rows from here on have a copy in each layer
    has_hole_card: bool  # so the entry that completes the deal has the dealer's row to remember
    slots: Array  # [row, the dealer's row so far]: the number of its guesses, or 0
    tossed: Array  # [toss row, entry]: its chance, which takes the place of a card's


class _Sheet(NamedTuple):
    """The guessing kernel works on these. It fills `values` or, with no `size`, `effects`."""

    chances: Array  # [mix, rank]: that of being the next card
    worth: Array  # [kind of hand, ending, dealer's row, mix], flat: a finished hand's value
    means: Array  # [slot, mix], flat: the mean of the slot's guesses
    guesses: Array  # [mix, card]: those of the slot in hand, before they are rounded
    values: Array  # as in `Guesses`
    effects: Array  # likewise
    size: int  # likewise
    one_card: float  # a card's usual share of those left, which its rank loses when it is dealt


def effects_for(program: Program, mix: Array, count_bin: int) -> Effects:
    """Find the effects on a mix of cards, with the plays at this bin of the count.

    They are differences between guesses, for the mix and for ten that have one rank nudged up.
    """
    mixes = np.vstack([mix + _NUDGE * (np.eye(RANKS) - mix), mix])
    on_guesses = no_effects(_graph_of(program)[1])
    _, rounds, _ = _filled(program, mixes, np.full(len(mixes), count_bin), on_guesses, None)
    return Effects(on_guesses, (rounds[:RANKS] - rounds[RANKS]) / _NUDGE)


def no_effects(slots: int) -> Array:
    """Return zeros in the layout of `Effects.on_guesses`."""
    return np.zeros(slots * RANKS * RANKS + 2 * SPARE, np.int8)


def guesses_for(
    program: Program, mixes: Array, bins: Array, effects: Effects, one_card: float
) -> Guesses:
    """Guess for each mix of the cards' chances, with the plays at the count's bin beside it.

    `one_card` is a card's usual share of the cards left, or 0 with infinite decks.
    """
    sheet, rounds, glimpses = _filled(program, mixes, bins, effects.on_guesses, one_card)
    places = places_of(_graph_of(program)[0].slots, program.settlement.pays.shape[1]) * RANKS
    glimpse = glimpses[len(mixes) // 2]
    return Guesses(places, sheet.values, sheet.effects, sheet.size, rounds, glimpse)


def _filled(
    program: Program, mixes: Array, bins: Array, effects: Array, one_card: float | None
) -> tuple[_Sheet, Array, Array]:
    """Return a filled sheet, with what a round is worth in each mix and what a glimpse adds.

    If `one_card` is None the effects are written, and otherwise the values are.
    """
    table, settlement = program.table, program.settlement
    (graph, slots), codes = _graph_of(program), settlement.pays.shape[1]
    worth = np.zeros((3, codes, FIRST_PLAYER_ROW, len(mixes)))
    worth[:, :, :FINISHED] = worth_of_results(settlement)[..., None]
    size = 0 if one_card is None else slots * RANKS
    values, means = np.zeros(len(mixes) * size + SPARE, np.int16), np.zeros((slots, len(mixes)))
    working = worth.ravel(), means.ravel(), np.zeros((len(mixes), RANKS))
    sheet = _Sheet(np.ascontiguousarray(mixes), *working, values, effects, size, one_card or 0.0)
    offsets = table.layer_offsets(len(program.counts))[bins]
    _guess(graph, sheet, offsets, codes, np.zeros((3, RANKS), np.uint32))
    by_start = means[graph.slots[table.starts].max(axis=1)]
    glimpses = by_start[-1] - by_start[0]
    return sheet, by_start[0] + program.share_seen * glimpses, glimpses


def worth_of_results(settlement: Settlement) -> Array:
    """Return what a finished hand is guessed to pay, by its kind, its ending and the result."""
    pays = np.array([*settlement.pays, settlement.pays[1] + settlement.insurance_pays])
    return np.asarray(np.minimum(pays / settlement.ticks, _MOST_GUESSED))


@lru_cache(maxsize=1)  # a run asks twice
def _graph_of(program: Program) -> tuple[_Graph, int]:
    """Return the program's table with its slots numbered, and how many slots there are."""
    table = program.table
    entries = table.entries.reshape(-1, RANKS).astype(np.int64)
    slots = np.zeros((table.plain_rows + table.layered_rows, FIRST_PLAYER_ROW), np.int32)
    tossed = np.diff(table.bounds, prepend=0) / COIN_SIDES
    graph = _Graph(entries, table.order, table.plain_rows, program.has_hole_card, slots, tossed)
    dealer_slots = 3 * program.settlement.pays.shape[1] * FIRST_PLAYER_ROW
    return graph, _number_slots(graph, _faced(program, entries), table.layered_rows, dealer_slots)


def _faced(program: Program, entries: Array) -> Array:
    """For each row, return a bit for each dealer's row that is known before one is remembered."""
    faced = np.zeros(len(entries), np.int64)
    firsts = entries[program.table.starts].ravel() & ROW
    faced[[*program.table.starts, *firsts]] = 1 << IDLE
    for upcard, rows in enumerate((entries[firsts] & ROW).T):
        faced[rows] |= 1 << (IDLE if program.has_hole_card else encoding.FIRST_SHOWING_ROW + upcard)
    return faced


def places_of(slots: Array, codes: int) -> Array:
    """Return the slot of each key.

    A row that nothing is remembered for has the same guesses whatever a lane remembers.
    """
    drawing = np.zeros((3, encoding.ENDING + 1, FIRST_PLAYER_ROW), np.int32)
    drawing[:, :codes] = np.arange(3 * codes * FIRST_PLAYER_ROW).reshape(3, codes, -1)
    remembered = slots[:, : REMEMBERED + 1]
    playing = np.where(remembered > 0, remembered, slots.max(axis=1, keepdims=True))
    return np.concatenate([drawing.ravel(), playing.ravel()]).astype(np.uint32)


@subroutine
def _hole_card_row(graph: _Graph, entry: int) -> int:
    """Return the dealer's row that an entry's card makes if it is the hole card, or else 0."""
    return int(graph.has_hole_card * (entry >> encoding.REMEMBERED_SHIFT & REMEMBERED))


@lean_kernel
def _number_slots(graph: _Graph, faced: Array, layered_rows: int, count: int) -> int:
    """Number each row of the dealer's that each of the player's can meet, from `count` on."""
    for place in range(len(graph.order) - 1, -1, -1):
        row = graph.order[place]
        known = faced[row] & ~(1 << IDLE)
        step = layered_rows if row >= graph.plain_rows else len(graph.entries)
        for copy in range(row, len(graph.entries), step):
            for card in range(RANKS):
                entry = graph.entries[copy, card]
                hole = _hole_card_row(graph, entry)
                faced[entry & ROW] |= 1 << hole if hole else known
        for dealer in range(FIRST_PLAYER_ROW):
            if faced[row] >> dealer & 1 or (dealer == IDLE and not faced[row]):
                graph.slots[row, dealer] = count
                count += 1
    return count


@subroutine
def _rounded(value: float, bits: int, most: float) -> int:
    return int(np.rint(min(max(value * (1 << bits), -most), most)))


@lean_kernel
def _guess(graph: _Graph, sheet: _Sheet, layer_offsets: Array, codes: int, terms: Array) -> None:
    """Fill in the sheet, from the dealer's last card back to the first card of the deal.

    A guess is for this hand and the later ones: finished hands wait until the dealer draws.

    Each card's guess is a sum of three terms: the hand that ends, the insurance, and the rest of
    the round. `terms` is scratch for their places, which are found once for all mixes that play
    alike. A term that doesn't apply is read from place 0, which holds zeros. The places are
    unsigned, so that numba needn't allow for negative ones.
    """
    worth, means, mixes = sheet.worth, sheet.means, len(sheet.chances)
    for hand in range(0, 3 * codes * FIRST_PLAYER_ROW, FIRST_PLAYER_ROW):
        for dealer in DEALERS_IN_ORDER:
            slot = hand + dealer
            for mix in range(mixes):
                for card in range(RANKS):
                    following = hand + graph.entries[dealer, card]
                    sheet.guesses[mix, card] = worth[following * mixes + mix]
                worth[slot * mixes + mix] = _finish(sheet, slot, mix, sheet.chances[mix], True)
    for row in graph.order:
        toss = row - graph.plain_rows + len(graph.tossed)
        is_card = not 0 <= toss < len(graph.tossed)
        for faced in range(FIRST_PLAYER_ROW):
            slot, copy = graph.slots[row, faced], -1
            if not slot:  # this row never meets that one of the dealer's
                continue
            for mix in range(mixes):
                own = row + layer_offsets[mix] if row >= graph.plain_rows else row
                if own != copy:
                    copy = own
                    _find_terms(graph, copy, faced, codes, mixes, terms)
                lane = np.uint64(mix)
                for card in range(RANKS):
                    guess = worth[terms[0, card] + lane] + worth[terms[1, card] + lane]
                    sheet.guesses[lane, card] = guess + means[terms[2, card] + lane]
                odds = sheet.chances[mix] if is_card else graph.tossed[toss]
                means[np.uint64(slot * mixes + mix)] = _finish(sheet, slot, mix, odds, is_card)


@subroutine
def _finish(sheet: _Sheet, slot: int, mix: int, odds: Array, is_card: bool) -> float:
    """Write what is kept of a slot's guesses in one mix, and return their mean at these odds."""
    mean, first, lane = 0.0, np.uint64(slot * RANKS * RANKS), np.uint64(mix)
    lost = sheet.one_card * is_card / (1 << EFFECT_BITS)
    for card in range(RANKS):
        sheet.guesses[lane, card] -= lost * sheet.effects[first + _effect_place(card, card)]
        mean += odds[card] * sheet.guesses[lane, card]
    if sheet.size:
        weight = is_card / (1 << EFFECT_BITS)  # a coin's guesses are used without effects
        for card in range(RANKS):
            of_mix = 0.0
            for rank in range(RANKS):
                of_mix += odds[rank] * sheet.effects[first + _effect_place(rank, card)]
            place, guess = mix * sheet.size + slot * RANKS + card, sheet.guesses[lane, card]
            guess -= weight * of_mix
            sheet.values[np.uint64(place)] = _rounded(guess, GUESS_BITS, _LARGEST_GUESS)
    elif mix == RANKS:  # this is the plain mix, which follows the nudged ones
        for rank in range(RANKS):
            for card in range(RANKS):
                effect = (sheet.guesses[rank, card] - sheet.guesses[RANKS, card]) * (1 / _NUDGE)
                whole = _rounded(effect, EFFECT_BITS, _LARGEST_EFFECT)
                sheet.effects[first + _effect_place(rank, card)] = whole
    return mean


@subroutine
def _effect_place(rank: int, card: int) -> np.uint64:
    """Return where, among a slot's effects, that of this rank on the guess for this card is."""
    return np.uint64((rank >> 1) * 2 * RANKS + 2 * card + (rank & 1))


@subroutine
def _find_terms(graph: _Graph, row: int, faced: int, codes: int, mixes: int, terms: Array) -> None:
    """Write the places of each card's three terms, for the first mix."""
    for card in range(RANKS):
        entry = graph.entries[row, card]
        dealer, following = _hole_card_row(graph, entry) or faced, entry & ROW
        kind = LAST_HAND if following < FIRST_PLAYER_ROW else EARLIER_HAND
        hand = kind * codes + (entry >> ENDING_SHIFT)
        insured = entry >> encoding.INSURED_SHIFT & 1
        # With no hole card, the dealer's row is first known from the upcard.
        slot = graph.slots[following, dealer]
        slot = slot or graph.slots[following, encoding.FIRST_SHOWING_ROW + card]
        terms[0, card] = (hand * FIRST_PLAYER_ROW + dealer) * mixes
        terms[1, card] = (INSURED_HAND * codes * FIRST_PLAYER_ROW + dealer) * mixes * insured
        terms[2, card] = slot * mixes


def asked_guesses(game: Game, settlement: Settlement) -> Guesses:
    """Return the guesses for the question table of `game`, by upcard."""
    questions, hands = question_table(game), _Hands(game, settlement)
    entries = questions.table.entries.reshape(-1, RANKS)
    slots = np.zeros((len(entries), FIRST_PLAYER_ROW), np.int32)
    dealer = hands.worth[:, :, entries[:FIRST_PLAYER_ROW]].reshape(-1, RANKS)
    blocks, count = [np.broadcast_to(dealer, (RANKS, *dealer.shape))], len(dealer)

    def add(row: int, guesses: Array) -> None:
        """Give a row its guesses, which are by upcard, by what is remembered, and by card."""
        nonlocal count
        blocks.append(np.broadcast_to(guesses, (RANKS, *guesses.shape[-2:])))
        slots[row, : guesses.shape[-2]] = np.arange(count, count := count + guesses.shape[-2])

    def deal(row: int, cards: tuple[int, ...]) -> float:
        """Add the rows of the deal from this one on, and return its worth after these `cards`."""
        if len(cards) == 3 and not game.has_hole_card:
            return float(hands.opening(*cards)[0])
        following = zip((entries[row] & ROW).tolist(), CARDS, strict=True)
        if len(cards) == 3:
            guesses = hands.opening(*cards)[hands.dealers(cards[1])]
        else:
            guesses = np.array([deal(after, (*cards, card)) for after, card in following])
        add(row, guesses[None])
        return float(hands.mean(guesses))

    deal(questions.table.start, ())
    for row, made in _waiting_rows(questions, game.has_hole_card).items():
        guesses = np.zeros((RANKS, REMEMBERED + 1 if game.has_hole_card else 1, RANKS))
        for rank, upcard in enumerate(CARDS):
            if stand_in_upcard(upcard) == made[0].upcard:
                guesses[rank] = np.transpose([hands.best(turn, upcard, LAST_HAND) for turn in made])
        add(row, guesses)
    whole = np.rint(np.concatenate(blocks, axis=1).ravel() * GUESS_UNIT).astype(np.int16)
    places = places_of(slots, hands.worth.shape[1]) * RANKS
    values = np.pad(whole, (0, SPARE))
    return Guesses(places, values, no_effects(count), count * RANKS, np.zeros(RANKS))


def _waiting_rows(questions: QuestionTable, has_hole_card: bool) -> dict[int, list[Turn]]:
    """Return the row of each hand that waits for a card, with what each card makes of it."""
    entries, start = questions.table.entries.reshape(-1, RANKS), questions.table.start

    def after(rows: Iterable[int], columns: slice = slice(None)) -> set[int]:
        following = (entries[[*rows], columns] & ROW).ravel()
        return set(following[following >= FIRST_PLAYER_ROW].tolist())

    seats, hands = after(after([start + 1])), after(after(after([start])))
    while more := after(seats, slice(AFTER_SPLIT + 1)) - seats:
        seats |= more
    waiting = after(seats, slice(SPLIT_HAND, SPLIT_HAND + 1))
    waiting |= after(after(hands) if has_hole_card else hands, slice(len(PLAYS)))
    while more := after(after(waiting), slice(len(PLAYS))) - waiting:
        waiting |= more
    made = {row: entries[entries[row] & ROW, TURN].tolist() for row in sorted(waiting)}
    return {row: [questions.turns[place] for place in places] for row, places in made.items()}


class _Hands:
    """This values hands. A value has an entry for each dealer's row that can be remembered.

    With no hole card there is just one entry, for the dealer who shows the upcard alone.
    """

    def __init__(self, game: Game, settlement: Settlement) -> None:
        self._game, self._steps = game, Round(game)
        self._chances = [held / game.pack.size for held in game.pack.counts]
        self.best, self.dealers = cache(self._best_value), cache(self._dealers)
        self._drawing = cache(self._drawing_value)
        entries = question_table(game).table.entries.reshape(-1, RANKS)
        self.worth = np.zeros((3, settlement.pays.shape[1], FIRST_PLAYER_ROW))
        self.worth[:, :, :FINISHED] = worth_of_results(settlement)
        for row in DEALERS_IN_ORDER:
            self.worth[:, :, row] = self.mean(self.worth[:, :, each] for each in entries[row])

    def mean(self, by_card: Iterable[Array]) -> Array:
        return np.asarray(sum(map(np.multiply, self._chances, by_card)))

    def opening(self, first: int, upcard: int, second: int) -> Array:
        turn = self._steps.first_turn(first, second, stand_in_upcard(upcard))
        return self.best(turn, upcard, LAST_HAND)

    def _dealers(self, upcard: int) -> list[int]:
        """Return the dealer's row that each hole card makes."""
        return [dealer_row(self._steps.remember(upcard, hole, False)) for hole in CARDS]

    def _best_value(self, turn: Turn, upcard: int, kind: int) -> Array:
        outcomes = [
            self._steps.act(turn, action).outcome for action in sorted(self._steps.legal(turn))
        ]
        # A split hand is guessed not to be split again, or this would never end.
        kept = (each for each in outcomes if not (turn.split_card and isinstance(each, Split)))
        values = [self._value(outcome, upcard, kind) for outcome in kept]
        if not self._game.has_hole_card:
            return max(values, key=lambda value: float(value[0]))
        return max(values, key=lambda value: math.fsum(value[self.dealers(upcard)] * self._chances))

    def _value(self, outcome: Turn | Split | Ending, upcard: int, kind: int) -> Array:
        if isinstance(outcome, Turn):
            return self._drawing(outcome, upcard, kind)
        if isinstance(outcome, Split):
            made = self._steps.follow(Seat(stand_in_upcard(upcard)), outcome)
            assert isinstance(made, Playing)
            earlier, last = (self._drawing(made.turn, upcard, it) for it in (EARLIER_HAND, kind))
            return np.asarray(earlier + last)
        by_row = self.worth[kind, ending_code(self._game, outcome)]
        if self._game.has_hole_card:
            return np.asarray(by_row[: REMEMBERED + 1])
        return np.asarray(by_row[[DEALER_ROWS[showing(upcard)]]])

    def _drawing_value(self, turn: Turn, upcard: int, kind: int) -> Array:
        return self.mean(self.best(self._steps.deal(turn, card), upcard, kind) for card in CARDS)
