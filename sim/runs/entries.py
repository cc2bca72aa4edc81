"""The strategies of a run or a comparison at one table, each with the runs that it needs."""

from collections.abc import Sequence
from dataclasses import replace

from ..results.bets import Bets
from ..results.run import Run
from .driver import Goal
from .lineups import Approach, Lineup, check_memory
from .scouting import settled
from .workers import Workers


class Entries:
    def __init__(
        self, lineup: Lineup, asked: Approach, goal: Goal, workers: Workers, costs_cover: bool
    ) -> None:
        self.lineup = lineup
        self._entries: list[tuple[Bets, int, list[int]]] = []
        for who in range(len(lineup.strategies)):
            approach = settled(lineup, who, asked, goal, workers)
            place = lineup.add(who, approach)
            lesser = lineup.add_lesser_covers(who, approach) if costs_cover else []
            self._entries.append((approach.bets, place, lesser))
        check_memory(lineup.runs, workers)

    def finished(self, runs: Sequence[Run]) -> dict[str, tuple[Run, Bets]]:
        """By name, from the lineup's runs as they were played."""
        found = {}
        for bets, place, lesser in self._entries:
            covers = tuple(runs[each] for each in lesser)
            whole = all(run.tally.rounds for run in covers)  # as they may not be, after Ctrl-C
            run = replace(runs[place], lesser_covers=covers if whole else ())
            found[run.strategy["name"]] = run, bets
        return found
