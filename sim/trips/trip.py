"""`trip` plays a trip's games, sizes their bets together, and judges the player's log."""

import hashlib
import json
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from ..betting import trip_risk
from ..betting.ramp_search import most_spots, stakes_of
from ..betting.ruin import lifetime_bankroll
from ..errors import CutcardError, about
from ..files import PathLike, as_path, check_writable, folder_with
from ..game.rules import off_rows, with_percentage
from ..index_search.own_indices import before_search
from ..results.heading import bet_steps, seating_and_count_rows, tactics_rows
from ..results.result import priced_of
from ..runs.planning import plan_for, unplayed_runs
from ..runs.simulate import play
from ..spec.keywords import takes_options
from ..spec.spec import Hardware, HardwareOptions
from ..statistics.estimate import NORMAL_95, columns_of
from ..statistics.pricing import Priced
from ..storage.archive import unless_damaged
from ..storage.saved_runs import read_runs
from ..version import ENGINE_VERSION
from .chances import PlannedGame, Risks, chance_of_loss
from .player_log import LoggedSession, read_log
from .result import PLAN_NAME, Trip
from .sizing import Choices, Mix, best_mix
from .trip_file import Game, TripFile, read_trip

if TYPE_CHECKING:
    import pandas as pd

_WORK = "games"
_SIZINGS, _ROUNDING = 4, 1.001


@takes_options
def trip(
    plan: PathLike | Mapping[str, Any],
    results: "PathLike | pd.DataFrame | None" = None,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    allow_code: bool = False,
    **options: Unpack[HardwareOptions],
) -> Trip:
    """Plan a trip over several games on one bankroll, from a TOML file or a dict of its keys.

    The keys are `bankroll`, `risk` (of ever losing it, 13.5% by default), `expenses` and `games`.
    Each game has a `name`, its `hours`, its `rules`, and a `spread` in money such as "25-200" or a
    flat `unit`. It may have `tips_per_hour`, `comps_per_hour`, a `loss_rebate` and the options of
    `simulate`. The bets of all the games are sized together, for the most win within the risk.

    results: This is your own log, with the columns game, hours and result, as a CSV file, a
        workbook or a DataFrame. The trip then says how it compares with what was expected.
    out: This folder keeps the plan and the rounds, so other hours or money play nothing again.
    allow_code: This lets a file run the Python files that it names.

    >>> game = {"name": "Strip", "unit": 25, "hours": 8, "comps_per_hour": 5, "rounds": "1M"}
    >>> weekend = cutcard.trip({"bankroll": 5000, "expenses": 300, "games": [game]})
    >>> weekend.win < 0 and 0.5 < weekend.chance_of_loss < 0.8
    True
    """
    asked, hardware = read_trip(plan, allow_code), Hardware.read(workers, options)
    names = [game.name for game in asked.games]
    log = None if results is None else read_log(_source(results), names, asked.currency)
    return plan_trip(asked, log, None if out is None else make_folder(out), hardware)


def _source(results: object) -> Any:
    if isinstance(results, str | os.PathLike):
        return as_path(results)
    import pandas as pd  # only now, since it is slow to import

    if not isinstance(results, pd.DataFrame):
        raise CutcardError(f"results must be a path or a DataFrame, not {results!r:.80}.")
    return results


def make_folder(out: PathLike) -> Path:
    """Make the folder of a trip, and refuse one that can't be written in."""
    folder = folder_with(_WORK, out)
    check_writable(folder / PLAN_NAME)
    return folder


def plan_trip(
    asked: TripFile, log: list[LoggedSession] | None, folder: Path | None, hardware: Hardware
) -> Trip:
    """Work out a trip that has been checked, and save it in the folder if there is one."""
    names = [_stored_name(game, hardware) for game in asked.games]
    played: dict[str, Priced] = {}
    for game, name in zip(asked.games, names, strict=True):
        with about(game.name):
            if name not in played:
                played[name] = _played(game, folder and folder / _WORK / name, hardware)
    runs = [played[name] for name in names]
    choices = [Choices(*pair, asked.bankroll) for pair in zip(asked.games, runs, strict=True)]
    bankroll, terms = asked.bankroll, (asked.risk, asked.expenses)
    for _ in range(_SIZINGS):
        for own, choice in zip(choices, best_mix(choices, bankroll, *terms).choices, strict=True):
            own.add_near(choice)
        mix = best_mix(choices, bankroll, *terms)
        games = [PlannedGame(*each) for each in zip(asked.games, runs, mix.choices, strict=True)]
        figures = _trip_figures(asked, games)
        if figures["within_risk"] or not mix.is_safe or figures["lifetime_ruin"] >= 1:
            break
        # The sizing's formula fell short of the risk, so it is given the smaller bankroll for
        # which it would have found the true risk.
        bankroll = lifetime_bankroll(mix.win, math.sqrt(mix.variance), figures["lifetime_ruin"])
    without = [
        best_mix([it for it in choices if it is not own], bankroll, *terms) for own in choices
    ]

    ranked = sorted(games, key=lambda planned: -planned.win.value / planned.game.hours)
    figures["games"] = [
        _game_figures(game, ranked.index(game) + 1, _is_worth_its_hours(game, mix, other))
        for game, other in zip(games, without, strict=True)
    ]
    if log is not None:
        figures["results"] = _judged(log, {game.game.name: game for game in games})
    planned = Trip(figures, asked.currency)
    if folder:
        planned.save(folder / PLAN_NAME)
    return planned


def _stored_name(game: Game, hardware: Hardware) -> str:
    """Check that a game can be played, and name its run by all that the rounds depend on."""
    spec, (bets, tactics, *_) = game.spec, game.spec.approach
    with about(game.name):
        spec.check(*hardware.features)
        unsought = [before_search(spec.strategy, spec.table)]
        fingerprint = os.urandom(16).hex()  # a live strategy or a cover function may read anything
        if not spec.is_live and not (tactics.cover and tactics.cover.function):
            plan = plan_for(spec.table, unsought, seed=0)
            fingerprint = unplayed_runs(spec.table, unsought, plan)[0].fingerprint
    table = ENGINE_VERSION, spec.table.keywords(), spec.strategy.content(), fingerprint
    stakes = repr(bets), most_spots(bets), stakes_of(bets).keywords(), tactics.keywords()
    text = json.dumps([table, stakes, repr(spec.goal), game.given_seed], default=str)
    return f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.cutcard"


def _played(game: Game, path: Path | None, hardware: Hardware) -> Priced:
    """Return the game's stored run, or else play it and store it."""
    if path and path.exists() and (stored := unless_damaged(path, lambda file: read_runs(file)[0])):
        run, stakes = stored
        currency = stakes_of(game.spec.approach.bets).given_currency  # it may have changed
        return Priced(run, replace(stakes, given_currency=currency))
    with warnings.catch_warnings():  # the trip itself says which games aren't worth playing
        warnings.filterwarnings("ignore", ".* doesn't beat this game")
        results = play([game.spec], hardware)
    if not results or results[0].interrupted:
        raise KeyboardInterrupt
    if not results[0].sd > 0 or math.isnan(results[0].ev_se):
        raise CutcardError("Too few rounds were played, or bet on, to plan by. Give more rounds.")
    if path:
        results[0].save(path)
    return priced_of(results[0])


def _trip_figures(asked: TripFile, games: Sequence[PlannedGame]) -> dict[str, Any]:
    win = reduce(add, (game.win for game in games)).plus(-asked.expenses)
    sd, hours = math.sqrt(sum(game.variance for game in games)), sum(game.hours for game in games)
    risks = Risks(games, win, asked.expenses)
    ruin = risks.lifetime_ruin(asked.bankroll)
    within_risk = ruin.value <= asked.risk * _ROUNDING
    return {
        "title": asked.title,
        "bankroll": asked.bankroll,
        "risk": asked.risk,
        "hours": hours,
        **win.columns("win"),
        "sd": sd,
        "chance_of_loss": chance_of_loss(games, asked.expenses),
        "trip_ruin": risks.trip_ruin(asked.bankroll),
        **ruin.columns("lifetime_ruin"),
        "within_risk": within_risk,
        "bankroll_needed": None if within_risk else risks.bankroll_for(asked.risk),
        "cash_to_bring": risks.cash_for(asked.cash_risk),
        "cash_risk": asked.cash_risk,
        "expenses": asked.expenses,
        "tips": sum(game.tips for game in games),
        "comps": sum(game.comps for game in games),
        "rebates": sum(game.rebate for game in games),
    }


def _is_worth_its_hours(game: PlannedGame, mix: Mix, without: Mix) -> bool:
    """Tell whether a game wins, and doesn't use up risk with which the others would win more."""
    return game.win.value > 0 and not (without.choices and without.beats(mix))


def _game_figures(planned: PlannedGame, rank: int, is_worth: bool) -> dict[str, Any]:
    game, priced = planned.game, planned.priced
    run, stakes = priced.run, priced.stakes
    facts = off_rows(run.conditions.rules) + seating_and_count_rows(run.conditions, [run.strategy])
    facts += tactics_rows(run.tactics, stakes)
    win_goal, stop_loss = (None if point == math.inf else point for point in planned.points)
    return {
        "name": game.name,
        "rank": rank,
        "worth_its_hours": is_worth,
        "hours": game.hours,
        "mean_hours": planned.hours,
        "ramp": stakes.keywords()["ramp"],
        "unit": stakes.unit,
        **columns_of(priced.figures, ["win_per_hour", "sd_per_hour", "score_per_hour"]),
        "net_per_hour": planned.win.value / game.hours,
        "win": planned.win.value,
        "sd": math.sqrt(planned.variance),
        "tips_per_hour": game.tips_per_hour,
        "comps_per_hour": game.comps_per_hour,
        "loss_rebate": game.rebate.share,
        "rebate_from": game.rebate.least_loss,
        "rebates": planned.rebate,
        "sessions": game.sessions,
        "win_goal": win_goal,
        "stop_loss": stop_loss,
        "rules": with_percentage(run.conditions.rules),
        "strategy": run.strategy["name"],
        "rounds_per_hour": priced.rounds_dealt_per_hour,
        "rounds": run.tally.rounds,
        "seed": run.seeds[0],
        "conditions": [list(row) for row in facts],
        "bets": [list(step) for step in bet_steps(stakes)],
    }


def _judged(log: list[LoggedSession], games: dict[str, PlannedGame]) -> dict[str, Any]:
    """Set a log's results at the table against those of the planned bets, in all and by game."""
    logged = {name: [row for row in log if row.game == name] for name in games}
    by_game = [{"name": name} | _against(own, games) for name, own in logged.items() if own]
    in_all = _against(log, games) if by_game[1:] else {**by_game[0]}
    in_all.pop("name", None)
    return in_all | {"games": by_game, "log": [row._asdict() for row in log]}


def _against(log: list[LoggedSession], games: dict[str, PlannedGame]) -> dict[str, Any]:
    hours = dict.fromkeys((row.game for row in log), 0.0)
    for row in log:
        hours[row.game] += row.hours
    net, total = math.fsum(row.result for row in log), sum(hours.values())
    hourly = [(games[name].priced.figures, length) for name, length in hours.items()]
    expected = sum(figures["win_per_hour"].value * length for figures, length in hourly)
    sd = math.sqrt(sum(figures["sd_per_hour"].value ** 2 * length for figures, length in hourly))
    legs = [games[name].leg_for(length) for name, length in hours.items()]
    return {
        "sessions": len(log),
        "hours": total,
        "net": net,
        "expected": expected,
        "sd": sd,
        "deviations": (net - expected) / sd,
        "chance": trip_risk.ending_at_most(legs, net),
        # After so many hours, the band that holds 95% of results no longer reaches down to zero.
        "hours_to_tell_skill": total * (NORMAL_95 * sd / expected) ** 2 if expected > 0 else None,
    }
