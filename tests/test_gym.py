"""The Gymnasium environment deals the simulator's game."""

import copy
import functools
import pickle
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
from cutcard.game.round import game_of
from cutcard.gym import ACTIONS, Observation

ID = "cutcard.gym:cutcard/Blackjack-v0"
ARRAY_ID = "cutcard.gym:cutcard/BlackjackArray-v0"
BUST, STOOD_ON_18 = Ending(Fate.BUST), Ending(Fate.STOOD, 18)


def arbitrary(observation, mask):
    """A fixed choice among all the actions, so that some are illegal."""
    own = *observation[:4], *observation[7:11], *mask.tolist()  # as a strategy sees a split hand
    return zlib.crc32(repr(own).encode()) % len(ACTIONS)


def by_all_it_sees(observation, mask):
    """This splits whenever it can, and otherwise depends on every field."""
    return 3 if mask[3] else zlib.crc32(repr([*map(int, observation)]).encode()) % len(ACTIONS)


@pytest.fixture
def trusted(monkeypatch):
    """A policy is not asked again and again to see that it isn't random, which other tests do."""
    monkeypatch.setattr("cutcard.strategy.purity.PurityCheck.confirm", lambda *_: None)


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
def test_a_policy_wins_what_its_strategy_does_in_a_run_with_that_seed(options, trusted):
    env = gymnasium.make(ID, **options)
    result = cutcard.simulate(
        options["rules"], env.unwrapped.strategy(arbitrary), 2000, seed=5, remove_luck=False
    )
    won = sum(rewards(env, arbitrary, result.rounds, seed=5))
    assert won == pytest.approx(result.ev * result.rounds)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("name", "options"),
    [
        (ID, {"rules": "1D RSA HSA DAS ES ENHC cut=52", "count": "red-7"}),
        (ID, {"rules": "2D spanish21 redouble1 SP2"}),
        (ARRAY_ID, {"rules": "2D freebet charlie5 suitedBJ=2:1", "count": "ko"}),
    ],
)
def test_a_strategy_is_shown_split_hands_as_the_environment_shows_them(name, options):
    env = gymnasium.make(name, **options)
    with pytest.warns(cutcard.CutcardWarning, match="plays a split hand by"):
        learned = env.unwrapped.strategy(by_all_it_sees)
    played = cutcard.log(options["rules"], learned, 2500, seed=5)
    assert list(rewards(env, by_all_it_sees, len(played), seed=5)) == played.net.tolist()


@pytest.mark.filterwarnings("ignore:.*plays a split hand by")
@pytest.mark.parametrize(("rules", "is_vectorized"), [("2D SP1", False), ("2D SP2", True)])
def test_a_strategy_plays_only_by_the_true_count_of_its_environment(rules, is_vectorized, trusted):
    def by_count(observation, mask):
        return int(observation.total < (13 if observation.count > 1 else 17) + observation.waiting)

    conversion = {"true_count": "round", "deck_estimate": "exact"}
    env = gymnasium.make(ID, rules=rules, count="hi-lo", **conversion)
    learned = env.unwrapped.strategy(by_count)
    assert learned.vectorized == is_vectorized
    won = list(rewards(env, by_count, 300, seed=5))
    assert won == cutcard.log(rules, learned, 300, seed=5, **conversion).net.tolist()[:300]
    with pytest.raises(cutcard.StrategyError, match='true_count="round" and deck_estimate="exact"'):
        cutcard.simulate(rules, learned + "never-double", 300)
    with pytest.raises(cutcard.StrategyError, match='Give deck_estimate="exact"'):
        cutcard.replay("T 7 9 T", rules, learned, true_count="round")


def test_a_policy_gets_an_exact_grade(trusted):
    def mimics_the_dealer(observation, mask):
        return int(observation.total < 17)

    learned = gymnasium.make(ID).unwrapped.strategy(mimics_the_dealer)
    assert cutcard.edge(strategy=learned) == pytest.approx(cutcard.edge(strategy="mimic-dealer"))
    assert cutcard.audit(learned).equals(cutcard.audit("mimic-dealer"))


def test_temporal_differences_give_a_split_the_value_of_all_its_hands():
    """This is the point at which TD(0) settles on the rounds that begin with 8,8 v T."""
    rules, steps = "infinite DAS SP2 ENHC", defaultdict(list)
    envs = gymnasium.make_vec(ID, 4096, rules=rules)
    seen = envs.reset(seed=1)[0]
    for _ in range(2000):
        hits = seen.total < np.where(seen.soft, 19, 17)
        actions = np.where(
            seen.pair == 8, 3, np.where((seen.total == 11) & seen.may_double, 2, hits)
        )
        after, reward, over, *_ = envs.step(actions)
        eights = (seen.pair == 8) | (seen.split_card == 8)
        rows = np.flatnonzero(eights & (seen.upcard == 10) & (seen.phase == 0))
        before, later = (np.array([field[rows] for field in it]).T.tolist() for it in (seen, after))
        for own, won, ends, following in zip(before, reward[rows], over[rows], later, strict=True):
            steps[Observation(*own)].append((won, None if ends else Observation(*following)))
        seen = after

    @functools.cache
    def value(seen):
        return fmean(won + value(after) for won, after in steps[seen]) if steps[seen] else 0

    (start,) = (seen for seen in steps if not seen.split_card)
    exact, se = cutcard.hand("8,8", "T", rules)["split"], 1.6 / len(steps[start]) ** 0.5
    assert se < 0.022
    assert value(start) == pytest.approx(exact, abs=4 * se)
    # A learner can tell what the first hand's play was worth only if the second remembers it.
    endings = game_of(cutcard.Rules.parse(rules)).endings
    bust, made_18 = (1 + endings.index(end) for end in (BUST, STOOD_ON_18))
    second = start._replace(total=18, pair=0, split_card=8)
    gain = value(second._replace(first_ending=made_18)) - value(second._replace(first_ending=bust))
    assert gain == pytest.approx(1 + cutcard.hand("8,T", "T", rules)["stand"], abs=0.25)


def test_the_observation_follows_resplits():
    envs, most = gymnasium.make_vec(ID, 1000, rules="6D"), 0
    seen, splits, ended = envs.reset(seed=1)[0], np.zeros(1000, int), np.zeros(1000, bool)
    for _ in range(100):
        splitting = (seen.pair > 0) & (seen.phase == 0)
        splits = np.where(ended, 0, splits + splitting)
        seen, _, ended, *_ = envs.step(3 * splitting)
        assert seen in envs.observation_space
        assert (seen.waiting + np.count_nonzero(seen[-3:], axis=0) == splits).all()
        assert not seen.waiting[ended].any()
        most = max(most, splits.max())
    assert most == 3


def test_an_exact_grade_sees_that_a_hand_was_split():
    def stands_after_a_split(observation, mask):
        return (
            0 if observation.split_card else 3 if observation.pair else int(observation.total < 17)
        )

    def by_hand(hand):
        if hand.after_split:
            return "stand"
        return "split" if hand.pair else "hit" if hand.total < 17 else "stand"

    learned = gymnasium.make(ID).unwrapped.strategy(stands_after_a_split)
    assert not learned.vectorized
    assert cutcard.edge(strategy=learned) == pytest.approx(cutcard.edge(strategy=by_hand))


def test_a_policy_that_looks_at_the_other_hands_is_graded_by_its_usual_play():
    def odd_when_two_wait(observation, mask):
        return 0 if observation.waiting == 2 else int(observation.total < 17)

    with pytest.warns(cutcard.CutcardWarning, match="takes its usual play"):
        learned = gymnasium.make(ID).unwrapped.strategy(odd_when_two_wait)
    assert cutcard.edge(strategy=learned) == pytest.approx(cutcard.edge(strategy="mimic-dealer"))


@pytest.mark.parametrize("name", [ID, ARRAY_ID])
def test_the_compiled_vector_steps_and_resets_as_gymnasiums_own_does(name):
    options = {"rules": "1D ES DAS 80%", "count": "hi-lo"}
    compiled = gymnasium.make_vec(name, 5, **options)
    plain = gymnasium.make_vec(name, 5, vectorization_mode="sync", **options)
    assert not isinstance(compiled, type(plain))
    assert compiled.observation_space == plain.observation_space
    assert compiled.action_space == plain.action_space
    assert compiled.metadata["autoreset_mode"] == plain.metadata["autoreset_mode"]
    dice, some = np.random.default_rng(1), np.arange(5) % 2 == 0
    for seed, mask in (7, None), (None, None), ([1, None, 3, 3, 0], None), (4, some):
        resets = (
            each.reset(seed=seed, options=None if mask is None else {"reset_mask": mask})
            for each in (compiled, plain)
        )
        (ours, info), (theirs, wanted) = resets
        np.testing.assert_equal(np.array(ours), np.array(theirs))
        chosen = wanted["_action_mask"]
        np.testing.assert_equal(info["_action_mask"], chosen)
        np.testing.assert_equal(info["action_mask"][chosen], wanted["action_mask"][chosen])
        for actions in dice.integers(len(ACTIONS), size=(150, 5)):
            (*ours, info), (*theirs, wanted) = compiled.step(actions), plain.step(actions)
            assert ours[0] in compiled.observation_space
            np.testing.assert_equal([*map(np.array, ours)], [*map(np.array, theirs)])
            np.testing.assert_equal({key: info[key] for key in wanted}, wanted)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_plays_on_alike_and_leaves_the_original_alone(duplicate):
    def played(env):
        first = env.step(1)[:3]
        return first, [env.reset()[0] for _ in range(100)]

    env = gymnasium.make(ID, rules="1D", count="hi-lo")
    env.reset(seed=3)
    assert played(duplicate(env)) == played(duplicate(env)) == played(env)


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


def test_misuse_of_a_vector_is_refused():
    envs = gymnasium.make_vec(ID, 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step([0, 0])
    envs.reset(seed=1)
    for actions in [0, 6], [-1, 0], [0], [0.0, 1.0], None:
        with pytest.raises(cutcard.StrategyError, match=r"from 0 to 5|each of the 2 tables"):
            envs.step(actions)
    for options in {"seed": [1]}, {"seed": -1}, {"options": {"reset_mask": [1, 0]}}:
        with pytest.raises(cutcard.CutcardError):
            envs.reset(**options)


def test_the_array_form_starts_at_zero_as_stable_baselines_needs():
    env = gymnasium.make(ARRAY_ID, count="hi-lo")
    check_env(env.unwrapped)
    assert not env.observation_space.start.any()
    seen = gymnasium.make(ID, count="hi-lo").reset(seed=1)[0]
    assert env.reset(seed=1)[0].tolist() == [*seen._replace(count=seen.count + 32)]


def test_a_learner_that_asks_for_pictures_is_told_in_the_way_that_it_expects():
    with pytest.raises(TypeError, match="draws nothing"), pytest.warns(UserWarning, match="render"):
        gymnasium.make(ID, render_mode="rgb_array")
    flat = gymnasium.wrappers.FlattenObservation(gymnasium.make(ID))
    assert isinstance(flat.observation_space, gymnasium.spaces.Box)
    assert flat.reset(seed=1)[0] in flat.observation_space
