"""Random mixes of house rules: the kernels against the naive dealer, and against the analyser."""

import random

import naive_dealer
import pytest
from engine.test_agreement import (
    check_agreement,
    game_of,
    naive_shoe_played,
    random_player,
    random_rules,
    strategy_of,
    with_house_rules,
)
from naive_players import HI_LO, Whimsical

import cutcard
from cutcard import Rules

pytestmark = [pytest.mark.kernel, pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")]


def random_game(draw, counting):
    """Of at most three hands, since four make a table that takes long to write."""
    rules = random_rules(draw, counting)
    return with_house_rules(draw, rules.replace(max_hands=min(rules.max_hands, 3)))


@pytest.mark.parametrize("case", range(10))
def test_every_back_end_plays_the_naive_dealers_rounds(case):
    draw = random.Random(f"house {case}")
    rules = random_game(draw, counting := case % 3 == 0)
    seats = (2, 2) if case > 7 else (1, 0)
    check_agreement(rules, random_player(draw, rules, counting), *seats, hands=2000)


@pytest.mark.parametrize("rules", ["1D freebet cut=52", "1D spanish21 redouble2 SP3 cut=48"])
def test_a_bundle_at_a_table_that_empties_the_shoe(rules):
    game, player = Rules.parse(rules), Whimsical(3, likes=("split", "double") * 2)
    player.tags, player.decks, player.deck_size = HI_LO | {11: -2}, 1, game.deck_size
    _, _, tables = check_agreement(game, player, spots=2, others=2)
    assert any(table.shoe.ran_out for table in tables)


@pytest.mark.parametrize("case", range(4))
def test_replay_tells_the_same_rounds(case):
    draw = random.Random(f"house replay {case}")
    rules = random_game(draw, counting=False).replace(decks=8, penetration=0.9, burn=0)
    player = random_player(draw, rules, counting=False)
    cards, net = naive_shoe_played(rules, player, case)
    told = cutcard.replay([card.name for card in cards], rules, strategy_of(player))
    assert (told.net, told.cards_used) == (float(net), len(cards))


@pytest.mark.parametrize("rules", ["freebet SP3", "spanish21 redouble2 SP2 suitedBJ=2:1"])
def test_a_short_purse_pays_for_redoubles_and_not_for_free_bets(rules):
    game, player = Rules.parse(f"2D {rules}"), Whimsical(4, likes=("split", "double") * 3)
    played = cutcard.sessions(game, strategy_of(player), 30, seed=3, bankroll=6, sessions=100)
    numbers, expected, naive = iter(range(2**32, 2**33)), [], game_of(game)
    for _ in range(100):
        money, rounds, shoe = 6, 0, None
        while rounds < 30 and money >= 1:
            if shoe is None or naive_dealer.shoe_is_over(naive, shoe):
                shoe = naive_dealer.Shoe(naive, 3, next(numbers))
            money += naive_dealer.Table(naive, shoe, [(player, True)], money - 1).play()[0]
            rounds += 1
        expected.append(money)
    assert list(played.by_session["final_bankroll"]) == expected
    assert min(expected) == 0


@pytest.mark.parametrize("case", range(8))
def test_exact_and_simulated_edges_agree(case):
    draw = random.Random(f"house exact {case}")
    rules = random_game(draw, counting=False).replace(csm=True)
    strategy = strategy_of(random_player(draw, rules, counting=False)) if case % 2 else "basic"
    result = cutcard.simulate(rules, strategy, "500k", seed=case, exact=True, remove_luck=True)
    assert abs(result.house_edge - result.exact_house_edge) < 4 * result.house_edge_se
    assert result.house_edge_se < result.plain_ev_se / 2
