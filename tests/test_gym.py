"""The Gymnasium environment deals the simulator's game."""

import functools
import itertools
import random
import zlib
from collections import defaultdict
from statistics import fmean

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import cutcard
from cutcard.game.payouts import Ending, Fate
from cutcard.game.shoe import DealtShoe, pack_of
from cutcard.gym import ACTIONS

ID = "cutcard.gym:cutcard/Blackjack-v0"
BUST, STOOD_ON_18 = Ending(Fate.BUST), Ending(Fate.STOOD, 18)


def arbitrary(observation, mask):
    """A fixed choice among all the actions, so that some are illegal."""
    own = *observation[:4], *observation[7:11], *mask.tolist()  # as a strategy sees a split hand
    return zlib.crc32(repr(own).encode()) % len(ACTIONS)


def rewards(env, policy, rounds, seed):
    for number in range(rounds):
        (observation, info), over = env.reset(seed=None if number else seed), False
        while not over:
            assert observation in env.observation_space
            action = policy(observation, info["action_mask"])
            legal = info["action_mask"][action]
            observation, reward, over, _, info = env.step(action)
            assert info["illegal"] != legal
        assert observation in env.observation_space
        yield reward


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options", [{}, {"rules": "2D ES ENHC charlie5", "count": "ko"}, {"rules": "infinite"}]
)
def test_gymnasium_accepts_it(options):
    check_env(gymnasium.make(ID, **options).unwrapped)


@pytest.mark.parametrize(
    "options",
    [
        {"rules": "6D H17 DAS LS burn=1"},
        {"rules": "1D SP2 ES cut=52", "count": "hi-lo"},
        {"rules": "2D SP2 OBO charlie5"},
    ],
)
def test_a_policy_wins_what_its_strategy_does_in_a_run_with_that_seed(options):
    env = gymnasium.make(ID, **options)
    result = cutcard.simulate(
        options["rules"], env.unwrapped.strategy(arbitrary), 2000, seed=5, remove_luck=False
    )
    won = sum(rewards(env, arbitrary, result.rounds, seed=5))
    assert won == pytest.approx(result.ev * result.rounds)


def test_a_policy_gets_an_exact_grade():
    def mimics_the_dealer(observation, mask):
        return int(observation.total < 17)

    learned = gymnasium.make(ID).unwrapped.strategy(mimics_the_dealer)
    assert cutcard.edge(strategy=learned) == pytest.approx(cutcard.edge(strategy="mimic-dealer"))
    assert cutcard.audit(learned).equals(cutcard.audit("mimic-dealer"))


def stacked(cards):
    shoe = DealtShoe(pack_of(cutcard.Rules(decks=8)), len(cards))
    shoe.cards += bytes(cards)
    return shoe


def test_temporal_differences_give_a_split_the_value_of_all_its_hands(monkeypatch):
    """Every round is 8,8 v T. This is the point at which TD(0) settles on such a set of rounds."""
    rules, steps = "infinite DAS SP2", defaultdict(list)
    env = gymnasium.make(ID, rules=rules).unwrapped
    env.reset(seed=1)
    dice, deck = random.Random(1), [*range(2, 10), 11, 10, 10, 10, 10]
    shoes = (
        stacked([8, 10, 8, dice.choice(deck[:8] + deck[9:]), *dice.choices(deck, k=30)])
        for _ in itertools.count()
    )
    monkeypatch.setattr(env, "_shoes", shoes)
    for _ in range(6400):
        start = seen = env.reset()[0]
        while seen:
            hits = seen.total < (19 if seen.soft else 17)
            action = 3 if seen.pair else 2 if seen.total == 11 and seen.may_double else int(hits)
            after, reward, over, *_ = env.step(action)
            steps[seen].append((reward, seen := None if over else after))

    @functools.cache
    def value(seen):
        return fmean(reward + value(after) for reward, after in steps[seen]) if seen else 0

    exact, se = cutcard.hand("8,8", "T", rules)["split"], 1.6 / 80
    assert value(start) == pytest.approx(exact, abs=4 * se)
    # A learner can tell what the first hand's play was worth only if the second remembers it.
    bust, made_18 = (1 + env._croupier.game.endings.index(end) for end in (BUST, STOOD_ON_18))
    second = start._replace(total=18, pair=0, split_card=8)
    gain = value(second._replace(first_ending=made_18)) - value(second._replace(first_ending=bust))
    assert gain == pytest.approx(1 + cutcard.hand("8,T", "T", rules)["stand"], abs=0.25)


def test_the_observation_follows_resplits(monkeypatch):
    env = gymnasium.make(ID, rules="6D CSM").unwrapped
    env.reset(seed=1)
    monkeypatch.setattr(env, "_shoes", iter([stacked([8, 7, 8, 10, 8, 10, 10, 8, 10, 9])]))
    seen, hands = env.reset()[0], []
    while seen.phase == 0:
        seen = env.step(3 if seen.pair else 0)[0]
        assert seen in env.observation_space
        hands.append((seen.waiting, sum(map(bool, seen[-3:]))))
    assert hands == [(1, 0), (2, 0), (1, 1), (0, 2), (1, 2), (0, 3), (0, 3)]


def test_a_table_of_values_for_dealt_hands_plays_split_hands_too():
    def knows_only_dealt_hands(observation, mask):
        if observation.may_double and not observation.may_surrender:
            return 0  # no dealt hand looks so
        return 3 if observation.pair == 8 else int(observation.total < 17)

    learned = gymnasium.make(ID).unwrapped.strategy(knows_only_dealt_hands)
    same = cutcard.load_strategy("mimic-dealer") + cutcard.Strategy(overrides=["split 8,8"])
    assert cutcard.edge(strategy=learned) == pytest.approx(cutcard.edge(strategy=same))


def test_every_action_comes_up_and_a_round_with_no_choice_is_marked():
    env, dice, taken, settled = gymnasium.make(ID), random.Random(1), set(), set()

    def explores(observation, mask):
        if observation.phase == 2:
            settled.add((observation.total == 21, *mask))
        taken.add(action := dice.choice(np.flatnonzero(mask)))
        return action

    assert 1.5 in set(rewards(env, explores, 1000, seed=1))
    assert taken == set(range(len(ACTIONS)))
    assert settled == {(natural, 1, 0, 0, 0, 0, 0) for natural in (True, False)}


def test_an_unfinished_round_stands():
    first, second = gymnasium.make(ID), gymnasium.make(ID)
    list(rewards(first, lambda *_: 0, 60, seed=2))
    for number in range(60):
        second.reset(seed=None if number else 2)
    assert first.reset()[0] == second.reset()[0]


def test_misuse_is_refused():
    env = gymnasium.make(ID).unwrapped
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    for action in -1, 6, 0.5, "hit", None:
        with pytest.raises(cutcard.StrategyError, match="a number from 0 to 5"):
            env.step(action)
    for options, words in [
        ({"count": "basic"}, "keeps no count"),
        ({"rules": "infinite", "count": "hi-lo"}, "infinite decks have no count"),
        ({"rules": "9D"}, "Decks are 1D to 8D"),
    ]:
        with pytest.raises(cutcard.CutcardError, match=words):
            gymnasium.make(ID, **options)


def test_a_learner_that_asks_for_pictures_is_told_in_the_way_that_it_expects():
    with pytest.raises(TypeError, match="draws nothing"), pytest.warns(UserWarning, match="render"):
        gymnasium.make(ID, render_mode="rgb_array")
    flat = gymnasium.wrappers.FlattenObservation(gymnasium.make(ID))
    assert isinstance(flat.observation_space, gymnasium.spaces.Box)
    assert flat.reset(seed=1)[0] in flat.observation_space
