"""Freund and Schapire's voted perceptron: each weight vector of the run votes, by its lifetime."""

import numpy as np

from plakit.loops.backend.jit import compiled


@compiled
def cast_votes(
    kernel_values: np.ndarray,
    x0_squared: float,
    support: np.ndarray,
    raised: np.ndarray,
    lowered: np.ndarray,
    step: np.ndarray,
    share: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add to `votes` for each row. The arrays between are `Ballots`."""
    scores = np.empty(votes.shape[1])
    for i in range(len(kernel_values)):
        scores[:] = 0.0
        for t in range(len(support)):
            change = step[t] * (kernel_values[i, support[t]] + x0_squared)
            scores[raised[t]] += change
            if lowered[t] < 0:
                votes[i, raised[t]] += share[t] * np.sign(scores[raised[t]])
            else:
                scores[lowered[t]] -= change
                votes[i, scores.argmax()] += share[t]
