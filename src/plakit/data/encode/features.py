"""From a table's columns to the matrix that learners see: fill, one-hot, expand, scale."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations_with_replacement, groupby
from typing import Any, TypeVar

import numpy as np

from plakit.core.matrix import Matrix, entry_count, is_sparse
from plakit.data import limits
from plakit.data.cells import category_key, is_missing, label_key
from plakit.data.options import Scale
from plakit.data.pipeline import in_order
from plakit.data.scratch import MatrixSpool, as_sparse, assemble_csr, pieces
from plakit.data.table import Table, entries_where
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError

_BLOCK_ENTRIES = 1 << 19  # 4 MB, since each step below makes a copy
Intercept = TypeVar("Intercept", float, np.ndarray)  # of one hyperplane, or of several
_VECTORS = ("means", "centre", "spread")


def expanded_width(columns: int, degree: int) -> int:
    width = math.comb(columns + degree, degree) - 1
    if degree > 1 and width > limits.EXPANDED_COLUMNS:
        size = f"{width:,}" if width < 10**15 else f"about 10^{len(str(width)) - 1}"
        raise InputError(
            f"{option('poly', degree)} would turn {columns:,} features into {size}, past the "
            f"limit of {limits.EXPANDED_COLUMNS:,}. Lower the degree, or use "
            f"{option('algorithm', 'kernel')}."
        )
    return width


@dataclass(frozen=True, kw_only=True, eq=False)
class Features:
    """Numeric columns come first, then one for each category or word, then their products."""

    numeric: int
    categories: list[list[str]] = field(default_factory=list)  # "" stands for missing
    sentences: list[int] = field(default_factory=list)  # places in `categories` that hold words
    means: np.ndarray | None = None  # to fill gaps with
    poly: int = 1
    scale: Scale | None = None
    centre: np.ndarray | None = None
    spread: np.ndarray | None = None
    x0: float = 1.0  # as the user gave it
    sparse: bool = False

    @cached_property
    def base_width(self) -> int:
        return self.numeric + sum(map(len, self.categories))

    @cached_property
    def count(self) -> int:
        if self.sentences and self.poly > 1:
            raise InputError(
                f"{option('poly')} cannot be used with words, whose products would be too many. "
                f"Leave it out, or use {option('algorithm', 'kernel')}."
            )
        return expanded_width(self.base_width, self.poly)

    @cached_property
    def kept_words(self) -> list[str]:
        """The categories, such as NA, that would otherwise be taken for gaps."""
        plain = (words for k, words in enumerate(self.categories) if k not in self.sentences)
        return [word for words in plain for word in words if word and is_missing(word)]

    @property
    def width(self) -> int:
        return self.count + (self.scale == "unit")

    @property
    def learner_x0(self) -> float:
        if self.scale == "unit":
            return 0.0  # it has become the last column
        return self.x0 * self.scale if isinstance(self.scale, float) else self.x0

    def matrix(self, table: Table) -> Matrix:
        if not (self.categories or self.poly > 1 or self.scale or table.has_gaps):
            return table.numbers
        spool, done = MatrixSpool(self.width, self.sparse, len(table)), 0
        with progress.task("Preparing", len(table)) as advance:
            for block in in_order(self.blocks(table), 8 * len(table) * self.width):
                done += block.shape[0]
                spool.append(block, done / len(table))
                advance(block.shape[0])
        return spool.finish()

    def blocks(self, table: Table) -> Iterator[Callable[[], Matrix]]:
        """For each run of rows, a function that encodes it."""
        bags = {k: table.bags(k) for k in self.sentences}
        places = [
            self.places(k, bags[k].words if k in bags else values)
            for k, values in enumerate(table.vocabularies)
        ]
        per_row = self.width
        if self.sparse:
            filled = entry_count(table.numbers) // max(1, len(table)) + len(places)
            filled += sum(bag.present.nnz // bag.present.shape[0] for bag in bags.values())
            per_row = min(per_row, math.comb(filled + self.poly, self.poly))
        for start, stop in pieces(len(table), 1 + _BLOCK_ENTRIES // per_row):
            yield partial(self._block, table, places, start, stop)

    def _block(self, table: Table, places: list[np.ndarray], start: int, stop: int) -> Matrix:
        codes = table.categories[start:stop]
        hot = [known[codes[:, k]] for k, known in enumerate(places) if k not in self.sentences]
        with np.errstate(all="ignore"):
            block = self._one_hot(self._filled(table.numbers[start:stop], table.has_gaps), hot)
            for k in self.sentences:
                words = table.bags(k).encoded(codes[:, k], places[k], self.base_width)
                block = as_sparse(block) + words
            block = self._scaled(self._expanded(block))
        if np.isfinite(_values(block)).all():
            return block
        row = start + next(entries_where(block, lambda values: ~np.isfinite(values)))[0][0]
        raise InputError(
            f"{table.place(row)}: a value overflows under {option('poly')} or {option('scale')}. "
            "Use smaller numbers, or a lower degree."
        )

    def places(self, column: int, words: Sequence[str]) -> np.ndarray:
        """The feature that each word of a text column turns on; -1 for a word never seen."""
        first = self.numeric + sum(map(len, self.categories[:column]))
        known = list(enumerate(self.categories[column], first))
        if column in self.sentences:
            exact_word = {word: place for place, word in known}
            return np.array([exact_word.get(word, -1) for word in words], np.int32)
        exact = {category_key(word): place for place, word in known}
        loose = {label_key(word): place for place, word in known}
        words = ["" if is_missing(w) and label_key(w) not in loose else w for w in words]
        found = [exact.get(category_key(word), loose.get(label_key(word), -1)) for word in words]
        return np.array(found, np.int32)

    def _filled(self, numbers: Matrix, has_gaps: bool) -> Matrix:
        if self.sparse:
            numbers = as_sparse(numbers).astype(np.float64)
            if self.means is not None and has_gaps:
                gaps = np.isnan(numbers.data)
                numbers.data[gaps] = self.means[numbers.indices[gaps]]
            return numbers
        numbers = np.array(
            numbers.toarray() if is_sparse(numbers) else numbers, np.float64, order="C"
        )
        if self.means is not None and has_gaps:
            np.copyto(numbers, self.means, where=np.isnan(numbers))
        return numbers

    def _one_hot(self, numbers: Matrix, hot: list[np.ndarray]) -> Matrix:
        if not self.categories:
            return numbers
        columns = np.column_stack(hot) if hot else np.empty((numbers.shape[0], 0), np.int32)
        seen = columns >= 0
        if is_sparse(numbers):
            ends = np.concatenate([[0], np.cumsum(seen.sum(axis=1))])
            ones = np.ones(ends[-1]), columns[seen] - self.numeric, ends
            return _beside(numbers, assemble_csr(*ones, width=self.base_width - self.numeric))
        block = np.zeros((len(columns), self.base_width))
        block[:, : self.numeric] = numbers
        starts = np.arange(0, block.size, self.base_width)[:, None]
        block.reshape(-1)[(starts + columns)[seen]] = 1
        return block

    def _expanded(self, block: Matrix) -> Matrix:
        if self.poly == 1:
            return block
        if is_sparse(block):
            from sklearn.preprocessing import PolynomialFeatures

            expanded = PolynomialFeatures(self.poly, include_bias=False).fit_transform(block)
            return expanded.tocsr().sorted_indices()
        # The same columns, without the second that scikit-learn takes to load.
        # terms[j] holds the products of one degree whose lowest factor is column j.
        terms = factors = [block[:, [j]] for j in range(block.shape[1])]
        parts = [block]
        for _ in range(1, self.poly):
            lower, starts = parts[-1], np.cumsum([0] + [term.shape[1] for term in terms])
            terms = [
                lower[:, start:] * factor for start, factor in zip(starts, factors, strict=False)
            ]
            parts.append(np.hstack(terms))
        return np.hstack(parts)

    def _scaled(self, block: Matrix) -> Matrix:
        if self.scale == "unit":
            return _unit_rows(_beside(block, np.full((block.shape[0], 1), self.x0)))
        values = _values(block)
        if isinstance(self.scale, float):
            values *= self.scale
        if self.centre is not None:
            values -= self.centre
        if self.spread is not None:
            values /= self.spread[block.indices] if is_sparse(block) else self.spread
        return block

    def unscaled(self, intercept: Intercept, coef: np.ndarray) -> tuple[Intercept, np.ndarray]:
        """The same hyperplane, or one for each row of `coef`, over the columns before scaling."""
        if self.scale == "unit":
            return intercept + coef[..., -1] * self.x0, coef[..., :-1]
        if isinstance(self.scale, float):
            coef = coef * self.scale
        if self.spread is not None:
            coef = coef / self.spread
        return intercept if self.centre is None else intercept - coef @ self.centre, coef

    def names(self, numeric: Callable[[int], str], text: Sequence[str]) -> "Names":
        """Given the name of each numeric column by its place, and the names of the text columns."""
        hot = [
            f"{name} has {word!r}" if k in self.sentences else f"{name}={word or 'missing'}"
            for k, (name, words) in enumerate(zip(text, self.categories, strict=True))
            for word in words
        ]

        def base(place: int) -> str:
            return numeric(place) if place < self.numeric else hot[place - self.numeric]

        def name(place: int) -> str:
            if place < self.base_width:
                return base(place)
            if self.scale == "unit" and place == self.width - 1:
                return "x0"
            powers = [(base(j), len(list(run))) for j, run in groupby(self.terms[place])]
            return "*".join(word + f"^{power}" * (power > 1) for word, power in powers)

        return Names(self.width, name)

    @cached_property
    def terms(self) -> list[tuple[int, ...]]:
        columns, degrees = range(self.base_width), range(1, self.poly + 1)
        return [term for n in degrees for term in combinations_with_replacement(columns, n)]

    def to_json(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        return fields | {
            name: fields[name].tolist() for name in _VECTORS if fields[name] is not None
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Features":
        vectors = {
            name: np.array(fields[name], float) for name in _VECTORS if fields[name] is not None
        }
        features = replace(cls(**fields), **vectors)  # type: ignore[arg-type]
        scale, categories = features.scale, features.categories
        sound = (
            features.poly in range(1, limits.DEGREE + 1)
            and all(type(word) is str for words in categories for word in words)
            and (
                scale in (None, "standard", "unit")
                or (type(scale) is float and 0 < scale < math.inf)
            )
            and math.isfinite(features.x0)
            and (scale == "standard") == ("spread" in vectors)
            and vectors.get("spread", np.ones(1)).min() > 0
            and not (features.sparse and "centre" in vectors)
            and features.sentences == sorted({*features.sentences} & {*range(len(categories))})
            and all(categories[k] == sorted({*categories[k]} - {""}) for k in features.sentences)
            and (not features.sentences or (features.sparse and features.poly == 1))
        )
        for name, vector in vectors.items():
            length = features.numeric if name == "means" else features.width
            sound = sound and vector.shape == (length,) and bool(np.isfinite(vector).all())
        if not sound:
            raise ValueError("the transforms do not fit together")
        return features


class Names(Sequence[str]):
    """Names made on demand, since there may be millions."""

    def __init__(self, length: int, name: Callable[[int], str]) -> None:
        self._places, self._name = range(length), name

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, at: Any) -> Any:
        places = self._places[at]
        return [*map(self._name, places)] if isinstance(places, range) else self._name(places)


def _values(block: Matrix) -> np.ndarray:
    return block.data if is_sparse(block) else block


def _beside(left: Matrix, right: Matrix) -> Matrix:
    if not is_sparse(left):
        return np.hstack([left, np.asarray(right)])
    from scipy.sparse import hstack

    return hstack([left, as_sparse(right)], format="csr")


def _unit_rows(block: Matrix) -> Matrix:
    """Each row over its length. Scaling by a power of two first is exact, and cannot overflow."""
    if not is_sparse(block):
        block = np.ldexp(block, -np.frexp(np.abs(block).max(axis=1, keepdims=True))[1])
        lengths = np.linalg.norm(block, axis=1, keepdims=True)
        return block / np.where(lengths, lengths, 1)
    rows = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
    largest = np.zeros(block.shape[0])
    np.maximum.at(largest, rows, np.abs(block.data))
    values = np.ldexp(block.data, -np.frexp(largest)[1][rows])
    lengths = np.sqrt(np.bincount(rows, values**2, block.shape[0]))
    block.data = values / np.where(lengths, lengths, 1)[rows]
    return block
