"""Exploring every state that a strategy can reach, and writing them down as a table.

Every play is asked for here, so an illegal or missing one is found before a card is dealt.
"""

from collections.abc import Callable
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
        self.policy, self.counts = policy, counts
        self.purses = (False, True) if short_purse else (False,)
        self.round = Round(policy.rules, keep_cards)
        self.pointers: dict[State, int] = {result: int(result) for result in DealerResult}
        self.arrivals: dict[State | Opening, int] = {}
        self.actions: dict[tuple[object, ...], tuple[Action, ...]] = {}
        self.insured: dict[Playing, tuple[bool, ...]] = {}
        self.varying: dict[tuple[int, ...], int] = {}
        self.plain = [(entries.IDLE,) * len(CARDS)] * entries.FIRST_PLAYER_ROW
        self.layered: list[tuple[int, ...]] = []
        self.shared: dict[tuple[int, ...], int] = {}

    def table(self) -> StateTable:
        self._write_dealer_rows()
        start = self._pointer(self.round.start)
        shape = len(self.purses), len(self.counts)
        varying = np.array([*self.varying, (0,) * shape[0] * shape[1]]).reshape(-1, *shape)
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
        row = []
        for card in CARDS:
            arrival = self.round.deal(state, card)
            entry = self.arrivals.get(arrival)
            if entry is None:
                entry = self.arrivals[arrival] = self._entry(arrival)
            row.append(entry)
        return tuple(row)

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
            actions = self._actions(arrival)
            if len(actions) == 1:
                return self._encode(self.round.act(arrival, actions[0]), actions[0])
            return self._by_layer(
                actions, lambda action: self._encode(self.round.act(arrival, action), action)
            )
        if not isinstance(arrival, Opening):
            return self._pointer(arrival)

        def opened(choice: tuple[Action, bool]) -> int:
            action, insured = choice
            remembered = self.pointers[self.round.remember(arrival, insured)]
            return (
                self._encode(self.round.open(arrival, action), action)
                | insured << entries.INSURED_SHIFT
                | remembered << entries.REMEMBERED_SHIFT
            )

        actions, insured = self._actions(arrival.player), self._insured(arrival.player)
        layers = max(len(actions), len(insured))
        choices = zip(_stretched(actions, layers), _stretched(insured, layers), strict=True)
        return self._by_layer(tuple(choices), opened)

    def _encode(self, step: Step, action: Action) -> int:
        entry = entries.RESUME if isinstance(step.state, Resume) else self._pointer(step.state)
        if step.ending:
            return entry | ENDING_CODES[step.ending] << entries.ENDING_SHIFT
        return entry | entries.WAGER * (action in _WAGERS)

    def _by_layer(self, choices: tuple[Choice, ...], encode: Callable[[Choice], int]) -> int:
        encoded = {choice: encode(choice) for choice in dict.fromkeys(choices)}
        if len(set(encoded.values())) == 1:
            return encoded[choices[0]]
        return ~self.varying.setdefault(tuple(map(encoded.__getitem__, choices)), len(self.varying))

    def _actions(self, player: Playing) -> tuple[Action, ...]:
        legal = self.round.legal(player)
        if len(legal) == 1:
            return (Action.STAND,)
        seen = player.hand, player.upcard, legal, player.split_card is not None
        if seen not in self.actions:
            situation = situation_of(self.policy.rules, *seen, self.round.keeps_size)
            usual = self._ask(self.policy.action, situation)
            short = usual
            if len(self.purses) > 1 and not _WAGERS.isdisjoint(usual):
                short = self._ask(self.policy.action, without(situation, _WAGERS))
            self.actions[seen] = self._layers(usual, short)
        return self.actions[seen]

    def _insured(self, player: Playing) -> tuple[bool, ...]:
        if not offers_insurance(player.upcard):
            return (False,)
        if player not in self.insured:
            legal = self.round.legal(player)
            situation = situation_of(self.policy.rules, player.hand, player.upcard, legal)
            self.insured[player] = self._layers(self._ask(self.policy.insures, situation), (False,))
        return self.insured[player]

    def _ask(
        self, question: Callable[[Situation], Choice], situation: Situation
    ) -> tuple[Choice, ...]:
        """The one answer, or the answer at each count."""
        try:
            return (question(situation),)
        except CountNeeded:
            return tuple(question(at_count(situation, count)) for count in self.counts)

    def _layers(self, usual: tuple[Choice, ...], short: tuple[Choice, ...]) -> tuple[Choice, ...]:
        """The one choice, or the choice in each layer."""
        by_purse = (usual, short)[: len(self.purses)]
        choices = sum((_stretched(answers, len(self.counts)) for answers in by_purse), ())
        return choices[:1] if len(set(choices)) == 1 else choices


def _stretched(choices: tuple[Choice, ...], length: int) -> tuple[Choice, ...]:
    return choices * length if len(choices) == 1 else choices
