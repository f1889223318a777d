"""From files to labelled matrices.

sources -> formats/ (bytes to cells) -> infer/ (layout and roles) -> Table -> encode/ -> Dataset

Every step works on blocks of rows and stores them through `scratch`, so data that fits in memory
and data that does not take the same path.
"""

from plakit.data.dataset import BaseDataset, Dataset
from plakit.data.encoding import Encoding
from plakit.data.reading import read_dataset

__all__ = ["BaseDataset", "Dataset", "Encoding", "read_dataset"]
