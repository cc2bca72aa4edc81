"""The baseline: a straightforward scalar simulator in numba, for 6D H17 DAS cut=234 alone.

It shuffles with Fisher and Yates, branches on every card, and tallies only the net result.
"""

import time

import numba
import numpy as np
from numpy.typing import NDArray

import cutcard

RULES = "6D H17 DAS cut=234"
CUT, MAX_HANDS = 234, 4
HIT, STAND, DOUBLE_OR_HIT, DOUBLE_OR_STAND, SPLIT = range(5)
HARD, SOFT, PAIR = range(3)

Array = NDArray[np.int64]


def chart_array() -> Array:
    """By kind of hand, total or paired card, and upcard."""
    plays, cards = np.full((3, 22, 12), STAND), {"T": "10", "A": "11"}
    for label, codes in cutcard.chart(rules=RULES).iterrows():
        kind, total = str(label).split()
        row = ["hard", "soft", "pair"].index(kind), int(cards.get(total, total))
        plays[row][2:] = [["H", "S", "Dh", "Ds", "P"].index(code) for code in codes]
    return plays


@numba.njit(cache=True)
def add(total: int, soft: int, card: int) -> tuple[int, int]:
    total, soft = total + card, soft + (card == 11)
    while total > 21 and soft:
        total, soft = total - 10, soft - 1
    return total, soft


@numba.njit(cache=True)
def play_round(shoe: Array, at: int, plays: Array, totals: Array, bets: Array) -> tuple[float, int]:
    first, upcard, second, hole = shoe[at], shoe[at + 1], shoe[at + 2], shoe[at + 3]
    at += 4
    if upcard + hole == 21:
        return 0.0 if first + second == 21 else -1.0, at
    if first + second == 21:
        return 1.5, at
    hands, done, live = 1, 0, False
    while done < hands:
        if hands > 1:
            second, at = shoe[at], at + 1
        split_ace = hands > 1 and first == 11
        may_split = first == second and hands < MAX_HANDS and not split_ace
        if may_split and plays[PAIR, first, upcard] == SPLIT:
            hands += 1
            continue
        total, soft = add(first, int(first == 11), second)
        bet, cards = 1, 2
        while total < 21 and bet == 1 and not split_ace:
            play = plays[SOFT if soft else HARD, total, upcard]
            if play >= DOUBLE_OR_HIT and cards == 2:
                bet = 2
            elif play in (STAND, DOUBLE_OR_STAND):
                break
            total, soft = add(total, soft, shoe[at])
            at, cards = at + 1, cards + 1
        totals[done], bets[done], done, live = total, bet, done + 1, live or total <= 21
    dealer, soft = add(upcard, int(upcard == 11), hole)
    while live and (dealer < 17 or (dealer == 17 and soft)):
        dealer, soft = add(dealer, soft, shoe[at])
        at += 1
    net = 0.0
    for hand in range(hands):
        if totals[hand] > 21 or totals[hand] < dealer <= 21:
            net -= bets[hand]
        elif totals[hand] != dealer:
            net += bets[hand]
    return net, at


@numba.njit(cache=True)
def play_shoes(shoe: Array, plays: Array, rounds: int, draw: np.random.Generator) -> float:
    totals, bets = np.zeros(MAX_HANDS, np.int64), np.zeros(MAX_HANDS, np.int64)
    won, at = 0.0, CUT
    for _ in range(rounds):
        if at >= CUT:
            for place in range(len(shoe) - 1, 0, -1):
                other = int(draw.random() * (place + 1))
                shoe[place], shoe[other] = shoe[other], shoe[place]
            at = 0
        net, at = play_round(shoe, at, plays, totals, bets)
        won += net
    return won


def simulate(rounds: int) -> tuple[float, float]:
    """The house edge, and the rounds played a second."""
    shoe, plays = np.array([*range(2, 12), 10, 10, 10] * 24), chart_array()
    draw = np.random.default_rng(1)
    play_shoes(shoe, plays, 0, draw)
    started = time.perf_counter()
    won = play_shoes(shoe, plays, rounds, draw)
    return -won / rounds, rounds / (time.perf_counter() - started)


if __name__ == "__main__":
    house_edge, speed = simulate(200_000_000)
    print(f"{RULES}: house edge {house_edge:.3%}, {speed / 1e6:.1f} million rounds a second")
