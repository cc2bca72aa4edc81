"""What an earlier release stored is compiled again, to find the fingerprint that it has today."""

from dataclasses import replace

from ..betting.stakes import Stakes
from ..errors import CutcardError, ResultError
from ..spec.spec import Approach
from ..statistics.run import Run
from ..storage.migrations import is_outdated, setups_of
from ..storage.saved_runs import Provenance
from .planning import following, plan_for, unplayed_runs


def with_todays_fingerprint(run: Run, stakes: Stakes) -> Run:
    """Return a stored run with a fingerprint that can be compared with those of new runs."""
    return replace(
        run,
        fingerprint=todays_fingerprint(run.fingerprint, run, stakes),
        lesser_covers=tuple(with_todays_fingerprint(each, stakes) for each in run.lesser_covers),
        shallower=tuple(with_todays_fingerprint(each, stakes) for each in run.shallower),
    )


def todays_fingerprint(
    stored: str, played: Provenance, stakes: Stakes, short_purse: bool = False
) -> str:
    """Return today's fingerprint in place of a `stored` one, or say why it can't be known."""
    if not is_outdated(stored):
        return stored
    found, approach = set[str](), Approach(stakes, played.tactics)
    try:
        for table, strategy in setups_of(
            stored, played.conditions, played.strategy, played.tactics
        ):
            plan = plan_for(table, [strategy], 0, short_purse)
            plan = replace(plan, programs=(following(plan.programs[0], approach, table),))
            found.add(unplayed_runs(table, [strategy], plan)[0].fingerprint)
        if len(found) > 1:
            raise ResultError("it doesn't say which of its plays lay over which")
    except (CutcardError, LookupError, TypeError) as error:
        raise ResultError(
            f"An earlier release saved this result of {played.strategy['name']}, and its play can't"
            f" be checked against another's, since {str(error).rstrip('.')}."
        ) from None
    return found.pop()
