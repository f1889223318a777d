"""Scenes and charts as the JSON that the page's scripts draw."""

from typing import Any

import numpy as np

from plakit.data import Dataset
from plakit.visual.charts import Chart
from plakit.visual.palette import NO_LABEL, marker_radius, shape_of
from plakit.visual.scenes import Scene, Stage

SIDE = 4000  # whole steps across a picture: finer than any screen, and short in JSON

Fields = dict[str, Any]


def cast(stage: Stage, dataset: Dataset) -> Fields:
    """What stays the same from scene to scene: who the points are, and how each class looks."""
    classes = {
        code: {
            "name": NO_LABEL if code < 0 else stage.subject.classes[code],
            "shape": shape_of(code).round(2).tolist(),
        }
        for code in np.unique(stage.codes).tolist()
    }
    return {
        "side": SIDE,
        "classes": classes,
        "codes": stage.codes.tolist(),
        "where": [dataset.where(row)[:60] for row in stage.rows],
        "radius": 1.3 * marker_radius(len(stage.rows)),
        "showsHulls": stage.shows_hulls,
    }


def scene(scene: Scene, with_points: bool = True) -> Fields:
    line = scene.regions.line
    fields = {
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
