"""A scene or a chart on Matplotlib axes. Each artist has a `gid`, by which it can be restyled."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from plakit.visual.charts import Chart
from plakit.visual.figures.canvas import Keys, footnote, legend, set_titles, shown_figure
from plakit.visual.figures.lettering import literal
from plakit.visual.palette import COLOURS, INK, MUTED, NO_LABEL, colour_of, marker_radius, shape_of
from plakit.visual.regions import Regions
from plakit.visual.scenes import Axis, Scene, SceneLayout

_WIDTHS = {"thin": 1.0, "bold": 2.0, "stairs": 2.4, "limit": 1.4, "point": 0.0}


def draw_scene(
    ax: Axes,
    layout: SceneLayout,
    scene: Scene,
    corrected: int | None = None,
    witness: ArrayLike = (),
    scale: float = 1.0,
) -> Keys:
    """Returns the entries for a legend. `corrected` and `witness` are places among the points."""
    points, radius = _in_units(scene, scene.points), marker_radius(len(scene.points)) * scale
    keys: Keys = {}
    for code, rings in scene.regions.rings.items():
        outlines = (_closed(_in_units(scene, ring)) for ring in rings)
        region = PathPatch(Path.make_compound_path(*outlines), gid=f"region-{code}")
        region.set(facecolor=colour_of(code), alpha=0.11, linewidth=0, zorder=0.5)
        ax.add_artist(region)

    def mark(
        key: int | str, name: str, chosen: np.ndarray | list[int], size: float, **style: Any
    ) -> None:
        gid = f"class-{key}" if isinstance(key, int) else key
        if len(points[chosen]):
            ax.plot(*points[chosen].T, ls="", markersize=2 * size, gid=gid, **style)
            keys[key] = Line2D([], [], ls="", markersize=min(2 * size + 2, 12), **style), name

    for code in np.unique(layout.codes).tolist():
        name = NO_LABEL if code < 0 else layout.subject.classes[code]
        size, style = _marker(code, radius)
        mark(code, name, layout.codes == code, size, **style)

    lines: list[tuple[str, str, Regions, dict[str, Any]]] = [
        ("boundary", "boundary", scene.regions, {"color": INK, "linewidth": 1.8}),
        ("old-boundary", "before the update", scene.before, {"color": MUTED, "linestyle": "--"}),
    ]
    for key, name, regions, style in lines:
        if regions.borders:
            paths = [_in_units(scene, border) for border in regions.borders]
            ax.add_collection(LineCollection(paths, gid=key, zorder=3, **style), autolim=False)
            keys[key] = Line2D([], [], **style), name

    hollow: dict[str, Any] = {"mfc": "none", "mec": INK, "zorder": 2.5}
    # A few rings must be easy to find, and many must not hide the points.
    weight = float(np.clip(8 / max(1, scene.wrong.sum()) ** 0.5, 0.35, 1))
    size = max(radius, 3.5 * scale * weight)
    ring = hollow | {"marker": "o", "mew": size / 5, "alpha": weight}
    mark("wrong", "wrong", scene.wrong, size * 1.75, **ring)
    witness = np.asarray(witness, np.intp)
    square = hollow | {"marker": "s", "mew": 1.8, "zorder": 4}
    mark("witness", "witness", witness, radius * 1.5 + 4, **square)
    if layout.shows_hulls and len(witness) <= 4:
        # Each class's share of the witness, joined up: the two shapes meet.
        for code in np.unique(layout.codes[witness]).tolist():
            corners = points[witness[layout.codes[witness] == code]]
            ax.add_artist(Polygon(corners, fill=False, ec=colour_of(code), lw=1.6, gid="hull"))
    if corrected is not None:
        halo = {"marker": "o", "mfc": "#F0E442", "mec": INK, "mew": 1.6, "zorder": 4}
        mark("corrected", "row just corrected", [corrected], radius * 1.4 + 5 * scale, **halo)
        size, style = _marker(int(layout.codes[corrected]), max(radius, 3.5 * scale))
        ax.plot(*points[corrected], markersize=2 * size, zorder=5, **style)
    ax.set(xlim=(scene.x.low, scene.x.high), ylim=(scene.y.low, scene.y.high))
    _ticks(ax.xaxis, scene.x)
    _ticks(ax.yaxis, scene.y)
    return keys


def _marker(code: int, radius: float) -> tuple[float, dict[str, Any]]:
    """Matplotlib scales an outline by its furthest corner, so the size depends on the shape."""
    shape = shape_of(code)
    style = {"marker": _closed(shape), "color": colour_of(code), "mec": "white", "mew": radius / 10}
    return radius * np.abs(shape).max(), style


def _closed(corners: np.ndarray) -> Path:
    return Path(np.vstack([corners, corners[:1]]), closed=True)


def _in_units(scene: Scene, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([scene.x.value(shares[:, 0]), scene.y.value(shares[:, 1])])


def _ticks(drawn: XAxis | YAxis, axis: Axis) -> None:
    if not axis.has_scale:
        lanes = axis.lanes if len(axis.lanes) <= 20 else []
        lettering = literal("\n".join(name.replace("\n", " ") for name in lanes), 16)
        names = lettering.pop("text").split("\n")[: len(lanes)]
        drawn.set_ticks(range(len(lanes)), names, **lettering)


def draw_chart(ax: Axes | None, chart: Chart) -> Axes:
    ax = ax or shown_figure().add_subplot()
    keys: Keys = {}
    for series in chart.series:
        dotted = series.kind == "point" or (series.kind == "bold" and len(series.x) < 30)
        (line,) = ax.plot(
            series.x,
            series.y,
            color=COLOURS[series.colour],
            linewidth=_WIDTHS[series.kind],
            linestyle="--" if series.dashed else "-",
            drawstyle="steps-post" if series.kind == "stairs" else "default",
            marker="o" if dotted else "",
            markersize=8 if series.kind == "point" else 4,
            zorder=2 if series.kind == "thin" else 3,
            gid=series.name,
            clip_on=False,
        )
        keys[series.name] = line, series.name
    update_axis(ax, chart.x_scale)
    ax.set_yscale(chart.y_scale)
    if chart.y_scale == "linear":
        ax.set_ylim(bottom=0)
    set_titles(ax, chart.title, "updates, t", chart.y_title)
    grid(ax)
    legend(ax, keys)
    footnote(ax, chart.notes)
    return ax


def update_axis(ax: Axes, scale: str) -> None:
    if scale == "linear":
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    elif scale == "log":
        ax.set_xscale("log")
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.set_xlim(left=0.9 if scale == "log" else 0)


def grid(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#E6E9EF", linewidth=0.8)
    ax.set_axisbelow(True)
