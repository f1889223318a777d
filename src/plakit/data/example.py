"""The 18 points of `pla demo`, from a public study note on Machine Learning Foundations."""

import numpy as np

from plakit.data import Dataset, Encoding

_POSITIVE = [(1, 1), (2, 2), (2, 1), (2.6, 0), (3.3, 1.4), (3.4, 2.6), (1.6, 0)]
_NEGATIVE = [
    *[(0, 0.9), (-1.2, 0), (-1.8, -0.8), (-1.2, 1.2), (-0.7, 1.8), (0, 3)],
    *[(0, 3.8), (0.6, 4.2), (-1, 3.3), (-2.2, 2), (-1.4, 2.3)],
]


def load_example() -> Dataset:
    X = np.array(_POSITIVE + _NEGATIVE, float)
    codes = (np.arange(len(X)) < len(_POSITIVE)).astype(np.int32)
    encoding = Encoding.identity(2, classes=["-1", "+1"])
    return Dataset(X, codes, np.arange(1, len(X) + 1), encoding, "the 18-point example")
