"""The rules of the game, a sentence each. Cards come player, upcard, player, hole card."""

import pytest
from naive_players import reference

import cutcard
from cutcard import Action, Strategy


def net(cards, strategy="basic", rules=None, **options):
    told = cutcard.replay(cards, rules, strategy, **options)
    assert told.cards_used == len(cards.split())
    return told.net


def always(*wishes):
    return lambda seen: next(wish for wish in (*wishes, "stand") if wish in seen.legal)


def offered(cards, *wishes, rules=None):
    """The legal actions at each choice."""
    met = []
    net(cards, lambda seen: met.append(seen.legal) or always(*wishes)(seen), rules)
    return met


def test_bets_go_down_first():
    small_cards, options = "5 6 4 5 6", {"rules": "2D", "ramp": "0:1,1:10"}
    assert net(small_cards, "always-stand+hi-lo", **options) == -1
    assert net(f"{small_cards} T 7 T T", "always-stand+hi-lo", **options) == -1 + 10


def test_each_player_gets_two_cards_and_so_does_the_dealer_one_of_them_face_down():
    met = []
    assert net("T 7 8 T", lambda seen: met.append(seen) or "stand") == 1
    assert [(seen.cards, seen.upcard) for seen in met] == [((8, 10), 7)]


@pytest.mark.parametrize(
    ("cards", "total"),
    [("K 2", 12), ("Q 3", 13), ("J 4", 14), ("A 5", 16), ("A A", 12), ("6 7", 13), ("8 9", 17)],
)
def test_kings_queens_and_jacks_count_10_an_ace_11_or_1_the_others_their_number(cards, total):
    met = []
    net("{} T {} T".format(*cards.split()), lambda seen: met.append(seen.total) or "stand")
    assert met == [total]


@pytest.mark.parametrize("ten", "TJQK")
def test_an_ace_with_a_ten_value_card_as_the_first_two_cards_is_a_blackjack(ten):
    assert net(f"A 9 {ten} 7") == net(f"{ten} 9 A 7") > net("5 9 6 9 T", always("hit"))


def test_a_blackjack_pays_3_to_2_and_pushes_against_the_dealers():
    assert (net("A 9 K 7"), net("A K K A")) == (1.5, 0)


def test_the_player_hits_or_stands():
    assert (net("T T 6 9 5", always("hit")), net("T T 6 9", always("stand"))) == (1, -1)


def test_over_21_the_bet_is_lost_at_once():
    assert net("T 6 6 T T", always("hit")) == -1  # the dealer's 16 never draws


def test_on_the_first_two_cards_the_player_may_double_the_bet_and_take_exactly_one_more_card():
    assert net("2 T 3 7 2", always("double", "hit")) == -2
    assert [Action.DOUBLE in legal for legal in offered("2 T 3 7 6 T", "hit")] == [True, False]


def test_two_cards_of_equal_value_may_be_split_into_two_hands_with_equal_bets():
    assert net("K 7 J T 9 8", always("split")) == 2
    assert Action.SPLIT not in offered("9 7 8 T")[0]


def test_split_aces_get_one_card_each():
    assert net("A 7 A T 2 A", always("split", "double", "hit")) == -2


def test_ace_and_ten_after_a_split_is_21_not_a_blackjack():
    assert net("A 7 A T K K", always("split")) == 2
    assert net("A 7 A 4 K K T", always("split")) == 0


@pytest.mark.parametrize("amount", [0.1, 0.25, 0.5])
def test_against_an_ace_the_player_may_insure_for_any_amount_up_to_half_the_bet(amount):
    assert net("T A T 9", Strategy(insurance=amount)) == -amount
    assert net("T T T T", Strategy(insurance=amount)) == 0
    with pytest.raises(cutcard.CutcardError, match="insurance"):
        Strategy(insurance=0.51)


def test_insurance_pays_2_to_1_if_the_hole_card_is_a_ten_and_is_lost_otherwise():
    assert net("T A T K", Strategy(insurance=0.2)) == pytest.approx(0.4 - 1)
    assert net("T A T 8", Strategy(insurance=0.2)) == pytest.approx(1 - 0.2)


def test_the_player_may_surrender_the_first_two_cards_for_half_the_bet():
    assert net("T 9 6 7", always("surrender")) == -0.5
    assert [Action.SURRENDER in legal for legal in offered("2 T 3 7 6 T", "hit")] == [True, False]


def test_the_dealer_draws_to_16_and_stands_on_17():
    assert (net("T T 8 6 3"), net("T T 8 7"), net("T 6 8 A")) == (-1, 1, 1)


@pytest.mark.parametrize("row", reference("rounds"), ids=lambda row: row["what"])
@pytest.mark.parametrize("chart", ["", "printed+"])
def test_scripted_round(row, chart):
    strategy = (chart + row["strategy"]).removesuffix("+basic")
    told = cutcard.replay(row["cards"], row["rules"], strategy)
    assert (told.net, told.cards_used) == (float(row["net"]), len(row["cards"].split()))
    assert told.running_count == (int(row["running_count"]) if row["running_count"] else None)


def test_replay_tells_every_card_in_order():
    story = str(cutcard.replay("8 6 8 K 3 Q 9 2"))
    told = ["8 and 8", "shows 6", "splits", "gets 3", "doubles", "gets Q", "gets 9", "turns K"]
    places = [story.index(words) for words in (*told, "draws 2", "wins 2", "loses 1")]
    assert places == sorted(places)


def test_replay_leaves_out_an_unfinished_round():
    told = cutcard.replay("T 7 T T 5 5 5", strategy="hi-lo")
    assert (told.net, told.cards_used, told.running_count) == (1, 4, -3)
    assert "5 5 5" in told.story[-1]


def test_a_shuffle_resets_the_count():
    assert cutcard.replay("T 7 T T T 7 9 8 2", "1D cut=4", "hi-lo").running_count == 0


@pytest.mark.parametrize(
    ("play", "fault"),
    [
        (lambda seen: "double", r"would double hard \d+ v ., where the legal"),
        (lambda seen: None if seen.total == 15 else "stand", r"has no play for \w+ 15 v 2"),
        (lambda seen: "stand" if seen.pair != 9 else 1 / 0, "fails on 9,9 v 2: ZeroDivisionError"),
    ],
)
def test_an_illegal_or_missing_play_is_found_before_the_run_and_names_the_hand(play, fault):
    def wrapped(seen):
        return "hit" if seen.total < 9 else play(seen)

    with pytest.raises(cutcard.StrategyError, match=fault.replace(r"hard \d+", r"\w+ \d+")):
        cutcard.simulate(strategy=wrapped, rounds=10**12)
