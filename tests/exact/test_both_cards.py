"""Exact analysis and charts where both of the dealer's cards are in view."""

import io

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from naive_players import reference

import cutcard
from cutcard import CutcardError, CutcardWarning, Rules, RulesError, Strategy, StrategyError
from cutcard.gym import BlackjackEnv

GAME, CLASSIC = "8D S17 DAS D9 SP2 doubleexposure BJwins", "6D S17 DAS SP2"
HANDS = [
    *(f"hard {total}" for total in range(4, 21)),
    *(f"soft {total}" for total in range(12, 21)),
]


@pytest.mark.parametrize("row", reference("exposed"), ids=lambda row: row["rules"])
def test_optimal_play_matches_an_independent_calculator(row):
    best = cutcard.edge(row["rules"], optimal=True)
    assert 100 * best == pytest.approx(float(row["house_edge"]), abs=float(row["tolerance"]))
    assert 0 < cutcard.edge(row["rules"]) - best < 1e-4


@pytest.mark.parametrize("optimal", [False, True])
def test_a_glimpse_is_worth_the_exposed_game_and_insurance_that_always_wins(optimal):
    unseen, some, seen = (
        cutcard.edge(CLASSIC, optimal=optimal, sees_hole_card=share) for share in (0, "30%", 1)
    )
    exposed = cutcard.edge(f"{CLASSIC} exposed", optimal=optimal)
    assert seen == pytest.approx(exposed - 24 / 312 * 96 / 311, abs=1e-12)
    assert some == pytest.approx(0.7 * unseen + 0.3 * seen, abs=1e-12)
    assert seen == pytest.approx(-0.1263, abs=5e-5)


def test_the_bundle_and_what_contradicts_it():
    assert (
        Rules("Double Exposure")
        == Rules("exposed 1:1 tieslose")
        == Rules(str(Rules("doubleexposure")))
    )
    assert Rules("doubleexposure 3:2 notieslose") == Rules(exposed=True)
    for token in "ENHC", "OBO", "ES", "ES10":
        with pytest.raises(RulesError, match=f"exposed contradicts {token}"):
            Rules(f"doubleexposure {token}")


def test_a_player_who_ignores_the_hole_card_has_the_classic_edge():
    blind = cutcard.chart("2D DAS LS SP3")
    with pytest.warns(CutcardWarning, match="plays by the upcard"):
        exposed = cutcard.edge("2D DAS LS SP3 exposed", blind)
    assert exposed == pytest.approx(cutcard.edge("2D DAS LS SP3"), abs=1e-12)


def test_a_function_is_shown_each_card():
    def play(hand):
        assert hand.hole is not None
        return "hit" if hand.hole == "T" and hand.total == 17 else "stand"

    plays = ["stand"], ["stand", "hit 17 v hard 12-20"]
    never, always = (cutcard.edge("1D SP1 exposed", Strategy(overrides=each)) for each in plays)
    assert len({never, always, cutcard.edge("1D SP1 exposed", play)}) == 3
    assert cutcard.edge("1D SP1 exposed", lambda hand: "stand") == pytest.approx(never, abs=1e-12)


def test_one_hand_against_a_dealer_who_stands():
    values = cutcard.hand("T 9", "T", "1D doubleexposure", hole="T")
    assert values["stand"] == -1
    wins = 4 / 48 + 4 / 48 * 3 / 47  # by a two, or by two aces, since ties lose
    assert values["hit"] == pytest.approx(2 * wins - 1)
    glimpsed = cutcard.hand("T 9", "T", "1D", hole="T")
    assert glimpsed["hit"] == pytest.approx(4 / 48 - 40 / 48)  # here an ace ties
    for hole, message in (None, "Give the hole"), ("A", "natural"), ("X", "not a card"):
        with pytest.raises(CutcardError, match=message):
            cutcard.hand("T 9", "T", "1D exposed", hole=hole)


def test_the_chart_has_a_column_for_each_hand_of_the_dealers():
    chart = cutcard.chart(GAME)
    assert list(chart.columns) == HANDS
    assert list(chart.loc["hard 19", "hard 18":"hard 20"]) == ["S", "H", "H"]
    assert list(chart.loc["pair T", "hard 12":"hard 17"]) == ["S", "P", "P", "P", "P", "S"]
    both = cutcard.chart(CLASSIC, sees_hole_card="30%")
    assert both.iloc[:, :10].equals(cutcard.chart(CLASSIC))
    assert both[HANDS].equals(cutcard.chart(CLASSIC, sees_hole_card=1))
    ax = cutcard.plots.chart(both)
    assert len(ax.get_xticks()) == 36
    plt.close(ax.figure)


@pytest.mark.parametrize(("rules", "share"), [(GAME, 0), ("2D SP2 LS charlie5", 0.3)])
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_saved_chart_reads_back(rules, share, suffix, tmp_path):
    chart, path = cutcard.chart(rules, sees_hole_card=share), tmp_path / f"chart{suffix}"
    if suffix == ".xlsx":
        chart.to_excel(path)
    else:
        chart.to_csv(path, sep="," if suffix == ".csv" else "\t")
    assert cutcard.chart(path, rules, sees_hole_card=share).equals(chart)


def test_a_chart_as_it_is_printed_in_books(tmp_path):
    chart, path = cutcard.chart(GAME), tmp_path / "book.csv"
    header = [*map(str, range(4, 21)), "AA", *(f"A{card}" for card in range(2, 10))]
    text = chart.set_axis(header, axis=1).to_csv()
    path.write_text("Double Exposure\n\n" + text.replace("hard ", ""))
    assert cutcard.chart(path, GAME).equals(chart)
    pd.read_csv(io.StringIO(text)).drop(columns="A9").to_csv(path, index=False)
    with pytest.raises(StrategyError, match="no plays for hard 4 v soft 20"):
        cutcard.load_strategy(path)


def test_an_audit_prices_a_changed_cell_and_edges_agrees():
    chart = cutcard.chart(GAME)
    chart.loc["hard 15", "hard 10"] = "H"
    (found,) = cutcard.audit(chart).itertuples(index=False)
    assert found[:4] == ("hard 15", "hard 10", "H", "S")
    assert found.cost == pytest.approx(cutcard.edge(GAME, chart) - cutcard.edge(GAME), abs=1e-12)
    sentence = Strategy(overrides=["hit hard 15 v hard 10"])
    graded = cutcard.edges(GAME, [chart, chart.to_numpy(), sentence])
    assert list(graded) == pytest.approx([cutcard.edge(GAME, chart)] * 3, abs=1e-12)
    with pytest.warns(CutcardWarning), pytest.raises(StrategyError, match="no play for"):
        cutcard.edges("8D", [chart])


def test_discreet_play_gives_up_only_what_would_be_noticed():
    basic, discreet = (
        cutcard.chart(name, CLASSIC, sees_hole_card=1) for name in ("basic", "discreet")
    )
    noticed = basic.map(lambda _: False)
    noticed.loc["hard 17":"hard 21"] = basic.loc["hard 17":"hard 21"] == "H"
    noticed.loc["pair T"] = basic.loc["pair T"] == "P"
    noticed.loc["pair 9"] = basic.loc["pair 9"] == "H"
    assert (basic != discreet).equals(noticed)
    assert set(discreet.to_numpy()[noticed.to_numpy()]) == {"S"}


def test_a_play_against_an_upcard_is_not_made_against_two_cards():
    strategy = Strategy(overrides=["stand on 16 v T"])
    with pytest.warns(CutcardWarning, match="change nothing"):
        edge = cutcard.edge(CLASSIC, strategy, sees_hole_card=1)
    assert edge == pytest.approx(cutcard.edge(CLASSIC, sees_hole_card=1), abs=1e-12)
    with pytest.raises(StrategyError, match="'21' is not a soft total"):
        Strategy(overrides=["stand on 16 v hard 12-16, soft 21"])


REFUSED = {
    "exposed with hand_values": lambda: cutcard.hand_values(GAME),
    "exposed with correlations": lambda: cutcard.correlations("hi-lo", GAME),
    "exposed with a search for indices": lambda: cutcard.indices("hi-lo", GAME),
    "exposed with a search for indices,": lambda: cutcard.simulate(GAME, "hi-lo+top20"),
    "wrong under exposed": lambda: cutcard.simulate("6D exposed", "hi-lo-i18"),
    "card with exposed": lambda: cutcard.plots.card("hi-lo", GAME, ramp="0:1,1:2"),
    "perfect with sees_hole_card": lambda: cutcard.replay(
        "T 9 T 9", "6D", "perfect", sees_hole_card=1
    ),
    "perfect with exposed": lambda: cutcard.simulate(GAME, "perfect", 10),
    "exposed with the explorer": lambda: cutcard.explore(rules=GAME),
    "exposed with the Gymnasium": lambda: BlackjackEnv(GAME),
    "columns for the dealer's hands": lambda: cutcard.explore("6D", cutcard.chart(GAME)),
    "sees_hole_card with exposed": lambda: cutcard.edge(GAME, sees_hole_card=1),
    "sees_hole_card with ENHC": lambda: cutcard.simulate("6D ENHC", sees_hole_card=1),
    "sees_hole_card with OBO": lambda: cutcard.hand("T 6", 9, "6D OBO", hole=5),
    "sees_hole_card with early surrender": lambda: cutcard.chart("6D ES10", sees_hole_card=1),
    "only some rounds": lambda: cutcard.replay("T 9 T 9", sees_hole_card=0.5),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_goes_by_the_upcard_is_refused_by_name(message):
    with pytest.raises(CutcardError, match=message):
        REFUSED[message]()


@pytest.mark.parametrize("share", ["", -0.1, "101%", 40, "often", float("nan"), None, [1]])
def test_a_share_that_makes_no_sense_is_refused(share):
    with pytest.raises(CutcardError, match="sees_hole_card"):
        cutcard.edge(sees_hole_card=share)
