"""The pictures of a model and of its run.

Each function takes a fitted estimator or a `Model`, and then either X and y or a `Dataset`.
"""

import math
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from plakit.data import Dataset
from plakit.support import progress
from plakit.support.errors import InputError
from plakit.support.files import ANIMATED, PathLike, picture_suffix, replacing
from plakit.visual import charts
from plakit.visual.evidence import verdict_on, witness_rows
from plakit.visual.figures import canvas
from plakit.visual.figures.canvas import Keys
from plakit.visual.figures.drawing import draw_chart, draw_scene
from plakit.visual.figures.lettering import write
from plakit.visual.history import History, Step, result_step
from plakit.visual.palette import INK, MUTED
from plakit.visual.scenes import SceneLayout
from plakit.visual.subject import Drawn, Subject, Trained

MOST_ROWS = 2000  # more marks would only cover each other
MOST_STEPS = 200  # each takes a good part of a second to draw
_ROWS_IN_A_PANEL = 600
_PANEL = (3.1, 2.7)  # inches


def plot_boundary(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    witness: bool = True,
) -> Axes:
    """The rows, the boundary and each class's region, with wrong rows ringed. Returns the axes.

    If no hyperplane splits two classes, `witness` marks a few rows that prove it.
    """
    subject = Subject.of(model, X, y)
    rows = subject.sample(MOST_ROWS)
    marked = witness_rows(subject, rows) if witness else rows[:0]
    layout = SceneLayout(subject, np.union1d(rows, marked))
    step = result_step(layout, subject.origin)
    ax = ax or canvas.shown_figure().add_subplot()
    canvas.legend(ax, draw_scene(ax, layout, step.scene, witness=layout.place(marked)))
    canvas.set_titles(ax, f"{step.title}: {step.wrong}", step.scene.x.title, step.scene.y.title)
    kind = "hyperplane" if layout.is_straight else "polynomial of this degree"
    kind += " through the origin" * (not subject.has_intercept)
    proof = [f"No {kind} gets all {len(marked)} witness rows right."] * (len(marked) > 1)
    canvas.footnote(ax, layout.notes() + proof)
    return ax


def plot_errors(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    test: Dataset | tuple[Drawn, ArrayLike] | None = None,
    label: object = None,
) -> Axes:
    """Error rates along a traced run, of the live weights and any pocket. Returns the axes.

    `test` is a pair (X, y) or a `Dataset`. If each class has its own run, `label` picks one.
    """
    history = History.of(Subject.of(model, X, y), label)
    given = (test, None) if isinstance(test, Dataset) else test
    tested = history.relabelled(Subject.of(model, *given)) if given else None
    return draw_chart(ax, charts.errors_chart(history, tested))


def plot_proof(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    label: object = None,
) -> Axes:
    """The convergence proof on a traced run, and where its two limits meet. Returns the axes."""
    history = History.of(Subject.of(model, X, y), label)
    return draw_chart(ax, charts.proof_chart(history, verdict_on(history.subject)))


def plot_steps(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    steps: int = 12,
    label: object = None,
) -> Figure:
    """A traced run as a grid of at most `steps` panels. Returns the figure.

    `ax` may be several axes to fill in turn, or one, which shows the last step.
    """
    history = History.of(Subject.of(model, X, y), label)
    if ax is None:
        return _grid(history, steps, canvas.shown_figure)
    axes = np.array(ax, object).ravel()
    layout, shown, notes = _steps(history, max(2, len(axes)), _ROWS_IN_A_PANEL)
    shown = shown[-len(axes) :]
    canvas.legend(axes[len(shown) - 1], _fill(axes, layout, shown, columns=1))
    canvas.footnote(axes[0], notes)
    return axes[0].figure


def save_animation(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    path: PathLike,
    steps: int = 50,
    label: object = None,
) -> None:
    """Write a traced run as a GIF of at most `steps` frames."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    picture_suffix(path, ANIMATED)
    history = History.of(Subject.of(model, X, y), label)
    layout, shown, notes = _steps(history, steps, MOST_ROWS // 2)
    # The axes have a fixed place, so that nothing but the scene moves.
    figure = Figure(canvas.SIZE, dpi=100)
    screen, frames = FigureCanvasAgg(figure), []
    ax = figure.add_axes((0.1, 0.17 if notes else 0.11, 0.66, 0.74 if notes else 0.8))
    keys: Keys = {}
    for step in shown:  # one legend serves every frame
        keys |= draw_scene(ax, layout, step.scene, step.corrected)
    with progress.task("Drawing", len(shown)) as advance:
        for step in shown:
            ax.clear()
            draw_scene(ax, layout, step.scene, step.corrected)
            canvas.set_titles(
                ax, f"{step.title}: {step.wrong}", step.scene.x.title, step.scene.y.title
            )
            canvas.legend(ax, keys)
            canvas.footnote(ax, notes)
            screen.draw()
            frame = Image.fromarray(np.asarray(screen.buffer_rgba())).convert("RGB")
            frames.append(frame.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE))
            advance(1)
    pause = int(np.clip(10_000 / len(frames), 250, 1400))  # milliseconds
    pauses = [pause] * (len(frames) - 1) + [3000]
    with replacing(path) as draft:
        frames[0].save(
            draft, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0
        )


def save_picture(
    path: PathLike, picture: str, model: Trained, dataset: Dataset, **options: Any
) -> None:
    """Write "boundary", "steps", "errors" or "proof" to a file, without pyplot."""
    if picture == "steps":
        history = History.of(Subject.of(model, dataset))
        figure = _grid(history, options.get("steps", 12), canvas.file_figure)
    else:
        figure = canvas.file_figure()
        plot: Any = {"boundary": plot_boundary, "errors": plot_errors, "proof": plot_proof}[picture]
        plot(model, dataset, ax=figure.add_subplot(), **options)
    canvas.save(figure, path)


def _steps(
    history: History, most: int, most_rows: int
) -> tuple[SceneLayout, list[Step], list[str]]:
    if not (isinstance(most, Integral) and 2 <= most <= MOST_STEPS):
        raise InputError(f"steps must be a whole number from 2 to {MOST_STEPS}, not {most!r}.")
    updates = history.chosen(most - (not history.ends_in_result))
    layout, steps = history.steps(updates, most_rows, grid=100)
    notes = layout.notes(of_steps=True) + history.thinning(updates)
    return layout, steps[-most:], notes


def _grid(
    history: History, most: int, new_figure: Callable[[tuple[float, float]], Figure]
) -> Figure:
    layout, shown, notes = _steps(history, most, _ROWS_IN_A_PANEL)
    columns = len(shown) if len(shown) <= 3 else math.ceil(math.sqrt(len(shown)))
    rows = math.ceil(len(shown) / columns)
    figure = new_figure((_PANEL[0] * columns + 2, _PANEL[1] * rows + 0.8))
    keys = _fill(figure.subplots(rows, columns, squeeze=False).ravel(), layout, shown, columns)
    write(
        figure.suptitle(" ", x=0.01, ha="left", color=INK, fontsize=13),
        f"{history.name}, step by step",
        80,
    )
    if notes:
        write(figure.supxlabel(" ", x=0.01, ha="left", color=MUTED, fontsize=9), " ".join(notes))
    canvas.legend(figure, keys, loc="outside right center")
    return figure


def _fill(axes: np.ndarray, layout: SceneLayout, shown: list[Step], columns: int) -> Keys:
    keys: Keys = {}
    for k, (ax, step) in enumerate(zip(axes, shown, strict=False)):
        keys |= draw_scene(ax, layout, step.scene, step.corrected, scale=0.75)
        x, y = step.scene.x, step.scene.y
        # Panels that share their axes name them once; projections differ from step to step.
        x_title = (
            x.title if layout.is_projection or columns == 1 or k + columns >= len(shown) else ""
        )
        y_title = y.title if layout.is_projection or k % columns == 0 else ""
        canvas.set_titles(ax, f"{step.title}\n{step.wrong}", x_title, y_title, size=10)
    for spare in axes[len(shown) :]:
        spare.set_axis_off()
    return keys
