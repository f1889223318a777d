"""The options that every picture takes, the figure that it is drawn on, and its file."""

from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np
from matplotlib import get_backend, rc_context, rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.files import PathLike, picture_suffix, replacing
from plakit.visual.figures.style import zoom

Pair = tuple[float, float]

MOST_PIXELS = 100_000_000  # in a picture, which then takes 400 MB
_SIZE = (8.0, 5.0)  # inches
_FILE_DPI = 150  # sharp on a projector
# Without a date, the same picture is the same bytes.
_METADATA: dict[str, Any] = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


class Look(TypedDict, total=False):
    """The keywords that every picture takes."""

    xlim: Pair | None
    ylim: Pair | None
    title: str | None
    size: Pair | None  # width and height, in inches
    dpi: float | None
    path: PathLike | None  # a file to write, in place of a pyplot figure


@dataclass(frozen=True)
class Canvas:
    """A `Look`, checked."""

    xlim: Pair | None = None
    ylim: Pair | None = None
    title: str | None = None
    size: Pair | None = None
    dpi: float | None = None
    path: PathLike | None = None

    def __post_init__(self) -> None:
        for name in ("xlim", "ylim"):
            ends = numbers(name, getattr(self, name), 2, "two different numbers", -1e300, 1e300)
            if len(ends) and ends[0] == ends[1]:
                raise InputError(f"{option(name).rstrip('=')} must be two different numbers.")
        numbers("size", self.size, 2, "a width and a height, from 2 to 100 inches", 2, 100)
        numbers("dpi", self.dpi, 1, "a number from 20 to 1200", 20, 1200)

    def figure(self, size: Pair | None = None, shown: bool = True) -> Figure:
        """pyplot knows of it, so that a notebook or `show` displays it, unless it is for a file."""
        if size is None:
            size = rcParams["figure.figsize"]
            if list(size) == rcParamsDefault["figure.figsize"]:
                size = grown(_SIZE, 0.6)
        size = size if self.size is None else self.size
        if size[0] * size[1] * (self.dpi or _FILE_DPI) ** 2 > MOST_PIXELS:
            raise InputError(
                f"The picture would have over {MOST_PIXELS:,} pixels. "
                f"Give a smaller {option('size')} or {option('dpi')}."
            )
        layout = _Layout(h_pad=0.08, w_pad=0.08)  # inches
        if self.path is not None or not shown:
            return Figure(size, self.dpi, layout=layout)
        from matplotlib import pyplot

        return pyplot.figure(figsize=size, dpi=self.dpi, layout=layout)

    def panels(self, size: Pair, rows: int, columns: int, share: float = 0.98) -> np.ndarray:
        """New axes, in a row. Their titles are wrapped to that `share` of the figure's width."""
        figure = self.figure(size)
        figure.subplotpars.update(left=0.02, right=share, wspace=0.12)
        return figure.subplots(rows, columns, squeeze=False).ravel()

    def axes(self, ax: Axes | None) -> Axes:
        return self.figure().add_subplot() if ax is None else self.given(ax)[0]

    def given(self, ax: object) -> np.ndarray:
        """The user's own axes, in a row."""
        if self.size is not None:
            raise InputError("With ax, the figure is yours. Set its size when you make it.")
        return np.array(ax, object).ravel()

    def titled(self, default: str) -> str:
        return default if self.title is None else str(self.title)

    def limit(self, ax: Axes) -> None:
        if self.xlim is not None:
            ax.set_xlim(*self.xlim)
        if self.ylim is not None:
            ax.set_ylim(*self.ylim)

    def finish(self, ax: Axes) -> Figure:
        """Write the file, if one was named."""
        figure: Any = ax.figure.figure  # the whole figure, also for the axes of a subfigure
        if self.path is None:
            figure._repr_mimebundle_ = partial(_show_once, figure)
            return figure
        suffix, dpi = picture_suffix(self.path), rcParams["savefig.dpi"]
        dpi = self.dpi or (_FILE_DPI if dpi == "figure" else dpi)
        editable_text = rc_context({"svg.hashsalt": "plakit", "svg.fonttype": "none"})
        with replacing(self.path) as draft, editable_text:
            figure.savefig(draft, format=suffix[1:], dpi=dpi, metadata=_METADATA[suffix])
        return figure


class _Layout(ConstrainedLayoutEngine):
    """Matplotlib leaves too little room for the labels of equal axes. So measure unequal ones."""

    def execute(self, fig: Figure) -> None:
        aspects = [(ax, ax.get_aspect()) for ax in fig.axes]
        for ax, _ in aspects:
            ax.set_aspect("auto")
        super().execute(fig)
        for ax, aspect in aspects:
            ax.set_aspect(aspect)


def grown(size: Pair, power: float) -> Pair:
    """Larger text needs more room. With a power below 1, it still looks larger on a slide."""
    return size[0] * zoom() ** power, size[1] * zoom() ** power


def numbers(name: str, value: Any, count: int, wanted: str, low: float, high: float) -> np.ndarray:
    """An option's `count` numbers, each from `low` to `high`; none if it was not given."""
    found = np.array([] if value is None else value, object, ndmin=1)
    legal = all(isinstance(n, int | float | np.number) and low <= n <= high for n in found)
    if value is not None and not (legal and found.shape == (count,)):
        raise InputError(f"{option(name).rstrip('=')} must be {wanted}, not {value!r}.")
    return found


def _show_once(figure: Figure, **_: object) -> None:
    """A notebook shows a cell's value, and then each open figure. So close one that is a value."""
    if "inline" in get_backend():
        from matplotlib import pyplot

        pyplot.close(figure)
