"""This module catches a strategy function that is random or has memory.

Its answers are written into a table, which would freeze one throw of its dice for a whole run. So
questions are put to it again, out of order. It is refused only for two answers that differ. How
often it is asked never depends on the clock, so a slow machine refuses what a fast one does.
"""

import gc
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..errors import StrategyError
from ..game.cards import card_name
from ..game.hand import ACTION_AMONG_LETTERS, LETTERS, Action
from .layers import PlayFunction
from .situation import (
    CARD_AMONG_NAMES,
    CardsNeeded,
    CardValue,
    CountNeeded,
    Situation,
    with_basic,
    with_cards_as,
)

# The n-th question is repeated max(_EARLY / n, _LEAST) times, and the first about each cell of the
# chart at least _PER_CELL times. That comes to about 40,000 repeats in a tabulation. Insurance has
# few questions, so the first ones get most.
_EARLY, _LEAST, _PER_CELL = 2000, 4, 60
_QUESTIONS_KEPT = 2000  # later ones are repeated once
_DRAWING_EFFORT = 20  # a question on which the function draws a number is repeated this much more
_OBJECTS_SEARCHED = 500

_Answered = tuple[Situation, object]


class ImpureFunctionError(StrategyError):
    """A function is random or remembers.

    Unlike a missing play, this is never passed over as a hand that the function doesn't make.
    """


def not_compiled(name: str, is_live: bool) -> ImpureFunctionError:
    """Return the error for a strategy that is asked as the cards come, where a table is needed."""
    kind = "live" if is_live else "vectorized"
    return ImpureFunctionError(
        f"{name} is {kind}, so it can only be asked about cards that are dealt. Exact analysis and"
        f" charts need a function of one hand that always gives the same answer, without {kind}."
    )


class _CardByName(CardValue):
    def __hash__(self) -> int:
        return hash(card_name(int(self)))


class _CardInNoSet(CardValue):
    def __hash__(self) -> int:
        return -int(self)


class _ActionByLetter(str):
    def __eq__(self, other: object) -> bool:
        return Action(str(self)) == other

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(LETTERS[Action(str(self))])


class _ActionInNoSet(_ActionByLetter):
    def __hash__(self) -> int:
        return 0


def _with_cards(situation: Situation, kind: type[CardValue]) -> Situation:
    return with_cards_as(situation, kind, lambda _: situation.basic)


def _with_action(situation: Situation, kind: Any) -> Situation:
    return with_basic(situation, lambda _: kind(situation.basic))


class PurityCheck:
    """This watches the answers of one function.

    Unless it is `thorough`, it repeats only a question on which the function drew a random number.
    """

    def __init__(self, function: PlayFunction, name: str, thorough: bool) -> None:
        self._function, self._name, self._thorough = function, name, thorough
        self._generators = _generators_within(function)
        self._generator_states = pickle.dumps(self._generators)
        self._picker = random.Random(0)
        self._kept: list[_Answered] = []
        self._previous: _Answered | None = None
        self._drawing_questions = 0
        self._cells: set[tuple[object, ...]] = set()

    def confirm(self, situation: Situation, answer: object) -> None:
        """Raise an error unless the function stands by this answer and its earlier ones."""
        answered = situation, answer
        watching = self._drawing_questions < _QUESTIONS_KEPT
        if watching and self._has_drawn():
            self._drawing_questions += 1
            repeats = _DRAWING_EFFORT * _repeats(self._drawing_questions)
            for _ in range(repeats):
                self._ask_again(answered)
        if self._thorough:
            self._ask_out_of_order(answered)
        if watching:
            self._has_drawn()  # what the repeats drew says nothing of the next question

    def _has_drawn(self) -> bool:
        """Say whether the function has drawn a random number since this was last asked."""
        if not self._generators:
            return False
        before, self._generator_states = self._generator_states, pickle.dumps(self._generators)
        return before != self._generator_states

    def _ask_out_of_order(self, answered: _Answered) -> None:
        self._ask_again(self._previous or answered)
        self._previous = answered
        situation, repeats = answered[0], 0
        if len(self._kept) < _QUESTIONS_KEPT:
            self._kept.append(answered)
            repeats = _repeats(len(self._kept))
        cell = situation.total, situation.soft, situation.pair, situation.upcard
        if is_new := cell not in self._cells:
            self._cells.add(cell)
            for _ in range(_PER_CELL):
                self._ask_again(answered)
        for earlier in self._picker.choices(self._kept, k=repeats // 2):
            self._ask_again(earlier)
            self._ask_again(answered)
        if repeats or is_new:
            self._refuse_sets_of_names(answered)

    def _refuse_sets_of_names(self, answered: _Answered) -> None:
        """Refuse `upcard in {"T", "A"}`, which is false although `upcard == "A"` is true."""
        if self._looks_among_names(answered, _with_cards, _CardByName, _CardInNoSet):
            sought, advice = CARD_AMONG_NAMES
        elif self._looks_among_names(answered, _with_action, _ActionByLetter, _ActionInNoSet):
            sought, advice = ACTION_AMONG_LETTERS
        else:
            return
        raise ImpureFunctionError(
            f"{self._name} looks for {sought} in a set or a dict, where it is never found, on"
            f" {answered[0]}. Use a tuple, as in {advice}."
        )

    def _looks_among_names(
        self, answered: _Answered, showing: Callable[..., Situation], by_name: type, in_no_set: type
    ) -> bool:
        """Say whether the answer changes for stand-ins that hash as names, and for no others.

        A set finds its members by their hashes, so only a set of names would do that.
        """
        situation, usual = answered[0], _comparable(answered[1])

        def answer_with(kind: type) -> object:
            try:
                return _comparable(self._function(showing(situation, kind)))
            except (Exception, SystemExit, CardsNeeded, CountNeeded) as error:
                return type(error)

        # A function that is only random won't tell them apart so many times running.
        return all(
            usual != answer_with(by_name) != answer_with(in_no_set) for _ in range(_PER_CELL)
        )

    def _ask_again(self, answered: _Answered) -> None:
        situation, first = answered
        try:
            second = self._function(situation)
            if second == first:
                return
        except (CardsNeeded, CountNeeded):
            second = "needed more to go on"
        except (Exception, SystemExit) as error:
            second = f"failed with {type(error).__name__}"
        raise ImpureFunctionError(
            f"{self._name} is random or has memory: on {situation} it answered {first} and then"
            f" {second!s:.80}. A function is compiled into a table, so it must give the same answer"
            ' every time. To leave a decision to chance, return the chances, as in {"hit": 0.8,'
            ' "stand": 0.2}. To be asked at every decision, use Strategy(function, live=True).'
        )


def _comparable(answer: object) -> object:
    """Return an answer in a form that doesn't depend on how its actions hash."""
    if isinstance(answer, Mapping):
        return {str(action): chance for action, chance in answer.items()}
    return str(answer)


def _repeats(question: int) -> int:
    return max(_EARLY // question, _LEAST)


def _generators_within(function: PlayFunction) -> list[object]:
    """Return the random generators that the function is seen to name, close over or hold."""
    kinds = random.Random, np.random.RandomState, np.random.Generator
    reached: list[object] = [function]
    seen = {id(function)}
    for holder in reached:  # it grows as objects are reached
        if len(reached) < _OBJECTS_SEARCHED and type(holder) not in kinds:
            for part in _parts(holder):
                if id(part) not in seen and gc.is_tracked(part):
                    seen.add(id(part))
                    reached.append(part)
    return [found for found in reached if type(found) in kinds]


def _parts(holder: object) -> list[object]:
    if isinstance(holder, ModuleType):
        return []  # what is used of it was found by name
    if not isinstance(holder, FunctionType):
        return gc.get_referents(holder)[:50]
    names = set(_names_in(holder.__code__))
    # A module that the function imports in its body is not among its globals.
    parts = [scope.get(name) for name in names for scope in (holder.__globals__, sys.modules)]
    for part in parts:  # it grows, to follow np.random.choice
        if isinstance(part, ModuleType):
            inside = (vars(part).get(name) for name in names)
            parts += [found for found in inside if all(found is not known for known in parts)]
    return [*parts, holder.__closure__, holder.__defaults__, holder.__kwdefaults__]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
