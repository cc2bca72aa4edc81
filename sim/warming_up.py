"""This module compiles everything ahead, by doing a little of each kind of work.

Run as a module, with the number of a parent process, this is what `compiling.ahead` starts.
"""

import os
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from .arrays import aligned_zeros
from .compiling import ahead
from .compiling.cache import cache_folder
from .compiling.kernels import compile_for
from .engine.cpu import dealing, filing, recorded_lockstep
from .engine.cpu.card_supply import catch_up
from .engine.cpu.luck import move_guesses, note_deal, note_draws
from .engine.cpu.round import play_round
from .engine.cpu.scalar import ScalarSpan
from .engine.cpu.walk import WALK
from .engine.ledger import Ledger
from .errors import CutcardError, CutcardWarning
from .index_search.own_indices import counter_at, sampling
from .index_search.questions import TRIAL_GROUPS, SearchStage, Survey
from .index_search.search import usual_betting
from .runs.executor import usable_cores
from .runs.planning import plan_for
from .runs.simulate import simulate
from .spec.conditions import Conditions
from .spec.spec import Hardware
from .strategy.loading import load_strategy
from .strategy.strategy import Strategy

Task = Callable[[], object]

_QUIETLY: dict[str, Any] = {"seed": 1, "progress": False}
_DEEP = "1D 90%"  # whose shoes often run out in mid-round
_LOOK_SECONDS, _RETRY_SECONDS = 0.1, 0.02


def warm_up() -> None:
    """Compile all of cutcard for this processor now, on every core, so that no later run waits.

    It does nothing new if that has been done. Run it before a class, or in a container's image.
    """
    if cache_folder(warm_up) is None:
        raise CutcardError("There is no folder to keep compiled code in. Set NUMBA_CACHE_DIR.")
    with ahead.on_all_of(usable_cores()), warnings.catch_warnings():
        warnings.simplefilter("ignore", CutcardWarning)  # that so few rounds tell little
        for task in reversed(_tasks()):  # the other processes start from the front
            task()


def _largest_subroutines() -> list[Task]:
    """List the slowest to compile of those that most runs need, and reach after the others."""
    plan = plan_for(Conditions.checked(), [load_strategy("printed-h17")], seed=1)  # needs no kernel
    seating, luck, tallies, tactics = ScalarSpan(Ledger(plan)).arrays(0)
    walk, shoes, sums = aligned_zeros(1, WALK)[0], seating.shoes[0], tallies.shoe_luck
    calls: list[tuple[Any, ...]] = [
        (recorded_lockstep.walk_recording, walk, seating, luck, tallies, tactics),
        (filing.note_shoes, seating, luck.state[0], tallies.pending[0], 0, sums, sums),
        (recorded_lockstep.note_luck, walk, shoes, luck, 0, 0),
        (move_guesses, luck.state[0], luck.effects, 0, 0),
        (dealing.deal_values, shoes, 0),
        (catch_up, seating),
        (play_round, seating, luck),
        (note_draws, seating, luck, 0),
        (note_deal, seating, luck),
    ]
    return [partial(compile_for, *call) for call in calls]


def _tasks() -> list[Task]:
    """List small runs that between them reach every kernel, the most commonly needed first."""

    def run(rules: str = "", strategy: str = "basic", **options: Any) -> None:
        simulate(rules or None, strategy, 20_000, workers=1, **_QUIETLY, **options)

    def play_sessions(**options: Any) -> None:
        from .bankroll.sessions import sessions

        sessions(bankroll=5, rounds=100, sessions=20, workers=1, **_QUIETLY, **options)

    def write_log(**options: Any) -> None:
        from .runs.log import log

        log(rounds=1, workers=1, **_QUIETLY, **options)

    def betting_systems() -> None:
        from .bankroll.betting_systems import PROGRESSIONS, load_system

        for name in PROGRESSIONS:
            load_system(name).address()

    def grade_charts() -> None:
        from .exact.many_charts import edges

        edges("1D H17", ["printed-h17"])

    def live() -> None:
        strategy = Strategy(lambda hand: hand.basic, live=True)
        simulate(_DEEP, strategy, 500, **_QUIETLY)
        counter = Strategy(count=lambda unseen: unseen[:, 0])
        simulate("2D ES", counter, 500, other_players=1, **_QUIETLY)
        play_sessions(strategy=counter)
        write_log(strategy=counter)

    def environment() -> None:
        with suppress(ImportError):  # Gymnasium is an extra
            from .gym import BlackjackEnv

            BlackjackEnv().reset()

    return [
        partial(run, remove_luck=True),
        partial(run, _DEEP, remove_luck=True),
        _search_a_little,
        play_sessions,
        write_log,
        partial(run, strategy="hi-lo", remove_luck=False),
        partial(run, strategy="hi-lo", leave_at=-1, every_cut=True, remove_luck=True),
        partial(run, detail=True, every_cut=True, side_bet="buster"),
        partial(run, "6D spanish21", spots=2, side_bet="21+3", side_count="hi-lo", side_ramp="0:1"),
        partial(play_sessions, rules="6D ES", mistakes=0.1, side_bet="21+3"),
        partial(run, mistakes=0.1),
        partial(run, sees_hole_card=0.5),
        partial(run, strategy="hi-lo", missed_cards=0.1, deck_error=0.25),
        partial(run, strategy="hi-lo", ramp="0:1,1:2x2"),
        partial(write_log, side_bet="21+3"),
        betting_systems,
        live,
        partial(run, strategy="perfect"),
        environment,
        grade_charts,
    ]


def _search_a_little() -> None:
    table = Conditions.checked()
    counter = counter_at(load_strategy("hi-lo"), table)
    with sampling(table, counter, seed=1, hardware=Hardware(workers=1, progress=False)) as sampler:
        questions, stage = sampler.questionnaire.questions, SearchStage(1, TRIAL_GROUPS)
        everywhere = np.ones((len(questions), len(sampler.counts)), bool)
        sampler.run(Survey(stage, questions, everywhere, [], usual_betting(sampler)))


def _compile_ahead(parent: int) -> None:
    """Do each task that no other process is in the way of, until none is left."""
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    ahead.never_wait()
    waiting = deque([*_largest_subroutines(), *_tasks()])
    while waiting:
        task = waiting.popleft()
        try:
            task()
        except ahead.BeingCompiled:
            waiting.append(task)
            time.sleep(_RETRY_SECONDS)


def _end_with(parent: int) -> None:
    """End this process once its parent has ended, even if the parent was killed."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_LOOK_SECONDS)
    os._exit(0)


if __name__ == "__main__":
    _compile_ahead(int(sys.argv[1]))
