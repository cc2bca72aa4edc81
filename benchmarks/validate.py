"""Print the table of docs/validation.md: `python benchmarks/validate.py`."""

import csv
import math
import random
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import click

import cutcard

DATA = Path(__file__).parents[1] / "tests" / "data"
ERRORS_ALLOWED = 4
RANDOM_GAMES = 20
TOKENS = [
    ["1D", "2D", "4D", "6D", "8D", "infinite"],
    ["S17", "H17"],
    ["3:2", "6:5", "1:1"],
    ["DOA", "D9", "D10"],
    ["DAS", ""],
    ["SP1", "SP2", "SP2 HSA", "SP3 RSA", "SP4", "SP4 RSA HSA"],
    ["LS", "ES", "ES10", ""],
    ["peek", "ENHC", "OBO"],
    ["charlie5", "charlie6", "", "", ""],
]
HOUSE_TOKENS = ["48cards", "push22", "tieslose", "21wins", "BJwins", "DAN"]
HOUSE_TOKENS += ["suitedBJ=2:1", "777=3:1", "5card21=2:1"]
HOUSE_GAMES = ["spanish21", "spanish21 redouble2", "freebet", "freebet", "rescue", "redouble1", ""]
HABITS = ["basic", "printed", "always-insure", "never-split", "never-double", "mimic-dealer"]
BUSTER_COUNT = {
    "side_bet": "buster",
    "side_pays": "200/100/30/6/3/1",
    "side_count": "A=-2,2=-3,3=-2,7=1,8=1,9=1,T=1",
    "side_ramp": "0:0,4:1",
}
DAS_SPLITS = ["split 2,2 v 2-3", "split 3,3 v 2-3", "split 4,4 v 5-6", "split 6,6 v 2"]


class Check(NamedTuple):
    what: str
    expected: float
    found: float
    error: float = 0.0  # of the difference
    tolerance: float = 0.0
    known_to_differ: bool = False

    @property
    def passes(self) -> bool:
        return abs(self.found - self.expected) <= self.tolerance + ERRORS_ALLOWED * self.error

    def __str__(self) -> str:
        verdict = "ok" if self.passes else "**differs**" if self.known_to_differ else "**FAILS**"
        error, tolerance = f"{self.error:.5f}" if self.error else "", self.tolerance or ""
        cells = self.what, f"{self.expected:.4f}", f"{self.found:z.4f}", error, tolerance, verdict
        return f"| {' | '.join(map(str, cells))} |"


def reference(name: str) -> list[dict[str, str]]:
    with (DATA / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def house_edges(rounds: float) -> Iterator[Check]:
    """House edges in percent: exact under CSM, and otherwise simulated"""
    for seed, row in enumerate(reference("edges")):
        rules, strategy, error = row["rules"], row["strategy"], 0.0
        if strategy == "optimal":
            edge = cutcard.edge(rules, optimal=True)
        elif "CSM" in rules:
            edge = cutcard.edge(rules, strategy)
        else:
            result = cutcard.simulate(rules, strategy, rounds, seed, remove_luck=False)
            edge, error = result.house_edge, result.house_edge_se
        published, tolerance = float(row["house_edge_percent"]), float(row["tolerance"])
        yield Check(f"{rules}, {strategy}", published, 100 * edge, 100 * error, tolerance)


@cache
def analysed(figure: str, rules: str) -> Any:
    if figure == "dealer":
        return cutcard.dealer_outcomes(rules).loc["all"]
    if figure == "removal":
        return cutcard.removal_effects(rules)["effect"]
    changes = {row["of"] for row in reference("analysis") if row["figure"] == figure}
    return cutcard.rule_effects(rules, changes=changes)["effect"]


def analysis(_: float) -> Iterator[Check]:
    """The dealer's final hand, rule effects and effects of removal, in percent"""
    for row in reference("analysis"):
        found = 100 * analysed(row["figure"], row["rules"])[row["of"]]
        what, published = f"{row['rules']}, {row['figure']} {row['of']}", float(row["published"])
        what += " (independent calculator)" if "independent" in row["source"] else ""
        yield Check(what, published, found, 0, float(row["tolerance"]), bool(row["differs"]))


def house_rules(_: float) -> Iterator[Check]:
    """House rules and bundles against an independent calculator: house edges of optimal play"""
    for row in reference("variants"):
        found = 100 * cutcard.edge(row["rules"], optimal=True)
        yield Check(row["rules"], float(row["house_edge"]), found, 0, float(row["tolerance"]))


def side_bets(_: float) -> Iterator[Check]:
    """Side bets: exact house edges in percent"""
    for row in reference("side_bets"):
        odds = cutcard.side_bet(row["side_bet"], row["rules"], pays=row["pays"] or None)
        what = f"{row['side_bet']} {row['pays']}, {row['rules']}".replace(" ,", ",")
        yield Check(what, float(row["house_edge"]), 100 * odds.house_edge, 0, 1e-6)


def variances(rounds: float) -> Iterator[Check]:
    """The variance of a round, and the covariance of two spots"""
    for seed, row in enumerate(reference("variance"), start=100):
        strategies = {"": cutcard.Strategy()}
        if lacks_das := "DAS" not in row["rules"]:
            strategies[", with the DAS chart's splits"] = cutcard.Strategy(overrides=DAS_SPLITS)
        for remark, strategy in strategies.items():
            one = cutcard.simulate(row["rules"], strategy, rounds, seed, remove_luck=False)
            two = cutcard.simulate(
                row["rules"], strategy, rounds / 10, seed + 100, spots=2, remove_luck=False
            )
            covariance = two.variance / 2 - one.variance
            for name, found, error in (
                ("variance", one.variance, one.variance_se),
                ("covariance", covariance, math.hypot(two.variance_se / 2, one.variance_se)),
            ):
                what, differs = f"{row['rules']}, {name}{remark}", lacks_das and not remark
                yield Check(what, float(row[name]), found, error, 0.003, differs)


def independent_simulator(rounds: float) -> Iterator[Check]:
    """EV per 100 rounds against an independent simulator, with the printed chart, 6D S17 DAS LS"""
    for seed, row in enumerate(reference("simulated"), start=300):
        words = row["flags"].split()
        pairs = zip(words[::2], words[1::2], strict=True)
        flags: dict[str, Any] = {flag[2:].replace("-", "_"): value for flag, value in pairs}
        length = rounds / 10 if "spots" in flags else rounds
        result = cutcard.simulate(
            row["rules"], f"printed+{row['strategy']}", length, seed, **flags, remove_luck=False
        )
        error = math.hypot(result.ev_se, float(row["ev_se"]))
        what = f"{row['strategy']} {row['flags']}".strip()
        what += " under push22" if "push22" in row["rules"] else ""
        yield Check(what, 100 * float(row["ev"]), 100 * result.ev, 100 * error)
    by_count = cutcard.simulate(
        None, "printed+hi-lo-i18", rounds, 400, remove_luck=False
    ).by_count.set_index("count")
    for row in reference("by_count"):
        ours = by_count.loc[int(row["count"])]
        error = math.hypot(ours["ev_se"], float(row["ev_se"]))
        what = f"hi-lo-i18 at a count of {row['count']}"
        yield Check(what, 100 * float(row["ev"]), 100 * ours["ev"], 100 * error)


def exact_against_simulated(rounds: float) -> Iterator[Check]:
    """The exact house edge against the simulated, for randomly drawn rules, in percent"""
    draw = random.Random(1)
    for seed in range(500, 500 + RANDOM_GAMES):
        rules, strategy = " ".join(filter(None, map(draw.choice, TOKENS))), draw.choice(HABITS)
        yield both_ways(rules, strategy, rounds, seed)


def house_rules_simulated(rounds: float) -> Iterator[Check]:
    """The same for the bundles, and for randomly drawn house rules"""
    draw, games = random.Random(2), [(f"6D H17 {game}", "basic") for game in HOUSE_GAMES[:3]]
    while len(games) < RANDOM_GAMES:
        house = [token for token in (*HOUSE_TOKENS, "DSA") if draw.random() < 0.25]
        tokens = [*map(draw.choice, TOKENS), draw.choice(HOUSE_GAMES), *house]
        if not {"SP1", "DSA"} <= set(tokens):
            games.append((" ".join(filter(None, tokens)), draw.choice(["basic", *HABITS])))
    for seed, (rules, strategy) in enumerate(games, start=600):
        yield both_ways(rules, strategy, rounds / 2, seed)


def side_bets_simulated(rounds: float) -> Iterator[Check]:
    """Side bets in a run, in percent: against the exact edge, and Jacobson's count for buster"""
    for seed, name in enumerate(dict.fromkeys(row["side_bet"] for row in reference("side_bets"))):
        rules = f"{('2D H17', '6D ENHC', '8D 48cards')[seed % 3]} CSM"
        side = cutcard.simulate(
            rules, "basic", rounds / 10, 700 + seed, side_bet=name, remove_luck=False
        ).side_bet
        exact = cutcard.side_bet(name, rules).house_edge
        yield Check(f"{name}, {rules}", 100 * exact, -100 * side["ev"], 100 * side["ev_se"])
    side = cutcard.simulate(
        "6D H17 cut=260", "basic", rounds / 4, 720, **BUSTER_COUNT, remove_luck=False
    ).side_bet
    for what, key, published in ("rounds bet", "average_bet", 13.3), ("edge", "advantage", 5.3):
        found, error = 100 * side[key], 100 * side[f"{key}_se"]
        # His rule for the cut card isn't stated.
        yield Check(f"buster counted, {what}", published, found, error, round(0.15 * published, 1))


def both_ways(rules: str, strategy: str, rounds: float, seed: int) -> Check:
    result = cutcard.simulate(f"{rules} CSM", strategy, rounds, seed, remove_luck=False)
    exact, error = cutcard.edge(rules, strategy), result.house_edge_se
    return Check(f"{rules}, {strategy}", 100 * exact, 100 * result.house_edge, 100 * error)


def perfect_play(rounds: float) -> Iterator[Check]:
    """EV per 100 rounds of play by every unseen card, against joshuaprince/blackjack_composition"""
    result = cutcard.simulate("1D H17 D10 cut=26", "perfect", math.ceil(rounds / 100), 500)
    yield Check("1D H17 D10 cut=26", -0.049, 100 * result.ev, math.hypot(100 * result.ev_se, 0.009))


@click.command()
@click.option("--rounds", type=float, default=2e9, show_default=True, help="For each simulation.")
def main(rounds: float) -> None:
    """Print every published figure beside cutcard's, as Markdown. Exits 1 if any fails."""
    warnings.simplefilter("ignore", cutcard.CutcardWarning)  # of indices that some rules idle
    failures = 0
    published = house_edges, analysis, house_rules, side_bets, variances, independent_simulator
    simulated = exact_against_simulated, house_rules_simulated, side_bets_simulated
    for part in *published, perfect_play, *simulated:
        print(f"### {part.__doc__}\n")
        print("| | expected | found | std. error | tolerance | |\n|---|--:|--:|--:|--:|---|")
        for check in part(rounds):
            print(check, flush=True)
            failures += not (check.passes or check.known_to_differ)
        print()
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
