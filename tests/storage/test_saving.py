import io
import json
import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from damage import damaged

import cutcard
from cutcard import CutcardError, ResultError

SAMPLES = Path(__file__).parents[1] / "data" / "format-1"
FRAMES = ["summary", "distribution", "outcomes", "history", "by_count", "events", "by_hand"]


@pytest.fixture(scope="module")
def result():
    return cutcard.simulate(
        "2D H17 7:5 LS", "hi-lo+always-insure", 20_000, 1, ramp="0:$10,2:$45", bankroll=900,
        spots=2, true_count="round", detail=True, remove_luck=False,
    )  # fmt: skip


@pytest.fixture
def saved(result, in_tmp):
    result.save("run.cutcard")
    return Path("run.cutcard")


def same(first, second):
    """As JSON, in which NaN equals itself."""
    return json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile("changed.cutcard", "w") as archive:
        for name, content in (members | change(members)).items():
            archive.writestr(name, content)
    return "changed.cutcard"


def test_a_result_comes_back_whole(result, saved):
    loaded = cutcard.load(saved)
    assert same(loaded.to_dict(), result.to_dict())
    assert all(getattr(loaded, frame).equals(getattr(result, frame)) for frame in FRAMES)
    assert loaded.strategy_content == result.strategy_content
    assert loaded.strategy_content["count"]["tags"]["5"] == 1
    assert loaded.versions["cutcard"] == cutcard.__version__
    assert loaded.with_ramp("0:1,1:3").ev == result.with_ramp("0:1,1:3").ev


def test_a_comparison_and_sessions_come_back_whole(in_tmp):
    comparison = cutcard.compare(
        ["basic", "hi-lo"], rounds=10**5, seed=1, ramp="0:1,2:3", remove_luck=False
    )
    comparison.save("comparison")
    assert cutcard.load("comparison").equals(comparison)
    played = cutcard.sessions(rounds=50, seed=1, bankroll=50, min_bet=5, sessions=300, win_goal=30)
    played.save("sessions")
    assert same(cutcard.load("sessions").to_dict(), played.to_dict())
    assert cutcard.load("sessions").paths.equals(played.paths)


def test_the_engine_still_deals_the_stored_sample():
    """If this fails, seeds have changed their meaning: raise ENGINE_VERSION."""
    stored = cutcard.load(SAMPLES / "comparison.cutcard").results[0]
    again = cutcard.simulate(
        stored.rules, stored.strategy, stored.rounds, stored.seed, remove_luck=False
    )
    assert (again.ev == stored.ev) == (again.versions["engine"] == stored.versions["engine"])


def test_a_newer_format_is_refused_by_name(saved):
    def newer(members):
        return {"manifest.json": members["manifest.json"].replace(b'"version": 3', b'"version": 4')}

    with pytest.raises(ResultError, match=r"newer cutcard.*version 4"):
        cutcard.load(rewritten(saved, newer))


@pytest.mark.parametrize("array", [np.array([print], object), np.ones((64, 3, 1024), np.int64)])
def test_an_array_that_isnt_the_runs_own_is_refused(saved, array):
    np.save(content := io.BytesIO(), array)
    with pytest.raises(ResultError, match="damaged"):
        cutcard.load(rewritten(saved, lambda _: {"0/moments.npy": content.getvalue()}))


def test_damaged_bytes_are_refused_or_harmless(saved):
    sample = SAMPLES / "run.cutcard"  # a new file's bytes would vary with the clock
    content, result, draw, refused = sample.read_bytes(), cutcard.load(sample), random.Random(1), 0
    figures = result.to_dict()
    for trial in range(200):
        at = draw.randrange(len(content))
        flipped = bytes([content[at] ^ 1 << draw.randrange(8)])
        saved.write_bytes(content[:at] + (flipped + content[at + 1 :]) * (trial % 4 > 0))
        try:
            assert same(cutcard.load(saved).to_dict(), figures)
        except ResultError:
            refused += 1
    assert refused > 150  # the rest hit parts of a zip file that mean nothing, such as its dates


@pytest.mark.filterwarnings("ignore::cutcard.CutcardWarning")  # damage may leave a ramp with a note
def test_a_damaged_manifest_never_gives_a_traceback(saved):
    draw, refused = random.Random(2), 0
    with zipfile.ZipFile(saved) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    nets = json.dumps(manifest["runs"][0]["nets"])
    text = json.dumps(manifest).replace(nets, "NETS")
    for _ in range(150):
        changed = {
            "manifest.json": damaged(text, draw).replace("NETS", nets).encode(errors="replace")
        }
        try:
            repr(cutcard.load(rewritten(saved, lambda _, changed=changed: changed)))
        except CutcardError:
            refused += 1
    assert refused > 75


def test_a_failed_write_leaves_the_old_file(result, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ResultError, match="No space left"):
        result.with_ramp(None).save(saved)
    assert (saved.read_bytes(), list(Path().iterdir())) == (before, [saved])


def test_independent_runs_merge():
    first, second = (
        cutcard.simulate(rounds=10**6, seed=seed, remove_luck=False) for seed in (1, 2)
    )
    merged = cutcard.merge(first, second)
    assert (merged.rounds, merged.seeds) == (first.rounds + second.rounds, (1, 2))
    assert merged.ev * merged.rounds == pytest.approx(sum(r.ev * r.rounds for r in (first, second)))
    assert merged.ev_se == pytest.approx(first.ev_se / 2**0.5, rel=4 / 32)  # 1,024 groups each
    with pytest.raises(ResultError, match=r"overlap.*seed 2"):
        cutcard.merge(merged, cutcard.simulate(rounds=100, seed=2, remove_luck=False))


@pytest.mark.parametrize(
    ("other", "fault"),
    [
        ({"rules": "6D S17 DAS LS 80%"}, "different games"),
        ({"spots": 2}, "different games"),
        ({"strategy": "hi-opt-1"}, "different strategies"),
        ({"ramp": "0:1,1:2"}, "different bets"),
    ],
)
def test_different_runs_dont_merge(other, fault):
    options = {"strategy": "hi-lo", "rounds": 1000}
    with pytest.raises(ResultError, match=fault):
        cutcard.merge(
            cutcard.simulate(**options, seed=1, remove_luck=False),
            cutcard.simulate(**options | other, seed=2, remove_luck=False),
        )


@pytest.mark.parametrize("name", ["figures.csv", "figures.XLSX", "figures.json"])
def test_a_result_is_not_saved_under_another_formats_name(name, cli):
    with pytest.raises(cutcard.ResultError, match=r"Name the file figures\.cutcard"):
        cutcard.simulate(rounds=100).save(name)
    assert "own format" in cli("run", "--rounds", "1e12", "--out", name, status=2).stderr


def test_a_ramp_with_a_bet_of_its_own_at_every_count_comes_back(in_tmp):
    count = cutcard.Count({2: 2, 3: 2, 4: 2, 5: 3, 6: 2, 7: 1, 9: -1, "T": -2, "A": -2})
    ramp = {at: 40 + at / 7 for at in range(-112, 144)}
    options = {"rounds": 1000, "seed": 1, "ramp": ramp, "remove_luck": False}
    result = cutcard.simulate("8D 85%", cutcard.Strategy(count=count), **options)
    result.save("long.cutcard")
    assert cutcard.load("long.cutcard").ev == pytest.approx(result.ev)
