"""A given or random start, a held intercept and a given order of visits."""

import json
from pathlib import Path

import numpy as np
import pytest
import reference

from plakit import (
    AutoPerceptron,
    AveragedPerceptron,
    InputError,
    Perceptron,
    PocketPerceptron,
    cross_validate,
    run_experiment,
    train,
)

pytestmark = pytest.mark.filterwarnings("ignore:PLA did not converge")

AND = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1]
LINE = [[1], [2], [3], [4]], [-1, -1, 1, 1]


def weights_of(fitted):
    return np.column_stack([fitted.intercept_, fitted.coef_]).tolist()


@pytest.fixture
def gate(pla):
    Path("and.csv").write_text("a,b,label\n0,0,-1\n0,1,-1\n1,0,-1\n1,1,1\n")
    return "and.csv"


@pytest.mark.parametrize("kind", [Perceptron, PocketPerceptron])
def test_a_fixed_threshold(kind):
    options = {"ties": "positive", "order": "cyclic", "fixed_intercept": True, "trace": True}
    fitted = kind(start=(-2, 3, -1), **options).fit(*AND)
    assert (fitted.n_updates_, fitted.n_iter_, weights_of(fitted)) == (6, 5, [[-2, 1, 1]])
    assert set(fitted.trace_.weights()[:, 0]) == {-2}


def test_a_held_intercept_stays_in_a_mean_and_in_an_experiment():
    options = {"start": [-2, 3, -1], "fixed_intercept": True}
    assert AveragedPerceptron(**options).fit(*AND).intercept_.tolist() == [-2]
    assert set(run_experiment(*AND, runs=40, **options)["intercept"]) == {-2}


def test_the_start_is_the_weight_of_x0():
    fitted = Perceptron(start=np.array([3, 1]), intercept_scaling=-2, max_updates=0).fit(*LINE)
    assert weights_of(fitted) == [[-6, 1]]
    for start in [5], [0, 5]:
        fitted = Perceptron(start=start, fit_intercept=False, max_updates=0).fit(*LINE)
        assert weights_of(fitted) == [[0, 5]]


@pytest.mark.parametrize("multiclass", ["ovr", "joint"])
def test_many_classes_start_from_a_vector_each(multiclass):
    start, data = [[1, 2], [3, 4], [5, 6]], ([[1], [2], [3]], [0, 1, 2])
    idle = Perceptron(multiclass=multiclass, max_updates=0)
    assert weights_of(idle.set_params(start=start).fit(*data)) == start
    with pytest.raises(InputError, match="each of the 3 classes, but it has 2"):
        idle.set_params(start=start[:2]).fit(*data)
    drawn = weights_of(idle.set_params(start=None, init="random").fit(*data))
    assert drawn == weights_of(Perceptron(init="random", max_updates=0).fit(*data))
    assert len(set(map(tuple, drawn))) == 3


def test_a_random_start_is_short_and_follows_the_seed():
    idle = [Perceptron(init="random", random_state=seed, max_updates=0) for seed in (1, 1, 2)]
    first, again, other = (weights_of(each.fit(*AND))[0] for each in idle)
    assert first == again != other
    assert all(abs(w) <= 0.5 and w == round(w, 2) for w in first + other)
    runs = run_experiment(*AND, runs=40, init="random", order="cyclic")
    alone = Perceptron(init="random", random_state=int(runs["seed"][7])).fit(*AND)
    assert runs["intercept"][7] == alone.intercept_[0]


@pytest.mark.parametrize("order", [[2, 0, 3, 1], [3, 3, 0, 2, 1, 2, 0], [2, 1]])
def test_a_given_order_is_a_pass_over_those_rows(order):
    X, y = np.array(LINE[0]), np.array(LINE[1])
    expected = reference.perceptron(X[order], y[order])
    fitted = Perceptron(order=order, trace=True).fit(X, y)
    assert fitted.trace_.rows.tolist() == [order[k] for k in expected.rows]
    assert (weights_of(fitted), fitted.n_iter_) == (expected.weights[-1], expected.passes)
    mean = AveragedPerceptron(order=order, max_iter=99).fit(X, y)
    same = AveragedPerceptron(order="cyclic", max_iter=99).fit(X[order], y[order])
    assert weights_of(mean) == weights_of(same)


@pytest.mark.parametrize("kind", [Perceptron, PocketPerceptron])
def test_rows_that_the_order_omits_still_count_as_errors(kind):
    fitted = kind(order=[3]).fit(*LINE)
    assert (fitted.stop_reason_, fitted.n_errors_, fitted.converged_) == ("order", 2, False)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (Perceptron(start=[1, 2]), "needs 3 numbers: the weight of x0"),
        (Perceptron(start=[1, 2, np.nan]), "finite numbers"),
        (Perceptron(start=[1, 2, 3], init="random"), "not both"),
        (Perceptron(start=[1, 2, 3], fit_intercept=False), "needs 2 numbers"),
        (Perceptron(fixed_intercept=True, fit_intercept=False), "needs an x0"),
        (Perceptron(order=[1, 2, 3, 4]), "row 4, but the rows are numbered from 0 to 3"),
        (Perceptron(order=[]), "a list of rows"),
        (Perceptron(order=[-1]), "a list of rows"),
        (AutoPerceptron(order=[0, 1]), "cannot follow"),
    ],
)
def test_refusals(estimator, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(*AND)


def test_the_command(pla, gate):
    common = "train", gate, "--algorithm", "pla"
    options = "--start", "-2,3,-1", "--order", "3,1,4,2", "--epochs", 50, "--learning-rate", 2
    shown = json.loads(pla(*common, *options, "--json").stdout)
    fitted = Perceptron(start=[-2, 3, -1], order=[2, 0, 3, 1], eta0=2).fit(*AND)
    assert [[shown["intercept"], *shown["coef"]]] == weights_of(fitted)
    assert "row 5, but the rows are numbered from 1 to 4" in pla(*common, "--order", 5).stderr
    assert "counted from 1" in pla(*common, "--order", "0,1").stderr
    assert "name every row in --order" in pla(*common, "--order", 4).stderr


def test_the_bound_is_claimed_only_where_it_holds(pla, gate):
    def claims(*options):
        return "(R / rho)^2" in pla("train", gate, "--algorithm", "pla", *options).stdout

    assert claims("--start", "0,0,0", "--order", "4,3,2,1,4")
    assert not claims("--start", "-9,1,1")
    assert not claims("--init", "random")
    assert not claims("--fixed-intercept", "--ties", "negative", "--poly", 2)


def test_what_cannot_follow_a_start_or_an_order(gate):
    with pytest.raises(InputError, match="each fold"):
        cross_validate(gate, "pla", cv=2, order=[0, 1])
    with pytest.raises(InputError, match="its own weights"):
        train(gate, resume=train(gate, "pla"), start=[0, 0, 0])
