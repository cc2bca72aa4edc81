"""Every example in the manual runs, in order, in an empty folder."""

import re
import shlex
import shutil
import warnings
from pathlib import Path

import pytest
from naive_players import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.mark.manual
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, short_searches):
    import matplotlib

    matplotlib.use("agg")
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
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
