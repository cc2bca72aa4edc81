"""Cards and ranges that were spelled out, or that a spreadsheet took for something else."""

import re

_NAMES = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SHORT = {name: str(value) for value, name in enumerate(_NAMES, 2)}
_SHORT |= {"deuce": "2", "jack": "j", "queen": "q", "king": "k", "ace": "a"}
_NAME = re.compile(rf"({'|'.join(_SHORT)})(e?s)?(?![a-z])")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_DATES = (
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:[ t]00:00:00)?",
    r"(?P<month>\d\d?)[/.](?P<day>\d\d?)[/.](?P<year>\d{4})",
    rf"(?P<day>\d\d?)[-. ]+{_MONTH}",
    rf"{_MONTH}[-. ]+(?P<day>\d\d?)",
)


def in_digits(text: str) -> str:
    """Lower case, with "Ace-Seven" as "a-7" and "sixes" as "6s"."""
    return _NAME.sub(lambda name: _SHORT[name[1]] + ("s" if name[2] else ""), text.lower())


def undated(text: str) -> str | None:
    """What was typed before a spreadsheet made a date of it: "8-Aug" was "8-8".

    The order of day and month doesn't matter, since a range reads the same both ways.
    """
    for pattern in _DATES:
        if date := re.fullmatch(pattern, text.lower(), re.ASCII):
            month = date["month"]
            low, high = sorted(
                (int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(date["day"]))
            )
            # "12-16" may have become December 2016, and the year is all that is left of it.
            return None if low <= 1 else f"{low}-{high}"
    return None
