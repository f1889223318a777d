import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image
from visual_reference import (
    LI_HANG,
    A,
    artist,
    blobs,
    marked,
    panels,
    points_by_row,
    segments,
    words,
)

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
from plakit.visual import (
    plot_errors,
    plot_experiment,
    plot_passes,
    plot_proof,
    plot_steps,
    save_animation,
)
from plakit.visual.history import History
from plakit.visual.subject import Subject

EXAMPLE = load_example().X, load_example().y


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
    assert panels(figure)[-1].get_title("left") == "Update 25 of 25: 0 of 4 rows wrong"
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
    assert title.replace(":", "").split()[:-4] == f"Result {origin} {model.n_errors_}".split()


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


def test_li_hangs_lines_are_all_in_view_with_their_weights_and_equations():
    shown = panels(plot_steps(Perceptron(trace=True).fit(*LI_HANG), *LI_HANG))
    assert [len(segments(ax)) for ax in shown] == [0, 1, 1, 1, 0, 1, 1, 1]
    assert all("No line" in words(shown[t]) for t in (0, 4))  # w is (0, 0, 0), and (-2, 0, 0)
    assert "w = (−3, 1, 1)" in words(shown[7]) and "−3 + x1 + x2 = 0" in words(shown[7])
    assert {ax.get_aspect() for ax in shown} == {1}


@pytest.mark.parametrize("stretch", [1, 100])
@pytest.mark.parametrize("limits", [{}, {"xlim": (5, -4)}])
def test_w_leaves_the_line_at_a_right_angle_towards_the_positive_side(stretch, limits):
    X, y = EXAMPLE[0] * [1, stretch], EXAMPLE[1]
    model = Perceptron(trace=True, max_updates=4).fit(X, y)
    figure = plot_steps(model, X, y, steps=2, **limits)
    figure.draw_without_rendering()
    ax = figure.axes[1]
    arrow, (start, end) = artist(ax, "w"), ax.transData.transform(segments(ax)[0])
    assert np.dot(arrow.xyann, end - start) == pytest.approx(0, abs=1e-6)
    tip = ax.transData.inverted().transform(ax.transData.transform(arrow.xy) + arrow.xyann)
    assert model.decision_function([arrow.xy, tip]).round(6).clip(0, 1e-6).tolist() == [0, 1e-6]


def test_a_row_that_is_still_wrong_keeps_its_ring_over_the_disc():
    ax = panels(plot_steps(Perceptron(trace=True).fit(*EXAMPLE), *EXAMPLE))[2]
    ring, disc = artist(ax, "wrong"), artist(ax, "corrected")
    assert (
        len(ring.get_xydata()) == 4 and disc.get_xydata()[0].tolist() in ring.get_xydata().tolist()
    )
    assert ring.zorder > disc.zorder and ring.get_markersize() < disc.get_markersize()


def test_the_pocket_has_its_own_line_and_its_changes_are_marked(ax):
    X, y = blobs(60, 2, spread=3)
    model = PocketPerceptron(max_updates=11, trace=True).fit(X, y)
    entered = model.trace_.pocket_updates
    for t, panel in list(enumerate(panels(plot_steps(model, X, y, steps=13))))[entered[1] : 12]:
        w = model.trace_.weights(entered[entered <= t][-1])
        assert w[0] + segments(panel, "pocket")[0] @ w[1:] == pytest.approx([0, 0], abs=1e-9)
        assert ("new in the pocket" in words(panel)) == (t in entered)
    plot_errors(model, X, y, ax=ax)
    assert marked(ax, "the pocket changes")[:, 0].tolist() == entered[1:].tolist()


def test_a_class_keeps_its_mark_against_the_rest(ax):
    X, y = blobs(30, 2, 3)
    plot_steps(Perceptron(trace=True, max_iter=2).fit(X, y), X, y, label=2, ax=ax)
    assert points_by_row(ax, y) == pytest.approx(X)
    assert artist(ax, "region-1").get_facecolor()[:3] == to_rgb(artist(ax, "class-2").get_color())


def test_mistakes_in_each_pass_are_raschkas(ax, public_data):
    rows = np.loadtxt(public_data / "uci/iris.data", delimiter=",", usecols=(0, 2))[:100]
    y = np.repeat([-1, 1], 50)
    plot_passes(Perceptron(eta0=0.2, ties="positive", trace=True).fit(rows, y), rows, y, ax=ax)
    assert marked(ax, "mistakes during the pass").T.tolist() == [[*range(1, 7)], [2, 2, 3, 2, 1, 0]]


def test_the_passes_of_a_long_run_are_thinned_and_stay_true(ax):
    X, y = [[30], [31]], [-1, 1]
    model = Perceptron(trace=True, max_iter=9999).fit(X, y)
    plot_passes(model, X, y, ax=ax)
    passes, made = marked(ax, "mistakes during the pass").T.astype(int)
    assert made.tolist() == [np.sum(model.trace_.passes == each) for each in passes]
    assert (passes[-1], made[-1]) == (model.n_iter_, 0) and "Thinned" in words(ax)


def test_the_length_of_w_has_a_linear_axis_even_in_a_long_run():
    experiment = run_experiment([[30], [31]], [-1, 1], runs=2, max_iter=9999)
    assert plot_experiment(experiment).axes[1].get_xscale() == "linear"
