"""This module explores every state that a strategy can reach, and writes them down as a table.

Every play is asked for here, so an illegal or missing one is found before a card is dealt. A state
is a hand in play and the seat's other hands. The work is shared out so that little is done twice:

    _HandRules, _SeatRules: what the rules say, once for all upcards that they treat alike
    _Column: what the strategy does on each hand in one view of the dealer's, once for all seats
    _SeatEntries: the rows of the table, which say where those plays lead at one seat

Rows are numbered as a depth-first walk finishes them, and the fingerprint depends on that order.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..arrays import Array
from ..compiling.kernels import collecting_no_garbage
from ..errors import StrategyError
from ..game.cards import CARDS
from ..game.hand import Action, offers_insurance, stand_in_upcard
from ..game.payouts import DealerResult, Ending
from ..game.round import Game, Need, Playing, Resume, Round, Seat, Split, Turn
from ..game.view import View
from ..strategy.layers import Decision, Mix, chances_of
from ..strategy.policy import Policy, charted_actions
from ..strategy.situation import (
    CardsNeeded,
    CountNeeded,
    Situation,
    at_count,
    seeing,
    situation_at,
    without,
)
from . import encoding
from .encoding import ENTRY_BITS, RANKS, ROW, dealer_row, ending_bits

Answer = TypeVar("Answer")


class Answers(NamedTuple, Generic[Answer]):
    """This holds the different answers, and says which is given at each count and purse."""

    distinct: tuple[Answer, ...]
    pattern: bytes

    def in_full(self) -> list[Answer]:
        return [self.distinct[which] for which in self.pattern]


class _Asker:
    """This puts each question to a policy once, for every count and purse."""

    def __init__(self, policy: Policy, steps: Round, counts: range, short_purse: bool) -> None:
        self._policy, self._steps, self._counts = policy, steps, counts
        self._short_purse = short_purse
        self._same = bytes(len(counts) * (1 + short_purse))
        self._known: dict[tuple[object, ...], Answers[Decision]] = {}

    def actions(self, turn: Turn, legal: frozenset[Action], view: View) -> Answers[Decision]:
        if len(legal) == 1 or view.is_natural:
            return Answers((Action.STAND,), self._same)
        seen = turn.hand, view, legal, turn.split_card is not None, turn.doubled, turn.free
        if seen not in self._known:
            situation = seeing(situation_at(self._policy.rules, turn, legal), view)
            usual = self._ask(self._policy.decision, situation)
            short = self._short_of_money(turn, situation, usual) if self._short_purse else []
            self._known[seen] = self._packed(usual + short)
        return self._known[seen]

    def openings(self, turn: Turn, view: View) -> Answers[tuple[Decision, bool]]:
        """Return each first action together with whether insurance is taken."""
        legal = self._steps.legal(turn)
        actions = self.actions(turn, legal, view)
        situation = seeing(situation_at(self._policy.rules, turn, legal), view)
        insured = self._ask(self._policy.insures, situation)
        insured += [False] * (len(actions.pattern) - len(insured))
        return self._packed(list(zip(actions.in_full(), insured, strict=True)))

    def _short_of_money(
        self, turn: Turn, situation: Situation, usual: list[Decision]
    ) -> list[Decision]:
        dear = {action for action in situation.legal if self._steps.act(turn, action).wager}
        if all(dear.isdisjoint(chances_of(decision)) for decision in set(usual)):
            return usual
        return self._ask(self._policy.decision, without(situation, dear))

    def _ask(self, question: Callable[[Situation], Answer], situation: Situation) -> list[Answer]:
        """Return the answer at each count."""
        try:
            return [question(situation)] * len(self._counts)
        except CountNeeded:
            turns, answers = self._policy.turning_counts(situation, self._counts), list[Answer]()
            for count in self._counts:
                fresh = not answers or count in turns
                answers.append(question(at_count(situation, count)) if fresh else answers[-1])
            return answers

    def _packed(self, answers: list[Answer]) -> Answers[Answer]:
        distinct = tuple(dict.fromkeys(answer for answer, _ in groupby(answers)))  # fewer to hash
        return Answers(
            distinct, bytes(map(distinct.index, answers)) if distinct[1:] else self._same
        )


# While rows are being written, an entry has its move above it. Above that is this mark, if it leads
# to a layered row: those are numbered among themselves until all the plain ones are known.
_TO_LAYERED = 1 << (ENTRY_BITS + 8)
_TO_TOSS = _TO_LAYERED << 1  # likewise
# An entry that differs between layers is this mark, and its number among such entries.
_BY_LAYER = _TO_TOSS << 1


class StateTable(NamedTuple):
    """The table has its plain rows, and then the layered rows once for each layer.

    There is a layer for each count from the `lowest`-th on. Where a short purse was asked for,
    the same layers follow again, for a player who can put up no more money. An entry that leads to
    a layered row names its copy in the first layer.

    The last plain rows are toss rows, in which a coin takes the place of a card. It chooses the
    first entry whose bound it is below.
    """

    entries: Array  # [row * RANKS + rank]: where that card leads, in the bits of `encoding`
    moves: Array  # beside each entry: the action that it takes, and its wager
    order: Array  # the player's rows, each after all that it leads to
    bounds: Array  # [toss row, entry]: the least coin that is too high for it
    start: int  # the row for a round's first card
    plain_rows: int  # how many rows are the same at every count, with the dealer's and the tosses
    layered_rows: int  # how many rows each layer has
    lowest: int  # the first layer's bin of the count, which stands for any below it too
    layers: int  # how many there are for one purse; the last stands for any higher count too
    glimpse_start: int = 0  # where only some rounds have a glimpse, the row at which those begin

    @property
    def starts(self) -> list[int]:
        return [self.start, self.glimpse_start] if self.glimpse_start else [self.start]

    @property
    def first_toss_row(self) -> int:
        return self.plain_rows - len(self.bounds)

    def layer_offsets(self, bins: int) -> Array:
        """For each count, return how many rows its own layer lies beyond the first."""
        return np.clip(np.arange(bins) - self.lowest, 0, self.layers - 1) * self.layered_rows


class _Rows:
    """This collects a table's rows. States whose rows come out equal share one."""

    def __init__(self, first_rows: list[tuple[int, ...]], purses: int, counts: int) -> None:
        self._shape = purses, counts
        self._plain = list(first_rows)
        self._layered: list[tuple[int, ...]] = []
        self._tosses: list[tuple[tuple[int, ...], tuple[int, ...]]] = []  # entries and bounds
        self._pointers: dict[tuple[object, ...], int] = {}
        self._varying: dict[tuple[tuple[int, ...], bytes], int] = {}
        self.size = len(first_rows)  # how many rows there are, a layered one counting once

    def entry(self, entries: tuple[int, ...], pattern: bytes) -> int:
        """Return one entry that stands for `entries`, of which `pattern` picks one by layer."""
        if len(set(entries)) == 1:
            return entries[0]
        return self._varying.setdefault((entries, pattern), _BY_LAYER | len(self._varying))

    def pointer(self, row: tuple[int, ...]) -> int:
        """Return the entry that leads to this row, and add the row if it is new."""
        pointer = self._pointers.get(row)
        if pointer is None:
            layered = self._varying and max(row) >= _BY_LAYER
            rows, mark = (self._layered, _TO_LAYERED) if layered else (self._plain, 0)
            pointer = self._pointers[row] = len(rows) | mark
            rows.append(row)
            self.size += 1
        return pointer

    def toss(self, entries: tuple[int, ...], bounds: tuple[int, ...]) -> int:
        """Return the entry that leaves the choice among these to a coin."""
        if len(set(entries)) == 1:
            return entries[0]
        spare = RANKS - len(entries)
        toss = entries + entries[-1:] * spare, bounds + bounds[-1:] * spare
        if toss not in self._pointers:
            self._pointers[toss] = len(self._tosses) | _TO_TOSS
            self._tosses.append(toss)
            self.size += 1
        return self._pointers[toss]

    def table(self, start: int, glimpse_start: int = 0) -> StateTable:
        """Return the finished table, whose rounds begin at these rows."""
        by_count = self._by_count()
        changes = np.flatnonzero(np.diff(by_count, axis=2).any(axis=(0, 1)))
        lowest, highest = (int(changes[0]), int(changes[-1]) + 1) if len(changes) else (0, 0)
        layers = self._layers(by_count[:, :, lowest : highest + 1])
        plain = [*self._plain, *(entries for entries, _ in self._tosses)]
        flat = np.fromiter(chain.from_iterable(plain), np.int64, len(plain) * RANKS)
        written = np.concatenate([flat, layers.ravel()])
        bounds = np.array([bounds for _, bounds in self._tosses], np.int64).reshape(-1, RANKS)
        order = np.fromiter(self._pointers.values(), np.int64)
        for pointers in written, order:
            if self._layered:
                pointers += (pointers & _TO_LAYERED != 0) * len(plain)
            if self._tosses:
                pointers += (pointers & _TO_TOSS != 0) * len(self._plain)
        assert self.size <= ROW
        moves = (written >> ENTRY_BITS).astype(np.uint8)
        sizes = len(plain), len(self._layered), lowest, highest - lowest + 1, glimpse_start
        return StateTable(written.astype(np.uint32), moves, order & ROW, bounds, start, *sizes)

    def _by_count(self) -> Array:
        """Return each entry that differs between layers, by its number, purse and count."""
        sizes = np.array([0, *(len(entries) for entries, _ in self._varying)])
        every = np.fromiter(chain.from_iterable(entries for entries, _ in self._varying), np.int64)
        patterns = np.frombuffer(b"".join(pattern for _, pattern in self._varying), np.uint8)
        firsts = sizes.cumsum()[:-1, None, None]
        return np.asarray(every[firsts + patterns.reshape(-1, *self._shape)])

    def _layers(self, by_layer: Array) -> Array:
        """Return the layered rows of each layer, one after another."""
        entries = np.fromiter(chain.from_iterable(self._layered), np.int64)
        layers = np.tile(entries, (*by_layer.shape[1:], 1))
        varying = np.flatnonzero(entries >= _BY_LAYER)
        layers[..., varying] = by_layer[entries[varying] - _BY_LAYER].transpose(1, 2, 0)
        return layers


_MAX_STATES = 400_000
_ANY_UPCARD = CARDS[0]
_STAND_INS = {stand_in_upcard(upcard) for upcard in CARDS}


@collecting_no_garbage()  # so many short-lived tuples would set it off to no purpose
def tabulate(game: Game, policy: Policy, counts: range, short_purse: bool = False) -> StateTable:
    """Return the table of the policy's play at each of `counts`."""

    def explored(rules: _RuleGraph) -> StateTable:
        with closing(_Explorer(rules, policy, counts, short_purse)) as explorer:
            return explorer.table()

    try:
        return explored(_graph_without_cards(game))
    except CardsNeeded:
        return explored(_RuleGraph(Round(game, keep_cards=True)))


class _RuleGraph:
    """This finds one game's hands and seats as they are needed, and every strategy shares it."""

    def __init__(self, steps: Round) -> None:
        self.steps = steps
        self.hand = cache(lambda turn: _HandRules(self, turn))
        self.seat = cache(lambda seat: _SeatRules(self, seat))
        self.first_hands = cache(self._first_hands)
        self.remembered = cache(self._remembered)
        self.first_rows = encoding.first_rows(steps)
        self._alike_endings: dict[tuple[Need, Need], Ending] = {}

    def stand_in_ending(self, ending: Ending) -> Ending:
        """Return one ending for all those after which the round goes on in the same way."""
        return self._alike_endings.setdefault(self.steps.needs(ending), ending)

    def _first_hands(self, first: int) -> list["_HandRules"]:
        return [self.hand(self.steps.first_turn(first, second, _ANY_UPCARD)) for second in CARDS]

    def _remembered(self, view: View, insured: bool) -> list[tuple[bool, int]]:
        """For each possible hole card, return whether it makes a natural, and an opening's bits."""
        is_hidden = self.steps.game.has_hole_card and view.hole is None
        holes: Sequence[int | None] = CARDS if is_hidden else [view.hole]
        dealers = [self.steps.remember(view.upcard, hole, insured) for hole in holes]
        bits = insured << encoding.INSURED_SHIFT
        return [
            (dealer is DealerResult.NATURAL, dealer_row(dealer) << encoding.REMEMBERED_SHIFT | bits)
            for dealer in dealers
        ]


@lru_cache(maxsize=8)
def _graph_without_cards(game: Game) -> _RuleGraph:
    return _RuleGraph(Round(game))


class _HandRules:
    """This says what each action and each card makes of a hand, against any upcard."""

    __slots__ = "_dealt", "_graph", "_moves", "legal", "turn"

    def __init__(self, graph: _RuleGraph, turn: Turn) -> None:
        self._graph, self.turn = graph, turn
        self._dealt: list[_HandRules] = []
        self._moves: dict[Action, tuple[_HandRules | Split | Ending, int]] = {}
        self.legal = {upcard: graph.steps.legal(self.against(upcard)) for upcard in _STAND_INS}

    def against(self, upcard: int) -> Turn:
        return Turn(self.turn.hand, upcard, *self.turn[2:])

    def dealt(self) -> list["_HandRules"]:
        if not self._dealt:
            hand, deal = self._graph.hand, self._graph.steps.deal
            self._dealt = [hand(deal(self.turn, card)) for card in CARDS]
        return self._dealt

    def move(self, action: Action) -> tuple["_HandRules | Split | Ending", int]:
        """Return the action's outcome, and the bits of its entry that are the same at any seat."""
        if action not in self._moves:
            graph = self._graph
            outcome, wager = graph.steps.act(self.turn, action)
            bits = encoding.move_bits(action, wager)
            if isinstance(outcome, Turn):
                self._moves[action] = graph.hand(outcome), bits
            elif isinstance(outcome, Ending):
                bits |= ending_bits(graph.steps.game, outcome)
                self._moves[action] = graph.stand_in_ending(outcome), bits
            else:
                self._moves[action] = outcome, bits
        return self._moves[action]


class _SeatRules:
    """This says which hand a seat plays next. Its upcard stands in for those that are alike."""

    __slots__ = "_graph", "_next", "drawing_on", "seat"

    def __init__(self, graph: _RuleGraph, seat: Seat) -> None:
        self._graph, self.seat = graph, seat
        self._next: dict[Split | Ending, tuple[_SeatRules, _HandRules] | None] = {}
        drawing_on = graph.steps.drawing_on(seat)
        self.drawing_on: _SeatRules = self if drawing_on == seat else graph.seat(drawing_on)

    def next_hand(self, outcome: Split | Ending) -> tuple["_SeatRules", _HandRules] | None:
        """Return the split hand that gets the next card, or None if it is the dealer's turn."""
        if outcome not in self._next:
            graph, state = self._graph, self._graph.steps.follow(self.seat, outcome)
            if isinstance(state, Playing):
                turn = state.turn._replace(upcard=_ANY_UPCARD)
                self._next[outcome] = graph.seat(state.seat), graph.hand(turn)
            else:
                self._next[outcome] = None
        return self._next[outcome]


class _Drawing:
    """This hand waits for a card. Hands on which every card is played alike share one."""

    __slots__ = ("row_at",)

    def __init__(self, choices: tuple["_Choice", ...]) -> None:
        self.row_at = itemgetter(*choices)


class _Toss(NamedTuple):
    """A coin chooses among these moves of a mixed decision, by their bounds."""

    moves: tuple["_Move", ...]
    bounds: tuple[int, ...]


_Outcome: TypeAlias = _Drawing | Split | Ending | _Toss
_Move: TypeAlias = tuple[_Outcome, int]


class _Choice:
    """These moves are made on a hand, and `pattern` says which of them at each count."""

    __slots__ = "moves", "pattern"

    def __init__(self, moves: tuple[_Move, ...], pattern: bytes = b"") -> None:
        self.moves, self.pattern = moves, pattern


class _Explorer:
    """This walks over one strategy's states, and writes their rows."""

    def __init__(self, graph: _RuleGraph, policy: Policy, counts: range, short_purse: bool) -> None:
        self.graph, self.policy, self.short_purse = graph, policy, short_purse
        self.asker = _Asker(policy, graph.steps, counts, short_purse)
        self.rows, self._states = _Rows(graph.first_rows, 1 + short_purse, len(counts)), 0
        self.choice, self.drawing = cache(_Choice), cache(_Drawing)
        self._charted: dict[tuple[_HandRules, frozenset[Action]], dict[int, Action]] = {}
        self._columns: dict[View, _Column] = {}

    def table(self) -> StateTable:
        share = self.policy.share_seen
        starts = [self._start(self._second_card)] if share < 1 else []
        starts += [self._start(partial(self._second_card_seeing, {}))] if share else []
        return self.rows.table(*starts)

    def _start(self, second_card: Callable[[int, int], int]) -> int:
        """Return the row for a round's first card, given the entry for that card and the upcard."""
        rows = (tuple(second_card(first, upcard) for upcard in CARDS) for first in CARDS)
        return self.pointer(tuple(map(self.pointer, rows)))

    def _second_card(self, first: int, upcard: int) -> int:
        return self._column(View(upcard)).second_card(first)

    def _second_card_seeing(
        self, openings: dict[tuple["_HandRules", int], int], first: int, upcard: int
    ) -> int:
        """Return the entry for a player whom each hole card leads into a column of its own."""
        hands, views = self.graph.first_hands(first), [View(upcard, hole) for hole in CARDS]
        columns = [(self._column(view), view) for view in views]
        for hand in hands:
            if (hand, upcard) not in openings:
                row = tuple([column.first_choices(hand, view)[0] for column, view in columns])
                openings[hand, upcard] = self.pointer(row) | encoding.OPENING
        return self.pointer(tuple([openings[hand, upcard] for hand in hands]))

    def _column(self, view: View) -> "_Column":
        if (view := self.policy.stand_in(view)) not in self._columns:
            self._columns[view] = _Column(self, view)
        return self._columns[view]

    def close(self) -> None:
        """Free the columns and seats, which refer to one another, without a garbage collection."""
        for column in self._columns.values():
            column.close()
        vars(self).clear()

    def pointer(self, row: tuple[int, ...]) -> int:
        self._states += 1
        pointer = self.rows.pointer(row)
        if self._states > _MAX_STATES or self.rows.size >= encoding.ROW:
            raise StrategyError(
                f"{self.policy.strategy.name} tells too many hands apart. Have it read the cards"
                " of fewer hands, or allow fewer splits (SP2)."
            )
        return pointer

    def charted(self, hand: _HandRules, legal: frozenset[Action], column: int) -> Action | None:
        """Return the action, if the rules or a chart settle it whatever the count and the purse."""
        if len(legal) == 1:
            return Action.STAND
        if (hand, legal) not in self._charted:
            situation = situation_at(self.policy.rules, hand.turn, legal)
            self._charted[hand, legal] = charted_actions(self.policy, situation)
        action = self._charted[hand, legal].get(column)
        if action and self.short_purse and self.graph.steps.act(hand.turn, action).wager:
            return None
        return action


class _Column:
    """This finds the strategy's play against one view of the dealer's cards."""

    def __init__(self, explorer: _Explorer, view: View) -> None:
        self.explorer, self.view, self._in_chart = explorer, view, view.column
        self.upcard, self._stand_in = view.upcard, stand_in_upcard(view.upcard)
        self._choices: dict[_HandRules, _Choice] = {}
        self._drawings: dict[_HandRules, _Drawing] = {}
        self._openings: dict[_HandRules, int] = {}
        self._seats: dict[_SeatRules, _SeatEntries] = {}
        self._first_seat = self.seat(explorer.graph.seat(Seat(self._stand_in)))

    def close(self) -> None:
        for seat in self._seats.values():
            del seat.drawing_on
        vars(self).clear()

    def seat(self, rules: _SeatRules) -> "_SeatEntries":
        if rules not in self._seats:
            self._seats[rules] = _SeatEntries(self, rules)
        return self._seats[rules]

    def second_card(self, first: int) -> int:
        """Return the entry that leads to the row for the player's second card."""
        graph = self.explorer.graph
        pointer = self.explorer.pointer(tuple(map(self._opening, graph.first_hands(first))))
        return pointer if graph.steps.game.has_hole_card else pointer | encoding.OPENING

    def drawing(self, hand: _HandRules) -> _Drawing:
        if hand not in self._drawings:
            choices = self._choices
            # All ten are asked about before any is followed, so an error names the shortest hand.
            asked = [(made, self._decisions(made)) for made in hand.dealt() if made not in choices]
            for made, (decisions, pattern) in asked:
                moves = tuple([self._move(made, decision) for decision in decisions])
                choices[made] = self.explorer.choice(moves, pattern)
            self._drawings[hand] = self.explorer.drawing(itemgetter(*hand.dealt())(choices))
        return self._drawings[hand]

    def _decisions(self, hand: _HandRules) -> tuple[tuple[Decision, ...], bytes]:
        """Return the different decisions on a hand, and which of them is made at each count."""
        legal = hand.legal[self._stand_in]
        if action := self.explorer.charted(hand, legal, self._in_chart):
            return (action,), b""
        decisions, pattern = self.explorer.asker.actions(
            hand.against(self.upcard), legal, self.view
        )
        return decisions, pattern if decisions[1:] else b""

    def _move(self, hand: _HandRules, decision: Decision) -> _Move:
        if isinstance(decision, Mix):
            moves = tuple(self._move(hand, action) for action in decision.actions)
            return _Toss(moves, decision.bounds), 0
        outcome, bits = hand.move(decision)
        return self.drawing(outcome) if isinstance(outcome, _HandRules) else outcome, bits

    def _opening(self, hand: _HandRules) -> int:
        """Return the entry for the card that makes these the player's first two."""
        if hand not in self._openings:
            row = self.first_choices(hand, self.view)
            has_hole_card = self.explorer.graph.steps.game.has_hole_card
            entry = self.explorer.pointer(row) | encoding.OPENING if has_hole_card else row[0]
            self._openings[hand] = entry
        return self._openings[hand]

    def first_choices(self, hand: _HandRules, view: View) -> tuple[int, ...]:
        """For each hole card that `view` allows, return the entry that makes the first play."""
        explorer, upcard = self.explorer, view.upcard
        if offers_insurance(upcard) and explorer.policy.insurance:
            choices, pattern = explorer.asker.openings(hand.against(upcard), view)
        else:
            decisions, pattern = self._decisions(hand)
            choices = tuple([(decision, False) for decision in decisions])
        steps = [self._first_seat.step(*self._move(hand, decision)) for decision, _ in choices]
        by_choice = [
            [
                bits | (self._cut_short(hand, decision) if natural else step)
                for natural, bits in explorer.graph.remembered(view, insured)
            ]
            for (decision, insured), step in zip(choices, steps, strict=True)
        ]
        if len(choices) == 1:
            return tuple(by_choice[0])
        return tuple(explorer.rows.entry(each, pattern) for each in zip(*by_choice, strict=True))

    def _cut_short(self, hand: _HandRules, decision: Decision) -> int:
        """Return the entry for a first play when the peek finds a natural."""
        if isinstance(decision, Mix):
            entries = (self._cut_short(hand, action) for action in decision.actions)
            return self.explorer.rows.toss(tuple(entries), decision.bounds)
        steps = self.explorer.graph.steps
        ending = steps.cut_short(hand.against(self.upcard), decision)
        return DealerResult.NATURAL | ending_bits(steps.game, ending)


class _SeatEntries(dict[_Choice, int]):
    """This maps a choice to the entry that leads to it at one seat, found when first needed."""

    __slots__ = "_column", "_explorer", "_pointers", "_rules", "_second_card", "drawing_on"

    def __init__(self, column: _Column, rules: _SeatRules) -> None:
        self._column, self._explorer, self._rules = column, column.explorer, rules
        self._pointers: dict[_Outcome, int] = {}
        self._second_card: int | None = None  # a seat has only one split hand to begin
        self.drawing_on = self if rules.drawing_on is rules else column.seat(rules.drawing_on)

    def __missing__(self, choice: _Choice) -> int:
        if choice.pattern:
            entries = tuple([self.step(*move) for move in choice.moves])
            entry = self._explorer.rows.entry(entries, choice.pattern)
        else:  # this is `step`, written out because most of the time is spent here
            outcome, bits = choice.moves[0]
            pointer = self._pointers.get(outcome)
            if pointer is None:
                pointer = self._pointers[outcome] = self._pointer(outcome)
            entry = pointer | bits
        self[choice] = entry
        return entry

    def step(self, outcome: _Outcome, bits: int) -> int:
        """Return the entry for a move."""
        if outcome not in self._pointers:
            self._pointers[outcome] = self._pointer(outcome)
        return self._pointers[outcome] | bits

    def _pointer(self, outcome: _Outcome) -> int:
        if isinstance(outcome, _Drawing):
            if self.drawing_on is not self:
                return self.drawing_on.step(outcome, 0)
            return self._explorer.pointer(outcome.row_at(self))
        if isinstance(outcome, _Toss):
            entries = (self.step(*move) for move in outcome.moves)
            return self._explorer.rows.toss(tuple(entries), outcome.bounds)
        if following := self._rules.next_hand(outcome):
            return self._column.seat(following[0])._split_hand(following[1])
        if self.drawing_on is not self:
            return self.drawing_on.step(outcome, 0)
        seat = self._rules.seat._replace(upcard=self._column.upcard)
        state = self._explorer.graph.steps.follow(seat, outcome)
        assert not isinstance(state, Playing)
        return encoding.RESUME if state is Resume.REMEMBERED else dealer_row(state)

    def _split_hand(self, hand: _HandRules) -> int:
        """Return the entry that leads to the row for a split hand's second card."""
        if self._second_card is None:
            self._second_card = self._explorer.pointer(self._column.drawing(hand).row_at(self))
        return self._second_card
