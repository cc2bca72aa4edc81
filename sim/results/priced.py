"""A run with bets put on it: what lies behind a `Result`."""

from ..engine.records import Array
from .estimate import Estimate
from .pricing import price, table_pace
from .run import Run
from .side_figures import ruinous_sd
from .stakes import Stakes
from .wagers import bets_by_row


class Priced:
    """The package's own view of a result. Users get the plain numbers of `Result`."""

    def __init__(self, run: Run, stakes: Stakes) -> None:
        if stakes.ramp:
            stakes.ramp.check_entry(run.conditions.rules)
        self.run, self.stakes = run, stakes
        self.bets: Array = bets_by_row(run.scale, stakes, run.conditions.spots)
        self.pace = table_pace(run, stakes)
        self.figures: dict[str, Estimate] = price(run, stakes)

    @property
    def rounds_dealt_per_hour(self) -> float:
        """The rounds in an hour by the clock, which includes any time between tables."""
        dealt = self.figures.get("rounds_dealt_per_hour")
        return self.pace if dealt is None else dealt.value

    @property
    def ruinous_sd(self) -> Estimate:
        """The SD by which to work out lifetime ruin. It is `sd` unless there is a side bet."""
        return ruinous_sd(self.run, self.bets, self.figures["ev"], self.figures["sd"])
