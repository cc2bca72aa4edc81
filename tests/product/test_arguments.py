"""Every argument of the Python interface refuses nonsense with one of cutcard's own errors."""

import dataclasses
import inspect
import math

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError
from cutcard.cli import main
from cutcard.spec.conditions import Conditions

NONSENSE = [-7.5, math.nan, -math.inf, [None], {"T": 4.25}, np.array([1.5, 2]), pd.NA, object()]
FREE_TEXT = {"name", "description"}
WORKING_CALLS = {
    "simulate": {"strategy": "hi-lo", "rounds": 100},
    "compare": {"strategies": ["hi-lo"], "rounds": 100},
    "sessions": {"rounds": 5, "sessions": 5, "bankroll": 100},
    "batch": {"grid": {"rounds": 100}},
    "replay": {"cards": "T 7 T T"},
    "log": {"rounds": 5},
    "edge": {},
    "edges": {"rules": None, "strategies": ["never-split"]},
    "hand_values": {},
    "chart": {},
    "audit": {"strategy": "printed"},
    "hand": {"cards": "T 6", "up": "T"},
    "rule_effects": {"changes": ["H17"]},
    "side_bet": {"name": "over-13"},
    "load_strategy": {"source": "printed-h17"},
    "Rules": {},
    "Count": {"tags": {2: 1, 10: -1}},
    "Strategy": {},
}


def assert_refuses_nonsense(function, working):
    function(**working)
    for name in inspect.signature(function).parameters.keys() - FREE_TEXT:
        for value in NONSENSE:
            with pytest.raises(CutcardError):
                function(**working | {name: value})


@pytest.mark.parametrize("name", WORKING_CALLS)
def test_a_function(name):
    assert_refuses_nonsense(getattr(cutcard, name), WORKING_CALLS[name])


def test_what_is_asked_of_a_result():
    result = cutcard.simulate("1D 2:1 75%", "hi-lo", rounds=10**6, seed=1)
    assert_refuses_nonsense(cutcard.best_ramp, {"result": result, "spread": 8, "bankroll": 10**5})
    assert_refuses_nonsense(result.with_ramp, {"ramp": "0:1,2:4"})
    assert_refuses_nonsense(result.interval, {})
    assert_refuses_nonsense(result.risk_of_ruin, {"bankroll": 100})
    assert_refuses_nonsense(result.bankroll_for, {"risk": 0.05})


@pytest.mark.parametrize(
    ("function", "command"),
    [
        (cutcard.simulate, "run"),
        (cutcard.compare, "compare"),
        (cutcard.sessions, "sessions"),
        (cutcard.replay, "replay"),
        (cutcard.log, "log"),
    ],
)
def test_flags_and_arguments_are_the_same_options_with_the_same_defaults(function, command):
    """Options are passed on by name, so a misspelt one would be dropped without a word."""
    arguments = inspect.signature(function).parameters
    flags = {option.name for option in main.commands[command].params}
    assert flags - {"saved", "out", "plot", "as_json", "verbose"} == set(arguments) - {
        "progress",
        "out",
    }
    for option in dataclasses.fields(Conditions)[1:]:
        assert option.name not in arguments or arguments[option.name].default == option.default


def test_help_lists_each_option_and_a_misspelt_one_is_named():
    assert "other_players: This many other people" in cutcard.simulate.__doc__
    with pytest.raises(TypeError, match=r"'other_player'\. Did you mean other_players"):
        cutcard.simulate(other_player=2)


def test_minus_one_worker_is_all_cores():
    assert cutcard.simulate(rounds=100, seed=1, workers=-1).rounds >= 100
