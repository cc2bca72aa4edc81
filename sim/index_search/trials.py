"""These kernels try each rival action of a choice, from the same position and random words.

From each start, every upcard and first hand is dealt, with its chance as its weight, and is played
by basic strategy. At each choice on the way the rivals are tried, and are followed by the indices
found so far. Summed over a round's choices, what the indices' action gains on basic's is then
exactly what the indices gain on the round.

Each card's luck is taken from a trial's result, as in luck.py. The guesses are the values with
infinite decks that are like the start's own cards.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Record
from ..compiling.kernels import lean_kernel, subroutine
from ..engine.cpu.vectors import index_of
from ..exact.kernels import ACTIONS, SPLIT, STAND
from .choice_graph import ENDED, INSURANCE, NOWHERE, RANKS, SETTLED, WAITING, ChoiceGraph
from .shoe_sampling import (
    DEAL,
    AveragedShoe,
    begin,
    bin_of,
    chance_of,
    copy,
    draw,
    draw_rank,
    mean_after,
    scrambled,
    unrounded,
)

# By choice and bin, the sums have a column for each action's worth, and then these.
MET, COUNTED = len(ACTIONS), len(ACTIONS) + 1
_START, _UPCARD, _FIRST, _BASIC, _TRIAL = _DEALS = range(5)
_DEALERS_STEP = 1 << 10  # the dealer has words of its own, and so the same cards in every trial


class Plays(NamedTuple):
    """A trial's plays say what is played on the way to a choice, after it, and at it."""

    basic: Array  # by choice: basic strategy's action
    following: Array  # by bin and choice: the action of the indices found so far
    tried: Array  # by bin and choice: a bit for each action that is tried there


class Weighed(NamedTuple):
    """This holds the starts of some trials, and the weight of each.

    A trial is worth its net result, less `aversions` times the square of that.
    """

    unseen: Array  # by start and sort: how many cards
    weights: Array  # by start: its share of all rounds, times any weight for its bet
    aversions: Array  # by start: 0 unless the plays are averse to risk


class _Bench(NamedTuple):
    """This holds all that the trials read and write."""

    graph: ChoiceGraph
    shoe: AveragedShoe
    plays: Plays
    deals: Array  # a DEAL for each of _DEALS
    chances: Array  # by rank: that it is the start's next card
    guesses: Array  # by node: its value, if every card came at those chances
    sums: Array  # by bin, choice and column: what `try_rivals` returns


def try_rivals(
    graph: ChoiceGraph, shoe: AveragedShoe, plays: Plays, starts: Weighed, key: int
) -> Array:
    """Try every rival action, and return weighted sums by bin and choice.

    They are of the worth of each action tried, of how often the choice was MET, and of the count
    before rounding.
    """
    sums, deals = np.zeros((*plays.tried.shape, COUNTED + 1)), np.zeros(len(_DEALS), DEAL)
    bench = _Bench(graph, shoe, plays, deals, np.zeros(RANKS), graph.pays.copy(), sums)
    _try_starts(bench, starts, key)
    return sums


@lean_kernel
def _try_starts(bench: _Bench, starts: Weighed, key: int) -> None:
    shoe, deals = bench.shoe, bench.deals
    for start in range(len(starts.weights)):
        begin(shoe, deals[_START], starts.unseen[start])
        deals[_START].key = scrambled(key, start)
        _guess(bench, deals[_START])
        for upcard in range(RANKS):
            showing = starts.weights[start] * _opened(shoe, deals, _UPCARD, upcard)
            if showing:
                _try_hands(bench, upcard, showing, starts.aversions[start])


@subroutine
def _try_hands(bench: _Bench, upcard: int, showing: float, aversion: float) -> None:
    """Play each first hand against an upcard that has the weight `showing`."""
    for first in range(RANKS):
        holding = showing * _opened(bench.shoe, bench.deals, _FIRST, first)
        if not holding:
            continue
        for second in range(first, RANKS):
            weight = holding * _opened(bench.shoe, bench.deals, _BASIC, second)
            if weight:
                orders = 1 if first == second else 2
                _play(bench, upcard, first, second, weight * orders, aversion)


@subroutine
def _opened(shoe: AveragedShoe, deals: Array, level: int, rank: int) -> float:
    """Make this deal the one before it with a card more, and return that card's chance."""
    before, deal = deals[level - 1], deals[level]
    chance = chance_of(shoe, before, rank)
    if chance:
        copy(shoe, before, deal)
        deal.key, deal.step = scrambled(before.key, rank), 0
        draw_rank(shoe, deal, rank, chance)
    return chance


@subroutine
def _guess(bench: _Bench, deal: Record) -> None:
    """Value every node as if each card came at the chances of this deal's next one."""
    graph, guesses = bench.graph, bench.guesses
    actions = bench.plays.following[bin_of(bench.shoe.tagging, deal.tagged, deal.unseen)]
    for rank in range(RANKS):
        bench.chances[rank] = chance_of(bench.shoe, deal, rank)
    for node in range(len(graph.kinds)):
        kind, links = graph.kinds[node], graph.links[node]
        if kind >= 0:
            guesses[node] = guesses[links[actions[kind]]] * (2 if actions[kind] == SPLIT else 1)
        elif kind == ENDED:
            guesses[node] = guesses[links[0]]
        elif kind != SETTLED:
            mean = 0.0
            for rank in range(RANKS):
                mean += bench.chances[rank] * guesses[index_of(links[rank])]
            guesses[node] = mean


@subroutine
def _play(
    bench: _Bench, upcard: int, first: int, second: int, weight: float, aversion: float
) -> None:
    """Play a first hand by basic strategy, and try the rivals at each choice on the way."""
    graph, deal = bench.graph, bench.deals[_BASIC]
    node, deal.seat = graph.openings[upcard, first, second], graph.first_seats[upcard, first]
    if graph.insured[upcard] != NOWHERE:
        _try_insurance(bench, node, graph.insured[upcard], weight, aversion)
    node = _next_choice(bench, deal, node)
    while node != NOWHERE:
        choice, count_bin = graph.kinds[node], bin_of(bench.shoe.tagging, deal.tagged, deal.unseen)
        if bench.plays.tried[count_bin, choice]:
            _try_choice(bench, node, count_bin, weight, aversion)
        node = _next_choice(bench, deal, _act(graph, deal, node, bench.plays.basic[choice]))


@subroutine
def _try_choice(bench: _Bench, node: int, count_bin: int, weight: float, aversion: float) -> None:
    choice, deal, trial = bench.graph.kinds[node], bench.deals[_BASIC], bench.deals[_TRIAL]
    sums, peeked_for = bench.sums[count_bin, choice], bench.graph.peeked_for[choice]
    natural = 0.0 if peeked_for == NOWHERE else chance_of(bench.shoe, deal, peeked_for)
    _meet(bench, sums, weight * (1 - natural))
    for action in range(len(ACTIONS)):
        if bench.plays.tried[count_bin, choice] >> action & 1:
            copy(bench.shoe, deal, trial)
            net = _finish(bench, _act(bench.graph, trial, node, action))
            sums[action] += weight * (net - trial.luck - aversion * net * net)


@subroutine
def _try_insurance(bench: _Bench, node: int, insured: int, weight: float, aversion: float) -> None:
    """Try insurance. Its mean is known, so the round is played only for its effect on the risk."""
    deal, trial = bench.deals[_BASIC], bench.deals[_TRIAL]
    count_bin = bin_of(bench.shoe.tagging, deal.tagged, deal.unseen)
    if not bench.plays.tried[count_bin, INSURANCE]:
        return
    sums = bench.sums[count_bin, INSURANCE]
    _meet(bench, sums, weight)
    sums[STAND] += weight * mean_after(bench.shoe, deal, bench.graph.links[insured], bench.guesses)
    if aversion:
        copy(bench.shoe, deal, trial)
        trial.bet_nodes[0], trial.bets = insured, 1
        net = _finish(bench, node)
        uninsured = net - bench.graph.pays[trial.bet_nodes[0]]
        sums[STAND] -= weight * aversion * (net * net - uninsured * uninsured)


@subroutine
def _meet(bench: _Bench, sums: Array, weight: float) -> None:
    deal = bench.deals[_BASIC]
    sums[MET] += weight
    sums[COUNTED] += weight * unrounded(bench.shoe.tagging, deal.tagged, deal.unseen)


@subroutine
def _act(graph: ChoiceGraph, deal: Record, node: int, action: int) -> int:
    if action != SPLIT:
        return int(graph.links[node, action])
    deal.seat = graph.next_seats[deal.seat, 1]
    return int(graph.seat_hands[deal.seat])


@subroutine
def _next_choice(bench: _Bench, deal: Record, node: int) -> int:
    """Deal on until the player has a choice, or is done."""
    graph = bench.graph
    while graph.kinds[node] < 0:
        links = graph.links[node]
        if graph.kinds[node] == WAITING:
            rank, mean = draw(bench.shoe, deal, links, bench.guesses)
            node = links[rank]
            deal.luck += bench.guesses[node] - mean
            continue
        deal.seat = graph.next_seats[deal.seat, 0]
        deal.bet_nodes[deal.bets] = links[1 if deal.seat == NOWHERE else 0]
        deal.bets += 1
        if deal.seat == NOWHERE:
            return NOWHERE
        node = graph.seat_hands[deal.seat]
    return node


@subroutine
def _finish(bench: _Bench, node: int) -> float:
    """Play the trial out, and return the round's net result."""
    graph, shoe, trial = bench.graph, bench.shoe, bench.deals[_TRIAL]
    node = _next_choice(bench, trial, node)
    while node != NOWHERE:
        count_bin = bin_of(shoe.tagging, trial.tagged, trial.unseen)
        node = _act(graph, trial, node, bench.plays.following[count_bin, graph.kinds[node]])
        node = _next_choice(bench, trial, node)
    return _settle(bench, trial)


@subroutine
def _settle(bench: _Bench, trial: Record) -> float:
    """Deal the dealer's cards until every bet is settled, and return the net result."""
    graph, shoe, nodes = bench.graph, bench.shoe, trial.bet_nodes
    trial.step = _DEALERS_STEP
    while True:
        net, settled = 0.0, True
        for bet in range(trial.bets):
            node = index_of(nodes[bet])
            net, settled = net + graph.pays[node], settled and graph.kinds[node] == SETTLED
        if settled:
            return net
        earlier = 0.0
        for bet in range(trial.bets - 1):
            earlier += mean_after(shoe, trial, graph.links[nodes[bet]], bench.guesses)
        rank, last = draw(shoe, trial, graph.links[nodes[trial.bets - 1]], bench.guesses)
        for bet in range(trial.bets):
            nodes[bet] = graph.links[nodes[bet], rank]
            trial.luck += bench.guesses[nodes[bet]]
        trial.luck -= earlier + last
