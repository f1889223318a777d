"""From a path, folder, glob, pipe or data frame to the sources that are read."""

import glob
import io
import lzma
import mmap
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, cast
from urllib.parse import unquote

from plakit.data import scratch
from plakit.support import memory
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text.phrases import listed

_LINE_REST = 1 << 20  # read at most this far past a block, to finish its last line
_COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh\d(1AY&SY|\x17rE8P)"),
    "lzma": re.compile(rb"\xfd7zXZ\0"),
}
# Hidden files, markers and lock files, which nobody would take for data.
_HIDDEN = re.compile(r"[._]|~\$")
# Notes, pictures, programs and our own output. We tell the user, since a name can mislead.
_NOT_DATA = re.compile(
    r"^(readme|licen[cs]e|copying)(\.txt|\.rst)?$"
    r"|\.(crc|gif|html|ini|ipynb|json|log|md|names|pdf|png|py|svg)$",
    re.IGNORECASE,
)
_SHOWN_VALUES = 200  # of a partition column: enough to judge it by, and light to send to a worker


class DataFrame(Protocol):
    """Of pandas or Polars."""

    @property
    def columns(self) -> Any: ...


Readable = PathLike | DataFrame


class PartitionKey(NamedTuple):
    """A column that folders such as year=2024 hold."""

    name: str
    values: list[str]  # this file's, and then those of some other files


@dataclass(frozen=True)
class Source:
    name: str  # as messages show it
    size: int
    path: str | None = None
    piped: bytes | mmap.mmap = b""  # a pipe can be read only once, so its bytes are kept
    frame: DataFrame | None = field(default=None, compare=False)
    keys: Sequence[PartitionKey] = ()
    passed_over: Sequence[str] = ()  # the files of its folder that are not read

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

    def is_exhausted(self) -> bool:
        return not cast(io.BufferedReader, self.file).peek(1)  # the decompressors can peek too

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
    return _listing(os.fspath(path))[0]


def _listing(path: str) -> tuple[list[str], list[str]]:
    """The data files, and the other files of a folder."""
    if not os.path.exists(path):
        path = os.path.expanduser(path)
    if os.path.isdir(path):
        found, others = list[str](), list[str]()
        for file in Path(path).rglob("*"):
            if not any(map(_HIDDEN.match, file.relative_to(path).parts)):
                (others if _NOT_DATA.search(file.name) else found).append(str(file))
    elif os.path.exists(path) or not glob.has_magic(path):
        return [path], []
    else:
        found, others = glob.glob(path, recursive=True), []
    return sorted(filter(os.path.isfile, found), key=_natural_order), sorted(others)


def _natural_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"(\d+)", name)
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], name


def name_of(source: Readable) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if not hasattr(type(source), "columns"):
        kind = type(source).__name__
        raise InputError(f"Give the data as a path or a data frame, not as {kind}.")
    return "the data frame"


def find_sources(source: Readable) -> list[Source]:
    path = name_of(source)
    if not isinstance(source, str | os.PathLike):
        return [Source(path, 0, frame=source)]
    if path == "-":
        return [_drained("standard input", sys.stdin.buffer)]
    sources, (names, others) = [], _listing(path)
    for name, keys in zip(names, _partition_keys(path, names), strict=True):
        if os.path.isfile(name):
            size, whole_path = os.path.getsize(name), os.path.abspath(name)
            sources.append(Source(name, size, whole_path, keys=keys, passed_over=others))
        elif os.path.exists(name):
            with open(name, "rb") as pipe:
                sources.append(_drained(name, pipe))
        else:
            raise InputError(f"Cannot read {name}: there is no such file. Check the name.")
    if not sources:
        besides = f", only {listed(others, 4)}" if others else ""
        raise InputError(f"There is no data file in {path}{besides}. Check the name.")
    return sources


def _partition_keys(path: str, names: list[str]) -> list[list[PartitionKey]]:
    """For each file, its key=value folders, as Spark and pandas write them, below those named."""
    named = takewhile(lambda part: not glob.has_magic(part), Path(path).expanduser().parts)
    depth, files = len(list(named)), []
    for name in names:
        pairs = (folder.split("=", 1) for folder in Path(name).parts[depth:-1] if "=" in folder)
        gap = "__HIVE_DEFAULT_PARTITION__"
        files.append({unquote(key): unquote(value.replace(gap, "")) for key, value in pairs})
    spread = files[:: 1 + len(files) // _SHOWN_VALUES]
    return [
        [
            PartitionKey(
                key, [value, *(other.get(key, "") for other in spread if other is not own)]
            )
            for key, value in own.items()
        ]
        for own in files
    ]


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
