"""Every example in the manual runs, in order, in an empty folder."""

import re
import shlex
import shutil
import warnings
from pathlib import Path

import pytest
from naive_players import ROOT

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


@pytest.mark.manual
@every_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
