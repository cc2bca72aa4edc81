"""A table at which some strategy is live, and so every round is dealt in plain Python."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, reduce
from operator import or_

import numpy as np

from ..arrays import Array
from ..betting.ramp_search import Bets
from ..engine.cpu.card_supply import lone_shoes
from ..engine.ledger import Ledger
from ..engine.plan import coin, coin_key
from ..engine.transcript import END, LINE, NO_ACTION, SPOT, STEP, SUITED, UPCARD, Transcript
from ..errors import CutcardError, warn
from ..exact.basic_strategy import policy_for
from ..game.cards import CARDS, DECK
from ..game.croupier import Answer, Croupier, Question, Spot, Witness, answered
from ..game.hand import Action
from ..game.payouts import Ending
from ..game.round import Split, Turn, game_of
from ..game.shoe import deals_again
from ..results.best_ramp import are_precise, widest_interval
from ..spec.conditions import Conditions, StrategyName
from ..spec.spec import Goal, Hardware
from ..statistics.run import Run
from ..strategy.layers import Mix
from ..strategy.policy import Player
from ..strategy.strategy import Strategy, content_under, with_mistakes
from ..tables.encoding import ACTIONS
from ..tally import GROUPS, Event, Tally
from .planning import counter_for, plan_for, unplayed_runs

_UNNAMED = {"name": "", "description": ""}


def warn_of_idle_workers(hardware: Hardware) -> None:
    if (hardware.workers or 1) > 1:
        warn("A live strategy may keep state, so it plays in one thread, whatever the workers.")


class LiveTable:
    """Plays the shoes of a seed in order, from the first, and asks each question once.

    Its `plan` has stand-ins for the live strategies, which count and insure as they do. It says how
    the shoes are dealt and tallied, and is never played.
    """

    def __init__(
        self, conditions: Conditions, strategy: Strategy, seed: int, with_suits: bool = False
    ) -> None:
        self._conditions, self._strategy = conditions, strategy
        standing_in = conditions
        if conditions.others.live:
            others_name = StrategyName.of(self._stand_in(conditions.others))
            standing_in = replace(conditions, other_strategy=others_name)
        plan = plan_for(standing_in, [self._stand_in(strategy)], seed)
        if plan.rules.csm and not plan.rules.infinite:  # a function could track earlier rounds
            plan = replace(plan, most_rounds=1)
        self.plan, self.croupier, self._key = plan, Croupier(game_of(plan.rules)), coin_key(seed)
        self.us = self._player(with_mistakes(strategy, conditions.mistakes))
        others = self._player(conditions.others)
        self._players = [
            self.us if seat in plan.our_seats else others for seat in range(plan.seats)
        ]
        self._shoes, self._round_limit = (
            lone_shoes(plan, with_suits),
            plan.round_limit(plan.programs[0]),
        )
        self.net = cache(self._net)

    def unplayed_run(self) -> Run:
        """What a live function will do can't be known, so its fingerprint is of its source."""
        (run,) = unplayed_runs(self._conditions, [self._strategy], self.plan)
        seated = self._strategy, self._conditions.others
        sources = [content_under(each, self.plan.rules) | _UNNAMED for each in seated if each.live]
        fingerprint = hashlib.sha256(json.dumps([run.fingerprint, sources]).encode()).hexdigest()
        return replace(run, fingerprint=fingerprint, strategy=run.strategy | {"live": True})

    def next_shoe(self, witness: Witness) -> Iterator[tuple[int, list[Spot]]]:
        """For each round: the bin of the count at the bet, and how our spots ended."""
        shoe = self.shoe = next(self._shoes)
        cut, seats, ours, played = self.plan.cut, self.plan.seats, self.plan.our_seats, 0
        while deals_again(shoe.dealt, cut, played, self._round_limit):
            bet = self.us.bet_bin(shoe)
            spots = answered(self.croupier.play(shoe, seats, witness), self._answer)
            yield bet, spots[ours.start : ours.stop]
            played += 1

    def _answer(self, question: Question) -> Answer:
        return self._players[question.seat].answer(self.shoe, question)

    def _toss(self, mix: Mix, position: int) -> Action:
        return mix.tossed(coin(self._key, self.shoe.number, position))

    def _net(self, spot: Spot) -> int:
        """In ticks."""
        net = spot.net(self.croupier.game, self.us.policy.insurance)
        return int(net * self.plan.programs[0].settlement.ticks)

    def _player(self, strategy: Strategy) -> Player:
        rules, counter = self._conditions.rules, counter_for(strategy, self._conditions)
        return Player(policy_for(strategy, rules, tabulated=False), counter, self._toss)

    def _stand_in(self, strategy: Strategy) -> Strategy:
        if not strategy.live:
            return strategy
        insurance = policy_for(strategy, self._conditions.rules).insurance
        return strategy.replace(play=None, insure=None, live=False, insurance=insurance)


LIVE_ROUNDS = 10**5  # by default, which takes a second or two
MOST_FORESEEN = 10**10  # days of play. A precision that would need more is refused.

_SETTLED_ROUNDS = 2 * 10**5  # before which an interval is too rough to give up by
_FILING_SECONDS = 0.2  # what Ctrl-C can lose
_FIRST_CHECK, _CHECK_GROWTH = 64, 1.05  # in shoes


def live_goal(goal: Goal) -> Goal:
    """Return the goal for a run that has a live strategy, whose luck must be left in."""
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
                details += [(*lines[-1], *each) for each in _details(table, spots)]
        stop += 1
    ledger, (shoe, bins, nets) = Ledger(table.plan), np.array(lines).T

    def file(first: int, end: int) -> None:
        own = (first <= shoe) & (shoe < end)
        np.add.at(ledger.sums[0, ..., :3], (bins[own], shoe[own] % GROUPS), _moments(nets[own]))
        places = np.searchsorted(ledger.scales[0].nets, nets[own])
        np.add.at(ledger.histograms[0], (bins[own], places), 1)
        if among := [each[1:] for each in details if first <= each[0] < end]:
            rows, round_nets, *cards, events, spot_nets = np.array(among).T
            np.add.at(ledger.hands[0, ..., :3], tuple(cards), _moments(spot_nets))
            terms = np.column_stack([np.ones_like(rows), spot_nets, spot_nets * round_nets])
            np.add.at(ledger.events[0, ..., :3], (rows, events), terms)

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


_Step = tuple[int, int, int, int]


def transcribe_live(table: LiveTable, rounds: int, shows_suits: bool) -> Transcript:
    """Of the table's next shoes, until there are so many rounds."""
    scribe, lines, spots = (
        _Scribe(table, shows_suits),
        list[tuple[int, ...]](),
        list[tuple[int, ...]](),
    )
    steps, dealers = list[_Step](), bytearray()
    while len(lines) < rounds:
        tagged = 0
        for played, (bet, ended) in enumerate(table.next_shoe(scribe)):
            nets, shoe = [table.net(spot) for spot in ended], table.shoe
            spots += [(len(lines), net, 0, 0) for net in nets]
            line = shoe.number, played, shoe.round_start, bet, tagged, ended[0].dealer
            lines.append((*line, bet))
            for seat in table.plan.our_seats:
                steps += [*scribe.steps[seat], (END, END, 0, 0)]
            dealers += bytes([*scribe.dealers, END])
            _, tagged = scribe.count()
    arrays = np.array(lines, LINE), np.array(spots, SPOT), np.array(steps, STEP)
    return Transcript(*arrays, np.array(dealers, np.uint8))


class _Scribe(Witness):
    """Keeps the latest round's steps, by seat, and the dealer's cards."""

    def __init__(self, table: LiveTable, shows_suits: bool) -> None:
        self._shows_suits = shows_suits
        self._table, self.steps, self.dealers = table, list[list[_Step]](), list[int]()

    def count(self) -> tuple[int, int]:
        """Our bin and scaled tags at this moment."""
        count, shoe = self._table.us.count, self._table.shoe
        if count is None:
            return 0, 0
        return count.bin(shoe), round(count.tagged(shoe) * count.counter.scale)

    def dealt(self, seats: int, upcard: int) -> None:
        start = self._table.shoe.round_start
        self.dealers = [self._card(start + seats)]
        self.steps = [
            [(self._card(start + at), NO_ACTION, 0, 0) for at in (seats, seat, seats + 1 + seat)]
            for seat in range(seats)
        ]

    def offered_insurance(self, seat: int, taken: bool) -> None:
        self._note(seat, UPCARD, taken)

    def acted(
        self,
        seat: int,
        turn: Turn,
        legal: frozenset[Action],
        action: Action,
        outcome: Turn | Split | Ending,
    ) -> None:
        self._note(seat, -1, ACTIONS.index(action))

    def received(self, seat: int, turn: Turn) -> None:
        self.steps[seat].append((self._card(self._table.shoe.dealt - 1), 0, 0, 0))

    def turned_hole_card(self, position: int) -> None:
        self.dealers.append(self._card(position))

    def dealer_drew(self, card: int) -> None:
        self.dealers.append(self._card(self._table.shoe.dealt - 1))

    def _card(self, position: int) -> int:
        shoe = self._table.shoe
        return (
            SUITED + DECK.index(shoe.card_at(position))
            if self._shows_suits
            else shoe.cards[position]
        )

    def _note(self, seat: int, step: int, action: int) -> None:
        self.steps[seat][step] = self.steps[seat][step][0], action, *self.count()
