"""Arrows on equal axes, the angle between two of them, and their names."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from plakit.visual.figures import captions, style

Ends = tuple[np.ndarray, np.ndarray]
_LEAST_TURN = 0.25  # radians; a smaller angle has no room for an arrow


def draw_arrow(ax: Axes, gid: str, ends: Ends, colour: str, width: float, gap: float = 0) -> None:
    """It stops `gap` points short of its end."""
    (start, end), thick = ends, style.zoom() ** 0.5
    if (start != end).any():
        arrow = FancyArrowPatch(tuple(start), tuple(end), shrinkA=0, shrinkB=gap * thick, gid=gid)
        arrow.set(arrowstyle="-|>", mutation_scale=18 * thick, joinstyle="miter", color=colour)
        ax.add_artist(arrow).set(linewidth=width * thick, zorder=3, in_layout=False)


def draw_turn(ax: Axes, old: np.ndarray, new: np.ndarray) -> None:
    """A curved arrow from the old w to the new, if the angle has room for one."""
    start, end = complex(*old), complex(*new)
    angle = np.angle(end / start) if start and end else 0.0
    if abs(angle) > _LEAST_TURN:
        turns = np.angle(start) + angle * np.linspace(0.06, 0.94, 40)
        inside = 0.85 * abs(start * end) * abs(np.sin(angle)) / abs(end - start)  # their triangle
        radius = np.clip(inside / min(abs(start), abs(end)), 0.3, 0.6) * min(abs(start), abs(end))
        arc = radius * np.column_stack([np.cos(turns), np.sin(turns)])
        arrow = FancyArrowPatch(path=Path(arc), arrowstyle="->", color=style.ink(), gid="turn")
        arrow.set(mutation_scale=12 * style.zoom() ** 0.5, zorder=2, in_layout=False)
        ax.add_artist(arrow)


def write_names(
    ax: Axes, names: list[tuple[np.ndarray, str, str]], arrows: list[Ends], crowded: bool
) -> None:
    """Each (point, name, colour) goes on the side of its point that is clearest.

    The view must be square. If it is `crowded` with rows, the names get a backing.
    """
    size, half = style.points("x-large"), ax.viewLim.width / 2
    em = size / 72 * 2 * half / (0.85 * min(captions.room(ax)))  # in the axes' units
    borders = [(a, b) for line in ax.findobj(LineCollection) for a, b in line.get_segments()]
    taken = np.concatenate([np.linspace(start, end, 60) for start, end in [*arrows, *borders]])
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    sides = np.column_stack([np.cos(turns), np.sin(turns)])
    for point, name, colour in names:
        reach = em * np.array([0.3 * len(name), 0.5])  # half its width and height
        centres = point + sides * (reach + (0.9 if name == "x" else 0.5) * em)  # x has a disc
        clear = np.linalg.norm(np.maximum(abs(centres[:, None] - taken) - reach, 0), axis=2)
        inside = (abs(centres - ax.viewLim.get_points().mean(axis=0)) + reach < half).all(axis=1)
        centre = centres[(clear.min(axis=1) + 0.05 * clear.mean(axis=1) + half * inside).argmax()]
        offset = tuple((centre - point) / em * size)
        text = ax.annotate(name, tuple(point), offset, textcoords="offset points", gid="name")
        text.set(color=colour, fontsize=size, family="serif", style="italic", zorder=5)
        text.set(
            ha="center", va="center", in_layout=False, bbox=style.backing() if crowded else None
        )
        taken = np.vstack([taken, centre + reach * sides])
