"""Titles, notes and legends, wrapped to the room that they have."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from plakit.visual.figures.lettering import write
from plakit.visual.figures.style import ink, muted, points
from plakit.visual.short_names import told_apart, wrapped

# A handle and a name for each entry of a legend. Those of classes are keyed by number.
Keys = dict[int | str, tuple[Artist, str]]

_MOST_KEYS = 16  # classes in a legend; more would run off the figure
_KEY_WIDTH = 24  # letters
_LETTER = 0.55  # the mean width of a letter, as a share of the font size
_LINE = 1.3  # the height of a line, likewise


def set_title(
    ax: Axes,
    title: str,
    below: Sequence[str] = (),
    colours: Sequence[str] = (),
    small: bool = False,
) -> None:
    """`below` are lines of formulas, between the title and the axes, in any `colours`."""
    size = points("medium" if small else rcParams["axes.titlesize"])
    lower, pad, width = points("small" if small else "medium"), 0.5 * size, room(ax)[0]
    for line, colour in reversed(list(zip_longest(below, colours, fillvalue=ink()))):
        text = wrapped(line, _letters(width, lower))
        formula = ax.annotate(" ", (0, 1), (0, pad), "axes fraction", "offset points")
        formula.set(va="bottom", fontsize=lower, color=colour, gid="formula", in_layout=False)
        write(formula, text)
        pad += lower * _LINE * (text.count("\n") + 1)
    drawn = ax.set_title(" ", loc="left", fontsize=size, pad=pad + 0.4 * size * bool(below))
    write(drawn, wrapped(title, _letters(width, size)))


def set_axis_titles(ax: Axes, x_title: str, y_title: str, most_lines: int = 3) -> None:
    size, (width, height) = points(rcParams["axes.labelsize"]), room(ax)
    across, up = _letters(0.8 * width, size), _letters(0.8 * height, size)
    names = [" ".join(title.split()) for title in (x_title, y_title)]
    for k, (label, letters) in enumerate([(ax.xaxis.label, across), (ax.yaxis.label, up)]):
        write(label, wrapped(told_apart(names, int(0.9 * most_lines * letters))[k], letters))


def footnote(ax: Axes, notes: Sequence[str]) -> None:
    """Small print under the axis title."""
    if notes:
        anchor = "axes fraction", ax.xaxis.label
        note = ax.annotate(" ", (0, 0), (0, -6), anchor, "offset points")
        note.set(va="top", fontsize="small", color=muted())
        write(note, wrapped(" ".join(notes), _letters(room(ax)[0], points("small"))))


def frame_figure(ax: Axes, title: str, notes: Sequence[str]) -> None:
    """A title over the whole figure of these axes, and small print under it."""
    figure = ax.figure
    width = figure.bbox.width / figure.dpi
    if title:
        heading = figure.suptitle(" ", x=0.01, ha="left")
        write(heading, wrapped(title, _letters(width, points(heading.get_fontsize()))))
    if notes:
        note = figure.supxlabel(" ", x=0.01, ha="left", color=muted(), fontsize="small")
        write(note, wrapped(" ".join(notes), _letters(width, points("small"))))


def legend(owner: Axes | Figure | SubFigure, keys: Keys, **place: Any) -> None:
    classes = sorted(key for key in keys if isinstance(key, int))
    others = [key for key in keys if not isinstance(key, int)]
    others.sort(key=lambda key: key in ("wrong", "witness", "corrected"))  # lines, and then marks
    entries = [keys[key] for key in classes[:_MOST_KEYS]] + [keys[key] for key in others]
    title = f"{_MOST_KEYS} of {len(classes):,} classes" if len(classes) > _MOST_KEYS else None
    place = place or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    names = [name.replace("\n", " ") for _, name in entries]
    names = told_apart(names, _KEY_WIDTH * (3 if len(entries) <= 9 else 1))
    # The names go in afterwards, since Matplotlib would drop one that starts with "_".
    handles, blanks = [handle for handle, _ in entries], [" "] * len(entries)
    size = "x-small" if len(entries) > 14 else None
    box = owner.legend(handles, blanks, frameon=False, title=title, fontsize=size, **place)
    for text, name in zip(box.get_texts(), names, strict=True):
        write(text, wrapped(name, _KEY_WIDTH))


def room(ax: Axes) -> tuple[float, float]:
    """About how many inches the axes will have, once the figure is laid out."""
    box, whole = ax.get_position(original=True), ax.figure.bbox
    return box.width * whole.width / ax.figure.dpi, box.height * whole.height / ax.figure.dpi


def _letters(inches: float, size: float) -> int:
    return max(12, int(inches * 72 / (_LETTER * size)))
