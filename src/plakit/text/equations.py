"""A hyperplane as an equation in the user's column names, or as the words that count most in it."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from plakit.text.phrases import counted, quoted

if TYPE_CHECKING:
    from plakit.data import BaseDataset

MOST_TERMS = 12
_TEXTBOOK_TERMS = 5  # up to this many terms stay in column order, as in a textbook


def score_equation(
    dataset: "BaseDataset", intercept: float, coef: np.ndarray, digits: int, most: int = MOST_TERMS
) -> str:
    """A hyperplane of the encoded rows, in the file's units, the most influential terms first."""
    offset, weights, names = dataset.encoding.boundary(intercept, coef)
    used = np.flatnonzero(weights)
    if len(used) > _TEXTBOOK_TERMS:
        used = used[np.argsort(-dataset.influence(coef)[used], kind="stable")]
    text = equation(offset, [(weights[j], names[j]) for j in used[:most]], digits)
    hidden = len(used) - most
    return f"{text} + {counted(hidden, 'term')} of less influence" if hidden > 0 else text


def telling_words(dataset: "BaseDataset", coef: np.ndarray) -> list[str]:
    """For each class, the features that do most for its score. `coef` has a row a hyperplane."""
    features, classes = dataset.encoding.features, dataset.encoding.labels.brief
    coef = np.vstack([-coef, coef]) if len(coef) == 1 else coef
    leads = (coef - coef.mean(axis=0))[:MOST_TERMS]  # a weight that all classes share tells nothing
    pulls = np.sign(leads[:, : features.count]) * dataset.influence(leads)
    only_words = dataset.encoding.schema.is_one_text

    def name(j: int) -> str:
        if only_words:
            return quoted(features.categories[0][j])
        return ("high " if j < features.numeric else "") + dataset.feature_names[j]

    lines = [f"The {'words' if only_words else 'features'} that point most strongly to each class:"]
    for label, pull in zip(classes, pulls, strict=False):
        best = [name(j) for j in np.argsort(-pull, kind="stable")[:MOST_TERMS] if pull[j] > 0]
        lines.append(f"  {label}: {', '.join(best) or 'none'}")
    return lines + [f"  and {len(classes) - len(pulls):,} more"] * (len(classes) > len(pulls))


def equation(intercept: float, terms: Sequence[tuple[float, str]], digits: int = 8) -> str:
    """
    >>> equation(-7, [(3, "age"), (-0.5, "dose (mg)")])
    '-7 + 3*age - 0.5*[dose (mg)]'
    """
    words = [_figure(intercept, digits)] if intercept else []
    words += [f"{_figure(weight, digits)}*{_factor(name)}" for weight, name in terms]
    first, *rest = words or ["0"]
    return first + "".join(f" - {word[1:]}" if word[0] == "-" else f" + {word}" for word in rest)


def digits_for(size: float, closest: float) -> int:
    """How many digits keep the sign of a score of `closest`, whose terms add up to `size`.

    >>> digits_for(10, 1), digits_for(3.4e9, 1), digits_for(1, 0)
    (8, 12, 17)
    """
    if not size < 1e15 * closest:
        return 17
    return max(8, math.ceil(math.log10(size / closest)) + 2)


def _figure(number: float, digits: int) -> str:
    """Never with more digits than it takes to name the float."""
    short = f"{number:.{min(digits, 15)}g}"
    return repr(float(number)) if digits > 15 and float(short) != number else short


def _factor(name: str) -> str:
    """Brackets keep a name such as 2019 or soil=clay from reading as arithmetic."""
    return name if re.fullmatch(r"[^\W\d][\w*^.]*", name) else f"[{name}]"
