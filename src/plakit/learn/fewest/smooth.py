"""Starting points from smooth losses: a convex fit, then ever sharper likenesses of the count."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from plakit.learn.fewest.frame import Frame
from plakit.threads import checkpoint

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


def convex_fit(frame: Frame, steps: int) -> np.ndarray:
    """Logistic regression, with no penalty."""
    shares = frame.weights / frame.weights.sum()

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        scores = frame.rows @ w
        small = np.exp(-np.abs(scores))
        slopes = np.where(scores > 0, small, 1) / (1 + small)
        return shares @ (np.log1p(small) - np.minimum(scores, 0)), -(shares * slopes) @ frame.rows

    return _descend(loss, np.zeros(frame.rows.shape[1]), steps)


def sharpen(frame: Frame, w: np.ndarray, steps: int, share: float = 0.5) -> Iterator[np.ndarray]:
    """Minimise a step blurred over `share` of the rows, then over half the width, and so on.

    A wide blur sees the lie of the land and a narrow one the rows, so each leads to the next.
    """
    rows, weights = frame.rows, frame.weights
    if not w.any():
        return
    w = w / np.linalg.norm(w)
    width = np.quantile(np.abs(rows @ w), share)
    for _ in range(14):
        distances = np.abs(rows @ w)
        if np.count_nonzero(distances < width) <= min(len(w), len(weights) // 100):
            return
        near = distances < 12 * width
        if near.mean() < 0.6:
            rows, weights = rows[near], weights[near]
        w = _descend(partial(_blurred_count, rows, weights, 1 / width), w / width, steps)
        w /= np.linalg.norm(w)
        yield w
        width /= 2


def _blurred_count(
    rows: np.ndarray, weights: np.ndarray, length: float, w: np.ndarray
) -> tuple[float, np.ndarray]:
    """The errors, less a constant, of w stretched to `length`, with tanh in place of the step."""
    stretch = length / np.linalg.norm(w)
    rightness = np.tanh(rows @ (w * stretch))
    gradient = (weights * (rightness * rightness - 1)) @ rows * stretch
    return -weights @ rightness, gradient - w * (gradient @ w / (w @ w))


def _descend(loss: Loss, w: np.ndarray, steps: int) -> np.ndarray:
    from scipy.optimize import minimize

    if not len(w):
        return w
    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-7, "gtol": 1e-9}
    return minimize(
        loss, w, jac=True, method="L-BFGS-B", options=options, callback=lambda _: checkpoint()
    ).x
