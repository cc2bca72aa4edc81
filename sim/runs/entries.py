"""The strategies of a run or a comparison at one table, each with the runs that it needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..engine.depths import main_cuts_within
from ..results.bets import Bets
from ..results.run import Conditions, Run
from ..strategy.strategy import Strategy
from .driver import Driver, Goal
from .lineups import Approach, Lineup
from .preparing import plan_for
from .scouting import settled
from .workers import Workers


class Entries:
    def __init__(self, lineup: Lineup, approaches: Sequence[Approach], costs_cover: bool) -> None:
        """Add each strategy's runs to the lineup, for its own settled approach."""
        self.lineup, self._approaches, self._costs_cover = lineup, approaches, costs_cover
        self._places: list[list[int]] = []  # of each one's own run, and then its lesser covers
        for who, approach in enumerate(approaches):
            own = lineup.add(who, approach)
            lesser = lineup.add_lesser_covers(who, approach) if costs_cover else []
            self._places.append([own, *lesser])

    @classmethod
    def scouted(
        cls, lineup: Lineup, asked: Approach, goal: Goal, workers: Workers, costs_cover: bool
    ) -> "Entries":
        everyone = range(len(lineup.strategies))
        approaches = [settled(lineup, who, asked, goal, workers) for who in everyone]
        return cls(lineup, approaches, costs_cover)

    def finished(self, runs: Sequence[Run]) -> dict[str, tuple[Run, Bets]]:
        """Return each strategy's run and bets by its name, from the runs as they were played."""
        found = {}
        for approach, (place, *lesser) in zip(self._approaches, self._places, strict=True):
            covers = tuple(runs[each] for each in lesser)
            whole = all(run.tally.rounds for run in covers)  # as they may not be, after Ctrl-C
            run = replace(runs[place], lesser_covers=covers if whole else ())
            found[run.strategy["name"]] = run, approach.bets
        return found

    def with_shallower_cuts(
        self,
        runs: Sequence[Run],
        strategies_at: Callable[[Conditions], list[Strategy]],
        workers: Workers,
    ) -> dict[str, tuple[Run, Bets]]:
        """Play the shoes of the finished runs again to each main cut, with that cut's strategies.

        Other indices make other plays, so such a cut can't be read from the deepest run.
        """
        deepest, at_cuts = self.lineup.conditions, []
        for cut in main_cuts_within(deepest.rules):
            rules = deepest.rules.replace(cut=cut)
            table = replace(deepest, rules=rules, every_cut=False, detail=False)
            strategies = strategies_at(table)
            lineup = Lineup(table, strategies, plan_for(table, strategies, self.lineup.plain.seed))
            entries = Entries(lineup, self._approaches, self._costs_cover)
            shoes = [0] * len(lineup.runs)
            for here, there in zip(entries._places, self._places, strict=True):
                for place, deep in zip(here, there, strict=True):
                    shoes[place] = runs[deep].tally.shoes
            driver = Driver(lineup.plan, lineup.runs, workers)
            driver.play_shoes(shoes, runs[0].luck_removed)
            at_cuts.append(entries.finished(driver.runs))
        return {
            name: (replace(run, shallower=tuple(each[name][0] for each in at_cuts)), bets)
            for name, (run, bets) in self.finished(runs).items()
        }
