"""`verify` and `pla verify`: check a certificate, without loading or trusting the search."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.labels import encode_labels
from plakit.core.matrix import Matrix, MatrixLike, largest_magnitude
from plakit.data import BaseDataset, Dataset
from plakit.data.encode.classes import Labels
from plakit.data.fitting import restated
from plakit.data.options import Overrides
from plakit.data.reading import plan_reading
from plakit.data.version_1 import possible_roles
from plakit.separability import verifier
from plakit.separability.verifier import Json, Rejected, require
from plakit.support import files, progress
from plakit.support.errors import InputError, ReadingWarning
from plakit.text import proofs
from plakit.text.blame import unchecked_blame
from plakit.text.joint import proved_jointly


@dataclass(frozen=True)
class Verification:
    """The result of `verify`. In an `if`, it is true only when every proof is correct.

    Attributes:
        proved: a sentence for each statement that was proved.
        reason: why the certificate was rejected, or None.
        unchecked: a sentence for each lower bound whose proof was too large to save.

    >>> from plakit import check_separability
    >>> check_separability([[1], [2]], [0, 1]).save("proof.json")
    >>> verify("proof.json", [[1], [2]], [1, 0]).verified  # the labels have changed
    False
    """

    proved: list[str]  # a sentence for each thing
    reason: str | None = None  # why it was rejected
    heading: str = ""  # how the data was read
    dataset: BaseDataset | None = field(default=None, repr=False, compare=False)
    unchecked: list[str] = field(default_factory=list)  # a sentence for each claim with no proof

    @property
    def verified(self) -> bool:
        """Whether every proof in the certificate is correct."""
        return self.reason is None

    def __bool__(self) -> bool:
        return self.verified

    def __str__(self) -> str:
        return self.reason or "\n".join([self.heading, *self.proved, *self.unchecked])


def verify(
    certificate: files.PathLike,
    data: files.PathLike | Dataset | MatrixLike,
    y: ArrayLike | None = None,
    **overrides: Any,
) -> Verification:
    """Check a saved proof in exact arithmetic, as `pla verify` does. Return a `Verification`.

    Args:
        certificate: a file from `Verdict.save` or `pla check --certificate`.
        data: a path, a `Dataset`, or an array of rows. A path is read with the options that the
            certificate records.
        y: the label of each row of an array.
        overrides: for a path, the parameters of `read_dataset` for the file's format.

    >>> from plakit import check_separability
    >>> check_separability([[1], [2]], [0, 1]).save("proof.json")
    >>> verify("proof.json", [[1], [2]], [0, 1]).verified
    True
    """
    path = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    if (y is None) != (path is not None or isinstance(data, Dataset)) or (overrides and not path):
        raise InputError("Give the data as a path with any format options, a dataset, or X and y.")
    Overrides(**overrides)  # a fault in these must not be taken for one in the certificate
    name = data.source if isinstance(data, Dataset) else path or "X"
    with files.read_document(certificate, "certificate", verifier.VERSION) as document:
        try:
            verifier.check_seal(document)  # before its options are acted on
            if path is not None:
                return _on_file(document, path, overrides)
            if isinstance(data, Dataset):
                return _on_dataset(document, data)
            return _on_arrays(document, data, y)
        except Rejected as fault:
            return Verification([], proofs.rejection(os.fspath(certificate), name, fault))


def unscaled(dataset: BaseDataset) -> BaseDataset:
    features = dataset.encoding.features
    if not features.scale:
        return dataset
    plain = replace(features, scale=None, centre=None, spread=None)
    result = dataset.encoded_by(replace(dataset.encoding, features=plain))
    result.options = dataset.options
    return result


def magnifies_rounding(dataset: BaseDataset) -> bool:
    """Whether X can be further than one rounding from what the file's own numbers would give."""
    features = dataset.encoding.features
    return bool(features.poly > 1 or features.scale)


def _on_file(document: Json, path: files.PathLike, overrides: Json) -> Verification:
    """The certificate's digest accepts one reading only. The first fault is the one reported."""
    about, faults = document["data"], list[Exception]()
    options = about["options"] | overrides
    for roles in _possible_roles(path, about, options):
        try:
            dataset = _read(path, about["features"], options | roles)
            dataset.options = options
            return _on_dataset(document, dataset)
        except (InputError, Rejected) as fault:
            faults.append(fault)
    if isinstance(faults[0], InputError) and about["options"] and os.path.exists(path):
        raise Rejected(f"it cannot be read with the certificate's options ({faults[0]})")
    if isinstance(faults[0], InputError) and "roles" in about and os.path.isfile(path):
        raise Rejected(f"it cannot be read with the certificate's columns ({faults[0]})")
    raise faults[0]


def _possible_roles(path: files.PathLike, about: Json, options: Json) -> Iterator[Json]:
    if "roles" in about:
        yield about["roles"]
        return
    yield {"match_case": False}  # format version 1 ignored the case of labels
    yield from possible_roles(path, options)


def _read(path: files.PathLike, features: int, arguments: Json) -> Dataset:
    # The result's heading already says how the data was read.
    with warnings.catch_warnings(action="ignore", category=ReadingWarning):
        plan = plan_reading(path, **arguments)
        dataset = plan.read()
        if plan.first.indexed and dataset.X.shape[1] < features:
            dataset = replace(plan, every_index=True).read()  # as version 1 read wide files
    return dataset


def _on_dataset(document: Json, dataset: Dataset) -> Verification:
    about, options = document["data"], dict(dataset.options)
    if "scale" not in about["options"] and options.pop("scale", None):
        dataset = cast(Dataset, unscaled(dataset))  # as `check_dataset` may have done
    if "transforms" in about:  # as a cluster rounded them
        features = restated(dataset.encoding.features, dataset.table, about["transforms"])
        if features is None:
            raise Rejected("its means or scales are not those of this data")
        dataset = dataset.encoded_by(replace(dataset.encoding, features=features))
    require("missing" in about["options"] or not dataset.findings.filled, "some values are missing")
    require(dataset.codes is not None and dataset.codes.min() >= 0, "some rows have no class")
    return _checked(document, dataset, dataset.X, dataset.codes, dataset.x0, options)


def _on_arrays(document: Json, X: object, y: object) -> Verification:
    from plakit.separability.source import LocalSource
    from plakit.workflows import arrays

    X, y = arrays.with_text_encoded(X), arrays.one_column(y)
    matrix, x0 = arrays.user_matrix(X), document["data"]["x0"]
    classes, codes = encode_labels(y, matrix.shape[0])
    largest_magnitude(matrix)  # refuses NaN and infinity
    dataset = arrays.ArrayDataset(X, y, classes, LocalSource.labelled(matrix, codes, x0))
    return _checked(document, dataset, matrix, codes, x0, {} if x0 == 1 else {"x0": x0})


def _checked(
    document: Json,
    dataset: BaseDataset,
    X: Matrix,
    codes: np.ndarray,
    x0: float,
    options: Mapping[str, object],
) -> Verification:
    # Python and a file may spell the same classes differently, and so sort them differently.
    classes = document["data"]["classes"]
    places = list(map(Labels(classes).code, dataset.classes))
    require(sorted(places) == list(range(len(classes))), "it is about other classes")
    codes = codes if places == sorted(places) else np.array(places, np.int32)[codes]
    rounded, plain = dataset.rounded_columns, unscaled(dataset)
    before = (plain.X, plain.x0) if isinstance(plain, Dataset) else None
    try:
        require(not (rounded and magnifies_rounding(dataset)), "it is about derived numbers")
        with progress.task("Verifying"):
            verifier.verify(document, X, codes, x0, bool(rounded), before)
    except Rejected as fault:
        raise Rejected(proofs.with_rounding(fault, rounded)) from None
    proved = [
        sentence
        for claim in document["claims"]
        for sentence in proofs.proved(claim, Labels(classes).names, dataset)
    ]
    if joint := document.get("joint"):
        proved += proved_jointly(dataset, joint["separable"], joint["finite"])
    blames = [claim["blame"] for claim in document["claims"] if "blame" in claim]
    unchecked = [sentence for blame in blames for sentence in unchecked_blame(blame)]
    return Verification(proved, None, proofs.heading(dataset, options), dataset, unchecked)
