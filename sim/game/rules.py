"""`Rules` holds the rules of a table, and these functions describe and vary them."""

import math
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Integral, Real
from typing import Any, Literal, get_args

import attrs

from .. import quantities
from ..errors import CutcardError, RulesError, about, did_you_mean
from . import shorthand
from .cards import DECK_SIZE, SPANISH_DECK_SIZE
from .shorthand import BY_ROUNDS, DEALING, HOUSE_RULES, SHUFFLING_WORDS, in_words

DoubleOn = Literal["any", "9-11", "10-11"]
Surrender = Literal["none", "late", "early", "early-ten"]
HoleCard = Literal["peek", "enhc", "obo"]

DEFAULT_GAME = "standard"
MAX_DECKS, MAX_HANDS, MAX_REDOUBLES = 8, 4, 2
MAX_PAYOUT, MAX_BONUS, MAX_PAYOUT_DENOMINATOR = 10, 100, 100
LEAST_SPANISH_BONUS = Fraction(3, 2)
MAX_ROUNDS_PER_SHUFFLE = 100  # more than eight decks last


def _rule(default: object, check: Callable[..., object] | None = None, *limits: object) -> Any:
    """Declare a field that is converted by `check(name, value, *limits)`, or else is a flag."""

    def checked(value: object, field: Any) -> object:
        return (check or _flag)(field.name, value, *limits)

    return attrs.field(default=default, converter=attrs.Converter(checked, takes_field=True))


def _flag(name: str, value: object) -> bool:
    return quantities.flag(name, value, RulesError)


def _whole(name: str, value: object, low: int, high: int, example: str) -> int:
    if isinstance(value, float) and value.is_integer():  # as a row of a DataFrame holds it
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise RulesError(f"{name} must be from {low} to {high} ({example}), not {value!r}.")
    return int(value)


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    if (value is None or value is False) and "none" in choices:
        return "none"
    if not isinstance(value, str) or value.lower() not in choices:
        raise RulesError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value.lower()


def _decks(name: str, value: object) -> float:
    if isinstance(value, float) and value == math.inf:
        return value
    return _whole(name, value, 1, MAX_DECKS, "1D to 8D, or infinite")


def _optional(name: str, value: object, low: int, high: int, example: str) -> int | None:
    return None if value is None else _whole(name, value, low, high, example)


def _deck_size(name: str, value: object) -> int:
    if not isinstance(value, Real) or value not in (SPANISH_DECK_SIZE, DECK_SIZE):
        raise RulesError(f"{name} must be 52, or 48 without the pip tens, not {value!r}.")
    return int(float(value))


def _bonus(name: str, value: object, hand: str) -> Fraction | None:
    return None if value is None else _payout(name, value, hand, MAX_BONUS)


def _payout(_: str, value: object, hand: str, most: int) -> Fraction:
    ratio = Fraction(0)
    if isinstance(value, str) and (match := re.fullmatch(shorthand.RATIO, value)):
        ratio = Fraction(match[1]) / Fraction(match[2]) if float(match[2]) else ratio
    elif isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < 1e6:
        ratio = Fraction(float(value)).limit_denominator(10**6)
    if not 0 < ratio <= most or ratio.denominator > MAX_PAYOUT_DENOMINATOR:
        raise RulesError(
            f"{hand} can't pay {value}. Give a ratio such as 3:2 or 6:5, above 0 and up to"
            f" {most}:1, whose second number is at most {MAX_PAYOUT_DENOMINATOR}."
        )
    return ratio


def _penetration(
    decks: float, deck_size: int, csm: bool, fraction: object, cut: object
) -> float | None:
    if csm:
        if fraction is not None or cut is not None:
            raise RulesError("CSM and infinite decks have no cut card. Drop the penetration.")
        return None
    size = int(decks) * deck_size
    if fraction is not None and cut is not None:
        raise RulesError("Give the penetration or the cut, not both.")
    if cut is None:
        fraction = usual_penetration(decks) if fraction is None else fraction
        if isinstance(fraction, str) and re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?%", fraction):
            fraction = float(fraction[:-1]) / 100
        if isinstance(fraction, bool) or not isinstance(fraction, Real):
            raise RulesError(f"penetration is the fraction dealt, such as 0.75, not {fraction!r}.")
        if not 0.5 / size <= float(fraction) <= 1:
            raise RulesError(
                f"A penetration of {100 * float(fraction):g}% is impossible. It is the part of"
                " the shoe that is dealt: at least one card and at most 100%. As a number, 75% is"
                " 0.75."
            )
        cut = math.floor(float(fraction) * size + 0.5 + 1e-9)
    return _whole("cut", cut, 1, size, f"cards dealt from {decks}D") / size


def usual_penetration(decks: float) -> float:
    """Return the part of the shoe that casinos usually deal, which is assumed if none is named."""
    return {1: 0.5, 2: 0.65}.get(int(decks), 0.75)


@attrs.frozen(init=False, repr=False)
class Rules:
    """These are the rules of a table. As on a casino survey, an option that isn't named is off.

    Give the shorthand that players write, keywords, or shorthand and keywords that change it.

    >>> Rules("6D H17 DAS") == Rules(hit_soft_17=True, double_after_split=True)
    True
    >>> Rules("standard", decks=2) == Rules("2D S17 DAS LS 65%")
    True

    decks: 1 to 8, or `math.inf`.
    hit_soft_17: the dealer hits soft 17.
    blackjack_pays: what a natural pays, as "3:2" or as a number.
    double_on: "any" two cards, or the hard totals "9-11" or "10-11".
    double_after_split: a split hand may be doubled, unless it is a split ace.
    max_hands: how many hands splitting may make, 1 (no splitting) to 4.
    resplit_aces, hit_split_aces: lift the limits on split aces.
    surrender: "none"; "late", after the dealer's check for a natural; "early", before it; or
        "early-ten", which is early against a ten and not offered against an ace.
    hole_card: "peek"; or no hole card, with all bets ("enhc") or only the original bet ("obo")
        lost to a natural.
    charlie: a hand of this many cards (5 to 7) that hasn't bust wins at once.
    penetration, cut: the fraction, or the number, of cards dealt before a shuffle. With neither,
        50% of one deck, 65% of two or 75% of more is assumed, and `penetration_assumed` is set.
    csm: every round is dealt from a fresh shoe. Infinite decks imply it.
    rounds_per_shuffle: in place of a cut card, the cards are shuffled after this many rounds.
    rule_of: 6 or 7. They are shuffled after that many rounds less the seats, and at least two.
    burn: cards discarded unseen after a shuffle. They count towards the cut.
    no_mid_shoe_entry: a player may start to bet only after a shuffle.

    The house rules:

    deck_size: 52, or 48 without the pip tens.
    push_22: a dealer's 22 pushes every hand that is still to be settled.
    ties_lose: the dealer wins ties of 17 to 21.
    twenty_one_wins: a player's 21 wins at once.
    blackjack_wins: a natural is paid even against the dealer's.
    double_any_number: a hand of any number of cards may be doubled.
    double_split_aces: split aces may be hit and doubled.
    redoubles: how many times a doubled hand may double its whole bet again, 0 to 2.
    rescue: a doubled hand may be given up for half of its whole bet.
    exposed: both of the dealer's cards are face up, and there is no insurance.
    suited_blackjack_pays, three_sevens_pay, five_card_21_pays: bonuses, as ratios.
    spanish_bonuses, free_bets: what Spanish 21 and Free Bet add to the other rules. The whole
        games are `Rules.parse("spanish21")` and `Rules.parse("freebet")`.
    """

    decks: float = _rule(6, _decks)
    hit_soft_17: bool = _rule(False)
    blackjack_pays: Fraction = _rule("3:2", _payout, "A natural", MAX_PAYOUT)
    double_on: DoubleOn = _rule("any", _choice, get_args(DoubleOn))
    double_after_split: bool = _rule(False)
    max_hands: int = _rule(MAX_HANDS, _whole, 1, MAX_HANDS, "SP1 to SP4")
    resplit_aces: bool = _rule(False)
    hit_split_aces: bool = _rule(False)
    surrender: Surrender = _rule("none", _choice, get_args(Surrender))
    hole_card: HoleCard = _rule("peek", _choice, get_args(HoleCard))
    charlie: int | None = _rule(None, _optional, 5, 7, "charlie5")
    spanish_bonuses: bool = _rule(False)
    free_bets: bool = _rule(False)
    deck_size: int = _rule(DECK_SIZE, _deck_size)
    push_22: bool = _rule(False)
    ties_lose: bool = _rule(False)
    twenty_one_wins: bool = _rule(False)
    blackjack_wins: bool = _rule(False)
    double_any_number: bool = _rule(False)
    double_split_aces: bool = _rule(False)
    redoubles: int = _rule(0, _whole, 0, MAX_REDOUBLES, "redouble1 or redouble2")
    rescue: bool = _rule(False)
    exposed: bool = _rule(False)
    suited_blackjack_pays: Fraction | None = _rule(None, _bonus, "A suited natural")
    three_sevens_pay: Fraction | None = _rule(None, _bonus, "7-7-7")
    five_card_21_pays: Fraction | None = _rule(None, _bonus, "A five-card 21")
    no_mid_shoe_entry: bool = _rule(False)
    penetration: float | None = None  # it is checked once the size of the shoe is known
    csm: bool = _rule(False)
    rounds_per_shuffle: int | None = _rule(None, _optional, 1, MAX_ROUNDS_PER_SHUFFLE, "rounds=5")
    rule_of: int | None = _rule(None, _optional, 6, 7, "RO6 or RO7")
    burn: int = _rule(0, _whole, 0, DECK_SIZE // 2, "burn=1")
    penetration_assumed: bool = attrs.field(default=False, init=False, eq=False)

    def __init__(self, text: "RulesLike" = None, /, **keywords: Any) -> None:
        known = [field.name for field in attrs.fields(Rules) if field.init]
        for name in keywords.keys() - {*known, "cut"}:
            raise RulesError(f"{name!r} is not a rule.{_keyword_advice(name, known)}")
        if isinstance(text, Rules | Mapping):
            keywords = _changed(_as_given(as_rules(text)), keywords)
        elif text is not None:
            keywords = _changed(shorthand.read_game(text), keywords)
        cut = keywords.pop("cut", None)
        self.__attrs_init__(**keywords)
        csm, has_cut = self.csm or self.infinite, self.penetration is not None or cut is not None
        settled: dict[str, Any] = {}
        if not self.deals_by_rounds:
            depth = _penetration(self.decks, self.deck_size, csm, self.penetration, cut)
            settled = {"csm": csm, "penetration": depth}
            settled["penetration_assumed"] = not csm and not has_cut
        elif csm or has_cut or (self.rounds_per_shuffle and self.rule_of):
            raise RulesError(
                "Give only one of rounds_per_shuffle, rule_of, a penetration, CSM and infinite"
                " decks, since each says when the cards are shuffled."
            )
        elif self.rounds_per_shuffle == 1:
            settled = {"csm": True, "rounds_per_shuffle": None}
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        self._refuse_contradictions()

    def _refuse_contradictions(self) -> None:
        if self.resplit_aces and self.max_hands < 3:
            raise RulesError(f"RSA contradicts SP{self.max_hands}. Drop RSA, or use SP3 or SP4.")
        if (self.hit_split_aces or self.double_split_aces) and self.max_hands < 2:
            token = "HSA" if self.hit_split_aces else "DSA"
            raise RulesError(f"{token} contradicts SP1, which allows no split. Drop one of them.")
        if self.cut is not None and self.cut <= self.burn:
            raise RulesError(f"burn={self.burn} leaves no round before cut={self.cut}. Burn fewer.")
        if self.exposed and (self.hole_card != "peek" or self.surrender.startswith("early")):
            name = "surrender" if self.hole_card == "peek" else "hole_card"
            raise RulesError(
                f"exposed contradicts {shorthand.write({name: getattr(self, name)})}: both of the"
                " dealer's cards are dealt face up, and a natural ends the round. Drop one."
            )
        for name in ("spanish_bonuses", "redoubles", "rescue") if self.free_bets else ():
            if value := getattr(self, name):
                raise RulesError(
                    f"freebet can't be combined with {shorthand.write({name: value})}: a free"
                    " double is neither redoubled nor rescued, and the games don't mix. Drop one."
                )
        for name in ("three_sevens_pay", "five_card_21_pays") if self.spanish_bonuses else ():
            if (pays := getattr(self, name)) and pays <= LEAST_SPANISH_BONUS:
                raise RulesError(
                    f"{shorthand.write({name: pays})} contradicts spanish21, which pays at least"
                    " 3:2 for that hand. Drop it, or raise it."
                )

    @classmethod
    def parse(cls, text: str) -> "Rules":
        """Read rules from the shorthand that players write, such as "6D H17 DAS LS 75%"."""
        return cls(**shorthand.read_game(text))

    def replace(self, **changes: Any) -> "Rules":
        """Return these rules with some keywords changed.

        A new number of decks keeps the penetration, unless that was only assumed.
        """
        return Rules(self, **changes)

    def keywords(self) -> dict[str, Any]:
        """Return the keywords that build these rules, less the house rules that are off."""
        return {
            name: value
            for name, value in every_keyword(self).items()
            if value != HOUSE_RULES.get(name, ...)
        }

    @property
    def infinite(self) -> bool:
        return self.decks == math.inf

    @property
    def deals_by_rounds(self) -> bool:
        """This says whether a fixed number of rounds is dealt from each shuffle."""
        return bool(self.rounds_per_shuffle or self.rule_of)

    @property
    def cut(self) -> int | None:
        """A new round starts while fewer cards than this have been dealt.

        It is None under CSM and with a fixed number of rounds, which have no cut card.
        """
        if self.penetration is None:
            return None
        return round(self.penetration * self.decks * self.deck_size)

    def __str__(self) -> str:
        return shorthand.write(every_keyword(self) | {"cut": self.cut})

    def __repr__(self) -> str:
        return f"Rules.parse({str(self)!r})"


def _keyword_advice(name: str, known: list[str]) -> str:
    """Return a sentence on what to write for an unknown keyword, which may be a token."""
    if setting := shorthand.TOKENS.get(name.upper()):
        return f" Write {setting[0]}={setting[1]!r}, or put {name.upper()} in the shorthand."
    meant = (own for own in known if own in name.lower().split("_"))
    return did_you_mean(next(meant, name), known) or " help(cutcard.Rules) lists the keywords."


def _as_given(rules: Rules) -> dict[str, Any]:
    return every_keyword(rules) | ({"penetration": None} if rules.penetration_assumed else {})


def _changed(keywords: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Lay `changes` over `keywords`. A new way of dealing takes the place of the old one."""
    undealt = dict.fromkeys(("penetration", "cut", *BY_ROUNDS))
    if any(changes.get(name) is not None for name in DEALING if name != "csm"):
        keywords = keywords | undealt | {"csm": False}
    if changes.get("csm") or changes.get("decks") == math.inf:
        keywords = keywords | undealt
    return keywords | changes


def every_keyword(rules: Rules) -> dict[str, Any]:
    """Return the keywords that build these rules, with the house rules that are off too."""
    return {field.name: getattr(rules, field.name) for field in attrs.fields(Rules) if field.init}


RulesLike = Rules | str | Mapping[str, Any] | None


def as_rules(rules: RulesLike) -> Rules:
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        return Rules(**{str(name): value for name, value in rules.items()})
    return Rules.parse(DEFAULT_GAME if rules is None else rules)


@lru_cache(maxsize=256)
def playing_rules(rules: Rules) -> Rules:
    """Return `rules` less how the shoe is dealt and joined, which changes no play and no payout."""
    return rules.replace(csm=True, burn=0, no_mid_shoe_entry=False)


def choosing_rules(rules: Rules) -> Rules:
    """Return `playing_rules` less what a natural pays, which changes no play."""
    return playing_rules(rules).replace(blackjack_pays="3:2")


def dealt_to(game: Rules | str, penetration: object) -> Rules:
    """Return a game dealt to this penetration. A game in shorthand must not name one of its own."""
    if not isinstance(penetration, str) or re.fullmatch(r"[01]?\.\d+", penetration):
        penetration = f"{100 * quantities.fraction('A penetration', penetration, 0, 1):.6f}%"
    if len(penetration.split()) != 1 or (
        not re.search(r"(?i)[%/=]\W*\d|\d\W*%|^(CSM|RO\d)$", penetration)
    ):
        raise CutcardError(f"{penetration!r:.80} is not like 75%, 4.5/6, cut=234, RO6 or CSM.")
    named = " ".join(
        w for w in str(game).split() if isinstance(game, str) or not w.startswith(SHUFFLING_WORDS)
    )
    with about(f"{penetration} with {named}"):
        return Rules.parse(f"{named} {penetration}")


def percentage(rules: Rules) -> str:
    """Write the penetration as a percentage, and as a whole one if that gives this very cut."""
    percent = 100 * (rules.penetration or 0)
    return f"{percent:.0f}%" if is_cut_at_multiple(rules, 1) else f"{percent:.1f}%"


def is_cut_at_multiple(rules: Rules, of: int) -> bool:
    """Return whether the cut is at some multiple of `of` percent."""
    if rules.cut is None:
        return False
    size = int(rules.decks) * rules.deck_size
    return cut_for(of * round(100 * rules.cut / size / of), size) == rules.cut


def cut_for(percent: int, cards: int) -> int:
    return (percent * cards + 50) // 100


def with_percentage(rules: Rules) -> str:
    """Return the shorthand with the cut as a percentage too, and marked if it was assumed."""
    assumed = ", assumed" if rules.penetration_assumed else ""
    return re.sub(r"cut=\d+", rf"\g<0> ({percentage(rules)}{assumed})", str(rules))


def has_usual_cut(rules: Rules) -> bool:
    """Say whether a game is dealt as deep as is assumed for its number of decks."""
    return rules.cut is not None and rules == rules.replace(penetration=None)


def game_words(shorthand_of_game: str) -> str:
    """Put shorthand in words. What nearly every table has is left to the shorthand."""
    tokens = (token for token in shorthand_of_game.split() if token not in ("DOA", "SP4", "peek"))
    return ", ".join(
        f"blackjack pays {token}" if re.fullmatch(r"\d+:\d+", token) else in_words(token) or token
        for token in tokens
    )


def rules_rows(rules: Rules, exact: bool = False) -> list[list[str]]:
    """Return a heading's rows for the game: in words, and as shorthand that can be pasted back.

    `exact` figures are for a fresh shoe, whatever the cut.
    """
    played = re.sub(r"cut=\d+|CSM", "", str(rules))
    words = [game_words(played), *(row[1] for row in off_rows(rules))]
    if exact or rules.csm:
        words.append("fresh shoe for every round")
    elif rules.cut is not None:
        assumed = " (assumed)" if rules.penetration_assumed else ""
        words.append(f"{percentage(rules)} dealt{assumed}")
    return [["Game", ", ".join(words)], ["Rules", str(rules)]]


def off_rows(*games: Rules) -> list[list[str]]:
    """Return a heading's row for those of the standard game's options that the games all lack."""
    lacks = {
        "NDAS": all(not game.double_after_split and game.max_hands > 1 for game in games),
        "NLS": all(game.surrender == "none" for game in games),
    }
    words = [str(in_words(token)) for token, lacking in lacks.items() if lacking]
    return [["Rules off", ", ".join(words)]] if words else []
