"""This module presents what a search found: for a program, for a person, and as a strategy file."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..betting.stakes import Stakes
from ..errors import CutcardError, ResultError, StrategyError
from ..exact.charting import hands_words, index_words
from ..files import PathLike, as_path, replacing
from ..game.cards import card_name
from ..game.hand import Action
from ..game.rules import rules_rows
from ..layout import Block, Table, Verbose, amount, facts_table, fixed, leading_rows
from ..results.heading import bets_text, for_a_shell
from ..spec.conditions import Conditions
from ..statistics.estimate import NORMAL_95
from ..strategy.counting import Count, Counter
from ..strategy.plays import INSURE, Play, parse_index, parse_override, read_hands
from ..strategy.strategy import Strategy
from .crossings import standard_error
from .index_list import IndexLine, by_play
from .own_indices import counted_by
from .search import Finding

BY_COUNT_COLUMNS = "count", "mean_count", "advantage", "advantage_se", "share"
NOT_PINNED = "not pinned down"
_MOST_SHOWN = 20  # of a whole list, as many as +top20 plays
_CROSSING = (
    "The crossing is the count, before rounding, at which the two plays are worth the same, with"
    " its 95% interval. The gain is over basic strategy, at the ramp below."
)
_PLAY = re.compile(rf"(?:take )?insur(?:e|ance)|(?:(?P<verb>{'|'.join(Action)}) )?(?P<hands>.+)")


@dataclass(frozen=True, eq=False)
class IndexSet:
    """This holds the indices that a search found, and what they were found for."""

    name: str  # of the count
    table: Conditions
    counter: Counter
    stakes: Stakes
    is_usual_ramp: bool
    bankroll: float | None  # in units, if the plays are averse to risk
    seed: int
    lines: list[IndexLine]  # those that were asked for
    every_line: list[IndexLine]
    counts: range
    findings: Mapping[tuple[str, str, str], Finding]  # by the subject of a line

    @property
    def strategy(self) -> Strategy:
        name, plays = f"{self.name} with {len(self.lines)} indices", list(by_play(self.lines))
        return Strategy(name=name, count=self._count, indices=plays)

    @property
    def _count(self) -> Count:
        return self.counter.count.as_played_in(self.counter.deck_size)

    @property
    def counted_by(self) -> str:
        start = "" if self.counter.is_true else f", from {self.counter.start}"
        return counted_by(self.counter, self.table) + start

    def rows(self) -> list[dict[str, Any]]:
        ramp = str(self.stakes.ramp)
        return [line._asdict() | {"ramp": ramp} for line in self.lines]

    def named(self, play: str) -> list[IndexLine]:
        """Return the lines of a play such as "16 v T", "double 10 v A" or "insurance"."""
        verb, named = read_play(play)
        lines = [line for line in self.every_line if _is_named(line, verb, named)]
        if not lines:
            raise ResultError(
                f"{self.name} has no index for {play!r:.80} under {self.table.rules}."
            )
        return lines

    def by_count(self, line: IndexLine) -> list[tuple[float, ...]]:
        """Return what `at_or_above` gains on `below`, in bets, as rows of BY_COUNT_COLUMNS."""
        evidence = self.findings[line.subject].evidence
        advantages, by_group = evidence.advantages()
        columns = (
            evidence.seen + self.counts[0],
            evidence.places(),
            advantages if line.at_or_above == line.action else -advantages,
            standard_error(by_group),
            evidence.met.mean(axis=0)[evidence.seen],
        )
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def play_of(self, line: IndexLine) -> Play:
        """Return the play that a line belongs to, with its other end if the list has one."""
        ends = [each for each in self.lines if each.subject == line.subject]
        (sentence,) = by_play(ends if line in ends else [line])
        return parse_index(sentence)

    def describe(self) -> list[Block]:
        """Return the plays, the most valuable first, and then what they were found for."""
        usual = " (give a ramp or a spread to rank the plays for your own)"
        facts = [
            *rules_rows(self.table.rules),
            ["Count", f"{self.name}, {self.counted_by}"],
            ["Bets", bets_text(self.stakes)],
            ["Ramp", for_a_shell(str(self.stakes.ramp)) + (usual if self.is_usual_ramp else "")],
            ["Seed", str(self.seed)],
        ]
        if self.stakes.unit != 1:
            facts.append(["Unit", self.stakes.currency + amount(self.stakes.unit)])
        if self.bankroll:
            facts.append(["Risk-averse", f"for a Kelly bankroll of {self.bankroll:,.0f} units"])
        if not self.lines:
            return ["No index can be shown to beat basic strategy.", facts_table(facts)]
        plays = list(by_play(self.lines).values())
        is_whole = len(self.lines) == len(self.every_line)  # or else so many were asked for
        brief = self._table(plays, crossings=False)
        listed = leading_rows(
            brief, _MOST_SHOWN if is_whole else len(plays), "more plays gain less"
        )
        shown = plays[:_MOST_SHOWN] if listed.instead[1:] else plays
        long: list[Block] = [self._table(plays, crossings=True), _CROSSING, *self._remarks(plays)]
        return [Verbose(long, instead=[listed, *self._remarks(shown)]), facts_table(facts)]

    def _table(self, plays: list[list[IndexLine]], crossings: bool) -> Table:
        gain = "sure gain" if self.bankroll else "gain"
        rows = [
            ["hand", "play", "otherwise", f"{gain}, units per 100 rounds", "so far", "crossing"]
        ]
        so_far = 0.0
        for ends in plays:
            play, gained = self.play_of(ends[0]), sum(line.gain for line in ends)
            so_far += gained
            sides = (side for line in ends for side in (line.below, line.at_or_above))
            others = dict.fromkeys(side or "decline" for side in sides if side != ends[0].action)
            doubt = "" if all(line.pinned for line in ends) else " ?"
            words = hands_words(play), index_words(play) + doubt, " or ".join(others)
            rows.append(
                [*words, fixed(gained, 5), fixed(so_far, 4), ", ".join(map(_crossing, ends))]
            )
        return Table([row if crossings else row[:-1] for row in rows], text_columns=3)

    def _remarks(self, shown: list[list[IndexLine]]) -> list[str]:
        remarks = []
        if self.stakes.ramp and self.stakes.ramp.spots:
            remarks.append(
                "The gains are those of one spot, scaled to match a run with the ramp's spots, so"
                " any one of them can be some percent off."
            )
        if not all(line.pinned for ends in shown for line in ends):
            remarks.append(f"An index with a ? is {NOT_PINNED} to within one count.")
        kept = {(line.subject, line.at_or_above) for line in self.lines}
        rest = [line for line in self.every_line if (line.subject, line.at_or_above) not in kept]
        if rest:
            gain = fixed(sum(line.gain for line in rest), 4)
            remarks.append(f"The {len(rest)} others would gain {gain} more.")
        return [" ".join(remarks)] if remarks else []

    def save(self, path: PathLike) -> None:
        check_strategy_path(path)
        with replacing(path) as file:
            file.write(self._as_toml().encode())

    def _as_toml(self) -> str:
        averse = "Risk-averse indices" if self.bankroll else "Indices"
        description = f"{averse} for {self.table.rules}, {self.counted_by}."
        text = [
            f"# Each has its gain, in units per 100 rounds at the ramp {self.stakes.ramp}.",
            f"description = {json.dumps(description)}",
            "indices = [",
        ]
        for play, lines in by_play(self.lines).items():
            gain = fixed(sum(line.gain for line in lines), 5)
            doubt = "" if all(line.pinned for line in lines) else f", {NOT_PINNED}"
            text.append(f'    "{play}",  # {gain}{doubt}')
        settings = self._count.keywords()
        tags = ", ".join(f"{_key(card)} = {tag:g}" for card, tag in settings.pop("tags").items())
        text += ["]", "", "[count]", f"tags = {{ {tags} }}"]
        text += [
            f'{key} = "{value}"' if isinstance(value, str) else f"{key} = {value:g}"
            for key, value in settings.items()
            if value
        ]
        return "\n".join([*text, ""])


def check_strategy_path(path: PathLike) -> None:
    if as_path(path).suffix.lower() != ".toml":
        raise CutcardError(f"Indices are saved as a strategy file, so {path} must end in .toml.")


def read_play(play: object) -> tuple[str | None, Play | None]:
    """Read the action, if one is named, and the hands and upcards. Insurance has none of those."""
    match = _PLAY.fullmatch(play.strip().lower()) if isinstance(play, str) else None
    if match and not match["hands"]:
        return INSURE, None
    with suppress(StrategyError):
        if match and (named := parse_override(f"stand {match['hands']}")).kind:
            return match["verb"], named
    raise ResultError(f'A play is named like "16 v T" or "insurance", not {play!r:.80}.')


def _is_named(line: IndexLine, verb: str | None, named: Play | None) -> bool:
    if named is None or line.action == INSURE:
        return verb == line.action
    own = read_hands(line.hand.lower())
    is_cell = named.hands in (own, own.plain) and line.upcard in map(card_name, named.upcards)
    return is_cell and (verb is None or verb in (line.at_or_above, line.below))


def _crossing(line: IndexLine) -> str:
    return f"{fixed(line.crossing, 2)} ± {fixed(NORMAL_95 * line.crossing_se, 2)}"


def _key(card: str) -> str:
    return card if card.isalnum() else f'"{card}"'
