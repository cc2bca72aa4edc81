"""This module reads and writes the shorthand that players use for rules, such as `6D H17 DAS`."""

import math
import re
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import RulesError, did_you_mean, warn
from ..quantities import plain
from .cards import DECK_SIZE, SPANISH_DECK_SIZE

# Where two tokens mean the same, the first is the one written.
TOKENS: dict[str, tuple[str, Any]] = {
    **{f"{decks}D": ("decks", decks) for decks in range(1, 9)},
    "SD": ("decks", 1),
    "DD": ("decks", 2),
    "infinite": ("decks", math.inf),
    "S17": ("hit_soft_17", False),
    "H17": ("hit_soft_17", True),
    "DOA": ("double_on", "any"),
    "DA2": ("double_on", "any"),
    "D9": ("double_on", "9-11"),
    "D10": ("double_on", "10-11"),
    "DAS": ("double_after_split", True),
    "DS": ("double_after_split", True),
    **{f"SP{hands}": ("max_hands", hands) for hands in range(1, 5)},
    **{f"SPL{splits}": ("max_hands", splits + 1) for splits in range(1, 4)},
    **{f"RSP{hands}": ("max_hands", hands) for hands in range(2, 5)},
    "RSA": ("resplit_aces", True),
    "SPA1": ("resplit_aces", False),
    "HSA": ("hit_split_aces", True),
    "LS": ("surrender", "late"),
    "ES": ("surrender", "early"),
    "ES10": ("surrender", "early-ten"),
    "peek": ("hole_card", "peek"),
    "ENHC": ("hole_card", "enhc"),
    "OBO": ("hole_card", "obo"),
    **{f"charlie{cards}": ("charlie", cards) for cards in range(5, 8)},
    "CSM": ("csm", True),
    **{f"RO{number}": ("rule_of", number) for number in (6, 7)},
    "spanish21": ("spanish_bonuses", True),
    "freebet": ("free_bets", True),
    "48cards": ("deck_size", SPANISH_DECK_SIZE),
    "52cards": ("deck_size", DECK_SIZE),
    "push22": ("push_22", True),
    "tieslose": ("ties_lose", True),
    "21wins": ("twenty_one_wins", True),
    "BJwins": ("blackjack_wins", True),
    "DAN": ("double_any_number", True),
    "DSA": ("double_split_aces", True),
    **{f"redouble{times}": ("redoubles", times) for times in (1, 2)},
    "rescue": ("rescue", True),
    "exposed": ("exposed", True),
    **dict.fromkeys(("nm", "nms", "nmse"), ("no_mid_shoe_entry", True)),
}
STANDARD_GAME = dict(TOKENS[part] for part in ("6D", "S17", "DAS", "LS"))
# Each of these tokens brings some settings. It has no keyword of its own, and is never written.
_GAMES = {
    "standard": STANDARD_GAME,
    "doubleexposure": {"exposed": True, "blackjack_pays": "1:1", "ties_lose": True},
}
# Each is written with its ratio, as in 777=3:1.
BONUSES = {
    "suitedBJ": "suited_blackjack_pays",
    "777": "three_sevens_pay",
    "5card21": "five_card_21_pays",
}
_PARTS = {
    "spanish21": "48cards DAS DAN RSA DSA LS rescue 21wins BJwins",
    "freebet": "DAS RSA push22",
}
# The token of each of these keywords brings other settings with it.
BUNDLES = {
    TOKENS[bundle][0]: dict(TOKENS[part] for part in parts.split())
    for bundle, parts in _PARTS.items()
}
HANDS_NEEDED = {"resplit_aces": 3, "double_split_aces": 2}
# Each of these keywords says when the cards are shuffled, so a game has only one of them.
BY_ROUNDS = ("rounds_per_shuffle", "rule_of")
DEALING = ("penetration", "cut", "csm", *BY_ROUNDS)
SHUFFLING_WORDS = ("cut=", "CSM", "rounds=", "RO")  # how the tokens written for those begin
# Each one's value in a game that doesn't have it.
HOUSE_RULES: dict[str, Any] = {
    **dict.fromkeys(BUNDLES, False),
    "deck_size": DECK_SIZE,
    **dict.fromkeys(("push_22", "ties_lose", "twenty_one_wins", "blackjack_wins"), False),
    **dict.fromkeys(("double_any_number", "double_split_aces", "rescue", "exposed"), False),
    "redoubles": 0,
    **dict.fromkeys(BONUSES.values()),
    "no_mid_shoe_entry": False,
    **dict.fromkeys(BY_ROUNDS),
}

_IN_WORDS = {
    "1D": "1 deck",
    r"(\d)D": r"\1 decks",
    "infinite": "endless shoe",
    "S17": "dealer stands on soft 17",
    "H17": "dealer hits soft 17",
    r"\d+:\d+": "blackjack payout",
    "DOA": "double any two cards",
    "D9": "double hard 9 to 11 only",
    "D10": "double hard 10 or 11 only",
    "DAS": "double after a split",
    "SP1": "no splitting",
    r"SP(\d)": r"split to \1 hands",
    "RSA": "resplit aces",
    "HSA": "hit split aces",
    "LS": "late surrender",
    "ES": "early surrender",
    "ES10": "early surrender v ten",
    "peek": "dealer checks for blackjack",
    "ENHC": "no hole card, all bets lost",
    "OBO": "no hole card, first bet lost",
    r"charlie(\d)": r"\1 cards win",
    "spanish21": "Spanish 21",
    "freebet": "Free Bet",
    "48cards": "decks without pip tens",
    "push22": "dealer's 22 pushes",
    "tieslose": "dealer wins ties",
    "21wins": "21 wins at once",
    "BJwins": "blackjack always wins",
    "DAN": "double any number of cards",
    "DSA": "hit and double split aces",
    "redouble1": "redouble once",
    "redouble2": "redouble twice",
    "rescue": "give up a double for half",
    "exposed": "both dealer cards face up",
    "doubleexposure": "Double Exposure",
    r"suitedBJ=(\d+):(\d+)": r"suited blackjack pays \1 to \2",
    r"777=(\d+):(\d+)": r"7-7-7 pays \1 to \2",
    r"5card21=(\d+):(\d+)": r"five-card 21 pays \1 to \2",
    "nm": "no entry in mid-shoe",
    "no?nm": "entry in mid-shoe",
    "CSM": "fresh shoe for every round",
    r"cut=(\d+)": r"\1 cards dealt before a shuffle",
    r"rounds=(\d+)": r"\1 rounds from each shuffle",
    r"RO(\d)": r"\1 rounds from each shuffle, less one a seat",
    r"burn=(\d+)": r"\1 burnt after a shuffle",
    "no?DAS": "no double after a split",
    "no?RSA": "no resplitting aces",
    "no?HSA": "no hitting split aces",
    "no?(LS|Surrender)": "no surrender",
    "no?Charlie": "no Charlie",
    "no?spanish21": "none of Spanish 21",
    "no?freebet": "none of Free Bet",
    "no?48cards|52cards": "decks of 52 cards",
    "no?push22": "dealer's 22 busts",
    "no?tieslose": "ties push",
    "no?21wins": "21 can be tied",
    "no?BJwins": "blackjacks push",
    "no?DAN": "double two cards only",
    "no?DSA": "no hitting or doubling split aces",
    "no?redouble[12]?": "no redoubling",
    "no?rescue": "no giving up a double",
    "no?exposed": "hole card face down",
    "no?suitedBJ": "no bonus for a suited blackjack",
    "no?777": "no bonus for 7-7-7",
    "no?5card21": "no bonus for a five-card 21",
}
_BUNDLES_OWN = {
    "spanish21": "bonuses for 6-7-8, 7-7-7 and a 21 of five cards or more",
    "freebet": "free doubles on hard 9 to 11, and free splits but for tens",
}


def in_words(token: str) -> str | None:
    """Return a few words for a token as the shorthand writes it, or for its negation."""
    for pattern, words in _IN_WORDS.items():
        if match := re.fullmatch(pattern, token, re.IGNORECASE):
            return match.expand(words)
    return None


def explained(token: str) -> str | None:
    """Return a token in words, with the parts of a bundle spelt out."""
    if token not in _BUNDLES_OWN:
        return in_words(token)
    words = (_IN_WORDS[part] for part in _PARTS[token].split())
    return ", ".join([f"{in_words(token)}, with {_BUNDLES_OWN[token]}", *words])


_NUMBER = r"[0-9]{1,6}(?:\.[0-9]{1,6})?"
_PENETRATION = r"pen(?:etration)?"
_PAYS = rf"(?:=\s?|pays )({_NUMBER}) (?::|to) ({_NUMBER})"
_DECK_COUNTS = ("one|single", "two|double", "three", "four", "five", "six", "seven", "eight")
# The first that fits is taken. A space may also be a hyphen, or be left out.
_PHRASES = {
    r"([0-9]+) (?:decks?|d)": r"\1D",
    **{f"(?:{count}) decks?": f"{decks}D" for decks, count in enumerate(_DECK_COUNTS, 1)},
    r"infinite decks?": "infinite",
    r"(?:dealer )?(?:(h)its?|(s)tands?) (?:on )?soft 17s?": r"\1\g<2>17",
    r"(?:dealer )?stands? on all 17s?": "S17",
    rf"suited (?:bj|blackjack) {_PAYS}": r"suitedBJ=\1:\2",
    rf"7 7 7 {_PAYS}": r"777=\1:\2",
    rf"(?:5|five) card 21 {_PAYS}": r"5card21=\1:\2",
    r"spanish 21": "spanish21",
    r"double exposure": "doubleexposure",
    r"free bet(?: blackjack)?": "freebet",
    r"(48|52) cards?(?: decks?)?": r"\1cards",
    r"(?:dealer )?(?:push(?:es)? (?:on )?22|22 pushes)": "push22",
    r"ties lose|dealer wins ties": "tieslose",
    r"(?:player )?21 (?:always )?wins": "21wins",
    r"(?:player )?(?:bj|blackjack) (?:always )?wins": "BJwins",
    r"double (?:on )?any number(?: of cards)?": "DAN",
    r"doubl(?:e|ing) split aces": "DSA",
    r"re double ([12])": r"redouble\1",
    r"double (?:down )?rescue": "rescue",
    rf"(?:(?:bj|blackjack) (?:pays )?)?({_NUMBER}) (?::|to) ({_NUMBER})(?: bj)?": r"\1:\2",
    r"doubl(?:e|ing) (?:down )?after (?:a )?split(?:s|ting)?|ddas": "DAS",
    r"double (?:on )?any(?: (?:two|2)(?: cards)?)?": "DOA",
    r"double (?:on )?(9|10) (?:to )?11(?: only)?": r"D\1",
    r"re split(?:ting)? (?:of )?aces": "RSA",
    r"hit(?:ting)? split aces": "HSA",
    r"(?:re )?split (?:up )?to ([0-9]) hands": r"SP\1",
    r"rs([34])": r"SP\1",
    r"re split(?:s|ting)?": "RS",
    r"(?:(l)ate|(e)arly) surrender": r"\1\2S",
    r"european no hole card": "ENHC",
    r"no mid shoe(?: entry)?": "nm",
    r"hole card": "HC",
    r"dealer peeks": "peek",
    r"([0-9]) card charlie|charlie ([0-9])": r"charlie\1\2",
    rf"(?:{_PENETRATION} [:=]? )?({_NUMBER}) %(?: {_PENETRATION}(?! [:=]? [0-9.]+ [%/]))?": r"\1%",
    rf"(?:{_PENETRATION} [:=]? )?({_NUMBER}/[0-9]+)(?: decks)?(?: {_PENETRATION})?": r"\1",
    r"(cut|burn|rounds) = ([0-9]+)": r"\1=\2",
    r"([0-9]+) rounds": r"rounds=\1",
    r"(?:rule of|ro) ([0-9])": r"RO\1",
    r"\S{1,200}\.[a-z]{3,4}": r"\g<0>",  # a file's path, given by mistake, stays whole
}
_GAP = r"\s,;|/()\N{MIDDLE DOT}\N{BULLET}"
_SPACE = r"(?: |(?<![=:])-)?"  # after = or :, a hyphen is a minus sign
_PATTERNS = {
    re.compile(rf"(?:{phrase.replace(' ', _SPACE)})(?![^{_GAP}])", re.IGNORECASE): token
    for phrase, token in _PHRASES.items()
}
_WORD = re.compile(rf"[^{_GAP}]+")
_NO = re.compile(rf"no[ -](?=[^{_GAP}])", re.IGNORECASE)


@lru_cache(maxsize=1024)
def tokens_in(text: str) -> tuple[tuple[str, str], ...]:
    """Return each rule as it was written and as a token, as in ("no late surrender", "nols")."""
    text = plain(text.replace("_", " ")).removesuffix(".")
    tokens, at = [], 0
    while word := _WORD.search(text, at):
        token, at = _token_at(text, word.start())
        if no := token.lower() != "nm" and _NO.match(text, word.start()):
            token, at = _token_at(text, no.end())
        written = text[word.start() : at]
        if no and text.startswith("/", at):
            raise RulesError(f"{written!r:.80} may deny what follows the / too. Use a comma.")
        tokens.append((written, (f"no{token}" if no else token).lower()))
    return tuple(tokens)


def _token_at(text: str, start: int) -> tuple[str, int]:
    """Return the token that starts at `start`, and where it ends."""
    for pattern, token in _PATTERNS.items():
        if phrase := pattern.match(text, start):
            return phrase.expand(token), phrase.end()
    word = _WORD.match(text, start)
    assert word
    return word[0], word.end()


_DECIMAL = f"({_NUMBER})"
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
_DEALING_TOKEN = re.compile(
    "|".join([r".*%|.*/.*|(cut|burn|rounds)=.*|(no?-?)?(ro[67]|csm|nm(se?)?)", *_REMARKS])
)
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
    r".*\.(csv|tsv|txt|xlsx|toml)": "A strategy's file is given with strategy=... instead.",
    r"rounds?(\W.*|[0-9]*)|ro[0-9]*": "Write the rounds from each shuffle as rounds=5, RO6 or RO7.",
    r"burn.*": "Write the number of cards burned, as in burn=1.",
}


class _Said(NamedTuple):
    """This holds what a text sets and what its negations rule out, each with its word."""

    settings: dict[str, Any]
    named_by: dict[str, str]
    denied: dict[tuple[str, Any], str]


def read(text: str) -> dict[str, Any]:
    """Return the keywords that `text` names. Its own tokens win over the parts of a bundle."""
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
    """Return whether rules with these keywords have everything that `text` names."""
    settings, _, denied = _read(text)
    actual = {
        name: _ratio(value) if isinstance(value, Fraction) else value
        for name, value in (HOUSE_RULES | keywords).items()
    }
    return all(actual.get(name) == value for name, value in settings.items()) and not any(
        actual[name] == value for name, value in denied
    )


def write(keywords: dict[str, Any]) -> str:
    """Write keywords as shorthand.

    A bundle stands for its parts, and is followed by any that are taken out.
    """
    bundled: dict[str, Any] = {}
    for bundle, parts in BUNDLES.items():
        bundled |= parts if keywords.get(bundle) else {}
    words, lacking = [], []
    for name, value in keywords.items():
        if name not in bundled or value not in (bundled[name], _OFF[name]):
            words.append(_token(name, value))
        elif value == _OFF[name]:
            lacking.append(f"no{_token(name, bundled[name])}")
    dealing = [word for word in words if word.startswith((*SHUFFLING_WORDS, "burn="))]
    played = [word for word in words if word and word not in dealing]
    return " ".join([*played, *lacking, *dealing])


def _token(name: str, value: Any) -> str:
    """Return the token of one rule, which is empty for an option that is off."""
    if value == _OFF.get(name, ...):
        return ""
    if name == "blackjack_pays":
        return _ratio(value)
    if name in ("cut", "burn"):
        return f"{name}={value}" if value else ""
    if name == "rounds_per_shuffle":
        return f"rounds={value}"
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
            topic = "dealing" if name in DEALING else name
            if topic in named_by and settings.get(name, ...) != value:
                raise RulesError(f"{named_by[topic]} contradicts {word}. Keep one of them.")
            settings[name], named_by[topic] = value, word
    _refuse_contradictions(said)
    for game, parts in _GAMES.items():
        if settings.pop(game, False):
            for part in parts.items():
                if part not in denied:
                    settings.setdefault(*part)
    return said


def _refuse_contradictions(said: _Said) -> None:
    settings, named_by, denied = said
    for (name, value), word in denied.items():
        if settings.get(name) == value:
            other = named_by["dealing" if name in DEALING else name]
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
    if token in _GAMES:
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
    if match := re.fullmatch(r"rounds=([0-9]{1,6})", token):
        return {"rounds_per_shuffle": int(match[1])}
    hints = (f" {hint}" for pattern, hint in _HINTS.items() if re.fullmatch(pattern, token[:80]))
    advice = next(hints, "") or did_you_mean(word, [*TOKENS, *_GAMES])
    advice = advice or ' Rules read like "6D H17 DAS LS".'
    raise RulesError(f"{word[:80]!r} is not a rule.{advice}")
