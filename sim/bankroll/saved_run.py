"""The game, the strategy and the bets of a finished run, as the options of sessions."""

from typing import Any

from ..betting.ramp import largest_in_units
from ..errors import ResultError
from ..game.rules import Rules
from ..results.result import Result, priced_of
from ..spec.conditions import TableOptions
from ..storage.migrations import setups_of
from ..strategy.strategy import Strategy


def as_played(
    result: Result, given: dict[str, Any], keeps_ramp: bool
) -> tuple[Rules, Strategy, dict[str, Any]]:
    """Return a run's rules, its strategy and its options, with the `given` ones in their place."""
    run, stakes = priced_of(result).run, priced_of(result).stakes
    try:
        (table, strategy), *others = setups_of(
            run.fingerprint, run.conditions, run.strategy, run.tactics
        )
        if others:
            raise ResultError("it doesn't say how its indices lay among its other plays")
    except ResultError as error:
        raise ResultError(
            f"Sessions can't be played from this run, since {error}. Give its rules, strategy and"
            " bets in its place."
        ) from None
    options = {name: getattr(table, name) for name in TableOptions.__annotations__}
    options["other_strategy"] = table.other_strategy and table.others
    options |= run.tactics.keywords() | stakes.keywords()
    del options["bankroll"]
    if not keeps_ramp or given.get("ramp") is not None:
        sets_unit = given.get("ramp") is not None and not largest_in_units(given["ramp"])
        options |= {"ramp": None, "unit": None if sets_unit else stakes.unit}
    if given.get("side_bet") is not None:
        options["side_pays"] = None
    return table.rules, strategy, options | {k: v for k, v in given.items() if v is not None}
