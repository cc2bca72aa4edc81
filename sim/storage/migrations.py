"""All that cutcard knows about the files of earlier releases is here.

A manifest passes through `upgraded` as it is opened, so the readers know only today's format.

A new key of a run's entry needs a line in `_RUN_DEFAULTS`, and nothing else. A new condition,
stake or term of a session needs no line, since a file that lacks it gets the default of its
keyword. Nor does a new optional array of a tally, or a new column of sessions, which starts at 0.
A step is added to `_STEPS` only when the meaning of what is stored changes.

A fingerprint of an earlier `KEY_VERSION` is kept, behind that number and a colon. Working out
today's takes as long as setting up a run, so it waits for a merge or a batch that needs it. Those
compile whatever `setups_of` rebuilds from the stored strategy.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

from ..betting.side_bet import SideBet
from ..errors import ResultError
from ..game.cards import CARDS, card_name
from ..game.side_bets import OFFERS
from ..spec.conditions import Conditions, StrategyName
from ..strategy.chart import ROWS, Chart, Row
from ..strategy.counting import Count
from ..strategy.layers import Layer
from ..strategy.loading import PERFECT, builtin_files, load_strategy
from ..strategy.plays import SIZES
from ..strategy.side_bets import pay_table
from ..strategy.situation import DOUBLED
from ..strategy.strategy import Strategy, content_under, layers_of, with_layers
from ..strategy.tactics import LIMITS, Tactics
from ..version import KEY_VERSION

Manifest: TypeAlias = dict[str, Any]

FORMAT_VERSION = 3
_KEY_OF_FORMAT_2 = 0  # and of format 1, neither of which names a key version

_PROVENANCE_DEFAULTS: Manifest = {"penetration_assumed": False, "tactics": {}}
_RUN_DEFAULTS: Manifest = _PROVENANCE_DEFAULTS | {
    "currency": "",
    "objective": None,
    "optional": {},
    "side": None,
    "rows": (),
    "leaves": False,
    "cuts": (),
    "lesser_covers": (),
    "shallower": (),
    "plain_weight": 1 / 200,  # which every merge used, before each came to find its own
}
_SESSIONS_DEFAULTS: Manifest = _PROVENANCE_DEFAULTS | {"column_defaults": {}, "fingerprint": ""}

_SESSION_COLUMNS_OF_FORMAT_1 = (
    *("final_bankroll", "lowest_bankroll", "worst_drawdown"),
    *("staked", "squares", "rounds", "ending"),
)


def upgraded(manifest: Manifest) -> Manifest:
    """Bring a manifest of any format up to today's, in place, and return it."""
    for version, step in _STEPS.items():
        if manifest["version"] <= version:
            step(manifest)
    defaults = _SESSIONS_DEFAULTS if manifest["kind"] == "sessions" else _RUN_DEFAULTS
    for entry in _entries(manifest):
        entry.update(defaults | entry)
    if (key_version := manifest.get("key_version", _KEY_OF_FORMAT_2)) != KEY_VERSION:
        for holder in *_entries(manifest), *manifest.get("aim", {}).get("judged", ()):
            if not is_outdated(holder["fingerprint"]):
                holder["fingerprint"] = f"{key_version}:{holder['fingerprint']}"
    return manifest


def is_outdated(fingerprint: str) -> bool:
    """Say whether a fingerprint is an earlier release's, which can't be compared with today's."""
    return ":" in fingerprint


def _entries(manifest: Manifest) -> Iterator[Manifest]:
    """Yield each part of a manifest that says how something was played."""
    if manifest["kind"] == "sessions":
        yield manifest
    waiting = list(manifest.get("runs", ()))
    while waiting:
        yield (entry := waiting.pop())
        waiting += [*entry.get("lesser_covers", ()), *entry.get("shallower", ())]


def _from_format_1(manifest: Manifest) -> None:
    if manifest["kind"] == "batch":
        manifest["rows"] = with_baselines(manifest["rows"])
    if manifest["kind"] == "sessions":
        manifest["columns"] = _SESSION_COLUMNS_OF_FORMAT_1
        manifest["column_defaults"] = {"rounds_bet": math.nan}  # it wasn't counted
    for entry in _entries(manifest):  # a strategy had one layer, however it was put together
        entry["strategy"]["layers"] = [_as_one_layer(entry["strategy"])]


def _from_format_2(manifest: Manifest) -> None:
    if manifest["kind"] == "sessions":
        manifest.setdefault("columns", (*_SESSION_COLUMNS_OF_FORMAT_1, "rounds_bet", "delay"))
        manifest["seeds"] = [manifest["seed"]]
    for entry in _entries(manifest):
        unsaid = {"layers": None, "mistakes": 0, "live": False, "vectorized": False}
        entry["strategy"] = unsaid | entry["strategy"]
        if entry.get("objective"):
            entry["objective"].setdefault("wishes", None)
    if "aim" in manifest:
        manifest["aim"].setdefault("remove_luck", False)
        manifest["aim"]["judged"] = list(map(_judged_job, manifest["aim"]["judged"]))


def _judged_job(text: str) -> dict[str, Any]:
    """Read a job of a batch's aim, which was a fingerprint and the `repr` of its bets."""
    fingerprint, _, written = text.partition(" ")
    said: dict[str, Any] = {}
    with suppress(SyntaxError):  # then it matches no job of today's, and is played again
        for node in ast.walk(ast.parse(written)):
            if isinstance(node, ast.keyword) and not isinstance(node.value, ast.Call):
                said[str(node.arg)] = ast.literal_eval(node.value)
    bets = {
        "ramp": said.get("steps"),
        "currency": said.get("currency"),
        "unit": said.get("given_unit"),
        **{key: said.get(key) for key in ("bankroll", "spread", "sit_out", "risk", "chip")},
    }
    return {"fingerprint": fingerprint, "bets": None if written == "flat" else bets}


_STEPS: dict[int, Callable[[Manifest], None]] = {1: _from_format_1, 2: _from_format_2}


def with_baselines(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Name each row's baseline, which a batch of format 1 and its results.csv leave out.

    At each table the baseline is the first row that has no difference, and no error in that.
    """
    names: dict[object, str] = {}
    for row in rows:
        if row.get("difference") == 0 and not (row.get("difference_se") or 0) > 0:
            names.setdefault(row["rules"], row["strategy"])
    return [
        row
        if isinstance(row.get("baseline"), str)
        else row | {"baseline": names.get(row["rules"], "the first strategy")}
        for row in rows
    ]


class Setup(NamedTuple):
    """A setup is a table and a strategy, rebuilt from a file so that they can be compiled."""

    conditions: Conditions
    strategy: Strategy


def setups_of(
    fingerprint: str, conditions: Conditions, content: dict[str, Any], tactics: Tactics
) -> list[Setup]:
    """Rebuild how something with an outdated fingerprint was played, without running any code.

    There are several setups where the file can be read in several ways, and then they must agree.
    Where it doesn't say how it was played, the error has the reason, as the end of a sentence.
    """
    functions = content["function"], content["insure"], "function" in (content["count"] or {})
    perfect = load_strategy(PERFECT) if content["name"] == PERFECT else None
    is_perfect = perfect and content == content_under(perfect, conditions.rules)
    if any(functions) and not is_perfect:
        raise ResultError("its strategy is a function, of which it keeps only the source")
    if fingerprint.startswith(f"{_KEY_OF_FORMAT_2}:") and (
        conditions.mistakes or content["mistakes"]
    ):
        raise ResultError("mistakes were of another kind before 2.0")
    if tactics.cover and not set(tactics.cover.name.split(",")) <= set(LIMITS):
        raise ResultError("its cover is a function, of which it keeps only the name")
    conditions = _with_built_in_side_bet(_with_built_in_others(conditions))
    if perfect and is_perfect:
        return [Setup(conditions, perfect)]
    return [Setup(conditions, _strategy_from(content, sizes)) for sizes in _layerings(content)]


def _with_built_in_others(conditions: Conditions) -> Conditions:
    """Give the other players their strategy again, which a file has only by name."""
    if conditions.other_strategy is None:
        return conditions
    parts = conditions.other_strategy.split("+")
    if not set(parts) <= set(builtin_files()):
        raise ResultError(f"it keeps only the name of other_strategy, {conditions.other_strategy}")
    others = reduce(operator.add, map(load_strategy, parts))
    # Before 2.0 a fixed list of indices was played as it stood, whatever the house rules.
    layers = (replace(layer, classic=False, found=True) for layer in layers_of(others))
    return replace(conditions, other_strategy=StrategyName.of(with_layers(others, layers)))


def _with_built_in_side_bet(conditions: Conditions) -> Conditions:
    """Give a side bet its pay table again, which a file has only by name and pays."""
    if (stored := conditions.side_bet) is None:
        return conditions
    if stored.name in OFFERS:
        built_in = SideBet.of(pay_table(stored.name, conditions.side_pays))
        if built_in.rough_chances == stored.rough_chances:
            return replace(conditions, side_bet=built_in)
    raise ResultError("its side bet is a function, of which it keeps only the name")


_LayerSizes: TypeAlias = list[dict[str, int]]
_SOUGHT = re.compile(r"indices|top\d+")


def _as_one_layer(content: dict[str, Any]) -> dict[str, int]:
    sizes = {key: len(content[key]) for key in ("overrides", "indices")}
    return {"play": int(content["chart"] is not None)} | sizes


def _layerings(content: dict[str, Any]) -> list[_LayerSizes]:
    """List the ways in which a stored strategy's sentences may have been laid on each other.

    Format 2 lists the layers only where they were in an unusual order. That leaves open whether
    the indices lay over the overrides, and so could take an action that those forbid.
    """
    if content["layers"] is not None:
        return [content["layers"]]
    whole, parts = _as_one_layer(content), content["name"].split("+")
    built_in = [part for part in parts if part in builtin_files()]
    for part in built_in:
        own = {play.plain_text for play in load_strategy(part).indices}
        if own and parts[1:] and not own.issuperset(content["indices"]):
            raise ResultError(f"it doesn't say how the indices of {part} lay among its others")
    if not (whole["overrides"] and whole["indices"]):
        return [[whole]]
    apart = [whole | {"indices": 0}, whole | {"play": 0, "overrides": 0}]
    # No built-in has both overrides and indices, so a name made of them alone tells the layers.
    if parts[1:] and all(part in built_in or _SOUGHT.fullmatch(part) for part in parts):
        return [apart]
    return [[whole], apart]


def _strategy_from(content: dict[str, Any], layer_sizes: _LayerSizes) -> Strategy:
    whole = Strategy(
        content["chart"] and _chart_from(content["chart"], content["fill"]),
        count=content["count"] and Count(**content["count"]),
        insurance=content["insurance"] and Fraction(content["insurance"]),
        **{key: content[key] for key in ("name", "overrides", "indices", "mistakes")},
    )
    overrides, indices = iter(whole.overrides), iter(whole.indices)
    layers = [
        Layer(
            whole.play if sizes["play"] else None,
            tuple(islice(overrides, sizes["overrides"])),
            tuple(islice(indices, sizes["indices"])),
            found=True,  # they were played at this table, so they needn't be checked against it
            classic=bool(sizes.get("classic")),
        )
        for sizes in layer_sizes
    ]
    return with_layers(whole, layers)


def _chart_from(sections: dict[str, Any], fill: dict[str, list[str]] | None) -> Chart:
    """Rebuild a chart from its `to_dict` and its `filling`."""
    specials = product((0, *SIZES), (False, True), range(len(DOUBLED)), (False, True))
    every_row = (Row(row.kind, row.value, *special) for special in specials for row in ROWS)
    rows, cards = {str(row): row for row in every_row}, {card_name(card): card for card in CARDS}
    cells: dict[tuple[Row, int], str] = {}
    for section, hands in sections.items():
        kind, space, qualifier = section.partition(" ")
        for hand, codes in hands.items():
            row = rows[f"{kind.removesuffix('s')} {hand}{space}{qualifier}"]
            cells |= {(row, cards[upcard]): code for upcard, code in codes.items()}
    unsplit = (cell.split(" v ") for cell in (fill["unsplit"] if fill else ()))
    return Chart(
        cells,
        fill=fill is not None,
        unsplit=frozenset((rows[row], cards[upcard]) for row, upcard in unsplit),
    )
