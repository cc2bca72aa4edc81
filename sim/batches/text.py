"""A batch in tables, for people."""

import math
from collections.abc import Sequence

from ..betting.ramp import times
from ..game.rules import Rules, off_rows
from ..layout import Block, Table, amount, counted
from ..results.heading import for_a_shell, manner_rows, seats_rows, tactics_facts
from ..results.text import descriptions_table, luck_removed_note
from ..strategy.counting import CONVERSION_OPTIONS, conversion_text
from ..study.factors import RULES, Factors, JobRow, given, label_of
from ..study.study import Jobs
from ..study.text import (
    describe_worths,
    figure_columns,
    pace_rows,
    ramp_columns,
    standings,
    table_of_columns,
)
from .folder import BatchTable


def describe_batch(table: BatchTable) -> list[Block]:
    if "estimated_seconds" in table.rows[0]:
        return _describe_forecast(table)
    jobs, rows = table.jobs(), table.rows
    facts = [*_title_rows(table, jobs.factors), *_conditions(jobs)]
    labels = _labels(rows, jobs.factors)
    blocks = [
        Table(facts, 2, headed=False),
        *describe_worths(jobs),
        table_of_columns(labels, figure_columns(jobs)),
    ]
    if own := [number for number, row in enumerate(rows) if _has_own_ramp(row, jobs.factors)]:
        ramps = labels | ramp_columns(rows) | _starting_counts(rows)
        shown = {heading: [cells[number] for number in own] for heading, cells in ramps.items()}
        blocks.append(table_of_columns(shown, {}))
    if jobs.counting:
        described = {row["strategy"]: given(row, "description") or "" for row in rows}
        blocks += descriptions_table(described)
    return [*_too_small(rows), *blocks, *standings(jobs), _key(jobs)]


def _too_small(rows: Sequence[JobRow]) -> list[str]:
    """Return the sentence that leads a batch if, in any job, no ramp kept to the risk."""
    if unsafe := sum(given(row, "maximised") == "safety" for row in rows):
        return [
            f"The bankroll is too small in {unsafe:,} of {counted(len(rows), 'job')}. No ramp kept"
            " to the risk of ruin there, so each was chosen for the least risk."
        ]
    return []


def _describe_forecast(table: BatchTable) -> list[Block]:
    rows, factors = table.rows, Factors(table.rows)
    rounds = {"rounds": [f"{row['rounds']:,}" for row in rows]} if "rounds" in rows[0] else {}
    time = _duration(sum(row["estimated_seconds"] for row in rows))
    return [
        Table(_title_rows(table, factors), 2, headed=False),
        table_of_columns(_labels(rows, factors), rounds),
        f"{counted(len(rows), 'job')}, in about {time} if none is stored yet.",
    ]


def _title_rows(table: BatchTable, factors: Factors) -> list[list[str]]:
    rules = factors.shared_game()
    if factors.vary_the_game:
        rules = f"{rules}, with the rest as below" if rules else "as below"
    games = map(Rules.parse, {row["rules"] for row in table.rows})
    return [["Batch", table.title], ["Rules", rules], *off_rows(*games)]


def _labels(rows: Sequence[JobRow], factors: Factors) -> dict[str, list[str]]:
    """The columns that tell the jobs apart."""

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
    if len({given(row, "baseline") for row in rows}) > 1:
        labels["baseline"] = [str(given(row, "baseline") or "") for row in rows]
    return {heading: cells for heading, cells in labels.items() if any(cells)}


def _starting_counts(rows: Sequence[JobRow]) -> dict[str, list[str]]:
    """The ramp of a running count is of no use without its start."""
    starts = [given(row, "starting_count") for row in rows]
    cells = ["" if start is None else f"{start:g}" for start in starts]
    return {"count starts at": cells} if any(cells) else {}


def _has_own_ramp(row: JobRow, factors: Factors) -> bool:
    """One that was searched for, which the table of figures has no room to spell out."""
    own = factors.differ(factors.bets) and factors.bets not in factors.varied
    return bool(given(row, "ramp")) and (own or bool(given(row, "spread")))


def _bets(row: JobRow, factors: Factors) -> str:
    if spread := given(row, "spread"):
        unit = given(row, "unit") or 1
        return f"best {unit:g}-{times(given(row, 'spread_spots') or 1)}{unit * spread:g}"
    return "own ramp" if _has_own_ramp(row, factors) else for_a_shell(given(row, "ramp") or "flat")


def _conditions(jobs: Jobs) -> list[list[str]]:
    """Those that all the jobs share."""

    def distinct(key: str) -> list[object]:
        values = dict.fromkeys(given(job.row, key) for job in jobs.every)
        return [value for value in values if value is not None]

    if jobs.are_exact:
        return [["Method", "exact, for a fresh shoe"]]
    shared = jobs.shared_value
    facts = seats_rows(int(shared("spots") or 1), int(shared("other_players") or 0))
    facts += manner_rows(shared)
    if tactics := tactics_facts(jobs.shared_tactic):
        facts.append(["Tactics", ", ".join(tactics)])
    if all(map(shared, CONVERSION_OPTIONS)):
        true = conversion_text({name: shared(name) for name in CONVERSION_OPTIONS})
        facts.append(["Count", f"{true}, unless a count is played as it runs"])
    if shared("unit") not in (None, 1):
        facts.append(["Unit", amount(shared("unit"))])
    if shared("bankroll"):
        facts.append(["Bankroll", amount(shared("bankroll"))])
    facts += pace_rows(jobs)
    seeds = [f"{seed:.0f}" if isinstance(seed, float) else str(seed) for seed in distinct("seed")]
    played = f"at least {counted(jobs.fewest_rounds, 'round')} a job"
    return [*facts, ["Played", f"{played}, {'seeds' if seeds[1:] else 'seed'} {', '.join(seeds)}"]]


def _key(jobs: Jobs) -> str:
    baselines = {given(job.row, "baseline") for job in jobs.every} - {None}
    key = "These figures are exact." if jobs.are_exact else "Each ± is a 95% interval."
    if any(given(job.row, "luck_removed") for job in jobs.every):
        key += " " + luck_removed_note(any(given(job.row, "side_bet") for job in jobs.every))
    if all(given(job.row, "baseline") in (None, job.strategy) for job in jobs.every):
        return key
    name = baselines.pop() if len(baselines) == 1 else "the row's baseline"
    paired = "" if jobs.are_exact else ", and is paired"
    return f"{key} A difference is from {name} at the same table{paired}."


def _duration(seconds: float) -> str:
    for unit, length in ("day", 86_400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(math.ceil(seconds), "second")
