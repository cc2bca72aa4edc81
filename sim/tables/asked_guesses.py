"""This module makes the guesses of luck_guesses.py for a strategy that is asked as the cards come.

Its plays aren't known beforehand, so the guesses are for the best play with infinite decks. The
nearer a strategy is to that, the more of its luck they remove. They never bias its result.

A question table has one row for a hand against several upcards, so here the upcard takes the place
of the mix. No guess for a card that is dealt before the upcard, or for the upcard, depends on it.
"""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from ..arrays import Array
from ..game.cards import CARDS
from ..game.hand import stand_in_upcard
from ..game.payouts import Ending
from ..game.round import Game, Playing, Round, Seat, Split, Turn, showing
from ..strategy.situation import PLAYS
from .encoding import DEALER_ROWS, FINISHED, FIRST_PLAYER_ROW, RANKS, REMEMBERED, ROW
from .luck_guesses import (
    DEALERS_IN_ORDER,
    EARLIER_HAND,
    GUESS_UNIT,
    LAST_HAND,
    SPARE,
    Guesses,
    no_effects,
    places_of,
    worth_of_results,
)
from .questions import AFTER_SPLIT, SPLIT_HAND, TURN, QuestionTable, question_table
from .settlement import Settlement
from .tabulation import dealer_row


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
        by_row = self.worth[kind, 1 + self._game.endings.index(outcome)]
        if self._game.has_hole_card:
            return np.asarray(by_row[: REMEMBERED + 1])
        return np.asarray(by_row[[DEALER_ROWS[showing(upcard)]]])

    def _drawing_value(self, turn: Turn, upcard: int, kind: int) -> Array:
        return self.mean(self.best(self._steps.deal(turn, card), upcard, kind) for card in CARDS)
