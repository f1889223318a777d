"""From a path, folder, glob or pipe to streams of bytes."""

import glob
import io
import lzma
import mmap
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from plakit.data import scratch
from plakit.support import memory
from plakit.support.errors import InputError
from plakit.support.files import PathLike

_LINE_REST = 1 << 20  # read at most this far past a block, to finish its last line
_COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh\d(1AY&SY|\x17rE8P)"),
    "lzma": re.compile(rb"\xfd7zXZ\0"),
}
# What lies beside data in a folder: hidden files, markers, lock files, notes and our own output.
_NOT_DATA = re.compile(
    r"^([._]|~\$|readme|licen[cs]e)|\.(crc|gif|html|ini|ipynb|json|log|md|names|pdf|png|py|svg)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    name: str  # as messages show it
    size: int
    path: str | None = None
    piped: bytes | mmap.mmap = b""  # a pipe can be read only once, so its bytes are kept

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        try:
            with ExitStack() as stack:
                raw = stack.enter_context(self._stored())
                magic = raw.read(16)
                raw.seek(0)
                packer = next((name for name, m in _COMPRESSIONS.items() if m.match(magic)), None)
                file = stack.enter_context(import_module(packer).open(raw)) if packer else raw
                yield Stream(file, raw)
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise InputError(f"Cannot read {self.name}: {reason}.") from error

    def _stored(self) -> IO[bytes]:
        return open(self.path, "rb") if self.path else io.BufferedReader(_View(self.piped))


@dataclass(frozen=True)
class Stream:
    file: IO[bytes]  # decompressed
    raw: IO[bytes]  # as stored: its position is the progress made

    @property
    def compressed(self) -> bool:
        return self.file is not self.raw

    def read_lines(self, size: int) -> bytes:
        """`size` bytes and the rest of their last line, unless that is very long."""
        if self.compressed:
            return self.file.read(size) + self.file.readline(_LINE_REST)
        start = self.file.tell()  # finding the end first spares a copy
        self.file.seek(start + size)
        size += len(self.file.readline(_LINE_REST))
        self.file.seek(start)
        return self.file.read(size)


class _View(io.RawIOBase):
    """A file over bytes or a memory map, with a position of its own and no copy."""

    def __init__(self, content: bytes | mmap.mmap) -> None:
        self._content, self._position = content, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, offset + (0, self._position, len(self._content))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece = self._content[self._position : self._position + len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def list_files(path: PathLike) -> list[str]:
    """The data files that a path, a folder or a glob stands for, part-2 before part-10."""
    path = os.fspath(path)
    if not os.path.exists(path):
        path = os.path.expanduser(path)
    if os.path.isdir(path):
        found = [
            str(file)
            for file in Path(path).rglob("*")
            if not any(_NOT_DATA.search(part) for part in file.relative_to(path).parts)
        ]
    elif os.path.exists(path) or not glob.has_magic(path):
        return [path]
    else:
        found = glob.glob(path, recursive=True)
    return sorted(filter(os.path.isfile, found), key=_natural_order)


def _natural_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", name)
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def find_sources(path: PathLike) -> list[Source]:
    if os.fspath(path) == "-":
        return [_drained("standard input", sys.stdin.buffer)]
    sources = []
    for name in list_files(path):
        if os.path.isfile(name):
            sources.append(Source(name, os.path.getsize(name), os.path.abspath(name)))
        elif os.path.exists(name):
            with open(name, "rb") as pipe:
                sources.append(_drained(name, pipe))
        else:
            raise InputError(f"Cannot read {name}: there is no such file. Check the name.")
    if not sources:
        raise InputError(f"There is no data file in {os.fspath(path)}. Check the name.")
    return sources


def _drained(name: str, pipe: IO[bytes]) -> Source:
    content = pipe.read(memory.ALWAYS_FITS + 1)
    if len(content) <= memory.ALWAYS_FITS:
        return Source(name, len(content), piped=content)
    kept = scratch.ScratchFile()
    while content:
        kept.write(content)
        content = pipe.read(1 << 20)
    stored = mmap.mmap(kept.file.fileno(), 0, access=mmap.ACCESS_READ)
    return Source(name, len(stored), piped=stored)
