"""Tactics, side bets and their files: what cannot be meant is refused, briefly and by name."""

import json
import math
import random
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from damage import damaged

import cutcard
from cutcard import CutcardError, ResultError
from cutcard.batches.grid import read_grid
from cutcard.betting.ramp import Ramp
from cutcard.betting.ramp_search import RampSearch
from cutcard.betting.side_bet import side_in_folder
from cutcard.betting.stakes import Stakes
from cutcard.results.result import priced_of
from cutcard.runs import planning
from cutcard.storage import archive
from cutcard.strategy.tactics import Cover

pytestmark = pytest.mark.usefixtures("in_tmp")

COUNTER = {"rules": "2D SP1", "rounds": 2000, "seed": 1, "ramp": "0:1,2:4"}
GRID = """rules = "2D SP1"
rounds = 100
strategies = "red-7"
ramps = ["0:1,2:2x4"]
leave_at = ["none", -2]
cover = "at-most-double"
every_cut = true
penetrations = ["50%", 0.75]
"""
STRATEGY = """mistakes = "2%"
modifiers = ["top5"]
count = { tags = { "red 7" = 1, T = -1 }, ace_side_count = 2 }
"""


def from_a_file(read):
    def reader(text):
        Path("file.toml").write_text(text, errors="replace")
        return read("file.toml")

    return reader


PARSERS = {
    "ramp": (Ramp.parse, "-1:0,0:$25,2:2x$100"),
    "spread": (lambda text: RampSearch.checked(text, Stakes()), "25-2x200"),
    "cover": (Cover.checked, "hold-after-push,at-most-double"),
    "tags": (lambda text: side_in_folder({"side_count": text}, Path()), "A=-2, red 7 = 1,Qh=3"),
    "pays": (lambda text: cutcard.side_bet("royal-match", "infinite", pays=text), "25/5:2"),
    "cards": (lambda text: cutcard.replay(text, "2D SP1"), "6h 9s 7\u2666 Qd 8h 10s"),
    "grid": (from_a_file(read_grid), GRID),
    "strategy": (from_a_file(cutcard.load_strategy), STRATEGY),
}


@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")
@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_is_read_or_briefly_refused(name):
    (parse, text), draw, refusals = PARSERS[name], random.Random(name), []
    parse(text)
    for _ in range(100):
        try:
            parse(damaged(text, draw))
        except CutcardError as error:
            refusals.append(str(error))
    assert len(refusals) > 40
    assert max(map(len, refusals)) < 1000


def counter(**options):
    return cutcard.simulate(strategy="hi-lo+top0", **COUNTER | options)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (lambda: counter(side_bet="21+3", side_ramp="0:2x1"), "only the stake"),
        (lambda: counter(every_cut=True).at_penetration("//"), "is not like 75%"),
        (lambda: cutcard.Card("Q", "heart"), "not 'heart'"),
        (lambda: cutcard.Card(10, "hearts"), "not 10"),
        (lambda: read_grid({"rounds": 9, "leave_at": range(10**12)}), "List from 1"),
        (lambda: read_grid({"rounds": 9, "cover": [lambda _: 1, lambda _: 2]}), "Rename one"),
    ],
)
def test_what_would_be_misread_is_refused(asked, cause):
    with pytest.raises(CutcardError, match=cause):
        asked()


def test_a_table_of_found_indices_is_not_taken_for_an_index_list():
    Path("found.csv").write_text("hand,upcard,at_or_above,below,index,crossing\n16,T,S,H,0,0.1")
    with pytest.raises(CutcardError, match=r"save them as FILE\.toml"):
        from_a_file(cutcard.load_strategy)('count = "hi-lo"\nindices = "found.csv"')


def test_tallies_too_large_to_hold_or_to_open_again_are_refused(monkeypatch):
    result = counter(every_cut=True)
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(ResultError, match="too large to save"):
        result.save("large")
    monkeypatch.setattr(planning, "usable_memory", lambda: 10**7)
    with pytest.raises(CutcardError, match="GB of memory"):
        counter(every_cut=True)


def test_the_guard_on_tallies_counts_the_workers(monkeypatch):
    one_copy = 8 * planning._cells(priced_of(counter(every_cut=True)).run.scale)
    monkeypatch.setattr(planning, "usable_memory", lambda: 3 * one_copy)
    assert counter(every_cut=True, workers=1).rounds
    with pytest.raises(CutcardError, match="give fewer workers"):
        counter(every_cut=True, workers=2)


@pytest.mark.parametrize("bets", [{"ramp": "0:1,2:7x4"}, {"cover": lambda state: (7, 1)}])
def test_the_guard_on_a_log_counts_the_spots_of_a_ramp_or_a_cover(bets, monkeypatch):
    monkeypatch.setattr("cutcard.runs.log.usable_memory", lambda: 10**7)
    with pytest.raises(CutcardError, match="GB of memory"):
        cutcard.log(strategy="hi-lo", rounds=5000, **{"ramp": "0:1,2:4"} | bets)


@pytest.mark.parametrize(
    "place",
    [
        ("stakes", "bankroll"),
        ("objective", "wishes", "risk"),
        ("objective", "alternative", "risk"),
        ("tactics", "leave_at"),
        ("cuts", 0),
        ("rows", 0, 1),
    ],
    ids=str,
)
def test_an_edited_saved_run_is_shown_or_refused(place, searched):
    with zipfile.ZipFile(searched) as saved:
        members = {name: saved.read(name) for name in saved.namelist()}
    for value in None, -1, 0, math.nan, "x":
        manifest = json.loads(members["manifest.json"])
        holder = manifest["runs"][0]
        for key in place[:-1]:
            holder = holder[key]
        holder[place[-1]] = value
        with zipfile.ZipFile("edited", "w") as edited:
            for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
                edited.writestr(name, content)
        with suppress(ResultError), warnings.catch_warnings(action="ignore"):
            assert "Ramp" in repr(cutcard.load("edited"))


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "searched"
    options = {"ramp": None, "spread": "5-50", "bankroll": 90_000, "remove_luck": True}
    counter(rules="1D SP1 2:1", rounds=20_000, leave_at=-9, every_cut=True, **options).save(path)
    return path
