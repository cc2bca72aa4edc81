"""Runs are saved in an archive whose format is in docs/reference/saved-results.md."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from .. import quantities
from ..betting.ramp import LARGEST_BET
from ..betting.stakes import Objective, Stakes
from ..engine.plan import MAX_SEATS
from ..files import PathLike
from ..game.rules import has_usual_cut
from ..quantities import MAX_ROUNDS, MAX_SEED
from ..spec.conditions import Conditions
from ..statistics.run import Run
from ..strategy.counting import COUNT_BINS
from ..strategy.side_bets import MAX_LINES
from ..strategy.strategy import tags_in
from ..strategy.tactics import Tactics
from ..tally import (
    IN_ROW,
    NET,
    ROUNDS,
    SQUARES,
    TIMES,
    Scale,
    SideScale,
    Tally,
    TallyRow,
    array_shapes,
    optional_shapes,
    tally_to,
)
from .archive import Archive, write_archive

_MAX_STRETCHES = 256
_LONGEST = max(_MAX_STRETCHES, 2 * COUNT_BINS)


def save_runs(path: PathLike, kind: str, runs: Sequence[tuple[Run, Stakes]], **extra: Any) -> None:
    """Save runs, each with its stakes. Any `extra` keys are added to the manifest."""
    tallied = {
        f"{folder}/{name}": array
        for number, (main, _) in enumerate(runs)
        for folder, run in _with_array_folders(str(number), main)
        for name, array in run.tally.arrays.items()
    }
    manifest = {"kind": kind, "runs": [_run_entry(*run) for run in runs], **extra}
    write_archive(path, manifest, tallied)


def read_runs(archive: Archive) -> list[tuple[Run, Stakes]]:
    """Read every run of an archive, each with its stakes."""
    return [
        (_read_whole_run(archive, str(number), entry), _read_stakes(entry))
        for number, entry in enumerate(archive.manifest["runs"])
    ]


def _with_array_folders(folder: str, run: Run) -> Iterator[tuple[str, Run]]:
    """Yield a run and those that go with it, each with the folder of its arrays."""
    yield folder, run
    for number, lesser in enumerate(run.lesser_covers):
        yield f"{folder}.{number}", lesser
    for number, shallower in enumerate(run.shallower):
        yield from _with_array_folders(f"{folder}-{number}", shallower)


def _read_whole_run(archive: Archive, folder: str, entry: dict[str, Any]) -> Run:
    """Read a run, with its lesser covers and its shallower cuts."""
    main = _read_run(archive, folder, entry)
    lesser = enumerate(entry["lesser_covers"])
    shallower = enumerate(entry["shallower"])
    run = replace(
        main,
        lesser_covers=tuple(_read_run(archive, f"{folder}.{at}", own) for at, own in lesser),
        shallower=tuple(_read_whole_run(archive, f"{folder}-{at}", own) for at, own in shallower),
    )
    in_order = run.cuts == tuple(sorted({*run.cuts} & {*run.scale.cuts}))
    if not in_order or any(each.scale.cuts != run.scale.cuts for each in run.lesser_covers):
        raise ValueError("its runs have different cuts")
    return run


def _run_entry(run: Run, stakes: Stakes) -> dict[str, Any]:
    return {
        **provenance_entry(run),
        "fingerprint": run.fingerprint,
        "stakes": stakes.keywords(),
        "currency": stakes.given_currency,
        "objective": stakes.objective and stakes.objective.to_dict(),
        "seeds": run.seeds,
        "shoes": run.tally.shoes,
        "stretches": len(run.tally.history),
        "optional": {name: len(array) for name, array in run.tally.optional.items()},
        "side": run.scale.side and _side_entry(run.scale.side),
        "plain_weight": run.plain_weight,
        "rows": run.scale.rows,
        "leaves": run.scale.leaves,
        "cuts": run.scale.cuts,
        "lesser_covers": [_run_entry(each, stakes) for each in run.lesser_covers],
        "shallower": [_run_entry(each, stakes) for each in run.shallower],
        "ticks": run.scale.ticks,
        "nets": run.scale.nets,
        "lowest_count": run.scale.counts[0],
        "bins": len(run.scale.counts),
        "exact_house_edge": run.exact_house_edge,
    }


def _with_rows_and_cuts(scale: Scale, entry: dict[str, Any]) -> Scale:
    rows = tuple(
        TallyRow(
            None if count is None else quantities.whole("A count", count, -(10**6), 10**6),
            quantities.whole("spots", spots, 1, MAX_SEATS),
            None if bet is None else quantities.number("A bet", float(bet), 0, LARGEST_BET**2),
        )
        for count, spots, bet in entry["rows"]
    )
    counted, others = rows[: len(scale.counts)], rows[len(scale.counts) :]
    if (rows and [row.at_count for row in counted] != list(scale.counts)) or None in (
        row.bet for row in others
    ):
        raise ValueError("its rows don't match its counts")
    cuts = tuple(quantities.whole("A cut", cut, 1, 10**4) for cut in entry["cuts"])
    return scale._replace(rows=rows, leaves=bool(entry["leaves"]), cuts=cuts)


def _side_entry(side: SideScale) -> dict[str, Any]:
    counted = {"steps": side.steps, "ticks": side.ticks, "stakes": side.stakes, "pays": side.pays}
    return counted | {"lowest_count": side.counts[0]}


def _read_side_scale(entry: dict[str, Any]) -> SideScale | None:
    if (side := entry["side"]) is None:
        return None

    def whole(value: object, low: int) -> int:
        return quantities.whole("A side bet's number", value, low, 2**31)

    stakes = tuple(whole(stake, 0) for stake in side["stakes"][:COUNT_BINS])
    pays = tuple(whole(pay, -(2**31)) for pay in side["pays"][:MAX_LINES])
    lowest = whole(side["lowest_count"], -(10**6))
    counts = range(lowest, lowest + len(stakes))
    return SideScale(whole(side["steps"], 1), whole(side["ticks"], 1), stakes, pays, counts)


def _read_stakes(entry: dict[str, Any]) -> Stakes:
    stakes, objective = Stakes.checked(**entry["stakes"]), entry["objective"]
    stakes = stakes.with_currency_of(entry["currency"])
    if objective is None:
        return stakes
    if objective["alternative"] and stakes.bankroll is None:
        raise ValueError("its ramp is for a bankroll, and it has none")
    return replace(stakes, objective=Objective.from_dict(objective))


def _read_run(archive: Archive, folder: str, entry: dict[str, Any]) -> Run:
    def whole(key: str, low: int, high: int) -> int:
        return quantities.whole(key, entry[key], low, high)

    lowest, bins = whole("lowest_count", -(10**6), 10**6), whole("bins", 1, COUNT_BINS)
    nets = tuple(quantities.whole("A net", net, -(2**31), 2**31) for net in entry["nets"])
    scale = Scale(
        whole("ticks", 1, 10**6), nets, range(lowest, lowest + bins), _read_side_scale(entry)
    )
    scale = _with_rows_and_cuts(scale, entry)
    shapes = array_shapes(scale, whole("stretches", 1, _MAX_STRETCHES))
    for name, length in entry["optional"].items():  # a history may be the shorter
        longest = MAX_ROUNDS if name == "side_rounds" else _LONGEST
        shapes[name] = optional_shapes(scale, quantities.whole(name, length, 1, longest))[name]
    arrays = {name: archive.array(f"{folder}/{name}", shape) for name, shape in shapes.items()}
    tally = Tally.of(whole("shoes", 1, MAX_ROUNDS), arrays)
    provenance, exact = read_provenance(entry), entry["exact_house_edge"]
    if not entry["seeds"] or (bins > 1) != (entry["strategy"]["count"] is not None):
        raise ValueError("its seed or its count is missing")
    _check_sums(tally, scale, provenance["conditions"])
    return Run(
        fingerprint=str(entry["fingerprint"]),
        scale=scale,
        seeds=tuple(quantities.whole("seed", seed, 0, MAX_SEED) for seed in entry["seeds"]),
        tally=tally,
        plain_weight=quantities.number("plain_weight", entry["plain_weight"], 0, 1),
        exact_house_edge=None if exact is None else quantities.number("An edge", exact, -10, 10),
        **provenance,
    )


class Provenance(Protocol):
    """Every kind of saved result says this much about how it was made."""

    @property
    def conditions(self) -> Conditions: ...
    @property
    def strategy(self) -> dict[str, Any]: ...
    @property
    def tactics(self) -> Tactics: ...
    @property
    def seconds(self) -> float: ...
    @property
    def interrupted(self) -> bool: ...
    @property
    def versions(self) -> dict[str, str]: ...


def provenance_entry(played: Provenance) -> dict[str, Any]:
    """Return the keys of a manifest that say how a run, or a set of sessions, was made."""
    return {
        "conditions": played.conditions.keywords(),
        "penetration_assumed": played.conditions.rules.penetration_assumed,
        "strategy": played.strategy,
        "tactics": played.tactics.keywords(),
        "seconds": played.seconds,
        "interrupted": played.interrupted,
        "versions": played.versions,
    }


def read_provenance(entry: dict[str, Any]) -> dict[str, Any]:
    """Read what `provenance_entry` wrote, as the keywords of a run or of sessions."""
    strategy = entry["strategy"]
    if not isinstance(strategy["name"], str):
        raise ValueError("its strategy has no name")
    tags_in(strategy)  # which refuses tags that make no count
    conditions = Conditions.stored(entry["conditions"])
    if entry["penetration_assumed"] and has_usual_cut(conditions.rules):
        conditions = replace(conditions, rules=conditions.rules.replace(penetration=None))
    return {
        "conditions": conditions,
        "strategy": strategy,
        "tactics": Tactics.stored(entry["tactics"]),
        "seconds": quantities.number("seconds", entry["seconds"], 0, 1e12),
        "interrupted": quantities.flag("interrupted", entry["interrupted"]),
        "versions": {str(name): str(version) for name, version in entry["versions"].items()},
    }


def _check_sums(tally: Tally, scale: Scale, conditions: Conditions) -> None:
    """The arrays count the same rounds in different ways, so they must agree."""
    nets, sums = np.array(scale.nets), tally.moments.sum(axis=2)
    detailed = (sums[:, ROUNDS] * scale.spots(conditions.spots)).sum() * conditions.detail
    agree = (
        all(
            (sums[:, power] == tally.histogram @ nets**power).all()
            for power in (ROUNDS, NET, SQUARES)
        )
        and (tally.history.sum(axis=0) == sums[:, :SQUARES]).all()
        and tally.events.sum() == tally.hands[..., ROUNDS].sum() == detailed
        and all(_history_agrees(tally, name) for name in ("luck", "plain"))
        and _side_agrees(tally, scale, conditions)
        and _tactics_agree(tally, scale, conditions)
    )
    if not agree or tally.histogram.min() < 0 or not tally.history[0, :, ROUNDS].any():
        raise ValueError("its tallies don't add up")


def _history_agrees(tally: Tally, name: str) -> bool:
    by_group, history = (tally.optional.get(each) for each in (name, f"{name}_history"))
    if by_group is None or history is None:
        return by_group is history
    return len(history) <= len(tally.history) and (by_group.sum(2) == history.sum(0)).all().item()


def _tactics_agree(tally: Tally, scale: Scale, conditions: Conditions) -> bool:
    optional, sums = tally.optional, tally.moments.sum(axis=2)
    if scale.leaves and not 0 <= optional["leavings"].sum() <= tally.shoes:
        return False
    if scale.covered and (
        (optional["census"][:, : SQUARES + 1].sum(axis=(0, 2)) != sums.sum(axis=0)).any()
        or (optional["census_rows"].sum(axis=0) != sums[len(scale.counts) :, ROUNDS]).any()
    ):
        return False
    if not scale.cuts or not conditions.every_cut:
        return not scale.cuts and not conditions.every_cut
    whole = tally_to(tally, scale, conditions.rules.cut or 0)
    return bool(
        scale.cuts == tuple(sorted({*scale.cuts, conditions.rules.cut or 0}))
        and (whole.moments.sum(axis=2) == sums).all()
        and (whole.histogram == tally.histogram).all()
        and ("luck" in whole.optional) == ("luck" in optional)
    )


def _side_agrees(tally: Tally, scale: Scale, conditions: Conditions) -> bool:
    if (side := scale.side) is None or conditions.side_bet is None:
        return side is None and conditions.side_bet is None
    sums, lines = tally.optional["side"].sum(axis=2), tally.optional["side_lines"]
    history = tally.optional["side_history"]
    entries = tally.optional.get("side_rounds", np.zeros((0, TIMES + 1)))
    return bool(
        len(conditions.side_bet.rough_chances) == len(side.pays)
        and lines.sum() == tally.histogram.sum(axis=1) @ scale.spots(conditions.spots)
        and np.isin(entries[:, IN_ROW], range(scale.height)).all()
        and (not scale.cuts or (tally.optional["depth_side_lines"].sum(axis=0) == lines).all())
        and sums[:, NET].sum() == np.array(side.stakes) @ lines @ side.pays
        and len(history) == len(tally.history)
        and (history.sum(axis=(0, 2)) == sums[:, NET]).all()
    )
