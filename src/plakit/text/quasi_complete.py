"""Quasi-complete separation in plain words: which rows, what it does, and what helps."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from plakit.text.phrases import counted
from plakit.text.regression import coefficient_summary
from plakit.text.sides import Sides, capital

if TYPE_CHECKING:
    from plakit.data import BaseDataset
    from plakit.separability.cuts import Cut

_CUTS_SHOWN = 5


def explain_quasi_complete(sides: Sides, summary: bool) -> Iterator[str]:
    overlap, total = sides.verdict.overlap, sides.verdict.source.count
    assert overlap
    # If all the rows without some level have one label, the other levels' cuts say so too.
    cuts = [c for c in overlap.cuts if not (c.threshold and _level(sides.dataset, c.column))]
    sentences = [_tails(sides, cut) for cut in cuts[:_CUTS_SHOWN]]
    if (hidden := len(cuts) - _CUTS_SHOWN) > 0:
        sentences += [f"{counted(hidden, 'more column splits', 'more columns split')} off rows too"]
    count = ("" if overlap.finished else "at least ") + f"{overlap.split_off:,} of the {total:,}"
    sentences += [
        f"a {sides.plane} puts {count} rows on the correct side, and all other rows lie exactly on "
        "it"
    ]
    yield f"The separation is quasi-complete: {sentences[0]}."
    yield from (f"{capital(sentence)}." for sentence in sentences[1:])
    if not sides.regression:
        return
    yield f"So {sides.regression} has no finite solution."
    if summary and sides.check and (found := sides.check.brief_coefficients):
        yield from coefficient_summary(found)
    has_levels = sides.dataset.encoding.features.categories or _has_indicator(sides)
    merge = "merge a level whose rows all have one label with another level, " * bool(has_levels)
    yield f"To get a finite solution, {merge}add a penalty (ridge or lasso), or use Firth's method."


def _has_indicator(sides: Sides) -> bool:
    """Whether a column runs from 0 to 1, as a level's does in a design matrix."""
    low, high = sides.verdict.source.survey.low, sides.verdict.source.survey.high
    return bool(((low.min(axis=0) == 0) & (high.max(axis=0) == 1)).any())


def _tails(sides: Sides, cut: "Cut") -> str:
    name, at = sides.dataset.feature_names[cut.column], sides.as_typed(cut.column, cut.threshold)
    tails = [(f"{name} above {at}", _label(sides, cut.side))] * (cut.highest > cut.threshold)
    tails += [(f"{name} below {at}", _label(sides, -cut.side))] * (cut.lowest < cut.threshold)
    if len(tails) == 2:
        return ", and ".join(f"every row with {tail} has {label}" for tail, label in tails)
    (tail, label), count = tails[0], cut.split_off(sides.verdict.source)
    which = _level(sides.dataset, cut.column) or tail
    if count == 1:
        return f"the only row with {which} has {label}"
    return f"{'both' if count == 2 else f'all {count:,}'} rows with {which} have {label}"


def _label(sides: Sides, side: int) -> str:
    if sides.names[side].startswith("non-"):
        return f"a label other than {sides.names[-side]}"
    number = re.fullmatch(r'"([-+]?[\d.]+)"', sides.names[side])
    return f"the label {number[1] if number else sides.names[side]}"


def _level(dataset: "BaseDataset", column: int) -> str | None:
    """A one-hot column as it is spoken of: "site C"."""
    features, schema = dataset.encoding.features, dataset.encoding.schema
    place = column - features.numeric
    for k, words in enumerate([] if features.scale else features.categories):
        if 0 <= place < len(words):
            name = schema.name(schema.text[k])
            if k in features.sentences:
                return f"the word {words[place]!r} in {name}"
            return f"{name} {words[place] or 'missing'}"
        place -= len(words)
    return None
