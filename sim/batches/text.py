"""This module lays out a batch's results, or its forecast, as tables of text."""

import math
from collections.abc import Sequence
from typing import Any

from ..bankroll.result import wilson
from ..betting.ramp import times
from ..game.rules import game_words, off_rows, rules_rows
from ..game.shorthand import HOUSE_RULES
from ..layout import Block, Table, Verbose, amount, counted, facts_table, leading_rows, plus_minus
from ..results.heading import for_a_shell, manner_rows, seats_rows, tactics_facts
from ..results.text import descriptions_table, luck_removed_note
from ..statistics.estimate import NORMAL_95
from ..strategy.counting import CONVERSION_OPTIONS, conversion_text
from ..study.factors import RULES, Factors, label_of
from ..study.rows import Row, rule_columns
from ..study.study import Study
from ..study.text import (
    describe_worths,
    figure_columns,
    pace_rows,
    ramp_columns,
    standings,
    table_of_columns,
)
from .folder import BatchTable

_MOST_JOBS = 10
_NOT_ASKED = "file", "seconds", "estimated_seconds"
_SHARES = "ruin", "behind", "reached_goal"


def describe_batch(table: BatchTable) -> list[Block]:
    """Return what a batch's factors are worth, and a line for each job, or for the best of many."""
    is_forecast = "estimated_seconds" in table.rows[0]
    if table.is_of_sessions:
        ending = _forecast_sentence(table) if is_forecast else "Each ± is a 95% interval."
        return _describe_sessions(table, ending)
    if is_forecast:
        return _describe_forecast(table)
    study, rows = table.study, table.study.rows
    heading = facts_table([*_title_row(table), *_game_rows(study), *_conditions(study)])
    labels, worth = _labels(rows, study.factors), describe_worths(study)
    jobs = table_of_columns(labels, figure_columns(study))
    blocks: list[Block] = [heading, *worth, jobs]
    bets: list[Block] = []
    if own := [number for number, row in enumerate(rows) if _has_own_ramp(row, study.factors)]:
        ramps = labels | ramp_columns(rows) | _starting_counts(rows)
        shown = {heading: [cells[number] for number in own] for heading, cells in ramps.items()}
        bets.append(table_of_columns(shown, {}))
    blocks += bets
    if study.counting:
        described = {row["strategy"]: row.get("description") or "" for row in rows}
        blocks += descriptions_table(described)
    listed = [jobs, *bets] if len(rows) < _MOST_JOBS + 3 else [_best_jobs(study, jobs)]
    if worth and isinstance(worth[0], Table):
        worth = [f"Each factor is worth this much, on average over the {len(rows):,} jobs.", *worth]
    short = [*worth, *listed, _key(study, with_luck=False), heading]
    long = [*blocks, *standings(study), _key(study, with_luck=True)]
    return [*_too_small(rows), Verbose(long, instead=short)]


def _best_jobs(study: Study, jobs: Table) -> Block:
    """Return the best rows of a table of jobs that is too long for a screen."""
    places = {job: place for place, job in enumerate(study.best_first(study.judged_by))}
    heads, *lines = jobs.rows
    ranked = sorted(
        zip(study.rows, lines, strict=True), key=lambda each: places.get(each[0], len(places))
    )
    best_first = jobs._replace(rows=[heads, *(line for _, line in ranked)])
    return leading_rows(best_first, _MOST_JOBS, f"more jobs rank lower by {study.judged_by.name}")


def _too_small(rows: Sequence[Row]) -> list[str]:
    """Return the sentence that leads a batch if, in any job, no ramp kept to the risk."""
    if unsafe := sum(row.get("maximised") == "safety" for row in rows):
        return [
            f"The bankroll is too small in {unsafe:,} of {counted(len(rows), 'job')}. No ramp kept"
            " to the risk of ruin there, so each was chosen for the least risk."
        ]
    return []


def _describe_forecast(table: BatchTable) -> list[Block]:
    rows, factors = table.study.rows, table.study.factors
    rounds = {"rounds": [f"{row['rounds']:,}" for row in rows]} if rows[0].get("rounds") else {}
    return [
        _forecast_sentence(table),
        table_of_columns(_labels(rows, factors), rounds),
        facts_table([*_title_row(table), *_game_rows(table.study)]),
    ]


def _forecast_sentence(table: BatchTable) -> str:
    rows = table.rows
    time = _duration(sum(row["estimated_seconds"] for row in rows))
    return f"{counted(len(rows), 'job')}, in about {time} if none is stored yet."


def _title_row(table: BatchTable) -> list[list[str]]:
    return [["Batch", table.title]] if table.title != "Batch" else []


def _game_rows(study: Study) -> list[list[str]]:
    """Return as much of the rules as all the jobs share."""
    games, shared = {row.rules for row in study.rows}, study.factors.shared_game()
    if len(games) == 1:
        return rules_rows(games.pop(), exact=study.are_exact)
    tokens, _, dealt = shared.partition(", ")
    parts = game_words(tokens), dealt, *(row[1] for row in off_rows(*games))
    words = ", ".join(filter(None, parts))
    rules = f"{shared}, with the rest as in the table" if shared else "as in the table"
    return [*([["Game", words]] if words else []), ["Rules", rules]]


def _labels(rows: Sequence[Row], factors: Factors) -> dict[str, list[str]]:
    """Return the columns that tell the jobs apart."""

    def column(*names: str) -> list[str]:
        varied = [name for name in names if name in factors.varied]
        return [label_of(levels, varied) for levels in factors.levels]

    named = (*RULES, "penetration", "strategy", factors.bets)
    bets = [_bets(row, factors) for row in rows]
    labels = {
        "rules": column(*RULES),
        "dealt": [text.removesuffix(" dealt") for text in column("penetration")],
        "strategy": [str(row["strategy"]) for row in rows],
        "bets": bets if set(bets) != {"flat"} else [],
        "with": column(*(name for name in factors.varied if name not in named)),
    }
    if len({row.get("baseline") for row in rows}) > 1:
        labels["baseline"] = [str(row.get("baseline") or "") for row in rows]
    return {heading: cells for heading, cells in labels.items() if any(cells)}


def _starting_counts(rows: Sequence[Row]) -> dict[str, list[str]]:
    """Return each running count's start, without which its ramp is of no use."""
    starts = [row.get("starting_count") for row in rows]
    cells = ["" if start is None else f"{start:g}" for start in starts]
    return {"count starts at": cells} if any(cells) else {}


def _has_own_ramp(row: Row, factors: Factors) -> bool:
    """Tell whether a job's ramp was searched for, and so is too long for the table of figures."""
    own = factors.differ(factors.bets) and factors.bets not in factors.varied
    return bool(row.get("ramp")) and (own or bool(row.get("spread")))


def _bets(row: Row, factors: Factors) -> str:
    if spread := row.get("spread"):
        unit = row.get("unit") or 1
        return f"best {unit:g}-{times(row.get('spread_spots') or 1)}{unit * spread:g}"
    return "own ramp" if _has_own_ramp(row, factors) else for_a_shell(row.get("ramp") or "flat")


def _conditions(study: Study) -> list[list[str]]:
    """Return the conditions that all the jobs share."""
    shared = study.shared_option
    if study.are_exact:
        return [*manner_rows(shared), ["Method", "exact, for a fresh shoe"]]
    facts = [*_seats_rows(shared("spots"), shared("other_players")), *manner_rows(shared)]
    if tactics := tactics_facts(shared):
        facts.append(["Tactics", ", ".join(tactics)])
    if all(map(shared, CONVERSION_OPTIONS)):
        true = conversion_text({name: shared(name) for name in CONVERSION_OPTIONS})
        facts.append(["Count", f"{true}, unless a count is played as it runs"])
    if shared("unit") not in (None, 1):
        facts.append(["Unit", amount(shared("unit"))])
    if shared("bankroll"):
        facts.append(["Bankroll", amount(shared("bankroll"))])
    facts += pace_rows(study)
    given = dict.fromkeys(job["seed"] for job in study.rows if job.get("seed") is not None)
    seeds = [f"{seed:.0f}" if isinstance(seed, float) else str(seed) for seed in given]
    played = f"at least {counted(study.fewest_rounds, 'round')} a job"
    return [*facts, ["Played", f"{played}, {'seeds' if seeds[1:] else 'seed'} {', '.join(seeds)}"]]


def _seats_rows(spots: int | None, others: int | None) -> list[list[str]]:
    """Say who is seated, leaving out a number that is None since the jobs differ in it."""
    if spots is not None and others is not None:
        return seats_rows(int(spots), int(others))
    if others:
        return [["Seats", counted(int(others), "other player")]]
    return [["Seats", counted(int(spots), "spot")]] if spots and spots > 1 else []


def _key(study: Study, with_luck: bool) -> str:
    baselines = {job.get("baseline") for job in study.rows} - {None}
    key = "These figures are exact." if study.are_exact else "Each ± is a 95% interval."
    if with_luck and any(job.get("luck_removed") for job in study.rows):
        key += " " + luck_removed_note(any(job.get("side_bet") for job in study.rows))
    if all(job.get("baseline") in (None, job.strategy) for job in study.rows):
        return key
    name = baselines.pop() if len(baselines) == 1 else "the row's baseline"
    paired = "" if study.are_exact else ", and is paired"
    return f"{key} A difference is from {name} at the same table{paired}."


def _duration(seconds: float) -> str:
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(math.ceil(seconds), "second")


def _describe_sessions(table: BatchTable, ending: str) -> list[Block]:
    """Return a line for each job, the sentence `ending`, and what the jobs share."""
    rows, game = table.rows, table.jobs[0].rules
    unasked = {*rule_columns(game), *HOUSE_RULES, *_NOT_ASKED}
    asked = [key for key in rows[0] if key not in unasked and not _is_a_figure(key, rows[0])]
    cells = {name: [_cell(row[name]) for row in rows] for name in asked}
    labels = {name: column for name, column in cells.items() if len(set(column)) > 1}
    shared = {name: column[0] for name, column in cells.items() if name not in labels}
    facts = _title_row(table) + (rules_rows(game)[:1] if "rules" in shared else [])
    facts += [[name.replace("_", " ").capitalize(), cell] for name, cell in shared.items() if cell]
    heading, figures = facts_table(facts), {}
    if "ruin" in rows[0]:  # a dry run has no figures
        figures = {name.replace("_", " "): [_share(row, name) for row in rows] for name in _SHARES}
        figures["mean net"] = [
            plus_minus(row["mean_net"], NORMAL_95 * row["mean_net_se"]) for row in rows
        ]
        figures = {heading: column for heading, column in figures.items() if any(column)}
    labels = {name.replace("_", " "): column for name, column in labels.items()}
    return [
        Verbose([heading]),
        table_of_columns(labels or {"strategy": cells["strategy"]}, figures),
        ending,
        Verbose([], instead=[heading]),
    ]


def _share(row: dict[str, Any], name: str) -> str:
    """Word a share of the sessions with the longer side of its interval, which is never 0."""
    if name == "reached_goal" and row["win_goal"] is None:
        return ""
    value, _, low, high = wilson(round(row[name] * row["sessions"]), row["sessions"])
    return plus_minus(value, max(value - low, high - value), percent=True)


def _is_a_figure(key: str, row: dict[str, Any]) -> bool:
    return key.endswith("_se") or f"{key}_se" in row or key.startswith("best_")


def _cell(value: object) -> str:
    if isinstance(value, bool) or value is None:
        return "yes" if value else ""
    return amount(value) if isinstance(value, float) else str(value)
