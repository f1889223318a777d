"""What is interpreted before Numba has loaded gives the same bits as machine code."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from plakit import InputError, PocketPerceptron
from plakit.core.matrix import largest_magnitude, scores
from plakit.loops import candidates, rules
from plakit.loops import scores as loops
from plakit.loops.backend.jit import Loop


@pytest.fixture
def interpret(monkeypatch):
    def start():
        monkeypatch.setattr(Loop, "before_loading", np.inf)
        for module in (loops, rules, candidates):
            for loop in vars(module).values():
                if isinstance(loop, Loop):
                    monkeypatch.setattr(loop, "_machine_code", None)

    return start


@pytest.mark.parametrize("store", [np.asarray, np.asfortranarray, np.float32, csr_array])
def test_scores(interpret, store):
    rng = np.random.default_rng(0)
    X, coef, intercept = (rng.normal(size=size) for size in [(2100, 7), (3, 7), 3])
    X = store(X)
    compiled = scores(X, coef, intercept).tolist()
    interpret()
    assert scores(X, coef, intercept).tolist() == compiled
    assert loops.fill_scores._machine_code is loops.add_columns._machine_code is None


@pytest.mark.parametrize("store", [np.asarray, csr_array])
def test_the_largest_entry(interpret, store):
    interpret()
    X = np.array([[1.0, -5], [0, 2]])
    assert largest_magnitude(store(X)) == 5
    X[1, 1] = np.nan
    with pytest.raises(InputError, match="NaN in row 1"):
        largest_magnitude(store(X))


def test_pocket(interpret):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 3)), rng.integers(2, size=30)
    compiled = PocketPerceptron(max_updates=200).fit(X, y)
    interpret()
    assert PocketPerceptron(max_updates=200).fit(X, y).coef_.tolist() == compiled.coef_.tolist()
    assert candidates.run_challenge._machine_code is None
