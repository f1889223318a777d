"""A verdict in plain words, for the terminal and the HTML report alike."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from plakit.support.doors import option
from plakit.text.blame import explain_blame as explain_blame
from plakit.text.equations import digits_for, score_equation
from plakit.text.phrases import counted, listed
from plakit.text.places import ROWS_SHOWN, places

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.cuts import Cut
    from plakit.separability.decision import Decision, Witness

HUGE_BOUND = 1e6  # updates, past which PLA may be too slow and advice is given
WEIGHTS_SHOWN = 12


def hyperplane(dataset: "BaseDataset") -> str:
    return "hyperplane" if dataset.encoding.features.x0 else "hyperplane through the origin"


def explain(verdict: "Decision", dataset: "BaseDataset", positive: int = 1) -> list[str]:
    """Short paragraphs, the verdict first, on the class numbered `positive` against the rest."""
    if verdict.separable is None:
        return ["Undecided: the work limit ran out before either answer was proved."]
    story = _Story(verdict, dataset, positive)
    return list(story.separable() if verdict.separable else story.inseparable())


def at_most(value: float, digits: int = 7) -> str:
    """Rounded up, so that a proved upper limit is still one when it is printed.

    >>> at_most(91.39812, 5), at_least(91.39818, 6), at_most(493.00000000002)
    ('91.399', '91.3981', '493.0001')
    """
    return _figure(value, digits, ROUND_CEILING)


def at_least(value: float, digits: int = 7) -> str:
    return _figure(value, digits, ROUND_FLOOR)


def _figure(value: float, digits: int, rounding: str) -> str:
    return f"{float(Context(digits, rounding).create_decimal(Decimal(value))):.{digits}g}"


def updates_allowed(bound: float) -> str:
    """Updates come in whole numbers, so a bound of 91.4 allows 91."""
    if bound < 1e9:
        return counted(math.floor(bound), "update")
    return f"{at_most(bound, 4)} updates"


def bound_figure(bound: float) -> str:
    """With enough digits that its whole part is the number of `updates_allowed`.

    >>> bound_figure(91.398121), bound_figure(8849.9996), bound_figure(12345678.9)
    ('91.3981', '8,849.9996', '12,345,678.9')
    """
    if not bound < 1e9:
        return at_most(bound, 4)
    digits = next(n for n in range(6, 18) if int(float(f"{bound:.{n}g}")) == int(bound))
    return f"{bound:,.{max(digits, len(str(int(bound))))}g}"


class _Story:
    def __init__(self, verdict: "Decision", dataset: "BaseDataset", positive: int) -> None:
        self.verdict, self.dataset = verdict, dataset
        names = [f'"{label}"' for label in dataset.classes]
        names += [f"non-{names[0]}"] * (len(names) == 1)
        rest = names[1 - positive] if len(names) == 2 else f"non-{names[positive]}"
        self.sides, self.plane = {1: names[positive], -1: rest}, hyperplane(dataset)
        # The kind of separation bears only on a regression of these two sides, with this x0.
        merged = len(names) > 2 or dataset.encoding.labels.against_rest
        sides = f" of {names[positive]} against the rest" * merged
        intercept = "" if dataset.encoding.features.x0 else " or an intercept"
        self.regression = f"logistic regression{sides} without a penalty{intercept}"

    def separable(self) -> Iterator[str]:
        verdict = self.verdict
        yield f"Separable: a {self.plane} has every row strictly on its own side."
        if found := verdict.float_separator():
            intercept = self.dataset.encoding.boundary(*found)[0]
            with np.errstate(all="ignore"):
                length = np.linalg.norm(found[1]) + abs(found[0])
                size = float(verdict.radius + abs(intercept) / length)
            digits = digits_for(size, (verdict.margin or 0) / 2)
            score = score_equation(self.dataset, *found, digits)
            yield f"The {self.sides[1]} rows are those where {score} > 0 (weights rounded)."
        else:
            yield "The gap is too fine for floating point. A certificate has the exact weights."
        if cuts := verdict.cuts:
            first = f"{self._column(cuts[0].column)} alone separates the classes"
            others = listed(self._column(cut.column) for cut in cuts[1:])
            also = f" So {'does' if len(cuts) == 2 else 'does each of'} {others}." if others else ""
            yield f"{_capital(first)}: {self._ranges(cuts[0])}.{also}"
        yield from self._margin()
        yield f"The separation is complete, so {self.regression} has no finite solution."

    def _margin(self) -> Iterator[str]:
        verdict, widest, bound = self.verdict, self.verdict.widest, self.verdict.mistake_bound
        assert widest and bound is not None
        radius = f"The longest row has length R = {verdict.radius:.7g}"
        if widest.settled:
            yield f"{radius}, and the largest margin is rho = {at_least(widest.floor)}."
            support = places(self.dataset, widest.support)
            yield f"The margin rests on {support}. Other rows may be just as near."
        else:
            limit = "rounding" if verdict.rounded else "the work limit"
            ceiling = f" and at most {at_most(widest.ceiling)}" if widest.ceiling < math.inf else ""
            yield (
                f"{radius}. The largest margin rho is at least {at_least(widest.floor)}{ceiling}; "
                f"{limit} stopped it from being narrowed further."
            )
        if bound == math.inf:
            yield "The bound (R / rho)^2 on PLA's updates is too large for floating point."
        else:
            allowed = updates_allowed(bound)
            yield (
                f"(R / rho)^2 = {bound_figure(bound)}, so PLA stops within {allowed}, from zero "
                "weights and in any order."
            )
        features = self.dataset.encoding.features
        if features.poly > 1 and bound > 1e24:  # the margin is under 1e-12 of the rows' length
            yield "A gap this fine may come from rounding the columns' products to float64."
        if (
            bound > HUGE_BOUND
            and not features.scale
            and (better := verdict.standardised_bound) is not None
        ):
            advice = f"Standardising the columns ({option('scale', 'standard')})"
            if not verdict.source.x0:
                advice = "Dividing each column by its standard deviation"
            if better <= HUGE_BOUND and better < bound / 10:
                yield f"{advice} would cure so large a bound: it would be about {better:.3g}."
            elif better < bound / 10:
                yield f"{advice} would lower the bound, but only to {better:.3g}."
            else:
                yield f"{advice} would not cure so large a bound: the classes are close anyway."

    def inseparable(self) -> Iterator[str]:
        assert self.verdict.witness
        yield f"Not separable: every {self.plane} has a row on it or on the wrong side."
        yield from self._witness(self.verdict.witness)
        yield from self._kind()

    def _witness(self, witness: "Witness") -> Iterator[str]:
        source, rows, signs = self.verdict.source, witness.rows, witness.signs
        where = _capital(places(self.dataset, rows))
        if len(rows) == 1:
            yield f"{where} is all zeros, so its score is 0 whatever the weights."
        elif (
            len(rows) == 2
            and signs[0] != signs[1]
            and not source.fetch(rows, source.used).sum(axis=0).any()
        ):
            labels = listed(
                f'"{self.dataset.classes[code]}"' for code in self.dataset.codes_of(rows)
            )
            yield f"{where} are identical rows with opposite labels, {labels}."
        elif not source.x0:
            yield (
                f"With the {self.sides[-1]} rows negated, the origin is a convex combination of "
                f"{self._combination(witness, signs != 0)}. They cannot all score above 0."
            )
        else:
            positive, negative = (self._combination(witness, signs == sign) for sign in (1, -1))
            yield (
                f"The same point{self._point(witness)} is a convex combination (a weighted mean) "
                f"of these {self.sides[1]} rows: {positive}; and of these {self.sides[-1]} rows: "
                f"{negative}. It cannot be on both sides."
            )

    def _combination(self, witness: "Witness", chosen: np.ndarray) -> str:
        rows = witness.rows[chosen]
        if len(witness.rows) > WEIGHTS_SHOWN or len(rows) == 1:
            return places(self.dataset, rows)
        shares = list(compress(witness.shares, chosen))
        short = max(s.denominator for s in witness.shares) < 10_000 and not self.verdict.rounded
        words = [str(share) if short else f"{float(share):.4g}" for share in shares]
        terms = (
            f"{word} of {self.dataset.where(row)}" for word, row in zip(words, rows, strict=True)
        )
        return ("" if short else "about ") + listed(terms, WEIGHTS_SHOWN)

    def _point(self, witness: "Witness") -> str:
        width, chosen = len(self.verdict.source.extent), witness.signs > 0
        if width > 7 or self.dataset.encoding.features.scale:
            return ""
        rows = self.verdict.source.fetch(witness.rows[chosen], np.arange(1, width))
        shares = np.array(witness.shares, float)[chosen]
        point = shares @ rows
        point[np.abs(point) < 1e-12 * (shares @ np.abs(rows))] = 0
        digits = 12 if np.abs(point).max(initial=0) >= 1e6 else 6
        return f", ({', '.join(f'{value:.{digits}g}' for value in point)}),"

    def _kind(self) -> Iterator[str]:
        kind, overlap = self.verdict.kind, self.verdict.overlap
        assert overlap
        if kind is None:
            yield "Whether the separation is quasi-complete was not settled within the work limit."
        elif kind == "overlap":
            yield (
                f"The classes overlap: no {self.plane} splits off even some rows without putting "
                f"another on the wrong side. So {self.regression} has a finite solution."
            )
        else:
            total, split = self.verdict.source.count, overlap.split_off
            count = ("" if overlap.finished else "at least ") + f"{split:,} of the {total:,} rows"
            yield (
                f"The separation is quasi-complete: a {self.plane} has {count} strictly on their "
                f"own side, and all the others on it. So {self.regression} has no finite solution."
            )
            names, columns = self.dataset.feature_names, overlap.columns
            shown = [names[j] for j in columns[:ROWS_SHOWN]] + [""] * (len(columns) - ROWS_SHOWN)
            used = f"column{'s' * (len(columns) > 1)} {listed(shown, ROWS_SHOWN)}"
            yield f"That hyperplane uses the {used}. Another might use others."
            for cut in overlap.cuts[:3]:
                yield self._tails(cut)

    def _column(self, column: int) -> str:
        return f"column {self.dataset.feature_names[column]}"

    def _ranges(self, cut: "Cut") -> str:
        below, above = (self._as_typed(cut.column, value) for value in (cut.below, cut.above))
        upper, lower = self.sides[cut.side], self.sides[-cut.side]
        return f"every {upper} row has {above} or more, and every {lower} row {below} or less"

    def _tails(self, cut: "Cut") -> str:
        name, at = self.dataset.feature_names[cut.column], self._as_typed(cut.column, cut.threshold)
        tails = [("above", cut.side)] * (cut.highest > cut.threshold)
        tails += [("below", -cut.side)] * (cut.lowest < cut.threshold)
        words = (f"every row with {name} {way} {at} is {self.sides[side]}" for way, side in tails)
        return _capital(", and ".join(words)) + "."

    def _as_typed(self, column: int, value: float) -> str:
        """A value of a column, with any standardising undone."""
        alone = np.zeros(self.dataset.encoding.features.width)
        alone[column] = 1
        offset, coef, _ = self.dataset.encoding.boundary(0.0, alone)
        if np.count_nonzero(coef) != 1 or (offset == 0 and coef.sum() == 1):
            return "about " * self.verdict.rounded + repr(value + 0.0).removesuffix(".0")
        difference = 0.0 if math.isclose(value, offset, rel_tol=1e-12) else value - offset
        return f"{difference / coef.sum():.12g}"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
