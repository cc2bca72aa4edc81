"""What is printed leads with the answer and fits a screen, and --verbose has the rest."""

import re

import pytest

import cutcard
from cutcard.layout import as_text, facts_table, in_currency, signed

SCREEN = 24
RUN = {"rounds": "200k", "seed": 1, "workers": 1}


@pytest.fixture(scope="module")
def counted():
    ramp = "2:$50,3:$100,5:$300"
    return cutcard.simulate("6D H17 DAS LS 85%", "hi-lo-i18", ramp=ramp, bankroll=90_000, **RUN)


def row(text, label):
    return re.search(f"^{label}  +(.+)", text, re.MULTILINE)[1]


def number(text):
    return float(re.search(r"[\d,.]+", text)[0].replace(",", ""))


def assert_fits(text):
    assert len(text.splitlines()) <= SCREEN
    assert max(map(len, text.splitlines())) <= 100
    assert "std. error" not in text


def test_a_counter_gets_the_bets_and_their_worth_before_the_game(counted):
    text = repr(counted)
    assert_fits(text)
    assert text.startswith("hi-lo-i18 wins")
    assert row(text, "Bets") == "+2 or less: $50, +3 to +4: $100, +5 or more: $300"
    assert row(text, "Win per hour").startswith("$")
    for label, figure in (
        ("Win per hour", counted.win_per_hour),
        ("SD per hour", counted.sd_per_hour),
        ("Lifetime risk of ruin", 100 * counted.lifetime_ruin),
        ("SCORE", counted.score),
        ("N0", counted.n0),
    ):
        assert number(row(text, label)) == pytest.approx(figure, rel=0.01)
    assert row(text, "Game").startswith("6 decks, dealer hits soft 17, blackjack pays 3:2")
    assert cutcard.Rules.parse(row(text, "Rules")) == cutcard.Rules.parse("6D H17 DAS LS 85%")
    assert counted.with_ramp(row(text, "Ramp")).ev == counted.ev


def test_verbose_is_the_same_in_a_shell_in_python_and_in_a_notebook(counted, cli):
    counted.save("run.cutcard")
    long = cutcard.describe(counted)
    assert cli("show", "run.cutcard", "--verbose").stdout == f"{long!r}\n"
    assert cutcard.describe("run.cutcard", verbose=False) == repr(counted)
    for words in "std. error", "with luck left in", "frequency":
        assert words in long
        assert words in long._repr_html_()
        assert words not in counted._repr_html_()
    with pytest.raises(cutcard.ResultError, match="describe takes"):
        cutcard.describe(3)


def test_questions_and_sessions_answer_first_in_money(counted, cli):
    answer = cutcard.how_unlucky(counted, -5000, hours=40)
    assert re.match(
        r"After 40 hours you would expect \+\$[\d,]+. A result of -\$5,000", repr(answer)
    )
    assert "A result of -5,000" in answer.to_dict()["text"]
    played = cutcard.sessions(counted, bankroll=2000, rounds=200, sessions=200, seed=1, workers=1)
    assert "end in ruin" in repr(played).splitlines()[0]
    assert row(repr(played), "Bankroll") == "$2,000"
    for result in answer, played:
        assert_fits(repr(result))
        assert "std. error" in cutcard.describe(result)


def test_a_comparison_leads_with_its_verdicts():
    text = cutcard.describe(cutcard.compare(["basic", "never-bust"], **RUN), verbose=False)
    assert text.startswith("never-bust does worse than basic")
    assert_fits(text)


def test_a_long_batch_shows_its_best_jobs_and_says_how_many_are_left():
    cross = [["S17", "H17"], ["", "DAS"], ["3:2", "6:5"], ["", "LS"]]
    frame = cutcard.batch({"rules": "infinite", "cross": cross, "exact": True})
    short, long = (cutcard.describe(frame, verbose=verbose) for verbose in (False, True))
    edges = [f"{edge:.4%}" for edge in sorted(frame["house_edge"])]
    assert [line.split()[-1] for line in short.splitlines() if " basic " in line] == edges[:10]
    assert "6 more jobs" in short
    assert all(edge in long for edge in edges)


def test_counts_and_sums_get_their_signs_and_long_lists_break_between_items():
    assert signed("-10 to 0, 10 to 21") == "-10 to 0, +10 to +21"
    assert in_currency("-1,200.5 ± 3", "€") == "-€1,200.5 ± €3"
    lines = as_text([facts_table([["Bets", ", ".join(["+2 or less: $1,000"] * 9)]])]).splitlines()
    assert [line.count("+2 or less: $1,000") for line in lines] == [4, 4, 1]


def test_money_keeps_the_sign_that_it_came_with(tmp_path):
    flat = cutcard.simulate(strategy="hi-lo-i18", unit="€25", **RUN)
    game = {"strategy": "hi-lo-i18", "spread": "25-400", "hours": 5}
    for result, words in (
        (flat.with_ramp("0:1,2:4"), "+1 or less: €25, +2 or more: €100"),
        (cutcard.best_ramp(flat, "25-300"), "or less: €25"),
        (cutcard.sessions(bankroll="€500", min_bet=5, rounds=20, sessions=50, seed=1), "€500"),
        (cutcard.trip({"bankroll": "€50,000", "games": [game], "rounds": "200k"}), "all €50,000"),
    ):
        result.save(tmp_path / "saved")
        shown = " ".join(repr(cutcard.load(tmp_path / "saved")).split())
        assert words in shown
        assert "$" not in shown
