"""More than two classes, with a weight vector for each, where the highest score predicts.

The classes are jointly separable if some vectors put every row's own class strictly ahead. The
multinomial fit is finite unless some vectors put it ahead somewhere, and behind nowhere.

Kesler's construction decides both, but has a coordinate for each class and column. So decisions on
two classes, or on two groups of classes, are tried first, and they nearly always suffice.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from plakit.separability import kesler
from plakit.separability.decision import Decision
from plakit.separability.overlap import dependencies
from plakit.separability.part import Part
from plakit.separability.source import RowSource
from plakit.separability.work import Budget, OutOfWork


class Elimination(NamedTuple):
    """A decision on `classes` against others or, with no classes, on Kesler's rows for `rows`."""

    decision: Decision
    classes: list[int]
    rows: np.ndarray | None = None  # None for all


class Answer(NamedTuple):
    holds: bool | None  # None if the work ran out
    steps: Sequence[Elimination] = ()  # its proof


class JointDecision:
    """`each` has the decision on each class against the rest. Each attempt may take the limit."""

    def __init__(self, each: Sequence[Decision], work_limit: float) -> None:
        self._each, self._work_limit, self.source = each, work_limit, each[0].source
        self._pairs: dict[tuple[int, int], Decision] = {}

    @cached_property
    def separable(self) -> Answer:
        steps = [Elimination(decision, [code]) for code, decision in enumerate(self._each)]
        if all(decision.separable for decision in self._each):
            return Answer(True, steps)
        budget = Budget(self._work_limit)
        with suppress(OutOfWork):
            for a, b in self._likely_pairs():
                if (pair := self._pair(a, b, budget)).separable is False:
                    return Answer(False, [Elimination(pair, [a])])
        with suppress(OutOfWork):
            rows, decision = kesler.decide_all(self.source, len(steps), Budget(self._work_limit))
            return Answer(decision.separable, [Elimination(decision, [], rows)])
        return Answer(None)

    @cached_property
    def finite(self) -> Answer:
        steps = [Elimination(decision, [code]) for code, decision in enumerate(self._each)]
        for step in sorted(steps, key=lambda step: not step.decision.separable):
            if step.decision.kind in ("complete", "quasi-complete"):
                return Answer(False, [step])
        if self.separable.holds:
            return Answer(False, self.separable.steps)
        with suppress(OutOfWork):
            if answer := self._by_groups(Budget(self._work_limit)):
                return answer
        with suppress(OutOfWork):
            rows, budget = self.source.sample(self.source.count), Budget(self._work_limit)
            decision = kesler.decide_on(self.source, rows, len(steps), budget)
            if decision.kind:
                return Answer(decision.kind == "overlap", [Elimination(decision, [])])
        return Answer(None)

    def _by_groups(self, budget: Budget) -> Answer | None:
        """Two classes that overlap, on rows that span all the data, must move together."""
        groups, links = np.arange(len(self._each)), []
        if (redundant := self._redundancy(self._each[0], budget)) is None:
            return None
        for a, b in self._likely_pairs():
            if groups[a] != groups[b]:
                pair = self._pair(a, b, budget)
                if self._redundancy(pair, budget) == redundant:
                    groups[groups == groups[b]] = groups[a]
                    links.append(Elimination(pair, [a]))
            if len(links) == len(groups) - 1:
                return Answer(True, links)
        for group in np.flatnonzero(np.bincount(groups) > 1):
            decision = Decision.within(budget, self._signed(np.where(groups == group, 1, -1)))
            if decision.kind in ("complete", "quasi-complete"):
                return Answer(
                    False, [Elimination(decision, np.flatnonzero(groups == group).tolist())]
                )
        return None

    def _redundancy(self, decision: Decision, budget: Budget) -> int | None:
        """How many coordinates the rows fail to span, if they overlap and have both signs."""
        balance = decision.overlap and decision.overlap.balance
        if decision.kind != "overlap" or not balance:
            return None
        if len(set(decision.source.look_up("signs", balance.rows))) < 2:
            return None
        return len(dependencies(self.source, balance, self.source.used, budget))

    def _likely_pairs(self) -> Iterator[tuple[int, int]]:
        """The pairs of classes that may overlap. Those that meet in a witness come first."""
        witnesses = {c: d.witness for c, d in enumerate(self._each) if not d.separable}
        met = (
            (min(a, b), max(a, b))
            for a, witness in witnesses.items()
            for b in (self.source.look_up("codes", witness.rows).tolist() if witness else ())
            if a != b
        )
        return chain(met, combinations(witnesses, 2))

    def _pair(self, a: int, b: int, budget: Budget) -> Decision:
        if (a, b) not in self._pairs:
            signs = np.zeros(len(self._each))
            signs[[a, b]] = 1, -1
            self._pairs[a, b] = Decision.within(budget, self._signed(signs))
        return self._pairs[a, b]

    def _signed(self, signs: np.ndarray) -> RowSource:
        return self.source.narrowed(Part.by_class, signs)
