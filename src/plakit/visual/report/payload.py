"""Scenes and charts as the JSON that the page's scripts draw."""

import numpy as np

from plakit.data import Dataset
from plakit.text.places import places
from plakit.visual.charts import Chart
from plakit.visual.palette import NO_LABEL, marker_radius, shape_of
from plakit.visual.report.markup import names
from plakit.visual.scenes import Scene, SceneLayout
from plakit.visual.short_names import told_apart

SIDE = 4000  # whole steps across a picture: finer than any screen, and short in JSON
_LANE_WIDTH = 16  # letters; the legend has the whole name of each class

Fields = dict[str, object]


def rows_and_classes(layout: SceneLayout, dataset: Dataset) -> Fields:
    """What is the same in every scene: which rows the points are, and how each class looks."""
    subject, marks = layout.subject, layout.marks.tolist()
    classes = [*names(dataset.encoding.labels.names), NO_LABEL]  # the last is that of code -1
    looks = {
        mark: {"name": classes[mark], "shape": shape_of(mark).round(2).tolist(), "colour": mark}
        for mark in sorted(set(marks))
    }
    return {
        "looks": looks,
        "shades": [subject.shade(code) for code in range(len(subject.classes))],
        "marks": marks,
        "codes": layout.codes.tolist(),
        "where": [places(dataset, [row])[:60] for row in layout.rows],
        "radius": 1.3 * marker_radius(len(layout.rows)),
        "showsHulls": layout.shows_hulls,
    }


def scene(scene: Scene, with_points: bool = True) -> Fields:
    regions, titles = scene.regions, names([scene.x.title, scene.y.title])
    fields: Fields = {
        "x": scene.x._asdict() | {"title": titles[0]},
        "y": scene.y._asdict()
        | {"title": titles[1], "lanes": told_apart(scene.y.lanes, _LANE_WIDTH)},
        "wrong": np.packbits(scene.wrong).tobytes().hex(),
        "regions": {code: _paths(rings) for code, rings in regions.rings.items()},
        "borders": _paths(regions.borders),
        "before": _paths(scene.before.borders),
        "pocket": _paths(scene.pocket.borders),
        "line": None if regions.line is None else regions.line.tolist(),
    }
    return fields | {"points": _whole(scene.points)} if with_points else fields


def chart(chart: Chart) -> Fields:
    series = [
        each._asdict() | {"x": each.x.tolist(), "y": [float(f"{y:.6g}") for y in each.y]}
        for each in chart.series
    ]
    return chart._asdict() | {"series": series}


def _paths(paths: list[np.ndarray]) -> str:
    return "".join("M" + " ".join(map(str, _whole(path))) for path in paths)


def _whole(positions: np.ndarray) -> list[int]:
    return np.rint(positions * SIDE).astype(int).ravel().tolist()
