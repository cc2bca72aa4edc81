"""Plays for some counts only, and for special hands."""

import pytest

import cutcard
from cutcard import Rules, Strategy, StrategyError
from cutcard.exact.basic_strategy import policy_for
from cutcard.game.hand import hand_of, legal_actions
from cutcard.strategy.plays import parse_index, read_hands
from cutcard.strategy.situation import at_count, situation_of

HI_LO = cutcard.Count(cutcard.load_strategy("hi-lo").count.keywords()["tags"], conversion="true")


def played(sentence, cards, upcard, count, rules="6D H17 DAS LS", free=False):
    game, hand = Rules.parse(rules), hand_of(cards)
    legal = legal_actions(game, hand, upcard)
    policy = policy_for(Strategy(count=HI_LO, indices=[sentence]), game)
    return policy.action(at_count(situation_of(game, hand, upcard, legal, free=free), count))


@pytest.mark.parametrize(
    ("counts", "surrenders"),
    [
        ("at -2 to 1", [-2, -1, 0, 1]),
        ("at 1 to 1", [1]),
        ("except at 2 or more", [-3, -2, -1, 0, 1]),
        ("except at -2 to 1", [-3, 2, 3]),
    ],
)
def test_a_play_between_two_counts_or_outside_them(counts, surrenders):
    plays = {at: played(f"surrender 17 v A {counts}", [10, 7], 11, at) for at in range(-3, 4)}
    assert plays == {at: "surrender" if at in surrenders else "stand" for at in plays}


@pytest.mark.parametrize(
    ("hands", "standing"),
    [
        ("14", "59 239"),  # the others have rows of their own
        ("14 with 2-3 cards", "59 239"),
        ("14 with 3 or more cards", "239 2345"),
        ("14 with 4 cards", "2345"),
        ("14 toward a bonus", "68"),
    ],
)
def test_hands_by_their_number_of_cards(hands, standing):
    for cards in "68", "59", "239", "2345":
        play = played(f"stand {hands} v 7 at 0", list(map(int, cards)), 7, 0, "spanish21")
        assert play == ("stand" if cards in standing.split() else "hit")


@pytest.mark.parametrize(("bet", "free"), [("real", False), ("free", True)])
def test_hands_by_their_bet(bet, free):
    sentence = f"stand 14 on a {bet} bet v 7 at 0"
    assert played(sentence, [10, 4], 7, 0, "freebet", free) == "stand"
    assert played(sentence, [10, 4], 7, 0, "freebet", not free) == "hit"


def test_a_size_that_the_rules_ignore_is_played_as_a_function_would():
    def by_size(hand):
        return "stand" if (hand.total, hand.soft) == (16, False) and hand.size > 3 else hand.basic

    said = Strategy(overrides=["stand on 16 with 4+ cards"])
    assert cutcard.edge("1D", said) == cutcard.edge("1D", by_size) != cutcard.edge("1D")


@pytest.mark.parametrize(
    "text",
    [
        "pair T",
        "hard 16 with 2-3,6+ cards",
        "hard 15 toward a bonus",
        "soft 18 doubled on a real bet",
    ],
)
def test_hands_are_written_as_they_are_read(text):
    assert str(read_hands(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("surrender 17 v A at 3 to 1", "run backwards"),
        ("surrender 17 v A at 1 to x", "whole number"),
        ("surrender 17 v A at 1 or less", "except at 2 or more"),
        ("stand 16 with 1 cards at 0", "not a number of cards"),
        ("stand 14 with 2 cards toward a bonus at 0", "has two cards"),
        ("stand free 16 on a real bet at 0", "free or real"),
    ],
)
def test_a_bad_one(text, message):
    with pytest.raises(StrategyError, match=message):
        parse_index(text)
