"""This module describes a run in words and tables."""

import math
from collections.abc import Iterable
from typing import Any

from ..betting import ruin
from ..betting.ramp import times
from ..betting.stakes import AUTO, Stakes, pace_text
from ..layout import (
    Block,
    Table,
    Verbose,
    amount,
    chance_text,
    counted,
    facts_table,
    fixed,
    in_currency,
    plus_minus,
    rounded,
)
from ..statistics import breakdowns
from ..statistics.estimate import NORMAL_95, Estimate, student_95
from ..statistics.measures import EV, ev_measure
from ..statistics.pricing import (
    Priced,
    groups_of,
    has_side_counts,
    price,
    side_by_count,
    tallies_whole_rounds,
    without_side_bet,
)
from ..statistics.run import Run
from .every_cut import describe_depths
from .heading import (
    bankroll_too_small,
    bets_text,
    conditions_table,
    for_a_shell,
    purpose,
    stakes_rows,
    table_play_notes,
    tactics_rows,
)

RAREST_COUNT_SHOWN = 0.002


def _count_table(priced: Priced) -> Table:
    stakes, counts = priced.stakes, priced.run.scale.counts
    by_count = breakdowns.by_count(priced.run, priced.bets)
    shown = [row for row in by_count if row["frequency"] >= RAREST_COUNT_SHOWN]
    ends = {counts[0]: " or less", counts[-1]: " or more"}
    watches = any(0 < row.get("share_played", 0) < 1 for row in shown)
    # Every row gets the decimals that show a digit of the narrowest interval.
    narrowest = min([0.001, *(10 * NORMAL_95 * row["advantage_se"] for row in shown)])
    rows = [
        [
            str(row["count"]) + ends.get(row["count"], ""),
            _bet_text(row, priced),
            *([f"{row['share_played']:.0%}"] if watches else []),
            f"{row['frequency']:.2%}",
            f"{rounded(row['advantage'], narrowest, True, '+')}"
            f" ± {rounded(NORMAL_95 * row['advantage_se'], narrowest, True)}",
            f"{row['variance']:.3f}",
        ]
        for row in shown
    ]
    bet = "bet" if stakes.ramp and stakes.ramp.currency else "units bet"
    header = ["count", bet, *(["played"] if watches else []), "frequency", "advantage ± 95%"]
    return Table([[*header, "variance"], *rows], text_columns=0)


def _bet_text(row: dict[str, Any], priced: Priced) -> str:
    """Write a count's bet as the ramp does. Under cover it is a mean."""
    run, ramp, size = priced.run, priced.stakes.ramp, f"{row['bet']:.4g}"
    # The row's own `spots` are a mean that takes in the rounds which were only watched.
    spots = row["spots"] if run.scale.covered else run.spots[run.scale.counts.index(row["count"])]
    if ramp and ramp.currency:
        size = ramp.currency + amount(round(row["bet"] * priced.stakes.unit, 2))
    return times(round(spots, 1)) + size if ramp and ramp.spots else size


LABELS = {
    "house_edge": "House edge",
    "advantage": "Player advantage",
    "ev": "EV per round",
    "plain_ev": "The same, with luck left in",
    "sd": "SD per round, in units",
    "variance": "Variance per round",
    "average_bet": "Average bet, in units",
    "share_played": "Share of rounds played",
    "average_bet_when_playing": "Average bet when playing, in units",
    "leavings_per_hour": "Tables left per hour",
    "win_per_100": "Win per 100 rounds",
    "sd_per_100": "SD per 100 rounds",
    "win_per_hour": "Win per hour",
    "sd_per_hour": "SD per hour",
    "score": "SCORE",
    "score_per_hour": "SCORE per hour",
    "n0": "N0, in rounds",
    "lifetime_ruin": "Lifetime risk of ruin",
}
PERCENTAGES = ("house_edge", "advantage", "ev", "plain_ev", "share_played", "lifetime_ruin")
_SIDE_LABELS = {  # and whether each is a percentage
    "side_advantage": ("Side bet's advantage", True),
    "side_ev": ("Its EV per round, in units", False),
    "side_average_bet": ("Its average stake, in units", False),
    "side_variance": ("Its variance per round", False),
    "side_covariance": ("Its covariance with the main bet", False),
}


def describe_run(priced: Priced) -> list[Block]:
    """Describe a run. The short form has the figures that a player acts on, and then the game."""
    run, stakes, figures = priced.run, priced.stakes, priced.figures
    played = (
        ["Strategy", run.strategy["name"]],
        *stakes_rows(stakes),
        *tactics_rows(run.tactics, stakes),
        *([pace_row(priced)] if _shows_hours(priced) else []),
        ["Played", _played(run)],
    )
    heading = conditions_table(run.conditions, run.strategy, *played)
    notes = _notes(run, stakes, figures)
    long: list[Block] = [heading, finding(priced), *_alternative(priced), _figures_table(priced)]
    long += [*notes, *luck_notes(run)]
    if run.scale.side:
        long += _side_bet(run, figures)
    if run.scale.covered:
        long.append("Under cover, the bet at a count is the mean of those placed:")
    if run.counts:
        long.append(_count_table(priced))
    short: list[Block] = [finding(priced, whole=False), facts_table(_main_rows(priced))]
    short += _alternative_in_short(priced)
    short += [" ".join(notes)] if notes else []
    return [
        *bankroll_too_small([(run.strategy["name"], stakes)]),
        Verbose(long, instead=short),
        *(describe_depths([priced]) if run.scale.cuts else []),
        *(_detail(priced) if run.conditions.detail else []),
        Verbose([], instead=[heading]),
    ]


def _sum_text(figure: Estimate, stakes: Stakes, margin: bool = True) -> str:
    """Write a sum of money with its sign, or in units. With no margin it has about three digits."""
    text = plus_minus(figure.value, figure.margin) if margin else _roughly(figure.value)
    return f"{text} units" if stakes.in_units else in_currency(text, stakes.currency)


def _roughly(value: float) -> str:
    return rounded(value, abs(value) / 10)


def _main_rows(priced: Priced) -> list[list[str]]:
    """Return the rows of the short form: the bets, what they win and what they risk."""
    run, stakes, figures = priced.run, priced.stakes, priced.figures
    rows = [["Bets", bets_text(stakes)]] if stakes.ramp else []
    if _shows_hours(priced):
        for name, margin in ("win_per_hour", True), ("sd_per_hour", False):
            rows.append([LABELS[name], _sum_text(figures[name], stakes, margin)])
    if not (run.counts and stakes.ramp):
        rows.append(["SD per round", f"{fixed(figures['sd'].value, 3)} units"])
        rows.append([LABELS["variance"], fixed(figures["variance"].value, 3)])
    if risk := figures.get("lifetime_ruin"):
        rows.append([LABELS["lifetime_ruin"], chance_text(risk.value)])
    if run.counts and figures["ev"].value > 0:
        score, n0 = figures["score"], float(f"{figures['n0'].value:.3g}")
        hours = _roughly(float(f"{n0 / priced.rounds_dealt_per_hour:.3g}"))
        rows.append(["SCORE", plus_minus(score.value, score.margin)])
        rows.append(["N0", f"{fixed(n0, 0)} rounds, or {hours} hours"])
    if figures["share_played"].value < 1:
        rows.append(["Rounds played", f"{figures['share_played'].value:.1%} of those dealt"])
    if run.scale.side:
        side, text = figures["side_advantage"], "never placed"
        if figures["side_average_bet"].value:
            text = f"{plus_minus(side.value, side.margin, True, '+')}, included above"
        rows.append([_SIDE_LABELS["side_advantage"][0], text])
    return rows


def _alternative_in_short(priced: Priced) -> list[Block]:
    stakes = priced.stakes.alternative
    if stakes is None or stakes.objective is None:
        return []
    win = _sum_text(price(priced.run, stakes)["win_per_hour"], stakes)
    return [
        f"These bets leave the bankroll idle. Within a {chance_text(stakes.objective.risk_asked)}"
        f" risk of ruin you could win {win} an hour, with the ramp {for_a_shell(str(stakes.ramp))}."
    ]


def _detail(priced: Priced) -> list[Block]:
    """Describe what only a run with detail shows. An older one lacks some of it."""
    run, bets, blocks = priced.run, priced.bets, list[Block]()
    whole = run if tallies_whole_rounds(run) else without_side_bet(run)
    if run.scale.side:
        blocks.append("Whole rounds, with the side bet:" if whole is run else "The main bet alone:")
    blocks.append(Table(_frequencies(breakdowns.outcomes(whole, bets), "outcome", "rounds")))
    blocks.append(Table(_frequencies(breakdowns.events(run), "event", "hands")))
    if not breakdowns.tallies_kinds(run):
        return [*blocks, "Rounds from before cutcard 2.0 have no shares of the EV and variance."]
    rows = [["", "of hands", "EV, in units", "variance"]]
    for row in breakdowns.by_outcome(run, bets, priced.figures):
        if row["frequency"]:
            often = "" if math.isnan(row["frequency"]) else f"{row['frequency']:.2%}"
            shares = (
                plus_minus(row[name], NORMAL_95 * row[f"{name}_se"], sign=sign)
                if row[name]
                else "0"
                for name, sign in (("ev_share", "+"), ("variance_share", ""))
            )
            rows.append([row["outcome"], often, *shares])
    kinds = "Each kind of round adds this to the EV and variance. A split counts only as a split."
    return [*blocks, kinds, Table(rows)]


def _alternative(priced: Priced) -> list[Block]:
    stakes = priced.stakes.alternative
    if stakes is None or stakes.objective is None:
        return []
    both = priced.figures, price(priced.run, stakes)
    rows = [["", "best SCORE", "most win"]]
    for name in "win_per_hour", "sd_per_hour", "score":
        cells = (plus_minus(figures[name].value, figures[name].margin) for figures in both)
        rows.append([LABELS[name], *cells])
    risks = (chance_text(figures["lifetime_ruin"].value) for figures in both)
    return [
        f"This ramp leaves the bankroll idle. For {purpose(stakes.objective)}, bet as below."
        " Give a risk to set your own limit.",
        Table([["Ramp", for_a_shell(str(stakes.ramp))]], text_columns=2, headed=False),
        Table([*rows, [LABELS["lifetime_ruin"], *risks]]),
    ]


def descriptions_table(descriptions: dict[str, str]) -> list[Block]:
    """Describe each strategy, since a count's name may not say whether it has index plays."""
    rows = [[name, text] for name, text in descriptions.items() if text]
    return [Table([["strategy", "plays"], *rows], text_columns=2)] if rows else []


def finding(priced: Priced, whole: bool = True) -> str:
    """Say the result in plain words. The `whole` finding adds the hourly win and the risk."""
    stakes, figures = priced.stakes, priced.figures
    name, advantage = priced.run.strategy["name"], figures["advantage"]
    if len(priced.run.seeds) > 2 and groups_of(priced.run) < 2:
        return (
            "There is no error bar, since cutcard 1.0.0 merged these short runs into one group of"
            " shoes. Merge the original runs again to get one."
        )
    if math.isnan(advantage.margin):
        return f"Too few rounds were played, or bet on, to say what {name} wins or loses."
    size = plus_minus(abs(advantage.value), advantage.margin, percent=True)
    text = f"{name} {'wins' if advantage.value > 0 else 'loses'} {size} of the money bet"
    if whole and stakes.unit != 1:
        hourly = figures["win_per_hour"]
        size = in_currency(plus_minus(abs(hourly.value), hourly.margin), stakes.currency)
        text += f", or {size} an hour"
    text += " (95% interval)."
    if abs(advantage.value) <= advantage.margin:
        text += " That can't be told apart from breaking even."
    if whole and "lifetime_ruin" in figures and not ruin.lacking_edge(figures["ev"]):
        risk = figures["lifetime_ruin"]
        text += f" The risk of ever losing the bankroll is {chance_text(risk.value)}."
    return text


def seeds_text(run: Run) -> str:
    return f"{'seeds' if len(run.seeds) > 1 else 'seed'} {', '.join(map(str, run.seeds))}"


def _played(run: Run) -> str:
    cut_short = ", interrupted" if run.interrupted else ""
    return (
        f"{counted(run.tally.rounds, 'round')} in {run.seconds:.2f} s, {seeds_text(run)}{cut_short}"
    )


def pace_row(priced: Priced) -> list[str]:
    return ["Pace", pace_text(priced.pace, priced.rounds_dealt_per_hour)]


def _shows_hours(priced: Priced) -> bool:
    """Return whether to show hours, which matter to a flat bet only with money or a pace."""
    return priced.run.counts or priced.stakes.unit != 1 or priced.stakes.rounds_per_hour != AUTO


def _figures_table(priced: Priced) -> Table:
    run, stakes, figures = priced.run, priced.stakes, priced.figures
    hidden = {"house_edge"} if run.counts else {"advantage", "score", "score_per_hour", "n0"}
    if figures["ev"].value <= 0:
        hidden.add("n0")
    if figures["share_played"].value == 1:
        hidden |= {"share_played", "average_bet_when_playing"}
    if priced.rounds_dealt_per_hour == 100:  # these would repeat other rows
        hidden |= {"win_per_100", "sd_per_100", "score_per_hour"}
    if not _shows_hours(priced):
        hidden |= {name for name in figures if "_per_" in name}
    rows = []
    for name, label in LABELS.items():
        if name in hidden or name not in figures:
            continue
        figure, percent = figures[name], name in PERCENTAGES
        if name.startswith("average_bet") and stakes.ramp and stakes.ramp.currency:
            label, figure = label.replace("units", stakes.ramp.currency), figure * stakes.unit
        if name.endswith("ev") and ev_measure(figures["average_bet"].value, stakes.ramp) == EV:
            label = f"EV, in {EV.unit}" if name == "ev" else label
            figure, percent = figure * EV.times, False
        rows.append((label, figure.value, figure.se, *figure.interval, percent))
    return estimates_table(rows)


def estimates_table(estimates: Iterable[tuple[str, float, float, float, float, bool]]) -> Table:
    """Lay out estimates, each a label, value, error, interval, and whether it is a percentage."""
    rows = [["", "estimate", "std. error", "95% interval"]]
    for label, *numbers, percent in estimates:
        width = 4 * numbers[1] if math.isinf(numbers[3]) else numbers[3] - numbers[2]
        value, se, low, high = (rounded(number, width / 4, percent) for number in numbers)
        rows.append([label, value, *((se, f"{low} to {high}") if width > 1e-12 else ("", ""))])
    return Table(rows)


def _notes(run: Run, stakes: Stakes, figures: dict[str, Estimate]) -> list[str]:
    notes = []
    if run.exact_house_edge is not None and (stakes.ramp is None or not run.counts):
        exact = f"The exact house edge with a fresh shoe is {run.exact_house_edge:.4%}."
        cut = " The cut card accounts for any difference beyond the simulated figure's error."
        notes.append(exact if run.conditions.rules.cut is None else exact + cut)
    if run.counts and stakes.ramp is None:
        notes.append("The bet is flat. Give a ramp to bet by the count.")
    if stakes.bankroll is not None:
        if doubt := ruin.lacking_edge(figures["ev"]):
            notes.append(doubt)
        elif figures["lifetime_ruin"].value > (kelly := ruin.kelly_risk(1)):
            notes.append(f"These bets are above full Kelly, whose risk of ruin is {kelly:.1%}.")
    return [*notes, *table_play_notes(run, stakes)]


def luck_removed_note(has_side_bet: bool) -> str:
    taken = "the main bet's edge, but stays in the side bet's" if has_side_bet else "the edge"
    return f"The luck of the cards is taken out of {taken}. The SD is of the real swings."


def luck_notes(*runs: Run) -> list[str]:
    """Say that luck was removed, if it was."""
    if not all(run.luck_removed for run in runs):
        return []
    return [luck_removed_note(any(run.scale.side for run in runs))]


def _side_bet(run: Run, figures: dict[str, Estimate]) -> list[Block]:
    if not figures["side_average_bet"].value:
        return ["The side bet was never placed.", *_side_count_table(run)]
    own = estimates_table(
        (label, figures[name].value, figures[name].se, *figures[name].interval, percent)
        for name, (label, percent) in _SIDE_LABELS.items()
    )
    more = ["The main bet alone:"] if run.counts else []
    return ["Those figures include the side bet. On its own:", own, *_side_count_table(run), *more]


def _side_count_table(run: Run) -> list[Block]:
    if not has_side_counts(run):
        return []
    rows = [
        [
            str(row["count"]),
            f"{row['bet']:.4g}",
            f"{row['frequency']:.2%}",
            f"{row['advantage']:+z.2%} ± {NORMAL_95 * row['advantage_se']:.2%}",
        ]
        for row in side_by_count(run)
        if row["frequency"] >= RAREST_COUNT_SHOWN
    ]
    count = "side count" if run.conditions.side_count else "count"
    return [Table([[count, "side stake", "frequency", "its advantage ± 95%"], *rows], 0)]


def _frequencies(rows: breakdowns.Rows, key: str, counted_in: str) -> list[list[str]]:
    def cell(share: float, se: float, seen: int) -> str:
        if share in (0, 1):
            return "all" if share else "none"
        events = round(seen * min(1, (1 - share) / share))  # of it or its opposite, the rarer
        return plus_minus(share, se * student_95(events), percent=True)

    cells = [
        [row[key], cell(row["frequency"], row["frequency_se"], row[counted_in])] for row in rows
    ]
    return [["", f"of {counted_in}"], *cells]
