"""This module defines each figure of a run at given stakes, such as its win an hour."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..betting.ruin import estimated, lifetime_ruin
from ..betting.side_bet import SIDE_OPTIONS
from ..betting.stakes import AUTO, Stakes, bets_by_row, hours_a_round, usual_pace
from ..spec.conflicts import refuse_conflicts, table_features
from ..tally import CROSS, NET, ROUNDS, SQUARES, STAKED, TIMES, side_shapes
from . import winnings
from .estimate import ENOUGH_EVENTS, EVENTS_EASILY_MISSED, Estimate, Unseen
from .measures import n0, score
from .run import Run

_LEAST_FELT, _MOST_PASSES = 1e-3, 50


def side_sums(run: Run) -> Array:
    """Return a side bet's sums in units, with one unit on the main bet.

    Their axes are the row, then STAKED, NET, SQUARES or CROSS, and then the group.
    """
    side = run.scale.side
    assert side
    per_unit = np.zeros(4)
    per_unit[[STAKED, NET]] = side.steps, side.ticks
    per_unit[[SQUARES, CROSS]] = side.ticks**2, side.ticks * run.scale.ticks
    return np.asarray(run.tally.optional["side"] / per_unit[:, None])


def side_figures(run: Run, bets: Array, rounds: Estimate, main_ev: Estimate) -> dict[str, Estimate]:
    """Return a side bet's figures per round dealt. `main_ev` has its luck in, as the swings do."""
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


def ruinous_sd(run: Run, bets: Array, ev: Estimate, sd: Estimate) -> Estimate:
    """Return the SD that gives the right lifetime ruin at these bets."""
    if run.scale.side is None or not sd.value > 0:
        return sd
    terms = np.array([[ev.value], [sd.value**2], [_side_squares(run, bets)]])
    return sd * math.sqrt(ruinous_variances(run, *terms)[0] / sd.value**2)


def ruinous_variances(run: Run, evs: Array, variances: Array, side_squares: Array) -> Array:
    """Return the variances that give the right lifetime ruin, for several ways to bet a run.

    Ruin falls as exp(-wariness * bankroll), with the wariness at which a round is worth nothing
    (Lundberg's coefficient). `side_squares` are the mean squares of the side bet's results.
    """
    if not run.scale.side:
        return variances
    felt = variances
    for _ in range(_MOST_PASSES):
        before, felt = felt, _felt_variances(run, variances, side_squares, 2 * evs / felt)
        if np.allclose(felt, before, rtol=1e-6, atol=0):
            break
    return felt


def _side_squares(run: Run, bets: Array) -> float:
    return float(side_sums(run)[bets > 0, SQUARES].sum() / run.tally.rounds)


def _felt_variances(run: Run, variances: Array, side_squares: Array, wariness: Array) -> Array:
    """Return the variances of normal rounds that are as risky to players of this `wariness`.

    A jackpot is much of a side bet's variance, but it ruins nobody. So a win of x units counts by
    the utility -exp(-wariness * x), where the variance has its square.
    """
    side = run.scale.side
    assert side
    nets, which = np.unique(np.outer(side.stakes, side.pays) / side.ticks, return_inverse=True)
    made = np.bincount(which.ravel(), run.tally.optional["side_lines"].ravel()) / run.tally.rounds
    # The lines are counted in rounds that are sat out too.
    placed = np.minimum(side_squares / (made @ nets**2 or 1), 1)
    wins = np.outer(np.maximum(wariness, 0), np.maximum(nets, 0))
    spared = (wins**2 - 2 * (np.expm1(-wins) + wins)) @ made
    spared /= np.where(wariness > 0, wariness**2, 1)
    return np.asarray(np.maximum(variances - placed * spared, _LEAST_FELT * variances))


def tallies_whole_rounds(run: Run) -> bool:
    """Say whether the results of whole rounds are known. Before 2.0, no side bet's were."""
    entries = run.tally.optional.get("side_rounds")
    return not run.scale.side or (
        entries is not None and int(entries[:, TIMES].sum()) == run.tally.rounds
    )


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
        shallower=tuple(map(without_side_bet, run.shallower)),
    )


def side_history(run: Run, bets: Array) -> Array:
    """Return what any side bet won in each stretch of shoes, in units."""
    if run.scale.side is None:
        return np.zeros(len(run.tally.history))
    return np.asarray(
        run.tally.optional["side_history"][..., 0] @ (bets > 0) / run.scale.side.ticks
    )


def _easily_missed(run: Run) -> tuple[Array, Array]:
    """Return what each line wins at the mean stake, and how much of one such win may be missing.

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
    """Return what a result shows as its `side_bet`."""
    summary = {name.removeprefix("side_"): run.conditions.manner[name] for name in SIDE_OPTIONS}
    summary = {"name": summary.pop("bet"), **summary}
    for name, figure in figures.items():
        if (own := name.removeprefix("side_")) != name:
            summary |= figure.columns(own)
    lacking = [] if tallies_whole_rounds(run) else ["outcomes", "distribution"]
    summary |= {"luck_removed": False, "left_out_of": ["by_count", *lacking, "events", "by_hand"]}
    return summary | ({"by_count": side_by_count(run)} if has_side_counts(run) else {})


def has_side_counts(run: Run) -> bool:
    return run.scale.side is not None and len(run.scale.side.counts) > 1


def side_by_count(run: Run) -> list[dict[str, Any]]:
    """Return what one unit on one spot would do at each count, whether it was placed or not."""
    side = run.scale.side
    assert side
    lines, nets = run.tally.optional["side_lines"], side.nets
    pooled, rows = float(lines.sum(axis=0) @ nets**2 / lines.sum()), []
    # A count of its own has only its spots tallied, and the run's mean number stands for theirs.
    dealt = np.ceil(np.round(lines.sum(axis=1) / run.mean_spots, 6)).astype(np.int64)
    if not run.conditions.side_count:
        dealt = winnings.rounds_by_count_and_row(run).sum(axis=1)
    by_count = zip(side.counts, side.stakes, lines, dealt.tolist(), strict=True)
    for count, stake, made, rounds in by_count:
        if not rounds:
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


# What would add to a count's moments: a win, a loss, and a streak of rounds that ends even.
_UNSEEN = {ROUNDS: (1, 1, 4), NET: (1, -1, 0), SQUARES: (1, 1, 4)}
_UNSEEN_WITHOUT_LUCK = 0.25  # what is left of an odd round's win or loss


def total(run: Run, weights: Array, moment: int) -> Estimate:
    """Return a moment's sum over the bins with these weights, in units."""
    by_group = _weighted(run.tally.moments[:, moment], weights) / run.scale.ticks**moment
    return Estimate.total(by_group, groups_of(run), _unseen(run, weights, moment))


def mean_net(run: Run, nets: Array, weights: Array, rounds: Array, among: Array) -> Estimate:
    """Return the mean result in some bins, from the `Winnings` of a run with its luck removed."""
    groups, shrunk = groups_of(run), weights * _UNSEEN_WITHOUT_LUCK
    won = Estimate.total(_weighted(nets, weights), groups, _unseen(run, shrunk, NET))
    return won / Estimate.total(_weighted(rounds, among), groups, _unseen(run, among, ROUNDS))


def _weighted(by_bin: Array, weights: Array) -> Array:
    used = np.flatnonzero(weights)
    return np.asarray((weights[used, None] * by_bin[used]).sum(axis=0))


def _unseen(run: Run, weights: Array, moment: int) -> Unseen:
    """Return the events that could come at each count. Other strategies may differ in them."""
    possible = run.tally.histogram.any(axis=1) if run.conditions.rules.csm else 1
    sizes = weights * possible * run.spots**moment
    return {run.identity: np.outer(sizes, _UNSEEN[moment])}


def groups_of(run: Run) -> int:
    """Return how many groups of shoes the errors can come from."""
    if len(run.seeds) == 1:
        return run.tally.groups
    # Merged runs share groups, and a few full ones are worth no more for some near-empty ones.
    rounds = run.tally.moments[:, ROUNDS].sum(axis=0)
    as_if_even = round(1 / ((rounds / rounds.sum()) ** 2).sum())
    return as_if_even if as_if_even < ENOUGH_EVENTS else int(np.count_nonzero(rounds))


def price(run: Run, stakes: Stakes, edge_only: bool = False) -> dict[str, Estimate]:
    """Return a run's figures at these stakes. A check of the precision wants the `edge_only`."""
    bets = bets_by_row(run.scale, stakes, run.conditions.spots)
    rounds = total(run, np.ones_like(bets), ROUNDS)
    if run.tally.histogram[bets > 0].sum() < ENOUGH_EVENTS:
        rounds = replace(rounds, groups=0)  # too few bets for any figure to have an error
    ev = plain_ev = total(run, bets, NET) / rounds
    if run.luck_removed:
        won = winnings.by_group(run)
        ev = mean_net(run, won.total(), bets, won.rounds, np.ones_like(bets))
        ev = replace(ev, groups=min(ev.groups, rounds.groups))
    average_bet = total(run, bets * run.spots, ROUNDS) / rounds
    side = side_figures(run, bets, rounds, plain_ev) if run.scale.side else {}
    if side:
        ev, average_bet = ev + side["side_ev"], average_bet + side["side_average_bet"]
    advantage = ev / average_bet
    house_edge = advantage * -1
    if edge_only:
        return {"house_edge": house_edge}
    variance = total(run, bets**2, SQUARES) / rounds - plain_ev * plain_ev
    if side:
        plain_ev = plain_ev + side["side_ev"]
        variance = variance + side["side_variance"] + side["side_covariance"] * 2
    sd, share_played = variance.sqrt(), total(run, (bets > 0) * 1.0, ROUNDS) / rounds
    figures = {
        "ev": ev,
        "sd": sd,
        "variance": variance,
        "average_bet": average_bet,
        "share_played": share_played,
        "average_bet_when_playing": average_bet / share_played,
        "house_edge": house_edge,
        "advantage": advantage,
        "score": score(ev, variance),
        "n0": n0(ev, variance),
    }
    if run.luck_removed:
        figures["plain_ev"] = plain_ev
    hourly = _hourly(run, stakes, rounds)
    for period, length in ("100", rounds.mapped(100, 0)), ("hour", hourly["rounds_dealt_per_hour"]):
        figures[f"win_per_{period}"] = ev * (length * stakes.unit)
        figures[f"sd_per_{period}"] = sd * (length.sqrt() * stakes.unit)
    figures["score_per_hour"] = score(
        ev * (hourly["rounds_dealt_per_hour"] * 0.01).sqrt(), variance
    )
    if stakes.bankroll is not None:
        swing, held = ruinous_sd(run, bets, ev, sd), stakes.bankroll / stakes.unit
        figures["lifetime_ruin"] = estimated(lifetime_ruin, ev, swing, held)
    return figures | (hourly if run.scale.leaves else {}) | side


def table_pace(run: Run, stakes: Stakes) -> float:
    """Return the rounds that are dealt in an hour at a table."""
    if stakes.rounds_per_hour != AUTO:
        return stakes.rounds_per_hour
    return usual_pace(run.mean_spots + run.conditions.other_players)


def _hourly(run: Run, stakes: Stakes, rounds: Estimate) -> dict[str, Estimate]:
    """Return the rounds and any leavings in an hour, which includes the time between tables."""
    is_steady = stakes.rounds_per_hour != AUTO or len(set(run.spots)) == 1
    if is_steady and not run.scale.leaves:
        return {"rounds_dealt_per_hour": rounds.mapped(table_pace(run, stakes), 0)}
    seats = run.spots + run.conditions.other_players
    hours = total(run, hours_a_round(stakes.rounds_per_hour, seats), ROUNDS)
    if not run.scale.leaves:
        return {"rounds_dealt_per_hour": rounds / hours}
    leavings = Estimate.total(run.tally.optional["leavings"][0], rounds.groups)
    hours = hours + leavings * ((stakes.minutes_between_tables or 0) / 60)
    return {"rounds_dealt_per_hour": rounds / hours, "leavings_per_hour": leavings / hours}


class Priced:
    """This is the package's own view of a result. Users get the plain numbers of `Result`."""

    def __init__(self, run: Run, stakes: Stakes) -> None:
        if stakes.ramp:
            refuse_conflicts(stakes.ramp.features | table_features(run.conditions.rules))
        self.run, self.stakes = run, stakes
        self.bets: Array = bets_by_row(run.scale, stakes, run.conditions.spots)
        self.pace = table_pace(run, stakes)
        self.figures: dict[str, Estimate] = price(run, stakes)

    @property
    def rounds_dealt_per_hour(self) -> float:
        """Return the rounds in an hour by the clock, which includes any time between tables."""
        dealt = self.figures.get("rounds_dealt_per_hour")
        return self.pace if dealt is None else dealt.value

    @property
    def ruinous_sd(self) -> Estimate:
        """Lifetime ruin is worked out from this SD. It is `sd` unless there is a side bet."""
        return ruinous_sd(self.run, self.bets, self.figures["ev"], self.figures["sd"])

    def felt_share(self, wariness: float) -> float:
        """Return the share of the variance that counts at a `wariness`, which is per unit of money.

        It is 1 unless a side bet has large wins.
        """
        variance = self.figures["variance"].value
        if self.run.scale.side is None or not variance > 0:
            return 1
        terms = [variance], [_side_squares(self.run, self.bets)], [wariness * self.stakes.unit]
        return float(_felt_variances(self.run, *np.array(terms))[0] / variance)
