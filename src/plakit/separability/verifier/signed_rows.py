"""The verifier's exact arithmetic on rows.

Row i stands for z = sign * (x0, X[i]), where each float means its shortest decimal form;
coordinate 0 is x0. Under the context `EXACT`, decimal arithmetic never rounds.
"""

import decimal
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np

EXACT = decimal.Context(decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
EXACT.traps[decimal.Inexact] = True
PRIME = 2**61 - 1

Vector = dict[int, Decimal]  # by coordinate, with zeros left out
Json = dict[str, Any]


class Rejected(Exception):
    """The certificate does not prove what it says about this data."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)


class SignedRows:
    def __init__(self, X: Any, signs: np.ndarray, x0: float, rounded: bool) -> None:
        self.X, self.signs, self.x0 = X, signs, x0
        self.rounding = Decimal(rounded * 2.0**-52)  # the most that an entry is off, relatively

    def indices(self, rows: list[int]) -> list[int]:
        require(all(type(i) is int and 0 <= i < len(self.signs) for i in rows), "no such row")
        require(len(set(rows)) == len(rows), "a row is used twice")
        return rows

    def vector(self, written: dict[str, str]) -> Vector:
        w = {int(j): number(weight) for j, weight in written.items()}
        require(all(0 <= j <= self.X.shape[1] for j in w), "no such column")
        return w

    def exact(self, i: int, only: Vector | None = None) -> Vector:
        """z of row i, at the coordinates of `only` if that is given."""
        if isinstance(self.X, np.ndarray):
            columns, values = np.arange(self.X.shape[1]), self.X[i]
        else:
            span = slice(*self.X.indptr[i : i + 2])
            columns, values = self.X.indices[span], self.X.data[span]
        entries = zip([0, *(columns + 1).tolist()], [self.x0, *values.tolist()], strict=True)
        sign = int(self.signs[i])
        return {j: sign * number(x) for j, x in entries if x and (only is None or j in only)}

    def cancel(self, combination: Json) -> list[int]:
        """Check that some rows sum to 0 under positive weights, and return those rows."""
        require(combination["weights"], "a weight is not positive")
        require(not any(self.combined(combination).values()), "the weighted rows do not cancel")
        return combination["rows"]

    def combined(self, combination: Json) -> Vector:
        """The sum of some rows under weights, which must be positive."""
        weights = [number(weight) for weight in combination["weights"]]
        require(all(weight > 0 for weight in weights), "a weight is not positive")
        total: Vector = {}
        for i, weight in zip(self.indices(combination["rows"]), weights, strict=True):
            for j, entry in self.exact(i).items():
                total[j] = total.get(j, 0) + weight * entry
        return total

    def sides(
        self, w: Vector, margin: Decimal = Decimal(0), among: np.ndarray | bool = True
    ) -> np.ndarray:
        """The sign of z . w, or 0 where that is nearer to 0 than margin * |w|, or not `among`.

        Floats settle a row only if their largest possible error could not change the answer.
        """
        shift = max((weight.adjusted() for weight in w.values() if weight), default=0)
        floats = np.zeros(self.X.shape[1] + 1)
        floats[list(w)] = [float(weight.scaleb(-shift)) for weight in w.values()]
        slack = (len(floats) + 8) * 2.0**-52
        doubt = slack * np.abs(floats) + 1e-290  # the second term covers underflow
        clear = abs(float(margin)) * np.linalg.norm(floats) * (1 + slack) + 1e-290 * len(floats)
        needed = margin**2 * sum(weight**2 for weight in w.values())
        underflow = Decimal(2.0**-1022) * sum(map(abs, w.values()))
        sides = np.zeros(len(self.signs), np.int8)
        for start, block in blocks(self.X):
            span = slice(start, start + block.shape[0])
            scores = (block @ floats[1:] + self.x0 * floats[0]) * self.signs[span]
            errors = abs(block) @ doubt[1:] + abs(self.x0) * doubt[0]
            sure = np.isfinite(scores) & (np.abs(scores) > errors + clear)
            sides[span] = np.where(scores > 0, 1, -1) * sure
        for i in np.flatnonzero((sides == 0) & among).tolist():
            terms = [w[j] * entry for j, entry in self.exact(i, w).items()]
            score = sum(terms, Decimal(0))
            least = abs(score) - self.rounding * (sum(map(abs, terms)) + underflow)
            sides[i] = (1 if score > 0 else -1) * (least > 0 and least * least >= needed)
        return sides * among

    def within(self, radius: Decimal) -> bool:
        """Whether no row is longer than `radius`."""
        scale = np.float64(radius)
        for start, block in blocks(self.X):
            scaled = block / scale
            squares = scaled * scaled if isinstance(scaled, np.ndarray) else scaled.power(2)
            lengths = squares @ np.ones(block.shape[1]) + (self.x0 / scale) ** 2
            short = (lengths < 1 - (block.shape[1] + 8) * 2.0**-51) & (1e-290 < scale < np.inf)
            for i in np.flatnonzero(~short).tolist():
                squared = sum(entry**2 for entry in self.exact(start + i).values())
                if squared * (1 + self.rounding) ** 2 > radius**2:
                    return False
        return radius >= 0

    def used(self) -> list[int]:
        """The coordinates that are not 0 in every row."""
        seen = np.zeros(self.X.shape[1], bool)
        for _, block in blocks(self.X):
            seen[block.nonzero()[1]] = True
        return np.flatnonzero(np.append(self.x0 != 0, seen)).tolist()


def number(written: str | float) -> Decimal:
    text = written if isinstance(written, str) else repr(written)
    require(re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d{1,3})?", text), "a number is malformed")
    return Decimal(text)


def rank(vectors: list[Vector], coordinates: list[int]) -> int:
    """The rank modulo a prime, which is never more than the true rank."""
    from flint import nmod_mat

    def residue(entry: Decimal) -> int:
        above, below = entry.as_integer_ratio()
        return above * pow(below, -1, PRIME) % PRIME

    entries = [residue(vector[j]) if j in vector else 0 for vector in vectors for j in coordinates]
    return nmod_mat(len(vectors), len(coordinates), entries, PRIME).rank()


def blocks(X: Any, entries: int = 2**18) -> Iterator[tuple[int, Any]]:
    """Runs of rows as float64, small enough that X need not fit in memory."""
    step = 1 + entries * X.shape[0] // (X.size + 1)
    for start in range(0, X.shape[0], step):
        yield start, X[start : start + step].astype(np.float64, copy=False)
