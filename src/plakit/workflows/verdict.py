"""What `check_separability` returns: a decision that knows its data and its class."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import TYPE_CHECKING

import numpy as np

from plakit.data import BaseDataset
from plakit.learn.blame_certificate import blame_claim
from plakit.separability import verifier
from plakit.separability.certificate import certify, claim, how_it_was_read
from plakit.separability.decision import Decision
from plakit.separability.source import RowSource
from plakit.support import files, progress
from plakit.support.errors import InputError
from plakit.text.proofs import verdict_text
from plakit.workflows.arrays import refuse_rounded

if TYPE_CHECKING:
    from plakit.learn.blame import Blame


class Verdict(Decision):
    """Whether a hyperplane splits the classes. `print(verdict)` tells it as `pla check` does.

    `separable` is known at once, and the other fields are worked out when first read.
    """

    blamed: "Blame | None" = None  # the latest result of `blame`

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
        """Each class that was set against the rest, and its verdict. Of two classes, only +1."""
        return [(self._label, self)]

    def values(self) -> Iterable["Verdict"]:
        return [self]

    def __str__(self) -> str:
        self.source.require_unchanged()
        return verdict_text(self)

    def blame(self, effort: float = 1, random_state: int = 0) -> "Blame":
        """The fewest rows found whose removal leaves separable data, and a proved lower bound.

        `effort` multiplies the work of the search, and `random_state` varies it.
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
        """Write the certificate for `verify` or `pla verify`, with any blame that was asked for."""
        files.check_name(path, "json")
        if not (decided := [each for each in self.values() if each.separable is not None]):
            raise InputError("Nothing was proved, so there is no certificate. Raise work_limit.")
        if self.code == len(self.dataset.classes):
            raise InputError("A certificate needs some rows of the class +1. Label these rows 1.")
        if self.separable is False:  # the weights of a witness cancel only for the floats
            refuse_rounded(self.dataset.rounded_columns)
        self.source.require_unchanged()
        with progress.task("Writing the certificate"):
            claims = [claim(each, each.code) | blame_claim(each.blamed) for each in decided]
            body = certify(self.source, claims, how_it_was_read(self.dataset, self.source))
            files.write_document(path, "certificate", verifier.VERSION, body)


class ClassVerdicts(dict[Hashable, Verdict], Verdict):
    """The verdict on more than two classes: a dict from each class to its own, against the rest.

    `separable` says whether all are. Fields that belong to one class, such as `margin`, are None.
    """

    def __init__(self, verdicts: Sequence[Verdict]) -> None:
        super().__init__(pair for each in verdicts for pair in each.items())
        first, answers = verdicts[0], {each.separable for each in verdicts}
        self.source, self.dataset, self.work_limit = first.source, first.dataset, first.work_limit
        self.separable = False if False in answers else None if None in answers else True
        self.code, self.cuts = -1, []

    def blame(self, effort: float = 1, random_state: int = 0) -> "Blame":
        """The rows blamed for any class. `rest` and `witnesses` are those of the worst class."""
        blames = [each.blame(effort, random_state) for each in self.values()]
        worst = max(blames, key=lambda blame: (not blame.rest.separable, blame.lower_bound))
        self.blamed = replace(worst, rows=np.unique(np.concatenate([b.rows for b in blames])))
        return self.blamed
