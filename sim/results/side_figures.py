"""What a run's side bet comes to. None is placed in a round that the main bet sits out."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..engine.records import Array
from ..engine.tally import CROSS, NET, SQUARES, STAKED, side_shapes
from .estimate import EVENTS_EASILY_MISSED, Estimate, Unseen
from .run import Run
from .side_terms import SIDE_OPTIONS

_MAIN_BETS_TABLES = "by_count", "outcomes", "distribution", "events", "by_hand"
_LEAST_FELT, _MOST_PASSES = 1e-3, 50


def side_sums(run: Run) -> Array:
    """[bin, STAKED | NET | SQUARES | CROSS, group] in units, with one unit on the main bet."""
    side = run.scale.side
    assert side
    per_unit = np.zeros(4)
    per_unit[[STAKED, NET]] = side.steps, side.ticks
    per_unit[[SQUARES, CROSS]] = side.ticks**2, side.ticks * run.scale.ticks
    return np.asarray(run.tally.optional["side"] / per_unit[:, None])


def side_figures(run: Run, bets: Array, rounds: Estimate, main_ev: Estimate) -> dict[str, Estimate]:
    """Per round dealt, over all our spots. `main_ev` has its luck in, as the swings do."""
    sums = side_sums(run)[bets > 0]
    sums[:, CROSS] *= bets[bets > 0, None]
    by_group, (wins, missing) = sums.sum(axis=0), _easily_missed(run)

    def mean(part: int) -> Estimate:
        unseen: Unseen = {}
        if part == STAKED:  # a round more would have had the usual stake
            usual = by_group[part].sum() / rounds.value
            unseen = {source: pulls * usual for source, pulls in rounds.unseen.items()}
        elif part in (NET, SQUARES):
            unseen = {(run.fingerprint, "side"): wins**part * missing}
        return Estimate.total(by_group[part], rounds.groups, unseen) / rounds

    ev, average_bet = mean(NET), mean(STAKED)
    return {
        "side_ev": ev,
        "side_average_bet": average_bet,
        "side_advantage": ev / average_bet,
        "side_variance": mean(SQUARES) - ev * ev,
        "side_covariance": mean(CROSS) - ev * main_ev,
    }


def felt_sd(run: Run, bets: Array, sd: Estimate, wariness: float) -> Estimate:
    """Return the SD of a normal round that is as risky to a player of this `wariness`.

    A jackpot is much of a side bet's variance, but it ruins nobody. So a win of x units counts by
    the utility -exp(-wariness * x), where the variance has its square.
    """
    side = run.scale.side
    if side is None or not sd.value > 0 or not wariness > 0:
        return sd
    nets, lines = np.outer(side.stakes, side.pays) / side.ticks, run.tally.optional["side_lines"]
    # The lines are counted in rounds that are sat out too.
    placed = min(side_sums(run)[bets > 0, SQUARES].sum() / ((lines * nets**2).sum() or 1), 1)
    wins = wariness * np.maximum(nets, 0)
    spared = (lines * (wins**2 - 2 * (np.expm1(-wins) + wins))).sum() / wariness**2
    return sd * math.sqrt(max(1 - placed * spared / run.tally.rounds / sd.value**2, _LEAST_FELT))


def ruinous_sd(run: Run, bets: Array, ev: Estimate, sd: Estimate) -> Estimate:
    """Return the SD that gives the right lifetime ruin, which falls as exp(-wariness * bankroll).

    That wariness is the one at which a round is worth nothing (Lundberg's coefficient).
    """
    felt = sd
    for _ in range(_MOST_PASSES if run.scale.side and sd.value > 0 else 0):
        before, felt = felt, felt_sd(run, bets, sd, 2 * ev.value / felt.value**2)
        if math.isclose(felt.value, before.value, rel_tol=1e-6):
            break
    return felt


def without_side_bet(run: Run) -> Run:
    """Return the same rounds with only their main bets."""
    side_arrays = side_shapes(run.scale, 0)
    optional = {name: each for name, each in run.tally.optional.items() if name not in side_arrays}
    unset: dict[str, Any] = dict.fromkeys(SIDE_OPTIONS)
    return replace(
        run,
        conditions=replace(run.conditions, **unset),
        scale=run.scale._replace(side=None),
        tally=replace(run.tally, optional=optional),
        lesser_covers=tuple(map(without_side_bet, run.lesser_covers)),
    )


def side_history(run: Run, bets: Array) -> Array:
    """What it won in each stretch of shoes, in units."""
    if run.scale.side is None:
        return np.zeros(len(run.tally.history))
    return np.asarray(
        run.tally.optional["side_history"][..., 0] @ (bets > 0) / run.scale.side.ticks
    )


def _easily_missed(run: Run) -> tuple[Array, Array]:
    """By line: what it wins at the mean stake, and how much of one such win may be missing.

    A jackpot that is due far less than once can't be missing by a whole one.
    """
    side, bet = run.scale.side, run.conditions.side_bet
    assert side
    assert bet
    hands, stakes = run.tally.optional["side_lines"].sum(axis=1), np.array(side.stakes)
    placed = int(hands[stakes > 0].sum())
    wins = np.array(side.pays) * float(hands @ stakes.astype(float)) / max(placed, 1) / side.ticks
    return wins, np.minimum(np.array(bet.rough_chances) * placed / EVENTS_EASILY_MISSED, 1)


def side_summary(run: Run, figures: dict[str, Estimate]) -> dict[str, Any]:
    """A result's `side_bet`."""
    summary = {name.removeprefix("side_"): run.conditions.manner[name] for name in SIDE_OPTIONS}
    summary = {"name": summary.pop("bet"), **summary}
    for name, figure in figures.items():
        if (own := name.removeprefix("side_")) != name:
            summary |= figure.columns(own)
    summary |= {"luck_removed": False, "left_out_of": list(_MAIN_BETS_TABLES)}
    return summary | ({"by_count": side_by_count(run)} if has_side_counts(run) else {})


def has_side_counts(run: Run) -> bool:
    return run.scale.side is not None and len(run.scale.side.counts) > 1


def side_by_count(run: Run) -> list[dict[str, Any]]:
    """What one unit on one spot would do at each count, whether it was placed or not."""
    side, spots = run.scale.side, run.conditions.spots
    assert side
    lines, nets = run.tally.optional["side_lines"], np.array(side.pays) * side.steps / side.ticks
    pooled, rows = float(lines.sum(axis=0) @ nets**2 / lines.sum()), []
    for count, stake, made in zip(side.counts, side.stakes, lines, strict=True):
        if not (rounds := int(made.sum()) // spots):
            continue
        advantage = float(made @ nets / made.sum())
        # A thin count has seldom seen the best lines, so its own spread is too small. A round's
        # spots share the dealer's cards, and are taken as one.
        variance = max(float(made @ nets**2 / made.sum()), pooled)
        rows.append(
            {
                "count": count,
                "bet": stake / side.steps,
                "rounds": rounds,
                "frequency": rounds / run.tally.rounds,
                "advantage": advantage,
                "advantage_se": math.sqrt(variance / rounds),
            }
        )
    return rows
