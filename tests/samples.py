"""Seeded data and settings for property tests."""

import io

import numpy as np
import openpyxl
from scipy import sparse

ORDERS = ["cyclic", "random-cycle", "shuffle", "random", "first-mistake"]

A = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([-1, -1, 1, 1])


def tie_prone(rng, classes=2, most_rows=40):
    """Small data on which scores are often 0, or within rounding of it. Codes run from 0."""
    n, d = rng.integers(classes + 1, most_rows), rng.choice([1, 2, 3, 7, 8, 9, 16, 17, 26, 41])
    X = [
        rng.integers(-9, 10, (n, d)) / 10,
        rng.integers(-2, 3, (n, d)) / 10,
        rng.integers(0, 2, (n, d)).astype(float),
        rng.standard_normal((n, d)) * 10.0 ** rng.integers(-3, 4, d),
    ][rng.integers(4)]
    codes = (X @ rng.standard_normal((d, classes)) + rng.normal(0, 0.2, classes)).argmax(axis=1)
    noisy = rng.random(n) < rng.choice([0, 0.2])
    codes[noisy] = rng.integers(classes, size=noisy.sum())
    codes[rng.permutation(n)[:classes]] = range(classes)
    return X, codes


def any_settings(rng):
    """Parameters that every estimator takes."""
    order = str(rng.choice(ORDERS))
    return {
        "max_iter": int(rng.integers(1, 12)),
        "max_updates": int(rng.integers(1, 200)),
        "order": order,
        "patience": [None, 0.5, 2][rng.integers(3)] if order == "random" else None,
        "ties": str(rng.choice(["mistake", "negative", "positive"])),
        "eta0": rng.choice([1.0, 0.1, 0.5]),
        "intercept_scaling": rng.choice([1.0, 1.0, 0.0, 0.1, 10.0]),
        "repeat": rng.random() < 0.25,
        "random_state": int(rng.integers(1000)),
    }


def for_reference(settings):
    return {"x0" if name == "intercept_scaling" else name: v for name, v in settings.items()}


def any_row_weights(rng, n):
    """Multiples of a quarter, so that the oracle's sums are exact."""
    return [1.0, *(rng.integers(0, 9, n - 1) / 4).tolist()] if rng.random() < 0.4 else None


def storages(X):
    """The same numbers as dense, and as CSR with each index width."""
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    return [X, sparse.csr_array(X), wide]


def weights_of(estimator):
    return np.column_stack([estimator.intercept_, estimator.coef_]).tolist()


def with_intercepts(vectors, x0):
    """The oracle's vectors hold w0; an estimator's hold w0 * x0."""
    return [[w[0] * x0, *w[1:]] for w in vectors]


def saved(save, *arguments):
    """The bytes that `save` writes to a stream."""
    save(stream := io.BytesIO(), *arguments)
    return stream.getvalue()


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    return saved(book.save)
