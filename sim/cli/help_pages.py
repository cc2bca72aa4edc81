"""Help under headings, with what most people need first."""

from typing import Any

import cloup

_COMMAND_HEADINGS = {
    "Play": "run compare batch sessions log replay",
    "Count cards": "ramp indices correlations removal-effects",
    "Work out exactly": "edge chart audit hand hand-values rule-effects dealer-outcomes side-bet",
    "Ask about a saved run": "bankroll-needed reach-goal certainty-equivalent how-unlucky",
    "Use saved results": "show merge report",
    "Look up": "strategies doctor warm-up",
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


class GroupedCommands(cloup.Group):
    def list_sections(self, *_: object, **__: object) -> list[cloup.Section]:
        for command in self.commands.values():  # or a long summary would be cut off
            command.short_help = (command.help or "").partition("\n")[0]
        return [
            cloup.Section(heading, [self.commands[name] for name in names.split()])
            for heading, names in _COMMAND_HEADINGS.items()
        ]


class GroupedFlags(cloup.Command):
    def __init__(self, params: list[Any], **settings: Any) -> None:
        groups = {heading: cloup.OptionGroup(heading) for heading in ("Options", *_FLAG_HEADINGS)}
        headings = {name: at for at, names in _FLAG_HEADINGS.items() for name in names.split()}
        for flag in params:
            heading = None if flag.required else headings.get(flag.opts[0][2:])
            flag.group = groups[heading or "Options"]
        super().__init__(params=params, formatter_settings={"col1_max_width": 24}, **settings)
        self.option_groups.sort(key=list(groups.values()).index)
