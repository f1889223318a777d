"""Every step of a small run, as a table."""

from dataclasses import dataclass
from decimal import Decimal, Inexact, localcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from plakit.core.exact_decimals import MOST_DIGITS, NO_ROUNDING, as_written
from plakit.core.matrix import MatrixLike
from plakit.export.table_files import write_table
from plakit.learn.algorithms import AlgorithmName
from plakit.learn.stepping import MOST_STEPS, SteppedRun
from plakit.model.classifier import Data
from plakit.support.display import Block, Displayed, TextTable
from plakit.support.doors import by_door, option
from plakit.support.errors import InputError
from plakit.support.files import PathLike
from plakit.text import step_columns, step_prose
from plakit.text.phrases import counted
from plakit.workflows.exercise_input import read_exercise
from plakit.workflows.exercises import Exercise

if TYPE_CHECKING:
    import pandas as pd

MOST_NUMBERS = 200_000  # in the table, which limits the steps of wide data
MOST_WORK = 2_000_000  # multiply-adds, which take a second or two in exact decimals

Number = Decimal | float


def steps(
    X: MatrixLike | Data,
    y: ArrayLike | None = None,
    *,
    algorithm: AlgorithmName = "pla",
    every_visit: bool = False,
    dual: bool = False,
    float: bool = False,
    **parameters: object,
) -> "StepTable":
    """Calculate a small run in exact decimals, as `pla steps` does. Return a `StepTable`.

    Args:
        X, y: the points and their labels. With no y, X is a path, data frame or `Dataset`.
        algorithm: as in `train`, but not "auto" or "fewest".
        every_visit: also show the visits that make no update.
        dual: use the dual form, which shows the Gram matrix and each point's alpha.
        float: calculate in floating point, as `train` does.
        parameters: those of `train`, such as `eta0`, `start`, `ties`, `order` and `x0`. `classes`
            may name a class that has no row yet.

    >>> table = steps([[0, 0], [0, 1], [1, 0], [1, 1]], [-1, -1, -1, 1], eta0=0.1)
    >>> table.updates, table.weights
    (18, [Decimal('-0.4'), Decimal('0.3'), Decimal('0.2')])
    """
    exercise = read_exercise(X, y, algorithm, parameters, not float)
    dual = dual or not exercise.settings.traits.linear
    why = exercise.inexact_input and f"{exercise.inexact_input} does not give exact decimals"
    if not (float or why):
        try:
            return _worked(exercise, True, every_visit, dual)
        except Inexact:
            why = f"this run needs fractions such as 1/3, or more than {MOST_DIGITS} digits"
    return _worked(exercise, False, every_visit, dual, None if float else why)


def _worked(
    exercise: Exercise, exact: bool, every_visit: bool, dual: bool, why_float: str | None = None
) -> "StepTable":
    runs: list[SteppedRun] = []
    n, d = exercise.X.shape
    gram = exercise.gram(exact) if dual else None
    steps_before = work_before = 0
    for run in exercise.runs(exact, every_visit):
        if dual:
            _require_dual_form(run)
        width = d + (n if dual else d * run.problem.n_vectors)
        most = min(MOST_STEPS, MOST_NUMBERS // width)
        while not run.finished:
            run.advance()
            if steps_before + len(run.steps) - 1 > most:
                raise _too_long(f"The table would have more than {most:,} steps", every_visit)
            if work_before + run.work > MOST_WORK:
                cause = f"The run takes more than {MOST_WORK:,} multiplications"
                raise _too_long(cause, every_visit)
        run.result  # noqa: B018 (its scores too must be decimals, or the table starts again)
        steps_before, work_before = steps_before + len(run.steps) - 1, work_before + run.work
        runs.append(run)
    return StepTable(exercise, runs, gram, why_float)


def _require_dual_form(run: SteppedRun) -> None:
    if run.problem.n_vectors > 1:
        raise InputError(f"The dual form is for two classes. Use {option('multiclass', 'ovr')}.")
    if run.steps[0].weights.any() or not run.rule.additive:
        raise InputError(
            "The dual form needs weights that start at 0, and that change only by adding "
            f"points. Leave out {option('dual', True)}."
        )


def _too_long(cause: str, every_visit: bool) -> InputError:
    fewer = f", or leave out {option('every_visit', True)}" * every_visit
    whole = by_door(command="pla train --trace FILE.csv", python="train(..., trace=True)")
    return InputError(
        f"{cause}, which is the limit. Show the first ones with {option('max_updates', 20)}"
        f"{fewer}. For every update of a long run, use {whole}."
    )


@dataclass(repr=False, eq=False)
class StepTable(Displayed):
    """Each update of a small run, from `steps`. Print it to see the table.

    In the table, points count from 1.

    >>> table = steps([[3, 3], [4, 3], [1, 1]], [1, 1, -1], dual=True)
    >>> table.to_frame()["point"].dropna().tolist(), [int(each) for each in table.alpha]
    ([1, 3, 3, 3, 1, 3, 3], [2, 0, 5])
    """

    exercise: Exercise
    runs: list[SteppedRun]  # one, or one for each class against the rest
    _gram: np.ndarray | None
    why_float: str | None  # if floating point was not asked for

    def __repr__(self) -> str:
        return f"<StepTable of {counted(self.updates, 'update')}>"

    def _blocks(self) -> list[Block]:
        return step_prose.page(self)

    @property
    def is_exact(self) -> bool:
        """Whether the numbers are exact `Decimal`s. Otherwise they are floats."""
        return self.runs[0].is_exact

    @property
    def is_dual(self) -> bool:
        """Whether the table uses the dual form."""
        return self._gram is not None

    @property
    def shows_rounding(self) -> bool:
        """Whether floating point was asked for, so that the reader wants its every digit."""
        return not (self.is_exact or self.why_float)

    @property
    def updates(self) -> int:
        """The number of updates."""
        return sum(run.updates for run in self.runs)

    @property
    def passes(self) -> int:
        """The number of passes (epochs)."""
        return max(run.result.fit.n_passes for run in self.runs)

    @property
    def converged(self) -> bool:
        """Whether `weights` get every point right."""
        return all(run.result.fit.converged for run in self.runs)

    @property
    def weights(self) -> Any:
        """The final weights. The first is the weight of x0, if there is an x0.

        With more than two classes, there is a list for each class. For Pocket, these are the
        weights in the pocket. For a kernel they are None, and the result is `alpha`.
        """
        if not self.exercise.settings.traits.linear:
            return None
        return _one_or_all([self.shown(w) for run in self.runs for w in run.result.weights])

    @property
    def alpha(self) -> Any:
        """In the dual form, the sum of each point's steps. Otherwise None."""
        if self._gram is None:
            return None
        return _one_or_all([self.alphas(run)[self._last(run)] for run in self.runs])

    @property
    def gram(self) -> list[list[Number]] | None:
        """In the dual form, the dot product of each pair of points, without x0. Otherwise None."""
        return None if self._gram is None else [*map(_plain, self._gram)]

    def _last(self, run: SteppedRun) -> int:
        return run.steps[-1].pocket if run.settings.traits.result == "pocket" else -1

    def shown(self, packed: np.ndarray) -> list[Number]:
        """A vector from the loop, with x0's entry first."""
        exercise, d = self.exercise, self.exercise.X.shape[1]
        if exercise.dataset.n_features < d:  # x0 has become the last column
            return _plain(np.roll(packed[:d], 1))
        return _plain(packed[[-1] * bool(exercise.settings.x0) + [*range(d)]])

    def point(self, row: int) -> list[Number]:
        """A row of the data, with x0 first."""
        exercise, x0 = self.exercise, self.exercise.settings.x0
        if self.is_exact:
            return self.shown(np.append(exercise.exact_rows[row], as_written(x0)))
        return self.shown(np.append(exercise.X[row], x0))

    def alphas(self, run: SteppedRun) -> list[list[Number]]:
        """After each step of a run."""
        sizes = np.zeros((len(run.steps), len(self.exercise.X)))
        for k, step in enumerate(run.steps):
            sizes[k, step.row or 0] = step.size
        with localcontext(NO_ROUNDING):
            return [*map(_plain, (as_written(sizes) if self.is_exact else sizes).cumsum(axis=0))]

    @cached_property
    def columns(self) -> list[step_columns.StepColumn]:
        return step_columns.columns(self)

    def to_frame(self) -> "pd.DataFrame":
        """Return the table as a pandas data frame, with one number in each cell.

        >>> steps("examples/li-hang.csv").to_frame()["point"].dropna().tolist()
        [1, 3, 3, 3, 1, 3, 3]
        """
        import pandas as pd

        def array(cells: list[Any]) -> object:
            kinds = {*map(type, cells)}
            return (
                pd.array(cells, "Int64")
                if int in kinds
                else cells
                if str in kinds
                else np.array(cells, float)
            )

        flat = step_columns.flattened(self.columns)
        return pd.DataFrame({name: array(cells) for name, cells in flat.items()})

    def save(self, path: PathLike) -> None:
        """Write the table to a file.

        Args:
            path: a name that ends in .csv, .md (Markdown) or .tex (LaTeX).

        >>> steps("examples/li-hang.csv").save("homework.tex")
        """
        flat = step_columns.flattened(self.columns)
        cells = ([*map(step_columns.in_full, column)] for column in flat.values())
        write_table(path, self._blocks(), TextTable([*flat], [*zip(*cells, strict=True)]))


def _plain(values: np.ndarray) -> list[Number]:
    """As Python's own numbers, with no zeros at the end of a decimal, and no -0."""
    if values.dtype != object:
        return (values + 0.0).tolist()
    return [Decimal(step_columns.in_full(Decimal(value))) for value in values]


def _one_or_all(vectors: list[list[Number]]) -> object:
    return vectors[0] if len(vectors) == 1 else vectors
