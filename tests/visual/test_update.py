"""The picture of one update."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from visual_reference import LI_HANG, SQUARE, A, artist, blobs, segments, words

from plakit import InputError, KernelPerceptron, Perceptron, plot_update
from plakit.data.example import load_example

EXAMPLE = load_example().X, load_example().y


def arrow(ax, gid):
    """From its tail to its tip."""
    found = artist(ax, gid)
    return np.zeros(2) if found is None else np.diff(found._posA_posB, axis=0)[0]


def test_both_kinds_of_mistake_are_drawn_in_the_features_own_coordinates():
    towards, away = plot_update(Perceptron(trace=True).fit(*EXAMPLE), *EXAMPLE).axes
    for ax, title, vectors in [
        (towards, "y = +1: w turns towards x", [(1, 1), (1, -2.9), (1, 1), (2, -1.9)]),
        (away, "y = −1: w turns away from x", [(0, 3), (1, 0.1), (0, -3), (1, -2.9)]),
    ]:
        drawn = np.array([arrow(ax, gid) for gid in ["x", "old-w", "move", "new-w"]])
        assert drawn == pytest.approx(np.array(vectors))
        assert (ax.get_title("left"), ax.get_aspect()) == (title, 1)
    assert "w + x = (0, 2, −1.9), score 0.1: right" in words(towards)


@pytest.mark.parametrize(
    "data", [LI_HANG, A, (SQUARE, [-1, -1, -1, 1]), blobs(20, 2, spread=3), blobs(20, 7, spread=5)]
)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fit_intercept": False},
        {"intercept_scaling": -2},
        {"fixed_intercept": True, "init": "random"},
    ],
)
def test_the_arrows_add_up_and_x_is_on_its_true_side_of_both_lines(data, options):
    X, y = np.array(data[0], float), data[1]
    model = Perceptron(trace=True, max_updates=4, **options).fit(X, y)
    for t in range(1, model.n_updates_ + 1):
        (ax,) = plot_update(model, sparse.csr_array(X) if t % 2 else X, y, update=t).axes
        x, old, move, new = (arrow(ax, gid) for gid in ["x", "old-w", "move", "new-w"])
        assert old + move == pytest.approx(new)
        assert move == pytest.approx(model.trace_.labels[t - 1] * x)
        for gid, w, at in [("old-boundary", old, t - 1), ("boundary", new, t)]:
            score = model.trace_.weights(at) @ [1, *X[model.trace_.rows[t - 1]]]
            for line in segments(ax, gid):
                assert (x - line) @ w == pytest.approx([score, score], abs=1e-9)


def test_a_small_step_is_drawn_larger_and_says_so():
    ax = plot_update(Perceptron(trace=True, eta0=0.01).fit(*EXAMPLE), *EXAMPLE, update=4).axes[0]
    assert arrow(ax, "new-w") == pytest.approx([0.02 * 20, -0.019 * 20])
    assert "20 times as long" in words(ax) and "w + 0.01 x" in words(ax)


@pytest.mark.parametrize("data", [EXAMPLE, LI_HANG, A, blobs(40, 5, spread=4)])
def test_the_arrows_names_are_inside_the_axes_and_apart(data):
    figure = plot_update(Perceptron(trace=True, max_updates=30).fit(*data), *data)
    figure.draw_without_rendering()
    for ax in figure.axes:
        boxes = [text.get_window_extent() for text in ax.texts if text.get_gid() == "name"]
        assert len(boxes) >= 3 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize(
    ("model", "data", "update", "message"),
    [
        (KernelPerceptron(), A, None, "no vector w"),
        (Perceptron(multiclass="joint"), blobs(30, 2, 3), None, "two vectors"),
        (Perceptron(max_updates=0), A, None, "no update"),
        (Perceptron(), A, 26, "1 to 25"),
    ],
)
def test_an_update_that_cannot_be_drawn_is_refused(model, data, update, message):
    with pytest.raises(InputError, match=message):
        plot_update(model.set_params(trace=True).fit(*data), *data, update=update)
