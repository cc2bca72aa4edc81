"""The chances of a trip are worked out round by round, from the results that a run's rounds had.

A normal curve misjudges a short trip: a counter's large bets come in streaks, and a side bet's
variance is mostly a jackpot that seldom comes. So the chance of each end is carried backwards
through the rounds of a `RoundChain`, for every bankroll at once. Nothing here is random.

A trip is a list of `Leg`s, played in order from one bankroll. All sums are in money.
"""

import math
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from ..arrays import Array
from ..statistics.pricing import Priced
from . import ruin
from .round_chain import RoundChain, Wager, chain_of

_POINTS = 128  # the bankrolls at which a chance is known. It is interpolated between them.
_DEVIATIONS = 8  # beyond so many, nothing is likely enough to matter
_SURE_DRIFT = 4  # standard deviations. A trip that drifts further is long enough to be normal.
_FLAT_FINER = 4  # a bet that follows no count is cheap enough for a grid so many times finer
_MOST_STATES_FOLLOWED = 150_000  # over all the rounds that are followed one by one: about a second
_MOST_RESULTS_AT_ONCE = 20_000  # which bounds the memory that a side bet on several spots takes
_MOST_EXACT_MOVES = 30_000_000  # sums by results by rounds: about a tenth of a second
_MOST_STEPS_IN_A_BET = 20  # as a side bet of $5 beside $100 needs
_SLACK = 1e-9  # payouts such as 6:5 aren't exact in binary


class Leg(NamedTuple):
    """A leg is some rounds of one game, from a new shoe."""

    chain: RoundChain
    unit: float  # the money in a betting unit
    rounds: int

    @classmethod
    def of(cls, priced: Priced, rounds: float, ev: float | None = None) -> "Leg":
        """Play so many rounds of a run, at its stakes and, unless one is given, its EV."""
        return cls(chain_of(priced, ev), priced.stakes.unit, max(round(rounds), 1))

    @property
    def least(self) -> float:
        """This is the smallest bet on all the usual spots. Having less is ruin."""
        return self.chain.least * self.unit

    @property
    def most(self) -> float:
        """This is the largest bet, on all its spots."""
        return max(wager.bet * wager.spots for wager in self.chain.wagers) * self.unit

    @property
    def step(self) -> float:
        """This is half the smallest bet, of which most results are a whole number."""
        return self.chain.smallest_bet * self.unit / 2

    @property
    def results(self) -> tuple[Array, Array]:
        """Return the results of a round at any count, in money, and their chances."""
        wagers = self.chain.wagers
        nets = np.concatenate([wager.nets.ravel() for wager in wagers]) * self.unit
        shares = zip(wagers, self.chain.shares, strict=True)
        chances = np.concatenate([wager.chances.ravel() * share for wager, share in shares])
        nets, which = np.unique(nets.round(9), return_inverse=True)
        return nets, np.bincount(which, chances) / chances.sum()


class Falls(NamedTuple):
    """This holds the chance of falling by each of some rising `amounts`."""

    amounts: Array  # in money
    logarithms: Array  # of the chances, which are nearly a straight line between two amounts
    step: float = 0  # Most results are whole steps, so odd money is taken to outlast no more.

    @classmethod
    def of(cls, amounts: Array, chances: Array, step: float = 0) -> "Falls":
        return cls(amounts, np.log(np.minimum.accumulate(np.clip(chances, 1e-300, 1))), step)

    def chances(self, amounts: Array) -> Array:
        whole = np.floor(amounts / self.step + _SLACK) * self.step if self.step else amounts
        logarithms = np.interp(whole + _SLACK, self.amounts, self.logarithms, 0, -np.inf)
        return np.asarray(np.exp(logarithms))

    def chance(self, amount: float) -> float:
        return float(self.chances(np.array(amount)))

    def amount(self, chance: float) -> float:
        """Return the least amount whose chance is no more than this."""
        return self.rounded_up(float(np.interp(-math.log(chance), -self.logarithms, self.amounts)))

    def rounded_up(self, amount: float) -> float:
        return math.ceil(amount / self.step - _SLACK) * self.step if self.step else amount


def ruin_by_bankroll(legs: Sequence[Leg]) -> Falls:
    """Return the chances of being left with less than the smallest bet, which is ruin."""
    return _falls(legs, short_purse=True)


def ever_behind(legs: Sequence[Leg], loss: float) -> float:
    """Return the chance of being so far behind at some moment, with money to play on."""
    falls = _falls(legs, short_purse=False)
    return falls.chance(falls.rounded_up(loss))


def ending_at_most(legs: Sequence[Leg], net: float) -> float:
    """Return the chance of ending with this result or a lower one, with money to play on."""
    mean, sd = mean_and_sd(legs)
    if not (points := _points_for(legs, abs(mean))):
        return ruin.ending_below(mean, sd, net, 1)
    reach, step = abs(mean) + _reach(legs) + min(abs(net), _jackpot(legs)), _step(legs)
    # The sum in hand is the result less `net`. It keeps to the results' own steps, so that ties
    # count, and a point of the grid is on each side of the end that matters.
    start, half = -math.floor(net / step + _SLACK) * step, _spaced(reach, step, points // 2)
    grid = _Grid(np.concatenate([-half[::-1], half + step]), short_purse=False)
    values = grid.before(legs, np.concatenate([[1.0], grid.points <= 0, [0.0]]))
    return grid.at(values, start)


def ending_at_least(legs: Sequence[Leg], net: float) -> float:
    """Return the chance of ending with this result or a higher one, with money to play on."""
    return 1 - ending_at_most(legs, net - _step(legs) / 1000)


class Goal(NamedTuple):
    chance: float  # of reaching the goal before ruin, however long it takes
    mean_rounds: float  # of those who do
    chance_in_time: float  # within the leg's rounds


def reaching_goal(leg: Leg, bankroll: float, goal: float) -> Goal:
    """Play until `goal` ahead or ruined."""
    if bankroll < leg.least - _SLACK:
        return Goal(0, math.nan, 0)
    ev, sd = leg.chain.ev * leg.unit, leg.chain.sd * leg.unit
    # An end that is further off than `far` is settled by the drift alone, so it is moved nearer.
    finest = _finest([leg])
    far = _SURE_DRIFT**2 / 2 * finest * sd**2 / abs(ev) if ev else math.inf
    held, wanted = min(bankroll, far), min(goal, far)
    grid = _between_ends(leg, held, wanted, _POINTS * finest)
    rounds = grid.rounds_of(leg)
    with one_thread():
        staying = np.eye(len(grid.points)) - rounds.shoe_matrix[1:-1, 1:-1]
        ever = np.concatenate([[0], np.linalg.solve(staying, rounds.shoe_matrix[1:-1, -1]), [1]])
        waits = np.linalg.solve(staying, rounds.waiting_for(ever))
    chance = grid.at(ever, held)
    wait = grid.between(waits, held) / chance if chance > _SLACK else math.nan
    if goal > far:
        chance *= math.exp(2 * min(ev, 0) * (goal - far) / sd**2)
        wait += (goal - far) / abs(ev)
    out_of_reach = goal > max(ev, 0) * leg.rounds + _reach([leg]) + _jackpot([leg])
    if goal > far and (out_of_reach or not _points_for([leg], abs(ev) * leg.rounds)):
        in_time = ruin.goal_chance_within(ev, sd, bankroll, goal, leg.rounds)
    else:
        if goal > far:
            grid = _between_ends(leg, held, goal, _POINTS * finest)
            rounds = grid.rounds_of(leg)
        in_time = grid.at(rounds.before(np.eye(len(grid.points) + 2)[-1], leg.rounds), held)
    return Goal(chance, wait, min(in_time, chance))


def _between_ends(leg: Leg, bankroll: float, goal: float, points: int) -> "_Grid":
    """Return a grid from ruin to the goal, whose ends keep to the steps of the bankroll."""
    least, step = leg.least, leg.step
    lowest = bankroll - math.floor((bankroll - least) / step + _SLACK) * step
    highest = max(bankroll + math.ceil(goal / step - 1 - _SLACK) * step, lowest + 2 * step)
    half = _spaced((highest - lowest) / 2, step, points // 2)
    sums = np.unique(np.concatenate([lowest + half, highest - half]).round(9))
    return _Grid(sums, short_purse=True, floor=least, ceiling=bankroll + goal)


def _falls(legs: Sequence[Leg], short_purse: bool) -> Falls:
    mean, sd = mean_and_sd(legs)
    if not (points := _points_for(legs, -mean)):
        amounts = np.linspace(0, _DEVIATIONS * sd - mean, 100 * _POINTS)
        chances = np.array([ruin.trip_ruin(mean, sd, amount, 1) for amount in amounts.tolist()])
        return Falls.of(amounts, chances)
    step, reach = _step(legs), max(-mean, 0) + _reach(legs, lifetime=True)
    if len(legs) == 1 and (exact := _exact_falls(legs[0], reach, short_purse)):
        return exact
    floor = min(leg.least for leg in legs) if short_purse else step
    amounts = floor + _spaced(reach, step, points)
    grid = _Grid(amounts, short_purse, floor=floor if short_purse else 2 * _SLACK)
    chances = grid.before(legs, np.eye(len(amounts) + 2)[0])[1:-1]
    return Falls.of(amounts, chances, step)


def _exact_falls(leg: Leg, reach: float, short_purse: bool) -> Falls | None:
    """Follow every sum that a flat bettor can hold, or return None if that would be slow.

    Over few rounds the chance drops sharply at each whole bet, which a grid would smooth over.
    """
    wager, *others = leg.chain.wagers
    if others or not wager.bet:
        return None
    steps = (2 * leg.step / parts for parts in range(2, _MOST_STEPS_IN_A_BET + 1))
    nets = wager.nets * leg.unit
    step = next((each for each in steps if _are_whole(nets / each)), 0)
    if not step or reach / step * nets.size * leg.rounds > _MOST_EXACT_MOVES:
        return None
    amounts = (leg.least if short_purse else step) + step * np.arange(math.ceil(reach / step))
    held = amounts[:, None, None]
    if short_purse:
        nets = _within_purse(wager, held / leg.unit) * leg.unit
    # The first value is for a fall below all the amounts, and the last for a rise above them.
    places = np.rint((held + nets - amounts[0]) / step).astype(int).reshape(len(held), -1) + 1
    values = np.append(1, np.zeros(len(amounts) + 1))
    with one_thread():
        for _ in range(leg.rounds):
            values[1:-1] = values.take(places, mode="clip") @ wager.chances.ravel()
    return Falls.of(amounts, values[1:-1], step)


def _are_whole(numbers: Array) -> bool:
    return bool((abs(numbers - numbers.round()) < _SLACK).all())


def _points_for(legs: Sequence[Leg], drift: float) -> int:
    """Return the size of a grid that can follow this drift, or 0 to take the trip as normal."""
    finer = max(math.ceil(drift / (_SURE_DRIFT * mean_and_sd(legs)[1] or math.inf)), 1)
    return _POINTS * finer if finer <= _finest(legs) else 0


def _finest(legs: Sequence[Leg]) -> int:
    return _FLAT_FINER if all(len(leg.chain.wagers) == 1 for leg in legs) else 1


def mean_and_sd(legs: Sequence[Leg]) -> tuple[float, float]:
    mean = sum(leg.chain.ev * leg.unit * leg.rounds for leg in legs)
    return mean, math.sqrt(sum((leg.chain.sd * leg.unit) ** 2 * leg.rounds for leg in legs))


def _reach(legs: Sequence[Leg], lifetime: bool = False) -> float:
    """Return a swing too large to matter. A winner's falls are bounded for a `lifetime` too."""
    mean, sd = mean_and_sd(legs)
    swing = _DEVIATIONS * sd
    if lifetime and all(leg.chain.ev > 0 for leg in legs):
        swing = min(swing, ruin.lifetime_bankroll(mean, sd, 1e-12))
    return swing + 3 * _DEVIATIONS * max(leg.most for leg in legs)  # a streak of the largest bets


def _jackpot(legs: Sequence[Leg]) -> float:
    return float(max(wager.side.max() * leg.unit for leg in legs for wager in leg.chain.wagers))


def _step(legs: Sequence[Leg]) -> float:
    return min(leg.step for leg in legs)


def _spaced(reach: float, step: float, points: int) -> Array:
    """Return whole steps from 0 to about `reach`: one apart at first, and then ever further."""
    places, steps = np.arange(points), max(math.floor(reach / step), 2)
    if steps < points:
        return np.arange(steps + 1) * step
    growth = 1.0
    for _ in range(40):  # until sinh(growth * place) / growth ends at `steps`
        growth = math.asinh(growth * steps) / places[-1]
    whole = np.minimum(np.rint(np.sinh(growth * places) / growth), steps)
    return np.unique(whole * step)


def parabola(points: Array, amounts: Array) -> tuple[Array, Array]:
    """Return three points near each amount, and weights that keep its mean and its square.

    Sharing an amount between only two points would add to the variance of every round.
    """
    nearest = np.searchsorted((points[1:] + points[:-1]) / 2, amounts)
    middle = np.clip(nearest, 1, len(points) - 2)
    places = np.array([middle - 1, middle, middle + 1])
    own = points[places]
    second, third = own[[2, 0, 1]], own[[1, 2, 0]]
    return places, (amounts - second) * (amounts - third) / ((own - second) * (own - third))


def moves_among(points: Array, after: Array, goes_on: Array, chances: Array) -> Array:
    """Return the chance of going from each start to each of the `points`, in one round.

    `after` has the sums in hand by [start, result], and `chances` are those of the results. Only
    the results after which play `goes_on` are counted.
    """
    starts, results = np.nonzero(goes_on)
    places, weights = parabola(points, after[goes_on])
    cells, moved = (starts * len(points) + places).ravel(), (weights * chances[results]).ravel()
    return np.bincount(cells, moved, len(after) * len(points)).reshape(len(after), -1)


class _Grid:
    """A grid has the sums in hand at which chances are kept.

    A vector of values has one for falling below the `floor`, one for each of the `points`, and one
    for reaching the `ceiling`. Play stops at those two.
    """

    def __init__(
        self,
        points: Array,
        short_purse: bool,
        floor: float | None = None,
        ceiling: float | None = None,
    ) -> None:
        self.points, self.short_purse = points, short_purse
        self.floor = points[0] if floor is None else floor
        self.ceiling = points[-1] + 2 * _SLACK if ceiling is None else ceiling

    def before(self, legs: Sequence[Leg], values: Array) -> Array:
        """Turn the values at the end of a trip into those at its start."""
        for leg in reversed(legs):
            values = self.rounds_of(leg).before(values, leg.rounds)
        return values

    def rounds_of(self, leg: Leg) -> "_Rounds":
        return _Rounds(leg.chain, [self._matrix(wager, leg) for wager in leg.chain.wagers])

    def at(self, chances: Array, amount: float) -> float:
        if not self.floor - _SLACK <= amount < self.ceiling:
            return float(chances[0 if amount < self.floor else -1])
        return min(max(self.between(chances[1:-1], amount), 0), 1)

    def between(self, values: Array, amount: float) -> float:
        places, weights = parabola(self.points, np.array(amount))
        return float(values[places] @ weights)

    def _matrix(self, wager: Wager, leg: Leg) -> Array:
        """Return the chances of going from each value of the vector to each, in one such round.

        Beside them are the same chances, weighted by the `fortunes` of the results.
        """
        size, chances = len(self.points) + 2, wager.chances.ravel()
        swaying = (wager.chances * wager.fortunes[:, None]).ravel()
        both = np.array([np.eye(size), np.zeros((size, size))])
        at_once = max(_MOST_RESULTS_AT_ONCE // len(chances), 1)
        for first in range(0, len(self.points), at_once):
            held = self.points[first : first + at_once, None, None]
            nets = wager.nets
            if self.short_purse and wager.bet:
                nets = _within_purse(wager, held / leg.unit)
            after = (held + nets * leg.unit).reshape(len(held), -1)
            below, above = after < self.floor - _SLACK, after >= self.ceiling - _SLACK
            for rows, own in zip(both[:, 1 + first :], (chances, swaying), strict=True):
                moves = moves_among(self.points, after, ~below & ~above, own)
                rows[: len(held)] = np.column_stack([below @ own, moves, above @ own])
        return np.hstack(list(both))


def _within_purse(wager: Wager, held: Array) -> Array:
    """Return a wager's `nets` for players who have only `held` units, by [player, main, side].

    The bet is cut to what is left. A side bet, a double or a split that can't be paid for isn't
    made.
    """
    bet = np.minimum(wager.bet, held / wager.spots)
    covers_side_bet = (bet + wager.side_stake) * wager.spots <= held + _SLACK
    bets = np.floor((held - covers_side_bet * wager.side_stake * wager.spots) / bet + _SLACK)
    main = wager.main[:, None]
    main = bet * np.clip(main, -bets, bets + main % 1)  # a natural keeps its bonus
    return np.asarray(main + wager.side * covers_side_bet)


_thread_pools = cache(ThreadpoolController)  # finding them takes some milliseconds


def one_thread() -> Any:
    """Hold BLAS to one thread, since on a busy machine more make small matrices much slower."""
    return _thread_pools().limit(limits=1, user_api="blas")


class _Rounds:
    """This carries values on a grid back through the rounds of one game."""

    def __init__(self, chain: RoundChain, matrices: list[Array]) -> None:
        self._walk, self._matrices, visits = chain.walk, matrices, chain.walk.visits
        self._placed = chain.walk.placed * (visits[..., None] > 0)  # no work goes on the others
        self._depths, self._shoe_length = len(visits), float(visits.sum())

    def before(self, values: Array, rounds: int) -> Array:
        """Turn the values after so many rounds into those at the shuffle before them.

        Where shoes differ in length, the last rounds are followed one by one, as far as that is
        quick. Any earlier ones are taken as so many shoes as they make on average.
        """
        with one_thread():
            if self._walk.is_regular:
                shoes, rest = divmod(rounds, self._depths)
                values = self._from_shuffle(values[None], rest)[0]
            else:
                one_by_one = _MOST_STATES_FOLLOWED / np.count_nonzero(self._placed)
                shoes = max(math.floor((rounds - one_by_one) / self._shoe_length), 0)
                values = self._round_by_round(values, round(rounds - shoes * self._shoe_length))
            if shoes > len(values) // 2:  # the matrix of a whole shoe is then the quicker way
                return np.asarray(np.linalg.matrix_power(self.shoe_matrix, shoes) @ values)
            for _ in range(shoes):
                values = self._from_shuffle(values[None], self._depths)[0]
        return np.asarray(values)

    @cached_property
    def shoe_matrix(self) -> Array:
        with one_thread():
            shoe = self._from_shuffle(np.eye(len(self._matrices[0])), self._depths)
        return np.asarray(shoe.T)

    def waiting_for(self, chances: Array) -> Array:
        """Return the mean rounds played in one shoe, counting only players who reach an end.

        `chances` are those of reaching that end, from a shuffle.
        """
        both = np.array([chances, np.zeros_like(chances)])
        return np.asarray(self._from_shuffle(both, self._depths, counts_rounds=True)[1, 1:-1])

    def _from_shuffle(self, vectors: Array, stop: int, counts_rounds: bool = False) -> Array:
        """Carry vectors back to a shuffle from the end of its shoe, or from the depth `stop`."""
        at_the_end = np.tile(vectors, (1, len(self._walk.start) + 1, 1, 1))
        by_depth: dict[int, Array] = {}
        for depth in reversed(range(stop)):
            later = {step: by_depth.get(depth + step, at_the_end) for step in self._walk.moves}
            by_depth.pop(depth + max(later), None)
            by_depth[depth] = now = self._round(slice(depth, depth + 1), later)
            if counts_rounds:
                now[:, :, 1, 1:-1] += now[:, :, 0, 1:-1]
            now[:, -1] = vectors
        return np.tensordot(self._walk.start, by_depth.get(0, at_the_end)[0, :-1], 1)

    def _round_by_round(self, values: Array, rounds: int) -> Array:
        """Carry one vector back through so many rounds, from every depth and state at once."""
        start, depths = self._walk.start, self._depths
        every = np.tile(values, (depths + max(self._walk.moves), len(start) + 1, 1, 1))
        for _ in range(rounds):
            later = {step: every[step : step + depths] for step in self._walk.moves}
            every[:depths] = self._round(slice(depths), later)
            every[:, -1] = np.tensordot(start, every[0, :-1], 1)
        return np.asarray(every[0, -1, 0])

    def _round(self, depths: slice, later: dict[int, Array]) -> Array:
        """Return the values before a round at these depths, from those after it for each stride.

        Their axes are the depth, the state, the vector and the grid. The caller fills in the state
        of a new shoe.
        """
        walk, before = self._walk, np.zeros_like(next(iter(later.values())))
        for stride, values in later.items():
            flat, shape = values.reshape(*values.shape[:2], -1), values[:, :-1].shape
            moves = walk.moves[stride][depths], walk.swayed[stride][depths]
            after = np.concatenate([(each @ flat).reshape(shape) for each in moves], axis=3)
            for wager in np.flatnonzero(walk.strides == stride).tolist():
                placed = self._placed[depths, :, wager]
                if len((met := np.nonzero(placed))[0]):
                    moved = np.tensordot(after[met], self._matrices[wager].T, 1)
                    before[met] += placed[met][:, None, None] * moved
        return before
