"""The Makefile's environment, and what pip is asked for on each platform."""

import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from naive_players import ROOT
from packaging.requirements import Requirement

# Stands in for a Python. Its venv is a copy of itself, with a pip that does nothing.
PYTHON = """#!/bin/sh
case "$1 $2" in
"-m venv") rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python
    for tool in pip cutcard; do echo 'echo "$0" ran' > .venv/bin/$tool; done; chmod +x .venv/bin/*;;
*) exit {status};;
esac
"""


@pytest.fixture
def make_demo(in_tmp):
    for name in "Makefile", "pyproject.toml":
        shutil.copy(ROOT / name, name)
    for name, status in ("old", 1), ("new", 0):
        (in_tmp / name).write_text(PYTHON.format(status=status))
        (in_tmp / name).chmod(0o755)
    return lambda python: subprocess.run(
        ["make", "demo", f"PYTHON=./{python}"], capture_output=True, text=True
    )


def test_an_old_python_is_refused_and_leaves_nothing_behind(make_demo, in_tmp):
    refused = make_demo("old")
    assert refused.returncode
    assert "3.11 or later" in refused.stderr
    assert not (in_tmp / ".venv").exists()
    assert "cutcard ran" in make_demo("new").stdout


def test_an_unusable_environment_is_made_again_and_a_good_one_is_kept(make_demo, in_tmp):
    subprocess.run(["./old", "-m", "venv"], check=True)
    Path(".venv/.cutcard").touch()
    assert "pip ran" in make_demo("new").stdout
    assert (in_tmp / ".venv/bin/python").read_text() == (in_tmp / "new").read_text()
    again = make_demo("old").stdout
    assert "cutcard ran" in again
    assert "pip ran" not in again


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [("darwin", "x86_64", "0.62.1"), ("darwin", "arm64", "0.63.0"), ("linux", "x86_64", "0.63.0")],
)
def test_only_an_intel_mac_keeps_to_the_last_numba_with_a_wheel_for_it(system, machine, newest):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    platform, versions = {"sys_platform": system, "platform_machine": machine}, ["0.62.1", "0.63.0"]
    for wanted in map(Requirement, listed):
        if wanted.name == "numba" and (not wanted.marker or wanted.marker.evaluate(platform)):
            versions = list(wanted.specifier.filter(versions))
    assert versions[-1] == newest


def test_no_version_is_asked_for_that_has_no_wheel_or_that_warns():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (pandas,) = (r for r in map(Requirement, project["dependencies"]) if r.name == "pandas")
    assert list(pandas.specifier.filter(["2.2.0", "2.2.1", "2.2.2"])) == ["2.2.2"]
    for extra in "cuda12", "cuda13":
        (wanted,) = map(Requirement, project["optional-dependencies"][extra])
        pythons = [v for v in ("3.14", "3.15") if wanted.marker.evaluate({"python_version": v})]
        assert pythons == ["3.14"]
