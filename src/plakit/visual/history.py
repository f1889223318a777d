"""One traced run: its live classifier at chosen updates, its errors, and its steps as scenes."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from plakit.core.matrix import BLOCK_ENTRIES, entry_count
from plakit.core.ties import mistakes, own_leads
from plakit.learn.fit import Classifier
from plakit.learn.hyperplanes import Linear
from plakit.support.errors import InputError
from plakit.support.threads import checkpoint
from plakit.text.phrases import counted, listed
from plakit.visual.scenes import BOUNDARY, OLD, POCKET, Scene, SceneLayout
from plakit.visual.subject import Subject, evenly_drawn, support_count

_MOST_WEIGHTS = 20_000_000  # held at once, over all the chosen updates
_ROWS_COUNTED = 20_000  # an error rate is then within 0.7 percentage points, 19 times in 20
_COUNTING_WORK = 2e9  # multiply-adds for one curve: about a second
_UPDATES_CHECKED = 20  # other rows are very unlikely to be mistakes at all of these


class Errors(NamedTuple):
    counts: np.ndarray
    rows: int  # among which they were counted
    exact: bool  # whether those are all the rows

    @property
    def percent(self) -> np.ndarray:
        return 100 * self.counts / max(1, self.rows)

    def words(self, k: int) -> str:
        if self.exact:
            return f"{self.counts[k]:,} of {counted(self.rows, 'row')} wrong"
        return f"about {self.percent[k]:.3g}% of the rows wrong"


class Snapshot(NamedTuple):
    update: int | None  # 0 for the start; None for a result that is not the run's last weights
    title: str
    wrong: str
    scene: Scene
    corrected: int | None = None  # a place among the scene's points
    pocket: str = ""  # under Pocket, what the pocket holds
    enters_pocket: bool = False


class History:
    def __init__(self, subject: Subject, code: int = 1) -> None:
        """The only run of `subject`, or that of one class. Its rows must be the training rows."""
        if not subject.fit.traces:
            raise InputError("This model kept no steps. Train it with trace=True.")
        self._code = code
        self._one_of_many = len(subject.fit.traces) > 1
        self.subject = subject.against_rest(code) if self._one_of_many else subject
        self.trace = self.subject.fit.traces[0].attach(subject.X)
        self.total = len(self.trace)
        if self.trace.rows.max(initial=0) >= subject.n_rows or not self._matches_rows():
            raise InputError("The run did not correct these rows. Pass those it was trained on.")

    @classmethod
    def of(cls, subject: Subject, label: object = None) -> "History":
        """Where each class has its own run against the rest: that of `label`, or the first."""
        if len(subject.fit.traces) == 1 and label is not None:
            raise InputError("label picks one of several runs, and this model made only one.")
        names = [subject.classes, subject.encoding.classes, subject.encoding.label_values.tolist()]
        codes: dict[object, int] = {None: 0}
        codes |= {name: code for each in names for code, name in enumerate(each)}
        if label not in codes:
            raise InputError(f"label must be one of {listed(subject.classes)}, not {label!r}.")
        return cls(subject, codes[label])

    def _matches_rows(self) -> bool:
        """Whether the first rows that the run found wrong are wrong here too."""
        subject, count = self.subject, len(self.chosen(_UPDATES_CHECKED)) - 1
        if not count or self.trace.is_batch:
            return True
        rows = self.trace.rows[:count]
        scores = self.stack(np.arange(count)).scores(subject.X[rows]).reshape(count, count, -1)
        leads = own_leads(scores[np.arange(count), np.arange(count)], subject.codes[rows])
        leads = leads[self.trace.mistakes[:count] > 0]
        return bool((leads <= subject.settings.margin + 1e-6 * np.abs(scores).max()).all())

    @property
    def name(self) -> str:
        subject = self.subject
        name = subject.settings.title
        if subject.settings.traits.result == "search":  # the trace is of its first stage
            name = "PLA" if self.trace.pocket_updates is None else "Pocket"
        if subject.singled_out is None:
            return name
        return f"{name}, {subject.classes[1]} against the rest"

    def relabelled(self, other: Subject) -> Subject:
        """Other rows, labelled as this run's are: under one-vs-rest, by its class and the rest."""
        return other.one_class(self._code) if self._one_of_many else other

    def chosen(self, most: int) -> np.ndarray:
        """Updates from 0 to the last: the first ones in turn, and then ever longer strides.

        They include every change of the pocket, or the latest changes if there is no room for all.
        """
        most, changes = self._affordable(most), self.trace.pocket_updates
        kept = [] if changes is None else [t for t in changes.tolist() if 0 < t < self.total]
        kept = kept[max(0, len(kept) - (most - 2)) :]
        # The strides are taken among the other updates, so that none is chosen twice.
        others = strides(self.total - len(kept), most - len(kept))
        others += np.searchsorted(kept - np.arange(len(kept)), others, "right")
        return np.union1d(others, kept).astype(np.int64)

    def chosen_passes(self, most: int) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Passes from the first to the last, the updates made by their ends, and any note."""
        last = max(1, self.subject.fit.n_passes, self.trace.passes.max(initial=0))
        passes = strides(last - 1, self._affordable(most)) + 1
        notes = [f"Thinned to {len(passes):,} of {last:,} passes."] * (len(passes) < last)
        return passes, np.searchsorted(self.trace.passes, passes, "right"), notes

    def _affordable(self, most: int) -> int:
        subject = self.subject
        width = max(subject.X.shape[1], support_count(subject.fit.classifier)) * subject.n_vectors
        return max(2, min(most, _MOST_WEIGHTS // (2 * width)))

    def thinning(self, updates: np.ndarray) -> list[str]:
        shown = int(np.count_nonzero(updates))
        return [f"Thinned to {shown:,} of {self.total:,} updates."] * (shown < self.total)

    def stack(self, updates: np.ndarray) -> Classifier:
        """The live classifiers after the rising `updates`, side by side as one."""
        classifier = self.subject.fit.classifier
        if isinstance(classifier, Linear):
            weights = self.trace.weights(updates).reshape(-1, 1 + self.subject.X.shape[1])
            return Linear(weights[:, 0].copy(), weights[:, 1:].copy())
        from plakit.learn.kernel import live_machines

        return live_machines(classifier, self.trace, self.subject.X, updates)

    @cached_property
    def ends_in_result(self) -> bool:
        """Whether the model is the run's last weights, and not a pocket, a mean or a search."""
        subject = self.subject
        if not subject.is_linear:
            return not subject.settings.averages
        return np.array_equal(
            self.trace.weights(self.total).ravel(), np.column_stack(subject.fit.plane).ravel()
        )

    def pocketed(self, updates: np.ndarray) -> np.ndarray:
        """For each update, the place in the pocket's record of the weights that it then held."""
        assert self.trace.pocket_updates is not None
        return np.searchsorted(self.trace.pocket_updates, updates, "right") - 1

    def steps(
        self,
        updates: np.ndarray,
        most_rows: int,
        grid: int,
        further: Mapping[str, Linear] | None = None,
    ) -> tuple[SceneLayout, list[Snapshot]]:
        """A scene for each update, and one more if the model is not where the run ended."""
        corrected_rows = self.trace.rows[updates[updates > 0] - 1]
        layout = SceneLayout(self.subject, self.subject.sample(most_rows, corrected_rows), grid)
        shown = {BOUNDARY: updates, OLD: np.maximum(updates - 1, 0)}
        if self.trace.pocket_updates is not None:
            shown[POCKET] = self.trace.pocket_updates[self.pocketed(updates)]
        needed = np.unique(list(shown.values()))
        stack = self.stack(needed)
        placed = dict(zip(needed.tolist(), layout.placed(stack), strict=True))
        frames = [
            {key: placed[each[k]] for key, each in shown.items() if t or key != OLD}
            for k, t in enumerate(updates)
        ]
        if not self.ends_in_result:
            frames.append(layout.frame({BOUNDARY: self.subject.fit.classifier}))
        fixed = layout.frame(further or {})
        scenes = layout.scenes([frame | fixed for frame in frames])
        errors, steps = count_errors(stack, self.subject), []
        for t, scene in zip(updates.tolist(), scenes, strict=False):
            has_row = not self.trace.is_batch and len(self.trace.rows_of(t))
            corrected = int(layout.place(self.trace.rows[t - 1])) if has_row else None
            title = f"Update {t:,} of {self.total:,}" if t else "Start"
            wrong = "live weights: " * (POCKET in shown) + errors.words(needed.searchsorted(t))
            steps.append(Snapshot(t, title, wrong, scene, corrected, *self._pocket_after(t)))
        if not self.ends_in_result:
            title = f"Result: {self.subject.origin}"
            steps.append(Snapshot(None, title, rows_wrong(self.subject), scenes[-1]))
        return layout, steps

    def _pocket_after(self, update: int) -> tuple[str, bool]:
        """What the pocket holds, and whether this update put it there."""
        entered, record = self.trace.pocket_updates, self.trace.pocket_record
        if entered is None or record is None:
            return "", False
        held = self.pocketed(np.array(update))
        if update and entered[held] == update:
            return f"new in the pocket: {record[held]:,} wrong", True
        source = f"update {entered[held]:,}" if entered[held] else "the start"
        return f"pocket: {record[held]:,} wrong, from {source}", False


def strides(last: int, most: int) -> np.ndarray:
    """At most `most` numbers from 0 to `last`: a third in turn, and the rest ever further apart."""
    if last < most:
        return np.arange(last + 1)
    first = max(1, most // 3)
    later = np.geomspace(last, first, most - first)[::-1].round().astype(np.int64)
    return np.append(np.arange(first), np.maximum(later, np.arange(first, most)))


def rows_wrong(subject: Subject) -> str:
    """How many the model itself gets wrong, in words."""
    if subject.wrong is None:
        errors = count_errors(subject.fit.classifier, subject)
    else:
        labelled = int(np.count_nonzero(subject.codes >= 0))
        errors = Errors(np.array([np.count_nonzero(subject.wrong)]), labelled, True)
    return errors.words(0) if errors.rows else "no labels"


def count_errors(stack: Classifier, subject: Subject, as_test: bool = False) -> Errors:
    """For each classifier of a stack, on all the rows or, if they are many, a fair sample.

    In training a tie may count as a mistake. A test row is wrong only if it is mispredicted.
    """
    vectors = stack.scores(subject.X[:1]).shape[1]
    row_work = entry_count(subject.X) / subject.n_rows * vectors
    row_work += support_count(stack) * (100 + vectors)
    rows = evenly_drawn(
        subject.n_rows, int(np.clip(_COUNTING_WORK / row_work, 1000, _ROWS_COUNTED))
    )
    exact, rows = len(rows) == subject.n_rows, rows[subject.codes[rows] >= 0]
    ties = subject.settings.ties
    ties = "negative" if as_test and ties == "mistake" else ties
    counts, step = np.zeros(vectors // subject.n_vectors, np.int64), BLOCK_ENTRIES // vectors + 1
    for start in range(0, len(rows), step):
        checkpoint()
        block = rows[start : start + step]
        scores = stack.scores(subject.X[block]).reshape(-1, subject.n_vectors)
        wrong = mistakes(scores, np.repeat(subject.codes[block], len(counts)), ties)
        counts += wrong.reshape(len(block), -1).sum(axis=0)
    return Errors(counts, len(rows), exact)
