"""A scene's lines and shading on Matplotlib axes. They follow any later change of the limits."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Annotation

from plakit.visual.figures import style
from plakit.visual.figures.captions import Keys
from plakit.visual.figures.lettering import write
from plakit.visual.regions import Regions
from plakit.visual.scenes import BOUNDARY, OLD, POCKET, Axis, Scene
from plakit.visual.short_names import cut, wrapped
from plakit.visual.subject import Subject

_NAMES = {BOUNDARY: "boundary", OLD: "before the update", POCKET: "the pocket's line"}
_OUTSIDE = {BOUNDARY: "The line", OLD: "The old line", POCKET: "The pocket's line"}
# A place in the palette and dashes for each further line. The classes have places 0 and 1.
_FURTHER = [(3, "-."), (2, "--"), (4, ":"), (5, (0, (7, 2)))]
POCKET_COLOUR = 2
# Places for a remark, on a grid of three by three, with the best first.
_SPOTS = np.array([(0, 0), (0, 2), (2, 0), (2, 2), (1, 0), (1, 2), (0, 1), (2, 1)])
_ARROW = 0.24  # the length of w, as a share of the axes


def closed(corners: np.ndarray) -> Path:
    return Path(np.vstack([corners, corners[:1]]), closed=True)


def draw_lines(
    ax: Axes, subject: Subject, scene: Scene, names: Mapping[str, str], arrow: bool
) -> Keys:
    """`names` are those of further lines, by their keys in the scene. `arrow` shows w's way."""
    lines = _Lines(ax, subject, scene, names, arrow)
    lines.follow()
    for event in ("xlim_changed", "ylim_changed"):
        ax.callbacks.connect(event, lambda _: lines.follow())  # a method would be held weakly
    return lines.keys


class _Lines:
    """Its artists are changed in place, so that they keep any style that the user gave them."""

    def __init__(
        self, ax: Axes, subject: Subject, scene: Scene, names: Mapping[str, str], arrow: bool
    ) -> None:
        self._ax, self._subject, self._scene, self._names = ax, subject, scene, names
        self._patches: dict[int, PathPatch] = {}
        self._borders: dict[str, LineCollection] = {}
        self._arrow = _Normal() if arrow else None
        if self._arrow:
            ax.add_artist(self._arrow).set_clip_on(False)
        self._remark = ax.text(0, 0, "", transform=ax.transAxes, bbox=style.backing(), gid="remark")
        self._remark.set(fontsize="small", zorder=6, in_layout=False)
        self.keys: Keys = {}

    def follow(self) -> None:
        x, y = (
            self._scene.x.between(self._ax.get_xlim()),
            self._scene.y.between(self._ax.get_ylim()),
        )
        rows = in_units(self._scene.x, self._scene.y, self._scene.points)
        points = np.column_stack([x.share(rows[:, 0]), y.share(rows[:, 1])])
        remarks: list[str] = []
        for key, shading in self._scene.lines.items():
            regions = shading(x, y)
            self._draw_borders(key, [in_units(x, y, border) for border in regions.borders])
            if key == BOUNDARY:
                self._shade(regions, x, y)
                if self._arrow:
                    self._arrow.stand_on(regions, x, y, points)
            if key == BOUNDARY or (regions.line is not None and not (key == OLD and any(remarks))):
                remarks.append(regions.remark(_OUTSIDE.get(key) or cut(self._names[key], 24)))
        write(self._remark, "\n".join(wrapped(each, 20) for each in remarks if each))
        across, up = _SPOTS[_clearest(0.15 + 0.35 * _SPOTS, points)]
        self._remark.set(position=(0.03 + 0.47 * across, 0.03 + 0.47 * up))
        self._remark.set(ha=["left", "center", "right"][across], va=["bottom", "center", "top"][up])

    def _shade(self, regions: Regions, x: Axis, y: Axis) -> None:
        for code in sorted({*regions.rings, *self._patches}):
            rings = (closed(in_units(x, y, ring)) for ring in regions.rings.get(code, []))
            path = Path.make_compound_path(*rings)
            if code not in self._patches:
                patch = self._patches[code] = PathPatch(path, gid=f"region-{code}", linewidth=0)
                patch.set(facecolor=style.colour(self._subject.shade(code)), zorder=0.4)
                patch.set(alpha=0.2 if style.is_dark() else 0.11, in_layout=False)
                self._ax.add_artist(patch)
            self._patches[code].set_path(path)

    def _draw_borders(self, key: str, paths: list[np.ndarray]) -> None:
        if key in self._borders:
            self._borders[key].set_segments(paths)
        elif paths:
            look = self._look(key)
            self._borders[key] = LineCollection(paths, gid=key, **look)
            self._ax.add_collection(self._borders[key], autolim=False)
            self.keys[key] = Line2D([], [], **look), self._names.get(key) or _NAMES[key]

    def _look(self, key: str) -> dict[str, Any]:
        thick = style.zoom() ** 0.5
        if key == BOUNDARY:
            return {"color": style.ink(), "linewidth": 1.8 * thick, "zorder": 3}
        if key == OLD:
            return {"color": style.muted(), "linewidth": 1.3 * thick, "linestyle": "--"}
        if key == POCKET:  # broad and underneath, so that it shows when the two lines are one
            colour = style.colour(POCKET_COLOUR)
            return {"color": colour, "linewidth": 5 * thick, "alpha": 0.6, "zorder": 1}
        further = [each for each in self._scene.lines if each not in _NAMES]
        place, dashes = _FURTHER[further.index(key)]
        colour = style.colour(place)
        return {"color": colour, "linewidth": 2 * thick, "linestyle": dashes, "zorder": 3.1}


class _Normal(Annotation):
    """The arrow w. It leaves the line at a right angle, whatever the axes' shape."""

    def __init__(self) -> None:
        arrow = {"arrowstyle": "<|-", "color": style.ink(), "shrinkA": 0, "shrinkB": 0}
        arrow |= {"linewidth": 1.6 * style.zoom() ** 0.5, "mutation_scale": style.points("large")}
        super().__init__("w", (0, 0), (0, 0), textcoords="offset points", arrowprops=arrow)
        self.set(
            ha="center",
            va="center",
            family="serif",
            style="italic",
            zorder=3.5,
            in_layout=False,
            gid="w",
        )
        self.set_bbox({"boxstyle": "circle,pad=0.05", "fc": style.paper(), "lw": 0, "alpha": 0.7})
        self._towards = np.zeros(2)

    def stand_on(self, regions: Regions, x: Axis, y: Axis, points: np.ndarray) -> None:
        self.set_visible(regions.line is not None and bool(regions.borders))
        if regions.line is not None and regions.borders:
            self._towards = regions.line[1:] / np.hypot(*regions.line[1:])
            start, end = regions.borders[0]
            feet = start + np.outer([0.5, 0.35, 0.65, 0.2, 0.8], end - start)
            best = _clearest(feet + 0.8 * _ARROW * self._towards, points)
            self.xy = tuple(in_units(x, y, feet)[best])

    def update_positions(self, renderer: RendererBase) -> None:
        ax: Any = self.axes
        normal = self._towards / ax.bbox.size * np.sign(ax.viewLim.size)
        normal /= np.hypot(*normal) or 1.0
        # In pixels. Near the frame it is shorter, so that it stays inside if it can.
        foot, length = ax.transData.transform(self.xy), _ARROW * min(ax.bbox.size)
        ahead = abs(np.where(normal > 0, ax.bbox.max, ax.bbox.min) - foot) / (abs(normal) + 1e-9)
        length *= np.clip(ahead.min() / length - 0.2, 0.6, 1)
        self.xyann = tuple(normal * length * 72 / ax.figure.dpi)
        super().update_positions(renderer)


def _clearest(places: np.ndarray, points: np.ndarray) -> int:
    """The first of the places that is well inside the unit square, with the fewest points near."""
    crowds = (abs(places[:, None] - points).max(axis=2) < 0.15).sum(axis=1)
    return int(np.lexsort([crowds, abs(places - 0.5).max(axis=1) > 0.42])[0])


def in_units(x: Axis, y: Axis, shares: np.ndarray) -> np.ndarray:
    return np.column_stack([x.value(shares[:, 0]), y.value(shares[:, 1])])
