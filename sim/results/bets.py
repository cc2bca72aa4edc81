"""Bets for several strategies at once: set stakes, or a search for each one's best ramp."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .. import quantities
from ..errors import CutcardError
from .best_ramp import advised
from .pricing import price
from .ramp_search import RampSearch
from .result import Result
from .run import Run
from .stakes import Stakes

Bets = Stakes | RampSearch
Judged = Sequence[Sequence[Bets]]  # for each run, the bets that a precision applies to


def checked_bets(
    stakes: Stakes, spread: object = None, sit_out: object = False, risk: object = None
) -> Bets:
    if spread is not None:
        return RampSearch.checked(spread, stakes, sit_out, risk)
    if risk is not None:
        raise CutcardError("risk limits the ramp that a spread chooses. Give a spread, or drop it.")
    if quantities.flag("sit_out", sit_out):
        raise CutcardError("sit_out belongs to a spread. In a ramp, a bet of 0 sits out.")
    return stakes


def bets_among(options: Mapping[str, Any]) -> Bets:
    """From a public function's arguments, or from the flags that a command was given."""
    stakes = quantities.given_to(Stakes.checked, options)
    return quantities.given_to(checked_bets, {**options, "stakes": stakes})


def needs_count(bets: Bets) -> bool:
    return isinstance(bets, RampSearch) or bool(bets.ramp and len(bets.ramp.steps) > 1)


def most_spots(bets: Bets) -> int:
    """That they name. The table's own `spots` are apart from these."""
    return bets.spots if isinstance(bets, RampSearch) else bets.ramp.most_spots if bets.ramp else 1


def stakes_of(bets: Bets) -> Stakes:
    return bets.stakes if isinstance(bets, RampSearch) else bets


def stakes_for(run: Run, bets: Bets, quick: bool = False) -> Stakes:
    """A strategy that keeps no count bets one unit where others follow a ramp."""
    if run.counts or not (needs_count(bets) or most_spots(bets) > 1):
        return bets.best(run, quick) if isinstance(bets, RampSearch) else bets
    stakes = stakes_of(bets)
    return replace(
        stakes, ramp=None, given_unit=stakes.unit, objective=None, minutes_between_tables=None
    )


def result_of(run: Run, bets: Bets) -> Result:
    return advised(run, stakes_for(run, bets))


def edge_margin(run: Run, bets: Bets, quick: bool) -> float:
    """Half the width of the edge's interval, which is infinite while it is unknown."""
    if isinstance(bets, RampSearch) and not run.has_bets:
        return math.inf
    margin = price(run, stakes_for(run, bets, quick), edge_only=True)["house_edge"].margin
    return math.inf if math.isnan(margin) else margin


def widest_interval(runs: Sequence[Run], all_bets: Judged) -> float:
    """Closely enough for a forecast."""
    jobs = zip(runs, all_bets, strict=True)
    return max(edge_margin(run, bets, quick=True) for run, own in jobs for bets in own)
