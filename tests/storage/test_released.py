"""What each release saved still opens, and a seed with a number of rounds keeps its numbers."""

import json
import math
import zipfile

import format_2_samples
import format_3_samples
import numpy as np
import pandas as pd
import pytest
import released_cases
from released_cases import SAMPLES

import cutcard

UNPINNED = {"seconds", "versions", "file", "description"}
PINS = json.loads((SAMPLES.parent / "released.json").read_text())


@pytest.mark.parametrize("case", released_cases.CASES)
def test_tallies_are_as_released(case):
    assert released_cases.answer(case) == PINS[case]


def assert_holds(shown, then, apart_from=()):
    """Keys may be added. A session's `trip_ruin` was wrong for short trips, and is corrected."""
    if isinstance(then, dict):
        for key in then.keys() - apart_from - {"trip_ruin", "trip_ruin_se"}:
            assert_holds(shown[key], then[key], apart_from)
    elif isinstance(then, list):
        for pair in zip(shown, then, strict=True):
            assert_holds(*pair, apart_from)
    else:
        assert shown == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize("name", ["run.cutcard", "comparison.cutcard", "sessions.cutcard", "batch"])
def test_format_1_still_opens_with_its_figures(name, cli_json):
    then = json.loads((SAMPLES / f"{name.removesuffix('.cutcard')}.json").read_text())
    assert_holds(cli_json("show", SAMPLES / name), then)


def results_in(path):
    """Return how often each net result came at each count, in every run that is saved there."""
    found = []
    for file in sorted(path.rglob("*.cutcard")) if path.is_dir() else [path]:
        with zipfile.ZipFile(file) as saved:
            names = sorted(name for name in saved.namelist() if "histogram" in name)
            found += [np.load(saved.open(name)).tolist() for name in names]
    return sorted(found)


@pytest.mark.parametrize("name", format_2_samples.COMMANDS)
def test_format_2_still_opens_and_its_commands_give_the_same_numbers(name, cli_json, in_tmp):
    folder = format_2_samples.FOLDER
    then = json.loads((folder / f"{name}.json").read_text())
    assert_holds(cli_json("show", folder / format_2_samples.saved_as(name)), then)
    if name == "mistakes":  # they were of another kind, so the same command is another strategy
        format_2_samples.played(name, in_tmp)
        with pytest.raises(cutcard.ResultError, match="mistakes were of another kind"):
            cutcard.merge(*(cutcard.load(at / "mistakes.cutcard") for at in (folder, in_tmp)))
        return
    if name in format_2_samples.WITH_LUCK_REMOVED:  # which 2.0 measures more closely
        now = format_2_samples.played(name, in_tmp)
        old, new = (results_in(at / format_2_samples.saved_as(name)) for at in (folder, in_tmp))
        assert old
        np.testing.assert_equal(new, old)
        for job, again in zip(
            *(pd.json_normalize(it).itertuples() for it in (then, now)), strict=True
        ):
            assert again.ev == pytest.approx(job.ev, abs=4 * math.hypot(job.ev_se, again.ev_se))
        return
    if name == "side-bet":  # a new run has the side bet in more of its tables
        then["side_bet"]["left_out_of"] = ["by_count", "events", "by_hand"]
    assert_holds(format_2_samples.played(name, in_tmp), then, UNPINNED)


@pytest.mark.parametrize("name", format_3_samples.COMMANDS)
def test_format_3_still_opens_with_its_figures(name, cli_json):
    then = json.loads((format_3_samples.FOLDER / f"{name}.json").read_text())
    assert_holds(cli_json("show", format_3_samples.FOLDER / format_3_samples.saved_as(name)), then)


@pytest.mark.parametrize("name", format_3_samples.MERGING)
def test_format_3_still_merges_with_new_work(name, in_tmp):
    """If this fails after a change to the compiled tables, raise KEY_VERSION."""
    format_3_samples.played(name, in_tmp, "--seed", 9)
    old, new = (cutcard.load(at / f"{name}.cutcard") for at in (format_3_samples.FOLDER, in_tmp))
    assert cutcard.merge(old, new).seeds == (1, 9)
