"""No command writes over a file that it reads, or over another of its outputs."""

import py_compile
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from naive_players import ROOT

import cutcard.plots  # now, or matplotlib would keep its fonts in the HOME that is set below
from cutcard.cli import main
from cutcard.cli.output import check_output

CODE = """
import tuning
def play(seen):
    return "stand"
def bet(state):
    return 1.0
"""
OVER_AN_INPUT = [
    "run --rounds 1e12 --strategy mine.txt --out mine.txt",
    "run --rounds 1e12 --strategy link.txt+never-split --out ~/charts/../mine.txt",
    "run --rounds 1e12 --strategy charts --out charts/all.txt",
    "run --rounds 1e12 --strategy outer.toml --out inner.toml",
    "run --rounds 1e12 --strategy outer.toml --out indices.txt",
    "run --rounds 1e12 --strategy code.py:play --out code.py",
    "run --rounds 1e12 --strategy code.py:play --out tuning.py",
    "compare basic outer.toml --rounds 1e12 --out link.txt",
    "ramp --spread 8 --rounds 1e12 --strategy outer.toml --out outer.toml",
    "sessions --bankroll 9 --rounds 9 --betting code.py:bet --out code.py",
    "log --other-players 1 --other-strategy results.csv --out results.csv",
    "chart results.csv --out results.csv",
    "indices outer.toml --out inner.toml",
    "audit mine.txt --plot link.png",
    "batch grid.toml --out .",
    "batch grid.svg --out sweep --plot grid.svg",
    "show saved.png --plot saved.png",
    "show saved.png --out saved.png --plot saved.png",
    "merge saved saved.png --plot saved.png",
    "report saved.html --out saved.html",
    "trip trip.svg --plot trip.svg",
]


def contents():
    files = [path for path in Path().rglob("*") if path.is_file() and path.stat().st_size]
    return {path: path.read_bytes() for path in files if path.suffix != ".pyc"}


@pytest.fixture
def files(in_tmp, monkeypatch):
    monkeypatch.setenv("HOME", str(in_tmp))
    Path("charts").mkdir()
    for name in "mine.txt", "charts/all.txt", "results.csv":
        shutil.copy(ROOT / "strategies/printed-s17.csv", name)
    for name in "saved", "saved.png", "saved.html":
        shutil.copy(ROOT / "tests/data/format-1/run.cutcard", name)
    texts = {
        "indices.txt": "hand,upcard,index,at_or_above,below\nhard 12,2,3,stand,hit\n",
        "inner.toml": 'chart = "mine.txt"\ncount = "hi-lo"\nindices = "indices.txt"\n',
        "outer.toml": 'chart = "inner.toml"\n',
        "grid.toml": 'strategies = ["results.csv"]\nrounds = 1e12\n',
        "grid.svg": "rounds = 1e12\n",
        "trip.svg": 'bankroll = 9000\n[[games]]\nname = "A"\nspread = "10-80"\nhours = 1\n',
        "code.py": CODE,
        "tuning.py": "LIMIT = 17\n",
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    py_compile.compile("tuning.py")  # so that importing it doesn't open the source
    Path("link.txt").symlink_to("mine.txt")
    Path("link.png").symlink_to("mine.txt")
    yield contents()
    sys.modules.pop("tuning", None)


@pytest.mark.parametrize("line", OVER_AN_INPUT)
def test_an_input_is_never_written_over(line, files, cli):
    assert "which this command reads" in cli(*shlex.split(line), status=2).stderr
    assert contents() == files


def test_every_command_that_writes_is_tried():
    writing = {
        name
        for name, command in main.commands.items()
        if any(option.opts[0] in ("--out", "--plot") for option in command.params)
    }
    reads_no_file = {"hand-values", "rule-effects"}
    assert writing - {line.split()[0] for line in OVER_AN_INPUT} == reads_no_file


def test_a_report_in_python_keeps_the_result_that_it_reads(in_tmp):
    cutcard.simulate(rounds=1000).save("odd.html")
    with pytest.raises(cutcard.CutcardError, match="which this command reads"):
        cutcard.report("odd.html", "./odd.html")
    assert cutcard.load("odd.html").rounds >= 1000


def test_a_batch_in_python_keeps_its_inputs_too(files):
    with pytest.raises(cutcard.ResultError, match=r"results\.csv, which this command reads"):
        cutcard.batch("grid.toml", ".")
    assert contents() == files


@pytest.mark.parametrize("plot", ["a.png", "./a.png", "charts/../a.png", "~/a.png"])
def test_two_outputs_never_share_a_file(plot, files, cli):
    refusal = cli("run", "--rounds", "1e12", "--out", "a.png", "--plot", plot, status=2).stderr
    assert "--out and --plot name the same file" in refusal


def test_an_output_never_takes_the_place_of_what_is_printed(in_tmp, monkeypatch):
    with Path("log").open("w") as log:
        monkeypatch.setattr(sys, "stdout", log)
        check_output("other", "--out")
        with pytest.raises(cutcard.ResultError, match="where the printed output goes"):
            check_output("log", "--out")


def test_an_earlier_output_is_replaced(files, cli):
    cli("run", "--rounds", 100, "--seed", 5, "--strategy", "mine.txt", "--out", "saved")
    assert cutcard.load("saved").seed == 5


def test_a_saved_result_is_updated_and_each_earlier_one_is_kept(cli):
    for seed, name in (1, "a"), (2, "b"):
        cutcard.simulate("1D SP1 2:1 75%", "hi-lo", rounds="500k", seed=seed).save(name)
    for line, copy in [
        ("merge a b --out a", "a.bak"),
        ("show a --ramp 0:1,2:4 --out ./a", "a.2.bak"),
        ("ramp a --spread 8 --out a", "a.3.bak"),
    ]:
        before = Path("a").read_bytes()
        assert f"kept as {copy}" in cli(*line.split()).stderr
        assert Path(copy).read_bytes() == before != Path("a").read_bytes()
    assert cutcard.load("a").seeds == (1, 2)
    assert cutcard.load("a.bak").seeds == (1,)
