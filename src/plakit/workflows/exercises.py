"""A hand exercise: a few rows and a rule, read as a student would write them down."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from plakit.core.exact import NO_ROUNDING, as_written
from plakit.core.labels import as_labels
from plakit.core.matrix import Matrix, is_sparse
from plakit.core.problem import new_weights
from plakit.data import Dataset
from plakit.data.encode.classes import group_spellings
from plakit.data.options import Options
from plakit.data.reading import plan_reading
from plakit.learn.backends import LocalBackend, LocalExamples
from plakit.learn.multiclass import is_one_run
from plakit.learn.parameters import COUNTERPARTS, LEGAL
from plakit.learn.settings import Settings
from plakit.learn.start import State, first_state
from plakit.learn.stepping import SteppedRun
from plakit.loops.backend.jit import interpret_small_work
from plakit.loops.rows import ExactRows
from plakit.loops.storage import Gram, Storage
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.text.phrases import listed
from plakit.workflows.arrays import rounded_columns, user_matrix
from plakit.workflows.training import training_job

MOST_ENTRIES = 200_000  # of the data, or of a Gram matrix: one pass over them takes about 0.3 s
_LONE_LABELS = {-1: ["-1", "1"], 1: ["-1", "1"], 0: ["0", "1"], "-": ["-", "+"], "+": ["-", "+"]}


@dataclass(frozen=True)
class Exercise:
    dataset: Dataset
    settings: Settings

    @cached_property
    def X(self) -> np.ndarray:
        return _dense(self.dataset.X)

    @cached_property
    def exact_rows(self) -> np.ndarray:
        """X in decimals. Products and multiples are made anew, since those in X are rounded."""
        features = self.dataset.encoding.features
        X = as_written(_dense(replace(features, poly=1, scale=None).matrix(self.dataset.table)))
        with localcontext(NO_ROUNDING):
            X = np.column_stack([X[:, term].prod(axis=1) for term in features.terms])
            return X * as_written(features.scale or 1)

    @property
    def inexact_input(self) -> str | None:
        """What makes the exercise's own numbers other than decimals, if anything does."""
        settings, scale = self.settings, self.dataset.encoding.features.scale
        kernel = None if settings.traits.linear else settings.kernel
        causes = {
            option("scale", scale): isinstance(scale, str),
            "filling a gap with the mean": self.dataset.findings.filled > 0,
            option("init", settings.init): settings.init == "least-squares",
            option("class_weight", "balanced"): settings.class_weight == "balanced",
            option("kernel", "rbf"): kernel == "rbf",
            option("gamma", settings.gamma): kernel == "poly" and isinstance(settings.gamma, str),
        }
        return next((cause for cause, applies in causes.items() if applies), None)

    @property
    def is_exact_in_floats(self) -> bool:
        """Whether its numbers are small multiples of 1/16, whose sums float64 does not round."""
        given = self.settings
        numbers = [
            self.X,
            given.eta0,
            given.x0,
            given.margin,
            given.start or 0,
            given.class_weight or 0,
        ]
        values = np.concatenate([np.ravel(np.array(each, float)) for each in numbers])
        is_plain = given.init == "zeros" and given.rules[0].additive
        return is_plain and not (values * 16 % 1).any() and abs(values).max() < 1000

    def gram(self, exact: bool) -> np.ndarray:
        """The kernel's value for each pair of rows, by default their dot product, without x0."""
        require_size(len(self.X) ** 2, "The Gram matrix")
        given, X = self.settings, self.exact_rows if exact else self.X
        with localcontext(NO_ROUNDING), np.errstate(over="ignore"):
            if given.traits.linear or given.kernel == "linear":
                return X @ X.T
            if exact:
                return (X @ X.T * as_written(given.gamma) + as_written(given.coef0)) ** given.degree
        from plakit.learn.kernel import gamma_for
        from plakit.learn.kernel_machine import Kernel, Similarities

        kernel = Kernel(given.kernel, given.degree, gamma_for(X, given), float(given.coef0))
        return np.ascontiguousarray(Similarities(kernel, X).to(X))

    def runs(self, exact: bool, every_visit: bool = False) -> Iterator[SteppedRun]:
        """The only run, or one for each class against the rest."""
        settings, dataset, n = self.settings, self.dataset, len(self.X)
        whole = LocalExamples(self.X, dataset.codes, len(dataset.classes)).problem(settings)
        rows: Storage | None = ExactRows(self.exact_rows, self.X.shape) if exact else None
        if not settings.traits.linear:
            gram: Any = ExactRows(self.gram(True), (n, n)) if exact else self.gram(False)
            whole = whole._replace(rows=Gram(gram, np.arange(n), (n, n)), row_work=n // 8 + 8)
            rows = whole.rows if exact else None
        backend = LocalBackend(whole, 1)
        count = 1 if is_one_run(backend, settings) else backend.n_vectors
        for c in range(count):
            part = backend if count == 1 else backend.against_rest(c)
            if settings.traits.linear:
                start = first_state(part, settings, None, c, count)
            else:
                start = State(new_weights(part.n_vectors, n))
            yield SteppedRun(part.problem, settings, start, rows, every_visit)


def read_exercise(
    X: Any, y: Any, algorithm: str, parameters: Mapping[str, Any], exact: bool
) -> Exercise:
    """From `steps`' arguments: X and y, or a labelled table and no y."""
    given = {k: v for k, v in parameters.items() if k in LEGAL or k in COUNTERPARTS}
    reading = {k: v for k, v in parameters.items() if k not in given}
    settings = Settings.of(algorithm, **given | {"class_weight": None})
    if settings.traits.result == "search":
        raise InputError(
            f"{option('algorithm', algorithm)} is a search, and has no steps to work by hand. "
            f"Use {option('algorithm', 'pla')} or {option('algorithm', 'pocket')}."
        )
    interpret_small_work()  # so that a table never waits for the compiler
    if y is not None:
        X, roles = _labelled_frame(X, y, exact)
        reading = roles | reading
    elif isinstance(X, np.ndarray | list | tuple):
        raise InputError("Give the labels too, as in steps([[0, 1], [1, 1]], [-1, 1]).")
    classes = reading.get("classes")
    if not isinstance(X, Dataset):
        X, reading = _read(X, {"x0": settings.x0} | reading), {}
        given = {k: v for k, v in given.items() if k not in ("fit_intercept", "intercept_scaling")}
    elif "x0" in reading:
        given["intercept_scaling"] = reading.pop("x0")
    require_size(X.X.shape[0] * X.X.shape[1], "The data")
    if exact:
        fractions = [option(k).rstrip("=") for k, v in given.items() if _has_long_number(v)]
        _refuse_rounded(X.rounded_columns + fractions)
    with training_job(_with_every_class(X, classes), algorithm, given | reading) as job:
        assert isinstance(job.dataset, Dataset)
        settings = (
            job.settings if job.settings.traits.linear else replace(job.settings, voting="last")
        )
        if isinstance((features := X.encoding.features).scale, float):
            settings = settings.with_x0(float(as_written([features.x0, features.scale]).prod()))
        return Exercise(job.dataset, settings)


def require_size(entries: int, what: str) -> None:
    if entries > MOST_ENTRIES:
        raise InputError(
            f"{what} has {entries:,} numbers, and a table of steps takes at most "
            f"{MOST_ENTRIES:,}. Use fewer rows or columns, or train with {option('trace', True)}."
        )


def _has_long_number(value: object) -> bool:
    """Whether a parameter holds a fraction such as 1/3, which its float would misstate."""
    numbers = np.array(value, object).flat
    return any(isinstance(x, Fraction) and x != Fraction(repr(float(x))) for x in numbers)


def _refuse_rounded(numbers: list[str]) -> None:
    if numbers:
        raise InputError(
            f"Exact steps need decimals that fit in about 15 digits, and {listed(numbers)} has "
            f"longer ones. Round them, or use {option('float', True)}."
        )


def _labelled_frame(X: Any, y: Any, exact: bool) -> tuple[object, dict[str, Any]]:
    """X and y as one table, so that every option for reading applies to them too."""
    import pandas as pd

    from plakit.data.formats.frames import as_pandas

    if hasattr(type(X), "columns"):
        frame = as_pandas(X)
        names = [n if isinstance(n, str) else f"x{j}" for j, n in enumerate(frame.columns, 1)]
    else:
        X = [[x] for x in X] if isinstance(X, list | tuple) and all(map(np.isscalar, X)) else X
        rows = user_matrix(X)
        require_size(rows.shape[0] * rows.shape[1], "The data")
        if exact:
            _refuse_rounded(rounded_columns(X, float(abs(_dense(rows)).max(initial=0))))
        frame = pd.DataFrame(_dense(rows).astype(str).astype(float))  # float32's 0.1 stays 0.1
        names = [f"x{j}" for j in range(1, rows.shape[1] + 1)]
    if (labels := as_labels(y)).shape != (len(frame),):
        raise InputError(f"y must hold one label for each of the {len(frame):,} rows of X.")
    label = "y" + "_" * max(map(len, names)) * ("y" in names)
    roles = {"label": label, "features": f"1-{len(names)}", "missing": "error", "match_case": True}
    return frame.set_axis(names, axis=1).assign(**{label: labels}), roles


def _read(source: Any, reading: dict[str, Any]) -> Dataset:
    plan = plan_reading(source, **reading)
    try:
        return plan.read()
    except InputError:
        # A class that has no row is allowed. If a label is left out too, it is a typing mistake.
        if named := plan.options.chosen_classes:
            with suppress(InputError):
                dataset = replace(plan, options=replace(plan.options, classes=None)).read()
                key = dataset.encoding.labels.key
                if set(map(key, dataset.classes)) < set(map(key, named)):
                    return dataset
        raise


def _with_every_class(dataset: Dataset, named: Any) -> Dataset:
    """With the classes that have no row yet."""
    labels, words = dataset.encoding.labels, Options(classes=named).chosen_classes
    classes = labels.classes
    if not labels.against_rest and len(words) > len(classes):
        classes = list(group_spellings([*classes, *words], labels.match_case))
    elif len(classes) == 1:  # an exercise on a single point
        classes = _LONE_LABELS.get(labels.key(classes[0]), classes)
    if len(classes) < 2:
        raise InputError(
            f"{dataset.source}: every row has the label {classes[0]!r}. Name all the classes with "
            f"{option('classes')}, or another label column with {option('label')}."
        )
    if classes == labels.classes:
        return dataset
    return dataset.encoded_by(replace(dataset.encoding, labels=replace(labels, classes=classes)))


def _dense(X: Matrix) -> np.ndarray:
    return X.toarray() if is_sparse(X) else np.asarray(X)
