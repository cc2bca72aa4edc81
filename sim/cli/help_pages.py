"""Help under headings, with what most people need first."""

from collections.abc import Mapping

import click

_COMMAND_HEADINGS = {
    "Play": "run compare batch sessions log replay",
    "Count cards": "ramp indices correlations removal-effects",
    "Work out exactly": "edge chart audit hand rule-effects dealer-outcomes side-bet",
    "Ask about a saved run": "bankroll-needed reach-goal certainty-equivalent how-unlucky",
    "Use saved results": "show merge report",
    "Look up": "strategies doctor",
}
# Any other flag is among the usual ones.
_FLAG_HEADINGS = {
    "Bets and money": "ramp spread sit-out unit rounds-per-hour bankroll risk",
    "Counting": "true-count deck-estimate enter-at leave-at cover minutes-between-tables",
    "Seats and mistakes": "spots other-players other-strategy seat mistakes",
    "A side bet": "side-bet side-pays side-ramp side-count",
    "Reading a chart file": "legend fill",
    "More figures": "exact detail every-cut",
    "Speed": "remove-luck workers scheduler device",
}
_WIDEST_NAME = 24


class GroupedCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMAND_HEADINGS.values() for name in names.split()]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # click's own short help would be cut off.
        summaries = {name: (c.help or "").partition("\n")[0] for name, c in self.commands.items()}
        _write(formatter, _COMMAND_HEADINGS, {name: (name, summaries[name]) for name in summaries})


class GroupedFlags(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        flags = {
            p.opts[0].lstrip("-"): p for p in self.get_params(ctx) if isinstance(p, click.Option)
        }
        entries = {name: e for name, flag in flags.items() if (e := flag.get_help_record(ctx))}
        grouped = " ".join(_FLAG_HEADINGS.values()).split()
        usual = " ".join(name for name in entries if name not in grouped or flags[name].required)
        _write(formatter, {"Options": usual, **_FLAG_HEADINGS}, entries)


def _write(
    formatter: click.HelpFormatter,
    headings: Mapping[str, str],
    entries: dict[str, tuple[str, str]],
) -> None:
    """Each entry under the first heading that lists it, with all the descriptions in line."""
    width = max(len(name) for name, _ in entries.values() if len(name) <= _WIDEST_NAME)
    for heading, names in headings.items():
        if rows := [entries.pop(name) for name in names.split() if name in entries]:
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), text) for name, text in rows], width)
