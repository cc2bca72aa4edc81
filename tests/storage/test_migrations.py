"""Runs of earlier formats merge and resume wherever their files say how they were played."""

import json
import shlex
import shutil
import zipfile

import format_2_samples
import pytest
from released_cases import SAMPLES, by_the_cards

import cutcard
from cutcard import ResultError
from cutcard.batches.folder import Aim
from cutcard.betting.ramp_search import RampSearch
from cutcard.betting.stakes import Stakes
from cutcard.results.result import priced_of
from cutcard.spec.spec import Goal
from cutcard.storage.migrations import upgraded

pytestmark = pytest.mark.filterwarnings("ignore:.*(change nothing|basic strategy)")

FORMAT_2 = format_2_samples.FOLDER
I18, BAN = cutcard.load_strategy("hi-lo-i18"), cutcard.Strategy(overrides=["never split"])


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(manifest := json.loads(members["manifest.json"]))
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return cutcard.load(path)


def as_saved_in(version, result):
    """Save a run with no more of its strategy, and no better fingerprint, than that format had."""

    def change(manifest):
        manifest["version"] = version
        del manifest["key_version"]
        for entry in manifest["runs"]:
            entry["fingerprint"] = entry["fingerprint"][::-1]
            del entry["strategy"]["layers"]

    result.save("old.cutcard")
    return rewritten("old.cutcard", change)


def played(strategy, seed, rules="6D DAS SP2", **options):
    return cutcard.simulate(rules, strategy, 200, seed, 1, remove_luck=False, **options)


@pytest.mark.parametrize("name", ["flat", "tactics", "cover", "side-bet", "indices"])
def test_a_run_of_format_2_merges_with_a_new_one(name, in_tmp):
    shutil.copy(FORMAT_2 / "top-5.toml", ".")
    format_2_samples.printed(*shlex.split(format_2_samples.COMMANDS[name]), "--seed=9", "--out=new")
    old, new = cutcard.load(FORMAT_2 / f"{name}.cutcard"), cutcard.load("new")
    if name == "cover":
        old, new = old.results[1], new.results[1]
    cutcard.merge(old, new).save("both")
    both = cutcard.load("both")
    assert (both.rounds, both.seeds) == (old.rounds + new.rounds, (1, 9))
    assert priced_of(both).run.fingerprint == priced_of(new).run.fingerprint


def test_an_old_run_still_merges_once_it_is_saved_again_but_only_with_its_like(in_tmp):
    cutcard.load(FORMAT_2 / "plain.cutcard").save("again")
    old = cutcard.load("again")
    assert cutcard.merge(played("basic", 9, old.rules), old).seeds == (9, 2)
    with pytest.raises(ResultError, match="don't play or count alike"):
        cutcard.merge(old, played("never-split", 9, old.rules))


def test_a_stored_chart_is_rebuilt_with_its_special_rows_and_its_gaps(in_tmp):
    rules = "6D H17 spanish21"
    chart = cutcard.chart(rules)
    strategy = cutcard.load_strategy(chart.drop(chart.index[10]).replace("P", "H"), fill=True)
    assert len(strategy.content()["chart"]) > 3
    assert strategy.content()["fill"]
    old = as_saved_in(2, played(strategy, 1, rules))
    assert cutcard.merge(old, played(strategy, 2, rules)).seeds == (1, 2)


def test_insurance_and_the_built_in_strategy_of_the_others_are_rebuilt(in_tmp):
    mine = cutcard.load_strategy("printed").replace(insurance=0.2)
    table = {"other_players": 1, "other_strategy": "mimic-dealer+always-insure"}
    old = as_saved_in(2, played(mine, 1, **table))
    assert cutcard.merge(old, played(mine, 2, **table)).seeds == (1, 2)


def test_the_layers_are_those_that_the_format_or_the_name_tells(in_tmp):
    beside = I18.replace(overrides=["never split"])
    over, under = played("never-split+hi-lo-i18", 2), played(beside, 2)
    for old, same, other in [
        (as_saved_in(1, played(beside, 1)), under, over),
        (as_saved_in(2, played("never-split+hi-lo-i18", 1)), over, under),
    ]:
        assert cutcard.merge(old, same).seeds == (1, 2)
        with pytest.raises(ResultError, match="don't play or count alike"):
            cutcard.merge(old, other)


@pytest.mark.parametrize(
    ("strategy", "options", "reason"),
    [
        (by_the_cards, {}, "strategy is a function"),
        (BAN + I18, {}, "which of its plays lay over which"),
        ("basic", {"other_players": 1, "other_strategy": BAN}, "only the name of other_strategy"),
        ("hi-lo", {"ramp": "0:1,2:2", "cover": lambda state: state.wanted}, "cover is a function"),
    ],
)
def test_a_run_that_doesnt_say_how_it_played_opens_and_merges_only_with_old_ones(
    strategy, options, reason, in_tmp
):
    first, second = (played(strategy, seed, **options) for seed in (1, 2))
    old = as_saved_in(2, first)
    assert old.ev == first.ev
    with pytest.raises(ResultError, match=f"earlier release.*{reason}"):
        cutcard.merge(old, second)
    assert cutcard.merge(old, as_saved_in(2, second)).seeds == (1, 2)


@pytest.mark.parametrize(
    ("folder", "changes"),
    [
        (SAMPLES, {"rules": "2D 50%", "strategies": ["printed", "printed+hi-lo"], "seed": 4}),
        (FORMAT_2, {"rules": "2D DAS 75%", "cross": [["S17", "H17"]], "strategies": ["hi-lo"]}),
    ],
)
def test_an_old_batch_resumes_without_playing_again(folder, changes, in_tmp):
    shutil.copytree(folder / "batch", "out")
    stored, grid = cutcard.load("out"), {"ramps": ["0:1,2:4"], "rounds": 2000, "seed": 1} | changes
    assert cutcard.batch(grid, "out", workers=1)[["ev", "seconds"]].equals(
        stored[["ev", "seconds"]]
    )


@pytest.mark.parametrize(
    ("bets", "written"),
    [
        (
            Stakes.checked("0:$10,2:$45", bankroll=900),
            "Stakes(ramp=Ramp(steps=((0, 10.0), (2, 45.0)), currency='$'), given_unit=None,"
            " rounds_per_hour=100, bankroll=900.0)",
        ),
        (
            RampSearch.checked("25-200", Stakes.checked(bankroll=9000), risk=0.05),
            "RampSearch(spread=8.0, stakes=Stakes(ramp=None, given_unit=25.0, rounds_per_hour=100,"
            " bankroll=9000.0), sit_out=False, risk=0.05, chip=None)",
        ),
    ],
)
def test_the_bets_that_old_work_was_judged_at_are_known_again(bets, written):
    run = priced_of(played("hi-lo", 1)).run
    aim = {"rounds": None, "precision": 0.01, "judged": [f"old {written}"]}
    upgraded({"version": 2, "kind": "result", "aim": aim})
    aim["judged"][0]["fingerprint"] = run.fingerprint
    assert Aim.of(Goal(None, 0.01, False), [(run, bets)]).passes_through(run, aim)
    assert not Aim.of(Goal(None, 0.01, False), [(run, Stakes())]).passes_through(run, aim)


def test_a_key_that_a_file_lacks_takes_its_default(in_tmp):
    def change(manifest):
        (entry,) = manifest["runs"]
        del entry["conditions"]["seat"], entry["stakes"]["bankroll"], entry["cuts"]

    (result := played("basic", 1)).save("run")
    assert repr(rewritten("run", change)) == repr(result)
