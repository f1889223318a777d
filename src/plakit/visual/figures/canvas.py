"""The look that all figures share, and writing them to files."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plakit.support.files import PathLike, picture_suffix, replacing
from plakit.visual.figures.lettering import write
from plakit.visual.palette import INK, MUTED

# A handle and a name for each entry of a legend. Those of classes are keyed by number.
Keys = dict[int | str, tuple[Artist, str]]

SIZE = (8.0, 5.0)  # inches
_RULE = "#C9CED8"
_MOST_KEYS = 16  # classes in a legend; more would run off the figure
# Without a date, the same picture is the same bytes.
_METADATA: dict[str, Any] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def shown_figure(size: tuple[float, float] = SIZE) -> Figure:
    """One that pyplot knows of, so that a notebook or `plt.show()` displays it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def file_figure(size: tuple[float, float] = SIZE) -> Figure:
    """One that needs no screen, and leaves nothing behind in pyplot."""
    return Figure(figsize=size, layout="constrained")


def save(figure: Figure, path: PathLike) -> None:
    suffix = picture_suffix(path)
    with replacing(path) as draft, rc_context({"svg.hashsalt": "plakit"}):
        figure.savefig(draft, format=suffix[1:], dpi=150, metadata=_METADATA[suffix])


def set_titles(
    ax: Axes, title: str, x_title: str = "", y_title: str = "", size: float = 12
) -> None:
    write(ax.set_title(" ", loc="left", fontsize=size, color=INK), title, 72)
    write(ax.set_xlabel(" ", color=INK), x_title, 70)
    write(ax.set_ylabel(" ", color=INK), y_title, 50)
    ax.spines[:].set_color(_RULE)
    ax.tick_params(which="both", color=_RULE, labelcolor=MUTED, labelsize=size * 0.75)


def footnote(ax: Axes, notes: Sequence[str]) -> None:
    """Small print under the axis title."""
    if notes:
        anchor = "axes fraction", ax.xaxis.label
        note = ax.annotate(" ", (0, 0), (0, -6), anchor, "offset points")
        note.set(va="top", fontsize=8.5, color=MUTED)
        write(note, textwrap.fill(" ".join(notes), 88))


def legend(owner: Axes | Figure, keys: Keys, **place: Any) -> None:
    classes = [key for key in keys if isinstance(key, int)]
    entries = [entry for key, entry in keys.items() if key not in classes[_MOST_KEYS:]]
    title = f"{_MOST_KEYS} of {len(classes):,} classes" if len(classes) > _MOST_KEYS else None
    place = place or {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    # The names go in afterwards, since Matplotlib would drop one that starts with "_".
    handles, blanks = [handle for handle, _ in entries], [" "] * len(entries)
    box = owner.legend(handles, blanks, frameon=False, fontsize=9.5, title=title, **place)
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        write(text, name.replace("\n", " "), 36)
