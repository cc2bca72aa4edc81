"""The explorer, driven through its widgets as a browser would drive it."""

import pytest

import cutcard
from cutcard import CutcardError, Strategy
from cutcard.explorer import Build
from cutcard.layout import chance_text
from cutcard.strategy.strategy import layers_of

GAME = "2D H17 DAS SP2 65%"
COUNTER = {"ramp": "0:1,2:4,4:8", "unit": 25, "bankroll": 20_000, "rounds": 200_000, "seed": 1}


def pasted(explorer):
    """Run all of the page's code but the last line, and return what it defined."""
    names = {}
    exec(explorer.code.rpartition("\n")[0], names)
    return names


def test_a_changed_cell_shows_the_exact_edge_and_its_cost():
    explorer = cutcard.explore(GAME)
    page, basic = explorer._page, cutcard.edge(GAME)
    assert f"{basic:.3%}" in page.edge.value
    page.grid.cells["pair 8", "6"].click()
    page.plays["S"].click()
    edge = cutcard.edge(GAME, Strategy(overrides="stand on 8,8 v 6"))
    assert explorer.house_edge == pytest.approx(edge, abs=1e-9)
    assert f"{edge:.3%}" in page.edge.value
    assert f"S costs {edge - basic:+.4%}" in page.cell_title.value
    assert explorer.chart.loc["pair 8", "6"] == page.grid.cells["pair 8", "6"].description == "S"
    for strategy in explorer.strategy, pasted(explorer)["strategy"]:
        assert cutcard.edge(GAME, strategy) == pytest.approx(edge, abs=1e-9)
    assert cutcard.edge(strategy=explorer.chart) == pytest.approx(edge, abs=1e-9)
    page.undo.click()
    assert explorer.house_edge == pytest.approx(basic, abs=1e-9)


def test_new_rules_keep_the_changes_and_bad_rules_lose_nothing():
    explorer = cutcard.explore(GAME, "always-insure")
    page = explorer._page
    explorer.set_play("hard 12", 4, "H")
    page.switches["hit_soft_17"].value = False
    assert explorer.rules == cutcard.Rules("2D S17 DAS SP2 65%")
    page.rules_text.value = "<b>"
    assert "&lt;b&gt;" in page.notes.value
    assert page.rules_text.value == str(explorer.rules)
    edge = cutcard.edge(explorer.rules, "always-insure" + Strategy(overrides="hit 12 v 4"))
    assert explorer.house_edge == pytest.approx(edge, abs=1e-9)
    code = pasted(explorer)
    assert cutcard.edge(code["rules"], code["strategy"]) == pytest.approx(edge, abs=1e-9)
    page.strategies.value = "never-split"
    assert explorer.house_edge == pytest.approx(cutcard.edge(explorer.rules, "never-split"))


def test_an_override_that_no_cell_holds_is_dropped_openly_and_not_by_the_first_edit():
    explorer = cutcard.explore(GAME, Strategy(overrides="stand on 16 with 3 cards v T"))
    before, page = explorer.house_edge, explorer._page
    assert cutcard.edge(GAME, pasted(explorer)["strategy"]) == pytest.approx(before, abs=1e-9)
    explorer.set_play("hard 12", 4, "H")
    cost = page.build.costs(("hard 12", "4"))["H"]
    assert explorer.house_edge - before == pytest.approx(cost, abs=1e-9)
    assert "without the overrides" in page.edge.value
    assert cutcard.explore(GAME, "never-split").strategy.name == "never-split"


def tens_left(unseen):
    return unseen[:, 8]


@pytest.mark.parametrize(
    "source",
    [
        "hi-lo+top20" + Strategy(insurance=0),
        "hi-lo+top20" + Strategy(insurance=0.5),
        "hi-lo+top20" + Strategy(indices="stand on 16 v T at 5"),
        Strategy(count="zen", indices="insure at 5", insurance=0.25),
        Strategy(count=tens_left),
    ],
)
def test_pasted_code_keeps_the_count_the_insurance_and_the_order_of_the_indices(source):
    def said(strategy):
        layers = [(each.sought, each.indices) for each in layers_of(strategy)]
        return strategy.count, strategy.insurance, list(filter(any, layers))

    names = {"cutcard": cutcard, "rules": GAME, "tens_left": tens_left}
    exec("\n".join(Build(cutcard.Rules(GAME), source, source).code()), names)
    assert said(names["strategy"]) == said(source)


@pytest.mark.parametrize("source", ["hi-lo-i18", Strategy(count="zen", indices="insure at 5")])
def test_dragged_bets_and_cuts_give_the_figures_of_such_a_run(source):
    explorer = cutcard.explore(GAME, source, **COUNTER)
    bets = explorer._page.bets
    explorer.set_play("hard 17", 7, "H")
    assert explorer.result.win_per_hour
    bets.sliders[4].value, bets.penetration.label = 12, "50%"
    shown, code = explorer.result, pasted(explorer)
    assert explorer.rules.cut == 52
    assert repr(shown.ramp) in explorer.code
    assert chance_text(shown.lifetime_ruin) in bets.figures.value
    # The same shoes, to the same cut, with the pasted strategy and the bets written out.
    terms = COUNTER | {"ramp": "0:1,2:4,4:12,5:8", "rounds": shown.rounds}
    played = cutcard.simulate(code["rules"], code["strategy"], **terms)
    assert (played.shoes, played.plain_ev) == (shown.shoes, pytest.approx(shown.plain_ev))
    assert played.sd_per_hour == pytest.approx(shown.sd_per_hour)


def test_bets_that_cant_be_priced_leave_no_stale_figures():
    explorer = cutcard.explore(GAME, "ko", rounds=200_000, seed=1)
    bets = explorer._page.bets
    assert explorer.result.strategy == "ko"
    assert max(slider.value for slider in bets.sliders.values()) == 12
    bets.best.click()
    assert "Win per hour" in bets.figures.value
    bets.bankroll.value = -1
    assert "bankroll must be" in bets.figures.value
    assert "Win per hour" not in bets.figures.value


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        (lambda: cutcard.explore(strategy=lambda hand: hand.basic), "is a function"),
        (lambda: cutcard.explore(ramp="0:1,2:4"), "keeps none"),
        (lambda: cutcard.explore(strategy="hi-lo", ramp="0:1,2:2x4"), "one spot"),
        (lambda: cutcard.explore(strategy="hi-lo-i18+never-split"), "limit its index plays"),
        (lambda: cutcard.explore(bankroll=None), "needs a bankroll"),
        (lambda: cutcard.explore(rounds=-1), "rounds must be"),
        (lambda: cutcard.explore(GAME).set_play("hard 16", "T", "P"), "one of H, S, Dh, Ds"),
        (lambda: cutcard.explore(GAME).result, "Only a count"),
    ],
)
def test_what_the_page_cant_show_is_refused(asked, words):
    with pytest.raises(CutcardError, match=words):
        asked()
