import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image
from visual_reference import A, artist, blobs, marked, points_by_row, segments, words

from plakit import (
    AveragedPerceptron,
    FewestErrorsPerceptron,
    InputError,
    KernelPerceptron,
    Perceptron,
    PocketPerceptron,
    run_experiment,
)
from plakit.data.example import load_example
from plakit.visual import plot_errors, plot_experiment, plot_proof, plot_steps, save_animation
from plakit.visual.history import History
from plakit.visual.subject import Subject

EXAMPLE = load_example().X, load_example().y


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def panels(figure):
    return [ax for ax in figure.axes if ax.axison]


def side_of(line, points):
    (x0, y0), (x1, y1) = line
    return (x1 - x0) * (points[:, 1] - y0) > (y1 - y0) * (points[:, 0] - x0)


def test_the_grid_shows_each_corrected_row_with_the_old_and_the_new_line():
    X, y = EXAMPLE
    start, *steps = panels(plot_steps(Perceptron(trace=True).fit(X, y), X, y))
    weights = np.array([(1, 1, 1), (0, 1, 0.1), (-1, 1, -2.9), (0, 2, -1.9)])
    assert not segments(start) and not segments(steps[0], "old-boundary")
    for t, (ax, row) in enumerate(zip(steps, [0, 7, 12, 0], strict=True)):
        assert marked(ax, "corrected")[0] == pytest.approx(X[row])
        for gid, w in [("boundary", weights[t]), ("old-boundary", weights[t - 1])][: 1 + (t > 0)]:
            assert w[0] + segments(ax, gid)[0] @ w[1:] == pytest.approx([0, 0], abs=1e-9)


def test_both_lines_are_true_in_a_projection():
    X, y = blobs(80, 6, spread=5)
    model = Perceptron(trace=True, max_updates=8).fit(X, y)
    weights = model.trace_.weights(range(9))
    for t, ax in list(enumerate(panels(plot_steps(model, X, y))))[2:]:
        for gid, w in [("boundary", weights[t]), ("old-boundary", weights[t - 1])]:
            drawn = side_of(segments(ax, gid)[0], points_by_row(ax, y))
            assert len(set(drawn == (w[0] + X @ w[1:] > 0))) == 1


@pytest.mark.parametrize("most", [2, 5, 12])
def test_a_long_run_is_thinned_and_says_so(most):
    figure = plot_steps(Perceptron(trace=True).fit(*A), *A, steps=most)
    assert len(panels(figure)) == most
    assert panels(figure)[-1].get_title("left") == "Update 25 of 25\n0 of 4 rows wrong"
    assert f"Thinned to {most - 1} of 25 updates" in words(figure)


def test_steps_fill_the_axes_given(ax):
    assert plot_steps(Perceptron(trace=True).fit(*A), *A, ax=ax) is ax.figure
    assert ax.get_title("left").startswith("Update 25 of 25")


@pytest.mark.parametrize(
    ("model", "data", "origin"),
    [
        (PocketPerceptron(max_updates=40), blobs(40, 2, spread=3), "Pocket"),
        (AveragedPerceptron(), A, "Averaged perceptron"),
        (FewestErrorsPerceptron(), ([[30], [31]], [0, 1]), "Widest separator"),
        (FewestErrorsPerceptron(effort=0.01), blobs(40, 2, spread=3), "Fewest errors found"),
        (KernelPerceptron(), A, "Kernel perceptron (rbf, averaged)"),
    ],
)
def test_a_result_that_is_not_the_end_of_the_run_is_named(model, data, origin):
    model.set_params(trace=True).fit(*data)
    title = panels(plot_steps(model, *data, steps=3))[-1].get_title("left")
    assert title.startswith(f"Result: {origin}\n{model.n_errors_} of")


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "ovr"), (3, "ovr"), (3, "joint")])
@pytest.mark.parametrize("class_weight", [None, {1: 2.5}])
def test_a_kernel_run_replays_to_its_model(classes, multiclass, class_weight):
    X, y = blobs(50, 3, classes, spread=3)
    options = {"multiclass": multiclass, "class_weight": class_weight, "eta0": 0.5}
    model = KernelPerceptron(trace=True, voting="last", **options).fit(X, y)
    history = History(Subject.of(model, X, y), 1)
    replayed = history.stack(np.array([history.total])).scores(X)
    assert replayed == pytest.approx(history.subject.fit.classifier.scores(X))


def test_a_run_is_drawn_only_on_its_own_rows(ax):
    X, y = blobs(60, 2, spread=3)
    model = Perceptron(trace=True, max_iter=3).fit(X, y)
    for other in [(X[:5], y[:5]), (X[::-1], y[::-1])]:
        with pytest.raises(InputError, match="trained on"):
            plot_errors(model, *other, ax=ax)
    with pytest.raises(InputError, match="trace=True"):
        plot_errors(Perceptron().fit(*A), *A, ax=ax)


def test_a_weighted_kernel_run_replays_to_its_own_errors(ax):
    X, y = blobs(60, 2, spread=3)
    weights = np.random.default_rng(0).uniform(0.1, 5, 60)
    model = KernelPerceptron(trace=True, voting="last", max_iter=2).fit(X, y, sample_weight=weights)
    plot_errors(model, X, y, ax=ax)
    last = marked(ax, "live weights, training")[-1]
    assert last.tolist() == pytest.approx([model.n_updates_, 100 * model.n_errors_ / 60])


def test_error_curves_of_the_live_weights_and_the_pocket(ax):
    X, y = [[-2], [-1], [1], [2], [3]], [-1, -1, 1, 1, -1]
    model = PocketPerceptron(order="cyclic", max_updates=5, trace=True).fit(X, y)
    test = np.array([[-3.0], [0.2], [0.7], [5.0]]), np.array([-1, -1, 1, 1])
    plot_errors(model, X, y, test=test, ax=ax)
    assert marked(ax, "live weights, training")[:, 1].tolist() == [100, 20, 60, 60, 40, 40]
    assert marked(ax, "pocket, training").tolist() == [[0, 100], [1, 20], [5, 20]]
    weights = model.trace_.weights(range(6))
    rates = [100 * np.mean((w[0] + test[0] @ w[1:] > 0) != (test[1] > 0)) for w in weights]
    assert marked(ax, "live weights, test")[:, 1].tolist() == rates
    assert marked(ax, "pocket, test")[-1, 1] == 100 * (1 - model.score(*test))


def test_one_class_of_several_can_be_chosen(ax):
    X, codes = blobs(60, 3, 3, spread=3)
    y = np.array(["a", "b", "c"])[codes]
    model = Perceptron(trace=True, max_iter=2).fit(X, y)
    plot_errors(model, X, y, label="c", test=(X, y), ax=ax)
    expected = model.trace_[2].errors(X, y == "c") / 60 * 100
    for rows in ["training", "test"]:
        assert marked(ax, f"live weights, {rows}")[1:, 1] == pytest.approx(expected)
    assert "c against the rest" in ax.get_title("left")
    with pytest.raises(InputError, match="a, b and c"):
        plot_errors(model, X, y, label="d", ax=ax)


@pytest.mark.parametrize(
    "options", [{}, {"eta0": 0.25}, {"intercept_scaling": -3}, {"fit_intercept": False}]
)
def test_the_run_lies_between_the_proofs_limits(ax, options):
    X, y = EXAMPLE
    model = Perceptron(trace=True, **options).fit(X, y)
    plot_proof(model, X, y, ax=ax)
    (_, margin), (bound, height) = marked(ax, "floor: t · ρ")
    (_, radius), meeting = marked(ax, "ceiling: √t · R")
    (t, progress), length = marked(ax, "progress w* · w").T, marked(ax, "length |w|")[:, 1]
    assert meeting == pytest.approx([bound, height])
    assert (t * margin <= progress + 1e-9).all() and (progress <= length + 1e-9).all()
    assert (length <= np.sqrt(t) * radius).all()
    assert length[0] == pytest.approx(np.linalg.norm([model.trace_.x0, *X[0]]))
    if not options:
        assert (radius, margin, bound) == pytest.approx((4.395452, 0.459763, 91.398), rel=1e-5)


@pytest.mark.parametrize(
    ("model", "data", "extra", "message"),
    [
        (Perceptron(max_iter=3), blobs(40, 2, spread=4), {}, "not separable"),
        (KernelPerceptron(), A, {}, "kernel"),
        (Perceptron(margin=1), A, {}, "no margin"),
        (Perceptron(), A, {"sample_weight": [1, 2, 1, 1]}, "equal steps"),
        (Perceptron(), A, {"coef_init": [[-5]]}, "from zero"),
    ],
)
def test_the_proof_is_not_drawn_where_it_does_not_hold(ax, model, data, extra, message):
    model.set_params(trace=True).fit(*data, **extra)
    with pytest.raises(InputError, match=message):
        plot_proof(model, *data, ax=ax)


def test_the_animation_has_a_frame_for_each_step(tmp_path):
    save_animation(Perceptron(trace=True).fit(*EXAMPLE), *EXAMPLE, path=tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as animation:
        assert animation.n_frames == 5  # Pillow would merge frames that were the same


def test_the_experiment_figure_shows_every_run_and_overlays_the_first():
    experiment = run_experiment(*EXAMPLE, runs=60)
    histogram, lengths, errors = plot_experiment(experiment, curves=5).axes
    assert sum(bar.get_height() for bar in histogram.patches) == 60
    ends = np.array([line.get_xydata()[-1] for line in lengths.lines])
    assert ends[:, 0].tolist() == experiment["updates"][:5].tolist()
    assert ends[:, 1] ** 2 == pytest.approx(experiment["squared_norm"][:5])
    assert [line.get_ydata()[-1] for line in errors.lines] == [0] * 5


def test_runs_that_spend_their_budget_are_compared_by_errors(ax):
    X, y = blobs(50, 2, spread=4)
    plot_experiment(run_experiment(X, y, runs=30, algorithm="pocket", max_updates=9), ax=ax)
    assert ax.get_xlabel() == "error rate" and artist(ax, "histogram")
    assert sum(bar.get_height() for bar in ax.patches) == 30


@pytest.mark.parametrize("most", [2, 3, 8, 30, 240])
def test_every_change_of_the_pocket_is_chosen_if_there_is_room(most):
    X, y = blobs(300, 4, spread=4)
    history = History.of(Subject.of(PocketPerceptron(max_updates=5000, trace=True).fit(X, y), X, y))
    chosen, changes = history.chosen(most).tolist(), history.trace.pocket_updates[1:].tolist()
    assert len(set(chosen)) == most and (chosen[0], chosen[-1]) == (0, 5000)
    assert set(changes[::-1][: most - 2]) <= set(chosen)
