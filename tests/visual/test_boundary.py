import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from scipy import sparse
from visual_reference import (
    SQUARE,
    A,
    artist,
    blobs,
    marked,
    points_by_row,
    segments,
    shaded_as,
    words,
)

from plakit import (
    AveragedPerceptron,
    InputError,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
    check_separability,
    read_dataset,
    train,
)
from plakit.visual import plot_boundary, plot_data
from plakit.visual.figures import lettering
from plakit.visual.regions import straight

AND = [-1, -1, -1, 1]


def drawn(model, X, y, ax, **options):
    return plot_boundary(model.fit(X, y), X, y, ax=ax, **options)


def test_a_zero_weight_gives_a_vertical_line_across_the_view(ax):
    drawn(Perceptron(), [[1, 0], [-1, 0]], [1, -1], ax)
    (line,) = segments(ax)
    assert line[:, 0] == pytest.approx([0, 0], abs=1e-12)
    assert sorted(line[:, 1]) == pytest.approx(ax.get_ylim())


@pytest.mark.parametrize("columns", [1, 2, 5])
@pytest.mark.parametrize("classes", [2, 3, 4])
def test_zero_weights_draw_no_line_and_no_region(ax, columns, classes):
    drawn(Perceptron(max_updates=0), *blobs(12, columns, classes), ax)
    assert not segments(ax) and not artist(ax, "region-0") and not artist(ax, "region-1")
    assert len(marked(ax, "wrong")) == 12


def test_integer_data_gets_a_straight_line(ax):
    model = Perceptron()
    drawn(model, SQUARE, AND, ax)
    (line,) = segments(ax)
    assert len(line) == 2
    assert model.decision_function(line) == pytest.approx([0, 0], abs=1e-12)


@pytest.mark.parametrize(("scale", "offset"), [(0.001, 0), (1e-100, 0), (1e100, 0), (1, 1.7e9)])
def test_the_view_fits_the_data(ax, scale, offset):
    plot_data(SQUARE * scale + offset, AND, ax=ax)
    ax.figure.draw_without_rendering()
    shares = ax.transLimits.transform(points_by_row(ax, np.array([0, 0, 0, 1])))
    assert shares == pytest.approx(0.07 + 0.86 * SQUARE, abs=0.01)


@pytest.mark.parametrize("labels", [(-1, 1), (40, 41), ("no", "yes"), (False, True)])
def test_regions_match_their_markers(ax, labels):
    codes = np.array([0, 0, 0, 1])
    drawn(Perceptron(), SQUARE, np.array(labels)[codes], ax)
    assert shaded_as(ax, SQUARE, 2).tolist() == codes.tolist()
    dots = [artist(ax, f"class-{code}") for code in (0, 1)]
    for code, dot in enumerate(dots):
        assert to_rgb(dot.get_color()) == artist(ax, f"region-{code}").get_facecolor()[:3]
    assert len(dots[0].get_marker()) != len(dots[1].get_marker())
    assert [text.get_text() for text in ax.get_legend().get_texts()[:2]] == list(map(str, labels))


MODELS = {
    "pla": lambda: Perceptron(max_iter=3),
    "origin": lambda: Perceptron(max_iter=3, fit_intercept=False),
    "joint": lambda: AveragedPerceptron(multiclass="joint"),
    "kernel": lambda: KernelPerceptron(),
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("columns", "classes"), [(1, 2), (2, 2), (2, 5), (7, 2), (7, 3)])
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_every_row_lies_in_the_region_of_its_prediction(ax, kind, columns, classes, store):
    X, y = blobs(60, columns, classes, spread=2.5, seed=columns)
    model = MODELS[kind]()
    drawn(model, store(X), y, ax, witness=False)
    points, predicted = points_by_row(ax, y), model.predict(store(X))
    traced = kind == "kernel" and columns <= 2  # on a grid, so a row on the curve may slip
    assert (shaded_as(ax, points, classes) != predicted).sum() <= 2 * traced
    assert np.array_equal(marked(ax, "wrong"), points[predicted != y])
    assert ("projection" in words(ax.figure)) == (columns > 2)


def test_many_classes_in_many_columns_are_split_into_right_and_wrong(ax):
    X, y = blobs(100, 6, 5, spread=4)
    model = AveragedPerceptron()
    drawn(model, X, y, ax)
    assert np.array_equal(points_by_row(ax, y)[:, 0] > 0, model.predict(X) == y)


def test_the_vertical_axis_is_the_main_direction_across_the_score(ax):
    X, y = blobs(200, 5)
    X *= [1, 3, 1, 8, 1]
    model = Perceptron(max_iter=5)
    score, height = points_by_row(drawn(model, X, y, ax), y).T
    assert score == pytest.approx(model.decision_function(X))
    known = np.column_stack([np.ones(200), score])
    rest = X - known @ np.linalg.lstsq(known, X)[0]
    assert abs(np.corrcoef(height, np.linalg.svd(rest)[0][:, 0])[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("poly", [1, 2])
@pytest.mark.parametrize("scale", [None, "standard", "unit", 3])
@pytest.mark.parametrize("raw", [False, True])
def test_transforms_are_drawn_in_the_files_own_units(ax, write_rows, poly, scale, raw):
    X = np.random.default_rng(1).normal(0, 1, (80, 2)) * [1, 2] + [1, -1]
    y = (np.hypot(X[:, 0] - 1, X[:, 1] + 1) > 1.6).astype(int)
    dataset = read_dataset(write_rows(X, y), poly=poly, scale=scale)
    model = train(dataset, "pocket", max_updates=300)
    plot_boundary(model, *((X, y) if raw else (dataset,)), ax=ax, witness=False)
    assert points_by_row(ax, y) == pytest.approx(X)
    assert (shaded_as(ax, X, 2) != model.predict(X)).sum() <= poly - 1
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("f1", "f2")
    assert (sum(map(len, segments(ax))) > 20) == (poly == 2)


def test_straight_regions_agree_with_the_highest_score():
    from matplotlib.path import Path

    rng = np.random.default_rng(0)
    for _ in range(50):
        planes, points = rng.integers(-2, 3, (5, 3)).astype(float), rng.random((40, 2))
        winners = (planes[:, 0] + points @ planes[:, 1:].T).argmax(axis=1)
        for code, (ring,) in straight(planes).rings.items():
            assert np.array_equal(Path(ring).contains_points(points), winners == code)


def test_the_marked_rows_are_a_witness(ax):
    X, y = blobs(5000, 2, spread=2)
    drawn(PocketPerceptron(max_updates=50), X, y, ax)
    rows = [np.abs(X - point).sum(axis=1).argmin() for point in marked(ax, "witness")]
    assert 2 <= len(rows) <= 4
    assert check_separability(X[rows], y[rows]).separable is False


def test_separable_data_has_no_witness_even_if_the_run_fell_short(ax):
    drawn(Perceptron(max_iter=1), *A, ax)
    assert len(marked(ax, "wrong")) and not len(marked(ax, "witness"))


def test_thinning_is_told_and_keeps_rare_classes_and_wrong_rows(ax):
    X = np.random.default_rng(0).uniform(1, 2, (100_000, 2))
    y = np.zeros(len(X), int)
    X[:3], y[:3] = -X[:3], 1
    model = Perceptron().fit(X, y)
    X[77] = -5
    plot_boundary(model, X, y, ax=ax, witness=False)
    assert len(marked(ax, "class-1")) == 3 and len(marked(ax, "class-0")) < 2100
    assert marked(ax, "wrong") == pytest.approx(np.array([[-5, -5]]))
    assert "1 of 100,000 rows wrong" in ax.get_title("left") and "Thinned" in words(ax.figure)


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
@pytest.mark.parametrize("columns", [1, 2])
def test_users_text_stays_text(ax, tmp_path, suffix, columns):
    frame = pd.DataFrame(SQUARE[:, :columns], columns=[r"$\nope{$", "a<b\x01"][:columns])
    y = ["_x", "_x", "_x", r"$\oops$"]
    model = Perceptron(max_iter=9).fit(frame, y)
    with warnings.catch_warnings(action="error"):
        plot_boundary(model, frame, y, ax=ax, path=tmp_path / f"out.{suffix}")
    assert all(text in words(ax.figure) for text in [r"$\nope{$", "_x", r"$\oops$"])


@pytest.mark.parametrize("columns", [1, 2])
def test_chinese_is_drawn_with_an_installed_font(ax, tmp_path, columns):
    if not lettering._family_with("瓜"):
        pytest.skip("no CJK font is installed")
    frame = pd.DataFrame(SQUARE[:, :columns], columns=["密度", "含糖率"][:columns])
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*(Glyph|font)")
        drawn(Perceptron(max_iter=9), frame, ["坏瓜", "坏瓜", "坏瓜", "好瓜"], ax)
        ax.figure.savefig(tmp_path / "out.png")
    assert ax.get_xlabel() == "密度"


def test_without_the_font_one_message_says_what_to_install(pla, write_rows, monkeypatch):
    monkeypatch.setattr(lettering, "_family_with", lambda character: None)
    lettering._say_what_to_install.cache_clear()
    path = write_rows(SQUARE, ["坏", "坏", "坏", "好"], ["密度", "含糖率", "瓜"])
    message, done = pla("plot", path, "--out", "out.png").stderr.splitlines()
    assert "fonts-wqy-microhei" in message and done == "Wrote out.png."


def test_an_estimator_fitted_on_a_dataset_is_drawn_with_its_names(ax, write_rows):
    dataset = read_dataset(write_rows(*blobs(30, 2, 3)), scale="standard", positive="2")
    plot_boundary(Perceptron().fit(dataset.X, dataset.y), dataset, ax=ax)
    assert ax.get_xlabel() == "f1"
    assert points_by_row(ax, dataset.codes) == pytest.approx(blobs(30, 2, 3)[0])


@pytest.mark.parametrize("scale", [None, "standard"])
def test_a_dataset_is_drawn_under_the_scaling_of_the_model(ax, write_rows, scale):
    path = write_rows(SQUARE, AND)
    dataset = read_dataset(path, scale=10)
    plot_boundary(train(read_dataset(path, scale=scale), "pla"), dataset, ax=ax)
    assert ax.get_title("left").endswith("0 of 4 rows wrong")
    assert points_by_row(ax, dataset.codes) == pytest.approx(SQUARE)


def test_data_that_does_not_suit_the_model_is_refused(ax, write_rows):
    path = write_rows(SQUARE, AND)
    model = train(read_dataset(path, scale="standard"), "pla")
    for data, message in [
        ((read_dataset(path, ignore=["f1"]),), "model.encoding.read"),
        ((SQUARE,), "labels"),
        ((SQUARE[:, :1], AND), "takes 2"),
        ((SQUARE, [5, 5, 5, 1]), "not among the classes"),
    ]:
        with pytest.raises(InputError, match=message):
            plot_boundary(model, *data, ax=ax)
