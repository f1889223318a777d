"""From scores to classes. Scores have one column for two classes, else one for each class."""

import numpy as np

_ZERO = np.zeros(())  # converting a Python number would take longer than comparing one row


def predicted_codes(scores: np.ndarray, ties: str) -> np.ndarray:
    """Each row's class, as its place among the classes."""
    if scores.shape[1] == 1:
        return (scores[:, 0] >= _ZERO if ties == "positive" else scores[:, 0] > _ZERO).view(np.int8)
    if ties == "positive":
        return scores.shape[1] - 1 - scores[:, ::-1].argmax(axis=1)
    return scores.argmax(axis=1)


def mistakes(scores: np.ndarray, codes: np.ndarray, ties: str) -> np.ndarray:
    """The rows that the tie rule calls mistakes. A row whose code is -1 is never one."""
    if ties == "mistake":  # right only if it is right whoever wins a tie
        return mistakes(scores, codes, "negative") | mistakes(scores, codes, "positive")
    return (predicted_codes(scores, ties) != codes) & (codes >= 0)


def own_leads(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """How far each row's class is ahead of its best rival. For a code of -1, the winner's lead."""
    if scores.shape[1] == 1:
        return np.where(codes < 0, abs(scores[:, 0]), np.where(codes, 1, -1) * scores[:, 0])
    own = np.arange(len(scores)), np.where(codes < 0, scores.argmax(axis=1), codes)
    rivals = scores.copy()
    rivals[own] = -np.inf
    return scores[own] - rivals.max(axis=1)
