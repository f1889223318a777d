"""A run step by step, as a GIF."""

import base64
import io
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.typing import ArrayLike
from PIL import Image

from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import ANIMATED, PathLike, picture_suffix, replacing
from plakit.visual import formulas
from plakit.visual.figures import captions
from plakit.visual.figures.canvas import MOST_PIXELS, Canvas, Look, numbers
from plakit.visual.figures.captions import Keys
from plakit.visual.figures.drawing import draw_scene
from plakit.visual.figures.shared_docs import picture
from plakit.visual.figures.step_grid import DrawnRun
from plakit.visual.given import Lines
from plakit.visual.history import History, Snapshot
from plakit.visual.subject import Drawn, Subject, Trained


@dataclass(frozen=True)
class Animation:
    """A GIF of a training run, from `animate`. A notebook plays it.

    Attributes:
        gif: the bytes of the file.

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> animate(Perceptron(trace=True).fit(X, y), X, y, steps=2).gif[:3]
    b'GIF'
    """

    gif: bytes = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the animation to a file.

        Args:
            path: a name that ends in .gif.

        >>> from plakit import Perceptron
        >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
        >>> animate(Perceptron(trace=True).fit(X, y), X, y, steps=2).save("run.gif")
        """
        picture_suffix(path, ANIMATED)
        with replacing(path) as draft:
            draft.write_bytes(self.gif)

    def _repr_html_(self) -> str:
        source = "data:image/gif;base64," + base64.b64encode(self.gif).decode()
        return f'<img src="{source}" alt="The run, step by step" style="max-width: 100%">'


@picture
def animate(
    model: Trained,
    X: Drawn,
    y: ArrayLike | None = None,
    *,
    steps: int = 50,
    speed: float | None = None,
    lines: Lines | None = None,
    label: object = None,
    **look: Unpack[Look],
) -> Animation:
    """Make an `Animation` of a run, with one frame for each update.

    Args:
        {parameters}
        steps: the most frames.
        speed: frames per second. By default the animation takes about ten seconds.

    >>> from plakit import Perceptron
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> animate(Perceptron(trace=True).fit(X, y), X, y, steps=2, speed=2).gif[:3]
    b'GIF'
    """
    canvas = Canvas(**look)
    # Browsers slow down a GIF that is faster than 50 frames a second.
    numbers("speed", speed, 1, "from 0.05 to 50 frames a second", 0.05, 50)
    if canvas.path is not None:
        picture_suffix(canvas.path, ANIMATED)
    run = DrawnRun(History.of(Subject.of(model, X, y), label), canvas, steps, lines, small=False)
    figure = canvas.figure(shown=False)
    if figure.bbox.width * figure.bbox.height * len(run.steps) > 5 * MOST_PIXELS:
        names = ", ".join(option(name) for name in ("steps", "size"))
        raise InputError(f"The animation would be too large. Lower {names} or {option('dpi')}.")
    figure.subplotpars.update(right=0.99)  # a title may reach over the legend
    screen, ax, keys, frames = FigureCanvasAgg(figure), figure.add_subplot(), Keys(), []
    for step in run.steps:  # one legend serves every frame
        keys |= draw_scene(ax, run.layout, step.scene, corrected=step.corrected, names=run.names)
        ax.clear()
    captions.frame_figure(ax, canvas.titled(""), run.notes)
    start = ax.get_position(original=True)

    def draw(step: Snapshot) -> None:
        place = ax.get_position(original=True)
        ax.clear()
        ax.set_position(start)  # so that the text is wrapped alike in every frame
        run.draw(ax, step)
        captions.set_axis_titles(ax, *formulas.axis_titles(run.layout.subject, step.scene))
        captions.legend(ax, keys)
        ax.set_position(place)
        ax.set_in_layout(True)
        screen.draw()

    # The layout is found once, on the frame with the most text, so that only the scene moves.
    draw(max(run.steps, key=lambda step: len(" ".join([step.title, *run.formulas(step)]))))
    screen.draw()
    figure.set_layout_engine("none")
    with progress.task("Drawing", len(run.steps)) as advance:
        for step in run.steps:
            draw(step)
            frames.append(_in_few_colours(np.asarray(screen.buffer_rgba())))
            advance(1)
    pause = round(1000 / speed if speed else np.clip(10_000 / len(frames), 250, 1400))  # ms
    pauses, stream = [pause] * (len(frames) - 1) + [max(pause, 3000)], io.BytesIO()
    frames[0].save(stream, "GIF", save_all=True, append_images=frames[1:], duration=pauses, loop=0)
    animation = Animation(stream.getvalue())
    if canvas.path is not None:
        animation.save(canvas.path)
    return animation


save_animation = animate  # with `path`, this name reads better


def _in_few_colours(pixels: np.ndarray) -> Image.Image:
    """A GIF has 256. Taking the commonest keeps each shaded region the same in every frame."""
    frame, palette = Image.fromarray(pixels).convert("RGB"), Image.new("P", (1, 1))
    # Pillow looks colours up roughly, so of those that are nearly alike just one is kept.
    counts = sorted(frame.getcolors(pixels.size) or [], reverse=True)
    colours = np.array([colour for _, colour in counts], np.uint8)
    distinct = np.sort(np.unique(colours // 8, axis=0, return_index=True)[1])
    palette.putpalette(colours[distinct[:256]].tobytes())
    return frame.quantize(palette=palette, dither=Image.Dither.NONE)
