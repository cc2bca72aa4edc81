"""A log has the very rounds of a run."""

import io
import json
import random
import signal

import naive_dealer
import pandas as pd
import pytest
from engine.test_agreement import game_of, random_player, strategy_of
from naive_players import HI_LO, Whimsical

import cutcard
from cutcard import CutcardError
from cutcard.runs import log

COUNTER = {"strategy": "hi-lo-i18", "ramp": "-9:0,-1:1,2:4", "seed": 1}
NAMES = {10: "T", 11: "A"}


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(log, "_PIECE_SPOTS", 700)


@pytest.mark.parametrize(
    "table",
    [
        {},
        {"rules": "2D H17 ENHC CSM"},
        {"spots": 2, "other_players": 2, "seat": 2, "mistakes": 0.1},
    ],
)
@pytest.mark.filterwarnings("ignore:.*(change nothing|never moves)")
def test_a_log_sums_to_its_run(table, small_pieces):
    options = COUNTER | table | {"rounds": 5000, "unit": 25}
    rounds, result = cutcard.log(**options), cutcard.simulate(**options, remove_luck=False)
    assert (len(rounds), rounds.shoe.max()) == (result.rounds, result.shoes)
    assert not rounds.duplicated(["shoe", "round"]).any()
    assert rounds.net.mean() == pytest.approx(result.ev)
    assert rounds.net.std() == pytest.approx(result.sd, rel=1e-3)
    assert rounds.bet.mean() == pytest.approx(result.average_bet)
    assert 100 * rounds.money.mean() == pytest.approx(result.win_per_100)
    by_count = result.by_count.set_index("count").frequency * result.rounds
    assert rounds["count"].value_counts().to_dict() == by_count[by_count > 0].round().to_dict()
    shares = result.outcomes.set_index("outcome").frequency
    assert rounds.outcome.value_counts(normalize=True)[shares.index].tolist() == pytest.approx(
        shares.tolist()
    )


def text(cards):
    return " ".join(str(NAMES.get(card, card)) for card in cards)


class Recording(Whimsical):
    def __init__(self, player):
        vars(self).update(vars(player), made=[])

    def play(self, view):
        self.made.append((view.total, view.count, set(view.legal), action := super().play(view)))
        return action


@pytest.mark.kernel
@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
@pytest.mark.parametrize(("case", "game"), [(0, "1D SP3 LS burn=2"), (2, "2D SP2 DAS ENHC")])
def test_it_has_the_naive_dealers_cards_and_decisions_among_other_players(case, game):
    draw = random.Random(f"log {case}")
    rules = cutcard.Rules.parse(f"{game} 100%")
    ours, theirs = random_player(draw, rules, True), Whimsical(case)
    theirs.tags, theirs.decks = HI_LO, rules.decks
    theirs.true_count, theirs.deck_estimate = ours.true_count, ours.deck_estimate
    options = {"true_count": ours.true_count, "deck_estimate": ours.deck_estimate, "spots": 2}
    options |= {"other_players": 3, "seat": 1 + case, "other_strategy": strategy_of(theirs)}
    rounds, decisions = (
        cutcard.log(rules, strategy_of(ours), 150, 4, by=by, **options)
        for by in ("round", "decision")
    )
    game, recording, expected = game_of(rules), Recording(ours), []
    players = [(theirs, False)] * case + [(recording, True)] * 2 + [(theirs, False)] * (3 - case)
    for number in range(rounds.shoe.max()):
        shoe = naive_dealer.Shoe(game, 4, number)
        while not naive_dealer.shoe_is_over(game, shoe):
            table, before = naive_dealer.Table(game, shoe, players), shoe.dealt + shoe.burnt
            count, net, seats = (
                shoe.count_for(ours),
                sum(table.play()),
                table.seats[case : case + 2],
            )
            cards = " / ".join(" | ".join(text(h.cards) for h in seat.hands) for seat in seats)
            insured = any(seat.insured for seat in seats)
            expected.append([before, count, cards, text(table.dealer), insured, float(net)])
    columns = ["cards_dealt", "count", "player_cards", "dealer_cards", "insured", "net"]
    assert rounds[columns].to_numpy().tolist() == expected
    plays = decisions.query("legal != 'insure decline'")
    legal = (set(names.split()) for names in plays.legal)
    assert [*zip(plays.total, plays["count"], legal, plays.action, strict=True)] == recording.made
    assert " ".join(plays.action).split() == [
        word for word in " ".join(rounds.actions).split() if word.isalpha()
    ]


def test_suits_change_nothing_else_and_are_those_that_a_count_by_colour_saw():
    plain, suited = (cutcard.log("2D 75%", "red-7", 500, 1, suits=suits) for suits in (False, True))
    cards = ["player_cards", "dealer_cards"]
    assert suited.replace(
        {name: {"[JQK]": "T", "[cdhs]": ""} for name in cards}, regex=True
    ).equals(plain)
    seen = suited.player_cards + suited.dealer_cards
    tags = seen.str.count("[2-6]|7[dh]") - seen.str.count("[TJQKA]")
    following = suited["round"].shift(-1) > 1
    assert suited.running_count.diff().shift(-1)[following].tolist() == tags[following].tolist()


def test_decisions_have_their_rounds_money_and_a_running_count_its_start():
    told = {"rules": "2D 75%", "strategy": "ko", "rounds": 300, "seed": 1, "ramp": "-9:1,-3:4"}
    rounds, decisions = (cutcard.log(by=by, **told) for by in ("round", "decision"))
    assert set(rounds.running_count[rounds["round"] == 1]) == {-4}
    both = decisions.merge(rounds, on=["shoe", "round"])
    assert set(both.bet_x) == {1, 4}
    assert both.net_x.equals(both.net_y)


@pytest.mark.parametrize(("rules", "upcards"), [("ES", {"T", "A"}), ("ES10", {"T"}), ("LS", set())])
def test_a_hand_that_declines_an_early_surrender_has_a_row_even_against_a_natural(rules, upcards):
    told = {"rules": f"2D SP1 {rules}", "rounds": 1000, "seed": 1}
    rounds, decisions = (cutcard.log(by=by, **told) for by in ("round", "decision"))
    stayed = rounds.query("dealer_result == 'natural' and hand != 'natural' and net == -1")
    declined = decisions.query("legal == 'surrender decline'")
    columns = ["shoe", "round", "upcard", "player_cards", "net"]
    expected = stayed.loc[stayed.upcard.isin(upcards), columns]
    assert declined[columns].to_numpy().tolist() == expected.to_numpy().tolist()
    assert set(declined.upcard) == upcards
    assert (declined.action == "decline").all()


def test_an_early_surrender_is_logged_at_the_count_of_the_deal():
    counter = cutcard.Strategy(count="hi-lo", indices=["surrender 14 v T at 0"])
    made = cutcard.log("2D SP1 ES", counter, 5000, 1, by="decision", other_players=4)
    surrenders = made.query("hand == 'hard 14' and upcard == 'T' and action == 'surrender'")
    assert surrenders["count"].min() == 0


@pytest.mark.parametrize("bets", [{"unit": 1}, {"ramp": "0:$1,2:$4"}])
def test_a_unit_of_one_has_its_money_too(bets):
    rounds = cutcard.log(strategy="hi-lo", rounds=100, seed=1, **bets)
    assert rounds.money.equals(rounds.net)


def test_a_side_bet_is_in_it_as_it_is_in_the_run():
    options = COUNTER | {"rounds": 3000, "spots": 2, "side_bet": "21+3", "side_ramp": "-9:1,1:0.5"}
    rounds, result = cutcard.log(**options), cutcard.simulate(**options, remove_luck=False)
    assert rounds.net.mean() == pytest.approx(result.ev)
    assert rounds.bet.mean() == pytest.approx(result.average_bet)
    assert set(rounds.side_bet) == {0, 1, 2}
    assert rounds.side_net.mean() == pytest.approx(result.side_bet["ev"])


def test_categories_are_in_the_games_order():
    rounds = cutcard.log(rounds=3000, seed=1)
    assert rounds.groupby("upcard", observed=True).size().index.tolist() == [*"23456789TA"]
    hands = rounds.hand.sort_values().unique().tolist()
    assert (hands[0], hands[5], *hands[-3:]) == ("hard 5", "hard 10", "pair T", "pair A", "natural")
    assert (rounds.dealer_result == "bust").equals(rounds.dealer_total > 21)


@pytest.mark.parametrize("by", ["round", "decision"])
def test_every_way_out_has_the_same_rows(by, cli, small_pieces):
    frame = cutcard.log(**COUNTER, rounds=2000, by=by)
    flags = [f"--{name}={value}" for name, value in (COUNTER | {"rounds": 2000, "by": by}).items()]
    printed = cli("log", *flags)
    assert printed.stdout == frame.to_csv(index=False, lineterminator="\n")
    assert "seed 1" in printed.stderr
    assert f"{frame.attrs['rounds']:,} rounds" in cli("log", *flags, "--out", "a.csv").stdout
    assert pd.read_csv("a.csv").equals(pd.read_csv(io.StringIO(printed.stdout)))
    assert json.loads(cli("log", *flags, "--json").stdout) == frame.to_dict("records")
    assert cutcard.log(**COUNTER, rounds=2000, by=by, out="a.parquet").attrs == frame.attrs
    pd.testing.assert_frame_equal(pd.read_parquet("a.parquet"), frame)


@pytest.mark.parametrize("share", [0.4, 1e-6])
def test_a_hole_card_that_was_not_seen_is_empty_in_a_csv(share, cli):
    frame = cutcard.log(rounds=50, seed=1, sees_hole_card=share)
    assert frame.hole.isna().any()
    printed = cli("log", "--rounds", 50, "--seed", 1, "--sees-hole-card", share)
    assert printed.stdout == frame.to_csv(index=False, lineterminator="\n")


def test_ctrl_c_keeps_whole_shoes(cli, small_pieces, monkeypatch):
    def interrupting(transcript, context, by_round=log.by_round):
        if transcript.lines["shoe"][0]:
            signal.raise_signal(signal.SIGINT)
        return by_round(transcript, context)

    monkeypatch.setattr(log, "by_round", interrupting)
    told = cli("log", "--rounds", "1M", "--seed", 1, "--out", "a.parquet", status=130).stderr
    kept = pd.read_parquet("a.parquet")
    assert f"the first {len(kept):,} rounds" in told
    assert kept.net.mean() == pytest.approx(
        cutcard.simulate(rounds=len(kept), seed=1, remove_luck=False).ev
    )


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"rounds": 1e11}, 'GB of memory in all. Stream it to a file, with out="log.csv"'),
        ({"rounds": 1e13, "out": "a.csv"}, "GB free"),
        ({"out": "a.xlsx"}, r"\.csv or \.parquet"),
        ({"out": "nowhere/a.csv"}, "folder doesn't exist"),
        ({"by": "hand"}, "round or decision"),
        ({"ramp": "0:1,2:4"}, "keeps no count"),
    ],
)
def test_what_cant_be_logged_is_refused_at_once(options, fault, in_tmp):
    with pytest.raises(CutcardError, match=fault):
        cutcard.log(**options)
    assert not list(in_tmp.iterdir())
