"""From scores to probabilities, by Platt's method: a logistic curve through held-out scores."""

from typing import NamedTuple

import numpy as np

from plakit.core.ties import own_leads, predicted_codes

_MOST_OFFSETS = 100  # with more classes, Newton's method would cost more than the training did
_NUDGE = 1e-6


class Calibration(NamedTuple):
    """Probabilities are softmax(slope * scores + offsets). Of two classes, the first scores 0."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def fitted(cls, scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> "Calibration":
        """By Newton's method. Two made-up rows of doubt keep the slope finite, as Platt's do."""
        table, weights = _table(scores), weights / weights.mean()
        n, k = table.shape
        targets = np.full((n, k), 2 / k / (n + 2))
        targets[np.arange(n), codes] += n / (n + 2)
        targets *= weights[:, None]
        free = k if k <= _MOST_OFFSETS else 0
        values, step, least = np.append(1.0, np.zeros(k)), np.zeros(1 + k), np.inf
        for _ in range(30):
            logs = _log_softmax(values[0] * table + values[1:])
            loss = values[1:] @ values[1:] / 2 - (targets * logs).sum()  # offsets have a prior
            if not loss < least:
                values += (step := step / 2)  # too far: go half of the way back
                continue
            least, p = loss, np.exp(logs)
            shares = p * weights[:, None]
            centred = table - (p * table).sum(axis=1, keepdims=True)
            gradient = np.append(
                ((shares - targets) * table).sum(), (shares - targets).sum(axis=0) + values[1:]
            )
            hessian = np.diag(
                np.append((shares * centred**2).sum() + 1e-9, 1 + shares.sum(axis=0)[:free])
            )
            hessian[0, 1:] = hessian[1:, 0] = (shares * centred).sum(axis=0)[:free]
            hessian[1:, 1:] -= shares[:, :free].T @ p[:, :free]
            step[: 1 + free] = np.linalg.solve(hessian, gradient[: 1 + free])
            values -= step
            if gradient @ step < 1e-3 * loss:
                break
        return cls(max(float(values[0]), _NUDGE), values[1:])

    def probabilities(self, scores: np.ndarray, ties: str) -> np.ndarray:
        """The predicted class always has the highest, so that the two never disagree."""
        logits, rows = self.slope * _table(scores) + self.offsets, np.arange(len(scores))
        winners = predicted_codes(scores, ties).astype(int)
        least_lead = _NUDGE * np.tanh(self.slope * own_leads(scores, winners))
        logits[rows, winners] += np.maximum(0, least_lead - own_leads(logits, winners))
        return np.exp(_log_softmax(logits))


def _table(scores: np.ndarray) -> np.ndarray:
    return (
        np.hstack([0 * scores, scores], dtype=float)
        if scores.shape[1] == 1
        else scores.astype(float)
    )


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    logits = logits - logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
