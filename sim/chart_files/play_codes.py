"""This module reads the words and codes that charts use for plays, and their legends.

Each is read as a code of `chart.CODES`, or as one of the codes here, which depend on the row.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from ..errors import StrategyError
from ..game.cards import ACE
from ..game.hand import hand_of
from ..strategy.chart import CODES, Row
from .cells import Cell, Cells, tidy

DOUBLE, SURRENDER = "D", "R"  # with no word on what to do when that isn't allowed
YES, NO, YES_WITH_DAS = "Y", "N", "Y/N"
EMPTY = ""
SURRENDERS = (SURRENDER, "Rh", "Rs", "Rp")

_SPELLINGS = {
    "H": "h|hit|hits|draw|twist",
    "S": "s|st|std|stand|stands|stay|stick",
    "D": "d|dd|db|dbl|double|doubledown|redouble",
    "P": "p|sp|spl|spt|split",
    "R": "r|u|su|sr|sur|surr|surrender|rescue|forfeit",
}
_CODES = {"H": "H", "S": "S", "D": DOUBLE, "P": "P", "R": SURRENDER}
_CODES |= {code.upper(): code for code in ("Dh", "Ds", "Ph", "Pd", "Ps", "Rh", "Rs", "Rp")}
_ABBREVIATIONS = {
    first + second: _CODES[action + fallback]
    for fallback, seconds in (*_SPELLINGS.items(), ("", ""))  # a single play wins a clash
    for action, firsts in _SPELLINGS.items()
    if action + fallback in _CODES
    for first in firsts.split("|")
    for second in seconds.split("|")
}
_ABBREVIATIONS |= dict.fromkeys(("y", "yes", "true"), YES) | {"yn": YES_WITH_DAS}
_ABBREVIATIONS |= dict.fromkeys(("n", "no", "false", "nosplit"), NO)

_ACTION_WORDS = {
    "H": r"hit\w*|draw\w*|twist|take (?:a|another|one more) card",
    "S": r"stand(?:s|ing)?|stay|stick|hold|take no (?:more )?cards?",
    "D": r"doubl(?:e|es|ing)(?:[ -]?down)?",
    "P": r"split\w*",
    "R": r"surrender\w*|give up",
}
_ACTION = re.compile(
    "|".join(rf"\b(?P<{action}>{words})\b" for action, words in _ACTION_WORDS.items())
)
_DAS = re.compile(r"\bdas\b|doubl\w+(?: down)?[ -]after(?:wards?|[ -](?:a )?split\w*)?\b")
_ALLOWED = r"(?:allowed|possible|permitted|offered|available|able|you can|legal)"
# "Double if allowed" and "if not allowed, hit" only spell out what a fallback is.
_FALLBACK = re.compile(
    rf"\b(?:only )?(?:if|when|where) (?:it is |it's |\w+ is |is )?(?:not )?{_ALLOWED}\b|\bif not\b"
)
# How a double or a surrender works anyway, as in "first two cards only".
_RESTATED = re.compile(
    r"(?:only )?(?:(?:on|with) )?(?:the |your )?(?:first )?(?:one|two|2) cards?(?: only)?"
)
_OTHERWISE = re.compile(r"\b(?:otherwise|else|or)\b|/")
_CONDITION = re.compile(r"\b(?:if|unless|except|when|with|only|not|no|never|don't|but|on)\b|\d")
_DECLINED = re.compile(
    r"\b(?:otherwise|else|(?:if|when) (?:not|you (?:don't|do not|can't|cannot))"
    r"(?=$|,| split| doub| surr))"
)
_RULE = re.compile(r"\d|\b(?:n?das|after|decks?|count|dealer|suited|only|unless|except)\b")
_AS_TOTAL = re.compile(r"(?:(?:play|treat)(?:ed)? )?(?:as|like|use|see) (?:a )?(?:hard )?(?:10|20)")
_FILLER = re.compile(r"\b(?:always|otherwise|else|or|then|the|pair|cards|hand)\b|[ ,;/().-]")


@lru_cache(maxsize=4096)
def read_code(text: str) -> str | None:
    """Read a cell such as "Dh", "D/S" or "double, else hit". Return None if it is unknown."""
    text = text.lower()
    if not text.strip("-.") or text in ("na", "n/a", "nan", "none"):
        return EMPTY
    if len(text) > 80:
        return None
    if _AS_TOTAL.fullmatch(text):
        return NO
    parts = re.split(r"[ /_(),-]+", text.rstrip(")"))
    # Joined up, "S/P" and "S/R" would pass for a split and a surrender.
    if (len(parts) == 1 or parts[0] != "s") and (code := _ABBREVIATIONS.get("".join(parts))):
        return code
    return _read_words(text.replace("_", " "), wordy=False)


def read_meaning(text: str) -> str | None:
    """Read the play that a legend describes, which may be wordy but may have no conditions."""
    meaning = read_code(text) or _read_words(_RESTATED.sub("", text.lower()), wordy=True)
    play, aside = split_aside(text)
    return meaning or (read_code(play) if aside and is_idle_aside(play, aside) else None)


def split_aside(text: str) -> tuple[str, str]:
    """Part a text such as "Split (if you don't, play the total)" into its play and the rest."""
    play, *aside = re.split(
        r" ?\(| - |[.;,] | (?=if |when |else |otherwise )", text.lower(), maxsplit=1
    )
    return play, "".join(aside).strip(" ().")


def is_idle_aside(play: str, aside: str) -> bool:
    """Tell whether an aside only speaks of not making the play, and so changes nothing."""
    others = _actions_in(aside).strip(_actions_in(play))
    return not others and bool(_DECLINED.search(aside)) and not _RULE.search(aside)


def _actions_in(text: str) -> str:
    return "".join(dict.fromkeys(str(match.lastgroup) for match in _ACTION.finditer(text)))


class CardCountCode(NamedTuple):
    """This is a Spanish 21 code, such as S4*, whose play gives way to a hit on some hands."""

    play: str
    cards: int  # Hands of this many cards or more hit. It is 0 if the code has no number.
    mark: str  # * hits toward any bonus. The other marks are for hands of one suit.


def read_card_count_code(text: str) -> CardCountCode | None:
    parts = re.fullmatch(r"""(?i)([sdrp][hs]?)([3-7]?)(\*|''?|"|\$|)""", text)
    if parts and (parts[2] or parts[3]) and (play := read_code(parts[1])):
        return CardCountCode(play, int(parts[2] or 0), parts[3])
    return None


def fills_a_row(text: str) -> bool:
    """Tell whether a cell such as "always split" or "as hard 10" speaks for every upcard."""
    return text.lower().startswith(("always ", "never ")) or bool(_AS_TOTAL.fullmatch(text.lower()))


def names_action(text: str) -> bool:
    return bool(_ACTION.search(text.lower()))


def is_play(text: str) -> bool:
    """Tell whether a text names a play by itself, which a yes or a no does not."""
    return read_code(text) in (*CODES, DOUBLE, SURRENDER)


def splits(code: str) -> bool:
    return code in ("P", "Ph", "Pd", "Ps", "Rp", YES, YES_WITH_DAS)


def total_of(row: Row) -> Row:
    """Return the row that a pair plays by when it isn't split. Any other row is its own."""
    if row.kind != "pair":
        return row
    return Row("soft" if row.value == ACE else "hard", hand_of([row.value] * 2).total)


def with_fallback(code: str, row: Row) -> str:
    """Give a bare double or surrender the sound play for when it isn't allowed."""
    if code not in (DOUBLE, SURRENDER):
        return code
    if code == SURRENDER and row == Row("pair", 8):
        return "Rp"
    total = total_of(row)
    return code + ("s" if total.value >= (18 if total.kind == "soft" else 17) else "h")


def _read_words(text: str, wordy: bool) -> str | None:
    if re.fullmatch(
        r"(?:no,? )?(?:don'?t|do not|no|never) (?:split|surrender)(?: the pair)?", text
    ):
        return NO
    text, needs_das = _DAS.subn("das", text)
    if needs_das:
        text, needs_das = re.subn(
            rf"(?:only )?(?:if|when|with) (?:allowed to |you can )?['\"]?das['\"]?(?: \(das\))?"
            rf"(?: is)?(?: {_ALLOWED})?",
            "",
            re.sub(r"(?:otherwise|else),? (?:don'?t|do not)(?: split)?", "", text),
        )
    text, if_allowed = _FALLBACK.subn("", text)
    actions = _actions_in(text)
    if actions.startswith("D") and wordy and not (if_allowed or _OTHERWISE.search(text)):
        actions = "D"  # "double, and draw one card" describes the double
    rest = _ACTION.sub("", text)
    if "das" in rest or (_CONDITION.search(rest) if wordy else _FILLER.sub("", rest)):
        return None
    if needs_das:
        return {"P": YES_WITH_DAS, "PH": "Ph", "PD": "Pd", "PS": "Ps"}.get(actions)
    # A pair that can't be split plays as its total, so that fallback says nothing new.
    return "P" if if_allowed and actions in ("PH", "PS") else _CODES.get(actions)


_CODE = r"(?![<>]=)[^\s=:,;()]{1,4}"
_DEFINED = re.compile(rf"(?:^|(?<=[\s,;(|]))({_CODE}) ?(?:->|=>|\u2192|=|: | - ) ?")
# With no sign between them, only a capital tells a code from a word, as in "H hit; S stand".
_UNSIGNED = re.compile(r"(^|[,;:\u00b7] )([A-Z][hsdp]?) (?=(?i:hit|stand|double|split|surrender))")
_MOST_DEFINITIONS = 200
_EXAMPLE = 'legend="B=Ds,X=Rh"'


class Legend:
    """A legend gives a code the user's meaning, or else the file's, or else the usual one."""

    def __init__(self, given: Mapping[str, str] | str | None, prose: Iterable[Cells]) -> None:
        self._given = _read_given(given)
        self._printed: dict[str, list[Cell]] = {}
        for row in prose:
            for code, meaning in definitions(row):
                self._printed.setdefault(code, []).append(meaning)
                if len(self._printed[code]) + len(self._printed) > _MOST_DEFINITIONS:
                    raise meaning.fault(f"a legend has at most {_MOST_DEFINITIONS} entries.")

    def defines(self, text: str) -> bool:
        return any(_spelling(text, codes) for codes in (self._given, self._printed))

    def overrules(self, text: str, topic: str) -> bool:
        """Tell whether the user explains `text`, or the file does with no word of `topic`."""
        said = (re.search(topic, entry.text.lower()) for entry in self._entries(text))
        return bool(_spelling(text, self._given)) or not all(said)

    def read(self, text: str, used: Collection[str], notes: list[str]) -> str | None:
        """Return the play that `text` stands for, in a chart whose cells hold the `used` texts."""
        usual = read_code(text)
        if code := _spelling(text, self._given):
            if code != text and code in used and usual not in (None, self._given[code]):
                raise StrategyError(
                    f"The chart has both {code} and {text}, and the legend explains only {code}."
                    f' Give both, as in legend="{code}={self._given[code]},{text}={usual}".'
                )
            return self._given[code]
        meanings: dict[str, Cell] = {}
        for cell in self._entries(text):
            meaning = read_meaning(cell.text)
            if not meaning and names_action(cell.text):
                raise cell.fault(
                    f"the legend says that {text} is {cell.text!r:.100}, which is no play that a"
                    f' chart can hold. Say what to take it for, as in legend="{text}=H".'
                )
            if usual and meaning and _overturns(usual, meaning):
                meaning = self._in_doubt(text, usual, meaning, cell, used)
            if meaning:
                # "Ds = double" leaves out what the code itself says.
                meanings[usual if usual and _says_more(usual, meaning) else meaning] = cell
            elif usual:
                notes.append(
                    f"{text} keeps its usual play, though the file says {cell.text!r:.60}."
                )
        if len(meanings) > 1 and usual in (DOUBLE, SURRENDER):
            meanings.pop(usual, None)  # another entry adds the fallback
        if len(meanings) > 1:
            first, second, *_ = meanings.values()
            raise second.fault(
                f"{text} is explained as {second.text!r:.60}, and as {first.text!r:.60} at"
                f' {first.place}. Choose one, as in legend="{text}=H".'
            )
        meaning = next(iter(meanings), usual)
        if meaning and meaning != usual:
            said = f"{text} = {meanings[meaning].text}"
            notes.append(f"{text} is read as {meaning}, since the file says {said!r:.80}.")
        return meaning

    def _entries(self, text: str) -> list[Cell]:
        return self._printed.get(_spelling(text, self._printed) or "", [])

    def _in_doubt(
        self, text: str, usual: str, meaning: str, entry: Cell, used: Collection[str]
    ) -> str | None:
        """A legend may give a usual code another play, but "D -> H" only remarks on a fallback.

        A legend says it in words, and has no second code for a play that already has one.
        """
        in_words, its_fallback = names_action(entry.text), usual[1:] == meaning.lower()
        twin = next((other for other in used if self._keeps(other, meaning)), None)
        if in_words and not twin and not its_fallback:
            return meaning
        if usual in (DOUBLE, SURRENDER) and usual + meaning.lower() in CODES:
            return usual + meaning.lower()
        if in_words and not its_fallback:
            raise entry.fault(
                f"the file says that {text} is {entry.text!r:.60}, but so is {twin}. Say what to"
                f' take it for, as in legend="{text}={meaning}".'
            )
        return None

    def _keeps(self, text: str, play: str) -> bool:
        """Tell whether `text` usually stands for `play`, and no legend says otherwise."""
        said = filter(None, (read_meaning(entry.text) for entry in self._entries(text)))
        redefined = _spelling(text, self._given) or any(_overturns(play, one) for one in said)
        return read_code(text) == play and not redefined


def _overturns(code: str, meaning: str) -> bool:
    """Tell whether two codes start with different actions. A yes or a no never does."""
    return code[0] != meaning[0] and {code, meaning}.isdisjoint((YES, NO, YES_WITH_DAS))


def _says_more(code: str, meaning: str) -> bool:
    return code.startswith(meaning) or (meaning == "P" and code in (YES, YES_WITH_DAS))


def _spelling(text: str, codes: Mapping[str, object]) -> str | None:
    """Find `text` among the codes. Letter case counts only where the legend has both cases."""
    if text in codes:
        return text
    return next((code for code in codes if code.lower() == text.lower()), None)


def definitions(row: Cells) -> Iterator[tuple[str, Cell]]:
    """Yield each code that a row explains, within a cell ("H = hit") or in the next one."""
    cells = [
        cell._replace(text=_UNSIGNED.sub(r"\1\2 = ", re.sub(r"\*\*|`", "", cell.text)))
        for cell in dict.fromkeys(row.values())
        if cell.text not in "=:-"
    ]
    if any(_DEFINED.search(cell.text) for cell in cells):
        yield from _in_sentences(cells)
        return
    if cells and re.match("key|legend", cells[0].text.lower()):
        cells = cells[1:]
    if cells and _is_wordy(cells[0].text) and len(cells) == 2 and _may_follow(cells[1].text):
        cells.reverse()
    for position, cell in enumerate(cells):
        code, following = cell.text.rstrip("=: "), cells[position + 1 : position + 3]
        if _is_code(code) and following and _is_wordy(following[0].text):
            meaning = following[0]
            if following[-1].text.lower().startswith(("otherwise", "else")):  # cut at its comma
                meaning = meaning._replace(text=f"{meaning.text}, {following[-1].text}")
            yield code, meaning
        for word, short in re.findall(rf"\b([A-Za-z][A-Za-z ]{{2,40}}) \(({_CODE})\)", cell.text):
            if _is_code(short) and read_code(word):
                yield short, cell._replace(text=word)


def _in_sentences(cells: list[Cell]) -> Iterator[tuple[str, Cell]]:
    # A separator may have cut a sentence into cells.
    text = ", ".join(cell.text for cell in cells)
    text = re.sub(r"(?i)\b(?:key|legend|note|codes?) ?:|([=:]),", r"\1", text)
    backwards = re.findall(rf"\b([A-Za-z][A-Za-z /]{{2,40}}?) ?[=:] ?({_CODE})(?![^\s,;])", text)
    reversed_pairs = [(code, word) for word, code in backwards if _may_follow(code)]
    if reversed_pairs and all(_is_wordy(word) for _, word in reversed_pairs):
        yield from ((code, cells[0]._replace(text=word)) for code, word in reversed_pairs)
        return
    _, *parts = _DEFINED.split(text)
    for code, meaning in zip(parts[::2], parts[1::2], strict=True):
        if not _is_wordy(code):
            yield tidy(code), cells[0]._replace(text=meaning.strip(" ,;.|-*\u00b7"))


def _is_code(text: str) -> bool:
    return bool(re.fullmatch(_CODE, text)) and not _is_wordy(text)


def _may_follow(text: str) -> bool:
    """Tell whether `text` may be a code after its meaning. "Surrender: N" is a table's rule."""
    return _is_code(text) and text.upper() not in ("Y", "N")


def _is_wordy(text: str) -> bool:
    return names_action(text) or text.lower() in ("yes", "no")


def _read_given(given: object) -> dict[str, str]:
    pairs: Iterable[tuple[object, object]]
    if given is None or isinstance(given, Mapping):
        pairs = (given or {}).items()
    elif isinstance(given, str) and len(given) <= 2000:
        before, *parts = re.split(r"(?:^|[,;\s])([^\s,;=]+) ?= ?", given.strip())
        if before or not parts:
            raise StrategyError(f"Can't read the legend {given!r:.80}. Write it like {_EXAMPLE}.")
        pairs = zip(parts[::2], parts[1::2], strict=True)
    else:
        raise StrategyError(f"A legend is a short text, as in {_EXAMPLE}, not {given!r:.80}.")
    legend: dict[str, str] = {}
    for key, value in pairs:
        code, meaning = tidy(key), read_code(tidy(value).strip(",; "))
        if not code or not meaning:
            raise StrategyError(
                f"The legend gives {key!r:.40} the meaning {value!r:.80}. A code stands for one of"
                " H, S, D, Dh, Ds, P, Ph, Pd, Ps, R, Rh, Rs, Rp, Y and N."
            )
        if legend.setdefault(code, meaning) != meaning:
            raise StrategyError(f"The legend gives {code} two meanings. Keep one.")
    return legend
