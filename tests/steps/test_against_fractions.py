"""Step tables against slow references: by hand in fractions, and `train` in floating point."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
import reference

import plakit
from plakit import steps


def by_hand(X, y, eta0, start, x0, margin, ties, order, fixed_intercept, max_iter):
    """Each visit as (point, score, new weights)."""
    w, eta, margin = [Fraction(str(v)) for v in start], Fraction(str(eta0)), Fraction(str(margin))
    visits = []
    for _ in range(max_iter):
        updated = False
        for i in order:
            x = [Fraction(str(v)) for v in [x0, *X[i]]]
            score = sum(a * b for a, b in zip(w, x, strict=True))
            wins_tie = score == margin == 0 and ties == ("positive" if y[i] > 0 else "negative")
            if y[i] * score <= margin and not wins_tie:
                x[0] *= not fixed_intercept
                w, updated = [a + eta * y[i] * b for a, b in zip(w, x, strict=True)], True
            visits.append((i + 1, score, w))
        if not updated:
            break
    return visits


def gate_exercise(seed):
    pick = random.Random(seed)
    d = pick.choice([2, 2, 3])
    X = [list(x) for x in product(pick.choice([(0, 1), (-1, 1), (0.1, 0.7)]), repeat=d)]
    y = [-1, *(pick.choice([-1, 1]) for _ in X[2:]), 1]
    return X, y, {
        "eta0": pick.choice([0.1, 0.2, 0.3, 0.05, 0.25, 0.7, 1]),
        "start": [pick.randint(-5, 5) / 10 * (seed % 3 > 0) for _ in range(d + 1)],
        "x0": pick.choice([1, 1, -1, 0.5]),
        "margin": pick.choice([0, 0, 0.1, 0.3]),
        "ties": pick.choice(["mistake", "negative", "positive"]),
        "order": pick.sample(range(len(X)), len(X)),
        "fixed_intercept": pick.random() < 0.2,
        "max_iter": 12,
    }  # fmt: skip


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_gate_exercises_match_fractions(first):
    for seed in range(first, first + 100):
        X, y, rule = gate_exercise(seed)
        expected = by_hand(X, y, **rule)
        table = steps(X, y, every_visit=True, **rule)
        found = {column.title: column.cells[1:] for column in table.columns}
        assert [*zip(found["point"], found["score"], found["new w"], strict=True)] == expected
        short = steps(X, y, **rule)
        assert table.is_exact and (short.updates, short.weights) == (table.updates, expected[-1][2])


ESTIMATORS = {"pla": "Perceptron", "pocket": "PocketPerceptron", "averaged": "AveragedPerceptron"}


@pytest.mark.parametrize("algorithm", ESTIMATORS)
@pytest.mark.parametrize("order", ["cyclic", "random-cycle", "shuffle", "random", "first-mistake"])
def test_floating_point_is_the_estimators_own_run(algorithm, order):
    for seed in range(6):
        rng, classes = np.random.default_rng(seed), 2 + seed % 2
        X, y = rng.normal(size=(7, 3)).round(1), np.arange(7) % classes
        given = {"order": order, "eta0": 0.1, "max_iter": 6, "random_state": seed}
        given |= {"repeat": seed == 2, "init": "random" if seed > 3 else "zeros"}
        given |= {"multiclass": "joint"} if seed == 3 and algorithm != "pocket" else {}
        fitted = getattr(plakit, ESTIMATORS[algorithm])(**given).fit(X, y)
        expected = np.column_stack([fitted.intercept_, fitted.coef_]).squeeze().tolist()
        for every_visit in False, True:
            table = steps(X, y, algorithm=algorithm, float=True, every_visit=every_visit, **given)
            assert (table.updates, table.passes) == (fitted.n_updates_, fitted.n_iter_)
            assert table.weights == expected
        # Whole numbers are never rounded, so the exact run must be the computer's too.
        whole = given | {"eta0": 1, "init": "zeros", "algorithm": algorithm}
        exact, floats = (steps((10 * X).round(), y, float=f, **whole) for f in (False, True))
        assert exact.is_exact and exact.to_frame().equals(floats.to_frame())


@pytest.mark.parametrize("order", ["cyclic", "random-cycle", "shuffle", "random"])
def test_every_visit_lists_the_visits_of_each_pass(order):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1]
    table, drawn = steps(X, y, order=order, every_visit=True), reference.passes(order, 4, 0)
    expected = [row + 1 for _ in range(table.passes) for row in next(drawn)]
    assert table.converged and table.to_frame()["point"][1:].tolist() == expected


def descent_by_hand(X, y, algorithm, eta0, batch, alpha, max_iter):
    """The last weights of Adaline, or of PLA, under an L2 penalty."""
    eta, alpha = Fraction(str(eta0)), Fraction(str(alpha))
    points = [([1, *(Fraction(str(v)) for v in x)], label) for x, label in zip(X, y, strict=True)]
    w = np.zeros(len(X[0]) + 1, object)
    for group in ([points] if batch else [[point] for point in points]) * max_iter:
        pulls = [t - w @ x if algorithm == "adaline" else t * (t * (w @ x) <= 0) for x, t in group]
        w[1:] *= 1 - eta * alpha * len(group)
        w += eta * (np.array(pulls, object) @ np.array([x for x, _ in group], object))
    return w.tolist()


@pytest.mark.parametrize("algorithm", ["pla", "adaline"])
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("alpha", [0, 0.1])
def test_descent_matches_fractions(algorithm, batch, alpha):
    for seed in range(20):
        X, y, _ = gate_exercise(seed)
        X, y = X[:2] + X[-2:], y[:2] + y[-2:]
        rule = {"algorithm": algorithm, "eta0": 0.1, "batch": batch, "alpha": alpha, "max_iter": 2}
        table = steps(X, y, penalty="l2", every_visit=seed % 2, **rule)
        assert table.is_exact and table.weights == descent_by_hand(X, y, **rule)


@pytest.mark.parametrize(
    ("algorithm", "given", "stays_exact"),
    [
        ("pla", {"batch": True}, True),
        ("pla", {"batch": True, "max_updates": 2}, True),
        ("pla", {"batch": True, "decay": 1, "max_iter": 2}, True),
        ("pla", {"decay": 0.5}, False),
        ("pla", {"penalty": "l1", "alpha": 0.03, "eta0": 0.7}, True),
        ("pla", {"penalty": "elasticnet", "alpha": 0.1, "eta0": 0.7, "max_iter": 1}, True),
        ("adaline", {"order": "shuffle", "max_iter": 1}, True),
        ("adaline", {"max_iter": 30}, False),
        ("passive-aggressive", {"C": 0.01}, False),
        ("passive-aggressive", {"variant": "plain"}, False),
        ("passive-aggressive", {"variant": "II", "C": 0.3}, False),
        ("winnow", {"threshold": 2.5}, True),
        ("winnow", {"promotion": 3}, False),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_rule_makes_the_updates_of_train(algorithm, given, stays_exact):
    X = np.random.default_rng(1).normal(size=(6, 3)).round(2)
    data = pd.DataFrame(X if algorithm != "winnow" else 1 * (X > -0.3), columns=[*"abc"])
    data, given = data.assign(y=[0, 1, 1, 0, 0, 1]), {"max_iter": 4, "label": "y"} | given
    model = plakit.train(data, algorithm, **given)
    expected = np.append(*model.plane).tolist()
    floats, exact = (steps(data, algorithm=algorithm, float=f, **given) for f in (True, False))
    assert floats.weights == expected and exact.is_exact == stays_exact
    assert [*map(float, exact.weights)] == pytest.approx(expected, abs=1e-12)
    for table in floats, exact:
        assert (table.updates, table.passes) == (model.fit.n_updates, model.fit.n_passes)
        assert table.to_frame()["update"].dropna().tolist() == [*range(table.updates + 1)]
        assert ("exact decimals." in str(table)) == table.is_exact


def test_train_tells_of_rounding_just_when_it_changed_the_updates(pla, tmp_path):
    told = []
    for seed in range(60):
        X, y, rule = gate_exercise(seed)
        np.savetxt("gate.csv", np.column_stack([X, y]), "%g", ",")
        start, eta0, ties = rule["start"], rule["eta0"], rule["ties"]
        given = {"eta0": eta0, "start": start, "ties": ties, "max_iter": 12}
        exact, floats = (steps(X, y, float=f, **given).to_frame() for f in (False, True))
        flags = ["--eta", eta0, "--start", ",".join(map(str, start)), "--ties", ties]
        said = pla("train", "gate.csv", "--algorithm", "pla", "--epochs", 12, *flags).stdout
        told.append("Rounding changed this run" in said and "pla steps" in said)
        assert told[-1] != exact[["pass", "point"]].equals(floats[["pass", "point"]]), seed
    assert 5 < sum(told) < 55
