"""This module reads plays that are written as sentences, such as "always stand on 16".

[always | never] ACTION [on] [HANDS] [v UPCARDS | v DEALER'S HANDS]
    [[except] at COUNT [or less | to COUNT] [else ACTION]]
    [under RULES [or RULES]] [unless RULES [or RULES]]

A play is for doubled hands only if it says so: by "doubled", or by the actions redouble and rescue.
One that names upcards is for rounds in which the hole card isn't seen. One that names hands of the
dealer's, as in "v hard 12-16", is for those in which it is.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..errors import RulesError, StrategyError, did_you_mean
from ..game import shorthand
from ..game.cards import ACE, CARDS, card_name, card_value
from ..game.hand import Action
from ..game.round import outliner_for
from ..game.rules import Rules
from ..game.view import DEALER_HANDS, hand_column
from .chart import ROWS, TOWARD_A_BONUS, Kind
from .situation import DOUBLED, ON_A_FREE_BET, Situation, outline_in

ON_A_REAL_BET = " on a real bet"
SIZES = tuple(range(2, 22))
_PLURALS = "twos threes fours fives sixes sevens eights nines tens aces"
_QUALIFIED = re.compile(
    r"(?:(?:an? )?(?P<state>doubled|free)(?: hands?\b)?(?= |$))?(?P<plain>.*?)"
    rf"(?: with (?P<sizes>.+?) cards)?(?P<bonus>{TOWARD_A_BONUS})?(?P<doubled>{DOUBLED[1]})?"
    rf"(?P<bet>{ON_A_FREE_BET}|{ON_A_REAL_BET})?"
)


class NamedHands(NamedTuple):
    """These are the hands that a play names.

    They are doubled hands only if that is said, and whatever else isn't said may be anything.
    """

    kind: Kind | None = None
    values: frozenset[int] = frozenset()  # the totals, or the paired cards
    sizes: frozenset[int] = frozenset()  # to name any leaves out the hands toward a bonus
    bonus: bool = False
    doubled: bool = False
    free: bool | None = None

    @property
    def plain(self) -> "NamedHands":
        return NamedHands(self.kind, self.values)

    def include(self, situation: Situation) -> bool:
        if self.doubled != (situation.doubled > 0) or self.free not in (None, situation.free):
            return False
        if self.kind == "pair":
            named = situation.pair in self.values
        else:
            named = self.kind is None or (
                situation.total in self.values and situation.soft == (self.kind == "soft")
            )
        return named and (not (self.sizes or self.bonus) or self._fit(situation))

    def _fit(self, situation: Situation) -> bool:
        """Return whether a hand fits. Its exact size is asked for only where that matters."""
        hand, outliner = outline_in(situation), outliner_for(situation.rules, self.doubled)
        toward_a_bonus = hand.size == 2 and hand.cards in outliner.kept_cards
        if self.bonus or toward_a_bonus:
            return self.bonus and toward_a_bonus
        longest = {size in self.sizes for size in SIZES if size >= outliner.longest}
        is_enough = hand.size < outliner.longest or len(longest) == 1
        return (hand.size if is_enough else situation.size) in self.sizes

    def __str__(self) -> str:
        names = card_name if self.kind == "pair" else str
        words = [f"{self.kind} {','.join(map(names, sorted(self.values)))}" if self.kind else "any"]
        words += [f" with {_written_sizes(self.sizes)} cards"] if self.sizes else []
        words += [TOWARD_A_BONUS] if self.bonus else []
        bets = {None: "", True: ON_A_FREE_BET, False: ON_A_REAL_BET}
        return "".join([*words, DOUBLED[self.doubled], bets[self.free]])


def _written_sizes(sizes: frozenset[int]) -> str:
    firsts = sorted(size for size in sizes if size - 1 not in sizes)
    lasts = sorted(size for size in sizes if size + 1 not in sizes)
    return ",".join(
        f"{first}+" if last == SIZES[-1] else f"{first}-{last}" if first < last else str(first)
        for first, last in zip(firsts, lasts, strict=True)
    )


def read_hands(text: str) -> NamedHands:
    match = _QUALIFIED.fullmatch(text)
    assert match
    if match["sizes"] and match["bonus"]:
        raise StrategyError("a hand toward a bonus has two cards. Drop the number of cards.")
    if match["state"] == "free" and match["bet"] == ON_A_REAL_BET:
        raise StrategyError("a bet is free or real. Drop one of them.")
    sizes = read_values(match["sizes"], SIZES, "a number of cards") if match["sizes"] else ()
    is_free = match["state"] == "free" or match["bet"] == ON_A_FREE_BET
    return NamedHands(
        *_plain_hands(match["plain"].strip() or "any"),
        sizes=frozenset(sizes),
        bonus=bool(match["bonus"]),
        doubled=match["state"] == "doubled" or bool(match["doubled"]),
        free=is_free if is_free or match["bet"] else None,
    )


def _plain_hands(text: str) -> tuple[Kind | None, frozenset[int]]:
    if text == "any":
        return None, frozenset()
    for card, plural in zip(CARDS, _PLURALS.split(), strict=True):
        text = re.sub(rf"\b{plural}\b", f"{card_name(card).lower()}s", text)
    if match := re.fullmatch(r"(?:pair )?(10|[2-9tjqka])[,-] ?\1", text):
        text = f"pair {match[1]}"
    elif re.fullmatch(r"(?:pairs? (?:of )?)?(?:(?:10|[2-9tjqka])'?s(?:, ?| and | or |$))+", text):
        text = "pair " + re.sub(r"^pairs? |'?s\b", "", text)
    elif match := re.fullmatch(r"a[,-]? ?([2-9])", text):
        text = f"soft {ACE + int(match[1])}"
    elif match := re.fullmatch(r"(hard|soft|pair)(?:s| hands| totals)?", text):
        text = f"{match[1]} any"
    match = re.fullmatch(r"(?:(hard|soft|pair)s? )?(?:of )?(.+)", text)
    assert match
    if match[1] is None and re.fullmatch(r"(10|[2-9])[,-] ?(10|[2-9])", text):
        raise StrategyError(f"{text!r} could be two cards or totals. Write hard and the totals.")
    if match[1] == "hard" and re.fullmatch(r"(10|[2-9])[,-] ?\1", match[2]):
        raise StrategyError(
            f"{text!r} could be a pair or a total. Write pair or hard, and one number."
        )
    kind: Kind = "pair" if match[1] == "pair" else "soft" if match[1] == "soft" else "hard"
    possible = tuple(row.value for row in ROWS if row.kind == kind)
    return kind, read_values(match[2], possible, "a card" if kind == "pair" else f"a {kind} total")


def read_values(text: str, possible: tuple[int, ...], what: str) -> frozenset[int]:
    """Read the values in a list such as "2-6, 9+"."""

    def value(word: str) -> int:
        number = int(word) if re.fullmatch("[0-9]{1,2}", word) else None
        read = card_value(word) if possible == CARDS else number
        if read is None or read not in possible:
            raise StrategyError(f"{word!r} is not {what}.")
        return read

    if text == "any":
        return frozenset(possible)
    values: set[int] = set()
    text = re.sub(r" (?:or|and) (?:more|up|above|higher)\b", "+", text).replace(" to ", "-")
    text = re.sub(r"(\w+) (?:or|and) (?:less|below|lower)\b", rf"{possible[0]}-\1", text)
    for part in re.split(r" ?, ?| or | and ", text):
        first, dash, last = (part[:-1], "", "") if part.endswith("+") else part.partition("-")
        low = value(first.strip())
        high = possible[-1] if part.endswith("+") else value(last.strip()) if dash else low
        if high < low:
            raise StrategyError(f"the range {part!r} runs backwards. The ace comes after the ten.")
        values.update(range(low, high + 1))
    return frozenset(values)


def _read_columns(text: str) -> frozenset[int]:
    """Return the columns in "any", in "2-6, A", or in "hard 12-16 and soft 17"."""
    if text == "any":
        return frozenset(CARDS + DEALER_HANDS)
    before, *parts = re.split(r"(?:^|, ?| and | or )(hard|soft) ", text)
    columns = set(read_values(before, CARDS, "an upcard") if before else ())
    for kind, totals in zip(parts[::2], parts[1::2], strict=True):
        soft = kind == "soft"
        possible = tuple(total for total in range(22) if hand_column(total, soft) in DEALER_HANDS)
        named = read_values(totals, possible, f"a {kind} total that is played against")
        columns |= {hand_column(total, soft) for total in named}
    return frozenset(columns)


INSURE = "insure"
MAX_LENGTH = 200
_SENTENCE = re.compile(
    r"(?:(?P<adverb>always|never) )?(?P<action>[a-z]+)"
    r"(?: (?:on )?(?P<hands>(?!v |vs |against |at |except |under |unless ).+?))?"
    r"(?: (?:v|vs|against) (?P<upcards>.+?))?"
    r"(?:(?P<except> except)? at (?P<index>\S+?)(?:(?P<up>\+| or (?:more|above|higher))"
    r"|(?P<down> or (?:less|below|lower))| to (?P<last>\S+?))?(?:,? else (?P<below>[a-z ]+?))?)?"
    r"(?: under (?P<under>.+?))?(?: unless (?P<unless>.+))?"
)
_EXAMPLES = '"always stand on 16", "never split pair 8 v T,A" or "stand on 16 v T at 0"'
_ONLY_PAIRS = 'only a pair can be split. Write it as "pair 8" or "8,8".'
_SYNONYMS = {
    "\N{MINUS SIGN}|\N{EN DASH}": "-",
    r"\.$": "",
    r"\b(?:vs?\.|versus)(?= )": "v",
    r"\bdouble down\b": "double",
    r"^(always |never )?(?:take )?insurance\b": rf"\1{INSURE}",
    r"\botherwise\b": "else",
    r", unless\b": " unless",
}
_AFTER_A_DOUBLE = {"redouble": Action.DOUBLE, "rescue": Action.SURRENDER}
_USUAL_BELOW = {Action.STAND: Action.HIT, Action.HIT: Action.STAND}


@dataclass(frozen=True)
class Play:
    """A play is one sentence. An index play has `turns`, and one for insurance has no `action`."""

    text: str
    action: Action | None
    never: bool
    hands: NamedHands
    columns: frozenset[int]
    turns: tuple[int, ...]  # the count from which the action is taken, and any from which it isn't
    excepted: bool  # it is taken at all the other counts instead
    below: Action | None  # None: play on as if the action weren't allowed
    under: tuple[str, ...]  # it needs one of these rules, if any are named
    unless: tuple[str, ...]  # it is left out under any of these rules

    @cached_property
    def upcards(self) -> frozenset[int]:
        return self.columns.intersection(CARDS)

    @property
    def index(self) -> int | None:
        return self.turns[0] if self.turns else None

    @property
    def kind(self) -> Kind | None:
        return self.hands.kind

    @property
    def doubled(self) -> bool:
        return self.hands.doubled

    @property
    def plain_text(self) -> str:
        """This is the play's text without its exceptions."""
        return re.split(r"(?i),?\s+unless\s", self.text)[0]

    @property
    def names_totals(self) -> bool:
        return self.kind in ("hard", "soft")

    def holds_under(self, rules: Rules) -> bool:
        return (not self.under or _is_among(rules, self.under)) and not self.is_left_out(rules)

    def is_left_out(self, rules: Rules) -> bool:
        return _is_among(rules, self.unless)

    def is_reached(self, situation: Situation) -> bool:
        return bisect_right(self.turns, situation.count) % 2 != self.excepted

    def overlaps(self, other: "Play") -> bool:
        """Return whether both plays name some hand in the same words, in the same column."""
        ours, theirs = self.hands, other.hands
        alike = ours.kind == theirs.kind and not ours.values.isdisjoint(theirs.values)
        same_hand = (alike or not (ours.kind and theirs.kind)) and ours.doubled == theirs.doubled
        return same_hand and bool(self.columns & other.columns)

    def covers(self, situation: Situation) -> bool:
        return situation.column in self.columns and self.hands.include(situation)


def _is_among(rules: Rules, games: tuple[str, ...]) -> bool:
    return any(shorthand.holds(game, rules.keywords()) for game in games)


def parse_override(text: str) -> Play:
    play = _parse(text)
    if play.index is not None:
        raise StrategyError(f"{text!r} depends on the count. List it under indices.")
    if play.action is None:
        raise StrategyError(f"{text!r}: set an insurance amount instead, as in insurance = 0.5.")
    if play.never and play.action is Action.STAND:
        raise StrategyError(f'{text!r}: say what to do instead, as in "hit hard 12-16".')
    return play


def parse_index(text: str) -> Play:
    play = _parse(text)
    if play.index is None or play.never:
        raise StrategyError(f'{text!r} is no index play. Write it like "stand on 16 v T at 0".')
    if play.below is not None and play.below == play.action:
        raise StrategyError(f"{text!r} makes the same play on both sides of its index.")
    return play


def _parse(text: str) -> Play:
    if not isinstance(text, str) or len(text) > MAX_LENGTH:
        raise StrategyError(f"A play is a short sentence such as {_EXAMPLES}, not {text!r:.80}.")
    sentence = " ".join(text.lower().split())
    for synonym, word in _SYNONYMS.items():
        sentence = re.sub(synonym, word, sentence)
    match = _SENTENCE.fullmatch(sentence)
    if not match:
        raise StrategyError(f"Can't read the play {text!r}. Plays read like {_EXAMPLES}.")
    try:
        return _play(text, match)
    except (StrategyError, RulesError) as error:
        raise StrategyError(f"In the play {text!r}: {error}") from None


def _play(text: str, match: re.Match[str]) -> Play:
    action = None if match["action"] == INSURE else _action(match["action"])
    hands = read_hands(match["hands"] or "any")
    if action is Action.SPLIT and hands.kind in ("hard", "soft"):
        raise StrategyError(_ONLY_PAIRS)
    columns = _read_columns(match["upcards"] or "any")
    if action is None and ACE not in columns:
        raise StrategyError("insurance is offered only against an ace.")
    turns = _turns(match)
    under, unless = _games(match["under"]), _games(match["unless"])
    below = _other_side(match["below"], action, hands.kind)
    if match["down"]:
        if below is None:
            raise StrategyError(
                '"or less" needs the play for higher counts, as in "else stand". To leave that'
                f' open, write "except at {turns[0] + 1} or more".'
            )
        action, below, turns = below, action, (turns[0] + 1,)
    elif turns and action is Action.HIT and not any(match.group("up", "last", "below")):
        # Printed lists mean "hit 13 v 2 at -1" for low counts, unlike all their other indices.
        index = turns[0]
        raise StrategyError(f'say which counts hit: "at {index} or less" or "at {index} or more".')
    if not _AFTER_A_DOUBLE.keys().isdisjoint(match.group("action", "below")):
        hands = hands._replace(doubled=True)
    if hands.doubled and (hands.kind == "pair" or action in (None, Action.HIT, Action.SPLIT)):
        raise StrategyError("a doubled hand is a total, and can stand, redouble or be rescued.")
    never, excepted = match["adverb"] == "never", bool(match["except"])
    return Play(text, action, never, hands, columns, turns, excepted, below, under, unless)


def _games(text: str | None) -> tuple[str, ...]:
    """Return the rules in a text such as "ENHC or ES"."""
    games = tuple(text.split(" or ")) if text else ()
    for game in games:
        if {*shorthand.DEALING, "burn", "no_mid_shoe_entry"} & set(shorthand.read(game)):
            raise StrategyError("a play can't depend on how the shoe is dealt.")
    return games


def _turns(match: re.Match[str]) -> tuple[int, ...]:
    written = [count for count in match.group("index", "last") if count]
    for count in written:
        if not re.fullmatch(r"[+-]?[0-9]{1,4}", count):
            raise StrategyError(f"an index is a whole number, not {count!r}.")
    if not written[1:]:
        return tuple(map(int, written))
    first, last = map(int, written)
    if last < first:
        raise StrategyError(f"the counts {first} to {last} run backwards.")
    return first, last + 1


def _other_side(word: str | None, action: Action | None, kind: Kind | None) -> Action | None:
    if word is None:
        return _USUAL_BELOW.get(action) if action else None
    if word == "play on" or (word == "no insurance" and action is None):
        return None
    if action is None or word == INSURE:
        raise StrategyError('insurance is a choice of its own. Write it like "insure at 3".')
    if word == Action.SPLIT and kind in ("hard", "soft"):
        raise StrategyError(_ONLY_PAIRS)
    return _action(word)


def _action(word: str) -> Action:
    try:
        return _AFTER_A_DOUBLE.get(word) or Action(word)
    except ValueError:
        advice = did_you_mean(word, [*Action, *_AFTER_A_DOUBLE, INSURE])
        advice = advice or f" Plays read like {_EXAMPLES}."
        raise StrategyError(f"{word!r} is not an action.{advice}") from None
