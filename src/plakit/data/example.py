"""The 18 points of `pla demo`.

They come from a public study note on Hsuan-Tien Lin's course Machine Learning Foundations.
"""

from plakit.data.dataset import Dataset
from plakit.data.findings import Findings
from plakit.data.options import Options, Overrides
from plakit.data.reading import TrainingPlan
from plakit.data.sources import Source

_POINTS = {
    "+1": "1,1 2,2 2,1 2.6,0 3.3,1.4 3.4,2.6 1.6,0",
    "-1": "0,0.9 -1.2,0 -1.8,-0.8 -1.2,1.2 -0.7,1.8 0,3 0,3.8 0.6,4.2 -1,3.3 -2.2,2 -1.4,2.3",
}


def load_example() -> Dataset:
    """Return the 18 points of `pla demo` as a `Dataset`.

    >>> data = load_example()
    >>> data.X.shape, data.classes
    ((18, 2), ['-1', '+1'])
    """
    text = "".join(f"{point},{y}\n" for y, points in _POINTS.items() for point in points.split())
    source = Source("the 18-point example", len(text), piped=text.encode())
    dataset = TrainingPlan.of(source.name, [source], Options(), Overrides()).read()
    dataset.findings, dataset.table.unit = Findings(), "point"  # there is no file to tell of
    return dataset
