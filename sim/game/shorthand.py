"""The shorthand that players write for rules, to and from the keywords of `Rules`."""

import math
import re
from fractions import Fraction
from typing import Any, NamedTuple

from ..errors import RulesError, did_you_mean, warn
from .phrases import tokens_in
from .tokens import BONUSES, BUNDLES, HANDS_NEEDED, HOUSE_RULES, STANDARD_GAME, TOKENS

_DECIMAL = r"([0-9]{1,6}(?:\.[0-9]{1,6})?)"
RATIO = rf"{_DECIMAL}:{_DECIMAL}"

_MEANINGS = {token.lower(): meaning for token, meaning in TOKENS.items()}
_PAYOUTS = {token.lower(): name for token, name in BONUSES.items()}
_OFF = {
    "double_after_split": False,
    "resplit_aces": False,
    "hit_split_aces": False,
    "surrender": "none",
    "charlie": None,
    "csm": False,
    **HOUSE_RULES,
}
# What "no" says before a word that is no token itself.
_NEGATED = {
    **dict.fromkeys(("s", "sr", "surrender"), ("surrender", "none")),
    "charlie": ("charlie", None),
    "rs": ("max_hands", 2),
    "redouble": ("redoubles", 0),
    **{token: (name, None) for token, name in _PAYOUTS.items()},
}
# Casino surveys list these among the rules: how the cards are held and cut.
_REMARKS = ("shoe", "sc", "notch", "pv")
_DEALING = ("penetration", "cut", "csm")
_DEALING_TOKEN = re.compile("|".join([r".*%|.*/.*|(cut|burn)=.*|csm|nm(se?)?", *_REMARKS]))
_DEALING_FORMS = "75% (of the shoe), 4.5/6 (decks dealt) or cut=234 (cards dealt)"
_HINTS = {
    r"(suitedbj|777|[5-7]card21).*": "Write a bonus as in suitedBJ=2:1, 777=3:1 or 5card21=2:1.",
    r"(678|.*bonus).*": "The bonuses are suitedBJ=, 777= and 5card21=, and those of spanish21.",
    r"redoubl.*": "Write redouble1 or redouble2: how many times a double may be doubled again.",
    r"ddr": "Write rescue.",
    r"[0-9]+cards?": "A deck has 52 cards or, under 48cards, no pip tens.",
    r"spanish.*|pontoon": "The game with 48 cards and bonuses is spanish21.",
    r"[0-9.]+": f"A bare number is ambiguous. Write decks as 6D, penetration as {_DEALING_FORMS}.",
    r"[0-9]+d(ecks?)?": "Decks are 1D to 8D, or infinite.",
    r"d[0-9]+|double": "Doubling is DOA (any two cards), D9 (hard 9 to 11) or D10 (10 and 11).",
    r"(spl?|rs)[0-9]*|(no)?split": "SP1 to SP4 count hands, and SPL1 to SPL3 count splits.",
    r"charlie[0-9]*": "Write charlie5, charlie6 or charlie7.",
    r"no?-?(peek|hc)": "Write ENHC (all bets lost to a natural) or OBO (the original bet only).",
    r"sr|surr?(ender)?": "Write LS (late), ES (early) or ES10 (early against a ten).",
    r".*:.*|3/2|[67]/5": "Write what a natural pays as a ratio, such as 3:2 or 6:5.",
    r"(cut|pen).*|.*%|[0-9.]+/[0-9]+": f"Write the penetration as {_DEALING_FORMS}.",
    r".*\.(csv|tsv|txt|xlsx|toml)": "A strategy's file goes after --strategy, or strategy=.",
    r"burn.*": "Write the number of cards burned, as in burn=1.",
}


class _Said(NamedTuple):
    """What a text sets, and the settings that its negations rule out. Each has its word."""

    settings: dict[str, Any]
    named_by: dict[str, str]
    denied: dict[tuple[str, Any], str]


def read(text: str) -> dict[str, Any]:
    """The keywords that `text` names. Its own tokens win over the parts of a bundle."""
    settings, _, denied = _read(text)
    if remarks := [word for word, token in tokens_in(text) if token in _REMARKS]:
        warn(f"No rule of play is changed by {', '.join(remarks):.80}: left out of the rules.")
    keywords = {name: _OFF[name] for name, _ in denied}
    for bundle, parts in BUNDLES.items():
        if (bundle, True) in denied:
            keywords |= {name: _OFF[name] for name in parts}
    for bundle, parts in BUNDLES.items():
        if settings.get(bundle):
            hands = settings.get("max_hands", math.inf)
            keywords |= {
                name: value
                for name, value in parts.items()
                if (name, value) not in denied and hands >= HANDS_NEEDED.get(name, 1)
            }
    return keywords | settings


def read_game(text: str) -> dict[str, Any]:
    """Return the keywords of a whole game. A text that names only the dealing is the standard's."""
    keywords = read(text)
    return STANDARD_GAME | keywords if names_only_dealing(text) else keywords


def names_only_dealing(text: str) -> bool:
    """Say whether `text` is about nothing but how the shoe is dealt and joined."""
    return all(_DEALING_TOKEN.fullmatch(token) for _, token in tokens_in(text))


def holds(text: str, keywords: dict[str, Any]) -> bool:
    """Whether rules with these keywords have everything that `text` names."""
    settings, _, denied = _read(text)
    actual = {
        name: _ratio(value) if isinstance(value, Fraction) else value
        for name, value in (HOUSE_RULES | keywords).items()
    }
    return all(actual.get(name) == value for name, value in settings.items()) and not any(
        actual[name] == value for name, value in denied
    )


def write(keywords: dict[str, Any]) -> str:
    """A bundle stands for its parts, and is followed by those that the keywords take out."""
    bundled: dict[str, Any] = {}
    for bundle, parts in BUNDLES.items():
        bundled |= parts if keywords.get(bundle) else {}
    words, lacking = [], []
    for name, value in keywords.items():
        if name not in bundled or value not in (bundled[name], _OFF[name]):
            words.append(_token(name, value))
        elif value == _OFF[name]:
            lacking.append(f"no{_token(name, bundled[name])}")
    dealing = [word for word in words if word.startswith(("CSM", "cut=", "burn="))]
    played = [word for word in words if word and word not in dealing]
    return " ".join([*played, *lacking, *dealing])


def _token(name: str, value: Any) -> str:
    """Empty for an option that is off."""
    if value == _OFF.get(name, ...):
        return ""
    if name == "blackjack_pays":
        return _ratio(value)
    if name in ("cut", "burn"):
        return f"{name}={value}" if value else ""
    bonuses = (f"{token}={_ratio(value)}" for token, bonus in BONUSES.items() if bonus == name)
    tokens = (token for token, meaning in TOKENS.items() if meaning == (name, value))
    return next(bonuses, "") or next(tokens, "")


def _ratio(pays: Fraction) -> str:
    return f"{pays.numerator}:{pays.denominator}"


def _read(text: str) -> _Said:
    if not isinstance(text, str):
        raise RulesError(
            f'Rules must be text such as "6D H17 DAS", a dict or a Rules, not {text!r}.'
        )
    if not tokens_in(text):
        raise RulesError('The rules are empty. Write them like "6D H17 DAS", or leave them out.')
    settings, named_by, denied = said = _Said({}, {}, {})
    for word, token in tokens_in(text):
        negation = re.fullmatch(r"no?-?(.+)", token)
        meaning = _MEANINGS.get(negation[1]) if negation else None
        if meaning and meaning[1] != _OFF.get(meaning[0], meaning[1]):
            denied[meaning] = word
            continue
        for name, value in _settings(word, token, negation[1] if negation else None).items():
            topic = "dealing" if name in _DEALING else name
            if topic in named_by and settings.get(name, ...) != value:
                raise RulesError(f"{named_by[topic]} contradicts {word}. Keep one of them.")
            settings[name], named_by[topic] = value, word
    _refuse_contradictions(said)
    if settings.pop("standard", False):
        for part in STANDARD_GAME.items():
            if part not in denied:
                settings.setdefault(*part)
    return said


def _refuse_contradictions(said: _Said) -> None:
    settings, named_by, denied = said
    for (name, value), word in denied.items():
        if settings.get(name) == value:
            other = named_by["dealing" if name in _DEALING else name]
            raise RulesError(f"{other} contradicts {word}. Keep one of them.")
    if settings.get("decks") == math.inf and "dealing" in named_by and "csm" not in settings:
        raise RulesError(f"infinite contradicts {named_by['dealing']}: it has no cut card.")
    dsa = named_by.get("double_split_aces")
    if settings.get("spanish_bonuses") and TOKENS["DSA"] not in denied:
        dsa = dsa or named_by["spanish_bonuses"]
    if dsa and (no_hits := denied.get(TOKENS["HSA"])):
        raise RulesError(f"{dsa} contradicts {no_hits}: DSA lets split aces be hit. Write NDSA.")


def _settings(word: str, token: str, negated: str | None) -> dict[str, Any]:
    if token in _REMARKS:
        return {}
    if token == "standard":
        return {token: True}
    if match := re.fullmatch("rsa([34])", token):  # aces, like other pairs, to so many hands
        return {"resplit_aces": True, "max_hands": int(match[1])}
    if meaning := _MEANINGS.get(token) or _NEGATED.get(negated or ""):
        return dict([meaning])
    hand, _, ratio = token.rpartition("=")
    pays = "blackjack_pays" if ratio == token else _PAYOUTS.get(hand)
    if pays and (match := re.fullmatch(RATIO, ratio)) and float(match[1]) and float(match[2]):
        return {pays: _ratio(Fraction(match[1]) / Fraction(match[2]))}
    if match := re.fullmatch(rf"{_DECIMAL}%", token):
        return {"penetration": float(match[1]) / 100}
    if (match := re.fullmatch(rf"{_DECIMAL}/([1-8])", token)) and float(match[1]) <= int(match[2]):
        return {"decks": int(match[2]), "penetration": float(match[1]) / int(match[2])}
    if match := re.fullmatch(r"(cut|burn)=([0-9]{1,6})", token):
        return {match[1]: int(match[2])}
    hints = (f" {hint}" for pattern, hint in _HINTS.items() if re.fullmatch(pattern, token[:80]))
    advice = next(hints, "") or did_you_mean(word, [*TOKENS, "standard"])
    advice = advice or ' Rules read like "6D H17 DAS LS".'
    raise RulesError(f"{word[:80]!r} is not a rule.{advice}")
