"""Every pair of features works, with neither ignored, or is refused as the manual says."""

import itertools
import re
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from distributed import Client, LocalCluster
from gpu.test_gpu import launcher  # noqa: F401

import cutcard
from cutcard import CutcardError, CutcardWarning, ResultError, Strategy

pytestmark = pytest.mark.xdist_group("gpu")  # so that the twin is compiled once

ROUNDS, GPU_ROUNDS = 1000, 40_000  # a GPU leaves a run of under a thousand shoes to the CPU
# Each changes the figures of a run. Those with no options are added by `options_for`.
CHANGES = {
    "luck removal": {"remove_luck": True},
    "indices": {},
    "spots by count": {"ramp": "0:1,1:2,2:2x5"},
    "entering": {"enter_at": 1},
    "leaving": {"leave_at": -1},
    "cover": {"cover": "raise-after-win"},
    "mixed strategies": {},
    "mistakes": {"mistakes": "10%"},
    "counting errors": {"missed_cards": "20%", "deck_error": 0.5},
    "live strategies": {},
    "vectorized strategies": {},
    "house rules": {},
    "CSM": {},
    "a fixed number of rounds": {},
    "side bets": {"side_bet": "perfect-pairs"},
    "several spots": {"spots": 2},
    "other players": {"other_players": 2, "seat": 2, "other_strategy": "mimic-dealer"},
}
# Each leaves them as they are.
KEEPS = {"every cut": {"every_cut": True}, "GPU": {"device": "gpu"}}
KEEPS |= {"saving": {}, "batches": {}, "Dask": {}}
FEATURES = [*CHANGES, *KEEPS, "sessions", "merging"]
DEALING = {"CSM": "CSM", "a fixed number of rounds": "rounds=4"}
LEFT_TO_THE_CPU = {*CHANGES, "every cut"} - {"luck removal", "indices", "house rules", *DEALING}
# What a refusal calls each, unless that is the name of its option.
WORDS = {
    "spots by count": "spots by count|the bets name theirs",
    "live strategies": "live",
    "vectorized strategies": "vectorized",
    "CSM": "CSM",
    "a fixed number of rounds": "rounds",
    "side bets": "side.bet",
    "GPU": "device",
    "batches": "batch",
    "Dask": "scheduler",
    "sessions": "sessions",
    "merging": "merging",
}


def documented_refusals():
    page = (Path(__file__).parents[2] / "docs/reference/interface.md").read_text(encoding="utf-8")
    table = page.partition("| Is refused with |\n|---|---|\n")[2].partition("\n\n")[0]
    rows = re.findall(r"\| (.+) \| (.+) \|", table.replace("`", ""))
    return {frozenset([one, other]) for one, others in rows for other in others.split(", ")}


REFUSED = documented_refusals()


def timid(hand):
    return {"hit": 0.5, "stand": 0.5} if hand.basic == "hit" and hand.total > 11 else hand.basic


def watchful(hand):
    return "stand" if hand.total > 11 and hand.unseen[10] % 2 else hand.basic


def watches_many(hands):
    return np.where((hands.total > 11) & (hands.unseen[:, -2] % 2 > 0), 0, hands.basic)


def strategy_for(features):
    counter = cutcard.load_strategy("hi-lo+indices" if "indices" in features else "hi-lo")
    if "vectorized strategies" in features:
        live = "live strategies" in features
        if "mixed strategies" in features:  # on arrays, only mistakes are left to a coin
            counter = counter.replace(mistakes=0.2)
        return Strategy(watches_many, vectorized=True, live=live) + counter
    if "live strategies" not in features:
        return Strategy(timid) + counter if "mixed strategies" in features else counter
    if "mixed strategies" in features:
        return (
            Strategy(lambda hand: timid(hand) if hand.soft else watchful(hand), live=True) + counter
        )
    return Strategy(watchful, live=True) + counter


def options_for(features):
    rules = "2D SP1" + (" freebet" if "house rules" in features else "")
    dealing = [token for feature, token in DEALING.items() if feature in features]
    options = {"rules": " ".join([rules, *dealing]), "ramp": "0:1,1:2,2:5"}
    for feature in features:
        options |= (CHANGES | KEEPS).get(feature, {})
    return options | {"strategy": strategy_for(features)}


def in_a_batch(strategy, ramp, scheduler=None, device="cpu", **keys):
    with tempfile.TemporaryDirectory() as out:
        grid = {"strategies": [strategy], "ramps": [ramp], **keys}
        (_, row), *_ = cutcard.batch(grid, out, scheduler=scheduler, device=device).iterrows()
        result = cutcard.load(Path(out, row["file"]))
    if "sessions" in keys:
        assert (row["ruin"], row["mean_net"]) == (result.ruin, result.mean_net)
        return result
    result = result.with_ramp(ramp)
    assert (row["ev"], row["ev_se"]) == (result.ev, result.ev_se)
    return result


class Outcome(NamedTuple):
    played: cutcard.Result | cutcard.Sessions
    notes: str
    used: dict[str, bool]  # whether the cluster and the GPU got any of the work


class Casino:
    """Plays any set of features, and each set once."""

    def __init__(self, client):
        self.client, self.gpu, self.outcome = client, None, cache(self._outcome)

    def _outcome(self, features, rounds, seed):
        if "saving" in features:
            unsaved = self.outcome(features - {"saving"}, rounds, seed)
            with tempfile.TemporaryDirectory() as folder:
                unsaved.played.save(Path(folder, "saved"))
                return unsaved._replace(played=cutcard.load(Path(folder, "saved")))
        with warnings.catch_warnings(record=True, action="always", category=CutcardWarning) as said:
            if "merging" in features:
                one, two = (self.outcome(features - {"merging"}, rounds, each) for each in (1, 2))
                return one._replace(played=cutcard.merge(one.played, two.played))
            before, played = self._work_done(), self._play(features, rounds=rounds, seed=seed)
        used = {name: done > before[name] for name, done in self._work_done().items()}
        return Outcome(played, " ".join(str(note.message) for note in said), used)

    def _play(self, features, **options):
        options |= options_for(features)
        options |= {"scheduler": self.client} if "Dask" in features else {}
        options |= {"sessions": 2, "bankroll": 500} if "sessions" in features else {}
        if "sessions" not in features:
            options.setdefault("remove_luck", False)
        if "batches" in features:
            return in_a_batch(**options)
        return (cutcard.sessions if "sessions" in features else cutcard.simulate)(**options)

    def _work_done(self):
        (worker,) = self.client.cluster.workers.values()
        return {"Dask": worker.state.executed_count, "GPU": self.gpu.shoes_played}


@pytest.fixture(scope="module")
def lasting_casino(short_searches):
    """Its worker is a thread, which starts at once. Tasks still reach it pickled, over loopback."""
    address = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    own_port = {"dashboard_address": "127.0.0.1:0"}
    options = {"n_workers": 1, "processes": False, "scheduler_kwargs": own_port}
    with LocalCluster(**address, **options) as cluster, Client(cluster) as client:
        yield Casino(client)


@pytest.fixture
def casino(lasting_casino, launcher, monkeypatch):  # noqa: F811
    monkeypatch.setattr(
        "cutcard.runs.simulate.main_cuts_within", lambda _: [52]
    )  # each is a search
    monkeypatch.setattr("cutcard.strategy.purity.PurityCheck.confirm", lambda *_: None)
    lasting_casino.gpu = launcher
    return lasting_casino


def figures(played):
    return repr(played.to_dict() | {"seconds": 0})


def winnings(played):
    return played.ev if isinstance(played, cutcard.Result) else played.mean_net


def pairs(refused):
    return [
        pytest.param(frozenset(pair), id=" with ".join(pair))
        for pair in itertools.combinations(FEATURES, 2)
        if (frozenset(pair) in REFUSED) == refused
    ]


@pytest.mark.parametrize("pair", pairs(refused=False))
def test_a_pair_works_and_neither_is_ignored(pair, casino):
    rounds = (
        GPU_ROUNDS
        if "GPU" in pair and not pair & {"live strategies", "vectorized strategies"}
        else ROUNDS
    )
    both, notes, used = casino.outcome(pair, rounds, 1)
    assert used["Dask"] == ("Dask" in pair)
    assert used["GPU"] == ("GPU" in pair and not pair & LEFT_TO_THE_CPU)
    assert ("The GPU can't play" in notes) == ("GPU" in pair and not used["GPU"])
    for feature in pair:
        without = casino.outcome(pair - {feature}, rounds, 1).played
        if feature == "indices" and "CSM" in pair:
            assert "plays without them" in notes
        elif feature in CHANGES:
            assert winnings(both) != winnings(without)
        elif feature == "every cut":
            assert both.at_penetration("50%").rounds < both.rounds
            assert (both.rounds, both.plain_ev) == (without.rounds, without.plain_ev)
        elif feature in KEEPS:
            assert figures(both) == figures(without)
        elif feature == "merging" and "sessions" in pair:
            other = casino.outcome(pair - {feature}, rounds, 2).played
            assert both.mean_net == pytest.approx((without.mean_net + other.mean_net) / 2)
        elif feature == "merging":
            parts = without, casino.outcome(pair - {feature}, rounds, 2).played
            won = sum(part.plain_ev * part.rounds for part in parts)
            assert both.plain_ev * both.rounds == pytest.approx(won)


@pytest.mark.parametrize("feature", [name for name in CHANGES if name != "luck removal"])
def test_a_run_does_not_merge_with_one_that_lacks_its_feature(feature, casino):
    has, lacks = (
        casino.outcome(frozenset([feature]), ROUNDS, 1),
        casino.outcome(frozenset(), ROUNDS, 2),
    )
    with pytest.raises(ResultError, match=r"These runs (are of|have) different"):
        cutcard.merge(has.played, lacks.played)


@pytest.mark.parametrize("pair", pairs(refused=True))
def test_a_pair_is_refused_by_name(pair, casino):
    # A function that lacks an option is refused by Python, and its command by click.
    with pytest.raises((CutcardError, TypeError)) as refusal:
        casino.outcome(pair, ROUNDS, 1)
    for feature in pair:
        named = WORDS.get(feature) or next(iter((CHANGES | KEEPS)[feature]))
        assert re.search(named, str(refusal.value), re.IGNORECASE)


def test_the_page_names_only_these_features():
    assert REFUSED
    assert set().union(*REFUSED) <= set(FEATURES)
