"""`report` writes a result as one HTML page, with its findings, plots and glossary."""

import base64
import io
import math
import os
import re
from importlib.resources import files
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from ..bankroll.result import Sessions, sessions_finding
from ..batches.folder import BatchTable
from ..errors import CutcardError
from ..files import PathLike, as_path, check_writable, over_an_input, replacing, same_file
from ..game.shorthand import explained
from ..layout import Block, Table, as_html, as_text, counted, kept
from ..loading import Saved, as_returned, describe
from ..plots.canvas import WIDTH, on_white
from ..plots.inputs import player_of, study_in
from ..plots.saving import Plot, side_by_side, telling_plots
from ..results.cover_costs import cost_finding
from ..results.result import Result, priced_of
from ..results.text import finding
from ..statistics.measures import ADVANTAGE, SCORES, SD, Measure
from ..study.contrasts import Contest, Gap, Worth, contest, margin_among, mean_gap, worths
from ..study.factors import factor_name
from ..study.rows import Row
from ..study.study import Study
from ..study.text import UNPAIRED, describe_risks, not_valued, share_findings, sizes, texts
from ..trips.result import Trip, trip_findings, trip_tables
from ..version import VERSION
from .describing import as_saved

_MOST_FACTORS = 4


def findings(study: Study) -> list[str]:
    """Return a paragraph on the factors, if more than the strategy varies, and one on the best."""
    if not any(job.has_errors for job in study.distinct):
        return ["Too few rounds were played to say what wins or loses, or which is best."]
    found = [] if study.varied == ["strategy"] else worths(study, study.judged_by)
    race = contest(study)
    paragraphs = [_what_mattered(study, found)] if found else []
    paragraphs += [_the_best(study, race), *share_findings(study)]
    if unjudged := sum(not job.has_errors for job in study.distinct):
        paragraphs.append(f"That leaves out {counted(unjudged, 'job')} with too few bets to judge.")
    if not all(gap.is_paired for gap in (*race.leads.values(), *(each.gap for each in found))):
        paragraphs.append(UNPAIRED)
    return paragraphs


def risk_finding(study: Study) -> list[str]:
    """Return a paragraph on the steadiest and the wildest job, if there are two with errors."""
    jobs = [job for job in study.best_first(SD) if job.has_errors] if study.has_risks else []
    if not jobs[1:]:
        return []
    steadiest, wildest = jobs[0], jobs[-1]
    gap = mean_gap(study, [(wildest, steadiest)], SD, math.comb(len(jobs), 2))
    low, high = (f"{job['sd']:.3f}" for job in (steadiest, wildest))
    if not gap.is_clear:
        return [f"No job swings clearly more than another. The SD of a round is about {low} units."]
    return [
        f"The swings are smallest for {_quoted(study, steadiest)}, with an SD of {low} units a"
        f" round, and largest for {_quoted(study, wildest)}, with {high}. They differ by"
        f" {sizes(SD, [gap])[0]}."
    ]


def _what_mattered(study: Study, found: list[Worth]) -> str:
    by = study.judged_by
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
    return " ".join([*sentences, *not_valued(study)])


def _the_best(study: Study, race: Contest) -> str:
    name, number = _quoted(study, race.best), len(race.leads) + 1
    standing = _standing(study, race.best, number)
    if not race.leads:
        return f"{name} {standing}"
    tied = [job for job, lead in race.leads.items() if not lead.is_clear]
    if tied:
        more = f" or from {counted(len(tied) - 1, 'other')}" if tied[1:] else ""
        text = (
            f"No clear winner among the {number:,}: {name} can't be told apart from"
            f" {_quoted(study, tied[0])}{more}. The first of these {standing}"
        )
    else:
        runner_up, lead = next(iter(race.leads.items()))
        beyond_luck = "" if study.are_exact else ", which is more than luck would explain"
        text = (
            f"The best of the {number:,} is {name}. It {standing} It leads"
            f" {_quoted(study, runner_up)} by {sizes(study.judged_by, [lead])[0]}{beyond_luck}."
        )
    if study.are_exact:
        return text
    return f"{text} These intervals allow for picking the best of {number:,}."


def _quoted(study: Study, job: Row) -> str:
    """Return a job's label in quotes, since it may have commas of its own."""
    return f"“{study.label(job)}”"


def _standing(study: Study, best: Row, among: int) -> str:
    """Say whether the best job wins, since the best of a bad lot still loses."""

    def as_picked(measure: Measure) -> Gap:
        figure = best.figure(measure)
        return Gap(figure.value, margin_among(figure, among), True)

    advantage = as_picked(ADVANTAGE)
    verb = "wins" if advantage.value > 0 else "loses"
    text = f"{verb} {sizes(ADVANTAGE, [advantage])[0]}"
    if (by := study.judged_by) in SCORES:
        text += f", for a {by.name} of {texts(by, [as_picked(by)])[0]}"
    if advantage.is_clear:
        return f"{text}."
    return f"{text} (too close to 0 to tell from breaking even)."


_MOST_EXAMPLES = 3
# A term, the pattern that shows it is in use, and its meaning.
_TERMS = (
    (
        "± and 95% interval",
        "±|95%",
        "A simulation has luck in it. The range is made so that it holds the true figure in 19 runs"
        " out of 20. It is the doubt about a long-run average. Your own results swing far more.",
    ),
    (
        "Unit",
        r"\bunits?\b",
        "The basic bet. Multiply a figure in units by your own bet to get money.",
    ),
    ("EV", r"\bEV\b", "Expected value: the average result in the long run. Below 0 is a loss."),
    (
        "House edge",
        "house edge",
        "The player's average loss, as a share of the initial bets. At 1%, each 100 bet costs 1.",
    ),
    (
        "Advantage",
        "advantage",
        "The player's average win, as a share of the initial bets. Below 0, the house wins.",
    ),
    (
        "SD",
        r"\bSD\b",
        "Standard deviation: the size of a typical swing. Over 100 rounds it is 10 times that of"
        " one round. Variance is its square.",
    ),
    (
        "Job and factor",
        r"\b(jobs?|factor)\b",
        "A job is one strategy, with its bets, at one table. A factor is anything that differs"
        " between jobs, such as the number of decks, and its levels are the values that it takes.",
    ),
    (
        "Paired difference",
        "paired",
        "Both sides were dealt from the same shuffles, so luck that they share drops out. A"
        " difference can be clear even where their own intervals overlap.",
    ),
    (
        "Ramp and spread",
        r"\bramp\b|best \d+-",
        "A ramp gives the bet from each count up: 0:1,2:4 bets 1 unit, and 4 from a count of 2."
        " A bet of 0 sits the round out. The spread is the largest bet over the smallest.",
    ),
    (
        "SCORE",
        r"\bSCORE\b",
        "The win per 100 rounds on a bankroll of 10,000, with the bets scaled to full Kelly, which"
        " risks ruin 13.5% of the time. It compares games and ramps at equal risk.",
    ),
    (
        "Share of perfect",
        r"\bshare of perfect\b",
        "A count's SCORE over that of a computer which plays and bets by every unseen card.",
    ),
    (
        "SCORE per hour",
        r"\bSCORE per hour\b",
        "SCORE times the hundreds of rounds dealt in an hour by the clock. More spots slow a table"
        " and changing tables takes time, so this is the fair measure between such tactics.",
    ),
    (
        "N0",
        r"\bN0\b",
        "The rounds it takes for the expected win to equal one standard deviation. After that many,"
        " about one player in six is still behind.",
    ),
    (
        "Ruin",
        r"\bruin\b",
        "Losing the whole bankroll, or so much that it can't cover the smallest bet. A closed form"
        " is a formula's estimate of that chance, from the EV and the SD.",
    ),
    (
        "Quantile and drawdown",
        "quantile",
        "The 5% quantile is the figure that 5% of sessions fall at or below. A drawdown is a fall"
        " from the highest bankroll so far.",
    ),
)


def terms_in(text: str, rules: list[str]) -> list[tuple[str, str]]:
    """Explain the terms that `text` uses, and then the shorthand of these `rules`."""
    terms = [(term, meaning) for term, used, meaning in _TERMS if re.search(used, text, re.I)]
    alike: dict[str, list[str]] = {}
    for token in dict.fromkeys(" ".join(rules).split()):
        alike.setdefault(re.sub(r"\d+", "#", token), []).append(token)
    meanings = []
    for tokens in alike.values():
        few = len(tokens) <= _MOST_EXAMPLES
        for token in filter(explained, tokens if few else tokens[:1]):
            meanings.append(f"{token}: {explained(token)}{'' if few else ', and so on'}")
    return [*terms, ("Rules", "; ".join(meanings) + ".")]


_PHONE_WIDTH = 4.0  # inches


class Picture(NamedTuple):
    """Each plot is drawn twice, since a wide one shrunk to a phone can't be read."""

    wide: str
    narrow: str
    description: str


def report(
    result: Result | Sessions | Trip | pd.DataFrame | PathLike,
    out: PathLike,
    *,
    title: str | None = None,
) -> None:
    """Write one HTML file that needs nothing else: the finding, conditions, plots and tables.

    `result` comes from `simulate`, `compare`, `sessions`, `trip` or `batch`, or is the path where
    one is saved. The name of `out` ends in .html.

    >>> _ = cutcard.report(cutcard.simulate(rounds="100k", seed=1), "run.html")
    """
    if as_path(out).suffix.lower() not in (".html", ".htm"):
        raise CutcardError(f"A report's file must end in .html, and {out} doesn't.")
    check_writable(out)
    if isinstance(result, str | os.PathLike) and same_file(result, out):
        raise over_an_input(out, "The report")
    page = _page(as_saved(result, "report"), title)
    with replacing(out) as file:
        file.write(page.encode(errors="replace"))


def _page(saved: Saved, title: str | None) -> str:
    returned = as_returned(saved)
    blocks = kept(trip_tables(saved) if isinstance(saved, Trip) else describe(saved), verbose=True)
    usual_title, found = _headline(saved)
    if isinstance(blocks[0], str):  # it is a caution, which comes before anything else
        found = [str(blocks.pop(0)), *found]
    conditions, *blocks = blocks
    blocks = [block for block in blocks if isinstance(block, Table) or block not in " ".join(found)]
    if isinstance(returned, pd.DataFrame):
        blocks += kept(describe_risks(study_in(returned, "report")), verbose=True)
    with on_white():
        pictures = [_picture(plot) for plot in telling_plots(returned)]
    words = [as_text([conditions, *found, *blocks]), *(picture.description for picture in pictures)]
    games = returned.games if isinstance(returned, Trip) else returned
    rules = list(games["rules"]) if isinstance(games, pd.DataFrame) else [games.rules]
    template = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(
        title=usual_title if title is None else title,
        findings=found,
        conditions=_markup(conditions),
        pictures=pictures,
        blocks=[(isinstance(block, Table), _markup(block)) for block in blocks],
        terms=terms_in(" ".join(words), rules),
        version=VERSION,
    )


def _markup(block: Block) -> Markup:
    """Return a block as escaped HTML. On a phone, a cell breaks before a ± or a ramp's step."""
    return Markup(re.sub(r",(?=-?\d+:)", ",<wbr>", as_html([block]).replace("± ", "±&nbsp;")))


def _headline(saved: Saved) -> tuple[str, list[str]]:
    """Return a title, and the paragraphs of the finding."""
    if isinstance(saved, Result):
        return f"What {saved.strategy} wins or loses", [finding(priced_of(saved))]
    if isinstance(saved, Sessions):
        return f"Sessions of {player_of(saved)}", [sessions_finding(saved)]
    if isinstance(saved, Trip):
        return saved.title, trip_findings(saved)
    if isinstance(saved, BatchTable):
        return saved.title, [*findings(saved.study), *risk_finding(saved.study)]
    costs = [cost_finding(each) for each in map(priced_of, saved) if each.run.lesser_covers]
    study = Study.comparing(saved)
    return "Strategies compared on the same shoes", [*findings(study), *risk_finding(study), *costs]


def _picture(plot: Plot) -> Picture:
    wide, narrow = (side_by_side([plot], width) for width in (WIDTH, _PHONE_WIDTH))
    ax = wide.get_axes()[0]
    notes = ax.texts[-1]  # the heading is drawn last
    lines = [f"{ax.get_title()}.", ax.get_xlabel(), ax.get_ylabel(), notes.get_text()]
    return Picture(_data_address(wide), _data_address(narrow), " ".join(" ".join(lines).split()))


def _data_address(figure: Figure) -> str:
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
