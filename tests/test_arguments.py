"""Every argument of the Python interface refuses nonsense with one of cutcard's own errors."""

import inspect
import math

import numpy as np
import pandas as pd
import pytest

import cutcard
from cutcard import CutcardError

NONSENSE = [-7.5, math.nan, -math.inf, [None], {"T": 4.25}, np.array([1.5, 2]), pd.NA, object()]
FREE_TEXT = {"name", "description"}
WORKING_CALLS = {
    "simulate": {"strategy": "hi-lo", "rounds": 100},
    "compare": {"strategies": ["hi-lo"], "rounds": 100},
    "sessions": {"rounds": 5, "sessions": 5, "bankroll": 100},
    "batch": {"grid": {"rounds": 100}},
    "replay": {"cards": "T 7 T T"},
    "edge": {},
    "chart": {},
    "audit": {"strategy": "printed"},
    "hand": {"cards": "T 6", "up": "T"},
    "rule_effects": {"changes": ["H17"]},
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
    result = cutcard.simulate("1D 2:1", "hi-lo", rounds=10**6, seed=1)
    assert_refuses_nonsense(cutcard.best_ramp, {"result": result, "spread": 8, "bankroll": 10**5})
    assert_refuses_nonsense(result.with_ramp, {"ramp": "0:1,2:4"})
    assert_refuses_nonsense(result.interval, {})
    assert_refuses_nonsense(result.risk_of_ruin, {"bankroll": 100})
    assert_refuses_nonsense(result.bankroll_for, {"risk": 0.05})
