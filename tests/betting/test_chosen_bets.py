"""Where cutcard chooses the bets, they are ones that an expert would place."""

import math
from pathlib import Path

import pytest

import cutcard
from cutcard import CutcardError, CutcardWarning

pytestmark = pytest.mark.usefixtures("short_searches")

DOUBLE_DECK = "2D H17 DAS 65%"
COVER = "raise-after-win,lower-after-loss"


def chosen(strategy="hi-lo-i18", rules=DOUBLE_DECK, rounds=500_000, **options):
    return cutcard.simulate(rules, strategy, rounds, 1, remove_luck=True, **options)


def test_with_a_spread_a_built_in_count_plays_its_top_20_and_says_so(cli_json):
    bare, named = (chosen(name, spread=6) for name in ("hi-lo", "hi-lo+top20"))
    assert (bare.strategy, bare.ev) == ("hi-lo+top20", named.ev)
    flags = "--rules", DOUBLE_DECK, "--rounds", 500_000, "--seed", 1, "--remove-luck"
    assert cli_json("ramp", "--spread", 6, *flags)["ev"] == bare.ev
    grid = {"rules": DOUBLE_DECK, "strategies": ["hi-lo"], "spreads": [6], "remove_luck": True}
    (row,) = cutcard.batch(grid | {"rounds": 500_000, "seed": 1}).itertuples()
    assert (row.strategy, row.ev) == ("hi-lo+top20", bare.ev)
    renamed = cutcard.compare({"mine": "hi-lo"}, DOUBLE_DECK, 10**5, 1, spread=6, remove_luck=True)
    assert list(renamed["strategy"]) == ["mine+top20"]
    kelly = cutcard.sessions(DOUBLE_DECK, "hi-lo", bankroll=1000, rounds=5, sessions=5, kelly=1)
    assert kelly.strategy == "hi-lo+top20"


def test_any_other_strategy_is_played_as_it_is_written(in_tmp):
    Path("mine.toml").write_text('count = "hi-lo"')
    unindexed = cutcard.best_ramp(chosen("hi-lo"), 12)
    for name in "hi-lo+top0", "hi-lo+basic", "mine.toml":
        assert chosen(name, spread=12).ev == unindexed.ev
    assert chosen("hi-lo", ramp="0:1,2:4").strategy == "hi-lo"
    assert chosen(spread=12).strategy == "hi-lo-i18"


def test_hi_opt_2_is_ranked_above_hi_lo_at_two_decks():
    names = "hi-lo", "hi-opt-2", "hi-lo+top0", "hi-opt-2+top0"
    frame = cutcard.compare(names, DOUBLE_DECK, "2M", 1, spread=6)
    assert list(frame["rank"]) == [2, 1, 3, 4]


def test_the_default_ramp_beats_spanish_21(cli_json):
    flags = "--spread", "25-300", "--rounds", "1M", "--remove-luck", "--seed", 1
    best = cli_json("ramp", "--rules", "6D S17 spanish21", *flags)
    assert best["win_per_100"] > 39  # which Hi-Lo wins with no indices


def test_a_bankroll_holds_the_advice_to_the_risk_of_full_kelly():
    free, held = (chosen(spread="50-400", bankroll=money) for money in (None, 22_000))
    assert held.lifetime_ruin <= held.risk_limit == math.exp(-2) < free.risk_of_ruin(22_000)


@pytest.mark.parametrize("options", [{"spread": "50-400"}, {"spread": 8, "cover": COVER}])
def test_a_bankroll_that_is_too_small_is_the_first_thing_said(cli, options):
    with pytest.warns(CutcardWarning, match="^The bankroll is too small"):
        result = chosen(bankroll=1000, **options)
    assert (result.maximised, result.risk_limit) == ("safety", None)
    assert repr(result).startswith("The bankroll is too small for hi-lo-i18")
    flags = "--rules", DOUBLE_DECK, "--bankroll", 1000, "--rounds", "5e5", "--remove-luck"
    compared = cli("compare", "hi-lo-i18", "--spread", "50-400", *flags, "--seed", 1, "--out", "c")
    assert compared.stdout.startswith("The bankroll is too small")
    cli("report", "c", "--out", "c.html")
    assert Path("c.html").read_text().count("The bankroll is too small") == 1


@pytest.mark.parametrize(
    "options",
    [
        {"cover": COVER},
        {"cover": COVER, "spread": 8},
        {"cover": COVER, "rounds": None, "precision": "0.05%"},
        {"spread": "25-2x200", "leave_at": -2, "bankroll": 14_000},
        {"enter_at": 1, "spots": 2, "bankroll": 14_000},
    ],
)
def test_the_risk_that_is_promised_is_the_risk_that_is_reported(options):
    result = chosen(**{"spread": "25-200", "bankroll": 20_000, "risk": "5%"} | options)
    assert 0.02 < result.lifetime_ruin <= result.risk_limit == 0.05
    assert "within a 5% risk" in repr(result)


def test_every_way_of_giving_a_spread_takes_a_risk(cli_json):
    wanted = chosen(spread="25-200", bankroll=15_000, risk="5%").ramp
    assert wanted != chosen(spread="25-200", bankroll=15_000).ramp
    keys = {"rules": DOUBLE_DECK, "bankroll": 15_000, "risk": "5%", "rounds": 500_000, "seed": 1}
    flags = *(f"--{key}={value}" for key, value in keys.items()), "--spread=25-200", "--remove-luck"
    assert cli_json("run", "--strategy", "hi-lo-i18", *flags)["ramp"] == wanted
    assert cli_json("compare", "hi-lo-i18", *flags)[0]["ramp"] == wanted
    grid = keys | {"strategies": ["hi-lo-i18"], "remove_luck": True}
    assert list(cutcard.batch(grid | {"spreads": ["25-200"]})["ramp"]) == [wanted]
    with pytest.raises(CutcardError, match="Give a spread"):
        cutcard.batch(grid)


def test_a_side_bet_is_staked_only_at_the_counts_where_it_gains(in_tmp):
    told = {"spread": "25-300", "side_bet": "lucky-ladies", "rules": "6D S17 DAS LS"}
    best = chosen(**told)
    stakes = best.side_by_count.set_index("count")["bet"]
    assert stakes.loc[:5].max() == 0 < stakes.loc[8:].min()  # Hi-Lo breaks even near +7
    assert stakes.max() <= 12
    assert chosen(**told, side_ramp=best.side_ramp).ev == best.ev
    with pytest.warns(CutcardWarning, match="Leave out the side ramp"):
        assert chosen(**told, side_ramp=1).ev < 0 < best.ev
    best.save("best")
    assert cutcard.load("best").side_ramp == best.side_ramp


def test_a_side_bet_that_never_gains_is_never_placed():
    frame = cutcard.compare(
        ["hi-lo-i18", "basic"], DOUBLE_DECK, 500_000, 1, spread=8, side_bet="perfect-pairs"
    )
    assert list(frame["side_average_bet"]) == [0, 0]
    assert "never placed" in repr(frame.results[0])
