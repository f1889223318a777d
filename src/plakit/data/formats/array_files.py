"""NumPy and MATLAB files: X and y, one table, or an array for each column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from plakit.core.matrix import is_sparse
from plakit.data.findings import Findings
from plakit.data.formats.base import SAMPLE_ROWS, Block, File, Job, Request, Span, Words
from plakit.data.formats.frames import open_frame
from plakit.data.sources import Source
from plakit.support.errors import InputError
from plakit.text.phrases import listed


def open_numpy(source: Source) -> File:
    try:
        with source.open() as stream:
            loaded = np.load(stream.file, allow_pickle=False)
            arrays = {"table": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # NumPy raises errors of many types for a damaged file
        raise InputError(
            f"Cannot read {source.name}: it is damaged, or holds pickled objects. "
            "Save arrays of numbers or strings."
        ) from error
    return _open_arrays(source, arrays, Findings(format="npz"))


def open_matlab(source: Source) -> File:
    from scipy.io import loadmat

    with source.open() as stream:
        try:
            variables = loadmat(stream.file)
        except NotImplementedError:
            raise InputError(
                f"{source.name} is a MATLAB v7.3 file, which is HDF5 and is not read. "
                "In MATLAB, save it again with save('data.mat', 'X', 'y', '-v7')."
            ) from None
        except MemoryError:
            raise
        except Exception as error:  # SciPy raises errors of many types for a damaged file
            raise InputError(f"Cannot read {source.name}: it is damaged or cut short.") from error
    arrays = dict(_matlab_arrays(variables))
    if not arrays:
        raise InputError(
            f"{source.name} holds no matrix. Save a matrix X and its labels y, or write a MATLAB "
            "table as CSV with writetable."
        )
    return _open_arrays(source, arrays, Findings(format="mat"))


def _matlab_arrays(variables: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """MATLAB has no vectors and no arrays of strings, so these come as matrices and cells."""
    for name, array in variables.items():
        if name.startswith("__") or not hasattr(array, "dtype"):
            continue
        if array.dtype.names:  # a struct, or an object such as a table, which only MATLAB can read
            if type(array) is np.ndarray and array.size == 1:
                yield from _matlab_arrays(dict(zip(array.dtype.names, array.item(), strict=True)))
        elif is_sparse(array) and 1 not in array.shape:
            yield name, array
        elif np.prod(array.shape) > 1:  # a lone number or string is a setting, not data
            array = array.toarray() if hasattr(array, "toarray") else array
            if array.dtype == object:
                cells = [cell.item() if np.size(cell) == 1 else "" for cell in array.flat]
                array = np.array(list(map(str, cells))).reshape(array.shape)
            is_vector = array.size == max(array.shape) and name.lower() != "x"
            yield name, array.ravel() if is_vector else array


def _open_arrays(source: Source, arrays: dict[str, Any], findings: Findings) -> File:
    by_name = {name.lower(): array for name, array in arrays.items()}
    parts = [by_name["x"], by_name["y"]] if {"x", "y"} <= by_name.keys() else [*arrays.values()]
    parts.sort(key=lambda array: (-array.ndim, -np.prod(array.shape)))
    X: Any = parts[0] if parts else np.empty(())
    label = None
    has_y = len(parts) == 2 and X.ndim == 2 and parts[1].shape in [X.shape[:1], (X.shape[0], 1)]
    if is_sparse(X) and (has_y or len(parts) == 1):
        cells = list(map(str, parts[1].ravel().tolist())) if has_y else [""] * X.shape[0]
        return SparseFile(
            source=source,
            matrix=X,
            labels=Words.of([cell.removesuffix(".0") for cell in cells]),
            width=1,
            sample=[cells[:SAMPLE_ROWS]],
            complete=len(cells) <= SAMPLE_ROWS,
            declared_label=0,
            findings=findings,
        )
    if has_y:
        frame, labels = pd.DataFrame(_plain(X), copy=False), parts[1].ravel()
        label = frame.shape[1]
        frame[label] = _labels(labels, findings)
    elif len(parts) == 1 and (X.ndim == 2 or (X.ndim == 1 and X.dtype.names)):
        frame = pd.DataFrame(_plain(X), copy=False)
    elif len({a.shape for a in arrays.values()}) == 1 and X.ndim == 1:
        frame = pd.DataFrame({name: _labels(_plain(a), findings) for name, a in arrays.items()})
    else:
        held = listed(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"{source.name} holds {held}. Save a matrix X, with a row for each label in y."
        )
    return open_frame(source, frame, declared_label=label, findings=findings)


def _labels(values: np.ndarray, findings: Findings) -> np.ndarray:
    """MATLAB stores every number as a float, and its users call the classes 0 and 1, not 1.0."""
    if findings.format == "mat" and values.dtype.kind == "f" and np.isfinite(values).all():
        is_whole = (values % 1 == 0).all() and np.abs(values).max() < 2**53
        return values.astype(np.int64) if is_whole else values
    return values.astype(str) if values.dtype.kind == "S" else values


def _plain(array: np.ndarray) -> np.ndarray:
    plain = {"b": np.uint8, "S": str}.get(array.dtype.kind, array.dtype.newbyteorder("="))
    return array.astype(plain, copy=False)


@dataclass(kw_only=True)
class SparseFile(File):
    """A sparse matrix, which is read as a LIBSVM file of the same rows would be."""

    matrix: Any
    labels: Words

    unit = "row"
    indexed = True

    def jobs(self, request: Request, span: Span | None = None) -> Iterator[Job]:
        yield Job(partial(self._parse, request), self.source.size)

    def _parse(self, request: Request) -> Block:
        from scipy.sparse import csr_array

        X = csr_array(self.matrix)
        if X.dtype.kind == "c" or np.isinf(X.data).any():
            raise InputError(f"{self.source.name} holds infinite or complex numbers. Correct them.")
        rows, width = X.shape
        X = csr_array((X.data.astype(np.float64), X.indices + 1, X.indptr), (rows, width + 1))
        words = [] if request.label is None else [self.labels]
        return Block(np.arange(1, rows + 1), X, words, bool(np.isnan(X.data).any()), set())
