import itertools
import math

import naive_shoe
import numba
import numpy as np
import pytest

from cutcard import Rules
from cutcard.engine.cpu.dealing import LANES, deal_to, new_shoes, shuffle
from cutcard.engine.plan import Plan

pytestmark = pytest.mark.kernel

SHARE = np.array([1] * 8 + [4, 1]) / 13


@numba.njit
def _deal(block, first, cards):
    shoes = block[0]
    for start in range(0, len(cards), LANES):
        for lane in range(LANES):
            shoes.number[lane] = first + start + lane
        shuffle(shoes)
        deal_to(shoes, 3)  # in two goes, as the kernels may
        deal_to(shoes, cards.shape[1])
        for lane in range(LANES):
            for position in range(cards.shape[1]):
                cards[start + lane, position] = shoes.cards[position * LANES + lane]


def dealt(rules, shoes, depth, seed=1, first=0):
    cards = np.zeros((shoes, depth), np.uint8)
    _deal(new_shoes(Plan(Rules.parse(rules), seed, ())), first, cards)
    return cards


def assert_fits(observed, chances):
    """Chi-squared, within five of its standard errors on either side."""
    expected, freedom = observed.sum() * chances.ravel(), chances.size - 1
    statistic = ((observed.ravel() - expected) ** 2 / expected).sum()
    cube_root_se = math.sqrt(2 / (9 * freedom))  # Wilson and Hilferty
    assert abs((statistic / freedom) ** (1 / 3) - 1 + cube_root_se**2) < 5 * cube_root_se


def pairs(first, second):
    return np.bincount(first.astype(int) * 10 + second, minlength=100)


def test_philox_gives_its_published_answer():
    # Random123's known-answer test, on the digits of pi.
    counter, key = (0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344), (0xA4093822, 0x299F31D0)
    assert naive_shoe.philox(counter, key) == (0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1)


@pytest.mark.parametrize("decks", [1, 6, 8])
def test_a_shoe_is_the_documented_shuffle_of_a_whole_pack(decks):
    pack, first = naive_shoe.new_pack(decks), 2**40 - 5
    for lane, cards in enumerate(dealt(f"{decks}D", LANES, len(pack), seed=9, first=first) + 2):
        assert cards.tolist() == list(naive_shoe.shuffled(pack, 9, first + lane))
        assert sorted(cards) == pack


@pytest.mark.parametrize("decks", [1, 8])
def test_any_two_positions_hold_a_uniform_draw_without_replacement(decks):
    size = 52 * decks
    cards, held = dealt(f"{decks}D", 1 << 16, size), SHARE * size
    chances = (np.outer(held, held) - np.diag(held)) / (size * (size - 1))
    for first, second in [*itertools.pairwise(range(size)), (0, size - 1), (1, size // 2)]:
        assert_fits(pairs(cards[:, first], cards[:, second]), chances)


def test_infinite_decks_deal_independent_cards():
    cards = dealt("infinite", 1 << 13, 400)
    assert_fits(pairs(cards[:, ::2].ravel(), cards[:, 1::2].ravel()), np.outer(SHARE, SHARE))


@pytest.mark.parametrize("other", [{"first": 1}, {"first": 1024}, {"first": 2**32}, {"seed": 2}])
def test_neighbouring_shoes_and_seeds_are_independent(other):
    ours, theirs = dealt("6D", 1 << 18, 4), dealt("6D", 1 << 18, 4, **other)
    apart = slice(None, None, 2) if other == {"first": 1} else slice(None)
    for position in range(4):
        assert_fits(pairs(ours[apart, position], theirs[apart, position]), np.outer(SHARE, SHARE))
