"""Playing a run that has a live strategy, which must be asked each question once and in order."""

import time
from dataclasses import replace

from ..engine.backend import play_span
from ..errors import CutcardError, warn
from ..results.best_ramp import are_precise, widest_interval
from ..spec.spec import Goal, Hardware
from .driver import Driver

LIVE_ROUNDS = 10**5  # by default, which takes a second or two
MOST_FORESEEN = 10**10  # days of play. A precision that would need more is refused.

_SETTLED_ROUNDS = 2 * 10**5  # before which an interval is too rough to give up by
_FILING_SECONDS = 0.2  # what Ctrl-C can lose
_FIRST_CHECK, _CHECK_GROWTH = 64, 1.05  # in shoes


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
        shoes = _FIRST_CHECK
        while True:
            self._play_to(MOST_FORESEEN, shoes)
            if are_precise(self.runs, self._bets, goal.precision):
                return None
            widest = widest_interval(self.runs, self._bets)
            expected = self.fewest_rounds * (widest / goal.precision) ** 2
            if expected > MOST_FORESEEN and self.fewest_rounds > _SETTLED_ROUNDS:
                raise CutcardError(
                    f"A precision of {100 * goal.precision:g}% would take a live strategy over"
                    f" {MOST_FORESEEN:.0e} rounds. Ask for less, or for a number of rounds."
                )
            self.expected_rounds = 0 if expected > MOST_FORESEEN else int(expected)
            shoes = int(shoes * _CHECK_GROWTH)

    def _play_to(self, rounds: int, shoes: int) -> None:
        """Stop each run at whichever comes first. They take turns, the furthest behind first."""
        while behind := [
            (run.tally.shoes, who)
            for who, run in enumerate(self.runs)
            if run.tally.rounds < rounds and run.tally.shoes < shoes
        ]:
            started, (first, who) = time.perf_counter(), min(behind)
            run, plan = self.runs[who], self._plan.only([who])
            length = min(plan.shoes_needed(rounds - run.tally.rounds), shoes - first)
            (tally,) = play_span(plan, first, first + (length := min(length, self._shoes_a_span)))
            seconds = time.perf_counter() - started
            self._shoes_a_span = max(min(int(length * _FILING_SECONDS / seconds), 8 * length), 1)
            self.runs[who] = replace(run, tally=run.tally + tally, seconds=run.seconds + seconds)
            self._report(self)
