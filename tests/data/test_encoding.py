"""Transforms against scikit-learn's, and test files read through a stored encoding."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from plakit import InputError
from plakit.data import Encoding

RNG = np.random.default_rng(0)
X = (RNG.normal(5, 3, (40, 3)) * (RNG.random((40, 3)) < 0.7)).round(4)
CSV = "a,b,c,label\n" + "".join(f"{a},{b},{c},{i % 2}\n" for i, (a, b, c) in enumerate(X))
LIBSVM = "".join(
    f"{i % 2} " + " ".join(f"{j}:{v}" for j, v in enumerate(row, 1) if v) + "\n"
    for i, row in enumerate(X)
)
either_storage = pytest.mark.parametrize("text", [CSV, LIBSVM], ids=["dense", "sparse"])


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def stored(dataset):
    return Encoding.from_json(json.loads(json.dumps(dataset.encoding.to_json())))


@either_storage
def test_poly(read, text):
    oracle = PolynomialFeatures(3, include_bias=False)
    dataset = read(text, poly=3)
    np.testing.assert_allclose(dense(dataset.X), oracle.fit_transform(X), rtol=1e-15)
    names = oracle.get_feature_names_out(dataset.feature_names[:3])
    assert dataset.feature_names == [name.replace(" ", "*") for name in names]


@either_storage
def test_scales(read, text, monkeypatch):
    monkeypatch.setattr("plakit.data.encode.features._BLOCK_ENTRIES", 20)
    standard = StandardScaler(with_mean=text is CSV).fit_transform(X)
    np.testing.assert_allclose(dense(read(text, scale="standard").X), standard, rtol=1e-12)
    unit, rows = read(text, scale="unit", x0=2), np.column_stack([X, np.full(40, 2)])
    np.testing.assert_allclose(dense(unit.X), rows / np.linalg.norm(rows, axis=1)[:, None], 1e-15)
    assert (unit.x0, unit.n_features, unit.feature_names[-1]) == (0, 3, "x0")
    times = read(text, scale="11.26", x0=2)
    assert (dense(times.X).tolist(), times.x0) == ((X * 11.26).tolist(), 22.52)


def test_scaling_extremes(read):
    constant = read("".join(f"0.1,{1.7e9 + n},{n % 2}\n" for n in range(7)), scale="standard")
    assert constant.X.T.tolist() == [[0] * 7, [-1.5, -1, -0.5, 0, 0.5, 1, 1.5]]
    assert read("3e200,4e200,1\n0,0,0\n", scale="unit", x0=0).X.round(9).tolist() == [
        [0.6, 0.8, 0],
        [0, 0, 0],
    ]
    with pytest.raises(InputError, match="line 2: a value overflows"):
        read("1,0\n1e200,1\n", poly=2)


@either_storage
@pytest.mark.parametrize("x0", [0, 1.5])
@pytest.mark.parametrize("scale", [None, "standard", "unit", 3])
def test_the_boundary_in_the_users_units(read, text, scale, x0):
    dataset = read(text, scale=scale, poly=2, x0=x0)
    coef, intercept = np.random.default_rng(1).normal(size=dataset.X.shape[1]), 0.3 * dataset.x0
    offset, weights, names = dataset.encoding.boundary(intercept, coef)
    ratios = (read(CSV, poly=2).X @ weights + offset)[X.any(axis=1)]
    ratios /= (dataset.X @ coef + intercept)[X.any(axis=1)]
    assert (ratios > 0).all() if scale == "unit" else np.allclose(ratios, 1)
    assert len(names) == 9
    assert x0 or offset == 0


def test_too_many_products_are_refused_before_reading(read):
    rows = "".join("1.5," * 100 + f"{label}\n" for label in (0, 1))
    with pytest.raises(InputError, match="poly=9 would turn 100 features into 4,263,421,511,270"):
        read(rows + "a broken row\n", poly=9)
    with pytest.raises(InputError, match="past the limit"):
        read("1 1:1\n0 60000:1\n", poly=9)


@either_storage
@pytest.mark.parametrize("options", [{}, {"poly": 2, "scale": "standard"}, {"scale": "unit"}])
def test_a_stored_encoding_gives_the_same_bits(read, write, text, options):
    dataset = read(text, **options)
    encoding = stored(dataset)
    for matrix in [
        encoding.read(write(CSV, "test.csv")).X,
        encoding.read(write(LIBSVM, "test.txt")).X,
        encoding.transform(X),
        encoding.transform(X.tolist()),
        encoding.transform(sparse.coo_array(X)),
        encoding.transform(pd.DataFrame(X, columns=["a", "b", "c"])),
    ]:
        assert (dense(matrix) == dense(dataset.X)).all()


TRAIN = "id,age,town,label\n7,30,Oslo,no\n3,40,Rome,yes\n9,50,Oslo,yes\n"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("id,age,town,label\n1,20,Rome,YES\n2,60,Lima,maybe\n", [1, -1]),
        ("Town;extra;AGE\nrome;x;20\nLima;y;60\n", None),
        ("label,town,age\nno,Rome,20\n,Lima,60\n", [0, -1]),
        ("age,town,label\n20,Rome,\n60,Lima,?\n", None),
        ("1,20,Rome,no\n2,60,Lima,no\n", [0, 0]),
        ("1,20,Rome\n2,60,Lima\n", None),
        ("20,Rome,no\n60,Lima,yes\n", [0, 1]),
        ("20,Rome\n60,Lima\n", None),
    ],
)
def test_a_test_file_is_matched_by_name_or_position(read, write, text, codes):
    test = stored(read(TRAIN, ignore="id")).read(write(text, "test.csv"))
    assert test.X.tolist() == [[20, 0, 1], [60, 0, 0]]
    assert (test.codes if codes is None else test.codes.tolist()) == codes
    assert "1 value in column 'town' that training never saw" in test.describe()[1]


def test_one_row_of_words_to_predict(read, write):
    encoding = read("colour,size,buy\nred,big,yes\nblue,big,no\nred,small,no\n").encoding
    for text in ["red,small\n", "size,colour\nsmall,red\n"]:
        assert encoding.read(write(text)).X.tolist() == [[0, 1, 0, 1]]


def test_a_test_file_with_the_wrong_columns(read, write):
    encoding = read(CSV).encoding
    for text, message in {
        "a,c,label\n1,2,0\n": "no column 'b'",
        "1,2\n": "has 2 columns, but the model takes 3 features",
        "1,2,0\n3,4,1\n5,6,1\n7,8,0\n": "column 3 holds labels",
        "a,b,c\n1,2,3\n4,,6\n": "line 3, column 'b': a value is missing",
    }.items():
        with pytest.raises(InputError, match=message):
            encoding.read(write(text), missing="error")
    for rows in [
        np.ones((2, 5)),
        np.ones(3),
        sparse.eye_array(2),
        [[1, 2, np.inf]],
        [[1, 2, "x"]],
        [[1, 2, 3], [1]],
    ]:
        with pytest.raises(InputError):
            encoding.transform(rows)


def test_rows_left_out_of_a_test_file_are_marked(read, write):
    encoding = stored(read("1,a\n2,b\n3,c\n?,a\n", classes="a,b", missing="drop"))
    test = encoding.read(write("5,b\n6,c\nNA,a\n7,\n8,a\n"))
    assert test.kept.tolist() == [True, False, False, True, True]
    assert (test.codes.tolist(), test.labelled.tolist()) == ([1, -1, 0], [True, False, True])


def test_a_test_file_gets_the_training_mean_and_rest(read, write):
    test = stored(read("1,a\n2,b\n6,c\n", missing="mean", positive="b")).read(write("?,b\n9,new\n"))
    assert (test.X.tolist(), test.codes.tolist()) == ([[3], [9]], [1, 0])


def test_libsvm_with_more_or_fewer_indices(read, write):
    encoding = stored(read("1 1:1 3:1\n-1 2:1\n"))
    assert encoding.read(write("1 2:5 9:1\n")).X.toarray().tolist() == [[0, 5, 0]]
    unlabelled = encoding.read(write("1:4\n"))
    assert (unlabelled.X.toarray().tolist(), unlabelled.codes) == ([[4, 0, 0]], None)
    assert encoding.transform(sparse.csr_array([[0, 5, 0, 1]])).toarray().tolist() == [[0, 5, 0]]


def test_raw_rows_with_text(read):
    encoding = stored(read(TRAIN, ignore="id"))
    frame = pd.DataFrame({"town": ["Rome", None], "age": [20, 60]})
    for rows in [frame, [[20, "Rome"], [60, None]], [[1, 20, "Rome"], [2, 60, "Lima"]]]:
        assert encoding.transform(rows).tolist() == [[20, 0, 1], [60, 0, 0]]


def test_the_encoding_of_a_model_fitted_in_python(write):
    encoding = Encoding.identity(2, classes=[False, True])
    assert encoding.is_identity and not encoding.has_names
    assert encoding.transform(X[:, :2].copy()).tolist() == X[:, :2].tolist()
    assert encoding.read(write("1,2,1.0\n3,4,0\n")).codes.tolist() == [1, 0]
    assert encoding.read(write("y,a,b\nTrue,3,4\n")).X.tolist() == [[3, 4]]
    named = Encoding.identity(2, ["a", "b"], ["A", "a"])
    test = named.read(write("b,a,kind\n1,2,a\n3,4,A\n"))
    assert (test.X.tolist(), test.codes.tolist()) == ([[2, 1], [4, 3]], [1, 0])


def test_a_split_learns_from_its_training_rows_alone(read):
    text = "a,town,label\n1,p,x\n3,q,y\n,p,y\n100,r,x\n"
    train, test = read(text, missing="mean", scale="standard").split([2, 0, 1], [3])
    assert train.feature_names == ["a", "town=p", "town=q"]
    np.testing.assert_allclose(train.X[:, 0], [0, -(1.5**0.5), 1.5**0.5])
    np.testing.assert_allclose(test.X[0, 0], 98 * 1.5**0.5)
    assert (train.lines.tolist(), test.y.tolist()) == ([4, 2, 3], ["x"])


def test_any_damage_to_a_stored_encoding_is_noticed_or_harmless(read):
    fields = read(TRAIN, ignore="id", missing="mean", poly=2, scale="standard").encoding.to_json()
    noticed = 0
    for part in ["columns", "labels", "features"]:
        for name in fields[part]:
            for junk in [None, "x", -1, 10**12, [], [[5, 10**12]], [1.5], {}]:
                try:
                    encoding = Encoding.from_json(fields | {part: fields[part] | {name: junk}})
                except (LookupError, TypeError, ValueError):
                    noticed += 1
                else:
                    assert encoding.transform([[20, "Rome"]]).shape == (1, 9), (name, junk)
    assert noticed > 100
