"""A run's rounds as a Markov chain, for questions in which the order of wins and losses matters.

A run tallies what its rounds came to at each count, but not the order in which they came. That
order is put back here. A shoe starts level, and its count then wanders as a Brownian bridge does,
so large bets come late and in streaks. Each count is met exactly as often as it was in the run.
The cards that lose a round also tend to raise the count, so losses are followed by larger bets.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..engine.plan import USUAL_CARDS_A_HAND
from ..game.shoe import pack_of
from ..statistics import winnings
from ..statistics.pricing import Priced, side_sums
from ..statistics.run import Run
from ..strategy.strategy import tags_in
from ..tally import CROSS, NET, SQUARES

_LEVELS = 17  # of the count at one depth: half a standard deviation apart, and four each way
_MOST_SWAY = 0.25  # about twice that of any real count. Only a short run's noise reaches it.
_NEGLIGIBLE = 1e-12  # as the chance of a round


class Wager(NamedTuple):
    """A wager holds the results of the rounds with one bet, number of spots and side stake."""

    bet: float  # on each spot, in units
    spots: int
    main: Array  # the net results of the main bet, at one unit a spot
    side: Array  # the net results of the side bet, in units
    chances: Array  # [main, side]

    @property
    def nets(self) -> Array:
        """These are the round's whole results in units, laid out as `chances` is."""
        return np.add.outer(self.bet * self.main, self.side)

    @property
    def fortunes(self) -> Array:
        """This has each `main` result as a win or loss, scaled to a covariance of 1 with a spot's
        net.
        """
        chances = self.chances.sum(axis=1)
        wins = np.sign(self.main) - np.sign(self.main) @ chances
        return np.asarray(wins * self.spots / ((wins * self.main) @ chances or math.inf))


@dataclass(frozen=True, eq=False)
class RoundChain:
    """The state is the round's place in its shoe and the level of the count there."""

    wagers: list[Wager]
    placed: Array  # [round of the shoe, level, wager]: the chance that this is the wager
    moves: Array  # [round of the shoe, level, next level]
    swayed: Array  # what is added to `moves` for each unit of a result's `fortunes`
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
    following = shares.sum(axis=0)[None, None], np.ones((1, 1, 1)), np.zeros((1, 1, 1))
    if len(wagers) > 1:
        following = _following_the_count(run, rising, shares)
    smallest, sd = priced.stakes.smallest_bet / priced.stakes.unit, priced.figures["sd"].value
    return RoundChain(wagers, *following, smallest, smallest * run.conditions.spots, ev, sd)


def _wagers(run: Run, bets: Array, rising: Array) -> tuple[list[Wager], Array]:
    """Return the wagers, and the share of all rounds by row, in `rising` order, and by wager."""
    histogram, side = run.tally.histogram[rising], run.scale.side
    rounds, stakes = histogram.sum(axis=1), np.array(side.stakes if side else [0])
    # A side bet's own count is taken to rise and fall with the main one.
    lines = run.tally.optional["side_lines"] if side else np.ones((1, 1))
    together = _overlaps(rounds, lines.sum(axis=1))
    cells: dict[tuple[float, int, int], Array] = {}
    for place, at in zip(*np.nonzero(together), strict=True):
        bet, spots = float(bets[rising[place]]), int(run.spots[rising[place]])
        key = (bet, spots, int(stakes[at])) if bet else (0.0, 1, 0)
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
    return wager._replace(side=nets[kept], chances=wager.chances * chances[kept])


def _is_on_the_dealer(run: Run) -> bool:
    """Say whether our spots' side bets vary more like one large bet than like separate ones."""
    side, spots = run.scale.side, run.conditions.spots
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


def _following_the_count(run: Run, rising: Array, shares: Array) -> tuple[Array, Array, Array]:
    """Return a chain's `placed`, `moves` and `swayed`, for a bet that follows the count."""
    dealt = _depths(run)
    spread = np.sqrt(dealt / (1 - dealt))  # of the true count, on a scale of its own
    levels = (2 * np.arange(_LEVELS) - (_LEVELS - 1)) / math.sqrt(_LEVELS - 1)
    counts = true_counts = np.outer(spread, levels)
    if drift := _drift(run):
        counts = true_counts * (1 - dealt[:, None]) + drift * dealt[:, None]
    kept = np.append(spread[:-1] / spread[1:], 0)  # each level's correlation with the next
    moves = np.array([_autoregression(correlation) for correlation in kept])

    # The lowest counts of the model get the run's lowest rows, and so on upwards.
    order, rows = np.argsort(counts, axis=None, kind="stable"), shares.sum(axis=1)
    cells = np.tile(moves[-1, 0], len(dealt))[order]
    together = _overlaps(cells, rows)[np.argsort(order)]  # [round and level, row]
    placed = together @ (shares / np.maximum(rows, _NEGLIGIBLE)[:, None])
    placed = (placed / placed.sum(axis=1, keepdims=True)).reshape(*counts.shape, -1)

    # Cards that are good to have left are good to be dealt. So the slope of the EV in the count
    # is also the covariance of a round's result with the count's fall in that round.
    at_rows = true_counts.ravel() @ together / np.maximum(rows, _NEGLIGIBLE)
    won = winnings.by_group(run)
    nets, rounds = won.net.sum(axis=1) / run.spots, won.rounds.sum(axis=1)
    at_rows -= np.average(at_rows, weights=rounds[rising])
    covariance = 0.0
    if len(dealt) > 1 and (squares := at_rows**2 @ rounds[rising]) > _NEGLIGIBLE:
        slope = at_rows @ nets[rising] / squares
        covariance = -np.clip(slope / math.sqrt(dealt[1]), -_MOST_SWAY, _MOST_SWAY)
    rises = (levels - np.multiply.outer(kept, levels)[..., None]) / np.sqrt(1 - kept**2)[
        :, None, None
    ]
    return placed, moves, covariance * moves * rises


def _depths(run: Run) -> Array:
    """Return the share of the shoe that has been dealt before each of its rounds."""
    rules = run.conditions.rules
    a_round = USUAL_CARDS_A_HAND * (run.mean_spots + run.conditions.other_players + 1)
    length = run.tally.rounds / run.tally.shoes
    if run.scale.leaves:  # the streaks come in the shoes that are played out
        length = max(length, (rules.cut or 0) / a_round)
    length = 1 if rules.csm else max(round(length), 1)
    return np.arange(length) * min(a_round / pack_of(rules).size, 1 / length)


def _drift(run: Run) -> float:
    """Return how far a running count rises in a whole shoe, in units of its wandering."""
    if not run.counts:
        return 0
    pack, count = pack_of(run.conditions.rules), tags_in(run.strategy)
    if count is None or count.is_true_in(run.conditions.rules.deck_size):
        return 0
    return float(np.mean(count.card_tags) / np.std(count.card_tags) * math.sqrt(pack.size))


def _autoregression(correlation: float) -> Array:
    """Return moves among the levels that keep their spread and have exactly this correlation.

    The level is the number of heads among some coins, each of which may be turned over.
    """
    stays, moves = (1 + correlation) / 2, np.ones((1, 1))
    for _ in range(_LEVELS - 1):
        tails, heads = np.pad(moves, [(0, 0), (0, 1)]), np.pad(moves, [(0, 0), (1, 0)])
        one_more_head = (1 - stays) * tails[-1] + stays * heads[-1]
        moves = np.vstack([stays * tails + (1 - stays) * heads, one_more_head])
    return moves
