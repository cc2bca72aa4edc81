"""Playing a span of consecutive shoes: the unit of work that is handed to a thread or a cluster."""

from functools import cached_property

import numpy as np

from .dealing import LANES, new_shoes
from .lockstep import CELL, MAX_LOCKSTEP_SHOES, filing_for, play_lockstep
from .plan import Plan, Seats
from .player import side_by_side
from .records import Array, aligned_zeros
from .scalar import play_scalar
from .tally import EVENTS_SHAPE, GROUPS, HANDS_SHAPE, ROUNDS, Tally, next_milestone, stretch_of
from .walk import WALK


def play_span(plan: Plan, first: int, stop: int) -> list[Tally]:
    """Each player's tally of shoes `first` to `stop`."""
    return _Span(plan).play(first, stop)


def play_until(plan: Plan, first: int, rounds: int) -> list[Tally]:
    """The one player's tally of the fewest shoes, from `first` on, that make `rounds` rounds."""
    tally = Tally.empty(plan.scale(plan.players[0]))
    while tally.rounds < rounds:
        start = first + tally.shoes
        (trial,) = play_span(plan, start, start + GROUPS)
        # Each of these shoes is alone in its group, so the groups tell every shoe's rounds.
        reached = np.roll(trial.moments[:, ROUNDS].sum(axis=0), -(start % GROUPS)).cumsum()
        needed = int(np.searchsorted(reached, rounds - tally.rounds)) + 1
        tally += trial if needed >= GROUPS else play_span(plan, start, start + needed)[0]
    return [tally]


def load_kernels(plan: Plan) -> None:
    """Compile or load what `plan` is likely to need, so that its timing is of play alone."""
    span, none = _Span(plan), np.zeros(0, np.int64)
    if plan.in_lockstep:
        span.in_lockstep(0, 0)
    if not plan.in_lockstep or plan.may_run_out:
        span.one_by_one(0, none, none)


class _Span:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.scales = [plan.scale(player) for player in plan.players]
        self.nets = [np.array(scale.nets) for scale in self.scales]
        players, bins = len(plan.players), max(len(scale.counts) for scale in self.scales)
        self.block = new_shoes(plan.rules, plan.seed)
        self.moments = np.zeros((players, bins, 3, GROUPS), np.int64)
        self.histograms = np.zeros((players, bins, max(map(len, self.nets))), np.int64)
        self.hands = np.zeros((players, *HANDS_SHAPE), np.int64)
        self.events = np.zeros((players, *EVENTS_SHAPE), np.int64)
        self.seated: dict[int, tuple[Seats, Array, Array]] = {}

    def play(self, first: int, stop: int) -> list[Tally]:
        histories = np.zeros((stretch_of(stop - 1) + 1, *self.histograms.shape[:2], 2), np.int64)
        nets = np.zeros_like(self.histograms[:, :1])
        for who, own in enumerate(self.nets):
            nets[who, 0, : len(own)] = own
        start = first
        while start < stop:
            end = min(next_milestone(start), start + MAX_LOCKSTEP_SHOES, stop)
            before = self.histograms.copy()
            self._stretch(start, end)
            added = self.histograms - before
            histories[stretch_of(start)] += np.stack([added.sum(2), (added * nets).sum(2)], axis=2)
            start = end
        for who, (_, _, by_group) in self.seated.items():
            self.moments[who] += by_group.transpose(1, 2, 0)
        return [
            Tally(
                stop - first,
                self.moments[who, : len(scale.counts)],
                self.histograms[who, : len(scale.counts), : len(scale.nets)],
                histories[:, who, : len(scale.counts)],
                self.hands[who],
                self.events[who],
            )
            for who, scale in enumerate(self.scales)
        ]

    def _stretch(self, first: int, stop: int) -> None:
        if not self.plan.in_lockstep:
            for who in range(len(self.scales)):
                self.one_by_one(who, np.arange(first, stop), np.zeros(stop - first, np.int64))
            return
        unfinished = self.in_lockstep(first, stop)
        for who in set(unfinished[:, 0].tolist()):
            _, numbers, filed = unfinished[unfinished[:, 0] == who].T.copy()
            self.one_by_one(who, numbers, filed)

    def in_lockstep(self, first: int, stop: int) -> Array:
        """Returns the player, the number and the rounds filed of each shoe that ran out."""
        unfinished = np.empty((len(self.scales) * (stop - first), 3), np.int64)
        noted = play_lockstep(
            self.block, *self._lockstep, first, stop, self.moments, self.histograms, unfinished
        )
        return unfinished[:noted]

    @cached_property
    def _lockstep(self) -> tuple[Array, Array, Array, Array, Array]:
        players = self.plan.players
        records, table = side_by_side(players)
        records["round_limit"] = [self.plan.round_limit(player) for player in players]
        filings = np.concatenate([filing_for(player.record, player.nets) for player in players])
        _, bins, places = self.histograms.shape
        cells = aligned_zeros(len(players) * bins * (places + 1) * LANES, CELL)
        return aligned_zeros(1, WALK), records, table, filings, cells.reshape(len(players), -1)

    def one_by_one(self, who: int, numbers: Array, filed: Array) -> None:
        if who not in self.seated:
            nets = self.nets[who]
            places = np.zeros(nets[-1] - nets[0] + 1, np.uint16)
            places[nets] = np.arange(len(nets))
            moments = np.zeros((GROUPS, *self.moments.shape[1:3]), np.int64)
            self.seated[who] = self.plan.seat(self.plan.players[who]), places, moments
        seats, places, moments = self.seated[who]
        tallies = moments, self.histograms[who], self.hands[who], self.events[who]
        play_scalar(*seats, numbers, filed, self.plan.detail, places, *tallies)
