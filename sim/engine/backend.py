"""Back ends play spans of consecutive shoes: the unit of work for a thread or a cluster."""

from typing import Protocol

import numpy as np

from ..tally import GROUPS, ROUNDS, Tally
from .cpu.asked_table import AskedTable
from .cpu.lockstep import Lockstep
from .cpu.recorded_lockstep import RecordedLockstep
from .cpu.scalar import Scalar
from .plan import Plan


class Backend(Protocol):
    """A back end plays shoes. Any two that support a plan give the very same tallies."""

    def supports(self, plan: Plan) -> bool: ...

    def span(self, plan: Plan) -> int:
        """Return how many shoes take about a tenth of a second, the longest that Ctrl-C waits."""

    def warm_up(self, plan: Plan) -> None:
        """Compile or load what `plan` is likely to need, so that its timing is of play alone."""

    def play(self, plan: Plan, first: int, stop: int) -> list[Tally]:
        """Return each program's tally of shoes `first` to `stop`."""


# The first that supports a plan plays it. Among those for tables, the fastest comes first.
BACKENDS: tuple[Backend, ...] = AskedTable(), Lockstep(), RecordedLockstep(), Scalar()


def backend_for(plan: Plan) -> Backend:
    return next(backend for backend in BACKENDS if backend.supports(plan))


def warm_up(plan: Plan) -> None:
    for part in _parts(plan):
        backend_for(part).warm_up(part)


def play_span(plan: Plan, first: int, stop: int) -> list[Tally]:
    return [tally for part in _parts(plan) for tally in backend_for(part).play(part, first, stop)]


def _parts(plan: Plan) -> list[Plan]:
    """Split a plan that asks into its programs, so that any that are tables keep their speed."""
    return [plan.only([who]) for who in range(len(plan.programs))] if plan.asks else [plan]


def play_until(plan: Plan, first: int, rounds: int) -> list[Tally]:
    """Return the one program's tally of the fewest shoes, from `first` on, that make `rounds`."""
    tally = Tally.empty(plan.scale(plan.programs[0]))
    while tally.rounds < rounds:
        start = first + tally.shoes
        (trial,) = play_span(plan, start, start + GROUPS)
        # Each of these shoes is alone in its group, so the groups tell every shoe's rounds.
        reached = np.roll(trial.moments[:, ROUNDS].sum(axis=0), -(start % GROUPS)).cumsum()
        needed = int(np.searchsorted(reached, rounds - tally.rounds)) + 1
        tally += trial if needed >= GROUPS else play_span(plan, start, start + needed)[0]
    return [tally]
