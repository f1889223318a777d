"""What the user asks of a training file, beyond its format."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from plakit.data import limits
from plakit.data.infer.columns import ColumnSpec
from plakit.support.errors import InputError


@dataclass
class Options:
    """`read_dataset` explains each."""

    label: str | int | None = None
    ignore: ColumnSpec | None = None
    features: ColumnSpec | None = None
    categorical: ColumnSpec | None = None
    positive: Any = None
    classes: str | Sequence[Any] | None = None
    missing: str | None = None
    scale: str | float | None = None
    poly: int | None = None
    x0: float = 1.0

    def __post_init__(self) -> None:
        if self.missing not in (None, "drop", "mean"):
            raise InputError(f"--missing must be drop or mean, not {self.missing!r}.")
        if self.scale not in (None, "standard", "unit"):
            self.scale = _positive_number(self.scale)
        if self.poly is not None and not (
            isinstance(self.poly, Integral) and 1 <= self.poly <= limits.DEGREE
        ):
            raise InputError(f"--poly must be a degree from 1 to {limits.DEGREE}, not {self.poly}.")
        if not math.isfinite(self.x0):
            raise InputError(f"--x0 must be a finite number, not {self.x0}.")

    @property
    def chosen_classes(self) -> list[str]:
        if self.classes is None:
            return []
        words = self.classes.split(",") if isinstance(self.classes, str) else self.classes
        return [str(word).strip() for word in words]

    @property
    def named_classes(self) -> list[str]:
        return self.chosen_classes + ([] if self.positive is None else [str(self.positive)])


def _positive_number(scale: Any) -> float:
    try:
        if 0 < float(scale) < math.inf:
            return float(scale)
    except (TypeError, ValueError):
        pass
    raise InputError(f"--scale must be standard, unit or a number above 0, not {scale!r}.")
