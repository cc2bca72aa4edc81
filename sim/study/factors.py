"""Factors are what set the rows of a comparison or a batch apart. Each row has a level of each."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from numbers import Real
from typing import Any

from ..betting.ramp import times
from ..betting.stakes import Stakes
from ..game import shorthand
from ..game.rules import Rules, every_keyword, has_usual_cut
from ..game.shorthand import BUNDLES, BY_ROUNDS, DEALING
from ..spec.conditions import CONDITIONS
from ..strategy.tactics import TACTICS
from .rows import Level, Levels, Row

_USUAL_RULES = Rules()
RULES = tuple(name for name in every_keyword(_USUAL_RULES) if name not in DEALING)
TABLE_OPTIONS = tuple(name for name in CONDITIONS if name != "rules")
_STAKES = tuple(Stakes().keywords())
# A batch's rows have these columns only where it sweeps them.
SWEPT_ONLY = ("sit_out", "risk", "precision", "remove_luck")
# Where a row has none of these, that is a level of its own.
_TABLE_DEFAULTS = {
    "mistakes": "no mistakes",
    "sees_hole_card": "no glimpse",
    "missed_cards": "no missed cards",
    "deck_error": "no deck error",
    "side_bet": "no side bet",
    "seat": "last seat",
}
_SIDE_DEFAULTS = {"side_ramp": "side bet of one unit", "side_count": "no side count"}
IN_PERCENT = "mistakes", "sees_hole_card", "missed_cards", "risk", "precision"
REPEAT = "repeat"
_NAMES = {
    "decks": "number of decks",
    "hit_soft_17": "soft 17 rule",
    "blackjack_pays": "blackjack payout",
    "double_on": "doubling rule",
    "double_after_split": "doubling after a split",
    "max_hands": "splitting limit",
    "resplit_aces": "resplitting of aces",
    "hit_split_aces": "hitting of split aces",
    "charlie": "Charlie rule",
    "spanish_bonuses": "game of Spanish 21",
    "free_bets": "game of Free Bet",
    "deck_size": "removal of the pip tens",
    "push_22": "push on 22",
    "ties_lose": "loss of ties",
    "twenty_one_wins": "sure win with 21",
    "blackjack_wins": "sure win with a blackjack",
    "double_any_number": "doubling on any number of cards",
    "double_split_aces": "doubling of split aces",
    "redoubles": "redoubling",
    "suited_blackjack_pays": "suited blackjack bonus",
    "three_sevens_pay": "7-7-7 bonus",
    "five_card_21_pays": "five-card 21 bonus",
    "spots": "number of spots",
    "other_players": "number of other players",
    "sees_hole_card": "share of hole cards seen",
    "missed_cards": "share of missed cards",
    "spread": "bet spread",
    "enter_at": "point of entering",
    "leave_at": "point of leaving",
}
_WITHOUT = dict(zip(TACTICS, ("playing from the top", "never leaving", "no cover"), strict=True))


class Factors:
    """This finds the factors that differ among some rows, as `varied`, and each row's `levels`."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._games = list(dict.fromkeys(row.rules for row in rows))
        self._any_exact, self._differ = any(row.is_exact for row in rows), dict[str, bool]()
        by_game = dict(zip(self._games, _rule_levels(self._games), strict=True))
        self.bets = "spread" if any(row.get("spread") for row in rows) else "ramp"
        self.levels = [self._row_levels(row, by_game[row.rules]) for row in rows]
        # A count may have a ramp and a unit of its own. They are factors only between rows
        # that are otherwise alike.
        stakes = [name for name in _STAKES if name != "ramp" or self.bets == "ramp"]
        stakes += [*TACTICS, "side_ramp"]  # since a search may have found each count its own
        stakes.sort(key=lambda name: name == "rounds_per_hour")  # last, as it follows the spots
        self.varied = [name for name in self.levels[0] if name not in stakes and self.differ(name)]
        self.varied = [name for name in self.varied if not self._comes_with_a_bundle(name)]
        for name in stakes:
            if self._tells_more_apart(name):
                self.varied.append(name)
        self._number_repeats(rows)

    def differ(self, factor: str) -> bool:
        """Tell whether the rows have several levels of a factor. It may be asked for each row."""
        if factor not in self._differ:
            self._differ[factor] = len({levels[factor] for levels in self.levels} - {None}) > 1
        return self._differ[factor]

    def in_order(self, factor: str) -> list[Level]:
        """Return the levels that the rows have of a factor, in the order of its scale."""
        found = dict.fromkeys(levels[factor] for levels in self.levels)
        return sorted(filter(None, found), key=lambda level: level.place)

    @property
    def vary_the_game(self) -> bool:
        """This tells whether the rows differ in a rule or in the penetration."""
        return any(name in self.varied for name in (*RULES, "penetration"))

    def shared_game(self) -> str:
        """Return what the rules of all the rows have in common, in shorthand where it can be."""
        if len(self._games) == 1 and not self._any_exact:
            return str(self._games[0])
        rules = _shorthand(self.levels[0], [name for name in RULES if not self.differ(name)])
        dealt = "" if "penetration" in self.varied else label_of(self.levels[0], ["penetration"])
        return ", ".join(filter(None, [rules, dealt]))

    def _row_levels(self, row: Row, game: Levels) -> Levels:
        levels: Levels = {"strategy": Level(0, row.strategy), **game}
        if row.is_exact:
            levels |= {"penetration": Level(-math.inf, "fresh shoe"), "burn": None}
        for name in (*TABLE_OPTIONS, *_STAKES, *SWEPT_ONLY):
            if name != "ramp":
                levels[name] = _plain_level(name, row.get(name))
        for name, without in _TABLE_DEFAULTS.items():
            levels[name] = levels[name] if row.get(name) else Level(0, without)
        if not row.get("other_players"):
            levels["seat"] = None
        for name, without in _SIDE_DEFAULTS.items():
            levels[name] = levels[name] or (Level(0, without) if row.get("side_bet") else None)
        if row.strategy.endswith(beside("", row.get("other_strategy"))):
            levels["other_strategy"] = None  # the name has said it
        for name, without in _WITHOUT.items():
            counts = any(row.get(key) is not None for key in ("score", "ramp", "spread"))
            off = Level(-math.inf, without) if counts else None
            levels[name] = _plain_level(name, row.get(name)) or off
        return levels | {self.bets: _bets_level(row)}

    def _comes_with_a_bundle(self, rule: str) -> bool:
        """Tell whether the rows have a rule just when they have Spanish 21, or Free Bet."""
        with_bundles = (
            level.label == parts[rule] if rule in parts else level.is_off
            for level, parts in ((levels[rule], _bundled(levels)) for levels in self.levels)
            if level
        )
        return rule in RULES and all(with_bundles)

    def _cell(self, levels: Levels, *more: str) -> tuple[Level | None, ...]:
        return tuple(levels[name] for name in (*self.varied, *more))

    def _tells_more_apart(self, factor: str) -> bool:
        without = {self._cell(levels) for levels in self.levels}
        cells = {self._cell(levels, factor) for levels in self.levels}
        return self.differ(factor) and len(cells) > len(without)

    def _number_repeats(self, rows: Sequence[Row]) -> None:
        """Number the rows that are otherwise alike, as from two seeds, so that each has a name."""
        seen: dict[object, list[object]] = defaultdict(list)
        seeds = {seed: at for at, seed in enumerate(dict.fromkeys(row.get("seed") for row in rows))}
        # Rows of one number are set against each other, however a frame is sorted.
        in_order = sorted(
            zip(rows, self.levels, strict=True),
            key=lambda pair: (seeds[pair[0].get("seed")], pair[0].get("rounds") or 0),
        )
        for row, levels in in_order:
            runs, run = seen[self._cell(levels)], (row.get("seed"), row.get("ev"))
            if run not in runs:
                runs.append(run)
            levels[REPEAT] = Level(runs.index(run), f"run {runs.index(run) + 1}")
        if self.differ(REPEAT):
            self.varied.append(REPEAT)


def beside(strategy: str, other_strategy: object) -> str:
    """Return a row's name in a comparison of what the other players play."""
    return f"{strategy} beside {other_strategy}"


def factor_name(factor: str) -> str:
    """Return what a sentence calls a factor."""
    return _NAMES.get(factor, factor.replace("_", " "))


def label_of(levels: Levels, factors: Collection[str]) -> str:
    """Put a row's levels of these factors in words, with its rules as one piece of shorthand."""
    shown = {name: level for name in factors if (level := levels[name])}
    rules = [shown.pop(name) for name in RULES if name in shown]
    on = _shorthand(levels, [name for name in RULES if name in factors])
    strategy = [shown.pop("strategy")] if "strategy" in shown else []
    parts = [level.label for level in strategy]
    parts += [on] if on else [level.label for level in rules]
    return ", ".join([*parts, *(level.label for level in shown.values())])


def _bundled(levels: Levels) -> dict[str, str]:
    """Return the token of each rule that a row's bundle brings."""
    return {
        name: shorthand.write({name: value})
        for bundle, parts in BUNDLES.items()
        if (level := levels.get(bundle)) and not level.is_off
        for name, value in parts.items()
    }


def _shorthand(levels: Levels, rules: Iterable[str]) -> str:
    """Write those of these rules that are on. A bundle's parts show only if they are changed."""
    parts = _bundled(levels)
    return " ".join(
        level.label
        for name in rules
        if (level := levels[name])
        and (level.label != parts[name] if name in parts else not level.is_off)
    )


def _rule_levels(games: Sequence[Rules]) -> list[Levels]:
    columns = {name: _levels_of_rule(name, [getattr(g, name) for g in games]) for name in RULES}
    columns["penetration"] = _penetration_levels(games)
    return [dict(zip(columns, game, strict=True)) for game in zip(*columns.values(), strict=True)]


def _levels_of_rule(name: str, values: Sequence[Any]) -> list[Level]:
    tokens = {value: shorthand.write({name: value}) for value in values}
    on = [token for token in tokens.values() if token]
    off = f"no {on[0] if len(on) == 1 else factor_name(name)}"
    usual = getattr(_USUAL_RULES, name)
    # Sizes go in order. Of other options, the usual one comes first.
    places = {value: value if type(value) in (int, float) else value != usual for value in tokens}
    if name in ("deck_size", "redoubles"):  # options, though they are numbers
        places = {value: value != usual for value in tokens}
    return [Level(places[value], tokens[value] or off, not tokens[value]) for value in values]


def _penetration_levels(games: Sequence[Rules]) -> list[Level]:
    """Name each cut by its roundest percentage, so that 70% is one level at any size of shoe."""
    levels, named = {}, list[float]()
    for game in sorted(games, key=lambda game: -game.decks):  # a large shoe tells the most
        if game.deals_by_rounds:  # which is at no one depth, so it has no place on a scale
            token = shorthand.write({name: getattr(game, name) for name in BY_ROUNDS})
            levels[game] = Level(math.inf, token)
            continue
        if game.cut is None:
            levels[game] = Level(-math.inf, "CSM")
            continue
        size = game.decks * game.deck_size
        rounder = (round(step * round(100 * game.cut / size / step), 1) for step in (5, 1, 0.1))
        percent = next(
            at for at in (*named, *rounder) if math.floor(at * size / 100 + 0.5 + 1e-9) == game.cut
        )
        named += [] if percent in named else [percent]
        levels[game] = Level(percent, f"{percent:g}% dealt")
    if len(named) > 1 and all(map(has_usual_cut, games)):
        # The depth then comes with the number of decks, and is no factor of its own.
        depths = {game.decks: f"{levels[game].place:g}% of {game.decks}D" for game in games}
        label = f"dealt as usual ({', '.join(depths[decks] for decks in sorted(depths))})"
        return [Level(0, label)] * len(games)
    return [levels[game] for game in games]


def _bets_level(row: Row) -> Level | None:
    if spread := row.get("spread"):
        spots = row.get("spread_spots") or 1
        return Level(spread * spots, f"spread 1-{times(spots)}{spread:g}")
    if ramp := row.get("ramp"):
        return Level(-math.inf, f"ramp {ramp}")
    return Level(-math.inf, "flat bet") if row.counts else None


def _plain_level(name: str, value: Any) -> Level | None:
    if value is None:
        return None
    if name in IN_PERCENT:
        return Level(value, f"{name.replace('_', ' ')} {100 * value:.10g}%")
    text = f"{value:,.10g}" if isinstance(value, float) else value
    return Level(float(value) if isinstance(value, Real) else 0, f"{name.replace('_', ' ')} {text}")
