"""This module checks a trip file whole, before any game is played."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from .. import quantities
from ..betting.quitting import BEST, Rebate, checked_point
from ..betting.ramp_search import Bets, RampSearch, stakes_of
from ..betting.ruin import checked_risk
from ..betting.side_bet import side_in_folder
from ..betting.stakes import LARGEST_BANKROLL, USUAL_RISK, check_one_currency, money
from ..errors import CutcardError, about, did_you_mean
from ..files import PathLike, as_path, read_toml
from ..quantities import plain
from ..spec.spec import HardwareOptions, RunOptions, Spec, read_bets, read_specs
from ..strategy.loading import loader
from ..strategy.strategy import code_allowed
from ..strategy.tactics import TACTICS, Cover

MAX_GAMES, MAX_HOURS, MAX_SESSIONS = 30, 100_000, 1000
USUAL_CASH_RISK = 0.05

_TRIP_KEYS = "title", "bankroll", "risk", "expenses", "cash_risk", "games"
_OWN_KEYS = "name", "hours"
_NO_PART_OF_A_TRIP = "exact", "detail", "every_cut"
_RUN_KEYS = tuple(
    key
    for key in RunOptions.__annotations__
    if key not in (*_TRIP_KEYS, *_NO_PART_OF_A_TRIP, *HardwareOptions.__annotations__)
)
# At the top of the file, one of these holds for every game that doesn't give its own.
_SHARED_KEYS = (
    *("rules", "strategy", "rounds", "seed", "legend", "fill", "chip", *_RUN_KEYS),
    *("tips_per_hour", "comps_per_hour", "loss_rebate", "rebate_from"),
    *("sessions", "win_goal", "stop_loss"),
)
_SUMS = (
    *("expenses", "chip", "tips_per_hour", "comps_per_hour"),
    *("rebate_from", "win_goal", "stop_loss"),
)


@dataclass(frozen=True)
class Game:
    """A game is one table of a trip, with the hours that are to be played there."""

    name: str
    spec: Spec
    given_seed: int | None
    hours: float
    tips_per_hour: float
    comps_per_hour: float
    rebate: Rebate
    sessions: int  # into which the hours are divided, each with its own rebate and quitting points
    win_goal: float | None  # It is infinite if there is none, and None if it is to be found.
    stop_loss: float | None

    @property
    def extras_per_hour(self) -> float:
        """This is what an hour brings besides the play, which is its comps less its tips."""
        return self.comps_per_hour - self.tips_per_hour

    @property
    def has_sessions(self) -> bool:
        """A game has sessions if their ends matter, for a rebate or for a quitting point."""
        return bool(self.rebate.share) or {self.win_goal, self.stop_loss} != {float("inf")}


@dataclass(frozen=True)
class TripFile:
    """This is a trip as it was asked for."""

    title: str
    bankroll: float
    risk: float
    expenses: float
    cash_risk: float
    games: list[Game]
    currency: str  # the sign that came with the bankroll, the expenses or the bets, if any


def read_trip(source: PathLike | Mapping[str, Any], allow_code: object = False) -> TripFile:
    """Check a trip file, or a dict of its keys. A file runs code only with `allow_code`."""
    allowed = quantities.flag("allow_code", allow_code)
    if isinstance(source, Mapping):
        return _trip(source, Path(), "Trip")
    path = as_path(source)
    keys = read_toml(path)
    with about(os.fspath(source)), code_allowed(allowed):
        return _trip(keys, path.parent, path.stem)


def name_key(name: str) -> str:
    """Return what is left of a name without its letter case, typography and any full stop."""
    return plain(name).casefold().rstrip(".")


def _trip(keys: Mapping[str, Any], folder: Path, title: str) -> TripFile:
    _check_keys(keys, (*_TRIP_KEYS, *_SHARED_KEYS), "a trip")
    if "bankroll" not in keys:
        raise CutcardError("A trip needs a bankroll, as in bankroll = 20000.")
    listed = keys.get("games")
    if not isinstance(listed, list | tuple) or not 1 <= len(listed) <= MAX_GAMES:
        raise CutcardError(f"A trip has from 1 to {MAX_GAMES} games, each under [[games]].")
    trip = TripFile(
        _text("title", keys.get("title", title)),
        money("bankroll", keys["bankroll"]),
        checked_risk(keys.get("risk", USUAL_RISK)),
        _cost(keys, "expenses"),
        quantities.fraction("cash_risk", keys.get("cash_risk", USUAL_CASH_RISK), 1e-4, 0.5),
        [],
        quantities.currency_in(keys["bankroll"], keys.get("expenses")),
    )
    shared = {key: keys[key] for key in _SHARED_KEYS if key in keys}
    for number, own in enumerate(listed, start=1):
        if not isinstance(own, Mapping):
            raise CutcardError(f"Game {number} must be a table of keys, not {own!r:.80}.")
        with about(f"Game {number}"):
            name = _text("name", own.get("name", f"Game {number}"))
        if any(name_key(game.name) == name_key(name) for game in trip.games):
            raise CutcardError(f"Two games are named {name!r}. Add up their hours, or rename one.")
        with about(name):
            _check_keys(own, (*_OWN_KEYS, *_SHARED_KEYS), "a game")
            game = _game(name, shared | dict(own), folder)
            game.rebate.check_reach(trip.bankroll, game.stop_loss)
            trip.games.append(_in_currency(game, trip.currency))
    signs = [trip.currency, *(stakes_of(game.spec.approach.bets).currency for game in trip.games)]
    check_one_currency(*signs, *(own.get(key) for own in (keys, *listed) for key in _SUMS))
    return replace(trip, currency=quantities.currency_in(*signs))


def _in_currency(game: Game, currency: str) -> Game:
    """Return the game with the trip's currency sign, unless its bets have their own."""
    approach, bets = game.spec.approach, game.spec.approach.bets
    stakes = stakes_of(bets).with_currency_of(currency)
    bets = replace(bets, stakes=stakes) if isinstance(bets, RampSearch) else stakes
    return replace(game, spec=replace(game.spec, approach=approach._replace(bets=bets)))


def _check_keys(keys: Mapping[str, Any], known: tuple[str, ...], whose: str) -> None:
    for key in (key for key in keys if key not in known):
        advice = did_you_mean(str(key), known) or f" Its keys are {', '.join(known)}."
        if key in _TRIP_KEYS:
            advice = " It is the whole trip's, so put it above the first [[games]]."
        if key in _OWN_KEYS:
            advice = " Each game has its own, under [[games]]."
        if key in ("min_bet", "max_bet", "bet", "bets"):
            advice = ' Give the bets as in spread = "25-300", or a flat one as in unit = 25.'
        if key in ("allow_code", "workers"):
            advice = f" Whoever runs it decides that, with --{key.replace('_', '-')}."
        raise CutcardError(f"{key!r:.80} is not a key of {whose}.{advice}")


def _game(name: str, keys: Mapping[str, Any], folder: Path) -> Game:
    if "hours" not in keys:
        raise CutcardError("A game needs its hours, as in hours = 10.")
    rebate = Rebate.checked(keys.get("loss_rebate"), keys.get("rebate_from"))
    usual = BEST if rebate.share else None
    spec = _spec(keys, folder)
    game = Game(
        name,
        spec,
        None if keys.get("seed") is None else spec.seed,
        quantities.number("hours", keys["hours"], 0.01, MAX_HOURS),
        _cost(keys, "tips_per_hour"),
        _cost(keys, "comps_per_hour"),
        rebate,
        quantities.whole("sessions", keys.get("sessions", 1), 1, MAX_SESSIONS),
        checked_point("win_goal", keys.get("win_goal", usual), rebate),
        checked_point("stop_loss", keys.get("stop_loss", usual), rebate),
    )
    if game.sessions > 1 and not game.has_sessions:
        raise CutcardError(
            "sessions matter only with loss_rebate, win_goal or stop_loss. Drop the key."
        )
    return game


def _spec(keys: Mapping[str, Any], folder: Path) -> Spec:
    options = {key: keys[key] for key in _RUN_KEYS if key in keys}
    counts = any(keys.get(key) is not None for key in ("spread", "ramp", *TACTICS))
    with loader(keys.get("legend"), keys.get("fill", False), folder) as load:
        strategy = load(keys.get("strategy", "hi-lo" if counts else "basic"))
        if options.get("other_strategy") is not None:
            options["other_strategy"] = load(options["other_strategy"])
    if options.get("cover") is not None:
        cover = Cover.checked(options["cover"], folder)
        options["cover"] = cover.function or cover.name
    run = cast(RunOptions, options | side_in_folder(options, folder))
    bets = _with_chip(read_bets(run), keys.get("chip"))
    return read_specs(
        [strategy], keys.get("rules"), keys.get("rounds"), keys.get("seed"), run, bets
    )[0]


def _with_chip(bets: Bets, chip: object) -> Bets:
    if not isinstance(bets, RampSearch):
        if chip is not None:
            raise CutcardError("chip is the step between the bets of a spread. Give a spread.")
        return bets
    if bets.stakes.given_unit is None:
        raise CutcardError(
            'The bets start from the table\'s minimum. Give the spread in money, as in "25-300",'
            " or give a unit."
        )
    return bets.with_chip(chip)


def _cost(keys: Mapping[str, Any], key: str) -> float:
    return quantities.number(key, keys.get(key, 0), 0, LARGEST_BANKROLL)


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) or not 1 <= len(value.strip()) <= 200:
        raise CutcardError(f"{key} must be text of 1 to 200 characters, not {value!r:.80}.")
    return value.strip()
