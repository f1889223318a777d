"""Scenes and charts as the JSON that the page's scripts draw."""

import numpy as np

from plakit.data import Dataset
from plakit.visual.charts import Chart
from plakit.visual.palette import NO_LABEL, marker_radius, shape_of
from plakit.visual.scenes import Scene, SceneLayout

SIDE = 4000  # whole steps across a picture: finer than any screen, and short in JSON

Fields = dict[str, object]


def rows_and_classes(layout: SceneLayout, dataset: Dataset) -> Fields:
    """What is the same in every scene: which rows the points are, and how each class looks."""
    classes = {
        code: {
            "name": NO_LABEL if code < 0 else layout.subject.classes[code],
            "shape": shape_of(code).round(2).tolist(),
        }
        for code in np.unique(layout.codes).tolist()
    }
    return {
        "side": SIDE,
        "classes": classes,
        "codes": layout.codes.tolist(),
        "where": [dataset.where(row)[:60] for row in layout.rows],
        "radius": 1.3 * marker_radius(len(layout.rows)),
        "showsHulls": layout.shows_hulls,
    }


def scene(scene: Scene, with_points: bool = True) -> Fields:
    line = scene.regions.line
    fields: Fields = {
        "x": scene.x._asdict(),
        "y": scene.y._asdict(),
        "wrong": np.packbits(scene.wrong).tobytes().hex(),
        "regions": {code: _paths(rings) for code, rings in scene.regions.rings.items()},
        "borders": _paths(scene.regions.borders),
        "before": _paths(scene.before.borders),
        "line": None if line is None else line.tolist(),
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
