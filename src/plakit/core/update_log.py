"""What the training loop records of each update."""

import numpy as np

from plakit.core.problem import Problem
from plakit.loops.rules import Rule
from plakit.loops.sweep import LOG_PASS, LOG_RIVAL, LOG_ROW, LOG_STEP, LOG_TIME


class UpdateLog:
    """The logs of a run's slices, gathered in the smallest integers that hold them."""

    def __init__(self, problem: Problem, rule: Rule) -> None:
        columns = [LOG_ROW, LOG_PASS]
        columns += [LOG_RIVAL] * (problem.n_vectors > 1 or not rule.additive)
        columns += [LOG_TIME] * problem.has_kernel
        self._parts = {column: [np.empty(0, np.uint8)] for column in columns}
        self._steps = [np.empty(0)]

    def extend(self, log: np.ndarray) -> None:
        if len(log):
            for column, parts in self._parts.items():
                parts.append(log[:, column].astype(np.min_scalar_type(log[:, column].max())))
            steps = log[:, LOG_STEP].view(np.float64)
            equal = steps.min() == steps.max()  # as in most runs, and then they need no memory
            self._steps.append(np.broadcast_to(steps[0], len(steps)) if equal else steps.copy())

    def steps(self) -> np.ndarray:
        """Just one, if they are all equal."""
        parts = self._steps[1:]
        if parts and all(part.strides == (0,) and part[0] == parts[0][0] for part in parts):
            return parts[0][:1].copy()
        return np.concatenate(self._steps)

    def column(self, column: int, dtype: type = np.int32) -> np.ndarray:
        """Empty for a column that this kind of run does not need."""
        return np.concatenate(self._parts.get(column, [[]]), dtype=dtype, casting="unsafe")
