"""This finds the best ramp for a spread, by SCORE or by its win within a risk, in units or chips.

A ramp is a rung at each count, on a ladder of the allowed bets. Its mean and mean square are sums
over the counts, so only `Ladder` and `Candidates._by_count` need to know what a rung stands for.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .. import quantities
from ..arrays import Array
from ..errors import CutcardError, ResultError
from ..statistics.pricing import ruinous_variances, side_sums
from ..statistics.run import Run
from ..statistics.winnings import by_group, variance_left
from ..tally import CROSS, NET, ROUNDS, SQUARES, STAKED
from . import ruin
from .ramp import LARGEST_BET, Ramp, is_money, on_spots
from .stakes import (
    SENSIBLE_RISK,
    USUAL_RISK,
    Objective,
    Stakes,
    Wishes,
    bet_size,
    check_one_currency,
    spots_text,
)

# How far a count's true figures may stray from a smooth curve, at one unit.
_STRAY_EV, _STRAY_MEAN_SQUARE, _STRAY_SIDE_EV = 0.0005, 0.01, 0.02
_ROUNDS_FOR_A_CURVE = 10**7  # with fewer, a straight line
_RAREST_FITTED = 1e-4
# Of two spots, roughly. It only shapes the curve: a count keeps its own figures.
_CORRELATION = 0.37


class Counts(NamedTuple):
    """These are the smoothed figures of a bet of one unit, each by count."""

    frequency: Array  # the share of all rounds
    ev: Array  # of a round, in units
    mean_square: Array  # of a round's net result
    kelly: Array  # the part of a bankroll to bet; on as many spots it never turns back


def smoothed_counts(run: Run) -> Counts:
    """Return the figures by count of the rounds that were entered, at one unit on each spot.

    Where the ramp adds spots, their figures are smoothed as those of the run's usual number.
    """
    bins, spots = len(run.scale.counts), run.conditions.spots
    sums, more = run.tally.moments[:bins].sum(axis=2, dtype=float), run.spots[:bins] / spots
    swing = more * (1 + _CORRELATION * (more - 1))
    rounds, ticks, squares = sums[:, ROUNDS], run.scale.ticks, sums[:, SQUARES] / swing
    typical = max(squares.sum() / rounds.sum() / ticks**2, 0.25)
    won, left = by_group(run), variance_left(run) if run.luck_removed else 1
    nets = won.net[:bins].sum(axis=1) if run.luck_removed else sums[:, NET] / ticks
    weights = won.rounds[:bins].sum(axis=1) / left
    ev = _shrunk(nets / more / left, weights, typical, _STRAY_EV * spots)
    # The square of a net result varies about three times as much as its mean, squared.
    squares, stray = squares / ticks**2, _STRAY_MEAN_SQUARE * typical
    least = ev**2 + typical / 2  # a few rounds that ended alike don't make a sure thing
    mean_square = np.maximum(_shrunk(squares, rounds, 3 * typical**2, stray), least)
    kelly, commonest = ev / mean_square, int(rounds.argmax())
    rising = 1 if kelly[-1] >= kelly[0] else -1  # a count may be tagged either way round
    above = np.maximum.accumulate(rising * kelly[commonest:])
    below = np.minimum.accumulate(rising * kelly[commonest::-1])[:0:-1]
    kelly = rising * np.concatenate([below, above]) * (more / swing)
    return Counts(rounds / run.tally.rounds, ev * more, mean_square * swing, kelly)


def smoothed_side_bet(run: Run) -> Counts:
    """Return the figures of one unit on the side bet, by the count that sizes it.

    Its rare, large pays make any one count's figures too rough, so they all come from a curve.
    """
    side, lines = run.scale.side, run.tally.optional["side_lines"]
    assert side
    nets, hands = side.nets, lines.sum(axis=1, dtype=float)
    typical = float(lines.sum(axis=0) @ nets**2 / hands.sum())
    ev = _shrunk(lines @ nets, hands, typical, stray=0)
    mean_square = np.maximum(_shrunk(lines @ nets**2, hands, typical, stray=0), typical)
    return Counts(hands / hands.sum(), ev, mean_square, ev / mean_square)


def _smoothed_side_sums(sums: Array, rounds: Array) -> Array:
    """Return a side bet's `side_sums` by the main count, without the luck of any one count."""
    staked = sums[:, STAKED]
    staked_squares = staked**2 / np.maximum(rounds, 1)
    usual_stake = staked_squares.sum() / staked.sum()
    typical = sums[:, SQUARES].sum() / staked_squares.sum()
    edge = _shrunk(sums[:, NET] / usual_stake, staked / usual_stake, typical, _STRAY_SIDE_EV)
    smoothed = sums.copy()
    smoothed[:, NET] = staked * edge
    smoothed[:, SQUARES] = staked_squares * typical
    smoothed[:, CROSS] = staked * sums[:, CROSS].sum() / staked.sum()
    return smoothed


def _shrunk(sums: Array, rounds: Array, variance: float, stray: float) -> Array:
    """Return each count's mean, drawn towards a fitted curve the more, the fewer its rounds."""
    seen, means = np.flatnonzero(rounds), sums / np.where(rounds > 0, rounds, 1)
    degree = min(2 if rounds.sum() >= _ROUNDS_FOR_A_CURVE else 1, len(seen) - 1)
    fit = np.polyfit(seen - seen.mean(), means[seen], degree, w=np.sqrt(rounds[seen]))
    # The curve isn't carried beyond the counts that shaped it.
    fitted = np.flatnonzero(rounds >= _RAREST_FITTED * rounds.sum())
    curve = np.polyval(fit, np.clip(np.arange(len(rounds)), fitted[0], fitted[-1]) - seen.mean())
    trust = rounds * stray**2 / (rounds * stray**2 + variance)
    return np.asarray(curve + trust * (means - curve))


_SLOPES_TRIED, _SLOPES_TRIED_QUICKLY = 2000, 250
_RUNGS_TRIED = 3  # each way, around the best slope's
_RAREST_TUNED = 1e-4
_FINEST_GAIN = 2e-4  # of the win


class Ladder(NamedTuple):
    """Rung 0 of a ladder sits out, rung 1 bets one unit, and the rest bet multiples of `step`."""

    step: float
    spread: float
    sit_out: bool

    @property
    def top(self) -> int:
        return 1 + self._steps_in(self.spread) - self._steps_in(1)

    def bets(self, rungs: Array) -> Array:
        return np.where(rungs > 1, (rungs - 1 + self._steps_in(1)) * self.step, rungs)

    def nearest(self, bets: Array) -> Array:
        above = np.maximum(np.round(bets / self.step) + 1 - self._steps_in(1), 2)
        rungs = np.where(bets > (1 + self.bets(np.array(2))) / 2, np.minimum(above, self.top), 1)
        return np.where(bets < 0.5, 0, rungs) if self.sit_out else rungs

    def _steps_in(self, bet: float) -> int:
        return math.floor(bet / self.step + 1e-9)


class Ramps(NamedTuple):
    """These are some ramps, with the figures of a round that one run gives each."""

    run: Run
    rungs: Array  # [ramp, count]
    sums: Array  # [ramp, smoothed | as played, mean | mean square | the side bet's mean square]

    @property
    def ev(self) -> Array:
        """This is the smoothed EV of each ramp."""
        return self.sums[:, 0, 0]

    def bankrolls(self, risk: float) -> Array:
        """Return the units that keep each ramp to this lifetime risk, by the figures as played.

        Smoothing finds a ramp's shape, but runs some percent low at high counts. Near the limit,
        a risk judged by it would cost more than that of the win.
        """
        ev, mean_square, side_squares = self.sums[:, 1].T
        least = self.sums[:, 0, 1] / 2  # a few rounds that ended alike don't make a sure thing
        variances = np.maximum(mean_square - ev**2, least)
        sd = np.sqrt(ruinous_variances(self.run, ev, variances, side_squares))
        needed = np.vectorize(ruin.lifetime_bankroll, [float])(ev, sd, risk)
        return np.where(self.ev > 0, needed, np.inf)

    def taken(self, which: Array | list[int]) -> "Ramps":
        return Ramps(self.run, self.rungs[which], self.sums[which])

    def best_score(self) -> "Ramps":
        """Choose the ramp with the best SCORE or, where none wins, the one that loses least."""
        sd = np.sqrt(self.sums[:, 0, 1] - self.ev**2)
        return self.taken([int(np.argmax(self.ev / sd if self.ev.max() > 0 else self.ev))])

    def most_win(self, bankroll: float, risk: float) -> "Ramps":
        """Choose the ramp that wins most within the risk or, where none keeps to it, the safest."""
        shortfall = np.maximum(self.bankrolls(risk) - bankroll, 0)
        return self.taken(np.lexsort((-self.ev, shortfall))[:1])


class Candidates:
    """These are the ramps on one ladder, judged by one run."""

    def __init__(self, run: Run, ladder: Ladder, spots: Array, quick: bool = False) -> None:
        """Take `spots` by count, as a ramp would write them."""
        self._run, self._spots, self._quick, bins = run, spots, quick, len(spots)
        self._counts = counts = smoothed_counts(run)
        self._ladder = ladder._replace(sit_out=ladder.sit_out and counts.kelly.max() > 0)
        squares = run.tally.moments[:, SQUARES].sum(axis=1, dtype=float) / run.tally.rounds
        won = by_group(run)
        played = won.total().sum(axis=1) / won.rounds.sum(), squares / run.scale.ticks**2
        smoothed = counts.frequency * counts.ev, counts.frequency * counts.mean_square
        self._at_one_unit = np.array([smoothed, np.array(played)[:, :bins]])
        side = side_sums(run)[:bins].sum(axis=2) if run.scale.side else np.zeros((bins, 4))
        # A side bet is placed wherever the main bet is, so only sitting out can chase its luck.
        self._chooses_side_counts = self._ladder.sit_out and side[:, STAKED].any()
        rounds = run.tally.histogram[:bins].sum(axis=1)
        smooth_side = _smoothed_side_sums(side, rounds) if self._chooses_side_counts else side
        self._side = np.array([smooth_side, side]) / run.tally.rounds

    def _by_count(self, rungs: Array, counts: slice = slice(None)) -> Array:
        """Return what each of these counts adds to each ramp's sums, along a last axis."""
        bets = self._ladder.bets(rungs)[:, None]
        mean, square = self._at_one_unit[..., counts].swapaxes(0, 1)
        side, placed = self._side[:, counts], bets > 0
        side_square = placed * side[..., SQUARES]
        mean = bets * mean + placed * side[..., NET]
        square = bets**2 * square + 2 * bets * side[..., CROSS] + side_square
        return np.stack([mean, square, side_square], axis=2)

    def _sums(self, rungs: Array, counts: slice = slice(None)) -> Array:
        return np.asarray(self._by_count(rungs, counts).sum(axis=3))

    def bets(self, chosen: Ramps) -> Array:
        return self._ladder.bets(chosen.rungs[0])

    def most_win(self, bankroll: float, risk: float) -> Ramps:
        best = self.proportional.most_win(bankroll, risk)
        if self._quick or best.ev[0] <= 0:
            return best
        return self.around(best).most_win(bankroll, risk)

    @cached_property
    def proportional(self) -> Ramps:
        """These ramps are Kelly's bets times each slope, rounded. One has the best SCORE."""
        tried = _SLOPES_TRIED_QUICKLY if self._quick else _SLOPES_TRIED
        slopes = np.geomspace(1, 1e4 * self._ladder.spread, tried)
        rungs = self._ladder.nearest(np.outer(slopes, self._counts.kelly))
        if self._chooses_side_counts:
            rungs = self._sitting_out_for_the_side_bet(np.maximum(rungs, 1), slopes)
        rungs = np.maximum(rungs, self._spots > 1)  # sitting out would change those rounds' cards
        new = np.diff(rungs, axis=0, prepend=-1).any(axis=1)
        rungs = rungs[new & (rungs @ self._counts.frequency > 0)]
        return Ramps(self._run, rungs, self._sums(rungs))

    def _sitting_out_for_the_side_bet(self, rungs: Array, slopes: Array) -> Array:
        """Start each ramp at the count that is best for both bets together.

        A slope is a Kelly bettor's bankroll, so it says how much mean square a win is worth.
        """
        mean, square, _ = self._by_count(rungs)[:, 0].swapaxes(0, 1)
        downwards = self._upwards[::-1]
        gains = (mean - square / (2 * slopes[:, None]))[:, downwards].cumsum(axis=1)
        gains[:, self._counts.frequency[downwards].cumsum() == 0] = -np.inf  # it must bet somewhere
        return np.where(np.argsort(downwards) <= gains.argmax(axis=1)[:, None], rungs, 0)

    @property
    def _upwards(self) -> Array:
        """Return the places of the counts, from the worst for the player to the best."""
        kelly = self._counts.kelly
        return np.arange(len(kelly))[:: -1 if kelly[-1] < kelly[0] else 1]

    def around(self, ramp: Ramps) -> Ramps:
        """Return a ramp and the rising ones near it that no other beats in both win and swing.

        One more chip at a common count is a big step, so a limit on the risk can fall in a wide
        gap between two proportional ramps. These fill it. They are built up a count at a time.
        """
        (middle,) = ramp.rungs
        partial = Ramps(self._run, np.zeros_like(ramp.rungs), np.zeros_like(ramp.sums))
        for count in self._upwards.tolist():
            highest, extended = (self._ladder.bets(partial.rungs) * self._spots).max(axis=1), []
            for rung in self._rungs_near(int(middle[count]), count):
                rises = highest <= self._ladder.bets(np.array(rung)) * self._spots[count]
                below = _unbeaten(partial, rises, _FINEST_GAIN * float(ramp.ev[0]))
                below.rungs[:, count] = rung
                added = self._sums(np.array([[rung]]), slice(count, count + 1))
                extended.append(below._replace(sums=below.sums + added))
            partial = _joined(extended)
        return _joined([ramp, partial.taken(partial.rungs @ self._counts.frequency > 0)])

    def _rungs_near(self, rung: int, count: int) -> range:
        reach = _RUNGS_TRIED if self._counts.frequency[count] >= _RAREST_TUNED else 0
        lowest = 0 if self._ladder.sit_out and self._spots[count] == 1 else 1
        return range(max(rung - reach, lowest), min(rung + reach, self._ladder.top) + 1)


def _unbeaten(ramps: Ramps, among: Array, finest_gain: float) -> Ramps:
    """Return a copy of the ramps that win more than every one with a smaller mean square."""
    places = np.flatnonzero(among)
    places = places[np.argsort(ramps.sums[places, 0, 1], kind="stable")]
    return ramps.taken(places[are_records(np.floor(ramps.ev[places] / finest_gain))])


def are_records(values: Array) -> Array:
    """Say of each value whether it is above all those before it."""
    return np.asarray(np.diff(np.maximum.accumulate(values), prepend=-np.inf) > 0)


def _joined(parts: list[Ramps]) -> Ramps:
    runs, *arrays = zip(*parts, strict=True)
    return Ramps(runs[0], *map(np.concatenate, arrays))


MAX_SPREAD = 1000
_USUAL_CHIP = 5.0
_STEP_IN_UNITS = 0.1
_IDLE = 1.05  # a bankroll is idle if it could win this many times as much


@dataclass(frozen=True)
class RampSearch:
    """This says what the ramp must be like. Its smallest bet is the unit of the stakes."""

    spread: float
    stakes: Stakes
    sit_out: bool = False
    risk: float | None = None
    chip: float | None = None
    spots: int = 1  # to which it may spread

    @classmethod
    def checked(
        cls,
        spread: object,
        stakes: Stakes,
        sit_out: object = False,
        risk: object = None,
        kelly: object = None,
        chip: object = None,
    ) -> "RampSearch":
        if stakes.ramp is not None:
            raise CutcardError("A spread asks for the best ramp. Give a spread or a ramp.")
        check_one_currency(stakes.currency, spread, chip)
        spots, stakes = 1, stakes.with_currency_of(spread, chip)
        if isinstance(spread, str):
            spots, spread = _read_spots(spread)
            spread, unit = _read_spread(spread, stakes.given_unit)
            stakes = replace(stakes, given_unit=unit)
        if risk is not None and kelly is not None:
            raise CutcardError("A risk and a Kelly fraction set the same thing. Give one.")
        if stakes.bankroll is None and (risk, kelly) != (None, None):
            raise CutcardError("A risk or a Kelly fraction needs a bankroll.")
        if chip is not None and (stakes.given_unit, stakes.bankroll) == (None, None):
            raise CutcardError("A chip needs a unit or a bankroll.")
        chance = None if risk is None else ruin.checked_risk(risk)
        search = cls(
            quantities.number("spread", spread, 1, MAX_SPREAD),
            stakes,
            quantities.flag("sit_out", sit_out),
            chance if kelly is None else ruin.kelly_risk(ruin.checked_kelly(kelly)),
            spots=spots,
        )
        return search.with_chip(chip)

    def with_chip(self, chip: object) -> "RampSearch":
        """Return this search with a step between its bets. None leaves the usual one."""
        step, unit = None if chip is None else bet_size("chip", chip), self.stakes.given_unit
        largest = bet_size("The largest bet", self.spread * (unit or step or 1))
        if step and self.spread > 1 and step > largest:
            raise CutcardError(f"chip is {step:g}, more than the largest bet of {largest:g}.")
        return replace(self, chip=step)

    @classmethod
    def behind(cls, stakes: Stakes) -> "RampSearch | None":
        """Return the search that chose these stakes, if it is known."""
        if stakes.objective is None or (wishes := stakes.objective.wishes) is None:
            return None
        unit = None if wishes.chooses_unit else stakes.given_unit
        asked = replace(stakes, ramp=None, given_unit=unit, objective=None)
        return cls(wishes.spread, asked, wishes.sit_out, wishes.risk, wishes.chip, wishes.spots)

    @property
    def chip_size(self) -> float:
        """Bets in money are multiples of this, above the smallest."""
        return self.chip or self.stakes.given_unit or _USUAL_CHIP

    @property
    def seeks_most_win(self) -> bool:
        """With the unit fixed, a given risk is there to be used. Otherwise SCORE is the aim."""
        return self.risk is not None and self.stakes.given_unit is not None

    def best(self, run: Run, quick: bool = False) -> Stakes:
        """Return the best stakes, on the spots that the run had. A `quick` search comes close."""
        run.require_count()
        stakes = self._best(run, self._spots_in(run), quick)
        chooses_unit = self.stakes.given_unit is None
        wishes = Wishes(self.spread, self.spots, self.sit_out, self.risk, self.chip, chooses_unit)
        assert stakes.objective
        return replace(stakes, objective=replace(stakes.objective, wishes=wishes))

    def in_chips(self, run: Run) -> "InChips":
        """Return the ramps from which to choose, for a search whose unit is given."""
        unit, spots = self.stakes.unit, self._spots_in(run)
        candidates = Candidates(
            run, Ladder(self.chip_size / unit, self.spread, self.sit_out), spots
        )
        return InChips(candidates, run.scale.counts, spots, unit, self.stakes)

    def _spots_in(self, run: Run) -> Array:
        """Return a run's spots by count, as its ramp would write them."""
        if run.scale.covered:
            raise ResultError(
                "Under cover each bet followed from the last, so no other ramp can be tried on"
                " this run. Give the spread and the cover to a new one."
            )
        if not run.has_bets:
            raise ResultError("No round of this run was entered, so it can't say what to bet.")
        spots = run.spots[: len(run.scale.counts)] // run.conditions.spots
        if spots.max() != self.spots:
            played = spots_text(run.scale, run.conditions.spots)
            raise ResultError(
                f"The number of spots changes the cards, and this run {played}. Give a spread with"
                " as many spots, or give this one to a new run."
            )
        return spots

    def _best(self, run: Run, spots: Array, quick: bool) -> Stakes:
        stakes = self.stakes

        def candidates(step: float) -> Candidates:
            return Candidates(run, Ladder(step, self.spread, self.sit_out), spots, quick)

        if stakes.given_unit is None and stakes.bankroll is None:
            in_tenths = candidates(_STEP_IN_UNITS)
            best = in_tenths.proportional.best_score()
            ramp = Ramp.of(run.scale.counts, in_tenths.bets(best).round(9), spots)
            # With no unit these bets aren't money, even if those of the run were.
            return replace(stakes, ramp=ramp, objective=_by_score(best), given_currency="")
        risk = self.risk or USUAL_RISK
        unit = stakes.given_unit or self._largest_unit(candidates, risk)
        table = InChips(candidates(self.chip_size / unit), run.scale.counts, spots, unit, stakes)
        if self.seeks_most_win:
            ramp, objective = table.by_win(risk)
        else:
            ramp, objective = table.by_score(risk, self.risk or SENSIBLE_RISK)
        return replace(stakes, ramp=ramp, given_unit=unit, objective=objective)

    def _largest_unit(self, candidates: Callable[[float], Candidates], risk: float) -> float:
        """Return the largest unit at which the best SCORE keeps to the risk, or else one chip."""

        def most_chips(step: float) -> int:
            needed = candidates(step).proportional.best_score().bankrolls(risk)[0]
            unit = (self.stakes.bankroll or 0) / float(needed)
            return math.floor(min(unit, LARGEST_BET / self.spread) / self.chip_size)

        chips = max(most_chips(_STEP_IN_UNITS), 1)
        while chips > 1 and (allowed := most_chips(1 / chips)) < chips:
            chips = max(allowed, 1)
        return chips * self.chip_size


class InChips(NamedTuple):
    """This is a search whose unit and chip are settled."""

    candidates: Candidates
    counts: range
    spots: Array  # by count, as a ramp would write them
    unit: float
    stakes: Stakes

    def by_score(self, risk: float, idle_below: float) -> tuple[Ramp, Objective]:
        """Choose the best SCORE if the bankroll bears it, and otherwise the most win that it does.

        An alternative that wins more may take the risk `idle_below`.
        """
        best = self.candidates.proportional.best_score()
        if self.stakes.bankroll is None:
            return self.ramp(best), _by_score(best)
        if self._needed(best, risk) > self.stakes.bankroll:
            return self.by_win(risk)
        objective = Objective("score", risk)
        if self._needed(best, idle_below) <= self.stakes.bankroll:
            bolder = self.candidates.most_win(self.stakes.bankroll / self.unit, idle_below)
            if bolder.ev[0] > _IDLE * best.ev[0]:
                objective = replace(objective, alternative=(self.ramp(bolder), idle_below))
        return self.ramp(best), objective

    def by_win(self, risk: float) -> tuple[Ramp, Objective]:
        assert self.stakes.bankroll is not None
        best = self.candidates.most_win(self.stakes.bankroll / self.unit, risk)
        needed = self._needed(best, risk)
        if needed <= self.stakes.bankroll:
            return self.ramp(best), Objective("win", risk)
        return self.ramp(best), Objective("safety" if needed < math.inf else "win")

    def _needed(self, chosen: Ramps, risk: float) -> float:
        return float(chosen.bankrolls(risk)[0]) * self.unit

    def ramp(self, chosen: Ramps) -> Ramp:
        """Return the first of the chosen ramps, in money."""
        bets = (self.candidates.bets(chosen) * self.unit).round(6)
        return Ramp.of(self.counts, bets, self.spots, self.stakes.given_currency or "$")


def _by_score(best: Ramps) -> Objective:
    return Objective("score" if best.ev[0] > 0 else "win")


def _read_spots(spread: str) -> tuple[int, str]:
    """Return the spots at a spread's high end, and the spread without them."""
    low, high = re.findall(r"(?s)^(.*[-:])?(.*)", spread)[0]
    if on_spots(low) != (1, low):
        raise CutcardError(
            f"A spread starts on one spot, as in 25-2x200, and {spread:.80} doesn't. For several"
            " spots at every count, give spots."
        )
    spots, bet = on_spots(high)
    return spots, f"{low}{bet}"


def _read_spread(spread: str, unit: float | None) -> tuple[float | str, float | None]:
    """Return the largest bet over the smallest, and the unit. A bare 1 at first is one unit."""
    ends = re.fullmatch(r"([^-:]+)[-:]([^-:]+)", spread)
    if not ends and not is_money(spread):
        return spread, unit
    lowest, highest = ends.groups() if ends else ("1", spread)
    low, high = bet_size("The smallest bet", lowest), bet_size("The largest bet", highest)
    if low != 1 or is_money(lowest):
        if unit not in (None, low):
            raise CutcardError(f"A spread of {spread} sets the unit. Drop the other unit.")
        unit = low
    elif is_money(highest):
        if unit is None:
            raise CutcardError(
                f"A spread of {spread} needs a unit, or its smallest bet in money: 25-300."
            )
        low = unit
    if low > high:
        raise CutcardError(f"Put a spread's smallest bet first: {high:g}-{low:g}.")
    return high / low, unit


Bets = Stakes | RampSearch


def needs_count(bets: Bets) -> bool:
    return isinstance(bets, RampSearch) or bool(bets.ramp and len(bets.ramp.steps) > 1)


def most_spots(bets: Bets) -> int:
    """Return the most spots that the bets name. The table's own `spots` are apart from these."""
    return bets.spots if isinstance(bets, RampSearch) else bets.ramp.most_spots if bets.ramp else 1


def stakes_of(bets: Bets) -> Stakes:
    return bets.stakes if isinstance(bets, RampSearch) else bets
