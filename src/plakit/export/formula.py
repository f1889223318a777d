"""A linear model as the arithmetic that an exported file repeats, from raw columns to a label.

Rounding decides the side of a row on the boundary. So the steps are those of `Features` and of the
scoring loop, in their order, and no scale is folded into the weights.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from plakit.data import Encoding
from plakit.data.cells import MISSING, category_key
from plakit.data.encode.features import Features
from plakit.support.errors import InputError

if TYPE_CHECKING:
    from plakit.model import Model


@dataclass(frozen=True)
class Formula:
    """It has only the features that can change a score.

    A factor is a numeric column, or the 0 or 1 of a category, by its place in `Features`.
    """

    encoding: Encoding
    products: list[tuple[int, ...]]  # each feature's factors, to be multiplied from the left
    centre: np.ndarray | None
    spread: np.ndarray | None
    coef: np.ndarray  # under unit scaling, its last column is x0's
    intercept: np.ndarray
    labels: list[object]
    last_wins_ties: bool

    @classmethod
    def of(cls, model: "Model") -> "Formula":
        features = model.encoding.features
        if not model.is_linear:
            raise InputError(
                "A kernel model cannot be exported, since it has no weight for each column. "
                "A linear model of polynomial features can be, and its boundary is curved too."
            )
        if features.sentences:
            raise InputError(
                "A model with word features cannot be exported, since SQLite and ONNX cannot "
                "split text into words as plakit does. Predict with plakit itself."
            )
        intercept, coef = model.plane
        # Every feature adds to a row's length. And a formula needs one feature at least.
        matters = coef.any(axis=0) | (features.scale == "unit")
        used = np.flatnonzero(matters) if matters.any() else np.zeros(1, int)
        products = [_factors(features, j) for j in used.tolist() if j < features.count]
        centre, spread = (v if v is None else v[used] for v in (features.centre, features.spread))
        plane, ties = (coef[:, used], intercept), model.settings.ties == "positive"
        return cls(model.encoding, products, centre, spread, *plane, model.classes.tolist(), ties)

    @property
    def factors(self) -> list[int]:
        return sorted({factor for product in self.products for factor in product})

    def text_column(self, factor: np.ndarray | int) -> np.ndarray:
        """The place, among the text columns, of the one that has this category."""
        features = self.encoding.features
        starts = np.cumsum([features.numeric, *map(len, features.categories)])
        return np.searchsorted(starts, factor, "right") - 1

    def spellings(self, text_column: int) -> dict[str, int]:
        """The usual ways to write each category, and the factor that each turns on."""
        features, forms = self.encoding.features, []
        for word in features.categories[text_column]:
            key = category_key(word)
            plain = [key] if isinstance(key, str) else [str(key), str(key).removesuffix(".0")]
            for form in [word, *plain] if word else MISSING:
                forms += [form, form.lower(), form.upper(), form.title(), f"{form}."]
        places = features.places(text_column, forms).tolist()
        return {form: place for form, place in zip(forms, places, strict=True) if place >= 0}


def _factors(features: Features, place: int) -> tuple[int, ...]:
    if place < features.base_width:
        return (place,)
    # A dense product grows from its last factor, and scikit-learn's sparse one from its first.
    term = features.terms[place]
    return term if features.sparse else term[::-1]
