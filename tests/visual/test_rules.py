"""Each picture is true of each rule, or is refused."""

from pathlib import Path

import numpy as np
import pytest
from visual_reference import SQUARE, artist, blobs, marked, panels, segments, words

from plakit import (
    Adaline,
    InputError,
    PassiveAggressive,
    Perceptron,
    Winnow,
    plot_cost,
    plot_errors,
    plot_passes,
    plot_proof,
    plot_steps,
    plot_update,
)
from plakit.visual.formulas import figure

X, CODES = blobs(12, 2, spread=1.5, seed=1)
X, Y = abs(X), 2 * CODES - 1
RULES = {
    "adaline": Adaline(),
    "batch adaline": Adaline(batch=True),
    "batch": Perceptron(batch=True),
    "passive-aggressive": PassiveAggressive(),
    "winnow": Winnow(),
    "decay": Perceptron(decay=0.5),
    "penalty": Perceptron(penalty="elasticnet", alpha=0.01),
}
REFUSED = {"batch adaline": "sums", "batch": "sums", "winnow": "multiplies", "penalty": "shrinks"}


@pytest.fixture(params=RULES)
def name(request):
    return request.param


@pytest.fixture
def model(name):
    return RULES[name].set_params(trace=True, max_iter=3).fit(X, Y)


def test_the_last_step_is_the_model(model):
    ax = panels(plot_steps(model, X, Y, steps=2, xlim=(-99, 99), ylim=(-99, 99)))[-1]
    assert model.decision_function(segments(ax)[0]) == pytest.approx([0, 0], abs=1e-9)
    assert len(marked(ax, "wrong")) == model.n_errors_
    has_row = not model.trace_.is_batch and model.trace_.steps[-1] != 0
    assert bool(artist(ax, "corrected")) == has_row


def test_the_curves_count_what_a_plain_loop_counts(model):
    trace = model.trace_
    weights = trace.weights(range(len(trace) + 1))
    wrong = Y * (weights[:, :1] + weights[:, 1:] @ X.T) <= 0
    if model.get_params()["ties"] != "mistake":
        wrong = (weights[:, :1] + weights[:, 1:] @ X.T >= 0) != (Y > 0)
    errors = marked(plot_errors(model, X, Y), "live weights, training")[:, 1]
    assert errors == pytest.approx(100 * wrong.mean(axis=1))
    met = wrong[:-1].sum(axis=1) if trace.is_batch else wrong[range(len(trace)), trace.rows]
    made = marked(plot_passes(model, X, Y), "mistakes during the pass")[:, 1]
    assert made.tolist() == [met[trace.passes == p].sum() for p in range(1, model.n_iter_ + 1)]


def test_an_update_is_drawn_only_if_it_adds_a_multiple_of_one_row(name, model):
    if name in REFUSED:
        with pytest.raises(InputError, match=REFUSED[name]):
            plot_update(model, X, Y)
        return
    ax = plot_update(model, X, Y, update=2).axes[0]
    step = model.trace_.steps[1] * model.trace_.labels[1]
    assert f"w {'+' if step > 0 else '−'} {figure(abs(step))} x" in words(ax)


def test_novikoffs_bound_is_drawn_for_none_of_them(name):
    model = RULES[name].set_params(trace=True, max_iter=3).fit(SQUARE, [0, 1, 1, 1])
    with pytest.raises(InputError, match="another rule"):
        plot_proof(model, SQUARE, [0, 1, 1, 1])


def test_adalines_cost_is_drawn_for_each_step(ax):
    slow, fast = (Adaline(batch=True, eta0=eta, max_iter=8).fit(X, Y) for eta in (0.001, 1))
    plot_cost([slow, fast], ax=ax)
    rows, w, costs = np.c_[np.ones(12), X], np.zeros(3), []
    for _ in range(8):
        costs.append(((Y - rows @ w) ** 2).sum() / 2)
        w += 0.001 * (Y - rows @ w) @ rows
    assert ax.lines[0].get_ydata() == pytest.approx(costs)
    assert ax.get_yscale() == "log" and "step 1: it diverged" in words(ax)
    with pytest.raises(InputError, match="adaline"):
        plot_cost(Perceptron().fit(X, Y))


@pytest.mark.parametrize("options", [{"margin": 1}, {"margin": 1, "decay": 0.5}, {"repeat": True}])
def test_corrections_that_are_not_mistakes_are_not_called_so(ax, options):
    model = Perceptron(trace=True, max_iter=3, **options).fit(X, Y)
    made = marked(plot_passes(model, X, Y, ax=ax), "corrections during the pass")[:, 1]
    assert made.sum() == model.n_updates_


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("--picture cost --batch", "Adaline: the cost"),
        ("--picture steps --steps 2 --algorithm pla --start 1,-2,0.5", "w = (1, −2, 0.5)"),
        (
            "--picture steps --steps 2 --algorithm pla --start 1,-2,0.5 --x0 -1",
            "−1 − 2 f1 + 0.5 f2 = 0",
        ),
        ("--update 1 --algorithm pla --order 4,1,2,3", "x = (1, 1, 1), at update 1"),
    ],
)
def test_the_command_takes_the_training_options(pla, write_rows, options, text):
    pla("plot", write_rows(SQUARE, [0, 0, 0, 1]), *options.split(), "--out", "out.svg")
    assert text in Path("out.svg").read_text(encoding="utf-8")
