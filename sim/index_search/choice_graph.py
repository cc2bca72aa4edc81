"""A choice graph has every legal action of a game, where a state table keeps only the chosen one.

The hole card is dealt after the player's cards, which changes no chance, as nobody has seen it. A
natural that a peek would have found is then one more result of the dealer's, and costs every play
the same.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..exact.kernels import ACTIONS
from ..game.cards import CARDS
from ..game.hand import Action, offers_insurance
from ..game.payouts import (
    MAX_INSURANCE,
    SURRENDER,
    DealerResult,
    Ending,
    insurance_pays,
    mean_pays,
    surrenders_early,
)
from ..game.round import Dealer, Game, Need, Playing, Round, Seat, Split, Turn, showing
from ..strategy.situation import Situation, situation_at

RANKS, NOWHERE = len(CARDS), -1
# A node's kind is the number of its choice, or one of these. A node's links are:
WAITING = -1  # by the hand's next card
ENDED = -2  # to the dealer's turn against it, as an earlier hand and as the last
DRAWING = -3  # by the dealer's next card
SETTLED = -4  # to itself
# Insurance is the first choice. To STAND there is to take it, and to HIT is to decline.
INSURANCE = 0


class ChoiceGraph(NamedTuple):
    """In this graph every node comes after those that it links to.

    Cards are given by rank, which is their place in CARDS.
    """

    kinds: Array  # by node: the number of its choice, or one of the kinds above
    links: Array  # by node, and then as above. A choice's are by action, and NOWHERE if illegal.
    pays: Array  # by node, of those that are settled
    openings: Array  # by upcard and the player's two cards: the round's first node
    insured: Array  # by upcard: the dealer's turn against the insurance, or NOWHERE
    peeked_for: Array  # by choice: the hole card's rank that a peek has ruled out, or NOWHERE
    first_seats: Array  # by upcard and first card: the seat, which says what split hands wait
    next_seats: Array  # by seat, after a hand has ended and after a split. NOWHERE ends the play.
    seat_hands: Array  # by seat: the split hand that it plays, waiting for its second card


def choice_graph(
    game: Game, alike_by: Callable[[Situation], Hashable]
) -> tuple[ChoiceGraph, list[Situation]]:
    """Build a game's graph, in which situations that are `alike_by` are one choice.

    The list that comes with it has a situation for each choice after insurance.
    """
    builder = _Builder(game, alike_by)
    return builder.graph(), builder.situations


class _Builder:
    def __init__(self, game: Game, alike_by: Callable[[Situation], Hashable]) -> None:
        self._game, self._steps, self._alike_by = game, Round(game), alike_by
        self._nodes: dict[tuple[int, tuple[int, ...], float], int] = {}
        self._choices: dict[Hashable, int] = {}
        self._seats: dict[Seat, int] = {}
        self._seat_rows: list[tuple[int, int, int]] = []
        self.situations: list[Situation] = []
        self._choosing, self._waiting = cache(self._choosing_node), cache(self._waiting_node)
        self._ended, self._dealer = cache(self._ended_node), cache(self._dealer_node)
        self._pays = cache(self._pays_of)

    def graph(self) -> ChoiceGraph:
        first_turn = self._steps.first_turn
        openings = [
            [[self._choosing(first_turn(first, second, up)) for second in CARDS] for first in CARDS]
            for up in CARDS
        ]
        insurance = tuple(float(insurance_pays(MAX_INSURANCE, result)) for result in DealerResult)
        insured = [
            self._dealer(insurance, showing(up)) if offers_insurance(up) else NOWHERE
            for up in CARDS
        ]
        seats = [[self._seat(Seat(up, card), NOWHERE) for card in CARDS] for up in CARDS]
        kinds, rows, pays = zip(*self._nodes, strict=True)
        links = [[*row, *[node] * (RANKS - len(row))] for node, row in enumerate(rows)]
        seat_rows = np.array(self._seat_rows, np.int64)
        return ChoiceGraph(
            kinds=np.array(kinds, np.int32),
            links=np.array(links, np.int32),
            pays=np.array(pays),
            openings=np.array(openings, np.int64),
            insured=np.array(insured, np.int64),
            peeked_for=np.array([NOWHERE, *map(self._peeked_for, self.situations)], np.int64),
            first_seats=np.array(seats, np.int64),
            next_seats=seat_rows[:, :2].copy(),
            seat_hands=seat_rows[:, 2].copy(),
        )

    def _node(self, kind: int, links: list[int], pay: float = 0) -> int:
        return self._nodes.setdefault((kind, tuple(links), pay), len(self._nodes))

    def _choosing_node(self, turn: Turn) -> int:
        legal = self._steps.legal(turn)
        links = {action: self._after(turn, action) for action in ACTIONS if action in legal}
        if len(legal) == 1:
            return links[Action.STAND]
        situation = situation_at(self._game.rules, turn, legal)
        choice = self._choices.setdefault(self._alike_by(situation), len(self._choices) + 1)
        if choice > len(self.situations):
            self.situations.append(situation)
        return self._node(choice, [links.get(action, NOWHERE) for action in ACTIONS])

    def _after(self, turn: Turn, action: Action) -> int:
        """Return the node after an action.

        A split links to a hand that can't be split again, which only serves as a guess.
        """
        outcome, _ = self._steps.act(turn, action)
        if isinstance(outcome, Ending):
            return self._ended(outcome, turn.upcard)
        if isinstance(outcome, Turn):
            return self._waiting(outcome)
        playing = self._steps.follow(Seat(turn.upcard), outcome)
        assert isinstance(playing, Playing)
        return self._waiting(playing.turn._replace(hands=self._game.rules.max_hands))

    def _waiting_node(self, turn: Turn) -> int:
        return self._node(WAITING, [self._choosing(self._steps.deal(turn, card)) for card in CARDS])

    def _ended_node(self, ending: Ending, upcard: int) -> int:
        turns = [self._dealer(self._pays(ending, last), showing(upcard)) for last in (False, True)]
        return self._node(ENDED, turns)

    def _pays_of(self, ending: Ending, last: bool) -> tuple[float, ...]:
        return tuple(float(mean_pays(self._game.rules, ending, r, last)) for r in DealerResult)

    def _dealer_node(self, pays: tuple[float, ...], dealer: Dealer) -> int:
        """Return the node of a dealer's hand.

        A bet is settled once no card could change its pay.
        """
        if isinstance(dealer, DealerResult):
            return self._node(SETTLED, [], pays[dealer])
        links = [self._dealer(pays, self._steps.draw(dealer, card)) for card in CARDS]
        settled = self._dealer(pays, DealerResult.BUST)
        return settled if set(links) == {settled} else self._node(DRAWING, links)

    def _seat(self, seat: Seat, hand: int) -> int:
        if seat not in self._seats:
            assert seat.split_card
            has_room = seat.hands < self._game.rules.max_hands
            ended = self._seat_after(seat, SURRENDER)  # any ending leads to the next hand
            split = self._seat_after(seat, Split(seat.split_card)) if has_room else NOWHERE
            self._seats[seat] = len(self._seat_rows)
            self._seat_rows.append((ended, split, hand))
        return self._seats[seat]

    def _seat_after(self, seat: Seat, outcome: Split | Ending) -> int:
        state = self._steps.follow(seat, outcome)
        if not isinstance(state, Playing):
            return NOWHERE
        return self._seat(state.seat._replace(need=Need.NOTHING), self._waiting(state.turn))

    def _peeked_for(self, situation: Situation) -> int:
        may_surrender = Action.SURRENDER in situation.legal and not situation.doubled
        if not self._game.has_hole_card or (may_surrender and surrenders_early(self._game.rules)):
            return NOWHERE
        results = [self._steps.draw(showing(situation.upcard), card) for card in CARDS]
        return results.index(DealerResult.NATURAL) if DealerResult.NATURAL in results else NOWHERE
