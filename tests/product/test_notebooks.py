"""The notebooks run, and their prose agrees with what they compute."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "notebooks"

# Words of the prose, and what must be true at the end of the notebook for them to stand.
CLAIMS = {
    "1-quick-start": {
        "between 0.3% and 0.4%": "0.003 < result.house_edge < 0.004",
        "about 1.14 bets": "round(result.sd, 2) == 1.14",
        "some 300 times the edge": "270 < result.sd / result.house_edge < 370",
        "Nearly half of them finish ahead": "0.51 < players.behind < 0.56",
        "expected loss is under 4 units": "-4 < 1000 * result.ev < -3",
        "typical swing about 36": "34.5 < players.by_session.final_bankroll.std() < 37.5",
        "about 400,000 rounds": "3e5 < (1.96 * result.sd / result.ev) ** 2 < 5.2e5",
        "Naturals and doubles bring the money in, and ordinary hands lose it": (
            "(kinds := detailed.by_outcome.set_index('outcome')).ev_share.idxmin() == 'other'"
            " and set(kinds.ev_share.nlargest(2).index) == {'natural', 'doubled'}"
        ),
        "about one round in eight": "round(1 / kinds.frequency[['doubled', 'split']].sum()) == 8",
        "over a third of the variance": (
            "1 / 3 < kinds.variance_share[['doubled', 'split']].sum() / detailed.variance < 1 / 2"
        ),
        "Hard 16 against a ten loses more than half": (
            "detailed.by_hand.set_index(['hand', 'upcard']).ev['hard 16', 'T'] < -0.5"
        ),
    },
    "2-comparing-strategies": {
        "basic strategy loses least": "comparison.ev.idxmax() == 0 and comparison.ev.max() < 0",
        "known more closely": "comparison.ev_se[1] > 1.2 * comparison.difference_se[1]",
        "about 0.3 units in 100 rounds": "round(100 * comparison.difference[1], 1) == -0.3",
        "nearly doubles the house edge": "1.65 < comparison.ev[1] / comparison.ev[0] < 2",
        "about twice as much": "1.8 < comparison.difference[2] / comparison.difference[1] < 2.2",
        "almost equally bad, and surrender beats both": (
            "(ev := values.set_index(['hand', 'upcard', 'action']).ev['hard 16']['T']).idxmax()"
            " == 'surrender' and abs(ev['hit'] - ev['stand']) < 0.01"
        ),
        "less than a tenth off the variance": (
            "0.9 < comparison.variance[2] / comparison.variance[0] < 0.95"
        ),
        "more than doubles the house edge": "2 < comparison.ev[2] / comparison.ev[0] < 3",
        "gains about 0.1%": "round(100 * insured.difference[1], 1) == 0.1",
    },
    "3-which-table": {
        "about 1.4% of every bet": "round(100 * effects.effect['6:5'], 1) == -1.4",
        "makes up for half of that": "effects.effect.max() < -effects.effect['6:5'] / 2",
        "more than twice as much as eight decks": "tables.ev[4] < 2 * tables.ev[3] < 0",
        "adds about 0.1%": "0.0005 < cut.house_edge - cut.exact_house_edge < 0.0016",
    },
    "4-counting": {
        "It still loses": "flat.interval()[1] < 0",
        "a little over half a percent": (
            "0.005 < flat.by_count.query('-4 <= count <= 4').advantage.diff().mean() < 0.0065"
        ),
        "ahead from +1 up": "flat.by_count.query('count > -9 and ev > 0')['count'].min() == 1",
        "fewer than three rounds in ten": (
            "0.25 < flat.by_count.query('count > 0').frequency.sum() < 0.3"
        ),
        "a little under 40 an hour": "35 < ramped.win_per_hour < 40",
        "swing of about 580": "565 < ramped.sd_per_hour < 595",
        "some 45,000 rounds, or over 200 hours": (
            "200 * ramped.rounds_per_hour < ramped.n0 < 48_000"
        ),
        "close to the best": "best.score < 1.15 * ramped.score",
        "gains far more": "watching.score > 1.5 * best.score",
        "more than doubles the SCORE": "min(depths.score[6:] / depths.score[2:4].values) > 2",
    },
    "5-bankroll": {
        "a little under 1%": "0.0075 < counter.advantage < 0.01",
        "about one such player in three": "0.28 < counter.risk_of_ruin(5000) < 0.37",
        "well over 10,000": "11_000 < counter.bankroll_for(0.05) < 15_000",
        "about three in ten are behind": "round(10 * counters.behind) == 3",
        "worth making": "weekend.within_risk and weekend.win > 2 * weekend.win_se",
        "about four in ten such weekends": "round(10 * weekend.chance_of_loss) == 4",
        "less than half of the bankroll": "weekend.cash_to_bring < weekend.bankroll / 2",
        "Most evenings end ahead": "martingale.behind < 0.4",
        "on average it loses more": "martingale.mean_net < flat.mean_net < 0",
        "several times as much": "martingale.mean_staked > 3 * flat.mean_staked",
    },
    "6-a-grid-of-games": {
        "16 games by three strategies": "games.rules.nunique() == 16 and len(games) == 48",
        "adds about 1.4%": "round(100 * (edges.loc[1.2] - edges.loc[1.5]).mean().mean(), 1) == 1.4",
        "outweighs any other factor twice over": (
            "(w := [-bar.get_width() for bar in plots.factors(games).patches])[0] > 2 * w[1]"
        ),
        "Here the player matters most": (
            "plots.factors(games, 'variance').get_yticklabels()[0].get_text().count('never-split')"
        ),
        "best 6:5 table loses more than a player who never splits": (
            "edges.loc[1.2].min().min() > games.query('blackjack_pays == 1.5').house_edge.max()"
        ),
        "has come by six": "(edges[8] - edges[6]).mean() < (edges[6] - edges[1]).mean() / 3",
        "Only one of these games favours the player": (
            "[text[:6] for text in fresh.query('ev > 0').rules] == ['1D S17']"
        ),
    },
    "7-learning-to-play": {
        "more than a million rounds": "1e6 < rounds < 2e6",
        "clearly more than basic": "edges.iloc[-2] > 1.5 * edges.iloc[-1]",
        "Most of the wrong cells are soft hands and pairs": (
            "by_kind.cells['soft'] + by_kind.cells['pair'] > 0.6 * len(mistakes)"
        ),
        "no one of them costs much": "mistakes.cost[kinds != 'hard'].max() < 0.0005",
    },
    "8-evolving-a-chart": {
        "more than a third of every bet": "best[0] > 1 / 3",
        "within a tenth of a point": "0 < best[-1] - cutcard.edge(rules) < 0.001",
        "none costs as much as 0.01%": "mistakes.cost.max() < 0.0001",
    },
}
NAMES = sorted(path.stem for path in FOLDER.glob("*.ipynb"))


def stored(name):
    return nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def executed(notebook, folder):
    return NotebookClient(notebook, timeout=300).execute(cwd=folder)


@pytest.mark.manual
@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_runs_and_bears_out_its_prose(name, tmp_path):
    notebook = stored(name)
    prose = " ".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for words, claim in CLAIMS[name].items():
        assert words in " ".join(prose.split())
        notebook.cells.append(nbformat.v4.new_code_cell(f"assert {claim}, {words!r}"))
    shown = outputs(executed(notebook, tmp_path))
    assert not [output.text for output in shown if "Warning" in output.get("text", "")]


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_stored_with_clean_outputs(name):
    notebook = stored(name)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            figures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
            assert cell.outputs
            assert len(figures) == len(re.findall(r"plots\.|\.plot\(", cell.source))
    assert all(output.get("name") != "stderr" for output in outputs(notebook))
    assert not re.search(r"site-packages|ipykernel_|jupyter\.widget", json.dumps(notebook))
    assert (FOLDER / f"{name}.ipynb").stat().st_size < 600_000


@pytest.mark.manual
def test_a_kernel_shows_progress_and_tables(tmp_path):
    sources = [
        "import cutcard.runs.executor\ncutcard.runs.executor._QUIET_SECONDS = 0",
        "result = cutcard.simulate(rounds='1M', seed=1)",
        "result",
        "cutcard.compare(['basic', 'never-split'], rounds='100k', seed=1)",
        "cutcard.sessions(bankroll=20, rounds=50, sessions=100, seed=1)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    _, long_run, *results = executed(notebook, tmp_path).cells
    assert " rounds/s" in json.dumps(long_run.outputs)
    for cell, heading in zip(results, ["SD per round", "house edge", "Game"], strict=True):
        assert re.search(f"<t[dh][^>]*>{heading}</t[dh]>", cell.outputs[-1].data["text/html"])
