"""The words around a plot of several jobs."""

from ..layout import counted
from ..results.conditions_text import manner_facts
from ..results.factors import given, label_of
from ..results.jobs import Jobs
from ..results.measures import SCORES, Measure
from ..results.tactics_text import tactics_facts
from .inputs import seating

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
