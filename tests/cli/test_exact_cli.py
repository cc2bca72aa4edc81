"""The analyser's commands."""

import pytest

import cutcard

pytestmark = pytest.mark.kernel


@pytest.fixture
def output(cli):
    return lambda *arguments, **options: cli(*arguments, **options).stdout


def test_edge(output, cli_json):
    assert cli_json("edge") == {
        "rules": str(cutcard.Rules.parse("6D S17 DAS LS")),
        "strategy": "basic",
        "house_edge": cutcard.edge(),
    }
    assert cli_json("edge", "--optimal")["house_edge"] == cutcard.edge(optimal=True)
    assert "16.0377%" in output("edge", "--rules", "infinite", "--strategy", "always-stand")


def test_chart_as_json(cli_json):
    chart = cli_json("chart")
    assert (chart["hard"]["16"]["T"], chart["soft"]["18"]["3"]) == ("Rh", "Ds")
    assert list(chart["pairs"]) == list(chart["pairs"]["A"]) == list("23456789TA")


def test_chart_is_coloured_only_in_a_terminal_that_wants_it(output):
    assert "\x1b[48;5;" in output("chart", color=True, env={"NO_COLOR": None})
    assert "\x1b" not in output("chart", color=True, env={"NO_COLOR": "1"})
    lines = [" ".join(line.split()) for line in output("chart").splitlines()]
    assert "hard 16 S S S S S H H Rh Rh Rh" in lines


def test_a_written_chart_is_audited_after_a_typo(tmp_path, output, cli_json):
    path = tmp_path / "mine.csv"
    output("chart", "--out", str(path))
    assert "every hand as basic" in output("audit", str(path))
    path.write_text(path.read_text().replace("hard 12,H,H,S", "hard 12,H,S,S"))
    audit = cli_json("audit", str(path))
    cost = pytest.approx(audit["house_edge"] - audit["basic_house_edge"])
    assert audit["mistakes"] == [
        {"hand": "hard 12", "upcard": "3", "play": "S", "basic": "H", "cost": cost}
    ]
    assert f"{audit['mistakes'][0]['cost']:.5%}" in output("audit", str(path))


def test_hand(output, cli_json):
    values = cli_json("hand", "T,6", "--up", "K", "--rules", "1D", "--removed", "5,5")
    expected = cutcard.hand("T 6", "T", "1D", removed=[5, 5]).to_dict()
    assert {action: values[action] for action in expected} == expected
    assert (values["best"], values["peeked"], values["removed"]) == ("stand", True, ["5", "5"])
    assert "-50.0000%" in output("hand", "T", "6", "--up", "T")


def test_dealer_outcomes(output, cli_json):
    assert cli_json("dealer-outcomes")["outcomes"] == cutcard.dealer_outcomes().to_dict("index")
    assert "28.1921%" in output("dealer-outcomes")


def test_removal_effects_and_correlations(output, cli_json):
    rules = "--rules", "1D S17"
    effects = cutcard.removal_effects("1D S17")
    assert cli_json("removal-effects", *rules)["effects"] == effects.reset_index().to_dict(
        "records"
    )
    assert f"{effects.loc['5', 'effect']:+.4%}" in output("removal-effects", *rules)
    betting = cutcard.correlations("hi-lo", "1D S17").betting
    assert cli_json("correlations", "hi-lo", *rules)["betting"] == betting
    assert f"{betting:.3f}" in output("correlations", "hi-lo", *rules)


def test_rule_effects(output, cli_json):
    [change] = cli_json("rule-effects", "H17")["effects"]
    assert change["effect"] == pytest.approx(cutcard.edge() - cutcard.edge("6D H17 DAS LS"))
    assert f"{change['effect']:+.4%}" in output("rule-effects", "H17")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("edge --strategy hi-lo", "counts cards"),
        ("edge --optimal --strategy never-split", "Optimal play"),
        ("edge --rules 9D", "1D to 8D"),
        ("chart --out missing/chart.csv", "Can't write"),
        ("chart --out chart.xlsx", "CSV"),
        ("hand T,T,T --up 5", "bust"),
        ("hand 5,5 --up 5 --rules 1D --removed 5,5", "has 4"),
        ("removal-effects --rules infinite", "infinite"),
        ("rule-effects 50%", "how the shoe is dealt"),
        ("correlations basic", "keeps no count"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(command, cause, cli):
    result = cli(*command.split(), "--json", status=2)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
