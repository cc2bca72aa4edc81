"""Exploring every state that a strategy can reach, and writing them down as a table.

Every play is asked for here, so an illegal or missing one is found before a card is dealt.
"""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import StrategyError
from ..game.cards import ACE, CARDS, TEN
from ..game.dealer import DealerResult
from ..game.hand import Action, Hand, add_card, offers_insurance
from ..game.payouts import ENDINGS
from ..game.round import Dealing, Drawing, Need, Opening, Playing, Resume, Round, State, Step
from ..strategy.policy import Policy
from ..strategy.situation import (
    CardsNeeded,
    CountNeeded,
    Situation,
    at_count,
    situation_of,
    without,
)
from . import entries
from .records import Array

Choice = TypeVar("Choice")

ENDING_CODES = {ending: code for code, ending in enumerate(ENDINGS, start=1)}
_WAGERS = frozenset({Action.DOUBLE, Action.SPLIT})
_MAX_STATES = 400_000


class StateTable(NamedTuple):
    """The plain rows, and then the layered rows once for each layer.

    There is a layer for each count from the `lowest`-th on. Where a short purse was asked for,
    the same layers follow again, for a player who can put up no more money.
    """

    entries: Array
    start: int
    plain_rows: int
    layered_rows: int
    lowest: int
    layers: int


@contextmanager
def _collector_paused() -> Iterator[None]:
    """So many short-lived tuples would set off collections of the whole heap, to no purpose."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def tabulate(policy: Policy, counts: range, short_purse: bool = False) -> StateTable:
    try:
        return _Explorer(policy, counts, short_purse, keep_cards=False).table()
    except CardsNeeded:
        return _Explorer(policy, counts, short_purse, keep_cards=True).table()


class _Explorer:
    """Walks the states depth first. States whose rows come out equal share one row.

    An entry that differs between layers is held as a negative number: ~ its place in `varying`.
    """

    def __init__(self, policy: Policy, counts: range, short_purse: bool, keep_cards: bool) -> None:
        self.policy, self.counts, self.short_purse = policy, counts, short_purse
        self.round = Round(policy.rules, keep_cards)
        self.pointers: dict[State, int] = {result: int(result) for result in DealerResult}
        self.arrivals: dict[tuple[object, ...], dict[Hand, int]] = defaultdict(dict)
        self.actions: dict[tuple[object, ...], tuple[tuple[Action, ...], bytes]] = {}
        self.openings: dict[Playing, tuple[tuple[tuple[Action, bool], ...], bytes]] = {}
        self.varying: dict[tuple[tuple[int, ...], bytes], int] = {}
        self.plain = [(entries.IDLE,) * len(CARDS)] * entries.FIRST_PLAYER_ROW
        self.layered: list[tuple[int, ...]] = []
        self.shared: dict[tuple[int, ...], int] = {}

    def table(self) -> StateTable:
        self._write_dealer_rows()
        start = self._pointer(self.round.start)
        shape = 1 + self.short_purse, len(self.counts)
        unpacked = [
            np.take(steps, np.frombuffer(pattern, np.uint8)) for steps, pattern in self.varying
        ]
        varying = np.array([*unpacked, np.zeros(shape, int).ravel()]).reshape(-1, *shape)
        changes = np.flatnonzero(np.diff(varying, axis=2).any(axis=(0, 1)))
        lowest, highest = (changes[0], changes[-1] + 1) if len(changes) else (0, 0)
        by_layer = varying[:, :, lowest : highest + 1].reshape(len(varying), -1).T
        layered = np.array(self.layered, np.int64).ravel()
        layers = np.where(layered < 0, by_layer[:, np.maximum(~layered, 0)], layered)
        table = np.concatenate([np.ravel(self.plain), layers.ravel()]).astype(np.uint32)
        rows = len(self.plain), len(self.layered)
        return StateTable(table, start, *rows, int(lowest), int(highest - lowest + 1))

    def _write_dealer_rows(self) -> None:
        """These have fixed places, the same for every strategy, in order of how much they draw."""
        showing = [add_card(Hand(), card) for card in CARDS]
        states = [
            *(Drawing(add_card(Hand(), card), Need.NATURAL) for card in (TEN, ACE)),
            *(Drawing(Hand(total, False, 2), Need.TOTAL) for total in range(4, 17)),
            *(Drawing(Hand(total, True, 2), Need.TOTAL) for total in range(12, 18)),
            *(Drawing(hand, Need.TOTAL) for hand in showing),
        ]
        self.pointers |= {state: row for row, state in enumerate(states, entries.IDLE + 1)}
        for state in states:
            self.plain[self.pointers[state]] = self._row(state)

    def _row(self, state: Dealing | Playing | Drawing) -> tuple[int, ...]:
        if not isinstance(state, Playing):
            return tuple(self._entry(self.round.deal(state, card)) for card in CARDS)
        # Many hands lead to the same one, and a card changes nothing but the hand.
        known, hands = self.arrivals[state[1:]], self.round.next_hands(state.hand)
        for card, hand in zip(CARDS, hands, strict=True):
            if hand not in known:
                known[hand] = self._entry(self.round.deal(state, card))
        return tuple(map(known.__getitem__, hands))

    def _pointer(self, state: State) -> int:
        pointer = self.pointers.get(state)
        if pointer is None:
            assert not isinstance(state, DealerResult)
            pointer = self._place(self._row(state))
            if isinstance(state, Dealing) and isinstance(self.round.deal(state, TEN), Opening):
                pointer |= entries.OPENING
            self.pointers[state] = pointer
            if len(self.pointers) > _MAX_STATES or len(self.shared) >= entries.ROW // 2:
                raise StrategyError(
                    f"{self.policy.strategy.name} tells too many hands apart. Have it read the"
                    " cards of fewer hands, or allow fewer splits (SP2)."
                )
        return pointer

    def _place(self, row: tuple[int, ...]) -> int:
        if row not in self.shared:
            rows, flag = (self.layered, entries.LAYERED) if min(row) < 0 else (self.plain, 0)
            self.shared[row] = len(rows) | flag
            rows.append(row)
        return self.shared[row]

    def _entry(self, arrival: State | Opening) -> int:
        if isinstance(arrival, Playing):
            actions, pattern = self._actions(arrival)
            steps = [self._encode(self.round.act(arrival, action), action) for action in actions]
            return self._by_layer(steps, pattern)
        if not isinstance(arrival, Opening):
            return self._pointer(arrival)
        choices, pattern = self._opening_choices(arrival.player)
        steps = [
            self._encode(self.round.open(arrival, action), action)
            | insured << entries.INSURED_SHIFT
            | self.pointers[self.round.remember(arrival, insured)] << entries.REMEMBERED_SHIFT
            for action, insured in choices
        ]
        return self._by_layer(steps, pattern)

    def _encode(self, step: Step, action: Action) -> int:
        entry = entries.RESUME if step.state is Resume.REMEMBERED else self._pointer(step.state)
        if step.ending:
            return entry | ENDING_CODES[step.ending] << entries.ENDING_SHIFT
        return entry | entries.WAGER * (action in _WAGERS)

    def _by_layer(self, steps: list[int], pattern: bytes) -> int:
        if len(steps) == 1 or len(set(steps)) == 1:
            return steps[0]
        return ~self.varying.setdefault((tuple(steps), pattern), len(self.varying))

    def _actions(self, player: Playing) -> tuple[tuple[Action, ...], bytes]:
        legal = self.round.legal(player)
        seen = player.hand, player.upcard, legal, player.split_card is not None
        if (known := self.actions.get(seen)) is None:
            usual = short = [Action.STAND] * len(self.counts)
            if len(legal) > 1:
                situation = situation_of(self.policy.rules, *seen, self.round.keeps_size)
                usual = short = self._ask(self.policy.action, situation)
                if self.short_purse and not _WAGERS.isdisjoint(usual):
                    short = self._ask(self.policy.action, without(situation, _WAGERS))
            known = self.actions[seen] = _packed(usual + short * self.short_purse)
        return known

    def _opening_choices(self, player: Playing) -> tuple[tuple[tuple[Action, bool], ...], bytes]:
        """Each is the first action, and whether insurance is taken."""
        if player not in self.openings:
            actions, pattern = self._actions(player)
            insured = [False] * len(pattern)
            if offers_insurance(player.upcard):
                legal = self.round.legal(player)
                situation = situation_of(self.policy.rules, player.hand, player.upcard, legal)
                insured[: len(self.counts)] = self._ask(self.policy.insures, situation)
            chosen = map(actions.__getitem__, pattern)
            self.openings[player] = _packed(list(zip(chosen, insured, strict=True)))
        return self.openings[player]

    def _ask(self, question: Callable[[Situation], Choice], situation: Situation) -> list[Choice]:
        """The answer at each count."""
        try:
            return [question(situation)] * len(self.counts)
        except CountNeeded:
            turns, answers = self.policy.turning_counts(situation, self.counts), list[Choice]()
            for count in self.counts:
                fresh = not answers or count in turns
                answers.append(question(at_count(situation, count)) if fresh else answers[-1])
            return answers


def _packed(by_layer: list[Choice]) -> tuple[tuple[Choice, ...], bytes]:
    """The distinct choices, and a pattern of which of them each layer makes."""
    distinct = tuple(dict.fromkeys(by_layer))
    return distinct, bytes(map(distinct.index, by_layer)) if distinct[1:] else bytes(len(by_layer))
