"""A question table has every legal action of a game, and the kernels ask their questions from it.

A state table holds only the plays that a strategy chose. This one leaves each play open, for a
strategy that is asked as the cards come. It has the dealer's rows of any state table, and rows of
ten entries of three more kinds:

    a hand that waits for a card: by rank, the hand that the card makes
    a hand: by action, a hand that waits or a column of the seat's row; and then the slots below
    a seat: by column, the seat that plays the next split hand, or what is needed of the dealer
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import RulesError
from ..game.cards import CARDS
from ..game.hand import Action, stand_in_upcard
from ..game.payouts import DealerResult, Ending
from ..game.round import Game, Playing, Resume, Round, Seat, Split, Turn, outliner_for
from ..strategy.situation import PLAYS
from . import encoding
from .encoding import ENTRY_BITS, IDLE, RANKS, REMEMBERED_SHIFT, dealer_row, ending_bits
from .tabulation import StateTable

# The slots of a hand's row. The first two are sets of actions, with a bit for each of PLAYS.
LEGAL, AFFORDABLE, CUT_SHORT, IF_INSURED, TURN = range(len(PLAYS), RANKS)
# The slots of a seat's row. The columns before these are for the kinds of ending.
AFTER_SPLIT, SPLIT_HAND, SPLITS = range(RANKS - 3, RANKS)
WAITING_SHIFT = 4  # SPLITS has the card that was split or 0, and above it how many hands wait
SPLIT_CARD = (1 << WAITING_SHIFT) - 1

PLAY, INSURE, COUNT = range(3)  # the kinds of question
HELD_BITS = 5  # a hand's cards are one number, with this many bits for how many of each rank

QUESTION = np.dtype(
    [
        ("turn", "i4"),  # its place in `QuestionTable.turns`
        ("upcard", "i4"),  # its value, from 2 to 11
        ("legal", "i4"),  # a set of actions, with a bit for each of PLAYS
        ("peeked", "i2"),  # 1 if the dealer is known to have no natural
        ("hole", "i2"),  # the card, if the seat has seen it, and otherwise 0
        ("held", "i8"),  # the hand's cards, in HELD_BITS for each rank, the twos lowest
        ("tagged", "i4"),  # the scaled tags of the cards that the seat has seen...
        ("seen", "i4"),  # ...and how many cards those are
        ("splits", "i4"),  # as in a seat's row
        ("earlier", "i4"),  # the endings of the seat's earlier hands, the latest lowest
        ("shoe", "i8"),  # its number, which with the position gives a mixed decision its coin
        ("position", "i4"),  # of the card that led to the question
        ("answer", "i4"),  # a place in PLAYS, 1 to insure, or a count less the middle one
        ("unseen", "i4", RANKS),  # by rank: how many cards the seat hasn't seen
    ]
)


class QuestionTable(NamedTuple):
    """The row after the table's `start` leads, by upcard and first card, to a round's first seat.

    Each of the `turns` has an upcard that stands in for all those that the rules treat alike.
    """

    table: StateTable
    turns: tuple[Turn, ...]


def as_bits(actions: Sequence[Action] | frozenset[Action]) -> int:
    """Return a set of actions as a number, with a bit for each of PLAYS."""
    return sum(1 << PLAYS.index(action) for action in actions)


@lru_cache(maxsize=16)
def question_table(game: Game) -> QuestionTable:
    """Return the table from which any strategy is asked about this game."""
    return _Builder(game).table()


def place_of(game: Game, turn: Turn) -> int:
    """Return the place among the table's `turns` of one whose hand has kept its cards."""
    outline = outliner_for(game.rules, turn.doubled > 0).outline(turn.hand)
    return question_table(game).turns.index(_standing_in(turn._replace(hand=outline)))


class _Builder:
    def __init__(self, game: Game) -> None:
        self._game, self._steps = game, Round(game)
        self._rows: list[Sequence[int]] = [*encoding.first_rows(self._steps)]
        self._turns: list[Turn] = []
        self._columns = {self._steps.needs(ending): ending for ending in game.endings}
        encoding.require_room("kinds of ending", len(self._columns), AFTER_SPLIT)
        self._hand, self._waiting = cache(self._hand_row), cache(self._waiting_row)
        self._seat, self._opening = cache(self._seat_row), cache(self._opening_entry)

    def table(self) -> QuestionTable:
        by_first_card = [self._row([self._deal(first, up) for up in CARDS]) for first in CARDS]
        seats = [self._row([self._seat(Seat(up), first) for first in CARDS]) for up in CARDS]
        start, _ = self._row(by_first_card), self._row(seats)
        if len(self._rows) > encoding.ROW:
            raise RulesError("These rules make too many hands to ask a strategy about. Drop one.")
        written, none = np.array(self._rows, np.int64).ravel(), np.zeros((0, RANKS), np.int64)
        entries, moves = written.astype(np.uint32), (written >> ENTRY_BITS).astype(np.uint8)
        table = StateTable(entries, moves, none.ravel(), none, start, len(self._rows), 0, 0, 1)
        return QuestionTable(table, tuple(self._turns))

    def _row(self, entries: Sequence[int]) -> int:
        self._rows.append(entries)
        return len(self._rows) - 1

    def _deal(self, first: int, upcard: int) -> int:
        """Return the row for the player's second card."""
        turns = [self._steps.first_turn(first, second, upcard) for second in CARDS]
        return self._row(list(map(self._opening, turns)))

    def _opening_entry(self, turn: Turn) -> int:
        """Return the entry that completes the deal or, with a hole card, a row of such entries."""
        holes: Sequence[int | None] = CARDS if self._game.has_hole_card else [None]
        hand = self._hand(_standing_in(turn))
        entries = [hand | self._remembered(turn.upcard, hole, False) for hole in holes]
        return self._row(entries) if self._game.has_hole_card else entries[0]

    def _remembered(self, upcard: int, hole: int | None, insured: bool) -> int:
        return dealer_row(self._steps.remember(upcard, hole, insured)) << REMEMBERED_SHIFT

    def _hand_row(self, turn: Turn) -> int:
        legal = self._steps.legal(turn)
        moves = [self._move(turn, action) if action in legal else IDLE for action in PLAYS]
        affordable = [action for action in legal if not self._steps.act(turn, action).wager]
        ending = self._steps.cut_short(turn, Action.STAND)
        if_insured = 1 << encoding.INSURED_SHIFT
        if not self._game.has_hole_card and turn.upcard == CARDS[-1]:
            uninsured, insured = (self._remembered(turn.upcard, None, it) for it in (False, True))
            if_insured |= uninsured ^ insured
        self._turns.append(turn)
        cut_short = DealerResult.NATURAL | ending_bits(self._game, ending)
        slots = as_bits(legal), as_bits(affordable), cut_short, if_insured, len(self._turns) - 1
        return self._row([*moves, *slots])

    def _move(self, turn: Turn, action: Action) -> int:
        outcome, wager = self._steps.act(turn, action)
        move = encoding.move_bits(action, wager)
        if isinstance(outcome, Turn):
            return move | self._waiting(outcome)
        if isinstance(outcome, Split):
            return move | AFTER_SPLIT
        column = list(self._columns).index(self._steps.needs(outcome))
        return move | column | ending_bits(self._game, outcome)

    def _waiting_row(self, turn: Turn) -> int:
        return self._row([self._hand(self._steps.deal(turn, card)) for card in CARDS])

    def _seat_row(self, seat: Seat, card: int, hand: Turn | None = None) -> int:
        """Return the row of a seat that plays this split `hand`, and may split this `card`."""
        row = [IDLE] * RANKS
        for column, ending in enumerate(self._columns.values()):
            row[column] = self._after(seat, ending, card)
        if seat.hands < self._game.rules.max_hands:
            row[AFTER_SPLIT] = self._after(seat, Split(card), card)
        row[SPLITS] = (seat.split_card or 0) | seat.waiting << WAITING_SHIFT
        if hand:
            row[SPLIT_HAND] = self._waiting(_standing_in(hand))
        return self._row(row)

    def _after(self, seat: Seat, outcome: Split | Ending, card: int) -> int:
        state = self._steps.follow(seat, outcome)
        if isinstance(state, Playing):
            return self._seat(state.seat, card, state.turn)
        return encoding.RESUME if state is Resume.REMEMBERED else dealer_row(state)


def _standing_in(turn: Turn) -> Turn:
    return turn._replace(upcard=stand_in_upcard(turn.upcard))
