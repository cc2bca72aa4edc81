"""Basic strategy: the total-dependent chart for a set of rules."""

from functools import lru_cache

from ..game.rules import Rules, playing_rules
from ..strategy.chart import Chart
from ..strategy.policy import Policy
from ..strategy.strategy import Strategy


def basic_chart(rules: Rules) -> Chart:
    return _basic_chart(playing_rules(rules))


def policy_for(strategy: Strategy, rules: Rules) -> Policy:
    return Policy(strategy, rules, basic_chart)


@lru_cache(maxsize=256)
def _basic_chart(rules: Rules) -> Chart:
    import csv

    from ..game.cards import CARDS
    from ..strategy.chart import ROWS
    from ..strategy.files import builtin_files

    path = builtin_files()["printed-h17" if rules.hit_soft_17 else "printed-s17"]
    lines = list(csv.reader(path.with_suffix(".csv").read_text().splitlines()))[1:]
    return Chart(
        {
            (row, up): code
            for row, line in zip(ROWS, lines, strict=True)
            for up, code in zip(CARDS, line[1:], strict=True)
        }
    )
