"""The pictures of rows and of a model's boundary."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from plakit.support.errors import InputError
from plakit.text.phrases import counted
from plakit.visual import given
from plakit.visual.evidence import witness_rows
from plakit.visual.figures import captions
from plakit.visual.figures.canvas import Canvas, Look
from plakit.visual.figures.drawing import draw_scene
from plakit.visual.figures.shared_docs import picture
from plakit.visual.formulas import axis_titles, has_equation, line_equation
from plakit.visual.history import rows_wrong
from plakit.visual.scenes import BOUNDARY, SceneLayout
from plakit.visual.subject import Drawn, Subject, Trained, is_trained

MOST_ROWS = 2000  # more marks would only cover each other


@picture
def plot_data(
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    lines: given.Lines | None = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw the rows, with a colour and a shape for each class, and return the axes.

    Args:
        {parameters}

    >>> plot_data([[3, 3], [4, 3], [1, 1]], [1, 1, -1]).get_title("left")
    '3 rows'
    """
    canvas, subject = Canvas(**look), given.untrained(X, y)
    layout = SceneLayout(subject, subject.sample(MOST_ROWS))
    further, names = given.named_lines(subject, lines)
    scene = layout.scene(further)
    shown = {key: shading for key, shading in scene.lines.items() if key != BOUNDARY}
    scene = replace(scene, lines=shown, wrong=np.zeros_like(scene.wrong))
    notes = [f"A projection of {layout.width:,} features."] * layout.is_projection
    ax = canvas.axes(ax)
    captions.legend(ax, draw_scene(ax, layout, scene, names=names))
    captions.set_title(ax, canvas.titled(counted(subject.n_rows, "row")))
    return _finished(ax, canvas, (scene.x.title, scene.y.title), notes + layout.thinning())


@picture
def plot_boundary(
    model: Trained | ArrayLike,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    witness: bool = True,
    lines: given.Lines | None = None,
    ties: str | None = None,
    **look: Unpack[Look],
) -> Axes:
    """Draw the rows, the boundary and each class's region, and return the axes.

    Wrong rows have a ring around them.

    Args:
        model: a fitted estimator, a `Model`, or the weights (w0, w1, ...) of a line.
        {parameters}
        witness: if two classes are not separable, mark a few rows that prove it.
        ties: with given weights, what a score of 0 counts as: "mistake", "positive" or "negative".

    >>> ax = plot_boundary([-3, 1, 1], [[3, 3], [4, 3], [1, 1]], [1, 1, -1], lines="widest")
    >>> ax.get_title("left")
    'Given weights: 0 of 3 rows wrong'
    """
    canvas = Canvas(**look)
    if is_trained(model):
        if ties is not None:
            raise InputError("A trained model has its own tie rule. Give ties only with weights.")
        subject = Subject.of(model, X, y)
        origin = subject.origin
    else:
        subject, origin = (
            given.under_weights(given.untrained(X, y, ties or "mistake"), model),
            "Given weights",
        )
    (further, names), rows = given.named_lines(subject, lines), subject.sample(MOST_ROWS)
    marked = witness_rows(subject, rows) if witness else rows[:0]
    layout = SceneLayout(subject, np.union1d(rows, marked))
    scene = layout.scene(further)
    names |= {BOUNDARY: origin} if further else {}
    ax = canvas.axes(ax)
    captions.legend(ax, draw_scene(ax, layout, scene, witness=layout.place(marked), names=names))
    equation = line_equation(subject, subject.fit.plane) if has_equation(subject) else ""
    title = canvas.titled(f"{origin}: {rows_wrong(subject)}")
    captions.set_title(ax, title, [equation] * bool(equation))
    kind = "polynomial of this degree"
    if layout.is_straight:
        kind = "line" if layout.width == 2 else "hyperplane"
    kind += " through the origin" * (not subject.has_intercept)
    which = "both" if len(marked) == 2 else f"all {len(marked)}"
    proof = [f"No {kind} gets {which} witness rows right."] * (len(marked) > 1)
    return _finished(ax, canvas, axis_titles(subject, scene), layout.notes() + proof)


def _finished(ax: Axes, canvas: Canvas, titles: tuple[str, str], notes: list[str]) -> Axes:
    captions.set_axis_titles(ax, *titles)
    captions.footnote(ax, notes)
    canvas.limit(ax)
    canvas.finish(ax)
    return ax
