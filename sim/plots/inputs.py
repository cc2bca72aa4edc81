"""What a plot is given, a result or one of its frames, and the captions made from it."""

from collections.abc import Collection

import pandas as pd

from ..bankroll.result import Sessions
from ..errors import CutcardError, ResultError, did_you_mean
from ..layout import amount, counted
from ..results.heading import manner_facts, tactics_facts
from ..results.result import Result
from ..statistics.measures import SCORES, Measure
from ..study.factors import given, is_exact, label_of
from ..study.frames import pairing_in
from ..study.study import Jobs, with_baselines

NO_INTERVALS = "Too few rounds were played for error bars, so these figures prove nothing."


def frame_with(source: object, columns: Collection[str], wanted: str) -> pd.DataFrame:
    """`wanted` is a sentence, less its end, that says what the plot takes."""
    if not isinstance(source, pd.DataFrame):
        raise ResultError(f"{wanted}, not a {type(source).__name__}.")
    if missing := [column for column in columns if column not in source.columns]:
        raise ResultError(f"{wanted}. This frame has no column {', '.join(missing)}.")
    if source.empty:
        raise ResultError(f"{wanted}. This frame has no rows.")
    return source


def table_of(source: object, table: str, columns: Collection[str], plot: str) -> pd.DataFrame:
    """Return one of a run's tables, from the run or as given. Only `history` has a side bet."""
    wanted = f"{plot} takes the result of simulate, or its .{table}"
    if isinstance(source, Result):
        source = getattr(source if table == "history" else source.main_bet, table)
    return frame_with(source, columns, wanted)


def jobs_in(source: object, taker: str) -> Jobs:
    wanted = f"{taker} takes the frame of compare or of batch"
    frame = frame_with(source, ("rules", "strategy", "ev", "ev_se", "house_edge"), wanted)
    rows = [{str(key): cell for key, cell in row.items()} for row in frame.to_dict("records")]
    if not all(map(is_exact, rows)):
        frame_with(frame, ("seed", "rounds", "shoes", "sd"), wanted)
    return Jobs(with_baselines(rows), pairing_in(frame))


def varied_factor(jobs: Jobs, name: object) -> str:
    factor = jobs.factors.bets if name in ("ramp", "spread") else name
    if not isinstance(factor, str) or factor not in jobs.varied:
        advice = "" if str(name) in jobs.every[0].levels else did_you_mean(str(name), jobs.varied)
        varied = ", ".join(jobs.varied) or "nothing"
        raise CutcardError(f"This batch varies {varied}, but not {name!r}.{advice}")
    return factor


def conditions_of(source: object) -> str:
    """A line that lets a shared figure stand alone. A bare frame doesn't know its conditions."""
    if not isinstance(source, Result | Sessions):
        return ""
    values = source.to_dict(tables=False) if isinstance(source, Result) else vars(source)
    facts = [source.rules, *seating(source.spots, source.other_players), *manner_facts(values.get)]
    facts += [f"ramp {source.ramp}"] if source.ramp else []
    facts += tactics_facts(vars(source).get)
    played = counted(source.rounds, "round")
    if isinstance(source, Sessions):
        facts += [f"maximum bet {amount(source.max_bet)}"] if source.max_bet else []
        facts += [f"win goal {amount(source.win_goal)}"] if source.win_goal else []
        facts += [f"stop-loss {amount(source.stop_loss)}"] if source.stop_loss else []
        played = f"{counted(source.sessions, 'session')} of {played}"
    return " · ".join([*facts, played])


def main_bet_alone(source: object) -> list[str]:
    """A note, if one is needed, for a plot that leaves out the side bet."""
    return ["This is the main bet alone."] if isinstance(source, Result) and source.side_bet else []


def seating(spots: int, others: int) -> list[str]:
    ours = [counted(spots, "spot")] if spots > 1 else []
    return [*ours, counted(others, "other player")] if others else ours


def titled(source: object, title: str) -> str:
    """`title`, after the name of the way of playing where that is known."""
    if not isinstance(source, Result | Sessions):
        return title[0].upper() + title[1:]
    return f"{player_of(source)}: {title}"


def player_of(source: Result | Sessions) -> str:
    if isinstance(source, Sessions) and source.kelly:
        return f"{source.strategy} at {source.kelly:g} Kelly"
    if isinstance(source, Sessions) and source.betting != "flat":
        return f"{source.strategy} with {source.betting}"
    return source.strategy


EXACT = "Exact for a fresh shoe, so there are no error bars."


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def axis_of(measure: Measure) -> str:
    return f"{capitalised(measure.name)} ({measure.unit})"


def direction_of(measure: Measure) -> str:
    note = f"{'Higher' if measure.better > 0 else 'Lower'} is better for the player."
    return f"{note} A SCORE of 0 means no edge." if measure in SCORES else note


def shared_conditions(jobs: Jobs) -> str:
    """What all the jobs share, so that a figure can stand alone."""
    facts = [] if "strategy" in jobs.varied else [jobs.every[0].strategy]
    facts.append(jobs.factors.shared_game())
    spots, others = (int(jobs.shared_value(key) or 0) for key in ("spots", "other_players"))
    facts += [*seating(spots, others), *manner_facts(jobs.shared_value), _shared_bets(jobs)]
    facts += tactics_facts(jobs.shared_tactic)
    if not jobs.are_exact:
        facts.append(f"{counted(jobs.fewest_rounds, 'round')} or more each")
    return " · ".join(filter(None, facts))


def _shared_bets(jobs: Jobs) -> str:
    bets = jobs.factors.bets
    if bets in jobs.varied:
        return ""
    if jobs.factors.differ(bets):
        return "each count has its own ramp"
    ramped = [job for job in jobs.every if given(job.row, "ramp")]
    if not ramped:
        return "flat bet"
    label = label_of(ramped[0].levels, [bets])
    return label if len(ramped) == len(jobs.every) else f"{label} for those that count"
