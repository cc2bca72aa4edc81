import io
import os
import re
import shlex
import signal
import subprocess
import sys
import termios
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner

import cutcard
from cutcard.batches.folder import Work
from cutcard.cli import main
from cutcard.runs.driver import Driver

RUN_KEYS = {
    *("rules", "strategy", "seed", "rounds", "ev", "ev_se", "sd", "variance", "average_bet"),
    *("house_edge", "house_edge_se", "seconds"),
}
QUICK = ("--rounds", "100k", "--seed", "1")


def test_run_prints_what_python_returns(cli_json):
    shown = cli_json("run", "--rules", "6d,h17_das", "--strategy", "never-split", *QUICK)
    result = cutcard.simulate(rules="6D H17 DAS", strategy="never-split", rounds=10**5, seed=1)
    assert set(shown) > RUN_KEYS
    assert all(getattr(result, key) == shown[key] for key in shown if key != "seconds")


@pytest.mark.parametrize("rounds", ["1e5", "0.1M", "100_000", "100,000"])
def test_rounds_as_people_write_them(rounds, cli_json):
    assert 100_000 <= cli_json("run", "--rounds", rounds)["rounds"] < 100_060


def test_a_flag_that_is_given_twice_gets_a_note(cli):
    told = cli("edge", "--strategy", "always-stand", "--strategy=basic", "--json", "--json")
    assert told.stderr == "Note: --strategy was given more than once. Only the last is used.\n"
    assert not cli("hand", 16, "--up", "T", "--removed", 5, "--removed", 4).stderr


def test_compare_gives_each_difference_from_the_first(cli_json):
    first, second = cli_json("compare", "basic", "never-split", *QUICK)
    assert (first["difference"], first["difference_se"]) == (0, 0)
    assert second["difference"] == second["ev"] - first["ev"]
    assert set(second) > RUN_KEYS


def test_a_saved_run_is_shown_priced_and_merged(cli, cli_json):
    flags = "--strategy", "hi-lo+top0", "--ramp", "0:1,2:8", "--rounds", "300k"
    printed = cli("run", *flags, "--seed", 1, "--out", "a").stdout
    assert cli("show", "a").stdout == printed
    shown = cli_json("show", "a")
    assert set(shown) > RUN_KEYS | {"score", "n0", "by_count"}
    assert set(shown["by_count"][0]) > {"count", "frequency", "ev"}
    best = cli_json("ramp", "a", "--spread", 12)
    assert best["score"] == cli_json("show", "a", "--ramp", best["ramp"])["score"] > shown["score"]
    assert (
        best["ramp"]
        == cli_json("ramp", "--spread", 12, *flags[:2], *flags[4:], "--seed", 1)["ramp"]
    )
    second = cli_json("run", *flags, "--seed", 2, "--out", "b")
    assert cli_json("merge", "a", "b")["rounds"] == shown["rounds"] + second["rounds"]


def test_a_ramp_in_money_is_printed_ready_for_a_shell(cli):
    printed = cli("run", "--strategy", "hi-lo", "--ramp", "0:$25,2:$100", *QUICK).stdout
    assert "'0:$25,2:$100'" in printed


def test_run_can_show_the_exact_edge_and_names_the_cut_card(cli):
    for flat_bettor in "basic", "hi-lo":
        printed = " ".join(cli("run", "--exact", "--strategy", flat_bettor, *QUICK).stdout.split())
        assert f"fresh shoe is {cutcard.edge():.4%}. The cut card accounts" in printed


def test_replay_and_sessions_print_their_keys(cli_json):
    told = cli_json("replay", "--cards", "T 6 8 5 4 3", "--strategy", "hi-lo")
    assert (told["net"], told["cards_used"], told["running_count"]) == (0, 6, 3)
    shown = cli_json("sessions", "--bankroll", 10, "--rounds", 100, "--sessions", 500, "--seed", 1)
    assert shown["ruin"] == cutcard.sessions(rounds=100, seed=1, bankroll=10, sessions=500).ruin > 0
    assert shown["ruin_se"] > 0
    assert len(shown["quantiles"]) == 7


BASES = {
    "run": "--rounds 1e12",
    "compare": "hi-lo basic --rounds 1e12",
    "ramp": "--strategy hi-lo+top0 --rounds 1e12 --spread 8 --bankroll 1000",
    "sessions": "--bankroll 100 --rounds 1e7 --sessions 1e6",
    "replay": "--cards 'T 7 T T'",
    "batch": "grid.toml --out out",
    "indices": "hi-lo --risk-averse",
}
NUMBERS_AND_WORDS = [
    (name, option.opts[0])
    for name in BASES
    for option in main.commands[name].params
    if option.opts[0].startswith("--")
    and not option.is_flag
    and option.opts[0] not in ("--out", "--scheduler", "--legend")
]


@pytest.mark.parametrize(("command", "flag"), NUMBERS_AND_WORDS)
def test_every_flag_refuses_nonsense_before_it_plays(command, flag, cli):
    """The runs asked for are far too long to finish, so nonsense that got through would hang."""
    Path("grid.toml").write_text("rounds = 1e12")
    base = shlex.split(BASES[command])
    if flag in ("--precision", "--hours"):
        del base[base.index("--rounds") : base.index("--rounds") + 2]
    negative = "-1.5" if flag in ("--enter-at", "--leave-at", "--workers") else "-1"
    for value in "", negative, "1e99", "9" * 5000, "nan", "inf", "tpyo":
        outcome = cli(command, *base, f"{flag}={value}", status=2)
        assert outcome.stderr.splitlines()[-1].startswith("Error: ")
        assert len(outcome.stderr) < 1000
        assert not outcome.stdout


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("run --rounds 1.5", "whole number"),
        ("run --rounds 1M --precision 1%", "Give one of them"),
        ("run --ramp 0:1,1:2", "basic keeps no count"),
        ("run --strategy hi-lo --ramp 0:0", "never bets"),
        ("run --strategy hi-lo --ramp 0:1,0:2", "two bets at a count of 0"),
        ("run --strategy hi-lo --ramp 0:,1:0", "single quotes"),
        ("run --strategy hi-lo --ramp 0:5,2:00", "single quotes"),
        ("run --rules 1D --rules 6D", "Give --rules once"),
        ("run --strategy hi-lo --ramp 0:1,1:2 --exact", "exact with a ramp"),
        ("run --strategy hi-lo --rules infinite", "no count"),
        ("run --spots 4 --other-players 4", "7 seats"),
        ("run --rounds 1e12 --out nowhere/a", "folder doesn't exist"),
        ("run --rounds 1e12 --out .", "it is a folder"),
        ("run --scheduler ''", "must be an address"),
        ("run --scheduler here --workers 2", "scheduler with workers"),
        ("compare basic --sit-out", "belongs to a spread"),
        ("compare hi-lo --spread 4 --ramp 0:1", "Give a spread or a ramp"),
        ("ramp --spread 12 --strategy basic", "keeps no count"),
        ("ramp --spread 12 --risk 5%", "needs a bankroll"),
        ("ramp --spread 12 --bankroll 100 --risk 5% --kelly 1", "Give one"),
        ("ramp --spread 25-300 --unit 10", "sets the unit"),
        ("ramp --spread 300-25", "smallest bet first"),
        ("ramp --spread 12 --unit 1e9", "The largest bet must be"),
        ("ramp saved --spread 12 --rounds 5", "Drop --rounds"),
        ("sessions --bankroll 10", "rounds or in hours"),
        ("sessions --bankroll 10 --rounds 5 --unit 25", "can't cover the first bet"),
        ("sessions --bankroll 100 --rounds 5 --unit 5 --min-bet 10", "below the table's minimum"),
        ("sessions --bankroll 100 --rounds 5 --min-bet 10 --max-bet 5", "--max-bet is 5"),
        ("sessions --bankroll 100 --rounds 5 --kelly 1 --betting paroli", "Give one"),
        ("sessions --bankroll 100 --rounds 5 --kelly 1", "no edge"),
        ("replay --cards 'T 7 T'", "run out in the first round"),
        ("replay --cards 'A A A A A' --rules 1D", "more than a 1D shoe holds"),
        ("show missing", "is not a file"),
        ("show .", "no finished batch"),
        ("batch missing.toml --out out", "missing.toml"),
    ],
)
def test_contradictions_say_what_to_change(line, advice, cli):
    assert advice in cli(*shlex.split(line), status=2).stderr


def test_a_closed_pipe_ends_quietly_and_the_result_is_saved(in_tmp):
    command = [sys.executable, "-m", "cutcard", "run", *QUICK, "--out", "kept"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert (process.returncode, cutcard.load("kept").seed) == (141, 1)


@pytest.fixture
def signalled(monkeypatch):
    """Sends this process some signals, when a function of the package is first done."""

    def after(owner, name, *numbers):
        function, unsent = getattr(owner, name), list(numbers)

        def then_signal(*arguments):
            outcome = function(*arguments)
            while unsent:
                number = unsent.pop(0)
                assert signal.getsignal(number) != signal.SIG_DFL  # which would end the tests
                signal.raise_signal(number)
            return outcome

        monkeypatch.setattr(owner, name, then_signal)

    return after


@pytest.mark.parametrize(
    ("line", "number"),
    [
        ("run", signal.SIGINT),
        ("compare basic never-split", signal.SIGTERM),
        ("ramp --spread 8 --strategy hi-lo-i18", signal.SIGINT),
    ],
)
def test_a_signal_saves_what_was_played(line, number, cli, cli_json, signalled):
    before = signal.getsignal(number)
    signalled(Driver, "_add", number)
    cli(
        *line.split(), "--rounds=1e12", "--seed=1", "--workers=1", "--out=kept", status=128 + number
    )
    shown = cli_json("show", "kept")
    first = shown[0] if isinstance(shown, list) else shown
    assert first["interrupted"]
    assert 0 < first["rounds"] < 1e12
    assert signal.getsignal(number) == before


def test_a_signal_saves_the_sessions_played(cli, monkeypatch):
    @contextmanager
    def signalling(*_):
        yield lambda done, wanted: signal.raise_signal(signal.SIGTERM)

    monkeypatch.setattr("cutcard.bankroll.sessions.progress_bar", signalling)
    cli("sessions", "--bankroll=99", "--rounds=1e4", "--out=kept", status=143)
    assert cutcard.load("kept").interrupted


def test_a_signal_that_comes_twice_still_saves_a_batch(cli, signalled):
    Path("grid.toml").write_text("rounds = 1e12")
    signalled(Driver, "_add", signal.SIGTERM)
    signalled(Work, "name", signal.SIGTERM)
    assert (
        "again to resume"
        in cli("batch", "grid.toml", "--out=out", "--workers=1", status=143).stderr
    )
    assert cutcard.load(next(Path("out/work").glob("*.cutcard"))).rounds > 0


def test_a_signal_waits_for_a_result_that_is_being_saved(cli, signalled):
    signalled(os, "fsync", signal.SIGINT)
    cli("run", *QUICK, "--out", "kept", status=130)
    assert not cutcard.load("kept").interrupted


def test_nohup_is_respected(cli, signalled):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        signalled(Driver, "_add", signal.SIGHUP)
        cli("run", *QUICK)
    finally:
        signal.signal(signal.SIGHUP, before)


def test_closing_the_terminal_saves_what_was_played(in_tmp):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    code = (
        "import os, signal, cutcard.cli; os.login_tty(0);"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); cutcard.cli.main()"
    )
    command = [sys.executable, "-c", code, "run", "--rounds=1e12", "--workers=1", "--out=kept"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"rounds/s" not in shown:
            shown += os.read(ours, 1000)
        os.close(ours)
    assert (process.returncode, cutcard.load("kept").interrupted) == (129, True)


def test_a_full_disk_under_standard_output_is_an_error_after_saving(cli, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("cutcard.cli.output.print_json", full)
    outcome = cli("run", *QUICK, "--json", "--out=kept", "--plot=kept.svg", status=2)
    assert "No space left" in outcome.stderr
    assert cutcard.load("kept").seed == 1
    assert "<svg" in Path("kept.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(("code_page", "sign"), [("cp866", "+/-"), ("cp437", "±")])
def test_a_legacy_code_page_prints_the_same_table(code_page, sign, in_tmp):
    Path("mine.toml").write_text('name = "Dvořák 王"\nchart = "never-split"', encoding="utf-8")
    outcome = CliRunner(charset=code_page).invoke(main, ["compare", "basic", "mine.toml", *QUICK])
    assert outcome.exit_code == 0
    table = next(part for part in outcome.stdout.split("\n\n") if part.startswith("strategy"))
    header, _, mine = table.splitlines()
    assert mine.startswith("Dvo?")
    assert f" {sign} " in mine
    assert len(mine) == len(header)


def test_a_result_prints_on_a_legacy_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp866", write_through=True))
    print(cutcard.simulate(rounds=10**5, seed=1))
    assert b" +/- " in sys.stdout.buffer.getvalue()


def test_help_lists_every_command_and_flag_once(cli):
    def listed(*command):
        return re.findall(r"^  (?:-h, )?(\S+)", cli(*command, "--help").stdout, re.MULTILINE)

    assert all(listed().count(name) == 1 for name in main.commands)
    for name, command in main.commands.items():
        flags = [p.opts[0] for p in command.params if p.opts[0][0] == "-" and not p.hidden]
        assert sorted(word for word in listed(name) if word in flags) == sorted(flags)


def test_the_usual_flags_of_a_run_come_first_and_are_few(cli):
    usual = cli("run", "--help").stdout.split("Options:")[1].split("\n\n")[0]
    assert {"--rules", "--strategy", "--precision"} < set(usual.split())
    assert usual.count("\n  -") <= 10


def test_each_step_imports_only_what_it_needs(in_tmp):
    script = """if True:
        import sys, cutcard.cli

        def run(line, spared):
            cutcard.cli.main(line.split(), standalone_mode=False)
            assert not {*spared.split()} & {*sys.modules}, line

        run("--help", "numpy numba matplotlib")
        import cutcard.exact.charting, cutcard.exact.removal_effects
        run("compare basic hi-lo --rounds 10k --no-remove-luck", "pandas matplotlib")
        run("run --rounds 10k --out run", "pandas matplotlib")
        cutcard.plots.save_plot(cutcard.load("run"), "plot.PNG")
        assert "matplotlib.pyplot" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("plot.PNG").read_bytes().startswith(b"\x89PNG")
