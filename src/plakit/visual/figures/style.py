"""Colours and sizes that follow Matplotlib's present style, such as `dark_background`."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib import rc_context, rcParams, style
from matplotlib.colors import to_hex, to_rgb
from matplotlib.font_manager import FontProperties

from plakit.support.errors import InputError
from plakit.text.phrases import listed
from plakit.visual.palette import colour_of


def paper() -> str:
    colours = rcParams["axes.facecolor"], rcParams["figure.facecolor"], "white"
    return to_hex(next(colour for colour in colours if colour != "none"))


def is_dark() -> bool:
    return sum(to_rgb(paper())) < 1.5


def ink(strength: float = 1.0) -> str:
    """The colour of text, or a paler one that is closer to the paper."""
    return _mixed(paper(), rcParams["text.color"], strength)


def muted() -> str:
    return ink(0.62)


def colour(place: int) -> str:
    """Of the palette, which was made for white paper, and is lightened on dark."""
    return _mixed(colour_of(place), "white", 0.25 * is_dark())


def highlight() -> str:
    """A yellow on which the ink can be read."""
    return "#8F8500" if is_dark() else "#F0E442"


def backing() -> dict[str, object]:
    """A box for text that lies over the picture."""
    return {"facecolor": paper(), "edgecolor": "none", "alpha": 0.8, "pad": 2}


def points(size: str | float) -> float:
    """A font size such as "small", in points."""
    return FontProperties(size=size).get_size_in_points()


def zoom() -> float:
    """How much larger the text is than Matplotlib's default."""
    return max(1.0, rcParams["font.size"] / 10)


@contextmanager
def styled(name: str | None, font_size: float | None) -> Iterator[None]:
    """For the command, whose user cannot call `matplotlib.style.use`."""
    known = ["default", *(each for each in style.available if not each.startswith("_"))]
    if name and name not in known:
        raise InputError(f"There is no style {name!r}. Matplotlib has {listed(known, 50)}.")
    with style.context(name or {}), rc_context({"font.size": font_size} if font_size else {}):
        yield


def _mixed(start: str, end: str, share: float) -> str:
    return to_hex(tuple((1 - share) * np.array(to_rgb(start)) + share * np.array(to_rgb(end))))
