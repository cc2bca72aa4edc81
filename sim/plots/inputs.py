"""This module reads what a plot is given, which is a result or a frame, and makes its captions."""

from collections.abc import Collection, Sequence

import pandas as pd

from ..bankroll.result import Sessions, played_of
from ..errors import CutcardError, ResultError, did_you_mean
from ..layout import amount, counted
from ..results.heading import manner_facts, tactics_facts
from ..results.result import Result
from ..statistics.measures import HOUSE_EDGE, MEASURES, RISKS, SCORES, Measure
from ..study.factors import factor_name, label_of
from ..study.frames import study_of, with_named_index
from ..study.study import Study

STUDY_COLUMNS = "rules", "strategy", "ev", "ev_se", "house_edge"
PLAYED_COLUMNS = "seed", "rounds", "shoes", "sd"
FLAT_BET = "flat bet"
EXACT = "Exact for a fresh shoe, so there are no error bars."
NO_INTERVALS = "Too few rounds were played for error bars, so these figures prove nothing."


def frame_with(source: object, columns: Collection[str], wanted: str) -> pd.DataFrame:
    """Check that a plot was given a frame with these columns. `wanted` says what it takes."""
    if not isinstance(source, pd.DataFrame):
        raise ResultError(f"{wanted}, not a {type(source).__name__}.")
    if missing := [column for column in columns if column not in source.columns]:
        raise ResultError(f"{wanted}. This frame has no column {', '.join(missing)}.")
    if source.empty:
        raise ResultError(f"{wanted}. This frame has no rows.")
    return source


def refuse_repeats(frame: pd.DataFrame, keys: list[str], plot: str) -> None:
    """Refuse a frame with two figures for one place in a plot, as when two games are joined."""
    if frame.duplicated(keys).any():
        raise ResultError(f"{plot} takes one row for each {', '.join(keys)}. Select one game.")


def in_order(frame: pd.DataFrame, key: str, plot: str, *within: str) -> pd.DataFrame:
    """Return a frame in the order of the column that is drawn across, however it was sorted."""
    refuse_repeats(frame, [*within, key], plot)
    return frame.sort_values(key, kind="stable")


def table_of(source: object, table: str, columns: Collection[str], plot: str) -> pd.DataFrame:
    """Return one of a run's tables, from the run or as given. Some are of the main bet."""
    wanted = f"{plot} takes the result of simulate, or its .{table}"
    if isinstance(source, Result):
        source = getattr(source.main_bet if table in ("by_count", "by_hand") else source, table)
    return frame_with(source, columns, wanted)


def study_in(source: object, taker: str) -> Study:
    """Return the study that a frame shows, or say what the plot or report called `taker` takes."""
    wanted = f"{taker} takes the frame of compare or of batch"
    frame = with_named_index(frame_with(source, (), wanted))
    frame_with(frame, STUDY_COLUMNS, wanted)
    study = study_of(frame)
    if not study.are_exact:
        frame_with(frame, PLAYED_COLUMNS, wanted)
    return study


def varied_factor(study: Study, name: object) -> str:
    """Return the factor that a user named, if the study varies it."""
    factor = study.factors.bets if name in ("ramp", "spread") else name
    if not isinstance(factor, str) or factor not in study.varied:
        advice = "" if str(name) in study.rows[0].levels else did_you_mean(str(name), study.varied)
        varied = ", ".join(study.varied) or "nothing"
        raise CutcardError(f"This batch varies {varied}, but not {name!r}.{advice}")
    return factor


def name_without(study: Study, factors: Sequence[str]) -> str:
    """Return a name for the jobs to which none of these factors applies, whose label is empty."""
    bare = [job for job in study.rows if not label_of(job.levels, factors)]
    if study.counting and not any(job.counts for job in bare):
        return FLAT_BET
    return f"no {' or '.join(map(factor_name, factors))}"


def conditions_of(source: object) -> str:
    """Return a run's conditions in one line. A bare frame doesn't know its own."""
    if not isinstance(source, Result | Sessions):
        return ""
    values = source.to_dict(tables=False) if isinstance(source, Result) else vars(source)
    facts = [source.rules, *_seating(source.spots, source.other_players), *manner_facts(values.get)]
    facts += [f"ramp {source.ramp}"] if source.ramp else []
    facts += tactics_facts(vars(source).get)
    played = counted(source.rounds, "round")
    if isinstance(source, Sessions):
        facts += [f"maximum bet {amount(source.max_bet)}"] if source.max_bet else []
        facts += [f"win goal {amount(source.win_goal)}"] if source.win_goal else []
        facts += [f"stop-loss {amount(source.stop_loss)}"] if source.stop_loss else []
        if source.loss_rebate:
            facts.append(f"rebate of {played_of(source).terms.rebate}")
        played = f"{counted(source.sessions, 'session')} of {played}"
    return " · ".join([*facts, played])


def main_bet_alone(source: object) -> list[str]:
    """Return a note, if one is needed, for a plot that leaves out the side bet."""
    has_side_bet = isinstance(source, Result) and source.side_bet
    has_its_columns = isinstance(source, pd.DataFrame) and "side_ev" in source.columns
    return ["This is the main bet alone."] if has_side_bet or has_its_columns else []


def _seating(spots: int, others: int) -> list[str]:
    ours = [counted(spots, "spot")] if spots > 1 else []
    return [*ours, counted(others, "other player")] if others else ours


def titled(source: object, title: str) -> str:
    """Put the name of the way of playing before `title`, where that is known."""
    if not isinstance(source, Result | Sessions):
        return capitalised(title)
    return f"{player_of(source)}: {title}"


def player_of(source: Result | Sessions) -> str:
    if isinstance(source, Sessions) and source.kelly:
        return f"{source.strategy} at {source.kelly:g} Kelly"
    if isinstance(source, Sessions) and source.betting != "flat":
        return f"{source.strategy} with {source.betting}"
    return source.strategy


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def measure_among(key: object, offered: Collection[str]) -> Measure:
    """Return the measure that a user named, if it is one that the plot offers."""
    if not isinstance(key, str) or key not in offered:
        raise CutcardError(f"measure is one of {', '.join(offered)} here, not {key!r}.")
    return MEASURES[key]


def is_signed(measure: Measure) -> bool:
    """Tell whether a measure's figures are written with a plus sign."""
    return measure not in (HOUSE_EDGE, *SCORES, *RISKS)


def axis_of(measure: Measure, between: str = " ") -> str:
    """Return the label of an axis: the measure's name, `between`, and its unit."""
    return f"{capitalised(measure.name)}{between}({measure.unit})"


def direction_of(measure: Measure) -> str:
    """Say which way is better in a measure."""
    if measure in RISKS:
        return "Lower means smaller swings."
    note = f"{'Higher' if measure.better > 0 else 'Lower'} is better for the player."
    return f"{note} A SCORE of 0 means no edge." if measure in SCORES else note


def shared_conditions(study: Study) -> str:
    """Return what all the jobs share in one line, so that a figure can stand alone."""
    facts = [] if "strategy" in study.varied else [study.rows[0].strategy]
    facts.append(study.factors.shared_game())
    spots, others = (int(study.shared_value(key) or 0) for key in ("spots", "other_players"))
    facts += [*_seating(spots, others), *manner_facts(study.shared_option), _shared_bets(study)]
    facts += tactics_facts(study.shared_option)
    if not study.are_exact:
        facts.append(f"{counted(study.fewest_rounds, 'round')} or more each")
    return " · ".join(filter(None, facts))


def _shared_bets(study: Study) -> str:
    bets = study.factors.bets
    if bets in study.varied:
        return ""
    if study.factors.differ(bets):
        return "each count has its own ramp"
    ramped = [job for job in study.rows if job.get("ramp")]
    if not ramped:
        return FLAT_BET
    label = label_of(ramped[0].levels, [bets])
    return label if len(ramped) == len(study.rows) else f"{label} for those that count"
