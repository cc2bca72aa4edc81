"""What the terms of a report mean, for a reader who has met none of them."""

import re

from ..game.tokens import explained

_MOST_EXAMPLES = 3
# A term, the pattern that shows it is in use, and its meaning.
_TERMS = (
    (
        "± and 95% interval",
        "±|95%",
        "A simulation has luck in it. The range is made so that it holds the true figure in 19 runs"
        " out of 20. It is the doubt about a long-run average. Your own results swing far more.",
    ),
    (
        "Unit",
        r"\bunits?\b",
        "The basic bet. Multiply a figure in units by your own bet to get money.",
    ),
    ("EV", r"\bEV\b", "Expected value: the average result in the long run. Below 0 is a loss."),
    (
        "House edge",
        "house edge",
        "The player's average loss, as a share of the initial bets. At 1%, each 100 bet costs 1.",
    ),
    (
        "Advantage",
        "advantage",
        "The player's average win, as a share of the initial bets. Below 0, the house wins.",
    ),
    (
        "SD",
        r"\bSD\b",
        "Standard deviation: the size of a typical swing. Over 100 rounds it is 10 times that of"
        " one round. Variance is its square.",
    ),
    (
        "Job and factor",
        r"\b(jobs?|factor)\b",
        "A job is one strategy, with its bets, at one table. A factor is anything that differs"
        " between jobs, such as the number of decks, and its levels are the values that it takes.",
    ),
    (
        "Paired difference",
        "paired",
        "Both sides were dealt from the same shuffles, so luck that they share drops out. A"
        " difference can be clear even where their own intervals overlap.",
    ),
    (
        "Ramp and spread",
        r"\bramp\b|best \d+-",
        "A ramp gives the bet from each count up: 0:1,2:4 bets 1 unit, and 4 from a count of 2."
        " A bet of 0 sits the round out. The spread is the largest bet over the smallest.",
    ),
    (
        "SCORE",
        r"\bSCORE\b",
        "The win per 100 rounds on a bankroll of 10,000, with the bets scaled to full Kelly, which"
        " risks ruin 13.5% of the time. It compares games and ramps at equal risk.",
    ),
    (
        "SCORE per hour",
        r"\bSCORE per hour\b",
        "SCORE times the hundreds of rounds dealt in an hour by the clock. More spots slow a table"
        " and changing tables takes time, so this is the fair measure between such tactics.",
    ),
    (
        "N0",
        r"\bN0\b",
        "The rounds it takes for the expected win to equal one standard deviation. After that many,"
        " about one player in six is still behind.",
    ),
    (
        "Ruin",
        r"\bruin\b",
        "Losing the whole bankroll, or so much that it can't cover the smallest bet. A closed form"
        " is a formula's estimate of that chance, from the EV and the SD.",
    ),
    (
        "Quantile and drawdown",
        "quantile",
        "The 5% quantile is the figure that 5% of sessions fall at or below. A drawdown is a fall"
        " from the highest bankroll so far.",
    ),
)


def terms_in(text: str, rules: list[str]) -> list[tuple[str, str]]:
    """The terms that `text` uses, and then the shorthand of these `rules`."""
    terms = [(term, meaning) for term, used, meaning in _TERMS if re.search(used, text, re.I)]
    alike: dict[str, list[str]] = {}
    for token in dict.fromkeys(" ".join(rules).split()):
        alike.setdefault(re.sub(r"\d+", "#", token), []).append(token)
    meanings = []
    for tokens in alike.values():
        few = len(tokens) <= _MOST_EXAMPLES
        for token in filter(explained, tokens if few else tokens[:1]):
            meanings.append(f"{token}: {explained(token)}{'' if few else ', and so on'}")
    return [*terms, ("Rules", "; ".join(meanings) + ".")]
