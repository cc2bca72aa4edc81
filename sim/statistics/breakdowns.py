"""A run broken down by count, net result, event, starting hand or time, as rows of plain values."""

import itertools
import math
from collections import defaultdict
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..errors import ResultError
from ..game.cards import CARDS, card_name
from ..game.hand import hand_of, is_natural
from ..strategy.chart import ROWS, Row
from ..tally import HAS_EVENT, NET, ROUNDS, SQUARES, STAKED, Event
from . import winnings
from .estimate import ENOUGH_EVENTS, NORMAL_95, Estimate, student_95
from .pricing import mean_net, side_history, side_sums, total
from .run import Run
from .winnings import by_count_alone, rounds_by_count_and_row

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = list[dict[str, Any]]

_THIN = 100  # rounds; fewer say too little about their own spread


def as_frame(rows: Rows | Array) -> "pd.DataFrame":
    import pandas as pd  # half a second that the command line doesn't need

    return pd.DataFrame(rows)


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
    """Under tactics: the mean bet on a spot when one is placed, and the mean number of spots."""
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
    """The mean square of a whole run, which stands in for the variance of a thin part of it."""
    return squares / rounds if rounds >= ENOUGH_EVENTS else math.nan


def distribution(run: Run, bets: Array) -> Rows:
    nets = np.outer(bets, run.scale.nets) / run.scale.ticks
    return [{"net": net} | row for net, row in _shares(run, nets.round(9) + 0.0).items()]


def outcomes(run: Run, bets: Array) -> Rows:
    names = {1: "won", 0: "pushed", -1: "lost", -2: "sat out"}
    shares = _shares(run, np.where(bets[:, None] > 0, np.sign(run.scale.nets), -2))
    return [{"outcome": name} | shares[key] for key, name in names.items() if key in shares]


def _shares(run: Run, keys: Array) -> dict[Any, dict[str, Any]]:
    """How often each key occurs, where `keys` has one for each cell of the histogram."""
    histogram, dealt = run.tally.histogram, run.tally.rounds
    bins, places = np.nonzero(histogram)
    distinct, which = np.unique(keys[bins, places], return_inverse=True)
    rounds = np.zeros((len(distinct), len(histogram)), np.int64)
    np.add.at(rounds, (which, bins), histogram[bins, places])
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
    """With luck removed, the plain estimate is beside the better one."""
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
    """The whole run knows the spread of a round better than its beginning does."""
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
    Stretches are. Each measures the variance once, unless it is too short to see many events.
    The result is raised so that two standard errors cover as Student's t does.
    """
    seen, spots = seen[spots > 0], spots[spots > 0]
    weights = np.minimum(spots * if_independent / ENOUGH_EVENTS, 1)
    freedom = round(weights.sum() ** 2 / (weights**2).sum()) - 1
    if freedom < 1:
        return if_independent
    squares = (seen - spots * seen.sum() / spots.sum()) ** 2 / spots
    variance = float(weights @ squares / (weights @ (1 - spots / spots.sum())))
    if weights.max() < 1:  # there are too few events to show that they vary less
        variance = max(variance, if_independent)
    return variance * (student_95(freedom) / NORMAL_95) ** 2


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


def _starting_hand(first: int, second: int) -> str:
    hand = hand_of((first, second))
    if is_natural(hand):
        return "natural"
    return str(
        Row("pair", first) if hand.pair else Row("soft" if hand.soft else "hard", hand.total)
    )


def _require_detail(run: Run) -> None:
    if not run.conditions.detail:
        raise ResultError("This table needs a run with detail=True (--detail).")
