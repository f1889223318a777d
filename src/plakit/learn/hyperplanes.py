"""The classifier of the linear algorithms."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.matrix import BLOCK_ENTRIES, Matrix, map_blocks, scores
from plakit.core.problem import pack
from plakit.core.ties import predicted_codes
from plakit.loops.backend.jit import NUMPY_SPEEDUP, Loop
from plakit.loops.rows import read_only
from plakit.loops.scores import fill_sides


class Linear(NamedTuple):
    """Hyperplanes: one for two classes, else one for each class."""

    intercept: np.ndarray
    coef: np.ndarray

    @classmethod
    def of(cls, intercept: ArrayLike, coef: ArrayLike) -> "Linear":
        return cls(np.array(intercept, float, ndmin=1), np.array(coef, float, ndmin=2))

    @classmethod
    def stacked(cls, planes: Sequence["Linear"]) -> "Linear":
        return cls(*(np.concatenate(halves) for halves in zip(*planes, strict=True)))

    @classmethod
    def unpack(cls, weights: np.ndarray, n_features: int, x0: float) -> "Linear":
        w0 = weights[:, -1]
        return cls(w0 if x0 == 1 else w0 * x0, np.ascontiguousarray(weights[:, :n_features]))

    def pack(self, x0: float) -> np.ndarray:
        """As the loops want them."""
        return pack(self.intercept / x0 if x0 else 0.0, self.coef)

    def scores(self, X: Matrix, n_jobs: int | None = None) -> np.ndarray:
        return scores(X, self.coef, self.intercept, n_jobs, checked=True)

    def codes(self, X: Matrix, ties: str, n_jobs: int | None = None) -> np.ndarray:
        """`predicted_codes` of the scores. Of many rows under one plane, just signs are found."""
        is_large = isinstance(X, np.ndarray) and X.size > BLOCK_ENTRIES and X.flags.c_contiguous
        # NumPy finds the scores themselves in less time than Numba takes to load.
        if is_large and len(self.coef) == 1 and Loop.before_loading < X.size / NUMPY_SPEEDUP:
            w, codes = self.pack(0.0)[0], np.empty(X.shape[0], np.int8)
            plane = w, sum(map(abs, w.tolist())), float(self.intercept[0])
            fill = partial(fill_sides, read_only(np.asarray(X)), *plane, ties == "positive", codes)
            if all(map_blocks(fill, X, n_jobs)):
                return codes
        return predicted_codes(self.scores(X, n_jobs), ties)
