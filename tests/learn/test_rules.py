"""The rules beyond PLA: against other libraries, going on, diverging, and through the command."""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from samples import A, weights_of
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNet, SGDClassifier

from plakit import (
    Adaline,
    AveragedPerceptron,
    InputError,
    PassiveAggressive,
    Perceptron,
    Winnow,
    run_experiment,
    train,
)
from plakit.distributed import require_distributable
from plakit.learn.settings import Settings
from plakit.text.rules import update_rule

RAW, SPECIES = load_iris(return_X_y=True)
IRIS = (RAW - RAW.mean(axis=0)) / RAW.std(axis=0)
TWO = RAW[:100, [0, 2]], SPECIES[:100]
SCHEDULES = [
    {"decay": 0.5},
    {"penalty": "l2", "alpha": 0.01},
    {"penalty": "l1", "alpha": 0.01},
    {"penalty": "elasticnet", "alpha": 0.05, "l1_ratio": 0.4, "decay": 0.25},
]
EACH = [
    Adaline(eta0=0.01),
    Adaline(eta0=0.01, **SCHEDULES[3]),
    PassiveAggressive(variant="II"),
    Winnow(),
    AveragedPerceptron(decay=0.5, order="cyclic"),
    *(Perceptron(**options) for options in SCHEDULES),
]


def assert_close(ours, theirs):
    np.testing.assert_allclose(weights_of(ours), weights_of(theirs), rtol=1e-8, atol=1e-10)


def scikit(decay=0.0, **options):
    plain = {"penalty": None, "learning_rate": "invscaling", "power_t": decay}
    return SGDClassifier(max_iter=7, shuffle=False, tol=None, **plain | options)


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def weights(request):
    rows = np.random.default_rng(0).choice([0, 0.5, 1.2], 150)
    return ({0: 1.3, 2: 0.5}, rows) if request.param else (None, None)


@pytest.mark.parametrize("options", [{}, *SCHEDULES], ids=str)
@pytest.mark.parametrize(("kind", "loss"), [(Adaline, "squared_error"), (Perceptron, "perceptron")])
def test_scikit_learns_weights(kind, loss, options, weights):
    X = np.where(abs(IRIS) < 0.3, 0, IRIS)
    options = {"eta0": 0.02, "class_weight": weights[0], **options}
    theirs = scikit(loss=loss, **options).fit(X, SPECIES, sample_weight=weights[1])
    assert_close(kind(max_iter=7, **options).fit(sparse.csr_array(X), SPECIES, weights[1]), theirs)


@pytest.mark.parametrize(("variant", "rate"), [("I", "pa1"), ("II", "pa2")])
def test_scikit_learns_passive_aggressive_weights(variant, rate, weights):
    theirs = scikit(learning_rate=rate, eta0=0.3, class_weight=weights[0])
    if "pa1" not in SGDClassifier.__doc__:
        pytest.skip("an older scikit-learn")
    ours = PassiveAggressive(variant=variant, C=0.3, max_iter=7, class_weight=weights[0])
    theirs.fit(IRIS, SPECIES, sample_weight=weights[1])
    assert_close(ours.fit(IRIS, SPECIES, weights[1]), theirs)


def test_mlxtends_weights_and_costs():
    kind = pytest.importorskip("mlxtend.classifier").Adaline
    theirs = kind(eta=0.001, epochs=9, minibatches=1, random_seed=1).fit(IRIS[:100], TWO[1])
    start = [0, *np.random.RandomState(1).normal(0, 0.01, 4)]
    ours = Adaline(eta0=0.001, max_iter=9, batch=True, start=start).fit(IRIS[:100], TWO[1])
    np.testing.assert_allclose(weights_of(ours), [[*theirs.b_, *theirs.w_.ravel()]])
    np.testing.assert_allclose(ours.cost_[1:], theirs.cost_[:-1])  # it measures after each pass


def test_a_penalised_batch_reaches_the_elastic_nets_minimum():
    y, strength = np.where(SPECIES == 2, 1, -1), {"alpha": 0.1, "l1_ratio": 0.7}
    ours = Adaline(batch=True, max_iter=9000, penalty="elasticnet", **strength).fit(IRIS, y)
    theirs = ElasticNet(tol=1e-14, **strength).fit(IRIS, y)
    np.testing.assert_allclose(weights_of(ours), [[theirs.intercept_, *theirs.coef_]], atol=1e-9)


def test_winnow_learns_a_disjunction_within_littlestones_bound():
    X = np.random.default_rng(0).random((2000, 512)) < 0.2
    fitted = Winnow().fit(X, X[:, :3].any(axis=1))
    assert fitted.converged_
    assert fitted.n_updates_ <= 2 + 3 * 3 * (1 + 9)


@pytest.mark.parametrize("estimator", EACH, ids=repr)
def test_a_stream_through_a_model_file_equals_one_run(estimator, tmp_path):
    rows = np.random.default_rng(0).permutation(150)
    X, y = IRIS[rows], SPECIES[rows]
    whole, stream = clone(estimator).set_params(max_iter=1).fit(X, y), clone(estimator)
    for part in np.split(np.arange(150), [1, 40, 41]):
        stream.partial_fit(X[part], y[part], [0, 1, 2]).save(tmp_path / "m.json")
        stream = type(stream).load(tmp_path / "m.json")
    assert_close(stream, whole)
    assert stream.n_updates_ == whole.n_updates_


def test_winnow_starts_new_indices_at_1(pla):
    Path("a.svm").write_text("1 1:1\n-1 99999999:1\n")
    Path("b.svm").write_text("1 500:1\n-1 7:1\n")
    assert train("b.svm", resume=train("a.svm", "winnow")).plane.coef.tolist() == [[2, 1, 2, 1]]


def test_a_batch_is_one_update_a_pass():
    fitted = Perceptron(batch=True, max_updates=2, trace=True).fit(*A)
    assert (fitted.stop_reason_, fitted.n_updates_, fitted.n_iter_) == ("max_updates", 2, 2)
    assert fitted.trace_.weights().tolist() == [[0, 4], [-2, 1]]
    assert [fitted.trace_.rows_of(t).tolist() for t in range(3)] == [[], [0, 1, 2, 3], [0, 1]]
    finished = Perceptron(batch=True).fit(*A)
    assert (finished.stop_reason_, finished.n_iter_) == ("converged", finished.n_updates_ + 1)
    assert set(run_experiment(*A, runs=20, batch=True)["updates"]) == {finished.n_updates_}
    with pytest.warns(ConvergenceWarning, match="repeat in a cycle"):
        Perceptron(batch=True).fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.mark.parametrize(("batch", "step"), [(True, 0.01), (True, 0.0006), (False, 0.04)])
def test_divergence_names_a_step_that_works(batch, step):
    with pytest.warns(ConvergenceWarning, match=r"Adaline diverged.*smaller one") as caught:
        fitted = Adaline(eta0=step, batch=batch, max_iter=10).fit(*TWO)
    assert (fitted.stop_reason_, len(fitted.cost_)) == ("diverged", 10)
    with pytest.raises(InputError, match=r"Adaline diverged.*standardise"):
        Adaline(eta0=step, batch=batch, max_iter=99_999).fit(*TWO)
    named = float(str(caught[0].message).split("eta0=")[1].split(",")[0])
    with warnings.catch_warnings(action="error"):
        safe = Adaline(eta0=named, batch=batch).fit(*TWO)
    assert safe.cost_[-1] < safe.cost_[0]
    assert weights_of(Adaline(batch=batch).fit(*TWO)) == weights_of(safe)


def test_a_far_start_is_not_divergence():
    assert Adaline(start=[0, 1e6, 0], max_iter=1).fit(*TWO).stop_reason_ == "max_iter"


def test_other_rules_name_their_own_cures():
    with pytest.raises(InputError, match="smaller C"):
        PassiveAggressive(variant="II").fit(IRIS, SPECIES == 1, np.full(150, 9.0))
    with pytest.raises(InputError, match="features of 0 and 1"):
        Winnow().fit([[1e-9, -2000], [1, 1]], [0, 1], coef_init=[1e99, 1])
    with pytest.warns(ConvergenceWarning, match="never negative"):
        Winnow().fit([[0], [1]], [1, 0])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Perceptron(batch=True, order="shuffle"), "all the rows at once"),
        (Perceptron(penalty="l2", repeat=True), "Leave out repeat"),
        (Perceptron(penalty="l1", multiclass="joint"), "multiclass='ovr'"),
        (Perceptron(penalty="l3"), "penalty must be"),
        (Perceptron(eta0="auto"), "Only Adaline"),
        (Adaline(order="first-mistake"), "Every row"),
        (Winnow(start=[-1, -1]), "below 0"),
        (Winnow(start=[-1, 1], threshold=3), "not both"),
        (Winnow(fit_intercept=False), "needs an x0"),
    ],
)
def test_refusals(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*A)


RUNS = [
    ("adaline", {}, "η·(y − score)·x"),
    ("passive-aggressive", {"C": 0.5}, "min(0.5,"),
    ("winnow", {"promotion": 4}, "w·0.25^x"),
    ("pla", {"batch": True}, "made together"),
    ("pla", {"decay": 0.5}, "t^0.5"),
    ("pla", {"penalty": "l2"}, "(1 − η·0.0001)·w"),
]


@pytest.mark.parametrize(("algorithm", "options", "words"), RUNS)
def test_the_command_traces_and_exports_each_and_claims_no_bound(pla, algorithm, options, words):
    Path("or.csv").write_text("a,b,label\n0,0,no\n0,1,yes\n1,0,yes\n1,1,yes\n")
    flags = [f"--{k}" if v is True else f"--{k}={v}" for k, v in options.items()]
    files = "--model", "m.json", "--trace", "t.csv"
    result = pla("train", "or.csv", "--algorithm", algorithm, *flags, *files)
    assert (result.exit_code, "rho" in result.stdout) == (0, False)
    model, last = json.loads(Path("m.json").read_text()), Path("t.csv").read_text().split()[-1]
    assert list(map(float, last.split(",")[-3:])) == [*model["intercept"], *model["coef"][0]]
    assert pla("export", "m.json", "--out", "m.sql").exit_code == 0
    settings = Settings.of(algorithm, **options)
    when, formulas = update_rule(settings)
    assert words in " ".join([when, *formulas])
    with pytest.raises(InputError, match="not available on a cluster"):
        require_distributable(settings)


def test_the_command_tells_of_divergence_and_of_an_idle_alpha(pla):
    np.savetxt("iris.csv", np.column_stack(TWO), delimiter=",")
    common = "train", "iris.csv", "--algorithm", "adaline"
    result = pla(*common, "--batch", "--eta", 0.01)
    assert result.exit_code == 1
    assert "--eta 0.0002, or standardise the columns with --scale standard" in result.stderr
    assert "commonest" not in result.stdout
    for many in ("train", "--cv", 2), ("experiment", "--runs", 2):
        assert "too large" in pla(*many, *common[1:], "--batch", "--eta", 0.01).stderr
    assert "Lower --alpha" in pla(*common, "--penalty", "l1", "--alpha", 9).stdout
    assert "Name one with --penalty" in pla(*common, "--alpha", 1).stderr
    assert len(train("iris.csv", "adaline").fit.costs) == 50


def test_a_trace_as_a_table():
    trace = Perceptron(trace=True).fit(*A).trace_
    frame = trace.to_frame(["size"])
    assert frame[["intercept", "size"]].to_numpy().tolist() == trace.weights().tolist()
    assert frame["row"].tolist() == trace.rows.tolist()
    assert str(trace).splitlines()[-1].split() == ["25", "10", "1", "-1", "1", "-7", "3"]
    assert trace._repr_html_().count("<tr>") == 22
    assert "intercept" not in str(pickle.loads(pickle.dumps(trace)))
    joint = Perceptron(trace=True, multiclass="joint", max_updates=4).fit(IRIS, SPECIES)
    assert joint.trace_.to_frame().iloc[-3:, -5:].to_numpy().tolist() == weights_of(joint)
    for idle in (
        Perceptron(trace=True, max_updates=0),
        Adaline(trace=True, batch=True, max_updates=0),
    ):
        assert idle.fit(*A).trace_.to_frame().empty
