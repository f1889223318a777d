"""Writing files whole or not at all, and the versioned JSON that models and certificates use."""

import errno
import json
import os
import re
import secrets
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, TextIO

from plakit.support.errors import InputError

PathLike = str | os.PathLike[str]

OutputFormat = Literal["csv", "html", "json", "md", "sql", "tex"]
STILL, ANIMATED = (".png", ".svg", ".pdf"), (".gif",)  # kinds of picture

# Name endings that promise a format. Any other, such as .txt or .v2, may hold anything.
_PROMISING = re.compile(
    r"\.(csv|tsv|jsonl?|html?|xml|ya?ml|toml|md|tex|sql|py|ipynb"  # text
    r"|arff|(lib)?svm|parquet|feather|arrow|xls[xmb]?|ods|np[yz]|mat|rds|db|sqlite"  # data
    r"|onnx|pkl|pickle|joblib|skops|pth?|ckpt|safetensors|h5|hdf5|keras|pb|tflite|pmml"  # models
    r"|pdf|docx?|odt|rtf|pptx?|png|svg|gif|jpe?g|webp|eps|mp4"  # documents and pictures
    r"|gz|bz2|xz|zst|zip|tar|tgz|7z)"  # archives
)
# A number, or signs with nothing to calculate, such as the labels + and +/-.
_NO_FORMULA = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?|[-+/@ ]+|=")
# By default these end the process at once, and no `finally` block runs.
_FATAL_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP", "SIGQUIT")]

_drafts: set[Path] = set()


def check_name(path: PathLike, form: OutputFormat) -> None:
    """Refuse a name that promises another format than the one to be written."""
    suffix = Path(path).suffix.lower()
    if _PROMISING.fullmatch(suffix) and form != {".htm": "html"}.get(suffix, suffix[1:]):
        raise InputError(
            f"The output is {form.upper()}, but the name {path} suggests another format. End the "
            f"name in .{form}."
        )


def picture_suffix(path: PathLike, allowed: tuple[str, ...] = STILL) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"Cannot draw to {path}. End its name with one of {', '.join(allowed)}.")
    return suffix


def check_writable(path: PathLike) -> None:
    """Raise now the error that `replacing` would raise later."""
    if not _is_stream(path):
        with _draft_for(path) as (draft, _):
            draft.write_bytes(b"\n")  # a full disk may still take an empty file


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write; it takes the place of `path` only if the block succeeds."""
    if _is_stream(path):
        yield Path(path)
        return
    with _draft_for(path) as (draft, target):
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)


def _is_stream(path: PathLike) -> bool:
    """Whether it is a pipe or device, which must be written to and not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def _draft_for(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """A hidden file that is gone after the block, and the real file beside it that `path` names."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}{target.suffix}")
    # A program's own handlers stay. Python lets only the main thread set one.
    on_main = threading.current_thread() is threading.main_thread()
    unhandled = [s for s in _FATAL_SIGNALS if on_main and signal.getsignal(s) == signal.SIG_DFL]
    try:
        for number in unhandled:
            signal.signal(number, _remove_drafts_and_die)
        _drafts.add(draft)
        draft.touch(exist_ok=False)
        if target.exists():
            if not os.access(target, os.W_OK):
                raise OSError(errno.EACCES, "it is read-only")
            shutil.copymode(target, draft)
        yield draft, target
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        _remove(draft)
        for number in unhandled:
            signal.signal(number, signal.SIG_DFL)


def _remove(draft: Path) -> None:
    with suppress(OSError):  # it was renamed, or could never be made
        draft.unlink()
    _drafts.discard(draft)


def _remove_drafts_and_die(number: int, _: object) -> None:
    for draft in list(_drafts):
        _remove(draft)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@contextmanager
def replacing_text(path: PathLike, form: OutputFormat = "csv") -> Iterator[TextIO]:
    """`replacing`, as a UTF-8 stream that leaves line ends as they are written."""
    check_name(path, form)
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def write_document(path: PathLike, kind: str, version: int, body: dict[str, Any]) -> None:
    """Write a JSON file that `read_document` recognises, one top-level field a line."""
    document = {"format": f"plakit-{kind}", "format_version": version, **body}
    fields = (
        f'  "{name}": {json.dumps(value, allow_nan=False, ensure_ascii=False)}'
        for name, value in document.items()
    )
    with replacing_text(path, "json") as stream:
        stream.write("{\n" + ",\n".join(fields) + "\n}\n")


@contextmanager
def read_document(path: PathLike, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """Yield the file's fields. A missing or malformed one, met in the block, means damage."""
    try:
        document = json.loads(Path(path).read_bytes())
        if document["format"] != f"plakit-{kind}" or document["format_version"] < 1:
            raise ValueError("another format")
        if document["format_version"] > newest:
            raise InputError(
                f"{path} is a {kind} of format version {document['format_version']}, and this "
                f"plakit reads up to version {newest}. Upgrade plakit."
            )
        yield document
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path} is not a plakit {kind}, or it is damaged. Check the name, or make it again."
        ) from error


def spreadsheet_text(text: str) -> str:
    """Mark text that a spreadsheet would run as a formula."""
    if "\r" in text and "\n" not in text:  # csv would not quote it, and the rest would open a row
        text = text.replace("\r", "\n")
    risky = text.lstrip().startswith(("=", "+", "-", "@")) and not _NO_FORMULA.fullmatch(text)
    return f"'{text}" if risky else text
