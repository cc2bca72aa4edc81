"""This module reads what one cell says as a hand, a heading or an upcard.

It looks at no other row, so a label such as "8" is left for `lines` to settle.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import Any, Literal, NamedTuple

from ..game.cards import ACE, CARDS, TEN, card_value
from ..game.hand import hand_of
from ..game.round import MOST_LONGEST
from ..strategy.chart import Kind
from .cells import Cells
from .play_codes import names_action, read_code

_NAMES = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SHORT = {name: str(value) for value, name in enumerate(_NAMES, 2)}
_SHORT |= {
    "deuce": "2",
    "jack": "j",
    "queen": "q",
    "king": "k",
    "ace": "a",
    "\u0442\u0443\u0437": "a",
}
_NAME = re.compile(rf"({'|'.join(_SHORT)})(e?s)?(?![a-z])")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_DATES = (
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:[ t]00:00:00)?",
    r"(?P<month>\d\d?)[/.](?P<day>\d\d?)[/.](?P<year>\d{4})",
    rf"(?P<day>\d\d?)[-. ]+{_MONTH}",
    rf"{_MONTH}[-. ]+(?P<day>\d\d?)",
)


def _in_digits(text: str) -> str:
    """Return the text in lower case, with "Ace-Seven" as "a-7" and "sixes" as "6s"."""
    return _NAME.sub(lambda name: _SHORT[name[1]] + ("s" if name[2] else ""), text.lower())


def _typed_before_date(text: str) -> str | None:
    """Return what was typed before a spreadsheet made a date of it: "8-Aug" was "8-8".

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


Heading = Literal["hard", "soft", "pair", "surrender"]


class Special(NamedTuple):
    """This is what a label says beside the hand, in the terms of a `Row`'s fields."""

    sizes: tuple[int, ...] = (0,)
    bonus: bool = False
    doubled: int = 0
    free: bool = False


class Label(NamedTuple):
    """A label names some hands. Its `values` are the numbers as written, until it is `settled`."""

    kind: Kind | Literal["s"] | None  # "s" stands for soft in some charts and split in others
    values: tuple[int, ...]
    settled: bool = False
    reach: int = 0  # 1 for "and up", -1 for "and below"
    special: Special = Special()
    surrender: bool = False
    assumed: str = ""


_CARD = "10|11|[1-9tjqka]"
_KINDS: dict[str, Kind | Literal["s"]] = {"hard": "hard", "h": "hard", "soft": "soft", "s": "s"}
_FILLER = re.compile(r"\b(?:player(?:'?s)?|your|hands?|totals?|of)\b|[()\[\]'\"]|:$")
_REACHES = (
    (r"(?:>=|\u2265) ?(.+)", 1, 0),
    (r"(?:<=|\u2264|up to) ?(.+)", -1, 0),
    (r"(?:>|over|above) ?(\d+)", 1, 1),
    (r"(?:<|under|below|less than) ?(\d+)", -1, -1),
    (r"(.+?) ?(?:\+|(?:(?:or|and|&) )?(?:up|more|above|higher|over|greater|plus))", 1, 0),
    (r"(.+?) ?(?:-|(?:(?:or|and|&) )?(?:less|below|lower|under|down|fewer))", -1, 0),
)
_SIZE = re.compile(r",? (?:with |in )?([2-9]) ?(\+|or more)? cards( or more)?\b")
# Longer words come before those that they hold.
_SPECIALS: dict[str, dict[str, Any]] = {
    r"towards? a bonus|(?:6-?7-?8|bonus) possible": {"bonus": True},
    r"doubled (?:3|three) times|redoubled twice": {"doubled": 3},
    r"doubled (?:twice|2 times)|redoubled": {"doubled": 2},
    r"doubled(?: once)?|after (?:a )?doubl(?:e|ing)": {"doubled": 1},
    r"(?:on a )?free(?! split)(?: bets?)?": {"free": True},
}
_PAID = re.compile(r"\b(?:on a )?(?:paid|real|regular|undoubled)(?: money| bets?)*\b")
_THROUGH = r" ?(?:-|\.\.+|to|through|thru) ?"
_AND = r" ?(?:[,;/&]|and|or) ?| "
_HEADINGS: dict[str, Heading] = {
    "hard": "hard",
    "soft": "soft",
    "pair": "pair",
    "paired": "pair",
    "split": "pair",
    "splitting": "pair",
    "surrender": "surrender",
    "surrendering": "surrender",
}
_TABLE_RULES = re.compile(r"\b(?:[hs]17|n?das|\d ?(?:d|decks?)|split (?:up )?to \d)\b")
_HEADING_FILLER = re.compile(
    r"(?:player|your|hand|total|card|value|table|chart|basic|strategy|section|decision|play|only"
    r"|dealer|up|upcard|v|against|late|early|when|to|for|the|with|an|ace|x|of|type)?s?"
)


@lru_cache(maxsize=4096)
def read_label(text: str) -> Label | None:
    if len(text) > 60:
        return None
    if typed := _typed_before_date(text):
        label = read_label(typed)
        return label and label._replace(assumed="dates are pairs and ranges, as 8-Aug is 8-8")
    text = re.sub(r" ?\((?:not|no|except|excl\w*\.?) 8[-,]?(?:8|'?s)\)", "", _in_digits(text))
    plain, special = _without_special(text)
    if plain != text:
        label = read_label(plain)
        return label and label._replace(special=special)
    if (both := re.fullmatch(r"(.*\w) ?\((.+)\)", text)) and (
        (first := read_label(both[1])) and (second := read_label(both[2]))
    ):
        return cards_label(first, second)
    text = " ".join(_FILLER.sub(" ", text.replace("_", " ")).split())
    parts = re.fullmatch(
        r"(?P<surrender>(?:late )?surrender[ :-]*|surr? ?)?"
        r"(?:(?P<before>hard|soft|pairs?|splits?|sp|[hsp])[ :-]*)?(?P<hands>.+?)"
        r"(?: ?(?P<after>hard|soft|pairs?|(?<=\d)[hp]|(?<=1[2-9]|2[01])s))?",
        text,
    )
    if not parts or (parts["before"] and parts["after"]):
        return None
    word = parts["before"] or parts["after"]
    label = _open_ended_hands(parts["hands"], _KINDS.get(word, "pair") if word else None)
    return label and label._replace(surrender=bool(parts["surrender"]))


def _without_special(text: str) -> tuple[str, Special]:
    """Part a label into its hand and what else it says, such as "with 4 cards"."""
    rest, special = " ".join(re.sub(r"[()_]", " ", text).split()), Special()
    if size := _SIZE.search(rest):
        fewest, open_ended = int(size[1]), size[2] or size[3]
        sizes = range(fewest, max(fewest + 1, MOST_LONGEST if open_ended else 0))
        rest, special = rest.replace(size[0], "", 1), Special(tuple(sizes))
    for words, meaning in _SPECIALS.items():
        rest, found = re.subn(rf"(?:^|,? )(?:{words})\b,?", "", rest)
        special = special._replace(**meaning) if found else special
    return text if special == Special() else rest.strip(), special


def cards_label(first: Label, second: Label) -> Label | None:
    """Return the label made of cards if the other is its total, as "18" is of "A,7"."""
    if first == second:
        return first
    cards, total = (first, second) if first.settled else (second, first)
    if not cards.settled or total.settled or cards.reach != total.reach:
        return None
    totals = [hand_of([v, v]).total if cards.kind == "pair" else v for v in cards.values]
    return cards if tuple(totals) == total.values else None


def _open_ended_hands(text: str, kind: Kind | Literal["s"] | None) -> Label | None:
    for pattern, reach, step in _REACHES:
        if (edge := re.fullmatch(pattern, text)) and (label := _hands(edge[1], kind)):
            if len(label.values) > 1:
                return None
            return label._replace(values=(label.values[0] + step,), reach=reach)
    return _hands(text, kind)


def _hands(text: str, kind: Kind | Literal["s"] | None) -> Label | None:
    cards = _hands_by_cards(text)
    if cards and cards.kind == "pair" and kind in ("hard", "soft"):
        hand = hand_of([cards.values[0]] * 2)
        fits = len(cards.values) == 1 and hand.soft == (kind == "soft")
        return Label(kind, (hand.total,), settled=True) if fits else None
    if cards and not (cards.kind == "hard" and kind == "pair"):  # "pair 2,3" is a list
        return cards if kind in (None, "s", cards.kind) else None
    if re.fullmatch("[tjqka]", text):
        return Label(kind, (ACE if text == "a" else TEN,))
    if span := re.fullmatch(rf"(\d\d?){_THROUGH}(\d\d?)", text):
        low, high = sorted(map(int, span.groups()))
        return Label(kind, tuple(range(low, high + 1)))
    numbers = re.split(_AND, text)
    if all(re.fullmatch(r"\d\d?", number) for number in numbers):
        return Label(kind, tuple(map(int, numbers)))
    return None


@lru_cache(maxsize=4096)
def _hands_by_cards(text: str) -> Label | None:
    """Read one hand named by its cards, or a list or range of soft hands or of pairs."""
    if label := _two_cards(text):
        return label
    for gap in re.finditer(f"({_THROUGH})|{_AND}", text):
        first, rest = _two_cards(text[: gap.start()]), text[gap.end() :]
        if first is None or first.kind == "hard":
            continue
        if first.kind == "soft" and gap[0].strip() not in ("", ",") and card_value(rest):
            rest = f"a,{rest}"  # "A,2-5"
        if (others := _hands_by_cards(rest)) and others.kind == first.kind:
            values = first.values + others.values
            if gap[1] and len(values) == 2:
                values = tuple(range(min(values), max(values) + 1))
            return first._replace(values=values)
    return None


def _two_cards(text: str) -> Label | None:
    if text == "10.1":  # 10,10 in a spreadsheet that uses a decimal comma
        text = "10.10"
    if plural := re.fullmatch(r"(10|[2-9tjqka]) ?s", text):
        text = f"{plural[1]},{plural[1]}"
    if soft := re.fullmatch(r"a ?(1[2-9]|2[01])", text):
        return Label("soft", (int(soft[1]),), settled=True)
    match = re.fullmatch(rf"({_CARD}) ?([-,;:+/&. ]?) ?({_CARD})", text)
    if not match or text in ("11", "22"):  # totals too, so their neighbours decide
        return None
    first, separator, second = match.groups()
    numeric = first.isdigit() and second.isdigit()
    if numeric and first != second and (separator in "-/&." or text == "10,11"):
        return None
    hand = hand_of(card_value(card) or 0 for card in (first, second))
    if text == "a1" or not hand.pair:
        assumed = "" if hand.soft else "two cards, such as 10,6, stand for any hand of their total"
        return Label("soft" if hand.soft else "hard", (hand.total,), True, assumed=assumed)
    return Label("pair", (hand.pair,), settled=True)


@lru_cache(maxsize=4096)
def read_heading(text: str) -> Heading | None:
    """Return the kind of hand that a heading such as "Table 3: pair splitting (DAS)" announces."""
    return _one_of({kind for kinds, _ in _heading_phrases(text) for kind in kinds})


@lru_cache(maxsize=4096)
def read_qualifier(text: str) -> Special | None:
    """Return what a heading such as "Free hand" or "After doubling" says of the rows under it.

    "Paid hand" announces ordinary rows. None means that the text says neither.
    """
    said = (special for _, special in _heading_phrases(text) if special is not None)
    return None if read_label(text) else next(said, None)


def _heading_phrases(text: str) -> Iterator[tuple[list[Heading], Special | None]]:
    """Yield the kinds and the qualifier of each phrase that has only the words of a heading."""
    for phrase in re.split(r"[:(),]| - ", _spaced(text[:100])):
        rest, special = _without_special(_TABLE_RULES.sub("", re.sub(r"[_-]", " ", phrase)))
        rest, paid = _PAID.subn("", rest)
        words = re.findall(r"[a-z]+|\d+", rest)
        named = [_HEADINGS.get(word.removesuffix("s")) for word in words]
        if all(
            name or _HEADING_FILLER.fullmatch(word) or (word.isdigit() and len(word) == 1)
            for name, word in zip(named, words, strict=True)
        ):
            special = Special(doubled=special.doubled, free=special.free)
            yield list(filter(None, named)), special if paid or special != Special() else None


def heading_in_name(name: str) -> Heading | None:
    """Return the kind of hand that the name of a file or tab, such as "6d_soft", announces."""
    name = re.sub(r"soft.?17|(?:no|never|after|re).?(?:split|surrender)", "", _spaced(name))
    return _one_of({heading for word, heading in _HEADINGS.items() if word in name})


def _spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()


def _one_of(headings: set[Heading]) -> Heading | None:
    if headings == {"hard", "surrender"}:
        return "surrender"
    return headings.pop() if len(headings) == 1 else None


_PREFIX = re.compile(
    r"^(?:(?:dealer(?:'?s)?|up|card|shows|showing|against|vs?\.?|[dx](?=[ _]?[\dta]))[ _:=-]*)+"
)
_TENS = re.compile(r"x|faces?(?: cards?)?|(?:10|t)(?:-value|[ ,/]*j[ ,/]*q[ ,/]*k|-k)")


class Axis(NamedTuple):
    """An axis is the header of a grid, and holds the upcards that each position stands for."""

    columns: dict[int, tuple[int, ...]]

    @property
    def start(self) -> int:
        return next(iter(self.columns))

    @property
    def end(self) -> int:
        return next(reversed(self.columns))

    @property
    def missing(self) -> list[int]:
        present = {card for cards in self.columns.values() for card in cards}
        return [card for card in CARDS if card not in present]


@lru_cache(maxsize=4096)
def upcards_in(text: str) -> tuple[int, ...]:
    """Return the upcards that a header such as "Ace", "vs 10" or "2-6" names, if any."""
    if len(text) > 30:
        return ()
    text = _PREFIX.sub("", _in_digits(_typed_before_date(text) or text))
    text = re.sub(r" ?\((?:1|10|11|1/11|t|a)\)$", "", text)
    if _TENS.fullmatch(text):
        return (TEN,)
    if span := re.fullmatch(r"(\w+) ?(?:(?:-|to|through|\.\.) ?(\w+)|\+)", text):
        low, high = card_value(span[1]), card_value(span[2] or "a")
        return tuple(range(low, high + 1)) if low and high and low < high else ()
    # A list counts up, unlike the hands A,7 and 8,8.
    names = re.split(" ?[,/] ?", text)
    if len(names) == 1:
        return (card,) if (card := card_value(text)) else ()
    parts = list(map(upcards_in, names))
    cards = [card for part in parts for card in part]
    rises = all(low < high or low == high == TEN for low, high in pairwise(cards))
    counts_up = rises and len(set(names)) == len(names)
    return tuple(dict.fromkeys(cards)) if all(parts) and counts_up else ()


def upcards_listed(text: str) -> tuple[int, ...]:
    """Read a cell that is known to hold upcards, so that "any" and "A, 2-6" are clear too."""
    text = text.lower()
    if text in ("any", "all", "*"):
        return CARDS
    if cards := upcards_in(text):
        return cards
    text = re.sub(r" ?(?:-|\bto\b) ?", "-", text)
    text = re.sub(r"\b(?:a|ace|1)-", "a,2-", text)  # the ace counted low
    parts = [upcards_in(part) for part in re.split(r"(?:[,;/& ]|\bor\b|\band\b)+", text)]
    return tuple(sorted({card for part in parts for card in part})) if all(parts) else ()


def axes_in(row: Cells) -> list[Axis]:
    """Return each run of upcards in a row, whether or not it has them all."""
    if sum(bool(upcards_in(cell.text)) for cell in row.values()) < 2:
        return []
    runs: list[dict[int, tuple[int, ...]]] = [{}]
    seen: set[int] = set()
    previous: tuple[int, ...] = ()
    named = {card for c in row.values() if c.text[-1:] != "+" for card in upcards_in(c.text)}
    for (position, cell), following in zip_longest(row.items(), list(row.values())[1:]):
        cards = upcards_in(cell.text)
        # As upcards, 7+ comes with the 6. But 3+ is the index that stands under the upcard 2.
        if cards and cell.text.endswith("+") and cards[0] - 1 not in named - {2}:
            cards = ()
        # A full run takes more tens, and the ace at its other end, as in 1 to 11.
        last = not following or not (following.text[0].isdigit() or names_action(following.text))
        repeats = cards in (previous, (TEN,)) or (cards == (ACE,) and last)
        if not cards or (len(seen) == len(CARDS) and not repeats):
            runs.append({})
            seen = set()
        if cards:
            runs[-1][position] = cards
            seen.update(cards)
        previous = cards
    axes = [Axis(_without_corner(row, run)) for run in runs if len(run) > 1]
    return [axis for axis in axes if not _is_counting(row, axis)]


def _without_corner(row: Cells, run: dict[int, tuple[int, ...]]) -> dict[int, tuple[int, ...]]:
    """A corner cell may look like a card, as x and T do, but that card has a place further on."""
    first, second, *others = run.values()
    start, *_, end = run
    both_ends = first == (ACE,) and (start > 0 or (row[start].text, row[end].text) == ("1", "11"))
    is_corner = first in others and first != second and not both_ends
    return dict(list(run.items())[1:]) if is_corner else run


def _is_counting(row: Cells, axis: Axis) -> bool:
    """Tell whether a run is part of 0, 1, 2 or of 10, 11, 12, and so is not about cards."""
    if len(axis.missing) == len(CARDS) - 1:
        return True
    ends = (axis.start, axis.start - 1), (axis.end, axis.end + 1)
    return any(
        re.match(r"12\b" if row[end].text != "1" else r"(0|12)\b", row[beyond].text)
        for end, beyond in ends
        if beyond in row
    )


def full_axes(row: Cells) -> list[Axis]:
    """Return each run of upcards in a row that has them all."""
    named = {card for cell in row.values() for card in upcards_in(cell.text)}
    return [axis for axis in axes_in(row) if not axis.missing] if len(named) == len(CARDS) else []


def heads_a_grid(row: Cells) -> bool:
    """Tell whether a row has every upcard, and isn't a hand and its play like 11, 2-10, D."""
    return any(
        len(axis.columns) > 3 or not any(read_code(cell.text) for cell in row.values())
        for axis in full_axes(row)
    )
