"""The walk, compiled and interpreted, against brute force."""

import numpy as np
import pytest
from fewest_reference import brute_force

from plakit.loops.walk import FEWEST, Walker, scratch_for, walk


@pytest.mark.parametrize("loop", [walk, walk.interpret], ids=["compiled", "interpreted"])
def test_it_reaches_the_fewest_errors(loop):
    rng, n = np.random.default_rng(0), 30
    X = rng.integers(-99, 100, (n, 2))
    signs = np.where(X.sum(axis=1) + rng.normal(0, 70, n) > 0, 1, -1)
    rows = np.column_stack([np.ones(n), X / 100]) * signs[:, None]
    state, seed = np.array([n, n, 1.0]), np.ones(1, np.uint64)
    walker = Walker(np.array([1, -1, 0.5]), np.zeros(3), state, seed)
    lifts = rng.uniform(1e-9, 2e-9, n)
    loop(rows.T.copy(), np.ones(n), lifts, walker, scratch_for(n, 3, n), 1.0, 0.3, 3e6, 0.0)
    assert state[FEWEST] == np.sum(rows @ walker.best <= 0) == brute_force(X, signs) > 0
