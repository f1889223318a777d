"""Textbook exercises, whose answers were worked in exact fractions."""

from decimal import Decimal
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

from plakit import InputError, check_separability, read_dataset, steps, train
from plakit.data.example import load_example

GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, XOR = [-1, -1, -1, 1], [-1, 1, 1, -1]
LI_HANG = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


def words(vector):
    return " ".join(map(str, vector))


def test_li_hang_in_both_forms():
    primal, dual = steps(*LI_HANG), steps(*LI_HANG, dual=True)
    for table in primal, dual:
        assert table.to_frame()["point"][1:].tolist() == [1, 3, 3, 3, 1, 3, 3]
        assert table.weights == [-3, 1, 1]
    assert dual.alpha == [2, 0, 5] and dual.gram == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert dual.to_frame()["b"].tolist() == [0, 1, 0, -1, -2, -1, -2, -3]
    assert primal.alpha is primal.gram is None
    assert words(steps(*LI_HANG, dual=True, eta0=0.1).alpha) == "0.2 0 0.5"


@pytest.mark.parametrize(
    ("ties", "updates", "weights"),
    [("mistake", 18, "-0.4 0.3 0.2"), ("positive", 11, "-0.3 0.2 0.1")],
)
def test_a_decimal_step(ties, updates, weights):
    table = steps(GATE, AND, eta0=0.1, ties=ties)
    assert (table.updates, words(table.weights), table.is_exact) == (updates, weights, True)
    computed = steps(GATE, AND, eta0=0.1, ties=ties, float=True)
    assert (computed.updates, computed.is_exact) == (8, False)


def test_a_fixed_threshold():
    rule = {"eta0": 0.1, "ties": "positive", "fixed_intercept": True}
    table = steps(GATE, AND, start=[-0.2, 0.3, -0.1], **rule)
    assert (table.updates, table.passes, words(table.weights)) == (6, 5, "-0.2 0.1 0.1")
    for spelling in "x0", "intercept_scaling":
        table = steps(GATE, AND, start=[0.2, 0.3, -0.1], **{spelling: -1}, **rule)
        assert words(table.weights) == "0.2 0.1 0.1"


@pytest.mark.parametrize("spelling", [{"fit_intercept": False}, {"x0": 0}])
def test_through_the_origin(spelling):
    table = steps([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1], **spelling)
    assert (table.updates, table.weights) == (6, [-6, 5])
    assert "w0" not in table.to_frame()


def test_averaging_over_all_the_passes():
    table = steps(load_example(), algorithm="averaged", order="cyclic", max_iter=100)
    assert words(table.weights) == "0.00055555555555555556 1.99 -1.8865"
    assert table.passes == 100 and "(0.000555555..., 1.99, -1.8865)" in str(table)


def test_raschkas_rule(public_data):
    iris = read_dataset(public_data / "uci/iris.data")
    table = steps(iris.X[:100, [0, 2]], iris.y[:100], eta0=0.2, ties="positive")
    assert words(table.weights) == "-0.4 -0.68 1.82"
    assert np.bincount(table.to_frame()["pass"][1:], minlength=7)[1:].tolist() == [2, 2, 3, 2, 1, 0]


def test_the_pocket():
    X, y = [-2, -1, 1, 2, 3], [-1, -1, 1, 1, -1]
    table = steps(X, y, algorithm="pocket", order="cyclic", max_updates=5)
    frame = table.to_frame()
    assert frame["errors"].tolist() == [5, 1, 3, 3, 2, 2] and table.weights == [-1, 2]
    assert frame.iloc[-1][["w0", "w1", "pocket w0", "pocket w1"]].tolist() == [-3, -1, -1, 2]


def test_passive_aggressive_is_exact_where_its_divisions_end():
    table = steps([[1, 2], [2, -4]], [1, -1], algorithm="passive-aggressive", x0=0, max_iter=1)
    assert table.is_exact and words(table.weights) == "0.2 0.4"
    table = steps([[1, 2], [4, 2]], [1, -1], algorithm="passive-aggressive", x0=0, max_iter=1)
    assert table.to_frame()["step"][1:].tolist() == [0.2, 0.13]
    assert words(table.weights) == "-0.32 0.14"


def test_the_kernel_perceptron_learns_xor():
    corners, kernel = [[-1, -1], [-1, 1], [1, -1], [1, 1]], {"degree": 2, "gamma": 1, "coef0": 1}
    table = steps(corners, XOR, algorithm="kernel", kernel="poly", order="cyclic", x0=0, **kernel)
    assert table.gram == (8 * np.eye(4) + 1).tolist()
    assert (table.alpha, table.is_exact, table.converged) == ([1, 1, 1, 1], True, True)


@pytest.mark.parametrize(
    "y",
    [
        [0, 0, 1, 1],
        [-1, -1, 1, 1],
        ["no", "no", "yes", "yes"],
        [False, False, True, True],
        [*"--++"],
    ],
)
def test_one_column_with_any_labels(y):
    table = steps([1, 2, 3, 4], y)
    assert (table.updates, table.weights) == (25, [-7, 3])


@pytest.mark.parametrize(("label", "sign"), [(1, 1), (-1, -1), (0, -1), ("+", 1), ("-", -1)])
def test_one_point(label, sign):
    assert steps([[2, 3]], [label]).weights == [sign, 2 * sign, 3 * sign]


def test_a_result_can_be_the_next_start():
    first = steps(GATE, AND, eta0=Decimal("0.1"), max_iter=2)
    rest = steps(GATE, AND, eta0=Fraction(1, 10), start=first.weights)
    assert (first.updates + rest.updates, words(rest.weights)) == (18, "-0.4 0.3 0.2")


def test_train_warns_when_rounding_decided_an_update():
    with pytest.warns(UserWarning, match="after 8 updates, floating point .* call steps"):
        train(pd.DataFrame(GATE, columns=["a", "b"]).assign(y=AND), "pla", eta0=0.1)


def test_a_class_that_has_no_row_yet():
    given = {"classes": ["a", "b", "c"], "multiclass": "joint", "x0": 0}
    table = steps([[2, 3]], ["b"], start=[[0, 0], [1, -1], [0, 1]], max_updates=1, **given)
    assert table.weights == [[0, 0], [3, 2], [-2, -2]]
    row = table.to_frame().iloc[1]
    assert row[["score a", "score b", "score c", "prediction"]].tolist() == [0, -1, 3, "c"]
    with pytest.raises(InputError, match="no usable row has the label 'dgo'"):
        steps([[1], [2]], ["cat", "dog"], classes=["cat", "dgo"])
    with pytest.raises(InputError, match="Name all the classes"):
        steps([[1]], ["cat"])


def test_a_cycle_ends_the_table_unless_a_small_budget_was_named():
    table = steps(GATE, XOR, eta0=0.1)
    assert (table.updates, table.passes, table.converged) == (4, 1, False)
    assert "updates 1 to 4 repeat forever" in str(table)
    assert steps(GATE, XOR, max_iter=10**6).updates == 4
    asked = steps(GATE, XOR, max_iter=3)
    assert asked.updates == 12 and "This is a cycle" in str(asked)


def test_the_widest_line():
    X, y = [[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]], [1, 1, 1, -1, -1]
    assert check_separability(X, y).margin == pytest.approx(0.3922, abs=5e-5)
    intercept, coef = check_separability(X, y).widest_line[:2]
    assert (intercept, *coef) == (-2, -1, 2)  # at the distance 1 / sqrt(5) = 0.4472


@pytest.mark.parametrize(("n", "d", "count"), [(4, 2, 14), (8, 3, 128), (10, 4, 512)])
def test_covers_counts(n, d, count):
    X = np.vander(np.arange(n), d + 1)[:, :-1]
    assert sum(check_separability(X, y).separable for y in product([-1, 1], repeat=n)) == count


def test_numbers_past_float64_stay_exact():
    table = steps([[123456789.123], [-0.000987654321]], [1, -1], eta0=0.123456789, max_updates=2)
    step, first, second = map(Fraction, ["0.123456789", "123456789.123", "0.000987654321"])
    assert table.is_exact and table.weights[1] == step * first
    assert table.weights[1] != Decimal(repr(0.123456789 * 123456789.123))
    table = steps([[123456789.123], [0.000987654321]], [1, -1], eta0=0.123456789, max_updates=2)
    assert table.weights == [0, step * (first - second)]


def test_products_multiples_and_float32_are_exact():
    table = steps([[0.1], [-0.1]], [1, -1], poly=2, scale=3, x0=0.1, max_updates=1)
    assert words(table.weights) == "0.3 0.3 0.03"
    for X in np.float32([[0.1], [-30]]), pd.DataFrame(np.float32([[0.1], [-30]])):
        assert words(steps(X, [1, -1]).weights) == "1 0.1"


@pytest.mark.parametrize(
    "given",
    [
        {"scale": "standard"},
        {"scale": "unit"},
        {"init": "least-squares"},
        {"eta0": 1e-200, "start": [1, 0, 0], "max_updates": 3},
    ],
)
def test_floating_point_is_marked(given):
    table = steps(GATE, AND, **given)
    assert not table.is_exact and "floating point, shown rounded, because" in str(table)


@pytest.mark.parametrize(
    ("X", "given", "message"),
    [
        ([[2**53 + 1], [0]], {}, "Round the numbers"),
        ([[Fraction(1, 3)], [0]], {}, "Round the numbers"),
        ([[1], [0]], {"eta0": Fraction(1, 3)}, "Round the numbers"),
        ([[1], [0], [2]], {}, "one label for each"),
        ([[1], [np.nan]], {}, "NaN in row 1"),
        ([[], []], {}, "at least one row and one column"),
        ([[1], [0]], {"algorithm": "auto"}, "is a search"),
        ([[1], [0]], {"dual": True, "start": [1, 0]}, "start at 0"),
        ([[1], [0]], {"eta": 1}, "Use eta0"),
        ([[100], [101]], {"max_iter": 10**6}, "more than 5,000 steps"),
        (np.ones((2, 100_001)), {}, "at most 200,000"),
    ],
)
def test_refusals(X, given, message):
    with pytest.raises(InputError, match=message):
        steps(X, [-1, 1], **given)
