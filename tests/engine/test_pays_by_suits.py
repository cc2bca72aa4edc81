"""Bonuses by suit are too rare for random shoes to test, so these look for them."""

import math
from dataclasses import replace
from fractions import Fraction

import naive_dealer
import numpy as np
import pytest
from engine.test_agreement import game_of, seated, strategy_of
from naive_players import Player

import cutcard
from cutcard.engine.backend import BACKENDS
from cutcard.runs.planning import plan_for
from cutcard.spec.conditions import Conditions

pytestmark = pytest.mark.kernel

BONUS = r"(?:^|\| )(?:6 7 8|6 8 7|7 6 8|7 8 6|8 6 7|8 7 6|7 7 7)(?:$| \|)"


class Hopeful(Player):
    """Splits sixes to eights, though not always again, and draws to 15."""

    def play(self, view):
        again = not view.after_split or view.upcard > 3
        if "split" in view.legal and view.pair in (6, 7, 8) and again:
            return "split"
        return "hit" if "hit" in view.legal and view.total < 16 else "stand"


@pytest.mark.parametrize(("hole_card", "others"), [("peek", 0), ("ENHC", 1)])
def test_split_hands_are_paid_by_their_own_suits(hole_card, others):
    rules, player = cutcard.Rules.parse(f"8D spanish21 {hole_card} cut=1"), Hopeful()
    log = cutcard.log(rules, strategy_of(player), "400k", seed=5, other_players=others)
    cards = log["player_cards"].astype(str)
    split = log[cards.str.contains(BONUS) & cards.str.contains("|", regex=False)]
    game, players, pays = game_of(rules), seated(rules, player, 1, others), set()
    for shoe, net in zip(split["shoe"], split["net"], strict=True):
        table = naive_dealer.Table(game, naive_dealer.Shoe(game, 5, shoe - 1), players)
        assert table.play() == [net]
        hands = table.seats[-1].hands
        pays |= {(len(hands) > 2, table.bonus(hand)) for hand in hands}
    assert pays >= {(False, Fraction(3, 2)), (False, 2), (False, 3), (True, 2)}


@pytest.mark.parametrize("remove_luck", [False, True])
def test_a_walk_leaves_them_to_the_scalar_path(remove_luck):
    strategies = [cutcard.load_strategy(name) for name in ("basic", "hi-lo")]
    plan = plan_for(Conditions.checked("2D spanish21 SP2"), strategies, 1)
    plan = replace(plan, remove_luck=remove_luck)
    *walks, scalar = (backend for backend in BACKENDS if backend.supports(plan))
    assert len(walks) == 2 - remove_luck
    expected = [tally.arrays for tally in scalar.play(plan, 3, 20_000)]
    for backend in walks:
        np.testing.assert_equal([tally.arrays for tally in backend.play(plan, 3, 20_000)], expected)


def test_a_natural_is_suited_one_time_in_four():
    result = cutcard.simulate("1D SP1 BJwins suitedBJ=5:1 CSM", rounds="300k", seed=1)
    row = result.distribution.set_index("net").loc[5]
    expected = 2 * 4 * 16 / (52 * 51) / 4
    assert abs(row["frequency"] - expected) < 4 * math.sqrt(expected / result.rounds)
