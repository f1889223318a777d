"""Rows alone, lines that no training gave, and lines that follow the limits."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from visual_reference import (
    LI_HANG,
    SQUARE,
    artist,
    blobs,
    marked,
    points_by_row,
    segments,
    shaded_as,
    words,
)

from plakit import (
    InputError,
    KernelPerceptron,
    Perceptron,
    check_separability,
    plot_boundary,
    plot_data,
    plot_steps,
    read_dataset,
    train,
)

WIDE = np.array([[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]]), [1, 1, 1, -1, -1]


def lies_on(line, w):
    return w[0] + line @ w[1:] == pytest.approx([0, 0], abs=1e-5)


@pytest.mark.parametrize(("columns", "classes"), [(1, 2), (2, 1), (2, 2), (2, 5), (6, 2), (6, 3)])
def test_data_alone_has_every_row_and_no_line_or_ring(ax, columns, classes):
    X, y = blobs(30, columns, classes)
    plot_data(X, y, ax=ax)
    assert len(np.unique(points_by_row(ax, y), axis=0)) == 30
    assert not (segments(ax) or len(marked(ax, "wrong")) or "No line" in words(ax))


def test_a_path_or_a_whole_data_frame_needs_no_y(write_rows):
    path = write_rows(*WIDE)
    for table in (path, pd.read_csv(path)):
        for ax in (plot_data(table), plot_boundary(train(path, "pla"), table)):
            assert marked(ax, "class-0") == pytest.approx(WIDE[0][3:])


@pytest.mark.parametrize("scale", [None, "standard", "unit", 3])
@pytest.mark.parametrize("x0", [1, -1])
def test_given_weights_are_in_the_files_units(ax, write_rows, scale, x0):
    dataset = read_dataset(write_rows(*LI_HANG), scale=scale, x0=x0)
    plot_boundary(
        [-3 * x0, 1, 1], dataset, ax=ax, lines={"target": (-5 * x0, 2, 1), "other": (1, -1)}
    )
    assert ax.get_title("left") == "Given weights: 0 of 3 rows wrong"
    for gid, w in [("boundary", [-3, 1, 1]), ("line-0", [-5, 2, 1]), ("line-1", [0, 1, -1])]:
        assert lies_on(segments(ax, gid)[0], w)
    assert "target" in words(ax.get_legend())


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_the_widest_line_is_that_of_the_plane_and_least_squares_is_numpys(ax, store):
    X, y = WIDE
    plot_data(store(X), y, ax=ax, lines=["widest", "least-squares"])
    assert lies_on(segments(ax, "line-0")[0], [-2, -1, 2]) and "margin 0.4472" in words(ax)
    assert lies_on(segments(ax, "line-1")[0], np.linalg.lstsq(np.c_[np.ones(5), X], y)[0])


@pytest.mark.parametrize("seed", range(5))
def test_the_widest_line_is_the_support_vector_machines(ax, seed):
    from sklearn.svm import SVC

    X, y = blobs(40, 2, spread=0.2, seed=seed)
    plot_data(X + 1000, y, ax=ax, lines="widest")
    peer = SVC(kernel="linear", C=1e8, tol=1e-9).fit(X, y)
    assert peer.decision_function(segments(ax, "line-0")[0] - 1000) == pytest.approx(
        [0, 0], abs=1e-3
    )


def test_a_second_model_is_true_in_a_projection(ax):
    X, y = blobs(80, 5, spread=4)
    first, second = (Perceptron(max_updates=n).fit(X, y) for n in (5, 50))
    plot_boundary(first, X, y, ax=ax, lines=second)
    (start, end), points = segments(ax, "line-0")[0], points_by_row(ax, y)
    sides = (points - start) @ [end[1] - start[1], start[0] - end[0]] > 0
    assert len(set(sides == second.predict(X))) == 1


@pytest.mark.parametrize(
    ("model", "data", "lines", "message"),
    [
        ([1, 2, 3, 4], WIDE, None, "needs 3 finite numbers"),
        ([1, np.nan, 3], WIDE, None, "needs 3 finite numbers"),
        ("pla", WIDE, None, "a Model or weights"),
        ([1, 2, 3], blobs(9, 2, 3), None, "two classes"),
        ([1, 2, 3], WIDE, "narrowest", "least-squares, widest"),
        ([1, 2, 3], (SQUARE, [0, 1, 1, 0]), "widest", "not separable"),
        ([1, 2, 3], blobs(9, 3), ["widest", "least-squares"], "only one more line"),
    ],
)
def test_a_line_that_cannot_be_drawn_is_refused(ax, model, data, lines, message):
    with pytest.raises(InputError, match=message):
        plot_boundary(model, *data, ax=ax, lines=lines)


@pytest.mark.parametrize("model", [Perceptron(), KernelPerceptron(kernel="poly", degree=3)])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_line_and_the_shading_follow_the_limits(ax, model, classes):
    X, y = blobs(30, 2, classes, spread=0.5)
    plot_boundary(model.fit(X, y), X, y, ax=ax)
    artist(ax, "boundary").set_linewidth(7)
    ax.set_xlim(-40, 30)
    ax.set_ylim(50, -20)
    points = np.random.default_rng(0).uniform([-40, -20], [30, 50], (300, 2))
    assert (shaded_as(ax, points, classes) == model.predict(points)).mean() > 0.98
    assert abs(np.vstack(segments(ax))).max() >= 20 and artist(ax, "boundary").get_linewidth() == 7


def test_a_line_outside_the_view_is_told_until_the_view_holds_it(ax):
    plot_boundary([-100, 1, 1], *LI_HANG, ax=ax)
    assert "The line is outside the view." in words(ax) and ax.get_xlim()[1] < 5
    ax.set_xlim(0, 200)
    assert "outside" not in words(ax) and lies_on(segments(ax)[0], [-100, 1, 1])


def test_a_target_stays_in_every_step():
    model = Perceptron(trace=True).fit(*LI_HANG)
    figure = plot_steps(model, *LI_HANG, steps=3, lines={"target": (-4, 1, 1)})
    assert all(lies_on(segments(ax, "line-0")[0], [-4, 1, 1]) for ax in figure.axes)
    assert "target" in words(figure.legends[0])


@pytest.mark.parametrize(("ties", "wrong"), [("mistake", 1), ("positive", 0)])
def test_given_weights_follow_the_tie_rule(pla, write_rows, ties, wrong):
    path = write_rows(SQUARE, [-1, -1, -1, 1])
    pla("plot", path, "--weights", "-3,2,1", "--ties", ties, "--out", "and.svg")
    assert f"{wrong} of 4 rows wrong" in Path("and.svg").read_text(encoding="utf-8")


def test_the_widest_line_of_many_features_is_that_of_the_check(ax, public_data):
    dataset = read_dataset(public_data / "uci/sonar.all-data")
    distance = check_separability(dataset).widest_line.distance
    assert f"margin {distance:.4g}" in words(plot_data(dataset, ax=ax, lines="widest"))
