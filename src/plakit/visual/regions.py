"""Where each class wins inside the unit square, as polygons and the borders between them."""

from typing import Any, NamedTuple

import numpy as np

_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


class Regions(NamedTuple):
    rings: dict[int, list[np.ndarray]]  # by class; a hole runs the other way round
    borders: list[np.ndarray]  # paths
    line: np.ndarray | None = None  # if one straight line is all: c + a*x + b*y > 0 for class 1
    varies: bool = True  # whether the scores differ from place to place

    def remark(self, name: str) -> str:
        """Why no boundary shows, if none does. `name` is its name at the start of a sentence."""
        if not self.varies:
            return "No line: all points score alike."
        if self.borders:
            return ""
        return "No boundary is in view." if self.line is None else f"{name} is outside the view."


NOWHERE = Regions({}, [], varies=False)


def straight(planes: np.ndarray, ties: str = "mistake") -> Regions:
    """Exact regions of scores c + a*x + b*y: a row (c, a, b) for each class, or one for two.

    Nothing is divided by a weight, so a vertical line is like any other.

    >>> straight(np.array([[-1.0, 2.0, 0.0]])).borders[0].tolist()
    [[0.5, 0.0], [0.5, 1.0]]
    """
    line = planes[0] if len(planes) == 1 and planes[0, 1:].any() else None
    planes = np.vstack([np.zeros(3), planes]) if len(planes) == 1 else planes
    if (planes == planes[0]).all():
        return NOWHERE
    rings, borders = {}, []
    for code, plane in enumerate(planes):
        ring = _SQUARE
        for rival, lead in enumerate(plane - planes):
            if lead.any():
                ring = _clipped(ring, lead)
            elif rival > code if ties == "positive" else rival < code:
                ring = ring[:0]
        if len(ring) > 2:
            rings[code] = [ring]
            borders += _inner_edges(ring)
    return Regions(rings, borders, line, bool(planes[:, 1:].any()))


def curved(scores: np.ndarray) -> Regions:
    """Regions traced from scores[y, x, vector], taken on an even grid over the square."""
    from contourpy import contour_generator

    binary = scores.shape[2] == 1
    scores = np.concatenate([np.zeros_like(scores), scores], axis=2) if binary else scores
    second, best = np.moveaxis(np.partition(scores, -2, axis=2)[..., -2:], 2, 0)
    ys, xs = (np.linspace(0, 1, count) for count in scores.shape[:2])
    rings: dict[int, list[np.ndarray]] = {}
    borders: list[Any] = []
    for code, own in enumerate(np.moveaxis(scores, 2, 0)):
        lead = own - np.where(own == best, second, best)
        if lead.max() > 0:
            tracer = contour_generator(xs, ys, lead, fill_type="OuterOffset", line_type="Separate")
            patches: Any = tracer.filled(0, np.inf)
            parts = (np.split(points, ends[1:-1]) for points, ends in zip(*patches, strict=True))
            rings[code] = [ring for part in parts for ring in part]
            if not (binary and borders):  # two classes share their one border
                borders += tracer.lines(0)
    return Regions(rings, borders, varies=bool(np.ptp(scores, axis=(0, 1)).any()))


def _clipped(ring: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The part of a convex polygon where c + a*x + b*y >= 0."""
    values = (lead[0] + ring @ lead[1:]).tolist()
    if min(values, default=0) >= 0:
        return ring
    kept = []
    for k, here in enumerate(values):
        before = values[k - 1]
        if min(before, here) < 0 < max(before, here):
            kept.append(ring[k - 1] + (ring[k] - ring[k - 1]) * (before / (before - here)))
        if here >= 0:
            kept.append(ring[k])
    return np.array(kept).reshape(-1, 2)


def _inner_edges(ring: np.ndarray) -> list[np.ndarray]:
    """Neighbours walk a shared edge in opposite ways, so keeping one way draws it once."""
    edges = np.stack([np.roll(ring, 1, axis=0), ring], axis=1)
    on_frame = ((edges == 0).all(axis=1) | (edges == 1).all(axis=1)).any(axis=1)
    forward = (edges[:, 1] - edges[:, 0]) @ [1, np.pi] > 0
    return list(edges[forward & ~on_frame])
