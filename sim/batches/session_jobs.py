"""This module plays each job of a batch of sessions, or finds it stored, and prints its line."""

import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import Any

from ..bankroll.result import PlayedSessions, Sessions, wilson
from ..bankroll.sessions import SessionPlayer, SessionSpec
from ..errors import ResultError, about, warn
from ..game.rules import Rules, rules_rows
from ..game.shorthand import HOUSE_RULES
from ..layout import Block, Verbose, amount, facts_table, plus_minus
from ..runs.executor import Workers
from ..spec.spec import Hardware
from ..statistics.breakdowns import Rows
from ..statistics.estimate import NORMAL_95
from ..storage.archive import reading
from ..study.rows import Row, rule_columns
from ..study.text import table_of_columns
from .folder import BatchTable, Work

_SAMPLE_ROUNDS = 500_000
_NOT_IN_A_ROW = "quantiles", "notes", "interrupted", "seeds"
_NOT_ASKED = "file", "seconds", "estimated_seconds"
_SHARES = "ruin", "behind", "reached_goal"


def session_rows(
    jobs: Sequence[SessionSpec],
    workers: Workers,
    work: Work | None,
    report: Callable[[float], None],
) -> Generator[list[Row], None, None]:
    """Yield each job's row in turn. A job is stored once it is whole, and isn't played again."""
    for job in jobs:
        with about(f"{job.spec.strategy.name}, under {job.spec.table.rules}"):
            player = _player(job, workers)
            name = work and work.sessions_name(player.identity)
            played = _stored(work, name) if work and name else None
            if played is None:
                played = player.play(lambda done, wanted: report(done / wanted), keeps_part=False)
                if work and name:
                    played.save(work.folder / name)
        row = Sessions(played).to_dict()
        row = _asked_columns(job) | {key: row[key] for key in row if key not in _NOT_IN_A_ROW}
        row |= rule_columns(job.spec.table.rules)
        yield [Row.read(row | ({"file": name} if name else {}))]


def _player(job: SessionSpec, workers: Workers) -> SessionPlayer:
    return SessionPlayer(job, Hardware(None if workers.is_cluster else workers.count), workers)


def _stored(work: Work, name: str) -> PlayedSessions | None:
    try:
        if (work.folder / name).exists():
            with reading(work.folder / name) as archive:
                return PlayedSessions.read(archive)
    except ResultError as error:
        warn(f"{error} Its sessions will be played again.")
    return None


def _asked_columns(job: SessionSpec) -> dict[str, Any]:
    """Return what tells a job from the others, which is all that is known before it is played."""
    spec, terms = job.spec, job.terms
    own = {name: value for name, value in terms.keywords().items() if name != "timed"}
    return {
        "rules": str(spec.table.rules),
        "strategy": spec.strategy.name,
        "hours": round(terms.rounds / terms.pace, 2) if terms.timed else None,
        **own,
        "unit": terms.stakes.unit,
        "rounds_per_hour": terms.pace,
        **spec.approach.tactics.keywords(),
        "spots": spec.table.spots,
        "other_players": spec.table.other_players,
        **spec.table.manner,
        **(spec.table.conversion if spec.strategy.count else {}),
        "sessions": job.sessions,
        "seed": spec.seed,
    }


def session_forecast(jobs: Sequence[SessionSpec], workers: Workers) -> Rows:
    """List the jobs, each with its time as estimated from a sample of the first."""
    first = jobs[0]
    sessions = min(max(_SAMPLE_ROUNDS * workers.count // first.terms.rounds, 1), first.sessions)
    started = time.perf_counter()
    player = _player(replace(first, sessions=sessions), workers)
    preparing = time.perf_counter() - started
    per_round = player.play(keeps_part=False).seconds / (sessions * first.terms.rounds)
    return [
        _asked_columns(job)
        | {"estimated_seconds": preparing + per_round * job.sessions * job.terms.rounds}
        for job in jobs
    ]


def describe_session_batch(table: BatchTable, ending: str) -> list[Block]:
    """Return a line for each job, the sentence `ending`, and what the jobs share."""
    rows = table.rows
    unasked = {*rule_columns(Rules.parse(rows[0]["rules"])), *HOUSE_RULES, *_NOT_ASKED}
    asked = [key for key in rows[0] if key not in unasked and not _is_a_figure(key, rows[0])]
    cells = {name: [_cell(row[name]) for row in rows] for name in asked}
    labels = {name: column for name, column in cells.items() if len(set(column)) > 1}
    shared = {name: column[0] for name, column in cells.items() if name not in labels}
    facts = [["Batch", table.title]]
    facts += [[name.replace("_", " ").capitalize(), cell] for name, cell in shared.items() if cell]
    if shared.get("rules"):
        facts.insert(1, rules_rows(Rules.parse(shared["rules"]))[0])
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
