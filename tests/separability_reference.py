"""Slow, obvious separability in fractions: the oracles, and checks of a verdict's own proof."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
from scipy import sparse

from plakit import verify
from plakit.separability import verifier
from plakit.separability.certificate import certify, claim
from plakit.separability.decision import Decision
from plakit.separability.source import LocalSource


def signed_rows(X, signs, x0=1.0):
    X = X.toarray() if sparse.issparse(X) else np.asarray(X)
    return [
        [int(sign) * Fraction(repr(float(value))) for value in (x0, *row)]
        for row, sign in zip(X, signs, strict=True)
    ]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def solve(equations):
    """The only solution of an augmented system, or None."""
    rows, unknowns = [list(map(Fraction, row)) for row in equations], len(equations[0]) - 1
    for j in range(unknowns):
        pivot = next((i for i in range(j, len(rows)) if rows[i][j]), None)
        if pivot is None:
            return None
        rows[j], rows[pivot] = rows[pivot], rows[j]
        rows[j] = [value / rows[j][j] for value in rows[j]]
        for i, row in enumerate(rows):
            if i != j:
                rows[i] = [a - row[j] * b for a, b in zip(row, rows[j], strict=True)]
    return None if any(row[-1] for row in rows[unknowns:]) else [r[-1] for r in rows[:unknowns]]


def subsets(z, most):
    return (s for size in range(1, most + 1) for s in combinations(range(len(z)), size))


def tied_rows(z):
    """Every row that is in some witness, by trying every small set of rows."""
    tied = set()
    for subset in subsets(z, len(z[0]) + 1):
        sums = [[z[i][j] for i in subset] + [0] for j in range(len(z[0]))]
        weights = solve([*sums, [1] * (len(subset) + 1)])
        if weights and min(weights) > 0:
            tied.update(subset)
    return tied


def squared_margin(z):
    """Of separable rows: try every small set of rows as the support."""
    for subset in subsets(z, len(z[0])):
        duals = solve([[dot(z[i], z[k]) for k in subset] + [1] for i in subset])
        if duals and min(duals) > 0:
            w = [dot(duals, [z[i][j] for i in subset]) for j in range(len(z[0]))]
            if all(dot(w, row) >= 1 for row in z):
                return 1 / dot(w, w)
    raise AssertionError("not separable")


def assert_proved(verdict):
    """The separator or the witness holds in fractions, and the certificate verifies."""
    part = verdict.source.whole
    if verdict.separable:
        z = signed_rows(part.X, part.signs)
        for read in (Fraction, lambda w: Fraction(repr(w)) if isinstance(w, float) else w):
            w = list(map(read, verdict.separator))
            assert all(dot(w, row) > 0 for row in z)
        assert part.x0 or verdict.separator[0] == 0
    else:
        rows, weights = verdict.witness.rows, verdict.witness.weights
        z = signed_rows(part.X[rows], part.signs[rows], part.x0)
        assert len(rows) <= part.X.shape[1] + 2
        assert sum(weights) == 1
        assert min(weights) > 0
        assert not any(dot(weights, column) for column in zip(*z, strict=True))
    assert_verifies(verdict)


def assert_verifies(verdict):
    part = verdict.source.whole
    codes = (part.signs > 0).astype(np.int32)
    if not codes.any():  # a claim has to name a class that is there
        part = replace(part, signs=-part.signs)
        verdict, codes = Decision(LocalSource(part)), 1 - codes
    certificate = certify(LocalSource.labelled(part.X, codes, part.x0), [claim(verdict, 1)], {})
    verifier.verify(certificate, part.X, codes, part.x0)


def in_cone(rows, target):
    """Whether the target is a non-negative combination of the rows: the simplex method's first
    phase, in fractions, with Bland's rule."""
    table = [[Fraction(v) for v in [*(r[j] for r in rows), t]] for j, t in enumerate(target)]
    table = [[-v for v in line] if line[-1] < 0 else line for line in table]
    basis = [len(rows) + j for j in range(len(table))]
    while True:
        artificial = [line for line, b in zip(table, basis, strict=True) if b >= len(rows)]
        entering = next((k for k in range(len(rows)) if sum(a[k] for a in artificial) > 0), None)
        if entering is None:
            return not any(line[-1] for line in artificial)
        ratios = [
            (t[-1] / t[entering], basis[i], i) for i, t in enumerate(table) if t[entering] > 0
        ]
        leaving = min(ratios)[2]
        pivot = [v / table[leaving][entering] for v in table[leaving]]
        table = [[a - t[entering] * b for a, b in zip(t, pivot, strict=True)] for t in table]
        table[leaving], basis[leaving] = pivot, entering


def is_separable(z):
    return not in_cone([[*row, 1] for row in z], [0] * len(z[0]) + [1])


def has_finite_fit(z):
    return in_cone(z, [-sum(column) for column in zip(*z, strict=True)])


def limits(z):
    """By Farkas's lemma, some w with z . w >= 0 has w[j] > 0 unless -e_j is in the rows' cone."""
    words = {(0, 0): "finite", (1, 0): "+inf", (0, 1): "-inf", (1, 1): "undetermined"}
    units = np.eye(len(z[0]), dtype=int)
    return [words[not in_cone(z, (-e).tolist()), not in_cone(z, e.tolist())] for e in units]


def assert_saves_and_verifies(verdict, X, y, folder):
    verdict.save(folder / "proof.json")
    found = verify(folder / "proof.json", X, y)
    assert found, found.reason
    return found.proved
