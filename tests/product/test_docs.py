"""Every example in the manual runs, in order, in an empty folder."""

import doctest
import re
import shlex
import shutil
import warnings
from importlib import import_module
from inspect import isfunction
from pathlib import Path

import pytest
from naive_players import ROOT

import cutcard

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: p.relative_to(ROOT).as_posix())


@pytest.fixture
def short_runs(monkeypatch):
    """A run that is told neither its rounds nor a precision does a small part of the usual work."""
    monkeypatch.setattr("cutcard.results.best_ramp._MOST_WORK", 10**7)
    monkeypatch.setattr("cutcard.results.best_ramp._FEWEST_ROUNDS", 300_000)
    monkeypatch.setattr("cutcard.runs.driver.ASKED_ROUNDS", 50_000)


@pytest.mark.manual
@every_page
def test_examples_run(page, cli, short_searches, short_runs):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    shutil.copytree(ROOT / "docs" / "batches", "docs/batches")
    text, names = page.read_text(), {}
    for language, title, content in BLOCK.findall(text):
        with warnings.catch_warnings(action="ignore"):
            if title:
                Path(title).write_text(content)
            elif language == "python":
                Path(example := f"example_{len(names)}.py").write_text(content)
                exec(compile(content, example, "exec"), names)
            elif language == "sh":
                for line in content.replace("\\\n", "").splitlines():
                    if line.startswith("cutcard "):
                        cli(*shlex.split(line, comments=True)[1:])
    plt.close("all")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def modules_with_examples():
    sources = (path for path in (ROOT / "sim").rglob("*.py") if ">>> " in path.read_text())
    names = (path.relative_to(ROOT / "sim").with_suffix("") for path in sources)
    return sorted(".".join(name.parts) for name in names)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", modules_with_examples())
def test_the_examples_of_docstrings_give_what_they_show(name, in_tmp, short_searches, short_runs):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    module = import_module(f"cutcard.{name}")
    failed, tried = doctest.testmod(module, extraglobs={"cutcard": cutcard})
    plt.close("all")
    assert tried
    assert not failed


def test_every_public_function_has_an_example():
    found = {name: getattr(cutcard, name) for name in cutcard.__all__}
    lacking = {name for name, it in found.items() if isfunction(it) and ">>> " not in it.__doc__}
    assert lacking == {"warm_up"}  # which takes no argument, and half a minute
