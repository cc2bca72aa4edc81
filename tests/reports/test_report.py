"""The HTML report."""

import base64
import math
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest
from click.testing import CliRunner

import cutcard
from cutcard import CutcardError
from cutcard.cli import main
from cutcard.plots.inputs import study_in
from cutcard.reports.report import findings

MARKUP = '<script>alert("x")</script> {{ 7 * 7 }}'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []  # each with its tag, its attributes and the text that opens it
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        if tag != "wbr":
            self.elements.append(dict(attributes, tag=tag, text=""))

    def handle_data(self, text):
        if self.elements:
            self.elements[-1]["text"] += text.strip()

    def all(self, tag, key="text"):
        return [element[key] for element in self.elements if element["tag"] == tag]


@pytest.fixture(scope="module")
def habits():
    odd = cutcard.Strategy(name=MARKUP, overrides=["never double"])
    return cutcard.compare([odd, "basic", "always-insure"], rounds="300k", seed=1)


@pytest.fixture(scope="module")
def habits_page(habits, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "habits.html"
    cutcard.report(habits, path, title=f"</title>{MARKUP}")
    return Page(path)


def test_names_and_titles_are_text_and_never_markup(habits_page):
    assert habits_page.all("script") == []
    assert habits_page.all("h1") == habits_page.all("title") == [f"</title>{MARKUP}"]
    assert MARKUP in habits_page.all("td")
    assert MARKUP in habits_page.all("img", "alt")[1]


def test_the_page_holds_all_that_it_needs(habits_page):
    links = [
        element[key]
        for element in habits_page.elements
        for key in ("src", "srcset", "href")
        if key in element
    ]
    assert all(link.startswith("data:") for link in links)
    (style,) = habits_page.all("style")
    assert "url(" not in style
    assert "@import" not in style
    pictures = habits_page.all("img", "src") + habits_page.all("source", "srcset")
    drawings = [ElementTree.fromstring(base64.b64decode(src.partition(",")[2])) for src in pictures]
    assert [drawing.get("width") for drawing in drawings] == ["504pt"] * 3 + ["288pt"] * 3


def test_the_best_is_named_with_its_paired_lead_and_is_said_to_lose(habits, habits_page):
    found = habits_page.all("p")[0]
    assert found.startswith("The best of the 3 is “basic”. It loses")
    # Neither is the first strategy, and only pairing makes the interval this narrow.
    lead = found.partition("It leads “always-insure” by ")[2].replace("%", "").split()
    assert float(lead[0]) == pytest.approx(100 * (habits.ev[1] - habits.ev[2]), abs=0.001)
    assert float(lead[2]) < 100 * 1.96 * math.hypot(*habits.ev_se[1:]) / 2


def test_only_the_terms_in_use_are_explained(habits_page):
    assert {"House edge", "Paired difference", "Rules"} <= set(habits_page.all("dt"))
    assert not {"SCORE", "Ruin", "Advantage"} & set(habits_page.all("dt"))
    assert "LS: late surrender" in habits_page.all("dd")[-1]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("batch")
    grid = {"rules": ["6D 6:5", "6D 3:2"], "strategies": ["basic", "always-insure"], "seed": 1}
    return folder, cutcard.batch(grid | {"title": "Payouts", "rounds": "100k"}, folder)


def test_a_batch_is_reported_from_its_folder_or_a_selection_of_rows(games, tmp_path):
    (folder, frame), path = games, tmp_path / "games.html"
    assert CliRunner().invoke(main, ["report", str(folder), "--out", str(path)]).exit_code == 0
    page = Page(path)
    assert page.all("h1") == ["Payouts"]
    assert page.all("td").count("6:5") == 4  # its worth, what it does to the SD, and its two jobs
    assert {"SD added", "variance added", "difference in variance"} <= set(page.all("th"))
    steadiest = frame["strategy"][frame["sd"].idxmin()]
    assert page.all("p")[2].startswith(f"The swings are smallest for “{steadiest}, 6:5”")
    assert "6:5 costs" in page.all("p")[0]
    assert "is “basic, 3:2”" in page.all("p")[1]
    assert "leads “always-insure, 3:2”" in page.all("p")[1]  # too close to tell unless paired
    cutcard.report(frame[:1], path)
    assert Page(path).all("p")[0].startswith("“basic” loses")


def test_a_sorted_selection_of_a_comparison_is_reported_against_its_baseline(habits, tmp_path):
    cutcard.report(habits[1:].sort_values("ev"), tmp_path / "page.html")
    paragraphs = Page(tmp_path / "page.html").all("p")
    assert f"Against {MARKUP} by EV, basic is better in 1 of 1 job." in paragraphs
    assert "It leads “always-insure”" in paragraphs[0]


def test_a_lead_within_the_error_is_no_win(games):
    unsure = games[1].assign(ev_se=0.1, house_edge_se=0.1, difference_se=0.1)
    found = findings(study_in(unsure, "report"))[1]
    assert found.startswith("No clear winner among the 4: “basic, 3:2”")
    assert "from “always-insure, 3:2” or from 2 others" in found
    assert "too close to 0 to tell from breaking even" in found


def test_too_short_a_comparison_names_no_winner():
    short = cutcard.compare(["basic", "always-stand"], rounds=1, seed=1)
    assert findings(study_in(short, "report"))[0].startswith("Too few rounds")


def test_a_counters_report_speaks_of_advantage(tmp_path):
    result = cutcard.simulate("1D S17 75%", "hi-lo", rounds="1M", seed=1, ramp="0:1,2:8")
    result.save(tmp_path / "run")
    cutcard.report(tmp_path / "run", tmp_path / "run.html")
    page = Page(tmp_path / "run.html")
    assert page.all("p")[0].startswith(f"hi-lo wins {100 * result.advantage:.3f}%")
    assert {result.rules, result.ramp, "Player advantage"} <= set(page.all("td"))
    assert "house edge" not in (tmp_path / "run.html").read_text(encoding="utf-8").lower()


def test_sessions_are_reported_by_their_ruin(tmp_path):
    played = cutcard.sessions(bankroll=20, rounds=50, sessions=400, seed=1, betting="martingale")
    cutcard.report(played, tmp_path / "sessions.html")
    page = Page(tmp_path / "sessions.html")
    assert page.all("h1") == ["Sessions of basic with martingale"]
    assert page.all("p")[0].startswith(f"{played.ruin:.1%} of sessions end in ruin")


def test_refusals_leave_no_file(habits, tmp_path):
    for source, name, message in [
        (habits, "report.pdf", "must end in .html"),
        (habits, "missing/report.html", "folder doesn't exist"),
        ([1], "report.html", "not a list"),
        (pd.DataFrame({"ev": [1]}), "report.html", "no column rules"),
        (tmp_path, "report.html", "no finished batch"),
    ]:
        with pytest.raises(CutcardError, match=message):
            cutcard.report(source, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_batch_of_sessions_is_described_from_its_frame_as_from_its_folder(tmp_path):
    played = {"sessions": 20, "rounds": 20, "bankroll": 10, "seed": 1, "out": tmp_path}
    frame = cutcard.batch(win_goal=[None, 5], **played)
    assert cutcard.describe(frame) == cutcard.describe(tmp_path)
    with pytest.raises(CutcardError, match="no report of its own"):
        cutcard.report(frame, tmp_path / "page.html")
