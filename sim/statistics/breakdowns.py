"""This module breaks a run down by count, result, event, hand or time, into plain rows."""

import itertools
import math
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..errors import ResultError
from ..game.cards import CARDS, card_name
from ..game.hand import hand_of, is_natural
from ..strategy.chart import ROWS, Row
from ..tally import HAS_EVENT, IN_ROW, KINDS, NET, ROUNDS, SQUARES, STAKED, Event
from . import winnings
from .estimate import ENOUGH_EVENTS, NORMAL_95, Estimate, student_95
from .pricing import mean_net, side_history, side_sums, tallies_whole_rounds, total
from .run import Run
from .winnings import by_count_alone, rounds_by_count_and_row

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = list[dict[str, Any]]

_THIN = 100  # rounds; fewer say too little about their own spread
_FULL_STRETCH = 2000  # rounds; in so many, even the rarest kind comes some dozens of times


def as_frame(rows: Rows | Array) -> "pd.DataFrame":
    from ..frames import Frame  # pandas takes half a second that the command line doesn't need

    return Frame(rows)


def by_count(run: Run, bets: Array) -> Rows:
    wagers, sides = _wagers_by_count(run, bets), _side_bets_by_count(run, bets)
    run = by_count_alone(run)
    everything, usual = np.ones(len(wagers)), run.conditions.spots
    dealt = total(run, everything, ROUNDS)
    mean_square = _pooled(total(run, everything, SQUARES).value, dealt.value)
    rows, won = [], winnings.by_group(run)
    for count, wager, only in zip(run.scale.counts, wagers, np.eye(len(wagers)), strict=True):
        rounds = total(run, only, ROUNDS)
        if not rounds.value:
            continue
        ev, frequency = total(run, only, NET) / rounds, rounds / dealt
        variance = total(run, only, SQUARES) / rounds - ev * ev
        if run.luck_removed:
            ev = mean_net(run, won.net, only, won.rounds, only)
        thin = rounds.value < _THIN or np.count_nonzero(rounds.pulls) < ENOUGH_EVENTS
        ev_se = math.sqrt(mean_square / rounds.value) if thin else ev.se
        rows.append(
            {
                "count": count,
                **wager,
                "rounds": int(rounds.value),
                "frequency": frequency.value,
                "frequency_se": frequency.observed_se,
                "ev": ev.value,
                "ev_se": ev_se,
                "variance": variance.value,
                "variance_se": math.nan if thin else variance.observed_se,
                "advantage": ev.value / wager.get("spots", usual),
                "advantage_se": ev_se / wager.get("spots", usual),
                **sides.get(count, {}),
            }
        )
    return rows


def _wagers_by_count(run: Run, bets: Array) -> Rows:
    """Return each count's bet. Under tactics it is the mean of those placed, with the spots."""
    if not run.scale.rows:
        return [{"bet": float(bet)} for bet in bets]
    wagers = []
    for wanted, rounds in zip(bets, rounds_by_count_and_row(run), strict=False):
        dealt, played = max(rounds.sum(), 1), rounds * (bets > 0)
        bet = played @ (bets * run.spots) / (played @ run.spots) if played.any() else 0.0
        wagers.append(
            {
                "bet": float(bet if run.scale.covered or not bet else wanted),
                "spots": float(rounds @ run.spots / dealt),
                "share_played": float(played.sum() / dealt),
            }
        )
    return wagers


def _side_bets_by_count(run: Run, bets: Array) -> dict[int, dict[str, float]]:
    """Return a side bet's mean stake and result in a round at each count, in units.

    Under cover it is tallied by the main bet, and not by the count.
    """
    if run.scale.side is None or run.scale.covered:
        return {}
    at_count = rounds_by_count_and_row(run)
    sums = ((at_count > 0) & (bets > 0)) @ side_sums(run).sum(axis=2)
    rounds = np.maximum(at_count.sum(axis=1), 1)
    stakes, evs, squares = (sums[:, part] / rounds for part in (STAKED, NET, SQUARES))
    # A thin count has seldom seen the best lines, so its own spread is too small.
    pooled = squares @ rounds / (stakes**2 @ rounds or 1) * stakes**2
    errors = np.sqrt(np.maximum(squares, pooled) / rounds)
    return {
        count: {"side_stake": float(stake), "side_ev": float(ev), "side_ev_se": float(error)}
        for count, stake, ev, error in zip(run.scale.counts, stakes, evs, errors, strict=True)
    }


def _pooled(squares: float, rounds: float) -> float:
    """Return a whole run's mean square, which stands in for the variance of a thin part of it."""
    return squares / rounds if rounds >= ENOUGH_EVENTS else math.nan


def distribution(run: Run, bets: Array) -> Rows:
    """Return how often a whole round, with any side bet, has each net result in units."""
    rows, nets, times = _whole_rounds(run, bets, "distribution")
    return [{"net": net} | row for net, row in _shares(run, rows, nets, times).items()]


def outcomes(run: Run, bets: Array) -> Rows:
    """Return how often a whole round, with any side bet, is won, pushed, lost or sat out."""
    rows, nets, times = _whole_rounds(run, bets, "outcomes")
    names = {1: "won", 0: "pushed", -1: "lost", -2: "sat out"}
    shares = _shares(run, rows, np.where(bets[rows] > 0, np.sign(nets), -2), times)
    return [{"outcome": name} | shares[key] for key, name in names.items() if key in shares]


def _whole_rounds(run: Run, bets: Array, table: str) -> tuple[Array, Array, Array]:
    """Return the row and the net result of each sort of round that came, and how many came."""
    if not tallies_whole_rounds(run):
        raise ResultError(
            f"This run has rounds from before cutcard 2.0, which didn't tally `{table}` with a side"
            f" bet in it. Play it again, or use `main_bet.{table}` for the main bet alone."
        )
    if run.scale.side:
        rows, main, side, times = run.tally.optional["side_rounds"][:, IN_ROW:].T
        side = side * (bets[rows] > 0) / run.scale.side.ticks
    else:
        rows, places = np.nonzero(run.tally.histogram)
        main, side, times = np.array(run.scale.nets)[places], 0, run.tally.histogram[rows, places]
    return rows, (bets[rows] * main / run.scale.ticks + side).round(9) + 0.0, times


def _shares(run: Run, rows: Array, keys: Array, times: Array) -> dict[Any, dict[str, Any]]:
    """Return how often each key occurs, given so many `times` in each of these `rows`."""
    histogram, dealt = run.tally.histogram, run.tally.rounds
    distinct, which = np.unique(keys, return_inverse=True)
    rounds = np.zeros((len(distinct), len(histogram)), np.int64)
    np.add.at(rounds, (which, rows), times)
    # Within a count, rounds are as good as independent. The counts themselves come in runs.
    chance = rounds / np.maximum(histogram.sum(axis=1), 1)
    by_group = run.tally.moments[:, ROUNDS]
    pulls = by_group - np.outer(by_group.sum(axis=1), by_group.sum(axis=0) / dealt)
    between = np.einsum("ka,ab,kb->k", chance, np.einsum("ag,bg->ab", pulls, pulls), chance)
    errors = np.sqrt((rounds * (1 - chance)).sum(axis=1) + np.maximum(between, 0)) / dealt
    return {
        key: {"rounds": seen, "frequency": seen / dealt, "frequency_se": error}
        for key, seen, error in zip(
            distinct.tolist(), rounds.sum(axis=1).tolist(), errors.tolist(), strict=True
        )
    }


def history(run: Run, bets: Array, figures: dict[str, Estimate]) -> Rows:
    """Return the EV as the rounds add up. With luck removed, the plain estimate is beside it."""
    added, won = run.tally.history, winnings.by_stretch(run)
    rounds = added[:, :, ROUNDS].sum(axis=1).cumsum()
    plain = (added[:, :, NET] * bets).sum(axis=1).cumsum() / run.scale.ticks / rounds
    side = side_history(run, bets).cumsum() / rounds
    plain += side
    columns = {"rounds": rounds} | _settling("ev", plain, rounds, figures["ev"])
    if run.luck_removed:
        weighed = won.rounds.sum(axis=0).cumsum()
        sharp = (bets @ won.total()).cumsum() / weighed + side
        columns |= _settling("ev", sharp, weighed, figures["ev"])
        columns |= _settling("plain_ev", plain, rounds, figures["plain_ev"])
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _settling(name: str, means: Array, rounds: Array, final: Estimate) -> dict[str, Array]:
    """Return running means with errors, from the whole run, which knows a round's spread best."""
    widening = np.sqrt(rounds[-1] / rounds)
    low, high = means - final.margin * widening, means + final.margin * widening
    return {
        name: means,
        f"{name}_se": final.se * widening,
        f"{name}_low": low,
        f"{name}_high": high,
    }


def events(run: Run) -> Rows:
    _require_detail(run)
    *by_event, hands = (run.tally.events @ HAS_EVENT).tolist()
    stretches, rows = run.tally.optional.get("events_by_stretch"), []
    for place, (event, seen) in enumerate(zip(Event, by_event, strict=True)):
        variance = seen / hands * (1 - seen / hands)
        if stretches is not None and variance:  # the first two releases didn't tally them
            variance = _variance_a_spot(stretches[:, place], stretches[:, -1], variance)
        frequency = {"frequency": seen / hands, "frequency_se": math.sqrt(variance / hands)}
        rows.append({"event": str(event.name).lower(), "hands": seen} | frequency)
    return rows


def _variance_a_spot(seen: Array, spots: Array, if_independent: float) -> float:
    """Return what a spot adds to the variance of an event's count, from the stretches of shoes.

    Spots share an upcard, and a count brings insurance in streaks, so they aren't independent.
    """
    full_stretch = ENOUGH_EVENTS / if_independent
    (variance,), widening = _variances_by_stretch(seen[:, None], spots, full_stretch)
    if math.isnan(variance):
        return if_independent
    if spots.max() < full_stretch:  # there are too few events to show that they vary less
        variance = max(variance, if_independent)
    return float(variance * widening**2)


def _variances_by_stretch(sums: Array, sizes: Array, full_size: float) -> tuple[Array, float]:
    """Return what one round or spot adds to the variance of each column of `sums`, and a widening.

    Stretches of shoes are independent, so each measures a variance once, or less if it is shorter
    than `full_size`. Errors times the widening cover as Student's t does. With too few stretches,
    neither is known.
    """
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    weights = np.minimum(sizes / full_size, 1)
    freedom = round(weights.sum() ** 2 / (weights**2).sum()) - 1
    if freedom < 1:
        return np.full(sums.shape[1], math.nan), math.nan
    squares = (sums - np.outer(sizes, sums.sum(axis=0) / sizes.sum())) ** 2 / sizes[:, None]
    variances = weights @ squares / (weights @ (1 - sizes / sizes.sum()))
    return variances, student_95(freedom) / NORMAL_95


def tallies_kinds(run: Run) -> bool:
    """Say whether every round was tallied by its kind. Before 2.0, none was."""
    kinds = run.tally.optional.get("kinds_by_stretch")
    return kinds is not None and bool(kinds[..., ROUNDS].sum() == run.tally.events.sum())


def by_outcome(run: Run, bets: Array, figures: dict[str, Estimate]) -> Rows:
    """Return what each kind of a spot's round adds to the EV and to the variance, in units.

    A kind's share of the variance is the covariance of its results with the whole round's, so the
    shares add up even where spots move together. Removed luck is taken from each kind in the same
    proportion, which is the best linear estimate of its part in that luck.
    """
    _require_detail(run)
    if not tallies_kinds(run):
        raise ResultError(
            "This run has rounds from before cutcard 2.0, which didn't tally `by_outcome`. Play it"
            " again with detail=True."
        )
    kinds, dealt = run.tally.optional["kinds_by_stretch"], run.tally.rounds
    rounds, stakes = run.tally.history[..., ROUNDS].sum(axis=1), bets / run.scale.ticks
    spots, nets, products = (  # by stretch and kind
        weights @ kinds[..., moment]
        for weights, moment in ((bets > 0, ROUNDS), (stakes, NET), (stakes**2, SQUARES))
    )
    plain = nets.sum(axis=0) / dealt
    covariances = products.sum(axis=0) / dealt - plain * plain.sum()
    slopes = covariances / (covariances.sum() or math.inf)
    main_ev = figures["ev"] - figures["side_ev"] if run.scale.side else figures["ev"]
    evs = plain + slopes * (main_ev.value - plain.sum())
    apart_from_luck = _errors_of_means(nets - np.outer(nets.sum(axis=1), slopes), rounds)
    all_spots = kinds[..., ROUNDS].sum(axis=(1, 2))
    columns = {
        "outcome": np.array(KINDS),
        "frequency": spots.sum(axis=0) / all_spots.sum(),
        "frequency_se": _errors_of_means(spots, all_spots),
        "ev_share": evs,
        "ev_share_se": np.hypot(apart_from_luck, slopes * main_ev.se),
        "variance_share": covariances,
        "variance_share_se": _errors_of_means(products, rounds),
    }
    cells = [*zip(*(column.tolist() for column in columns.values()), strict=True)]
    if (sat_out := all_spots - spots.sum(axis=1)).any():
        (error,) = _errors_of_means(sat_out[:, None], all_spots).tolist()
        cells.append(("sat out", float(sat_out.sum() / all_spots.sum()), error, *[0.0] * 4))
    if run.scale.side:
        ev, added = figures["side_ev"], figures["side_variance"] + figures["side_covariance"] * 2
        cells.append(("side bet", math.nan, math.nan, ev.value, ev.se, added.value, added.se))
    return [dict(zip(columns, row, strict=True)) for row in cells]


def _errors_of_means(sums: Array, rounds: Array) -> Array:
    """Return the standard errors of some means a round, from their `sums` by stretch of shoes."""
    variances, widening = _variances_by_stretch(sums, rounds, _FULL_STRETCH)
    return np.asarray(np.sqrt(variances / rounds.sum()) * widening)


def by_hand(run: Run) -> Rows:
    _require_detail(run)
    sums: dict[str, Array] = defaultdict(lambda: np.zeros((len(CARDS), 3), np.int64))
    for (i, first), (j, second) in itertools.product(enumerate(CARDS), repeat=2):
        sums[_starting_hand(first, second)] += run.tally.hands[i, j]
    dealt, ticks = int(run.tally.hands[..., ROUNDS].sum()), run.scale.ticks
    mean_square = _pooled(float(run.tally.hands[..., SQUARES].sum(dtype=float)), dealt) / ticks**2
    rows = []
    for hand in sorted(sums, key=[*map(str, ROWS), "natural"].index):
        for upcard, (hands, net, squares) in zip(CARDS, sums[hand].tolist(), strict=True):
            ev = se = variance = math.nan
            if hands:
                ev = net / hands / ticks
                variance = max(squares / hands / ticks**2 - ev**2, 0)
                se = math.sqrt((mean_square if hands < _THIN else variance) / hands)
            cell = {"hand": hand, "upcard": card_name(upcard), "hands": hands}
            cell |= {"frequency": hands / dealt, "ev": ev, "ev_se": se, "variance": variance}
            rows.append(cell)
    return rows


@cache
def _starting_hand(first: int, second: int) -> str:
    hand = hand_of((first, second))
    if is_natural(hand):
        return "natural"
    return str(
        Row("pair", first) if hand.pair else Row("soft" if hand.soft else "hard", hand.total)
    )


def _require_detail(run: Run) -> None:
    if not run.conditions.detail:
        raise ResultError("This table needs a run with detail=True.")
