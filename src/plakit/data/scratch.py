"""Arrays that grow in memory while they fit, and in a scratch file once they do not.

A scratch file has no name from the moment it is made, so no other user can open it and the
system frees it however the process ends.
"""

import errno
import math
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from plakit.core.matrix import Matrix, Sparse, is_sparse
from plakit.support.errors import InputError
from plakit.support.memory import fits_in_memory
from plakit.support.threads import checkpoint

_PIECE = 1 << 20  # entries copied at a time
_WAY_OUT = "Free some space, or set TMPDIR to a folder on a larger disk."

if sys.platform == "linux":
    import resource

    # Arrow, which pandas also uses for text, reserves a gigabyte and never returns it. Under a
    # limit that counts reservations, nothing would be left for learning.
    if resource.getrlimit(resource.RLIMIT_DATA)[0] != resource.RLIM_INFINITY:
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


def scratch_folder() -> str:
    """The temporary folder, unless it lives in memory, as /tmp often does."""
    import psutil

    mounts = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    for folder in (tempfile.gettempdir(), "/var/tmp", os.path.expanduser("~")):
        path = Path(folder).resolve()
        kind = next((mounts[str(up)] for up in [path, *path.parents] if str(up) in mounts), "")
        if kind not in ("tmpfs", "ramfs") and os.access(path, os.W_OK):
            return folder
    raise InputError("There is no disk to keep this data on. Set TMPDIR to a folder on one.")


class ScratchFile:
    def __init__(self, size: int = 0) -> None:
        """`size` is what is known to be coming, so that a disk too small is refused at once."""
        self.folder = scratch_folder()
        free = shutil.disk_usage(self.folder).free
        if size > free:
            raise InputError(
                f"This data needs {size / 1e9:,.1f} GB of temporary disk space, and {self.folder} "
                f"has {free / 1e9:,.1f} GB. {_WAY_OUT}"
            )
        with self._disk_errors():
            self.file: IO[bytes] = tempfile.TemporaryFile(dir=self.folder, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def write(self, data: bytes | memoryview) -> None:
        # Plain writes: on a full disk, one through a memory map would kill the process.
        left = memoryview(data)
        with self._disk_errors():
            while left:
                left = left[self.file.write(left) :]

    @contextmanager
    def _disk_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            raise InputError(
                f"Cannot write temporary data in {self.folder}: "
                f"{'the disk is full' if full else error.strerror}. {_WAY_OUT}"
            ) from error


class Spool:
    """An array that is built by appending rows."""

    def __init__(self, dtype: DTypeLike, row_shape: tuple[int, ...] = (), rows: int = 0) -> None:
        """`rows` is the final length, if that is known."""
        self._buffer = np.empty((0, *row_shape), dtype)
        self._row_bytes = self._buffer.itemsize * math.prod(row_shape)
        self._scratch: ScratchFile | None = None
        self.length = 0
        self._grow(rows, certain=rows)

    def append(self, rows: np.ndarray, done: float = 1.0) -> None:
        """`done` is the share of the whole that is in after this, as far as the caller knows."""
        end = self.length + len(rows)
        if not self._scratch and end > len(self._buffer):
            # A twentieth to spare, since lines vary in length, usually saves growing again.
            expected = int(1.05 * end / max(done, 1e-6)) if done < 1 else end
            self._grow(max(expected, self.length + self.length // 8), certain=end)
        if self._scratch:
            self._write(rows)
        else:
            self._buffer[self.length : end] = rows
        self.length = end

    def finish(self) -> np.ndarray:
        shape = (self.length, *self._buffer.shape[1:])
        if self._scratch and math.prod(shape):
            # A read-only memory map does not count against a limit on the process's memory.
            return np.memmap(self._scratch.file, self._buffer.dtype, "r", shape=shape)
        self._buffer.resize(shape, refcheck=False)
        return self._buffer

    def _grow(self, rows: int, certain: int) -> None:
        row_shape, dtype = self._buffer.shape[1:], self._buffer.dtype
        if not fits_in_memory(rows * self._row_bytes):
            self._scratch = ScratchFile(certain * self._row_bytes)
            self._write(self._buffer[: self.length])
            self._buffer = np.empty((0, *row_shape), dtype)
        elif self.length:
            self._buffer.resize((rows, *row_shape), refcheck=False)  # in place: no second copy
        else:
            self._buffer = np.empty((rows, *row_shape), dtype)

    def _write(self, rows: np.ndarray) -> None:
        assert self._scratch
        step = max(1, _PIECE * 8 // max(1, self._row_bytes))
        for start, stop in pieces(len(rows), step):
            piece = np.ascontiguousarray(rows[start:stop], self._buffer.dtype)
            self._scratch.write(piece.reshape(-1).view(np.uint8).data)


class MatrixSpool:
    """A Matrix that is built from blocks of rows, all dense or all sparse."""

    def __init__(self, width: int, sparse: bool, rows: int = 0) -> None:
        self._width, self._sparse = width, sparse
        if sparse:
            self._values, self._indices = Spool(np.float64), Spool(np.int32)
            self._ends = Spool(np.int64)
            self._ends.append(np.zeros(1))
        else:
            self._values = Spool(np.float64, (width,), rows)

    def append(self, block: Matrix, done: float = 1.0) -> None:
        if not self._sparse:
            self._values.append(block.toarray() if is_sparse(block) else block, done)
            return
        block = as_sparse(block)
        self._width = max(self._width, block.shape[1])
        self._ends.append(block.indptr[1:].astype(np.int64) + self._values.length, done)
        self._values.append(block.data, done)
        self._indices.append(block.indices, done)

    def finish(self) -> Matrix:
        if not self._sparse:
            return self._values.finish()
        parts = (spool.finish() for spool in (self._values, self._indices, self._ends))
        return assemble_csr(*parts, width=self._width)


def as_sparse(block: Matrix) -> Sparse:
    from scipy.sparse import csr_array

    return block if is_sparse(block) else csr_array(block)


def assemble_csr(*parts: np.ndarray, width: int) -> Sparse:
    """A CSR matrix over (values, indices, row ends), sorted within rows, with no copy in memory."""
    from scipy.sparse import csr_array

    values, indices, ends = parts
    dtype = np.int32 if len(values) < 2**31 else np.int64  # SciPy wants one type for both
    indices, ends = (
        part if part.dtype == dtype else mapped(part, lambda piece: piece, dtype)
        for part in (indices, ends)
    )
    X = csr_array((values, indices, ends), shape=(len(ends) - 1, width), copy=False)
    X.has_canonical_format = True
    return X


def mapped(
    array: np.ndarray, convert: Callable[[np.ndarray], np.ndarray], dtype: DTypeLike
) -> np.ndarray:
    """`convert(array)` for a vector of any length, a piece at a time."""
    spool = Spool(dtype, rows=len(array))
    for start, stop in pieces(len(array)):
        spool.append(convert(array[start:stop]))
    return spool.finish()


def pieces(length: int, step: int = _PIECE) -> Iterator[tuple[int, int]]:
    for start in range(0, length, step):
        checkpoint()
        yield start, min(length, start + step)
