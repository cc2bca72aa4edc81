"""This module finds when to enter, leave and spread, a side bet's stakes, and a ramp under cover.

Each changes what is played, so it takes short trial runs. They all meet the same shoes, with luck
removed, and none of those is a shoe of the run that follows. Only the check of a covered ramp's
risk is made on the run's own shoes, since it must agree with the risk that the run reports.
"""

import math
from dataclasses import replace

import numpy as np

from ..betting import ruin
from ..betting.ramp_search import Bets, RampSearch, smoothed_counts, stakes_of
from ..betting.side_bet import NEVER_PLACED
from ..betting.stakes import Maximised, Objective, Stakes
from ..errors import CutcardError
from ..quantities import MAX_SEED
from ..results.best_ramp import best_side_ramp, stakes_for
from ..spec.spec import Approach, Goal
from ..statistics.estimate import Estimate
from ..statistics.pricing import Priced, price
from ..statistics.run import Run
from ..strategy.tactics import POINTS
from .driver import Driver
from .executor import Workers
from .planning import Lineup, counter_for

_FEWEST_ROUNDS, _MOST_ROUNDS = 100_000, 4_000_000  # in a trial
_LONGER_FOR_A_RAMP = 4
_STEPS_IN_A_DEVIATION = 3
_COVERED_TRIES, _A_LITTLE_LESS = 8, 0.99
_FINEST_TRIAL_PRECISION, _ERRORS = 1e-4, 3
_GAINS_NOTHING = {  # by each point, in the order in which they are searched for
    "leave_at": "leaving a shoe",
    "enter_at": "waiting to enter",
    "spread_at": "spreading to more spots",
}

Points = dict[str, int | None]


def with_tactics_found(
    lineup: Lineup, who: int, approach: Approach, goal: Goal, workers: Workers
) -> Approach:
    """Return the approach with its points, its side ramp and, under cover, its ramp chosen."""
    if approach.tactics.leave_at is not None:
        approach = approach._replace(bets=_for_leaving(approach.bets))
    strategy = lineup.strategies[who]
    if not (left := approach.left_to_trials(strategy, lineup.conditions)):
        return approach
    if "side_ramp" in left:
        approach = approach._replace(side_ramp=NEVER_PLACED)
    rounds = _trial_rounds(goal, lineup.plain.seats)
    trials, longer = _TrialRuns(lineup, who, approach, workers, rounds), _LONGER_FOR_A_RAMP * rounds
    if sought := [name for name in _GAINS_NOTHING if name in left]:
        points = trials.best_points(sought)
        idle = (_GAINS_NOTHING[name] for name in sought if points[name] is None)
        lineup.notes += [f"{strategy.name} gains nothing here by {what}." for what in idle]
        approach = _at(approach, points)
    if "side_ramp" in left:
        trial = trials.trial(approach._replace(side_ramp="0:1"), max(longer, _MOST_ROUNDS))
        approach = approach._replace(side_ramp=best_side_ramp(trial, approach.bets))
    if "covered ramp" in left:
        return approach._replace(bets=trials.covered_stakes(approach, longer, goal))
    return approach


def _trial_rounds(goal: Goal, seats: int) -> int:
    if goal.rounds:
        return min(max(goal.rounds // 4, _FEWEST_ROUNDS), _MOST_ROUNDS)
    # By default the whole search should take a second or two, however full the table.
    return _MOST_ROUNDS if goal.precision else _MOST_ROUNDS // (seats + 1)


def _for_leaving(bets: Bets) -> Bets:
    if isinstance(bets, RampSearch):
        return replace(bets, stakes=bets.stakes.for_leaving())
    return bets.for_leaving()


def _at(approach: Approach, points: Points) -> Approach:
    bets, spread_at = approach.bets, points.get("spread_at")
    if isinstance(bets, RampSearch) and spread_at is None:
        bets = replace(bets, spots=1)
    enter_at, leave_at = (points.get(name, getattr(approach.tactics, name)) for name in POINTS)
    tactics = replace(approach.tactics, enter_at=enter_at, leave_at=leave_at)
    return Approach(bets, tactics, spread_at, approach.side_ramp)


def _uncovered(approach: Approach) -> Approach:
    """Drop the cover from a search for a ramp, since cover needs a ramp to limit."""
    if isinstance(approach.bets, RampSearch):
        return approach._replace(tactics=replace(approach.tactics, cover=None))
    return approach


class _TrialRuns:
    """This plays one strategy of a lineup under other approaches, and judges each of them once."""

    def __init__(
        self, lineup: Lineup, who: int, approach: Approach, workers: Workers, rounds: int
    ) -> None:
        self._conditions = replace(lineup.conditions, detail=False, every_cut=False)
        self._strategy, self._workers, self._rounds = lineup.strategies[who], workers, rounds
        self._own_seed = lineup.plain.seed
        self._plain = replace(
            lineup.plain.only([who]),
            seed=MAX_SEED + 1 + self._own_seed,
            detail=False,
            every_cut=False,
        )
        self._approach, self._lowest_spread = _uncovered(approach), 0
        self._merits: dict[Approach, tuple[float, Estimate | None]] = {}

    def trial(self, approach: Approach, rounds: int) -> Run:
        return self._played(_uncovered(approach), Goal(rounds, None, remove_luck=True))

    def covered_stakes(self, approach: Approach, rounds: int, goal: Goal) -> Stakes:
        """Choose a ramp without cover, and lower it until it keeps to the risk with cover too.

        Cover costs edge, and so adds risk. Each new try is the best ramp for a bankroll that is
        smaller by as much as the last one fell short.
        """
        search, trial = approach.bets, self.trial(approach, rounds)
        assert isinstance(search, RampSearch)
        stakes, bankroll = search.best(trial), search.stakes.bankroll
        assert stakes.objective
        if bankroll is None:
            return stakes
        asked, risk, needs = stakes.objective, stakes.objective.risk_asked, dict[Stakes, float]()
        for _ in range(_COVERED_TRIES):
            assert stakes.objective
            aim: Maximised = "score" if stakes.objective.maximised == "score" else "win"
            stakes = replace(stakes, bankroll=bankroll, objective=None)
            if stakes in needs:
                break
            needs[stakes] = self._needed_under_cover(approach._replace(bets=stakes), risk, goal)
            if needs[stakes] <= bankroll:
                return replace(stakes, objective=Objective(aim, risk, wishes=asked.wishes))
            uncovered = _bankroll_needed(trial, stakes, risk, errors=0)
            if math.isinf(uncovered):
                break
            smaller = _A_LITTLE_LESS * uncovered * max(bankroll / needs[stakes], 0.5)
            stakes = replace(search, stakes=replace(search.stakes, bankroll=smaller)).best(trial)
        safest = min(needs, key=needs.__getitem__)
        aim = "win" if math.isinf(needs[safest]) else "safety"
        return replace(safest, objective=Objective(aim, wishes=asked.wishes))

    def _needed_under_cover(self, approach: Approach, risk: float, goal: Goal) -> float:
        """Play the start of the run itself. Unless that is all of it, allow for the error."""
        start = replace(
            goal,
            rounds=goal.rounds and min(goal.rounds, _LONGER_FOR_A_RAMP * _MOST_ROUNDS),
            precision=goal.precision and max(goal.precision, _FINEST_TRIAL_PRECISION),
        )
        run = self._played(approach, start, self._own_seed)
        is_whole = goal.rounds is not None and start == goal
        return _bankroll_needed(run, stakes_of(approach.bets), risk, 0 if is_whole else _ERRORS)

    def best_points(self, sought: list[str]) -> Points:
        """Find the sought points one at a time, and then again, since each bears on the others."""
        points: Points = dict.fromkeys(sought)
        starts, step = self._starts()
        # At a fixed pace, a second spot would seem to pay even with no edge, by using up bad cards.
        self._lowest_spread = starts["spread_at"]
        for name in sought * 2:
            start = starts[name] if points[name] is None else points[name]
            assert start is not None
            climbed = self._climb(points, name, self._climb(points, name, start, step), 1)
            points[name] = max(None, climbed, key=lambda at: self._merit(points | {name: at}))
            if name == "leave_at" and not self._clearly_gains_by_leaving(points):
                points[name] = None
        return points

    def _clearly_gains_by_leaving(self, points: Points) -> bool:
        """Return whether leaving beats staying by more than luck, as at a rare count it may not."""
        stays = points | {"leave_at": None}
        (kind, leaving), (other_kind, staying) = self._judged(points), self._judged(stays)
        if kind != other_kind or leaving is None or staying is None:
            return kind > other_kind
        gain = leaving - staying
        return gain.value > gain.margin

    def _played(self, approach: Approach, goal: Goal, seed: int | None = None) -> Run:
        plain = self._plain if seed is None else replace(self._plain, seed=seed)
        lineup = Lineup(self._conditions, [self._strategy], plain)
        lineup.add(0, approach)
        driver = Driver(lineup.plan, lineup.runs, self._workers, lineup.judged)
        driver.play(goal)
        return driver.runs[0]

    def _starts(self) -> tuple[dict[str, int], int]:
        """Return where to begin with each point, and a step to suit the count's scale."""
        run = self.trial(Approach(Stakes()), self._rounds)
        counts, smoothed = np.array(run.scale.counts), smoothed_counts(run)
        if smoothed.kelly[-1] < smoothed.kelly[0]:
            raise CutcardError(
                f"The edge of {self._strategy.name} falls as its count rises, so it has no best"
                " count to enter, leave or spread at. Turn its tags round."
            )
        counter = counter_for(self._strategy, self._conditions)
        deviation = math.sqrt(np.cov(counts, aweights=smoothed.frequency, ddof=0))
        step = max(round(deviation / _STEPS_IN_A_DEVIATION), 1)
        top = math.floor(counter.start if counter else counts @ smoothed.frequency)
        winning = counts[(smoothed.kelly > 0) & (counts > top)]
        edge = int(winning[0]) if len(winning) else top + 2 * step
        starts, given = {"enter_at": edge, "leave_at": top - 2 * step}, self._approach.tactics
        # A climb can't leave a start at which the two points are out of order.
        if isinstance(given.leave_at, int):
            starts["enter_at"] = max(edge, given.leave_at + 1)
        if isinstance(given.enter_at, int):
            starts["leave_at"] = min(starts["leave_at"], given.enter_at - 1)
        return starts | {"spread_at": edge}, step

    def _climb(self, points: Points, name: str, at: int, step: int) -> int:
        def merit(count: int) -> tuple[float, float]:
            return self._merit(points | {name: count})

        while (better := max(at, at + step, at - step, key=merit)) != at:
            at = better
        return at

    def _merit(self, points: Points) -> tuple[float, float]:
        kind, figure = self._judged(points)
        return kind, 0 if figure is None else figure.value

    def _judged(self, points: Points) -> tuple[float, Estimate | None]:
        approach, counts = _at(self._approach, points), self._plain.programs[0].counts
        in_range = all(at is None or at in counts[1:-1] for at in points.values())
        spread_at = approach.spread_at
        if spread_at is not None and spread_at < self._lowest_spread:
            return -math.inf, None
        if not in_range or not approach.tactics.are_in_order:
            return -math.inf, None
        if approach not in self._merits:
            self._merits[approach] = _merit(self.trial(approach, self._rounds), approach)
        return self._merits[approach]


def _bankroll_needed(run: Run, stakes: Stakes, risk: float, errors: float) -> float:
    """Return the money that keeps to the risk, with so many standard errors to spare."""
    priced = Priced(run, stakes)
    needed = ruin.through(ruin.lifetime_bankroll, priced.figures["ev"], priced.ruinous_sd, risk)
    return stakes.unit * (needed.value + (errors * needed.se if needed.se > 0 else 0))


def _merit(run: Run, approach: Approach) -> tuple[float, Estimate | None]:
    """Rank a trial by whether it wins, whether it keeps to the risk, and then by its aim.

    A winner is judged by the hour, and a loser by the round, lest wasting time should seem a gain.
    """
    if not run.has_bets and not run.scale.covered:
        return -math.inf, None
    stakes = stakes_for(run, approach.bets)
    figures, objective = price(run, stakes), stakes.objective
    if figures["ev"].value <= 0:
        return -1, figures["ev"]
    if math.isnan(figures["ev"].margin):
        return -1, None
    if objective and objective.maximised == "safety":
        return 0, figures["lifetime_ruin"] * -1
    seeks_most_win = isinstance(approach.bets, RampSearch) and approach.bets.seeks_most_win
    return 1, figures["win_per_hour" if seeks_most_win else "score_per_hour"]
