"""A fixed number of rounds from each shuffle: `rounds=5`, `RO6` and `RO7`."""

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
)
from engine.test_tactics_agreement import SEED, naive_visit
from naive_players import HI_LO, Greedy, Whimsical
from naive_tactics import Habits

import cutcard
from cutcard import CutcardError, CutcardWarning, Rules, RulesError
from cutcard.gym import BlackjackEnv
from cutcard.index_search.own_indices import counter_at, sampling
from cutcard.spec.conditions import Conditions
from cutcard.spec.spec import Hardware

pytestmark = pytest.mark.filterwarnings("ignore:(true_count|deck_estimate) = .* changes nothing")


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("1D rounds=5", {"rounds_per_shuffle": 5}),
        ("single deck, 5 rounds", {"rounds_per_shuffle": 5}),
        ("1D ro6", {"rule_of": 6}),
        ("1D rule of 7", {"rule_of": 7}),
        ("1D rounds=1", {"csm": True}),
    ],
)
def test_the_tokens_are_read_and_written(text, keywords):
    rules = Rules(text)
    assert rules == Rules(decks=1, **keywords) == Rules(str(rules)) == Rules(**rules.keywords())
    assert (rules.cut, rules.penetration, rules.penetration_assumed) == (None, None, False)
    assert rules.replace(penetration=0.6) == Rules("1D 60%")
    assert Rules("1D 60%").replace(**keywords) == rules
    assert cutcard.edge(rules) == cutcard.edge("1D")


def test_alone_they_deal_the_standard_game():
    assert Rules("rounds=20") == Rules("standard", rounds_per_shuffle=20)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1D RO6 60%", "RO6 contradicts 60%"),
        ("1D RO6 rounds=5", "RO6 contradicts rounds=5"),
        ("1D CSM RO7", "CSM contradicts RO7"),
        ("infinite rounds=3", "infinite contradicts rounds=3"),
        ("1D rounds=0", "from 1 to 100"),
        ("1D rounds=101", "from 1 to 100"),
        *((f"1D {word}", "rounds=5, RO6 or RO7") for word in ("rounds=", "rounds=-2", "RO5")),
    ],
)
def test_bad_tokens_are_refused(text, said):
    with pytest.raises(RulesError, match=said):
        Rules(text)


def test_what_needs_a_cut_card_or_steady_seats_is_refused():
    with pytest.raises(RulesError, match="only one of"):
        Rules(rule_of=6, cut=30)
    with pytest.raises(CutcardError, match="a fixed number of rounds with every_cut"):
        cutcard.simulate("1D RO6", "hi-lo", 1000, every_cut=True)
    with pytest.raises(CutcardError, match="RO6 or RO7 with spots by count"):
        cutcard.simulate("1D RO6", "hi-lo", 1000, ramp="0:1,2:2x2")
    with pytest.raises(CutcardError, match="RO6 or RO7 with a cover that changes the spots"):
        cutcard.simulate("1D RO6", "hi-lo", 1000, ramp="0:1,2:2", cover=lambda state: (2, 1))


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("dealing", "spots", "others", "rounds"),
    [("rounds=4", 1, 0, 4), ("RO6", 1, 0, 5), ("RO7", 2, 1, 4), ("RO6", 1, 6, 2)],
)
def test_the_naive_dealer_agrees(dealing, spots, others, rounds):
    draw = random.Random(f"{dealing} {others}")
    rules = random_rules(draw, counting=True).replace(decks=2, penetration=0.5)
    rules = Rules(str(rules).replace("cut=52", dealing))
    _, tally, _ = check_agreement(rules, random_player(draw, rules, True), spots, others, hands=900)
    assert tally.rounds == rounds * tally.shoes


@pytest.mark.kernel
def test_a_shoe_that_runs_out_ends_with_that_round():
    player = Greedy()
    player.tags, player.decks = HI_LO, 1
    _, tally, tables = check_agreement(Rules("1D rounds=8 burn=1"), player, hands=900)
    assert any(table.shoe.ran_out for table in tables)
    assert tally.rounds < 8 * tally.shoes
    with pytest.warns(CutcardWarning, match="12 rounds take about 65 cards, and there are 52"):
        cutcard.simulate("1D rounds=12", rounds=1000)


@pytest.mark.kernel
@pytest.mark.parametrize(("rules", "others"), [("1D H17 RO6", 0), ("1D H17 RO6", 2)])
def test_a_flat_bettor_gets_the_fresh_shoe_edge(rules, others):
    result = cutcard.simulate(rules, rounds="1M", seed=1, other_players=others)
    assert result.ev_se < 0.0002  # so a cut card, which costs over 0.1%, would show
    assert result.house_edge == pytest.approx(cutcard.edge(rules), abs=4 * result.ev_se)


@pytest.mark.kernel
@pytest.mark.parametrize("spots", [1, 2])
def test_tactics_follow_the_naive_dealer(spots):
    rules, player = Rules("2D DAS rounds=6"), Whimsical(3)
    player.tags, player.decks = HI_LO, 2
    habits = Habits({0: (1, 1), 2: (spots, 4)}, 1, -2, ())
    options = {"strategy": strategy_of(player), "seed": SEED, **habits.keywords()}
    played = [each for shoe in range(150) for each in naive_visit(rules, player, habits, shoe)[0]]
    log = cutcard.log(rules, rounds=len(played), **options)
    assert log["net"].tolist() == [each.bet * each.net for each in played]
    result = cutcard.simulate(rules, rounds=len(played), remove_luck=False, **options)
    assert result.ev * result.rounds == pytest.approx(log["net"].sum())


def test_replay_shuffles_after_the_rounds():
    rules, player = Rules("1D RO6"), Whimsical(1)
    shoes = [naive_shoe_played(rules, player, number) for number in range(3)]
    told = cutcard.replay(
        [card for cards, _ in shoes for card in cards], rules, strategy_of(player)
    )
    assert (told.rounds, told.net) == (15, sum(net for _, net in shoes))
    assert str(told).count("shuffled") == 2


@pytest.mark.kernel
def test_the_environment_shuffles_after_the_rounds():
    class Stands(Greedy):
        def play(self, view):
            return "stand"

    rules, expected = Rules("1D rounds=3"), []
    for number in range(20):
        shoe = naive_dealer.Shoe(game_of(rules), 5, number)
        for _ in range(3):
            expected += naive_dealer.Table(game_of(rules), shoe, [(Stands(), True)]).play()
    env, rewards = BlackjackEnv(rules), []
    for round_number in range(len(expected)):
        env.reset(seed=None if round_number else 5)
        while not (step := env.step(0))[2]:
            pass
        rewards.append(step[1])
    assert rewards == expected


@pytest.mark.kernel
@pytest.mark.parametrize("others", [0, 2])
def test_the_index_search_meets_the_counts_that_the_table_does(others):
    table = Conditions.checked("2D rounds=5", other_players=others)
    counter = counter_at(cutcard.load_strategy("hi-lo"), table)
    with sampling(table, counter, 1, Hardware(workers=1, progress=False)) as sampler:
        counts, shares = sampler.usual_counts()
    run = cutcard.simulate(table.rules, "hi-lo", "200k", seed=1, other_players=others).by_count
    played = run["rounds"][run["count"] >= 3].sum() / run["rounds"].sum()
    assert shares[3 - counts[0] :].sum() == pytest.approx(played, rel=0.15)


@pytest.mark.kernel
def test_a_batch_sweeps_them_as_penetrations():
    frame = cutcard.batch(rules="1D H17", penetrations=["50%", "rounds=3", "RO6"], rounds="20k")
    assert [text.split()[-1] for text in frame["rules"]] == ["cut=26", "rounds=3", "RO6"]
    assert all(token in repr(frame) for token in ("rounds=3", "RO6"))
