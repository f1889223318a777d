"""Random restarts. Clustered data can have local minima too far from the convex fit to walk to."""

import numpy as np

from plakit.fewest.frame import Frame
from plakit.support.threads import checkpoint

ROWS = 3000  # enough to tell one local minimum from another
STEPS = 30
MOST_RIVALS = 4  # each one is then refined, which is the costly part
ALIKE = 0.9  # the cosine above which two w are taken to lead to the same minimum


def random_restarts(
    frame: Frame, fitted: np.ndarray, work: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Descend a smoothed count from many random w. Returns those about as good as `fitted`."""
    n, d = frame.rows.shape
    rows, weights = frame.rows, frame.weights / frame.weights.sum()
    if n > ROWS:
        rows, weights = rows[rng.choice(n, ROWS, p=weights)], np.full(ROWS, 1 / ROWS)
    rows, weights = rows.astype(np.float32), weights.astype(np.float32)
    count = int(np.clip(work / (STEPS * len(rows) * (d + 15)), 16, 512))

    starts = _unit(rng.standard_normal((count, d), np.float32))
    for stride in np.geomspace(0.5, 0.03, STEPS, dtype=np.float32):
        checkpoint()
        rightness = np.tanh(starts @ rows.T * (d**0.5 / stride))
        uphill = (1 - rightness * rightness) @ (rows * weights[:, None])
        uphill -= starts * np.sum(uphill * starts, axis=1, keepdims=True)
        starts = _unit(starts + stride * _unit(uphill))

    errors = (starts @ rows.T <= 0) @ weights
    order = np.argsort(errors, kind="stable")
    chosen = [_unit(fitted)]
    for w in starts[order[errors[order] <= 1.05 * (weights @ (rows @ fitted <= 0))]]:
        if len(chosen) <= MOST_RIVALS and max(w @ other for other in chosen) < ALIKE:
            chosen.append(w.astype(np.float64))
    return chosen[1:]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)
