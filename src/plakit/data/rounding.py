"""Finds the columns in which float64 has lost digits that a proof could depend on.

Those hold a whole number past 2^53 that was changed, or two different numbers that became one
float. A float that was printed with more digits than it needs is still that float, and is fine.
The numbers' spellings are not kept, so this reads the suspect columns again, and only on request.
"""

from collections.abc import Collection, Iterator
from decimal import MAX_PREC, MIN_EMIN, Context, Decimal
from functools import partial

import numpy as np

from plakit.core.matrix import entry_count, is_sparse
from plakit.data.cells import SAFE_DIGITS
from plakit.data.infer.schema import Schema
from plakit.data.table import Table, Tables

_EXACT_INTEGERS = 2**53
# Looking at this many cells takes some 20 ms, so a smaller table is searched whole. That also
# finds two numbers that collide although they lie in different partitions.
_FEW_CELLS = 10_000

_exact = Context(prec=MAX_PREC, Emin=MIN_EMIN).create_decimal  # takes an exponent of any length

# For a numeric column, by its place, and a float: a number in the file that was rounded to it.
Roundings = dict[tuple[int, float], Decimal]


def rounded_columns(tables: Tables, schema: Schema) -> list[str]:
    """The titles of those columns."""
    found = tables.gather(partial(_roundings, schema))
    rounded = {key: number for part in found for key, number in part.items()}
    places = {place for place, value in rounded if abs(value) >= _EXACT_INTEGERS}
    if rest := {key: number for key, number in rounded.items() if key[0] not in places}:
        places = places.union(*tables.gather(partial(_collisions, schema, rest)))
    return [schema.title(schema.numeric[place]) for place in sorted(places)]


def _roundings(schema: Schema, table: Table) -> Roundings:
    if not any(part.file.may_round(part.span) for part in table.origins):
        return {}
    rounded = {}
    for place, text in _spellings(schema, table, _suspects(table)):
        if (len(text) > SAFE_DIGITS or "e" in text.lower()) and not _is_a_float(text):
            rounded[place, float(text)] = _exact(text)
    return rounded


def _collisions(schema: Schema, rounded: Roundings, table: Table) -> set[int]:
    return {
        place
        for place, text in _spellings(schema, table, {place for place, _ in rounded})
        if (key := (place, float(text))) in rounded and rounded[key] != _exact(text)
    }


def _suspects(table: Table) -> Collection[int]:
    """The places of the columns that hold a huge value, or one value twice."""
    X = table.numbers
    if is_sparse(X):
        small = entry_count(X) <= _FEW_CELLS
        return np.unique(X.indices[small | np.isin(X.data, _huge_or_repeated(X.data))]).tolist()
    return [j for j in range(X.shape[1]) if X.size <= _FEW_CELLS or len(_huge_or_repeated(X[:, j]))]


def _huge_or_repeated(values: np.ndarray) -> np.ndarray:
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[(counts > 1) | (np.abs(distinct) >= _EXACT_INTEGERS)]


def _spellings(schema: Schema, table: Table, places: Collection[int]) -> Iterator[tuple[int, str]]:
    """The numbers of these columns with all their digits, each with its column's place."""
    for file, request, span in table.origins:
        columns = schema.numeric if file.indexed else request.numeric
        wanted = {columns[place]: place for place in places if columns[place] not in file.floats}
        for column, cell in file.spellings(wanted, span) if wanted else []:
            if text := file.notation.plain(cell):
                yield wanted[column], text


def _is_a_float(text: str) -> bool:
    """Whether printing some float, to as many digits, gives this number."""
    value = float(text)
    if abs(value) >= _EXACT_INTEGERS and "e" not in text.lower():
        return _exact(text) == Decimal(value)
    if text == repr(value):
        return True
    number = _exact(text)
    digits = len("".join(map(str, number.as_tuple().digits)).rstrip("0"))
    return number in (Context(prec=max(1, digits)).plus(Decimal(value)), Decimal(repr(value)))
