"""What release 1.0.0 was asked, and how its answers are written down.

Only the public interface and the documented file format are used, so the same code reads any
release. Run under 1.0.0, this file prints `data/released.json`.
"""

import hashlib
import json
import shutil
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np

import cutcard

SAMPLES = Path(__file__).parent / "data" / "format-1"
RAMP = "0:1,1:2,2:4,3:8,4:12"
TALLIES = "moments", "histogram", "history", "hands", "events"
SESSIONS = "final_bankroll", "lowest_bankroll", "worst_drawdown", "staked", "rounds", "ending"


def by_the_cards(hand):
    return "stand" if hand.total == 16 and hand.size > 2 and hand.cards[0] < 5 else hand.basic


def by_the_count(hand):
    return "stand" if hand.total in (15, 16) and hand.count > hand.upcard - 8 else hand.basic


HI_LO = cutcard.Count({2: 1, 3: 1, 4: 1, 5: 1, 6: 1, "T": -1, "A": -1})
RUNS = {
    "flat": {"rules": "6D H17 DAS cut=234"},
    "flat, odd payouts": {
        "rules": "8D DAS ES10 ENHC RSA 7:5 burn=3",
        "strategy": cutcard.Strategy(insurance=0.2),
    },
    "flat, no cut card": {"rules": "6D DAS LS OBO CSM", "strategy": "never-split"},
    "flat, infinite": {"rules": "infinite D9 SP2 HSA"},
    "flat, by the cards": {"rules": "2D SP1 LS 75%", "strategy": by_the_cards},
    "flat, running out": {"rules": "1D H17 DAS RSA HSA charlie5 SP3 100%"},
    "counting": {"rules": "6D S17 DAS LS cut=234", "strategy": "hi-lo-i18", "ramp": RAMP},
    "counting, no surrender": {"rules": "2D H17 DAS 65%", "strategy": "hi-lo-i18"},
    "counting, unbalanced": {"rules": "6D H17 DAS ENHC 85%", "strategy": "ko+always-insure"},
    "counting in halves": {
        "rules": "1D ES 6:5 cut=48",
        "strategy": "halves",
        "true_count": "truncate",
        "deck_estimate": "exact",
    },
    "counting, by a function": {
        "rules": "4D DAS OBO CSM",
        "strategy": cutcard.Strategy(by_the_count, count=HI_LO),
        "true_count": "round",
        "deck_estimate": "whole",
    },
    "seats": {"rules": "6D H17 DAS", "spots": 2, "other_players": 2},
    "seats, counting": {"rules": "6D H17 DAS LS", "strategy": "hi-lo-i18", "other_players": 3},
    "seats, early surrender": {
        "rules": "2D ES DAS 75%",
        "strategy": cutcard.Strategy(by_the_count, count=HI_LO, insurance=0.5),
        "spots": 3,
        "other_players": 1,
    },
    "seats, running out": {
        "rules": "1D DAS 100%",
        "strategy": "hi-lo-i18",
        "spots": 4,
        "other_players": 3,
    },
    "seats, no hole card": {"rules": "4D ENHC DAS LS CSM", "spots": 2, "other_players": 1},
    "detail": {"rules": "6D S17 DAS LS", "strategy": "always-insure", "detail": True},
    "detail, counting": {
        "rules": "2D H17 75%",
        "strategy": "hi-lo-i18",
        "spots": 2,
        "detail": True,
    },
}
SITTINGS = {
    "flat": {"rules": "6D H17 DAS", "bankroll": 20},
    "ramp": {"strategy": "hi-lo-i18", "ramp": RAMP, "bankroll": 60, "win_goal": 80},
    "martingale": {
        "rules": "2D ENHC 6:5 75%",
        "betting": "martingale",
        "bankroll": 50,
        "max_bet": 16,
    },
    "seats": {"strategy": "always-insure", "spots": 2, "other_players": 1, "bankroll": 15},
    "no cut card": {"rules": "6D DAS CSM", "betting": "1-3-2-6", "bankroll": 30, "stop_loss": 25},
    "running out": {"rules": "1D DAS 100%", "strategy": "hi-lo-i18", "bankroll": 12},
    "kelly": {"rules": "2D DAS 75%", "strategy": "hi-lo-i18", "kelly": 1, "bankroll": 2000},
}
BATCHES = {
    "flat": {"rules": ["2D H17 75%", "6D DAS CSM"], "strategies": ["basic", "never-split"]},
    "counting": {"strategies": ["printed", "zen"], "ramps": [RAMP], "other_players": 1},
}


def _digest(array):
    return hashlib.sha256(np.ascontiguousarray(array).tobytes()).hexdigest()[:16]


def _stored_run(path):
    with zipfile.ZipFile(path) as archive:
        entry = json.loads(archive.read("manifest.json"))["runs"][0]
    with np.load(path) as arrays:
        digests = {name: _digest(arrays[f"0/{name}"]) for name in TALLIES}
    keys = "shoes", "ticks", "lowest_count", "bins"
    return {key: entry[key] for key in keys} | {"nets": _digest(entry["nets"])} | digests


def _saved(result, folder):
    result.save(folder / "run.cutcard")
    figures = {name: f"{getattr(result, name):.9g}" for name in ("ev", "ev_se", "sd")}
    return _stored_run(folder / "run.cutcard") | figures | {"rounds": result.rounds}


def _work(frame, folder):
    """List the runs in the order of their jobs."""
    return [_stored_run(folder / file) for file in dict.fromkeys(frame["file"])]


def run(name, folder):
    return _saved(
        cutcard.simulate(rounds=300_000, seed=11, **RUNS[name], remove_luck=False), folder
    )


def sitting(name, folder):
    played = cutcard.sessions(rounds=300, seed=12, sessions=2000, **SITTINGS[name])
    played.save(folder / "sessions.cutcard")
    with np.load(folder / "sessions.cutcard") as arrays:
        return {name: _digest(arrays[name]) for name in (*SESSIONS, "paths")}


def batch(name, folder):
    return _work(
        cutcard.batch(BATCHES[name] | {"rounds": 50_000, "seed": 13, "remove_luck": False}, folder),
        folder,
    )


def carried_on(name, folder):
    """Fresh work, added to what format 1 stored."""
    if name == "merge":
        old = cutcard.load(SAMPLES / "run.cutcard")
        same = "rules", "strategy", "ramp", "unit", "spots", "other_players"
        keywords = {key: getattr(old, key) for key in same}
        fresh = cutcard.simulate(rounds=20_000, seed=14, detail=True, **keywords, remove_luck=False)
        return _saved(cutcard.merge(old, fresh), folder)
    shutil.copytree(SAMPLES / "batch", folder / "batch")
    grid = (SAMPLES / "grid.toml").read_text().replace("rounds = 2000", "rounds = 30000")
    (folder / "grid.toml").write_text(grid)
    return _work(cutcard.batch(folder / "grid.toml", folder / "batch"), folder / "batch")


KINDS = {run: RUNS, sitting: SITTINGS, batch: BATCHES, carried_on: ("merge", "resume")}
CASES = {f"{kind.__name__}: {name}": (kind, name) for kind in KINDS for name in KINDS[kind]}


def answer(case):
    kind, name = CASES[case]
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        return kind(name, Path(folder))


if __name__ == "__main__":
    print(json.dumps({case: answer(case) for case in CASES}, indent=1))
