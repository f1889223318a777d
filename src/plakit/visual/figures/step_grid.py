"""A run step by step, as a grid of panels."""

import math
from collections.abc import Sequence
from typing import Unpack

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from plakit.learn.hyperplanes import Linear
from plakit.support.errors import InputError
from plakit.visual import formulas
from plakit.visual.figures import captions, style
from plakit.visual.figures.boundaries import POCKET_COLOUR
from plakit.visual.figures.canvas import Canvas, Look, grown
from plakit.visual.figures.captions import Keys
from plakit.visual.figures.drawing import draw_scene
from plakit.visual.figures.shared_docs import picture
from plakit.visual.given import Lines, named_lines
from plakit.visual.history import History, Snapshot
from plakit.visual.subject import Drawn, Subject, Trained

MOST_STEPS = 200  # each takes a good part of a second to draw
_ROWS_IN_A_PANEL, _ROWS_IN_A_FRAME = 600, 1000
_PANEL = (3.3, 2.85)  # inches, with one line of title
_LEGEND = 2.0  # inches
_MOST_STRETCH = 1.8  # of one axis, to make the two equal; more would crowd the rows


class DrawnRun:
    """The chosen steps of a run, and how each is drawn: as a `small` panel, or as a frame."""

    def __init__(
        self, history: History, canvas: Canvas, most: int, lines: Lines | None, small: bool
    ) -> None:
        if not (isinstance(most, int | np.integer) and 2 <= most <= MOST_STEPS):
            raise InputError(f"steps must be a whole number from 2 to {MOST_STEPS}, not {most!r}.")
        if lines is not None and history.subject.encoding.features.base_width > 2:
            raise InputError(
                "A projection of the steps has room only for the old and the new line."
            )
        further, self.names = named_lines(history.subject, lines)
        updates = history.chosen(most - (not history.ends_in_result))
        self.layout, steps = history.steps(
            updates, _ROWS_IN_A_PANEL if small else _ROWS_IN_A_FRAME, 100, further
        )
        self.steps, self._canvas, subject = steps[-most:], canvas, history.subject
        self.notes = self.layout.notes(of_steps=True) + history.thinning(updates)
        self._planes: dict[int | None, Linear] = {}  # by update
        if subject.n_vectors == 1 and isinstance(stack := history.stack(updates), Linear):
            planes = map(Linear.of, stack.intercept, stack.coef)
            self._planes = {
                None: subject.fit.plane,
                **dict(zip(updates.tolist(), planes, strict=True)),
            }
            if subject.encoding.features.scale:
                self.notes.append("w is in the scaled units that the learner saw.")
        self._small = small
        # A panel has room for about 36 letters, and fewer of a larger font.
        longest = max(len(step.title + step.wrong) for step in self.steps) * style.zoom() ** 0.3
        self.separator = "\n" if small and longest > 36 else ", " if steps[0].pocket else ": "
        self._shape = 1.25 if small else 1.5  # about the width of the axes over their height

    def formulas(self, step: Snapshot) -> list[str]:
        """As many lines at every step, so that the titles stay level."""
        subject, lines = self.layout.subject, []
        if plane := self._planes.get(step.update):
            (w,) = formulas.textbook_weights(plane, subject.settings.x0)
            lines.append(f"w = {formulas.vector(w)}")
            if formulas.has_equation(subject):
                lines.append(formulas.line_equation(subject, plane) or " ")
        return lines + [step.pocket or " "] * any(each.pocket for each in self.steps)

    def draw(self, ax: Axes, step: Snapshot) -> Keys:
        scene, arrow = step.scene, formulas.has_equation(self.layout.subject)
        small = self._small
        scale = 0.75 if small else 1
        keys = draw_scene(
            ax,
            self.layout,
            scene,
            corrected=step.corrected,
            names=self.names,
            arrow=arrow,
            scale=scale,
        )
        if self._canvas.xlim is None and self._canvas.ylim is None:
            self._widen(ax, equal=arrow and self.layout.width == 2)
        self._canvas.limit(ax)
        title = step.title + self.separator + step.wrong
        captions.set_title(ax, title, self.formulas(step), small=small)
        colour = style.colour(POCKET_COLOUR) if step.enters_pocket else rcParams["axes.edgecolor"]
        width = 3 if step.enters_pocket else rcParams["axes.linewidth"]
        ax.spines[:].set(color=colour, linewidth=width)
        return keys

    def _widen(self, ax: Axes, equal: bool) -> None:
        """Make room for the disc. Features of like ranges get equal axes, where angles are true."""
        if self.layout.is_straight and self.layout.width <= 2:
            size, centre = 1.08 * np.array(ax.viewLim.size), ax.viewLim.get_points().mean(axis=0)
            stretch = size[0] / size[1] / self._shape
            if equal and max(stretch, 1 / stretch) <= _MOST_STRETCH:
                size *= [max(1, 1 / stretch), max(1, stretch)]
                ax.set_aspect("equal", anchor="NW")
            low, high = centre - size / 2, centre + size / 2
            ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    def fill(self, axes: np.ndarray, shown: list[Snapshot], columns: int) -> Keys:
        keys, moves = Keys(), self.layout.is_projection
        for k, (ax, step) in enumerate(zip(axes, shown, strict=False)):
            keys |= self.draw(ax, step)
            ax.tick_params(labelsize="small")
            titles = formulas.axis_titles(self.layout.subject, step.scene)
            captions.set_axis_titles(ax, *titles, most_lines=2)
            # Panels that share their axes name them once; projections differ from step to step.
            ax.xaxis.label.set_visible(moves or columns == 1 or k + columns >= len(shown))
            ax.yaxis.label.set_visible(moves or k % columns == 0)
        for spare in axes[len(shown) :]:
            spare.set_axis_off()
        return keys


@picture
def plot_steps(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    ax: Axes | Sequence[Axes] | np.ndarray | None = None,
    steps: int = 12,
    lines: Lines | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Figure:
    """Draw a panel for each update, with the line, w and the equation, and return the figure.

    Args:
        {parameters}
        ax: one axes for each panel. With only one, it shows the last update.
        steps: the most panels.

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> plot_steps(Perceptron(trace=True).fit(X, y), X, y, steps=2).axes[1].get_title("left")
    'Update 7 of 7: 0 of 3 rows wrong'
    """
    canvas, history = Canvas(**look), History.of(Subject.of(model, X, y), label)
    if ax is not None:
        axes = canvas.given(ax)
        run = DrawnRun(history, canvas, max(2, len(axes)), lines, small=True)
        shown = run.steps[-len(axes) :]
        captions.legend(axes[len(shown) - 1], run.fill(axes, shown, columns=1))
        captions.footnote(axes[0], run.notes)
        captions.frame_figure(axes[0], canvas.titled(""), [])
        return canvas.finish(axes[0])
    run = DrawnRun(history, canvas, steps, lines, small=True)
    count = len(run.steps)
    columns = count if count <= 3 else 4 if count in (7, 8) else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    height = _PANEL[1] + 0.2 * (len(run.formulas(run.steps[0])) + run.separator.count("\n"))
    width = _PANEL[0] * columns
    size = grown((width + _LEGEND, height * rows + 0.8), 0.7)
    axes = canvas.panels(size, rows, columns, share=width / (width + _LEGEND))
    keys = run.fill(axes, run.steps, columns)
    captions.frame_figure(axes[0], canvas.titled(f"{history.name}, step by step"), run.notes)
    captions.legend(axes[0].figure, keys, loc="outside right center")
    return canvas.finish(axes[0])
