"""What `check_separability` returns: a decision that knows its data and its class."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np

from plakit.data import BaseDataset
from plakit.learn.blame_certificate import blame_claim
from plakit.separability import verifier
from plakit.separability.certificate import (
    certify,
    claim,
    coefficients_claim,
    columns_claim,
    how_it_was_read,
    joint_claim,
)
from plakit.separability.decision import Decision
from plakit.separability.joint import JointDecision
from plakit.separability.source import RowSource
from plakit.support import files, progress
from plakit.support.display import Block, Displayed
from plakit.support.errors import InputError
from plakit.text.proofs import verdict_blocks
from plakit.workflows.arrays import refuse_rounded
from plakit.workflows.named_coefficients import Coefficients

if TYPE_CHECKING:
    from plakit.learn.blame import Blame
    from plakit.workflows.fewest_columns import FewestColumns


# Shares of the work limit. By default they come to under a second for what a plain check adds, a
# few seconds for the joint answers, and half a minute for what is asked for by name.
_BRIEF_SHARE, _JOINT_SHARE, _ASKED_SHARE = 0.001, 0.004, 0.03
_PASSES = 50  # passes over the data that are allowed on top, so that long data gets answers too


class Verdict(Displayed, Decision):
    """Whether the data is linearly separable, from `check_separability`. Print it to see why.

    Only `separable` is calculated at once. Each other attribute is calculated when you first read
    it, and is None if it does not apply. With more than two classes, `verdict[label]` is the
    verdict on that class against the rest, and `separable` says whether all of those are separable.

    Attributes:
        separable: True or False, both proved. None if the work limit was reached.

    >>> from plakit import check_separability
    >>> verdict = check_separability([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> verdict.separable, verdict.kind, int(verdict.mistake_bound)
    (True, 'complete', 117)
    """

    blamed: "Blame | None" = None  # the latest result of `blame`
    chosen_columns: "FewestColumns | None" = None  # the result of `fewest_columns`
    joint: "JointDecision | None" = None  # with more than two classes: the answers and their proofs
    _limits: Coefficients | None = None
    _unscaled: "Verdict | None" = None

    def __init__(
        self, source: RowSource, work_limit: float, dataset: BaseDataset, code: int, label: Hashable
    ) -> None:
        super().__init__(source, work_limit)
        self.dataset, self.code, self._label = dataset, code, label  # `code` numbers the +1 class
        if not self.survives_rounding:
            refuse_rounded(self.dataset.rounded_columns)

    @property
    def rounded(self) -> bool:
        return bool(self.dataset.rounded_columns)

    def __getitem__(self, label: Hashable) -> "Verdict":
        return dict(self.items())[label]

    def items(self) -> Iterable[tuple[Hashable, "Verdict"]]:
        """Return the pairs (label, verdict), one for each class against the rest.

        With two classes there is only one pair, for the class +1.

        >>> from plakit import check_separability
        >>> verdict = check_separability([[1], [2], [3]], ["a", "b", "c"])
        >>> [(label, each.separable) for label, each in verdict.items()]
        [('a', True), ('b', False), ('c', True)]
        """
        return [(self._label, self)]

    def values(self) -> Iterable["Verdict"]:
        """Return the verdicts of `items`, without their labels.

        >>> from plakit import check_separability
        >>> [each.separable for each in check_separability([[1], [2], [3]], [1, 2, 3]).values()]
        [True, False, True]
        """
        return [self]

    def __repr__(self) -> str:
        with suppress(InputError):  # X has been changed
            if self.separable is False:
                return f"Verdict(separable=False, kind={self.kind!r})"
        return f"Verdict(separable={self.separable})"

    def _blocks(self) -> Sequence[Block]:
        self.source.require_unchanged()
        return verdict_blocks(self)

    def scaled_from(self, unscaled: "Verdict") -> "Verdict":
        """Leave all but the margins to the numbers as they were before scaling rounded them."""
        for mine, theirs in zip(
            [self, *self.values()], [unscaled, *unscaled.values()], strict=True
        ):
            mine._unscaled, mine.joint = theirs, theirs.joint
        return self

    @property
    def jointly_separable(self) -> bool | None:
        """Whether one weight vector for each class gets every row right. None if undecided.

        >>> from plakit import check_separability
        >>> verdict = check_separability([[1], [2], [3]], ["a", "b", "c"])
        >>> verdict.separable, verdict.jointly_separable, verdict.finite_fit
        (False, True, False)
        """
        self.source.require_unchanged()
        return self.joint.separable.holds if self.joint else self.separable

    @property
    def finite_fit(self) -> bool | None:
        """Whether logistic regression, multinomial for many classes, has a finite solution."""
        if not self.joint:
            kind = (self._unscaled or self).kind
            return None if kind is None else kind == "overlap"
        self.source.require_unchanged()
        return self.joint.finite.holds

    @cached_property
    def coefficients(self) -> Coefficients | None:
        """The `Coefficients` of a logistic regression: which are finite, and which are not."""
        return self._coefficients(_ASKED_SHARE)

    @property
    def brief_coefficients(self) -> Coefficients | None:
        """`coefficients` if they were read, or else as many as a plain check has time for."""
        return self._coefficients(_BRIEF_SHARE / max(1, len(self.dataset.classes) - 1))

    def _coefficients(self, share: float) -> Coefficients | None:
        if self._unscaled is not None:
            self._limits = self._unscaled._coefficients(share)
        elif self.separable is None or self.joint or self.rounded:
            return None
        elif not self._limits or (share == _ASKED_SHARE and "undecided" in self._limits.values()):
            self.source.require_unchanged()
            with progress.task("Finding the infinite coefficients"):
                self._limits = Coefficients(self, self.dataset, self._share(share))
        return self._limits

    @property
    def columns(self) -> list[int] | None:
        """Features that are enough to separate the classes, counted from 0.

        These are the columns that separate alone or, if there are none, those that `separator`
        uses.
        """
        if self.separable:
            used = np.flatnonzero(np.array(self.separator or (), bool)[1:]).tolist()
            return None if self.joint else [cut.column for cut in self.cuts] or used
        if (found := self.brief_coefficients) is None or not found.proof.started:
            return None
        moving = (np.array(found.proof.limits()) != "finite") & ~found.proof.dependent
        return np.flatnonzero(moving[1:]).tolist()

    def fewest_columns(self) -> "FewestColumns | None":
        """Return `FewestColumns`, a small set of columns that separates. None if no set does.

        >>> from plakit import check_separability
        >>> check_separability([[5, 0], [7, 0], [5, 1]], [0, 0, 1]).fewest_columns().columns
        ['x2']
        """
        from plakit.separability.columns import ColumnSearch
        from plakit.workflows.fewest_columns import FewestColumns

        if self._unscaled is not None:
            self.chosen_columns = self._unscaled.fewest_columns()
        elif self.separable and self.chosen_columns is None:
            refuse_rounded(self.dataset.rounded_columns)
            self.source.require_unchanged()
            with progress.task("Searching for the fewest columns"):
                found = ColumnSearch(self, self._share(_ASKED_SHARE))
            self.chosen_columns = FewestColumns(found, self.dataset)
        return self.chosen_columns

    def _share(self, share: float) -> float:
        return min(self.work_limit, share * self.work_limit + _PASSES * self.source.survey.entries)

    def _claim(self) -> verifier.Json:
        fields = claim(self, self.code) | blame_claim(self.blamed)
        shown = self.kind == "quasi-complete" and len(self.dataset.classes) == 2
        if (shown or self._limits) and (found := self.brief_coefficients):
            fields |= coefficients_claim(found.proof)
        if self.chosen_columns is not None:
            fields |= columns_claim(self.chosen_columns.proof)
        return fields

    def blame(self, effort: float = 1, random_state: int = 0) -> "Blame":
        """Search for the fewest rows to remove so that the rest are separable. Return a `Blame`.

        Args:
            effort: search and prove this many times as long.
            random_state: the seed of the search.

        >>> from plakit import check_separability
        >>> check_separability([[1], [2], [3], [4], [5]], [1, 0, 0, 1, 1]).blame().rows.tolist()
        [0]
        """
        from plakit.learn.blame import blame_of

        if not (isinstance(effort, Real) and 0 < float(effort) <= 1e6):
            raise InputError(f"effort must be above 0 and at most 1e6, not {effort!r}.")
        if not (isinstance(random_state, Integral) and int(random_state) >= 0):
            raise InputError(f"random_state must be a whole number from 0, not {random_state!r}.")
        if not self.separable:
            refuse_rounded(self.dataset.rounded_columns)
        self.blamed = blame_of(self, float(effort), int(random_state))
        return self.blamed

    def save(self, path: files.PathLike) -> None:
        """Write the proof as a certificate, which `verify` and `pla verify` can check.

        It includes `blame`, `coefficients` and `fewest_columns`, if you have asked for them.

        Args:
            path: the JSON file to write.

        >>> from plakit import check_separability
        >>> check_separability([[1], [2]], [0, 1]).save("proof.json")
        """
        files.check_name(path, "json")
        if not (decided := [each for each in self.values() if each.separable is not None]):
            raise InputError("Nothing was proved, so there is no certificate. Raise work_limit.")
        if self.code == len(self.dataset.classes):
            raise InputError("A certificate needs some rows of the class +1. Label these rows 1.")
        if self.separable is False:  # the weights of a witness cancel only for the floats
            refuse_rounded(self.dataset.rounded_columns)
        self.source.require_unchanged()
        with progress.task("Writing the certificate"):
            claims = [each._claim() for each in decided]
            joint = joint_claim(self.joint) if self.joint else {}
            body = certify(self.source, claims, how_it_was_read(self.dataset, self.source), **joint)
            files.write_document(path, "certificate", verifier.VERSION, body)


class ClassVerdicts(dict[Hashable, Verdict], Verdict):
    """The verdict on more than two classes: a dict from each class to its own, against the rest.

    `separable` says whether all are, and `jointly_separable` whether one model gets every row
    right. Fields that belong to one class, such as `margin`, are None.
    """

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        super().__init__(pair for each in verdicts for pair in each.items())
        first, answers = verdicts[0], {each.separable for each in verdicts}
        self.source, self.dataset, self.work_limit = first.source, first.dataset, first.work_limit
        self.separable = False if False in answers else None if None in answers else True
        self.code, self.cuts = -1, []
        # Where digits were lost, only the verdicts on each class are known to survive that.
        self.joint = JointDecision(verdicts, 0 if self.rounded else self._share(_JOINT_SHARE))

    def fewest_columns(self) -> "dict[Hashable, FewestColumns | None]":  # type: ignore[override]
        """Those of each class against the rest."""
        return {label: each.fewest_columns() for label, each in self.items()}

    def blame(self, effort: float = 1, random_state: int = 0) -> "Blame":
        """The rows blamed for any class. `rest` and `witnesses` are those of the worst class."""
        blames = [each.blame(effort, random_state) for each in self.values()]
        worst = max(blames, key=lambda blame: (not blame.rest.separable, blame.lower_bound))
        self.blamed = replace(worst, rows=np.unique(np.concatenate([b.rows for b in blames])))
        return self.blamed
