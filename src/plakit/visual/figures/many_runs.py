"""An experiment in one figure: a histogram of its runs, and the first few runs overlaid."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from plakit.data import Encoding
from plakit.learn.fit import Classifier
from plakit.learn.hyperplanes import Linear
from plakit.model import Model
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.text.phrases import counted, listed
from plakit.visual.charts import update_scale
from plakit.visual.figures import captions, style
from plakit.visual.figures.canvas import Canvas, Look, grown
from plakit.visual.figures.captions import Keys
from plakit.visual.figures.curves import count_axis, grid
from plakit.visual.figures.shared_docs import picture
from plakit.visual.history import History, count_errors
from plakit.visual.subject import Subject

if TYPE_CHECKING:
    from plakit.workflows.experiments import Experiment

_SIZE = (13.0, 4.4)
_MOST_BINS = 50  # narrower bars could not be told apart
_POINTS_IN_A_CURVE = 200


@picture
def plot_experiment(
    experiment: "Experiment",
    *,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    measure: str | None = None,
    curves: int | None = None,
    **look: Unpack[Look],
) -> Figure:
    """Draw a histogram of all runs, and |w| and the errors of the first runs. Return the figure.

    Args:
        experiment: the result of `run_experiment`.
        ax: three axes, or one for the histogram only. `xlim` and `ylim` apply to the histogram.
        measure: what the histogram shows. By default it is "updates", or an error rate if most runs
            reached their limit.
        curves: how many runs to draw curves for. By default 20, or 3 for "auto" and "fewest".
        {parameters}

    >>> from plakit import run_experiment
    >>> experiment = run_experiment([[3, 3], [4, 3], [1, 1]], [1, 1, -1], runs=20)
    >>> figure = plot_experiment(experiment, curves=3, path="runs.png")
    """
    canvas = Canvas(**look)
    measure = measure or _default_measure(experiment)
    known = [name for name, values in experiment.columns.items() if np.isfinite(values).any()]
    if measure not in known:
        raise InputError(f"measure must be one of {listed(known[1:], 12)}, not {measure!r}.")
    axes = canvas.panels(grown(_SIZE, 0.8), 1, 3) if ax is None else canvas.given(ax)
    if len(axes) not in (1, 3):
        raise InputError("ax must be three axes, or one for the histogram alone.")
    _histogram(axes[0], experiment, measure)
    if len(axes) == 3:
        searches = experiment.settings.traits.result == "search"  # each may take seconds
        _overlays(
            axes[1], axes[2], experiment, (3 if searches else 20) if curves is None else curves
        )
    canvas.limit(axes[0])
    captions.frame_figure(axes[0], canvas.titled(""), [])
    return canvas.finish(axes[0])


def _default_measure(experiment: "Experiment") -> str:
    """Runs that stop at a budget differ in their errors, not in their updates."""
    if experiment.unfinished <= experiment.runs / 2:
        return "updates"
    return "error_rate" if np.isnan(experiment["test_error_rate"]).all() else "test_error_rate"


def _histogram(ax: Axes, experiment: "Experiment", measure: str) -> None:
    values = experiment[measure][np.isfinite(experiment[measure])]
    mean, median = values.mean(), np.median(values)
    # On a linear axis, a tail this long would leave most runs in the first bin or two.
    if values.min() > 0 and values.max() > 30 * median:
        edges = np.geomspace(values.min(), values.max(), _MOST_BINS // 2)
        ax.set_xscale("log")
    else:
        edges = _even_edges(values)
    ax.hist(
        values,
        edges.tolist(),
        color=style.colour(5),
        edgecolor=style.paper(),
        linewidth=0.5,
        gid="histogram",
    )
    keys: Keys = {
        name: (
            ax.axvline(value, ymax=0.84, color=style.ink(), linestyle=dashes, linewidth=1.3),
            f"{name} {value:.4g}",
        )
        for name, value, dashes in [("mean", mean, "-"), ("median", median, ":")]
    }
    title = f"{experiment.settings.traits.title}: {counted(experiment.runs, 'run')}"
    if experiment.cut_off and measure in ("updates", "passes"):
        title += f", {experiment.cut_off:,} cut off before converging"
    captions.set_title(ax, title)
    captions.set_axis_titles(ax, measure.replace("_", " "), "runs")
    ax.set_ylim(top=1.2 * ax.get_ylim()[1])  # room for the legend
    ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=True))
    captions.legend(ax, keys, loc="upper right")
    grid(ax)


def _even_edges(values: np.ndarray) -> np.ndarray:
    """Counts and rates come in steps. Bins of a whole number of steps show no false ripple."""
    low, span = values.min(), np.ptp(values)
    step = max(np.diff(np.unique(values)).min(), span / 1e6) if span else abs(low) / 10 or 1.0
    bins = min(_MOST_BINS, 2 * len(values) ** 0.5)
    width = step * max(1, np.ceil(span / step / bins))
    return low - step / 2 + width * np.arange(int((span + step / 2) / width) + 2)


def _overlays(lengths: Axes, errors: Axes, experiment: "Experiment", count: int) -> None:
    count, longest, pocket = min(count, experiment.runs), 0, False
    main, live = style.colour(1), style.colour(6)
    faint: dict[str, Any] = {
        "linewidth": 0.9,
        "alpha": float(np.clip(2 / max(count, 1) ** 0.5, 0.15, 1)),
    }
    with progress.task("Tracing", count) as advance:
        for fit, data in experiment.traced(count):
            classes = np.arange(data.n_classes)
            encoding = Encoding.identity(data.X.shape[1], classes=classes.tolist())
            model = Model(fit, experiment.settings, encoding, classes)
            history = History.of(Subject.of(model, data.X, data.codes))
            updates, longest = history.chosen(_POINTS_IN_A_CURVE), max(longest, history.total)
            stack, record = history.stack(updates), history.trace.pocket_record
            wrong = count_errors(stack, history.subject)
            lengths.plot(updates, _lengths(history, stack, updates), color=main, **faint)
            errors.plot(updates, wrong.percent, color=main if record is None else live, **faint)
            if record is not None:
                pocket, rates = True, 100 * record[history.pocketed(updates)] / len(data.codes)
                errors.step(updates, rates, where="post", color=main, zorder=3, linewidth=1.6)
            advance(1)
    runs = f"first {counted(count, 'run')}"
    if count and len(fit.traces) > 1:
        runs += ", first class"
    # |w| grows no faster than the root of t, which a log axis would bend the other way.
    for ax, title, y_title, scale in [
        (lengths, "Length of w", "|w|", "linear"),
        (errors, "Training errors", "rows wrong (%)", update_scale(longest)),
    ]:
        captions.set_title(ax, f"{title}: {runs}")
        captions.set_axis_titles(ax, count_axis(ax, "updates, t", scale), y_title)
        ax.set_ylim(bottom=0)
        grid(ax)
    if pocket:
        names = {"live weights": live, "pocket": main}
        keys: Keys = {name: (Line2D([], [], color=colour), name) for name, colour in names.items()}
        errors.set_ylim(top=errors.get_ylim()[1] * 1.12)
        captions.legend(errors, keys, loc="upper right", ncols=2)


def _lengths(history: History, stack: Classifier, updates: np.ndarray) -> np.ndarray:
    """With w0. For a kernel it is the length in the feature space, where |w|^2 = a'Ka."""
    if isinstance(stack, Linear):
        squares = (stack.coef**2).sum(axis=1) + (stack.intercept / (history.trace.x0 or 1.0)) ** 2
    else:
        squares = (stack.scores(stack.support_vectors).T * stack.dual_coef).sum(axis=1)
    return np.sqrt(np.maximum(0, squares.reshape(len(updates), -1).sum(axis=1)))
