"""A policy is a strategy at one table, with its layers in order."""

import math
from collections.abc import Callable, Container, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from numbers import Real

from ..errors import CutcardError, StrategyError
from ..game import shorthand
from ..game.cards import DECK_SIZE, TEN
from ..game.hand import Action, action_named
from ..game.payouts import MAX_INSURANCE
from ..game.rules import Rules, playing_rules
from ..game.view import View, columns_at, share_seen, views_in
from .chart import Chart, fallbacks, total_row
from .layers import (
    Decide,
    Decision,
    Layer,
    Mix,
    PlayFunction,
    TwoWays,
    Weigh,
    chances_of,
    decided_over,
    decision_of,
    likeliest,
)
from .plays import Play
from .purity import ImpureFunctionError, PurityCheck, not_compiled
from .situation import (
    CardsNeeded,
    CountNeeded,
    Situation,
    as_charted,
    cell_of,
    for_a_function,
    neighbouring_cells,
    outline_in,
    with_basic,
)
from .strategy import Strategy, layers_of

_CHANCES_SLACK = 1e-6  # enough for single precision
# Each of these moves the indices of ordinary hands by a count or more.
_UNLIKE_THE_CLASSIC_GAME = (
    "exposed spanish21 freebet 48cards push22 tieslose rescue redouble1 redouble2"
)


class Policy:
    """A policy answers every choice with legal actions, or raises an error that names the hand.

    It lets `CardsNeeded` and `CountNeeded` through, for the caller to ask again. Where its answers
    aren't `tabulated`, a function that draws no random number is asked each question only once.
    A live function can be asked only there. Its player glimpses the hole card in a share
    `sees_hole_card` of the rounds.
    """

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        basic: Callable[[Rules], Chart],
        tabulated: bool = True,
        sees_hole_card: float = 0,
    ) -> None:
        if strategy.seeks_indices:
            raise StrategyError(
                f"{strategy.name} has indices that are found only where our own play is dealt or"
                " charted. Here, name the count alone, or a list saved from cutcard.indices."
            )
        if strategy.indices and strategy.count is None:
            raise StrategyError(
                f"{strategy.name} has index plays but no count. Give it tags, or add one, as in"
                f" {strategy.name}+hi-lo."
            )
        if tabulated and isinstance(strategy.play, TwoWays):
            insure = strategy.insure.on_one_hand if isinstance(strategy.insure, TwoWays) else None
            if insure or strategy.insure is None:
                play = strategy.play.on_one_hand
                strategy = strategy.replace(play=play, insure=insure, vectorized=False)
        self.strategy, self.rules, self._basic_for = strategy, playing_rules(rules), basic
        self.sees_hole_card, self.share_seen = sees_hole_card, share_seen(rules, sees_hole_card)
        self.columns = columns_at(self.share_seen)
        _check_indices_suit(strategy, self.rules)
        is_open = strategy.live or strategy.vectorized
        self._purity = {
            keyword: PurityCheck(function, strategy.name, thorough=tabulated)
            for keyword, function in (("play", strategy.play), ("insure", strategy.insure))
            if function is not None and not isinstance(function, Chart) and not is_open
        }
        self._may_ask = not (strategy.vectorized or (strategy.live and tabulated))
        self._basic_plays: dict[object, Action] = {}
        self.count_readings: list[tuple[PlayFunction, Situation]] = []  # who read it, and where
        self.lay(
            layer.keeping(lambda play: play.holds_under(self.rules))
            for layer in layers_of(strategy)
        )

    def lay(self, layers: Iterable[Layer]) -> None:
        """Play by these layers, the lowest first."""
        self.layers = list(layers)
        self.overrides = [play for layer in self.layers for play in layer.overrides]
        self.indices = [play for layer in self.layers for play in layer.indices]
        self._by_cell: dict[tuple[object, ...], list[Layer]] = {}
        self._deciders: dict[tuple[object, ...], Weigh] = {}
        self._misread: dict[tuple[object, ...], list[Action]] = {}

    @cached_property
    def basic(self) -> Chart:
        return self._basic_for(self.rules)

    @property
    def insurance(self) -> Fraction:
        """This is the part of the bet that is staked whenever insurance is taken."""
        if self.rules.exposed:
            return Fraction(0)
        if self.strategy.insurance is not None:
            return self.strategy.insurance
        may_insure = self.strategy.insures_sometimes or self.sees_hole_card
        return MAX_INSURANCE if may_insure else Fraction(0)

    def stand_in(self, view: View) -> View:
        """Return one view for all those of a column, if the same plays are sure to be made."""
        play = self.strategy.play
        by_column = play is None or (isinstance(play, Chart) and play.has_dealer_hands)
        return views_in(view.column)[0] if by_column else view

    def views_in(self, column: int) -> list[View]:
        """Return the views of a column against which it may play differently."""
        return list(dict.fromkeys(map(self.stand_in, views_in(column))))

    def insures(self, situation: Situation) -> bool:
        """Say whether to insure. A glimpse settles it, unless a function or "always" does."""
        if not self.insurance:
            return False
        always = self.strategy.insurance is not None and not self.strategy.insures_sometimes
        if situation.hole is not None and self.strategy.insure is None:
            return always or situation.hole == TEN
        for play in reversed(self.indices):
            if play.action is None and play.covers(situation):
                return play.is_reached(situation)
        if self.strategy.insure is None:
            return always
        shown = for_a_function(situation, self.basic_play)
        answer = self._call(self.strategy.insure, shown)
        if not isinstance(answer, Hashable) or answer not in {True, False}:
            raise StrategyError(
                f"{self.strategy.name} answers {answer!r:.80} to insurance on {situation}."
                " Return True or False."
            )
        if self._purity:
            self._purity["insure"].confirm(shown, answer)
        return bool(answer)

    def decision(self, situation: Situation) -> Decision:
        """Return what is played, with any mistakes among its chances."""
        intended, rate = self.intention(situation), self.strategy.mistakes
        if not rate or len(situation.legal) == 1:
            return intended
        misread, weights = self._charted._misreadings(situation), dict.fromkeys(Action, 0.0)
        for action, chance in chances_of(intended).items():
            slips = [slip for slip in misread if slip is not action]
            weights[action] += chance * (1 - rate if slips else 1)
            for slip in slips:
                weights[slip] += chance * rate / len(slips)
        return decision_of(weights)

    @cached_property
    def _charted(self) -> "Policy":
        """A mistake misreads this policy's chart. For a function, that is basic strategy's."""
        if isinstance(self.strategy.play, Chart | None):
            return self
        plain = self.strategy.replace(play=None, insure=None, live=False, vectorized=False)
        return Policy(plain, self.rules, self._basic_for, sees_hole_card=self.sees_hole_card)

    def _misreadings(self, situation: Situation) -> list[Action]:
        """Return the play of each neighbouring cell that differs from the hand's own."""
        if (key := as_charted(situation)) not in self._misread:
            own, plays = likeliest(self.intention(situation)), []
            for neighbour in neighbouring_cells(situation):
                with suppress(StrategyError):  # a chart needs no row for a hand that can't be made
                    plays.append(likeliest(self.intention(neighbour)))
            self._misread[key] = [play for play in plays if play is not own]
        return self._misread[key]

    def intention(self, situation: Situation) -> Decision:
        """Return the decision before any mistake is made."""
        if len(situation.legal) == 1:
            return Action.STAND
        cell = cell_of(situation)
        if (decide := self._deciders.get(cell)) is None:
            decide = self._deciders[cell] = self._layered(situation)
        return decide(situation)

    def action(self, situation: Situation) -> Action:
        """Return the one action that is played, and refuse a decision that is left to chance."""
        decision = self.decision(situation)
        if isinstance(decision, Mix):
            raise ImpureFunctionError(
                f"{self.strategy.name} is a mixed strategy: on {situation} it would {decision}."
                " This needs one action for each hand."
            )
        return decision

    def basic_play(self, situation: Situation) -> Action:
        """Return basic strategy's play. A function may ask for it at every count, so it is kept."""
        choice = cell_of(situation), situation.legal
        if (action := self._basic_plays.get(choice)) is None:
            action = self._basic_plays[choice] = self.basic(situation)
        return action

    def turning_counts(self, situation: Situation, counts: range) -> Container[int]:
        """Return the counts at which an answer may differ from that at the count below."""
        if self.strategy.has_function:
            return counts
        cells = [situation, *(neighbouring_cells(situation) if self.strategy.mistakes else [])]
        plays = [play for at in cells for layer in self._layers_at(at) for play in layer.indices]
        plays += [play for play in self.indices if play.action is None and play.covers(situation)]
        return {at for play in plays for at in play.turns}

    def _layers_at(self, situation: Situation) -> list[Layer]:
        """Return the layers that have a say, lowest first, with only their plays for this hand."""
        cell = cell_of(situation)
        if cell not in self._by_cell:
            kept = (
                layer.keeping(lambda play: play.action is not None and play.covers(situation))
                for layer in self.layers
            )
            own = (self._short_of_special_hands(layer, situation) for layer in kept)
            self._by_cell[cell] = [layer for layer in own if layer]
        return self._by_cell[cell]

    def _short_of_special_hands(self, layer: Layer, situation: Situation) -> Layer:
        """Drop a fixed index for a plain total where the chart has a special row for the hand.

        Such an index would stand on a hand that is one card short of a Charlie, or play a free bet
        as if it could lose. A classic list gives way to basic strategy on any special hand.
        """
        if layer.found or not layer.indices:
            return layer
        own = self.strategy.play
        chart = own if isinstance(own, Chart) and not (own.fill or layer.classic) else self.basic
        row = total_row(self.rules, outline_in(situation), free=situation.free)
        special = [other for other in fallbacks(row) if other in chart.special_rows]
        by_cards = any(other.size or other.bonus for other in special)
        by_bet = any(other.free for other in special)

        def applies(play: Play) -> bool:
            if layer.classic:
                return not special
            hands = play.hands
            lacks_cards = by_cards and not (hands.sizes or hands.bonus)
            lacks_bet = by_bet and hands.free is None
            return hands.doubled or not (play.names_totals and (lacks_cards or lacks_bet))

        return replace(layer, indices=tuple(filter(applies, layer.indices)))

    def _layered(self, situation: Situation) -> Weigh:
        decide: Weigh = self.basic_play
        for layer in self._layers_at(situation):
            if isinstance(layer.play, Chart):
                decide = partial(decided_over, partial(self._by_chart, layer.play), decide)
            elif layer.play is not None:
                decide = partial(self._by_function, layer.play)
            if layer.plays:
                decide = partial(decided_over, layer.decide, decide)
        return decide

    def _by_chart(self, chart: Chart, situation: Situation, beneath: Decide) -> Action:
        """What lies beneath shows through the gaps that a chart leaves to be filled."""
        shown = with_basic(situation, beneath) if chart.fill else situation
        try:
            return chart(shown)
        except StrategyError as error:
            raise StrategyError(f"{self.strategy.name}: {error}") from error

    def _by_function(self, function: PlayFunction, situation: Situation) -> Decision:
        shown = for_a_function(situation, self.basic_play)
        answer = self._call(function, shown)
        decision = self._checked(answer, situation)
        if self._purity:
            self._purity["play"].confirm(shown, answer)
        return decision

    def _call(self, function: PlayFunction, situation: Situation) -> object:
        if isinstance(function, TwoWays):
            function = function.on_one_hand
        elif not self._may_ask:
            raise not_compiled(self.strategy.name, self.strategy.live)
        try:
            return function(situation)
        except CountNeeded:
            if self.strategy.count is None:
                raise StrategyError(
                    f"{self.strategy.name} reads the count on {situation}, but keeps none."
                    f" Add one, as in {self.strategy.name}+hi-lo."
                ) from None
            self.count_readings.append((function, situation))
            raise
        except CutcardError as error:
            raise StrategyError(f"{self.strategy.name}: {error}") from error
        except (Exception, SystemExit) as error:
            raise StrategyError(
                f"{self.strategy.name} fails on {situation}: {type(error).__name__}: {error}"
            ) from error

    def _checked(self, answer: object, situation: Situation) -> Decision:
        if isinstance(answer, str) or not isinstance(answer, Mapping):
            return self._legal_action(answer, situation)
        numbers = all(
            isinstance(chance, Real) and 0 <= float(chance) < 2 for chance in answer.values()
        )
        if not numbers or abs(math.fsum(answer.values()) - 1) > _CHANCES_SLACK:
            raise StrategyError(
                f"{self.strategy.name} answers {answer!r:.120} to {situation}. Chances must be"
                " numbers from 0 to 1 that add up to 1."
            )
        weights: dict[Action, float] = {}
        for name, chance in answer.items():
            if chance or not action_named(name):
                action = self._legal_action(name, situation)
                weights[action] = weights.get(action, 0) + float(chance)
        return decision_of(weights)

    def _legal_action(self, answer: object, situation: Situation) -> Action:
        action = action_named(answer)
        if action in situation.legal:
            return action
        legal = ", ".join(choice for choice in Action if choice in situation.legal)
        if answer is None:
            fault = "has no play for"
        else:
            fault = f"would {action}" if action else f"answers {answer!r:.80} to"
        raise StrategyError(
            f"{self.strategy.name} {fault} {situation}, where the legal actions are {legal}."
        )


def _check_indices_suit(strategy: Strategy, rules: Rules) -> None:
    """Refuse a fixed list of index plays at a table where its numbers would mean something else."""
    fixed = [layer for layer in layers_of(strategy) if layer.indices and not layer.found]
    if not fixed or (count := strategy.tags) is None:
        return
    if classic := [layer for layer in fixed if layer.classic]:
        for token in _UNLIKE_THE_CLASSIC_GAME.split():
            if shorthand.holds(token, rules.keywords()):
                raise StrategyError(
                    f"The index plays of {classic[0].builtin or strategy.name} were made for the"
                    f" classic game, and are wrong under {token}. Name the count with its own"
                    " indices for this game, as in hi-lo+top20."
                )
    loses_balance = count.is_true_in(DECK_SIZE) and not count.is_true_in(rules.deck_size)
    if loses_balance and not count.start_per_deck:
        raise StrategyError(
            f"The count of {strategy.name} is unbalanced in decks of {rules.deck_size} cards, so"
            ' its indices could be true or running counts. Say which, with conversion = "true" or'
            ' "running" beside its tags, or name the count alone and add +top20.'
        )


def charted_actions(policy: Policy, situation: Situation) -> dict[int, Action]:
    """Return the policy's action on this hand in each column for which a chart settles it.

    The situation's own column is ignored. This is many times quicker than `Policy.decision`, which
    must still be asked about the columns that are left out.
    """
    bases = [layer.play for layer in policy.layers if layer.play is not None]
    if policy.strategy.mistakes or not all(isinstance(base, Chart) for base in bases):
        return {}
    chart = bases[-1] if bases else policy.basic
    assert isinstance(chart, Chart)
    actions = chart.actions_by_column(situation)
    try:
        for play in policy.overrides + policy.indices:
            if play.action and play.hands.include(situation):
                actions = {at: action for at, action in actions.items() if at not in play.columns}
    except CardsNeeded:
        return {}
    return actions
