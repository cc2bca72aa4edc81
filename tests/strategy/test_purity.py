"""A strategy function that is random or has memory is refused."""

import functools
import itertools
import random

import numpy as np
import pytest

import cutcard
from cutcard import Strategy, StrategyError

REFUSAL = "is random or has memory: on .* it answered"


def erring(rate, draw, where=lambda hand: True):
    def play(hand):
        slips = draw() < rate and where(hand) and "hit" in hand.legal
        return ("hit" if hand.basic == "stand" else "stand") if slips else hand.basic

    return play


def unseen_dice(seed):
    """As with os.urandom or the clock, there is no generator to be found."""
    return iter(np.random.default_rng(seed).random(10**6)).__next__


def run(strategy):
    return cutcard.simulate("SP2", strategy, 100, 1)


USES = {
    "run": run,
    "compare": lambda strategy: cutcard.compare(["basic", strategy], rounds=100),
    "batch": lambda strategy: cutcard.batch({"strategies": [strategy], "rounds": 100}),
    "sessions": lambda strategy: cutcard.sessions(None, strategy, 9, bankroll=9, sessions=9),
    "edge": lambda strategy: cutcard.edge(strategy=strategy),
    "chart": cutcard.chart,
    "audit": cutcard.audit,
    "replay": lambda strategy: cutcard.replay("T 6 9 T 5 5", strategy=strategy),
}


@pytest.mark.parametrize("use", USES)
def test_one_slip_in_a_thousand_is_refused_everywhere(use):
    with pytest.raises(StrategyError, match=REFUSAL):
        USES[use](erring(0.001, random.Random(1).random))


@pytest.mark.parametrize("seed", range(5))
def test_randomness_from_an_unknown_source(seed):
    with pytest.raises(StrategyError, match=REFUSAL):
        run(erring(0.001, unseen_dice(seed)))


class Player:
    def __init__(self):
        self.dice = np.random.default_rng(1)

    def play(self, hand):
        return "stand" if is_16_v_ten(hand) and self.dice.random() < 0.001 else hand.basic


def is_16_v_ten(hand):
    return (hand.total, hand.soft, hand.upcard) == (16, False, 10)


def by_the_module(hand):
    return "stand" if is_16_v_ten(hand) and random.random() < 0.001 else hand.basic


@pytest.mark.parametrize("function", [Player().play, by_the_module])
def test_a_rare_slip_on_one_hand(function):
    random.seed(1)
    with pytest.raises(StrategyError, match=r"memory: on (hard 16|8,8) v T"):
        run(function)


def imports_its_dice(hand):
    import random

    tens = hand.pair == 10 and "split" in hand.legal
    return "split" if tens and random.random() < 0.05 else hand.basic


def imports_rarer_dice(hand):
    from numpy import random

    return "stand" if is_16_v_ten(hand) and random.random() < 0.002 else hand.basic  # noqa: NPY002


def test_dice_that_are_imported_in_the_body():
    random.seed(1)
    np.random.seed(1)  # noqa: NPY002
    with pytest.raises(StrategyError, match=REFUSAL):
        cutcard.edge(strategy=imports_its_dice)
    with pytest.raises(StrategyError, match=REFUSAL):
        cutcard.replay("T T 6 9 5", strategy=imports_rarer_dice)


def test_a_slow_machine_asks_as_often_as_a_fast_one(monkeypatch):
    hours, dice = itertools.count(step=3600), unseen_dice(1)
    monkeypatch.setattr("time.perf_counter", hours.__next__)

    def splits_tens(hand):
        tens = (hand.pair, hand.upcard) == (10, 9) and "split" in hand.legal
        return "split" if tens and dice() < 0.05 else hand.basic

    with pytest.raises(StrategyError, match=r"memory: on T,T v 9"):
        cutcard.edge("SP2", splits_tens)


def standing_if(test):
    return lambda hand: "stand" if test(hand) else hand.basic


@pytest.mark.parametrize(
    ("by_name", "by_value"),
    [
        (lambda hand: hand.upcard == "A", lambda hand: hand.upcard == 11),
        (lambda hand: hand.upcard != "7", lambda hand: hand.upcard != 7),
        (lambda hand: hand.upcard in ("T", "A"), lambda hand: hand.upcard in {10, 11}),
        (
            lambda hand: hand.pair == "A" or (hand.upcard == 7 and "5" in hand.cards),
            lambda hand: hand.pair == 11 or (hand.upcard == 7 and 5 in hand.cards),
        ),
    ],
)
def test_a_card_equals_its_name(by_name, by_value):
    named, valued = (cutcard.edge("SP2", standing_if(test)) for test in (by_name, by_value))
    assert named == valued > cutcard.edge("SP2") + 0.001


@pytest.mark.parametrize(
    ("spelt", "plain"),
    [
        (lambda hand: hand.basic == "D", lambda hand: hand.basic is cutcard.Action.DOUBLE),
        (lambda hand: hand.basic != "Hit", lambda hand: hand.basic is not cutcard.Action.HIT),
        (lambda hand: "P" in hand.legal, lambda hand: "split" in set(hand.legal)),
    ],
)
def test_an_action_equals_each_spelling_that_may_be_returned(spelt, plain):
    one, other = (cutcard.edge("SP2", standing_if(test)) for test in (spelt, plain))
    assert cutcard.edge("SP2") + 0.001 < one == other < 0.1


def test_an_action_is_legal_by_its_letter_beneath_an_override_too():
    splits = Strategy(lambda hand: "P" if "P" in hand.legal else "S", overrides=["never double"])
    for strategy in splits, splits.replace(live=True):
        assert cutcard.replay("8 7 8 T T T", strategy=strategy).net == 2


def asked_live(function):
    """Return what `function` makes of a pair of eights, which may hit, stand, double or split."""
    made = []
    live = Strategy(lambda hand: made.append(function(hand)) or "stand", live=True)
    cutcard.replay("8 7 8 T", "6D S17", live)
    return made[0]


def test_the_legal_actions_take_any_spelling_on_either_side_of_any_operation():
    legal, every = asked_live(lambda hand: hand.legal), {"H", "S", "D", "P"}
    assert (
        set(legal & {"P", "R"}) == set({"P"} & legal) == set(legal.intersection("P")) == {"split"}
    )
    assert set(legal - {"H", "Stand", "D"}) == set(legal ^ {"H", "S", "D"}) == {"split"}
    assert set({"P", "R"} - legal) == {"surrender"}
    assert {"P"} < legal | {"P"} == every == legal < every | {"R"}
    assert all([legal.issuperset(["P"]), legal.issubset(every), not legal.isdisjoint({"P"})])


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (lambda hand: hand.basic in {"H"}, "an action among letters"),
        (lambda hand: hand.basic in {"hit", "P"}, "an action among letters"),
        (lambda hand: {(16, "P"): 1}.get((hand.total, hand.basic)), "an action among letters"),
        (lambda hand: {"P"}.isdisjoint(hand.legal), "an action among letters"),
        (lambda hand: hand.unseen.get("T", 0), "by value, so 'T' is never found"),
        (lambda hand: "A" in hand.unseen, "by value, so 'A' is never found"),
    ],
)
def test_a_live_look_up_that_could_never_succeed_is_refused(test, words):
    with pytest.raises(StrategyError, match=words):
        asked_live(test)


def test_a_live_look_up_by_word_or_value_works():
    assert asked_live(lambda hand: hand.basic in {"split", "P"})
    assert asked_live(lambda hand: {"S": 0.5, hand.basic: 0.5})["split"] == 0.5
    assert asked_live(lambda hand: (hand.unseen.get(8), hand.unseen.get(12, 0))) == (22, 0)


def test_a_dict_may_have_both_spellings_and_chances_may_be_keyed_by_basic():
    words = {"H": "hit", "S": "stand", "D": "double"} | {word: word for word in cutcard.Action}
    for play in lambda hand: words[hand.basic], lambda hand: {hand.basic: 1}:
        assert cutcard.edge("SP1 D10", play) == cutcard.edge("SP1 D10")


def test_a_live_function_can_name_cards_too():
    live = Strategy(standing_if(lambda hand: hand.upcard == "A"), live=True)
    assert cutcard.replay("5 A 4 6", strategy=live).cards_used == 4


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (lambda hand: hand.upcard in {"T", "A"}, "among names in a set"),
        (lambda hand: {"A": True}.get(hand.pair), "among names in a set"),
        (lambda hand: hand.basic in {"D", "P"}, "an action among letters in a set"),
        (lambda hand: hand.upcard == "aces", "'aces' is not a card"),
    ],
)
def test_a_name_that_could_never_match_is_refused(test, words):
    with pytest.raises(StrategyError, match=words):
        cutcard.edge("SP2", standing_if(test))


HIGH, CELLS, NAMES = {"T", "A"}, {(16, "T"): 1, (12, "A"): 1}, {4: "4", 10: "T", 11: "A"}


@pytest.mark.parametrize(
    "test",
    [
        lambda hand: hand.upcard in {"T", "A"},
        lambda hand: hand.total > 4 and hand.upcard in HIGH,
        lambda hand: CELLS.get((hand.total, hand.upcard)),
        lambda hand: {"A": True}.get(hand.upcard),
        lambda hand: {"T": 1, "A": 2}.get(hand.upcard, 0),
    ],
)
def test_a_live_function_is_refused_a_set_of_names(test):
    with pytest.raises(StrategyError, match="among names in a set"):
        cutcard.replay("5 A 4 6 T T", strategy=Strategy(standing_if(test), live=True))


@pytest.mark.parametrize(
    "test",
    [
        lambda hand: hand.upcard in {10, 11},
        lambda hand: NAMES[hand.upcard] in HIGH,
        lambda hand: HIGH and hand.unseen[hand.upcard],
        lambda hand: hand.unseen[hand.upcard] if "T" in HIGH else 0,
        lambda hand: {11: "A"}.get(hand.upcard),
    ],
)
def test_a_live_function_looks_cards_up_by_value(test):
    live = Strategy(standing_if(test), live=True)
    assert cutcard.replay("5 A 4 6", strategy=live).cards_used == 4


def test_a_chart_doesnt_pass_over_a_random_hand_that_the_function_never_makes():
    dice = random.Random(1)

    def play(hand):
        return dice.choice(["hit", "stand"]) if hand.after_split and hand.total == 15 else "stand"

    with pytest.raises(StrategyError, match=REFUSAL):
        cutcard.chart(play)


@pytest.mark.parametrize("use", ["run", "edge"])
def test_random_insurance(use):
    dice = unseen_dice(1)
    with pytest.raises(StrategyError, match=REFUSAL):
        USES[use](Strategy(insure=lambda hand: dice() < 0.001))


def test_memory():
    calls, totals = itertools.count(), [0]

    def tires(hand):
        return "stand" if next(calls) > 5000 else hand.basic

    def remembers(hand):
        totals.append(hand.total)
        return "stand" if totals[-2] == 20 and hand.total == 12 else hand.basic

    for function in tires, remembers:
        with pytest.raises(StrategyError, match=REFUSAL):
            run(function)


def test_a_cache_and_dice_that_decide_nothing_are_allowed():
    cached = functools.cache(lambda hand: hand.basic)
    never_slips = erring(0, random.Random(1).random, is_16_v_ten)
    assert cutcard.edge("SP1", cached) == cutcard.edge("SP1", never_slips) == cutcard.edge("SP1")
