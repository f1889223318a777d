"""From files to labelled matrices."""

from plakit.data.dataset import Dataset, Encoding, read_dataset

__all__ = ["Dataset", "Encoding", "read_dataset"]
