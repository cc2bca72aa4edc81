"""Rules as players and casino surveys spell them out, cut into the tokens of the shorthand."""

import re
from functools import lru_cache

from ..errors import RulesError
from ..typography import plain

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
    r"(cut|burn) = ([0-9]+)": r"\1=\2",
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
    """Each rule as it was written and as a token, as in ("no late surrender", "nols")."""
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
    """The token that starts there, and where it ends."""
    for pattern, token in _PATTERNS.items():
        if phrase := pattern.match(text, start):
            return phrase.expand(token), phrase.end()
    word = _WORD.match(text, start)
    assert word
    return word[0], word.end()
