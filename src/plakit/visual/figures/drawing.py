"""A scene on Matplotlib axes. Each artist has a `gid`, by which it can be restyled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from plakit.visual.figures import style
from plakit.visual.figures.boundaries import closed, draw_lines, in_units
from plakit.visual.figures.captions import Keys
from plakit.visual.figures.lettering import literal
from plakit.visual.palette import NO_LABEL, marker_radius, shape_of
from plakit.visual.scenes import Axis, Scene, SceneLayout
from plakit.visual.short_names import told_apart

_MOST_LANES = 20  # that are named; more names would overlap


def draw_scene(
    ax: Axes,
    layout: SceneLayout,
    scene: Scene,
    *,
    corrected: int | None = None,
    witness: ArrayLike = (),
    names: Mapping[str, str] | None = None,
    arrow: bool = False,
    scale: float = 1.0,
) -> Keys:
    """Returns the entries for a legend. `corrected` and `witness` are places among the points."""
    points, scale = in_units(scene.x, scene.y, scene.points), scale * style.zoom() ** 0.5
    radius, keys = marker_radius(len(points)) * scale, Keys()
    ax.set(xlim=(scene.x.low, scene.x.high), ylim=(scene.y.low, scene.y.high))
    _ticks(ax.xaxis, scene.x)
    _ticks(ax.yaxis, scene.y)

    def mark(key: int | str, name: str, chosen: ArrayLike, markersize: float, **look: Any) -> None:
        gid = f"class-{key}" if isinstance(key, int) else key
        if len(places := points[np.asarray(chosen)]):
            ax.plot(*places.T, ls="", markersize=markersize, gid=gid, **look)
            size = min(markersize + 2, 1.2 * style.points("medium"))
            keys[key] = Line2D([], [], ls="", markersize=size, **look), name

    for code in np.unique(layout.marks).tolist():  # crosses go on top, as they hide the least
        name = NO_LABEL if code < 0 else layout.subject.encoding.labels.names[code]
        mark(code, name, layout.marks == code, zorder=2 + 0.1 * (code == 0), **marker(code, radius))
    keys |= draw_lines(ax, layout.subject, scene, names or {}, arrow)

    hollow: dict[str, Any] = {"mfc": "none", "mec": style.ink(), "zorder": 2.5}
    # A few rings must be easy to find, and many must not hide the points.
    weight = float(np.clip(8 / max(1, scene.wrong.sum()) ** 0.5, 0.35, 1))
    size = max(radius, 3.5 * scale * weight)
    mark(
        "wrong", "wrong", scene.wrong, 3.5 * size, marker="o", mew=size / 5, alpha=weight, **hollow
    )
    witness = np.asarray(witness, np.intp)
    square = hollow | {"marker": "s", "mew": 1.8, "zorder": 4}
    mark("witness", "witness", witness, 3 * radius + 8, **square)
    if layout.shows_hulls and len(witness) <= 4:
        # Each class's share of the witness, joined up: the two shapes meet.
        for code in np.unique(layout.codes[witness]).tolist():
            corners = points[witness[layout.codes[witness] == code]]
            ax.add_artist(Polygon(corners, fill=False, ec=style.colour(code), lw=1.6, gid="hull"))
    if corrected is not None:
        # The disc lies under the ring and is larger, so a row that is still wrong shows both.
        disc = {"marker": "o", "mfc": style.highlight(), "mew": 0}
        size = 3.5 * size + 10 * scale
        mark("corrected", "row of this update", [corrected], size, zorder=2.2, **disc)
        own = marker(int(layout.marks[corrected]), max(radius, 3.5 * scale))
        ax.plot(*points[corrected], zorder=2.3, **own)
    return keys


def marker(code: int, radius: float) -> dict[str, Any]:
    """Matplotlib scales an outline by its furthest corner, so the size depends on the shape."""
    shape = shape_of(code)
    look = {"marker": closed(shape), "color": style.colour(code), "mec": style.paper()}
    return look | {"mew": radius / 10, "markersize": 2 * radius * np.abs(shape).max()}


def _ticks(drawn: XAxis | YAxis, axis: Axis) -> None:
    if not axis.has_scale:
        lanes = axis.lanes if len(axis.lanes) <= _MOST_LANES else ()
        lettering = literal("\n".join(told_apart([" ".join(name.split()) for name in lanes], 16)))
        names = lettering.pop("text").split("\n")[: len(lanes)]
        drawn.set_ticks(range(len(lanes)), names, **lettering)
