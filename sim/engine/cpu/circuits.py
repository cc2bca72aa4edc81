"""A circuit is arithmetic that is written once in Python, and done for thousands of tables at once.

A circuit is a list of steps with no branch in it, so one vector instruction does a step for many
tables. Steps that are alike are written down once, and those that no result needs are left out.
That lets a formula be stated plainly for any rules, and still cost only what one game needs.

The numbers are 32-bit floats. Each step is exactly rounded and the order is fixed, so every
processor gives the same results.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...arrays import Array
from ...compiling.kernels import kernel, rare_subroutine, subroutine
from .vectors import VectorType, fill, index_of, load, store, where

Number = int  # the place of an input, a constant or a step's result in a `Formulas`

_LANES = 64  # tables at a time: enough for several additions to be under way at once
_FEW_LANES = 16
# A step begins with one of these or, if it is a sum of products, with how many products it has.
_LARGER, _QUOTIENT = 0, 1 << 30


class Circuits(NamedTuple):
    """These circuits share their inputs and constants. Each has the same number of results.

    They work in rows of `_LANES` numbers: the inputs, the constants, and then the steps' results.
    An operand or a result is given by where its row starts.
    """

    steps: Array  # each step's kind, its result, and then its operands
    starts: Array  # by circuit: where it begins in `steps`, and then where the last one ends
    results: Array  # by circuit and result: where it is left
    constants: Array  # their values, in the order of their rows
    rows: int  # the most that any circuit uses

    def evaluate(self, inputs: Array, circuits: Array) -> Array:
        """Return a row of results for each row of `inputs`, by the circuit with its number."""
        return _evaluate(self, np.ascontiguousarray(inputs, np.float32), circuits.astype(np.int64))


class Formulas:
    """This collects formulas in so many `inputs`, and turns them into circuits."""

    def __init__(self, inputs: int) -> None:
        self.inputs = list(range(inputs))
        self._steps: list[tuple[int, ...]] = [()] * inputs  # it is empty unless it is a step
        self._numbers: dict[tuple[int, ...], Number] = {}
        self._constants: dict[float, Number] = {}
        self.zero, self.one = self.constant(0), self.constant(1)

    def constant(self, value: float) -> Number:
        if value not in self._constants:
            self._constants[value] = len(self._steps)
            self._steps.append(())
        return self._constants[value]

    def products(self, pairs: Iterable[tuple[Number, Number]]) -> Number:
        """Return the sum of each pair's product."""
        kept = sorted(sorted(pair) for pair in pairs if self.zero not in pair)
        if len(kept) == 1 and self.one in kept[0]:
            return sum(kept[0]) - self.one
        return self._step(len(kept), *(n for pair in kept for n in pair)) if kept else self.zero

    def times(self, first: Number, second: Number) -> Number:
        return self.products([(first, second)])

    def total(self, numbers: Iterable[Number]) -> Number:
        return self.products((number, self.one) for number in numbers)

    def minus(self, first: Number, second: Number) -> Number:
        return self.products([(first, self.one), (second, self.constant(-1))])

    def mean(self, chances: Iterable[Number], values: Iterable[Number]) -> Number:
        """Return the sum of chances times values, adding up first the chances of equal values."""
        alike: dict[Number, list[Number]] = {}
        for chance, value in zip(chances, values, strict=True):
            alike.setdefault(value, []).append(chance)
        return self.products((self.total(each), value) for value, each in alike.items())

    def largest(self, numbers: Iterable[Number]) -> Number:
        best, *others = sorted(set(numbers))
        for other in others:
            best = self._step(_LARGER, best, other)
        return best

    def quotient(self, dividend: Number, divisor: Number) -> Number:
        """Return `dividend` over `divisor`, or 0 unless the divisor is positive."""
        return self._step(_QUOTIENT, dividend, divisor)

    def valuer(self, inputs: Sequence[float]) -> Callable[[Number], float]:
        """Return a function that works out any number in Python, for one row of `inputs`."""

        @cache
        def value(number: Number) -> float:
            if not self._steps[number]:
                constants = {each: constant for constant, each in self._constants.items()}
                return constants[number] if number in constants else inputs[number]
            kind, operands = self._steps[number][0], [*map(value, self._steps[number][1:])]
            if kind == _LARGER:
                return max(operands)
            if kind == _QUOTIENT:
                return operands[0] / operands[1] if operands[1] > 0 else 0.0
            return math.fsum(map(operator.mul, operands[::2], operands[1::2]))

        return value

    def circuits(self, results: Sequence[Sequence[Number]]) -> Circuits:
        """Return a circuit for each list of `results`."""
        given = {
            number: row for row, number in enumerate([*self.inputs, *self._constants.values()])
        }
        steps, starts, places, most = list[int](), [0], [], len(given)
        for wanted in results:
            needed = self._needed_for(wanted)
            rows, spare, used = dict(given), list[int](), len(given)
            last_read = {operand: step for step in needed for operand in self._steps[step][1:]}
            for number in needed:
                kind, *operands = self._steps[number]
                # Rows are used again once they have been read, so that they stay in the cache.
                done = (each for each in dict.fromkeys(operands) if last_read[each] == number)
                spare += [rows[each] for each in done if each not in given and each not in wanted]
                rows[number], used = (spare.pop(), used) if spare else (used, used + 1)
                steps += [kind, *(rows[each] * _LANES for each in (number, *operands))]
            starts.append(len(steps))
            places.append([rows[number] * _LANES for number in wanted])
            most = max(most, used)
        code = (np.array(each, np.uint32) for each in (steps, starts, places))
        return Circuits._make([*code, np.array([*self._constants], np.float32), most])

    def _needed_for(self, results: Iterable[Number]) -> list[Number]:
        """Return the steps that lead to `results`, each after those that it reads."""
        needed, latest = set[Number](), set(results)
        while latest:
            needed |= latest
            latest = {operand for number in latest for operand in self._steps[number][1:]} - needed
        return sorted(number for number in needed if self._steps[number])

    def _step(self, *step: int) -> Number:
        if step not in self._numbers:
            self._numbers[step] = len(self._steps)
            self._steps.append(step)
        return self._numbers[step]


@intrinsic
def _exceeds(_: Any, first: VectorType, second: VectorType) -> Any:
    """Compare vectors of floats, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fcmp_ordered(">", *values)

    return VectorType(types.boolean, first.width)(first, second), emit


@intrinsic
def _divided(_: Any, first: VectorType, second: VectorType) -> Any:
    """Divide vectors of floats, lane by lane."""
    return first(first, second), lambda context, builder, signature, values: builder.fdiv(*values)


def _stepper(lanes: int) -> Callable[[Array, int, int, Array], None]:
    """Return a subroutine that does the steps from `place` to `end`, in the first so many lanes."""

    @subroutine
    def do_steps(steps: Array, place: int, end: int, scratch: Array) -> None:
        while place < end:
            kind, target = steps[index_of(place)], steps[index_of(place + 1)]
            first = load(scratch, steps[index_of(place + 2)], lanes)
            second, place = load(scratch, steps[index_of(place + 3)], lanes), place + 4
            if kind == _LARGER:
                result = where(_exceeds(first, second), first, second)
            elif kind == _QUOTIENT:
                result = where(_exceeds(second, fill(second, 0)), _divided(first, second), 0)
            else:
                result, last = first * second, place + 2 * (kind - 1)
                while place < last:
                    first = load(scratch, steps[index_of(place)], lanes)
                    second = load(scratch, steps[index_of(place + 1)], lanes)
                    result, place = result + first * second, place + 2
            store(scratch, target, result)

    return do_steps


_do_steps, _do_steps_for_few = _stepper(_LANES), _stepper(_FEW_LANES)


@subroutine
def _in_order(numbers: Array, circuits: int) -> Array:
    """Return the places of `numbers`, sorted so that those of a circuit are together."""
    order, starts = np.empty(len(numbers), np.int64), np.zeros(circuits + 1, np.int64)
    for number in numbers:
        starts[index_of(number + 1)] += 1
    for number in range(circuits):
        starts[number + 1] += starts[number]
    for place in range(len(numbers)):
        order[index_of(starts[index_of(numbers[place])])] = place
        starts[index_of(numbers[place])] += 1
    return order


@rare_subroutine
def evaluate(circuits: Circuits, inputs: Array, numbers: Array) -> Array:
    """Do in a kernel what `Circuits.evaluate` does, with 32-bit floats and 64-bit `numbers`."""
    results = np.empty((len(inputs), circuits.results.shape[1]), np.float32)
    order, given = _in_order(numbers, len(circuits.results)), inputs.shape[1]
    scratch = np.empty(circuits.rows * _LANES, np.float32)
    like = load(scratch, 0, _LANES)
    for row in range(given):  # so that idle lanes hold ordinary numbers, which are quick
        store(scratch, row * _LANES, fill(like, 0))
    for constant in range(len(circuits.constants)):
        store(scratch, (given + constant) * _LANES, fill(like, circuits.constants[constant]))
    first = 0
    while first < len(order):
        number, used = numbers[order[first]], 0
        while used < min(_LANES, len(order) - first) and numbers[order[first + used]] == number:
            row = index_of(order[first + used])
            for column in range(given):
                scratch[index_of(column * _LANES + used)] = inputs[row, index_of(column)]
            used += 1
        start, end = int(np.int64(circuits.starts[number])), circuits.starts[number + 1]
        if used > _FEW_LANES:
            _do_steps(circuits.steps, start, end, scratch)
        else:
            _do_steps_for_few(circuits.steps, start, end, scratch)
        for lane in range(used):
            row = index_of(order[index_of(first + lane)])
            for column in range(results.shape[1]):
                found = circuits.results[index_of(number), index_of(column)]
                results[row, index_of(column)] = scratch[index_of(found + lane)]
        first += used
    return results


@kernel
def _evaluate(circuits: Circuits, inputs: Array, numbers: Array) -> Array:
    return evaluate(circuits, inputs, numbers)
