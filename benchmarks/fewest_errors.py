"""Training errors of `FewestErrorsPerceptron`, beside Pocket and logistic regression.

Every count is made here, from the fitted weights and the raw rows, and a row on the hyperplane is
an error. Pocket has 100,000 updates. For its count, logistic regression has standardised columns
and next to no penalty; on a million rows it is scikit-learn's default. Times are for the whole fit.

Its parts are `known` (eight public files, five seeds), `more_effort`, `untuned` (sets that had no
say in the search's settings) and `million`. Run as a module by itself, it prints the held-out
accuracies of docs/methods/fewest-errors.md.
"""

import time
from statistics import median

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.harness import Result, linear_data, public_file, race
from plakit import FewestErrorsPerceptron, PocketPerceptron, read_dataset

# Each file, the fewest errors known, and how to read it.
FILES = {
    "bupa": ("uci/bupa.data", 82, {}),
    "heart": ("uci/heart.dat", 24, {}),
    "pima": ("uci/pima-indians-diabetes.data", 147, {}),
    "haberman": ("uci/haberman.data", 66, {}),
    "ionosphere": ("uci/ionosphere.data", 6, {}),
    "breast cancer": ("uci/breast-cancer-wisconsin.data", 11, {"ignore": ["1"], "missing": "drop"}),
    "banknote": ("uci/data_banknote_authentication.txt", 7, {}),
    "hw1_18": ("course/hw1_18_train.dat", 46, {}),
}


def public_sets():
    for name, (path, known, options) in FILES.items():
        if (file := public_file(path)) is not None:
            data = read_dataset(file, **options)
            yield name, data.X, 2 * data.codes - 1, known


def untuned_sets():
    X, y = datasets.load_iris(return_X_y=True)
    yield "iris 1 and 2, sepals", X[y > 0, :2], y[y > 0] == 2
    X, y = datasets.load_wine(return_X_y=True)
    yield "wine 1 and 2, first columns", X[y > 0, :6], y[y > 0] == 2
    X, y = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer, means", X[:, :10], y == 1
    X, y = datasets.load_diabetes(return_X_y=True)
    yield "diabetes, above the median", X, y > np.median(y)
    X, y = datasets.load_digits(return_X_y=True)
    pair = (y == 3) | (y == 8)
    yield "digits 3 and 8, top half", X[pair, :32], y[pair] == 8
    yield "digits below 5", X, y < 5
    for rows, columns in [(500, 5), (2000, 20), (1000, 50), (10_000, 50)]:
        made = datasets.make_classification(
            rows, columns, n_informative=columns - 2, flip_y=0.1, random_state=columns
        )
        yield "make_classification", made[0], made[1] == 1


def errors_of(model, X, y):
    return int(np.count_nonzero(y * model.decision_function(X) <= 0))


def timed_fit(model, X, y):
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start, errors_of(model, X, y)


def compare(work, name, X, y, seeds, effort=1, note=""):
    FewestErrorsPerceptron(effort=0.01).fit(X, y)
    fits = [
        timed_fit(FewestErrorsPerceptron(effort=effort, random_state=s), X, y) for s in range(seeds)
    ]
    times, counts = zip(*fits, strict=True)
    note = f"errors {', '.join(map(str, counts))}{note}"
    peers = {}
    if effort == 1:
        logistic = make_pipeline(StandardScaler(), LogisticRegression(C=1e6, max_iter=1000))
        pocket = PocketPerceptron(max_updates=100_000).fit(X, y)  # its loops are compiled now
        for peer, model in [("Pocket", pocket), ("logistic regression", logistic)]:
            peers[peer], count = timed_fit(model, X, y)
            note += f"; {peer} {count}"
    return Result(work, f"{name}, {len(X):,} x {X.shape[1]}", median(times), peers, note)


def known(effort=1):
    work = "Fewest errors, five seeds" + (f", effort {effort}" if effort != 1 else "")
    for name, X, y, best in public_sets():
        yield compare(work, name, X, y, 5, effort, f"; best known {best}")


def untuned():
    for name, X, positive in untuned_sets():
        yield compare("Fewest errors, untuned data", name, X, np.where(positive, 1, -1), 2)


def million():
    X, flipped = linear_data(1_000_000, 20, noise=0.05)
    clean = linear_data(1_000_000, 20)[1]
    hidden = X.sum(axis=1) / np.sqrt(20) - 0.2
    overlapping = np.sign(hidden + 0.6 * np.random.default_rng(1).standard_normal(len(X)))
    for case, y, truth in [
        ("5% flipped", flipped, clean),
        ("overlapping", overlapping, np.sign(hidden)),
    ]:
        fewest, logistic = FewestErrorsPerceptron(), LogisticRegression()
        ours, theirs = race(*(lambda m=m, y=y: m.fit(X, y) for m in (fewest, logistic)), rounds=3)
        yield Result(
            "Fewest errors, 1,000,000 x 20",
            case,
            ours,
            {"logistic regression": theirs},
            f"errors {errors_of(fewest, X, y):,}; the generating hyperplane "
            f"{np.count_nonzero(y != truth):,}; logistic regression {errors_of(logistic, X, y):,}",
        )


def print_held_out():
    peers = [make_pipeline(StandardScaler(), m) for m in (LogisticRegression(), LinearSVC())]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    print("| File | `fewest` | Logistic regression | Linear SVM |\n|---|--:|--:|--:|")
    table = []
    for name, X, y, _ in public_sets():
        table.append(
            [cross_val_score(m, X, y, cv=folds).mean() for m in [FewestErrorsPerceptron(), *peers]]
        )
        print("|", name, "|", *(f"{accuracy:.1%} |" for accuracy in table[-1]), flush=True)
    print("| mean |", *(f"{accuracy:.1%} |" for accuracy in np.mean(table, axis=0)))


def more_effort():
    return known(effort=10)


def run():
    for part in (known, more_effort, untuned, million):
        yield from part()


if __name__ == "__main__":
    print_held_out()
