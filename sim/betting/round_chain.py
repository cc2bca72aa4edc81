"""A run's rounds are modelled as a Markov chain, where the order of wins and losses matters.

A run tallies what its rounds came to at each count, but not the order in which they came. That
order is put back here. A shoe starts level, and its count then wanders as a Brownian bridge does,
so large bets come late and in streaks. Each count is met exactly as often as it was in the run.
The cards that lose a round also tend to raise the count, so losses are followed by larger bets.

A round on more spots takes more cards, so it goes deeper into the shoe. Where the player enters or
leaves, that is at the count which has as many rounds watched, and in a shoe, as the run had.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..engine.plan import USUAL_CARDS_A_HAND, usual_cut
from ..game.shoe import pack_of
from ..statistics import winnings
from ..statistics.pricing import Priced, side_sums
from ..statistics.run import Run
from ..strategy.strategy import tags_in
from ..tally import CROSS, NET, SQUARES
from .ruin import bisected

_LEVELS = 17  # of the count at one depth: half a standard deviation apart, and four each way
_LEVEL_VALUES = (2 * np.arange(_LEVELS) - (_LEVELS - 1)) / math.sqrt(_LEVELS - 1)
_AT_A_SHUFFLE = np.array([math.comb(_LEVELS - 1, heads) for heads in range(_LEVELS)])
_AT_A_SHUFFLE = _AT_A_SHUFFLE / _AT_A_SHUFFLE.sum()
_MOST_SWAY = 0.25  # about twice that of any real count. Only a short run's noise reaches it.
# A round of small cards is a long one, so a count rises in larger steps than it falls. This is the
# skewness of Hi-Lo's step, in a log of a million rounds.
_SKEW_OF_A_ROUND = 0.37
_NEGLIGIBLE = 1e-12  # as the chance of a round
_FITTINGS, _HALVINGS = 3, 14  # The points of entering and leaving, and the spots, move each other.


class Wager(NamedTuple):
    """A wager holds the results of the rounds with one bet, number of spots and side stake."""

    bet: float  # on each spot, in units
    spots: int
    main: Array  # the net results of the main bet, at one unit a spot
    side: Array  # the net results of the side bet, in units
    chances: Array  # [main, side]
    side_stake: float = 0.0  # on each spot, in units

    @property
    def nets(self) -> Array:
        """Return the round's whole results in units, laid out as `chances` is."""
        return np.add.outer(self.bet * self.main, self.side)

    @property
    def fortunes(self) -> Array:
        """This has each `main` result as a win or a loss.

        They are scaled to a covariance of 1 with a spot's net result.
        """
        chances = self.chances.sum(axis=1)
        wins = np.sign(self.main) - np.sign(self.main) @ chances
        return np.asarray(wins * self.spots / ((wins * self.main) @ chances or math.inf))


class ShoeWalk(NamedTuple):
    """This says how a shoe goes on, in steps of depth.

    A state is a level of the count. Where the player watches before entering, there is a second
    set of them for that. One more state, which comes last, stands for a new shoe.
    """

    start: Array  # [state]: its chance after a shuffle
    placed: Array  # [depth, state, wager]: the chance that this is the wager
    strides: Array  # [wager]: how many steps of depth its round takes
    moves: dict[int, Array]  # by stride: [depth, state, next state]
    swayed: dict[int, Array]  # what is added to `moves` for each unit of a result's `fortunes`

    @classmethod
    def of_one_wager(cls) -> "ShoeWalk":
        """Return the walk of rounds that are all alike, and independent of each other."""
        new_shoe = np.array([[[0.0, 1.0]]])
        return cls(np.ones(1), np.ones((1, 1, 1)), np.array([1]), {1: new_shoe}, {1: 0 * new_shoe})

    @property
    def visits(self) -> Array:
        """This is the chance that a shoe has a round at each depth and state."""
        visits = np.zeros((len(self.placed) + max(self.moves), len(self.start)))
        visits[0] = self.start
        shares = {stride: self.placed @ (self.strides == stride) for stride in self.moves}
        for depth in range(len(self.placed)):
            for stride, moves in self.moves.items():
                going = visits[depth] * shares[stride][depth]
                visits[depth + stride] += going @ moves[depth, :, :-1]
        return visits[: len(self.placed)]

    @property
    def is_regular(self) -> bool:
        """This says whether every shoe has the same number of rounds."""
        return math.isclose(self.visits.sum(), len(self.placed))


@dataclass(frozen=True, eq=False)
class RoundChain:
    """A chain holds the wagers of a run's rounds, and the way in which they follow each other."""

    wagers: list[Wager]
    shares: Array  # [wager]: its share of all rounds
    walk: ShoeWalk
    smallest_bet: float  # in units
    least: float  # that bet on all the usual spots. Having less is ruin.
    ev: float  # of a round, in units
    sd: float


def chain_of(priced: Priced, ev: float | None = None) -> RoundChain:
    """Build the chain of a run. Its rounds average the run's own EV, unless `ev` is given."""
    run, bets = priced.run, priced.bets
    ev = priced.figures["ev"].value if ev is None else ev
    counts = [row.at_count or 0 for row in run.scale.rows] or run.scale.counts
    rising = np.lexsort((bets, np.array(counts)))  # under cover, a row has only a bet to rank it
    wagers, shares = _wagers(run, bets, rising)
    wagers = _averaging(ev, wagers, shares.sum(axis=0))
    walk = ShoeWalk.of_one_wager()
    if len(wagers) > 1:
        walk = _CountModel(run, bets, rising, wagers, shares).fitted_walk()
    smallest, sd = priced.stakes.smallest_bet / priced.stakes.unit, priced.figures["sd"].value
    least = smallest * run.conditions.spots
    return RoundChain(wagers, shares.sum(axis=0), walk, smallest, least, ev, sd)


def _wagers(run: Run, bets: Array, rising: Array) -> tuple[list[Wager], Array]:
    """Return the wagers, and the share of all rounds by row, in `rising` order, and by wager."""
    histogram, side = run.tally.histogram[rising], run.scale.side
    rounds, stakes = histogram.sum(axis=1), np.array(side.stakes if side else [0])
    # A side bet's own count is taken to rise and fall with the main one.
    lines = run.tally.optional["side_lines"] if side else np.ones((1, 1))
    spots_by_row = run.spots[rising]
    together = _overlaps(rounds * spots_by_row, lines.sum(axis=1)) / spots_by_row[:, None]
    together /= together.sum()
    cells: dict[tuple[float, int, int], Array] = {}
    for place, at in zip(*np.nonzero(together), strict=True):
        bet, spots = float(bets[rising[place]]), int(run.spots[rising[place]])
        key = bet, spots, int(stakes[at]) if bet else 0
        cells.setdefault(key, np.zeros_like(together))[place, at] = together[place, at]
    wagers = []
    for (bet, spots, stake), own in cells.items():
        main = (own.sum(axis=1) / np.maximum(rounds, 1)) @ histogram / own.sum()
        nets = np.array(run.scale.nets)[main > 0] / run.scale.ticks
        wager = Wager(bet, spots, nets, np.zeros(1), main[main > 0, None])
        if stake:
            made = (own.sum(axis=0) / np.maximum(lines.sum(axis=1), 1)) @ lines / own.sum()
            wager = _with_side_bet(run, wager, stake, made)
        wagers.append(wager)
    shares = np.transpose([own.sum(axis=1) for own in cells.values()])
    return _moving_together(run, bets, wagers, shares.sum(axis=0)), shares


def _with_side_bet(run: Run, wager: Wager, stake: int, made: Array) -> Wager:
    """Add a side bet whose lines are `made` this often, as if it were apart from the main bet."""
    side = run.scale.side
    assert side
    pays = np.array(side.pays) * stake / side.ticks
    nets, chances = pays * wager.spots, made  # on the dealer's hand, all our spots fare alike
    if not _is_on_the_dealer(run):
        nets = pays
        for _ in range(wager.spots - 1):
            nets, which = np.unique(np.add.outer(nets, pays).ravel(), return_inverse=True)
            chances = np.bincount(which, np.outer(chances, made).ravel())
    kept = chances > _NEGLIGIBLE
    chances = wager.chances * chances[kept]
    return wager._replace(side=nets[kept], chances=chances, side_stake=stake / side.steps)


def _is_on_the_dealer(run: Run) -> bool:
    """Say whether our spots' side bets vary more like one large bet than like separate ones."""
    side, spots = run.scale.side, run.mean_spots
    assert side
    squares = np.outer(side.stakes, side.pays) ** 2.0 / side.ticks**2
    apart = (squares * run.tally.optional["side_lines"]).sum()
    return bool(side_sums(run)[:, SQUARES].sum() > apart * (1 + spots) / 2)


def _moving_together(run: Run, bets: Array, wagers: list[Wager], shares: Array) -> list[Wager]:
    """Let a side bet win with the main bet, or against it, by the covariance that they had."""
    if not run.scale.side:
        return wagers
    sums, leanings = side_sums(run).sum(axis=2), []
    for wager in wagers:
        main, side = wager.chances.sum(axis=1), wager.chances.sum(axis=0)
        wins, side_wins = np.sign(wager.main), np.sign(wager.side)
        leanings.append(wager.chances * np.outer(wins - wins @ main, side_wins - side_wins @ side))

    def cross(weights: list[Array]) -> float:
        products = (w.bet * w.main @ own @ w.side for w, own in zip(wagers, weights, strict=True))
        return float(shares @ list(products))

    missing = bets @ sums[:, CROSS] / run.tally.rounds - cross([w.chances for w in wagers])
    strength = missing / cross(leanings) if cross(leanings) and sums[:, NET].any() else 0
    return [
        _reweighted(wager, np.maximum(wager.chances + strength * leaning, 0))
        for wager, leaning in zip(wagers, leanings, strict=True)
    ]


def _averaging(ev: float, wagers: list[Wager], shares: Array) -> list[Wager]:
    """Tilt the tallied results, which have their luck in them, until they average `ev`."""
    for _ in range(4):  # Newton's method
        means = np.array([(wager.chances * wager.nets).sum() for wager in wagers])
        squares = np.array([(wager.chances * wager.nets**2).sum() for wager in wagers])
        if (variance := shares @ (squares - means**2)) <= 0:
            break
        tilt = (ev - shares @ means) / variance
        factors = (np.exp(np.clip(tilt * wager.nets, -1, 1)) for wager in wagers)
        wagers = [_reweighted(w, w.chances * f) for w, f in zip(wagers, factors, strict=True)]
    return wagers


def _reweighted(wager: Wager, weights: Array) -> Wager:
    return wager._replace(chances=weights / weights.sum())


def _overlaps(first: Array, second: Array) -> Array:
    """Lay two sets of shares side by side from 0 to 1, and return how far each pair overlaps."""
    ours, theirs = (np.append(0, np.cumsum(each) / each.sum()) for each in (first, second))
    lengths = np.minimum.outer(ours[1:], theirs[1:]) - np.maximum.outer(ours[:-1], theirs[:-1])
    return np.where(lengths > _NEGLIGIBLE, lengths, 0)


class _CountModel:
    """This fits a wandering count to a run whose bet follows the count."""

    def __init__(
        self, run: Run, bets: Array, rising: Array, wagers: list[Wager], shares: Array
    ) -> None:
        """`shares` are those of all rounds by row, in `rising` order, and by wager."""
        self._run, self._rising, self._rows = run, rising, shares.sum(axis=1)
        self._wagers_by_row = shares / np.maximum(self._rows, _NEGLIGIBLE)[:, None]
        hands = np.array([wager.spots for wager in wagers]) + run.conditions.other_players + 1
        step = int(np.gcd.reduce(hands))
        self._strides = hands // step
        self._dealt = dealt = _depths(run, step, float(shares.sum(axis=0) @ self._strides))
        self._spread = np.sqrt(dealt / (1 - dealt))  # of the true count, on a scale of its own
        rounds = np.maximum(np.arange(len(dealt)) / (shares.sum(axis=0) @ self._strides), 1)
        placed_bets = bets[rising][(self._rows > 0) & (bets[rising] > 0)]
        skews = _SKEW_OF_A_ROUND * np.sign(placed_bets[-1:] - placed_bets[:1]).sum() / rounds**0.5
        levels = _LEVEL_VALUES + np.outer(skews / 6, _LEVEL_VALUES**2 - 1)  # Cornish and Fisher's
        self._counts = self._true_counts = self._spread[:, None] * levels
        if drift := _drift(run):
            self._counts = self._true_counts * (1 - dealt[:, None]) + drift * dealt[:, None]
        self._wandering = {stride: self._wander(stride) for stride in {*self._strides.tolist()}}
        # The rows after the counts' own that have no bet are of rounds that were only watched.
        is_watched = (bets[rising] == 0) & (rising >= len(run.scale.counts))
        self._is_watched = is_watched & (run.tactics.enter_at is not None) & (self._rows > 0)
        self._watches = bool(self._is_watched.any())

    def fitted_walk(self) -> ShoeWalk:
        """Return the walk that meets each row as often as the run did, in shoes as long."""
        run, enter_at, leave_at = self._run, -math.inf, -math.inf
        states = _LEVELS * (1 + self._watches)
        placed = np.tile(self._rows @ self._wagers_by_row, (len(self._dealt), states, 1))
        for _ in range(_FITTINGS):
            if run.scale.leaves:
                leave_at = self._leaving_point(placed, enter_at)
            if self._watches:
                enter_at = self._entering_point(placed, leave_at)
            together = self._rows_met(self._walk(placed, enter_at, leave_at).visits)
            placed = together @ self._wagers_by_row
            placed /= placed.sum(axis=2, keepdims=True)
        return self._walk(placed, enter_at, leave_at, self._slope(together))

    def _leaving_point(self, placed: Array, enter_at: float) -> float:
        length = self._run.tally.rounds / self._run.tally.shoes

        def shoes_are_too_short(count: float) -> bool:
            return bool(self._walk(placed, enter_at, count).visits.sum() < length)

        return self._lowest_count_where(shoes_are_too_short)

    def _entering_point(self, placed: Array, leave_at: float) -> float:
        def too_many_watch(count: float) -> bool:
            visits = self._walk(placed, count, leave_at).visits
            return bool(visits[:, _LEVELS:].sum() > self._rows @ self._is_watched * visits.sum())

        return self._lowest_count_where(too_many_watch)

    def _lowest_count_where(self, holds: Callable[[float], bool]) -> float:
        ends = float(self._counts.min()) - 1, float(self._counts.max()) + 1
        return sum(bisected(holds, *ends, _HALVINGS)) / 2

    def _above(self, count: float) -> Array:
        """Return the part of each depth's levels that is above a count."""
        widths = np.maximum(np.gradient(self._counts, axis=1), _NEGLIGIBLE)
        return np.asarray(np.clip((self._counts - count) / widths + 0.5, 0, 1))

    def _wander(self, stride: int) -> tuple[Array, Array]:
        """Return the moves of the level over so many steps, and the standardised rise in each."""
        kept = self._spread[:-stride] / self._spread[stride:]  # the correlation of the two levels
        rises = _LEVEL_VALUES - np.multiply.outer(kept, _LEVEL_VALUES)[..., None]
        return _autoregression(kept), rises / np.sqrt(1 - kept**2)[:, None, None]

    def _walk(self, placed: Array, enter_at: float, leave_at: float, slope: float = 0) -> ShoeWalk:
        stays, enters = self._above(leave_at)[:, None], self._above(enter_at)[:, None]
        moves, swayed = {}, {}

        def on_arrival(by_level: Array, stride: int, in_all: float) -> Array:
            """Send each move on to the state that it leads to, and the rest to a new shoe."""
            going = by_level * stays[stride:]
            if self._watches:
                entering = going * enters[stride:]
                going = np.block([[going, 0 * going], [entering, going - entering]])
            every = np.zeros((*placed.shape[:2], placed.shape[1] + 1))
            every[: len(going), :, :-1] = going
            every[..., -1] = in_all - every.sum(axis=2)
            return every

        for stride, (by_level, rises) in self._wandering.items():
            sway = slope / math.sqrt(self._dealt[stride]) if len(by_level) else 0
            moves[stride] = on_arrival(by_level, stride, 1)
            swayed[stride] = on_arrival(by_level * rises, stride, 0)
            swayed[stride] *= -np.clip(sway, -_MOST_SWAY, _MOST_SWAY)
        start = np.append(np.zeros(_LEVELS * self._watches), _AT_A_SHUFFLE)
        return ShoeWalk(start, placed, self._strides, moves, swayed)

    def _rows_met(self, visits: Array) -> Array:
        """Return the share of all rounds by depth, state and row.

        The lowest counts of the model get the run's lowest rows, and so on upwards. Watched rounds
        are matched apart from the others. A state that is never met still needs a row.
        """
        order, parts = np.argsort(self._counts, axis=None, kind="stable"), []
        kinds_of_row = (~self._is_watched, self._is_watched)[: 1 + self._watches]
        for own, rows in zip(np.hsplit(visits, len(kinds_of_row)), kinds_of_row, strict=True):
            rounds = self._rows * rows if self._rows @ rows else self._rows * _NEGLIGIBLE
            cells = own.ravel() / (own.sum() or 1) + 1000 * _NEGLIGIBLE
            met = _overlaps(cells[order], rounds)[np.argsort(order)]
            parts.append(met.reshape(*own.shape, -1) * rounds.sum())
        return np.concatenate(parts, axis=1)

    def _slope(self, together: Array) -> float:
        """Return the slope of a spot's EV in the true count.

        Cards that are good to have left are good to be dealt. So it is also the covariance of a
        round's result with the count's fall in that round.
        """
        counts = np.tile(self._true_counts, 1 + self._watches)
        at_rows = np.tensordot(counts, together) / np.maximum(self._rows, _NEGLIGIBLE)
        won = winnings.by_group(self._run)
        nets, rounds = won.net.sum(axis=1) / self._run.spots, won.rounds.sum(axis=1)[self._rising]
        at_rows -= np.average(at_rows, weights=rounds)
        squares = at_rows**2 @ rounds
        return float(at_rows @ nets[self._rising] / squares) if squares > _NEGLIGIBLE else 0.0


def _depths(run: Run, step: int, mean_stride: float) -> Array:
    """Return the share of the shoe that is dealt before each step, which is of so many hands."""
    rules, cards = run.conditions.rules, USUAL_CARDS_A_HAND * step
    # A shoe's last round starts before the cut, and ends beyond it.
    steps = run.tally.rounds / run.tally.shoes * mean_stride - (mean_stride - 1) / 2
    if run.scale.leaves:  # only the shoes that are played out are that long
        steps = max(steps, usual_cut(rules, run.conditions.seats) / cards)
    steps = 1 if rules.csm else max(round(steps), 1)
    return np.arange(steps) * min(cards / pack_of(rules).size, 1 / steps)


def _drift(run: Run) -> float:
    """Return how far a running count rises in a whole shoe, in units of its wandering."""
    if not run.counts:
        return 0
    pack, count = pack_of(run.conditions.rules), tags_in(run.strategy)
    if count is None or count.is_true_in(run.conditions.rules.deck_size):
        return 0
    return float(np.mean(count.card_tags) / np.std(count.card_tags) * math.sqrt(pack.size))


def _autoregression(correlations: Array) -> Array:
    """Return moves among the levels that keep their spread, one set for each correlation.

    The level is the number of heads among some coins, each of which may be turned over.
    """
    stays, moves = (1 + correlations[:, None, None]) / 2, np.ones((len(correlations), 1, 1))
    for _ in range(_LEVELS - 1):
        tails, heads = (np.pad(moves, [(0, 0), (0, 0), ends]) for ends in ((0, 1), (1, 0)))
        one_more_head = (1 - stays) * tails[:, -1:] + stays * heads[:, -1:]
        moves = np.concatenate([stays * tails + (1 - stays) * heads, one_more_head], axis=1)
    return moves
