"""A report's headline for several jobs: what mattered, what is best, and whether it can be told."""

from ..layout import counted
from ..results.contrasts import Contest, Gap, Worth, contest, margin_among, worths
from ..results.factors import factor_name
from ..results.job_tables import UNPAIRED, not_valued, sizes, texts
from ..results.jobs import Job, Jobs
from ..results.measures import ADVANTAGE, SCORES, Measure

_MOST_FACTORS = 4


def findings(jobs: Jobs) -> list[str]:
    """A paragraph on the factors, if more than the strategy varies, and one on the best job."""
    if not any(job.has_errors for job in jobs.distinct):
        return ["Too few rounds were played to say what wins or loses, or which is best."]
    found = [] if jobs.varied == ["strategy"] else worths(jobs, jobs.judged_by)
    race = contest(jobs)
    paragraphs = [_what_mattered(jobs, found)] if found else []
    paragraphs.append(_the_best(jobs, race))
    if unjudged := sum(not job.has_errors for job in jobs.distinct):
        paragraphs.append(f"That leaves out {counted(unjudged, 'job')} with too few bets to judge.")
    if not all(gap.is_paired for gap in (*race.leads.values(), *(each.gap for each in found))):
        paragraphs.append(UNPAIRED)
    return paragraphs


def _what_mattered(jobs: Jobs, found: list[Worth]) -> str:
    by = jobs.judged_by
    worth_of = dict(zip(found, sizes(by, [worth.gap for worth in found]), strict=True))
    clear, sentences = [worth for worth in found if worth.gap.is_clear], []
    for place, worth in enumerate(clear[:_MOST_FACTORS]):
        cost = f"{worth.worst.label} costs {worth_of[worth]} against {worth.best.label}"
        if place:
            sentences.append(f"Then the {factor_name(worth.factor)}: {cost}.")
        elif worth is found[0] and len(found) > 1:
            sentences.append(f"What matters most is the {factor_name(worth.factor)}: {cost}.")
        else:
            sentences.append(f"The {factor_name(worth.factor)} matters: {cost}.")
    if lesser := clear[_MOST_FACTORS:]:
        sentences.append(f"The table has {counted(len(lesser), 'smaller factor')}.")
    for worth in found:
        if not worth.gap.is_clear:
            effect = f"is worth {worth_of[worth]}, which can't be told from nothing"
            effect = effect if worth.gap.value else f"makes no difference to {by.name}"
            sentences.append(f"The {factor_name(worth.factor)} {effect}.")
    return " ".join([*sentences, *not_valued(jobs)])


def _the_best(jobs: Jobs, race: Contest) -> str:
    name, number = _quoted(jobs, race.best), len(race.leads) + 1
    standing = _standing(jobs, race.best, number)
    if not race.leads:
        return f"{name} {standing}"
    tied = [job for job, lead in race.leads.items() if not lead.is_clear]
    if tied:
        more = f" or from {counted(len(tied) - 1, 'other')}" if tied[1:] else ""
        text = (
            f"No clear winner among the {number:,}: {name} can't be told apart from"
            f" {_quoted(jobs, tied[0])}{more}. The first of these {standing}"
        )
    else:
        runner_up, lead = next(iter(race.leads.items()))
        beyond_luck = "" if jobs.are_exact else ", which is more than luck would explain"
        text = (
            f"The best of the {number:,} is {name}. It {standing} It leads"
            f" {_quoted(jobs, runner_up)} by {sizes(jobs.judged_by, [lead])[0]}{beyond_luck}."
        )
    if jobs.are_exact:
        return text
    return f"{text} These intervals allow for picking the best of {number:,}."


def _quoted(jobs: Jobs, job: Job) -> str:
    """A label may have commas of its own."""
    return f"“{jobs.label(job)}”"


def _standing(jobs: Jobs, best: Job, among: int) -> str:
    """The best of a bad lot still loses, and must be said to."""

    def as_picked(measure: Measure) -> Gap:
        figure = best.figure(measure)
        return Gap(figure.value, margin_among(figure, among), True)

    advantage = as_picked(ADVANTAGE)
    verb = "wins" if advantage.value > 0 else "loses"
    text = f"{verb} {sizes(ADVANTAGE, [advantage])[0]}"
    if (by := jobs.judged_by) in SCORES:
        text += f", for a {by.name} of {texts(by, [as_picked(by)])[0]}"
    if advantage.is_clear:
        return f"{text}."
    return f"{text} (too close to 0 to tell from breaking even)."
