"""A verdict in plain words, for the terminal and the HTML report alike."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import TYPE_CHECKING

import numpy as np

from plakit.support.doors import option
from plakit.text.equations import digits_for, score_equation
from plakit.text.phrases import counted, listed
from plakit.text.places import places
from plakit.text.quasi_complete import explain_quasi_complete
from plakit.text.sides import Sides, capital
from plakit.text.witnesses import explain_witness

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.decision import Decision

HUGE_BOUND = 1e6  # above this many updates PLA may be too slow, so we give advice
WIDEST_LINE_COLUMNS = 10  # with more, finding the widest line would slow a plain check


def explain(
    verdict: "Decision", dataset: "BaseDataset", positive: int = 1, summary: bool = True
) -> list[str]:
    """Short paragraphs, the answer first, on the class numbered `positive` against the rest.

    With `summary`, quasi-complete separation names its infinite coefficients, if they are known.
    """
    if verdict.separable is None:
        return ["Undecided: the search reached its work limit before it could prove an answer."]
    sides = Sides(verdict, dataset, positive)
    return list(_separable(sides) if verdict.separable else _inseparable(sides, summary))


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


def _separable(sides: Sides) -> Iterator[str]:
    verdict = sides.verdict
    yield f"Separable: a {sides.plane} puts every row on the correct side."
    if found := verdict.float_separator():
        intercept = sides.dataset.encoding.boundary(*found)[0]
        with np.errstate(all="ignore"):
            length = np.linalg.norm(found[1]) + abs(found[0])
            size = float(verdict.radius + abs(intercept) / length)
            # Terms that are only rounding noise are left out: together they cannot move a row.
            noise = (
                1e-9 * (verdict.margin or 0) * np.linalg.norm(found[1]) / len(verdict.source.extent)
            )
            coef = np.where(np.abs(found[1]) * verdict.source.extent[1:] < noise, 0, found[1])
        digits = digits_for(size, (verdict.margin or 0) / 2)
        score = score_equation(sides.dataset, found[0], coef, digits)
        yield f"The {sides.names[1]} rows are those where {score} > 0 (weights rounded)."
    else:
        yield "The gap is too narrow for floating point. A certificate has the exact weights."
    if verdict.cuts:
        yield _alone(sides)
    yield from _margin(sides)
    yield from _widest_line(sides)
    if sides.regression:
        yield f"The separation is complete, so {sides.regression} has no finite solution."


def _alone(sides: Sides) -> str:
    cut, *more = sides.verdict.cuts
    first, *others = (f"column {sides.dataset.feature_names[c.column]}" for c in [cut, *more])
    below, above = (sides.as_typed(cut.column, value) for value in (cut.below, cut.above))
    also = f" So {'does' if len(more) == 1 else 'does each of'} {listed(others)}." * bool(more)
    return (
        f"{capital(first)} alone separates the classes: every {sides.names[cut.side]} row has "
        f"{above} or more, and every {sides.names[-cut.side]} row {below} or less.{also}"
    )


def _widest_line(sides: Sides) -> Iterator[str]:
    verdict, dataset = sides.verdict, sides.dataset
    if not verdict.source.x0 or (len(dataset.classes) > 2 and dataset.n_features != 2):
        return  # for each of many classes, it is worth printing only if it can be drawn
    word = {1: "threshold", 2: "line"}.get(dataset.n_features, "hyperplane")
    space = "in the plane" if word == "line" else "in the space of the features"
    yield (
        "R and rho count the constant x0 as a coordinate. So the separator with margin rho may "
        f"differ from the widest {word} {space}."
    )
    is_quick = dataset.n_features <= WIDEST_LINE_COLUMNS
    if sides.check and is_quick and (line := verdict.widest_line):
        digits = digits_for(verdict.radius, line.distance)
        score = score_equation(dataset, line.intercept, line.coef, digits)
        distance = f"{line.distance:.7g}" + " scaled units" * bool(dataset.encoding.features.scale)
        nearest = f"at a distance of {distance} from the nearest rows"
        yield f"The widest {word} is {score} = 0, {nearest}."


def _margin(sides: Sides) -> Iterator[str]:
    verdict, widest, bound = sides.verdict, sides.verdict.widest, sides.verdict.mistake_bound
    assert widest and bound is not None
    radius = f"The longest row has length R = {verdict.radius:.7g}"
    if widest.settled:
        yield f"{radius}, and the largest margin is rho = {at_least(widest.floor)}."
        support = places(sides.dataset, widest.support)
        yield f"The rows that determine this margin (the support vectors) are at {support}."
    else:
        limit = "rounding" if verdict.rounded else "the work limit"
        ceiling = f" and at most {at_most(widest.ceiling)}" if widest.ceiling < math.inf else ""
        yield (
            f"{radius}. The largest margin rho is at least {at_least(widest.floor)}{ceiling}. "
            f"Because of {limit}, it is not known more exactly."
        )
    if bound == math.inf:
        yield "The bound (R / rho)^2 on PLA's updates is too large for floating point."
    else:
        allowed = updates_allowed(bound)
        yield (
            f"(R / rho)^2 = {bound_figure(bound)}, so PLA stops within {allowed} if it starts "
            "from zero weights. The order of the rows does not matter."
        )
    features = sides.dataset.encoding.features
    if features.poly > 1 and bound > 1e24:  # the margin is under 1e-12 of the rows' length
        yield "Such a narrow gap may come from rounding the columns' products to float64."
    if (
        bound > HUGE_BOUND
        and not features.scale
        and (better := verdict.standardised_bound) is not None
    ):
        advice = f"Standardising the columns ({option('scale', 'standard')})"
        if not verdict.source.x0:
            advice = "Dividing each column by its standard deviation"
        if better <= HUGE_BOUND and better < bound / 10:
            yield f"{advice} would lower this large bound to about {better:.3g}."
        elif better < bound / 10:
            yield f"{advice} would lower the bound, but only to {better:.3g}."
        else:
            yield (
                f"{advice} would not lower this large bound much, because the classes are very "
                "close."
            )


def _inseparable(sides: Sides, summary: bool) -> Iterator[str]:
    kind, witness = sides.verdict.kind, sides.verdict.witness
    assert witness
    if kind == "quasi-complete":
        yield from explain_quasi_complete(sides, summary)
    yield f"Not separable: no {sides.plane} puts every row on the correct side."
    yield from explain_witness(sides, witness)
    if kind is None:
        yield "Whether the separation is quasi-complete was not decided within the work limit."
    elif kind == "overlap":
        yield (
            f"The classes overlap: every {sides.plane} that puts some row on the correct side puts "
            "another row on the wrong side."
        ) + f" So {sides.regression} has a finite solution." * bool(sides.regression)
