"""The pictures of a run as curves: its errors, its passes, its cost and its proof."""

from collections.abc import Sequence
from typing import Unpack

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter
from numpy.typing import ArrayLike

from plakit.visual import charts
from plakit.visual.evidence import verdict_on
from plakit.visual.figures import captions, style
from plakit.visual.figures.canvas import Canvas, Look
from plakit.visual.figures.shared_docs import picture
from plakit.visual.history import History
from plakit.visual.subject import Drawn, Subject, Trained, model_of

_WIDTHS = {"thin": 1.0, "bold": 2.0, "stairs": 2.4, "limit": 1.4, "point": 0.0}


@picture
def plot_errors(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    test: Drawn | tuple[Drawn, ArrayLike] | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw the error rate after each update, and return the axes.

    For Pocket, it also draws the error rate of the weights in the pocket.

    Args:
        {parameters}
        test: other rows to draw the errors of: a pair (X, y), or a table that has its labels.

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> plot_errors(Perceptron(trace=True).fit(X, y), X, y).get_title("left")
    'PLA: errors over 7 updates'
    """
    canvas, history = Canvas(**look), History.of(Subject.of(model, X, y), label)
    pair = test if isinstance(test, tuple | list) else (test, None)
    tested = None if test is None else history.relabelled(Subject.of(model, *pair))
    return _draw(charts.errors_chart(history, tested), ax, canvas)


@picture
def plot_passes(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw the mistakes in each pass (epoch) and the wrong rows after it, and return the axes.

    Args:
        {parameters}

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> plot_passes(Perceptron(trace=True).fit(X, y), X, y).lines[0].get_ydata().tolist()
    [2.0, 1.0, 1.0, 2.0, 1.0, 0.0]
    """
    canvas, history = Canvas(**look), History.of(Subject.of(model, X, y), label)
    return _draw(charts.passes_chart(history), ax, canvas)


@picture
def plot_cost(
    model: Trained | Sequence[Trained],
    X: Drawn | None = None,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw Adaline's cost in each pass (epoch), and return the axes.

    The cost is half the sum of the squared errors.

    Args:
        model: a fitted `Adaline` or its `Model`. Give a list of them to compare learning rates.
        X: not used. It is accepted so that you can call all the pictures in the same way.
        y: not used.
        {parameters}

    >>> from plakit import Adaline
    >>> model = Adaline(batch=True).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> float(plot_cost(model).lines[0].get_ydata()[0])
    1.5
    """
    canvas, given = Canvas(**look), model if isinstance(model, Sequence) and model else [model]
    runs = [(each.fit, each.settings) for each in map(model_of, given)]
    return _draw(charts.cost_chart(runs), ax, canvas)


@picture
def plot_proof(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw the two limits of the convergence proof for a run of PLA, and return the axes.

    PLA must stop before the limits meet. If the proof does not cover the run, it raises
    `InputError`.

    Args:
        {parameters}

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> plot_proof(Perceptron(trace=True).fit(X, y), X, y).get_title("left")
    'PLA: why it must stop'
    """
    canvas, history = Canvas(**look), History.of(Subject.of(model, X, y), label)
    return _draw(charts.proof_chart(history, verdict_on(history.subject)), ax, canvas)


def _draw(chart: charts.Chart, ax: Axes | None, canvas: Canvas) -> Axes:
    ax, keys, thick = canvas.axes(ax), captions.Keys(), style.zoom() ** 0.5
    for series in chart.series:
        dotted = series.kind == "point" or (series.kind == "bold" and len(series.x) <= 50)
        (line,) = ax.plot(
            series.x,
            series.y,
            color=style.colour(series.colour),
            linewidth=_WIDTHS[series.kind] * thick,
            linestyle="--" if series.dashed else "-",
            drawstyle="steps-post" if series.kind == "stairs" else "default",
            marker="o" if dotted else "",
            markersize=(7 if series.kind == "point" else 4.5) * thick,
            zorder=2 if series.kind == "thin" else 3,
            gid=series.name,
        )
        keys[series.name] = line, series.name
    ax.set_yscale(chart.y_scale)
    if chart.y_scale == "log":
        ax.yaxis.set_major_formatter(_PLAIN)
        ax.yaxis.set_minor_formatter(NullFormatter())
    else:
        top = ax.get_ylim()[1]
        ax.set_ylim(-0.03 * top, top)  # room for a mark at 0
        ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=chart.counts))
    x_title = count_axis(ax, chart.x_title, chart.x_scale)
    captions.set_title(ax, canvas.titled(chart.title))
    captions.set_axis_titles(ax, x_title, chart.y_title + ", log scale" * (chart.y_scale == "log"))
    grid(ax)
    captions.legend(ax, keys)
    captions.footnote(ax, chart.notes)
    canvas.limit(ax)
    canvas.finish(ax)
    return ax


# Plain numbers, also on a log axis: 1,000 is easier to read than a power of ten.
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.0f}" if 1 <= value < 1e7 else f"{value:g}")


def count_axis(ax: Axes, title: str, scale: str) -> str:
    """Set up a horizontal axis of updates or passes. Returns its title."""
    if scale == "linear":
        ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=True))
    elif scale == "log":
        ax.set_xscale("log")
    else:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.set_xlim(left=-0.2)
    ax.xaxis.set_major_formatter(_PLAIN)
    ax.xaxis.set_minor_formatter(NullFormatter())
    return title + ", log scale" * (scale != "linear")


def grid(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(True, color=style.ink(0.2 if style.is_dark() else 0.1), linewidth=0.8)
    ax.set_axisbelow(True)
