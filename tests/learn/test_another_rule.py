"""A rule and an entry in the table are all that a new algorithm needs."""

import subprocess
import sys

PASSIVE_AGGRESSIVE = """
import numpy as np
from plakit import run_experiment, train
from plakit.learn import algorithms, parameters
from plakit.loops import rules, storage

class Aggressive(rules.Rule):
    pass

def shortest_step(rule, rows, i):
    score = storage.exact_dot(rows, i, rule.weights[0]) + rule.weights[0, -1] * rule.x0
    return (1 - rule.labels[i] * score) / (rows[i] @ rows[i] + rule.x0**2)

rules.Aggressive = Aggressive
judge, move = rules._judge_binary, rules._move_binary
for name, body in {"judge": judge, "step_size": shortest_step, "move": move}.items():
    getattr(rules, name).__closure__[0].cell_contents[Aggressive] = body
algorithms.ALGORITHMS["pa"] = algorithms.Algorithm(
    "pa", "PA", parameters.PlaParameters, "pla:fit_pla", "last", ("Aggressive", "Aggressive")
)

data = np.column_stack([np.random.default_rng(0).normal(size=(600, 2)), np.arange(600) % 2])
np.savetxt("a.csv", data, delimiter=",")
model = train("a.csv", "pa", max_iter=9, trace=True)

w, path, steps = np.zeros(3), [], []
for *x, label in list(data) * 9:
    z = (2 * label - 1) * np.array([1, *x])
    if w @ z <= 0:
        steps.append((1 - w @ z) / (z @ z))
        path.append(w := w + steps[-1] * z)
np.testing.assert_allclose(model.trace.steps, steps)
np.testing.assert_allclose(model.trace.weights(), path)
assert not model.trace.is_textbook and not model.settings.is_textbook
runs = run_experiment(data[:, :2], data[:, 2], runs=9, algorithm="pa", order="cyclic", max_iter=1)
assert set(runs["updates"]) == {np.count_nonzero(model.trace.passes == 1)}
"""


def test_a_rule_that_is_not_additive(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    command = [sys.executable, "-c", PASSIVE_AGGRESSIVE]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
