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
from ..compiling.kernels import lean_kernel, rare_subroutine, subroutine
from .choice_graph import (
    ACTIONS,
    ENDED,
    INSURANCE,
    NOWHERE,
    RANKS,
    SETTLED,
    SPLIT,
    STAND,
    WAITING,
    ChoiceGraph,
)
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
    basic: Array  # by choice, an action
    following: Array  # by bin and choice, an action
    tried: Array  # by bin and choice, a bit for each action


class Weighed(NamedTuple):
    """This holds the starts of some trials, and the weight of each.

    A trial is worth its net result, less `aversions` times the square of that.
    """

    unseen: Array
    weights: Array
    aversions: Array


class _Bench(NamedTuple):
    graph: ChoiceGraph
    shoe: AveragedShoe
    plays: Plays
    deals: Array
    chances: Array  # by rank
    guesses: Array  # by node
    sums: Array


def try_rivals(
    graph: ChoiceGraph, shoe: AveragedShoe, plays: Plays, starts: Weighed, key: int
) -> Array:
    """Try every rival action, and return weighted sums by bin and choice.

    They are of the worth of each action tried, of how often the choice was MET, and of the count
    before rounding.
    """
    sums, deals = np.zeros((*plays.tried.shape, COUNTED + 1)), np.zeros(len(_DEALS), DEAL)
    table = _Bench(graph, shoe, plays, deals, np.zeros(RANKS), graph.pays.copy(), sums)
    _try_starts(table, starts, key)
    return sums


@lean_kernel
def _try_starts(table: _Bench, starts: Weighed, key: int) -> None:
    shoe, deals = table.shoe, table.deals
    for start in range(len(starts.weights)):
        begin(shoe, deals[_START], starts.unseen[start])
        deals[_START].key = scrambled(key, start)
        _guess(table, deals[_START])
        for upcard in range(RANKS):
            showing = starts.weights[start] * _opened(shoe, deals, _UPCARD, upcard)
            for first in range(RANKS if showing else 0):
                holding = showing * _opened(shoe, deals, _FIRST, first)
                for second in range(first if holding else RANKS, RANKS):
                    weight = holding * _opened(shoe, deals, _BASIC, second)
                    if weight:
                        weight *= 1 if first == second else 2
                        _play(table, upcard, first, second, weight, starts.aversions[start])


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
def _guess(table: _Bench, deal: Record) -> None:
    graph, guesses = table.graph, table.guesses
    actions = table.plays.following[bin_of(table.shoe.tagging, deal.tagged, deal.unseen)]
    for rank in range(RANKS):
        table.chances[rank] = chance_of(table.shoe, deal, rank)
    for node in range(len(graph.kinds)):
        kind, links = graph.kinds[node], graph.links[node]
        if kind >= 0:
            guesses[node] = guesses[links[actions[kind]]] * (2 if actions[kind] == SPLIT else 1)
        elif kind == ENDED:
            guesses[node] = guesses[links[0]]
        elif kind != SETTLED:
            mean = 0.0
            for rank in range(RANKS):
                mean += table.chances[rank] * guesses[links[rank]]
            guesses[node] = mean


@subroutine
def _play(
    table: _Bench, upcard: int, first: int, second: int, weight: float, aversion: float
) -> None:
    graph, deal = table.graph, table.deals[_BASIC]
    node, deal.seat = graph.openings[upcard, first, second], graph.first_seats[upcard, first]
    if graph.insured[upcard] != NOWHERE:
        _try_insurance(table, node, graph.insured[upcard], weight, aversion)
    node = _next_choice(table, deal, node, False)
    while node != NOWHERE:
        choice, own = graph.kinds[node], bin_of(table.shoe.tagging, deal.tagged, deal.unseen)
        if table.plays.tried[own, choice]:
            _try_choice(table, node, own, graph.peeked_for[upcard], weight, aversion)
        node = _next_choice(table, deal, _act(graph, deal, node, table.plays.basic[choice]), False)


@subroutine
def _try_choice(
    table: _Bench, node: int, own: int, peeked_for: int, weight: float, aversion: float
) -> None:
    choice, deal, trial = table.graph.kinds[node], table.deals[_BASIC], table.deals[_TRIAL]
    sums = table.sums[own, choice]
    _meet(table, sums, weight * (1 - chance_of(table.shoe, deal, peeked_for)))
    for action in range(len(ACTIONS)):
        if table.plays.tried[own, choice] >> action & 1:
            copy(table.shoe, deal, trial)
            net = _finish(table, _act(table.graph, trial, node, action))
            sums[action] += weight * (net - trial.luck - aversion * net * net)


@subroutine
def _try_insurance(table: _Bench, node: int, insured: int, weight: float, aversion: float) -> None:
    """Try insurance. Its mean is known, so the round is played only for its effect on the risk."""
    deal, trial = table.deals[_BASIC], table.deals[_TRIAL]
    own = bin_of(table.shoe.tagging, deal.tagged, deal.unseen)
    if not table.plays.tried[own, INSURANCE]:
        return
    sums = table.sums[own, INSURANCE]
    _meet(table, sums, weight)
    sums[STAND] += weight * mean_after(table.shoe, deal, table.graph.links[insured], table.guesses)
    if aversion:
        copy(table.shoe, deal, trial)
        trial.bet_nodes[0], trial.bets = insured, 1
        net = _finish(table, node)
        uninsured = net - table.graph.pays[trial.bet_nodes[0]]
        sums[STAND] -= weight * aversion * (net * net - uninsured * uninsured)


@subroutine
def _meet(table: _Bench, sums: Array, weight: float) -> None:
    deal = table.deals[_BASIC]
    sums[MET] += weight
    sums[COUNTED] += weight * unrounded(table.shoe.tagging, deal.tagged, deal.unseen)


@subroutine
def _act(graph: ChoiceGraph, deal: Record, node: int, action: int) -> int:
    if action != SPLIT:
        return int(graph.links[node, action])
    deal.seat = graph.next_seats[deal.seat, 1]
    return int(graph.seat_hands[deal.seat])


@subroutine
def _next_choice(table: _Bench, deal: Record, node: int, keeps_luck: bool) -> int:
    """Deal on until the player has a choice, or is done."""
    graph = table.graph
    while graph.kinds[node] < 0:
        links = graph.links[node]
        if graph.kinds[node] == WAITING:
            mean = mean_after(table.shoe, deal, links, table.guesses) if keeps_luck else 0
            node = links[draw(table.shoe, deal)]
            deal.luck += table.guesses[node] - mean if keeps_luck else 0
            continue
        deal.seat = graph.next_seats[deal.seat, 0]
        deal.bet_nodes[deal.bets] = links[1 if deal.seat == NOWHERE else 0]
        deal.bets += 1
        if deal.seat == NOWHERE:
            return NOWHERE
        node = graph.seat_hands[deal.seat]
    return node


@rare_subroutine
def _finish(table: _Bench, node: int) -> float:
    """Play the trial out, and return the round's net result."""
    graph, shoe, trial = table.graph, table.shoe, table.deals[_TRIAL]
    node = _next_choice(table, trial, node, True)
    while node != NOWHERE:
        own = bin_of(shoe.tagging, trial.tagged, trial.unseen)
        node = _act(graph, trial, node, table.plays.following[own, graph.kinds[node]])
        node = _next_choice(table, trial, node, True)
    trial.step = _DEALERS_STEP
    while True:
        mean, net, settled = 0.0, 0.0, True
        for bet in trial.bet_nodes[: trial.bets]:
            net, settled = net + graph.pays[bet], settled and graph.kinds[bet] == SETTLED
        if settled:
            return net
        for bet in trial.bet_nodes[: trial.bets]:
            mean += mean_after(shoe, trial, graph.links[bet], table.guesses)
        rank = draw(shoe, trial)
        for place in range(trial.bets):
            trial.bet_nodes[place] = graph.links[trial.bet_nodes[place], rank]
            trial.luck += table.guesses[trial.bet_nodes[place]]
        trial.luck -= mean
