"""Found indices against published ones, direct calculation, the analyser and fresh runs."""

import math

import numpy as np
import pytest
from direct_insurance import insurance_by_count
from naive_players import reference

import cutcard
from cutcard import Rules, Strategy
from cutcard.index_search import search
from cutcard.index_search.crossings import (
    Evidence,
    Turning,
    best_answer,
    crossing_at,
    standard_error,
)
from cutcard.index_search.questions import IndexQuestion, Sampler, SearchStage, Survey
from cutcard.runs.executor import open_workers
from cutcard.spec.spec import Hardware
from cutcard.strategy.counting import Counter
from cutcard.strategy.plays import parse_override

RULES = "6D S17 DAS"
HI_LO = cutcard.load_strategy("hi-lo").count


@pytest.fixture(scope="module")
def hi_lo():
    return cutcard.indices("hi-lo", RULES)


def gaps(found, name, column):
    """Of each published index from the one found. It is 99 where none was."""
    ours = {(row.hand, row.upcard, row.at_or_above): row.index for row in found.itertuples(False)}
    rows = [row for row in reference(name) if row["at_or_above"] != "surrender"]
    keys = {(row["hand"], row["upcard"], row["at_or_above"]): int(row[column]) for row in rows}
    return np.array([abs(ours[key] - index) if key in ours else 99 for key, index in keys.items()])


class TestHiLo:
    def test_the_published_indices(self, hi_lo):
        illustrious, full = gaps(hi_lo, "indices", "index_s17"), gaps(hi_lo, "hi_lo_full", "index")
        assert len(illustrious) == 18
        assert illustrious.max() <= 1
        assert (full <= 1).mean() >= 0.9
        assert (full == 0).mean() > 0.6  # which a shift of one would fail
        assert hi_lo["gain"].is_monotonic_decreasing
        assert set(hi_lo["hand"][:2]) == {"any", "hard 16"}

    def test_insurance_is_as_counted_directly(self, hi_lo):
        direct, ours = insurance_by_count(), hi_lo.by_count("insurance")
        (row,) = hi_lo[hi_lo["hand"] == "any"].itertuples(False)
        assert row.index == min(count for count in range(10) if direct[count][1] > 0) == 3
        for count in range(-6, 9):
            share, advantage = direct[count]
            assert abs(ours["advantage"][count] - advantage) < 4 * ours["advantage_se"][count]
            assert ours["share"][count] == pytest.approx(share / 13, rel=0.08)

    def test_the_gains_add_up_on_fresh_shoes(self, hi_lo):
        strategies = {"none": "hi-lo", "all": hi_lo.strategy, "i18": "hi-lo-i18"}
        table = cutcard.compare(strategies, RULES, 6e6, 5, remove_luck=True, ramp=hi_lo["ramp"][0])
        _, every, i18 = table.itertuples()
        # The gains are priced on the same cards, so at worst their errors add.
        error = math.hypot(100 * every.difference_se, hi_lo["gain_se"].sum())
        assert (
            abs(100 * every.difference - hi_lo["gain"].sum())
            < 4 * error
            < 0.2 * 100 * every.difference
        )
        assert every.ev - i18.ev > 4 * math.hypot(every.difference_se, i18.difference_se)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("rules", "plays"),
    [
        (
            "1D H17 DAS LS RSA",
            ["split pair T v 6", "stand hard 15 v T", "surrender hard 13 v 9"],
        ),
        ("1D ENHC ES", ["double hard 11 v A", "split pair 9 v T", "surrender hard 11 v T"]),
        ("1D OBO charlie5 SP2", ["split pair T v A", "stand hard 14 with 4+ cards v 9"]),
        ("2D spanish21", ["rescue hard 18 doubled v 9", "stand hard 14 toward a bonus v 7"]),
        ("1D freebet", ["stand hard 13 on a free bet v 8", "split pair T v 4"]),
    ],
)
def test_what_a_play_gains_off_the_top_is_what_the_analyser_says(rules, plays):
    game = Rules.parse(f"{rules} cut=1")
    overrides = [parse_override(text) for text in plays]
    with open_workers(Hardware()) as workers:
        counter = Counter(HI_LO, int(game.decks), deck_size=game.deck_size)
        sampler = Sampler(game, counter, 1, workers, lambda _: None)
        questions = [(play.action, play.hands, *play.upcards) for play in overrides]
        questions = [asked for asked in sampler.questionnaire.questions if asked in questions]
        assert len(questions) == len(plays)
        wanted = np.ones((len(plays), len(sampler.counts)), bool)
        always = [f"{text} at -99" for text in plays]
        rates = sampler.run(Survey(SearchStage(1, 4000), questions, wanted, always, None))
    gains = sum(Evidence(*each).gains(Turning((), True)) for each in rates)
    exact = cutcard.edge(game) - cutcard.edge(game, Strategy(overrides=plays))
    assert abs(gains.mean() - exact) < 4 * standard_error(gains) < 0.1 * abs(exact)


@pytest.mark.kernel
def test_a_choice_meets_the_dealers_naturals_only_if_it_comes_before_the_peek():
    """Under ES10 that is so against a ten, and not against an ace."""
    plays = [parse_override(f"double hard 11 v {upcard}") for upcard in "TA"]
    questions = [IndexQuestion(play.action, play.hands, *play.upcards) for play in plays]
    with open_workers(Hardware()) as workers:
        game = Rules.parse("6D ES10 NDAS cut=1")
        sampler = Sampler(game, Counter(HI_LO, 6), 1, workers, lambda _: None)
        wanted = np.ones((len(plays), len(sampler.counts)), bool)
        rates = sampler.run(Survey(SearchStage(1, 64), questions, wanted, [], None))
    ten, ace = (Evidence(*each).met.sum(axis=1).mean() for each in rates)
    elevens = 8 * 24 * 24 / (311 * 310)  # the first hands are dealt by their exact chances
    assert ten == pytest.approx(96 / 312 * elevens)
    assert ace == pytest.approx(24 / 312 * elevens * (1 - 96 / 309))


def evidence(leads, noise=1e-4, basic_takes=False, seed=0):
    lead = np.random.default_rng(seed).normal(leads, noise, (16, len(leads)))
    met = np.ones(lead.shape)
    sides = (0 * lead, -lead) if basic_takes else (lead, 0 * lead)
    return Evidence(met, met * np.arange(len(leads)), *sides)


@pytest.mark.parametrize(
    ("leads", "basic_takes", "expected"),
    [
        ([-4, -3, -2, -1, 1, 2, 3], False, Turning((4,), False)),
        ([4, 3, 2, -1, -2, -3, -4], False, Turning((3,), True)),
        ([-3, -2, 1, 2, 1, -1, -2, -3], True, Turning((2, 5), False)),
        ([3, 2, -1, -2, -1, 1, 2, 3], False, Turning((2, 5), True)),
        ([-5, -4, -3, -2, -1, -1, 9], False, None),  # the end bin holds many counts
        ([1, 2, 3, 4, 5, 6, 7], True, None),
    ],
)
def test_the_shapes_of_an_answer(leads, basic_takes, expected):
    assert best_answer(evidence(leads, basic_takes=basic_takes)) == expected


def test_the_end_of_a_play_that_loses_by_itself_never_comes_first():
    trials, window = evidence([-50, -40, 2, 2, -1, -1, -1]), Turning((2, 4), False)
    (first, its_gain), (_, added) = search._gains_by_turn(trials, window)
    assert first == 2  # with the other alone, the action would be taken at the lowest counts
    assert its_gain.mean() >= added.mean()
    assert (its_gain + added).mean() == pytest.approx(4, abs=0.01)


def test_a_crossings_error_is_its_spread_and_a_wide_one_is_not_pinned():
    def crossings(noise):
        for seed in range(200):
            trials = evidence(np.arange(30) - 14.3, noise, seed=seed)
            yield crossing_at(trials, best_answer(trials).turns[0])

    places, errors = np.array(close := [*crossings(0.4)]).T
    assert abs(places.mean() - 14.3) < 4 * places.std() / math.sqrt(200)
    assert errors.mean() == pytest.approx(places.std(), rel=4 / math.sqrt(2 * 200))
    assert all(each.is_pinned for each in close)
    assert sum(each.is_pinned for each in crossings(8)) < 20
