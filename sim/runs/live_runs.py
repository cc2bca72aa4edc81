"""Playing live tables to a goal, and tallying their rounds as the kernels would."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

import numpy as np

from ..engine.ledger import Ledger
from ..engine.records import Array
from ..engine.tally import GROUPS, Event, Tally
from ..errors import CutcardError
from ..game.cards import CARDS
from ..game.croupier import Spot, Witness
from ..results.bets import Bets, widest_interval
from ..results.precision import are_precise
from .driver import Goal
from .live_table import LiveTable

LIVE_ROUNDS = 10**5  # by default, which takes a second or two
MOST_FORESEEN = 10**10  # days of play. A precision that would need more is refused.

_SETTLED_ROUNDS = 2 * 10**5  # before which an interval is too rough to give up by
_FILING_SECONDS = 0.2  # what Ctrl-C can lose
_FIRST_CHECK, _CHECK_GROWTH = 64, 1.05  # in shoes


def live_goal(goal: Goal) -> Goal:
    """Return the goal for a run that has a live strategy, whose luck must be left in."""
    if goal.remove_luck:
        raise CutcardError(
            "Removing luck needs to know every play beforehand, and a live strategy's can't be"
            " known. Drop remove_luck, or live."
        )
    by_default = goal.rounds is None and goal.precision is None
    return Goal(LIVE_ROUNDS if by_default else goal.rounds, goal.precision, remove_luck=False)


class LiveDriver:
    """As `Driver`, but in this thread, and with no shoe played on trial."""

    def __init__(
        self, tables: Sequence[LiveTable], bets: Sequence[Bets], report: Callable[[int, int], None]
    ) -> None:
        self._tables, self._bets, self._report = tables, [bets] * len(tables), report
        self.runs = [table.unplayed_run() for table in tables]

    @property
    def fewest_rounds(self) -> int:
        return min(run.tally.rounds for run in self.runs)

    def play(self, goal: Goal) -> None:
        if goal.precision is None:
            assert goal.rounds
            return self._play_to(goal.rounds, goal.rounds, expected=goal.rounds)
        shoes, expected = _FIRST_CHECK, 0.0
        while True:
            self._play_to(MOST_FORESEEN, shoes, int(expected))
            if are_precise(self.runs, self._bets, goal.precision):
                return None
            widest = widest_interval(self.runs, self._bets)
            expected = self.fewest_rounds * (widest / goal.precision) ** 2
            if expected > MOST_FORESEEN:
                self._give_up_if_sure(goal.precision)
                expected = 0
            shoes = int(shoes * _CHECK_GROWTH)

    def _give_up_if_sure(self, precision: float) -> None:
        if self.fewest_rounds > _SETTLED_ROUNDS:
            raise CutcardError(
                f"A precision of {100 * precision:g}% would take a live strategy over"
                f" {MOST_FORESEEN:.0e} rounds. Ask for less, or for a number of rounds."
            )

    def _play_to(self, rounds: int, shoes: int, expected: int) -> None:
        """Each run stops at whichever comes first. They take turns, the furthest behind first."""
        while behind := [
            (run.tally.shoes, who)
            for who, run in enumerate(self.runs)
            if run.tally.rounds < rounds and run.tally.shoes < shoes
        ]:
            started, (_, who) = time.perf_counter(), min(behind)
            run = self.runs[who]
            tally = _some_shoes(self._tables[who], run.tally, rounds, shoes)
            seconds = run.seconds + time.perf_counter() - started
            self.runs[who] = replace(run, tally=run.tally + tally, seconds=seconds)
            self._report(self.fewest_rounds, expected)


def _some_shoes(table: LiveTable, before: Tally, rounds: int, shoes: int) -> Tally:
    """The tally of a moment's play."""
    due, witness, stop = time.perf_counter() + _FILING_SECONDS, Witness(), before.shoes
    lines: list[tuple[int, int, int]] = []
    details: list[tuple[int, ...]] = []
    while not lines or (
        stop < shoes and before.rounds + len(lines) < rounds and time.perf_counter() < due
    ):
        for bet, spots in table.next_shoe(witness):
            lines.append((stop, bet, sum(map(table.net, spots))))
            if table.plan.detail:
                details += [(stop, *each) for each in _details(table, spots)]
        stop += 1
    ledger, (shoe, bins, nets) = Ledger(table.plan), np.array(lines).T

    def file(first: int, end: int) -> None:
        own = (first <= shoe) & (shoe < end)
        np.add.at(ledger.sums[0, ..., :3], (bins[own], shoe[own] % GROUPS), _moments(nets[own]))
        places = np.searchsorted(ledger.scales[0].nets, nets[own])
        np.add.at(ledger.histograms[0], (bins[own], places), 1)
        if among := [each[1:] for each in details if first <= each[0] < end]:
            *cards, events, spot_nets = np.array(among).T
            np.add.at(ledger.hands[0, ..., :3], tuple(cards), _moments(spot_nets))
            np.add.at(ledger.events[0], events, 1)

    return ledger.filled(file, before.shoes, stop, stop)[0]


def _moments(nets: Array) -> Array:
    return np.power.outer(nets, np.arange(3))


def _details(table: LiveTable, spots: list[Spot]) -> list[tuple[int, ...]]:
    """For each spot of the latest round: its first three cards' ranks, its events and its net."""
    settlement, seats = table.plan.programs[0].settlement, table.plan.seats
    dealt, details = table.shoe.cards[table.shoe.round_start :], list[tuple[int, ...]]()
    for seat, spot in zip(table.plan.our_seats, spots, strict=True):
        cards = (CARDS.index(dealt[at]) for at in (seat, seats, seats + 1 + seat))
        codes = [settlement.endings.index(ending) + 1 for ending in spot.endings]
        events = reduce(or_, settlement.events[codes].tolist())
        events |= Event.SPLIT if len(codes) > 1 else 0
        events |= Event.INSURANCE if spot.insured else 0
        details.append((*cards, events, table.net(spot)))
    return details
