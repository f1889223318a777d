"""The kinds of picture file. Commands check a name here before any work starts."""

from pathlib import Path

from plakit.support.errors import InputError
from plakit.support.files import PathLike

STILL = (".png", ".svg", ".pdf")
ANIMATED = (".gif",)


def suffix_of(path: PathLike, allowed: tuple[str, ...] = STILL) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in allowed:
        raise InputError(f"Cannot draw to {path}. End its name with {' or '.join(allowed)}.")
    return suffix
