"""A driver shares out spans of shoes, and stops at a shoe that depends on nothing but the cards."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from ..engine.backend import Backend, backend_for, play_span, play_until, warm_up
from ..engine.plan import Plan
from ..errors import CutcardError, warn
from ..quantities import MAX_ROUNDS
from ..results.best_ramp import Judged, are_precise, rounds_by_default, widest_interval
from ..spec.spec import Goal, Hardware
from ..statistics.run import Run
from ..tally import GROUPS, Tally, next_milestone
from .executor import Workers, in_order

SETTLED_ROUNDS = 10**7  # before which an interval is too rough to forecast from
ASKED_ROUNDS = 5 * 10**6  # by default, where a strategy is asked as the cards come
LIVE_ROUNDS = 10**5  # by default, where one is live, which takes a second or two

_AHEAD_ON_A_GPU = 2  # spans
_LONG_RUN = 5 * 10**10  # rounds: some minutes, at the least
_HOPELESS_ROUNDS = 10**8  # with too few bets for an interval
_FIRST_PRECISION_CHECK = 4 * GROUPS
_CHECK_BITS, _DEFAULT_CHECK_BITS = 5, 3  # 16 checks each time that the shoes double, or 4
# With luck removed, a run is so short that checking more often would take longer than playing.
_FIRST_LUCKLESS_CHECK, _SHOES_A_LUCKLESS_CHECK = 2 * GROUPS, 8 * GROUPS


class Driver:
    """A driver plays on from `runs`, which always hold whole shoes, so any moment can end it.

    Every one of each run's `bets` must meet a precision. `report` is called after each span.
    """

    def __init__(
        self,
        plan: Plan,
        runs: Sequence[Run],
        workers: Workers,
        bets: Judged = (),
        report: Callable[["Driver"], None] = lambda driver: None,
    ) -> None:
        self.runs, self.expected_rounds = list(runs), 0
        self._plan, self._workers, self._bets, self._report = plan, workers, bets, report
        self._clock, self._forecast_due, self._warned = 0.0, 0.0, False
        self._gpu: Backend | None = None

    @property
    def fewest_rounds(self) -> int:
        return min(run.tally.rounds for run in self.runs)

    def play(self, goal: Goal) -> None:
        if self._plan.asks:
            goal = goal.when_asked(ASKED_ROUNDS, self._plan.keeps_luck)
        if self._has_reached(goal):
            return
        self._start(goal.removes_luck)
        if goal.rounds is not None:
            self._play_rounds(goal.rounds)
        else:
            self._play_to_precision(goal.precision)

    def play_shoes(self, shoes: Sequence[int], remove_luck: bool) -> None:
        """Play each run to its own number of shoes, in place of a goal."""
        self._start(remove_luck)
        for stop in sorted(set(shoes)):
            self._play_to_shoe([who for who, wanted in enumerate(shoes) if wanted >= stop], stop)

    def _play_to_shoe(self, active: list[int], stop: int) -> None:
        with closing(self._spans(active, lambda: stop)) as spans:
            for tallies in spans:
                self._add(active, tallies)

    def _start(self, remove_luck: bool) -> None:
        self._plan = replace(self._plan, remove_luck=remove_luck)
        self._gpu = self._workers.gpu.backend_for(self._plan) if self._workers.gpu else None
        self._workers.on_each(self._gpu.warm_up if self._gpu else warm_up, self._plan)
        self._clock = time.perf_counter()

    def _has_reached(self, goal: Goal) -> bool:
        if goal.rounds is not None:
            return self.fewest_rounds >= goal.rounds
        at_a_check = self._are_in_step() and _is_checked(self.runs[0], goal.precision)
        return at_a_check and are_precise(self.runs, self._bets, goal.precision)

    def _are_in_step(self) -> bool:
        return len({run.tally.shoes for run in self.runs}) == 1

    def _play_rounds(self, rounds: int) -> None:
        """Play each run up to its first shoe that reaches `rounds`."""
        self.expected_rounds = rounds
        while behind := [who for who, run in enumerate(self.runs) if run.tally.rounds < rounds]:
            active, joining = self._laggards(behind)
            ending = [who for who in active if self._near_end(who, rounds)]
            if ending:
                self._finish(ending, rounds)
            else:
                self._play_towards_end(active, joining, rounds)

    def _play_towards_end(self, active: list[int], joining: int, rounds: int) -> None:
        """Play runs together until one is near its end, or they reach the shoe `joining`."""

        def limit() -> int:
            return min(joining, *(self._short_of_end(who, rounds) for who in active))

        shortest = min(GROUPS, joining - self.runs[active[0]].tally.shoes)
        with closing(self._spans(active, limit, shortest=shortest)) as spans:
            for tallies in spans:
                past = [
                    who
                    for who, tally in zip(active, tallies, strict=True)
                    if self.runs[who].tally.rounds + tally.rounds >= rounds
                ]
                if past:  # the estimate of the end was too far on
                    spans.close()
                    self._finish(past, rounds)
                else:
                    self._add(active, tallies)

    def _finish(self, ending: list[int], rounds: int) -> None:
        """Play each of these runs alone, to the very shoe that reaches `rounds`."""
        futures = []
        for who in ending:
            tally = self.runs[who].tally
            arguments = self._plan.only([who]), tally.shoes, rounds - tally.rounds
            futures.append(self._workers.submit(play_until, *arguments))
        for who, future in zip(ending, futures, strict=True):
            self._add([who], future.result())

    def _near_end(self, who: int, rounds: int) -> bool:
        return self._short_of_end(who, rounds) < self.runs[who].tally.shoes + GROUPS

    def _short_of_end(self, who: int, rounds: int) -> int:
        """Return a number of shoes that almost surely makes fewer than `rounds` rounds."""
        tally = self.runs[who].tally
        if tally.shoes < GROUPS:
            usual = self._plan.usual_rounds(self._plan.programs[who])
            return tally.shoes + (rounds - tally.rounds) // (2 * usual)
        left = (rounds - tally.rounds) * tally.shoes / tally.rounds
        return tally.shoes + int(left * (1 - 1 / 256)) - GROUPS // 4

    def _play_to_precision(self, precision: float | None) -> None:
        """Play all the runs to the first milestone at which every interval is narrow enough."""
        everyone = list(range(len(self.runs)))
        while not self._are_in_step():
            self._play_to_shoe(*self._laggards(everyone))
        next_check = partial(_next_check, luck_removed=self._plan.remove_luck, precision=precision)
        with closing(self._spans(everyone, lambda: MAX_ROUNDS, next_check)) as spans:
            while not self._precise(precision):
                self._add(everyone, next(spans))

    def _precise(self, precision: float | None) -> bool:
        tally = self.runs[0].tally
        if not _is_checked(self.runs[0], precision):
            return False
        if tally.rounds >= self._forecast_due:
            self._forecast(precision)
        return are_precise(self.runs, self._bets, precision)

    def _forecast(self, precision: float | None) -> None:
        """Forecast the rounds needed.

        The first intervals are rough, so a hopeless run is given up only after a while.
        """
        rounds = self.runs[0].tally.rounds
        if precision is None:
            self.expected_rounds = rounds_by_default(self.runs, self._bets)
            self._forecast_due = min(self.expected_rounds, 4 * rounds)
            return
        widest = widest_interval(self.runs, self._bets)
        needed = rounds * (widest / precision) ** 2
        if math.isinf(widest) and rounds > _HOPELESS_ROUNDS:
            raise CutcardError(
                f"Too few bets were placed in {rounds:,} rounds to aim at a precision. Bet at more"
                " counts, or ask for a number of rounds."
            )
        if MAX_ROUNDS < needed < math.inf and rounds > SETTLED_ROUNDS:
            raise CutcardError(
                f"That precision would take about {needed:.0e} rounds at these bets, and the limit"
                f" is {MAX_ROUNDS:.0e}. Ask for less, or for a number of rounds."
            )
        if _LONG_RUN < needed < math.inf and rounds > SETTLED_ROUNDS and not self._warned:
            self._warned = True
            warn(
                f"That precision will take about {needed:.0e} rounds at these bets. Ctrl-C ends"
                " the run sooner, and keeps what was played."
            )
        self.expected_rounds = int(needed) if needed <= MAX_ROUNDS else 0
        self._forecast_due = min(needed, 4 * rounds)

    def _laggards(self, among: list[int]) -> tuple[list[int], int]:
        """Return the runs with the fewest shoes, and the shoe at which they meet another."""
        fewest, *more = sorted({self.runs[who].tally.shoes for who in among})
        active = [who for who in among if self.runs[who].tally.shoes == fewest]
        return active, more[0] if more else MAX_ROUNDS

    def _spans(
        self,
        active: list[int],
        limit: Callable[[], int],
        next_cut: Callable[[int], int] = lambda shoes: MAX_ROUNDS,
        shortest: int = 1,
    ) -> Generator[list[Tally], None, None]:
        """Yield the tallies of the next spans, in order. `limit` is asked again as they come in."""
        plan, first = self._plan.only(active), self.runs[active[0]].tally.shoes
        span = (self._gpu or backend_for(plan)).span(plan)
        play = self._gpu.play if self._gpu else play_span

        def tasks() -> Iterator[Callable[[], list[Tally]]]:
            start = first
            while (left := limit() - start) >= shortest:
                workers = 1 if self._gpu else self._workers.count
                longest = span * self._workers.span_length
                # Spans shorten towards the limit, so that the workers finish together.
                length = min(longest, max(left // workers, longest // 8), left)
                stop = min(start + length, next_cut(start))
                yield partial(play, plan, start, stop)
                start = stop

        return in_order(self._workers, tasks(), _AHEAD_ON_A_GPU if self._gpu else None)

    def _add(self, active: list[int], tallies: list[Tally]) -> None:
        now, runs = time.perf_counter(), list(self.runs)
        for who, tally in zip(active, tallies, strict=True):
            seconds = runs[who].seconds + now - self._clock
            runs[who] = replace(runs[who], tally=runs[who].tally + tally, seconds=seconds)
        self.runs, self._clock = runs, now
        self._report(self)


def _is_checked(run: Run, precision: float | None) -> bool:
    shoes = run.tally.shoes
    return shoes == _next_check(max(shoes - 1, 0), run.luck_removed, precision)


def _next_check(shoes: int, luck_removed: bool, precision: float | None) -> int:
    """Return the next number of shoes at which a run's precision is checked."""
    milestone = next_milestone(shoes, _DEFAULT_CHECK_BITS if precision is None else _CHECK_BITS)
    if luck_removed and shoes < _FIRST_LUCKLESS_CHECK:
        return _FIRST_LUCKLESS_CHECK
    if luck_removed:
        return milestone + -milestone % _SHOES_A_LUCKLESS_CHECK
    return max(milestone, _FIRST_PRECISION_CHECK)


_MOST_LIVE_ROUNDS = 10**10  # days of play. A precision that would need more is refused.
_SETTLED_LIVE_ROUNDS = 2 * 10**5  # before which an interval is too rough to give up by
_FILING_SECONDS = 0.2  # what Ctrl-C can lose
_FIRST_LIVE_CHECK, _LIVE_CHECK_GROWTH = 64, 1.05  # in shoes


def warn_of_idle_workers(hardware: Hardware) -> None:
    if (hardware.workers or 1) > 1:
        warn("A live strategy may keep state, so it plays in one thread, whatever the workers.")


class LiveDriver(Driver):
    """This plays in the calling thread, and never plays a shoe on trial or ahead of need."""

    def play(self, goal: Goal) -> None:
        if self._workers.gpu:
            self._workers.gpu.pass_over("a live strategy")
        self._shoes_a_span = 1
        if goal.precision is None:
            self.expected_rounds = goal.rounds or LIVE_ROUNDS
            return self._play_to(self.expected_rounds, self.expected_rounds)
        shoes = _FIRST_LIVE_CHECK
        while True:
            self._play_to(_MOST_LIVE_ROUNDS, shoes)
            if are_precise(self.runs, self._bets, goal.precision):
                return None
            widest = widest_interval(self.runs, self._bets)
            expected = self.fewest_rounds * (widest / goal.precision) ** 2
            if expected > _MOST_LIVE_ROUNDS and self.fewest_rounds > _SETTLED_LIVE_ROUNDS:
                raise CutcardError(
                    f"A precision of {100 * goal.precision:g}% would take a live strategy over"
                    f" {_MOST_LIVE_ROUNDS:.0e} rounds. Ask for less, or for a number of rounds."
                )
            self.expected_rounds = 0 if expected > _MOST_LIVE_ROUNDS else int(expected)
            shoes = int(shoes * _LIVE_CHECK_GROWTH)

    def _play_to(self, rounds: int, shoes: int) -> None:
        """Stop each run at whichever comes first. They take turns, the furthest behind first."""
        while behind := [
            (run.tally.shoes, who)
            for who, run in enumerate(self.runs)
            if run.tally.rounds < rounds and run.tally.shoes < shoes
        ]:
            started, (first, who) = time.perf_counter(), min(behind)
            run, plan = self.runs[who], self._plan.only([who])
            needed = plan.shoes_needed(rounds - run.tally.rounds)
            length = min(needed, shoes - first, self._shoes_a_span)
            (tally,) = play_span(plan, first, first + length)
            seconds = time.perf_counter() - started
            self._shoes_a_span = max(min(int(length * _FILING_SECONDS / seconds), 8 * length), 1)
            self.runs[who] = replace(run, tally=run.tally + tally, seconds=run.seconds + seconds)
            self._report(self)
