"""Text files of any encoding and line ending, as numbered runs of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from plakit.data import limits
from plakit.data.formats.base import Mapper, Span
from plakit.data.scratch import pieces
from plakit.data.sources import Source
from plakit.support.doors import option
from plakit.support.errors import InputError

CHUNK_BYTES = 8 << 20  # at most; each thread holds several copies of its chunk
HEAD_BYTES = 1 << 18  # enough for the sample of most tables

# Python's csv module, misused on Windows, ends lines with CR CR LF.
_LINE_END = re.compile(rb"\r\r?\n|\r")


class Chunk(NamedTuple):
    data: bytes  # every line ends in LF
    first_line: int
    line_count: int
    size: int  # of the stored bytes behind it
    ends_file: bool = False

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.data.decode().split("\n")[:-1], self.first_line)

    def starting_at(self, line: int) -> "Chunk":
        dropped = min(max(0, line - self.first_line), self.line_count)
        if not dropped:
            return self
        data = self.data.split(b"\n", dropped)[-1]
        return Chunk(data, self.first_line + dropped, self.line_count - dropped, *self[3:])

    def tail(self, count: int) -> "Chunk":
        """The last lines."""
        start = len(self.data) - 1
        for _ in range(count := min(count, self.line_count)):
            start = self.data.rfind(b"\n", 0, start)
        return Chunk(self.data[start + 1 :], self.first_line + self.line_count - count, count, 0)

    def ending_before(self, line: int) -> "Chunk":
        rest = self.tail(self.first_line + self.line_count - line)
        data = self.data[: len(self.data) - len(rest.data)]
        return self._replace(data=data, line_count=self.line_count - rest.line_count)


@dataclass
class Text:
    source: Source
    charset: str | None = None  # None for as long as the file has shown only ASCII

    def chunks(self, size: int, span: Span | None = None) -> Iterator[Chunk]:
        """Runs of about `size` bytes, which end neither inside a line nor inside quotes."""
        line, rest = span.first_line if span else 1, b""
        try:
            for piece, stored, last in self._pieces(size, span):
                piece = rest + piece
                if b"\r" in piece:
                    piece = _with_plain_line_ends(piece, last)
                if last and piece and not piece.endswith(b"\n"):
                    piece += b"\n"
                if (
                    len(piece) > limits.LINE_BYTES
                    and not 0 <= piece.find(b"\n") <= limits.LINE_BYTES
                ):
                    raise InputError(
                        f"{self.source.name}, line {line}: the line is longer than the limit of "
                        f"{limits.LINE_BYTES >> 20} MB. Give each row a line of its own."
                    )
                cut = len(piece) if last else _last_row_end(piece)
                data, rest = piece[:cut], piece[cut:]
                count = _count_lines(data)
                yield Chunk(
                    data, line, count, stored, last and (not span or span.stop >= self.source.size)
                )
                line += count
        except UnicodeError as error:
            before = getattr(error, "object", b"")[: getattr(error, "start", 0)]
            raise InputError(
                f"{self.source.name}, line {line + (rest + before).count(10)}: this is not "
                f"{self.charset} text. Name the file's encoding with {option('charset')}."
            ) from error

    def _pieces(self, size: int, span: Span | None) -> Iterator[tuple[bytes, int, bool]]:
        """(UTF-8 bytes, the stored bytes behind them, whether they are the last)."""
        decoder = None
        with self.source.open() as stream:
            start, stop = (
                span[:2] if span else (0, 1 << 62 if stream.compressed else self.source.size)
            )
            stream.file.seek(start)
            position, stored, last = start, start, False
            while not last:
                piece = stream.read_lines(min(size, max(0, stop - position - 1)))
                at_top, position = position == 0, position + len(piece)
                last = not piece or position >= stop or stream.is_exhausted()
                if self.charset is None and (not piece.isascii() or (at_top and 0 in piece[:8])):
                    self.charset = _detect_charset(piece)
                if self.charset:
                    decoder = decoder or _decoder(self.charset)
                    text = decoder.decode(piece, last)
                    piece = (text.lstrip("\ufeff") if at_top else text).encode()
                before, stored = stored, stream.raw.tell()
                yield piece, stored - before, last

    def spans(self, size: int, map: Mapper) -> Sequence[Span | None]:
        """Byte ranges that start at line starts, if the file can be entered in the middle."""
        with self.source.open() as stream:
            wide = self.charset and not ",\n".encode(self.charset).endswith(b",\n")
            if stream.compressed or wide or not self.source.path:
                return [None]
            cuts = [0]
            while cuts[-1] + size < self.source.size:
                stream.file.seek(cuts[-1] + size)
                ends_line = stream.file.readline(limits.LINE_BYTES).endswith(b"\n")
                if not ends_line or stream.file.tell() == self.source.size:
                    break
                cuts.append(stream.file.tell())
        spans = [Span(a, b, b - a) for a, b in pairwise([*cuts, self.source.size])]
        # Errors must name lines, and counting them is many times as fast as parsing them.
        firsts = accumulate(map(partial(_lines_in, self.source), spans[:-1]), initial=1)
        return [span._replace(first_line=line) for span, line in zip(spans, firsts, strict=True)]


def _lines_in(source: Source, span: Span) -> int:
    return sum(chunk.line_count for chunk in Text(source).chunks(CHUNK_BYTES, span))


def _count_lines(data: bytes) -> int:
    """With NumPy, which is faster than `bytes.count` and frees the GIL."""
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[a:b] == 10)) for a, b in pieces(len(codes), 2 << 20))


def _detect_charset(piece: bytes) -> str:
    import chardet

    if 0 not in piece[:200] and not piece.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # The evidence is in the words: columns of digits and repeated labels would drown it.
        cells = dict.fromkeys(re.split(rb"[\r\n\t,;]+", piece))
        piece = b"\n".join(cell for cell in cells if not cell.isascii()) + b"\n"
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(piece, prefer_superset=True, encoding_era=era)["encoding"] or "utf-8"


def _decoder(charset: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(charset)  # refuses codecs that are not for text
        return codecs.getincrementaldecoder(charset)()
    except LookupError:
        raise InputError(f"There is no encoding {charset!r}. Try utf-8, gbk or cp1252.") from None


def _with_plain_line_ends(data: bytes, last: bool) -> bytes:
    # A CR at the very end may be the first half of a line end.
    held = b"" if last else data[-2:][len(data[-2:].rstrip(b"\r")) :]
    data = data[: len(data) - len(held)]
    codes = np.frombuffer(data, np.uint8)
    after_cr = codes[1:][codes[:-1] == 13]
    if (after_cr == 10).all() and not data.endswith(b"\r"):
        return data.replace(b"\r", b"") + held  # several times as fast as the pattern
    return _LINE_END.sub(b"\n", data) + held


def _last_row_end(data: bytes) -> int:
    """Just past the last line end that is outside quotes."""
    end = cut = data.rfind(b"\n") + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    # An odd quote further back than any cell is long is an inch mark, not the start of a cell.
    while quotes % 2 and cut and end - cut < 1 << 17:
        earlier = data.rfind(b"\n", 0, cut - 1) + 1
        quotes -= data.count(b'"', earlier, cut)
        cut = earlier
    return end if quotes % 2 else cut
