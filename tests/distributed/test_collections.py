"""The forms that Dask data takes, lazy predictions, and bad input."""

import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed_reference import planted, spread
from samples import weights_of
from sklearn.exceptions import NotFittedError

from plakit import InputError, KernelPerceptron, Perceptron

pytestmark = pytest.mark.usefixtures("client")

X, y = planted(120, 3, noise=0.1)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(label=np.where(y > 0, "yes", "no"))


def fitted(*data):
    return Perceptron(max_iter=3).fit(*data)


def test_labels_and_weights_pair_up_by_position_however_they_are_cut():
    weights = np.arange(120) % 3 + 1.0
    lazy = spread([40, 0, 80], X, y, weights)
    expected = weights_of(fitted(*lazy))
    for form in [
        np.asarray,
        list,
        lambda values: da.from_array(values, 7),
        lambda values: da.from_array(values[:, None], 120),
        lambda values: dd.from_pandas(pd.Series(values), npartitions=5),
    ]:
        assert weights_of(fitted(lazy[0], form(y), form(weights))) == expected


def test_data_frames_keep_their_names_and_labels():
    frame = dd.from_pandas(FRAME, npartitions=3)
    features = frame[["a", "b", "c"]]
    fit = fitted(features, frame.label)
    assert weights_of(fit) == weights_of(fitted(*spread([40] * 3, X, y)))
    assert (fit.feature_names_in_.tolist(), fit.classes_.tolist()) == ([*"abc"], ["no", "yes"])
    assert (fit.predict(features).compute() == fit.predict(FRAME[[*"abc"]])).all()
    assert fit.score(features, frame.label) == fit.score(FRAME[[*"abc"]], FRAME.label)
    with pytest.raises(ValueError, match="feature names"):
        fit.predict(frame[["c", "b", "a"]])


def test_partitions_whose_lengths_are_not_known():
    frame = dd.from_pandas(FRAME.assign(row=range(120)), npartitions=3).query("row >= 50")
    expected = weights_of(fitted(*spread([30, 40], X[50:], y[50:])))
    assert weights_of(fitted(frame[[*"abc"]], frame.label.astype("category"))) == expected
    assert weights_of(fitted(frame[[*"abc"]].to_dask_array(), y[50:])) == expected


@pytest.mark.parametrize("estimator", [Perceptron(max_iter=3), KernelPerceptron()], ids=repr)
@pytest.mark.parametrize("labels", [y, np.arange(120) % 3], ids=["two", "three"])
def test_predictions_are_lazy_and_the_same(estimator, labels):
    estimator.fit(X, labels)
    lazy = da.from_array(X, ((50, 0, 70), 2))
    for method in (estimator.predict, estimator.decision_function):
        result, expected = method(lazy), method(X)
        assert isinstance(result, da.Array)
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        assert result.compute() == pytest.approx(expected, rel=1e-12)
    weights = np.arange(120) % 4
    assert estimator.score(lazy, labels, weights) == estimator.score(X, labels, weights)


def test_two_models_on_one_array_are_not_confused():
    lazy = da.from_array(X, 60)
    first, second = da.compute(*(fitted(X, labels).predict(lazy) for labels in (y, -y)))
    assert (first == -second).all()


def with_value(array, rows, value):
    array = array.astype(float)
    array[rows] = value
    return array


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((with_value(X, [65, 110], np.nan), y), "NaN in row 65, column 0"),
        ((X, with_value(y, 90, np.nan)), "NaN or infinity in row 90"),
        ((X, y, with_value(y * y, 47, -1)), "negative, NaN or infinite in row 47"),
        ((X, X[:, 0]), "continuous"),
        ((X, y * 0), "only one class"),
        ((X, X), "one column"),
        ((X[:, 0], y), "Reshape"),
        ((np.full((120, 2), "text"), y), "table of numbers"),
        ((X * 1j, y), "real numbers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_one_clear_error(data, message):
    with pytest.raises(InputError, match=message):
        fitted(*spread([40] * 3, *data))


def test_wrong_sizes():
    lazy = da.from_array(X, 40)
    with pytest.raises(InputError, match="each of 120 rows, not 119"):
        fitted(lazy, y[1:])
    with pytest.raises(InputError, match="0 rows"):
        fitted(lazy[:0], y[:0])
    with pytest.raises(ValueError, match="2 features"):
        fitted(X, y).predict(lazy[:, 1:])
    with pytest.raises(NotFittedError):
        Perceptron().predict(lazy)
    with pytest.raises(InputError, match="partition 1: X holds NaN in row 5"):
        fitted(X, y).predict(da.from_array(with_value(X, 45, np.nan), 40)).compute()


def test_dask_is_not_imported_until_it_is_used_and_then_needs_a_client():
    script = """if True:
        import sys, plakit
        fit = plakit.Perceptron().fit([[0], [1]], [0, 1])
        fit.score([[0], [1]], [0, 1]), plakit.check_separability([[0], [1]], [0, 1])
        assert not {"dask", "distributed"} & set(sys.modules)

        import dask.array as da
        print(fit.predict(da.arange(2)[:, None]).compute())
        fit.fit(da.arange(2)[:, None], [0, 1])
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "[0 1]\n"
    assert "dask.distributed.Client()" in result.stderr.splitlines()[-1]
