"""`check_separability` and `pla check`: from a user's data to a `Verdict`."""

from collections.abc import Hashable, Sequence
from copy import copy
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import Matrix, MatrixLike, entry_count, largest_magnitude
from plakit.data import BaseDataset, Dataset
from plakit.distributed import is_distributed
from plakit.separability.hashing import fingerprint
from plakit.separability.part import Part
from plakit.separability.source import LocalSource, RowSource
from plakit.separability.work import WORK_LIMIT
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.proofs import filling_refusal
from plakit.workflows import arrays
from plakit.workflows.verdict import ClassVerdicts, Verdict
from plakit.workflows.verifying import magnifies_rounding, unscaled

COPIED_ENTRIES = 1 << 22  # 32 MB: a copy takes milliseconds and little memory


def check_separability(
    X: MatrixLike | BaseDataset,
    y: ArrayLike | None = None,
    fit_intercept: bool = True,
    *,
    work_limit: float = WORK_LIMIT,
) -> Verdict:
    """Prove whether the data is linearly separable, as `pla check` does. Return a `Verdict`.

    A Dask array or data frame is checked on the workers of the current client. Keep the client open
    until you have read the verdict's attributes.

    Args:
        X: an array, a data frame, a sparse matrix, or a `Dataset` with no y. The text columns of a
            data frame become categories, such as `site=C`. X may have its own column of ones, like
            a design matrix from statsmodels.
        y: the label of each row. With two classes, the larger label is +1. With more, each class is
            checked against the rest, and all are also checked together.
        fit_intercept: False allows only hyperplanes through the origin. A `Dataset` has its own x0.
        work_limit: after about this many multiplications, stop and answer None.

    >>> verdict = check_separability([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> verdict.separable, [str(weight) for weight in verdict.witness.weights]
    (False, ['1/4', '1/4', '1/4', '1/4'])
    """
    if not (isinstance(work_limit, Real) and float(work_limit) > 0):
        raise InputError(f"work_limit must be a positive number, not {work_limit!r}.")
    if isinstance(X, BaseDataset):
        if y is not None or not fit_intercept:
            raise InputError(
                "A dataset has its own labels and intercept, so pass it alone. For a hyperplane "
                "through the origin, read it with x0=0."
            )
        return check_dataset(X, work_limit, may_change=True)
    if y is None:
        raise InputError("Pass the labels as y, or pass a dataset from read_dataset.")

    x0 = float(bool(fit_intercept))
    if is_distributed(X):
        from plakit.distributed.cluster_source import labelled_source
        from plakit.distributed.collections import distributed_rows

        shards, classes = distributed_rows(X, y, to_matrix=arrays.unrounded_matrix)
        rows = labelled_source(shards, x0)
    else:
        X, y = arrays.with_text_encoded(X), arrays.one_column(y)
        matrix, mark = _secured(arrays.user_matrix(X))
        classes, codes = encode_labels(y, matrix.shape[0])
        rows = LocalSource.labelled(matrix, codes, x0, mark)
    dataset, labels = arrays.ArrayDataset(X, y, classes, rows), classes.tolist()
    return _each_class(dataset, rows, labels, work_limit, lone_negative=labels in ([0], [-1]))


def check_dataset(dataset: BaseDataset, work_limit: float, may_change: bool = False) -> Verdict:
    """`may_change` says that the caller can alter the rows while the verdict is still in use.

    Scaling cannot change a verdict, but its rounding can: it takes rows out of line. So the
    unscaled numbers decide, and the scaled ones serve only for the margins they were asked for.
    """
    if dataset.invented_columns:
        raise InputError(filling_refusal(dataset.invented_columns))
    if len(dataset.classes) < 2 and dataset.x0:
        raise InputError(
            f'Every row of {dataset.source} has the label "{dataset.classes[0]}", so there is '
            f"nothing to separate. Check {option('label')} and {option('classes')}."
        )

    def check(data: BaseDataset) -> Verdict:
        if magnifies_rounding(data):
            arrays.refuse_rounded(data.rounded_columns)
        data, rows = _rows_of(data, may_change)
        return _each_class(data, rows, data.encoding.label_values.tolist(), work_limit)

    verdict = check(unscaled(dataset))
    answers = [each.separable for each in verdict.values()]
    if dataset.encoding.features.scale and any(answers) and not verdict.rounded:
        scaled = check(dataset)
        if [each.separable for each in scaled.values()] == answers:
            return scaled.scaled_from(verdict)
    return verdict


def _rows_of(dataset: BaseDataset, may_change: bool) -> tuple[BaseDataset, RowSource]:
    if not isinstance(dataset, Dataset):
        from plakit.distributed.cluster_source import labelled_source
        from plakit.distributed.readers import DistributedDataset

        assert isinstance(dataset, DistributedDataset)
        return dataset, labelled_source(dataset.shards, dataset.x0)
    if dataset.codes is None or dataset.codes.min() < 0:
        raise InputError(f"Some rows of {dataset.source} have no label, or one of no known class.")
    mark = None
    if may_change:
        dataset = copy(dataset)
        (dataset.X, mark), dataset.codes = _secured(dataset.X), np.array(dataset.codes)
    return dataset, LocalSource.labelled(dataset.X, dataset.codes, dataset.x0, mark)


def _secured(X: Matrix) -> tuple[Matrix, int | None]:
    """A verdict reads X again later. So it gets a copy or, if X is large, X and its fingerprint."""
    if entry_count(X) > COPIED_ENTRIES:
        return X, fingerprint(X)
    largest_magnitude(X)  # refuses NaN and infinity, as `fingerprint` does
    return X.copy(), None


def _each_class(
    dataset: BaseDataset,
    rows: RowSource,
    labels: Sequence[Hashable],
    work_limit: float,
    lone_negative: bool = False,
) -> Verdict:
    """`rows` has class 1 as +1, which with two classes is all that needs checking."""
    codes = [1] if len(labels) == 2 or lone_negative else range(len(labels))
    verdicts = []
    with progress.task("Checking", len(codes) if len(codes) > 1 else None) as advance:
        for code in codes:
            signs = np.where(np.arange(len(labels)) == code, 1, -1)
            source = rows if code == 1 else rows.narrowed(Part.by_class, signs)
            label = 1 if lone_negative else labels[code]
            verdicts.append(Verdict(source, work_limit, dataset, code, label))
            advance(1)
    return ClassVerdicts(verdicts) if len(verdicts) > 1 else verdicts[0]
