"""`report`."""

import base64
import io
import os
import re
from importlib.resources import files
from typing import NamedTuple

import jinja2
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from ..bankroll.sessions import Sessions, sessions_finding
from ..batches.table import BatchTable
from ..errors import CutcardError, ResultError
from ..footprint import over_an_input, same_file
from ..layout import Block, Table, as_html, as_text
from ..loading import Saved, as_returned, describe, read_saved
from ..plots.canvas import WIDTH
from ..plots.choosing import Plot, telling_plots
from ..plots.inputs import jobs_in, player_of
from ..plots.palette import on_white
from ..plots.saving import side_by_side
from ..results.comparison import unedited_results
from ..results.cover_costs import cost_finding
from ..results.describing import finding
from ..results.differences import comparison_jobs
from ..results.job_frame import pairing_in
from ..results.result import Result, priced_of
from ..version import VERSION
from ..writing import PathLike, as_path, check_writable, replacing
from .findings import findings
from .glossary import terms_in

_PHONE_WIDTH = 4.0  # inches


class Picture(NamedTuple):
    """Each plot is drawn twice, since a wide one shrunk to a phone can't be read."""

    wide: str
    narrow: str
    description: str


def report(
    result: Result | Sessions | pd.DataFrame | PathLike, out: PathLike, *, title: str | None = None
) -> None:
    """Write one HTML file that needs nothing else: the finding, conditions, plots and tables.

    result: from `simulate`, `compare`, `sessions` or `batch`, or the path where one is saved.
    out: a file whose name ends in .html.
    """
    if as_path(out).suffix.lower() not in (".html", ".htm"):
        raise CutcardError(f"A report's file must end in .html, and {out} doesn't.")
    check_writable(out)
    if isinstance(result, str | os.PathLike) and same_file(result, out):
        raise over_an_input(out, "The report")
    page = _page(_as_saved(result), title)
    with replacing(out) as file:
        file.write(page.encode(errors="replace"))


def _as_saved(result: object) -> Saved:
    if isinstance(result, str | os.PathLike):
        return read_saved(result)
    if isinstance(result, Result | Sessions):
        return result
    if results := unedited_results(result):
        return results
    if isinstance(result, pd.DataFrame):
        jobs = jobs_in(result, "report")
        usual = "Games compared" if jobs.factors.vary_the_game else "Strategies compared"
        rows = [dict(job.row) for job in jobs.every]
        return BatchTable(result.attrs.get("title", usual), rows, pairing_in(result))
    raise ResultError(
        "report takes the result of simulate, compare, sessions or batch, or its path, not a"
        f" {type(result).__name__}."
    )


def _page(saved: Saved, title: str | None) -> str:
    returned, blocks = as_returned(saved), describe(saved)
    usual_title, found = _headline(saved)
    if isinstance(blocks[0], str):  # it is a caution, which comes before anything else
        found = [str(blocks.pop(0)), *found]
    conditions, *blocks = blocks
    blocks = [block for block in blocks if isinstance(block, Table) or block not in " ".join(found)]
    with on_white():
        pictures = [_picture(plot) for plot in telling_plots(returned)]
    words = [as_text([conditions, *found, *blocks]), *(picture.description for picture in pictures)]
    rules = list(returned["rules"]) if isinstance(returned, pd.DataFrame) else [returned.rules]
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
    """`as_html` escapes all the text. On a phone, a cell breaks before a ± or a ramp's step."""
    return Markup(re.sub(r",(?=-?\d+:)", ",<wbr>", as_html([block]).replace("± ", "±&nbsp;")))


def _headline(saved: Saved) -> tuple[str, list[str]]:
    """A title, and the paragraphs of the finding."""
    if isinstance(saved, Result):
        return f"What {saved.strategy} wins or loses", [finding(priced_of(saved))]
    if isinstance(saved, Sessions):
        return f"Sessions of {player_of(saved)}", [sessions_finding(saved)]
    if isinstance(saved, BatchTable):
        return saved.title, findings(saved.jobs())
    costs = [cost_finding(each) for each in map(priced_of, saved) if each.run.lesser_covers]
    return "Strategies compared on the same shoes", [*findings(comparison_jobs(saved)), *costs]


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
