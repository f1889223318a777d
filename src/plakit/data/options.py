"""What the user says about a file. `read_dataset` explains each option."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Literal, get_args

from plakit.data import limits
from plakit.data.cells import Notation
from plakit.support.doors import option
from plakit.support.errors import InputError, UnknownOptionError
from plakit.support.file_formats import FORMATS, Format
from plakit.support.files import PathLike
from plakit.text.phrases import listed

ColumnSpec = str | int | Iterable[str | int]
Missing = Literal["mean", "drop", "error"]
Scale = Literal["standard", "unit"] | float

# What pandas, NumPy and others call our options.
_COUNTERPARTS = {
    "charset": ["encoding"],
    "delimiter": ["sep", "separator"],
    "features": ["usecols", "columns"],
    "header": ["has_header", "names"],
    "ignore": ["index_col", "drop"],
    "label": ["target", "target_column", "label_column", "y"],
    "not_missing": ["keep_default_na", "na_filter"],
    "sheet": ["sheet_name"],
    "skip": ["skiprows", "skip_rows", "skip_header"],
    "x0": ["no_intercept", "fit_intercept"],
}


@dataclass(frozen=True)
class Overrides:
    """The form of a file. None leaves it to be inferred."""

    format: Format | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    header: bool | None = None
    skip: int | None = None
    charset: str | None = None
    sheet: str | int | None = None
    labels: PathLike | None = None  # a second file, which holds the label of each row

    def __post_init__(self) -> None:
        if not isinstance(self.labels, str | os.PathLike | None):
            raise InputError(f"{option('labels')} takes a file. Give other labels as a column.")
        object.__setattr__(self, "labels", self.labels and os.fspath(self.labels))  # for JSON
        if self.format not in (None, *FORMATS):
            raise InputError(f"There is no format {self.format!r}. Choose from {listed(FORMATS)}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.skip is not None and self.skip < 0:
            raise InputError(f"Cannot skip {self.skip} lines.")

    def notation(self, inferred: str = ".") -> Notation:
        return Notation(self.decimal or inferred, grouped=self.decimal is not None)


@dataclass
class Options:
    """What to make of a training file's columns and rows."""

    label: str | int | None = None
    ignore: ColumnSpec | None = None
    features: ColumnSpec | None = None
    categorical: ColumnSpec | None = None
    positive: str | float | None = None
    classes: str | Sequence[str | float] | None = None
    missing: Missing | None = None
    scale: Scale | None = None
    poly: int | None = None
    x0: float = 1.0
    text: ColumnSpec | None = None
    not_missing: str | Sequence[str] | None = None
    match_case: bool | None = None

    def __post_init__(self) -> None:
        if self.missing not in (None, *get_args(Missing)):
            raise self._wrong("missing", "mean, drop or error")
        if self.match_case not in (None, True, False):
            raise self._wrong("match_case", "True or False")
        if self.scale is not None and self.scale not in ("standard", "unit"):
            with suppress(TypeError, ValueError):
                self.scale = float(self.scale)
            if not (isinstance(self.scale, float) and 0 < self.scale < math.inf):
                raise self._wrong("scale", "standard, unit or a number above 0")
        if self.poly is not None and not (
            isinstance(self.poly, Integral) and 1 <= self.poly <= limits.DEGREE
        ):
            raise self._wrong("poly", f"a degree from 1 to {limits.DEGREE}")
        if not math.isfinite(self.x0):
            raise self._wrong("x0", "a finite number")

    def _wrong(self, name: str, allowed: str) -> InputError:
        return InputError(f"{option(name)} must be {allowed}, not {getattr(self, name)!r}.")

    @property
    def chosen_classes(self) -> list[str]:
        return _words(self.classes)

    @property
    def kept_words(self) -> list[str]:
        return _words(self.not_missing)

    @property
    def named_classes(self) -> list[str]:
        return self.chosen_classes + ([] if self.positive is None else [str(self.positive)])


def _words(given: str | Sequence[str | float] | None) -> list[str]:
    words = given.split(",") if isinstance(given, str) else [] if given is None else given
    return [str(word).strip() for word in words]


def refuse_unknown(arguments: Mapping[str, object], *groups: type[Options | Overrides]) -> None:
    """Refuse a keyword that none of these groups has, and name its counterpart."""
    known = [field.name for group in groups for field in fields(group)]
    for name in (name for name in arguments if name not in known):
        ours = next((ours for ours, theirs in _COUNTERPARTS.items() if name in theirs), name)
        if ours in known:
            raise UnknownOptionError(f"There is no option {name}=. Use {ours}= instead.")
        stored = f"The encoding has {ours}= from training. " * hasattr(Options, ours)
        raise UnknownOptionError(
            f"There is no option {name}= here. {stored}Use {listed(known, 20)}."
        )
