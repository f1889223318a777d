"""The names of the data formats, where the command line can list them without loading NumPy."""

from typing import Literal, get_args

Format = Literal["text", "libsvm", "arff", "xlsx", "parquet", "npz", "mat"]
FORMATS: tuple[Format, ...] = get_args(Format)
