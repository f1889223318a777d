"""Known answers, and agreement with brute force."""

import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from separability_reference import assert_proved, signed_rows, squared_margin, tied_rows

from plakit import InputError, check_separability
from plakit.core import matrix
from plakit.data.example import load_example
from plakit.separability.decision import decide

pytestmark = pytest.mark.filterwarnings("error")

A, A_LABELS = np.array([[1.0], [2], [3], [4]]), [0, 0, 1, 1]


def assert_floats_separate(verdict):
    part = verdict.source.whole
    intercept, coef = verdict.float_separator()
    assert (matrix.scores(part.X, coef, intercept) * part.signs > 0).all()


def test_the_example():
    example = load_example()
    verdict = check_separability(example.X, example.codes)
    assert verdict.kind == "complete"
    assert verdict.radius == pytest.approx(4.395452, abs=1e-6)
    assert verdict.margin == pytest.approx(0.459763, abs=1e-6)
    assert verdict.mistake_bound == pytest.approx(91.398, abs=1e-3)
    assert_proved(verdict)


def test_a_small_check_loads_no_heavy_library():
    code = (
        "import sys; from plakit import check_separability as check;"
        "from plakit.data.example import load_example; data = load_example();"
        "verdict = check(data.X, data.codes); verdict.mistake_bound; verdict.float_separator();"
        "print([name for name in ('numba', 'scipy', 'flint') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("shift", [0, 1.7e9, 1e15])
def test_timestamps_are_separable(shift):
    verdict = check_separability(A + shift, A_LABELS)
    assert verdict.separable
    assert verdict.support.tolist() == [1, 2]
    assert verdict.margin == pytest.approx(1 / np.hypot(2 * shift + 5, 2), rel=1e-6)
    assert_proved(verdict)
    assert_floats_separate(verdict)


def test_rows_that_need_exponential_weights():
    verdict = check_separability(np.eye(60) - np.tri(60, k=-1), np.ones(60), fit_intercept=False)
    assert verdict.separable
    assert verdict.margin**-2 == pytest.approx((4**60 - 1) / 3, rel=1e-6)
    assert_proved(verdict)
    assert_floats_separate(verdict)  # the widest, (1, 2, 4, ...), rounds to a score of 0


def test_neighbouring_floats():
    verdict = check_separability([[1.0], [1 + 2**-52]], [0, 1])
    assert_proved(verdict)
    assert_floats_separate(verdict)


def test_a_number_means_its_shortest_decimal():
    X = np.array([[0.1, 0.3], [0.3, 0.9], [0.2, 0.6]])
    verdict = check_separability(X, [1, 1, 0])
    assert verdict.witness.weights == (Fraction(1, 4), Fraction(1, 4), Fraction(1, 2))
    narrow = check_separability(X.astype(np.float32), [1, 1, 0])
    assert narrow.separable  # 0.10000000149011612 and so on are not in a line
    assert_proved(narrow)


def test_a_tie_is_quasi_complete():
    verdict = check_separability([[1], [2], [2], [3]], A_LABELS)
    assert (verdict.separable, verdict.kind, verdict.columns) == (False, "quasi-complete", [0])
    assert verdict.witness.rows.tolist() == [1, 2]
    assert verdict.separator is verdict.margin is verdict.float_separator() is None


def test_columns_that_are_responsible_only_together():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 30, (3000, 4))
    total = X[:, 1] + X[:, 3]
    y = np.where(total == 30, rng.integers(0, 2, 3000), total > 30)
    verdict = check_separability(np.column_stack([X / 10, X[:, 0]]), y)
    assert (verdict.kind, verdict.columns) == ("quasi-complete", [1, 3])
    assert verdict.overlap.split_off == np.count_nonzero(total != 30)
    assert_proved(verdict)


def test_one_row_with_a_tiny_value_makes_overlap_quasi_complete():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (5000, 2)).astype(float)
    X, y = np.column_stack([X, X.sum(axis=1)]), rng.integers(0, 2, 5000)
    assert check_separability(X, y).kind == "overlap"
    X[1234, 2] += 1e-13
    verdict = check_separability(X, y)
    assert (verdict.kind, verdict.overlap.split_off) == ("quasi-complete", 1)
    assert_proved(verdict)


def test_xor_with_redundant_columns():
    X = [[a, b, b, 0] for a, b in product((0, 1), repeat=2)]
    verdict = check_separability(X, [0, 1, 1, 0])
    assert verdict.witness.weights == (Fraction(1, 4),) * 4
    assert verdict.kind == "overlap"
    assert_proved(verdict)


def test_a_column_that_separates_alone():
    verdict = check_separability([[5, 0], [7, 0], [5, 1], [7, 1]], A_LABELS)
    assert [cut.column for cut in verdict.cuts] == verdict.columns == [1]
    assert not check_separability(A, A_LABELS, fit_intercept=False).cuts


def separable_labellings(X):
    labellings = product((0, 1), repeat=len(X))
    return sum(check_separability(X, y).separable for y in labellings)


@pytest.mark.parametrize(
    ("size", "count"), [(2, 14), (3, 104), pytest.param(4, 1882, marks=pytest.mark.slow)]
)
def test_threshold_functions_of_the_cube(size, count):
    assert separable_labellings(np.array(list(product((0, 1), repeat=size)))) == count


def test_covers_count():
    assert separable_labellings([[x, x * x] for x in range(10)]) == 92


AWKWARD = [0, 5e-324, -5e-324, 1e-310, 1.7e308, -1.7e308, 1, 1 + 2**-52, 2.0**53 + 2]
DISTORTIONS = {
    "integers": lambda X, rng: X * 1.0,
    "rounded tenths": lambda X, rng: X * 0.1 + 0.7,
    "shifted": lambda X, rng: X + 10.0 ** rng.integers(0, 16, X.shape[1]),
    "columns scaled": lambda X, rng: X * 10.0 ** rng.integers(-300, 300, X.shape[1]),
    "entries scaled": lambda X, rng: X * 10.0 ** rng.integers(-30, 30, X.shape),
    "ends of the range": lambda X, rng: rng.choice(AWKWARD, X.shape),
}


@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_everything_agrees_with_brute_force(distortion):
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows, columns = rng.integers(1, 8), rng.integers(1, 4)
        X = DISTORTIONS[distortion](rng.integers(-2, 3, (rows, columns)), rng)
        signs, x0 = rng.choice(np.int8([-1, 1]), rows), rng.choice([0, 1, 1, 0.3, -1e5])
        verdict = decide(sparse.csr_array(X) if rng.random() < 0.3 else X, signs, x0)
        z = signed_rows(X, signs, x0)
        tied = tied_rows(z)
        assert verdict.separable == (not tied)
        if tied:
            assert verdict.kind == ("overlap" if len(tied) == rows else "quasi-complete")
            assert verdict.overlap.split_off == rows - len(tied)
        else:
            exact, stated = squared_margin(z), Fraction(verdict.margin) ** 2
            assert stated <= exact
            if Fraction(1, 10**600) < exact < 10**600:
                assert exact <= stated * Fraction(1 + 2e-6)
        assert_proved(verdict)


def test_rows_of_sign_zero_are_left_out():
    X = np.array([[1.0], [100], [2], [3]])
    verdict = decide(X, np.int8([-1, 0, -1, 1]), 1.0)
    assert verdict.support.tolist() == [2, 3]
    assert verdict.radius == pytest.approx(10**0.5)
    assert decide(X, np.zeros(4, np.int8), 1.0).separable


def test_a_hint_is_used_only_if_it_is_right():
    signs = np.int8([-1, -1, 1, 1])
    assert decide(A, signs, 2.0, hint=(-7.0, np.array([3.0]))).separator == (-7, 3)
    assert_proved(decide(A, signs, 1.0, hint=(-6.0, np.array([3.0]))))


def test_each_class_against_the_rest():
    verdicts = check_separability(pd.DataFrame({"x": [1, 2, 3]}), ["a", "b", "c"])
    assert {label: v.separable for label, v in verdicts.items()} == {"a": 1, "b": 0, "c": 1}
    assert verdicts.separable is False


def test_the_work_limit_gives_no_answer_rather_than_a_guess():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((400, 200)), rng.integers(0, 2, 400)
    verdict = check_separability(X, y, work_limit=1e6)
    assert verdict.separable is verdict.kind is verdict.witness is verdict.margin is None


def test_a_margin_cut_short_is_still_a_lower_limit():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((500, 30))
    full, short = (check_separability(X, X[:, 0] > X[:, 1]) for _ in range(2))
    short.work_limit = 1
    assert not short.widest.settled
    assert 0 < short.margin <= full.margin
    assert_proved(short)
    assert_floats_separate(short)


def test_changing_the_data_afterwards_does_not_change_the_verdict():
    X = A.copy()
    verdict = check_separability(X, A_LABELS)
    X *= 100
    assert verdict.mistake_bound == pytest.approx(17 * 29)


NANOSECONDS = 1_700_000_000_000_000_000 + np.arange(1, 5)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [np.nan]], [0, 1], "NaN in row 1"),
        ([[1], [2]], [0, np.nan], "y holds NaN"),
        ([[1], [2]], ["a", None], "missing"),
        ([[1], [2]], [0, 1, 1], "one label for each"),
        ([["a"], ["b"]], [0, 1], "table of numbers"),
        (np.empty((0, 2)), [], "no rows"),
        (A, [0.1, 0.2, 0.3, 0.4], "measurements"),
        (NANOSECONDS[:, None], A_LABELS, "more digits"),
        (pd.DataFrame({"t": NANOSECONDS, "x": 0.5}), A_LABELS, "more digits"),
        ([[int(t), 0.5] for t in NANOSECONDS], A_LABELS, "more digits"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(InputError, match=message):
        check_separability(X, y)
