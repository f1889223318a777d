"""The default model on new rows, beside logistic regression and cleanlab.

Peers get standardised columns, and plakit gets the raw ones. `LogisticRegressionCV` has its ten
default penalties, five folds, and accuracy as its score. Times are for the whole fit. On the
public sets BLAS has one thread, because with two the peers are several times slower.

Its parts are `held_out` (the public sets, with right labels and with 10% of the training labels
flipped), `large`, `messages` and `suspects`. Run as a module by itself, it prints every public set.
"""

import time
import tracemalloc
from statistics import geometric_mean

import numpy as np
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import f1_score, log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.harness import Result, linear_data, public_file, race
from benchmarks.public_sets import TUNED, UNTUNED, flip, load, splits
from plakit import AutoPerceptron, cross_validate, find_suspects, read_dataset

HALVES = {"untuned": UNTUNED, "tuned": TUNED}


def tuned_logistic():
    return make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="accuracy"))


def plain_logistic():
    return make_pipeline(StandardScaler(), LogisticRegression())


def timed(job, *arguments):
    with threadpool_limits(1):
        start = time.perf_counter()
        return job(*arguments), time.perf_counter() - start


def measured(name, flipped):
    """Accuracy, log loss and seconds, as means over the splits: a row for us, one for the peer."""
    figures = []
    for X, y, new, labels in splits(*load(name), flipped):
        for model in (AutoPerceptron(), tuned_logistic()):
            seconds = timed(model.fit, X, y)[1]
            loss = log_loss(labels, model.predict_proba(new), labels=model.classes_)
            figures.append([100 * model.score(new, labels), loss, seconds])
    return np.reshape(figures, (-1, 2, 3)).mean(axis=0)


def warm_up():
    for name in ("iris", "pima", "sonar"):
        AutoPerceptron().fit(*load(name))


def held_out():
    warm_up()
    for flipped in (0, 0.1):
        for half, names in HALVES.items():
            accuracy, loss, seconds = np.array([measured(name, flipped) for name in names]).T
            lead = accuracy[0] - accuracy[1]
            yield Result(
                f"Default model, {flipped:.0%} of labels flipped",
                f"{len(names)} {half} sets",
                seconds[0].sum(),
                {"LogisticRegressionCV": seconds[1].sum()},
                f"accuracy {accuracy[0].mean():.2f}% against {accuracy[1].mean():.2f}%; "
                f"worst set {lead.min():+.1f} ({names[lead.argmin()]}); "
                f"log loss {loss[0].mean() / loss[1].mean():.3f} of the peer's; "
                f"{geometric_mean(seconds[1] / seconds[0]):.1f} times as fast in geometric mean",
            )


def large():
    X, flipped = linear_data(1_200_000, 20, noise=0.05, seed=3)
    blurred = X.sum(axis=1) + 3 * np.random.default_rng(4).standard_normal(len(X)) > 1
    cases = [("5% flipped", X, flipped, 1_000_000), ("overlapping", X, blurred, 1_000_000)]
    if file := public_file("tables/letterdata.csv"):
        letters = read_dataset(file, label="letter")
        cases.append(("letterdata", letters.X, letters.codes, 16_000))
    for case, X, y, n in cases:
        train, test = (X[:n], y[:n]), (X[n:], y[n:])
        ours, peer = AutoPerceptron(), LogisticRegression()
        scaler = StandardScaler().fit(train[0])
        scaled = scaler.transform(train[0]), train[1]  # outside the peer's time
        times = race(
            *(lambda m=m, rows=rows: m.fit(*rows) for m, rows in [(ours, train), (peer, scaled)])
        )
        times[1] = min(times[1], *(timed(peer.fit, *scaled)[1] for _ in range(3)))
        tracemalloc.start()
        ours.fit(*train)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Result(
            "Default model, large data",
            f"{case}, {n:,} x {X.shape[1]}",
            times[0],
            {"LogisticRegression": times[1]},
            f"accuracy {ours.score(*test):.2%} against "
            f"{peer.score(scaler.transform(test[0]), test[1]):.2%}; {peak / 1e6:.0f} MB more",
        )


def messages():
    if file := public_file("tables/sms_spam.csv"):
        cross_validate(file)
        folds, seconds = timed(cross_validate, file)
        note = f"accuracy {1 - folds.error_rate:.2%}"
        yield Result("Default model, five folds of text", "SMS spam", seconds, note=note)


def cleanlab_suspects(X, y):
    from cleanlab.filter import find_label_issues

    probabilities = cross_val_predict(plain_logistic(), X, y, cv=5, method="predict_proba")
    return np.flatnonzero(find_label_issues(y, probabilities, n_jobs=1))


def our_suspects(X, y):
    return find_suspects(X, y).rows


def suspects():
    """The F1 of the suspects, as a guess at the 3% of labels that were flipped."""
    finders = our_suspects, cleanlab_suspects
    for finder in finders:
        finder(*load("iris")), finder(*load("pima"))
    for half, names in HALVES.items():
        figures = []
        for X, y in map(load, names):
            noisy = flip(y, 0.03, seed=7)
            for finder in finders:
                rows, seconds = timed(finder, X, noisy)
                figures.append([f1_score(noisy != y, np.isin(np.arange(len(y)), rows)), seconds])
        f1, seconds = np.reshape(figures, (-1, 2, 2)).T
        yield Result(
            "Suspects, 3% of labels flipped",
            f"{len(names)} {half} sets",
            seconds[0].sum(),
            {"cleanlab": seconds[1].sum()},
            f"mean F1 {f1[0].mean():.3f} against {f1[1].mean():.3f}; "
            f"{geometric_mean(seconds[1] / seconds[0]):.1f} times as fast in geometric mean",
        )


def run():
    for part in (held_out, large, messages, suspects):
        yield from part()


if __name__ == "__main__":
    warm_up()
    print("| Set | Accuracy | Peer's | Log loss | Peer's | Seconds | Peer's |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in UNTUNED + TUNED:
        print("|", name, "|", *(f"{x:.4g} |" for x in measured(name, 0).T.ravel()), flush=True)
