"""Rows from Dask arrays and data frames."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeAlias

import dask
import dask.array as da
import numpy as np
from distributed import futures_of

from plakit.core.labels import encode_labels
from plakit.core.matrix import Matrix, as_matrix, entry_count
from plakit.data import limits
from plakit.distributed.partitions import Partitions, current_client
from plakit.distributed.shards import Shard, Shards, class_totals, first_rows, numbered_from
from plakit.support.errors import InputError

# A Dask array, data frame or series, or one of its partitions. Dask has no type for either.
Collection: TypeAlias = Any
# Checks one partition's weights, given with its number of rows.
WeightCheck = Callable[[np.ndarray, int], np.ndarray | None]


def width_of(X: Collection) -> int:
    if X.ndim != 2:
        raise InputError(
            "X must have rows and columns. Reshape your data: X[:, None] or X.to_frame()."
        )
    width = X.shape[1] if isinstance(X, da.Array) else len(X.columns)
    if width != width:
        raise InputError("The number of columns is not known. Call X.compute_chunk_sizes() first.")
    return width


def distributed_rows(
    X: Collection,
    y: Collection,
    sample_weight: Collection = None,
    *,
    to_matrix: Callable[[Collection], Matrix] = as_matrix,
    to_weights: WeightCheck | None = None,
) -> tuple[Shards, np.ndarray]:
    """The rows, on the current client and partitioned as X is, and the sorted classes.

    y and the weights may be partitioned in any way, or be in memory. Rows pair up by position.
    """
    if y is None:
        raise InputError("Learning requires y to be passed, but the target y is None.")
    width = width_of(X)
    pieces, lengths = _pieces({"X": X, "y": y, "sample_weight": sample_weight})
    rows, firsts = lengths["X"], first_rows(lengths["X"])
    if not (sum(rows) and width):
        raise InputError(f"X has {sum(rows)} rows and {width} columns. It needs some of each.")

    def beside_rows(name: str, values: Collection) -> Sequence[object]:
        if name not in pieces and np.ndim(values) == 0 and name != "y":
            return [values] * len(rows)
        held = sum(lengths[name]) if name in pieces else np.size(values)
        if held != sum(rows):
            raise InputError(
                f"{name} must hold one value for each of {sum(rows)} rows, not {held}."
            )
        if name in pieces:
            return _realigned(pieces[name], lengths[name], rows)
        return np.split(np.ravel(values), firsts[1:])

    each = [beside_rows("y", y), beside_rows("sample_weight", sample_weight), firsts]
    loaded = pieces["X"].map(_load, to_matrix, to_weights, each=each)
    own_classes, own_totals, entries = zip(*loaded.ask(_contents), strict=True)
    found = np.concatenate([own for own in own_classes if len(own)])
    classes = encode_labels(found, len(found))[0]

    places = [np.searchsorted(classes, own.astype(classes.dtype)) for own in own_classes]
    totals = [np.bincount(k, t, len(classes)) for k, t in zip(places, own_totals, strict=True)]
    if any(0 < len(known) < len(classes) for known in places):
        loaded = loaded.map(_recoded, each=[places])
    return Shards.of(loaded, rows, width, sum(entries), totals), classes


def _pieces(given: dict[str, Collection]) -> tuple[dict[str, Partitions], dict[str, list[int]]]:
    """The partitions of those that are Dask collections, and their lengths."""
    client = current_client()
    lazy = {name: value for name, value in given.items() if dask.is_dask_collection(value)}
    delayed = {}
    for name, value in lazy.items():
        if value.ndim == 0 or (name != "X" and value.ndim > 1 and width_of(value) != 1):
            raise InputError(f"{name} must be one column, with a value for each row.")
        whole_rows = in_whole_rows(value) if isinstance(value, da.Array) else value
        # Optimised apart, X and y would each repeat the steps that they share, such as reading.
        delayed[name] = list(np.ravel(whole_rows.to_delayed(optimize_graph=False)))
    held = client.persist(list(chain(*delayed.values())), optimize_graph=False)
    futures = (futures_of(piece)[0] for piece in held)
    pieces = {name: Partitions(client, [*islice(futures, len(delayed[name]))]) for name in lazy}

    lengths = {name: list(getattr(value, "chunks", [[np.nan]])[0]) for name, value in lazy.items()}
    for name, value in lazy.items():
        if not isinstance(value, da.Array) or np.isnan(value.shape[0]):
            lengths[name] = pieces[name].ask(_length)
    return pieces, lengths


def in_whole_rows(array: da.Array) -> da.Array:
    return array.rechunk({1: -1}) if array.ndim == 2 and array.numblocks[1] > 1 else array


def _length(piece: Collection) -> int:
    return piece.shape[0]


def _realigned(pieces: Partitions, lengths: list[int], wanted: list[int]) -> Sequence[object]:
    """A column's futures, cut anew into the `wanted` lengths."""
    if lengths == wanted:
        return pieces.futures
    firsts, futures = first_rows(lengths), []
    for start, length in zip(first_rows(wanted), wanted, strict=True):
        low, high = np.searchsorted(firsts, [start, start + max(0, length - 1)], "right") - 1
        overlapping = pieces.futures[low : high + 1]
        futures.append(pieces.client.submit(_cut, start - firsts[low], length, *overlapping))
    return futures


def _cut(start: int, length: int, *pieces: Collection) -> np.ndarray:
    return np.concatenate([np.ravel(piece) for piece in pieces])[start : start + length]


def _load(
    X: Collection,
    y: Collection,
    weights: Collection,
    first: int,
    to_matrix: Callable[[Collection], Matrix],
    to_weights: WeightCheck | None,
) -> Shard:
    """Its codes are places among its own classes."""
    n = X.shape[0]
    if not n:
        return Shard(np.empty(X.shape), np.empty(0, np.int32), first)
    with numbered_from(first):
        X = converted(X, to_matrix)
        classes, codes = encode_labels(np.ravel(y), n)
        if to_weights and weights is not None:
            weights = to_weights(np.squeeze(np.asarray(weights)), n)
    if len(classes) > limits.CLASSES:
        raise InputError(
            f"y has more than {limits.CLASSES:,} values. It must hold classes, not measurements."
        )
    return Shard(X, codes, first, weights, classes=classes)


def converted(X: Collection, to_matrix: Callable[[Collection], Matrix] = as_matrix) -> Matrix:
    try:
        return to_matrix(X)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers, with none missing: {error}.") from error


def _contents(shard: Shard) -> tuple[np.ndarray, np.ndarray, int]:
    return shard.classes, class_totals(shard, len(shard.classes)), entry_count(shard.X)


def _recoded(shard: Shard, places: np.ndarray) -> Shard:
    return replace(shard, codes=places.astype(np.int32).take(shard.codes))
