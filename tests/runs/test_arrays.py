"""Strategies on arrays: the same shoes and tallies as a table's, asked about many hands at once."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning, Strategy, StrategyError, load_strategy
from cutcard.gym import ACTIONS
from cutcard.results.result import priced_of
from cutcard.runs import planning

STAND, HIT, DOUBLE, SPLIT, SURRENDER = range(5)
BY_THE_BOOK = Strategy(lambda hands: hands.basic, vectorized=True)
HI_LO = np.array([1, 1, 1, 1, 1, 0, 0, 0, -1, -1])


def true_count(unseen):
    return -(unseen @ HI_LO) * 52 // np.maximum(unseen.sum(axis=1), 1)


def tally_of(rules, strategy, rounds=3000, **options):
    result = cutcard.simulate(rules, strategy, rounds, seed=3, remove_luck=False, **options)
    tally = priced_of(result).run.tally
    return tally.shoes, tally.arrays


@pytest.fixture
def compiled_once(monkeypatch):
    """A function is tabulated or sampled afresh for each run and log, which is most of the time."""
    monkeypatch.setattr(planning, "_program", cache(planning._program))


def assert_plays_alike(rules, asked, table, rounds=3000, logs=True, exact_decks=False, **options):
    """With `exact_decks`, the table's count is converted as `true_count` above converts it."""
    own = options | {"deck_estimate": "exact"} if exact_decks else options
    np.testing.assert_equal(
        tally_of(rules, asked, rounds, **options), tally_of(rules, table, rounds, **own)
    )
    for by in ("round", "decision") if logs else ():
        ours, theirs = (
            cutcard.log(rules, strategy, 600, seed=3, by=by, **given)
            for strategy, given in ((asked, options), (table, own))
        )
        theirs = theirs.drop(columns="running_count") if exact_decks else theirs
        pd.testing.assert_frame_equal(ours, theirs)


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("rules", "seats"),
    [
        ("6D H17 DAS LS RSA", {}),
        ("1D ES SP2 cut=52", {"spots": 3, "other_players": 2, "seat": 2}),
        ("2D CSM SP2", {}),
        ("infinite DAS ENHC ES10", {"spots": 2}),
        ("2D SP2 spanish21 redouble1", {"spots": 2, "other_players": 1}),
        ("2D SP2 freebet charlie5 OBO", {"other_players": 6, "seat": 4}),
    ],
)
def test_hands_basic_gives_the_very_tally_of_basic(rules, seats, compiled_once):
    assert_plays_alike(rules, BY_THE_BOOK, "basic", **seats)
    np.testing.assert_equal(
        *(tally_of(rules, each, detail=True, **seats) for each in (BY_THE_BOOK, "basic"))
    )


def test_a_long_run_asks_about_thousands_at_a_call_and_is_the_same_on_any_workers():
    sizes = []

    def notes(hands):
        sizes.append(len(hands))
        return hands.basic

    asked = tally_of("1D", Strategy(notes, vectorized=True), 60_000, workers=2)
    np.testing.assert_equal(asked, tally_of("1D", "basic", 60_000, workers=1))
    assert np.average(sizes, weights=sizes) > 1000


@pytest.mark.kernel
@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("2D H17 DAS burn=1", {"ramp": "0:1,1:2,3:8"}),
        ("2D ES SP2", {"ramp": "0:1,2:2x3", "leave_at": -2, "other_players": 1, "seat": 1}),
        ("2D ENHC SP2", {"ramp": "0:1,1:4", "enter_at": 1, "cover": "raise-after-win"}),
        ("2D SP2", {"side_bet": "buster", "side_ramp": "0:0,2:1", "mistakes": 0.2}),
    ],
)
def test_a_count_written_as_a_function_equals_the_same_tags(rules, options, compiled_once):
    by_tags = load_strategy("hi-lo-i18")
    by_function = by_tags.replace(count=true_count)
    assert_plays_alike(rules, by_function, by_tags, exact_decks=True, **options)


def test_a_count_far_from_zero_is_told_apart_too():
    near, far = (
        cutcard.simulate("2D", Strategy(count=count), 5000, seed=1, ramp=f"0:1,{at}:4").by_count
        for count, at in ((true_count, 2), (lambda unseen: true_count(unseen) + 1000, 1002))
    )
    pd.testing.assert_frame_equal(far.assign(count=far["count"] - 1000), near)


def by_one_hand(hand):
    if "split" in hand.legal and hand.pair == 10 and hand.count > 1:
        return "split"
    if "double" in hand.legal and 7 in hand.cards:
        return "double"
    return "hit" if "hit" in hand.legal and hand.size == 3 and hand.total < 18 else hand.basic


def on_arrays(hands):
    chosen = np.where(
        hands.legal[:, HIT] & (hands.size == 3) & (hands.total < 18), HIT, hands.basic
    )
    chosen[hands.legal[:, DOUBLE] & (hands.cards[:, 7 - 2] > 0)] = DOUBLE
    chosen[hands.legal[:, SPLIT] & (hands.pair == 10) & (hands.count > 1)] = SPLIT
    return chosen


def insures(hands):
    return (hands.total + hands.count > 15) & (hands.upcard == 11)


ONE = Strategy(by_one_hand, insure=insures, count="red-7")
MANY = Strategy(on_arrays, insure=insures, count="red-7", vectorized=True)


@pytest.mark.kernel
def test_it_sees_what_a_function_of_one_hand_does_and_takes_layers_over_it(compiled_once):
    assert_plays_alike("1D SP1 DAS cut=50", MANY, ONE, spots=2)
    over = Strategy(overrides=["never double"], indices=["stand on 16 v T at 0"], mistakes=0.1)
    assert_plays_alike("2D SP1 ENHC", MANY + over, ONE + over, logs=False)


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ("1D SP1 doubleexposure cut=50", {"other_players": 1}),
        ("2D SP1", {"sees_hole_card": 0.4, "spots": 2}),
    ],
)
def test_it_sees_and_counts_a_hole_card_that_is_in_view(rules, options, compiled_once):
    def one(hand):
        return "stand" if hand.hole == 2 or (hand.total == 13 and hand.count > 1) else hand.basic

    def many(hands):
        assert (true_count(hands.unseen) == hands.count).all()
        by_count = (hands.total == 13) & (hands.count > 1)
        return np.where((hands.hole == 2) | by_count, STAND, hands.basic)

    table, options = Strategy(one, count="hi-lo"), options | {"deck_estimate": "exact"}
    assert_plays_alike(rules, Strategy(many, count="hi-lo", vectorized=True), table, **options)
    assert_plays_alike(rules, table.replace(live=True), table, 1000, logs=False, **options)


def test_cards_and_actions_equal_their_names():
    seen = []

    def remembers(hands):
        seen.append(hands)
        return hands.basic

    tally_of("2D", Strategy(remembers, vectorized=True), sees_hole_card=0.5, workers=1)
    for name in "upcard", "hole", "pair", "split_card":
        cards = max((getattr(hands, name) for hands in seen), key=lambda cards: sum(cards == 8))
        values = np.array(cards)
        assert (values == 8).any()
        np.testing.assert_array_equal(cards == "8", values == 8)
        np.testing.assert_array_equal(cards[::2] != "K", values[::2] != 10)
        np.testing.assert_array_equal(np.isin(cards, [9, "T", "A"]), values >= 9)
    hands = max(seen, key=len)
    plays = np.array(hands.basic)
    np.testing.assert_array_equal(hands.basic == "H", plays == HIT)
    np.testing.assert_array_equal(hands.basic == cutcard.Action.SPLIT, plays == SPLIT)
    np.testing.assert_array_equal(np.isin(hands.basic, ("stand", "hit")), plays <= HIT)
    changed = hands.basic.copy()
    changed += 1
    np.testing.assert_array_equal(changed, plays + 1)
    with pytest.raises(CutcardError, match="'Z' is not a card"):
        np.any(hands.upcard == "Z")
    with pytest.raises(CutcardError, match="'Dh' is not an action"):
        np.any(hands.basic == "Dh")


def test_another_seat_may_be_the_one_that_is_asked():
    tallies = (
        tally_of("2D SP1", "hi-lo", other_players=2, seat=2, other_strategy=others)
        for others in (MANY, ONE)
    )
    np.testing.assert_equal(*tallies)


def test_it_sees_the_unseen_cards_and_the_rest_of_a_split():
    seen = []

    def splits(hands):
        seen.append(hands)
        return np.where(hands.legal[:, SPLIT], SPLIT, STAND)

    names = "unseen cards upcard split_card waiting endings peeked count"
    strategy = Strategy(splits, count="hi-lo", vectorized=True)
    cutcard.simulate("1D CSM", strategy, 3000, seed=1, workers=1, deck_estimate="exact")
    unseen, cards, upcard, split_card, waiting, endings, peeked, count = (
        np.concatenate([getattr(hands, name) for hands in seen]) for name in names.split()
    )
    dealt, deck = split_card == 0, [4] * 8 + [16, 4]
    assert (unseen + cards + np.eye(10, dtype=int)[upcard - 2] == deck)[dealt].all()
    assert (count == true_count(unseen)).all()
    assert peeked.all()
    assert cards[np.arange(len(cards)), split_card - 2][~dealt].all()
    # Each earlier hand has two cards here, and each waiting hand one.
    others = 52 - 1 - unseen.sum(axis=1) - cards.sum(axis=1)
    assert (others == waiting + 2 * (endings > 0).sum(axis=1)).all()
    assert waiting.max() > 1
    assert [*seen[0].situation(0).unseen.values()] == unseen[0].tolist()


@pytest.mark.kernel
def test_sessions_with_a_short_purse_are_those_of_a_table():
    options = {"bankroll": 6, "sessions": 60, "rounds": 60, "seed": 2, "ramp": "0:1,2:2"}
    asked, table = (cutcard.sessions("2D SP1 DAS", each, **options) for each in (MANY, ONE))
    assert 0 < table.ruin < 1
    pd.testing.assert_frame_equal(asked.by_session, table.by_session)


def test_it_is_an_ordinary_result_beside_tables_in_a_comparison_and_a_batch(in_tmp):
    counter = Strategy(count=true_count, name="by function")
    frame = cutcard.compare([counter, BY_THE_BOOK, "basic"], "2D", 20_000, seed=1, spread=8)
    assert frame.ev[1] == frame.ev[2]
    assert not frame.luck_removed.any()
    frame.results[0].save("saved")
    saved = cutcard.load("saved")
    assert "its own function of the unseen cards" in str(saved)
    assert saved.by_count.equals(frame.results[0].by_count)
    grid = {"rules": ["2D"], "strategies": [BY_THE_BOOK, "basic"], "rounds": 20_000, "seed": 1}
    assert cutcard.batch(grid).ev[0] == frame.ev[1]
    more = cutcard.simulate("2D", counter, 1000, seed=2, ramp=saved.ramp)
    with pytest.warns(CutcardWarning, match="can't be checked that it played alike"):
        assert cutcard.merge(saved, more).rounds == saved.rounds + more.rounds


def test_a_batch_plays_again_when_a_function_has_changed_but_its_source_has_not(in_tmp):
    def standing_on(total):
        return Strategy(
            lambda hands: hands.legal[:, HIT] & (hands.total < total), name="it", vectorized=True
        )

    grid = {"rules": ["2D"], "rounds": 2000, "seed": 1}
    for total in 17, 12:
        played = cutcard.batch(grid | {"strategies": [standing_on(total)]}, "out")
        assert played.ev[0] == cutcard.simulate("2D", standing_on(total), 2000, seed=1).ev


def test_a_replay_asks_it_too():
    cards = "T 6 T 5 T 9 7 4 T 2 5 T A 9 T 8 8 T"
    by_function = MANY.replace(count=true_count)
    asked, table = (
        cutcard.replay(cards, "1D SP1", each, ramp="0:1,1:3", **options)
        for each, options in (
            (by_function, {}),
            (ONE.replace(count="hi-lo"), {"deck_estimate": "exact"}),
        )
    )
    assert (asked.net, asked.rounds) == (table.net, table.rounds)
    assert asked.story == tuple(re.sub(" The running count.*", "", line) for line in table.story)


def test_the_actions_are_those_of_the_environment():
    def notes(hands):
        assert ACTIONS[hands.basic[0]] == hands.situation(0).basic
        return hands.basic

    cutcard.simulate(strategy=Strategy(notes, vectorized=True), rounds=2000)


@pytest.mark.parametrize(
    ("keywords", "fault"),
    [
        ({"play": lambda hands: hands.basic * 0 + SPLIT}, r"would split (hard|soft) \d+ \(.*\) v "),
        ({"play": lambda hands: hands.basic - 9}, r"answers -\d to .* v .*stand \(0\), hit \(1\)"),
        ({"play": lambda hands: hands.basic + 64}, r"answers 6\d to"),
        ({"play": lambda hands: hands.basic + np.nan}, "answers nan to"),
        ({"play": lambda hands: hands.basic / 8 + 0.1}, r"answers 0\.\d+ to"),
        ({"play": lambda hands: hands.legal}, r"hands with an array of bool, shaped \(\d+, 5\)"),
        ({"play": lambda hands: "hit"}, "with 'hit'. Return an array with an action's number"),
        ({"play": lambda hands: None}, "with None"),
        ({"play": lambda hands: hands.totl}, "fails on .* hands at once.*no attribute 'totl'"),
        ({"play": lambda hands: hands.count}, "reads the count, but keeps none"),
        ({"insure": lambda hands: hands.total}, "to insurance on .* v A. Return True or False"),
        ({"count": lambda unseen: unseen[:, 0] / 7}, r"is 3\.42.* when the unseen cards are \[24,"),
        ({"count": lambda unseen: 100 * unseen[:, 0]}, "only 256 counts in a row"),
        ({"count": lambda unseen: unseen.sum()}, "one whole number for each row"),
        ({"count": lambda unseen: unseen[:, 10]}, "count of .* fails .*IndexError"),
    ],
)
def test_a_wrong_answer_is_an_error_that_names_the_hand(keywords, fault):
    with pytest.raises(StrategyError, match=fault):
        cutcard.simulate(strategy=Strategy(**keywords, vectorized=True), rounds=2000, seed=1)


@pytest.mark.parametrize(
    ("use", "fault"),
    [
        (lambda: cutcard.edge(strategy=BY_THE_BOOK), "is vectorized"),
        (lambda: cutcard.chart(BY_THE_BOOK), "is vectorized"),
        (lambda: cutcard.audit(BY_THE_BOOK), "is vectorized"),
        (lambda: cutcard.simulate(strategy=BY_THE_BOOK, remove_luck=True), "with remove_luck"),
        (lambda: Strategy(vectorized=True), "needs a function"),
        (lambda: BY_THE_BOOK.replace(live=True), "Drop one of live and vectorized"),
        (lambda: BY_THE_BOOK + Strategy(insure=bool), "only one is vectorized"),
        (lambda: cutcard.indices(Strategy(count=true_count)), "counts by a function"),
        (lambda: cutcard.correlations(Strategy(count=true_count)), "counts by a function"),
        (lambda: cutcard.simulate(strategy=Strategy(count=true_count) + "top20"), "by a function"),
        (lambda: cutcard.simulate("infinite", Strategy(count=true_count)), "have no count"),
    ],
)
def test_what_needs_a_table_or_tags_refuses_it_by_name(use, fault):
    with pytest.raises(CutcardError, match=fault):
        use()
