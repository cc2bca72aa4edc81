"""Strategies from names, TOML files, charts and Python files."""

import contextlib
import json
import random
import sys
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
from chart_samples import (
    HARD,
    PAIRS,
    PRINTED_PATH,
    SOFT,
    as_csv,
    changed,
    table,
    without,
    yes_or_no,
)
from click.testing import CliRunner
from damage import damaged

import cutcard
from cutcard import CutcardWarning, Rules, StrategyError, load_strategy
from cutcard.cli import main
from cutcard.game.cards import parse_card, parse_cards
from cutcard.game.hand import hand_of, legal_actions
from cutcard.game.rules import as_rules
from cutcard.strategy.loading import builtin_files
from cutcard.strategy.policy import Policy
from cutcard.strategy.situation import situation_of

EVERY_KEY = """
name = "Friday"
description = "What I play"
chart = "tables/chart.csv"
legend = { B = "Ds" }
fill = true
modifiers = ["never-split"]
overrides = ["always split 8,8"]
insurance = "25%"
indices = "tables/indices.csv"

[count]
tags = { 5 = 1, A = -1 }
"""


pytestmark = pytest.mark.usefixtures("in_tmp")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_every_key():
    write("mine/tables/chart.csv", as_csv(changed("soft 18", "2", "B")))
    write("mine/tables/indices.csv", "hand,upcard,play,index\n12,3,stand,2\n")
    return write("mine/friday.toml", EVERY_KEY)


def printed_for(rules: Rules):
    return load_strategy("printed-h17" if rules.hit_soft_17 else "printed-s17").play


def action(strategy, cards, up, rules="6D S17 DAS"):
    """What the strategy does, with the printed charts standing in for basic strategy."""
    rules, hand, upcard = as_rules(rules), hand_of(parse_cards(cards)), parse_card(up)
    situation = situation_of(rules, hand, upcard, legal_actions(rules, hand, upcard))
    return Policy(strategy, rules, printed_for).action(situation)


def test_the_listing_describes_every_built_in():
    frame = cutcard.strategies()
    assert set(frame.index) == set(builtin_files())
    assert all(frame["description"])
    listed = json.loads(CliRunner().invoke(main, ["strategies", "--json"]).stdout)
    assert listed == frame.reset_index().to_dict("records")
    lines = CliRunner().invoke(main, ["strategies"]).stdout.splitlines()
    assert [line.split()[0] for line in lines] == list(frame.index)


def test_every_key_with_paths_relative_to_the_file():
    strategy = load_strategy(write_every_key())
    assert (strategy.name, strategy.description) == ("Friday", "What I play")
    assert strategy.insurance == Fraction(1, 4)
    assert strategy.count.tag(5) == 1
    assert strategy.content()["indices"] == ["stand hard 12 v 3 at 2"]
    assert action(strategy, "A 7", "2") == "double"
    assert action(strategy, "9 9", "6") == "stand"
    assert action(strategy, "8 8", "6") == "split"


def test_an_insurance_amount_keeps_a_modifiers_index():
    strategy = load_strategy(write("a.toml", 'modifiers = ["hi-lo-i18"]\ninsurance = 0.25'))
    assert (strategy.insurance, strategy.insures_sometimes) == (Fraction(1, 4), True)


def test_the_callers_legend_reaches_a_files_chart():
    write("chart.csv", as_csv(changed("hard 9", "2", "B")))
    strategy = load_strategy(write("a.toml", 'chart = "chart.csv"'), legend="B=S")
    assert action(strategy, "5 4", "2") == "stand"


def test_names_and_paths_combine():
    strategy = load_strategy(write("a+b.csv", as_csv(table())) + "+Never-Split")
    assert strategy.name == "a+b+never-split"
    assert [action(strategy, cards, "A") for cards in ("8 8", "6 5")] == ["hit", "double"]


def test_a_built_in_comes_before_a_file_of_its_name():
    write("basic", as_csv(table()))
    assert load_strategy("basic").play is None
    assert load_strategy("./basic").play is not None


def test_a_data_frame():
    assert load_strategy(pd.read_csv(PRINTED_PATH)).play == load_strategy("printed-h17").play


def test_assumptions_become_warnings():
    with pytest.warns(CutcardWarning, match="mine: There is no row for soft 12"):
        load_strategy(write("mine.csv", as_csv(table(without("soft 12")))))


def test_fill_follows_the_rules_that_are_played():
    with pytest.warns(CutcardWarning, match="fills in hard 11"):
        strategy = load_strategy(write("a.csv", as_csv(table(without("hard 11")))), fill=True)
    assert [action(strategy, "6 5", "A", rules) for rules in ("S17", "H17")] == ["hit", "double"]
    assert action(strategy, "A 8", "6", "S17") == "double"
    assert strategy.content()["fill"] == {"unsplit": []}
    assert load_strategy("printed-h17").content()["fill"] is None


def test_fill_does_not_split_a_pair_that_the_chart_declines():
    rows = table(SOFT) + table(PAIRS, code=yes_or_no) + table(HARD[:12] + HARD[13:])
    rows[rows.index(next(row for row in rows if row[0] == "pair 8"))][1] = "N"
    with pytest.warns(CutcardWarning):
        strategy = load_strategy(write("a.csv", as_csv(rows)), fill=True)
    assert [action(strategy, "8 8", up) for up in "23"] == ["stand", "split"]
    assert strategy.content()["fill"] == {"unsplit": ["pair 8 v 2"]}


@pytest.mark.parametrize(("code", "otherwise"), [("Ph", "hit"), ("Pd", "double"), ("Ps", "stand")])
def test_a_split_that_needs_das(code, otherwise):
    strategy = load_strategy(write("a.csv", as_csv(changed("pair 4", "6", code))))
    assert [action(strategy, "4 4", "6", rules) for rules in ("DAS", "NDAS")] == [
        "split",
        otherwise,
    ]


def test_a_python_function_that_reads_the_cards():
    write("c++/mine.py", "def play(hand):\n    return 'stand' if 4 in hand.cards else hand.basic")
    strategy = load_strategy("c++/mine.py:play")
    assert [action(strategy, cards, "T") for cards in ("T 6", "T 2 4")] == ["hit", "stand"]
    assert load_strategy("c++/mine.py:play+hi-lo").count is not None


def test_a_python_file_may_import_its_neighbours():
    write("kit/my_habits.py", "def timid(hand):\n    return 'stand'")
    write("kit/mine.py", "from my_habits import timid")
    before = list(sys.path)
    assert action(load_strategy("kit/mine.py:timid"), "T 2", "T") == "stand"
    assert sys.path == before


@pytest.mark.parametrize("neighbour", ["my_settings.py", "my_settings/__init__.py"])
def test_files_in_two_folders_each_import_their_own_neighbour(neighbour):
    for play in "hit", "stand":
        write(f"{play}/{neighbour}", f"PLAY = {play!r}")
        write(f"{play}/mine.py", "import my_settings\nplay = lambda hand: my_settings.PLAY")
    both = [load_strategy(f"{play}/mine.py:play") for play in ("hit", "stand")]
    assert [action(strategy, "T 2", "T") for strategy in both] == ["hit", "stand"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mine.py", ""),
        (".", ""),
        ("a.toml", 'chart = "mine.py"'),
        ("a.toml", 'chart = "mine.py:play"'),
        ("a.toml", 'modifiers = ["basic+mine.py:play"]'),
        ("a.toml", 'count = "mine.py:play"'),
        ("a.toml", 'indices = "mine.py"'),
    ],
)
def test_only_the_explicit_form_runs_code(name, text):
    write("mine.py", "open('ran', 'w').close()\nplay = print")
    write("a.toml", text)
    with pytest.raises(StrategyError):
        load_strategy(name)
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "name is empty"),
        ("hilo", "Did you mean hi-lo"),
        ("~a\0", "control character"),
        ("x" * 5000, "neither a built-in"),
        ("basic+" * 100, "at most 64"),
        ("printed-s17+printed-h17", "both have a chart"),
        ("hi-lo+ko", "different counts"),
        ("mine.py:paly", "Did you mean play"),
        ("broken.py:play", "Can't run broken.py: SystemExit"),
        ("absent.py:play", "FileNotFoundError"),
        (None, "A strategy is a name"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_source(source, message):
    write("mine.py", "def play(hand): ...")
    write("broken.py", "raise SystemExit(3)")
    with pytest.raises(StrategyError, match=message):
        load_strategy(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("chart = ", "not valid TOML"),
        ("override = []", "Did you mean overrides"),
        ('overrides = "stand"', "overrides can't be"),
        ("overrides = [16]", "short sentence"),
        ("modifiers = [1]", "name of a strategy"),
        ('modifiers = ["a.toml"]', "names itself"),
        ('chart = "absent.csv"', "neither a built-in"),
        ('indices = "absent.csv"', "Can't read absent.csv"),
        ("insurance = 0.6", "from 0% to 50%"),
        ("insurance = nan", "from 0% to 50%"),
        ("insurance = true", "from 0% to 50%"),
        ('count = "basic"', "keeps no count"),
        ("[count]\nstart = 1", "needs tags"),
        ("[count]\ntags = { 5 = 1 }\noverrides = []", "count has no key 'overrides'"),
        ("[count]\ntags = { Z = 1 }", "not a card"),
    ],
)
def test_a_bad_file(text, message):
    with pytest.raises(StrategyError, match=rf"a\.toml.*{message}"):
        load_strategy(write("a.toml", text))


def test_files_that_multiply_are_cut_short():
    write("8.toml", 'description = "last"')
    for level in range(8):
        write(f"{level}.toml", f"modifiers = {[f'{level + 1}.toml'] * 10}")
    with pytest.raises(StrategyError, match="at most 64"):
        load_strategy("0.toml")


@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
def test_a_damaged_file_is_read_or_refused():
    shuffler, path = random.Random(1), write_every_key()
    texts = [EVERY_KEY, builtin_files()["hi-lo-i18"].read_text(), builtin_files()["ko"].read_text()]
    for _ in range(400):
        with contextlib.suppress(StrategyError):
            strategy = load_strategy(write(path, damaged(shuffler.choice(texts), shuffler)))
            assert json.dumps(strategy.content(), allow_nan=False)
