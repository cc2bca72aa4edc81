"""This module reads numbers and text as people type them, such as 100M or 0.01%."""

import math
import re
import unicodedata
from collections.abc import Hashable
from decimal import Decimal
from numbers import Integral, Real

from .errors import CutcardError

_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d", '"')
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060", "")
)
# Cyrillic capitals, Cyrillic small letters and Greek capitals.
_LOOK_ALIKES = str.maketrans(
    "\u0410\u0412\u0421\u0415\u041d\u0406\u0408\u041a\u041c\u041e\u0420\u0405\u0422\u0425"
    "\u0430\u0441\u0435\u04bb\u0456\u0458\u043e\u0440\u0455\u0445\u0443"
    "\u0391\u0392\u0395\u0397\u0399\u039a\u039c\u039d\u039f\u03a1\u03a4\u03a7\u03a5",
    "ABCEHIJKMOPSTX" + "acehijopsxy" + "ABEHIKMNOPTXY",
)


def plain(text: str) -> str:
    """Return `text` with ordinary spaces, dashes and quotes, and Latin letters for look-alikes."""
    words = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split()
    return " ".join(map(_latin, words))


def _latin(word: str) -> str:
    """Swap look-alikes for Latin letters. A word with other foreign letters stays as it is."""
    latin = word.translate(_LOOK_ALIKES)
    return latin if latin.isascii() else word


_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+|\d[\d_]{0,40}"
_NUMBER = re.compile(
    rf"([+-]?(?:(?:{_GROUPED})(?:\.\d{{0,20}})?|\.\d{{1,20}})(?:e[+-]?\d{{1,2}})?) ?([kmbg]?)",
    re.ASCII,
)
MAX_SEED, MAX_ROUNDS = 2**63 - 1, 10**13
CURRENCIES = "$€£¥"


def _decimal(value: object) -> Decimal | None:
    if isinstance(value, bool):
        return None
    if isinstance(value, Integral):  # numpy's too, since a float would round a large seed
        return Decimal(int(value))
    if isinstance(value, Real):
        return Decimal(str(float(value))) if math.isfinite(value) else None
    match = _NUMBER.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    return Decimal(re.sub("[,_]", "", match[1])) * _SUFFIXES[match[2]] if match else None


def whole(name: str, value: object, low: int, high: int) -> int:
    """Read `value` as a whole number from `low` to `high`."""
    read = _decimal(value)
    if read is None or not low <= read <= high or read != int(read):
        raise CutcardError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}."
        )
    return int(read)


def number(name: str, value: object, low: float, high: float) -> float:
    """Read `value` as a number from `low` to `high`. A leading currency sign is passed over."""
    bare = re.sub(rf"^\s*([+-]?)[{CURRENCIES}]", r"\1", value) if isinstance(value, str) else value
    read = _decimal(bare)
    if read is None or not low <= float(read) <= high:
        raise CutcardError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")
    return float(read)


def currency_in(*sums: object) -> str:
    """Return the first currency sign among sums as they were typed, or "" if there is none."""
    typed = "".join(each for each in sums if isinstance(each, str))
    return next((sign for sign in typed if sign in CURRENCIES), "")


def flag(name: str, value: object, error: type[CutcardError] = CutcardError) -> bool:
    if not isinstance(value, Hashable) or value not in {True, False}:
        raise error(f"{name} must be True or False, not {value!r:.80}.")
    return bool(value)


def fraction(name: str, value: object, low: float, high: float) -> float:
    """Read `value`, written as 0.05 or as "5%", as a fraction from `low` to `high`."""
    if isinstance(value, str) and value.strip().endswith("%"):
        percent = _decimal(value.strip()[:-1])
        read = None if percent is None else percent / 100
    else:
        read = _decimal(value)
    if read is None or not low <= float(read) <= high:
        raise CutcardError(
            f"{name} must be from {100 * low:g}% to {100 * high:g}%, written as a percentage"
            f" or a fraction, not {value!r}."
        )
    return float(read)
