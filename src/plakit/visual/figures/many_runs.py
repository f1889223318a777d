"""An experiment in one figure: a histogram of its runs, and the first few runs overlaid."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from plakit.data import Encoding
from plakit.learn.fit import Classifier
from plakit.learn.hyperplanes import Linear
from plakit.model import Model
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.phrases import counted, listed
from plakit.visual.charts import LONGEST_LINEAR_AXIS
from plakit.visual.figures import canvas
from plakit.visual.figures.canvas import Keys
from plakit.visual.figures.drawing import grid, update_axis
from plakit.visual.history import History, count_errors
from plakit.visual.palette import COLOURS, INK
from plakit.visual.subject import Subject

if TYPE_CHECKING:
    from plakit.workflows.experiments import Experiment

_SIZE = (13.0, 4.4)
_MOST_BINS = 50  # narrower bars could not be told apart
_POINTS_IN_A_CURVE = 200


def plot_experiment(
    experiment: "Experiment",
    *,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    measure: str | None = None,
    curves: int | None = None,
) -> Figure:
    """A histogram of one measure, and |w| and the errors of the first runs. Returns the figure.

    Args:
        ax: three axes, or one for the histogram alone.
        measure: by default the updates, or an error rate if most runs spent the same budget.
        curves: how many runs to repeat and overlay: by default 20, or 3 under "auto" or "fewest".
    """
    measure = measure or _default_measure(experiment)
    known = [name for name, values in experiment.columns.items() if np.isfinite(values).any()]
    if measure not in known:
        raise InputError(f"measure must be one of {listed(known[1:], 12)}, not {measure!r}.")
    axes = np.array(canvas.shown_figure(_SIZE).subplots(1, 3) if ax is None else ax, object).ravel()
    if len(axes) not in (1, 3):
        raise InputError("ax must be three axes, or one for the histogram alone.")
    _histogram(axes[0], experiment, measure)
    if len(axes) == 3:
        searches = experiment.settings.traits.result == "search"  # each may take seconds
        _overlays(
            axes[1], axes[2], experiment, (3 if searches else 20) if curves is None else curves
        )
    return axes[0].figure


def save_experiment(path: PathLike, experiment: "Experiment") -> None:
    axes = canvas.file_figure(_SIZE).subplots(1, 3)
    canvas.save(plot_experiment(experiment, ax=axes), path)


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
        values, edges.tolist(), color=COLOURS[5], edgecolor="white", linewidth=0.5, gid="histogram"
    )
    keys: Keys = {
        name: (ax.axvline(value, color=INK, linestyle=style, linewidth=1.3), f"{name} {value:.4g}")
        for name, value, style in [("mean", mean, "-"), ("median", median, ":")]
    }
    title = f"{experiment.settings.traits.title}: {counted(experiment.runs, 'run')}"
    if experiment.cut_off and measure in ("updates", "passes"):
        title += f", {experiment.cut_off:,} cut off before converging"
    canvas.set_titles(ax, title, measure.replace("_", " "), "runs")
    canvas.legend(ax, keys, loc="upper right")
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
            lengths.plot(updates, _lengths(history, stack, updates), color=COLOURS[1], **faint)
            errors.plot(updates, wrong.percent, color=COLOURS[4], **faint)
            if record is not None:
                pocket, rates = True, 100 * record[history.pocketed(updates)] / len(data.codes)
                errors.step(updates, rates, where="post", color=COLOURS[1], zorder=3, **faint)
            advance(1)
    runs = f"first {counted(count, 'run')}"
    if count and len(fit.traces) > 1:
        runs += ", first class"
    canvas.set_titles(lengths, f"Length of w: {runs}", "updates, t", "|w|")
    canvas.set_titles(errors, f"Training errors: {runs}", "updates, t", "rows wrong (%)")
    for ax in (lengths, errors):
        update_axis(ax, "linear" if longest <= LONGEST_LINEAR_AXIS else "log1p")
        ax.set_ylim(bottom=0)
        grid(ax)
    if pocket:
        names = {"live weights": COLOURS[4], "pocket": COLOURS[1]}
        keys: Keys = {name: (Line2D([], [], color=colour), name) for name, colour in names.items()}
        errors.set_ylim(top=errors.get_ylim()[1] * 1.12)
        canvas.legend(errors, keys, loc="upper right", ncols=2)


def _lengths(history: History, stack: Classifier, updates: np.ndarray) -> np.ndarray:
    """With w0. For a kernel it is the length in the feature space, where |w|^2 = a'Ka."""
    if isinstance(stack, Linear):
        squares = (stack.coef**2).sum(axis=1) + (stack.intercept / (history.trace.x0 or 1.0)) ** 2
    else:
        squares = (stack.scores(stack.support_vectors).T * stack.dual_coef).sum(axis=1)
    return np.sqrt(np.maximum(0, squares.reshape(len(updates), -1).sum(axis=1)))
