"""The figures of a run at given stakes. Each is defined here, once."""

from dataclasses import replace

import numpy as np

from ..engine.records import Array
from ..engine.tally import NET, ROUNDS, SQUARES
from . import winnings
from .estimate import ENOUGH_EVENTS, Estimate, Unseen
from .measures import n0, score
from .pace import AUTO, hours_a_round, usual_pace
from .ruin import estimated, lifetime_ruin
from .run import Run
from .side_figures import ruinous_sd, side_figures
from .stakes import Stakes
from .wagers import bets_by_row

# What would add to a count's moments: a win, a loss, and a streak of rounds that ends even.
_UNSEEN = {ROUNDS: (1, 1, 4), NET: (1, -1, 0), SQUARES: (1, 1, 4)}
_UNSEEN_WITHOUT_LUCK = 0.25  # what is left of an odd round's win or loss


def total(run: Run, weights: Array, moment: int) -> Estimate:
    """A moment's sum over the bins with these weights, in units."""
    used, unseen = np.flatnonzero(weights), _unseen(run, weights, moment)
    by_group = (weights[used, None] * run.tally.moments[used, moment]).sum(axis=0)
    return Estimate.total(by_group / run.scale.ticks**moment, groups_of(run), unseen)


def mean_net(run: Run, nets: Array, weights: Array, rounds: Array, among: Array) -> Estimate:
    """Per round in some bins, from the `nets` and the `rounds` of the run's `Winnings`."""
    shrunk = _UNSEEN_WITHOUT_LUCK if run.luck_removed else 1
    won = _weighted(run, nets, weights, _unseen(run, weights * shrunk, NET))
    return won / _weighted(run, rounds, among, _unseen(run, among, ROUNDS))


def _weighted(run: Run, by_bin: Array, weights: Array, unseen: Unseen) -> Estimate:
    used = np.flatnonzero(weights)
    return Estimate.total((weights[used, None] * by_bin[used]).sum(axis=0), groups_of(run), unseen)


def _unseen(run: Run, weights: Array, moment: int) -> Unseen:
    """Events that could come at each count. Another strategy may fare otherwise in them."""
    possible = run.tally.histogram.any(axis=1) if run.conditions.rules.csm else 1
    sizes = weights * possible * run.spots**moment
    return {(run.fingerprint, run.conditions): np.outer(sizes, _UNSEEN[moment])}


def groups_of(run: Run) -> int:
    """How many groups of shoes the errors can come from."""
    if len(run.seeds) == 1:
        return run.tally.groups
    # Merged runs share groups, and a few full ones are worth no more for some near-empty ones.
    rounds = run.tally.moments[:, ROUNDS].sum(axis=0)
    as_if_even = round(1 / ((rounds / rounds.sum()) ** 2).sum())
    return as_if_even if as_if_even < ENOUGH_EVENTS else int(np.count_nonzero(rounds))


def price(run: Run, stakes: Stakes, edge_only: bool = False) -> dict[str, Estimate]:
    """A check of the precision is made often, and wants the `edge_only`."""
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
    """Rounds an hour, while at a table."""
    if stakes.rounds_per_hour != AUTO:
        return stakes.rounds_per_hour
    return usual_pace(run.mean_spots + run.conditions.other_players)


def _hourly(run: Run, stakes: Stakes, rounds: Estimate) -> dict[str, Estimate]:
    """An hour includes the time between tables."""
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
