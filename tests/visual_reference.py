"""What a picture shows, read back from its artists, and data to draw."""

import json
import re

import numpy as np
from matplotlib.path import Path

A = [[1], [2], [3], [4]], [-1, -1, 1, 1]
LI_HANG = np.array([[3, 3], [4, 3], [1, 1]]), np.array([1, 1, -1])
SQUARE = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def blobs(rows, columns, classes=2, spread=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return rng.normal(0, 2, (classes, columns))[y] + rng.normal(0, spread, (rows, columns)), y


def panels(figure):
    return [ax for ax in figure.axes if ax.axison]


def artist(ax, gid):
    return next((child for child in ax.get_children() if child.get_gid() == gid), None)


def marked(ax, gid):
    found = artist(ax, gid)
    return np.empty((0, 2)) if found is None else found.get_xydata()


def segments(ax, gid="boundary"):
    found = artist(ax, gid)
    return [] if found is None else found.get_segments()


def points_by_row(ax, codes):
    """Each class's markers are drawn in the order of its rows."""
    points = np.empty((len(codes), 2))
    for code in np.unique(codes):
        points[codes == code] = marked(ax, f"class-{code}")
    return points


def shaded_as(ax, points, n_classes):
    """The class of the region under each point, by the even-odd rule; -1 for none."""
    found = np.full(len(points), -1)
    for code in range(n_classes):
        if region := artist(ax, f"region-{code}"):
            rings = region.get_path().to_polygons()
            found[sum(Path(ring).contains_points(points) for ring in rings) % 2 == 1] = code
    return found


def words(figure):
    from matplotlib.text import Text

    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def report_data(path):
    page = path.read_text(encoding="utf-8")
    return json.loads(re.search('id="data">(.*?)</script>', page, re.DOTALL)[1])
