"""Other valleys than the convex fit's, which clustered data can have and a walk will not reach."""

import numpy as np

from plakit.fewest.frame import Frame
from plakit.support.threads import checkpoint

ROWS = 3000
STEPS = 30
MOST_RIVALS = 4
ALIKE = 0.9  # the cosine above which two w are taken to be in one valley


def scout(
    frame: Frame, fitted: np.ndarray, work: float, rng: np.random.Generator
) -> list[np.ndarray]:
    """Slide many random w down a blurred count at once. Returns those that could rival `fitted`."""
    n, d = frame.rows.shape
    rows, weights = frame.rows, frame.weights / frame.weights.sum()
    if n > ROWS:
        rows, weights = rows[rng.choice(n, ROWS, p=weights)], np.full(ROWS, 1 / ROWS)
    rows, weights = rows.astype(np.float32), weights.astype(np.float32)
    count = int(np.clip(work / (STEPS * len(rows) * (d + 15)), 16, 512))

    scouts = _unit(rng.standard_normal((count, d), np.float32))
    for stride in np.geomspace(0.5, 0.03, STEPS, dtype=np.float32):
        checkpoint()
        rightness = np.tanh(scouts @ rows.T * (d**0.5 / stride))
        uphill = (1 - rightness * rightness) @ (rows * weights[:, None])
        uphill -= scouts * np.sum(uphill * scouts, axis=1, keepdims=True)
        scouts = _unit(scouts + stride * _unit(uphill))

    errors = (scouts @ rows.T <= 0) @ weights
    order = np.argsort(errors, kind="stable")
    chosen = [_unit(fitted)]
    for w in scouts[order[errors[order] <= 1.05 * (weights @ (rows @ fitted <= 0))]]:
        if len(chosen) <= MOST_RIVALS and max(w @ other for other in chosen) < ALIKE:
            chosen.append(w.astype(np.float64))
    return chosen[1:]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)
