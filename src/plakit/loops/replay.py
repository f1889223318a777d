"""A run's weights, made again from its log."""

import numpy as np

from plakit.loops.backend.jit import compiled_lean
from plakit.loops.rules import Rule, end_pass, move, read_weights
from plakit.loops.storage import Storage


@compiled_lean
def replay(
    rows: Storage,
    rule: Rule,
    updated: np.ndarray,
    rivals: np.ndarray,
    steps: np.ndarray,
    times: np.ndarray,
    ends_pass: np.ndarray,
    stops: np.ndarray,
    out: np.ndarray,
) -> None:
    """Make a run's updates again, from their log; out[k] = the weights after stops[k].

    `rivals`, `times` and `ends_pass` may be empty if the rule has no use for them.
    """
    done = 0
    for k in range(len(stops)):
        for t in range(done, stops[k]):
            rival, time = rivals[t] if len(rivals) else 0, times[t] if len(times) else 0
            move(rule, rows, np.int64(updated[t]), rival, steps[t], time)
            if len(ends_pass) and ends_pass[t]:
                end_pass(rule, time)
        done = stops[k]
        read_weights(rule, out[k])
